//! What the fuzz targets share. Any input may be refused; an internal error, a hang or a lack of memory is a finding.
//!
//! This crate is internal to llc-rs, and may change in any release.

use llc_rs::{ErrorKind, Options};

/// Each target, with the features that open most of its code.
const TARGETS: [[&str; 2]; 2] =
    [["-mtriple=x86_64", "-mcpu=x86-64-v3"], ["-mtriple=aarch64", "-mattr=+lse,+crc,+aes,+sha2,+dotprod"]];

/// Compiles `input` to an object for each target. `flags` gives further flags for the target with that number.
pub fn compile_for_each_target(input: &[u8], flags: impl Fn(usize) -> Vec<&'static str>) {
    for (number, [triple, _]) in TARGETS.into_iter().enumerate() {
        let flags = [vec![triple, "-filetype=obj", "-j1"], flags(number)].concat();
        let options = Options::from_flags(&flags).expect("the flags are right");
        if let Err(error) = llc_rs::compile(input, &options) {
            assert!(error.kind() == ErrorKind::Input, "with {}: {error}", flags.join(" "));
        }
    }
}

/// Compiles a module of IR. Its length chooses among the flags, so that a finding is a plain file.
pub fn compile_module(input: &[u8]) {
    let is_chosen = |bit: usize| input.len() >> bit & 1 != 0;
    compile_for_each_target(input, |target| {
        let level = if usize::from(is_chosen(0)) == target { "-O0" } else { "-O3" };
        let choices =
            [(1, "-verify-machineinstrs"), (2, TARGETS[target][1]), (3, "-relocation-model=pic"), (4, "-filetype=asm")];
        choices.into_iter().filter(|&(bit, _)| is_chosen(bit)).map(|(_, flag)| flag).chain([level]).collect()
    });
}
