//! `gc-lowering`: turns the barriers `llvm.gcread` and `llvm.gcwrite` into plain accesses, and clears the roots.
//!
//! A collector takes every root for live at every safe point, so each must hold a value before the first.

use cranelift_entity::EntitySet;
use llc_ir::{Access, Body, Builder, Changed, Contents, Error, Intrinsic, LocationId, Module, Operation, Result};
use llc_ir::{Statistic, Value};

use super::analysis::{self, Root, SHADOW_STACK, STATEPOINT_STRATEGIES};
use crate::Context;
use crate::expand::{called_intrinsic, expand_each};

static LOWERED: Statistic = Statistic { pass: "gc-lowering", description: "Barriers lowered" };
static CLEARED: Statistic = Statistic { pass: "gc-lowering", description: "Roots cleared" };

const INTRINSICS: Contents =
    Contents::NONE.with_intrinsics(&[Intrinsic::GcRoot, Intrinsic::GcRead, Intrinsic::GcWrite]);

pub fn run(context: &mut Context) -> Result<Changed> {
    let (module, body) = (context.module, &mut *context.body);
    if body.contents().has_intrinsic(Intrinsic::GcStatepoint) {
        return Err(Error::unsupported("a statepoint"));
    }
    let Some(strategy) = analysis::strategy(module, body.function()) else {
        return match body.contents().intersects(&INTRINSICS) {
            true => Err(Error::new("roots and barriers need a function with a collector")),
            false => Ok(Changed::Nothing),
        };
    };
    let roots = analysis::roots(module, body)?;
    check_strategy(strategy, &roots)?;
    let cleared = clear_roots(module, body, &roots);
    context.statistics.add(&CLEARED, cleared);
    Ok(Changed::instructions_if(!roots.is_empty()) | lower_barriers(context)?)
}

fn check_strategy(strategy: &[u8], roots: &[Root]) -> Result<()> {
    let name = strategy.escape_ascii();
    match STATEPOINT_STRATEGIES.iter().any(|known| known.as_bytes() == strategy) {
        true if roots.is_empty() => Ok(()),
        true => Err(Error::unsupported(format_args!("'llvm.gcroot' with the garbage collector '{name}'"))),
        false if strategy == SHADOW_STACK.as_bytes() => Ok(()),
        false => Err(Error::unsupported(format_args!("the garbage collector '{name}'"))),
    }
}

/// Moves the roots to the start of the function, and clears there those that it does not set in time itself.
fn clear_roots(module: &Module, body: &mut Body, roots: &[Root]) -> usize {
    let mut is_set = EntitySet::new();
    for value in body.instructions(body.entry()).take_while(|&value| !analysis::is_safe_point(module, body, value)) {
        if let (Operation::Store(_), &[stored, slot]) = (body.operation(value), body.operands(value))
            && matches!(body.operation(slot), Operation::Alloca { allocated, .. } if allocated == body.ty(stored))
            && !body.is_undefined(stored)
        {
            is_set.insert(slot);
        }
    }
    roots.iter().for_each(|root| body.remove(root.alloca));
    let first = body.first_non_phi(body.entry());
    roots.iter().for_each(|root| body.insert_before(first, root.alloca));
    let mut builder = Builder { location: LocationId::NONE, ..Builder::before(module, body, first) };
    let unset = || roots.iter().filter(|root| !is_set.contains(root.alloca));
    for root in unset() {
        let zero = builder.body.zero(root.ty);
        builder.store(zero, root.alloca, Access::plain(root.align));
    }
    unset().count()
}

fn lower_barriers(context: &mut Context) -> Result<Changed> {
    let barrier = |module: &Module, body: &Body, call: Value| {
        called_intrinsic(module, body, call)
            .filter(|intrinsic| matches!(intrinsic, Intrinsic::GcRead | Intrinsic::GcWrite))
    };
    expand_each(context, &LOWERED, barrier, |builder, call, _| {
        let access = |ty| Access::plain(builder.module.align_of(ty));
        Ok(match *builder.body.arguments_of(call) {
            [value, _object, field] => {
                builder.store(value, field, access(builder.body.ty(value)));
                None
            }
            ref arguments => {
                let (ty, field) = (builder.body.ty(call), arguments[1]);
                Some(builder.load(ty, field, access(ty)))
            }
        })
    })
}
