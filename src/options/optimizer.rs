//! The flags of `opt-rs`, in the order of `-help`. Those that `llc-rs` has too are taken from its table.

use std::sync::LazyLock;

use llc_manual::Prominence::{self, Common, Rare};
use llc_opt_analysis::Level;

use super::Options;
use super::flags::{FLAGS, list, name, number, refused, switch, value};
use super::parse::Action::Text;
use super::parse::{Flag, Group};
use crate::optimizer::table;

pub const LEVELS: &[(&str, Level)] =
    &[("O0", Level::O0), ("O1", Level::O1), ("O2", Level::O2), ("O3", Level::O3), ("Os", Level::Os), ("Oz", Level::Oz)];

/// What the old spelling calls some passes. An empty pipeline stands for an analysis that is always on.
const OLD_NAMES: &[(&str, &str)] = &[
    ("basicaa|basic-aa|tbaa|scoped-noalias|scoped-noalias-aa|globals-aa|targetlibinfo|tti", ""),
    ("scalarrepl", "sroa"),
    ("early-cse-memssa", "early-cse<memssa>"),
    ("functionattrs", "function-attrs"),
    ("rpo-functionattrs", "rpo-function-attrs"),
    ("loop-unswitch", "simple-loop-unswitch<nontrivial>"),
    ("constprop", "instsimplify"),
];

#[derive(Default)]
pub struct OptimizerOptions {
    /// Levels, passes in the old spelling and `-passes`, in the order given.
    requests: Vec<Request>,
    /// Each with its extension point.
    pub extensions: Vec<(&'static str, String)>,
    pub passes: llc_opt_analysis::Options,
    pub polly: llc_polly::Options,
    pub inlines_nothing: bool,
    pub unrolls_nothing: bool,
    pub vectorizes_no_loops: bool,
    pub vectorizes_no_blocks: bool,
    runs_nothing: bool,
    keeps_linkage: bool,
    strips_debug: bool,
    pub verifies_each: bool,
    pub layout: Option<String>,
    pub default_layout: Option<String>,
    pub writes_text: bool,
    pub forces_output: bool,
    pub is_quiet: bool,
    pub prints_pipeline: bool,
    pub prints_breakpoints: bool,
}

enum Request {
    Level(&'static str),
    Pipeline(String),
    OldPass(String),
    /// `-std-compile-opts`, or with `true` `-std-link-opts`.
    Standard(bool),
}

impl OptimizerOptions {
    /// The texts of the pipelines that run, one after another.
    pub fn pipelines(&self) -> Vec<String> {
        let text = |request: &Request| match request {
            Request::Pipeline(text) | Request::OldPass(text) => text.clone(),
            Request::Level(_) | Request::Standard(_) if self.runs_nothing => String::new(),
            Request::Level(level) => format!("default<{level}>"),
            Request::Standard(false) => "default<O3>".into(),
            Request::Standard(true) if self.keeps_linkage => "lto<O3>".into(),
            Request::Standard(true) => "internalize,lto<O3>".into(),
        };
        self.strips_debug.then(|| "strip-debug".into()).into_iter().chain(self.requests.iter().map(text)).collect()
    }

    pub fn is_wanted(&self) -> bool {
        !self.requests.is_empty()
    }

    pub(super) fn check(&self) -> Result<(), String> {
        let count = |test: fn(&Request) -> bool| self.requests.iter().filter(|request| test(request)).count();
        if count(|it| matches!(it, Request::Level(_))) > 1 {
            return Err("only one -O level may be given".into());
        }
        if count(|it| matches!(it, Request::Pipeline(_))) > 0 && self.requests.len() > 1 {
            return Err(
                "-passes cannot be given with a level or with passes as flags; write 'default<O2>' in it".into()
            );
        }
        Ok(())
    }

    /// The last one counts.
    pub(super) fn set_pipeline(&mut self, text: &str) -> Result<(), String> {
        self.requests.retain(|request| !matches!(request, Request::Pipeline(_)));
        self.requests.push(Request::Pipeline(text.into()));
        Ok(())
    }

