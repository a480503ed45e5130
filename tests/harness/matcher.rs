//! Matches output against `CHECK` lines, which mean what they do to FileCheck.

use std::collections::HashMap;
use std::ops::Range;

use regex_lite::{Regex, escape};

use crate::directives::Directive;
use crate::shell::excerpt;

pub const KEYS: &[&str] = &["CHECK", "CHECK-NEXT", "CHECK-SAME", "CHECK-NOT", "CHECK-LABEL"];

struct Matcher {
    /// The output, with each run of blanks as one space.
    text: String,
    variables: HashMap<String, String>,
}

pub fn check(checks: &[&Directive], output: &str) -> Result<(), String> {
    let mut matcher = Matcher { text: squeeze(output), variables: HashMap::new() };
    // The labels are found first. Each bounds the search for the checks before it.
    let mut start = 0;
    for group in checks.split_inclusive(|check| check.key == "CHECK-LABEL") {
        let mut label = matcher.text.len()..matcher.text.len();
        let mut group = group;
        if let Some((last, rest)) = group.split_last().filter(|(last, _)| last.key == "CHECK-LABEL") {
            let found = matcher.find(last, start..label.end)?;
            label = found.ok_or_else(|| matcher.failure(last, "is not found", start))?;
            group = rest;
        }
        matcher.check_in_order(group, start..label.start)?;
        start = label.end;
    }
    Ok(())
}

fn squeeze(text: &str) -> String {
    Regex::new("[ \t]+").expect("it is a regular expression").replace_all(text, " ").into()
}

impl Matcher {
    fn check_in_order(&mut self, checks: &[&Directive], mut rest: Range<usize>) -> Result<(), String> {
        let mut forbidden = Vec::new();
        for &check in checks {
            if check.key == "CHECK-NOT" {
                forbidden.push(check);
                continue;
            }
            let window = match &*check.key {
                "CHECK-SAME" => rest.start..self.line_end(rest.start),
                "CHECK-NEXT" => {
                    let start = rest.end.min(self.line_end(rest.start) + 1);
                    start..self.line_end(start)
                }
                _ => rest.clone(),
            };
            let found = self.find(check, window.start..window.end.min(rest.end))?;
            let found = found.ok_or_else(|| self.failure(check, "is not found", rest.start))?;
            self.forbid(&std::mem::take(&mut forbidden), rest.start..found.start)?;
            rest.start = found.end;
        }
        self.forbid(&forbidden, rest)
    }

    fn forbid(&mut self, checks: &[&Directive], window: Range<usize>) -> Result<(), String> {
        checks.iter().try_for_each(|check| match self.find(check, window.clone())? {
            Some(found) => Err(self.failure(check, "is found", found.start)),
            None => Ok(()),
        })
    }

    fn line_end(&self, offset: usize) -> usize {
        self.text[offset..].find('\n').map_or(self.text.len(), |length| offset + length)
    }

    /// The first match within `window`. Its variables are kept.
    fn find(&mut self, check: &Directive, window: Range<usize>) -> Result<Option<Range<usize>>, String> {
        let regex = self.compile(check.text.trim()).map_err(|reason| format!("line {}: {reason}", check.line))?;
        let Some(captures) = regex.captures_at(&self.text[..window.end], window.start) else { return Ok(None) };
        let defined = regex.capture_names().flatten().map(|name| (name.to_owned(), captures[name].to_owned()));
        self.variables.extend(defined);
        Ok(captures.get(0).map(|whole| whole.range()))
    }

    /// A pattern is literal text, but for `{{regex}}`, `[[NAME:regex]]` and `[[NAME]]`.
    fn compile(&self, pattern: &str) -> Result<Regex, String> {
        let special =
            Regex::new(r"\{\{(.*?\}*)\}\}|\[\[([A-Z]\w*)(?::(.*?\]*))?\]\]").expect("it is a regular expression");
        let mut source = String::from("(?m)");
        let mut literal_start = 0;
        for part in special.captures_iter(pattern) {
            let whole = part.get(0).expect("a match has a whole");
            source += &escape(&squeeze(&pattern[literal_start..whole.start()]));
            literal_start = whole.end();
            source += &match [1, 2, 3].map(|group| part.get(group).map(|text| text.as_str())) {
                [_, Some(name), Some(regex)] => format!("(?P<{name}>{regex})"),
                [_, Some(name), None] => {
                    escape(self.variables.get(name).ok_or(format!("no earlier line defines {name}"))?)
                }
                [regex, ..] => format!("(?:{})", regex.unwrap_or_default()),
            };
        }
        source += &escape(&squeeze(&pattern[literal_start..]));
        Regex::new(&source).map_err(|error| error.to_string())
    }

    fn failure(&self, check: &Directive, verdict: &str, offset: usize) -> String {
        let line_start = self.text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
        let Directive { line, key, text } = check;
        format!(
            "line {line}: `{key}: {text}` {verdict}. The output from there on:\n{}",
            excerpt(&self.text[line_start..])
        )
    }
}
