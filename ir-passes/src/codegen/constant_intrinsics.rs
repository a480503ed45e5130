//! `lower-constant-intrinsics`: gives `llvm.is.constant` and `llvm.objectsize` their final answers.
//!
//! C code guards calls to undefined functions, and inline assembly that needs a constant, with these. The branches on
//! the answers must therefore go too, at every level. One sweep in reverse post-order folds what follows from them.

use cranelift_entity::SecondaryMap;
use llc_ir::{BinaryOp, Block, Body, CastOp, Changed, Constant, ConstantId, ConstantPool, Contents};
use llc_ir::{Intrinsic, Module, Operation, Replacements, Result, Statistic, Type, Value};

use super::unreachable_blocks;
use crate::Context;
use crate::address::{alloca_bytes, constant_offset};
use crate::expand::called_intrinsic;

static ANSWERED: Statistic = Statistic { pass: "lower-constant-intrinsics", description: "Intrinsics folded" };

const QUESTIONS: Contents = Contents::NONE.with_intrinsics(&[Intrinsic::IsConstant, Intrinsic::ObjectSize]);

/// How many offsets are followed back to an object. Beyond that, its size is unknown.
const MAX_OFFSETS: usize = 32;

pub fn run(context: &mut Context) -> Result<Changed> {
    if !context.body.contents().intersects(&QUESTIONS) {
        return Ok(Changed::Nothing);
    }
    let cfg = context.analyses.cfg(context.body);
    let mut folder = Folder::new(context.module, context.body, cfg.reverse_post_order());
    for &block in cfg.reverse_post_order() {
        folder.visit(block);
    }
    context.statistics.add(&ANSWERED, folder.answered);
    folder.replacements.apply(folder.body);
    context.analyses.invalidate(Changed::ControlFlow);
    unreachable_blocks::run(context)?;
    Ok(Changed::ControlFlow)
}

struct Folder<'a> {
    module: &'a Module,
    body: &'a mut Body,
    replacements: Replacements,
    /// For each block, the edges into it that may still be taken.
    live_edges: SecondaryMap<Block, u32>,
    answered: usize,
}

