//! The sections that tell run-time systems where things are in the code. Their formats are LLVM's.
//!
//! Those of XRay and of `!pcsections` are written with each function, and the linker keeps or drops them with it. Stack
//! maps and fault maps start with counts for the whole module, so each function leaves its [`Maps`] to the join.

mod fault_maps;
mod pc_sections;
mod stack_maps;
mod xray;

use llc_ir::{Align, AttachmentKind, Body, GlobalId, Result};
use llc_machine_ir::{FunctionAttributes, Inst, MachineFunction, op};
use object::elf;

use self::fault_maps::Fault;
use self::pc_sections::Listings;
use self::stack_maps::Site;
use self::xray::Sled;
use crate::section::{READ_ONLY, Section, WRITABLE};
use crate::stream::{Item, Unit};
use crate::{InstructionWriter, Label, Stream, Value};

const WORD: Align = Align::at_least(8);

/// What is noted of a function while its code is written.
#[derive(Default)]
pub(crate) struct Recorder {
    /// The function's address, whatever its symbol comes to mean. It is defined if some record needs it.
    start: Option<Label>,
    sleds: Vec<Sled>,
    listings: Listings,
    sites: Vec<Site<Label>>,
    faults: Vec<Fault<Label>>,
}

impl Recorder {
    /// Starts a function, whose symbol has just been defined.
    pub fn begin(&mut self, function: &MachineFunction, body: &Body, stream: &mut Stream) {
        let recorded = FunctionAttributes::HAS_STACK_MAPS
            | FunctionAttributes::HAS_IMPLICIT_CHECKS
            | FunctionAttributes::MAY_BE_TRACED;
        let is_needed =
            function.attributes.intersects(recorded) || body.function_attachment(AttachmentKind::PC_SECTIONS).is_some();
        *self = Recorder { start: is_needed.then(|| stream.label_here()), ..Recorder::default() };
    }

    pub fn begin_block(&mut self) {
        self.listings.close();
    }

    /// Notes an instruction that makes no code.
    pub fn marker(&mut self, function: &MachineFunction, marker: Inst, stream: &mut Stream) {
        match function[marker].opcode() {
            op::PC_SECTIONS => self.listings.open(function, marker),
            op::FAULT_SITE => self.faults.push(Fault::here(function, marker, stream)),
            _ => {}
        }
    }

    /// Precedes each instruction that makes code.
    #[inline]
    pub fn before(&mut self, function: &MachineFunction, inst: Inst, stream: &mut Stream) {
        self.listings.before(function, inst, stream);
    }

    /// Writes a stack map, a patch point or a sled.
    pub fn write(
        &mut self,
        function: &MachineFunction,
        inst: Inst,
        stream: &mut Stream,
        writer: &mut dyn InstructionWriter,
    ) -> Result<()> {
        match function[inst].opcode() {
            op::XRAY_SLED => self.sleds.push(Sled::write(function, inst, stream, writer)?),
            _ => self.sites.push(Site::write(function, inst, stream, writer)?),
        }
        Ok(())
    }

    /// Writes the sections of the function, which ends at `end`.
    pub fn end(&mut self, function: &MachineFunction, body: &Body, end: Label, stream: &mut Stream) -> Result<()> {
        let start = self.start(function);
        xray::write_map(function, start, &self.sleds, stream);
        pc_sections::write_function(function, body, [start, end], stream)?;
        self.listings.write(function, stream)
    }

    fn start(&self, function: &MachineFunction) -> Label {
        self.start.unwrap_or(Label::Global(function.global))
    }

    /// What is left for the join, once the branches are relaxed.
    pub fn take_maps(&mut self, function: &MachineFunction, stream: &Stream) -> Option<Box<Maps>> {
        if self.sites.is_empty() && self.faults.is_empty() {
            return None;
        }
        let start = self.start(function);
        let offset = |label| Offset::between(start, label, stream);
        Some(Box::new(Maps {
            function: function.global,
            frame_bytes: stack_maps::frame_bytes(function),
            sites: self.sites.drain(..).map(|site| site.map(offset)).collect(),
            faults: self.faults.drain(..).map(|fault| fault.map(offset)).collect(),
        }))
    }
}

/// A function's share of the stack map and the fault map.
#[derive(Clone)]
pub(crate) struct Maps {
    function: GlobalId,
    frame_bytes: Option<u64>,
    sites: Vec<Site<Offset>>,
    faults: Vec<Fault<Offset>>,
}

/// Writes both sections, from the maps of all functions that have any.
pub(crate) fn write_maps(maps: &[Maps], stream: &mut Stream) {
    stream.begin(Unit::Maps);
    stack_maps::write(maps, stream);
    fault_maps::write(maps, stream);
}

/// How far a place is from the start of its function, in terms that another stream understands.
#[derive(Clone)]
enum Offset {
    Bytes(u64),
    /// Text leaves the subtraction to the assembler.
    Labels {
        start: String,
        place: String,
    },
}

impl Offset {
    fn between(start: Label, place: Label, stream: &Stream) -> Offset {
        match stream.is_text() {
            true => Offset::Labels { start: stream.label_name(start), place: stream.label_name(place) },
            false => Offset::Bytes(stream.position(place) - stream.position(start)),
        }
    }

    fn write(&self, stream: &mut Stream) {
        let value = match self {
            Offset::Bytes(bytes) => Value::number(*bytes as i64),
            Offset::Labels { start, place } => {
                Value::difference(stream.named_label(place.as_bytes()), stream.named_label(start.as_bytes()))
            }
        };
        stream.push(Item::Value { bytes: 4, value });
    }
}

/// Starts a section that holds the addresses of functions. Where the loader must fill those in, it is writable.
fn begin_map(name: &'static str, symbol: &str, align: Align, stream: &mut Stream) {
    let flags = if stream.context().is_position_independent() { WRITABLE } else { READ_ONLY };
    stream.push(Item::Section(&Section::new(name.as_bytes(), elf::SHT_PROGBITS, flags)));
    stream.align(align);
    let label = stream.named_label(symbol.as_bytes());
    stream.push(Item::Label(label));
}

/// Writes fields, each given by its size and its value.
fn numbers<const N: usize>(stream: &mut Stream, fields: [(u8, u64); N]) {
    for (bytes, number) in fields {
        stream.push(Item::Value { bytes, value: Value::number(number as i64) });
    }
}

/// Writes the distance from the field itself to `label`.
fn relative(stream: &mut Stream, bytes: u8, label: Label) {
    let here = stream.label_here();
    stream.push(Item::Value { bytes, value: Value::difference(label, here) });
}
