//! Picks the induction variables of a loop.
//!
//! Each candidate has a cost, and so has serving each group of uses from it. Finding the cheapest set is a facility
//! location problem, which a local search from the loop's own variables solves well enough.

use llc_ir::{AddressMode, Body, Operation, TargetInfo, Type, Value};
use smallvec::SmallVec;

use super::affine::{Affine, width};
use super::linear::{Linear, Term, wrap};
use super::survey::{Group, Kind, Survey, Use};
use super::{Place, Shape};

type Cost = u32;

/// An instruction in each iteration.
const INSTRUCTION: Cost = 20;
const MULTIPLICATION: Cost = 26;
/// A compare with anything but zero. It is less than an instruction because cores fuse it with its branch.
const COMPARE: Cost = 16;
/// An instruction before or behind the loop. Most loops go round only a few times.
const SETUP: Cost = 5;
/// An address with an index, which is longer and on some cores slower.
const INDEX: Cost = 1;
/// A register that is taken throughout a loop with some to spare, and one without.
const REGISTER: Cost = 5;
const SCARCE_REGISTER: Cost = 12;
const IMPOSSIBLE: Cost = 1 << 20;

/// A loop with more instructions is taken to be short of registers.
const LARGEST_ROOMY_LOOP: u32 = 60;
const MOST_CANDIDATES: usize = 24;

pub struct Candidate {
    pub affine: Affine,
    pub ty: Type,
    pub bits: u32,
    /// The phi, if the loop has this variable already.
    pub phi: Option<Value>,
    /// Where it is incremented: at the end of the latch, or else at this instruction.
    pub increment: Place,
    pub early_increment: Option<Value>,
}

/// A value as `factor * variable + rest`, or an equality as `variable == rest`, before the variable's increment.
pub struct Formula {
    pub factor: i64,
    pub rest: Linear,
    /// The width in which that is computed.
    pub bits: u32,
}

impl Formula {
    /// The rest that goes with the variable as it is at `place`.
    pub fn rest_at(&self, shape: &Shape, kind: Kind, variable: &Candidate, place: Place) -> Linear {
        if !shape.precedes(variable.increment, place) {
            return self.rest.clone();
        }
        let steps = if kind == Kind::Equality { 1 } else { self.factor.wrapping_neg() };
        self.rest.plus(&variable.affine.step, steps).wrapped(self.bits)
    }

    /// Whether a value is the variable itself, given the rest at its place.
    pub fn is_variable(&self, rest: &Linear) -> bool {
        self.factor == 1 && rest.as_constant() == Some(0)
    }
}

pub struct Plan {
    pub candidates: Vec<Candidate>,
    /// For each group, the candidate that serves it, and how.
    pub choices: Vec<(usize, Formula)>,
    pub changes_variables: bool,
}

/// A set of candidates.
type Set = u32;

fn members(mut set: Set) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(lowest)
    })
}

/// `None` if the candidates for which there is room cannot serve all uses.
pub fn choose(body: &Body, target: &dyn TargetInfo, shape: &Shape, survey: &Survey) -> Option<Plan> {
    let is_crowded = survey.has_calls || survey.instruction_count > LARGEST_ROOMY_LOOP;
    let model = Model { body, target, shape, survey, register: if is_crowded { SCARCE_REGISTER } else { REGISTER } };
    let candidates = model.candidates();
    let mut table = Table { count: candidates.len(), costs: SmallVec::new() };
    table.costs.extend(candidates.iter().map(|candidate| model.cost_of_variable(candidate)));
    for group in 0..survey.groups.len() {
        table.costs.extend(candidates.iter().map(|candidate| model.cost_of_group(group, candidate)));
    }
    let own = (1 << candidates.iter().take_while(|candidate| candidate.phi.is_some()).count()) - 1;
    let set = table.search(own);
    let choice = |(group, costs): (usize, &[Cost])| {
        let cheapest = members(set).min_by_key(|&candidate| costs[candidate])?;
        Some((cheapest, model.formula(group, &candidates[cheapest])?))
    };
    let choices = table.groups().enumerate().map(choice).collect::<Option<_>>()?;
    Some(Plan { candidates, choices, changes_variables: set != own })
}

struct Table {
    count: usize,
    /// A row with the cost of each candidate, and then one for each group.
    costs: SmallVec<[Cost; 64]>,
}

impl Table {
    fn groups(&self) -> impl Iterator<Item = &[Cost]> {
        self.costs[self.count..].chunks_exact(self.count)
    }

    fn total(&self, set: Set) -> Cost {
        let cheapest = |costs: &[Cost]| members(set).map(|candidate| costs[candidate]).min().unwrap_or(IMPOSSIBLE);
        members(set).map(|candidate| self.costs[candidate]).chain(self.groups().map(cheapest)).sum()
    }

