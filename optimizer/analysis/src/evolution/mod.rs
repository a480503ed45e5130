//! Scalar evolution: integers of up to 64 bits and pointers, as expressions in the iterations of loops.
//!
//! Expressions are interned in a normal form, a sum of products in which recurrences have absorbed all that their loop
//! does not change, so equal ids mean equal values. Their arithmetic wraps. The expression of a value equals that value
//! *unless the value is poison*, which lets `sext (add nsw a, b)` be `sext a + sext b` without a flag on any sum. What
//! is recorded of an expression itself, its range and whether it wraps, holds whatever value it came from.
//!
//! Everything is found on demand. The phis that close a loop are opaque: see [`Evolution::at_exit`]. A pass may add and
//! replace instructions between questions, but should ask and [expand](Expander) before it edits edges; after that it
//! gets weaker answers, and right ones only for loops that it has not touched.

mod algebra;
mod casts;
mod counts;
mod expander;
mod facts;
mod inductions;
mod print;
mod proofs;
mod ranges;
mod simulation;
mod values;

use std::sync::Arc;

pub use counts::{Counts, ExitCount};
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
pub use expander::Expander;
pub use facts::Junction;
use llc_ir::graph::{Dominators, Loop, Loops};
use llc_ir::{Block, Flags, Type, Value};
use llc_opt_core::{Function, Int};
pub use print::Names;
pub use ranges::{Bounds, Interval};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A value whose expression has more nodes than this is opaque.
const MAX_SIZE: u32 = 48;

/// How many counts, facts and bounds of recurrences may wait for one another.
const MAX_LOOP_DEPTH: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Expression(u32);
entity_impl!(Expression, "expression");

/// Each with its factor, which is sign-extended and not zero, in the order of their ids.
pub type Terms = SmallVec<[(Expression, i64); 2]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// Sign-extended.
    Constant(i64),
    /// An integer or a pointer.
    Unknown(Value),
    /// The `i64` of an unknown pointer.
    Address(Expression),
    /// A constant and terms, which are neither constants nor sums. If it is a pointer, so is one term, with factor 1.
    Sum(i64, Terms),
    Product(Expression, Expression),
    /// Unsigned, by what is not zero.
    Quotient(Expression, Expression),
    Truncate(Expression),
    Extend {
        operand: Expression,
        is_signed: bool,
    },
    Extreme(Extreme, Expression, Expression),
    Recurrence(Recurrence),
}

/// `start + step * i` in iteration `i` of a loop, which changes neither of the two. The step is an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Recurrence {
    pub start: Expression,
    pub step: Expression,
    pub id: Loop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extreme {
    SignedMax,
    SignedMin,
    UnsignedMax,
    UnsignedMin,
    /// The unsigned minimum, whose second operand may be poison if the first is zero.
    Earliest,
}

impl Extreme {
    pub fn new(is_signed: bool, is_max: bool) -> Extreme {
        [[Extreme::UnsignedMin, Extreme::UnsignedMax], [Extreme::SignedMin, Extreme::SignedMax]][usize::from(is_signed)]
            [usize::from(is_max)]
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Extreme::SignedMax | Extreme::SignedMin)
    }

    pub fn is_max(self) -> bool {
        matches!(self, Extreme::SignedMax | Extreme::UnsignedMax)
    }
}

struct Entry {
    node: Node,
    ty: Type,
    size: u32,
    scope: Scope,
    /// For a recurrence, the `NSW` and `NUW` that its phi has shown to hold.
    flags: Flags,
}

/// The deepest block in the dominator tree that an expression depends on.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Scope {
    depth: u32,
    block: Option<Block>,
}

pub struct Evolution {
    loops: Arc<Loops>,
    dominators: Arc<Dominators>,
    graph_revision: u64,
    known_blocks: usize,
    entries: PrimaryMap<Expression, Entry>,
    interned: FxHashMap<(Node, Type), Expression>,
    /// By the width that the value is extended to, or 0, and whether with its sign.
    of_values: FxHashMap<(Value, u32, bool), Expression>,
    inductions: FxHashMap<Value, inductions::Induction>,
    /// The bounds of unknowns and recurrences, and how the latter cannot wrap.
    lasting: FxHashMap<Expression, (Bounds, Flags)>,
    counts: SecondaryMap<Loop, Option<Arc<Counts>>>,
    facts: FxHashMap<facts::Place, Arc<[facts::Fact]>>,
    /// How many values, and how many loops, are being analysed one for the other.
    value_depth: u32,
    loop_depth: u32,
}

