//! Which facts are worth carrying out of a block. Most are of values that have served their one record, or of variables of
//! a call that is over.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};
use llc_machine_ir::debug::{Event, Source};
use llc_machine_ir::{Block, MachineFunction, VReg};

use super::facts::Name;

#[derive(Default)]
pub(super) struct Relevance {
    /// The values that matter in more than one block.
    travelling: EntitySet<VReg>,
    /// The place in reverse post-order of each block that has code from the source, counted from 1.
    positions: SecondaryMap<Block, u32>,
    /// That of the last block with code of each call.
    call_ends: Vec<u32>,
}

impl Relevance {
    pub fn of(function: &MachineFunction, order: &[Block]) -> Relevance {
        let debug = &function.debug;
        let mut relevance = Relevance { call_ends: vec![0; debug.callers.len()], ..Relevance::default() };
        let mut homes: SecondaryMap<VReg, PackedOption<Block>> = SecondaryMap::new();
        for (position, &block) in (1..).zip(order) {
            let mut meet = |value: VReg| {
                if std::mem::replace(&mut homes[value], block.into()).expand().is_some_and(|other| other != block) {
                    relevance.travelling.insert(value);
                }
            };
            debug.at_start[block].iter().flat_map(|&event| values_of(function, event)).for_each(&mut meet);
            for inst in function.insts(block) {
                debug.results[inst].expand().into_iter().for_each(&mut meet);
                debug.behind[inst].iter().flat_map(|&event| values_of(function, event)).for_each(&mut meet);
                if let Some(index) = function[inst].location.0.checked_sub(1) {
                    relevance.positions[block] = position;
                    relevance.call_ends[debug.call_of_location[index as usize] as usize] = position;
                }
            }
        }
        for (call, &caller) in debug.callers.iter().enumerate().rev() {
            relevance.call_ends[caller as usize] = relevance.call_ends[caller as usize].max(relevance.call_ends[call]);
        }
        relevance
    }

    #[inline]
    pub fn ends_in(&self, function: &MachineFunction, block: Block, name: Name) -> bool {
        match name {
            Name::Value(value) => !self.travelling.contains(value),
            Name::Variable(id, _) => self.positions[block] > self.call_ends[function.debug.variables[id].call as usize],
        }
    }

    pub fn lasts(&self, function: &MachineFunction, name: Name) -> bool {
        match name {
            Name::Value(value) => self.travelling.contains(value),
            Name::Variable(id, _) => function.debug.variables[id].call == 0,
        }
    }
}

fn values_of(function: &MachineFunction, event: Event) -> impl Iterator<Item = VReg> {
    let values = match event {
        Event::Record(_, meaning) if let Source::Value(value) = function.debug.meanings[meaning].source => {
            [Some(value), None]
        }
        Event::Record(..) => [None, None],
        Event::Copy(value, source) => [Some(value), Some(source)],
        Event::Receive(value, _) => [Some(value), None],
    };
    values.into_iter().flatten()
}
