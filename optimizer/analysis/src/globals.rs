//! What the whole module tells of its variables.

use llc_opt_core::Program;

#[derive(Default)]
pub struct GlobalFacts {}

impl GlobalFacts {
    pub fn of(_: &Program) -> GlobalFacts {
        GlobalFacts {}
    }
}
