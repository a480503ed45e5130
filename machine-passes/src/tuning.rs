//! What the passes that work from a [latency model](llc_machine_ir::processor) ask of a target.

use llc_machine_ir::processor::Fusions;
use llc_machine_ir::{Inst, MachineFunction, Opcode, Operand, PhysReg, Point, RegisterClass};

pub trait Tuning {
    /// Which kind of pair two instructions are, if any. The second reads a register or the flags that the first writes.
    fn fusion(&self, function: &MachineFunction, first: Inst, second: Inst) -> Fusions;

    /// The opcode for `result, if_true, if_false, condition`, or with the two values the other way round.
    fn conditional_move(&self, class: &RegisterClass) -> Option<ConditionalMove>;

    /// Whether [`Tuning::condition_of`] takes this conditional branch.
    fn has_condition(&self, function: &MachineFunction, branch: Inst) -> bool;

    /// The condition of the flags under which a branch is taken. One that tests a register gets a compare before it.
    fn condition_of(&self, function: &mut MachineFunction, branch: Inst) -> Operand;

    /// What the operands of `result, left, right` are, if the opcode is associative and commutative on exact numbers.
    fn associative_on(&self, opcode: Opcode) -> Option<Numbers>;

    /// The instruction that does the work of a product and of the sum or difference that has it as operand 1 or 2.
    fn multiply_add(&self, product: Opcode, sum: Opcode, operand: usize) -> Option<MultiplyAdd>;

    /// Whether an instruction waits for the old value of its first operand, although it only defines that.
    fn waits_for_destination(&self, function: &MachineFunction, inst: Inst) -> bool;

    /// Gives a register a value that depends on nothing, and leaves the flags alone. Returns whether it could.
    fn clear_register(&self, function: &mut MachineFunction, point: Point, register: PhysReg) -> bool;
}

#[derive(Clone, Copy)]
pub struct ConditionalMove {
    pub opcode: Opcode,
    pub takes_false_first: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Numbers {
    Integers,
    /// These are rounded, so rewriting them takes fast-math flags.
    Floats,
}

/// `result, factor, factor, addend`, or with the addend before the factors.
#[derive(Clone, Copy)]
pub struct MultiplyAdd {
    pub opcode: Opcode,
    pub numbers: Numbers,
    pub takes_addend_first: bool,
}
