//! The library's interface. It is promised for ever, so its types are opaque and its options are the command's flags.

mod diagnostics;

use std::any::Any;
use std::ffi::OsString;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, PoisonError};

use self::diagnostics::Collector;
pub use self::diagnostics::{Diagnostic, DiagnosticKind, Error, ErrorKind};
use crate::compile::Compilation;
use crate::failure::{Failure, catch_panic};
use crate::job_slots::JobSlots;
use crate::watch::Callback;
use crate::{options, reproducer, workers};

/// How to compile. One value serves any number of compilations, also at the same time.
pub struct Options {
    flags: Vec<OsString>,
    parsed: options::Options,
}

impl Options {
    /// Takes the flags of the `llc-rs` command, a word in each item. The defaults are the command's too: assembly at
    /// `-O2`, for the module's own triple, and not position-independent.
    ///
    /// # Errors
    ///
    /// Fails for a flag that the command refuses, and for those that make sense only there: the names of files, and
    /// questions such as `-help`. Names of passes depend on the target, and are checked when a module is compiled.
    pub fn from_flags(flags: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Options, Error> {
        let flags: Vec<OsString> = flags.into_iter().map(|flag| flag.as_ref().into()).collect();
        match options::Options::parse_for_library(flags.clone()) {
            Ok(parsed) => Ok(Options { flags, parsed }),
            Err(message) => Err(Error::new(ErrorKind::Options, message)),
        }
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_tuple("Options").field(&self.flags).finish()
    }
}

/// The result of a compilation.
#[derive(Clone, Debug)]
pub struct Output {
    bytes: Vec<u8>,
    diagnostics: Vec<Diagnostic>,
}

impl Output {
    /// What the command would write: an object, assembly or MIR as the flags say, and nothing for `-filetype=null`.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// [`Output::bytes`], without a copy.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// What the command would print besides, in order.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

/// A function as a pass has left it. [`compile_with`] shows these to its callback.
pub struct AfterPass<'a> {
    pub(crate) pass: &'a str,
    pub(crate) function: &'a str,
    pub(crate) text: &'a dyn Fn() -> String,
}

impl AfterPass<'_> {
    /// The name of the pass, as `-print-after` takes it.
    pub fn pass(&self) -> &str {
        self.pass
    }

    /// The name of the function, without its `@`. It is empty if the function has only a number.
    pub fn function(&self) -> &str {
        self.function
    }

    /// Prints the function: as LLVM IR before instruction selection, and as machine code from then on.
    pub fn text(&self) -> String {
        (self.text)()
    }
}

impl fmt::Debug for AfterPass<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("AfterPass").field("pass", &self.pass).field("function", &self.function).finish()
    }
}

/// Compiles a module of LLVM IR, as text or as bitcode, or of MIR under the flag `-x=mir`.
///
/// The work is done on threads of its own, which have ended when this returns. The flag `-j` bounds their number.
///
/// # Errors
///
/// Fails if the module is ill-formed, needs something that is not supported, or does not suit the options.
pub fn compile(input: impl AsRef<[u8]>, options: &Options) -> Result<Output, Error> {
    compile_on_own_stack(input.as_ref(), &options.parsed, None)
}

/// Does what [`compile`] does, to the same output, and calls `after_pass` after each pass on each function.
///
/// The functions are compiled one at a time, in an order that is the same in every run. The callback runs on another
/// thread than the caller's.
///
/// ```
/// let options = llc_rs::Options::from_flags(["-mtriple=aarch64"])?;
/// let mut selected = String::new();
/// llc_rs::compile_with("define i64 @f(i64 %x) {\n %y = mul i64 %x, %x\n ret i64 %y\n}", &options, |step| {
///     if step.pass() == "instruction-select" && step.function() == "f" {
///         selected = step.text();
///     }
/// })?;
/// assert!(selected.contains("Machine code for function f"));
/// # Ok::<(), llc_rs::Error>(())
/// ```
///
/// # Errors
///
/// As for [`compile`].
///
/// # Panics
///
/// If the callback panics, it is not called again, and its panic goes on in the caller.
pub fn compile_with(
    input: impl AsRef<[u8]>,
    options: &Options,
    after_pass: impl FnMut(&AfterPass<'_>) + Send,
) -> Result<Output, Error> {
    let state = Mutex::new((after_pass, None::<Box<dyn Any + Send>>));
    // The pass manager would take a panic of the caller's for one of ours.
    let guarded = |step: &AfterPass| {
        if let (after_pass, payload @ None) = &mut *state.lock().unwrap_or_else(PoisonError::into_inner) {
            *payload = panic::catch_unwind(AssertUnwindSafe(|| after_pass(step))).err();
        }
    };
    let result = compile_on_own_stack(input.as_ref(), &options.parsed, Some(&guarded));
    let (_, payload) = state.into_inner().unwrap_or_else(PoisonError::into_inner);
    payload.map_or(result, |payload| panic::resume_unwind(payload))
}

/// The limits on nesting are made for a large stack, and nothing tells how much of the caller's is left.
fn compile_on_own_stack(input: &[u8], options: &options::Options, callback: Option<Callback>) -> Result<Output, Error> {
    std::thread::scope(|scope| match workers::thread().spawn_scoped(scope, || compile_here(input, options, callback)) {
        Ok(thread) => thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload)),
        Err(error) => Err(Error::new(ErrorKind::System, format!("cannot start a thread: {error}"))),
    })
}

fn compile_here(input: &[u8], options: &options::Options, callback: Option<Callback>) -> Result<Output, Error> {
    let (source, collector) = (Arc::<[u8]>::from(input), Collector::default());
    let run = || -> Result<Vec<u8>, Failure> {
        let mut compilation = Compilation::start(options, &collector, &JobSlots::Unlimited, callback)?;
        let (bytes, _) = compilation.run(source.clone())?;
        compilation.finish();
        Ok(if options.discards_output { Vec::new() } else { bytes })
    };
    match catch_panic(run).flatten() {
        Ok(bytes) => Ok(Output { bytes, diagnostics: collector.into_diagnostics() }),
        Err(failure) => {
            let reproducer = reproducer::make(&failure, &source, options);
            Err(Error::of_failure(failure, input, reproducer, collector.into_diagnostics()))
        }
    }
}
