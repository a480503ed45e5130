//! `greedy`, the allocator of optimized code: long ranges first, eviction by weight, and splitting for what is left.
//!
//! Every value starts as one [piece](super::piece). A piece takes a free register, or [evicts](super::assign) lighter pieces. Those
//! that can do neither wait until all others are placed, so that they see the real interference, and are then split:
//! into [regions](super::region) where some register is free or a loop makes eviction pay, and the rest into [runs](super::spill)
//! within blocks, down to single instructions.
//!
//! Two decisions keep this fast. Splitting only makes new pieces: the code is left alone, and so is the numbering,
//! until it is [rewritten](super::rewrite) at the end. And a split value is at home in its slot, with its pieces as islands in
//! a register: no piece ever hands over to another, so there are no parallel moves, and no code on edges.

use std::cmp::Reverse;

use llc_ir::Result;
use llc_machine_ir::{Analyses, Changed, MachineFunction};

use super::Allocator;
use super::assign::Outcome;
use super::counts::Report;
use super::piece::{Kind, PieceId};

static REPORT: Report = Report::of("greedy");

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses) -> Result<Changed> {
    super::run(function, analyses, |allocator| allocator.place_greedily(), &REPORT)
}

impl Allocator<'_> {
    fn place_greedily(&mut self) -> Result<()> {
        self.sort_ready();
        loop {
            while let Some(id) = self.ready.pop() {
                match self.place(id) {
                    Outcome::Placed => {}
                    Outcome::BetterSplit => self.split(id),
                    Outcome::NoRoom if self.pieces[id].kind == Kind::Essential => return Err(self.out_of_registers(id)),
                    Outcome::NoRoom => self.postpone(id),
                }
            }
            let Some((_, id)) = self.waiting.pop() else { break };
            self.split(id);
        }
        self.mend_hints();
        Ok(())
    }

    /// Long ranges are the hardest to fit. Those within a block color best in the order of their starts.
    fn sort_ready(&mut self) {
        let key = |&id: &PieceId| {
            let start = self.pieces.segments(id)[0].start;
            let rank = if self.is_local(id) { (1 << 31) + start } else { (1 << 31) - self.pieces[id].size };
            Reverse(u64::from(rank) << 32 | u64::from(id.as_u32()))
        };
        let mut order: Vec<_> = self.ready.iter().map(key).collect();
        order.sort_unstable();
        self.ready.clear();
        self.ready.extend(order.into_iter().map(|key| PieceId::from_u32(key.0 as u32)));
    }

    pub(super) fn postpone(&mut self, id: PieceId) {
        self.waiting.push((self.pieces[id].weight.to_bits(), id));
    }

    fn split(&mut self, id: PieceId) {
        if self.pieces[id].kind == Kind::Whole {
            self.move_to_memory(id);
        }
        if self.is_local(id) || !self.split_into_regions(id) {
            self.split_into_runs(id);
        }
    }
}
