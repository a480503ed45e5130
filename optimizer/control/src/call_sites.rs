//! `callsite-splitting`: gives each of the two ways into a call its own copy, where that tells more about an argument.
//! The inliner then sees a constant, or a pointer that is not null.

use llc_ir::{Attribute, AttributeKind, Block, IntPredicate, Module, Operation, Statistic, Value};
use llc_opt_analysis::Context;
use llc_opt_analysis::simplify::Comparison;
use llc_opt_core::attributes::{self, SetEdits};
use llc_opt_core::{Function, View, cleanup, edges};
use smallvec::SmallVec;

use crate::{duplicate, shapes};

static SPLIT: Statistic = Statistic { pass: "callsite-splitting", description: "Number of call sites split" };

/// How many instructions may precede the call in its block.
const MAX_DISTANCE: usize = 4;
/// How many edges upwards are searched for conditions.
const MAX_EDGES: usize = 4;

/// An argument is this constant, or with `None` is not null.
type Finding = (usize, Option<Value>);

pub fn run(context: &mut Context) {
    let (cfg, mut count) = (context.function.cfg(), 0);
    for &block in cfg.reverse_post_order() {
        let is_forward_join = matches!(cfg.predecessors(block), &[_, last] if cfg.position(last) < cfg.position(block));
        count += usize::from(is_forward_join && split(context.module, context.function, block).is_some());
    }
    context.count(&SPLIT, count);
}

fn split(module: &Module, function: &mut Function, block: Block) -> Option<()> {
    let view = function.view(module);
    let &[first, second] = &view.predecessors(block).collect::<SmallVec<[Block; 2]>>()[..] else { return None };
    let is_copyable = |&it: &Value| {
        view.is_duplicable(it) && !matches!(view.operation(it), Operation::Alloca { .. } | Operation::LandingPad { .. })
    };
    let is_call = |&it: &Value| matches!(view.operation(it), Operation::Call(_)) && view.called_intrinsic(it).is_none();
    let call = shapes::body(&view, block).take(MAX_DISTANCE + 1).take_while(is_copyable).find(is_call)?;
    let has_body = !module.globals[view.direct_callee(call)?].is_declaration();
    (has_body && !view.is_must_tail_call(call) && edges::can_redirect(&view, first)).then_some(())?;
    let findings = [[first, second], [second, first]].map(|[source, other]| findings(view, call, source, other));
    let is_constant_phi = |&it: &Value| {
        view.is_phi(it)
            && view.block(it) == block
            && view.operands(it).iter().all(|&incoming| view.is_constant(incoming))
    };
    let has_constants = view.first_non_phi(block) == call && view.arguments_of(call).iter().any(is_constant_phi);
    (has_constants || findings.iter().any(|it| !it.is_empty())).then_some(())?;

    let tail = function.split_block(function.next(call)?);
    edges::append_jump(module, function, block, tail);
    let copy = duplicate::thread(module, function, &[first], block, Some(tail))?;
    cleanup::fold_single_entry_phis(function, block);
    let copied_call = function
        .previous(function.terminator(copy))
        .filter(|&it| function.direct_callee(it) == function.direct_callee(call));
    for (call, findings) in [copied_call, Some(call)].into_iter().zip(findings) {
        call.inspect(|&call| findings.iter().for_each(|&finding| apply(module, function, call, finding)));
    }
    Some(())
}

/// What the branches on the way to `source` and on to the call say, and those on the way to `other` do not.
fn findings(view: View, call: Value, source: Block, other: Block) -> SmallVec<[Finding; 2]> {
    let way = |last: Block| {
        let above = |&(from, _): &(Block, Block)| Some((view.single_predecessor(from)?, from));
        std::iter::successors(Some((last, view.block(call))), above).take(MAX_EDGES)
    };
    let holding = |(from, to): (Block, Block)| {
        let branch = Some(view.terminator(from)).filter(|&it| view.operation(it) == Operation::Branch)?;
        let comparison = Comparison::of(&view, view.operand(branch, 0)).filter(|it| view.is_constant(it.right))?;
        Some(comparison.given(view.successors(from)[0] == to))
    };
    let mut findings = SmallVec::new();
    for Comparison { predicate, left, right } in
        way(source).take_while(|&edge| way(other).all(|it| it != edge)).filter_map(holding)
    {
        let (is_pointer, is_null) = (view.ty(left).is_pointer(), view.is_zero(right));
        let finding = match predicate {
            IntPredicate::Eq if is_null || view.as_int(right).is_some() => Some(right),
            IntPredicate::Ne if is_pointer && is_null => None,
            _ => continue,
        };
        let places = view.arguments_of(call).iter().enumerate().filter(|it| *it.1 == left).map(|it| it.0);
        findings
            .extend(places.filter(|&it| !view.argument_has(call, it, AttributeKind::NonNull)).map(|it| (it, finding)));
    }
    findings
}

fn apply(module: &Module, function: &mut Function, call: Value, (index, constant): Finding) {
    if let Some(constant) = constant {
        return function.set_operand(call, index + 1, constant);
    }
    function.call_site_mut(call).attributes = attributes::edited(module, function.call_site(call).attributes, |list| {
        let set = attributes::parameter_mut(list, index);
        *set = set.with([Attribute::flag(AttributeKind::NonNull)]);
    });
}
