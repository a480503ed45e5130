//! The tree of the blocks and inlined calls that have code in a function.

use std::ops::Range;

use llc_ir::{Field, Location, NodeId, NodeKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::function::Source;
use super::nodes::MAX_SCOPE_DEPTH;
use super::tree::Writer;

/// A subprogram or a block, and the call that it was inlined at.
pub(super) type ScopeKey = (NodeId, Option<NodeId>);

pub(super) struct Scope {
    pub key: ScopeKey,
    /// It comes earlier in the list. The first scope, the function, is its own parent.
    pub parent: usize,
    /// Of marks.
    pub ranges: SmallVec<[Range<usize>; 1]>,
}

pub(super) struct Scopes {
    pub list: Vec<Scope>,
    pub index: FxHashMap<ScopeKey, usize>,
}

impl Scopes {
    pub fn of(writer: &Writer, source: &Source) -> Scopes {
        let root = Scope { key: (source.subprogram, None), parent: 0, ranges: SmallVec::new() };
        let mut scopes = Scopes { index: FxHashMap::from_iter([(root.key, 0)]), list: vec![root] };
        let (end, mut start, mut current, mut current_key) = (source.marks.len() - 1, 0, 0, (source.subprogram, None));
        for index in 0..end {
            let Some(location) = source.location(index).filter(|_| !source.marks[index].is_frame) else { continue };
            let key = (location.scope, location.inlined_at);
            if key != current_key {
                scopes.extend(source, current, start..index);
                (start, current, current_key) = (index, scopes.find_or_add(writer, key), key);
            }
        }
        scopes.extend(source, current, start..end);
        scopes
    }

    fn extend(&mut self, source: &Source, mut index: usize, marks: Range<usize>) {
        while !source.is_empty(marks.clone()) {
            let scope = &mut self.list[index];
            match scope.ranges.last_mut() {
                Some(last) if source.is_empty(last.end..marks.start) => last.end = marks.end,
                _ => scope.ranges.push(marks.clone()),
            }
            if index == 0 {
                break;
            }
            index = scope.parent;
        }
    }

    /// What does not lead to the function's own scope counts as that.
    fn find_or_add(&mut self, writer: &Writer, (scope, inlined_at): ScopeKey) -> usize {
        let (mut missing, mut key) = (SmallVec::<[ScopeKey; 8]>::new(), (writer.plain_scope(scope), inlined_at));
        let mut parent = loop {
            if let Some(&known) = self.index.get(&key) {
                break known;
            }
            missing.push(key);
            match outer(writer, key).filter(|_| missing.len() < MAX_SCOPE_DEPTH) {
                Some((scope, inlined_at)) => key = (writer.plain_scope(scope), inlined_at),
                None => return 0,
            }
        };
        for key in missing.into_iter().rev() {
            self.index.insert(key, self.list.len());
            self.list.push(Scope { key, parent, ranges: SmallVec::new() });
            parent = self.list.len() - 1;
        }
        parent
    }
}

fn outer(writer: &Writer, (scope, inlined_at): ScopeKey) -> Option<ScopeKey> {
    let node = writer.metadata.node(scope);
    match node.kind {
        NodeKind::LexicalBlock => Some((node.node(Field::Scope)?, inlined_at)),
        NodeKind::Subprogram => {
            Location::of_node(writer.metadata.node(inlined_at?)).map(|call| (call.scope, call.inlined_at))
        }
        _ => None,
    }
}
