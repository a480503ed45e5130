//! The `va_list` of the standard: a pointer to the stack arguments and, for each kind of register, a pointer to the end
//! of the saved ones and a negative offset from there.

use llc_ir::{Error, IntPredicate, Result};
use llc_isel::call::{File, Parts, Passing};
use llc_isel::{Builder, VariadicFrame};
use llc_machine_ir::{Align, MemoryAccess, Slot, SlotKind, Type, VReg, op};

use super::passing;
use crate::features::FP;

pub const LIST_BYTES: u32 = 32;
const LIST: MemoryAccess = MemoryAccess::unknown(LIST_BYTES, Align::at_least(8));
const STACK_FIELD: u32 = 0;
const REGISTER_COUNT: usize = 8;

/// The part of the save area for one kind of register.
struct Region {
    end_field: u32,
    offset_field: u32,
    stride: i32,
    /// In the save area.
    end: i32,
}

/// By [`File`].
const REGIONS: [Region; 2] = [
    Region { end_field: 8, offset_field: 24, stride: 8, end: 64 },
    Region { end_field: 16, offset_field: 28, stride: 16, end: 192 },
];

pub fn save_registers(builder: &mut Builder, integers: &[VReg], floats: &[VReg]) -> Slot {
    let bytes = REGIONS[usize::from(!floats.is_empty())].end;
    let area = builder.function.frame.add_slot(SlotKind::Local, bytes as u64, Align::at_least(16));
    for (region, values) in REGIONS.iter().zip([integers, floats]) {
        for (&value, index) in values.iter().zip(-(values.len() as i32)..) {
            builder.store_slot(value, area, region.end + index * region.stride);
        }
    }
    area
}

pub fn start(builder: &mut Builder, frame: &VariadicFrame, list: VReg) {
    let stack = builder.slot_address(frame.stack, 0);
    write(builder, list, STACK_FIELD, stack);
    let counts = [REGISTER_COUNT, if builder.function.has_features(FP) { REGISTER_COUNT } else { 0 }];
    for ((region, count), named) in REGIONS.iter().zip(counts).zip(frame.named.registers) {
        let end = builder.slot_address(frame.registers, region.end);
        write(builder, list, region.end_field, end);
        let offset = builder.constant(Type::I32, -i64::from(region.stride) * count.saturating_sub(named) as i64);
        write(builder, list, region.offset_field, offset);
    }
}

/// Works out both places and selects one, so that no blocks are needed.
pub fn next(builder: &mut Builder, list: VReg, ty: Type) -> Result<VReg> {
    let (region, bytes) = match passing::of(builder.function, ty)? {
        Passing::Parts(Parts { count: count @ (1 | 2), file: File::Integer, .. }) => {
            (&REGIONS[0], 8 * i64::from(count))
        }
        Passing::Parts(Parts { ty: part, count: 1, .. }) if part.bits() == ty.bits() => {
            (&REGIONS[1], part.bytes().max(8).into())
        }
        _ => return Err(Error::unsupported(format_args!("'va_arg' of type '{ty}'"))),
    };
    let (stack, offset) =
        (read(builder, list, STACK_FIELD, Type::I64), read(builder, list, region.offset_field, Type::I32));
    let [on_stack, offset] = [stack, offset].map(|place| {
        let raised = builder.offset(place, bytes - 1);
        builder.with_constant(op::AND, raised, -bytes)
    });
    let advanced = builder.offset(offset, bytes.max(region.stride.into()));
    let is_saved = builder.compare_constant(IntPredicate::Slt, advanced, 1);
    let (exhausted, behind) = (builder.constant(Type::I32, 0), builder.offset(on_stack, bytes));
    let (new_offset, new_stack) =
        (builder.select(is_saved, advanced, exhausted), builder.select(is_saved, stack, behind));
    write(builder, list, region.offset_field, new_offset);
    write(builder, list, STACK_FIELD, new_stack);
    let (end, offset) =
        (read(builder, list, region.end_field, Type::I64), builder.convert(op::SEXT, Type::I64, offset));
    let saved = builder.add(end, offset);
    Ok(builder.select(is_saved, saved, on_stack))
}

fn read(builder: &mut Builder, list: VReg, field: u32, ty: Type) -> VReg {
    let address = builder.offset(list, field.into());
    builder.load(ty, address, LIST.part(field, ty.bytes()))
}

fn write(builder: &mut Builder, list: VReg, field: u32, value: VReg) {
    let address = builder.offset(list, field.into());
    builder.store(value, address, LIST.part(field, builder.ty(value).bytes()));
}
