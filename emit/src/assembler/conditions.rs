//! `.if` and its kin.

use llc_ir::{Error, Result};

use super::Parser;
use super::macros::{split_at_byte, unquoted};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Arm {
    Taken,
    /// Not taken, and a later one may be.
    Waiting,
    /// Not taken, and no later one will be.
    Done,
}

/// The conditionals that are open, each with whether it has had its `.else`.
#[derive(Default)]
pub(super) struct Conditions(Vec<(Arm, bool)>);

impl Conditions {
    pub fn is_skipping(&self) -> bool {
        self.0.last().is_some_and(|(arm, _)| *arm != Arm::Taken)
    }

    pub fn depth(&self) -> usize {
        self.0.len()
    }

    pub fn close_down_to(&mut self, depth: usize) {
        self.0.truncate(depth);
    }

    /// Follows a directive, and returns whether it is a conditional one.
    pub fn follow(&mut self, directive: &str, parser: &mut Parser) -> Result<bool> {
        let arm_for = |holds| if holds { Arm::Taken } else { Arm::Waiting };
        if let Some(test) = directive.strip_prefix(".if") {
            let arm = if self.is_skipping() { Arm::Done } else { arm_for(holds(test, parser)?) };
            self.0.push((arm, false));
        } else if matches!(directive, ".else" | ".elseif" | ".endif") {
            let (arm, had_else) = self.0.pop().ok_or_else(|| Error::new(format!("'{directive}' has no '.if'")))?;
            let arm = match directive {
                ".endif" => return Ok(true),
                _ if had_else => return Err(Error::new(format!("'{directive}' follows '.else'"))),
                _ if arm != Arm::Waiting => Arm::Done,
                _ => arm_for(directive == ".else" || holds("", parser)?),
            };
            self.0.push((arm, directive == ".else"));
        } else {
            return Ok(false);
        }
        Ok(true)
    }
}

/// Reads a condition of the kind that the letters after `.if` name.
fn holds(test: &str, parser: &mut Parser) -> Result<bool> {
    let holds = match test {
        "" | "ne" => parser.number()? != 0,
        "eq" => parser.number()? == 0,
        "lt" => parser.number()? < 0,
        "le" => parser.number()? <= 0,
        "gt" => parser.number()? > 0,
        "ge" => parser.number()? >= 0,
        "def" | "ndef" | "notdef" => {
            let name = parser.symbol_name()?;
            parser.scope.is_defined(&name, parser.stream) == (test == "def")
        }
        "b" | "nb" => parser.remainder().is_empty() == (test == "b"),
        "c" | "nc" => {
            let (left, right) = split_at_byte(parser.remainder(), b',');
            (unquoted(left) == unquoted(right)) == (test == "c")
        }
        "eqs" | "nes" => {
            let left = parser.string()?;
            parser.expect(b',')?;
            (left == parser.string()?) == (test == "eqs")
        }
        _ => return Err(Error::new(format!("unknown directive '.if{test}'"))),
    };
    parser.expect_end().map(|()| holds)
}
