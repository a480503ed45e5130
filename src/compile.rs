//! From the bytes of a module to those of the output.
//!
//! Reading the module's tables and joining the parts are serial. All else, from reading a function's body to encoding
//! it, is one job for each function, and one more for the variables. If code is to be outlined, the jobs go round
//! twice: the functions that take part wait in between, while the module gains the new ones.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use llc_emit::{FileType, OutputFile};
use llc_ir::Module;
use llc_mir::{File, Links};

use crate::failure::{Failure, catch_panic};
use crate::job_slots::JobSlots;
use crate::manager::{Manager, Mir, Product, Unit};
use crate::optimizer::{self, Optimizer};
use crate::options::Options;
use crate::plan::Plan;
use crate::reports::{Listener, Measurements};
use crate::settings::{self, Job, Settings};
use crate::targets::Architecture;
use crate::usage::UsageTable;
use crate::watch::{Callback, Findings, Watcher};
use crate::workers::{self, Work};
use crate::{outlining, passes, preparation, warnings};

/// What the command and the library have in common.
pub struct Compilation<'a> {
    options: &'a Options,
    listener: &'a dyn Listener,
    job_slots: &'a JobSlots,
    callback: Option<Callback<'a>>,
    start: Instant,
    measurements: Measurements,
    /// The rest of the input, if that is MIR.
    file: Option<File>,
    findings: Findings,
}

/// What holds for all rounds.
struct Run<'a> {
    architecture: &'static Architecture,
    emission: llc_emit::Options,
    plan: Plan,
    barrier: Option<usize>,
    watcher: Option<Watcher<'a>>,
}

struct Round<'a> {
    module: &'a Module,
    emission: &'a llc_emit::Context<'a>,
    jobs: &'a [Job],
    /// What the first jobs have left in the round before.
    earlier: Vec<Product>,
}

