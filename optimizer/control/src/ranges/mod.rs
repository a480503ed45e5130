//! The ranges that integers and pointers have at a place or on an edge, worked out when asked for.
//!
//! A range is that of the definition, which is remembered, narrowed by the conditions that dominate the place. So a
//! question costs a few steps, however far its value is defined. Each range holds unless the value is poison.
//!
//! The answers stay true while edges are removed and blocks are copied, as neither gives any instruction a new way to
//! be reached. Instructions may move only to new blocks, and a copied block must be [reported](Ranges::note_copy).

pub mod facts;
pub mod transfer;

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use facts::{Claim, Facts};
use llc_ir::{BinaryOp, Block, Constant, Flags, Operation, Type, Value};
use llc_opt_analysis::poison;
use llc_opt_analysis::range::Range;
use llc_opt_analysis::simplify::Comparison;
use llc_opt_core::{Int, View};
use smallvec::SmallVec;
use transfer::{number, width};

/// How many definitions deep a question goes.
pub const MAX_DEPTH: usize = 12;
/// How many enclosing facts are searched for relations to other values.
const MAX_RELATIONS: usize = 6;
const MAX_PHI_EDGES: usize = 64;
/// The edges of a larger `switch` tell only where they dominate.
const MAX_CASES: usize = 256;
/// How many users of a pointer are searched for an access.
const MAX_USERS: usize = 32;
/// How many blocks and definitions one question may visit that it does not remember.
const MAX_STEPS: usize = 128;

/// Right before an instruction, or on an edge of a terminator.
#[derive(Clone, Copy)]
pub struct Place {
    before: Value,
    towards: Option<Block>,
}

impl Place {
    pub fn before(instruction: Value) -> Place {
        Place { before: instruction, towards: None }
    }

    pub fn edge(view: View, from: Block, to: Block) -> Place {
        Place { before: view.terminator(from), towards: Some(to) }
    }
}

pub struct Ranges {
    facts: Facts,
    /// One more than an index into `definitions`.
    remembered: SecondaryMap<Value, u32>,
    definitions: Vec<Range>,
    /// Values that no longer stand for all runs of their instruction.
    copied: EntitySet<Value>,
    first_new_value: usize,
    depth_left: usize,
    steps_left: usize,
    max_depth: usize,
}

impl Ranges {
    pub fn new(view: View, max_depth: usize) -> Ranges {
        Ranges {
            facts: Facts::of(view),
            remembered: SecondaryMap::with_capacity(view.value_count()),
            definitions: Vec::new(),
            copied: EntitySet::new(),
            first_new_value: view.value_count(),
            depth_left: max_depth,
            steps_left: MAX_STEPS,
            max_depth,
        }
    }

    pub fn note_copy(&mut self, view: View, block: Block) {
        view.instructions(block).for_each(|instruction| _ = self.copied.insert(instruction));
    }

    /// Whether `value` is defined ahead of a known block. The graph must have lost edges at most.
    pub fn is_available(&self, view: View, value: Value, block: Block) -> bool {
        view.is_available_before(&self.facts.dominators, value, view.first(block).expect("a block is not empty"))
            && view.block_of(value) != Some(block)
    }

    /// For a value that has a [`width`], and is available at the place.
    pub fn at(&mut self, view: View, value: Value, place: Place) -> Range {
        if let Some(number) = number(&view, value) {
            return Range::single(number);
        }
        let mut range = self.of(view, value);
        if view.is_constant(value) || range.span() == 0 {
            return range;
        }
        let block = view.block(place.before);
        if !self.facts.knows(block) && view.block_of(value) != Some(block) {
            range = range.intersect(self.entering(view, value, block).unwrap_or(range));
        }
        for claim in self.claims(view, value, place) {
            range = self.narrow(view, range, claim);
        }
        // A condition on its operand may have come after the definition.
        if let Operation::Cast(_) | Operation::Binary(_) = view.operation(value)
            && view.block_of(value) != Some(block)
            && self.facts.has_any_on(view.operand(value, 0))
        {
            let again =
                |ranges: &mut Ranges| transfer::result(view, value, range.bits(), |it| ranges.at(view, it, place));
            range = range.intersect(self.deeper(again).flatten().unwrap_or(range));
        }
        if view.ty(value) == Type::PTR && range.is_full() && self.is_accessed_before(view, value, place.before) {
            range = transfer::not_null();
        }
        range
    }

