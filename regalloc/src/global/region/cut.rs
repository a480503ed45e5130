//! Where, between blocks, a value is best kept in a given register: a minimum cut through its [graph](super::graph).
//!
//! The cut is approximated in linear time. The region first grows backwards from the occurrences as far as the register
//! is free. Then nodes are peeled off while that loses nothing, and islands that gain nothing as a whole are dropped.

use llc_machine_ir::PhysReg;

use super::bundles::{ENTRY, EXIT};
use super::graph::{Graph, NONE, Subject};
use super::terms::Terms;
use crate::liveness::Segment;

/// A node is peeled off if it gains less than this share of its links, which is as exact as frequencies are.
const TOLERANCE: f32 = 1e-4;
/// How many islands that gain nothing are broken up in search of a part that does.
const RETRIES: usize = 2;

/// What a region is sought for.
#[derive(Clone, Copy)]
pub(super) enum Goal {
    Register(PhysReg),
    /// A register that is yet to be won, within loops of at least this depth.
    Loops(u8),
}

/// How far a search may go from the occurrences.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub links: usize,
    /// Hotter bundles are left out: a register there is better kept for something else.
    pub frequency: f32,
}

impl Reach {
    /// Whether the search may visit the node, which then counts against it.
    #[inline]
    pub fn admits(&mut self, subject: &Subject, node: u32) -> bool {
        let links = subject.bundles.borders.get(node as usize).len();
        let is_admitted = links <= self.links && subject.bundles.frequencies[node as usize] <= self.frequency;
        self.links -= if is_admitted { links } else { 0 };
        is_admitted
    }
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// The last search that met it.
    round: u32,
    is_inside: bool,
    /// The gain from its being inside, given its neighbours, less the tolerance.
    margin: f32,
    island: u32,
}

pub(super) struct Island {
    pub gain: f32,
    pub segments: Vec<Segment>,
}

pub(super) struct Cutter {
    nodes: Vec<Node>,
    /// For each part, the last search that met it, and its terms then.
    terms: Vec<(u32, Terms)>,
    round: u32,
    /// The nodes that this search has met, in that order.
    met: Vec<u32>,
    pending: Vec<u32>,
    members: Vec<u32>,
    pub steps: usize,
}

impl Cutter {
    pub fn new(node_count: usize) -> Cutter {
        let nodes = vec![Node::default(); node_count];
        Cutter {
            nodes,
            terms: Vec::new(),
            round: 0,
            met: Vec::new(),
            pending: Vec::new(),
            members: Vec::new(),
            steps: 0,
        }
    }

    /// The islands that gain something.
    pub fn solve(&mut self, graph: &mut Graph, subject: &Subject, goal: Goal, reach: Reach) -> Vec<Island> {
        self.round += 1;
        self.grow(graph, subject, goal, reach);
        self.weigh(graph);
        self.peel(graph);
        let (mut islands, mut next, mut retries) = (Vec::new(), 0, RETRIES);
        while let Some(&root) = self.met.get(next) {
            next += 1;
            if !self.is_inside(root) || self.nodes[root as usize].island != NONE {
                continue;
            }
            let gain = self.gather_island(graph, root);
            if gain > 0.0 {
                islands.push(Island { gain, segments: self.segments_of_members(graph) });
            } else if retries > 0 && self.members.len() > 2 {
                // A hub holds on to its neighbours and they to it, though the outskirts would do better alone.
                let frequency = |node: &&u32| subject.bundles.frequencies[**node as usize].to_bits();
                self.pending.extend(self.members.iter().max_by_key(frequency));
                self.peel(graph);
                self.members.iter().for_each(|&node| self.nodes[node as usize].island = NONE);
                self.met.append(&mut self.members);
                retries -= 1;
            }
        }
        islands
    }

    #[inline(always)]
    fn terms(&mut self, graph: &Graph, subject: &Subject, goal: Goal, index: usize) -> &Terms {
        if index >= self.terms.len() {
            self.terms.resize(2 * graph.parts.len(), Default::default());
        }
        let known = &mut self.terms[index];
        if known.0 != self.round {
            let part = &graph.parts[index];
            let taken = match goal {
                Goal::Register(register) => subject.matrix.taken_within(register, part.segment),
                Goal::Loops(_) => None,
            };
            *known = (self.round, Terms::of(part, subject.occurrences, taken));
        }
        &known.1
    }

    #[inline]
    fn meet(&mut self, node: u32) {
        if let Some(data) = self.nodes.get_mut(node as usize).filter(|data| data.round != self.round) {
            *data = Node { round: self.round, is_inside: false, margin: 0.0, island: NONE };
            self.met.push(node);
        }
    }