    /// Takes the best step as long as one helps: to add or drop a candidate, or to let one replace another or all.
    fn search(&self, start: Set) -> Set {
        let mut best = (self.total(start), start);
        for _ in 0..self.count {
            let set = best.1;
            let mut consider = |other: Set| {
                let total = self.total(other);
                best = if total < best.0 { (total, other) } else { best };
            };
            for bit in (0..self.count).map(|candidate| 1 << candidate) {
                consider(set ^ bit);
                if set & bit == 0 {
                    members(set).for_each(|old| consider(set ^ bit ^ (1 << old)));
                }
                if set.count_ones() > 1 {
                    consider(bit);
                }
            }
            if best.1 == set {
                break;
            }
        }
        best.1
    }
}

struct Model<'a> {
    body: &'a Body,
    target: &'a dyn TargetInfo,
    shape: &'a Shape<'a>,
    survey: &'a Survey<'a>,
    register: Cost,
}

impl Model<'_> {
    /// The loop's own variables come first.
    fn candidates(&self) -> Vec<Candidate> {
        let (body, survey, end) = (self.body, self.survey, Place::end_of(self.shape.latch));
        let mut candidates = Vec::with_capacity(8);
        let new = |affine, ty| {
            let bits = width(ty).expect("an affine value has a width");
            Candidate { affine, ty, bits, phi: None, increment: end, early_increment: None }
        };
        for own in survey.recurrences.all.iter().take_while(|own| own.place.ordinal == 0) {
            let next = body.incoming_from(own.value, self.shape.latch).and_then(|next| survey.recurrences.get(next));
            let early = next.filter(|next| survey.is_needed_early(body, self.shape, next.value));
            candidates.push(Candidate {
                phi: Some(own.value),
                increment: early.map_or(end, |next| next.place),
                early_increment: early.map(|next| next.value),
                ..new(own.affine.clone(), body.ty(own.value))
            });
        }
        let mut offer = |affine: Affine, ty: Type| {
            if candidates.len() < MOST_CANDIDATES && !candidates.iter().any(|it| it.ty == ty && it.affine == affine) {
                candidates.push(new(affine, ty));
            }
        };
        for (index, group) in survey.groups.iter().enumerate() {
            match group.kind {
                Kind::Address | Kind::Value => offer(group.affine.clone(), body.ty(group.value)),
                Kind::Equality => {
                    let factor = if group.affine.step.constant > 0 { -1 } else { 1 };
                    if let Some(affine) = self.counting_to_zero(index, &group.affine, factor).wrapped(group.bits) {
                        offer(affine, Type::integer(group.bits));
                    }
                }
                Kind::Outside => {}
            }
        }
        for Group { affine: Affine { step, .. }, .. } in
            survey.groups.iter().filter(|group| group.kind == Kind::Address)
        {
            offer(Affine { start: Linear::default(), step: step.clone() }, Type::I64);
            if let Some(counter) = &survey.counter
                && let Some(factor) = counter.factor_for(self.shape, &survey.groups, step)
            {
                offer(self.counting_to_zero(counter.group, &counter.wide, factor), Type::I64);
            }
        }
        candidates
    }

    /// The variable that is `factor` times `difference` at the compare of a group.
    fn counting_to_zero(&self, group: usize, difference: &Affine, factor: i64) -> Affine {
        let mut variable = Affine::default();
        variable.add(difference, factor);
        if self.shape.precedes(Place::end_of(self.shape.latch), self.survey.groups[group].uses[0].place) {
            variable.start.add(&variable.step, -1);
        }
        variable
    }

    fn formula(&self, index: usize, candidate: &Candidate) -> Option<Formula> {
        let (group, own) = (&self.survey.groups[index], &candidate.affine);
        if candidate.bits < group.bits {
            return None;
        }
        if group.kind != Kind::Equality {
            let factor = group.affine.step.ratio_to(&own.step)?;
            let rest = group.affine.start.plus(&own.start, factor.wrapping_neg()).wrapped(group.bits);
            return Some(Formula { factor, rest, bits: group.bits });
        }
        // An odd factor maps only zero to zero.
        let (factor, difference, bits) = match own.step.ratio_to(&group.affine.step) {
            Some(factor) if factor % 2 != 0 => (factor, &group.affine, group.bits),
            _ => {
                let counter = self.survey.counter.as_ref().filter(|it| it.group == index && candidate.bits == 64)?;
                (counter.factor_for(self.shape, &self.survey.groups, &own.step)?, &counter.wide, 64)
            }
        };
        Some(Formula { factor, rest: own.start.plus(&difference.start, factor.wrapping_neg()).wrapped(bits), bits })
    }

    fn cost_of_variable(&self, candidate: &Candidate) -> Cost {
        let Affine { start, step } = &candidate.affine;
        let setup = if candidate.phi.is_some() { 0 } else { 1 + SETUP * self.instructions_for(start) };
        INSTRUCTION + self.register + setup + self.cost_of_operand(step)
    }

    fn cost_of_group(&self, index: usize, candidate: &Candidate) -> Cost {
        let Some(formula) = self.formula(index, candidate) else { return IMPOSSIBLE };
        let group = &self.survey.groups[index];
        let rest_at = |place| formula.rest_at(self.shape, group.kind, candidate, place);
        let mut other_rests = group.uses.iter().map(|it| rest_at(it.place)).filter(|rest| !formula.is_variable(rest));
        match group.kind {
            Kind::Address => self.cost_of_addresses(group, candidate, &formula),
            Kind::Equality => {
                let (place, bound) = (group.uses[0].place, rest_at(group.uses[0].place));
                let reads_flags = bound.as_constant() == Some(0)
                    && formula.bits == candidate.bits
                    && place.block == candidate.increment.block
                    && self.shape.precedes(candidate.increment, place);
                if reads_flags { 0 } else { COMPARE + self.cost_of_operand(&bound) }
            }
            Kind::Value if other_rests.next().is_none() => 0,
            Kind::Value => {
                let rest = rest_at(group.definition);
                self.weighted(self.cost_of_sum(formula.factor, &rest), group.definition) + self.cost_of_terms(&rest)
            }
            Kind::Outside => {
                let cost = |rest: Linear| {
                    SETUP * (self.instructions_for(&rest) + 1) + rest.terms.len() as Cost * self.register / 2
                };
                other_rests.map(cost).sum::<Cost>().min(INSTRUCTION * 4)
            }
        }
    }

    fn cost_of_addresses(&self, group: &Group, candidate: &Candidate, formula: &Formula) -> Cost {
        let first = group.uses[0];
        let rest = formula.rest_at(self.shape, group.kind, candidate, first.place);
        let has_base = !rest.terms.is_empty();
        let scale = if has_base || formula.factor != 1 { formula.factor } else { 0 };
        let fits = |access: &Use| {
            let offset = rest.constant.wrapping_add(access.offset);
            self.target.has_address_mode(
                AddressMode { has_base: has_base || scale == 0, scale, offset },
                access.accessed(self.body),
            )
        };
        let computed = if group.uses.iter().all(fits) {
            if scale == 0 { 0 } else { INDEX * group.uses.len().min(8) as Cost }
        } else {
            self.weighted(MULTIPLICATION, first.place)
        };
        computed + self.cost_of_terms(&rest)
    }

    /// Of computing `factor * variable + rest`. Even the variable itself takes a copy, if it outlives its increment.
    fn cost_of_sum(&self, factor: i64, rest: &Linear) -> Cost {
        let mode = AddressMode { has_base: !rest.terms.is_empty(), scale: factor, offset: rest.constant };
        if self.target.has_address_mode(mode, Type::I8) {
            INSTRUCTION
        } else {
            MULTIPLICATION + if rest.as_constant() == Some(0) || factor == -1 { 0 } else { INSTRUCTION }
        }
    }

    fn weighted(&self, cost: Cost, place: Place) -> Cost {
        if self.shape.always_runs(place.block) { cost } else { cost / 2 }
    }

    /// Of having all of a sum at hand as one operand.
    fn cost_of_operand(&self, sum: &Linear) -> Cost {
        match sum.as_constant() {
            Some(constant) if wrap(constant, 32) == constant => 0,
            _ if sum.constant == 0 => self.cost_of_terms(sum),
            _ => self.register + SETUP * self.instructions_for(sum),
        }
    }

    /// Of keeping a sum, less its constant, in a register. A value that exists may well be kept anyway.
    fn cost_of_terms(&self, sum: &Linear) -> Cost {
        match sum.sole_value().map(|value| self.body.operation(value)) {
            _ if sum.terms.is_empty() => 0,
            Some(Operation::Alloca { .. }) => 0,
            Some(_) => self.register * 2 / 3,
            None => self.register + SETUP * (self.instructions_for(sum) - Cost::from(sum.constant != 0)),
        }
    }

    fn instructions_for(&self, sum: &Linear) -> Cost {
        let of_term = |&(term, factor): &(Term, i64)| {
            1 + Cost::from(factor.unsigned_abs() != 1) + Cost::from(!matches!(term, Term::Value(_)))
        };
        let has_free_start = sum.terms.iter().any(|&(_, factor)| factor > 0);
        sum.terms.iter().map(of_term).sum::<Cost>() + Cost::from(sum.constant != 0) - Cost::from(has_free_start)
    }
}
