//! `vector-combine`: the peepholes on vectors that pay on some machines and not on others.
//!
//! One sweep, with definitions before their uses, so that a rule sees what the rules have made of its operands.

mod lanes;
mod memory;
mod shuffles;

use llc_ir::{Features, Module, Operation, Statistic, Value};
use llc_opt_analysis::Context;
use llc_opt_core::{Building, Function, View, cleanup};

use crate::costs::Costs;

static COMBINED: Statistic = Statistic { pass: "vector-combine", description: "Instructions rewritten" };

/// Masks are searched and costed lane by lane.
const MAX_LANES: u32 = 64;

struct Combiner<'a> {
    module: &'a Module,
    function: &'a mut Function,
    costs: Costs<'a>,
}

pub fn run(context: &mut Context) {
    if !context.function.contents().has_feature(Features::VECTOR) {
        return;
    }
    let Some(costs) = Costs::new(context.view(), context.target) else { return };
    let cfg = context.function.cfg();
    let mut combiner = Combiner { module: context.module, function: context.function, costs };
    let (mut count, mut instructions) = (0, Vec::new());
    for &block in cfg.reverse_post_order() {
        instructions.extend(combiner.function.instructions(block).filter(|&it| is_candidate(combiner.view(), it)));
        count += instructions.drain(..).filter(|&it| combiner.visit(it).is_some()).count();
    }
    context.count(&COMBINED, count);
}

fn is_candidate(view: View, value: Value) -> bool {
    let types = || view.operands(value).iter().chain([&value]).map(|&it| view.ty(it));
    let is_extract = |&operand: &Value| view.operation(operand) == Operation::ExtractElement;
    let is_fit =
        |ty: llc_ir::Type| !ty.is_vector() || ty.lanes() <= MAX_LANES && crate::lanewise::is_lane(ty.element());
    (types().any(|ty| ty.is_vector()) || view.operands(value).first().is_some_and(is_extract)) && types().all(is_fit)
}

impl Combiner<'_> {
    fn view(&self) -> View<'_> {
        self.function.view(self.module)
    }

    fn before(&mut self, instruction: Value) -> Building<'_> {
        self.function.before(self.module, instruction)
    }

    fn visit(&mut self, value: Value) -> Option<()> {
        let replacement = match self.function.operation(value) {
            _ if self.function.is_removed(value) => None,
            Operation::Load(_) => return self.load_lanes(value),
            Operation::Store(_) => return self.store_lane(value),
            Operation::InsertElement => self.insert_by_shuffling(value),
            Operation::ShuffleVector => self.merge_shuffles(value).or_else(|| self.shuffle_inputs(value)),
            _ if self.function.ty(value).is_vector() => {
                self.operate_before_inserting(value).or_else(|| self.permute_result(value))
            }
            Operation::Call(_) => return self.reduce_in_any_order(value),
            _ => self.operate_before_extracting(value),
        }?;
        self.function.replace_uses(value, replacement);
        cleanup::erase_with_operands(self.module, self.function, value);
        Some(())
    }
}
