//! The combiner: rewrites legal scalar instructions into cheaper ones, for every target.
//!
//! The input has been through an optimizer, so this is no second one. It handles what IR leaves to the back end, such as
//! division by a constant, and what translation and legalization have brought together. One forward sweep visits
//! definitions before their uses; what it makes unnecessary is dropped by the selector.

mod casts;
mod division;

use llc_ir::{LocationId, Statistic};
use llc_machine_ir::{Analyses, Changed, Hints, Inst, MachineFunction, Opcode, Point, Renames, Type, VReg, op};

use crate::bits::zero_extend;
use crate::{Builder, Selection};

static COMBINED: Statistic = Statistic { pass: "combiner", description: "instructions replaced" };

pub fn run(function: &mut MachineFunction, _: &mut Analyses, target: &dyn Selection) -> Changed {
    let builder = Builder { point: Point::End(function.entry()), location: LocationId::default(), function };
    let mut combiner = Combiner { builder, target, renames: Renames::default(), divisions: Vec::new(), combined: 0 };
    for index in 0..combiner.builder.function.layout.len() {
        combiner.divisions.clear();
        let mut cursor = combiner.builder.function[combiner.builder.function.layout[index]].first();
        while let Some(inst) = cursor {
            cursor = combiner.builder.function[inst].next();
            combiner.visit(inst);
        }
    }
    let Combiner { renames, combined, .. } = combiner;
    renames.finish(function);
    function.statistics.add(&COMBINED, combined);
    Changed::instructions_if(combined > 0)
}

struct Combiner<'f> {
    builder: Builder<'f>,
    target: &'f dyn Selection,
    renames: Renames,
    /// The latest divisions and remainders of the block.
    divisions: Vec<Inst>,
    combined: usize,
}

impl<'f> Combiner<'f> {
    #[inline]
    fn visit(&mut self, inst: Inst) {
        let rule: fn(&mut Combiner<'f>, Inst) -> Option<VReg> = match self.builder.function[inst].opcode() {
            op::SUB => Combiner::difference,
            op::MUL => Combiner::product,
            op::SDIV | op::UDIV | op::SREM | op::UREM => Combiner::division,
            op::TRUNC | op::ZEXT | op::SEXT | op::ANYEXT => Combiner::cast,
            op::SELECT => Combiner::choice,
            _ => return,
        };
        let function = &mut *self.builder.function;
        let result = function.vreg(inst, 0);
        if !function.ty(result).is_integer() {
            return;
        }
        self.renames.apply_to(function, inst);
        (self.builder.point, self.builder.location) = (Point::Before(inst), function[inst].location);
        if let Some(value) = rule(self, inst) {
            self.replace(inst, value);
        }
    }

    fn replace(&mut self, inst: Inst, value: VReg) {
        self.renames.add(self.builder.function.vreg(inst, 0), value);
        self.builder.function.remove(inst);
        self.combined += 1;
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
