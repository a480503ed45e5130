//! Writes a relocatable ELF file, in one sweep.
//!
//! The order is: groups, each section with its relocations, the table of significant addresses, symbols, names, section
//! headers. One table holds all names. In C++ most are long and come three times, as the ends of one another
//! (`.rela.text.NAME`), so they share their bytes where that is known without a search.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use llc_ir::{Error, Result};
use object::write::elf::{Encoder, FileHeader, FileHeaderLayout, Rel, SectionHeader, Sym};
use object::{LittleEndian, elf};
use rustc_hash::FxHashMap;

use super::relocations::{Base, Relocation};
use super::symbol_table::{Entry, SymbolTable};
use super::symbols::{Definition, SymbolId};
use super::{ObjectFile, SectionContents, SectionId};

const SHT_LLVM_ADDRSIG: elf::SectionType = elf::SectionType(0x6fff_4c03);
/// Linkers do not map an object's sections, so a larger alignment in the file would only waste room.
const MAX_FILE_ALIGN: u64 = 64;
const RELOCATION_PREFIX: &[u8] = b".rela";
/// Of the file's header, and of a section's.
const HEADER_BYTES: usize = 64;
/// Of a symbol, and of a relocation.
const ENTRY_BYTES: usize = 24;

pub(super) struct GroupPlan {
    pub signature: SymbolId,
    is_comdat: bool,
    members: Vec<SectionId>,
}

struct Writer<'a> {
    file: &'a ObjectFile<'a>,
    symbols: SymbolTable<'a>,
    encoder: Encoder<LittleEndian>,
    /// The relocations of a section have the next index.
    indices: PrimaryMap<SectionId, u32>,
    symbol_table_index: u32,
    bytes: Vec<u8>,
    names: Vec<u8>,
    /// After the null one.
    headers: Vec<SectionHeader>,
}

