//! A model of the x87 stack, and the instructions that rearrange the real one.

use llc_machine_ir::{Inst, MachineFunction, Opcode, Operand, PhysReg, Point, Units};
use smallvec::SmallVec;

use crate::opcodes::{FLD_ST, FLDZ, FSTP_ST, FXCH_ST};
use crate::registers::{FP, X87, bank_of, units_of};

/// The registers that the stack holds, from its bottom to its top.
pub type Order = SmallVec<[PhysReg; 8]>;

/// Stands in the order for the value that an instruction is working on.
pub const WORKING: PhysReg = PhysReg(FP[6].0 + 1);

pub fn is_x87(register: PhysReg) -> bool {
    bank_of(register) == X87
}

pub fn is_among(register: PhysReg, units: Units) -> bool {
    units.intersects(units_of(&[register]))
}

pub struct Stack<'f> {
    pub function: &'f mut MachineFunction,
    pub point: Point,
    pub order: Order,
}

impl<'f> Stack<'f> {
    pub fn at(point: Point, function: &'f mut MachineFunction, order: Order) -> Stack<'f> {
        Stack { function, point, order }
    }

    pub fn emit(&mut self, opcode: Opcode, operands: &[Operand]) -> Inst {
        self.function.insert(self.point, opcode, operands)
    }

    /// Emits an instruction whose operand is the position of `register`.
    pub fn emit_on(&mut self, opcode: Opcode, register: PhysReg) {
        self.emit(opcode, &[Operand::Imm(self.position(register) as i64)]);
    }

    /// Counts from the top.
    pub fn position(&self, register: PhysReg) -> usize {
        self.order.iter().rev().position(|&held| held == register).expect("the register is on the stack")
    }

    fn index(&self, register: PhysReg) -> usize {
        self.order.len() - 1 - self.position(register)
    }

    pub fn rename(&mut self, old: PhysReg, new: PhysReg) {
        let index = self.index(old);
        self.order[index] = new;
    }

    pub fn raise(&mut self, register: PhysReg) {
        let (index, top) = (self.index(register), self.order.len() - 1);
        if index != top {
            self.emit_on(FXCH_ST, register);
            self.order.swap(index, top);
        }
    }

    /// Puts the register's value on top as [`WORKING`]: a copy, unless the register may be used up.
    pub fn take(&mut self, register: PhysReg, is_last_use: bool) {
        if is_last_use {
            self.raise(register);
            self.rename(register, WORKING);
        } else {
            self.emit_on(FLD_ST, register);
            self.order.push(WORKING);
        }
    }

    /// Pops all registers but the `live` ones. The top goes first, which leaves the others in their order.
    pub fn keep_only(&mut self, live: Units) {
        while let Some(index) = self.order.iter().rposition(|&held| !is_among(held, live)) {
            self.emit_on(FSTP_ST, self.order[index]);
            self.order.swap_remove(index);
        }
    }

    /// Pushes a zero for each of the registers that is missing.
    pub fn supply(&mut self, wanted: Units) {
        for register in FP {
            if is_among(register, wanted) && !self.order.contains(&register) {
                self.emit(FLDZ, &[]);
                self.order.push(register);
            }
        }
    }

    /// The order that [`Stack::keep_only`] would leave.
    pub fn order_within(&self, live: Units) -> Order {
        let mut order = self.order.clone();
        while let Some(index) = order.iter().rposition(|&held| !is_among(held, live)) {
            order.swap_remove(index);
        }
        order
    }

    /// Makes the stack hold these registers and no others.
    pub fn arrange(&mut self, wanted: &[PhysReg]) {
        self.keep_only(units_of(wanted));
        self.arrange_top(wanted);
    }

    /// Makes these registers the uppermost ones.
    pub fn arrange_top(&mut self, wanted: &[PhysReg]) {
        self.supply(units_of(wanted));
        for (index, &register) in (self.order.len() - wanted.len()..).zip(wanted) {
            let occupant = self.order[index];
            if occupant != register {
                self.raise(register);
                if index + 1 < self.order.len() {
                    self.raise(occupant);
                }
            }
        }
    }
}
