//! The pass manager: takes one function through the pipeline, and times and verifies it on the way.

use std::borrow::Cow;

use llc_emit::{Emitter, Part};
use llc_ir::verify::Verifier;
use llc_ir::{Body, Changed, Error, GlobalId, Module, Result, TargetInfo};
use llc_machine_ir::{Analyses, FunctionText, MachineFunction};
use llc_mir::{File, Links};

use crate::failure::{Failure, catch_panic};
use crate::options::Options;
use crate::passes::{self, Form};
use crate::plan::Plan;
use crate::reports::{Listener, Measurements};
use crate::settings::FunctionJob;
use crate::targets::{Architecture, Backend};
use crate::watch::Watcher;

/// What the workers share.
pub struct Manager<'a> {
    module: &'a Module,
    architecture: &'static Architecture,
    options: &'a Options,
    emission: &'a llc_emit::Context<'a>,
    listener: &'a dyn Listener,
    mir: Option<Mir<'a>>,
    plan: Plan,
    pub watcher: Option<Watcher<'a>>,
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
    emitter: Emitter<'a>,
    measurements: Measurements,
    /// What is being done, for the report of an internal error.
    activity: &'static str,
}

impl<'a> Manager<'a> {
    pub fn new(
        module: &'a Module,
        architecture: &'static Architecture,
        options: &'a Options,
        emission: &'a llc_emit::Context<'a>,
        listener: &'a dyn Listener,
        mir: Option<Mir<'a>>,
    ) -> Result<Manager<'a>, Failure> {
        let plan = Plan::new(passes::pipeline(architecture.passes), options).map_err(Failure::Usage)?;
        if let Some(listing) = options.pass_listing {
            listener.report(&plan.listing(listing, &options.function));
        }
        let watcher = Watcher::new(&options.inspection);
        Ok(Manager { module, architecture, options, emission, listener, mir, plan, watcher })
    }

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
            emitter: Emitter::new(self.emission),
            measurements: Measurements::new(self.options.times_passes),
            activity: "",
        }
    }

    pub fn compile_function(&self, unit: &mut Unit<'a>, job: &FunctionJob) -> Result<Product, Failure> {
        let result = catch_panic(|| self.run_passes(unit, job)).flatten();
        self.recover(unit, result.map_err(|failure| failure.in_function(&self.module.globals[job.global])))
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
        result.map_err(|failure| failure.during(std::mem::replace(unit, self.new_unit()).activity))
    }

    fn run_passes(&self, unit: &mut Unit, job: &FunctionJob) -> Result<Product, Failure> {
        let mut form = self.begin(unit, job)?;
        let mut watch = self.watcher.as_ref().map(|watcher| watcher.watch(unit, form));
        for &pass in self.plan.passes.iter().filter(|pass| self.plan.is_list || pass.runs_with(&job.options)) {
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
            } else {
                unit.analyses.invalidate(changed);
                form = Form::Machine(unit.function.stage);
            }
            assert!(form >= pass.gives, "the pass did not establish {:?}", pass.gives);
            if let Some(watch) = &mut watch {
                watch.after(pass, unit, form, changed != Changed::Nothing);
            }
            if job.options.verify {
                unit.check(form, changed).map_err(|error| Failure::internal(error.message()))?;
            }
        }
        watch.map_or(Ok(()), |watch| watch.end(unit, form))?;
        Ok(self.finish(unit, form)?)
    }

    /// Takes the function in hand, as IR or as the machine code that the input has for it.
    fn begin(&self, unit: &mut Unit, job: &FunctionJob) -> Result<Form> {
        unit.target_info = (self.architecture.target_info)(job.options.features);
        unit.function.reset(job.global, job.options);
        unit.load(job.global)?;
        let mut form = Form::Ir;
        if let Some(Mir { links, input: Some(file) }) = &self.mir
            && file.has(job.global)
        {
            unit.analyses.invalidate(Changed::ControlFlow);
            unit.perform("reading MIR", |it| {
                llc_mir::read_function(file, links, &mut it.function, !self.options.skips_verifier)
            })?;
            form = Form::Machine(unit.function.stage);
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
            Some(_) if form == Form::Ir => Ok(Product::Body(Box::new(std::mem::take(&mut unit.body)))),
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
        }
    }

    pub fn verify_input(&mut self) -> Result<Changed> {
        if !self.options.skips_verifier {
            let (body, analyses) = (&self.body, &self.ir_analyses);
            self.verifier.body(self.module, body, &|| (analyses.cfg(body), analyses.dominators(body)))?;
        }
        Ok(Changed::Nothing)
    }

    pub fn translate(&mut self) -> Result<Changed> {
        llc_isel::translate::run(self.module, &self.body, &mut self.function, self.target)?;
        Ok(Changed::ControlFlow)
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
