//! What the command line and the pipeline ask of passes.

use llc_ir::Limits;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    O0,
    O1,
    #[default]
    O2,
    O3,
    Os,
    Oz,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub limits: Limits,
    /// Calls of library functions stay as they are.
    pub keeps_library_calls: bool,
    pub adce_removes_loops: bool,
    pub adce_keeps_control_flow: bool,
    pub inline_threshold: Option<i32>,
    pub unroll_count: Option<u32>,
    pub unroll_threshold: Option<u32>,
    pub vector_width: Option<u32>,
    pub vector_interleave: Option<u32>,
    /// What `internalize` leaves visible.
    pub public_names: Vec<String>,
    /// Each `attribute` or `function:attribute`, for `forceattrs`.
    pub forced_attributes: Vec<String>,
    pub removed_attributes: Vec<String>,
}

/// The words between the angle brackets of `pass<one;no-other;number=3>`. The table of passes lists those that each
/// takes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Parameters(pub Vec<String>);

impl Parameters {
    /// Whether `name` or `no-name` comes last, or else `default`.
    pub fn switch(&self, name: &str, default: bool) -> bool {
        let meaning = |word: &String| (word.trim_start_matches("no-") == name).then(|| word == name);
        self.0.iter().rev().find_map(meaning).unwrap_or(default)
    }

    pub fn number(&self, name: &str) -> Option<i64> {
        self.0.iter().rev().find_map(|word| word.strip_prefix(name)?.strip_prefix('=')?.parse().ok())
    }
}
