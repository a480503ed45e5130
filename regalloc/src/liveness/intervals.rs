//! `liveintervals`: the sweep that the intervals of a function without phis are built from.

use std::fmt::Write;

use llc_machine_ir::{Analyses, MachineFunction, op};

use super::{Numbering, Occurrences, Position, RangeBuilder, Recorder};

/// It holds until the code changes. The segments of a value are built only when a pass or a dump asks for them.
pub struct LiveIntervals {
    pub(crate) numbering: Numbering,
    pub(crate) occurrences: Occurrences,
    pub(crate) copies: Vec<Position>,
}

impl LiveIntervals {
    pub fn of(function: &MachineFunction, analyses: &Analyses) -> LiveIntervals {
        let (mut recorder, mut copies) = (Recorder::new(function.vregs.len()), Vec::new());
        let numbering = Numbering::of(function, analyses, |_, position, inst| {
            recorder.add_operands(function, position, inst);
            if function[inst].opcode() == op::COPY {
                copies.push(position);
            }
        });
        LiveIntervals { numbering, occurrences: recorder.finish(), copies }
    }

    /// The positions of each block, and those at which each value is live.
    pub fn listing(&self, function: &MachineFunction) -> String {
        let mut text = "# Live intervals:\n".to_owned();
        for span in &self.numbering.blocks {
            _ = writeln!(text, "  bb.{}: [{}, {})", span.block.as_u32(), span.start, span.end);
        }
        let mut builder = RangeBuilder::new(&self.numbering, function.options.limits);
        for value in function.vregs.keys().filter(|&value| !self.occurrences.of(value).is_empty()) {
            let mut segments = Vec::new();
            builder.build(self.occurrences.of(value), &mut segments);
            let ranges: String = segments.iter().map(|it| format!(" [{}, {})", it.start, it.end)).collect();
            _ = writeln!(text, "  {value}:{ranges}");
        }
        text
    }
}
