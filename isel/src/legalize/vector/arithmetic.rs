//! Integer operations on one piece, in terms of others that the target is more likely to have.

use llc_machine_ir::{Leaf, MachineFunction, Opcode, Type, VReg, op};
use smallvec::SmallVec;

use crate::bits::zero_extend;
use crate::legalize::{Legalizer, Operation};

/// For a factor that is `(1 << high) ± (1 << low)`: `low`, `high` if that term is there, and `ADD` or `SUB`.
fn as_two_shifts(function: &MachineFunction, factor: VReg) -> Option<(u32, Option<u32>, Opcode)> {
    let bits = function.ty(factor).element_bits();
    let constant = function.constant(factor).filter(|&constant| constant != 0)?;
    let (low, lowest) = (constant.trailing_zeros(), constant & constant.wrapping_neg());
    [(constant.wrapping_sub(lowest), op::ADD), (constant.wrapping_add(lowest), op::SUB)].into_iter().find_map(
        |(rest, opcode)| {
            let rest = zero_extend(rest, bits);
            (rest.count_ones() <= 1).then(|| (low, rest.checked_ilog2(), opcode))
        },
    )
}

impl Legalizer<'_> {
    /// The rules that are better for vectors than the general ones.
    pub(super) fn expand_lanewise(&mut self, operation: Operation) -> Option<VReg> {
        let Operation { opcode, ty, .. } = operation;
        let [value] = self.inputs(operation);
        Some(match opcode {
            op::SHL | op::LSHR | op::ASHR => self.shift_lanes(operation),
            op::MUL if ty.element() == Type::I8 => self.multiply_bytes(self.inputs(operation)),
            op::ABS => {
                let choice = [op::SMAX, op::UMIN].into_iter().find(|&choice| self.supports(choice, ty))?;
                let negated = self.negate(value);
                self.binary(choice, value, negated)
            }
            op::UMIN | op::UMAX if self.supports(op::USUB_SAT, ty) => {
                let [left, right] = self.inputs(operation);
                let excess = self.binary(op::USUB_SAT, left, right);
                if opcode == op::UMIN { self.sub(left, excess) } else { self.add(excess, right) }
            }
            op::UADD_SAT if self.supports(op::UMIN, ty) => {
                let [left, right] = self.inputs(operation);
                let room = self.not(right);
                let kept = self.binary(op::UMIN, left, room);
                self.add(kept, right)
            }
            op::USUB_SAT if self.supports(op::UMAX, ty) => {
                let [left, right] = self.inputs(operation);
                let raised = self.binary(op::UMAX, left, right);
                self.sub(raised, right)
            }
            op::BSWAP => self.permute_bytes(value, |byte| ty.element().bytes() - 1 - byte),
            op::ROTL | op::ROTR => {
                // Every target shuffles lanes of 16 bits well.
                let amount =
                    self.function.constant(self.inputs::<2>(operation)[1]).filter(|amount| amount % 16 == 0)?;
                let bytes = if operation.opcode == op::ROTR { amount / 8 } else { -(amount / 8) };
                self.permute_bytes(value, |byte| byte.wrapping_add(bytes as u32))
            }
            _ => return None,
        })
    }

    /// The opcodes that only this pass makes.
    pub(super) fn expand_piece_operation(&mut self, operation: Operation) -> Option<VReg> {
        let ([value], ty) = (self.inputs(operation), operation.ty);
        Some(match operation.opcode {
            op::MASK_UGT => self.compare_unsigned(self.inputs(operation)),
            op::ZEXT_PART | op::SEXT_PART => self.expand_extension(operation),
            op::SHL_UNIFORM | op::LSHR_UNIFORM if ty.element() == Type::I8 => self.shift_bytes(operation),
            op::ASHR_UNIFORM => {
                let [_, amount] = self.inputs(operation);
                if self.is(amount, (ty.element_bits() - 1).into()) {
                    let zero = self.constant(ty, 0);
                    return Some(self.binary(op::MASK_SGT, zero, value));
                }
                let sign = self.sign_bit(ty.element());
                let sign = self.shifted_splat(ty, op::LSHR, sign, amount);
                let shifted = self.value(op::LSHR_UNIFORM, ty, &[value.into(), amount.into()]);
                self.extend_sign(shifted, sign)
            }
            _ => return None,
        })
    }

    /// Flipping the sign bit where a logical shift has left it, and subtracting it, extends it.
    fn extend_sign(&mut self, shifted: VReg, sign: VReg) -> VReg {
        let flipped = self.xor(shifted, sign);
        self.sub(flipped, sign)
    }

    /// Gives each byte of a lane the one that `source` names, modulo the lane's size.
    fn permute_bytes(&mut self, value: VReg, source: impl Fn(u32) -> u32) -> VReg {
        let (ty, bytes) = (self.ty(value), self.recast(Type::I8, value));
        let size = ty.element().bytes();
        let mask = (0..ty.bytes()).map(|byte| Some(byte - byte % size + source(byte % size) % size));
        let permuted = self.shuffle(bytes, bytes, mask);
        self.bitcast(ty, permuted)
    }

    /// A shift of a piece by amounts that are all equal.
    pub(super) fn shift_uniformly(&mut self, operation: Operation) -> VReg {
        let [value, amounts] = self.inputs(operation);
        let amount = self.splat_source(amounts);
        self.shift_by_scalar(operation.opcode, value, amount)
    }

    fn shift_by_scalar(&mut self, shift: Opcode, value: VReg, amount: VReg) -> VReg {
        let uniform = match shift {
            _ if self.is(amount, 0) => return value,
            op::SHL => op::SHL_UNIFORM,
            op::LSHR => op::LSHR_UNIFORM,
            _ => op::ASHR_UNIFORM,
        };
        let (ty, amount) = (self.ty(value), self.resize(op::ZEXT, Type::I32, amount));
        self.value(uniform, ty, &[value.into(), amount.into()])
    }

    fn shift_lanes(&mut self, operation: Operation) -> VReg {
        const MOST_SEPARATE_SHIFTS: usize = 4;
        let ([mut value, amounts], Operation { opcode, ty, .. }) = (self.inputs(operation), operation);
        let multiplies = opcode == op::SHL && ty.element_bits() < 64;
        if let Some(factors) = self.map_constant(amounts, |amount| 1 << (amount % 64)).filter(|_| multiplies) {
            return self.binary(op::MUL, value, factors);
        }
        if opcode == op::ASHR && self.supports(op::LSHR, ty) {
            let sign = self.sign_bit(ty);
            let [shifted, sign] = [value, sign].map(|value| self.binary(op::LSHR, value, amounts));
            return self.extend_sign(shifted, sign);
        }
        if ty.element() == Type::I16 && self.supports(opcode, self.piece_of(Type::I32, ty.lanes())) {
            let (words, extension) = (ty.with_element(Type::I32), if opcode == op::ASHR { op::SEXT } else { op::ZEXT });
            let (value, amounts) = (self.convert(extension, words, value), self.convert(op::ZEXT, words, amounts));
            let shifted = self.binary(opcode, value, amounts);
            return self.convert(op::TRUNC, ty, shifted);
        }
        let mut distinct: Vec<(VReg, VReg)> = Vec::new();
        let is_constant = self.function.leaf(amounts).is_some();
        if is_constant || ty.lanes() as usize <= MOST_SEPARATE_SHIFTS {
            let mut sources = Vec::new();
            for (lane, amount) in (0..).zip(self.lanes(amounts)) {
                let is_same = |&&(other, _): &&(VReg, VReg)| {
                    is_constant && self.function.leaf(other) == self.function.leaf(amount)
                };
                let known = distinct.iter().find(is_same).map(|&(_, shifted)| shifted);
                let shifted = known.unwrap_or_else(|| self.shift_by_scalar(opcode, value, amount));
                distinct.extend(known.is_none().then_some((amount, shifted)));
                sources.push(Some((shifted, lane)));
            }
            if distinct.len() <= MOST_SEPARATE_SHIFTS {
                return self.gather(ty, &sources);
            }
        }
        // One conditional shift for each bit of the amounts.
        for bit in 0..ty.element_bits().ilog2() {
            let takes_part =
                self.map_constant(amounts, |amount| (amount >> bit & 1).wrapping_neg()).unwrap_or_else(|| {
                    let raised = self.shl(amounts, ty.element_bits() - 1 - bit);
                    self.sign_fill(raised)
                });
            if !self.is(takes_part, 0) {
                let shifted = self.with_constant(opcode, value, 1 << bit);
                value = self.blend(takes_part, shifted, value);
            }
        }
        value
    }

    fn map_constant(&mut self, vector: VReg, map: impl Fn(u64) -> u64) -> Option<VReg> {
        let Leaf::Words(lanes) = self.function.leaf(vector)? else { return None };
        let lanes: SmallVec<[u64; 16]> = self.function.words(lanes).iter().map(|&lane| map(lane)).collect();
        Some(self.builder.vector_constant(self.builder.ty(vector), &lanes))
    }

    /// Shifts pairs of bytes, and clears what has crossed from one to the other.
    fn shift_bytes(&mut self, operation: Operation) -> VReg {
        let ([value, amount], is_left) = (self.inputs(operation), operation.opcode == op::SHL_UNIFORM);
        if is_left && self.is(amount, 1) {
            return self.add(value, value);
        }
        let pairs = self.recast(Type::I16, value);
        let shifted = self.builder.value(operation.opcode, self.builder.ty(pairs), &[pairs.into(), amount.into()]);
        let (shifted, ones) = (self.recast(Type::I8, shifted), self.constant(Type::I8, -1));
        let kept = self.shifted_splat(operation.ty, if is_left { op::SHL } else { op::LSHR }, ones, amount);
        self.and(shifted, kept)
    }

    fn shifted_splat(&mut self, ty: Type, shift: Opcode, lane: VReg, amount: VReg) -> VReg {
        let amount = self.builder.resize(op::ZEXT, self.builder.ty(lane), amount);
        let lane = self.binary(shift, lane, amount);
        self.splat(ty, lane)
    }

    pub(super) fn is_better_shifted(&self, factor: VReg) -> bool {
        !self.target.multiplies_lanes_fast(self.ty(factor).element_bits())
            && as_two_shifts(self.function, factor).is_some()
    }

    /// A product with a constant that is the sum or difference of at most two powers of two.
    pub(super) fn multiply_by_shifts(&mut self, operation: Operation) -> Option<VReg> {
        let [value, factor] = self.inputs(operation);
        let (low, high, opcode) = as_two_shifts(self.function, factor)?;
        let low = self.shl(value, low);
        let high = match high {
            Some(amount) => self.shl(value, amount),
            None => self.constant(operation.ty, 0),
        };
        Some(self.binary(opcode, high, low))
    }

    /// The even and the odd bytes are each multiplied where they stand in a pair.
    fn multiply_bytes(&mut self, factors: [VReg; 2]) -> VReg {
        let [left, right] = factors.map(|factor| self.recast(Type::I16, factor));
        let even = self.binary(op::MUL, left, right);
        let even = self.with_constant(op::AND, even, 0xff);
        let (left, right) = (self.lshr(left, 8), self.with_constant(op::AND, right, 0xff00));
        let odd = self.binary(op::MUL, left, right);
        let both = self.or(even, odd);
        self.recast(Type::I8, both)
    }

    /// Division by one constant, as a multiplication. No target multiplies `i64` lanes well enough for that.
    pub(super) fn divide_vector(&mut self, operation: Operation) -> Option<VReg> {
        let [dividend, divisor] = self.inputs(operation);
        let constant = self.function.constant(divisor).filter(|&constant| constant != 0)?;
        if operation.ty.element_bits() == 64 && !constant.unsigned_abs().is_power_of_two() {
            return None;
        }
        Some(crate::division::by_constant(&mut self.builder, operation.opcode, dividend, constant, operation.hints))
    }
}
