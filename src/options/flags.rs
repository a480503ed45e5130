//! The flags of `llc-rs`, in the order of `-help`. docs/options.md describes each, and a test keeps it in step.

use llc_emit::FileType;
use llc_ir::{Align, Limits};
use llc_machine_ir::{AntiDependences, FramePointer, OptLevel, RegisterAllocator, RelocationModel};
use llc_manual::Prominence::{Common, Rare};
use llc_manual::{Detail, Prominence};
use regex_lite::Regex;

use super::parse::Action::{File, Optional, Prefix, Refused, Switch, Text};
use super::parse::{Action, Flag, Group, one_of};
use super::{Boundary, Changes, Options, OutlinerScope, PassListing, Question, SizeLevel};

type Parsed = Result<(), String>;

#[rustfmt::skip]
pub static FLAGS: &[Group<Options>] = &[
    Group { heading: "Input and output", prominence: Common, flags: &[
        value("o", "FILE", "Where to write; - is standard output", File(|o, path| o.output = Some(path.into()))),
        value("x", "ir|mir", "What the input is (default: mir if it is named .mir)", Text(language)),
        value("filetype", "asm|obj|null", "What to write (default asm)", Text(file_type)),
        value("j", "N", "Compile on N threads (default: one for each core)", Prefix(threads)),
        switch("help|h", "Show the common flags", |o, _| o.question = Some(Question::Help(Detail::Brief))),
        switch("help-hidden", "Show all flags", |o, _| o.question = Some(Question::Help(Detail::Full))),
        switch("version", "Show the version", |o, _| o.question = Some(Question::Version)),
        value("install-extras", "[=PREFIX]", "Install manual pages, completions and the name llc-c++", Optional(extras)),
    ] },
    Group { heading: "Target", prominence: Common, flags: &[
        value("mtriple", "TRIPLE", "Override the module's triple", Text(|o, text| name(&mut o.triple, text))),
        value("march", "NAME", "Override its architecture", Text(|o, text| name(&mut o.architecture, text))),
        value("mcpu", "NAME|native|help", "The processor, where a function names none", Text(|o, text| string(&mut o.cpu, text))),
        value("mattr", "+A,-B|help", "Turn features on and off", Text(features)),
        value("default-mattr", "+A,-B", "The features, where a function names none", Text(default_features)),
        value("relocation-model", "static|pic", "Where the code may be loaded (default static)", Text(relocation_model)),
        value("code-model", "small|medium|large", "How far symbols may lie (default small)", Text(code_model)),
        value("large-data-threshold", "N", "Larger variables may lie beyond 2 GiB", Text(large_data_threshold)),
    ] },
    Group { heading: "Code", prominence: Common, flags: &[
        value("O", "0|1|2|3|s|z", "The optimization level (default 2)", Prefix(level)),
        value("optimize", "LEVEL|PIPELINE", "First run the passes of opt-rs, such as O3", Text(optimization)),
        value("frame-pointer", "none|non-leaf|all", "Which functions keep one (default none)", Text(frame_pointer)),
        value("regalloc", "fast|basic|greedy|pbqp|ion", "The register allocator (default: by the level)", Text(allocator)),
        switch("enable-ipra", "Use the registers that a callee leaves alone", register_usage),
        value("enable-machine-outliner", "[=always|never]", "Make functions of repeated code (default: minsize only)",
            Optional(outliner_scope)),
        value("align-loops", "N", "Align hot loops to N bytes (default 16)", Text(loop_alignment)),
        switch("tailcallopt", "Guarantee fastcc tail calls", |o, on| o.function.guaranteed_tail_calls = on),
        switch("trap-unreachable", "Make unreachable trap", |o, on| o.function.trap_unreachable = on),
        switch("no-trap-after-noreturn", "But not behind a call", |o, on| o.function.no_trap_after_noreturn = on),
    ] },
    Group { heading: "Run-time libraries", prominence: Rare, flags: &[
        switch("emulated-tls", "Thread-local variables by __emutls_get_address", |o, on| o.ir.emulates_thread_locals = on),
        switch("enable-tlsdesc", "Or by descriptors, if the target has them", |o, on| o.needs_tls_descriptors = on),
        switch("tls-load-hoist", "Compute the address of each once", |o, on| o.ir.hoists_thread_locals = on),
        value("exception-model", "dwarf|none", "With none, nothing is caught", Text(exception_model)),
        value("vector-library", "LIBMVEC|none", "For maths on vectors (default none)", Text(vector_library)),
        switch("safestack-use-pointer-address", "Call for the unsafe stack pointer", |o, on| o.ir.calls_for_unsafe_stack = on),
        switch("print-gc", "List roots and safe points", |o, on| request(o, "gc-info-printer", on)),
    ] },
    Group { heading: "Scheduling", prominence: Rare, flags: &[
        switch("enable-misched", "Schedule before allocation", |o, on| request(o, "machine-scheduler", on)),
        switch("enable-post-misched|misched-postra", "Schedule after it", |o, on| request(o, "postmisched", on)),
        switch("post-RA-scheduler", "The same, renaming registers", |o, on| request(o, "post-RA-sched", on)),
        value("break-anti-dependencies", "none|critical|all", "Which it renames (default critical)", Text(anti_dependences)),
        switch("x86-early-ifcvt|aarch64-enable-early-ifcvt", "Turn short branches into conditional moves",
            |o, on| request(o, "early-ifcvt", on)),
        switch("x86-machine-combiner|aarch64-enable-mcr", "Shorten chains of arithmetic",
            |o, on| request(o, "machine-combiner", on)),
    ] },
    Group { heading: "Sections and assembly", prominence: Common, flags: &[
        switch("function-sections", "A section for each function", |o, on| o.emission.function_sections = on),
        switch("data-sections", "A section for each variable", |o, on| o.emission.data_sections = on),
        switch("addrsig", "List significant addresses", |o, on| o.emission.address_significance_table = on),
        value("x86-asm-syntax", "att|intel", "The syntax of assembly output (default att)", Text(syntax)),
        switch("asm-verbose", "Comment the assembly (default)", |o, on| o.emission.verbose_assembly = on),
    ] },
    Group { heading: "For particular linkers and tools", prominence: Rare, flags: &[
        switch("unique-section-names", "Name each function's section apart (default)", |o, on| o.emission.unique_section_names = on),
        switch("nozero-initialized-in-bss", "Zeros go to .data", |o, on| o.emission.zero_initialized_in_bss = !on),
        value("I", "FOLDER", "Where .incbin looks too", Prefix(include_folder)),
        switch("include-files", "Let .incbin read files (default)", |o, on| o.emission.reads_included_files = on),
        switch("use-ctors", "Write .ctors, not .init_array", |o, on| o.emission.use_ctors = on),
        switch("stack-size-section", "Record frame sizes", |o, on| o.emission.stack_size_section = on),
        switch("x86-relax-relocations", "Relaxable GOT loads (default)", |o, on| o.emission.relax_relocations = on),
    ] },
    Group { heading: "Run-time systems", prominence: Rare, flags: &[
        switch("enable-implicit-null-checks", "Faults replace marked checks", |o, on| o.function.folds_null_checks = on),
        switch("enable-patchpoint-liveness", "List live registers (default)", |o, on| o.function.omits_live_outs = !on),
        value("stackmap-version", "3", "The only version", Text(|_, text| accept(text, &["3"]))),
        switch("xray-function-index", "Write xray_fn_idx (default)", |o, on| o.emission.xray_function_index = on),
    ] },
    Group { heading: "Parts of the pipeline", prominence: Common, flags: &[
        value("stop-before", "PASS[,N]", "Write MIR before this", Text(|o, text| boundary(&mut o.stop, text, false))),
        value("stop-after", "PASS[,N]", "Write MIR after this", Text(|o, text| boundary(&mut o.stop, text, true))),
        value("start-before", "PASS[,N]", "Resume with this", Text(|o, text| boundary(&mut o.start, text, false))),
        value("start-after", "PASS[,N]", "Resume behind this", Text(|o, text| boundary(&mut o.start, text, true))),
        value("run-pass|passes", "PASS,...", "Run only these on MIR, or none", Text(listed_passes)),
        value("enable-pass", "PASS,...", "Also run these", Text(|o, text| list(&mut o.enabled_passes, text))),
        value("disable-pass", "PASS,...", "Leave out these", Text(|o, text| list(&mut o.disabled_passes, text))),
        value("opt-bisect-limit", "N", "Run only the first N optional passes",
            Text(|o, text| number(text).map(|limit| o.inspection.bisect_limit = Some(limit)))),
    ] },
    Group { heading: "Single passes", prominence: Rare, flags: &[
        switch("disable-early-taildup", "Leave out early-tailduplication", |o, on| leave_out(o, "early-tailduplication", on)),
        switch("disable-lsr", "Leave out loop-reduce", |o, on| leave_out(o, "loop-reduce", on)),
        switch("disable-cgp", "Leave out codegenprepare", |o, on| leave_out(o, "codegenprepare", on)),
        switch("disable-select-optimize", "Leave out that pass", |o, on| leave_out(o, "select-optimize", on)),
        switch("disable-partial-libcall-inlining", "Call for sqrt", |o, on| leave_out(o, "partially-inline-libcalls", on)),
        switch("disable-mergeicmps", "Leave out that pass", |o, on| leave_out(o, "mergeicmps", on)),
        switch("disable-constant-hoisting", "Leave out consthoist", |o, on| leave_out(o, "consthoist", on)),
        switch("enable-block-placement-stats", "Count the taken branches too",
            |o, on| o.enabled_passes.extend(on.then(|| "block-placement-stats".into()))),
    ] },
    Group { heading: "The levels of -optimize", prominence: Rare, flags: &[
        switch("disable-inlining", "A level inlines only what must be", |o, on| o.optimizer.inlines_nothing = on),
        switch("disable-loop-unrolling", "It does not unroll", |o, on| o.optimizer.unrolls_nothing = on),
        switch("disable-loop-vectorization", "It vectorizes no loops", |o, on| o.optimizer.vectorizes_no_loops = on),
        switch("disable-slp-vectorization", "It vectorizes no blocks", |o, on| o.optimizer.vectorizes_no_blocks = on),
    ] },
    Group { heading: "Looking inside", prominence: Common, flags: &[
        value("print-before", "PASS,...", "Dump before these",
            Text(|o, text| list(&mut o.inspection.print_before.names, text))),
        value("print-after", "PASS,...", "Dump after these",
            Text(|o, text| list(&mut o.inspection.print_after.names, text))),
        switch("print-before-all", "Dump before every pass", |o, on| o.inspection.print_before.has_all = on),
        switch("print-after-all", "Dump after every pass", |o, on| o.inspection.print_after.has_all = on),
        switch("print-module-scope", "Dump the whole module's IR", |o, on| o.inspection.prints_module = on),
        value("print-changed", "[=diff|quiet|...]", "Dump after each pass that changes something",
            Optional(|o, text| Changes::parse(text).map(|changes| o.inspection.changes = Some(changes)))),
        value("dump-html", "FILE", "Write a page with the code after each pass",
            File(|o, path| o.inspection.page = Some(path.into()))),
        value("filter-print-funcs", "NAME,...", "Show only these", Text(|o, text| list(&mut o.inspection.functions, text))),
        switch("list-passes", "List all passes of the target", |o, _| o.question = Some(Question::Passes)),
        value("debug-pass", "Arguments|Structure", "List the passes that will run", Text(pass_listing)),
        switch("time-passes", "Report the time of each pass", |o, on| o.times_passes = on),
        switch("stats", "Report what the passes count", |o, on| o.prints_statistics = on),
        switch("verify-machineinstrs", "Check the code after every pass", |o, on| o.function.verify = on),
        switch("disable-verify", "Trust the input to be well formed", |o, on| o.skips_verifier = on),
    ] },
    Group { heading: "Remarks and graphs", prominence: Rare, flags: &[
        value("pass-remarks", "REGEX", "Tell where these passes changed something",
            Text(|o, text| pattern(&mut o.inspection.remarks.passed, text))),
        value("pass-remarks-missed", "REGEX", "Tell what they could not avoid",
            Text(|o, text| pattern(&mut o.inspection.remarks.missed, text))),
        value("pass-remarks-analysis", "REGEX", "Tell what they counted",
            Text(|o, text| pattern(&mut o.inspection.remarks.analysis, text))),
        value("pass-remarks-output", "FILE", "Write all remarks as YAML",
            File(|o, path| o.inspection.remarks.file = Some(path.into()))),
        value("pass-remarks-filter", "REGEX", "But only those of these passes",
            Text(|o, text| pattern(&mut o.inspection.remarks.file_filter, text))),
        value("pass-remarks-format", "yaml", "The only format", Text(|_, text| accept(text, &["yaml"]))),
        switch("dot-machine-cfg", "Write each function's graph", |o, on| o.inspection.graphs.are_wanted = on),
        switch("dot-mcfg-only", "Without the instructions", |o, on| o.inspection.graphs.hide_code = on),
        value("mcfg-func-name", "TEXT", "Only of functions with this in their name",
            Text(|o, text| string(&mut o.inspection.graphs.function, text))),
        value("mcfg-dot-filename-prefix", "PREFIX", "To PREFIX.FUNCTION.dot",
            Text(|o, text| string(&mut o.inspection.graphs.prefix, text))),
    ] },
    Group { heading: "Testing", prominence: Rare, flags: &[
        switch("minimal-limits", "Take every fallback that a cap on effort has",
            |o, on| o.function.limits = if on { Limits::Minimal } else { Limits::Normal }),
    ] },
    Group { heading: "Accepted without effect", prominence: Rare, flags: &[
        switch("enable-tbaa", "No pass uses type-based alias analysis", |_, _| {}),
        switch("emit-call-site-info", "Debug information has no call sites", |_, _| {}),
        switch("global-isel|fast-isel", "There is one instruction selector", |_, _| {}),
        value("global-isel-abort", "0|1|2", "Likewise", Text(|_, text| accept(text, &["0", "1", "2"]))),
        value("thread-model", "posix|single", "Atomics stay atomic", Text(|_, text| accept(text, &["posix", "single"]))),
        value("fp-contract", "fast|on|off", "The flags in the IR decide", Text(float_contraction)),
    ] },
    Group { heading: "Refused", prominence: Prominence::Refused, flags: &[
        refused("split-dwarf-file|split-dwarf-output", "split DWARF is not supported"),
        refused("no-integrated-as", "inline assembly always goes through the built-in assembler"),
        refused("load|load-pass-plugin", "plugins are written against LLVM's libraries, which llc-rs does not use"),
    ] },
];

