//! Stack frames of the System V ABI.
//!
//! ```text
//!         incoming arguments      <- canonical frame address
//!         return address
//!         caller's rbp            <- rbp, if there is a frame pointer
//!         pushed registers
//!         saved vector registers
//!         scratch word            (only in a huge frame)
//!         gap for alignment
//!         slots
//!         dynamic allocations
//!         outgoing arguments      <- rsp; a leaf leaves up to 128 bytes below it
//! ```
//!
//! There is no base pointer: a frame of dynamic size has no over-aligned slots, so either rbp or rsp reaches them all.

mod epilogue;
mod prologue;
mod pseudos;
mod slots;

use llc_ir::{Error, Result};
use llc_machine_ir::{
    Align, Block, FramePointer, FunctionAttributes, Inst, MachineFunction, Opcode, Operand, PhysReg, Point, Properties,
    SlotData, SlotKind, Units, UnwindState, op,
};
use llc_machine_passes::frame::{FrameContents, FrameLowering, FramePlan, take_callee_pop, unwind};
use smallvec::SmallVec;

use crate::address::Address;
use crate::registers::{GENERAL, R8, R9, R10, R11, RAX, RBP, RCX, RDI, RDX, RSI, RSP, VECTOR, bank_of, units_of};
use crate::{X86_64, features, opcodes};

const WORD: i64 = 8;
const STACK_ALIGN: Align = Align::at_least(16);
const RED_ZONE: i64 = 128;
/// From this size on, some slots may be beyond the reach of a displacement once spill slots are added.
const HUGE_FRAME: u64 = 1 << 30;
/// The general registers that the C convention does not preserve, those that carry arguments last.
const TEMPORARIES: [PhysReg; 9] = [R11, R10, RAX, RCX, RDX, RSI, RDI, R8, R9];

/// Whether rbp is the frame pointer. Register allocation does not change the answer.
pub fn uses_frame_pointer(function: &MachineFunction) -> bool {
    let frame = &function.frame;
    let is_asked_for = match function.options.frame_pointer {
        FramePointer::None => false,
        FramePointer::NonLeaf => frame.has_calls,
        FramePointer::All => true,
    };
    is_asked_for
        || frame.needs_frame_pointer
        || frame.has_dynamic_size
        || function.attributes.contains(FunctionAttributes::REALIGN_STACK)
        || matches!(measure_objects(function), (bytes, align) if bytes >= HUGE_FRAME || align > STACK_ALIGN)
}

fn is_frame_pointer_contested(function: &MachineFunction, contents: FrameContents) -> bool {
    let rbp = units_of(&[RBP]);
    let destroys_it = |inst: Inst| {
        (function[inst].has(Properties::CALL) || function[inst].opcode() == op::INLINE_ASM)
            && function.physical_effects(inst).1.intersects(rbp)
    };
    !function.callee_saved.intersects(rbp) || (contents.saved.intersects(rbp) && function.all_insts().any(destroys_it))
}

/// A bound on the size of all slots but the spill slots, and their alignment.
fn measure_objects(function: &MachineFunction) -> (u64, Align) {
    let objects = function.frame.slots.values().filter(|data| !matches!(data.kind, SlotKind::Spill | SlotKind::Unused));
    objects.fold((0, Align::ONE), |(bytes, align), data| match data.kind {
        SlotKind::Incoming { .. } => (bytes.saturating_add(data.bytes), align),
        _ => (bytes.saturating_add(data.bytes).saturating_add(data.align.bytes()), align.max(data.align)),
    })
}

impl FrameLowering for X86_64 {
    fn stack_align(&self) -> Align {
        STACK_ALIGN
    }

    fn addresses_slots_from_above(&self, function: &MachineFunction) -> bool {
        let is_realigned = function.attributes.contains(FunctionAttributes::REALIGN_STACK)
            || measure_objects(function).1 > STACK_ALIGN;
        function.frame.has_dynamic_size || (!is_realigned && uses_frame_pointer(function))
    }

    /// Large frames need a register for their size, or for the loop that probes them.
    fn can_move_prologue(&self, function: &MachineFunction) -> bool {
        let slots = function.frame.slots.values();
        let bytes = slots.fold(0u64, |sum, data| sum.saturating_add(data.bytes).saturating_add(data.align.bytes()));
        let is_probed = function.attributes.contains(FunctionAttributes::PROBE_STACK);
        bytes < if is_probed { prologue::PAGE as u64 } else { HUGE_FRAME }
    }

    fn plan_frame(&self, function: &MachineFunction, contents: FrameContents) -> Result<Box<dyn FramePlan>> {
        Ok(Box::new(Plan::new(function, contents)?))
    }

