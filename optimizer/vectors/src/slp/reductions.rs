//! Seeds trees with the terms of a sum, or of another operation that may combine them in any order.

use llc_ir::{BinaryOp, CastOp, Flags, Operation, Type, Value};
use llc_opt_core::View;
use smallvec::SmallVec;

use super::Vectorizer;
use super::memory::{self, Address};
use super::tree::Bundle;
use crate::costs::{Cost, Work};
use crate::lanewise::Lanewise;
use crate::reducer::Reducer;

const MIN_LANES: usize = 4;
const MAX_TERMS: usize = 128;
/// A vector may take so many registers, which then need only one reduction across lanes.
const MAX_REGISTERS: usize = 4;

struct Reduction {
    reducer: Reducer,
    /// The operations, each before those that feed it.
    links: Vec<Value>,
    terms: Vec<Value>,
    flags: Flags,
}

/// Whether `operand` is a step of the same reduction as `user`.
fn is_link(view: View, operand: Value, user: Value) -> bool {
    view.operation(operand).opcode() == view.operation(user).opcode()
        && view.has_one_use(operand)
        && view.block_of(operand) == view.block_of(user)
        && Reducer::of(view, operand).is_some_and(|it| Reducer::of(view, user) == Some(it))
}

pub fn is_root(view: View, value: Value) -> bool {
    !view.ty(value).is_vector()
        && view.operands(value).iter().any(|&operand| is_link(view, operand, value))
        && view.users(value).next().is_some_and(|user| !is_link(view, value, user))
}

impl Reduction {
    fn of(view: View, root: Value) -> Option<Reduction> {
        let reducer = Reducer::of(view, root)?;
        let (mut links, mut terms, mut flags) = (Vec::new(), Vec::new(), Flags::FAST);
        let mut pending = SmallVec::<[Value; 8]>::from_elem(root, 1);
        while let Some(value) = pending.pop() {
            if value == root || links.len() + 1 < MAX_TERMS && is_link(view, value, root) {
                links.push(value);
                flags &= view.flags(value);
                pending.extend(reducer.operation.inputs(view, value).iter().rev().copied());
            } else {
                terms.push(value);
            }
        }
        let joins_bytes =
            reducer.operation == Lanewise::Binary(BinaryOp::Or) && terms.iter().all(|&it| is_piece(view, it));
        (terms.len() >= MIN_LANES && !joins_bytes).then_some(Reduction { reducer, links, terms, flags })
    }
}

/// Whether it is an extended load, perhaps shifted. The code generator makes one load of those.
fn is_piece(view: View, term: Value) -> bool {
    let skip = |value, operation| if view.operation(value) == operation { view.operand(value, 0) } else { value };
    let source = skip(skip(term, Operation::Binary(BinaryOp::Shl)), Operation::Cast(CastOp::ZExt));
    source != term && matches!(view.operation(source), Operation::Load(_))
}

impl Vectorizer<'_, '_> {
    pub(super) fn try_reduction(&mut self, mut root: Value) {
        while let Some(reduction) = Reduction::of(self.context.view(), root)
            && let Some(rest) = self.reduce_some(&reduction)
        {
            root = rest;
        }
    }

    /// Vectorizes one bundle of terms, and returns the new root.
    fn reduce_some(&mut self, reduction: &Reduction) -> Option<Value> {
        let view = self.context.view();
        let mut key = |term: Value| {
            (view.block_of(term), view.operation(term).opcode() as u8, first_load(view, &mut self.addresses, term))
        };
        let mut terms: Vec<_> = reduction.terms.iter().map(|&term| (key(term), term)).collect();
        terms.sort_by_key(|it| it.0);
        let widest = MAX_REGISTERS * self.costs.full_lanes(view.ty(reduction.links[0])) as usize;
        let family = |(block, opcode, address): (_, u8, Option<Address>)| (block, opcode, address.map(|it| it.base));
        for alike in
            terms.chunk_by(|first, second| family(first.0) == family(second.0)).filter(|it| it[0].0.0.is_some())
        {
            let mut lanes = widest.min(1 << alike.len().ilog2());
            while lanes >= MIN_LANES {
                for start in (0..=alike.len() - lanes).step_by(lanes / 2) {
                    let mut bundle: Bundle = alike[start..start + lanes].iter().map(|it| it.1).collect();
                    if let Some(root) = self.reduce(reduction, &mut bundle) {
                        return Some(root);
                    }
                }
                lanes /= 2;
            }
        }
        None
    }

    fn reduce(
        &mut self,
        Reduction { reducer, links, terms, flags }: &Reduction,
        bundle: &mut [Value],
    ) -> Option<Value> {
        let root = links[0];
        let mut tree = self.grow_in_any_order(bundle, root).filter(|tree| !tree.owned.contains_key(&root))?;
        let mut rest = terms.clone();
        for term in &*bundle {
            rest.remove(rest.iter().position(|it| it == term)?);
        }
        tree.consumers.clone_from(links);
        tree.pinned = rest.iter().map(|&term| (term, root)).collect();
        let ty = Type::vector(self.context.function.ty(root), bundle.len() as u32);
        let saved = (bundle.len() as Cost - 1) * self.costs.work(Work::new(reducer.operation, ty), 1);
        let mut result = None;
        self.commit(tree, self.costs.reduction(*reducer, ty) - saved, |context, vector| {
            let mut builder = context.function.before(context.module, root);
            let reduced = reducer.across_lanes(&mut builder, vector, *flags);
            let total = rest.iter().fold(reduced, |total, &term| reducer.combine(&mut builder, total, term, *flags));
            drop(builder);
            context.function.replace(root, total);
            links[1..].iter().for_each(|&link| context.function.erase(link));
            result = Some(total);
        });
        result
    }
}

/// The address of a load that `term` is computed from, by which like terms are put in order.
fn first_load(view: View, addresses: &mut memory::Addresses, term: Value) -> Option<Address> {
    const MAX_STEPS: usize = 6;
    let first_input = |&value: &Value| Some(Lanewise::of(view, value)?.inputs(view, value)[0]);
    let end = std::iter::successors(Some(term), first_input).take(MAX_STEPS).last()?;
    matches!(view.operation(end), Operation::Load(_)).then(|| addresses.of(view, end))
}
