//! Decides which scalars of a tree can go, and from that what vectorizing it costs.

use llc_ir::graph::Loops;
use llc_ir::{Block, Operation, Value};
use llc_opt_core::{Use, View};

use super::tree::{Fate, Kind, Node, Tree, precedes};
use crate::costs::{Amount, Cost, Costs, Work};
use crate::lanewise::Lanewise;
use crate::vectors::Mask;

/// Each level of loops counts four times as much as the one around it, up to this depth.
const MAX_LOOP_DEPTH: u32 = 8;

/// The cost of the vectors less that of the scalars that go. `extra` is spent where the first consumer is.
pub fn cost(view: View, costs: Costs, loops: &Loops, tree: &mut Tree, extra: Cost) -> Cost {
    decide_fates(view, costs, tree);
    let judge = Judge { view, costs, loops, tree };
    let consumed = tree.consumers.first().map_or(0, |&consumer| extra * judge.weight(view.block(consumer)));
    consumed + tree.nodes.values().map(|node| judge.node(node)).sum::<Cost>()
}

/// A scalar that is still read is extracted, if the vector is ready by then. Otherwise it stays, and reads its operands.
fn decide_fates(view: View, costs: Costs, tree: &mut Tree) {
    let place_of = |it: Use| if view.is_phi(it.user) { view.terminator(view.block_of_use(it)) } else { it.user };
    let mut reads = tree.pinned.clone();
    for node in tree.nodes.values() {
        match node.kind {
            Kind::Gather => reads.extend(node.scalars.iter().map(|&scalar| (scalar, node.place))),
            Kind::Load { from } => reads.push((view.operand(node.scalars[from], 0), node.place)),
            Kind::Store => reads.push((view.operand(node.scalars[0], 1), node.place)),
            _ => {}
        }
        for &scalar in node.scalars.iter().filter(|_| node.owns_scalars()) {
            let is_outside = |it: &Use| !tree.owned.contains_key(&it.user) && !tree.consumers.contains(&it.user);
            reads.extend(view.uses(scalar).filter(is_outside).map(|it| (scalar, place_of(it))));
        }
    }
    while let Some((scalar, place)) = reads.pop() {
        let Some(owned) = tree.owned.get_mut(&scalar).filter(|it| it.fate != Fate::Kept) else { continue };
        let node = &tree.nodes[owned.node];
        let is_cheap_as_it_is = matches!(node.kind, Kind::Load { .. }) && costs.extract(node.ty(view), owned.lane) > 0;
        if precedes(view, node.place, place) && !is_cheap_as_it_is {
            owned.fate = Fate::Extracted;
        } else {
            owned.fate = Fate::Kept;
            reads.extend(view.operands(scalar).iter().map(|&operand| (operand, scalar)));
        }
    }
}

struct Judge<'a> {
    view: View<'a>,
    costs: Costs<'a>,
    loops: &'a Loops,
    tree: &'a Tree,
}

impl Judge<'_> {
    fn weight(&self, block: Block) -> Cost {
        1 << (2 * self.loops.depth(block).min(MAX_LOOP_DEPTH))
    }

    fn node(&self, node: &Node) -> Cost {
        let (view, costs, ty) = (self.view, self.costs, node.ty(self.view));
        let weight = self.weight(view.block(node.place));
        let vector = match &node.kind {
            Kind::Gather => return self.gather(node, weight),
            Kind::Load { .. } | Kind::Store => costs.access(ty),
            Kind::Phi => 0,
            Kind::Lanewise(operation) => costs.work(self.work(node, *operation), ty.lanes()),
            Kind::Alternating(both) => {
                let work = both.map(|op| costs.work(self.work(node, Lanewise::Binary(op)), ty.lanes()));
                work[0] + work[1] + costs.shuffle(ty, &alternation(view, node))
            }
            Kind::Shuffle(mask) => costs.shuffle(self.tree.nodes[node.operands[0]].ty(view), mask),
            Kind::Extracts([source, _], mask) => {
                let source = view.ty(*source);
                let lanes = node.scalars.iter().zip(mask.iter().flatten()).filter(|(it, _)| self.is_left_unused(**it));
                costs.shuffle(source, mask)
                    - lanes.map(|(_, lane)| costs.extract(source, lane % source.lanes())).sum::<Cost>()
            }
        };
        let owned = node.scalars.iter().filter(|_| node.owns_scalars());
        weight * vector + owned.map(|&scalar| self.scalar(node, scalar, weight)).sum::<Cost>()
    }

    fn is_left_unused(&self, scalar: Value) -> bool {
        let goes = |user| self.tree.owned.get(&user).is_some_and(|it| it.fate != Fate::Kept);
        self.view.users(scalar).all(|user| goes(user) || self.tree.consumers.contains(&user))
    }

    fn scalar(&self, node: &Node, scalar: Value, weight: Cost) -> Cost {
        let (view, owned) = (self.view, self.tree.owned[&scalar]);
        let own = match Lanewise::of(view, scalar) {
            Some(operation) => self.costs.instruction(view, operation, scalar),
            None => Cost::from(node.kind != Kind::Phi),
        };
        match owned.fate {
            Fate::Kept => 0,
            Fate::Erased => -own * weight,
            Fate::Extracted => {
                // An extract that is read only after a loop sinks out of it.
                let readers = view.users(scalar).filter(|user| !self.tree.owned.contains_key(user));
                let busiest = readers.map(|user| self.weight(view.block(user))).max().unwrap_or(weight);
                self.costs.extract(node.ty(view), owned.lane) * busiest.min(weight) - own * weight
            }
        }
    }

    fn work(&self, node: &Node, operation: Lanewise) -> Work {
        let last = &self.tree.nodes[node.operands[node.operands.len() - 1]];
        let amount = Amount::of_lanes(self.view, &last.scalars);
        Work { amount, ..Work::of(self.view, operation, node.scalars[0]) }
    }

    fn gather(&self, node: &Node, weight: Cost) -> Cost {
        // What does not change in a loop is gathered ahead of it.
        let homes = node.scalars.iter().filter_map(|&it| self.view.block_of(it));
        let busiest = homes.map(|home| self.weight(home)).max().unwrap_or(1);
        self.costs.gather(self.view, &node.scalars) * busiest.clamp((weight / 4).max(1), weight)
    }
}

/// Which of the two results of an alternating node each lane takes.
pub fn alternation(view: View, node: &Node) -> Mask {
    let (lanes, main): (u32, Operation) = (node.scalars.len() as u32, view.operation(node.scalars[0]));
    (0..)
        .zip(&node.scalars)
        .map(|(lane, &it)| Some(if view.operation(it) == main { lane } else { lanes + lane }))
        .collect()
}
