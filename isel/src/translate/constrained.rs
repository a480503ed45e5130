//! Constrained floating point: operations that obey the current rounding mode, and whose exceptions are observed.
//!
//! Each becomes the ordinary operation with its operands and its result *pinned*: passed through an instruction that
//! has side effects and hides the value. No pass can then fold, share, move or drop the operation, and none has to know
//! about it. Vectors go lane by lane, so that no spare lane raises an exception.

use llc_ir::{Constant, Error, FloatPredicate, Intrinsic, Result, Value};
use llc_machine_ir::{
    AccessFlags, Align, MemoryAccess, Opcode, Operand, Properties, RegOperand, Role, SlotKind, Type, VReg, op,
};
use smallvec::smallvec;

use super::Translator;
use crate::call::Values;
use crate::{Builder, Results};

/// The ordinary operation.
#[derive(Clone, Copy)]
enum Plain {
    Binary(Opcode),
    Conversion(Opcode),
    Compare { predicate: FloatPredicate, is_signaling: bool },
    Intrinsic(Intrinsic),
}

impl Translator<'_> {
    /// `None` for any other intrinsic.
    pub(super) fn constrained(&mut self, call: Value, intrinsic: Intrinsic) -> Result<Option<Results>> {
        let Some(plain) = self.plain_operation(call, intrinsic)? else { return Ok(None) };
        let arguments = self.body.arguments_of(call);
        let count = arguments.iter().take_while(|&&argument| self.body.ty(argument) != Type::METADATA).count();
        let (operands, ty) = (self.each(&arguments[..count])?, self.type_of(call)?);
        let mut lanes = Values::new();
        for lane in 0..ty.lanes() {
            let builder = &mut self.builder;
            let in_lane = |&operand: &VReg| {
                let scalar =
                    if builder.ty(operand).is_vector() { builder.extract_lane(operand, lane) } else { operand };
                pin(builder, scalar)
            };
            let scalars: Values = operands.iter().map(in_lane).collect();
            let result = self.compute_plain(call, plain, &scalars, ty.element())?;
            lanes.push(pin(&mut self.builder, result));
        }
        Ok(Some(smallvec![if ty.is_vector() { self.builder.build_vector(&lanes) } else { lanes[0] }]))
    }

    fn plain_operation(&self, call: Value, intrinsic: Intrinsic) -> Result<Option<Plain>> {
        let Some(name) = intrinsic.name().strip_prefix("experimental.constrained.") else { return Ok(None) };
        Ok(Some(match name {
            "fadd" => Plain::Binary(op::FADD),
            "fsub" => Plain::Binary(op::FSUB),
            "fmul" => Plain::Binary(op::FMUL),
            "fdiv" => Plain::Binary(op::FDIV),
            "frem" => Plain::Binary(op::FREM),
            "fptosi" => Plain::Conversion(op::FPTOSI),
            "fptoui" => Plain::Conversion(op::FPTOUI),
            "sitofp" => Plain::Conversion(op::SITOFP),
            "uitofp" => Plain::Conversion(op::UITOFP),
            "fptrunc" => Plain::Conversion(op::FPTRUNC),
            "fpext" => Plain::Conversion(op::FPEXT),
            "fcmp" | "fcmps" => {
                Plain::Compare { predicate: self.stated_predicate(call)?, is_signaling: name == "fcmps" }
            }
            _ => return Ok(Intrinsic::from_name(name).map(Plain::Intrinsic)),
        }))
    }

    fn stated_predicate(&self, call: Value) -> Result<FloatPredicate> {
        let text = match self.body.arguments_of(call).get(2).and_then(|&argument| self.body.as_constant(argument)) {
            Some(&Constant::Metadata(name)) => self.body.metadata(self.module).string(name).map(str::from_utf8),
            _ => None,
        };
        let predicate = text.and_then(|text| FloatPredicate::from_name(text.ok()?));
        predicate.ok_or_else(|| Error::new("a constrained compare needs a predicate"))
    }

    fn compute_plain(&mut self, call: Value, plain: Plain, operands: &[VReg], ty: Type) -> Result<VReg> {
        // The legalizer builds `round` from a sum, which is right only when rounding to the nearest, and is inexact.
        if matches!(plain, Plain::Intrinsic(Intrinsic::Round))
            && !self.target.is_legal(self.builder.function.options.features, op::FROUND, ty, ty)
        {
            return Ok(self.math(Intrinsic::Round, operands, &[ty])?.expect("the library has round")[0]);
        }
        let builder = &mut self.builder;
        Ok(match plain {
            Plain::Binary(opcode) => builder.binary(opcode, operands[0], operands[1]),
            Plain::Conversion(opcode) => builder.convert(opcode, ty, operands[0]),
            Plain::Compare { predicate, is_signaling } => {
                if is_signaling {
                    signal_if_unordered(builder, operands[0], operands[1]);
                }
                builder.compare_floats(predicate, operands[0], operands[1])
            }
            Plain::Intrinsic(intrinsic) => self.intrinsic_on_values(call, intrinsic, operands, &[ty])?[0],
        })
    }
}

/// Infinity less itself is invalid, and zero less itself raises nothing.
fn signal_if_unordered(builder: &mut Builder, left: VReg, right: VReg) {
    let is_unordered = builder.compare_floats(FloatPredicate::Uno, left, right);
    let [infinity, zero] = [f32::INFINITY.to_bits().into(), 0].map(|bits| builder.constant(Type::I32, bits));
    let bits = builder.select(is_unordered, infinity, zero);
    let value = builder.bitcast(Type::F32, bits);
    let value = pin(builder, value);
    let difference = builder.binary(op::FSUB, value, value);
    pin(builder, difference);
}

/// What fits a word goes through empty inline assembly, and the rest through volatile memory.
fn pin(builder: &mut Builder, value: VReg) -> VReg {
    let ty = builder.ty(value);
    if ty.bits() > 64 {
        let slot = builder.function.frame.add_slot(SlotKind::Local, ty.bytes().into(), Align::at_least(16));
        let access = MemoryAccess { flags: AccessFlags::VOLATILE, ..builder.function.slot_access(slot, 0, ty.bytes()) };
        let address = builder.slot_address(slot, 0);
        builder.store(value, address, access);
        return builder.load(ty, address, access);
    }
    let (nothing, result) = (builder.function.add_assembly("", 0), builder.function.new_value(ty));
    let input = Operand::Reg(RegOperand { reg: value.into(), role: Role::empty(), tied_to: Some(1) });
    let inst = builder.emit(op::INLINE_ASM, &[nothing, Operand::def(result), input]);
    builder.function[inst].properties |= Properties::SIDE_EFFECTS;
    result
}
