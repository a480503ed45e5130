//! XRay's sleds, version 2 of their map `xray_instr_map`, and its index `xray_fn_idx`.

use llc_ir::Result;
use llc_machine_ir::records::SledKind;
use llc_machine_ir::{Inst, MachineFunction};

use super::{WORD, numbers, relative};
use crate::section::READ_ONLY;
use crate::stream::Item;
use crate::{InstructionWriter, Label, Stream, placement};

const VERSION: u64 = 2;
/// What fills an entry up to 32 bytes.
const PADDING: u64 = 13;

pub(super) struct Sled {
    kind: SledKind,
    place: Label,
}

impl Sled {
    pub fn write(
        function: &MachineFunction,
        inst: Inst,
        stream: &mut Stream,
        writer: &mut dyn InstructionWriter,
    ) -> Result<Sled> {
        let kind = SledKind::of(function, inst).expect("a sled has its kind");
        Ok(Sled { kind, place: writer.write_sled(function, inst, kind, stream)? })
    }
}

pub(super) fn write_map(function: &MachineFunction, start: Label, sleds: &[Sled], stream: &mut Stream) {
    if sleds.is_empty() {
        return;
    }
    let context = stream.context();
    let section = |name: &str| placement::record_section(context, function.global, name, READ_ONLY);
    let attributes = &context.module.attributes_of(function.global).function;
    let is_always_traced = attributes.string("function-instrument") == Some("xray-always");
    stream.push(Item::Section(&section("xray_instr_map")));
    let first = stream.label_here();
    for sled in sleds {
        relative(stream, 8, sled.place);
        relative(stream, 8, start);
        numbers(stream, [(1, sled.kind as u64), (1, is_always_traced.into()), (1, VERSION)]);
        stream.zeros(PADDING);
    }
    if context.options.xray_function_index {
        stream.push(Item::Section(&section("xray_fn_idx")));
        stream.align(WORD);
        relative(stream, 8, first);
        numbers(stream, [(8, sleds.len() as u64)]);
    }
}
