//! The analyses of one body, computed on request and kept until a pass changes its control flow.

use std::cell::OnceCell;

use llc_ir::graph::{Cfg, Dominators, Loops};
use llc_ir::{Body, Changed};

#[derive(Default)]
pub struct Analyses {
    cfg: OnceCell<Cfg>,
    dominators: OnceCell<Dominators>,
    loops: OnceCell<Loops>,
}

impl Analyses {
    pub fn cfg(&self, body: &Body) -> &Cfg {
        self.cfg.get_or_init(|| Cfg::of(body))
    }

    pub fn dominators(&self, body: &Body) -> &Dominators {
        self.dominators.get_or_init(|| Dominators::of(self.cfg(body)))
    }

    pub fn loops(&self, body: &Body) -> &Loops {
        self.loops.get_or_init(|| Loops::of(self.cfg(body), self.dominators(body)))
    }

    /// Drops what `changed` has made stale.
    pub fn invalidate(&mut self, changed: Changed) {
        if changed == Changed::ControlFlow {
            *self = Analyses::default();
        }
    }
}
