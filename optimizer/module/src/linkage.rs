//! `internalize`: hides the definitions that no other module needs, so that the other passes know all their uses.

use cranelift_entity::EntitySet;
use llc_ir::{DllStorage, Global, GlobalId, Linkage, Module, Statistic, Visibility};
use llc_opt_analysis::ModuleContext;

static HIDDEN: Statistic = Statistic { pass: "internalize", description: "definitions made internal" };

/// What the start-up code and the code generator refer to.
const ALWAYS_PUBLIC: [&str; 3] = ["main", "__stack_chk_fail", "__stack_chk_guard"];

pub fn internalize(ModuleContext { program, options, statistics, .. }: &mut ModuleContext) {
    let (module, mut public) = (&mut program.module, EntitySet::new());
    let names = options.public_names.iter().map(String::as_str).chain(ALWAYS_PUBLIC);
    public.extend(names.filter_map(|name| module.find_global(name)).chain(pinned(module).iter()));
    let stays = |id, global: &Global| {
        public.contains(id)
            || global.is_declaration_for_linker()
            || global.linkage == Linkage::Appending
            || global.dll_storage == DllStorage::Export
            || global.as_variable().is_some_and(|variable| variable.is_externally_initialized)
    };
    let mut shared_comdats = EntitySet::new();
    shared_comdats
        .extend(module.globals.iter().filter(|&(id, global)| stays(id, global)).filter_map(|(_, it)| it.comdat));
    for (id, global) in module.globals.iter_mut() {
        if !stays(id, global) && global.comdat.is_none_or(|comdat| !shared_comdats.contains(comdat)) {
            global.comdat = None;
            if !global.linkage.is_local() {
                (global.linkage, global.visibility, global.is_dso_local) =
                    (Linkage::Internal, Visibility::Default, true);
                statistics.add(&HIDDEN, 1);
            }
        }
    }
}

/// The globals that `llvm.used` and `llvm.compiler.used` list, which something unseen refers to.
pub(crate) fn pinned(module: &Module) -> EntitySet<GlobalId> {
    let lists = ["llvm.used", "llvm.compiler.used"].into_iter().filter_map(|name| module.find_global(name));
    let (mut pinned, mut pending) = (EntitySet::new(), Vec::new());
    pending.extend(lists.flat_map(|list| module.globals[list].constants()));
    while let Some(constant) = pending.pop() {
        pinned.extend(module.constants[constant].global());
        pending.extend_from_slice(module.constants[constant].operands());
    }
    pinned
}
