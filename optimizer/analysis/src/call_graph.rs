//! Who calls whom, and who refers to whom.

use cranelift_entity::{EntitySet, SecondaryMap};
use llc_ir::{ComdatId, GlobalId, Linkage, Module};
use llc_opt_core::{Function, Program};

/// The edges between definitions.
pub struct CallGraph {
    definitions: Vec<GlobalId>,
    callees: SecondaryMap<GlobalId, Vec<GlobalId>>,
    /// The callees, and the functions whose address it takes, which may become callees.
    mentioned: SecondaryMap<GlobalId, Vec<GlobalId>>,
}

impl CallGraph {
    pub fn of(program: &Program) -> CallGraph {
        let mut graph = CallGraph {
            definitions: program.functions.ids(),
            callees: SecondaryMap::new(),
            mentioned: SecondaryMap::new(),
        };
        for function in program.functions.iter() {
            let caller = function.function();
            function.for_each_global(|global, operand| {
                if program.functions.get(global).is_some() {
                    graph.mentioned[caller].push(global);
                    if function.uses(operand).any(|it| it.index == 0 && function.direct_callee(it.user) == Some(global))
                    {
                        graph.callees[caller].push(global);
                    }
                }
            });
        }
        graph
    }

    pub fn callees(&self, caller: GlobalId) -> &[GlobalId] {
        &self.callees[caller]
    }

    /// The definitions that `function` calls, or whose address it takes.
    pub fn mentioned(&self, function: GlobalId) -> &[GlobalId] {
        &self.mentioned[function]
    }

    /// The sets of functions that all call one another, callees first. As far as cycles allow, a function also follows
    /// those whose address it takes.
    pub fn components(&self) -> Vec<Vec<GlobalId>> {
        let order = strong_components(&self.definitions, &self.mentioned).concat();
        strong_components(&order, &self.callees)
    }

    /// The components, grouped so that each needs only those of earlier groups.
    pub fn waves(&self) -> Vec<Vec<Vec<GlobalId>>> {
        let (mut waves, mut next_wave) = (Vec::<Vec<_>>::new(), SecondaryMap::<GlobalId, usize>::new());
        for component in self.components() {
            let needed = component.iter().flat_map(|&member| &self.mentioned[member]);
            let wave = needed.map(|&global| next_wave[global]).max().unwrap_or(0);
            component.iter().for_each(|&member| next_wave[member] = wave + 1);
            waves.resize_with(waves.len().max(wave + 1), Vec::new);
            waves[wave].push(component);
        }
        waves
    }
}

/// Tarjan's algorithm, with a stack of its own. Within a component, members come in the order in which they finish.
fn strong_components(roots: &[GlobalId], edges: &SecondaryMap<GlobalId, Vec<GlobalId>>) -> Vec<Vec<GlobalId>> {
    const UNSEEN: u32 = 0;
    const DONE: u32 = u32::MAX;
    let mut lowest = SecondaryMap::<GlobalId, u32>::new();
    let (mut components, mut finished, mut path, mut count) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for &root in roots {
        let mut next = Some(root).filter(|&root| lowest[root] == UNSEEN);
        loop {
            if let Some(node) = next.take() {
                count += 1;
                lowest[node] = count;
                path.push((node, count, finished.len(), 0));
            }
            let Some((node, number, start, edge)) = path.last_mut() else { break };
            match edges[*node].get(*edge) {
                Some(&target) if lowest[target] == UNSEEN => next = Some(target),
                Some(&target) => (lowest[*node], *edge) = (lowest[*node].min(lowest[target]), *edge + 1),
                None => {
                    finished.push(*node);
                    if lowest[*node] == *number {
                        finished[*start..].iter().for_each(|&member| lowest[member] = DONE);
                        components.push(finished.split_off(*start));
                    }
                    path.pop();
                }
            }
        }
    }
    components
}

/// The globals that initializers, aliases and personalities name.
pub fn named_by_globals(module: &Module) -> EntitySet<GlobalId> {
    let (mut is_used, mut named) = (EntitySet::new(), EntitySet::new());
    module.globals.values().flat_map(|global| global.constants()).for_each(|root| _ = is_used.insert(root));
    for id in module.constants.ids().rev() {
        if is_used.contains(id) {
            module.constants[id].operands().iter().for_each(|&part| _ = is_used.insert(part));
            named.extend(module.constants[id].global());
        }
    }
    named
}

/// Whether a definition that behaves differently may take the place of this one when the program is linked or loaded.
pub fn is_interposable(module: &Module, global: GlobalId) -> bool {
    let global = &module.globals[global];
    let may_be_preempted = || module.integer_flag("SemanticInterposition").is_some_and(|flag| flag != 0);
    global.linkage.is_interposable() || !global.is_dso_local && may_be_preempted()
}

/// Whether this very definition is the one that runs. Another copy of an inline function may be optimized differently,
/// and so do what this one no longer does.
pub fn is_exact(module: &Module, global: GlobalId) -> bool {
    let definition = &module.globals[global];
    !(definition.is_declaration_for_linker()
        || definition.linkage.is_weak_for_linker()
        || is_interposable(module, global))
}

/// Whether the module may do without a definition that it does not use.
pub fn is_discardable(linkage: Linkage) -> bool {
    linkage.is_local() || matches!(linkage, Linkage::LinkOnce | Linkage::LinkOnceOdr | Linkage::AvailableExternally)
}

/// Counts the references to globals while functions change, and drops the functions that lose their last.
#[derive(Default)]
pub struct References {
    counts: SecondaryMap<GlobalId, u32>,
    made_by: SecondaryMap<GlobalId, Vec<(GlobalId, u32)>>,
    comdat_sizes: SecondaryMap<ComdatId, u32>,
    orphans: Vec<GlobalId>,
    dropped: EntitySet<GlobalId>,
}

impl References {
    pub fn of(program: &Program) -> References {
        let mut references = References::default();
        // No call is the last reference to what an initializer names.
        named_by_globals(&program.module).iter().for_each(|global| references.counts[global] = 2);
        program.module.globals.values().filter_map(|it| it.comdat).for_each(|it| references.comdat_sizes[it] += 1);
        program.functions.iter().for_each(|function| references.recount(function));
        references
    }

    pub fn counts(&self) -> &SecondaryMap<GlobalId, u32> {
        &self.counts
    }

    pub fn recount(&mut self, function: &Function) {
        let mut made = Vec::new();
        function.for_each_global(|global, operand| made.push((global, function.use_count(operand))));
        self.set(function.function(), made);
    }

    fn set(&mut self, function: GlobalId, made: Vec<(GlobalId, u32)>) {
        made.iter().for_each(|&(global, count)| self.counts[global] += count);
        for (global, count) in std::mem::replace(&mut self.made_by[function], made) {
            self.counts[global] -= count;
            self.orphans.extend((self.counts[global] == 0).then_some(global));
        }
    }

    /// Frees their bodies. The caller [removes](Program::retain_globals) the globals when it is done.
    pub fn drop_orphans(&mut self, program: &mut Program) {
        while let Some(id) = self.orphans.pop() {
            let global = &program.module.globals[id];
            let is_alone = global.comdat.is_none_or(|comdat| self.comdat_sizes[comdat] == 1);
            if self.counts[id] == 0
                && is_discardable(global.linkage)
                && is_alone
                && program.functions.take(id).is_some()
            {
                self.dropped.insert(id);
                self.set(id, Vec::new());
            }
        }
    }

    pub fn is_dropped(&self, global: GlobalId) -> bool {
        self.dropped.contains(global)
    }
}
