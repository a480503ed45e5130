//! Version 1 of `.llvm_faultmaps`: the accesses that stand for checks, and where to go on if one faults.

use llc_ir::Align;
use llc_machine_ir::{Inst, MachineFunction, Properties};

use super::{Maps, Offset, begin_map, numbers};
use crate::stream::Item;
use crate::{Label, Stream};

const VERSION: u64 = 1;

#[derive(Clone, Copy)]
enum Kind {
    Load = 1,
    LoadAndStore = 2,
    Store = 3,
}

#[derive(Clone)]
pub(super) struct Fault<Place> {
    kind: Kind,
    access: Place,
    handler: Place,
}

impl Fault<Label> {
    /// For the access that follows `marker`, and is written next.
    pub fn here(function: &MachineFunction, marker: Inst, stream: &mut Stream) -> Fault<Label> {
        let access = &function[function[marker].next().expect("the access follows its marker")];
        let kind = match (access.has(Properties::LOADS), access.has(Properties::STORES)) {
            (true, true) => Kind::LoadAndStore,
            (false, true) => Kind::Store,
            (_, false) => Kind::Load,
        };
        let handler = function.operands(marker)[0].as_block().expect("the marker names a block");
        Fault { kind, access: stream.label_here(), handler: stream.block_label(handler) }
    }

    pub fn map(self, offset: impl Fn(Label) -> Offset) -> Fault<Offset> {
        Fault { kind: self.kind, access: offset(self.access), handler: offset(self.handler) }
    }
}

pub(super) fn write(maps: &[Maps], stream: &mut Stream) {
    let functions = || maps.iter().filter(|maps| !maps.faults.is_empty());
    if functions().next().is_none() {
        return;
    }
    begin_map(".llvm_faultmaps", "__LLVM_FaultMaps", Align::ONE, stream);
    numbers(stream, [(1, VERSION), (1, 0), (2, 0), (4, functions().count() as u64)]);
    for maps in functions() {
        stream.push(Item::Value { bytes: 8, value: Label::Global(maps.function).into() });
        numbers(stream, [(4, maps.faults.len() as u64), (4, 0)]);
        for fault in &maps.faults {
            numbers(stream, [(4, fault.kind as u64)]);
            fault.access.write(stream);
            fault.handler.write(stream);
        }
    }
}