impl<'a> Compilation<'a> {
    /// Tells what is wrong with the options, before any input is waited for.
    pub fn start(
        options: &'a Options,
        listener: &'a dyn Listener,
        job_slots: &'a JobSlots,
        callback: Option<Callback<'a>>,
    ) -> Result<Compilation<'a>, Failure> {
        options.warnings.iter().for_each(|warning| listener.warn(warning));
        if options.triple.is_some() || options.architecture.is_some() {
            Architecture::choose(options, "").map_err(|error| Failure::Usage(error.to_string()))?;
        }
        let (start, measurements) = (Instant::now(), Measurements::new(options.times_passes));
        Ok(Compilation {
            options,
            listener,
            job_slots,
            callback,
            start,
            measurements,
            file: None,
            findings: Findings::default(),
        })
    }

    /// Returns the module too, for a caller that would rather not spend time on freeing it.
    pub fn run(&mut self, source: Arc<[u8]>) -> Result<(Vec<u8>, Module), Failure> {
        let mut module = self.read(source)?;
        if self.options.optimizer.is_wanted() {
            module = self.optimize(module)?;
        }
        Ok((self.compile(&mut module)?, module))
    }

    pub fn finish(self) {
        if self.options.prints_statistics {
            self.listener.report(&self.measurements.count_table());
        }
        if self.options.times_passes {
            self.listener.report(&self.measurements.time_table(self.start.elapsed()));
        }
    }

    fn read(&mut self, mut source: Arc<[u8]>) -> Result<Module, Failure> {
        let options = self.options;
        if options.reads_mir() {
            let file = self.perform("reading MIR", || File::parse(&source))?;
            source = self.file.insert(file).take_module().into();
        }
        let layout_for = |triple: &str| Architecture::layout_for(options, triple);
        let module = self.perform("reading the module", || llc_ir::read_with_layout(source, &layout_for))?;
        if !options.skips_verifier {
            self.perform("verifying the module", || llc_ir::verify::module(&module))?;
        }
        Ok(module)
    }

    fn optimize(&mut self, mut module: Module) -> Result<Module, Failure> {
        let Compilation { options, listener, job_slots, .. } = *self;
        if options.reads_mir() {
            return Err(Failure::Usage("-optimize needs IR, not MIR".into()));
        }
        optimizer::command::name_processor(&mut module, options);
        let program;
        (program, self.findings) = Optimizer::new(options, listener, job_slots).run(module, &mut self.measurements)?;
        Ok(optimizer::into_module(program))
    }

    fn compile(&mut self, module: &mut Module) -> Result<Vec<u8>, Failure> {
        let (options, listener) = (self.options, self.listener);
        let architecture = Architecture::choose(options, &module.triple)?;
        options.size_level.inspect(|&level| settings::ask_for_small_code(module, level));
        let mut settings = Settings::new(module, architecture, options, listener)?;
        let jobs = self.perform("reading attributes", || settings.jobs())?;

        let llc_machine_ir::Options { relocation_model, code_model, .. } = settings.defaults;
        // Assembly text cannot spell every name, which is no reason to refuse MIR.
        let file_type = if options.writes_mir() { FileType::Object } else { options.emission.file_type };
        let emission = llc_emit::Options { relocation_model, code_model, file_type, ..options.emission };
        warnings::check(module, options, listener);
        let plan = Plan::new(passes::pipeline(architecture.passes), options).map_err(Failure::Usage)?;
        if let Some(listing) = options.pass_listing {
            listener.report(&plan.listing(listing, &options.function));
        }
        let runs = |name: &str| plan.passes.iter().any(|pass| pass.name() == name);
        self.perform("preparing the module", || preparation::run(module, architecture, options, &runs, &jobs))?;
        let is_outlined = |job| outlining::is_wanted(module, job, &plan);
        let barrier = plan.barrier().filter(|_| jobs.iter().filter_map(Job::function).any(is_outlined));
        let watcher = Watcher::new(&options.inspection, self.callback, std::mem::take(&mut self.findings));
        let run = Run { architecture, emission, plan, barrier, watcher };
        let output = self.run_rounds(module, &run, jobs);
        let written = run.watcher.as_ref().map_or(Ok(()), Watcher::write_files);
        output.and_then(|output| written.map(|()| output))
    }

    fn run_rounds(&mut self, module: &mut Module, run: &Run, mut jobs: Vec<Job>) -> Result<Vec<u8>, Failure> {
        let mut products = Vec::new();
        if run.barrier.is_some() {
            let variables = jobs.pop_if(|job| matches!(job, Job::Variables));
            let emission = self.name_symbols(module, run)?;
            self.run_round(
                Round { module, emission: &emission, jobs: &jobs, earlier: Vec::new() },
                run,
                |_, product| {
                    products.push(product);
                    Ok(())
                },
            )?;
            self.perform("choosing what to outline", || {
                outlining::cross_barrier(module, run.architecture.backend, &mut jobs, &mut products);
                Ok(())
            })?;
            jobs.extend(variables);
        }
        let emission = self.name_symbols(module, run)?;
        self.join(Round { module, emission: &emission, jobs: &jobs, earlier: products }, run)
    }

    fn name_symbols<'m>(&mut self, module: &'m Module, run: &Run) -> Result<llc_emit::Context<'m>, Failure>
    where
        'a: 'm,
    {
        let (target, folders) = (run.architecture.backend, &self.options.include_folders);
        self.perform("naming symbols", || {
            llc_emit::Context::with_include_folders(module, target, run.emission, folders)
        })
    }

    /// Runs the last round, and makes the output of its products.
    fn join(&mut self, round: Round, run: &Run) -> Result<Vec<u8>, Failure> {
        let Round { module, emission, .. } = round;
        let mut file = self.perform("assembling module-level assembly", || OutputFile::new(emission))?;
        let (mut bodies, mut documents) = (Vec::new(), String::new());
        self.run_round(round, run, |compilation, product| {
            match product {
                Product::Nothing => {}
                Product::Code(part) => compilation.perform("joining functions", || file.append(part))?,
                Product::Body(body) => bodies.push(body),
                Product::Document(text) => documents += &text,
                Product::Held(_) => unreachable!("no function waits in the last round"),
            }
            Ok(())
        })?;
        if !self.options.writes_mir() {
            return self.perform("laying out the file", || file.finish());
        }
        let bodies: Vec<_> = bodies.iter().map(|body| &**body).collect();
        let text = self.perform("writing MIR", || llc_ir::print::module_with(module, &bodies))?;
        Ok(llc_mir::join(&text, &documents).into_bytes())
    }

    fn run_round(
        &mut self,
        Round { module, emission, jobs, earlier }: Round,
        run: &Run,
        mut take: impl FnMut(&mut Self, Product) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let (options, listener, &Run { architecture, barrier, ref plan, .. }) = (self.options, self.listener, run);
        let job_slots = self.job_slots;
        let sizes: Vec<usize> = jobs.iter().map(|job| size_of(module, job)).collect();
        // Dumps can be far larger than memory, so they are written as they are made, in order.
        let threads = if run.watcher.is_some() { 1 } else { workers::thread_count(options.threads, &sizes) };
        let mut order = workers::schedule(&sizes, threads);
        let mut usage = None;
        if earlier.is_empty() && plan.needs_callees_first() {
            let functions: Vec<_> = jobs.iter().filter_map(Job::function).map(|job| job.global).collect();
            let table =
                self.perform("finding callees", || Ok(UsageTable::new(module, &functions, threads, job_slots)))?;
            order.sort_by_key(|&job| jobs[job].function().map(|job| table.level(job.global)));
            usage = Some(table);
        }
        let mir = (options.reads_mir() || options.writes_mir()).then(|| self.link(module, architecture)).transpose()?;
        let (watcher, usage) = (run.watcher.as_ref(), usage.as_ref());
        let manager = Manager { module, architecture, options, emission, listener, mir, plan, watcher, usage, barrier };
        let earlier = earlier.into_iter().map(|it| Mutex::new(Some(it))).collect();
        let work = Jobs { manager, list: jobs, earlier, job_slots };
        let summaries = workers::run(&work, &order, threads, |product| take(self, product?))?;
        summaries.into_iter().for_each(|summary| self.measurements.merge(summary));
        Ok(())
    }

    fn link<'m>(&mut self, module: &'m Module, architecture: &Architecture) -> llc_ir::Result<Mir<'m>> {
        let (links, mut input) = (Links::new(module, architecture.backend), self.file.take());
        input.as_mut().map(|file| file.link(&links)).transpose()?;
        Ok(Mir { links, input })
    }

    fn perform<T>(&mut self, activity: &'static str, work: impl FnOnce() -> llc_ir::Result<T>) -> Result<T, Failure> {
        let start = self.measurements.start();
        let result = catch_panic(work).map_err(|failure| failure.during(activity))?;
        self.measurements.stop(activity, start);
        Ok(result?)
    }
}

