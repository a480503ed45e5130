//! The statements on an edge: those that assign phis, and stores that have been merged behind it.

use llc_ir::{Block, Operation, Value};
use llc_opt_core::Effect;

use super::statements::{Place, Writer};
use crate::{Access, Expression, Kind, Refusal};

impl Writer<'_> {
    /// `instcombine` makes one store in the header of `c = 0; for (...) c += x;`. It would run once more than the body,
    /// and hide that the body accumulates, so it goes back to the edges.
    pub fn merged_stores(&self, block: Block) -> Vec<Value> {
        let (view, loops) = (self.view, self.view.loops());
        let outer_depth = || (loops.depth(block) - loops.depth(self.nest.region.entry())) as usize;
        let is_merged = |&store: &Value| {
            matches!(view.operation(store), Operation::Store(_))
                && view.block_of(view.operand(store, 0)) == Some(block)
                && self.is_assigned(view.operand(store, 0))
                && self.nest.memory.accesses[&store][0].subscripts.iter().all(|it| it.depth() <= outer_depth())
        };
        let with_effects =
            view.instructions(block).filter(|&it| loops.is_header(block) && view.effect(it) != Effect::NONE);
        with_effects.take_while(is_merged).collect()
    }

    pub fn cross(&mut self, from: &Place, edge: &Place, to: Block) -> Result<(), Refusal> {
        let (view, stores) = (self.view, self.merged_stores(to));
        let mut copies = Vec::new();
        for phi in view.phis(to).filter(|&phi| self.is_assigned(phi)).collect::<Vec<_>>() {
            // A variable with one assignment can be forwarded.
            let is_only_stored = view.users(phi).all(|user| stores.contains(&user));
            let target = if is_only_stored { self.new_variable(view.ty(phi)) } else { self.variable(phi) };
            let incoming = view.incoming_from(phi, edge.block).expect("a phi has an entry for each edge");
            copies.push((phi, target, self.operand(incoming, edge)));
        }
        let stored = |&store: &Value| copies.iter().find(|it| it.0 == view.operand(store, 0)).map(|it| it.1.clone());
        let values: Vec<Access> = stores.iter().map(|store| stored(store).expect("it stores a phi")).collect();
        self.assign_at_once(copies, edge);
        stores
            .into_iter()
            .zip(values)
            .try_for_each(|(store, value)| self.store(store, Kind::Read(value).into(), from, edge))
    }

    /// No variable may be overwritten while another copy still needs it.
    fn assign_at_once(&mut self, mut copies: Vec<(Value, Access, Expression)>, edge: &Place) {
        while !copies.is_empty() {
            let is_free = |own: usize| {
                let needs = |other: usize| other != own && copies[other].2.reads().any(|read| *read == copies[own].1);
                !(0..copies.len()).any(needs)
            };
            if let Some(free) = (0..copies.len()).position(is_free) {
                let (phi, target, value) = copies.remove(free);
                self.assign(target, value, phi, edge);
                continue;
            }
            let (phi, old) = (copies[0].0, copies[0].1.clone());
            let saved = self.new_variable(old.ty);
            self.assign(saved.clone(), Kind::Read(old.clone()).into(), phi, edge);
            for (.., value) in &mut copies {
                value.replace_reads(&mut |read| (*read == old).then(|| Kind::Read(saved.clone()).into()));
            }
        }
    }
}
