//! Checks one instruction against its row of the table and against the function's stage.

use super::{Finding, require};
use crate::{Bank, Inst, MachineFunction, Operand, OperandInfo, Properties, RegOperand, Role, SlotKind, Stage, op};

pub(super) fn check(function: &MachineFunction, inst: Inst) -> Finding {
    check_stage(function, inst)?;
    let (info, operands) = (function.info(inst), function.operands(inst));
    require(function.has_features(info.features), "the function lacks a feature that the instruction needs")?;
    require(operands.len() >= info.operands.len(), "there are too few operands")?;
    for (index, operand) in operands.iter().enumerate() {
        let is_extra = info.properties.contains(Properties::VARIADIC)
            || operand.as_reg().is_some_and(|register| register.role.contains(Role::IMPLICIT));
        match info.operands.get(index) {
            Some(&expected) => check_against_table(function, operand, expected),
            None => require(is_extra, "is one too many"),
        }
        .and_then(|()| check_operand(function, operands, index))
        .map_err(|message| format!("operand {index} {message}"))?;
    }
    check_shared_opcode(function, inst)
}

fn check_stage(function: &MachineFunction, inst: Inst) -> Finding {
    let (data, stage) = (&function[inst], function.stage);
    require(stage < Stage::Selected || !data.has(Properties::GENERIC), "a generic instruction is left")?;
    require(stage < Stage::NoPhis || data.opcode() != op::PHI, "a phi is left")?;
    require(stage < Stage::Expanded || !data.has(Properties::PSEUDO), "a pseudo instruction is left")
}

/// The bank of a register operand, once it has one.
fn bank(function: &MachineFunction, operand: &Operand) -> Option<Bank> {
    match operand.as_virtual() {
        Some(_) if function.stage < Stage::Selected => None,
        Some(register) => Some(function.registers.class(function.class(register)).bank),
        None => Some(function.registers.register(operand.as_physical()?).bank),
    }
}

fn banks_agree(function: &MachineFunction, first: &Operand, second: &Operand) -> bool {
    bank(function, first).zip(bank(function, second)).is_none_or(|(first, second)| first == second)
}

fn check_against_table(function: &MachineFunction, operand: &Operand, expected: OperandInfo) -> Finding {
    let is_register = |wanted: Bank, has_role: &dyn Fn(RegOperand) -> bool| {
        operand.as_reg().is_some_and(has_role) && bank(function, operand).is_none_or(|bank| bank == wanted)
    };
    let fits = match expected {
        OperandInfo::Def(bank) => is_register(bank, &RegOperand::is_def),
        OperandInfo::EarlyDef(bank) => is_register(bank, &|it| it.role.contains(Role::DEF | Role::EARLY)),
        OperandInfo::Use(bank) => is_register(bank, &|it| !it.is_def()),
        OperandInfo::Tied(bank, def) => is_register(bank, &|it| !it.is_def() && it.tied_to == Some(def)),
        OperandInfo::Address => match operand {
            Operand::Reg(register) => {
                let pointer_bank = function.registers.register(function.registers.stack_pointer).bank;
                !register.is_def() && bank(function, operand).is_none_or(|bank| bank == pointer_bank)
            }
            _ => matches!(operand, Operand::None | Operand::Slot(_) | Operand::Imm(_) | Operand::Symbol(_)),
        },
        OperandInfo::Immediate => matches!(operand, Operand::Imm(_) | Operand::Symbol(_)),
        OperandInfo::Block => matches!(operand, Operand::Block(_)),
    };
    require(fits, format_args!("must be {expected:?}"))
}

fn check_operand(function: &MachineFunction, operands: &[Operand], index: usize) -> Finding {
    let stage = function.stage;
    match operands[index] {
        Operand::Reg(operand) => {
            if let Some(register) = operand.reg.as_virtual() {
                require(stage < Stage::Allocated, "is still virtual")?;
                let is_in_class = |it| function.registers.class(function.class(register)).registers.contains(&it);
                let is_assigned = stage < Stage::Assigned || function.assignments[register].is_some_and(is_in_class);
                require(is_assigned, "is not assigned a register of its class")?;
                let is_leaf = function.leaf(register).is_some();
                require(!is_leaf || (stage < Stage::Selected && !operand.is_def()), "must not be a leaf")?;
            }
            let Some(def) = operand.tied_to.map(|def| operands.get(usize::from(def))) else { return Ok(()) };
            let def =
                def.filter(|def| def.as_reg().is_some_and(RegOperand::is_def)).ok_or("is tied to no definition")?;
            require(banks_agree(function, def, &operands[index]), "is tied to a register of another bank")?;
            let is_same = def.as_reg().is_some_and(|def| def.reg == operand.reg);
            require(stage < Stage::Tied || is_same, "is not the register that it is tied to")
        }
        Operand::Slot(slot) => {
            require(stage < Stage::Framed, "is still a slot")?;
            require(function.frame.slots[slot].kind != SlotKind::Unused, "is a slot that takes no room")?;
            require(matches!(operands.get(index + 1), Some(Operand::Imm(_))), "is a slot without its offset")
        }
        _ => Ok(()),
    }
}

/// The shared opcodes take any bank, so the table cannot describe them.
fn check_shared_opcode(function: &MachineFunction, inst: Inst) -> Finding {
    use Operand::{Block, Imm, Reg, Slot};
    let (data, operands) = (&function[inst], function.operands(inst));
    let is_well_formed = match (data.opcode(), operands) {
        (op::COPY, [Reg(to), Reg(from)]) => to.is_def() && !from.is_def(),
        (op::SPILL, [Slot(_) | Reg(_), Imm(_), Reg(from)]) => !from.is_def(),
        (op::RELOAD, [Reg(to), Slot(_) | Reg(_), Imm(_)]) | (op::IMPLICIT_DEF | op::PHI, [Reg(to), ..]) => to.is_def(),
        (op::JUMP, [Block(_)]) | (op::LIFETIME_START | op::LIFETIME_END, [Slot(_), Imm(_)]) => true,
        (op::UNWIND_STATE, &[Imm(id)]) => (id as usize) < function.frame.unwind_states.len(),
        (op::INLINE_ASM, &[Imm(id), ..]) => (id as usize) < function.inline_assembly.len(),
        (op::COPY | op::SPILL | op::RELOAD | op::IMPLICIT_DEF | op::PHI | op::JUMP, _) => false,
        (op::LIFETIME_START | op::LIFETIME_END | op::UNWIND_STATE | op::INLINE_ASM, _) => false,
        _ => crate::records::is_well_formed(function, inst),
    };
    require(is_well_formed, "the operands do not fit the opcode")?;
    if matches!(data.opcode(), op::COPY | op::PHI) {
        require(operands.iter().all(|it| banks_agree(function, &operands[0], it)), "a value changes its bank")?;
    }
    let is_move = matches!(data.opcode(), op::COPY | op::SPILL | op::RELOAD);
    if !is_move || function.stage < Stage::Assigned {
        return Ok(());
    }
    let bank = bank(function, &operands[if data.opcode() == op::SPILL { 2 } else { 0 }]);
    let has_class =
        function.registers.classes.iter().any(|class| Some(class.bank) == bank && class.bytes == data.bytes);
    require(has_class, "the move's width is not that of a class of its register")
}
