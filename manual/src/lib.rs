//! One description of a tool, from which its help, its manual page and its shell completions are all made.
//!
//! A tool builds the description from the table that its parser reads, so that none of them can drift. The crates that
//! do this for `clap` know neither long names after one dash nor `-O3`.
//!
//! This crate is internal to llc-rs, and may change in any release.

pub mod completions;
mod help;
mod page;

pub use help::{Detail, help};
pub use page::page;

pub struct Manual {
    pub name: &'static str,
    /// What it does, in a phrase that starts with a verb and has no full stop.
    pub summary: &'static str,
    /// The command line, name included.
    pub usage: String,
    /// Paragraphs for the manual page.
    pub description: &'static [&'static str],
    pub groups: Vec<Group>,
    /// Each variable, and what it does.
    pub environment: &'static [(&'static str, &'static str)],
}

pub struct Group {
    pub heading: &'static str,
    pub prominence: Prominence,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prominence {
    Common,
    /// Left out of the brief help.
    Rare,
    /// Documented like the rare ones, but never offered as a completion.
    Refused,
}

/// A flag, or without a dash a subcommand.
pub struct Entry {
    /// As they are typed, dashes included.
    pub spellings: Vec<String>,
    pub value: Value,
    pub help: &'static str,
}

/// How a flag takes its value, and what is shown for it: alternatives between `|`, in capitals unless they are literal.
#[derive(Clone, Copy)]
pub enum Value {
    None,
    /// `-flag=VALUE`
    Assigned(&'static str),
    /// `-flag[=VALUE]`
    Optional(&'static str),
    /// `-flag VALUE`
    Next(&'static str),
    /// `-fVALUE`
    Joined(&'static str),
}

impl Entry {
    /// `spellings` are separated by `|`.
    pub fn new(spellings: &str, value: Value, help: &'static str) -> Entry {
        Entry { spellings: spellings.split('|').map(String::from).collect(), value, help }
    }

    fn usage(&self) -> String {
        let spellings = self.spellings.join(", ");
        match self.value {
            Value::None => spellings,
            Value::Assigned(value) => format!("{spellings}={value}"),
            Value::Optional(value) => format!("{spellings}[={value}]"),
            Value::Next(value) => format!("{spellings} {value}"),
            Value::Joined(value) => format!("{spellings}{value}"),
        }
    }
}
