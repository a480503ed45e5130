//! `aarch64-reuse-flags`: lets arithmetic set the flags in place of a compare.

use llc_ir::Statistic;
use llc_machine_ir::{Analyses, Changed, Inst, MachineFunction, Opcode, Operand, Point, Properties};
use llc_machine_passes::ssa::flags::{MAX_DISTANCE, bring_to, readers, remove_compares};
use smallvec::SmallVec;

use crate::condition::Condition;
use crate::opcodes::*;

static REMOVED: Statistic = Statistic { pass: "aarch64-reuse-flags", description: "compares removed" };

/// Each with the family that also sets the flags, and whether that clears the overflow flag.
const SETTERS: [(Family, Family, bool); 8] = [
    (family::ADD, family::ADDS, false),
    (family::ADD_IMM, family::ADDS_IMM, false),
    (family::SUB, family::SUBS, false),
    (family::SUB_IMM, family::SUBS_IMM, false),
    (family::NEG, family::NEGS, false),
    (family::AND, family::ANDS, true),
    (family::AND_IMM, family::ANDS_IMM, true),
    (family::BIC, family::BICS, true),
];

pub fn run(function: &mut MachineFunction, _: &mut Analyses) -> Changed {
    let mut changed =
        remove_compares(function, &REMOVED, |function, writer, compare| match function[compare].opcode() {
            TST_IMM_W if function.imm(compare, 1) == 1 => read_at_source(function, writer?, compare),
            CMP_IMM_W | CMP_IMM_X if function.imm(compare, 1) == 0 => use_result_flags(function, compare),
            CMP_W | CMP_X | CMP_IMM_W | CMP_IMM_X => join_subtraction(function, compare),
            _ => None,
        });
    for index in 0..function.layout.len() {
        let branch = function.first_terminator(function.layout[index]);
        changed |= Changed::instructions_if(branch.and_then(|branch| branch_on_source(function, branch)).is_some());
    }
    changed
}

/// The index of the condition of an instruction that reads the flags only by that.
fn condition_index(function: &MachineFunction, reader: Inst) -> Option<usize> {
    const CARRYING: [Family; 6] = [family::ADC, family::ADCS, family::SBC, family::SBCS, family::NGC, family::NGCS];
    match function[reader].opcode() {
        B_IF => Some(0),
        opcode if opcode == MRS || CARRYING.iter().any(|family| family.shape_of(opcode).is_some()) => None,
        _ => function.info(reader).operands.len().checked_sub(1),
    }
}

type Conditions = SmallVec<[(Inst, usize, Condition); 4]>;

/// What the readers of a compare must ask instead, if each can be served.
fn translated(
    function: &MachineFunction,
    compare: Inst,
    new: impl Fn(Condition) -> Option<Condition>,
) -> Option<Conditions> {
    let translate = |reader| {
        let index = condition_index(function, reader)?;
        Some((reader, index, new(Condition::from_operand(function.operands(reader)[index]))?))
    };
    readers(function, compare).map(translate).collect()
}

fn apply(function: &mut MachineFunction, conditions: Conditions) {
    for (reader, index, condition) in conditions {
        function.operands_mut(reader)[index] = condition.into();
    }
}

/// The `cset` that has made the first operand of `inst`, and its condition.
fn source_of(function: &MachineFunction, inst: Inst) -> Option<(Inst, Condition)> {
    let setter =
        function.def(function.operands(inst)[0].as_virtual()?).filter(|&def| function[def].opcode() == CSET_W)?;
    Some((setter, Condition::from_operand(function.operands(setter)[1])))
}

/// For a test of what `cset` has made of the flags that are still there.
fn read_at_source(function: &mut MachineFunction, writer: Inst, test: Inst) -> Option<Inst> {
    let (setter, source) = source_of(function, test)?;
    readers(function, writer).take(MAX_DISTANCE).find(|&reader| reader == setter)?;
    let conditions = translated(function, test, |condition| match condition {
        Condition::NotEqual => Some(source),
        Condition::Equal => Some(source.inverse()),
        _ => None,
    })?;
    apply(function, conditions);
    Some(writer)
}

/// The same for a branch on such a bit.
fn branch_on_source(function: &mut MachineFunction, branch: Inst) -> Option<()> {
    let opcode =
        Some(function[branch].opcode()).filter(|&it| matches!(it, TBZ_W | TBNZ_W) && function.imm(branch, 1) == 0)?;
    let (setter, source) = source_of(function, branch)?;
    let earlier = std::iter::successors(Some(branch), |&inst| function[inst].previous()).take(MAX_DISTANCE);
    earlier.take_while(|&inst| !function[inst].has(Properties::WRITES_FLAGS)).find(|&inst| inst == setter)?;
    let (condition, target) = (if opcode == TBNZ_W { source } else { source.inverse() }, function.operands(branch)[2]);
    function.rewrite(branch, B_IF, &[condition.into(), target]);
    Some(())
}

fn has_only_values(function: &MachineFunction, inst: Inst) -> bool {
    function.operands(inst).iter().all(|operand| operand.as_virtual().is_some() || operand.as_imm().is_some())
}

/// For a compare of a value with zero.
fn use_result_flags(function: &mut MachineFunction, compare: Inst) -> Option<Inst> {
    let shape = family::CMP_IMM.shape_of(function[compare].opcode())?;
    let def = function.def(function.vreg(compare, 0)).filter(|&def| has_only_values(function, def))?;
    let &(_, setter, clears_overflow) = SETTERS.iter().find(|row| row.0.of(shape) == Some(function[def].opcode()))?;
    let conditions = translated(function, compare, |condition| match condition {
        Condition::Equal | Condition::NotEqual | Condition::Minus | Condition::Plus => Some(condition),
        Condition::Less => Some(Condition::Minus),
        Condition::GreaterOrEqual => Some(Condition::Plus),
        Condition::Greater | Condition::LessOrEqual => clears_overflow.then_some(condition),
        _ => None,
    })?;
    bring_to(function, def, compare)?;
    function.set_opcode(def, setter.of(shape)?);
    apply(function, conditions);
    Some(def)
}

/// For a compare beside the difference of its operands.
fn join_subtraction(function: &mut MachineFunction, compare: Inst) -> Option<Inst> {
    let [left, right] = [0, 1].map(|index| function.operands(compare)[index]);
    let (plain, setter, subtrahend): (Opcode, Opcode, _) = match (function[compare].opcode(), right) {
        (CMP_W, _) => (SUB_W, SUBS_W, right),
        (CMP_X, _) => (SUB_X, SUBS_X, right),
        (CMP_IMM_W, Operand::Imm(number)) => (ADD_IMM_W, SUBS_IMM_W, Operand::Imm(-number)),
        (CMP_IMM_X, Operand::Imm(number)) => (ADD_IMM_X, SUBS_IMM_X, Operand::Imm(-number)),
        _ => return None,
    };
    let find = |step: fn(&MachineFunction, Inst) -> Option<Inst>| {
        let mut near = std::iter::successors(Some(compare), |&inst| step(function, inst)).take(MAX_DISTANCE / 2);
        near.find(|&inst| function[inst].opcode() == plain && function.operands(inst)[1..] == [left, subtrahend])
            .filter(|&inst| has_only_values(function, inst))
    };
    let (earlier, later) =
        (find(|function, inst| function[inst].previous()), find(|function, inst| function[inst].next()));
    let difference = earlier.filter(|&it| bring_to(function, it, compare).is_some()).or_else(|| {
        function.move_to(later?, Point::Before(compare));
        later
    })?;
    function.rewrite(difference, setter, &[function.operands(difference)[0], left, right]);
    Some(difference)
}
