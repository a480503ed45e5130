//! Accesses to the fields of an array of records, which become one wide access and shuffles.
//!
//! The loads of a group all run in the turn of the first, and the stores in that of the last. The dependences are
//! tested in that order, so nothing here need ask whether it is allowed.

use smallvec::SmallVec;

use super::accesses::{Access, Accesses, Pattern, Position};
use super::subject::Subject;

const MAX_FIELDS: i64 = 8;
/// A load group reads at most so many fields for each that it needs.
const MAX_WASTE: usize = 4;

#[derive(Clone)]
pub struct Group {
    pub fields: u32,
    /// Of the first field.
    pub position: Position,
    /// Indices of accesses, in the order of the program.
    pub members: SmallVec<[usize; 4]>,
    /// Whether it reads beyond its last field, which only a further iteration shows to be there.
    pub reads_ahead: bool,
}

/// Returns the accesses as they were, if there are any groups.
pub fn form(subject: &Subject, accesses: &mut Accesses) -> Option<Accesses> {
    let mut before = None;
    let mut order: Vec<usize> = (0..accesses.list.len()).filter(|&it| is_loose(&accesses.list[it])).collect();
    order.sort_by_key(|&it| accesses.list[it].position.map(|it| it.offset));
    for first in order {
        let Some(group) = starting_with(subject, accesses, accesses.list[first]) else { continue };
        before.get_or_insert_with(|| accesses.clone());
        let turn =
            if accesses.list[first].is_store { group.members[group.members.len() - 1] } else { group.members[0] };
        for &member in &group.members {
            let access = &mut accesses.list[member];
            let field = field_of(access, group.position).unwrap_or(0) as u32;
            (access.pattern, access.turn) = (Pattern::Interleaved { group: accesses.groups.len(), field }, turn);
        }
        accesses.groups.push(group);
    }
    before
}

fn is_loose(access: &Access) -> bool {
    access.pattern == Pattern::Scattered && access.position.is_some() && !access.is_masked && !access.is_speculated
}

fn field_of(access: &Access, first: Position) -> Option<i64> {
    let distance = access.position.filter(|it| it.stream == first.stream)?.offset - first.offset;
    (distance % access.size() == 0).then(|| distance / access.size())
}

fn starting_with(subject: &Subject, accesses: &Accesses, first: Access) -> Option<Group> {
    let (position, step) = (first.position.filter(|_| is_loose(&first))?, accesses.step(&first)?);
    let fields =
        Some(step.abs() / first.size()).filter(|it| (2..=MAX_FIELDS).contains(it) && step % first.size() == 0)?;
    let (mut members, mut present) = (SmallVec::<[usize; 4]>::new(), 0u32);
    for (index, access) in accesses.list.iter().enumerate() {
        if is_loose(access)
            && (access.ty, access.is_store) == (first.ty, first.is_store)
            && let Some(field) = field_of(access, position).filter(|field| (0..fields).contains(field))
        {
            (!first.is_store || present & 1 << field == 0).then_some(())?;
            present |= 1 << field;
            members.push(index);
        }
    }
    let (used, reads_ahead) = (present.count_ones() as usize, present >> (fields - 1) == 0);
    let may_read_ahead = step > 0 && !subject.has_early_exits && !subject.view.optimizes_for_size();
    let is_sound = match first.is_store {
        _ if used == fields as usize => true,
        true => false,
        false => (!reads_ahead || may_read_ahead) && !llc_opt_analysis::pointers::is_sanitized(subject.view),
    };
    (is_sound && used * MAX_WASTE >= fields as usize).then_some(Group {
        fields: fields as u32,
        position,
        members,
        reads_ahead,
    })
}
