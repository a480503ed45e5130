//! The relocations of ELF for AArch64, and which one a field with a modifier such as `:lo12:` takes.

use std::ops::RangeInclusive;

use llc_emit::{FixupClass, FixupKind, Value};
use object::elf;

use super::form::{Field, Number, Reach};

pub struct Relocation {
    field: Field,
    pub modifier: Option<&'static str>,
    /// Which halfword of a value it puts in a `movz` or a `movk`.
    halfword: u32,
    pub kind: FixupKind,
}

impl Relocation {
    /// What it adds to an instruction's `word`. A halfword brings its shift, so the `next` field must have none.
    pub fn bits(&self, next: i64, word: u32) -> Option<u32> {
        let halfwords = if word >> 31 == 1 { 4 } else { 2 };
        (self.field != Field::Number(Number::Halfword) || (next == 0 && self.halfword < halfwords))
            .then_some(self.halfword << 21)
    }
}

/// For what only the linker fills in.
const NO_NUMBER: RangeInclusive<i64> = i64::MIN..=i64::MIN;

const fn signed(bits: u32) -> RangeInclusive<i64> {
    -(1 << (bits - 1))..=(1 << (bits - 1)) - 1
}

/// An instruction with a field that cannot hold its value, which can only be a misaligned one, becomes undefined.
fn patch(code: &mut [u8], bits: Option<u32>) {
    let word = code.first_chunk_mut().expect("a fixup is at an instruction");
    *word = bits.map_or(0, |bits| u32::from_le_bytes(*word) ^ bits).to_le_bytes();
}

macro_rules! distance {
    ($reach:ident, $elf_type:ident, $bits:literal) => {
        Relocation {
            field: Field::Label(Reach::$reach),
            modifier: None,
            halfword: 0,
            kind: FixupKind {
                elf_type: elf::$elf_type.0,
                class: FixupClass::Relative,
                range: signed($bits),
                patch: |code, distance| patch(code, Reach::$reach.bits(distance)),
            },
        }
    };
}

macro_rules! linked {
    ($($class:ident: $($field:expr, $modifier:literal $($halfword:literal)? => $elf_type:ident),+;)*) => {
        [$($(Relocation {
            field: $field,
            modifier: if $modifier.is_empty() { None } else { Some($modifier) },
            halfword: 0 $(| $halfword)?,
            kind: left_to_linker(elf::$elf_type.0, FixupClass::$class),
        }),+),*]
    };
}

const fn left_to_linker(elf_type: u32, class: FixupClass) -> FixupKind {
    FixupKind { elf_type, class, range: NO_NUMBER, patch: |_, _| unreachable!("no number is in range") }
}

static DISTANCES: [Relocation; 6] = [
    distance!(Conditional, R_AARCH64_CONDBR19, 21),
    distance!(Jump, R_AARCH64_JUMP26, 28),
    distance!(Call, R_AARCH64_CALL26, 28),
    distance!(Test, R_AARCH64_TSTBR14, 16),
    distance!(Literal, R_AARCH64_LD_PREL_LO19, 21),
    distance!(Near, R_AARCH64_ADR_PREL_LO21, 21),
];

const PAGE: Field = Field::Label(Reach::Page);
const ADD: Field = Field::Number(Number::Addend);
const HIGH: Field = Field::Number(Number::HighAddend);
const HALFWORD: Field = Field::Number(Number::Halfword);

const fn offset(scale: u8) -> Field {
    Field::Number(Number::Offset(scale))
}

