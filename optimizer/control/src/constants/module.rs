//! `ipsccp`: the solvers of all functions, joined by cells for arguments, results and variables.
//!
//! Arguments are followed into local functions that are only called, results out of functions whose definition is the
//! one that will run, and values through local variables that are only loaded and stored whole.

use std::collections::VecDeque;

use cranelift_entity::{EntitySet, SecondaryMap};
use llc_ir::{
    Attribute, AttributeKind, AttributeListId, AttributeSet, AttributeValue, ConstantPool, GlobalId, Module, Operation,
    Statistic, Type, Value,
};
use llc_opt_analysis::{ModuleContext, call_graph};
use llc_opt_core::attributes::{self, IN_MEMORY, Region, SetEdits};
use llc_opt_core::{Function, Functions, Program, Use, cleanup};

use super::solver::{Solver, Surroundings, fields};
use super::state::{Cell, State};

static REPLACED: Statistic =
    Statistic { pass: "ipsccp", description: "Number of arguments and instructions simplified" };
static DEAD_BLOCKS: Statistic = Statistic { pass: "ipsccp", description: "Number of basic blocks unreachable" };

/// How often a range may grow by what one more call, return or store brings.
const MAX_STEPS: u32 = 10;

#[derive(Clone, Default)]
struct Summary {
    /// `None` if there may be callers that are not seen.
    arguments: Option<Vec<Cell>>,
    /// The parts of a function's result, or the value of a variable. Empty if they are not followed.
    results: Vec<Cell>,
    /// The calls or loads that have asked for those.
    readers: Vec<(GlobalId, Value)>,
    is_called: bool,
}

struct Summaries<'a> {
    module: &'a Module,
    /// Holds the constants of all cells.
    pool: ConstantPool,
    of: SecondaryMap<GlobalId, Summary>,
    /// For each function, the instructions that are among some readers.
    registered: SecondaryMap<GlobalId, EntitySet<Value>>,
    changed_results: Vec<GlobalId>,
    queue: VecDeque<GlobalId>,
    queued: EntitySet<GlobalId>,
}

pub fn run(context: &mut ModuleContext) {
    let escaping = escaping_globals(context.program);
    let Program { module, functions } = &mut *context.program;
    let mut solvers: Vec<Option<Solver>> = module.globals.keys().map(|_| None).collect();
    let mut summaries = Summaries::new(module, &escaping);
    for function in functions.iter_mut().filter(|function| is_open(module, function)) {
        cleanup::erase_unreachable_blocks(function);
        summaries.add_function(function.function(), &escaping);
        solvers[function.function().as_u32() as usize] = Some(Solver::default());
    }
    while let Some(global) = summaries.queue.pop_front() {
        summaries.queued.remove(global);
        let (Some(function), Some(solver)) = (functions.get_mut(global), &mut solvers[global.as_u32() as usize]) else {
            continue;
        };
        summaries.enter(function, solver);
        solver.solve(module, function, &mut summaries);
        while let Some(changed) = summaries.changed_results.pop() {
            for (owner, reader) in summaries.of[changed].readers.clone() {
                solvers[owner.as_u32() as usize].iter_mut().for_each(|solver| solver.revisit(reader));
                summaries.enqueue(owner);
            }
        }
    }
    for function in functions.iter_mut() {
        let solver = solvers[function.function().as_u32() as usize].take();
        let Some(solver) = solver.filter(|solver| solver.is_reached(function.entry())) else { continue };
        let (replaced, dead_blocks) = super::rewrite(module, function, &solver);
        context.statistics.add(&REPLACED, replaced);
        context.statistics.add(&DEAD_BLOCKS, dead_blocks);
    }
    let summaries = summaries.of;
    functions.iter().for_each(|function| declare_ranges(module, function.function(), &summaries[function.function()]));
    widen_effects(module, functions, &summaries);
}

/// Whether the function may be looked into and changed.
fn is_open(module: &Module, function: &Function) -> bool {
    let attributes = &module.attributes_of(function.function()).function;
    !attributes.has_any(&[AttributeKind::OptNone, AttributeKind::Naked]) && function.is_ordinary(module)
}

/// The globals that are used otherwise than by direct calls, or by plain loads and stores of their own type.
fn escaping_globals(Program { module, functions }: &Program) -> EntitySet<GlobalId> {
    let mut escaping = call_graph::named_by_globals(module);
    for function in functions.iter() {
        let is_open = is_open(module, function);
        function.for_each_global(|global, value| {
            let ty = module.globals[global].value_type;
            let is_plain = |Use { user, index }| match function.operation(user) {
                Operation::Call(_) | Operation::Invoke(_) => index == 0 && function.call_site(user).function_type == ty,
                Operation::Load(access) => access.is_plain() && function.ty(user) == ty,
                Operation::Store(access) => {
                    access.is_plain() && index == 1 && function.ty(function.operand(user, 0)) == ty
                }
                _ => false,
            };
            let may_be_followed = module.globals[global].linkage.is_local() && !escaping.contains(global);
            if may_be_followed
                && !(is_open && function.as_global(value) == Some(global) && function.uses(value).all(is_plain))
            {
                escaping.insert(global);
            }
        });
    }
    escaping
}

