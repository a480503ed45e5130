//! Operations that treat each lane by itself, and so mean the same on scalars and on vectors of any length.

use llc_ir::{BinaryOp, Builder, CastOp, Flags, FloatPredicate, IntPredicate, Intrinsic, Operation, Type, Value};
use llc_opt_core::View;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lanewise {
    Binary(BinaryOp),
    FNeg,
    Cast(CastOp),
    ICmp(IntPredicate),
    FCmp(FloatPredicate),
    Select,
    Freeze,
    Call(Intrinsic),
}

/// Whether the vectorizers make vectors of `ty`.
pub fn is_lane(ty: Type) -> bool {
    ty == Type::I1 || is_memory_lane(ty)
}

/// Whether, moreover, such a vector lies in memory as an array does.
pub fn is_memory_lane(ty: Type) -> bool {
    matches!(ty, Type::I8 | Type::I16 | Type::I32 | Type::I64 | Type::F32 | Type::F64 | Type::PTR)
}

/// The width of a scalar, or of a vector's element. The optimizer takes only layouts whose pointers have 64 bits.
pub fn lane_bits(ty: Type) -> u32 {
    if ty.element().is_pointer() { 64 } else { ty.element_bits() }
}

pub fn lane_bytes(ty: Type) -> i64 {
    (lane_bits(ty) / 8).into()
}

/// A vector of so many lanes, or the scalar for one.
pub fn widened(ty: Type, lanes: u32) -> Type {
    if lanes == 1 { ty.element() } else { Type::vector(ty.element(), lanes) }
}

impl Lanewise {
    /// What `value` does, if it and its inputs are lanes or vectors of as many lanes.
    pub fn of(view: View, value: Value) -> Option<Lanewise> {
        let operation = match view.operation(value) {
            Operation::Binary(op) => Lanewise::Binary(op),
            Operation::FNeg => Lanewise::FNeg,
            Operation::Cast(op) => Lanewise::Cast(op),
            Operation::ICmp(predicate) => Lanewise::ICmp(predicate),
            Operation::FCmp(predicate) => Lanewise::FCmp(predicate),
            Operation::Select => Lanewise::Select,
            Operation::Freeze => Lanewise::Freeze,
            Operation::Call(_) if view.call_site(value).bundles.is_empty() && view.is_speculatable(value) => {
                Lanewise::Call(view.called_intrinsic(value).filter(|&it| is_lanewise_intrinsic(it))?)
            }
            _ => return None,
        };
        let ty = view.ty(value);
        let fits = |it: Type| is_lane(it.element()) && (it.lanes(), it.is_vector()) == (ty.lanes(), ty.is_vector());
        (fits(ty) && operation.inputs(view, value).iter().all(|&input| fits(view.ty(input)))).then_some(operation)
    }

    /// The operands of `value` that have lanes.
    pub fn inputs<'a>(self, view: View<'a>, value: Value) -> &'a [Value] {
        let operands = view.function.operands(value);
        match self {
            Lanewise::Call(_) if self.takes_poison_switch() => &operands[1..2],
            Lanewise::Call(_) => &operands[1..],
            _ => operands,
        }
    }

    fn takes_poison_switch(self) -> bool {
        matches!(self, Lanewise::Call(Intrinsic::Abs | Intrinsic::Ctlz | Intrinsic::Cttz))
    }

    /// In its first two inputs.
    pub fn is_commutative(self) -> bool {
        use Intrinsic::*;
        match self {
            Lanewise::Binary(op) => op.is_commutative(),
            Lanewise::ICmp(predicate) => predicate.swapped() == predicate,
            Lanewise::FCmp(predicate) => predicate.swapped() == predicate,
            Lanewise::Call(intrinsic) => {
                matches!(intrinsic, SMax | SMin | UMax | UMin | SAddSat | UAddSat | Fma | FMulAdd)
            }
            _ => false,
        }
    }

    pub fn may_trap(self) -> bool {
        matches!(self, Lanewise::Binary(op) if op.is_division())
    }

    /// The result has the shape of the last input, and lanes of type `lane`.
    pub fn build(self, builder: &mut Builder, lane: Type, inputs: &[Value], flags: Flags) -> Value {
        let ty = builder.body.ty(inputs[inputs.len() - 1]).with_element(lane);
        let mut plain = |operation| builder.insert(operation, ty, inputs, &[]);
        let result = match self {
            Lanewise::Binary(op) => plain(Operation::Binary(op)),
            Lanewise::FNeg => plain(Operation::FNeg),
            Lanewise::Cast(op) => plain(Operation::Cast(op)),
            Lanewise::ICmp(predicate) => plain(Operation::ICmp(predicate)),
            Lanewise::FCmp(predicate) => plain(Operation::FCmp(predicate)),
            Lanewise::Select => plain(Operation::Select),
            Lanewise::Freeze => plain(Operation::Freeze),
            Lanewise::Call(intrinsic) if self.takes_poison_switch() => {
                let never = builder.body.boolean(false);
                builder.call_intrinsic(intrinsic, ty, &[inputs[0], never])
            }
            Lanewise::Call(intrinsic) => builder.call_intrinsic(intrinsic, ty, inputs),
        };
        builder.body.set_flags(result, flags);
        result
    }
}

fn is_lanewise_intrinsic(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    let families = [Abs..=UMin, BitReverse..=Fshr, SAddSat..=USubSat, Pow..=Tanh, Exp..=Exp10, Log..=RoundEven];
    families.iter().any(|family| family.contains(&intrinsic)) || matches!(intrinsic, Sqrt | FpToSiSat | FpToUiSat)
}
