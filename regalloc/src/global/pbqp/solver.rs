//! Solves a problem by taking its graph apart, and choosing for the nodes in the opposite order.
//!
//! A node with up to two neighbours goes without loss (R0, R1, R2): what it would best do for each choice of theirs is
//! added to their costs. When there is no such node, one goes with its costs unsettled (RN). As Hames and Scholz propose,
//! that is a node that is sure of a register, or else the one that is cheapest to spill for each neighbour that it has.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::{EntityRef, EntitySet};
use smallvec::SmallVec;

use super::graph::{Cost, EdgeId, Graph, NodeId, SPILL};

pub(super) struct Solution {
    /// For each node.
    pub choices: Vec<usize>,
    /// How many nodes went by R0, R1, R2 and RN.
    pub reductions: [usize; 4],
}

pub(super) fn solve(mut graph: Graph) -> Solution {
    let mut queues = Queues::of(&graph);
    let (mut order, mut reductions) = (Vec::with_capacity(graph.nodes.len()), [0; 4]);
    while let Some(node) = queues.next(&graph) {
        graph.remove(node);
        match graph.nodes[node].edges[..] {
            [only] => fold_into_neighbour(&mut graph, node, only),
            [one, other] if one.0 < other.0 => fold_into_edge(&mut graph, node, one, other),
            [one, other] => fold_into_edge(&mut graph, node, other, one),
            _ => {}
        }
        graph.nodes[node].edges.iter().for_each(|&(neighbour, _)| queues.consider(&graph, neighbour));
        reductions[graph.nodes[node].edges.len().min(3)] += 1;
        order.push(node);
    }
    let mut choices = vec![SPILL; order.len()];
    for node in order.into_iter().rev() {
        choices[node.index()] = best_choice(&graph, node, &choices);
    }
    Solution { choices, reductions }
}

/// R1.
fn fold_into_neighbour(graph: &mut Graph, node: NodeId, (neighbour, edge): (NodeId, EdgeId)) {
    let contenders = contenders(graph, node, &[edge]);
    for theirs in 0..graph.nodes[neighbour].costs.len() {
        let cost = |ours: usize| graph.nodes[node].costs[ours] + graph.cost(edge, (node, ours), (neighbour, theirs));
        let least = contenders.iter().copied().map(cost).fold(cost(theirs), Cost::min);
        graph.nodes[neighbour].costs[theirs] += least - floor(graph, node, &contenders);
    }
}

/// R2. The first neighbour has the lower id.
fn fold_into_edge(graph: &mut Graph, node: NodeId, (low, to_low): (NodeId, EdgeId), (high, to_high): (NodeId, EdgeId)) {
    let (contenders, costs) = (contenders(graph, node, &[to_low, to_high]), &graph.nodes[node].costs);
    let floor = floor(graph, node, &contenders);
    let only_repels = |edge: EdgeId| graph.edges[edge].matrix.is_none() && graph.edges[edge].sharing >= 0.0;
    if only_repels(to_low) && only_repels(to_high) && contenders.get(2).is_some_and(|&third| costs[third] == floor) {
        return;
    }
    let least = |(row, column): (usize, usize)| {
        let cost = |ours: usize| {
            let choice = (node, ours);
            costs[ours] + graph.cost(to_low, choice, (low, row)) + graph.cost(to_high, choice, (high, column))
        };
        contenders.iter().copied().map(cost).fold(cost(row).min(cost(column)), Cost::min) - floor
    };
    let pairs = (0..costs.len()).flat_map(|row| (0..costs.len()).map(move |column| (row, column)));
    let matrix: Box<[Cost]> = pairs.map(least).collect();
    if matrix.iter().any(|&cost| cost != matrix[0]) {
        graph.add_matrix(low, high, matrix);
    }
}

/// The choices that may be a node's best, besides those that its neighbours make, the cheapest first. Without a matrix,
/// a neighbour changes the cost of one choice only.
fn contenders(graph: &Graph, node: NodeId, edges: &[EdgeId]) -> SmallVec<[usize; 40]> {
    let costs = &graph.nodes[node].costs;
    let mut choices: SmallVec<_> = (0..costs.len()).filter(|&choice| costs[choice].is_finite()).collect();
    choices.sort_by(|&one: &usize, &other| costs[one].total_cmp(&costs[other]));
    if edges.iter().all(|&edge| graph.edges[edge].matrix.is_none()) {
        choices.truncate(edges.len() + 1);
    }
    choices
}

/// What a node pays in any case. Leaving it out of what is handed on keeps sums small, and so precise.
fn floor(graph: &Graph, node: NodeId, contenders: &[usize]) -> Cost {
    contenders.first().map_or(0.0, |&cheapest| graph.nodes[node].costs[cheapest])
}

/// The first of the cheapest registers, given what the node's neighbours have chosen, unless its slot is cheaper still.
fn best_choice(graph: &Graph, node: NodeId, choices: &[usize]) -> usize {
    let mut costs: SmallVec<[Cost; 40]> = SmallVec::from_slice(&graph.nodes[node].costs);
    for &(neighbour, edge) in &graph.nodes[node].edges {
        let theirs = choices[neighbour.index()];
        let affected = if graph.edges[edge].matrix.is_some() { 0..costs.len() } else { theirs..theirs + 1 };
        affected.for_each(|ours| costs[ours] += graph.cost(edge, (node, ours), (neighbour, theirs)));
    }
    let choices = (1..costs.len()).chain([SPILL]).filter(|&choice| costs[choice].is_finite());
    choices.min_by(|&one, &other| costs[one].total_cmp(&costs[other])).unwrap_or(SPILL)
}

