//! Which calls may be inlined, whatever it costs.

use llc_ir::AttributeKind::*;
use llc_ir::{Intrinsic, Opcode, Operation, Type, Value};
use llc_opt_analysis::call_graph::is_interposable;
use llc_opt_core::attributes::SetEdits;
use llc_opt_core::{Function, View};

use super::forecast::Forecast;
use super::{Site, attributes, is_plain_call};
use crate::header;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Request {
    Allowed,
    Forced,
}

/// What can be told without a look at the callee's code.
pub fn request(Site { caller, call, callee }: Site) -> Option<Request> {
    let (module, site) = (caller.module, caller.call_site(call));
    let (own, declared) = (&module.attributes[site.attributes].function, &callee.attributes().function);
    let request = match () {
        _ if own.has(NoInline) || declared.has(Naked) => return None,
        _ if own.has(AlwaysInline) || declared.has(AlwaysInline) => Request::Forced,
        _ if declared.has_any(&[NoInline, OptNone]) || caller.attributes().function.has(OptNone) => return None,
        _ => Request::Allowed,
    };
    let fits = site.function_type == module.globals[callee.function()].value_type
        && site.convention == header(module, callee.function()).convention
        && site.bundles.is_empty();
    let is_plain = !caller.attributes().function.has(Naked) && !is_interposable(module, callee.function());
    (fits && is_plain).then_some(request)
}

pub fn has_funclets(function: &Function) -> bool {
    function.contents().has(Opcode::CatchSwitch) || function.contents().has(Opcode::CleanupPad)
}

pub fn can_copy(site: Site, forecast: &Forecast) -> bool {
    let Site { caller, call, callee } = site;
    let [ours, theirs] = [caller, callee].map(|view| header(view.module, view.function()));
    let lists = caller.call_attributes(caller.module, call);
    let mut parameters = lists.iter().flat_map(|list| &list.parameters);
    let is_agreed =
        |index| caller.argument_attributes(call, index).map(|set| set.ty(ByVal)).windows(2).all(|it| it[0] == it[1]);
    let can_move = |instruction| match callee.operation(instruction) {
        Operation::LandingPad { .. } | Operation::Resume => ours.personality == theirs.personality,
        Operation::IndirectBr => false,
        Operation::Call(_) | Operation::Invoke(_) | Operation::CallBr(_) => {
            can_move_call(site, instruction)
                && (!passes_vectors(callee, instruction) || attributes::have_same_machine(site))
        }
        _ => true,
    };
    caller.attributes().function.has(StrictFp) == callee.attributes().function.has(StrictFp)
        && (theirs.gc.is_none() || theirs.gc == ours.gc)
        && !parameters.any(|set| set.has_any(&[InAlloca, Preallocated, SwiftError]))
        && callee.arguments().all(|argument| is_agreed(argument.as_u32() as usize))
        && callee.blocks().all(|block| callee.label(block).is_none())
        && forecast.instructions(&callee).all(can_move)
}

fn can_move_call(Site { callee, .. }: Site, inner: Value) -> bool {
    use Intrinsic::*;
    let (module, function) = (callee.module, callee.function());
    let is_bound_to_frame = matches!(
        callee.called_intrinsic(inner),
        Some(VaStart | LocalEscape | IcallBranchFunnel | EhReturn | EhUnwindInit | EhSjljSetjmp | Deoptimize | GcRoot)
    );
    let forwards_memory =
        || module.signature(function).is_variadic || callee.attributes().parameters.iter().any(|set| set.has(ByVal));
    !(is_bound_to_frame
        || callee.direct_callee(inner) == Some(function)
        || [ReturnsTwice, NoDuplicate].iter().any(|&kind| callee.call_has(module, inner, kind))
        || callee.is_must_tail_call(inner) && forwards_memory())
}

/// How vectors are passed depends on the features of the function that makes the call.
fn passes_vectors(view: View, call: Value) -> bool {
    let may_be_wide = |ty: Type| ty.is_vector() && ty.bits() != 128 || ty.as_compound().is_some();
    let mut values = view.operands(call).iter().chain([&call]);
    is_plain_call(view, call) && values.any(|&value| may_be_wide(view.ty(value)))
}
