//! How often each block runs for one entry to the function, from the probabilities of its edges.
//!
//! This is Wu and Larus's propagation. Loops are solved innermost first: one unit of mass enters the header and flows
//! forwards, and the share that comes back gives the trip count. A solved loop then acts as one block in its parent.
//! Masses stay relative to their header in a weighted union-find, so an edge that leaves many loops is handled once.
//!
//! A cycle with several entries is swept a few times, and the rest of the geometric series is added in closed form.
//! That conserves mass, so the cycle is hot and the code after it is not starved.

use cranelift_entity::EntityRef;

use super::lists::Lists;
use super::{Block, Cfg, Loops, NONE, Probability};

/// The trip count given to a cycle that is never, or almost never, left.
const ENDLESS_TRIPS: f64 = 4096.0;
/// Below this chance of leaving, a cycle counts as endless.
const LEAST_EXIT_CHANCE: f64 = 1e-7;
const IRREDUCIBLE_SWEEPS: usize = 6;
/// Bounds that leave room to add and multiply frequencies in an `f32`.
const LEAST_FREQUENCY: f64 = 1e-12;
const GREATEST_FREQUENCY: f64 = 1e18;

/// Block frequencies, relative to one call of the function. All are finite and positive.
#[derive(Clone, Debug)]
pub struct Frequencies(Vec<f32>);

impl Frequencies {
    /// `edges` gives the outgoing edges of a block. A target may be repeated, and the probabilities need not sum to one.
    pub fn of<Edges>(cfg: &Cfg, loops: &Loops, edges: impl Fn(Block) -> Edges) -> Frequencies
    where
        Edges: Iterator<Item = (Block, Probability)>,
    {
        let mut all = Vec::with_capacity(2 * cfg.reverse_post_order().len());
        for (source, &block) in cfg.reverse_post_order().iter().enumerate() {
            let start = all.len();
            for (target, probability) in edges(block).filter(|&(target, _)| cfg.is_reachable(target)) {
                // No edge is impossible, which also gives edges that are all zero equal shares.
                let share = f64::from(probability.numerator().max(1));
                all.push((cfg.position(target) as usize, Edge { source: source as u32, share }));
            }
            let total: f64 = all[start..].iter().map(|(_, edge)| edge.share).sum();
            all[start..].iter_mut().for_each(|(_, edge)| edge.share /= total);
        }
        Frequencies::solve(cfg, loops, &all)
    }

    fn solve(cfg: &Cfg, loops: &Loops, edges: &[(usize, Edge)]) -> Frequencies {
        let order = cfg.reverse_post_order();
        let incoming = Lists::group(order.len(), edges.iter().copied());
        let mut flow =
            Flow { incoming: &incoming, nodes: vec![Node { header: NONE, mass: 0.0, trips: 1.0 }; order.len()] };

        // The members of a region are its own blocks, less its header, and the headers of its child loops.
        let top_level = loops.len();
        let region_of = |block| {
            let innermost = loops.innermost(block);
            let region = if loops.is_header(block) { innermost.and_then(|own| loops.parent(own)) } else { innermost };
            region.map_or(top_level, |region| region.index())
        };
        let regions = Lists::group(top_level + 1, order.iter().zip(0..).map(|(&block, node)| (region_of(block), node)));
        for region in loops.iter().rev() {
            flow.solve_loop(cfg.position(loops.header(region)), regions.get(region.index()));
        }
        flow.propagate(regions.get(top_level));

        let mut frequencies = vec![LEAST_FREQUENCY as f32; cfg.block_count()];
        for (&block, node) in order.iter().zip(0..) {
            frequencies[block.index()] = flow.mass(node).clamp(LEAST_FREQUENCY, GREATEST_FREQUENCY) as f32;
        }
        Frequencies(frequencies)
    }

    /// The frequency of a block. It is tiny for one that is unreachable or newer than this analysis.
    #[inline]
    pub fn of_block(&self, block: Block) -> f32 {
        self.0.get(block.index()).copied().unwrap_or(LEAST_FREQUENCY as f32)
    }

    /// Records the frequency of a block that a pass has made or changed.
    pub fn set(&mut self, block: Block, frequency: f32) {
        if self.0.len() <= block.index() {
            self.0.resize(block.index() + 1, LEAST_FREQUENCY as f32);
        }
        self.0[block.index()] = frequency.clamp(LEAST_FREQUENCY as f32, GREATEST_FREQUENCY as f32);
    }
}

#[derive(Clone, Copy)]
struct Edge {
    source: u32,
    share: f64,
}

