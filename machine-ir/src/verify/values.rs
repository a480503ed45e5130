//! Checks that what an instruction reads has been defined.

use cranelift_entity::{EntitySet, SecondaryMap};
use llc_ir::graph::{Cfg, Dominators};

use super::{Check, Finding, at, require};
use crate::{Block, Inst, MachineFunction, Operand, Properties, Stage, Units, VReg, op};

pub(super) fn check_ssa(function: &MachineFunction, cfg: &Cfg) -> Check {
    let mut defined = EntitySet::new();
    for inst in function.all_insts() {
        for register in function.virtual_defs(inst) {
            require(defined.insert(register), format_args!("{register} is defined twice"))
                .and_then(|()| {
                    let is_known = function.def(register) == Some(inst);
                    require(is_known, format_args!("{register} does not know its definition"))
                })
                .map_err(at(function, inst))?;
        }
    }
    let mut walk = DominanceWalk { function, dominators: Dominators::of(cfg), defined, passed: EntitySet::new() };
    function.all_insts().try_for_each(|inst| walk.step(inst).map_err(at(function, inst)))
}

struct DominanceWalk<'a> {
    function: &'a MachineFunction,
    dominators: Dominators,
    defined: EntitySet<VReg>,
    passed: EntitySet<Inst>,
}

impl DominanceWalk<'_> {
    fn step(&mut self, inst: Inst) -> Finding {
        let function = self.function;
        if function[inst].opcode() == op::PHI {
            for pair in function.operands(inst)[1..].chunks_exact(2) {
                if let Some((register, source)) = pair[0].virtual_read().zip(pair[1].as_block()) {
                    self.check_use(register, source, true)?;
                }
            }
        } else {
            function.virtual_reads(inst).try_for_each(|it| self.check_use(it, function[inst].block(), false))?;
        }
        self.passed.insert(inst);
        Ok(())
    }

    fn check_use(&self, register: VReg, block: Block, is_at_end: bool) -> Finding {
        if self.function.leaf(register).is_some() {
            return Ok(());
        }
        let def = self.function.def(register).filter(|_| self.defined.contains(register));
        let def = def.ok_or_else(|| format!("{register} has no definition"))?;
        let home = self.function[def].block();
        let dominates =
            if home == block { is_at_end || self.passed.contains(def) } else { self.dominators.dominates(home, block) };
        require(dominates, format_args!("the definition of {register} does not dominate this use"))
    }
}

pub(super) fn check_flags(function: &MachineFunction) -> Check {
    for &block in &function.layout {
        let mut are_set = false;
        for inst in function.insts(block) {
            let data = &function[inst];
            require(are_set || !data.has(Properties::READS_FLAGS), "the flags are read but not set")
                .map_err(at(function, inst))?;
            let spoils = data.has(Properties::CALL) && function.stage < Stage::Expanded;
            are_set = (are_set || data.has(Properties::WRITES_FLAGS)) && !spoils;
        }
    }
    Ok(())
}

pub(super) fn check_physical(function: &MachineFunction, cfg: &Cfg) -> Check {
    let reserved = function.target.reserved(function);
    let defined_on_entry = defined_on_entry(function, cfg);
    for &block in cfg.reverse_post_order() {
        let mut defined = defined_on_entry[block];
        for inst in function.insts(block) {
            for operand in function.operands(inst).iter().filter_map(Operand::as_reg).filter(|it| it.is_read()) {
                let Some(register) = operand.reg.as_physical().map(|it| function.registers.register(it)) else {
                    continue;
                };
                // Frame code saves a register without asking whether it holds anything.
                let has_value = (defined | reserved).contains(register.units) || function[inst].has(Properties::FRAME);
                require(has_value, format_args!("${} has no value here", register.name)).map_err(at(function, inst))?;
            }
            defined = defined_after(function, inst, defined);
        }
    }
    Ok(())
}

/// The units that hold a value on some path to each block. The caller and the unwinder may have set any.
fn defined_on_entry(function: &MachineFunction, cfg: &Cfg) -> SecondaryMap<Block, Units> {
    let mut defined: SecondaryMap<Block, Units> = SecondaryMap::new();
    for &block in function.layout.iter().filter(|&&block| block == function.entry() || function[block].is_landing_pad) {
        defined[block] = !Units::NONE;
    }
    if function.stage < Stage::Allocated {
        return defined;
    }
    let mut pending: Vec<Block> = cfg.reverse_post_order().iter().rev().copied().collect();
    while let Some(block) = pending.pop() {
        let at_end = function.insts(block).fold(defined[block], |units, inst| defined_after(function, inst, units));
        for &successor in cfg.successors(block) {
            if !defined[successor].contains(at_end) {
                defined[successor] |= at_end;
                pending.push(successor);
            }
        }
    }
    defined
}

fn defined_after(function: &MachineFunction, inst: Inst, mut defined: Units) -> Units {
    let mut written = Units::NONE;
    for operand in function.operands(inst) {
        match (operand, operand.as_physical()) {
            (Operand::Clobbers(units), _) => defined &= !**units,
            (Operand::Reg(it), Some(register)) if it.is_def() => written |= function.registers.units(register),
            _ => {}
        }
    }
    defined | written
}
