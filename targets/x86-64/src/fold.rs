//! Folds loads and spill slots into the instructions that use them, by following the links of the instruction table.
//!
//! Values lie in the low bytes of registers and memory alike, so a use may read less than was loaded, but never more.

use llc_machine_ir::{
    Inst, MachineFunction, MemoryAccess, Opcode, Operand, Properties, Reference, Slot, Stage, Target,
};
use smallvec::SmallVec;

use crate::X86_64;
use crate::address::Address;
use crate::opcodes::*;

type Operands = SmallVec<[Operand; 12]>;

/// Memory that holds the value of a register.
#[derive(Clone, Copy)]
struct Place {
    address: Address,
    access: MemoryAccess,
}

pub fn slot(function: &mut MachineFunction, inst: Inst, operands: &[usize], slot: Slot, bytes: u16) -> Option<()> {
    let place = Place { address: Address::slot(slot, 0), access: function.slot_access(slot, 0, bytes.into()) };
    let all = function.operands(inst);
    let defines = operands.contains(&0) && all[0].as_reg()?.is_def();
    let is_tied = all.get(1).and_then(Operand::as_reg).is_some_and(|operand| operand.tied_to.is_some());
    match *operands {
        [0] if defines && !is_tied => fold_definition(function, inst, 1, place),
        [0, 1] | [1, 0] if defines && is_tied => fold_definition(function, inst, 2, place),
        [0, 1] | [1, 0] => fold_self_test(function, inst, place),
        [operand] if !defines => fold_use(function, inst, operand, place),
        _ => None,
    }
}

pub fn load(function: &mut MachineFunction, inst: Inst, operand: usize, load: Inst) -> Option<()> {
    let info = function.info(load);
    let is_plain_load = info.properties.contains(Properties::REMATERIALIZABLE | Properties::LOADS);
    if !is_plain_load || function[load].has(Properties::SIDE_EFFECTS) || info.address_start() != Some(1) {
        return None;
    }
    let access = function.access(load)?.part(0, info.memory_bytes.into());
    let place = Place { address: Address::from_operands(&function.operands(load)[1..]), access };
    fold_self_test(function, inst, place).or_else(|| fold_use(function, inst, operand, place))
}

fn fold_use(function: &mut MachineFunction, inst: Inst, operand: usize, place: Place) -> Option<()> {
    let opcode = function[inst].opcode();
    let (folded, operand) = match opcode.load_form_at(operand) {
        Some(folded) => (folded, operand),
        None => return commute_and_fold(function, inst, operand, place),
    };
    suits(function, folded, place).then(|| replace(function, inst, folded, operand..operand + 1, place))
}

fn commute_and_fold(function: &mut MachineFunction, inst: Inst, operand: usize, place: Place) -> Option<()> {
    let (first, second) = X86_64.commutable_operands(function, inst)?;
    let other = if operand == first { second } else { (operand == second).then_some(first)? };
    let folded = function[inst].opcode().load_form_at(other)?;
    let is_bound = function.stage >= Stage::Tied && function.operands(inst)[operand].as_reg()?.tied_to.is_some();
    (!is_bound && suits(function, folded, place)).then(|| {
        X86_64.commute(function, inst);
        replace(function, inst, folded, other..other + 1, place);
    })
}

/// `test r, r` sets the flags as a compare with zero does.
fn fold_self_test(function: &mut MachineFunction, inst: Inst, place: Place) -> Option<()> {
    let compare = match function[inst].opcode() {
        TEST_R8_R8 => CMP_M8_I,
        TEST_R16_R16 => CMP_M16_I,
        TEST_R32_R32 => CMP_M32_I,
        TEST_R64_R64 => CMP_M64_I,
        _ => return None,
    };
    let operands = function.operands(inst);
    (operands[0] == operands[1] && suits(function, compare, place)).then(|| {
        function.operands_mut(inst)[1] = Operand::Imm(0);
        replace(function, inst, compare, 0..1, place);
    })
}

/// Replaces the first `count` operands: a definition, and its tied use if it has one.
fn fold_definition(function: &mut MachineFunction, inst: Inst, count: usize, place: Place) -> Option<()> {
    let opcode = function[inst].opcode();
    if let Some((store, value)) = constant_store(opcode, function.operands(inst), place.access.bytes) {
        function.operands_mut(inst)[1] = Operand::Imm(value);
        replace(function, inst, store, 0..1, place);
        return Some(());
    }
    let folded = opcode.store_form()?;
    let fills_place = u32::from(function.opcode_info(folded).memory_bytes) == place.access.bytes;
    let is_constant = matches!(opcode, MOV_R32_I | MOV_R64_I);
    (fills_place && !is_constant && suits(function, folded, place))
        .then(|| replace(function, inst, folded, 0..count, place))
}

/// The store of `bytes` bytes of the number that an instruction puts in a register.
fn constant_store(opcode: Opcode, operands: &[Operand], bytes: u32) -> Option<(Opcode, i64)> {
    let value = match opcode {
        MOV_R8_I | MOV_R16_I | MOV_R64_I => operands[1].as_imm()?,
        MOV_R32_I => (operands[1].as_imm()? as u32).into(),
        _ => return None,
    };
    match bytes {
        4 => Some((MOV_M32_I, (value as i32).into())),
        8 => i32::try_from(value).is_ok().then_some((MOV_M64_I, value)),
        _ => None,
    }
}

fn suits(function: &MachineFunction, folded: Opcode, place: Place) -> bool {
    let info = function.opcode_info(folded);
    // Linkers rewrite the instructions that read these entries, and know only some.
    let is_linkable = match place.address.displacement.as_symbol().map(|symbol| symbol.reference) {
        Some(Reference::TlsInitialExec) => folded == ADD_R64_M64,
        Some(Reference::Got) => info.memory_bytes == 8,
        _ => true,
    };
    is_linkable
        && u32::from(info.memory_bytes) <= place.access.bytes
        && folded.required_alignment() <= place.access.align.bytes()
        && function.has_features(info.features)
}

fn replace(function: &mut MachineFunction, inst: Inst, folded: Opcode, replaced: std::ops::Range<usize>, place: Place) {
    let (info, old) = (function.info(inst), function.operands(inst));
    let stated = old.len() - info.implicit_defs.len() - info.implicit_uses.len();
    let mut operands = Operands::from_slice(&old[..replaced.start]);
    operands.extend_from_slice(&place.address.operands());
    operands.extend_from_slice(&old[replaced.end..stated]);
    function.rewrite(inst, folded, &operands);
    // A call touches more than the address that it is given.
    if !function[inst].has(Properties::CALL) {
        function.set_access(inst, place.access.part(0, function.opcode_info(folded).memory_bytes.into()));
    }
}
