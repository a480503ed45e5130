//! Fills the gaps, patches the fixups that the stream alone can settle, and encodes the unwind instructions.

use cranelift_entity::SecondaryMap;
use llc_ir::{Error, Limits, Result, Statistics};

use super::measured::Measure;
use super::{Anchor, Encoded, EncodedFixup, EncodedPiece, Encoder, Field, Filling, FrameEntry, Piece, Place, Sum};
use crate::section::{Section, check_file_size, check_memory_size};
use crate::stream::{Labels, LocalName};
use crate::unwind::{Cfi, Program};
use crate::{FixupClass, Label, LocalId, Value, text};

impl Encoder {
    pub fn finish(&mut self, labels: &Labels) -> Result<Encoded> {
        if !self.is_relaxed {
            self.relax(Limits::Normal, &mut Statistics::default());
        }
        if self.is_unsettled {
            return Err(Error::new("the size of padding depends on itself"));
        }
        self.check_sizes()?;
        let (sections, attributes) = (std::mem::take(&mut self.sections), std::mem::take(&mut self.attributes));
        let mut finisher = Finisher { encoder: self, labels, names: Vec::new(), name_indices: SecondaryMap::new() };
        let mut encoded = Encoded::default();
        encoded.pieces.reserve_exact(sections.len());
        for (index, section) in sections.into_iter().enumerate() {
            encoded.pieces.push(finisher.piece(index as u32, section)?);
        }
        for &(label, place) in &self.definitions {
            encoded.definitions.push((finisher.anchor(label)?, place.piece, self.address(place)));
        }
        encoded.attributes.reserve_exact(attributes.len());
        for (label, attribute) in attributes {
            encoded.attributes.push((finisher.anchor(label)?, attribute.try_map(|value| finisher.sum(value))?));
        }
        for directives in self.cfi.split_inclusive(|(_, cfi)| *cfi == Cfi::End) {
            encoded.frames.push(finisher.frame(directives)?);
        }
        encoded.names = finisher.names;
        Ok(encoded)
    }

    fn check_sizes(&self) -> Result<()> {
        let mut file_bytes = 0;
        for (section, piece) in self.sections.iter().zip(&self.pieces) {
            check_memory_size(piece.size())?;
            file_bytes += if section.is_zeroed() { 0 } else { piece.size() };
            check_file_size(file_bytes)?;
        }
        Ok(())
    }
}

struct Finisher<'a> {
    encoder: &'a Encoder,
    labels: &'a Labels<'a>,
    names: Vec<Box<[u8]>>,
    name_indices: SecondaryMap<LocalId, Option<u32>>,
}

