//! The manual page, in the `man` macros of roff.

use std::fmt::Write;

use crate::Manual;

/// The page of `manual`, which refers to those of `others`. It has no date, so that a build can be repeated.
pub fn page(manual: &Manual, others: &[&str]) -> String {
    let (name, version) = (escape(manual.name), env!("CARGO_PKG_VERSION"));
    let mut text = format!(".TH {} 1 \"\" \"llc-rs {version}\" \"User Commands\"\n.nh\n.ad l\n", name.to_uppercase());
    _ = writeln!(text, ".SH NAME\n{name} \\- {}", escape(manual.summary));
    _ = writeln!(text, ".SH SYNOPSIS\n{}", escape(&manual.usage));
    let paragraphs: Vec<String> = manual.description.iter().map(|paragraph| escape(paragraph)).collect();
    _ = writeln!(text, ".SH DESCRIPTION\n{}\n.SH OPTIONS", paragraphs.join("\n.PP\n"));
    for group in &manual.groups {
        _ = writeln!(text, ".SS {}", escape(group.heading));
        group.entries.iter().for_each(|entry| item(&mut text, &entry.usage(), entry.help));
    }
    if !manual.environment.is_empty() {
        text.push_str(".SH ENVIRONMENT\n");
        manual.environment.iter().for_each(|(variable, help)| item(&mut text, variable, help));
    }
    let references: Vec<String> = others.iter().map(|other| format!("\\fB{}\\fR(1)", escape(other))).collect();
    _ = writeln!(text, ".SH SEE ALSO\n{}", references.join(",\n"));
    text
}

fn item(text: &mut String, term: &str, help: &str) {
    _ = writeln!(text, ".TP\n\\fB{}\\fR\n{}", escape(term), escape(help));
}

/// Makes one line of plain text, whose dashes and quotes can be pasted into a shell.
fn escape(text: &str) -> String {
    let guard = if text.starts_with('.') { "\\&" } else { "" };
    guard.to_owned() + &text.replace('\\', "\\e").replace('-', "\\-").replace('\'', "\\(aq").replace('\n', " ")
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_never_becomes_a_request() {
        assert_eq!(super::escape(".a\n'b' -c \\"), r"\&.a \(aqb\(aq \-c \e");
    }
}
