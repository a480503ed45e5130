//! Gives loops a preheader, one latch and exit blocks of their own.
//!
//! All three come down to sorting the edges that enter a block by the loop that they come from, so one snapshot of the
//! loops serves for the whole function.

use llc_ir::graph::{Loop, Loops};
use llc_ir::{Block, Cursor, Module, Operation, Value};
use llc_opt_core::{Function, edges};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::hints;

type Blocks = SmallVec<[Block; 4]>;

/// Returns how many blocks it has added.
pub fn simplify(module: &Module, function: &mut Function) -> usize {
    let (loops, before) = (function.loops(), function.block_count());
    let mut exits = Vec::new();
    for id in loops.iter().filter(|&id| loops.parent(id).is_none()) {
        for &block in loops.blocks(id) {
            let innermost = loops.innermost(block).expect("the block is in a loop");
            exits.extend(function.successors(block).iter().filter(|&&to| !loops.contains(innermost, to)));
        }
    }
    exits.sort_unstable();
    exits.dedup();
    let mut homes = Homes { loops: &loops, added: FxHashMap::default() };
    loops.iter().for_each(|id| unify_entries(module, function, &loops, id, &mut exits, &mut homes));
    exits.into_iter().for_each(|exit| dedicate(module, function, &homes, exit));
    function.block_count() - before
}

/// Knows the innermost loop of the blocks that have been added too.
struct Homes<'a> {
    loops: &'a Loops,
    added: FxHashMap<Block, Option<Loop>>,
}

impl Homes<'_> {
    fn innermost(&self, block: Block) -> Option<Loop> {
        self.loops.innermost(block).or_else(|| *self.added.get(&block)?)
    }

    /// The innermost loop of `from`, if the edge leaves it.
    fn left(&self, from: Block, to: Block) -> Option<Loop> {
        let place = self.innermost(to).map(|id| self.loops.header(id));
        self.innermost(from).filter(|&id| !place.is_some_and(|place| self.loops.contains(id, place)))
    }
}

fn unify_entries(
    module: &Module,
    function: &mut Function,
    loops: &Loops,
    id: Loop,
    exits: &mut Vec<Block>,
    homes: &mut Homes,
) {
    let header = loops.header(id);
    if function.landing_pad(header).is_some() {
        return;
    }
    let (latches, entries): (Blocks, Blocks) = function.predecessors(header).partition(|&it| loops.contains(id, it));
    let has_preheader =
        matches!(entries[..], [only] if function.operation(function.terminator(only)) == Operation::Jump);
    if !has_preheader && let Some(preheader) = edges::split_predecessors(module, function, header, &entries) {
        homes.added.insert(preheader, loops.parent(id));
        exits.push(preheader);
    }
    if latches.len() > 1
        && let Some(latch) = edges::split_predecessors(module, function, header, &latches)
    {
        function.place_block(latch, latches.iter().max().copied());
        inherit_hints(module, function, loops, id, &latches, latch);
        homes.added.insert(latch, Some(id));
        exits.push(latch);
    }
}

/// For a new `latch` that the `old` ones now lead to.
fn inherit_hints(module: &Module, function: &mut Function, loops: &Loops, id: Loop, old: &[Block], latch: Block) {
    let view = function.view(module);
    // The hints of a block that also closes another loop may be that loop's.
    let closes_other = |block: Block| view.successors(block).iter().any(|&to| is_back_edge(loops, block, to));
    let mut broken = hints::disputed(view, old);
    if old.iter().any(|&block| closes_other(block)) {
        broken = SmallVec::from_slice(&hints::PROMISES);
    }
    let own: Blocks = old.iter().copied().filter(|&it| loops.innermost(it) == Some(id) || !closes_other(it)).collect();
    own.into_iter().for_each(|block| hints::transfer(function, block, latch));
    hints::withdraw(module, function, latch, &broken);
}

fn is_back_edge(loops: &Loops, from: Block, to: Block) -> bool {
    loops.is_header(to) && loops.innermost(to).is_some_and(|id| loops.contains(id, from))
}

/// Gives each loop that leads to `exit` a block of its own, unless no other edge does.
fn dedicate(module: &Module, function: &mut Function, homes: &Homes, exit: Block) {
    let mut sources: SmallVec<[_; 4]> = function.predecessors(exit).map(|it| (homes.left(it, exit), it)).collect();
    if sources.iter().all(|source| source.0 == sources[0].0) {
        return;
    }
    // Only unwinding edges may lead to a landing pad, so those from outside loops need a block too.
    let pad = function.landing_pad(exit);
    sources.retain(|(left, source)| pad.is_some() || left.is_some() && edges::can_redirect(function, *source));
    sources.sort_unstable();
    sources.dedup();
    let (mut middles, mut pads) = (FxHashMap::default(), Vec::new());
    for group in sources.chunk_by(|first, second| first.0 == second.0) {
        let middle = function.add_block_before(exit);
        let location = function.location(function.terminator(group[0].1));
        let jump = function.at(module, Cursor::End(middle), location).jump(exit);
        pads.extend(pad.map(|pad| (function.duplicate(pad, Cursor::Before(jump)), middle)));
        middles.extend(group.iter().map(|&(_, source)| (source, middle)));
    }
    function.phi_list(exit).into_iter().for_each(|phi| split_phi(function, phi, &middles));
    for &(_, source) in sources.iter().rev() {
        function.replace_block_operand(function.terminator(source), exit, middles[&source]);
        if homes.loops.is_header(exit) && !function.successors(source).iter().any(|&it| homes.loops.is_header(it)) {
            hints::transfer(function, source, middles[&source]);
        }
    }
    for group in sources.chunk_by(|first, second| first.0 == second.0).filter(|group| group.len() > 1) {
        hints::forget_promises(module, function, middles[&group[0].1]);
    }
    if let Some(pad) = pad {
        if function.is_used(pad) {
            let joined = function.add_phi(exit, function.ty(pad), &pads);
            function.replace_uses(pad, joined);
        }
        function.erase(pad);
    }
}

fn split_phi(function: &mut Function, phi: Value, middles: &FxHashMap<Block, Block>) {
    let middle = |entry: &(Value, Block)| middles.get(&entry.1).copied();
    let (mut moved, mut kept): (Vec<_>, Vec<_>) = function.incoming(phi).partition(|entry| middle(entry).is_some());
    moved.sort_by_key(middle);
    for group in moved.chunk_by(|first, second| middle(first) == middle(second)) {
        let (value, block) = (group[0].0, middles[&group[0].1]);
        let is_uniform = group.iter().all(|entry| entry.0 == value);
        kept.push((if is_uniform { value } else { function.add_phi(block, function.ty(phi), group) }, block));
    }
    function.set_incoming(phi, &kept);
}