/// The nodes that are left, by how they can go. An entry may be out of date, and is checked when its turn comes.
#[derive(Default)]
struct Queues {
    reducible: Vec<NodeId>,
    sure: Vec<NodeId>,
    is_in_sure: EntitySet<NodeId>,
    /// All nodes, by the bits of their [`spill_rank`].
    by_spill_rank: BinaryHeap<Reverse<(u32, NodeId)>>,
}

impl Queues {
    fn of(graph: &Graph) -> Queues {
        let by_spill_rank = graph.nodes.keys().map(|node| Reverse((spill_rank(graph, node), node))).collect();
        let mut queues = Queues { by_spill_rank, ..Queues::default() };
        graph.nodes.keys().for_each(|node| queues.consider(graph, node));
        queues
    }

    fn consider(&mut self, graph: &Graph, node: NodeId) {
        if graph.nodes[node].degree <= 2 {
            self.reducible.push(node);
        } else if !self.is_in_sure.contains(node) && is_sure_of_a_register(graph, node) {
            self.is_in_sure.insert(node);
            self.sure.push(node);
        }
    }

    fn next(&mut self, graph: &Graph) -> Option<NodeId> {
        let is_left = |node: &NodeId| !graph.nodes[*node].is_removed;
        if let Some(node) = std::iter::from_fn(|| self.reducible.pop()).find(is_left) {
            return Some(node);
        }
        while let Some(node) = self.sure.pop() {
            self.is_in_sure.remove(node);
            if is_left(&node) && is_sure_of_a_register(graph, node) {
                return Some(node);
            }
        }
        loop {
            let Reverse((rank, node)) = self.by_spill_rank.pop()?;
            match is_left(&node).then(|| spill_rank(graph, node)) {
                Some(current) if current > rank => self.by_spill_rank.push(Reverse((current, node))),
                Some(_) => return Some(node),
                None => {}
            }
        }
    }
}

fn is_sure_of_a_register(graph: &Graph, node: NodeId) -> bool {
    let (registers, denied) = (&graph.nodes[node].costs[1..], graph.nodes[node].denied as usize);
    denied < registers.len() && denied < registers.iter().filter(|cost| cost.is_finite()).count()
}

/// The bits of a cost that is not negative sort as the cost does.
fn spill_rank(graph: &Graph, node: NodeId) -> u32 {
    let node = &graph.nodes[node];
    (node.costs[SPILL].max(0.0) / (node.degree + 1) as Cost).abs().to_bits()
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHOICES: usize = 4;

    /// Whole costs, so that sums are exact.
    fn graph_of(seed: u32, node_count: u32, edges: &[(u32, u32)]) -> Graph {
        let mut state = seed;
        let mut draw = |bound: u32| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (state >> 16) % bound
        };
        let mut graph = Graph::default();
        for _ in 0..node_count {
            let mut costs = vec![draw(30) as Cost];
            costs.extend((1..CHOICES).map(|_| if draw(4) == 0 { Cost::INFINITY } else { draw(3) as Cost }));
            graph.add_node(costs);
        }
        for &(one, other) in edges {
            let cost = if draw(3) == 0 { -(draw(9) as Cost) } else { Cost::INFINITY };
            graph.add_sharing_cost(NodeId::from_u32(one), NodeId::from_u32(other), cost);
        }
        graph
    }

    fn total(graph: &Graph, choices: &[usize]) -> Cost {
        let choice = |node: NodeId| (node, choices[node.index()]);
        let of_node = |node: NodeId| {
            let later = graph.nodes[node].edges.iter().filter(|edge| edge.0 > node);
            let of_edges: Cost = later.map(|&(other, edge)| graph.cost(edge, choice(node), choice(other))).sum();
            graph.nodes[node].costs[choice(node).1] + of_edges
        };
        graph.nodes.keys().map(of_node).sum()
    }

    #[test]
    fn reductions_without_loss_find_the_optimum() {
        let edges = [(0, 1), (1, 2), (2, 3), (3, 0), (0, 2), (3, 4)];
        for seed in 0..100 {
            let (graph, solution) = (graph_of(seed, 5, &edges), solve(graph_of(seed, 5, &edges)));
            let digits = |number: usize| [0, 1, 2, 3, 4].map(|place| number / CHOICES.pow(place) % CHOICES);
            let optimum = (0..CHOICES.pow(5)).map(|it| total(&graph, &digits(it))).fold(Cost::INFINITY, Cost::min);
            assert_eq!((total(&graph, &solution.choices), solution.reductions[3]), (optimum, 0), "seed {seed}");
        }
    }

    #[test]
    fn a_clique_spills_its_cheapest_nodes() {
        let mut graph = Graph::default();
        let nodes = [9.0, 2.0, Cost::INFINITY, 1.0, 7.0].map(|spill| graph.add_node(vec![spill, 0.0, 0.0, 0.0]));
        for (index, &one) in nodes.iter().enumerate() {
            nodes[..index].iter().for_each(|&other| graph.add_sharing_cost(one, other, Cost::INFINITY));
        }
        let Solution { mut choices, reductions } = solve(graph);
        assert_eq!((choices[1], choices[3], reductions), (SPILL, SPILL, [1, 1, 1, 2]));
        choices.sort_unstable();
        assert_eq!(choices, [SPILL, SPILL, 1, 2, 3]);
    }
}
