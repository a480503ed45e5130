//! Fuses a product of floats with the sum that uses it, where the IR allows both to be rounded as one.

use llc_machine_ir::{Hints, Inst, VReg, op};

use super::Combiner;

impl Combiner<'_> {
    /// For an `FADD` or `FSUB` of scalars or vectors.
    pub(super) fn contraction(&mut self, inst: Inst) -> Option<VReg> {
        let function = &*self.builder.function;
        let ([result, left, right], sum) = (function.vregs_of(inst), function[inst]);
        let product = |term: VReg| {
            let product = function.def(term).filter(|&def| function[def].opcode() == op::FMUL)?;
            let is_local = function[product].block() == sum.block() && self.uses.count(term) == 1;
            (is_local && function[product].hints.contains(Hints::CONTRACT)).then(|| function.vregs_of::<3>(product))
        };
        if !self.supports(op::FMA, function.ty(result)) {
            return None;
        }
        let [term, one, other] = product(left).or_else(|| product(right))?;
        let mut inputs = [one, other, if term == left { right } else { left }].map(|it| self.renames.resolve(it));
        if sum.opcode() == op::FSUB {
            let negated = &mut inputs[if term == left { 2 } else { 0 }];
            *negated = self.builder.unary(op::FNEG, *negated);
        }
        Some(self.builder.ternary(op::FMA, inputs))
    }
}
