//! Regroups chains of one associative operation, so that what is known earliest is combined first.
//!
//! That brings equal and opposite terms together, gives equal sums one form, and leaves the invariant part of a sum in
//! one piece for `licm`. A tree ends at the edge of its block, so that no work moves into a loop.

use cranelift_entity::SecondaryMap;
use llc_ir::graph::Loops;
use llc_ir::{BinaryOp, Builder, CastOp, Flags, Operation, Statistic, Value};
use llc_opt_analysis::Context;
use llc_opt_analysis::known_bits::width;
use llc_opt_core::{Function, Int, cleanup};
use smallvec::SmallVec;

static REGROUPED: Statistic = Statistic { pass: "reassociate", description: "Number of insts reassociated" };

/// Ranks in one block differ by less than this.
const BLOCK_STEP: u64 = 1 << 32;
const LAST: u64 = u64::MAX;

#[derive(Clone, Copy)]
struct Leaf {
    value: Value,
    rank: u64,
    /// How often it occurs. In a sum, each subtraction counts for minus one.
    count: i64,
}

struct Tree {
    op: BinaryOp,
    /// Those of the deepest instructions come first.
    leaves: SmallVec<[Leaf; 8]>,
    /// Those that all its instructions have.
    flags: Flags,
    /// Whether no instruction has two others as its operands.
    is_chain: bool,
}

pub fn run(context: &mut Context) {
    let (module, function) = (context.module, &mut *context.function);
    let (cfg, mut instructions, mut count) = (function.cfg(), Vec::new(), 0);
    let mut ranks = SecondaryMap::<Value, u64>::with_capacity(function.value_count());
    function.arguments().zip(1..).for_each(|(argument, rank)| ranks[argument] = rank);
    for (&block, number) in cfg.reverse_post_order().iter().zip(1..) {
        instructions.extend(function.instructions(block));
        for (instruction, latest) in instructions.drain(..).zip(number * BLOCK_STEP..) {
            let is_pure =
                matches!(function.operation(instruction), Operation::Binary(_) | Operation::Cast(_) | Operation::FNeg);
            ranks[instruction] = if is_pure {
                function.operands(instruction).iter().fold(0, |rank, &it| ranks[it].max(rank)) + 1
            } else {
                latest
            };
            let Some(mut tree) = Tree::at(function, instruction, &ranks) else { continue };
            let loops = function.loops();
            if tree.improve(function, instruction, &loops) {
                let result = tree.build(&mut function.before(module, instruction), instruction);
                ranks[result] = if function.is_constant(result) { 0 } else { ranks[instruction] };
                function.replace_uses(instruction, result);
                count += cleanup::erase_with_operands(module, function, instruction).min(1);
            }
        }
    }
    context.count(&REGROUPED, count);
}

/// The operation of the trees that `value` can be a part of.
fn family(function: &Function, value: Value) -> Option<BinaryOp> {
    use BinaryOp::*;
    let Operation::Binary(op) = function.operation(value) else { return None };
    match op {
        FAdd | FMul => function.flags(value).contains(Flags::REASSOC | Flags::NSZ).then_some(op),
        // The order of conditions is the programmer's, and `simplifycfg` may branch on them in it.
        _ if width(function.ty(value)).is_none_or(|bits| bits == 1) => None,
        Add | Sub => Some(Add),
        Mul | And | Or | Xor => Some(op),
        _ => None,
    }
}

fn is_inner(function: &Function, value: Value, user: Value) -> bool {
    function.has_one_use(value)
        && function.block_of(value) == function.block_of(user)
        && family(function, value) == family(function, user)
}

impl Tree {
    /// `None` unless `root` is the last of several instructions.
    fn at(function: &Function, root: Value, ranks: &SecondaryMap<Value, u64>) -> Option<Tree> {
        let op = family(function, root)?;
        let is_root = function.users(root).next().is_some_and(|user| !is_inner(function, root, user));
        (is_root && function.operands(root).iter().any(|&operand| is_inner(function, operand, root))).then_some(())?;
        let mut tree = Tree { op, leaves: SmallVec::new(), flags: Flags::all(), is_chain: true };
        let mut pending = SmallVec::<[(Value, i64); 4]>::from_elem((root, 1), 1);
        while let Some((node, sign)) = pending.pop() {
            let subtracts = function.operation(node) == Operation::Binary(BinaryOp::Sub);
            tree.flags &= function.flags(node) - if subtracts { Flags::NUW } else { Flags::empty() };
            for (value, count) in
                [(function.operand(node, 1), if subtracts { -sign } else { sign }), (function.operand(node, 0), sign)]
            {
                match is_inner(function, value, node) {
                    true => pending.push((value, count)),
                    false => tree.leaves.push(Leaf { value, rank: ranks[value], count }),
                }
            }
            tree.is_chain &= pending.len() <= 1;
        }
        tree.leaves.reverse();
        Some(tree)
    }

