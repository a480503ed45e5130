//! The optimizer's driver: takes a module through a pipeline of passes on IR, for `opt-rs` and for `llc-rs -optimize`.

pub mod command;
mod loading;
mod manager;
mod pipelines;
mod plan;
mod polyhedral;
mod syntax;
pub mod table;
mod targets;
mod walk;
mod watch;

use llc_ir::Module;
use llc_opt_core::Program;
pub use loading::into_module;
pub use pipelines::EXTENSION_POINTS;

use self::manager::Manager;
use self::plan::Plan;
use self::targets::Targets;
use self::watch::Watcher;
use crate::failure::{Failure, catch_panic};
use crate::job_slots::JobSlots;
use crate::options::Options;
use crate::reports::{Listener, Measurements};
use crate::watch::Findings;

/// What holds for a whole run.
#[derive(Clone, Copy)]
pub struct Optimizer<'a> {
    options: &'a Options,
    listener: &'a dyn Listener,
    job_slots: &'a JobSlots,
    /// Whether functions take their turns, so that what is said of them comes in order.
    is_serial: bool,
}

impl<'a> Optimizer<'a> {
    pub fn new(options: &'a Options, listener: &'a dyn Listener, job_slots: &'a JobSlots) -> Optimizer<'a> {
        Optimizer { options, listener, job_slots, is_serial: options.inspection.is_wanted() }
    }

    /// `module` has been verified, apart from its bodies.
    pub fn run(mut self, mut module: Module, measurements: &mut Measurements) -> Result<(Program, Findings), Failure> {
        let plan = Plan::new(self.options, &module).map_err(Failure::Usage)?;
        self.is_serial |= plan.has_listings();
        let targets = Targets::new(&module, self.options);
        plan.prepare(&mut module, self)?;
        let mut program = self.load(module, measurements)?;
        let watcher = Watcher::new(&self.options.inspection, self.listener);
        let manager = Manager { optimizer: self, plan: &plan, targets: &targets, watcher: watcher.as_ref() };
        let outcome = manager.run(&mut program, measurements);
        let findings = outcome.and(watcher.map_or_else(|| Ok(Findings::default()), Watcher::write_files))?;

        let start = measurements.start();
        catch_panic(|| llc_opt_module::declarations::complete(&mut program)).map_err(|it| it.during("declaring"))?;
        measurements.stop("declaring what passes need", start);
        if plan.changes_code() && !self.options.skips_verifier {
            self.verify(&program, measurements)?;
        }
        Ok((program, findings))
    }
}
