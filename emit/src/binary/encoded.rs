//! What a worker hands to the join: bytes whose layout is final, and what only the whole file can settle.

use std::ops::Range;

use llc_ir::{Align, BlockLabel, Error, GlobalId, Result};

use crate::FixupKind;
use crate::section::Section;
use crate::stream::Attribute;
use crate::value::fits_in;

/// A label, in terms that need no stream.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Anchor {
    Global(GlobalId),
    LocalAlias(GlobalId),
    BlockAddress(GlobalId, BlockLabel),
    /// An index into [`Encoded::names`].
    Named(u32),
    Place {
        piece: u32,
        offset: u64,
    },
}

/// `plus - minus + offset`, over labels of type `L`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sum<L> {
    pub plus: Option<L>,
    pub minus: Option<L>,
    pub offset: i64,
}

impl<L> Sum<L> {
    pub fn of(label: L) -> Sum<L> {
        Sum { plus: Some(label), minus: None, offset: 0 }
    }

    pub fn map<M>(self, mut convert: impl FnMut(L) -> M) -> Sum<M> {
        Sum { plus: self.plus.map(&mut convert), minus: self.minus.map(convert), offset: self.offset }
    }
}

/// Where a value goes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Field {
    Instruction(&'static FixupKind),
    Data { bytes: u8, modifier: Option<&'static str> },
}

impl Field {
    /// Stores a number in the field that `contents` starts with.
    #[inline]
    pub fn patch(self, contents: &mut [u8], number: i64) -> Result<()> {
        match self {
            Field::Instruction(kind) if kind.range.contains(&number) => (kind.patch)(contents, number),
            Field::Data { bytes, .. } if fits_in(number, bytes) => {
                contents[..bytes.into()].copy_from_slice(&number.to_le_bytes()[..bytes.into()]);
            }
            _ => return Err(Error::new(format!("the value {number} does not fit in its field"))),
        }
        Ok(())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct EncodedFixup {
    pub offset: u64,
    pub field: Field,
    pub value: Sum<Anchor>,
}

#[derive(Clone, Debug)]
pub(crate) struct EncodedPiece {
    pub section: Section,
    pub align: Align,
    /// Whether an equal piece can stand for it.
    pub is_one_constant: bool,
    pub size: u64,
    /// Empty if the section holds only zeros.
    pub bytes: Vec<u8>,
    pub fixups: Vec<EncodedFixup>,
    /// The data among its instructions, if the target marks that.
    pub data: Vec<Range<u64>>,
}

/// An entry of the unwind table.
#[derive(Clone, Debug)]
pub(crate) struct FrameEntry {
    pub start: Anchor,
    pub length: u32,
    pub instructions: Vec<u8>,
    pub is_simple: bool,
    pub is_signal_frame: bool,
    pub has_second_key: bool,
    pub return_column: u16,
    /// Each with the encoding of its pointer.
    pub personality: Option<(u8, Anchor)>,
    pub lsda: Option<(u8, Anchor)>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Encoded {
    pub pieces: Vec<EncodedPiece>,
    /// The symbols that are none of the module's globals.
    pub names: Vec<Box<[u8]>>,
    /// Each symbol with its piece and offset.
    pub definitions: Vec<(Anchor, u32, u64)>,
    pub attributes: Vec<(Anchor, Attribute<Sum<Anchor>>)>,
    pub frames: Vec<FrameEntry>,
}
