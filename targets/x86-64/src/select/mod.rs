//! Selects x86-64 instructions for generic ones.
//!
//! Narrow integers are computed in 32 bits wherever their upper bits do not matter, which avoids writing parts of
//! registers. Plain loads are left for `peephole-opt` to fold, since it follows the instruction table; only the loads that
//! change their width or join a store are folded here.

mod address;
mod arithmetic;
mod atomics;
mod bits;
mod bounds;
mod choice;
mod compare;
mod constants;
mod control;
mod extension;
mod far;
mod float;
mod memory;
mod multiply;
mod sizes;
pub mod vector;
mod x87;

use std::ops::{Deref, DerefMut};

use llc_ir::{Error, Result};
use llc_isel::finalize::Bound;
use llc_isel::select::Selector;
use llc_isel::{Builder, Results, Selection};
use llc_machine_ir::{Block, ClassId, Features, Inst, MachineFunction, Opcode, Operand, Point, Reg, Type, VReg, op};
use smallvec::SmallVec;

use crate::opcodes::{Forms, JCC};
use crate::registers::{FP80, FR32, FR64, GR32, GR64, VR128, VR256};
use crate::{X86_64, features};

impl Selection for X86_64 {
    fn class_of(&self, ty: Type) -> ClassId {
        match (ty.is_integer(), ty.bits()) {
            (true, ..=32) => GR32,
            (true, _) => GR64,
            (false, ..=32) => FR32,
            (false, 64) => FR64,
            (false, 80) => FP80,
            (false, 256) => VR256,
            (false, _) => VR128,
        }
    }

    fn select(&self, selector: &mut Selector, inst: Inst) -> Result<()> {
        Select { selector }.instruction(inst)
    }

    fn materialize(&self, selector: &mut Selector, destination: Reg, leaf: VReg) {
        Select { selector }.materialize(destination, leaf);
    }

    fn branch_if(&self, function: &mut MachineFunction, from: Block, condition: Operand, to: Block) {
        function.insert(Point::End(from), JCC, &[Operand::Block(to), condition]);
    }

    fn unchanged_bits(&self, function: &MachineFunction, inst: Inst) -> Option<u32> {
        bounds::unchanged_bits(function, inst)
    }

    fn bound(&self, function: &MachineFunction, inst: Inst) -> Bound {
        bounds::of(function, inst)
    }

    fn intrinsic(&self, builder: &mut Builder, name: &str, arguments: &[VReg], results: &[Type]) -> Result<Results> {
        vector::intrinsics::translate(builder, name, arguments, results)
    }
}

type Operands = SmallVec<[Operand; 10]>;

/// The shared selector, with what is particular to this target. Its own ways to emit choose the AVX form of an SSE
/// opcode where the function has AVX, since mixing the two is slow.
struct Select<'a, 'f> {
    selector: &'a mut Selector<'f>,
}

impl Select<'_, '_> {
    #[inline]
    fn instruction(&mut self, inst: Inst) -> Result<()> {
        let opcode = self.function[inst].opcode();
        match opcode {
            op::BRANCH_IF => self.branch(inst),
            op::CALL => self.call(inst),
            op::RETURN => self.function.set_opcode(inst, crate::opcodes::RET),
            op::INTRINSIC => vector::intrinsics::select(self.selector, inst),
            _ if opcode > op::CMPXCHG => return self.control(inst),
            _ => {
                return match self.non_integer_type(inst) {
                    None => self.integer_instruction(inst),
                    Some(Type::F80) => self.x87_instruction(inst),
                    Some(ty) if !self.has(features::SSE2) => {
                        Err(Error::unsupported(format_args!("'{ty}' without the feature 'sse2'")))
                    }
                    Some(ty) if ty.is_vector() => self.vector_instruction(inst),
                    Some(_) => self.float_instruction(inst),
                };
            }
        }
        Ok(())
    }

    #[inline]
    fn integer_instruction(&mut self, inst: Inst) -> Result<()> {
        match self.function[inst].opcode() {
            op::LOAD => self.load(inst),
            op::STORE => self.store(inst)?,
            op::ADD => self.add(inst),
            op::OR if self.adds(inst) => self.add(inst),
            op::SUB => self.subtract(inst),
            op::AND => self.and(inst),
            op::OR => self.or(inst),
            op::XOR => self.xor(inst),
            op::ZEXT | op::SEXT => self.extension(inst),
            op::SHL | op::LSHR | op::ASHR | op::ROTL | op::ROTR => self.shift(inst),
            op::FSHL | op::FSHR => self.funnel_shift(inst),
            op::ICMP => self.truth_value(inst),
            op::SELECT => self.choose_integer(inst),
            op::MUL => self.multiply(inst),
            op::SMUL_HIGH | op::UMUL_HIGH | op::SMUL_WIDE | op::UMUL_WIDE | op::UMUL_OVERFLOW => {
                self.full_product(inst)
            }
            op::SDIV | op::UDIV | op::SREM | op::UREM => self.divide(inst),
            op::SADD_OVERFLOW | op::UADD_OVERFLOW | op::SSUB_OVERFLOW | op::USUB_OVERFLOW | op::SMUL_OVERFLOW => {
                self.checked(inst);
            }
            op::ADD_CHAIN | op::SUB_CHAIN => self.chain(inst),
            op::ABS => self.absolute(inst),
            op::CTLZ => self.count_leading_zeros(inst),
            op::CTTZ => self.count_trailing_zeros(inst),
            op::CTPOP => self.count_ones(inst),
            op::BSWAP => self.swap_bytes(inst),
            op::ATOMIC_RMW => self.atomic_update(inst)?,
            op::CMPXCHG => self.compare_exchange(inst),
            _ => return Err(self.cannot_select(inst)),
        }
        Ok(())
    }

    #[inline]
    fn has(&self, features: Features) -> bool {
        self.function.has_features(features)
    }

    #[inline]
    fn encoded(&self, opcode: Opcode) -> Opcode {
        if self.has(features::AVX) { opcode.vex_form().unwrap_or(opcode) } else { opcode }
    }

    #[inline]
    fn emit(&mut self, opcode: Opcode, operands: &[Operand]) -> Inst {
        self.selector.emit(self.encoded(opcode), operands)
    }

    #[inline]
    fn define(&mut self, opcode: Opcode, result: impl Into<Reg>, sources: &[Operand]) -> Inst {
        self.selector.define(self.encoded(opcode), result, sources)
    }

    #[inline]
    fn value(&mut self, opcode: Opcode, ty: Type, sources: &[Operand]) -> VReg {
        self.selector.value(self.encoded(opcode), ty, sources)
    }
}

impl<'f> Deref for Select<'_, 'f> {
    type Target = Selector<'f>;

    #[inline]
    fn deref(&self) -> &Selector<'f> {
        self.selector
    }
}

impl DerefMut for Select<'_, '_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.selector
    }
}
