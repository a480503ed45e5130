//! How many iterations may run together, as far as memory goes.
//!
//! The vector loop does one access for a whole run of iterations, and then the next access. So of two accesses, the
//! one that runs first overtakes the other's earlier iterations. That is wrong if they touch the same bytes and one is
//! a store. Within a stream the distance tells; between streams a guard does, at run time.

use llc_opt_analysis::alias::{Alias, Location, Place};

use super::Analyses;
use super::accesses::{Access, Accesses, Pattern, Position};
use super::subject::{Count, Subject};

const MAX_GUARDS: usize = 32;
/// After so many vector iterations a store has left the store buffer, and a load of part of it no longer stalls.
const STORE_BUFFER_ITERATIONS: i64 = 8;

/// Two accesses with one step, of which `first` runs first for a whole run of iterations.
#[derive(Clone, Copy)]
pub struct Pair {
    pub first: (Position, i64),
    pub second: (Position, i64),
    pub step: i64,
    /// How many iterations `first` must be ahead to have overtaken `second`: one, or none if the program has it later.
    pub least_lead: i64,
}

pub enum Relation {
    Independent,
    /// `first` touches what `second` did so many iterations before.
    Distance(u64),
    /// Their streams have one step, and an unknown distance.
    Parallel(Pair),
    /// Their streams have different steps.
    Crossing([usize; 2]),
    Unknown,
}

impl Relation {
    /// Those that a guard could tell apart.
    pub fn streams(&self) -> Option<[usize; 2]> {
        match self {
            Relation::Parallel(pair) => Some(pair.streams()),
            Relation::Crossing(streams) => Some(*streams),
            _ => None,
        }
    }
}

pub struct Dependences {
    /// How many iterations may run together.
    pub max_width: u64,
    /// With more lanes, loads would straddle recent stores.
    pub smooth_lanes: u32,
    pub parallel: Vec<Pair>,
    /// Streams that must not overlap at all, the lower first.
    pub crossing: Vec<[usize; 2]>,
}

impl Pair {
    pub fn streams(&self) -> [usize; 2] {
        let [first, second] = [self.first.0.stream, self.second.0.stream];
        [first.min(second), first.max(second)]
    }

    /// Within one stream, the least lead at which the two overlap.
    fn distance(&self) -> Option<u64> {
        let (mut gap, mut ours, mut theirs) = (self.second.0.offset - self.first.0.offset, self.first.1, self.second.1);
        if self.step < 0 {
            (gap, ours, theirs) = (-gap, theirs, ours);
        }
        let step = self.step.abs();
        let lead = if step == 0 { self.least_lead } else { self.least_lead.max((gap - ours).div_euclid(step) + 1) };
        (step * lead - theirs < gap && gap < step * lead + ours).then_some(lead as u64)
    }
}

/// Tells how any two accesses of a loop are related.
pub struct Tester<'a, 'c> {
    subject: &'a Subject<'a>,
    analyses: &'a mut Analyses<'c>,
    accesses: &'a Accesses,
    count: Count,
    places: Vec<Place>,
}

impl<'a, 'c> Tester<'a, 'c> {
    pub fn new(subject: &'a Subject, analyses: &'a mut Analyses<'c>, accesses: &'a Accesses, count: Count) -> Self {
        let place = |access: &Access| {
            let location = Location::of(subject.view, access.instruction).expect("it is a load or a store");
            analyses.aliases.place(subject.view, &location.across(subject.shape.header))
        };
        Tester { subject, places: accesses.list.iter().map(place).collect(), analyses, accesses, count }
    }

