//! Peephole rules on integers, as data. They are read once, and found by the operation and what defines its operands.
//!
//! A rule is a line `pattern => result`, perhaps with `if condition`. The first that applies wins. For example:
//!
//! ```text
//! add.nsw?(add.nsw?(x, C), D) => add.nsw?[fits(add.nsw(C, D))](x, C + D)
//! {eq ne}(zext(x), C) => {eq ne}(x, trunc.nuw(C))
//! ```
//!
//! | In a pattern | Matches |
//! |---|---|
//! | `x y z w`, `a b c d`, `p q r` | Any integer; any `i1`; anything. The same letter is the same value. |
//! | `C D E F` | Any number, which may be a splat |
//! | `-1`, `true`, `min`, `max`, `top` | That number. `top` is the width less one, and the limits are signed. |
//! | `add(x, y)`, `ult(x, y)`, `umin(x, y)` | That instruction, with its operands in either order if it allows |
//! | `not(x)`, `neg(x)` | `xor(x, -1)`, `sub(0, x)` |
//! | `add.nsw(...)` | One with that flag. For `abs`, `ctlz` and `cttz`, `exact` is the argument that asks for poison. |
//! | `add.nsw?(...)` | One with or without it. `nsw?` in the result is set if all that are marked so have it. |
//! | `add!(...)` | One without other users |
//! | `t:add(...)` | The same, and names it `t` |
//!
//! Results and conditions have the same operations, and C's operators for them (`<s` and `>>s` are signed). What has
//! only numbers as operands is worked out. If that gives poison, or if the types do not agree, the rule does not apply.
//! `fits(term)` asks whether it gives none. `width(x)` is a number, `like(x, term)` gives a term the type of `x`, and
//! `.flag[condition]` sets a flag if the condition holds. A condition may also ask for a [`Fact`], but not deny one.
//!
//! A line with `{one two}` stands for a rule for each word, taken from all such lists in step. `$cmp` and its like are
//! lists that `syntax.rs` names. No rule applies that would make more instructions than it leaves dead.

mod matcher;
mod plan;
mod syntax;

use llc_ir::{BinaryOp, CastOp, Flags, IntPredicate, Intrinsic};
use llc_opt_core::Int;
pub use matcher::{Subject, intrinsic_named_by};
pub use plan::{Bindings, Plan, Step};
use smallvec::SmallVec;

/// The most nodes that a pattern has.
pub const MAX_NODES: usize = 16;

/// An operation that rules can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Binary(BinaryOp),
    Cast(CastOp),
    Compare(IntPredicate),
    Select,
    Intrinsic(Intrinsic),
}

/// The places in an index, after those of the kinds.
const NUMBER_PLACE: usize = 54;
const OTHER_PLACE: usize = 55;
const PLACES: usize = 56;

impl Kind {
    fn place(self) -> usize {
        match self {
            Kind::Binary(op) => op as usize,
            Kind::Cast(op) => 13 + op as usize,
            Kind::Compare(predicate) => 16 + predicate as usize,
            Kind::Select => 26,
            Kind::Intrinsic(intrinsic) => 27 + intrinsic as usize - Intrinsic::Abs as usize,
        }
    }

    fn of_intrinsic(intrinsic: Intrinsic) -> Option<Kind> {
        use Intrinsic::*;
        [Abs..=UMin, BitReverse..=Fshr, SAddSat..=USubSat]
            .iter()
            .any(|it| it.contains(&intrinsic))
            .then_some(Kind::Intrinsic(intrinsic))
    }

    /// What gives the same with the first two operands exchanged.
    fn swapped(self) -> Option<Kind> {
        use Intrinsic::*;
        match self {
            Kind::Binary(op) if op.is_commutative() => Some(self),
            Kind::Compare(predicate) => Some(Kind::Compare(predicate.swapped())),
            Kind::Intrinsic(SMax | SMin | UMax | UMin | SAddSat | UAddSat) => Some(self),
            _ => None,
        }
    }

    /// Whether the instruction has a last argument for which `exact` stands.
    pub fn has_poison_argument(self) -> bool {
        matches!(self, Kind::Intrinsic(Intrinsic::Abs | Intrinsic::Ctlz | Intrinsic::Cttz))
    }

