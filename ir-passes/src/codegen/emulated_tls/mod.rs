//! `lower-emutls`: under `-emulated-tls`, asks `__emutls_get_address` for the address of a thread-local variable.
//!
//! The function takes the variable's [control block](variables), and allocates the thread's copy when it is first asked.
//! So the call stays in the block that needs the address; only the uses within one block share it.

mod variables;

use cranelift_entity::EntitySet;
use llc_ir::{Block, Body, Builder, Changed, Constant, ConstantId, GlobalId, Intrinsic, Module, Operation};
use llc_ir::{Replacements, Result, Statistic, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
pub use variables::prepare;

use crate::Context;
use crate::expand::called_intrinsic;

static CALLS: Statistic = Statistic { pass: "lower-emutls", description: "Addresses asked for" };

pub fn run(context: &mut Context) -> Result<Changed> {
    if !context.options.emulates_thread_locals {
        return Ok(Changed::Nothing);
    }
    let (module, body) = (context.module, &mut *context.body);
    let varying = varying_constants(module, body);
    if varying.is_empty() {
        return Ok(Changed::Nothing);
    }
    let mut lowering = Lowering { module, varying, computed: FxHashMap::default(), calls: 0 };
    let (phis, others): (Vec<Value>, Vec<Value>) =
        body.all_instructions().partition(|&value| body.operation(value) == Operation::Phi);
    let mut replacements = Replacements::new();
    // The inputs of phis come last, since they are computed at the ends of blocks.
    for instruction in others.into_iter().chain(phis) {
        lowering.lower_operands(body, instruction);
        if called_intrinsic(module, body, instruction) == Some(Intrinsic::ThreadLocalAddress) {
            replacements.replace(instruction, body.arguments_of(instruction)[0]);
            body.remove(instruction);
        }
    }
    replacements.apply(body);
    context.statistics.add(&CALLS, lowering.calls);
    Ok(Changed::Instructions)
}

/// The constants that differ from thread to thread.
fn varying_constants(module: &Module, body: &Body) -> EntitySet<ConstantId> {
    let mut varying = EntitySet::new();
    for id in body.constants.ids() {
        let varies = match &body.constants[id] {
            &Constant::Global(global) => module.globals[global].thread_local.is_some(),
            Constant::SignedPointer(_) => false,
            constant => constant.operands().iter().any(|&part| varying.contains(part)),
        };
        if varies {
            varying.insert(id);
        }
    }
    varying
}

struct Lowering<'a> {
    module: &'a Module,
    varying: EntitySet<ConstantId>,
    computed: FxHashMap<(Block, ConstantId), Value>,
    calls: usize,
}

impl Lowering<'_> {
    fn lower_operands(&mut self, body: &mut Body, user: Value) {
        for index in 0..body.operands(user).len() {
            let constant = body.constant_id(body.operand(user, index));
            let Some(constant) = constant.filter(|&id| self.varying.contains(id)) else { continue };
            let anchor = match body.operation(user) {
                Operation::Phi => body.terminator(body.block_operands(user)[index]),
                operation if operation.is_exception_pad() => return,
                _ => user,
            };
            let value = self.compute(&mut Builder::before(self.module, body, anchor), constant);
            body.operands_mut(user)[index] = value;
        }
    }

    fn compute(&mut self, builder: &mut Builder, id: ConstantId) -> Value {
        if !self.varying.contains(id) {
            return builder.body.constant_value(id);
        }
        if let Some(&known) = self.computed.get(&(builder.block(), id)) {
            return known;
        }
        let (ty, constant) = (builder.body.constants.ty(id), builder.body.constants[id].clone());
        let parts: SmallVec<[Value; 4]> = constant.operands().iter().map(|&part| self.compute(builder, part)).collect();
        let value = match constant {
            Constant::Global(variable) => self.ask_for(builder, variable),
            Constant::Expression(expression) => builder.insert(expression.operation, ty, &parts, &[]),
            // A splat has one part for all its lanes.
            _ if ty.is_vector() => (0..ty.lanes())
                .zip(parts.iter().cycle())
                .fold(builder.body.poison(ty), |vector, (lane, &part)| builder.insert_element(vector, part, lane)),
            _ => (0..)
                .zip(parts)
                .fold(builder.body.poison(ty), |whole, (index, part)| builder.insert_value(whole, part, &[index])),
        };
        self.computed.insert((builder.block(), id), value);
        value
    }

    fn ask_for(&mut self, builder: &mut Builder, variable: GlobalId) -> Value {
        self.calls += 1;
        let control = builder.body.global(self.module, variables::control_of(self.module, variable));
        builder.call_external("__emutls_get_address", self.module.globals[variable].pointer_type(), &[control])
    }
}
