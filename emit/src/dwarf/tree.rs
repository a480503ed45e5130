//! Entries, and the means of writing them.

use std::ops::Range;

use llc_ir::{Field, GlobalId, Metadata, MetadataView, Node, NodeId, NodeKind, StringId};
use rustc_hash::FxHashMap;

use super::Format;
use super::blob::{Blob, Hole, Link, Point};
use super::codes::{at, form};
use crate::value::push_unsigned_leb128;

/// A string of up to this many bytes is cheaper in its entry than as an offset with a relocation.
const MAX_INLINE_STRING: usize = 23;

#[derive(Clone, Copy, Debug)]
pub(super) enum Parent {
    /// Only a unit has none.
    None,
    Link(Link),
    /// What is declared in a function goes with its code if there is any, and else with its abstract entry.
    Function(NodeId),
}

#[derive(Clone)]
pub(super) struct Entry {
    pub parent: Parent,
    /// Its tag, and its attributes with their forms, in [`Fragment::shapes`].
    pub shape: Range<u32>,
    pub bytes: Range<u32>,
    pub holes: Range<u32>,
}

/// The function that a fragment describes. Its entry is the first.
#[derive(Clone)]
pub(super) struct Code {
    pub function: GlobalId,
    pub subprogram: NodeId,
    pub unit: NodeId,
    pub range: Range<Point>,
}

/// Where the bytes of a string are. Names make up most of the debug information of C++, and are not copied needlessly.
#[derive(Clone, Copy)]
pub(super) enum Spelling {
    /// The start of one of the module's strings.
    Shared { string: StringId, length: u32 },
    /// In [`Fragment::own_text`].
    Own { start: u32, length: u32 },
}

#[derive(Clone, Default)]
pub(crate) struct Fragment {
    pub(super) code: Option<Code>,
    pub(super) entries: Vec<Entry>,
    pub(super) shapes: Vec<u8>,
    pub(super) info: Blob,
    pub(super) locations: Blob,
    pub(super) ranges: Blob,
    pub(super) lines: Blob,
    pub(super) strings: Vec<Spelling>,
    pub(super) own_text: Vec<u8>,
    /// A directory, a zero and a name.
    pub(super) files: Vec<Box<[u8]>>,
}

impl Fragment {
    /// With room for what so many rows and entries typically hold, since growing copies.
    pub(super) fn with_room(rows: usize, entries: usize) -> Fragment {
        let blob = |bytes, holes| Blob { bytes: Vec::with_capacity(bytes), holes: Vec::with_capacity(holes) };
        Fragment {
            entries: Vec::with_capacity(entries),
            shapes: Vec::with_capacity(14 * entries),
            info: blob(20 * entries, 2 * entries),
            lines: blob(4 * rows + 32, 4),
            ..Fragment::default()
        }
    }

    /// Without their closing zeros.
    pub(super) fn spelled_strings<'a>(&'a self, module: MetadataView<'a>) -> impl Iterator<Item = &'a [u8]> {
        self.strings.iter().map(move |&spelling| match spelling {
            Spelling::Shared { string, length } => {
                &module.string(Metadata::String(string)).unwrap_or_default()[..length as usize]
            }
            Spelling::Own { start, length } => &self.own_text[start as usize..][..length as usize],
        })
    }
}

/// Where a global variable, or a part of it, is: the global, if it has not become a constant, and a `DIExpression`.
pub(super) type Storage = (Option<GlobalId>, NodeId);

/// Writes the entries of one fragment. An entry gets its number when it is first named and is written later, so nothing
/// recurses along the references between nodes.
pub(super) struct Writer<'a> {
    pub context: &'a crate::Context<'a>,
    pub format: Format,
    pub metadata: MetadataView<'a>,
    pub fragment: Fragment,
    /// The unit for entries that name no scope.
    pub unit: NodeId,
    /// By a node's place in its table, which is the function's own or else the module's.
    entries: Vec<Option<u32>>,
    /// Only a namespace has an entry in each unit.
    namespaces: FxHashMap<(NodeId, NodeId), Option<u32>>,
    pub pending: Vec<(u32, NodeId, NodeId)>,
    pub storage: FxHashMap<NodeId, Vec<Storage>>,
    files: FxHashMap<NodeId, u32>,
    current: u32,
}

