//! Reads the command line that cargo gives to rustc or rustdoc, with the profile and the user's flags already in it.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use crate::{OnFile, Result};

/// The options that matter here, and those whose value might look like one of them.
const WITH_VALUE: &[&str] = &[
    "-C",
    "-Z",
    "-l",
    "--codegen",
    "--crate-name",
    "--crate-type",
    "--emit",
    "--out-dir",
    "--target",
    "--test-args",
    "--test-runtool-arg",
];

#[derive(Default)]
pub struct RustcOptions {
    /// Names and values, in order.
    options: Vec<(&'static str, String)>,
    pub is_test: bool,
}

impl RustcOptions {
    pub fn parse(arguments: &[OsString]) -> Result<RustcOptions> {
        let mut words = Vec::new();
        for argument in arguments.iter().map(|argument| argument.to_string_lossy()) {
            match argument.strip_prefix('@').map(Path::new) {
                Some(file) => words.extend(fs::read_to_string(file).on("read", file)?.lines().map(String::from)),
                None => words.push(argument.into_owned()),
            }
        }
        let mut parsed = RustcOptions::default();
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            parsed.is_test |= word == "--test";
            let word = if word == "-O" { "-Copt-level=3" } else { &word };
            parsed.options.extend(WITH_VALUE.iter().find_map(|&name| {
                let value = match word.strip_prefix(name)? {
                    "" => words.next()?,
                    attached if name.starts_with("--") => attached.strip_prefix('=')?.to_owned(),
                    attached => attached.to_owned(),
                };
                Some((if name == "--codegen" { "-C" } else { name }, value))
            }));
        }
        Ok(parsed)
    }

    pub fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.options.iter().filter(move |option| option.0 == name).map(|(_, value)| value.as_str())
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.values(name).last()
    }

    /// Whether `item` is in an option that takes a list, such as `--emit`.
    pub fn lists(&self, name: &str, item: &str) -> bool {
        self.values(name).flat_map(|list| list.split(',')).any(|entry| entry.split('=').next() == Some(item))
    }

    /// The last value of `-C KEY`, which is empty if it has none.
    pub fn codegen(&self, key: &str) -> Option<&str> {
        self.setting("-C", key)
    }

    pub fn setting(&self, option: &str, key: &str) -> Option<&str> {
        let settings = self.values(option).map(|setting| setting.split_once('=').unwrap_or((setting, "")));
        settings.filter(|(name, _)| name.replace('_', "-") == key).last().map(|(_, value)| value)
    }

    /// Whether `-C KEY` is on or off, if it is given.
    pub fn switch(&self, key: &str) -> Option<bool> {
        self.codegen(key).map(|value| !matches!(value, "n" | "no" | "off" | "false"))
    }

    /// The name of the crate's files, without `lib` and extension.
    pub fn file_stem(&self) -> Option<String> {
        Some(format!("{}{}", self.value("--crate-name")?, self.codegen("extra-filename").unwrap_or_default()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_is_read_and_the_last_value_counts() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "--codegen\nlinker=my cc\n--emit=link=a,obj\n").unwrap();
        let line = "-C opt-level=1 -O -Clinker=cc --codegen=embed_bitcode=no -Clto --target-x --test-args -Clto=off";
        let mut arguments: Vec<OsString> = line.split(' ').map(OsString::from).collect();
        arguments.push(format!("@{}", file.path().display()).into());
        let options = RustcOptions::parse(&arguments).unwrap();
        assert_eq!([options.codegen("opt-level"), options.codegen("linker")], [Some("3"), Some("my cc")]);
        assert_eq!(["embed-bitcode", "lto", "rpath"].map(|key| options.switch(key)), [Some(false), Some(true), None]);
        assert_eq!(["link", "obj", "asm"].map(|kind| options.lists("--emit", kind)), [true, true, false]);
        assert_eq!((options.value("--target"), options.is_test), (None, false));
    }
}
