//! `stack-protector`: puts a canary between a function's buffers and its return address.
//!
//! The pass decides which functions need one, stores the guard at the entry and compares it on every way out. Where
//! the guard comes from is the target's business, and where the slot lies is the frame's.

use llc_ir::{Access, AttributeKind, Block, Body, Builder, Changed, Compound, IntPredicate, Intrinsic};
use llc_ir::{LocationId, Module, Opcode, Operation, Result, Statistic, TailKind, Type, Users, Value};
use rustc_hash::FxHashSet;

use crate::Context;
use crate::address::alloca_bytes;
use crate::slots::is_exposed;

static PROTECTED: Statistic = Statistic { pass: "stack-protector", description: "Functions protected" };

/// The least size of a buffer under `ssp`, unless an attribute gives another.
const DEFAULT_BUFFER_BYTES: u64 = 8;

pub fn run(context: &mut Context) -> Result<Changed> {
    let (module, body) = (context.module, &mut *context.body);
    if !needs_canary(module, body) {
        return Ok(Changed::Nothing);
    }
    let slot = store_canary(module, body);
    let exits: Vec<Value> = body.blocks().filter_map(|block| exit_of(module, body, block)).collect();
    check_before(module, body, slot, &exits);
    context.statistics.add(&PROTECTED, 1);
    Ok(Changed::ControlFlow)
}

pub(super) fn needs_canary(module: &Module, body: &Body) -> bool {
    let attributes = &module.attributes_of(body.function()).function;
    let allocas = || body.all_instructions().filter(|&value| body.operation(value).opcode() == Opcode::Alloca);
    if attributes.has(AttributeKind::Naked) || body.contents().has_intrinsic(Intrinsic::StackProtector) {
        false
    } else if attributes.has(AttributeKind::SspReq) {
        true
    } else if !body.contents().has(Opcode::Alloca) {
        false
    } else if attributes.has(AttributeKind::SspStrong) {
        let users = Users::of(body);
        let is_exposed =
            |alloca| is_exposed(module, body, &users, alloca, alloca_bytes(module, body, alloca).unwrap_or(0));
        allocas().any(|alloca| is_buffer(module, body, alloca, None) || is_exposed(alloca))
    } else if attributes.has(AttributeKind::Ssp) {
        let least = attributes.string("stack-protector-buffer-size").and_then(|bytes| bytes.parse().ok());
        allocas().any(|alloca| is_buffer(module, body, alloca, least.or(Some(DEFAULT_BUFFER_BYTES))))
    } else {
        false
    }
}

/// Whether `alloca` holds an array. With `least_bytes`, only arrays of bytes count, from that size on.
fn is_buffer(module: &Module, body: &Body, alloca: Value, least_bytes: Option<u64>) -> bool {
    let Operation::Alloca { allocated, .. } = body.operation(alloca) else { return false };
    if body.as_integer(body.operand(alloca, 0)) != Some(1) {
        return alloca_bytes(module, body, alloca).zip(least_bytes).is_none_or(|(bytes, least)| bytes >= least);
    }
    let counts = |element, length| least_bytes.is_none_or(|least| element == Type::I8 && length >= least);
    let mut seen = FxHashSet::default();
    let mut pending = vec![allocated];
    while let Some(ty) = pending.pop() {
        match module.types.get(ty) {
            Some(&Compound::Array { element, length }) if counts(element, length) => return true,
            Some(Compound::Struct(structure)) => {
                pending.extend(structure.fields.iter().filter(|&&field| seen.insert(field)));
            }
            _ => {}
        }
    }
    false
}

fn store_canary(module: &Module, body: &mut Body) -> Value {
    let first = body.first_non_phi(body.entry());
    let mut builder = Builder { location: LocationId::NONE, ..Builder::before(module, body, first) };
    let slot = builder.entry_alloca(Type::PTR, module.align_of(Type::PTR));
    let guard = builder.call_intrinsic(Intrinsic::StackGuard, Type::PTR, &[]);
    builder.call_intrinsic(Intrinsic::StackProtector, Type::VOID, &[guard, slot]);
    slot
}

/// The return that ends `block`, or the tail call before it, which a check in between would spoil.
fn exit_of(module: &Module, body: &Body, block: Block) -> Option<Value> {
    let ret = Some(body.terminator(block)).filter(|&last| body.operation(last) == Operation::Return)?;
    let is_tail_call = |&call: &Value| {
        matches!(body.operation(call), Operation::Call(_))
            && matches!(body.call_site(call).tail, TailKind::Tail | TailKind::MustTail)
            && body.intrinsic_of(module, call).is_none()
            && body.operands(ret).iter().all(|&result| result == call)
    };
    Some(body.previous(ret).filter(is_tail_call).unwrap_or(ret))
}

/// Compares the canary in `slot` with the guard before each of `exits`.
pub(super) fn check_before(module: &Module, body: &mut Body, slot: Value, exits: &[Value]) {
    let mut failure = None;
    for &exit in exits {
        let failure = *failure.get_or_insert_with(|| failure_block(module, body));
        check_canary(&mut Builder::before(module, body, exit), slot, exit, failure);
    }
}

fn failure_block(module: &Module, body: &mut Body) -> Block {
    let block = body.add_block();
    let mut builder = Builder::at_end(module, body, block, LocationId::NONE);
    builder.call_external("__stack_chk_fail", Type::VOID, &[]);
    builder.unreachable();
    block
}

fn check_canary(builder: &mut Builder, slot: Value, exit: Value, failure: Block) {
    let block = builder.block();
    let rest = builder.body.split_block(exit);
    builder.move_to_end(block);
    let align = builder.module.align_of(Type::PTR);
    let canary = builder.load(Type::PTR, slot, Access { is_volatile: true, ..Access::plain(align) });
    let guard = builder.call_intrinsic(Intrinsic::StackGuard, Type::PTR, &[]);
    let is_intact = builder.icmp(IntPredicate::Eq, guard, canary);
    builder.branch(is_intact, rest, failure);
}
