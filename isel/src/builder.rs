//! Makes generic instructions.
//!
//! It folds constants and identities as it goes, so that an expansion can be written once for the general case and still
//! gives short code for a special one. A result may therefore be a leaf or one of the operands.

use llc_ir::{FloatPredicate, IntPredicate, LocationId};
use llc_machine_ir::{
    Hints, Inst, Leaf, MachineFunction, MemoryAccess, Opcode, Operand, Point, Reg, Slot, SymbolRef, Type, VReg, op,
};
use smallvec::SmallVec;

use crate::bits::{sign_extend, zero_extend};

pub struct Builder<'f> {
    pub function: &'f mut MachineFunction,
    pub point: Point,
    pub location: LocationId,
}

impl<'f> Builder<'f> {
    /// Builds before `inst`, with its location.
    #[inline]
    pub fn before(function: &'f mut MachineFunction, inst: Inst) -> Builder<'f> {
        Builder { point: Point::Before(inst), location: function[inst].location, function }
    }

    #[inline]
    pub fn ty(&self, value: VReg) -> Type {
        self.function.ty(value)
    }

    #[inline]
    pub fn emit(&mut self, opcode: Opcode, operands: &[Operand]) -> Inst {
        self.function.insert_located(self.point, self.location, opcode, operands)
    }

    /// An instruction with one result of type `ty`, which goes before `sources`. Nothing is folded.
    #[inline]
    pub fn value(&mut self, opcode: Opcode, ty: Type, sources: &[Operand]) -> VReg {
        let result = self.function.new_value(ty);
        let mut operands: SmallVec<[Operand; 6]> = SmallVec::new();
        operands.push(Operand::def(result));
        operands.extend_from_slice(sources);
        self.emit(opcode, &operands);
        result
    }

    /// An instruction with two results and two operands, such as `UADD_OVERFLOW` or `UMUL_WIDE`.
    pub fn pair(&mut self, opcode: Opcode, types: [Type; 2], left: VReg, right: VReg) -> [VReg; 2] {
        let results = types.map(|ty| self.function.new_value(ty));
        self.emit(opcode, &[Operand::def(results[0]), Operand::def(results[1]), left.into(), right.into()]);
        results
    }

    pub fn copy(&mut self, destination: impl Into<Reg>, source: impl Into<Reg>) -> Inst {
        self.emit(op::COPY, &[Operand::def(destination), Operand::read(source)])
    }

    /// A new value that is a copy of `source`.
    pub fn copy_of(&mut self, ty: Type, source: impl Into<Reg>) -> VReg {
        self.value(op::COPY, ty, &[Operand::read(source)])
    }

    /// An integer, or the bits of a float, or a splat of either; cut or sign-extended to the width of `ty`.
    #[inline]
    pub fn constant(&mut self, ty: Type, value: i64) -> VReg {
        self.function.new_leaf(ty, Leaf::Integer(sign_extend(value, ty.element_bits())))
    }

    /// A scalar of any width from its words, lowest first. Missing words are zero.
    pub fn wide_constant(&mut self, ty: Type, words: &[u64]) -> VReg {
        let (bits, low) = (ty.bits(), words.first().map_or(0, |&word| word as i64));
        let word =
            |index: u32| zero_extend(words.get(index as usize).map_or(0, |&word| word as i64), bits - 64 * index);
        let count = bits.div_ceil(64);
        if (1..count).all(|index| word(index) == zero_extend(low >> 63, bits - 64 * index)) {
            return self.constant(ty, low);
        }
        let words = self.function.add_words((0..count).map(word));
        self.function.new_leaf(ty, Leaf::Words(words))
    }

    /// A vector with lanes of at most 64 bits, from the value of each.
    pub fn vector_constant(&mut self, ty: Type, lanes: &[u64]) -> VReg {
        let lane = |&lane: &u64| zero_extend(lane as i64, ty.element_bits());
        if lanes.iter().all(|other| lane(other) == lane(&lanes[0])) {
            return self.constant(ty, lanes[0] as i64);
        }
        let words = self.function.add_words(lanes.iter().map(lane));
        self.function.new_leaf(ty, Leaf::Words(words))
    }

    pub fn undefined(&mut self, ty: Type) -> VReg {
        self.function.new_leaf(ty, Leaf::Undefined)
    }

    pub fn symbol_address(&mut self, symbol: SymbolRef) -> VReg {
        self.function.new_leaf(Type::I64, Leaf::Symbol(symbol))
    }

    pub fn slot_address(&mut self, slot: Slot, offset: i32) -> VReg {
        self.function.new_leaf(Type::I64, Leaf::Slot(slot, offset))
    }

    /// An operation whose result has the type of its one operand.
    pub fn unary(&mut self, opcode: Opcode, value: VReg) -> VReg {
        self.value(opcode, self.ty(value), &[value.into()])
    }

    /// An operation whose result has the type of its two operands. A constant goes to the right where it may.
    #[inline]
    pub fn binary(&mut self, opcode: Opcode, left: VReg, right: VReg) -> VReg {
        self.hinted_binary(opcode, left, right, Hints::empty())
    }

    pub fn hinted_binary(&mut self, opcode: Opcode, mut left: VReg, mut right: VReg, hints: Hints) -> VReg {
        if is_commutative(opcode) && self.function.constant(left).is_some() {
            (left, right) = (right, left);
        }
        if let Some(constant) = self.function.constant(right)
            && let Some(folded) = self.fold_binary(opcode, left, right, constant)
        {
            return folded;
        }
        let result = self.function.new_value(self.ty(left));
        let inst = self.emit(opcode, &[Operand::def(result), left.into(), right.into()]);
        self.function[inst].hints = hints;
        result
    }

    /// [`Builder::binary`] with a constant on the right.
    pub fn with_constant(&mut self, opcode: Opcode, left: VReg, right: i64) -> VReg {
        let right = self.constant(self.ty(left), right);
        self.binary(opcode, left, right)
    }

    pub fn offset(&mut self, address: VReg, offset: i64) -> VReg {
        if offset == 0 { address } else { self.with_constant(op::ADD, address, offset) }
    }

    pub fn not(&mut self, value: VReg) -> VReg {
        self.with_constant(op::XOR, value, -1)
    }

    pub fn negate(&mut self, value: VReg) -> VReg {
        let zero = self.constant(self.ty(value), 0);
        self.binary(op::SUB, zero, value)
    }

    fn fold_binary(&mut self, opcode: Opcode, left: VReg, right: VReg, constant: i64) -> Option<VReg> {
        match (opcode, constant) {
            (op::ADD | op::SUB | op::OR | op::XOR | op::SHL | op::LSHR | op::ASHR | op::ROTL | op::ROTR, 0)
            | (op::MUL | op::UDIV | op::SDIV, 1)
            | (op::AND, -1) => return Some(left),
            (op::AND | op::MUL, 0) | (op::OR, -1) => return Some(right),
            _ => {}
        }
        let ty = self.ty(left);
        let leaf = match self.function.leaf(left)? {
            Leaf::Integer(value) if ty.element_bits() <= 64 => {
                return Some(self.constant(ty, fold_integers(opcode, value, constant, ty.element_bits())?));
            }
            Leaf::Slot(slot, offset) if opcode == op::ADD => Leaf::Slot(slot, small_sum(offset, constant)?),
            Leaf::Symbol(symbol) if opcode == op::ADD && symbol.reference == llc_machine_ir::Reference::Direct => {
                Leaf::Symbol(SymbolRef { offset: small_sum(symbol.offset, constant)?, ..symbol })
            }
            _ => return None,
        };
        Some(self.function.new_leaf(ty, leaf))
    }

    /// One of the conversions, to `ty`. Converting to the value's own type gives the value.
    pub fn convert(&mut self, opcode: Opcode, ty: Type, value: VReg) -> VReg {
        let from = self.ty(value);
        if from == ty {
            return value;
        }
        match (opcode, self.function.leaf(value)) {
            (op::TRUNC | op::SEXT | op::ANYEXT, Some(Leaf::Integer(constant))) => self.constant(ty, constant),
            (op::ZEXT, Some(Leaf::Integer(constant))) if constant >= 0 || from.element_bits() < 64 => {
                self.constant(ty, zero_extend(constant, from.element_bits()) as i64)
            }
            (op::BITCAST, Some(Leaf::Integer(constant)))
                if from.lanes() == ty.lanes() || matches!(constant, 0 | -1) =>
            {
                self.constant(ty, constant)
            }
            (op::TRUNC | op::ANYEXT | op::BITCAST, Some(Leaf::Undefined)) => self.undefined(ty),
            _ => self.value(opcode, ty, &[value.into()]),
        }
    }

    /// Truncates an integer to `ty`, or widens it with `extension`.
    pub fn resize(&mut self, extension: Opcode, ty: Type, value: VReg) -> VReg {
        let narrows = ty.element_bits() < self.ty(value).element_bits();
        self.convert(if narrows { op::TRUNC } else { extension }, ty, value)
    }

    pub fn bitcast(&mut self, ty: Type, value: VReg) -> VReg {
        self.convert(op::BITCAST, ty, value)
    }

    /// The result is an `i1`, or a vector of them. A constant goes to the right.
    pub fn compare(&mut self, predicate: IntPredicate, left: VReg, right: VReg) -> VReg {
        let ty = self.ty(left).with_element(Type::I1);
        let (predicate, left, right) = match (self.function.constant(left), self.function.constant(right)) {
            (Some(left), Some(right)) => return self.constant(ty, holds(predicate, left, right).into()),
            (Some(_), None) => (predicate.swapped(), right, left),
            _ => (predicate, left, right),
        };
        self.value(op::ICMP, ty, &[left.into(), right.into(), Operand::Imm(predicate as i64)])
    }

    pub fn compare_constant(&mut self, predicate: IntPredicate, left: VReg, right: i64) -> VReg {
        let right = self.constant(self.ty(left), right);
        self.compare(predicate, left, right)
    }

    pub fn compare_floats(&mut self, predicate: FloatPredicate, left: VReg, right: VReg) -> VReg {
        let ty = self.ty(left).with_element(Type::I1);
        match predicate {
            FloatPredicate::False => self.constant(ty, 0),
            FloatPredicate::True => self.constant(ty, 1),
            _ => self.value(op::FCMP, ty, &[left.into(), right.into(), Operand::Imm(predicate as i64)]),
        }
    }

    pub fn select(&mut self, condition: VReg, if_true: VReg, if_false: VReg) -> VReg {
        match self.function.constant(condition) {
            Some(0) => if_false,
            Some(_) => if_true,
            None if if_true == if_false => if_true,
            None => self.value(op::SELECT, self.ty(if_true), &[condition.into(), if_true.into(), if_false.into()]),
        }
    }

    #[inline]
    pub fn load(&mut self, ty: Type, address: VReg, access: MemoryAccess) -> VReg {
        let result = self.function.new_value(ty);
        let load = self.emit(op::LOAD, &[Operand::def(result), address.into()]);
        self.function.set_access(load, access);
        result
    }

    #[inline]
    pub fn store(&mut self, value: VReg, address: VReg, access: MemoryAccess) -> Inst {
        let store = self.emit(op::STORE, &[value.into(), address.into()]);
        self.function.set_access(store, access);
        store
    }

    pub fn load_slot(&mut self, ty: Type, slot: Slot, offset: i32) -> VReg {
        let address = self.slot_address(slot, offset);
        self.load(ty, address, self.function.slot_access(slot, offset, ty.bytes()))
    }

    pub fn store_slot(&mut self, value: VReg, slot: Slot, offset: i32) -> Inst {
        let address = self.slot_address(slot, offset);
        self.store(value, address, self.function.slot_access(slot, offset, self.ty(value).bytes()))
    }

    pub fn build_vector(&mut self, elements: &[VReg]) -> VReg {
        let ty = Type::vector(self.ty(elements[0]), elements.len() as u32);
        let sources: SmallVec<[Operand; 16]> = elements.iter().map(|&element| element.into()).collect();
        self.value(op::BUILD_VECTOR, ty, &sources)
    }

    pub fn extract_lane(&mut self, vector: VReg, lane: u32) -> VReg {
        let ty = self.ty(vector).element();
        match self.function.leaf(vector) {
            Some(Leaf::Undefined) => self.undefined(ty),
            Some(Leaf::Integer(value)) => self.constant(ty, value),
            Some(Leaf::Words(lanes)) => self.constant(ty, self.function.words(lanes)[lane as usize] as i64),
            _ => {
                let index = self.constant(Type::I64, lane.into());
                self.value(op::EXTRACT_ELEMENT, ty, &[vector.into(), index.into()])
            }
        }
    }

    /// Picks lanes of two vectors of one type, numbered through both. `None` is an undefined lane.
    pub fn shuffle(&mut self, first: VReg, second: VReg, mask: impl IntoIterator<Item = Option<u32>>) -> VReg {
        let mask = self.function.add_words(mask.into_iter().map(|lane| lane.map_or(u64::MAX, u64::from)));
        let ty = Type::vector(self.ty(first).element(), self.function.words(mask).len() as u32);
        self.value(op::SHUFFLE, ty, &[first.into(), second.into(), Operand::Words(mask)])
    }
}

fn is_commutative(opcode: Opcode) -> bool {
    matches!(opcode, op::ADD | op::MUL | op::AND | op::OR | op::XOR | op::SMIN | op::SMAX | op::UMIN | op::UMAX)
}

/// The offset of a symbol or slot stays small, so that every relocation and addressing mode can hold it.
fn small_sum(offset: i32, more: i64) -> Option<i32> {
    const LIMIT: u64 = 1 << 24;
    more.checked_add(offset.into()).filter(|sum| sum.unsigned_abs() < LIMIT).map(|sum| sum as i32)
}

fn fold_integers(opcode: Opcode, left: i64, right: i64, bits: u32) -> Option<i64> {
    let amount = u32::try_from(right).ok().filter(|&amount| amount < bits);
    Some(match opcode {
        op::ADD => left.wrapping_add(right),
        op::SUB => left.wrapping_sub(right),
        op::MUL => left.wrapping_mul(right),
        op::AND => left & right,
        op::OR => left | right,
        op::XOR => left ^ right,
        op::SHL => left << amount?,
        op::LSHR => (zero_extend(left, bits) >> amount?) as i64,
        op::ASHR => left >> amount?,
        _ => return None,
    })
}

/// Sign extension keeps the unsigned order as well as the signed one, so the width does not matter.
fn holds(predicate: IntPredicate, left: i64, right: i64) -> bool {
    predicate.holds(if predicate.is_signed() { left.cmp(&right) } else { (left as u64).cmp(&(right as u64)) })
}
