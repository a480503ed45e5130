//! One worker's writer of instructions.

use llc_emit::{InstructionWriter, Label, Parser, Stream, TemplateOperand, Value};
use llc_ir::Result;
use llc_machine_ir::records::SledKind;
use llc_machine_ir::{Inst, MachineFunction, Opcode, Operand, Reference, SymbolRef, op};
use smallvec::SmallVec;

use super::branches::Distances;
use super::lower::lower;
use super::output::Output;
use super::sequences::Sequence;
use crate::assembler::{self, Assembler};
use crate::features;
use crate::opcodes::*;
use crate::peephole::split_stepping_store;
use crate::target::inverse_branch;

/// Lets an assembler take every instruction of the table. Features have been checked by then.
pub const ARCHITECTURE: &str = ".arch armv8.5-a+crc+aes+sha2+sha3+fp16+dotprod+memtag+rng";

#[derive(Default)]
pub struct Writer {
    output: Output,
    assembler: Assembler,
    distances: Distances,
}

impl Writer {
    #[inline]
    fn put(
        &mut self,
        function: &MachineFunction,
        opcode: Opcode,
        operands: &[Operand],
        stream: &mut Stream,
    ) -> Result<()> {
        let instruction = lower(opcode, operands, |operand| stream.operand_value(function, operand))?;
        self.output.put(&instruction, stream)
    }

    /// One that does not reach becomes the inverse branch around a jump.
    fn conditional_branch(&mut self, function: &MachineFunction, inst: Inst, stream: &mut Stream) -> Result<()> {
        let (opcode, last) = (function[inst].opcode(), function.info(inst).operands.len() - 1);
        let operands = &function.operands(inst)[..=last];
        if self.distances.reaches(function, inst, operands[last].as_block().expect("a branch ends with its block")) {
            return self.put(function, opcode, operands, stream);
        }
        let mut skip = SmallVec::<[Operand; 3]>::from_slice(operands);
        skip[last] = Operand::Imm(8);
        let inverse = inverse_branch(opcode, &mut skip).expect("the branch is conditional");
        self.put(function, inverse, &skip, stream)?;
        self.put(function, B, &operands[last..], stream)
    }

    fn sequence(&mut self, function: &MachineFunction, inst: Inst, stream: &mut Stream) -> Result<()> {
        let (opcode, operands) = (function[inst].opcode(), function.operands(inst));
        let source = operands[function.info(inst).operands.len() - 1];
        let symbol = stream.operand_value(function, source);
        let mut sequence = Sequence { output: &mut self.output, stream, symbol };
        match (opcode, source) {
            (ADDRESS, Operand::Symbol(SymbolRef { reference: Reference::Direct | Reference::Got, .. }))
                if function.options.code_model.is_large() =>
            {
                sequence.far_address(operands[0])
            }
            (ADDRESS, Operand::Symbol(symbol)) => sequence.address(operands[0], symbol.reference),
            (TLS_DESCRIPTOR_CALL, Operand::Symbol(symbol)) => sequence.descriptor_call(symbol.reference),
            (CONSTANT_W | CONSTANT_X, Operand::Imm(number)) => {
                sequence.constant(operands[0], number, opcode == CONSTANT_X)
            }
            _ => panic!("{} cannot take {source:?}", function.info(inst).name),
        }
    }
}

impl InstructionWriter for Writer {
    fn write(&mut self, function: &MachineFunction, inst: Inst, stream: &mut Stream) -> Result<()> {
        features::TABLE.require(function, inst)?;
        match function[inst].opcode() {
            op::JUMP => self.put(function, B, function.operands(inst), stream),
            B_IF | CBZ_W | CBZ_X | CBNZ_W | CBNZ_X | TBZ_W | TBZ_X | TBNZ_W | TBNZ_X => {
                self.conditional_branch(function, inst, stream)
            }
            CONSTANT_W | CONSTANT_X | ADDRESS | TLS_DESCRIPTOR_CALL => self.sequence(function, inst, stream),
            READ_SYSTEM => self.put(function, MRS, function.operands(inst), stream),
            STRIP_SIGNATURE => self.put(function, XPACLRI, &[], stream),
            opcode @ (UPDATE_LOOP | EXCHANGE_LOOP | EXCHANGE_PAIR_LOOP | PROBE_DOWN_TO) => {
                let symbol = stream.operand_value(function, Operand::Imm(0));
                Sequence { output: &mut self.output, stream, symbol }.repeat(opcode, function.operands(inst))
            }
            _ if let Some(parts) = split_stepping_store(function, inst) => {
                parts.iter().try_for_each(|(opcode, operands)| self.put(function, *opcode, operands, stream))
            }
            opcode => self.put(function, opcode, function.operands(inst), stream),
        }
    }

    fn write_patchable_call(
        &mut self,
        function: &MachineFunction,
        callee: Operand,
        stream: &mut Stream,
    ) -> Result<u32> {
        let symbol = stream.operand_value(function, callee);
        Sequence { output: &mut self.output, stream, symbol }.patchable_call(callee)
    }

    fn write_sled(
        &mut self,
        function: &MachineFunction,
        sled: Inst,
        kind: SledKind,
        stream: &mut Stream,
    ) -> Result<Label> {
        Sequence { output: &mut self.output, stream, symbol: Value::default() }.sled(function, sled, kind)
    }

    fn spell_operand(&mut self, operand: TemplateOperand, stream: &mut Stream, text: &mut String) -> Result<()> {
        assembler::spell_operand(operand, stream, text)
    }

    fn begin_assembly(&mut self, _: bool) {
        self.assembler = Assembler::default();
    }

    fn parse_instruction(&mut self, mnemonic: &str, parser: &mut Parser) -> Result<()> {
        self.assembler.instruction(mnemonic, parser, &mut self.output)
    }

    fn parse_directive(&mut self, directive: &str, parser: &mut Parser) -> Result<bool> {
        self.assembler.directive(directive, parser, &mut self.output)
    }

    fn syntax_directive(&self) -> Option<&'static str> {
        Some(ARCHITECTURE)
    }
}
