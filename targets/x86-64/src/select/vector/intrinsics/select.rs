//! Turns an `INTRINSIC` into its instruction, with the copies for its implicit operands.

use llc_isel::intrinsic::Parts;
use llc_isel::select::Selector;
use llc_machine_ir::{Inst, Opcode, Operand, OperandInfo, Properties, Type};
use smallvec::SmallVec;

use crate::address::Address;
use crate::opcodes::*;
use crate::registers::XMM;
use crate::select::vector::code::encoded;

pub fn select(selector: &mut Selector, inst: Inst) {
    let function = &*selector.function;
    let Parts { results, opcode, detail: condition, arguments } = Parts::of(function, inst);
    let mut opcode = encoded(opcode, function.options.features);
    let info = function.opcode_info(opcode);
    let (mut results, mut arguments) = (results.into_iter(), arguments.into_iter());
    let flag = condition.as_imm().and_then(|_| results.next_back());
    let carry = if info.properties.contains(Properties::READS_FLAGS) { arguments.next() } else { None };
    let mut operands: SmallVec<[Operand; 8]> = SmallVec::new();
    while let Some(&operand) = info.operands.get(operands.len()) {
        let value = if let OperandInfo::Def(_) = operand { results.next() } else { arguments.next() };
        let value = value.expect("the operands have been checked");
        let holder = selector.holder(value);
        match (operand, selector.constant(value)) {
            (OperandInfo::Def(_), _) => operands.push(Operand::def(value)),
            (OperandInfo::Immediate, Some(number)) => operands.push(Operand::Imm(number & 0xff)),
            (OperandInfo::Address, _) => operands.extend(Address::register(selector.in_register(value), 0).operands()),
            _ => operands.push(selector.in_register(holder).into()),
        }
    }
    for (&register, value) in info.implicit_uses.iter().zip(arguments) {
        selector.copy(register, value);
    }
    match carry {
        Some(carry) if selector.constant(carry) == Some(0) => opcode = without_carry(opcode),
        Some(carry) => _ = selector.value(ADD_R8_I, Type::I8, &[carry.into(), Operand::Imm(-1)]),
        None => {}
    }
    if opcode == VZEROUPPER {
        operands.extend(XMM.map(Operand::implicit_def));
    }
    selector.emit_as(inst, opcode, &operands);
    for (&register, result) in info.implicit_defs.iter().zip(results) {
        selector.copy(result, register);
    }
    if let Some(flag) = flag.filter(|&flag| selector.is_read(flag)) {
        selector.define(SETCC_R8, flag, &[condition]);
    }
}

fn without_carry(opcode: Opcode) -> Opcode {
    match opcode {
        ADC_R32_R32 => ADD_R32_R32,
        ADC_R64_R64 => ADD_R64_R64,
        SBB_R32_R32 => SUB_R32_R32,
        _ => SUB_R64_R64,
    }
}
