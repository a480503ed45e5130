//! Builds the chosen variables, serves every use from them, and removes the old affine values.
//!
//! A use reads its variable as it is at that place, before or behind the increment, so that the two values are never
//! alive together and can share a register.

use llc_ir::{BinaryOp, Block, Body, Builder, CastOp, Module, Operation, Replacements, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::choice::{Candidate, Formula, Plan};
use super::linear::{Linear, Term};
use super::survey::{Group, Kind, Survey, Use};
use super::{Place, Shape};
use crate::edges::split_edge;

/// `replacements` is told which new values take the place of old ones, for the sake of debug records.
pub fn apply(
    module: &Module,
    body: &mut Body,
    shape: &Shape,
    survey: &Survey,
    plan: &Plan,
    replacements: &mut Replacements,
) {
    let latch_end = body.terminator(shape.latch);
    survey.latch_compare.into_iter().for_each(|compare| body.move_before(latch_end, compare));
    let mut rewriter = Rewriter { module, body, shape, survey, preheader: shape.entering, invariants: Vec::new() };

    // The variable that is tested comes last, so that the flags of its increment reach the branch.
    let mut order: SmallVec<[usize; 8]> = (0..plan.choices.len()).collect();
    order.sort_by_key(|&group| Some(survey.groups[group].uses[0].user) != survey.latch_compare);
    let mut variables: SmallVec<[Option<Variable>; 8]> = plan.candidates.iter().map(|_| None).collect();
    let mut anchor = survey.latch_compare.unwrap_or(latch_end);
    for candidate in order.into_iter().map(|group| plan.choices[group].0) {
        variables[candidate].get_or_insert_with(|| rewriter.variable(&plan.candidates[candidate], &mut anchor));
    }
    for (group, (candidate, formula)) in survey.groups.iter().zip(&plan.choices) {
        rewriter.serve(group, formula, variables[*candidate].as_ref().expect("a chosen variable is built"));
    }

    for old in &survey.recurrences.all {
        let mut built = variables.iter().flatten().filter(|it| it.candidate.ty == body.ty(old.value));
        if built.clone().any(|variable| variable.phi == old.value) {
            continue;
        }
        let is_next = |own: &Candidate| {
            own.affine.step == old.affine.step && own.affine.start.plus(&own.affine.step, 1) == old.affine.start
        };
        if body.has_records()
            && let Some(variable) = built.find(|variable| is_next(variable.candidate))
        {
            replacements.replace(old.value, variable.next);
        }
        body.remove(old.value);
    }
}

struct Variable<'a> {
    candidate: &'a Candidate,
    phi: Value,
    next: Value,
}

struct Rewriter<'a> {
    module: &'a Module,
    body: &'a mut Body,
    shape: &'a Shape<'a>,
    survey: &'a Survey<'a>,
    /// The block that enters the loop. A new one is made when code has to go there.
    preheader: Block,
    invariants: Vec<(Linear, Type, Value)>,
}