impl Finisher<'_> {
    #[inline]
    fn anchor(&mut self, label: Label) -> Result<Anchor> {
        match label {
            Label::Global(id) => Ok(Anchor::Global(self.labels.context.canonical(id))),
            Label::LocalAlias(id) => Ok(Anchor::LocalAlias(id)),
            Label::BlockAddress(function, block) => Ok(Anchor::BlockAddress(function, block)),
            Label::Local(id) => self.local_anchor(id),
        }
    }

    fn local_anchor(&mut self, id: LocalId) -> Result<Anchor> {
        if let LocalName::Symbol(name) = &self.labels.locals[id].name {
            return Ok(Anchor::Named(*self.name_indices[id].get_or_insert_with(|| {
                self.names.push(name.clone());
                self.names.len() as u32 - 1
            })));
        }
        let name = || text::unquoted_name(self.labels, Label::Local(id));
        let place = self.encoder.locals[id].place.ok_or_else(|| Error::new(format!("undefined label '{}'", name())))?;
        Ok(self.place_anchor(place))
    }

    fn place_anchor(&self, place: Place) -> Anchor {
        Anchor::Place { piece: place.piece, offset: self.encoder.address(place) }
    }

    #[inline]
    fn sum(&mut self, value: Value) -> Result<Sum<Anchor>> {
        let plus = value.plus.map(|label| self.anchor(label)).transpose()?;
        let minus = value.minus.map(|label| self.anchor(label)).transpose()?;
        Ok(Sum { plus, minus, offset: value.offset })
    }

    fn piece(&mut self, index: u32, section: Section) -> Result<EncodedPiece> {
        let piece = &self.encoder.pieces[index as usize];
        let (align, is_one_constant, size) = (piece.align, piece.is_one_constant, piece.size());
        let least_align = self.labels.context.info.least_function_align;
        let align = if section.is_executable() { align.max(least_align) } else { align };
        let data = piece.data.iter().map(|run| piece.address(run.start)..piece.address(run.end)).collect();
        let (bytes, fixups) = Default::default();
        let mut encoded = EncodedPiece { section, align, is_one_constant, size, bytes, fixups, data };
        if encoded.section.is_zeroed() {
            return if piece.is_all_zeros() { Ok(encoded) } else { Err(encoded.section.nonzero_contents_error()) };
        }
        encoded.fixups.reserve_exact(piece.fixups.len());
        self.fill_gaps(index, &mut encoded)?;
        for &(place, field, value) in &piece.fixups {
            let fixup = EncodedFixup { offset: piece.address(place), field, value: self.sum(value)? };
            match fixup.known_value(index) {
                Some(number) => field.patch(&mut encoded.bytes[fixup.offset as usize..], number)?,
                None => encoded.fixups.push(fixup),
            }
        }
        // Those of branches have come first.
        encoded.fixups.sort_by_key(|fixup| fixup.offset);
        Ok(encoded)
    }

    fn fill_gaps(&mut self, index: u32, encoded: &mut EncodedPiece) -> Result<()> {
        let piece = &self.encoder.pieces[index as usize];
        let bytes = &mut encoded.bytes;
        bytes.reserve_exact(encoded.size as usize);
        let mut copied = 0;
        for gap in &piece.gaps {
            bytes.extend_from_slice(&piece.bytes[copied..gap.offset]);
            copied = gap.offset;
            let (start, end) = (bytes.len(), gap.offset + gap.total as usize);
            match gap.filling {
                Filling::Branch { ref branch, destination, is_long } => {
                    let form = if is_long { &branch.long } else { &branch.short };
                    let (field, offset) = (Field::Instruction(form.kind), start + usize::from(form.fixup_offset));
                    bytes.extend_from_slice(form.encoding());
                    if let Some(place) = self.encoder.locals[destination].within(index) {
                        field.patch(&mut bytes[offset..], form.displacement(start as u64, piece.address(place)))?;
                    } else {
                        let value = Sum { offset: form.addend.into(), ..Sum::of(self.local_anchor(destination)?) };
                        encoded.fixups.push(EncodedFixup { offset: offset as u64, field, value });
                    }
                }
                Filling::Align { fill: None, .. } if encoded.section.is_executable() => {
                    bytes.resize(end, 0);
                    self.labels.context.target.fill_with_nops(&mut bytes[start..]);
                }
                Filling::Align { fill, .. } => bytes.resize(end, fill.unwrap_or(0)),
                Filling::Measured(ref measured) => measured.write(bytes)?,
                Filling::Bytes { byte, .. } => bytes.resize(end, byte),
            }
        }
        bytes.extend_from_slice(&piece.bytes[copied..]);
        Ok(())
    }

    /// Encodes the directives from a `Start` to its `End`.
    fn frame(&mut self, directives: &[(Place, Cfi)]) -> Result<FrameEntry> {
        let &[(start, Cfi::Start { is_simple }), ref body @ .., (end, Cfi::End)] = directives else {
            return Err(Error::new("'.cfi_startproc' has no '.cfi_endproc'"));
        };
        if directives.iter().any(|(place, _)| place.piece != start.piece) {
            return Err(Error::new("the '.cfi' directives of one function lie in different sections"));
        }
        let (context, address) = (self.labels.context, self.encoder.address(start));
        let mut entry = FrameEntry {
            start: self.place_anchor(start),
            length: (self.encoder.address(end) - address) as u32,
            instructions: Vec::new(),
            is_simple,
            is_signal_frame: false,
            has_second_key: false,
            return_column: context.info.return_address_column,
            personality: None,
            lsda: None,
        };
        let frame_offset = if is_simple { 0 } else { context.target.initial_unwind_state().offset };
        let mut program = Program::new(context.info, address, frame_offset);
        for &(place, cfi) in body {
            match cfi {
                Cfi::Personality(encoding, label) => entry.personality = Some((encoding, self.anchor(label)?)),
                Cfi::Lsda(encoding, label) => entry.lsda = Some((encoding, self.anchor(label)?)),
                Cfi::SignalFrame => entry.is_signal_frame = true,
                Cfi::SecondKey => entry.has_second_key = true,
                Cfi::ReturnColumn(register) => entry.return_column = register,
                _ => program.add(self.encoder.address(place), cfi)?,
            }
        }
        Ok(FrameEntry { instructions: program.bytes, ..entry })
    }
}

impl Piece {
    fn is_all_zeros(&self) -> bool {
        let is_zero = |filling: &Filling| {
            matches!(filling, Filling::Align { fill: None | Some(0), .. } | Filling::Bytes { byte: 0, .. })
                || matches!(filling, Filling::Measured(run) if matches!(run.measure, Measure::Run(0)) && run.number >= Some(0))
        };
        self.fixups.is_empty()
            && self.bytes.iter().all(|&byte| byte == 0)
            && self.gaps.iter().all(|gap| is_zero(&gap.filling))
    }
}

impl EncodedFixup {
    /// The value, if it is a distance within `own_piece`, where the fixup is.
    #[inline]
    fn known_value(&self, own_piece: u32) -> Option<i64> {
        match (self.field, self.value) {
            (
                Field::Instruction(kind),
                Sum { plus: Some(Anchor::Place { piece, offset }), minus: None, offset: addend },
            ) if kind.class == FixupClass::Relative && piece == own_piece => {
                Some((offset.wrapping_sub(self.offset) as i64).wrapping_add(addend))
            }
            _ => None,
        }
    }
}
