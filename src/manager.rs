//! The pass manager: takes one function through the pipeline, and times and verifies it on the way.

use std::borrow::Cow;
use std::mem::{replace, take};

use llc_emit::{Emitter, Part};
use llc_ir::verify::Verifier;
use llc_ir::{Body, Changed, Error, GlobalId, Module, Result, Statistic, TargetInfo};
use llc_machine_ir::{Analyses, FunctionText, MachineFunction, Units};
use llc_machine_passes::module::outliner::{self, Replacement};
use llc_machine_passes::module::register_usage;
use llc_mir::{File, Links};
use llc_regalloc::LiveIntervals;

use crate::failure::{Failure, catch_panic};
use crate::options::Options;
use crate::outlining;
use crate::passes::{Form, Pass};
use crate::plan::Plan;
use crate::reports::{Listener, Measurements};
use crate::settings::FunctionJob;
use crate::targets::{Architecture, Backend};
use crate::usage::UsageTable;
use crate::watch::{Watch, Watcher};

static RESET: Statistic = Statistic { pass: "reset-machine-function", description: "functions reset" };
static FREED: Statistic = Statistic { pass: "free-machine-function", description: "instructions freed" };

/// What the workers share.
pub struct Manager<'a> {
    pub module: &'a Module,
    pub architecture: &'static Architecture,
    pub options: &'a Options,
    pub emission: &'a llc_emit::Context<'a>,
    pub listener: &'a dyn Listener,
    pub mir: Option<Mir<'a>>,
    pub plan: &'a Plan,
    pub watcher: Option<&'a Watcher<'a>>,
    pub usage: Option<&'a UsageTable>,
    /// The place of the outliner in the plan, if any function waits for it.
    pub barrier: Option<usize>,
}

/// What only a run that reads or writes MIR has.
pub struct Mir<'a> {
    pub links: Links<'a>,
    pub input: Option<File>,
}

/// What a job leaves for the join.
pub enum Product {
    Nothing,
    Code(Part),
    /// A function that has stopped before selection.
    Body(Box<Body>),
    /// One that has stopped later, as MIR.
    Document(String),
    /// One that waits for the outliner.
    Held(Box<Held>),
}

impl Product {
    pub fn held(&mut self) -> Option<&mut Held> {
        if let Product::Held(held) = self { Some(held) } else { None }
    }
}

pub struct Held {
    pub function: MachineFunction,
    /// A function that the outliner has made has none yet.
    pub body: Option<Body>,
    pub replacements: Vec<Replacement>,
}

/// The function that a worker has in hand, in buffers that serve the next one too.
pub struct Unit<'a> {
    pub module: &'a Module,
    pub options: &'a Options,
    pub listener: &'a dyn Listener,
    pub target: &'static dyn Backend,
    pub target_info: Box<dyn TargetInfo>,
    pub body: Body,
    verifier: Verifier,
    ir_analyses: llc_ir_passes::Analyses,
    pub function: MachineFunction,
    pub analyses: Analyses,
    usage: Option<&'a UsageTable>,
    replacements: Vec<Replacement>,
    /// What `liveintervals` has found, until the code changes.
    intervals: Option<LiveIntervals>,
    emitter: Emitter<'a>,
    measurements: Measurements,
    /// What is being done, for the report of an internal error.
    activity: &'static str,
}

