//! Intrinsics and mathematical functions. Those that round are computed by the host's library, in double precision.

use llc_ir::{BinaryOp, Constant, ConstantId, Flags, Intrinsic, Type};
use llc_opt_core::{Int, Library, intrinsics};
use rustc_apfloat::Round as Mode;
use smallvec::SmallVec;

use super::{Float, Folder};
use crate::known_bits::width;

impl Folder<'_> {
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, arguments: &[ConstantId]) -> Option<ConstantId> {
        use Intrinsic::*;
        let first = *arguments.first()?;
        let is_by_lane =
            [Abs..=USubSat, Sqrt..=RoundEven, IsFpClass..=FpToUiSat].iter().any(|it| it.contains(&intrinsic));
        match intrinsic {
            Expect | ExpectWithProbability => Some(first),
            IsConstant => (self.pool.words(first).is_some() || self.pool.is_zero(first)).then(|| self.boolean(true)),
            _ if (VectorReduceAdd..=VectorReduceUMin).contains(&intrinsic) => self.reduction(intrinsic, ty, first),
            _ if !is_by_lane => None,
            _ if arguments.iter().any(|&it| self.pool[it] == Constant::Poison) => Some(self.poison(ty)),
            _ if ty.is_vector() => {
                self.by_lane(ty, arguments, |folder, lanes| folder.intrinsic(intrinsic, ty.element(), lanes))
            }
            _ if self.pool.ty(first).is_integer() => self.integer_intrinsic(intrinsic, ty, arguments),
            FpToSiSat | FpToUiSat => {
                Some(self.float(first)?.to_int(width(ty)?, intrinsic == FpToSiSat).0.to_constant(self.pool, ty))
            }
            _ if ty.is_float() => Some(self.float_intrinsic(intrinsic, ty, arguments)?.to_constant(self.pool, ty)),
            _ => None,
        }
    }

    /// The result of a mathematical function, unless the call might set `errno`.
    pub fn library(&mut self, library: Library, ty: Type, arguments: &[ConstantId]) -> Option<ConstantId> {
        let name = if ty == Type::F32 { library.name().strip_suffix('f')? } else { library.name() };
        Some(self.on_host(name, ty, arguments)?.to_constant(self.pool, ty))
    }

    fn integer_intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, arguments: &[ConstantId]) -> Option<ConstantId> {
        let numbers: SmallVec<[Int; 3]> = arguments.iter().map(|&it| self.int(it)).collect::<Option<_>>()?;
        if let Some((op, is_signed)) = intrinsics::checked_operation(intrinsic) {
            let result =
                numbers[0].binary(op, Flags::empty(), numbers[1])?.to_constant(self.pool, self.pool.ty(arguments[0]));
            let overflows = self.boolean(numbers[0].overflows(op, is_signed, numbers[1]));
            return Some(self.pool.intern(ty, Constant::Aggregate([result, overflows].into())));
        }
        Some(Int::intrinsic(intrinsic, width(ty)?, &numbers)?.to_constant(self.pool, ty))
    }

    fn reduction(&mut self, intrinsic: Intrinsic, ty: Type, vector: ConstantId) -> Option<ConstantId> {
        use Intrinsic::*;
        let step = |left: Int, right: Int| match intrinsic {
            VectorReduceAdd => left + right,
            VectorReduceMul => left * right,
            VectorReduceAnd => left & right,
            VectorReduceOr => left | right,
            VectorReduceXor => left ^ right,
            VectorReduceSMax | VectorReduceUMax => left.greater(right, intrinsic == VectorReduceSMax),
            _ => left.lesser(right, intrinsic == VectorReduceSMin),
        };
        let lanes: Vec<Int> = self.members(vector)?.into_iter().map(|lane| self.int(lane)).collect::<Option<_>>()?;
        Some(lanes.into_iter().reduce(step)?.to_constant(self.pool, ty))
    }

    fn float_intrinsic(&self, intrinsic: Intrinsic, ty: Type, arguments: &[ConstantId]) -> Option<Float> {
        use Intrinsic::*;
        let argument = |index: usize| self.float(arguments[index]);
        let first = argument(0)?;
        Some(match intrinsic {
            Fabs => first.with_sign(false),
            CopySign => first.with_sign(argument(1)?.is_negative()),
            Floor => first.rounded(Mode::TowardNegative),
            Ceil => first.rounded(Mode::TowardPositive),
            Trunc => first.rounded(Mode::TowardZero),
            Round => first.rounded(Mode::NearestTiesToAway),
            Rint | NearbyInt | RoundEven => first.rounded(Mode::NearestTiesToEven),
            Fma => first.multiply_add(argument(1)?, argument(2)?),
            FMulAdd => first.binary(BinaryOp::FMul, argument(1)?).binary(BinaryOp::FAdd, argument(2)?),
            MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum => {
                let second = argument(1)?;
                let order = first.order(second)?.then(second.is_negative().cmp(&first.is_negative()));
                if order.is_lt() == matches!(intrinsic, MinNum | Minimum | MinimumNum) { first } else { second }
            }
            _ => self.on_host(intrinsic.name(), ty, arguments)?,
        })
    }

    /// Gives up where an operand or the result is so extreme that the function may report an error.
    fn on_host(&self, name: &str, ty: Type, arguments: &[ConstantId]) -> Option<Float> {
        matches!(ty, Type::F32 | Type::F64).then_some(())?;
        let number = |&id: &ConstantId| match self.int(id) {
            Some(integer) => Some(integer.signed() as f64),
            None => self.float(id)?.as_f64().filter(|number| number.is_finite()),
        };
        let numbers: SmallVec<[f64; 2]> = arguments.iter().map(number).collect::<Option<_>>()?;
        let result = match (name, &numbers[..]) {
            ("pow" | "powi", &[base, exponent]) => base.powf(exponent),
            ("atan2", &[rise, run]) => rise.atan2(run),
            ("hypot", &[first, second]) => first.hypot(second),
            ("fmod", &[dividend, divisor]) => dividend % divisor,
            ("ldexp", &[fraction, exponent]) => fraction * exponent.exp2(),
            (_, &[argument]) => unary(name)?(argument),
            _ => return None,
        };
        let is_true_zero = result == 0.0 && (numbers[0] == 0.0 || numbers[..] == [1.0]);
        Float::from_f64(ty, result).filter(|result| result.is_normal() || is_true_zero)
    }
}

fn unary(name: &str) -> Option<fn(f64) -> f64> {
    Some(match name {
        "sqrt" => f64::sqrt,
        "exp" => f64::exp,
        "exp2" => f64::exp2,
        "expm1" => f64::exp_m1,
        "log" => f64::ln,
        "log2" => f64::log2,
        "log10" => f64::log10,
        "log1p" => f64::ln_1p,
        "sin" => f64::sin,
        "cos" => f64::cos,
        "tan" => f64::tan,
        "asin" => f64::asin,
        "acos" => f64::acos,
        "atan" => f64::atan,
        "sinh" => f64::sinh,
        "cosh" => f64::cosh,
        "tanh" => f64::tanh,
        _ => return None,
    })
}
