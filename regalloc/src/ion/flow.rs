//! How each value gets from block to block in the view.
//!
//! A value with several definitions becomes a parameter of the blocks in which different ones meet. `regalloc2` puts
//! moves on any edge and shares slots as it likes, so two kinds of value are kept from it, each in a slot of its own:
//! those that cross an edge that cannot be split, and those that live across a call in a function that calls `setjmp`.

use cranelift_entity::{EntitySet, SecondaryMap};
use llc_machine_ir::{Analyses, Block, EdgeKind, FunctionAttributes, Inst, MachineFunction, Properties, VReg, op};

use crate::liveness::{LiveIntervals, Numbering, Occurrence, Position, RangeBuilder, Segment};

/// Finding the parameters may take this many steps for each position, and `SPARE_STEPS` more.
const STEPS_PER_POSITION: usize = 256;
const SPARE_STEPS: usize = 1 << 22;

/// A value with several definitions that is live into a block.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    pub value: VReg,
    pub is_parameter: bool,
}

pub(super) struct Flow {
    /// In reverse post-order.
    pub blocks: Vec<Block>,
    pub frequencies: Vec<f32>,
    /// The entry, and the targets of edges that cannot be split. No register brings a value into these.
    pub roots: EntitySet<Block>,
    pub in_memory: EntitySet<VReg>,
    pub arrivals: SecondaryMap<Block, Vec<Arrival>>,
}

impl Flow {
    /// Gives up if that takes too long, or if a value may be read before it is defined.
    pub fn of(function: &MachineFunction, analyses: &Analyses) -> Option<Flow> {
        let LiveIntervals { numbering, occurrences, .. } = &LiveIntervals::of(function, analyses);
        let blocks: Vec<Block> = numbering.blocks.iter().map(|span| span.block).collect();
        let edges = blocks.iter().flat_map(|&block| function[block].successors());
        let mut roots = EntitySet::new();
        roots.extend(edges.filter(|edge| edge.kind != EdgeKind::Branch).map(|edge| edge.to).chain([function.entry()]));
        let frequencies = numbering.frequencies(function, analyses);
        let mut flow = Flow { blocks, frequencies, roots, in_memory: EntitySet::new(), arrivals: SecondaryMap::new() };

        let (barriers, limits) = (flow.barriers(function, numbering), function.options.limits);
        let (mut builder, mut segments) = (RangeBuilder::new(numbering, limits), Vec::new());
        let steps_left = limits.cap(STEPS_PER_POSITION) * numbering.end() as usize + limits.cap(SPARE_STEPS);
        let mut search = Search { numbering, states: vec![State::default(); flow.blocks.len()], steps_left };
        for value in function.vregs.keys() {
            segments.clear();
            builder.build(occurrences.of(value), &mut segments);
            if builder.is_exhausted() || segments.first().is_some_and(|first| first.start == 0) {
                return None;
            }
            if segments.iter().any(|&segment| holds_any(segment, &barriers)) {
                flow.in_memory.insert(value);
            } else if occurrences.of(value).iter().filter(|it| it.writes()).count() > 1 {
                for (number, is_parameter) in search.arrivals(occurrences.of(value), &segments)? {
                    flow.arrivals[flow.blocks[number]].push(Arrival { value, is_parameter });
                }
            }
        }
        Some(flow)
    }

    /// The sorted even positions, of labels and of instructions, that only a value in memory may live through.
    fn barriers(&self, function: &MachineFunction, numbering: &Numbering) -> Vec<Position> {
        let returns_twice = function.attributes.contains(FunctionAttributes::CALLS_RETURNS_TWICE);
        let mut barriers = Vec::new();
        for span in &numbering.blocks {
            barriers.extend(self.roots.contains(span.block).then_some(span.start));
            if returns_twice {
                barriers
                    .extend((span.body()..span.end).step_by(2).filter(|&it| may_call(function, numbering.inst(it))));
            }
        }
        barriers
    }
}

/// Whether a segment goes on beyond one of the sorted barriers.
fn holds_any(segment: Segment, barriers: &[Position]) -> bool {
    barriers.get(barriers.partition_point(|&it| it < segment.start)).is_some_and(|&it| it + 1 < segment.end)
}

pub(super) fn may_call(function: &MachineFunction, inst: Inst) -> bool {
    function[inst].has(Properties::CALL) || function[inst].opcode() == op::INLINE_ASM
}

/// Where the value at some point was last given a name, by the number of the block.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Definition(usize),
    Parameter(usize),
}

#[derive(Clone, Copy, Default)]
struct State {
    on_entry: Option<Origin>,
    defines: bool,
}

struct Search<'a> {
    numbering: &'a Numbering,
    /// For each block. All are empty between values.
    states: Vec<State>,
    steps_left: usize,
}

impl Search<'_> {
    /// The numbers of the blocks that a value is live into, each with whether different origins meet there. It assumes
    /// that a loop leaves the value alone, until a sweep shows otherwise.
    fn arrivals(&mut self, occurrences: &[Occurrence], segments: &[Segment]) -> Option<Vec<(usize, bool)>> {
        let numbering = self.numbering;
        let live_in: Vec<usize> = segments.iter().flat_map(|&segment| numbering.blocks_started_in(segment)).collect();
        let defining = || occurrences.iter().filter(|it| it.writes()).map(|it| numbering.block_number(it.position()));
        defining().for_each(|number| self.states[number].defines = true);
        while live_in.iter().filter(|&&number| self.update(number)).count() > 0 {
            self.steps_left = self.steps_left.checked_sub(live_in.len())?;
        }
        let is_parameter = |number: usize| self.states[number].on_entry == Some(Origin::Parameter(number));
        let arrivals = live_in.iter().map(|&number| (number, is_parameter(number))).collect();
        live_in.into_iter().chain(defining()).for_each(|number| self.states[number] = State::default());
        Some(arrivals)
    }

    /// Returns whether the origin on entry to a block has changed.
    fn update(&mut self, number: usize) -> bool {
        let (known, own) = (self.states[number].on_entry, Origin::Parameter(number));
        if known == Some(own) {
            return false;
        }
        let on_exit = |from: usize| match self.states[from] {
            State { defines: true, .. } => Some(Origin::Definition(from)),
            State { on_entry, .. } => on_entry,
        };
        let origins = self.numbering.predecessors(number).filter_map(on_exit);
        self.states[number].on_entry = origins.reduce(|one, other| if one == other { one } else { own });
        self.states[number].on_entry != known
    }
}
