//! `loop-distribute`: splits a loop, so that the statements that can be vectorized are rid of those that cannot.
//!
//! Each store starts as a partition of its own, with all that it is computed from, and what leaves the loop is one more.
//! Partitions run in the order of the program, so one that must see a later one's work is merged with it, and with all
//! between. Last, neighbours are merged unless just one of them has a cycle of dependences.
//!
//! It pays only now and then, so a loop must ask for it.

use llc_ir::{Block, Module, Statistic, Value};
use llc_opt_analysis::Context;
use llc_opt_analysis::evolution::{Evolution, Expander};
use llc_opt_analysis::loop_form::{self, Shape, hints};
use llc_opt_core::{Copies, Function, edges};
use rustc_hash::FxHashSet;

use super::accesses::Accesses;
use super::dependences::{Dependences, Relation, Tester};
use super::guards::{self, Guard};
use super::subject::Subject;
use super::{Analyses, carried};

static DISTRIBUTED: Statistic = Statistic { pass: "loop-distribute", description: "Loops split" };

const MAX_PARTITIONS: usize = 16;

/// The instructions that one of the new loops needs.
type Partition = FxHashSet<Value>;

struct Plan {
    shape: Shape,
    blocks: Vec<Block>,
    exit: Block,
    partitions: Vec<Partition>,
    guards: Vec<Guard>,
}

pub fn run(context: &mut Context) {
    let splits_all = context.parameters.switch("all", false);
    if !splits_all && !context.function.uses_attachment(llc_ir::AttachmentKind::LOOP) {
        return;
    }
    let (loops, dominators, mut analyses) = (context.function.loops(), context.function.dominators(), None);
    let plan_for = |id| {
        let shape = Shape::of(context.function, &loops, id).filter(|_| loops.children(id).is_empty())?;
        hints::get(context.view(), shape.latch, "llvm.loop.distribute.enable")
            .map_or(splits_all, |it| it != 0)
            .then_some(())?;
        let subject =
            Subject::of(context, &loops, &dominators, Shape::of_simple(context.function, &loops, id)?).ok()?;
        plan(&subject, analyses.get_or_insert_with(|| Analyses::new(context)))
    };
    let plans: Vec<Plan> = loops.iter().filter_map(plan_for).collect();
    let Some(Analyses { mut evolution, .. }) = analyses else { return };
    let (module, function) = (context.module, &mut *context.function);
    let conditions: Vec<_> = plans.iter().map(|plan| guards_pass(module, function, &mut evolution, plan)).collect();
    plans.iter().zip(conditions).for_each(|(plan, condition)| split(module, function, plan, condition));
    context.count(&DISTRIBUTED, plans.len());
}

