//! The `llvm.loop` metadata of a loop, which hangs on the terminator of its latch.
//!
//! Some hints are *promises*: they license a change, and must not pass to a cycle that did not make them, as one that
//! a `goto` closes at the same header. So a terminator that makes promises may gain only back edges that made the same,
//! and a latch that stands for several keeps only what they all promise.

use llc_ir::{AttachmentKind, Block, Metadata, MetadataView, Module, NodeKind, Type};
use smallvec::SmallVec;

use crate::{Function, View};

const MUST_PROGRESS: &str = "llvm.loop.mustprogress";
pub const PROMISES: [&str; 2] = [MUST_PROGRESS, "llvm.loop.parallel_accesses"];

fn name_of(metadata: MetadataView<'_>, hint: Metadata) -> Option<&[u8]> {
    metadata.string(*metadata.operands(hint).first()?)
}

fn all(view: View<'_>, latch: Block) -> &[Metadata] {
    let node = view.attachment(view.terminator(latch), AttachmentKind::LOOP);
    node.and_then(|node| view.function.metadata(view.module).node(node).operands.get(1..)).unwrap_or(&[])
}

/// The number that goes with the hint `name`, or 1 if it has none.
pub fn get(view: View, latch: Block, name: &str) -> Option<u64> {
    let metadata = view.metadata(view.module);
    let hint = all(view, latch).iter().find(|&&hint| name_of(metadata, hint) == Some(name.as_bytes()))?;
    Some(metadata.operands(*hint).get(1).and_then(|number| number.as_integer()).unwrap_or(1))
}

/// Drops the hints whose names start with one of `dropped`, and adds others, each perhaps with an `i32`.
pub fn edit(module: &Module, function: &mut Function, latch: Block, dropped: &[&str], added: &[(&str, Option<u32>)]) {
    let metadata = function.metadata(module);
    let goes = |name: &[u8]| {
        dropped.iter().any(|it| name.starts_with(it.as_bytes())) || added.iter().any(|it| name == it.0.as_bytes())
    };
    let kept = all(function.view(module), latch).iter().filter(|&&hint| !name_of(metadata, hint).is_some_and(goes));
    let mut operands: SmallVec<[Metadata; 8]> = kept.copied().collect();
    let table = function.metadata_mut();
    for &(name, number) in added {
        let number = number.map(|number| Metadata::Integer(Type::I32, number.into()));
        let hint: SmallVec<[Metadata; 2]> = [table.add_string(name.as_bytes())].into_iter().chain(number).collect();
        operands.push(Metadata::Node(table.add_node(NodeKind::Tuple, false, &hint)));
    }
    let node = table.reserve_node();
    operands.insert(0, Metadata::Node(node));
    table.define_node(node, NodeKind::Tuple, true, &operands);
    function.attach(function.terminator(latch), AttachmentKind::LOOP, node);
}

pub fn promises_progress(view: View, latch: Block) -> bool {
    get(view, latch, MUST_PROGRESS).is_some()
}

pub fn makes_promises(view: View, latch: Block) -> bool {
    PROMISES.iter().any(|name| get(view, latch, name).is_some())
}

/// What follows the name in each hint that is called `name`.
fn arguments<'a>(view: View<'a>, latch: Block, name: &str) -> SmallVec<[&'a [Metadata]; 1]> {
    let metadata = view.function.metadata(view.module);
    let named = all(view, latch).iter().filter(|&&hint| name_of(metadata, hint) == Some(name.as_bytes()));
    named.map(|&hint| &metadata.operands(hint)[1..]).collect()
}

/// The promises on which `latches` differ.
pub fn disputed(view: View, latches: &[Block]) -> SmallVec<[&'static str; 2]> {
    let differs =
        |name: &&str| latches.windows(2).any(|pair| arguments(view, pair[0], name) != arguments(view, pair[1], name));
    PROMISES.into_iter().filter(differs).collect()
}

pub fn withdraw(module: &Module, function: &mut Function, latch: Block, promises: &[&str]) {
    if promises.iter().any(|name| get(function.view(module), latch, name).is_some()) {
        edit(module, function, latch, promises, &[]);
    }
}

/// For a block that may come to close another cycle than the one that made the promises.
pub fn forget_promises(module: &Module, function: &mut Function, latch: Block) {
    withdraw(module, function, latch, &PROMISES);
}

/// For a block that closes a loop beside its latch.
pub fn share(function: &mut Function, from: Block, to: Block) {
    if let Some(node) = function.attachment(function.terminator(from), AttachmentKind::LOOP) {
        function.attach(function.terminator(to), AttachmentKind::LOOP, node);
    }
}

/// For a loop that has a new latch.
pub fn transfer(function: &mut Function, from: Block, to: Block) {
    if let Some(node) = function.attachment(function.terminator(from), AttachmentKind::LOOP) {
        function.detach(function.terminator(from), AttachmentKind::LOOP);
        function.attach(function.terminator(to), AttachmentKind::LOOP, node);
    }
}
