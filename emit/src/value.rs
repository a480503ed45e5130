//! Labels, and the values that are made of them.

use cranelift_entity::entity_impl;
use llc_ir::{BlockLabel, Error, GlobalId, Result};

/// A label that only one [`Stream`](crate::Stream) knows by this number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LocalId(u32);
entity_impl!(LocalId, "local");

/// A name for an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Label {
    Global(GlobalId),
    /// This file's definition of a global, whichever other one the dynamic linker may prefer.
    LocalAlias(GlobalId),
    /// A block that a `blockaddress` names.
    BlockAddress(GlobalId, BlockLabel),
    /// Anything else, with or without a name.
    Local(LocalId),
}

/// `plus - minus + offset`: all that an object file can express.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Value {
    pub plus: Option<Label>,
    pub minus: Option<Label>,
    pub offset: i64,
    /// What follows `plus` after `@` in text. In an instruction, the fixup's kind must say the same.
    pub modifier: Option<&'static str>,
}

impl Value {
    pub fn number(offset: i64) -> Value {
        Value { offset, ..Value::default() }
    }

    pub fn difference(plus: Label, minus: Label) -> Value {
        Value { plus: Some(plus), minus: Some(minus), ..Value::default() }
    }

    pub fn as_number(self) -> Option<i64> {
        (self.plus.is_none() && self.minus.is_none()).then_some(self.offset)
    }

    pub fn offset_by(self, amount: i64) -> Value {
        Value { offset: self.offset.wrapping_add(amount), ..self }
    }

    pub fn with_modifier(self, modifier: &'static str) -> Value {
        Value { modifier: Some(modifier), ..self }
    }

    /// The sum, if it has this form.
    pub fn checked_add(self, other: Value) -> Option<Value> {
        let (mut added, mut taken) = ([self.plus, other.plus], [self.minus, other.minus]);
        for plus in &mut added {
            if let Some(minus) = taken.iter_mut().find(|minus| plus.is_some() && **minus == *plus) {
                (*plus, *minus) = (None, None);
            }
        }
        let only = |[first, second]: [Option<Label>; 2]| first.and(second).is_none().then_some(first.or(second));
        let (offset, modifier) = (self.offset.wrapping_add(other.offset), self.modifier.or(other.modifier));
        Some(Value { plus: only(added)?, minus: only(taken)?, offset, modifier })
    }

    /// The difference, if it has this form.
    pub fn checked_sub(self, other: Value) -> Option<Value> {
        let negated =
            Value { plus: other.minus, minus: other.plus, offset: other.offset.wrapping_neg(), modifier: None };
        self.checked_add(negated).filter(|_| other.modifier.is_none())
    }
}

impl From<Label> for Value {
    fn from(label: Label) -> Value {
        Value { plus: Some(label), ..Value::default() }
    }
}

/// A binary operator of assembly text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Operator {
    pub spelling: &'static str,
    /// The higher, the tighter it binds.
    pub precedence: u8,
}

/// The rules by which an expression is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grammar {
    /// Shifts and bitwise operators bind tighter than sums, and `>>` shifts zeros in.
    Gnu,
    /// The precedences of C, and `>>` keeps the sign.
    C,
}

impl Operator {
    pub const SUM_PRECEDENCE: u8 = 8;
    pub const MINUS: Operator = Operator { spelling: "-", precedence: Operator::SUM_PRECEDENCE };

    pub fn spelled(text: &[u8], grammar: Grammar) -> Option<Operator> {
        /// With their precedence in each grammar.
        const LEVELS: [(&[&str], [u8; 2]); 9] = [
            (&["+", "-"], [Operator::SUM_PRECEDENCE; 2]),
            (&["*", "/", "%"], [10, 10]),
            (&["<<", ">>"], [10, 7]),
            (&["&"], [9, 5]),
            (&["^"], [9, 4]),
            (&["|"], [9, 3]),
            (&["==", "!=", "<>", "<", "<=", ">", ">="], [6, 6]),
            (&["&&"], [2, 2]),
            (&["||"], [1, 1]),
        ];
        LEVELS.iter().find_map(|(level, precedences)| {
            let spelling = level.iter().find(|spelling| spelling.as_bytes() == text)?;
            Some(Operator { spelling, precedence: precedences[grammar as usize] })
        })
    }

    pub fn apply(self, left: i64, right: i64) -> Result<i64> {
        let comparison = |holds: bool| -i64::from(holds);
        let amount = u32::try_from(right).unwrap_or(u32::MAX);
        Ok(match self.spelling {
            "/" | "%" if right == 0 => return Err(Error::new("division by zero")),
            "||" => (left != 0 || right != 0).into(),
            "&&" => (left != 0 && right != 0).into(),
            "==" => comparison(left == right),
            "!=" | "<>" => comparison(left != right),
            "<" => comparison(left < right),
            "<=" => comparison(left <= right),
            ">" => comparison(left > right),
            ">=" => comparison(left >= right),
            "+" => left.wrapping_add(right),
            "-" => left.wrapping_sub(right),
            "|" => left | right,
            "&" => left & right,
            "^" => left ^ right,
            "*" => left.wrapping_mul(right),
            "/" => left.wrapping_div(right),
            "%" => left.wrapping_rem(right),
            "<<" => left.checked_shl(amount).unwrap_or(0),
            _ => (left as u64).checked_shr(amount).unwrap_or(0) as i64,
        })
    }
}

/// Whether `bytes` bytes hold `number`, read as signed or as unsigned.
pub(crate) fn fits_in(number: i64, bytes: u8) -> bool {
    bytes >= 8 || (-(1 << (8 * bytes - 1))..1 << (8 * bytes)).contains(&number)
}

/// Appends `number` in the variable-length encoding of DWARF.
pub(crate) fn push_unsigned_leb128(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

pub(crate) fn push_signed_leb128(bytes: &mut Vec<u8>, mut number: i64) {
    while !(-0x40..0x40).contains(&number) {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8 & 0x7f);
}
