//! `livedebugvalues`: works out where each variable is at each instruction of an allocated function.
//!
//! A forward data-flow analysis: a definition puts a value in a register, copies, spills and reloads spread it, and a
//! record makes a variable share its places. At a join, what holds on every way in is kept. A variable stays in one place
//! for as long as it can, so that no span only repeats another.

use cranelift_entity::{EntitySet, SecondaryMap};
use llc_ir::{LocationId, Statistic};
use llc_machine_ir::debug::{Event, Meaning, MeaningId, Place, Source, Span, Step, VariableId};
use llc_machine_ir::{
    Analyses, Block, Changed, EdgeKind, Inst, MachineFunction, Operand, Properties, Slot, SlotKind, op,
};
use rustc_hash::FxHashMap;

use super::facts::{Facts, Name};
use super::relevance::Relevance;

static SPANS: Statistic = Statistic { pass: "livedebugvalues", description: "spans of variables" };
static GIVEN_UP: Statistic =
    Statistic { pass: "livedebugvalues", description: "functions followed only within blocks" };

/// How often the blocks are swept before nothing is assumed at their starts.
const MAX_ROUNDS: usize = 24;

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses) -> Changed {
    if !std::mem::take(&mut function.debug.is_tracking) {
        return Changed::Nothing;
    }
    let order = analyses.cfg(function).reverse_post_order();
    let flow = Flow { placed: place_meanings(function), relevance: Relevance::of(function, order), function };
    let entries = flow.solve(order);
    let mut recorder = Recorder::default();
    for &block in order {
        let mut facts = entries.as_ref().and_then(|it| it[block].clone()).unwrap_or_default();
        recorder.block(&flow, block, &mut facts);
    }
    function.edit_all(|function, inst| function[inst].location = recorder.locations[inst]);
    function.statistics.add(&SPANS, recorder.spans.len());
    function.statistics.add(&GIVEN_UP, usize::from(entries.is_none()));
    let debug = &mut function.debug;
    (debug.steps, debug.spans, debug.spans_of_block) = (recorder.steps, recorder.spans, recorder.spans_of_block);
    Changed::Nothing
}

/// For each meaning, the first that is equal to it but for its register.
fn place_meanings(function: &mut MachineFunction) -> SecondaryMap<MeaningId, Option<MeaningId>> {
    let (meanings, mut known, mut placed) = (&mut function.debug.meanings, FxHashMap::default(), SecondaryMap::new());
    for id in meanings.keys() {
        let source = if let Source::Value(_) = meanings[id].source { Source::Placed } else { meanings[id].source };
        if source != Source::Lost {
            let entry = known.entry(Meaning { source, ..meanings[id].clone() });
            placed[id] = Some(*entry.or_insert_with_key(|meaning| meanings.push(meaning.clone())));
        }
    }
    placed
}

struct Flow<'a> {
    function: &'a MachineFunction,
    placed: SecondaryMap<MeaningId, Option<MeaningId>>,
    relevance: Relevance,
}

