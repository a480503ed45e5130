//! Atomic updates: by the instructions of the large system extension, by run-time functions that use those where the
//! processor has them, or by loops of exclusive loads and stores.
//!
//! A store between the two halves of such a loop could make it fail for ever. So each loop is one instruction until it
//! is emitted, and nothing can be spilled into it.

use llc_ir::{AtomicOp, Ordering};
use llc_machine_ir::{Inst, Opcode, Operand, SymbolRef, Type, VReg, op};

use super::operand::{CMP, Operands};
use super::{Select, member, number};
use crate::abi::conventions::STANDARD;
use crate::condition::Condition;
use crate::features::{LSE, OUTLINE_ATOMICS};
use crate::opcodes::*;
use crate::registers::X;

/// The opcodes of one operation, by [`strength`] and then by size.
type Variants = [[Opcode; 4]; 4];

macro_rules! variants {
    ($($name:ident: $($byte:ident $half:ident $word:ident),+;)*) => {
        $(const $name: Variants = [$([$byte, $half, opcode(family::$word, Shape::W), opcode(family::$word, Shape::X)]),+];)*
    };
}

const fn opcode(family: Family, shape: Shape) -> Opcode {
    family.of(shape).expect("it takes both widths")
}

variants! {
    SWAP: SWPB_W SWPH_W SWP, SWPAB_W SWPAH_W SWPA, SWPLB_W SWPLH_W SWPL, SWPALB_W SWPALH_W SWPAL;
    ADD: LDADDB_W LDADDH_W LDADD, LDADDAB_W LDADDAH_W LDADDA, LDADDLB_W LDADDLH_W LDADDL, LDADDALB_W LDADDALH_W LDADDAL;
    CLEAR: LDCLRB_W LDCLRH_W LDCLR, LDCLRAB_W LDCLRAH_W LDCLRA, LDCLRLB_W LDCLRLH_W LDCLRL,
        LDCLRALB_W LDCLRALH_W LDCLRAL;
    SET: LDSETB_W LDSETH_W LDSET, LDSETAB_W LDSETAH_W LDSETA, LDSETLB_W LDSETLH_W LDSETL, LDSETALB_W LDSETALH_W LDSETAL;
    TOGGLE: LDEORB_W LDEORH_W LDEOR, LDEORAB_W LDEORAH_W LDEORA, LDEORLB_W LDEORLH_W LDEORL,
        LDEORALB_W LDEORALH_W LDEORAL;
    SIGNED_MAXIMUM: LDSMAXB_W LDSMAXH_W LDSMAX, LDSMAXAB_W LDSMAXAH_W LDSMAXA, LDSMAXLB_W LDSMAXLH_W LDSMAXL,
        LDSMAXALB_W LDSMAXALH_W LDSMAXAL;
    SIGNED_MINIMUM: LDSMINB_W LDSMINH_W LDSMIN, LDSMINAB_W LDSMINAH_W LDSMINA, LDSMINLB_W LDSMINLH_W LDSMINL,
        LDSMINALB_W LDSMINALH_W LDSMINAL;
    MAXIMUM: LDUMAXB_W LDUMAXH_W LDUMAX, LDUMAXAB_W LDUMAXAH_W LDUMAXA, LDUMAXLB_W LDUMAXLH_W LDUMAXL,
        LDUMAXALB_W LDUMAXALH_W LDUMAXAL;
    MINIMUM: LDUMINB_W LDUMINH_W LDUMIN, LDUMINAB_W LDUMINAH_W LDUMINA, LDUMINLB_W LDUMINLH_W LDUMINL,
        LDUMINALB_W LDUMINALH_W LDUMINAL;
    COMPARE_AND_SWAP: CASB_W CASH_W CAS, CASAB_W CASAH_W CASA, CASLB_W CASLH_W CASL, CASALB_W CASALH_W CASAL;
}

/// One if it acquires, plus two if it releases.
fn strength(ordering: Ordering) -> usize {
    usize::from(ordering.acquires()) + 2 * usize::from(ordering.releases())
}

/// The instructions for an update, the name of its run-time functions, and what is first done to its operand.
fn single_instruction(operation: AtomicOp) -> Option<(&'static Variants, Option<&'static str>, Option<Family>)> {
    Some(match operation {
        AtomicOp::Xchg => (&SWAP, Some("swp"), None),
        AtomicOp::Add => (&ADD, Some("ldadd"), None),
        AtomicOp::Sub => (&ADD, Some("ldadd"), Some(family::NEG)),
        AtomicOp::And => (&CLEAR, Some("ldclr"), Some(family::MVN)),
        AtomicOp::Or => (&SET, Some("ldset"), None),
        AtomicOp::Xor => (&TOGGLE, Some("ldeor"), None),
        AtomicOp::Max => (&SIGNED_MAXIMUM, None, None),
        AtomicOp::Min => (&SIGNED_MINIMUM, None, None),
        AtomicOp::UMax => (&MAXIMUM, None, None),
        AtomicOp::UMin => (&MINIMUM, None, None),
        _ => return None,
    })
}

impl Select<'_, '_> {
    fn strength_of(&self, inst: Inst) -> usize {
        strength(self.function.access(inst).map_or(Ordering::SeqCst, |access| access.ordering))
    }

