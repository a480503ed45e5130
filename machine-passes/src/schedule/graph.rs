//! The dependence graph of a region: through registers, virtual or physical, through the flags and through memory.
//!
//! Every edge leads to a later instruction. One more node, the last, stands for the region's exit.

use llc_machine_ir::processor::{Cost, Work};
use llc_machine_ir::{Inst, MachineFunction, Operand, Properties, RegOperand, VReg};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::region::Region;
use crate::tuning::Tuning;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// The later instruction reads what the earlier one writes to a register or to the flags.
    Value,
    /// It overwrites a register that the earlier one reads or writes.
    Overwrite,
    Order,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub from: usize,
    pub latency: u32,
    pub kind: Kind,
}

#[derive(Default)]
pub struct Node {
    pub cost: Cost,
    pub inputs: SmallVec<[Edge; 4]>,
    /// The longest chain of latencies that ends at its start.
    pub depth: u32,
    /// The instruction that should come right before it.
    pub fused_with: Option<usize>,
}

pub struct Graph {
    pub nodes: Vec<Node>,
}

impl Graph {
    pub fn of(function: &MachineFunction, region: &Region, target: &dyn Tuning) -> Graph {
        let nodes = region.insts.iter().map(|&inst| Node { cost: function.cost(inst), ..Node::default() });
        let mut graph = Graph { nodes: nodes.chain([Node::default()]).collect() };
        graph.add_registers(function, &region.insts);
        graph.add_flags(function, region);
        graph.add_memory(function, &region.insts);
        for index in 0..region.insts.len() {
            graph.add(index, graph.exit(), graph.nodes[index].cost.latency, Kind::Order);
        }
        for (index, inst) in region.insts.iter().copied().map(Some).chain([region.exit]).enumerate() {
            let node = &graph.nodes[index];
            let depth = node.inputs.iter().map(|edge| graph.nodes[edge.from].depth + edge.latency).max();
            let sources = node.inputs.iter().filter(|edge| edge.kind == Kind::Value).map(|edge| edge.from);
            let fuses = |first, second| function.processor().fusions.intersects(target.fusion(function, first, second));
            let fused_with = inst.and_then(|inst| sources.into_iter().find(|&from| fuses(region.insts[from], inst)));
            (graph.nodes[index].depth, graph.nodes[index].fused_with) = (depth.unwrap_or(0), fused_with);
        }
        graph
    }

    pub fn exit(&self) -> usize {
        self.nodes.len() - 1
    }

    pub fn given_order(&self) -> Vec<usize> {
        (0..self.exit()).collect()
    }

    /// How many pairs that could be fused are not adjacent.
    pub fn separated_pairs(&self, order: &[usize]) -> usize {
        let seconds = order.iter().copied().chain([self.exit()]);
        let firsts = [None].into_iter().chain(order.iter().copied().map(Some));
        firsts
            .zip(seconds)
            .filter(|&(first, second)| self.nodes[second].fused_with.is_some_and(|it| Some(it) != first))
            .count()
    }

    /// For each node, the longest chain of latencies from its start to the exit.
    pub fn heights(&self) -> Vec<u32> {
        let mut heights = vec![0; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().rev() {
            for edge in &node.inputs {
                heights[edge.from] = heights[edge.from].max(heights[index] + edge.latency);
            }
        }
        heights
    }

    fn add(&mut self, from: usize, to: usize, latency: u32, kind: Kind) {
        if from != to {
            self.nodes[to].inputs.push(Edge { from, latency, kind });
        }
    }

    fn add_registers(&mut self, function: &MachineFunction, insts: &[Inst]) {
        let mut histories: FxHashMap<Holder, History> = FxHashMap::default();
        for (index, &inst) in insts.iter().enumerate() {
            let registers = || function.operands(inst).iter().map(Operand::as_reg).enumerate();
            let registers = || registers().filter_map(|(position, operand)| Some((position, operand?)));
            for holder in registers().filter(|(_, it)| it.is_read()).flat_map(|(_, it)| holders(function, it)) {
                let history = histories.entry(holder).or_default();
                if let Some((writer, latency)) = history.writer {
                    self.add(writer, index, latency, Kind::Value);
                }
                history.readers.push(index);
            }
            for (position, def) in registers().filter(|(_, it)| it.is_def()) {
                let latency = if steps_address(function, inst, position) { 1 } else { self.nodes[index].cost.latency };
                for holder in holders(function, def) {
                    let history = histories.entry(holder).or_default();
                    let writer = history.writer.replace((index, latency)).map(|(writer, _)| writer);
                    for earlier in history.readers.drain(..).chain(writer) {
                        self.add(earlier, index, 0, Kind::Overwrite);
                    }
                }
            }
        }
    }

    /// Writers whose flags nothing reads are not ordered among themselves, which matters where all arithmetic sets
    /// flags. They only stay between the same two lives of the flags.
    fn add_flags(&mut self, function: &MachineFunction, region: &Region) {
        let are_read_later = function.are_flags_live(region.end());
        let (mut writer, mut readers, mut unread) = (None, Vec::new(), Vec::new());
        let mut is_life_open = false;
        for index in 0..self.nodes.len() {
            let data = region.insts.get(index).map(|&inst| &function[inst]);
            if data.map_or(are_read_later, |data| data.has(Properties::READS_FLAGS)) {
                if !std::mem::replace(&mut is_life_open, true) {
                    writer = unread.pop();
                    readers.clear();
                    if let Some(writer) = writer {
                        unread.drain(..).for_each(|earlier| self.add(earlier, writer, 0, Kind::Order));
                    }
                }
                if let Some(writer) = writer {
                    self.add(writer, index, self.nodes[writer].cost.latency, Kind::Value);
                }
                readers.push(index);
            }
            if data.is_some_and(|data| data.has(Properties::WRITES_FLAGS)) {
                readers.iter().for_each(|&reader| self.add(reader, index, 0, Kind::Order));
                unread.push(index);
                is_life_open = false;
            }
        }
    }

    fn add_memory(&mut self, function: &MachineFunction, insts: &[Inst]) {
        let mut accesses: Vec<usize> = Vec::new();
        for (index, &inst) in insts.iter().enumerate() {
            if function[inst].has(Properties::LOADS | Properties::STORES) {
                for &earlier in accesses.iter().filter(|&&earlier| function.may_alias(insts[earlier], inst)) {
                    self.add(earlier, index, function[insts[earlier]].has(Properties::STORES).into(), Kind::Order);
                }
                accesses.push(index);
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Virtual(VReg),
    Unit(usize),
}

#[derive(Default)]
struct History {
    /// With the latency of its result.
    writer: Option<(usize, u32)>,
    readers: SmallVec<[usize; 4]>,
}

fn holders(function: &MachineFunction, operand: RegOperand) -> impl Iterator<Item = Holder> {
    let units = operand.reg.as_physical().map(|register| function.registers.units(register)).unwrap_or_default();
    operand.reg.as_virtual().map(Holder::Virtual).into_iter().chain(units.iter().map(Holder::Unit))
}

/// Whether a definition is the new base of a load, which does not wait for memory.
fn steps_address(function: &MachineFunction, inst: Inst, def: usize) -> bool {
    let is_tied = |operand: &Operand| operand.as_reg().is_some_and(|it| it.tied_to == Some(def as u8));
    def > 0 && function.info(inst).work == Work::Access && function.operands(inst).iter().any(is_tied)
}
