//! Every operation on every pair of ranges of three bits, against the numbers in them.

use llc_ir::{BinaryOp, CastOp, Flags, IntPredicate, Intrinsic};
use llc_opt_core::Int;

use super::Range;

const BITS: u32 = 3;

fn numbers() -> impl Iterator<Item = Int> {
    (0..1 << BITS).map(|number| Int::new(BITS, number))
}

/// Each with its members.
fn ranges() -> Vec<(Range, Vec<Int>)> {
    let all = numbers().flat_map(|first| numbers().map(move |last| Range::inclusive(first, last)));
    all.map(|range| (range, numbers().filter(|&number| range.contains(number)).collect())).collect()
}

fn for_each_pair(mut check: impl FnMut(Range, Range, &[(Int, Int)])) {
    let ranges = ranges();
    for ((left, lefts), (right, rights)) in ranges.iter().flat_map(|left| ranges.iter().map(move |right| (left, right)))
    {
        let pairs: Vec<_> = lefts.iter().flat_map(|&left| rights.iter().map(move |&right| (left, right))).collect();
        check(*left, *right, &pairs);
    }
}

#[test]
fn arithmetic_holds_every_result() {
    use BinaryOp::*;
    let plain = BinaryOp::ALL.iter().filter(|op| !op.is_float()).map(|&op| (op, Flags::empty()));
    let flagged = [Add, Sub, Mul, Shl].into_iter().flat_map(|op| [(op, Flags::NUW), (op, Flags::NSW)]);
    let operations: Vec<_> = plain.chain(flagged).chain([(Or, Flags::DISJOINT)]).collect();
    for_each_pair(|left, right, pairs| {
        for &(op, flags) in &operations {
            let range = left.binary(op, flags, right);
            let is_total =
                flags.intersects(Flags::NUW | Flags::NSW) && left.never_overflows(op, flags == Flags::NSW, right);
            for &(first, second) in pairs {
                let holds = first.binary(op, flags, second).map_or(!is_total, |result| range.contains(result));
                assert!(holds, "{op} {flags:?} of {left:?} and {right:?}");
            }
        }
    });
}

#[test]
fn sets_compares_and_intrinsics_agree_with_their_numbers() {
    use Intrinsic::*;
    for_each_pair(|left, right, pairs| {
        let (union, shared) = (left.union(right), left.intersect(right));
        for number in numbers() {
            let (either, both) =
                (left.contains(number) || right.contains(number), left.contains(number) && right.contains(number));
            assert!((!either || union.contains(number)) && (!both || shared.contains(number)));
            assert!(left.exact_union(right).is_none_or(|exact| exact.contains(number) == either));
            assert!(left.exact_intersection(right).is_none_or(|exact| exact.contains(number) == both));
        }
        for &predicate in IntPredicate::ALL {
            let all = |answer| pairs.iter().all(|&(first, second)| first.compare(predicate, second) == answer);
            assert!(left.compare(predicate, right).is_none_or(all));
        }
        for intrinsic in [SMin, SMax, UMin, UMax, SAddSat, UAddSat, SSubSat, USubSat, SCmp] {
            let range = Range::intrinsic(intrinsic, BITS, &[left, right]);
            assert!(
                pairs
                    .iter()
                    .all(|&(first, second)| range.contains(Int::intrinsic(intrinsic, BITS, &[first, second]).unwrap()))
            );
        }
    });
}

#[test]
fn casts_bits_and_tests_agree_with_their_numbers() {
    for (range, members) in ranges() {
        let (predicate, limit, offset) = range.as_compare();
        assert!(numbers().all(|number| (number + offset).compare(predicate, limit) == range.contains(number)));
        for number in members {
            assert!(range.cast(CastOp::ZExt, 5).contains(number.resize(5)));
            assert!(range.cast(CastOp::SExt, 5).contains(number.resize_signed(5)));
            assert!(range.cast(CastOp::Trunc, 2).contains(number.resize(2)));
            assert!(Range::of_bits(range.known_bits()).contains(number));
            assert!(Range::intrinsic(Intrinsic::Abs, BITS, &[range, Range::full(1)]).contains(number.magnitude()));
        }
    }
}
