//! Makes an integer instruction simpler, or has it promise more, for the ranges that its operands are known to have.

use llc_ir::{BinaryOp, CastOp, Flags, IntPredicate, Intrinsic, Module, Operation, Type, Value};
use llc_opt_analysis::poison;
use llc_opt_analysis::range::Range;
use llc_opt_core::{Function, Int, View};

use crate::dispatch::Dispatch;
use crate::ranges::transfer::{checked_operation, width};
use crate::shapes;

/// Division is narrowed to a power of two of at least so many bits.
const MIN_DIVISION_BITS: u32 = 8;

/// The one or two operands whose ranges may improve `instruction`.
pub fn subjects(view: View, instruction: Value) -> Option<[Value; 2]> {
    use BinaryOp::*;
    let (operands, flags) = (view.operands(instruction), view.flags(instruction));
    let may_wrap = !flags.contains(Flags::NUW | Flags::NSW);
    let subjects = match view.operation(instruction) {
        Operation::Binary(Add | Sub | Mul | Shl) if may_wrap => [operands[0], operands[1]],
        Operation::Binary(UDiv | URem | SDiv | SRem | AShr) => [operands[0], operands[1]],
        Operation::Binary(And) if view.is_constant(operands[1]) => [operands[0], operands[1]],
        Operation::ICmp(predicate) if !predicate.is_equality() && !flags.contains(Flags::SAMESIGN) => {
            [operands[0], operands[1]]
        }
        Operation::Cast(CastOp::SExt | CastOp::ZExt) if !flags.contains(Flags::NNEG) => [operands[0]; 2],
        Operation::Cast(CastOp::Trunc) if may_wrap => [operands[0]; 2],
        Operation::Switch => [operands[0]; 2],
        Operation::Call(_) => match view.called_intrinsic(instruction)? {
            Intrinsic::Abs => [operands[1]; 2],
            it if (Intrinsic::SMax..=Intrinsic::UMin).contains(&it) => [operands[1], operands[2]],
            it if (Intrinsic::SAddWithOverflow..=Intrinsic::USubSat).contains(&it) => [operands[1], operands[2]],
            _ => return None,
        },
        _ => return None,
    };
    let ty = view.ty(subjects[0]);
    (ty.is_integer() && width(ty).is_some()).then_some(subjects)
}

/// `ranges` are those of the [`subjects`]. Returns whether it changed anything.
pub fn apply(module: &Module, function: &mut Function, instruction: Value, ranges: [Range; 2]) -> bool {
    if ranges.iter().any(|range| range.is_empty()) {
        return false;
    }
    let revision = function.revision();
    let mut refiner = Refiner { module, function, instruction, ranges };
    let replacement = match refiner.function.operation(instruction) {
        Operation::Binary(op) if op.is_division() => refiner.division(op),
        Operation::Binary(op) => refiner.binary(op),
        Operation::Call(_) => refiner.intrinsic(),
        operation => {
            match operation {
                Operation::ICmp(predicate) => refiner.comparison(predicate),
                Operation::Cast(op) => refiner.cast(op),
                _ => refiner.switch(),
            }
            None
        }
    };
    replacement.inspect(|&new| function.replace(instruction, new));
    function.revision() != revision
}

struct Refiner<'a> {
    module: &'a Module,
    function: &'a mut Function,
    instruction: Value,
    ranges: [Range; 2],
}

