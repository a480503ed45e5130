//! `register-coalescer`: gives the two sides of a copy one register, and removes the copy.
//!
//! Copies are taken hottest first. The test is Chaitin's: two values interfere only if one is written, with something
//! other than the other, while the other is live. So a copy whose source lives on can still go. Nothing is held back for
//! fear of register pressure, since the allocator splits values where it has to. Copies from and to physical registers
//! stay, as its hints.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use llc_ir::Statistic;
use llc_machine_ir::{Analyses, Changed, FunctionAttributes, MachineFunction, Operand, VReg};
use smallvec::SmallVec;

use crate::liveness::{LiveIntervals, Numbering, Occurrence, Occurrences, Position, RangeBuilder, Segment, covers};

static JOINED: Statistic = Statistic { pass: "register-coalescer", description: "copies removed" };
static CAPPED: Statistic = Statistic { pass: "register-coalescer", description: "copies left for lack of time" };

/// Joining may move this many list entries for each position of the function, and `SPARE_MOVES` more.
const MOVES_PER_POSITION: usize = 256;
const SPARE_MOVES: usize = 1 << 24;
/// What comparing one entry costs, in moves.
const COMPARISON_MOVES: usize = 16;

pub fn run(function: &mut MachineFunction, analyses: &Analyses, intervals: &LiveIntervals) -> Changed {
    // A value that is dead behind `setjmp` may come alive again, so nothing else may take over its spill slot.
    if function.attributes.contains(FunctionAttributes::CALLS_RETURNS_TWICE) {
        return Changed::Nothing;
    }
    let LiveIntervals { numbering, occurrences, copies } = intervals;
    let between_values = |&position: &Position| {
        let operands = function.operands(numbering.inst(position));
        Some(Copy { position, destination: operands[0].as_virtual()?, source: operands[1].virtual_read()?, cost: 0.0 })
    };
    let mut copies: Vec<Copy> = copies.iter().filter_map(between_values).collect();
    if copies.is_empty() {
        return Changed::Nothing;
    }
    rank(function, analyses, numbering, &mut copies);

    let limits = function.options.limits;
    let mut coalescer = Coalescer {
        function,
        numbering,
        occurrences,
        builder: RangeBuilder::new(numbering, limits),
        group_of: SecondaryMap::with_capacity(function.vregs.len()),
        groups: PrimaryMap::with_capacity(2 * copies.len()),
        scratch: Vec::new(),
        moves_left: limits.cap(MOVES_PER_POSITION) * numbering.end() as usize + limits.cap(SPARE_MOVES),
    };
    let tried = copies.iter().take_while(|copy| coalescer.try_to_join(copy)).count();
    let renames = coalescer.renames();

    let joined = apply(function, numbering, occurrences, &renames, &copies);
    function.statistics.add(&JOINED, joined);
    function.statistics.add(&CAPPED, copies.len() - tried);
    Changed::instructions_if(joined > 0)
}

struct Copy {
    position: Position,
    destination: VReg,
    source: VReg,
    cost: f32,
}

/// Sorts the dearest copies to the front. Those on a split edge also keep a jump alive.
fn rank(function: &MachineFunction, analyses: &Analyses, numbering: &Numbering, copies: &mut [Copy]) {
    let frequencies = numbering.frequencies(function, analyses);
    for group in copies.chunk_by_mut(|one, other| numbering.block(one.position).end > other.position) {
        let number = numbering.block_number(group[0].position);
        let span = numbering.blocks[number];
        let fills_block = span.exit - span.body() == 2 * group.len() as u32;
        let cost = frequencies[number] * if fills_block { 2.0 } else { 1.0 };
        group.iter_mut().for_each(|copy| copy.cost = cost);
    }
    copies.sort_unstable_by_key(|copy| u64::from(!copy.cost.to_bits()) << 32 | u64::from(copy.position));
}

