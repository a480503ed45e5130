//! Turns expressions back into instructions.
//!
//! What it makes has no flags and cannot trap, so each part goes outside as many loops as it can. A value that merely
//! has the same expression is not reused, since its flags may make it poison where the expression is not.

use llc_ir::graph::Loop;
use llc_ir::{BinaryOp, Block, CastOp, Intrinsic, Module, Type, Value};
use llc_opt_core::{Function, View};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Evolution, Expression, Extreme, Node, Recurrence, Terms};
use crate::loop_form::Shape;
use crate::poison;

/// How many phis of a header are tried for a recurrence.
const MAX_PHIS: usize = 16;

/// Remembers what it has made, so that parts are shared.
#[derive(Default)]
pub struct Expander {
    made: FxHashMap<Expression, Value>,
    /// The unknowns that it freezes.
    doubtful: Vec<Expression>,
}

struct Expansion<'a> {
    made: &'a mut FxHashMap<Expression, Value>,
    doubtful: &'a [Expression],
    evolution: &'a mut Evolution,
    module: &'a Module,
    function: &'a mut Function,
}

impl Expander {
    /// One that freezes the unknowns `doubtful`, each once for all its uses.
    pub fn freezing(doubtful: Vec<Expression>) -> Expander {
        Expander { doubtful, ..Expander::default() }
    }

    /// A value for use right before the instruction `place`, where the unknowns of `expression` must be available.
    pub fn expand(
        &mut self,
        evolution: &mut Evolution,
        module: &Module,
        function: &mut Function,
        expression: Expression,
        place: Value,
    ) -> Value {
        Expansion { made: &mut self.made, doubtful: &self.doubtful, evolution, module, function }
            .expand(expression, place)
    }
}

impl Evolution {
    /// The unknowns that may be poison and reach `value` only by way of a step of the loop `id`. They leave its first
    /// iteration unharmed, but not the product of a step and a count of zero.
    pub fn doubtful_steps(&mut self, view: View, value: Value, id: Loop) -> Vec<Expression> {
        let (whole, zero) = (self.of(view, value), self.constant(Type::I64, 0));
        let first = self.at_iteration(view, whole, id, zero).map(|it| self.parts(it)).unwrap_or_default();
        let is_doubtful = |part: &Expression| match *self.node(*part) {
            Node::Unknown(unknown) => !first.contains(part) && !poison::is_well_defined(view, unknown),
            _ => false,
        };
        self.parts(whole).into_iter().filter(is_doubtful).collect()
    }

    /// The expression and all within it, each once.
    fn parts(&self, expression: Expression) -> SmallVec<[Expression; 16]> {
        let (mut parts, mut next) = (SmallVec::<[Expression; 16]>::from_elem(expression, 1), 0);
        while let Some(&part) = parts.get(next) {
            for operand in self.operands(part) {
                if !parts.contains(&operand) {
                    parts.push(operand);
                }
            }
            next += 1;
        }
        parts
    }

    /// About how many simple instructions it takes to compute.
    pub fn cost(&self, expression: Expression) -> u32 {
        let mut cost = 0;
        for part in self.parts(expression) {
            cost += match self.node(part) {
                Node::Constant(_) | Node::Unknown(_) | Node::Address(_) | Node::Truncate(_) | Node::Recurrence(_) => 0,
                Node::Sum(constant, terms) => {
                    let products = terms.iter().filter(|term| term.1.unsigned_abs() != 1).count();
                    (terms.len() + products) as u32 - u32::from(*constant == 0 && terms.iter().any(|term| term.1 != -1))
                }
                Node::Quotient(_, divisor) => {
                    self.as_unsigned(*divisor).map_or(20, |it| if it.is_power_of_two() { 1 } else { 4 })
                }
                Node::Product(..) | Node::Extend { .. } | Node::Extreme(..) => 1,
            };
        }
        cost
    }
}

