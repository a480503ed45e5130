//! Metadata: generic nodes whose fields the [schema](NodeKind::schema) names.
//!
//! The module has one table and each body another, for what bitcode keeps inside a function. An id says which of the
//! two it is in, and a [`MetadataView`] reads both. Nodes are not uniqued: equal nodes may have different ids.

mod schema;

use cranelift_entity::{EntityRef, entity_impl};
pub use schema::{Field, FieldSchema, FieldType, NodeKind};

use crate::span::Span;
use crate::{ConstantId, ConstantPool, GlobalNumbers, Type};

/// Set in the ids of a body's table.
const LOCAL: u32 = 1 << 31;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(u32);
entity_impl!(NodeId, "!");

impl NodeId {
    pub const fn is_local(self) -> bool {
        self.0 & LOCAL != 0
    }

    /// The place in its own table.
    pub const fn place(self) -> usize {
        (self.0 & !LOCAL) as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StringId(u32);

impl StringId {
    pub const fn is_local(self) -> bool {
        self.0 & LOCAL != 0
    }

    /// The place in its own table.
    pub const fn place(self) -> usize {
        (self.0 & !LOCAL) as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MetadataConstant(u32);

/// An operand of a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Metadata {
    #[default]
    Null,
    Node(NodeId),
    String(StringId),
    /// A field without an IR type, such as a line or a tag.
    Number(u64),
    /// An integer constant of at most 64 bits, zero-extended, such as `i32 7`.
    Integer(Type, u64),
    /// Any other constant.
    Constant(MetadataConstant),
}

impl Metadata {
    /// Whether it is in a body's own table.
    pub const fn is_local(self) -> bool {
        match self {
            Metadata::Node(NodeId(id)) | Metadata::String(StringId(id)) | Metadata::Constant(MetadataConstant(id)) => {
                id & LOCAL != 0
            }
            _ => false,
        }
    }

    pub const fn as_node(self) -> Option<NodeId> {
        if let Metadata::Node(node) = self { Some(node) } else { None }
    }

    /// A `Number` or an `Integer`.
    pub const fn as_integer(self) -> Option<u64> {
        if let Metadata::Number(value) | Metadata::Integer(_, value) = self { Some(value) } else { None }
    }

    /// A `Number` or an `Integer`, read as signed.
    pub const fn as_signed(self) -> Option<i64> {
        match self {
            Metadata::Number(value) => Some(value as i64),
            Metadata::Integer(ty, value) => Some((value as i64) << (64 - ty.bits()) >> (64 - ty.bits())),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Node<'a> {
    pub kind: NodeKind,
    pub is_distinct: bool,
    /// For a kind with a schema, one for each field.
    pub operands: &'a [Metadata],
}

impl Node<'_> {
    /// `Null` if the field is absent, or this kind has no such field.
    #[inline]
    pub fn get(self, field: Field) -> Metadata {
        self.kind.place_of(field).and_then(|place| self.operands.get(place)).copied().unwrap_or_default()
    }

    pub fn node(self, field: Field) -> Option<NodeId> {
        self.get(field).as_node()
    }

    /// 0 if the field is absent or no number.
    pub fn number(self, field: Field) -> u64 {
        self.get(field).as_integer().unwrap_or(0)
    }
}

#[derive(Clone, Copy, Debug)]
struct NodeData {
    kind: NodeKind,
    is_distinct: bool,
    operands: Span,
}

#[derive(Clone, Debug, Default)]
pub struct MetadataTable {
    /// `LOCAL` or 0.
    tag: u32,
    nodes: Vec<NodeData>,
    operands: Vec<Metadata>,
    strings: Vec<Span>,
    bytes: Vec<u8>,
    constants: ConstantPool,
}

impl MetadataTable {
    pub(crate) fn local() -> MetadataTable {
        MetadataTable { tag: LOCAL, ..MetadataTable::default() }
    }

    pub(crate) fn clear(&mut self) {
        self.nodes.clear();
        self.operands.clear();
        self.strings.clear();
        self.bytes.clear();
        self.constants.clear();
    }

    pub fn nodes(&self) -> impl ExactSizeIterator<Item = NodeId> + use<> {
        let tag = self.tag;
        (0..self.nodes.len() as u32).map(move |place| NodeId(place | tag))
    }

    /// An id for a node that is referred to before it is defined. Until then it is an empty tuple.
    pub fn reserve_node(&mut self) -> NodeId {
        self.add_node(NodeKind::Tuple, false, &[])
    }

    /// Growing by steps would copy hundreds of megabytes for a large C++ module.
    pub(crate) fn make_room(&mut self, nodes: usize, operands: usize) {
        self.nodes.reserve(nodes);
        self.operands.reserve(operands);
    }

    pub(crate) fn make_room_for_strings(&mut self, count: usize, bytes: usize) {
        self.strings.reserve(count);
        self.bytes.reserve(bytes);
    }

    pub fn define_node(&mut self, id: NodeId, kind: NodeKind, is_distinct: bool, operands: &[Metadata]) {
        self.nodes[id.place()] = NodeData { kind, is_distinct, operands: Span::push(&mut self.operands, operands) };
    }

    pub fn add_node(&mut self, kind: NodeKind, is_distinct: bool, operands: &[Metadata]) -> NodeId {
        self.nodes.push(NodeData { kind, is_distinct, operands: Span::push(&mut self.operands, operands) });
        NodeId((self.nodes.len() - 1) as u32 | self.tag)
    }

    pub fn operands_mut(&mut self, id: NodeId) -> &mut [Metadata] {
        &mut self.operands[self.nodes[id.place()].operands.range()]
    }

    pub fn add_string(&mut self, bytes: &[u8]) -> Metadata {
        self.strings.push(Span::push(&mut self.bytes, bytes));
        Metadata::String(StringId((self.strings.len() - 1) as u32 | self.tag))
    }

    pub(crate) fn renumber_globals(&mut self, numbers: &GlobalNumbers) {
        self.constants.renumber_globals(numbers, &crate::Constant::Zero);
    }

    /// Takes over all that a body's table holds, and tells what the body's ids have become.
    pub(crate) fn absorb(&mut self, local: &mut MetadataTable) -> impl Fn(Metadata) -> Metadata + use<> {
        let (nodes, strings) = (self.nodes.len() as u32, self.strings.len() as u32);
        let constants: Vec<_> = local.constants.ids().map(|id| self.constants.import(&local.constants, id)).collect();
        let moved = move |metadata| match metadata {
            Metadata::Node(NodeId(id)) if id & LOCAL != 0 => Metadata::Node(NodeId(nodes + (id ^ LOCAL))),
            Metadata::String(StringId(id)) if id & LOCAL != 0 => Metadata::String(StringId(strings + (id ^ LOCAL))),
            Metadata::Constant(MetadataConstant(id)) if id & LOCAL != 0 => {
                Metadata::Constant(MetadataConstant(constants[(id ^ LOCAL) as usize].as_u32()))
            }
            _ => metadata,
        };
        local.operands.iter_mut().for_each(|operand| *operand = moved(*operand));
        for node in &local.nodes {
            self.add_node(node.kind, node.is_distinct, &local.operands[node.operands.range()]);
        }
        for string in &local.strings {
            self.add_string(&local.bytes[string.range()]);
        }
        *local = MetadataTable::local();
        moved
    }

    /// Wraps a constant of `pool`.
    pub fn add_constant(&mut self, pool: &ConstantPool, id: ConstantId) -> Metadata {
        match pool.as_integer(id) {
            Some(value) if pool.ty(id).bits() <= 64 => Metadata::Integer(pool.ty(id), value),
            _ => Metadata::Constant(MetadataConstant(self.constants.import(pool, id).as_u32() | self.tag)),
        }
    }
}

/// Reads the metadata of a module and, if it came from [`Body::metadata`](crate::Body::metadata), of one body.
#[derive(Clone, Copy, Debug)]
pub struct MetadataView<'a> {
    module: &'a MetadataTable,
    local: &'a MetadataTable,
}

impl<'a> MetadataView<'a> {
    pub fn new(module: &'a MetadataTable, local: Option<&'a MetadataTable>) -> MetadataView<'a> {
        MetadataView { module, local: local.unwrap_or(module) }
    }

    #[inline]
    fn locate(self, id: u32) -> (&'a MetadataTable, usize) {
        (if id & LOCAL == 0 { self.module } else { self.local }, (id & !LOCAL) as usize)
    }

    #[inline]
    pub fn node(self, id: NodeId) -> Node<'a> {
        let (table, place) = self.locate(id.0);
        let NodeData { kind, is_distinct, operands } = table.nodes[place];
        Node { kind, is_distinct, operands: &table.operands[operands.range()] }
    }

    /// The operands of `metadata` if it is a node, and otherwise none.
    pub fn operands(self, metadata: Metadata) -> &'a [Metadata] {
        metadata.as_node().map_or(&[], |id| self.node(id).operands)
    }