impl Flow<'_> {
    /// The facts at the start of each block.
    fn solve(&self, order: &[Block]) -> Option<SecondaryMap<Block, Option<Facts>>> {
        let function = self.function;
        let (mut entries, mut is_stale) = (SecondaryMap::<Block, Option<Facts>>::new(), EntitySet::new());
        entries[function.entry()] = Some(Facts::default());
        is_stale.insert(function.entry());
        let mut facts = Facts::default();
        for _ in 0..function.options.limits.cap(MAX_ROUNDS) {
            for &block in order {
                let Some(entry) = entries[block].as_ref().filter(|_| is_stale.remove(block)) else { continue };
                facts.clone_from(entry);
                let mut pass_on = |facts: &Facts, unwinds: bool| {
                    for edge in
                        function[block].successors().iter().filter(|it| (it.kind == EdgeKind::Unwind) == unwinds)
                    {
                        let entry = &mut entries[edge.to];
                        if entry.as_mut().is_none_or(|known| known.meet(facts)) {
                            entry.get_or_insert_with(|| facts.clone());
                            is_stale.insert(edge.to);
                        }
                    }
                };
                self.apply(&function.debug.at_start[block], &mut facts);
                for inst in function.insts(block) {
                    self.step(inst, &mut facts);
                    if function[inst].has(Properties::UNWINDS) {
                        pass_on(&facts, true);
                    }
                }
                facts.forget(|fact| self.relevance.ends_in(function, block, fact.name));
                pass_on(&facts, false);
            }
            if is_stale.is_empty() {
                return Some(entries);
            }
        }
        None
    }

    #[inline]
    fn step(&self, inst: Inst, facts: &mut Facts) {
        let (function, operands) = (self.function, self.function.operands(inst));
        let in_register = |index: usize| operands[index].as_physical().map(Place::Register);
        let (source, destination) = match function[inst].opcode() {
            op::COPY => (in_register(1), in_register(0)),
            op::SPILL => {
                (in_register(2), self.spill_slot(inst).map(|slot| Place::Slot(slot, function[inst].bytes as u8)))
            }
            op::RELOAD => (self.spill_slot(inst).map(|slot| Place::Slot(slot, 0)), in_register(0)),
            _ => (None, None),
        };
        let is_source = |place| match (place, source) {
            (Place::Slot(one, _), Some(Place::Slot(other, _))) => one == other,
            _ => Some(place) == source,
        };
        let moved = if source.is_some() { facts.names_at(is_source) } else { Default::default() };
        facts.overwrite_units(function.registers, function.physical_effects(inst).1);
        let written = self
            .spill_slot(inst)
            .filter(|_| function[inst].has(Properties::STORES) && !function[inst].has(Properties::CALL));
        written.inspect(|&slot| facts.overwrite_slot(slot));
        if let Some(destination) = destination {
            moved.into_iter().for_each(|name| facts.add(function.registers, name, destination));
        } else if let Some(value) = function.debug.results[inst].expand() {
            let in_slot = written.map(|slot| Place::Slot(slot, function.info(inst).memory_bytes as u8));
            facts.forget(|fact| fact.name == Name::Value(value));
            in_slot
                .or_else(|| in_register(0))
                .inspect(|&place| facts.add(function.registers, Name::Value(value), place));
        }
        self.apply(&function.debug.behind[inst], facts);
    }

    fn spill_slot(&self, inst: Inst) -> Option<Slot> {
        let slot = self.function.operands(inst).iter().find_map(Operand::as_slot)?;
        (self.function.frame.slots[slot].kind == SlotKind::Spill).then_some(slot)
    }

    #[inline]
    fn apply(&self, events: &[Event], facts: &mut Facts) {
        for &event in events {
            match event {
                Event::Record(variable, meaning) => self.record(variable, meaning, facts),
                Event::Copy(value, source) => self.assign(Name::Value(value), &facts.places_of(source), facts),
                Event::Receive(value, register) => self.assign(Name::Value(value), &[Place::Register(register)], facts),
            }
        }
        facts.trim(|name| self.relevance.lasts(self.function, name));
    }

    fn assign(&self, name: Name, places: &[Place], facts: &mut Facts) {
        facts.forget(|fact| fact.name == name);
        places.iter().for_each(|&place| facts.add(self.function.registers, name, place));
    }

    fn record(&self, variable: VariableId, meaning: MeaningId, facts: &mut Facts) {
        let debug = &self.function.debug;
        let is_replaced = |other| other == variable || debug.variables[variable].overlapping.contains(&other);
        facts.forget(|fact| matches!(fact.name, Name::Variable(other, _) if is_replaced(other)));
        let Some(name) = self.placed[meaning].map(|meaning| Name::Variable(variable, meaning)) else { return };
        match debug.meanings[meaning].source {
            Source::Value(value) => {
                facts.places_of(value).into_iter().for_each(|it| facts.add(self.function.registers, name, it))
            }
            _ => facts.add(self.function.registers, name, Place::Anywhere),
        }
    }
}

#[derive(Default)]
struct Recorder {
    steps: Vec<Step>,
    locations: SecondaryMap<Inst, LocationId>,
    spans: Vec<Span>,
    spans_of_block: SecondaryMap<Block, std::ops::Range<u32>>,
    /// The spans that reach the current step.
    open: Vec<usize>,
    /// The latest span of each variable, and the latest step at which that was seen to hold.
    latest: SecondaryMap<VariableId, (usize, Option<u32>)>,
}

impl Recorder {
    fn block(&mut self, flow: &Flow, block: Block, facts: &mut Facts) {
        let (function, first_span) = (flow.function, self.spans.len() as u32);
        flow.apply(&function.debug.at_start[block], facts);
        facts.has_news = true;
        for inst in function.insts(block) {
            // A debugger looks at a caller while the callee runs, when the call's registers are gone already.
            if let Some(&Operand::Clobbers(units)) =
                function.operands(inst).iter().find(|it| matches!(it, Operand::Clobbers(_)))
            {
                facts.overwrite_units(function.registers, *units);
            }
            if std::mem::take(&mut facts.has_news) {
                self.update(facts);
            }
            self.steps.push(Step { location: function[inst].location, block });
            self.locations[inst] = LocationId(self.steps.len() as u32);
            flow.step(inst, facts);
        }
        self.update(&Facts::default());
        self.spans_of_block[block] = first_span..self.spans.len() as u32;
    }

    /// Ends the spans that no longer hold, and starts one for each variable that then has none.
    fn update(&mut self, facts: &Facts) {
        let now = self.steps.len() as u32;
        let variables = || {
            facts.list.iter().filter_map(|fact| {
                if let Name::Variable(id, meaning) = fact.name { Some((id, meaning, fact.place)) } else { None }
            })
        };
        for (variable, meaning, place) in variables() {
            let (index, seen) = &mut self.latest[variable];
            let goes_on = |span: &Span| {
                span.steps.end == u32::MAX && (span.variable, span.meaning, span.place) == (variable, meaning, place)
            };
            if self.spans.get(*index).is_some_and(goes_on) {
                *seen = Some(now);
            }
        }
        let (spans, latest) = (&mut self.spans, &mut self.latest);
        self.open.retain(|&index| {
            let holds = latest[spans[index].variable].1 == Some(now);
            if !holds {
                spans[index].steps.end = now;
            }
            holds
        });
        for (variable, meaning, place) in variables() {
            if latest[variable].1 != Some(now) {
                latest[variable] = (spans.len(), Some(now));
                self.open.push(spans.len());
                spans.push(Span { variable, meaning, place, steps: now..u32::MAX });
            }
        }
    }
}
