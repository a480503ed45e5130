//! Works out operations on constants.
//!
//! A [`Folder`] needs only a pool, so that it also serves initializers and functions that may not be changed. The free
//! functions here do the same for the values of a function. Undefined behaviour folds to poison.

mod addresses;
mod calls;
mod floats;
mod integers;
mod memory;

pub use floats::Float;
use llc_ir::{CastOp, Constant, ConstantId, ConstantPool, Flags, Module, Operation, Type, Value};
use llc_opt_core::{Function, Int, View};
pub use memory::{bytes, string};
use smallvec::SmallVec;

/// Larger aggregates are not taken apart.
const MAX_MEMBERS: u64 = 256;

type Constants = SmallVec<[ConstantId; 4]>;

/// The constant that an instruction gives. A call may still have an effect.
pub fn instruction(module: &Module, function: &mut Function, instruction: Value) -> Option<Value> {
    let operands = SmallVec::<[Value; 4]>::from_slice(function.operands(instruction));
    with_operands(module, function, instruction, &operands)
}

/// The constant that an instruction would give for other operands.
pub fn with_operands(
    module: &Module,
    function: &mut Function,
    instruction: Value,
    operands: &[Value],
) -> Option<Value> {
    let ty = function.ty(instruction);
    if let Some(library) =
        operands.iter().all(|&it| function.is_constant(it)).then(|| function.view(module).library_call(instruction))?
    {
        let arguments: Constants = operands[1..].iter().filter_map(|&it| function.constant_id(it)).collect();
        return in_function(module, function, |folder| folder.library(library, ty, &arguments));
    }
    operation(module, function, function.operation(instruction), function.flags(instruction), ty, operands)
}

/// The constant of type `ty` that an operation gives, if all its operands are constants. Calls are those of intrinsics.
pub fn operation(
    module: &Module,
    function: &mut Function,
    operation: Operation,
    flags: Flags,
    ty: Type,
    operands: &[Value],
) -> Option<Value> {
    let ids: Constants = operands.iter().map(|&operand| function.constant_id(operand)).collect::<Option<_>>()?;
    if may_flush_an_operand(function.view(module), operation, &ids) {
        return None;
    }
    let indices = match operation {
        Operation::ExtractValue(list) | Operation::InsertValue(list) => {
            SmallVec::<[u32; 4]>::from_slice(function.indices(list))
        }
        _ => SmallVec::new(),
    };
    in_function(module, function, |folder| match operation {
        Operation::ExtractValue(_) => folder.extract_value(ids[0], &indices),
        Operation::InsertValue(_) => folder.insert_value(ids[0], ids[1], &indices),
        _ => folder.operation(operation, flags, ty, &ids),
    })
}

/// Whether the operation computes with a denormal, in a function whose mode may take that for zero.
fn may_flush_an_operand(view: View, operation: Operation, operands: &[ConstantId]) -> bool {
    use Operation::{Binary, Call, Cast, FCmp};
    let pool: &ConstantPool = &view.constants;
    let is_denormal = |&id: &ConstantId| Float::of_constant(pool, id).is_some_and(Float::is_denormal);
    let flushes = |key: &str| {
        let mode = view.attributes().function.string(key);
        mode.is_some_and(|mode| mode.rsplit(',').next() != Some("ieee"))
    };
    matches!(operation, Binary(_) | FCmp(_) | Call(_) | Cast(CastOp::FpExt | CastOp::FpTrunc))
        && operands.iter().any(|id| is_denormal(id) || pool[*id].operands().iter().any(is_denormal))
        && (flushes("denormal-fp-math") || flushes("denormal-fp-math-f32"))
}

/// What a load of `ty` from `pointer` gives, if that points into a constant.
pub fn load(module: &Module, function: &mut Function, ty: Type, pointer: Value) -> Option<Value> {
    let (llc_opt_core::address::Base::Constant(base), offset) = function.view(module).base_and_offset(pointer) else {
        return None;
    };
    in_function(module, function, |folder| folder.load(ty, base, offset))
}

