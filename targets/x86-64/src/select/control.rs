//! Branches, calls, and what concerns the stack and the thread.

use llc_ir::{CallingConvention, Ordering, Result};
use llc_isel::Abi;
use llc_machine_ir::{
    FunctionAttributes, Inst, Opcode, Operand, Properties, Reference, Reg, SymbolRef, Type, VReg, op,
};
use smallvec::SmallVec;

use super::Select;
use super::compare::Test;
use crate::address::{Address, Segment};
use crate::opcodes::*;
use crate::registers::{R11, RAX, RSP};
use crate::{X86_64, features};

/// Lowers the stack pointer to `$0`, and touches every page on the way, so that the guard page cannot be stepped over.
const PROBE_DOWN_TO: &str = ".Lprobe${:uid}:
\ttestq %rsp, (%rsp)
\tsubq $$4096, %rsp
\tcmpq $0, %rsp
\tja .Lprobe${:uid}
\tmovq $0, %rsp
\ttestq %rsp, (%rsp)";

impl Select<'_, '_> {
    pub(super) fn control(&mut self, inst: Inst) -> Result<()> {
        match self.function[inst].opcode() {
            op::BRANCH_TABLE => self.branch_through_table(inst),
            op::BRANCH_INDIRECT => _ = self.emit(JMP_R64, &[self.function.operands(inst)[0]]),
            op::TAIL_CALL => self.tail_call(inst),
            op::TRAP => self.function.set_opcode(inst, UD2),
            op::DEBUG_TRAP => self.function.set_opcode(inst, INT3),
            op::SANITIZER_TRAP => self.function.set_opcode(inst, UD1_I),
            op::UNDO_CALLEE_POP => self.function.set_opcode(inst, UNDO_CALLEE_POP),
            op::READ_REGISTER | op::WRITE_REGISTER => {
                let [destination, source] = [0, 1].map(|index| self.function.operands(inst)[index]);
                self.pinned_move(destination, source);
            }
            op::FENCE => self.fence(inst),
            op::PREFETCH => self.prefetch(inst),
            op::DYNAMIC_ALLOCA => self.dynamic_alloca(inst),
            op::TLS_ADDRESS => self.thread_local_address(inst)?,
            _ => return Err(self.cannot_select(inst)),
        }
        Ok(())
    }

    pub(super) fn branch(&mut self, branch: Inst) {
        let mut target = self.function.operands(branch)[1];
        let conditions = match self.set_flags(self.function.vreg(branch, 0)) {
            Test::One(condition) => &[condition][..],
            Test::Either(one, other) => &[one, other],
            Test::Both(one, other) => {
                let jump = self.function[branch].next().expect("a jump follows a conditional branch");
                std::mem::swap(&mut target, &mut self.function.operands_mut(jump)[0]);
                &[one.inverse(), other.inverse()]
            }
        };
        for &condition in conditions {
            self.emit(JCC, &[target, condition.into()]);
        }
    }

    fn branch_through_table(&mut self, branch: Inst) {
        let (index, table) = (self.function.vreg(branch, 0), self.function.operands(branch)[1]);
        if !self.function.options.is_position_independent() {
            let entry = Address { displacement: table, ..Address::ZERO }.with_index(index, 8);
            self.emit(JMP_M64, &entry.operands());
            return;
        }
        let symbol = table.as_symbol().expect("a table is a symbol");
        let base = self.value(LEA_R64_M, Type::I64, &Address::relative(symbol).operands());
        let distance =
            self.value(MOVSXD_R64_M32, Type::I64, &Address::register(base, 0).with_index(index, 4).operands());
        let target = self.value(ADD_R64_R64, Type::I64, &[distance.into(), base.into()]);
        self.emit(JMP_R64, &[target.into(), table]);
    }

    #[inline]
    pub(super) fn call(&mut self, call: Inst) {
        match self.function.operands(call)[0].as_symbol() {
            Some(symbol) if symbol.reference == Reference::Direct => self.function.set_opcode(call, CALL_I),
            _ => self.transfer(call, [CALL_I, CALL_M64, CALL_R64], self.function.operands(call)[0]),
        }
    }

    /// The epilogue restores registers before it jumps. `r11` is neither among those nor holds an argument.
    fn tail_call(&mut self, call: Inst) {
        if self.called_symbol(call).is_none() {
            self.selector.copy(R11, self.function.vreg(call, 0));
        }
        self.transfer(call, [TAIL_CALL_I, TAIL_CALL_M64, TAIL_CALL_R64], R11.into());
    }

