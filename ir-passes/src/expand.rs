//! Replacing single instructions by longer code, which may branch and loop.

use llc_ir::{AttachmentKind, Metadata, NodeKind, Statistic, Type, Value};
use llc_ir::{Block, Body, Builder, Changed, Cursor, Intrinsic, Module, Operation, Replacements, Result};

use crate::Context;

/// Replaces each instruction that `select` picks by what `expand` builds in its place. `expand` returns the new result,
/// if there is one.
pub fn expand_each<T>(
    context: &mut Context,
    statistic: &'static Statistic,
    select: impl Fn(&Module, &Body, Value) -> Option<T>,
    mut expand: impl FnMut(&mut Builder, Value, T) -> Result<Option<Value>>,
) -> Result<Changed> {
    let (module, body) = (context.module, &mut *context.body);
    let chosen: Vec<(Value, T)> =
        body.all_instructions().filter_map(|value| Some((value, select(module, body, value)?))).collect();
    context.statistics.add(statistic, chosen.len());
    let mut changed = Changed::instructions_if(!chosen.is_empty());
    let mut replacements = Replacements::new();
    // Backwards, so that splitting a block many times moves each instruction once.
    for (instruction, choice) in chosen.into_iter().rev() {
        let position = body.position(instruction);
        let mut builder = Builder::before(module, body, instruction);
        let result = expand(&mut builder, instruction, choice).map_err(|error| error.at(position))?;
        if let (Cursor::End(_), Some(rest)) = (builder.cursor, builder.body.block_of(instruction)) {
            builder.jump(rest);
            changed = Changed::ControlFlow;
        }
        if let Some(result) = result {
            replacements.replace(instruction, result);
        }
        body.remove(instruction);
    }
    replacements.apply(body);
    Ok(changed)
}

/// The intrinsic that `value` calls, if it is a plain `call` of one.
pub fn called_intrinsic(module: &Module, body: &Body, value: Value) -> Option<Intrinsic> {
    matches!(body.operation(value), Operation::Call(_)).then(|| body.intrinsic_of(module, value))?
}

/// Moves the cursor to the end of a block without a terminator, splitting off what follows it.
fn open_block(builder: &mut Builder) -> Block {
    let block = builder.block();
    if let Cursor::Before(anchor) = builder.cursor {
        builder.body.split_block(anchor);
        builder.move_to_end(block);
    }
    block
}

/// The values that `then` makes if `condition` holds, and else those of `otherwise`.
pub fn if_then<const N: usize>(
    builder: &mut Builder,
    condition: Value,
    otherwise: [Value; N],
    then: impl FnOnce(&mut Builder) -> [Value; N],
) -> [Value; N] {
    let head = open_block(builder);
    let taken = builder.body.add_block_after(head);
    let join = builder.body.add_block_after(taken);
    builder.branch(condition, taken, join);
    builder.move_to_end(taken);
    let values = then(builder);
    let end = builder.block();
    builder.jump(join);
    builder.move_to_end(join);
    std::array::from_fn(|n| builder.phi(builder.body.ty(values[n]), &[(otherwise[n], head), (values[n], end)]))
}

/// The value that `rare` makes if `condition` holds, which it hardly ever does, and else that of `common`.
pub fn rarely(
    builder: &mut Builder,
    condition: Value,
    rare: impl FnOnce(&mut Builder) -> Value,
    common: impl FnOnce(&mut Builder) -> Value,
) -> Value {
    let head = open_block(builder);
    let [join, rare_arm, common_arm] = [(); 3].map(|()| builder.body.add_block_after(head));
    let branch = builder.branch(condition, rare_arm, common_arm);
    let metadata = &mut builder.body.local_metadata;
    let [once, often] = [1, 2000].map(|weight| Metadata::Integer(Type::I32, weight));
    let tag = metadata.add_string(b"branch_weights");
    let weights = metadata.add_node(NodeKind::Tuple, false, &[tag, once, often]);
    builder.body.attach(branch, AttachmentKind::PROF, weights);
    builder.move_to_end(rare_arm);
    let first = (rare(builder), builder.block());
    builder.jump(join);
    builder.move_to_end(common_arm);
    let second = (common(builder), builder.block());
    builder.jump(join);
    builder.move_to_end(join);
    builder.phi(builder.body.ty(first.0), &[first, second])
}

/// Runs `step` at least once, and again on the values that it made while the condition that it made holds. Returns the
/// last values.
pub fn do_while<const N: usize>(
    builder: &mut Builder,
    initial: [Value; N],
    step: impl FnOnce(&mut Builder, [Value; N]) -> ([Value; N], Value),
) -> [Value; N] {
    let before = open_block(builder);
    let header = builder.body.add_block_after(before);
    let exit = builder.body.add_block_after(header);
    builder.jump(header);
    builder.move_to_end(header);
    let phis = initial.map(|value| builder.phi(builder.body.ty(value), &[(value, before)]));
    let (next, again) = step(builder, phis);
    let latch = builder.block();
    builder.branch(again, header, exit);
    for (phi, value) in phis.into_iter().zip(next) {
        builder.body.add_incoming(phi, value, latch);
    }
    builder.move_to_end(exit);
    next
}

/// Applies `scalar` to `operands`, lane by lane if the result's type `ty` is a vector.
pub fn for_each_lane<const N: usize>(
    builder: &mut Builder,
    ty: Type,
    operands: [Value; N],
    mut scalar: impl FnMut(&mut Builder, [Value; N]) -> Value,
) -> Value {
    if !ty.is_vector() {
        return scalar(builder, operands);
    }
    (0..ty.lanes()).fold(builder.body.poison(ty), |vector, lane| {
        let elements = operands.map(|operand| builder.extract_element(operand, lane));
        let result = scalar(builder, elements);
        builder.insert_element(vector, result, lane)
    })
}
