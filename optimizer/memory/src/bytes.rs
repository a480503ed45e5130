//! Computes what memory would make of a value: its bytes as another type, some of them, or with some replaced.

use llc_ir::{Access, BinaryOp, CastOp, Constant, Flags, Module, Operation, Type, Value};
use llc_opt_analysis::alias::Tags;
use llc_opt_analysis::simplify;
use llc_opt_core::Function;
use smallvec::SmallVec;

use crate::bulk::Aligned;

/// Larger values are not turned into integers.
pub const MAX_INTEGER_BYTES: u64 = 64;

/// Whether values of `ty` convert to integers and back.
pub fn is_convertible(module: &Module, ty: Type) -> bool {
    let element = ty.element();
    (element.is_integer() || element.is_float() || element == Type::PTR) && module.store_size(ty) <= MAX_INTEGER_BYTES
}

/// Whether `ty` fills the bytes that it is stored in.
pub fn is_whole_bytes(module: &Module, ty: Type) -> bool {
    module.layout().bits_of(ty.element()).is_multiple_of(8)
}

pub fn integer_of(bytes: u64) -> Type {
    Type::integer(8 * bytes as u32)
}

/// Adds instructions before `place`, unless they simplify to a value that exists.
pub struct Inserter<'a> {
    pub module: &'a Module,
    pub function: &'a mut Function,
    pub place: Value,
}

