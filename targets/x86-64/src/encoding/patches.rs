//! Code that is overwritten at run time. What patches it relies on the sizes here.

use llc_emit::{Label, Stream, Value};
use llc_ir::{Align, Result};
use llc_machine_ir::records::SledKind;
use llc_machine_ir::{MachineFunction, Opcode, Operand, Reference, SymbolRef};

use super::form::FORMS;
use super::instruction::Instruction;
use super::lower::{lower, value_of};
use super::output::Output;
use crate::address::Address;
use crate::opcodes::{CALL_I, CALL_R64, MOV_R64_M64, MOVABS_R64_I, RET};
use crate::registers::R11;

const SLED_BYTES: u32 = 11;
const CUSTOM_EVENT_BYTES: u32 = 17;
const TYPED_EVENT_BYTES: u32 = 22;

const SHORT_JUMP: u8 = 0xeb;
const SHORT_JUMP_BYTES: u32 = 2;
const DIRECT_CALL_BYTES: u32 = 5;

/// Calls through r11, and returns the size of that. Position-independent code cannot hold a symbol's address itself.
pub fn call(output: &mut Output, function: &MachineFunction, callee: Operand, stream: &mut Stream) -> Result<u32> {
    let (opcode, source, bytes) = match callee {
        Operand::Symbol(symbol) if function.options.is_position_independent() => {
            let entry = Address::relative(SymbolRef { reference: Reference::Got, ..symbol });
            (MOV_R64_M64, entry.operands().to_vec(), 10)
        }
        _ => (MOVABS_R64_I, vec![callee], 13),
    };
    let load = instruction(opcode, &[&[R11.into()], &source[..]].concat(), |it| value_of(function, it, stream))?;
    output.put(&load, stream)?;
    output.put(&instruction(CALL_R64, &[R11.into()], |_| Value::default())?, stream).map(|()| bytes)
}

/// A sled is switched by one store to its first two bytes, which are aligned for that.
pub fn sled(output: &mut Output, kind: SledKind, stream: &mut Stream) -> Result<Label> {
    stream.align(Align::at_least(2));
    let start = stream.label_here();
    let bytes = match kind {
        SledKind::Exit => {
            output.put(&instruction(RET, &[], |_| Value::default())?, stream)?;
            stream.nops(SLED_BYTES - 1);
            return Ok(start);
        }
        SledKind::CustomEvent => CUSTOM_EVENT_BYTES,
        SledKind::TypedEvent => TYPED_EVENT_BYTES,
        SledKind::Entry | SledKind::EntryWithArgument | SledKind::TailCall => SLED_BYTES,
    };
    let mut skipped = bytes - SHORT_JUMP_BYTES;
    stream.encoded_instruction(&[SHORT_JUMP, skipped as u8]);
    if let Some(name) = kind.trampoline() {
        let trampoline = Value::from(stream.named_label(name.as_bytes()));
        output.put(&instruction(CALL_I, &[Operand::None], |_| trampoline)?, stream)?;
        skipped -= DIRECT_CALL_BYTES;
    }
    stream.nops(skipped);
    Ok(start)
}

fn instruction(opcode: Opcode, operands: &[Operand], mut value: impl FnMut(Operand) -> Value) -> Result<Instruction> {
    let mut instruction = Instruction::new(&FORMS[0]);
    lower(&mut instruction, opcode, operands, false, &mut value).map(|()| instruction)
}
