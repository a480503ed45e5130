//! Grows a tree of bundles from a seed. A bundle that two users share makes it a graph, and one of phis a cyclic one.

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use llc_ir::{BinaryOp, Operation, Type, Value};
use llc_opt_core::View;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::memory::{self, Addresses, Motion};
use super::operands;
use crate::costs::{Cost, Costs, Work};
use crate::lanewise::{Lanewise, is_lane};
use crate::vectors::{Mask, as_extract, mask_of};

const MAX_DEPTH: u32 = 64;
const MAX_NODES: usize = 200;
const MAX_PHI_EDGES: usize = 4;

pub type Bundle = SmallVec<[Value; 8]>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct NodeId(u32);
entity_impl!(NodeId);

#[derive(Clone, PartialEq)]
pub enum Kind {
    /// Of adjacent places, in order. The address is reckoned from that of lane `from`.
    Load {
        from: usize,
    },
    Store,
    Lanewise(Lanewise),
    /// Both are done on all lanes, and each lane takes one result.
    Alternating([BinaryOp; 2]),
    Phi,
    /// Put together from the scalars.
    Gather,
    /// The scalars are lanes of vectors that are there already.
    Extracts([Value; 2], Mask),
    /// Lanes of its one or two operands.
    Shuffle(Mask),
}

pub struct Node {
    pub kind: Kind,
    pub scalars: Bundle,
    pub operands: SmallVec<[NodeId; 3]>,
    /// The vector is computed right before this.
    pub place: Value,
}

impl Node {
    /// Whether it does the work of its scalars, which may then go.
    pub fn owns_scalars(&self) -> bool {
        !matches!(self.kind, Kind::Gather | Kind::Extracts(..) | Kind::Shuffle(_))
    }

    pub fn ty(&self, view: View) -> Type {
        let lane = view.accessed(self.scalars[0]).filter(|_| self.kind == Kind::Store).map(|(_, ty)| ty);
        Type::vector(lane.unwrap_or(view.ty(self.scalars[0])), self.scalars.len() as u32)
    }
}

/// What becomes of a scalar that a node owns.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Erased,
    Extracted,
    Kept,
}

#[derive(Clone, Copy)]
pub struct Owned {
    pub node: NodeId,
    pub lane: u32,
    pub fate: Fate,
}

pub struct Tree {
    pub nodes: PrimaryMap<NodeId, Node>,
    pub root: NodeId,
    pub owned: FxHashMap<Value, Owned>,
    /// Instructions outside that go once the root is a vector.
    pub consumers: Vec<Value>,
    /// Scalars that what replaces the consumers will use, at the root's place of use.
    pub pinned: Vec<(Value, Value)>,
}

impl Tree {
    pub fn has_vector_work(&self) -> bool {
        self.nodes[self.root].kind != Kind::Gather
    }

    /// For each lane, its place in memory, if the first bundle of so many loads is out of order.
    pub fn load_order(&self, lanes: usize) -> Option<Mask> {
        let is_load = |node: &Node| matches!(node.kind, Kind::Load { .. }) && node.scalars.len() == lanes;
        let first = self.nodes.keys().find(|&id| is_load(&self.nodes[id]))?;
        self.nodes.values().find_map(|node| match &node.kind {
            Kind::Shuffle(mask) if node.operands[..] == [first] && is_permutation(mask, lanes) => Some(mask.clone()),
            _ => None,
        })
    }
}

fn is_permutation(mask: &Mask, lanes: usize) -> bool {
    mask.len() == lanes && (0..lanes as u32).all(|lane| mask.contains(&Some(lane)))
}

/// Whether what is computed at `earlier` can serve at `later`, given that its block dominates that one's.
pub fn precedes(view: View, earlier: Value, later: Value) -> bool {
    view.block(earlier) != view.block(later) || view.comes_before(earlier, later)
}

pub struct Grower<'a, 'c> {
    view: View<'a>,
    costs: Costs<'a>,
    addresses: &'a mut Addresses,
    motion: Motion<'a, 'c>,
    nodes: PrimaryMap<NodeId, Node>,
    owned: FxHashMap<Value, Owned>,
}

