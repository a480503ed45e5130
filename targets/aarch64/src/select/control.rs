//! Indirect branches, calls, and what concerns the stack and the thread.

use llc_ir::{Ordering, Result};
use llc_machine_ir::{
    FunctionAttributes, Inst, Opcode, Operand, Properties, Reference, Reg, SymbolRef, Type, VReg, op,
};
use smallvec::SmallVec;

use super::address::Modes;
use super::operand::{ADD, AND, SUB};
use super::{Select, number};
use crate::opcodes::*;
use crate::registers::{SP, X};
use crate::shift::Shift;
use crate::system;

/// The numbers that debuggers and kernels expect in a `brk`.
const TRAP: i64 = 1;
const DEBUG_TRAP: i64 = 0xf000;
const SANITIZER_TRAP: i64 = 0x5500;

impl Select<'_, '_> {
    pub(super) fn control(&mut self, inst: Inst) -> Result<()> {
        match self.function[inst].opcode() {
            op::CALL => self.call(inst),
            op::TAIL_CALL => self.tail_call(inst),
            op::BRANCH_TABLE => self.branch_through_table(inst),
            op::BRANCH_INDIRECT => {
                let [target] = self.operands(inst);
                self.emit(BR, &[target.into()]);
            }
            op::TRAP => self.trap(inst, TRAP),
            op::DEBUG_TRAP => self.trap(inst, DEBUG_TRAP),
            op::SANITIZER_TRAP => self.trap(inst, SANITIZER_TRAP | self.function.imm(inst, 0) & 0xff),
            op::UNDO_CALLEE_POP => self.function.set_opcode(inst, UNDO_CALLEE_POP),
            op::READ_REGISTER | op::WRITE_REGISTER => {
                let operands = self.function.operands(inst);
                let operands = [operands[0], operands[1]];
                self.pinned(MOV_X, &operands);
            }
            op::FENCE => {
                let is_acquire = self.function.imm(inst, 0) == Ordering::Acquire as i64;
                self.emit(
                    DMB,
                    &[number(if is_acquire { system::INNER_SHAREABLE_LOADS } else { system::INNER_SHAREABLE })],
                );
            }
            op::PREFETCH => self.prefetch(inst),
            op::DYNAMIC_ALLOCA => self.dynamic_alloca(inst),
            op::TLS_ADDRESS => self.thread_local_address(inst),
            _ => return Err(self.cannot_select(inst)),
        }
        Ok(())
    }

    fn trap(&mut self, inst: Inst, code: i64) {
        self.function.rewrite(inst, BRK, &[number(code)]);
    }

    fn branch_through_table(&mut self, branch: Inst) {
        let (index, table) = (self.function.vreg(branch, 0), self.function.operands(branch)[1]);
        let base = self.value(ADDRESS, Type::I64, &[table]);
        let target = if self.function.options.is_position_independent() {
            let distance = self.value(LDRSW_INDEX_X, Type::I64, &[base.into(), index.into(), Shift::Lsl.by(2)]);
            self.value(ADD_X, Type::I64, &[base.into(), distance.into()])
        } else {
            self.value(LDR_INDEX_X, Type::I64, &[base.into(), index.into(), Shift::Lsl.by(3)])
        };
        self.emit(BR, &[target.into(), table]);
    }

    fn call(&mut self, call: Inst) {
        match self.direct_callee(call) {
            Some(_) if self.function.operands(call)[0].as_symbol().is_some() => self.function.set_opcode(call, BL),
            Some(symbol) => self.transfer(call, BL, Operand::Symbol(symbol)),
            None => {
                let callee = self.callee_address(call);
                self.transfer(call, BLR, callee.into());
            }
        }
    }

    /// The epilogue leaves x17 alone, and a function that checks how it is entered takes a jump through it for a call.
    fn tail_call(&mut self, call: Inst) {
        if let Some(symbol) = self.direct_callee(call) {
            return self.transfer(call, B_TAIL, Operand::Symbol(symbol));
        }
        let callee = self.callee_address(call);
        self.copy(X[17], callee);
        self.transfer(call, BR_TAIL, X[17].into());
    }

    fn direct_callee(&self, call: Inst) -> Option<SymbolRef> {
        self.called_symbol(call).filter(|symbol| symbol.reference == Reference::Direct)
    }

