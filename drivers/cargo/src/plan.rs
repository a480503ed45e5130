//! Decides, from a crate's options, which flags rustc and llc-rs get.
//!
//! rustc still optimizes. But when it writes bitcode it counts on the linker for ThinLTO, so it neither vectorizes nor
//! inlines across codegen units. The flags here have it do all of the work itself.

use crate::Result;
use crate::rustc_options::RustcOptions;

/// Unstable options that rustc hands to LLVM's code generator, instead of recording them in the IR.
const UNSTABLE_GENERATOR_OPTIONS: &[&str] = &[
    "debuginfo-compression",
    "emit-stack-sizes",
    "function-sections",
    "large-data-threshold",
    "no-unique-section-names",
    "relax-elf-relocations",
    "trap-unreachable",
    "use-ctors-section",
];

pub struct Plan {
    /// For rustc, ahead of the user's flags, which add to them or replace them.
    pub defaults: Vec<String>,
    /// For rustc, behind the user's flags.
    pub overrides: Vec<String>,
    pub llc_flags: Vec<String>,
    /// What rustc would have run.
    pub linker: String,
    /// rustc's LTO may read the rlib, so what it does not merge is compiled when it is linked.
    pub rlib_keeps_bitcode: bool,
    /// The settings that are not honoured as they stand.
    pub notes: Vec<String>,
}

impl Plan {
    pub fn new(options: &RustcOptions, user_flags: &str) -> Result<Plan> {
        refuse_unsupported(options)?;
        let mut overrides = vec!["-Clinker-plugin-lto".to_owned()];
        if options.switch("lto") == Some(true) {
            // rustc does fat LTO itself, but would leave thin LTO to the linker.
            overrides.push("-Clto=fat".into());
        }
        if splits_debug_information(options) {
            overrides.push("-Csplit-debuginfo=off".into());
        }
        let plan = Plan {
            defaults: optimizer_flags(options),
            overrides,
            llc_flags: llc_flags(options, user_flags),
            linker: linker(options).into(),
            rlib_keeps_bitcode: may_join_lto(options),
            notes: notes(options),
        };
        if llc_driver::uses_own_optimizer()? { plan.with_own_optimizer(options) } else { Ok(plan) }
    }

    /// rustc runs none of LLVM's passes but those that instrument, and llc-rs runs ours before it generates code.
    fn with_own_optimizer(mut self, options: &RustcOptions) -> Result<Plan> {
        if let Some(key) = ["profile-generate", "profile-use"].into_iter().find(|key| options.codegen(key).is_some()) {
            return Err(format!("-C{key} needs LLVM's passes; unset LLC_OPTIMIZER"));
        }
        self.defaults.retain(|flag| flag.starts_with("-Ccodegen-units"));
        self.overrides.push("-Cno-prepopulate-passes".into());
        let omitted =
            vectorizers(options).into_iter().zip(["-disable-loop-vectorization", "-disable-slp-vectorization"]);
        let omitted = omitted.filter(|(runs, _)| !runs).map(|(_, flag)| flag.to_owned());
        self.llc_flags.splice(..0, [format!("-optimize=O{}", level(options))].into_iter().chain(omitted));
        Ok(self)
    }
}

/// The processor, its features, the code model and frame pointers need no flags: rustc records them in the IR.
fn llc_flags(options: &RustcOptions, user_flags: &str) -> Vec<String> {
    let level = match level(options) {
        "s" | "z" => "2",
        level => level,
    };
    let relocation = match options.codegen("relocation-model") {
        None | Some("default" | "pie") => "pic",
        Some(model) => model,
    };
    let fixed =
        ["-filetype=obj", "-function-sections", "-data-sections", "-trap-unreachable", "-no-trap-after-noreturn"];
    let others = fixed.into_iter().chain(user_flags.split_whitespace()).map(String::from);
    [format!("-O{level}"), format!("-relocation-model={relocation}")].into_iter().chain(others).collect()
}

/// Replaces the pipeline that prepares for ThinLTO by the one that rustc runs when there is no LTO.
fn optimizer_flags(options: &RustcOptions) -> Vec<String> {
    let level = level(options);
    let is_on = |key| options.switch(key) == Some(true);
    let is_finished_by_lto = is_on("lto") || (is_on("linker-plugin-lto") && may_join_lto(options));
    if level == "0" || is_finished_by_lto || is_on("no-prepopulate-passes") {
        return Vec::new();
    }
    let mut flags = vec!["-Cno-prepopulate-passes".to_owned(), format!("-Cpasses=default<O{level}>")];
    // A pipeline that is given by name has its own ideas of when to vectorize.
    let [vectorizes_loops, vectorizes_blocks] = vectorizers(options);
    if !vectorizes_loops {
        flags.push("-Cllvm-args=-vectorize-loops=false".into());
    }
    if !vectorizes_blocks {
        flags.push("-Cllvm-args=-vectorize-slp=false".into());
    }
    // One unit makes up for the inlining across units. llc-rs still spreads its functions over the cores.
    if options.codegen("incremental").is_none() && options.switch("lto").is_none() {
        flags.push("-Ccodegen-units=1".into());
    }
    flags
}

