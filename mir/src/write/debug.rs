//! Writes what is known of the source's variables.

use cranelift_entity::EntitySet;
use llc_ir::{LocationId, NodeId, Result};
use llc_machine_ir::debug::{DebugInfo, Event, Meaning, Place, Source, Span, Step, Variable};
use llc_machine_ir::{Inst, Operand, VReg};

use super::{Writer, block_name, list, mapping, quoted};

impl Writer<'_> {
    pub(super) fn debug_tables(&mut self) -> Result<()> {
        let DebugInfo {
            variables,
            meanings,
            is_tracking,
            callers,
            call_of_location,
            replaced_slots,
            steps,
            spans,
            spans_of_block,
            slot_addresses,
            // These go with the code, and with the values that the variables need.
            at_start: _,
            behind: _,
            results: _,
            replaced_values: _,
        } = &self.function.debug;
        self.key("debugTracking", is_tracking);
        let rows = meanings.values().map(|meaning| self.meaning(meaning)).collect::<Result<Vec<_>>>()?;
        self.table("debugMeanings", rows);
        let rows = variables.values().map(|variable| self.variable(variable)).collect::<Result<Vec<_>>>()?;
        self.table("debugVariables", rows);
        self.key("debugCallers", list(callers));
        if !call_of_location.is_empty() {
            let call = |location: &LocationId| location.0.checked_sub(1).map_or(0, |it| call_of_location[it as usize]);
            let calls = list(self.outlines.of(self.function.global)?.locations.ids.iter().map(call));
            self.key("debugCalls", calls);
        }
        if *is_tracking {
            self.debug_values();
        }
        let replaced = replaced_slots.iter().filter_map(|(old, new)| Some(format!("'{old} = {}'", new.expand()?)));
        self.key("debugSlots", list(replaced));
        let addresses = slot_addresses.iter().filter_map(|(slot, &address)| Some((slot, address?)));
        let addresses = list(addresses.map(|(slot, (base, at))| format!("'{slot} = {} + {at}'", self.register(base))));
        self.key("debugAddresses", addresses);
        let rows = steps.iter().map(|step| self.step(step)).collect::<Result<Vec<_>>>()?;
        self.table("debugSteps", rows);
        let rows: Vec<String> = spans.iter().map(|span| self.span(span)).collect();
        self.table("debugSpans", rows);
        let ranges = spans_of_block.iter().filter(|(_, range)| !range.is_empty());
        let ranges = ranges.map(|(block, range)| format!("'{} = {}..{}'", block_name(block), range.start, range.end));
        self.key("debugBlocks", list(ranges));
        Ok(())
    }

    fn node(&mut self, node: NodeId) -> Result<String> {
        Ok(format!("node.{}", self.outlines.of(self.function.global)?.nodes.first(node)?))
    }

    fn meaning(&mut self, meaning: &Meaning) -> Result<String> {
        let Meaning { source, steps, expression, is_address } = meaning;
        let source = match *source {
            Source::Lost => "lost".into(),
            Source::Placed => "placed".into(),
            Source::Value(value) => quoted(value),
            Source::Number(number) => quoted(number),
            Source::Global(global, offset) => format!("'@{} + {offset}'", self.links.global_name(global)),
            Source::Slot(slot, offset) => format!("'{slot} + {offset}'"),
        };
        let steps =
            list(steps.iter().map(|&(opcode, by)| format!("G_{} {by}", self.function.opcode_info(opcode).name)));
        let expression = self.node(*expression)?;
        Ok(mapping(&[("source", &source), ("steps", &steps), ("expression", &expression), ("address", is_address)]))
    }

    fn variable(&mut self, variable: &Variable) -> Result<String> {
        let Variable { node, inlined_at, call, fragment, overlapping, home, is_parameter } = variable;
        Ok(mapping(&[
            ("node", &self.node(*node)?),
            ("inlinedAt", &inlined_at.map(|node| self.node(node)).transpose()?.unwrap_or_default()),
            ("call", call),
            ("bits", &fragment.as_ref().map(|bits| format!("{bits:?}")).unwrap_or_default()),
            ("overlapping", &list(overlapping)),
            ("home", &home.map(|home| home.to_string()).unwrap_or_default()),
            ("parameter", is_parameter),
        ]))
    }

    /// A variable's value may be gone from the code. What replaced it, or the instruction that made it, still tells it.
    fn debug_values(&mut self) {
        let (function, text) = (self.function, self.text);
        let source = |meaning: &Meaning| if let Source::Value(value) = meaning.source { Some(value) } else { None };
        let mut pending: Vec<VReg> = function.debug.meanings.values().filter_map(source).collect();
        let (mut seen, mut rows) = (EntitySet::new(), Vec::new());
        while let Some(value) = pending.pop() {
            if !seen.insert(value) {
                continue;
            }
            let replacement = function.debug.replaced_values[value].expand();
            let is_gone = text.exact.is_some_and(|exact| !exact.defined.contains(value));
            let former = function.def(value).filter(|&def| is_gone && self.is_former_definition(def, value));
            pending.extend(replacement.into_iter().chain(former.into_iter().flat_map(|it| function.virtual_reads(it))));
            if is_gone || replacement.is_some() {
                rows.push(mapping(&[
                    ("register", &quoted(text.described(value))),
                    ("replacement", &replacement.map(quoted).unwrap_or_default()),
                    ("formerly", &former.map(|def| quoted(text.inst(def))).unwrap_or_default()),
                ]));
            }
        }
        self.table("debugValues", rows);
    }

    fn is_former_definition(&self, def: Inst, value: VReg) -> bool {
        let operands = self.function.operands(def);
        self.function.virtual_defs(def).eq([value]) && !operands.iter().any(|it| matches!(it, Operand::Block(_)))
    }

    fn step(&mut self, &Step { location, block }: &Step) -> Result<String> {
        let location = self.location(location)?.map(quoted).unwrap_or_default();
        Ok(mapping(&[("block", &quoted(block_name(block))), ("location", &location)]))
    }

    fn span(&self, Span { variable, meaning, place, steps }: &Span) -> String {
        let place = match *place {
            Place::Anywhere => String::new(),
            Place::Register(register) => self.register(register),
            Place::Slot(slot, bytes) => format!("'{slot}, {bytes}'"),
        };
        mapping(&[("variable", variable), ("meaning", meaning), ("place", &place), ("steps", &format!("{steps:?}"))])
    }

    fn location(&mut self, location: LocationId) -> Result<Option<usize>> {
        let place = || self.outlines.of(self.function.global)?.locations.first(location);
        (location != LocationId::NONE).then(place).transpose()
    }

    /// Ends the line of an instruction, and adds those of its events.
    pub(super) fn end_inst(&mut self, inst: Inst) -> Result<()> {
        let (debug, location) = (&self.function.debug, self.function[inst].location);
        let text = match debug.step(location) {
            Some(step) => format!(" debug-step {step}"),
            None => self.location(location)?.map(|place| format!(" debug-location {place}")).unwrap_or_default(),
        };
        self.out.extend([&text, "\n"]);
        let result = debug.results[inst].expand().filter(|_| debug.is_tracking);
        self.block_line("debug-result", result.iter().map(ToString::to_string));
        self.events(&debug.behind[inst]);
        Ok(())
    }

    pub(super) fn events(&mut self, events: &[Event]) {
        let text = |event: &Event| match *event {
            Event::Record(variable, meaning) => format!("{variable} = {meaning}"),
            Event::Copy(value, source) => format!("{value} = {source}"),
            Event::Receive(value, register) => format!("{value} = {}", self.register(register)),
        };
        let events: Vec<String> = events.iter().filter(|_| self.function.debug.is_tracking).map(text).collect();
        self.block_line("debug", events.into_iter());
    }
}