fn plan(subject: &Subject, analyses: &mut Analyses) -> Option<Plan> {
    let (view, exit) = (subject.view, subject.exit()?);
    let count = subject.count(&mut analyses.evolution).filter(|_| !subject.declares_scopes)?;
    let accesses = Accesses::of(subject, &mut analyses.evolution, count);
    let stores = accesses.list.iter().filter(|access| access.is_store);
    let mut partitions: Vec<Partition> = stores.map(|store| slice(subject, [store.instruction])).collect();
    let leaving: Vec<Value> = view.phis(exit).map(|phi| view.operand(phi, 0)).collect();
    partitions.extend((!leaving.is_empty()).then(|| slice(subject, leaving)));
    (2..=MAX_PARTITIONS).contains(&partitions.len()).then_some(())?;

    let cyclic_phis = carried::unvectorizable(subject, &mut analyses.evolution);
    let mut tester = Tester::new(subject, analyses, &accesses, count);
    let mut relations = |earlier: &Partition, later: &Partition| -> Vec<(bool, Relation)> {
        let members = |of: &Partition| {
            (0..accesses.list.len()).filter(|&it| of.contains(&accesses.list[it].instruction)).collect::<Vec<_>>()
        };
        let (firsts, seconds) = (members(earlier), members(later));
        let pairs = firsts.iter().flat_map(|&first| seconds.iter().map(move |&second| (first, second)));
        pairs
            .filter(|it| it.0 != it.1)
            .map(|(first, second)| (first < second, tester.relation(first, second)))
            .collect()
    };
    let binds = |relation: &Relation| matches!(relation, Relation::Distance(_) | Relation::Unknown);
    let mut first = 0;
    while first < partitions.len() {
        let is_bound = |&last: &usize| relations(&partitions[first], &partitions[last]).iter().any(|it| binds(&it.1));
        match (first + 1..partitions.len()).rev().find(is_bound) {
            Some(last) => merge(&mut partitions, first, last),
            None => first += 1,
        }
    }
    let is_cyclic = |partition: &Partition| {
        cyclic_phis.iter().any(|phi| partition.contains(phi))
            || relations(partition, partition).iter().any(|(is_in_order, relation)| *is_in_order && binds(relation))
    };
    let cyclic: Vec<bool> = partitions.iter().map(is_cyclic).collect();
    (1..cyclic.len())
        .rev()
        .filter(|&it| cyclic[it - 1] == cyclic[it])
        .for_each(|it| merge(&mut partitions, it - 1, it));
    // Copies of a `freeze` may choose differently.
    let is_freeze = |value: &&Value| view.operation(**value) == llc_ir::Operation::Freeze;
    let is_shared = |value: &Value| partitions.iter().filter(|partition| partition.contains(value)).count() > 1;
    (partitions.len() > 1 && !partitions.iter().flatten().filter(is_freeze).any(is_shared)).then_some(())?;

    let mut dependences = Dependences::NONE;
    for (earlier, later) in (0..partitions.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later))) {
        dependences
            .crossing
            .extend(relations(&partitions[earlier], &partitions[later]).iter().filter_map(|it| it.1.streams()));
    }
    dependences.tidy();
    let guards = guards::make(subject, &mut analyses.evolution, &accesses, &dependences, count, 1)?;
    Some(Plan { shape: subject.shape, blocks: subject.blocks.to_vec(), exit, partitions, guards })
}

/// The roots, the branches, and all in the loop that they are computed from.
fn slice(subject: &Subject, roots: impl IntoIterator<Item = Value>) -> Partition {
    let mut pending: Vec<Value> =
        subject.blocks.iter().map(|&block| subject.view.terminator(block)).chain(roots).collect();
    let mut members = Partition::default();
    while let Some(value) = pending.pop() {
        if !subject.is_invariant(value) && members.insert(value) {
            pending.extend(subject.view.operands(value));
        }
    }
    members
}

fn merge(partitions: &mut Vec<Partition>, first: usize, last: usize) {
    let others: Vec<Value> = partitions.drain(first + 1..=last).flatten().collect();
    partitions[first].extend(others);
}

fn guards_pass(module: &Module, function: &mut Function, evolution: &mut Evolution, plan: &Plan) -> Option<Value> {
    let (place, mut expander) = (function.terminator(plan.shape.preheader), Expander::default());
    let expand = |function: &mut Function, expression| expander.expand(evolution, module, function, expression, place);
    let fails = guards::any_fails(module, function, &plan.guards, place, expand)?;
    Some(function.before(module, place).not(fails))
}

/// The last partition keeps the old blocks, and each of the others gets a copy ahead of them.
fn split(module: &Module, function: &mut Function, plan: &Plan, condition: Option<Value>) {
    let Plan { blocks, exit, partitions, .. } = plan;
    hints::edit(module, function, plan.shape.latch, &[], &[("llvm.loop.distribute.enable", Some(0))]);
    let mut shape =
        condition.map_or(plan.shape, |it| loop_form::version(module, function, plan.shape, blocks, it).original);
    let originals: Vec<Value> = blocks.iter().flat_map(|&block| function.instructions(block)).collect();
    for partition in &partitions[..partitions.len() - 1] {
        let next = edges::split_edge(module, function, shape.preheader, shape.header).expect("a preheader jumps");
        let mut copies = Copies::default();
        copies.blocks.extend([(next, shape.preheader), (*exit, next)]);
        copies.copy_blocks(module, function, blocks, shape.preheader);
        function.replace_block_operand(function.terminator(shape.preheader), next, copies.block(shape.header));
        originals.iter().filter(|it| !partition.contains(it)).for_each(|&it| function.discard(copies.value(it)));
        shape.preheader = next;
    }
    originals.iter().filter(|it| !partitions[partitions.len() - 1].contains(it)).for_each(|&it| function.discard(it));
}