/// Makes a value of what `fold` finds.
pub fn in_function(
    module: &Module,
    function: &mut Function,
    fold: impl FnOnce(&mut Folder) -> Option<ConstantId>,
) -> Option<Value> {
    let id = fold(&mut Folder { module, pool: function.constants_mut() })?;
    Some(function.constant_value(id))
}

/// Operands and results are in `pool`, which is not the module's own.
pub struct Folder<'a> {
    pub module: &'a Module,
    pub pool: &'a mut ConstantPool,
}

impl Folder<'_> {
    /// The operands are those of the instruction. `extractvalue` and `insertvalue` have methods of their own.
    pub fn operation(
        &mut self,
        operation: Operation,
        flags: Flags,
        ty: Type,
        operands: &[ConstantId],
    ) -> Option<ConstantId> {
        use Operation::{
            Binary, Call, Cast, ExtractElement, FCmp, FNeg, Freeze, GetElementPtr, ICmp, InsertElement, Load, Select,
            ShuffleVector,
        };
        match (operation, operands) {
            (Load(access), &[pointer]) if !access.is_volatile => self.load(ty, pointer, 0),
            (GetElementPtr { source }, _) => self.address(source, flags, ty, operands),
            (Call(_), &[callee, ref arguments @ ..]) => {
                let intrinsic = match self.pool[callee] {
                    Constant::Intrinsic(intrinsic) => intrinsic,
                    Constant::Global(global) => self.module.globals[global].intrinsic()?,
                    _ => return None,
                };
                self.intrinsic(intrinsic, ty, arguments)
            }
            (Cast(CastOp::BitCast), &[value]) => self.reinterpret(value, ty),
            (Select, &[condition, if_true, if_false]) if !self.pool.ty(condition).is_vector() => {
                match self.pool[condition] {
                    Constant::Poison => Some(self.poison(ty)),
                    Constant::Undef => Some(if_false),
                    _ => Some(if self.int(condition)?.is_zero() { if_false } else { if_true }),
                }
            }
            (ExtractElement, &[vector, index]) => match self.lane_number(index, self.pool.ty(vector))? {
                Some(lane) => self.pool.member(vector, lane as u64, ty),
                None => Some(self.poison(ty)),
            },
            (InsertElement, &[vector, element, index]) => match self.lane_number(index, ty)? {
                Some(lane) => self.insert_value(vector, element, &[lane as u32]),
                None => Some(self.poison(ty)),
            },
            (ShuffleVector, &[first, second, mask]) => {
                let lanes = [self.members(first)?, self.members(second)?].concat();
                let poison = self.poison(ty.element());
                let pick = |lane| self.pool.lane_bits(mask, lane).map_or(poison, |index| lanes[index as usize]);
                let picked = (0..ty.lanes()).map(pick).collect();
                Some(self.pool.intern(ty, Constant::Aggregate(picked)))
            }
            (Binary(_) | FNeg | Cast(_) | ICmp(_) | FCmp(_) | Select | Freeze, _) if ty.is_vector() => {
                self.by_lane(ty, operands, |folder, lanes| folder.operation(operation, flags, ty.element(), lanes))
            }
            (Freeze, &[value]) => match self.pool[value] {
                Constant::Undef | Constant::Poison => Some(self.zero(ty)),
                ref constant => constant.operands().is_empty().then_some(value),
            },
            (Binary(_) | FNeg | Cast(_) | ICmp(_) | FCmp(_), _)
                if operands.iter().any(|&it| self.pool[it] == Constant::Poison) =>
            {
                Some(self.poison(ty))
            }
            (Binary(op), &[left, right]) if op.is_float() => self.float_binary(op, ty, left, right),
            (Binary(op), &[left, right]) => self.integer_binary(op, flags, ty, left, right),
            (FNeg, &[value]) if self.is_undef(value) => Some(value),
            (FNeg, &[value]) => Some(self.float(value)?.negated().to_constant(self.pool, ty)),
            (Cast(op), &[value]) => self.cast(op, flags, value, ty),
            (ICmp(predicate), &[left, right]) => self.compare(predicate, left, right).map(|it| self.boolean(it)),
            (FCmp(predicate), &[left, right]) => self.float_compare(predicate, left, right).map(|it| self.boolean(it)),
            _ => None,
        }
    }

    pub fn extract_value(&mut self, aggregate: ConstantId, indices: &[u32]) -> Option<ConstantId> {
        indices.iter().try_fold(aggregate, |aggregate, &index| {
            let ty = self.module.types.member(self.pool.ty(aggregate), index.into())?;
            self.pool.member(aggregate, index.into(), ty)
        })
    }

    pub fn insert_value(&mut self, aggregate: ConstantId, member: ConstantId, indices: &[u32]) -> Option<ConstantId> {
        let Some((&index, rest)) = indices.split_first() else { return Some(member) };
        let mut members = self.members(aggregate)?;
        members[index as usize] = self.insert_value(members[index as usize], member, rest)?;
        Some(self.pool.intern(self.pool.ty(aggregate), Constant::Aggregate(members.into())))
    }

    /// The lanes of a vector, or the members of a small aggregate.
    pub fn members(&mut self, id: ConstantId) -> Option<Vec<ConstantId>> {
        let count = self.module.types.member_count(self.pool.ty(id)).filter(|&count| count <= MAX_MEMBERS)?;
        (0..count as u32).map(|index| self.extract_value(id, &[index])).collect()
    }

    /// Scalar operands go to every lane.
    fn by_lane(
        &mut self,
        ty: Type,
        operands: &[ConstantId],
        mut fold: impl FnMut(&mut Self, &[ConstantId]) -> Option<ConstantId>,
    ) -> Option<ConstantId> {
        let is_uniform = operands.iter().all(|&it| !matches!(self.pool[it], Constant::Aggregate(_)));
        let mut at = |folder: &mut Self, lane: u32| {
            let pick = |&it: &ConstantId| {
                if folder.pool.ty(it).is_vector() { folder.extract_value(it, &[lane]) } else { Some(it) }
            };
            let lanes: Constants = operands.iter().map(pick).collect::<Option<_>>()?;
            fold(folder, &lanes)
        };
        let constant = match is_uniform {
            true => Constant::Splat(at(self, 0)?),
            false => Constant::Aggregate((0..ty.lanes()).map(|lane| at(self, lane)).collect::<Option<_>>()?),
        };
        Some(self.pool.intern(ty, constant))
    }

    /// The inner `None` stands for a lane that the vector does not have.
    fn lane_number(&self, index: ConstantId, vector: Type) -> Option<Option<u128>> {
        if matches!(self.pool[index], Constant::Undef | Constant::Poison) {
            return Some(None);
        }
        Some(Some(self.int(index)?.unsigned()).filter(|&lane| lane < vector.lanes().into()))
    }

    fn int(&self, id: ConstantId) -> Option<Int> {
        Int::of_constant(self.pool, id)
    }

    fn float(&self, id: ConstantId) -> Option<Float> {
        Float::of_constant(self.pool, id)
    }

    fn is_undef(&self, id: ConstantId) -> bool {
        self.pool[id] == Constant::Undef
    }

    fn poison(&mut self, ty: Type) -> ConstantId {
        self.pool.intern(ty, Constant::Poison)
    }

    fn zero(&mut self, ty: Type) -> ConstantId {
        self.pool.intern(ty, Constant::Zero)
    }

    fn boolean(&mut self, value: bool) -> ConstantId {
        self.pool.integer(Type::I1, value.into())
    }

    fn int_or_poison(&mut self, ty: Type, number: Option<Int>) -> ConstantId {
        match number {
            Some(number) => number.to_constant(self.pool, ty),
            None => self.poison(ty),
        }
    }
}
