//! The conditions of branches and switches, and code that leads only to `unreachable`.

use llc_ir::{BinaryOp, CastOp, Flags, Operation, Value};
use llc_opt_analysis::known_bits::suits;
use llc_opt_core::{Int, edges};
use smallvec::SmallVec;

use super::Combiner;

impl Combiner<'_> {
    pub(super) fn branch(&mut self, it: Value) -> Option<Value> {
        let inner = self.as_not(self.function.operand(it, 0))?;
        edges::swap_successors(self.module, self.function, it);
        self.with_operand(it, 0, inner)
    }

    /// Undoes on the cases what is done to the condition.
    pub(super) fn switch(&mut self, it: Value) -> Option<Value> {
        let condition = self.function.operand(it, 0);
        let (operation, flags) = (self.function.operation(condition), self.function.flags(condition));
        let inner = *self.function.operands(condition).first()?;
        let (ty, number) = (
            self.function.ty(inner),
            self.function.operands(condition).get(1).and_then(|&it| self.function.as_int(it)),
        );
        (ty.is_integer() && ty.bits() <= Int::MAX_BITS && suits(ty, self.function.ty(condition))).then_some(())?;
        let undo = |case: Int| match operation {
            Operation::Binary(BinaryOp::Add) => Some(case - number?),
            Operation::Binary(BinaryOp::Xor) => Some(case ^ number?),
            Operation::Cast(CastOp::ZExt) => Some(case.resize(ty.bits())).filter(|it| it.resize(case.bits()) == case),
            Operation::Cast(CastOp::SExt) => {
                Some(case.resize(ty.bits())).filter(|it| it.resize_signed(case.bits()) == case)
            }
            Operation::Cast(CastOp::Trunc) => flags.contains(Flags::NUW).then(|| case.resize(ty.bits())),
            _ => None,
        };
        let cases: SmallVec<[_; 8]> =
            self.function.cases(it).map(|(case, _)| undo(self.function.as_int(case)?)).collect::<Option<_>>()?;
        (!cases.is_empty()).then_some(())?;
        for (index, case) in cases.into_iter().enumerate() {
            let case = self.function.int(ty, case);
            self.function.set_operand(it, index + 1, case);
        }
        self.with_operand(it, 0, inner)
    }

    pub(super) fn unreachable(&mut self, it: Value) -> Option<Value> {
        let last = self.function.previous(it)?;
        let is_pointless = self.view().always_continues(last)
            && !self.function.is_used(last)
            && !self.function.operation(last).is_exception_pad();
        is_pointless.then(|| {
            self.erase(last);
            it
        })
    }
}