impl Rewriter<'_> {
    /// `anchor` is the earliest instruction of those that end the latch.
    fn variable<'c>(&mut self, candidate: &'c Candidate, anchor: &mut Value) -> Variable<'c> {
        let (ty, start) = (candidate.ty, &candidate.affine.start);
        let first = self.invariant(start, ty, start.root(self.body));
        let step = self.invariant(&candidate.affine.step, Type::integer(candidate.bits), None);
        let phi = candidate.phi.unwrap_or_else(|| {
            let phi = self.body.create(Operation::Phi, ty, &[], &[]);
            self.body.prepend(self.shape.header, phi);
            phi
        });
        let mut builder = Builder::before(self.module, self.body, candidate.early_increment.unwrap_or(*anchor));
        let next = if ty == Type::PTR {
            builder.gep(Type::I8, phi, &[step])
        } else {
            builder.binary(BinaryOp::Add, phi, step)
        };
        if candidate.early_increment.is_none() {
            *anchor = next;
        }
        self.body.redefine(phi, Operation::Phi, ty, &[first, next], &[self.preheader, self.shape.latch]);
        Variable { candidate, phi, next }
    }

    fn serve(&mut self, group: &Group, formula: &Formula, variable: &Variable) {
        let (shape, ty) = (self.shape, self.body.ty(group.value));
        let at = |place: Place| {
            let current =
                if shape.precedes(variable.candidate.increment, place) { variable.next } else { variable.phi };
            (current, formula.rest_at(shape, group.kind, variable.candidate, place))
        };
        let mut shared = None;
        // A phi must have one value for all edges from one block.
        let mut at_block_ends = FxHashMap::default();
        for site in &group.uses {
            let is_phi = self.body.operation(site.user) == Operation::Phi;
            if is_phi && let Some(&value) = at_block_ends.get(&(site.user, site.place.block)) {
                self.body.operands_mut(site.user)[site.operand] = value;
                continue;
            }
            let (current, mut rest) = at(site.place);
            rest.constant = rest.constant.wrapping_add(site.offset);
            let value = match group.kind {
                Kind::Equality => return self.compare(site.user, current, &rest, formula.bits),
                Kind::Value if !formula.is_variable(&rest) => *shared.get_or_insert_with(|| {
                    let (current, rest) = at(group.definition);
                    let is_phi = self.body.operation(group.value) == Operation::Phi;
                    let anchor = if is_phi { self.body.first_non_phi(shape.header) } else { group.value };
                    self.in_loop(anchor, group, (current, formula.factor), rest)
                }),
                Kind::Outside if !formula.is_variable(&rest) => {
                    let anchor = self.anchor_behind_loop(site);
                    let root = group.affine.start.root(self.body);
                    self.sum(anchor, ty, root, Some((current, formula.factor)), &rest)
                }
                _ => self.in_loop(self.anchor_of(site), group, (current, formula.factor), rest),
            };
            self.body.operands_mut(site.user)[site.operand] = value;
            if is_phi {
                at_block_ends.insert((site.user, site.place.block), value);
            }
        }
    }

    fn compare(&mut self, compare: Value, variable: Value, bound: &Linear, bits: u32) {
        let ty = if bits == 64 { self.body.ty(variable) } else { Type::integer(bits) };
        let bound = self.invariant(bound, ty, bound.root(self.body));
        let variable = convert(&mut Builder::before(self.module, self.body, compare), variable, ty);
        self.body.redefine(compare, self.body.operation(compare), Type::I1, &[variable, bound], &[]);
    }

    fn anchor_of(&self, site: &Use) -> Value {
        let is_phi = self.body.operation(site.user) == Operation::Phi;
        if is_phi { self.body.terminator(self.body.block_operands(site.user)[site.operand]) } else { site.user }
    }

    fn anchor_behind_loop(&mut self, site: &Use) -> Value {
        let anchor = self.anchor_of(site);
        match (self.body.block_of(anchor), self.body.block_of(site.user)) {
            (Some(from), Some(to)) if self.shape.contains(from) => {
                let middle = split_edge(self.module, self.body, from, to);
                self.body.terminator(middle)
            }
            _ => anchor,
        }
    }

    /// The value of a group, with its invariant terms summed before the loop. The constant comes last, where an
    /// address can take it.
    fn in_loop(&mut self, anchor: Value, group: &Group, variable: (Value, i64), mut rest: Linear) -> Value {
        let (ty, mut root) = (self.body.ty(group.value), group.affine.start.root(self.body));
        if !rest.terms.is_empty() {
            let constant = std::mem::take(&mut rest.constant);
            let is_rooted = root.is_some_and(|root| rest.terms.contains(&(Term::Value(root), 1)));
            let terms = self.invariant(&rest, if is_rooted { ty } else { Type::integer(group.bits) }, root);
            root = Some(terms).filter(|_| is_rooted);
            rest = Linear { constant, ..Linear::term(Term::Value(terms), 1) };
        }
        self.sum(anchor, ty, root, Some(variable), &rest)
    }

    /// The value of `sum`, computed before the loop.
    fn invariant(&mut self, sum: &Linear, ty: Type, root: Option<Value>) -> Value {
        if let Some(value) = sum.sole_value().filter(|&value| sum.constant == 0 && self.body.ty(value) == ty) {
            return value;
        }
        if let Some(constant) = sum.as_constant().filter(|_| ty != Type::PTR) {
            return self.body.signed(ty, constant);
        }
        if let Some(known) = self.invariants.iter().find(|known| known.1 == ty && known.0 == *sum) {
            return known.2;
        }
        if self.body.successors(self.preheader).len() > 1 {
            self.preheader = split_edge(self.module, self.body, self.preheader, self.shape.header);
        }
        let value = self.sum(self.body.terminator(self.preheader), ty, root, None, sum);
        self.invariants.push((sum.clone(), ty, value));
        value
    }

    /// Computes `variable + rest` before `anchor`. A pointer is derived only from `root` or from the variable, since
    /// later passes take its base for the object that it points into.
    fn sum(
        &mut self,
        anchor: Value,
        ty: Type,
        root: Option<Value>,
        variable: Option<(Value, i64)>,
        rest: &Linear,
    ) -> Value {
        let integer = if ty == Type::PTR { Type::I64 } else { ty };
        let mut parts: SmallVec<[(Value, i64); 4]> = SmallVec::new();
        for &(term, factor) in &rest.terms {
            parts.push((self.term(anchor, term, integer), factor));
        }
        parts.extend(variable);
        let is_base = |&(value, factor): &(Value, i64)| {
            factor == 1 && self.body.ty(value) == Type::PTR && (Some(value) == root || Some((value, 1)) == variable)
        };
        let base = parts.iter().position(is_base).filter(|_| ty == Type::PTR).map(|place| parts.remove(place).0);
        let builder = &mut Builder::before(self.module, self.body, anchor);
        let Some(base) = base else {
            let total = add_up(builder, integer, &mut parts, rest.constant);
            return convert(builder, total, ty);
        };
        let indexed = (!parts.is_empty()).then(|| {
            let index = add_up(builder, integer, &mut parts, 0);
            builder.gep(Type::I8, base, &[index])
        });
        builder.offset(indexed.unwrap_or(base), rest.constant)
    }

    fn term(&mut self, anchor: Value, term: Term, ty: Type) -> Value {
        match term {
            Term::Value(value) => value,
            Term::Product(left, right) => {
                let builder = &mut Builder::before(self.module, self.body, anchor);
                let [left, right] = [left, right].map(|factor| convert(builder, factor, ty));
                builder.binary(BinaryOp::Mul, left, right)
            }
            Term::Distance => {
                let counter = self.survey.counter.as_ref().expect("only a counter has a distance");
                let distance = counter.distance.as_ref().expect("only a narrow counter has a distance");
                let narrow = self.invariant(distance, Type::integer(self.survey.groups[counter.group].bits), None);
                Builder::before(self.module, self.body, anchor).resize(CastOp::ZExt, narrow, ty)
            }
        }
    }
}

