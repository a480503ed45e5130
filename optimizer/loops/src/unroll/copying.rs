//! Makes the copies of a loop's body, and links them up.

use llc_ir::graph::Loops;
use llc_ir::{AttachmentKind, BinaryOp, Block, Cursor, IntPredicate, Module, Operation, Value};
use llc_opt_analysis::loop_form::{Shape, hints};
use llc_opt_core::{Copies, Function, edges};
use smallvec::SmallVec;

use crate::{deletion, tidy};

pub(super) struct Copier<'a> {
    pub module: &'a Module,
    pub function: &'a mut Function,
    pub loops: &'a Loops,
    pub shape: Shape,
}

/// For each phi of the header.
type Values = SmallVec<[Value; 8]>;

impl Copier<'_> {
    fn blocks(&self) -> &[Block] {
        self.loops.blocks(self.shape.id)
    }

    fn starts(&self) -> Values {
        self.function.phis(self.shape.header).map(|phi| self.shape.start_and_next(self.function, phi).0).collect()
    }

    fn next_values(&self, iteration: &Copies) -> Values {
        let next = |phi| iteration.value(self.shape.start_and_next(self.function, phi).1);
        self.function.phis(self.shape.header).map(next).collect()
    }

    /// Copies that follow one another, behind the block `after`. The first has `values` for the phis. Nothing leads to
    /// it yet, and the last still leads back to its own header.
    fn chain(&mut self, count: u32, mut values: Values, mut after: Block) -> Vec<Copies> {
        let (Shape { header, latch, id, .. }, mut chain) = (self.shape, Vec::<Copies>::new());
        for _ in 0..count {
            let mut copies = Copies::default();
            copies.values.extend(self.function.phis(header).zip(values));
            copies.copy_blocks(self.module, self.function, self.loops.blocks(id), after);
            copies.add_exit_edges(self.function, self.loops.blocks(id));
            if let Some(earlier) = chain.last() {
                self.lead(earlier, copies.block(header));
            }
            (values, after) = (self.next_values(&copies), copies.block(latch));
            chain.push(copies);
        }
        chain
    }

    /// Turns the back edge of an iteration into an edge to `to`, whose phis are not told.
    fn lead(&mut self, iteration: &Copies, to: Block) {
        let end = self.function.terminator(iteration.block(self.shape.latch));
        self.function.replace_block_operand(end, iteration.block(self.shape.header), to);
        self.function.detach(end, AttachmentKind::LOOP);
    }

    fn decide_exit(&mut self, iteration: &Copies, exiting: Block, is_taken: bool) {
        let leaves_if = !self.loops.contains(self.shape.id, self.function.successors(exiting)[0]);
        let answer = self.function.boolean(leaves_if == is_taken);
        self.function.set_operand(self.function.terminator(iteration.block(exiting)), 0, answer);
    }

    fn tidy(&mut self, iterations: &[Copies]) {
        let blocks = iterations.iter().flat_map(|copies| self.blocks().iter().map(|&block| copies.block(block)));
        let blocks: Vec<Block> = blocks.collect();
        tidy::blocks(self.module, self.function, &blocks);
    }

    fn forbid_unrolling(&mut self, latch: Block) {
        hints::edit(self.module, self.function, latch, &["llvm.loop.unroll."], &[("llvm.loop.unroll.disable", None)]);
    }

    /// The loop itself and `count - 1` copies, of which the last still leads back to its own header.
    fn repeat(&mut self, count: u32) -> Vec<Copies> {
        let values = self.next_values(&Copies::default());
        let mut iterations = self.chain(count - 1, values, self.shape.latch);
        if count > 1 {
            // What follows an exit may be of the scopes of any iteration, and not only of the first.
            let blocks = self.loops.blocks(self.shape.id);
            Copies::separate_scopes(self.module, self.function, blocks, blocks, None);
        }
        iterations.insert(0, Copies::default());
        iterations
    }

    pub fn unroll_fully(&mut self, trips: u32, exits: &[(Block, u64)]) {
        let (Shape { header, latch, .. }, starts, iterations) = (self.shape, self.starts(), self.repeat(trips));
        for (number, iteration) in (0..).zip(&iterations) {
            exits.iter().for_each(|&(exiting, count)| self.decide_exit(iteration, exiting, number == count));
        }
        let last = &iterations[iterations.len() - 1];
        deletion::break_back_edge(self.module, self.function, last.block(latch), last.block(header));
        if let Some(second) = iterations.get(1) {
            self.lead(&iterations[0], second.block(header));
        }
        for (phi, start) in self.function.phi_list(header).into_iter().zip(starts) {
            self.function.replace(phi, start);
        }
        self.tidy(&iterations);
    }

    /// Each copy keeps the exits that it may take.
    pub fn unroll_by(&mut self, factor: u32, exits: &[(Block, u64)]) {
        let Shape { header, latch, .. } = self.shape;
        self.forbid_unrolling(latch);
        let iterations = self.repeat(factor);
        for (number, iteration) in (0..).zip(&iterations) {
            let passed = exits.iter().filter(|exit| exit.1 % u64::from(factor) != number);
            passed.for_each(|&(exiting, _)| self.decide_exit(iteration, exiting, false));
        }
        let last = &iterations[iterations.len() - 1];
        self.replace_entry(latch, last.block(latch), &self.next_values(last));
        self.function.replace_block_operand(self.function.terminator(last.block(latch)), last.block(header), header);
        self.lead(&iterations[0], iterations[1].block(header));
        self.tidy(&iterations);
    }

    /// Has the phis of the header receive `values` from `new`, in the place of what came from `old`.
    fn replace_entry(&mut self, old: Block, new: Block, values: &[Value]) {
        for (phi, &value) in self.function.phi_list(self.shape.header).into_iter().zip(values) {
            let index = usize::from(self.function.block_operands(phi)[1] == old);
            self.function.set_operand(phi, index, value);
            self.function.set_block_operand(phi, index, new);
        }
    }

    pub fn peel(&mut self, count: u32, decided: &[(Value, bool)]) {
        let Shape { preheader, header, latch, .. } = self.shape;
        let iterations = self.chain(count, self.starts(), preheader);
        let last = &iterations[iterations.len() - 1];
        self.replace_entry(preheader, last.block(latch), &self.next_values(last));
        self.lead(last, header);
        self.function.replace_block_operand(self.function.terminator(preheader), header, iterations[0].block(header));
        for &(compare, answer) in decided {
            let answer = self.function.boolean(answer);
            self.function.replace(compare, answer);
        }
        hints::edit(self.module, self.function, latch, &[], &[("llvm.loop.peeled.count", Some(count))]);
        self.tidy(&iterations);
    }

    /// For a loop that only its latch leaves, after taking its back edge `count` times. A new loop does `factor`
    /// iterations at a time, which is a power of two, and the old one does the rest.
    pub fn unroll_with_remainder(&mut self, factor: u32, count: Value) {
        let (Shape { preheader, header, latch, .. }, module, starts) = (self.shape, self.module, self.starts());
        let exit = self.shape.latch_exit(self.function, self.loops).expect("the latch leaves the loop");
        self.forbid_unrolling(latch);
        let top = self.function.add_block_after(preheader);
        let phis: Values = starts
            .iter()
            .map(|&start| self.function.add_phi(top, self.function.ty(start), &[(start, preheader)]))
            .collect();
        let iterations = self.chain(factor, phis.clone(), top);
        let (last, location) =
            (&iterations[iterations.len() - 1], self.function.location(self.function.terminator(latch)));
        let (bottom, ends) = (last.block(latch), self.next_values(last));
        let between = self.function.add_block_after(bottom);
        let resume = self.function.add_block_after(between);
        edges::append_jump(module, self.function, top, iterations[0].block(header));
        iterations[..iterations.len() - 1].iter().for_each(|iteration| self.decide_exit(iteration, latch, false));

        let (jump, ty, mask) = (self.function.terminator(preheader), self.function.ty(count), i64::from(factor - 1));
        let (zero, least) = (self.function.zero(ty), self.function.signed(ty, mask));
        let mut builder = self.function.before(module, jump);
        let trips = builder.binary_immediate(BinaryOp::Add, count, 1);
        let (rest, bulk) =
            (builder.binary(BinaryOp::And, trips, least), builder.binary_immediate(BinaryOp::And, trips, !mask));
        let is_short = builder.icmp(IntPredicate::Ult, count, least);
        drop(builder);
        self.function.redefine(jump, Operation::Branch, &[is_short], &[resume, top]);

        let (done, end) = (self.function.add_phi(top, ty, &[(zero, preheader)]), self.function.terminator(bottom));
        let stepped = self.function.before(module, end).binary_immediate(BinaryOp::Add, done, factor.into());
        let is_over = self.function.before(module, end).icmp(IntPredicate::Eq, stepped, bulk);
        self.function.redefine(end, Operation::Branch, &[is_over], &[between, top]);
        self.function.detach(end, AttachmentKind::PROF);
        self.function.add_incoming(done, stepped, bottom);
        phis.iter().zip(&ends).for_each(|(&phi, &value)| self.function.add_incoming(phi, value, bottom));

        self.function.replace_phi_predecessor(exit, bottom, between);
        let is_even = self.function.at(module, Cursor::End(between), location).icmp(IntPredicate::Eq, rest, zero);
        self.function.at(module, Cursor::End(between), location).branch(is_even, exit, resume);
        let join = |(&start, &end)| {
            self.function.add_phi(resume, self.function.ty(start), &[(start, preheader), (end, between)])
        };
        let resumed: Values = starts.iter().zip(&ends).map(join).collect();
        self.function.at(module, Cursor::End(resume), location).jump(header);
        self.replace_entry(preheader, resume, &resumed);
        if factor == 2 {
            deletion::break_back_edge(module, self.function, latch, header);
        }
        self.tidy(&iterations);
    }
}