    /// For accesses by their indices, if `first` were to run first.
    pub fn relation(&mut self, first: usize, second: usize) -> Relation {
        let [ours, theirs] = [first, second].map(|index| &self.accesses.list[index]);
        if !ours.is_store && !theirs.is_store {
            return Relation::Independent;
        }
        let [our_step, their_step] = [ours, theirs].map(|it| self.accesses.step(it));
        let pair = ours.position.zip(theirs.position).zip(our_step).map(|((from, to), step)| Pair {
            first: (from, ours.size()),
            second: (to, theirs.size()),
            step,
            least_lead: (first < second).into(),
        });
        if let Some(pair) = pair.filter(|it| it.first.0.stream == it.second.0.stream) {
            return pair
                .distance()
                .filter(|&it| it <= self.count.max_back_edges)
                .map_or(Relation::Independent, Relation::Distance);
        }
        match pair {
            _ if self.analyses.aliases.compare(self.subject.view, &self.places[first], &self.places[second])
                == Alias::No =>
            {
                Relation::Independent
            }
            Some(pair) if our_step == their_step => Relation::Parallel(pair),
            Some(pair) => Relation::Crossing(pair.streams()),
            None => Relation::Unknown,
        }
    }
}

impl Dependences {
    pub const NONE: Dependences =
        Dependences { max_width: u64::MAX, smooth_lanes: u32::MAX, parallel: Vec::new(), crossing: Vec::new() };

    /// `None` if not even two iterations may run together.
    pub fn of(
        subject: &Subject,
        analyses: &mut Analyses,
        accesses: &Accesses,
        count: Count,
        is_parallel: bool,
    ) -> Option<Dependences> {
        let (mut found, list) = (Dependences::NONE, &accesses.list);
        if !list.iter().any(|access| access.is_store) {
            return Some(found);
        }
        let mut tester = Tester::new(subject, analyses, accesses, count);
        for (earlier, later) in (0..list.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later))) {
            let is_reordered = list[later].turn < list[earlier].turn;
            // Such a load runs ahead of the loop, and so before the stores of the one iteration that may need it.
            let is_hoisted = list[later].is_speculated && list[later].pattern == Pattern::Uniform;
            if is_parallel && !is_reordered && !is_hoisted {
                continue;
            }
            match if is_reordered { tester.relation(later, earlier) } else { tester.relation(earlier, later) } {
                Relation::Independent => {}
                Relation::Distance(distance) if distance >= 2 => found.max_width = found.max_width.min(distance),
                Relation::Parallel(pair) => found.parallel.push(pair),
                Relation::Crossing(streams) => found.crossing.push(streams),
                Relation::Distance(_) | Relation::Unknown => return None,
            }
            found.smooth_lanes =
                found.smooth_lanes.min(smooth_lanes(accesses, &list[earlier], &list[later]).unwrap_or(u32::MAX));
        }
        found.tidy();
        (found.guard_count() <= MAX_GUARDS).then_some(found)
    }

    pub fn tidy(&mut self) {
        self.parallel.sort_by_key(Pair::streams);
        self.crossing.sort_unstable();
        self.crossing.dedup();
    }

    /// The parallel pairs of each two streams, which share a guard.
    pub fn parallel_streams(&self) -> impl Iterator<Item = &[Pair]> {
        self.parallel.chunk_by(|first, second| first.streams() == second.streams())
    }

    pub fn guard_count(&self) -> usize {
        self.parallel_streams().count() + self.crossing.len()
    }
}

/// A load of what an earlier iteration stored is fast only if it takes a whole vector of it, or takes it much later.
fn smooth_lanes(accesses: &Accesses, first: &Access, second: &Access) -> Option<u32> {
    let (store, load) = if first.is_store { (first, second) } else { (second, first) };
    (store.is_store && !load.is_store && matches!(load.pattern, Pattern::Consecutive { .. })).then_some(())?;
    let (written, read) = store.position.zip(load.position).filter(|(written, read)| written.stream == read.stream)?;
    let distance = Some((written.offset - read.offset) / accesses.step(load)?).filter(|&it| it > 0)?;
    let stalls = |&lanes: &i64| distance % lanes != 0 && distance < lanes * STORE_BUFFER_ITERATIONS;
    (1..8).map(|log| 1 << log).find(stalls).map(|lanes| lanes as u32 / 2)
}