static LINKED: &[Relocation] = &linked! {
    Absolute:
        PAGE, "" => R_AARCH64_ADR_PREL_PG_HI21,
        ADD, "lo12" => R_AARCH64_ADD_ABS_LO12_NC,
        offset(0), "lo12" => R_AARCH64_LDST8_ABS_LO12_NC,
        offset(1), "lo12" => R_AARCH64_LDST16_ABS_LO12_NC,
        offset(2), "lo12" => R_AARCH64_LDST32_ABS_LO12_NC,
        offset(3), "lo12" => R_AARCH64_LDST64_ABS_LO12_NC,
        offset(4), "lo12" => R_AARCH64_LDST128_ABS_LO12_NC;
    Table:
        PAGE, "got" => R_AARCH64_ADR_GOT_PAGE,
        offset(3), "got_lo12" => R_AARCH64_LD64_GOT_LO12_NC,
        offset(3), "gotpage_lo15" => R_AARCH64_LD64_GOTPAGE_LO15,
        Field::Label(Reach::Literal), "got" => R_AARCH64_GOT_LD_PREL19;
    ThreadLocal:
        PAGE, "tlsdesc" => R_AARCH64_TLSDESC_ADR_PAGE21,
        offset(3), "tlsdesc_lo12" => R_AARCH64_TLSDESC_LD64_LO12,
        ADD, "tlsdesc_lo12" => R_AARCH64_TLSDESC_ADD_LO12,
        PAGE, "tlsgd" => R_AARCH64_TLSGD_ADR_PAGE21,
        ADD, "tlsgd_lo12" => R_AARCH64_TLSGD_ADD_LO12_NC,
        PAGE, "gottprel" => R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21,
        offset(3), "gottprel_lo12" => R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC,
        HIGH, "dtprel_hi12" => R_AARCH64_TLSLD_ADD_DTPREL_HI12,
        ADD, "dtprel_lo12" => R_AARCH64_TLSLD_ADD_DTPREL_LO12,
        ADD, "dtprel_lo12_nc" => R_AARCH64_TLSLD_ADD_DTPREL_LO12_NC,
        HIGH, "tprel_hi12" => R_AARCH64_TLSLE_ADD_TPREL_HI12,
        ADD, "tprel_lo12" => R_AARCH64_TLSLE_ADD_TPREL_LO12,
        ADD, "tprel_lo12_nc" => R_AARCH64_TLSLE_ADD_TPREL_LO12_NC,
        offset(0), "tprel_lo12_nc" => R_AARCH64_TLSLE_LDST8_TPREL_LO12_NC,
        offset(1), "tprel_lo12_nc" => R_AARCH64_TLSLE_LDST16_TPREL_LO12_NC,
        offset(2), "tprel_lo12_nc" => R_AARCH64_TLSLE_LDST32_TPREL_LO12_NC,
        offset(3), "tprel_lo12_nc" => R_AARCH64_TLSLE_LDST64_TPREL_LO12_NC,
        HALFWORD, "tprel_g0" => R_AARCH64_TLSLE_MOVW_TPREL_G0,
        HALFWORD, "tprel_g0_nc" => R_AARCH64_TLSLE_MOVW_TPREL_G0_NC,
        HALFWORD, "tprel_g1" 1 => R_AARCH64_TLSLE_MOVW_TPREL_G1,
        HALFWORD, "tprel_g1_nc" 1 => R_AARCH64_TLSLE_MOVW_TPREL_G1_NC,
        HALFWORD, "tprel_g2" 2 => R_AARCH64_TLSLE_MOVW_TPREL_G2;
    Absolute:
        PAGE, "pg_hi21" => R_AARCH64_ADR_PREL_PG_HI21,
        HALFWORD, "abs_g0" => R_AARCH64_MOVW_UABS_G0,
        HALFWORD, "abs_g0_nc" => R_AARCH64_MOVW_UABS_G0_NC,
        HALFWORD, "abs_g1" 1 => R_AARCH64_MOVW_UABS_G1,
        HALFWORD, "abs_g1_nc" 1 => R_AARCH64_MOVW_UABS_G1_NC,
        HALFWORD, "abs_g2" 2 => R_AARCH64_MOVW_UABS_G2,
        HALFWORD, "abs_g2_nc" 2 => R_AARCH64_MOVW_UABS_G2_NC,
        HALFWORD, "abs_g3" 3 => R_AARCH64_MOVW_UABS_G3;
};

/// Marks the call of a descriptor's function, and changes no bit of it.
pub static DESCRIPTOR_CALL: FixupKind = left_to_linker(elf::R_AARCH64_TLSDESC_CALL.0, FixupClass::ThreadLocal);

macro_rules! difference {
    ($number:expr, $range:expr) => {
        Relocation {
            field: Field::Number($number),
            modifier: None,
            halfword: 0,
            kind: FixupKind {
                elf_type: elf::R_AARCH64_NONE.0,
                class: FixupClass::Absolute,
                range: $range,
                patch: |code, number| patch(code, Field::Number($number).bits(number, 0)),
            },
        }
    };
}

/// For the distance between two labels, which never reaches the linker.
static DIFFERENCES: [Relocation; 3] = [
    difference!(Number::Addend, -4095..=4095),
    difference!(Number::Move(32), signed(17)),
    difference!(Number::Move(64), signed(17)),
];

#[inline]
pub fn for_field(field: Field, value: &Value) -> Option<&'static Relocation> {
    let is_meant = |relocation: &&Relocation| relocation.field == field && relocation.modifier == value.modifier;
    match value.minus {
        None => DISTANCES.iter().chain(LINKED).find(is_meant),
        Some(_) => DIFFERENCES.iter().find(is_meant),
    }
}

/// The modifier of this name, as the table spells it.
pub fn modifier(name: &str) -> Option<&'static str> {
    LINKED.iter().filter_map(|relocation| relocation.modifier).find(|known| known.eq_ignore_ascii_case(name))
}

llc_emit::data_fixups! {
    ABSOLUTE_16: R_AARCH64_ABS16, Absolute, i16..=u16;
    ABSOLUTE_32: R_AARCH64_ABS32, Absolute, i32..=u32;
    ABSOLUTE_64: R_AARCH64_ABS64, Absolute, i64..=i64;
    RELATIVE_16: R_AARCH64_PREL16, Relative, i16..=i16;
    RELATIVE_32: R_AARCH64_PREL32, Relative, i32..=i32;
    RELATIVE_64: R_AARCH64_PREL64, Relative, i64..=i64;
    STUB_32: R_AARCH64_PLT32, Relative, i32..=i32;
    GOT_ENTRY_32: R_AARCH64_GOTPCREL32, Table, i32..=i32;
}

pub fn for_data(bytes: u8, is_relative: bool, modifier: Option<&str>) -> Option<&'static FixupKind> {
    Some(match (bytes, is_relative, modifier) {
        (2, false, None) => &ABSOLUTE_16,
        (4, false, None) => &ABSOLUTE_32,
        (8, false, None) => &ABSOLUTE_64,
        (2, true, None) => &RELATIVE_16,
        (4, true, None) => &RELATIVE_32,
        (8, true, None) => &RELATIVE_64,
        (4, true, Some("PLT")) => &STUB_32,
        (4, false, Some("GOTPCREL")) => &GOT_ENTRY_32,
        _ => return None,
    })
}
