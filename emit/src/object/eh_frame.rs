//! Lays out `.eh_frame`. Workers have encoded the instructions; this adds the headers, and shares the common entries.

use llc_ir::{Align, Result};
use object::elf::SectionType;

use super::{Location, ObjectFile, SectionContents, SectionId, Term};
use crate::binary::{Field, FrameEntry, Sum};
use crate::section::{READ_ONLY, Section};
use crate::unwind::{Program, RELATIVE_WORD, pointer_format};
use crate::value::{push_signed_leb128, push_unsigned_leb128};

/// What the entries of many functions have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct CommonEntry {
    is_simple: bool,
    is_signal_frame: bool,
    has_second_key: bool,
    return_column: u16,
    personality: Option<(u8, Term)>,
    lsda_encoding: Option<u8>,
}

impl ObjectFile<'_> {
    pub(super) fn add_frame(&mut self, frame: &FrameEntry) -> Result<()> {
        let section = self.unwind_section();
        let common = self.common_entry(section, frame)?;
        let function = self.term(frame.start);
        let lsda = frame.lsda.map(|(encoding, anchor)| (encoding, self.term(anchor)));
        let mut record = Record::begin(section, &mut self.sections[section]);
        let distance_back = (record.contents.bytes.len() as u64 - common) as u32;
        record.extend(&distance_back.to_le_bytes());
        record.pointer(RELATIVE_WORD, function);
        record.extend(&frame.length.to_le_bytes());
        record.with_length(|record| lsda.into_iter().for_each(|(encoding, table)| record.pointer(encoding, table)));
        record.end(&frame.instructions);
        Ok(())
    }

    fn unwind_section(&mut self) -> SectionId {
        self.unwind_section.unwrap_or_else(|| {
            let kind = SectionType(self.context.info.elf_unwind_section_type);
            let section = self.section_id(&Section::new(&b".eh_frame"[..], kind, READ_ONLY));
            self.sections[section].align = Align::at_least(8);
            *self.unwind_section.insert(section)
        })
    }

    /// The offset of the common entry that suits `frame`.
    fn common_entry(&mut self, section: SectionId, frame: &FrameEntry) -> Result<u64> {
        let entry = CommonEntry {
            is_simple: frame.is_simple,
            is_signal_frame: frame.is_signal_frame,
            has_second_key: frame.has_second_key,
            return_column: frame.return_column,
            personality: frame.personality.map(|(encoding, anchor)| (encoding, self.term(anchor))),
            lsda_encoding: frame.lsda.map(|(encoding, _)| encoding),
        };
        if let Some(&offset) = self.common_entries.get(&entry) {
            return Ok(offset);
        }
        let instructions = if entry.is_simple { Vec::new() } else { Program::initial(self.context)? };
        let mut record = Record::begin(section, &mut self.sections[section]);
        let (info, offset) = (self.context.info, record.start as u64);
        let letters = [
            (entry.personality.is_some(), b'P'),
            (entry.lsda_encoding.is_some(), b'L'),
            (true, b'R'),
            (entry.is_signal_frame, b'S'),
            (entry.has_second_key, b'B'),
        ];
        // The mark of a common entry, the version, and the augmentation, whose letters name the data below.
        record.extend(b"\0\0\0\0\x01z");
        let bytes = &mut record.contents.bytes;
        bytes.extend(letters.iter().filter(|(is_present, _)| *is_present).map(|(_, letter)| letter).chain(&[0]));
        push_unsigned_leb128(bytes, info.code_alignment_factor.into());
        push_signed_leb128(bytes, info.data_alignment_factor.into());
        bytes.push(entry.return_column as u8);
        record.with_length(|record| {
            if let Some((encoding, routine)) = entry.personality {
                record.extend(&[encoding]);
                record.pointer(encoding, routine);
            }
            record.extend(entry.lsda_encoding.as_slice());
            record.extend(&[RELATIVE_WORD]);
        });
        record.end(&instructions);
        self.common_entries.insert(entry, offset);
        Ok(offset)
    }
}

/// An entry that is being written.
struct Record<'a> {
    section: SectionId,
    contents: &'a mut SectionContents,
    start: usize,
}

impl Record<'_> {
    fn begin(section: SectionId, contents: &mut SectionContents) -> Record<'_> {
        let start = contents.bytes.len();
        contents.bytes.extend([0; 4]);
        Record { section, contents, start }
    }

    fn extend(&mut self, bytes: &[u8]) {
        self.contents.bytes.extend_from_slice(bytes);
    }

    fn pointer(&mut self, encoding: u8, target: Term) {
        let (bytes, is_relative) = pointer_format(encoding).expect("the assembler has checked the encoding");
        let offset = self.contents.bytes.len() as u64;
        let minus = is_relative.then_some(Term::At(Location { section: self.section, offset }));
        self.contents.fixups.push((offset, Field::Data { bytes, modifier: None }, Sum { minus, ..Sum::of(target) }));
        self.extend(&[0; 8][..bytes.into()]);
    }

    /// Writes augmentation data behind its length.
    fn with_length(&mut self, write: impl FnOnce(&mut Self)) {
        let place = self.contents.bytes.len();
        self.extend(&[0]);
        write(self);
        self.contents.bytes[place] = (self.contents.bytes.len() - place - 1) as u8;
    }

    fn end(self, instructions: &[u8]) {
        let bytes = &mut self.contents.bytes;
        bytes.extend_from_slice(instructions);
        // A zero is an instruction that does nothing. Were the section's size no multiple of its alignment, a linker
        // that pads behind it would end the table there.
        bytes.resize(bytes.len().next_multiple_of(8), 0);
        let length = (bytes.len() - self.start - 4) as u32;
        bytes[self.start..][..4].copy_from_slice(&length.to_le_bytes());
        self.contents.size = bytes.len() as u64;
    }
}
