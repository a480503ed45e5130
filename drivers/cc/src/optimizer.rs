//! With `LLC_OPTIMIZER=opt-rs`, clang runs none of LLVM's passes, and llc-rs runs ours before it generates code.

use std::ffi::OsString;

use crate::flags;
use crate::frontend::FrontEnd;

/// How the flags of `-cc1` start whose work is done by those passes, each with what users type.
const NEEDS_LLVM: &[(&str, &str)] = &[
    ("-fsanitize", "-fsanitize="),
    ("-fexperimental-sanitize-metadata", "-fexperimental-sanitize-metadata"),
    ("-fprofile-instrument", "-fprofile-generate|-fprofile-use"),
    ("-fprofile-sample-use", "-fprofile-sample-use"),
    ("-fmemory-profile", "-fmemory-profile"),
    ("-coverage-", "--coverage"),
    ("-fpass-plugin", "-fpass-plugin="),
];

/// Moves the work from the one command to the other.
pub fn take_over(job: &FrontEnd, for_clang: &mut Vec<OsString>, for_llc: &mut Vec<OsString>) -> Result<(), String> {
    let names = || job.arguments.iter().map(|argument| argument.name);
    if let Some((_, typed)) = NEEDS_LLVM.iter().find(|(start, _)| names().any(|name| name.starts_with(start))) {
        return Err(flags::refusal(typed, "it needs LLVM's passes; unset LLC_OPTIMIZER"));
    }
    let level = names().rev().find_map(|name| match name {
        "-O" | "-Og" => Some("O1"),
        "-O4" | "-Ofast" => Some("O3"),
        "-O0" | "-O1" | "-O2" | "-O3" | "-Os" | "-Oz" => Some(&name[1..]),
        _ => None,
    });
    for_clang.push("-disable-llvm-passes".into());
    for_llc.push(format!("-optimize={}", level.unwrap_or("O0")).into());
    // The IR tells of `-fno-inline` and `-fno-unroll-loops`, but not of these.
    let vectorizers =
        [("-vectorize-loops", "-disable-loop-vectorization"), ("-vectorize-slp", "-disable-slp-vectorization")];
    for_llc.extend(vectorizers.iter().filter(|(on, _)| job.value(on).is_none()).map(|(_, off)| off.into()));
    // No option of LLVM's optimizer is lost without a word: llc-rs refuses those that it does not know.
    let options = job
        .arguments
        .iter()
        .filter(|it| it.name == "-mllvm" && !it.value.as_encoded_bytes().starts_with(b"-treat-scalable"));
    for_llc.extend(
        options.filter(|it| matches!(flags::destination(it), flags::Destination::FrontEnd)).map(|it| it.value.into()),
    );
    Ok(())
}
