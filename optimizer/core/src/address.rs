//! Takes addresses apart into a base and offsets. Offsets wrap at 64 bits, as those of the IR do.

use llc_ir::{Constant, ConstantId, ConstantPool, Flags, GlobalId, Module, Operation, Type, Value};

use crate::View;

/// How many steps a search follows, so that a long chain costs no more than a short one.
const MAX_STEPS: usize = 16;

/// One step of a `getelementptr`.
enum Step {
    Field(i64),
    Stride(i64),
}

/// Tells what the index at `place` means within `ty`, and moves `ty` on.
fn step(module: &Module, ty: &mut Type, place: usize, number: Option<i64>) -> Option<Step> {
    if place > 0 && module.types.as_struct(*ty).is_some() {
        let offset = *module.field_offsets(*ty).get(usize::try_from(number?).ok()?)?;
        *ty = module.types.member(*ty, number? as u64)?;
        return Some(Step::Field(offset as i64));
    }
    if place > 0 {
        *ty = module.types.as_array(*ty)?.0;
    }
    Some(Step::Stride(module.checked_size_of(*ty)? as i64))
}

/// A constant address as a base, which is no `getelementptr` of numbers, and an offset.
pub fn split_constant(module: &Module, pool: &ConstantPool, mut address: ConstantId) -> (ConstantId, i64) {
    let own_offset = |expression: &llc_ir::Expression| {
        let Operation::GetElementPtr { mut source } = expression.operation else { return None };
        expression.operands[1..].iter().enumerate().try_fold(0i64, |offset, (place, &index)| {
            let number = pool.as_signed(index)?;
            Some(offset.wrapping_add(match step(module, &mut source, place, Some(number))? {
                Step::Field(bytes) => bytes,
                Step::Stride(bytes) => bytes.wrapping_mul(number),
            }))
        })
    };
    let mut offset = 0i64;
    while let Constant::Expression(expression) = &pool[address]
        && let Some(more) = own_offset(expression).filter(|_| pool.ty(address).is_pointer())
    {
        (address, offset) = (expression.operands[0], offset.wrapping_add(more));
    }
    (address, offset)
}

/// What an address is reckoned from. A constant may have no [`Value`] of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Base {
    Value(Value),
    Constant(ConstantId),
}

impl Base {
    pub fn as_value(self) -> Option<Value> {
        if let Base::Value(value) = self { Some(value) } else { None }
    }

    pub fn as_global(self, view: View) -> Option<GlobalId> {
        let Base::Constant(id) = self else { return None };
        if let Constant::Global(global) = view.constants[id] { Some(global) } else { None }
    }
}

impl View<'_> {
    /// Splits what a scalar `getelementptr` adds to its pointer. Returns the constant bytes, and hands `variable` each
    /// other index, which counts as sign-extended or cut to 64 bits, with its stride. Gives up if `variable` does.
    #[inline]
    pub fn split_offset(self, value: Value, mut variable: impl FnMut(Value, i64) -> Option<()>) -> Option<i64> {
        let Operation::GetElementPtr { mut source } = self.operation(value) else { return None };
        self.ty(value).is_pointer().then_some(())?;
        let mut offset = 0i64;
        for (place, &index) in self.operands(value)[1..].iter().enumerate() {
            let number = self.as_signed(index);
            match (step(self.module, &mut source, place, number)?, number) {
                (Step::Field(bytes), _) => offset = offset.wrapping_add(bytes),
                (Step::Stride(bytes), Some(number)) => offset = offset.wrapping_add(bytes.wrapping_mul(number)),
                (Step::Stride(bytes), None) => variable(index, bytes)?,
            }
        }
        Some(offset)
    }

    /// The bytes that `value` adds to its pointer, if it is a `getelementptr` of numbers.
    #[inline]
    pub fn constant_offset(self, value: Value) -> Option<i64> {
        self.split_offset(value, |_, _| None)
    }

    /// Whether the indices of a `getelementptr` are numbers that lead to its result without turning back or wrapping.
    /// Only then do its flags promise no more than they would for the whole offset.
    pub(crate) fn goes_straight(self, value: Value) -> bool {
        let Operation::GetElementPtr { mut source } = self.operation(value) else { return false };
        let mut offset = 0i64;
        self.operands(value)[1..].iter().enumerate().all(|(place, &index)| {
            let number = self.as_signed(index);
            let bytes = match (step(self.module, &mut source, place, number), number) {
                (Some(Step::Field(bytes)), _) => Some(bytes),
                (Some(Step::Stride(bytes)), Some(number)) if bytes != 0 || number == 0 => bytes.checked_mul(number),
                _ => None,
            };
            let onwards = bytes.filter(|bytes| bytes.signum() * offset.signum() >= 0);
            onwards.and_then(|bytes| offset.checked_add(bytes)).inspect(|&sum| offset = sum).is_some()
        })
    }

    /// Steps over constant offsets, in instructions and in constants.
    pub fn base_and_offset(self, pointer: Value) -> (Base, i64) {
        self.strip_offsets(pointer, Flags::empty())
    }

    /// The same, for instructions that have the flags `needed`.
    pub fn strip_offsets(self, mut pointer: Value, needed: Flags) -> (Base, i64) {
        let mut offset = 0i64;
        for _ in 0..MAX_STEPS {
            let Some(more) = self.constant_offset(pointer).filter(|_| self.flags(pointer).contains(needed)) else {
                break;
            };
            (pointer, offset) = (self.operand(pointer, 0), offset.wrapping_add(more));
        }
        let Some(id) = self.constant_id(pointer) else { return (Base::Value(pointer), offset) };
        let (base, more) = split_constant(self.module, &self.constants, id);
        (Base::Constant(base), offset.wrapping_add(more))
    }

    /// Steps over all offsets. In a long chain the result may still be a `getelementptr`.
    pub fn underlying_object(self, mut pointer: Value) -> Base {
        for _ in 0..MAX_STEPS {
            match self.operation(pointer) {
                Operation::GetElementPtr { .. } => pointer = self.operand(pointer, 0),
                Operation::Constant(id) => return Base::Constant(split_constant(self.module, &self.constants, id).0),
                _ => break,
            }
        }
        Base::Value(pointer)
    }

    /// The size of `value`, if it is an `alloca` of constant size.
    pub fn alloca_bytes(self, value: Value) -> Option<u64> {
        let Operation::Alloca { allocated, .. } = self.operation(value) else { return None };
        self.module.checked_size_of(allocated)?.checked_mul(self.as_integer(self.operand(value, 0))?)
    }

    /// The address and the type of a load, a store or an atomic update.
    #[inline]
    pub fn accessed(self, instruction: Value) -> Option<(Value, Type)> {
        let operand = |index| self.operand(instruction, index);
        match self.operation(instruction) {
            Operation::Load(_) => Some((operand(0), self.ty(instruction))),
            Operation::Store(_) => Some((operand(1), self.ty(operand(0)))),
            Operation::CmpXchg { .. } | Operation::AtomicRmw(..) => Some((operand(0), self.ty(operand(1)))),
            _ => None,
        }
    }
}
