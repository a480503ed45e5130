//! Where, between blocks, a value is best kept in a given register.
//!
//! All edges that leave one block or enter one block form a *bundle*, and a value is in the same place on all edges of a
//! bundle. So code is only ever needed inside blocks, and edges that cannot be split are no special case. Bundles are
//! the nodes of a graph, linked by the blocks that the register is free in, and the best region is a minimum cut of it.
//!
//! The cut is approximated in linear time. The region first grows backwards from the occurrences as far as the register
//! is free. Then nodes are peeled off while that loses nothing, and parts that gain nothing as a whole are dropped.

use llc_machine_ir::PhysReg;

use super::matrix::Matrix;
use crate::liveness::{BlockSpan, Occurrence, Segment};

pub(super) const NONE: u32 = u32::MAX;
/// A node is peeled off if it gains less than this share of its links, which is as exact as frequencies are.
const TOLERANCE: f32 = 1e-4;

/// A stretch of a piece within one block.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub segment: Segment,
    pub block: BlockSpan,
    pub loop_depth: u8,
    /// A range of the piece's occurrences.
    pub first_occurrence: u32,
    pub occurrence_count: u32,
    /// What a load and a store cost here.
    pub load: f32,
    pub store: f32,
    /// Whether the value is live behind it.
    pub continues: bool,
    /// The nodes that it is live in from and live out to.
    pub nodes: [u32; 2],
    /// The next part that has the same node on that side.
    pub next: [u32; 2],
}

pub(super) const ENTRY: usize = 0;
pub(super) const EXIT: usize = 1;

/// What the register is worth to a part, compared with leaving it all in memory.
#[derive(Clone, Copy, Default)]
pub(super) struct Terms {
    /// The gain from being in the register on each side; minus infinity where that cannot be.
    pub gains: [f32; 2],
    /// The loss from being in the register on that side only.
    losses: [f32; 2],
    /// Whether the register is free in all of it.
    pub is_free: bool,
    /// Where the entry side gives the register up, and where the exit side takes it.
    pub bounds: [u32; 2],
    round: u32,
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// The first part that has it on each side.
    first: [u32; 2],
    round: u32,
    is_inside: bool,
    /// The gain from its being inside, given its neighbours.
    margin: f32,
    tolerance: f32,
    island: u32,
}

/// What a region is sought for.
#[derive(Clone, Copy)]
pub(super) enum Goal {
    Register(PhysReg),
    /// A register that is yet to be won, within loops of at least this depth.
    Loops(u8),
}

/// The graph of one piece. Its buffers serve one piece after the other.
#[derive(Default)]
pub(super) struct Graph {
    pub parts: Vec<Part>,
    pub occurrences: Vec<Occurrence>,
    /// The parts with occurrences that reach a border of their block.
    pub seeds: Vec<u32>,
    terms: Vec<Terms>,
    nodes: Vec<Node>,
    round: u32,
    inside: Vec<u32>,
    pending: Vec<u32>,
    /// What each island of the last solution gains.
    pub gains: Vec<f32>,
    pub steps: usize,
}

impl Graph {
    pub fn reset(&mut self, occurrences: &[Occurrence]) {
        occurrences.clone_into(&mut self.occurrences);
        self.parts.clear();
        self.seeds.clear();
        self.nodes.clear();
    }

    pub fn add_node(&mut self) -> u32 {
        self.nodes.push(Node { first: [NONE; 2], ..Node::default() });
        self.nodes.len() as u32 - 1
    }

    #[inline]
    pub fn add_part(&mut self, mut part: Part) {
        let index = self.parts.len() as u32;
        for side in [ENTRY, EXIT] {
            if let Some(node) = self.nodes.get_mut(part.nodes[side] as usize) {
                part.next[side] = std::mem::replace(&mut node.first[side], index);
            }
        }
        if part.occurrence_count > 0 && part.nodes != [NONE; 2] {
            self.seeds.push(index);
        }
        self.parts.push(part);
        if self.terms.len() < self.parts.len() {
            self.terms.push(Terms::default());
        }
    }

