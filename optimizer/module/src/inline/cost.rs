//! What a copy of the callee would add to the caller, in the units of LLVM's thresholds, which front ends expect.
//!
//! What folds costs nothing. Nor do accesses to a stack slot of the caller, as long as nothing keeps `sroa` from
//! turning it into values.

use llc_ir::{AttributeKind, BinaryOp, CastOp, Features, Intrinsic, Operation, Type, Value};
use llc_opt_core::{View, intrinsics};
use smallvec::SmallVec;

use super::Site;
use super::forecast::{Forecast, Known, Walk};

const INSTRUCTION: i32 = 5;
/// On top of the instructions of a call: the registers that it clobbers.
const CALL: i32 = 25;
/// For an indirect call that becomes direct, and may be inlined in turn.
const RESOLVED_CALL_BONUS: i32 = 50;
/// A longer copy is a call to `memcpy`.
const MAX_COPIED_WORDS: u64 = 8;
/// The largest `alloca` whose size only the arguments fix.
const MAX_FIXED_ALLOCA_BYTES: u64 = 1 << 16;
/// Up to so many cases are tested one by one.
const MAX_CHAIN_CASES: i32 = 3;

/// What a call may cost.
#[derive(Clone, Copy)]
pub struct Budget {
    pub threshold: i32,
    /// Whether code without branches, and vector code, get more.
    pub has_bonuses: bool,
    /// What is saved beside the call itself.
    pub credit: i32,
    pub stack_bytes: u64,
}

/// The callee as it would be, if that is within the budget.
pub fn estimate(site: Site, budget: Budget) -> Option<Forecast> {
    let walk = Walk::new(site);
    let is_slot = |value| site.caller.is_static_alloca(value);
    let savings = walk.objects.iter().map(|object| object.base.as_value().is_some_and(is_slot).then_some(0)).collect();
    let mut bill = Bill { cost: -budget.credit - call_cost(site), savings, ..Bill::default() };
    if site.caller.attributes().function.has(AttributeKind::MinSize) {
        bill.cost += CALL * site.callee.loops().len() as i32;
    }
    let has_vectors = site.callee.contents().has_feature(Features::VECTOR);
    let forecast = walk.run(|walk, instruction| {
        bill.add(walk, instruction).is_some()
            && bill.stack_bytes <= budget.stack_bytes
            && bill.cost < bill.limit(budget, if has_vectors { 150 } else { 0 })
    })?;
    let vector_bonus = match bill.vector_instructions {
        count if 2 * count > bill.instructions => 150,
        count if 10 * count > bill.instructions => 75,
        _ => 0,
    };
    (bill.cost < bill.limit(budget, vector_bonus)).then_some(forecast)
}

fn call_cost(Site { caller, call, .. }: Site) -> i32 {
    let argument = |index| match caller.argument_attributes(call, index)[0].ty(AttributeKind::ByVal) {
        Some(ty) => 2 * caller.module.size_of(ty).div_ceil(8).min(MAX_COPIED_WORDS) as i32,
        None => 1,
    };
    CALL + INSTRUCTION * (1 + (0..caller.arguments_of(call).len()).map(argument).sum::<i32>())
}

#[derive(Default)]
struct Bill {
    cost: i32,
    /// For each object that is a slot which can still be promoted, what that has been counted to save.
    savings: SmallVec<[Option<i32>; 4]>,
    has_branches: bool,
    has_returned: bool,
    stack_bytes: u64,
    instructions: u32,
    vector_instructions: u32,
}

impl Bill {
    fn limit(&self, budget: Budget, vector_percent: i64) -> i32 {
        let percent = if budget.has_bonuses { vector_percent + if self.has_branches { 0 } else { 50 } } else { 0 };
        (i64::from(budget.threshold) * (100 + percent) / 100).clamp(1, i32::MAX.into()) as i32
    }

    /// `None` if no budget is enough.
    fn add(&mut self, walk: &Walk, instruction: Value) -> Option<()> {
        let callee = walk.site.callee;
        let (operation, operands) = (callee.operation(instruction), callee.operands(instruction));
        self.instructions += 1;
        self.vector_instructions +=
            u32::from(callee.ty(instruction).is_vector() || operation == Operation::ExtractElement);
        if walk.known(instruction).is_some() || callee.is_marker(instruction) {
            return Some(());
        }
        let cost = match operation {
            Operation::Load(access) | Operation::Store(access) if access.is_plain() => {
                let (&address, stored) = operands.split_last()?;
                self.spoil(walk, stored);
                match self.slot(walk, address) {
                    Some(savings) => *savings += INSTRUCTION,
                    None => self.cost += INSTRUCTION,
                }
                return Some(());
            }
            Operation::Call(_) if callee.called_intrinsic(instruction).is_some_and(intrinsics::is_bulk_access) => {
                self.cost += INSTRUCTION;
                return Some(());
            }
            Operation::Alloca { allocated, .. } => {
                let count = u64::try_from(walk.number(operands[0])?.unsigned()).ok()?;
                let bytes = callee.module.size_of(allocated).checked_mul(count)?;
                let is_fixed = callee.is_constant(operands[0]) || bytes <= MAX_FIXED_ALLOCA_BYTES;
                (is_fixed && callee.block(instruction) == callee.entry()).then_some(())?;
                self.stack_bytes = self.stack_bytes.saturating_add(bytes);
                INSTRUCTION
            }
            _ if operation.is_terminator() => self.terminator(walk, instruction),
            Operation::Call(_) => inner_call(walk, instruction),
            _ => INSTRUCTION * i32::from(!is_free(walk, instruction)),
        };
        self.cost = self.cost.saturating_add(cost);
        self.spoil(walk, operands);
        Some(())
    }