impl<'a> Summaries<'a> {
    fn new(module: &'a Module, escaping: &EntitySet<GlobalId>) -> Summaries<'a> {
        let (mut pool, mut of) = (ConstantPool::default(), SecondaryMap::<GlobalId, Summary>::new());
        for (id, global) in module.globals.iter().filter(|(id, it)| it.linkage.is_local() && !escaping.contains(*id)) {
            let variable = global.as_variable().filter(|it| !it.is_externally_initialized && global.section.is_none());
            if let Some(initializer) =
                variable.and_then(|it| it.initializer).filter(|_| global.value_type.as_compound().is_none())
            {
                let mut cell = Cell::UNSEEN;
                cell.absorb(
                    State::of_constant(&module.constants, initializer).moved(&module.constants, &mut pool),
                    MAX_STEPS,
                );
                of[id].results.push(cell);
            }
        }
        let (registered, queue, queued) = Default::default();
        Summaries { module, pool, of, registered, changed_results: Vec::new(), queue, queued }
    }

    fn add_function(&mut self, id: GlobalId, escaping: &EntitySet<GlobalId>) {
        let (global, signature) = (&self.module.globals[id], self.module.signature(id));
        let may_be_replaced = global.linkage.is_weak_for_linker()
            || global.is_declaration_for_linker()
            || !global.is_dso_local && self.module.integer_flag("SemanticInterposition") == Some(1);
        if signature.result != Type::VOID && !may_be_replaced {
            self.of[id].results = vec![Cell::UNSEEN; fields(self.module, signature.result).len()];
        }
        if !global.linkage.is_local() || escaping.contains(id) {
            return self.enqueue(id);
        }
        let cell = |(index, ty): (usize, &Type)| {
            let attributes = self.module.attributes_of(id).parameter(index);
            let is_special = attributes.has_any(IN_MEMORY) || attributes.has(AttributeKind::SwiftError);
            if is_special || ty.as_compound().is_some() { Cell::ANY } else { Cell::UNSEEN }
        };
        self.of[id].arguments = Some(signature.parameters.iter().enumerate().map(cell).collect());
    }

    fn enqueue(&mut self, function: GlobalId) {
        if self.queued.insert(function) {
            self.queue.push_back(function);
        }
    }

    fn enter(&mut self, function: &mut Function, solver: &mut Solver) {
        for (index, argument) in function.arguments().enumerate() {
            let state = self.of[function.function()].arguments.as_ref().map(|cells| cells[index].state);
            let state = state.filter(|&it| it != State::Any).map(|it| it.moved(&self.pool, function.constants_mut()));
            solver.set_argument(self.module, function, argument, state);
        }
        solver.reach(function.entry());
    }

    /// The state of an operand, as other functions may know it.
    fn export(&mut self, function: &mut Function, solver: &Solver, value: Value, field: usize) -> State {
        match solver.field_state(self.module, function, value, field) {
            State::Constant(id) if !means_the_same_everywhere(self.module, &function.constants, id) => State::Any,
            state => state.moved(&function.constants, &mut self.pool),
        }
    }

    fn add_result(&mut self, global: GlobalId, function: &mut Function, solver: &Solver, value: Value) {
        for field in 0..self.of[global].results.len() {
            let state = self.export(function, solver, value, field);
            if self.of[global].results[field].absorb(state, MAX_STEPS) {
                self.changed_results.push(global);
            }
        }
    }

    fn add_call(&mut self, callee: GlobalId, function: &mut Function, solver: &Solver, call: Value) {
        let Some(mut cells) = self.of[callee].arguments.take() else { return };
        let mut has_changed = !std::mem::replace(&mut self.of[callee].is_called, true);
        for (index, cell) in cells.iter_mut().enumerate().filter(|(_, cell)| cell.state != State::Any) {
            has_changed |= cell.absorb(self.export(function, solver, function.operand(call, index + 1), 0), MAX_STEPS);
        }
        self.of[callee].arguments = Some(cells);
        if has_changed {
            self.enqueue(callee);
        }
    }
}

impl Surroundings for Summaries<'_> {
    fn result(&mut self, function: &mut Function, instruction: Value, field: usize) -> Option<State> {
        let global = function.as_global(function.operand(instruction, 0))?;
        let site_type =
            function.operation(instruction).call_site().map(|_| function.call_site(instruction).function_type);
        (site_type.unwrap_or(function.ty(instruction)) == self.module.globals[global].value_type).then_some(())?;
        let state = self.of[global].results.get(field)?.state;
        if state != State::Any && self.registered[function.function()].insert(instruction) {
            self.of[global].readers.push((function.function(), instruction));
        }
        Some(state.moved(&self.pool, function.constants_mut()))
    }

