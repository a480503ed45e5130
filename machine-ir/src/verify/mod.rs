//! The machine verifier. It checks these invariants, each from the [`Stage`] that establishes it:
//!
//! **Blocks**
//! - The layout names each block once. The entry has no predecessors. Successors and predecessors mirror each other.
//! - Phis come first, and terminators last: conditional branches, then one barrier.
//! - Every block that a terminator or its jump table names is a successor, and every branch edge is so named. An unwind
//!   edge leads from a block with a call that unwinds to a landing pad.
//! - A phi has one input for each predecessor.
//!
//! **Instructions**
//! - None is generic once selected, a phi once out of SSA form, or a pseudo once expanded.
//! - Operands are of the kinds, roles and banks that the table states, and the function has the opcode's features.
//! - A tied use names a definition of its bank, and from [`Stage::Tied`] on the same register.
//! - At [`Stage::Assigned`], every virtual register is assigned a physical one of its class.
//! - No register is virtual once allocated or a leaf once selected, and no operand is a slot once framed.
//! - A slot is in use and is followed by its offset. Copies stay within a bank and, once allocated, have a width.
//! - The operands of a generic instruction have the types that [its opcode](crate::op) states.
//!
//! **Values**
//! - In SSA form a virtual register has one definition, which it knows, and which dominates its uses.
//! - The flags are set in the block that reads them, and not by a call before the code is expanded and may be outlined.
//! - Until allocation, a physical register is defined in the block that reads it. After it, on some path to the read.
//!   Whether the right value arrives is the allocation checker's business.

mod blocks;
mod operands;
mod types;
mod values;

use std::fmt::Display;

use llc_ir::graph::Cfg;
use llc_ir::{Error, Module, Result};

use crate::{Block, FunctionText, Inst, MachineFunction, Stage};

/// Reports the first broken invariant, with its block and instruction.
pub fn verify(function: &MachineFunction, module: &Module) -> Result<()> {
    find_fault(function).map_err(|fault| {
        let mut message = format!("bad machine code: {}\n- block: %bb.{}", fault.message, fault.block.as_u32());
        if let Some(inst) = fault.inst {
            message += &format!("\n- instruction: {}", FunctionText { function, module }.inst(inst));
        }
        Error::new(message)
    })
}

/// The same, for a caller that has its own way to point at the place.
pub fn find_fault(function: &MachineFunction) -> Result<(), Fault> {
    blocks::check(function)?;
    for inst in function.all_insts() {
        operands::check(function, inst).and_then(|()| types::check(function, inst)).map_err(at(function, inst))?;
    }
    let cfg = Cfg::of(function);
    if function.stage <= Stage::Selected {
        values::check_ssa(function, &cfg)?;
    }
    values::check_flags(function)?;
    values::check_physical(function, &cfg)
}

pub struct Fault {
    pub message: String,
    pub block: Block,
    pub inst: Option<Inst>,
}

type Check = Result<(), Fault>;

/// The outcome of a check that leaves it to its caller to say where.
type Finding = Result<(), String>;

fn require(holds: bool, message: impl Display) -> Finding {
    if holds { Ok(()) } else { Err(message.to_string()) }
}

fn at(function: &MachineFunction, inst: Inst) -> impl Fn(String) -> Fault {
    move |message| Fault { message, block: function[inst].block(), inst: Some(inst) }
}

fn in_block(block: Block) -> impl Fn(String) -> Fault {
    move |message| Fault { message, block, inst: None }
}