impl Inserter<'_> {
    pub fn add(&mut self, operation: Operation, flags: Flags, ty: Type, operands: &[Value]) -> Value {
        simplify::operation(self.module, self.function, operation, flags, ty, operands).unwrap_or_else(|| {
            let mut builder = self.function.before(self.module, self.place);
            let instruction = builder.insert(operation, ty, operands, &[]);
            builder.body.set_flags(instruction, flags);
            instruction
        })
    }

    pub fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Value {
        if self.function.ty(value) == to { value } else { self.add(Operation::Cast(op), Flags::empty(), to, &[value]) }
    }

    fn binary(&mut self, op: BinaryOp, flags: Flags, left: Value, right: Value) -> Value {
        self.add(Operation::Binary(op), flags, self.function.ty(left), &[left, right])
    }

    fn shift(&mut self, op: BinaryOp, flags: Flags, value: Value, bytes: u64) -> Value {
        if bytes == 0 {
            return value;
        }
        let amount = self.function.integer(self.function.ty(value), 8 * bytes);
        self.binary(op, flags, value, amount)
    }

    /// For a pointer and a result that lie in one object.
    pub fn offset(&mut self, pointer: Value, bytes: i64) -> Value {
        self.offset_with(Flags::INBOUNDS | Flags::NUSW, pointer, bytes)
    }

    pub fn offset_with(&mut self, flags: Flags, pointer: Value, bytes: i64) -> Value {
        if bytes == 0 {
            return pointer;
        }
        let operands = [pointer, self.function.signed(Type::I64, bytes)];
        self.add(Operation::GetElementPtr { source: Type::I8 }, flags, self.function.ty(pointer), &operands)
    }

    pub fn load(&mut self, ty: Type, at: Aligned, tags: Tags) -> Value {
        let load = self.function.before(self.module, self.place).load(ty, at.pointer, Access::plain(at.align));
        tags.attach_to(self.function, load);
        load
    }

    pub fn store(&mut self, value: Value, at: Aligned, tags: Tags) -> Value {
        let store = self.function.before(self.module, self.place).store(value, at.pointer, Access::plain(at.align));
        tags.attach_to(self.function, store);
        store
    }

    fn size(&self, value: Value) -> u64 {
        self.module.store_size(self.function.ty(value))
    }

    /// The same shape, with integers for pointers.
    fn without_pointers(ty: Type) -> Type {
        if ty.element().is_pointer() { ty.with_element(Type::I64) } else { ty }
    }

    /// What a load of `ty` gives after a store of `value`, which takes as many bytes.
    pub fn reinterpret(&mut self, value: Value, ty: Type) -> Value {
        if self.function.ty(value) == ty {
            return value;
        }
        if self.function.is_undefined(value) {
            return self.function.undef(ty);
        }
        let [from, to] = [self.function.ty(value), ty].map(Self::without_pointers);
        let mut value = self.cast(CastOp::PtrToInt, value, from);
        if from.bits() != to.bits() {
            value = self.cast(CastOp::BitCast, value, Type::integer(from.bits()));
            let op = if from.bits() < to.bits() { CastOp::ZExt } else { CastOp::Trunc };
            value = self.cast(op, value, Type::integer(to.bits()));
        }
        value = self.cast(CastOp::BitCast, value, to);
        self.cast(CastOp::IntToPtr, value, ty)
    }

    /// For a part of the vector `whole`: a type of the same size in which the part is some whole lanes, and those.
    fn lanes_of(&self, whole: Type, offset: u64, part: Type) -> Option<(Type, std::ops::Range<u32>)> {
        let (size, part_size) = (self.module.store_size(whole), self.module.store_size(part));
        let fits = |&element: &Type| {
            let lane = self.module.store_size(element);
            is_whole_bytes(self.module, element) && [size, offset, part_size].iter().all(|it| it.is_multiple_of(lane))
        };
        let candidates = [whole.element(), part.element()].into_iter();
        let element = candidates.filter(|_| whole.is_vector() && is_whole_bytes(self.module, whole)).find(fits)?;
        let lanes = |bytes: u64| (bytes / self.module.store_size(element)) as u32;
        Some((Type::checked_vector(element, lanes(size))?, lanes(offset)..lanes(offset + part_size)))
    }

    fn shuffle(&mut self, first: Value, second: Option<Value>, lanes: impl Iterator<Item = Option<u32>>) -> Value {
        let (lanes, ty) = (lanes.collect::<SmallVec<[_; 16]>>(), self.function.ty(first));
        let operands = [first, second.unwrap_or_else(|| self.function.poison(ty)), self.function.mask(&lanes)];
        self.add(Operation::ShuffleVector, Flags::empty(), Type::vector(ty.element(), lanes.len() as u32), &operands)
    }

    /// What a load of `ty` gives, `offset` bytes into a stored `whole` that holds all of it.
    pub fn extract(&mut self, whole: Value, offset: u64, ty: Type) -> Value {
        let (size, part_size) = (self.size(whole), self.module.store_size(ty));
        if self.function.is_undefined(whole) || self.function.is_zero(whole) {
            return if self.function.is_zero(whole) { self.function.zero(ty) } else { self.function.undef(ty) };
        }
        let part = if size == part_size {
            whole
        } else if let Some((shape, lanes)) = self.lanes_of(self.function.ty(whole), offset, ty) {
            let vector = self.reinterpret(whole, shape);
            if lanes.len() == 1 {
                let lane = self.function.integer(Type::I64, lanes.start.into());
                self.add(Operation::ExtractElement, Flags::empty(), shape.element(), &[vector, lane])
            } else {
                self.shuffle(vector, None, lanes.map(Some))
            }
        } else {
            let bits = self.reinterpret(whole, integer_of(size));
            let low = self.shift(BinaryOp::LShr, Flags::empty(), bits, offset);
            self.cast(CastOp::Trunc, low, integer_of(part_size))
        };
        self.reinterpret(part, ty)
    }

    /// What a stored `whole` becomes when `part` is stored `offset` bytes into it.
    pub fn insert(&mut self, whole: Value, offset: u64, part: Value) -> Value {
        let (ty, size, part_size) = (self.function.ty(whole), self.size(whole), self.size(part));
        let result = if size == part_size {
            part
        } else if let Some((shape, lanes)) = self.lanes_of(ty, offset, self.function.ty(part)) {
            let vector = self.reinterpret(whole, shape);
            self.insert_lanes(vector, lanes, part)
        } else {
            let (bits, placed) = (self.reinterpret(whole, integer_of(size)), self.widen(part, offset, size));
            let kept_byte = |index| if (offset..offset + part_size).contains(&index) { 0 } else { u8::MAX };
            let mask = self.number(integer_of(size), kept_byte);
            let kept = self.binary(BinaryOp::And, Flags::empty(), bits, mask);
            self.join(kept, placed)
        };
        self.reinterpret(result, ty)
    }

    fn insert_lanes(&mut self, vector: Value, lanes: std::ops::Range<u32>, part: Value) -> Value {
        let shape = self.function.ty(vector);
        if lanes.len() == 1 {
            let operands =
                [vector, self.reinterpret(part, shape.element()), self.function.integer(Type::I64, lanes.start.into())];
            return self.add(Operation::InsertElement, Flags::empty(), shape, &operands);
        }
        let part = self.reinterpret(part, Type::vector(shape.element(), lanes.len() as u32));
        let all = 0..shape.lanes();
        let spread =
            self.shuffle(part, None, all.clone().map(|lane| lanes.contains(&lane).then(|| lane - lanes.start)));
        let chosen = all.map(|lane| Some(if lanes.contains(&lane) { shape.lanes() + lane } else { lane }));
        self.shuffle(vector, Some(spread), chosen)
    }

    /// An integer of `size` bytes that is zero but for `part`, `offset` bytes into it.
    pub fn widen(&mut self, part: Value, offset: u64, size: u64) -> Value {
        let bits = self.reinterpret(part, integer_of(self.size(part)));
        let wide = self.cast(CastOp::ZExt, bits, integer_of(size));
        self.shift(BinaryOp::Shl, Flags::NUW, wide, offset)
    }

    /// For integers that have no set bit in common.
    pub fn join(&mut self, first: Value, second: Value) -> Value {
        self.binary(BinaryOp::Or, Flags::DISJOINT, first, second)
    }

    fn number(&mut self, ty: Type, byte_at: impl Fn(u64) -> u8) -> Value {
        let word = |index: u64| u64::from_le_bytes(std::array::from_fn(|byte| byte_at(8 * index + byte as u64)));
        let words = (0..ty.element_bits().div_ceil(64).into()).map(word).collect();
        self.function.constant(ty, Constant::WideInteger(words))
    }

    /// What a load of `ty` gives from memory in which every byte is `byte`.
    pub fn repeat(&mut self, byte: Value, ty: Type) -> Value {
        if self.function.is_zero(byte) {
            return self.function.zero(ty);
        }
        let integer = integer_of(self.module.store_size(ty));
        let (wide, ones) = (self.cast(CastOp::ZExt, byte, integer), self.number(integer, |_| 1));
        let bits = self.binary(BinaryOp::Mul, Flags::NUW, wide, ones);
        self.reinterpret(bits, ty)
    }
}