    #[inline]
    fn evaluate(&self, part: &Part, taken: Option<Segment>) -> Terms {
        let occurrences = &self.occurrences[part.first_occurrence as usize..][..part.occurrence_count as usize];
        let Segment { start: first_taken, end: free_from } = taken.unwrap_or(Segment { start: NONE, end: 0 });
        let writes = |occurrences: &[Occurrence]| occurrences.iter().any(|it| it.writes());
        let gain_if = |condition: bool, gain: f32| if condition { gain } else { 0.0 };
        let is_linked = taken.is_none() && !part.nodes.contains(&NONE);
        let mut terms = Terms { is_free: taken.is_none(), round: self.round, ..Terms::default() };

        let early = &occurrences[..occurrences.partition_point(|it| it.end() <= first_taken)];
        let store = gain_if((taken.is_some() || part.continues) && !writes(early), part.store);
        terms.bounds[ENTRY] = early.last().map_or(part.block.body(), |last| last.end());
        terms.gains[ENTRY] = gain_if(!early.is_empty(), part.load) - gain_if(!is_linked, store);
        terms.losses[ENTRY] = gain_if(is_linked, store);
        if first_taken < part.block.body() {
            terms.gains[ENTRY] = f32::NEG_INFINITY;
        }

        let late = &occurrences[occurrences.partition_point(|it| it.start() < free_from)..];
        let load = gain_if(late.is_empty(), part.load);
        // A value that is born behind the block's exit is of no concern to that exit.
        let is_born_here = occurrences.first().is_some_and(|first| !first.reads());
        let needed_from = if is_born_here { part.block.exit.max(part.segment.start) } else { part.block.exit };
        terms.bounds[EXIT] = late.first().map_or(needed_from, |first| first.start().min(needed_from));
        terms.gains[EXIT] = gain_if(writes(late), part.store) - gain_if(!is_linked, load);
        terms.losses[EXIT] = gain_if(is_linked, load);
        if needed_from < free_from.max(part.segment.start) || needed_from == part.segment.end {
            terms.gains[EXIT] = f32::NEG_INFINITY;
        }
        terms
    }

    #[inline]
    fn terms(&mut self, matrix: &Matrix, goal: Goal, index: u32) -> &Terms {
        let index = index as usize;
        if self.terms[index].round != self.round {
            let part = &self.parts[index];
            let taken =
                if let Goal::Register(register) = goal { matrix.taken_within(register, part.segment) } else { None };
            self.terms[index] = self.evaluate(part, taken);
            self.steps += 1;
        }
        &self.terms[index]
    }

    /// No region for the goal gains more than this.
    pub fn bound(&mut self, matrix: &Matrix, goal: Goal) -> f32 {
        self.round += 1;
        let mut bound = 0.0;
        for seed in 0..self.seeds.len() {
            let index = self.seeds[seed];
            let (gains, part) = (self.terms(matrix, goal, index).gains, &self.parts[index as usize]);
            let sides = [ENTRY, EXIT].into_iter().filter(|&side| part.nodes[side] != NONE);
            bound += sides.map(|side| gains[side].max(0.0)).sum::<f32>();
        }
        bound
    }

    /// Finds the region, and returns what its islands gain in all.
    pub fn solve(&mut self, matrix: &Matrix, goal: Goal) -> f32 {
        self.round += 1;
        self.grow(matrix, goal);
        self.peel();
        self.find_islands();
        self.gains.iter().map(|gain| gain.max(0.0)).sum()
    }

    fn grow(&mut self, matrix: &Matrix, goal: Goal) {
        let least_depth = if let Goal::Loops(depth) = goal { depth } else { 0 };
        self.inside.clear();
        for seed in 0..self.seeds.len() {
            let index = self.seeds[seed];
            let (gains, part) = (self.terms(matrix, goal, index).gains, &self.parts[index as usize]);
            let sides = [ENTRY, EXIT].into_iter().filter(|&side| gains[side] > 0.0 && part.loop_depth >= least_depth);
            self.pending.extend(sides.map(|side| part.nodes[side]).filter(|&node| node != NONE));
        }
        while let Some(node) = self.pending.pop() {
            if std::mem::replace(&mut self.nodes[node as usize].round, self.round) == self.round {
                continue;
            }
            let (mut gain, waiting) = (0.0, self.pending.len());
            for side in [ENTRY, EXIT] {
                let mut index = self.nodes[node as usize].first[side];
                while index != NONE && gain > f32::NEG_INFINITY {
                    let (terms, part) = (*self.terms(matrix, goal, index), &self.parts[index as usize]);
                    gain += terms.gains[side];
                    if side == EXIT && terms.is_free && part.nodes[ENTRY] != NONE && part.loop_depth >= least_depth {
                        self.pending.push(part.nodes[ENTRY]);
                    }
                    index = part.next[side];
                }
            }
            let data = &mut self.nodes[node as usize];
            (data.is_inside, data.margin, data.island) = (gain > f32::NEG_INFINITY, gain, NONE);
            if data.is_inside { self.inside.push(node) } else { self.pending.truncate(waiting) }
        }
    }