    /// The result, of `bits` bits. `None` for poison or undefined behaviour.
    pub fn apply(self, flags: Flags, bits: u32, operands: &[Int]) -> Option<Int> {
        let first = operands[0];
        let keeps = |flag, is_kept: bool| is_kept || !flags.contains(flag);
        match self {
            Kind::Binary(op) => first.binary(op, flags, operands[1]),
            Kind::Compare(predicate) => keeps(Flags::SAMESIGN, first.is_negative() == operands[1].is_negative())
                .then(|| Int::new(1, first.compare(predicate, operands[1]).into())),
            Kind::Cast(CastOp::SExt) => Some(first.resize_signed(bits)),
            Kind::Cast(_) => Some(first.resize(bits)).filter(|result| {
                keeps(Flags::NNEG, !first.is_negative())
                    && keeps(Flags::NUW, result.resize(first.bits()) == first)
                    && keeps(Flags::NSW, result.resize_signed(first.bits()) == first)
            }),
            Kind::Select => Some(operands[if first.is_zero() { 2 } else { 1 }]),
            Kind::Intrinsic(intrinsic) => {
                let is_extreme = if intrinsic == Intrinsic::Abs { first.is_signed_min() } else { first.is_zero() };
                Int::intrinsic(intrinsic, bits, operands).filter(|_| keeps(Flags::EXACT, !is_extreme))
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Literal {
    Small(i16),
    Min,
    Max,
    Top,
}

impl Literal {
    pub fn number(self, bits: u32) -> Int {
        match self {
            Literal::Small(number) => Int::from_signed(bits, number.into()),
            Literal::Min => Int::signed_min(bits),
            Literal::Max => Int::signed_max(bits),
            Literal::Top => Int::new(bits, (bits - 1).into()),
        }
    }
}

/// A part of a pattern. The root comes first, and each operation before its operands.
#[derive(Clone, Debug)]
pub enum Node {
    Operation {
        kind: Kind,
        flags: Flags,
        optional_flags: Flags,
        has_one_use: bool,
        operands: SmallVec<[u8; 3]>,
    },
    Integer,
    Boolean,
    Anything,
    Number,
    Literal(Literal),
    /// The value of an earlier node.
    Same(u8),
}

/// What a condition may ask of a value. Each holds unless the value is poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    /// `nonneg(x)`
    NonNegative,
    /// `nonzero(x)`
    NonZero,
    /// `pow2(x)`
    PowerOfTwo,
    /// `clear(x, mask)`
    Clear,
    /// `set(x, mask)`
    Set,
    /// `signs(x, count)`: more than so many leading bits are equal.
    Signs,
    /// `disjoint(x, y)`
    Disjoint,
    /// `below(x, y)`, as unsigned numbers
    Below,
    /// `defined(x)`: it is neither undef nor poison.
    Defined,
    /// `poisons(x, y)`: if `x` is poison, so is `y`.
    Poisons,
    /// `varies(x)`: it is no constant.
    Varies,
    /// `suits(x, y)`: the type of `x` is as good to compute in as that of `y`.
    Suits,
}

/// A part of a result or of a condition.
#[derive(Debug)]
pub enum Term {
    Node(u8),
    Literal(Literal),
    Operation(Box<Application>),
    Width(u8),
    Like(u8, Box<Term>),
    Fits(Box<Term>),
    Fact(Fact, u8, Option<Box<Term>>),
    /// `&&` if `true`, and else `||`.
    Logic(bool, Box<[Term; 2]>),
}

#[derive(Debug)]
pub struct Application {
    pub kind: Kind,
    pub flags: Flags,
    pub optional_flags: Flags,
    pub guards: Vec<(Flags, Term)>,
    pub operands: Vec<Term>,
    /// Whether it is made of numbers alone.
    pub is_number: bool,
}

#[derive(Debug)]
pub struct Rule {
    /// The line, which may stand for other rules too.
    pub text: &'static str,
    pub pattern: Vec<Node>,
    pub result: Term,
    pub condition: Option<Term>,
}

pub struct RuleSet {
    pub rules: Vec<Rule>,
    /// For each place of a root and of its first operand, the rules that may apply, in their order.
    index: Vec<Vec<Candidate>>,
}

#[derive(Clone, Copy)]
struct Candidate {
    /// The places that the second and third operands may have.
    others: [u64; 2],
    rule: u16,
    is_swapped: bool,
}

impl RuleSet {
    /// Panics at a line that is not well formed.
    pub fn parse(files: &[&'static str]) -> RuleSet {
        let rules: Vec<Rule> = files.iter().flat_map(|file| syntax::rules(file)).collect();
        let mut index = vec![Vec::new(); PLACES * PLACES];
        for (number, rule) in rules.iter().enumerate() {
            let Node::Operation { kind, ref operands, .. } = rule.pattern[0] else {
                panic!("'{}' has no root", rule.text)
            };
            let places = |operand: usize| {
                operands.get(operand).map_or(u64::MAX, |&node| places_of(&rule.pattern[node as usize]))
            };
            let mut add = |kind: Kind, first: u64, second: u64, is_swapped| {
                let candidate = Candidate { others: [second, places(2)], rule: number as u16, is_swapped };
                let lists = index[kind.place() * PLACES..][..PLACES].iter_mut().enumerate();
                lists.filter(|(place, _)| first >> place & 1 != 0).for_each(|(_, list)| list.push(candidate));
            };
            add(kind, places(0), places(1), false);
            if let Some(swapped) = kind.swapped().filter(|_| places(1) != 1 << NUMBER_PLACE) {
                add(swapped, places(1), places(0), true);
            }
        }
        RuleSet { rules, index }
    }
}

fn places_of(node: &Node) -> u64 {
    match *node {
        Node::Operation { kind, .. } => 1 << kind.place() | 1 << kind.swapped().unwrap_or(kind).place(),
        Node::Number | Node::Literal(_) => 1 << NUMBER_PLACE,
        _ => u64::MAX,
    }
}