/// Changes between pointers and integers, and truncates.
fn convert(builder: &mut Builder, value: Value, ty: Type) -> Value {
    let cast = match (builder.body.ty(value), ty) {
        (Type::PTR, _) => CastOp::PtrToInt,
        (_, Type::PTR) => CastOp::IntToPtr,
        _ => CastOp::Trunc,
    };
    builder.cast(cast, value, ty)
}

fn add_up(builder: &mut Builder, ty: Type, parts: &mut [(Value, i64)], mut constant: i64) -> Value {
    parts.sort_by_key(|&(_, factor)| factor < 0);
    let mut total = None;
    for &(value, factor) in &*parts {
        let (value, size) = (convert(builder, value, ty), factor.unsigned_abs());
        let (operation, scaled) = match size {
            1 => (if factor < 0 { BinaryOp::Sub } else { BinaryOp::Add }, value),
            _ if size.is_power_of_two() && size.trailing_zeros() < ty.bits() => {
                let shifted = builder.binary_immediate(BinaryOp::Shl, value, size.trailing_zeros().into());
                (if factor < 0 { BinaryOp::Sub } else { BinaryOp::Add }, shifted)
            }
            _ => (BinaryOp::Add, builder.binary_immediate(BinaryOp::Mul, value, factor)),
        };
        total = Some(match total {
            None if operation == BinaryOp::Add => scaled,
            _ => {
                let left = total.unwrap_or_else(|| builder.body.signed(ty, std::mem::take(&mut constant)));
                builder.binary(operation, left, scaled)
            }
        });
    }
    match total {
        Some(total) if constant == 0 => total,
        Some(total) => builder.binary_immediate(BinaryOp::Add, total, constant),
        None => builder.body.signed(ty, constant),
    }
}
