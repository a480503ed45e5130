//! What an instruction may do to some memory.

use llc_ir::{AttributeKind, Intrinsic, MemoryEffects, Operation, Ordering, TailKind, Value};
use llc_opt_core::attributes::Region;
use llc_opt_core::{Effect, View};

use super::{Alias, AliasAnalysis, Kind, Location, Place, Tags, tags};

/// The size of `errno`.
const INT_BYTES: u64 = 4;

impl AliasAnalysis<'_> {
    /// An access that orders others counts as reading and writing all that another thread can reach. A volatile one does
    /// not: the caller keeps those in order among themselves.
    pub fn effect_on(&mut self, view: View, instruction: Value, location: &Location) -> Effect {
        let place = self.place(view, location);
        self.effect_on_place(view, instruction, &place, Effect::BOTH)
    }

    pub fn may_write(&mut self, view: View, instruction: Value, location: &Location) -> bool {
        let place = self.place(view, location);
        self.effect_on_place(view, instruction, &place, Effect::WRITE).writes()
    }

    /// Looks only for the effects that are `wanted`.
    #[inline]
    pub fn effect_on_place(&mut self, view: View, instruction: Value, place: &Place, wanted: Effect) -> Effect {
        let (own, ordering) = match view.operation(instruction) {
            Operation::Load(access) => (Effect::READ, access.ordering),
            Operation::Store(access) => (Effect::WRITE, access.ordering),
            Operation::AtomicRmw(_, access) => (Effect::BOTH, access.ordering),
            Operation::CmpXchg { access, failure, .. } => (Effect::BOTH, access.ordering.max(failure)),
            Operation::Fence { ordering, .. } => (Effect::NONE, ordering),
            Operation::Call(_) | Operation::Invoke(_) | Operation::CallBr(_) => {
                let effect = self.effect_of_call(view, instruction, place, wanted);
                return self.unless_constant(view, place, effect);
            }
            Operation::VaArg => return self.unless_constant(view, place, wanted),
            _ => return Effect::NONE,
        };
        let effect = if ordering > Ordering::Monotonic && !self.is_hidden_at(view, &place.object, instruction) {
            wanted
        } else if own & wanted != Effect::NONE
            && Location::of(view, instruction).is_some_and(|location| self.touches(view, &location, place))
        {
            own & wanted
        } else {
            Effect::NONE
        };
        self.unless_constant(view, place, effect)
    }

    /// What `instruction` may do to memory that `other` reads or writes. The two may change places if that is nothing,
    /// or if it only reads and so does `other`.
    pub fn interference(&mut self, view: View, instruction: Value, other: Value) -> Effect {
        let own = view.effect(instruction);
        if own == Effect::NONE || view.effect(other) == Effect::NONE {
            return Effect::NONE;
        }
        let plain = |it| Location::of(view, it).filter(|_| view.effect(it) != Effect::BOTH);
        if let Some(location) = plain(other) {
            return self.effect_on(view, instruction, &location);
        }
        if let Some(location) = plain(instruction) {
            return if self.effect_on(view, other, &location) == Effect::NONE { Effect::NONE } else { own };
        }
        if [instruction, other].iter().any(|&it| view.operation(it).call_site().is_none()) {
            return own;
        }
        if self.tags.are_disjoint(view, &Tags::of(&view, instruction), &Tags::of(&view, other)) {
            return Effect::NONE;
        }
        self.interference_of_calls(view, instruction, other) & own
    }

    fn interference_of_calls(&mut self, view: View, call: Value, other: Value) -> Effect {
        let [ours, theirs] = [call, other].map(|it| view.call_effects(it));
        let reaches_far = |effects| Region::Other.of(effects) | Region::Errno.of(effects) != Effect::NONE;
        let unnamed = |effects| [Region::Arguments, Region::Errno, Region::Other].iter().fold(effects, removed);
        let mut effect = if unnamed(theirs) == MemoryEffects::NONE { Effect::NONE } else { Effect::of(unnamed(ours)) };
        if !reaches_far(theirs) {
            for index in pointer_arguments(view, other).filter(|&it| view.argument_effect(other, it) != Effect::NONE) {
                effect |= self.effect_on_argument(view, call, other, index);
            }
        } else if !reaches_far(ours) {
            for index in pointer_arguments(view, call) {
                if self.effect_on_argument(view, other, call, index) != Effect::NONE {
                    effect |= view.argument_effect(call, index);
                }
            }
        } else {
            effect = Effect::BOTH;
        }
        effect
    }

    fn effect_on_argument(&mut self, view: View, instruction: Value, call: Value, index: usize) -> Effect {
        match view.ty(view.arguments_of(call)[index]).is_vector() {
            true => Effect::BOTH,
            false => self.effect_on(view, instruction, &Location::of_argument(view, call, index)),
        }
    }

    #[inline]
    fn unless_constant(&mut self, view: View, place: &Place, effect: Effect) -> Effect {
        if effect.writes() && self.is_constant_place(view, place) { effect & Effect::READ } else { effect }
    }

    #[inline]
    fn touches(&mut self, view: View, location: &Location, place: &Place) -> bool {
        let other = self.place(view, location);
        self.compare(view, &other, place) != Alias::No
    }

    fn effect_of_call(&mut self, view: View, call: Value, place: &Place, wanted: Effect) -> Effect {
        let effects = view.call_effects(call);
        if Effect::of(Region::Inaccessible.removed_from(effects)) & wanted == Effect::NONE {
            return Effect::NONE;
        }
        match view.called_intrinsic(call) {
            Some(Intrinsic::StackRestore) => {
                let is_fixed = |it| view.is_static_alloca(it) || place.object.kind == Kind::Exclusive;
                let stays = place.object.kind == Kind::Global || place.object.as_local().is_some_and(is_fixed);
                return if stays { Effect::NONE } else { wanted };
            }
            Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => {
                let slot = self.object(view, view.operand(call, 1));
                return if self.are_distinct(view, &slot, &place.object) { Effect::NONE } else { wanted };
            }
            None if view.call_has(view.module, call, AttributeKind::ReturnsTwice) => return wanted,
            _ => {}
        }
        if self.tags.are_disjoint(view, &Tags::of(&view, call), &place.tags) {
            return Effect::NONE;
        }
        let mut effect = self.effect_beyond_arguments(view, call, effects, place) & wanted;
        let through_arguments = Region::Arguments.of(effects) & wanted;
        for index in pointer_arguments(view, call) {
            if effect | through_arguments == effect {
                break;
            }
            let possible = view.argument_effect(call, index) & wanted;
            let is_vector = view.ty(view.arguments_of(call)[index]).is_vector();
            if effect | possible != effect
                && (is_vector || self.touches(view, &Location::of_argument(view, call, index), place))
            {
                effect |= possible;
            }
        }
        effect
    }

    fn effect_beyond_arguments(&mut self, view: View, call: Value, effects: MemoryEffects, place: &Place) -> Effect {
        let mut effect = Region::Other.of(effects);
        if effect | Region::Errno.of(effects) != effect && may_be_errno(view, place) {
            effect |= Region::Errno.of(effects);
        }
        if effect == Effect::NONE {
            return effect;
        }
        if let Some(global) = place.object.base.as_global(view) {
            return effect & self.globals.effect_of_call(view, call, global);
        }
        let leaves_frame = place.object.kind == Kind::Stack && view.call_site(call).tail == TailKind::Tail;
        if leaves_frame || self.is_hidden_at(view, &place.object, call) { Effect::NONE } else { effect }
    }
}

fn removed(effects: MemoryEffects, region: &Region) -> MemoryEffects {
    region.removed_from(effects)
}

fn pointer_arguments(view: View<'_>, call: Value) -> impl Iterator<Item = usize> {
    let arguments = view.function.arguments_of(call).iter().enumerate();
    arguments.filter(move |&(_, &argument)| view.ty(argument).element().is_pointer()).map(|(index, _)| index)
}

fn may_be_errno(view: View, place: &Place) -> bool {
    let is_ours = |global| !view.module.globals[global].is_declaration();
    !matches!(place.object.kind, Kind::Stack | Kind::Heap)
        && !place.object.base.as_global(view).is_some_and(is_ours)
        && place.size.exact().is_none_or(|bytes| bytes <= INT_BYTES)
        && place.tags.ty.is_none_or(|tag| tags::may_be_int(view, tag))
}
