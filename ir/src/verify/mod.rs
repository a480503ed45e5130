//! Rejects ill-formed IR, so that the passes may rely on its rules.
//!
//! [`module`] checks everything but the function bodies, which a [`Verifier`] takes one at a time on the workers. It
//! runs on all input, so it is one walk that allocates nothing, and asks for dominators only when a value that is not
//! from the entry block is used in another block.
//!
//! The rules are those that decide what code is made: types, control flow, dominance, calling attributes and linkage.
//! Metadata and the attributes that are mere hints are not checked, so whatever reads them must expect any shape.

/// Returns an error with a formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::verify::violation(format_args!($($message)+)));
        }
    };
}

mod attributes;
mod calls;
mod constants;
mod edges;
mod globals;
mod instructions;
mod intrinsics;
mod operations;
mod signatures;
#[cfg(test)]
mod tests;
mod types;
mod uses;

use std::cell::OnceCell;

use crate::graph::{Cfg, Dominators};
use crate::{Body, ConstantId, Error, Module, Operation, Result, Value};

/// Checks the types, constants and globals of a module.
pub fn module(module: &Module) -> Result<()> {
    types::check_table(module)?;
    constants::check(module, &module.constants).map_err(|fault| {
        let users = constants::users_of(&module.constants, fault.constant);
        let user = module.globals.values().find(|global| global.constants().any(|id| users.contains(&id)));
        fault.error.at(user.and_then(|global| global.position))
    })?;
    globals::check(module)
}

/// Checks one body, for a caller that keeps neither buffers nor analyses.
pub fn body(module: &Module, body: &Body) -> Result<()> {
    let graphs = OnceCell::new();
    Verifier::default().body(module, body, &|| {
        let (cfg, dominators) = graphs.get_or_init(|| {
            let cfg = Cfg::of(body);
            let dominators = Dominators::of(&cfg);
            (cfg, dominators)
        });
        (cfg, dominators)
    })
}

/// Gives the analyses of the body that is being checked. It may be asked often, and must not compute them again.
pub type Graphs<'a> = &'a dyn Fn() -> (&'a Cfg, &'a Dominators);

/// Checks function bodies, in buffers that serve one after another.
#[derive(Default)]
pub struct Verifier {
    definitions: uses::Definitions,
    edges: edges::Edges,
    cases: Vec<Value>,
}

impl Verifier {
    pub fn body<'a>(&mut self, module: &'a Module, body: &'a Body, graphs: Graphs<'a>) -> Result<()> {
        constants::check(module, &body.constants).map_err(|fault| at_first_user(body, fault.constant, fault.error))?;
        require!(body.last_block().is_some(), "a function has no blocks");
        let mut uses = self.definitions.start(module, body, graphs);
        for block in body.blocks() {
            let mut previous: Option<Value> = None;
            for instruction in body.instructions(block) {
                check_place(body, previous, instruction)
                    .and_then(|()| {
                        instructions::check(module, body, instruction, &mut self.cases)
                            .or_else(|error| types::excuse(module, body, instruction, error))
                    })
                    .and_then(|()| uses.check(block, instruction))
                    .map_err(|error| at(body, instruction, error))?;
                previous = Some(instruction);
            }
            let Some(last) = previous else { return Err(Error::new("a block is empty")) };
            if !body.operation(last).is_terminator() {
                return Err(at(body, last, Error::new("the block ends without a terminator")));
            }
        }
        self.edges.check(body)
    }
}

/// A block is phis, perhaps an exception pad, other instructions, and a terminator.
#[inline]
fn check_place(body: &Body, previous: Option<Value>, instruction: Value) -> Result<()> {
    let operation = body.operation(instruction);
    if operation == Operation::Phi || operation.is_exception_pad() {
        let follows_phis = previous.is_none_or(|previous| body.operation(previous) == Operation::Phi);
        require!(follows_phis, "only phis may come before it in its block");
    }
    require!(!operation.is_terminator() || body.next(instruction).is_none(), "it must be the last of its block");
    Ok(())
}

#[cold]
fn violation(message: std::fmt::Arguments) -> Error {
    Error::new(message.to_string())
}

/// Names the instruction in the message too, since bitcode has no positions.
#[cold]
fn at(body: &Body, instruction: Value, error: Error) -> Error {
    let opcode = body.operation(instruction).opcode();
    Error::new(format!("'{opcode}': {}", error.message())).at(body.position(instruction))
}

#[cold]
fn at_first_user(body: &Body, constant: ConstantId, error: Error) -> Error {
    let users = constants::users_of(&body.constants, constant);
    let holds_it = |&operand: &Value| body.constant_id(operand).is_some_and(|id| users.contains(&id));
    let user = body.all_instructions().find(|&instruction| body.operands(instruction).iter().any(holds_it));
    error.at(user.and_then(|user| body.position(user)))
}
