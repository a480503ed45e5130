//! Puts the answer of `regalloc2` into the code.

use cranelift_entity::SecondaryMap;
use llc_ir::Statistic;
use llc_machine_ir::{
    Analyses, Inst, MachineFunction, Operand, PhysReg, PhysicalLiveness, Point, Properties, Slot, Units, VReg, op,
};
use regalloc2::{Allocation, Edit, InstOrEdit, Output, RegClass};
use rustc_hash::FxHashMap;

use super::registers::Registers;
use super::view::{Action, View};
use crate::code::{any_register, insert_reload, insert_spill, new_spill_slot, width};

static STORES: Statistic = Statistic { pass: "ion", description: "spills inserted" };
static LOADS: Statistic = Statistic { pass: "ion", description: "reloads inserted" };
static COPIES: Statistic = Statistic { pass: "ion", description: "copies inserted" };
static SPLITS: Statistic = Statistic { pass: "ion", description: "bundles split" };
static EVICTED: Statistic = Statistic { pass: "ion", description: "bundles evicted" };

pub(super) fn apply(
    function: &mut MachineFunction,
    analyses: &Analyses,
    view: &View,
    registers: &Registers,
    output: &Output,
) {
    // The debug events of a copy go to the instruction before it, and so come before all moves.
    view.copies.iter().for_each(|&copy| function.remove(copy));
    for &((inst, index), number) in &view.chosen {
        function.set_register(inst, index, registers.register(number));
    }
    let reserved = function.target.reserved(function);
    let (shared_slots, own_slots) = Default::default();
    let mut rewriter = Rewriter { function, registers, reserved, shared_slots, own_slots, moves: Vec::new() };
    for (number, block) in view.blocks.iter().enumerate() {
        let Some(original) = block.original else { continue };
        for item in output.block_insts_and_edits(view, regalloc2::Block::new(number)) {
            match item {
                InstOrEdit::Edit(&Edit::Move { from, to }) => rewriter.add_move(from, to),
                InstOrEdit::Inst(step) => rewriter.add_step(view, step.index(), output.inst_allocs(step)),
            }
        }
        rewriter.insert_moves(Point::End(original));
    }
    define_borrowed_registers(function, analyses);
    function.statistics.add(&SPLITS, output.stats.splits);
    function.statistics.add(&EVICTED, output.stats.evict_bundle_count);
}

enum Move {
    Copy { to: PhysReg, from: PhysReg },
    Spill(Slot, PhysReg),
    Reload(PhysReg, Slot),
}

struct Rewriter<'a> {
    function: &'a mut MachineFunction,
    registers: &'a Registers,
    reserved: Units,
    shared_slots: FxHashMap<(Allocation, RegClass), Slot>,
    own_slots: SecondaryMap<VReg, Option<Slot>>,
    /// What goes before the next original instruction, each with its width.
    moves: Vec<(Move, u16)>,
}

