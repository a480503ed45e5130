//! Tests that give their own commands, and patterns that the output must match.

use crate::directives::{Directive, TestFile};
use crate::matcher;
use crate::shell::Shell;

/// What a `RUN` line that starts with a flag is appended to.
const DEFAULT_COMMAND: &str = "llc-rs %s -o - -mtriple=x86_64 -verify-machineinstrs";
const OPTIMIZER_COMMAND: &str = "opt-rs %s -S -verify-each";

pub fn run(file: &TestFile, is_optimized: bool) -> Result<(), String> {
    file.allow_only(&[&["RUN", "EXIT"], matcher::KEYS].concat())?;
    let is_relevant =
        |directive: &&Directive| matches!(&*directive.key, "SETUP" | "RUN" | "EXIT") || is_check(directive);
    let directives: Vec<&Directive> = file.directives.iter().filter(is_relevant).collect();
    if directives.first().is_none_or(|first| is_check(first)) {
        return Err("the test does not start with a RUN line".into());
    }
    let default_command = if is_optimized { OPTIMIZER_COMMAND } else { DEFAULT_COMMAND };
    let shell = Shell::new(&file.path);
    // A section is some commands, and then what must hold for each of them.
    for section in directives.chunk_by(|left, right| is_command(left) || !is_command(right)) {
        let checks: Vec<&Directive> = section.iter().copied().filter(|directive| is_check(directive)).collect();
        let status = section.iter().find(|directive| directive.key == "EXIT").map_or("0", |exit| &exit.text);
        let status = status.parse().map_err(|_| format!("'{status}' is no exit status"))?;
        for command in section.iter().filter(|directive| is_command(directive)) {
            let prefix = if command.text.starts_with('-') { default_command } else { "" };
            let text = format!("{prefix} {}", command.text);
            let outcome = match &*command.key {
                "SETUP" => shell.run(&text, 0).map(drop),
                _ => shell.run(&text, status).and_then(|output| matcher::check(&checks, &output)),
            };
            outcome
                .map_err(|reason| format!("{}:{}: {}\n{reason}", file.path.display(), command.line, command.text))?;
        }
    }
    Ok(())
}

fn is_command(directive: &Directive) -> bool {
    matches!(&*directive.key, "SETUP" | "RUN")
}

fn is_check(directive: &Directive) -> bool {
    matcher::KEYS.contains(&&*directive.key)
}
