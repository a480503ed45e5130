//! Gives the edges of an `indirectbr` blocks of their own where they meet other edges at a phi.
//!
//! Such an edge cannot be split later, so its copies would run before the branch, whichever way that goes. Here the new
//! block can simply take over the address of the old one, provided that no other branch jumps to addresses.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use llc_ir::{Block, Builder, Changed, Opcode, Operation, Statistic, Value};

use crate::Context;

static SEPARATED: Statistic = Statistic { pass: "codegenprepare", description: "Indirect edges given a block" };

pub(super) fn separate(context: &mut Context) -> Changed {
    let (module, body) = (context.module, &mut *context.body);
    if !body.contents().has(Opcode::IndirectBr) {
        return Changed::Nothing;
    }
    let is_indirect = |&block: &Block| body.operation(body.terminator(block)) == Operation::IndirectBr;
    let [source] = *body.blocks().filter(is_indirect).collect::<Vec<_>>() else { return Changed::Nothing };
    let (branch, mut targets) = (body.terminator(source), body.successors(source).to_vec());
    let (mut landings, mut count) = (SecondaryMap::<Block, PackedOption<Block>>::new(), 0);
    for target in &mut targets {
        let is_join = |phi| body.block_operands(phi).iter().any(|&from| from != source);
        if landings[*target].is_none() && body.phis(*target).next().is_some_and(is_join) {
            let (landing, location) = (body.add_block_after(source), body.location(branch));
            Builder::at_end(module, body, landing, location).jump(*target);
            body.set_label(landing, body.label(*target));
            body.set_label(*target, None);
            for phi in body.phis(*target).collect::<Vec<Value>>() {
                let mut is_first = true;
                body.retain_incoming(phi, |_, from| from != source || std::mem::take(&mut is_first));
                body.replace_block_operand(phi, source, landing);
            }
            landings[*target] = landing.into();
            count += 1;
        }
        *target = landings[*target].expand().unwrap_or(*target);
    }
    body.set_block_operands(branch, &targets);
    context.statistics.add(&SEPARATED, count);
    Changed::control_flow_if(count > 0)
}
