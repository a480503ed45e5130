//! Stack frames of the procedure call standard.
//!
//! ```text
//!         incoming arguments      <- canonical frame address
//!         saved registers
//!         caller's x29, and x30   <- x29, if there is a frame pointer
//!         gap for alignment
//!         slots
//!         dynamic allocations
//!         outgoing arguments      <- sp
//! ```
//!
//! x29 and x16 are never allocated, so a frame of any shape can have a frame pointer, and reach any offset. Nothing lies
//! below sp, which is always a multiple of 16.

mod epilogue;
mod prologue;
pub mod pseudos;
mod saves;
mod slots;

use llc_ir::{Error, Result};
use llc_machine_ir::{
    Align, Block, FramePointer, FunctionAttributes, Inst, MachineFunction, Opcode, Operand, PhysReg, Point, Properties,
    SlotData, UnwindState,
};
use llc_machine_passes::frame::{self as shared, FrameContents, FrameLowering, FramePlan, unwind};

use self::saves::SaveArea;
use crate::AArch64;
use crate::opcodes::*;
use crate::registers::{FRAME_POINTER, LINK, SCRATCH, SP, units_of};

pub const PAGE: i64 = 4096;
const STACK_ALIGN: Align = Align::at_least(16);
/// How much stack a function that probes may leave untouched above its callees.
const UNPROBED_BYTES: i64 = 1024;
/// What two additions of a number can add.
const NEAR: i64 = 1 << 24;

impl FrameLowering for AArch64 {
    fn stack_align(&self) -> Align {
        STACK_ALIGN
    }

    fn addresses_slots_from_above(&self, function: &MachineFunction) -> bool {
        function.frame.has_dynamic_size
    }

    fn can_move_prologue(&self, function: &MachineFunction) -> bool {
        !function.attributes.contains(FunctionAttributes::SIGN_RETURN_ADDRESS)
    }

    fn plan_frame(&self, function: &MachineFunction, contents: FrameContents) -> Result<Box<dyn FramePlan>> {
        Ok(Box::new(Plan::new(function, contents)?))
    }

    fn expand_pseudo(&self, function: &mut MachineFunction, inst: Inst) -> Result<()> {
        pseudos::expand(function, inst);
        Ok(())
    }
}

struct Plan {
    has_frame_pointer: bool,
    saves: SaveArea,
    /// From the bottom of the saved registers to that of the slots, before any realignment.
    slot_bytes: i64,
    realignment: Option<Align>,
    has_dynamic_size: bool,
    is_probed: bool,
    signs_return_address: bool,
}

impl Plan {
    fn new(function: &MachineFunction, contents: FrameContents) -> Result<Plan> {
        let (frame, has) = (&function.frame, |attribute| function.attributes.contains(attribute));
        let align = contents.slot_align.max(frame.outgoing_area().1);
        let (realignment, has_dynamic_size) = ((align > STACK_ALIGN).then_some(align), frame.has_dynamic_size);
        if has_dynamic_size && contents.slot_align > STACK_ALIGN {
            return Err(Error::unsupported("realigning the slots of a stack frame of dynamic size"));
        }
        if has(FunctionAttributes::CALLS_ENTRY_HOOK) {
            return Err(Error::unsupported("the attribute 'fentry-call'"));
        }
        let slot_bytes = STACK_ALIGN.round_up(contents.slot_bytes) as i64;
        let reach = slot_bytes + realignment.map_or(0, |align| align.bytes() as i64);
        let is_probed = has(FunctionAttributes::PROBE_STACK) && reach > UNPROBED_BYTES;
        let is_asked_for = match function.options.frame_pointer {
            FramePointer::None => false,
            FramePointer::NonLeaf => contents.has_calls,
            FramePointer::All => true,
        };
        let is_needed = frame.needs_frame_pointer || has_dynamic_size || realignment.is_some() || is_probed;
        let has_frame_pointer = !has(FunctionAttributes::NAKED) && (is_asked_for || is_needed);
        let saved = if has_frame_pointer { contents.saved | units_of(&[FRAME_POINTER, LINK]) } else { contents.saved };
        let signs_return_address = has(FunctionAttributes::SIGN_RETURN_ADDRESS)
            || (has(FunctionAttributes::SIGN_SAVED_RETURN_ADDRESS) && saved.intersects(units_of(&[LINK])));
        let saves = SaveArea::of(saved, function.callee_saved);
        Ok(Plan {
            has_frame_pointer,
            saves,
            slot_bytes,
            realignment,
            has_dynamic_size,
            is_probed,
            signs_return_address,
        })
    }

