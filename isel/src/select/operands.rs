//! Takes apart the generic instructions whose operands every target reads in the same way.

use llc_ir::Error;
use llc_machine_ir::{Inst, Leaf, Operand, SymbolRef, Type, VReg, op};
use smallvec::SmallVec;

use super::Selector;

impl Selector<'_> {
    /// The type of the first two operands that decides who selects the instruction: a vector, else the wider float.
    #[inline]
    pub fn non_integer_type(&self, inst: Inst) -> Option<Type> {
        let types = self.function.operands(inst).iter().take(2).filter_map(Operand::as_virtual).map(|it| self.ty(it));
        types.filter(|ty| !ty.is_integer()).max_by_key(|ty| (ty.is_vector(), ty.bits()))
    }

    pub fn cannot_select(&self, inst: Inst) -> Error {
        let value = self.function.operands(inst).iter().find_map(Operand::as_virtual);
        let ty = value.map_or(Type::VOID, |value| self.ty(value));
        Error::unsupported(format_args!("the operation {} on {ty}", self.function.info(inst).name))
    }

    /// Makes the access of an instruction say that it starts `offset` bytes into the original one.
    pub fn narrow_access(&mut self, inst: Inst, offset: u8) {
        let bytes = self.function.info(inst).memory_bytes.into();
        if let Some(whole) = self.function.access(inst).copied().filter(|whole| whole.bytes != bytes) {
            self.function.set_access(inst, whole.part(offset.into(), bytes));
        }
    }

    /// The load that a value has its low `bits` bits from, and the offset of those. The load has no other use.
    pub fn loaded_part(&self, mut value: VReg, bits: u32) -> Option<(Inst, u8)> {
        let mut start = 0;
        if let Some([wider]) = self.sole_inputs(value, op::TRUNC) {
            value = wider;
        }
        if let Some((whole, amount)) = self.sole_with_constant(value, op::LSHR) {
            (value, start) = (whole, u32::try_from(amount).ok()?);
        }
        let is_inside = start % 8 == 0 && matches!(bits, 8 | 16 | 32) && start + bits <= self.ty(value).bits();
        let is_possible = || start % bits == 0 || self.target.allows_unaligned(self.function.options.features);
        self.sole_load(value).filter(|_| is_inside && is_possible()).map(|load| (load, (start / 8) as u8))
    }

    /// A scalar constant as it lies in memory, in at least four bytes.
    pub fn bytes_of(&self, value: VReg) -> SmallVec<[u8; 16]> {
        let words = match self.function.leaf(value) {
            Some(Leaf::Words(words)) => [0, 1].map(|index| self.function.words(words)[index]),
            _ => self.constant(value).map_or([0; 2], |constant| [constant as u64, (constant >> 63) as u64]),
        };
        words.into_iter().flat_map(u64::to_le_bytes).take(self.ty(value).bytes().max(4) as usize).collect()
    }

    pub fn called_symbol(&self, call: Inst) -> Option<SymbolRef> {
        let callee = self.function.operands(call)[0];
        match callee.as_virtual().and_then(|value| self.function.leaf(value)) {
            Some(Leaf::Symbol(symbol)) if symbol.offset == 0 && !self.function.options.code_model.is_large() => {
                Some(symbol)
            }
            _ => callee.as_symbol(),
        }
    }

    /// An integer as one of at least 32 bits, if that takes no instruction.
    pub fn already_wide(&mut self, value: VReg, is_signed: bool) -> Option<VReg> {
        if self.ty(value).bits() >= 32 {
            return Some(value);
        }
        let constant = if is_signed { self.constant(value)? } else { self.unsigned_constant(value)? as i64 };
        Some(self.new_constant(Type::I32, constant))
    }

    /// The result and the inputs for one word of an `ADD_CHAIN` or `SUB_CHAIN`. A leaf goes last where it may.
    pub fn chain_link(&self, chain: Inst, word: usize) -> [VReg; 3] {
        let count = self.function.operands(chain).len() / 3;
        let [result, left, right] = [0, 1, 2].map(|group| self.function.vreg(chain, group * count + word));
        let swaps = self.function[chain].opcode() == op::ADD_CHAIN && self.is_leaf(left);
        if swaps { [result, right, left] } else { [result, left, right] }
    }

    /// `[result, bytes, outgoing, mask]` for a `DYNAMIC_ALLOCA`. The area of outgoing arguments moves down with the stack
    /// pointer, so the result is `(sp + outgoing - bytes) & mask`, and the new stack pointer is `outgoing` below that.
    pub fn allocation_terms(&mut self, inst: Inst) -> [VReg; 4] {
        const STACK_ALIGN: i64 = 16;
        let ([result, bytes], (outgoing, outgoing_align)) = (self.operands(inst), self.function.frame.outgoing_area());
        let align = self.function.imm(inst, 2).max(STACK_ALIGN).max(outgoing_align.bytes() as i64);
        [result, bytes, self.new_constant(Type::I64, outgoing as i64), self.new_constant(Type::I64, -align)]
    }

    /// The result of an `FMA`, its inputs without their negations, and whether the product and the addend are negated.
    pub fn signed_terms(&self, inst: Inst) -> (VReg, [Operand; 3], [bool; 2]) {
        let [result, inputs @ ..] = self.operands::<4>(inst);
        let terms = inputs.map(|value| self.inputs(value, op::FNEG).map_or((value, false), |[inner]| (inner, true)));
        (result, terms.map(|term| term.0.into()), [terms[0].1 != terms[1].1, terms[2].1])
    }
}
