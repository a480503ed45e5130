//! `expand-reductions`: turns `llvm.vector.reduce.*` into shuffles and ordinary operations.
//!
//! Each step combines one half of the lanes with the other. A vector of several registers shrinks as it goes, because
//! taking its halves is free; within one register the type stays and the upper lanes are left undefined. Float sums and
//! products keep their order unless they are marked `reassoc`.

use llc_ir::{BinaryOp, Builder, CastOp, Changed, Contents, Flags, IntPredicate, Intrinsic, Result, Statistic};
use llc_ir::{Type, Value};

use crate::Context;
use crate::expand::{called_intrinsic, expand_each};

static EXPANDED: Statistic = Statistic { pass: "expand-reductions", description: "Reductions expanded" };

/// What combines two lanes.
#[derive(Clone, Copy)]
enum Step {
    Binary(BinaryOp),
    Call(Intrinsic),
}

const STEPS: [(Intrinsic, Step); 15] = [
    (Intrinsic::VectorReduceAdd, Step::Binary(BinaryOp::Add)),
    (Intrinsic::VectorReduceMul, Step::Binary(BinaryOp::Mul)),
    (Intrinsic::VectorReduceAnd, Step::Binary(BinaryOp::And)),
    (Intrinsic::VectorReduceOr, Step::Binary(BinaryOp::Or)),
    (Intrinsic::VectorReduceXor, Step::Binary(BinaryOp::Xor)),
    (Intrinsic::VectorReduceFAdd, Step::Binary(BinaryOp::FAdd)),
    (Intrinsic::VectorReduceFMul, Step::Binary(BinaryOp::FMul)),
    (Intrinsic::VectorReduceSMax, Step::Call(Intrinsic::SMax)),
    (Intrinsic::VectorReduceSMin, Step::Call(Intrinsic::SMin)),
    (Intrinsic::VectorReduceUMax, Step::Call(Intrinsic::UMax)),
    (Intrinsic::VectorReduceUMin, Step::Call(Intrinsic::UMin)),
    (Intrinsic::VectorReduceFMax, Step::Call(Intrinsic::MaxNum)),
    (Intrinsic::VectorReduceFMin, Step::Call(Intrinsic::MinNum)),
    (Intrinsic::VectorReduceFMaximum, Step::Call(Intrinsic::Maximum)),
    (Intrinsic::VectorReduceFMinimum, Step::Call(Intrinsic::Minimum)),
];

const REDUCTIONS: Contents = {
    let (mut contents, mut row) = (Contents::NONE, 0);
    while row < STEPS.len() {
        contents = contents.with_intrinsics(&[STEPS[row].0]);
        row += 1;
    }
    contents
};

#[derive(Clone, Copy)]
struct Reduction {
    step: Step,
    flags: Flags,
    /// What a float sum or product starts from.
    start: Option<Value>,
    vector: Value,
}

pub fn run(context: &mut Context) -> Result<Changed> {
    if !context.body.contents().intersects(&REDUCTIONS) {
        return Ok(Changed::Nothing);
    }
    let register_bits = context.target.min_vector_bits();
    expand_each(
        context,
        &EXPANDED,
        |module, body, value| {
            let intrinsic = called_intrinsic(module, body, value)?;
            let &(_, step) = STEPS.iter().find(|(known, _)| *known == intrinsic)?;
            let (&vector, start) = body.arguments_of(value).split_last()?;
            let reduction = Reduction { step, flags: body.flags(value), start: start.first().copied(), vector };
            body.ty(vector).is_vector().then_some(reduction)
        },
        |builder, _, reduction| {
            Ok(Some(match reduction.start {
                Some(start) if !reduction.flags.contains(Flags::REASSOC) => reduction.in_order(builder, start),
                _ if builder.body.ty(reduction.vector).element() == Type::I1 => reduction.of_bits(builder),
                _ => reduction.by_halves(builder, register_bits),
            }))
        },
    )
}

impl Reduction {
    fn combine(self, builder: &mut Builder, left: Value, right: Value) -> Value {
        let result = match self.step {
            Step::Binary(op) => builder.binary(op, left, right),
            Step::Call(intrinsic) => builder.call_intrinsic(intrinsic, builder.body.ty(left), &[left, right]),
        };
        builder.body.set_flags(result, self.flags);
        result
    }

    fn in_order(self, builder: &mut Builder, start: Value) -> Value {
        (0..builder.body.ty(self.vector).lanes()).fold(start, |total, lane| {
            let element = builder.extract_element(self.vector, lane);
            self.combine(builder, total, element)
        })
    }

    fn by_halves(self, builder: &mut Builder, register_bits: u32) -> Value {
        let mut vector = self.vector;
        let mut leftovers = Vec::from_iter(self.start);
        let mut live = builder.body.ty(vector).lanes();
        while live > 1 {
            if live % 2 == 1 {
                leftovers.push(builder.extract_element(vector, live - 1));
            }
            live /= 2;
            let ty = builder.body.ty(vector);
            let length = if live * ty.element_bits() >= register_bits { live } else { ty.lanes() };
            let unused = builder.body.poison(ty);
            let mut half = |first| {
                let lanes: Vec<_> = (0..length).map(|lane| (lane < live).then_some(first + lane)).collect();
                builder.shuffle(vector, unused, &lanes)
            };
            let (low, high) = (if length == ty.lanes() { vector } else { half(0) }, half(live));
            vector = self.combine(builder, low, high);
        }
        let first = builder.extract_element(vector, 0);
        leftovers.into_iter().fold(first, |total, leftover| self.combine(builder, total, leftover))
    }

    /// On single bits, every step asks whether all, any or an odd number are set.
    fn of_bits(self, builder: &mut Builder) -> Value {
        let ty = Type::integer(builder.body.ty(self.vector).lanes());
        let bits = builder.cast(CastOp::BitCast, self.vector, ty);
        let (predicate, pattern) = match self.step {
            Step::Binary(BinaryOp::Add | BinaryOp::Xor) => {
                let count = builder.call_intrinsic(Intrinsic::Ctpop, ty, &[bits]);
                return builder.cast(CastOp::Trunc, count, Type::I1);
            }
            Step::Binary(BinaryOp::Or) | Step::Call(Intrinsic::UMax | Intrinsic::SMin) => (IntPredicate::Ne, 0),
            _ => (IntPredicate::Eq, -1),
        };
        let pattern = builder.body.signed(ty, pattern);
        builder.icmp(predicate, bits, pattern)
    }
}
