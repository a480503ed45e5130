//! The opcodes of AArch64, and the instruction table.
//!
//! The build script makes most rows from the files in `table/`, which are the place to look an instruction up. The
//! aliases of Arm's manual (`cmp`, `mul`, `cset`, `ubfx`, `sxtl`) have rows of their own.
//!
//! # Names
//!
//! An opcode is `MNEMONIC[_FORM][_SHAPE]`: `ADD_W`, `ADD_IMM_X`, `LDR_POST_Q`, `FMLA_LANE_4S`, `BL`. Without the shape
//! it is a [`Family`], as in `family::ADD.of(Shape::V4S)`. The shape is that of the result, except that an instruction
//! with two widths of elements has the narrow one (`XTN_8B`, `UMULL2_16B`, `FCVTL_2S`), a reduction has its source
//! (`ADDV_4S`), and a conversion has the one that its name leaves open (`FCVTZS_TO_W_D`, `FCVT_TO_D_S`).
//!
//! | Form | After the registers |
//! |---|---|
//! | `IMM` | a number as it is written, not as it is encoded; for `FMOV_IMM`, the bits of an `f64` |
//! | `SHIFT`, `EXTEND`, `EXTENDX` | a [`Shift`](crate::shift::Shift) of the last register, which for `EXTEND` is a `w` |
//! | `LANE` | the number of a lane, behind its register |
//! | `LDR_X` | `base, offset`, in bytes. It becomes `ldur` where only that reaches |
//! | `LDR_INDEX_X`, `LDR_EXTEND_X` | `base, index, shift`, with an `x` or a `w` index |
//! | `LDR_PRE_X`, `LDR_POST_X` | `base, step`, and the new base is the last definition |
//!
//! # Operands
//!
//! Definitions come first and then the uses, each in the order of the assembly text; so a store starts with its value,
//! and a branch ends with its block. A register that is read and written is a definition and, at its place among the
//! uses, a tied use. Each opcode's documentation lists its operands, with `=` before definitions.
//!
//! - A slot may stand as the base of a load, a store or a pair with an offset, and in `ADD_SLOT`.
//! - [`takes_number`] tells whether a number fits. Additions, subtractions and compares take either sign.
//! - A symbol stands for the part of it that the instruction can hold: its page for `ADRP`, its low 12 bits as an
//!   addend or an offset, the next 12 for `ADD_HIGH`. Its [`Reference`](llc_machine_ir::Reference) picks the relocation.
//! - A list is as many operands as it has registers, which must be consecutive. So a list of two or more takes
//!   physical registers, copied to and from around the instruction, as do the pairs of `CASP`, and the last register of
//!   a multiplication by a 16-bit lane, which must be below v16.
//! - `MOV_X`, `ADD_X`, `SUB_X` and `CMP_X` also take the stack pointer where their extended forms do.
//! - Calls and returns take their clobbers and implicit registers after these operands, as the generic ones do;
//!   `B_TAIL` and `BR_TAIL` first take `argument_bytes, stack_shift`, and `BR` may take its jump table.
//!
//! An operand that cannot be encoded is an error at emission. Sequences of instructions are listed in `manual.rs`.

pub mod family;
mod manual;

pub use family::{Family, Shape};
use llc_machine_ir::{Opcode, OpcodeInfo};
pub use manual::*;

pub use crate::encoding::takes_number;

include!(concat!(env!("OUT_DIR"), "/opcodes.rs"));

#[allow(clippy::large_const_arrays)]
mod generated {
    use llc_machine_ir::OperandInfo::{self, Address, Block, Def, EarlyDef, Immediate, Tied, Use};
    use llc_machine_ir::processor::Work;
    use llc_machine_ir::{Features, OpcodeInfo, Properties};

    use crate::features;
    use crate::registers::{GENERAL, VECTOR};

    include!(concat!(env!("OUT_DIR"), "/rows.rs"));

    const fn kind(
        operands: &'static [OperandInfo],
        properties: Properties,
        features: Features,
        latency: u8,
        work: Work,
        memory_bytes: u16,
    ) -> OpcodeInfo {
        OpcodeInfo { operands, features, latency, work, memory_bytes, ..OpcodeInfo::new("", properties) }
    }

    pub const ROWS: [OpcodeInfo; NAMES.len()] = {
        let (names, kinds) = (&NAMES, &KINDS);
        let (mut rows, mut index) = ([kinds[0]; _], 0);
        while index < names.len() {
            rows[index] = OpcodeInfo { name: names[index].0, ..kinds[names[index].1] };
            index += 1;
        }
        rows
    };
}

const GENERATED_COUNT: usize = generated::ROWS.len();

pub static TABLE: [OpcodeInfo; GENERATED_COUNT + manual::ROWS.len()] = OpcodeInfo::join(&generated::ROWS, manual::ROWS);
