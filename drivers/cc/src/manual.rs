//! What the help, the manual pages and the completions say.

use llc_manual::{Entry, Group, Manual, Prominence, Value};

use crate::flags::{Fate, ROWS};
use crate::name::Language;

const DESCRIPTION: &[&str] = &[
    "It takes the options of clang, and stands wherever a build names a compiler, as in make CC=llc-cc CXX=llc-c++. \
     Clang preprocesses, checks and optimizes each source, and llc-rs generates the machine code. Assembly sources \
     and links go as they do with clang.",
    "An option that llc-rs cannot honour is an error. Only bitcode within an archive would be left to the linker and LLVM.",
    "Called by a name such as aarch64-linux-gnu-llc-cc, it compiles for that target. llc-cxx is another name of llc-c++.",
];

const ENVIRONMENT: &[(&str, &str)] = &[
    ("LLC_CLANG", "The clang to run (default: the first of clang-22 to clang-14 and clang)"),
    ("LLC_OPTIMIZER", "With the value opt-rs, llc-rs optimizes too, in place of clang"),
    ("LLC_RS", "The llc-rs to run (default: the one beside this program)"),
];

pub fn manual(language: Language) -> Manual {
    let name = language.command();
    let summary = match language {
        Language::C => "compile C with clang as the front end and llc-rs as the back end",
        Language::Cxx => "compile C++ with clang as the front end and llc-rs as the back end",
    };
    let groups = vec![
        Group { heading: "As the first argument", prominence: Prominence::Common, entries: own_flags() },
        Group { heading: "Of clang's options", prominence: Prominence::Common, entries: common_flags() },
        from_table("Passed on to llc-rs as", Prominence::Rare, |fate| match fate {
            Fate::Becomes(flag) | Fate::Assigned(flag) => Some(flag),
            _ => None,
        }),
        from_table("Not passed on, because", Prominence::Rare, |fate| match fate {
            Fate::Idle(reason) => Some(reason),
            _ => None,
        }),
        from_table("Refused", Prominence::Refused, |fate| match fate {
            Fate::Refused(reason) => Some(reason),
            _ => None,
        }),
    ];
    let usage = format!("{name} [options of clang] file...");
    Manual { name, summary, usage, description: DESCRIPTION, groups, environment: ENVIRONMENT }
}

fn own_flags() -> Vec<Entry> {
    vec![
        Entry::new("--help", Value::None, "Show this text"),
        Entry::new("--help-hidden", Value::None, "Also list the options that concern the back end"),
        Entry::new("--version", Value::None, "Show the versions of clang and llc-rs"),
        Entry::new("--llc-identity", Value::None, "Describe the programs in use, for ccache's compiler_check"),
    ]
}

fn common_flags() -> Vec<Entry> {
    vec![
        Entry::new("-c", Value::None, "Write an object, and do not link"),
        Entry::new("-S", Value::None, "Write assembly"),
        Entry::new("-E", Value::None, "Only preprocess"),
        Entry::new("-o", Value::Next("FILE"), "Where to write"),
        Entry::new("-g", Value::None, "Add debug information"),
        Entry::new("-mllvm", Value::Next("FLAG"), "Give a flag to llc-rs"),
        Entry::new("-v", Value::None, "Show each command as it is run"),
        Entry::new("-###", Value::None, "Show the commands, and run none"),
    ]
}

/// The rows for which `help` has a text.
fn from_table(heading: &'static str, prominence: Prominence, help: fn(Fate) -> Option<&'static str>) -> Group {
    let rows = ROWS.iter().filter(|row| !row.typed.is_empty());
    let entries = rows.filter_map(|row| Some(Entry::new(row.typed, Value::None, help(row.fate)?))).collect();
    Group { heading, prominence, entries }
}
