//! The flags of `clang -cc1` that its back end reads, and what becomes of each.
//!
//! Any other flag shows in the IR, where llc-rs honours or refuses it. The table can be complete because llc-rs reads
//! no bitcode of a clang newer than it. The slow test `cc-flags` looks for gaps, by trying every flag that clang has.

use std::ffi::OsString;

use self::Fate::{Assigned, Becomes, Idle, Refused};
use crate::frontend::Argument;

pub struct Row {
    /// Names of `-cc1`, separated by `|`. With `=value`, only a list with that item. The first match counts.
    pub names: &'static str,
    /// What users type to get them, separated by `|`. Empty for what clang adds by itself.
    pub typed: &'static str,
    pub fate: Fate,
}

#[derive(Clone, Copy)]
pub enum Fate {
    /// llc-rs gets this flag.
    Becomes(&'static str),
    /// llc-rs gets this flag with the same value, and may refuse that.
    Assigned(&'static str),
    /// Nothing is lost without it, for this reason.
    Idle(&'static str),
    Refused(&'static str),
}

const fn row(names: &'static str, typed: &'static str, fate: Fate) -> Row {
    Row { names, typed, fate }
}

const LINK_TIME: &str = "LLVM would generate the code while linking; add -fno-lto";
const ONE_SECTION: Fate = Refused("a function is never split, nor are its blocks listed");
const PROFILES: Fate = Refused("nothing is recorded for sampling profilers");
const DWARF_CONTENT: Fate = Refused("the debug information cannot hold that");
const DWARF_FORM: Fate = Refused("debug information is written in one form: plain 32-bit DWARF 4 or 5");
const OBJECT_FORM: Fate = Refused("objects are not written in that form");
const PERMISSION: Fate = Idle("it permits a change, and demands none");

#[rustfmt::skip]
pub static ROWS: &[Row] = &[
    row("-O|-O1|-Og", "-O1|-Og", Becomes("-O1")),
    row("-O2|-Os|-Oz", "-O2|-Os|-Oz", Becomes("-O2")),
    row("-O3|-O4|-Ofast", "-O3|-Ofast", Becomes("-O3")),
    row("-O0", "-O0", Becomes("-O0")),
    row("-triple", "--target=", Assigned("-mtriple")),
    row("-target-cpu", "-march=|-mcpu=", Assigned("-mcpu")),
    // `-mattr` would override `__attribute__((target))`.
    row("-target-feature", "", Assigned("-default-mattr")),
    row("-mrelocation-model", "-fPIC|-fPIE|-fno-pic", Assigned("-relocation-model")),
    row("-mcmodel", "-mcmodel=", Assigned("-code-model")),
    row("-mlarge-data-threshold", "-mlarge-data-threshold=", Assigned("-large-data-threshold")),
    row("-ffunction-sections", "-ffunction-sections", Becomes("-function-sections")),
    row("-fdata-sections", "-fdata-sections", Becomes("-data-sections")),
    row("-fno-unique-section-names", "-fno-unique-section-names", Becomes("-unique-section-names=false")),
    row("-fno-zero-initialized-in-bss", "-fno-zero-initialized-in-bss", Becomes("-nozero-initialized-in-bss")),
    row("-fno-use-init-array", "-fno-use-init-array", Becomes("-use-ctors")),
    row("-faddrsig", "-faddrsig", Becomes("-addrsig")),
    row("-fstack-size-section", "-fstack-size-section", Becomes("-stack-size-section")),
    row("-falign-loops", "-falign-loops=", Assigned("-align-loops")),
    row("-femulated-tls", "-femulated-tls", Becomes("-emulated-tls")),
    row("-enable-tlsdesc", "-mtls-dialect=", Becomes("-enable-tlsdesc")),
    row("-mthread-model", "-mthread-model", Assigned("-thread-model")),
    row("-exception-model", "-fdwarf-exceptions", Assigned("-exception-model")),
    row("-fveclib=libmvec", "-fveclib=libmvec", Becomes("-vector-library=LIBMVEC")),
    row("-fveclib", "", Assigned("-vector-library")),
    row("-fno-xray-function-index", "-fno-xray-function-index", Becomes("-xray-function-index=false")),
    row("-mrelax-relocations=no", "-Wa,-mrelax-relocations=no", Becomes("-x86-relax-relocations=false")),
    row("-fno-verbose-asm", "-fno-verbose-asm", Becomes("-asm-verbose=false")),
    row("-I", "-I", Assigned("-I")),
    row("-Rpass", "-Rpass=", Assigned("-pass-remarks")),
    row("-Rpass-missed", "-Rpass-missed=", Assigned("-pass-remarks-missed")),
    row("-Rpass-analysis", "-Rpass-analysis=", Assigned("-pass-remarks-analysis")),
    row("-ftime-report", "-ftime-report", Becomes("-time-passes")),
    row("-mdebug-pass", "-fdebug-pass-structure", Assigned("-debug-pass")),

    row("-ffp-contract|-menable-no-infs|-menable-no-nans|-funsafe-math-optimizations|-fapprox-func|-fno-signed-zeros",
        "-ffast-math|-ffp-contract=", Idle("the flags on each operation in the IR say the same")),
    row("-mlimit-float-precision|-mrelax-all|-fbinutils-version=none", "-flimited-precision=|-mrelax-all", PERMISSION),
    row("-mnoexecstack", "-Wa,--noexecstack", Idle("no object from clang's IR asks for an executable stack")),
    row("-massembler-fatal-warnings|-massembler-no-warn", "-Wa,--fatal-warnings|-Wa,--no-warn",
        Idle("the built-in assembler has only errors")),
    row("-no-integrated-as", "-fno-integrated-as", Idle("the plan already has a job for the system's assembler")),
    row("-fno-preserve-as-comments", "-fno-preserve-as-comments", Idle("comments of inline assembly are never kept")),
    row("-fdwarf2-cfi-asm|-fno-dwarf-directory-asm", "-fno-dwarf-directory-asm",
        Idle("assembly holds the line table as data")),
    row("-femit-dwarf-unwind|-femit-compact-unwind-non-canonical|-mincremental-linker-compatible|-meabi|-mfloat-abi|\
         -object-file-name", "", Idle("it is for other object formats or processors")),
    row("-debugger-tuning=gdb|-gdwarf32|-gno-call-site-info|-dwarf-version=4|-dwarf-version=5|-target-abi=aapcs|\
         -mtls-size=24|-fbasic-block-sections=none|-compress-debug-sections=none|--compress-debug-sections=none|\
         --mrelax-relocations|-fembed-bitcode=off", "", Idle("it is what llc-rs does anyway")),

    row("-flto|-ffat-lto-objects|-fthinlto-index", "-flto|-fthinlto-index=", Refused(LINK_TIME)),
    row("-fembed-bitcode", "-fembed-bitcode", OBJECT_FORM),
    row("-fbasic-block-sections", "-fbasic-block-sections=", ONE_SECTION),
    row("-fbasic-block-address-map", "-fbasic-block-address-map", ONE_SECTION),
    row("-fsplit-machine-functions", "-fsplit-machine-functions", ONE_SECTION),
    row("-fpartition-static-data-sections", "-fpartition-static-data-sections", OBJECT_FORM),
    row("-fseparate-named-sections", "-fseparate-named-sections", OBJECT_FORM),
    row("-fexperimental-call-graph-section", "-fexperimental-call-graph-section", OBJECT_FORM),
    row("-fsymbol-partition", "-fsymbol-partition=", OBJECT_FORM),
    row("-fbinutils-version", "-fbinutils-version=", OBJECT_FORM),
    row("--crel", "-Wa,--crel", OBJECT_FORM),
    row("--gsframe", "-Wa,--gsframe", OBJECT_FORM),
    row("-mmapsyms", "-Wa,-mmapsyms=implicit", OBJECT_FORM),
    row("-msave-temp-labels", "-Wa,-L", OBJECT_FORM),
    row("-msse2avx", "-msse2avx", Refused("inline assembly is encoded as it is written")),
    row("--output-asm-variant", "", Refused("use -masm")),
    row("-target-abi", "-mabi=", Refused("each target has only its standard ABI")),
    row("-mtls-size", "-mtls-size=", Refused("thread-local offsets have one size")),
    row("-fms-hotpatch", "-fms-hotpatch", Refused("functions are not made for hot patching")),
    row("-mno-tls-direct-seg-refs", "-mno-tls-direct-seg-refs", Refused("thread-local access may use the segment")),
    row("-fsanitize=memtag-stack|-fsanitize=memtag-globals", "-fsanitize=memtag", Refused("memory is not tagged")),
    row("-fjmc", "-fjmc", Refused("no calls for that debugger are added")),
    row("-fpseudo-probe-for-profiling", "-fpseudo-probe-for-profiling", PROFILES),
    row("-fdebug-info-for-profiling", "-fdebug-info-for-profiling", PROFILES),
    row("-stack-usage-file", "-fstack-usage", Refused("use -fstack-size-section")),
    row("-fwarn-stack-size", "-Wframe-larger-than=", Refused("frame sizes are not checked; use -fstack-size-section")),
    row("-opt-record-file", "-fsave-optimization-record", Refused("the record would lack the back end; use -Rpass")),
    row("-working-directory", "-working-directory", Refused("change the directory before the call")),
    row("-split-dwarf-file|-split-dwarf-output", "-gsplit-dwarf", DWARF_FORM),
    row("-compress-debug-sections|--compress-debug-sections", "-gz", DWARF_FORM),
    row("-dwarf-version", "-gdwarf-2|-gdwarf-3", DWARF_FORM),
    row("-gdwarf64", "-gdwarf64", DWARF_FORM),
    row("-gcodeview", "-gcodeview", DWARF_FORM),
    row("-gstrict-dwarf", "-gstrict-dwarf", DWARF_FORM),
    row("-debugger-tuning", "-glldb|-gsce|-gdbx", DWARF_FORM),
    row("-dwarf-ext-refs", "-gmodules", DWARF_FORM),
    row("-fdebug-ranges-base-address", "-fdebug-ranges-base-address", DWARF_FORM),
    row("-fforce-dwarf-frame", "-fforce-dwarf-frame", DWARF_FORM),
    row("-debug-info-macro", "-fdebug-macro", DWARF_CONTENT),
    row("-gembed-source", "-gembed-source", DWARF_CONTENT),
    row("-gpubnames|-ggnu-pubnames", "-gpubnames|-ggnu-pubnames", DWARF_CONTENT),
    row("-gcall-site-info", "-gcall-site-info", DWARF_CONTENT),
];

/// How the `-mllvm` options of LLVM's optimizer and instrumentation start. All others are for llc-rs, which refuses
/// those that it does not know.
const OPTIMIZER_OPTIONS: &str = "asan- dfsan- enable-gvn- enable-loop enable-matrix enable-newgvn force-vector- hwasan- \
    inline instrprof- licm- msan- pgo- polly pragma-unroll- profile- runtime-counter- sanitizer-coverage- slp- \
    treat-scalable-fixed-error-as-warning tsan- unroll- vectorize";
/// Those of LLVM's code generator that start in the same way.
const LOOKALIKE_OPTIONS: &str = "pgo-analysis-map profile-guided-section-prefix profile-unknown-in-special-section";

pub enum Destination {
    FrontEnd,
    BackEnd(OsString),
    Both(OsString),
}

/// One typed flag may bring several that are refused. The earliest row is the one that names it.
pub fn check(arguments: &[Argument]) -> Result<(), String> {
    let refused = |index: usize| match ROWS[index] {
        Row { names, typed, fate: Refused(reason) } => {
            Some(refusal(if typed.is_empty() { names } else { typed }, reason))
        }
        _ => None,
    };
    let refusals = arguments.iter().filter_map(row_of).filter_map(|index| Some((index, refused(index)?)));
    refusals.min().map_or(Ok(()), |(_, message)| Err(message))
}

/// Who gets an argument that has passed [`check`], and how llc-rs spells it.
pub fn destination(argument: &Argument) -> Destination {
    if argument.name == "-mllvm" {
        let option = argument.value.to_string_lossy();
        let is_among = |starts: &str| starts.split(' ').any(|it| option.trim_start_matches('-').starts_with(it));
        let is_for_optimizer = is_among(OPTIMIZER_OPTIONS) && !is_among(LOOKALIKE_OPTIONS);
        return if is_for_optimizer { Destination::FrontEnd } else { Destination::BackEnd(argument.value.into()) };
    }
    if let Some(level) = argument.name.strip_prefix("-O").and_then(|digits| digits.parse::<u32>().ok()) {
        return Destination::Both(format!("-O{}", level.min(3)).into());
    }
    match row_of(argument).map(|index| ROWS[index].fate) {
        Some(Becomes(flag)) => Destination::Both(flag.into()),
        Some(Assigned(flag)) => Destination::Both(format!("{flag}={}", argument.value.display()).into()),
        _ => Destination::FrontEnd,
    }
}

fn row_of(argument: &Argument) -> Option<usize> {
    ROWS.iter().position(|row| row.matches(argument))
}

pub fn link_time_refusal() -> String {
    refusal("-flto", LINK_TIME)
}

pub fn refusal(typed: &str, reason: &str) -> String {
    format!("llc-rs cannot honour '{}': {reason}", typed.replace('|', "' or '"))
}

impl Row {
    fn matches(&self, argument: &Argument) -> bool {
        self.names.split('|').any(|pattern| match pattern.split_once('=') {
            Some((name, value)) => {
                argument.name == name && argument.value.to_string_lossy().split(',').any(|it| it == value)
            }
            None => argument.name == pattern,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_documentation_names_every_flag() {
        let page = include_str!("../../../docs/c-and-cxx.md");
        for typed in ROWS.iter().flat_map(|row| row.typed.split_terminator('|')) {
            assert!(page.contains(&format!("`{typed}")), "docs/c-and-cxx.md lacks {typed}");
        }
    }
}
