//! What the outcome of one condition tells of another. For vectors, that is lane by lane.

use llc_ir::{BinaryOp, CastOp, Flags, IntPredicate, Operation, Type, Value};
use llc_opt_core::{Function, Int, View};

use crate::range::Range;

/// How many levels of `and`, `or` and `not` are opened.
const MAX_DEPTH: u32 = 3;

/// An `icmp`, which need not be in the function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comparison {
    pub predicate: IntPredicate,
    pub left: Value,
    pub right: Value,
}

impl Comparison {
    #[inline]
    pub fn of(function: &Function, value: Value) -> Option<Comparison> {
        let Operation::ICmp(predicate) = function.operation(value) else { return None };
        Some(Comparison { predicate, left: function.operand(value, 0), right: function.operand(value, 1) })
    }

    pub fn swapped(self) -> Comparison {
        Comparison { predicate: self.predicate.swapped(), left: self.right, right: self.left }
    }

    /// The comparison that holds if this one gives `outcome`.
    pub fn given(self, outcome: bool) -> Comparison {
        if outcome { self } else { Comparison { predicate: self.predicate.inverse(), ..self } }
    }

    /// For a comparison of a value, perhaps plus a number, with a number: that value, and exactly where it holds.
    pub fn as_range(self, function: &Function) -> Option<(Value, Range)> {
        let range = Range::satisfying(self.predicate, function.as_int(self.right)?);
        Some(match offset_of(function, self.left) {
            Some((base, offset)) => (base, range.shifted(-offset)),
            None => (self.left, range),
        })
    }

    /// What `other` gives if this holds.
    pub fn decides(self, function: &Function, other: Comparison) -> Option<bool> {
        let constant_last = |it: Comparison| if function.is_constant(it.left) { it.swapped() } else { it };
        let (known, asked) = (constant_last(self), constant_last(other));
        if let (Some((value, range)), Some((subject, wanted))) = (known.as_range(function), asked.as_range(function)) {
            let range = match function.operation(subject) {
                _ if value == subject => range,
                Operation::Cast(op @ (CastOp::ZExt | CastOp::SExt | CastOp::Trunc))
                    if function.operand(subject, 0) == value =>
                {
                    range.cast(op, wanted.bits())
                }
                _ => return None,
            };
            return if wanted.contains_range(range) {
                Some(true)
            } else {
                wanted.inverse().contains_range(range).then_some(false)
            };
        }
        let known = if known.left == asked.left || known.right == asked.right { known } else { known.swapped() };
        if (known.left, known.right) == (asked.left, asked.right) {
            let (possible, wanted) = (orders(known.predicate), orders(asked.predicate));
            return if possible & !wanted == 0 { Some(true) } else { (possible & wanted == 0).then_some(false) };
        }
        // Whatever is above or below something is not at that end of the numbers.
        (known.left == asked.left).then_some(())?;
        let number = function.as_int(asked.right)?;
        Range::allowed(known.predicate, Range::full(number.bits())).compare(asked.predicate, Range::single(number))
    }
}

/// The ways for two numbers to stand in which a predicate holds. The bits mean: equal; below and less; below and
/// greater; above and less; above and greater.
fn orders(predicate: IntPredicate) -> u8 {
    use IntPredicate::*;
    match predicate {
        Eq => 0b00001,
        Ult => 0b00110,
        Ugt => 0b11000,
        Slt => 0b01010,
        Sgt => 0b10100,
        _ => 0b11111 ^ orders(predicate.inverse()),
    }
}

fn offset_of(function: &Function, value: Value) -> Option<(Value, Int)> {
    let adds = match function.operation(value) {
        Operation::Binary(op) => op == BinaryOp::Add || function.flags(value).contains(Flags::DISJOINT),
        _ => false,
    };
    adds.then(|| Some((function.operand(value, 0), function.as_int(function.operand(value, 1))?)))?
}

enum Logic {
    Not(Value),
    /// Both have this outcome exactly if the whole has: `true` for a conjunction.
    Both(bool, Value, Value),
}

fn logic_of(function: &Function, value: Value) -> Option<Logic> {
    let is = |value, truth: bool| function.as_int(value).is_some_and(|number| number.is_one() == truth);
    match (function.operation(value), function.operands(value)) {
        (Operation::Binary(BinaryOp::Xor), &[inner, mask]) if is(mask, true) => Some(Logic::Not(inner)),
        (Operation::Binary(op @ (BinaryOp::And | BinaryOp::Or)), &[left, right]) => {
            Some(Logic::Both(op == BinaryOp::And, left, right))
        }
        (Operation::Select, &[condition, ..]) if function.ty(condition) != function.ty(value) => None,
        (Operation::Select, &[left, right, other]) if is(other, false) => Some(Logic::Both(true, left, right)),
        (Operation::Select, &[left, other, right]) if is(other, true) => Some(Logic::Both(false, left, right)),
        _ => None,
    }
}

/// What `other` is, unless it is poison, if `condition` is `outcome`.
pub fn implied(view: View, condition: Value, outcome: bool, other: Value) -> Option<bool> {
    (view.ty(condition) == view.ty(other)).then(|| implied_within(&view, condition, outcome, other, MAX_DEPTH))?
}

fn implied_within(function: &Function, condition: Value, outcome: bool, other: Value, depth: u32) -> Option<bool> {
    let asked = Comparison::of(function, other);
    let direct = search(function, condition, outcome, depth, &|part, outcome| match part == other {
        true => Some(outcome),
        false => Comparison::of(function, part)?.given(outcome).decides(function, asked?),
    });
    let part = |part| implied_within(function, condition, outcome, part, depth.checked_sub(1)?);
    direct.or_else(|| match logic_of(function, other)? {
        Logic::Not(inner) => part(inner).map(|truth| !truth),
        Logic::Both(neutral, left, right) => match (part(left), part(right)) {
            (left, right) if left == Some(!neutral) || right == Some(!neutral) => Some(!neutral),
            (left, right) => left.and(right),
        },
    })
}

/// What `left predicate right` is, unless it is poison, if `condition` is `outcome`.
pub fn implied_compare(
    view: View,
    condition: Value,
    outcome: bool,
    predicate: IntPredicate,
    left: Value,
    right: Value,
) -> Option<bool> {
    (view.ty(condition) == view.ty(left).with_element(Type::I1)).then_some(())?;
    let asked = Comparison { predicate, left, right };
    search(&view, condition, outcome, MAX_DEPTH, &|part, outcome| {
        Comparison::of(&view, part)?.given(outcome).decides(&view, asked)
    })
}

/// Asks `answer` about the condition, and about each part of it whose outcome follows.
fn search(
    function: &Function,
    condition: Value,
    outcome: bool,
    depth: u32,
    answer: &impl Fn(Value, bool) -> Option<bool>,
) -> Option<bool> {
    let part = |part, outcome| search(function, part, outcome, depth.checked_sub(1)?, answer);
    answer(condition, outcome).or_else(|| match logic_of(function, condition)? {
        Logic::Not(inner) => part(inner, !outcome),
        Logic::Both(both, left, right) if both == outcome => part(left, outcome).or_else(|| part(right, outcome)),
        Logic::Both(..) => None,
    })
}
