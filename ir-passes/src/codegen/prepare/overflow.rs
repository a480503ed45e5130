//! Joins an addition or subtraction with the compare that asks for its carry, which the instruction gives for nothing.
//!
//! The carry is cheap only until the next arithmetic, so the two must be able to stand right before the carry's user.

use llc_ir::{BinaryOp, Body, Builder, Changed, IntPredicate, Intrinsic, Module, Opcode, Operation, Statistic};
use llc_ir::{Type, Value};

use crate::Context;

static FORMED: Statistic = Statistic { pass: "codegenprepare", description: "Overflow intrinsics formed" };

/// How far before the user of the carry the arithmetic may stand.
const LONGEST_DISTANCE: usize = 6;

/// A compare as `low <u high`, or its inverse. No `high` stands for 1.
#[derive(Clone, Copy)]
struct Below {
    compare: Value,
    low: Value,
    high: Option<Value>,
    is_inverse: bool,
}

pub(super) fn form(context: &mut Context) -> Changed {
    let (module, body) = (context.module, &mut *context.body);
    if !body.contents().has(Opcode::ICmp) {
        return Changed::Nothing;
    }
    let mut formed = 0;
    for compare in body.values() {
        if let Some(below) = Below::of(body, compare)
            && let Some((arithmetic, user)) = below.find_arithmetic(body)
        {
            join(module, body, below, arithmetic, user);
            formed += 1;
        }
    }
    context.statistics.add(&FORMED, formed);
    Changed::instructions_if(formed > 0)
}

impl Below {
    #[inline]
    fn of(body: &Body, compare: Value) -> Option<Below> {
        use IntPredicate::*;
        let Operation::ICmp(predicate) = body.operation(compare) else { return None };
        let &[left, right] = body.operands(compare) else { return None };
        let (low, high) = match predicate {
            _ if !matches!(body.ty(left), Type::I32 | Type::I64) => return None,
            Ult | Uge => (left, Some(right)),
            Ugt | Ule => (right, Some(left)),
            Eq | Ne if body.is_zero(right) => (left, None),
            _ => return None,
        };
        Some(Below { compare, low, high, is_inverse: matches!(predicate, Uge | Ule | Ne) })
    }

    /// The instruction whose carry this is, and the compare's first user, to which that instruction can move down.
    fn find_arithmetic(self, body: &Body) -> Option<(Value, Value)> {
        let reads = |reader: Value, value| body.operands(reader).contains(&value);
        let later = std::iter::successors(body.next(self.compare), |&value| body.next(value));
        let user = later.take(LONGEST_DISTANCE).find(|&later| reads(later, self.compare))?;
        let earlier =
            || std::iter::successors(body.previous(user), |&value| body.previous(value)).take(LONGEST_DISTANCE);
        let arithmetic = earlier().find(|&earlier| self.is_carry_of(body, earlier))?;
        let mut between = earlier().take_while(|&earlier| earlier != arithmetic);
        between.all(|other| other == self.compare || !reads(other, arithmetic)).then_some((arithmetic, user))
    }

    fn is_carry_of(self, body: &Body, arithmetic: Value) -> bool {
        let (Operation::Binary(operation), &[left, right]) = (body.operation(arithmetic), body.operands(arithmetic))
        else {
            return false;
        };
        let high = self.high.map_or(Some(1), |high| body.as_signed(high));
        match operation {
            BinaryOp::Add if arithmetic == self.low => self.high == Some(left) || self.high == Some(right),
            BinaryOp::Add => left == self.low && high.is_some() && body.as_signed(right) == high.map(i64::wrapping_neg),
            BinaryOp::Sub => left == self.low && Some(right) == self.high,
            _ => false,
        }
    }
}

/// The two instructions become the members of the intrinsic's result, so that their uses stay as they are.
fn join(module: &Module, body: &mut Body, below: Below, arithmetic: Value, user: Value) {
    let ty = body.ty(arithmetic);
    let (intrinsic, operands) = if arithmetic == below.low {
        (Intrinsic::UAddWithOverflow, [0, 1].map(|index| body.operand(arithmetic, index)))
    } else {
        (Intrinsic::USubWithOverflow, [below.low, below.high.unwrap_or_else(|| body.integer(ty, 1))])
    };
    let mut builder = Builder { location: body.location(arithmetic), ..Builder::before(module, body, user) };
    let pair = builder.call_intrinsic(intrinsic, module.types.structure(&[ty, Type::I1]), &operands);
    let [result, carry] = [0, 1].map(|index| Operation::ExtractValue(builder.body.add_indices(&[index])));
    if below.is_inverse {
        let operands = [builder.insert(carry, Type::I1, &[pair], &[]), builder.body.boolean(true)];
        body.redefine(below.compare, Operation::Binary(BinaryOp::Xor), Type::I1, &operands, &[]);
    } else {
        body.redefine(below.compare, carry, Type::I1, &[pair], &[]);
    }
    body.redefine(arithmetic, result, ty, &[pair], &[]);
    body.move_before(user, arithmetic);
    body.move_before(user, below.compare);
}
