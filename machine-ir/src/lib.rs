//! Machine functions and the target interface.
//!
//! One instruction type serves all targets and all stages: an opcode, properties and a slice of operands. A function
//! starts out with [generic](op) opcodes on typed virtual registers, and ends with a target's opcodes on physical ones.
//!
//! These hold throughout:
//!
//! - **Widths.** A register holds a value in its low bits, or its low lanes. The rest is undefined.
//! - **Control flow is explicit.** A block ends in any number of conditional branches and then one barrier (a jump, a
//!   return, an indirect branch), or in no terminator if its end cannot be reached. Nothing falls through: emission
//!   leaves out a jump to the next block. Layout is thus a mere order, and an edge is split by changing an operand.
//! - **Flags** are no operand, but the properties `READS_FLAGS` and `WRITES_FLAGS`. They are dead between blocks.
//!   Copies, spills, reloads and rematerializable instructions leave them alone.
//! - **Physical registers** are, until allocation, live only within a block and for a few instructions: from a copy to
//!   the call, return or fixed operand that reads them, and from a definition (or the start of the entry block or of a
//!   landing pad) to the copy that reads them. Reserved registers may appear anywhere.
//! - **The stack pointer** does not move around calls. The frame holds the largest area of outgoing arguments.
//!
//! This crate is internal to llc-rs, and may change in any release.

mod analysis;
mod block;
pub mod debug;
mod edit;
mod exceptions;
pub mod features;
mod frame;
mod function;
mod inline_assembly;
mod inst;
mod memory;
pub mod op;
mod opcode;
mod operand;
mod options;
mod patch_area;
mod print;
pub mod processor;
pub mod records;
mod register;
mod symbol;
mod target;
mod value;
mod verify;

pub use analysis::{Analyses, PhysicalLiveness, UseCounts};
pub use block::{BlockData, Edge, EdgeKind};
pub use edit::{Point, Renames};
pub use exceptions::{Clause, Exceptions};
pub use frame::{Frame, Slot, SlotData, SlotKind, UnwindState, UnwindStateId};
pub use function::{FunctionAttributes, MachineFunction, Stage};
pub use inline_assembly::{AssemblyOperand, AssemblyOperandKind, InlineAssembly, InlineAssemblyId};
pub use inst::{Hints, Inst, InstData};
pub use llc_ir::{Align, Block, Changed, Type};
pub use memory::{AccessFlags, AccessId, MemoryAccess, MemoryObject};
pub use opcode::{Opcode, OpcodeInfo, OperandInfo, Properties};
pub use operand::{Operand, RegOperand, Role};
pub use options::{
    AntiDependences, CodeModel, Features, FramePointer, OptLevel, Options, RegisterAllocator, RelocationModel,
};
pub use patch_area::PatchArea;
pub use print::{CodeText, Exact, FunctionText, spell_name};
pub use register::{Bank, ClassId, PhysReg, PhysRegInfo, Reg, RegisterClass, RegisterInfo, Units, VReg};
pub use symbol::{JumpTable, JumpTableId, LabelId, NameId, PoolEntry, PoolId, Reference, Symbol, SymbolRef};
pub use target::Target;
pub use value::{Definition, Leaf, VRegData, Words};
pub use verify::{Fault, find_fault, verify};
