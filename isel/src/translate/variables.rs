//! Turns debug records into the [events](llc_machine_ir::debug) of a machine function.
//!
//! It makes no register and no instruction, so that the code is the same with records as without.

use llc_ir::{Constant, DebugRecord, Field, NodeId, NodeKind, RecordKind, Value};
use llc_machine_ir::Leaf;
use llc_machine_ir::debug::{Event, Meaning, Source, Variable, VariableId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Translator;
use super::values::Lowered;

/// A variable with more fragments than this gets no more.
const MAX_FRAGMENTS: usize = 32;

const MAX_INLINING_DEPTH: usize = 1024;

/// The fragments of each variable, by its node and the call that it was inlined at.
pub(super) type Index = FxHashMap<(NodeId, Option<NodeId>), SmallVec<[VariableId; 2]>>;

impl Translator<'_> {
    pub(super) fn note_records(&mut self, instruction: Value) {
        if self.builder.function.debug.callers.is_empty() {
            self.number_calls();
        }
        for record in self.body.records(instruction) {
            self.note_record(record);
        }
    }

    fn number_calls(&mut self) {
        let (metadata, debug) = (self.body.metadata(self.module), &mut self.builder.function.debug);
        let (mut numbers, mut missing) = (FxHashMap::default(), Vec::new());
        debug.callers.push(0);
        debug.call_of_location.reserve(self.body.locations().len());
        for location in self.body.locations() {
            if location.inlined_at.is_none() {
                debug.call_of_location.push(0);
                continue;
            }
            let outer = |call: &Option<NodeId>| call.map(|call| metadata.node(call).node(Field::InlinedAt));
            let calls = std::iter::successors(Some(location.inlined_at), outer).take(MAX_INLINING_DEPTH);
            let known = calls
                .inspect(|&call| missing.push(call))
                .find_map(|call| call.map_or(Some(0), |_| numbers.get(&call).copied()));
            let mut number = known.unwrap_or(0);
            for call in missing.drain(..).rev().skip(1) {
                debug.callers.push(number);
                number = debug.callers.len() as u32 - 1;
                numbers.insert(call, number);
            }
            debug.call_of_location.push(number);
        }
    }

    fn note_record(&mut self, record: &DebugRecord) -> Option<()> {
        let expression = record.expression?;
        let variable = self.variable(record, expression)?;
        let source = match record.values[..] {
            [value] => self.source(value),
            _ => Source::Lost,
        };
        let is_address = record.kind == RecordKind::Declare;
        let meaning = Meaning { source, steps: SmallVec::new(), expression, is_address };
        // An assignment names the variable's memory too. While that exists, it is the better place to look.
        let in_memory = record.assignment.and_then(|it| {
            Some(Meaning {
                source: self.source(it.address?),
                expression: it.address_expression,
                is_address: true,
                ..meaning.clone()
            })
        });
        let is_home = |meaning: &Meaning| meaning.is_address && matches!(meaning.source, Source::Slot(..));
        let (function, meaning) = (&mut *self.builder.function, in_memory.filter(is_home).unwrap_or(meaning));
        if function.debug.variables[variable].home.is_some() {
            return None;
        }
        let (is_home, meaning) = (is_home(&meaning), function.debug.meanings.push(meaning));
        if is_home {
            function.debug.variables[variable].home = Some(meaning);
        } else {
            function.debug.is_tracking = true;
            function.events_at(self.builder.point).push(Event::Record(variable, meaning));
        }
        Some(())
    }

    fn variable(&mut self, record: &DebugRecord, expression: NodeId) -> Option<VariableId> {
        let metadata = self.body.metadata(self.module);
        let node = Some(metadata.node(record.variable)).filter(|node| node.kind == NodeKind::LocalVariable)?;
        let (inlined_at, fragment) =
            (self.body.resolve_location(record.location)?.inlined_at, metadata.fragment(expression));
        let call = self.builder.function.debug.call_of_location[record.location.0 as usize - 1];
        let (known, variables) = (
            self.variables.entry((record.variable, inlined_at)).or_default(),
            &mut self.builder.function.debug.variables,
        );
        if let Some(&same) = known.iter().find(|&&other| variables[other].fragment == fragment) {
            return Some(same);
        }
        let overlaps = |other: &VariableId| {
            fragment
                .as_ref()
                .zip(variables[*other].fragment.as_ref())
                .is_none_or(|(one, other)| one.start < other.end && other.start < one.end)
        };
        let overlapping: SmallVec<[VariableId; 2]> = known.iter().copied().filter(overlaps).collect();
        let is_inside_home =
            overlapping.iter().any(|&other| variables[other].home.is_some() && variables[other].fragment.is_none());
        if known.len() == MAX_FRAGMENTS || is_inside_home {
            return None;
        }
        let id = variables.next_key();
        overlapping.iter().for_each(|&other| variables[other].overlapping.push(id));
        known.push(id);
        let is_parameter = node.number(Field::Arg) != 0;
        Some(variables.push(Variable {
            node: record.variable,
            inlined_at,
            call,
            fragment,
            overlapping,
            home: None,
            is_parameter,
        }))
    }

    fn source(&self, value: Value) -> Source {
        match (self.body.as_constant(value), self.values[value]) {
            (Some(Constant::Integer(_)), _) if self.body.ty(value).bits() == 1 => {
                self.body.as_integer(value).map_or(Source::Lost, |truth| Source::Number(truth as i64))
            }
            (Some(Constant::Integer(_)), _) => self.body.as_signed(value).map_or(Source::Lost, Source::Number),
            (Some(&Constant::Float([bits, 0])), _) if self.body.ty(value).bits() <= 64 => Source::Number(bits as i64),
            (Some(Constant::Zero), _) if self.body.ty(value).is_pointer() => Source::Number(0),
            (Some(&Constant::Global(global)), _) => Source::Global(global, 0),
            (None, Lowered::One(register)) => match self.builder.function.leaf(register) {
                Some(Leaf::Slot(slot, offset)) => Source::Slot(slot, offset),
                _ => Source::Value(register),
            },
            _ => Source::Lost,
        }
    }
}
