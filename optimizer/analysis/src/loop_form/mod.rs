//! The form in which passes want their loops.
//!
//! A loop is *simple* if it has a preheader, one latch, and exit blocks that only it leads to. It is *closed* if values
//! leave it only through phis of its exit blocks. Indirect branches may keep a loop from being simple, and
//! the result of an `alloca` is never closed, so a loop with one must not be copied or bypassed.
//!
//! [`Loops`] is a snapshot in which new blocks belong to no loop, and to take another after each loop is quadratic. So
//! a pass first plans for loops that do not contain one another, and then edits them. A loop's own blocks stay as they
//! are while its neighbours change, and [`Shape::of`] finds its present preheader.

mod closing;
mod simplifying;

pub use closing::close;
use llc_ir::graph::{Loop, Loops};
use llc_ir::{AttributeKind, Block, Intrinsic, Module, Operation, Value};
pub use llc_opt_core::hints;
use llc_opt_core::{Copies, Function, View, edges, intrinsics};
pub use simplifying::simplify;
use smallvec::SmallVec;

/// A loop that is entered by one jump, and has one back edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub id: Loop,
    pub preheader: Block,
    pub header: Block,
    pub latch: Block,
}

impl Shape {
    pub fn of(function: &Function, loops: &Loops, id: Loop) -> Option<Shape> {
        let header = loops.header(id);
        let mut sources = Some(function.predecessors(header)).filter(|sources| sources.len() == 2)?;
        let (first, second) = (sources.next()?, sources.next()?);
        let (preheader, latch) = if loops.contains(id, first) { (second, first) } else { (first, second) };
        let jumps = function.operation(function.terminator(preheader)) == Operation::Jump;
        (jumps && loops.contains(id, latch)).then_some(Shape { id, preheader, header, latch })
    }

    /// The same, if only the loop leads to its exit blocks.
    pub fn of_simple(function: &Function, loops: &Loops, id: Loop) -> Option<Shape> {
        let is_dedicated = |&exit: &Block| function.predecessors(exit).all(|source| loops.contains(id, source));
        Shape::of(function, loops, id).filter(|_| exit_blocks(function, loops, id).iter().all(is_dedicated))
    }

    /// What a phi of the header receives from the preheader, and from the latch.
    pub fn start_and_next(self, function: &Function, phi: Value) -> (Value, Value) {
        let back = usize::from(function.block_operands(phi)[1] == self.latch);
        (function.operand(phi, 1 - back), function.operand(phi, back))
    }

    /// Where the latch goes if it ends in a conditional branch that leaves the loop.
    pub fn latch_exit(self, function: &Function, loops: &Loops) -> Option<Block> {
        (function.operation(function.terminator(self.latch)) == Operation::Branch).then_some(())?;
        function.successors(self.latch).iter().copied().find(|&to| !loops.contains(self.id, to))
    }
}

/// Whether `value` is defined outside the loop.
#[inline]
pub fn is_invariant(function: &Function, loops: &Loops, id: Loop, value: Value) -> bool {
    function.block_of(value).is_none_or(|block| !loops.contains(id, block))
}

/// The instructions of a loop and of those in it, each after those that dominate it.
pub fn instructions<'a>(function: &'a Function, loops: &'a Loops, id: Loop) -> impl Iterator<Item = Value> + 'a {
    loops.blocks(id).iter().flat_map(|&block| function.instructions(block))
}

/// The blocks of the loop that have an edge out of it, each after those that dominate it.
pub fn exiting_blocks(function: &Function, loops: &Loops, id: Loop) -> SmallVec<[Block; 4]> {
    let leaves = |&block: &Block| function.successors(block).iter().any(|&to| !loops.contains(id, to));
    loops.blocks(id).iter().copied().filter(leaves).collect()
}

/// The blocks outside that the loop leads to, each once.
pub fn exit_blocks(function: &Function, loops: &Loops, id: Loop) -> SmallVec<[Block; 4]> {
    let successors = loops.blocks(id).iter().flat_map(|&block| function.successors(block));
    let mut exits: SmallVec<[Block; 4]> = successors.copied().filter(|&to| !loops.contains(id, to)).collect();
    exits.sort_unstable();
    exits.dedup();
    exits
}

/// Whether it is undefined for the loop to run for ever without an effect.
pub fn must_progress(view: View, shape: Shape) -> bool {
    let attributes = &view.attributes().function;
    attributes.has(AttributeKind::MustProgress)
        || attributes.has(AttributeKind::WillReturn)
        || hints::promises_progress(view, shape.latch)
}

/// Whether `instruction` may be such an effect, which lets a loop that must progress run for ever.
pub fn is_progress(view: View, instruction: Value) -> bool {
    match (view.operation(instruction).access(), view.called_intrinsic(instruction)) {
        (Some(access), _) => !access.is_plain(),
        (_, Some(Intrinsic::SideEffect)) => true,
        (_, Some(intrinsic)) if intrinsics::is_bulk_access(intrinsic) => view.is_volatile(instruction),
        _ => view.effect(instruction).writes() && !view.is_marker(instruction),
    }
}

/// Whether the blocks of a loop may be copied.
pub fn is_duplicable(view: View, blocks: &[Block]) -> bool {
    let is_fit = |&block: &Block| {
        view.label(block).is_none()
            && view
                .instructions(block)
                .all(|it| view.is_duplicable(it) && !matches!(view.operation(it), Operation::Alloca { .. }))
    };
    blocks.iter().all(is_fit)
}

/// Two versions of a loop.
pub struct Versions {
    pub original: Shape,
    /// Its `id` is that of the original.
    pub copy: Shape,
    pub copies: Copies,
}

/// Copies a closed loop. Its old preheader then leads to the original if `condition` holds, and otherwise to the copy.
/// Each gets a new preheader, and they share the exit blocks.
pub fn version(module: &Module, function: &mut Function, shape: Shape, blocks: &[Block], condition: Value) -> Versions {
    let preheader = edges::split_edge(module, function, shape.preheader, shape.header).expect("a preheader jumps");
    let all: Vec<Block> = [preheader].into_iter().chain(blocks.iter().copied()).collect();
    let mut copies = Copies::default();
    copies.copy_blocks(module, function, &all, blocks[blocks.len() - 1]);
    copies.add_exit_edges(function, &all);
    let jump = function.terminator(shape.preheader);
    function.redefine(jump, Operation::Branch, &[condition], &[preheader, copies.block(preheader)]);
    let original = Shape { preheader, ..shape };
    let [preheader, header, latch] = [preheader, shape.header, shape.latch].map(|block| copies.block(block));
    Versions { original, copy: Shape { id: shape.id, preheader, header, latch }, copies }
}
