//! The arithmetic that `machine-combiner` may rearrange.

use llc_machine_ir::Opcode;
use llc_machine_passes::tuning::{MultiplyAdd, Numbers};

use crate::opcodes::*;

pub fn associative_on(opcode: Opcode) -> Option<Numbers> {
    // Each stands for its AVX forms too.
    #[rustfmt::skip]
    const INTEGER_VECTORS: [Opcode; 9] =
        [PADDB_X_X, PADDW_X_X, PADDD_X_X, PADDQ_X_X, PMULLW_X_X, PMULLD_X_X, PAND_X_X, POR_X_X, PXOR_X_X];
    const FLOATS: [Opcode; 8] =
        [ADDSS_X_X, ADDSD_X_X, ADDPS_X_X, ADDPD_X_X, MULSS_X_X, MULSD_X_X, MULPS_X_X, MULPD_X_X];
    let is_form_of = |&plain: &Opcode| {
        let vex = plain.vex_form();
        [Some(plain), vex, vex.and_then(Forms::wide_form)].contains(&Some(opcode))
    };
    match opcode {
        ADD_R32_R32 | ADD_R64_R64 | IMUL_R32_R32 | IMUL_R64_R64 => Some(Numbers::Integers),
        AND_R32_R32 | AND_R64_R64 | OR_R32_R32 | OR_R64_R64 | XOR_R32_R32 | XOR_R64_R64 => Some(Numbers::Integers),
        _ if opcode.commutable_uses().is_none() => None,
        _ if INTEGER_VECTORS.iter().any(is_form_of) => Some(Numbers::Integers),
        _ => FLOATS.iter().any(is_form_of).then_some(Numbers::Floats),
    }
}

pub fn multiply_add(product: Opcode, sum: Opcode, operand: usize) -> Option<MultiplyAdd> {
    // The sum and the difference; then `product + c`, `product - c` and `c - product`.
    let [add, subtract, plus, minus, from] = match product {
        VMULSS_X_X_X => [VADDSS_X_X_X, VSUBSS_X_X_X, VFMADD213SS_X_X_X, VFMSUB213SS_X_X_X, VFNMADD213SS_X_X_X],
        VMULSD_X_X_X => [VADDSD_X_X_X, VSUBSD_X_X_X, VFMADD213SD_X_X_X, VFMSUB213SD_X_X_X, VFNMADD213SD_X_X_X],
        VMULPS_X_X_X => [VADDPS_X_X_X, VSUBPS_X_X_X, VFMADD213PS_X_X_X, VFMSUB213PS_X_X_X, VFNMADD213PS_X_X_X],
        VMULPD_X_X_X => [VADDPD_X_X_X, VSUBPD_X_X_X, VFMADD213PD_X_X_X, VFMSUB213PD_X_X_X, VFNMADD213PD_X_X_X],
        VMULPS_Y_Y_Y => [VADDPS_Y_Y_Y, VSUBPS_Y_Y_Y, VFMADD213PS_Y_Y_Y, VFMSUB213PS_Y_Y_Y, VFNMADD213PS_Y_Y_Y],
        VMULPD_Y_Y_Y => [VADDPD_Y_Y_Y, VSUBPD_Y_Y_Y, VFMADD213PD_Y_Y_Y, VFMSUB213PD_Y_Y_Y, VFNMADD213PD_Y_Y_Y],
        _ => return None,
    };
    let opcode =
        if sum == add { plus } else { (sum == subtract).then_some(if operand == 1 { minus } else { from })? };
    Some(MultiplyAdd { opcode, numbers: Numbers::Floats, takes_addend_first: false })
}
