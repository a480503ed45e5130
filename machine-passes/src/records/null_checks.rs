//! `implicit-null-checks`: leaves a check for null to the first access through the pointer, which faults if it is null.
//!
//! The branch goes, and the access moves to the start of the block that the branch guarded. Nothing then runs between the
//! two places, so a handler of the fault can go on where the branch would have gone. The pass waits until the code is
//! final, which spares all others an instruction that may leave its block.

use llc_ir::graph::Probability;
use llc_ir::{Ordering, Statistic};
use llc_machine_ir::{
    AccessFlags, Analyses, Block, Changed, Edge, EdgeKind, FunctionAttributes, Inst, MachineFunction, Operand, PhysReg,
    PhysicalLiveness, Point, Properties, Units, op,
};

use super::{Recording, ZeroTest};
use crate::cloning::has_only_branch_edges;

static FOLDED: Statistic = Statistic { pass: "implicit-null-checks", description: "null checks made implicit" };

/// How many bytes on either side of null are never mapped.
const GUARD_BYTES: i64 = 4096;
/// How many instructions of the guarded block are searched.
const SEARCH_LIMIT: usize = 8;

struct Check {
    branch: Inst,
    jump: Inst,
    test: ZeroTest,
    if_null: Block,
    guarded: Block,
}

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses, target: &dyn Recording) -> Changed {
    if !function.attributes.contains(FunctionAttributes::HAS_IMPLICIT_CHECKS) {
        return Changed::Nothing;
    }
    let (liveness, mut folded) = (PhysicalLiveness::of(function, analyses.cfg(function)), 0);
    for index in 0..function.layout.len() {
        if let Some(check) = check_ending(function, target, function.layout[index])
            && let Some(access) = first_access(function, target, &check)
            && faults_cleanly(function, access, check.test.register, liveness.live_in(check.if_null))
        {
            fold(function, &check, access);
            folded += 1;
        }
    }
    function.statistics.add(&FOLDED, folded);
    Changed::control_flow_if(folded > 0)
}

fn check_ending(function: &MachineFunction, target: &dyn Recording, block: Block) -> Option<Check> {
    let jump = function[block].last().filter(|&last| function[last].has(Properties::IMPLICIT_CHECK))?;
    let branch = function.first_terminator(block).filter(|&first| function[first].next() == Some(jump))?;
    let destination = |inst| function.operands(inst).iter().find_map(Operand::as_block);
    let (test, taken, other) = (target.zero_test(function, branch)?, destination(branch)?, destination(jump)?);
    let (if_null, guarded) = if test.is_taken_for_zero { (taken, other) } else { (other, taken) };
    let is_only_way = function[guarded].predecessors() == [block] && function[guarded].label.is_none();
    (is_only_way && if_null != guarded && has_only_branch_edges(function, block)).then_some(Check {
        branch,
        jump,
        test,
        if_null,
        guarded,
    })
}

/// The first access near the pointer that can run before all else in the guarded block.
fn first_access(function: &MachineFunction, target: &dyn Recording, check: &Check) -> Option<Inst> {
    let is_near = |inst: Inst| {
        let reach = -GUARD_BYTES..=GUARD_BYTES - i64::from(function.info(inst).memory_bytes);
        let address = target.faulting_address(function, inst);
        address.is_some_and(|(base, offset)| base == check.test.register && reach.contains(&offset))
    };
    let earlier = |inst: Inst| std::iter::successors(function[inst].previous(), |&inst| function[inst].previous());
    let mut window = function.insts(check.guarded).take(function.options.limits.cap(SEARCH_LIMIT));
    window.find(|&inst| {
        is_unordered_access(function, inst)
            && is_near(inst)
            && earlier(inst).all(|other| can_pass(function, inst, other))
    })
}

fn is_unordered_access(function: &MachineFunction, inst: Inst) -> bool {
    !function[inst].has(Properties::CALL | Properties::TERMINATOR | Properties::MAY_TRAP)
        && function.access(inst).is_some_and(|access| {
            matches!(access.ordering, Ordering::NotAtomic | Ordering::Unordered)
                && !access.flags.contains(AccessFlags::VOLATILE)
        })
}

fn can_pass(function: &MachineFunction, access: Inst, other: Inst) -> bool {
    const FIXED: Properties = Properties::SIDE_EFFECTS.union(Properties::CALL).union(Properties::FRAME);
    const FLAGS: Properties = Properties::READS_FLAGS.union(Properties::WRITES_FLAGS);
    let ((reads, writes), (other_reads, other_writes)) =
        (function.physical_effects(access), function.physical_effects(other));
    let depends = other_writes.intersects(reads | writes)
        || other_reads.intersects(writes)
        || function[access].has(FLAGS) && function[other].has(FLAGS)
        || function.may_alias(access, other);
    function[other].opcode().target_index().is_some() && !function[other].has(FIXED) && !depends
}

/// A load of several registers may have changed some when it faults, though never its base.
fn faults_cleanly(function: &MachineFunction, access: Inst, base: PhysReg, needed: Units) -> bool {
    let results = function.operands(access).iter().filter(|it| it.as_reg().is_some_and(|it| it.is_def())).count();
    results <= 1 || !function.physical_effects(access).1.intersects(needed & !function.registers.units(base))
}

fn fold(function: &mut MachineFunction, check: &Check, access: Inst) {
    let block = function[check.jump].block();
    check.test.compare.into_iter().chain([check.branch]).for_each(|inst| function.remove(inst));
    function.operands_mut(check.jump)[0] = Operand::Block(check.guarded);
    function[check.jump].properties -= Properties::IMPLICIT_CHECK;
    function.take_successors(block);
    function.add_branch_edge(block, check.guarded, Probability::ONE);
    function.add_edge(block, Edge { to: check.if_null, probability: Probability::ZERO, kind: EdgeKind::Indirect });

    function.move_to(access, function.after_phis(check.guarded));
    function[access].properties |= Properties::SIDE_EFFECTS | Properties::UNIQUE;
    function.insert(Point::Before(access), op::FAULT_SITE, &[Operand::Block(check.if_null)]);
}
