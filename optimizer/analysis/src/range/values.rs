//! The ranges of values, wherever they are used.

use llc_ir::{AttachmentKind, AttributeKind, AttributeSet, AttributeValue, BinaryOp, CastOp, Flags, IntPredicate};
use llc_ir::{Operation, Value};
use llc_opt_core::{Int, View};
use smallvec::SmallVec;

use super::Range;
use crate::known_bits::{Facts, width};

/// Known bits, which are cheaper, see further.
const MAX_DEPTH: u32 = 2;

/// `None` unless it is an integer of at most 128 bits. For a vector, it covers all lanes.
pub fn of(view: View, value: Value) -> Option<Range> {
    Facts::new(view).range(value)
}

/// What a `range` attribute or attachment promises of an argument, a load or a call.
pub fn declared(view: View, value: Value) -> Option<Range> {
    let bits = width(view.ty(value))?;
    let of_set = |set: &AttributeSet| match *set.value(AttributeKind::Range)? {
        AttributeValue::Range { lower, upper, .. } => {
            Some(Range::half_open(Int::new(bits, lower), Int::new(bits, upper)))
        }
        _ => None,
    };
    let attached = || {
        let ends = view.metadata(view.module).node(view.attachment(value, AttachmentKind::RANGE)?).operands;
        ends.chunks_exact(2).try_fold(Range::empty(bits), |range, pair| {
            let end = |index: usize| Some(Int::new(bits, pair[index].as_integer()?.into()));
            Some(range.union(Range::half_open(end(0)?, end(1)?)))
        })
    };
    match view.operation(value) {
        Operation::Argument(index) => of_set(view.attributes().parameter(index as usize)),
        Operation::Load(_) => attached(),
        Operation::Call(_) | Operation::Invoke(_) => {
            view.call_attributes(view.module, value).iter().find_map(|list| of_set(&list.result)).or_else(attached)
        }
        _ => None,
    }
}

impl Facts<'_> {
    /// It is not empty, even for a value that is always poison.
    pub fn range(self, value: Value) -> Option<Range> {
        self.range_within(value, MAX_DEPTH)
    }

    fn range_within(self, value: Value, depth: u32) -> Option<Range> {
        if let Some(number) = self.view.as_int(value) {
            return Some(Range::single(number));
        }
        let by_bits = Range::of_bits(self.bits(value)?);
        let computed = depth.checked_sub(1).and_then(|depth| self.computed_range(value, by_bits.bits, depth));
        let range = [computed, declared(self.view, value)].into_iter().flatten().fold(by_bits, Range::intersect);
        Some(if range.is_empty { Range::full(range.bits) } else { range })
    }

    fn computed_range(self, value: Value, bits: u32, depth: u32) -> Option<Range> {
        let view = self.view;
        let operand = |index| self.range_within(view.operand(value, index), depth);
        Some(match view.operation(value) {
            Operation::Binary(BinaryOp::Xor | BinaryOp::Or) => return None,
            Operation::Binary(op) => operand(0)?.binary(op, view.flags(value), operand(1)?),
            Operation::Cast(op @ (CastOp::ZExt | CastOp::SExt | CastOp::Trunc)) => operand(0)?.cast(op, bits),
            Operation::Select => operand(1)?.union(operand(2)?),
            Operation::Call(_) => {
                let intrinsic = view.called_intrinsic(value)?;
                let arguments =
                    (1..=view.arguments_of(value).len()).map(operand).collect::<Option<SmallVec<[_; 3]>>>()?;
                Range::intrinsic(intrinsic, bits, &arguments)
            }
            _ => return None,
        })
    }

    /// Whether `add`, `sub`, `mul` or `shl` of these deserves `nsw`, or `nuw`.
    pub fn never_overflows(self, op: BinaryOp, is_signed: bool, left: Value, right: Value) -> bool {
        let flag = if is_signed { Flags::NSW } else { Flags::NUW };
        self.wrap_flags(op, left, right).contains(flag)
    }

    /// Those of `nuw` and `nsw` that `add`, `sub`, `mul` or `shl` of these deserves.
    pub fn wrap_flags(self, op: BinaryOp, left: Value, right: Value) -> Flags {
        let mut flags = Flags::empty();
        if let Some(left) = self.range(left)
            && (!left.is_full() || op == BinaryOp::Sub)
            && let Some(right) = self.range(right)
        {
            flags.set(Flags::NUW, left.never_overflows(op, false, right));
            flags.set(Flags::NSW, left.never_overflows(op, true, right));
        }
        flags
    }

    /// The answer of an `icmp` of integers, if their bits or ranges tell it.
    pub fn compare(self, predicate: IntPredicate, left: Value, right: Value) -> Option<bool> {
        if predicate.is_equality() {
            let differ = self.bits(left)?.differs_from(self.bits(right)?);
            if differ || self.view.is_zero(right) && self.is_non_zero(left) {
                return Some(predicate == IntPredicate::Ne);
            }
        }
        self.range(left)?.compare(predicate, self.range(right)?)
    }
}
