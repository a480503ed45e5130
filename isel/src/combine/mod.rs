//! The combiner: rewrites legal instructions into cheaper ones, for every target.
//!
//! The input has been through an optimizer, so this is no second one. It handles what IR leaves to the back end, such as
//! division by a constant, and what translation and legalization have brought together. One forward sweep visits
//! definitions before their uses; what it makes unnecessary is dropped by the selector.

mod bytes;
mod casts;
mod contraction;
mod division;
mod stores;

use llc_ir::{IntPredicate, LocationId, Statistic};
use llc_machine_ir::{
    Analyses, Changed, Hints, Inst, MachineFunction, Opcode, Point, Properties, Renames, Type, UseCounts, VReg, op,
};

use crate::bits::zero_extend;
use crate::{Builder, Selection};

static COMBINED: Statistic = Statistic { pass: "combiner", description: "instructions replaced" };

pub fn run(function: &mut MachineFunction, _: &mut Analyses, target: &dyn Selection) -> Changed {
    let mut combiner = Combiner {
        uses: UseCounts::of(function),
        builder: Builder { point: Point::End(function.entry()), location: LocationId::default(), function },
        target,
        renames: Renames::default(),
        divisions: Vec::new(),
        stores: Vec::new(),
        combined: 0,
    };
    for index in 0..combiner.builder.function.layout.len() {
        combiner.divisions.clear();
        let mut cursor = combiner.builder.function[combiner.builder.function.layout[index]].first();
        while let Some(inst) = cursor {
            cursor = combiner.builder.function[inst].next();
            combiner.visit(inst);
        }
        combiner.merge_stores();
    }
    let Combiner { renames, combined, .. } = combiner;
    renames.finish(function);
    function.statistics.add(&COMBINED, combined);
    Changed::instructions_if(combined > 0)
}

struct Combiner<'f> {
    builder: Builder<'f>,
    target: &'f dyn Selection,
    /// As they were at the start. They tell only whether a rule pays, never whether it is right.
    uses: UseCounts,
    renames: Renames,
    /// The latest divisions and remainders of the block.
    divisions: Vec<Inst>,
    /// The stores through one pointer since memory was last touched otherwise.
    stores: Vec<stores::Store>,
    combined: usize,
}

impl<'f> Combiner<'f> {
    #[inline]
    fn visit(&mut self, inst: Inst) {
        let data = &self.builder.function[inst];
        let rule: fn(&mut Combiner<'f>, Inst) -> Option<VReg> = match data.opcode() {
            op::ADD => Combiner::sum,
            op::SUB => Combiner::difference,
            op::MUL => Combiner::product,
            op::SDIV | op::UDIV | op::SREM | op::UREM => Combiner::division,
            op::OR => Combiner::loaded_bytes,
            op::TRUNC | op::ZEXT | op::SEXT | op::ANYEXT => Combiner::cast,
            op::ICMP => Combiner::compare,
            op::SELECT => Combiner::choice,
            op::FADD | op::FSUB if data.hints.contains(Hints::CONTRACT) => Combiner::contraction,
            op::STORE => return self.note_store(inst),
            _ if data.has(Properties::OBSERVABLE | Properties::LOADS) => return self.merge_stores(),
            _ => return,
        };
        let function = &mut *self.builder.function;
        if !function.ty(function.vreg(inst, 0)).is_integer() && !matches!(function[inst].opcode(), op::FADD | op::FSUB)
        {
            return;
        }
        self.renames.apply_to(function, inst);
        self.stand_before(inst);
        if let Some(value) = rule(self, inst) {
            self.replace(inst, value);
        }
    }

    fn stand_before(&mut self, inst: Inst) {
        (self.builder.point, self.builder.location) = (Point::Before(inst), self.builder.function[inst].location);
    }

    fn replace(&mut self, inst: Inst, value: VReg) {
        let old = self.builder.function.vreg(inst, 0);
        self.uses.add(value, self.uses.count(old));
        self.renames.add(old, value);
        self.builder.function.remove(inst);
        self.combined += 1;
    }

    /// The inputs of the instruction that computes a value, if it has this opcode.
    #[inline]
    fn inputs<const N: usize>(&self, value: VReg, opcode: Opcode) -> Option<[VReg; N]> {
        let function = &*self.builder.function;
        let def = function.def(value).filter(|&def| function[def].opcode() == opcode)?;
        Some(std::array::from_fn(|index| self.renames.resolve(function.vreg(def, index + 1))))
    }

    /// The same for a binary operation with a constant.
    #[inline]
    fn with_constant(&self, value: VReg, opcode: Opcode) -> Option<(VReg, i64)> {
        let [left, right] = self.inputs(value, opcode)?;
        Some((left, self.builder.function.constant(right)?))
    }

