//! Finds the first rule that applies to an operation. Where operands may be exchanged, it tries both orders.

use cranelift_entity::packed_option::ReservedValue;
use llc_ir::{CastOp, Constant, Flags, IntPredicate, Intrinsic, Operation, Type, Value};
use llc_opt_core::{Int, View};

use super::{Bindings, Fact, Kind, MAX_NODES, NUMBER_PLACE, Node, OTHER_PLACE, PLACES, Plan, Rule, RuleSet, Step};
use crate::known_bits::{self, Facts, width};
use crate::poison;

/// An operation as rules see it. It need not be in the function.
#[derive(Clone, Copy)]
pub struct Subject {
    kind: Kind,
    flags: Flags,
    ty: Type,
    /// The first is repeated where there are fewer.
    operands: [Value; 3],
}

pub fn intrinsic_named_by(view: View, callee: Value) -> Option<Intrinsic> {
    match *view.as_constant(callee)? {
        Constant::Intrinsic(intrinsic) => Some(intrinsic),
        Constant::Global(global) => view.module.globals[global].intrinsic(),
        _ => None,
    }
}

#[inline]
fn kind_of(view: View, operation: Operation, callee: impl FnOnce() -> Value) -> Option<Kind> {
    match operation {
        Operation::Binary(op) if !op.is_float() => Some(Kind::Binary(op)),
        Operation::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt)) => Some(Kind::Cast(op)),
        Operation::ICmp(predicate) => Some(Kind::Compare(predicate)),
        Operation::Select => Some(Kind::Select),
        Operation::Call(_) => Kind::of_intrinsic(intrinsic_named_by(view, callee())?),
        _ => None,
    }
}

#[inline]
fn place_of(view: View, value: Value) -> usize {
    match view.operation(value) {
        Operation::Constant(_) => NUMBER_PLACE,
        operation => kind_of(view, operation, || view.callee(value)).map_or(OTHER_PLACE, Kind::place),
    }
}

impl Subject {
    /// `None` also for a `select` of vectors by a scalar, so that all values in a pattern have the same lanes.
    #[inline]
    pub fn of(view: View, operation: Operation, mut flags: Flags, ty: Type, mut operands: &[Value]) -> Option<Subject> {
        let kind = kind_of(view, operation, || operands[0])?;
        match kind {
            Kind::Select if view.ty(operands[0]).is_vector() != ty.is_vector() => return None,
            Kind::Intrinsic(_) => {
                operands = &operands[1..];
                flags.set(Flags::EXACT, kind.has_poison_argument() && !view.is_zero(operands[1]));
            }
            _ => {}
        }
        let operand = |index: usize| *operands.get(index).unwrap_or(&operands[0]);
        Some(Subject { kind, flags, ty, operands: [operand(0), operand(1), operand(2)] })
    }

    #[inline]
    pub fn of_value(view: View, value: Value) -> Option<Subject> {
        Subject::of(view, view.operation(value), view.flags(value), view.ty(value), view.operands(value))
    }

    #[inline]
    fn swapped(self) -> Option<Subject> {
        let [first, second, third] = self.operands;
        Some(Subject { kind: self.kind.swapped()?, operands: [second, first, third], ..self })
    }
}

impl RuleSet {
    pub fn find(&self, facts: Facts, subject: &Subject) -> Option<Plan<Value>> {
        let view = facts.view;
        let subject = view.is_constant(subject.operands[0]).then(|| subject.swapped()).flatten().unwrap_or(*subject);
        let [first, second, third] = subject.operands.map(|operand| place_of(view, operand));
        let mut matcher = Matcher { facts, root: subject, values: [Value::reserved_value(); MAX_NODES], plan: None };
        for candidate in &self.index[subject.kind.place() * PLACES + first] {
            if candidate.others[0] >> second & candidate.others[1] >> third & 1 != 0 {
                let ordered = if candidate.is_swapped { subject.swapped()? } else { subject };
                if matcher.enter(&self.rules[candidate.rule as usize], 0, &ordered) {
                    break;
                }
            }
        }
        matcher.plan
    }
}

struct Matcher<'a> {
    facts: Facts<'a>,
    root: Subject,
    /// What each node but the root stands for. An operation fills in those of its operands.
    values: [Value; MAX_NODES],
    plan: Option<Plan<Value>>,
}

