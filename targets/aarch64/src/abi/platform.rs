//! The generic intrinsics whose code is particular to AArch64 and Linux.

use llc_ir::Intrinsic;
use llc_isel::call::library_call;
use llc_isel::{Builder, Results, intrinsic};
use llc_machine_ir::{AccessFlags, Align, MemoryAccess, Operand, Reference, SymbolRef, Type, VReg, op};

use crate::encoding::names::Names;
use crate::opcodes::*;
use crate::registers::{FRAME_POINTER, LINK};
use crate::{AArch64, system};

const WORD: MemoryAccess = MemoryAccess::unknown(8, Align::at_least(8));
/// Where the control register has its two bits for the rounding mode. Its number is one less than C's, modulo four.
const ROUNDING_SHIFT: u32 = 22;

pub fn translate(builder: &mut Builder, intrinsic: Intrinsic, arguments: &[VReg]) -> Option<Results> {
    let value = match intrinsic {
        Intrinsic::ReturnAddress => return_address(builder),
        Intrinsic::AddressOfReturnAddress => saved_link(builder),
        Intrinsic::StackGuard => {
            let symbol = SymbolRef::new(builder.function.external_symbol("__stack_chk_guard"), Reference::Got);
            let address = builder.symbol_address(symbol);
            builder.load(Type::I64, address, MemoryAccess { flags: AccessFlags::VOLATILE, ..WORD })
        }
        Intrinsic::ThreadPointer => builder.value(MRS_PURE, Type::I64, &[Operand::Imm(system::THREAD_POINTER)]),
        Intrinsic::ReadCycleCounter => read_system(builder, system::VIRTUAL_COUNTER),
        Intrinsic::GetRounding => get_rounding(builder),
        Intrinsic::SetRounding => {
            set_rounding(builder, arguments[0]);
            return Some(Results::new());
        }
        Intrinsic::ClearCache => return clear_cache(builder, arguments),
        Intrinsic::InitTrampoline => return write_trampoline(builder, arguments[0], arguments[1], arguments[2]),
        _ => return None,
    };
    Some(Results::from_slice(&[value]))
}

fn clear_cache(builder: &mut Builder, range: &[VReg]) -> Option<Results> {
    library_call(builder, &AArch64, "__clear_cache", range, Type::VOID).ok().map(|_| Results::new())
}

/// Writes `ldr x15, chain; ldr x17, function; br x17`, and those two behind it.
fn write_trampoline(builder: &mut Builder, start: VReg, function: VReg, chain: VReg) -> Option<Results> {
    let [loads, jump] = [0x5800_00b1_5800_008f, 0xd61f_0220].map(|words| builder.constant(Type::I64, words));
    let mut address = start;
    for word in [loads, jump, chain, function] {
        builder.store(word, address, MemoryAccess::unknown(8, Align::at_least(4)));
        address = builder.offset(address, 8);
    }
    clear_cache(builder, &[start, address])
}

/// The second word of the frame record.
fn saved_link(builder: &mut Builder) -> VReg {
    builder.function.frame.needs_frame_pointer = true;
    let record = builder.value(op::READ_REGISTER, Type::I64, &[FRAME_POINTER.into()]);
    builder.offset(record, 8)
}

fn return_address(builder: &mut Builder) -> VReg {
    let place = saved_link(builder);
    let signed = builder.load(Type::I64, place, WORD);
    without_signature(builder, signed)
}

pub fn without_signature(builder: &mut Builder, signed: VReg) -> VReg {
    builder.copy(LINK, signed);
    builder.emit(STRIP_SIGNATURE, &[]);
    builder.copy_of(Type::I64, LINK)
}

/// `name` is that of assembly, or the five parts of the number with colons between them. The flags belong to the code
/// generator.
pub fn access_system_register(builder: &mut Builder, name: &str, written: Option<VReg>) -> Option<Results> {
    let name = match name.split(':').collect::<Vec<_>>()[..] {
        [op0, op1, major, minor, op2] => format!("s{op0}_{op1}_c{major}_c{minor}_{op2}"),
        _ => name.to_ascii_lowercase(),
    };
    let register = Names::SystemRegister.value_of(&name).filter(|&register| register != system::FLAGS)?;
    let Some(value) = written else { return Some(Results::from_slice(&[read_system(builder, register)])) };
    let register = builder.constant(Type::I64, register);
    Some(intrinsic::emit(builder, MSR, Operand::None, [], &[register, value]).1)
}

fn read_system(builder: &mut Builder, register: i64) -> VReg {
    let value = builder.function.new_value(Type::I64);
    builder.emit(READ_SYSTEM, &[Operand::def(value), Operand::Imm(register)]);
    value
}

fn get_rounding(builder: &mut Builder) -> VReg {
    let control = read_system(builder, system::FLOAT_CONTROL);
    let control = builder.convert(op::TRUNC, Type::I32, control);
    let mode = builder.lshr(control, ROUNDING_SHIFT);
    let mode = builder.offset(mode, 1);
    builder.with_constant(op::AND, mode, 3)
}

fn set_rounding(builder: &mut Builder, mode: VReg) {
    let mode = builder.convert(op::ZEXT, Type::I64, mode);
    let mode = builder.offset(mode, -1);
    let mode = builder.with_constant(op::AND, mode, 3);
    let (placed, old) = (builder.shl(mode, ROUNDING_SHIFT), read_system(builder, system::FLOAT_CONTROL));
    let cleared = builder.with_constant(op::AND, old, !(3 << ROUNDING_SHIFT));
    let new = builder.or(cleared, placed);
    builder.emit(MSR, &[Operand::Imm(system::FLOAT_CONTROL), new.into()]);
}
