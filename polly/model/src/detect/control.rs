//! Works out when each block runs.
//!
//! A branch on an affine condition divides the iterations. One on data does not: the blocks up to where its paths meet
//! again keep the iterations of the branch, and their statements get guards.

use llc_ir::graph::Loop;
use llc_ir::{Block, Operation};
use rustc_hash::FxHashMap;

use super::counters::Bounds;
use super::forms::Reader;
use super::formula::Formula;
use crate::Refusal;

pub(crate) struct Control {
    pub arrival: Arrival,
    pub departure: Departure,
    /// The block with the first branch on data that it depends on.
    pub decided_in: Option<Block>,
    /// The part of all runs that would come here if each branch were a toss and each loop ran once.
    share: u128,
}

pub(crate) enum Arrival {
    /// It runs exactly when this dominator does.
    With(Block),
    Header(Loop),
    ByEdges,
}

pub(crate) enum Departure {
    Jump,
    /// When the first destination is taken.
    Affine(Formula),
    ExitTest(Loop),
    Data,
}

#[derive(Default)]
pub(crate) struct Flow {
    /// With the block before the region.
    pub blocks: FxHashMap<Block, Control>,
    pub bounds: FxHashMap<Loop, Bounds>,
}

impl Reader<'_, '_> {
    pub fn flow(&mut self) -> Result<Flow, Refusal> {
        let (mut flow, [before, _]) = (Flow::default(), self.region.neighbours(self.view));
        let start =
            Control { arrival: Arrival::ByEdges, departure: Departure::Jump, decided_in: None, share: 1 << 127 };
        flow.blocks.insert(before, start);
        for &block in &self.region.blocks {
            let mut control = self.arrive(block, &mut flow)?;
            control.departure = self.depart(block, &control, &flow);
            flow.blocks.insert(block, control);
        }
        Ok(flow)
    }

    fn arrive(&mut self, block: Block, flow: &mut Flow) -> Result<Control, Refusal> {
        let view = self.view;
        let refuse = |reason| Err(Refusal::at(view.terminator(block), reason));
        let sources: Vec<Block> = view.predecessors(block).filter(|source| flow.blocks.contains_key(source)).collect();
        let edges: Vec<_> = sources.iter().map(|&source| self.edge(source, block, flow)).collect();
        let (share, decided_in) = (edges.iter().map(|edge| edge.0).sum(), edges[0].1);
        let control = |arrival, decided_in| Control { arrival, departure: Departure::Jump, decided_in, share };

        if let Some(of) = self.loops.innermost(block).filter(|_| self.loops.is_header(block)) {
            if decided_in.is_some() {
                return refuse("a loop runs under a condition that is not affine");
            }
            flow.bounds.insert(of, self.bounds(of)?);
            return Ok(control(Arrival::Header(of), None));
        }
        let dominators = view.dominators();
        let above = std::iter::successors(dominators.immediate(block), |&it| dominators.immediate(it));
        let mut above = above.take_while(|&it| self.region.contains(it));
        let twin = above.find(|&it| self.loops.innermost(it) == self.loops.innermost(block));
        match twin.filter(|twin| flow.blocks[twin].share == share) {
            Some(twin) => Ok(control(Arrival::With(twin), flow.blocks[&twin].decided_in)),
            None if edges.iter().all(|edge| edge.1 == decided_in) => Ok(control(Arrival::ByEdges, decided_in)),
            None => refuse("a block is reached both by affine conditions and by others"),
        }
    }

    /// The share of an edge, and the branch on data that it depends on.
    fn edge(&self, from: Block, to: Block, flow: &Flow) -> (u128, Option<Block>) {
        let source = &flow.blocks[&from];
        match source.departure {
            Departure::Jump => (source.share, source.decided_in),
            Departure::ExitTest(of) if !self.loops.contains(of, to) => {
                (flow.blocks[&self.loops.header(of)].share, None)
            }
            Departure::ExitTest(_) | Departure::Affine(_) => (source.share / 2, None),
            Departure::Data => (source.share / 2, source.decided_in.or(Some(from))),
        }
    }

    /// An exit test dominates its latch, so it depends on no other branch.
    fn depart(&mut self, block: Block, control: &Control, flow: &Flow) -> Departure {
        let terminator = self.view.terminator(block);
        let ended =
            self.loops.innermost(block).filter(|of| flow.bounds.get(of).is_some_and(|it| it.shape.exiting == block));
        match ended {
            Some(of) => Departure::ExitTest(of),
            None if self.view.operation(terminator) == Operation::Jump => Departure::Jump,
            None if control.decided_in.is_some() => Departure::Data,
            None => match self.condition(self.view.operand(terminator, 0), block, false) {
                Some((formula, _)) => Departure::Affine(formula),
                None => Departure::Data,
            },
        }
    }
}
