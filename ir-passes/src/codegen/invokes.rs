//! `lowerinvoke`: under `-exception-model=none`, turns each `invoke` into a `call`, and deletes the landing pads.
//!
//! An exception that is thrown all the same passes through the function, and nothing is caught or cleaned up.

use llc_ir::{AttachmentKind, Builder, Changed, Opcode, Operation, Result, Statistic, Value};

use super::unreachable_blocks;
use crate::Context;

static LOWERED: Statistic = Statistic { pass: "lowerinvoke", description: "Invokes turned into calls" };

pub fn run(context: &mut Context) -> Result<Changed> {
    let (module, body) = (context.module, &mut *context.body);
    if !context.options.drops_exceptions || !body.contents().has(Opcode::Invoke) {
        return Ok(Changed::Nothing);
    }
    let mut lowered = 0;
    for block in body.blocks().collect::<Vec<_>>() {
        let invoke = body.terminator(block);
        let Operation::Invoke(site) = body.operation(invoke) else { continue };
        let (normal, operands): (_, Vec<Value>) = (body.block_operands(invoke)[0], body.operands(invoke).into());
        let location = body.location(invoke);
        body.redefine(invoke, Operation::Call(site), body.ty(invoke), &operands, &[]);
        body.detach(invoke, AttachmentKind::PROF);
        Builder::at_end(module, body, block, location).jump(normal);
        lowered += 1;
    }
    context.statistics.add(&LOWERED, lowered);
    // Only unwinding reaches a pad, so each goes with all its phis.
    context.analyses.invalidate(Changed::ControlFlow);
    unreachable_blocks::run(context)?;
    Ok(Changed::ControlFlow)
}
