//! Positions in a function.
//!
//! Blocks are numbered in reverse post-order. Each instruction has two positions: it reads at the even one and writes
//! at the odd one. A block starts with a *label*, two positions without an instruction, so that a value can be live on
//! entry and yet be gone before the first instruction.

use std::ops::RangeInclusive;

use cranelift_entity::packed_option::PackedOption;
use llc_ir::graph::Lists;
use llc_machine_ir::{Analyses, Block, Inst, MachineFunction};

use super::Segment;
use crate::code::first_exit;

pub(crate) type Position = u32;

#[derive(Clone, Copy)]
pub(crate) struct BlockSpan {
    pub block: Block,
    pub start: Position,
    /// That of the first instruction by which control may leave.
    pub exit: Position,
    pub end: Position,
}

impl BlockSpan {
    /// The position of the first instruction.
    #[inline]
    pub fn body(&self) -> Position {
        self.start + 2
    }
}

pub(crate) struct Numbering {
    pub blocks: Vec<BlockSpan>,
    predecessors: Lists<u32>,
    /// For each pair of positions, its instruction and the number of its block.
    rows: Vec<(PackedOption<Inst>, u32)>,
}

impl Numbering {
    /// Numbers the reachable instructions, and shows each to `visit` with its block and its even position.
    #[inline]
    pub fn of(
        function: &MachineFunction,
        analyses: &Analyses,
        mut visit: impl FnMut(&BlockSpan, Position, Inst),
    ) -> Numbering {
        let cfg = analyses.cfg(function);
        let order = cfg.reverse_post_order();
        let mut rows = Vec::with_capacity(function.inst_count() + order.len());
        let mut blocks = Vec::with_capacity(order.len());
        for (&block, number) in order.iter().zip(0..) {
            let mut span = BlockSpan { block, start: 2 * rows.len() as u32, exit: Position::MAX, end: 0 };
            let exit = first_exit(function, block);
            rows.push((None.into(), number));
            for inst in function.insts(block) {
                let position = 2 * rows.len() as u32;
                if Some(inst) == exit {
                    span.exit = position;
                }
                rows.push((inst.into(), number));
                visit(&span, position, inst);
            }
            span.end = 2 * rows.len() as u32;
            span.exit = span.exit.min(span.end);
            blocks.push(span);
        }
        let edges = order.iter().zip(0..).flat_map(|(&block, number)| {
            cfg.successors(block).iter().map(move |&successor| (cfg.position(successor) as usize, number))
        });
        Numbering { predecessors: Lists::group(order.len(), edges), blocks, rows }
    }

    /// The position behind the last.
    pub fn end(&self) -> Position {
        2 * self.rows.len() as u32
    }

    #[inline]
    pub fn inst(&self, position: Position) -> Inst {
        self.rows[position as usize / 2].0.expect("the position is not that of a label")
    }

    #[inline]
    pub fn block_number(&self, position: Position) -> usize {
        self.rows[position as usize / 2].1 as usize
    }

    #[inline]
    pub fn block(&self, position: Position) -> &BlockSpan {
        &self.blocks[self.block_number(position)]
    }

    /// The numbers of the blocks whose starts lie in a segment.
    pub fn blocks_started_in(&self, segment: Segment) -> RangeInclusive<usize> {
        let is_within_first = self.block(segment.start).start < segment.start;
        self.block_number(segment.start) + usize::from(is_within_first)..=self.block_number(segment.end - 1)
    }

    #[inline]
    pub fn predecessors(&self, number: usize) -> impl Iterator<Item = usize> {
        self.predecessors.get(number).iter().map(|&predecessor| predecessor as usize)
    }

    /// The frequency of each block, by its number.
    pub fn frequencies(&self, function: &MachineFunction, analyses: &Analyses) -> Vec<f32> {
        if self.blocks.len() == 1 {
            return vec![1.0];
        }
        let frequencies = analyses.frequencies(function);
        self.blocks.iter().map(|span| frequencies.of_block(span.block)).collect()
    }
}
