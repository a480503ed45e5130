//! `livedebugvars`: while there still are virtual registers, notes where those that variables need get their values.
//!
//! A value whose instruction has been folded away is first restated by that instruction's operand.

use cranelift_entity::{EntitySet, SecondaryMap};
use llc_machine_ir::debug::{Event, Meaning, MeaningId, Source, VariableId};
use llc_machine_ir::{Analyses, Changed, Inst, Leaf, MachineFunction, Point, Symbol, VReg, op};
use smallvec::SmallVec;

/// How many vanished instructions a value is followed through.
const MAX_RESTATEMENTS: usize = 8;

/// How many copies lie, at most, between a value and the variable that takes it.
const MAX_COPY_DEPTH: usize = 6;

pub fn run(function: &mut MachineFunction, _: &mut Analyses) -> Changed {
    if !function.debug.is_tracking {
        return Changed::Nothing;
    }
    let (mut defined, mut copies) = (EntitySet::new(), Vec::new());
    for inst in function.all_insts().filter(|&inst| function[inst].opcode() != op::IMPLICIT_DEF) {
        defined.extend(function.virtual_defs(inst));
        if let (op::COPY, [destination, source]) = (function[inst].opcode(), function.operands(inst)) {
            copies.extend(destination.as_virtual().zip(source.virtual_read()));
        }
    }
    let mut needed = EntitySet::new();
    for id in function.debug.meanings.keys() {
        let meaning = restated(function, &defined, function.debug.meanings[id].clone());
        if let Source::Value(value) = meaning.source {
            needed.insert(value);
        }
        function.debug.meanings[id] = meaning;
    }
    for _ in 0..MAX_COPY_DEPTH {
        let added =
            copies.iter().rev().filter(|&&(copy, source)| needed.contains(copy) && needed.insert(source)).count();
        if added == 0 {
            break;
        }
    }
    let early = early_records(function);
    function.edit_all(|function, inst| {
        if let Some(result) =
            function.operands(inst).first().and_then(|it| it.virtual_def()).filter(|&it| needed.contains(it))
        {
            note_definition(function, inst, result, &early[result]);
        }
    });
    Changed::Nothing
}

fn restated(function: &MachineFunction, defined: &EntitySet<VReg>, mut meaning: Meaning) -> Meaning {
    for _ in 0..MAX_RESTATEMENTS {
        match meaning.source {
            Source::Value(value) if !defined.contains(value) => {
                meaning.source = restate(function, value, &mut meaning).unwrap_or(Source::Lost)
            }
            _ => return meaning,
        }
    }
    Meaning { source: Source::Lost, ..meaning }
}

/// One step back from a value that nothing defines any more.
fn restate(function: &MachineFunction, value: VReg, meaning: &mut Meaning) -> Option<Source> {
    if let Some(replacement) = function.debug.replaced_values[value].expand() {
        return Some(Source::Value(replacement));
    }
    match function.leaf(value) {
        Some(Leaf::Integer(number)) if !function.ty(value).is_vector() => return Some(Source::Number(number)),
        Some(Leaf::Slot(slot, offset)) => return Some(Source::Slot(slot, offset)),
        Some(Leaf::Symbol(it)) if let Symbol::Global(global) = it.symbol => {
            return Some(Source::Global(global, it.offset));
        }
        _ => {}
    }
    let def = function.def(value).filter(|_| !function.ty(value).is_vector())?;
    let (opcode, operand) = (function[def].opcode(), |index: usize| function.operands(def).get(index)?.virtual_read());
    let input = operand(1)?;
    let constant = match opcode {
        op::COPY | op::ANYEXT | op::BITCAST | op::TRUNC => return Some(Source::Value(input)),
        op::ZEXT | op::SEXT => function.ty(input).bits().into(),
        op::ADD | op::SUB | op::MUL | op::AND | op::OR | op::XOR | op::SHL => function.constant(operand(2)?)?,
        _ => return None,
    };
    meaning.steps.insert(0, (opcode, constant));
    Some(Source::Value(input))
}

type Records = SmallVec<[(VariableId, MeaningId); 1]>;

/// The records that hold from where their value is defined, wherever that has been moved: the first of a parameter, and
/// the only one of any other variable.
fn early_records(function: &MachineFunction) -> SecondaryMap<VReg, Records> {
    let debug = &function.debug;
    let mut firsts: SecondaryMap<VariableId, Option<(MeaningId, bool)>> = SecondaryMap::new();
    let events_of =
        |block| debug.at_start[block].iter().chain(function.insts(block).flat_map(|inst| &debug.behind[inst]));
    for event in function.layout.iter().flat_map(|&block| events_of(block)) {
        if let Event::Record(variable, meaning) = *event {
            firsts[variable] = Some(firsts[variable].map_or((meaning, true), |(first, _)| (first, false)));
        }
    }
    let mut early: SecondaryMap<VReg, Records> = SecondaryMap::new();
    for (id, variable) in &debug.variables {
        if let Some((meaning, is_only)) = firsts[id]
            && (is_only || (variable.is_parameter && variable.inlined_at.is_none()))
            && let Source::Value(value) = debug.meanings[meaning].source
        {
            early[value].push((id, meaning));
        }
    }
    early
}

fn note_definition(function: &mut MachineFunction, inst: Inst, result: VReg, early: &Records) {
    let records = early.iter().map(|&(variable, meaning)| Event::Record(variable, meaning));
    if function[inst].opcode() != op::COPY {
        function.debug.results[inst] = result.into();
        return function.debug.behind[inst].insert_many(0, records);
    }
    let source = function.operands(inst)[1];
    if let Some(source) = source.as_virtual() {
        function.debug.behind[inst].insert(0, Event::Copy(result, source));
    } else if let Some(register) = source.as_physical() {
        let events = std::iter::once(Event::Receive(result, register)).chain(records);
        if is_argument(function, inst) {
            let entry = function.entry();
            function.debug.at_start[entry].insert_many(0, events);
        } else {
            function.events_at(Point::Before(inst)).extend(events);
        }
    }
}

/// Whether a copy is among those that the function starts with.
fn is_argument(function: &MachineFunction, copy: Inst) -> bool {
    let mut first = function
        .insts(function.entry())
        .take_while(|&inst| function[inst].opcode() == op::COPY && function.operands(inst)[0].as_virtual().is_some());
    function[copy].block() == function.entry() && first.any(|inst| inst == copy)
}
