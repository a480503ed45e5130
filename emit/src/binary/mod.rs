//! Encodes a stream.
//!
//! What a stream puts in one section is a *piece*. While it grows, a piece holds only the bytes whose number is known;
//! branches, padding and long runs of one byte are *gaps* between them. Relaxation then sizes the gaps without moving
//! a byte, and each byte is copied once, into the [`Encoded`] result.

mod encoded;
mod finish;
mod measured;
mod relax;

use std::ops::Range;

use cranelift_entity::SecondaryMap;
pub(crate) use encoded::{Anchor, Encoded, EncodedFixup, EncodedPiece, Field, FrameEntry, Sum};
use llc_ir::Align;
use rustc_hash::FxHashMap;

use self::measured::{Measure, Measured, push_leb128};
use crate::section::{Section, SectionKey};
use crate::stream::{Attribute, Binding, Item, Labels, LocalName};
use crate::unwind::Cfi;
use crate::{Branch, BranchForm, Fixup, Label, LocalId, Value};

/// A run of one byte that is longer than this is a gap.
const SHORT_FILL: u64 = 32;

/// A point of a piece: behind this many of its fixed bytes and of its gaps.
#[derive(Clone, Copy, Debug)]
struct Place {
    piece: u32,
    gaps: u32,
    offset: usize,
}

enum Filling {
    Branch { branch: Branch, destination: LocalId, is_long: bool },
    Align { align: Align, fill: Option<u8>, max_padding: Option<u32> },
    Bytes { count: u64, byte: u8 },
    Measured(Box<Measured>),
}

struct Gap {
    /// How many fixed bytes come before it.
    offset: usize,
    /// The size of this gap and all before it.
    total: u64,
    filling: Filling,
}

#[derive(Default)]
struct Piece {
    align: Align,
    is_used: bool,
    is_one_constant: bool,
    bytes: Vec<u8>,
    gaps: Vec<Gap>,
    fixups: Vec<(Place, Field, Value)>,
    /// The data among its instructions, if the target marks that.
    data: Vec<Range<Place>>,
}

impl Piece {
    fn address(&self, place: Place) -> u64 {
        let gaps = place.gaps.checked_sub(1).map_or(0, |last| self.gaps[last as usize].total);
        gaps.saturating_add(place.offset as u64)
    }

    fn size(&self) -> u64 {
        self.gaps.last().map_or(0, |gap| gap.total).saturating_add(self.bytes.len() as u64)
    }
}

#[derive(Clone, Copy, Default)]
struct LocalPlace {
    place: Option<Place>,
    /// Whether the linker may give references to it another definition.
    is_exported: bool,
}

#[derive(Default)]
pub(crate) struct Encoder {
    /// The section of each piece that is in use.
    sections: Vec<Section>,
    /// There are at least as many as sections. The others are empty, and kept for their buffers.
    pieces: Vec<Piece>,
    piece_of_section: FxHashMap<(SectionKey, u32), usize>,
    current: usize,
    locals: SecondaryMap<LocalId, LocalPlace>,
    /// The labels that other streams can name.
    definitions: Vec<(Label, Place)>,
    attributes: Vec<(Label, Attribute<Value>)>,
    cfi: Vec<(Place, Cfi)>,
    /// The piece and index of each gap whose size is measured.
    measured_gaps: Vec<(usize, usize)>,
    is_relaxed: bool,
    /// Whether the measured gaps were still changing in the last round.
    is_unsettled: bool,
}

impl Encoder {
    pub fn clear(&mut self) {
        for piece in self.pieces.iter_mut().take_while(|piece| piece.is_used) {
            piece.is_used = false;
            piece.bytes.clear();
            piece.gaps.clear();
            piece.fixups.clear();
            piece.data.clear();
        }
        self.sections.clear();
        self.piece_of_section.clear();
        self.locals.clear();
        self.definitions.clear();
        self.attributes.clear();
        self.cfi.clear();
        self.measured_gaps.clear();
        self.is_relaxed = false;
    }

    #[inline]
    fn piece(&mut self) -> &mut Piece {
        &mut self.pieces[self.current]
    }

    #[inline]
    fn here(&self) -> Place {
        let piece = &self.pieces[self.current];
        Place { piece: self.current as u32, gaps: piece.gaps.len() as u32, offset: piece.bytes.len() }
    }

    fn address(&self, place: Place) -> u64 {
        self.pieces[place.piece as usize].address(place)
    }

    pub fn address_of(&self, label: LocalId) -> u64 {
        self.address(self.locals[label].place.expect("the label is defined"))
    }

    #[inline]
    pub fn instruction(&mut self, bytes: &[u8], fixups: &[Fixup]) {
        for fixup in fixups {
            self.fixup(fixup.offset, Field::Instruction(fixup.kind), fixup.value);
        }
        self.piece().bytes.extend_from_slice(bytes);
    }

    fn fixup(&mut self, bytes_ahead: u8, field: Field, value: Value) {
        let mut place = self.here();
        place.offset += usize::from(bytes_ahead);
        self.piece().fixups.push((place, field, value));
    }

