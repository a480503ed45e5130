//! Splits a piece into islands that span blocks.
//!
//! Two kinds of region compete: the best one in which some register is free, and the piece's loops, if they are dense
//! enough to evict something. What is left over is tried again, and may find another register.

use llc_machine_ir::{Analyses, MachineFunction, PhysReg};
use smallvec::SmallVec;

use super::assign::Claim;
use super::cut::{ENTRY, EXIT, Goal, Graph, NONE, Part};
use super::piece::{Kind, PieceId, Span, within};
use super::{Allocator, SIZE_BIAS};
use crate::liveness::{Numbering, Segment, covers};

/// A piece that has come of this many splits is not split into regions again.
const LAST_GENERATION: usize = 8;
/// What an instruction costs by its size alone, in executions for each call of the function.
pub(super) const SIZE_COST: f32 = 1.0 / 64.0;
/// A region that gains this share of what another might is as good.
const GOOD_ENOUGH: f32 = 0.95;
/// How many depths of loops are tried for one piece.
const DEPTHS_TRIED: u8 = 3;

/// What region splitting knows of the function. It is made when the first piece needs it.
pub(super) struct Regions {
    /// For each block, the bundles of its entry and its exit.
    bundles: Vec<[u32; 2]>,
    loop_depths: Vec<u8>,
    /// For each bundle, the last piece that was live in it, and its node in that piece's graph.
    nodes: Vec<(Option<PieceId>, u32)>,
    graph: Graph,
}

impl Regions {
    fn of(function: &MachineFunction, analyses: &Analyses, numbering: &Numbering) -> Regions {
        let count = numbering.blocks.len();
        let mut leaders: Vec<u32> = (0..2 * count as u32).collect();
        for number in 0..count {
            for predecessor in numbering.predecessors(number) {
                let [one, other] = [2 * number + ENTRY, 2 * predecessor + EXIT].map(|side| leader(&mut leaders, side));
                leaders[one.max(other) as usize] = one.min(other);
            }
        }
        let loops = analyses.loops(function);
        Regions {
            bundles: (0..count)
                .map(|number| [ENTRY, EXIT].map(|side| leader(&mut leaders, 2 * number + side)))
                .collect(),
            loop_depths: numbering.blocks.iter().map(|span| loops.depth(span.block).min(128) as u8).collect(),
            nodes: vec![(None, NONE); 2 * count],
            graph: Graph::default(),
        }
    }

    #[inline]
    fn node(&mut self, id: PieceId, number: usize, side: usize) -> u32 {
        let known = &mut self.nodes[self.bundles[number][side] as usize];
        if known.0 != Some(id) {
            *known = (Some(id), self.graph.add_node());
        }
        known.1
    }
}

/// Union-find's `find`, with path halving.
fn leader(leaders: &mut [u32], mut member: usize) -> u32 {
    while leaders[member] as usize != member {
        leaders[member] = leaders[leaders[member] as usize];
        member = leaders[member] as usize;
    }
    member as u32
}

/// The sorted segments of each island. Those that were dropped have none.
type Islands = Vec<Vec<Segment>>;