    fn transfer(&mut self, call: Inst, [direct, through_table, indirect]: [Opcode; 3], register: Operand) {
        let (opcode, mut operands): (_, SmallVec<[Operand; 16]>) = match self.called_symbol(call) {
            Some(symbol) if symbol.reference == Reference::Direct => (direct, [Operand::Symbol(symbol)][..].into()),
            Some(symbol) => (through_table, Address::relative(symbol).operands()[..].into()),
            None => (indirect, [register][..].into()),
        };
        operands.extend_from_slice(&self.function.operands(call)[1..]);
        self.emit_as(call, opcode, &operands);
    }

    /// A move to or from a register that others change unseen.
    fn pinned_move(&mut self, destination: Operand, source: Operand) {
        let moved = self.emit(MOV_R64_R64, &[destination, source]);
        self.function[moved].properties |= Properties::SIDE_EFFECTS;
    }

    /// Only a later load can pass a store, so weaker fences need no instruction.
    fn fence(&mut self, fence: Inst) {
        let is_full = self.function.imm(fence, 0) == Ordering::SeqCst as i64;
        let barrier = self.emit(if is_full { MFENCE } else { op::COMPILER_BARRIER }, &[]);
        self.function[barrier].properties |= Properties::LOADS | Properties::STORES;
    }

    fn prefetch(&mut self, inst: Inst) {
        let [is_write, locality, is_data] = [1, 2, 3].map(|index| self.function.imm(inst, index));
        let opcode = match locality {
            _ if is_data == 0 => return,
            _ if is_write != 0 && self.has(features::PRFCHW) => PREFETCHW_M,
            0 => PREFETCHNTA_M,
            1 => PREFETCHT2_M,
            2 => PREFETCHT1_M,
            _ => PREFETCHT0_M,
        };
        let address = self.memory_operand(inst, self.function.vreg(inst, 0));
        self.emit(opcode, &address.operands());
    }

    fn dynamic_alloca(&mut self, inst: Inst) {
        let [result, bytes, outgoing, mask] = self.allocation_terms(inst);
        let [old, top, unaligned, new] = [(); 4].map(|()| self.new_register(Type::I64));
        self.pinned_move(Operand::def(old), RSP.into());
        self.binary(ADD_R64_R64, top, old, outgoing);
        self.binary(SUB_R64_R64, unaligned, top, bytes);
        self.binary(AND_R64_R64, result, unaligned, mask);
        self.binary(SUB_R64_R64, new, result, outgoing);
        if self.function.attributes.contains(FunctionAttributes::PROBE_STACK) {
            let text = self.function.add_assembly(PROBE_DOWN_TO, 1);
            let probes = self.emit(op::INLINE_ASM, &[text, new.into(), Operand::implicit_def(RSP)]);
            self.function[probes].properties |=
                Properties::SIDE_EFFECTS | Properties::WRITES_FLAGS | Properties::UNIQUE;
        } else {
            self.pinned_move(Operand::def(RSP), new.into());
        }
    }

    fn thread_local_address(&mut self, inst: Inst) -> Result<()> {
        let result = self.function.vreg(inst, 0);
        let symbol = self.function.operands(inst)[1].as_symbol().expect("a thread-local variable is a symbol");
        let base = self.new_register(Type::I64);
        let reference = match symbol.reference {
            Reference::TlsGeneralDynamic => return self.resolve_thread_local(TLS_GENERAL_DYNAMIC, result, symbol),
            Reference::TlsLocalDynamic => {
                self.resolve_thread_local(TLS_LOCAL_DYNAMIC, base, symbol)?;
                Reference::TlsModuleOffset
            }
            reference => {
                self.load_constant(MOV_R64_M64, base, Address { segment: Segment::Fs, ..Address::ZERO });
                reference
            }
        };
        if reference == Reference::TlsInitialExec {
            let offset = self.new_register(Type::I64);
            self.move_address(Reg::from(offset), symbol);
            self.binary(ADD_R64_R64, result, base, offset);
        } else {
            let displacement = Operand::Symbol(SymbolRef { reference, ..symbol });
            self.define(LEA_R64_M, result, &Address { displacement, ..Address::register(base, 0) }.operands());
        }
        Ok(())
    }

    fn resolve_thread_local(&mut self, opcode: Opcode, result: VReg, symbol: SymbolRef) -> Result<()> {
        let clobbers = X86_64.convention(self.function, CallingConvention::C)?.clobbers;
        self.emit(opcode, &[Operand::Symbol(symbol), Operand::Clobbers(clobbers), Operand::implicit_def(RAX)]);
        self.function.frame.has_calls = true;
        self.copy(result, RAX);
        Ok(())
    }
}
