//! A choice of successor by comparing one value with constants: a `switch`, or a `br` on an equality.

use llc_ir::{AttachmentKind, Block, Cursor, IntPredicate, Module, Operation, Value};
use llc_opt_core::{Function, View, cleanup, weights};
use smallvec::SmallVec;

use crate::shapes;

#[derive(Clone, Copy)]
pub struct Case {
    pub constant: Value,
    pub to: Block,
    pub weight: u64,
}

pub struct Dispatch {
    pub value: Value,
    pub cases: SmallVec<[Case; 8]>,
    pub default: Block,
    /// `None` if no edge has a weight.
    pub default_weight: Option<u64>,
}

impl Dispatch {
    /// The value that a terminator dispatches on. The comparison of a `br` must serve nothing else.
    pub fn subject(function: &Function, terminator: Value) -> Option<Value> {
        match function.operation(terminator) {
            Operation::Switch => Some(function.operand(terminator, 0)),
            Operation::Branch => {
                let test = function.operand(terminator, 0);
                let is_equality = matches!(function.operation(test), Operation::ICmp(it) if it.is_equality());
                (is_equality && function.has_one_use(test) && function.as_int(function.operand(test, 1)).is_some())
                    .then(|| function.operand(test, 0))
            }
            _ => None,
        }
    }

    /// For a terminator that has a [subject](Dispatch::subject).
    pub fn of(view: View, terminator: Value) -> Dispatch {
        if view.operation(terminator) == Operation::Switch {
            return Dispatch::of_switch(view, terminator);
        }
        let (test, successors) = (view.operand(terminator, 0), view.block_operands(terminator));
        let equal = usize::from(view.operation(test) == Operation::ICmp(IntPredicate::Ne));
        let weights = weights::get(view.module, &view, terminator);
        let weight = |index: usize| weights.as_ref().map(|weights| weights[index]);
        let case = Case { constant: view.operand(test, 1), to: successors[equal], weight: weight(equal).unwrap_or(1) };
        let (default, default_weight) = (successors[1 - equal], weight(1 - equal));
        Dispatch { value: view.operand(test, 0), cases: SmallVec::from_elem(case, 1), default, default_weight }
    }

    pub fn of_switch(view: View, switch: Value) -> Dispatch {
        let weights = weights::get(view.module, &view, switch);
        let weight = |index: usize| weights.as_ref().map(|weights| weights[index]);
        let case = |(index, (constant, to))| Case { constant, to, weight: weight(index + 1).unwrap_or(1) };
        let (value, default) = (view.operand(switch, 0), view.block_operands(switch)[0]);
        Dispatch {
            value,
            cases: view.cases(switch).enumerate().map(case).collect(),
            default,
            default_weight: weight(0),
        }
    }

    /// Leads the default to a new block that holds `unreachable`.
    pub fn close(&mut self, module: &Module, function: &mut Function, block: Block) {
        self.default = function.add_block_after(block);
        self.default_weight = self.default_weight.map(|_| 0);
        let location = function.location(function.terminator(block));
        function.at(module, Cursor::End(self.default), location).unreachable();
    }

    /// Makes this the terminator of `block`. A destination that is new to the block must have no phis.
    pub fn install(&self, module: &Module, function: &mut Function, block: Block) {
        let terminator = function.terminator(block);
        let old_condition = function.operands(terminator).first().copied();
        let entries = [(self.value, self.default)].into_iter().chain(self.cases.iter().map(|it| (it.constant, it.to)));
        let (values, blocks): (Vec<Value>, Vec<Block>) = entries.unzip();
        shapes::set_terminator(function, block, Operation::Switch, &values, &blocks);
        function.detach(terminator, AttachmentKind::PROF);
        if let Some(first) = self.default_weight {
            let all: Vec<u64> = [first].into_iter().chain(self.cases.iter().map(|case| case.weight)).collect();
            weights::set(function, terminator, &all);
        }
        old_condition.inspect(|&condition| _ = cleanup::erase_if_dead(module, function, condition));
    }
}
