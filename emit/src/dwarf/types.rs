//! The entries of types, and of their members and parameters.

use llc_ir::{Field, Metadata, Node, NodeId, NodeKind};

use super::blob::{Blob, Link};
use super::codes::{at, flag, form, operation, tag};
use super::tree::{Parent, Writer};

/// How deep packs of parameters may nest.
const MAX_NESTING: u32 = 8;

/// The values of `DW_AT_calling_convention` for a type.
const PASSED_BY_REFERENCE: u64 = 4;
const PASSED_BY_VALUE: u64 = 5;

fn tag_of(node: Node) -> u16 {
    match node.kind {
        NodeKind::SubroutineType => tag::SUBROUTINE_TYPE,
        NodeKind::SubrangeType | NodeKind::Subrange | NodeKind::GenericSubrange => tag::SUBRANGE,
        NodeKind::Enumerator => tag::ENUMERATOR,
        NodeKind::TemplateTypeParameter => tag::TEMPLATE_TYPE,
        _ => Some(node.number(Field::Tag) as u16).filter(|&tag| tag != 0).unwrap_or(tag::BASE_TYPE),
    }
}

impl Writer<'_> {
    pub fn is_type(&self, node: Node) -> bool {
        use NodeKind::*;
        matches!(
            node.kind,
            BasicType | FixedPointType | StringType | SubrangeType | DerivedType | CompositeType | SubroutineType
        )
    }

    pub fn write_type(&mut self, index: u32, node: Node, parent: Parent) {
        let (tag, flags) = (tag_of(node), node.number(Field::Flags));
        if flags & flag::STATIC != 0 && node.kind == NodeKind::DerivedType {
            return self.static_member(index, node, parent);
        }
        self.begin(index, tag, parent);
        self.name_and_position(node);
        self.flags(flags);
        self.nonzero(at::ALIGNMENT, node.number(Field::Align) / 8);
        self.nonzero(at::ENCODING, node.number(Field::Encoding));
        let is_record = matches!(tag, tag::STRUCTURE | tag::CLASS | tag::UNION);
        let is_sized_by_others = matches!(
            tag,
            tag::POINTER | tag::REFERENCE | tag::RVALUE_REFERENCE | tag::MEMBER_POINTER | tag::UNSPECIFIED_TYPE
        ) || (tag == tag::ARRAY && flags & flag::VECTOR == 0);
        let bytes = node.number(Field::Size).div_ceil(8);
        if !is_sized_by_others && (bytes != 0 || (is_record || tag == tag::BASE_TYPE) && flags & flag::FORWARD == 0) {
            self.number(at::BYTE_SIZE, bytes);
        }
        self.reference(at::TYPE, node.get(Field::BaseType));
        match node.kind {
            NodeKind::SubroutineType => {
                let types = self.metadata.operands(node.get(Field::Types));
                self.flag(at::PROTOTYPED, flags & flag::PROTOTYPED == 0 && !matches!(types, [_, Metadata::Null]));
                self.reference(at::TYPE, types.first().copied().unwrap_or_default());
                self.parameter_types(index, types);
            }
            NodeKind::CompositeType => self.composite(index, node),
            NodeKind::SubrangeType => self.bounds(node),
            _ if tag == tag::MEMBER_POINTER => self.reference(at::CONTAINING_TYPE, node.get(Field::ExtraData)),
            _ => {}
        }
    }

    /// The children for a signature, whose first type is that of the result.
    pub fn parameter_types(&mut self, parent: u32, types: &[Metadata]) {
        for &ty in types.iter().skip(1) {
            let Some(id) = ty.as_node() else {
                self.begin_child(tag::MORE_PARAMETERS, parent);
                continue;
            };
            self.begin_child(tag::PARAMETER, parent);
            self.reference(at::TYPE, ty);
            self.flag(at::ARTIFICIAL, self.metadata.node(id).number(Field::Flags) & flag::ARTIFICIAL != 0);
        }
    }

    fn composite(&mut self, index: u32, node: Node) {
        let flags = node.number(Field::Flags);
        self.reference(at::CONTAINING_TYPE, node.get(Field::VtableHolder));
        self.nonzero(at::CONVENTION, if flags & flag::BY_VALUE != 0 { PASSED_BY_VALUE } else { 0 });
        self.nonzero(
            at::CONVENTION,
            if flags & (flag::BY_REFERENCE | flag::BY_VALUE) == flag::BY_REFERENCE { PASSED_BY_REFERENCE } else { 0 },
        );
        self.template_parameters(index, node.get(Field::TemplateParams));
        for element in self.nodes_in(node.get(Field::Elements)) {
            self.element(index, element);
        }
    }

    /// What others may refer to has an entry of its own, which finds its way here by its scope.
    fn element(&mut self, parent: u32, id: NodeId) {
        let node = self.metadata.node(id);
        match (node.kind, tag_of(node)) {
            (NodeKind::Enumerator, _) => {
                self.begin_child(tag::ENUMERATOR, parent);
                self.string(at::NAME, node.get(Field::Name));
                self.constant(at::CONSTANT, node.get(Field::Value), node.number(Field::IsUnsigned) != 0);
            }
            (NodeKind::Subrange | NodeKind::GenericSubrange, _) => {
                self.begin_child(tag::SUBRANGE, parent);
                self.bounds(node);
            }
            (NodeKind::DerivedType, tag::FRIEND) => {
                self.begin_child(tag::FRIEND, parent);
                self.reference(at::FRIEND, node.get(Field::BaseType));
            }
            (NodeKind::DerivedType, tag::MEMBER | tag::INHERITANCE)
                if node.number(Field::Flags) & flag::STATIC == 0 =>
            {
                self.begin_child(tag_of(node), parent);
                self.member(node);
            }
            (NodeKind::CompositeType, tag::VARIANT_PART) => self.variants(parent, node),
            _ => _ = self.link(id),
        }
    }

    fn bounds(&mut self, node: Node) {
        for (name, field) in
            [(at::LOWER_BOUND, Field::LowerBound), (at::COUNT, Field::Count), (at::UPPER_BOUND, Field::UpperBound)]
        {
            match node.get(field).as_signed() {
                Some(-1) if field == Field::Count => {}
                Some(bound) => self.attribute(name, form::SIGNED).signed(bound),
                // The variable that holds the length is known only in its function's code.
                None => {}
            }
        }
    }

    fn member(&mut self, node: Node) {
        let (flags, offset) = (node.number(Field::Flags), node.number(Field::Offset));
        self.name_and_position(node);
        self.reference(at::TYPE, node.get(Field::BaseType));
        self.flags(flags);
        if flags & flag::BIT_FIELD != 0 {
            self.number(at::BIT_SIZE, node.number(Field::Size));
            self.number(at::BIT_OFFSET, offset);
        } else if flags & flag::VIRTUAL != 0 {
            // The distance to a virtual base is in the table that the object starts with, `offset` bytes before its start.
            let mut location = Blob::default();
            location.put(&[operation::DUPLICATE, operation::DEREFERENCE, operation::UNSIGNED]);
            location.unsigned(offset);
            location.put(&[operation::MINUS, operation::DEREFERENCE, operation::PLUS]);
            self.expression(at::MEMBER_LOCATION, &location);
            self.number(at::VIRTUALITY, 1);
        } else {
            self.number(at::MEMBER_LOCATION, offset / 8);
        }
    }

    fn static_member(&mut self, index: u32, node: Node, parent: Parent) {
        self.begin(index, tag_of(node), parent);
        self.name_and_position(node);
        self.reference(at::TYPE, node.get(Field::BaseType));
        self.flags(node.number(Field::Flags) | flag::FORWARD);
        self.flag(at::EXTERNAL, true);
        self.constant(at::CONSTANT, node.get(Field::ExtraData), self.is_unsigned(node.get(Field::BaseType)));
    }

    /// The cases of a Rust `enum`.
    fn variants(&mut self, parent: u32, node: Node) {
        let part = self.begin_child(tag::VARIANT_PART, parent);
        let discriminant = node.node(Field::Discriminator).map(|id| self.metadata.node(id));
        if let Some(discriminant) = discriminant {
            let index = self.reserve();
            self.refer(at::DISCRIMINANT, Link::Entry(index));
            self.begin(index, tag::MEMBER, Parent::Link(Link::Entry(part)));
            self.member(discriminant);
        }
        let is_unsigned = discriminant.is_none_or(|it| self.is_unsigned(it.get(Field::BaseType)));
        for case in self.nodes_in(node.get(Field::Elements)) {
            let (case, variant) = (self.metadata.node(case), self.begin_child(tag::VARIANT, part));
            self.constant(at::DISCRIMINANT_VALUE, case.get(Field::ExtraData), is_unsigned);
            self.begin_child(tag::MEMBER, variant);
            self.member(case);
        }
    }

    fn is_unsigned(&self, ty: Metadata) -> bool {
        const SIGNED_ENCODINGS: [u64; 2] = [5, 6];
        let bases = std::iter::successors(ty.as_node(), |&ty| self.metadata.node(ty).node(Field::BaseType));
        !bases.take(16).any(|ty| SIGNED_ENCODINGS.contains(&self.metadata.node(ty).number(Field::Encoding)))
    }

    /// Writes nothing unless the value is a number.
    fn constant(&mut self, name: u16, value: Metadata, is_unsigned: bool) {
        match (value, value.as_integer().zip(value.as_signed())) {
            (_, Some((number, _))) if is_unsigned => self.number(name, number),
            (_, Some((_, number))) => self.attribute(name, form::SIGNED).signed(number),
            (Metadata::Constant(id), _) => {
                let (pool, constant) = self.metadata.constant(id);
                if let Some(bits) = pool.as_bits(constant) {
                    let bytes = &bits.to_le_bytes()[..pool.ty(constant).bytes().min(16) as usize];
                    let info = self.attribute(name, form::BLOCK);
                    info.unsigned(bytes.len() as u64);
                    info.put(bytes);
                }
            }
            _ => {}
        }
    }

    pub fn template_parameters(&mut self, parent: u32, list: Metadata) {
        self.nested_parameters(parent, list, 0);
    }

    fn nested_parameters(&mut self, parent: u32, list: Metadata, depth: u32) {
        for id in self.nodes_in(list).filter(|_| depth < MAX_NESTING) {
            let node = self.metadata.node(id);
            let (index, value) = (self.begin_child(tag_of(node), parent), node.get(Field::Value));
            self.string(at::NAME, node.get(Field::Name));
            self.reference(at::TYPE, node.get(Field::Type));
            self.flag(at::DEFAULT_VALUE, node.number(Field::Defaulted) != 0 && self.format.version > 4);
            match tag_of(node) {
                tag::TEMPLATE_PACK => self.nested_parameters(index, value, depth + 1),
                tag::TEMPLATE_TEMPLATE => self.string(at::TEMPLATE_NAME, value),
                _ => self.constant(at::CONSTANT, value, self.is_unsigned(node.get(Field::Type))),
            }
        }
    }
}
