//! The table that tells a personality routine where each call's exceptions land, and what is caught there.
//!
//! It is the "language-specific data area" of the Itanium C++ ABI, which C and Rust use too: call sites, then chains of
//! actions, then types. Routines and types are reached through [stubs](write_stubs), in every relocation model, so that
//! neither this table nor the unwind table needs relocating when it is loaded.

use llc_ir::{Align, Block, Constant, Error, GlobalId, Result, Visibility};
use llc_machine_ir::{Clause, MachineFunction};
use object::elf;
use rustc_hash::FxHashMap;

use crate::stream::{Attribute, Binding, Item, Unit};
use crate::unwind::{Cfi, INDIRECT, OMITTED, RELATIVE_WORD};
use crate::value::{push_signed_leb128, push_unsigned_leb128};
use crate::{Label, Stream, Value, placement};

const LEB128_ENCODING: u8 = 0x01;

/// These do nothing in a frame that has no table, so a function without landing pads need not name them.
const PASSIVE_ROUTINES: [&[u8]; 3] = [b"__gxx_personality_v0", b"__gcc_personality_v0", b"rust_eh_personality"];

/// A stretch of code whose calls all land at one pad, or pass their exceptions on.
struct CallSites {
    start: Label,
    end: Label,
    pad: Option<Block>,
}

pub(crate) struct ExceptionTable {
    function_start: Label,
    table: Label,
    sites: Vec<CallSites>,
    /// Whether a call without a pad has come since the last site. The routine would end the program if it missed it.
    has_plain_call: bool,
}

impl ExceptionTable {
    /// Adds the table to the unwind entry that has just been started, if the function needs one.
    pub fn begin(function: &MachineFunction, stream: &mut Stream) -> Result<Option<ExceptionTable>> {
        let module = stream.context().module;
        let Some(personality) = module.globals[function.global].as_function().and_then(|it| it.personality) else {
            return Ok(None);
        };
        let has_pads = function.layout.iter().any(|&block| function[block].is_landing_pad);
        let routine = match module.constants[personality] {
            Constant::Global(routine) if has_pads || !PASSIVE_ROUTINES.contains(&module.globals[routine].name()) => {
                routine
            }
            _ if has_pads => return Err(Error::unsupported("a personality routine that is not a global")),
            _ => return Ok(None),
        };
        let (stub, table) = (stream.stub_label(routine), stream.temporary_label());
        stream.push(Item::Cfi(Cfi::Personality(INDIRECT | RELATIVE_WORD, stub)));
        stream.push(Item::Cfi(Cfi::Lsda(RELATIVE_WORD, table)));
        Ok(Some(ExceptionTable {
            function_start: stream.label_here(),
            table,
            sites: Vec::new(),
            has_plain_call: false,
        }))
    }

    pub fn note_plain_call(&mut self) {
        self.has_plain_call = true;
    }

    /// Writes a call whose exceptions land at `pad`.
    pub fn write_call(
        &mut self,
        pad: Block,
        stream: &mut Stream,
        write: impl FnOnce(&mut Stream) -> Result<()>,
    ) -> Result<()> {
        let joins_last = !self.has_plain_call && self.sites.last().is_some_and(|last| last.pad == Some(pad));
        let start = match self.sites.pop_if(|_| joins_last) {
            Some(last) => last.start,
            None => stream.label_here(),
        };
        self.cover_plain_calls(start);
        write(stream)?;
        self.sites.push(CallSites { start, end: stream.label_here(), pad: Some(pad) });
        Ok(())
    }

    fn cover_plain_calls(&mut self, end: Label) {
        if std::mem::take(&mut self.has_plain_call) {
            let start = self.sites.last().map_or(self.function_start, |last| last.end);
            self.sites.push(CallSites { start, end, pad: None });
        }
    }

