//! Writes a relocatable ELF file.
//!
//! The writer works in two phases, reserving and then writing, and both follow the same order: groups, each section
//! with its relocations, the table of significant addresses, symbols, names, section headers.

use std::borrow::Cow;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use llc_ir::{Error, Result, Visibility};
use object::write::StringId;
use object::write::elf::{FileHeader, Rel, SectionHeader, SectionIndex, Sym, SymbolIndex, Writer};
use object::{Endianness, elf};
use rustc_hash::FxHashMap;

use super::relocations::Base;
use super::symbols::{Definition, SymbolId};
use super::{ObjectFile, SectionContents, SectionId};
use crate::stream::Binding;
use crate::value::push_unsigned_leb128;

const SHT_LLVM_ADDRSIG: elf::SectionType = elf::SectionType(0x6fff_4c03);
/// Linkers do not map an object's sections, so a larger alignment in the file would only waste room.
const MAX_FILE_ALIGN: u64 = 64;

struct GroupPlan {
    signature: SymbolId,
    is_comdat: bool,
    members: Vec<SectionId>,
}

/// An entry of the symbol table, after the null one.
#[derive(Clone, Copy)]
enum Entry {
    File,
    Section(SectionId),
    Symbol(SymbolId),
    /// The signature of the group with this index, which no other symbol provides.
    Signature(usize),
}

/// All that the writer borrows.
struct Plan<'a> {
    file: &'a ObjectFile<'a>,
    groups: Vec<GroupPlan>,
    links: SecondaryMap<SectionId, Option<SectionId>>,
    /// Each with its name. The local ones come first.
    entries: Vec<(Entry, Cow<'a, [u8]>)>,
    local_count: u32,
    symbol_indices: SecondaryMap<SymbolId, u32>,
    section_symbol_indices: SecondaryMap<SectionId, u32>,
    relocation_names: PrimaryMap<SectionId, Vec<u8>>,
    significant_addresses: Option<Vec<u8>>,
}

/// A section of the file.
#[derive(Clone, Copy)]
struct Slot {
    index: SectionIndex,
    name: StringId,
    offset: u64,
}

struct Layout {
    groups: Vec<Slot>,
    /// Each with its relocations.
    sections: PrimaryMap<SectionId, (Slot, Option<Slot>)>,
    significant_addresses: Option<Slot>,
    symbol_names: Vec<Option<StringId>>,
}

pub(super) fn write(file: &mut ObjectFile) -> Result<Vec<u8>> {
    let (groups, links) = (collect_groups(file), collect_links(file)?);
    let plan = Plan::new(file, groups, links);
    let mut bytes = Vec::new();
    let mut writer = Writer::new(Endianness::Little, true, &mut bytes);
    let written = plan.reserve(&mut writer).and_then(|layout| plan.write(&mut writer, &layout));
    written.map_err(|error| Error::new(format!("cannot write the object file: {error}")))?;
    Ok(bytes)
}

fn collect_groups(file: &mut ObjectFile) -> Vec<GroupPlan> {
    let mut groups = Vec::new();
    let mut indices = FxHashMap::default();
    for (id, contents) in &file.sections {
        let Some(group) = &contents.section.key.group else { continue };
        let signature = file.symbols.named(&group.signature);
        let index = *indices.entry(signature).or_insert_with(|| {
            groups.push(GroupPlan { signature, is_comdat: group.is_comdat, members: Vec::new() });
            groups.len() - 1
        });
        groups[index].members.push(id);
        let symbol = &mut file.symbols.table[signature];
        symbol.is_referenced |= symbol.definition != Definition::Undefined;
    }
    groups
}

fn collect_links(file: &mut ObjectFile) -> Result<SecondaryMap<SectionId, Option<SectionId>>> {
    let mut links = SecondaryMap::new();
    for (id, contents) in &file.sections {
        let Some(name) = &contents.section.key.linked_to else { continue };
        let symbol = file.symbols.named(name);
        let Definition::At(location) = file.symbols.table[symbol].definition else {
            return Err(file.symbols.error(symbol, "has a section linked to it, but lies in none"));
        };
        links[id] = Some(location.section);
    }
    Ok(links)
}

