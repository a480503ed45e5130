//! The fragment of one function: its entry, with those of its blocks, inlined calls and variables.

use std::ops::Range;

use llc_ir::{AttachmentKind, Body, Field, Location, Metadata, NodeId, NodeKind};
use llc_machine_ir::MachineFunction;
use llc_machine_ir::debug::VariableId;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::blob::{Blob, Hole, ListKind, Point};
use super::codes::{at, form, operation, tag};
use super::lines;
use super::marks::{Mark, Marks};
use super::nodes::{is_definition, variable_tag};
use super::scopes::{Scope, Scopes};
use super::tree::{Code, Fragment, Writer};
use super::variables::Locations;
use crate::Stream;

/// A function whose code is final.
pub(super) struct Source<'a> {
    pub function: &'a MachineFunction,
    body: &'a Body,
    pub subprogram: NodeId,
    /// The last one is at the end of the code.
    pub marks: &'a [Mark],
    pub points: Vec<Point>,
}

impl Source<'_> {
    pub fn location(&self, mark: usize) -> Option<&Location> {
        self.body.resolve_location(self.function.debug.source_location(self.marks[mark].location))
    }

    /// Whether there is surely no code between two marks.
    pub fn is_empty(&self, marks: Range<usize>) -> bool {
        marks.is_empty() || self.points[marks.start] == self.points[marks.end]
    }
}

/// A variable of one scope.
struct Declared {
    scope: usize,
    node: NodeId,
    fragments: SmallVec<[VariableId; 2]>,
}

/// `None` if the function has no debug information.
pub(crate) fn describe(function: &MachineFunction, body: &Body, marks: &Marks, stream: &Stream) -> Option<Fragment> {
    let context = stream.context();
    let (format, metadata) = (context.debug_format?, body.metadata(context.module));
    let subprogram = body.function_attachment(AttachmentKind::DBG).filter(|&it| is_definition(metadata.node(it)))?;
    let unit = metadata
        .node(subprogram)
        .node(Field::Unit)
        .filter(|it| context.module.named_nodes("llvm.dbg.cu").contains(it))?;
    let source = Source { function, body, subprogram, marks: &marks.list, points: marks.points(stream) };
    let all = 0..source.marks.len() - 1;
    if metadata.node(unit).number(Field::EmissionKind) == 0 || source.is_empty(all.clone()) {
        return None;
    }
    let mut writer = Writer::new(context, format, metadata, unit);
    let range = source.points[all.start]..source.points[all.end];
    writer.fragment = Fragment::with_room(source.marks.len(), function.debug.variables.len() + 4);
    writer.fragment.code = Some(Code { function: function.global, subprogram, unit, range });
    lines::write(&mut writer, &source);
    let scopes = Scopes::of(&writer, &source);
    write_scopes(&mut writer, &source, &scopes);
    Some(writer.finish())
}

/// By scope, with the parameters first and in order.
fn declared_variables(writer: &Writer, source: &Source, scopes: &Scopes) -> Vec<Declared> {
    let count = source.function.debug.variables.len();
    let (mut declared, mut index) =
        (Vec::with_capacity(count), FxHashMap::with_capacity_and_hasher(count, Default::default()));
    let retained = writer
        .nodes_in(writer.metadata.node(source.subprogram).get(Field::RetainedNodes))
        .map(|node| (node, None, None));
    let variables = &source.function.debug.variables;
    for (node, inlined_at, fragment) in
        retained.chain(variables.iter().map(|(id, it)| (it.node, it.inlined_at, Some(id))))
    {
        let scope = Some(writer.metadata.node(node))
            .filter(|it| it.kind == NodeKind::LocalVariable)
            .and_then(|it| it.node(Field::Scope));
        let Some(&scope) = scope.and_then(|scope| scopes.index.get(&(writer.plain_scope(scope), inlined_at))) else {
            continue;
        };
        let place = *index.entry((node, inlined_at)).or_insert(declared.len());
        if place == declared.len() {
            declared.push(Declared { scope, node, fragments: SmallVec::new() });
        }
        declared[place].fragments.extend(fragment);
    }
    for variable in &mut declared {
        variable.fragments.sort_by_key(|&id| variables[id].fragment.as_ref().map(|bits| bits.start));
    }
    declared.sort_by_cached_key(|it| (it.scope, writer.metadata.node(it.node).number(Field::Arg).wrapping_sub(1)));
    declared
}

