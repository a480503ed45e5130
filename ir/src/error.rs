//! The one error type of the readers and passes. It is boxed, so that a `Result` stays small on the paths that succeed.

use std::fmt;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A byte offset into a text input. Lines and columns are worked out only when an error is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position(pub u32);

/// Input that is ill-formed, or valid and not supported. The pass manager adds the function that it arose in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    message: String,
    position: Option<Position>,
    function: Option<String>,
}

impl Error {
    #[cold]
    pub fn new(message: impl Into<String>) -> Error {
        Error(Box::new(Details { message: message.into(), position: None, function: None }))
    }

    /// An error for valid input that needs `what`.
    #[cold]
    pub fn unsupported(what: impl fmt::Display) -> Error {
        Error::new(format!("{what} is not supported"))
    }

    /// Adds a position, unless the error has one already.
    pub fn at(mut self, position: impl Into<Option<Position>>) -> Error {
        self.0.position = self.0.position.or(position.into());
        self
    }

    /// Names the function, unless the error has one already.
    pub fn in_function(mut self, name: impl fmt::Display) -> Error {
        self.0.function.get_or_insert_with(|| name.to_string());
        self
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn position(&self) -> Option<Position> {
        self.0.position
    }

    pub fn function(&self) -> Option<&str> {
        self.0.function.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(function) = self.function() {
            write!(out, "in function '{function}': ")?;
        }
        out.write_str(self.message())
    }
}

impl std::error::Error for Error {}