pub(super) const fn value(
    names: &'static str,
    value: &'static str,
    help: &'static str,
    action: Action<Options>,
) -> Flag<Options> {
    Flag { names, value, help, action }
}

pub(super) const fn switch(names: &'static str, help: &'static str, set: fn(&mut Options, bool)) -> Flag<Options> {
    value(names, "", help, Switch(set))
}

pub(super) const fn refused(names: &'static str, reason: &'static str) -> Flag<Options> {
    value(names, "", reason, Refused)
}

fn accept(text: &str, names: &[&str]) -> Parsed {
    one_of(text, &names.iter().map(|&name| (name, ())).collect::<Vec<_>>())
}

pub(super) fn number<T: std::str::FromStr>(text: &str) -> Result<T, String> {
    text.parse().map_err(|_| format!("'{text}' is not a number"))
}

pub(super) fn name(name: &mut Option<String>, text: &str) -> Parsed {
    *name = (!text.is_empty()).then(|| text.to_owned());
    Ok(())
}

pub(super) fn list(names: &mut Vec<String>, text: &str) -> Parsed {
    names.extend(text.split(',').filter(|name| !name.is_empty()).map(String::from));
    Ok(())
}

/// For a switch that stands for `-enable-pass`.
fn request(options: &mut Options, pass: &str, is_wanted: bool) {
    options.enabled_passes.retain(|name| name != pass);
    options.enabled_passes.extend(is_wanted.then(|| pass.to_owned()));
}

