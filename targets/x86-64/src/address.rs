//! Memory addresses, which are four operands of an instruction: base, displacement, index and mode.

use llc_machine_ir::{Operand, Reg, Slot, SymbolRef};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Segment {
    None,
    Fs,
    Gs,
}

impl Segment {
    /// By the numbers that LLVM IR gives them.
    pub fn of_address_space(space: u16) -> Segment {
        match space {
            256 => Segment::Gs,
            257 => Segment::Fs,
            _ => Segment::None,
        }
    }

    /// The number of the segment register.
    pub fn number(self) -> Option<u8> {
        match self {
            Segment::None => None,
            Segment::Fs => Some(4),
            Segment::Gs => Some(5),
        }
    }
}

/// `segment:displacement(base, index, scale)`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    /// A register, a slot or nothing.
    pub base: Operand,
    /// A number that fits 32 bits, or a symbol.
    pub displacement: Operand,
    /// A register or nothing.
    pub index: Operand,
    pub scale: u8,
    pub segment: Segment,
    /// Relative to the instruction pointer, and so without base and index.
    pub is_relative: bool,
}

const SCALE_MASK: i64 = 0xf;
const RELATIVE: i64 = 1 << 4;
const SEGMENT_SHIFT: u32 = 5;

impl Address {
    pub const OPERAND_COUNT: usize = 4;

    /// Address zero, from which others are made by update syntax.
    pub const ZERO: Address = Address {
        base: Operand::None,
        displacement: Operand::Imm(0),
        index: Operand::None,
        scale: 1,
        segment: Segment::None,
        is_relative: false,
    };

    pub fn register(base: impl Into<Reg>, offset: i32) -> Address {
        Address { base: Operand::read(base), displacement: Operand::Imm(offset.into()), ..Address::ZERO }
    }

    pub fn slot(slot: Slot, offset: i32) -> Address {
        Address { base: Operand::Slot(slot), displacement: Operand::Imm(offset.into()), ..Address::ZERO }
    }

    /// `symbol(%rip)`
    pub fn relative(symbol: SymbolRef) -> Address {
        Address { displacement: Operand::Symbol(symbol), is_relative: true, ..Address::ZERO }
    }

    pub fn with_index(self, index: impl Into<Reg>, scale: u8) -> Address {
        Address { index: Operand::read(index), scale, ..self }
    }

    /// Reads the address that `operands` start with.
    #[inline]
    pub fn from_operands(operands: &[Operand]) -> Address {
        let mode = operands[3].as_imm().expect("an address ends with its mode");
        Address {
            base: operands[0],
            displacement: operands[1],
            index: operands[2],
            scale: (mode & SCALE_MASK) as u8,
            segment: [Segment::None, Segment::Fs, Segment::Gs][(mode >> SEGMENT_SHIFT) as usize],
            is_relative: mode & RELATIVE != 0,
        }
    }

    #[inline]
    pub fn operands(self) -> [Operand; Address::OPERAND_COUNT] {
        let relative = if self.is_relative { RELATIVE } else { 0 };
        let mode = i64::from(self.scale) | relative | (self.segment as i64) << SEGMENT_SHIFT;
        [self.base, self.displacement, self.index, Operand::Imm(mode)]
    }
}
