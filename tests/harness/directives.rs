//! The comments in a test file that say how it is run and what must come out.

use std::path::PathBuf;

#[derive(Clone)]
pub struct TestFile {
    pub path: PathBuf,
    pub directives: Vec<Directive>,
}

/// A comment of the form `KEY: text`.
#[derive(Clone)]
pub struct Directive {
    pub line: usize,
    pub key: String,
    pub text: String,
}

impl TestFile {
    pub fn read(path: PathBuf) -> TestFile {
        let bytes = std::fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let text = String::from_utf8_lossy(&bytes);
        let directives = text.lines().zip(1..).filter_map(|(text, line)| Directive::parse(text, line)).collect();
        TestFile { path, directives }
    }

    pub fn values<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        self.directives.iter().filter(move |directive| directive.key == key).map(|directive| directive.text.as_str())
    }

    pub fn words(&self, key: &str) -> Vec<String> {
        self.values(key).flat_map(str::split_whitespace).map(String::from).collect()
    }

    /// A misspelt directive would otherwise check nothing.
    pub fn allow_only(&self, keys: &[&str]) -> Result<(), String> {
        let is_directive = |key: &str| ["CHECK", "RUN", "OUT", "EXIT"].iter().any(|stem| key.starts_with(stem));
        match self.directives.iter().find(|directive| is_directive(&directive.key) && !keys.contains(&&*directive.key))
        {
            Some(directive) => Err(format!("line {}: {} means nothing here", directive.line, directive.key)),
            None => Ok(()),
        }
    }
}

impl Directive {
    fn parse(text: &str, line: usize) -> Option<Directive> {
        let comment = [";", "//", "#"].iter().find_map(|opener| text.trim_start().strip_prefix(opener))?;
        let (key, text) = comment.trim_start().split_once(':')?;
        let text = text.strip_prefix(' ').unwrap_or(text).trim_end();
        let is_key = !key.is_empty() && key.chars().all(|character| character.is_ascii_uppercase() || character == '-');
        is_key.then(|| Directive { line, key: key.into(), text: text.into() })
    }
}
