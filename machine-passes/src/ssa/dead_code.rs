//! `dead-mi-elimination`: removes instructions whose results nothing needs.
//!
//! One backward sweep in post-order meets every use before its definition, except around loops. What looks dead is
//! therefore only put aside, and is revived if a phi turns out to need it. Cycles that feed only themselves stay dead.

use cranelift_entity::EntitySet;
use llc_ir::Statistic;
use llc_machine_ir::{Analyses, Block, Changed, Inst, MachineFunction, Operand, Properties, Units, VReg};

static REMOVED: Statistic = Statistic { pass: "dead-mi-elimination", description: "dead instructions removed" };

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses) -> Changed {
    let mut marks = Marks {
        function,
        reserved: function.target.reserved(function),
        needed: EntitySet::with_capacity(function.vregs.len()),
        doubted: EntitySet::with_capacity(function.vregs.len()),
        set_aside: Vec::new(),
        revived: Vec::new(),
    };
    for &block in analyses.cfg(function).reverse_post_order().iter().rev() {
        marks.sweep(block);
    }
    let Marks { needed, mut set_aside, .. } = marks;
    set_aside.retain(|&inst| !function.virtual_defs(inst).any(|register| needed.contains(register)));
    set_aside.iter().for_each(|&inst| function.remove(inst));
    function.statistics.add(&REMOVED, set_aside.len());
    Changed::instructions_if(!set_aside.is_empty())
}

struct Marks<'a> {
    function: &'a MachineFunction,
    reserved: Units,
    needed: EntitySet<VReg>,
    /// The results of the instructions that are set aside.
    doubted: EntitySet<VReg>,
    set_aside: Vec<Inst>,
    revived: Vec<Inst>,
}

impl Marks<'_> {
    /// What an instruction reads of the flags and the physical registers stays live even if it is set aside, since it
    /// may be revived.
    fn sweep(&mut self, block: Block) {
        let function = self.function;
        let (mut live, mut are_flags_live) = (Units::NONE, false);
        for inst in function.insts_backwards(block) {
            let (data, operands) = (&function[inst], function.operands(inst));
            let mut is_needed =
                data.has(Properties::OBSERVABLE) || (are_flags_live && data.has(Properties::WRITES_FLAGS));
            let (mut reads, mut writes) = (Units::NONE, Units::NONE);
            for operand in operands.iter().filter_map(Operand::as_reg) {
                match (operand.reg.as_virtual(), operand.reg.as_physical()) {
                    (Some(register), _) => is_needed |= operand.is_def() && self.needed.contains(register),
                    (_, Some(register)) if operand.is_def() => writes |= function.registers.units(register),
                    (_, Some(register)) => reads |= function.registers.units(register),
                    (None, None) => {}
                }
            }
            if is_needed || writes.intersects(live | self.reserved) {
                self.need_inputs(inst);
            } else {
                self.doubted.extend(function.virtual_defs(inst));
                self.set_aside.push(inst);
            }
            live = (live & !writes) | reads;
            are_flags_live =
                data.has(Properties::READS_FLAGS) || (are_flags_live && !data.has(Properties::WRITES_FLAGS));
        }
    }

    #[inline]
    fn need_inputs(&mut self, first: Inst) {
        let mut next = Some(first);
        while let Some(inst) = next {
            for register in self.function.virtual_reads(inst) {
                if self.needed.insert(register) && self.doubted.contains(register) {
                    self.revived.extend(self.function.def(register));
                }
            }
            next = self.revived.pop();
        }
    }
}
