//! What is known of the source's variables.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use llc_ir::{LocationId, NodeId, Result};
use llc_machine_ir::debug::{Event, Meaning, MeaningId, Place, Source, Span, Step, Variable, VariableId};
use llc_machine_ir::{Block, Point, Role, VReg};

use super::Reader;
use super::instructions::{integer, offset};
use crate::cursor::Cursor;
use crate::yaml::Fields;

impl Reader<'_> {
    /// Comes before the body, whose events name the rows.
    pub(super) fn debug_tables(&mut self, fields: &mut Fields) -> Result<()> {
        fields.table("debugMeanings", |row| self.meaning(row).map(|it| _ = self.function.debug.meanings.push(it)))?;
        self.calls(fields)?;
        let count = fields.peek_count("debugVariables");
        fields.table("debugVariables", |row| {
            self.variable(row, count).map(|it| _ = self.function.debug.variables.push(it))
        })?;
        fields.table("debugValues", |row| self.debug_value(row))?;
        for (old, new) in fields.scalars("debugSlots", |cursor| pair(cursor, |it| self.slot(it), |it| self.slot(it)))? {
            self.function.debug.replaced_slots[old] = new.into();
        }
        let address =
            |cursor: &mut Cursor| Ok((self.physical_register(cursor)?, cursor.expect("+").and(cursor.number())?));
        for (slot, address) in fields.scalars("debugAddresses", |cursor| pair(cursor, |it| self.slot(it), address))? {
            self.function.debug.slot_addresses[slot] = Some(address);
        }
        fields.table("debugSteps", |row| self.step(row).map(|step| self.function.debug.steps.push(step)))?;
        fields.table("debugSpans", |row| self.span(row).map(|span| self.function.debug.spans.push(span)))?;
        let spans = |cursor: &mut Cursor| range(cursor, self.function.debug.spans.len());
        let ranges = fields.scalars("debugBlocks", |cursor| pair(cursor, |it| self.former_block(it), spans))?;
        self.function.debug.spans_of_block = SecondaryMap::from_iter(ranges);
        self.function.debug.is_tracking = fields.switch("debugTracking")?;
        Ok(())
    }

    fn calls(&mut self, fields: &mut Fields) -> Result<()> {
        let (debug, count) = (&mut self.function.debug, fields.peek_count("debugCallers"));
        debug.callers = fields.scalars("debugCallers", |cursor| cursor.index("call", count))?;
        let calls = fields.scalars("debugCalls", |cursor| cursor.index("call", count))?;
        if count > 0 {
            let outline = self.outlines.of(self.function.global)?;
            debug.call_of_location = vec![0; outline.location_count];
            for (location, call) in outline.locations.ids.iter().zip(calls).filter(|(it, _)| **it != LocationId::NONE) {
                debug.call_of_location[location.0 as usize - 1] = call;
            }
        }
        Ok(())
    }

    fn node(&mut self, cursor: &mut Cursor) -> Result<NodeId> {
        let nodes = &self.outlines.of(self.function.global)?.nodes.ids;
        cursor.expect("node.")?;
        Ok(nodes[cursor.index("node", nodes.len())? as usize])
    }

    fn meaning_id(&self, cursor: &mut Cursor) -> Result<MeaningId> {
        cursor.expect("meaning")?;
        cursor.index("meaning", self.function.debug.meanings.len()).map(MeaningId::from_u32)
    }

    /// A register that the code need not have.
    fn value(&mut self, cursor: &mut Cursor) -> Result<VReg> {
        cursor.expect("%")?;
        let value = VReg::from_u32(self.id(cursor)?);
        self.make_registers_up_to(value);
        Ok(value)
    }

    fn meaning(&mut self, row: &mut Fields) -> Result<Meaning> {
        let steps = row.scalars("steps", |cursor| Ok((self.opcode(cursor)?, integer(cursor)?)))?;
        Ok(Meaning {
            source: row.required("source", |cursor| self.source(cursor))?,
            steps: steps.into(),
            expression: row.required("expression", |cursor| self.node(cursor))?,
            is_address: row.switch("address")?,
        })
    }

    fn source(&mut self, cursor: &mut Cursor) -> Result<Source> {
        Ok(if cursor.eat_word("lost") {
            Source::Lost
        } else if cursor.eat_word("placed") {
            Source::Placed
        } else if cursor.sees_number() {
            Source::Number(integer(cursor)?)
        } else if cursor.sees("@") {
            Source::Global(self.links.read_global(cursor)?, offset(cursor)?.unwrap_or(0))
        } else if cursor.sees("%stack.") {
            Source::Slot(self.slot(cursor)?, offset(cursor)?.unwrap_or(0))
        } else {
            Source::Value(self.value(cursor)?)
        })
    }

    fn variable(&mut self, row: &mut Fields, count: usize) -> Result<Variable> {
        Ok(Variable {
            node: row.required("node", |cursor| self.node(cursor))?,
            inlined_at: row.optional("inlinedAt", |cursor| self.node(cursor))?,
            call: row.optional("call", |cursor| cursor.index("call", self.function.debug.callers.len()))?.unwrap_or(0),
            fragment: row.optional("bits", |cursor| range(cursor, usize::MAX))?,
            overlapping: row.scalars("overlapping", |cursor| variable_id(cursor, count))?.into(),
            home: row.optional("home", |cursor| self.meaning_id(cursor))?,
            is_parameter: row.switch("parameter")?,
        })
    }

    fn debug_value(&mut self, row: &mut Fields) -> Result<()> {
        let value = row.required("register", |cursor| self.virtual_register(cursor, Role::empty()))?;
        self.function.debug.replaced_values[value] = row.optional("replacement", |cursor| self.value(cursor))?.into();
        let entry = self.function.entry();
        if let Some(former) = row.optional("formerly", |cursor| self.instruction(entry, cursor))? {
            self.function.remove(former);
        }
        Ok(())
    }

    fn step(&mut self, row: &mut Fields) -> Result<Step> {
        let location = row.optional("location", |cursor| self.ir_location(cursor))?.unwrap_or(LocationId::NONE);
        Ok(Step { location, block: row.required("block", |cursor| self.former_block(cursor))? })
    }

    fn span(&self, row: &mut Fields) -> Result<Span> {
        let place = |cursor: &mut Cursor| match cursor.sees("$") {
            true => self.physical_register(cursor).map(Place::Register),
            false => Ok(Place::Slot(self.slot(cursor)?, cursor.expect(",").and(cursor.number())?)),
        };
        Ok(Span {
            variable: row.required("variable", |cursor| variable_id(cursor, self.function.debug.variables.len()))?,
            meaning: row.required("meaning", |cursor| self.meaning_id(cursor))?,
            place: row.optional("place", place)?.unwrap_or(Place::Anywhere),
            steps: row.required("steps", |cursor| range(cursor, self.function.debug.steps.len()))?,
        })
    }

    fn ir_location(&mut self, cursor: &mut Cursor) -> Result<LocationId> {
        let locations = &self.outlines.of(self.function.global)?.locations.ids;
        Ok(locations[cursor.index("IR instruction", locations.len())? as usize])
    }

    /// What may end the line of an instruction.
    pub(super) fn location(&mut self, cursor: &mut Cursor) -> Result<LocationId> {
        let steps = self.function.debug.steps.len();
        if cursor.eat_word("debug-step") {
            cursor.index("step", steps).map(|step| LocationId(step + 1))
        } else if steps == 0 && cursor.eat_word("debug-location") {
            self.ir_location(cursor)
        } else {
            Ok(LocationId::NONE)
        }
    }

    /// A line that starts with `debug`, which tells of the end of the block so far.
    pub(super) fn debug_line(&mut self, block: Block, line: &mut Cursor) -> Result<()> {
        if let Some(inst) = self.function[block].last().filter(|_| line.eat("debug-result:")) {
            self.function.debug.results[inst] = self.value(line)?.into();
            return Ok(());
        }
        line.expect("debug:")?;
        let events = line.list(|cursor| self.event(cursor))?;
        self.function.events_at(Point::End(block)).extend(events);
        Ok(())
    }

    fn event(&mut self, cursor: &mut Cursor) -> Result<Event> {
        if !cursor.sees("%") {
            let count = self.function.debug.variables.len();
            let (variable, meaning) = pair(cursor, |it| variable_id(it, count), |it| self.meaning_id(it))?;
            return Ok(Event::Record(variable, meaning));
        }
        let value = self.value(cursor)?;
        cursor.expect("=")?;
        match cursor.sees("$") {
            true => Ok(Event::Receive(value, self.physical_register(cursor)?)),
            false => Ok(Event::Copy(value, self.value(cursor)?)),
        }
    }
}

/// `left = right`
fn pair<L, R>(
    cursor: &mut Cursor,
    left: impl FnOnce(&mut Cursor) -> Result<L>,
    right: impl FnOnce(&mut Cursor) -> Result<R>,
) -> Result<(L, R)> {
    let left = left(cursor)?;
    cursor.expect("=")?;
    Ok((left, right(cursor)?))
}

fn variable_id(cursor: &mut Cursor, count: usize) -> Result<VariableId> {
    cursor.expect("variable")?;
    cursor.index("variable", count).map(VariableId::from_u32)
}

/// `start..end`, within `count`.
fn range(cursor: &mut Cursor, count: usize) -> Result<Range<u32>> {
    let (first, start) = (*cursor, cursor.number()?);
    cursor.expect("..")?;
    let end: u32 = cursor.number()?;
    if start <= end && end as usize <= count { Ok(start..end) } else { Err(first.error("there is no such range")) }
}
