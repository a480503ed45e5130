//! The latency models of x86-64 cores, beyond the generic one.

use llc_machine_ir::processor::{Fusions, Processor, Unit, Work};

/// Zen 3.
static ZEN: Processor = Processor {
    name: "zen",
    issue_width: 6,
    is_in_order: false,
    misprediction_penalty: 17,
    load_latency: 4,
    latencies: &[
        (Work::Multiply, 3),
        (Work::Divide, 12),
        (Work::WideDivide, 18),
        (Work::VectorMultiply, 3),
        (Work::FloatAdd, 3),
        (Work::FloatMultiply, 3),
        (Work::FloatMultiplyAdd, 4),
        (Work::FloatDivide, 13),
    ],
    units: &[(Unit::Integer, 4), (Unit::Vector, 4), (Unit::Load, 3), (Unit::Store, 2)],
    fusions: Fusions::COMPARE_BRANCH.union(Fusions::ARITHMETIC_BRANCH),
    counts_wait_for_destination: false,
};

pub fn processor(name: &str) -> Option<&'static Processor> {
    name.starts_with("znver").then_some(&ZEN)
}
