//! The costs of moving lanes: within vectors, between them, and from and to scalars.

use llc_ir::{Type, Value, VectorSkills as Skills};
use llc_opt_core::View;
use smallvec::SmallVec;

use super::{Cost, Costs, SEGMENT_BITS};
use crate::lanewise::{lane_bits, widened};
use crate::vectors::{is_number, mask_of};

/// The most fields that one instruction takes apart.
const MAX_DIRECT_FIELDS: u32 = 4;

impl Costs<'_> {
    pub fn extract(self, ty: Type, lane: u32) -> Cost {
        let bits = lane_bits(ty).max(8);
        let offset = lane % self.full_lanes(ty) * bits;
        let is_first = offset.is_multiple_of(SEGMENT_BITS);
        Cost::from(offset == SEGMENT_BITS)
            + match lane_bits(ty) {
                _ if ty.element().is_float() => Cost::from(!is_first),
                1 => 2,
                _ if is_first || bits == 16 => 1,
                _ => self.by(Skills::LANE_ARITHMETIC, 1, 2),
            }
    }

    pub fn insert(self, ty: Type, lane: u32) -> Cost {
        match lane_bits(ty) {
            1 => 3,
            8 => self.by(Skills::LANE_ARITHMETIC, 1, 2) + Cost::from(self.extract(ty, lane) > 2),
            _ => self.extract(ty, lane),
        }
    }

    pub fn extract_all(self, ty: Type) -> Cost {
        (0..ty.lanes()).map(|lane| self.extract(ty, lane)).sum()
    }

    pub fn insert_all(self, ty: Type) -> Cost {
        (0..ty.lanes()).map(|lane| self.insert(ty, lane)).sum()
    }

    pub fn splat(self, ty: Type) -> Cost {
        self.insert(ty, 0) + if lane_bits(ty) < 32 { self.by(Skills::SHUFFLES, 1, 2) } else { 1 }
    }

    /// A vector of these scalars.
    pub fn gather(self, view: View, scalars: &[Value]) -> Cost {
        let ty = Type::vector(view.ty(scalars[0]), scalars.len() as u32);
        let variables = || (0..).zip(scalars).filter(|(_, it)| !is_number(&view, **it));
        match variables().count() {
            0 => 0,
            _ if scalars.iter().all(|&it| it == scalars[0]) => self.splat(ty),
            count => {
                variables().map(|(lane, _)| self.insert(ty, lane)).sum::<Cost>() + Cost::from(count < scalars.len())
            }
        }
    }

    pub fn reverse(self, ty: Type) -> Cost {
        self.shuffle(ty, &mask_of((0..ty.lanes()).rev()))
    }

    /// A `shufflevector` of two vectors of type `source`, reckoned for each register of the result.
    pub fn shuffle(self, source: Type, mask: &[Option<u32>]) -> Cost {
        let (full, registers) = (self.full_lanes(source), self.registers(source) as u32);
        let locate = |lane: u32| {
            let (vector, lane) = (lane / source.lanes(), lane % source.lanes());
            (vector * registers + lane / full, lane % full)
        };
        let one = |piece: &[Option<u32>]| {
            let picks = (0..)
                .zip(piece)
                .filter_map(|(to, from)| from.map(locate).map(|(register, from)| Pick { to, register, from }));
            self.fill_register(source, &picks.collect::<SmallVec<[_; 16]>>())
        };
        mask.chunks(full as usize).map(one).sum()
    }

    fn fill_register(self, ty: Type, picks: &[Pick]) -> Cost {
        let mut registers: SmallVec<[u32; 16]> = picks.iter().map(|pick| pick.register).collect();
        registers.sort_unstable();
        registers.dedup();
        let (Some(&first), merges) = (picks.first(), registers.len() as Cost - 1) else { return 0 };
        let bits = lane_bits(ty).max(8);
        let all = |test: &dyn Fn(Pick) -> bool| picks.iter().all(|&pick| test(pick));
        if all(&|pick| pick.from == pick.to) {
            return merges * if bits == 64 { 1 } else { self.by(Skills::LANE_ARITHMETIC, 1, 2) };
        }
        let segment = SEGMENT_BITS / bits.min(SEGMENT_BITS);
        let crossing = Cost::from(!all(&|pick| pick.from / segment == pick.to / segment) && (merges > 0 || bits < 32));
        let is_zip = merges <= 1 && all(&|pick| pick.from == first.from + pick.to / 2);
        let is_slide = merges == 0 && all(&|pick| pick.from + first.to == first.from + pick.to);
        let is_halves =
            merges == 1 && all(&|pick| (pick.register == first.register) == (2 * pick.to < picks.len() as u32));
        let is_unzip = merges <= 1 && all(&|pick| pick.from % segment == (first.from + 2 * pick.to) % segment);
        let is_joining = is_halves && all(&|pick| pick.from == pick.to % (picks.len() as u32 / 2));
        let each = match bits {
            _ if is_zip || is_slide || is_joining || bits >= 64 || self.has(Skills::NARROW_LANES) => 1,
            32 => 1 + Cost::from(merges > 0 && !is_halves),
            _ if self.has(Skills::SHUFFLES) => 1 + 2 * Cost::from(merges > 0),
            _ if is_unzip || all(&|pick| pick.from == first.from) => 3,
            16 => 3 + 3 * Cost::from(merges > 0),
            _ => 8 + 5 * Cost::from(merges > 0),
        };
        merges.max(1) * (each + crossing)
    }

    /// Loading so many records of `fields` lanes as `ty` has lanes, and making a vector of each field that is `wanted`.
    pub fn interleaved_load(self, ty: Type, fields: u32, wanted: impl Iterator<Item = u32>) -> Cost {
        let whole = widened(ty, ty.lanes() * fields);
        if self.interleaves_directly(ty, fields) {
            return self.access(whole) + self.registers(ty);
        }
        let field = |field| self.shuffle(whole, &mask_of((0..ty.lanes()).map(|lane| lane * fields + field)));
        self.access(whole) + wanted.map(field).sum::<Cost>()
    }

    pub fn interleaved_store(self, ty: Type, fields: u32) -> Cost {
        let whole = widened(ty, ty.lanes() * fields);
        if self.interleaves_directly(ty, fields) {
            return self.access(whole) + self.registers(ty);
        }
        let (full, registers) = (self.full_lanes(ty), self.registers(ty) as u32);
        let pick = |place: u32| {
            let (lane, field) = (place / fields, place % fields);
            Pick { to: place % full, register: field * registers + lane / full, from: lane % full }
        };
        let picks: Vec<Pick> = (0..whole.lanes()).map(pick).collect();
        // Records of two, four or eight fields are put together by rounds of zips.
        let zips = fields.is_power_of_two().then(|| Cost::from(fields.ilog2()) * self.registers(whole));
        let general = || picks.chunks(full as usize).map(|piece| self.fill_register(ty, piece)).sum();
        self.access(whole) + zips.filter(|_| self.register_bits(ty) == SEGMENT_BITS).unwrap_or_else(general)
    }

    fn interleaves_directly(self, ty: Type, fields: u32) -> bool {
        self.has(Skills::INTERLEAVED_ACCESS) && fields <= MAX_DIRECT_FIELDS && 2 * ty.lanes() >= self.full_lanes(ty)
    }
}

/// Where one lane of a register comes from.
#[derive(Clone, Copy)]
struct Pick {
    to: u32,
    register: u32,
    from: u32,
}