    #[inline]
    fn has_one_use(&self, value: VReg) -> bool {
        self.uses.count(value) <= 1
    }

    /// `getelementptr` can only add, so going backwards arrives as a sum with a negated index.
    fn sum(&mut self, inst: Inst) -> Option<VReg> {
        let [_, left, right] = self.builder.function.vregs_of(inst);
        let (negated, shift) = self.with_constant(right, op::SHL).unwrap_or((right, 0));
        let [zero, index] =
            self.inputs(negated, op::SUB).filter(|_| self.has_one_use(negated) && self.has_one_use(right))?;
        let is_near = |def: Inst| self.builder.function[def].block() == self.builder.function[inst].block();
        if self.builder.function.constant(zero) != Some(0) || !self.builder.function.def(negated).is_some_and(is_near) {
            return None;
        }
        let scaled = self.builder.with_constant(op::SHL, index, shift);
        Some(self.builder.sub(left, scaled))
    }

    /// Compares the low half of a word where it is, in place of clearing the rest.
    fn compare(&mut self, inst: Inst) -> Option<VReg> {
        let function = &*self.builder.function;
        let ([_, left, right], predicate) = (function.vregs_of(inst), function.int_predicate(inst));
        let constant = function.constant(right).filter(|_| function.ty(left) == Type::I64 && !predicate.is_signed())?;
        let masked = self.with_constant(left, op::AND).filter(|&(_, mask)| mask == u32::MAX.into()).map(|it| it.0);
        let extended = || self.inputs(left, op::ZEXT).map(|[it]| it).filter(|&it| function.ty(it) == Type::I32);
        let word = masked.or_else(extended).filter(|_| u32::try_from(constant).is_ok())?;
        // Where the wide value is needed anyway, it should be the only one that is alive.
        if !self.has_one_use(left) && !matches!(predicate, IntPredicate::Eq | IntPredicate::Ne) {
            return None;
        }
        let word = self.builder.convert(op::TRUNC, Type::I32, word);
        Some(self.builder.compare_constant(predicate, word, constant))
    }

    fn supports(&self, opcode: Opcode, ty: Type) -> bool {
        self.target.is_legal(self.builder.function.options.features, opcode, ty, ty)
    }

    /// A constant is added, not subtracted, so that only sums need to be matched.
    fn difference(&mut self, inst: Inst) -> Option<VReg> {
        let [_, left, right] = self.builder.function.vregs_of(inst);
        let constant = self.builder.function.constant(right)?;
        Some(self.builder.with_constant(op::ADD, left, constant.wrapping_neg()))
    }

    fn product(&mut self, inst: Inst) -> Option<VReg> {
        let [_, left, right] = self.builder.function.vregs_of(inst);
        let (factor, ty) = (self.builder.function.constant(right)?, self.builder.ty(left));
        let is_power = |factor: i64| zero_extend(factor, ty.bits()).is_power_of_two();
        if !(is_power(factor) || is_power(factor.wrapping_neg())) || !self.supports(op::SHL, ty) {
            return None;
        }
        let shifted = self.builder.shl(left, factor.trailing_zeros());
        Some(if is_power(factor) { shifted } else { self.builder.negate(shifted) })
    }

    /// Between constants that differ by one, a choice is the truth value itself.
    fn choice(&mut self, inst: Inst) -> Option<VReg> {
        let function = &*self.builder.function;
        let [result, condition, if_true, if_false] = function.vregs_of(inst);
        let (one, other, ty) = (function.constant(if_true)?, function.constant(if_false)?, function.ty(result));
        let extension = match one.wrapping_sub(other) {
            1 => op::ZEXT,
            -1 if other == 0 => op::SEXT,
            -1 => {
                let inverse = self.builder.not(condition);
                let step = self.builder.convert(op::ZEXT, ty, inverse);
                return Some(self.builder.add(step, if_true));
            }
            _ => return None,
        };
        let step = self.builder.convert(extension, ty, condition);
        Some(self.builder.add(step, if_false))
    }

    /// The opcode, hints and operand of the conversion between integers that gives a value.
    fn conversion_of(&self, value: VReg) -> Option<(Opcode, Hints, VReg)> {
        let function = &*self.builder.function;
        let def = function.def(value)?;
        let is_cast = matches!(function[def].opcode(), op::TRUNC | op::ZEXT | op::SEXT | op::ANYEXT);
        is_cast.then(|| (function[def].opcode(), function[def].hints, self.renames.resolve(function.vreg(def, 1))))
    }
}
