//! `freeze`: makes all users of a value see the same bits.
//!
//! Machine values are never poison, but two things come close. A user may rely on the hints of an operation, which poison
//! has broken; a copy hides the operation. And an undefined value has no register to call its own, so each user may find
//! other bits; whatever is undefined on the way to a frozen value becomes zero.

use cranelift_entity::EntitySet;
use llc_ir::{Result, Value};
use llc_machine_ir::{Hints, Inst, Leaf, Properties, op};

use super::Translator;

impl Translator<'_> {
    pub(super) fn freeze(&mut self, instruction: Value) -> Result<()> {
        let mut registers = self.all(self.body.operand(instruction, 0))?;
        self.frozen.extend_from_slice(&registers);
        for register in &mut registers {
            let (function, ty) = (&*self.builder.function, self.builder.ty(*register));
            let is_opaque =
                |inst: Inst| matches!(function[inst].opcode(), op::ICMP | op::LOAD | op::COPY) && !ty.is_vector();
            if function.leaf(*register) == Some(Leaf::Undefined) {
                *register = self.builder.constant(ty, 0);
            } else if function.def(*register).is_some_and(|inst| !is_opaque(inst)) {
                *register = self.builder.copy_of(ty, *register);
            }
        }
        self.define_all(instruction, &registers);
        Ok(())
    }

    /// Follows all operations back, since later passes may fold any of them to an operand. The phis must be filled.
    pub(super) fn define_frozen_sources(&mut self) {
        let (mut pending, mut seen) = (std::mem::take(&mut self.frozen), EntitySet::new());
        while let Some(value) = pending.pop() {
            let function = &mut *self.builder.function;
            let computes = |&inst: &Inst| !function[inst].has(Properties::LOADS | Properties::SIDE_EFFECTS);
            let Some(inst) = function.def(value).filter(computes).filter(|_| seen.insert(value)) else { continue };
            // A count of the bits of zero may leave its register as it was, upper bits and all.
            function[inst].hints -= Hints::NON_ZERO;
            for index in 1..function.operands(inst).len() {
                let Some(source) = self.builder.function.operands(inst)[index].virtual_read() else { continue };
                if self.builder.function.leaf(source) == Some(Leaf::Undefined) {
                    let zero = self.builder.constant(self.builder.ty(source), 0);
                    self.builder.function.set_register(inst, index, zero);
                } else {
                    pending.push(source);
                }
            }
        }
    }
}
