//! The generic intrinsics whose code is particular to x86-64 and Linux.

use llc_ir::Intrinsic;
use llc_isel::{Builder, Results};
use llc_machine_ir::{
    AccessFlags, Align, FunctionAttributes, Leaf, MemoryAccess, Opcode, Operand, PhysReg, Properties, Slot, SlotKind,
    Type, VReg, op,
};

use crate::address::Address;
use crate::registers::{RAX, RBP, RDX, REGISTERS, RSP};
use crate::select::vector::intrinsics;
use crate::{features, opcodes};

/// LLVM's number for addresses relative to `fs`, where the thread's control block is.
const THREAD_SPACE: u16 = 257;
const CANARY_OFFSET: i64 = 0x28;

pub fn translate(builder: &mut Builder, intrinsic: Intrinsic, arguments: &[VReg]) -> Option<Results> {
    let value = match intrinsic {
        Intrinsic::ReturnAddress => {
            let slot = return_address_slot(builder);
            builder.load_slot(Type::I64, slot, 0)
        }
        Intrinsic::AddressOfReturnAddress => {
            let slot = return_address_slot(builder);
            builder.slot_address(slot, 0)
        }
        // Reading the canary anew each time keeps it out of spill slots, where an overrun could reach it.
        Intrinsic::StackGuard => load_from_thread(builder, CANARY_OFFSET, AccessFlags::VOLATILE),
        Intrinsic::ThreadPointer => load_from_thread(builder, 0, AccessFlags::empty()),
        Intrinsic::ReadCycleCounter => read_time_stamp(builder),
        Intrinsic::GetRounding => get_rounding(builder),
        Intrinsic::EhSjljSetjmp => set_jump(builder, arguments[0]),
        Intrinsic::MaskedLoad | Intrinsic::MaskedStore => return masked_access(builder, intrinsic, arguments),
        _ => return perform(builder, intrinsic, arguments).map(|()| Results::new()),
    };
    Some(Results::from_slice(&[value]))
}

/// `vmaskmov` reads the sign of each lane of its mask, and loads zeros where that is clear.
fn masked_access(builder: &mut Builder, intrinsic: Intrinsic, arguments: &[VReg]) -> Option<Results> {
    let (address, mask, data) = match (intrinsic, arguments) {
        (Intrinsic::MaskedLoad, &[address, mask, data]) | (_, &[data, address, mask]) => (address, mask, data),
        _ => return None,
    };
    let ty = builder.ty(data);
    let [load, store] = match ty.element_bits() {
        32 => ["x86.avx.maskload.ps", "x86.avx.maskstore.ps"],
        64 => ["x86.avx.maskload.pd", "x86.avx.maskstore.pd"],
        _ => return None,
    };
    let signs = builder.convert(op::SEXT, ty.to_integer(), mask);
    if intrinsic == Intrinsic::MaskedStore {
        return intrinsics::translate(builder, store, &[address, signs, data], &[]).ok();
    }
    let mut loaded = intrinsics::translate(builder, load, &[address, signs], &[ty]).ok()?;
    if !matches!(builder.function.leaf(data), Some(Leaf::Undefined | Leaf::Integer(0))) {
        loaded[0] = builder.select(mask, loaded[0], data);
    }
    Some(loaded)
}

/// The intrinsics without a result.
fn perform(builder: &mut Builder, intrinsic: Intrinsic, arguments: &[VReg]) -> Option<()> {
    match intrinsic {
        // The instruction cache is coherent.
        Intrinsic::ClearCache => _ = builder.emit(op::COMPILER_BARRIER, &[]),
        Intrinsic::SetRounding => set_rounding(builder, arguments[0]),
        // It would have to unwind the shadow stack too.
        Intrinsic::EhSjljLongjmp if builder.function.options.protects_returns => return None,
        Intrinsic::EhSjljLongjmp => assemble(builder, LONG_JUMP, arguments[0], std::iter::empty()),
        Intrinsic::InitTrampoline => write_trampoline(builder, arguments[0], arguments[1], arguments[2]),
        _ => return None,
    }
    Some(())
}

fn return_address_slot(builder: &mut Builder) -> Slot {
    builder.function.frame.add_slot(SlotKind::ReturnAddress, 8, Align::at_least(8))
}

fn load_from_thread(builder: &mut Builder, offset: i64, flags: AccessFlags) -> VReg {
    let access = MemoryAccess { address_space: THREAD_SPACE, flags, ..MemoryAccess::unknown(8, Align::at_least(8)) };
    let address = builder.constant(Type::I64, offset);
    builder.load(Type::I64, address, access)
}

fn read_time_stamp(builder: &mut Builder) -> VReg {
    builder.emit(opcodes::RDTSC, &[]);
    let [low, high] = [RAX, RDX].map(|register| builder.copy_of(Type::I64, register));
    let high = builder.shl(high, 32);
    builder.or(high, low)
}

/// A register that steers floating point, and that can be reached only through memory.
struct ControlRegister {
    ty: Type,
    store: Opcode,
    load: Opcode,
    /// Where its two bits for the rounding mode are.
    rounding_shift: u32,
}

