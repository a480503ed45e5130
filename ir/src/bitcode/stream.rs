//! The bitstream container: nested blocks of records, packed by abbreviations.
//!
//! A cursor never descends. It steps over a nested block by its length and hands out a [`Span`], which can be opened
//! at once, later, or on another thread. Reading past the end yields zeros, so single fields need no error path; the
//! cursor checks its position once for each record.

use super::codes::encoding::{ARRAY, BLOB, FIXED, SIX_BIT_CHARACTER, VARIABLE};
use super::codes::entry::{DEFINE_ABBREVIATION, END_BLOCK, ENTER_BLOCK, FIRST_ABBREVIATION, UNABBREVIATED};
use super::codes::info::SET_BLOCK_ID;
use crate::{Error, Result};

/// Literal fields take no input, so their number bounds the work that one bit can cause.
const MOST_ABBREVIATION_FIELDS: u64 = 64;
/// They also cost memory, so a block may yield only this many fields more than it has bits.
const SPARE_FIELDS: usize = 1024;
const WIDEST_FIELD: u64 = 32;
/// Block ids are small; abbreviations for larger ones belong to blocks that are skipped anyway.
const BLOCK_ID_LIMIT: usize = 64;

const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// The error for input that no writer produces.
#[cold]
#[inline(never)]
pub fn malformed(what: &str) -> Error {
    Error::new(format!("malformed bitcode: {what}"))
}

/// Reads bit fields, least significant first.
#[derive(Clone, Copy)]
pub struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Bits<'a> {
    pub fn new(bytes: &'a [u8]) -> Bits<'a> {
        Bits { bytes, position: 0 }
    }

    /// At least the next 57 bits.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let start = self.position / 8;
        let word = match self.bytes.get(start..start + 8).and_then(|bytes| bytes.first_chunk()) {
            Some(&word) => u64::from_le_bytes(word),
            None => last_word(self.bytes, start),
        };
        word >> (self.position % 8)
    }

    #[inline(always)]
    fn fixed(&mut self, width: u32) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.position += width as usize;
        value
    }

    /// A number in chunks of `width` bits, whose top bit says that another follows.
    #[inline(always)]
    pub fn variable(&mut self, width: u32) -> u64 {
        let more = 1 << (width - 1);
        let mut chunk = self.fixed(width);
        let (mut value, mut shift) = (chunk & (more - 1), width - 1);
        while chunk & more != 0 {
            chunk = self.fixed(width);
            value |= (chunk & (more - 1)).wrapping_shl(shift);
            shift = shift.wrapping_add(width - 1);
        }
        value
    }

    /// The same for the usual width. The length of a number is hard to predict, so up to four chunks take no branch.
    #[inline(always)]
    fn variable_six(&mut self) -> u64 {
        const MORE: u64 = 0x82_0820;
        let word = self.peek();
        let ends = !word & MORE;
        if ends == 0 {
            return self.variable(6);
        }
        self.position += ends.trailing_zeros() as usize + 1;
        let chunks = word & (ends ^ (ends - 1));
        chunks & 0x1f | chunks >> 1 & 0x3e0 | chunks >> 2 & 0x7c00 | chunks >> 3 & 0xf8000
    }

    #[inline(always)]
    fn field(&mut self, field: Field) -> u64 {
        match field {
            Field::Literal(value) => value,
            Field::Fixed(width) => self.fixed(width),
            Field::VariableSix => self.variable_six(),
            Field::Variable(width) => self.variable(width),
            Field::Char6 => u64::from(CHAR6[self.fixed(6) as usize]),
        }
    }

    fn align_to_word(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }
}

#[cold]
fn last_word(bytes: &[u8], start: usize) -> u64 {
    bytes.get(start..).unwrap_or(&[]).iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

#[derive(Clone, Copy)]
enum Field {
    Literal(u64),
    Fixed(u32),
    Variable(u32),
    VariableSix,
    Char6,
}

#[derive(Clone, Copy)]
enum Tail {
    None,
    Array(Field),
    Blob,
}

/// The layout of a record.
struct Abbreviation {
    code: Field,
    fields: Box<[Field]>,
    tail: Tail,
}

/// The abbreviations that every block with a given id starts with.
#[derive(Default)]
pub struct BlockInfo(Vec<Vec<Abbreviation>>);

impl BlockInfo {
    pub fn read(bytes: &[u8], span: Span) -> Result<BlockInfo> {
        let (mut info, none) = (BlockInfo::default(), BlockInfo::default());
        info.0.resize_with(BLOCK_ID_LIMIT, Vec::new);
        let mut cursor = Cursor::open(bytes, span, &none);
        let (mut record, mut described) = (Vec::new(), BLOCK_ID_LIMIT);
        loop {
            let code = cursor.next_record(&mut record)?;
            if let Some(abbreviations) = info.0.get_mut(described) {
                abbreviations.append(&mut cursor.own);
            }
            cursor.own.clear();
            match (code, record.first()) {
                (None, _) => return Ok(info),
                (Some(SET_BLOCK_ID), Some(&id)) => described = id as usize,
                _ => {}
            }
        }
    }
}

/// Where a block lies. `start` and `end` count bytes.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub id: u32,
    width: u32,
    start: usize,
    end: usize,
}

