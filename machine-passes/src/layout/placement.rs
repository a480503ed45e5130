//! `block-placement`: orders the blocks so that the likely path falls through, and aligns hot loops.
//!
//! The order grows from the entry. A block is followed by its likeliest successor, unless that is a join which other
//! blocks, still to be placed, reach nearly as often. Staying close to a topological order like this keeps branches
//! short, which chaining the heaviest edges first does not. A loop is finished and [rotated](super::rotation) before
//! anything outside it is placed, and cold blocks go to the end of the function.

use cranelift_entity::{EntityRef, SecondaryMap};
use llc_ir::Statistic;
use llc_ir::graph::{Cfg, Frequencies, Loop, Loops, Probability};
use llc_machine_ir::{Align, Analyses, Block, Changed, Edge, EdgeKind, MachineFunction, Operand};

use super::rotation::Rotation;
use super::{final_jump, last_conditional, shortcuts};

static ALIGNED: Statistic = Statistic { pass: "block-placement", description: "loops aligned" };

/// An edge is cold if another from its block is this many times as likely.
const COLD_RATIO: f32 = 100.0;
/// A join is placed early behind a block that reaches it this many times as often as all that are left. Those then take
/// two branches in place of one.
const DOMINANT_RATIO: f32 = 2.0;
/// The unit in which common cores fetch code.
const LOOP_ALIGN: Align = Align::at_least(16);
/// A block is aligned if branches lead back to it this often in one call, and this many times as often as its padding
/// would run.
const ALIGNED_FREQUENCY: f32 = 2.0;
const ALIGNED_RATIO: f32 = 4.0;

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses) -> Changed {
    if function.layout.len() == 1 {
        return Changed::Nothing;
    }
    let (cfg, loops, frequencies) = (analyses.cfg(function), analyses.loops(function), analyses.frequencies(function));
    let mut order = Placer::new(function, cfg, loops, frequencies).place_all();
    order.extend(function.layout.iter().filter(|&&block| !cfg.is_reachable(block)));
    function.layout = order;
    for index in 0..function.layout.len() {
        orient_branch(function, function.layout[index], function.layout.get(index + 1).copied());
    }
    if !loops.is_empty() && !function.optimizes_for_size() {
        align_loops(function, loops, frequencies);
    }
    Changed::Instructions | Changed::control_flow_if(shortcuts::run(function))
}

/// The successors that the block could fall into.
pub(super) fn fall_through_candidates(function: &MachineFunction, block: Block) -> impl Iterator<Item = Block> {
    let jump = final_jump(function, block);
    let taken = jump.and_then(|(jump, _)| last_conditional(function, jump)).map(|(.., target)| target);
    taken.into_iter().chain(jump.map(|(_, target)| target))
}

/// A part of the order that is filled in one go: the cold blocks, the others outside loops, or those of a loop.
type Region = usize;
const COLD: Region = 0;
const TOP_LEVEL: Region = 1;
const FIRST_LOOP: Region = 2;

#[derive(Clone, Copy, Default)]
struct Node {
    /// A header counts to the region around its loop.
    region: Region,
    /// The forward edges from blocks that are not placed: their number and their frequency.
    awaited_edges: u32,
    awaited_frequency: f32,
    is_placed: bool,
}

struct Placer<'a> {
    function: &'a MachineFunction,
    cfg: &'a Cfg,
    loops: &'a Loops,
    frequencies: &'a Frequencies,
    nodes: Vec<Node>,
    /// For each region, the blocks that await no edge. The latest is taken first, since its branch is nearest.
    ready: Vec<Vec<Block>>,
    /// The regions that are being filled, innermost last, each with its start in the order.
    open: Vec<(Region, usize)>,
    order: Vec<Block>,
}