impl Matcher<'_> {
    /// Whether the pattern matches from the operation at `place` on, with its operands in this order.
    #[inline]
    fn enter(&mut self, rule: &Rule, place: usize, subject: &Subject) -> bool {
        let Node::Operation { kind, flags, ref operands, .. } = rule.pattern[place] else { return false };
        if kind != subject.kind || !subject.flags.contains(flags) {
            return false;
        }
        operands.iter().zip(subject.operands).for_each(|(&node, value)| self.values[node as usize] = value);
        self.resume(rule, place + 1)
    }

    fn resume(&mut self, rule: &Rule, start: usize) -> bool {
        let view = self.facts.view;
        for (place, node) in rule.pattern.iter().enumerate().skip(start) {
            let value = self.values[place];
            let is_matched = match *node {
                Node::Integer => width(view.ty(value)).is_some(),
                Node::Boolean => view.ty(value).element() == Type::I1,
                Node::Anything => true,
                Node::Number => view.as_int(value).is_some(),
                Node::Literal(literal) => {
                    view.as_int(value).is_some_and(|number| number == literal.number(number.bits()))
                }
                Node::Same(earlier) => self.values[earlier as usize] == value,
                Node::Operation { has_one_use, .. } => {
                    let Some(subject) = Subject::of_value(view, value) else { return false };
                    return (!has_one_use || view.has_one_use(value))
                        && (self.enter(rule, place, &subject)
                            || subject.swapped().is_some_and(|it| self.enter(rule, place, &it)));
                }
            };
            if !is_matched {
                return false;
            }
        }
        self.plan = rule.plan(self).filter(|plan| self.pays(rule, plan) && !self.exposes_promises(rule, plan));
        self.plan.is_some()
    }

    /// Rules are proven for the flags of integers only. Fast-math flags and the attributes of a call need not hold in
    /// an arm that a `select` does not take, so such an arm may not come out from under it.
    fn exposes_promises(&self, rule: &Rule, plan: &Plan<Value>) -> bool {
        let view = self.facts.view;
        let is_kept = |value: Value| plan.steps.iter().any(|it| matches!(*it, Step::Existing(kept) if kept == value));
        self.root.kind == Kind::Select
            && rule.pattern.iter().zip(self.values).skip(1).any(|(node, value)| match node {
                Node::Operation { kind: Kind::Select, .. } => is_kept(value) && !view.flags(value).is_empty(),
                Node::Operation { kind: Kind::Intrinsic(_), .. } => {
                    is_kept(value) && poison::can_create(view, value, true)
                }
                _ => false,
            })
    }

    fn pays(&self, rule: &Rule, plan: &Plan<Value>) -> bool {
        let made = plan.steps.iter().filter(|step| matches!(step, Step::Make { .. })).count();
        made <= 1 || made <= self.dying(rule, plan, 0)
    }

    /// How many instructions go with the one at `place`, itself included. Those in other blocks may run less often, and
    /// do not count.
    fn dying(&self, rule: &Rule, plan: &Plan<Value>, place: u8) -> usize {
        let view = self.facts.view;
        let Node::Operation { ref operands, .. } = rule.pattern[place as usize] else { return 0 };
        let goes = |&&node: &&u8| {
            let value = self.value(node);
            let matched_uses = self.values[1..rule.pattern.len()].iter().filter(|&&it| it == value).count();
            view.use_count(value) as usize <= matched_uses
                && view.users(value).all(|user| view.block_of(user) == view.block_of(value))
                && !self.values[1..node as usize].contains(&value)
                && !plan.steps.iter().any(|step| matches!(*step, Step::Existing(kept) if kept == value))
        };
        1 + operands.iter().filter(goes).map(|&node| self.dying(rule, plan, node)).sum::<usize>()
    }
}

impl Bindings for Matcher<'_> {
    type Value = Value;

    fn value(&self, node: u8) -> Value {
        self.values[node as usize]
    }

    fn element(&self, node: u8) -> Type {
        if node == 0 { self.root.ty } else { self.facts.view.ty(self.value(node)) }.element()
    }

    fn number(&self, node: u8) -> Option<Int> {
        self.facts.view.as_int(self.value(node))
    }

    fn flags(&self, node: u8) -> Flags {
        let subject = if node == 0 { Some(self.root) } else { Subject::of_value(self.facts.view, self.value(node)) };
        subject.map_or(Flags::empty(), |subject| subject.flags)
    }

    fn holds(&self, fact: Fact, node: u8, other: Option<u8>, number: Option<Int>) -> bool {
        let (facts, view) = (self.facts, self.facts.view);
        let (value, second) = (self.value(node), || self.value(other.expect("the fact is about two values")));
        let bits = || facts.bits(value).zip(number);
        match fact {
            Fact::NonNegative => facts.is_non_negative(value),
            Fact::NonZero => facts.is_non_zero(value),
            Fact::PowerOfTwo => facts.is_power_of_two(value),
            Fact::Clear => bits().is_some_and(|(known, mask)| known.is_clear(mask)),
            Fact::Set => bits().is_some_and(|(known, mask)| known.is_set(mask)),
            Fact::Signs => bits().is_some_and(|(known, count)| u128::from(known.sign_bits()) > count.unsigned()),
            Fact::Disjoint => facts.are_disjoint(value, second()),
            Fact::Below => facts.compare(IntPredicate::Ult, value, second()) == Some(true),
            Fact::Defined => poison::is_well_defined(view, value),
            Fact::Poisons => poison::implies(view, value, second()),
            Fact::Varies => !view.is_constant(value),
            Fact::Suits => other.is_some_and(|other| {
                known_bits::suits(self.element(node), self.element(other)) || self.root.ty.is_vector()
            }),
        }
    }
}