fn optimization(options: &mut Options, text: &str) -> Parsed {
    let pipeline = if one_of(text, super::LEVELS).is_ok() { format!("default<{text}>") } else { text.into() };
    options.optimizer.set_pipeline(&pipeline)
}

fn anti_dependences(options: &mut Options, text: &str) -> Parsed {
    use AntiDependences::{All, Critical, None};
    options.function.broken_anti_dependences = one_of(text, &[("none", None), ("critical", Critical), ("all", All)])?;
    Ok(())
}

/// For a switch that stands for `-disable-pass`.
fn leave_out(options: &mut Options, pass: &str, is_left_out: bool) {
    options.disabled_passes.retain(|name| name != pass);
    options.disabled_passes.extend(is_left_out.then(|| pass.into()));
}

fn language(options: &mut Options, text: &str) -> Parsed {
    options.language_is_mir = Some(one_of(text, &[("ir", false), ("mir", true)])?);
    Ok(())
}

fn boundary(boundary: &mut Option<Boundary>, text: &str, is_after: bool) -> Parsed {
    if boundary.as_ref().is_some_and(|earlier| earlier.is_after != is_after) {
        return Err("it cannot be both before one pass and after another".into());
    }
    let (name, instance) = text.split_once(',').unwrap_or((text, "0"));
    *boundary = Some(Boundary { name: name.into(), instance: number(instance)?, is_after });
    Ok(())
}

