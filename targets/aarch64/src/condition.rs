//! Condition codes, which are an operand of `B_IF`, `CSEL`, `CCMP` and their kin.

use llc_machine_ir::Operand;

/// Numbered as instructions encode them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Equal,
    NotEqual,
    /// The carry is set.
    HigherOrSame,
    Lower,
    Minus,
    Plus,
    /// After a floating-point compare: unordered.
    Overflow,
    NoOverflow,
    Higher,
    LowerOrSame,
    GreaterOrEqual,
    Less,
    Greater,
    LessOrEqual,
}

impl Condition {
    /// Each with flags (N, Z, C and V, from the highest bit) under which it holds.
    const ALL: [(Condition, u8); 14] = [
        (Condition::Equal, 0b0100),
        (Condition::NotEqual, 0),
        (Condition::HigherOrSame, 0b0010),
        (Condition::Lower, 0),
        (Condition::Minus, 0b1000),
        (Condition::Plus, 0),
        (Condition::Overflow, 0b0001),
        (Condition::NoOverflow, 0),
        (Condition::Higher, 0b0010),
        (Condition::LowerOrSame, 0),
        (Condition::GreaterOrEqual, 0),
        (Condition::Less, 0b1000),
        (Condition::Greater, 0),
        (Condition::LessOrEqual, 0b0100),
    ];

    pub fn from_operand(operand: Operand) -> Condition {
        Condition::ALL[operand.as_imm().expect("a condition is a number") as usize].0
    }

    pub fn inverse(self) -> Condition {
        Condition::ALL[self as usize ^ 1].0
    }

    /// The operand of a conditional compare that makes this condition hold where the compare is not done.
    pub fn satisfying_flags(self) -> Operand {
        Operand::Imm(Condition::ALL[self as usize].1.into())
    }
}

impl From<Condition> for Operand {
    fn from(condition: Condition) -> Operand {
        Operand::Imm(condition as i64)
    }
}
