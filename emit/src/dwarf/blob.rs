//! Bytes with holes in them.

use std::ops::Range;

use llc_ir::{GlobalId, NodeId};

use super::Format;
use crate::value::{push_signed_leb128, push_unsigned_leb128};

/// A place in a function's code: its offset in an object, and the number of its label in text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Point(pub u32);

/// An entry of the same fragment, or that of one of the module's nodes.
#[derive(Clone, Copy, Debug)]
pub(super) enum Link {
    Entry(u32),
    Node(NodeId),
}

/// Strings, files and lists are those of the hole's own fragment.
#[derive(Clone, Copy, Debug)]
pub(super) enum Hole {
    Code(GlobalId, Point),
    Global(GlobalId, i32),
    ThreadOffset(GlobalId),
    Entry(Link),
    String(u32),
    /// Its number in the unit that the hole ends up in, padded to three bytes.
    File(u32),
    Locations(u32),
    Ranges(u32),
    /// The line table of the hole's unit.
    Lines,
}

impl Hole {
    pub fn bytes(self) -> usize {
        match self {
            Hole::Code(..) | Hole::Global(..) | Hole::ThreadOffset(_) => 8,
            Hole::File(_) => 3,
            _ => 4,
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Blob {
    pub bytes: Vec<u8>,
    /// Each with its offset, in order. Its bytes are there, as zeros.
    pub holes: Vec<(u32, Hole)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ListKind {
    Locations,
    Ranges,
}

impl Blob {
    pub fn offset(&self) -> u32 {
        self.bytes.len() as u32
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.holes.clear();
    }

    #[inline]
    pub fn put(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    #[inline]
    pub fn unsigned(&mut self, number: impl Into<u64>) {
        push_unsigned_leb128(&mut self.bytes, number.into());
    }

    pub fn signed(&mut self, number: i64) {
        push_signed_leb128(&mut self.bytes, number);
    }

    #[inline]
    pub fn hole(&mut self, hole: Hole) {
        self.holes.push((self.offset(), hole));
        self.put(&[0; 8][..hole.bytes()]);
    }

    pub fn append(&mut self, other: &Blob) {
        let start = self.offset();
        self.holes.extend(other.holes.iter().map(|&(offset, hole)| (start + offset, hole)));
        self.put(&other.bytes);
    }

    /// Starts a list of ranges of one function, and gives its offset.
    pub fn begin_list(&mut self, format: Format, kind: ListKind, function: GlobalId) -> u32 {
        let offset = self.offset();
        if !format.is_text {
            match format.version {
                4 => self.put(&[0xff; 8]),
                _ => self.put(&[if kind == ListKind::Ranges { 5 } else { 6 }]),
            }
            self.hole(Hole::Code(function, Point(0)));
        }
        offset
    }

    pub fn list_range(&mut self, format: Format, kind: ListKind, function: GlobalId, range: Range<Point>) {
        match format.version {
            _ if format.is_text => self.address_range(format, kind, function, range),
            4 => [range.start, range.end].iter().for_each(|point| self.put(&u64::from(point.0).to_le_bytes())),
            _ => {
                self.put(&[4]);
                self.unsigned(range.start.0);
                self.unsigned(range.end.0);
            }
        }
    }

    /// A range in a list that has no base.
    pub fn address_range(&mut self, format: Format, kind: ListKind, function: GlobalId, range: Range<Point>) {
        if format.version > 4 {
            self.put(&[if kind == ListKind::Ranges { 6 } else { 7 }]);
        }
        self.hole(Hole::Code(function, range.start));
        self.hole(Hole::Code(function, range.end));
    }

    /// The expression that goes with the latest range.
    pub fn list_expression(&mut self, format: Format, expression: &Blob) {
        match format.version {
            4 => self.put(&(expression.offset() as u16).to_le_bytes()),
            _ => self.unsigned(expression.offset()),
        }
        self.append(expression);
    }

    pub fn end_list(&mut self, format: Format) {
        self.put(&[0; 16][..if format.version == 4 { 16 } else { 1 }]);
    }
}
