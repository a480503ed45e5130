//! Turns an instruction into bytes and fixups.
//!
//! One pass sorts the arguments into the bit fields of the encoding; then prefixes, opcode, address and immediates are
//! written in turn. Which form is the shortest has been decided before; only the displacement's size is decided here.

use llc_emit::{Fixup, FixupKind, Value};
use llc_ir::{Error, Result};

use super::fixups;
use super::instruction::{Argument, Base, Instruction, Memory, PREFIXES, Prefixes, Register, sign_extend};
use super::shape::{Class, Field, Scheme, Shape};

/// The processor refuses an instruction that is longer.
const MAX_LENGTH: usize = 15;
/// Room for every prefix at once, and for writing a number as eight bytes whatever its size.
const CAPACITY: usize = 64;

/// The number that means "a SIB byte follows" as `r/m`, and "none" as an index.
const SIB: u8 = 4;
/// The number that, without a displacement, means "relative" as `r/m` and "none" as a base.
const NO_BASE: u8 = 5;

pub struct Encoder {
    bytes: [u8; CAPACITY],
    length: usize,
    fixups: Vec<Fixup>,
    /// Whether to tell the linker which loads from the global offset table it may rewrite.
    relaxes_relocations: bool,
}

/// The register numbers of an instruction, by where they go.
#[derive(Default)]
struct Bits {
    reg: u8,
    /// The register in `r/m` or in the opcode, or the base of the address.
    rm: u8,
    index: u8,
    vvvv: u8,
    in_opcode: u8,
    has_memory: bool,
    /// The bytes that follow the address.
    trailing: u8,
    /// Whether there is one of `spl`, `bpl`, `sil` and `dil`.
    needs_rex: bool,
    forbids_rex: bool,
}

impl Bits {
    #[inline]
    fn of(instruction: &Instruction) -> Bits {
        let mut bits = Bits { reg: instruction.form.extension, ..Bits::default() };
        for (field, argument) in instruction.form.shape.fields.into_iter().zip(instruction.arguments) {
            match (field, argument) {
                (Field::Absent, _) => break,
                (_, Argument::Register(register)) => bits.place(field, register),
                (_, Argument::Memory) => {
                    bits.has_memory = true;
                    bits.rm = if let Base::Register(number) = instruction.memory.base { number } else { 0 };
                    bits.index = instruction.memory.index.map_or(0, |index| index.number);
                }
                (Field::Immediate { bytes, .. } | Field::Relative(bytes), _) => bits.trailing += bytes,
                _ => {}
            }
        }
        bits
    }

    #[inline]
    fn place(&mut self, field: Field, register: Register) {
        let number = register.number & !Register::HIGH_BYTE;
        if register.class == Class::Byte {
            self.needs_rex |= (4..8).contains(&register.number);
            self.forbids_rex |= number != register.number;
        }
        match field {
            Field::Reg(_) => self.reg = number,
            Field::Rm(_) | Field::RmOrMemory(_) => self.rm = number,
            Field::Vvvv(_) => self.vvvv = number,
            Field::InOpcode(_) => (self.rm, self.in_opcode) = (number, number & 7),
            Field::InImmediate(_) => self.trailing += 1,
            _ => {}
        }
    }

    /// The fourth bits of the three register numbers, as a REX prefix has them.
    #[inline]
    fn extensions(&self) -> u8 {
        (self.reg >> 1 & 4) | (self.index >> 2 & 2) | (self.rm >> 3 & 1)
    }
}

impl Encoder {
    pub fn new(relaxes_relocations: bool) -> Encoder {
        Encoder { bytes: [0; CAPACITY], length: 0, fixups: Vec::new(), relaxes_relocations }
    }

    /// Takes an instruction that [is well formed](Instruction::is_well_formed).
    #[inline]
    pub fn encode(&mut self, instruction: &Instruction) -> Result<(&[u8], &[Fixup])> {
        self.length = 0;
        self.fixups.clear();
        let (form, bits) = (instruction.form, Bits::of(instruction));
        self.legacy_prefixes(instruction);
        let has_rex = match form.shape.scheme {
            Scheme::Legacy => self.rex_and_escape(instruction, &bits)?,
            Scheme::Vex | Scheme::Xop => self.vex(&form.shape, &bits),
            Scheme::Evex => self.evex(instruction, &bits),
        };
        self.push_if(form.opcode > 0xff, (form.opcode >> 8) as u8);
        self.push(form.opcode as u8 + bits.in_opcode);
        match (form.shape.has(Shape::MODRM), bits.has_memory) {
            (true, true) => self.address(instruction, &bits, has_rex)?,
            (true, false) => self.push(pack(3, bits.reg, bits.rm)),
            (false, true) => self.absolute(instruction.memory.displacement, 8, false)?,
            (false, false) => {}
        }
        if bits.trailing > 0 {
            self.immediates(instruction)?;
        }
        if self.length > MAX_LENGTH {
            return Err(Error::new(format!("the instruction is longer than {MAX_LENGTH} bytes")));
        }
        Ok((&self.bytes[..self.length], &self.fixups))
    }

