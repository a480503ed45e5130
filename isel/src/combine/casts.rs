//! Joins conversions between integer widths.

use llc_machine_ir::{Hints, Inst, VReg, op};

use super::Combiner;

impl Combiner<'_> {
    pub(super) fn cast(&mut self, inst: Inst) -> Option<VReg> {
        let function = &mut *self.builder.function;
        let ([result, value], outer) = (function.vregs_of(inst), function[inst].opcode());
        let ty = function.ty(result);
        if function.constant(value).is_some() {
            return Some(self.builder.convert(outer, ty, value));
        }
        let (inner, hints, source) = self.conversion_of(value)?;
        let extension = match (outer, inner) {
            (op::TRUNC, op::TRUNC) | (op::ANYEXT, op::TRUNC) => op::ANYEXT,
            (op::TRUNC | op::ANYEXT, _) | (op::ZEXT | op::SEXT, op::ZEXT) | (op::SEXT, op::SEXT) => inner,
            (op::ZEXT, op::TRUNC) if hints.contains(Hints::NO_UNSIGNED_WRAP) => op::ZEXT,
            (op::SEXT, op::TRUNC) if hints.contains(Hints::NO_SIGNED_WRAP) => op::SEXT,
            _ => return None,
        };
        // An extension that is needed anyway serves its narrower users too, and lets its operand die.
        let narrows_extension = outer == op::TRUNC && inner != op::TRUNC && ty.bits() > self.builder.ty(source).bits();
        (!narrows_extension).then(|| self.builder.resize(extension, ty, source))
    }
}