    fn callee_address(&mut self, call: Inst) -> VReg {
        let callee = self.function.operands(call)[0];
        callee.as_virtual().unwrap_or_else(|| self.value(ADDRESS, Type::I64, &[callee]))
    }

    fn transfer(&mut self, call: Inst, opcode: Opcode, callee: Operand) {
        let mut operands: SmallVec<[Operand; 16]> = self.function.operands(call).into();
        operands[0] = callee;
        self.emit_as(call, opcode, &operands);
    }

    /// An instruction on a register that others change unseen.
    fn pinned(&mut self, opcode: Opcode, operands: &[Operand]) {
        let inst = self.emit(opcode, operands);
        self.function[inst].properties |= Properties::SIDE_EFFECTS;
    }

    /// The operation has two bits for what is to come, two for the level of the cache, and one for streaming.
    fn prefetch(&mut self, inst: Inst) {
        let [is_write, locality, is_data] = [1, 2, 3].map(|index| self.function.imm(inst, index));
        let purpose = if is_data == 0 { 1 } else { 2 * (is_write & 1) };
        let place = if locality == 0 { 1 } else { (3 - (locality & 3)) << 1 };
        let modes = Modes([PRFM, PRFM_INDEX, PRFM_EXTEND]);
        let (opcode, mut operands) = self.address(modes, inst, self.function.vreg(inst, 0), 0);
        operands.insert(0, number(purpose << 3 | place));
        self.emit(opcode, &operands);
    }

    fn dynamic_alloca(&mut self, inst: Inst) {
        let [result, bytes, outgoing, mask] = self.allocation_terms(inst);
        let old = self.new_register(Type::I64);
        self.pinned(MOV_X, &[Operand::def(old), SP.into()]);
        let mut step = |forms, result: Option<VReg>, left: VReg, right| {
            if result.is_none() && self.constant(right) == Some(0) {
                return left;
            }
            let result = result.unwrap_or_else(|| self.new_register(Type::I64));
            self.with_last(forms, Type::I64, &[Operand::def(result), left.into()], right);
            result
        };
        let top = step(ADD, None, old, outgoing);
        let unaligned = step(SUB, None, top, bytes);
        step(AND, Some(result), unaligned, mask);
        let new = step(SUB, None, result, outgoing);
        let is_probed = self.function.attributes.contains(FunctionAttributes::PROBE_STACK);
        self.pinned(if is_probed { PROBE_DOWN_TO } else { MOV_X }, &[Operand::def(SP), new.into()]);
    }

    fn thread_local_address(&mut self, inst: Inst) {
        let result = self.function.vreg(inst, 0);
        let symbol = self.function.operands(inst)[1].as_symbol().expect("a thread-local variable is a symbol");
        let offset = match symbol.reference {
            Reference::TlsLocalExec => None,
            Reference::TlsInitialExec => Some(self.value(ADDRESS, Type::I64, &[Operand::Symbol(symbol)])),
            _ => Some(self.resolve_descriptor(symbol)),
        };
        let thread = self.value(MRS_PURE, Type::I64, &[number(system::THREAD_POINTER)]);
        match offset {
            Some(offset) => _ = self.define(ADD_X, result, &[thread.into(), offset.into()]),
            None => self.add_thread_local_offset(result.into(), thread, symbol),
        }
    }

    /// The offset of a variable from the thread pointer. A local dynamic one has a descriptor of its own too, since lld
    /// lacks the relocations for offsets in a module's block.
    fn resolve_descriptor(&mut self, symbol: SymbolRef) -> VReg {
        let symbol = SymbolRef { reference: Reference::TlsGeneralDynamic, ..symbol };
        self.emit(TLS_DESCRIPTOR_CALL, &[Operand::Symbol(symbol)]);
        self.function.frame.has_calls = true;
        self.value(op::COPY, Type::I64, &[X[0].into()])
    }

    /// The offset has 24 bits, as other compilers have it by default.
    fn add_thread_local_offset(&mut self, result: Reg, base: VReg, symbol: SymbolRef) {
        let high = self.value(ADD_HIGH_X, Type::I64, &[base.into(), Operand::Symbol(symbol)]);
        self.define(ADD_IMM_X, result, &[high.into(), Operand::Symbol(symbol)]);
    }
}