    fn expand_pseudo(&self, function: &mut MachineFunction, inst: Inst) -> Result<()> {
        pseudos::expand(function, inst)
    }
}

/// Distances that are called *depths* count down from the canonical frame address.
struct Plan {
    has_frame_pointer: bool,
    /// Without rbp, if that is the frame pointer.
    pushed: SmallVec<[PhysReg; 8]>,
    /// The depth of rsp after the pushes.
    pushed_depth: i64,
    /// The saved vector registers, each with its depth.
    vectors: Vec<(PhysReg, i64)>,
    vector_bytes: u16,
    /// The depth of a word in which a register can wait while it serves to address a distant slot.
    scratch_depth: Option<i64>,
    /// The depth of the bottom of the slots, before any realignment.
    slots_depth: i64,
    /// How far the slots are moved up into the padding, which brings them closer to the frame pointer.
    slots_lift: i64,
    /// The depth of rsp in the body, before any realignment. It is less than `slots_depth` in the red zone.
    body_depth: i64,
    realignment: Option<Align>,
    has_dynamic_size: bool,
}

impl Plan {
    fn new(function: &MachineFunction, contents: FrameContents) -> Result<Plan> {
        let is_naked = function.attributes.contains(FunctionAttributes::NAKED);
        let has_frame_pointer = !is_naked && uses_frame_pointer(function);
        if has_frame_pointer && is_frame_pointer_contested(function, contents) {
            return Err(Error::unsupported("a frame pointer where a calling convention or inline assembly takes rbp"));
        }
        let saved = contents.saved & !units_of(if has_frame_pointer { &[RSP, RBP] } else { &[RSP] });
        let saved_in = |bank| saved.iter().map(|unit| PhysReg(unit as u8)).filter(move |&it| bank_of(it) == bank);

        let pushed: SmallVec<[PhysReg; 8]> = saved_in(GENERAL).collect();
        let pushed_depth = WORD * (1 + i64::from(has_frame_pointer) + pushed.len() as i64);
        let mut depth = pushed_depth;
        let mut take = |bytes: i64| {
            depth += bytes;
            depth
        };
        let vector_bytes = if function.has_features(features::AVX) { 32 } else { 16 };
        let vectors: Vec<_> = saved_in(VECTOR).map(|register| (register, take(vector_bytes.into()))).collect();
        let is_huge = has_frame_pointer && measure_objects(function).0.max(contents.slot_bytes) >= HUGE_FRAME;
        let scratch_depth = is_huge.then(|| take(WORD));

        let (outgoing_bytes, outgoing_align) = function.frame.outgoing_area();
        let has_dynamic_size = function.frame.has_dynamic_size;
        let least_align = if contents.has_calls || has_dynamic_size { STACK_ALIGN } else { Align::at_least(8) };
        let align = contents.slot_align.max(outgoing_align).max(least_align);
        let is_distrusted = function.attributes.contains(FunctionAttributes::REALIGN_STACK) && !is_naked;
        let entry_align = if is_distrusted { Align::at_least(8) } else { STACK_ALIGN };
        let realignment = (align > entry_align).then_some(align);
        if has_dynamic_size && contents.slot_align > entry_align {
            return Err(Error::unsupported("realigning the slots of a stack frame of dynamic size"));
        }
        if align.bytes() > HUGE_FRAME {
            return Err(Error::unsupported(format_args!("aligning the stack to {} bytes", align.bytes())));
        }
        let slots_depth = align.min(entry_align).round_up(depth as u64 + contents.slot_bytes) as i64;
        let padding = slots_depth - depth - contents.slot_bytes as i64;
        let slots_lift = if has_frame_pointer { padding & -(contents.slot_align.bytes() as i64) } else { 0 };

        let has_red_zone = !(contents.has_calls || has_dynamic_size || outgoing_bytes > 0 || realignment.is_some())
            && vectors.is_empty()
            && !function.attributes.contains(FunctionAttributes::NO_RED_ZONE);
        let body_depth = if has_red_zone { (slots_depth - RED_ZONE).max(pushed_depth) } else { slots_depth };
        Ok(Plan {
            has_frame_pointer,
            pushed,
            pushed_depth,
            vectors,
            vector_bytes,
            scratch_depth,
            slots_depth,
            slots_lift,
            body_depth,
            realignment,
            has_dynamic_size,
        })
    }

    /// Whether rsp is at `body_depth` throughout the body.
    fn is_rigid(&self) -> bool {
        !self.has_dynamic_size && self.realignment.is_none()
    }

