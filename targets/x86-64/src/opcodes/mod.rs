//! The opcodes of x86-64, and the instruction table.
//!
//! Most rows are made by the build script. They are named `MNEMONIC_OPERANDS`, in Intel's order, with these tokens:
//!
//! | Token | Operand |
//! |---|---|
//! | `R8`, `R16`, `R32`, `R64` | a general register |
//! | `X`, `Y` | an `xmm` or `ymm` register |
//! | `M8` to `M256`, `M` | an [address](crate::address) of that many bits, or of none |
//! | `I` | a number or a symbol; the encoder picks the shortest form that holds it |
//! | `CL`, `AX` | that register, as an implicit operand |
//! | `ST` | a position in the x87 stack, as a number. `FSUB_ST` writes the top, `FSUB_ST_ST0` and `FSUBP_ST` the position |
//!
//! Definitions come first. A register that is read and written is a definition and, at its place among the uses, a
//! tied use. `SETCC_*` and `CMOVCC_*` end in a [condition](crate::condition). Control flow and pseudo instructions are
//! listed by hand, in `manual.rs`.

mod links;
mod manual;

use llc_machine_ir::{Opcode, OpcodeInfo};

pub(crate) use links::Details;
pub use links::Forms;
pub use manual::*;

include!(concat!(env!("OUT_DIR"), "/opcodes.rs"));

#[allow(clippy::large_const_arrays)]
mod generated {
    use llc_machine_ir::OperandInfo::{Address, Def, Immediate, Tied, Use};
    use llc_machine_ir::processor::Work;
    use llc_machine_ir::{Features, OpcodeInfo, PhysReg, Properties};

    use super::Details;
    use crate::features;
    use crate::registers::{GENERAL, VECTOR};

    const fn linked(first_candidate: u16, links: [u16; 6], rest: Details) -> Details {
        Details { first_candidate, links, ..rest }
    }

    include!(concat!(env!("OUT_DIR"), "/rows.rs"));
}

const GENERATED_COUNT: usize = generated::ROWS.len();

pub static TABLE: [OpcodeInfo; GENERATED_COUNT + manual::ROWS.len()] = OpcodeInfo::join(&generated::ROWS, manual::ROWS);
