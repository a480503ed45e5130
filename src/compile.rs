//! From the bytes of a module to those of the output.
//!
//! Reading the module's tables and joining the parts are serial. All else, from reading a function's body to encoding
//! it, is one job for each function, and one more for the variables.

use std::num::NonZero;
use std::sync::Arc;

use llc_emit::{OutputFile, Part};
use llc_ir::Module;

use crate::failure::{Failure, catch_panic};
use crate::manager::{Manager, Unit};
use crate::options::Options;
use crate::reports::{Listener, Measurements};
use crate::settings::{Job, Settings};
use crate::targets::Architecture;
use crate::workers::{self, Work};

/// The work, in instructions, that makes up for starting a thread.
const INSTRUCTIONS_PER_THREAD: usize = 1000;

pub struct Compilation<'a> {
    pub options: &'a Options,
    pub listener: &'a dyn Listener,
    pub measurements: Measurements,
}

impl Compilation<'_> {
    pub fn read(&mut self, source: Arc<[u8]>) -> Result<Module, Failure> {
        let options = self.options;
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
        let emission = llc_emit::Options { relocation_model, code_model, ..options.emission };
        let emission =
            self.perform("naming symbols", || llc_emit::Context::new(module, architecture.backend, emission))?;
        let jobs = Jobs { manager: Manager::new(module, architecture, options, &emission, listener)?, list };
        let sizes: Vec<usize> = jobs.list.iter().map(|job| size_of(module, job)).collect();
        // Dumps can be far larger than memory, so they are written as they are made, in order.
        let threads = if jobs.manager.prints() { 1 } else { thread_count(options.threads, &sizes) };

        let mut file = self.perform("assembling module-level assembly", || OutputFile::new(&emission))?;
        let summaries = workers::run(&jobs, &sizes, threads, |part| {
            part?.map_or(Ok(()), |part| self.perform("joining functions", || file.append(part)))
        })?;
        summaries.into_iter().for_each(|summary| self.measurements.merge(summary));
        self.perform("laying out the file", || file.finish())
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
    type Output = Result<Option<Part>, Failure>;

    fn start(&self) -> Unit<'a> {
        self.manager.new_unit()
    }

    fn run(&self, unit: &mut Unit<'a>, job: usize) -> Self::Output {
        match &self.list[job] {
            Job::Compile(function) => self.manager.compile_function(unit, function).map(Some),
            &Job::Check(global) => self.manager.check_function(unit, global).map(|()| None),
            Job::Variables => self.manager.compile_data(unit).map(Some),
        }
    }

    fn finish(&self, unit: Unit<'a>) -> Measurements {
        unit.into_measurements()
    }
}
