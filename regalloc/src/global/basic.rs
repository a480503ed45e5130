//! `regallocbasic`: allocation by priority, without splitting.
//!
//! The heaviest value chooses first, and keeps its register throughout. One that finds none free is spilled everywhere:
//! it is loaded before each read and stored behind each write. Only the tiny pieces that this leaves take a register
//! from others, which are then spilled in turn. It is the baseline that shows what splitting and eviction buy.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use llc_ir::Result;
use llc_machine_ir::{Analyses, Changed, MachineFunction, PhysReg};

use super::Allocator;
use super::assign::Claim;
use super::counts::Report;
use super::piece::{Kind, PieceId};

static REPORT: Report = Report::of("regallocbasic");

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses) -> Result<Changed> {
    super::run(function, analyses, |allocator| allocator.place_by_weight(), &REPORT)
}

impl Allocator<'_> {
    pub(super) fn place_by_weight(&mut self) -> Result<()> {
        let mut queue = BinaryHeap::new();
        loop {
            queue.extend(self.ready.drain(..).map(|id| (self.pieces[id].weight.to_bits(), Reverse(id))));
            let Some((_, Reverse(id))) = queue.pop() else { return Ok(()) };
            match self.free_register(id) {
                Some(register) => self.assign(id, register),
                None if self.pieces[id].kind == Kind::Essential => self.spill_holders_for(id)?,
                None => self.spill_everywhere(id),
            }
        }
    }

    /// One that saves a copy, if there is such a one.
    fn free_register(&self, id: PieceId) -> Option<PhysReg> {
        let hints = self.hints(id).into_iter().map(|(register, _)| register);
        let is_free = |&register: &PhysReg| self.matrix.is_free(register, self.pieces.segments(id));
        hints.chain(self.candidates(self.pieces[id].value)).find(is_free)
    }

    fn spill_holders_for(&mut self, id: PieceId) -> Result<()> {
        let claim = Claim { weight: self.pieces[id].weight, displaces_idle: false };
        let eviction = self.cheapest_eviction(id, self.pieces.segments(id), claim);
        let (register, holders) = eviction.ok_or_else(|| self.out_of_registers(id))?;
        for holder in holders {
            if self.pieces[holder].register.is_none() {
                continue;
            }
            self.unassign(holder);
            match self.pieces[holder].kind {
                Kind::Essential => self.ready.push(holder),
                _ => self.spill_everywhere(holder),
            }
        }
        self.assign(id, register);
        Ok(())
    }
}