impl<'a> Plan<'a> {
    fn new(
        file: &'a ObjectFile<'a>,
        groups: Vec<GroupPlan>,
        links: SecondaryMap<SectionId, Option<SectionId>>,
    ) -> Self {
        let relocation_name = |contents: &SectionContents| match contents.relocations.is_empty() {
            true => Vec::new(),
            false => [b".rela", &*contents.section.key.name].concat(),
        };
        let mut plan = Plan {
            file,
            groups,
            links,
            entries: Vec::new(),
            local_count: 0,
            symbol_indices: SecondaryMap::with_capacity(file.symbols.table.len()),
            section_symbol_indices: SecondaryMap::new(),
            relocation_names: file.sections.values().map(relocation_name).collect(),
            significant_addresses: None,
        };
        plan.list_symbols();
        if file.context.options.address_significance_table {
            plan.significant_addresses = Some(plan.encode_significant_addresses());
        }
        plan
    }

    fn list_symbols(&mut self) {
        let (file, symbols) = (self.file, &self.file.symbols);
        if let Some(name) = file.context.source_file_name() {
            self.add_entry(Entry::File, name.into());
        }
        for relocation in file.sections.values().flat_map(|contents| &contents.relocations) {
            if let Base::Section(section) = relocation.base {
                self.list_section(section);
            }
        }
        let (mut locals, mut others) = (Vec::new(), Vec::new());
        for (id, symbol) in &symbols.table {
            match symbol.definition {
                _ if symbols.is_listed(id) => {
                    if symbol.binding() == Binding::Local { &mut locals } else { &mut others }.push(id)
                }
                Definition::At(location) if symbol.has_significant_address => self.list_section(location.section),
                _ => {}
            }
        }
        // Undefined symbols go last and by name, so that it is all one whether the module declares a library's function.
        others.sort_by_cached_key(|&id| {
            (symbols.table[id].definition == Definition::Undefined).then(|| symbols.name(id))
        });
        for index in 0..self.groups.len() {
            let signature = self.groups[index].signature;
            if !symbols.is_listed(signature) {
                self.symbol_indices[signature] = self.add_entry(Entry::Signature(index), symbols.name(signature));
            }
        }
        self.local_count = (1 + self.entries.len() + locals.len()) as u32;
        for id in locals.into_iter().chain(others) {
            self.symbol_indices[id] = self.add_entry(Entry::Symbol(id), symbols.name(id));
        }
    }

    #[inline]
    fn list_section(&mut self, section: SectionId) {
        if self.section_symbol_indices[section] == 0 {
            self.section_symbol_indices[section] = self.add_entry(Entry::Section(section), Cow::default());
        }
    }

    fn add_entry(&mut self, entry: Entry, name: Cow<'a, [u8]>) -> u32 {
        self.entries.push((entry, name));
        self.entries.len() as u32
    }

    /// A symbol that is not listed is stood for by its section.
    fn encode_significant_addresses(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (id, symbol) in self.file.symbols.table.iter().filter(|(_, symbol)| symbol.has_significant_address) {
            let index = match (self.symbol_indices[id], symbol.definition) {
                (0, Definition::At(location)) => self.section_symbol_indices[location.section],
                (0, _) => continue,
                (index, _) => index,
            };
            push_unsigned_leb128(&mut bytes, index.into());
        }
        bytes
    }

    /// The words of a group's section.
    fn group_words(&self, group: &GroupPlan) -> usize {
        let words = |&member: &SectionId| if self.file.sections[member].relocations.is_empty() { 1 } else { 2 };
        1 + group.members.iter().map(words).sum::<usize>()
    }

    fn reserve(&'a self, writer: &mut Writer<'a>) -> object::write::Result<Layout> {
        let slot = |writer: &mut Writer<'a>, name: &'a [u8], offset: u64| Slot {
            index: writer.reserve_section_index(),
            name: writer.add_section_name(name),
            offset,
        };
        writer.reserve_file_header();
        let mut layout = Layout {
            groups: Vec::new(),
            sections: PrimaryMap::new(),
            significant_addresses: None,
            symbol_names: Vec::new(),
        };
        for group in &self.groups {
            let offset = writer.reserve(4 * self.group_words(group) as u64, 4);
            layout.groups.push(slot(writer, b".group", offset));
        }
        for (id, contents) in &self.file.sections {
            let offset = writer.reserve(contents.bytes.len() as u64, file_align(contents));
            let own = slot(writer, &contents.section.key.name, offset);
            let relocations = (!contents.relocations.is_empty()).then(|| {
                let offset = writer.reserve_relocations(contents.relocations.len(), true);
                slot(writer, &self.relocation_names[id], offset)
            });
            layout.sections.push((own, relocations));
        }
        if let Some(bytes) = &self.significant_addresses {
            let offset = writer.reserve(bytes.len() as u64, 1);
            layout.significant_addresses = Some(slot(writer, b".llvm_addrsig", offset));
        }
        self.reserve_symbols(writer, &mut layout)?;
        writer.reserve_shstrtab_section_index();
        writer.reserve_shstrtab()?;
        writer.reserve_section_headers();
        Ok(layout)
    }

