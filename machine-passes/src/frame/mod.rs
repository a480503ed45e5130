//! The passes that give an allocated function its stack frame.
//!
//! They decide what the frame holds, in which order, and where it is set up and torn down. The target, through
//! [`FrameLowering`], decides its shape and writes the instructions.

pub mod copy_sinking;
pub mod prologue_epilogue;
pub mod pseudos;
pub mod shrink_wrap;
pub(crate) mod slots;
pub mod unwind;

use llc_ir::Result;
use llc_machine_ir::{Align, Block, Inst, MachineFunction, PhysReg, Point, Properties, SlotData, Units};

/// What a frame must hold.
#[derive(Clone, Copy, Debug)]
pub struct FrameContents {
    /// The callee-saved units that the function changes.
    pub saved: Units,
    /// The size of the area of slots, with the outgoing arguments at its bottom. A slot's `offset` counts from there.
    pub slot_bytes: u64,
    /// The alignment that the bottom of that area needs for all but the outgoing arguments.
    pub slot_align: Align,
    pub has_calls: bool,
}

pub trait FrameLowering {
    /// The alignment of the stack at a call. Spill slots get no more than this.
    fn stack_align(&self) -> Align;

    /// Whether slots are addressed from a frame pointer above them, so that the shortest offsets are at the top.
    fn addresses_slots_from_above(&self, function: &MachineFunction) -> bool;

    /// Whether the prologue could stand at the start of any block, whichever registers are live there.
    fn can_move_prologue(&self, function: &MachineFunction) -> bool;

    fn plan_frame(&self, function: &MachineFunction, contents: FrameContents) -> Result<Box<dyn FramePlan>>;

    /// Turns a `COPY`, a `SPILL` or a `RELOAD` into real instructions.
    fn expand_pseudo(&self, function: &mut MachineFunction, inst: Inst) -> Result<()>;
}

/// Removes the instruction that takes back the stack that a callee has popped, and gives the place to do so and the
/// bytes. That is right behind the call: spill code may have come between the two, and needs the stack pointer.
pub fn take_callee_pop(function: &mut MachineFunction, inst: Inst) -> (Point, i64) {
    let mut before = std::iter::successors(Some(inst), |&inst| function[inst].previous());
    let call = before.find(|&inst| function[inst].has(Properties::CALL)).expect("a call has popped the stack");
    let bytes = function.imm(inst, 0);
    function.remove(inst);
    (function.after(call), bytes)
}

/// The shape of one function's frame. The code that it inserts keeps the [unwind state](unwind::insert_state) right
/// at every instruction.
pub trait FramePlan {
    /// The bytes of stack that the function takes.
    fn size(&self) -> u64;

    /// The register and the offset by which a debugger finds a slot, between the prologue and the epilogue.
    fn locate(&self, slot: &SlotData) -> (PhysReg, i64);

    /// Replaces the slot at `index`, and the offset behind it, with a register and an offset.
    fn address_slot(&self, function: &mut MachineFunction, inst: Inst, index: usize) -> Result<()>;

    /// Replaces one of the target's pseudo instructions that have the property `FRAME`.
    fn lower_adjustment(&self, function: &mut MachineFunction, inst: Inst);

    /// Sets the frame up at the start of `block`, which it may split.
    fn insert_prologue(&self, function: &mut MachineFunction, block: Block) -> Result<()>;

    /// Tears the frame down before a return or a tail call.
    fn insert_epilogue(&self, function: &mut MachineFunction, exit: Inst) -> Result<()>;
}
