//! Leads the exceptions that leave an inlined callee to the landing pad of its `invoke`.

use llc_ir::{Block, Module, Operation, TailKind, Value};
use llc_opt_core::{Function, View, edges};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The landing pads of one caller that a `resume` has been led to.
///
/// Only unwinding may reach a pad, so its block is split. The second half has a phi for each phi of the first, and a
/// last one for the exception.
#[derive(Default)]
pub struct Pads(FxHashMap<Block, SmallVec<[Value; 4]>>);

/// Whether an exception may leave the function here, or pass by on its way out.
pub fn passes_exceptions(view: View, instruction: Value) -> bool {
    match view.operation(instruction) {
        Operation::Invoke(_) | Operation::Resume => true,
        Operation::Call(_) => {
            view.may_throw(instruction)
                && view.called_intrinsic(instruction).is_none()
                && view.inline_asm_of(instruction).is_none_or(|asm| asm.can_unwind)
        }
        _ => false,
    }
}

impl Pads {
    /// `pairs` have the copied instructions second, in the order of their blocks.
    pub fn redirect(&mut self, module: &Module, caller: &mut Function, invoke: Value, pairs: &[(Value, Value)]) {
        let (home, pad) = (caller.block(invoke), caller.block_operands(invoke)[1]);
        let outer = caller.first_non_phi(pad);
        // In a cycle, the pad may receive one of its own values, which splitting replaces.
        if pairs.iter().any(|&(_, copy)| caller.operation(copy) == Operation::Resume) {
            self.0.entry(pad).or_insert_with(|| split_pad(module, caller, pad));
        }
        let received: SmallVec<[Value; 4]> =
            caller.phis(pad).map(|phi| caller.incoming_from(phi, home).expect("a phi has each edge")).collect();
        // Backwards, so that splitting a block moves each instruction once.
        for &(_, copy) in pairs.iter().rev() {
            match caller.operation(copy) {
                Operation::LandingPad { .. } => add_clauses(caller, copy, outer),
                Operation::Resume => resume_in(caller, copy, &self.0[&pad], &received),
                Operation::Call(_) if passes_exceptions(caller.view(module), copy) => {
                    let block = make_invoke(caller, copy, pad);
                    (caller.phi_list(pad).into_iter().zip(&received))
                        .for_each(|(phi, &it)| caller.add_incoming(phi, it, block));
                }
                _ => {}
            }
        }
    }
}

/// `phis` are those behind the pad.
fn resume_in(caller: &mut Function, resume: Value, phis: &[Value], received: &[Value]) {
    let (block, exception) = (caller.block(resume), caller.operand(resume, 0));
    caller.redefine(resume, Operation::Jump, &[], &[caller.block(phis[0])]);
    for (&phi, &value) in phis.iter().zip(received.iter().chain([&exception])) {
        // A personality has one type of exception, so only ill-formed code has two.
        let value = if caller.ty(value) == caller.ty(phi) { value } else { caller.poison(caller.ty(phi)) };
        caller.add_incoming(phi, value, block);
    }
}

/// The inner pad must also stop what the outer one would have.
fn add_clauses(caller: &mut Function, inner: Value, outer: Value) {
    let mut clauses = SmallVec::<[Value; 4]>::from_slice(caller.operands(inner));
    clauses.extend(caller.operands(outer).iter().copied().filter(|clause| !caller.operands(inner).contains(clause)));
    let is_cleanup =
        [inner, outer].iter().any(|&it| caller.operation(it) == Operation::LandingPad { is_cleanup: true });
    caller.redefine(inner, Operation::LandingPad { is_cleanup }, &clauses, &[]);
}

/// Returns the block that it ends.
fn make_invoke(caller: &mut Function, call: Value, pad: Block) -> Block {
    let (site, flags) = (caller.operation(call).call_site().expect("it is a call"), caller.flags(call));
    let normal = caller.split_block(caller.next(call).expect("a terminator follows"));
    let operands = SmallVec::<[Value; 8]>::from_slice(caller.operands(call));
    caller.call_site_mut(call).tail = TailKind::None;
    caller.redefine(call, Operation::Invoke(site), &operands, &[normal, pad]);
    caller.set_flags(call, flags);
    caller.detach(call, llc_ir::AttachmentKind::PROF);
    caller.block(call)
}

fn split_pad(module: &Module, caller: &mut Function, pad: Block) -> SmallVec<[Value; 4]> {
    let handler = caller.split_block(caller.first_insertion_point(pad));
    let values: SmallVec<[Value; 4]> = caller.instructions(pad).collect();
    edges::append_jump(module, caller, pad, handler);
    let join = |value| {
        let phi = caller.add_phi(handler, caller.ty(value), &[]);
        caller.replace_uses(value, phi);
        caller.add_incoming(phi, value, pad);
        phi
    };
    values.into_iter().map(join).collect()
}
