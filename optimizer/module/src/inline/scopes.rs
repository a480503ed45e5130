//! Keeps what the `noalias` parameters of an inlined callee promised, as scopes on the accesses of its copy.
//!
//! An access is in the scope of a parameter if it is based on nothing else, and apart from that scope if it cannot be
//! based on the parameter. A scope that sets no two accesses apart is not made.

use llc_ir::{AttachmentKind, AttributeKind, Constant, Intrinsic, Metadata, NodeId, NodeKind, Operation, Type, Value};
use llc_opt_analysis::capture;
use llc_opt_core::address::Base;
use llc_opt_core::attributes::Region;
use llc_opt_core::{Effect, Function, View};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::origins::{origins, pointer_arguments};

/// Sets of parameters, by their place among those that are `noalias`.
type Parameters = u8;

struct Access {
    copy: Value,
    writes: bool,
    within: Parameters,
    apart: Parameters,
}

/// `pairs` are the instructions of the callee with their copies. The copies also get the scopes of the call itself.
pub fn add(caller: &mut Function, call: Value, callee: View, pairs: &[(Value, Value)]) {
    let view = caller.view(callee.module);
    // Alias analysis knows enough of a stack slot.
    let is_slot = |given| view.underlying_object(given).as_value().is_some_and(|it| view.is_static_alloca(it));
    let is_promised = |&(index, parameter): &(usize, Value)| {
        let has = |kind| view.argument_has(call, index, kind);
        has(AttributeKind::NoAlias)
            && callee.is_used(parameter)
            && !has(AttributeKind::ByVal)
            && !is_slot(view.arguments_of(call)[index])
    };
    let promised = callee.arguments().enumerate().filter(is_promised).map(|(_, parameter)| parameter);
    let parameters: SmallVec<[Value; 8]> = promised.take(Parameters::BITS as usize).collect();
    let inherited =
        [AttachmentKind::ALIAS_SCOPE, AttachmentKind::NOALIAS].map(|kind| (kind, caller.attachment(call, kind)));
    if parameters.is_empty() && inherited.iter().all(|(_, list)| list.is_none()) {
        return;
    }

    let escaping = set_of(&parameters, |parameter| capture::escapes(callee, parameter));
    let accesses: Vec<Access> =
        pairs.iter().filter_map(|&pair| describe(callee, pair, &parameters, escaping)).collect();
    let scopes = declare(caller, callee, pairs, useful(&accesses));
    let mut lists = FxHashMap::default();
    for access in &accesses {
        for ((kind, outer), set) in inherited.into_iter().zip([access.within, access.apart]) {
            let own = caller.attachment(access.copy, kind);
            let list = *lists.entry((own, outer, set)).or_insert_with(|| {
                let added = scopes.iter().filter(|&&(bit, _)| set & bit != 0).map(|&(_, scope)| Metadata::Node(scope));
                let metadata = caller.metadata(callee.module);
                let known = [own, outer].into_iter().flatten().flat_map(|list| metadata.node(list).operands);
                let all: Vec<Metadata> = known.copied().chain(added).collect();
                let grows = all.len() > own.map_or(0, |list| metadata.node(list).operands.len());
                grows.then(|| caller.metadata_mut().add_node(NodeKind::Tuple, false, &all))
            });
            list.inspect(|&list| caller.attach(access.copy, kind, list));
        }
    }
}

fn set_of(parameters: &[Value], test: impl Fn(Value) -> bool) -> Parameters {
    parameters.iter().enumerate().map(|(place, &parameter)| Parameters::from(test(parameter)) << place).sum()
}

fn describe(
    callee: View,
    (original, copy): (Value, Value),
    parameters: &[Value],
    escaping: Parameters,
) -> Option<Access> {
    let effect =
        Some(callee.effect(original)).filter(|&effect| effect != Effect::NONE && !callee.is_marker(original))?;
    let (pointers, mut is_open): (SmallVec<[Value; 4]>, bool) = match callee.operation(original) {
        Operation::Load(access) | Operation::Store(access) if access.is_plain() => {
            (callee.accessed(original).map(|(pointer, _)| pointer).into_iter().collect(), false)
        }
        Operation::Call(_) | Operation::Invoke(_) if callee.call_site(original).bundles.is_empty() => {
            let elsewhere = Region::Arguments.removed_from(callee.call_effects(original));
            (pointer_arguments(callee, original).map(|(_, it)| it).collect(), Effect::of(elsewhere) != Effect::NONE)
        }
        _ => return None,
    };
    let (mut based, mut excluded) = (0, if is_open { escaping } else { 0 });
    for origin in pointers.into_iter().flat_map(|pointer| origins(callee, pointer)) {
        let own = set_of(parameters, |parameter| origin == Base::Value(parameter));
        (based, is_open) = (based | own, is_open || own == 0);
        excluded |= match origin.as_value().map(|value| (value, callee.operation(value))) {
            None | Some((_, Operation::Argument(_) | Operation::Alloca { .. })) => 0,
            Some((_, Operation::Load(_))) => escaping,
            Some((call, Operation::Call(_) | Operation::Invoke(_))) if callee.called_intrinsic(call).is_none() => {
                escaping
            }
            _ => Parameters::MAX,
        };
    }
    let within = if is_open || based.count_ones() > 1 { 0 } else { based };
    Some(Access { copy, writes: effect.writes(), within, apart: !(based | excluded) })
}

/// Those whose scopes set a write apart from another access.
fn useful(accesses: &[Access]) -> Parameters {
    let union = |wanted: fn(&Access) -> bool| {
        let chosen = accesses.iter().filter(|&access| wanted(access));
        chosen.fold((0, 0), |(within, apart), access| (within | access.within, apart | access.apart))
    };
    let ((within, apart), (written_within, written_apart)) = (union(|_| true), union(|access| access.writes));
    within & written_apart | written_within & apart
}

/// Makes a scope for each of `parameters`, which holds from the start of the copy. Returns each after its bit.
fn declare(
    caller: &mut Function,
    callee: View,
    pairs: &[(Value, Value)],
    parameters: Parameters,
) -> Vec<(Parameters, NodeId)> {
    let mut copies = pairs.iter().map(|&(_, copy)| copy);
    let start = copies.find(|&copy| !matches!(caller.operation(copy), Operation::Alloca { .. }));
    let Some(start) = start.filter(|_| parameters != 0) else { return Vec::new() };
    let domain = unique_node(caller, None);
    let declare_one = |bit| {
        let scope = unique_node(caller, Some(domain));
        let list = caller.metadata_mut().add_node(NodeKind::Tuple, false, &[Metadata::Node(scope)]);
        let list = caller.constant(Type::METADATA, Constant::Metadata(Metadata::Node(list)));
        caller.before(callee.module, start).call_intrinsic(Intrinsic::NoAliasScopeDecl, Type::VOID, &[list]);
        (bit, scope)
    };
    (0..Parameters::BITS).map(|place| 1 << place).filter(|bit| parameters & bit != 0).map(declare_one).collect()
}

/// A node that names itself, and then its domain.
fn unique_node(function: &mut Function, domain: Option<NodeId>) -> NodeId {
    let node = function.metadata_mut().reserve_node();
    let operands: SmallVec<[_; 2]> = [node].into_iter().chain(domain).map(Metadata::Node).collect();
    function.metadata_mut().define_node(node, NodeKind::Tuple, true, &operands);
    node
}
