//! Matches sums, shifts and leaves as addresses, for memory operands and for `lea`.

use llc_isel::select::Sum;
use llc_machine_ir::{Inst, Leaf, Operand, Reference, Slot, SymbolRef, Type, VReg, op};

use super::Select;
use crate::address::{Address, Segment};
use crate::opcodes::*;

/// How many sums deep an address is followed.
const MAX_DEPTH: u32 = 4;

/// Leaves room for a frame of ordinary size, or for the symbol's own address, within 32 bits.
const MAX_LEAF_OFFSET: u64 = 1 << 24;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Base {
    None,
    Register(VReg),
    Slot(Slot),
}

/// The terms that an address has taken so far.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    base: Base,
    index: Option<(VReg, u8)>,
    offset: i64,
    symbol: Option<SymbolRef>,
    segment: Segment,
    /// For `lea`, which gains only from instructions that have no other use.
    is_arithmetic: bool,
}

impl Terms {
    const NONE: Terms =
        Terms { base: Base::None, index: None, offset: 0, symbol: None, segment: Segment::None, is_arithmetic: false };

    fn has_registers(&self) -> bool {
        self.base != Base::None || self.index.is_some()
    }

    fn with_register(self, value: VReg) -> Option<Terms> {
        match (self.base, self.index) {
            (Base::None, _) => Some(Terms { base: Base::Register(value), ..self }),
            (_, None) => Some(Terms { index: Some((value, 1)), ..self }),
            _ => None,
        }
    }

    fn with_offset(self, more: i64) -> Option<Terms> {
        let offset = self.offset.checked_add(more)?;
        let fits = match (self.base, self.symbol) {
            (Base::Slot(_), _) | (_, Some(_)) => offset.unsigned_abs() < MAX_LEAF_OFFSET,
            _ => i32::try_from(offset).is_ok(),
        };
        fits.then_some(Terms { offset, ..self })
    }

    fn with_slot(self, slot: Slot, offset: i32) -> Option<Terms> {
        let index = match (self.base, self.index) {
            _ if self.symbol.is_some() => return None,
            (Base::None, index) => index,
            (Base::Register(value), None) => Some((value, 1)),
            _ => return None,
        };
        Terms { base: Base::Slot(slot), index, ..self }.with_offset(offset.into())
    }

    fn with_symbol(self, symbol: SymbolRef) -> Option<Terms> {
        let is_free = self.symbol.is_none() && !matches!(self.base, Base::Slot(_));
        Terms { symbol: Some(symbol), ..self }.with_offset(symbol.offset.into()).filter(|_| is_free)
    }

    /// Whether `lea` does more here than one addition would.
    pub fn is_complex(&self) -> bool {
        let has_displacement = self.offset != 0 || self.symbol.is_some();
        matches!(self.base, Base::Slot(_))
            || self.symbol.is_some()
            || self.index.is_some_and(|(_, scale)| scale > 1 || (has_displacement && self.base != Base::None))
    }

    pub fn address(self) -> Address {
        let base = match self.base {
            Base::None => Operand::None,
            Base::Register(value) => value.into(),
            Base::Slot(slot) => Operand::Slot(slot),
        };
        let (index, scale) = self.index.map_or((Operand::None, 1), |(index, scale)| (index.into(), scale));
        let with_offset = |symbol| Operand::Symbol(SymbolRef { offset: self.offset as i32, ..symbol });
        let displacement = self.symbol.map_or(Operand::Imm(self.offset), with_offset);
        let is_relative = self.symbol.is_some_and(|it| it.reference == Reference::Direct) && !self.has_registers();
        Address { base, displacement, index, scale, segment: self.segment, is_relative }
    }
}

impl Select<'_, '_> {
    /// The memory operand of a generic instruction whose address is `pointer`.
    #[inline]
    pub(super) fn memory_operand(&mut self, inst: Inst, pointer: VReg) -> Address {
        self.displaced_operand(inst, pointer, 0)
    }

    /// The same, a few bytes further on.
    pub(super) fn displaced_operand(&mut self, inst: Inst, pointer: VReg, offset: u8) -> Address {
        let segment = Segment::of_address_space(self.function.access(inst).map_or(0, |access| access.address_space));
        let start = Terms { segment, offset: offset.into(), ..Terms::NONE };
        let terms = self.add_term(start, pointer, MAX_DEPTH).expect("an empty address takes a register");
        self.scale_multiple(terms).address()
    }

    /// The terms of an addition, if they fit one `lea`.
    pub(super) fn arithmetic_terms(&mut self, sum: Inst) -> Option<Terms> {
        let terms = self.add_sum(Terms { is_arithmetic: true, ..Terms::NONE }, self.terms(sum), MAX_DEPTH)?;
        Some(self.scale_multiple(terms))
    }

