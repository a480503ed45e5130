//! Where the stack meets code that is not ours: calls, returns and inline assembly.
//!
//! There `fp0` is `st(0)` and `fp1` is `st(1)`. Assembly pops those of the two that it also writes or clobbers, and
//! pushes its outputs. Its other x87 operands lie below them and stay.

use llc_ir::{Error, Result};
use llc_machine_ir::{Inst, Operand, PhysReg, Properties, RegOperand, Role, Units, op};

use super::stack::{Order, Stack, is_among, is_x87};
use crate::registers::{FP, units_of};

/// The x87 registers among an instruction's operands, each list in the order of the stack.
struct Exchange {
    inputs: Order,
    popped: Order,
    pushed: Order,
}

impl Stack<'_> {
    pub(super) fn cross_boundary(&mut self, inst: Inst, live_after: Units) -> Result<()> {
        let exchange = self.exchange(inst)?;
        if self.function[inst].has(Properties::CALL | Properties::RETURN) {
            self.arrange(&exchange.inputs);
            let mut operands = self.function.operands(inst).to_vec();
            operands.retain(|operand| !operand.as_physical().is_some_and(is_x87));
            self.function.set_operands(inst, &operands);
        } else {
            self.arrange_top(&exchange.inputs);
            self.name_positions(inst, &exchange);
        }
        if !self.function[inst].has(Properties::TERMINATOR) {
            self.order.truncate(self.order.len() - exchange.popped.len());
            self.order.extend(exchange.pushed);
            self.point = self.function.after(inst);
            self.keep_only(live_after);
        }
        Ok(())
    }

    fn exchange(&self, inst: Inst) -> Result<Exchange> {
        let is_assembly = self.function[inst].opcode() == op::INLINE_ASM;
        let named = |is_wanted: &dyn Fn(RegOperand) -> bool| -> Order {
            let operands = || self.function.operands(inst).iter().filter_map(Operand::as_reg);
            FP.into_iter()
                .rev()
                .filter(|&it| operands().any(|operand| operand.reg == it.into() && is_wanted(operand)))
                .collect()
        };
        let (inputs, written) = (named(&|operand| !operand.is_def()), units_of(&named(&RegOperand::is_def)));
        let outputs = named(&|operand| operand.is_def() && !(is_assembly && operand.role.contains(Role::IMPLICIT)));
        let is_fixed = |register: &PhysReg| FP[..2].contains(register);
        let popped: Order = inputs.iter().copied().filter(is_fixed).filter(|&it| is_among(it, written)).collect();
        let pushed: Order = outputs.iter().copied().filter(is_fixed).collect();
        let has_gap = [&inputs, &popped, &pushed].into_iter().any(|list| list.last() == Some(&FP[1]));
        let is_placed = outputs.iter().all(|output| is_fixed(output) || inputs.contains(output));
        let is_branch = is_assembly && self.function[inst].has(Properties::TERMINATOR);
        if has_gap || !is_placed {
            return Err(Error::new("the x87 operands of inline assembly must start at the top of the stack"));
        }
        if is_branch && !(inputs.is_empty() && outputs.is_empty()) {
            return Err(Error::unsupported("'callbr' with x87 operands"));
        }
        Ok(Exchange { inputs, popped, pushed })
    }

    /// From here on the operands of inline assembly are only names for its text.
    fn name_positions(&mut self, inst: Inst, exchange: &Exchange) {
        for operand in self.function.operands_mut(inst).iter_mut().filter_map(Operand::as_reg_mut) {
            if let Some(position) = exchange.inputs.iter().rev().position(|&input| operand.reg == input.into()) {
                operand.reg = FP[position].into();
                operand.role.set(Role::UNDEF, !operand.is_def());
            }
        }
    }
}
