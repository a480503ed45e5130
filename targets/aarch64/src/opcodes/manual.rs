//! The rows of the instruction table that stand for several instructions.
//!
//! One that is not `PSEUDO` needs a case in `encoding::sequences`.

use llc_machine_ir::OperandInfo::{Def, Immediate};

use crate::registers::{GENERAL, LINK, X};

llc_machine_ir::define_opcodes! {
    first = super::GENERATED_COUNT;

    /// `result, number`: any number, in the [fewest instructions](crate::constant::length). `MOV_IMM` is the cheap one.
    CONSTANT_W [Def(GENERAL), Immediate] REMATERIALIZABLE ZEROES_UPPER_BITS { latency: 2 };
    CONSTANT_X [Def(GENERAL), Immediate] REMATERIALIZABLE { latency: 2 };
    /// `result, symbol`: `adrp`, and then `add` for a direct reference or `ldr` for an entry of the global offset table.
    ADDRESS [Def(GENERAL), Immediate] REMATERIALIZABLE { latency: 2 };
    /// `symbol`: the call through a descriptor, in the four instructions that linkers rewrite. It leaves in x0 the offset
    /// from the thread pointer of the symbol or, for a local dynamic reference, of its module's block.
    TLS_DESCRIPTOR_CALL [Immediate] CALL SIDE_EFFECTS WRITES_FLAGS VARIADIC { implicit_defs: &[X[0], X[1], LINK] };
}
