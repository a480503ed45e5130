//! Moves an operation with constant operands into the `select` or the phi that it works on, where it folds away.

use llc_ir::{CastOp, Operation, Type, Value};
use llc_opt_analysis::known_bits::suits;
use llc_opt_analysis::poison;
use llc_opt_core::merge;
use smallvec::SmallVec;

use super::Combiner;

const MAX_EDGES: usize = 32;

impl Combiner<'_> {
    /// For an instruction without effects.
    #[inline]
    pub(super) fn push_into_choices(&mut self, it: Value) -> Option<Value> {
        let mut varying =
            self.function.operands(it).iter().enumerate().filter(|&(_, &operand)| !self.function.is_constant(operand));
        let (index, &choice) = varying.next()?;
        match self.function.operation(choice) {
            Operation::Select if varying.next().is_none() => self.push_into_select(it, index, choice),
            Operation::Phi if varying.next().is_none() => self.push_into_phi(it, index, choice),
            _ => None,
        }
    }

    /// What the instruction gives for another operand, if that takes no instruction.
    fn simplified_for(&mut self, it: Value, index: usize, operand: Value) -> Option<Value> {
        let mut operands = self.operand_list(it);
        operands[index] = operand;
        self.simplifier().with_operands(it, &operands)
    }

    fn remade_for(&mut self, it: Value, index: usize, operand: Value) -> Value {
        let mut operands = self.operand_list(it);
        operands[index] = operand;
        self.make_like(it, self.function.flags(it), self.function.ty(it), &operands)
    }

    fn push_into_select(&mut self, it: Value, index: usize, select: Value) -> Option<Value> {
        let ([condition, if_true, if_false], ty) = (self.operands(select), self.function.ty(it));
        let shape = self.function.ty(condition);
        (self.function.ty(select).element() != Type::I1
            && (!shape.is_vector() || ty.is_vector() && ty.lanes() == shape.lanes()))
        .then_some(())?;
        let is_by_lane = !matches!(self.function.operation(it), Operation::ShuffleVector | Operation::InsertElement);
        let has_constant = self.function.is_constant(if_true) || self.function.is_constant(if_false);
        let is_compare = matches!(self.function.operation(it), Operation::ICmp(_));
        (is_by_lane && (has_constant || is_compare)).then_some(())?;
        let results = [if_true, if_false].map(|arm| self.simplified_for(it, index, arm));
        let is_sole = self.function.has_one_use(select);
        let pays = match results {
            [Some(_), Some(_)] => is_sole || ty.element() == Type::I1,
            [Some(folded), None] | [None, Some(folded)] => {
                is_sole && self.function.is_constant(folded) && self.view().is_speculatable(it)
            }
            [None, None] => false,
        };
        // `select(c, ext(x), C)` is narrowed the other way.
        let widens = matches!(self.function.operation(it), Operation::Cast(_))
            && results.contains(&None)
            && ty.bits() > self.function.ty(select).bits();
        (pays && !widens).then_some(())?;
        let [first, second] = [(results[0], if_true), (results[1], if_false)]
            .map(|(result, arm)| result.unwrap_or_else(|| self.remade_for(it, index, arm)));
        Some(self.make_select_like(select, first, second))
    }

    /// One edge may keep the operation, if nothing else leaves its source and it does not close a loop.
    fn push_into_phi(&mut self, it: Value, index: usize, phi: Value) -> Option<Value> {
        let (block, ty, from) = (self.function.block(phi), self.function.ty(it), self.function.ty(phi));
        let is_fit = !ty.is_integer() || !from.is_integer() || suits(ty, from);
        (is_fit && self.function.has_one_use(phi) && self.function.operands(phi).len() <= MAX_EDGES).then_some(())?;
        let mut incoming: SmallVec<[_; 4]> = self.function.incoming(phi).collect();
        let (mut kept, mut widened) = (None, SmallVec::<[usize; 4]>::new());
        for (edge, (value, source)) in incoming.iter_mut().enumerate() {
            let may_fold = self.function.is_constant(*value)
                || self.function.operation(*value).is_instruction() && !self.function.is_phi(*value);
            let is_forward = self.cfg.position(*source) < self.cfg.position(block);
            let folded = (may_fold && (is_forward || self.function.is_constant(*value)))
                .then(|| self.simplified_for(it, index, *value));
            match folded.flatten() {
                Some(folded) => *value = folded,
                None if ty == Type::I1 && self.is_widened_truth(*value) => widened.push(edge),
                None if kept.is_none()
                    && is_forward
                    && self.function.operation(self.function.terminator(*source)) == Operation::Jump =>
                {
                    kept = Some(edge)
                }
                None => return None,
            }
        }
        if let Some(edge) = kept {
            (incoming.len() > 1 && self.function.block(it) == block && self.view().is_speculatable(it)).then_some(())?;
            let (value, source) = incoming[edge];
            incoming[edge].0 = self.at(self.function.terminator(source), |this| this.remade_for(it, index, value));
        }
        for edge in widened {
            let (value, _) = incoming[edge];
            let place = self.function.next(value).expect("a cast is no terminator");
            incoming[edge].0 = self.at(place, |this| this.remade_for(it, index, value));
        }
        Some(self.at(phi, |this| this.build(|builder| builder.phi(ty, &incoming))))
    }

    /// A test of such a value is that truth or its opposite.
    fn is_widened_truth(&self, value: Value) -> bool {
        self.function.has_one_use(value)
            && self.as_cast(value, CastOp::ZExt).is_some_and(|it| self.function.ty(it) == Type::I1)
    }

    /// Freezing moves to the one operand that may be poison, where it does not stand between other instructions.
    pub(super) fn freeze(&mut self, it: Value) -> Option<Value> {
        let source = self.function.operand(it, 0);
        let is_plain = matches!(
            self.function.operation(source),
            Operation::Binary(_) | Operation::Cast(_) | Operation::ICmp(_) | Operation::GetElementPtr { .. }
        );
        (is_plain && self.function.has_one_use(source) && !poison::can_create(self.view(), source, false))
            .then_some(())?;
        let operands = self.operand_list(source);
        let doubtful: SmallVec<[usize; 2]> =
            (0..operands.len()).filter(|&index| !poison::is_well_defined(self.view(), operands[index])).collect();
        (doubtful.len() <= 1).then_some(())?;
        merge::drop_poisoning_promises(self.module, self.function, source);
        for index in doubtful {
            let frozen = self.at(source, |this| this.build(|builder| builder.freeze(operands[index])));
            self.function.set_operand(source, index, frozen);
        }
        self.changed(source);
        Some(source)
    }
}
