//! Keeps the debug events of a region true when its instructions are reordered.
//!
//! An event travels with the instruction that it hangs behind, as far as it can while it stays in order with the other
//! events and the definitions of the values, registers and variables that it names.

use llc_ir::NodeId;
use llc_machine_ir::debug::{Event, Source};
use llc_machine_ir::{Inst, MachineFunction, PhysReg, Point, VReg};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::region::Region;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Name {
    /// All its fragments.
    Variable(NodeId),
    Value(VReg),
    Register(PhysReg),
}

/// An event or, without one, an instruction.
struct Item {
    /// The instruction, or the one that the event hung behind.
    index: usize,
    event: Option<Event>,
    names: SmallVec<[Name; 2]>,
}

/// In their first order.
pub struct Events(Vec<Item>);

impl Events {
    pub fn take(function: &mut MachineFunction, region: &Region) -> Events {
        let mut items = Vec::new();
        for (index, &inst) in region.insts.iter().enumerate() {
            items.push(Item { index, event: None, names: defined_by(function, inst) });
            for event in std::mem::take(&mut function.debug.behind[inst]) {
                items.push(Item { index, event: Some(event), names: named_by(function, event) });
            }
        }
        Events(items)
    }

    pub fn put_back(self, function: &mut MachineFunction, region: &Region, order: &[usize]) {
        for (item, place) in self.0.iter().zip(self.places(order)) {
            let point = order.get(place).map_or(region.end(), |&index| Point::Before(region.insts[index]));
            function.events_at(point).extend(item.event);
        }
    }

    /// For each item, how many instructions have run when it has taken effect. Where an event cannot both follow what it
    /// followed and precede what it preceded, it comes early: a value that is not there yet is only reported as missing.
    fn places(&self, order: &[usize]) -> Vec<usize> {
        let mut behind = vec![0; order.len()];
        order.iter().enumerate().for_each(|(position, &index)| behind[index] = position + 1);
        let mut places: Vec<usize> = self.0.iter().map(|item| behind[item.index]).collect();
        let mut bounds: FxHashMap<Name, usize> = FxHashMap::default();
        for (item, place) in self.0.iter().zip(&mut places) {
            if item.event.is_some() {
                *place = item.names.iter().filter_map(|name| bounds.get(name).copied()).fold(*place, usize::max);
            }
            bounds.extend(item.names.iter().map(|&name| (name, *place)));
        }
        bounds.clear();
        for (item, place) in self.0.iter().zip(&mut places).rev() {
            if item.event.is_some() {
                *place = item.names.iter().filter_map(|name| bounds.get(name).copied()).fold(*place, usize::min);
            }
            let latest = *place - usize::from(item.event.is_none());
            for &name in &item.names {
                bounds.entry(name).and_modify(|bound| *bound = latest.min(*bound)).or_insert(latest);
            }
        }
        places
    }
}

fn defined_by(function: &MachineFunction, inst: Inst) -> SmallVec<[Name; 2]> {
    let defs = function.operands(inst).iter().filter_map(|operand| operand.as_reg().filter(|it| it.is_def()));
    let registers = defs.filter_map(|def| def.reg.as_physical()).map(Name::Register);
    registers.chain(function.debug.results[inst].map(Name::Value)).collect()
}

fn named_by(function: &MachineFunction, event: Event) -> SmallVec<[Name; 2]> {
    match event {
        Event::Copy(value, source) => smallvec![Name::Value(value), Name::Value(source)],
        Event::Receive(value, register) => smallvec![Name::Value(value), Name::Register(register)],
        Event::Record(variable, meaning) => {
            let variable = Name::Variable(function.debug.variables[variable].node);
            match function.debug.meanings[meaning].source {
                Source::Value(value) => smallvec![variable, Name::Value(value)],
                _ => smallvec![variable],
            }
        }
    }
}
