//! Makes one stack slot of two, where one is a copy of the other and they are never needed with different contents.

use cranelift_entity::EntitySet;
use llc_ir::{AttachmentKind, Block, Operation, Statistic, Value};
use llc_opt_analysis::capture::{self, Fate, Leak};
use llc_opt_core::{Effect, View};
use smallvec::SmallVec;

use super::{Copies, PASS};
use crate::bulk::{Aligned, Bulk};

static MERGED: Statistic = Statistic { pass: PASS, description: "Number of stack slots merged with their copies" };

/// The attachments that say nothing of the other accesses to a slot, and so hold for the merged one.
const LASTING_KINDS: &[AttachmentKind] = &[
    AttachmentKind::RANGE,
    AttachmentKind::NONNULL,
    AttachmentKind::ALIGN,
    AttachmentKind::NOUNDEF,
    AttachmentKind::DEREFERENCEABLE,
    AttachmentKind::PROF,
    AttachmentKind::SRCLOC,
    AttachmentKind::ASSIGN_ID,
    AttachmentKind::PC_SECTIONS,
];

/// How many blocks a search visits, for each write that the others may look at.
const BLOCKS_PER_WRITE: usize = 4;

/// What happens to one slot, beside the copy.
#[derive(Default)]
struct Accesses {
    reads: Vec<Value>,
    writes: Vec<Value>,
    markers: Vec<Value>,
}

impl Accesses {
    fn of(view: View, slot: Value, copy: Value, limit: usize) -> Option<Accesses> {
        let mut accesses = Accesses::default();
        let is_contained = capture::all_uses(view, slot, |it, fate| {
            let effect = match fate {
                Fate::Derived | Fate::Leaked(Leak::Nullness) => return true,
                Fate::Leaked(_) => return false,
                _ if it.user == copy => return true,
                _ if view.is_lifetime_marker(it.user) => {
                    accesses.markers.push(it.user);
                    return true;
                }
                _ if view.operation(it.user).call_site().is_none() => view.effect(it.user),
                _ if (1..=view.arguments_of(it.user).len()).contains(&it.index) => {
                    view.argument_effect(it.user, it.index - 1)
                }
                _ => Effect::BOTH,
            };
            accesses.reads.extend(effect.reads().then_some(it.user));
            accesses.writes.extend(effect.writes().then_some(it.user));
            accesses.reads.len() + accesses.writes.len() <= 2 * limit
        });
        is_contained.then_some(accesses)
    }

    fn all(&self) -> impl Iterator<Item = Value> {
        self.reads.iter().chain(&self.writes).copied()
    }
}

impl Copies<'_> {
    pub(super) fn merge_slots(&mut self, call: Value, copy: &Bulk) -> Option<()> {
        let (view, slots) = (self.view(), [copy.copied()?.pointer, copy.destination.pointer]);
        let bytes = copy.bytes(view)?;
        let is_whole = |&slot: &Value| view.is_static_alloca(slot) && view.alloca_bytes(slot) == Some(bytes);
        (slots.iter().all(is_whole) && view.ty(slots[0]) == view.ty(slots[1])).then_some(())?;
        // The searches do not follow `longjmp`.
        (!self.aliases.calls_setjmp(view)).then_some(())?;
        let (source, destination) =
            (Accesses::of(view, slots[0], call, self.limit)?, Accesses::of(view, slots[1], call, self.limit)?);
        let is_shared = |writer: &Accesses, other: &Accesses| other.all().any(|it| writer.writes.contains(&it));
        let (with_copy, limit) = (|list: &[Value]| [list, &[call]].concat(), BLOCKS_PER_WRITE * self.limit);
        let conflicts = is_shared(&source, &destination)
            || is_shared(&destination, &source)
            || reaches(view, &source.writes, &destination.reads, &with_copy(&destination.markers), limit)
            || reaches(view, &destination.writes, &with_copy(&source.reads), &source.markers, limit);
        (!conflicts).then_some(())?;

        let [kept, other] = if view.comes_before(slots[0], slots[1]) { slots } else { [slots[1], slots[0]] };
        let Operation::Alloca { align, .. } = view.operation(other) else { return None };
        self.align(Aligned { pointer: kept, align: llc_ir::Align::ONE }, align);
        for access in source.all().chain(destination.all()) {
            self.function.retain_attachments(access, |kind, _| LASTING_KINDS.contains(&kind));
        }
        source.markers.iter().chain(&destination.markers).chain([&call]).for_each(|&it| self.function.erase(it));
        self.function.replace(other, kept);
        self.statistics.add(&MERGED, 1);
        self.aliases.forget_objects();
        Some(())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Goal,
    Barrier,
}

/// Whether a path may lead from one of `starts` to one of `goals` without passing a barrier.
fn reaches(view: View, starts: &[Value], goals: &[Value], barriers: &[Value], limit: usize) -> bool {
    if goals.is_empty() {
        return false;
    }
    let marked = |list, role| <[Value]>::iter(list).map(move |&it| (view.block(it), it, role));
    let mut events: Vec<(Block, Value, Role)> =
        marked(goals, Role::Goal).chain(marked(barriers, Role::Barrier)).collect();
    events.sort_unstable();
    let first_event = |block: Block, after: Option<Value>| {
        let own = events[events.partition_point(|event| event.0 < block)..].iter().take_while(|event| event.0 == block);
        let later = own.filter(|event| after.is_none_or(|after| view.comes_before(after, event.1)));
        later
            .reduce(|first, second| if view.comes_before(second.1, first.1) { second } else { first })
            .map(|event| event.2)
    };
    let mut pending: SmallVec<[(Block, Option<Value>); 16]> =
        starts.iter().map(|&it| (view.block(it), Some(it))).collect();
    let mut seen = EntitySet::new();
    for _ in 0..limit {
        let Some((block, after)) = pending.pop() else { return false };
        match first_event(block, after) {
            Some(Role::Goal) => return true,
            Some(Role::Barrier) => {}
            None => pending.extend(view.successors(block).iter().filter(|&&it| seen.insert(it)).map(|&it| (it, None))),
        }
    }
    true
}
