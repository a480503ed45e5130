//! The last operand of arithmetic and logic, which may be a number, or a register that is shifted or extended.

use llc_machine_ir::{Hints, Operand, Type, VReg, op};
use smallvec::{SmallVec, smallvec};

use super::{Select, member};
use crate::opcodes::{Family, family, takes_number};
use crate::registers::XZR;
use crate::shift::Shift;

/// The longest shift of an extended register, and the longest that costs no time on most cores.
const MAX_SHORT_SHIFT: i64 = 4;

/// The forms of one operation.
#[derive(Clone, Copy)]
pub struct Forms {
    pub plain: Family,
    pub immediate: Family,
    pub shifted: Family,
    /// Logic has none, and can rotate instead.
    pub extended: Option<Family>,
}

macro_rules! forms {
    ($($name:ident: $immediate:ident $shifted:ident $($extended:ident)?;)*) => {
        $(pub const $name: Forms = Forms {
            plain: family::$name,
            immediate: family::$immediate,
            shifted: family::$shifted,
            extended: forms!(@optional $($extended)?),
        };)*
    };
    (@optional) => { None };
    (@optional $family:ident) => { Some(family::$family) };
}

forms! {
    ADD: ADD_IMM ADD_SHIFT ADD_EXTEND;
    SUB: SUB_IMM SUB_SHIFT SUB_EXTEND;
    ADDS: ADDS_IMM ADDS_SHIFT ADDS_EXTEND;
    SUBS: SUBS_IMM SUBS_SHIFT SUBS_EXTEND;
    CMP: CMP_IMM CMP_SHIFT CMP_EXTEND;
    AND: AND_IMM AND_SHIFT;
    ORR: ORR_IMM ORR_SHIFT;
    EOR: EOR_IMM EOR_SHIFT;
    BIC: BIC_IMM BIC_SHIFT;
    ORN: ORN_IMM ORN_SHIFT;
    EON: EON_IMM EON_SHIFT;
    TST: TST_IMM TST_SHIFT;
}

pub type Operands = SmallVec<[Operand; 6]>;

impl Select<'_, '_> {
    /// The zero register for zero.
    #[inline]
    pub(super) fn or_zero(&self, value: VReg) -> Operand {
        if self.constant(value) == Some(0) { XZR.into() } else { value.into() }
    }

    /// Emits an operation on `ty` whose operands are `before` and then `last`, in the form that suits that.
    #[inline]
    pub(super) fn with_last(&mut self, forms: Forms, ty: Type, before: &[Operand], last: VReg) {
        let (family, rest) =
            self.folded_form(forms, ty, before.len(), last).unwrap_or((forms.plain, smallvec![last.into()]));
        let mut operands = Operands::from_slice(before);
        operands.extend_from_slice(&rest);
        self.emit(member(family, ty), &operands);
    }

    /// The same for an operation whose two inputs may change places.
    #[inline]
    pub(super) fn commutative(&mut self, forms: Forms, result: VReg, left: VReg, right: VReg) {
        let ty = self.ty(result);
        let (left, right) = if self.prefers_swap(forms, left, right) { (right, left) } else { (left, right) };
        self.with_last(forms, ty, &[Operand::def(result), left.into()], right);
    }

    pub(super) fn prefers_swap(&self, forms: Forms, left: VReg, right: VReg) -> bool {
        self.constant(right).is_none() && self.modified(forms, left).is_some() && self.modified(forms, right).is_none()
    }

    fn folded_form(&self, forms: Forms, ty: Type, index: usize, last: VReg) -> Option<(Family, Operands)> {
        let Some(signed) = self.constant(last) else {
            return self.modified(forms, last).map(|(family, value, shift)| (family, smallvec![value.into(), shift]));
        };
        // The upper bits of a narrow number may be anything, for all but a compare.
        let unsigned = self.unsigned_constant(last).filter(|_| ty.bits() < 32).map(|it| it as i64);
        let fits = |&number: &i64| takes_number(member(forms.immediate, ty), index, number);
        [Some(signed), unsigned]
            .into_iter()
            .flatten()
            .find(fits)
            .map(|it| (forms.immediate, smallvec![Operand::Imm(it)]))
    }

    fn modified(&self, forms: Forms, value: VReg) -> Option<(Family, VReg, Operand)> {
        let (opcode, def) = self.def(value)?;
        let is_sole = self.sole_def(value).is_some();
        let shift = match opcode {
            op::SHL => Shift::Lsl,
            op::LSHR => Shift::Lsr,
            op::ASHR => Shift::Asr,
            op::ROTR if forms.extended.is_none() => Shift::Ror,
            _ => return self.extended(value).and_then(|(inner, how)| Some((forms.extended?, inner, how.by(0)))),
        };
        let [_, shifted, amount] = self.operands(def);
        let (bits, amount) = (self.ty(value).bits(), self.constant(amount)?);
        let is_short = shift == Shift::Lsl && amount <= MAX_SHORT_SHIFT;
        if !(0..bits.into()).contains(&amount) || !(is_sole || is_short) || (shift != Shift::Lsl && bits < 32) {
            return None;
        }
        match (self.extended(shifted).filter(|_| is_short), forms.extended) {
            (Some((inner, how)), Some(family)) => Some((family, inner, how.by(amount as u8))),
            _ => Some((forms.shifted, shifted, shift.by(amount as u8))),
        }
    }

    /// The value that this one is an extension of, unless that comes free with a load.
    pub(super) fn extended(&self, value: VReg) -> Option<(VReg, Shift)> {
        let (opcode, def) = self.def(value).filter(|_| self.use_count(value) <= 2)?;
        let inner = self.function.operands(def).get(1)?.as_virtual()?;
        let (bits, is_signed) = match opcode {
            op::ZEXT | op::SEXT => {
                (self.ty(inner).bits(), opcode == op::SEXT && !self.function[def].hints.contains(Hints::NON_NEGATIVE))
            }
            op::AND => (self.low_mask_width(self.function.vreg(def, 2))?, false),
            _ => return None,
        };
        let [unsigned, signed] = match bits {
            8 => [Shift::Uxtb, Shift::Sxtb],
            16 => [Shift::Uxth, Shift::Sxth],
            32 if self.ty(value).bits() > 32 => [Shift::Uxtw, Shift::Sxtw],
            _ => return None,
        };
        let is_free = if is_signed { self.sole_load(inner).is_some() } else { self.is_loaded(inner, bits) };
        (!is_free).then_some((inner, if is_signed { signed } else { unsigned }))
    }

    /// Whether a load can give the low `bits` bits of a value with zeros above them.
    fn is_loaded(&self, value: VReg, bits: u32) -> bool {
        self.sole_load(value).is_some()
            || (matches!(self.def(value), Some((op::LOAD, _))) && self.ty(value).bits() == bits)
    }

    /// `n`, for the constant whose low `n` bits are set.
    pub(super) fn low_mask_width(&self, mask: VReg) -> Option<u32> {
        self.unsigned_constant(mask).filter(|&mask| mask != 0 && mask & mask.wrapping_add(1) == 0).map(u64::count_ones)
    }
}
