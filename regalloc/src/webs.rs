//! `rename-independent-subregs`: gives the unrelated lives of one virtual register a register each.
//!
//! Registers have no parts here, but out of SSA form one may be written many times. Writes belong to the same *web* if
//! they reach a common read, or if one is tied to a read of the other. Separate webs need not agree on a physical
//! register, and one can be spilled without the others.

use llc_ir::Statistic;
use llc_machine_ir::{Analyses, Changed, FunctionAttributes, MachineFunction, Operand, VReg};

use crate::liveness::{LiveIntervals, Numbering, Occurrence, Position, RangeBuilder, Segment};

const PASS: &str = "rename-independent-subregs";
static RENAMED: Statistic = Statistic { pass: PASS, description: "webs given a register of their own" };
static CAPPED: Statistic = Statistic { pass: PASS, description: "functions left unfinished for lack of time" };

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses) -> Changed {
    // Behind `setjmp`, a write may reach reads that no edge leads to.
    if function.attributes.contains(FunctionAttributes::CALLS_RETURNS_TWICE) {
        return Changed::Nothing;
    }
    let LiveIntervals { numbering, occurrences, .. } = &LiveIntervals::of(function, analyses);
    let (mut builder, mut segments) = (RangeBuilder::new(numbering, function.options.limits), Vec::new());
    let mut renamed = 0;
    for value in function.vregs.keys() {
        let occurrences = occurrences.of(value);
        if occurrences.iter().filter(|it| it.writes()).count() < 2 {
            continue;
        }
        segments.clear();
        builder.build(occurrences, &mut segments);
        if builder.is_exhausted() {
            function.statistics.add(&CAPPED, 1);
            break;
        }
        let mut webs = Webs::of(function, numbering, value, occurrences, &segments);
        renamed += rename(function, numbering, value, occurrences, &mut webs);
    }
    function.statistics.add(&RENAMED, renamed);
    Changed::instructions_if(renamed > 0)
}

/// The stretches of a value, which each start at a write or at a block, as disjoint sets.
struct Webs {
    starts: Vec<Position>,
    parents: Vec<usize>,
}

impl Webs {
    fn of(
        function: &MachineFunction,
        numbering: &Numbering,
        value: VReg,
        occurrences: &[Occurrence],
        segments: &[Segment],
    ) -> Webs {
        let live_in: Vec<usize> = segments.iter().flat_map(|&segment| numbering.blocks_started_in(segment)).collect();
        let writes = || occurrences.iter().filter(|it| it.writes());
        let block_starts = live_in.iter().map(|&number| numbering.blocks[number].start);
        let mut starts: Vec<Position> = block_starts.chain(writes().map(|it| it.position() + 1)).collect();
        starts.sort_unstable();
        let mut webs = Webs { parents: (0..starts.len()).collect(), starts };
        for &number in &live_in {
            for predecessor in numbering.predecessors(number).map(|it| &numbering.blocks[it]) {
                webs.join(numbering.blocks[number].start, predecessor.end - 1);
            }
        }
        for position in writes().filter(|it| it.reads()).map(|it| it.position()) {
            let mut operands = function.operands(numbering.inst(position)).iter().filter_map(Operand::as_reg);
            if operands.any(|it| it.reg == value.into() && it.tied_to.is_some() && it.is_read()) {
                webs.join(position, position + 1);
            }
        }
        webs
    }

    /// The web that is live at a position, by the index of its first stretch.
    fn at(&mut self, position: Position) -> usize {
        let mut index = self.starts.partition_point(|&start| start <= position) - 1;
        while self.parents[index] != index {
            self.parents[index] = self.parents[self.parents[index]];
            index = self.parents[index];
        }
        index
    }

    fn join(&mut self, one: Position, other: Position) {
        let (one, other) = (self.at(one), self.at(other));
        self.parents[one.max(other)] = one.min(other);
    }
}

/// The first web keeps the register. Returns how many others there are.
fn rename(
    function: &mut MachineFunction,
    numbering: &Numbering,
    value: VReg,
    occurrences: &[Occurrence],
    webs: &mut Webs,
) -> usize {
    let (mut names, count) = (vec![None; webs.starts.len()], function.vregs.len());
    names[0] = Some(value);
    for position in occurrences.iter().map(|it| it.position()) {
        let inst = numbering.inst(position);
        for index in 0..function.operands(inst).len() {
            let Some(operand) = function.operands(inst)[index].as_reg().filter(|it| it.reg == value.into()) else {
                continue;
            };
            let web = match operand.is_def() || operand.tied_to.is_some() {
                true => webs.at(position + 1),
                false if operand.is_read() => webs.at(position),
                false => continue,
            };
            let name = *names[web].get_or_insert_with(|| function.new_vreg(function.class(value)));
            function.set_register(inst, index, name);
        }
    }
    function.vregs.len() - count
}
