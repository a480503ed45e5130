//! What the targets' own intrinsics have in common.
//!
//! Most are one instruction, which stays an `INTRINSIC` until selection: `results..., opcode, detail, arguments...`.
//! The detail is the target's to use.

use llc_ir::Error;
use llc_machine_ir::features::FeatureTable;
use llc_machine_ir::{Features, Inst, MachineFunction, Opcode, Operand, Properties, Type, VReg, op};
use smallvec::SmallVec;

use crate::{Builder, Results};

pub type Arguments = SmallVec<[VReg; 5]>;

/// Why an intrinsic cannot be translated.
pub enum Refusal {
    Unknown,
    /// It belongs to this target feature, for which there are no instructions.
    Extension(&'static str),
    Signature,
    /// It needs these, which are off.
    Features(Features),
}

impl Refusal {
    /// `name` is what follows `llvm.`.
    pub fn explain(self, name: &str, features: &FeatureTable) -> Error {
        match self {
            Refusal::Unknown => Error::unsupported(format_args!("the intrinsic 'llvm.{name}'")),
            Refusal::Extension(feature) => {
                Error::unsupported(format_args!("the intrinsic 'llvm.{name}' of the target feature '{feature}'"))
            }
            Refusal::Signature => Error::new(format!("the intrinsic 'llvm.{name}' is called with the wrong operands")),
            Refusal::Features(missing) => {
                let names = features.names_of(missing).join("' and '");
                Error::new(format!("the intrinsic 'llvm.{name}' needs the target feature '{names}', which is off"))
            }
        }
    }
}

pub fn require(builder: &Builder, needed: Features) -> Result<(), Refusal> {
    let missing = needed.without(builder.function.options.features);
    if missing == Features::NONE { Ok(()) } else { Err(Refusal::Features(missing)) }
}

/// Makes an `INTRINSIC` that has the effects of its opcode.
pub fn emit(
    builder: &mut Builder,
    opcode: Opcode,
    detail: Operand,
    types: impl IntoIterator<Item = Type>,
    arguments: &[VReg],
) -> (Inst, Results) {
    let results: Results = types.into_iter().map(|ty| builder.function.new_value(ty)).collect();
    let mut operands: SmallVec<[Operand; 10]> = results.iter().map(|&result| Operand::def(result)).collect();
    operands.extend([Operand::Imm(opcode.0.into()), detail]);
    operands.extend(arguments.iter().map(|&argument| Operand::read(argument)));
    let inst = builder.emit(op::INTRINSIC, &operands);
    let effects = Properties::LOADS | Properties::STORES | Properties::SIDE_EFFECTS;
    let effects = builder.function.opcode_info(opcode).properties & effects;
    builder.function[inst].properties |= effects;
    (inst, results)
}

/// The operands of an `INTRINSIC`.
pub struct Parts {
    pub results: Arguments,
    pub opcode: Opcode,
    pub detail: Operand,
    pub arguments: Arguments,
}

impl Parts {
    pub fn of(function: &MachineFunction, inst: Inst) -> Parts {
        let results: Arguments = function.virtual_defs(inst).collect();
        Parts {
            opcode: Opcode(function.imm(inst, results.len()) as u16),
            detail: function.operands(inst)[results.len() + 1],
            arguments: function.virtual_reads(inst).collect(),
            results,
        }
    }
}
