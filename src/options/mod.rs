//! What the command line asks for.

mod flags;
mod help;
mod inspection;
mod optimizer;
mod parse;
mod polyhedral;

use std::ffi::OsString;
use std::num::NonZero;
use std::path::{Path, PathBuf};

pub use flags::FRAME_POINTERS;
pub use help::{manual, optimizer_manual};
pub use inspection::{ChangeStyle, Changes, Graphs, Inspection, PassFilter, Remarks};
use llc_emit::FileType;
pub use optimizer::{LEVELS, OptimizerOptions};
pub use parse::{one_of, suggestion};

#[derive(Default)]
pub struct Options {
    /// `None` for standard input.
    pub input: Option<PathBuf>,
    /// Whether the input is MIR, if `-x` says.
    language_is_mir: Option<bool>,
    output: Option<PathBuf>,
    /// Compile, and write nothing.
    pub discards_output: bool,
    /// Answer this instead of compiling.
    pub question: Option<Question>,
    /// Where `-install-extras` puts its files.
    pub prefix: Option<PathBuf>,
    pub triple: Option<String>,
    pub architecture: Option<String>,
    pub states_relocation_model: bool,
    pub code_model: Option<String>,
    pub large_data_threshold: Option<u64>,
    pub cpu: String,
    /// The values of `-mattr`, joined by commas.
    pub features: String,
    /// Those of `-default-mattr`.
    pub default_features: String,
    pub needs_tls_descriptors: bool,
    pub size_level: Option<SizeLevel>,
    pub threads: Option<NonZero<usize>>,
    /// What the module's flags and each function's attributes then amend.
    pub function: llc_machine_ir::Options,
    pub ir: llc_ir_passes::Options,
    pub emission: llc_emit::Options,
    pub optimizer: OptimizerOptions,
    pub include_folders: Vec<PathBuf>,
    pub skips_verifier: bool,
    pub start: Option<Boundary>,
    pub stop: Option<Boundary>,
    /// What runs in place of the pipeline.
    pub listed_passes: Option<Vec<String>>,
    pub pass_listing: Option<PassListing>,
    pub enabled_passes: Vec<String>,
    pub disabled_passes: Vec<String>,
    pub outliner_scope: OutlinerScope,
    pub inspection: Inspection,
    pub times_passes: bool,
    pub prints_statistics: bool,
    pub warnings: Vec<&'static str>,
}

/// The commands that take these options.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Llc,
    Opt,
}

impl Tool {
    pub fn name(self) -> &'static str {
        if self == Tool::Llc { "llc-rs" } else { "opt-rs" }
    }
}

#[derive(Clone, Copy)]
pub enum Question {
    Help(llc_manual::Detail),
    /// Not a question, but it too stands in place of compiling.
    InstallExtras,
    Version,
    Processors,
    Passes,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PassListing {
    Arguments,
    Structure,
}

/// `-Os` or `-Oz`.
#[derive(Clone, Copy)]
pub enum SizeLevel {
    Small,
    Smallest,
}

/// The functions that code is outlined from.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum OutlinerScope {
    Nowhere,
    /// Those with `minsize`.
    #[default]
    SmallFunctions,
    Everywhere,
}

/// A place in the pipeline.
pub struct Boundary {
    pub name: String,
    /// Which of the passes with that name, from 0.
    pub instance: usize,
    pub is_after: bool,
}

impl Options {
    fn parse_with(
        groups: &[parse::Group<Options>],
        other: parse::Fallback<Options>,
        arguments: Vec<OsString>,
    ) -> Result<Options, String> {
        let mut options = Options::default();
        options.input = match &parse::parse(groups, other, arguments, &mut options)?[..] {
            [] => None,
            [input] => (input != "-").then(|| input.into()),
            [first, second, ..] => {
                return Err(format!("more than one input: '{}' and '{}'", first.display(), second.display()));
            }
        };
        if options.cpu == "help" || options.features.split(',').any(|item| item.trim_start_matches('+') == "help") {
            options.question.get_or_insert(Question::Processors);
        }
        options.optimizer.passes.limits = options.function.limits;
        Ok(options)
    }

