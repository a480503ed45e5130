//! What patterns and plans mean, on numbers.

use llc_ir::{BinaryOp, CastOp, Flags, Intrinsic, Type};
use llc_opt_analysis::rules::{Bindings, Fact, Kind, MAX_NODES, Node, Plan, Rule, Step};
use llc_opt_core::Int;

/// `None` is poison.
pub type Outcome = Option<Int>;

pub struct Undefined;

pub fn execute(kind: Kind, flags: Flags, bits: u32, operands: &[Outcome]) -> Result<Outcome, Undefined> {
    if let Kind::Binary(op) = kind
        && op.is_division()
    {
        let divisor = operands[1].filter(|divisor| !divisor.is_zero()).ok_or(Undefined)?;
        if matches!(op, BinaryOp::SDiv | BinaryOp::SRem)
            && divisor.is_all_ones()
            && operands[0].is_none_or(Int::is_signed_min)
        {
            return Err(Undefined);
        }
    }
    if kind == Kind::Select {
        return Ok(operands[0].and_then(|condition| operands[if condition.is_zero() { 2 } else { 1 }]));
    }
    let mut numbers = [Int::zero(1); 3];
    for (number, operand) in numbers.iter_mut().zip(operands) {
        let Some(operand) = operand else { return Ok(None) };
        *number = *operand;
    }
    Ok(kind.apply(flags, bits, &numbers[..operands.len()]))
}

pub fn allowed_flags(kind: Kind) -> Flags {
    use BinaryOp::*;
    match kind {
        Kind::Binary(Add | Sub | Mul | Shl) | Kind::Cast(CastOp::Trunc) => Flags::NUW | Flags::NSW,
        Kind::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
        Kind::Binary(Or) => Flags::DISJOINT,
        Kind::Cast(CastOp::ZExt) => Flags::NNEG,
        Kind::Compare(_) => Flags::SAMESIGN,
        _ if kind.has_poison_argument() => Flags::EXACT,
        _ => Flags::empty(),
    }
}

/// Every way to give the nodes of a pattern widths from `choices`, which has 1.
pub fn widths(pattern: &[Node], choices: &[u32]) -> Vec<Vec<u32>> {
    let mut found = Vec::new();
    choices.iter().for_each(|&bits| {
        assign(pattern, choices, &[&[bits], &[0; MAX_NODES][1..pattern.len()]].concat(), 0, &mut found)
    });
    found
}

fn assign(pattern: &[Node], choices: &[u32], widths: &[u32], place: usize, found: &mut Vec<Vec<u32>>) {
    let Some(node) = pattern.get(place) else { return found.push(widths.to_vec()) };
    let bits = widths[place];
    match *node {
        Node::Boolean if bits != 1 => {}
        Node::Same(earlier) if bits != widths[earlier as usize] => {}
        Node::Operation { kind, ref operands, .. } => {
            let is_possible = |&&inner: &&u32| match kind {
                Kind::Compare(_) => bits == 1,
                Kind::Cast(CastOp::Trunc) => inner > bits,
                Kind::Cast(_) => inner < bits,
                Kind::Intrinsic(Intrinsic::Bswap) => inner == bits && bits.is_multiple_of(16),
                _ => inner == bits,
            };
            for &inner in choices.iter().filter(is_possible) {
                let mut widths = widths.to_vec();
                operands.iter().for_each(|&operand| widths[operand as usize] = inner);
                widths[operands[0] as usize] = if kind == Kind::Select { 1 } else { inner };
                assign(pattern, choices, &widths, place + 1, found);
            }
        }
        _ => assign(pattern, choices, widths, place + 1, found),
    }
}

/// A pattern with a width, flags and an outcome for each node. All is known of it, and so every fact that is true.
pub struct Instance<'a> {
    pub rule: &'a Rule,
    pub widths: &'a [u32],
    pub flags: [Flags; MAX_NODES],
    pub outcomes: [Outcome; MAX_NODES],
}

