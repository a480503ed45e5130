//! Changing, moving, replacing and erasing instructions.

use llc_ir::{Block, CallSite, Cursor, Flags, Operation, Type, Value};
use smallvec::SmallVec;

use super::{Function, Use};

/// A phi with fewer edges is simply copied when it grows.
const LARGE_PHI: usize = 16;

impl Function {
    #[inline]
    pub fn set_operand(&mut self, user: Value, index: usize, value: Value) {
        let old = std::mem::replace(&mut self.body.operands_mut(user)[index], value);
        if old == value {
            return;
        }
        self.index.revision += 1;
        self.index.uses.unlink(Use { user, index }, old);
        self.index.uses.link(Use { user, index }, value);
        if index == 0 && self.direct_callee(user).is_some() && !self.is_constant(old) {
            self.index.resolved_calls += 1;
        }
    }

    pub fn set_operands(&mut self, instruction: Value, operands: &[Value]) {
        self.index.revision += 1;
        self.forget_room(instruction);
        self.index.uses.detach(instruction, self.body.operands(instruction));
        self.body.set_operands(instruction, operands);
        self.index.uses.attach(instruction, operands);
    }

    pub fn swap_operands(&mut self, instruction: Value, first: usize, second: usize) {
        let (left, right) = (self.operand(instruction, first), self.operand(instruction, second));
        self.set_operand(instruction, first, right);
        self.set_operand(instruction, second, left);
    }

    /// Turns an instruction into another of the same type, without flags. Its uses, place and attachments stay.
    pub fn redefine(&mut self, instruction: Value, operation: Operation, operands: &[Value], blocks: &[Block]) {
        self.forget_room(instruction);
        self.index.detach(&self.body, instruction);
        self.body.redefine(instruction, operation, self.body.ty(instruction), operands, blocks);
        self.index.attach(&self.body, instruction);
    }

    /// Changes a predicate, an alignment or the like, and keeps operands and flags.
    pub fn set_operation(&mut self, instruction: Value, operation: Operation) {
        if self.operation(instruction) != operation {
            let operands = SmallVec::<[Value; 4]>::from_slice(self.operands(instruction));
            let blocks = SmallVec::<[Block; 2]>::from_slice(self.block_operands(instruction));
            let flags = self.flags(instruction);
            self.redefine(instruction, operation, &operands, &blocks);
            self.body.set_flags(instruction, flags);
        }
    }

    pub fn set_flags(&mut self, instruction: Value, flags: Flags) {
        self.index.revision += u64::from(self.flags(instruction) != flags);
        self.body.set_flags(instruction, flags);
    }

    pub fn add_flags(&mut self, instruction: Value, flags: Flags) {
        self.set_flags(instruction, self.flags(instruction) | flags);
    }

    pub fn set_type(&mut self, instruction: Value, ty: Type) {
        self.index.revision += 1;
        self.body.set_type(instruction, ty);
    }

    pub fn call_site_mut(&mut self, call: Value) -> &mut CallSite {
        self.index.revision += 1;
        self.body.call_site_mut(call)
    }

    /// Also in debug records.
    pub fn replace_uses(&mut self, old: Value, new: Value) {
        assert_eq!(self.ty(old), self.ty(new), "a value is replaced by one of its type");
        if old == new {
            return;
        }
        while let Some(Use { user, index }) = { self.uses(old).next() } {
            self.set_operand(user, index, new);
        }
        self.forward_records(old, new);
    }

    /// Returns how many it replaced. Debug records stay as they are.
    pub fn replace_uses_if(&mut self, old: Value, new: Value, mut is_wanted: impl FnMut(&Self, Use) -> bool) -> usize {
        let wanted: SmallVec<[Use; 8]> = self.uses(old).filter(|&it| is_wanted(self, it)).collect();
        wanted.iter().for_each(|it| self.set_operand(it.user, it.index, new));
        wanted.len()
    }

    /// Replaces the uses of an instruction, and erases it. Its name goes to an instruction that has none.
    pub fn replace(&mut self, old: Value, new: Value) {
        self.replace_uses(old, new);
        if !self.name(old).is_empty() && self.name(new).is_empty() && self.block_of(new).is_some() {
            let name = SmallVec::<[u8; 32]>::from_slice(self.name(old));
            self.body.set_name(new, &name);
        }
        self.erase(old);
    }

    /// Erases an instruction that nothing else uses. Its operands can still be read. For a terminator, the caller sees
    /// to the phis of the successors.
    pub fn erase(&mut self, instruction: Value) {
        assert!(self.block_of(instruction).is_some(), "an instruction is erased once");
        self.index.detach(&self.body, instruction);
        assert!(!self.is_used(instruction), "an erased instruction has no uses");
        self.index.instruction_count -= 1;
        self.index.erased_count += 1;
        self.body.remove(instruction);
    }

    /// Erases an instruction whose users are dead or out of reach. They get `poison`.
    pub fn discard(&mut self, instruction: Value) {
        if self.is_used(instruction) {
            let poison = self.poison(self.ty(instruction));
            self.replace_uses(instruction, poison);
        }
        self.erase(instruction);
    }

