//! Inline assembly, between the translator, which settles its constraints, and the assembler, which reads its text.

use cranelift_entity::entity_impl;
use llc_ir::Position;

use crate::{MachineFunction, Operand};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct InlineAssemblyId(u32);
entity_impl!(InlineAssemblyId, "asm");

/// What the first operand of an `INLINE_ASM` names. Clobbered registers are implicit definitions after the operands.
#[derive(Clone, Debug)]
pub struct InlineAssembly {
    /// The text as the IR has it, with `$0`, `${0:k}` and `$$`.
    pub template: Vec<u8>,
    pub is_intel_dialect: bool,
    /// What `$0`, `$1` and so on stand for.
    pub operands: Vec<AssemblyOperand>,
    /// Where the call stands in a text input.
    pub position: Option<Position>,
}

#[derive(Clone, Copy, Debug)]
pub struct AssemblyOperand {
    /// The index of its first operand in the instruction.
    pub index: u16,
    pub kind: AssemblyOperandKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssemblyOperandKind {
    /// A register, by default spelled for a value of this many bits.
    Register {
        bits: u32,
    },
    /// Three operands: a register or a slot, an offset from it, and the number of the address space.
    Memory,
    /// A number or a symbol.
    Immediate,
    Block,
}

impl MachineFunction {
    /// The first operand of an `INLINE_ASM` for text of our own, in which `$0` and so on are the `registers` operands that
    /// follow. It serves rare sequences that have labels inside.
    pub fn add_assembly(&mut self, text: &str, registers: u16) -> Operand {
        let operand = |index| AssemblyOperand { index, kind: AssemblyOperandKind::Register { bits: 64 } };
        let operands = (1..=registers).map(operand).collect();
        let assembly = InlineAssembly { template: text.into(), is_intel_dialect: false, operands, position: None };
        Operand::Imm(self.inline_assembly.push(assembly).as_u32().into())
    }
}
