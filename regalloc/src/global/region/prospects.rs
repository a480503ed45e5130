//! Guesses, for all registers at once, how good a region each would give. Only the best few are then worth a cut.

use llc_machine_ir::PhysReg;
use smallvec::SmallVec;

use super::bundles::{ENTRY, EXIT};
use super::cut::Reach;
use super::graph::{Graph, NONE, Subject};
use crate::liveness::Segment;

/// Prospects whose figures are in this ratio are alike.
const LIKENESS: f32 = 0.9;

/// A bit for each of the first candidates of a piece.
type Mask = u32;

#[derive(Clone, Copy)]
pub(super) struct Prospect {
    pub register: PhysReg,
    /// What it gains or loses whatever the region: copies, and being saved in the prologue.
    pub bonus: f32,
    /// No region gains more.
    pub bound: f32,
    /// The loads behind the nearest places at which it is taken.
    obstacles: f32,
}

impl Prospect {
    pub fn new(register: PhysReg, bonus: f32) -> Prospect {
        Prospect { register, bonus, bound: 0.0, obstacles: 0.0 }
    }

    /// Whether it is so like a prospect that has been tried, or so much worse, that it need not be.
    pub fn is_outdone_by(&self, other: &Prospect, is_thorough: bool) -> bool {
        if is_thorough {
            return (self.bound, self.obstacles) == (other.bound, other.obstacles) && self.bonus <= other.bonus;
        }
        other.bound + other.bonus >= LIKENESS * (self.bound + self.bonus)
            && LIKENESS * other.obstacles / other.bound <= self.obstacles / self.bound
    }

    /// Obstacles cost at most what they stand before, since the region can always end short of them.
    pub fn estimate(&self) -> f32 {
        self.bonus + self.bound * self.bound / (self.bound + self.obstacles)
    }
}

pub(super) type Prospects = SmallVec<[Prospect; Mask::BITS as usize]>;

pub(super) struct Prospector {
    /// For each node, the registers that are free from there to some occurrence. All are zero between pieces.
    masks: Vec<Mask>,
    met: Vec<u32>,
}

impl Prospector {
    pub fn new(node_count: usize) -> Prospector {
        Prospector { masks: vec![0; node_count], met: Vec::new() }
    }

    /// Leaves the prospects that gain something, the best first.
    pub fn rank(&mut self, graph: &mut Graph, subject: &Subject, prospects: &mut Prospects, mut reach: Reach) {
        prospects.truncate(Mask::BITS as usize);
        self.add_gains(graph, subject, prospects);
        let mut next = 0;
        while let Some(&node) = self.met.get(next) {
            next += 1;
            if reach.admits(subject, node) {
                self.add_obstacles(graph, subject, prospects, node);
            }
        }
        self.met.drain(..).for_each(|node| self.masks[node as usize] = 0);
        prospects.retain(|prospect| prospect.bound > 0.0 && prospect.bound + prospect.bonus > 0.0);
        prospects.sort_by(|one, other| other.estimate().total_cmp(&one.estimate()));
    }

    fn add_gains(&mut self, graph: &Graph, subject: &Subject, prospects: &mut [Prospect]) {
        for part in &graph.parts[..graph.seed_count] {
            let occurrences = &subject.occurrences[part.occurrences.range()];
            let to_read = occurrences.first().map(|first| (Segment { end: first.end(), ..part.segment }, part.load));
            let last_write = occurrences.iter().rfind(|it| it.writes());
            let from_write = last_write.map(|write| (Segment { start: write.start(), ..part.segment }, part.store));
            for (node, stretch) in [(part.nodes[ENTRY], to_read), (part.nodes[EXIT], from_write)] {
                let Some((segment, gain)) = stretch.filter(|_| node != NONE) else { continue };
                let mut free = 0;
                for (index, prospect) in prospects.iter_mut().enumerate() {
                    if subject.matrix.is_free(prospect.register, &[segment]) {
                        prospect.bound += gain;
                        free |= 1 << index;
                    }
                }
                self.meet(node, free);
            }
        }
    }

    fn add_obstacles(&mut self, graph: &mut Graph, subject: &Subject, prospects: &mut [Prospect], node: u32) {
        for link in graph.links(subject, node) {
            let (index, EXIT) = graph.link(link) else { continue };
            let part = &graph.parts[index];
            let last = subject.occurrences[part.occurrences.range()].last();
            let stretch = Segment { start: last.map_or(part.segment.start, |last| last.start()), ..part.segment };
            let mut free = self.masks[node as usize];
            let mut rest = free;
            while rest != 0 {
                let bit = rest.trailing_zeros();
                rest &= rest - 1;
                let prospect = &mut prospects[bit as usize];
                if !subject.matrix.is_free(prospect.register, &[stretch]) {
                    prospect.obstacles += part.load;
                    free &= !(1 << bit);
                }
            }
            if last.is_none() {
                self.meet(part.nodes[ENTRY], free);
            }
        }
    }

    #[inline]
    fn meet(&mut self, node: u32, free: Mask) {
        if let Some(mask) = self.masks.get_mut(node as usize).filter(|_| free != 0) {
            if *mask == 0 {
                self.met.push(node);
            }
            *mask |= free;
        }
    }
}