    #[inline]
    fn push(&mut self, byte: u8) {
        self.push_if(true, byte);
    }

    /// Does not branch, since the conditions follow no pattern.
    #[inline]
    fn push_if(&mut self, condition: bool, byte: u8) {
        self.bytes[self.length % CAPACITY] = byte;
        self.length += usize::from(condition);
    }

    #[inline]
    fn push_number(&mut self, number: i64, bytes: u8) {
        self.bytes[self.length..][..8].copy_from_slice(&number.to_le_bytes());
        self.length += usize::from(bytes);
    }

    #[inline]
    fn legacy_prefixes(&mut self, instruction: &Instruction) {
        let shape = &instruction.form.shape;
        self.push_if(shape.has(Shape::WAITS), 0x9b);
        if let Some(segment) = instruction.memory.segment {
            self.push(PREFIXES[usize::from(segment)].1);
        }
        self.push_if(shape.has(Shape::ADDRESS_SIZE_PREFIX) || instruction.memory.is_narrow, 0x67);
        self.push_if(shape.has(Shape::OPERAND_SIZE_PREFIX), 0x66);
        if !instruction.prefixes.is_empty() {
            (instruction.prefixes - Prefixes::REX64).names_and_bytes().for_each(|(_, byte)| self.push(byte));
        }
    }

    /// Tells whether there is a REX prefix, as the next two do.
    #[inline]
    fn rex_and_escape(&mut self, instruction: &Instruction, bits: &Bits) -> Result<bool> {
        let shape = &instruction.form.shape;
        self.push_if(shape.prefix != 0, [0, 0x66, 0xf3, 0xf2][usize::from(shape.prefix & 3)]);
        let is_wide = shape.has(Shape::WIDE) || instruction.prefixes.contains(Prefixes::REX64);
        let rex = u8::from(is_wide) << 3 | bits.extensions();
        let has_rex = rex != 0 || bits.needs_rex;
        if has_rex && bits.forbids_rex {
            return Err(Error::new("ah, bh, ch and dh cannot be used in an instruction that needs a REX prefix"));
        }
        self.push_if(has_rex, 0x40 | rex);
        self.push_if(shape.map > 0, 0x0f);
        self.push_if(shape.map > 1, if shape.map == 2 { 0x38 } else { 0x3a });
        Ok(has_rex)
    }

    fn vex(&mut self, shape: &Shape, bits: &Bits) -> bool {
        let (inverted, is_wide) = (!bits.extensions() & 7, shape.has(Shape::WIDE));
        let last = (!bits.vvvv & 15) << 3 | shape.vector_length << 2 | shape.prefix;
        if shape.map == 1 && !is_wide && inverted & 3 == 3 {
            self.push(0xc5);
            self.push((inverted & 4) << 5 | last);
        } else {
            self.push(if shape.scheme == Scheme::Xop { 0x8f } else { 0xc4 });
            self.push(inverted << 5 | shape.map);
            self.push(u8::from(is_wide) << 7 | last);
        }
        false
    }

    #[cold]
    fn evex(&mut self, instruction: &Instruction, bits: &Bits) -> bool {
        let (shape, decorations) = (&instruction.form.shape, instruction.decorations);
        // The fifth bit of a register in `r/m` takes the place of the index's fourth, and a vector index's that of `vvvv`.
        let extensions = bits.extensions() | (bits.rm >> 3 & 2);
        let is_high_vvvv = (bits.vvvv | bits.index) & 16 != 0;
        let length = decorations.rounding.map_or(shape.vector_length, |rounding| rounding & 3);
        let is_embedded = decorations.is_broadcast || decorations.rounding.is_some();
        self.push(0x62);
        self.push((!extensions & 7) << 5 | (!bits.reg & 16) | shape.map);
        self.push(u8::from(shape.has(Shape::WIDE)) << 7 | (!bits.vvvv & 15) << 3 | 4 | shape.prefix);
        let flags = u8::from(decorations.is_zeroing) << 7 | u8::from(is_embedded) << 4 | u8::from(!is_high_vvvv) << 3;
        self.push(flags | length << 5 | decorations.mask);
        false
    }

