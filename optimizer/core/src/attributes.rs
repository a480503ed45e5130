//! Editing sets of attributes, and reading the packed ones.

use llc_ir::{Attribute, AttributeKind, AttributeList, AttributeListId, AttributeSet, MemoryEffects, Module};

use crate::Effect;

/// What makes a value poison where it does not hold.
pub const POISONING: &[AttributeKind] =
    &[AttributeKind::NonNull, AttributeKind::Align, AttributeKind::Range, AttributeKind::NoFpClass];

/// What makes the behaviour undefined where it does not hold.
pub const BINDING: &[AttributeKind] =
    &[AttributeKind::NoUndef, AttributeKind::Dereferenceable, AttributeKind::DereferenceableOrNull];

/// What has the call copy or set up the memory behind an argument.
pub const IN_MEMORY: &[AttributeKind] = &[AttributeKind::ByVal, AttributeKind::InAlloca, AttributeKind::Preallocated];

pub const NO_CAPTURE: Attribute = Attribute::integer(AttributeKind::Captures, 0);

pub trait SetEdits {
    /// Replaces those of the same kind or key.
    fn with(&self, added: impl IntoIterator<Item = Attribute>) -> AttributeSet;
    fn without(&self, kinds: &[AttributeKind]) -> AttributeSet;
    fn without_string(&self, key: &str) -> AttributeSet;
    fn has_any(&self, kinds: &[AttributeKind]) -> bool;
}

impl SetEdits for AttributeSet {
    fn with(&self, added: impl IntoIterator<Item = Attribute>) -> AttributeSet {
        AttributeSet::new(self.as_slice().iter().cloned().chain(added).collect())
    }

    fn without(&self, kinds: &[AttributeKind]) -> AttributeSet {
        if !self.has_any(kinds) {
            return self.clone();
        }
        filtered(self, |attribute| !matches!(attribute, Attribute::Known(kind, _) if kinds.contains(kind)))
    }

    fn without_string(&self, unwanted: &str) -> AttributeSet {
        filtered(self, |attribute| !matches!(attribute, Attribute::String { key, .. } if **key == *unwanted.as_bytes()))
    }

    fn has_any(&self, kinds: &[AttributeKind]) -> bool {
        kinds.iter().any(|&kind| self.has(kind))
    }
}

fn filtered(set: &AttributeSet, keep: impl Fn(&Attribute) -> bool) -> AttributeSet {
    AttributeSet::new(set.as_slice().iter().filter(|&attribute| keep(attribute)).cloned().collect())
}

pub fn string(key: &str, value: &str) -> Attribute {
    Attribute::String { key: key.as_bytes().into(), value: value.as_bytes().into() }
}

/// The list `id` after `edit`.
pub fn edited(module: &Module, id: AttributeListId, edit: impl FnOnce(&mut AttributeList)) -> AttributeListId {
    let mut list = module.attributes[id].clone();
    edit(&mut list);
    if list == module.attributes[id] { id } else { module.attributes.intern(list) }
}

pub fn parameter_mut(list: &mut AttributeList, index: usize) -> &mut AttributeSet {
    if list.parameters.len() <= index {
        list.parameters.resize(index + 1, AttributeSet::default());
    }
    &mut list.parameters[index]
}

/// The kinds of memory that the `memory` attribute tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    Arguments,
    /// What the module has no way to name.
    Inaccessible,
    Errno,
    Other,
}

impl Region {
    pub const fn with(self, effect: Effect) -> MemoryEffects {
        MemoryEffects((effect.bits() as u64) << (2 * self as u32))
    }

    pub const fn of(self, effects: MemoryEffects) -> Effect {
        Effect::from_bits((effects.0 >> (2 * self as u32)) as u8)
    }

    /// `effects` on all other regions.
    pub const fn removed_from(self, effects: MemoryEffects) -> MemoryEffects {
        MemoryEffects(effects.0 & !self.with(Effect::BOTH).0)
    }
}