    fn reserve_symbols(&'a self, writer: &mut Writer<'a>, layout: &mut Layout) -> object::write::Result<()> {
        writer.reserve_null_symbol_index();
        for (entry, name) in &self.entries {
            writer.reserve_symbol_index(self.section_of(*entry, layout));
            layout.symbol_names.push((!name.is_empty()).then(|| writer.add_string(name)));
        }
        writer.reserve_symtab_section_index();
        writer.reserve_symtab();
        if writer.symtab_shndx_needed() {
            writer.reserve_symtab_shndx_section_index();
        }
        writer.reserve_symtab_shndx();
        writer.reserve_strtab_section_index();
        writer.reserve_strtab()
    }

    fn section_of(&self, entry: Entry, layout: &Layout) -> Option<SectionIndex> {
        match entry {
            Entry::File => None,
            Entry::Section(section) => Some(layout.sections[section].0.index),
            Entry::Signature(group) => Some(layout.groups[group].index),
            Entry::Symbol(id) => match self.file.symbols.table[id].definition {
                Definition::At(location) => Some(layout.sections[location.section].0.index),
                _ => None,
            },
        }
    }

    fn write(&self, writer: &mut Writer, layout: &Layout) -> object::write::Result<()> {
        let file = self.file;
        let uses_gnu_extensions = file.symbols.table.values().any(|symbol| symbol.kind == elf::STT_GNU_IFUNC)
            || file.sections.values().any(|contents| contents.section.flags.contains(elf::SHF_GNU_RETAIN));
        writer.write_file_header(&FileHeader {
            os_abi: if uses_gnu_extensions { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE },
            e_type: elf::ET_REL,
            e_machine: elf::Machine(file.context.info.elf_machine),
            ..FileHeader::default()
        })?;
        for group in &self.groups {
            writer.write_align(4);
            writer.write(&u32::from(group.is_comdat).to_le_bytes());
            for (own, relocations) in group.members.iter().map(|&member| layout.sections[member]) {
                std::iter::once(own).chain(relocations).for_each(|slot| writer.write_comdat_entry(slot.index));
            }
        }
        for contents in file.sections.values() {
            writer.write_align(file_align(contents));
            writer.write(&contents.bytes);
            self.write_relocations(writer, contents);
        }
        writer.write(self.significant_addresses.as_deref().unwrap_or_default());
        writer.write_null_symbol();
        for (&(entry, _), &name) in self.entries.iter().zip(&layout.symbol_names) {
            let section = self.section_of(entry, layout).map(|index| index.0);
            writer.write_symbol(&Sym { section, st_name: writer.string_offset(name), ..self.describe(entry) });
        }
        writer.write_symtab_shndx();
        writer.write_strtab();
        writer.write_shstrtab();
        self.write_section_headers(writer, layout);
        Ok(())
    }

    fn write_relocations(&self, writer: &mut Writer, contents: &SectionContents) {
        if !contents.relocations.is_empty() {
            writer.write_align_relocation();
        }
        for relocation in &contents.relocations {
            let r_sym = match relocation.base {
                Base::Nothing => 0,
                Base::Symbol(id) => self.symbol_indices[id],
                Base::Section(section) => self.section_symbol_indices[section],
            };
            let r_type = elf::RelocationType(relocation.elf_type);
            writer.write_relocation(
                true,
                &Rel { r_offset: relocation.offset, r_sym, r_type, r_addend: relocation.addend },
            );
        }
    }

