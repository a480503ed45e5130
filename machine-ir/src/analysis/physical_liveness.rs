//! Which physical registers are live between blocks, after allocation.
//!
//! A set of units is two words, so solving this afresh is cheaper and safer than having every pass keep lists of
//! live-in registers right. A callee-saved register counts as live only where the function's own code reads it.

use cranelift_entity::SecondaryMap;
use llc_ir::graph::Cfg;

use crate::{Block, Inst, MachineFunction, Operand, Units};

pub struct PhysicalLiveness {
    live_in: SecondaryMap<Block, Units>,
}

impl PhysicalLiveness {
    pub fn of(function: &MachineFunction, cfg: &Cfg) -> PhysicalLiveness {
        let mut liveness = PhysicalLiveness { live_in: SecondaryMap::new() };
        let mut written: SecondaryMap<Block, Units> = SecondaryMap::new();
        for &block in cfg.reverse_post_order() {
            let (mut live, mut killed) = (Units::NONE, Units::NONE);
            for inst in function.insts(block) {
                let (reads, writes) = function.physical_effects(inst);
                live |= reads & !killed;
                killed |= writes;
            }
            (liveness.live_in[block], written[block]) = (live, killed);
        }
        // A block returns to the list only when it gains a unit, which bounds the work by units times edges.
        let mut pending = cfg.reverse_post_order().to_vec();
        while let Some(block) = pending.pop() {
            for &predecessor in cfg.predecessors(block) {
                let gained = liveness.live_in[block] & !written[predecessor];
                if !liveness.live_in[predecessor].contains(gained) {
                    liveness.live_in[predecessor] |= gained;
                    pending.push(predecessor);
                }
            }
        }
        liveness
    }

    pub fn live_in(&self, block: Block) -> Units {
        self.live_in[block]
    }

    pub fn live_out(&self, function: &MachineFunction, block: Block) -> Units {
        function[block].successors().iter().fold(Units::NONE, |live, edge| live | self.live_in[edge.to])
    }
}

impl MachineFunction {
    /// The units that an instruction reads, and those that it writes or destroys.
    #[inline]
    pub fn physical_effects(&self, inst: Inst) -> (Units, Units) {
        let (mut reads, mut writes) = (Units::NONE, Units::NONE);
        for operand in self.operands(inst) {
            match *operand {
                Operand::Reg(operand) => match operand.reg.as_physical() {
                    Some(register) if operand.is_def() => writes |= self.registers.units(register),
                    Some(register) if operand.is_read() => reads |= self.registers.units(register),
                    _ => {}
                },
                Operand::Clobbers(units) => writes |= *units,
                _ => {}
            }
        }
        (reads, writes)
    }
}
