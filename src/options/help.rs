//! Describes a table of flags for the help, the manual page and the completions.

use llc_manual::{Entry, Manual, Value};

use super::flags::FLAGS;
use super::parse::{Action, Flag, Group};

const DESCRIPTION: &[&str] = &[
    "It takes the place of LLVM's llc: the same input and the same flags give an ELF object or GNU assembly for x86-64 \
     or AArch64. The input is text, bitcode or MIR, and is standard input if none is named. It should already be \
     optimized.",
    "-x=value, -x value and --x=value are the same. A switch takes =true or =false. @file stands for the words in that \
     file. A flag that is not listed here is an error.",
    "The exit status is 1 for a wrong flag or input that cannot be compiled, and 70 for an internal error. A failure \
     leaves an earlier output as it was.",
];

pub fn manual() -> Manual {
    Manual {
        name: "llc-rs",
        summary: "compile LLVM IR to assembly or an object file",
        usage: "llc-rs [options] [input.ll | input.bc | input.mir | -] [@response-file]".into(),
        description: DESCRIPTION,
        groups: FLAGS.iter().map(describe_group).collect(),
        environment: &[],
    }
}

const OPTIMIZER_DESCRIPTION: &[&str] = &[
    "It takes the place of LLVM's opt. The input is text or bitcode, and is standard input if none is named. The output \
     is bitcode that LLVM 22 reads, and goes to standard output if no file is named. Without a level or passes, the \
     module is only checked.",
    "A pass can also be given as a flag, such as -mem2reg. Such passes and a level run in the order given.",
    DESCRIPTION[1],
    DESCRIPTION[2],
];

pub fn optimizer_manual() -> Manual {
    Manual {
        name: "opt-rs",
        summary: "optimize LLVM IR",
        usage: "opt-rs [options] [input.ll | input.bc | -] [@response-file]".into(),
        description: OPTIMIZER_DESCRIPTION,
        groups: super::optimizer::OPTIMIZER_FLAGS.iter().map(describe_group).collect(),
        environment: &[],
    }
}

fn describe_group<O>(group: &Group<O>) -> llc_manual::Group {
    let entries = group.flags.iter().map(describe_flag).collect();
    llc_manual::Group { heading: group.heading, prominence: group.prominence, entries }
}

fn describe_flag<O>(flag: &Flag<O>) -> Entry {
    let value = match flag.action {
        Action::Switch(_) | Action::Refused => Value::None,
        Action::Optional(_) => Value::Optional(flag.value.trim_start_matches("[=").trim_end_matches(']')),
        Action::Prefix(_) => Value::Joined(flag.value),
        Action::Text(_) | Action::File(_) if flag.names.len() == 1 => Value::Next(flag.value),
        Action::Text(_) | Action::File(_) => Value::Assigned(flag.value),
    };
    Entry { spellings: flag.spellings().map(|name| format!("-{name}")).collect(), value, help: flag.help }
}
