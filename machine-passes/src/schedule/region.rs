//! Regions: the runs of instructions that may be reordered among themselves.

use llc_machine_ir::{Block, Inst, MachineFunction, Operand, Point, Properties, Stage, Units, op};

use super::events::Events;

/// Dependences through memory, and the choice among ready instructions, are quadratic in the length of a region.
const MOST_INSTRUCTIONS: usize = 192;
/// What is left of that when limits are at their minimum.
const FEW_INSTRUCTIONS: usize = 12;

pub struct Region {
    /// At least two. The graph and the orders name them by their indices here.
    pub insts: Vec<Inst>,
    pub block: Block,
    /// What follows them, and stays.
    pub exit: Option<Inst>,
    /// Whether only the cap on its length keeps it from starting earlier.
    pub is_cut: bool,
}

impl Region {
    /// The last region that ends no later than the cursor, which moves to what precedes the region.
    pub fn ending_by(function: &MachineFunction, cursor: &mut Option<Inst>, reserved: Units) -> Option<Region> {
        let longest = function.options.limits.cap(MOST_INSTRUCTIONS).max(FEW_INSTRUCTIONS);
        let is_movable = |inst: &Inst| !is_boundary(function, *inst, reserved);
        loop {
            let last = (*cursor)?;
            let backwards = std::iter::successors(Some(last), |&inst| function[inst].previous());
            let mut insts: Vec<Inst> = backwards.take_while(is_movable).take(longest).collect();
            *cursor = function[insts.last().copied().unwrap_or(last)].previous();
            if insts.len() > 1 {
                insts.reverse();
                let is_cut = cursor.as_ref().is_some_and(is_movable);
                return Some(Region { insts, block: function[last].block(), exit: function[last].next(), is_cut });
            }
        }
    }

    pub fn end(&self) -> Point {
        self.exit.map_or(Point::End(self.block), Point::Before)
    }

    pub fn reorder(&self, function: &mut MachineFunction, order: &[usize]) {
        let events = function.debug.is_tracking.then(|| Events::take(function, self));
        for &index in order {
            function.move_to(self.insts[index], self.end());
        }
        if let Some(events) = events {
            events.put_back(function, self, order);
        }
    }
}

/// Before allocation, that includes whatever names an allocatable register: the allocators count on such lives being short.
fn is_boundary(function: &MachineFunction, inst: Inst, reserved: Units) -> bool {
    let fixed =
        Properties::SIDE_EFFECTS | Properties::CALL | Properties::TERMINATOR | Properties::FRAME | Properties::UNIQUE;
    let (reads, writes) = function.physical_effects(inst);
    function[inst].has(fixed)
        || function[inst].opcode() == op::INLINE_ASM
        || function.operands(inst).iter().any(|operand| matches!(operand, Operand::Clobbers(_)))
        || writes.intersects(reserved)
        || function.stage < Stage::Allocated && !reserved.contains(reads | writes)
}

/// A walk up a block, for liveness that is known only at its end.
#[derive(Default)]
pub struct Ascent {
    block: Option<Block>,
    /// The instructions from here on have been passed.
    passed: Option<Inst>,
}

impl Ascent {
    /// Goes to the end of the region's block, and says so, unless the walk is in that block already.
    pub fn enters(&mut self, region: &Region) -> bool {
        let is_new = self.block.replace(region.block) != Some(region.block);
        if is_new {
            self.passed = None;
        }
        is_new
    }

    /// The instructions behind the region that have not been passed, from the last to the first.
    pub fn up_to(&mut self, function: &MachineFunction, region: &Region) -> impl Iterator<Item = Inst> {
        let from = match std::mem::replace(&mut self.passed, region.exit) {
            Some(inst) => function[inst].previous(),
            None => function[region.block].last(),
        };
        let last = region.insts.last().copied();
        std::iter::successors(from, |&inst| function[inst].previous()).take_while(move |&inst| Some(inst) != last)
    }
}
