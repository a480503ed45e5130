//! Inserting, changing, moving and removing instructions, each in constant time.
//!
//! The instructions of a block are a doubly linked list through the function's table. Ids and operand storage are not
//! reused within a function, so a removed instruction can still be read and side tables stay valid.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use llc_ir::LocationId;

use crate::{
    Block, Definition, Hints, Inst, InstData, MachineFunction, Opcode, Operand, OperandInfo, Properties, Reg, Role,
    VReg, op,
};

/// A place between instructions. Several inserted at one point stand in the order of insertion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Point {
    Before(Inst),
    End(Block),
}

impl MachineFunction {
    #[inline]
    pub fn after(&self, inst: Inst) -> Point {
        self[inst].next().map_or_else(|| Point::End(self[inst].block()), Point::Before)
    }

    pub fn after_phis(&self, block: Block) -> Point {
        self.insts(block).find(|&inst| self[inst].opcode != op::PHI).map_or(Point::End(block), Point::Before)
    }

    /// The flags may be live there.
    pub fn before_terminators(&self, block: Block) -> Point {
        self.first_terminator(block).map_or(Point::End(block), Point::Before)
    }

    #[inline]
    pub fn block_of(&self, point: Point) -> Block {
        match point {
            Point::Before(inst) => self[inst].block(),
            Point::End(block) => block,
        }
    }

    /// Whether something may read the flags as they are at `point`. A long search gives up with yes.
    pub fn are_flags_live(&self, point: Point) -> bool {
        const SEARCH_LIMIT: usize = 48;
        let Point::Before(first) = point else { return false };
        for (distance, inst) in std::iter::successors(Some(first), |&inst| self[inst].next()).enumerate() {
            if self[inst].has(Properties::READS_FLAGS) || distance == SEARCH_LIMIT {
                return true;
            }
            if self[inst].has(Properties::WRITES_FLAGS) {
                break;
            }
        }
        false
    }

    /// Inserts an instruction with the source location of its neighbour.
    ///
    /// The table supplies the roles and ties of the explicit registers, and adds the opcode's implicit ones. Operands
    /// that the table does not describe stay as given.
    #[inline]
    pub fn insert(&mut self, point: Point, opcode: Opcode, operands: &[Operand]) -> Inst {
        let neighbour = match point {
            Point::Before(inst) => Some(inst),
            Point::End(block) => self[block].last(),
        };
        let location = neighbour.map_or(LocationId::default(), |inst| self[inst].location);
        self.insert_located(point, location, opcode, operands)
    }

    pub fn insert_located(&mut self, point: Point, location: LocationId, opcode: Opcode, operands: &[Operand]) -> Inst {
        let inst = self.insts.next_key();
        let (first_operand, operand_count) = self.push_operands(inst, opcode, operands);
        self.insts.push(InstData {
            opcode,
            hints: Hints::empty(),
            bytes: 0,
            properties: self.opcode_info(opcode).properties,
            access: None.into(),
            location,
            first_operand,
            operand_count,
            block: None.into(),
            previous: None.into(),
            next: None.into(),
        });
        self.link(inst, point);
        inst
    }

    #[inline]
    pub fn insert_copy(&mut self, point: Point, destination: impl Into<Reg>, source: impl Into<Reg>) -> Inst {
        self.insert(point, op::COPY, &[Operand::def(destination), Operand::read(source)])
    }

    /// Inserts a copy of `original`, which must get other definitions if the function is in SSA form.
    pub fn insert_clone(&mut self, point: Point, original: Inst) -> Inst {
        let data = self[original];
        let first_operand = self.operands.len() as u32;
        self.operands
            .extend_from_within(data.first_operand as usize..(data.first_operand + data.operand_count) as usize);
        let inst = self.insts.push(InstData { first_operand, ..data });
        self.link(inst, point);
        if self.debug.is_tracking {
            self.debug.results[inst] = self.debug.results[original];
        }
        inst
    }

