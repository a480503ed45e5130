//! The rows of the instruction table that stand for several instructions.
//!
//! One that is not `PSEUDO` needs a case in `encoding::writer`.

use llc_machine_ir::OperandInfo::{Def, EarlyDef, Immediate, Use};

use crate::registers::{GENERAL, LINK, X};

llc_machine_ir::define_opcodes! {
    first = super::GENERATED_COUNT;

    /// `result, number`: any number, in the [fewest instructions](crate::constant::length). `MOV_IMM` is the cheap one.
    CONSTANT_W [Def(GENERAL), Immediate] REMATERIALIZABLE ZEROES_UPPER_BITS { latency: 2 };
    CONSTANT_X [Def(GENERAL), Immediate] REMATERIALIZABLE { latency: 2 };
    /// `result, symbol`: `adrp`, and then `add` for a direct reference or `ldr` for an entry of the global offset table.
    /// In the large code model, four moves.
    ADDRESS [Def(GENERAL), Immediate] REMATERIALIZABLE { latency: 2 };
    /// `symbol`: the call through a descriptor, in the four instructions that linkers rewrite. It leaves in x0 the offset
    /// from the thread pointer of the symbol.
    TLS_DESCRIPTOR_CALL [Immediate] CALL SIDE_EFFECTS WRITES_FLAGS VARIADIC { implicit_defs: &[X[0], X[1], LINK] };
    /// `result, register`: `mrs` of a register that changes, but is not the flags.
    READ_SYSTEM [Def(GENERAL), Immediate] SIDE_EFFECTS;
    /// `xpaclri`, which takes the signature off the address in the link register.
    STRIP_SIGNATURE [] { implicit_defs: &[LINK], implicit_uses: &[LINK] };
    /// `bytes`: see the generic instruction.
    UNDO_CALLEE_POP [Immediate] SIDE_EFFECTS FRAME PSEUDO;
    /// `sp, limit`: lowers the stack pointer to the limit, and touches every page on the way.
    PROBE_DOWN_TO [Def(GENERAL), Use(GENERAL)] SIDE_EFFECTS STORES WRITES_FLAGS;
    /// `old, temporary, pointer, value, operation, size, strength`: an `atomicrmw`. The size is a logarithm; the strength
    /// is one to acquire plus two to release. A value that is compared has been extended.
    UPDATE_LOOP [EarlyDef(GENERAL), EarlyDef(GENERAL), Use(GENERAL), Use(GENERAL), Immediate, Immediate, Immediate]
        LOADS STORES SIDE_EFFECTS WRITES_FLAGS { latency: 20 };
    /// `old, expected, new, pointer, size, strength`: a `cmpxchg`, which leaves the flags equal if it has stored.
    EXCHANGE_LOOP [EarlyDef(GENERAL), Use(GENERAL), Use(GENERAL), Use(GENERAL), Immediate, Immediate]
        LOADS STORES SIDE_EFFECTS WRITES_FLAGS { latency: 20 };
    /// The same without a size, and with two words for each value.
    EXCHANGE_PAIR_LOOP [
        EarlyDef(GENERAL), EarlyDef(GENERAL), Use(GENERAL), Use(GENERAL), Use(GENERAL), Use(GENERAL), Use(GENERAL), Immediate
    ] LOADS STORES SIDE_EFFECTS WRITES_FLAGS { latency: 20 };
}