fn listed_passes(options: &mut Options, text: &str) -> Parsed {
    list(options.listed_passes.get_or_insert_default(), if text == "none" { "" } else { text })
}

fn pass_listing(options: &mut Options, text: &str) -> Parsed {
    let (names, titles) = (Some(PassListing::Arguments), Some(PassListing::Structure));
    options.pass_listing = one_of(text, &[("Disabled", None), ("Arguments", names), ("Structure", titles)])?;
    Ok(())
}

fn file_type(options: &mut Options, text: &str) -> Parsed {
    let choices =
        [("asm", (FileType::Assembly, false)), ("obj", (FileType::Object, false)), ("null", (FileType::Object, true))];
    (options.emission.file_type, options.discards_output) = one_of(text, &choices)?;
    Ok(())
}

fn threads(options: &mut Options, text: &str) -> Parsed {
    options.threads = std::num::NonZero::new(number(text)?);
    Ok(())
}

fn string(string: &mut String, text: &str) -> Parsed {
    text.clone_into(string);
    Ok(())
}

fn pattern(pattern: &mut Option<Regex>, text: &str) -> Parsed {
    *pattern = Some(Regex::new(text).map_err(|error| format!("'{text}' is no regular expression: {error}"))?);
    Ok(())
}

fn features(options: &mut Options, text: &str) -> Parsed {
    options.features.extend([",", text]);
    Ok(())
}

