//! `finalize-isel`: what can be done only once all instructions are selected.
//!
//! A choice between two values that the target has no instruction for becomes a branch, and extensions that would change
//! nothing become copies.

mod extensions;

use llc_ir::graph::Probability;
use llc_machine_ir::{Analyses, Changed, Inst, MachineFunction, Operand, op};

pub use self::extensions::{Bound, Sources};
use crate::Selection;

pub fn run(function: &mut MachineFunction, _: &mut Analyses, target: &dyn Selection) -> Changed {
    let mut choices = Vec::new();
    let mut remover = function.options.optimizes().then(|| extensions::Remover::new(target));
    function.edit_all(|function, inst| {
        if function[inst].opcode() == op::CHOOSE {
            choices.push(inst);
        } else if let Some(remover) = &mut remover {
            remover.visit(function, inst);
        }
    });
    // From the last, so that splitting a block moves each instruction once.
    for &choice in choices.iter().rev() {
        branch_for(function, target, choice);
    }
    Changed::instructions_if(remover.is_some_and(|it| it.finish(function)))
        | Changed::control_flow_if(!choices.is_empty())
}

fn branch_for(function: &mut MachineFunction, target: &dyn Selection, choice: Inst) {
    let &[result, if_true, if_false, condition] = function.operands(choice) else {
        unreachable!("a choice has four operands")
    };
    let (head, otherwise) = (function[choice].block(), function.new_block());
    let join = function.split_block_before(choice);
    target.branch_if(function, head, condition, join);
    function.add_branch_edge(head, join, Probability::HALF);
    function.append_jump(head, otherwise, Probability::HALF);
    function.append_jump(otherwise, join, Probability::ONE);
    function.rewrite(choice, op::PHI, &[result, if_true, Operand::Block(head), if_false, Operand::Block(otherwise)]);
}
