//! Chooses and orders the entries of the ELF symbol table.

use std::borrow::Cow;

use cranelift_entity::SecondaryMap;
use llc_ir::Visibility;
use object::elf;
use object::write::elf::Sym;

use super::elf::GroupPlan;
use super::relocations::Base;
use super::symbols::{Definition, SymbolId};
use super::{ObjectFile, SectionId};
use crate::stream::Binding;
use crate::value::push_unsigned_leb128;

/// An entry of the symbol table, after the null one.
#[derive(Clone, Copy)]
pub(super) enum Entry {
    File,
    Section(SectionId),
    Symbol(SymbolId),
    /// The signature of the group with this index, which no other symbol provides.
    Signature(usize),
}

pub(super) struct SymbolTable<'a> {
    file: &'a ObjectFile<'a>,
    /// Each with its name. The local ones come first.
    pub entries: Vec<(Entry, Cow<'a, [u8]>)>,
    pub local_count: u32,
    symbol_indices: SecondaryMap<SymbolId, u32>,
    section_symbol_indices: SecondaryMap<SectionId, u32>,
}

impl<'a> SymbolTable<'a> {
    pub fn new(file: &'a ObjectFile<'a>, groups: &[GroupPlan]) -> Self {
        let mut table = SymbolTable {
            file,
            entries: Vec::new(),
            local_count: 0,
            symbol_indices: SecondaryMap::with_capacity(file.symbols.table.len()),
            section_symbol_indices: SecondaryMap::new(),
        };
        table.list_symbols(groups);
        table
    }

    #[inline]
    pub fn index_of(&self, base: Base) -> u32 {
        match base {
            Base::Nothing => 0,
            Base::Symbol(id) => self.symbol_indices[id],
            Base::Section(section) => self.section_symbol_indices[section],
        }
    }

    fn list_symbols(&mut self, groups: &[GroupPlan]) {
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
        for (index, &GroupPlan { signature, .. }) in groups.iter().enumerate() {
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
    pub fn encode_significant_addresses(&self) -> Vec<u8> {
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

    /// An entry without its name and section.
    pub fn describe(&self, entry: Entry) -> Sym {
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
}
