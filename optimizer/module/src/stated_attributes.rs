//! Attributes that come from outside the code: from what is known of the C library, and from the command line.

use llc_ir::AttributeKind::{self, *};
use llc_ir::{Attribute, AttributeList, AttributeSet, GlobalId, Module, Statistic};
use llc_opt_analysis::ModuleContext;
use llc_opt_core::attributes::{self, SetEdits, parameter_mut};
use llc_opt_core::{Effect, Library};

static KNOWN: Statistic = Statistic { pass: "inferattrs", description: "library functions given attributes" };
static FORCED: Statistic = Statistic { pass: "forceattrs", description: "functions whose attributes were changed" };

/// Pairs that no function may have together.
const CONFLICTS: [[AttributeKind; 2]; 5] =
    [[AlwaysInline, NoInline], [AlwaysInline, OptNone], [OptNone, OptSize], [OptNone, MinSize], [Cold, Hot]];

/// Returns whether `change` changed anything.
fn edit(module: &mut Module, function: GlobalId, change: impl FnOnce(&mut AttributeList)) -> bool {
    let old = crate::header(module, function).attributes;
    let new = attributes::edited(module, old, change);
    crate::header_mut(module, function).attributes = new;
    new != old
}

/// `inferattrs`
pub fn describe_library(ModuleContext { program, statistics, .. }: &mut ModuleContext) {
    let module = &mut program.module;
    for id in module.globals.keys() {
        let (global, own) = (&module.globals[id], &module.attributes_of(id).function);
        let Some(library) = Library::of_global(module, global).filter(|_| global.is_declaration()) else { continue };
        let is_forbidden =
            ["no-builtins", &format!("no-builtin-{}", library.name())].iter().any(|it| own.string(it).is_some());
        if !is_forbidden && !own.has_any(&[NoBuiltin, OptNone]) {
            statistics.add(&KNOWN, usize::from(edit(module, id, |list| add_known(list, library.attributes()))));
        }
    }
}

/// What the declaration says stands, and both bounds on its memory hold.
fn add_known(list: &mut AttributeList, known: AttributeList) {
    let joined = |known: &AttributeSet, own: &AttributeSet| known.with(own.as_slice().iter().cloned());
    let memory = known.function.has(Memory).then(|| known.function.memory().0 & list.function.memory().0);
    list.function = joined(&known.function, &list.function).with(memory.map(|it| Attribute::integer(Memory, it)));
    list.result = joined(&known.result, &list.result);
    for (index, known) in known.parameters.iter().enumerate() {
        let own = parameter_mut(list, index);
        let has_effect = Effect::of_parameter(own) != Effect::BOTH || own.has(Writable);
        *own = joined(&known.without(if has_effect { &[ReadOnly, WriteOnly] } else { &[] }), own);
    }
}

/// `forceattrs`
pub fn force(ModuleContext { program, options, statistics, .. }: &mut ModuleContext) {
    if options.forced_attributes.is_empty() && options.removed_attributes.is_empty() {
        return;
    }
    let module = &mut program.module;
    for id in module.globals.keys() {
        let global = &module.globals[id];
        if global.as_function().is_none() || global.intrinsic().is_some() {
            continue;
        }
        let [added, removed] =
            [&options.forced_attributes, &options.removed_attributes].map(|it| kinds_for(it, global.name()));
        let change = |list: &mut AttributeList| {
            list.function = added.into_iter().fold(list.function.without(&removed), with_forced);
        };
        statistics.add(&FORCED, usize::from(edit(module, id, change)));
    }
}

/// Each request is `attribute` or `function:attribute`.
fn kinds_for(requests: &[String], function: &[u8]) -> Vec<AttributeKind> {
    let names = requests.iter().filter_map(|request| match request.rsplit_once(':') {
        Some((chosen, name)) => (chosen.as_bytes() == function).then_some(name),
        None => Some(request.as_str()),
    });
    names.filter_map(AttributeKind::from_name).collect()
}

/// What is forced displaces what conflicts with it.
fn with_forced(set: AttributeSet, kind: AttributeKind) -> AttributeSet {
    let displaced: Vec<AttributeKind> =
        CONFLICTS.iter().filter(|pair| pair.contains(&kind)).flatten().copied().collect();
    let implied = (kind == OptNone).then_some(NoInline);
    set.without(&displaced).with([kind].into_iter().chain(implied).map(Attribute::flag))
}

/// Makes every pass leave the calls of library functions as they are, as `-fno-builtin` does.
pub fn forbid_builtins(module: &mut Module) {
    for id in module.globals.keys() {
        if module.globals[id].as_function().is_some() && module.globals[id].intrinsic().is_none() {
            edit(module, id, |list| list.function = list.function.with([attributes::string("no-builtins", "")]));
        }
    }
}
