//! The real instructions for each one on flat registers.
//!
//! Each leaves its result as [`WORKING`]. Operands that it has not used up are popped afterwards, if they are dead.

use llc_ir::Result;
use llc_machine_ir::{Inst, Opcode, Operand, PhysReg, Point, Properties, Units, op};

use super::stack::{Stack, WORKING, is_among, is_x87};
use crate::address::Address;
use crate::condition::Condition;
use crate::features::SSE3;
use crate::opcodes::*;
use crate::registers::units_of;

/// Where the slot of an `FP_TRUNCATE_*` has the control word that is in force, and one that rounds towards zero.
pub const USUAL_CONTROL: i32 = 8;
pub const TRUNCATING_CONTROL: i32 = 10;

/// The forms that write the top, that write the other operand, and that also pop the top. In the first of each pair,
/// the operand that is written is the left one.
type Arithmetic = [[Opcode; 2]; 3];

const ADDITION: Arithmetic = [[FADD_ST; 2], [FADD_ST_ST0; 2], [FADDP_ST; 2]];
const SUBTRACTION: Arithmetic = [[FSUB_ST, FSUBR_ST], [FSUB_ST_ST0, FSUBR_ST_ST0], [FSUBP_ST, FSUBRP_ST]];
const MULTIPLICATION: Arithmetic = [[FMUL_ST; 2], [FMUL_ST_ST0; 2], [FMULP_ST; 2]];
const DIVISION: Arithmetic = [[FDIV_ST, FDIVR_ST], [FDIV_ST_ST0, FDIVR_ST_ST0], [FDIVP_ST, FDIVRP_ST]];

/// Whether `FP_SELECT` takes the condition.
pub fn can_select(condition: Condition) -> bool {
    conditional_move(condition).is_some()
}

fn conditional_move(condition: Condition) -> Option<Opcode> {
    Some(match condition {
        Condition::Below => FCMOVB_ST,
        Condition::AboveOrEqual => FCMOVNB_ST,
        Condition::Equal => FCMOVE_ST,
        Condition::NotEqual => FCMOVNE_ST,
        Condition::BelowOrEqual => FCMOVBE_ST,
        Condition::Above => FCMOVNBE_ST,
        Condition::Parity => FCMOVU_ST,
        Condition::NoParity => FCMOVNU_ST,
        _ => return None,
    })
}

/// An instruction that is being replaced.
#[derive(Clone, Copy)]
struct Flat {
    inst: Inst,
    /// The registers whose present values are needed after it.
    survivors: Units,
}

impl Flat {
    fn is_last_use(self, register: PhysReg) -> bool {
        !is_among(register, self.survivors)
    }
}

