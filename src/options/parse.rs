//! A command-line parser with LLVM's spelling rules, driven by a table of flags.
//!
//! No argument-parsing crate takes long names after one dash, `-x=false` for switches and `-O3` beside `-O=3`. The
//! parser knows no flag itself, so that another tool needs only another table.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use llc_manual::Prominence;

/// How deep response files may name one another, which also ends a cycle.
const MAX_RESPONSE_DEPTH: usize = 16;

/// A heading of `-help` and its flags.
pub struct Group<O: 'static> {
    pub heading: &'static str,
    pub prominence: Prominence,
    pub flags: &'static [Flag<O>],
}

pub struct Flag<O> {
    /// Its spellings, separated by `|`.
    pub names: &'static str,
    /// What `-help` shows for its value; empty for a switch.
    pub value: &'static str,
    /// What it does; for a refused flag, why it is refused.
    pub help: &'static str,
    pub action: Action<O>,
}

pub enum Action<O> {
    /// Takes `=true` or `=false`, and never the next word.
    Switch(fn(&mut O, bool)),
    /// Takes `=value` or the next word.
    Text(fn(&mut O, &str) -> Result<(), String>),
    /// Takes `=value`, or else an empty value, and never the next word.
    Optional(fn(&mut O, &str) -> Result<(), String>),
    /// Like `Text`, and a single letter may have its value right behind it.
    Prefix(fn(&mut O, &str) -> Result<(), String>),
    /// Like `Text`, for a value that need not be Unicode.
    File(fn(&mut O, &Path)),
    Refused,
}

// Deriving would ask the same of `O`.
impl<O> Copy for Action<O> {}
impl<O> Copy for Flag<O> {}

impl<O> Clone for Action<O> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<O> Clone for Flag<O> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<O> Flag<O> {
    pub fn spellings(&self) -> impl Iterator<Item = &'static str> + use<O> {
        self.names.split('|')
    }
}

/// Is offered a word that is no flag, without its dashes, and says whether it takes it.
pub type Fallback<O> = fn(&mut O, &str) -> bool;

/// Applies the flags among `arguments` to `options`, and returns the other words.
pub fn parse<O>(
    groups: &[Group<O>],
    other: Fallback<O>,
    arguments: Vec<OsString>,
    options: &mut O,
) -> Result<Vec<OsString>, String> {
    let mut words = Vec::new();
    expand_response_files(arguments, 0, &mut words)?;
    let mut words = words.into_iter();
    let mut positional = Vec::new();
    while let Some(word) = words.next() {
        match word.as_encoded_bytes() {
            b"--" => positional.extend(&mut words),
            [b'-', _, ..] => apply(groups, other, &word, &mut words, options)?,
            _ => positional.push(word),
        }
    }
    Ok(positional)
}

fn apply<O>(
    groups: &[Group<O>],
    other: Fallback<O>,
    word: &OsStr,
    rest: &mut impl Iterator<Item = OsString>,
    options: &mut O,
) -> Result<(), String> {
    let word = word.to_str().ok_or_else(|| format!("the argument '{}' is not valid Unicode", word.display()))?;
    let text = word.strip_prefix("--").unwrap_or(&word[1..]);
    let (name, joined) = text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
    let flags = || groups.iter().flat_map(|group| group.flags);
    let exact = flags().find(|flag| flag.spellings().any(|known| known == name)).map(|flag| (flag, name, joined));
    let by_letter = || {
        let (letter, value) = text.split_at_checked(1)?;
        let flag = flags().find(|flag| matches!(flag.action, Action::Prefix(_)) && flag.names == letter)?;
        Some((flag, letter, Some(value)))
    };
    if exact.is_none() && other(options, text) {
        return Ok(());
    }
    let Some((flag, name, joined)) = exact.or_else(by_letter) else {
        let advice = suggestion(name, flags().flat_map(Flag::spellings), "-");
        return Err(format!("Unknown command line argument '{word}'.{advice}"));
    };
    let mut value = || joined.map(OsString::from).or_else(|| rest.next()).ok_or("it needs a value");
    let mut act = || match flag.action {
        Action::Switch(set) => joined.map_or(Ok(true), boolean).map(|on| set(options, on)),
        Action::Text(set) | Action::Prefix(set) => set(options, &value()?.to_string_lossy()),
        Action::Optional(set) => set(options, joined.unwrap_or_default()),
        Action::File(set) => value().map(|file| set(options, Path::new(&file))).map_err(String::from),
        Action::Refused => Err(flag.help.to_owned()),
    };
    act().map_err(|reason| format!("for the -{name} option: {reason}"))
}

fn boolean(value: &str) -> Result<bool, String> {
    match value {
        "" | "1" | "true" | "True" | "TRUE" => Ok(true),
        "0" | "false" | "False" | "FALSE" => Ok(false),
        _ => Err(format!("'{value}' is neither true nor false")),
    }
}

/// The meaning of `value` among `choices`.
pub fn one_of<T: Copy>(value: &str, choices: &[(&str, T)]) -> Result<T, String> {
    choices.iter().find(|(name, _)| *name == value).map(|&(_, meaning)| meaning).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|&(name, _)| name).collect();
        format!("'{value}' is not one of: {}", names.join(", "))
    })
}

/// A sentence that offers the known name nearest to `name`, after a space. Empty if none is near.
pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>, prefix: &str) -> String {
    let nearest = known.into_iter().map(|known| (strsim::damerau_levenshtein(name, known), known)).min();
    let near_enough = nearest.filter(|&(distance, _)| distance * 3 <= name.len());
    near_enough.map(|(_, known)| format!(" Did you mean '{prefix}{known}'?")).unwrap_or_default()
}

/// Replaces each `@file` by the words in it. Where there is no such file, the word stands for itself.
fn expand_response_files(arguments: Vec<OsString>, depth: usize, out: &mut Vec<OsString>) -> Result<(), String> {
    for argument in arguments {
        let file = argument.to_str().and_then(|word| word.strip_prefix('@')).filter(|file| Path::new(file).exists());
        match file {
            Some(file) if depth == MAX_RESPONSE_DEPTH => return Err(format!("response file '{file}' includes itself")),
            Some(file) => {
                let text = std::fs::read_to_string(file).map_err(|error| format!("cannot read '{file}': {error}"))?;
                expand_response_files(split_words(text.trim_start_matches('\u{feff}')), depth + 1, out)?;
            }
            None => out.push(argument),
        }
    }
    Ok(())
}

/// Splits at white space, minding quotes and backslashes. Unlike in a shell, `#` starts no comment.
fn split_words(text: &str) -> Vec<OsString> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => word.get_or_insert_default().extend(characters.next()),
            _ if quote == Some(character) => quote = None,
            '"' | '\'' if quote.is_none() => {
                quote = Some(character);
                word.get_or_insert_default();
            }
            _ if character.is_whitespace() && quote.is_none() => words.extend(word.take().map(OsString::from)),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word.map(OsString::from));
    words
}
