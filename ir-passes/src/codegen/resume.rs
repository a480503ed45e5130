//! `dwarf-eh-prepare`: turns `resume` into a call to the unwinder.
//!
//! All of a function's `resume`s share one call. Its clean-ups are cold, so their size is all that counts.

use llc_ir::{Builder, Changed, Error, Opcode, Operation, Result, Statistic, Type, Value};

use crate::Context;

static LOWERED: Statistic = Statistic { pass: "dwarf-eh-prepare", description: "Resumes lowered" };

pub fn run(context: &mut Context) -> Result<Changed> {
    let (module, body) = (context.module, &mut *context.body);
    if !body.contents().has(Opcode::Resume) {
        return Ok(Changed::Nothing);
    }
    let terminators = body.blocks().map(|block| body.terminator(block));
    let resumes: Vec<Value> = terminators.filter(|&last| body.operation(last) == Operation::Resume).collect();
    let Some(&first) = resumes.first() else { return Ok(Changed::Nothing) };
    let (location, shared) = (body.location(first), body.add_block());
    let mut exceptions = Vec::new();
    for &resume in &resumes {
        let mut builder = Builder::before(module, body, resume);
        let exception = exception_of(&mut builder, resume).map_err(|error| error.at(builder.body.position(resume)))?;
        exceptions.push((exception, builder.block()));
        builder.jump(shared);
        body.remove(resume);
    }
    let mut builder = Builder::at_end(module, body, shared, location);
    let exception = if let [(only, _)] = *exceptions { only } else { builder.phi(Type::PTR, &exceptions) };
    builder.call_external("_Unwind_Resume", Type::VOID, &[exception]);
    builder.unreachable();
    context.statistics.add(&LOWERED, resumes.len());
    Ok(Changed::ControlFlow)
}

fn exception_of(builder: &mut Builder, resume: Value) -> Result<Value> {
    let thrown = builder.body.operand(resume, 0);
    match builder.body.ty(thrown) {
        Type::PTR => Ok(thrown),
        ty if builder.module.types.member_at(ty, &[0]) == Some(Type::PTR) => Ok(builder.extract_value(thrown, &[0])),
        _ => Err(Error::unsupported("a 'resume' of a value that does not begin with a pointer")),
    }
}
