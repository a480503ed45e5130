//! `machine-cse`: reuses the result of an equal instruction that dominates.
//!
//! Blocks are visited in the dominator tree's preorder. An entry of the table that does not dominate the current block
//! never will again, so it is simply overwritten, and the table needs no scopes.
//!
//! A constant is cheaper to make again than to keep in a register across a call or a join, so constants are shared only
//! within a *stretch*: straight-line code, and the branches off it, up to the next call.

use std::hash::{Hash, Hasher};

use cranelift_entity::SecondaryMap;
use llc_ir::Statistic;
use llc_ir::graph::Dominators;
use llc_machine_ir::{Analyses, Block, Changed, Inst, MachineFunction, Operand, Properties, Renames, VReg};
use rustc_hash::{FxHashMap, FxHasher};

use super::values;

static REUSED: Statistic = Statistic { pass: "machine-cse", description: "common subexpressions removed" };

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses) -> Changed {
    if values::must_stay_in_place(function) {
        return Changed::Nothing;
    }
    let dominators = analyses.dominators(function);
    let known = FxHashMap::with_capacity_and_hasher(function.vregs.len() / 8, Default::default());
    let mut table = Table { dominators, known, renames: Renames::default(), stretch: 0, stretch_count: 0, reused: 0 };
    let mut last_stretches: SecondaryMap<Block, u32> = SecondaryMap::with_capacity(function.block_count());
    for &block in dominators.preorder() {
        match *function[block].predecessors() {
            [only] => table.stretch = last_stretches[only],
            _ => table.start_stretch(),
        }
        function.edit_forwards(block, |function, inst| table.visit(function, inst));
        last_stretches[block] = table.stretch;
    }
    function.statistics.add(&REUSED, table.reused);
    let changed = Changed::instructions_if(!table.renames.is_empty());
    table.renames.finish_phis(function);
    changed
}

struct Table<'a> {
    dominators: &'a Dominators,
    /// The latest instruction with each hash, and its stretch.
    known: FxHashMap<u32, (Inst, u32)>,
    renames: Renames,
    stretch: u32,
    stretch_count: u32,
    reused: usize,
}

impl Table<'_> {
    fn start_stretch(&mut self) {
        self.stretch_count += 1;
        self.stretch = self.stretch_count;
    }

    fn visit(&mut self, function: &mut MachineFunction, inst: Inst) {
        self.renames.apply_to(function, inst);
        if function[inst].has(Properties::CALL) {
            self.start_stretch();
        } else if let Some((copy, original)) = values::as_virtual_copy(function, inst) {
            // Copies would hide that two instructions read the same values.
            self.renames.add(copy, original);
            function.remove(inst);
        } else if !function[inst].has(Properties::META)
            && !values::reads_variable_memory(function, inst)
            && let Some(result) = values::sole_result(function, inst)
        {
            self.look_up(function, inst, result);
        }
    }

    fn look_up(&mut self, function: &mut MachineFunction, inst: Inst, result: VReg) {
        let entry = self.known.entry(hash(function, inst)).or_insert((inst, self.stretch));
        let (earlier, stretch) = *entry;
        if earlier == inst {
            return;
        }
        let (home, block) = (function[earlier].block(), function[inst].block());
        let is_near = stretch == self.stretch && (home == block || !function[inst].has(Properties::CHEAP));
        if !values::are_alike(function, earlier, inst)
            || !self.dominators.dominates(home, block)
            || (!is_near && values::is_constant(function, inst))
            || values::sets_live_flags(function, inst)
        {
            *entry = (inst, self.stretch);
            return;
        }
        let survivor = function.vreg(earlier, 0);
        function.widen_class(survivor, function.class(result));
        let hints = function[inst].hints;
        function[earlier].hints &= hints;
        self.renames.add(result, survivor);
        function.remove(inst);
        self.reused += 1;
    }
}

fn hash(function: &MachineFunction, inst: Inst) -> u32 {
    let mut hasher = FxHasher::with_seed(function[inst].opcode().0.into());
    for operand in &function.operands(inst)[1..] {
        match operand {
            Operand::Reg(operand) => operand.reg.hash(&mut hasher),
            Operand::Imm(value) => value.hash(&mut hasher),
            Operand::Slot(slot) => slot.hash(&mut hasher),
            Operand::Symbol(symbol) => symbol.hash(&mut hasher),
            _ => {}
        }
    }
    hasher.finish() as u32
}