    pub(super) fn atomic_update(&mut self, inst: Inst) {
        let [old, pointer, value] = self.operands(inst);
        let (operation, ty) = (AtomicOp::ALL[self.function.imm(inst, 3) as usize], self.ty(old));
        let (strength, size) = (self.strength_of(inst), ty.bytes().ilog2());
        let prepared =
            |this: &mut Self, step: Option<Family>| step.map_or(value, |it| this.computed(it, ty, &[value.into()]));
        match single_instruction(operation) {
            Some((variants, _, step)) if self.function.has_features(LSE) => {
                let value = prepared(self, step);
                self.emit_as(
                    inst,
                    variants[strength][size as usize],
                    &[Operand::def(old), value.into(), pointer.into()],
                );
            }
            Some((_, Some(name), step)) if self.function.has_features(OUTLINE_ATOMICS) => {
                let value = prepared(self, step);
                self.call_outlined(inst, name, &[value, pointer], &[old]);
            }
            _ => {
                let value = match operation {
                    AtomicOp::Max | AtomicOp::Min => self.widened(value, true),
                    AtomicOp::UMax | AtomicOp::UMin => self.widened(value, false),
                    _ => value,
                };
                let [old, new, pointer, value] = [old, self.new_register(ty), pointer, value].map(Operand::from);
                let details = [operation as u32, size, strength as u32].map(number);
                self.emit_as(inst, UPDATE_LOOP, &[&[old, new, pointer, value][..], &details].concat());
            }
        }
    }

    pub(super) fn compare_exchange(&mut self, inst: Inst) {
        let is_pair = self.function.operands(inst).len() > 5;
        if is_pair {
            self.exchange_pair(inst)
        } else {
            self.exchange_one(inst)
        }
        let succeeded = self.function.vreg(inst, 1 + usize::from(is_pair));
        if self.is_read(succeeded) {
            self.define(CSET_W, succeeded, &[Condition::Equal.into()]);
        }
    }

    /// Leaves the flags equal on success, as does the next.
    fn exchange_one(&mut self, inst: Inst) {
        let [old, _, pointer, expected, new] = self.operands(inst);
        let (strength, size) = (self.strength_of(inst), self.ty(old).bytes().ilog2());
        let expected = self.widened(expected, false);
        let mut operands: Operands = [old, expected, new, pointer].into_iter().map(Operand::from).collect();
        if self.function.has_features(LSE) {
            self.emit_as(inst, COMPARE_AND_SWAP[strength][size as usize], &operands);
        } else if self.function.has_features(OUTLINE_ATOMICS) {
            self.call_outlined(inst, "cas", &[expected, new, pointer], &[old]);
        } else {
            operands.extend([size, strength as u32].map(number));
            self.emit_as(inst, EXCHANGE_LOOP, &operands);
            return;
        }
        let old = self.widened(old, false);
        self.with_last(CMP, self.ty(old), &[old.into()], expected);
    }

    fn exchange_pair(&mut self, inst: Inst) {
        let [low, high, _, pointer, expected_low, expected_high, new_low, new_high] = self.operands(inst);
        let (inputs, strength) = ([expected_low, expected_high, new_low, new_high, pointer], self.strength_of(inst));
        if self.function.has_features(LSE) {
            self.copy_to_first_registers(&inputs[..4]);
            let mut operands: Operands = [0, 1, 0, 1, 2, 3].into_iter().map(|index| X[index].into()).collect();
            operands.push(pointer.into());
            self.emit_as(inst, [CASP_X, CASPA_X, CASPL_X, CASPAL_X][strength], &operands);
            self.copy(low, X[0]);
            self.copy(high, X[1]);
        } else if self.function.has_features(OUTLINE_ATOMICS) {
            self.call_outlined(inst, "cas", &inputs, &[low, high]);
        } else {
            let mut operands: Operands = [low, high].into_iter().chain(inputs).map(Operand::from).collect();
            operands.push(number(strength as u32));
            self.emit_as(inst, EXCHANGE_PAIR_LOOP, &operands);
            return;
        }
        self.emit(member(family::CMP, Type::I64), &[low.into(), expected_low.into()]);
        let unequal = Condition::NotEqual.satisfying_flags();
        self.emit(CCMP_X, &[high.into(), expected_high.into(), unequal, Condition::Equal.into()]);
    }

    fn copy_to_first_registers(&mut self, values: &[VReg]) {
        X.iter().zip(values).for_each(|(&register, &value)| self.copy(register, value));
    }

    fn call_outlined(&mut self, inst: Inst, stem: &str, arguments: &[VReg], results: &[VReg]) {
        let bytes = self.ty(results[0]).bytes() as usize * results.len();
        let ordering = ["relax", "acq", "rel", "acq_rel"][self.strength_of(inst)];
        let callee = SymbolRef::direct(self.function.external_symbol(format!("__aarch64_{stem}{bytes}_{ordering}")));
        let mut operands = Operands::from_slice(&[Operand::Symbol(callee), Operand::Clobbers(STANDARD.clobbers)]);
        operands.extend(X[..arguments.len()].iter().copied().map(Operand::implicit_read));
        operands.extend(X[..results.len()].iter().copied().map(Operand::implicit_def));
        self.copy_to_first_registers(arguments);
        self.emit(BL, &operands);
        self.function.frame.has_calls = true;
        for (&result, register) in results.iter().zip(X) {
            self.define(op::COPY, result, &[register.into()]);
        }
    }
}
