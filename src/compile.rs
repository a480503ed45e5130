//! From the bytes of a module to those of the output.
//!
//! Reading the module's tables and joining the parts are serial. All else, from reading a function's body to encoding
//! it, is one job for each function, and one more for the variables.

use std::num::NonZero;
use std::sync::Arc;

use llc_emit::{FileType, OutputFile};
use llc_ir::Module;
use llc_mir::{File, Links};

use crate::failure::{Failure, catch_panic};
use crate::manager::{Manager, Mir, Product, Unit};
use crate::options::Options;
use crate::reports::{Listener, Measurements};
use crate::settings::{Job, Settings};
use crate::targets::Architecture;
use crate::watch::Watcher;
use crate::workers::{self, Work};

/// The work, in instructions, that makes up for starting a thread.
const INSTRUCTIONS_PER_THREAD: usize = 1000;

pub struct Compilation<'a> {
    pub options: &'a Options,
    pub listener: &'a dyn Listener,
    pub measurements: Measurements,
    /// The rest of the input, if that is MIR.
    pub file: Option<File>,
}

impl Compilation<'_> {
    pub fn read(&mut self, mut source: Arc<[u8]>) -> Result<Module, Failure> {
        let options = self.options;
        if options.reads_mir() {
            let file = self.perform("reading MIR", || File::parse(&source))?;
            source = self.file.insert(file).take_module().into();
        }
        let layout_for = |triple: &str| Architecture::choose(options, triple).ok().map(Architecture::data_layout);
        let module = self.perform("reading the module", || llc_ir::read_with_layout(source, &layout_for))?;
        if !options.skips_verifier {
            self.perform("verifying the module", || llc_ir::verify::module(&module))?;
        }
        Ok(module)
    }

    pub fn compile(&mut self, module: &Module) -> Result<Vec<u8>, Failure> {
        let (options, listener) = (self.options, self.listener);
        let architecture = Architecture::choose(options, &module.triple)?;
        let mut settings = Settings::new(module, architecture, options, listener)?;
        let list = self.perform("reading attributes", || settings.jobs())?;

        let llc_machine_ir::Options { relocation_model, code_model, .. } = settings.defaults;
        // Assembly text cannot spell every name, which is no reason to refuse MIR.
        let file_type = if options.writes_mir() { FileType::Object } else { options.emission.file_type };
        let emission = llc_emit::Options { relocation_model, code_model, file_type, ..options.emission };
        let emission =
            self.perform("naming symbols", || llc_emit::Context::new(module, architecture.backend, emission))?;
        let mir = (options.reads_mir() || options.writes_mir()).then(|| self.link(module, architecture)).transpose()?;
        let jobs = Jobs { manager: Manager::new(module, architecture, options, &emission, listener, mir)?, list };
        let sizes: Vec<usize> = jobs.list.iter().map(|job| size_of(module, job)).collect();
        // Dumps can be far larger than memory, so they are written as they are made, in order.
        let threads = if jobs.manager.watcher.is_some() { 1 } else { thread_count(options.threads, &sizes) };

        let mut file = self.perform("assembling module-level assembly", || OutputFile::new(&emission))?;
        let (mut bodies, mut documents) = (Vec::new(), String::new());
        let summaries = workers::run(&jobs, &sizes, threads, |product| {
            match product? {
                Product::Nothing => {}
                Product::Code(part) => self.perform("joining functions", || file.append(part))?,
                Product::Body(body) => bodies.push(body),
                Product::Document(text) => documents += &text,
            }
            Ok::<(), Failure>(())
        });
        let written = jobs.manager.watcher.as_ref().map_or(Ok(()), Watcher::write_files);
        summaries
            .and_then(|summaries| written.map(|()| summaries))?
            .into_iter()
            .for_each(|summary| self.measurements.merge(summary));
        if !options.writes_mir() {
            return self.perform("laying out the file", || file.finish());
        }
        let bodies: Vec<_> = bodies.iter().map(|body| &**body).collect();
        let text = self.perform("writing MIR", || llc_ir::print::module_with(module, &bodies))?;
        Ok(llc_mir::join(&text, &documents).into_bytes())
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

fn thread_count(requested: Option<NonZero<usize>>, sizes: &[usize]) -> usize {
    let automatic = || match sizes.iter().sum::<usize>() / INSTRUCTIONS_PER_THREAD {
        0 | 1 => 1,
        worthwhile => std::thread::available_parallelism().map_or(1, NonZero::get).min(worthwhile),
    };
    requested.map_or_else(automatic, NonZero::get).min(sizes.len())
}

struct Jobs<'a> {
    manager: Manager<'a>,
    list: Vec<Job>,
}

impl<'a> Work for Jobs<'a> {
    type State = Unit<'a>;
    type Summary = Measurements;
    type Output = Result<Product, Failure>;

    fn start(&self) -> Unit<'a> {
        self.manager.new_unit()
    }

    fn run(&self, unit: &mut Unit<'a>, job: usize) -> Self::Output {
        match &self.list[job] {
            Job::Compile(function) => self.manager.compile_function(unit, function),
            &Job::Check(global) => self.manager.check_function(unit, global).map(|()| Product::Nothing),
            Job::Variables => self.manager.compile_data(unit),
        }
    }

    fn finish(&self, unit: Unit<'a>) -> Measurements {
        unit.into_measurements()
    }
}
