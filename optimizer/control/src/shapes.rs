//! Small questions about blocks and conditions, and small edits, that several passes share.

use cranelift_entity::EntitySet;
use llc_ir::graph::Cfg;
use llc_ir::{AttachmentKind, BinaryOp, Block, CastOp, IntPredicate, Intrinsic, Module, Operation, Type, Value};
use llc_opt_core::{Function, View, cleanup, edges, weights};
use smallvec::SmallVec;

/// The blocks that an edge leads back to. Every cycle has one, even if it is irreducible.
pub fn cycle_headers(cfg: &Cfg) -> EntitySet<Block> {
    let mut headers = EntitySet::new();
    for &block in cfg.reverse_post_order() {
        if cfg.predecessors(block).last().is_some_and(|&last| cfg.position(last) >= cfg.position(block)) {
            headers.insert(block);
        }
    }
    headers
}

/// Whether `block` holds nothing but `unreachable`.
pub fn is_dead_end(function: &Function, block: Block) -> bool {
    function.first(block).is_some_and(|first| function.operation(first) == Operation::Unreachable)
}

/// Where `block` jumps, if it ends in a plain jump.
pub fn jump_target(function: &Function, block: Block) -> Option<Block> {
    let end = function.terminator(block);
    (function.operation(end) == Operation::Jump).then(|| function.block_operands(end)[0])
}

/// Whether `block` holds nothing but its terminator.
pub fn is_bare(function: &Function, block: Block) -> bool {
    function.first(block) == function.last(block)
}

/// What `value` is when `to` is entered from `from`: its incoming value if it is a phi there, or else itself.
pub fn on_edge(function: &Function, value: Value, from: Block, to: Block) -> Value {
    let is_own_phi = function.is_phi(value) && function.block_of(value) == Some(to);
    if is_own_phi { function.incoming_from(value, from).unwrap_or(value) } else { value }
}

/// The instructions of `block` between its phis and its terminator.
pub fn body(function: &Function, block: Block) -> impl Iterator<Item = Value> + '_ {
    let end = function.terminator(block);
    function.instructions(block).skip_while(|&it| function.is_phi(it)).take_while(move |&it| it != end)
}

/// The parts of a conjunction (if `is_and`) or disjunction of booleans, in either of its two forms.
pub fn logical_parts(function: &Function, value: Value, is_and: bool) -> Option<[Value; 2]> {
    let operand = |index| function.operand(value, index);
    match function.operation(value) {
        _ if function.ty(value) != Type::I1 => None,
        Operation::Binary(BinaryOp::And) if is_and => Some([operand(0), operand(1)]),
        Operation::Binary(BinaryOp::Or) if !is_and => Some([operand(0), operand(1)]),
        Operation::Select if is_and && function.is_zero(operand(2)) => Some([operand(0), operand(1)]),
        Operation::Select if !is_and && function.as_integer(operand(1)) == Some(1) => Some([operand(0), operand(2)]),
        _ => None,
    }
}

/// What a boolean is the negation of.
pub fn negated(function: &Function, value: Value) -> Option<Value> {
    let is_xor = function.operation(value) == Operation::Binary(BinaryOp::Xor) && function.ty(value) == Type::I1;
    (is_xor && function.as_integer(function.operand(value, 1)) == Some(1)).then(|| function.operand(value, 0))
}

/// Whether an instruction is expected to make no machine code.
pub fn is_free(view: View, instruction: Value) -> bool {
    match view.operation(instruction) {
        Operation::Phi | Operation::Freeze | Operation::ExtractValue(_) => true,
        Operation::Cast(CastOp::BitCast | CastOp::PtrToInt | CastOp::IntToPtr | CastOp::Trunc) => {
            !view.ty(instruction).is_vector()
        }
        Operation::Cast(CastOp::ZExt) => view.ty(view.operand(instruction, 0)) == Type::I32,
        Operation::GetElementPtr { .. } => view.operands(instruction)[1..].iter().all(|&it| view.is_constant(it)),
        Operation::Call(_) => {
            view.is_marker(instruction)
                || matches!(view.called_intrinsic(instruction), Some(Intrinsic::Expect | Intrinsic::IsConstant))
        }
        _ => false,
    }
}

/// Replaces a terminator that is no call, and gives the phis of the old successors one entry for each edge that is
/// left. Those of a new successor are the caller's business.
pub fn set_terminator(function: &mut Function, block: Block, operation: Operation, operands: &[Value], to: &[Block]) {
    let has_phis = |&successor: &Block| function.first(successor).is_some_and(|first| function.is_phi(first));
    let old = function.successors(block).iter().copied().filter(has_phis).map(|it| (it, -1));
    let mut counts: SmallVec<[(Block, i32); 8]> =
        old.chain(to.iter().copied().filter(has_phis).map(|it| (it, 1))).collect();
    counts.sort_unstable();
    for run in counts.chunk_by(|first, second| first.0 == second.0).filter(|run| run[0].1 < 0) {
        let (successor, gain) = (run[0].0, run.iter().map(|it| it.1).sum::<i32>());
        (0..gain).for_each(|_| edges::add_edge_like(function, block, successor, block, |value| value));
        (gain..0).for_each(|_| edges::forget_edge(function, block, successor));
    }
    function.redefine(function.terminator(block), operation, operands, to);
}

/// The same for a conditional `br`. The old condition is erased if it is left dead.
pub fn set_branch(
    module: &Module,
    function: &mut Function,
    block: Block,
    (condition, to): (Value, [Block; 2]),
    new_weights: Option<[u64; 2]>,
) {
    let terminator = function.terminator(block);
    let old_condition = function.operands(terminator).first().copied();
    set_terminator(function, block, Operation::Branch, &[condition], &to);
    function.detach(terminator, AttachmentKind::PROF);
    new_weights.inspect(|it| weights::set(function, terminator, it));
    old_condition.inspect(|&old| _ = cleanup::erase_if_dead(module, function, old));
}

/// The unsigned predicate for a signed one, and the reverse.
pub fn other_signedness(predicate: IntPredicate) -> IntPredicate {
    use IntPredicate::*;
    [Eq, Ne, Sgt, Sge, Slt, Sle, Ugt, Uge, Ult, Ule][predicate as usize]
}

/// Whether `value` stays the same in the loop of `header`. It asks for dominators.
pub fn is_defined_ahead(view: View, value: Value, header: Block) -> bool {
    view.block_of(value).is_none_or(|home| home != header && view.dominators().dominates(home, header))
}
