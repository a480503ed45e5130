//! The ways in which a run fails, and how each is shown.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use llc_ir::{Error, Global, Position};

use crate::options::Tool;

/// How much of a long source line is shown on either side of the caret, in bytes.
const CONTEXT_BYTES: usize = 120;

#[derive(Debug)]
pub enum Failure {
    /// The command line is wrong, or a file cannot be read or written.
    Usage(String),
    /// The module is ill-formed, or needs something that is not supported.
    Input(Error),
    /// A fault of the compiler's own.
    Internal { message: String, activity: Option<&'static str>, function: Option<String> },
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::Input(error)
    }
}

impl Failure {
    pub fn internal(message: impl Into<String>) -> Failure {
        Failure::Internal { message: message.into(), activity: None, function: None }
    }

    /// Names the pass or other step that went wrong.
    pub fn during(mut self, what: &'static str) -> Failure {
        if let Failure::Internal { activity, .. } = &mut self {
            activity.get_or_insert(what);
        }
        self
    }

    /// Names the function, and points at its definition for want of a better place.
    pub fn in_function(self, global: &Global) -> Failure {
        match self {
            Failure::Usage(_) => self,
            Failure::Input(error) => Failure::Input(error.at(global.position).in_function(global.display_name())),
            Failure::Internal { message, activity, .. } => {
                Failure::Internal { message, activity, function: Some(global.display_name().into_owned()) }
            }
        }
    }

    pub fn exit_status(&self) -> u8 {
        if matches!(self, Failure::Internal { .. }) { 70 } else { 1 }
    }

    /// What went wrong, without the place in the input.
    pub fn message(&self) -> String {
        match self {
            Failure::Usage(message) => message.clone(),
            Failure::Input(error) => error.to_string(),
            Failure::Internal { message, activity, function } => {
                let activity = activity.map(|activity| format!(" during '{activity}'")).unwrap_or_default();
                let function = function.as_ref().map(|name| format!(" in function '{name}'")).unwrap_or_default();
                format!("internal compiler error{activity}{function}: {message}")
            }
        }
    }

    /// The message, in whole lines. `source` is the content of the input `file`.
    pub fn render(&self, tool: Tool, file: &str, source: &[u8]) -> String {
        let message = printable(self.message().as_bytes());
        match self {
            Failure::Usage(_) => format!("{}: error: {message}\n", tool.name()),
            Failure::Input(error) => match error.position() {
                Some(position) => render_at(file, source, position, &message),
                None => format!("{file}: error: {message}\n"),
            },
            Failure::Internal { .. } => format!("{file}: {message}\nThis is a bug in {}.\n", tool.name()),
        }
    }
}

/// Both count from 1, and the column counts bytes.
pub fn line_and_column(source: &[u8], position: Position) -> (usize, usize) {
    let before = &source[..source.len().min(position.0 as usize)];
    let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
    (line, 1 + before.iter().rev().take_while(|&&byte| byte != b'\n').count())
}

/// The first line of `message`, the source line, a caret, and then the message's other lines.
fn render_at(file: &str, source: &[u8], position: Position, message: &str) -> String {
    let (before, after) = source.split_at(source.len().min(position.0 as usize));
    let (line, column) = line_and_column(source, position);
    let left = &before[before.len() + 1 - column..];
    let right = after.split(|&byte| matches!(byte, b'\n' | b'\r')).next().unwrap_or_default();

    let ellipsis = |part: &[u8]| if part.len() > CONTEXT_BYTES { "..." } else { "" };
    let left = ellipsis(left).to_owned() + &printable(&left[left.len().saturating_sub(CONTEXT_BYTES)..]);
    let right = printable(&right[..right.len().min(CONTEXT_BYTES)]) + ellipsis(right);
    let indent: String = left.chars().map(|character| if character == '\t' { '\t' } else { ' ' }).collect();
    let (first, rest) = message.split_at(message.find('\n').unwrap_or(message.len()));
    format!("{file}:{line}:{column}: error: {first}\n{left}{right}\n{indent}^{rest}\n")
}

/// Keeps the bytes of a damaged file from steering the terminal.
fn printable(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes)
        .replace(|character: char| character.is_control() && !matches!(character, '\t' | '\n'), "\u{fffd}")
}

thread_local! {
    /// Where this thread last panicked. Only the hook is told, and only the catcher knows the pass.
    static PANIC_LOCATION: Cell<Option<String>> = const { Cell::new(None) };
}

/// Leaves the reporting of panics to [`catch_panic`], unless a backtrace is asked for.
pub fn silence_panics() {
    let default_hook = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        PANIC_LOCATION.set(info.location().map(ToString::to_string));
        if std::env::var_os("RUST_BACKTRACE").is_some_and(|value| value != "0") {
            default_hook(info);
        }
    }));
}

/// Turns a panic in `work` into an internal error. The caller discards what `work` was changing.
pub fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, Failure> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let owned = payload.downcast_ref::<String>().map(String::as_str);
        let message = owned.or_else(|| payload.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        let location = PANIC_LOCATION.take().map(|location| format!(" (at {location})")).unwrap_or_default();
        Failure::internal(format!("{message}{location}"))
    })
}

#[cfg(test)]
mod tests {
    use llc_ir::{GlobalKind, Type};

    use super::*;

    #[test]
    fn a_panic_names_the_pass_and_the_function() {
        let global = Global::new(b"f", Type::VOID, GlobalKind::Function(Default::default()));
        let failure = catch_panic(|| panic!("no register left")).unwrap_err().in_function(&global).during("Legalizer");
        assert_eq!(failure.exit_status(), 70);
        let expected = "a.ll: internal compiler error during 'Legalizer' in function 'f': no register left";
        assert!(failure.render(Tool::Llc, "a.ll", b"").starts_with(expected));
    }

    #[test]
    fn the_caret_follows_tabs_and_long_lines_are_cut() {
        let text = render_at("a.ll", b"one\r\n\ttwo three\r\nfour", Position(10), "bad\nnote");
        assert_eq!(text, "a.ll:2:6: error: bad\n\ttwo three\n\t    ^\nnote\n");
        let text = render_at("a.ll", &[b'x'; 9000], Position(4000), "bad");
        assert!(text.starts_with("a.ll:1:4001: error: bad\n...xxx") && text.len() < 500);
    }
}
