//! Brings all bodies into memory, checks them, and hands them on to the code generator.

use llc_ir::{Body, BodySource, GlobalId, Module};
use llc_opt_core::{Function, Functions, Program};

use super::Optimizer;
use crate::failure::{Failure, catch_panic};
use crate::job_slots::JobSlots;
use crate::reports::Measurements;
use crate::workers::{self, Work};

/// Work whose threads keep nothing but their measurements.
struct Jobs<'a, F> {
    optimizer: Optimizer<'a>,
    run: F,
}

impl<T: Send, F: Fn(usize, &mut Measurements) -> Result<T, Failure> + Sync> Work for Jobs<'_, F> {
    type State = Measurements;
    type Summary = Measurements;
    type Output = Result<T, Failure>;

    fn start(&self) -> Measurements {
        Measurements::new(self.optimizer.options.times_passes)
    }

    fn run(&self, measurements: &mut Measurements, job: usize) -> Self::Output {
        catch_panic(|| (self.run)(job, measurements)).flatten()
    }

    fn finish(&self, measurements: Measurements) -> Measurements {
        measurements
    }

    fn job_slots(&self) -> &JobSlots {
        self.optimizer.job_slots
    }
}

impl Optimizer<'_> {
    /// Runs a job for each of `sizes`, which count instructions, and returns the results in order.
    pub(super) fn run_jobs<T: Send>(
        self,
        sizes: &[usize],
        measurements: &mut Measurements,
        run: impl Fn(usize, &mut Measurements) -> Result<T, Failure> + Sync,
    ) -> Result<Vec<T>, Failure> {
        let threads = if self.is_serial { 1 } else { workers::thread_count(self.options.threads, sizes).max(1) };
        let (order, mut results) = (workers::schedule(sizes, threads), Vec::with_capacity(sizes.len()));
        let take = |result: Result<T, Failure>| result.map(|it| results.push(it));
        let summaries = workers::run(&Jobs { optimizer: self, run }, &order, threads, take)?;
        summaries.into_iter().for_each(|summary| measurements.merge(summary));
        Ok(results)
    }

    pub(super) fn load(self, mut module: Module, measurements: &mut Measurements) -> Result<Program, Failure> {
        let globals: Vec<GlobalId> = module.definitions().collect();
        let sizes: Vec<usize> = globals.iter().map(|&global| module.body_size_hint(global)).collect();
        let loaded = self.run_jobs(&sizes, measurements, |job, measurements| {
            let (start, mut body) = (measurements.start(), Body::default());
            let verify =
                |body: &Body| if self.options.skips_verifier { Ok(()) } else { llc_ir::verify::body(&module, body) };
            let outcome = module.load_body(globals[job], &mut body).and_then(|()| verify(&body));
            outcome.map_err(|error| Failure::from(error).in_function(&module.globals[globals[job]]))?;
            let function = Box::new(Function::new(body));
            measurements.stop("reading function bodies", start);
            Ok(function)
        })?;
        let mut functions = Functions::default();
        for mut function in loaded {
            function.share_metadata(&mut module.metadata_table);
            functions.insert(function);
        }
        Ok(Program { module, functions })
    }

    /// A fault here is the optimizer's own.
    pub(super) fn verify(self, program: &Program, measurements: &mut Measurements) -> Result<(), Failure> {
        let internal = |error: llc_ir::Error| Failure::internal(error.message());
        llc_ir::verify::module(&program.module).map_err(internal)?;
        let functions: Vec<&Function> = program.functions.iter().collect();
        let sizes: Vec<usize> = functions.iter().map(|function| function.instruction_count()).collect();
        let verify = |job: usize, measurements: &mut Measurements| {
            let start = measurements.start();
            let outcome = functions[job].verify(&program.module).map_err(internal);
            measurements.stop("verifying", start);
            outcome.map_err(|failure| failure.in_function(&program.module.globals[functions[job].function()]))
        };
        self.run_jobs(&sizes, measurements, verify).map(drop)
    }
}

struct Finished(Functions);

impl BodySource for Finished {
    fn load(&self, module: &Module, function: GlobalId, body: &mut Body) -> llc_ir::Result<()> {
        *body = llc_opt_core::Importer::compacted(module, self.0.get(function).expect("it is a definition"));
        Ok(())
    }

    fn size_hint(&self, function: GlobalId) -> usize {
        self.0.get(function).map_or(0, Function::instruction_count)
    }
}

/// A module whose bodies come from memory.
pub fn into_module(Program { mut module, functions }: Program) -> Module {
    module.set_body_source(Box::new(Finished(functions)));
    module
}
