//! `!pcsections`: the sections that list a function or an instruction, each with the constants that follow the address.
//!
//! A `PC_SECTIONS` marker has two operands for each section: its name, and the size and the value of each constant.

use llc_ir::{Body, Error, Metadata, Module, NodeId, Result};

use crate::{Inst, MachineFunction, Operand, Symbol, SymbolRef};

/// The features in the record of a function that the sanitizers cover.
const USE_AFTER_RETURN: u64 = 1 << 1;
const HAS_ARGUMENT_SIZE: u64 = 1 << 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Datum {
    pub bytes: u8,
    pub value: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PcSection {
    /// The name, and after a `!` the options.
    title: String,
    pub data: Vec<Datum>,
}

impl PcSection {
    pub fn name(&self) -> &str {
        self.title.split_once('!').map_or(&self.title, |(name, _)| name)
    }

    /// Whether sizes, and constants of more than a byte, are written as ULEB128.
    pub fn is_compact(&self) -> bool {
        self.title.split_once('!').is_some_and(|(_, options)| options.contains('C'))
    }

    pub fn of_node(module: &Module, body: &Body, node: NodeId) -> Result<Vec<PcSection>> {
        let (metadata, mut sections) = (body.metadata(module), Vec::new());
        let malformed = || Error::new("'!pcsections' must list names of sections, each followed by any tuples");
        for &operand in metadata.node(node).operands {
            if let Some(title) = metadata.string(operand) {
                let title = str::from_utf8(title).map_err(|_| malformed())?.to_owned();
                sections.push(PcSection { title, data: Vec::new() });
                continue;
            }
            let (section, tuple) = sections.last_mut().zip(operand.as_node()).ok_or_else(malformed)?;
            for &constant in metadata.node(tuple).operands {
                section.data.push(Datum::of(constant)?);
            }
        }
        let are_named = !sections.is_empty() && sections.iter().all(|section| !section.name().is_empty());
        are_named.then_some(sections).ok_or_else(malformed)
    }

    pub fn of_marker(function: &MachineFunction, marker: Inst) -> Option<Vec<PcSection>> {
        let section = |pair: &[Operand]| {
            let &[Operand::Symbol(SymbolRef { symbol: Symbol::External(title), .. }), Operand::Words(data)] = pair
            else {
                return None;
            };
            let datum = |pair: &[u64]| match *pair {
                [bytes @ (1 | 2 | 4 | 8), value] => Some(Datum { bytes: bytes as u8, value }),
                _ => None,
            };
            let data = function.words(data).chunks(2).map(datum).collect::<Option<_>>()?;
            Some(PcSection { title: function.names[title].to_string(), data })
        };
        function.operands(marker).chunks(2).map(section).collect()
    }

    pub fn operands(&self, function: &mut MachineFunction) -> [Operand; 2] {
        let title = SymbolRef::direct(function.external_symbol(self.title.clone()));
        let data = function.add_words(self.data.iter().flat_map(|datum| [datum.bytes.into(), datum.value]));
        [Operand::Symbol(title), Operand::Words(data)]
    }

    /// Whether this is the record of a function whose stack a sanitizer may move, with the arguments that are on it.
    pub fn wants_argument_size(&self) -> bool {
        self.name().starts_with("sanmd_covered") && matches!(self.data[..], [it] if it.value & USE_AFTER_RETURN != 0)
    }

    pub fn add_argument_size(&mut self, bytes: u32) {
        self.data[0].value |= HAS_ARGUMENT_SIZE;
        self.data.push(Datum { bytes: 4, value: bytes.into() });
    }
}

impl Datum {
    fn of(constant: Metadata) -> Result<Datum> {
        match constant {
            Metadata::Integer(ty, value) if ty.bits().div_ceil(8).is_power_of_two() => {
                Ok(Datum { bytes: ty.bits().div_ceil(8) as u8, value })
            }
            _ => Err(Error::unsupported("a constant in '!pcsections' that is no integer of 1, 2, 4 or 8 bytes")),
        }
    }
}
