//! Traces each byte of an integer through shifts, masks and casts to the value that it comes from.

use llc_ir::{BinaryOp, CastOp, Intrinsic, Operation, Value};
use llc_opt_core::View;

const MAX_DEPTH: u32 = 12;
/// How many instructions a trace looks at.
const MAX_VISITS: u32 = 48;

/// A value and the number of one of its bytes, lowest first. `None` is a zero.
pub type Source = Option<(Value, u8)>;
pub type Bytes = [Source; 8];

/// `None` unless `root` is an `or` that puts whole bytes side by side.
pub fn trace(view: View, root: Value) -> Option<Bytes> {
    let moves_bytes = |&operand: &Value| {
        use {BinaryOp::*, CastOp::*};
        matches!(
            view.operation(operand),
            Operation::Binary(Or | Shl | LShr | And) | Operation::Cast(ZExt | Trunc) | Operation::Call(_)
        )
    };
    view.operands(root).iter().all(moves_bytes).then_some(())?;
    Tracer { view, visits: 0 }.through(root, byte_count(view, root)?, MAX_DEPTH)
}

fn byte_count(view: View, value: Value) -> Option<usize> {
    Some(view.ty(value))
        .filter(|ty| ty.is_integer() && ty.bits() <= 64 && ty.bits().is_multiple_of(8))
        .map(|ty| ty.bytes() as usize)
}

struct Tracer<'a> {
    view: View<'a>,
    visits: u32,
}

impl Tracer<'_> {
    fn of(&mut self, value: Value, depth: u32) -> Option<Bytes> {
        let count = byte_count(self.view, value)?;
        self.visits += 1;
        let traced = (depth > 0 && self.visits <= MAX_VISITS).then(|| self.through(value, count, depth - 1)).flatten();
        Some(traced.unwrap_or_else(|| std::array::from_fn(|byte| (byte < count).then_some((value, byte as u8)))))
    }

    fn through(&mut self, value: Value, count: usize, depth: u32) -> Option<Bytes> {
        let (view, operands) = (self.view, self.view.function.operands(value));
        let pick = |bytes: Bytes, from: &dyn Fn(usize) -> Option<usize>| {
            std::array::from_fn(|byte| *bytes.get(Some(byte).filter(|&it| it < count).and_then(from)?)?)
        };
        let whole_bytes = |amount: Value| {
            view.as_integer(amount)
                .filter(|bits| bits % 8 == 0 && bits / 8 < count as u64)
                .map(|bits| bits as usize / 8)
        };
        match view.operation(value) {
            Operation::Binary(BinaryOp::Or) => {
                let (left, right) = (self.of(operands[0], depth)?, self.of(operands[1], depth)?);
                (0..count)
                    .all(|byte| left[byte].is_none() || right[byte].is_none())
                    .then(|| std::array::from_fn(|byte| left[byte].or(right[byte])))
            }
            Operation::Binary(op @ (BinaryOp::Shl | BinaryOp::LShr)) => {
                let amount = whole_bytes(operands[1])?;
                Some(pick(self.of(operands[0], depth)?, &|byte| {
                    if op == BinaryOp::Shl { byte.checked_sub(amount) } else { Some(byte + amount) }
                }))
            }
            Operation::Binary(BinaryOp::And) => {
                let mask = Some(view.as_integer(operands[1])?.to_le_bytes())
                    .filter(|mask| mask.iter().all(|&byte| byte == 0 || byte == 255))?;
                Some(pick(self.of(operands[0], depth)?, &|byte| (mask[byte] != 0).then_some(byte)))
            }
            Operation::Cast(CastOp::ZExt | CastOp::Trunc) => Some(pick(self.of(operands[0], depth)?, &Some)),
            _ => match view.called_intrinsic(value)? {
                Intrinsic::Bswap => Some(pick(self.of(operands[1], depth)?, &|byte| Some(count - 1 - byte))),
                Intrinsic::Fshl if operands[1] == operands[2] => {
                    let amount = whole_bytes(operands[3])?;
                    Some(pick(self.of(operands[1], depth)?, &|byte| Some((byte + count - amount) % count)))
                }
                _ => None,
            },
        }
    }
}
