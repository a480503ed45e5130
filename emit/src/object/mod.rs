//! The join for object files: puts pieces end to end in their sections, and then settles what refers across them.

mod debug;
mod eh_frame;
mod elf;
mod mapping;
mod relocations;
mod symbol_table;
mod symbols;

use std::ops::Range;

use cranelift_entity::{PrimaryMap, entity_impl};
use llc_ir::{Align, Result};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::debug::DebugSections;
use self::eh_frame::CommonEntry;
use self::relocations::Relocation;
use self::symbols::{SymbolId, Symbols};
use crate::binary::{Anchor, Encoded, EncodedPiece, Field, Sum};
use crate::section::{Section, SectionKey, check_file_size, check_memory_size};
use crate::{Context, dwarf};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SectionId(u32);
entity_impl!(SectionId, "section");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Location {
    section: SectionId,
    offset: u64,
}

/// A label, in terms of the whole file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Term {
    Symbol(SymbolId),
    At(Location),
}

struct SectionContents {
    section: Section,
    align: Align,
    size: u64,
    bytes: Vec<u8>,
    /// These wait for the last part, which may yet define their symbols or change how they bind.
    fixups: Vec<(u64, Field, Sum<Term>)>,
    relocations: Vec<Relocation>,
    /// The data among its instructions, if the target marks that.
    data: Vec<Range<u64>>,
}

pub(crate) struct ObjectFile<'a> {
    context: &'a Context<'a>,
    sections: PrimaryMap<SectionId, SectionContents>,
    section_ids: FxHashMap<SectionKey, SectionId>,
    symbols: Symbols<'a>,
    /// Where each pool constant is. Its length tells its section.
    constants: FxHashMap<Vec<u8>, Location>,
    unwind_section: Option<SectionId>,
    /// The offset of each common entry in the unwind section.
    common_entries: FxHashMap<CommonEntry, u64>,
    file_bytes: u64,
    /// Where the pieces and what the names of the part that is being appended are.
    part_pieces: Vec<Location>,
    part_names: Vec<SymbolId>,
}

impl<'a> ObjectFile<'a> {
    pub fn new(context: &'a Context<'a>) -> ObjectFile<'a> {
        let mut file = ObjectFile {
            context,
            sections: PrimaryMap::new(),
            section_ids: FxHashMap::default(),
            symbols: Symbols::new(context),
            constants: FxHashMap::default(),
            unwind_section: None,
            common_entries: FxHashMap::default(),
            file_bytes: 0,
            part_pieces: Vec::new(),
            part_names: Vec::new(),
        };
        file.section_id(&Section::standard(".text"));
        file
    }

    pub fn append(&mut self, part: Encoded) -> Result<()> {
        self.part_pieces.resize(part.pieces.len(), Location { section: SectionId(0), offset: 0 });
        let mut order: SmallVec<[usize; 8]> = (0..part.pieces.len()).collect();
        order.sort_by_key(|&index| part.pieces[index].section.subsection);
        for index in order {
            self.part_pieces[index] = self.place(&part.pieces[index])?;
        }
        self.part_names.clear();
        self.part_names.extend(part.names.iter().map(|name| self.symbols.named(name)));
        for (index, piece) in part.pieces.iter().enumerate() {
            let start = self.part_pieces[index];
            for fixup in &piece.fixups {
                let value = fixup.value.map(|anchor| self.term(anchor));
                self.sections[start.section].fixups.push((start.offset + fixup.offset, fixup.field, value));
            }
        }
        for &(anchor, piece, offset) in &part.definitions {
            let symbol = self.symbol(anchor);
            self.symbols.define_at(symbol, self.location(piece, offset))?;
        }
        for (anchor, attribute) in part.attributes {
            let symbol = self.symbol(anchor);
            let attribute = attribute.try_map(|value| Ok(value.map(|anchor| self.term(anchor))))?;
            self.symbols.apply(symbol, attribute)?;
        }
        part.frames.iter().try_for_each(|frame| self.add_frame(frame))
    }

    pub fn finish(mut self, descriptions: Option<dwarf::Join>) -> Result<Vec<u8>> {
        self.symbols.resolve()?;
        self.add_mapping_symbols();
        for section in self.sections.keys() {
            self.relocate(section)?;
        }
        if let Some(join) = descriptions {
            let mut sections = DebugSections::new(&mut self);
            join.finish(&mut sections)?;
            sections.finish()?;
        }
        elf::write(&mut self)
    }

    fn section_id(&mut self, section: &Section) -> SectionId {
        if let Some(&id) = self.section_ids.get(&section.key) {
            self.sections[id].section.flags |= section.flags;
            return id;
        }
        self.section_ids.insert(section.key.clone(), self.sections.next_key());
        let (bytes, fixups, relocations, data) = Default::default();
        self.sections.push(SectionContents {
            section: section.clone(),
            align: Align::ONE,
            size: 0,
            bytes,
            fixups,
            relocations,
            data,
        })
    }

    fn place(&mut self, piece: &EncodedPiece) -> Result<Location> {
        if !piece.is_one_constant {
            return self.add_piece(piece);
        }
        let known = self.constants.get(&piece.bytes).copied();
        if let Some(location) = known.filter(|location| location.offset.is_multiple_of(piece.align.bytes())) {
            let align = &mut self.sections[location.section].align;
            *align = piece.align.max(*align);
            return Ok(location);
        }
        let location = self.add_piece(piece)?;
        self.constants.insert(piece.bytes.clone(), location);
        Ok(location)
    }

    fn add_piece(&mut self, piece: &EncodedPiece) -> Result<Location> {
        let section = self.section_id(&piece.section);
        let contents = &mut self.sections[section];
        let (old_end, offset) = (contents.size, piece.align.round_up(contents.size));
        contents.size = offset + piece.size;
        contents.align = contents.align.max(piece.align);
        check_memory_size(contents.size)?;
        if contents.section.is_zeroed() {
            if !piece.fixups.is_empty() || piece.bytes.iter().any(|&byte| byte != 0) {
                return Err(contents.section.nonzero_contents_error());
            }
            return Ok(Location { section, offset });
        }
        self.file_bytes += contents.size - old_end;
        check_file_size(self.file_bytes)?;
        contents.bytes.resize(offset as usize, 0);
        if contents.section.is_executable() && offset > old_end {
            self.context.target.fill_with_nops(&mut contents.bytes[old_end as usize..]);
        }
        contents.data.extend(piece.data.iter().map(|run| offset + run.start..offset + run.end));
        contents.bytes.extend_from_slice(&piece.bytes);
        contents.bytes.resize(contents.size as usize, 0);
        Ok(Location { section, offset })
    }

    fn location(&self, piece: u32, offset: u64) -> Location {
        let start = self.part_pieces[piece as usize];
        Location { offset: start.offset + offset, ..start }
    }

    #[inline]
    fn term(&mut self, anchor: Anchor) -> Term {
        match anchor {
            Anchor::Place { piece, offset } => Term::At(self.location(piece, offset)),
            _ => Term::Symbol(self.symbol(anchor)),
        }
    }

    #[inline]
    fn symbol(&mut self, anchor: Anchor) -> SymbolId {
        match anchor {
            Anchor::Global(id) => Symbols::of_global(id),
            Anchor::LocalAlias(id) => self.symbols.local_alias(id),
            Anchor::BlockAddress(function, block) => self.symbols.block_address(function, block),
            Anchor::Named(index) => self.part_names[index as usize],
            Anchor::Place { piece, offset } => self.symbols.at(self.location(piece, offset)),
        }
    }
}
