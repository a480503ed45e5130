//! Turns an `INTRINSIC` into its instruction.
//!
//! The registers of a list must be consecutive, which the allocator knows nothing of. So they are physical ones, with
//! copies around the instruction that hints mostly remove. Neighbouring lists get different registers for that reason.

use std::ops::Range;

use llc_isel::intrinsic::{Arguments, Parts};
use llc_machine_ir::{Inst, Opcode, Operand, OperandInfo, PhysReg, VReg, op};
use smallvec::SmallVec;

use crate::encoding::register_list;
use crate::opcodes::{Family, Shape};
use crate::registers::{V, number_of};
use crate::select::Select;
use crate::select::vector::BYTES;

/// Lists use v16 to v31, which carry no arguments and need not be saved.
const FIRST_LIST: usize = 16;
const LONGEST_LIST: usize = 4;

/// An instruction that is yet to be emitted, with all that it reads. Numbers are constants.
pub struct Operation {
    pub opcode: Opcode,
    pub arguments: Arguments,
}

impl Operation {
    pub fn new(opcode: Opcode, arguments: &[VReg]) -> Operation {
        Operation { opcode, arguments: arguments.into() }
    }

    /// The related instruction that also reads `first`, if `forms` pairs this one's family with another.
    pub fn in_form(
        mut self,
        forms: &[(Family, Family)],
        reshape: fn(Shape) -> Shape,
        first: VReg,
    ) -> Option<Operation> {
        self.opcode = forms.iter().find_map(|(family, form)| form.of(reshape(family.shape_of(self.opcode)?)))?;
        self.arguments.insert(0, first);
        Some(self)
    }
}

impl Select<'_, '_> {
    pub(in crate::select) fn intrinsic(&mut self, inst: Inst) {
        let Parts { results, opcode, arguments, .. } = Parts::of(self.function, inst);
        let Operation { opcode, arguments } =
            self.on_upper_halves(opcode, &arguments).unwrap_or(Operation { opcode, arguments });
        let mut operands = self.operands_of(opcode, &results, &arguments);
        let mut loaded: SmallVec<[(VReg, PhysReg); 4]> = SmallVec::new();
        if let Some(list) = register_list(opcode).filter(|list| list.len() > 1) {
            let (registers, infos) = (self.registers_for_list(inst), self.function.opcode_info(opcode).operands);
            for (index, operand) in operands.iter_mut().enumerate() {
                let Some(register) = place_in(&list, infos, index).map(|place| registers[place]) else { continue };
                match (operand.virtual_def(), operand.as_virtual()) {
                    (Some(result), _) => loaded.push((result, register)),
                    (None, value) => self.copy(register, value.expect("a list has registers")),
                }
                operand.as_reg_mut().expect("a list has registers").reg = register.into();
            }
        }
        self.emit_as(inst, opcode, &operands);
        for (result, register) in loaded {
            if self.is_read(result) {
                self.copy(result, register);
            }
        }
    }

    /// Emits an operation with one result.
    pub(in crate::select::vector) fn operate(&mut self, operation: Operation) -> VReg {
        let result = self.new_register(BYTES);
        let operands = self.operands_of(operation.opcode, &[result], &operation.arguments);
        self.emit(operation.opcode, &operands);
        result
    }

    /// The intrinsic that computes a value with no other use.
    pub(in crate::select::vector) fn sole_intrinsic(&self, value: VReg) -> Option<Operation> {
        let (op::INTRINSIC, def) = self.sole_def(value)? else { return None };
        let Parts { opcode, arguments, .. } = Parts::of(self.function, def);
        Some(Operation { opcode, arguments })
    }

    fn operands_of(&self, opcode: Opcode, results: &[VReg], arguments: &[VReg]) -> SmallVec<[Operand; 10]> {
        let operand = |(info, &value): (&OperandInfo, &VReg)| match info {
            OperandInfo::Def(_) | OperandInfo::EarlyDef(_) => Operand::def(value),
            OperandInfo::Immediate => Operand::Imm(self.constant(value).expect("the operands have been checked")),
            _ => self.holder(value).into(),
        };
        self.function.opcode_info(opcode).operands.iter().zip(results.iter().chain(arguments)).map(operand).collect()
    }

    /// Those before the registers of the next list, which has been selected already.
    fn registers_for_list(&self, inst: Inst) -> &'static [PhysReg] {
        const MOST_DISTANCE: usize = 96;
        let later = std::iter::successors(self.function[inst].next(), |&inst| self.function[inst].next());
        let physical = |inst| self.function.operands(inst).iter().find_map(Operand::as_physical);
        let mut registers = later.take(MOST_DISTANCE).filter_map(physical);
        let next = registers.find(|register| V[FIRST_LIST..].contains(register));
        let next = next.map_or(FIRST_LIST, |register| usize::from(number_of(register)) / LONGEST_LIST * LONGEST_LIST);
        &V[if next == FIRST_LIST { V.len() } else { next } - LONGEST_LIST..]
    }
}

/// Which register of a list an operand is. A list that is read and written stands twice among the operands.
fn place_in(list: &Range<usize>, infos: &[OperandInfo], index: usize) -> Option<usize> {
    let untied = |index: usize| if let OperandInfo::Tied(_, def) = infos[index] { def.into() } else { index };
    untied(index).checked_sub(untied(list.start)).filter(|&place| place < list.len())
}
