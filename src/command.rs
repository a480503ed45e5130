//! The `llc-rs` command: arguments, files, standard streams and the exit status.

use std::ffi::OsString;
use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, Read, Write};
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use llc_emit::FileType;

use crate::compile::Compilation;
use crate::failure::{Failure, catch_panic, silence_panics};
use crate::job_slots::JobSlots;
use crate::options::{Options, Question, Tool};
use crate::reports::Listener;
use crate::targets::{ARCHITECTURES, Architecture, host_triple};
use crate::{output, passes, plan, reproducer};

/// The release of LLVM whose IR and flags are taken.
const LLVM_VERSION: &str = "22.1.0";

/// The whole of the `llc-rs` binary. It is no part of the library's interface.
pub fn llc_main() -> ExitCode {
    let job_slots = JobSlots::from_environment();
    silence_panics();
    let (mut options, mut input) = (Options::default(), Input { name: "llc-rs".into(), bytes: Arc::default() });
    let outcome = catch_panic(|| {
        options = Options::parse(std::env::args_os().skip(1).collect()).map_err(Failure::Usage)?;
        run(&options, &job_slots, &mut input)
    });
    let Err(failure) = outcome.flatten() else { return ExitCode::SUCCESS };
    MESSAGES.report(&failure.render(Tool::Llc, &input.name, &input.bytes));
    if let Some(text) = reproducer::make(&failure, &input.bytes, &options) {
        MESSAGES.report(&match save_reproducer(&text, options.reads_mir()) {
            Ok(path) => format!("The function is saved in {}; please attach that to a bug report.\n", path.display()),
            Err(error) => format!("The function could not be saved for a bug report: {error}\n"),
        });
    }
    ExitCode::from(failure.exit_status())
}

/// What errors are shown against.
pub struct Input {
    pub name: String,
    pub bytes: Arc<[u8]>,
}

pub struct StandardError(pub Tool);

const MESSAGES: StandardError = StandardError(Tool::Llc);

impl Listener for StandardError {
    fn warn(&self, message: &str) {
        self.report(&format!("{}: warning: {message}\n", self.0.name()));
    }

    fn report(&self, text: &str) {
        // There is nowhere to tell of a failure here.
        _ = io::stderr().write_all(text.as_bytes());
    }
}

fn run(options: &Options, job_slots: &JobSlots, input: &mut Input) -> Result<(), Failure> {
    if let Some(question) = options.question {
        return answer(Tool::Llc, question, options);
    }
    let mut compilation = Compilation::start(options, &MESSAGES, job_slots, None)?;
    let destination = options.output_path();
    let is_binary = options.emission.file_type == FileType::Object && !options.discards_output && !options.writes_mir();
    if is_binary && output::is_terminal(destination.as_deref()) {
        return Err(Failure::Usage("will not write an object file to a terminal; name a file with -o".into()));
    }
    *input = read_input(options)?;
    // The process ends soon, and freeing a module takes time.
    let (bytes, _) = &*ManuallyDrop::new(compilation.run(input.bytes.clone())?);
    if !options.discards_output {
        output::write(destination.as_deref(), bytes)?;
    }
    compilation.finish();
    Ok(())
}

pub fn read_input(options: &Options) -> Result<Input, Failure> {
    let (name, bytes) = match &options.input {
        Some(path) => {
            let read = |file: File| read_within_limit(&file, file.metadata()?.len());
            (path.display().to_string(), File::open(path).and_then(read))
        }
        None => ("<stdin>".to_owned(), read_within_limit(io::stdin(), 0)),
    };
    let bytes = bytes.map_err(|error| Failure::Usage(format!("cannot read '{name}': {error}")))?;
    Ok(Input { name, bytes })
}

/// A device or a pipe may never end. A file of the expected size is read straight into the buffer that workers share.
fn read_within_limit(mut source: impl Read, expected_bytes: u64) -> io::Result<Arc<[u8]>> {
    let too_long = |_| io::Error::other("an input must be shorter than 4 GiB");
    let expected_bytes = u32::try_from(expected_bytes).map_err(too_long)? as usize;
    // An `Arc` has no way to report that there is no room for it.
    std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(expected_bytes)?;
    let mut bytes: Arc<[u8]> = std::iter::repeat_n(0, expected_bytes).collect();
    let missing = {
        let mut room = Arc::get_mut(&mut bytes).expect("it is not shared yet");
        loop {
            match source.read(room) {
                Ok(0) => break room.len(),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                outcome => room = &mut room[outcome?..],
            }
        }
    };
    let mut rest = Vec::new();
    if missing == 0 && source.take(1 << 32).read_to_end(&mut rest)? == 0 {
        return Ok(bytes);
    }
    let start = &bytes[..expected_bytes - missing];
    u32::try_from(start.len() + rest.len()).map_err(too_long)?;
    Ok(if start.is_empty() { rest.into() } else { [start, &rest].concat().into() })
}

/// In the directory for temporary files, with the command line in a comment.
fn save_reproducer(text: &str, is_mir: bool) -> io::Result<PathBuf> {
    let (comment, suffix) = if is_mir { ("#", ".mir") } else { (";", ".ll") };
    let word = |word: OsString| word.to_string_lossy().escape_debug().to_string();
    let arguments: Vec<String> = std::env::args_os().skip(1).map(word).collect();
    let mut file = tempfile::Builder::new().prefix("llc-rs-").suffix(suffix).tempfile()?;
    let version = env!("CARGO_PKG_VERSION");
    write!(file, "{comment} Cut from the input of llc-rs {version}, run with: {}\n{text}", arguments.join(" "))?;
    Ok(file.keep()?.1)
}

pub fn answer(tool: Tool, question: Question, options: &Options) -> Result<(), Failure> {
    match question {
        Question::Help(detail) => {
            let manual = if tool == Tool::Llc { crate::options::manual() } else { crate::options::optimizer_manual() };
            output::write(None, llc_manual::help(&manual, detail).as_bytes())
        }
        Question::InstallExtras => crate::extras::install(options.prefix.as_deref()),
        Question::Version => output::write(None, version(tool).as_bytes()),
        Question::Passes => {
            let pipeline = passes::pipeline(Architecture::choose(options, "")?.passes);
            output::write(None, plan::catalogue(&pipeline).as_bytes())
        }
        Question::Processors => {
            let architecture = Architecture::choose(options, "")?;
            let [cpus, features] = [architecture.features.cpu_names(), architecture.features.feature_names()]
                .map(|names| names.join("\n  "));
            MESSAGES.report(&format!(
                "Available CPUs for this target:\n\n  {cpus}\n\nAvailable features for this target:\n\n  {features}\n\n\
                 Turn a feature on with -mattr=+NAME, and off with -mattr=-NAME.\n"
            ));
            Ok(())
        }
    }
}

/// Build systems take the first number of the first or of the second line for LLVM's version.
fn version(tool: Tool) -> String {
    let mut text = format!("{}, compatible with LLVM version {LLVM_VERSION}\n", tool.name());
    _ = writeln!(text, "  LLVM version {LLVM_VERSION} is the IR that it reads; it contains no LLVM code.");
    _ = writeln!(text, "  llc-rs version: {}", env!("CARGO_PKG_VERSION"));
    _ = writeln!(text, "  Default target: {}\n\n  Registered Targets:", host_triple());
    for architecture in ARCHITECTURES {
        _ = writeln!(text, "    {} - {}", architecture.names[0], architecture.description);
    }
    text
}
