//! Selects AArch64 instructions for generic ones.
//!
//! Narrow integers are computed in `w` registers, and extended only where their upper bits matter. Pairs and indexed
//! forms of loads and stores are left for `aarch64-ldst-opt`, which sees the final offsets.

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
mod float;
mod memory;
mod multiply;
mod operand;
pub mod vector;

use std::ops::{Deref, DerefMut};

use llc_ir::{Error, Result};
use llc_isel::finalize::Bound;
use llc_isel::select::Selector;
use llc_isel::{Builder, Results, Selection};
use llc_machine_ir::{Block, ClassId, Features, Inst, MachineFunction, Opcode, Operand, Point, Reg, Type, VReg, op};

use crate::AArch64;
use crate::features::{self, NEON, STRICT_ALIGN};
use crate::opcodes::{B_IF, Family, RET, Shape};
use crate::registers::{FPR16, FPR32, FPR64, FPR128, GPR32, GPR64};

impl Selection for AArch64 {
    fn class_of(&self, ty: Type) -> ClassId {
        match ty.bits() {
            bits if ty.is_integer() => [GPR32, GPR64][usize::from(bits > 32)],
            ..=16 => FPR16,
            32 => FPR32,
            64 => FPR64,
            _ => FPR128,
        }
    }

    fn allows_unaligned(&self, features: Features) -> bool {
        !features.contains(STRICT_ALIGN)
    }

    fn select(&self, selector: &mut Selector, inst: Inst) -> Result<()> {
        Select(selector).instruction(inst)
    }

    /// The rules for floats take their registers for granted.
    fn check_selected(&self, function: &MachineFunction) -> Result<()> {
        if function.has_features(features::FP) {
            return Ok(());
        }
        function.all_insts().try_for_each(|inst| features::TABLE.require(function, inst))?;
        // Loads, stores, copies and phis name no feature.
        let mut values = function.all_insts().flat_map(|inst| function.virtual_defs(inst));
        if values.any(|value| [FPR16, FPR32, FPR64, FPR128].contains(&function.class(value))) {
            return Err(Error::unsupported("a floating-point value without the feature 'fp-armv8'"));
        }
        Ok(())
    }

    fn materialize(&self, selector: &mut Selector, destination: Reg, leaf: VReg) {
        Select(selector).materialize(destination, leaf);
    }

    fn branch_if(&self, function: &mut MachineFunction, from: Block, condition: Operand, to: Block) {
        function.insert(Point::End(from), B_IF, &[condition, Operand::Block(to)]);
    }

    fn unchanged_bits(&self, function: &MachineFunction, inst: Inst) -> Option<u32> {
        bounds::unchanged_bits(function, inst)
    }

    fn bound(&self, function: &MachineFunction, inst: Inst) -> Bound {
        bounds::of(function, inst)
    }

    fn has_interleaved_access(&self, features: Features) -> bool {
        features.contains(NEON)
    }

    fn interleaved_access(&self, access: Opcode, field: Type, fields: u32) -> Option<Opcode> {
        vector::interleaved_access(access, field, fields)
    }

    fn intrinsic(&self, builder: &mut Builder, name: &str, arguments: &[VReg], results: &[Type]) -> Result<Results> {
        vector::intrinsics::translate(builder, name, arguments, results)
    }
}

/// The shared selector, with what is particular to this target.
struct Select<'a, 'f>(&'a mut Selector<'f>);

impl Select<'_, '_> {
    #[inline]
    fn instruction(&mut self, inst: Inst) -> Result<()> {
        match self.function[inst].opcode() {
            op::BRANCH_IF => self.branch(inst),
            op::INTRINSIC => self.intrinsic(inst),
            op::RETURN => self.function.set_opcode(inst, RET),
            opcode if opcode > op::CMPXCHG => return self.control(inst),
            _ => match self.non_integer_type(inst) {
                None => return self.integer_instruction(inst),
                Some(ty) if ty.is_vector() => return self.vector_instruction(inst),
                Some(_) => return self.float_instruction(inst),
            },
        }
        Ok(())
    }

    #[inline]
    fn integer_instruction(&mut self, inst: Inst) -> Result<()> {
        match self.function[inst].opcode() {
            op::LOAD => self.load(inst),
            op::STORE => self.store(inst),
            op::ADD | op::SUB => self.add_or_subtract(inst),
            op::AND | op::OR | op::XOR => self.logic(inst),
            op::ZEXT | op::SEXT => self.extension(inst),
            op::SHL | op::LSHR | op::ASHR | op::ROTR => self.shift(inst),
            op::ICMP => self.truth_value(inst),
            op::SELECT => self.choose_integer(inst),
            op::MUL => self.multiply(inst),
            op::SDIV | op::UDIV | op::SMUL_HIGH | op::UMUL_HIGH => self.divide_or_multiply_high(inst),
            op::SADD_OVERFLOW | op::UADD_OVERFLOW | op::SSUB_OVERFLOW | op::USUB_OVERFLOW => self.checked(inst),
            op::ADD_CHAIN | op::SUB_CHAIN => self.chain(inst),
            op::ATOMIC_RMW => self.atomic_update(inst),
            op::CMPXCHG => self.compare_exchange(inst),
            op::ABS => self.absolute(inst),
            op::CTLZ | op::CTTZ | op::CTPOP | op::BSWAP | op::BITREVERSE => self.count_or_reverse(inst),
            _ => return Err(self.cannot_select(inst)),
        }
        Ok(())
    }

    /// Emits the member of a family that has the shape of its scalar result.
    #[inline]
    fn compute(&mut self, family: Family, result: VReg, sources: &[Operand]) -> Inst {
        let opcode = member(family, self.ty(result));
        self.define(opcode, result, sources)
    }

    /// The same into a new register.
    fn computed(&mut self, family: Family, ty: Type, sources: &[Operand]) -> VReg {
        self.value(member(family, ty), ty, sources)
    }
}

/// The opcode of a family for a scalar type.
#[inline]
fn member(family: Family, ty: Type) -> Opcode {
    let shape = if ty.is_integer() { Some(Shape::general(ty.bits())) } else { Shape::of_lanes(1, ty.bits()) };
    shape.and_then(|shape| family.of(shape)).expect("the type is legal for the operation")
}

/// The width of the register that an integer is computed in.
fn register_bits(ty: Type) -> u32 {
    if ty.bits() <= 32 { 32 } else { 64 }
}

fn number(value: impl Into<i64>) -> Operand {
    Operand::Imm(value.into())
}

impl<'f> Deref for Select<'_, 'f> {
    type Target = Selector<'f>;

    #[inline]
    fn deref(&self) -> &Selector<'f> {
        self.0
    }
}

impl DerefMut for Select<'_, '_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.0
    }
}
