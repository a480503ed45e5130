//! Splits a piece into islands that span blocks.
//!
//! Two kinds of region compete: the best one in which some register is free, and the piece's loops, if they are dense
//! enough to evict something. What is left over is tried again, and may find another register. The effort follows what
//! is at stake: the search for a cold value stays near its occurrences.

mod bundles;
mod cut;
mod graph;
mod prospects;
mod terms;

use llc_machine_ir::PhysReg;

use self::bundles::Bundles;
use self::cut::{Cutter, Goal, Island, Reach};
use self::graph::{Graph, NONE, Part, Subject};
use self::prospects::{Prospect, Prospector, Prospects};
use super::assign::Claim;
use super::piece::{Kind, PieceId, Span, within};
use super::{Allocator, SIZE_BIAS};
use crate::liveness::Segment;

/// A piece that has come of this many splits is not split into regions again.
const LAST_GENERATION: usize = 6;
/// What an instruction costs by its size alone, in executions for each call of the function.
pub(super) const SIZE_COST: f32 = 1.0 / 64.0;
/// A region that gains this share of what another might is as good.
const GOOD_ENOUGH: f32 = 0.95;
/// What a copy costs, in loads.
const HINT_SHARE: f32 = 0.5;
/// More registers are tried until the searches have followed this share of the links that one may.
const PATIENCE: f32 = 2.0;
/// A piece that is worth this many links also tries the registers that look no better than one that it has tried.
const THOROUGH_LINKS: usize = 1000;
/// How many depths of loops are tried for one piece.
const DEPTHS_TRIED: u8 = 3;
/// A search may follow this many links for each part with occurrences,
const LINKS_PER_SEED: usize = 8;
/// and this many for each block of the function, times the share of the function's work that is at stake.
const LINKS_PER_BLOCK: f32 = 96.0;
/// Ranking the registers may follow one in this many of those links.
const RANKING_SHARE: usize = 2;
/// A region leaves out the bundles that are this many times as hot as all that it could gain.
const HOTTEST_BUNDLE: f32 = 16.0;

/// What region splitting keeps for the function. It is made when the first piece needs it.
pub(super) struct Regions {
    bundles: Bundles,
    search: Search,
}

struct Search {
    graph: Graph,
    prospector: Prospector,
    cutter: Cutter,
}

