//! Arithmetic that reports overflow, where one of its two results is unused or known.

use llc_ir::{BinaryOp, Flags, IntPredicate, Operation, Type, Value};
use llc_opt_analysis::range::Range;
use llc_opt_core::Int;

use super::Combiner;
use super::arithmetic::wrap_flags;

impl Combiner<'_> {
    pub(super) fn checked_arithmetic(&mut self, it: Value, op: BinaryOp, is_signed: bool) -> Option<Value> {
        if op.is_commutative() && self.order_operands(it, 1) {
            return Some(it);
        }
        let [_, left, right] = self.operands(it);
        let (flag, truth_type) =
            (if is_signed { Flags::NSW } else { Flags::NUW }, self.function.ty(left).with_element(Type::I1));
        let safe = self.function.as_int(right).map(|number| safe_range(op, is_signed, number));
        let fits = safe.is_some_and(Range::is_full)
            || wrap_flags(op, Flags::empty(), self.facts().bits(left)?, self.facts().bits(right)?).contains(flag);
        let overflows = match safe {
            _ if fits => self.function.zero(truth_type),
            _ if self.reads_only(it, 0) => self.function.poison(truth_type),
            _ if !self.reads_only(it, 1) => return None,
            Some(safe) => self.make_range_test(left, safe.inverse()),
            None if op == BinaryOp::Sub && !is_signed => self.make_compare(IntPredicate::Ult, left, right),
            None => return None,
        };
        let result = self.make_binary(op, if fits { flag } else { Flags::empty() }, left, right);
        let empty = self.function.poison(self.function.ty(it));
        Some(self.build(|builder| {
            let half = builder.insert_value(empty, result, &[0]);
            builder.insert_value(half, overflows, &[1])
        }))
    }

    fn reads_only(&self, pair: Value, member: u32) -> bool {
        let reads = |user| matches!(self.function.operation(user), Operation::ExtractValue(list) if self.function.indices(list) == [member]);
        self.function.users(pair).all(reads)
    }
}

/// Exactly the `x` for which `x op number` does not overflow.
fn safe_range(op: BinaryOp, is_signed: bool, number: Int) -> Range {
    let (lowest, highest) = (Int::lowest(number.bits(), is_signed), Int::highest(number.bits(), is_signed));
    let quotient = |limit: Int| {
        limit.binary(if is_signed { BinaryOp::SDiv } else { BinaryOp::UDiv }, Flags::empty(), number).unwrap_or(highest)
    };
    let (first, last) = match (op, is_signed && number.is_negative()) {
        _ if number.is_zero() => (lowest, highest),
        (BinaryOp::Add, false) => (lowest, highest - number),
        (BinaryOp::Add, true) => (lowest - number, highest),
        (BinaryOp::Sub, false) => (lowest + number, highest),
        (BinaryOp::Sub, true) => (lowest, highest + number),
        (_, false) => (quotient(lowest), quotient(highest)),
        (_, true) => (quotient(highest), quotient(lowest)),
    };
    Range::inclusive(first, last)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn safe_ranges_are_exact() {
        for (bits, op) in (1..=5).flat_map(|bits| [BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul].map(|op| (bits, op))) {
            let numbers = || (0..1 << bits).map(move |number| Int::new(bits, number));
            for (is_signed, number) in numbers().flat_map(|number| [(false, number), (true, number)]) {
                let safe = safe_range(op, is_signed, number);
                assert!(
                    numbers().all(|it| safe.contains(it) != it.overflows(op, is_signed, number)),
                    "{op} {number:?}"
                );
            }
        }
    }
}