fn default_features(options: &mut Options, text: &str) -> Parsed {
    options.default_features.extend([",", text]);
    Ok(())
}

fn extras(options: &mut Options, prefix: &str) -> Parsed {
    options.question = Some(Question::InstallExtras);
    options.prefix = (!prefix.is_empty()).then(|| prefix.into());
    Ok(())
}

fn include_folder(options: &mut Options, text: &str) -> Parsed {
    options.include_folders.push(text.into());
    Ok(())
}

fn loop_alignment(options: &mut Options, text: &str) -> Parsed {
    const MOST_BYTES: u64 = 1 << 16;
    let align = Align::from_bytes(number(text)?).filter(|align| align.bytes() <= MOST_BYTES);
    options.function.loop_align = Some(align.ok_or(format!("'{text}' is no power of two up to {MOST_BYTES}"))?);
    Ok(())
}

fn relocation_model(options: &mut Options, text: &str) -> Parsed {
    use RelocationModel::{Pic, Static};
    // 64-bit ELF has no third model, and position-independent code serves wherever that would.
    options.function.relocation_model = one_of(text, &[("static", Static), ("pic", Pic), ("dynamic-no-pic", Pic)])?;
    options.states_relocation_model = true;
    Ok(())
}

fn code_model(options: &mut Options, text: &str) -> Parsed {
    accept(text, &["tiny", "small", "medium", "large"])?;
    name(&mut options.code_model, text)
}