    /// Gives an instruction another opcode and operands, as [`MachineFunction::insert`] would. It keeps its place, its
    /// location, its memory access, and the properties that it had beyond those of its opcode.
    pub fn rewrite(&mut self, inst: Inst, opcode: Opcode, operands: &[Operand]) {
        self.set_opcode(inst, opcode);
        (self[inst].first_operand, self[inst].operand_count) = self.push_operands(inst, opcode, operands);
    }

    /// Changes the opcode to one with the same operands.
    pub fn set_opcode(&mut self, inst: Inst, opcode: Opcode) {
        let added = self[inst].properties - self.info(inst).properties;
        self[inst].properties = self.opcode_info(opcode).properties | added;
        self[inst].opcode = opcode;
    }

    /// Replaces all operands with exactly these.
    pub fn set_operands(&mut self, inst: Inst, operands: &[Operand]) {
        if operands.len() > self[inst].operand_count as usize {
            self[inst].first_operand = self.operands.len() as u32;
            self.operands.extend_from_slice(operands);
        }
        self[inst].operand_count = operands.len() as u32;
        self.operands_mut(inst).copy_from_slice(operands);
        for register in operands.iter().filter_map(Operand::virtual_def) {
            self.vregs[register].definition = Definition::Inst(inst);
        }
    }

    /// Changes the register of one operand, and keeps its role.
    #[inline]
    pub fn set_register(&mut self, inst: Inst, index: usize, reg: impl Into<Reg>) {
        let operand = &mut self.operands_mut(inst)[index];
        operand.as_reg_mut().expect("the operand is a register").reg = reg.into();
        if let Some(register) = operand.virtual_def() {
            self.vregs[register].definition = Definition::Inst(inst);
        }
    }

    #[inline]
    fn push_operands(&mut self, inst: Inst, opcode: Opcode, operands: &[Operand]) -> (u32, u32) {
        let (info, first) = (self.opcode_info(opcode), self.operands.len());
        self.operands.extend(operands.iter().enumerate().map(|(index, &operand)| {
            let Operand::Reg(mut register) = operand else { return operand };
            let as_use = register.role & Role::UNDEF;
            (register.role, register.tied_to) = match info.operands.get(index) {
                None => (register.role, register.tied_to),
                Some(OperandInfo::Def(_)) => (Role::DEF, None),
                Some(OperandInfo::EarlyDef(_)) => (Role::DEF | Role::EARLY, None),
                Some(&OperandInfo::Tied(_, def)) => (as_use, Some(def)),
                Some(_) => (as_use, None),
            };
            if let Some(defined) = register.reg.as_virtual().filter(|_| register.is_def()) {
                self.vregs[defined].definition = Definition::Inst(inst);
            }
            Operand::Reg(register)
        }));
        for &register in info.implicit_defs {
            self.operands.push(Operand::implicit_def(register));
        }
        for &register in info.implicit_uses {
            self.operands.push(Operand::implicit_read(register));
        }
        (first as u32, (self.operands.len() - first) as u32)
    }

    #[inline]
    fn link(&mut self, inst: Inst, point: Point) {
        let (block, next) = match point {
            Point::Before(next) => (self[next].block(), Some(next)),
            Point::End(block) => (block, None),
        };
        let back_link = match next {
            Some(next) => &mut self[next].previous,
            None => &mut self[block].last,
        };
        let previous = std::mem::replace(back_link, inst.into());
        match previous.expand() {
            Some(previous) => self[previous].next = inst.into(),
            None => self[block].first = inst.into(),
        }
        let data = &mut self[inst];
        (data.block, data.previous, data.next) = (block.into(), previous, next.into());
    }

    /// Takes an instruction out of its block. It still tells which were its neighbours.
    #[inline]
    pub fn remove(&mut self, inst: Inst) {
        if self.debug.is_tracking {
            self.leave_events(inst);
        }
        self.unlink(inst);
    }

