//! Loads and stores, as far as their neighbours tell. `early-cse`, `gvn` and `dse` look further.

use llc_ir::{Access, AttachmentKind, CastOp, Cursor, Flags, Operation, Type, Value};
use llc_opt_analysis::alias::{AliasAnalysis, Location, Tags};
use llc_opt_analysis::pointers;
use llc_opt_core::{Effect, merge};
use smallvec::SmallVec;

use super::Combiner;

/// How many instructions a search passes.
const MAX_DISTANCE: usize = 10;
const MAX_MEMBERS: u64 = 16;

/// What holds of an access whatever its type.
pub(super) const ACCESS_KINDS: &[AttachmentKind] = &[
    AttachmentKind::TBAA,
    AttachmentKind::ALIAS_SCOPE,
    AttachmentKind::NOALIAS,
    AttachmentKind::NONTEMPORAL,
    AttachmentKind::ACCESS_GROUP,
];

impl Combiner<'_> {
    fn earlier(&self, instruction: Value) -> impl Iterator<Item = Value> + '_ {
        std::iter::successors(self.function.previous(instruction), |&it| self.function.previous(it)).take(MAX_DISTANCE)
    }

    /// Whether nothing between `instruction` and the end of its block may write memory.
    pub(super) fn is_unclobbered_to_end(&self, instruction: Value) -> bool {
        let later = std::iter::successors(self.function.next(instruction), |&it| self.function.next(it));
        later.enumerate().all(|(count, it)| count < 4 * MAX_DISTANCE && !self.view().effect(it).writes())
    }

    pub(super) fn load(&mut self, it: Value, access: Access) -> Option<Value> {
        access.is_plain().then_some(())?;
        let (pointer, ty) = (self.function.operand(it, 0), self.function.ty(it));
        if self.function.is_undefined(pointer) {
            return Some(self.function.poison(ty));
        }
        self.available_value(it, pointer, ty)
            .or_else(|| self.load_as_cast(it, pointer, access))
            .or_else(|| self.load_of_choice(it, pointer, access))
            .or_else(|| self.load_members(it, pointer, access))
            .or_else(|| self.raise_alignment(it, pointer, access, Operation::Load))
    }

    fn raise_alignment(
        &mut self,
        it: Value,
        pointer: Value,
        access: Access,
        operation: fn(Access) -> Operation,
    ) -> Option<Value> {
        let (_, ty) = self.view().accessed(it)?;
        (access.align.bytes() < ty.bytes().into()).then_some(())?;
        let align = Some(pointers::known_align(self.view(), pointer)).filter(|&align| align > access.align)?;
        self.function.set_operation(it, operation(Access { align, ..access }));
        Some(it)
    }

    fn available_value(&mut self, it: Value, pointer: Value, ty: Type) -> Option<Value> {
        let view = self.view();
        (!view.has_one_use(pointer)).then_some(())?;
        let source =
            self.earlier(it).find(|&other| view.accessed(other).is_some_and(|(address, _)| address == pointer))?;
        let value = match view.operation(source) {
            Operation::Load(access) if access.is_plain() => source,
            Operation::Store(access) if access.is_plain() => view.operand(source, 0),
            _ => return None,
        };
        let cast = (view.ty(value) != ty).then(|| reinterpretation(view.ty(value), ty));
        let (location, mut aliases) =
            (Location::of(view, it).filter(|_| cast != Some(None))?, AliasAnalysis::with(self.globals));
        let clobbers = |other| view.effect(other).writes() && aliases.may_write(view, other, &location);
        (!self.earlier(it).take_while(|&other| other != source).any(clobbers)).then_some(())?;
        if value == source {
            merge::reuse(self.module, self.function, source, it);
            self.cache.forget(self.function, source);
        }
        Some(cast.flatten().map_or(value, |op| self.make_cast(op, value, ty)))
    }

    pub(super) fn make_load(&mut self, like: Value, ty: Type, pointer: Value, access: Access) -> Value {
        let load = self.insert(Operation::Load(access), Flags::empty(), ty, &[pointer]);
        self.copy_attachments(like, load, ACCESS_KINDS);
        load
    }

    pub(super) fn make_store(&mut self, like: Value, value: Value, pointer: Value, access: Access) -> Value {
        let store = self.insert(Operation::Store(access), Flags::empty(), Type::VOID, &[value, pointer]);
        self.copy_attachments(like, store, ACCESS_KINDS);
        self.copy_attachments(like, store, &[AttachmentKind::ASSIGN_ID]);
        store
    }

    fn load_as_cast(&mut self, it: Value, pointer: Value, access: Access) -> Option<Value> {
        let cast = self.only_user(it).filter(|&user| self.as_cast(user, CastOp::BitCast).is_some())?;
        let ty = Some(self.function.ty(cast)).filter(|&ty| reinterpretation(self.function.ty(it), ty).is_some())?;
        let load = self.make_load(it, ty, pointer, access);
        self.copy_attachments(it, load, &[AttachmentKind::INVARIANT_LOAD, AttachmentKind::NOUNDEF]);
        self.replace(cast, load);
        self.erased(it)
    }

    fn load_of_choice(&mut self, it: Value, pointer: Value, access: Access) -> Option<Value> {
        (self.function.operation(pointer) == Operation::Select).then_some(())?;
        let ([_, if_true, if_false], ty) = (self.operands(pointer), self.function.ty(it));
        if let Some(other) = [(if_true, if_false), (if_false, if_true)]
            .into_iter()
            .find_map(|(arm, other)| self.function.is_zero(arm).then_some(other))
        {
            return (!self.view().is_null_valid(self.function.ty(pointer))).then(|| self.with_operand(it, 0, other))?;
        }
        let can_load = |arm| pointers::can_load_before(self.view(), arm, ty, access.align, it);
        (self.function.has_one_use(pointer) && can_load(if_true) && can_load(if_false)).then_some(())?;
        let [first, second] =
            [if_true, if_false].map(|arm| self.insert(Operation::Load(access), Flags::empty(), ty, &[arm]));
        Some(self.make_select_like(pointer, first, second))
    }

    /// The types and offsets of the members of a small aggregate.
    fn members(&self, ty: Type) -> Option<SmallVec<[(Type, i64); 4]>> {
        ty.as_compound()?;
        let count = self.module.types.member_count(ty).filter(|&count| count <= MAX_MEMBERS)?;
        (0..count)
            .map(|index| Some((self.module.types.member(ty, index)?, self.module.field_offset(ty, index) as i64)))
            .collect()
    }

    fn member_place(&mut self, pointer: Value, offset: i64, access: Access) -> (Value, Access) {
        (
            self.make_offset(Flags::INBOUNDS | Flags::NUSW, pointer, offset),
            Access { align: access.align.at_offset(offset), ..access },
        )
    }

    fn load_members(&mut self, it: Value, pointer: Value, access: Access) -> Option<Value> {
        let members = self.members(self.function.ty(it))?;
        let empty = self.function.poison(self.function.ty(it));
        Some((0..).zip(members).fold(empty, |aggregate, (index, (ty, offset))| {
            let (pointer, access) = self.member_place(pointer, offset, access);
            let member = self.make_load(it, ty, pointer, access);
            self.build(|builder| builder.insert_value(aggregate, member, &[index]))
        }))
    }

    pub(super) fn store(&mut self, it: Value, access: Access) -> Option<Value> {
        access.is_plain().then_some(())?;
        let [value, pointer] = self.operands(it);
        if self.function.is_undefined(value) || self.stores_what_is_there(it, value, pointer) {
            return self.erased(it);
        }
        if let Some(source) = self
            .as_cast(value, CastOp::BitCast)
            .filter(|&it| reinterpretation(self.function.ty(it), self.function.ty(value)).is_some())
        {
            return self.with_operand(it, 0, source);
        }
        if let Some(members) = self.members(self.function.ty(value)) {
            for (index, (_, offset)) in (0..).zip(members) {
                let (pointer, access) = self.member_place(pointer, offset, access);
                let member = self.build(|builder| builder.extract_value(value, &[index]));
                self.make_store(it, member, pointer, access);
            }
            return self.erased(it);
        }
        if let Some(overwritten) = self.last_effect(self.earlier(it)).filter(|&other| self.is_same_store(it, other)) {
            self.erase(overwritten);
            return Some(it);
        }
        self.raise_alignment(it, pointer, access, Operation::Store)
    }

    fn stores_what_is_there(&self, it: Value, value: Value, pointer: Value) -> bool {
        matches!(self.function.operation(value), Operation::Load(access) if access.is_plain())
            && self.function.operand(value, 0) == pointer
            && Tags::of(self.function, it).keeps_type_of(Tags::of(self.function, value))
            && self.earlier(it).find(|&other| other == value || self.view().effect(other).writes()) == Some(value)
    }

    /// The first of these that touches memory or may not be followed by the next.
    fn last_effect(&self, mut instructions: impl Iterator<Item = Value>) -> Option<Value> {
        instructions.find(|&it| self.view().effect(it) != Effect::NONE || !self.view().always_continues(it))
    }

    fn is_same_store(&self, store: Value, other: Value) -> bool {
        matches!(self.function.operation(other), Operation::Store(access) if access.is_plain())
            && self.view().accessed(other) == self.view().accessed(store)
    }

    /// Where both ways into a block end with a store to one place, the block stores a phi.
    pub(super) fn merge_stores(&mut self, jump: Value) -> Option<Value> {
        let store = self.function.previous(jump).filter(|&it| self.is_same_store(it, it))?;
        let (block, destination) = (self.function.block(jump), self.function.block_operands(jump)[0]);
        let mut sources = Some(self.function.predecessors(destination)).filter(|sources| sources.len() == 2)?;
        let source =
            sources.find(|&source| source != block).filter(|&source| source != destination && block != destination)?;
        drop(sources);
        let end = self.function.terminator(source);
        let other = self.last_effect(self.earlier(end)).filter(|&other| self.is_same_store(store, other))?;
        let is_overwritten = || {
            let is_near = self.earlier(store).count() < MAX_DISTANCE;
            self.function.single_predecessor(block) == Some(source)
                && is_near
                && self.last_effect(self.earlier(store)).is_none()
        };
        let operation = self.function.operation(end);
        (operation == Operation::Jump || operation == Operation::Branch && is_overwritten()).then_some(())?;
        let incoming = [(self.function.operand(store, 0), block), (self.function.operand(other, 0), source)];
        let phi = self.function.add_phi(destination, self.function.ty(incoming[0].0), &incoming);
        merge::combine(self.module, self.function, store, other);
        self.function.move_to(store, Cursor::Before(self.function.first_insertion_point(destination)));
        self.function.set_operand(store, 0, phi);
        self.made.extend([phi, store]);
        self.erase(other);
        Some(jump)
    }
}

/// The cast that gives what a load of `to` sees after a store of `from`.
fn reinterpretation(from: Type, to: Type) -> Option<CastOp> {
    let is_dense = |ty: Type| ty.element_bits() >= 8 && ty.element_bits().is_power_of_two();
    match (from, to) {
        (Type::PTR, Type::I64) => Some(CastOp::PtrToInt),
        (Type::I64, Type::PTR) => Some(CastOp::IntToPtr),
        _ => (is_dense(from) && is_dense(to) && from.bits() == to.bits()).then_some(CastOp::BitCast),
    }
}
