//! `processimpdefs`: keeps undefined values from holding registers and from being moved.
//!
//! An instruction that reads an `IMPLICIT_DEF` is marked as taking any register, and a copy or a phi of nothing but
//! undefined values becomes an `IMPLICIT_DEF` itself. Such a copy may stand for a `freeze`, whose readers must all see
//! the same value, so its result counts as undefined in turn only for a sole reader in its own block.

use cranelift_entity::{EntitySet, SecondaryMap};
use llc_ir::Statistic;
use llc_machine_ir::{Analyses, Changed, Inst, MachineFunction, Operand, Properties, Role, VReg, op};

static MARKED: Statistic = Statistic { pass: "processimpdefs", description: "reads marked as undefined" };
static MOVES: Statistic = Statistic { pass: "processimpdefs", description: "moves of undefined values removed" };

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses) -> Changed {
    let definitions = function.all_insts().filter(|&inst| function[inst].opcode() == op::IMPLICIT_DEF);
    let originals: Vec<VReg> = definitions.flat_map(|inst| function.virtual_defs(inst)).collect();
    if originals.is_empty() {
        return Changed::Nothing;
    }
    let mut sweep = Sweep::default();
    sweep.undefined.extend(originals.iter().copied());
    function.all_insts().flat_map(|inst| function.virtual_reads(inst)).for_each(|value| sweep.reads[value] += 1);
    sweep.is_shared.extend(sweep.reads.iter().filter(|(_, reads)| **reads > 1).map(|(value, _)| value));
    for &block in analyses.cfg(function).reverse_post_order() {
        function.edit_forwards(block, |function, inst| sweep.visit(function, inst));
    }
    let Sweep { reads, derived, marked, .. } = sweep;
    let results = derived.iter().filter_map(|&inst| function.operands(inst)[0].as_virtual());
    let unread = originals.into_iter().chain(results).filter(|&it| reads[it] == 0);
    let unread: Vec<Inst> = unread.filter_map(|value| function.def(value)).collect();
    unread.iter().for_each(|&inst| function.remove(inst));
    function.statistics.add(&MARKED, marked);
    function.statistics.add(&MOVES, derived.len());
    Changed::instructions_if(marked + derived.len() + unread.len() > 0)
}

#[derive(Default)]
struct Sweep {
    /// The values that every reader may see differently.
    undefined: EntitySet<VReg>,
    /// How many reads of each value are left, and whether there were several.
    reads: SecondaryMap<VReg, u32>,
    is_shared: EntitySet<VReg>,
    /// The copies and phis that have become `IMPLICIT_DEF`.
    derived: Vec<Inst>,
    marked: usize,
}

impl Sweep {
    fn visit(&mut self, function: &mut MachineFunction, inst: Inst) {
        if matches!(function[inst].opcode(), op::COPY | op::PHI) {
            self.visit_move(function, inst);
        } else if takes_any_register(function, inst) {
            for index in 0..function.operands(inst).len() {
                let read = function.operands(inst)[index].virtual_read();
                if let Some(value) = read.filter(|&value| self.is_undefined(function, value, inst)) {
                    function.operands_mut(inst)[index].as_reg_mut().expect("it is a register").role |= Role::UNDEF;
                    self.reads[value] -= 1;
                    self.marked += 1;
                }
            }
        }
    }

    fn visit_move(&mut self, function: &mut MachineFunction, inst: Inst) {
        let (&result, inputs) = function.operands(inst).split_first().expect("a move has a result");
        let is_undefined = |input: &Operand| input.as_virtual().is_some_and(|it| self.is_undefined(function, it, inst));
        if !inputs.iter().filter(|input| input.as_reg().is_some()).all(is_undefined) {
            return;
        }
        function.virtual_reads(inst).for_each(|value| self.reads[value] -= 1);
        if function[inst].opcode() == op::PHI {
            function.move_to(inst, function.after_phis(function[inst].block()));
        }
        function.rewrite(inst, op::IMPLICIT_DEF, &[result]);
        self.derived.push(inst);
    }

    fn is_undefined(&self, function: &MachineFunction, value: VReg, reader: Inst) -> bool {
        let is_only_for_reader = |definition: Inst| {
            function[definition].opcode() == op::IMPLICIT_DEF
                && function[definition].block() == function[reader].block()
                && !self.is_shared.contains(value)
        };
        self.undefined.contains(value) || function.def(value).is_some_and(is_only_for_reader)
    }
}

/// A marked read may get the register of any other operand, which these would not bear.
fn takes_any_register(function: &MachineFunction, inst: Inst) -> bool {
    let is_early = |operand: &Operand| operand.as_reg().is_some_and(|it| it.role.contains(Role::EARLY));
    let writes_back = function[inst].has(Properties::STORES) && function.virtual_defs(inst).next().is_some();
    function[inst].opcode().target_index().is_some()
        && !function[inst].has(Properties::PSEUDO | Properties::CALL | Properties::TERMINATOR)
        && !function.operands(inst).iter().any(is_early)
        && !writes_back
}
