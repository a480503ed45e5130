//! The costs of casts of vectors. A change of width goes by doublings or halvings.

use llc_ir::{CastOp, Type, VectorSkills as Skills};

use super::{Cost, Costs};
use crate::lanewise::lane_bits;

impl Costs<'_> {
    /// `None` if it is done lane by lane.
    pub(super) fn conversion(self, op: CastOp, from: Type, to: Type) -> Option<Cost> {
        let widest = self.registers(from).max(self.registers(to));
        Some(match op {
            CastOp::BitCast | CastOp::AddrSpaceCast => 0,
            CastOp::FpExt | CastOp::FpTrunc => 2 * widest,
            CastOp::SiToFp | CastOp::UiToFp => self.between_kinds(op == CastOp::SiToFp, from, to)?,
            CastOp::FpToSi | CastOp::FpToUi => self.between_kinds(op == CastOp::FpToSi, to, from)?,
            _ if lane_bits(from) == lane_bits(to) => 0,
            _ if lane_bits(from) == 1 || lane_bits(to) == 1 => widest,
            _ if lane_bits(from) < lane_bits(to) => self.extension(op == CastOp::SExt, from, to),
            _ => self.truncation(from, to),
        })
    }

    /// The registers of each width from above `narrow` up to `wide`.
    fn ladder(self, narrow: Type, wide: Type) -> Cost {
        let widths = (lane_bits(narrow).ilog2() + 1..=lane_bits(wide).ilog2()).map(|log| 1 << log);
        widths.map(|bits| self.registers(wide.with_element(Type::integer(bits)))).sum()
    }

    fn extension(self, is_signed: bool, from: Type, to: Type) -> Cost {
        if self.has(Skills::LANE_ARITHMETIC) && !self.has(Skills::NARROW_LANES) {
            return 2 * self.registers(to) - self.registers(from);
        }
        self.ladder(from, to) + if is_signed { self.by(Skills::LANE_ARITHMETIC, 0, self.registers(to)) } else { 0 }
    }

    fn truncation(self, from: Type, to: Type) -> Cost {
        let packs = self.ladder(to, from) - self.registers(from) + self.registers(to);
        // A pack that saturates needs the high bits cleared first.
        let is_direct = self.has(Skills::NARROW_LANES) || lane_bits(to) == 32;
        packs + if is_direct { 0 } else { self.registers(from) }
    }

    /// In either direction.
    fn between_kinds(self, is_signed: bool, integer: Type, float: Type) -> Option<Cost> {
        let (bits, is_general) = (lane_bits(integer), self.has(Skills::ALL_CONVERSIONS));
        let each = match bits {
            64 if !is_general => return None,
            32 if !is_general && !is_signed => 7,
            _ => 2,
        };
        let native = if is_general { float.to_integer() } else { integer.with_element(Type::I32) };
        let resize = if bits < lane_bits(native) { self.conversion(CastOp::SExt, integer, native)? } else { 0 };
        Some(resize + each * self.registers(float).max(self.registers(integer)))
    }
}
