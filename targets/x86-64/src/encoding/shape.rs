//! The shapes of [forms](super::form): which operands an encoding takes, and which prefixes.
//!
//! The build script compiles this file too, and writes its values out as `Debug` shows them.

/// A run of the one string that holds all mnemonics: its start and its length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name(pub u16, pub u8);

/// A kind of register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Byte,
    Word,
    Dword,
    Qword,
    Xmm,
    Ymm,
    Zmm,
    Mmx,
    Mask,
    X87,
    Segment,
    Control,
    Debug,
    Bound,
    Tile,
}

/// What an operand may be, and where it goes in the bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Absent,
    /// A register in the `reg` bits of the ModRM byte.
    Reg(Class),
    /// A register in its `r/m` bits.
    Rm(Class),
    RmOrMemory(Class),
    Memory,
    /// Memory whose index is a vector register.
    VectorMemory(Class),
    /// Memory at a 64-bit absolute address.
    AbsoluteMemory,
    /// The memory of a string instruction, which always lies at the register with this number.
    ImpliedMemory(u8),
    /// A register in the `vvvv` bits of a vector prefix.
    Vvvv(Class),
    /// A register in the low bits of the opcode.
    InOpcode(Class),
    /// A register in the high bits of a last byte.
    InImmediate(Class),
    /// This register and no other.
    Fixed(Class, u8),
    /// A number of `bytes` bytes that is sign-extended to `extended` bytes.
    Immediate {
        bytes: u8,
        extended: u8,
    },
    /// The count of a shift by one.
    One,
    /// The distance to a branch target, in this many bytes.
    Relative(u8),
}

impl Field {
    /// The class of a register that may stand here.
    #[inline]
    pub fn class(self) -> Option<Class> {
        match self {
            Field::Reg(class)
            | Field::Rm(class)
            | Field::RmOrMemory(class)
            | Field::Vvvv(class)
            | Field::InOpcode(class)
            | Field::InImmediate(class)
            | Field::Fixed(class, _) => Some(class),
            _ => None,
        }
    }
}

/// How prefixes and the opcode map are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    Legacy,
    Vex,
    Xop,
    Evex,
}

/// When AT&T text carries the size suffix of a mnemonic. The parser takes it with or without.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SuffixUse {
    Always,
    WithMemory,
    Never,
}

/// What many forms have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// In Intel's order.
    pub fields: [Field; 4],
    pub scheme: Scheme,
    /// Numbered as vector prefixes do: none, `0F`, `0F 38`, `0F 3A` and so on.
    pub map: u8,
    /// The same for the mandatory prefix: none, `66`, `F3`, `F2`.
    pub prefix: u8,
    /// 0, 1 and 2 for vectors of 16, 32 and 64 bytes.
    pub vector_length: u8,
    /// The constants of this type.
    pub flags: u16,
    /// The size of the memory operand, or zero if it has none to speak of.
    pub memory_bytes: u16,
    /// The size of the element that an EVEX form can broadcast, or zero.
    pub broadcast_bytes: u8,
    /// The unit in which an EVEX form counts a one-byte displacement.
    pub displacement_unit: u8,
    pub suffix_length: u8,
    pub suffix_use: SuffixUse,
}

impl Shape {
    pub const OPERAND_SIZE_PREFIX: u16 = 1 << 0;
    pub const ADDRESS_SIZE_PREFIX: u16 = 1 << 1;
    /// The `W` bit of a REX or vector prefix.
    pub const WIDE: u16 = 1 << 2;
    /// An x87 instruction that starts with `wait`.
    pub const WAITS: u16 = 1 << 3;
    pub const MODRM: u16 = 1 << 4;
    pub const MASKING: u16 = 1 << 5;
    pub const NEEDS_MASK: u16 = 1 << 6;
    pub const ZEROING: u16 = 1 << 7;
    pub const ROUNDING: u16 = 1 << 8;
    pub const SUPPRESSES_EXCEPTIONS: u16 = 1 << 9;
    /// A call or jump through its operand, which AT&T text marks with a star.
    pub const INDIRECT: u16 = 1 << 10;
    /// The size that is meant when the text states none, as 64 bits are for `push`.
    pub const DEFAULT_SIZE: u16 = 1 << 11;

    #[inline]
    pub fn has(&self, flags: u16) -> bool {
        self.flags & flags != 0
    }
}
