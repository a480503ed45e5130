//! The names of registers.

use std::fmt;

use super::instruction::{PREFIXES, Register};
use super::shape::Class;

/// The first eight general registers in each width, and what follows the number of the others.
const GENERAL: [(Class, [&str; 8], &str); 4] = [
    (Class::Byte, ["al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil"], "b"),
    (Class::Word, ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"], "w"),
    (Class::Dword, ["eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"], "d"),
    (Class::Qword, ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"], ""),
];

const HIGH_BYTES: [&str; 4] = ["ah", "ch", "dh", "bh"];

/// The classes whose names are a stem and a number, with how many there are.
const NUMBERED: [(Class, &str, u8); 9] = [
    (Class::Xmm, "xmm", 32),
    (Class::Ymm, "ymm", 32),
    (Class::Zmm, "zmm", 32),
    (Class::Mmx, "mm", 8),
    (Class::Mask, "k", 8),
    (Class::Control, "cr", 16),
    (Class::Debug, "dr", 16),
    (Class::Bound, "bnd", 4),
    (Class::Tile, "tmm", 8),
];

impl Register {
    /// The high byte of one of the first four general registers.
    pub fn high_byte(number: u8) -> Option<Register> {
        (number < 4).then(|| Register::new(Class::Byte, Register::HIGH_BYTE | (4 + number)))
    }

    /// Takes a name in lower case. `st` is the top of the x87 stack.
    pub fn from_name(name: &str) -> Option<Register> {
        let position = |names: &[&str]| names.iter().position(|known| *known == name).map(|number| number as u8);
        let number = |digits: &str| digits.parse::<u8>().ok().filter(|_| digits == "0" || !digits.starts_with('0'));
        let general = GENERAL.iter().find_map(|(class, names, suffix)| {
            let extended =
                || number(name.strip_prefix('r')?.strip_suffix(suffix)?).filter(|number| (8..16).contains(number));
            Some(Register::new(*class, position(names).or_else(extended)?))
        });
        let numbered = |&(class, stem, count): &(Class, &str, u8)| {
            Some(Register::new(class, number(name.strip_prefix(stem)?).filter(|&number| number < count)?))
        };
        let segment = || PREFIXES[..6].iter().position(|(segment, _)| *segment == name);
        general
            .or_else(|| NUMBERED.iter().find_map(numbered))
            .or_else(|| Register::high_byte(position(&HIGH_BYTES)?))
            .or_else(|| Some(Register::new(Class::Segment, segment()? as u8)))
            .or_else(|| (name == "st").then_some(Register::new(Class::X87, 0)))
    }
}

impl fmt::Display for Register {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let number = usize::from(self.number);
        if let Some((_, names, suffix)) = GENERAL.iter().find(|(class, ..)| *class == self.class) {
            return match number {
                0..8 => out.write_str(names[number]),
                8..16 => write!(out, "r{number}{suffix}"),
                _ => out.write_str(HIGH_BYTES[number % 4]),
            };
        }
        match NUMBERED.iter().find(|(class, ..)| *class == self.class) {
            Some((_, stem, _)) => write!(out, "{stem}{number}"),
            None if self.class == Class::Segment => out.write_str(PREFIXES[number].0),
            None => write!(out, "st({number})"),
        }
    }
}

/// Intel's words for the sizes of memory operands. The first of a size is the one printed.
pub const MEMORY_SIZES: [(&str, u16); 11] = [
    ("byte", 1),
    ("word", 2),
    ("dword", 4),
    ("fword", 6),
    ("qword", 8),
    ("tbyte", 10),
    ("xmmword", 16),
    ("ymmword", 32),
    ("zmmword", 64),
    ("mmword", 8),
    ("oword", 16),
];