    /// The register and the offset that reach `depth` in the body.
    fn at_depth(&self, depth: i64) -> (PhysReg, i64) {
        if self.has_frame_pointer { (RBP, 2 * WORD - depth) } else { (RSP, self.body_depth - depth) }
    }

    /// The same for a depth that is known to be near.
    fn address_at_depth(&self, depth: i64) -> Address {
        let (base, offset) = self.at_depth(depth);
        Address::register(base, offset as i32)
    }

    /// The registers that are pushed after the frame pointer, each with its depth, in the order of the pushes.
    fn pushes(&self) -> impl DoubleEndedIterator<Item = (PhysReg, i64)> {
        let first = self.pushed_depth - WORD * (self.pushed.len() as i64 - 1);
        self.pushed.iter().enumerate().map(move |(index, &register)| (register, first + WORD * index as i64))
    }

    fn body_state(&self) -> UnwindState {
        let (base, offset) = self.at_depth(0);
        let frame_pointer = self.has_frame_pointer.then_some((RBP, 2 * WORD));
        let saved = frame_pointer.into_iter().chain(self.pushes()).chain(self.vectors.iter().copied());
        let saved = saved.map(|(register, depth)| (register, -depth as i32)).collect();
        UnwindState { saved, ..UnwindState::new(base, offset) }
    }
}

impl FramePlan for Plan {
    fn size(&self) -> u64 {
        (self.slots_depth - WORD) as u64
    }

    fn locate(&self, slot: &SlotData) -> (PhysReg, i64) {
        slots::locate(self, slot, 0)
    }

    fn address_slot(&self, function: &mut MachineFunction, inst: Inst, index: usize) -> Result<()> {
        slots::address(self, function, inst, index)
    }

    fn lower_adjustment(&self, function: &mut MachineFunction, inst: Inst) {
        let (point, bytes) = take_callee_pop(function, inst);
        let mut code = FrameCode { function, point, state: self.body_state() };
        code.note_stack_growth(-bytes);
        code.load_address(RSP, Address::register(RSP, -bytes as i32));
        code.note_stack_growth(bytes);
    }

    fn insert_prologue(&self, function: &mut MachineFunction, block: Block) -> Result<()> {
        prologue::insert(self, function, block)
    }

    fn insert_epilogue(&self, function: &mut MachineFunction, exit: Inst) -> Result<()> {
        epilogue::insert(self, function, exit)
    }
}

/// Writes frame code at one point, and follows the unwind state.
struct FrameCode<'a> {
    function: &'a mut MachineFunction,
    point: Point,
    state: UnwindState,
}

impl FrameCode<'_> {
    fn add(&mut self, opcode: Opcode, operands: &[Operand]) -> Inst {
        let inst = self.function.insert(self.point, opcode, operands);
        self.function[inst].properties |= Properties::FRAME;
        inst
    }

    fn load(&mut self, opcode: Opcode, destination: PhysReg, address: Address) {
        let [base, displacement, index, mode] = address.operands();
        self.add(opcode, &[destination.into(), base, displacement, index, mode]);
    }

    fn store(&mut self, opcode: Opcode, address: Address, source: Operand) {
        let [base, displacement, index, mode] = address.operands();
        self.add(opcode, &[base, displacement, index, mode, source]);
    }

    fn load_address(&mut self, destination: PhysReg, address: Address) {
        self.load(opcodes::LEA_R64_M, destination, address);
    }

    /// Moves rsp down by `bytes`, which fit an immediate and may be negative.
    fn grow_stack(&mut self, bytes: i64) {
        // A byte holds -128 but not 128.
        let is_subtraction = if bytes.abs() == 128 { bytes < 0 } else { bytes > 0 };
        let (opcode, amount) = if is_subtraction { (opcodes::SUB_R64_I, bytes) } else { (opcodes::ADD_R64_I, -bytes) };
        self.add(opcode, &[RSP.into(), RSP.into(), Operand::Imm(amount)]);
        self.note_stack_growth(bytes);
    }

    fn note_stack_growth(&mut self, bytes: i64) {
        if self.state.base == RSP {
            self.rebase(RSP, self.state.offset + bytes);
        }
    }

    fn rebase(&mut self, base: PhysReg, offset: i64) {
        (self.state.base, self.state.offset) = (base, offset);
        self.note_state();
    }

    fn note_state(&mut self) {
        unwind::insert_state(self.function, self.point, &self.state);
    }
}

/// The first of `candidates` that is not `busy`, and that the function need not preserve.
fn free_register(function: &MachineFunction, candidates: &[PhysReg], busy: Units) -> Option<PhysReg> {
    candidates.iter().copied().find(|&register| !(busy | function.callee_saved).intersects(units_of(&[register])))
}
