//! The instructions that name each value.

use cranelift_entity::EntityRef;
use llc_machine_ir::{Inst, MachineFunction, Operand, Properties, RegOperand, Role, op};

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

    /// What an instruction does with the slot that it names. A call that is given one reads its target there.
    #[inline]
    pub fn of_memory(function: &MachineFunction, inst: Inst) -> Access {
        let data = &function[inst];
        let writes = data.has(Properties::STORES) && !data.has(Properties::CALL | Properties::TERMINATOR);
        let reads = if data.has(Properties::LOADS) { Access::READ } else { Access::empty() };
        if writes { reads | Access::WRITE } else { reads }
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
pub(crate) struct Occurrences {
    /// For each value, where its occurrences start and end.
    spans: Vec<[u32; 2]>,
    all: Vec<Occurrence>,
}

impl Occurrences {
    #[inline]
    pub fn of(&self, value: impl EntityRef) -> &[Occurrence] {
        let [start, end] = self.spans[value.index()];
        &self.all[start as usize..end as usize]
    }
}

/// Gathers occurrences during a sweep.
pub(crate) struct Recorder {
    /// For each value, the index of its last entry and the number of its entries. The first entry is nobody's.
    tallies: Vec<[u32; 2]>,
    entries: Vec<(u32, Occurrence)>,
}

impl Recorder {
    pub fn new(value_count: usize) -> Recorder {
        let mut entries = Vec::with_capacity(2 * value_count + 1);
        entries.push((0, Occurrence(0)));
        Recorder { tallies: vec![[0; 2]; value_count], entries }
    }

    #[inline(always)]
    pub fn add(&mut self, value: impl EntityRef, position: Position, access: Access) {
        let (occurrence, [last, count]) = (Occurrence::new(position, access), &mut self.tallies[value.index()]);
        let known = &mut self.entries[*last as usize].1;
        if known.position() == position {
            known.0 |= occurrence.0;
        } else {
            (*last, *count) = (self.entries.len() as u32, *count + 1);
            self.entries.push((value.index() as u32, occurrence));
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

    pub fn finish(self) -> Occurrences {
        let (mut spans, mut total) = (self.tallies, 0);
        for span in &mut spans {
            let count = span[1];
            *span = [total; 2];
            total += count;
        }
        let mut all = vec![Occurrence(0); total as usize];
        for &(value, occurrence) in &self.entries[1..] {
            let end = &mut spans[value as usize][1];
            all[*end as usize] = occurrence;
            *end += 1;
        }
        Occurrences { spans, all }
    }
}
