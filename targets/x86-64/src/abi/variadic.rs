//! The `va_list` of System V: two offsets into an area of saved registers, and a pointer to the stack arguments.

use llc_ir::{Error, IntPredicate, Result};
use llc_isel::call::{File, Parts, Passing, Usage};
use llc_isel::{Builder, VariadicFrame};
use llc_machine_ir::{Align, MemoryAccess, Slot, SlotKind, Type, VReg, op};

use super::passing;

pub const LIST_BYTES: u32 = 24;

/// The offset and the type of a field of the list.
type Field = (i64, Type);

const STACK_ARGUMENTS: Field = (8, Type::I64);
const SAVED_REGISTERS: Field = (16, Type::I64);

/// The part of the save area for one kind of register.
struct Region {
    /// Holds the offset of the next register.
    cursor: Field,
    start: usize,
    stride: usize,
    end: usize,
}

const INTEGERS: Region = Region { cursor: (0, Type::I32), start: 0, stride: 8, end: 48 };
const FLOATS: Region = Region { cursor: (4, Type::I32), start: 48, stride: 16, end: 176 };

impl Region {
    fn offset(&self, register: usize) -> i32 {
        (self.start + register * self.stride) as i32
    }
}

/// Storing the vector registers costs less than the usual branch on their count.
pub fn save_registers(builder: &mut Builder, named: Usage, integers: &[VReg], floats: &[VReg]) -> Slot {
    let bytes = if floats.is_empty() { INTEGERS.end } else { FLOATS.end };
    let area = builder.function.frame.add_slot(SlotKind::Local, bytes as u64, Align::at_least(16));
    for (region, file, values) in [(INTEGERS, File::Integer, integers), (FLOATS, File::Float, floats)] {
        for (index, &value) in values.iter().enumerate() {
            builder.store_slot(value, area, region.offset(named.registers[file as usize] + index));
        }
    }
    area
}

pub fn start(builder: &mut Builder, frame: &VariadicFrame, list: VReg) {
    for (region, file) in [(INTEGERS, File::Integer), (FLOATS, File::Float)] {
        let offset = builder.constant(Type::I32, region.offset(frame.named.registers[file as usize]).into());
        write(builder, list, region.cursor, offset);
    }
    for (field, slot) in [(STACK_ARGUMENTS, frame.stack), (SAVED_REGISTERS, frame.registers)] {
        let address = builder.slot_address(slot, 0);
        write(builder, list, field, address);
    }
}

/// Works out both places and selects one, so that no blocks are needed.
pub fn next(builder: &mut Builder, list: VReg, ty: Type) -> Result<VReg> {
    let (region, count, bytes) = match passing::of(builder.function, ty)? {
        Passing::Parts(Parts { ty: part, count, file, is_indivisible }) if count == 1 || is_indivisible => {
            let region = match file {
                File::Integer => Some(INTEGERS),
                File::Float if part.bytes() <= 16 => Some(FLOATS),
                _ => None,
            };
            (region, count as usize, i64::from(part.bytes().next_power_of_two().max(8) * count))
        }
        _ => return Err(Error::unsupported(format_args!("'va_arg' of type '{ty}'"))),
    };
    let unaligned = read(builder, list, STACK_ARGUMENTS);
    let raised = builder.offset(unaligned, bytes - 8);
    let on_stack = if bytes == 8 { unaligned } else { builder.with_constant(op::AND, raised, -bytes) };
    let behind = builder.offset(on_stack, bytes);
    let Some(region) = region else {
        write(builder, list, STACK_ARGUMENTS, behind);
        return Ok(on_stack);
    };
    let (offset, taken) = (read(builder, list, region.cursor), count * region.stride);
    let is_saved = builder.compare_constant(IntPredicate::Ule, offset, (region.end - taken) as i64);
    let advanced = builder.offset(offset, taken as i64);
    for (field, if_saved, otherwise) in [(region.cursor, advanced, offset), (STACK_ARGUMENTS, unaligned, behind)] {
        let value = builder.select(is_saved, if_saved, otherwise);
        write(builder, list, field, value);
    }
    let (area, offset) = (read(builder, list, SAVED_REGISTERS), builder.convert(op::ZEXT, Type::I64, offset));
    let saved = builder.add(area, offset);
    Ok(builder.select(is_saved, saved, on_stack))
}

fn locate(builder: &mut Builder, list: VReg, (offset, ty): Field) -> (VReg, MemoryAccess) {
    (builder.offset(list, offset), MemoryAccess::unknown(ty.bytes(), Align::at_least(4)))
}

fn read(builder: &mut Builder, list: VReg, field: Field) -> VReg {
    let (address, access) = locate(builder, list, field);
    builder.load(field.1, address, access)
}

fn write(builder: &mut Builder, list: VReg, field: Field, value: VReg) {
    let (address, access) = locate(builder, list, field);
    builder.store(value, address, access);
}