/// Whether rustc would vectorize loops, and blocks.
fn vectorizers(options: &RustcOptions) -> [bool; 2] {
    let (level, is_on) = (level(options), |key| options.switch(key) == Some(true));
    [!is_on("no-vectorize-loops") && matches!(level, "2" | "3"), !is_on("no-vectorize-slp") && level == "3"]
}

fn level(options: &RustcOptions) -> &str {
    options.codegen("opt-level").unwrap_or("0")
}

/// Cargo turns embedded bitcode off for every crate that no LTO will read.
fn may_join_lto(options: &RustcOptions) -> bool {
    options.switch("embed-bitcode") != Some(false)
}

fn splits_debug_information(options: &RustcOptions) -> bool {
    options.codegen("split-debuginfo").is_some_and(|kind| kind != "off")
}

fn linker(options: &RustcOptions) -> &str {
    options.codegen("linker").unwrap_or(match options.codegen("linker-flavor") {
        Some("ld" | "gnu") => "ld",
        Some("ld.lld" | "gnu-lld") => "lld",
        _ => "cc",
    })
}

/// Which architectures there are is for llc-rs to say.
fn refuse_unsupported(options: &RustcOptions) -> Result<()> {
    let is_linux = |target: &&str| target.ends_with("-linux-gnu") || target.ends_with("-linux-musl");
    if let Some(target) = options.value("--target").filter(|target| !is_linux(target)) {
        return Err(format!("cargo llc builds for Linux with glibc or musl, and not for {target}"));
    }
    match ["asm", "obj"].into_iter().find(|kind| options.lists("--emit", kind)) {
        Some(kind) => {
            Err(format!("--emit={kind} would not show the code of llc-rs; use --emit=llvm-bc, and compile that"))
        }
        None => Ok(()),
    }
}

fn notes(options: &RustcOptions) -> Vec<String> {
    let mut notes = Vec::new();
    if splits_debug_information(options) {
        notes.push("note: llc-rs does not split debug information, so it stays in the binaries".into());
    }
    if options.codegen("llvm-args").is_some() {
        notes.push("note: -Cllvm-args reaches only rustc's optimizer; flags for llc-rs go in CARGO_LLC_FLAGS".into());
    }
    if options.codegen("remark").is_some() {
        notes.push("note: -Cremark reaches only rustc's optimizer; put -pass-remarks in CARGO_LLC_FLAGS".into());
    }
    if matches!(options.codegen("dwarf-version"), Some("2" | "3")) {
        notes.push("note: llc-rs writes DWARF 4 in place of earlier versions".into());
    }
    for option in UNSTABLE_GENERATOR_OPTIONS.iter().filter(|option| options.setting("-Z", option).is_some()) {
        notes.push(format!("note: -Z{option} does not reach llc-rs; its flags go in CARGO_LLC_FLAGS"));
    }
    notes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plan(line: &str) -> Plan {
        let arguments: Vec<_> = line.split(' ').map(Into::into).collect();
        Plan::new(&RustcOptions::parse(&arguments).unwrap(), " -O1  -addrsig").unwrap()
    }

    #[test]
    fn rustc_optimizes_fully_and_only_once() {
        let flags = plan("-O -Cembed-bitcode=no").defaults;
        assert_eq!(flags, ["-Cno-prepopulate-passes", "-Cpasses=default<O3>", "-Ccodegen-units=1"]);
        for line in ["-Copt-level=0", "-O -Clto=thin", "-O -Clinker-plugin-lto", "-O -Cno-prepopulate-passes"] {
            assert!(plan(line).defaults.is_empty(), "{line}");
        }
        assert!(!plan("-O -Cembed-bitcode=no -Clinker-plugin-lto").defaults.is_empty());
    }

    #[test]
    fn units_stay_apart_for_those_who_want_quick_builds() {
        for line in ["-O -Cincremental=folder", "-O -Clto=off"] {
            assert_eq!(plan(line).defaults, ["-Cno-prepopulate-passes", "-Cpasses=default<O3>"]);
        }
    }

    #[test]
    fn the_users_flags_for_llc_rs_come_last() {
        let flags = plan("-Copt-level=z -Crelocation-model=static").llc_flags;
        assert_eq!(flags[..2], ["-O2", "-relocation-model=static"]);
        assert_eq!(flags[flags.len() - 2..], ["-O1", "-addrsig"]);
    }
}
