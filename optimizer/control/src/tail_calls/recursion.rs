//! Makes a loop of a function that ends by calling itself. An associative and commutative operation on the result is
//! done ahead of time, on an accumulator.

use llc_ir::{AttachmentKind, AttributeKind, BinaryOp, Block, Cursor, Flags, Module, Operation, TailKind, Value};
use llc_opt_core::attributes::{IN_MEMORY, SetEdits};
use llc_opt_core::{Function, View, debug, edges};

use crate::shapes;

/// How many instructions may follow the call.
const MAX_DISTANCE: usize = 16;

struct Recursion {
    call: Value,
    /// What is done to the result before it is returned.
    operation: Option<(BinaryOp, Value)>,
}

/// Returns how many calls it removed.
pub fn eliminate(module: &Module, function: &mut Function) -> usize {
    let view = function.view(module);
    if !view.mentions(module, view.function.function()) {
        return 0;
    }
    let mut recursions: Vec<Recursion> = view.blocks().filter_map(|block| Recursion::ending(view, block)).collect();
    if recursions.is_empty() || !may_loop(view) {
        return 0;
    }
    let op = recursions.iter().find_map(|it| it.operation).map(|(op, _)| op);
    recursions.retain(|it| it.operation.is_none_or(|(own, _)| Some(own) == op));

    let (entry, header) = add_header(module, function);
    let carry = |function: &mut Function, argument| {
        let phi = function.add_phi(header, function.ty(argument), &[]);
        function.replace_uses(argument, phi);
        function.add_incoming(phi, argument, entry);
        phi
    };
    let phis: Vec<Value> = function.arguments().map(|argument| carry(function, argument)).collect();
    let accumulator = op.map(|op| {
        let ty = module.signature(function.function()).result;
        let neutral = function.signed(ty, if op == BinaryOp::And { -1 } else { (op == BinaryOp::Mul).into() });
        (op, function.add_phi(header, ty, &[(neutral, entry)]))
    });
    recursions.iter().for_each(|it| it.make_jump(function, header, &phis, accumulator.map(|it| it.1)));
    if let Some((op, accumulator)) = accumulator {
        let returns: Vec<Value> =
            function.all_instructions().filter(|&it| function.operation(it) == Operation::Return).collect();
        for end in returns {
            let result = function.operand(end, 0);
            let total = function.before(module, end).binary(op, accumulator, result);
            function.set_operand(end, 0, total);
        }
    }
    for (phi, argument) in phis.into_iter().zip(function.arguments()) {
        if function.operands(phi).iter().all(|&it| it == phi || it == argument) {
            function.replace(phi, argument);
        }
    }
    recursions.len()
}

fn may_loop(view: View) -> bool {
    let is_special = |set: &llc_ir::AttributeSet| set.has_any(IN_MEMORY) || set.has(AttributeKind::SwiftError);
    let is_obstacle = |it| {
        matches!(view.operation(it), Operation::Alloca { .. }) && !view.is_static_alloca(it)
            || view.is_must_tail_call(it)
    };
    !view.module.signature(view.function.function()).is_variadic
        && !view.attributes().parameters.iter().any(is_special)
        && !view.all_instructions().any(is_obstacle)
}

/// Puts a new entry block, with the stack slots, ahead of the old. Returns both.
fn add_header(module: &Module, function: &mut Function) -> (Block, Block) {
    let header = function.entry();
    let slots: Vec<Value> =
        function.instructions(header).filter(|&it| function.view(module).is_static_alloca(it)).collect();
    let entry = function.add_block_before(header);
    slots.into_iter().for_each(|slot| function.move_to(slot, Cursor::End(entry)));
    let jump = edges::append_jump(module, function, entry, header);
    debug::forget_location(function, jump);
    (entry, header)
}

impl Recursion {
    fn ending(view: View, block: Block) -> Option<Recursion> {
        let (own, end) = (view.function.function(), view.terminator(block));
        let result = returned_by(view, block)?;
        let call =
            view.instructions_backwards(block).take(MAX_DISTANCE).find(|&it| view.direct_callee(it) == Some(own))?;
        let (site, global) = (view.call_site(call), &view.module.globals[own]);
        let fits = site.tail == TailKind::Tail
            && site.function_type == global.value_type
            && site.convention == global.as_function()?.convention
            && !global.linkage.is_interposable();
        let operation = match result.filter(|&it| it != call && !view.is_undefined(it)) {
            Some(result) => Some((accumulation(view, result, call)?, result)),
            None => None,
        };
        // The result goes nowhere else, so what follows the call can go ahead of it if it has no effect.
        let is_only_returned = view.use_count(call) == u32::from(operation.is_some() || result == Some(call));
        let mut rest = std::iter::successors(view.next(call), |&it| view.next(it)).take_while(|&it| it != end);
        let is_harmless = |it| view.is_speculatable(it) || view.is_lifetime_marker(it);
        (fits && is_only_returned && rest.all(is_harmless)).then_some(Recursion { call, operation })
    }

    fn make_jump(&self, function: &mut Function, header: Block, phis: &[Value], accumulator: Option<Value>) {
        let block = function.block(self.call);
        for (index, &phi) in phis.iter().enumerate() {
            function.add_incoming(phi, function.operand(self.call, index + 1), block);
        }
        let end = function.terminator(block);
        shapes::jump_target(function, block).inspect(|&exit| edges::forget_edge(function, block, exit));
        function.redefine(end, Operation::Jump, &[], &[header]);
        function.detach(end, AttachmentKind::LOOP);
        function.set_location(end, function.location(self.call));
        if let Some(accumulator) = accumulator {
            function.replace_uses_if(self.call, accumulator, |_, _| true);
            let next = self.operation.map_or(accumulator, |(_, result)| result);
            if next != accumulator {
                function.set_flags(next, Flags::empty());
                crate::duplicate::forget_in_records(function, next, &[]);
            }
            function.add_incoming(accumulator, next, block);
        }
        // A return in a block of its own, which is now out of reach, may still name it.
        function.discard(self.call);
    }
}

/// What the function returns right after `block`, which is nothing for `ret void`.
fn returned_by(view: View, block: Block) -> Option<Option<Value>> {
    let exit = shapes::jump_target(&view, block).unwrap_or(block);
    let end = Some(view.terminator(exit)).filter(|&it| view.operation(it) == Operation::Return)?;
    let result = view.operands(end).first().copied();
    if exit == block {
        return Some(result);
    }
    let is_plain = shapes::body(&view, exit).all(|it| view.is_lifetime_marker(it));
    let may_recur = || {
        view.instructions_backwards(block)
            .take(MAX_DISTANCE)
            .any(|it| view.direct_callee(it) == Some(view.function.function()))
    };
    (is_plain && may_recur()).then(|| result.map(|it| shapes::on_edge(&view, it, block, exit)))
}

/// The operation, if `result` is only returned and combines that of `call` with something else.
fn accumulation(view: View, result: Value, call: Value) -> Option<BinaryOp> {
    let Operation::Binary(op) = view.operation(result) else { return None };
    let is_regroupable = op.is_commutative() && !op.is_float();
    (is_regroupable
        && view.has_one_use(result)
        && view.block(result) == view.block(call)
        && view.operands(result).contains(&call))
    .then_some(op)
}
