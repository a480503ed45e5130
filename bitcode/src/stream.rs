//! The bitstream container: nested blocks of records.
//!
//! A caller pushes the fields of a record and ends it with its code. The stream picks the first abbreviation that holds
//! them, or none, so no caller has to know what fits.

use llc_ir::Align;
use llc_ir::bitcode::codes::{encoding, entry};

use crate::abbreviations::{Abbreviation, Field, Format, Rest};

/// The chunk size of counts, and of all that is not abbreviated.
pub const PLAIN_WIDTH: u32 = 6;

/// Writes bit fields, least significant first.
#[derive(Default)]
pub struct Bits {
    bytes: Vec<u8>,
    /// The lowest `count` bits, always fewer than 32, follow `bytes`.
    pending: u64,
    count: u32,
}

impl Bits {
    /// `value` fits in `width` bits, which are at most 32.
    #[inline(always)]
    fn fixed(&mut self, value: u64, width: u32) {
        self.pending |= value << self.count;
        self.count += width;
        if self.count >= 32 {
            self.bytes.extend_from_slice(&(self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.count -= 32;
        }
    }

    /// A number in chunks of `width` bits, whose top bit says that another follows.
    #[inline(always)]
    pub fn variable(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(value & (more - 1) | more, width);
            value >>= width - 1;
        }
        self.fixed(value, width);
    }

    #[inline(always)]
    fn field(&mut self, field: Field, value: u64) {
        match field {
            Field::Literal(_) => {}
            Field::Fixed(width) => self.fixed(value, width),
            Field::Variable(width) => self.variable(value, width),
        }
    }

    fn align_to_word(&mut self) {
        self.fixed(0, (32 - self.count) % 32);
    }

    /// Padded to a whole word.
    pub fn into_bytes(mut self) -> Vec<u8> {
        self.align_to_word();
        self.bytes
    }
}

pub struct Stream {
    bits: Bits,
    /// That of the innermost open block.
    format: &'static Format,
    /// Those of the record that has been begun.
    fields: Vec<u64>,
}

impl Stream {
    /// A stream of entries for a block of this format, from a word boundary on.
    pub fn inside(format: &'static Format) -> Stream {
        Stream { bits: Bits::default(), format, fields: Vec::new() }
    }

    pub fn reserve(&mut self, bytes: usize) {
        self.bits.bytes.reserve(bytes);
    }

    /// Adds whole words at a word boundary.
    pub fn append(&mut self, bytes: &[u8]) {
        assert!(self.bits.count == 0 && bytes.len().is_multiple_of(4));
        self.bits.bytes.extend_from_slice(bytes);
    }

    pub fn into_bytes(self) -> Vec<u8> {
        assert!(self.bits.count == 0, "a stream ends with a block");
        self.bits.bytes
    }

    pub fn block<T>(&mut self, format: &'static Format, contents: impl FnOnce(&mut Stream) -> T) -> T {
        self.bits.fixed(entry::ENTER_BLOCK, self.format.width);
        self.bits.variable(format.id.into(), 8);
        self.bits.variable(format.width.into(), 4);
        self.bits.align_to_word();
        self.bits.fixed(0, 32);
        let (start, outer) = (self.bits.bytes.len(), std::mem::replace(&mut self.format, format));
        let result = contents(self);
        self.bits.fixed(entry::END_BLOCK, format.width);
        self.bits.align_to_word();
        let words = (self.bits.bytes.len() - start) / 4;
        self.bits.bytes[start - 4..start].copy_from_slice(&(words as u32).to_le_bytes());
        self.format = outer;
        result
    }

    pub fn define_abbreviations(&mut self, format: &Format) {
        for abbreviation in format.abbreviations {
            let rest_count = match abbreviation.rest {
                Rest::None => 0,
                Rest::Blob => 1,
                Rest::Array(_) => 2,
            };
            self.bits.fixed(entry::DEFINE_ABBREVIATION, self.format.width);
            self.bits.variable(1 + abbreviation.fields.len() as u64 + rest_count, 5);
            self.define_field(Field::Literal(abbreviation.code.into()));
            abbreviation.fields.iter().for_each(|&field| self.define_field(field));
            match abbreviation.rest {
                Rest::None => {}
                Rest::Blob => self.define_encoding(encoding::BLOB),
                Rest::Array(element) => {
                    self.define_encoding(encoding::ARRAY);
                    self.define_field(element);
                }
            }
        }
    }