    #[inline]
    pub fn branch(&mut self, destination: Value, branch: Branch) {
        if let Value { plus: Some(Label::Local(destination)), minus: None, offset: 0, modifier: None } = destination {
            return self.gap(Filling::Branch { branch, destination, is_long: false });
        }
        let form = branch.long;
        let value = destination.offset_by(form.addend.into());
        self.instruction(form.encoding(), &[Fixup { offset: form.fixup_offset, kind: form.kind, value }]);
    }

    #[inline]
    fn gap(&mut self, filling: Filling) {
        let piece = self.piece();
        piece.gaps.push(Gap { offset: piece.bytes.len(), total: 0, filling });
    }

    fn measured_gap(&mut self, value: Value, measure: Measure, size: u64) {
        self.measured_gaps.push((self.current, self.pieces[self.current].gaps.len()));
        self.gap(Filling::Measured(Box::new(Measured { value, measure, number: None, size })));
    }

    #[inline]
    pub fn add(&mut self, item: Item, labels: &Labels) {
        let is_marked = labels.context.info.mapping_symbols.is_some()
            && matches!(
                item,
                Item::Bytes { .. } | Item::Value { .. } | Item::Fill { .. } | Item::Skip { .. } | Item::Leb128 { .. }
            )
            && self.sections[self.current].is_executable();
        let start = is_marked.then(|| self.here());
        self.encode(item, labels);
        if let Some(start) = start {
            let end = self.here();
            self.piece().data.push(start..end);
        }
    }

    #[inline]
    fn encode(&mut self, item: Item, labels: &Labels) {
        match item {
            Item::Section(section) => self.switch_to(section),
            Item::SectionForConstant(section) => self.open(section, true),
            Item::Label(label) => self.define(label, labels),
            Item::Attribute(label, attribute) => self.attribute(label, attribute),
            Item::Bytes { bytes, .. } => self.piece().bytes.extend_from_slice(bytes),
            Item::Value { bytes, value } => self.value(bytes, value),
            Item::Fill { count: count @ ..=SHORT_FILL, byte } => {
                self.piece().bytes.extend(std::iter::repeat_n(byte, count as usize));
            }
            Item::Fill { count, byte } => self.gap(Filling::Bytes { count, byte }),
            Item::Skip { count, byte } => self.measured_gap(count, Measure::Run(byte), 0),
            Item::Leb128 { value, is_signed } => match value.as_number() {
                Some(number) => push_leb128(&mut self.piece().bytes, number, is_signed),
                None => self.measured_gap(value, Measure::Leb128 { is_signed }, 1),
            },
            Item::Align { align, fill, max_padding } => {
                self.piece().align = self.piece().align.max(align);
                self.gap(Filling::Align { align, fill, max_padding });
            }
            Item::Cfi(cfi) => self.cfi.push((self.here(), cfi)),
            Item::Producer(name) => self.producer(name),
            Item::SignificanceTable | Item::Comment(_) => {}
        }
    }

    fn switch_to(&mut self, section: &Section) {
        let key = (section.key.clone(), section.subsection);
        match self.piece_of_section.get(&key) {
            Some(&piece) => {
                self.current = piece;
                self.sections[piece].flags |= section.flags;
            }
            None => {
                self.open(section, false);
                self.piece_of_section.insert(key, self.current);
            }
        }
    }

    fn open(&mut self, section: &Section, is_one_constant: bool) {
        self.current = self.sections.len();
        self.sections.push(section.clone());
        if self.pieces.len() < self.sections.len() {
            self.pieces.push(Piece::default());
        }
        let piece = self.piece();
        (piece.is_used, piece.align, piece.is_one_constant) = (true, Align::ONE, is_one_constant);
    }

    #[inline]
    fn define(&mut self, label: Label, labels: &Labels) {
        let place = self.here();
        if let Label::Local(id) = label {
            self.locals[id].place = Some(place);
            if !matches!(labels.locals[id].name, LocalName::Symbol(_)) {
                return;
            }
        }
        self.definitions.push((label, place));
    }

    fn attribute(&mut self, label: Label, attribute: Attribute<Value>) {
        if let (Label::Local(id), Attribute::Binding(binding)) = (label, &attribute) {
            self.locals[id].is_exported = *binding != Binding::Local;
        }
        self.attributes.push((label, attribute));
    }

    fn value(&mut self, bytes: u8, value: Value) {
        let number = value.as_number().unwrap_or_else(|| {
            self.fixup(0, Field::Data { bytes, modifier: value.modifier }, value);
            0
        });
        self.piece().bytes.extend_from_slice(&number.to_le_bytes()[..bytes.into()]);
    }

    fn producer(&mut self, name: &[u8]) {
        let previous = self.current;
        self.switch_to(&Section::standard(".comment").of_strings(1));
        self.piece().bytes.extend(name.iter().chain(&[0]));
        self.current = previous;
    }
}

impl BranchForm {
    fn encoding(&self) -> &[u8] {
        &self.bytes[..self.length.into()]
    }

    /// What the fixup holds if the branch is at `address`.
    fn displacement(&self, address: u64, destination: u64) -> i64 {
        (destination.wrapping_sub(address) as i64).wrapping_add(i64::from(self.addend) - i64::from(self.fixup_offset))
    }
}
