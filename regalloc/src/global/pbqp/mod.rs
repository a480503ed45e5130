//! `regallocpbqp`: allocation as a partitioned Boolean quadratic problem, after Scholz and Eckstein.
//!
//! Each piece is a node of a [graph] that chooses its slot or one register, and pays for that choice. Two pieces that are
//! live at once pay without bound for the same register, and the two sides of a copy gain by it. The [solver] weighs all
//! of that together. The values that it spills leave tiny pieces, so the problem is posed again until none is spilled.

mod graph;
mod solver;

use llc_ir::{Result, Statistic};
use llc_machine_ir::{Analyses, Changed, MachineFunction};
use rustc_hash::FxHashMap;

use self::graph::{Cost, Graph, NodeId, SPILL};
use super::counts::Report;
use super::piece::{Kind, PieceId};
use super::{Allocator, TIGHT_WEIGHT};
use crate::liveness::Position;

const PASS: &str = "regallocpbqp";
static REPORT: Report = Report::of(PASS);
static ROUNDS: Statistic = Statistic { pass: PASS, description: "problems solved" };
static REDUCTIONS: [Statistic; 4] = [
    Statistic { pass: PASS, description: "nodes reduced by R0" },
    Statistic { pass: PASS, description: "nodes reduced by R1" },
    Statistic { pass: PASS, description: "nodes reduced by R2" },
    Statistic { pass: PASS, description: "nodes reduced by RN" },
];

/// Beyond so many problems, or so many pairs of overlapping segments in one, the basic allocator takes over.
const MOST_ROUNDS: usize = 24;
const MOST_OVERLAPS: usize = 1 << 23;
/// What the bytes of an instruction cost, in runs of the entry block. It tells apart the choices in cold code.
const SIZE_COST: Cost = 0.02;
/// Just enough to keep a piece out of a register that would have to be saved, if another does as well.
const CALLEE_SAVED_COST: Cost = 0.01;

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses) -> Result<Changed> {
    super::run(function, analyses, |allocator| allocator.place_by_solving(), &REPORT)
}

impl Allocator<'_> {
    /// The node of a piece has its index in `ready`.
    fn place_by_solving(&mut self) -> Result<()> {
        for _ in 0..self.function.options.limits.cap(MOST_ROUNDS) {
            let Some(graph) = self.pose_problem() else { break };
            let solution = solver::solve(graph);
            self.function.statistics.add(&ROUNDS, 1);
            REDUCTIONS.iter().zip(solution.reductions).for_each(|(it, count)| self.function.statistics.add(it, count));

            let choices: Vec<(PieceId, usize)> = self.ready.drain(..).zip(solution.choices).collect();
            if choices.iter().all(|&(_, choice)| choice != SPILL) {
                choices.into_iter().for_each(|(id, choice)| self.follow(id, choice));
                return Ok(());
            }
            let spilled_before = self.counts.spilled;
            for (id, choice) in choices {
                match choice == SPILL && self.pieces[id].kind == Kind::Whole {
                    true => self.spill_everywhere(id),
                    false => self.ready.push(id),
                }
            }
            if self.counts.spilled == spilled_before {
                break;
            }
        }
        self.counts.unsolved += 1;
        self.place_by_weight()
    }

    /// The classes of a bank differ only in width, so a choice means the same register, or a part of it, in all.
    fn follow(&mut self, id: PieceId, choice: usize) {
        let register = self.candidates(self.pieces[id].value).nth(choice - 1).expect("the choice is a register");
        self.assign(id, register);
    }

    fn pose_problem(&self) -> Option<Graph> {
        let mut graph = Graph::default();
        self.ready.iter().for_each(|&id| _ = graph.add_node(self.costs(id)));
        self.add_interferences(&mut graph)?;
        self.add_copies(&mut graph);
        Some(graph)
    }

    fn nodes(&self) -> impl Iterator<Item = (NodeId, PieceId)> {
        (0..).map(NodeId::from_u32).zip(self.ready.iter().copied())
    }

    /// That of the slot, and then that of each register. Copies from and to physical registers count here.
    fn costs(&self, id: PieceId) -> Vec<Cost> {
        let hints = self.hints(id);
        let in_register = |register| {
            if !self.matrix.is_free(register, self.pieces.segments(id)) {
                return Cost::INFINITY;
            }
            let gain = hints.iter().find(|hint| hint.0 == register).map_or(0.0, |hint| hint.1 + SIZE_COST);
            if self.is_unsaved(register) { CALLEE_SAVED_COST - gain } else { -gain }
        };
        std::iter::once(self.spill_cost(id)).chain(self.candidates(self.pieces[id].value).map(in_register)).collect()
    }

    fn spill_cost(&self, id: PieceId) -> Cost {
        let piece = &self.pieces[id];
        if piece.weight >= TIGHT_WEIGHT {
            return if piece.kind == Kind::Essential { Cost::INFINITY } else { TIGHT_WEIGHT };
        }
        let traffic = self.pieces.occurrences(id).iter().map(|occurrence| {
            let accesses = u8::from(occurrence.reads()) + u8::from(occurrence.writes());
            Cost::from(accesses) * (self.frequency(occurrence.position()) + SIZE_COST)
        });
        traffic.sum::<Cost>() * if piece.is_constant { 0.5 } else { 1.0 }
    }

    /// Sweeps over the segments of each bank in the order of their starts. It gives up if too many overlap.
    fn add_interferences(&self, graph: &mut Graph) -> Option<()> {
        let mut segments = Vec::new();
        for (node, id) in self.nodes() {
            let bank = self.function.registers.class(self.function.class(self.pieces[id].value)).bank;
            segments.extend(self.pieces.segments(id).iter().map(|&segment| (bank.0, segment, node)));
        }
        segments.sort_unstable();
        let mut overlaps_left = self.steps_left.min(MOST_OVERLAPS);
        for bank in segments.chunk_by(|one, other| one.0 == other.0) {
            let mut live: Vec<(Position, NodeId)> = Vec::new();
            for &(_, segment, node) in bank {
                live.retain(|&(end, _)| end > segment.start);
                overlaps_left = overlaps_left.checked_sub(live.len())?;
                live.iter().for_each(|&(_, other)| graph.add_sharing_cost(node, other, Cost::INFINITY));
                live.push((segment.end, node));
            }
        }
        Some(())
    }

    fn add_copies(&self, graph: &mut Graph) {
        let mut first_sides: FxHashMap<Position, NodeId> = FxHashMap::default();
        for (node, id) in self.nodes() {
            for position in self.pieces.occurrences(id).iter().filter(|it| it.is_copy()).map(|it| it.position()) {
                if let Some(other) = first_sides.insert(position, node) {
                    graph.add_sharing_cost(node, other, -self.frequency(position) - SIZE_COST);
                }
            }
        }
    }
}
