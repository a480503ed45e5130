//! Addresses as sums of a base, a number and a few scaled values, and what their difference tells.

use llc_ir::{BinaryOp, CastOp, Flags, Operation, Value};
use llc_opt_core::View;
use llc_opt_core::address::{Base, split_constant};

use super::{Alias, Size};

const MAX_TERMS: usize = 3;
const MAX_STEPS: usize = 8;

/// How an index becomes 64 bits wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extension {
    /// It is as wide, or is cut.
    None,
    Sign,
    Zero,
}

#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub value: Value,
    pub extension: Extension,
    pub scale: i64,
    is_non_negative: bool,
}

impl Term {
    fn is_like(&self, other: &Term) -> bool {
        (self.value, self.extension) == (other.value, other.extension)
    }

    /// The least and the greatest that the extended value may be.
    fn bounds(&self, view: View) -> (i128, i128) {
        let bits = view.ty(self.value).bits().min(64);
        let number = || view.as_signed(view.operand(self.value, 1)).filter(|&number| number >= 0).map(i128::from);
        let greatest = match view.operation(self.value) {
            Operation::Binary(BinaryOp::And | BinaryOp::URem) => number(),
            Operation::Binary(BinaryOp::LShr) if view.ty(self.value).bits() <= 64 => {
                number().filter(|amount| (1..bits.into()).contains(amount)).map(|amount| ((1 << bits) - 1) >> amount)
            }
            _ => None,
        };
        match (greatest, self.extension) {
            (Some(greatest), _) => (0, greatest),
            (None, Extension::Zero) => (0, (1 << bits) - 1),
            _ => (if self.is_non_negative { 0 } else { -(1 << (bits - 1)) }, (1 << (bits - 1)) - 1),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub base: Base,
    pub offset: i64,
    terms: [Option<Term>; MAX_TERMS],
    /// Whether the base and the sum lie in one object, and nothing wraps on the way.
    pub is_in_bounds: bool,
}

impl Address {
    pub fn of(view: View, pointer: Value) -> Address {
        let mut address = Address { base: Base::Value(pointer), offset: 0, terms: [None; _], is_in_bounds: true };
        address.rebase(view, pointer);
        address
    }

    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        self.terms.iter().map_while(Option::as_ref)
    }

    /// The values that it depends on.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.base.as_value().into_iter().chain(self.terms().map(|term| term.value))
    }

    /// How far this lies behind `other`, if that is a number.
    #[inline]
    pub fn distance_from(&self, other: &Address) -> Option<i64> {
        let has = |address: &Address, term: &Term| address.terms().any(|it| it.is_like(term) && it.scale == term.scale);
        let is_parallel = self.base == other.base
            && self.terms().all(|term| has(other, term))
            && other.terms().all(|term| has(self, term));
        is_parallel.then(|| self.offset.wrapping_sub(other.offset))
    }

    /// The address with each of its values replaced, all at once. Gives up if `map` does.
    pub fn substituted(&self, view: View, mut map: impl FnMut(Value) -> Option<Value>) -> Option<Address> {
        let mut address = Address { terms: [None; _], ..*self };
        for term in self.terms() {
            address.add_index(view, Term { value: map(term.value)?, ..*term })?;
        }
        if let Base::Value(base) = self.base {
            address.rebase(view, map(base)?);
        }
        Some(address)
    }

    /// Takes `pointer` for the base, and moves as much of it as there is room for into the sum.
    fn rebase(&mut self, view: View, mut pointer: Value) {
        for _ in 0..MAX_STEPS {
            let Some(longer) = self.with_offset_of(view, pointer) else { break };
            (*self, pointer) = (longer, view.operand(pointer, 0));
        }
        self.base = match view.constant_id(pointer) {
            Some(id) => {
                let (base, offset) = split_constant(view.module, &view.constants, id);
                self.add_offset(offset, 1);
                self.is_in_bounds &= offset >= 0;
                Base::Constant(base)
            }
            None => Base::Value(pointer),
        };
    }

    #[inline]
    fn with_offset_of(&self, view: View, pointer: Value) -> Option<Address> {
        let Operation::GetElementPtr { .. } = view.operation(pointer) else { return None };
        let (mut address, flags) = (*self, view.flags(pointer));
        let offset = view.split_offset(pointer, |value, scale| {
            let extension = if view.ty(value).bits() < 64 { Extension::Sign } else { Extension::None };
            let is_non_negative = flags.contains(Flags::NUW | Flags::NUSW) && scale > 0;
            address.add_index(view, Term { value, extension, scale, is_non_negative })
        })?;
        address.add_offset(offset, 1);
        address.is_in_bounds &= flags.contains(Flags::INBOUNDS);
        Some(address)
    }

    fn add_offset(&mut self, number: i64, scale: i64) {
        let (product, wraps) = number.overflowing_mul(scale);
        let (sum, also_wraps) = self.offset.overflowing_add(product);
        self.offset = sum;
        self.is_in_bounds &= !wraps && !also_wraps;
    }

    fn add_index(&mut self, view: View, mut term: Term) -> Option<()> {
        for _ in 0..MAX_STEPS {
            if let Some(number) = extended_number(view, term.value, term.extension) {
                self.add_offset(number, term.scale);
                return Some(());
            }
            let Some(inner) = self.peel(view, term) else { break };
            term = inner;
        }
        let slot = self.terms.iter_mut().find(|slot| slot.is_none_or(|known| known.is_like(&term)))?;
        term.scale = term.scale.checked_add(slot.map_or(0, |known| known.scale))?;
        *slot = Some(term);
        Some(())
    }

