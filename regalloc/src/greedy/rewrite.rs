//! Puts the decisions into the code: physical registers, the loads and stores of islands, and no idle copies.

use llc_machine_ir::{Inst, Operand, PhysReg, Point, op};

use super::Allocator;
use super::piece::{Kind, PieceId};
use crate::code::{any_register, insert_reload, insert_rematerialized, insert_spill, width};
use crate::liveness::{Position, covers};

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
            self.rename(id, register);
            if self.pieces[id].kind != Kind::Whole {
                self.insert_loads(id, register);
                self.insert_stores(id, register);
            }
        }
        undefined_reads.iter().for_each(|&inst| self.settle_undefined_reads(inst));
        for inst in copies.iter().map(|&position| self.numbering.inst(position)) {
            if let (op::COPY, [result, source]) = (self.function[inst].opcode(), self.function.operands(inst)) {
                match result.as_physical() == source.as_physical() {
                    true => self.function.remove(inst),
                    false => self.counts.copies += 1,
                }
            }
        }
        self.obsolete.iter().for_each(|&inst| self.function.remove(inst));
    }

    #[inline]
    fn rename(&mut self, id: PieceId, register: PhysReg) {
        let value = self.pieces[id].value.into();
        for occurrence in self.pieces.occurrences(id) {
            let operands = self.function.operands_mut(self.numbering.inst(occurrence.position()));
            for operand in operands.iter_mut().filter_map(Operand::as_reg_mut).filter(|it| it.reg == value) {
                operand.reg = register.into();
            }
        }
    }

    /// A load goes right before an instruction and a store right behind one, so stores always come first.
    fn insert_loads(&mut self, id: PieceId, register: PhysReg) {
        let value = self.pieces[id].value;
        for index in self.pieces[id].segments.range() {
            let start = self.pieces.segments[index].start;
            let range = &self.pieces.segments[self.values[value].range.range()];
            if start % 2 == 1 || start == self.numbering.block(start).start || !covers(range, start - 1) {
                continue;
            }
            let inst = self.numbering.inst(start);
            if let Some(constant) = self.values[value].constant.expand() {
                let repeated = insert_rematerialized(self.function, Point::Before(inst), register.into(), constant);
                self.function[repeated].location = self.function[inst].location;
                self.counts.repeated += 1;
            } else {
                let (slot, bytes) = self.slot(value);
                insert_reload(self.function, Point::Before(inst), register.into(), slot, bytes);
                self.counts.loads += 1;
            }
        }
    }

    fn insert_stores(&mut self, id: PieceId, register: PhysReg) {
        for position in self.store_places(id) {
            let span = self.numbering.block(position);
            let point = match position == span.start {
                true => self.function.after_phis(span.block),
                false if self.function[self.numbering.inst(position)].opcode() == op::IMPLICIT_DEF => continue,
                false => self.function.after(self.numbering.inst(position)),
            };
            let (slot, bytes) = self.slot(self.pieces[id].value);
            insert_spill(self.function, point, slot, register.into(), bytes);
            self.counts.stores += 1;
        }
    }

    fn settle_undefined_reads(&mut self, inst: Inst) {
        let result =
            self.function.operands(inst)[0].as_reg().filter(|it| it.is_def()).and_then(|it| it.reg.as_physical());
        if let (op::COPY, Some(result)) = (self.function[inst].opcode(), result) {
            return self.function.rewrite(inst, op::IMPLICIT_DEF, &[Operand::def(result)]);
        }
        for index in 0..self.function.operands(inst).len() {
            if let Some(value) = self.function.operands(inst)[index].as_virtual() {
                self.function.set_register(inst, index, any_register(self.function, value, result, self.reserved));
            }
        }
    }
}