fn large_data_threshold(options: &mut Options, text: &str) -> Parsed {
    options.large_data_threshold = Some(number(text)?);
    Ok(())
}

fn level(options: &mut Options, text: &str) -> Parsed {
    use OptLevel::{O0, O1, O2, O3};
    let [small, smallest] = [SizeLevel::Small, SizeLevel::Smallest].map(|size| (O2, Some(size)));
    let [o0, o1, o2, o3] = [O0, O1, O2, O3].map(|level| (level, None));
    let levels = [("0", o0), ("1", o1), ("2", o2), ("3", o3), ("s", small), ("z", smallest)];
    (options.function.level, options.size_level) = one_of(text, &levels)?;
    Ok(())
}

fn allocator(options: &mut Options, text: &str) -> Parsed {
    use RegisterAllocator::{Basic, Fast, Greedy, Ion, Pbqp};
    let [fast, basic, greedy, pbqp, ion] = [Fast, Basic, Greedy, Pbqp, Ion].map(Some);
    let names = [("default", None), ("fast", fast), ("basic", basic), ("greedy", greedy), ("pbqp", pbqp), ("ion", ion)];
    options.function.chosen_allocator = one_of(text, &names)?;
    Ok(())
}

fn register_usage(options: &mut Options, is_on: bool) {
    const PASSES: [&str; 2] = ["reg-usage-collector", "reg-usage-propagation"];
    options.enabled_passes.retain(|name| !PASSES.contains(&&**name));
    options.enabled_passes.extend(PASSES.into_iter().filter(|_| is_on).map(String::from));
}

fn outliner_scope(options: &mut Options, text: &str) -> Parsed {
    use OutlinerScope::{Everywhere, Nowhere};
    let choices = [("always", Everywhere), ("never", Nowhere)];
    options.outliner_scope = if text.is_empty() { Everywhere } else { one_of(text, &choices)? };
    Ok(())
}

fn exception_model(options: &mut Options, text: &str) -> Parsed {
    options.ir.drops_exceptions = one_of(text, &[("default", false), ("dwarf", false), ("none", true)])?;
    Ok(())
}

fn vector_library(options: &mut Options, text: &str) -> Parsed {
    options.ir.has_vector_library = one_of(text, &[("none", false), ("LIBMVEC", true), ("LIBMVEC-X86", true)])?;
    Ok(())
}

fn frame_pointer(options: &mut Options, text: &str) -> Parsed {
    options.function.frame_pointer = one_of(text, FRAME_POINTERS)?;
    Ok(())
}

/// The values of `-frame-pointer` and of the attribute. Keeping a frame pointer also reserves its register.
pub const FRAME_POINTERS: &[(&str, FramePointer)] = &[
    ("none", FramePointer::None),
    ("non-leaf", FramePointer::NonLeaf),
    ("non-leaf-no-reserve", FramePointer::NonLeaf),
    ("reserved", FramePointer::All),
    ("all", FramePointer::All),
];

fn syntax(options: &mut Options, text: &str) -> Parsed {
    options.emission.alternate_syntax = one_of(text, &[("att", false), ("intel", true)])?;
    Ok(())
}

fn float_contraction(options: &mut Options, text: &str) -> Parsed {
    options.warnings.push("-fp-contract is ignored; use the fast-math flags of the IR");
    accept(text, &["fast", "on", "off"])
}

#[cfg(test)]
mod tests {
    use super::FLAGS;

    #[test]
    fn the_manual_names_every_flag() {
        let manual = include_str!("../../docs/options.md");
        for name in FLAGS.iter().flat_map(|group| group.flags).flat_map(|flag| flag.names.split('|')) {
            let is_named = ["`", "=", " "].iter().any(|end| manual.contains(&format!("`-{name}{end}")));
            assert!(is_named, "docs/options.md lacks -{name}");
        }
    }
}