    /// The answer of a comparison of scalars.
    pub fn decide(&mut self, view: View, asked: Comparison, place: Place) -> Option<bool> {
        width(view.ty(asked.left))?;
        let by_claim = |claim| match claim {
            Claim::Related(predicate, right) => Comparison { predicate, left: asked.left, right }.decides(&view, asked),
            Claim::NoCase(switch) if asked.predicate.is_equality() && view.operation(switch) == Operation::Switch => {
                let cases = &view.operands(switch)[1..];
                (cases.len() <= MAX_CASES && cases.contains(&asked.right))
                    .then(|| asked.predicate == llc_ir::IntPredicate::Ne)
            }
            _ => None,
        };
        self.claims(view, asked.left, place).into_iter().find_map(by_claim).or_else(|| {
            let right = self.at(view, asked.right, place);
            (!right.is_full() || !asked.predicate.is_equality()).then_some(())?;
            self.at(view, asked.left, place).compare(asked.predicate, right)
        })
    }

    /// The range of a value wherever it is used.
    pub fn of(&mut self, view: View, value: Value) -> Range {
        if let Some(index) = self.remembered[value].checked_sub(1) {
            return self.definitions[index as usize];
        }
        let bits = width(view.ty(value)).expect("the value has a width");
        let promised = match view.as_constant(value) {
            Some(Constant::Poison) => Range::empty(bits),
            _ => number(&view, value).map_or_else(|| transfer::promised(view, value, bits), Range::single),
        };
        if self.depth_left == 0 {
            return promised;
        }
        // A cycle that leads back here finds this.
        let index = self.definitions.len();
        self.definitions.push(promised);
        self.remembered[value] = index as u32 + 1;
        if view.block_of(value).is_some() {
            self.steps_left += 1;
            let computed = self.deeper(|ranges| ranges.compute(view, value, index)).flatten();
            self.definitions[index] = self.definitions[index].intersect(computed.unwrap_or(promised));
        }
        self.definitions[index]
    }

    fn deeper<T>(&mut self, work: impl FnOnce(&mut Ranges) -> T) -> Option<T> {
        if self.depth_left == self.max_depth {
            self.steps_left = MAX_STEPS;
        }
        (self.steps_left, self.depth_left) = (self.steps_left.checked_sub(1)?, self.depth_left.checked_sub(1)?);
        let result = work(self);
        self.depth_left += 1;
        Some(result)
    }

    fn compute(&mut self, view: View, value: Value, index: usize) -> Option<Range> {
        let (bits, place) = (self.definitions[index].bits(), Place::before(value));
        match view.operation(value) {
            Operation::Phi if view.operands(value).len() <= MAX_PHI_EDGES => {
                if let Some(range) = self.of_counter(view, value) {
                    self.definitions[index] = range;
                }
                let block = view.block(value);
                view.incoming(value).try_fold(Range::empty(bits), |range, (incoming, from)| {
                    Some(range.union(self.at(view, incoming, Place::edge(view, from, block))))
                        .filter(|it| !it.is_full())
                })
            }
            Operation::ICmp(_) => Some(transfer::truth(self.decide(view, Comparison::of(&view, value)?, place))),
            Operation::Select => Some(self.of_select(view, value)),
            Operation::Freeze => {
                let frozen = view.operand(value, 0);
                poison::is_well_defined(view, frozen).then(|| self.at(view, frozen, place))
            }
            _ => transfer::result(view, value, bits, |operand| self.at(view, operand, place)),
        }
    }

    /// A phi that only steps one way, without wrapping, stays on that side of its start.
    fn of_counter(&mut self, view: View, phi: Value) -> Option<Range> {
        let Counter { start, next, step, entry } = Counter::of(view, phi)?;
        let starts = self.at(view, start, Place::edge(view, entry, view.block(phi)));
        let (bits, flags) = (step.bits(), view.flags(next));
        let signed = match step.is_negative() {
            true => Range::inclusive(Int::signed_min(bits), starts.signed_max()),
            false => Range::inclusive(starts.signed_min(), Int::signed_max(bits)),
        };
        let unsigned = Range::inclusive(starts.unsigned_min(), Int::all_ones(bits));
        let promised = [(Flags::NSW, signed), (Flags::NUW, unsigned)].into_iter().filter(|it| flags.contains(it.0));
        promised.map(|it| it.1).reduce(Range::intersect).filter(|_| !starts.is_empty())
    }