    pub fn parse_for_optimizer(arguments: Vec<OsString>) -> Result<Options, String> {
        let options = Options::parse_with(&optimizer::OPTIMIZER_FLAGS, OptimizerOptions::take_old_spelling, arguments)?;
        options.optimizer.check().map(|()| options)
    }

    pub fn parse(arguments: Vec<OsString>) -> Result<Options, String> {
        let mut options = Options::parse_with(flags::FLAGS, |_, _| false, arguments)?;
        if options.listed_passes.is_some() && (options.start.is_some() || options.stop.is_some()) {
            return Err("-run-pass cannot be given with a start or a stop point".into());
        }
        if options.listed_passes.is_some() && !options.reads_mir() {
            return Err("-run-pass needs MIR input: a file named .mir, or -x mir".into());
        }
        options.follow_named_passes();
        Ok(options)
    }

    /// Refuses whatever would read or write a file, or answer a question.
    pub fn parse_for_library(arguments: Vec<OsString>) -> Result<Options, String> {
        let refusal = |what| format!("only the command takes {what}, and not the library");
        if arguments.iter().any(|word| word.as_encoded_bytes().starts_with(b"@")) {
            return Err(refusal("a response file"));
        }
        let mut options = Options::parse(arguments)?;
        options.emission.reads_included_files = false;
        let Inspection { page, remarks, graphs, .. } = &options.inspection;
        let draws = graphs.are_wanted || options.listed_passes.iter().flatten().any(|name| name == "dot-machine-cfg");
        let refused = [
            (options.input.is_some(), "the name of an input"),
            (options.output.is_some(), "-o"),
            (options.question.is_some(), "a request for help, a version or a list"),
            (page.is_some(), "-dump-html"),
            (remarks.file.is_some(), "-pass-remarks-output"),
            (draws, "dot-machine-cfg"),
        ];
        refused.into_iter().find(|&(is_given, _)| is_given).map_or(Ok(options), |(_, what)| Err(refusal(what)))
    }

    /// Naming a pass that waits for a flag is as good as the flag.
    fn follow_named_passes(&mut self) {
        let named = || self.enabled_passes.iter().chain(self.listed_passes.iter().flatten());
        let is_named = |name| named().any(|it| it == name);
        self.ir.emulates_thread_locals |= is_named("lower-emutls");
        self.ir.hoists_thread_locals |= is_named("tlshoist");
        self.ir.drops_exceptions |= is_named("lowerinvoke") || is_named("lower-invoke");
        self.ir.avoids_indirect_jumps |= is_named("indirectbr-expand");
        // Its listings come in the order of the functions.
        if is_named("gc-info-printer") {
            self.threads = Some(NonZero::<usize>::MIN);
        }
    }

    pub fn reads_mir(&self) -> bool {
        let extension = self.input.as_deref().and_then(Path::extension);
        self.language_is_mir.unwrap_or(extension.is_some_and(|extension| extension == "mir"))
    }

    pub fn writes_mir(&self) -> bool {
        self.stop.is_some() || self.listed_passes.is_some()
    }

    /// What `-o` names, unless that is standard output.
    pub fn named_output(&self) -> Option<&Path> {
        self.output.as_deref().and_then(crate::output::named)
    }

    /// `None` for standard output.
    pub fn output_path(&self) -> Option<PathBuf> {
        if self.output.is_some() {
            return self.named_output().map(Path::to_owned);
        }
        let input = self.input.as_ref()?;
        let is_ir = input.extension().is_some_and(|extension| extension == "ll" || extension == "bc");
        let extension = if self.emission.file_type == FileType::Object { "o" } else { "s" };
        Some(if is_ir { input.with_extension(extension) } else { input.with_added_extension(extension) })
    }
}
