//! One instruction of the processor: a form and its arguments.

use llc_emit::Value;

use super::form::Form;
use super::shape::{Class, Field, Scheme};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    pub class: Class,
    /// As it is encoded, but see [`Register::HIGH_BYTE`].
    pub number: u8,
}

impl Register {
    /// Tells `ah`, `ch`, `dh` and `bh` from `spl`, `bpl`, `sil` and `dil`, whose numbers they share.
    pub const HIGH_BYTE: u8 = 1 << 5;

    pub const fn new(class: Class, number: u8) -> Register {
        Register { class, number }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Base {
    #[default]
    None,
    Register(u8),
    InstructionPointer,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Memory {
    pub base: Base,
    /// A general or a vector register.
    pub index: Option<Register>,
    /// Its logarithm.
    pub scale: u8,
    /// Whether the registers are 32 bits wide.
    pub is_narrow: bool,
    /// The number of a segment register.
    pub segment: Option<u8>,
    pub displacement: Value,
}

/// What fills a field. Memory and the first immediate are large, and lie in the [`Instruction`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    /// The field is absent, or can be only one thing.
    Implied,
    Register(Register),
    Memory,
    /// Also the target of a branch.
    Immediate,
    SecondImmediate(u8),
}

bitflags::bitflags! {
    /// The prefixes that are written as words before a mnemonic, in the order of their bytes.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Prefixes: u16 {
        const ES = 1 << 0;
        const CS = 1 << 1;
        const SS = 1 << 2;
        const DS = 1 << 3;
        const FS = 1 << 4;
        const GS = 1 << 5;
        const NOTRACK = 1 << 6;
        const ADDR32 = 1 << 7;
        const DATA16 = 1 << 8;
        const REPNE = 1 << 9;
        const REP = 1 << 10;
        const XACQUIRE = 1 << 11;
        const XRELEASE = 1 << 12;
        const LOCK = 1 << 13;
        const REX64 = 1 << 14;
    }
}

/// By bit. The first six are also the segment registers, by number.
pub const PREFIXES: [(&str, u8); 15] = [
    ("es", 0x26),
    ("cs", 0x2e),
    ("ss", 0x36),
    ("ds", 0x3e),
    ("fs", 0x64),
    ("gs", 0x65),
    ("notrack", 0x3e),
    ("addr32", 0x67),
    ("data16", 0x66),
    ("repne", 0xf2),
    ("rep", 0xf3),
    ("xacquire", 0xf2),
    ("xrelease", 0xf3),
    ("lock", 0xf0),
    ("rex64", 0x48),
];

impl Prefixes {
    pub fn names_and_bytes(self) -> impl Iterator<Item = (&'static str, u8)> {
        self.iter().map(|prefix| PREFIXES[prefix.bits().trailing_zeros() as usize])
    }
}

/// What AVX-512 writes in braces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Decorations {
    /// The number of a mask register, or zero.
    pub mask: u8,
    pub is_zeroing: bool,
    pub is_broadcast: bool,
    /// An index into [`ROUNDINGS`].
    pub rounding: Option<u8>,
}

/// The four modes as they are encoded, and then the suppression of exceptions alone.
pub const ROUNDINGS: [&str; 5] = ["rn-sae", "rd-sae", "ru-sae", "rz-sae", "sae"];

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub form: &'static Form,
    /// One for each field of the form.
    pub arguments: [Argument; 4],
    pub memory: Memory,
    pub immediate: Value,
    pub prefixes: Prefixes,
    pub decorations: Decorations,
}

impl Instruction {
    #[inline]
    pub fn new(form: &'static Form) -> Instruction {
        Instruction {
            form,
            arguments: [Argument::Implied; 4],
            memory: Memory::default(),
            immediate: Value::default(),
            prefixes: Prefixes::empty(),
            decorations: Decorations::default(),
        }
    }

    #[inline]
    pub fn has_memory(&self) -> bool {
        self.arguments.contains(&Argument::Memory)
    }

    /// Whether each argument can fill its field.
    #[inline]
    pub fn is_well_formed(&self) -> bool {
        self.form.shape.fields.iter().zip(self.arguments).all(|(&field, argument)| self.fits(field, argument))
    }

    #[inline]
    fn fits(&self, field: Field, argument: Argument) -> bool {
        let reaches = |register: Register| register.number & 16 == 0 || self.form.shape.scheme == Scheme::Evex;
        match (field, argument) {
            (_, Argument::Implied) => true,
            (Field::Fixed(class, number), Argument::Register(register)) => register == Register { class, number },
            (_, Argument::Register(register)) => field.class() == Some(register.class) && reaches(register),
            (Field::Memory | Field::RmOrMemory(_), Argument::Memory) => {
                self.memory.index.is_none_or(|index| !index.class.is_vector()) && self.memory.has_short_displacement()
            }
            (Field::VectorMemory(class), Argument::Memory) => {
                self.memory.index.is_some_and(|index| index.class == class && reaches(index))
                    && self.memory.has_short_displacement()
            }
            (Field::AbsoluteMemory, Argument::Memory) => self.memory.base == Base::None && self.memory.index.is_none(),
            (Field::One, Argument::Immediate) => self.immediate.as_number() == Some(1),
            (Field::Immediate { bytes, extended }, Argument::Immediate) => match self.immediate.as_number() {
                Some(number) => holds(number, bytes, extended),
                None => bytes >= extended.min(4),
            },
            (Field::Immediate { .. }, Argument::SecondImmediate(_)) | (Field::Relative(_), Argument::Immediate) => true,
            _ => false,
        }
    }
}

impl Memory {
    fn has_short_displacement(&self) -> bool {
        self.displacement.as_number().is_none_or(|number| holds(number, 4, if self.is_narrow { 4 } else { 8 }))
    }
}

#[inline]
pub fn sign_extend(number: i64, bytes: u8) -> i64 {
    let unused = 64 - 8 * u32::from(bytes);
    number << unused >> unused
}

/// Whether `bytes` bytes, sign-extended to `extended`, give a number that may be written signed or unsigned.
#[inline]
fn holds(number: i64, bytes: u8, extended: u8) -> bool {
    let wrapped = sign_extend(number, extended);
    let is_in_range = wrapped == number || number >> (8 * u32::from(extended)) == 0;
    is_in_range && sign_extend(wrapped, bytes) == wrapped
}