impl Stack<'_> {
    pub(super) fn rewrite(&mut self, inst: Inst, live_after: Units) -> Result<()> {
        self.point = Point::Before(inst);
        if self.function[inst].has(Properties::CALL | Properties::RETURN)
            || self.function[inst].opcode() == op::INLINE_ASM
        {
            return self.cross_boundary(inst, live_after);
        }
        let registers = self.function.operands(inst).iter().filter_map(Operand::as_reg);
        let (mut inputs, mut result) = (Units::NONE, None);
        for (operand, register) in registers.filter_map(|it| Some((it, it.reg.as_physical().filter(|&it| is_x87(it))?)))
        {
            if operand.is_def() {
                result = Some(register);
            } else {
                inputs |= units_of(&[register]);
            }
        }
        self.supply(inputs);
        let survivors = live_after & !units_of(result.as_slice());
        self.operate(Flat { inst, survivors });
        self.keep_only(survivors | units_of(&[WORKING]));
        if let Some(result) = result {
            self.rename(WORKING, result);
            self.keep_only(live_after);
        }
        self.function.remove(inst);
        Ok(())
    }

    fn operate(&mut self, flat: Flat) {
        match self.function[flat.inst].opcode() {
            op::COPY => self.copy(flat, self.register(flat, 1)),
            op::IMPLICIT_DEF | FP_ZERO => self.push_constant(FLDZ),
            FP_ONE => self.push_constant(FLD1),
            op::RELOAD | FP_LOAD_M80 => self.load(flat, FLD_M80),
            FP_LOAD_M32 => self.load(flat, FLD_M32),
            FP_LOAD_M64 => self.load(flat, FLD_M64),
            FP_LOAD_INTEGER_M32 => self.load(flat, FILD_M32),
            FP_LOAD_INTEGER_M64 => self.load(flat, FILD_M64),
            op::SPILL | FP_STORE_M80 => self.store(flat, FSTP_M80, None),
            FP_STORE_M32 => self.store(flat, FSTP_M32, Some(FST_M32)),
            FP_STORE_M64 => self.store(flat, FSTP_M64, Some(FST_M64)),
            FP_TRUNCATE_M32 => self.truncate(flat, FISTTP_M32, FISTP_M32),
            FP_TRUNCATE_M64 => self.truncate(flat, FISTTP_M64, FISTP_M64),
            FP_ADD => self.binary(flat, ADDITION),
            FP_SUB => self.binary(flat, SUBTRACTION),
            FP_MUL => self.binary(flat, MULTIPLICATION),
            FP_DIV => self.binary(flat, DIVISION),
            FP_NEGATE => self.unary(flat, FCHS),
            FP_ABS => self.unary(flat, FABS),
            FP_SQRT => self.unary(flat, FSQRT),
            FP_COMPARE => self.compare(flat),
            FP_SELECT => self.select(flat),
            _ => unreachable!("{} does not work on x87 registers", self.function.info(flat.inst).name),
        }
    }

    fn register(&self, flat: Flat, index: usize) -> PhysReg {
        self.function.operands(flat.inst)[index].as_physical().expect("registers are allocated")
    }

    /// The address that starts at `index`, which for a spill or a reload is only a slot and an offset.
    fn address(&self, flat: Flat, index: usize) -> Address {
        let operands = &self.function.operands(flat.inst)[index..];
        match self.function[flat.inst].opcode() {
            op::SPILL | op::RELOAD => Address { base: operands[0], displacement: operands[1], ..Address::ZERO },
            _ => Address::from_operands(operands),
        }
    }

    fn access(&mut self, flat: Flat, opcode: Opcode, address: Address) {
        let inst = self.emit(opcode, &address.operands());
        self.function.inherit_access(inst, flat.inst);
    }

    fn copy(&mut self, flat: Flat, source: PhysReg) {
        if flat.is_last_use(source) { self.rename(source, WORKING) } else { self.take(source, false) }
    }

    fn push_constant(&mut self, opcode: Opcode) {
        self.emit(opcode, &[]);
        self.order.push(WORKING);
    }

    fn load(&mut self, flat: Flat, opcode: Opcode) {
        self.access(flat, opcode, self.address(flat, 1));
        self.order.push(WORKING);
    }

    fn store(&mut self, flat: Flat, popping: Opcode, keeping: Option<Opcode>) {
        let source = self.register(flat, self.function.operands(flat.inst).len() - 1);
        if let Some(keeping) = keeping.filter(|_| !flat.is_last_use(source)) {
            self.raise(source);
            self.access(flat, keeping, self.address(flat, 0));
        } else {
            self.take(source, flat.is_last_use(source));
            self.access(flat, popping, self.address(flat, 0));
            self.order.pop();
        }
    }

    /// The rounding mode is changed only now, so that no other arithmetic can be moved to where it is.
    fn truncate(&mut self, flat: Flat, truncating: Opcode, rounding: Opcode) {
        if self.function.has_features(SSE3) {
            return self.store(flat, truncating, None);
        }
        let slot = self.address(flat, 0).base.as_slot().expect("the integer goes to a slot");
        self.emit(FLDCW_M16, &Address::slot(slot, TRUNCATING_CONTROL).operands());
        self.store(flat, rounding, None);
        self.emit(FLDCW_M16, &Address::slot(slot, USUAL_CONTROL).operands());
    }

    fn unary(&mut self, flat: Flat, opcode: Opcode) {
        let source = self.register(flat, 1);
        self.take(source, flat.is_last_use(source));
        self.emit(opcode, &[]);
    }

    fn binary(&mut self, flat: Flat, [to_top, to_other, popping]: Arithmetic) {
        let (mut left, right) = (self.register(flat, 1), self.register(flat, 2));
        if left == right {
            self.take(left, flat.is_last_use(left));
            return self.emit_on(to_top[0], WORKING);
        }
        let used_up = [left, right].into_iter().find(|&operand| flat.is_last_use(operand));
        match used_up {
            Some(_) if self.position(left).min(self.position(right)) == 0 => {}
            Some(operand) => self.raise(operand),
            None => {
                self.take(left, false);
                left = WORKING;
            }
        }
        let is_left_on_top = self.position(left) == 0;
        let (top, other) = if is_left_on_top { (left, right) } else { (right, left) };
        if !flat.is_last_use(other) {
            self.emit_on(to_top[usize::from(!is_left_on_top)], other);
            return self.rename(top, WORKING);
        }
        let forms = if flat.is_last_use(top) { popping } else { to_other };
        self.emit_on(forms[usize::from(is_left_on_top)], other);
        if flat.is_last_use(top) {
            self.order.pop();
        }
        self.rename(other, WORKING);
    }

    fn compare(&mut self, flat: Flat) {
        let (left, right) = (self.register(flat, 0), self.register(flat, 1));
        self.raise(left);
        if flat.is_last_use(left) {
            self.emit_on(FUCOMIP_ST, right);
            self.order.pop();
        } else {
            self.emit_on(FUCOMI_ST, right);
        }
    }

    fn select(&mut self, flat: Flat) {
        let (mut kept, mut moved) = (self.register(flat, 1), self.register(flat, 2));
        let mut condition = Condition::from_operand(self.function.operands(flat.inst)[3]);
        if kept == moved {
            return self.copy(flat, kept);
        }
        if flat.is_last_use(moved) && (self.position(moved) == 0 || !flat.is_last_use(kept)) {
            (kept, moved, condition) = (moved, kept, condition.inverse());
        }
        self.take(kept, flat.is_last_use(kept));
        self.emit_on(conditional_move(condition).expect("selection has checked the condition"), moved);
    }
}