    #[inline]
    fn address(&mut self, instruction: &Instruction, bits: &Bits, has_rex: bool) -> Result<()> {
        let Memory { base, index, scale, is_narrow, displacement, .. } = &instruction.memory;
        let index = index.map(|index| index.number);
        let (mode, base, short) = match *base {
            Base::InstructionPointer => {
                self.push(pack(0, bits.reg, NO_BASE));
                return self.relative_displacement(instruction, bits.trailing, has_rex);
            }
            Base::None => (0, None, None),
            Base::Register(base) => match short_displacement(instruction) {
                Some(0) if base & 7 != NO_BASE => (0, Some(base), Some((0, 0))),
                Some(units) => (1, Some(base), Some((units, 1))),
                None => (2, Some(base), None),
            },
        };
        let needs_sib = index.is_some() || base.is_none_or(|base| base & 7 == SIB) || needs_sib(instruction);
        self.push(pack(mode, bits.reg, if needs_sib { SIB } else { bits.rm }));
        self.push_if(needs_sib, pack(*scale, index.unwrap_or(SIB), base.unwrap_or(NO_BASE)));
        match short {
            Some((units, bytes)) => self.push_number(units, bytes),
            None => self.absolute(*displacement, 4, !is_narrow)?,
        }
        Ok(())
    }

    fn relative_displacement(&mut self, instruction: &Instruction, trailing: u8, has_rex: bool) -> Result<()> {
        let value = instruction.memory.displacement;
        // A number or a difference of labels is the displacement itself.
        if value.plus.is_none() || value.minus.is_some() {
            return self.absolute(value, 4, true);
        }
        let kind = match value.modifier {
            Some("GOTPCREL") if self.relaxes_relocations && value.offset == 0 && is_relaxable(instruction) => {
                Some(if has_rex { &fixups::GOT_ENTRY_RELAXABLE_REX } else { &fixups::GOT_ENTRY_RELAXABLE })
            }
            modifier => fixups::relative(4, modifier),
        };
        self.fixup(kind, value.offset_by(-4 - i64::from(trailing)), 4)
    }

    #[inline]
    fn immediates(&mut self, instruction: &Instruction) -> Result<()> {
        let value = &instruction.immediate;
        for (field, argument) in instruction.form.shape.fields.into_iter().zip(instruction.arguments) {
            match (field, argument) {
                (Field::Immediate { .. }, Argument::SecondImmediate(byte)) => self.push(byte),
                (Field::Immediate { bytes, extended }, _) => self.absolute(*value, bytes, extended > bytes)?,
                (Field::InImmediate(_), Argument::Register(register)) => self.push(register.number << 4),
                (Field::Relative(bytes), _) => {
                    let modifier = value.modifier.or((bytes == 4).then_some("PLT"));
                    self.fixup(fixups::relative(bytes, modifier), value.offset_by(-i64::from(bytes)), bytes)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    #[inline]
    fn absolute(&mut self, value: Value, bytes: u8, is_extended: bool) -> Result<()> {
        match value.as_number() {
            Some(number) => self.push_number(number, bytes),
            None => self.fixup(fixups::absolute(bytes, is_extended, value.modifier), value, bytes)?,
        }
        Ok(())
    }

    fn fixup(&mut self, kind: Option<&'static FixupKind>, value: Value, bytes: u8) -> Result<()> {
        let misplaced =
            || Error::new(format!("@{} cannot be used in this operand", value.modifier.unwrap_or_default()));
        self.fixups.push(Fixup { offset: self.length as u8, kind: kind.ok_or_else(misplaced)?, value });
        self.push_number(0, bytes);
        Ok(())
    }
}

/// A ModRM or SIB byte.
#[inline]
fn pack(high: u8, middle: u8, low: u8) -> u8 {
    high << 6 | (middle & 7) << 3 | (low & 7)
}

/// The displacement as one byte would hold it. EVEX counts that byte in units of the operand's size.
#[inline]
fn short_displacement(instruction: &Instruction) -> Option<i64> {
    let (shape, mut number) = (&instruction.form.shape, sign_extend(instruction.memory.displacement.as_number()?, 4));
    if shape.scheme == Scheme::Evex {
        let unit = i64::from(if instruction.decorations.is_broadcast {
            shape.broadcast_bytes
        } else {
            shape.displacement_unit
        });
        number = (number % unit == 0).then_some(number / unit)?;
    }
    i8::try_from(number).is_ok().then_some(number)
}

/// The loads and stores of tiles take their stride from the SIB byte, and so must have one.
#[inline]
fn needs_sib(instruction: &Instruction) -> bool {
    let fields = &instruction.form.shape.fields;
    fields[0] == Field::Reg(Class::Tile) || fields[1] == Field::Reg(Class::Tile)
}

/// Whether the ABI lets a linker replace the instruction's load of an address with the address itself.
fn is_relaxable(instruction: &Instruction) -> bool {
    const MOV: u16 = 0x8b;
    const TEST: u16 = 0x85;
    let (form, shape) = (instruction.form, &instruction.form.shape);
    let is_arithmetic = form.opcode & !0x38 == 0x03;
    let is_near_branch = shape.has(Shape::INDIRECT) && shape.fields[0] != Field::Memory;
    let is_known = is_arithmetic || is_near_branch || matches!(form.opcode, MOV | TEST);
    is_known && shape.scheme == Scheme::Legacy && shape.map == 0 && !shape.has(Shape::OPERAND_SIZE_PREFIX)
}
