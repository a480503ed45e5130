//! One worker's writer of instructions.

use llc_emit::{InstructionWriter, Label, Options, Parser, Stream, TemplateOperand, Value};
use llc_ir::Result;
use llc_machine_ir::records::SledKind;
use llc_machine_ir::{Inst, MachineFunction, Operand, Properties};

use super::encode::Encoder;
use super::form::{self, FORMS};
use super::instruction::{Argument, Base, Instruction, Prefixes, Register};
use super::lower::{lower, value_of};
use super::output::Output;
use super::patches;
use super::shape::Class;
use crate::assembler::{self, Assembler};
use crate::features;
use crate::opcodes::{CALL_I, TAIL_CALL_I, TLS_GENERAL_DYNAMIC, TLS_LOCAL_DYNAMIC};
use crate::registers::RDI;

pub struct Writer {
    output: Output,
    assembler: Assembler,
    instruction: Instruction,
}

impl Writer {
    pub fn new(options: &Options) -> Writer {
        Writer {
            output: Output::new(options),
            assembler: Assembler::default(),
            instruction: Instruction::new(&FORMS[0]),
        }
    }

    /// The general form is padded with prefixes to the 16 bytes that the linker needs to rewrite it into any other.
    fn call_tls_resolver(&mut self, entry: Value, is_general: bool, stream: &mut Stream) -> Result<()> {
        let mut argument = Instruction::new(&FORMS[form::LEA_R64_M]);
        argument.arguments[..2]
            .copy_from_slice(&[Argument::Register(Register::new(Class::Qword, RDI.0)), Argument::Memory]);
        argument.memory.base = Base::InstructionPointer;
        argument.memory.displacement = entry.with_modifier(if is_general { "TLSGD" } else { "TLSLD" });
        let mut call = Instruction::new(&FORMS[form::CALL_REL32_64]);
        call.arguments[0] = Argument::Immediate;
        call.immediate = Value::from(stream.named_label(b"__tls_get_addr")).with_modifier("PLT");

        let padded = |prefixes| if is_general { prefixes } else { Prefixes::empty() };
        self.output.put_prefixes(padded(Prefixes::DATA16), stream);
        self.output.put(&argument, stream)?;
        self.output.put_prefixes(padded(Prefixes::DATA16), stream);
        self.output.put_prefixes(padded(Prefixes::DATA16 | Prefixes::REX64), stream);
        self.output.put(&call, stream)
    }
}

/// The size of an instruction that is one of the processor's, and no branch to a block.
pub fn measure(function: &MachineFunction, inst: Inst) -> Result<usize> {
    let (mut instruction, has_avx) = (Instruction::new(&FORMS[0]), function.has_features(features::AVX));
    let mut value = |operand: Operand| operand.as_imm().map_or(Label::Global(function.global).into(), Value::number);
    lower(&mut instruction, function[inst].opcode(), function.operands(inst), has_avx, &mut value)?;
    Ok(Encoder::new(false).encode(&instruction)?.0.len())
}

impl InstructionWriter for Writer {
    fn write(&mut self, function: &MachineFunction, inst: Inst, stream: &mut Stream) -> Result<()> {
        let (opcode, operands) = (function[inst].opcode(), function.operands(inst));
        features::TABLE.require(function, inst)?;
        let mut value = |operand: Operand| value_of(function, operand, stream);
        if matches!(opcode, TLS_GENERAL_DYNAMIC | TLS_LOCAL_DYNAMIC) {
            let entry = value(operands[0]);
            return self.call_tls_resolver(entry, opcode == TLS_GENERAL_DYNAMIC, stream);
        }
        lower(&mut self.instruction, opcode, operands, function.has_features(features::AVX), &mut value)?;
        // Without this, GNU as takes a jump to a definition in the same section straight there.
        if matches!(opcode, CALL_I | TAIL_CALL_I) && stream.is_preemptible(&self.instruction.immediate) {
            self.instruction.immediate.modifier = Some("PLT");
        }
        if function[inst].has(Properties::UNTRACKED) {
            self.instruction.prefixes |= Prefixes::NOTRACK;
        }
        self.output.put(&self.instruction, stream)
    }

    fn write_patchable_call(
        &mut self,
        function: &MachineFunction,
        callee: Operand,
        stream: &mut Stream,
    ) -> Result<u32> {
        patches::call(&mut self.output, function, callee, stream)
    }

    fn write_sled(&mut self, _: &MachineFunction, _: Inst, kind: SledKind, stream: &mut Stream) -> Result<Label> {
        patches::sled(&mut self.output, kind, stream)
    }

    fn spell_operand(&mut self, operand: TemplateOperand, stream: &mut Stream, text: &mut String) -> Result<()> {
        assembler::spell_operand(operand, stream, text)
    }

    fn begin_assembly(&mut self, is_intel_dialect: bool) {
        self.assembler = Assembler { is_intel: is_intel_dialect };
    }

    fn parse_instruction(&mut self, mnemonic: &str, parser: &mut Parser) -> Result<()> {
        self.assembler.instruction(mnemonic, parser, &mut self.output)
    }

    fn parse_directive(&mut self, directive: &str, parser: &mut Parser) -> Result<bool> {
        self.assembler.directive(directive, parser)
    }

    fn syntax_directive(&self) -> Option<&'static str> {
        self.output.is_intel.then_some(".intel_syntax noprefix")
    }
}
