//! The ways in which the types and the arguments of a call pick its instruction.

use llc_isel::Results;
use llc_isel::intrinsic::Refusal;
use llc_machine_ir::{Opcode, Type, VReg, op};
use smallvec::smallvec;

use super::Call;
use crate::opcodes::*;
use crate::select::vector::reduce::across;

#[derive(Clone, Copy)]
pub(super) enum Form {
    Exactly(Opcode),
    /// The member with the shape of the result, as for the next with that of the first argument.
    ByResult(Family),
    ByArgument(Family),
    /// The member for the size of the lanes.
    ByLane(Family),
    /// A list of whole registers. Those with one lane have no fields to interleave, and take the second family.
    List(Family, Family),
    /// A shift by a register, and the shifts by a number to the left and to the right that do the same.
    Shift(Family, Option<Family>, Option<Family>),
    /// Between floats and integers: in vector registers, and with the integer in a `w` or an `x` register.
    Convert(Family, [Family; 2]),
    /// A product with one lane of the second argument, whose number is the third.
    WithLane(Family),
    /// The product of lanes that have been extended with this opcode. The selector knows what to fold into that.
    LongProduct(Opcode),
    /// Combines all lanes with the first opcode, and extends the result with the second.
    Across(Opcode, Opcode),
    /// Adds all lanes in twice their width: the family, that for two lanes, and the extension of the result.
    LongSum(Family, Family, Opcode),
    /// For 1, 2, 4 and 8 bytes. The translator has put the size last.
    Exclusive([Opcode; 4]),
    /// With this system register as the first operand that is read.
    System(Opcode, i64),
    Prefetch,
    /// Older IR has it for this generic operation on one value.
    Generic(Opcode),
}

impl Call<'_, '_> {
    pub(super) fn translate(mut self, form: Form) -> Result<Results, Refusal> {
        let argument = self.arguments.first().map_or(Type::VOID, |&first| self.builder.ty(first));
        let result = self.results.first().copied().unwrap_or(Type::VOID);
        let moved = if self.results.is_empty() { argument } else { result };
        let opcode = match form {
            Form::Exactly(opcode) => opcode,
            Form::ByResult(family) => member(family, result)?,
            Form::ByArgument(family) => member(family, argument)?,
            Form::ByLane(family) => member(family, moved.element())?,
            Form::List(_, family) if moved.lanes() == 1 => family.of(Shape::V1D).ok_or(Refusal::Signature)?,
            Form::List(family, _) => member(family, moved)?,
            Form::Shift(by_register, left, right) => self.shift(result, by_register, left, right)?,
            Form::Convert(_, general) if result.is_integer() => {
                member(general[usize::from(result == Type::I64)], argument)?
            }
            Form::Convert(_, general) if argument.is_integer() => {
                member(general[usize::from(argument == Type::I64)], result)?
            }
            Form::Convert(family, _) => member(family, if result.element().is_float() { result } else { argument })?,
            Form::WithLane(family) => {
                self.repeat_lane(result).ok_or(Refusal::Signature)?;
                member(family, result)?
            }
            Form::LongProduct(extension) => return self.long_product(extension, argument, result),
            Form::Across(step, extension) => return self.across(step, extension, argument),
            Form::LongSum(family, for_two, extension) => {
                let opcode = member(if argument.lanes() == 2 { for_two } else { family }, argument)?;
                return self.first_lane(opcode, Type::integer(2 * argument.element_bits()), extension);
            }
            Form::Exclusive(by_size) => {
                let bytes = self.arguments.pop().and_then(|bytes| self.builder.function.constant(bytes));
                by_size[[1, 2, 4, 8].iter().position(|&size| Some(size) == bytes).ok_or(Refusal::Signature)?]
            }
            Form::System(opcode, register) => {
                self.arguments.insert(0, self.builder.constant(Type::I64, register));
                opcode
            }
            Form::Generic(opcode) => {
                let is_typed =
                    self.results == [argument] && argument.element().is_float() == (opcode == op::FROUNDEVEN);
                let (&[value], true) = (&self.arguments[..], is_typed) else { return Err(Refusal::Signature) };
                return Ok(smallvec![self.builder.unary(opcode, value)]);
            }
            Form::Prefetch => {
                self.prefetch_operands().ok_or(Refusal::Signature)?;
                PRFM
            }
        };
        self.instruction(opcode)
    }

