//! `early-ifcvt`: runs both sides of a short branch, and chooses between their results by conditional moves.
//!
//! That pays where the cycles that it adds are fewer than mispredictions of the branch are expected to cost. Blocks
//! are visited in post-order, so a converted diamond can be a side of the one around it.

mod cost;
mod rewrite;

use cranelift_entity::EntitySet;
use llc_ir::Statistic;
use llc_machine_ir::{
    AccessFlags, Analyses, Block, Changed, EdgeKind, Inst, MachineFunction, Operand, Point, Properties, VReg, op,
};

use crate::tuning::{ConditionalMove, Tuning};

static DIAMONDS: Statistic = Statistic { pass: "early-ifcvt", description: "diamonds converted" };
static TRIANGLES: Statistic = Statistic { pass: "early-ifcvt", description: "triangles converted" };

/// The most instructions in a side, and the most phis and predecessors of the block in which the sides meet.
const MOST_PARTS: usize = 16;
/// What is left of that when limits are at their minimum.
const FEW_PARTS: usize = 3;

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses, target: &dyn Tuning) -> Changed {
    let mut dead = EntitySet::new();
    for &head in analyses.cfg(function).reverse_post_order().iter().rev() {
        let Some(fork) = Fork::at(function, head, target) else { continue };
        if let Some(choices) = fork.choices(function, target)
            && let Some(point) = fork.place_for_sides(function)
            && fork.pays(function, &choices)
        {
            let is_diamond = fork.sides.iter().all(Option::is_some);
            function.statistics.add(if is_diamond { &DIAMONDS } else { &TRIANGLES }, 1);
            fork.convert(function, point, &choices, target);
            dead.extend(fork.sides.into_iter().flatten().chain(fork.absorb_tail(function)));
        }
    }
    if dead.is_empty() {
        return Changed::Nothing;
    }
    function.remove_blocks(|block| dead.contains(block));
    Changed::ControlFlow
}

fn most_parts(function: &MachineFunction) -> usize {
    function.options.limits.cap(MOST_PARTS).max(FEW_PARTS)
}

/// A diamond or a triangle. Pairs list first what belongs to the taken branch.
struct Fork {
    head: Block,
    branch: Inst,
    /// A triangle has no block on one side.
    sides: [Option<Block>; 2],
    shares: [f32; 2],
    tail: Block,
}

/// What becomes of a phi of the tail.
struct Choice {
    phi: Inst,
    values: [VReg; 2],
    /// Equal values need none.
    by: Option<ConditionalMove>,
}

impl Fork {
    fn at(function: &MachineFunction, head: Block, target: &dyn Tuning) -> Option<Fork> {
        let branch = function.first_terminator(head)?;
        let jump = function[branch].next().filter(|&jump| function[jump].opcode() == op::JUMP)?;
        let &[first, second] = function[head].successors() else { return None };
        let is_first_taken = function.operands(jump)[0] == Operand::Block(second.to);
        let edges = if is_first_taken { [first, second] } else { [second, first] };
        let [taken, other] = edges.map(|edge| edge.to);
        let (sides, tail) = match [taken, other].map(|side| end_of_side(function, side)) {
            [Some(one), Some(two)] if one == two => ([Some(taken), Some(other)], one),
            [Some(tail), _] if tail == other => ([Some(taken), None], tail),
            [_, Some(tail)] if tail == taken => ([None, Some(other)], tail),
            _ => return None,
        };
        let is_plain = edges.iter().all(|edge| edge.kind == EdgeKind::Branch) && target.has_condition(function, branch);
        let shares = edges.map(|edge| edge.probability.as_f32());
        (is_plain && tail != head).then_some(Fork { head, branch, sides, shares, tail })
    }

    /// The blocks from which the tail is reached.
    fn sources(&self) -> [Block; 2] {
        self.sides.map(|side| side.unwrap_or(self.head))
    }

    fn speculated(&self, function: &MachineFunction) -> impl Iterator<Item = Inst> {
        self.sides.into_iter().flatten().flat_map(|side| body(function, side))
    }

    fn choices(&self, function: &MachineFunction, target: &dyn Tuning) -> Option<Vec<Choice>> {
        let limit = most_parts(function);
        if function[self.tail].predecessors().len() > limit || function.phis(self.tail).nth(limit).is_some() {
            return None;
        }
        let choice = |phi: Inst| {
            let from = |source| function.phi_inputs(phi).find(|input| input.1 == source).map(|input| input.0);
            let values = [from(self.sources()[0])?, from(self.sources()[1])?];
            let class = function.registers.class(function.class(function.vreg(phi, 0)));
            let by = if values[0] == values[1] { None } else { Some(target.conditional_move(class)?) };
            Some(Choice { phi, values, by })
        };
        function.phis(self.tail).map(choice).collect()
    }

    /// Code that touches the flags goes before the compare, and then must need nothing that comes after that.
    fn place_for_sides(&self, function: &MachineFunction) -> Option<Point> {
        let mut point = Point::Before(self.branch);
        if !self.speculated(function).any(|inst| function[inst].has(Properties::WRITES_FLAGS)) {
            return Some(point);
        }
        let mut earlier = function.insts_backwards(self.head).skip(2).take(MOST_PARTS);
        while function.are_flags_live(point) {
            let passed = earlier.next().filter(|&inst| function[inst].opcode() != op::PHI)?;
            let depends = |inst: Inst| {
                function.may_alias(passed, inst)
                    || function.virtual_reads(inst).any(|it| function.def(it) == Some(passed))
            };
            if self.speculated(function).any(depends) {
                return None;
            }
            point = Point::Before(passed);
        }
        Some(point)
    }
}

/// All but the jump.
fn body(function: &MachineFunction, side: Block) -> impl Iterator<Item = Inst> {
    function.insts(side).take_while(|&inst| function[inst].opcode() != op::JUMP)
}

/// Where a block leads, if it could as well run in its one predecessor.
fn end_of_side(function: &MachineFunction, side: Block) -> Option<Block> {
    let (data, reserved) = (&function[side], function.target.reserved(function));
    let ([_], [edge]) = (data.predecessors(), data.successors()) else { return None };
    let is_harmless = |inst: Inst| {
        let (reads, writes) = function.physical_effects(inst);
        let cannot_fault = function.access(inst).is_some_and(|it| it.flags.contains(AccessFlags::DEREFERENCEABLE));
        !function[inst].has(Properties::OBSERVABLE | Properties::MAY_TRAP | Properties::UNIQUE)
            && !matches!(function[inst].opcode(), op::PHI | op::INLINE_ASM)
            && (cannot_fault || !function[inst].has(Properties::LOADS))
            && writes.is_empty()
            && reserved.contains(reads)
    };
    let is_short = body(function, side).nth(most_parts(function)).is_none();
    (data.label.is_none() && is_short && body(function, side).all(is_harmless)).then_some(edge.to)
}
