//! States the operands of an instruction as constraints of `regalloc2`.
//!
//! It copes with fixed registers in any number, but with a tie or an early result only if little else is asked. So for
//! the rare instruction that asks more, such as inline assembly, every register is chosen here and stated as fixed.

use llc_machine_ir::{Inst, Operand, Properties, Reg, RegOperand, Role, Units, op};
use regalloc2::{Operand as Constrained, OperandConstraint, OperandKind, OperandPos, PReg, PRegSet};
use smallvec::SmallVec;

use super::view::{Action, Builder};

/// A register operand that `regalloc2` is told of.
#[derive(Clone, Copy)]
struct Entry {
    origin: (Inst, usize),
    operand: RegOperand,
    fixed: Option<PReg>,
}

type Entries = SmallVec<[Entry; 8]>;

impl Builder<'_> {
    /// Adds one step for an instruction, or for the terminators of a block.
    pub(super) fn add_operation(&mut self, insts: &[Inst]) -> Option<()> {
        let function = self.function;
        let written = insts.iter().fold(Units::NONE, |units, &inst| units | function.physical_effects(inst).1);
        let mut clobbers = if written.is_empty() { PRegSet::empty() } else { self.registers.within(written) };
        let (mut results, mut uses): (Entries, Entries) = self.entries(insts).partition(|entry| entry.operand.is_def());
        if self.is_demanding(insts[0], &results, &uses) {
            self.choose_registers(insts[0], &mut results, &mut uses, clobbers)?;
            let chosen = results.iter().chain(&uses).filter(|entry| entry.operand.reg.as_virtual().is_some());
            self.view.chosen.extend(chosen.filter_map(|entry| Some((entry.origin, entry.fixed?))));
        }
        for (index, entry) in uses.iter().enumerate() {
            let constraint = entry.fixed.map_or(OperandConstraint::Reg, OperandConstraint::FixedReg);
            let name = self.name(entry.operand.reg)?;
            // Two uses of one fixed register would be taken for a conflict, even with one name.
            if entry.fixed.is_none() || uses[..index].iter().all(|earlier| earlier.fixed != entry.fixed) {
                self.add_entry(entry, Constrained::new(name, constraint, OperandKind::Use, OperandPos::Early));
            }
        }
        // Nothing reads what a terminator writes.
        for entry in results.iter().filter(|_| !function[insts[0]].has(Properties::TERMINATOR)) {
            let name = self.define(entry.operand.reg);
            let constrained = match (entry.fixed, uses.iter().position(|it| is_tied(it, entry))) {
                (Some(register), _) => Constrained::reg_fixed_def(name, register),
                (None, Some(index)) => Constrained::reg_reuse_def(name, index),
                (None, None) if is_early(entry) => Constrained::reg_def_at_start(name),
                (None, None) => Constrained::reg_def(name),
            };
            entry.fixed.inspect(|&register| clobbers.remove(register));
            self.add_entry(entry, constrained);
        }
        self.view.add_step(Action::Original(insts[0]), clobbers);
        Some(())
    }

    fn add_entry(&mut self, entry: &Entry, constrained: Constrained) {
        self.view.add_operand(constrained, entry.fixed.is_none().then_some(entry.origin));
    }

    /// A physical register counts once as read and once as written, however often it is named.
    fn entries(&self, insts: &[Inst]) -> impl Iterator<Item = Entry> {
        let mut seen: SmallVec<[(Reg, bool); 8]> = SmallVec::new();
        let operands = insts.iter().flat_map(|&inst| {
            let registers = self.function.operands(inst).iter().map(Operand::as_reg).enumerate();
            registers.filter_map(move |(index, operand)| Some(((inst, index), operand?)))
        });
        let shown = operands.filter(|(_, it)| !it.role.contains(Role::UNDEF) && self.is_shown(it.reg));
        shown.filter_map(move |(origin, operand)| {
            let (fixed, key) = (operand.reg.as_physical(), (operand.reg, operand.is_def()));
            if seen.contains(&key) {
                return None;
            }
            seen.extend(fixed.map(|_| key));
            Some(Entry { origin, operand, fixed: fixed.and_then(|register| self.registers.number(register)) })
        })
    }

    fn is_demanding(&self, inst: Inst, results: &[Entry], uses: &[Entry]) -> bool {
        let is_free = |entry: &&Entry| entry.fixed.is_none();
        let ties = uses.iter().filter(is_free).filter(|entry| entry.operand.tied_to.is_some()).count();
        let has_early = results.iter().any(is_early);
        let has_fixed_early = results.iter().any(|entry| is_early(entry) && entry.fixed.is_some());
        // A tie makes the other uses late, and the copies of a value to several fixed registers would come too late.
        let has_fixed_use = uses.iter().any(|entry| entry.fixed.is_some());
        let is_special = self.function[inst].opcode() == op::INLINE_ASM || self.function[inst].has(Properties::RETURN);
        is_special || has_fixed_early || ties > 1 || ties == 1 && (has_early || has_fixed_use)
    }

    fn choose_registers(&self, inst: Inst, results: &mut [Entry], uses: &mut [Entry], clobbers: PRegSet) -> Option<()> {
        let mut read: PRegSet =
            uses.iter().chain(results.iter().filter(|it| is_early(it))).filter_map(|it| it.fixed).collect();
        // The epilogue restores the callee-saved registers before a tail call reads its operands.
        if self.function[inst].has(Properties::RETURN) {
            read.union_from(self.registers.within(self.function.callee_saved));
        }
        let mut written = clobbers;
        for result in results.iter_mut().filter(|result| result.fixed.is_none()) {
            if is_early(result) || uses.iter().any(|it| is_tied(it, result)) {
                let register = self.choose(result, read | written)?;
                uses.iter_mut().filter(|it| is_tied(it, result)).for_each(|it| it.fixed = Some(register));
                (read, written) = (read.with(register), written.with(register));
            }
        }
        for result in results.iter_mut().filter(|result| result.fixed.is_none()) {
            written.add(self.choose(result, written)?);
        }
        // A value that is named twice gets two registers: `regalloc2` may fail on the same constraint twice.
        for entry in uses.iter_mut().filter(|entry| entry.fixed.is_none()) {
            read.add(self.choose(entry, read)?);
        }
        Some(())
    }

    fn choose(&self, entry: &mut Entry, taken: PRegSet) -> Option<PReg> {
        let class = self.class(entry.operand.reg);
        let mut usable = PRegSet::from(&self.registers.environment).into_iter();
        entry.fixed = usable.find(|&register| register.class() == class && !taken.contains(register));
        entry.fixed
    }
}

fn is_early(result: &Entry) -> bool {
    result.operand.role.contains(Role::EARLY)
}

fn is_tied(read: &Entry, result: &Entry) -> bool {
    read.operand.tied_to.map(usize::from) == Some(result.origin.1)
}
