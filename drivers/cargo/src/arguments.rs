//! The command line of `cargo llc`.
//!
//! Nearly all of it is cargo's, and is passed on. This picks out what decides where the build goes.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use crate::Result;
use crate::manual::COMMANDS;

/// The options that may take the next word as their value, of those that can precede a command or a program's arguments.
const LONG_WITH_VALUE: &[&str] = &[
    "--bin",
    "--color",
    "--config",
    "--example",
    "--features",
    "--jobs",
    "--manifest-path",
    "--message-format",
    "--package",
    "--profile",
    "--target",
    "--target-dir",
];
const SHORT_WITH_VALUE: &[u8] = b"FZjp";

#[derive(Debug, Default)]
pub struct Arguments {
    /// The command of cargo, by its full name.
    pub command: Option<&'static str>,
    /// What is passed on as it came.
    pub options: Vec<OsString>,
    /// What is for the program or the tests, with its `--`.
    pub trailing: Vec<OsString>,
    pub configs: Vec<OsString>,
    pub manifest_path: Option<OsString>,
    pub target_dir: Option<OsString>,
    pub unstable: Vec<OsString>,
    pub is_quiet: bool,
    pub wants_help: bool,
    pub wants_version: bool,
}

impl Arguments {
    pub fn parse(words: Vec<OsString>) -> Result<Arguments> {
        let mut parsed = Arguments::default();
        let mut words = words.into_iter().peekable();
        // Cargo repeats the name of the subcommand.
        words.next_if(|word| word == "llc");
        while let Some(word) = words.next() {
            let is_option = word.as_bytes().starts_with(b"-");
            if word == "--" || (!is_option && parsed.command == Some("run")) {
                parsed.trailing.push(word);
                parsed.trailing.extend(&mut words);
            } else if is_option {
                let mut next_value = || words.next_if(|value| !is_option_name(value));
                if word.as_bytes().starts_with(b"--") {
                    parsed.take_long(word, &mut next_value)?;
                } else {
                    parsed.take_short(word, &mut next_value);
                }
            } else if parsed.command.is_none() {
                parsed.command = Some(command_named(&word.to_string_lossy())?);
            } else {
                parsed.options.push(word);
            }
        }
        Ok(parsed)
    }

    fn take_long(&mut self, word: OsString, next_value: impl FnOnce() -> Option<OsString>) -> Result<()> {
        let mut parts = word.as_bytes().splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
        let name = &*parts.next().unwrap_or_default().to_string_lossy();
        let attached = parts.next().map(OsStr::to_owned);
        let separate = (attached.is_none() && LONG_WITH_VALUE.contains(&name)).then(next_value).flatten();
        let value = || attached.clone().or(separate.clone()).ok_or_else(|| format!("{name} needs a value"));
        match name {
            "--config" => self.configs.push(value()?),
            "--manifest-path" => self.manifest_path = Some(value()?),
            "--target-dir" => self.target_dir = Some(value()?),
            _ => {
                self.is_quiet |= name == "--quiet";
                self.wants_help |= name == "--help";
                self.wants_version |= name == "--version";
                self.options.push(word.clone());
                self.options.extend(separate);
            }
        }
        Ok(())
    }

    /// Letters may be run together, and the first that takes a value ends them.
    fn take_short(&mut self, word: OsString, next_value: impl FnOnce() -> Option<OsString>) {
        let letters = &word.as_bytes()[1..];
        let (switches, rest) =
            letters.split_at(letters.iter().take_while(|letter| !SHORT_WITH_VALUE.contains(letter)).count());
        self.is_quiet |= switches.contains(&b'q');
        self.wants_help |= switches.contains(&b'h');
        self.wants_version |= switches.contains(&b'V');
        let separate = (rest.len() == 1).then(next_value).flatten();
        if let Some(attached) = rest.strip_prefix(b"Z") {
            self.unstable.push(separate.clone().unwrap_or_else(|| OsStr::from_bytes(attached).to_owned()));
        }
        self.options.push(word);
        self.options.extend(separate);
    }

    /// The options with which any command of cargo finds the same workspace and configuration.
    pub fn context(&self) -> impl Iterator<Item = &OsStr> {
        let configs = self.configs.iter().flat_map(|config| [OsStr::new("--config"), config]);
        configs.chain(self.manifest_path.iter().flat_map(|path| [OsStr::new("--manifest-path"), path]))
    }
}

/// A number of jobs may be negative.
fn is_option_name(word: &OsStr) -> bool {
    matches!(word.as_bytes(), [b'-', second, ..] if !second.is_ascii_digit())
}

fn command_named(name: &str) -> Result<&'static str> {
    let spellings = COMMANDS.iter().map(|(names, _)| names.split('|')).find(|it| it.clone().any(|known| known == name));
    match spellings.and_then(|mut spellings| spellings.next()) {
        Some(full_name) => Ok(full_name),
        _ if name.starts_with('+') => Err(format!("a toolchain goes first, as in `cargo {name} llc build`")),
        _ => Err(format!("cargo llc has no command '{name}'; it has build, run, test, bench and clean")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Arguments {
        Arguments::parse(line.split(' ').map(OsString::from).collect()).unwrap()
    }

    #[test]
    fn the_arguments_of_a_program_are_left_alone() {
        let parsed = parse("llc --color never r -qp app -j -1 --target-dir=a input --target-dir b -h");
        assert_eq!(parsed.command, Some("run"));
        assert_eq!(parsed.options, ["--color", "never", "-qp", "app", "-j", "-1"]);
        assert_eq!(parsed.trailing, ["input", "--target-dir", "b", "-h"]);
        assert_eq!(parsed.target_dir.unwrap(), "a");
        assert!(parsed.is_quiet && !parsed.wants_help);
    }

    #[test]
    fn options_may_follow_the_filter_of_a_test() {
        let parsed = parse("--config a=1 test filter -phash -Z x -Zy --manifest-path m -- --config b");
        assert_eq!(parsed.context().collect::<Vec<_>>(), ["--config", "a=1", "--manifest-path", "m"]);
        assert_eq!(parsed.options, ["filter", "-phash", "-Z", "x", "-Zy"]);
        assert_eq!(parsed.unstable, ["x", "y"]);
        assert_eq!(parsed.trailing, ["--", "--config", "b"]);
        assert!(!parsed.wants_help);
    }
}
