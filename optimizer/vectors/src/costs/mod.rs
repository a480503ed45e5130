//! What operations cost on scalars and on vectors, in units of the throughput of a simple instruction.
//!
//! There is no table for each target. A cost is the length of the usual instruction sequence on a machine with the
//! skills of its [`VectorUnit`], times the registers that the type takes.

mod arithmetic;
mod conversions;
mod shuffles;

use llc_ir::{AttributeKind, CastOp, Operation, TargetInfo, Type, Value, VectorSkills, VectorUnit};
use llc_opt_core::{Int, View};

use crate::lanewise::{Lanewise, lane_bits, widened};
use crate::reducer::Reducer;
use crate::vectors::is_number;

pub type Cost = i64;

/// What shuffles cannot cheaply reach across.
const SEGMENT_BITS: u32 = 128;

#[derive(Clone, Copy)]
pub struct Costs<'a> {
    unit: VectorUnit,
    target: &'a dyn TargetInfo,
}

/// What is known of the last input: a factor, a divisor or the amount of a shift.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Amount {
    /// The same in all lanes.
    Number(Int),
    /// One for each lane.
    Numbers,
    /// The same in all lanes, and no constant.
    Uniform,
    Varying,
}

/// An operation, with all that its cost depends on but the number of lanes.
#[derive(Clone, Copy, Debug)]
pub struct Work {
    pub operation: Lanewise,
    pub result: Type,
    /// The lane of the last input.
    pub input: Type,
    pub amount: Amount,
    /// Whether all inputs have been extended from at most half their width.
    pub is_widening: bool,
}

impl Work {
    pub fn new(operation: Lanewise, ty: Type) -> Work {
        Work { operation, result: ty.element(), input: ty.element(), amount: Amount::Varying, is_widening: false }
    }

    /// That of an instruction, scalar or vector.
    pub fn of(view: View, operation: Lanewise, value: Value) -> Work {
        let inputs = operation.inputs(view, value);
        let last = inputs[inputs.len() - 1];
        let is_extended = |&input: &Value| {
            matches!(view.operation(input), Operation::Cast(CastOp::ZExt | CastOp::SExt))
                && 2 * lane_bits(view.ty(view.operand(input, 0))) <= lane_bits(view.ty(input))
        };
        let otherwise = if view.is_constant(last) { Amount::Numbers } else { Amount::Varying };
        Work {
            operation,
            result: view.ty(value).element(),
            input: view.ty(last).element(),
            amount: view.as_int(last).map_or(otherwise, Amount::Number),
            is_widening: inputs.iter().all(is_extended),
        }
    }
}

impl Amount {
    pub fn of_lanes(view: View, scalars: &[Value]) -> Amount {
        if scalars.iter().all(|&it| it == scalars[0]) {
            view.as_int(scalars[0]).map_or(Amount::Uniform, Amount::Number)
        } else if scalars.iter().all(|&it| is_number(&view, it)) {
            Amount::Numbers
        } else {
            Amount::Varying
        }
    }
}