impl<'a> Folder<'a> {
    fn new(module: &'a Module, body: &'a mut Body, reachable: &[Block]) -> Folder<'a> {
        let mut live_edges = SecondaryMap::new();
        live_edges[body.entry()] = 1;
        reachable.iter().flat_map(|&block| body.successors(block)).for_each(|&successor| live_edges[successor] += 1);
        Folder { module, body, replacements: Replacements::new(), live_edges, answered: 0 }
    }

    fn visit(&mut self, block: Block) {
        if self.live_edges[block] == 0 {
            self.body.successors(block).iter().for_each(|&successor| self.live_edges[successor] -= 1);
            return;
        }
        let mut next = self.body.first(block);
        while let Some(instruction) = next {
            next = self.body.next(instruction);
            let is_affected = self.body.operands(instruction).iter().any(|&old| self.replacements.resolve(old) != old);
            self.replacements.apply_to(self.body, instruction);
            let result = match self.body.operation(instruction) {
                Operation::Call(_) => self.answer(instruction),
                Operation::Phi => self.only_constant(instruction),
                Operation::Branch | Operation::Switch if is_affected => {
                    self.fold_branch(block, instruction);
                    None
                }
                _ if is_affected => self.fold(instruction),
                _ => None,
            };
            if let Some(result) = result {
                self.replacements.replace(instruction, result);
                self.body.remove(instruction);
            }
        }
    }

    fn answer(&mut self, call: Value) -> Option<Value> {
        let (module, body) = (self.module, &*self.body);
        let answer = match (called_intrinsic(module, body, call)?, body.arguments_of(call)) {
            (Intrinsic::IsConstant, &[value]) => {
                body.constant_id(value).is_some_and(|id| is_manifest(&body.constants, id)).into()
            }
            (Intrinsic::ObjectSize, &[pointer, wants_minimum, ref rest @ ..]) => {
                let null_is_empty = rest.first().is_none_or(|&is_unknown| body.is_zero(is_unknown));
                let is_empty = null_is_empty && body.is_zero(pointer) && body.ty(pointer) == Type::PTR;
                let unknown = if body.is_zero(wants_minimum) { -1 } else { 0 };
                if is_empty { 0 } else { bytes_after(module, body, pointer).unwrap_or(unknown) }
            }
            (Intrinsic::Expect | Intrinsic::ExpectWithProbability, &[value, ..]) => {
                return body.is_constant(value).then_some(value);
            }
            _ => return None,
        };
        self.answered += 1;
        Some(self.body.signed(self.body.ty(call), answer))
    }

    /// The constant that a phi receives over every edge that may still be taken.
    fn only_constant(&self, phi: Value) -> Option<Value> {
        let mut live = self.body.incoming(phi).filter(|&(_, block)| self.live_edges[block] > 0);
        let (first, _) = live.next().filter(|&(value, _)| self.body.is_constant(value))?;
        live.all(|(value, _)| value == first).then_some(first)
    }

    fn fold(&mut self, instruction: Value) -> Option<Value> {
        let body = &mut *self.body;
        let ty = body.ty(instruction);
        if body.operation(instruction) == Operation::Select {
            let is_true = body.as_integer(body.operand(instruction, 0))? != 0;
            return Some(body.operand(instruction, if is_true { 1 } else { 2 }));
        }
        if !ty.is_integer() || ty.bits() > u64::BITS {
            return None;
        }
        let unsigned = |index| body.as_integer(body.operand(instruction, index));
        let signed = |index| body.as_signed(body.operand(instruction, index));
        let either_is = |value| signed(0) == Some(value) || signed(1) == Some(value);
        let result = match body.operation(instruction) {
            Operation::Freeze | Operation::Cast(CastOp::ZExt | CastOp::Trunc) => unsigned(0)?,
            Operation::Cast(CastOp::SExt) => signed(0)? as u64,
            Operation::Binary(BinaryOp::And) if either_is(0) => 0,
            Operation::Binary(BinaryOp::Or) if either_is(-1) => u64::MAX,
            Operation::Binary(BinaryOp::And) => unsigned(0)? & unsigned(1)?,
            Operation::Binary(BinaryOp::Or) => unsigned(0)? | unsigned(1)?,
            Operation::Binary(BinaryOp::Xor) => unsigned(0)? ^ unsigned(1)?,
            Operation::Binary(BinaryOp::Add) => unsigned(0)?.wrapping_add(unsigned(1)?),
            Operation::Binary(BinaryOp::Sub) => unsigned(0)?.wrapping_sub(unsigned(1)?),
            Operation::ICmp(predicate) if predicate.is_signed() => predicate.holds(signed(0)?.cmp(&signed(1)?)).into(),
            Operation::ICmp(predicate) => predicate.holds(unsigned(0)?.cmp(&unsigned(1)?)).into(),
            _ => return None,
        };
        Some(body.integer(ty, result))
    }

    fn fold_branch(&mut self, block: Block, branch: Value) {
        let body = &mut *self.body;
        let condition = body.operand(branch, 0);
        let Some(number) = body.as_integer(condition) else { return };
        let mut dropped = body.block_operands(branch).to_vec();
        let taken = dropped.remove(match body.operation(branch) {
            Operation::Branch => usize::from(number == 0),
            _ => body.cases(branch).position(|(case, _)| case == condition).map_or(0, |case| case + 1),
        });
        body.redefine(branch, Operation::Jump, Type::VOID, &[], &[taken]);
        dropped.iter().for_each(|&successor| self.live_edges[successor] -= 1);
        dropped.sort_unstable();
        dropped.dedup();
        for successor in dropped {
            for phi in body.phis(successor).collect::<Vec<_>>() {
                let mut keeps_one = successor == taken;
                body.retain_incoming(phi, |_, from| from != block || std::mem::take(&mut keeps_one));
            }
        }
    }
}

/// Whether a constant is known before linking.
fn is_manifest(pool: &ConstantPool, root: ConstantId) -> bool {
    let mut seen = rustc_hash::FxHashSet::default();
    let mut pending = vec![root];
    while let Some(id) = pending.pop() {
        match &pool[id] {
            Constant::Integer(_) | Constant::WideInteger(_) | Constant::Float(_) | Constant::Data(_) => {}
            Constant::Zero | Constant::Undef | Constant::Poison => {}
            Constant::Aggregate(_) | Constant::Splat(_) | Constant::Expression(_) => {
                pending.extend(pool[id].operands().iter().filter(|&&operand| seen.insert(operand)));
            }
            _ => return false,
        }
    }
    true
}

/// The bytes from `pointer` to the end of its object, if that is a local or a global variable that cannot be replaced.
fn bytes_after(module: &Module, body: &Body, mut pointer: Value) -> Option<i64> {
    let mut offset = 0i64;
    for _ in 0..MAX_OFFSETS {
        let Some(step) = constant_offset(module, body, pointer) else { break };
        offset = offset.checked_add(step)?;
        pointer = body.operand(pointer, 0);
    }
    let bytes = alloca_bytes(module, body, pointer).or_else(|| {
        let global = &module.globals[body.as_global(pointer)?];
        global.as_variable()?.initializer.filter(|_| !global.linkage.is_interposable())?;
        module.checked_size_of(global.value_type)
    })?;
    // Nothing can be accessed from outside the object.
    i64::try_from(bytes.saturating_sub(offset as u64)).ok()
}
