//! The latency models of AArch64 cores, beyond the generic one.

use llc_machine_ir::processor::{Fusions, Processor, Unit, Work};

static CORTEX_A55: Processor = Processor {
    name: "cortex-a55",
    issue_width: 2,
    is_in_order: true,
    misprediction_penalty: 8,
    load_latency: 3,
    latencies: &[
        (Work::Multiply, 4),
        (Work::Divide, 12),
        (Work::WideDivide, 20),
        (Work::VectorMultiply, 4),
        (Work::FloatAdd, 4),
        (Work::FloatMultiply, 4),
        (Work::FloatMultiplyAdd, 4),
        (Work::FloatDivide, 22),
    ],
    units: &[(Unit::Integer, 2), (Unit::Vector, 2)],
    fusions: Fusions::CIPHER_ROUND,
    counts_wait_for_destination: false,
};

/// Neoverse N2.
static NEOVERSE: Processor = Processor {
    name: "neoverse",
    issue_width: 5,
    is_in_order: false,
    misprediction_penalty: 10,
    load_latency: 4,
    latencies: &[
        (Work::Multiply, 2),
        (Work::Divide, 12),
        (Work::WideDivide, 20),
        (Work::VectorMultiply, 4),
        (Work::FloatAdd, 2),
        (Work::FloatMultiply, 3),
        (Work::FloatMultiplyAdd, 4),
        (Work::FloatDivide, 15),
    ],
    units: &[(Unit::Integer, 4), (Unit::Multiplier, 2), (Unit::Vector, 2), (Unit::Load, 3), (Unit::Store, 2)],
    fusions: Fusions::COMPARE_BRANCH.union(Fusions::CIPHER_ROUND),
    counts_wait_for_destination: false,
};

/// Arm's other small cores are in order too, and are served best by the model of the Cortex-A55.
pub fn processor(name: &str) -> Option<&'static Processor> {
    match name {
        "cortex-a34" | "cortex-a35" | "cortex-a53" | "cortex-a55" | "cortex-a320" | "cortex-a510" | "cortex-a520"
        | "cortex-a520ae" => Some(&CORTEX_A55),
        "cobalt-100" | "grace" => Some(&NEOVERSE),
        _ => name.starts_with("neoverse-").then_some(&NEOVERSE),
    }
}
