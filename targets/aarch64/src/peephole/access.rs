//! Loads and stores with a base and an offset, and what may move past what. Registers may be virtual or physical.

use llc_machine_ir::{Inst, MachineFunction, Opcode, Operand, Properties, Reg};

use crate::opcodes::family::*;
use crate::opcodes::{Family, Shape};

/// How many instructions are searched for a partner.
const WINDOW: usize = 16;

/// The forms of one kind of access.
pub struct Forms {
    pub plain: Family,
    pub stepping_before: Family,
    pub stepping_after: Family,
    pub pair: Option<Family>,
}

const fn forms(plain: Family, stepping_before: Family, stepping_after: Family, pair: Option<Family>) -> Forms {
    Forms { plain, stepping_before, stepping_after, pair }
}

pub static FORMS: [Forms; 12] = [
    forms(LDR, LDR_PRE, LDR_POST, Some(LDP)),
    forms(STR, STR_PRE, STR_POST, Some(STP)),
    forms(LDRB, LDRB_PRE, LDRB_POST, None),
    forms(STRB, STRB_PRE, STRB_POST, None),
    forms(LDP, LDP_PRE, LDP_POST, None),
    forms(STP, STP_PRE, STP_POST, None),
    forms(LDRH, LDRH_PRE, LDRH_POST, None),
    forms(STRH, STRH_PRE, STRH_POST, None),
    forms(LDRSB, LDRSB_PRE, LDRSB_POST, None),
    forms(LDRSH, LDRSH_PRE, LDRSH_POST, None),
    forms(LDRSW, LDRSW_PRE, LDRSW_POST, Some(LDPSW)),
    forms(LDPSW, LDPSW_PRE, LDPSW_POST, None),
];

/// Whether this is a load or a store whose last operands are a base, which stays as it is, and an offset.
pub fn has_base_and_offset(opcode: Opcode) -> bool {
    FORMS.iter().any(|forms| forms.plain.shape_of(opcode).is_some())
}

/// The accesses to lists of vectors, each with the form that steps its base.
pub static LISTS: [(Family, Family); 15] = [
    (LD2, LD2_POST),
    (LD3, LD3_POST),
    (LD4, LD4_POST),
    (ST2, ST2_POST),
    (ST3, ST3_POST),
    (ST4, ST4_POST),
    (LD1_X2, LD1_X2_POST),
    (LD1_X3, LD1_X3_POST),
    (LD1_X4, LD1_X4_POST),
    (ST1_X2, ST1_X2_POST),
    (ST1_X3, ST1_X3_POST),
    (ST1_X4, ST1_X4_POST),
    (LD1R, LD1R_POST),
    (LD1_LANE, LD1_LANE_POST),
    (ST1_LANE, ST1_LANE_POST),
];

/// A load or a store that is neither volatile nor ordered. Its operands are its values, its base and its offset.
#[derive(Clone, Copy)]
pub struct Access {
    pub inst: Inst,
    pub forms: &'static Forms,
    shape: Shape,
    pub base: Operand,
    pub offset: i64,
    pub bytes: i64,
    pub is_load: bool,
}

impl Access {
    pub fn of(function: &MachineFunction, inst: Inst) -> Option<Access> {
        let data = &function[inst];
        if !data.has(Properties::LOADS | Properties::STORES) || data.has(Properties::SIDE_EFFECTS | Properties::FRAME) {
            return None;
        }
        let (forms, shape) = FORMS.iter().find_map(|forms| Some((forms, forms.plain.shape_of(data.opcode())?)))?;
        let &[.., base, Operand::Imm(offset)] = function.operands(inst) else { return None };
        let bytes = function.info(inst).memory_bytes.into();
        Some(Access { inst, forms, shape, base, offset, bytes, is_load: data.has(Properties::LOADS) })
    }

    pub fn opcode_in(&self, family: Family) -> Option<Opcode> {
        family.of(self.shape)
    }

    pub fn values<'a>(&self, function: &'a MachineFunction) -> &'a [Operand] {
        let operands = function.operands(self.inst);
        &operands[..operands.len() - 2]
    }

    /// Whether it may change places with `other`, which leaves its base alone.
    pub fn passes(&self, function: &MachineFunction, other: Inst) -> bool {
        let blocks = |value: &Operand| {
            let (reads, writes) = value.as_reg().map_or((false, false), |value| effects(function, other, value.reg));
            writes || (reads && self.is_load)
        };
        let is_apart = |other: Access| {
            other.base == self.base
                && (other.offset + other.bytes <= self.offset || self.offset + self.bytes <= other.offset)
        };
        !self.values(function).iter().any(blocks)
            && (!function.may_alias(self.inst, other) || Access::of(function, other).is_some_and(is_apart))
    }
}

/// Whether an instruction reads any part of a register, and whether it writes one.
pub fn effects(function: &MachineFunction, inst: Inst, register: Reg) -> (bool, bool) {
    if let Some(physical) = register.as_physical() {
        let ((reads, writes), units) = (function.physical_effects(inst), function.registers.units(physical));
        return (reads.intersects(units), writes.intersects(units));
    }
    let mentions = function.operands(inst).iter().filter_map(Operand::as_reg).filter(|it| it.reg == register);
    mentions.fold((false, false), |(reads, writes), it| (reads || !it.is_def(), writes || it.is_def()))
}

/// The instructions after or before `start` that nothing forbids to move across.
pub fn window(function: &MachineFunction, start: Inst, goes_forwards: bool) -> impl Iterator<Item = Inst> {
    let step = move |inst: Inst| if goes_forwards { function[inst].next() } else { function[inst].previous() };
    let is_open =
        |&inst: &Inst| !function[inst].has(Properties::CALL | Properties::SIDE_EFFECTS | Properties::TERMINATOR);
    std::iter::successors(step(start), move |&inst| step(inst)).take(WINDOW).take_while(is_open)
}
