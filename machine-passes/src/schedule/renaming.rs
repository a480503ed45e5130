//! Breaks anti-dependences: a value whose register is written again within the region moves to an idle register.
//!
//! Such a value is known to die in the region, so renaming it needs no look at other code. Only registers that the
//! function need not save are taken.

use std::ops::Range;

use llc_machine_ir::{
    AntiDependences, EdgeKind, Inst, MachineFunction, Operand, PhysReg, PhysicalLiveness, Properties, Role, Units,
};

use super::graph::{Graph, Kind};
use super::region::{Ascent, Region};
use crate::tuning::Tuning;

/// Breaking the dependences on the critical path may make another path critical. This is how often that is followed.
const MOST_ROUNDS: usize = 6;

/// The life of a value in a register.
struct Life {
    register: PhysReg,
    /// From the instruction that defines it to the last that names it.
    span: Range<usize>,
    /// The instruction that puts the next value there. It may be the last of the span.
    successor: usize,
}

pub struct Rename {
    life: Life,
    to: PhysReg,
}

impl Rename {
    pub fn undo(&self, function: &mut MachineFunction, region: &Region) {
        self.life.replace(function, &region.insts, self.to, self.life.register);
    }
}

pub struct Renamer {
    liveness: PhysicalLiveness,
    forbidden: Units,
    ascent: Ascent,
    live: Units,
}

impl Renamer {
    pub fn new(function: &MachineFunction, liveness: PhysicalLiveness) -> Renamer {
        let forbidden = function.target.reserved(function) | function.callee_saved;
        Renamer { liveness, forbidden, ascent: Ascent::default(), live: Units::NONE }
    }

    /// Returns the graph as it is afterwards. The regions of a block must come from the last to the first.
    pub fn break_dependences(
        &mut self,
        function: &mut MachineFunction,
        region: &Region,
        mut graph: Graph,
        target: &dyn Tuning,
    ) -> (Graph, Vec<Rename>) {
        let (live_out, mut renames) = (self.live_at_end(function, region), Vec::new());
        let breaks_all = function.options.broken_anti_dependences == AntiDependences::All;
        for _ in 0..if breaks_all { 1 } else { function.options.limits.cap(MOST_ROUNDS) } {
            let (heights, count) = (graph.heights(), renames.len());
            let mut busy = busy_units(function, &region.insts, live_out);
            for life in lives(function, &region.insts) {
                if (breaks_all || life.is_critical(&graph, &heights))
                    && let Some(to) = self.idlest_register(function, &busy, &life)
                {
                    life.replace(function, &region.insts, life.register, to);
                    busy[life.span.clone()].iter_mut().for_each(|units| *units |= function.registers.units(to));
                    renames.push(Rename { life, to });
                }
            }
            if renames.len() == count {
                break;
            }
            graph = Graph::of(function, region, target);
        }
        (graph, renames)
    }

    /// An edge that is no branch leaves from the middle of its block, so what it needs counts as live throughout.
    fn live_at_end(&mut self, function: &MachineFunction, region: &Region) -> Units {
        if self.ascent.enters(region) {
            self.live = self.liveness.live_out(function, region.block);
        }
        for inst in self.ascent.up_to(function, region) {
            let (reads, writes) = function.physical_effects(inst);
            self.live = self.live & !writes | reads;
        }
        let early_exits = function[region.block].successors().iter().filter(|edge| edge.kind != EdgeKind::Branch);
        early_exits.fold(self.live, |live, edge| live | self.liveness.live_in(edge.to))
    }