impl<'a, 'c> Grower<'a, 'c> {
    pub fn new(
        view: View<'a>,
        costs: Costs<'a>,
        addresses: &'a mut Addresses,
        motion: Motion<'a, 'c>,
    ) -> Grower<'a, 'c> {
        Grower { view, costs, addresses, motion, nodes: PrimaryMap::new(), owned: FxHashMap::default() }
    }

    pub fn finish(self, root: NodeId) -> Tree {
        Tree { nodes: self.nodes, root, owned: self.owned, consumers: Vec::new(), pinned: Vec::new() }
    }

    /// `stores` go to adjacent places, in order.
    pub fn stores(&mut self, stores: &[Value]) -> Option<NodeId> {
        let place = self.motion.sink_stores(stores)?;
        let values: Bundle = stores.iter().map(|&store| self.view.operand(store, 0)).collect();
        Some(self.with_operands(Kind::Store, stores, place, &[values], 0))
    }

    /// A node for `scalars` that can serve at `user`.
    pub fn bundle(&mut self, scalars: &[Value], user: Value, depth: u32) -> NodeId {
        self.motion.spend(scalars.len());
        let is_open = depth < MAX_DEPTH && self.nodes.len() < MAX_NODES && is_lane(self.view.ty(scalars[0]));
        self.shared(scalars, user)
            .or_else(|| self.extracts(scalars, user))
            .or_else(|| is_open.then(|| self.fresh(scalars, user, depth))?)
            .unwrap_or_else(|| self.gather(scalars, user))
    }

    fn add(&mut self, kind: Kind, scalars: &[Value], operands: &[NodeId], place: Value) -> NodeId {
        let node = self.nodes.push(Node { kind, scalars: scalars.into(), operands: operands.into(), place });
        if self.nodes[node].owns_scalars() {
            self.owned.extend((0..).zip(scalars).map(|(lane, &it)| (it, Owned { node, lane, fate: Fate::Erased })));
        }
        node
    }

    fn with_operands(&mut self, kind: Kind, scalars: &[Value], place: Value, inputs: &[Bundle], depth: u32) -> NodeId {
        let node = self.add(kind, scalars, &[], place);
        self.nodes[node].operands = inputs.iter().map(|input| self.bundle(input, place, depth + 1)).collect();
        node
    }

    fn gather(&mut self, scalars: &[Value], user: Value) -> NodeId {
        let view = self.view;
        let is_same = |node: &Node| {
            node.kind == Kind::Gather && node.scalars[..] == *scalars && view.block(node.place) == view.block(user)
        };
        let Some((id, node)) = self.nodes.iter_mut().find(|(_, node)| is_same(node)) else {
            return self.add(Kind::Gather, scalars, &[], user);
        };
        if view.comes_before(user, node.place) {
            node.place = user;
        }
        id
    }

    /// If one or two nodes of the same type have all the scalars.
    fn shared(&mut self, scalars: &[Value], user: Value) -> Option<NodeId> {
        let (mut sources, mut mask) = (SmallVec::<[NodeId; 2]>::new(), Mask::new());
        let lanes = self.nodes[self.owned.get(&scalars[0])?.node].scalars.len();
        for scalar in scalars {
            let owned = self.owned.get(scalar)?;
            let side = position_among_two(&mut sources, owned.node)?;
            mask.push(Some(side * lanes as u32 + owned.lane));
        }
        let serves =
            |&id: &NodeId| self.nodes[id].scalars.len() == lanes && precedes(self.view, self.nodes[id].place, user);
        sources.iter().all(serves).then_some(())?;
        let is_whole = self.nodes[sources[0]].scalars[..] == *scalars;
        Some(if is_whole { sources[0] } else { self.add(Kind::Shuffle(mask), scalars, &sources, user) })
    }

    fn extracts(&mut self, scalars: &[Value], user: Value) -> Option<NodeId> {
        let (mut sources, mut mask) = (SmallVec::<[Value; 2]>::new(), Mask::new());
        let ty = self.view.ty(as_extract(&self.view, scalars[0])?.0);
        for &scalar in scalars {
            let (vector, lane) = as_extract(&self.view, scalar).filter(|it| self.view.ty(it.0) == ty)?;
            mask.push(Some(position_among_two(&mut sources, vector)? * ty.lanes() + lane));
        }
        Some(self.add(Kind::Extracts([sources[0], sources[sources.len() - 1]], mask), scalars, &[], user))
    }

