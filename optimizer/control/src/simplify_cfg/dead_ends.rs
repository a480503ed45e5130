//! Cuts off what cannot run in a defined program, and unwinding that does nothing.

use llc_ir::{AttributeKind, Block, Cursor, Intrinsic, Operation, Value};
use llc_opt_core::{View, edges};
use smallvec::SmallVec;

use super::Simplifier;
use crate::dispatch::Dispatch;
use crate::shapes;

/// How many blocks a clean-up that does nothing may pass through.
const MAX_IDLE_BLOCKS: usize = 4;
/// How far from a phi the use may be that rules out one of its values.
const MAX_USE_DISTANCE: usize = 8;

impl Simplifier<'_> {
    /// Returns how many blocks it changed.
    pub(super) fn cut_dead_ends(&mut self) -> usize {
        let (mut next, mut count) = (Some(self.function.entry()), 0);
        while let Some(block) = next {
            next = self.function.next_block(block);
            let view = self.view();
            let first_dead = view.instructions(block).find_map(|it| first_dead_instruction(view, it));
            if let Some(first) = first_dead {
                edges::make_unreachable(self.module, self.function, first);
                count += 1;
            } else if let Operation::Invoke(_) = view.operation(view.terminator(block)) {
                count += usize::from(self.simplify_invoke(block));
            }
        }
        count
    }

    fn simplify_invoke(&mut self, block: Block) -> bool {
        let view = self.view();
        let (invoke, normal) = (view.terminator(block), view.successors(block)[0]);
        let never_returns = view.call_is(invoke, AttributeKind::NoReturn);
        if view.call_is(invoke, AttributeKind::NoUnwind) {
            edges::invoke_to_call(self.module, self.function, invoke);
            if never_returns {
                edges::make_unreachable(self.module, self.function, self.function.terminator(block));
            }
        } else if never_returns && !shapes::is_dead_end(self.function, normal) {
            let (end, location) = (self.function.add_block_after(block), self.function.location(invoke));
            self.function.at(self.module, Cursor::End(end), location).unreachable();
            edges::forget_edge(self.function, block, normal);
            self.function.set_block_operand(invoke, 0, end);
        } else {
            return false;
        }
        true
    }

    /// Erases what is sure to run into the `unreachable` of `block`, and then the edges that lead there.
    pub(super) fn spread_unreachable(&mut self, block: Block) -> bool {
        let (end, revision) = (self.function.terminator(block), self.function.revision());
        while let Some(last) = self.function.previous(end)
            && !self.function.operation(last).is_exception_pad()
            && self.view().always_continues(last)
        {
            self.function.discard(last);
        }
        if self.function.landing_pad(block).is_some_and(|pad| self.function.next(pad) == Some(end)) {
            self.stop_unwinding_to(block);
        } else if self.function.first(block) == Some(end) {
            self.function.distinct_predecessors(block).into_iter().for_each(|source| self.cut_edges(source, block));
        }
        self.function.revision() != revision
    }

    /// For edges that a defined program does not take. Those of calls, and the default of a `switch`, stay.
    fn cut_edges(&mut self, from: Block, to: Block) {
        let terminator = self.function.terminator(from);
        match self.function.operation(terminator) {
            Operation::Jump | Operation::Branch => match self.function.successors(from).iter().find(|&&it| it != to) {
                Some(&other) => edges::jump_to(self.module, self.function, from, other),
                None => edges::make_unreachable(self.module, self.function, terminator),
            },
            Operation::Switch if self.function.successors(from)[1..].contains(&to) => {
                let mut dispatch = Dispatch::of_switch(self.view(), terminator);
                dispatch.cases.retain(|case| case.to != to);
                dispatch.install(self.module, self.function, from);
            }
            _ => {}
        }
    }

    fn stop_unwinding_to(&mut self, pad: Block) {
        for source in self.function.distinct_predecessors(pad) {
            edges::invoke_to_call(self.module, self.function, self.function.terminator(source));
        }
    }

    /// Makes calls of the invokes whose clean-up only passes the exception on.
    pub(super) fn bypass_idle_pad(&mut self, block: Block) -> bool {
        let is_idle = only_resumes(self.view(), block).is_some();
        if is_idle {
            self.stop_unwinding_to(block);
        }
        is_idle
    }

    /// Cuts an edge of the branch of `block` that gives a phi a null pointer, which is then sure to be accessed.
    pub(super) fn avoid_undefined_phi(&mut self, block: Block) -> bool {
        let view = self.view();
        let is_fatal = |&to: &Block| {
            let first = view.first(to).filter(|&it| view.is_phi(it) && view.operands(it).len() <= MAX_USE_DISTANCE);
            first.is_some() && receives_null_address(view, block, to)
        };
        let Some(to) = view.successors(block).iter().copied().find(is_fatal) else { return false };
        self.cut_edges(block, to);
        true
    }
}