impl Instance<'_> {
    /// Works out a node from the outcomes of the variables and numbers.
    pub fn evaluate(&mut self, place: usize) -> Result<Outcome, Undefined> {
        self.outcomes[place] = match self.rule.pattern[place] {
            Node::Operation { kind, ref operands, .. } => {
                let mut inner = [None; 3];
                for (outcome, &operand) in inner.iter_mut().zip(operands) {
                    *outcome = self.evaluate(operand.into())?;
                }
                execute(kind, self.flags[place], self.widths[place], &inner[..operands.len()])?
            }
            Node::Literal(literal) => Some(literal.number(self.widths[place])),
            Node::Same(earlier) => self.outcomes[earlier as usize],
            _ => self.outcomes[place],
        };
        Ok(self.outcomes[place])
    }

    pub fn run(&self, plan: &Plan<u8>) -> Result<Outcome, Undefined> {
        let (mut stack, mut height) = ([None; MAX_NODES], 0);
        for step in &plan.steps {
            let outcome = match *step {
                Step::Existing(node) => self.outcomes[node as usize],
                Step::Number(number) => Some(number),
                Step::Make { kind, flags, element, count } => {
                    assert!(allowed_flags(kind).contains(flags), "'{}' sets a wrong flag", self.rule.text);
                    height -= count as usize;
                    execute(kind, flags, element.bits(), &stack[height..][..count as usize])?
                }
            };
            stack[height] = outcome;
            height += 1;
        }
        Ok(stack[0])
    }
}

impl Bindings for Instance<'_> {
    type Value = u8;

    fn value(&self, node: u8) -> u8 {
        node
    }

    fn element(&self, node: u8) -> Type {
        Type::integer(self.widths[node as usize])
    }

    fn number(&self, node: u8) -> Option<Int> {
        assert!(
            matches!(self.rule.pattern[node as usize], Node::Number),
            "'{}' takes a variable for a number",
            self.rule.text
        );
        self.outcomes[node as usize]
    }

    fn flags(&self, node: u8) -> Flags {
        self.flags[node as usize]
    }

    fn holds(&self, fact: Fact, node: u8, other: Option<u8>, number: Option<Int>) -> bool {
        let (first, second) =
            (self.outcomes[node as usize], other.map_or(number, |other| self.outcomes[other as usize]));
        let one = |holds: fn(Int) -> bool| first.is_none_or(holds);
        let two = |holds: fn(Int, Int) -> bool| first.zip(second).is_none_or(|(first, second)| holds(first, second));
        match fact {
            Fact::NonNegative => one(|it| !it.is_negative()),
            Fact::NonZero => one(|it| !it.is_zero()),
            Fact::PowerOfTwo => one(|it| it.count_ones() == 1),
            Fact::Clear | Fact::Disjoint => two(|it, mask| (it & mask).is_zero()),
            Fact::Set => two(|it, mask| it & mask == mask),
            Fact::Signs => two(|it, count| u128::from(it.leading_zeros().max(it.leading_ones())) > count.unsigned()),
            Fact::Below => two(|it, limit| it.unsigned() < limit.unsigned()),
            Fact::Defined => first.is_some(),
            Fact::Poisons => first.is_some() || second.is_none(),
            Fact::Varies | Fact::Suits => true,
        }
    }
}

/// Numbers that are the same in every run, and often at the edges.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }

    pub fn number(&mut self, bits: u32) -> Int {
        let place = self.below(bits as usize) as u32;
        let number = match self.below(5) {
            0 => Int::new(bits, self.below(3) as u128),
            1 => Int::new(bits, place.into()),
            2 => Int::one(bits).shift_left(place),
            3 => Int::low_ones(bits, place),
            _ => Int::new(bits, self.0.rotate_left(29).into()),
        };
        if self.below(3) == 0 { !number } else { number }
    }
}
