//! The intrinsics `llvm.aarch64.*`.
//!
//! Most are a row of the [table]: a family of instructions, and a rule by which the types pick its shape. Their operands
//! are checked against the instruction table, since IR may declare an intrinsic with any type.

mod forms;
mod select;
mod table;

use llc_ir::Result;
use llc_isel::intrinsic::{self, Arguments, Refusal, require};
use llc_isel::{Builder, Results};
use llc_machine_ir::{Bank, Opcode, Operand, OperandInfo, Type, VReg, op};

pub(super) use self::select::Operation;
use crate::features;
use crate::opcodes::takes_number;
use crate::registers::{GENERAL, VECTOR};

/// `name` is what follows `llvm.`.
pub fn translate(builder: &mut Builder, name: &str, arguments: &[VReg], results: &[Type]) -> Result<Results> {
    // The old name of `llvm.roundeven`.
    if let (true, &[value], &[ty]) = (name.starts_with("aarch64.neon.frintn."), arguments, results)
        && builder.ty(value) == ty
        && ty.element().is_float()
    {
        return Ok(Results::from_slice(&[builder.unary(op::FROUNDEVEN, value)]));
    }
    let translated = name.strip_prefix("aarch64.").map(without_types).ok_or(Refusal::Unknown).and_then(|name| {
        let form =
            table::find(name).ok_or_else(|| table::extension_of(name).map_or(Refusal::Unknown, Refusal::Extension))?;
        if name.starts_with("neon.") {
            require(builder, features::NEON)?;
        }
        Call { builder, arguments: arguments.into(), results }.translate(form)
    });
    translated.map_err(|refusal| refusal.explain(name, &features::TABLE))
}

/// A name without the types that overload it, such as `.v4i32.p0`.
fn without_types(mut name: &str) -> &str {
    let is_type = |word: &str| {
        let size = word.strip_prefix(['v', 'i', 'f', 'p']).or(word.strip_prefix("bf"));
        size.is_some_and(|size| size.starts_with(|first: char| first.is_ascii_digit()))
    };
    while let Some((rest, _)) = name.rsplit_once('.').filter(|(_, last)| is_type(last)) {
        name = rest;
    }
    name
}

/// A call that is being translated.
struct Call<'a, 'f> {
    builder: &'a mut Builder<'f>,
    arguments: Arguments,
    results: &'a [Type],
}

impl Call<'_, '_> {
    /// The call as one instruction, whose operands are the results and then the arguments.
    fn instruction(&mut self, opcode: Opcode) -> Result<Results, Refusal> {
        let arguments = std::mem::take(&mut self.arguments);
        self.emit(opcode, self.results, &arguments)
    }

    fn emit(&mut self, opcode: Opcode, results: &[Type], arguments: &[VReg]) -> Result<Results, Refusal> {
        let info = self.builder.function.opcode_info(opcode);
        require(self.builder, info.features)?;
        if info.operands.len() != results.len() + arguments.len() {
            return Err(Refusal::Signature);
        }
        let (defs, uses) = info.operands.split_at(results.len());
        let held_result = |(info, &ty): (&OperandInfo, &Type)| match *info {
            OperandInfo::Def(bank) | OperandInfo::EarlyDef(bank) => held_in(bank, ty),
            _ => None,
        };
        let types: Vec<Type> =
            defs.iter().zip(results).map(held_result).collect::<Option<_>>().ok_or(Refusal::Signature)?;
        let held_argument = |((index, info), &value): ((usize, &OperandInfo), &VReg)| {
            let bank = match *info {
                OperandInfo::Use(bank) | OperandInfo::Tied(bank, _) => bank,
                OperandInfo::Address => GENERAL,
                OperandInfo::Immediate => {
                    let number = self.builder.function.constant(value).filter(|&it| takes_number(opcode, index, it))?;
                    return Some(self.builder.constant(Type::I64, number));
                }
                _ => return None,
            };
            Some(self.builder.bitcast(held_in(bank, self.builder.ty(value))?, value))
        };
        let held: Option<Arguments> = (defs.len()..).zip(uses).zip(arguments).map(held_argument).collect();
        let (_, values) = intrinsic::emit(self.builder, opcode, Operand::None, types, &held.ok_or(Refusal::Signature)?);
        Ok(values.into_iter().zip(results).map(|(value, &ty)| self.builder.bitcast(ty, value)).collect())
    }
}

/// The type with the same bits that the legalizer keeps in one register of `bank`.
fn held_in(bank: Bank, ty: Type) -> Option<Type> {
    match (bank, ty.lanes(), ty.bits()) {
        (GENERAL, ..) => matches!(ty, Type::I32 | Type::I64).then_some(ty),
        (VECTOR, 1, 16) => Some(Type::F16),
        (VECTOR, 1, 32) => Some(Type::F32),
        (VECTOR, 1, 64) => Some(Type::F64),
        (VECTOR, 2.., 64 | 128) if ty.element_bits() >= 8 => Some(ty),
        _ => None,
    }
}
