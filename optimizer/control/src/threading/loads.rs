//! Makes a phi of a load that a branch tests, where predecessors have just stored or loaded its value.

use llc_ir::{Block, Cursor, Operation, Value};
use llc_opt_analysis::alias::{AliasAnalysis, Location};
use llc_opt_core::{View, edges, merge};
use smallvec::SmallVec;

use super::Threader;
use crate::shapes;

/// How many instructions are searched, in the block and in each predecessor.
const MAX_DISTANCE: usize = 8;
const MAX_PREDECESSORS: usize = 16;

impl Threader<'_> {
    pub(super) fn forward_tested_load(&mut self, block: Block) -> bool {
        let (view, load) = (self.view(), self.tested_value(block));
        if !(2..=MAX_PREDECESSORS).contains(&view.predecessors(block).len()) || !is_first_access(view, load, block) {
            return false;
        }
        let (mut aliases, sources) = (AliasAnalysis::with(self.globals), view.distinct_predecessors(block));
        let found: SmallVec<[Option<Value>; 4]> =
            sources.iter().map(|&it| known_at_end(view, &mut aliases, load, it)).collect();
        let missing: SmallVec<[Block; 4]> =
            sources.iter().zip(&found).filter(|it| it.1.is_none()).map(|it| *it.0).collect();
        if missing.len() == sources.len() {
            return false;
        }
        let mut reloaded = None;
        if !missing.is_empty() {
            let Some(home) = edges::split_predecessors(self.module, self.function, block, &missing) else {
                return false;
            };
            let pointer = shapes::on_edge(self.function, self.function.operand(load, 0), home, block);
            let copy = self.function.duplicate(load, Cursor::Before(self.function.terminator(home)));
            self.function.set_operand(copy, 0, pointer);
            self.function.detach(copy, llc_ir::AttachmentKind::ACCESS_GROUP);
            reloaded = Some(copy);
        }
        found.iter().flatten().for_each(|&earlier| merge::reuse(self.module, self.function, earlier, load));
        let entry = |source| Some((sources.binary_search(&source).ok().and_then(|it| found[it]).or(reloaded)?, source));
        let incoming: SmallVec<[_; 4]> = self.function.predecessors(block).filter_map(entry).collect();
        let phi = self.function.add_phi(block, self.function.ty(load), &incoming);
        self.function.replace(load, phi);
        true
    }
}

/// Whether `load` might as well be done on the edges into `block`.
fn is_first_access(view: View, load: Value, block: Block) -> bool {
    let is_old = |pointer| view.block_of(pointer) != Some(block) || view.is_phi(pointer);
    let mut earlier = shapes::body(&view, block).take(MAX_DISTANCE).take_while(|&it| !view.has_side_effects(it));
    matches!(view.operation(load), Operation::Load(access) if access.is_plain())
        && is_old(view.operand(load, 0))
        && earlier.any(|it| it == load)
}

fn known_at_end(view: View, aliases: &mut AliasAnalysis, load: Value, source: Block) -> Option<Value> {
    let pointer = shapes::on_edge(&view, view.operand(load, 0), source, view.block(load));
    let previous = |&it: &Value| view.previous(it).or_else(|| view.last(view.single_predecessor(view.block(it))?));
    let earlier = || std::iter::successors(view.last(source), previous).take(MAX_DISTANCE);
    let is_same = |it| {
        let is_plain =
            matches!(view.operation(it), Operation::Load(access) | Operation::Store(access) if access.is_plain());
        is_plain && view.accessed(it) == Some((pointer, view.ty(load))) && it != load
    };
    let access = earlier().find(|&it| is_same(it))?;
    // The tags of the load may speak of scopes that begin later.
    let location = Location::new(pointer, Location::of(view, load)?.size);
    if earlier().take_while(|&it| it != access).any(|it| aliases.may_write(view, it, &location)) {
        return None;
    }
    Some(if let Operation::Store(_) = view.operation(access) { view.operand(access, 0) } else { access })
}