    fn fresh(&mut self, scalars: &[Value], user: Value, depth: u32) -> Option<NodeId> {
        let view = self.view;
        let block = view.block_of(scalars[0])?;
        scalars.iter().all(|it| view.block_of(*it) == Some(block) && !self.owned.contains_key(it)).then_some(())?;
        let distinct: Bundle =
            scalars.iter().enumerate().filter(|(lane, it)| !scalars[..*lane].contains(it)).map(|it| *it.1).collect();
        if distinct.len() < scalars.len() {
            (distinct.len() > 1 && distinct.len().is_power_of_two()).then_some(())?;
            let source = self.bundle(&distinct, user, depth + 1);
            return Some(self.reordered(source, scalars, user));
        }
        match view.operation(scalars[0]) {
            Operation::Load(_) => self.loads(scalars, user),
            Operation::Phi => self.phis(scalars, depth),
            _ => self.operations(scalars, depth).or_else(|| self.halves(scalars, user, depth)),
        }
    }

    /// `source` has all the scalars.
    fn reordered(&mut self, source: NodeId, scalars: &[Value], user: Value) -> NodeId {
        let theirs = &self.nodes[source].scalars;
        if theirs[..] == *scalars {
            return source;
        }
        let mask = scalars.iter().map(|it| theirs.iter().position(|other| other == it).map(|lane| lane as u32));
        self.add(Kind::Shuffle(mask.collect()), scalars, &[source], user)
    }

    fn loads(&mut self, scalars: &[Value], user: Value) -> Option<NodeId> {
        let view = self.view;
        scalars
            .iter()
            .all(|&it| matches!(view.operation(it), Operation::Load(_)) && memory::is_simple_access(view, it))
            .then_some(())?;
        let Some(sorted) = self.addresses.sorted_if_adjacent(view, scalars) else {
            let (low, high) = scalars.split_at(scalars.len() / 2);
            let mut is_run = |half: &[Value]| half.len() > 1 && self.addresses.sorted_if_adjacent(view, half).is_some();
            return (is_run(low) && is_run(high)).then(|| self.joined(scalars, user, MAX_DEPTH - 1));
        };
        let place = self.motion.join_loads(&sorted)?;
        let is_hoisted = view.comes_before(place, sorted[0]);
        let from = if is_hoisted { sorted.iter().position(|&it| it == place)? } else { 0 };
        let load = self.add(Kind::Load { from }, &sorted, &[], place);
        Some(self.reordered(load, scalars, user))
    }

    /// For a bundle whose halves do different things.
    fn halves(&mut self, scalars: &[Value], user: Value, depth: u32) -> Option<NodeId> {
        let view = self.view;
        let is_alike = |half: &[Value]| {
            let operation = Lanewise::of(view, half[0]);
            half.len() > 1 && operation.is_some() && half.iter().all(|&it| Lanewise::of(view, it) == operation)
        };
        scalars.chunks(scalars.len() / 2).all(is_alike).then(|| self.joined(scalars, user, depth + 1))
    }

    fn joined(&mut self, scalars: &[Value], user: Value, depth: u32) -> NodeId {
        let (low, high) = scalars.split_at(scalars.len() / 2);
        let halves = [low, high].map(|half| self.bundle(half, user, depth));
        self.add(Kind::Shuffle(mask_of(0..scalars.len() as u32)), scalars, &halves, user)
    }

    fn phis(&mut self, scalars: &[Value], depth: u32) -> Option<NodeId> {
        let view = self.view;
        let sources = view.function.block_operands(scalars[0]);
        // The result of an invoke is not there before the end of its block, and two edges from a block share a value.
        let is_plain = |&source| {
            view.operation(view.terminator(source)).call_site().is_none()
                && sources.iter().filter(|&&other| other == source).count() == 1
        };
        (sources.len() <= MAX_PHI_EDGES && scalars.iter().all(|&it| view.is_phi(it)) && sources.iter().all(is_plain))
            .then_some(())?;
        let node = self.add(Kind::Phi, scalars, &[], scalars[0]);
        for &source in sources {
            let incoming: Bundle = scalars.iter().filter_map(|&phi| view.incoming_from(phi, source)).collect();
            let operand = self.bundle(&incoming, view.terminator(source), depth + 1);
            self.nodes[node].operands.push(operand);
        }
        Some(node)
    }