fn write_scopes(writer: &mut Writer, source: &Source, scopes: &Scopes) {
    let (declared, mut locations) = (declared_variables(writer, source, scopes), Locations::of(source));
    let (mut rest, mut entries) = (&declared[..], Vec::with_capacity(scopes.list.len()));
    for (index, scope) in scopes.list.iter().enumerate() {
        let own = rest.split_off(..rest.partition_point(|variable| variable.scope == index)).unwrap_or_default();
        let is_block = writer.metadata.node(scope.key.0).kind == NodeKind::LexicalBlock;
        let Some((first, last)) =
            scope.ranges.first().zip(scope.ranges.last()).filter(|_| !(is_block && own.is_empty()))
        else {
            entries.push(entries[scope.parent]);
            continue;
        };
        let entry = if index == 0 {
            write_function(writer, source, scope)
        } else {
            write_inner(writer, source, scope, entries[scope.parent])
        };
        entries.push(entry);
        for variable in own {
            // The abstract entry says all that is known of it.
            if scope.key.1.is_some() && !locations.is_anywhere(&variable.fragments, first.start..last.end) {
                continue;
            }
            let node = writer.metadata.node(variable.node);
            writer.begin_child(variable_tag(node), entry);
            match scope.key.1 {
                Some(_) => writer.reference(at::ORIGIN, Metadata::Node(variable.node)),
                None => writer.local_variable(node),
            }
            locations.write(writer, &variable.fragments, first.start..last.end);
        }
    }
}

fn write_function(writer: &mut Writer, source: &Source, scope: &Scope) -> u32 {
    let (entry, node) = (writer.reserve(), writer.metadata.node(source.subprogram));
    let parent = writer.parent_of(node);
    writer.begin(entry, tag::SUBPROGRAM, parent);
    write_ranges(writer, source, scope);
    writer.expression(at::FRAME_BASE, &Blob { bytes: vec![operation::FRAME_ADDRESS], holes: Vec::new() });
    writer.subprogram(entry, node);
    entry
}

/// A block, or an inlined call.
fn write_inner(writer: &mut Writer, source: &Source, scope: &Scope, parent: u32) -> u32 {
    let ((node, inlined_at), metadata) = (scope.key, writer.metadata);
    let is_call = metadata.node(node).kind == NodeKind::Subprogram;
    let entry = writer.begin_child(if is_call { tag::INLINED } else { tag::BLOCK }, parent);
    write_ranges(writer, source, scope);
    if inlined_at.is_some() {
        writer.reference(at::ORIGIN, Metadata::Node(node));
    }
    if let Some(call) = inlined_at.filter(|_| is_call).and_then(|call| Location::of_node(metadata.node(call))) {
        writer.file_and_line(
            [at::CALL_FILE, at::CALL_LINE],
            metadata.node(call.scope).get(Field::File),
            call.line.into(),
        );
        writer.nonzero(at::CALL_COLUMN, call.column.into());
    }
    entry
}

fn write_ranges(writer: &mut Writer, source: &Source, scope: &Scope) {
    let (format, function) = (writer.format, source.function.global);
    let points = |marks: &Range<usize>| source.points[marks.start]..source.points[marks.end];
    if let [only] = &scope.ranges[..] {
        let Range { start, end } = points(only);
        writer.attribute(at::LOW_PC, form::ADDRESS).hole(Hole::Code(function, start));
        return match format.is_text {
            true => writer.attribute(at::HIGH_PC, form::ADDRESS).hole(Hole::Code(function, end)),
            false => writer.attribute(at::HIGH_PC, form::DATA4).put(&(end.0 - start.0).to_le_bytes()),
        };
    }
    let out = &mut writer.fragment.ranges;
    let offset = out.begin_list(format, ListKind::Ranges, function);
    scope.ranges.iter().for_each(|marks| out.list_range(format, ListKind::Ranges, function, points(marks)));
    out.end_list(format);
    writer.attribute(at::RANGES, form::SECTION_OFFSET).hole(Hole::Ranges(offset));
}