    fn add_term(&self, terms: Terms, value: VReg, depth: u32) -> Option<Terms> {
        let folded = match self.function.leaf(value) {
            Some(leaf) => self.add_leaf(terms, leaf),
            None if depth == 0 => None,
            None => self.add_computed(terms, value, depth),
        };
        folded.or_else(|| terms.with_register(value).filter(|terms| self.is_encodable(terms)))
    }

    /// Position-independent code reaches a symbol only from the instruction pointer, which takes no register beside it.
    fn is_encodable(&self, terms: &Terms) -> bool {
        terms.symbol.is_none_or(|symbol| symbol.reference != Reference::Direct)
            || !(terms.has_registers() && self.function.options.is_position_independent())
    }

    fn add_leaf(&self, terms: Terms, leaf: Leaf) -> Option<Terms> {
        match leaf {
            Leaf::Integer(value) => terms.with_offset(value),
            Leaf::Slot(slot, offset) => terms.with_slot(slot, offset),
            Leaf::Symbol(symbol) if symbol.reference == Reference::Direct && !self.is_all_far() => {
                terms.with_symbol(symbol).filter(|terms| self.is_encodable(terms))
            }
            _ => None,
        }
    }

    fn add_computed(&self, terms: Terms, value: VReg, depth: u32) -> Option<Terms> {
        let (opcode, def) = self.def(value)?;
        match opcode {
            op::ADD | op::OR => self.add_sum(terms, self.foldable_sum(terms, value)?, depth - 1),
            op::SHL => self.add_scaled(terms, def),
            op::MUL if !terms.has_registers() && terms.symbol.is_none() => {
                let (factor, constant @ (3 | 5 | 9)) = self.sole_with_constant(value, op::MUL)? else { return None };
                Some(Terms { base: Base::Register(factor), index: Some((factor, constant as u8 - 1)), ..terms })
            }
            op::TLS_ADDRESS if !terms.is_arithmetic && terms.segment == Segment::None => {
                let symbol = self.function.operands(def)[1].as_symbol()?;
                let terms = terms.with_symbol(symbol).filter(|_| symbol.reference == Reference::TlsLocalExec)?;
                Some(Terms { segment: Segment::Fs, ..terms })
            }
            _ => None,
        }
    }

    fn foldable_sum(&self, terms: Terms, value: VReg) -> Option<Sum> {
        if terms.is_arithmetic { self.sole_sum(value) } else { self.address_sum(value) }
    }

    fn add_sum(&self, terms: Terms, sum: Sum, depth: u32) -> Option<Terms> {
        match sum {
            Sum::Offset(value, offset) => self.add_term(terms.with_offset(offset)?, value, depth),
            Sum::Values(left, right) => {
                // Whichever goes first may take both registers, and leave none for the other.
                let both = |first, first_depth, second| {
                    self.add_term(self.add_term(terms, first, first_depth)?, second, depth)
                };
                both(right, depth, left).or_else(|| both(left, depth, right)).or_else(|| {
                    let terms = terms.with_register(left)?.with_register(right)?;
                    self.is_encodable(&terms).then_some(terms)
                })
            }
        }
    }

    fn add_scaled(&self, mut terms: Terms, shift: Inst) -> Option<Terms> {
        let [scaled, mut index, amount] = self.operands(shift);
        let scale = 1u8 << self.constant(amount).filter(|amount| (1..=3).contains(amount))?;
        if let Some((register, 1)) = terms.index.filter(|_| terms.base == Base::None) {
            (terms.base, terms.index) = (Base::Register(register), None);
        }
        if terms.index.is_some() || (terms.is_arithmetic && self.use_count(scaled) > 2) {
            return None;
        }
        if let Some(Sum::Offset(inner, offset)) = self.sole_sum(index)
            && let Some(displaced) = offset.checked_mul(scale.into()).and_then(|offset| terms.with_offset(offset))
        {
            (terms, index) = (displaced, inner);
        }
        Some(Terms { index: Some((index, scale)), ..terms }).filter(|terms| self.is_encodable(terms))
    }

    /// An element of 12, 24 or 40 bytes takes one `lea` and a scale, in place of a multiplication.
    fn scale_multiple(&mut self, terms: Terms) -> Terms {
        let split = |value: VReg| {
            let (index, constant) = self.sole_with_constant(value, op::MUL).filter(|_| self.ty(value) == Type::I64)?;
            let twos = constant.trailing_zeros();
            ((1..=3).contains(&twos) && matches!(constant >> twos, 3 | 5 | 9)).then(|| (index, constant >> twos, twos))
        };
        let (Base::Register(base), Some((other, 1))) = (terms.base, terms.index) else { return terms };
        let found = split(other).map(|it| (base, it)).or_else(|| split(base).map(|it| (other, it)));
        let Some((base, (index, odd, twos))) = found else { return terms };
        let multiple = Address::register(index, 0).with_index(index, odd as u8 - 1);
        let multiple = self.value(LEA_R64_M, Type::I64, &multiple.operands());
        Terms { base: Base::Register(base), index: Some((multiple, 1 << twos)), ..terms }
    }
}