impl<'a> Placer<'a> {
    fn new(function: &'a MachineFunction, cfg: &'a Cfg, loops: &'a Loops, frequencies: &'a Frequencies) -> Placer<'a> {
        let mut placer = Placer {
            function,
            cfg,
            loops,
            frequencies,
            nodes: vec![Node::default(); function.block_count()],
            ready: vec![Vec::new(); FIRST_LOOP + loops.len()],
            open: vec![(COLD, 0), (TOP_LEVEL, 0)],
            order: Vec::with_capacity(function.layout.len()),
        };
        placer.find_regions();
        for &block in cfg.reverse_post_order() {
            for edge in function[block].successors() {
                if placer.is_awaited(block, edge.to) {
                    placer.nodes[edge.to.index()].awaited_frequency += placer.frequency(block, edge);
                    placer.nodes[edge.to.index()].awaited_edges += 1;
                }
            }
        }
        placer
    }

    /// A block is cold unless a path without cold edges leads to it.
    fn find_regions(&mut self) {
        self.nodes[self.function.entry().index()].region = TOP_LEVEL;
        for &block in self.cfg.reverse_post_order() {
            if self.nodes[block.index()].region == COLD {
                continue;
            }
            let edges = self.function[block].successors();
            let likeliest = edges.iter().map(|edge| edge.probability).max().unwrap_or(Probability::ZERO).as_f32();
            for edge in edges.iter().filter(|edge| self.cfg.position(edge.to) > self.cfg.position(block)) {
                if edge.kind != EdgeKind::Unwind && edge.probability.as_f32() * COLD_RATIO >= likeliest {
                    let innermost = self.loops.innermost(edge.to);
                    let is_header = self.loops.is_header(edge.to);
                    let around = if is_header { innermost.and_then(|own| self.loops.parent(own)) } else { innermost };
                    self.nodes[edge.to.index()].region = around.map_or(TOP_LEVEL, |around| FIRST_LOOP + around.index());
                }
            }
        }
    }

    fn is_awaited(&self, from: Block, to: Block) -> bool {
        self.cfg.position(from) < self.cfg.position(to)
            && (self.nodes[from.index()].region != COLD || self.nodes[to.index()].region == COLD)
    }

    fn frequency(&self, from: Block, edge: &Edge) -> f32 {
        self.frequencies.of_block(from) * edge.probability.as_f32()
    }

    fn place_all(mut self) -> Vec<Block> {
        self.place(self.function.entry());
        while let Some(&(region, start)) = self.open.last() {
            if let Some(next) = self.best_successor(region).or_else(|| self.take_ready(region)) {
                self.place(next);
                continue;
            }
            self.open.pop();
            if region >= FIRST_LOOP {
                let rotation = Rotation { function: self.function, loops: self.loops, frequencies: self.frequencies };
                rotation.rotate(Loop::new(region - FIRST_LOOP), self.order[start - 1], &mut self.order[start..]);
            }
        }
        // Around irreducible cycles, a block can become ready after its region is closed.
        let left = self.cfg.reverse_post_order().iter().filter(|block| !self.nodes[block.index()].is_placed);
        self.order.extend(left);
        self.order
    }

    fn place(&mut self, block: Block) {
        if let Some(own) = self.loops.innermost(block).filter(|&own| self.loops.header(own) == block)
            && self.nodes[block.index()].region != COLD
        {
            self.open.push((FIRST_LOOP + own.index(), self.order.len()));
        }
        self.order.push(block);
        self.nodes[block.index()].is_placed = true;
        for edge in self.function[block].successors().iter().rev() {
            if self.is_awaited(block, edge.to) {
                let frequency = self.frequency(block, edge);
                let node = &mut self.nodes[edge.to.index()];
                node.awaited_edges -= 1;
                node.awaited_frequency -= frequency;
                if node.awaited_edges == 0 && !node.is_placed {
                    self.ready[node.region].push(edge.to);
                }
            }
        }
    }

    /// Among equals, the one for a true condition, which is usually the first in the source.
    fn best_successor(&self, region: Region) -> Option<Block> {
        let last = *self.order.last()?;
        let edges = fall_through_candidates(self.function, last).filter_map(|to| self.function[last].edge_to(to));
        let may_follow = |edge: &&Edge| {
            let node = self.nodes[edge.to.index()];
            let is_due =
                node.awaited_edges == 0 || self.frequency(last, edge) >= DOMINANT_RATIO * node.awaited_frequency;
            !node.is_placed && node.region == region && is_due
        };
        edges.filter(may_follow).min_by_key(|edge| edge.probability.complement()).map(|edge| edge.to)
    }

    fn take_ready(&mut self, region: Region) -> Option<Block> {
        std::iter::from_fn(|| self.ready[region].pop()).find(|block| !self.nodes[block.index()].is_placed)
    }
}

/// Leaves to the final jump the block that is next or, failing that, the less likely one.
fn orient_branch(function: &mut MachineFunction, block: Block, next: Option<Block>) {
    let Some((jump, otherwise)) = final_jump(function, block).filter(|&(_, target)| Some(target) != next) else {
        return;
    };
    let Some((branch, index, taken)) = last_conditional(function, jump) else { return };
    let probability = |to| function[block].edge_to(to).map(|edge| edge.probability);
    if (Some(taken) == next || probability(taken) < probability(otherwise))
        && function.target.invert_branch(function, branch)
    {
        function.operands_mut(branch)[index] = Operand::Block(otherwise);
        function.operands_mut(jump)[0] = Operand::Block(taken);
    }
}

fn align_loops(function: &mut MachineFunction, loops: &Loops, frequencies: &Frequencies) {
    let mut from_below: SecondaryMap<Block, f32> = SecondaryMap::new();
    let mut aligned = 0;
    for index in (1..function.layout.len()).rev() {
        let (above, block) = (function.layout[index - 1], function.layout[index]);
        let Some(innermost) = loops.innermost(block) else { continue };
        for edge in function[block].successors().iter().filter(|edge| edge.kind == EdgeKind::Branch) {
            from_below[edge.to] += frequencies.of_block(block) * edge.probability.as_f32();
        }
        let falling = final_jump(function, above).filter(|&(_, target)| target == block);
        let share = falling.and(function[above].edge_to(block)).map_or(0.0, |edge| edge.probability.as_f32());
        let through_padding = frequencies.of_block(above) * share;
        let iterations = frequencies.of_block(loops.header(innermost));
        if from_below[block] >= ALIGNED_FREQUENCY.max(ALIGNED_RATIO * through_padding).max(iterations / ALIGNED_RATIO) {
            function[block].align = function[block].align.max(function.options.loop_align.unwrap_or(LOOP_ALIGN));
            aligned += 1;
        }
    }
    function.statistics.add(&ALIGNED, aligned);
}
