//! Operations on integers of up to 64 bits, each straight from its definition.

use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value, types};
use llc_ir::{BinaryOp, IntPredicate, Intrinsic};

use crate::Result;

/// Operands and results have `bits` bits and zeros above them.
pub struct Integers<'c, 'f> {
    pub code: &'c mut FuncCursor<'f>,
    pub bits: u32,
}

impl Integers<'_, '_> {
    fn spare_bits(&self) -> i64 {
        (64 - self.bits).into()
    }

    fn number(&mut self, number: i64) -> Value {
        self.code.ins().iconst(types::I64, number)
    }

    /// The least and the greatest number, extended to 64 bits.
    fn limits(&mut self, is_signed: bool) -> [Value; 2] {
        let (least, mask) = (i64::MIN >> self.spare_bits(), (u64::MAX >> self.spare_bits()) as i64);
        (if is_signed { [least, !least] } else { [0, mask] }).map(|limit| self.number(limit))
    }

    pub fn wrap(&mut self, value: Value) -> Value {
        let [_, mask] = self.limits(false);
        self.code.ins().band(value, mask)
    }

    pub fn signed(&mut self, value: Value) -> Value {
        let (top, spare) = (self.at_top(value), self.spare_bits());
        self.code.ins().sshr_imm_u(top, spare)
    }

    fn at_top(&mut self, value: Value) -> Value {
        let spare = self.spare_bits();
        self.code.ins().ishl_imm_u(value, spare)
    }

    fn back_from_top(&mut self, value: Value) -> Value {
        let spare = self.spare_bits();
        self.code.ins().ushr_imm_u(value, spare)
    }

    fn extended(&mut self, is_signed: bool, operands: [Value; 2]) -> [Value; 2] {
        operands.map(|operand| if is_signed { self.signed(operand) } else { operand })
    }

    /// The memory of a random program has room behind every address.
    pub fn load(&mut self, address: Value) -> Value {
        let word = self.code.ins().load(types::I64, MemFlagsData::new(), address, 0);
        self.wrap(word)
    }

    pub fn store(&mut self, value: Value, address: Value) {
        for index in 0..self.bits / 8 {
            let byte = self.code.ins().ushr_imm_u(value, i64::from(8 * index));
            self.code.ins().istore8(MemFlagsData::new(), byte, address, index as i32);
        }
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Result<Value> {
        let is_signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem | BinaryOp::AShr);
        let [left, extended_right] = self.extended(is_signed, [left, right]);
        let builder = self.code.ins();
        let value = match op {
            BinaryOp::Add => builder.iadd(left, right),
            BinaryOp::Sub => builder.isub(left, right),
            BinaryOp::Mul => builder.imul(left, right),
            BinaryOp::UDiv => builder.udiv(left, right),
            BinaryOp::URem => builder.urem(left, right),
            BinaryOp::SDiv => builder.sdiv(left, extended_right),
            BinaryOp::SRem => builder.srem(left, extended_right),
            BinaryOp::Shl => builder.ishl(left, right),
            BinaryOp::LShr => builder.ushr(left, right),
            BinaryOp::AShr => builder.sshr(left, right),
            BinaryOp::And => builder.band(left, right),
            BinaryOp::Or => builder.bor(left, right),
            BinaryOp::Xor => builder.bxor(left, right),
            _ => return Err(format!("{op:?} is outside the scalar subset").into()),
        };
        Ok(self.wrap(value))
    }

