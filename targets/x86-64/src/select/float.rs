//! Floats in vector registers. Only `float` and `double` are computed on; the others are just moved.

use llc_ir::Result;
use llc_machine_ir::{Inst, Opcode, Operand, Type, VReg, op};

use super::Select;
use super::sizes::{self, by_width};
use crate::opcodes::*;

/// Generic opcodes with their forms for `float` and for `double`.
const BINARY: [(Opcode, Opcode, Opcode); 4] = [
    (op::FADD, ADDSS_X_X, ADDSD_X_X),
    (op::FSUB, SUBSS_X_X, SUBSD_X_X),
    (op::FMUL, MULSS_X_X, MULSD_X_X),
    (op::FDIV, DIVSS_X_X, DIVSD_X_X),
];

/// The immediates of `roundsd`: a direction, or 4 for the current one, plus 8 if inexactness is not reported.
pub(super) const ROUNDING: [(Opcode, i64); 6] =
    [(op::FROUNDEVEN, 8), (op::FFLOOR, 9), (op::FCEIL, 10), (op::FTRUNC, 11), (op::FRINT, 4), (op::FNEARBYINT, 12)];

impl Select<'_, '_> {
    pub(super) fn float_instruction(&mut self, inst: Inst) -> Result<()> {
        match self.function[inst].opcode() {
            op::LOAD => self.load_float(inst),
            op::STORE => self.store_float(inst),
            op::FCMP => self.truth_value(inst),
            op::SELECT => self.choose_float(inst),
            op::BITCAST => self.move_between_banks(inst),
            op::FNEG | op::FABS | op::FCOPYSIGN => self.change_sign(inst),
            op::FMA => self.fused_multiply_add(inst),
            _ => return self.compute_float(inst).ok_or_else(|| self.cannot_select(inst)),
        }
        Ok(())
    }

    /// An instruction that writes one lane keeps the others, and so waits for them. Its own input is ready anyway.
    fn compute_float(&mut self, inst: Inst) -> Option<()> {
        let ([result, value], opcode) = (self.operands(inst), self.function[inst].opcode());
        let (ty, from) = (self.ty(result), self.ty(value));
        let value = Operand::from(self.in_register(value));
        if let Some(&(_, single, double)) = BINARY.iter().find(|row| row.0 == opcode) {
            self.define(by_width(ty, single, double), result, &[value, self.function.operands(inst)[2]]);
            return Some(());
        }
        match opcode {
            op::FSQRT => self.define(by_width(ty, SQRTSS_X_X, SQRTSD_X_X), result, &[value, value]),
            op::FPEXT => self.define(CVTSS2SD_X_X, result, &[value, value]),
            op::FPTRUNC => self.define(CVTSD2SS_X_X, result, &[value, value]),
            op::SITOFP => {
                let single = by_width(from, CVTSI2SS_X_R32, CVTSI2SS_X_R64);
                let zero = self.new_constant(ty, 0);
                self.define(
                    by_width(ty, single, by_width(from, CVTSI2SD_X_R32, CVTSI2SD_X_R64)),
                    result,
                    &[zero.into(), value],
                )
            }
            op::FPTOSI => {
                let single = by_width(ty, CVTTSS2SI_R32_X, CVTTSS2SI_R64_X);
                self.define(by_width(from, single, by_width(ty, CVTTSD2SI_R32_X, CVTTSD2SI_R64_X)), result, &[value])
            }
            _ => {
                let mode = Operand::Imm(ROUNDING.iter().find(|row| row.0 == opcode)?.1);
                self.define(by_width(ty, ROUNDSS_X_X_I, ROUNDSD_X_X_I), result, &[value, value, mode])
            }
        };
        Some(())
    }

