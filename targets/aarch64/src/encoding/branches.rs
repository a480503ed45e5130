//! Finds the conditional branches that may not reach.
//!
//! Assemblers for this architecture lengthen no branch, so text must come with that done. Instructions are all one
//! size, which makes one sweep that assumes the worst of each nearly exact; objects use its answer too.

use cranelift_entity::SecondaryMap;
use llc_ir::{Block, GlobalId};
use llc_machine_ir::records::StackMap;
use llc_machine_ir::{InlineAssemblyId, Inst, MachineFunction, Properties, op};

use super::form::Form;
use super::{patches, sequences};
use crate::opcodes::{TBNZ_W, TBNZ_X, TBZ_W, TBZ_X};

/// Beyond the reach of any conditional branch.
const FAR: u64 = 1 << 20;

/// Bounds on where the blocks of one function start and end.
#[derive(Default)]
pub struct Distances {
    function: Option<GlobalId>,
    blocks: SecondaryMap<Block, (u64, u64)>,
}

impl Distances {
    pub fn reaches(&mut self, function: &MachineFunction, branch: Inst, destination: Block) -> bool {
        if self.function.replace(function.global) != Some(function.global) {
            self.measure(function);
        }
        let rest = std::iter::successors(Some(branch), |&inst| function[inst].next());
        let place = self.blocks[function[branch].block()].1 - rest.map(|inst| most_bytes(function, inst)).sum::<u64>();
        let is_test = matches!(function[branch].opcode(), TBZ_W | TBZ_X | TBNZ_W | TBNZ_X);
        let limit = function.options.limits.cap(if is_test { 1 << 15 } else { FAR as usize });
        place.abs_diff(self.blocks[destination].0) < limit as u64
    }

    fn measure(&mut self, function: &MachineFunction) {
        let mut end = 0;
        for &block in &function.layout {
            let start = end + function[block].align.bytes().saturating_sub(4);
            end = start + function.insts(block).map(|inst| most_bytes(function, inst)).sum::<u64>();
            self.blocks[block] = (start, end);
        }
    }
}

fn most_bytes(function: &MachineFunction, inst: Inst) -> u64 {
    let data = &function[inst];
    match data.opcode() {
        op::INLINE_ASM => {
            let id = InlineAssemblyId::from_u32(function.imm(inst, 0) as u32);
            assembly_bytes(&String::from_utf8_lossy(&function.inline_assembly[id].template))
        }
        op::STACKMAP | op::PATCHPOINT => StackMap::of(function, inst).map_or(0, |site| site.bytes.into()),
        op::XRAY_SLED => patches::MOST_SLED_BYTES,
        _ if data.has(Properties::META) => 0,
        opcode if opcode != op::JUMP && Form::of(opcode).is_none() => sequences::most_bytes(opcode),
        _ if data.has(Properties::TERMINATOR) && !data.has(Properties::BARRIER) => 8,
        _ if data.has(Properties::STORES) && function.operands(inst).len() > 3 => 8,
        _ => 4,
    }
}

/// A guess that errs upwards. Where macros defeat it, a branch that does not reach is an error.
fn assembly_bytes(template: &str) -> u64 {
    const UNBOUNDED: [&str; 11] =
        [".space", ".skip", ".zero", ".fill", ".rep", ".irp", ".org", "align", ".incbin", ".nops", ".macro"];
    let template = template.to_ascii_lowercase();
    // No other statement makes more bytes than this for each character, as `.quad 0,0` does.
    let bytes = |statement: &str| if statement.contains(['.', '=']) { 4 * statement.len() as u64 } else { 4 };
    let is_unbounded = UNBOUNDED.iter().any(|directive| template.contains(directive));
    if is_unbounded { FAR } else { template.split(['\n', ';']).map(bytes).sum() }
}
