//! Selection of Advanced SIMD instructions.
//!
//! The legalizer leaves only vectors of 128 bits. A shorter one is the low lanes of such a vector, and is computed along
//! with whatever the other lanes hold: that takes no more instructions, and halves the cases.

mod arithmetic;
mod compare;
mod constants;
pub mod intrinsics;
mod lanes;
mod narrow;
mod reduce;
mod shuffle;
mod table;
mod widen;

use llc_ir::Result;
use llc_machine_ir::{Inst, Opcode, Operand, Type, VReg, op};
use smallvec::SmallVec;

pub use self::table::{interleaved_access, is_legal};
use super::Select;
use super::memory::stores;
use crate::opcodes::{Family, Shape};

/// Stands for any vector where only its size matters.
const BYTES: Type = Type::vector(Type::I8, 16);

impl Select<'_, '_> {
    /// Selects an instruction with a vector result or operand.
    pub(super) fn vector_instruction(&mut self, inst: Inst) -> Result<()> {
        let [first, second] = self.operands(inst);
        match self.function[inst].opcode() {
            op::LOAD => self.load(inst),
            op::STORE => _ = self.access(inst, stores(BYTES), self.holder(first).into(), 0),
            _ => {
                let value =
                    self.compute_vector(inst, self.ty(first), second).ok_or_else(|| self.cannot_select(inst))?;
                let value = self.holder(value);
                self.copy(first, value);
            }
        }
        Ok(())
    }

    fn compute_vector(&mut self, inst: Inst, ty: Type, input: VReg) -> Option<VReg> {
        Some(match self.function[inst].opcode() {
            op::BITCAST => input,
            op::BUILD_VECTOR | op::INSERT_ELEMENT => self.assemble_vector(inst),
            op::EXTRACT_ELEMENT => self.extract_element(inst),
            op::SHUFFLE => self.shuffle(inst),
            op::AND | op::OR | op::XOR => self.vector_logic(inst),
            op::MASK_EQ | op::MASK_SGT | op::MASK_UGT => self.compare_lanes(inst),
            op::FCMP_MASK => self.compare_float_lanes(inst),
            op::BLEND => self.blend([1, 2, 3].map(|index| self.function.vreg(inst, index))),
            op::SIGN_BITS => self.sign_bits(input),
            op::PACK | op::PACK_SIGNED | op::PACK_UNSIGNED => self.pack(inst),
            op::ZEXT_PART | op::SEXT_PART => self.extend_half(inst),
            op::CONVERT_LOW | op::CONVERT_FP16 => self.resize_floats(ty, input),
            _ => self.vector_arithmetic(inst, ty, input)?,
        })
    }

    /// An instruction that reads `inputs` and then `numbers`, and defines a new vector register.
    fn simd(&mut self, opcode: Opcode, inputs: &[VReg], numbers: &[i64]) -> VReg {
        let registers = inputs.iter().map(|&input| Operand::read(self.holder(input)));
        let sources: SmallVec<[Operand; 4]> = registers.chain(numbers.iter().map(|&it| Operand::Imm(it))).collect();
        self.value(opcode, BYTES, &sources)
    }

    /// The member of a family for a full register of lanes of `bits`.
    fn lanewise(&mut self, family: Family, bits: u32, inputs: &[VReg]) -> VReg {
        self.simd(full(family, bits), inputs, &[])
    }
}

/// The opcode of a family for so many lanes of `bits`.
fn arranged(family: Family, lanes: u32, bits: u32) -> Opcode {
    Shape::of_lanes(lanes, bits).and_then(|shape| family.of(shape)).expect("the lanes are legal for the operation")
}

fn full(family: Family, bits: u32) -> Opcode {
    arranged(family, 128 / bits, bits)
}

fn lower_half(family: Family, bits: u32) -> Opcode {
    arranged(family, 64 / bits, bits)
}