    /// An entry without its name and section.
    fn describe(&self, entry: Entry) -> Sym {
        let local = |kind, st_shndx| Sym {
            section: None,
            st_name: 0,
            st_info: elf::SymbolInfo::new(elf::STB_LOCAL, kind),
            st_other: elf::SymbolOther::default(),
            st_shndx,
            st_value: 0,
            st_size: 0,
        };
        let symbol = match entry {
            Entry::File => return local(elf::STT_FILE, elf::SHN_ABS),
            Entry::Section(_) => return local(elf::STT_SECTION, elf::SHN_UNDEF),
            Entry::Signature(_) => return local(elf::STT_NOTYPE, elf::SHN_UNDEF),
            Entry::Symbol(id) => &self.file.symbols.table[id],
        };
        let is_thread_local = |section: SectionId| self.file.sections[section].section.flags.contains(elf::SHF_TLS);
        let (kind, st_shndx, st_value) = match symbol.definition {
            Definition::At(location) if is_thread_local(location.section) => {
                (elf::STT_TLS, elf::SHN_UNDEF, location.offset)
            }
            Definition::At(location) => (symbol.kind, elf::SHN_UNDEF, location.offset),
            Definition::Number(number) => (symbol.kind, elf::SHN_ABS, number as u64),
            Definition::Common(align) => (symbol.kind, elf::SHN_COMMON, align.bytes()),
            _ => (symbol.kind, elf::SHN_UNDEF, 0),
        };
        let binding = match symbol.binding() {
            Binding::Local => elf::STB_LOCAL,
            Binding::Global => elf::STB_GLOBAL,
            Binding::Weak => elf::STB_WEAK,
        };
        let visibility = match symbol.visibility {
            Visibility::Default => elf::STV_DEFAULT,
            Visibility::Hidden => elf::STV_HIDDEN,
            Visibility::Protected => elf::STV_PROTECTED,
        };
        let (st_info, st_other) =
            (elf::SymbolInfo::new(binding, kind), elf::SymbolOther::default().with_visibility(visibility));
        Sym { st_info, st_other, st_value, st_size: symbol.size.unwrap_or(0), ..local(kind, st_shndx) }
    }

    fn write_section_headers(&self, writer: &mut Writer, layout: &Layout) {
        let symbol_table = writer.symtab_index();
        let header = |writer: &Writer, slot: Slot| SectionHeader {
            sh_name: writer.section_name_offset(Some(slot.name)),
            sh_offset: slot.offset,
            ..SectionHeader::default()
        };
        writer.write_null_section_header();
        for (group, slot) in self.groups.iter().zip(&layout.groups) {
            let signature = SymbolIndex(self.symbol_indices[group.signature]);
            writer.write_comdat_section_header(
                slot.name,
                symbol_table,
                signature,
                slot.offset,
                self.group_words(group) - 1,
            );
        }
        for (id, contents) in &self.file.sections {
            let ((own, relocations), section) = (layout.sections[id], &contents.section);
            writer.write_section_header(&SectionHeader {
                sh_type: section.kind,
                sh_flags: section.all_flags(),
                sh_size: contents.size,
                sh_link: self.links[id].map_or(0, |linked| layout.sections[linked].0.index.0),
                sh_addralign: contents.align.bytes(),
                sh_entsize: section.entry_size.into(),
                ..header(writer, own)
            });
            let Some(slot) = relocations else { continue };
            let entry_size = size_of::<elf::Rela64<Endianness>>() as u64;
            writer.write_section_header(&SectionHeader {
                sh_type: elf::SHT_RELA,
                sh_flags: elf::SHF_INFO_LINK | (section.all_flags() & elf::SHF_GROUP),
                sh_size: contents.relocations.len() as u64 * entry_size,
                sh_link: symbol_table.0,
                sh_info: own.index.0,
                sh_addralign: 8,
                sh_entsize: entry_size,
                ..header(writer, slot)
            });
        }
        if let Some((bytes, slot)) = self.significant_addresses.as_ref().zip(layout.significant_addresses) {
            writer.write_section_header(&SectionHeader {
                sh_type: SHT_LLVM_ADDRSIG,
                sh_flags: elf::SHF_EXCLUDE,
                sh_size: bytes.len() as u64,
                sh_link: symbol_table.0,
                sh_addralign: 1,
                ..header(writer, slot)
            });
        }
        writer.write_symtab_section_header(self.local_count);
        writer.write_symtab_shndx_section_header();
        writer.write_strtab_section_header();
        writer.write_shstrtab_section_header();
    }
}

fn file_align(contents: &SectionContents) -> u64 {
    contents.align.bytes().min(MAX_FILE_ALIGN)
}
