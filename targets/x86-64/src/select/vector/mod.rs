//! Selection of vector instructions, from SSE2 to AVX2.
//!
//! The legalizer leaves only vectors that fill a register. Most operations on those are a row of the [table]; the rest
//! are short sequences.

mod arithmetic;
mod code;
pub mod intrinsics;
mod lanes;
mod mask;
mod memory;
mod resize;
mod shuffle;
mod shuffle_sse2;
mod shuffle_wide;
mod table;

use llc_ir::Result;
use llc_machine_ir::{Inst, Type, op};

pub use self::arithmetic::shift_left;
use self::code::Code;
pub use self::table::{is_legal, register_bits};
use super::Select;

impl Select<'_, '_> {
    /// Selects an instruction with a vector result or operand.
    pub(super) fn vector_instruction(&mut self, inst: Inst) -> Result<()> {
        match self.function[inst].opcode() {
            op::LOAD => self.load_vector(inst),
            op::STORE => self.store_vector(inst),
            _ => return self.compute_vector(inst).ok_or_else(|| self.cannot_select(inst)),
        }
        Ok(())
    }

    fn compute_vector(&mut self, inst: Inst) -> Option<()> {
        let ([result, input], opcode) = (self.operands(inst), self.function[inst].opcode());
        let (to, from) = (self.ty(result), self.ty(input));
        let mut code = Code::new(self.selector, if is_wide(from) || !to.is_vector() { from } else { to });
        let value = match opcode {
            op::BITCAST => input,
            op::BUILD_VECTOR | op::INSERT_ELEMENT => code.assemble(inst),
            op::EXTRACT_ELEMENT => code.extract(inst),
            op::SHUFFLE => code.select_shuffle(inst),
            op::SITOFP | op::FPTOSI | op::CONVERT_LOW | op::CONVERT_FP16 => code.convert(to, input),
            _ if (op::HALF..=op::PACK_UNSIGNED).contains(&opcode) => code.resize(inst),
            _ => code.compute(inst)?,
        };
        let value = code.holder(value);
        self.copy(result, value);
        Some(())
    }
}

fn is_wide(ty: Type) -> bool {
    ty.bits() == 256
}
