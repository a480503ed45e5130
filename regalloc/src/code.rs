//! The code that allocators insert, and the places where it may go.

use llc_ir::Error;
use llc_machine_ir::{
    Align, Analyses, Block, Changed, EdgeKind, Inst, MachineFunction, Operand, PhysReg, Point, Properties, Reg, Slot,
    SlotKind, Units, VReg, op,
};

/// More would have the stack realigned, which reserves a register when it is too late for that.
const GREATEST_SLOT_ALIGNMENT: u64 = 16;

/// How many bytes of a register matter.
#[inline]
pub(crate) fn width(function: &MachineFunction, register: VReg) -> u16 {
    function.registers.class(function.class(register)).bytes
}

pub(crate) fn new_spill_slot(function: &mut MachineFunction, bytes: u16) -> Slot {
    let size = u64::from(bytes).next_power_of_two();
    let align = Align::from_bytes(size.min(GREATEST_SLOT_ALIGNMENT)).expect("the size is a power of two");
    function.frame.add_slot(SlotKind::Spill, size, align)
}

pub(crate) fn insert_spill(function: &mut MachineFunction, point: Point, slot: Slot, source: Reg, bytes: u16) -> Inst {
    let inst = function.insert(point, op::SPILL, &[Operand::Slot(slot), Operand::Imm(0), Operand::read(source)]);
    describe_access(function, inst, slot, bytes);
    inst
}

pub(crate) fn insert_reload(function: &mut MachineFunction, point: Point, target: Reg, slot: Slot, bytes: u16) -> Inst {
    let inst = function.insert(point, op::RELOAD, &[Operand::def(target), Operand::Slot(slot), Operand::Imm(0)]);
    describe_access(function, inst, slot, bytes);
    inst
}

pub(crate) fn describe_access(function: &mut MachineFunction, inst: Inst, slot: Slot, bytes: u16) {
    function[inst].bytes = bytes;
    function.set_access(inst, function.slot_access(slot, 0, bytes.into()));
}

/// Whether a copy of the instruction gives the same value in its first operand anywhere, and does nothing else.
#[inline]
pub(crate) fn is_rematerializable(function: &MachineFunction, inst: Inst) -> bool {
    let data = &function[inst];
    let is_repeatable = match data.has(Properties::LOADS) {
        true => function.is_constant_load(inst),
        false => data.has(Properties::REMATERIALIZABLE),
    };
    let forbidden = Properties::READS_FLAGS | Properties::WRITES_FLAGS | Properties::UNIQUE | Properties::OBSERVABLE;
    is_repeatable
        && !data.has(forbidden)
        && function.operands(inst).split_first().is_some_and(|(result, rest)| {
            result.as_reg().is_some_and(|result| result.is_def()) && rest.iter().all(|it| it.as_reg().is_none())
        })
}

/// Repeats a rematerializable instruction into another register.
pub(crate) fn insert_rematerialized(function: &mut MachineFunction, point: Point, target: Reg, original: Inst) -> Inst {
    let inst = function.insert_clone(point, original);
    function.set_register(inst, 0, target);
    inst
}

/// A register for a use whose value does not matter. That of the instruction's result adds no dependence.
pub(crate) fn any_register(
    function: &MachineFunction,
    value: VReg,
    result: Option<PhysReg>,
    reserved: Units,
) -> PhysReg {
    let candidates = function.registers.class(function.class(value)).registers;
    let is_allocatable = |register: &PhysReg| !function.registers.units(*register).intersects(reserved);
    let preferred = result.filter(|register| candidates.contains(register));
    preferred.or_else(|| candidates.iter().copied().find(is_allocatable)).unwrap_or(candidates[0])
}

/// Liveness knows only the blocks that can be reached.
pub(crate) fn remove_unreachable_blocks(function: &mut MachineFunction, analyses: &Analyses) -> Changed {
    let cfg = analyses.cfg(function);
    let has_any = cfg.reverse_post_order().len() < function.layout.len();
    if has_any {
        function.remove_blocks(|block| !cfg.is_reachable(block));
    }
    Changed::control_flow_if(has_any)
}

/// The first instruction by which control may leave a block. What all successors need must be in place before it.
pub(crate) fn first_exit(function: &MachineFunction, block: Block) -> Option<Inst> {
    let terminator = function.first_terminator(block);
    if function[block].successors().iter().all(|edge| edge.kind == EdgeKind::Branch) {
        return terminator;
    }
    let leaves = |&inst: &Inst| {
        function[inst].has(Properties::UNWINDS)
            || function[inst].opcode() == op::INLINE_ASM
                && function.operands(inst).iter().any(|operand| operand.as_block().is_some())
    };
    function.insts(block).find(leaves).or(terminator)
}

/// The error for an instruction whose operands do not fit in the registers that there are.
#[cold]
pub(crate) fn out_of_registers(function: &MachineFunction, inst: Inst) -> Error {
    if function[inst].opcode() != op::INLINE_ASM {
        return Error::new(format!("ran out of registers for {}", function.info(inst).name));
    }
    let id = function.imm(inst, 0) as usize;
    let position = function.inline_assembly.values().nth(id).and_then(|assembly| assembly.position);
    Error::new("inline assembly requires more registers than available").at(position)
}
