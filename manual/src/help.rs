//! The text of `--help`.

use std::fmt::Write;

use crate::{Manual, Prominence};

const WIDTH: usize = 100;

/// Where the second column starts.
const MARGIN: usize = 37;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// Only the common flags.
    Brief,
    Full,
}

pub fn help(manual: &Manual, detail: Detail) -> String {
    let mut text = format!("{}: {}\n\nUsage: {}\n", manual.name, manual.summary, manual.usage);
    for group in manual.groups.iter().filter(|it| detail == Detail::Full || it.prominence == Prominence::Common) {
        _ = writeln!(text, "\n{}:", group.heading);
        group.entries.iter().for_each(|entry| row(&mut text, &entry.usage(), entry.help));
    }
    if !manual.environment.is_empty() {
        text.push_str("\nEnvironment:\n");
        manual.environment.iter().for_each(|(variable, help)| row(&mut text, variable, help));
    }
    text
}

/// Two columns. The second wraps, and starts on the next line if the first is too wide.
fn row(text: &mut String, term: &str, help: &str) {
    let mut line = format!("  {term} ");
    for (index, word) in help.split_whitespace().enumerate() {
        let is_full = if index == 0 { line.len() >= MARGIN } else { line.len() + 1 + word.len() > WIDTH };
        if is_full {
            _ = writeln!(text, "{}", line.trim_end());
            line.clear();
        }
        line = format!("{line:<0$} {word}", MARGIN - 1);
    }
    _ = writeln!(text, "{}", line.trim_end());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_terms_and_texts_wrap_to_the_margin() {
        let (mut text, term, margin) = (String::new(), "x".repeat(MARGIN), " ".repeat(MARGIN));
        row(&mut text, &term, &"word ".repeat(14));
        assert_eq!(text, format!("  {term}\n{margin}{}word\n{margin}word word\n", "word ".repeat(11)));
    }
}