impl<'a> Costs<'a> {
    /// `None` if the function is not to get vectors.
    pub fn new(view: View, target: &'a dyn TargetInfo) -> Option<Costs<'a>> {
        let attributes = &view.attributes().function;
        let mut unit = target.vector_unit().filter(|_| !attributes.has(AttributeKind::NoImplicitFloat))?;
        if let Some(preferred) = attributes.string("prefer-vector-width").and_then(|it| it.parse::<u32>().ok()) {
            let bits = 1 << preferred.max(SEGMENT_BITS).ilog2();
            (unit.integer_bits, unit.float_bits) = (unit.integer_bits.min(bits), unit.float_bits.min(bits));
        }
        Some(Costs { unit, target })
    }

    fn has(self, skill: VectorSkills) -> bool {
        self.unit.skills.contains(skill)
    }

    /// `with` on a machine that has `skill`.
    fn by(self, skill: VectorSkills, with: Cost, without: Cost) -> Cost {
        if self.has(skill) { with } else { without }
    }

    pub fn register_count(self) -> u32 {
        self.unit.registers
    }

    pub fn register_bits(self, ty: Type) -> u32 {
        if ty.element().is_float() { self.unit.float_bits } else { self.unit.integer_bits }
    }

    /// How many lanes of `ty` fill a register.
    pub fn full_lanes(self, ty: Type) -> u32 {
        (self.register_bits(ty) / lane_bits(ty).max(8)).max(1)
    }

    /// How many independent copies of a loop's body keep the machine busy.
    pub fn max_interleave(self) -> u32 {
        if self.unit.float_bits > SEGMENT_BITS { 4 } else { 2 }
    }

    pub fn registers(self, ty: Type) -> Cost {
        ty.lanes().div_ceil(self.full_lanes(ty)).into()
    }

    /// An operation on `lanes` lanes, which is scalar for one.
    pub fn work(self, work: Work, lanes: u32) -> Cost {
        if lanes == 1 {
            return self.scalar(work);
        }
        let direct = match work.operation {
            Lanewise::Cast(op) => self.conversion(op, widened(work.input, lanes), widened(work.result, lanes)),
            _ => self.in_one_register(work).map(|cost| cost * self.registers(widened(work.input, lanes))),
        };
        direct.unwrap_or_else(|| {
            let inputs =
                if matches!(work.operation, Lanewise::Binary(_)) && work.amount == Amount::Varying { 2 } else { 1 };
            Cost::from(lanes) * self.scalar(work)
                + inputs * self.extract_all(widened(work.input, lanes))
                + self.insert_all(widened(work.result, lanes))
        })
    }

    /// An instruction as it stands. An extension of a scalar load is part of the load.
    pub fn instruction(self, view: View, operation: Lanewise, value: Value) -> Cost {
        let is_folded = matches!(operation, Lanewise::Cast(CastOp::ZExt | CastOp::SExt))
            && !view.ty(value).is_vector()
            && matches!(view.operation(view.operand(value, 0)), Operation::Load(_));
        if is_folded { 0 } else { self.work(Work::of(view, operation, value), view.ty(value).lanes()) }
    }

    /// A load or a store.
    pub fn access(self, ty: Type) -> Cost {
        let is_tiny = ty.is_vector() && lane_bits(ty) * ty.lanes() < 32;
        self.registers(ty) + Cost::from(is_tiny)
    }

    /// A load or store of the lanes that a mask chooses.
    pub fn masked_access(self, ty: Type, is_store: bool) -> Cost {
        let piece = widened(ty, ty.lanes().min(self.full_lanes(ty)));
        if self.target.selects_masked_access(piece) {
            self.registers(ty) * if is_store { 6 } else { 2 }
        } else {
            self.branching_access(ty, is_store)
        }
    }

    /// The same, with a test and a branch for each lane.
    pub fn branching_access(self, ty: Type, is_store: bool) -> Cost {
        4 * Cost::from(ty.lanes()) + if is_store { self.extract_all(ty) } else { self.insert_all(ty) }
    }

    /// Combining all the lanes of `ty` into a scalar.
    pub fn reduction(self, reducer: Reducer, ty: Type) -> Cost {
        let lanes = ty.lanes().min(self.full_lanes(ty));
        let step = self.work(Work::new(reducer.operation, ty), lanes);
        let is_direct = matches!(reducer.operation, Lanewise::Call(_) | Lanewise::Binary(llc_ir::BinaryOp::Add));
        let within = if ty.element() == Type::I1 || is_direct && self.has(VectorSkills::REDUCTIONS) {
            2
        } else {
            Cost::from(lanes.ilog2()) * (step + 1) - 1
        };
        (self.registers(ty) - 1) * step + within + self.extract(ty, 0)
    }
}
