//! Replaces phis with copies on the edges that lead to them.
//!
//! When optimizing, every critical edge with copies gets a block of its own. A copy before the branch would make its
//! destination interfere with all that the other path needs, which is what keeps loop and interpreter state from
//! coalescing; the blocks that end up empty are removed after allocation.
//!
//! Where an edge cannot be split, each phi of its target goes through a register of its own that nothing else reads,
//! so that writing it on the way to another successor does no harm.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};
use llc_ir::Statistic;
use llc_machine_ir::{Analyses, Block, Changed, EdgeKind, MachineFunction, Operand, Point, Stage, VReg, op};

use crate::code::first_exit;

static LOWERED: Statistic = Statistic { pass: "phi-node-elimination", description: "phis lowered" };
static SPLIT: Statistic = Statistic { pass: "phi-node-elimination", description: "critical edges split" };

/// One of the copies that happen at once on an edge.
#[derive(Clone, Copy)]
struct EdgeCopy {
    from: Block,
    to: Block,
    destination: VReg,
    source: VReg,
}

pub fn run(function: &mut MachineFunction, _: &mut Analyses) -> Changed {
    function.stage = Stage::NoPhis;
    let (mut copies, lowered) = take_phis(function);
    copies.sort_by_key(|copy| (copy.from, copy.to));
    let edges = || copies.chunk_by(|one, other| (one.from, one.to) == (other.from, other.to));

    let mut critical = Vec::new();
    if function.options.optimizes() {
        let mut is_splittable: SecondaryMap<Block, bool> = SecondaryMap::new();
        for group in copies.chunk_by(|one, other| one.from == other.from) {
            let from = group[0].from;
            if !only_jumps(function, from) {
                function[from].successors().iter().for_each(|it| is_splittable[it.to] = it.kind == EdgeKind::Branch);
                let targets = group.chunk_by(|one, other| one.to == other.to).map(|edge| edge[0].to);
                critical.extend(targets.filter(|&to| is_splittable[to]).map(|to| (from, to)));
            }
        }
    }
    let middles = if critical.is_empty() { Vec::new() } else { function.split_edges(&critical) };

    let mut middles = critical.iter().zip(middles).peekable();
    let mut sequencer = Sequencer::default();
    for edge in edges() {
        let EdgeCopy { from, to, .. } = edge[0];
        let point = match middles.next_if(|(split, _)| **split == (from, to)) {
            Some((_, middle)) => function.before_terminators(middle),
            None => point_before_leaving(function, from, to),
        };
        sequencer.insert(function, point, edge);
    }
    function.statistics.add(&LOWERED, lowered);
    function.statistics.add(&SPLIT, critical.len());
    Changed::instructions_if(lowered > 0) | Changed::control_flow_if(!critical.is_empty())
}

/// Whether the block's end belongs to its one edge.
fn only_jumps(function: &MachineFunction, block: Block) -> bool {
    matches!(function[block].successors(), [edge] if edge.kind == EdgeKind::Branch)
        && function.first_terminator(block).is_some_and(|inst| function[inst].opcode() == op::JUMP)
}

fn point_before_leaving(function: &MachineFunction, from: Block, to: Block) -> Point {
    // A call's result exists only behind the call, and only the landing pad does without it.
    let edges = function[from].successors();
    if !function[to].is_landing_pad && edges.len() == 2 && edges.iter().any(|edge| edge.kind == EdgeKind::Unwind) {
        return function.before_terminators(from);
    }
    first_exit(function, from).map_or(Point::End(from), Point::Before)
}

/// Removes the phis, and returns the copies that stand for them and how many phis there were.
fn take_phis(function: &mut MachineFunction) -> (Vec<EdgeCopy>, usize) {
    let shared_entries = blocks_with_shared_entries(function);
    let (mut copies, mut lowered) = (Vec::new(), 0);
    for index in 0..function.layout.len() {
        let to = function.layout[index];
        let mut cursor = function[to].first();
        while let Some(phi) = cursor.filter(|&inst| function[inst].opcode() == op::PHI) {
            cursor = function[phi].next();
            lowered += 1;
            let result = function.vreg(phi, 0);
            if function[to].predecessors().len() == 1 {
                function.rewrite(phi, op::COPY, &[Operand::def(result), function.vreg(phi, 1).into()]);
                continue;
            }
            let is_indirect = shared_entries.contains(to);
            let destination = if is_indirect { function.new_vreg(function.class(result)) } else { result };
            let inputs = function.phi_inputs(phi).filter(|&(source, _)| source != destination);
            copies.extend(inputs.map(|(source, from)| EdgeCopy { from, to, destination, source }));
            if is_indirect {
                function.rewrite(phi, op::COPY, &[Operand::def(result), destination.into()]);
            } else {
                function.remove(phi);
            }
        }
    }
    (copies, lowered)
}

/// The blocks that are entered by an edge whose copies will also run on the way to somewhere else.
fn blocks_with_shared_entries(function: &MachineFunction) -> EntitySet<Block> {
    let mut blocks = EntitySet::with_capacity(function.block_count());
    let splits = function.options.optimizes();
    for &from in function.layout.iter().filter(|&&from| splits || !only_jumps(function, from)) {
        for edge in function[from].successors().iter().filter(|edge| !splits || edge.kind != EdgeKind::Branch) {
            blocks.insert(edge.to);
        }
    }
    blocks
}

/// Orders copies that happen at once so that none overwrites what another has yet to read.
#[derive(Default)]
struct Sequencer {
    /// For the destination of a copy that is not made yet, its source.
    pending: SecondaryMap<VReg, PackedOption<VReg>>,
    /// How many of those copies read a register.
    readers: SecondaryMap<VReg, u32>,
}

impl Sequencer {
    fn insert(&mut self, function: &mut MachineFunction, point: Point, copies: &[EdgeCopy]) {
        for copy in copies {
            self.pending[copy.destination] = copy.source.into();
            self.readers[copy.source] += 1;
        }
        for copy in copies {
            self.insert_chain(function, point, copy.destination);
        }
        // What is left are cycles. Saving one source opens its cycle into a chain.
        for copy in copies {
            if let Some(source) = self.pending[copy.destination].take() {
                let saved = function.new_vreg(function.class(source));
                function.insert_copy(point, saved, source);
                self.readers[source] -= 1;
                self.insert_chain(function, point, source);
                function.insert_copy(point, copy.destination, saved);
            }
        }
    }

    /// Makes the copy into `destination` if nothing waits to read it, and then those that this one held up.
    fn insert_chain(&mut self, function: &mut MachineFunction, point: Point, mut destination: VReg) {
        while self.readers[destination] == 0
            && let Some(source) = self.pending[destination].take()
        {
            function.insert_copy(point, destination, source);
            self.readers[source] -= 1;
            destination = source;
        }
    }
}