impl Rewriter<'_> {
    fn add_move(&mut self, from: Allocation, to: Allocation) {
        let class = from.as_reg().or(to.as_reg()).expect("no move is between two slots").class();
        let bytes = self.registers.width(class);
        let mut slot =
            |it| *self.shared_slots.entry((it, class)).or_insert_with(|| new_spill_slot(self.function, bytes));
        let [source, target] = [from, to].map(|it| it.as_reg().map(|number| self.registers.register(number)));
        let action = match (source, target) {
            (Some(from), Some(to)) => Move::Copy { to, from },
            (Some(source), None) => Move::Spill(slot(to), source),
            (None, Some(target)) => Move::Reload(target, slot(from)),
            (None, None) => unreachable!("one side is a register"),
        };
        self.moves.push((action, bytes));
    }

    fn add_step(&mut self, view: &View, index: usize, allocations: &[Allocation]) {
        let registers = self.registers;
        let register = |index: usize| registers.register(allocations[index].as_reg().expect("it is in a register"));
        let step = &view.steps[index];
        match step.action {
            Action::Nothing => {}
            Action::Reload(value) => {
                let (slot, bytes) = self.own_slot(value);
                self.moves.push((Move::Reload(register(0), slot), bytes));
            }
            Action::Spill(value) => {
                let (slot, bytes) = self.own_slot(value);
                self.moves.push((Move::Spill(slot, register(0)), bytes));
            }
            Action::Original(first) => {
                self.insert_moves(Point::Before(first));
                self.state_width(first);
                for (index, origin) in view.origins[step.operands.clone()].iter().enumerate() {
                    let Some((inst, place)) = *origin else { continue };
                    self.function.set_register(inst, place, register(index));
                }
                self.settle_undefined_reads(first);
            }
        }
    }

    fn own_slot(&mut self, value: VReg) -> (Slot, u16) {
        let bytes = width(self.function, value);
        (*self.own_slots[value].get_or_insert_with(|| new_spill_slot(self.function, bytes)), bytes)
    }

    fn insert_moves(&mut self, point: Point) {
        let function = &mut *self.function;
        for (action, bytes) in self.moves.drain(..) {
            let (inst, statistic) = match action {
                Move::Copy { to, from } => (function.insert_copy(point, to, from), &COPIES),
                Move::Spill(slot, from) => (insert_spill(function, point, slot, from.into(), bytes), &STORES),
                Move::Reload(to, slot) => (insert_reload(function, point, to.into(), slot, bytes), &LOADS),
            };
            function[inst].bytes = bytes;
            function.statistics.add(statistic, 1);
        }
    }

    /// For a copy from or to a register that `regalloc2` does not know.
    fn state_width(&mut self, inst: Inst) {
        let value = self.function.operands(inst).iter().find_map(Operand::as_virtual);
        if let Some(value) = value.filter(|_| self.function[inst].opcode() == op::COPY) {
            self.function[inst].bytes = width(self.function, value);
        }
    }

    /// They are all that is still virtual in an instruction, or in the terminators from it on.
    fn settle_undefined_reads(&mut self, first: Inst) {
        let function = &mut *self.function;
        let mut cursor = Some(first);
        while let Some(inst) = cursor {
            cursor = function[inst].next().filter(|_| function[inst].has(Properties::TERMINATOR));
            if let (op::COPY, &[result, source]) = (function[inst].opcode(), function.operands(inst))
                && source.as_reg().is_some_and(|source| !source.is_read())
            {
                function.rewrite(inst, op::IMPLICIT_DEF, &[result]);
            }
            for index in 0..function.operands(inst).len() {
                let operands = function.operands(inst);
                let Some((operand, value)) = operands[index].as_reg().zip(operands[index].as_virtual()) else {
                    continue;
                };
                let result = operands[operand.tied_to.map_or(0, usize::from)].as_reg().filter(|it| it.is_def());
                let result = result.and_then(|it| it.reg.as_physical());
                function.set_register(inst, index, any_register(function, value, result, self.reserved));
            }
        }
    }
}

/// To move between two slots with no register free, `regalloc2` saves and restores one, which may hold nothing since a
/// call. The passes that follow take every read for that of a value, so they are given one.
fn define_borrowed_registers(function: &mut MachineFunction, analyses: &Analyses) {
    let (info, reserved) = (function.registers, function.target.reserved(function));
    let liveness = PhysicalLiveness::of(function, analyses.cfg(function));
    let mut lacking = Vec::new();
    for &block in &function.layout {
        let mut live = liveness.live_out(function, block) & !reserved;
        for inst in function.insts_backwards(block) {
            let (reads, writes) = function.physical_effects(inst);
            let results = function.operands(inst).iter().filter(|it| it.as_reg().is_some_and(|it| it.is_def()));
            let defined = results.filter_map(Operand::as_physical).fold(Units::NONE, |all, it| all | info.units(it));
            let lost = live & writes & !defined;
            if !lost.is_empty() && !function[inst].has(Properties::TERMINATOR) {
                lacking.extend(info.all().filter(|&it| lost.contains(info.units(it))).map(|it| (inst, it)));
            }
            live = (live & !writes | reads) & !reserved;
        }
    }
    for (call, register) in lacking {
        function.insert(function.after(call), op::IMPLICIT_DEF, &[Operand::def(register)]);
    }
}