/// The byte that all bytes of a stored `value` are, as an `i8`. It is `undef` if any will do.
pub fn repeated_byte(module: &Module, function: &mut Function, value: Value) -> Option<Value> {
    if function.ty(value) == Type::I8 {
        return Some(value);
    }
    let (mut pending, mut common) = (SmallVec::<[_; 8]>::from_elem(function.constant_id(value)?, 1), None);
    let mut agrees = |byte: u8| *common.get_or_insert(byte) == byte;
    let mut budget = MAX_INTEGER_BYTES;
    while let Some(id) = pending.pop() {
        let ty = function.constants.ty(id);
        budget = budget.checked_sub(1)?;
        let is_uniform = match &function.constants[id] {
            Constant::Undef | Constant::Poison => true,
            Constant::Zero => agrees(0),
            Constant::Data(bytes) => bytes.iter().all(|&byte| agrees(byte)),
            members @ (Constant::Aggregate(_) | Constant::Splat(_)) => {
                pending.extend_from_slice(members.operands());
                !ty.is_vector() || is_whole_bytes(module, ty)
            }
            _ => {
                let bytes = function.constants.words(id)?.iter().flat_map(|word| word.to_le_bytes());
                bytes.chain(std::iter::repeat(0)).take(ty.bytes() as usize).all(&mut agrees)
            }
        };
        is_uniform.then_some(())?;
    }
    Some(match common {
        Some(byte) => function.integer(Type::I8, byte.into()),
        None => function.undef(Type::I8),
    })
}