/// Roughly, in instructions.
fn size_of(module: &Module, job: &Job) -> usize {
    match job {
        Job::Compile(function) => module.body_size_hint(function.global),
        Job::Check(_) => 0,
        Job::Variables => module.constants.ids().len(),
    }
}

struct Jobs<'a> {
    manager: Manager<'a>,
    list: &'a [Job],
    earlier: Vec<Mutex<Option<Product>>>,
    job_slots: &'a JobSlots,
}

impl<'a> Work for Jobs<'a> {
    type State = Unit<'a>;
    type Summary = Measurements;
    type Output = Result<Product, Failure>;

    fn start(&self) -> Unit<'a> {
        self.manager.new_unit()
    }

    fn run(&self, unit: &mut Unit<'a>, job: usize) -> Self::Output {
        match self.earlier.get(job).and_then(|product| product.lock().ok()?.take()) {
            Some(Product::Held(held)) => return self.manager.resume_function(unit, *held),
            Some(product) => return Ok(product),
            None => {}
        }
        match &self.list[job] {
            Job::Compile(function) => self.manager.compile_function(unit, function),
            &Job::Check(global) => self.manager.check_function(unit, global).map(|()| Product::Nothing),
            Job::Variables => self.manager.compile_data(unit),
        }
    }

    fn finish(&self, unit: Unit<'a>) -> Measurements {
        unit.into_measurements()
    }

    fn job_slots(&self) -> &JobSlots {
        self.job_slots
    }
}
