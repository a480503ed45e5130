//! Turns comparisons and definitions into inequalities, in one system for signed and one for unsigned numbers.

use cranelift_entity::EntitySet;
use llc_ir::{BinaryOp, CastOp, Flags, IntPredicate, Intrinsic, Operation, Value};
use llc_opt_analysis::range;
use llc_opt_analysis::simplify::Comparison;
use llc_opt_core::{Int, View};

use super::system::{System, Term};
use crate::ranges::Counter;
use crate::ranges::transfer::{number, width};
use crate::shapes;

/// How many additions of constants and extensions are looked through.
const MAX_PEELED: usize = 6;
/// How many definitions deep a value is described.
const MAX_DEPTH: u32 = 3;

#[derive(Default)]
pub struct Knowledge {
    /// Unsigned, and signed.
    systems: [System; 2],
    described: EntitySet<Value>,
    described_in_order: Vec<Value>,
    pub max_steps: usize,
}

#[derive(Clone, Copy)]
pub struct Mark([usize; 3]);

/// Whether comparisons of this value are followed.
pub fn is_tracked(view: View, value: Value) -> bool {
    width(view.ty(value)).is_some_and(|bits| (2..=64).contains(&bits))
}

fn read(number: Int, is_signed: bool) -> i128 {
    if is_signed { number.signed() } else { number.unsigned() as i128 }
}

/// The number that `value` is, unless it is poison.
pub fn term(view: View, mut value: Value, is_signed: bool) -> Term {
    let (mut offset, exact) = (0, if is_signed { Flags::NSW } else { Flags::NUW });
    for _ in 0..MAX_PEELED {
        if let Some(number) = number(&view, value) {
            return Term::number(read(number, is_signed) + offset);
        }
        let (flags, constant) =
            (view.flags(value), || view.as_int(view.operand(value, 1)).map(|it| read(it, is_signed)));
        let step = match view.operation(value) {
            Operation::Binary(BinaryOp::Add) if flags.contains(exact) => constant(),
            Operation::Binary(BinaryOp::Or) if flags.contains(Flags::DISJOINT) => constant(),
            Operation::Binary(BinaryOp::Sub) if flags.contains(exact) => constant().map(|it| -it),
            Operation::Cast(CastOp::ZExt) if !is_signed || flags.contains(Flags::NNEG) => Some(0),
            Operation::Cast(CastOp::SExt) if is_signed => Some(0),
            Operation::Cast(CastOp::Trunc) if flags.contains(exact) => Some(0),
            Operation::GetElementPtr { .. } if !is_signed && flags.contains(Flags::NUSW) => {
                view.constant_offset(value).map(i128::from)
            }
            _ => None,
        };
        let Some(step) = step.filter(|_| is_tracked(view, view.operand(value, 0))) else { break };
        (value, offset) = (view.operand(value, 0), offset + step);
    }
    Term::of(value).plus(offset)
}

impl Knowledge {
    pub fn mark(&self) -> Mark {
        Mark([self.systems[0].mark(), self.systems[1].mark(), self.described_in_order.len()])
    }

    pub fn roll_back(&mut self, Mark([unsigned, signed, described]): Mark) {
        self.systems[0].roll_back(unsigned);
        self.systems[1].roll_back(signed);
        self.described_in_order.drain(described..).for_each(|value| _ = self.described.remove(value));
    }

    /// Takes in a comparison that holds, and so has no operand that is poison.
    pub fn assume(&mut self, view: View, comparison: Comparison) {
        let Comparison { predicate, left, right } = less_first(comparison);
        [left, right].into_iter().for_each(|value| self.describe(view, value, MAX_DEPTH));
        match predicate {
            IntPredicate::Eq => {
                for is_signed in [false, true] {
                    self.order(view, is_signed, left, 0, right);
                    self.order(view, is_signed, right, 0, left);
                }
            }
            IntPredicate::Ne => {
                for (is_signed, [low, high]) in
                    [false, true].into_iter().flat_map(|it| [(it, [left, right]), (it, [right, left])])
                {
                    if self.is_ordered(view, is_signed, low, 0, high) {
                        self.order(view, is_signed, low, 1, high);
                    }
                }
            }
            _ => {
                let (is_signed, gap) = (predicate.is_signed(), gap_of(predicate));
                self.order(view, is_signed, left, gap, right);
                // Between numbers that are not negative, the two orders agree.
                if self.is_non_negative(view, if is_signed { left } else { right }) {
                    self.systems[1].add(Term::number(0), term(view, left, true));
                    self.order(view, !is_signed, left, gap, right);
                }
            }
        }
    }