    fn grow(&mut self, graph: &mut Graph, subject: &Subject, goal: Goal, mut reach: Reach) {
        let least_depth = if let Goal::Loops(depth) = goal { depth } else { 0 };
        self.met.clear();
        for index in (0..graph.seed_count).filter(|&index| graph.parts[index].loop_depth >= least_depth) {
            let gains = self.terms(graph, subject, goal, index).gains;
            [ENTRY, EXIT]
                .into_iter()
                .filter(|&it| gains[it] > 0.0)
                .for_each(|it| self.meet(graph.parts[index].nodes[it]));
        }
        let mut next = 0;
        while let Some(&node) = self.met.get(next) {
            next += 1;
            if !reach.admits(subject, node) {
                continue;
            }
            let (links, mut gain) = (graph.links(subject, node), 0.0);
            self.steps += links.len();
            for link in links {
                let (index, side) = graph.link(link);
                let terms = self.terms(graph, subject, goal, index);
                gain += terms.gains[side];
                if gain == f32::NEG_INFINITY {
                    self.pending.clear();
                    break;
                }
                if side == EXIT && terms.is_through && graph.parts[index].loop_depth >= least_depth {
                    self.pending.push(graph.parts[index].nodes[ENTRY]);
                }
            }
            let data = &mut self.nodes[node as usize];
            (data.is_inside, data.margin) = (gain > f32::NEG_INFINITY, gain);
            while let Some(earlier) = self.pending.pop() {
                self.meet(earlier);
            }
        }
    }

    #[inline]
    fn is_inside(&self, node: u32) -> bool {
        self.nodes.get(node as usize).is_some_and(|node| node.round == self.round && node.is_inside)
    }

    /// The index of a link's part, the side that its node is on, and the node that the register can be held to.
    #[inline(always)]
    fn follow(&self, graph: &Graph, link: usize) -> (usize, usize, u32) {
        let (index, side) = graph.link(link);
        (index, side, if self.terms[index].1.is_through { graph.parts[index].nodes[1 - side] } else { NONE })
    }

    /// Sets the margins, and lists the nodes that have none.
    fn weigh(&mut self, graph: &Graph) {
        for &node in &self.met {
            if !self.is_inside(node) {
                continue;
            }
            let mut margin = self.nodes[node as usize].margin;
            for (index, side, other) in graph.known_links(node).map(|link| self.follow(graph, link)) {
                let losses = &self.terms[index].1.losses;
                if other != node {
                    margin += if self.is_inside(other) { losses[1 - side] } else { -losses[side] };
                    margin -= TOLERANCE * (losses[ENTRY] + losses[EXIT]);
                }
            }
            self.nodes[node as usize].margin = margin;
            if margin <= 0.0 {
                self.pending.push(node);
            }
        }
    }

    fn peel(&mut self, graph: &Graph) {
        while let Some(node) = self.pending.pop() {
            if !std::mem::take(&mut self.nodes[node as usize].is_inside) {
                continue;
            }
            for link in graph.known_links(node) {
                let (index, _, other) = self.follow(graph, link);
                if self.is_inside(other) {
                    let (losses, margin) = (&self.terms[index].1.losses, &mut self.nodes[other as usize].margin);
                    *margin -= losses[ENTRY] + losses[EXIT];
                    if *margin <= 0.0 {
                        self.pending.push(other);
                    }
                }
            }
        }
    }

    /// Lists the members of a node's island, and returns its gain.
    fn gather_island(&mut self, graph: &Graph, root: u32) -> f32 {
        let (mut gain, mut next) = (0.0, 0);
        self.nodes[root as usize].island = root;
        self.members.clear();
        self.members.push(root);
        while let Some(&node) = self.members.get(next) {
            next += 1;
            for link in graph.known_links(node) {
                let (index, side, other) = self.follow(graph, link);
                let terms = &self.terms[index].1;
                gain += terms.gains[side];
                if !self.is_inside(other) {
                    gain -= terms.losses[side];
                } else if std::mem::replace(&mut self.nodes[other as usize].island, root) == NONE {
                    self.members.push(other);
                }
            }
        }
        gain
    }

    fn segments_of_members(&self, graph: &Graph) -> Vec<Segment> {
        let mut segments = Vec::with_capacity(3 * self.members.len());
        for &node in &self.members {
            for (index, side, other) in graph.known_links(node).map(|link| self.follow(graph, link)) {
                let (bound, whole) = (self.terms[index].1.bounds[side], graph.parts[index].segment);
                match (side, self.is_inside(other)) {
                    (ENTRY, true) => segments.push(whole),
                    (ENTRY, false) => segments.push(Segment { end: bound, ..whole }),
                    (_, false) => segments.push(Segment { start: bound, ..whole }),
                    (_, true) => {}
                }
            }
        }
        segments
    }
}

impl Island {
    /// Sorts the segments, and joins those that touch.
    pub fn tidy(&mut self) {
        self.segments.sort_unstable_by_key(|segment| segment.start);
        self.segments.dedup_by(|next, kept| {
            let touch = kept.end == next.start;
            kept.end = if touch { next.end } else { kept.end };
            touch
        });
    }
}
