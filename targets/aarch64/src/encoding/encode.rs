//! Turns an instruction into its word, if its fields can hold their values.
//!
//! A field's bits are combined with the form's by exclusive or, so a value can also turn the form into a related one.

use llc_emit::FixupKind;
use llc_machine_ir::Opcode;

use super::fixups;
use super::form::{Field, Form, Lane, Modifier, Number, Range, Reach};
use super::instruction::Instruction;
use crate::constant;
use crate::registers::SP;
use crate::shift::Shift;

/// Whether the operand at `index` of an instruction can be `number`.
pub fn takes_number(opcode: Opcode, index: usize, number: i64) -> bool {
    let fields = Form::of(opcode).map_or(&[][..], |form| form.layout().fields);
    fields.iter().any(|&(field, source)| usize::from(source) == index && field.bits(number, 0).is_some())
}

/// The operands that are an instruction's list of vector registers.
pub fn register_list(opcode: Opcode) -> Option<std::ops::Range<usize>> {
    Form::of(opcode)?.layout().fields.iter().find_map(|&(field, first)| match field {
        Field::List(_, _, length) => Some(first.into()..(first + length).into()),
        _ => None,
    })
}

impl Instruction {
    #[inline]
    pub fn encode(&self) -> Option<(u32, Option<&'static FixupKind>)> {
        let (layout, mut word) = (self.form.layout(), self.form.bits());
        let (mut fixup, mut previous) = (None, 0);
        for (index, (&(field, _), &value)) in layout.fields.iter().zip(&self.values).enumerate() {
            word ^= match self.symbol_at(index) {
                None => field.bits(value, previous)?,
                Some(symbol) => {
                    let relocation = fixups::for_field(field, symbol)?;
                    fixup = Some(&relocation.kind);
                    relocation.bits(self.values.get(index + 1).copied().unwrap_or(0), word)?
                }
            };
            previous = value;
        }
        let differ = |&(one, other): &(u8, u8)| self.values[usize::from(one)] != self.values[usize::from(other)];
        layout.distinct.iter().all(differ).then_some((word, fixup))
    }
}

#[inline]
fn below(value: i64, limit: impl Into<i64>) -> Option<u32> {
    (0..limit.into()).contains(&value).then_some(value as u32)
}

#[inline]
fn in_units(value: i64, scale: u8) -> Option<i64> {
    (value.trailing_zeros() >= scale.into()).then_some(value >> scale)
}

#[inline]
fn signed(value: i64, width: u8) -> Option<u32> {
    matches!(value >> (width - 1), 0 | -1).then_some(value as u32 & ((1 << width) - 1))
}

/// The bits above a narrow operation may be all zeros or all ones.
fn pattern(value: i64, bits: u8) -> Option<u64> {
    (bits == 64 || matches!(value >> bits, 0 | -1)).then_some(value as u64)
}

fn vector_byte(byte: u32) -> u32 {
    (byte >> 5) << 16 | (byte & 31) << 5
}

impl Field {
    /// `previous` is the value of the field before this one.
    #[inline]
    pub fn bits(self, value: i64, previous: i64) -> Option<u32> {
        match self {
            Field::Register(_, places, Range::All) | Field::List(_, places, _) => Some(below(value, 32)? * places),
            Field::Register(_, places, Range::WithStack) if value == SP.0.into() => Some(31 * places),
            Field::Register(_, places, Range::WithStack | Range::Named) => Some(below(value, 31)? * places),
            Field::Register(_, places, Range::Low) => Some(below(value, 16)? * places),
            Field::Successor(_) => (previous % 2 == 0 && value == previous + 1).then_some(0),
            Field::Lane(lane, size) => lane.bits(below(value, 16 >> size)?, size),
            Field::Number(number) => number.bits(value, previous),
            Field::Modifier(modifier) => modifier.bits(value),
            Field::Name(names, position) => Some(names.bits(value)? << position),
            Field::Label(reach) => reach.bits(value),
            Field::Exactly(_) | Field::FloatZero | Field::Twelve => Some(0),
            Field::Open | Field::Close | Field::WriteBack => Some(0),
        }
    }
}

impl Lane {
    fn bits(self, lane: u32, size: u8) -> Option<u32> {
        let byte = lane << size;
        Some(match self {
            Lane::Copy => byte << 17,
            Lane::Source => byte << 11,
            Lane::Factor => (byte >> 3) << 11 | (byte & 6) << 19,
            Lane::Structure => (byte >> 3) << 30 | (byte & 7) << 10,
            Lane::Upper => return (lane == 1).then_some(0),
        })
    }
}