    #[inline]
    fn unlink(&mut self, inst: Inst) {
        let InstData { previous, next, .. } = self[inst];
        let block = self[inst].block.take().expect("the instruction is in a block");
        match previous.expand() {
            Some(previous) => self[previous].next = next,
            None => self[block].first = next,
        }
        match next.expand() {
            Some(next) => self[next].previous = previous,
            None => self[block].last = previous,
        }
    }

    pub fn move_to(&mut self, inst: Inst, point: Point) {
        if point != Point::Before(inst) {
            self.remove(inst);
            self.link(inst, point);
        }
    }

    /// Moves `first` and all behind it to the end of another block, with their debug events.
    pub fn move_tail(&mut self, first: Inst, to: Block) {
        let mut cursor = Some(first);
        while let Some(inst) = cursor {
            cursor = self[inst].next();
            self.unlink(inst);
            self.link(inst, Point::End(to));
        }
    }

    /// Visits the instructions of a block in order. The visitor may remove or replace the one that it is given and
    /// change what is before it; what it inserts right behind it is not visited.
    #[inline]
    pub fn edit_forwards(&mut self, block: Block, mut visit: impl FnMut(&mut MachineFunction, Inst)) {
        let mut cursor = self[block].first();
        while let Some(inst) = cursor {
            cursor = self[inst].next();
            visit(self, inst);
        }
    }

    /// The same for all blocks that are in the layout when it starts.
    #[inline]
    pub fn edit_all(&mut self, mut visit: impl FnMut(&mut MachineFunction, Inst)) {
        for index in 0..self.layout.len() {
            self.edit_forwards(self.layout[index], &mut visit);
        }
    }
}

/// Registers that are to be read in place of others. This is the one way to replace a value in SSA form, so that
/// whatever else refers to registers can follow.
#[derive(Default)]
pub struct Renames {
    replacements: SecondaryMap<VReg, PackedOption<VReg>>,
    count: usize,
}

impl Renames {
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// After selection, the class of `new` must keep all the bytes that are defined in `old`.
    pub fn add(&mut self, old: VReg, new: VReg) {
        let new = self.resolve(new);
        debug_assert_ne!(old, new);
        self.replacements[old] = new.into();
        self.count += 1;
    }

    #[inline]
    pub fn resolve(&self, mut register: VReg) -> VReg {
        while let Some(replacement) = self.replacements[register].expand() {
            register = replacement;
        }
        register
    }

    /// Renames the uses of one instruction, for a pass that meets definitions before their uses.
    #[inline]
    pub fn apply_to(&self, function: &mut MachineFunction, inst: Inst) {
        if self.is_empty() {
            return;
        }
        for operand in function.operands_mut(inst).iter_mut().filter_map(Operand::as_reg_mut) {
            if let Some(register) = operand.reg.as_virtual().filter(|_| !operand.is_def()) {
                operand.reg = self.resolve(register).into();
            }
        }
    }

    /// Ends a pass that has renamed as it went: only phis can read what is defined later.
    pub fn finish_phis(self, function: &mut MachineFunction) {
        if self.is_empty() {
            return;
        }
        self.forward_variables(function);
        for index in 0..function.layout.len() {
            let mut cursor = function[function.layout[index]].first();
            while let Some(phi) = cursor.filter(|&inst| function[inst].opcode == op::PHI) {
                self.apply_to(function, phi);
                cursor = function[phi].next();
            }
        }
    }

    /// Renames all uses in the function.
    pub fn finish(self, function: &mut MachineFunction) {
        if !self.is_empty() {
            self.forward_variables(function);
            function.edit_all(|function, inst| self.apply_to(function, inst));
        }
    }

    fn forward_variables(&self, function: &mut MachineFunction) {
        if function.debug.is_tracking {
            for (old, &new) in self.replacements.iter().filter(|(_, new)| new.is_some()) {
                function.debug.replaced_values[old] = new;
            }
        }
    }
}
