//! The flags that watch functions on their way through the pipeline.

use std::path::PathBuf;

use regex_lite::Regex;

use super::one_of;

#[derive(Default)]
pub struct Inspection {
    pub print_before: PassFilter,
    pub print_after: PassFilter,
    /// The functions that are shown; all if it is empty.
    pub functions: Vec<String>,
    pub prints_module: bool,
    pub announces_passes: bool,
    pub changes: Option<Changes>,
    /// How many optional passes may run; all if it is negative.
    pub bisect_limit: Option<i64>,
    pub remarks: Remarks,
    pub graphs: Graphs,
    pub page: Option<PathBuf>,
}

impl Inspection {
    pub fn is_wanted(&self) -> bool {
        let prints = [&self.print_before, &self.print_after].iter().any(|it| it.has_all || !it.names.is_empty());
        let compares = self.changes.is_some() || self.page.is_some() || self.announces_passes;
        prints || compares || self.bisect_limit.is_some() || self.remarks.are_wanted() || self.graphs.are_wanted
    }
}

#[derive(Default)]
pub struct PassFilter {
    pub has_all: bool,
    pub names: Vec<String>,
}

/// How `-print-changed` shows a change.
#[derive(Clone, Copy)]
pub struct Changes {
    pub style: ChangeStyle,
    /// Says nothing of the input and of idle passes.
    pub is_quiet: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ChangeStyle {
    Whole,
    Difference,
    Coloured,
}

impl Changes {
    pub fn parse(text: &str) -> Result<Changes, String> {
        use ChangeStyle::{Coloured, Difference, Whole};
        let choices = [
            ("quiet", (Whole, true)),
            ("diff", (Difference, false)),
            ("diff-quiet", (Difference, true)),
            ("cdiff", (Coloured, false)),
            ("cdiff-quiet", (Coloured, true)),
        ];
        let (style, is_quiet) = if text.is_empty() { (Whole, false) } else { one_of(text, &choices)? };
        Ok(Changes { style, is_quiet })
    }
}

/// Each pattern chooses passes by name.
#[derive(Default)]
pub struct Remarks {
    pub passed: Option<Regex>,
    pub missed: Option<Regex>,
    pub analysis: Option<Regex>,
    pub file: Option<PathBuf>,
    pub file_filter: Option<Regex>,
}

impl Remarks {
    pub fn are_wanted(&self) -> bool {
        self.passed.is_some() || self.missed.is_some() || self.analysis.is_some() || self.file.is_some()
    }
}

#[derive(Default)]
pub struct Graphs {
    pub are_wanted: bool,
    pub prefix: String,
    /// What the name of a function must contain.
    pub function: String,
    pub hide_code: bool,
}