    fn load_float(&mut self, load: Inst) {
        let result = self.function.vreg(load, 0);
        match self.ty(result).bytes() {
            2 => {
                let bits = self.new_register(Type::I16);
                self.load_with(MOVZX_R32_M16, bits, load);
                self.define(MOVD_X_R32, result, &[bits.into()])
            }
            4 => self.load_with(MOVSS_X_M32, result, load),
            8 => self.load_with(MOVSD_X_M64, result, load),
            _ => self.load_with(MOVUPS_X_M128, result, load),
        };
    }

    fn store_float(&mut self, store: Inst) {
        let value = self.function.vreg(store, 0);
        let ty = self.ty(value);
        if !self.is_sequential(store) && self.store_lane(store, value).is_some() {
            return;
        }
        let (opcode, operand) = match (ty.bytes(), self.constant(value)) {
            (..=8, Some(bits)) => {
                let bits = self.new_constant(ty.to_integer(), bits);
                let as_number = self.immediate(bits).map(|number| (sizes::STORE_IMMEDIATE.exact(ty), number));
                as_number.unwrap_or((MOV_M64_R64, bits.into()))
            }
            (2, _) => (MOV_M16_R16, self.value(MOVD_R32_X, Type::I16, &[value.into()]).into()),
            (4, _) => (MOVSS_M32_X, value.into()),
            (8, _) => (MOVSD_M64_X, value.into()),
            _ => (MOVUPS_M128_X, value.into()),
        };
        self.store_with(opcode, operand, store);
        if self.is_sequential(store) {
            self.emit(MFENCE, &[]);
        }
    }

    fn move_between_banks(&mut self, inst: Inst) {
        let [result, value] = self.operands(inst);
        let ty = self.ty(result);
        let (moving, loading) = match ty.is_float() {
            true => (by_width(ty, MOVD_X_R32, MOVQ_X_R64), by_width(ty, MOVSS_X_M32, MOVSD_X_M64)),
            false => (by_width(ty, MOVD_R32_X, MOVQ_R64_X), sizes::LOAD.exact(ty)),
        };
        match self.sole_load(value).filter(|_| ty.bits() >= 32) {
            Some(load) => self.replace_load(loading, result, load, 0),
            None => _ = self.define(moving, result, &[value.into()]),
        }
    }

    fn change_sign(&mut self, inst: Inst) {
        let [result, value] = self.operands(inst);
        let (ty, sign) = (self.ty(result), 1 << (self.ty(result).bits() - 1));
        let (opcode, left, right) = match self.function[inst].opcode() {
            op::FNEG => (XORPS_X_X, value, self.pooled_splat(ty, sign)),
            op::FABS => (ANDPS_X_X, value, self.pooled_splat(ty, sign - 1)),
            _ => (ORPS_X_X, self.keep_bits(value, sign - 1), self.keep_bits(self.function.vreg(inst, 2), sign)),
        };
        self.define(opcode, result, &[left.into(), right.into()]);
    }

    fn keep_bits(&mut self, value: VReg, mask: u64) -> VReg {
        let ty = self.ty(value);
        if let Some(constant) = self.constant(value) {
            return self.new_constant(ty, constant & mask as i64);
        }
        let mask = self.pooled_splat(ty, mask);
        self.value(ANDPS_X_X, ty, &[value.into(), mask.into()])
    }

    fn fused_multiply_add(&mut self, inst: Inst) {
        const BY_NEGATIONS: [[(Opcode, Opcode); 2]; 2] = [
            [(VFMADD213SS_X_X_X, VFMADD213SD_X_X_X), (VFMSUB213SS_X_X_X, VFMSUB213SD_X_X_X)],
            [(VFNMADD213SS_X_X_X, VFNMADD213SD_X_X_X), (VFNMSUB213SS_X_X_X, VFNMSUB213SD_X_X_X)],
        ];
        let (result, sources, [negates_product, negates_addend]) = self.signed_terms(inst);
        let (single, double) = BY_NEGATIONS[usize::from(negates_product)][usize::from(negates_addend)];
        self.define(by_width(self.ty(result), single, double), result, &sources);
    }
}
