//! Seeds trees with the scalars that are inserted into a vector, with the two operands of one operation, and with
//! the phis of a block.

use llc_ir::{Block, Operation, Type, Value};
use llc_opt_core::View;
use smallvec::{SmallVec, smallvec};

use super::Vectorizer;
use super::tree::Bundle;
use crate::lanewise::{Lanewise, is_lane};
use crate::vectors::as_insert;

const MAX_INSERTED_LANES: u32 = 64;
const MAX_PHIS: usize = 64;

pub fn ends_inserts(view: View, value: Value) -> bool {
    let ty = view.ty(value);
    (2..=MAX_INSERTED_LANES).contains(&ty.lanes())
        && ty.lanes().is_power_of_two()
        && is_lane(ty.element())
        && !(view.has_one_use(value) && view.users(value).all(|user| view.operation(user) == Operation::InsertElement))
}

/// The scalars of a chain that sets every lane, and its links from the last backwards.
fn inserted(view: View, last: Value) -> Option<(Bundle, Vec<Value>)> {
    let lanes = view.ty(last).lanes() as usize;
    let (mut scalars, mut links, mut link): (SmallVec<[_; 8]>, _, _) = (smallvec![None; lanes], Vec::new(), last);
    while links.len() < lanes {
        let (rest, scalar, lane) = as_insert(&view, link).filter(|_| link == last || view.has_one_use(link))?;
        scalars[lane as usize] = Some(scalar);
        links.push(std::mem::replace(&mut link, rest));
    }
    Some((scalars.into_iter().collect::<Option<_>>()?, links))
}

/// The operands of an operation on floats, if they come from like operations in its block.
pub fn pair(view: View, value: Value) -> Option<[Value; 2]> {
    let &[left, right] = view.operands(value) else { return None };
    let is_fit = |it| view.has_one_use(it) && view.block_of(it) == view.block_of(value);
    let is_alike = matches!(view.operation(left), Operation::Binary(op) if op.is_float())
        && view.operation(left) == view.operation(right);
    (is_alike && is_lane(view.ty(left)) && is_fit(left) && is_fit(right)).then_some([left, right])
}

impl Vectorizer<'_, '_> {
    pub(super) fn try_pair(&mut self, user: Value) {
        if let Some(mut pair) = pair(self.context.view(), user)
            && let Some(tree) = self.grow_in_any_order(&mut pair, user)
        {
            self.commit(tree, 0, |_, _| ());
        }
    }

    pub(super) fn try_inserts(&mut self, last: Value) {
        let Some((scalars, links)) = inserted(self.context.view(), last) else { return };
        let Some(mut tree) = self.grow(|grower| Some(grower.bundle(&scalars, last, 0))) else { return };
        tree.consumers.clone_from(&links);
        let saved = self.costs.insert_all(self.context.function.ty(last));
        self.commit(tree, -saved, |context, vector| {
            context.function.replace_uses(last, vector);
            links.iter().for_each(|&link| context.function.erase(link));
        });
    }

    /// Takes phis of one type whose values come from the same operation.
    pub(super) fn try_phis(&mut self, block: Block) {
        let view = self.context.view();
        let signature = |phi: Value| {
            let ty = Some(view.ty(phi))
                .filter(|&ty| matches!(ty, Type::I8 | Type::I16 | Type::I32 | Type::F32 | Type::F64))?;
            let operations = view.operands(phi).iter().filter(|&&it| Lanewise::of(view, it).is_some());
            let (opcode, home) = operations.map(|&it| (view.operation(it).opcode() as u8, view.block(it))).max()?;
            Some(((ty.is_float(), ty.bits(), home, opcode), phi))
        };
        let mut phis: SmallVec<[_; 8]> = view.phis(block).take(MAX_PHIS).filter_map(signature).collect();
        phis.sort_by_key(|it| it.0);
        for alike in phis.chunk_by(|first, second| first.0 == second.0).filter(|alike| alike.len() > 1) {
            self.try_alike_phis(&alike.iter().map(|it| it.1).collect::<Bundle>());
        }
    }

    fn try_alike_phis(&mut self, phis: &[Value]) {
        let ty = self.context.function.ty(phis[0]);
        let mut lanes = (self.costs.full_lanes(ty) as usize).min(1 << phis.len().ilog2());
        while lanes >= if ty.is_float() { 2 } else { 4 } {
            for window in phis.windows(lanes) {
                if !window.iter().any(|&phi| self.context.function.is_removed(phi)) {
                    let end = self.context.function.terminator(self.context.function.block(window[0]));
                    let tree = self.grow_in_any_order(&mut Bundle::from_slice(window), end);
                    tree.map(|tree| self.commit(tree, 0, |_, _| ()));
                }
            }
            lanes /= 2;
        }
    }
}
