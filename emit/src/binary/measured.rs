//! Gaps whose size depends on a distance between labels: numbers of variable length, and padding.

use llc_ir::{Error, Result};
use rustc_hash::FxHashMap;

use super::{Encoder, Filling, Place};
use crate::value::{push_signed_leb128, push_unsigned_leb128};
use crate::{Label, Value};

#[derive(Clone, Copy)]
pub(super) enum Measure {
    Leb128 {
        is_signed: bool,
    },
    /// As many of this byte as the value says.
    Run(u8),
}

pub(super) struct Measured {
    pub value: Value,
    pub measure: Measure,
    /// The value in the last layout, if it is a distance within one piece.
    pub number: Option<i64>,
    pub size: u64,
}

impl Measured {
    /// A number never shrinks, so that one which sits before an alignment cannot swing between two sizes.
    fn update(&mut self, number: Option<i64>) -> bool {
        let (old_size, known) = (self.size, number.unwrap_or(0));
        self.number = number;
        self.size = match self.measure {
            Measure::Leb128 { is_signed: false } => old_size.max((known | 1).cast_unsigned().ilog2() as u64 / 7 + 1),
            Measure::Leb128 { is_signed: true } => {
                old_size.max(u64::from(64 - (known ^ known >> 63).leading_zeros()) / 7 + 1)
            }
            Measure::Run(_) => known.max(0) as u64,
        };
        self.size != old_size
    }

    pub fn write(&self, bytes: &mut Vec<u8>) -> Result<()> {
        let end = bytes.len() + self.size as usize;
        let number =
            self.number.ok_or_else(|| Error::unsupported("a size that is not a distance between labels nearby"))?;
        match self.measure {
            Measure::Run(_) if number < 0 => return Err(Error::new(format!("the size of padding is {number}"))),
            Measure::Run(byte) => bytes.resize(end, byte),
            Measure::Leb128 { is_signed } => {
                push_leb128(bytes, number, is_signed);
                while let Some(last) = bytes.len().checked_sub(1).filter(|last| last + 1 < end) {
                    bytes[last] |= 0x80;
                    bytes.push(if number < 0 { 0x7f } else { 0 });
                }
            }
        }
        Ok(())
    }
}

pub(super) fn push_leb128(bytes: &mut Vec<u8>, number: i64, is_signed: bool) {
    if is_signed { push_signed_leb128(bytes, number) } else { push_unsigned_leb128(bytes, number as u64) }
}

impl Encoder {
    /// Sizes these gaps by the last layout, and returns whether any has changed.
    pub(super) fn measure(&mut self) -> bool {
        let symbols: FxHashMap<Label, Place> = self.definitions.iter().copied().collect();
        let mut has_changed = false;
        for &(piece, gap) in &self.measured_gaps {
            let Filling::Measured(measured) = &self.pieces[piece].gaps[gap].filling else { continue };
            let number = self.distance(measured.value, &symbols);
            if let Filling::Measured(measured) = &mut self.pieces[piece].gaps[gap].filling {
                has_changed |= measured.update(number);
            }
        }
        has_changed
    }

    fn distance(&self, value: Value, symbols: &FxHashMap<Label, Place>) -> Option<i64> {
        let place =
            |label| if let Label::Local(id) = label { self.locals[id].place } else { symbols.get(&label).copied() };
        let (end, start) = (place(value.plus?)?, place(value.minus?)?);
        let distance = self.address(end).wrapping_sub(self.address(start)) as i64;
        (end.piece == start.piece).then_some(distance.wrapping_add(value.offset))
    }
}
