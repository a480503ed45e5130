//! The `@file` arguments of GNU tools, in which rustc passes a link that is too long for the system.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use crate::{OnFile, Result};

/// Files may name further files, and so themselves.
const MAX_DEPTH: usize = 16;

/// An argument that names no file stands for itself.
pub fn named_by(argument: &OsStr) -> Option<&Path> {
    Some(Path::new(OsStr::from_bytes(argument.as_bytes().strip_prefix(b"@")?))).filter(|path| path.is_file())
}

pub fn expand(arguments: Vec<OsString>) -> Result<Vec<OsString>> {
    let mut pending: Vec<(OsString, usize)> = arguments.into_iter().rev().map(|argument| (argument, 0)).collect();
    let mut expanded = Vec::new();
    while let Some((argument, depth)) = pending.pop() {
        match named_by(&argument) {
            Some(path) if depth == MAX_DEPTH => return Err("response files nest too deeply").on("read", path),
            Some(path) => {
                let words = split(&fs::read(path).on("read", path)?);
                pending.extend(words.into_iter().rev().map(|word| (word, depth + 1)));
            }
            None => expanded.push(argument),
        }
    }
    Ok(expanded)
}

/// Splits at white space, except in quotes or behind a backslash.
fn split(text: &[u8]) -> Vec<OsString> {
    let mut words = Vec::new();
    let (mut word, mut quote): (Option<Vec<u8>>, Option<u8>) = (None, None);
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => word.get_or_insert_default().extend(bytes.next()),
            _ if quote == Some(byte) => quote = None,
            b'\'' | b'"' if quote.is_none() => {
                quote = Some(byte);
                word.get_or_insert_default();
            }
            _ if quote.is_none() && byte.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.into_iter().chain(word).map(OsString::from_vec).collect()
}

/// Returns the argument that stands for `words`.
pub fn write<'a>(path: &Path, words: impl Iterator<Item = &'a OsString>) -> Result<OsString> {
    let mut text = Vec::new();
    for word in words {
        text.push(b'"');
        for &byte in word.as_bytes() {
            text.extend(matches!(byte, b'"' | b'\\').then_some(b'\\'));
            text.push(byte);
        }
        text.extend(b"\"\n");
    }
    fs::write(path, text).on("write", path)?;
    let mut argument = OsString::from("@");
    argument.push(path);
    Ok(argument)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_survive_quoting_and_nesting() {
        let words = split(b" a\\ b\n'c \"d'e \"\" f\\\\ @missing");
        assert_eq!(words, ["a b", "c \"de", "", "f\\", "@missing"]);

        let folder = tempfile::TempDir::new().unwrap();
        let (inner, outer) = (folder.path().join("in ner"), folder.path().join("outer"));
        let nested = write(&outer, [write(&inner, words.iter()).unwrap()].iter()).unwrap();
        assert_eq!(expand(vec![nested.clone()]), Ok(words));

        write(&inner, [nested.clone()].iter()).unwrap();
        assert!(expand(vec![nested]).unwrap_err().contains("nest too deeply"));
    }
}