impl Evolution {
    pub fn new(function: &Function) -> Evolution {
        Evolution {
            loops: function.loops(),
            dominators: function.dominators(),
            graph_revision: function.graph_revision(),
            known_blocks: function.block_count(),
            entries: PrimaryMap::new(),
            interned: FxHashMap::default(),
            of_values: FxHashMap::default(),
            inductions: FxHashMap::default(),
            lasting: FxHashMap::default(),
            counts: SecondaryMap::new(),
            facts: FxHashMap::default(),
            value_depth: 0,
            loop_depth: 0,
        }
    }

    /// Whether values of this type have expressions.
    pub fn covers(ty: Type) -> bool {
        ty == Type::PTR || ty.is_integer() && ty.bits() <= 64
    }

    pub fn node(&self, expression: Expression) -> &Node {
        &self.entries[expression].node
    }

    pub fn ty(&self, expression: Expression) -> Type {
        self.entries[expression].ty
    }

    pub fn bits(&self, expression: Expression) -> u32 {
        self.integer_type(expression).bits()
    }

    /// Its type, or `i64` for a pointer.
    pub fn integer_type(&self, expression: Expression) -> Type {
        Some(self.ty(expression)).filter(|ty| ty.is_integer()).unwrap_or(Type::I64)
    }

    /// Sign-extended.
    pub fn as_constant(&self, expression: Expression) -> Option<i64> {
        if let Node::Constant(number) = *self.node(expression) { Some(number) } else { None }
    }

    /// Zero-extended.
    pub fn as_unsigned(&self, expression: Expression) -> Option<u64> {
        self.as_constant(expression).map(|it| Int::from_signed(self.bits(expression), it.into()).unsigned() as u64)
    }

    pub fn as_recurrence(&self, expression: Expression) -> Option<Recurrence> {
        if let Node::Recurrence(recurrence) = *self.node(expression) { Some(recurrence) } else { None }
    }

    pub fn as_recurrence_of(&self, expression: Expression, id: Loop) -> Option<Recurrence> {
        self.as_recurrence(expression).filter(|recurrence| recurrence.id == id)
    }

    /// Whether it can be computed before the loop.
    pub fn is_invariant(&self, expression: Expression, id: Loop) -> bool {
        let header = self.loops.header(id);
        self.entries[expression].scope.block.is_none_or(|it| it != header && self.dominators.dominates(it, header))
    }

    pub fn operands(&self, expression: Expression) -> SmallVec<[Expression; 4]> {
        operands(self.node(expression))
    }

    /// The unknown pointer that a pointer is reckoned from.
    pub fn base(&self, mut pointer: Expression) -> Option<Value> {
        while self.ty(pointer).is_pointer() {
            if let Node::Unknown(value) = *self.node(pointer) {
                return Some(value);
            }
            pointer = self.operands(pointer).into_iter().find(|&it| self.ty(it).is_pointer())?;
        }
        None
    }

    fn intern(&mut self, node: Node, ty: Type) -> Expression {
        let own = if let Node::Recurrence(it) = node { Some(self.loops.header(it.id)) } else { None };
        self.intern_in(node, ty, own)
    }

    fn intern_in(&mut self, node: Node, ty: Type, block: Option<Block>) -> Expression {
        let key = (node, ty);
        if let Some(&known) = self.interned.get(&key) {
            return known;
        }
        let is_known = |block: Block| (block.as_u32() as usize) < self.known_blocks;
        let depth = block.map_or(0, |it| if is_known(it) { self.dominators.depth(it) + 1 } else { u32::MAX });
        let mut entry =
            Entry { node: key.0.clone(), ty, size: 1, scope: Scope { depth, block }, flags: Flags::empty() };
        for operand in operands(&key.0) {
            entry.size = entry.size.saturating_add(self.entries[operand].size);
            entry.scope = entry.scope.max(self.entries[operand].scope);
        }
        let expression = self.entries.push(entry);
        self.interned.insert(key, expression);
        expression
    }
}

fn operands(node: &Node) -> SmallVec<[Expression; 4]> {
    match *node {
        Node::Constant(_) | Node::Unknown(_) => SmallVec::new(),
        Node::Sum(_, ref terms) => terms.iter().map(|term| term.0).collect(),
        Node::Address(operand) | Node::Truncate(operand) | Node::Extend { operand, .. } => smallvec::smallvec![operand],
        Node::Product(left, right)
        | Node::Quotient(left, right)
        | Node::Extreme(_, left, right)
        | Node::Recurrence(Recurrence { start: left, step: right, .. }) => smallvec::smallvec![left, right],
    }
}

/// `NSW` or `NUW`.
pub fn wrap_flag(is_signed: bool) -> Flags {
    if is_signed { Flags::NSW } else { Flags::NUW }
}
