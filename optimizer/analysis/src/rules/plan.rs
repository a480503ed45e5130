//! Works out what a rule makes of the values that its pattern matched. The test of the rules comes through here too,
//! with numbers in place of a function.

use llc_ir::{CastOp, Flags, Type};
use llc_opt_core::Int;
use smallvec::SmallVec;

use super::{Application, Fact, Kind, Node, Rule, Term};
use crate::known_bits::width;

/// What the nodes of a pattern matched.
pub trait Bindings {
    type Value: Copy;

    fn value(&self, node: u8) -> Self::Value;
    /// For a vector, the type of its lanes.
    fn element(&self, node: u8) -> Type;
    fn number(&self, node: u8) -> Option<Int>;
    fn flags(&self, node: u8) -> Flags;
    /// The second argument, if there is one, is a node or a number.
    fn holds(&self, fact: Fact, node: u8, other: Option<u8>, number: Option<Int>) -> bool;
}

/// The result, with operands ahead of their operations.
pub struct Plan<V> {
    pub steps: SmallVec<[Step<V>; 6]>,
}

#[derive(Clone, Copy, Debug)]
pub enum Step<V> {
    Existing(V),
    Number(Int),
    /// It takes the last `count` results.
    Make {
        kind: Kind,
        flags: Flags,
        element: Type,
        count: u8,
    },
}

impl Rule {
    pub fn plan<B: Bindings>(&self, bindings: &B) -> Option<Plan<B::Value>> {
        let planner = Planner { rule: self, bindings };
        self.condition.as_ref().is_none_or(|condition| planner.is_true(condition)).then_some(())?;
        let mut plan = Plan { steps: SmallVec::new() };
        planner.add(&self.result, bindings.element(0), &mut plan)?;
        Some(plan)
    }
}

struct Planner<'a, B> {
    rule: &'a Rule,
    bindings: &'a B,
}

impl<B: Bindings> Planner<'_, B> {
    fn add(&self, term: &Term, element: Type, plan: &mut Plan<B::Value>) -> Option<()> {
        let step = match term {
            &Term::Node(node) => {
                (self.bindings.element(node) == element).then(|| Step::Existing(self.bindings.value(node)))?
            }
            Term::Like(_, inner) => return self.add(inner, element, plan),
            Term::Operation(application) if !application.is_number => {
                for (index, operand) in application.operands.iter().enumerate() {
                    self.add(operand, self.operand_type(application, index, element)?, plan)?;
                }
                if matches!(application.kind, Kind::Cast(_))
                    && self.operand_type(application, 0, element) == Some(element)
                {
                    return Some(());
                }
                Step::Make {
                    kind: application.kind,
                    flags: self.flags(application),
                    element,
                    count: application.operands.len() as u8,
                }
            }
            _ => Step::Number(self.number(term, element)?),
        };
        plan.steps.push(step);
        Some(())
    }

    fn flags(&self, application: &Application) -> Flags {
        let mut optional = application.optional_flags;
        for (place, node) in self.rule.pattern.iter().enumerate().filter(|_| !application.optional_flags.is_empty()) {
            if let Node::Operation { optional_flags, .. } = *node {
                optional -= optional_flags - self.bindings.flags(place as u8);
            }
        }
        let guarded = |flags: Flags, (flag, guard): &(Flags, Term)| {
            if flags.contains(*flag) && !self.is_true(guard) { flags - *flag } else { flags }
        };
        application.guards.iter().fold(application.flags | optional, guarded)
    }

    /// `None` where it is for the surroundings to say.
    fn own_type(&self, term: &Term) -> Option<Type> {
        match term {
            Term::Node(node) | Term::Like(node, _) => Some(self.bindings.element(*node)),
            Term::Literal(_) | Term::Width(_) => None,
            Term::Fits(_) | Term::Fact(..) | Term::Logic(..) => Some(Type::I1),
            Term::Operation(application) => match application.kind {
                Kind::Cast(_) => None,
                Kind::Compare(_) => Some(Type::I1),
                kind => {
                    application.operands.iter().skip((kind == Kind::Select).into()).find_map(|it| self.own_type(it))
                }
            },
        }
    }

    /// `None` if the operation cannot give a `result`.
    fn operand_type(&self, application: &Application, index: usize, result: Type) -> Option<Type> {
        let own = || application.operands.iter().find_map(|operand| self.own_type(operand));
        match application.kind {
            Kind::Select if index == 0 => Some(Type::I1),
            Kind::Compare(_) => own().filter(|_| result == Type::I1),
            Kind::Cast(CastOp::Trunc) => own().filter(|source| source.bits() >= result.bits()),
            Kind::Cast(_) => own().filter(|source| source.bits() <= result.bits()),
            _ => Some(result),
        }
    }

    fn is_true(&self, term: &Term) -> bool {
        match term {
            Term::Logic(true, both) => both.iter().all(|it| self.is_true(it)),
            Term::Logic(false, either) => either.iter().any(|it| self.is_true(it)),
            Term::Fits(inner) => self.own_type(inner).and_then(|ty| self.number(inner, ty)).is_some(),
            &Term::Fact(fact, node, ref second) => match second.as_deref() {
                None => self.bindings.holds(fact, node, None, None),
                Some(&Term::Node(other)) if !matches!(fact, Fact::Clear | Fact::Set | Fact::Signs) => {
                    self.bindings.holds(fact, node, Some(other), None)
                }
                Some(term) => self
                    .number(term, self.bindings.element(node))
                    .is_some_and(|it| self.bindings.holds(fact, node, None, Some(it))),
            },
            _ => self.number(term, Type::I1).is_some_and(Int::is_one),
        }
    }

    fn number(&self, term: &Term, ty: Type) -> Option<Int> {
        let bits = width(ty)?;
        match term {
            &Term::Node(node) => self.bindings.number(node).filter(|number| number.bits() == bits),
            Term::Literal(literal) => Some(literal.number(bits)),
            &Term::Width(node) => {
                let count = u128::from(self.bindings.element(node).bits());
                Some(Int::new(bits, count)).filter(|number| number.unsigned() == count)
            }
            Term::Like(_, inner) => self.number(inner, ty),
            Term::Operation(application) => {
                let mut operands = [Int::zero(1); 3];
                for (index, operand) in application.operands.iter().enumerate() {
                    operands[index] = self.number(operand, self.operand_type(application, index, ty)?)?;
                }
                application.kind.apply(application.flags, bits, &operands[..application.operands.len()])
            }
            Term::Fits(_) | Term::Fact(..) | Term::Logic(..) => {
                (bits == 1).then(|| Int::new(1, self.is_true(term).into()))
            }
        }
    }
}
