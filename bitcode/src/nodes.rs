//! The records of metadata blocks.
//!
//! The module's block numbers its strings, then the constants that any metadata wraps, then its nodes. A function's
//! block goes on from there, with its own strings and nodes.

use llc_ir::bitcode::codes::{language, metadata as code};
use llc_ir::bitcode::layouts::{self, EXPRESSION_HEADER, POINTER_AUTHENTICATION, Step};
use llc_ir::{Attachment, Field, FieldType, GlobalId, Metadata, Node, NodeId, NodeKind};

use crate::abbreviations;
use crate::metadata::{MetadataList, reference};
use crate::stream::{Bits, PLAIN_WIDTH, Stream};
use crate::tables::Tables;

/// The metadata that can be named at the level of the module, or in one function.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    tables: &'a Tables<'a>,
    function: Option<GlobalId>,
    /// That of the function, or else of the module.
    list: &'a MetadataList<'a>,
}

pub fn write_in_module(tables: &Tables, stream: &mut Stream) {
    let (module, scope) = (tables.module, Scope { tables, function: None, list: &tables.metadata });
    stream.block(&abbreviations::METADATA, |stream| {
        scope.write_strings(stream);
        let constants = tables.wrapped_constants();
        for &id in &tables.wrapped.order {
            stream.record(code::VALUE, [tables.ty(constants.pool.ty(id)), constants.id(id)]);
        }
        scope.write_nodes(stream);
        for named in &module.named_metadata {
            stream.record(code::NAME, named.name.iter().copied());
            stream.record(code::NAMED_NODES, named.nodes.iter().map(|&node| scope.node_id(node)));
        }
        for (id, global) in module.globals.iter().filter(|(_, global)| !global.attachments.is_empty()) {
            stream.push(id.as_u32());
            scope.push_attachments(&global.attachments, stream);
            stream.end(code::GLOBAL_ATTACHMENT);
        }
    });
}