impl Number {
    #[inline]
    fn bits(self, value: i64, previous: i64) -> Option<u32> {
        const UNSCALED: u32 = 1 << 24;
        const SUBTRACTS: u32 = 1 << 30;
        const SHIFTED: u32 = 1 << 22;
        let negation = if value < 0 { SUBTRACTS } else { 0 };
        let last_of_width = |bits: u8| below(value.checked_sub(1)?, i64::from(bits) - previous);
        Some(match self {
            Number::Unsigned(position, width) => below(value, 1 << width)? << position,
            Number::Signed(position, width, scale) => signed(in_units(value, scale)?, width)? << position,
            Number::Complement(position, limit) => below(i64::from(limit).checked_sub(value)?, limit)? << position,
            Number::Offset(scale) => match in_units(value, scale).and_then(|units| below(units, 4096)) {
                Some(units) => units << 10,
                None => UNSCALED | signed(value, 9)? << 12,
            },
            Number::Addend => match value.checked_abs()? {
                amount @ ..4096 => negation | (amount as u32) << 10,
                amount => negation | SHIFTED | below(in_units(amount, 12)?, 4096)? << 10,
            },
            Number::HighAddend => negation | below(value.checked_abs()?, 4096)? << 10,
            Number::Halfword => below(value, 1 << 16)? << 5,
            Number::Logical(bits) => constant::logical(pattern(value, bits)?, bits.into())? << 10,
            Number::InvertedLogical(bits) => constant::logical(!pattern(value, bits)?, bits.into())? << 10,
            Number::Move(bits) => constant::single_move(pattern(value, bits)?, bits.into())?,
            Number::LeftShift(bits) => {
                Number::InsertedAt(bits).bits(value, 0)? | (u32::from(bits) - 1 - value as u32) << 10
            }
            Number::InsertedAt(bits) => (below(value, bits)?.wrapping_neg() % u32::from(bits)) << 16,
            Number::InsertedWidth(bits) => last_of_width(bits)? << 10,
            Number::ExtractedWidth(bits) => (last_of_width(bits)? + previous as u32) << 10,
            Number::TestedBit(bits) => below(value, bits).map(|bit| (bit >> 5) << 31 | (bit & 31) << 19)?,
            Number::Byte => vector_byte(below(value, 256)?),
            Number::ByteMask => vector_byte(constant::byte_mask(value as u64)?),
            Number::Float => constant::float(f64::from_bits(value as u64))? << 13,
            Number::VectorFloat => vector_byte(constant::float(f64::from_bits(value as u64))?),
        })
    }
}

impl Modifier {
    #[inline]
    fn bits(self, value: i64) -> Option<u32> {
        let (shift, amount) = Shift::unpack(value)?;
        let amount = i64::from(amount);
        let is_whole = matches!(shift, Shift::Lsl | Shift::Uxtx | Shift::Sxtx);
        let option = |bits: u8| match shift {
            Shift::Lsl => Some(if bits == 64 { 3 } else { 2 }),
            _ => shift.extension(),
        };
        Some(match (self, shift) {
            (Modifier::Shift(bits) | Modifier::ShiftOrRotate(bits), Shift::Lsl | Shift::Lsr | Shift::Asr)
            | (Modifier::ShiftOrRotate(bits), Shift::Ror) => (shift as u32) << 22 | below(amount, bits)? << 10,
            (Modifier::Extend(bits, register), _) if bits == 32 || is_whole == (register == 64) => {
                option(bits)? << 13 | below(amount, 5)? << 10
            }
            (Modifier::Index(scale, 64), Shift::Lsl | Shift::Sxtx)
            | (Modifier::Index(scale, 32), Shift::Uxtw | Shift::Sxtw)
                if amount == 0 || amount == scale.into() =>
            {
                option(64)? << 13 | u32::from(amount != 0) << 12
            }
            (Modifier::Halfword(bits), Shift::Lsl) => below(in_units(amount, 4)?, bits / 16)? << 21,
            (Modifier::Bytes(bits), Shift::Lsl) => below(in_units(amount, 3)?, bits / 8)? << 13,
            (Modifier::Ones, Shift::Msl) => below(in_units(amount - 8, 3)?, 2)? << 12,
            _ => return None,
        })
    }
}

impl Reach {
    /// Takes a distance in bytes. The page of a number is not one.
    pub fn bits(self, distance: i64) -> Option<u32> {
        Some(match self {
            Reach::Jump | Reach::Call => signed(in_units(distance, 2)?, 26)?,
            Reach::Conditional | Reach::Literal => signed(in_units(distance, 2)?, 19)? << 5,
            Reach::Test => signed(in_units(distance, 2)?, 14)? << 5,
            Reach::Near => signed(distance, 21).map(|bits| (bits & 3) << 29 | (bits >> 2) << 5)?,
            Reach::Page => return None,
        })
    }
}
