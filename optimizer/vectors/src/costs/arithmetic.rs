//! The costs of operations whose inputs and result have one width.

use llc_ir::BinaryOp::{self, *};
use llc_ir::{CastOp, IntPredicate, Intrinsic, Type, VectorSkills as Skills};

use super::{Amount, Cost, Costs, Work};
use crate::lanewise::{Lanewise, lane_bits};

const FLOAT: Cost = 2;
const DIVISION: Cost = 10;
const LIBRARY_CALL: Cost = 20;

fn is_power_of_two(amount: Amount) -> bool {
    matches!(amount, Amount::Number(number) if number.exact_log2().is_some())
}

impl Costs<'_> {
    pub(super) fn scalar(self, Work { operation, result, input, amount, .. }: Work) -> Cost {
        use Intrinsic::*;
        match operation {
            Lanewise::Binary(UDiv | URem) if is_power_of_two(amount) => 1,
            Lanewise::Binary(op @ (UDiv | SDiv | URem | SRem)) => match amount {
                Amount::Number(_) | Amount::Numbers => {
                    2 + Cost::from(matches!(op, SDiv | SRem)) * 2 + remainder(op) * 2
                }
                _ => DIVISION,
            },
            Lanewise::Binary(FAdd | FSub | FMul) | Lanewise::FCmp(_) => FLOAT,
            Lanewise::Binary(FDiv) | Lanewise::Call(Sqrt) => DIVISION,
            Lanewise::Binary(FRem) => LIBRARY_CALL,
            Lanewise::Binary(_) | Lanewise::FNeg | Lanewise::ICmp(_) => 1,
            Lanewise::Select => 1 + Cost::from(result.is_float()),
            Lanewise::Freeze => 0,
            Lanewise::Cast(CastOp::ZExt) => Cost::from(input != Type::I32),
            Lanewise::Cast(CastOp::Trunc | CastOp::PtrToInt | CastOp::IntToPtr | CastOp::PtrToAddr) => 0,
            Lanewise::Cast(CastOp::UiToFp) if input == Type::I64 => self.by(Skills::ALL_CONVERSIONS, FLOAT, 6),
            Lanewise::Cast(CastOp::FpToUi) if result == Type::I64 => self.by(Skills::ALL_CONVERSIONS, FLOAT, 6),
            Lanewise::Cast(CastOp::SExt | CastOp::BitCast) => 1,
            Lanewise::Cast(_) => FLOAT,
            Lanewise::Call(Abs | SMax | SMin | UMax | UMin | UAddSat | USubSat | Ctlz | Cttz) => 2,
            Lanewise::Call(SAddSat | SSubSat | FpToSiSat | FpToUiSat) => 4,
            Lanewise::Call(Bswap) => 1,
            Lanewise::Call(Fshl | Fshr) => 1 + Cost::from(!matches!(amount, Amount::Number(_))),
            Lanewise::Call(Ctpop) => self.by(Skills::WIDE_COMPARISONS, 2, 10),
            Lanewise::Call(BitReverse) => self.by(Skills::BIT_COUNTS, 1, 14),
            Lanewise::Call(intrinsic) => self.float_intrinsic(intrinsic).unwrap_or(LIBRARY_CALL),
        }
    }

    /// `None` if it is done lane by lane.
    pub(super) fn in_one_register(self, work: Work) -> Option<Cost> {
        let bits = lane_bits(work.input);
        Some(match work.operation {
            Lanewise::Binary(Add | Sub | And | Or | Xor) | Lanewise::FNeg => 1,
            Lanewise::Binary(Mul) if is_power_of_two(work.amount) => self.shift(Shl, bits, work.amount),
            Lanewise::Binary(Mul) if work.is_widening => self.product(bits).min(2),
            Lanewise::Binary(Mul) => self.product(bits),
            Lanewise::Binary(op @ (Shl | LShr | AShr)) => self.shift(op, bits, work.amount),
            Lanewise::Binary(op @ (UDiv | SDiv | URem | SRem)) => self.division(op, bits, work.amount)?,
            Lanewise::Binary(FRem) => return None,
            Lanewise::Binary(FAdd | FSub | FMul | FDiv) | Lanewise::FCmp(_) | Lanewise::Freeze => self.scalar(work),
            Lanewise::ICmp(predicate) => self.comparison(predicate, bits),
            Lanewise::Select if bits == 1 => 1,
            Lanewise::Select => self.blend(),
            Lanewise::Call(intrinsic) if work.result.is_float() => self.float_intrinsic(intrinsic)?,
            Lanewise::Call(intrinsic) => self.integer_intrinsic(intrinsic, bits, work.amount)?,
            Lanewise::Cast(_) => return None,
        })
    }

    fn blend(self) -> Cost {
        self.by(Skills::LANE_ARITHMETIC, 1, 2)
    }

    fn product(self, bits: u32) -> Cost {
        match bits {
            8 => self.by(Skills::NARROW_LANES, 1, 6),
            32 => self.by(Skills::NARROW_LANES, 1, self.by(Skills::LANE_ARITHMETIC, 2, 6)),
            64 => 7,
            _ => 1,
        }
    }

    fn shift(self, op: BinaryOp, bits: u32, amount: Amount) -> Cost {
        let uniform = match (op, bits) {
            (AShr, 8 | 64) => 4,
            (_, 8) => 2,
            _ => 1,
        };
        match amount {
            _ if self.has(Skills::NARROW_LANES | Skills::VARIABLE_SHIFTS) => 1,
            Amount::Number(_) => uniform,
            Amount::Uniform => uniform + 1,
            _ if self.has(Skills::VARIABLE_SHIFTS) && bits >= 32 => uniform,
            _ if bits == 64 => 3 + uniform,
            Amount::Numbers if op == Shl => self.product(bits),
            Amount::Numbers => 7,
            Amount::Varying => [24, 16, 12][(bits / 16).min(2) as usize],
        }
    }

    /// Only a constant divisor has a vector form, which takes the high half of a product.
    fn division(self, op: BinaryOp, bits: u32, amount: Amount) -> Option<Cost> {
        let is_signed = matches!(op, SDiv | SRem);
        if is_power_of_two(amount) {
            return Some(if is_signed { 2 + 2 * self.shift(AShr, bits, amount) + remainder(op) } else { 1 });
        }
        let high_product = match bits {
            8 => self.by(Skills::NARROW_LANES, 3, 8),
            16 => self.by(Skills::NARROW_LANES, 3, 1),
            32 if is_signed => self.by(Skills::LANE_ARITHMETIC, 5, 11),
            32 => self.by(Skills::NARROW_LANES, 3, 5),
            _ => return None,
        };
        let quotient = high_product + self.shift(LShr, bits, amount) + 2 * Cost::from(is_signed);
        matches!(amount, Amount::Number(_) | Amount::Numbers)
            .then(|| quotient + remainder(op) * (self.product(bits) + 1))
    }

    fn comparison(self, predicate: IntPredicate, bits: u32) -> Cost {
        let is_unsigned = !predicate.is_equality() && !predicate.is_signed();
        let bias = if is_unsigned { self.by(Skills::NARROW_LANES, 0, 1) } else { 0 };
        bias + match bits {
            64 if predicate.is_equality() => self.by(Skills::LANE_ARITHMETIC, 1, 3),
            64 => self.by(Skills::WIDE_COMPARISONS, 1, 7),
            _ => 1,
        }
    }

    fn integer_intrinsic(self, intrinsic: Intrinsic, bits: u32, amount: Amount) -> Option<Cost> {
        use Intrinsic::*;
        let choice = |predicate| self.comparison(predicate, bits) + self.blend();
        let extreme = |predicate, direct_bits| match bits {
            _ if bits == direct_bits || bits < 64 && self.has(Skills::LANE_ARITHMETIC) => 1,
            16 => 2,
            _ => choice(predicate),
        };
        Some(match intrinsic {
            SMax | SMin => extreme(IntPredicate::Sgt, 16),
            UMax | UMin => extreme(IntPredicate::Ugt, 8),
            Abs if bits < 64 => self.by(Skills::SHUFFLES, 1, 3),
            Abs => self.by(Skills::NARROW_LANES, 1, 4),
            SAddSat | SSubSat | UAddSat | USubSat if bits <= 16 || self.has(Skills::NARROW_LANES) => 1,
            UAddSat | USubSat => 1 + choice(IntPredicate::Ugt),
            SAddSat | SSubSat => 5 + choice(IntPredicate::Sgt),
            Bswap => self.by(Skills::SHUFFLES, 1, if bits == 16 { 3 } else { 7 }),
            BitReverse | Ctpop | Ctlz | Cttz => self.by(Skills::BIT_COUNTS, 3, self.by(Skills::SHUFFLES, 12, 18)),
            Fshl | Fshr => 1 + self.shift(Shl, bits, amount) + self.shift(LShr, bits, amount),
            FpToSiSat | FpToUiSat if self.has(Skills::ALL_CONVERSIONS) => 3,
            _ => return None,
        })
    }

    /// For a scalar or one register. `None` for a library call.
    fn float_intrinsic(self, intrinsic: Intrinsic) -> Option<Cost> {
        use Intrinsic::*;
        Some(match intrinsic {
            Sqrt => DIVISION,
            Fabs => 1,
            CopySign => 3,
            Fma | FMulAdd if self.has(Skills::FUSED_MULTIPLY_ADD) => FLOAT,
            FMulAdd => 2 * FLOAT,
            MinNum | MaxNum => self.by(Skills::REDUCTIONS, FLOAT, 4),
            Minimum | Maximum | MinimumNum | MaximumNum => self.by(Skills::REDUCTIONS, FLOAT, 8),
            Floor | Ceil | Trunc | Rint | NearbyInt | RoundEven if self.has(Skills::LANE_ARITHMETIC) => FLOAT,
            Round if self.has(Skills::LANE_ARITHMETIC) => 3 * FLOAT,
            _ => return None,
        })
    }
}

fn remainder(op: BinaryOp) -> Cost {
    matches!(op, URem | SRem).into()
}