impl<'a> Writer<'a> {
    pub fn new(
        context: &'a crate::Context<'a>,
        format: Format,
        metadata: MetadataView<'a>,
        unit: NodeId,
    ) -> Writer<'a> {
        let (fragment, entries, namespaces, pending, storage, files) = Default::default();
        Writer { context, format, metadata, fragment, unit, entries, namespaces, pending, storage, files, current: 0 }
    }

    /// The number of the entry that a node has in the current unit.
    #[inline]
    pub fn entry_slot(&mut self, id: NodeId, kind: NodeKind) -> &mut Option<u32> {
        if kind == NodeKind::Namespace {
            return self.namespaces.entry((id, self.unit)).or_default();
        }
        if id.place() >= self.entries.len() {
            self.entries.resize((id.place() + 1).next_multiple_of(64), None);
        }
        &mut self.entries[id.place()]
    }

    pub fn reserve(&mut self) -> u32 {
        self.fragment.entries.push(Entry { parent: Parent::None, shape: 0..0, bytes: 0..0, holes: 0..0 });
        self.fragment.entries.len() as u32 - 1
    }

    /// The attributes that follow are this entry's, up to the start of the next.
    pub fn begin(&mut self, index: u32, tag: u16, parent: Parent) {
        self.end();
        let fragment = &mut self.fragment;
        let [shape, bytes, holes] =
            [fragment.shapes.len(), fragment.info.bytes.len(), fragment.info.holes.len()].map(|it| it as u32..u32::MAX);
        fragment.entries[index as usize] = Entry { parent, shape, bytes, holes };
        fragment.shapes.extend(tag.to_le_bytes());
        self.current = index;
    }

    /// Starts an entry that no node stands for.
    pub fn begin_child(&mut self, tag: u16, parent: u32) -> u32 {
        let index = self.reserve();
        self.begin(index, tag, Parent::Link(Link::Entry(parent)));
        index
    }

    fn end(&mut self) {
        let fragment = &mut self.fragment;
        if let Some(entry) = fragment.entries.get_mut(self.current as usize).filter(|entry| entry.shape.end == u32::MAX)
        {
            entry.shape.end = fragment.shapes.len() as u32;
            entry.bytes.end = fragment.info.offset();
            entry.holes.end = fragment.info.holes.len() as u32;
        }
    }

    pub fn finish(mut self) -> Fragment {
        self.write_pending();
        self.end();
        self.fragment
    }

    /// Declares an attribute, and gives the place for its value.
    #[inline]
    pub fn attribute(&mut self, name: u16, form: u8) -> &mut Blob {
        push_unsigned_leb128(&mut self.fragment.shapes, name.into());
        self.fragment.shapes.push(form);
        &mut self.fragment.info
    }

    pub fn flag(&mut self, name: u16, is_set: bool) {
        if is_set {
            self.attribute(name, form::PRESENT);
        }
    }

    pub fn number(&mut self, name: u16, number: u64) {
        self.attribute(name, form::UNSIGNED).unsigned(number);
    }

    pub fn nonzero(&mut self, name: u16, number: u64) {
        if number != 0 {
            self.number(name, number);
        }
    }

    pub fn expression(&mut self, name: u16, expression: &Blob) {
        let info = self.attribute(name, form::EXPRESSION);
        info.unsigned(expression.offset());
        info.append(expression);
    }

    /// Up to its first zero, since that ends a string in DWARF.
    pub fn text(&self, string: Metadata) -> &'a [u8] {
        let text = self.metadata.string(string).unwrap_or_default();
        &text[..memchr::memchr(0, text).unwrap_or(text.len())]
    }

    pub fn string(&mut self, name: u16, string: Metadata) {
        match (string, self.text(string)) {
            (Metadata::String(string), text) if !string.is_local() && text.len() > MAX_INLINE_STRING => {
                self.outside_string(name, Spelling::Shared { string, length: text.len() as u32 });
            }
            (_, text) => self.spelled_string(name, text),
        }
    }

    /// `text` has no null byte.
    pub fn spelled_string(&mut self, name: u16, text: &[u8]) {
        match text.len() {
            0 => {}
            1..=MAX_INLINE_STRING => {
                let bytes = &mut self.attribute(name, form::STRING).bytes;
                bytes.extend_from_slice(text);
                bytes.push(0);
            }
            length => {
                let start = self.fragment.own_text.len() as u32;
                self.fragment.own_text.extend_from_slice(text);
                self.outside_string(name, Spelling::Own { start, length: length as u32 });
            }
        }
    }

    fn outside_string(&mut self, name: u16, spelling: Spelling) {
        let number = self.fragment.strings.len() as u32;
        self.attribute(name, form::STRING_OFFSET).hole(Hole::String(number));
        self.fragment.strings.push(spelling);
    }

    pub fn refer(&mut self, name: u16, link: Link) {
        let form = if self.format.has_many_units { form::FAR_REFERENCE } else { form::REFERENCE };
        self.attribute(name, form).hole(Hole::Entry(link));
    }

    /// Refers to the entry of a node, if the field holds one.
    pub fn reference(&mut self, name: u16, field: Metadata) {
        if let Some(link) = field.as_node().and_then(|node| self.link(node)) {
            self.refer(name, link);
        }
    }

    pub fn file(&mut self, field: Metadata) -> Option<Hole> {
        let id = field.as_node().filter(|&id| self.metadata.node(id).kind == NodeKind::File)?;
        let next = self.fragment.files.len() as u32;
        let index = *self.files.entry(id).or_insert(next);
        if index == next {
            let [directory, name] =
                [Field::Directory, Field::Filename].map(|field| self.text(self.metadata.node(id).get(field)));
            self.fragment.files.push([directory, &[0], name].concat().into());
        }
        Some(Hole::File(index))
    }

    pub fn file_and_line(&mut self, [file_name, line_name]: [u16; 2], file: Metadata, line: u64) {
        if let Some(file) = Some(file).filter(|_| line != 0).and_then(|file| self.file(file)) {
            self.attribute(file_name, form::UNSIGNED).hole(file);
            self.number(line_name, line);
        }
    }

    pub fn name_and_position(&mut self, node: Node) {
        self.string(at::NAME, node.get(Field::Name));
        self.file_and_line([at::FILE, at::LINE], node.get(Field::File), node.number(Field::Line));
    }

    /// The nodes of a list.
    pub fn nodes_in(&self, list: Metadata) -> impl Iterator<Item = NodeId> + use<'a> {
        self.metadata.operands(list).iter().filter_map(|member| member.as_node())
    }
}