    fn operations(&mut self, scalars: &[Value], depth: u32) -> Option<NodeId> {
        let view = self.view;
        // A scalar may stay beside its lane, and two copies of a `freeze` might disagree.
        let main = Lanewise::of(view, scalars[0]).filter(|&it| it != Lanewise::Freeze)?;
        let input_type = view.ty(main.inputs(view, scalars[0])[0]);
        let mut kind = Kind::Lanewise(main);
        let mut inputs: SmallVec<[Bundle; 3]> = smallvec![Bundle::new(); main.inputs(view, scalars[0]).len()];
        let mut may_swap = SmallVec::<[bool; 8]>::new();
        for &scalar in scalars {
            let own = Lanewise::of(view, scalar)?;
            let mut operands = SmallVec::<[Value; 3]>::from_slice(own.inputs(view, scalar));
            match (main, own) {
                _ if own == main => {}
                (Lanewise::ICmp(main), Lanewise::ICmp(own)) if own.swapped() == main => operands.swap(0, 1),
                (Lanewise::FCmp(main), Lanewise::FCmp(own)) if own.swapped() == main => operands.swap(0, 1),
                (Lanewise::Binary(first), Lanewise::Binary(second)) if !main.may_trap() && !own.may_trap() => {
                    let both = Kind::Alternating([first, second]);
                    (kind == Kind::Lanewise(main) || kind == both).then_some(())?;
                    kind = both;
                }
                _ => return None,
            }
            (view.ty(operands[0]) == input_type).then_some(())?;
            inputs.iter_mut().zip(operands).for_each(|(input, operand)| input.push(operand));
            may_swap.push(own.is_commutative());
        }
        if let [left, right, ..] = &mut inputs[..] {
            operands::align(view, self.addresses, left, right, &may_swap);
        }
        let node = self.with_operands(kind, scalars, memory::span(view, scalars).1, &inputs, depth);
        if depth == 0 || !self.is_better_gathered(node, main) {
            return Some(node);
        }
        // Its operands were the last to be added, and own nothing.
        scalars.iter().for_each(|scalar| _ = self.owned.remove(scalar));
        self.nodes = std::mem::take(&mut self.nodes).into_iter().take(node.index()).map(|it| it.1).collect();
        None
    }

    /// Whether an operation on nothing but its own gathered vectors costs more than gathering its results.
    fn is_better_gathered(&self, id: NodeId, operation: Lanewise) -> bool {
        let (view, costs, node) = (self.view, self.costs, &self.nodes[id]);
        let later = || self.nodes.values().skip(id.index() + 1);
        let is_gathered = |&operand: &NodeId| self.nodes[operand].kind == Kind::Gather;
        // What comes from other blocks may be gathered once for a whole loop.
        let is_local = |it: &&Node| it.scalars.iter().any(|&it| view.block_of(it) == view.block_of(node.place));
        node.operands.iter().all(is_gathered) && later().all(|it| it.kind == Kind::Gather) && {
            let (work, lanes) = (Work::of(view, operation, node.scalars[0]), node.scalars.len() as u32);
            let inputs: Cost = later().filter(is_local).map(|it| costs.gather(view, &it.scalars)).sum();
            let scalar = Cost::from(lanes) * costs.instruction(view, operation, node.scalars[0]);
            inputs + costs.work(work, lanes) > scalar + costs.gather(view, &node.scalars)
        }
    }
}

/// Adds `item` unless it is there. `None` if it would be the third.
fn position_among_two<T: PartialEq + Copy>(known: &mut SmallVec<[T; 2]>, item: T) -> Option<u32> {
    if !known.contains(&item) {
        (known.len() < 2).then(|| known.push(item))?;
    }
    Some(u32::from(known[0] != item))
}
