//! Labels at the instructions where what a debugger should know changes.

use llc_ir::LocationId;
use llc_machine_ir::{Inst, MachineFunction, Properties, Units};

use super::blob::Point;
use super::start_name;
use crate::stream::Item;
use crate::{Label, Stream};

/// What holds from a label to the next.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    label: Label,
    pub location: LocationId,
    /// Whether it sets the frame up or tears it down.
    pub is_frame: bool,
    /// The registers that such code has changed since the last other instruction.
    pub spoilt: Units,
}

#[derive(Default)]
pub(crate) struct Marks {
    pub(super) list: Vec<Mark>,
    spoilt: Units,
    is_at_block_start: bool,
}

impl Marks {
    pub fn begin(&mut self, function: &MachineFunction, stream: &mut Stream) {
        let start = stream.named_label(start_name(function.global).as_bytes());
        stream.push(Item::Label(start));
        (self.spoilt, self.is_at_block_start) = (Units::NONE, false);
        self.list.clear();
        self.add(stream, LocationId::NONE, true);
    }

    pub fn begin_block(&mut self) {
        (self.spoilt, self.is_at_block_start) = (Units::NONE, true);
    }

    /// An instruction without a location goes with the one before it, if that is in its block.
    #[inline]
    pub fn before(&mut self, function: &MachineFunction, inst: Inst, stream: &mut Stream) {
        let (data, last) = (&function[inst], self.list[self.list.len() - 1]);
        let is_frame = data.has(Properties::FRAME);
        if !data.has(Properties::FRAME | Properties::TERMINATOR) {
            self.spoilt = Units::NONE;
        }
        let is_first = std::mem::take(&mut self.is_at_block_start);
        let location = if data.location == LocationId::NONE && !is_first { last.location } else { data.location };
        if (location, is_frame, self.spoilt) != (last.location, last.is_frame, last.spoilt) {
            self.add(stream, location, is_frame);
        }
        if is_frame {
            self.spoilt |= function.physical_effects(inst).1;
        }
    }

    pub fn end(&mut self, stream: &mut Stream) {
        self.add(stream, LocationId::NONE, false);
    }

    fn add(&mut self, stream: &mut Stream, location: LocationId, is_frame: bool) {
        self.list.push(Mark { label: stream.label_here(), location, is_frame, spoilt: self.spoilt });
    }

    /// The point of each mark, once the branches are relaxed.
    pub(super) fn points(&self, stream: &Stream) -> Vec<Point> {
        let start = if stream.is_text() { 0 } else { stream.position(self.list[0].label) };
        self.list.iter().map(|mark| Point((stream.position(mark.label) - start) as u32)).collect()
    }
}