    /// The register that is idle for longest on both sides of the life, if that is longer than its own is behind it.
    fn idlest_register(&self, function: &MachineFunction, busy: &[Units], life: &Life) -> Option<PhysReg> {
        let (registers, Range { start, end }) = (function.registers, life.span.clone());
        let bank = registers.register(life.register).bank;
        let widest = registers.classes.iter().filter(|class| class.bank == bank).max_by_key(|class| class.bytes)?;
        let taken = busy[start..end].iter().fold(self.forbidden, |taken, &units| taken | units);
        let leeway = |register: PhysReg| {
            let is_busy = |units: &Units| units.intersects(registers.units(register));
            let gaps = [busy[..start].iter().rev().position(is_busy), busy[end..].iter().position(is_busy)];
            gaps.into_iter().flatten().min().unwrap_or(usize::MAX)
        };
        let free = widest.registers.iter().rev().copied().filter(|&it| !registers.units(it).intersects(taken));
        free.max_by_key(|&register| leeway(register))
            .filter(|&register| leeway(register) > life.successor.saturating_sub(end))
    }
}

/// For each instruction, the units that it names or that are live behind it.
fn busy_units(function: &MachineFunction, insts: &[Inst], mut live: Units) -> Vec<Units> {
    let mut busy = vec![Units::NONE; insts.len()];
    for (index, &inst) in insts.iter().enumerate().rev() {
        let named = function.operands(inst).iter().filter_map(Operand::as_physical);
        busy[index] = named.fold(live, |units, register| units | function.registers.units(register));
        let (reads, writes) = function.physical_effects(inst);
        live = live & !writes | reads;
    }
    busy
}

/// The lives that start and end among these instructions, and that could be in any register.
fn lives(function: &MachineFunction, insts: &[Inst]) -> Vec<Life> {
    let (mut open, mut ended) = (Vec::<(PhysReg, Range<usize>)>::new(), Vec::new());
    for (index, &inst) in insts.iter().enumerate() {
        let operands = || function.operands(inst).iter().filter_map(|it| Some((it.as_physical()?, it.as_reg()?)));
        let is_tied = |register| operands().any(|(other, it)| other == register && it.tied_to.is_some());
        let is_fixed = |role: Role| role.contains(Role::IMPLICIT) || function[inst].has(Properties::FIXED_REGISTERS);
        for (register, operand) in operands() {
            let overlaps = |other| function.registers.units(other).intersects(function.registers.units(register));
            let pins = is_fixed(operand.role) && (!operand.is_def() || is_tied(register));
            open.retain(|&(other, _)| if other == register { !pins } else { !overlaps(other) });
            if !operand.is_def() {
                open.iter_mut().filter(|(other, _)| *other == register).for_each(|(_, span)| span.end = index + 1);
            }
        }
        for (register, operand) in operands().filter(|&(register, it)| it.is_def() && !is_tied(register)) {
            if let Some(position) = open.iter().position(|&(other, _)| other == register) {
                ended.push(Life { register, span: open.remove(position).1, successor: index });
            }
            if !is_fixed(operand.role) {
                open.push((register, index..index + 1));
            }
        }
    }
    ended
}

impl Life {
    /// Whether the critical path leads from this life to the next value in its register.
    fn is_critical(&self, graph: &Graph, heights: &[u32]) -> bool {
        let (successor, length) = (&graph.nodes[self.successor], graph.nodes[graph.exit()].depth);
        let holds_back = |from: usize| self.span.contains(&from) && graph.nodes[from].depth == successor.depth;
        successor.depth + heights[self.successor] == length
            && successor.inputs.iter().any(|edge| edge.kind == Kind::Overwrite && holds_back(edge.from))
    }

    /// The first instruction may also read the value before this one, and the last may define the one after.
    fn replace(&self, function: &mut MachineFunction, insts: &[Inst], from: PhysReg, to: PhysReg) {
        for index in self.span.clone() {
            for operand in function.operands_mut(insts[index]).iter_mut().filter_map(Operand::as_reg_mut) {
                let belongs = if operand.is_def() { index != self.successor } else { index != self.span.start };
                if belongs && operand.reg == from.into() {
                    operand.reg = to.into();
                }
            }
        }
    }
}