    pub fn compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        let condition = match predicate {
            IntPredicate::Eq => IntCC::Equal,
            IntPredicate::Ne => IntCC::NotEqual,
            IntPredicate::Ugt => IntCC::UnsignedGreaterThan,
            IntPredicate::Uge => IntCC::UnsignedGreaterThanOrEqual,
            IntPredicate::Ult => IntCC::UnsignedLessThan,
            IntPredicate::Ule => IntCC::UnsignedLessThanOrEqual,
            IntPredicate::Sgt => IntCC::SignedGreaterThan,
            IntPredicate::Sge => IntCC::SignedGreaterThanOrEqual,
            IntPredicate::Slt => IntCC::SignedLessThan,
            IntPredicate::Sle => IntCC::SignedLessThanOrEqual,
        };
        let [left, right] = self.extended(predicate.is_signed(), [left, right]);
        let holds = self.code.ins().icmp(condition, left, right);
        self.code.ins().uextend(types::I64, holds)
    }

    pub fn saturate_float(&mut self, float: Value, is_signed: bool) -> Value {
        let [least, greatest] = self.limits(is_signed);
        if !is_signed {
            let wide = self.code.ins().fcvt_to_uint_sat(types::I64, float);
            return self.code.ins().umin(wide, greatest);
        }
        let wide = self.code.ins().fcvt_to_sint_sat(types::I64, float);
        let capped = self.code.ins().smin(wide, greatest);
        let clamped = self.code.ins().smax(capped, least);
        self.wrap(clamped)
    }

    /// The result, and whether it overflowed if the intrinsic tells that.
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Result<(Value, Option<Value>)> {
        use Intrinsic::*;
        let value = match (intrinsic, arguments) {
            (SMin, &[left, right]) => self.choose(IntPredicate::Slt, left, right),
            (SMax, &[left, right]) => self.choose(IntPredicate::Sgt, left, right),
            (UMin, &[left, right]) => self.choose(IntPredicate::Ult, left, right),
            (UMax, &[left, right]) => self.choose(IntPredicate::Ugt, left, right),
            (Abs | Ctlz | Cttz | Ctpop | Bswap | BitReverse, &[value, ..]) => self.unary(intrinsic, value),
            (Fshl | Fshr, &[high, low, amount]) => self.funnel(intrinsic == Fshl, high, low, amount),
            (SAddSat | UAddSat | SSubSat | USubSat, &[left, right]) => self.saturate(intrinsic, left, right)?,
            (_, &[left, right]) => {
                return self.checked(intrinsic, left, right).map(|[value, flag]| (value, Some(flag)));
            }
            _ => return Err(format!("{intrinsic:?} is outside the scalar subset").into()),
        };
        Ok((value, None))
    }

    fn choose(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        let takes_left = self.compare(predicate, left, right);
        self.code.ins().select(takes_left, left, right)
    }

    fn unary(&mut self, intrinsic: Intrinsic, value: Value) -> Value {
        let (top, width) = (self.at_top(value), self.number(self.bits.into()));
        let builder = self.code.ins();
        let wide = match intrinsic {
            Intrinsic::Abs => builder.iabs(top),
            Intrinsic::Bswap => builder.bswap(value),
            Intrinsic::BitReverse => builder.bitrev(value),
            Intrinsic::Ctlz => builder.clz(top),
            Intrinsic::Cttz => builder.ctz(value),
            _ => builder.popcnt(value),
        };
        match intrinsic {
            Intrinsic::Abs | Intrinsic::Bswap | Intrinsic::BitReverse => self.back_from_top(wide),
            _ => self.code.ins().umin(wide, width),
        }
    }

    fn funnel(&mut self, is_left: bool, high: Value, low: Value, amount: Value) -> Value {
        let width = self.number(self.bits.into());
        let amount = self.code.ins().urem(amount, width);
        let rest = self.code.ins().isub(width, amount);
        let (up, down, unshifted) = if is_left { (amount, rest, high) } else { (rest, amount, low) };
        let (high, low) = (self.code.ins().ishl(high, up), self.code.ins().ushr(low, down));
        let joined = self.code.ins().bor(high, low);
        let result = self.code.ins().select(amount, joined, unshifted);
        self.wrap(result)
    }

    /// At the top of the register, a narrow operation overflows exactly when the wide one does.
    fn checked(&mut self, intrinsic: Intrinsic, left: Value, right: Value) -> Result<[Value; 2]> {
        use Intrinsic::*;
        let (left, addend, signed_factor) = (self.at_top(left), self.at_top(right), self.signed(right));
        let builder = self.code.ins();
        let (value, overflowed) = match intrinsic {
            SAddWithOverflow | SAddSat => builder.sadd_overflow(left, addend),
            UAddWithOverflow | UAddSat => builder.uadd_overflow(left, addend),
            SSubWithOverflow | SSubSat => builder.ssub_overflow(left, addend),
            USubWithOverflow | USubSat => builder.usub_overflow(left, addend),
            SMulWithOverflow => builder.smul_overflow(left, signed_factor),
            UMulWithOverflow => builder.umul_overflow(left, right),
            _ => return Err(format!("{intrinsic:?} is outside the scalar subset").into()),
        };
        Ok([self.back_from_top(value), self.code.ins().uextend(types::I64, overflowed)])
    }

    fn saturate(&mut self, intrinsic: Intrinsic, left: Value, right: Value) -> Result<Value> {
        let [value, overflowed] = self.checked(intrinsic, left, right)?;
        let [least, greatest] = self.limits(matches!(intrinsic, Intrinsic::SAddSat | Intrinsic::SSubSat));
        let limit = match intrinsic {
            Intrinsic::UAddSat => greatest,
            Intrinsic::USubSat => least,
            _ => {
                let zero = self.number(0);
                let is_negative = self.compare(IntPredicate::Slt, left, zero);
                self.code.ins().select(is_negative, least, greatest)
            }
        };
        let result = self.code.ins().select(overflowed, limit, value);
        Ok(self.wrap(result))
    }
}
