//! The graph of one piece: its nodes are bundles, and the piece's parts within blocks lie between them.
//!
//! A piece may be live in thousands of blocks and be used in two. So the graph starts with the parts that have
//! occurrences, and is extended only where a search goes.

use std::ops::Range;

use super::bundles::{Bundles, ENTRY, EXIT};
use crate::global::matrix::Matrix;
use crate::global::piece::{PieceId, Span};
use crate::liveness::{Numbering, Occurrence, Position, Segment, covers};

pub(super) const NONE: u32 = u32::MAX;

/// A stretch of the piece within one block, that reaches at least one of its borders.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub segment: Segment,
    pub occurrences: Span,
    /// What a load and a store cost here.
    pub load: f32,
    pub store: f32,
    /// The bundles that it is live in from and live out to.
    pub nodes: [u32; 2],
    /// That of its block.
    pub exit: Position,
    pub loop_depth: u8,
    /// Whether the value is live behind it.
    pub continues: bool,
}

/// The piece, and what its graph is made from.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub id: PieceId,
    pub segments: &'a [Segment],
    pub occurrences: &'a [Occurrence],
    /// The segments of the whole value.
    pub range: &'a [Segment],
    pub numbering: &'a Numbering,
    pub frequencies: &'a [f32],
    pub bundles: &'a Bundles,
    pub matrix: &'a Matrix,
    /// What an instruction costs besides its executions.
    pub size_cost: f32,
    /// Storing behind every definition is always possible, so no store costs more than that.
    pub dearest_store: f32,
}

/// Its buffers serve one piece after the other.
pub(super) struct Graph {
    pub parts: Vec<Part>,
    /// The parts with occurrences, which are the first.
    pub seed_count: usize,
    /// For each border, the last piece that had a part there, and that part.
    at_border: Vec<(Option<PieceId>, u32)>,
    /// For each bundle, the last piece that asked for its links, and where they are.
    at_node: Vec<(Option<PieceId>, Span)>,
    links: Vec<u32>,
}

impl Graph {
    pub fn new(border_count: usize) -> Graph {
        let (at_border, at_node) = (vec![(None, NONE); border_count], vec![(None, Span::default()); border_count]);
        Graph { parts: Vec::new(), seed_count: 0, at_border, at_node, links: Vec::new() }
    }

    pub fn start(&mut self, subject: &Subject) {
        self.parts.clear();
        self.links.clear();
        let mut next = 0;
        while let Some(first) = subject.occurrences.get(next) {
            let number = subject.numbering.block_number(first.start());
            let segment = part_at(subject, number, first.start()).expect("the piece holds its occurrences");
            let count = subject.occurrences[next..].iter().take_while(|it| it.start() < segment.end).count();
            self.add_part(subject, number, segment, Span::new(next..next + count));
            next += count;
        }
        self.seed_count = self.parts.len();
    }

    #[inline]
    fn add_part(&mut self, subject: &Subject, number: usize, segment: Segment, occurrences: Span) {
        let block = &subject.numbering.blocks[number];
        let mut nodes = [NONE; 2];
        for (side, is_reached) in [(ENTRY, segment.start == block.start), (EXIT, segment.end == block.end)] {
            if is_reached {
                nodes[side] = subject.bundles.of_border[2 * number + side];
                self.at_border[2 * number + side] = (Some(subject.id), self.parts.len() as u32);
            }
        }
        if nodes != [NONE; 2] {
            let load = subject.frequencies[number] + subject.size_cost;
            self.parts.push(Part {
                segment,
                occurrences,
                load,
                store: load.min(subject.dearest_store),
                nodes,
                exit: block.exit,
                loop_depth: subject.bundles.loop_depths[number],
                continues: nodes[EXIT] != NONE || covers(subject.range, segment.end),
            });
        }
    }

    /// The numbers of a node's [links](Graph::link).
    #[inline]
    pub fn links(&mut self, subject: &Subject, node: u32) -> Range<usize> {
        if self.at_node[node as usize].0 != Some(subject.id) {
            self.extend(subject, node as usize);
        }
        self.known_links(node)
    }

    /// The same, for a node whose links have been asked for before.
    #[inline]
    pub fn known_links(&self, node: u32) -> Range<usize> {
        self.at_node[node as usize].1.range()
    }

    /// The index of a part, and the side of it that the node is on.
    #[inline]
    pub fn link(&self, number: usize) -> (usize, usize) {
        let link = self.links[number] as usize;
        (link / 2, link % 2)
    }

    fn extend(&mut self, subject: &Subject, node: usize) {
        let first = self.links.len();
        for &border in subject.bundles.borders.get(node) {
            let (number, side) = (border as usize / 2, border as usize % 2);
            if self.at_border[border as usize].0 != Some(subject.id) {
                let block = &subject.numbering.blocks[number];
                let position = if side == ENTRY { block.start } else { block.end - 1 };
                let Some(segment) = part_at(subject, number, position) else { continue };
                self.add_part(subject, number, segment, Span::default());
            }
            self.links.push(2 * self.at_border[border as usize].1 + side as u32);
        }
        self.at_node[node] = (Some(subject.id), Span::new(first..self.links.len()));
    }
}

/// What the piece has of a block around a position in it.
#[inline]
fn part_at(subject: &Subject, number: usize, position: Position) -> Option<Segment> {
    let whole = subject.segments.get(subject.segments.partition_point(|segment| segment.end <= position))?;
    let block = &subject.numbering.blocks[number];
    (whole.start <= position).then(|| Segment { start: whole.start.max(block.start), end: whole.end.min(block.end) })
}