    #[inline]
    fn is_inside(&self, node: u32) -> bool {
        self.nodes.get(node as usize).is_some_and(|node| node.round == self.round && node.is_inside)
    }

    /// Visits each part of an inside node with its terms, the side that the node is on, and the node that it links to.
    #[inline]
    fn for_each_part(&mut self, node: u32, mut visit: impl FnMut(&mut Graph, Terms, usize, u32)) {
        for side in [ENTRY, EXIT] {
            let mut index = self.nodes[node as usize].first[side];
            while let Some(part) = self.parts.get(index as usize) {
                let terms = self.terms[index as usize];
                let other = if terms.is_free { part.nodes[1 - side] } else { NONE };
                index = part.next[side];
                visit(self, terms, side, other);
            }
        }
    }

    fn peel(&mut self) {
        for index in 0..self.inside.len() {
            let node = self.inside[index];
            let (mut margin, mut links) = (self.nodes[node as usize].margin, 0.0);
            self.for_each_part(node, |graph, terms, side, other| {
                if other != node {
                    margin += if graph.is_inside(other) { terms.losses[1 - side] } else { -terms.losses[side] };
                    links += terms.losses[ENTRY] + terms.losses[EXIT];
                }
            });
            let data = &mut self.nodes[node as usize];
            (data.margin, data.tolerance) = (margin, TOLERANCE * links);
            self.pending.extend((margin <= data.tolerance).then_some(node));
        }
        while let Some(node) = self.pending.pop() {
            if !std::mem::take(&mut self.nodes[node as usize].is_inside) {
                continue;
            }
            self.for_each_part(node, |graph, terms, _, other| {
                if graph.is_inside(other) {
                    let data = &mut graph.nodes[other as usize];
                    data.margin -= terms.losses[ENTRY] + terms.losses[EXIT];
                    graph.pending.extend((data.margin <= data.tolerance).then_some(other));
                }
            });
        }
    }

    fn find_islands(&mut self) {
        self.gains.clear();
        for index in 0..self.inside.len() {
            let root = self.inside[index];
            if !self.is_inside(root) || self.nodes[root as usize].island != NONE {
                continue;
            }
            let (island, mut gain) = (self.gains.len() as u32, 0.0);
            self.nodes[root as usize].island = island;
            self.pending.push(root);
            while let Some(node) = self.pending.pop() {
                self.for_each_part(node, |graph, terms, side, other| {
                    gain += terms.gains[side];
                    if !graph.is_inside(other) {
                        gain -= terms.losses[side];
                    } else if std::mem::replace(&mut graph.nodes[other as usize].island, island) == NONE {
                        graph.pending.push(other);
                    }
                });
            }
            self.gains.push(gain);
        }
    }

    /// The stretches of the last solution's gainful islands, in order, each with the number of its island.
    pub fn stretches(&self) -> Vec<(u32, Segment)> {
        let island = |node: u32| {
            let island = self.is_inside(node).then(|| self.nodes[node as usize].island);
            island.filter(|&island| self.gains[island as usize] > 0.0)
        };
        let mut stretches = Vec::new();
        for (part, terms) in self.parts.iter().zip(&self.terms) {
            match part.nodes.map(island) {
                [Some(island), Some(_)] if terms.is_free => stretches.push((island, part.segment)),
                [entry, exit] => {
                    stretches
                        .extend(entry.map(|island| (island, Segment { end: terms.bounds[ENTRY], ..part.segment })));
                    stretches
                        .extend(exit.map(|island| (island, Segment { start: terms.bounds[EXIT], ..part.segment })));
                }
            }
        }
        stretches
    }
}
