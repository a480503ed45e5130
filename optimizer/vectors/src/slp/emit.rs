//! Writes the vectors of a tree, and then removes the scalars that they replace.

use cranelift_entity::SecondaryMap;
use llc_ir::{Access, Cursor, Flags, Module, Operation, Value};
use llc_opt_core::{Function, cleanup};
use smallvec::SmallVec;

use super::profit::alternation;
use super::tree::{Fate, Kind, Node, NodeId, Tree};
use crate::lanewise::{Lanewise, lane_bytes};
use crate::vectors::{gather, inherit_memory_attachments, permute};

pub struct Emitted {
    pub root: Value,
    vectors: SecondaryMap<NodeId, Option<Value>>,
}

struct Emitter<'a> {
    module: &'a Module,
    function: &'a mut Function,
    tree: &'a Tree,
    vectors: SecondaryMap<NodeId, Option<Value>>,
}

/// The scalars are left as they are.
pub fn vectors(module: &Module, function: &mut Function, tree: &Tree) -> Emitted {
    let mut emitter = Emitter { module, function, tree, vectors: SecondaryMap::new() };
    let phis = || tree.nodes.iter().filter(|(_, node)| node.kind == Kind::Phi);
    for (id, node) in phis() {
        let (block, ty) = (emitter.function.block(node.place), node.ty(emitter.function.view(module)));
        emitter.vectors[id] = Some(emitter.function.add_phi(block, ty, &[]));
    }
    // Operands have higher ids, mostly, so this order keeps the recursion shallow.
    tree.nodes.keys().rev().for_each(|id| _ = emitter.vector(id));
    for (id, node) in phis() {
        let sources = SmallVec::<[_; 4]>::from_slice(emitter.function.block_operands(node.scalars[0]));
        let incoming: SmallVec<[_; 4]> = node.operands.iter().map(|&it| emitter.vector(it)).zip(sources).collect();
        let phi = emitter.vector(id);
        emitter.function.set_incoming(phi, &incoming);
    }
    Emitted { root: emitter.vector(tree.root), vectors: emitter.vectors }
}

impl Emitter<'_> {
    fn vector(&mut self, id: NodeId) -> Value {
        if let Some(known) = self.vectors[id] {
            return known;
        }
        let node = &self.tree.nodes[id];
        let inputs: SmallVec<[Value; 3]> = node.operands.iter().map(|&operand| self.vector(operand)).collect();
        let vector = self.build(node, &inputs);
        self.vectors[id] = Some(vector);
        vector
    }

    fn build(&mut self, node: &Node, inputs: &[Value]) -> Value {
        let (view, first) = (self.function.view(self.module), node.scalars[0]);
        let (ty, picks) = (node.ty(view), alternation(view, node));
        let access = view.operation(first).access().map(|it| Access::plain(it.align));
        let mut builder = self.function.before(self.module, node.place);
        let common_flags = |body: &llc_ir::Body, is_member: &dyn Fn(Operation) -> bool| {
            let members = node.scalars.iter().filter(|&&it| is_member(body.operation(it)));
            members.fold(Flags::all(), |flags, &it| flags & body.flags(it))
        };
        match (&node.kind, access) {
            (Kind::Gather, _) => gather(&mut builder, &node.scalars),
            (Kind::Extracts([first, second], mask), _) if first != second => builder.shuffle(*first, *second, mask),
            (Kind::Extracts([only, _], mask), _) => permute(&mut builder, *only, mask),
            (Kind::Shuffle(mask), _) if inputs.len() == 2 => builder.shuffle(inputs[0], inputs[1], mask),
            (Kind::Shuffle(mask), _) => permute(&mut builder, inputs[0], mask),
            (Kind::Lanewise(operation), _) => {
                let flags = common_flags(builder.body, &|_| true);
                operation.build(&mut builder, ty.element(), inputs, flags)
            }
            (Kind::Alternating(both), _) => {
                let [main, other] = both.map(|op| {
                    let flags = common_flags(builder.body, &|operation| operation == Operation::Binary(op));
                    Lanewise::Binary(op).build(&mut builder, ty.element(), inputs, flags)
                });
                builder.shuffle(main, other, &picks)
            }
            (&Kind::Load { from }, Some(access)) => {
                let known = builder.body.operand(node.scalars[from], 0);
                let address = builder.offset(known, -(from as i64) * lane_bytes(ty));
                let load = builder.load(ty, address, access);
                inherit_memory_attachments(builder.body, load, &node.scalars);
                load
            }
            (Kind::Store, Some(access)) => {
                let address = builder.body.operand(first, 1);
                let store = builder.store(inputs[0], address, access);
                inherit_memory_attachments(builder.body, store, &node.scalars);
                store
            }
            _ => unreachable!("phis are made first, and a load or a store has an access"),
        }
    }
}

impl Emitted {
    /// For when the consumers are gone.
    pub fn retire_scalars(self, module: &Module, function: &mut Function, tree: &Tree) {
        let mut doomed = Vec::new();
        for (id, node) in tree.nodes.iter().filter(|(_, node)| node.owns_scalars()) {
            let vector = self.vectors[id].expect("every node has been emitted");
            for &scalar in &node.scalars {
                let owned = tree.owned[&scalar];
                if owned.fate == Fate::Extracted {
                    let place = match function.next(vector) {
                        Some(next) if node.kind != Kind::Phi => next,
                        _ => function.first_insertion_point(function.block(vector)),
                    };
                    let location = function.location(scalar);
                    let lane = function.at(module, Cursor::Before(place), location).extract_element(vector, owned.lane);
                    function.replace_uses(scalar, lane);
                }
                doomed.extend((owned.fate != Fate::Kept).then_some(scalar));
            }
        }
        let mut inputs: Vec<Value> = doomed.iter().flat_map(|&scalar| function.operands(scalar)).copied().collect();
        inputs.extend(&tree.nodes[tree.root].scalars);
        doomed.into_iter().for_each(|scalar| function.discard(scalar));
        inputs.into_iter().for_each(|input| _ = cleanup::erase_if_dead(module, function, input));
    }
}