fn receives_null_address(view: View, from: Block, to: Block) -> bool {
    let mut instructions = view.instructions(to).skip_while(|&it| view.is_phi(it)).take(MAX_USE_DISTANCE);
    let verdict = instructions.find_map(|instruction| {
        let address = view.accessed(instruction).map(|(address, _)| address);
        let incoming = address.filter(|&it| view.is_phi(it) && view.block(it) == to);
        match incoming.and_then(|phi| view.incoming_from(phi, from)) {
            _ if !view.always_continues(instruction) => Some(false),
            Some(address) if is_invalid_address(view, address) => Some(true),
            _ => None,
        }
    });
    verdict == Some(true)
}

fn is_invalid_address(view: View, address: Value) -> bool {
    view.is_constant(address)
        && (view.is_undefined(address) || view.is_zero(address) && !view.is_null_valid(view.ty(address)))
}

/// `instruction` if it cannot run, or the next if it does not come back.
fn first_dead_instruction(view: View, instruction: Value) -> Option<Value> {
    match view.operation(instruction) {
        Operation::Store(access) if !access.is_volatile => {
            is_invalid_address(view, view.operand(instruction, 1)).then_some(instruction)
        }
        Operation::Call(_) if view.is_tied_to_return(instruction) => None,
        Operation::Call(_) if is_invalid_address(view, view.callee(instruction)) => Some(instruction),
        Operation::Call(_) if view.called_intrinsic(instruction) == Some(Intrinsic::Assume) => {
            let condition = view.operand(instruction, 1);
            (view.is_zero(condition) || view.is_undefined(condition)).then_some(instruction)
        }
        Operation::Call(_) if view.call_is(instruction, AttributeKind::NoReturn) => {
            view.next(instruction).filter(|&next| view.operation(next) != Operation::Unreachable)
        }
        _ => None,
    }
}

/// `Some` if the landing pad of `block` catches nothing, and nothing happens before its exception is resumed.
fn only_resumes(view: View, block: Block) -> Option<()> {
    let pad = view.landing_pad(block).filter(|&pad| view.operands(pad).is_empty())?;
    let mut path = SmallVec::<[Block; MAX_IDLE_BLOCKS]>::from_elem(block, 1);
    let resume = loop {
        let last = path[path.len() - 1];
        let end = view.terminator(last);
        let is_idle = |it| it == pad || it == end || view.is_lifetime_marker(it) || view.is_removable(it);
        view.instructions(last).all(is_idle).then_some(())?;
        match view.operation(end) {
            Operation::Resume => break end,
            Operation::Jump if path.len() < MAX_IDLE_BLOCKS => path.push(view.successors(last)[0]),
            _ => return None,
        }
    };
    let origin = |value| path.windows(2).rev().fold(value, |it, edge| shapes::on_edge(&view, it, edge[0], edge[1]));
    // Front ends take the exception apart, and put it together again.
    let without = |whole: Value, field: u32| {
        let Operation::InsertValue(inserted) = view.operation(whole) else { return None };
        let part = origin(view.operand(whole, 1));
        let Operation::ExtractValue(extracted) = view.operation(part) else { return None };
        let is_own = view.indices(inserted) == [field] && view.indices(extracted) == [field];
        (is_own && origin(view.operand(part, 0)) == pad).then(|| origin(view.operand(whole, 0)))
    };
    let resumed = origin(view.operand(resume, 0));
    if resumed == pad { Some(()) } else { without(without(resumed, 1)?, 0).map(drop) }
}