    /// The debug records before it stay behind.
    pub fn move_to(&mut self, instruction: Value, cursor: Cursor) {
        if cursor == Cursor::Before(instruction) {
            return;
        }
        self.index.revision += 1;
        if self.operation(instruction).is_terminator() {
            self.index.forget_graphs();
        }
        self.body.remove(instruction);
        crate::copies::place(&mut self.body, instruction, cursor);
        self.index.order.forget(instruction);
        self.index.order.number(&self.body, instruction);
    }

    pub fn move_before(&mut self, anchor: Value, instruction: Value) {
        self.move_to(instruction, Cursor::Before(anchor));
    }

    /// A copy with the same operands, flags, location and attachments.
    pub fn duplicate(&mut self, instruction: Value, cursor: Cursor) -> Value {
        self.extend(|body| {
            let copy = body.duplicate(instruction);
            crate::copies::place(body, copy, cursor);
            copy
        })
    }

    /// A phi at the start of `block`. It needs one entry for each edge.
    pub fn add_phi(&mut self, block: Block, ty: Type, incoming: &[(Value, Block)]) -> Value {
        let (values, blocks): (SmallVec<[Value; 4]>, SmallVec<[Block; 4]>) = incoming.iter().copied().unzip();
        self.extend(|body| {
            let phi = body.create(Operation::Phi, ty, &values, &blocks);
            body.prepend(block, phi);
            phi
        })
    }

    /// Sets all the edges of a phi, or the condition, default and cases of a `switch`.
    pub fn set_incoming(&mut self, phi: Value, incoming: &[(Value, Block)]) {
        let (values, blocks): (SmallVec<[Value; 4]>, SmallVec<[Block; 4]>) = incoming.iter().copied().unzip();
        let flags = self.flags(phi);
        self.redefine(phi, self.operation(phi), &values, &blocks);
        self.body.set_flags(phi, flags);
    }

    /// Adds an edge to a phi, or a case to a `switch`, in constant time on average.
    pub fn add_incoming(&mut self, phi: Value, value: Value, block: Block) {
        let count = self.operands(phi).len();
        if count < LARGE_PHI && !self.index.room.contains_key(&phi) {
            self.index.detach(&self.body, phi);
            self.body.add_incoming(phi, value, block);
            return self.index.attach(&self.body, phi);
        }
        if self.index.room.get(&phi).is_none_or(|&room| room <= count) {
            self.index.uses.detach(phi, self.body.operands(phi));
            self.index.uses.reserve(phi, 2 * count);
            self.index.uses.attach(phi, self.body.operands(phi));
            self.body.reserve_incoming(phi, count);
            self.index.room.insert(phi, 2 * count);
        }
        self.index.revision += 1;
        self.body.add_reserved_incoming(phi, value, block);
        self.index.uses.link(Use { user: phi, index: count }, value);
        if !self.is_phi(phi) {
            self.index.forget_graphs();
            self.index.entering[block].push(phi);
        }
    }

    /// Removes an edge of a phi, or a case of a `switch`. The last one takes its place.
    pub fn remove_incoming(&mut self, phi: Value, index: usize) {
        let last = self.operands(phi).len() - 1;
        let (value, block) = (self.operand(phi, last), self.block_operands(phi)[last]);
        if !self.is_phi(phi) {
            self.index.forget_graphs();
            self.index.forget_edge(phi, self.body.block_operands(phi)[index]);
        }
        self.index.revision += 1;
        self.set_operand(phi, index, value);
        self.body.block_operands_mut(phi)[index] = block;
        self.index.uses.unlink(Use { user: phi, index: last }, value);
        self.body.pop_incoming(phi);
    }

    /// Keeps the edges of a phi that `keep` accepts, in their order.
    pub fn retain_incoming(&mut self, phi: Value, keep: impl FnMut(Value, Block) -> bool) {
        self.index.detach(&self.body, phi);
        self.body.retain_incoming(phi, keep);
        self.index.attach(&self.body, phi);
    }

    /// Sets a destination of a terminator, whose caller sees to the phis, or an incoming block of a phi.
    pub fn set_block_operand(&mut self, instruction: Value, index: usize, block: Block) {
        let old = std::mem::replace(&mut self.body.block_operands_mut(instruction)[index], block);
        self.index.revision += u64::from(old != block);
        if old != block && !self.is_phi(instruction) {
            self.index.forget_graphs();
            self.index.forget_edge(instruction, old);
            self.index.entering[block].push(instruction);
        }
    }

    pub fn replace_block_operand(&mut self, instruction: Value, old: Block, new: Block) {
        let mut start = 0;
        while let Some(offset) = self.block_operands(instruction)[start..].iter().position(|&block| block == old) {
            self.set_block_operand(instruction, start + offset, new);
            start += offset + 1;
        }
    }

    #[inline]
    fn forget_room(&mut self, instruction: Value) {
        if !self.index.room.is_empty() {
            self.index.room.remove(&instruction);
        }
    }
}
