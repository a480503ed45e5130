//! `machine-sanmd`: measures the stack arguments of a function that is checked for uses after its return.
//!
//! A sanitizer moves the frame of such a function, and must copy those along. Emission adds their size to the function's
//! record in `sanmd_covered`.

use llc_ir::Statistic;
use llc_machine_ir::{Align, Analyses, Changed, FunctionAttributes, MachineFunction, SlotData, SlotKind};

static MEASURED: Statistic = Statistic { pass: "machine-sanmd", description: "sizes of stack arguments recorded" };

pub fn run(function: &mut MachineFunction, _: &mut Analyses) -> Changed {
    if !function.attributes.contains(FunctionAttributes::RECORDS_ARGUMENT_SIZE) {
        return Changed::Nothing;
    }
    let arguments = function.frame.slots.values().filter(|slot| matches!(slot.kind, SlotKind::Incoming { .. }));
    let extend = |(end, align): (u64, Align), slot: &SlotData| {
        (end.max(slot.bytes.saturating_add_signed(slot.offset)), align.max(slot.align))
    };
    let (end, align) = arguments.fold((0, Align::ONE), extend);
    function.frame.recorded_argument_bytes = align.round_up(end).try_into().unwrap_or(u32::MAX);
    function.statistics.add(&MEASURED, usize::from(end > 0));
    Changed::instructions_if(end > 0)
}
