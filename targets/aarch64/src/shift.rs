//! The shifts and extensions that an instruction can apply to its last register or number.

use llc_machine_ir::Operand;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shift {
    Lsl,
    Lsr,
    Asr,
    Ror,
    /// To the left, with ones coming in.
    Msl,
    /// This and the rest extend the low bits of a register, and then shift them to the left.
    Uxtb,
    Uxth,
    Uxtw,
    Uxtx,
    Sxtb,
    Sxth,
    Sxtw,
    Sxtx,
}

impl Shift {
    pub(crate) const NAMED: [(Shift, &str); 13] = [
        (Shift::Lsl, "lsl"),
        (Shift::Lsr, "lsr"),
        (Shift::Asr, "asr"),
        (Shift::Ror, "ror"),
        (Shift::Msl, "msl"),
        (Shift::Uxtb, "uxtb"),
        (Shift::Uxth, "uxth"),
        (Shift::Uxtw, "uxtw"),
        (Shift::Uxtx, "uxtx"),
        (Shift::Sxtb, "sxtb"),
        (Shift::Sxth, "sxth"),
        (Shift::Sxtw, "sxtw"),
        (Shift::Sxtx, "sxtx"),
    ];

    /// One operand holds both the kind and the amount. For `Lsl` it is just the amount.
    pub fn by(self, amount: u8) -> Operand {
        Operand::Imm(self.pack(amount))
    }

    pub(crate) fn pack(self, amount: u8) -> i64 {
        (self as i64) << 8 | i64::from(amount)
    }

    /// The kind and the amount in the number of an operand.
    pub fn unpack(number: i64) -> Option<(Shift, u8)> {
        Some((Shift::NAMED.get(usize::try_from(number >> 8).ok()?)?.0, number as u8))
    }

    /// The three bits that encode an extension.
    pub(crate) fn extension(self) -> Option<u32> {
        (self as u32).checked_sub(Shift::Uxtb as u32)
    }
}
