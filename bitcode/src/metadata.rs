//! Finds the strings and nodes of one table that are in use, and puts them in order.
//!
//! LLVM makes a uniqued node twice if an operand comes after it, whereas a distinct node is only patched. So the
//! distinct nodes come first, and each of the others after its operands.

use llc_ir::{FieldType, Metadata, MetadataView, Node, NodeId, NodeKind, Type};

use crate::{FirstUses, UNUSED};

/// Operand `place` of `node` as its record refers to it. `Null` if the record holds it in a field of its own.
#[inline]
pub fn reference(node: Node, place: usize) -> Metadata {
    let ty = node.kind.schema().get(place).map(|schema| schema.ty);
    match (node.operands[place], ty) {
        (Metadata::Number(number), Some(FieldType::NodeOrUnsigned | FieldType::NodeOrSigned)) => {
            Metadata::Integer(Type::I64, number)
        }
        (Metadata::Number(number), _) if node.kind == NodeKind::Tuple => Metadata::Integer(Type::I64, number),
        (Metadata::Number(_), _) | (_, Some(FieldType::BigInteger)) => Metadata::Null,
        (operand, _) => operand,
    }
}

pub struct MetadataList<'a> {
    pub view: MetadataView<'a>,
    /// Whether the table is that of a body.
    is_local: bool,
    /// A table may hold one string many times.
    pub strings: FirstUses<&'a [u8]>,
    distinct: Vec<NodeId>,
    uniqued: Vec<NodeId>,
    /// By the place in the table. For a node, it is only a mark until the list is complete.
    string_numbers: Vec<u32>,
    node_numbers: Vec<u32>,
    /// The uniqued nodes that wait for their operands, each with the next of those.
    path: Vec<(NodeId, usize)>,
}

impl<'a> MetadataList<'a> {
    pub fn new(view: MetadataView<'a>, is_local: bool) -> MetadataList<'a> {
        let (strings, distinct, uniqued, string_numbers, node_numbers, path) = Default::default();
        MetadataList { view, is_local, strings, distinct, uniqued, string_numbers, node_numbers, path }
    }

    pub fn node_count(&self) -> u32 {
        (self.distinct.len() + self.uniqued.len()) as u32
    }

    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.distinct.iter().chain(&self.uniqued).copied()
    }

    pub fn string_number(&self, place: usize) -> u32 {
        self.string_numbers[place]
    }

    pub fn node_number(&self, node: NodeId) -> u32 {
        self.node_numbers[node.place()]
    }

    /// Adds `root` and what it leads to. Constants, and what is in another table, go to `outside`.
    #[inline]
    pub fn add(&mut self, root: Metadata, outside: &mut impl FnMut(Metadata)) {
        let mut next_distinct = self.distinct.len();
        self.add_uniqued(root, outside);
        while let Some(&id) = self.distinct.get(next_distinct) {
            next_distinct += 1;
            let node = self.view.node(id);
            (0..node.operands.len()).for_each(|place| self.add_uniqued(reference(node, place), outside));
        }
    }

    /// Stops at distinct nodes, whose operands are left to the caller.
    #[inline]
    fn add_uniqued(&mut self, root: Metadata, outside: &mut impl FnMut(Metadata)) {
        self.enter(root, outside);
        while let Some((id, start)) = self.path.pop() {
            let (node, depth) = (self.view.node(id), self.path.len());
            let has_entered = |&place: &usize| {
                self.enter(reference(node, place), outside);
                self.path.len() > depth
            };
            match (start..node.operands.len()).find(has_entered) {
                Some(place) => self.path.insert(depth, (id, place + 1)),
                None => self.uniqued.push(id),
            }
        }
    }

    #[inline]
    fn enter(&mut self, metadata: Metadata, outside: &mut impl FnMut(Metadata)) {
        match metadata {
            Metadata::Null => {}
            Metadata::Node(id) if id.is_local() == self.is_local => {
                if std::mem::replace(entry(&mut self.node_numbers, id.place()), 0) == UNUSED {
                    if self.view.node(id).is_distinct { self.distinct.push(id) } else { self.path.push((id, 0)) }
                }
            }
            Metadata::String(id) if id.is_local() == self.is_local => {
                let number = entry(&mut self.string_numbers, id.place());
                if *number == UNUSED {
                    *number = self.strings.insert_full(self.view.string(metadata).unwrap_or_default()).0 as u32;
                }
            }
            _ => outside(metadata),
        }
    }

    /// Numbers the nodes.
    pub fn complete(&mut self) {
        for (node, number) in self.distinct.iter().chain(&self.uniqued).zip(0..) {
            self.node_numbers[node.place()] = number;
        }
    }
}

#[inline]
fn entry(numbers: &mut Vec<u32>, place: usize) -> &mut u32 {
    if place >= numbers.len() {
        numbers.resize((2 * place).max(16), UNUSED);
    }
    &mut numbers[place]
}
