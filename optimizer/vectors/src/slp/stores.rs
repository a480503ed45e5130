//! Seeds trees with stores to adjacent places.

use llc_ir::{BinaryOp, CastOp, Operation, Type, Value};
use llc_opt_core::View;

use super::Vectorizer;
use super::memory::Address;
use crate::lanewise::{lane_bits, lane_bytes};

/// How many stores are sorted together.
pub const MAX_RUN: usize = 256;

/// A narrower vector is no better than the integer that the code generator merges the stores into.
const MIN_BITS: u32 = 64;

struct Store {
    value: Value,
    address: Address,
    ty: Type,
    /// How many stores to the same place come before it.
    round: usize,
}

impl Vectorizer<'_, '_> {
    pub(super) fn try_stores(&mut self, run: &[Value]) {
        if run.len() < 2 {
            return;
        }
        let view = self.context.view();
        let describe = |&value: &Value| Store {
            value,
            address: self.addresses.of(view, value),
            ty: view.ty(view.operand(value, 0)),
            round: 0,
        };
        let mut stores: Vec<Store> = run.iter().map(describe).collect();
        stores.sort_by_key(|store| store.address);
        for same in stores.chunk_by_mut(|first, second| first.address == second.address) {
            same.iter_mut().enumerate().for_each(|(round, store)| store.round = round);
        }
        stores.sort_by_key(|store| store.round);
        let follows = |first: &Store, second: &Store| {
            first.ty == second.ty && first.address.distance_to(second.address) == Some(lane_bytes(first.ty))
        };
        for chain in stores.chunk_by(follows).filter(|chain| chain.len() > 1) {
            self.try_chain(&chain.iter().map(|store| store.value).collect::<Vec<_>>(), chain[0].ty);
        }
    }

    /// Slides a window along the chain, the widest first.
    fn try_chain(&mut self, chain: &[Value], ty: Type) {
        let mut lanes = (self.costs.full_lanes(ty) as usize).min(1 << chain.len().ilog2());
        while lanes >= 2 && lanes as u32 * lane_bits(ty) >= MIN_BITS {
            for window in chain.windows(lanes) {
                let view = self.context.view();
                if !window.iter().any(|&store| view.is_removed(store))
                    && is_promising(view, window)
                    && let Some(tree) = self.grow(|grower| grower.stores(window))
                {
                    self.commit(tree, 0, |_, _| ());
                }
            }
            lanes /= 2;
        }
    }
}

/// Turns down unrelated values, and numbers or pieces that the code generator stores as one or two integers.
fn is_promising(view: View, stores: &[Value]) -> bool {
    let values = || stores.iter().map(|&store| view.operand(store, 0));
    let first = view.operand(stores[0], 0);
    let family = |value| match view.operation(value) {
        Operation::Binary(_) => llc_ir::Opcode::Add,
        operation => operation.opcode(),
    };
    let whole = |value| {
        let wide = (view.operation(value) == Operation::Cast(CastOp::Trunc)).then(|| view.operand(value, 0))?;
        let is_shifted = view.operation(wide) == Operation::Binary(BinaryOp::LShr);
        Some(if is_shifted { view.operand(wide, 0) } else { wide })
    };
    let is_split_integer = whole(first).is_some() && values().all(|value| whole(value) == whole(first));
    let bits = lane_bits(view.ty(first)) * stores.len() as u32;
    if values().all(|value| view.is_constant(value)) {
        return bits > 2 * MIN_BITS
            || bits > MIN_BITS && (stores.len() > 2 || values().all(|value| view.is_zero(value)));
    }
    (stores.len() > 2 || values().all(|value| family(value) == family(first))) && !is_split_integer
}