impl Allocator<'_> {
    /// Returns whether it found a region that is better than memory.
    pub(super) fn split_into_regions(&mut self, id: PieceId) -> bool {
        if usize::from(self.pieces[id].generation) >= self.function.options.limits.cap(LAST_GENERATION) {
            return false;
        }
        if self.steps_left == 0 {
            self.counts.capped += 1;
            return false;
        }
        let mut regions = (self.regions.take())
            .unwrap_or_else(|| Box::new(Regions::of(self.function, self.analyses, self.numbering)));
        self.build_graph(id, &mut regions);
        let graph = &mut regions.graph;
        let free = self.best_free_region(id, graph);
        let in_loops = self.better_loop_region(id, graph, free.as_ref().map_or(0.0, |(gain, ..)| *gain));
        self.spend(std::mem::take(&mut graph.steps) + graph.parts.len());
        self.regions = Some(regions);
        match (in_loops, free) {
            (Some((depth, islands)), _) => self.carve(id, Goal::Loops(depth), islands),
            (None, Some((_, register, islands))) => self.carve(id, Goal::Register(register), islands),
            (None, None) => return false,
        }
        self.counts.regions += 1;
        true
    }

    fn build_graph(&self, id: PieceId, regions: &mut Regions) {
        let (value, occurrences) = (self.values[self.pieces[id].value], self.pieces.occurrences(id));
        let range = &self.pieces.segments[value.range.range()];
        let size_cost = if self.function.optimizes_for_size() { 1.0 } else { SIZE_COST };
        // Storing behind every definition is always possible, so no store costs more than that.
        let writes = occurrences.iter().filter(|it| it.writes());
        let dearest_store: f32 = writes.map(|it| self.frequency(it.position()) + size_cost).sum();
        regions.graph.reset(occurrences);
        let mut next = 0;
        for &whole in self.pieces.segments(id) {
            let blocks = self.numbering.blocks.iter().enumerate().skip(self.numbering.block_number(whole.start));
            for (number, &block) in blocks.take_while(|(_, block)| block.start < whole.end) {
                let segment = Segment { start: whole.start.max(block.start), end: whole.end.min(block.end) };
                let count = occurrences[next..].iter().take_while(|it| it.start() < segment.end).count();
                let (is_live_in, is_live_out) = (segment.start == block.start, segment.end == block.end);
                let load = self.frequencies[number] + size_cost;
                let entry = if is_live_in { regions.node(id, number, ENTRY) } else { NONE };
                let exit = if is_live_out { regions.node(id, number, EXIT) } else { NONE };
                regions.graph.add_part(Part {
                    segment,
                    block,
                    loop_depth: regions.loop_depths[number],
                    first_occurrence: next as u32,
                    occurrence_count: count as u32,
                    load,
                    store: load.min(dearest_store),
                    continues: is_live_out || covers(range, segment.end),
                    nodes: [entry, exit],
                    next: [NONE; 2],
                });
                next += count;
            }
        }
    }

    fn best_free_region(&self, id: PieceId, graph: &mut Graph) -> Option<(f32, PhysReg, Islands)> {
        let hint = self.hints(id).first().map(|&(register, _)| register);
        let candidates = hint.into_iter().chain(self.candidates(self.pieces[id].value).filter(|&it| Some(it) != hint));
        let mut bounds: SmallVec<[(f32, PhysReg); 32]> = candidates
            .map(|register| {
                (graph.bound(&self.matrix, Goal::Register(register)) - self.first_use_cost(register), register)
            })
            .collect();
        bounds.sort_by(|one, other| other.0.total_cmp(&one.0));
        let (mut best, mut best_gain) = (None, 0.0);
        for (bound, register) in bounds {
            if GOOD_ENOUGH * bound <= best_gain {
                break;
            }
            let gain = graph.solve(&self.matrix, Goal::Register(register)) - self.first_use_cost(register);
            if gain > best_gain {
                (best, best_gain) = (Some(register), gain);
            }
        }
        let register = best?;
        graph.solve(&self.matrix, Goal::Register(register));
        Some((best_gain, register, islands_of(graph)))
    }

    /// The outermost loops in which the piece can win a register, if they gain more than `rival`.
    fn better_loop_region(&self, id: PieceId, graph: &mut Graph, rival: f32) -> Option<(u8, Islands)> {
        let deepest = graph.seeds.iter().map(|&seed| graph.parts[seed as usize].loop_depth).max()?;
        let around = graph.parts.iter().map(|part| part.loop_depth).min()?.max(self.pieces[id].loop_depth);
        for depth in (around + 1).max(deepest.saturating_sub(DEPTHS_TRIED - 1))..=deepest {
            if GOOD_ENOUGH * graph.solve(&self.matrix, Goal::Loops(depth)) <= rival {
                continue;
            }
            let (mut islands, mut total) = (islands_of(graph), 0.0);
            for (segments, &gain) in islands.iter_mut().zip(&graph.gains).filter(|(segments, _)| !segments.is_empty()) {
                let size: u32 = segments.iter().map(|segment| segment.len()).sum();
                let claim = Claim { weight: gain / (size as f32 + SIZE_BIAS), displaces_idle: true };
                match self.cheapest_eviction(id, segments, claim) {
                    Some(_) => total += gain,
                    None => segments.clear(),
                }
            }
            if GOOD_ENOUGH * total > rival {
                return Some((depth, islands));
            }
        }
        None
    }

    /// Makes pieces of the islands and of what they leave over.
    fn carve(&mut self, parent: PieceId, goal: Goal, islands: Islands) {
        let mut taken: Vec<Segment> = islands.iter().flatten().copied().collect();
        taken.sort_unstable();
        let rest = subtract(self.pieces.segments(parent), &taken);
        if let Some(remainder) = self.add_child(parent, Kind::Remainder, &rest) {
            self.postpone(remainder);
        }
        for segments in islands {
            let Some(id) = self.add_child(parent, Kind::Island, &segments) else { continue };
            match goal {
                Goal::Register(register) => self.assign(id, register),
                Goal::Loops(depth) => {
                    self.pieces[id].loop_depth = depth;
                    if !self.evict_for(id, Claim { weight: self.pieces[id].weight, displaces_idle: true }) {
                        self.postpone(id);
                    }
                }
            }
        }
    }

    /// Makes a piece of part of another, unless nothing needs the value there.
    fn add_child(&mut self, parent: PieceId, kind: Kind, segments: &[Segment]) -> Option<PieceId> {
        let (piece, first_occurrence) = (self.pieces[parent], self.pieces.occurrences.len());
        let inherited = self.pieces.occurrences(parent);
        let occurrences: Vec<_> = segments.iter().flat_map(|&segment| within(inherited, segment)).copied().collect();
        if occurrences.is_empty() {
            return None;
        }
        let first_segment = self.pieces.segments.len();
        self.pieces.segments.extend_from_slice(segments);
        self.pieces.occurrences.extend_from_slice(&occurrences);
        let id = self.add_piece(
            piece.value,
            kind,
            first_segment,
            Span::new(first_occurrence..self.pieces.occurrences.len()),
        );
        (self.pieces[id].generation, self.pieces[id].loop_depth) = (piece.generation + 1, piece.loop_depth);
        Some(id)
    }
}

fn islands_of(graph: &Graph) -> Islands {
    let mut islands = vec![Vec::new(); graph.gains.len()];
    for (island, segment) in graph.stretches() {
        segment.append_to(&mut islands[island as usize], 0);
    }
    islands
}

/// What is left of sorted segments without the sorted `holes`, each of which lies within one of them.
fn subtract(segments: &[Segment], holes: &[Segment]) -> Vec<Segment> {
    let (mut rest, mut holes) = (Vec::new(), holes.iter().peekable());
    let mut start = 0;
    for segment in segments {
        start = start.max(segment.start);
        while let Some(hole) = holes.next_if(|hole| hole.start < segment.end) {
            rest.extend((start < hole.start).then_some(Segment { start, end: hole.start }));
            start = hole.end;
        }
        rest.extend((start < segment.end).then_some(Segment { start, end: segment.end }));
    }
    rest
}
