//! What functions do with their pointer parameters: whether they keep them, and read or write through them.

use llc_ir::AttributeKind::{self, *};
use llc_ir::{Attribute, AttributeList, AttributeSet, Operation, Type, Value};
use llc_opt_analysis::capture::{self, Fate, Leak};
use llc_opt_core::attributes::{Region, SetEdits, parameter_mut};
use llc_opt_core::{Effect, Use, View};
use rustc_hash::FxHashMap;

use super::{Group, add_flag};

/// The payload of `captures` has four bits for what the result keeps, and above them four for all other ways.
const NULLNESS: u64 = 0x11;
const ADDRESS: u64 = 0x33;
const RETURNED: u64 = 0x0f;
const EVERYTHING: u64 = 0xff;

/// A member's place in the group, and the index of a parameter.
type Parameter = (usize, usize);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Treatment {
    captures: u64,
    effect: Effect,
}

const WORST: Treatment = Treatment { captures: EVERYTHING, effect: Effect::BOTH };

pub fn infer(group: &Group, lists: &mut [AttributeList]) {
    let mut treatments: Vec<Vec<Treatment>> = Vec::new();
    let mut senders: FxHashMap<Parameter, Vec<Parameter>> = FxHashMap::default();
    let mut pending = Vec::new();
    for (member, &view) in group.views.iter().enumerate() {
        let treat = |(index, parameter)| {
            pending.push((member, index));
            treatment(group, view, parameter, |receiver| senders.entry(receiver).or_default().push((member, index)))
        };
        treatments.push(view.arguments().enumerate().map(treat).collect());
    }
    while let Some(receiver @ (member, index)) = pending.pop() {
        // What a callee returns is not followed.
        let theirs = Some(treatments[member][index]).filter(|it| it.captures & !ADDRESS == 0).unwrap_or(WORST);
        for &sender in senders.get(&receiver).into_iter().flatten() {
            let ours = &mut treatments[sender.0][sender.1];
            let joined = Treatment { captures: ours.captures | theirs.captures, effect: ours.effect | theirs.effect };
            pending.extend((std::mem::replace(ours, joined) != joined).then_some(sender));
        }
    }
    for ((view, list), treatments) in group.views.iter().zip(lists).zip(treatments) {
        let most = Region::Arguments.of(list.function.memory());
        for (index, treatment) in
            treatments.into_iter().enumerate().filter(|&(index, _)| view.ty(view.argument(index)) == Type::PTR)
        {
            record(parameter_mut(list, index), treatment, most);
        }
    }
}

/// Tells `pass_on` of the members' parameters that receive it.
fn treatment(group: &Group, view: View, parameter: Value, mut pass_on: impl FnMut(Parameter)) -> Treatment {
    let mut found = Treatment::default();
    let visit = |operand @ Use { user, index }: Use, fate| {
        let receiver = group.callee(view, user).zip(index.checked_sub(1)).filter(|&(member, index)| {
            index < group.views[member].arguments().len() && !view.argument_has(user, index, ByVal)
        });
        if let Some(receiver) = receiver {
            pass_on(receiver);
            return true;
        }
        found.effect |= effect_of_use(view, operand, fate);
        found.captures |= match fate {
            Fate::Contained | Fate::Derived => 0,
            Fate::Leaked(Leak::Nullness) if view.operand(user, index) == parameter => NULLNESS,
            Fate::Leaked(Leak::Nullness | Leak::Address) => ADDRESS,
            Fate::Leaked(Leak::Returned) => RETURNED,
            Fate::Leaked(Leak::Escape) => EVERYTHING,
        };
        found.captures != EVERYTHING
    };
    if view.ty(parameter) == Type::PTR && capture::all_uses(view, parameter, visit) { found } else { WORST }
}

fn effect_of_use(view: View, Use { user, index }: Use, fate: Fate) -> Effect {
    match view.operation(user) {
        _ if fate == Fate::Derived => Effect::NONE,
        Operation::Call(_) | Operation::Invoke(_) | Operation::CallBr(_) if index == 0 => Effect::READ,
        Operation::Call(_) | Operation::Invoke(_) | Operation::CallBr(_) => view.argument_effect(user, index - 1),
        _ => view.effect(user),
    }
}

/// `most` is what the function does through all its arguments.
fn record(set: &mut AttributeSet, Treatment { captures, effect }: Treatment, most: Effect) {
    const ACCESSES: [AttributeKind; 3] = [ReadNone, ReadOnly, WriteOnly];
    if set.has_any(&[InAlloca, Preallocated, SwiftError]) {
        return;
    }
    let (old_captures, old_effect) = (set.integer(Captures).unwrap_or(EVERYTHING), Effect::of_parameter(set));
    if old_captures & captures != old_captures {
        *set = set.with([Attribute::integer(Captures, old_captures & captures)]);
    }
    let effect = effect & old_effect & most;
    if effect != old_effect {
        *set = set.without(&ACCESSES).without(if effect.writes() { &[] } else { &[Writable, Initializes] });
        add_flag(set, ACCESSES[usize::from(effect.reads()) + 2 * usize::from(effect.writes())]);
    }
}