    /// Takes `-name` for a pass or an analysis, if there is one.
    pub(super) fn take_old_spelling(options: &mut Options, name: &str) -> bool {
        let renamed =
            OLD_NAMES.iter().find(|(names, _)| names.split('|').any(|old| old == name)).map(|it| it.1.to_owned());
        let known = || [name.to_owned(), format!("print<{name}>")].into_iter().find(|it| table::find(it).is_some());
        renamed.or_else(known).map(|text| options.optimizer.requests.push(Request::OldPass(text))).is_some()
    }
}

macro_rules! level {
    ($name:literal, $help:literal) => {
        switch($name, $help, |o, on| {
            o.optimizer.requests.retain(|request| !matches!(request, Request::Level($name)));
            o.optimizer.requests.extend(on.then_some(Request::Level($name)));
        })
    };
}

macro_rules! extension {
    ($point:literal, $help:literal) => {
        value(
            concat!("passes-ep-", $point),
            "PASSES",
            $help,
            Text(|o, text| {
                o.optimizer.extensions.push(($point, text.into()));
                Ok(())
            }),
        )
    };
}

#[rustfmt::skip]
pub static OPTIMIZER_FLAGS: LazyLock<Vec<Group<Options>>> = LazyLock::new(|| vec![
    group("Input and output", Common, "o j help help-hidden version", vec![
        switch("S", "Write text, not bitcode", |o, on| o.optimizer.writes_text = on),
        switch("disable-output|analyze", "Write nothing", |o, on| o.discards_output = on),
        switch("f", "Write bitcode even to a terminal", |o, on| o.optimizer.forces_output = on),
        switch("q|quiet", "Do not warn of the terminal", |o, on| o.optimizer.is_quiet = on),
        switch("strip-debug", "Remove debug information first", |o, on| o.optimizer.strips_debug = on),
    ]),
    group("Passes", Common, "disable-inlining disable-loop-unrolling disable-loop-vectorization \
        disable-slp-vectorization list-passes opt-bisect-limit", vec![
        level!("O0", "Only inline what must be"),
        level!("O1", "Optimize quickly"),
        level!("O2", "Optimize"),
        level!("O3", "Also where that makes the code much larger"),
        level!("Os", "Optimize, and mind the size"),
        level!("Oz", "Make the code small"),
        value("passes|p", "PIPELINE", "Run these, such as 'function(sroa,gvn),globaldce'",
            Text(|o, text| o.optimizer.set_pipeline(text))),
        switch("print-pipeline-passes", "Show the pipeline, and run nothing", |o, on| o.optimizer.prints_pipeline = on),
        switch("verify-each", "Check the IR after every pass", |o, on| o.optimizer.verifies_each = on),
        switch("disable-simplify-libcalls", "Assume nothing of library functions",
            |o, on| o.optimizer.passes.keeps_library_calls = on),
    ]),
    group("Loop nests", Common, "", super::polyhedral::flags()),
    group("Target", Common, "mtriple mcpu mattr", vec![
        value("data-layout", "TEXT", "Override the module's layout", Text(|o, text| name(&mut o.optimizer.layout, text))),
        value("default-data-layout", "TEXT", "The layout, if the module has none",
            Text(|o, text| name(&mut o.optimizer.default_layout, text))),
    ]),
    group("Looking inside", Common, "print-before print-after print-before-all print-after-all print-module-scope \
        print-changed dump-html filter-print-funcs time-passes stats disable-verify", vec![
        switch("debug-pass-manager", "Name each pass as it runs", |o, on| o.inspection.announces_passes = on),
    ]),
    group("Remarks", Rare, "pass-remarks pass-remarks-missed pass-remarks-analysis pass-remarks-output \
        pass-remarks-filter pass-remarks-format", vec![]),
    group("Single passes", Rare, "emulated-tls vector-library", vec![
        switch("adce-remove-loops", "adce removes dead loops", |o, on| o.optimizer.passes.adce_removes_loops = on),
        switch("adce-remove-control-flow", "adce removes dead branches (default)",
            |o, on| o.optimizer.passes.adce_keeps_control_flow = !on),
        value("inline-threshold", "N", "The cost up to which a call is inlined",
            Text(|o, text| some(&mut o.optimizer.passes.inline_threshold, text))),
        value("unroll-count", "N", "Unroll so many times", Text(|o, text| some(&mut o.optimizer.passes.unroll_count, text))),
        value("unroll-threshold", "N", "The size up to which a loop is unrolled",
            Text(|o, text| some(&mut o.optimizer.passes.unroll_threshold, text))),
        value("force-vector-width", "N", "Vectorize loops with so many lanes",
            Text(|o, text| some(&mut o.optimizer.passes.vector_width, text))),
        value("force-vector-interleave", "N", "And with so many vectors an iteration",
            Text(|o, text| some(&mut o.optimizer.passes.vector_interleave, text))),
        value("internalize-public-api-list", "NAME,...", "What internalize leaves visible beside main",
            Text(|o, text| list(&mut o.optimizer.passes.public_names, text))),
        value("force-attribute", "[FUNCTION:]NAME", "forceattrs adds this",
            Text(|o, text| attribute(&mut o.optimizer.passes.forced_attributes, text))),
        value("force-remove-attribute", "[FUNCTION:]NAME", "forceattrs removes this",
            Text(|o, text| attribute(&mut o.optimizer.passes.removed_attributes, text))),
    ]),
    group("The polyhedral optimizer", Rare, "", super::polyhedral::rare_flags()),
    group("Extension points of the levels", Rare, "", vec![
        extension!("o0", "At -O0 only"),
        extension!("pipeline-start", "Before all else"),
        extension!("peephole", "After instcombine"),
        extension!("late-loop-optimizations", "Before loops are deleted and unrolled"),
        extension!("loop-optimizer-end", "After that"),
        extension!("scalar-optimizer-late", "Near the end of simplifying a function"),
        extension!("cgscc-optimizer-late", "When a component of the call graph is done"),
        extension!("vectorizer-start", "Before the vectorizers"),
        extension!("optimizer-last", "After all else"),
    ]),
    group("Older spellings", Rare, "", vec![
        switch("std-compile-opts", "As -O3", |o, on| o.optimizer.requests.extend(on.then_some(Request::Standard(false)))),
        switch("std-link-opts", "internalize, and then -O3",
            |o, on| o.optimizer.requests.extend(on.then_some(Request::Standard(true)))),
        switch("disable-internalize", "But without internalize", |o, on| o.optimizer.keeps_linkage = on),
        switch("disable-opt", "Those two and the levels run nothing", |o, on| o.optimizer.runs_nothing = on),
    ]),
    group("Testing", Rare, "minimal-limits", vec![
        switch("print-breakpoints-for-testing", "Write the names of the functions with debug information",
            |o, on| o.optimizer.prints_breakpoints = on),
    ]),
    group("Accepted without effect", Rare, "relocation-model code-model", vec![
        switch("funit-at-a-time", "The whole module is always optimized", |_, _| {}),
        switch("enable-new-pm", "There is one pass manager", |_, _| {}),
        switch("enable-tbaa", "Type-based alias analysis is always on", |_, _| {}),
    ]),
    group("Refused", Prominence::Refused, "", vec![
        refused("load|load-pass-plugin", "plugins are written against LLVM's libraries, which opt-rs does not use"),
    ]),
]);

/// `own`, and then the flags of `llc-rs` that `shared` names.
fn group(heading: &'static str, prominence: Prominence, shared: &str, mut own: Vec<Flag<Options>>) -> Group<Options> {
    let find = |name| FLAGS.iter().flat_map(|group| group.flags).find(|flag| flag.spellings().any(|it| it == name));
    own.extend(shared.split_whitespace().map(|name| *find(name).expect("llc-rs has the flag")));
    Group { heading, prominence, flags: own.leak() }
}

fn some<T: std::str::FromStr>(setting: &mut Option<T>, text: &str) -> Result<(), String> {
    number(text).map(|number| *setting = Some(number))
}

fn attribute(attributes: &mut Vec<String>, text: &str) -> Result<(), String> {
    let name = text.rsplit(':').next().unwrap_or(text);
    let kind = llc_ir::AttributeKind::from_name(name).filter(|kind| kind.payload() == llc_ir::Payload::None);
    kind.map(|_| attributes.push(text.into())).ok_or_else(|| format!("'{name}' is no attribute without a value"))
}