#[derive(Clone, Copy)]
struct Node {
    /// The header of a solved loop around this block, if there is one yet.
    header: u32,
    /// Runs of this block for each run of `header`, or else of the header of the region that is being solved.
    mass: f64,
    /// Runs of this block for each entry to the loop that it heads.
    trips: f64,
}

/// The propagation. Blocks are named by their position in reverse post-order.
struct Flow<'a> {
    incoming: &'a Lists<Edge>,
    nodes: Vec<Node>,
}

impl Flow<'_> {
    fn solve_loop(&mut self, header: u32, members: &[u32]) {
        self.nodes[header as usize].mass = 1.0;
        self.propagate(members);
        let latches = self.incoming.get(header as usize).iter().filter(|edge| edge.source >= header);
        let mut returning = 0.0;
        for edge in latches {
            // Blocks outside the loop have no mass yet, or hang from a header that has none.
            returning += self.mass(edge.source) * edge.share;
        }
        self.nodes[header as usize].trips = trips(returning);
        self.nodes[header as usize].mass = 0.0;
        members.iter().for_each(|&member| self.nodes[member as usize].header = header);
    }

    /// Gives mass to the members of one region, in order.
    fn propagate(&mut self, mut members: &[u32]) {
        while let Some(&first) = members.first() {
            let length = self.cycle_length(members);
            if length == 1 {
                self.update(first);
            } else {
                self.solve_cycle(&members[..length]);
            }
            members = &members[length..];
        }
    }

    /// The length of the shortest prefix of `members` into which no later member leads.
    fn cycle_length(&mut self, members: &[u32]) -> usize {
        let (mut length, mut last) = (0, members[0]);
        while let Some(&member) = members.get(length).filter(|&&member| member <= last) {
            for edge in self.incoming.get(member as usize).iter().filter(|edge| edge.source > member) {
                last = last.max(self.root(edge.source).0);
            }
            length += 1;
        }
        length
    }

    fn solve_cycle(&mut self, members: &[u32]) {
        let mut previous = vec![0.0; members.len()];
        // The mass on the edges that lead backwards, after each of the last three sweeps.
        let mut carried = [0.0; 3];
        for _ in 0..IRREDUCIBLE_SWEEPS {
            for (&member, previous) in members.iter().zip(&mut previous) {
                *previous = self.nodes[member as usize].mass;
                self.update(member);
            }
            let backwards = members.iter().map(|&member| self.inflow(member, |root| root > member)).sum();
            carried = [carried[1], carried[2], backwards];
        }
        let (before, after) = (carried[1] - carried[0], carried[2] - carried[1]);
        let remaining_sweeps = if before > 0.0 && after > 0.0 { trips(after / before) - 1.0 } else { 0.0 };
        for (&member, previous) in members.iter().zip(previous) {
            let mass = &mut self.nodes[member as usize].mass;
            *mass = bounded(*mass + (*mass - previous) * remaining_sweeps);
        }
    }

    fn update(&mut self, node: u32) {
        let from_caller = if node == 0 { 1.0 } else { 0.0 };
        let entering = from_caller + self.inflow(node, |root| root != node);
        let node = &mut self.nodes[node as usize];
        node.mass = bounded(entering * node.trips);
    }

    /// The mass that reaches `node` from the members of its region that are `counted`.
    fn inflow(&mut self, node: u32, counted: impl Fn(u32) -> bool) -> f64 {
        let mut total = 0.0;
        for edge in self.incoming.get(node as usize) {
            let (root, relative) = self.root(edge.source);
            if counted(root) {
                total += self.nodes[root as usize].mass * relative * edge.share;
            }
        }
        total
    }

    fn mass(&mut self, node: u32) -> f64 {
        let (root, relative) = self.root(node);
        self.nodes[root as usize].mass * relative
    }

    /// The header of the outermost solved loop around `node`, or else `node`, and the runs of `node` for each of its.
    #[inline]
    fn root(&mut self, mut node: u32) -> (u32, f64) {
        let mut relative = 1.0;
        while self.nodes[node as usize].header != NONE {
            let above = self.nodes[self.nodes[node as usize].header as usize];
            let link = &mut self.nodes[node as usize];
            if above.header != NONE {
                (link.header, link.mass) = (above.header, bounded(link.mass * above.mass));
            }
            relative = bounded(relative * link.mass);
            node = link.header;
        }
        (node, relative)
    }
}

/// How often a cycle runs for each entry, if the share `returning` of its mass comes back.
fn trips(returning: f64) -> f64 {
    let leaving = 1.0 - returning;
    if leaving < LEAST_EXIT_CHANCE { ENDLESS_TRIPS } else { 1.0 / leaving }
}

/// Keeps products of masses finite at any depth of nesting.
fn bounded(mass: f64) -> f64 {
    mass.min(1e100)
}
