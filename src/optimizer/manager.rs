//! Runs a plan: times, verifies and shows each pass, and skips one that has already seen the function as it is.

use std::sync::{Mutex, PoisonError};

use llc_ir::{AttributeKind, GlobalId, Module, Statistics, TargetInfo};
use llc_opt_analysis::globals::GlobalFacts;
use llc_opt_analysis::{Context, ModuleContext};
use llc_opt_core::{Function, Program, cleanup, debug};

use super::Optimizer;
use super::plan::{Pass, PassId, Plan, Step};
use super::table::Run;
use super::targets::Targets;
use super::watch::{Subject, Watcher};
use crate::failure::{Failure, catch_panic};
use crate::reports::Measurements;
use crate::watch::graphs;

#[derive(Clone, Copy)]
pub struct Manager<'a> {
    pub optimizer: Optimizer<'a>,
    pub plan: &'a Plan,
    pub targets: &'a Targets,
    pub watcher: Option<&'a Watcher<'a>>,
}

/// What a worker knows of a function that it has in hand.
pub struct Progress {
    target: Box<dyn TargetInfo>,
    is_optimized: bool,
    /// For each pass, the revision of the function when it last ended.
    seen: Vec<Option<u64>>,
    /// The revision at which all blocks could last be reached.
    pruned: Option<u64>,
    regions: llc_polly::Regions,
}

/// What function passes read, and where they count.
pub struct Surroundings<'a> {
    pub module: &'a Module,
    pub globals: &'a GlobalFacts,
    pub measurements: &'a mut Measurements,
}

/// What a job takes in hand.
pub struct Parcel<T>(Mutex<Option<T>>);

impl<T> Parcel<T> {
    pub fn new(content: T) -> Parcel<T> {
        Parcel(Mutex::new(Some(content)))
    }

    pub fn open(&self) -> T {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take().expect("a job runs once")
    }
}