    pub fn write(mut self, function: &MachineFunction, function_end: Label, stream: &mut Stream) {
        self.cover_plain_calls(function_end);
        let mut actions = Actions::default();
        let has_types =
            self.sites.iter().filter_map(|site| site.pad).any(|pad| !function.exceptions.clauses[pad].is_empty());
        stream.push(Item::Section(&placement::function_table_section(
            stream.context(),
            function.global,
            ".gcc_except_table",
        )));
        stream.align(Align::at_least(4));
        stream.push(Item::Label(self.table));
        // Landing pads are counted from the function's start, for no other base is given.
        bytes(stream, &[OMITTED, if has_types { INDIRECT | RELATIVE_WORD } else { OMITTED }]);
        let types_end = has_types.then(|| length_ahead(stream));
        bytes(stream, &[LEB128_ENCODING]);
        let sites_end = length_ahead(stream);
        for site in &self.sites {
            let pad = site.pad.map(|pad| Value::difference(stream.block_label(pad), self.function_start));
            let action = site.pad.map_or(0, |pad| actions.chain(&function.exceptions.clauses[pad]));
            number(stream, Value::difference(site.start, self.function_start));
            number(stream, Value::difference(site.end, site.start));
            number(stream, pad.unwrap_or_default());
            number(stream, Value::number(action));
        }
        stream.push(Item::Label(sites_end));
        if let Some(types_end) = types_end {
            bytes(stream, &actions.records);
            write_types(function, stream);
            stream.push(Item::Label(types_end));
            bytes(stream, &actions.filters);
        }
    }
}

fn bytes(stream: &mut Stream, bytes: &[u8]) {
    for &byte in bytes {
        stream.push(Item::Value { bytes: 1, value: Value::number(byte.into()) });
    }
}

fn number(stream: &mut Stream, value: Value) {
    stream.push(Item::Leb128 { value, is_signed: false });
}

/// Writes the distance from behind itself to the label that it returns.
fn length_ahead(stream: &mut Stream) -> Label {
    let (start, end) = (stream.temporary_label(), stream.temporary_label());
    number(stream, Value::difference(end, start));
    stream.push(Item::Label(start));
    end
}

/// Types are counted backwards from the end of their list.
fn write_types(function: &MachineFunction, stream: &mut Stream) {
    stream.align(Align::at_least(4));
    for &description in function.exceptions.types().iter().rev() {
        let value = description.map(|global| Value::difference(stream.stub_label(global), stream.label_here()));
        stream.push(Item::Value { bytes: 4, value: value.unwrap_or_default() });
    }
}

/// The chains of actions, which share their common ends. An action is known by its offset plus one, and 0 is none.
#[derive(Default)]
struct Actions<'a> {
    records: Vec<u8>,
    filters: Vec<u8>,
    /// The action for a clause and the action that follows it.
    known: FxHashMap<(&'a Clause, i64), i64>,
}

impl<'a> Actions<'a> {
    fn chain(&mut self, clauses: &'a [Clause]) -> i64 {
        clauses
            .iter()
            .rev()
            .fold(0, |next, clause| self.known.get(&(clause, next)).copied().unwrap_or_else(|| self.add(clause, next)))
    }

    fn add(&mut self, clause: &'a Clause, next: i64) -> i64 {
        let action = self.records.len() as i64 + 1;
        let selector = match clause {
            Clause::Cleanup => 0,
            Clause::Catch(number) => (*number).into(),
            Clause::Filter(numbers) => {
                let selector = -1 - self.filters.len() as i64;
                numbers.iter().chain(&[0]).for_each(|&number| push_unsigned_leb128(&mut self.filters, number.into()));
                selector
            }
        };
        push_signed_leb128(&mut self.records, selector);
        let distance = if next == 0 { 0 } else { next - 1 - self.records.len() as i64 };
        push_signed_leb128(&mut self.records, distance);
        self.known.insert((clause, next), action);
        action
    }
}

/// Fills the stream with a word for each global that holds its address. The linker keeps one for each routine.
pub(crate) fn write_stubs(globals: &[GlobalId], stream: &mut Stream) {
    stream.begin(Unit::Data);
    for &global in globals {
        let (label, section) = (stream.stub_label(global), placement::stub_section(stream.context(), global));
        stream.push(Item::Section(&section));
        if stream.context().shares_stub(global) {
            stream.set(label, Attribute::Visibility(Visibility::Hidden));
            stream.set(label, Attribute::Binding(Binding::Weak));
        }
        stream.set(label, Attribute::Type(elf::STT_OBJECT));
        stream.set(label, Attribute::Size(Value::number(8)));
        stream.align(Align::at_least(8));
        stream.push(Item::Label(label));
        stream.push(Item::Value { bytes: 8, value: Label::Global(global).into() });
    }
}
