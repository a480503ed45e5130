//! Stack maps and patch points: their code, and version 3 of `.llvm_stackmaps`.

use llc_ir::{Align, Error, Result};
use llc_machine_ir::records::{Location, LocationKind, StackMap};
use llc_machine_ir::{FunctionAttributes, Inst, MachineFunction, Operand, SlotKind};
use rustc_hash::FxHashMap;

use super::{Maps, Offset, WORD, begin_map, numbers};
use crate::stream::Item;
use crate::{InstructionWriter, Label, Stream};

const VERSION: u64 = 3;
/// The kind of a location whose value is in the table of constants.
const CONSTANT_INDEX: u64 = 5;
const STACK_ALIGN: Align = Align::at_least(16);

#[derive(Clone)]
pub(super) struct Site<Place> {
    id: i64,
    place: Place,
    values: Vec<Entry>,
    live_outs: Vec<Entry>,
}

#[derive(Clone, Copy)]
struct Entry {
    kind: LocationKind,
    bytes: u16,
    dwarf_register: u16,
    offset: i64,
}

impl Entry {
    fn of(function: &MachineFunction, &Location { kind, bytes, place, offset }: &Location) -> Result<Entry> {
        let dwarf_register = place.as_physical().map_or(0, |it| function.registers.register(it).dwarf_number);
        let entry = Entry { kind, bytes, dwarf_register, offset };
        match entry.is_large() && kind != LocationKind::Constant {
            true => Err(Error::unsupported("a stack map with a slot that is more than 2 GiB away")),
            false => Ok(entry),
        }
    }

    fn is_large(self) -> bool {
        i32::try_from(self.offset).is_err()
    }
}

impl Site<Label> {
    /// All of a site's bytes are its own, so overwriting them harms no other code.
    pub fn write(
        function: &MachineFunction,
        inst: Inst,
        stream: &mut Stream,
        writer: &mut dyn InstructionWriter,
    ) -> Result<Site<Label>> {
        let StackMap { id, bytes, callee, locations } = StackMap::of(function, inst).expect("a site has its operands");
        let place = stream.label_here();
        let used = if callee == Operand::None { 0 } else { writer.write_patchable_call(function, callee, stream)? };
        let step = stream.context().info.least_function_align.bytes() as u32;
        if bytes < used || bytes % step != 0 {
            let rule = if bytes < used { format!("at least {used}") } else { format!("a multiple of {step}") };
            return Err(Error::new(format!("the size of the stack map or patch point {id} must be {rule}")));
        }
        stream.nops(bytes - used);
        let entries = locations.iter().map(|location| Entry::of(function, location)).collect::<Result<Vec<_>>>()?;
        let (live_outs, values): (_, Vec<_>) = entries.into_iter().partition(|it| it.kind == LocationKind::LiveOut);
        if values.len() > u16::MAX.into() {
            return Err(Error::unsupported("a stack map of more than 65535 values"));
        }
        Ok(Site { id, place, values, live_outs })
    }

    pub fn map(self, offset: impl Fn(Label) -> Offset) -> Site<Offset> {
        Site { id: self.id, place: offset(self.place), values: self.values, live_outs: self.live_outs }
    }
}

/// The size of the frame, if that is the same in every call.
pub(super) fn frame_bytes(function: &MachineFunction) -> Option<u64> {
    let is_realigned = function.attributes.contains(FunctionAttributes::REALIGN_STACK)
        || function.frame.slots.values().any(|slot| slot.kind != SlotKind::Unused && slot.align > STACK_ALIGN);
    (!is_realigned && !function.frame.has_dynamic_size).then_some(function.frame.size)
}

/// The numbers that are too large for a location, in the order of their first use.
#[derive(Default)]
struct Constants {
    list: Vec<i64>,
    indices: FxHashMap<i64, u64>,
}

pub(super) fn write(maps: &[Maps], stream: &mut Stream) {
    let functions = || maps.iter().filter(|maps| !maps.sites.is_empty());
    let sites = || maps.iter().flat_map(|maps| &maps.sites);
    if sites().next().is_none() {
        return;
    }
    let mut constants = Constants::default();
    for entry in sites().flat_map(|site| &site.values).filter(|entry| entry.is_large()) {
        constants.indices.entry(entry.offset).or_insert_with(|| {
            constants.list.push(entry.offset);
            constants.list.len() as u64 - 1
        });
    }
    begin_map(".llvm_stackmaps", "__LLVM_StackMaps", WORD, stream);
    numbers(stream, [(1, VERSION), (1, 0), (2, 0)]);
    numbers(stream, [functions().count(), constants.list.len(), sites().count()].map(|count| (4, count as u64)));
    for maps in functions() {
        stream.push(Item::Value { bytes: 8, value: Label::Global(maps.function).into() });
        numbers(stream, [(8, maps.frame_bytes.unwrap_or(u64::MAX)), (8, maps.sites.len() as u64)]);
    }
    constants.list.iter().for_each(|&constant| numbers(stream, [(8, constant as u64)]));
    sites().for_each(|site| write_record(site, &constants, stream));
}

fn write_record(site: &Site<Offset>, constants: &Constants, stream: &mut Stream) {
    numbers(stream, [(8, site.id as u64)]);
    site.place.write(stream);
    numbers(stream, [(2, 0), (2, site.values.len() as u64)]);
    for entry in &site.values {
        let (kind, offset) = match entry.is_large() {
            true => (CONSTANT_INDEX, constants.indices[&entry.offset]),
            false => (entry.kind as u64, entry.offset as u64),
        };
        numbers(
            stream,
            [(1, kind), (1, 0), (2, entry.bytes.into()), (2, entry.dwarf_register.into()), (2, 0), (4, offset)],
        );
    }
    stream.align(WORD);
    numbers(stream, [(2, 0), (2, site.live_outs.len() as u64)]);
    for entry in &site.live_outs {
        numbers(stream, [(2, entry.dwarf_register.into()), (1, 0), (1, entry.bytes.into())]);
    }
    stream.align(WORD);
}