    fn observe(&mut self, function: &mut Function, solver: &Solver, instruction: Value) {
        let Some(&first) = function.operands(instruction).first() else { return };
        match function.operation(instruction) {
            Operation::Return => self.add_result(function.function(), function, solver, first),
            Operation::Store(_) => {
                let variable = function.as_global(function.operand(instruction, 1));
                if let Some(variable) = variable.filter(|&it| self.module.globals[it].as_variable().is_some()) {
                    self.add_result(variable, function, solver, first);
                }
            }
            _ => function
                .as_global(first)
                .into_iter()
                .for_each(|callee| self.add_call(callee, function, solver, instruction)),
        }
    }
}

/// The address of a thread's variable does not, nor that of a block.
fn means_the_same_everywhere(module: &Module, pool: &ConstantPool, id: llc_ir::ConstantId) -> bool {
    let mut pending = vec![id];
    while let Some(id) = pending.pop() {
        let is_local = matches!(pool[id], llc_ir::Constant::BlockAddress { .. } | llc_ir::Constant::Metadata(_));
        if is_local || pool[id].global().is_some_and(|global| module.globals[global].thread_local.is_some()) {
            return false;
        }
        pending.extend(pool[id].operands());
    }
    true
}

/// Leaves the ranges of a function's result and arguments for later passes.
fn declare_ranges(module: &mut Module, function: GlobalId, summary: &Summary) {
    let declare = |set: &mut AttributeSet, ty: Type, cell: &Cell| {
        if let State::Within(range) = cell.state
            && ty.is_integer()
            && range.span() > 0
            && !set.has(AttributeKind::Range)
        {
            let (lower, upper) = (range.first().unsigned(), range.inverse().first().unsigned());
            *set = set.with([Attribute::Known(AttributeKind::Range, AttributeValue::Range { ty, lower, upper })]);
        }
    };
    let (signature, arguments) = (module.signature(function), summary.arguments.as_deref().unwrap_or_default());
    if !summary.results.iter().chain(arguments).any(|cell| matches!(cell.state, State::Within(_))) {
        return;
    }
    let Some(old) = module.globals[function].as_function().map(|it| it.attributes) else { return };
    let new = attributes::edited(module, old, |list| {
        summary.results.iter().take(1).for_each(|cell| declare(&mut list.result, signature.result, cell));
        for (index, cell) in arguments.iter().enumerate() {
            declare(attributes::parameter_mut(list, index), signature.parameters[index], cell);
        }
    });
    module.globals[function].as_function_mut().into_iter().for_each(|it| it.attributes = new);
}

/// What a function did through an argument that is now a constant address, it does to other memory.
fn widen_effects(module: &mut Module, functions: &mut Functions, summaries: &SecondaryMap<GlobalId, Summary>) {
    let has_fixed_address = |&function: &GlobalId| {
        let mut cells = summaries[function].arguments.iter().flatten().zip(&module.signature(function).parameters);
        cells.any(|(cell, ty)| matches!(cell.state, State::Constant(_)) && ty.element().is_pointer())
    };
    let mut affected = EntitySet::<GlobalId>::new();
    affected.extend(functions.ids().into_iter().filter(has_fixed_address));
    for global in affected.iter() {
        let old = module.globals[global].as_function().expect("it is a function").attributes;
        let new = widened(module, old);
        module.globals[global].as_function_mut().expect("it is a function").attributes = new;
    }
    for function in functions.iter_mut().filter(|_| !affected.is_empty()) {
        let is_affected = |&call: &Value| function.direct_callee(call).is_some_and(|it| affected.contains(it));
        let calls: Vec<Value> = function.all_instructions().filter(is_affected).collect();
        for call in calls {
            let new = widened(module, function.call_site(call).attributes);
            function.call_site_mut(call).attributes = new;
        }
    }
}

fn widened(module: &Module, old: AttributeListId) -> AttributeListId {
    let effects = module.attributes[old].function.memory();
    let through_arguments = Region::Arguments.of(effects);
    let wider = effects.0 | Region::Errno.with(through_arguments).0 | Region::Other.with(through_arguments).0;
    if wider == effects.0 {
        return old;
    }
    let memory = Attribute::integer(AttributeKind::Memory, wider);
    attributes::edited(module, old, |list| list.function = list.function.with([memory]))
}