impl Expansion<'_> {
    fn is_fresh(&self) -> bool {
        self.function.graph_revision() == self.evolution.graph_revision
    }

    fn expand(&mut self, expression: Expression, place: Value) -> Value {
        match *self.evolution.node(expression) {
            Node::Constant(number) => return self.function.signed(self.evolution.ty(expression), number),
            Node::Unknown(value) if !self.doubtful.contains(&expression) => return value,
            _ => {}
        }
        let place = self.hoisted(expression, place);
        let is_available = |&value: &Value| {
            let is_near = self.function.block_of(value).is_none_or(|block| block == self.function.block(place));
            (is_near || self.is_fresh()) && self.function.is_available_before(&self.evolution.dominators, value, place)
        };
        if let Some(known) = self.made.get(&expression).copied().filter(is_available) {
            return known;
        }
        let value = self.build(expression, place);
        self.made.insert(expression, value);
        value
    }

    fn hoisted(&self, expression: Expression, mut place: Value) -> Value {
        let loops = &self.evolution.loops;
        while let Some(id) = loops.innermost(self.function.block(place))
            && self.is_fresh()
            && self.evolution.is_invariant(expression, id)
            && let Some(shape) = Shape::of(self.function, loops, id)
        {
            place = self.function.terminator(shape.preheader);
        }
        place
    }

    fn binary(&mut self, op: BinaryOp, left: Value, right: Value, place: Value) -> Value {
        self.function.before(self.module, place).binary(op, left, right)
    }

    fn build(&mut self, expression: Expression, place: Value) -> Value {
        let ty = self.evolution.ty(expression);
        let (op, operand) = match self.evolution.node(expression).clone() {
            Node::Constant(_) => return self.expand(expression, place),
            Node::Unknown(value) => return self.function.before(self.module, place).freeze(value),
            Node::Sum(constant, terms) => return self.build_sum(expression, constant, terms, place),
            Node::Recurrence(recurrence) => return self.build_recurrence(expression, recurrence, place),
            Node::Quotient(left, right) => return self.build_quotient(left, right, place),
            Node::Product(left, right) => {
                let (left, right) = (self.expand(left, place), self.expand(right, place));
                return self.binary(BinaryOp::Mul, left, right, place);
            }
            Node::Extreme(kind, left, right) => {
                let (left, right) = (self.expand(left, place), self.expand(right, place));
                let mut builder = self.function.before(self.module, place);
                let right = if kind == Extreme::Earliest { builder.freeze(right) } else { right };
                let intrinsics = [[Intrinsic::UMin, Intrinsic::UMax], [Intrinsic::SMin, Intrinsic::SMax]];
                let intrinsic = intrinsics[usize::from(kind.is_signed())][usize::from(kind.is_max())];
                return builder.call_intrinsic(intrinsic, ty, &[left, right]);
            }
            Node::Address(operand) => (CastOp::PtrToInt, operand),
            Node::Truncate(operand) => (CastOp::Trunc, operand),
            Node::Extend { operand, is_signed } => (if is_signed { CastOp::SExt } else { CastOp::ZExt }, operand),
        };
        let operand = self.expand(operand, place);
        self.function.before(self.module, place).cast(op, operand, ty)
    }

    fn build_quotient(&mut self, left: Expression, right: Expression, place: Value) -> Value {
        let (dividend, ty, number) =
            (self.expand(left, place), self.evolution.ty(left), self.evolution.as_unsigned(right));
        let divisor = self.expand(right, place);
        let mut builder = self.function.before(self.module, place);
        match number {
            Some(number) if number.is_power_of_two() => {
                builder.binary_immediate(BinaryOp::LShr, dividend, number.trailing_zeros().into())
            }
            Some(_) => builder.binary(BinaryOp::UDiv, dividend, divisor),
            None => {
                let (frozen, one) = (builder.freeze(divisor), builder.body.integer(ty, 1));
                let divisor = builder.call_intrinsic(Intrinsic::UMax, ty, &[frozen, one]);
                builder.binary(BinaryOp::UDiv, dividend, divisor)
            }
        }
    }

    /// Adds the term that changes most often to the sum of the others, which may then leave a loop.
    fn build_sum(&mut self, whole: Expression, constant: i64, mut terms: Terms, place: Value) -> Value {
        let ty = self.evolution.integer_type(whole);
        if let Some(index) = terms.iter().position(|term| self.evolution.ty(term.0).is_pointer()) {
            let (base, _) = terms.remove(index);
            let offset = self.evolution.sum(ty, constant, &terms);
            return self.combine(base, offset, place);
        }
        let rank = |&(term, factor): &(Expression, i64)| (self.loop_depth_of(term), factor < 0);
        let last = (0..terms.len()).max_by_key(|&index| rank(&terms[index])).expect("a sum has terms");
        if constant != 0
            && terms.iter().all(|term| rank(term).0 == rank(&terms[last]).0)
            && terms.iter().any(|term| term.1 > 0)
        {
            let (rest, constant) = (self.evolution.sum(ty, 0, &terms), self.evolution.constant(ty, constant));
            return self.combine(rest, constant, place);
        }
        let (term, factor) = terms.remove(last);
        let rest = self.evolution.sum(ty, constant, &terms);
        let term = self.expand(term, place);
        self.add_multiple(rest, term, factor, place)
    }

    fn loop_depth_of(&self, expression: Expression) -> u32 {
        self.evolution.entries[expression].scope.block.map_or(0, |block: Block| self.evolution.loops.depth(block))
    }

    fn combine(&mut self, left: Expression, right: Expression, place: Value) -> Value {
        let right = self.expand(right, place);
        self.add_multiple(left, right, 1, place)
    }

    /// `rest + factor * term`
    fn add_multiple(&mut self, rest: Expression, mut term: Value, factor: i64, place: Value) -> Value {
        let (is_alone, is_pointer) =
            (self.evolution.as_constant(rest) == Some(0), self.evolution.ty(rest).is_pointer());
        let subtracts = factor == -1 && !is_pointer || factor < 0 && !is_alone && !is_pointer;
        let factor = if subtracts { factor.wrapping_neg() } else { factor };
        let rest = self.expand(rest, place);
        let mut builder = self.function.before(self.module, place);
        if factor > 1 && factor.count_ones() == 1 {
            term = builder.binary_immediate(BinaryOp::Shl, term, factor.trailing_zeros().into());
        } else if factor != 1 {
            term = builder.binary_immediate(BinaryOp::Mul, term, factor);
        }
        match () {
            () if is_pointer => builder.gep(Type::I8, rest, &[term]),
            () if subtracts => builder.binary(BinaryOp::Sub, rest, term),
            () if is_alone => term,
            () => builder.binary(BinaryOp::Add, rest, term),
        }
    }

    /// A multiple of a counter of the loop, plus an invariant.
    fn build_recurrence(
        &mut self,
        whole: Expression,
        Recurrence { start, step, id }: Recurrence,
        place: Value,
    ) -> Value {
        let shape = Shape::of(self.function, &self.evolution.loops, id).expect("a recurrence has a simple loop");
        let ty = self.evolution.integer_type(whole);
        if let Some((phi, distance)) = self.find_neighbour(shape, whole) {
            let (phi, distance) =
                (self.evolution.unknown(self.function.view(self.module), phi), self.evolution.constant(ty, distance));
            let sum = self.evolution.add(phi, distance);
            return self.expand(sum, place);
        }
        let (counter, first, pace) =
            self.find_counter(shape, ty).unwrap_or_else(|| (self.add_counter(shape, ty), 0, 1));
        let counter = self.function.before(self.module, place).cast(CastOp::Trunc, counter, ty);
        let origin = self.evolution.sum(ty, 0, &[(start, 1), (step, first.wrapping_mul(-pace))]);
        if let Some(step) = self.evolution.as_constant(step) {
            return self.add_multiple(origin, counter, step.wrapping_mul(pace), place);
        }
        let step = self.expand(step, place);
        let distance = self.binary(BinaryOp::Mul, counter, step, place);
        self.add_multiple(origin, distance, pace, place)
    }

    /// A phi that is never poison, and the constant that leads from it to `recurrence`.
    fn find_neighbour(&mut self, shape: Shape, recurrence: Expression) -> Option<(Value, i64)> {
        let (view, evolution) = (self.function.view(self.module), &mut *self.evolution);
        let ty = evolution.ty(recurrence);
        view.phis(shape.header).filter(|&phi| view.ty(phi) == ty).take(MAX_PHIS).find_map(|phi| {
            let own = evolution.of(view, phi);
            evolution
                .constant_difference(recurrence, own)
                .filter(|_| evolution.is_never_poison(phi))
                .map(|it| (phi, it))
        })
    }

    /// A phi that is never poison and goes up or down by one from a constant, with that constant and its step.
    fn find_counter(&mut self, shape: Shape, ty: Type) -> Option<(Value, i64, i64)> {
        let view = self.function.view(self.module);
        let candidates =
            view.phis(shape.header).filter(|&phi| view.ty(phi).is_integer() && view.ty(phi).bits() >= ty.bits());
        candidates.take(MAX_PHIS).find_map(|phi| {
            let Recurrence { step, .. } = self.evolution.recurrence_of(view, phi, shape.id)?;
            let (first, next) = shape.start_and_next(&view, phi);
            let is_bare = view.flags(next).is_empty() && view.operands(next).first() == Some(&phi);
            (is_bare || self.evolution.is_never_poison(phi)).then_some(())?;
            Some((
                phi,
                view.as_signed(first)?,
                self.evolution.as_constant(step).filter(|step| step.unsigned_abs() == 1)?,
            ))
        })
    }

    fn add_counter(&mut self, shape: Shape, ty: Type) -> Value {
        let zero = self.function.zero(ty);
        let counter = self.function.add_phi(shape.header, ty, &[(zero, shape.preheader)]);
        let end = self.function.terminator(shape.latch);
        let next = self.function.before(self.module, end).binary_immediate(BinaryOp::Add, counter, 1);
        self.function.add_incoming(counter, next, shape.latch);
        counter
    }
}
