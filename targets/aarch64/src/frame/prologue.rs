//! The prologue. It stands at the start of a block, where the flags are dead.

use llc_machine_ir::{Block, MachineFunction, Operand, UnwindState};
use llc_machine_passes::frame::unwind;

use super::saves::STORES;
use super::{FrameCode, Plan};
use crate::opcodes::{AND_IMM_X, PROBE_DOWN_TO};
use crate::registers::{FRAME_POINTER, SCRATCH, SP};

pub fn insert(plan: &Plan, function: &mut MachineFunction, block: Block) {
    let (state, point) = (UnwindState::new(SP, 0), function.after_phis(block));
    unwind::set_entry_state(function, state.clone());
    let mut code = FrameCode { function, point, state };
    if plan.signs_return_address {
        code.toggle_signature();
    }
    if plan.saves.bytes > 0 {
        code.save_registers(plan);
    }
    if plan.realignment.is_none() && !plan.is_probed {
        return code.move_stack(-plan.slot_bytes);
    }
    code.compute_address(SCRATCH, (SP, -plan.slot_bytes));
    if let Some(align) = plan.realignment {
        let aligned = if plan.is_probed { SCRATCH } else { SP };
        code.add(AND_IMM_X, &[aligned.into(), SCRATCH.into(), Operand::Imm(-(align.bytes() as i64))]);
    }
    if plan.is_probed {
        code.add(PROBE_DOWN_TO, &[SP.into(), SCRATCH.into()]);
    }
}

impl FrameCode<'_> {
    /// The state need not tell of each store at once, since the registers keep their values meanwhile.
    fn save_registers(&mut self, plan: &Plan) {
        let (area, stepping) = (&plan.saves, plan.saves.stepping_group());
        let rest = &area.groups[usize::from(stepping.is_some())..];
        match stepping {
            Some(group) => self.step_with_group(group, SP, -area.bytes),
            None => self.compute_address(SP, (SP, -area.bytes)),
        }
        if plan.has_frame_pointer || !rest.is_empty() {
            self.rebase(SP, area.bytes);
        }
        rest.iter().for_each(|group| self.move_group(STORES, group, SP));
        self.state.saved.extend(area.places());
        if plan.has_frame_pointer {
            self.rebase(SP, area.bytes);
            self.compute_address(FRAME_POINTER, (SP, 0));
        }
        self.rebase(if plan.has_frame_pointer { FRAME_POINTER } else { SP }, area.bytes);
    }
}