    /// Whether sp is `slot_bytes` below the saved registers throughout the body.
    fn is_rigid(&self) -> bool {
        !self.has_dynamic_size && self.realignment.is_none()
    }

    /// The register and the offset that give the canonical frame address in the body.
    fn top(&self) -> (PhysReg, i64) {
        if self.has_frame_pointer {
            (FRAME_POINTER, self.saves.bytes)
        } else {
            (SP, self.saves.bytes + self.slot_bytes)
        }
    }

    fn body_state(&self) -> UnwindState {
        let ((base, offset), saved) = (self.top(), self.saves.places().collect());
        UnwindState { base, offset, saved, is_return_address_signed: self.signs_return_address }
    }
}

impl FramePlan for Plan {
    fn size(&self) -> u64 {
        (self.saves.bytes + self.slot_bytes) as u64
    }

    fn locate(&self, slot: &SlotData) -> (PhysReg, i64) {
        let [by_stack, by_frame] = slots::locate(self, slot, 0);
        by_frame.or(by_stack).expect("some register reaches every slot")
    }

    fn address_slot(&self, function: &mut MachineFunction, inst: Inst, index: usize) -> Result<()> {
        slots::address(self, function, inst, index)
    }

    fn lower_adjustment(&self, function: &mut MachineFunction, inst: Inst) {
        let (point, bytes) = shared::take_callee_pop(function, inst);
        add_offset(function, point, SP, (SP, -bytes));
    }

    fn insert_prologue(&self, function: &mut MachineFunction, block: Block) -> Result<()> {
        prologue::insert(self, function, block);
        Ok(())
    }

    fn insert_epilogue(&self, function: &mut MachineFunction, exit: Inst) -> Result<()> {
        epilogue::insert(self, function, exit)
    }
}

/// The one or two numbers that additions can hold, and whose sum is a [near](NEAR) offset.
fn steps(offset: i64) -> impl Iterator<Item = i64> {
    [offset - offset % PAGE, offset % PAGE].into_iter().filter(|&step| step != 0)
}

/// Inserts `destination = base + offset`. Only a far offset takes the scratch register, which is then not the base.
fn add_offset(function: &mut MachineFunction, point: Point, destination: PhysReg, (mut base, offset): (PhysReg, i64)) {
    if offset.abs() >= NEAR {
        function.insert(point, CONSTANT_X, &[SCRATCH.into(), Operand::Imm(offset)]);
        function.insert(point, ADD_X, &[destination.into(), base.into(), SCRATCH.into()]);
        return;
    }
    for step in steps(offset) {
        let opcode = if step < 0 { SUB_IMM_X } else { ADD_IMM_X };
        function.insert(point, opcode, &[destination.into(), base.into(), Operand::Imm(step.abs())]);
        base = destination;
    }
    if base != destination {
        function.insert(point, MOV_X, &[destination.into(), base.into()]);
    }
}

/// Writes frame code at one point, and follows the unwind state.
struct FrameCode<'a> {
    function: &'a mut MachineFunction,
    point: Point,
    state: UnwindState,
}

impl FrameCode<'_> {
    fn add(&mut self, opcode: Opcode, operands: &[Operand]) {
        let inst = self.function.insert(self.point, opcode, operands);
        self.function[inst].properties |= Properties::FRAME;
    }

    fn compute_address(&mut self, destination: PhysReg, address: (PhysReg, i64)) {
        add_offset(self.function, self.point, destination, address);
    }

    /// Adds to sp.
    fn move_stack(&mut self, bytes: i64) {
        let parts: Vec<i64> = if bytes.abs() < NEAR { steps(bytes).collect() } else { vec![bytes] };
        for part in parts {
            self.compute_address(SP, (SP, part));
            if self.state.base == SP {
                self.rebase(SP, self.state.offset - part);
            }
        }
    }

    fn rebase(&mut self, base: PhysReg, offset: i64) {
        (self.state.base, self.state.offset) = (base, offset);
        unwind::insert_state(self.function, self.point, &self.state);
    }

    /// Signs the return address or checks its signature, for which sp is as on entry.
    fn toggle_signature(&mut self) {
        let has_second_key = self.function.attributes.contains(FunctionAttributes::SIGN_WITH_SECOND_KEY);
        let (sign, check) = if has_second_key { (PACIBSP, AUTIBSP) } else { (PACIASP, AUTIASP) };
        self.add(if self.state.is_return_address_signed { check } else { sign }, &[]);
        self.state.is_return_address_signed ^= true;
        self.rebase(SP, 0);
    }
}