impl Span {
    pub fn byte_count(self) -> usize {
        self.end - self.start
    }
}

pub enum Entry {
    /// A record with this code; its fields are in the caller's buffer.
    Record(u32),
    Block(Span),
    End,
}

/// Reads the entries of one block.
pub struct Cursor<'a> {
    bits: Bits<'a>,
    /// The end of the block, in bits.
    end: usize,
    width: u32,
    inherited: &'a [Abbreviation],
    own: Vec<Abbreviation>,
    blob: &'a [u8],
    /// How many more the abbreviations may yield.
    fields_left: usize,
}

impl<'a> Cursor<'a> {
    pub fn open(bytes: &'a [u8], span: Span, info: &'a BlockInfo) -> Cursor<'a> {
        let inherited = info.0.get(span.id as usize).map_or(&[][..], Vec::as_slice);
        let bits = Bits { bytes, position: span.start * 8 };
        let fields_left = span.end.saturating_sub(span.start) * 8 + SPARE_FIELDS;
        Cursor { bits, end: span.end * 8, width: span.width, inherited, own: Vec::new(), blob: &[], fields_left }
    }

    /// The outermost blocks of a stream, which follow its four-byte magic number. Padding after them is ignored.
    pub fn top_level_blocks(bytes: &[u8]) -> Result<Vec<Span>> {
        const HEADER_BITS: usize = 64;
        let none = BlockInfo::default();
        let mut cursor = Cursor::open(bytes, Span { id: 0, width: 2, start: 4, end: bytes.len() }, &none);
        let mut blocks = Vec::new();
        while cursor.remaining() > HEADER_BITS && cursor.bits.fixed(cursor.width) == ENTER_BLOCK {
            blocks.push(cursor.skip_block()?);
        }
        Ok(blocks)
    }

    /// The blob of the last record that had one.
    pub fn blob(&self) -> &'a [u8] {
        self.blob
    }

    /// The number of unread bits, which bounds any count that the block claims.
    #[inline]
    pub fn remaining(&self) -> usize {
        self.end.saturating_sub(self.bits.position)
    }

    #[inline]
    pub fn next(&mut self, record: &mut Vec<u64>) -> Result<Entry> {
        record.clear();
        loop {
            let entry = match self.bits.fixed(self.width) {
                END_BLOCK => Entry::End,
                ENTER_BLOCK => Entry::Block(self.skip_block()?),
                DEFINE_ABBREVIATION => {
                    self.define_abbreviation()?;
                    continue;
                }
                UNABBREVIATED => Entry::Record(self.read_unabbreviated(record)?),
                id => Entry::Record(self.read_abbreviated((id - FIRST_ABBREVIATION) as usize, record)?),
            };
            return if self.bits.position <= self.end { Ok(entry) } else { Err(overrun()) };
        }
    }

    /// The code of the next record, or `None` at the end. Nested blocks are skipped.
    pub fn next_record(&mut self, record: &mut Vec<u64>) -> Result<Option<u32>> {
        loop {
            match self.next(record)? {
                Entry::Record(code) => return Ok(Some(code)),
                Entry::Block(_) => {}
                Entry::End => return Ok(None),
            }
        }
    }

    #[inline]
    fn read_unabbreviated(&mut self, record: &mut Vec<u64>) -> Result<u32> {
        let mut bits = self.bits;
        let code = bits.variable_six();
        let length = bits.variable_six();
        if length > self.remaining() as u64 {
            return Err(overrun());
        }
        record.extend((0..length as usize).map(|_| bits.variable_six()));
        self.bits = bits;
        Ok(code as u32)
    }

    #[inline]
    fn read_abbreviated(&mut self, index: usize, record: &mut Vec<u64>) -> Result<u32> {
        let abbreviation = self.inherited.get(index).or_else(|| self.own.get(index - self.inherited.len()));
        let abbreviation = abbreviation.ok_or_else(|| malformed("a record uses an undefined abbreviation"))?;
        let fields_left = self.fields_left.checked_sub(abbreviation.fields.len());
        self.fields_left = fields_left.ok_or_else(|| malformed("a block has more fields than bits"))?;
        let mut bits = self.bits;
        let code = bits.field(abbreviation.code);
        record.extend(abbreviation.fields.iter().map(|&field| bits.field(field)));
        self.bits = bits;
        match abbreviation.tail {
            Tail::None => {}
            Tail::Array(element) => self.read_array(element, record)?,
            Tail::Blob => self.read_blob()?,
        }
        Ok(code as u32)
    }

    fn read_array(&mut self, element: Field, record: &mut Vec<u64>) -> Result<()> {
        let mut bits = self.bits;
        let length = bits.variable_six();
        if length > self.remaining() as u64 {
            return Err(overrun());
        }
        let elements = 0..length as usize;
        match element {
            Field::Literal(_) if length > 0 => return Err(malformed("an array has elements of no size")),
            Field::Fixed(width) => record.extend(elements.map(|_| bits.fixed(width))),
            Field::VariableSix => record.extend(elements.map(|_| bits.variable_six())),
            _ => record.extend(elements.map(|_| bits.field(element))),
        }
        self.bits = bits;
        Ok(())
    }

    fn read_blob(&mut self) -> Result<()> {
        let length = self.bits.variable_six();
        self.bits.align_to_word();
        if length > self.remaining() as u64 / 8 {
            return Err(overrun());
        }
        self.blob = self.bits.bytes.get(self.bits.position / 8..).map_or(&[], |rest| &rest[..length as usize]);
        self.bits.position += length as usize * 8;
        self.bits.align_to_word();
        Ok(())
    }

    fn skip_block(&mut self) -> Result<Span> {
        let id = self.bits.variable(8);
        let width = self.bits.variable(4);
        self.bits.align_to_word();
        let words = self.bits.fixed(32);
        if self.bits.position > self.end || words > self.remaining() as u64 / 32 {
            return Err(malformed("a block is cut short"));
        }
        if !(2..=WIDEST_FIELD).contains(&width) {
            return Err(malformed("a block has abbreviation ids of an impossible width"));
        }
        let start = self.bits.position / 8;
        self.bits.position += words as usize * 32;
        Ok(Span { id: id as u32, width: width as u32, start, end: self.bits.position / 8 })
    }

    #[cold]
    fn define_abbreviation(&mut self) -> Result<()> {
        let invalid = || malformed("an abbreviation is ill-formed");
        let count = self.bits.variable(5);
        if count > MOST_ABBREVIATION_FIELDS {
            return Err(invalid());
        }
        let (mut fields, mut tail, mut left) = (Vec::with_capacity(count as usize), Tail::None, count);
        while left > 0 {
            match (self.read_field_layout(), left) {
                (Ok(field), _) => fields.push(field),
                (Err(ARRAY), 2) => {
                    tail = Tail::Array(self.read_field_layout().map_err(|_| invalid())?);
                    break;
                }
                (Err(BLOB), 1) => tail = Tail::Blob,
                _ => return Err(invalid()),
            }
            left -= 1;
        }
        let (&code, fields) = fields.split_first().filter(|_| self.bits.position <= self.end).ok_or_else(invalid)?;
        self.own.push(Abbreviation { code, fields: fields.into(), tail });
        Ok(())
    }

    /// The next field of an abbreviation's definition, or the number of its encoding if that is no valid scalar.
    fn read_field_layout(&mut self) -> Result<Field, u64> {
        if self.bits.fixed(1) == 1 {
            return Ok(Field::Literal(self.bits.variable(8)));
        }
        match self.bits.fixed(3) {
            encoding @ (FIXED | VARIABLE) => match self.bits.variable(5) {
                0 => Ok(Field::Literal(0)),
                width @ 1..=WIDEST_FIELD if encoding == FIXED => Ok(Field::Fixed(width as u32)),
                6 => Ok(Field::VariableSix),
                width @ 2..=WIDEST_FIELD => Ok(Field::Variable(width as u32)),
                _ => Err(encoding),
            },
            SIX_BIT_CHARACTER => Ok(Field::Char6),
            encoding => Err(encoding),
        }
    }
}

#[cold]
fn overrun() -> Error {
    malformed("a record runs past the end of its block")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_way_reads_every_length_of_number() {
        for word in (0..2000u128).map(|seed| seed.wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835)) {
            let bytes = word.to_le_bytes();
            for position in 0..8 {
                let [mut fast, mut plain] = [Bits { bytes: &bytes, position }; 2];
                assert_eq!((fast.variable_six(), fast.position), (plain.variable(6), plain.position));
            }
        }
    }

    #[test]
    fn literal_fields_cannot_outgrow_the_input() {
        // Each byte is a record of the first abbreviation.
        let (bytes, none) = ([FIRST_ABBREVIATION as u8; 100], BlockInfo::default());
        let mut cursor = Cursor::open(&bytes, Span { id: 0, width: 8, start: 0, end: bytes.len() }, &none);
        cursor.own.push(Abbreviation {
            code: Field::Literal(1),
            fields: [Field::Literal(0); 63].into(),
            tail: Tail::None,
        });
        let read = std::iter::from_fn(|| cursor.next(&mut Vec::new()).ok()).count();
        assert_eq!(read, (800 + SPARE_FIELDS) / 63);
    }
}
