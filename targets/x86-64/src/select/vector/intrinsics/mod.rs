//! The intrinsics `llvm.x86.*`.
//!
//! Most are one instruction. Its operands are checked against the instruction table, since IR may declare an intrinsic
//! with any type. The detail of the `INTRINSIC` is the condition that its last result tests, if any.

mod composite;
mod select;
mod table;

use llc_ir::Result;
use llc_isel::intrinsic::{self, Arguments, Refusal, require};
use llc_isel::{Builder, Results};
use llc_machine_ir::{Bank, Opcode, OpcodeInfo, Operand, OperandInfo, Properties, Type, VReg, op};
use smallvec::SmallVec;

pub use self::select::select;
use self::table::Form;
use super::resize::CURRENT_ROUNDING;
use super::table::shift_by_immediate;
use crate::condition::Condition;
use crate::features::{self, AVX, F16C};
use crate::opcodes::*;
use crate::registers::{VECTOR, bank_of};

/// `name` is what follows `llvm.`.
pub fn translate(builder: &mut Builder, name: &str, arguments: &[VReg], results: &[Type]) -> Result<Results> {
    let translated = name.strip_prefix("x86.").ok_or(Refusal::Unknown).and_then(|name| match table::find(name) {
        Some((opcode, form)) => from_table(builder, opcode, form, arguments, results),
        None => composite::translate(builder, name, arguments, results),
    });
    let refine = |refusal| match refusal {
        Refusal::Unknown if name.starts_with("x86.avx512") => Refusal::Extension("avx512f"),
        _ => refusal,
    };
    translated.map_err(|refusal| refine(refusal).explain(name, &features::TABLE))
}

fn from_table(
    builder: &mut Builder,
    mut opcode: Opcode,
    form: Form,
    given: &[VReg],
    results: &[Type],
) -> Result<Results, Refusal> {
    let mut arguments: Arguments = given.into();
    if let Form::Arguments(order) | Form::Flag(_, order) = form {
        arguments =
            order.iter().map(|&index| given.get(index).copied()).collect::<Option<_>>().ok_or(Refusal::Signature)?;
    }
    let is_wide = given.iter().map(|&it| builder.ty(it)).chain(results.iter().copied()).any(super::is_wide);
    match (form, given) {
        (Form::Blend(with_avx), _) if is_wide || builder.function.has_features(AVX) => opcode = with_avx,
        (Form::ScalarAmount, &[_, amount]) if builder.ty(amount) == Type::I32 => {
            match builder.function.constant(amount) {
                Some(amount) => {
                    opcode = shift_by_immediate(opcode);
                    arguments[1] = builder.constant(Type::I32, (amount as u64).min(64) as i64);
                }
                None => arguments[1] = machine_value(builder, MOVD_X_R32, Type::vector(Type::I32, 4), &[amount]),
            }
        }
        (Form::Plain, &[_, _, predicate])
            if matches!(opcode, CMPPS_X_X_I | CMPPD_X_X_I | CMPSS_X_X_I | CMPSD_X_X_I)
                && builder.function.constant(predicate).is_some_and(|predicate| predicate >= 8) =>
        {
            require(builder, AVX)?;
        }
        _ => {}
    }
    let opcode = opcode.wide_form().filter(|_| is_wide).unwrap_or(opcode);
    let condition = if let Form::Flag(condition, _) = form { Some(condition) } else { None };
    checked_machine(builder, opcode, condition, results, &arguments)
}

fn checked_machine(
    builder: &mut Builder,
    opcode: Opcode,
    condition: Option<Condition>,
    results: &[Type],
    arguments: &[VReg],
) -> Result<Results, Refusal> {
    let info = builder.function.opcode_info(opcode);
    require(builder, info.features)?;
    let mut types: SmallVec<[Type; 3]> = results.into();
    let flag = condition.map(|_| types.pop().filter(|ty| ty.is_integer()).ok_or(Refusal::Signature)).transpose()?;
    if !suits(builder, info, &types, arguments) {
        return Err(Refusal::Signature);
    }
    let mut values = machine(builder, opcode, condition, &types, arguments);
    if let (Some(ty), Some(holds)) = (flag, values.last_mut()) {
        *holds = builder.resize(op::ZEXT, ty, *holds);
    }
    Ok(values)
}

/// Whether these can be the instruction's operands. An instruction that reads the flags first takes a carry.
fn suits(builder: &Builder, info: &OpcodeInfo, results: &[Type], arguments: &[VReg]) -> bool {
    let widest = super::register_bits(builder.function.options.features);
    let is_in = |bank: Bank, ty: Type| match bank {
        VECTOR => ty.is_vector() && (8..=64).contains(&ty.element_bits()) && [128, widest].contains(&ty.bits()),
        _ => matches!(ty, Type::I8 | Type::I16 | Type::I32 | Type::I64),
    };
    let (mut results, mut arguments) = (results.iter().copied(), arguments.iter().copied());
    let mut takes = |is_right: &dyn Fn(VReg) -> bool| arguments.next().is_some_and(is_right);
    let has_carry = !info.properties.contains(Properties::READS_FLAGS) || takes(&|it| builder.ty(it) == Type::I8);
    let has_explicit = (0..).zip(info.operands).all(|(index, operand)| match *operand {
        OperandInfo::Def(bank) => results.next().is_some_and(|ty| is_in(bank, ty)),
        OperandInfo::Use(bank) | OperandInfo::Tied(bank, _) => takes(&|it| is_in(bank, builder.ty(it))),
        OperandInfo::Address => Some(index) != info.address_start() || takes(&|it| builder.ty(it) == Type::I64),
        _ => takes(&|it| builder.ty(it).is_integer() && builder.function.constant(it).is_some()),
    });
    let has_implicit = info.implicit_uses.iter().all(|&register| takes(&|it| is_in(bank_of(register), builder.ty(it))));
    let mut defined = info.implicit_defs.iter();
    let are_defined = results.all(|ty| defined.next().is_some_and(|&register| is_in(bank_of(register), ty)));
    has_carry && has_explicit && has_implicit && are_defined && arguments.next().is_none()
}

/// An `INTRINSIC` with results of these types, and then an `i8` if there is a condition to test.
fn machine(
    builder: &mut Builder,
    opcode: Opcode,
    condition: Option<Condition>,
    types: &[Type],
    arguments: &[VReg],
) -> Results {
    let types = types.iter().copied().chain(condition.map(|_| Type::I8));
    intrinsic::emit(builder, opcode, condition.map_or(Operand::None, Operand::from), types, arguments).1
}

pub(super) fn machine_value(builder: &mut Builder, opcode: Opcode, ty: Type, arguments: &[VReg]) -> VReg {
    machine(builder, opcode, None, &[ty], arguments)[0]
}

/// A conversion between one `half` and one `float`, if there is an instruction for it.
pub fn convert_half(builder: &mut Builder, to: Type, value: VReg) -> Option<VReg> {
    match (to, builder.ty(value)) {
        _ if !builder.function.has_features(F16C) => None,
        (Type::F32, Type::F16) => Some(machine_value(builder, VCVTPH2PS_X_X, to, &[value])),
        (Type::F16, Type::F32) => {
            let rounding = builder.constant(Type::I8, CURRENT_ROUNDING.into());
            Some(machine_value(builder, VCVTPS2PH_X_X_I, to, &[value, rounding]))
        }
        _ => None,
    }
}
