//! Makes values leave their loops through phis.
//!
//! A use outside a loop is dominated by exactly one block whose immediate dominator is in the loop. That block gets the
//! phi, and its predecessors ask in their turn, so only the phis that are needed are made.

use llc_ir::graph::{Dominators, Loop, Loops};
use llc_ir::{Block, Operation, Value};
use llc_opt_core::{Function, Use};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How far the dominator tree is climbed before it is searched from the loop instead.
const MAX_CLIMB: usize = 8;

/// Closes all loops, and returns how many phis that took.
pub fn close(function: &mut Function) -> usize {
    let loops = function.loops();
    let outermost = loops.iter().filter(|&id| loops.parent(id).is_none());
    let mut pending = Vec::new();
    for &block in outermost.flat_map(|id| loops.blocks(id)) {
        let id = loops.innermost(block).expect("the block is in a loop");
        pending.extend(function.instructions(block).filter(|&it| escapes(function, &loops, id, it).next().is_some()));
    }
    if pending.is_empty() {
        return 0;
    }
    let dominators = function.dominators();
    let mut closer = Closer { loops: &loops, dominators: &dominators, borders: FxHashMap::default() };
    let count = function.instruction_count();
    while let Some(value) = pending.pop() {
        closer.close(function, value, &mut pending);
    }
    function.instruction_count() - count
}

fn escapes<'a>(function: &'a Function, loops: &'a Loops, id: Loop, value: Value) -> impl Iterator<Item = Use> + 'a {
    function.uses(value).filter(move |&it| !loops.contains(id, function.block_of_use(it)))
}

struct Closer<'a> {
    loops: &'a Loops,
    dominators: &'a Dominators,
    /// For each loop, the blocks outside whose immediate dominator is in it.
    borders: FxHashMap<Loop, Vec<Block>>,
}

impl Closer<'_> {
    fn close(&mut self, function: &mut Function, value: Value, pending: &mut Vec<Value>) {
        let Some(id) = self.loops.innermost(function.block(value)) else { return };
        // Lifetime markers must name the slot itself.
        if matches!(function.operation(value), Operation::Alloca { .. }) {
            return;
        }
        let mut uses: SmallVec<[Use; 8]> = escapes(function, self.loops, id, value).collect();
        let mut phis = FxHashMap::<Block, Value>::default();
        while let Some(operand) = uses.pop() {
            let Some(border) = self.border_above(id, function.block_of_use(operand)) else { continue };
            let phi = *phis.entry(border).or_insert_with(|| {
                let incoming: SmallVec<[_; 4]> = function.predecessors(border).map(|from| (value, from)).collect();
                let user = function.add_phi(border, function.ty(value), &incoming);
                let outside = (0..incoming.len()).filter(|&index| !self.loops.contains(id, incoming[index].1));
                uses.extend(outside.map(|index| Use { user, index }));
                name_after(function, user, value);
                pending.push(user);
                user
            });
            function.set_operand(operand.user, operand.index, phi);
        }
    }

    fn border_above(&mut self, id: Loop, mut block: Block) -> Option<Block> {
        let Closer { loops, dominators, .. } = *self;
        for _ in 0..MAX_CLIMB {
            let above = dominators.immediate(block)?;
            if loops.contains(id, above) {
                return Some(block);
            }
            block = above;
        }
        let borders = self.borders.entry(id).or_insert_with(|| {
            let below = loops.blocks(id).iter().flat_map(|&block| dominators.children(block));
            below.copied().filter(|&block| !loops.contains(id, block)).collect()
        });
        borders.iter().copied().find(|&border| dominators.dominates(border, block))
    }
}

fn name_after(function: &mut Function, phi: Value, value: Value) {
    let name = function.name(value);
    if !name.is_empty() {
        let name = [name.strip_suffix(b".lcssa").unwrap_or(name), b".lcssa"].concat();
        function.set_name(phi, &name);
    }
}
