//! Cuts assembly text into statements, and drops its comments.

use std::borrow::Cow;

use llc_ir::{Error, Result};

use super::lexer::{character_end, string_end};

pub(super) struct Source<'a> {
    text: Cow<'a, [u8]>,
    cursor: usize,
    start: usize,
}

/// What [`Source::read`] has found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Found {
    Statement,
    /// A comment with no statement before it, which text keeps, since tools use such comments as markers.
    Comment,
    End,
}

impl<'a> Source<'a> {
    pub fn new(text: impl Into<Cow<'a, [u8]>>) -> Source<'a> {
        Source { text: text.into(), cursor: 0, start: 0 }
    }

    /// The offset of the last statement.
    pub fn start(&self) -> usize {
        self.start
    }

    pub fn skip_to_end(&mut self) {
        self.cursor = self.text.len();
    }

    pub fn line_and_column(&self, offset: usize) -> (usize, usize) {
        let before = &self.text[..self.text.len().min(offset)];
        let line_start = before.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        (1 + before.iter().filter(|&&byte| byte == b'\n').count(), 1 + before.len() - line_start)
    }

    /// Puts the next statement in `statement`. Comments within it become spaces, which keeps its offsets.
    pub fn read(&mut self, comment_mark: &str, statement: &mut Vec<u8>) -> Result<Found> {
        statement.clear();
        if self.cursor == self.text.len() {
            return Ok(Found::End);
        }
        self.start = self.cursor;
        loop {
            let rest = &self.text[self.cursor..];
            let is_blank = || statement.trim_ascii().is_empty();
            let length = match rest {
                [] => return Ok(Found::Statement),
                [b'\n' | b';', ..] => {
                    self.cursor += 1;
                    return Ok(Found::Statement);
                }
                [b'/', b'*', inside @ ..] => {
                    let end = inside.windows(2).position(|pair| pair == b"*/");
                    let length = 4 + end.ok_or_else(|| Error::new("the comment does not end"))?;
                    statement.resize(statement.len() + length, b' ');
                    self.cursor += length;
                    continue;
                }
                _ if rest.starts_with(b"//")
                    || rest.starts_with(comment_mark.as_bytes())
                    || rest[0] == b'#' && is_blank() =>
                {
                    let length = rest.iter().position(|&byte| byte == b'\n').unwrap_or(rest.len());
                    self.cursor += length;
                    if !is_blank() {
                        return Ok(Found::Statement);
                    }
                    statement.clear();
                    statement.extend(rest[..length].iter().skip_while(|byte| b"#/ \t".contains(byte)));
                    return Ok(Found::Comment);
                }
                [b'"', ..] => string_end(rest).ok_or_else(|| Error::new("the string does not end"))?,
                [b'\'', ..] => character_end(rest),
                _ => 1,
            };
            statement.extend_from_slice(&rest[..length]);
            self.cursor += length;
        }
    }
}
