//! What `print<NAME>` shows. Each printer appends to a text, and gives a line to each block, value or instruction.
//!
//! Where the passes have an analysis, that very one is shown. The others are worked out here, as plainly as possible.

pub mod costs;
pub mod graph;
pub mod liveness;

use std::fmt::Display;

use llc_ir::TargetInfo;
use llc_machine_ir::{Analyses, Block, FunctionText, MachineFunction};

#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub function: &'a MachineFunction,
    pub text: FunctionText<'a>,
    pub analyses: &'a Analyses,
    pub target: &'a dyn TargetInfo,
}

fn name(block: Block) -> String {
    format!("%bb.{}", block.as_u32())
}

/// Each item behind a space.
fn spaced(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| format!(" {item}")).collect()
}

/// In the order of their numbers.
fn names(blocks: impl IntoIterator<Item = Block>) -> String {
    let mut blocks: Vec<Block> = blocks.into_iter().collect();
    blocks.sort_unstable();
    blocks.dedup();
    spaced(blocks.into_iter().map(name))
}

/// Deeper levels line up, so that the text of a deep tree stays linear.
fn indent(depth: usize) -> String {
    "  ".repeat(1 + depth.min(32))
}
