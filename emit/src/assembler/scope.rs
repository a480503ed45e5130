//! What one statement of assembly leaves for the later ones.
//!
//! The module's assembly has one scope, and all the inline assembly of a function has one. Functions are compiled
//! independently, so each sees the macros and numbers of the module's assembly, and not those of other functions.

use std::sync::Arc;

use llc_ir::{Error, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use super::macros::Macro;
use super::sections::SectionStack;
use crate::section::{Section, SectionKey};
use crate::stream::{Attribute, Item};
use crate::{Label, Stream, Value};

/// What names stand for.
#[derive(Clone, Default)]
pub(crate) struct Definitions {
    /// Without a value, a variable is a symbol like any other: it has been set once, to something other than a number.
    variables: FxHashMap<Box<[u8]>, Option<Value>>,
    pub(super) macros: FxHashMap<String, Arc<Macro>>,
    /// A section's flags need be stated only once.
    pub(super) sections: FxHashMap<SectionKey, Section>,
}

#[derive(Default)]
struct NumberedLabel {
    behind: Option<Label>,
    ahead: Option<Label>,
}

pub(super) struct Scope {
    /// Shared with the module's scope until they change.
    pub definitions: Arc<Definitions>,
    pub sections: SectionStack,
    pub is_inline: bool,
    /// The symbols that `.local` has named.
    pub local_symbols: FxHashSet<Label>,
    /// What has been made so far of macros, of patterns and of files. Each has a limit.
    pub expanded_bytes: usize,
    pub pattern_bytes: u64,
    pub included_bytes: u64,
    defined: FxHashSet<Label>,
    numbered: FxHashMap<i64, NumberedLabel>,
    unique_numbers: u64,
}

impl Scope {
    pub fn new(definitions: Arc<Definitions>, section: Section, is_inline: bool) -> Scope {
        let (local_symbols, defined, numbered) = Default::default();
        Scope {
            definitions,
            sections: SectionStack::new(section),
            is_inline,
            local_symbols,
            expanded_bytes: 0,
            pattern_bytes: 0,
            included_bytes: 0,
            defined,
            numbered,
            unique_numbers: 0,
        }
    }

    pub fn definitions_mut(&mut self) -> &mut Definitions {
        Arc::make_mut(&mut self.definitions)
    }

    /// What other streams may use, for which the labels of this one mean nothing.
    pub fn into_shared(mut self) -> Arc<Definitions> {
        self.definitions_mut().variables.retain(|_, value| value.is_some_and(|value| value.as_number().is_some()));
        self.definitions
    }

    /// A number that no other call gives, in any scope of the module.
    pub fn unique_number(&mut self, stream: &Stream) -> u64 {
        let scopes = stream.context().module.globals.len() as u64 + 1;
        self.unique_numbers += 1;
        (self.unique_numbers - 1) * scopes + stream.unit().function().map_or(0, |id| u64::from(id.as_u32()) + 1)
    }

    pub fn variable(&self, name: &[u8]) -> Option<Value> {
        *self.definitions.variables.get(name)?
    }

    pub fn is_defined(&self, name: &[u8], stream: &mut Stream) -> bool {
        let label = stream.named_label(name);
        self.definitions.variables.contains_key(name) || self.defined.contains(&label) || stream.is_defined(label)
    }

    pub fn check_undefined(&self, name: &[u8], stream: &mut Stream) -> Result<()> {
        if self.is_defined(name, stream) {
            return Err(Error::new(format!("the symbol '{}' is already defined", String::from_utf8_lossy(name))));
        }
        Ok(())
    }

    /// Notes that the symbol is about to be defined.
    pub fn claim(&mut self, name: &[u8], stream: &mut Stream) -> Result<Label> {
        self.check_undefined(name, stream)?;
        let label = stream.named_label(name);
        self.defined.insert(label);
        Ok(label)
    }

    /// Sets a variable. An object has one value for each symbol, so later values are only substituted, numbers aside.
    pub fn assign(&mut self, name: &[u8], value: Value, stream: &mut Stream) -> Result<()> {
        if value.modifier.is_some() {
            return Err(Error::unsupported("a variable whose value has a modifier"));
        }
        let is_number = |value: Value| value.as_number().is_some();
        let old = self.definitions.variables.get(name).copied();
        let label = stream.named_label(name);
        // The module's own definition comes later, and has the last word.
        let is_overridden = matches!(label, Label::Global(_)) && stream.is_defined(label);
        let is_first = old.is_none() && !is_overridden;
        if is_first {
            self.claim(name, stream)?;
        }
        if is_first || !is_overridden && old.flatten().is_some_and(is_number) && is_number(value) {
            stream.set(label, Attribute::Value(value));
        }
        self.definitions_mut().variables.insert(name.into(), (!is_first || is_number(value)).then_some(value));
        Ok(())
    }

    pub fn numbered_label(&mut self, number: i64, is_ahead: bool, stream: &mut Stream) -> Result<Label> {
        let labels = self.numbered.entry(number).or_default();
        if is_ahead {
            return Ok(*labels.ahead.get_or_insert_with(|| stream.temporary_label()));
        }
        labels.behind.ok_or_else(|| Error::new(format!("no label '{number}' comes before '{number}b'")))
    }

    pub fn define_numbered_label(&mut self, number: i64, stream: &mut Stream) {
        let labels = self.numbered.entry(number).or_default();
        let label = labels.ahead.take().unwrap_or_else(|| stream.temporary_label());
        labels.behind = Some(label);
        stream.push(Item::Label(label));
    }

    pub fn check_numbered_labels(&self) -> Result<()> {
        let missing = self.numbered.iter().filter(|(_, labels)| labels.ahead.is_some()).map(|(number, _)| number).min();
        missing.map_or(Ok(()), |number| Err(Error::new(format!("no label '{number}' comes after '{number}f'"))))
    }
}