impl<'a> Scope<'a> {
    pub fn of_function(tables: &'a Tables<'a>, function: GlobalId, list: &'a MetadataList<'a>) -> Scope<'a> {
        Scope { tables, function: Some(function), list }
    }

    fn first_module_node_id(self) -> u32 {
        (self.tables.metadata.strings.len() + self.tables.wrapped.order.len()) as u32
    }

    fn first_local_id(self) -> u32 {
        self.first_module_node_id() + self.tables.metadata.node_count()
    }

    /// The id that follows the function's nodes.
    pub fn end_id(self) -> u32 {
        self.first_local_id() + self.list.strings.len() as u32 + self.list.node_count()
    }

    #[inline]
    pub fn node_id(self, node: NodeId) -> u32 {
        match node.is_local() {
            true => self.first_local_id() + self.list.strings.len() as u32 + self.list.node_number(node),
            false => self.first_module_node_id() + self.tables.metadata.node_number(node),
        }
    }

    /// The id plus one, where zero is null.
    #[inline]
    pub fn number(self, metadata: Metadata) -> u32 {
        let module = &self.tables.metadata;
        1 + match metadata {
            Metadata::Null => return 0,
            Metadata::Node(node) => self.node_id(node),
            Metadata::String(id) if id.is_local() => self.first_local_id() + self.list.string_number(id.place()),
            Metadata::String(id) => module.string_number(id.place()),
            _ => module.strings.len() as u32 + self.tables.wrapped.place(self.function, metadata),
        }
    }

    pub fn push_attachments(self, attachments: &[Attachment], stream: &mut Stream) {
        for attachment in attachments {
            stream.extend([self.tables.attachment_kind(attachment.kind), self.node_id(attachment.node)]);
        }
    }

    /// One record, whose blob holds the lengths of the strings as a bitstream and then their bytes.
    pub fn write_strings(self, stream: &mut Stream) {
        let strings = &self.list.strings;
        if strings.is_empty() {
            return;
        }
        let mut lengths = Bits::default();
        strings.iter().for_each(|string| lengths.variable(string.len() as u64, PLAIN_WIDTH));
        let mut blob = lengths.into_bytes();
        stream.extend([strings.len() as u64, blob.len() as u64]);
        blob.reserve(strings.iter().map(|string| string.len()).sum());
        strings.iter().for_each(|string| blob.extend_from_slice(string));
        stream.end_with_blob(code::STRINGS, &blob);
    }

    pub fn write_nodes(self, stream: &mut Stream) {
        self.list.nodes().for_each(|id| self.write_node(self.list.view.node(id), stream));
    }

    fn write_node(self, node: Node, stream: &mut Stream) {
        if let Some(layout) = layouts::of_kind(node.kind) {
            let flag = |step: &Step| match *step {
                Step::HeaderBit(field, bit) if node.number(field) != 0 => bit,
                _ => 0,
            };
            // A bit of the header comes first in a layout.
            stream.push(layout.header | layout.steps.first().map_or(0, flag) | u64::from(node.is_distinct));
            layout.steps.iter().for_each(|&step| self.push_step(node, step, stream));
            stream.end(layout.code);
        } else if node.kind == NodeKind::Expression {
            stream.push(EXPRESSION_HEADER | u64::from(node.is_distinct));
            stream.record(code::EXPRESSION, node.operands.iter().filter_map(|operand| operand.as_integer()));
        } else {
            self.push_tuple(node, stream);
            stream.end(if node.is_distinct { code::DISTINCT_TUPLE } else { code::TUPLE });
        }
    }

    fn push_tuple(self, tuple: Node, stream: &mut Stream) {
        stream.extend((0..tuple.operands.len()).map(|place| self.number(reference(tuple, place))));
    }

    #[inline]
    fn push_step(self, node: Node, step: Step, stream: &mut Stream) {
        match step {
            // The header says that sizes are operands.
            Step::Plain(field) | Step::Size(field, _) => stream.push(self.plain(node, field)),
            Step::Required(field) => stream.push(self.plain(node, field).saturating_sub(1)),
            Step::Biased(field) => stream.push(node.get(field).as_integer().map_or(0, |number| number.wrapping_add(1))),
            Step::Unless(field, none) => stream.push(node.get(field).as_integer().unwrap_or(none)),
            Step::Skip => stream.push(0u8),
            Step::HeaderBit(..) => {}
            Step::CountedInteger(field) => self.with_integer(node.get(field), |bits, words| {
                stream.push((words.len() as u64) << 32 | u64::from(bits));
                stream.push_words(words);
            }),
            Step::Enumerator => self.with_integer(node.get(Field::Value), |bits, words| {
                stream.extend([bits.into(), self.plain(node, Field::Name)]);
                stream.push_words(words);
            }),
            Step::Language => stream.push(match node.number(Field::SourceLanguageName) {
                0 => node.number(Field::Language),
                name => name | language::VERSIONED,
            }),
            Step::PointerAuthentication => {
                let parts = POINTER_AUTHENTICATION.map(|(field, shift, mask)| (node.number(field) & mask) << shift);
                stream.push(parts.into_iter().sum::<u64>());
            }
            Step::Rest(field) => {
                node.node(field).into_iter().for_each(|tuple| self.push_tuple(self.list.view.node(tuple), stream));
            }
        }
    }

    /// A number or an operand, as the schema says.
    #[inline]
    fn plain(self, node: Node, field: Field) -> u64 {
        let place = node.kind.place_of(field).expect("a layout names fields of its own kind");
        let schema = node.kind.schema()[place];
        match (schema.ty, node.operands[place]) {
            (FieldType::Node | FieldType::String | FieldType::NodeOrUnsigned | FieldType::NodeOrSigned, _) => {
                self.number(reference(node, place)).into()
            }
            (_, operand) => operand.as_integer().or_else(|| node.kind.default_of(schema)).unwrap_or(0),
        }
    }

    /// Gives `write` the width and the words of an integer.
    fn with_integer(self, integer: Metadata, write: impl FnOnce(u32, &[u64])) {
        match integer {
            Metadata::Integer(ty, value) => write(ty.bits(), &[value]),
            Metadata::Constant(constant) => {
                let (pool, id) = self.list.view.constant(constant);
                write(pool.ty(id).bits(), pool.words(id).unwrap_or(&[0]));
            }
            _ => write(u64::BITS, &[integer.as_integer().unwrap_or(0)]),
        }
    }
}
