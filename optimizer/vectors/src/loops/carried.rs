//! The values that one iteration hands to the next: the phis of the header.

use llc_ir::{BinaryOp, Flags, FloatPredicate, Intrinsic, Operation, Type, Value};
use llc_opt_analysis::evolution::{Evolution, Recurrence};
use smallvec::SmallVec;

use super::subject::Subject;
use crate::lanewise::Lanewise;
use crate::reducer::Reducer;

const MAX_CHAIN: usize = 128;

#[derive(Clone, Copy)]
pub enum Role {
    Induction(Recurrence),
    /// Each lane keeps a result of its own, and they are combined after the loop.
    Reduction(Reducer, Flags),
    /// It keeps its start until some iteration sets it to this invariant.
    AnyOf(Value),
    /// What the iteration before computed, without regard to the phi.
    Previous,
}

pub struct Carried {
    pub phi: Value,
    pub start: Value,
    pub next: Value,
    pub role: Role,
    /// For a reduction, all that is computed from the phi. In the vector loop it holds partial results.
    pub chain: SmallVec<[Value; 4]>,
}

/// `None` if a phi depends on itself in another way.
pub fn classify(subject: &Subject, evolution: &mut Evolution) -> Option<Vec<Carried>> {
    subject.view.phis(subject.shape.header).map(|phi| Carried::of(subject, evolution, phi)).collect()
}

pub fn unvectorizable(subject: &Subject, evolution: &mut Evolution) -> Vec<Value> {
    subject.view.phis(subject.shape.header).filter(|&phi| Carried::of(subject, evolution, phi).is_none()).collect()
}

impl Carried {
    fn of(subject: &Subject, evolution: &mut Evolution, phi: Value) -> Option<Carried> {
        let (start, next) = subject.shape.start_and_next(&subject.view, phi);
        let (role, chain) = match evolution.recurrence_of(subject.view, phi, subject.shape.id) {
            Some(recurrence) => (Role::Induction(recurrence), SmallVec::new()),
            None => match dependents(subject, phi) {
                Some(chain) if chain.contains(&next) => (Chain { subject, members: &chain, next }.role()?, chain),
                _ => (Role::Previous, SmallVec::new()),
            },
        };
        Some(Carried { phi, start, next, role, chain })
    }
}

/// The phi and what one iteration computes from it.
fn dependents(subject: &Subject, phi: Value) -> Option<SmallVec<[Value; 4]>> {
    let (view, mut members, mut done) = (subject.view, SmallVec::from_elem(phi, 1), 0);
    while let Some(&member) = members.get(done) {
        for user in view.users(member) {
            let is_later = view.is_phi(user) && view.block(user) == subject.shape.header;
            if !subject.is_invariant(user) && !is_later && !members.contains(&user) {
                (members.len() < MAX_CHAIN).then(|| members.push(user))?;
            }
        }
        done += 1;
    }
    Some(members)
}

struct Chain<'a> {
    subject: &'a Subject<'a>,
    members: &'a [Value],
    next: Value,
}

/// What one instruction of a chain does to the running result.
enum Step {
    /// Passes it on, or chooses among two states of it.
    Keeps,
    Combines(Reducer),
    Sets(Value),
}

impl Chain<'_> {
    fn has(&self, value: Value) -> bool {
        self.members.contains(&value)
    }

    fn role(&self) -> Option<Role> {
        let (view, phi) = (self.subject.view, self.members[0]);
        let mut role = None;
        for &member in self.members {
            // Only the result of the last iteration is known after the vector loop, and no other phi may see a part.
            let may_read =
                |user| user == phi || self.has(user) || member == self.next && self.subject.is_invariant(user);
            view.users(member).all(may_read).then_some(())?;
            let flags = view.flags(member) & Flags::FAST;
            role = match (role, if member == phi { Step::Keeps } else { self.step(member)? }) {
                (_, Step::Keeps) => role,
                (None, Step::Combines(reducer)) => Some(Role::Reduction(reducer, flags)),
                (Some(Role::Reduction(known, all)), Step::Combines(own)) if known == own => {
                    Some(Role::Reduction(own, all & flags))
                }
                (None, Step::Sets(value)) if !view.ty(phi).is_float() => Some(Role::AnyOf(value)),
                (Some(Role::AnyOf(known)), Step::Sets(value)) if known == value => role,
                _ => return None,
            };
        }
        role
    }

    fn step(&self, member: Value) -> Option<Step> {
        let (view, operands) = (self.subject.view, self.subject.view.function.operands(member));
        match view.operation(member) {
            Operation::Phi => return self.choice(operands),
            Operation::Select if !self.has(operands[0]) => return self.choice(&operands[1..]),
            Operation::Select => return self.float_extreme(member).map(Step::Combines),
            Operation::FCmp(_) => {
                return view.users(member).all(|user| self.float_extreme(user).is_some()).then_some(Step::Keeps);
            }
            // The last of these stores is done after the vector loop.
            Operation::Store(_) => {
                let is_final = operands[0] == self.next && self.subject.is_invariant(operands[1]);
                return (is_final && !self.subject.is_conditional(view.block(member))).then_some(Step::Keeps);
            }
            _ => {}
        }
        let operation = Lanewise::of(view, member)?;
        let running: SmallVec<[bool; 3]> = operation.inputs(view, member).iter().map(|&it| self.has(it)).collect();
        let combining = match (operation, &running[..]) {
            (Lanewise::Binary(BinaryOp::Sub), [true, false]) => Lanewise::Binary(BinaryOp::Add),
            (Lanewise::Binary(BinaryOp::FSub), [true, false])
            | (Lanewise::Call(Intrinsic::FMulAdd), [false, false, true]) => Lanewise::Binary(BinaryOp::FAdd),
            (_, [true, false] | [false, true]) => operation,
            _ => return None,
        };
        Reducer::new(combining, view.flags(member)).map(Step::Combines)
    }

    fn choice(&self, arms: &[Value]) -> Option<Step> {
        let mut others = arms.iter().copied().filter(|&arm| !self.has(arm));
        let Some(first) = others.next() else { return Some(Step::Keeps) };
        (self.subject.is_invariant(first) && others.all(|it| it == first)).then_some(Step::Sets(first))
    }

    /// For `a < b ? a : b` and its like.
    fn float_extreme(&self, select: Value) -> Option<Reducer> {
        use FloatPredicate::*;
        let view = self.subject.view;
        let (Operation::Select, &[condition, first, second]) = (view.operation(select), view.operands(select)) else {
            return None;
        };
        let predicate = match (view.operation(condition), view.operands(condition)) {
            (Operation::FCmp(predicate), compared) if compared == [first, second] => predicate,
            (Operation::FCmp(predicate), compared) if compared == [second, first] => predicate.swapped(),
            _ => return None,
        };
        let extreme = match predicate {
            Olt | Ole | Ult | Ule => Intrinsic::MinNum,
            Ogt | Oge | Ugt | Uge => Intrinsic::MaxNum,
            _ => return None,
        };
        (self.has(first) != self.has(second) && view.ty(select) != Type::I1).then_some(())?;
        Reducer::new(Lanewise::Call(extreme), view.flags(select) | view.flags(condition) & Flags::NNAN)
    }
}
