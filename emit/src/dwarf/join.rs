//! Joins the fragments into one tree, and gives each entry its abbreviation and its offset.

use llc_ir::{AttachmentKind, Error, Field, NodeId, NodeKind, Result};
use rustc_hash::FxHashMap;

use super::blob::{Hole, Link, ListKind};
use super::codes::{at, form, tag};
use super::tree::{Entry, Fragment, Parent, Writer};
use super::{Destination, Format, write};
use crate::Context;

const NONE: u32 = u32::MAX;

pub(crate) struct Join<'a> {
    /// Its fragment comes first, and starts with the units.
    writer: Writer<'a>,
    units: &'a [NodeId],
    functions: Vec<Fragment>,
}

/// An entry of the whole tree, whose numbers run through all fragments.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub fragment: u32,
    first_child: u32,
    next: u32,
    pub abbreviation: u32,
    /// From the start of the section.
    pub offset: u32,
}

/// A step of the walk through a unit.
#[derive(Clone, Copy)]
pub(super) enum Visit {
    Entry(u32),
    EndOfChildren,
}

pub(super) struct Unit {
    pub walk: Vec<Visit>,
    pub start: u32,
    pub end: u32,
    /// Its own file, among those of the first fragment.
    pub file: Option<u32>,
    /// The fragments of its functions.
    pub functions: Vec<usize>,
}

/// Here a link to a node has become one to an entry of the first fragment, marked by [`IN_MODULE`].
pub(super) struct Tree {
    pub fragments: Vec<Fragment>,
    /// The number of each fragment's first entry.
    pub firsts: Vec<u32>,
    pub placed: Vec<Placed>,
    pub units: Vec<Unit>,
    pub abbreviations: Vec<u8>,
}

const IN_MODULE: u32 = 1 << 31;

impl<'a> Join<'a> {
    pub fn new(context: &'a Context<'a>, format: Format) -> Join<'a> {
        let (module, units) = (context.module, context.module.named_nodes("llvm.dbg.cu"));
        let mut writer = Writer::new(context, format, module.metadata(), units[0]);
        writer.fragment = Fragment::with_room(0, module.metadata_table.nodes().len());
        for &unit in units {
            let index = writer.reserve();
            *writer.entry_slot(unit, NodeKind::CompileUnit) = Some(index);
        }
        let attached = module.globals.iter().filter(|(_, it)| it.as_variable().is_some()).flat_map(|(id, global)| {
            global.attachments.iter().filter(|it| it.kind == AttachmentKind::DBG).map(move |it| (Some(id), it.node))
        });
        let metadata = module.metadata();
        let listed = units.iter().flat_map(|&unit| metadata.operands(metadata.node(unit).get(Field::Globals)));
        for (global, pair) in attached.chain(listed.filter_map(|pair| Some((None, pair.as_node()?)))) {
            if let Some((variable, expression)) =
                metadata.node(pair).node(Field::Var).zip(metadata.node(pair).node(Field::Expr))
            {
                writer.storage.entry(variable).or_default().push((global, expression));
            }
        }
        Join { writer, units, functions: Vec::new() }
    }

    /// Takes the functions in order. The entries that one asks for are written at once, while the workers are busy.
    pub fn append(&mut self, mut fragment: Fragment) {
        self.writer.unit = fragment.code.as_ref().expect("it is of a function").unit;
        let parents = fragment
            .entries
            .iter_mut()
            .filter_map(|it| if let Parent::Link(link) = &mut it.parent { Some(link) } else { None });
        let holes = fragment
            .info
            .holes
            .iter_mut()
            .filter_map(|it| if let Hole::Entry(link) = &mut it.1 { Some(link) } else { None });
        for link in parents.chain(holes) {
            if let Link::Node(node) = *link {
                *link = Link::Entry(self.entry_of(node) | IN_MODULE);
            }
        }
        self.writer.write_pending();
        self.functions.push(fragment);
    }

    /// A unit that the module does not list counts as the first.
    fn entry_of(&mut self, node: NodeId) -> u32 {
        if let Some(Link::Entry(index)) = self.writer.link(node) { index } else { 0 }
    }

    pub fn finish(mut self, destination: &mut impl Destination) -> Result<()> {
        let (format, metadata) = (self.writer.format, self.writer.metadata);
        let mut units: Vec<Unit> = (0..self.units.len()).map(|index| self.write_unit(index)).collect();
        let owners = self.settle_functions();
        let fragments: Vec<Fragment> = std::iter::once(self.writer.finish()).chain(self.functions).collect();
        let mut tree = Tree::new(fragments, &owners);
        tree.lay_out(format, &mut units)?;
        tree.units = units;
        write::sections(&tree, format, metadata, destination);
        Ok(())
    }

    fn write_unit(&mut self, index: usize) -> Unit {
        let (writer, id) = (&mut self.writer, self.units[index]);
        let (node, format) = (writer.metadata.node(id), writer.format);
        writer.unit = id;
        writer.begin(index as u32, tag::UNIT, Parent::None);
        // A recorded command line follows the compiler's name, as with GCC.
        let producer = [Field::Producer, Field::Flags].map(|field| writer.text(node.get(field))).join(&b' ');
        writer.spelled_string(at::PRODUCER, producer.trim_ascii_end());
        writer.nonzero(at::LANGUAGE, node.number(Field::Language));
        if let Some(file) = node.node(Field::File).map(|file| writer.metadata.node(file)) {
            writer.string(at::NAME, file.get(Field::Filename));
            writer.string(at::DIRECTORY, file.get(Field::Directory));
        }
        writer.attribute(at::LINES, form::SECTION_OFFSET).hole(Hole::Lines);
        let (offset, mut functions) = (writer.fragment.ranges.offset(), Vec::new());
        for (place, code) in
            self.functions.iter().filter_map(|it| it.code.as_ref()).enumerate().filter(|it| it.1.unit == id)
        {
            writer.fragment.ranges.address_range(format, ListKind::Ranges, code.function, code.range.clone());
            functions.push(place + 1);
        }
        if !functions.is_empty() {
            writer.fragment.ranges.end_list(format);
            writer.attribute(at::LOW_PC, form::ADDRESS).put(&[0; 8]);
            writer.attribute(at::RANGES, form::SECTION_OFFSET).hole(Hole::Ranges(offset));
        }
        for field in [Field::Globals, Field::Enums, Field::RetainedTypes, Field::Imports] {
            for member in writer.nodes_in(node.get(field)).filter(|_| node.number(Field::EmissionKind) != 0) {
                writer.link(writer.metadata.node(member).node(Field::Var).unwrap_or(member));
            }
        }
        writer.write_pending();
        let file = if let Some(Hole::File(file)) = writer.file(node.get(Field::File)) { Some(file) } else { None };
        Unit { walk: Vec::new(), start: 0, end: 0, file, functions }
    }

    /// For each subprogram in which something is declared: the fragment and the entry that get it.
    fn settle_functions(&mut self) -> FxHashMap<NodeId, (usize, u32)> {
        let codes = self.functions.iter().filter_map(|it| it.code.as_ref()).enumerate();
        let mut owners: FxHashMap<_, _> = codes.map(|(place, code)| (code.subprogram, (place + 1, 0))).collect();
        let function_of = |entry: &Entry| if let Parent::Function(node) = entry.parent { Some(node) } else { None };
        let mut wanted: Vec<NodeId> =
            self.functions.iter().flat_map(|it| &it.entries).filter_map(function_of).collect();
        let mut seen = 0;
        loop {
            wanted.extend(self.writer.fragment.entries[seen..].iter().filter_map(function_of));
            seen = self.writer.fragment.entries.len();
            let Some(node) = wanted.pop() else { return owners };
            owners.entry(node).or_insert_with(|| (0, self.entry_of(node)));
            self.writer.write_pending();
        }
    }
}

