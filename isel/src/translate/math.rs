//! The intrinsics that are always calls to the maths library: one call for each lane, in a type that the library has.

use llc_ir::{Error, FloatKind, Intrinsic, Result};
use llc_machine_ir::{Align, SlotKind, Type, VReg, op};
use smallvec::SmallVec;

use super::Translator;
use crate::Results;
use crate::call::Values;

/// The names for `float`, `double`, `long double` and `_Float128`.
type Names = [&'static str; 4];

/// How a function hands over its results.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outputs {
    Returned,
    /// As a `long`.
    Integer,
    /// The first is returned, and the second stored through a last argument.
    SecondStored,
    BothStored,
}

fn library_function(intrinsic: Intrinsic) -> Option<(Names, Outputs)> {
    macro_rules! names {
        ($stem:literal) => {
            [concat!($stem, "f"), $stem, concat!($stem, "l"), concat!($stem, "f128")]
        };
    }
    use Intrinsic::*;
    let names = match intrinsic {
        Lround => return Some((names!("lround"), Outputs::Integer)),
        Llround => return Some((names!("llround"), Outputs::Integer)),
        Lrint => return Some((names!("lrint"), Outputs::Integer)),
        Llrint => return Some((names!("llrint"), Outputs::Integer)),
        Modf => return Some((names!("modf"), Outputs::SecondStored)),
        Frexp => return Some((names!("frexp"), Outputs::SecondStored)),
        SinCos => return Some((names!("sincos"), Outputs::BothStored)),
        Powi => ["__powisf2", "__powidf2", "__powixf2", "__powitf2"],
        Pow => names!("pow"),
        Sin => names!("sin"),
        Cos => names!("cos"),
        Tan => names!("tan"),
        Asin => names!("asin"),
        Acos => names!("acos"),
        Atan => names!("atan"),
        Atan2 => names!("atan2"),
        Sinh => names!("sinh"),
        Cosh => names!("cosh"),
        Tanh => names!("tanh"),
        Exp => names!("exp"),
        Exp2 => names!("exp2"),
        Exp10 => names!("exp10"),
        Ldexp => names!("ldexp"),
        Log => names!("log"),
        Log2 => names!("log2"),
        Log10 => names!("log10"),
        // Only the constrained form gets here.
        Round => names!("round"),
        _ => return None,
    };
    Some((names, Outputs::Returned))
}

impl Translator<'_> {
    /// `None` for any other intrinsic.
    pub(super) fn math(&mut self, intrinsic: Intrinsic, operands: &[VReg], types: &[Type]) -> Result<Option<Results>> {
        let Some((names, outputs)) = library_function(intrinsic) else { return Ok(None) };
        if intrinsic == Intrinsic::Powi && self.builder.ty(operands[1]).element_bits() > 32 {
            return Err(Error::unsupported("'llvm.powi' with an exponent of more than 32 bits"));
        }
        let ty = self.builder.ty(operands[0]);
        let name = match ty.float_kind() {
            Some(FloatKind::Half | FloatKind::BFloat | FloatKind::Single) => names[0],
            Some(FloatKind::Double) => names[1],
            Some(FloatKind::Quad) if intrinsic == Intrinsic::Powi => names[3],
            _ if ty.element() == self.target.long_double() => names[2],
            Some(FloatKind::Quad) => names[3],
            _ => return Err(Error::unsupported(format_args!("'llvm.{intrinsic}' on '{ty}'"))),
        };
        if !ty.is_vector() {
            return self.scalar_math(name, outputs, operands, types).map(Some);
        }
        let elements: SmallVec<[Type; 2]> = types.iter().map(|ty| ty.element()).collect();
        let mut columns = vec![Values::new(); types.len()];
        for lane in 0..ty.lanes() {
            let builder = &mut self.builder;
            let in_lane = |&it: &VReg| if builder.ty(it).is_vector() { builder.extract_lane(it, lane) } else { it };
            let scalars: Values = operands.iter().map(in_lane).collect();
            for (column, result) in columns.iter_mut().zip(self.scalar_math(name, outputs, &scalars, &elements)?) {
                column.push(result);
            }
        }
        Ok(Some(columns.iter().map(|column| self.builder.build_vector(column)).collect()))
    }

    fn scalar_math(
        &mut self,
        name: &'static str,
        outputs: Outputs,
        operands: &[VReg],
        types: &[Type],
    ) -> Result<Results> {
        let mut arguments: Values = operands.iter().map(|&operand| self.library_argument(operand)).collect();
        let float = self.builder.ty(arguments[0]);
        let (returned, stored) = match outputs {
            Outputs::Returned => (float, &types[1..]),
            Outputs::Integer => (Type::I64, &types[1..]),
            Outputs::SecondStored => (float, &types[1..]),
            Outputs::BothStored => (Type::VOID, types),
        };
        let frame = &mut self.builder.function.frame;
        let slots: SmallVec<[_; 2]> =
            stored.iter().map(|_| frame.add_slot(SlotKind::Local, 16, Align::at_least(16))).collect();
        arguments.extend(slots.iter().map(|&slot| self.builder.slot_address(slot, 0)));
        let mut results =
            Results::from_iter(Some(self.library_call(name, &arguments, returned)?).filter(|_| returned != Type::VOID));
        for (&slot, ty) in slots.iter().zip(stored) {
            results.push(self.builder.load_slot(if ty.is_float() { float } else { Type::I32 }, slot, 0));
        }
        let builder = &mut self.builder;
        let narrow = |(result, &ty): (VReg, &Type)| {
            if ty.is_float() { builder.convert(op::FPTRUNC, ty, result) } else { builder.resize(op::SEXT, ty, result) }
        };
        Ok(results.into_iter().zip(types).map(narrow).collect())
    }

    /// A small float goes as a `float`. An exponent goes as an `int`, whose ends serve `ldexp` for any larger number.
    fn library_argument(&mut self, value: VReg) -> VReg {
        let (builder, mut value) = (&mut self.builder, value);
        let ty = builder.ty(value);
        if ty.is_float() {
            return if ty.bits() == 16 { builder.convert(op::FPEXT, Type::F32, value) } else { value };
        }
        if ty.bits() > 32 {
            value = builder.with_constant(op::SMIN, value, i32::MAX.into());
            value = builder.with_constant(op::SMAX, value, i32::MIN.into());
        }
        builder.resize(op::SEXT, Type::I32, value)
    }
}
