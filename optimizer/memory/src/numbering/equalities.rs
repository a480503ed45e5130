//! What branches and assumptions say that values are equal to.
//!
//! The facts are applied to operands as the walk comes to them, so a value with many uses and many tests costs their sum
//! and not their product.

use llc_ir::graph::Dominators;
use llc_ir::{BinaryOp, Block, Constant, FloatPredicate, IntPredicate, Module, Operation, Type, Value};
use llc_opt_core::{Function, View};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How many parts of a condition are looked at, and how many facts of one value.
const MAX_PARTS: usize = 16;
const MAX_FACTS: usize = 4;

#[derive(Default)]
pub struct Equalities {
    /// For a value: what it equals, in the blocks that each of these dominates.
    facts: FxHashMap<Value, SmallVec<[(Value, Block); 2]>>,
    /// The keys of `facts`, to be tested without hashing.
    known: cranelift_entity::EntitySet<Value>,
    /// The case that alone leads to a block.
    cases: FxHashMap<Block, Value>,
}

impl Equalities {
    pub fn is_empty(&self) -> bool {
        self.facts.is_empty()
    }

    /// What stands for `value` in `block`, which the walk has come to.
    #[inline]
    pub fn find(&self, dominators: &Dominators, value: Value, block: Block) -> Option<Value> {
        let facts = self.known.contains(value).then(|| self.facts.get(&value))??;
        facts.iter().rev().take(MAX_FACTS).find(|fact| dominators.dominates(fact.1, block)).map(|fact| fact.0)
    }

    /// Sorts the cases of a `switch` by their destinations.
    pub fn note_switch(&mut self, function: &Function, switch: Value) {
        for (case, destination) in function.cases(switch) {
            if function.single_predecessor(destination).is_some() {
                self.cases.insert(destination, case);
            }
        }
    }

    /// Learns from the one edge that leads to `block`, which comes from `source`.
    pub fn enter(
        &mut self,
        module: &Module,
        function: &mut Function,
        dominators: &Dominators,
        source: Block,
        block: Block,
    ) {
        let terminator = function.terminator(source);
        match function.operation(terminator) {
            Operation::Branch => {
                let outcome = function.block_operands(terminator)[0] == block;
                self.assume(module, function, dominators, (function.operand(terminator, 0), outcome), block);
            }
            Operation::Switch => {
                if let Some(&case) = self.cases.get(&block) {
                    self.add(function, function.operand(terminator, 0), case, block);
                }
            }
            _ => {}
        }
    }

    /// Learns that a condition has this outcome from here on, in `block` and all that it dominates.
    pub fn assume(
        &mut self,
        module: &Module,
        function: &mut Function,
        dominators: &Dominators,
        fact: (Value, bool),
        block: Block,
    ) {
        let mut parts = SmallVec::<[(Value, bool); 8]>::from_elem(fact, 1);
        for _ in 0..MAX_PARTS {
            let Some((condition, outcome)) = parts.pop() else { return };
            let truth = function.boolean(outcome);
            self.add(function, condition, truth, block);
            let is = |value, truth: bool| function.as_integer(value) == Some(truth.into());
            match (function.operation(condition), function.operands(condition)) {
                (Operation::Binary(BinaryOp::And), &[left, right]) if outcome => {
                    parts.extend([(left, true), (right, true)])
                }
                (Operation::Binary(BinaryOp::Or), &[left, right]) if !outcome => {
                    parts.extend([(left, false), (right, false)])
                }
                (Operation::Binary(BinaryOp::Xor), &[inner, one]) if is(one, true) => parts.push((inner, !outcome)),
                (Operation::Select, &[left, right, other]) if is(other, !outcome) => {
                    parts.extend([(left, true), (right, outcome)])
                }
                (Operation::Select, &[left, other, right]) if is(other, !outcome) => {
                    parts.extend([(left, false), (right, outcome)])
                }
                _ => {
                    if let Some((old, new)) = equality(function.view(module), dominators, condition, outcome) {
                        self.add(function, old, new, block);
                    }
                }
            }
        }
    }

    fn add(&mut self, function: &Function, value: Value, equal: Value, block: Block) {
        if !function.is_constant(value) {
            self.known.insert(value);
            self.facts.entry(value).or_default().push((equal, block));
        }
    }
}

/// The operand of a comparison that the other may replace, given its outcome, and that other.
fn equality(view: View, dominators: &Dominators, compare: Value, outcome: bool) -> Option<(Value, Value)> {
    let &[left, right] = view.operands(compare) else { return None };
    let is_older = |first: Value, second: Value| match (view.block_of(first), view.block_of(second)) {
        _ if view.is_constant(first) || view.is_constant(second) => view.is_constant(first),
        (Some(ours), Some(theirs)) if ours == theirs => view.comes_before(first, second),
        (Some(ours), Some(theirs)) => dominators.dominates(ours, theirs),
        (ours, theirs) => ours.is_none() && (theirs.is_some() || first < second),
    };
    let (old, new) = if is_older(left, right) { (right, left) } else { (left, right) };
    let is_interchangeable = match view.operation(compare) {
        Operation::ICmp(predicate) if predicate == if outcome { IntPredicate::Eq } else { IntPredicate::Ne } => {
            // Equal pointers may still give access to different objects.
            let has_same_object = || view.underlying_object(old) == view.underlying_object(new);
            let is_null = view.is_zero(new) && !view.is_null_valid(view.ty(new));
            if view.ty(old).is_pointer() { is_null || has_same_object() } else { !view.is_undefined(new) }
        }
        Operation::FCmp(predicate) if predicate == if outcome { FloatPredicate::Oeq } else { FloatPredicate::Une } => {
            is_normal_float(view, new)
        }
        _ => false,
    };
    (is_interchangeable && old != new).then_some((old, new))
}

/// Zeros compare equal to each other, and denormals may do so too.
fn is_normal_float(view: View, value: Value) -> bool {
    match (view.ty(value), view.as_constant(value)) {
        (Type::F32, Some(&Constant::Float([bits, _]))) => f32::from_bits(bits as u32).is_normal(),
        (Type::F64, Some(&Constant::Float([bits, _]))) => f64::from_bits(bits).is_normal(),
        _ => false,
    }
}
