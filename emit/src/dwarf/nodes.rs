//! The entries of metadata nodes other than types.
//!
//! The entry of a function's definition, or of a block or variable in it, is the *abstract* one that inlined calls refer
//! to. The code of a function has entries of its own.

use llc_ir::{Field, Metadata, Node, NodeId, NodeKind};

use super::blob::{Blob, Link};
use super::codes::{at, flag, operation, subprogram, tag};
use super::expression;
use super::tree::{Parent, Writer};

/// How many blocks may lie around a declaration. With more, or with a cycle, it is put in the unit.
pub(super) const MAX_SCOPE_DEPTH: usize = 4096;

pub(super) fn is_definition(node: Node) -> bool {
    node.kind == NodeKind::Subprogram && node.number(Field::SpFlags) & subprogram::DEFINITION != 0
}

pub(super) fn variable_tag(node: Node) -> u16 {
    if node.number(Field::Arg) == 0 { tag::VARIABLE } else { tag::PARAMETER }
}

impl Writer<'_> {
    /// A function's writer leaves the module's nodes to the join.
    pub fn link(&mut self, id: NodeId) -> Option<Link> {
        use NodeKind::*;
        let node = self.metadata.node(id);
        let is_described = self.is_type(node)
            || matches!(
                node.kind,
                CompileUnit
                    | Subprogram
                    | LexicalBlock
                    | CommonBlock
                    | Namespace
                    | Module
                    | GlobalVariable
                    | LocalVariable
                    | Label
                    | ImportedEntity
            );
        if !is_described {
            return None;
        }
        if self.fragment.code.is_some() && !id.is_local() {
            return Some(Link::Node(id));
        }
        if let Some(index) = *self.entry_slot(id, node.kind) {
            return Some(Link::Entry(index));
        }
        // All units have their entries from the start.
        (node.kind != CompileUnit).then(|| Link::Entry(self.add_pending(id, node)))
    }

    fn add_pending(&mut self, id: NodeId, node: Node) -> u32 {
        let index = self.reserve();
        *self.entry_slot(id, node.kind) = Some(index);
        let is_unit = |unit: &NodeId| self.context.module.named_nodes("llvm.dbg.cu").contains(unit);
        self.pending.push((index, id, node.node(Field::Unit).filter(is_unit).unwrap_or(self.unit)));
        // Entries stand in the order of their numbers, and that of parameters matters.
        if is_definition(node) {
            let metadata = self.metadata;
            for variable in self
                .nodes_in(node.get(Field::RetainedNodes))
                .filter(|&it| metadata.node(it).kind == NodeKind::LocalVariable)
            {
                self.link(variable);
            }
        }
        index
    }

    pub fn write_pending(&mut self) {
        let resume = self.unit;
        while let Some((index, id, unit)) = self.pending.pop() {
            self.unit = unit;
            self.write_node(index, id);
        }
        self.unit = resume;
    }

    /// A scope without the blocks that only change the file.
    pub fn plain_scope(&self, scope: NodeId) -> NodeId {
        self.outer_scope(scope, |kind| kind == NodeKind::LexicalBlockFile)
    }

    fn outer_scope(&self, scope: NodeId, is_skipped: impl Fn(NodeKind) -> bool) -> NodeId {
        let outer =
            |&id: &NodeId| Some(self.metadata.node(id)).filter(|node| is_skipped(node.kind))?.node(Field::Scope);
        std::iter::successors(Some(scope), outer).take(MAX_SCOPE_DEPTH).last().unwrap_or(scope)
    }

    fn in_scope(&mut self, scope: Option<NodeId>) -> Parent {
        let unit = self.unit;
        Parent::Link(
            scope.and_then(|scope| self.link(scope)).or_else(|| self.link(unit)).expect("a unit has its entry"),
        )
    }

    /// Where what a node declares belongs.
    pub fn parent_of(&mut self, node: Node) -> Parent {
        let scope = node.node(Field::Scope).filter(|&scope| self.metadata.node(scope).kind != NodeKind::CompileUnit);
        if matches!(node.kind, NodeKind::LocalVariable | NodeKind::LexicalBlock | NodeKind::Label) {
            return self.in_scope(scope.map(|scope| self.plain_scope(scope)));
        }
        let scope = scope
            .map(|it| self.outer_scope(it, |kind| matches!(kind, NodeKind::LexicalBlock | NodeKind::LexicalBlockFile)));
        let is_namespace = |&scope: &NodeId| self.metadata.node(scope).kind == NodeKind::Namespace;
        match scope {
            _ if is_definition(node) => {
                self.in_scope(scope.filter(is_namespace).filter(|_| node.node(Field::Declaration).is_none()))
            }
            Some(function) if self.fragment.code.as_ref().is_some_and(|code| code.subprogram == function) => {
                Parent::Link(Link::Entry(0))
            }
            Some(function) if is_definition(self.metadata.node(function)) && !function.is_local() => {
                Parent::Function(function)
            }
            _ => self.in_scope(scope),
        }
    }

    fn write_node(&mut self, index: u32, id: NodeId) {
        let node = self.metadata.node(id);
        let parent = self.parent_of(node);
        let tag = match node.kind {
            NodeKind::Subprogram => tag::SUBPROGRAM,
            NodeKind::LexicalBlock => tag::BLOCK,
            NodeKind::CommonBlock => tag::COMMON_BLOCK,
            NodeKind::Namespace => tag::NAMESPACE,
            NodeKind::Module => tag::MODULE,
            NodeKind::GlobalVariable | NodeKind::LocalVariable => variable_tag(node),
            NodeKind::Label => tag::LABEL,
            NodeKind::ImportedEntity => node.number(Field::Tag) as u16,
            _ => return self.write_type(index, node, parent),
        };
        self.begin(index, tag, parent);
        match node.kind {
            NodeKind::Subprogram => {
                self.nonzero(at::INLINE, is_definition(node).into());
                self.subprogram(index, node);
            }
            NodeKind::GlobalVariable => self.global_variable(index, id),
            NodeKind::LocalVariable => self.local_variable(node),
            NodeKind::LexicalBlock => {}
            _ => {
                self.name_and_position(node);
                self.reference(at::IMPORT, node.get(Field::Entity));
                self.flag(at::EXPORTS_SYMBOLS, node.number(Field::ExportSymbols) != 0);
            }
        }
    }

    /// The last attributes of a function's entry, and the children that do not depend on its code.
    pub fn subprogram(&mut self, index: u32, node: Node) {
        let (flags, own_flags) = (node.number(Field::Flags), node.number(Field::SpFlags));
        let signature = node.node(Field::Type).map_or(Metadata::Null, |ty| self.metadata.node(ty).get(Field::Types));
        let declaration = node.node(Field::Declaration).map(|it| self.metadata.node(it));
        self.reference(at::SPECIFICATION, node.get(Field::Declaration));
        if declaration.is_none_or(|it| it.get(Field::LinkageName) == Metadata::Null) {
            self.string(at::LINKAGE_NAME, node.get(Field::LinkageName));
        }
        if declaration.is_some() {
            self.file_and_line([at::FILE, at::LINE], node.get(Field::File), node.number(Field::Line));
        } else {
            self.name_and_position(node);
            self.flag(at::EXTERNAL, own_flags & subprogram::LOCAL == 0);
            self.flag(at::MAIN, own_flags & subprogram::MAIN != 0);
            self.flag(at::DELETED, own_flags & subprogram::DELETED != 0);
            self.flag(at::DECLARATION, !is_definition(node));
            self.flags(flags);
            self.virtuality(node);
        }
        let types = self.metadata.operands(signature);
        self.reference(at::TYPE, types.first().copied().unwrap_or_default());
        if !is_definition(node) {
            self.parameter_types(index, types);
        }
        self.template_parameters(index, node.get(Field::TemplateParams));
        let metadata = self.metadata;
        let is_import = |&it: &NodeId| metadata.node(it).kind == NodeKind::ImportedEntity;
        self.nodes_in(node.get(Field::RetainedNodes)).filter(is_import).for_each(|import| _ = self.link(import));
    }

    fn virtuality(&mut self, node: Node) {
        let virtuality = node.number(Field::SpFlags) & subprogram::VIRTUALITY;
        if virtuality != 0 {
            self.number(at::VIRTUALITY, virtuality);
            let mut slot = Blob::default();
            slot.put(&[operation::UNSIGNED]);
            slot.unsigned(node.number(Field::VirtualIndex));
            self.expression(at::VTABLE_LOCATION, &slot);
            self.reference(at::CONTAINING_TYPE, node.get(Field::ContainingType));
        }
    }

    /// The attributes for the flags that mean the same on any node.
    pub fn flags(&mut self, flags: u64) {
        const ATTRIBUTES: [(u64, u16); 10] = [
            (flag::FORWARD, at::DECLARATION),
            (flag::ARTIFICIAL, at::ARTIFICIAL),
            (flag::EXPLICIT, at::EXPLICIT),
            (flag::PROTOTYPED, at::PROTOTYPED),
            (flag::VECTOR, at::VECTOR),
            (flag::LVALUE, at::REFERENCE),
            (flag::RVALUE, at::RVALUE_REFERENCE),
            (flag::EXPORTS_SYMBOLS, at::EXPORTS_SYMBOLS),
            (flag::NO_RETURN, at::NO_RETURN),
            (flag::ENUM_CLASS, at::ENUM_CLASS),
        ];
        if flags != 0 {
            ATTRIBUTES.into_iter().for_each(|(bit, name)| self.flag(name, flags & bit != 0));
            // The metadata counts from private, and DWARF from public.
            self.nonzero(at::ACCESSIBILITY, (4 - (flags & flag::ACCESSIBILITY)) % 4);
        }
    }

    pub fn local_variable(&mut self, node: Node) {
        self.name_and_position(node);
        self.reference(at::TYPE, node.get(Field::Type));
        self.nonzero(at::ALIGNMENT, node.number(Field::Align) / 8);
        self.flags(node.number(Field::Flags));
    }

    fn global_variable(&mut self, index: u32, id: NodeId) {
        let node = self.metadata.node(id);
        self.reference(at::SPECIFICATION, node.get(Field::Declaration));
        self.local_variable(node);
        self.string(at::LINKAGE_NAME, node.get(Field::LinkageName));
        self.flag(at::EXTERNAL, node.number(Field::IsLocal) == 0);
        self.flag(at::DECLARATION, node.number(Field::IsDefinition) == 0);
        let location = expression::of_global(self.context, self.storage.get(&id).map_or(&[], Vec::as_slice));
        if !location.bytes.is_empty() {
            self.expression(at::LOCATION, &location);
        }
        self.template_parameters(index, node.get(Field::TemplateParams));
    }
}
