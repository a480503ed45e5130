//! The `opt-rs` command.

use std::mem::ManuallyDrop;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use llc_ir::{Body, DataLayout, Module};
use llc_opt_core::Program;
use llc_opt_core::attributes::{self, SetEdits};

use super::plan::{self, Plan};
use super::{Optimizer, table};
use crate::command::{Input, StandardError, answer, read_input};
use crate::failure::{Failure, catch_panic, silence_panics};
use crate::job_slots::JobSlots;
use crate::options::{Options, Question, Tool};
use crate::reports::{Listener, Measurements};
use crate::targets::Architecture;
use crate::{output, workers};

const MESSAGES: StandardError = StandardError(Tool::Opt);

/// The whole of the `opt-rs` binary. It is no part of the library's interface.
pub fn opt_main() -> ExitCode {
    let job_slots = JobSlots::from_environment();
    silence_panics();
    let mut input = Input { name: Tool::Opt.name().into(), bytes: Arc::default() };
    let outcome = catch_panic(|| {
        let options = Options::parse_for_optimizer(std::env::args_os().skip(1).collect()).map_err(Failure::Usage)?;
        run(Optimizer::new(&options, &MESSAGES, &job_slots), &mut input)
    });
    let Err(failure) = outcome.flatten() else { return ExitCode::SUCCESS };
    MESSAGES.report(&failure.render(Tool::Opt, &input.name, &input.bytes));
    ExitCode::from(failure.exit_status())
}

fn run(optimizer: Optimizer, input: &mut Input) -> Result<(), Failure> {
    let (options, start) = (optimizer.options, Instant::now());
    match options.question {
        Some(Question::Passes) => return output::write(None, table::catalogue().as_bytes()),
        Some(question) => return answer(Tool::Opt, question, options),
        None => options.warnings.iter().for_each(|warning| MESSAGES.warn(warning)),
    }
    let plan = Plan::new(options, &Module::default()).map_err(Failure::Usage)?;
    let mut dumped = options.inspection.print_before.names.iter().chain(&options.inspection.print_after.names);
    dumped.try_for_each(|name| plan::row_named(name).map(drop)).map_err(Failure::Usage)?;
    if options.optimizer.prints_pipeline {
        return output::write(None, format!("{plan}\n").as_bytes());
    }
    *input = read_input(options)?;

    let mut measurements = Measurements::new(options.times_passes);
    let reading = measurements.start();
    let module = read(options, input)?;
    measurements.stop("reading the module", reading);
    // The process ends soon, and freeing a program takes time.
    let program = ManuallyDrop::new(optimizer.run(module, &mut measurements)?.0);
    let writing = measurements.start();
    write(options, &program, &input.name)?;
    measurements.stop("writing the module", writing);
    if options.prints_statistics {
        MESSAGES.report(&measurements.count_table());
    }
    if options.times_passes {
        MESSAGES.report(&measurements.time_table(start.elapsed()));
    }
    Ok(())
}

/// `-data-layout` beats the module, which beats `-default-data-layout`, which beats the triple.
fn read(options: &Options, input: &Input) -> Result<Module, Failure> {
    let parse = |text: &Option<String>| text.as_deref().map(DataLayout::parse).transpose();
    let (forced, default) = (parse(&options.optimizer.layout)?, parse(&options.optimizer.default_layout)?);
    let mut module = llc_ir::read_with_layout(input.bytes.clone(), &|_| forced.clone())?;
    let triple = options.triple.clone().unwrap_or_else(|| module.triple.clone());
    if forced.is_none() && module.layout().as_str().is_empty() {
        let of_triple = || Architecture::choose(options, &triple).ok().filter(|_| !triple.is_empty());
        if let Some(layout) = default.or_else(|| Some(of_triple()?.data_layout())) {
            // Text may leave alignments to the layout.
            module = llc_ir::read_with_layout(input.bytes.clone(), &|_| Some(layout.clone()))?;
        }
    }
    module.triple = triple;
    // The passes leave such functions as they are.
    module.allows_foreign_types = true;
    if module.source_name.is_empty() {
        module.source_name = input.name.clone().into();
    }
    if !options.skips_verifier {
        llc_ir::verify::module(&module)?;
    }
    name_processor(&mut module, options);
    Ok(module)
}

/// Writes `-mcpu` and `-mattr` into the functions, where the passes and the code generator find them.
pub fn name_processor(module: &mut Module, options: &Options) {
    let host = || Architecture::choose(options, &module.triple).ok().map(|it| it.features.host_names().join(","));
    let (cpu, host) =
        if options.cpu == "native" { ("", host().unwrap_or_default()) } else { (&*options.cpu, "".into()) };
    let signed = |name: &str| if name.starts_with(['+', '-']) { name.to_owned() } else { format!("+{name}") };
    let added: Vec<_> =
        host.split(',').chain(options.features.split(',')).filter(|it| !it.is_empty()).map(signed).collect();
    for global in module.globals.keys().filter(|_| !cpu.is_empty() || !added.is_empty()) {
        let Some(function) = module.globals[global].as_function().filter(|it| it.has_body) else { continue };
        let new = attributes::edited(module, function.attributes, |list| {
            let own = list.function.string("target-features").filter(|own| !own.is_empty()).map(String::from);
            let features = own.into_iter().chain(added.iter().cloned()).collect::<Vec<_>>().join(",");
            let settings =
                [("target-cpu", list.function.string("target-cpu").unwrap_or(cpu)), ("target-features", &features)];
            let settings =
                settings.iter().filter(|it| !it.1.is_empty()).map(|(key, value)| attributes::string(key, value));
            list.function = list.function.with(settings);
        });
        module.globals[global].as_function_mut().expect("it is a function").attributes = new;
    }
}

fn write(options: &Options, Program { module, functions }: &Program, name: &str) -> Result<(), Failure> {
    let (destination, wishes) = (options.named_output(), &options.optimizer);
    if wishes.prints_breakpoints {
        return output::write(destination, llc_opt_module::listings::breakpoints(module, functions).as_bytes());
    }
    if options.discards_output {
        return Ok(());
    }
    let bodies: Vec<&Body> = functions.iter().map(|function| &**function).collect();
    if wishes.writes_text {
        let text = llc_ir::print::sorted_module_with(module, &bodies)?;
        return output::write(destination, format!("; ModuleID = '{}'\n{text}", name.escape_debug()).as_bytes());
    }
    if output::is_terminal(destination) && !wishes.forces_output {
        if !wishes.is_quiet {
            MESSAGES.warn(
                "will not write bitcode to a terminal; ask for text with -S, name a file with -o, or insist with -f",
            );
        }
        return Ok(());
    }
    let sizes: Vec<usize> = functions.iter().map(|function| function.instruction_count()).collect();
    output::write(
        destination,
        &llc_bitcode::write(module, &bodies, workers::thread_count(options.threads, &sizes).max(1))?,
    )
}