    /// Merges and sorts the leaves, and returns whether that is worth building.
    fn improve(&mut self, function: &mut Function, root: Value, loops: &Loops) -> bool {
        let home = loops.innermost(function.block(root));
        let is_invariant =
            |value| home.is_some_and(|home| function.block_of(value).is_none_or(|block| !loops.contains(home, block)));
        let has_invariant =
            self.leaves.iter().any(|leaf| !function.is_constant(leaf.value) && is_invariant(leaf.value));
        for leaf in &mut self.leaves {
            // A number is last, unless it can join what is hoisted. So is what the loop carries, to keep that path short.
            if function.is_constant(leaf.value) && !has_invariant {
                leaf.rank = LAST;
            } else if function.is_phi(leaf.value)
                && function.has_one_use(leaf.value)
                && function.operands(leaf.value).iter().take(2).any(|&it| it == root)
            {
                leaf.rank = LAST - 1;
            }
        }
        let is_sorted = self.is_chain
            && self.leaves[0].rank <= self.leaves[2].rank
            && self.leaves[1..].is_sorted_by_key(|leaf| leaf.rank);
        let size = self.leaves.len();
        self.leaves.sort_by_key(|leaf| (leaf.rank, leaf.value));
        if !self.op.is_float() {
            self.merge_numbers(function);
            self.merge_equals();
        }
        // `nsw` would be lost, which an index needs to be widened.
        let is_index = |user| matches!(function.operation(user), Operation::Cast(CastOp::SExt) | Operation::ICmp(_));
        self.leaves.len() < size
            || !(is_sorted || self.flags.contains(Flags::NSW) && function.users(root).any(is_index))
    }

    fn merge_numbers(&mut self, function: &mut Function) {
        let number =
            |leaf: &Leaf| function.as_int(leaf.value).map(|number| if leaf.count < 0 { -number } else { number });
        let combine = |left: Int, right| left.binary(self.op, Flags::empty(), right).expect("the operation is total");
        let Some(total) = self.leaves.iter().filter_map(number).reduce(combine) else { return };
        let place = self.leaves.iter().position(|leaf| number(leaf).is_some()).expect("there is a number");
        let first = self.leaves[place];
        self.leaves.retain(|leaf| number(leaf).is_none());
        self.leaves.insert(place, Leaf { value: function.int(function.ty(first.value), total), count: 1, ..first });
    }

    fn merge_equals(&mut self) {
        let op = self.op;
        self.leaves.dedup_by(|later, kept| {
            let is_merged = later.value == kept.value && op != BinaryOp::Mul;
            if is_merged {
                kept.count = match op {
                    BinaryOp::Add => kept.count + later.count,
                    BinaryOp::Xor => kept.count ^ later.count,
                    _ => 1,
                };
            }
            is_merged
        });
        self.leaves.retain(|leaf| leaf.count != 0);
    }

    fn build(&self, builder: &mut Builder, root: Value) -> Value {
        let kept = match self.op {
            BinaryOp::Add if self.flags.contains(Flags::NUW) && self.leaves.iter().all(|leaf| leaf.count == 1) => {
                Flags::NUW
            }
            BinaryOp::Or => Flags::DISJOINT,
            _ => Flags::FAST - Flags::NINF - Flags::NNAN,
        };
        // The total so far, and whether it is to be subtracted.
        let mut total = None;
        for &Leaf { value, count, .. } in &self.leaves {
            let value =
                if count.abs() == 1 { value } else { builder.binary_immediate(BinaryOp::Mul, value, count.abs()) };
            total = Some(match total {
                None => (value, count < 0),
                Some((total, is_negative)) if is_negative == (count < 0) => {
                    let next = builder.binary(self.op, total, value);
                    builder.body.set_flags(next, self.flags & kept);
                    (next, is_negative)
                }
                Some((total, true)) => (builder.binary(BinaryOp::Sub, value, total), false),
                Some((total, false)) => (builder.binary(BinaryOp::Sub, total, value), false),
            });
        }
        let zero = builder.body.zero(builder.body.ty(root));
        total.map_or(
            zero,
            |(total, is_negative)| if is_negative { builder.binary(BinaryOp::Sub, zero, total) } else { total },
        )
    }
}
