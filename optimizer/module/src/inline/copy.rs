//! Puts a copy of the callee in the place of a call.
//!
//! Only the blocks that the [`Forecast`] keeps are copied. A callee of one block, which most are, needs no new blocks.

use llc_ir::AttributeKind::{ByVal, NoUnwind};
use llc_ir::{
    Align, Attribute, Block, Cursor, Features, Intrinsic, LocationId, Module, Operation, TailKind, Type, Value,
};
use llc_opt_core::attributes::{self, SetEdits, parameter_mut};
use llc_opt_core::{Effect, Function, Importer, View, debug, edges};
use smallvec::SmallVec;

use super::forecast::Forecast;
use super::unwinding::{self, Pads};
use super::{is_plain_call, scopes};

/// With more ways out, marking where the callee's slots die takes too many instructions.
const MAX_MARKED_RETURNS: usize = 8;

/// Makes the copies in one caller.
pub struct Copier {
    /// Whether to add what only helps later passes.
    adds_hints: bool,
    has_changed_edges: bool,
    pads: Pads,
}

/// A copy while it is fitted into its caller.
struct Fitting<'a> {
    module: &'a Module,
    caller: &'a mut Function,
    call: Value,
    callee: View<'a>,
    forecast: &'a Forecast,
    /// Each instruction that remains, with its copy.
    pairs: Vec<(Value, Value)>,
    /// The stack slots that live as long as the call did.
    slots: SmallVec<[Value; 4]>,
    has_copied_arguments: bool,
}

impl Copier {
    pub fn new(adds_hints: bool) -> Copier {
        Copier { adds_hints, has_changed_edges: false, pads: Pads::default() }
    }

    /// If so, some blocks may be out of reach.
    pub fn has_changed_edges(&self) -> bool {
        self.has_changed_edges
    }

    /// Returns the calls that the copy makes, each after its original.
    pub fn inline(
        &mut self,
        caller: &mut Function,
        call: Value,
        callee: View,
        forecast: &Forecast,
    ) -> Vec<(Value, Value)> {
        let module = callee.module;
        let is_invoke = |caller: &Function| matches!(caller.operation(call), Operation::Invoke(_));
        let throws = || forecast.instructions(&callee).any(|it| unwinding::passes_exceptions(callee, it));
        if is_invoke(caller) && (caller.view(module).call_is(call, NoUnwind) || !throws()) {
            edges::invoke_to_call(module, caller, call);
            self.has_changed_edges = true;
        }
        let is_straight = callee.operation(callee.terminator(callee.entry())) == Operation::Return
            && !is_invoke(caller)
            && !callee.contents().has_feature(Features::MUST_TAIL);
        self.has_changed_edges |= !is_straight;

        let (pairs, slots) = Default::default();
        let mut fitting = Fitting { module, caller, call, callee, forecast, pairs, slots, has_copied_arguments: false };
        let arguments = fitting.pass_arguments(self.adds_hints);
        let stack = fitting.save_stack();
        fitting.import(&arguments, is_straight);
        fitting.fold();
        fitting.move_slots(self.adds_hints);
        fitting.adjust_calls();
        let Fitting { caller, pairs, .. } = &mut fitting;
        if self.adds_hints {
            scopes::add(caller, call, callee, pairs);
        }
        if is_invoke(caller) {
            self.pads.redirect(module, caller, call, pairs);
        }
        fitting.join_returns(stack, is_straight);
        fitting.pairs.retain(|&(original, _)| is_plain_call(callee, original));
        fitting.pairs
    }
}

