//! Loads and stores only the lanes that matter.

use llc_ir::{Access, Operation, Value};
use llc_opt_core::cleanup;
use smallvec::SmallVec;

use super::Combiner;
use crate::costs::Cost;
use crate::lanewise::{is_memory_lane, lane_bytes};
use crate::vectors::{as_extract, as_insert};

/// How far a store may be from the load whose lane it changes.
const MAX_DISTANCE: usize = 32;

impl Combiner<'_> {
    fn plain_access(&self, value: Value) -> Option<Access> {
        let (_, ty) = self.view().accessed(value)?;
        self.function
            .operation(value)
            .access()
            .filter(|it| it.is_plain() && ty.is_vector() && is_memory_lane(ty.element()))
    }

    /// For a load whose users all take single lanes.
    pub(super) fn load_lanes(&mut self, load: Value) -> Option<()> {
        let (access, ty, pointer) = (self.plain_access(load)?, self.function.ty(load), self.function.operand(load, 0));
        let lanes = self.function.users(load).map(|user| Some((user, as_extract(self.function, user)?.1)));
        let lanes: SmallVec<[_; 4]> = lanes.collect::<Option<_>>()?;
        let old = self.costs.access(ty) + lanes.iter().map(|it| self.costs.extract(ty, it.1)).sum::<Cost>();
        (!lanes.is_empty() && lanes.len() as Cost <= old).then_some(())?;
        for (user, lane) in lanes {
            let (offset, mut builder) = (i64::from(lane) * lane_bytes(ty), self.before(load));
            let address = builder.offset(pointer, offset);
            let scalar = builder.load(ty.element(), address, Access::plain(access.align.at_offset(offset)));
            drop(builder);
            self.function.replace(user, scalar);
        }
        self.function.erase(load);
        Some(())
    }

    /// For a store of what has just been loaded from the same place, with one lane changed.
    pub(super) fn store_lane(&mut self, store: Value) -> Option<()> {
        let (view, access) = (self.view(), self.plain_access(store)?);
        let (vector, pointer) = (view.operand(store, 0), view.operand(store, 1));
        let (load, scalar, lane) = as_insert(&view, vector)?;
        (matches!(view.operation(load), Operation::Load(it) if it.is_plain()) && view.operand(load, 0) == pointer)
            .then_some(())?;
        let earlier = std::iter::successors(view.previous(store), |&it| view.previous(it));
        earlier.take(MAX_DISTANCE).take_while(|&it| !view.effect(it).writes()).find(|&it| it == load)?;
        let offset = i64::from(lane) * lane_bytes(view.ty(vector));
        let mut builder = self.before(store);
        let address = builder.offset(pointer, offset);
        builder.store(scalar, address, Access::plain(access.align.at_offset(offset)));
        drop(builder);
        cleanup::erase_with_operands(self.module, self.function, store);
        Some(())
    }
}
