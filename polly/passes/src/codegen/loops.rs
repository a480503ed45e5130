//! The control flow of the new code. Loops are made in rotated form, with a test before them.

use llc_ir::{AttachmentKind, Block, IntPredicate, Metadata, Module, NodeId, NodeKind, Type, Value};
use llc_isl::ast::{Expression, For, Name, Node};
use llc_opt_analysis::loop_form::hints;
use llc_opt_core::Function;
use llc_polly_model::detect::DONE;

use super::Emitter;
use crate::ast::{COORDINATE, SLICE, Slice, Traits};

/// The hint on a loop that waits to be outlined.
pub const THREADED: &str = "polly.threaded";

/// A loop whose body is being made.
pub(super) struct Open {
    pub counter: Value,
    last: Value,
    header: Block,
    exit: Block,
}

impl Emitter<'_> {
    pub fn node(&mut self, node: &Node) {
        match node {
            Node::Block(parts) => parts.iter().for_each(|part| self.node(part)),
            Node::For(inner) => self.repeat(inner),
            Node::If(condition, if_true, if_false) => {
                let (condition, end) = (self.truth(condition), self.new_block());
                let (otherwise, then) = (if if_false.is_some() { self.new_block() } else { end }, self.new_block());
                self.builder.branch(condition, then, otherwise);
                for (block, part) in [then, otherwise].into_iter().zip([if_true].into_iter().chain(if_false)) {
                    self.builder.move_to_end(block);
                    self.node(part);
                    self.builder.jump(end);
                }
                self.builder.move_to_end(end);
            }
            Node::Statement(Name(letter, number), arguments) => {
                let arguments = self.integers(arguments);
                match *letter {
                    SLICE => self.slice(&self.ast.slices[*number], &arguments),
                    _ => self.statement(*number, &arguments),
                }
            }
        }
    }

    fn integers(&mut self, expressions: &[Expression]) -> Vec<Value> {
        expressions.iter().map(|expression| self.integer(expression)).collect()
    }

    /// The loops in a slice count their depth from zero again.
    fn slice(&mut self, slice: &Slice, coordinates: &[Value]) {
        let outer = self.names.clone();
        self.names.extend(coordinates.iter().enumerate().map(|(axis, &value)| (Name(COORDINATE, axis), value)));
        self.is_in_slice = true;
        self.node(&slice.body);
        (self.names, self.is_in_slice) = (outer, false);
    }

    fn repeat(&mut self, inner: &For) {
        let traits = if self.is_in_slice { Traits::Short } else { self.ast.traits(inner) };
        let is_independent = matches!(traits, Traits::Independent | Traits::Strip);
        let group = is_independent.then(|| self.builder.body.local_metadata.add_node(NodeKind::Tuple, true, &[]));
        let outer_group = std::mem::replace(&mut self.access_group, group);
        let (first, last) = (self.integer(&inner.first), self.integer(&inner.last));
        let open = self.open(first, last, true);
        self.names.insert(inner.counter, open.counter);
        let (reached, traits) = match self.slices_along(inner) {
            Some((slice, coordinates)) => (self.slice_or_kernel(slice, &coordinates, last), Traits::Short),
            None => {
                self.node(&inner.body);
                (open.counter, traits)
            }
        };
        let latch = self.close(&open, reached, inner.step, traits);
        group.inspect(|&group| self.declare_independent(latch, group));
        self.access_group = outer_group;
    }

    pub fn open(&mut self, first: Value, last: Value, may_be_empty: bool) -> Open {
        let (before, exit, header) = (self.builder.block(), self.new_block(), self.new_block());
        match may_be_empty.then(|| self.builder.icmp(IntPredicate::Sle, first, last)) {
            Some(runs) => self.builder.branch(runs, header, exit),
            None => self.builder.jump(header),
        };
        self.builder.move_to_end(header);
        Open { counter: self.builder.phi(Type::I64, &[(first, before)]), last, header, exit }
    }

    /// The body has done all up to `reached`. Returns the latch.
    pub fn close(&mut self, open: &Open, reached: Value, step: i64, traits: Traits) -> Block {
        let (latch, next) = (self.builder.block(), self.offset(reached, step));
        let goes_on = match step == 1 && traits != Traits::Threaded {
            true => self.builder.icmp(IntPredicate::Slt, reached, open.last),
            false => self.builder.icmp(IntPredicate::Sle, next, open.last),
        };
        self.builder.branch(goes_on, open.header, open.exit);
        self.builder.body.add_incoming(open.counter, next, latch);
        self.builder.move_to_end(open.exit);
        self.latches.push((latch, traits));
        latch
    }

    fn declare_independent(&mut self, latch: Block, group: NodeId) {
        let (body, name) = (&mut *self.builder.body, b"llvm.loop.parallel_accesses");
        let (name, node) = (body.local_metadata.add_string(name), body.local_metadata.reserve_node());
        let hint = body.local_metadata.add_node(NodeKind::Tuple, false, &[name, Metadata::Node(group)]);
        body.local_metadata.define_node(node, NodeKind::Tuple, true, &[Metadata::Node(node), Metadata::Node(hint)]);
        body.attach(body.terminator(latch), AttachmentKind::LOOP, node);
    }
}

