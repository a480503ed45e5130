//! Where two branches both end by storing to one address, stores a phi behind them instead. The branches may then become
//! a select, and the loop around them a vector loop.

use llc_ir::{Block, Operation, Statistic, Value};
use llc_opt_analysis::Context;
use llc_opt_analysis::alias::{AliasAnalysis, Location, Tags};
use llc_opt_core::{Effect, View, merge};

static MERGED: Statistic = Statistic { pass: "mldst-motion", description: "Number of pairs of stores joined" };

/// How many instructions at the end of each branch are looked at.
const MAX_SCANNED: usize = 32;

pub fn run(context: &mut Context) {
    let (mut aliases, limit) = (AliasAnalysis::new(context), context.cap(MAX_SCANNED));
    let diamonds: Vec<_> = context.function.blocks().filter_map(|head| arms(context.view(), head)).collect();
    for arms in diamonds {
        while let Some(stores) = find_pair(context.view(), &mut aliases, arms, limit) {
            join(context, arms, stores);
            aliases.forget_addresses();
            context.count(&MERGED, 1);
        }
    }
}

/// The two blocks that only `head` leads to, if they lead to one that can take a store.
fn arms(view: View, head: Block) -> Option<[Block; 2]> {
    let arms: [Block; 2] = view.successors(head).try_into().ok()?;
    let is_arm =
        |arm| view.single_predecessor(arm).is_some() && view.operation(view.terminator(arm)) == Operation::Jump;
    let is_diamond = arms.into_iter().all(is_arm) && view.successors(arms[0]) == view.successors(arms[1]);
    (is_diamond && view.predecessors(view.successors(arms[0])[0]).len() == 2).then_some(arms)
}

fn find_pair(view: View, aliases: &mut AliasAnalysis, arms: [Block; 2], limit: usize) -> Option<[Value; 2]> {
    let is_store = move |&it: &Value| matches!(view.operation(it), Operation::Store(access) if access.is_plain());
    let stores = |arm| view.function.instructions_backwards(arm).take(limit + 1).filter(is_store);
    let mut pairs = stores(arms[0]).flat_map(|first| stores(arms[1]).map(move |second| [first, second]));
    pairs.find(|&pair| are_alike(view, pair) && pair.iter().all(|&store| can_sink(view, aliases, store)))
}

/// The address may be one that each branch computes for its store alone.
fn are_alike(view: View, stores: [Value; 2]) -> bool {
    let [first, second] = stores.map(|store| view.operand(store, 1));
    let is_own = |pointer, store| view.has_one_use(pointer) && view.block_of(pointer) == view.block_of(store);
    let are_twins = || {
        matches!(view.operation(first), Operation::GetElementPtr { .. })
            && view.operation(first) == view.operation(second)
            && view.operands(first) == view.operands(second)
            && is_own(first, stores[0])
            && is_own(second, stores[1])
    };
    view.ty(view.operand(stores[0], 0)) == view.ty(view.operand(stores[1], 0)) && (first == second || are_twins())
}

fn can_sink(view: View, aliases: &mut AliasAnalysis, store: Value) -> bool {
    let location = Location::of(view, store).expect("it is a store");
    let mut later = std::iter::successors(view.next(store), |&it| view.next(it));
    // A later write of another type may be reusing the memory.
    let untyped = location.tagged(Tags { ty: None, ..location.tags });
    later.all(|it| {
        let location = if view.effect(it).writes() { &untyped } else { &location };
        view.always_continues(it) && aliases.effect_on(view, it, location) == Effect::NONE
    })
}

fn join(context: &mut Context, arms: [Block; 2], [kept, other]: [Value; 2]) {
    let (module, function) = (context.module, &mut *context.function);
    let tail = function.successors(arms[0])[0];
    let place = function.first_insertion_point(tail);
    let [pointers, values] = [1, 0].map(|index| [kept, other].map(|store| function.operand(store, index)));
    if values[0] != values[1] {
        let phi = function.add_phi(tail, function.ty(values[0]), &[(values[0], arms[0]), (values[1], arms[1])]);
        function.set_operand(kept, 0, phi);
    }
    merge::combine(module, function, kept, other);
    function.erase(other);
    if pointers[0] != pointers[1] {
        merge::combine(module, function, pointers[0], pointers[1]);
        function.erase(pointers[1]);
        function.move_before(place, pointers[0]);
    }
    function.move_before(place, kept);
}
