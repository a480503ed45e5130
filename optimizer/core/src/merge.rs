//! Weakens the promises of an instruction that comes to stand for another, or to run where or on what it did not.

use llc_ir::{Access, AttachmentKind, AttributeListId, Flags, Module, Operation, Value};
use smallvec::SmallVec;

use crate::attributes::{self, BINDING, POISONING, SetEdits};
use crate::{Function, View, debug};

/// What makes the result poison where it does not hold.
const POISONING_KINDS: [AttachmentKind; 3] = [AttachmentKind::RANGE, AttachmentKind::NONNULL, AttachmentKind::ALIGN];

/// The flags that can make a result poison.
pub const POISONING_FLAGS: Flags = Flags::all().difference(Flags::FAST).union(Flags::NNAN).union(Flags::NINF);

/// Makes `kept`, which stays where it is, fit to serve the users of `other`, which computes the same.
pub fn reuse(module: &Module, function: &mut Function, kept: Value, other: Value) {
    if function.block_of(kept).is_none() || function.operation(kept).opcode() != function.operation(other).opcode() {
        return;
    }
    function.set_flags(kept, common_flags(function.view(module), kept, other));
    if function.attachment(kept, AttachmentKind::NOUNDEF).is_none() {
        for kind in POISONING_KINDS {
            if function.attachment(kept, kind) != function.attachment(other, kind) {
                function.detach(kept, kind);
            }
        }
    }
    if calls_differ(function, kept, other) {
        drop_call_attributes(module, function, kept, POISONING);
    }
}

/// The flags of a `getelementptr` speak of each of its steps, and two may reach one address by different steps.
fn common_flags(view: View, kept: Value, other: Value) -> Flags {
    let flags = view.flags(kept) & view.flags(other);
    let Some(offset) = view.constant_offset(kept) else { return flags };
    if view.operation(kept) == view.operation(other) && view.operands(kept)[1..] == view.operands(other)[1..] {
        flags
    } else if !view.goes_straight(kept) {
        Flags::empty()
    } else if offset < 0 {
        flags - Flags::NUW
    } else {
        flags
    }
}

/// Makes `kept` fit to take the place of both itself and `other`, on the paths of either. Calls must agree in all
/// attributes but those that are mere promises about values.
pub fn combine(module: &Module, function: &mut Function, kept: Value, other: Value) {
    function.set_flags(kept, function.flags(kept) & function.flags(other));
    let theirs = SmallVec::<[_; 4]>::from_slice(function.attachments(other));
    function.retain_attachments(kept, |kind, node| theirs.iter().any(|it| it.kind == kind && it.node == node));
    let weaker = |ours: Access, theirs: Access| Access { align: ours.align.min(theirs.align), ..ours };
    match (function.operation(kept), function.operation(other)) {
        (Operation::Load(ours), Operation::Load(theirs)) => {
            function.set_operation(kept, Operation::Load(weaker(ours, theirs)));
        }
        (Operation::Store(ours), Operation::Store(theirs)) => {
            function.set_operation(kept, Operation::Store(weaker(ours, theirs)));
        }
        _ if calls_differ(function, kept, other) => {
            drop_call_attributes(module, function, kept, &[POISONING, BINDING].concat());
        }
        _ => {}
    }
    debug::merge_locations(module, function, kept, other);
}

/// For an instruction that moves to where it may not have run. It can still give poison.
pub fn prepare_to_speculate(module: &Module, function: &mut Function, instruction: Value) {
    let is_harmless =
        |kind| matches!(kind, AttachmentKind::PROF | AttachmentKind::FPMATH | AttachmentKind::UNPREDICTABLE);
    function.retain_attachments(instruction, |kind, _| is_harmless(kind) || POISONING_KINDS.contains(&kind));
    if function.operation(instruction).call_site().is_some() {
        drop_call_attributes(module, function, instruction, BINDING);
    }
    debug::forget_location(function, instruction);
}

/// Drops the flags, attachments and attributes by which an instruction may give poison.
pub fn drop_poisoning_promises(module: &Module, function: &mut Function, instruction: Value) {
    function.set_flags(instruction, function.flags(instruction) - POISONING_FLAGS);
    function.retain_attachments(instruction, |kind, _| !POISONING_KINDS.contains(&kind));
    if function.operation(instruction).call_site().is_some() {
        drop_call_attributes(module, function, instruction, POISONING);
    }
}

/// For an instruction that comes to get operands that it did not get, so that nothing is known of them or its result.
pub fn drop_value_promises(module: &Module, function: &mut Function, instruction: Value) {
    drop_poisoning_promises(module, function, instruction);
    if function.operation(instruction).call_site().is_some() {
        drop_call_attributes(module, function, instruction, BINDING);
    }
}

fn calls_differ(function: &Function, first: Value, second: Value) -> bool {
    let attributes = |call| function.operation(call).call_site().map(|_| function.call_site(call).attributes);
    attributes(first).is_some() && attributes(first) != attributes(second)
}

fn drop_call_attributes(module: &Module, function: &mut Function, call: Value, kinds: &[llc_ir::AttributeKind]) {
    let old = function.call_site(call).attributes;
    if old == AttributeListId::EMPTY {
        return;
    }
    let new = attributes::edited(module, old, |list| {
        // The alignment of an argument in memory is part of the calling convention.
        let sets = list.parameters.iter_mut().filter(|set| !set.has_any(attributes::IN_MEMORY));
        sets.chain([&mut list.result]).for_each(|set| *set = set.without(kinds));
    });
    if new != old {
        function.call_site_mut(call).attributes = new;
    }
}
