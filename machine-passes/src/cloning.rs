//! Copies the code of a block, after register allocation.

use llc_machine_ir::{Block, EdgeKind, MachineFunction, Point, Properties, op};

/// The instructions that a copy of the block would cost, if it may be copied and they are at most `most`. A final jump
/// is not counted. Jump tables are not shared, so that each can still be redirected.
pub(crate) fn cost(function: &MachineFunction, block: Block, most: usize) -> Option<usize> {
    let mut cost = 0;
    for inst in function.insts(block) {
        let data = &function[inst];
        cost += usize::from(!data.has(Properties::META) && data.opcode() != op::JUMP);
        let uses_table = data.has(Properties::INDIRECT) && function.jump_table_of(inst).is_some();
        if cost > most || uses_table || data.has(Properties::UNIQUE) || data.opcode() == op::INLINE_ASM {
            return None;
        }
    }
    (!function[block].is_landing_pad).then_some(cost)
}

pub(crate) fn has_only_branch_edges(function: &MachineFunction, block: Block) -> bool {
    function[block].successors().iter().all(|edge| edge.kind == EdgeKind::Branch)
}

/// Appends the instructions and the edges of `original` to a block that has no terminators.
pub(crate) fn append(function: &mut MachineFunction, original: Block, to: Block) {
    function.edit_forwards(original, |function, inst| {
        function.insert_clone(Point::End(to), inst);
    });
    for index in 0..function[original].successors().len() {
        function.add_edge(to, function[original].successors()[index]);
    }
}
