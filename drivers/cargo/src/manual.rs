//! The commands and variables of `cargo llc`, for its parser, its help, its manual page and its completions.

use llc_manual::{Entry, Group, Manual, Prominence, Value};

/// The names of each, the full one first, and what it does.
pub const COMMANDS: &[(&str, &str)] = &[
    ("build|b", "Compile the package"),
    ("run|r", "Run a binary or an example"),
    ("test|t", "Run the tests and doctests"),
    ("bench", "Run the benchmarks"),
    ("clean", "Remove what cargo llc has built"),
];

const DESCRIPTION: &[&str] = &[
    "It runs cargo with the same command and options, on stable rustc. rustc optimizes each crate, and llc-rs generates \
     the machine code. Objects are cached by their content. A note tells of any code that LLVM has compiled instead.",
    "Everything goes to the folder llc in the target directory, as in target/llc/release.",
];

const ENVIRONMENT: &[(&str, &str)] = &[
    ("LLC_RS", "The compiler (default: the llc-rs beside cargo-llc)"),
    ("LLC_OPTIMIZER", "With the value opt-rs, llc-rs optimizes too, in place of rustc's LLVM"),
    ("CARGO_LLC_FLAGS", "More flags for llc-rs, separated by spaces"),
    ("CARGO_LLC_CACHE_DIR", "Where objects are cached (default: ~/.cache/cargo-llc)"),
    ("CARGO_LLC_CACHE_SIZE", "The bound of the cache, in bytes or with K, M or G; 0 turns it off (default: 2G)"),
    ("CARGO_LLC_LOG", "A file that gets a line for each module, compiled or cached"),
];

pub fn manual() -> Manual {
    let commands = COMMANDS.iter().map(|&(names, help)| Entry::new(names, Value::None, help)).collect();
    let options = vec![
        Entry::new("-r|--release", Value::None, "Optimize, and build into target/llc/release"),
        Entry::new("--target", Value::Next("TRIPLE"), "Build for another target"),
        Entry::new("--target-dir", Value::Next("FOLDER"), "Build into FOLDER/llc and not target/llc"),
        Entry::new("-h|--help", Value::None, "Show this text, or after a command cargo's"),
        Entry::new("-V|--version", Value::None, "Show the version"),
    ];
    Manual {
        name: "cargo-llc",
        summary: "build Rust with llc-rs as the code generator",
        usage: "cargo [+TOOLCHAIN] llc COMMAND [OPTIONS] [-- ARGUMENTS]".into(),
        description: DESCRIPTION,
        groups: vec![
            Group { heading: "Commands", prominence: Prominence::Common, entries: commands },
            Group { heading: "Options, beside all others of cargo", prominence: Prominence::Common, entries: options },
        ],
        environment: ENVIRONMENT,
    }
}
