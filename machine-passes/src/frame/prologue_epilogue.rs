//! `prologepilog`: lays out the frame, turns slots into addresses, and inserts the prologue and the epilogues.
//!
//! One sweep finds all that matters; the rest of the pass visits only the instructions that it noted.

use cranelift_entity::SecondaryMap;
use llc_ir::{Error, Result, Statistic};
use llc_machine_ir::{
    Analyses, Changed, FunctionAttributes, Inst, MachineFunction, Operand, Properties, Slot, SlotKind, Stage, Units,
};

use super::{FrameContents, FrameLowering, FramePlan, slots};

static STACK_BYTES: Statistic = Statistic { pass: "prologepilog", description: "bytes of stack frames" };

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses, target: &dyn FrameLowering) -> Result<Changed> {
    let mut survey = Survey::of(function);
    let contents = gather_contents(function, &survey, target)?;
    let plan = target.plan_frame(function, contents)?;
    function.frame.size = plan.size();
    function.statistics.add(&STACK_BYTES, plan.size() as usize);

    if let Some(start) = function.frame.prologue_block {
        let dominators = analyses.dominators(function);
        survey.exits.retain(|&exit| dominators.dominates(start, function[exit].block()));
    }
    let block_count = function.block_count();
    if !function.attributes.contains(FunctionAttributes::NAKED) {
        plan.insert_prologue(function, function.frame.prologue_block.unwrap_or(function.entry()))?;
        for exit in survey.exits {
            plan.insert_epilogue(function, exit)?;
        }
    }
    for inst in survey.adjustments {
        plan.lower_adjustment(function, inst);
    }
    for (inst, index) in survey.slot_operands {
        match function.is_stack_map(inst) {
            true => describe_slot(&*plan, function, inst, index as usize),
            false => plan.address_slot(function, inst, index as usize)?,
        }
    }
    if !function.debug.variables.is_empty() {
        for (slot, data) in function.frame.slots.iter().filter(|(_, data)| data.kind != SlotKind::Unused) {
            function.debug.slot_addresses[slot] = Some(plan.locate(data));
        }
    }
    function.stage = Stage::Framed;
    Ok(Changed::Instructions | Changed::control_flow_if(function.block_count() != block_count))
}

/// A stack map only tells where a slot is, so any offset will do.
fn describe_slot(plan: &dyn FramePlan, function: &mut MachineFunction, site: Inst, index: usize) {
    let slot = function.operands(site)[index].as_slot().expect("the operand is a slot");
    let (base, offset) = plan.locate(&function.frame.slots[slot]);
    let offset = Operand::Imm(offset + function.imm(site, index + 1));
    function.operands_mut(site)[index..index + 2].copy_from_slice(&[base.into(), offset]);
}

fn gather_contents(
    function: &mut MachineFunction,
    survey: &Survey,
    target: &dyn FrameLowering,
) -> Result<FrameContents> {
    for data in function.frame.slots.values_mut().filter(|data| data.kind == SlotKind::Spill) {
        data.align = data.align.min(target.stack_align());
    }
    // Dropping an unused slot must not take away a frame pointer that the allocator has counted on.
    let (registers, frame_pointer) = (function.registers, function.registers.frame_pointer);
    function.frame.needs_frame_pointer |= function.target.reserved(function).intersects(registers.units(frame_pointer))
        && registers.classes.iter().any(|class| class.registers.contains(&frame_pointer));
    let is_from_above = target.addresses_slots_from_above(function);
    let (slot_bytes, slot_align) = slots::place(&mut function.frame, &survey.slot_uses, is_from_above)?;

    if function.attributes.contains(FunctionAttributes::NAKED) {
        if slot_bytes > 0 {
            return Err(Error::new("a naked function cannot have a stack frame"));
        }
        return Ok(FrameContents { saved: Units::NONE, slot_bytes, slot_align, has_calls: false });
    }
    let changed = if function.frame.saves_all_registers { !Units::NONE } else { survey.written };
    let has_calls = function.frame.has_calls || survey.has_calls;
    Ok(FrameContents { saved: changed & function.callee_saved, slot_bytes, slot_align, has_calls })
}

#[derive(Default)]
struct Survey {
    written: Units,
    has_calls: bool,
    slot_uses: SecondaryMap<Slot, u32>,
    slot_operands: Vec<(Inst, u32)>,
    exits: Vec<Inst>,
    adjustments: Vec<Inst>,
}

impl Survey {
    fn of(function: &MachineFunction) -> Survey {
        let mut survey = Survey::default();
        survey.slot_uses.resize(function.frame.slots.len());
        for &block in &function.layout {
            for inst in function.insts(block) {
                survey.note(function, inst);
            }
        }
        survey
    }

    fn note(&mut self, function: &MachineFunction, inst: Inst) {
        let data = &function[inst];
        if data.has(Properties::RETURN) {
            self.exits.push(inst);
        } else if data.has(Properties::CALL) {
            self.has_calls = true;
        } else if data.has(Properties::FRAME) {
            self.adjustments.push(inst);
        } else if data.has(Properties::META) && !data.has(Properties::PSEUDO) {
            return;
        }
        for (index, operand) in function.operands(inst).iter().enumerate() {
            match *operand {
                Operand::Reg(operand) if operand.is_def() => {
                    self.written |= operand.reg.as_physical().map_or(Units::NONE, |it| function.registers.units(it));
                }
                Operand::Clobbers(units) => self.written |= *units,
                Operand::Slot(slot) => {
                    self.slot_uses[slot] += 1;
                    self.slot_operands.push((inst, index as u32));
                }
                _ => {}
            }
        }
    }
}