    pub fn string(self, metadata: Metadata) -> Option<&'a [u8]> {
        let Metadata::String(id) = metadata else { return None };
        let (table, place) = self.locate(id.0);
        Some(&table.bytes[table.strings[place].range()])
    }

    /// The operations of a `DIExpression`, each with its operands.
    pub fn operations(self, expression: NodeId) -> impl Iterator<Item = (u64, [u64; 2])> + 'a {
        let mut words = self.node(expression).operands.iter().map(|word| word.as_integer().unwrap_or(0));
        std::iter::from_fn(move || {
            let operation = words.next()?;
            let count = match operation {
                0x1000 | 0x1001 | 0x1006 | 0x1007 | 0x92 => 2,
                0x10 | 0x11 | 0x23 | 0x70..=0x90 | 0x94 | 0x1002 | 0x1003 | 0x1005 => 1,
                _ => 0,
            };
            Some((operation, [0, 1].map(|index| if index < count { words.next().unwrap_or(0) } else { 0 })))
        })
    }

    /// The bits of its variable that a `DIExpression` describes, if not all.
    pub fn fragment(self, expression: NodeId) -> Option<std::ops::Range<u32>> {
        const FRAGMENT: u64 = 0x1000;
        let (_, [start, bits]) = self.operations(expression).find(|&(operation, _)| operation == FRAGMENT)?;
        Some(start as u32..start.saturating_add(bits) as u32)
    }

    pub fn constant(self, id: MetadataConstant) -> (&'a ConstantPool, ConstantId) {
        let (table, place) = self.locate(id.0);
        (&table.constants, ConstantId::new(place))
    }
}

