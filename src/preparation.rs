//! What passes on IR add to the module. That is done before the workers share it, and only for passes that will run.

use llc_ir::{GlobalId, Module, Result};
use llc_ir_passes::codegen::{collector, compare_chains, emulated_tls, indirect_branches, safe_stack};

use crate::options::Options;
use crate::settings::Job;
use crate::targets::Architecture;

/// Those that need this.
pub const PASSES: &[&str] =
    &["indirectbr-expand", "shadow-stack-gc-lowering", "mergeicmps", "safe-stack", "lower-emutls"];

/// In the order of the pipeline, since the last step also takes the thread-local variable that an earlier one declares.
pub fn run(
    module: &mut Module,
    architecture: &Architecture,
    options: &Options,
    runs: &dyn Fn(&str) -> bool,
    jobs: &[Job],
) -> Result<()> {
    if runs("indirectbr-expand") {
        indirect_branches::prepare(module, &without_indirect_jumps(architecture, options, jobs))?;
    }
    if runs("shadow-stack-gc-lowering") {
        collector::shadow_stack::prepare(module)?;
    }
    if runs("mergeicmps") {
        compare_chains::prepare(module);
    }
    if runs("safe-stack") {
        safe_stack::prepare(module, &options.ir)?;
    }
    if options.ir.emulates_thread_locals && runs("lower-emutls") {
        emulated_tls::prepare(module)?;
    }
    Ok(())
}

fn without_indirect_jumps(architecture: &Architecture, options: &Options, jobs: &[Job]) -> Vec<GlobalId> {
    let forbids =
        |features| options.ir.avoids_indirect_jumps || !(architecture.target_info)(features).allows_indirect_jumps();
    jobs.iter().filter_map(Job::function).filter(|job| forbids(job.options.features)).map(|job| job.global).collect()
}
