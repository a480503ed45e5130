//! `adce`: supposes that everything is dead until shown live (Cytron et al.).
//!
//! What has an effect is live, and so are the operands of what is live, and the branches that decide whether it runs.
//! A dead branch becomes a jump to the successor that is nearest to a return.

use std::cell::OnceCell;
use std::collections::VecDeque;

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use llc_ir::graph::{Cfg, Lists, PostDominators};
use llc_ir::{
    AttachmentKind, Block, Constant, Field, Intrinsic, Module, NodeId, Operation, RecordKind, Statistic, Value,
};
use llc_opt_analysis::Context;
use llc_opt_core::{Function, View, cleanup, debug, edges};
use rustc_hash::FxHashSet;

static REMOVED: Statistic = Statistic { pass: "adce", description: "Number of instructions removed" };
static BRANCHES: Statistic = Statistic { pass: "adce", description: "Number of branch instructions removed" };
static CAPPED: Statistic =
    Statistic { pass: "adce", description: "Number of functions with too many control dependences" };

/// For each block of the function. Past this, all branches are kept.
const MAX_DEPENDENCES: usize = 32;
const NO_RETURN: u32 = u32::MAX;

struct Marker<'a> {
    view: View<'a>,
    /// For each block, those whose terminators decide whether it runs.
    deciders: Lists<Block>,
    live: EntitySet<Value>,
    needed_blocks: EntitySet<Block>,
    pending: Vec<Value>,
}

pub fn run(context: &mut Context) {
    let (view, cfg, options) = (context.view(), context.function.cfg(), context.options);
    let distances = distances_to_return(view, &cfg);
    let may_change_edges = !options.adce_keeps_control_flow && cfg.reverse_post_order().len() > 1;
    let deciders = may_change_edges.then(|| deciders(&cfg, context.cap(MAX_DEPENDENCES))).flatten();
    let is_capped = may_change_edges && deciders.is_none();
    let must_stay = |block: Block| {
        let closes_cycle = || cfg.successors(block).iter().any(|&to| cfg.position(to) <= cfg.position(block));
        !may_change_edges || is_capped || distances[block] == NO_RETURN || !options.adce_removes_loops && closes_cycle()
    };
    let deciders = deciders.unwrap_or_else(Lists::empty);
    let mut marker =
        Marker { view, deciders, live: EntitySet::new(), needed_blocks: EntitySet::new(), pending: Vec::new() };
    let scopes = OnceCell::new();
    for instruction in view.all_instructions() {
        let is_root = match view.operation(instruction) {
            Operation::Jump | Operation::Branch | Operation::Switch => must_stay(view.block(instruction)),
            Operation::Call(_) if view.called_intrinsic(instruction) == Some(Intrinsic::NoAliasScopeDecl) => {
                declares_any(view, instruction, scopes.get_or_init(|| telling_scopes(view)))
            }
            _ => !view.is_removable(instruction),
        };
        if is_root {
            marker.mark(instruction);
        }
    }
    let live = marker.spread();
    let (removed, branches) = sweep(context.module, context.function, &live, &distances);
    context.count(&REMOVED, removed);
    context.count(&BRANCHES, branches);
    context.count(&CAPPED, is_capped.into());
}

/// The `noalias` scopes that tell accesses apart: one is in the scope, and another excludes it.
fn telling_scopes(view: View) -> FxHashSet<NodeId> {
    let metadata = view.metadata(view.module);
    let named = |kind: AttachmentKind| -> FxHashSet<NodeId> {
        let lists: FxHashSet<NodeId> = view.all_instructions().filter_map(|it| view.attachment(it, kind)).collect();
        lists.into_iter().flat_map(|list| metadata.node(list).operands).filter_map(|scope| scope.as_node()).collect()
    };
    &named(AttachmentKind::ALIAS_SCOPE) & &named(AttachmentKind::NOALIAS)
}

fn declares_any(view: View, declaration: Value, scopes: &FxHashSet<NodeId>) -> bool {
    let Some(&Constant::Metadata(list)) = view.as_constant(view.operand(declaration, 1)) else { return true };
    let metadata = view.metadata(view.module);
    metadata.operands(list).iter().filter_map(|scope| scope.as_node()).any(|scope| scopes.contains(&scope))
}

/// In edges.
fn distances_to_return(view: View, cfg: &Cfg) -> SecondaryMap<Block, u32> {
    let mut distances = SecondaryMap::with_default(NO_RETURN);
    let returns = view.blocks().filter(|&block| view.operation(view.terminator(block)) == Operation::Return);
    let mut pending: VecDeque<(Block, u32)> = returns.map(|block| (block, 0)).collect();
    while let Some((block, distance)) = pending.pop_front() {
        if distances[block] == NO_RETURN {
            distances[block] = distance;
            pending.extend(cfg.predecessors(block).iter().map(|&source| (source, distance + 1)));
        }
    }
    distances
}