pub(super) fn write(file: &mut ObjectFile) -> Result<Vec<u8>> {
    let (groups, links) = (collect_groups(file), collect_links(file)?);
    let mut writer = Writer::new(file, &groups);
    let group_name = writer.add_name(&[b".group"]);
    groups.iter().for_each(|group| writer.group(group, group_name));
    file.sections.iter().for_each(|(id, contents)| writer.section(contents, links[id]));
    if file.context.options.address_significance_table {
        writer.significant_addresses();
    }
    writer.symbol_table();
    writer.finish()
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

impl<'a> Writer<'a> {
    fn new(file: &'a ObjectFile<'a>, groups: &[GroupPlan]) -> Self {
        let symbols = SymbolTable::new(file, groups);
        let mut next = 1 + groups.len() as u32;
        let number = |contents: &SectionContents| {
            let index = next;
            next += 1 + u32::from(!contents.relocations.is_empty());
            index
        };
        let indices = file.sections.values().map(number).collect();
        let symbol_table_index = next + u32::from(file.context.options.address_significance_table);

        // Generous guesses, since room that is never touched costs nothing.
        let header_count = next as usize + 4;
        let names = file.sections.values().map(|contents| &contents.section.key.name);
        let name_bytes: usize = names.chain(symbols.entries.iter().map(|(_, name)| name)).map(|it| it.len() + 8).sum();
        let sizes = file.sections.values().map(|it| it.bytes.len() + ENTRY_BYTES * it.relocations.len());
        let table_bytes = 2 * (HEADER_BYTES * header_count + ENTRY_BYTES * symbols.entries.len());
        let mut bytes = Vec::with_capacity(sizes.sum::<usize>() + name_bytes + table_bytes);
        bytes.resize(HEADER_BYTES, 0);
        let mut names = Vec::with_capacity(name_bytes + HEADER_BYTES);
        names.push(0);

        let encoder = Encoder::new(LittleEndian, true, elf::Machine(file.context.info.elf_machine));
        let headers = Vec::with_capacity(header_count);
        Writer { file, symbols, encoder, indices, symbol_table_index, bytes, names, headers }
    }

    fn add_name(&mut self, parts: &[&[u8]]) -> u32 {
        let offset = self.names.len() as u32;
        parts.iter().for_each(|part| self.names.extend_from_slice(part));
        self.names.push(0);
        offset
    }

    /// Adds a section, whose place and size are those of what `write` appends.
    fn add(&mut self, header: SectionHeader, write: impl FnOnce(&mut Self)) {
        let sh_offset = (self.bytes.len() as u64).next_multiple_of(header.sh_addralign.min(MAX_FILE_ALIGN));
        self.bytes.resize(sh_offset as usize, 0);
        write(self);
        let sh_size = header.sh_size.max(self.bytes.len() as u64 - sh_offset);
        self.headers.push(SectionHeader { sh_offset, sh_size, ..header });
    }

    fn group(&mut self, group: &GroupPlan, sh_name: u32) {
        let (sh_link, sh_info) = (self.symbol_table_index, self.symbols.index_of(Base::Symbol(group.signature)));
        self.add(SectionHeader { sh_name, sh_link, sh_info, ..self.encoder.comdat_section_header() }, |writer| {
            writer.bytes.extend(u32::from(group.is_comdat).to_le_bytes());
            for &member in &group.members {
                let (index, contents) = (writer.indices[member], &writer.file.sections[member]);
                let last = index + u32::from(!contents.relocations.is_empty());
                writer.bytes.extend((index..=last).flat_map(u32::to_le_bytes));
            }
        });
    }

    fn section(&mut self, contents: &SectionContents, linked: Option<SectionId>) {
        let (section, has_relocations) = (&contents.section, !contents.relocations.is_empty());
        let prefix = if has_relocations { RELOCATION_PREFIX } else { &[] };
        let long_name = self.add_name(&[prefix, &section.key.name]);
        let header = SectionHeader {
            sh_name: long_name + prefix.len() as u32,
            sh_type: section.kind,
            sh_flags: section.all_flags(),
            sh_size: contents.size,
            sh_link: linked.map_or(0, |linked| self.indices[linked]),
            sh_addralign: contents.align.bytes(),
            sh_entsize: section.entry_size.into(),
            ..SectionHeader::default()
        };
        self.add(header, |writer| writer.bytes.extend_from_slice(&contents.bytes));
        if has_relocations {
            let header = SectionHeader {
                sh_name: long_name,
                sh_flags: elf::SHF_INFO_LINK | (section.all_flags() & elf::SHF_GROUP),
                sh_link: self.symbol_table_index,
                sh_info: self.headers.len() as u32,
                ..self.encoder.relocation_section_header(true)
            };
            self.add(header, |writer| writer.relocations(&contents.relocations));
        }
    }

    fn relocations(&mut self, relocations: &[Relocation]) {
        for &Relocation { offset, elf_type, base, addend: r_addend } in relocations {
            let (r_sym, r_type) = (self.symbols.index_of(base), elf::RelocationType(elf_type));
            self.encoder.relocation(&mut self.bytes, true, &Rel { r_offset: offset.into(), r_sym, r_type, r_addend });
        }
    }

    fn significant_addresses(&mut self) {
        let header = SectionHeader {
            sh_name: self.add_name(&[b".llvm_addrsig"]),
            sh_type: SHT_LLVM_ADDRSIG,
            sh_flags: elf::SHF_EXCLUDE,
            sh_link: self.symbol_table_index,
            sh_addralign: 1,
            ..SectionHeader::default()
        };
        self.add(header, |writer| writer.bytes.extend(writer.symbols.encode_significant_addresses()));
    }

    /// Where sections are too many for a symbol's own field, a second table has their indices.
    fn symbol_table(&mut self) {
        let (own_index, sh_name) = (self.symbol_table_index, self.add_name(&[b".symtab"]));
        let is_extended = own_index > elf::SHN_LORESERVE.into();
        let header =
            self.encoder.symtab_section_header(own_index + 1 + u32::from(is_extended), self.symbols.local_count);
        let mut extended = vec![0u32];
        self.add(SectionHeader { sh_name, ..header }, |writer| {
            writer.encoder.null_symbol(&mut writer.bytes);
            for (entry, name) in std::mem::take(&mut writer.symbols.entries) {
                let (section, st_name) = (writer.section_of(entry), writer.symbol_name(entry, &name));
                let symbol = Sym { section, st_name, ..writer.symbols.describe(entry) };
                extended.push(writer.encoder.symbol(&mut writer.bytes, &symbol).unwrap_or(0));
            }
        });
        if is_extended {
            let sh_name = self.add_name(&[b".symtab_shndx"]);
            self.add(SectionHeader { sh_name, ..self.encoder.symtab_shndx_section_header(own_index) }, |writer| {
                writer.bytes.extend(extended.into_iter().flat_map(u32::to_le_bytes));
            });
        }
    }

    fn home_of(&self, entry: Entry) -> Option<SectionId> {
        match entry {
            Entry::Section(section) => Some(section),
            Entry::Symbol(id) if let Definition::At(location) = self.file.symbols.table[id].definition => {
                Some(location.section)
            }
            _ => None,
        }
    }

    fn section_of(&self, entry: Entry) -> Option<u32> {
        match entry {
            Entry::Signature(group) => Some(1 + group as u32),
            _ => self.home_of(entry).map(|section| self.indices[section]),
        }
    }

    fn symbol_name(&mut self, entry: Entry, name: &[u8]) -> u32 {
        if name.is_empty() {
            return 0;
        }
        let shared = self.home_of(entry).and_then(|section| {
            let prefix = self.file.sections[section].section.key.name.strip_suffix(name)?;
            Some(self.headers[self.indices[section] as usize - 1].sh_name + prefix.len() as u32)
        });
        shared.unwrap_or_else(|| self.add_name(&[name]))
    }

    fn finish(mut self) -> Result<Vec<u8>> {
        let sh_name = self.add_name(&[b".strtab"]);
        if u32::try_from(self.names.len()).is_err() {
            return Err(Error::unsupported("more than 4 GiB of names"));
        }
        let header = SectionHeader { sh_name, ..self.encoder.strtab_section_header() };
        self.add(header, |writer| writer.bytes.extend_from_slice(&writer.names));

        self.bytes.resize(self.bytes.len().next_multiple_of(8), 0);
        let last = self.headers.len() as u32;
        let e_shoff = self.bytes.len() as u64;
        let layout = FileHeaderLayout { e_shoff, section_num: last + 1, shstrtab_index: last, ..Default::default() };
        self.encoder.null_section_header(&mut self.bytes, &layout);
        self.headers.iter().for_each(|header| self.encoder.section_header(&mut self.bytes, header));

        let mut start = Vec::new();
        let written = self.encoder.file_header(&mut start, &file_header(self.file), &layout);
        written.map_err(|error| Error::new(format!("cannot write the object file: {error}")))?;
        self.bytes[..HEADER_BYTES].copy_from_slice(&start);
        Ok(self.bytes)
    }
}

fn file_header(file: &ObjectFile) -> FileHeader {
    let uses_gnu_extensions = file.symbols.table.values().any(|symbol| symbol.kind == elf::STT_GNU_IFUNC)
        || file.sections.values().any(|contents| contents.section.flags.contains(elf::SHF_GNU_RETAIN));
    FileHeader {
        os_abi: if uses_gnu_extensions { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE },
        e_type: elf::ET_REL,
        e_machine: elf::Machine(file.context.info.elf_machine),
        ..FileHeader::default()
    }
}
