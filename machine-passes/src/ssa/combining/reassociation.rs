//! Rebuilds a tree of one associative operation, always joining the two terms that are ready first.

use llc_ir::Statistic;
use llc_machine_ir::{Hints, Inst, MachineFunction, Operand, Point, VReg};
use smallvec::{SmallVec, smallvec};

use super::{Combiner, binary_operands, local_def};
use crate::ssa::values;
use crate::tuning::Numbers;

static REBUILT: Statistic = Statistic { pass: "machine-combiner", description: "trees reassociated" };

/// The most operations that are rebuilt together. A larger tree is taken from its root, and keeps the rest.
const MOST_OPERATIONS: usize = 31;

#[derive(Clone, Copy)]
struct Term {
    value: VReg,
    ready: u32,
    /// An instruction of the old tree at which the value exists. New ones go only there, where the flags are free.
    place: Inst,
}

struct Tree {
    /// The root comes first.
    operations: SmallVec<[Inst; 8]>,
    terms: SmallVec<[Term; 8]>,
}

impl Combiner<'_> {
    pub(super) fn reassociate(&mut self, function: &mut MachineFunction, root: Inst) -> Option<()> {
        let [result, ..] = self.associative_operands(function, root)?;
        if self.facts[root].user.is_some_and(|user| self.is_branch_of(function, user, result)) {
            return None;
        }
        let (tree, latency) = (self.tree_at(function, root)?, function.cost(root).latency);
        let soonest = join_all(tree.terms.clone(), latency, |first, _| first);
        if soonest.ready >= self.start_of(function, root) + latency {
            return None;
        }
        self.rebuild(function, tree, latency);
        function.statistics.add(&REBUILT, 1);
        Some(())
    }

    fn associative_operands(&self, function: &MachineFunction, inst: Inst) -> Option<[VReg; 3]> {
        let is_allowed = match self.target.associative_on(function[inst].opcode())? {
            Numbers::Integers => !values::sets_live_flags(function, inst),
            Numbers::Floats => function[inst].hints.contains(Hints::REASSOCIATE | Hints::NO_SIGNED_ZEROS),
        };
        binary_operands(function, inst).filter(|_| is_allowed)
    }

    /// Whether an operand of `user` is the result of an operation of the same tree.
    fn is_branch_of(&self, function: &MachineFunction, user: Inst, value: VReg) -> bool {
        let is_member = |inst| self.associative_operands(function, inst).is_some();
        self.uses.count(value) == 1
            && local_def(function, function[user].block(), value).is_some_and(|def| {
                function[def].opcode() == function[user].opcode() && is_member(def) && is_member(user)
            })
    }

    fn tree_at(&self, function: &MachineFunction, root: Inst) -> Option<Tree> {
        let most = function.options.limits.cap(MOST_OPERATIONS).max(3);
        let mut tree = Tree { operations: smallvec![root], terms: SmallVec::new() };
        let mut visited = 0;
        while let Some(&place) = tree.operations.get(visited) {
            let [_, inputs @ ..] = binary_operands(function, place)?;
            for value in inputs {
                if tree.operations.len() < most && self.is_branch_of(function, place, value) {
                    tree.operations.push(function.def(value)?);
                } else {
                    tree.terms.push(Term {
                        value,
                        ready: self.ready_in(function, function[root].block(), value),
                        place,
                    });
                }
            }
            visited += 1;
        }
        tree.terms.sort_by_key(|term| self.facts[term.place].position);
        (tree.operations.len() > 1).then_some(tree)
    }

    /// The root keeps its result, and does the last join.
    fn rebuild(&mut self, function: &mut MachineFunction, Tree { operations, terms }: Tree, latency: u32) {
        let (root, mut joins_left) = (operations[0], operations.len());
        let (opcode, result) = (function[root].opcode(), function.vreg(root, 0));
        let hints = operations.iter().fold(Hints::all(), |hints, &inst| hints & function[inst].hints);
        join_all(terms, latency, |first, second| {
            joins_left -= 1;
            let place = std::cmp::max_by_key(first.place, second.place, |&inst| self.facts[inst].position);
            let value = if joins_left == 0 { result } else { function.new_vreg(function.class(result)) };
            // The later term is the one that a loop carries, and so the one to tie to the result.
            let operands = [Operand::def(value), second.value.into(), first.value.into()];
            let inst = if joins_left == 0 {
                function.rewrite(root, opcode, &operands);
                root
            } else {
                self.uses.add(value, 1);
                function.insert(Point::Before(place), opcode, &operands)
            };
            function[inst].hints = hints;
            self.time(function, inst);
            Term { value, place, ..first }
        });
        operations[1..].iter().for_each(|&inst| function.remove(inst));
    }
}

/// `join` is given the earlier term first.
fn join_all(mut terms: SmallVec<[Term; 8]>, latency: u32, mut join: impl FnMut(Term, Term) -> Term) -> Term {
    while terms.len() > 1 {
        terms.sort_by_key(|term| term.ready);
        let (first, second) = (terms.remove(0), terms.remove(0));
        terms.push(Term { ready: second.ready + latency, ..join(first, second) });
    }
    terms[0]
}