    /// Looks through an extension, or through arithmetic with a number that commutes with the extension.
    fn peel(&mut self, view: View, term: Term) -> Option<Term> {
        let (operation, mut flags) = (view.operation(term.value), view.flags(term.value));
        let value = *view.operands(term.value).first().filter(|_| view.ty(term.value).bits() <= 64)?;
        let op = match operation {
            Operation::Cast(CastOp::SExt) if term.extension != Extension::Zero => {
                return Some(Term { value, extension: Extension::Sign, ..term });
            }
            Operation::Cast(CastOp::ZExt) => {
                let extension = if flags.contains(Flags::NNEG) { Extension::Sign } else { Extension::Zero };
                return Some(Term { value, extension, is_non_negative: extension == Extension::Sign, ..term });
            }
            Operation::Binary(BinaryOp::Or) if flags.contains(Flags::DISJOINT) => {
                flags = Flags::NUW | Flags::NSW;
                BinaryOp::Add
            }
            Operation::Binary(op) => op,
            _ => return None,
        };
        let number = extended_number(view, view.operand(term.value, 1), term.extension)?;
        let is_exact = flags.contains(if term.extension == Extension::Zero { Flags::NUW } else { Flags::NSW });
        if !is_exact && term.extension != Extension::None {
            return None;
        }
        let (addend, factor) = match op {
            BinaryOp::Add => (number, 1),
            BinaryOp::Sub => (number.checked_neg()?, 1),
            BinaryOp::Mul => (0, number),
            BinaryOp::Shl if (0..63).contains(&number) => (0, 1 << number),
            _ => return None,
        };
        let scale = term.scale.checked_mul(factor)?;
        self.add_offset(addend, term.scale);
        self.is_in_bounds &= is_exact;
        let is_non_negative = term.is_non_negative && is_exact && addend <= 0 && factor > 0;
        Some(Term { value, scale, is_non_negative, ..term })
    }

    /// For two addresses with one base. `is_stable` tells whether a value is the same in both.
    pub(super) fn compare(
        view: View,
        (first, first_size): (&Address, Size),
        (second, second_size): (&Address, Size),
        is_stable: impl Fn(Value) -> bool,
    ) -> Alias {
        let mut difference = Difference::new(second.offset.wrapping_sub(first.offset));
        let twin = |term: &Term, of: &Address| of.terms().find(|it| it.is_like(term) && is_stable(it.value)).copied();
        for term in second.terms() {
            difference.add(view, term, i128::from(term.scale) - twin(term, first).map_or(0, |it| it.scale.into()));
        }
        for term in first.terms().filter(|term| twin(term, second).is_none()) {
            difference.add(view, term, -i128::from(term.scale));
        }
        let is_exact = first.is_in_bounds && second.is_in_bounds && second.offset.checked_sub(first.offset).is_some();
        difference.verdict(first_size, second_size, is_exact)
    }
}

fn extended_number(view: View, value: Value, extension: Extension) -> Option<i64> {
    if extension == Extension::Zero { view.as_integer(value)?.try_into().ok() } else { view.as_signed(value) }
}

/// What is known of the second address minus the first.
struct Difference {
    number: i64,
    /// It differs from `number` by a multiple of this.
    stride: u128,
    least: i128,
    greatest: i128,
}

impl Difference {
    fn new(number: i64) -> Difference {
        Difference { number, stride: 0, least: number.into(), greatest: number.into() }
    }

    fn add(&mut self, view: View, term: &Term, scale: i128) {
        if scale == 0 {
            return;
        }
        let (least, greatest) = term.bounds(view);
        let ends = [least, greatest].map(|end| end.saturating_mul(scale).clamp(-1 << 100, 1 << 100));
        self.least += ends[0].min(ends[1]);
        self.greatest += ends[0].max(ends[1]);
        let mut rest = scale.unsigned_abs();
        while rest != 0 {
            (self.stride, rest) = (rest, self.stride % rest);
        }
    }

    fn verdict(&self, first: Size, second: Size, is_exact: bool) -> Alias {
        if self.stride == 0 && self.number == 0 {
            return Alias::Must;
        }
        if first == Size::Around || second == Size::Around {
            return Alias::May;
        }
        let [first_bytes, second_bytes] = [first, second].map(|size| size.bound().map_or(1 << 110, i128::from));
        let cannot_wrap = is_exact || self.least >= i64::MIN.into() && self.greatest <= i64::MAX.into();
        if cannot_wrap && (self.least >= first_bytes || self.greatest <= -second_bytes) {
            return Alias::No;
        }
        if self.stride == 0 {
            return if first.exact().and(second.exact()).is_some() { Alias::Partial(self.number) } else { Alias::May };
        }
        // Only a power of two divides 2^64, and so survives wrapping.
        let stride = if cannot_wrap { self.stride as i128 } else { 1 << self.stride.trailing_zeros().min(64) };
        let rest = i128::from(self.number).rem_euclid(stride);
        if rest >= first_bytes && stride - rest >= second_bytes { Alias::No } else { Alias::May }
    }
}
