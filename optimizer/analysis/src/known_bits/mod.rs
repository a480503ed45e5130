//! Which bits of an integer are known, wherever it is used.
//!
//! A query follows operands to a fixed depth. A pass that asks about most instructions brings a [`Cache`], with which
//! each is worked out once from its operands.

mod transfer;

use std::cell::RefCell;

use cranelift_entity::SecondaryMap;
use llc_ir::{BinaryOp, CastOp, Constant, ConstantId, Flags, Intrinsic, Operation, Type, Value};
use llc_opt_core::{Function, Int, View};
use smallvec::SmallVec;
pub use transfer::KnownBits;

use crate::range::{self, Range};

const MAX_DEPTH: u32 = 6;
const MAX_PHI_EDGES: usize = 8;

/// The width of an integer, or of the lanes of a vector of integers, if an [`Int`] can hold it.
#[inline]
pub fn width(ty: Type) -> Option<u32> {
    Some(ty.element()).filter(|element| element.is_integer() && element.bits() <= Int::MAX_BITS).map(Type::bits)
}

/// `None` unless it is an integer of at most 128 bits, or a vector of them.
pub fn of(view: View, value: Value) -> Option<KnownBits> {
    Facts::new(view).bits(value)
}

/// What has been worked out. Whatever an entry was derived from has an entry too.
#[derive(Default)]
pub struct Cache(RefCell<Entries>);

#[derive(Default)]
struct Entries {
    /// One more than the index in `known`, or 0.
    places: SecondaryMap<Value, u32>,
    known: Vec<KnownBits>,
}

impl Cache {
    #[inline]
    fn get(&self, value: Value) -> Option<KnownBits> {
        let entries = self.0.borrow();
        Some(entries.known[entries.places[value].checked_sub(1)? as usize])
    }

    fn set(&self, value: Value, known: KnownBits) {
        let entries = &mut *self.0.borrow_mut();
        entries.known.push(known);
        entries.places[value] = entries.known.len() as u32;
    }

    /// To be called for a value that changes or is replaced, while it still has its users.
    pub fn forget(&mut self, function: &Function, value: Value) {
        let (places, mut pending) = (&mut self.0.get_mut().places, SmallVec::<[Value; 8]>::from_elem(value, 1));
        while let Some(value) = pending.pop() {
            if std::mem::take(&mut places[value]) != 0 {
                pending.extend(function.users(value));
            }
        }
    }
}

/// Answers questions about integers. Each answer holds unless the value is poison, and `false` means "not known".
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub view: View<'a>,
    pub cache: Option<&'a Cache>,
}