    /// The answer, unless an operand is poison. So what is learnt of them is not kept.
    pub fn decide(&mut self, view: View, comparison: Comparison) -> Option<bool> {
        let mark = self.mark();
        [comparison.left, comparison.right].into_iter().for_each(|value| self.describe(view, value, MAX_DEPTH));
        let answer = [true, false].into_iter().find(|&outcome| self.proves(view, comparison.given(outcome)));
        self.roll_back(mark);
        answer
    }

    /// Whether the value occurs in a comparison that holds, or is a number. Either way it is not poison.
    pub fn is_defined(&self, view: View, value: Value) -> bool {
        self.described.contains(value) || number(&view, value).is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.described_in_order.is_empty()
    }

    pub fn proves(&self, view: View, comparison: Comparison) -> bool {
        let Comparison { predicate, left, right } = less_first(comparison);
        let ordered = |is_signed, low, gap, high| self.is_ordered(view, is_signed, low, gap, high);
        match predicate {
            IntPredicate::Eq => {
                [false, true].into_iter().any(|it| ordered(it, left, 0, right) && ordered(it, right, 0, left))
            }
            IntPredicate::Ne => {
                [false, true].into_iter().any(|it| ordered(it, left, 1, right) || ordered(it, right, 1, left))
            }
            _ => {
                let (is_signed, gap) = (predicate.is_signed(), gap_of(predicate));
                ordered(is_signed, left, gap, right)
                    || ordered(!is_signed, left, gap, right)
                        && self.is_non_negative(view, if is_signed { right } else { left })
            }
        }
    }

    pub fn is_non_negative(&self, view: View, value: Value) -> bool {
        view.ty(value).is_integer() && self.is_at_most(true, Term::number(0), term(view, value, true))
    }

    pub fn is_at_most(&self, is_signed: bool, low: Term, high: Term) -> bool {
        self.systems[usize::from(is_signed)].proves(low, high, self.max_steps)
    }

    /// Whether `low + gap <= high`.
    pub fn is_ordered(&self, view: View, is_signed: bool, low: Value, gap: i128, high: Value) -> bool {
        self.is_at_most(is_signed, term(view, low, is_signed).plus(gap), term(view, high, is_signed))
    }

    fn order(&mut self, view: View, is_signed: bool, low: Value, gap: i128, high: Value) {
        self.systems[usize::from(is_signed)].add(term(view, low, is_signed).plus(gap), term(view, high, is_signed));
    }

    /// Adds what the definition of a value, which is not poison, says of it.
    fn describe(&mut self, view: View, value: Value, depth: u32) {
        if number(&view, value).is_some() || !is_tracked(view, value) || !self.described.insert(value) {
            return;
        }
        self.described_in_order.push(value);
        let bits = width(view.ty(value)).unwrap_or(64);
        let range = range::declared(view, value).unwrap_or(range::Range::full(bits));
        for is_signed in [false, true] {
            let (own, (least, most)) = (term(view, value, is_signed), range.bounds(is_signed));
            let system = &mut self.systems[usize::from(is_signed)];
            system.add(Term::number(read(least, is_signed)), own);
            system.add(own, Term::number(read(most, is_signed)));
        }
        if let Some(depth) = depth.checked_sub(1) {
            for base in [false, true].into_iter().filter_map(|is_signed| term(view, value, is_signed).value) {
                self.describe(view, base, depth);
            }
            self.describe_operation(view, value, depth);
        }
    }