fn apply(
    function: &mut MachineFunction,
    numbering: &Numbering,
    occurrences: &Occurrences,
    renames: &[(VReg, VReg)],
    copies: &[Copy],
) -> usize {
    for &(old, new) in renames {
        function.widen_class(new, function.class(old));
        for occurrence in occurrences.of(old) {
            let operands = function.operands_mut(numbering.inst(occurrence.position()));
            for operand in operands.iter_mut().filter_map(Operand::as_reg_mut).filter(|it| it.reg == old.into()) {
                operand.reg = new.into();
            }
        }
    }
    let mut removed = 0;
    for inst in copies.iter().map(|copy| numbering.inst(copy.position)) {
        if function.vreg(inst, 0) == function.vreg(inst, 1) {
            function.remove(inst);
            removed += 1;
        }
    }
    removed
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct GroupId(u32);
entity_impl!(GroupId);

/// Values that will share a register. One that has joined another is empty.
struct Group {
    founder: VReg,
    /// The group that this one has joined, or itself. The smaller always joins the larger, which keeps chains short.
    parent: GroupId,
    segments: SmallVec<[Segment; 2]>,
    writes: SmallVec<[Occurrence; 4]>,
}

struct Coalescer<'a> {
    function: &'a MachineFunction,
    numbering: &'a Numbering,
    occurrences: &'a Occurrences,
    builder: RangeBuilder<'a>,
    group_of: SecondaryMap<VReg, PackedOption<GroupId>>,
    groups: PrimaryMap<GroupId, Group>,
    scratch: Vec<Segment>,
    moves_left: usize,
}

impl Coalescer<'_> {
    /// Returns whether there is time for more.
    fn try_to_join(&mut self, copy: &Copy) -> bool {
        let (mut small, mut large) = (self.group(copy.destination), self.group(copy.source));
        if small == large {
            return true;
        }
        let size = |id: GroupId| self.groups[id].segments.len() + self.groups[id].writes.len();
        if size(small) > size(large) {
            (small, large) = (large, small);
        }
        self.moves_left = self.moves_left.saturating_sub(COMPARISON_MOVES * size(small) + size(large));
        if !self.interfere(small, large) {
            self.join(small, large);
        }
        self.moves_left > 0 && !self.builder.is_exhausted()
    }

    fn group(&mut self, value: VReg) -> GroupId {
        if let Some(id) = self.group_of[value].expand() {
            return self.root(id);
        }
        let (id, occurrences) = (self.groups.next_key(), self.occurrences.of(value));
        self.scratch.clear();
        self.builder.build(occurrences, &mut self.scratch);
        let writes = occurrences.iter().copied().filter(|occurrence| occurrence.writes()).collect();
        self.group_of[value] = id.into();
        self.groups.push(Group { founder: value, parent: id, segments: SmallVec::from_slice(&self.scratch), writes })
    }

    fn root(&self, mut id: GroupId) -> GroupId {
        while self.groups[id].parent != id {
            id = self.groups[id].parent;
        }
        id
    }

    fn interfere(&self, small: GroupId, large: GroupId) -> bool {
        let (few, many) = (&self.groups[small], &self.groups[large]);
        let changes_value = |write: &Occurrence| {
            let source = || self.function.operands(self.numbering.inst(write.position()))[1].virtual_read();
            let origin = write.is_copy().then(source).flatten().and_then(|source| self.group_of[source].expand());
            !origin.map(|id| self.root(id)).is_some_and(|origin| origin == small || origin == large)
        };
        let meets_many = |write: &&Occurrence| (write.start()..write.end()).any(|at| covers(&many.segments, at));
        few.writes.iter().filter(meets_many).any(changes_value)
            || few.segments.iter().any(|segment| {
                let later = &many.writes[many.writes.partition_point(|write| write.end() <= segment.start)..];
                later.iter().take_while(|write| write.start() < segment.end).any(changes_value)
            })
    }

    fn join(&mut self, small: GroupId, large: GroupId) {
        let few = &mut self.groups[small];
        few.parent = large;
        let (segments, writes) = (std::mem::take(&mut few.segments), std::mem::take(&mut few.writes));
        let many = &mut self.groups[large];
        for write in writes {
            many.writes.insert(many.writes.partition_point(|&known| known < write), write);
        }
        for segment in segments {
            let first = many.segments.partition_point(|known| known.end < segment.start);
            let touching = many.segments[first..].iter().take_while(|known| known.start <= segment.end).count();
            if touching == 0 {
                many.segments.insert(first, segment);
                continue;
            }
            let (start, end) = (many.segments[first].start, many.segments[first + touching - 1].end);
            many.segments[first] = Segment { start: start.min(segment.start), end: end.max(segment.end) };
            many.segments.drain(first + 1..first + touching);
        }
    }

    /// Each value that has joined another, with the one that stands for it.
    fn renames(&self) -> Vec<(VReg, VReg)> {
        let joined = self.groups.iter().filter(|(id, group)| group.parent != *id);
        joined.map(|(id, group)| (group.founder, self.groups[self.root(id)].founder)).collect()
    }
}
