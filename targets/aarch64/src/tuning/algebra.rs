//! The arithmetic that `machine-combiner` may rearrange.

use llc_machine_ir::Opcode;
use llc_machine_passes::tuning::{MultiplyAdd, Numbers};

use crate::opcodes::Shape;
use crate::opcodes::family::*;

pub fn associative_on(opcode: Opcode) -> Option<Numbers> {
    let is_in = |families: &[Family]| families.iter().any(|family| family.shape_of(opcode).is_some());
    if is_in(&[ADD, MUL, AND, ORR, EOR]) {
        Some(Numbers::Integers)
    } else {
        is_in(&[FADD, FMUL]).then_some(Numbers::Floats)
    }
}

pub fn multiply_add(product: Opcode, sum: Opcode, operand: usize) -> Option<MultiplyAdd> {
    let (numbers, shape, add, subtract) = match MUL.shape_of(product) {
        Some(shape) => (Numbers::Integers, shape, ADD, SUB),
        None => (Numbers::Floats, FMUL.shape_of(product)?, FADD, FSUB),
    };
    let is_vector = !matches!(shape, Shape::W | Shape::X | Shape::H | Shape::S | Shape::D);
    // `product + c`, `product - c` and `c - product`.
    let (plus, minus, from) = match (numbers, is_vector) {
        (Numbers::Integers, false) => (MADD, None, MSUB),
        (Numbers::Integers, true) => (MLA, None, MLS),
        (Numbers::Floats, false) => (FMADD, Some(FNMSUB), FMSUB),
        (Numbers::Floats, true) => (FMLA, None, FMLS),
    };
    let family = match () {
        _ if add.of(shape) == Some(sum) => plus,
        _ if subtract.of(shape) != Some(sum) => return None,
        _ if operand == 1 => minus?,
        _ => from,
    };
    Some(MultiplyAdd { opcode: family.of(shape)?, numbers, takes_addend_first: is_vector })
}
