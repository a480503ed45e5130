//! Facts about a machine function that several passes need.
//!
//! Those of the control-flow graph are made on first use and kept until the pass manager hears of a change to it. They
//! are handed out through `&self`, so that a pass can hold several while it edits instructions.

mod physical_liveness;
mod use_counts;

use std::cell::OnceCell;

use llc_ir::graph::{Cfg, Dominators, Frequencies, Loops, PostDominators};

pub use self::physical_liveness::PhysicalLiveness;
pub use self::use_counts::UseCounts;
use crate::{Block, Changed, MachineFunction};

#[derive(Default)]
pub struct Analyses {
    cfg: OnceCell<Cfg>,
    dominators: OnceCell<Dominators>,
    post_dominators: OnceCell<PostDominators>,
    loops: OnceCell<Loops>,
    frequencies: OnceCell<Frequencies>,
}

impl Analyses {
    pub fn cfg(&self, function: &MachineFunction) -> &Cfg {
        self.cfg.get_or_init(|| Cfg::of(function))
    }

    pub fn dominators(&self, function: &MachineFunction) -> &Dominators {
        self.dominators.get_or_init(|| Dominators::of(self.cfg(function)))
    }

    pub fn post_dominators(&self, function: &MachineFunction) -> &PostDominators {
        self.post_dominators.get_or_init(|| PostDominators::of(self.cfg(function)))
    }

    pub fn loops(&self, function: &MachineFunction) -> &Loops {
        self.loops.get_or_init(|| {
            let cfg = self.cfg(function);
            if cfg.has_cycles() { Loops::of(cfg, self.dominators(function)) } else { Loops::none() }
        })
    }

    pub fn frequencies(&self, function: &MachineFunction) -> &Frequencies {
        self.frequencies.get_or_init(|| {
            let edges = |block: Block| function[block].successors().iter().map(|edge| (edge.to, edge.probability));
            Frequencies::of(self.cfg(function), self.loops(function), edges)
        })
    }

    /// Drops what a change has made stale.
    pub fn invalidate(&mut self, changed: Changed) {
        if changed == Changed::ControlFlow {
            *self = Analyses::default();
        }
    }
}