    fn describe_operation(&mut self, view: View, value: Value, depth: u32) {
        use BinaryOp::*;
        use IntPredicate::{Sge, Sle, Uge, Ule, Ult};
        let (operands, flags) = (view.operands(value), view.flags(value));
        let mut relate = |predicate, operands: &[Value]| {
            for &right in operands.iter().filter(|&&it| is_tracked(view, it) && !view.is_undefined(it)) {
                self.describe(view, right, depth);
                self.assume(view, Comparison { predicate, left: value, right });
            }
        };
        match view.operation(value) {
            Operation::Binary(Add) if view.is_constant(operands[1]) => self.describe_step(view, value, depth),
            Operation::Binary(Add) if flags.contains(Flags::NUW) => relate(Uge, operands),
            Operation::Binary(Sub) if flags.contains(Flags::NUW) => relate(Ule, &operands[..1]),
            Operation::Binary(Sub) => self.describe_difference(view, value, depth),
            Operation::Binary(Shl) if flags.contains(Flags::NUW) => relate(Uge, &operands[..1]),
            Operation::Binary(Or) => relate(Uge, operands),
            Operation::Binary(And) => relate(Ule, operands),
            Operation::Binary(LShr | UDiv) => relate(Ule, &operands[..1]),
            Operation::Binary(URem) => {
                relate(Ule, &operands[..1]);
                relate(Ult, &operands[1..]);
            }
            Operation::GetElementPtr { .. } if flags.contains(Flags::NUW) => relate(Uge, &operands[..1]),
            Operation::Cast(CastOp::ZExt) => self.systems[1].add(Term::number(0), term(view, value, true)),
            Operation::Call(_) => match view.called_intrinsic(value) {
                Some(Intrinsic::UMin) => relate(Ule, view.arguments_of(value)),
                Some(Intrinsic::UMax | Intrinsic::UAddSat) => relate(Uge, view.arguments_of(value)),
                Some(Intrinsic::SMin) => relate(Sle, view.arguments_of(value)),
                Some(Intrinsic::SMax) => relate(Sge, view.arguments_of(value)),
                Some(Intrinsic::USubSat) => relate(Ule, &operands[1..2]),
                _ => {}
            },
            Operation::Phi => {
                let Some(Counter { start, next, step, .. }) = Counter::of(view, value) else { return };
                if !shapes::is_defined_ahead(view, start, view.block(value)) {
                    return;
                }
                if view.flags(next).contains(Flags::NUW) {
                    relate(Uge, &[start]);
                }
                if view.flags(next).contains(Flags::NSW) {
                    relate(if step.is_negative() { Sle } else { Sge }, &[start]);
                }
            }
            _ => {}
        }
    }

    /// An addition of a constant is exact wherever it is known not to wrap.
    fn describe_step(&mut self, view: View, sum: Value, depth: u32) {
        let (source, Some(step)) = (view.operand(sum, 0), view.as_int(view.operand(sum, 1))) else { return };
        self.describe(view, source, depth);
        for is_signed in [false, true] {
            let exact = term(view, source, is_signed).plus(step.signed());
            let (least, most) = range::Range::full(step.bits()).bounds(is_signed);
            let fits = match step.is_negative() {
                true => self.is_at_most(is_signed, Term::number(read(least, is_signed)), exact),
                false => self.is_at_most(is_signed, exact, Term::number(read(most, is_signed))),
            };
            if fits {
                self.systems[usize::from(is_signed)].add(Term::of(sum), exact);
                self.systems[usize::from(is_signed)].add(exact, Term::of(sum));
            }
        }
    }

    fn describe_difference(&mut self, view: View, difference: Value, depth: u32) {
        let [left, right] = [0, 1].map(|index| view.operand(difference, index));
        [left, right].into_iter().for_each(|operand| self.describe(view, operand, depth));
        if self.is_ordered(view, false, right, 0, left) {
            let gap = self.is_at_most(false, Term::number(1), term(view, right, false)).into();
            self.order(view, false, difference, gap, left);
            if self.is_ordered(view, false, right, 1, left) {
                self.systems[0].add(Term::number(1), term(view, difference, false));
            }
        }
    }
}

/// With a predicate that is an equality or means "less".
fn less_first(comparison: Comparison) -> Comparison {
    use IntPredicate::*;
    if matches!(comparison.predicate, Ugt | Uge | Sgt | Sge) { comparison.swapped() } else { comparison }
}

fn gap_of(predicate: IntPredicate) -> i128 {
    matches!(predicate, IntPredicate::Ult | IntPredicate::Slt).into()
}