impl Manager<'_> {
    pub fn run(self, program: &mut Program, measurements: &mut Measurements) -> Result<(), Failure> {
        self.watcher.inspect(|watcher| watcher.begin(program));
        self.plan.steps.iter().try_for_each(|step| match step {
            Step::Pass(pass) => self.run_on_module(&self.plan.passes[*pass], program, measurements),
            Step::Functions(passes) => self.run_on_functions(passes, program, measurements),
            Step::Walk(steps, repeats) => self.walk(steps, *repeats, program, measurements),
        })
    }

    fn run_on_module(self, pass: &Pass, program: &mut Program, measurements: &mut Measurements) -> Result<(), Failure> {
        if let Run::Output(write) = pass.row.run {
            return write(program, self.optimizer.options);
        }
        let (Run::Module(run) | Run::RequiredModule(run)) = pass.row.run else { unreachable!("it is planned so") };
        if self.watcher.is_some_and(|watcher| !watcher.before(pass, Subject::Program(program))) {
            return Ok(());
        }
        let (options, report) = (&self.optimizer.options.optimizer, |text: &str| self.optimizer.listener.report(text));
        let statistics = perform(pass, measurements, |statistics| {
            let (options, parameters) = (&options.passes, &pass.parameters);
            run(&mut ModuleContext { program, options, parameters, statistics, report: &report });
            program.functions.iter_mut().for_each(debug::settle_records);
            Ok(())
        })?;
        self.watcher.inspect(|watcher| watcher.after(pass, Subject::Program(program), &statistics));
        if options.verifies_each {
            self.optimizer.verify(program, measurements).map_err(|failure| failure.during(pass.row.name()))?;
        }
        Ok(())
    }

    pub(super) fn global_facts(self, program: &Program, measurements: &mut Measurements) -> GlobalFacts {
        let start = measurements.start();
        self.watcher.inspect(|watcher| watcher.remember(program));
        let facts = GlobalFacts::of(program);
        measurements.stop("analysing globals", start);
        facts
    }

    fn run_on_functions(
        self,
        passes: &[PassId],
        program: &mut Program,
        measurements: &mut Measurements,
    ) -> Result<(), Failure> {
        let globals = self.global_facts(program, measurements);
        let Program { module, functions } = program;
        let sizes: Vec<usize> = functions.iter().map(Function::instruction_count).collect();
        let parcels: Vec<_> = functions.iter_mut().map(Parcel::new).collect();
        let run = |job: usize, measurements: &mut Measurements| {
            let (function, module) = (parcels[job].open(), &*module);
            let mut progress = self.start(module, function);
            let mut surroundings = Surroundings { module, globals: &globals, measurements };
            self.run_passes(passes, function, &mut progress, &mut surroundings)?;
            compact(module, function, &progress, measurements);
            Ok(())
        };
        self.optimizer.run_jobs(&sizes, measurements, run).map(drop)
    }

    pub(super) fn start(self, module: &Module, function: &Function) -> Progress {
        let global: GlobalId = function.function();
        let has = |kind| module.attributes_of(global).function.has(kind);
        let is_optimized = !has(AttributeKind::OptNone) && !has(AttributeKind::Naked) && function.is_ordinary(module);
        Progress {
            target: self.targets.of(module, global),
            is_optimized,
            seen: vec![None; self.plan.passes.len()],
            pruned: None,
            regions: llc_polly::Regions::default(),
        }
    }

    pub(super) fn run_passes(
        self,
        passes: &[PassId],
        function: &mut Function,
        progress: &mut Progress,
        surroundings: &mut Surroundings,
    ) -> Result<(), Failure> {
        for &id in passes {
            let row = &self.plan.passes[id].row;
            let is_on_loops = matches!(row.run, Run::Loop(_));
            if row.is_optional() && !progress.is_optimized || is_on_loops && function.loops().is_empty() {
                continue;
            }
            for &id in self.plan.loop_forms.iter().filter(|_| is_on_loops).chain([&id]) {
                let outcome = self.run_pass(id, function, progress, surroundings);
                outcome.map_err(|failure| failure.in_function(&surroundings.module.globals[function.function()]))?;
            }
        }
        Ok(())
    }

    fn run_pass(
        self,
        id: PassId,
        function: &mut Function,
        progress: &mut Progress,
        surroundings: &mut Surroundings,
    ) -> Result<(), Failure> {
        let (pass, module, revision) = (&self.plan.passes[id], surroundings.module, function.revision());
        if self.watcher.is_some_and(|watcher| !watcher.before(pass, Subject::Function(module, function))) {
            return Ok(());
        }
        let mut statistics = Statistics::default();
        if !pass.row.is_optional() || matches!(pass.row.run, Run::Polyhedral(_)) || progress.seen[id] != Some(revision)
        {
            let globals = surroundings.globals;
            let apply = |statistics: &mut _| self.apply(pass, function, progress, (module, globals), statistics);
            statistics = perform(pass, surroundings.measurements, apply)?;
            progress.seen[id] = Some(function.revision());
        }
        self.watcher.inspect(|watcher| watcher.after(pass, Subject::Function(module, function), &statistics));
        if function.revision() != revision {
            self.check(pass, module, function)?;
        }
        Ok(())
    }

    pub(super) fn check(self, pass: &Pass, module: &Module, function: &Function) -> Result<(), Failure> {
        let outcome = if self.optimizer.options.optimizer.verifies_each { function.verify(module) } else { Ok(()) };
        outcome.map_err(|error| Failure::internal(error.message()).during(pass.row.name()))
    }

    fn apply(
        self,
        Pass { row, parameters }: &Pass,
        function: &mut Function,
        progress: &mut Progress,
        (module, globals): (&Module, &GlobalFacts),
        statistics: &mut Statistics,
    ) -> Result<(), Failure> {
        let (options, revision, target) = (self.optimizer.options, function.revision(), &*progress.target);
        if row.is_optional() && progress.pruned != Some(function.graph_revision()) {
            cleanup::erase_unreachable_blocks(function);
            progress.pruned = Some(function.graph_revision());
        }
        match row.run {
            Run::Function(run) | Run::Loop(run) => {
                let options = &options.optimizer.passes;
                run(&mut Context { module, function, target, globals, options, parameters, statistics });
            }
            Run::Polyhedral(stage) => {
                let options = &options.optimizer.passes;
                let context = &mut Context { module, function, target, globals, options, parameters, statistics };
                self.run_stage(row, stage, context, &mut progress.regions)?;
            }
            Run::Preparation(run) => function.try_rewrite(|body| {
                let (analyses, limits) = (&mut llc_ir_passes::Analyses::default(), options.function.limits);
                let options = &options.ir;
                run(&mut llc_ir_passes::Context { module, body, target, analyses, statistics, limits, options })
            })?,
            Run::Listing(describe) => self.optimizer.listener.report(&describe(function.view(module))),
            Run::MemoryListing(describe) => self.optimizer.listener.report(&describe(function.view(module), globals)),
            Run::Drawing(draw) => {
                let graph = || draw(function.view(module));
                graphs::write_file(
                    &options.inspection.graphs,
                    module,
                    function.function(),
                    self.optimizer.listener,
                    graph,
                )?
            }
            Run::Verify => function.verify(module)?,
            Run::Component(_) | Run::Module(_) | Run::RequiredModule(_) | Run::Output(_) => {
                unreachable!("it is planned so")
            }
        }
        if function.revision() != revision {
            debug::settle_records(function);
        }
        Ok(())
    }
}

/// Times `work`, and returns what it has counted.
pub(super) fn perform(
    pass: &Pass,
    measurements: &mut Measurements,
    work: impl FnOnce(&mut Statistics) -> Result<(), Failure>,
) -> Result<Statistics, Failure> {
    let (start, mut statistics) = (measurements.start(), Statistics::default());
    catch_panic(|| work(&mut statistics)).flatten().map_err(|failure| failure.during(pass.row.name()))?;
    measurements.stop(pass.row.name(), start);
    measurements.count(&statistics);
    Ok(statistics)
}

pub(super) fn compact(module: &Module, function: &mut Function, progress: &Progress, measurements: &mut Measurements) {
    if progress.pruned.is_some() {
        let start = measurements.start();
        cleanup::erase_unreachable_blocks(function);
        function.compact(module);
        measurements.stop("compacting functions", start);
    }
}
