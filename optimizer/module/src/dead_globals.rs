//! Removes the globals, and the bodies, that the program can do without.

use cranelift_entity::{EntitySet, SecondaryMap};
use llc_ir::{ComdatId, ConstantId, Global, GlobalId, GlobalKind, Linkage, Module, Statistic};
use llc_opt_analysis::ModuleContext;
use llc_opt_analysis::call_graph::is_discardable;
use llc_opt_core::Program;
use llc_opt_core::address::split_constant;

use crate::substitution::{Substitutes, substitute};

static REMOVED: Statistic = Statistic { pass: "globaldce", description: "globals removed" };
static PROTOTYPES: Statistic = Statistic { pass: "strip-dead-prototypes", description: "declarations removed" };
static DROPPED: Statistic = Statistic { pass: "elim-avail-extern", description: "definitions made declarations" };

/// `globaldce`
pub fn run(context: &mut ModuleContext) {
    context.statistics.add(&REMOVED, remove_unreachable(context.program));
}

/// `strip-dead-prototypes`
pub fn remove_prototypes(context: &mut ModuleContext) {
    context.statistics.add(&PROTOTYPES, keep_reachable(context.program, |global| !global.is_declaration()));
}

/// Returns how many went.
pub fn remove_unreachable(program: &mut Program) -> usize {
    keep_reachable(program, |global| !global.is_declaration() && !is_discardable(global.linkage))
}

/// Keeps the roots and what they lead to. The members of a comdat stay or go together.
fn keep_reachable(program: &mut Program, is_root: impl Fn(&Global) -> bool) -> usize {
    let Program { module, functions } = &*program;
    let mut comdats = SecondaryMap::<ComdatId, Vec<GlobalId>>::new();
    module.globals.keys().for_each(|id| comdat_of(module, id).into_iter().for_each(|it| comdats[it].push(id)));
    let mut pending: Vec<GlobalId> = module.globals.keys().filter(|&id| is_root(&module.globals[id])).collect();
    let (mut live, mut seen, mut constants) = (EntitySet::new(), EntitySet::new(), Vec::<ConstantId>::new());
    while let Some(id) = pending.pop() {
        if !live.insert(id) {
            continue;
        }
        let global = &module.globals[id];
        global.comdat.into_iter().for_each(|comdat| pending.append(&mut comdats[comdat]));
        functions.get(id).inspect(|function| function.for_each_global(|named, _| pending.push(named)));
        constants.extend(global.constants());
        while let Some(constant) = constants.pop() {
            pending.extend(module.constants[constant].global());
            constants.extend(module.constants[constant].operands().iter().filter(|&&part| seen.insert(part)));
        }
    }
    let before = module.globals.len();
    program.retain_globals(|global| live.contains(global));
    before - program.module.globals.len()
}

/// An alias is in the comdat of what it names.
fn comdat_of(module: &Module, global: GlobalId) -> Option<ComdatId> {
    let aliasee = |&alias: &GlobalId| {
        let GlobalKind::Alias { aliasee } = module.globals[alias].kind else { return None };
        module.constants[split_constant(module, &module.constants, aliasee).0].global()
    };
    let chain = std::iter::successors(Some(global), aliasee);
    chain.take(llc_ir::MAX_NESTING as usize).find_map(|it| module.globals[it].comdat)
}

/// `elim-avail-extern`: a definition that another module provides is of no use once inlining is over.
pub fn drop_foreign_definitions(ModuleContext { program, statistics, .. }: &mut ModuleContext) {
    let mut labelled = Vec::new();
    for (id, global) in program.module.globals.iter_mut().filter(|(_, it)| it.linkage == Linkage::AvailableExternally) {
        match &mut global.kind {
            GlobalKind::Variable(variable) => variable.initializer = None,
            GlobalKind::Function(header) => {
                let llc_ir::Function { convention, attributes, .. } = *header;
                *header = llc_ir::Function { convention, attributes, ..Default::default() };
                let body = program.functions.take(id);
                if body.is_some_and(|body| body.blocks().any(|block| body.label(block).is_some())) {
                    labelled.push(id);
                }
            }
            GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => {
                let is_function = program.module.types.as_function(global.value_type).is_some();
                global.kind = match is_function {
                    true => GlobalKind::Function(Default::default()),
                    false => GlobalKind::Variable(Default::default()),
                };
            }
        }
        (global.linkage, global.comdat) = (Linkage::External, None);
        statistics.add(&DROPPED, 1);
    }
    if !labelled.is_empty() {
        forget_block_addresses(program, &labelled);
    }
}

/// No constant may name a block of a declaration, even unused, and constants go only with the global that they name.
fn forget_block_addresses(program: &mut Program, declarations: &[GlobalId]) {
    let mut substitutes = Substitutes::new();
    for &old in declarations {
        let copy = program.module.globals[old].clone();
        program.module.rename_global(old, b"");
        substitutes[old] = Some(program.module.add_global(copy).expect("the name is free"));
    }
    substitute(program, &substitutes);
}