impl Tree {
    fn new(fragments: Vec<Fragment>, owners: &FxHashMap<NodeId, (usize, u32)>) -> Tree {
        let count = fragments.iter().map(|fragment| fragment.entries.len()).sum();
        let (mut firsts, mut placed) = (Vec::with_capacity(fragments.len()), Vec::with_capacity(count));
        for (fragment, contents) in (0..).zip(&fragments) {
            firsts.push(placed.len() as u32);
            let entry = Placed { fragment, first_child: NONE, next: NONE, abbreviation: 0, offset: NONE };
            placed.resize(placed.len() + contents.entries.len(), entry);
        }
        let mut tree = Tree { fragments, firsts, placed, units: Vec::new(), abbreviations: Vec::new() };
        for index in (0..tree.placed.len() as u32).rev() {
            let parent = match tree.entry(index).1.parent {
                Parent::None => continue,
                Parent::Link(link) => tree.resolve(tree.placed[index as usize].fragment, link),
                Parent::Function(node) => tree.firsts[owners[&node].0] + owners[&node].1,
            };
            tree.placed[index as usize].next = std::mem::replace(&mut tree.placed[parent as usize].first_child, index);
        }
        tree
    }

    pub fn entry(&self, index: u32) -> (&Fragment, &Entry) {
        let number = self.placed[index as usize].fragment as usize;
        (&self.fragments[number], &self.fragments[number].entries[(index - self.firsts[number]) as usize])
    }

    pub fn resolve(&self, fragment: u32, link: Link) -> u32 {
        match link {
            Link::Entry(index) if index & IN_MODULE == 0 => self.firsts[fragment as usize] + index,
            Link::Entry(index) => index & !IN_MODULE,
            Link::Node(_) => unreachable!("the join has made the entries of nodes"),
        }
    }

    fn lay_out(&mut self, format: Format, units: &mut [Unit]) -> Result<()> {
        let mut abbreviations: FxHashMap<(&[u8], bool), u32> = FxHashMap::default();
        let mut offset = 0u64;
        for (root, unit) in (0..).zip(units) {
            unit.start = offset as u32;
            offset += if format.version == 4 { 11 } else { 12 };
            let mut pending = vec![Visit::Entry(root)];
            while let Some(visit) = pending.pop() {
                unit.walk.push(visit);
                let Visit::Entry(index) = visit else {
                    offset += 1;
                    continue;
                };
                let placed = &mut self.placed[index as usize];
                let fragment = &self.fragments[placed.fragment as usize];
                let entry = &fragment.entries[(index - self.firsts[placed.fragment as usize]) as usize];
                let key = (
                    &fragment.shapes[entry.shape.start as usize..entry.shape.end as usize],
                    placed.first_child != NONE,
                );
                let next = abbreviations.len() as u32 + 1;
                placed.abbreviation = *abbreviations
                    .entry(key)
                    .or_insert_with(|| write::abbreviation(&mut self.abbreviations, next, key));
                placed.offset = offset as u32;
                offset += u64::from(placed.abbreviation.ilog2() / 7 + 1) + entry.bytes.len() as u64;
                pending.extend((placed.next != NONE).then_some(Visit::Entry(placed.next)));
                pending.extend([Visit::EndOfChildren, Visit::Entry(placed.first_child)].into_iter().filter(|_| key.1));
            }
            unit.end = u32::try_from(offset).map_err(|_| Error::unsupported("more than 4 GiB of debug information"))?;
        }
        let is_whole = self.placed.iter().all(|entry| entry.offset != NONE);
        if is_whole { Ok(()) } else { Err(Error::new("the scopes of the debug information form a cycle")) }
    }
}
