//! Gives a `tail` call that jumps to a shared `ret` its own, so that the call can become a jump.

use cranelift_entity::EntitySet;
use llc_ir::{Block, Body, Builder, Changed, Features, Intrinsic, Module, Operation, Statistic, TailKind, Value};

use crate::Context;

static DUPLICATED: Statistic = Statistic { pass: "codegenprepare", description: "Returns duplicated" };

pub(super) fn duplicate_returns(context: &mut Context) -> Changed {
    let (module, body) = (context.module, &mut *context.body);
    if body.block_count() == 1 || !body.contents().has_feature(Features::PLAIN_CALL) {
        return Changed::Nothing;
    }
    let mut changed = Changed::Nothing;
    let exits: Vec<(Block, Option<Value>)> =
        body.blocks().filter_map(|block| Some((block, returned_phi(module, body, block)?))).collect();
    for (exit, phi) in exits {
        let calls = |(result, block): (Option<Value>, Block)| {
            final_tail_call(module, body, block)
                .filter(|&call| result.is_none_or(|result| result == call))
                .map(|_| (result, block))
        };
        let (edge_count, callers): (usize, Vec<_>) = match phi {
            Some(phi) => {
                let edges = body.incoming(phi).map(|(value, block)| (Some(value), block));
                (edges.len(), edges.filter_map(calls).collect())
            }
            None => {
                let predecessors = context.analyses.cfg(body).predecessors(exit);
                (predecessors.len(), predecessors.iter().filter_map(|&block| calls((None, block))).collect())
            }
        };
        if callers.is_empty()
            || module.attributes_of(body.function()).function.string("disable-tail-calls") == Some("true")
        {
            continue;
        }
        let (location, mut returning) = (body.location(body.terminator(exit)), EntitySet::new());
        for &(result, block) in &callers {
            body.remove(body.terminator(block));
            Builder::at_end(module, body, block, location).ret(result);
            returning.insert(block);
        }
        if callers.len() == edge_count {
            body.remove_block(exit);
        } else if let Some(phi) = phi {
            body.retain_incoming(phi, |_, block| !returning.contains(block));
        }
        context.statistics.add(&DUPLICATED, callers.len());
        changed = Changed::ControlFlow;
    }
    changed
}

fn is_marker(module: &Module, body: &Body, value: Value) -> bool {
    body.intrinsic_of(module, value) == Some(Intrinsic::LifetimeEnd)
}

/// For a block that does nothing but return: its one phi, which is the result, or none if there is no result.
fn returned_phi(module: &Module, body: &Body, block: Block) -> Option<Option<Value>> {
    let ret = Some(body.terminator(block)).filter(|&last| matches!(body.operation(last), Operation::Return))?;
    let mut others = body.instructions_backwards(block).skip(1).filter(|&value| !is_marker(module, body, value));
    let result = body.operands(ret).first().copied();
    let is_bare = others.next() == result && others.next().is_none() && body.label(block).is_none();
    (is_bare && result.is_none_or(|result| body.operation(result) == Operation::Phi)).then_some(result)
}

fn final_tail_call(module: &Module, body: &Body, block: Block) -> Option<Value> {
    let mut backwards = body.instructions_backwards(block);
    backwards.next().filter(|&last| matches!(body.operation(last), Operation::Jump))?;
    backwards.find(|&value| !is_marker(module, body, value)).filter(|&call| {
        matches!(body.operation(call), Operation::Call(_))
            && body.call_site(call).tail == TailKind::Tail
            && body.intrinsic_of(module, call).is_none()
            && body.inline_asm_of(call).is_none()
    })
}
