//! Lets a load or a store add a number to its base, before or after the access.

use llc_machine_ir::{Inst, MachineFunction, Opcode, Operand, Properties, Reg, UseCounts, op};
use smallvec::SmallVec;

use super::access::{Access, FORMS, LISTS, effects, window};
use crate::opcodes::{ADD_IMM_X, takes_number};
use crate::registers::SP;

#[derive(Default)]
pub struct Indexer {
    /// Counted when first needed.
    uses: Option<UseCounts>,
}

impl Indexer {
    /// Removes an addition of a number, if an access beside it can do the work.
    pub fn absorb(&mut self, function: &mut MachineFunction, addition: Inst) -> Option<()> {
        let &[Operand::Reg(sum), Operand::Reg(base), Operand::Imm(step @ -1024..=1024)] = function.operands(addition)
        else {
            return None;
        };
        let (sum, base) = (sum.reg, base.reg);
        let is_virtual = sum.as_virtual().is_some() && base.as_virtual().is_some();
        if !is_virtual && (sum != base || base == SP.into()) {
            return None;
        }
        let touches =
            |&inst: &Inst| [sum, base].into_iter().any(|register| effects(function, inst, register) != (false, false));
        let (access, (opcode, operands)) = [true, false].into_iter().find_map(|is_later| {
            let (access, step) =
                (window(function, addition, is_later).find(touches)?, Step { sum, base, step, is_later });
            Some((access, step.in_access(function, access).or_else(|| step.in_list(function, access))?))
        })?;
        if is_virtual && !self.takes_over(function, sum, base, access) {
            return None;
        }
        function.remove(addition);
        function.rewrite(access, opcode, &operands);
        Some(())
    }

    /// Whether the sum is likely to get the register of the base, without which a copy would replace the addition.
    fn takes_over(&mut self, function: &MachineFunction, sum: Reg, base: Reg, access: Inst) -> bool {
        let Some(base) = base.as_virtual() else { return false };
        let phi = function.def(base).filter(|&def| function[def].opcode() == op::PHI);
        let own_uses = 1 + u32::from(effects(function, access, base.into()).0);
        phi.is_some_and(|phi| function.phi_inputs(phi).take(8).any(|(input, _)| Reg::from(input) == sum))
            || self.uses.get_or_insert_with(|| UseCounts::of(function)).count(base) == own_uses
    }
}

/// An addition, and on which side of it an access stands.
#[derive(Clone, Copy)]
struct Step {
    sum: Reg,
    base: Reg,
    step: i64,
    is_later: bool,
}

type Rewritten = (Opcode, SmallVec<[Operand; 6]>);

impl Step {
    fn in_access(self, function: &MachineFunction, inst: Inst) -> Option<Rewritten> {
        let (Step { sum, base, step, is_later }, access) = (self, Access::of(function, inst)?);
        let register = access.base.as_reg().map(|it| it.reg).filter(|&it| it == sum || it == base)?;
        let family = match access.offset + if is_later && register == sum { step } else { 0 } {
            0 => access.forms.stepping_after,
            distance => (distance == step).then_some(access.forms.stepping_before)?,
        };
        let (opcode, values) = (access.opcode_in(family)?, access.values(function));
        let moves_base = values.iter().filter_map(Operand::as_reg).any(|value| value.reg == sum || value.reg == base);
        (!moves_base && takes_number(opcode, values.len() + 2, step)).then(|| {
            let mut operands = SmallVec::from_slice(values);
            operands.insert(if access.is_load { values.len() } else { 0 }, Operand::def(sum));
            operands.extend([Operand::read(base), Operand::Imm(step)]);
            (opcode, operands)
        })
    }

    /// An access to a list has no offset, and steps only afterwards, by its own size.
    fn in_list(self, function: &MachineFunction, inst: Inst) -> Option<Rewritten> {
        let operands = function.operands(inst);
        let reads_base =
            operands.last() == Some(&Operand::read(self.base)) && !(self.is_later && self.base == self.sum);
        if !reads_base || self.step != function.info(inst).memory_bytes.into() {
            return None;
        }
        let opcode =
            LISTS.iter().find_map(|(plain, stepping)| stepping.of(plain.shape_of(function[inst].opcode())?))?;
        let defs = operands.iter().take_while(|it| it.as_reg().is_some_and(|it| it.is_def())).count();
        let mut operands = SmallVec::from_slice(operands);
        operands.insert(defs, Operand::def(self.sum));
        Some((opcode, operands))
    }
}

/// A store must not step the register that it stores, but the allocator may give one register to two equal values. Such a
/// store is emitted as these two instructions.
#[inline]
pub fn split_stepping_store(function: &MachineFunction, inst: Inst) -> Option<[(Opcode, Vec<Operand>); 2]> {
    let [Operand::Reg(sum), values @ .., base, step @ Operand::Imm(_)] = function.operands(inst) else { return None };
    if !function[inst].has(Properties::STORES) || !sum.is_def() || !values.contains(&Operand::read(sum.reg)) {
        return None;
    }
    let opcode = function[inst].opcode();
    let (plain, offset) = FORMS.iter().find_map(|forms| {
        let before = forms.stepping_before.shape_of(opcode).map(|shape| (shape, *step));
        let (shape, offset) = before.or(forms.stepping_after.shape_of(opcode).map(|shape| (shape, Operand::Imm(0))))?;
        Some((forms.plain.of(shape)?, offset))
    })?;
    Some([(plain, [values, &[*base, offset]].concat()), (ADD_IMM_X, vec![*base, *base, *step])])
}