    fn of_select(&mut self, view: View, select: Value) -> Range {
        let (condition, place) = (view.operand(select, 0), Place::before(select));
        let known = self.at(view, condition, place);
        let mut arm = |outcome: bool| {
            let value = view.operand(select, 2 - usize::from(outcome));
            let mut range = self.at(view, value, place);
            let mut claims = SmallVec::<[Claim; 2]>::new();
            facts::claims_of(&view, condition, outcome, &mut |it, claim| claims.extend((it == value).then_some(claim)));
            // Two uses of `undef` may disagree.
            if !claims.is_empty() && poison::is_well_defined(view, value) {
                range = claims.into_iter().fold(range, |range, claim| self.narrow(view, range, claim));
            }
            if known.contains(Int::new(1, outcome.into())) { range } else { Range::empty(range.bits()) }
        };
        arm(true).union(arm(false))
    }

    /// For a block that is newer than the facts.
    fn entering(&mut self, view: View, value: Value, block: Block) -> Option<Range> {
        let on_edge = |ranges: &mut Ranges, from| ranges.at(view, value, Place::edge(view, from, block));
        let mut each = view.predecessors(block).map(|from| self.deeper(|ranges| on_edge(ranges, from)));
        let first = each.next()??;
        each.try_fold(first, |range, next| Some(range.union(next?)).filter(|it| !it.is_full()))
    }

    fn claims(&self, view: View, value: Value, place: Place) -> SmallVec<[Claim; 4]> {
        let (block, mut claims) = (view.block(place.before), SmallVec::new());
        if self.facts.has_any_on(value) && self.facts.knows(block) {
            let mut facts = self.facts.before(&view, value, place.before).peekable();
            claims.extend(facts.peek().map(|innermost| Claim::Within(innermost.range)));
            let is_current = |claim: &Claim| match *claim {
                Claim::Related(_, other) | Claim::NoCase(other) => {
                    !self.copied.contains(other) && !view.is_removed(other)
                }
                Claim::Within(_) => true,
            };
            claims.extend(facts.take(MAX_RELATIONS).filter_map(|fact| fact.claim).filter(is_current));
        }
        if let Some(to) = place.towards.filter(|_| view.operands(place.before).len() <= MAX_CASES) {
            facts::claims_of_edge(&view, block, to, &mut |it, claim| claims.extend((it == value).then_some(claim)));
        }
        claims
    }

    fn narrow(&mut self, view: View, range: Range, claim: Claim) -> Range {
        match claim {
            Claim::Within(limit) => range.intersect(limit),
            Claim::Related(predicate, other) => range.intersect(Range::allowed(predicate, self.of(view, other))),
            Claim::NoCase(_) => range,
        }
    }

    fn is_accessed_before(&self, view: View, pointer: Value, place: Value) -> bool {
        let block = view.block(place);
        let precedes = |user: Value| match view.block(user) {
            home if home == block => view.comes_before(user, place),
            home => user.index() < self.first_new_value && self.facts.dominators.dominates(home, block),
        };
        let accesses = |address: Value, user: Value| {
            view.accessed(user).is_some_and(|it| it.0 == address) && !view.is_volatile(user) && precedes(user)
        };
        let is_field = |user: Value| view.flags(user).contains(Flags::INBOUNDS) && view.operand(user, 0) == pointer;
        let mut users = view.users(pointer).take(MAX_USERS);
        self.facts.knows(block)
            && !view.is_null_valid(Type::PTR)
            && users.any(|user| {
                accesses(pointer, user) || is_field(user) && view.users(user).take(2).any(|it| accesses(user, it))
            })
    }
}

/// A phi with two edges, to which one brings the phi plus a constant.
pub struct Counter {
    pub start: Value,
    /// Where the start comes from.
    pub entry: Block,
    pub next: Value,
    pub step: Int,
}

impl Counter {
    pub fn of(view: View, phi: Value) -> Option<Counter> {
        (view.is_phi(phi) && view.operands(phi).len() == 2).then_some(())?;
        (0..2).find_map(|side| {
            let next = view.operand(phi, side);
            (view.operation(next) == Operation::Binary(BinaryOp::Add) && view.operand(next, 0) == phi).then_some(())?;
            let (start, entry) = view.incoming(phi).nth(1 - side)?;
            Some(Counter { start, entry, next, step: number(&view, view.operand(next, 1))? })
        })
    }
}