struct Region {
    goal: Goal,
    gain: f32,
    islands: Vec<Island>,
}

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
        let mut regions = self.regions.take().unwrap_or_else(|| self.new_regions());
        let (subject, search) = (self.subject(id, &regions.bundles), &mut regions.search);
        search.graph.start(&subject);
        let free = self.best_free_region(&subject, search);
        let region = self.better_loop_region(&subject, search, free.as_ref().map_or(0.0, |it| it.gain)).or(free);
        self.spend(std::mem::take(&mut search.cutter.steps) + search.graph.parts.len() + subject.segments.len());
        self.regions = Some(regions);
        let Some(Region { goal, islands, .. }) = region else { return false };
        self.carve(id, goal, islands);
        self.counts.regions += 1;
        true
    }

    fn new_regions(&self) -> Box<Regions> {
        let bundles = Bundles::of(self.function, self.analyses, self.numbering, &self.frequencies);
        let count = bundles.of_border.len();
        let search =
            Search { graph: Graph::new(count), prospector: Prospector::new(count), cutter: Cutter::new(count) };
        Box::new(Regions { bundles, search })
    }

    fn subject<'a>(&'a self, id: PieceId, bundles: &'a Bundles) -> Subject<'a> {
        let size_cost = if self.function.optimizes_for_size() { 1.0 } else { SIZE_COST };
        let writes = self.pieces.occurrences(id).iter().filter(|it| it.writes());
        Subject {
            id,
            segments: self.pieces.segments(id),
            occurrences: self.pieces.occurrences(id),
            range: &self.pieces.segments[self.values[self.pieces[id].value].range.range()],
            numbering: self.numbering,
            frequencies: &self.frequencies,
            bundles,
            matrix: &self.matrix,
            size_cost,
            dearest_store: writes.map(|it| self.frequency(it.position()) + size_cost).sum(),
        }
    }

    fn best_free_region(&self, subject: &Subject, search: &mut Search) -> Option<Region> {
        let (stake, reach) = stake(subject, &search.graph, 0)?;
        let hints = self.hints(subject.id);
        let bonus = |register: PhysReg| {
            let saved = hints.iter().find(|(hint, _)| *hint == register).map_or(0.0, |(_, frequency)| *frequency);
            HINT_SHARE * saved.min(stake) - self.first_use_cost(register)
        };
        let candidates = self.candidates(self.pieces[subject.id].value);
        let mut prospects: Prospects = candidates.map(|register| Prospect::new(register, bonus(register))).collect();
        let nearby = Reach { links: reach.links / RANKING_SHARE, ..reach };
        search.prospector.rank(&mut search.graph, subject, &mut prospects, nearby);
        let mut best: Option<Region> = None;
        let last_step = search.cutter.steps + (PATIENCE * reach.links as f32) as usize;
        let is_thorough = reach.links >= THOROUGH_LINKS;
        let mut tried = Prospects::new();
        for prospect in prospects {
            if search.cutter.steps > last_step {
                break;
            }
            let rival = best.as_ref().map_or(0.0, |best| best.gain);
            if GOOD_ENOUGH * (prospect.bound + prospect.bonus) <= rival
                || tried.iter().any(|it| prospect.is_outdone_by(it, is_thorough))
            {
                continue;
            }
            tried.push(prospect);
            let goal = Goal::Register(prospect.register);
            let islands = search.cutter.solve(&mut search.graph, subject, goal, reach);
            let gain = prospect.bonus + islands.iter().map(|island| island.gain).sum::<f32>();
            if gain > rival && !islands.is_empty() {
                best = Some(Region { goal, gain, islands });
            }
        }
        best.as_mut()?.islands.iter_mut().for_each(Island::tidy);
        best
    }

    /// The outermost loops in which the piece can win a register, if they gain more than `rival`.
    fn better_loop_region(&self, subject: &Subject, search: &mut Search, rival: f32) -> Option<Region> {
        let depths = search.graph.parts[..search.graph.seed_count].iter().map(|part| part.loop_depth);
        let depth_at = |position| subject.bundles.loop_depths[self.numbering.block_number(position)];
        let ends = [depth_at(subject.segments.first()?.start), depth_at(subject.segments.last()?.end - 1)];
        let deepest = depths.clone().max()?;
        let around = depths.chain(ends).min()?.max(self.pieces[subject.id].loop_depth);
        for depth in (around + 1).max(deepest.saturating_sub(DEPTHS_TRIED - 1))..=deepest {
            let (_, reach) = stake(subject, &search.graph, depth).filter(|&(stake, _)| GOOD_ENOUGH * stake > rival)?;
            let mut islands = search.cutter.solve(&mut search.graph, subject, Goal::Loops(depth), reach);
            let total = |islands: &[Island]| islands.iter().map(|island| island.gain).sum::<f32>();
            if GOOD_ENOUGH * total(&islands) <= rival {
                continue;
            }
            islands.retain_mut(|island| {
                island.tidy();
                let size: u32 = island.segments.iter().map(|segment| segment.len()).sum();
                let claim = Claim { weight: island.gain / (size as f32 + SIZE_BIAS), displaces_idle: true };
                self.cheapest_eviction(subject.id, &island.segments, claim).is_some()
            });
            if GOOD_ENOUGH * total(&islands) > rival {
                return Some(Region { goal: Goal::Loops(depth), gain: total(&islands), islands });
            }
        }
        None
    }

    /// Makes pieces of the islands and of what they leave over.
    fn carve(&mut self, parent: PieceId, goal: Goal, islands: Vec<Island>) {
        let mut taken: Vec<Segment> = islands.iter().flat_map(|island| &island.segments).copied().collect();
        taken.sort_by_key(|segment| segment.start);
        let rest = subtract(self.pieces.segments(parent), &taken);
        if let Some(remainder) = self.add_child(parent, Kind::Remainder, &rest) {
            self.postpone(remainder);
        }
        for Island { segments, .. } in islands {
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

/// The most that a region in loops of this depth can gain, if anything, and how far that is worth searching.
fn stake(subject: &Subject, graph: &Graph, depth: u8) -> Option<(f32, Reach)> {
    let gain = |part: &Part| {
        let writes = subject.occurrences[part.occurrences.range()].iter().any(|it| it.writes());
        let [is_live_in, is_live_out] = part.nodes.map(|node| node != NONE);
        (if is_live_in { part.load } else { 0.0 }) + if is_live_out && writes { part.store } else { 0.0 }
    };
    let stake: f32 = graph.parts[..graph.seed_count].iter().filter(|part| part.loop_depth >= depth).map(gain).sum();
    let share = (stake / subject.bundles.work).min(1.0);
    let links =
        LINKS_PER_SEED * graph.seed_count + (LINKS_PER_BLOCK * subject.frequencies.len() as f32 * share) as usize;
    (stake > 0.0).then_some((stake, Reach { links, frequency: HOTTEST_BUNDLE * stake }))
}