impl<'a> Facts<'a> {
    pub fn new(view: View<'a>) -> Facts<'a> {
        Facts { view, cache: None }
    }

    #[inline]
    pub fn bits(self, value: Value) -> Option<KnownBits> {
        self.bits_within(value, MAX_DEPTH)
    }

    /// Improves the entry, if there is one, of a value that was met at the far end of a query.
    #[inline]
    pub fn refresh(self, value: Value) {
        if let Some(cache) = self.cache
            && let Some(old) = cache.get(value)
            && let Some(known) = self.compute(value, old.bits(), MAX_DEPTH)
        {
            cache.set(value, known);
        }
    }

    fn bits_within(self, value: Value, depth: u32) -> Option<KnownBits> {
        let bits = width(self.view.ty(value))?;
        if let Some(id) = self.view.constant_id(value) {
            return Some(self.of_constant(id).unwrap_or(KnownBits::unknown(bits)));
        }
        if let Some(known) = self.cache.and_then(|cache| cache.get(value)) {
            return Some(known);
        }
        let known = depth.checked_sub(1).and_then(|depth| self.compute(value, bits, depth));
        let known = known.unwrap_or(KnownBits::unknown(bits));
        self.cache.inspect(|cache| cache.set(value, known));
        Some(known)
    }

    fn of_constant(self, id: ConstantId) -> Option<KnownBits> {
        let pool = &self.view.constants;
        let number = |id| Int::of_constant(pool, id).map(KnownBits::of_number);
        let Constant::Aggregate(lanes) = &pool[id] else { return number(id) };
        lanes.iter().try_fold(number(lanes[0])?, |known, &lane| Some(known.either(number(lane)?)))
    }

    fn compute(self, value: Value, bits: u32, depth: u32) -> Option<KnownBits> {
        let (view, flags) = (self.view, self.view.flags(value));
        let operand = |index| self.bits_within(view.operand(value, index), depth);
        Some(match view.operation(value) {
            Operation::Binary(op) => operand(0)?.binary(op, flags, operand(1)?),
            Operation::Cast(CastOp::ZExt) if flags.contains(Flags::NNEG) => {
                let narrow = operand(0)?;
                narrow.with_zeros(Int::signed_min(narrow.bits())).cast(CastOp::ZExt, bits)
            }
            Operation::Cast(op @ (CastOp::ZExt | CastOp::SExt | CastOp::Trunc)) => operand(0)?.cast(op, bits),
            Operation::Select => operand(1)?.either(operand(2)?),
            Operation::Phi => self.of_phi(value, depth.min(2))?,
            Operation::ExtractElement => operand(0)?,
            Operation::Call(_) if let Some(intrinsic) = view.called_intrinsic(value) => {
                let unknown = KnownBits::unknown(bits);
                let declared = range::declared(view, value).map_or(unknown, Range::known_bits);
                self.of_intrinsic(value, intrinsic, bits, depth).unwrap_or(unknown).both(declared)
            }
            _ => range::declared(view, value)?.known_bits(),
        })
    }

    fn of_intrinsic(self, call: Value, intrinsic: Intrinsic, bits: u32, depth: u32) -> Option<KnownBits> {
        use Intrinsic::*;
        let arguments = self.view.arguments_of(call);
        let argument = |index: usize| self.bits_within(*arguments.get(index)?, depth);
        let by_range = || {
            let ranges = (0..arguments.len()).map(|index| argument(index).map(Range::of_bits));
            let range = Range::intrinsic(intrinsic, bits, &ranges.collect::<Option<SmallVec<[_; 2]>>>()?);
            (!range.is_empty()).then(|| range.known_bits())
        };
        let apply = |masks: &[Int]| Int::intrinsic(intrinsic, bits, masks).expect("the intrinsic moves bits");
        match intrinsic {
            Bswap | BitReverse => Some(argument(0)?.map(|mask| apply(&[mask]))),
            Fshl | Fshr => {
                let (amount, high, low) = (self.view.as_int(arguments[2])?, argument(0)?, argument(1)?);
                Some(KnownBits::new(apply(&[high.zeros, low.zeros, amount]), apply(&[high.ones, low.ones, amount])))
            }
            SMin | SMax | UMin | UMax => Some(argument(0)?.either(argument(1)?).both(by_range()?)),
            Abs | Ctpop | Ctlz | Cttz | SCmp | UCmp | SAddSat | UAddSat | SSubSat | USubSat => by_range(),
            _ => None,
        }
    }

    fn of_phi(self, phi: Value, depth: u32) -> Option<KnownBits> {
        let incoming = Some(self.view.operands(phi)).filter(|incoming| incoming.len() <= MAX_PHI_EDGES)?;
        if let [first, second] = *incoming
            && let Some(known) =
                self.of_recurrence(phi, first, second, depth).or_else(|| self.of_recurrence(phi, second, first, depth))
        {
            return Some(known);
        }
        let mut known = incoming.iter().filter(|&&value| value != phi).map(|&value| self.bits_within(value, depth));
        let first = known.next()??;
        known.try_fold(first, |all, next| Some(all.either(next?)))
    }

    /// What holds at the start, and is kept by each step.
    fn of_recurrence(self, phi: Value, start: Value, next: Value, depth: u32) -> Option<KnownBits> {
        use BinaryOp::*;
        let (Operation::Binary(op), &[left, step]) = (self.view.operation(next), self.view.operands(next)) else {
            return None;
        };
        (left == phi).then_some(())?;
        // The result rests on `next`, which therefore needs an entry.
        self.bits_within(next, 0);
        let (start, step) = (self.bits_within(start, depth)?, self.bits_within(step, depth)?);
        let bits = start.bits();
        let (low, high) = match op {
            Add | Sub => (start.trailing_zeros().min(step.trailing_zeros()), 0),
            Mul | Shl => (start.trailing_zeros(), 0),
            LShr | AShr | UDiv | URem | And => (0, start.leading_zeros()),
            _ => (0, 0),
        };
        let rises = matches!(op, Add | Mul) && step.is_non_negative() || op == Shl;
        let keeps_sign = rises && start.is_non_negative() && self.view.flags(next).contains(Flags::NSW);
        Some(KnownBits::new(
            Int::low_ones(bits, low) | Int::high_ones(bits, high.max(keeps_sign.into())),
            Int::zero(bits),
        ))
    }

    pub fn is_non_negative(self, value: Value) -> bool {
        self.bits(value).is_some_and(KnownBits::is_non_negative)
    }

    /// Whether they have no 1 in the same place.
    pub fn are_disjoint(self, left: Value, right: Value) -> bool {
        self.bits(left).zip(self.bits(right)).is_some_and(|(left, right)| (left.zeros | right.zeros).is_all_ones())
    }

    /// For integers. For a vector, in every lane.
    pub fn is_non_zero(self, value: Value) -> bool {
        self.is_non_zero_within(value, 3)
    }

    fn is_non_zero_within(self, value: Value, depth: u32) -> bool {
        use BinaryOp::*;
        let (view, flags) = (self.view, self.view.flags(value));
        let Some(known) = self.bits(value) else { return false };
        let operand = |index| depth > 0 && self.is_non_zero_within(view.operand(value, index), depth - 1);
        let loses_nothing = flags.intersects(Flags::NUW | Flags::NSW | Flags::EXACT);
        !known.ones.is_zero()
            || match view.operation(value) {
                Operation::Binary(op @ (Add | Or)) if op == Or || flags.contains(Flags::NUW) => {
                    operand(1) || operand(0)
                }
                Operation::Binary(Mul) => loses_nothing && operand(1) && operand(0),
                Operation::Binary(Shl | LShr | AShr | UDiv | SDiv) | Operation::Cast(CastOp::Trunc) => {
                    loses_nothing && operand(0)
                }
                Operation::Cast(CastOp::ZExt | CastOp::SExt) => operand(0),
                Operation::Select => operand(1) && operand(2),
                Operation::Phi => view.operands(value).len() <= 4 && (0..view.operands(value).len()).all(operand),
                _ => match view.called_intrinsic(value) {
                    Some(Intrinsic::UMax | Intrinsic::UAddSat) => operand(2) || operand(1),
                    Some(Intrinsic::UMin | Intrinsic::SMin | Intrinsic::SMax) => operand(2) && operand(1),
                    Some(Intrinsic::Abs | Intrinsic::Bswap | Intrinsic::BitReverse | Intrinsic::Ctpop) => operand(1),
                    _ => range::declared(view, value).is_some_and(|range| !range.contains(known.ones)),
                },
            }
    }

    /// Whether exactly one bit is set.
    pub fn is_power_of_two(self, value: Value) -> bool {
        self.is_power_within(value, 3)
    }

    fn is_power_within(self, value: Value, depth: u32) -> bool {
        let view = self.view;
        let operand = |index| depth > 0 && self.is_power_within(view.operand(value, index), depth - 1);
        let starts_at = |is_end: fn(Int) -> bool| view.as_int(view.operand(value, 0)).is_some_and(is_end);
        let loses_nothing = view.flags(value).intersects(Flags::NUW | Flags::NSW | Flags::EXACT);
        match view.operation(value) {
            Operation::Binary(BinaryOp::Shl) => starts_at(Int::is_one) || loses_nothing && operand(0),
            Operation::Binary(BinaryOp::LShr) => starts_at(Int::is_signed_min) || loses_nothing && operand(0),
            Operation::Cast(CastOp::ZExt) => operand(0),
            Operation::Select => operand(1) && operand(2),
            _ => view.as_int(value).is_some_and(|number| number.count_ones() == 1),
        }
    }
}

/// Whether what is computed in the integer type `old` may as well be computed in `new`: a type that machines have stays
/// one, and any other does not grow.
pub fn suits(new: Type, old: Type) -> bool {
    let is_native = |ty: Type| matches!(ty.bits(), 1 | 8 | 16 | 32 | 64);
    is_native(new) || !is_native(old) && new.bits() <= old.bits()
}
