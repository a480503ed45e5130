//! `deadargelim`: removes the parameters and results that nothing needs.
//!
//! Each is supposed dead until a use shows otherwise, so those that only feed one another go too. A function whose
//! signature must stay is passed `poison` for what it does not read.

use llc_ir::AttributeKind::{self, *};
use llc_ir::{GlobalId, Intrinsic, Operation, Statistic, Type, Value};
use llc_opt_analysis::ModuleContext;
use llc_opt_analysis::call_graph::is_exact;
use llc_opt_core::attributes::{self, BINDING, IN_MEMORY, SetEdits};
use llc_opt_core::{Function, Program, Use, cleanup};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Change, Parameter, body_of, free_calls};
use crate::callers::{Call, Callers};

static PARAMETERS: Statistic = Statistic { pass: "deadargelim", description: "parameters removed" };
static RESULTS: Statistic = Statistic { pass: "deadargelim", description: "results removed" };
static POISONED: Statistic = Statistic { pass: "deadargelim", description: "arguments replaced by poison" };

/// These mean something even if the value is not read.
const BOUND: &[AttributeKind] = &[InAlloca, Preallocated, SwiftError, SwiftAsync, AllocPtr, AllocAlign];

/// A function, and the index of a parameter or `None` for the result.
type Slot = (GlobalId, Option<usize>);

#[derive(Default)]
struct Liveness {
    candidates: FxHashSet<Slot>,
    /// The slots that are live if this one is.
    feeders: FxHashMap<Slot, Vec<Slot>>,
    live: Vec<Slot>,
}

pub fn run(ModuleContext { program, statistics, .. }: &mut ModuleContext) {
    let callers = Callers::of(program);
    let free: Vec<(&Function, &[Call])> =
        program.functions.iter().filter_map(|it| Some((it, free_calls(program, &callers, it)?))).collect();
    let dead = Liveness::dead_slots(program, &free);
    let change = |&(function, _): &(&Function, _)| {
        let (global, count) = (function.function(), function.arguments().len());
        let fate = |index| {
            if dead.contains(&(global, Some(index))) { Parameter::Replaced(Vec::new()) } else { Parameter::Kept }
        };
        let (parameters, drops_result) = ((0..count).map(fate).collect::<Vec<_>>(), dead.contains(&(global, None)));
        let dropped = parameters.iter().filter(|it| !matches!(it, Parameter::Kept)).count();
        statistics.add(&PARAMETERS, dropped);
        statistics.add(&RESULTS, usize::from(drops_result));
        let is_variadic = program.module.signature(global).is_variadic;
        (dropped > 0 || drops_result || is_variadic).then_some(Change { function: global, parameters, drops_result })
    };
    let changes: Vec<Change> = free.iter().filter_map(change).collect();
    for function in program.functions.ids().into_iter().filter(|&it| callers.all_of(it).is_none()) {
        statistics.add(&POISONED, pass_poison(program, function, callers.direct(function)));
    }
    super::apply(program, &callers, &changes);
}

impl Liveness {
    fn dead_slots(program: &Program, free: &[(&Function, &[Call])]) -> FxHashSet<Slot> {
        let (module, mut liveness) = (&program.module, Liveness::default());
        for &(function, _) in free {
            let global = function.function();
            let (signature, list) = (module.signature(global), module.attributes_of(global));
            let parameters = (0..signature.parameters.len()).filter(|&index| !list.parameter(index).has_any(BOUND));
            // A function must return what its call to `deoptimize` does.
            let may_drop_result =
                signature.result != Type::VOID && !function.contents().has_intrinsic(Intrinsic::Deoptimize);
            let slots = parameters.map(Some).chain(may_drop_result.then_some(None));
            liveness.candidates.extend(slots.map(|slot| (global, slot)));
        }
        for &(function, calls) in free {
            for (index, parameter) in function.arguments().enumerate() {
                liveness.follow((function.function(), Some(index)), function, parameter);
            }
            for call in calls {
                liveness.follow((function.function(), None), body_of(program, call.caller), call.instruction);
            }
        }
        while let Some(slot) = liveness.live.pop() {
            liveness.candidates.remove(&slot);
            liveness.live.extend(liveness.feeders.remove(&slot).into_iter().flatten());
        }
        liveness.candidates
    }

    /// `value` of `function` comes from `slot`.
    fn follow(&mut self, slot: Slot, function: &Function, value: Value) {
        for Use { user, index } in function.uses(value) {
            let receiver = match function.direct_callee(user) {
                Some(callee) => {
                    (1..=function.arguments_of(user).len()).contains(&index).then(|| (callee, Some(index - 1)))
                }
                None => (function.operation(user) == Operation::Return).then(|| (function.function(), None)),
            };
            match receiver.filter(|receiver| self.candidates.contains(receiver)) {
                Some(receiver) => self.feeders.entry(receiver).or_default().push(slot),
                None => return self.live.push(slot),
            }
        }
    }
}

/// Returns how many arguments it replaced.
fn pass_poison(Program { module, functions }: &mut Program, global: GlobalId, calls: &[Call]) -> usize {
    let (function, list) = (functions.get_mut(global).expect("it is a definition"), module.attributes_of(global));
    if calls.is_empty() || !is_exact(module, global) || list.function.has_any(&[Naked, OptNone, AllocSize]) {
        return 0;
    }
    let is_unread = |&index: &usize| {
        let set = list.parameter(index);
        !(function.is_used(function.argument(index))
            || set.has_any(BOUND)
            || set.has_any(IN_MEMORY)
            || set.has_any(&[Returned, StructRet]))
    };
    let unread: Vec<usize> = (0..function.arguments().len()).filter(is_unread).collect();
    if unread.is_empty() {
        return 0;
    }
    for argument in unread.iter().map(|&index| Value::from_u32(index as u32)) {
        let lost = function.poison(function.ty(argument));
        function.replace_uses(argument, lost);
    }
    let weakened = |old| {
        attributes::edited(module, old, |list| {
            for set in
                list.parameters.iter_mut().enumerate().filter_map(|(index, set)| unread.contains(&index).then_some(set))
            {
                *set = set.without(BINDING).without(&[Writable, Initializes]);
            }
        })
    };
    let mut count = 0;
    for &Call { caller, instruction: call } in calls {
        let caller = functions.get_mut(caller).expect("it is a definition");
        if caller.is_removed(call) || caller.view(module).attributes().function.has(OptNone) {
            continue;
        }
        caller.call_site_mut(call).attributes = weakened(caller.call_site(call).attributes);
        for &index in &unread {
            let old = caller.operand(call, index + 1);
            let poison = caller.poison(caller.ty(old));
            caller.set_operand(call, index + 1, poison);
            cleanup::erase_if_dead(module, caller, old);
            count += usize::from(old != poison);
        }
    }
    crate::header_mut(module, global).attributes = weakened(crate::header(module, global).attributes);
    count
}
