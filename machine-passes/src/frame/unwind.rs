//! `cfi-instr-inserter`: makes the unwind state right at the start of every block, once the layout is final.
//!
//! Frame code marks each change of state where it happens, so states flow along edges. An unwind table is read in the
//! order of addresses, so a block that follows one which ends in another state must restate its own.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use llc_ir::Statistic;
use llc_machine_ir::{
    Analyses, Block, Changed, FunctionAttributes, MachineFunction, Operand, Point, UnwindState, UnwindStateId, op,
};

static RESTATED: Statistic = Statistic { pass: "cfi-instr-inserter", description: "unwind states restated" };

pub fn run(function: &mut MachineFunction, _: &mut Analyses) -> Changed {
    if function.frame.unwind_states.len() <= 1 {
        return Changed::Nothing;
    }
    let states = BlockStates::of(function);
    let (mut current, mut restated) = (states.at_start[function.entry()], 0);
    for index in 0..function.layout.len() {
        let block = function.layout[index];
        let Some(state) = states.at_start[block].expand() else { continue };
        if current != state.into() {
            let start = function.after_phis(block);
            function.insert(start, op::UNWIND_STATE, &[Operand::Imm(state.index() as i64)]);
            restated += 1;
        }
        current = states.at_end[block];
    }
    function.statistics.add(&RESTATED, restated);
    Changed::instructions_if(restated > 0)
}

/// Records the state on entry. It must come before any other.
pub fn set_entry_state(function: &mut MachineFunction, state: UnwindState) {
    if function.attributes.contains(FunctionAttributes::UNWIND_TABLE) {
        debug_assert!(function.frame.unwind_states.is_empty());
        function.frame.unwind_states.push(state);
    }
}

/// Says that the frame is as `state` describes from `point` on, if the function has an unwind table.
pub fn insert_state(function: &mut MachineFunction, point: Point, state: &UnwindState) {
    /// Equal states share an id, so that equal epilogues can be merged. Those are among the first.
    const SEARCH_LIMIT: usize = 64;
    if function.attributes.contains(FunctionAttributes::UNWIND_TABLE) {
        let states = &mut function.frame.unwind_states;
        let known = states.values().take(SEARCH_LIMIT).position(|known| known == state);
        let index = known.unwrap_or_else(|| states.push(state.clone()).index());
        function.insert(point, op::UNWIND_STATE, &[Operand::Imm(index as i64)]);
    }
}

/// The unwind states at the two ends of each reachable block.
pub(crate) struct BlockStates {
    at_start: SecondaryMap<Block, PackedOption<UnwindStateId>>,
    pub at_end: SecondaryMap<Block, PackedOption<UnwindStateId>>,
}

impl BlockStates {
    pub fn of(function: &MachineFunction) -> BlockStates {
        let mut at_start: SecondaryMap<Block, PackedOption<UnwindStateId>> = SecondaryMap::new();
        at_start.resize(function.block_count());
        let mut at_end = at_start.clone();
        at_start[function.entry()] = UnwindStateId::new(0).into();
        let mut pending = vec![function.entry()];
        while let Some(block) = pending.pop() {
            let last_change = function.insts_backwards(block).find(|&inst| function[inst].opcode() == op::UNWIND_STATE);
            let state = last_change.map(|inst| UnwindStateId::new(function.imm(inst, 0) as usize));
            at_end[block] = state.map_or(at_start[block], Into::into);
            for edge in function[block].successors() {
                if at_start[edge.to].is_none() {
                    at_start[edge.to] = at_end[block];
                    pending.push(edge.to);
                }
            }
        }
        BlockStates { at_start, at_end }
    }
}