impl Fitting<'_> {
    fn pass_arguments(&mut self, marks_slots: bool) -> SmallVec<[Value; 8]> {
        let mut arguments = SmallVec::from_slice(self.caller.arguments_of(self.call));
        for (index, set) in self.callee.attributes().parameters.iter().enumerate() {
            let Some(ty) = set.ty(ByVal) else { continue };
            let view = self.caller.view(self.module);
            let given = view.argument_attributes(self.call, index)[0].align().unwrap_or(Align::ONE);
            let needed = set.align().unwrap_or(self.module.align_of(ty));
            let is_left_alone = !Effect::of(view.call_effects(self.call)).writes()
                && !Effect::of_parameter(set).writes()
                && set.integer(llc_ir::AttributeKind::Captures) == Some(0);
            if !is_left_alone || given < needed {
                arguments[index] = self.copy_argument(arguments[index], ty, [needed, given], marks_slots);
            }
        }
        arguments
    }

    /// `aligns` are those of the copy and of `source`.
    fn copy_argument(&mut self, source: Value, ty: Type, aligns: [Align; 2], is_marked: bool) -> Value {
        let (module, mut builder) = (self.module, self.caller.before(self.module, self.call));
        let slot = builder.entry_alloca(ty, aligns[0].max(module.preferred_align_of(ty)));
        if is_marked {
            builder.call_intrinsic(Intrinsic::LifetimeStart, Type::VOID, &[slot]);
            self.slots.push(slot);
        }
        let (length, is_volatile) = (builder.body.integer(Type::I64, module.size_of(ty)), builder.body.boolean(false));
        let copy = builder.call_intrinsic(Intrinsic::Memcpy, Type::VOID, &[slot, source, length, is_volatile]);
        builder.body.call_site_mut(copy).attributes = attributes::edited(module, Default::default(), |list| {
            for (index, align) in aligns.into_iter().enumerate() {
                let set = parameter_mut(list, index);
                *set = set.with([Attribute::integer(llc_ir::AttributeKind::Align, align.bytes())]);
            }
        });
        self.has_copied_arguments = true;
        slot
    }

    /// Whether the callee's `alloca` gets a fixed place in the caller's frame.
    fn is_fixed(&self, alloca: Value) -> bool {
        let (callee, count) = (self.callee, self.callee.operand(alloca, 0));
        callee.block(alloca) == callee.entry()
            && (callee.as_integer(count).is_some() || self.forecast.number(&callee, count).is_some())
    }

    /// Returning would have freed the other `alloca`s.
    fn save_stack(&mut self) -> Option<Value> {
        let callee = self.callee;
        let is_dynamic = |it| matches!(callee.operation(it), Operation::Alloca { .. }) && !self.is_fixed(it);
        (callee.contents().has(llc_ir::Opcode::Alloca) && self.forecast.instructions(&callee).any(is_dynamic)).then(
            || {
                let ty = Type::pointer(self.module.layout().alloca_address_space);
                self.caller.before(self.module, self.call).call_intrinsic(Intrinsic::StackSave, ty, &[])
            },
        )
    }

    /// A call that can be inlined must have a location in a function with debug information.
    fn location(&mut self) -> LocationId {
        match self.caller.location(self.call) {
            LocationId::NONE => debug::artificial_location(self.module, self.caller)
                .map_or(LocationId::NONE, |location| self.caller.add_location(location)),
            location => location,
        }
    }

    fn import(&mut self, arguments: &[Value], is_straight: bool) {
        let (module, call, callee, location) = (self.module, self.call, self.callee, self.location());
        let head = (!is_straight).then(|| self.split());
        let (forecast, pairs) = (self.forecast, &mut self.pairs);
        self.caller.extend(|body| {
            let mut importer = Importer::for_call(module, callee.function, body, location);
            callee.arguments().zip(arguments).for_each(|(argument, &given)| importer.bind(argument, given));
            match head {
                Some(head) => copy_blocks(&mut importer, body, callee, &forecast.blocks, head),
                None => importer.copy_entry_before(body, call),
            }
            pairs.extend(forecast.instructions(&callee).map(|original| (original, importer.value(body, original))));
        });
        let mut first = self.pairs[0].1;
        if let Some(head) = head {
            let entry = self.caller.block(first);
            first = self.caller.at(module, Cursor::End(head), location).jump(entry);
        }
        self.caller.move_records(call, first);
    }

    /// Makes the call the first of its block, and returns the unfinished block ahead.
    fn split(&mut self) -> Block {
        if self.caller.block(self.call) == self.caller.entry() {
            let (view, rest) = (self.caller.view(self.module), self.caller.instructions_backwards(self.caller.entry()));
            let slots: Vec<_> =
                rest.take_while(|&it| it != self.call).filter(|&it| view.is_static_alloca(it)).collect();
            slots.into_iter().for_each(|slot| self.move_to_entry(slot));
        }
        self.caller.split_head(self.call)
    }

    fn move_to_entry(&mut self, slot: Value) {
        let first = self.caller.first(self.caller.entry()).expect("a block has a terminator");
        self.caller.move_before(first, slot);
    }

    /// Replaces what is known, which removes all edges to the blocks that were left out.
    fn fold(&mut self) {
        let (module, caller, callee, forecast) = (self.module, &mut *self.caller, self.callee, self.forecast);
        self.pairs.retain(|&(original, copy)| {
            let Some(number) = forecast.number(&callee, original) else { return true };
            let constant = caller.int(callee.ty(original), number);
            caller.replace(copy, constant);
            false
        });
        for &(_, copy) in &self.pairs {
            let is_decided = matches!(caller.operation(copy), Operation::Branch | Operation::Switch)
                && caller.is_constant(caller.operand(copy, 0));
            if is_decided {
                edges::fold_terminator(module, caller, caller.block(copy));
            }
        }
    }

    fn move_slots(&mut self, marks_them: bool) {
        let (module, callee) = (self.module, self.callee);
        let is_slot = |it| matches!(callee.operation(it), Operation::Alloca { .. }) && self.is_fixed(it);
        let slots: SmallVec<[_; 4]> = self.pairs.iter().copied().filter(|&(original, _)| is_slot(original)).collect();
        let marks_them = marks_them && !slots.is_empty() && self.returns().count() <= MAX_MARKED_RETURNS;
        for (original, slot) in slots {
            let is_plain = matches!(callee.operation(original), Operation::Alloca { is_swifterror: false, .. });
            if marks_them && is_plain && !callee.users(original).any(|user| callee.is_lifetime_marker(user)) {
                self.caller.before(module, slot).call_intrinsic(Intrinsic::LifetimeStart, Type::VOID, &[slot]);
                self.slots.push(slot);
            }
            self.move_to_entry(slot);
            self.caller.set_location(slot, LocationId::NONE);
        }
    }

    /// `tail` says that a call leaves the frame alone, which is now the caller's.
    fn adjust_calls(&mut self) {
        let (module, caller) = (self.module, &mut *self.caller);
        let outer = if self.has_copied_arguments { TailKind::None } else { caller.call_site(self.call).tail };
        let cannot_throw = module.attributes[caller.call_site(self.call).attributes].function.has(NoUnwind);
        for &(_, copy) in &self.pairs {
            let Operation::Call(_) = caller.operation(copy) else { continue };
            let lets_none_out = cannot_throw && caller.view(module).may_throw(copy);
            let site = caller.call_site_mut(copy);
            site.tail = match (site.tail, outer) {
                (TailKind::Tail | TailKind::MustTail, TailKind::None | TailKind::NoTail) => TailKind::None,
                (TailKind::MustTail, TailKind::Tail) => TailKind::Tail,
                (own, _) => own,
            };
            if lets_none_out {
                site.attributes = attributes::edited(module, site.attributes, |list| {
                    list.function = list.function.with([Attribute::flag(NoUnwind)]);
                });
            }
        }
    }

    /// The copies of `ret`, but for those that a `musttail` call still needs.
    fn returns(&self) -> impl Iterator<Item = Value> {
        let view = self.caller.view(self.module);
        let ends_tail_call = move |end| {
            std::iter::successors(view.previous(end), |&it| view.previous(it))
                .take(2)
                .any(|it| view.is_must_tail_call(it))
        };
        let copies = self.pairs.iter().map(|&(_, copy)| copy);
        copies.filter(move |&copy| view.operation(copy) == Operation::Return && !ends_tail_call(copy))
    }

    fn join_returns(&mut self, stack: Option<Value>, is_straight: bool) {
        let returns: SmallVec<[Value; 2]> = self.returns().collect();
        let (module, caller, call) = (self.module, &mut *self.caller, self.call);
        let (tail, mut results) = (caller.block(call), SmallVec::<[(Value, Block); 2]>::new());
        for end in returns {
            let ends = self.slots.iter().map(|&slot| (Intrinsic::LifetimeEnd, slot));
            for (intrinsic, argument) in ends.chain(stack.map(|stack| (Intrinsic::StackRestore, stack))) {
                caller.before(module, end).call_intrinsic(intrinsic, Type::VOID, &[argument]);
            }
            results.extend(caller.operands(end).first().map(|&result| (result, caller.block(end))));
            if is_straight { caller.erase(end) } else { caller.redefine(end, Operation::Jump, &[], &[tail]) }
        }
        if matches!(caller.operation(call), Operation::Invoke(_)) {
            edges::invoke_to_call(module, caller, call);
        }
        match results[..] {
            // Only in code that cannot be reached is a call its own argument.
            [(result, _)] if result != call => caller.replace(call, result),
            [_, _, ..] if caller.is_used(call) => {
                let joined = caller.add_phi(tail, caller.ty(call), &results);
                caller.replace(call, joined);
            }
            _ => caller.discard(call),
        }
    }
}

/// Copies `live` behind `head`, in the order of the callee. Edges to other blocks lead to an `unreachable`.
fn copy_blocks(importer: &mut Importer, body: &mut llc_ir::Body, callee: View, live: &[Block], head: Block) {
    let mut is_live = cranelift_entity::EntitySet::new();
    is_live.extend(live.iter().copied());
    let mut nowhere = None;
    for &dead in live.iter().flat_map(|&block| callee.function.successors(block)).filter(|&&it| !is_live.contains(it)) {
        let instead = *nowhere.get_or_insert_with(|| {
            let block = body.add_block();
            llc_ir::Builder::at_end(callee.module, body, block, LocationId::NONE).unreachable();
            block
        });
        importer.bind_block(dead, instead);
    }
    let in_order: Vec<Block> = callee.blocks().filter(|&block| is_live.contains(block)).collect();
    importer.copy_blocks(body, &in_order, Some(head));
}
