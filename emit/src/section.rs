//! Sections, as ELF describes them.

use std::borrow::Cow;

use llc_ir::{Error, Result};
use object::elf::{self, SectionFlags, SectionType};

/// The most bytes that the sections of a file may hold. Zeros that take no room in it do not count.
const MAX_FILE_BYTES: u64 = 1 << 31;
/// The most that a section may take in memory, which keeps sums of sizes from overflowing.
const MAX_MEMORY_BYTES: u64 = 1 << 60;

pub(crate) fn check_file_size(bytes: u64) -> Result<()> {
    if bytes > MAX_FILE_BYTES { Err(Error::unsupported("an object file of more than 2 GiB")) } else { Ok(()) }
}

pub(crate) fn check_memory_size(bytes: u64) -> Result<()> {
    if bytes > MAX_MEMORY_BYTES { Err(Error::unsupported("a section of more than 2^60 bytes")) } else { Ok(()) }
}

/// Sections that the linker keeps or drops together.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Group {
    pub signature: Box<[u8]>,
    /// Whether only one group of this signature is kept.
    pub is_comdat: bool,
}

/// What tells a section from all others.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct SectionKey {
    pub name: Cow<'static, [u8]>,
    pub group: Option<Group>,
    /// The symbol with whose section this one is kept or dropped.
    pub linked_to: Option<Box<[u8]>>,
    pub unique: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Section {
    pub key: SectionKey,
    pub kind: SectionType,
    /// Without those that follow from the key.
    pub flags: SectionFlags,
    /// The size of what the linker merges.
    pub entry_size: u32,
    /// What one stream puts in a section is ordered by this.
    pub subsection: u32,
}

pub(crate) const NO_FLAGS: SectionFlags = SectionFlags(0);
pub(crate) const READ_ONLY: SectionFlags = elf::SHF_ALLOC;
pub(crate) const WRITABLE: SectionFlags = elf::SHF_ALLOC.with(elf::SHF_WRITE);
pub(crate) const EXECUTABLE: SectionFlags = elf::SHF_ALLOC.with(elf::SHF_EXECINSTR);
/// The linker puts such sections behind all others.
const LARGE: SectionFlags = SectionFlags(0x1000_0000);
const THREAD_LOCAL: SectionFlags = WRITABLE.with(elf::SHF_TLS);

/// The names that imply a type and flags, also with a suffix after a dot. The first that matches counts.
const KNOWN_NAMES: [(&str, SectionType, SectionFlags); 17] = [
    (".text", elf::SHT_PROGBITS, EXECUTABLE),
    (".init", elf::SHT_PROGBITS, EXECUTABLE),
    (".fini", elf::SHT_PROGBITS, EXECUTABLE),
    (".rodata", elf::SHT_PROGBITS, READ_ONLY),
    (".data", elf::SHT_PROGBITS, WRITABLE),
    (".bss", elf::SHT_NOBITS, WRITABLE),
    (".sbss", elf::SHT_NOBITS, WRITABLE),
    (".lrodata", elf::SHT_PROGBITS, READ_ONLY.with(LARGE)),
    (".ldata", elf::SHT_PROGBITS, WRITABLE.with(LARGE)),
    (".lbss", elf::SHT_NOBITS, WRITABLE.with(LARGE)),
    (".tdata", elf::SHT_PROGBITS, THREAD_LOCAL),
    (".tbss", elf::SHT_NOBITS, THREAD_LOCAL),
    (".init_array", elf::SHT_INIT_ARRAY, WRITABLE),
    (".fini_array", elf::SHT_FINI_ARRAY, WRITABLE),
    (".preinit_array", elf::SHT_PREINIT_ARRAY, WRITABLE),
    (".note.GNU-stack", elf::SHT_PROGBITS, NO_FLAGS),
    (".note", elf::SHT_NOTE, NO_FLAGS),
];

/// How assembly text spells flags.
pub(crate) const FLAG_LETTERS: [(char, SectionFlags); 11] = [
    ('a', elf::SHF_ALLOC),
    ('e', elf::SHF_EXCLUDE),
    ('x', elf::SHF_EXECINSTR),
    ('w', elf::SHF_WRITE),
    ('M', elf::SHF_MERGE),
    ('S', elf::SHF_STRINGS),
    ('T', elf::SHF_TLS),
    ('o', elf::SHF_LINK_ORDER),
    ('G', elf::SHF_GROUP),
    ('R', elf::SHF_GNU_RETAIN),
    ('l', LARGE),
];

/// How assembly text spells types.
pub(crate) const TYPE_NAMES: [(&str, SectionType); 6] = [
    ("progbits", elf::SHT_PROGBITS),
    ("nobits", elf::SHT_NOBITS),
    ("note", elf::SHT_NOTE),
    ("init_array", elf::SHT_INIT_ARRAY),
    ("fini_array", elf::SHT_FINI_ARRAY),
    ("preinit_array", elf::SHT_PREINIT_ARRAY),
];

impl Section {
    pub fn new(name: impl Into<Cow<'static, [u8]>>, kind: SectionType, flags: SectionFlags) -> Section {
        Section {
            key: SectionKey { name: name.into(), ..SectionKey::default() },
            kind,
            flags,
            entry_size: 0,
            subsection: 0,
        }
    }

    /// A section with the type and flags that its name implies.
    pub fn named(name: impl Into<Cow<'static, [u8]>>) -> Section {
        let name = name.into();
        let matches = |known: &str| matches!(name.strip_prefix(known.as_bytes()), Some([] | [b'.', ..]));
        let known = KNOWN_NAMES.iter().find(|(known, ..)| matches(known));
        let (kind, flags) = known.map_or((elf::SHT_PROGBITS, NO_FLAGS), |&(_, kind, flags)| (kind, flags));
        Section::new(name, kind, flags)
    }

    pub fn standard(name: &'static str) -> Section {
        Section::named(name.as_bytes())
    }

    /// Lets the linker merge equal entries of this size.
    pub fn mergeable(self, entry_size: u32) -> Section {
        Section { flags: self.flags | elf::SHF_MERGE, entry_size, ..self }
    }

    /// Lets the linker merge equal strings, whose characters have this size.
    pub fn of_strings(self, character_size: u32) -> Section {
        Section { flags: self.flags | elf::SHF_STRINGS, ..self }.mergeable(character_size)
    }

    /// Whether it holds only zeros, and takes no room in the file.
    pub fn is_zeroed(&self) -> bool {
        self.kind == elf::SHT_NOBITS
    }

    pub fn is_executable(&self) -> bool {
        self.flags.contains(elf::SHF_EXECINSTR)
    }

    pub fn all_flags(&self) -> SectionFlags {
        let group = if self.key.group.is_some() { elf::SHF_GROUP } else { NO_FLAGS };
        let link = if self.key.linked_to.is_some() { elf::SHF_LINK_ORDER } else { NO_FLAGS };
        self.flags | group | link
    }

    pub fn display_name(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.key.name)
    }

    pub fn nonzero_contents_error(&self) -> Error {
        Error::new(format!("section '{}' can hold only zeros", self.display_name()))
    }
}
