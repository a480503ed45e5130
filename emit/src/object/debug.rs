//! Takes the sections of debug information, once all symbols are resolved, and relocates them as they come.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use llc_ir::{GlobalId, Result};

use super::symbols::{SymbolId, Symbols};
use super::{Location, ObjectFile, SectionId, Term};
use crate::binary::{Field, Sum};
use crate::dwarf::{Destination, start_name};
use crate::section::{Section, check_file_size};

pub(crate) struct DebugSections<'f, 'a> {
    file: &'f mut ObjectFile<'a>,
    current: SectionId,
    starts: SecondaryMap<GlobalId, PackedOption<SymbolId>>,
    /// The first failure.
    outcome: Result<()>,
}

/// Keeps the object's own terms private.
#[derive(Clone, Copy)]
pub(crate) struct Place(Term);

impl<'f, 'a> DebugSections<'f, 'a> {
    pub(super) fn new(file: &'f mut ObjectFile<'a>) -> Self {
        DebugSections { file, current: SectionId(0), starts: SecondaryMap::new(), outcome: Ok(()) }
    }

    pub(super) fn finish(self) -> Result<()> {
        self.outcome?;
        for contents in self.file.sections.values_mut().filter(|contents| !contents.bytes.is_empty()) {
            if contents.section.is_zeroed() {
                return Err(contents.section.nonzero_contents_error());
            }
            contents.size = contents.bytes.len() as u64;
        }
        check_file_size(self.file.sections.values().map(|contents| contents.bytes.len() as u64).sum())
    }

    fn end(&self) -> Location {
        Location { section: self.current, offset: self.file.sections[self.current].bytes.len() as u64 }
    }
}

impl Destination for DebugSections<'_, '_> {
    type Place = Place;

    fn switch_to(&mut self, section: &Section, bytes: usize, references: usize) {
        self.current = self.file.section_id(section);
        let contents = &mut self.file.sections[self.current];
        contents.bytes.reserve(bytes);
        contents.relocations.reserve(references);
    }

    #[inline]
    fn bytes(&mut self) -> &mut Vec<u8> {
        &mut self.file.sections[self.current].bytes
    }

    fn here(&mut self) -> Place {
        Place(Term::At(self.end()))
    }

    fn global(&mut self, global: GlobalId) -> Place {
        Place(Term::Symbol(Symbols::of_global(self.file.context.canonical(global))))
    }

    fn code(&mut self, function: GlobalId, point: u32) -> (Place, i64) {
        let known = self.starts[function].expand();
        let start = known.unwrap_or_else(|| self.file.symbols.named(start_name(function).as_bytes()));
        self.starts[function] = start.into();
        (Place(Term::Symbol(start)), point.into())
    }

    fn refer(&mut self, bytes: u8, (Place(term), offset): (Place, i64), modifier: Option<&'static str>) {
        let place = self.end();
        self.bytes().extend_from_slice(&[0; 8][..bytes.into()]);
        let outcome = self.file.fix(place, Field::Data { bytes, modifier }, Sum { offset, ..Sum::of(term) });
        if self.outcome.is_ok() {
            self.outcome = outcome;
        }
    }
}
