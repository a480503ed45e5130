//! Where control leaves a function, and where it comes back without its callees having returned.

use llc_ir::{Block, Body, Module, Operation, TailKind, Value};

use crate::edges::split_edge;

/// The last place in each returning block at which code can be put: before the `ret`, or before a `musttail` call.
pub fn exits(body: &Body) -> Vec<Value> {
    body.blocks().filter_map(|block| exit_of(body, block)).collect()
}

fn exit_of(body: &Body, block: Block) -> Option<Value> {
    let ret = Some(body.terminator(block)).filter(|&last| body.operation(last) == Operation::Return)?;
    let must_jump = |&call: &Value| {
        matches!(body.operation(call), Operation::Call(_)) && body.call_site(call).tail == TailKind::MustTail
    };
    // A cast of the result may stand between the two.
    let before = std::iter::successors(body.previous(ret), |&value| body.previous(value));
    Some(before.take(2).find(must_jump).unwrap_or(ret))
}

/// The landing pads, and the calls that may return a second time.
pub fn reentries(module: &Module, body: &Body) -> Vec<Value> {
    let is_reentry = |&value: &Value| {
        matches!(body.operation(value), Operation::LandingPad { .. }) || body.returns_twice(module, value)
    };
    body.all_instructions().filter(is_reentry).collect()
}

/// The instruction that runs after `reentry` and after nothing else. For an `invoke` this takes a new block.
pub fn continuation(module: &Module, body: &mut Body, reentry: Value) -> Value {
    body.next(reentry).unwrap_or_else(|| {
        let (block, normal) = (body.block_of(reentry).expect("it is in a block"), body.block_operands(reentry)[0]);
        let middle = split_edge(module, body, block, normal);
        body.terminator(middle)
    })
}