impl<'a> Manager<'a> {
    pub fn new_unit(&self) -> Unit<'a> {
        let target = self.architecture.backend;
        Unit {
            module: self.module,
            target,
            target_info: (self.architecture.target_info)(self.options.function.features),
            options: self.options,
            listener: self.listener,
            body: Body::default(),
            verifier: Verifier::default(),
            ir_analyses: llc_ir_passes::Analyses::default(),
            function: MachineFunction::new(target, GlobalId::from_u32(0), self.options.function),
            analyses: Analyses::default(),
            usage: self.usage,
            replacements: Vec::new(),
            intervals: None,
            emitter: Emitter::new(self.emission),
            measurements: Measurements::new(self.options.times_passes),
            activity: "",
        }
    }

    pub fn compile_function(&self, unit: &mut Unit<'a>, job: &FunctionJob) -> Result<Product, Failure> {
        let result = catch_panic(|| self.run_from_start(unit, job)).flatten();
        self.usage.inspect(|table| table.publish(job.global, None));
        self.recover(unit, result.map_err(|failure| failure.in_function(&self.module.globals[job.global])))
    }

    pub fn resume_function(&self, unit: &mut Unit<'a>, held: Held) -> Result<Product, Failure> {
        let global = &self.module.globals[held.function.global];
        let result = catch_panic(|| self.run_from_barrier(unit, held)).flatten();
        self.recover(unit, result.map_err(|failure| failure.in_function(global)))
    }

    /// Reads and verifies a function that is not emitted.
    pub fn check_function(&self, unit: &mut Unit<'a>, global: GlobalId) -> Result<(), Failure> {
        let result =
            catch_panic(|| unit.load(global).and_then(|()| unit.perform("Module Verifier", Unit::verify_input)));
        let result = result.and_then(|outcome| Ok(outcome.map(drop)?));
        self.recover(unit, result.map_err(|failure| failure.in_function(&self.module.globals[global])))
    }

    pub fn compile_data(&self, unit: &mut Unit<'a>) -> Result<Product, Failure> {
        if self.options.writes_mir() {
            return Ok(Product::Nothing);
        }
        let result = catch_panic(|| unit.perform("emitting variables", |unit| unit.emitter.data()));
        self.recover(unit, result.and_then(|part| Ok(Product::Code(part?))))
    }

    /// A failure may leave the buffers in any state, and a function that comes earlier in the module may be next.
    fn recover<T>(&self, unit: &mut Unit<'a>, result: Result<T, Failure>) -> Result<T, Failure> {
        result.map_err(|failure| failure.during(replace(unit, self.new_unit()).activity))
    }

    fn run_from_start(&self, unit: &mut Unit, job: &FunctionJob) -> Result<Product, Failure> {
        let promised_usage = if self.plan.rehearsal.is_empty() { None } else { self.rehearse(unit, job)? };
        let form = self.begin(unit, job)?;
        let barrier = self.barrier.filter(|_| outlining::is_wanted(self.module, job, self.plan));
        let mut watch = self.watcher.map(|watcher| watcher.watch(unit, form));
        let form =
            self.run_passes(unit, &self.plan.passes[..barrier.unwrap_or(self.plan.passes.len())], form, &mut watch)?;
        unit.function.register_usage = unit.function.register_usage.or(promised_usage);
        let Some(barrier) = barrier else { return self.end(unit, form, watch) };
        self.plan.check_listed(self.plan.passes[barrier], form)?;
        if let Some(watch) = &mut watch {
            watch.pause(unit);
        }
        Ok(Product::Held(Box::new(unit.put_aside())))
    }

    /// Compiles a function unseen, as far as the collector. Its callers need its usage although the run stops earlier.
    fn rehearse(&self, unit: &mut Unit, job: &FunctionJob) -> Result<Option<Units>, Failure> {
        let counts = take(&mut unit.function.statistics);
        let form = self.begin(unit, job)?;
        self.run_passes(unit, &self.plan.rehearsal, form, &mut None)?;
        unit.function.statistics = counts;
        Ok(unit.function.register_usage)
    }

    fn run_from_barrier(&self, unit: &mut Unit, held: Held) -> Result<Product, Failure> {
        unit.target_info = (self.architecture.target_info)(held.function.options.features);
        unit.take_up(held)?;
        let form = Form::Machine(unit.function.stage);
        let mut watch = self.watcher.map(|watcher| watcher.watch(unit, form));
        let rest = &self.plan.passes[self.barrier.expect("a function has waited")..];
        let form = self.run_passes(unit, rest, form, &mut watch)?;
        self.end(unit, form, watch)
    }

    fn run_passes(
        &self,
        unit: &mut Unit,
        passes: &[&Pass],
        mut form: Form,
        watch: &mut Option<Watch>,
    ) -> Result<Form, Failure> {
        let options = unit.function.options;
        for &pass in passes.iter().filter(|pass| self.plan.is_list || pass.runs_with(&options)) {
            if self.plan.is_list {
                self.plan.check_listed(pass, form)?;
            }
            unit.activity = pass.title;
            assert!(form >= pass.needs, "the pass needs {:?}, and the function is at {form:?}", pass.needs);
            if watch.as_mut().is_some_and(|watch| !watch.before(pass, unit, form)) {
                continue;
            }
            let changed = unit.perform(pass.title, pass.run)?;
            if pass.gives == Form::Ir {
                unit.ir_analyses.invalidate(changed);
                form = Form::Ir;
            } else {
                unit.analyses.invalidate(changed);
                unit.intervals.take_if(|_| changed != Changed::Nothing);
                form = Form::Machine(unit.function.stage);
            }
            assert!(form >= pass.gives, "the pass did not establish {:?}", pass.gives);
            if let Some(watch) = watch {
                watch.after(pass, unit, form, changed != Changed::Nothing);
            }
            if options.verify {
                unit.check(form, changed).map_err(|error| Failure::internal(error.message()))?;
            }
        }
        Ok(form)
    }

    fn end(&self, unit: &mut Unit, form: Form, watch: Option<Watch>) -> Result<Product, Failure> {
        watch.map_or(Ok(()), |watch| watch.end(unit, form))?;
        let product = self.finish(unit, form)?;
        self.plan.release.map(|pass| unit.perform(pass.title, pass.run)).transpose()?;
        Ok(product)
    }

    /// Takes the function in hand, as IR or as the machine code that the input has for it.
    fn begin(&self, unit: &mut Unit, job: &FunctionJob) -> Result<Form> {
        unit.target_info = (self.architecture.target_info)(job.options.features);
        let is_observed = self.watcher.is_some() || self.options.writes_mir() || self.plan.is_list;
        unit.function.reset(job.global, llc_machine_ir::Options { is_observed, ..job.options });
        unit.intervals = None;
        unit.load(job.global)?;
        llc_ir::limits::check_values(self.module, &unit.body)?;
        let mut form = Form::Ir;
        if let Some(Mir { links, input: Some(file) }) = &self.mir
            && file.has(job.global)
        {
            unit.analyses.invalidate(Changed::ControlFlow);
            unit.perform("reading MIR", |it| {
                llc_mir::read_function(file, links, &mut it.function, !self.options.skips_verifier)
            })?;
            form = Form::Machine(unit.function.stage);
            if let Some(usage) = unit.function.register_usage {
                self.plan.check_promise()?;
                self.usage
                    .filter(|_| !self.plan.collects_usage())
                    .inspect(|table| table.publish(job.global, Some(usage)));
            }
        } else if self.plan.skips_verifier() {
            unit.perform("Module Verifier", Unit::verify_input)?;
        }
        self.plan.check_start(form, &job.options).map(|()| form)
    }

    fn finish(&self, unit: &mut Unit, form: Form) -> Result<Product> {
        match self.mir.as_ref().filter(|_| self.options.writes_mir()) {
            None => unit
                .perform("finishing functions", |unit| unit.emitter.finish(&unit.function, &unit.body))
                .map(Product::Code),
            Some(_) if form == Form::Ir => Ok(Product::Body(Box::new(take(&mut unit.body)))),
            Some(Mir { links, .. }) => {
                unit.perform("writing MIR", |it| llc_mir::write_function(&it.function, links)).map(Product::Document)
            }
        }
    }
}

