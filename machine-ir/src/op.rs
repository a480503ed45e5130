//! The opcodes that all targets share.
//!
//! The first few last through the pipeline. The *generic* rest is what the translator makes of IR and selection
//! replaces. Their operands are typed virtual registers, definitions first; pointers are integers. Arithmetic, compares
//! and conversions also apply to vectors, lane by lane. Both operands of a shift have the same type.

use crate::{Opcode, OpcodeInfo, Properties};

macro_rules! opcodes {
    ($($(#[$documentation:meta])* $name:ident $(: $($property:ident)+)?;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Number { $($name),* }

        $($(#[$documentation])* pub const $name: Opcode = Opcode(Number::$name as u16);)*

        /// Row `n` is that of `Opcode(n)`.
        pub static TABLE: &[OpcodeInfo] = &[$({
            let stated = Properties::VARIADIC$($(.union(Properties::$property))+)?;
            let is_generic = $name.0 >= ADD.0;
            OpcodeInfo::new(stringify!($name), if is_generic { stated.union(Properties::GENERIC) } else { stated })
        }),*];
    };
}

opcodes! {
    /// `result, (value, predecessor)...`, with each predecessor once.
    PHI;
    /// `destination, source`, within one bank. From allocation on, [`InstData::bytes`](crate::InstData) is its width.
    COPY: CHEAP PSEUDO;
    /// `result`, with any value.
    IMPLICIT_DEF: META REMATERIALIZABLE CHEAP;
    /// `slot, offset, source`: stores [`InstData::bytes`](crate::InstData) of a register.
    SPILL: STORES PSEUDO;
    /// `destination, slot, offset`: loads [`InstData::bytes`](crate::InstData) of a register.
    RELOAD: LOADS PSEUDO;
    /// `block`
    JUMP: TERMINATOR BARRIER;
    /// `id, operands...`; see [`InlineAssembly`](crate::InlineAssembly).
    INLINE_ASM;
    /// `slot, 0`: the slot's contents matter from here on.
    LIFETIME_START: META SIDE_EFFECTS PSEUDO;
    /// `slot, 0`: the slot's contents no longer matter.
    LIFETIME_END: META SIDE_EFFECTS PSEUDO;
    /// `id`: from here on the frame is as that [`UnwindState`](crate::UnwindState) says.
    UNWIND_STATE: META SIDE_EFFECTS FRAME;
    /// Keeps memory accesses on their side of it.
    COMPILER_BARRIER: META SIDE_EFFECTS LOADS STORES;
    /// `result, if_true, if_false, condition`, with a target's condition of the flags. `finalize-isel` makes it a branch.
    CHOOSE: READS_FLAGS WRITES_FLAGS PSEUDO;
    /// Records where values are; see [`StackMap`](crate::records::StackMap).
    STACKMAP: CALL LOADS STORES SIDE_EFFECTS WRITES_FLAGS UNIQUE;
    /// The same, with a call that may be replaced.
    PATCHPOINT: CALL LOADS STORES SIDE_EFFECTS WRITES_FLAGS UNIQUE;
    /// `kind`, a [`SledKind`](crate::records::SledKind). One that is a call or a return has the rest of that.
    XRAY_SLED: SIDE_EFFECTS UNIQUE;
    /// `sections...`: the code up to the next such marker, or the block's end, is [listed](crate::records::PcSection).
    PC_SECTIONS: META SIDE_EFFECTS LOADS STORES UNIQUE;
    /// `block`: if the next instruction faults, the program goes on there. The block before this one has the edge.
    FAULT_SITE: META SIDE_EFFECTS UNIQUE;

    /// `result, left, right`, as for all that follow up to the unary operations.
    ADD;
    SUB;
    MUL;
    SDIV: MAY_TRAP;
    UDIV: MAY_TRAP;
    SREM: MAY_TRAP;
    UREM: MAY_TRAP;
    AND;
    OR;
    XOR;
    SHL;
    LSHR;
    ASHR;
    /// Rotates by the amount modulo the width.
    ROTL;
    ROTR;
    SMIN;
    SMAX;
    UMIN;
    UMAX;
    /// The upper half of the full product.
    SMUL_HIGH;
    UMUL_HIGH;
    SADD_SAT;
    UADD_SAT;
    SSUB_SAT;
    USUB_SAT;
    SSHL_SAT;
    USHL_SAT;
    FADD;
    FSUB;
    FMUL;
    FDIV;
    FREM;
    FCOPYSIGN;
    FMINNUM;
    FMAXNUM;
    FMINIMUM;
    FMAXIMUM;
    FMINIMUMNUM;
    FMAXIMUMNUM;

    /// `result, value`, as for all that follow up to the conversions.
    ABS;
    /// With [`Hints::NON_ZERO`](crate::Hints), the result for zero does not matter; the same for `CTTZ`.
    CTLZ;
    CTTZ;
    CTPOP;
    BSWAP;
    BITREVERSE;
    FNEG;
    FABS;
    FSQRT;
    FFLOOR;
    FCEIL;
    FTRUNC;
    FRINT;
    FNEARBYINT;
    FROUND;
    FROUNDEVEN;
    FCANONICALIZE;

    /// `result, value`, of two types, as for all conversions.
    TRUNC;
    ZEXT;
    SEXT;
    /// Widens with undefined upper bits.
    ANYEXT;
    BITCAST;
    FPEXT;
    FPTRUNC;
    FPTOSI;
    FPTOUI;
    FPTOSI_SAT;
    FPTOUI_SAT;
    SITOFP;
    UITOFP;

    /// `result, high, low, amount`
    FSHL;
    FSHR;
    /// `result, factor, factor, addend`, rounded once.
    FMA;
    /// The same, rounded once or twice.
    FMULADD;
    /// `result, overflowed, left, right`, as for the five that follow.
    SADD_OVERFLOW;
    UADD_OVERFLOW;
    SSUB_OVERFLOW;
    USUB_OVERFLOW;
    SMUL_OVERFLOW;
    UMUL_OVERFLOW;
    /// `low, high, left, right`: the full product.
    SMUL_WIDE;
    UMUL_WIDE;
    /// `results..., lefts..., rights...`: adds integers of several words, lowest first. As one instruction, it keeps
    /// the carry out of registers.
    ADD_CHAIN;
    SUB_CHAIN;
    /// `result, left, right, predicate`
    ICMP;
    FCMP;
    /// `result, value, classes`, with the mask of `llvm.is.fpclass`.
    IS_FPCLASS;
    /// `result, condition, if_true, if_false`. For vectors the condition is one `i1` or a vector of them.
    SELECT;

    /// `result, elements...`
    BUILD_VECTOR;
    /// `result, vector, index`, with an `i64` index that may be out of range.
    EXTRACT_ELEMENT;
    /// `result, vector, element, index`
    INSERT_ELEMENT;
    /// `result, first, second, mask`. The mask has a word for each lane of the result; all ones means undefined.
    SHUFFLE;

    /// `mask, left, right`, as for the next two. A lane of a mask is as wide as those compared, and all ones or all
    /// zeros. This group is made by the legalizer, which leaves no vector of `i1` and none that does not fill a register.
    MASK_EQ;
    MASK_SGT;
    MASK_UGT;
    /// `result, left, right`: the mean of unsigned lanes, rounded up. It is made only where it is legal.
    UAVERAGE;
    /// `mask, left, right, predicate`
    FCMP_MASK;
    /// `result, mask, if_true, if_false`
    BLEND;
    /// `result, vector`: an `i32` with the sign of each lane in the bit of its number, and zeros above.
    SIGN_BITS;
    /// `result, vector, half`: the lower (0) or upper (1) half of a wide register.
    HALF;
    /// `result, low, high`: a wide register from its halves.
    CONCAT;
    /// `result, vector, part`: extends as many lanes of a narrow register as the result has, after skipping `part` times
    /// as many.
    ZEXT_PART;
    SEXT_PART;
    /// `result, low, high`: the lanes of both, each cut to half its width.
    PACK;
    /// The same for lanes that fit as signed numbers. Where it is legal, others saturate; as for the next.
    PACK_SIGNED;
    /// The same for signed lanes that fit as unsigned numbers.
    PACK_UNSIGNED;
    /// `result, vector`: converts as many low lanes as both have, between floats or to or from signed integers.
    CONVERT_LOW;
    /// The same between `float`s and the `half`s whose bits are lanes of `i16`.
    CONVERT_FP16;
    /// `result, vector, amount`, with one `i32` for all lanes; as for the next two.
    SHL_UNIFORM;
    LSHR_UNIFORM;
    ASHR_UNIFORM;

    /// `result, address`. This and the next five have a [`MemoryAccess`](crate::MemoryAccess).
    LOAD: LOADS;
    /// `value, address`
    STORE: STORES;
    /// `old, address, value, operation`, the last an index into [`AtomicOp::ALL`](llc_ir::AtomicOp).
    ATOMIC_RMW: LOADS STORES SIDE_EFFECTS;
    /// `old, succeeded, address, expected, new`. Once legal, each value of 128 bits is two words, the low one first.
    CMPXCHG: LOADS STORES SIDE_EFFECTS;
    /// `ordering`
    FENCE: LOADS STORES SIDE_EFFECTS;
    /// `address, is_write, locality, is_data`
    PREFETCH: SIDE_EFFECTS;

    /// `condition, block`
    BRANCH_IF: TERMINATOR;
    /// `index, table`, with an `i64` index that is in range.
    BRANCH_TABLE: TERMINATOR BARRIER INDIRECT;
    /// `address`
    BRANCH_INDIRECT: TERMINATOR BARRIER INDIRECT;
    /// `callee, clobbers, implicit registers...`. The callee is a register or a symbol.
    CALL: CALL LOADS STORES SIDE_EFFECTS WRITES_FLAGS;
    /// `callee, argument_bytes, stack_shift, implicit registers...`; see [`Frame::popped_bytes`](crate::Frame).
    TAIL_CALL: TERMINATOR BARRIER RETURN LOADS STORES SIDE_EFFECTS;
    /// `implicit registers...`
    RETURN: TERMINATOR BARRIER RETURN;
    TRAP: SIDE_EFFECTS;
    DEBUG_TRAP: SIDE_EFFECTS;
    /// `kind`
    SANITIZER_TRAP: SIDE_EFFECTS;

    /// `result, bytes, alignment`
    DYNAMIC_ALLOCA: SIDE_EFFECTS;
    /// `bytes`: follows a call whose callee has removed its arguments, and puts the stack pointer back.
    UNDO_CALLEE_POP: SIDE_EFFECTS;
    /// `result, register`, for the stack or frame pointer.
    READ_REGISTER: SIDE_EFFECTS;
    /// `register, value`
    WRITE_REGISTER: SIDE_EFFECTS;
    /// `result, symbol`. The symbol's [`Reference`](crate::Reference) tells the access model.
    TLS_ADDRESS;
    /// `results..., id, arguments...`: one of the target's intrinsics.
    INTRINSIC;
}
