//! Integers of more than 64 bits, word by word.
//!
//! The builder folds constant words, so the general rules give short code for extended and shifted operands too.

use llc_ir::IntPredicate;
use llc_machine_ir::{Hints, Opcode, Operand, Type, VReg, op};
use smallvec::{SmallVec, smallvec};

use super::parts::Parts;
use super::{Legalizer, Operation};

/// A product takes code in the square of its width.
const MAX_PRODUCT_BITS: u32 = 1 << 15;

impl Legalizer<'_> {
    pub(super) fn lower_wide(&mut self, operation: Operation) -> Option<VReg> {
        let Operation { opcode, ty, .. } = operation;
        let words = match opcode {
            op::COPY => {
                let [words] = self.input_parts(operation);
                words.iter().map(|&word| self.copy_of(Type::I64, word)).collect()
            }
            op::AND | op::OR | op::XOR => {
                let [left, right] = self.input_parts(operation);
                left.iter().zip(right).map(|(&left, right)| self.binary(opcode, left, right)).collect()
            }
            op::SELECT => {
                let [condition, if_true, if_false] = self.input_parts(operation);
                if_true.iter().zip(if_false).map(|(&one, other)| self.select(condition[0], one, other)).collect()
            }
            op::ADD | op::SUB => {
                let [left, right] = self.input_parts(operation);
                self.chain(opcode, &left, &right)
            }
            op::MUL if ty.bits() <= MAX_PRODUCT_BITS => {
                let [left, right] = self.input_parts(operation);
                self.multiply_words(&left, &right)
            }
            op::SHL | op::LSHR | op::ASHR => self.shift_words(operation),
            op::TRUNC | op::ZEXT | op::SEXT | op::ANYEXT => self.resize_words(operation),
            op::CMPXCHG if ty == Type::I128 => self.exchange_words(operation),
            op::SDIV | op::UDIV | op::SREM | op::UREM if ty.bits() <= 128 => return Some(self.divide_wide(operation)),
            op::ICMP => return Some(self.compare_words(operation)),
            op::CTLZ | op::CTTZ | op::CTPOP => return Some(self.count_in_words(operation)),
            op::BSWAP | op::BITREVERSE => return Some(self.reverse_words(operation)),
            _ => return None,
        };
        Some(self.join_words(ty, &words))
    }

    pub(super) fn input_parts<const N: usize>(&mut self, operation: Operation) -> [Parts; N] {
        self.inputs(operation).map(|value| self.parts(value))
    }

    /// An integer of any width as words, with the last one filled up by `extension`.
    pub(super) fn words(&mut self, extension: Opcode, value: VReg) -> Parts {
        let (mut words, rest) = (self.parts(value), self.ty(value).bits() % 64);
        let last = words.len() - 1;
        if rest != 0 && (last == 0 || extension != op::ANYEXT) {
            let top = self.convert(op::TRUNC, Type::integer(rest), words[last]);
            words[last] = self.convert(extension, Type::I64, top);
        }
        words
    }

    /// An integer of any width from the first of these words.
    pub(super) fn join_words(&mut self, ty: Type, words: &[VReg]) -> VReg {
        if ty.bits() <= 64 {
            return self.convert(op::TRUNC, ty, words[0]);
        }
        self.join(ty, &words[..ty.bits().div_ceil(64) as usize])
    }

    fn resize_words(&mut self, operation: Operation) -> Parts {
        let ([value], opcode) = (self.inputs(operation), operation.opcode);
        let mut words = self.words(if opcode == op::TRUNC { op::ANYEXT } else { opcode }, value);
        let fill = self.fill(opcode, &words);
        words.resize(operation.ty.bits().div_ceil(64) as usize, fill);
        words
    }

    /// The word with which an extension continues `words`. It is never undefined, so that it can be folded.
    fn fill(&mut self, extension: Opcode, words: &[VReg]) -> VReg {
        if extension == op::SEXT { self.sign_fill(words[words.len() - 1]) } else { self.constant(Type::I64, 0) }
    }

    /// `ADD` or `SUB` with carries.
    fn chain(&mut self, opcode: Opcode, left: &[VReg], right: &[VReg]) -> Parts {
        let cannot_carry = |&index: &usize| self.is(right[index], 0) || opcode == op::ADD && self.is(left[index], 0);
        let last = left.len() - 1;
        let start = (0..last).find(|index| !cannot_carry(index)).unwrap_or(last);
        let separate = if start == last { left.len() } else { start };
        let mut words: Parts = (0..separate).map(|index| self.binary(opcode, left[index], right[index])).collect();
        if start < last {
            words.extend((start..=last).map(|_| self.builder.function.new_value(Type::I64)));
            let sources = left[start..].iter().chain(&right[start..]).map(|&word| Operand::read(word));
            let operands: SmallVec<[Operand; 9]> =
                words[start..].iter().map(|&word| Operand::def(word)).chain(sources).collect();
            self.emit(if opcode == op::ADD { op::ADD_CHAIN } else { op::SUB_CHAIN }, &operands);
        }
        words
    }

    /// Long multiplication, one row for each word of `right`.
    fn multiply_words(&mut self, left: &[VReg], right: &[VReg]) -> Parts {
        if self.is_signed_word(left) && self.is_signed_word(right) {
            return self.pair(op::SMUL_WIDE, [Type::I64; 2], left[0], right[0]).into_iter().collect();
        }
        let (zero, count) = (self.constant(Type::I64, 0), left.len());
        let mut sum: Parts = smallvec![zero; count];
        for (row, &factor) in right.iter().enumerate() {
            let (mut lows, mut highs): (Parts, Parts) = (smallvec![], smallvec![zero]);
            for (column, &word) in left[..count - row].iter().enumerate() {
                let is_trivial = [word, factor].iter().any(|&word| self.is(word, 0) || self.is(word, 1));
                let [low, high] = if is_trivial || row + column == count - 1 {
                    [self.binary(op::MUL, word, factor), zero]
                } else {
                    self.pair(op::UMUL_WIDE, [Type::I64; 2], word, factor)
                };
                lows.push(low);
                highs.push(high);
            }
            for addend in [lows, highs] {
                let upper = self.chain(op::ADD, &sum[row..], &addend[..count - row]);
                sum[row..].copy_from_slice(&upper);
            }
        }
        sum
    }

    /// Whether these are two words, and the second is the sign of the first.
    fn is_signed_word(&self, words: &[VReg]) -> bool {
        let &[low, high] = words else { return false };
        if let Some(low) = self.function.constant(low) {
            return self.is(high, low >> 63);
        }
        self.made_by(op::ASHR, high).is_some_and(|[shifted, amount]| shifted == low && self.is(amount, 63))
    }

    /// Shifts within words first, and then by whole words: one row of selections for each bit of their number.
    fn shift_words(&mut self, operation: Operation) -> Parts {
        let ([value, amount], opcode) = (self.inputs(operation), operation.opcode);
        let extension = match opcode {
            op::SHL => op::ANYEXT,
            op::LSHR => op::ZEXT,
            _ => op::SEXT,
        };
        let (mut words, amount) = (self.words(extension, value), self.parts(amount)[0]);
        let (fill, count) = (self.fill(extension, &words), words.len());
        // From here on, bits move towards the first word.
        if opcode == op::SHL {
            words.reverse();
        }
        let known = self.function.constant(amount);
        words.drain(..known.map_or(0, |amount| (amount as u64 / 64).min(count as u64) as usize));
        let within = self.with_constant(op::AND, amount, 63);
        for index in 0..words.len() {
            words[index] = match words.get(index + 1) {
                Some(&next) => self.shift_in(opcode == op::SHL, words[index], next, within),
                None => self.binary(opcode, words[index], within),
            };
        }
        words.resize(count, fill);
        for step in (0..count.next_power_of_two().ilog2()).filter(|_| known.is_none()) {
            let bit = self.with_constant(op::AND, amount, 64 << step);
            let moves = self.compare_constant(IntPredicate::Ne, bit, 0);
            for index in 0..count {
                let moved = words.get(index + (1 << step)).copied().unwrap_or(fill);
                words[index] = self.select(moves, moved, words[index]);
            }
        }
        if opcode == op::SHL {
            words.reverse();
        }
        words
    }

    /// Shifts `word` by less than 64 bits, and fills it up from `next`.
    pub(super) fn shift_in(&mut self, is_left: bool, word: VReg, next: VReg, amount: VReg) -> VReg {
        let (shift, opposite) = if is_left { (op::SHL, op::LSHR) } else { (op::LSHR, op::SHL) };
        match self.function.constant(amount) {
            Some(0) => word,
            _ if self.is(next, 0) => self.binary(shift, word, amount),
            Some(amount) if self.is(word, 0) => self.with_constant(opposite, next, 64 - amount),
            _ if is_left => self.ternary(op::FSHL, [word, next, amount]),
            _ => self.ternary(op::FSHR, [next, word, amount]),
        }
    }

    fn compare_words(&mut self, operation: Operation) -> VReg {
        use IntPredicate::{Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        let mut predicate = self.function.int_predicate(operation.inst);
        let extension = if predicate.is_signed() { op::SEXT } else { op::ZEXT };
        let [mut left, mut right] = self.inputs(operation).map(|value| self.words(extension, value));
        if predicate.is_equality() {
            let mut difference = self.constant(Type::I64, 0);
            for (left, right) in left.into_iter().zip(right) {
                let bits = self.xor(left, right);
                difference = self.or(difference, bits);
            }
            return self.compare_constant(predicate, difference, 0);
        }
        if matches!(predicate, Ugt | Ule | Sgt | Sle) {
            (predicate, left, right) = (predicate.swapped(), right, left);
        }
        // The answer is the borrow of `left - right`. Low words that cannot borrow play no part in it.
        let last = left.len() - 1;
        let Some(start) = (0..last).find(|&index| !self.is(right[index], 0) && !self.is(left[index], -1)) else {
            return self.compare(predicate, left[last], right[last]);
        };
        for words in [&mut left, &mut right] {
            if predicate.is_signed() {
                words[last] = self.with_constant(op::XOR, words[last], i64::MIN);
            }
            words.push(self.constant(Type::I64, 0));
        }
        let borrow = self.chain(op::SUB, &left[start..], &right[start..])[last + 1 - start];
        debug_assert!(matches!(predicate, Ult | Slt | Uge | Sge));
        self.compare_constant(
            if matches!(predicate, Ult | Slt) { IntPredicate::Ne } else { IntPredicate::Eq },
            borrow,
            0,
        )
    }

    fn divide_wide(&mut self, operation: Operation) -> VReg {
        let (extension, name) = match operation.opcode {
            op::SDIV => (op::SEXT, "__divti3"),
            op::SREM => (op::SEXT, "__modti3"),
            op::UDIV => (op::ZEXT, "__udivti3"),
            _ => (op::ZEXT, "__umodti3"),
        };
        let arguments = self.inputs::<2>(operation).map(|value| self.convert(extension, Type::I128, value));
        let result = self.call(name, &arguments, Type::I128);
        self.convert(op::TRUNC, operation.ty, result)
    }

    /// The remainder by a divisor of less than 32 bits, by Horner's rule.
    pub(super) fn small_remainder(&mut self, value: VReg, divisor: i64) -> VReg {
        let radix = ((1i128 << 64) % i128::from(divisor)) as i64;
        let mut remainder = self.constant(Type::I64, 0);
        for word in self.words(op::ZEXT, value).into_iter().rev() {
            let (upper, digit) =
                (self.with_constant(op::MUL, remainder, radix), self.with_constant(op::UREM, word, divisor));
            let sum = self.add(upper, digit);
            remainder = self.with_constant(op::UREM, sum, divisor);
        }
        self.builder.convert(op::ZEXT, self.builder.ty(value), remainder)
    }

    fn count_in_words(&mut self, operation: Operation) -> VReg {
        let ([value], Operation { opcode, ty, .. }) = (self.inputs(operation), operation);
        let mut words = self.words(op::ZEXT, value);
        let (last, padding) = (words.len() - 1, ty.bits().wrapping_neg() % 64);
        let count = match opcode {
            op::CTPOP => words.iter().fold(self.constant(Type::I64, 0), |sum, &word| {
                let ones = self.unary(opcode, word);
                self.add(sum, ones)
            }),
            op::CTTZ => {
                if padding != 0 {
                    words[last] = self.with_constant(op::OR, words[last], 1 << (64 - padding));
                }
                self.count_zeros_in_words(operation, &words)
            }
            _ => {
                words.reverse();
                let zeros = self.count_zeros_in_words(operation, &words);
                self.with_constant(op::SUB, zeros, padding.into())
            }
        };
        self.convert(op::ZEXT, ty, count)
    }

    /// Counts from the first word on.
    fn count_zeros_in_words(&mut self, operation: Operation, words: &[VReg]) -> VReg {
        let last = words.len() - 1;
        let zeros = self.unary(operation.opcode, words[last]);
        self.set_hints(zeros, operation.hints & Hints::NON_ZERO);
        let mut count = self.offset(zeros, 64 * last as i64);
        for (index, &word) in words[..last].iter().enumerate().rev() {
            let zeros = self.count_in_non_zero(operation.opcode, word);
            let zeros = self.offset(zeros, 64 * index as i64);
            let ends_here = self.compare_constant(IntPredicate::Ne, word, 0);
            count = self.select(ends_here, zeros, count);
        }
        count
    }

    fn reverse_words(&mut self, operation: Operation) -> VReg {
        let ([words], ty) = (self.input_parts(operation), operation.ty);
        let reversed: Parts = words.iter().rev().map(|&word| self.unary(operation.opcode, word)).collect();
        let padded = self.join(Type::integer(ty.bits().next_multiple_of(64)), &reversed);
        let shifted = self.lshr(padded, ty.bits().wrapping_neg() % 64);
        self.convert(op::TRUNC, ty, shifted)
    }

    fn exchange_words(&mut self, operation: Operation) -> Parts {
        let [_, _, address, expected, new] = self.function.vregs_of(operation.inst);
        let [expected, new] = [expected, new].map(|value| self.parts(value));
        let results = [Type::I64, Type::I64, Type::I1].map(|ty| self.function.new_value(ty));
        let sources = [address, expected[0], expected[1], new[0], new[1]];
        let operands = [&results.map(Operand::def)[..], &sources.map(Operand::read)].concat();
        let exchange = self.emit(op::CMPXCHG, &operands);
        self.function.inherit_access(exchange, operation.inst);
        self.set_second_result(operation, results[2]);
        results[..2].into()
    }
}
