//! The instructions that name each value.

use cranelift_entity::EntityRef;
use llc_ir::graph::Lists;
use llc_machine_ir::{Inst, MachineFunction, Operand, RegOperand, Role, op};

use super::{Position, Segment};

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(crate) struct Access: u32 {
        const READ = 1 << 0;
        const WRITE = 1 << 1;
        /// The write may come before the instruction's reads.
        const EARLY = 1 << 2;
        /// The instruction is a copy.
        const COPY = 1 << 3;
    }
}

impl Access {
    #[inline]
    pub fn of(operand: RegOperand) -> Access {
        match (operand.is_def(), operand.role.contains(Role::EARLY)) {
            (true, true) => Access::WRITE | Access::EARLY,
            (true, false) => Access::WRITE,
            (false, _) if operand.is_read() => Access::READ,
            (false, _) => Access::empty(),
        }
    }

    /// What all operands of the instruction have in common.
    #[inline]
    pub fn shared_in(function: &MachineFunction, inst: Inst) -> Access {
        if function[inst].opcode() == op::COPY { Access::COPY } else { Access::empty() }
    }
}

/// All that one instruction does with one value. They sort by position.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Occurrence(u32);

impl Occurrence {
    #[inline]
    pub fn new(position: Position, access: Access) -> Occurrence {
        Occurrence(position << 3 | access.bits())
    }

    /// The instruction's even position.
    #[inline]
    pub fn position(self) -> Position {
        self.0 >> 4 << 1
    }

    #[inline]
    fn has(self, access: Access) -> bool {
        self.0 & access.bits() != 0
    }

    #[inline]
    pub fn reads(self) -> bool {
        self.has(Access::READ)
    }

    #[inline]
    pub fn writes(self) -> bool {
        self.has(Access::WRITE)
    }

    #[inline]
    pub fn is_copy(self) -> bool {
        self.has(Access::COPY)
    }

    /// The first position at which the instruction needs the value's register.
    #[inline]
    pub fn start(self) -> Position {
        self.position() + u32::from(!self.has(Access::READ.union(Access::EARLY)))
    }

    #[inline]
    pub fn end(self) -> Position {
        self.position() + 1 + u32::from(self.writes())
    }

    #[inline]
    pub fn segment(self) -> Segment {
        Segment { start: self.start(), end: self.end() }
    }
}

/// The occurrences of each value, in order.
pub(crate) struct Occurrences(Lists<Occurrence>);

impl Occurrences {
    #[inline]
    pub fn of(&self, value: impl EntityRef) -> &[Occurrence] {
        self.0.get(value.index())
    }
}

/// Gathers occurrences during a sweep.
pub(crate) struct Recorder(Vec<(u32, Occurrence)>);

impl Recorder {
    pub fn with_capacity(capacity: usize) -> Recorder {
        Recorder(Vec::with_capacity(capacity))
    }

    #[inline]
    pub fn add(&mut self, value: impl EntityRef, position: Position, access: Access) {
        let (key, occurrence) = (value.index() as u32, Occurrence::new(position, access));
        let mut of_this_inst = self.0.iter_mut().rev().take_while(|(_, known)| known.0 >= position << 3);
        match of_this_inst.find(|(known, _)| *known == key) {
            Some((_, known)) => known.0 |= occurrence.0,
            None => self.0.push((key, occurrence)),
        }
    }

    /// Adds the virtual registers that an instruction reads or writes.
    #[inline]
    pub fn add_operands(&mut self, function: &MachineFunction, position: Position, inst: Inst) {
        let shared = Access::shared_in(function, inst);
        for operand in function.operands(inst).iter().filter_map(Operand::as_reg) {
            if let Some(value) = operand.reg.as_virtual().filter(|_| !operand.role.contains(Role::UNDEF)) {
                self.add(value, position, Access::of(operand) | shared);
            }
        }
    }

    pub fn finish(self, value_count: usize) -> Occurrences {
        Occurrences(Lists::group(value_count, self.0.iter().map(|&(key, occurrence)| (key as usize, occurrence))))
    }
}
