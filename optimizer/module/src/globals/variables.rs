//! Variables that are never read, never changed, or given only one other value.

use llc_ir::{Constant, ConstantId, ConstantPool, GlobalId, Statistic, Statistics, Type, UnnamedAddr};
use llc_opt_analysis::fold::Folder;
use llc_opt_core::{Program, cleanup};

use super::usage::{Access, Usage, is_static};

static UNREAD: Statistic = Statistic { pass: "globalopt", description: "writes to variables that are never read" };
static CONSTANT: Statistic = Statistic { pass: "globalopt", description: "variables made constant" };
static FORWARDED: Statistic = Statistic { pass: "globalopt", description: "loads of the only value that is stored" };

/// Returns whether the variable is now constant or unread, so that there is no more to be gained.
pub fn simplify(program: &mut Program, global: GlobalId, usage: &Usage, statistics: &mut Statistics) -> bool {
    let variable = &mut program.module.globals[global];
    if !usage.is_compared {
        variable.unnamed_addr = UnnamedAddr::Global;
    }
    let (ty, is_constant) = (variable.value_type, variable.as_variable().is_some_and(|it| it.is_constant));
    if is_constant {
        return false;
    }
    if usage.reads().next().is_none() {
        let writes: Vec<_> =
            usage.writes().filter(|it| it.only_writes_here && !keeps_memory_reachable(program, it)).collect();
        statistics.add(&UNREAD, writes.len());
        erase(program, writes);
        return true;
    }
    let initializer = program.module.globals[global].constants().next().expect("a local variable has an initializer");
    let only_value = usage.is_whole(ty).then(|| only_stored_value(program, usage)).flatten();
    let new_initializer = match only_value {
        Some(value) if matches!(program.module.constants[initializer], Constant::Undef | Constant::Poison) => {
            Some(value)
        }
        _ => usage.writes().all(|write| stores_again(program, initializer, write)).then_some(initializer),
    };
    if let Some(initializer) = new_initializer {
        let variable = program.module.globals[global].as_variable_mut().expect("it is a variable");
        (variable.initializer, variable.is_constant) = (Some(initializer), true);
        erase(program, usage.writes());
        statistics.add(&CONSTANT, 1);
    } else if let Some(value) = only_value {
        statistics.add(&FORWARDED, forward(program, usage, value));
    }
    new_initializer.is_some()
}

/// A leak checker takes memory for lost unless some variable points to it.
fn keeps_memory_reachable(program: &Program, write: &Access) -> bool {
    let (body, stored) = (write.body(program), write.body(program).operand(write.instruction, 0));
    body.ty(stored) == Type::PTR && !body.is_constant(stored)
}

fn erase<'a>(program: &mut Program, writes: impl IntoIterator<Item = &'a Access>) {
    for write in writes {
        let function = program.functions.get_mut(write.function).expect("it is a definition");
        if !function.is_removed(write.instruction) {
            cleanup::erase_with_operands(&program.module, function, write.instruction);
        }
    }
}

/// The constant that a plain store writes, in the pool of its function.
fn stored<'a>(program: &'a Program, write: &Access) -> Option<(&'a ConstantPool, ConstantId)> {
    let body = write.body(program);
    write.place.and(body.constant_id(body.operand(write.instruction, 0))).map(|id| (&body.constants, id))
}

/// Whether it stores what is there from the start.
fn stores_again(program: &Program, initializer: ConstantId, write: &Access) -> bool {
    let Some(((offset, ty), (source, value))) = write.place.zip(stored(program, write)) else { return false };
    let pool = &mut ConstantPool::default();
    let initial = Folder { module: &program.module, pool }.read_initializer(initializer, offset as u64, ty);
    initial == Some(pool.import(source, value))
}

/// The constant that all stores write, in the module's pool.
fn only_stored_value(program: &mut Program, usage: &Usage) -> Option<ConstantId> {
    let mut pool = ConstantPool::default();
    let mut values = usage.writes().map(|write| stored(program, write).map(|(source, id)| pool.import(source, id)));
    let first = values.next()??;
    let is_only = values.all(|value| value == Some(first)) && is_static(&program.module, &pool, first);
    is_only.then(|| program.module.constants.import(&pool, first))
}

/// Replaces the loads that follow the first store in its function, and returns their number.
fn forward(Program { module, functions }: &mut Program, usage: &Usage, value: ConstantId) -> usize {
    let Some(store) = usage.writes().next() else { return 0 };
    let function = functions.get_mut(store.function).expect("it is a definition");
    let (dominators, mut count) = (function.dominators(), 0);
    for load in usage.reads().filter(|load| load.function == store.function) {
        if function.is_available_before(&dominators, store.instruction, load.instruction) {
            let value = function.constants_mut().import(&module.constants, value);
            let value = function.constant_value(value);
            function.replace(load.instruction, value);
            count += 1;
        }
    }
    count
}