    fn define_field(&mut self, field: Field) {
        match field {
            Field::Literal(value) => {
                self.bits.fixed(1, 1);
                self.bits.variable(value, 8);
            }
            Field::Fixed(width) | Field::Variable(width) => {
                self.define_encoding(if let Field::Fixed(_) = field { encoding::FIXED } else { encoding::VARIABLE });
                self.bits.variable(width.into(), 5);
            }
        }
    }

    fn define_encoding(&mut self, encoding: u64) {
        self.bits.fixed(0, 1);
        self.bits.fixed(encoding, 3);
    }

    #[inline(always)]
    pub fn push(&mut self, field: impl Into<u64>) {
        self.fields.push(field.into());
    }

    #[inline]
    pub fn extend(&mut self, fields: impl IntoIterator<Item = impl Into<u64>>) {
        self.fields.extend(fields.into_iter().map(Into::into));
    }

    /// A field for each byte.
    pub fn push_bytes(&mut self, bytes: &[u8]) {
        self.extend(bytes.iter().copied());
    }

    /// A number with its sign in the lowest bit. The least `i64` is "minus zero".
    #[inline]
    pub fn push_signed(&mut self, value: i64) {
        self.push(value.unsigned_abs() << 1 | u64::from(value < 0));
    }

    /// The words of an integer, lowest first.
    pub fn push_words(&mut self, words: &[u64]) {
        words.iter().for_each(|&word| self.push_signed(word as i64));
    }

    /// The bounds of a range of integers with `bits` bits, which are at most 128.
    pub fn push_range(&mut self, bits: u32, bounds: [u128; 2]) {
        if bits <= 64 {
            return bounds.into_iter().for_each(|bound| self.push_signed(sign_extended(bound as u64, bits)));
        }
        self.push(2u64 << 32 | 2);
        bounds.into_iter().for_each(|bound| self.push_words(&[bound as u64, (bound >> 64) as u64]));
    }

    /// Adds the last fields of a record, and ends it.
    #[inline]
    pub fn record(&mut self, code: u32, fields: impl IntoIterator<Item = impl Into<u64>>) {
        self.extend(fields);
        self.end(code);
    }

    /// Writes the fields that have been pushed as one record.
    pub fn end(&mut self, code: u32) {
        let Stream { bits, format, fields } = self;
        match format.abbreviations_for(code).find(|(_, abbreviation)| abbreviation.holds(fields)) {
            Some((id, abbreviation)) => {
                bits.fixed(id, format.width);
                write_abbreviated(bits, abbreviation, fields);
            }
            None => {
                bits.fixed(entry::UNABBREVIATED, format.width);
                bits.variable(code.into(), PLAIN_WIDTH);
                bits.variable(fields.len() as u64, PLAIN_WIDTH);
                fields.iter().for_each(|&field| bits.variable(field, PLAIN_WIDTH));
            }
        }
        fields.clear();
    }

    /// Ends a record whose abbreviation ends with a blob.
    pub fn end_with_blob(&mut self, code: u32, blob: &[u8]) {
        self.end(code);
        self.bits.variable(blob.len() as u64, PLAIN_WIDTH);
        self.bits.align_to_word();
        self.bits.bytes.extend_from_slice(blob);
        self.bits.bytes.resize(self.bits.bytes.len().next_multiple_of(4), 0);
    }
}

#[inline(always)]
fn write_abbreviated(bits: &mut Bits, abbreviation: &Abbreviation, values: &[u64]) {
    let (first, rest) = values.split_at(abbreviation.fields.len());
    abbreviation.fields.iter().zip(first).for_each(|(&field, &value)| bits.field(field, value));
    if let Rest::Array(element) = abbreviation.rest {
        bits.variable(rest.len() as u64, PLAIN_WIDTH);
        rest.iter().for_each(|&value| bits.field(element, value));
    }
}

/// The lowest `bits` bits of `value`, which are at most 64, read as signed.
pub fn sign_extended(value: u64, bits: u32) -> i64 {
    (value as i64) << (64 - bits) >> (64 - bits)
}

/// An alignment as its logarithm plus one, where zero is none.
#[inline]
pub fn alignment(align: impl Into<Option<Align>>) -> u32 {
    align.into().map_or(0, |align| align.log2() + 1)
}