impl Unit<'_> {
    fn perform<T>(&mut self, activity: &'static str, work: impl FnOnce(&mut Self) -> T) -> T {
        self.activity = activity;
        let start = self.measurements.start();
        let result = work(self);
        self.measurements.stop(activity, start);
        result
    }

    fn load(&mut self, global: GlobalId) -> Result<()> {
        self.ir_analyses.invalidate(Changed::ControlFlow);
        self.perform("reading function bodies", |unit| unit.module.load_body(global, &mut unit.body))
    }

    /// Puts another function in hand. The counts stay with the worker.
    fn exchange(&mut self, function: MachineFunction) -> MachineFunction {
        let mut old = replace(&mut self.function, function);
        take(&mut old.statistics).iter().for_each(|(it, count)| self.function.statistics.add(it, count as usize));
        self.analyses.invalidate(Changed::ControlFlow);
        old
    }

    fn take_function(&mut self) -> MachineFunction {
        self.exchange(MachineFunction::new(self.target, self.function.global, self.function.options))
    }

    fn put_aside(&mut self) -> Held {
        Held { function: self.take_function(), body: Some(take(&mut self.body)), replacements: Vec::new() }
    }

    fn take_up(&mut self, Held { function, body, replacements }: Held) -> Result<()> {
        self.exchange(function);
        self.replacements = replacements;
        self.ir_analyses.invalidate(Changed::ControlFlow);
        match body {
            Some(body) => self.body = body,
            None => self.load(self.function.global)?,
        }
        Ok(())
    }

    /// Verifies what a pass has made. Machine code is checked even if the pass claims to have changed nothing.
    fn check(&mut self, form: Form, changed: Changed) -> Result<(), Error> {
        let start = self.measurements.start();
        let result = match form {
            Form::Ir if changed == Changed::Nothing => Ok(()),
            Form::Ir => llc_ir::verify::body(self.module, &self.body),
            Form::Machine(_) => llc_machine_ir::verify(&self.function, self.module),
        };
        self.measurements.stop("verifying after passes", start);
        result
    }

    pub fn name(&self) -> Cow<'_, str> {
        self.module.globals[self.function.global].display_name()
    }

    pub fn text(&self) -> FunctionText<'_> {
        FunctionText { function: &self.function, module: self.module }
    }

    pub fn into_measurements(mut self) -> Measurements {
        self.measurements.count(&self.function.statistics);
        self.measurements
    }

    pub fn ir_context(&mut self) -> llc_ir_passes::Context<'_> {
        llc_ir_passes::Context {
            module: self.module,
            body: &mut self.body,
            target: &*self.target_info,
            analyses: &mut self.ir_analyses,
            statistics: &mut self.function.statistics,
            limits: self.function.options.limits,
            options: &self.options.ir,
        }
    }

    pub fn verify_input(&mut self) -> Result<Changed> {
        if !self.options.skips_verifier {
            let (body, analyses) = (&self.body, &self.ir_analyses);
            self.verifier.body(self.module, body, &|| (analyses.cfg(body), analyses.dominators(body)))?;
        }
        Ok(Changed::Nothing)
    }

    pub fn list_roots(&mut self) -> Result<Changed> {
        self.listener.report(&llc_ir_passes::codegen::collector::listing::of_body(self.module, &self.body)?);
        Ok(Changed::Nothing)
    }

    pub fn translate(&mut self) -> Result<Changed> {
        llc_isel::translate::run(self.module, &self.body, &mut self.function, self.target)?;
        Ok(Changed::ControlFlow)
    }

    /// What callers have been promised still holds for the code that is selected next.
    pub fn discard_code(&mut self) -> Result<Changed> {
        self.function.register_usage = self.take_function().register_usage;
        self.function.statistics.add(&RESET, 1);
        Ok(Changed::ControlFlow)
    }

    /// Gives back the buffers that the next function would otherwise reuse.
    pub fn free(&mut self) -> Result<Changed> {
        let count = self.take_function().all_insts().count();
        self.body = Body::default();
        self.function.statistics.add(&FREED, count);
        Ok(Changed::ControlFlow)
    }

    pub fn propagate_usage(&mut self) -> Result<Changed> {
        let (table, caller) = (self.usage, self.function.global);
        Ok(register_usage::propagate(&mut self.function, &|callee| table?.usage_for(caller, callee)))
    }

    pub fn collect_usage(&mut self) -> Result<Changed> {
        let (table, caller) = (self.usage, self.function.global);
        let usage_of = |callee| table?.usage_for(caller, callee);
        let changed = register_usage::collect(&mut self.function, self.module, self.target, &usage_of)?;
        table.inspect(|table| table.publish(caller, self.function.register_usage));
        Ok(changed)
    }

    pub fn outline(&mut self) -> Result<Changed> {
        Ok(outliner::replace(&mut self.function, &take(&mut self.replacements), self.target))
    }

    pub fn find_intervals(&mut self) -> Result<Changed> {
        self.intervals = Some(LiveIntervals::of(&self.function, &self.analyses));
        Ok(Changed::Nothing)
    }

    /// After a start from MIR, or without `liveintervals`, the intervals are yet to be found.
    pub fn coalesce(&mut self) -> Result<Changed> {
        let intervals = self.intervals.take().unwrap_or_else(|| LiveIntervals::of(&self.function, &self.analyses));
        Ok(llc_regalloc::coalescer::run(&mut self.function, &self.analyses, &intervals))
    }

    /// The intervals that are at hand, as a dump shows them.
    pub fn intervals_text(&self) -> String {
        self.intervals.as_ref().map(|it| it.listing(&self.function)).unwrap_or_default()
    }

    pub fn drop_redundant_records(&mut self) -> Result<Changed> {
        Ok(llc_machine_passes::debug::repeats::run(&mut self.function, self.body.metadata(self.module)))
    }

    pub fn encode(&mut self) -> Result<Changed> {
        self.emitter.encode(&mut self.function, &self.body)?;
        Ok(Changed::Nothing)
    }

    pub fn relax(&mut self) -> Result<Changed> {
        self.emitter.relax(&mut self.function);
        Ok(Changed::Nothing)
    }
}
