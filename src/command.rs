//! The `llc-rs` command: arguments, files, standard streams and the exit status.

use std::fmt::Write as _;
use std::io::{self, IsTerminal, Read, Write};
use std::mem::ManuallyDrop;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use llc_emit::FileType;

use crate::compile::Compilation;
use crate::failure::{Failure, catch_panic, silence_panics};
use crate::options::{Options, Question};
use crate::reports::{Listener, Measurements};
use crate::targets::{ARCHITECTURES, Architecture, host_triple};
use crate::{output, passes, plan};

/// The release of LLVM whose IR and flags are taken.
const LLVM_VERSION: &str = "22.1.0";

/// The whole of the `llc-rs` binary. It is no part of the library's interface.
pub fn llc_main() -> ExitCode {
    silence_panics();
    let mut input = Input { name: "llc-rs".into(), bytes: Arc::default() };
    match catch_panic(|| run(&mut input)).flatten() {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            StandardError.report(&failure.render(&input.name, &input.bytes));
            ExitCode::from(failure.exit_status())
        }
    }
}

/// What errors are shown against.
struct Input {
    name: String,
    bytes: Arc<[u8]>,
}

struct StandardError;

impl Listener for StandardError {
    fn warn(&self, message: &str) {
        self.report(&format!("llc-rs: warning: {message}\n"));
    }

    fn report(&self, text: &str) {
        // There is nowhere to tell of a failure here.
        _ = io::stderr().write_all(text.as_bytes());
    }
}

fn run(input: &mut Input) -> Result<(), Failure> {
    let start = Instant::now();
    let options = Options::parse(std::env::args_os().skip(1).collect()).map_err(Failure::Usage)?;
    if let Some(question) = options.question {
        return answer(question, &options);
    }
    options.warnings.iter().for_each(|warning| StandardError.warn(warning));
    if options.triple.is_some() || options.architecture.is_some() {
        Architecture::choose(&options, "")?;
    }
    let destination = options.output_path();
    let is_binary = options.emission.file_type == FileType::Object && !options.discards_output && !options.writes_mir();
    if is_binary && destination.is_none() && io::stdout().is_terminal() {
        return Err(Failure::Usage("will not write an object file to a terminal; name a file with -o".into()));
    }
    *input = read_input(&options)?;

    let measurements = Measurements::new(options.times_passes);
    let mut compilation = Compilation { options: &options, listener: &StandardError, measurements, file: None };
    // The process ends soon, and freeing a module takes time.
    let mut module = ManuallyDrop::new(compilation.read(input.bytes.clone())?);
    let bytes = ManuallyDrop::new(compilation.compile(&mut module)?);
    if !options.discards_output {
        output::write(destination.as_deref(), &bytes)?;
    }
    if options.prints_statistics {
        StandardError.report(&compilation.measurements.count_table());
    }
    if options.times_passes {
        StandardError.report(&compilation.measurements.time_table(start.elapsed()));
    }
    Ok(())
}

fn read_input(options: &Options) -> Result<Input, Failure> {
    let mut bytes = Vec::new();
    let (name, outcome) = match &options.input {
        Some(path) => {
            (path.display().to_string(), std::fs::File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)))
        }
        None => ("<stdin>".to_owned(), io::stdin().read_to_end(&mut bytes)),
    };
    outcome.map_err(|error| Failure::Usage(format!("cannot read '{name}': {error}")))?;
    Ok(Input { name, bytes: bytes.into() })
}

fn answer(question: Question, options: &Options) -> Result<(), Failure> {
    match question {
        Question::Help(detail) => output::write(None, llc_manual::help(&crate::options::manual(), detail).as_bytes()),
        Question::InstallExtras => crate::extras::install(options.prefix.as_deref()),
        Question::Version => output::write(None, version().as_bytes()),
        Question::Passes => {
            let pipeline = passes::pipeline(Architecture::choose(options, "")?.passes);
            output::write(None, plan::catalogue(&pipeline).as_bytes())
        }
        Question::Processors => {
            let architecture = Architecture::choose(options, "")?;
            let [cpus, features] = [architecture.features.cpu_names(), architecture.features.feature_names()]
                .map(|names| names.join("\n  "));
            StandardError.report(&format!(
                "Available CPUs for this target:\n\n  {cpus}\n\nAvailable features for this target:\n\n  {features}\n\n\
                 Turn a feature on with -mattr=+NAME, and off with -mattr=-NAME.\n"
            ));
            Ok(())
        }
    }
}

/// Build systems take the first number of the first or of the second line for LLVM's version.
fn version() -> String {
    let mut text = format!("llc-rs, compatible with LLVM version {LLVM_VERSION}\n");
    _ = writeln!(text, "  LLVM version {LLVM_VERSION} is the IR that it reads; it contains no LLVM code.");
    _ = writeln!(text, "  llc-rs version: {}", env!("CARGO_PKG_VERSION"));
    _ = writeln!(text, "  Default target: {}\n\n  Registered Targets:", host_triple());
    for architecture in ARCHITECTURES {
        _ = writeln!(text, "    {} - {}", architecture.names[0], architecture.description);
    }
    text
}
