//! Errors, warnings and reports, as values.

use std::fmt;
use std::sync::{Mutex, PoisonError};

use crate::failure::{Failure, line_and_column};
use crate::reports::Listener;

/// Something that a compilation tells besides its result. `Display` gives the text.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    kind: DiagnosticKind,
    text: String,
}

/// What a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DiagnosticKind {
    /// One line about something that is probably not what the user wants.
    Warning,
    /// Whole lines that a flag has asked for, such as a dump of `-print-after` or the table of `-stats`.
    Report,
}

impl Diagnostic {
    /// Whether this is a warning or a report.
    pub fn kind(&self) -> DiagnosticKind {
        self.kind
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}

#[derive(Default)]
pub(super) struct Collector(Mutex<Vec<Diagnostic>>);

impl Collector {
    fn add(&self, kind: DiagnosticKind, text: &str) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(Diagnostic { kind, text: text.into() });
    }

    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Listener for Collector {
    fn warn(&self, message: &str) {
        self.add(DiagnosticKind::Warning, message);
    }

    fn report(&self, text: &str) {
        self.add(DiagnosticKind::Report, text);
    }
}

/// Why there is no output. `Display` gives the message, with its position and function where those are known.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    position: Option<(usize, usize)>,
    function: Option<String>,
    reproducer: Option<String>,
    diagnostics: Vec<Diagnostic>,
}

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A flag is wrong.
    Options,
    /// The module is ill-formed, is past a limit, or needs something that is not supported.
    Input,
    /// The operating system has refused something, such as a thread.
    System,
    /// A bug in llc-rs. If it was a panic, the process's panic hook has seen it, and with `panic = "abort"` the process
    /// has ended.
    Internal,
}

impl Error {
    pub(super) fn new(kind: ErrorKind, message: String) -> Error {
        let (position, function, reproducer, diagnostics) = Default::default();
        Error(Box::new(Details { kind, message, position, function, reproducer, diagnostics }))
    }

    pub(super) fn of_failure(
        failure: Failure,
        source: &[u8],
        reproducer: Option<String>,
        diagnostics: Vec<Diagnostic>,
    ) -> Error {
        let message = failure.message();
        let (kind, position, function) = match failure {
            Failure::Usage(_) => (ErrorKind::Options, None, None),
            Failure::Input(error) => (ErrorKind::Input, error.position(), error.function().map(String::from)),
            Failure::Internal { function, .. } => (ErrorKind::Internal, None, function),
        };
        let position = position.map(|position| line_and_column(source, position));
        Error(Box::new(Details { kind, message, position, function, reproducer, diagnostics }))
    }

    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The line and the column in a text input. Both count from 1, and the column counts bytes.
    pub fn line_and_column(&self) -> Option<(usize, usize)> {
        self.0.position
    }

    /// The name of the function that the error is in, without its `@`.
    pub fn function(&self) -> Option<&str> {
        self.0.function.as_deref()
    }

    /// For an internal error in a function: the input cut down to that function, as text to attach to a bug report.
    pub fn reproducer(&self) -> Option<&str> {
        self.0.reproducer.as_deref()
    }

    /// The warnings and reports that came before the error.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0.diagnostics
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some((line, column)) = self.0.position {
            write!(out, "{line}:{column}: ")?;
        }
        out.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}
