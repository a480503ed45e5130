//! Condition codes, which are the last operand of `JCC`, `SETCC_*` and `CMOVCC_*`.

use llc_machine_ir::Operand;

/// Numbered as instructions encode them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Overflow,
    NoOverflow,
    Below,
    AboveOrEqual,
    Equal,
    NotEqual,
    BelowOrEqual,
    Above,
    Sign,
    NoSign,
    Parity,
    NoParity,
    Less,
    GreaterOrEqual,
    LessOrEqual,
    Greater,
}

impl Condition {
    pub const ALL: [Condition; 16] = {
        use Condition::*;
        [
            Overflow,
            NoOverflow,
            Below,
            AboveOrEqual,
            Equal,
            NotEqual,
            BelowOrEqual,
            Above,
            Sign,
            NoSign,
            Parity,
            NoParity,
            Less,
            GreaterOrEqual,
            LessOrEqual,
            Greater,
        ]
    };

    pub fn from_operand(operand: Operand) -> Condition {
        Condition::ALL[operand.as_imm().expect("a condition is a number") as usize]
    }

    pub fn inverse(self) -> Condition {
        Condition::ALL[self as usize ^ 1]
    }

    /// Whether it is a signed order, which the overflow flag has a part in.
    pub fn reads_overflow(self) -> bool {
        self as u8 >= Condition::Less as u8
    }

    /// The condition that says after a compare with `new` what this one says after a compare with `old`. It does not read
    /// the carry, so adding `-new` serves as well.
    pub fn with_bound(self, old: i64, new: i64) -> Option<Condition> {
        use Condition::*;
        match (self, new.checked_sub(old)?) {
            _ if matches!(new, 0x80 | 0x8000 | 0x8000_0000) => None,
            (Equal | NotEqual | Less | GreaterOrEqual | LessOrEqual | Greater, 0) => Some(self),
            (Less, -1) => Some(LessOrEqual),
            (GreaterOrEqual, -1) => Some(Greater),
            (LessOrEqual, 1) => Some(Less),
            (Greater, 1) => Some(GreaterOrEqual),
            _ => None,
        }
    }

    /// As in `jne`.
    pub fn suffix(self) -> &'static str {
        ["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"][self as usize]
    }
}

impl From<Condition> for Operand {
    fn from(condition: Condition) -> Operand {
        Operand::Imm(condition as i64)
    }
}
