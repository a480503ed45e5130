//! Patches the fixups that the whole file settles, and leaves relocations for the rest.

use llc_ir::{Error, Result};
use object::elf;

use super::symbols::SymbolId;
use super::{Location, ObjectFile, SectionId, Term};
use crate::binary::{Field, Sum};
use crate::stream::Binding;
use crate::{FixupClass, FixupKind};

#[derive(Clone, Copy)]
pub(super) enum Base {
    Nothing,
    Symbol(SymbolId),
    Section(SectionId),
}

pub(super) struct Relocation {
    /// The limit on a file's size makes this enough.
    pub offset: u32,
    pub elf_type: u32,
    pub base: Base,
    pub addend: i64,
}

enum Outcome {
    Number(i64),
    Relocation(&'static FixupKind, Base, i64),
}

impl ObjectFile<'_> {
    pub(super) fn relocate(&mut self, section: SectionId) -> Result<()> {
        let fixups = std::mem::take(&mut self.sections[section].fixups);
        self.sections[section].relocations.reserve_exact(fixups.len());
        fixups.into_iter().try_for_each(|(offset, field, value)| self.fix(Location { section, offset }, field, value))
    }

    /// Gives a field its value, or a relocation.
    #[inline]
    pub(super) fn fix(&mut self, place: Location, field: Field, value: Sum<Term>) -> Result<()> {
        let outcome = self.settle(place, field, value);
        let contents = &mut self.sections[place.section];
        let result = outcome.and_then(|outcome| match outcome {
            Outcome::Number(number) => field.patch(&mut contents.bytes[place.offset as usize..], number),
            Outcome::Relocation(&FixupKind { elf_type, .. }, base, addend) => {
                contents.relocations.push(Relocation { offset: place.offset as u32, elf_type, base, addend });
                Ok(())
            }
        });
        result.map_err(|error| Error::new(format!("in section '{}': {error}", contents.section.display_name())))
    }

    #[inline]
    fn settle(&mut self, place: Location, field: Field, value: Sum<Term>) -> Result<Outcome> {
        let has_modifier = matches!(field, Field::Data { modifier: Some(_), .. });
        let Sum { plus, minus, offset } = self.symbols.simplify(value, !has_modifier);
        let field = match field {
            // A whole word in an instruction can be relocated as one of data is.
            Field::Instruction(kind)
                if minus.is_some() && kind.class == FixupClass::Absolute && *kind.range.end() == i64::MAX =>
            {
                Field::Data { bytes: 8, modifier: None }
            }
            _ => field,
        };
        let (kind, addend) = match field {
            Field::Instruction(kind) if minus.is_none() => (kind, offset),
            Field::Instruction(_) => return Err(Error::new("an operand is a distance between different sections")),
            Field::Data { .. } if plus.is_none() && minus.is_none() => return Ok(Outcome::Number(offset)),
            Field::Data { bytes, modifier } => {
                let distance = minus.map(|start| self.distance_from(start, place)).transpose()?;
                let kind = self.context.target.data_fixup(bytes, distance.is_some(), modifier);
                let unsupported = || {
                    let modifier = modifier.map_or_else(String::new, |modifier| format!(" with '@{modifier}'"));
                    Error::unsupported(format_args!("a relocation of {bytes} bytes{modifier}"))
                };
                (kind.ok_or_else(unsupported)?, offset.wrapping_add(distance.unwrap_or(0)))
            }
        };
        let Some(term) = plus else {
            let is_known = kind.class == FixupClass::Absolute;
            return Ok(if is_known {
                Outcome::Number(addend)
            } else {
                Outcome::Relocation(kind, Base::Nothing, addend)
            });
        };
        match self.location_for(term, kind, addend) {
            Some(location) if kind.class == FixupClass::Relative && location.section == place.section => {
                Ok(Outcome::Number(addend.wrapping_add(location.offset.wrapping_sub(place.offset) as i64)))
            }
            Some(Location { section, offset }) => {
                Ok(Outcome::Relocation(kind, Base::Section(section), addend.wrapping_add(offset as i64)))
            }
            None => Ok(Outcome::Relocation(kind, Base::Symbol(self.symbol_for(term, kind)?), addend)),
        }
    }

    /// A relocation can subtract only its own place, so any other start must be a known distance from that.
    fn distance_from(&self, start: Term, place: Location) -> Result<i64> {
        match (self.symbols.location(start), start) {
            (Some(start), _) if start.section == place.section => Ok(place.offset.wrapping_sub(start.offset) as i64),
            (_, Term::Symbol(id)) => Err(self.symbols.error(id, "is subtracted, but does not lie in this section")),
            (_, Term::At(_)) => Err(Error::new("a label is subtracted, but does not lie in this section")),
        }
    }

    /// Where a label is, if the linker need not know which symbol was meant.
    #[inline]
    fn location_for(&self, term: Term, kind: &FixupKind, addend: i64) -> Option<Location> {
        if matches!(kind.class, FixupClass::Table | FixupClass::ThreadLocal) {
            return None;
        }
        if let Term::Symbol(id) = term {
            let symbol = &self.symbols.table[id];
            if symbol.binding() != Binding::Local || symbol.kind == elf::STT_GNU_IFUNC {
                return None;
            }
        }
        let location = self.symbols.location(term)?;
        // In a mergeable section, the linker finds the entry by the offset, which an addend would mislead.
        let flags = self.sections[location.section].section.flags;
        (!flags.contains(elf::SHF_TLS) && (addend == 0 || !flags.contains(elf::SHF_MERGE))).then_some(location)
    }

    fn symbol_for(&mut self, term: Term, kind: &FixupKind) -> Result<SymbolId> {
        let id = match term {
            Term::Symbol(id) => id,
            Term::At(location) => self.symbols.at(location),
        };
        self.symbols.refer_to(id)?;
        if kind.class == FixupClass::ThreadLocal {
            self.symbols.table[id].kind = elf::STT_TLS;
        }
        Ok(id)
    }
}