    fn shift(
        &mut self,
        ty: Type,
        by_register: Family,
        left: Option<Family>,
        right: Option<Family>,
    ) -> Result<Opcode, Refusal> {
        let amount = self.arguments.get(1).and_then(|&amount| self.builder.function.constant(amount));
        let by_number = amount.and_then(|amount| {
            let opcode = member(if amount < 0 { right } else { left }?, ty).ok()?;
            Some((opcode, amount.checked_abs().filter(|&amount| takes_number(opcode, 2, amount))?))
        });
        let Some((opcode, amount)) = by_number else { return member(by_register, ty) };
        self.arguments[1] = self.builder.constant(Type::I64, amount);
        Ok(opcode)
    }

    fn repeat_lane(&mut self, ty: Type) -> Option<()> {
        let [whole, vector, lane] = self.arguments[..] else { return None };
        let from = Some(self.builder.ty(vector)).filter(|from| from.is_vector() && ty.is_vector())?;
        let lane = u32::try_from(self.builder.function.constant(lane)?).ok().filter(|&lane| lane < from.lanes())?;
        self.arguments = smallvec![whole, self.builder.shuffle(vector, vector, (0..ty.lanes()).map(|_| Some(lane)))];
        Some(())
    }

    fn long_product(&mut self, extension: Opcode, narrow: Type, wide: Type) -> Result<Results, Refusal> {
        let is_doubled = narrow.element().is_integer() && narrow.bits() == 64 && self.results.len() == 1;
        match self.arguments[..] {
            [left, right]
                if is_doubled
                    && self.builder.ty(right) == narrow
                    && wide == narrow.with_element(Type::integer(2 * narrow.element_bits())) =>
            {
                let [left, right] = [left, right].map(|factor| self.builder.convert(extension, wide, factor));
                Ok(smallvec![self.builder.binary(op::MUL, left, right)])
            }
            _ => Err(Refusal::Signature),
        }
    }

    fn across(&mut self, step: Opcode, extension: Opcode, ty: Type) -> Result<Results, Refusal> {
        let [mut vector] = self.arguments[..] else { return Err(Refusal::Signature) };
        let mut shape = shape_of(ty).filter(|_| ty.lanes() > 1).ok_or(Refusal::Signature)?;
        if step == op::FADD && shape == Shape::V4S {
            (vector, shape) = (self.emit(FADDP_4S, &[ty], &[vector; 2])?[0], Shape::V2S);
        }
        let operation = across(step, shape, vector).ok_or_else(|| refusal_of(ty))?;
        self.arguments = operation.arguments;
        self.first_lane(operation.opcode, ty.element(), extension)
    }

    /// The call as an instruction that leaves its result in the first lane, which is of type `lane`.
    fn first_lane(&mut self, opcode: Opcode, lane: Type, extension: Opcode) -> Result<Results, Refusal> {
        let ty = match *self.results {
            [ty] if ty == lane || ty.is_integer() && lane.is_integer() => ty,
            _ => return Err(Refusal::Signature),
        };
        let arguments = std::mem::take(&mut self.arguments);
        let vector: VReg = self.emit(opcode, &[Type::vector(lane, 128 / lane.bits())], &arguments)?[0];
        let first = self.builder.extract_lane(vector, 0);
        Ok(smallvec![self.builder.resize(extension, ty, first)])
    }

    /// The operation has two bits for what is to come, two for the level of the cache, and one for streaming.
    fn prefetch_operands(&mut self) -> Option<()> {
        let [pointer, is_write, level, streams, is_data] = self.arguments[..] else { return None };
        let number = |value| self.builder.function.constant(value);
        let purpose = if number(is_data)? == 0 { 1 } else { 2 * (number(is_write)? & 1) };
        let operation = purpose << 3 | (number(level)? & 3) << 1 | number(streams)? & 1;
        let [operation, offset] = [operation, 0].map(|number| self.builder.constant(Type::I64, number));
        self.arguments = smallvec![operation, pointer, offset];
        Some(())
    }
}

fn shape_of(ty: Type) -> Option<Shape> {
    Shape::of_lanes(ty.lanes(), ty.element_bits())
}

fn member(family: Family, ty: Type) -> Result<Opcode, Refusal> {
    shape_of(ty).and_then(|shape| family.of(shape)).ok_or_else(|| refusal_of(ty))
}

/// Why a family has no member for a type.
fn refusal_of(ty: Type) -> Refusal {
    if ty.element() == Type::F16 { Refusal::Extension("fullfp16") } else { Refusal::Signature }
}
