//! Puts the decisions into the code: registers, and the loads and stores of islands.
//!
//! If the function is observed, each piece becomes a virtual register with an assignment. Otherwise it gets its physical
//! register at once and idle copies go, which saves the [rewriter](crate::rewriter) its sweep.

use llc_machine_ir::{Inst, Operand, PhysReg, Point, Reg, Role, op};

use super::Allocator;
use super::piece::{Kind, PieceId};
use crate::code::{any_register, insert_reload, insert_rematerialized, insert_spill, width};
use crate::liveness::{Position, covers};
use crate::rewriter::remove_idle_copies;

impl Allocator<'_> {
    pub(super) fn rewrite(&mut self, copies: &[Position], undefined_reads: &[Inst]) {
        for inst in copies.iter().map(|&position| self.numbering.inst(position)) {
            let widths = self.function.operands(inst).iter().filter_map(Operand::as_virtual);
            let bytes = widths.map(|value| width(self.function, value)).min();
            if let Some(bytes) = bytes.filter(|_| self.function[inst].opcode() == op::COPY) {
                self.function[inst].bytes = bytes;
            }
        }
        for id in self.pieces.table.keys() {
            let Some(register) = self.pieces[id].register else { continue };
            let register = self.name(id, register);
            self.rename(id, register);
            if self.pieces[id].kind != Kind::Whole {
                self.insert_loads(id, register);
                self.insert_stores(id, register);
            }
        }
        undefined_reads.iter().for_each(|&inst| self.settle_undefined_reads(inst));
        if !self.function.options.is_observed {
            remove_idle_copies(self.function, copies.iter().map(|&position| self.numbering.inst(position)));
        }
        self.obsolete.iter().for_each(|&inst| self.function.remove(inst));
    }

    /// What stands for a piece in the code.
    #[inline]
    fn name(&mut self, id: PieceId, register: PhysReg) -> Reg {
        if !self.function.options.is_observed {
            return register.into();
        }
        let (value, is_whole) = (self.pieces[id].value, self.pieces[id].kind == Kind::Whole);
        let name = if is_whole { value } else { self.function.new_vreg(self.function.class(value)) };
        self.function.assignments[name] = Some(register);
        name.into()
    }

    #[inline]
    fn rename(&mut self, id: PieceId, register: Reg) {
        let value = self.pieces[id].value.into();
        for occurrence in self.pieces.occurrences(id) {
            let operands = self.function.operands_mut(self.numbering.inst(occurrence.position()));
            for operand in operands.iter_mut().filter_map(Operand::as_reg_mut).filter(|it| it.reg == value) {
                operand.reg = register;
            }
        }
    }

    /// A load goes right before an instruction and a store right behind one, so stores always come first.
    fn insert_loads(&mut self, id: PieceId, register: Reg) {
        let value = self.pieces[id].value;
        for index in self.pieces[id].segments.range() {
            let start = self.pieces.segments[index].start;
            let range = &self.pieces.segments[self.values[value].range.range()];
            if start % 2 == 1 || start == self.numbering.block(start).start || !covers(range, start - 1) {
                continue;
            }
            let inst = self.numbering.inst(start);
            if let Some(constant) = self.values[value].constant.expand() {
                let repeated = insert_rematerialized(self.function, Point::Before(inst), register, constant);
                self.function[repeated].location = self.function[inst].location;
                self.counts.repeated += 1;
            } else {
                let (slot, bytes) = self.slot(value);
                insert_reload(self.function, Point::Before(inst), register, slot, bytes);
                self.counts.loads += 1;
            }
        }
    }

    fn insert_stores(&mut self, id: PieceId, register: Reg) {
        for position in self.store_places(id) {
            let span = self.numbering.block(position);
            let point = match position == span.start {
                true => self.function.after_phis(span.block),
                false if self.function[self.numbering.inst(position)].opcode() == op::IMPLICIT_DEF => continue,
                false => self.function.after(self.numbering.inst(position)),
            };
            let (slot, bytes) = self.slot(self.pieces[id].value);
            insert_spill(self.function, point, slot, register, bytes);
            self.counts.stores += 1;
        }
    }

    fn settle_undefined_reads(&mut self, inst: Inst) {
        let function = &mut *self.function;
        let first = function.operands(inst)[0];
        if function[inst].opcode() == op::COPY {
            return function.rewrite(inst, op::IMPLICIT_DEF, &[first]);
        }
        let result = first.as_physical().or_else(|| function.assignments[first.as_virtual()?]);
        let result = result.filter(|_| first.as_reg().is_some_and(|it| it.is_def()));
        for index in 0..function.operands(inst).len() {
            let Some(value) = function.operands(inst)[index].as_virtual() else { continue };
            let mut operands = function.operands(inst).iter().filter_map(Operand::as_reg);
            if operands.all(|it| it.reg != value.into() || it.role.contains(Role::UNDEF)) {
                function.set_register(inst, index, any_register(function, value, result, self.reserved));
            }
        }
    }
}
