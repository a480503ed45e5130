//! `constmerge`: keeps one of each set of equal constants, where their addresses need not differ.

use cranelift_entity::EntitySet;
use llc_ir::{AttachmentKind, ConstantId, GlobalId, Module, Statistic, UnnamedAddr};
use llc_opt_analysis::ModuleContext;
use llc_opt_analysis::call_graph::is_exact;
use rustc_hash::FxHashMap;

use crate::linkage::pinned;
use crate::substitution::{Substitutes, substitute};

static MERGED: Statistic = Statistic { pass: "constmerge", description: "constants merged" };

/// A round merges the constants that the last one has made equal, by merging what they point to.
const MAX_ROUNDS: usize = 3;

pub fn run(ModuleContext { program, statistics, .. }: &mut ModuleContext) {
    for _ in 0..MAX_ROUNDS {
        let substitutes = choose(&mut program.module);
        let count = substitutes.values().flatten().count();
        if count == 0 {
            break;
        }
        substitute(program, &substitutes);
        statistics.add(&MERGED, count);
    }
}

/// The contents of `id`, if it is a constant with nothing else to it.
fn contents(module: &Module, pinned: &EntitySet<GlobalId>, id: GlobalId) -> Option<ConstantId> {
    let global = &module.globals[id];
    let is_plain = global.address_space == 0
        && (global.section.is_none() && global.comdat.is_none() && global.thread_local.is_none())
        && global.attachments.iter().all(|attachment| attachment.kind == AttachmentKind::DBG);
    let variable = global.as_variable().filter(|it| it.is_constant && !it.is_externally_initialized)?;
    variable.initializer.filter(|_| is_plain && is_exact(module, id) && !pinned.contains(id))
}

/// Those that stay take on what the others demanded.
fn choose(module: &mut Module) -> Substitutes {
    let pinned = pinned(module);
    let mut candidates: Vec<(GlobalId, ConstantId)> =
        module.globals.keys().filter_map(|id| Some((id, contents(module, &pinned, id)?))).collect();
    let may_go = |module: &Module, id: GlobalId| {
        module.globals[id].linkage.is_local() && module.globals[id].unnamed_addr == UnnamedAddr::Global
    };
    candidates.sort_by_key(|&(id, _)| may_go(module, id));
    let (mut firsts, mut substitutes) = (FxHashMap::default(), Substitutes::new());
    for (id, contents) in candidates {
        let first = *firsts.entry(contents).or_insert(id);
        if first != id && may_go(module, id) {
            substitutes[id] = Some(first);
            let align = |id: GlobalId| {
                module.globals[id].align.unwrap_or(module.preferred_align_of(module.globals[id].value_type))
            };
            module.globals[first].align = Some(align(first).max(align(id)));
            let mut descriptions = std::mem::take(&mut module.globals[id].attachments);
            module.globals[first].attachments.append(&mut descriptions);
        }
    }
    substitutes
}
