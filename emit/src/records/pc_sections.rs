//! The sections that `!pcsections` names. An address in one is the distance from the field that holds it.

use llc_ir::{AttachmentKind, Body, Result};
use llc_machine_ir::records::{Datum, PcSection};
use llc_machine_ir::{CodeModel, Inst, MachineFunction, MemoryObject, Properties, SlotKind};
use rustc_hash::FxHashMap;

use super::{numbers, relative};
use crate::section::WRITABLE;
use crate::stream::Item;
use crate::value::push_unsigned_leb128;
use crate::{Label, Stream, Value, placement};

/// The listed instructions of a function. Those with equal metadata share one copy of its constants.
#[derive(Default)]
pub(super) struct Listings {
    groups: Vec<(Vec<PcSection>, Vec<Label>)>,
    group_of: FxHashMap<Vec<PcSection>, usize>,
    open: Option<Stretch>,
}

/// The code of one listed instruction of the IR. Its accesses and calls are listed or, if it has none, its start.
struct Stretch {
    group: usize,
    start: Option<Label>,
    has_effects: bool,
}

impl Listings {
    pub fn open(&mut self, function: &MachineFunction, marker: Inst) {
        self.close();
        let sections = PcSection::of_marker(function, marker).expect("a marker has its operands");
        if !sections.is_empty() {
            let group = *self.group_of.entry(sections).or_insert_with_key(|sections| {
                self.groups.push((sections.clone(), Vec::new()));
                self.groups.len() - 1
            });
            self.open = Some(Stretch { group, start: None, has_effects: false });
        }
    }

    #[inline]
    pub fn close(&mut self) {
        if let Some(Stretch { group, start, has_effects: false }) = self.open.take() {
            self.groups[group].1.extend(start);
        }
    }

    #[inline]
    pub fn before(&mut self, function: &MachineFunction, inst: Inst, stream: &mut Stream) {
        let Some(stretch) = &mut self.open else { return };
        if has_effects(function, inst) {
            stretch.has_effects = true;
            self.groups[stretch.group].1.push(stream.label_here());
        } else {
            stretch.start.get_or_insert_with(|| stream.label_here());
        }
    }

    pub fn write(&mut self, function: &MachineFunction, stream: &mut Stream) -> Result<()> {
        self.close();
        for (sections, places) in self.groups.iter().filter(|(_, places)| !places.is_empty()) {
            for section in sections {
                begin(function, section, stream)?;
                places.iter().for_each(|&place| relative(stream, address_bytes(function), place));
                write_data(section, stream);
            }
        }
        Ok(())
    }
}

/// What the compiler does for itself, in the frame or among its constants, does not count.
fn has_effects(function: &MachineFunction, inst: Inst) -> bool {
    const EFFECTS: Properties =
        Properties::LOADS.union(Properties::STORES).union(Properties::SIDE_EFFECTS).union(Properties::RETURN);
    let is_private = |object| {
        matches!(object, MemoryObject::Slot(slot)
            if matches!(function.frame.slots[slot].kind, SlotKind::Spill | SlotKind::Outgoing))
    };
    function[inst].has(EFFECTS)
        && !function[inst].has(Properties::FRAME)
        && !function.is_constant_load(inst)
        && !function.access(inst).is_some_and(|access| is_private(access.object))
}

/// Lists the function itself, with its size.
pub(super) fn write_function(
    function: &MachineFunction,
    body: &Body,
    [start, end]: [Label; 2],
    stream: &mut Stream,
) -> Result<()> {
    let Some(node) = body.function_attachment(AttachmentKind::PC_SECTIONS) else { return Ok(()) };
    for mut section in PcSection::of_node(stream.context().module, body, node)? {
        if function.frame.recorded_argument_bytes != 0 && section.wants_argument_size() {
            section.add_argument_size(function.frame.recorded_argument_bytes);
        }
        begin(function, &section, stream)?;
        relative(stream, address_bytes(function), start);
        let value = Value::difference(end, start);
        stream.push(match section.is_compact() {
            true => Item::Leb128 { value, is_signed: false },
            false => Item::Value { bytes: 4, value },
        });
        write_data(&section, stream);
    }
    Ok(())
}

fn begin(function: &MachineFunction, section: &PcSection, stream: &mut Stream) -> Result<()> {
    let context = stream.context();
    context.check_name(section.name().as_bytes())?;
    stream.push(Item::Section(&placement::record_section(context, function.global, section.name(), WRITABLE)));
    Ok(())
}

fn address_bytes(function: &MachineFunction) -> u8 {
    if function.options.code_model == CodeModel::Small { 4 } else { 8 }
}

fn write_data(section: &PcSection, stream: &mut Stream) {
    for &Datum { bytes, value } in &section.data {
        if section.is_compact() && bytes > 1 {
            let mut encoded = Vec::new();
            push_unsigned_leb128(&mut encoded, value);
            encoded.into_iter().for_each(|byte| numbers(stream, [(1, byte.into())]));
        } else {
            numbers(stream, [(bytes, value)]);
        }
    }
}
