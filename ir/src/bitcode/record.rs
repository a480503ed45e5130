//! Taking the fields of a record apart, with an error wherever they run out or make no sense.

use std::ops::Range;

use super::stream::{Cursor, malformed};
use crate::{Align, Error, Result};

/// The unread fields of one record.
#[derive(Clone, Copy)]
pub struct Fields<'a>(pub &'a [u64]);

impl<'a> Fields<'a> {
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn len(self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn next(&mut self) -> Result<u64> {
        self.0.split_off_first().copied().ok_or_else(too_short)
    }

    /// A trailing field that writers may leave out when it is zero.
    #[inline]
    pub fn next_or_zero(&mut self) -> u64 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    #[inline]
    pub fn flag(&mut self) -> bool {
        self.next_or_zero() != 0
    }

    pub fn small<T: TryFrom<u64>>(&mut self) -> Result<T> {
        T::try_from(self.next()?).map_err(|_| malformed("a field is out of range"))
    }

    pub fn signed(&mut self) -> Result<i64> {
        self.next().map(signed)
    }

    /// The entry of `table` that the next field numbers.
    #[inline]
    pub fn choice<T: Copy>(&mut self, table: &[T], what: &str) -> Result<T> {
        look_up(table, self.next()?, what).copied()
    }

    /// [`Fields::choice`], or the first entry if the record has ended.
    pub fn choice_or_first<T: Copy>(&mut self, table: &[T], what: &str) -> Result<T> {
        look_up(table, self.next_or_zero(), what).copied()
    }

    pub fn take(&mut self, count: u64) -> Result<Fields<'a>> {
        self.0.split_off(..usize::try_from(count).unwrap_or(usize::MAX)).map(Fields).ok_or_else(too_short)
    }

    /// A length and then that many bytes.
    pub fn counted_bytes(&mut self) -> Result<Box<[u8]>> {
        let length = self.next()?;
        Ok(self.take(length)?.bytes())
    }

    pub fn zero_terminated_bytes(&mut self) -> Result<Box<[u8]>> {
        let length = self.0.iter().position(|&byte| byte == 0).ok_or_else(too_short)?;
        let bytes = self.take(length as u64)?.bytes();
        self.next().map(|_| bytes)
    }

    /// All that is left, a byte for each field.
    pub fn bytes<T: FromIterator<u8>>(self) -> T {
        self.0.iter().map(|&byte| byte as u8).collect()
    }

    pub fn text(self) -> String {
        String::from_utf8_lossy(&self.bytes::<Vec<u8>>()).into_owned()
    }

    /// All that is left, as the words of an integer, lowest first.
    pub fn words(self) -> Vec<u64> {
        self.0.iter().map(|&word| signed(word) as u64).collect()
    }

    /// The bounds of a range of integers with `bits` bits, cut to 128 bits.
    pub fn range(&mut self, bits: u64) -> Result<(u128, u128)> {
        if bits <= 64 {
            return Ok((self.signed()? as u128, self.signed()? as u128));
        }
        let lengths = self.next()?;
        let join =
            |words: Fields| words.words().iter().take(2).rev().fold(0, |all, &word| all << 64 | u128::from(word));
        Ok((join(self.take(lengths & 0xffff_ffff)?), join(self.take(lengths >> 32)?)))
    }
}

#[cold]
fn too_short() -> Error {
    malformed("a record is too short")
}

/// The error for a code that this reader does not know.
#[cold]
pub fn unknown(what: &str, code: impl Into<u64>) -> Error {
    malformed(&format!("unknown {what} {}", code.into()))
}

#[inline]
pub fn look_up<'a, T>(table: &'a [T], index: u64, what: &str) -> Result<&'a T> {
    usize::try_from(index).ok().and_then(|index| table.get(index)).ok_or_else(|| unknown(what, index))
}

/// An entry numbered from one, where zero is none.
#[inline]
pub fn look_up_optional<'a, T>(table: &'a [T], number: u64, what: &str) -> Result<Option<&'a T>> {
    number.checked_sub(1).map(|index| look_up(table, index, what)).transpose()
}

/// A number with its sign in the lowest bit. "Minus zero" is the least `i64`.
#[inline]
pub fn signed(field: u64) -> i64 {
    match (field & 1, (field >> 1) as i64) {
        (0, magnitude) => magnitude,
        (_, 0) => i64::MIN,
        (_, magnitude) => -magnitude,
    }
}

/// An alignment as its logarithm plus one, where zero is none.
#[inline]
pub fn alignment(field: u64) -> Result<Option<Align>> {
    let decode = |log2: u64| Align::from_bytes(1 << log2.min(63)).ok_or_else(|| malformed("an alignment is too large"));
    field.checked_sub(1).map(decode).transpose()
}

/// Records kept for a second look, because they may refer to later ones.
#[derive(Default)]
pub struct Records {
    entries: Vec<(u32, Range<usize>)>,
    fields: Vec<u64>,
}

impl Records {
    /// Empty, with room for what a typical block of this size holds.
    fn with_room_for(cursor: &Cursor) -> Records {
        Records {
            entries: Vec::with_capacity(cursor.remaining() / 64),
            fields: Vec::with_capacity(cursor.remaining() / 8),
        }
    }

    pub fn read(mut cursor: Cursor) -> Result<Records> {
        let (mut records, mut record) = (Records::with_room_for(&cursor), Vec::new());
        while let Some(code) = cursor.next_record(&mut record)? {
            records.push(code, &record);
        }
        Ok(records)
    }

    /// Returns the index of the record.
    pub fn push(&mut self, code: u32, fields: &[u64]) -> usize {
        self.entries.push((code, self.fields.len()..self.fields.len() + fields.len()));
        self.fields.extend_from_slice(fields);
        self.entries.len() - 1
    }

    pub fn get(&self, index: usize) -> (u32, Fields<'_>) {
        let (code, range) = self.entries[index].clone();
        (code, Fields(&self.fields[range]))
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, Fields<'_>)> {
        (0..self.entries.len()).map(|index| self.get(index))
    }
}
