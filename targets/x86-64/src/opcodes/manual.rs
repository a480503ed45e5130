//! The rows of the instruction table that are no single form of the instruction set: control flow and pseudos.
//!
//! One that is not `PSEUDO` needs a case in `encoding::lower`.

use llc_machine_ir::OperandInfo::{Address, Block, Def, Immediate, Use};

use crate::features;
use crate::registers::{GENERAL, RAX, RCX, RDI, RSI, VECTOR, X87};

llc_machine_ir::define_opcodes! {
    first = super::GENERATED_COUNT;

    /// `block, condition`
    JCC [Block, Immediate] TERMINATOR READS_FLAGS;
    /// The symbol of a jump table may follow.
    JMP_R64 [Use(GENERAL)] TERMINATOR BARRIER INDIRECT VARIADIC;
    JMP_M64 [Address, Address, Address, Address] TERMINATOR BARRIER INDIRECT VARIADIC LOADS { memory_bytes: 8 };

    /// `symbol, clobbers, implicit registers...`
    CALL_I [Immediate] CALL LOADS STORES SIDE_EFFECTS WRITES_FLAGS VARIADIC;
    CALL_R64 [Use(GENERAL)] CALL LOADS STORES SIDE_EFFECTS WRITES_FLAGS VARIADIC;
    CALL_M64 [Address, Address, Address, Address] CALL LOADS STORES SIDE_EFFECTS WRITES_FLAGS VARIADIC { memory_bytes: 8 };
    /// `implicit registers...`
    RET [] TERMINATOR BARRIER RETURN VARIADIC;
    /// `popped_bytes, implicit registers...`
    RET_I [Immediate] TERMINATOR BARRIER RETURN VARIADIC;
    /// `symbol, argument_bytes, stack_shift, implicit registers...`: a jump, once the epilogue has moved the arguments.
    TAIL_CALL_I [Immediate, Immediate, Immediate] TERMINATOR BARRIER RETURN LOADS STORES SIDE_EFFECTS VARIADIC;
    TAIL_CALL_R64 [Use(GENERAL), Immediate, Immediate] TERMINATOR BARRIER RETURN LOADS STORES SIDE_EFFECTS VARIADIC;
    /// The address is that of an entry of the global offset table.
    TAIL_CALL_M64 [Address, Address, Address, Address, Immediate, Immediate]
        TERMINATOR BARRIER RETURN LOADS STORES SIDE_EFFECTS VARIADIC { memory_bytes: 8 };

    /// `symbol, clobbers, implicit definition of rax`: the call of `__tls_get_addr`, in the bytes that linkers rewrite.
    TLS_GENERAL_DYNAMIC [Immediate] CALL LOADS STORES SIDE_EFFECTS WRITES_FLAGS VARIADIC;
    TLS_LOCAL_DYNAMIC [Immediate] CALL LOADS STORES SIDE_EFFECTS WRITES_FLAGS VARIADIC;

    /// `xorps`, or with AVX `vxorps`, which clears the whole `ymm` register.
    ZERO_X [Def(VECTOR)] REMATERIALIZABLE CHEAP { features: features::SSE };
    /// `pcmpeqd` or `vpcmpeqd`
    ONES_X [Def(VECTOR)] REMATERIALIZABLE CHEAP { features: features::SSE2 };
    ONES_Y [Def(VECTOR)] REMATERIALIZABLE CHEAP { features: features::AVX2 };
    /// All 64 bits of a symbol's value.
    MOVABS_R64_I [Def(GENERAL), Immediate] REMATERIALIZABLE;
    /// `xor`
    ZERO_R32 [Def(GENERAL)] WRITES_FLAGS ZEROES_UPPER_BITS CHEAP;
    /// `sbb` of a register from itself: all ones if the carry is set, else zero.
    CARRY_MASK_R32 [Def(GENERAL)] READS_FLAGS WRITES_FLAGS ZEROES_UPPER_BITS;
    CARRY_MASK_R64 [Def(GENERAL)] READS_FLAGS WRITES_FLAGS;
    /// `rep bsf`, which is `tzcnt` where the processor has that and `bsf` elsewhere. The result for zero and the flags
    /// are undefined.
    REP_BSF_R32_R32 [Def(GENERAL), Use(GENERAL)] WRITES_FLAGS { latency: 3 };
    REP_BSF_R64_R64 [Def(GENERAL), Use(GENERAL)] WRITES_FLAGS { latency: 3 };
    /// `kind`: the trap of the undefined-behaviour sanitizer, which has its kind in the displacement.
    UD1_I [Immediate] SIDE_EFFECTS;

    /// `bytes`: takes back the stack that a callee has removed.
    UNDO_CALLEE_POP [Immediate] PSEUDO FRAME SIDE_EFFECTS;

    REP_MOVSB [] LOADS STORES { implicit_defs: &[RCX, RSI, RDI], implicit_uses: &[RCX, RSI, RDI] };
    REP_MOVSQ [] LOADS STORES { implicit_defs: &[RCX, RSI, RDI], implicit_uses: &[RCX, RSI, RDI] };
    REP_STOSB [] STORES { implicit_defs: &[RCX, RDI], implicit_uses: &[RAX, RCX, RDI] };
    REP_STOSQ [] STORES { implicit_defs: &[RCX, RDI], implicit_uses: &[RAX, RCX, RDI] };

    /// This and the rest work on the flat x87 registers, until the stackifier replaces them.
    FP_ZERO [Def(X87)] PSEUDO REMATERIALIZABLE CHEAP;
    FP_ONE [Def(X87)] PSEUDO REMATERIALIZABLE CHEAP;
    FP_LOAD_M32 [Def(X87), Address, Address, Address, Address] PSEUDO LOADS { memory_bytes: 4, latency: 5 };
    FP_LOAD_M64 [Def(X87), Address, Address, Address, Address] PSEUDO LOADS { memory_bytes: 8, latency: 5 };
    FP_LOAD_M80 [Def(X87), Address, Address, Address, Address] PSEUDO LOADS { memory_bytes: 10, latency: 5 };
    FP_LOAD_INTEGER_M32 [Def(X87), Address, Address, Address, Address] PSEUDO LOADS { memory_bytes: 4, latency: 9 };
    FP_LOAD_INTEGER_M64 [Def(X87), Address, Address, Address, Address] PSEUDO LOADS { memory_bytes: 8, latency: 9 };
    FP_STORE_M32 [Address, Address, Address, Address, Use(X87)] PSEUDO STORES { memory_bytes: 4 };
    FP_STORE_M64 [Address, Address, Address, Address, Use(X87)] PSEUDO STORES { memory_bytes: 8 };
    FP_STORE_M80 [Address, Address, Address, Address, Use(X87)] PSEUDO STORES { memory_bytes: 10 };
    /// Stores an integer in a slot. Without SSE3, the slot has [control words](crate::x87::USUAL_CONTROL) too.
    FP_TRUNCATE_M32 [Address, Address, Address, Address, Use(X87)] PSEUDO LOADS STORES { memory_bytes: 4 };
    FP_TRUNCATE_M64 [Address, Address, Address, Address, Use(X87)] PSEUDO LOADS STORES { memory_bytes: 8 };
    FP_ADD [Def(X87), Use(X87), Use(X87)] PSEUDO { latency: 3 };
    FP_SUB [Def(X87), Use(X87), Use(X87)] PSEUDO { latency: 3 };
    FP_MUL [Def(X87), Use(X87), Use(X87)] PSEUDO { latency: 5 };
    FP_DIV [Def(X87), Use(X87), Use(X87)] PSEUDO { latency: 16 };
    FP_NEGATE [Def(X87), Use(X87)] PSEUDO;
    FP_ABS [Def(X87), Use(X87)] PSEUDO;
    FP_SQRT [Def(X87), Use(X87)] PSEUDO { latency: 20 };
    /// Sets the flags as `ucomisd` does.
    FP_COMPARE [Use(X87), Use(X87)] PSEUDO WRITES_FLAGS { latency: 3 };
    /// `result, if_false, if_true, condition`, for a condition that [`can_select`](crate::x87::can_select).
    FP_SELECT [Def(X87), Use(X87), Use(X87), Immediate] PSEUDO READS_FLAGS { latency: 3 };
}