impl<'a> Emitter<'a> {
    /// If a loop does nothing but go through consecutive slices of one block: those, and the present coordinates.
    fn slices_along(&mut self, inner: &For) -> Option<(&'a Slice, Vec<Value>)> {
        let Node::Statement(Name(SLICE, number), arguments) = &inner.body else { return None };
        let (last, others) = arguments.split_last()?;
        let is_along = *last == Expression::Name(inner.counter) && !others.iter().any(|it| mentions(it, inner.counter));
        (is_along && inner.step == 1).then(|| (&self.ast.slices[*number], self.integers(arguments)))
    }

    /// Does a run of clean slices, or else one slice. Returns the last that it has done.
    fn slice_or_kernel(&mut self, slice: &Slice, coordinates: &[Value], last: Value) -> Value {
        let (end, counter, mut reached) = (self.new_block(), coordinates[coordinates.len() - 1], Vec::new());
        for placed in slice.kernels.iter().filter(|placed| !placed.clean.is_empty()) {
            let run_end = self.end_of_clean_run(placed, coordinates, last);
            let is_clean = self.builder.icmp(IntPredicate::Sle, counter, run_end);
            let (otherwise, then) = (self.new_block(), self.new_block());
            self.builder.branch(is_clean, then, otherwise);
            self.builder.move_to_end(then);
            self.kernel(placed, coordinates, run_end);
            reached.push((run_end, self.builder.block()));
            self.builder.jump(end);
            self.builder.move_to_end(otherwise);
        }
        self.slice(slice, coordinates);
        reached.push((counter, self.builder.block()));
        self.builder.jump(end);
        self.builder.move_to_end(end);
        self.builder.phi(Type::I64, &reached)
    }
}

fn mentions(expression: &Expression, name: Name) -> bool {
    match expression {
        Expression::Operation(_, operands) => operands.iter().any(|operand| mentions(operand, name)),
        _ => *expression == Expression::Name(name),
    }
}

/// The loops are as large as they should be, so only the innermost are left to the vectorizer and the unroller.
pub(super) fn add_hints(module: &Module, function: &mut Function, latch: Block, traits: Traits) {
    let own: &[_] = match traits {
        Traits::Short => &[("llvm.loop.isvectorized", Some(1)), ("llvm.loop.unroll.disable", None)],
        Traits::Strip => &[("llvm.loop.vectorize.enable", Some(1))],
        Traits::Threaded => &[(THREADED, None)],
        Traits::Plain | Traits::Independent => &[],
    };
    let common = [(DONE, None), ("llvm.loop.mustprogress", None), ("llvm.loop.unswitch.nontrivial.disable", None)];
    hints::edit(module, function, latch, &[], &[&common, own].concat());
}
