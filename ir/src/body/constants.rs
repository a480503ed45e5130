//! Constants as operands. Each has one [`Value`], so that equal constants are equal values.

use crate::{Body, Constant, ConstantId, GlobalId, Intrinsic, Module, Operation, Type, Value};

impl Body {
    /// The value that stands for an entry of [`Body::constants`].
    #[inline]
    pub fn constant_value(&mut self, id: ConstantId) -> Value {
        if let Some(value) = self.constant_values[id].expand() {
            return value;
        }
        self.contents.note_constant(&self.constants[id]);
        let value = self.create(Operation::Constant(id), self.constants.ty(id), &[], &[]);
        self.constant_values[id] = value.into();
        value
    }

    /// The value that stands for an entry of [`Body::constants`], if there is one yet.
    pub fn existing_constant_value(&self, id: ConstantId) -> Option<Value> {
        self.constant_values[id].expand()
    }

    pub fn constant(&mut self, ty: Type, constant: Constant) -> Value {
        let id = self.constants.intern(ty, constant);
        self.constant_value(id)
    }

    /// An integer, or a splat of it, cut or zero-extended to the width of `ty`.
    pub fn integer(&mut self, ty: Type, value: u64) -> Value {
        self.constant(ty, Constant::Integer(value))
    }

    /// An integer, or a splat of it, cut or sign-extended to the width of `ty`.
    pub fn signed(&mut self, ty: Type, value: i64) -> Value {
        let id = self.constants.signed(ty, value);
        self.constant_value(id)
    }

    pub fn boolean(&mut self, value: bool) -> Value {
        self.integer(Type::I1, value.into())
    }

    /// A float, or a splat of it, from its bits.
    pub fn float(&mut self, ty: Type, bits: u128) -> Value {
        self.constant(ty, Constant::float(bits))
    }

    pub fn zero(&mut self, ty: Type) -> Value {
        self.constant(ty, Constant::Zero)
    }

    pub fn poison(&mut self, ty: Type) -> Value {
        self.constant(ty, Constant::Poison)
    }

    pub fn global(&mut self, module: &Module, global: GlobalId) -> Value {
        self.constant(module.globals[global].pointer_type(), Constant::Global(global))
    }

    /// Whether the body has, or once had, `global` among its constants.
    pub fn mentions(&self, module: &Module, global: GlobalId) -> bool {
        self.constants.has_global(module.globals[global].pointer_type(), global)
    }

    /// The address of the symbol `name`: the module's global if it has one, so that a symbol has one description.
    pub fn external(&mut self, module: &Module, name: &'static str) -> Value {
        match module.find_global(name) {
            Some(global) => self.global(module, global),
            None => self.constant(Type::PTR, Constant::External(name)),
        }
    }

    /// A callee for `intrinsic`, whether or not the module declares it.
    pub fn intrinsic(&mut self, intrinsic: Intrinsic) -> Value {
        self.constant(Type::PTR, Constant::Intrinsic(intrinsic))
    }

    /// The mask operand of a `shufflevector`. `None` is a poison lane.
    pub fn mask(&mut self, lanes: &[Option<u32>]) -> Value {
        let lane = |lane: &Option<u32>| lane.map_or(Constant::Poison, |lane| Constant::Integer(lane.into()));
        let members = lanes.iter().map(|index| self.constants.intern(Type::I32, lane(index))).collect();
        self.constant(Type::vector(Type::I32, lanes.len() as u32), Constant::Aggregate(members))
    }

    #[inline]
    pub fn constant_id(&self, value: Value) -> Option<ConstantId> {
        if let Operation::Constant(id) = self.operation(value) { Some(id) } else { None }
    }

    #[inline]
    pub fn is_constant(&self, value: Value) -> bool {
        self.constant_id(value).is_some()
    }

    #[inline]
    pub fn as_constant(&self, value: Value) -> Option<&Constant> {
        Some(&self.constants[self.constant_id(value)?])
    }

    /// A scalar integer constant read as unsigned, if it fits.
    #[inline]
    pub fn as_integer(&self, value: Value) -> Option<u64> {
        self.constants.as_integer(self.constant_id(value)?)
    }

    /// A scalar integer constant read as signed, if it fits.
    #[inline]
    pub fn as_signed(&self, value: Value) -> Option<i64> {
        self.constants.as_signed(self.constant_id(value)?)
    }

    #[inline]
    pub fn as_global(&self, value: Value) -> Option<GlobalId> {
        if let Constant::Global(global) = *self.as_constant(value)? { Some(global) } else { None }
    }

    /// Whether `value` is a constant whose bits are all zero.
    pub fn is_zero(&self, value: Value) -> bool {
        self.constant_id(value).is_some_and(|id| self.constants.is_zero(id))
    }

    /// Whether `value` is `undef` or `poison`.
    pub fn is_undefined(&self, value: Value) -> bool {
        matches!(self.as_constant(value), Some(Constant::Undef | Constant::Poison))
    }

    /// The lanes that a `shufflevector` of fixed length picks. `None` is a poison lane.
    pub fn shuffle_mask(&self, shuffle: Value) -> impl ExactSizeIterator<Item = Option<u32>> + '_ {
        let mask = self.constant_id(self.operand(shuffle, 2));
        (0..self.ty(shuffle).lanes()).map(move |lane| Some(self.constants.lane_bits(mask?, lane)? as u32))
    }
}