/// What a node is attached as: `!prof`, `!range` and so on. The module names those that are not listed here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AttachmentKind(pub(crate) u32);

macro_rules! attachment_kinds {
    ($($name:ident = $text:literal),* $(,)?) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms, reason = "only numbers the constants")]
        enum Fixed { $($name),* }

        impl AttachmentKind {
            $(pub const $name: AttachmentKind = AttachmentKind(Fixed::$name as u32);)*
            pub(crate) const FIXED_NAMES: &[&str] = &[$($text),*];
        }
    };
}

attachment_kinds! {
    DBG = "dbg", TBAA = "tbaa", PROF = "prof", FPMATH = "fpmath", RANGE = "range", TBAA_STRUCT = "tbaa.struct",
    INVARIANT_LOAD = "invariant.load", ALIAS_SCOPE = "alias.scope", NOALIAS = "noalias", NONTEMPORAL = "nontemporal",
    NONNULL = "nonnull", DEREFERENCEABLE = "dereferenceable", UNPREDICTABLE = "unpredictable", ALIGN = "align",
    LOOP = "llvm.loop", TYPE = "type", SECTION_PREFIX = "section_prefix", ABSOLUTE_SYMBOL = "absolute_symbol",
    ASSOCIATED = "associated", ACCESS_GROUP = "llvm.access.group", NOUNDEF = "noundef", EXCLUDE = "exclude",
    KCFI_TYPE = "kcfi_type", PC_SECTIONS = "pcsections", ASSIGN_ID = "DIAssignID", SRCLOC = "srcloc",
    FUNC_SANITIZE = "func_sanitize", MAKE_IMPLICIT = "make.implicit",
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attachment {
    pub kind: AttachmentKind,
    pub node: NodeId,
}

/// `!name = !{...}`
#[derive(Clone, Debug)]
pub struct NamedMetadata {
    pub name: Box<[u8]>,
    pub nodes: Vec<NodeId>,
}