/// The dominance frontiers of the reversed graph. `None` if they hold more than `most` entries a block.
fn deciders(cfg: &Cfg, most: usize) -> Option<Lists<Block>> {
    let (tree, mut pairs) = (PostDominators::of(cfg), Vec::new());
    let mut last_decider: SecondaryMap<Block, Option<Block>> = SecondaryMap::new();
    for &fork in cfg.reverse_post_order().iter().filter(|&&block| cfg.successors(block).len() > 1) {
        for &successor in cfg.successors(fork) {
            let onwards = std::iter::successors(Some(successor), |&block| tree.immediate(block));
            let is_new =
                |&block: &Block| Some(block) != tree.immediate(fork) && last_decider[block].replace(fork) != Some(fork);
            pairs.extend(onwards.take_while(is_new).map(|block| (block.index(), fork)));
        }
        (pairs.len() <= most * cfg.block_count()).then_some(())?;
    }
    Some(Lists::group(cfg.block_count(), pairs.iter().copied()))
}

impl Marker<'_> {
    fn mark(&mut self, value: Value) {
        if self.view.block_of(value).is_some() && self.live.insert(value) {
            self.pending.push(value);
        }
    }

    fn need(&mut self, block: Block) {
        if self.needed_blocks.insert(block) {
            for index in 0..self.deciders.get(block.index()).len() {
                self.mark(self.view.terminator(self.deciders.get(block.index())[index]));
            }
        }
    }

    fn spread(mut self) -> EntitySet<Value> {
        let function = self.view.function;
        while let Some(instruction) = self.pending.pop() {
            function.operands(instruction).iter().for_each(|&operand| self.mark(operand));
            self.need(function.block(instruction));
            if function.is_phi(instruction) {
                function.block_operands(instruction).iter().for_each(|&source| self.need(source));
            }
        }
        self.live
    }
}

/// Returns how many instructions it removed, and how many branches.
fn sweep(
    module: &Module,
    function: &mut Function,
    live: &EntitySet<Value>,
    distances: &SecondaryMap<Block, u32>,
) -> (usize, usize) {
    let is_dead = |&it: &Value| !live.contains(it) && function.operation(it) != Operation::Jump;
    let dead: Vec<Value> = function.all_instructions().filter(is_dead).collect();
    let (branches, others): (Vec<Value>, Vec<Value>) =
        dead.into_iter().partition(|&it| function.operation(it).is_terminator());
    for &instruction in others.iter().rev() {
        debug::salvage(module, function, instruction);
        function.discard(instruction);
    }
    for &branch in &branches {
        let nearest = function.block_operands(branch).iter().copied().min_by_key(|&to| distances[to]);
        edges::jump_to(module, function, function.block(branch), nearest.expect("a branch has a destination"));
    }
    if !branches.is_empty() {
        cleanup::erase_unreachable_blocks(function);
    }
    if function.has_records() {
        drop_records_of_dead_scopes(module, function);
    }
    (others.len(), branches.len())
}

/// No debugger can stop in a scope without instructions. Assignments stay, as they are tied to stores.
fn drop_records_of_dead_scopes(module: &Module, function: &mut Function) {
    let (metadata, mut scopes) = (function.metadata(module), FxHashSet::<NodeId>::default());
    let locations = function.all_instructions().filter_map(|it| function.resolve_location(function.location(it)));
    let mut pending: Vec<NodeId> = locations.flat_map(|it| [Some(it.scope), it.inlined_at]).flatten().collect();
    while let Some(node) = pending.pop() {
        if scopes.insert(node) {
            pending.extend(
                [Field::Scope, Field::InlinedAt].into_iter().filter_map(|field| metadata.node(node).node(field)),
            );
        }
    }
    let is_dead = |&id: &llc_ir::RecordId| {
        let record = function.record(id);
        record.kind != RecordKind::Assign
            && function.resolve_location(record.location).is_some_and(|it| !scopes.contains(&it.scope))
    };
    let dead: Vec<_> = function
        .all_instructions()
        .flat_map(|it| function.record_ids(it).filter(is_dead).map(move |id| (it, id)))
        .collect();
    for group in dead.chunk_by(|first, second| first.0 == second.0) {
        function.retain_records(group[0].0, |id, _| group.iter().all(|it| it.1 != id));
    }
}
