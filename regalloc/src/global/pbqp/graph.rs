//! A problem: nodes with a cost for each of their choices, and edges with a cost for each pair of choices.
//!
//! Nearly all edges only say what it costs that both ends take the same register, which is one number. Only the solver
//! makes edges with a full matrix.

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

pub(super) type Cost = f32;

/// The first choice of every node. The others are registers, and the two ends of an edge have the same ones.
pub(super) const SPILL: usize = 0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct NodeId(u32);
entity_impl!(NodeId);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct EdgeId(u32);
entity_impl!(EdgeId);

pub(super) struct Node {
    pub costs: Vec<Cost>,
    /// Each with the node at its other end, which may have been removed.
    pub edges: Vec<(NodeId, EdgeId)>,
    /// The number of neighbours that are left.
    pub degree: u32,
    /// How many registers those could deny it, at worst.
    pub denied: u32,
    pub is_removed: bool,
}

#[derive(Default)]
pub(super) struct Edge {
    /// What it costs that both ends take the same register.
    pub sharing: Cost,
    /// Further costs, with a row for each choice of the end with the lower id.
    pub matrix: Option<Box<[Cost]>>,
    /// How many choices of one end a single choice of the other rules out, at worst.
    denies: u32,
}

#[derive(Default)]
pub(super) struct Graph {
    pub nodes: PrimaryMap<NodeId, Node>,
    pub edges: PrimaryMap<EdgeId, Edge>,
    index: FxHashMap<(NodeId, NodeId), EdgeId>,
}

impl Graph {
    pub fn add_node(&mut self, costs: Vec<Cost>) -> NodeId {
        self.nodes.push(Node { costs, edges: Vec::new(), degree: 0, denied: 0, is_removed: false })
    }

    pub fn add_sharing_cost(&mut self, one: NodeId, other: NodeId, cost: Cost) {
        let mut registers = self.nodes[one].costs.iter().zip(&self.nodes[other].costs).skip(1);
        if registers.any(|(ours, theirs)| ours.is_finite() && theirs.is_finite()) {
            self.change_edge(one, other, |edge| edge.sharing += cost);
        }
    }

    /// `matrix` has a row for each choice of `low`, which has the lower id.
    pub fn add_matrix(&mut self, low: NodeId, high: NodeId, matrix: Box<[Cost]>) {
        self.change_edge(low, high, |edge| match &mut edge.matrix {
            Some(known) => known.iter_mut().zip(matrix).for_each(|(known, cost)| *known += cost),
            None => edge.matrix = Some(matrix),
        });
    }

    fn change_edge(&mut self, one: NodeId, other: NodeId, change: impl FnOnce(&mut Edge)) {
        let id = *self.index.entry((one.min(other), one.max(other))).or_insert_with(|| {
            let id = self.edges.push(Edge::default());
            for (node, neighbour) in [(one, other), (other, one)] {
                self.nodes[node].edges.push((neighbour, id));
                self.nodes[node].degree += 1;
            }
            id
        });
        let edge = &mut self.edges[id];
        change(edge);
        let denies = u32::from(edge.sharing.is_infinite()) + edge.matrix.as_deref().map_or(0, most_infinite_in_a_line);
        let added = denies - std::mem::replace(&mut edge.denies, denies);
        [one, other].into_iter().for_each(|node| self.nodes[node].denied += added);
    }

    /// Takes a node out of the graph. It keeps the edges that it has at this moment, for making its choice later.
    pub fn remove(&mut self, node: NodeId) {
        let mut edges = std::mem::take(&mut self.nodes[node].edges);
        edges.retain(|&(neighbour, _)| !self.nodes[neighbour].is_removed);
        for &(neighbour, edge) in &edges {
            self.nodes[neighbour].degree -= 1;
            self.nodes[neighbour].denied -= self.edges[edge].denies;
        }
        (self.nodes[node].edges, self.nodes[node].is_removed) = (edges, true);
    }

    /// What an edge costs for a choice of each of its ends.
    #[inline]
    pub fn cost(&self, edge: EdgeId, one: (NodeId, usize), other: (NodeId, usize)) -> Cost {
        let Edge { sharing, matrix, .. } = &self.edges[edge];
        let shared = if one.1 == other.1 && one.1 != SPILL { *sharing } else { 0.0 };
        let Some(matrix) = matrix else { return shared };
        let (row, column) = if one.0 < other.0 { (one.1, other.1) } else { (other.1, one.1) };
        shared + matrix[row * self.nodes[one.0].costs.len() + column]
    }
}

/// The most infinite costs that one row or column of a square matrix has.
fn most_infinite_in_a_line(matrix: &[Cost]) -> u32 {
    let size = matrix.len().isqrt();
    let count =
        |start: usize, step: usize| (0..size).filter(|index| matrix[start + index * step].is_infinite()).count();
    (0..size).map(|line| count(line * size, 1).max(count(line, size))).max().unwrap_or(0) as u32
}