impl Refiner<'_> {
    fn operand(&self, index: usize) -> Value {
        self.function.operand(self.instruction, index)
    }

    fn binary(&mut self, op: BinaryOp) -> Option<Value> {
        let [left, right] = self.ranges;
        match op {
            BinaryOp::And => {
                let reached = Int::low_ones(left.bits(), left.bits() - left.unsigned_max().leading_zeros());
                return (reached & !right.as_single()?).is_zero().then(|| self.operand(0));
            }
            BinaryOp::AShr if left.is_non_negative() => {
                self.function.set_operation(self.instruction, Operation::Binary(BinaryOp::LShr));
            }
            BinaryOp::AShr => {}
            _ => self.function.add_flags(self.instruction, self.wrap_flags(op)),
        }
        None
    }

    fn wrap_flags(&self, op: BinaryOp) -> Flags {
        let deserved = |&(_, is_signed): &(Flags, bool)| self.ranges[0].never_overflows(op, is_signed, self.ranges[1]);
        [(Flags::NUW, false), (Flags::NSW, true)].iter().filter(|it| deserved(it)).map(|it| it.0).collect()
    }

    fn division(&mut self, mut op: BinaryOp) -> Option<Value> {
        let [left, right] = self.ranges;
        if matches!(op, BinaryOp::SDiv | BinaryOp::SRem) {
            if !left.is_non_negative() || !right.is_non_negative() {
                // One more bit keeps the least number apart from -1.
                let sign_bits = left.known_bits().sign_bits().min(right.known_bits().sign_bits());
                return self.narrowed(op, CastOp::SExt, left.bits() - sign_bits + 2);
            }
            op = if op == BinaryOp::SDiv { BinaryOp::UDiv } else { BinaryOp::URem };
            self.function.set_operation(self.instruction, Operation::Binary(op));
        }
        let (most, least_divisor) = (left.unsigned_max().unsigned(), right.unsigned_min().unsigned());
        if op == BinaryOp::URem && most < least_divisor {
            return Some(self.operand(0));
        }
        if most / 2 < least_divisor && right.as_single().is_none_or(|divisor| divisor.exact_log2().is_none()) {
            return Some(self.one_subtraction(op));
        }
        self.narrowed(op, CastOp::ZExt, left.bits() - (left.unsigned_max() | right.unsigned_max()).leading_zeros())
    }

    /// For a quotient that is 0 or 1.
    fn one_subtraction(&mut self, op: BinaryOp) -> Value {
        let (dividend, divisor, ty) = (self.operand(0), self.operand(1), self.function.ty(self.instruction));
        let is_defined = poison::is_well_defined(self.function.view(self.module), divisor);
        let mut builder = self.function.before(self.module, self.instruction);
        if op == BinaryOp::UDiv {
            let fits = builder.icmp(IntPredicate::Uge, dividend, divisor);
            return builder.cast(CastOp::ZExt, fits, ty);
        }
        let dividend = builder.freeze(dividend);
        let divisor = if is_defined { divisor } else { builder.freeze(divisor) };
        let is_less = builder.icmp(IntPredicate::Ult, dividend, divisor);
        let difference = builder.binary(BinaryOp::Sub, dividend, divisor);
        builder.select(is_less, dividend, difference)
    }

    fn narrowed(&mut self, op: BinaryOp, extension: CastOp, needed_bits: u32) -> Option<Value> {
        let (wide, bits) = (self.function.ty(self.instruction), needed_bits.next_power_of_two().max(MIN_DIVISION_BITS));
        let is_shift = self.ranges[1].as_single().is_some_and(|divisor| divisor.exact_log2().is_some());
        (bits < wide.bits() && !is_shift).then_some(())?;
        let (operands, flags) = ([self.operand(0), self.operand(1)], self.function.flags(self.instruction));
        let mut builder = self.function.before(self.module, self.instruction);
        let [left, right] = operands.map(|operand| match Int::of_value(builder.body, operand) {
            Some(number) => number.resize(bits).to_value(builder.body, Type::integer(bits)),
            None => builder.cast(CastOp::Trunc, operand, Type::integer(bits)),
        });
        let result = builder.binary(op, left, right);
        builder.body.set_flags(result, flags);
        Some(builder.cast(extension, result, wide))
    }

    fn comparison(&mut self, predicate: IntPredicate) {
        let sign =
            |range: Range| Some(range.signed_min().is_negative()).filter(|&it| it == range.signed_max().is_negative());
        if sign(self.ranges[0]).is_some_and(|left| Some(left) == sign(self.ranges[1])) {
            if predicate.is_signed() {
                self.function.set_operation(self.instruction, Operation::ICmp(shapes::other_signedness(predicate)));
            }
            self.function.add_flags(self.instruction, Flags::SAMESIGN);
        }
    }

    fn cast(&mut self, op: CastOp) {
        let (range, bits) = (self.ranges[0], self.function.ty(self.instruction).bits());
        if op == CastOp::Trunc {
            let fits = |extension| Range::full(bits).cast(extension, range.bits()).contains_range(range);
            let deserved = [(Flags::NUW, CastOp::ZExt), (Flags::NSW, CastOp::SExt)].into_iter().filter(|it| fits(it.1));
            self.function.add_flags(self.instruction, deserved.map(|it| it.0).collect());
        } else if range.is_non_negative() {
            self.function.set_operation(self.instruction, Operation::Cast(CastOp::ZExt));
            self.function.add_flags(self.instruction, Flags::NNEG);
        }
    }

    fn intrinsic(&mut self) -> Option<Value> {
        use Intrinsic::*;
        let ([left, right], first, second) = (self.ranges, self.operand(1), self.operand(2));
        let picks = |predicate: IntPredicate| {
            let wins = |one: Range, other| one.compare(predicate, other) == Some(true);
            wins(left, right).then_some(first).or(wins(right, left).then_some(second))
        };
        let intrinsic = self.function.intrinsic_of(self.module, self.instruction)?;
        let (op, is_signed) = match intrinsic {
            Abs => return left.is_non_negative().then_some(first),
            SMax => return picks(IntPredicate::Sge),
            SMin => return picks(IntPredicate::Sle),
            UMax => return picks(IntPredicate::Uge),
            UMin => return picks(IntPredicate::Ule),
            SAddSat | UAddSat => (BinaryOp::Add, intrinsic == SAddSat),
            SSubSat | USubSat => (BinaryOp::Sub, intrinsic == SSubSat),
            _ => checked_operation(intrinsic)?,
        };
        left.never_overflows(op, is_signed, right)
            .then(|| without_overflow(self.module, self.function, self.instruction, op, is_signed))
    }

    fn switch(&mut self) {
        let (view, range) = (self.function.view(self.module), self.ranges[0]);
        let is_possible = |constant| view.as_int(constant).is_none_or(|number| range.contains(number));
        let count = view.cases(self.instruction).filter(|case| is_possible(case.0)).count();
        let block = view.block(self.instruction);
        let closes = count as u128 > range.span() && !shapes::is_dead_end(&view, view.successors(block)[0]);
        if count == view.cases(self.instruction).len() && !closes {
            return;
        }
        let mut dispatch = Dispatch::of_switch(view, self.instruction);
        dispatch.cases.retain(|case| is_possible(case.constant));
        if closes {
            dispatch.close(self.module, self.function, block);
        }
        dispatch.install(self.module, self.function, block);
    }
}

/// What stands for a call that checks for overflow, or saturates, where none can occur.
pub fn without_overflow(module: &Module, function: &mut Function, call: Value, op: BinaryOp, is_signed: bool) -> Value {
    let (left, right, ty) = (function.operand(call, 1), function.operand(call, 2), function.ty(call));
    let mut builder = function.before(module, call);
    let result = builder.binary(op, left, right);
    builder.body.set_flags(result, if is_signed { Flags::NSW } else { Flags::NUW });
    if ty.is_integer() {
        return result;
    }
    let unset = builder.body.zero(ty);
    builder.insert_value(unset, result, &[0])
}