const X87_CONTROL: ControlRegister =
    ControlRegister { ty: Type::I16, store: opcodes::FNSTCW_M16, load: opcodes::FLDCW_M16, rounding_shift: 10 };
const SSE_CONTROL: ControlRegister =
    ControlRegister { ty: Type::I32, store: opcodes::STMXCSR_M32, load: opcodes::LDMXCSR_M32, rounding_shift: 13 };

impl ControlRegister {
    fn read(&self, builder: &mut Builder) -> (VReg, Slot) {
        let slot = builder.function.frame.add_slot(SlotKind::Local, 4, Align::at_least(4));
        builder.emit(self.store, &Address::slot(slot, 0).operands());
        (builder.load_slot(self.ty, slot, 0), slot)
    }
}

/// The processor numbers its modes nearest, down, up, zero; C numbers them zero, nearest, up, down. These tables have
/// two bits for each number of the other.
const C_MODES: i64 = 0b00_10_11_01;
const PROCESSOR_MODES: i64 = 0b01_10_00_11;

fn renumber_mode(builder: &mut Builder, table: i64, mode: VReg) -> VReg {
    let (table, mode) = (builder.constant(Type::I32, table), builder.with_constant(op::AND, mode, 3));
    let position = builder.shl(mode, 1);
    let entry = builder.binary(op::LSHR, table, position);
    builder.with_constant(op::AND, entry, 3)
}

fn get_rounding(builder: &mut Builder) -> VReg {
    let (control, _) = X87_CONTROL.read(builder);
    let control = builder.convert(op::ZEXT, Type::I32, control);
    let mode = builder.lshr(control, X87_CONTROL.rounding_shift);
    renumber_mode(builder, C_MODES, mode)
}

fn set_rounding(builder: &mut Builder, mode: VReg) {
    let mode = renumber_mode(builder, PROCESSOR_MODES, mode);
    let has_sse = builder.function.has_features(features::SSE);
    for register in [X87_CONTROL].into_iter().chain(has_sse.then_some(SSE_CONTROL)) {
        let (old, slot) = register.read(builder);
        let cleared = builder.with_constant(op::AND, old, !(3 << register.rounding_shift));
        let mode = builder.convert(op::TRUNC, register.ty, mode);
        let placed = builder.shl(mode, register.rounding_shift);
        let new = builder.or(cleared, placed);
        builder.store_slot(new, slot, 0);
        builder.emit(register.load, &Address::slot(slot, 0).operands());
    }
}

/// The buffer of `__builtin_setjmp` holds the frame pointer, the address at which to resume and the stack pointer. The
/// IR stores the first and the last. The address is a valid target under indirect branch tracking.
const SET_JUMP: &str = "leaq .Lresume${:uid}(%rip), %rcx
\tmovq %rcx, 8(%rax)
\txorl %eax, %eax
\tjmp .Lresumed${:uid}
.Lresume${:uid}:
\tendbr64
\tmovl $$1, %eax
.Lresumed${:uid}:";

const LONG_JUMP: &str = "movq 8(%rax), %rcx
\tmovq (%rax), %rbp
\tmovq 16(%rax), %rsp
\tjmpq *%rcx";

/// As one instruction that destroys every register, the second return needs no edge of its own.
fn set_jump(builder: &mut Builder, buffer: VReg) -> VReg {
    builder.function.attributes |= FunctionAttributes::CALLS_RETURNS_TWICE;
    builder.function.frame.needs_frame_pointer = true;
    assemble(builder, SET_JUMP, buffer, REGISTERS.all().filter(|register| ![RSP, RBP].contains(register)));
    builder.copy_of(Type::I32, RAX)
}

/// Inserts assembly text that expects `input` in rax.
fn assemble(builder: &mut Builder, text: &str, input: VReg, written: impl Iterator<Item = PhysReg>) {
    let mut operands = vec![builder.function.add_assembly(text, 0), Operand::implicit_read(RAX)];
    operands.extend(written.map(Operand::implicit_def));
    builder.copy(RAX, input);
    let inst = builder.emit(op::INLINE_ASM, &operands);
    let effects = Properties::LOADS | Properties::STORES | Properties::SIDE_EFFECTS | Properties::WRITES_FLAGS;
    builder.function[inst].properties |= effects | Properties::UNIQUE;
}

/// Writes `movabs $function, %r11; movabs $chain, %r10; jmp *%r11`.
fn write_trampoline(builder: &mut Builder, mut address: VReg, function: VReg, chain: VReg) {
    let [load_r11, load_r10, jump] = [0xbb49, 0xba49, 0xff49].map(|bytes| builder.constant(Type::I16, bytes));
    for piece in [load_r11, function, load_r10, chain, jump, builder.constant(Type::I8, 0xe3)] {
        let bytes = builder.ty(piece).bytes();
        builder.store(piece, address, MemoryAccess::unknown(bytes, Align::ONE));
        address = builder.offset(address, bytes.into());
    }
}