    fn slot(&mut self, walk: &Walk, pointer: Value) -> Option<&mut i32> {
        if let Known::Address { object, .. } = walk.known(pointer)? { self.savings[object].as_mut() } else { None }
    }

    /// Takes back what was saved on the slots that `values` point into.
    fn spoil(&mut self, walk: &Walk, values: &[Value]) {
        for &value in values.iter().filter(|&&value| walk.site.callee.ty(value) == Type::PTR) {
            if let Some(Known::Address { object, .. }) = walk.known(value) {
                self.cost += self.savings[object].take().unwrap_or(0);
            }
        }
    }

    fn terminator(&mut self, walk: &Walk, terminator: Value) -> i32 {
        let callee = walk.site.callee;
        let cost = match callee.operation(terminator) {
            Operation::Jump | Operation::Unreachable => return 0,
            Operation::Return => return INSTRUCTION * i32::from(std::mem::replace(&mut self.has_returned, true)),
            Operation::Branch | Operation::Switch if walk.is_constant(callee.operand(terminator, 0)) => return 0,
            Operation::Switch => switch(callee, terminator),
            Operation::Invoke(_) | Operation::CallBr(_) => inner_call(walk, terminator),
            _ => INSTRUCTION,
        };
        self.has_branches |= callee.block_operands(terminator).len() > 1;
        cost
    }
}

fn inner_call(walk: &Walk, call: Value) -> i32 {
    let callee = walk.site.callee;
    match callee.called_intrinsic(call) {
        Some(Intrinsic::IsConstant | Intrinsic::ObjectSize | Intrinsic::Expect | Intrinsic::ThreadLocalAddress) => 0,
        Some(_) => INSTRUCTION,
        None => {
            let target = callee.callee(call);
            let penalty = match () {
                _ if callee.inline_asm_of(call).is_some() => 0,
                _ if callee.is_constant(target) => CALL,
                _ if walk.is_constant(target) => -RESOLVED_CALL_BONUS,
                // The caller may yet come to know the target.
                _ => 0,
            };
            penalty + INSTRUCTION * (1 + callee.arguments_of(call).len() as i32)
        }
    }
}

/// A table if the cases are dense, and otherwise a tree of comparisons.
fn switch(view: View, switch: Value) -> i32 {
    let cases = view.cases(switch).len() as i32;
    let numbers = || view.cases(switch).filter_map(|(case, _)| view.as_signed(case));
    let span = numbers().max().zip(numbers().min()).map_or(0, |(high, low)| high.abs_diff(low).saturating_add(1));
    let has_default = view.operation(view.first_non_phi(view.block_operands(switch)[0])) != Operation::Unreachable;
    let destinations = || view.distinct_successors(view.block(switch)).len() as i32 - 1;
    let instructions = match () {
        _ if cases <= MAX_CHAIN_CASES => 2 * (cases - i32::from(!has_default)),
        // A test of bits for each destination.
        _ if span <= 64 && destinations() <= MAX_CHAIN_CASES => 2 * destinations(),
        _ if span <= 10 * cases as u64 => span as i32 + 2 + 2 * i32::from(has_default),
        _ => 3 * cases - 2,
    };
    instructions.saturating_mul(INSTRUCTION)
}

/// Whether it makes no instruction of its own.
fn is_free(walk: &Walk, instruction: Value) -> bool {
    let callee = walk.site.callee;
    let operand = |index| callee.operand(instruction, index);
    let is_assumed = || callee.users(instruction).all(|user| callee.called_intrinsic(user) == Some(Intrinsic::Assume));
    match callee.operation(instruction) {
        Operation::Phi | Operation::Freeze | Operation::ExtractValue(_) => true,
        Operation::Cast(CastOp::BitCast | CastOp::PtrToInt | CastOp::IntToPtr) => true,
        Operation::Cast(CastOp::Trunc) => callee.ty(instruction).is_integer(),
        Operation::Cast(op @ (CastOp::ZExt | CastOp::SExt)) => {
            matches!(callee.operation(operand(0)), Operation::Load(_))
                || op == CastOp::ZExt && callee.ty(operand(0)) == Type::I32 && callee.ty(instruction) == Type::I64
        }
        Operation::GetElementPtr { .. } => {
            let mut has_index = false;
            let scaled = |index, stride| {
                let fits = walk.is_constant(index)
                    || matches!(stride, 1 | 2 | 4 | 8) && !std::mem::replace(&mut has_index, true);
                fits.then_some(())
            };
            callee.split_offset(instruction, scaled).is_some()
        }
        Operation::Select => walk.is_constant(operand(0)),
        Operation::Binary(op) => [0, 1].into_iter().any(|index| {
            (index == 1 || op.is_commutative())
                && walk.number(operand(index)).is_some_and(|number| match op {
                    BinaryOp::Mul | BinaryOp::UDiv | BinaryOp::SDiv => number.is_one(),
                    BinaryOp::And => number.is_all_ones(),
                    _ => number.is_zero(),
                })
        }),
        Operation::ICmp(_) => is_assumed(),
        _ => false,
    }
}
