//! The lines that a pass has removed and added.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

/// After this long the search settles for a longer list of changes.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Kept,
    Removed,
    Added,
}

impl Mark {
    pub fn sign(self) -> char {
        match self {
            Mark::Kept => ' ',
            Mark::Removed => '-',
            Mark::Added => '+',
        }
    }
}

/// Every line of both texts, those that they share once.
pub fn lines<'a>(before: &'a str, after: &'a str) -> Vec<(Mark, &'a str)> {
    let [before, after]: [Vec<&str>; 2] = [before, after].map(|text| text.lines().collect());
    let mut lines = Vec::new();
    for edit in capture_diff_slices_deadline(Algorithm::Myers, &before, &after, Some(Instant::now() + PATIENCE)) {
        let (tag, old, new) = edit.as_tag_tuple();
        let mark = if tag == DiffTag::Equal { Mark::Kept } else { Mark::Added };
        lines.extend(before[old].iter().filter(|_| mark != Mark::Kept).map(|&line| (Mark::Removed, line)));
        lines.extend(after[new].iter().map(|&line| (mark, line)));
    }
    lines
}

/// The same with a sign before each line, and perhaps in a terminal's red and green.
pub fn text(before: &str, after: &str, is_coloured: bool) -> String {
    let mut text = String::new();
    for (mark, line) in lines(before, after) {
        let (start, end) = match mark {
            Mark::Removed if is_coloured => ("\x1b[31m", "\x1b[0m"),
            Mark::Added if is_coloured => ("\x1b[32m", "\x1b[0m"),
            _ => ("", ""),
        };
        put_line!(&mut text, "{start}{}{line}{end}", mark.sign());
    }
    text
}
