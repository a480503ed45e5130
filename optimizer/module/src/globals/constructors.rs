//! Runs at compile time the constructors that only store constants into variables.
//!
//! They are taken in the order in which they would run. After the first that must stay, only those that do nothing go.

use llc_ir::{Constant, ConstantId, ConstantPool, GlobalId, Linkage, Module, Operation, Statistic, Statistics, Type};
use llc_opt_analysis::call_graph::{is_exact, is_interposable};
use llc_opt_core::{Program, View};
use rustc_hash::FxHashMap;

use super::usage::is_static;

static EVALUATED: Statistic = Statistic { pass: "globalopt", description: "constructors run at compile time" };

/// How many members of aggregates the stores of one constructor may have rebuilt.
const MAX_WORK: u64 = 1 << 16;

/// A store of a constant of the constructor's pool.
struct Store {
    variable: GlobalId,
    offset: u64,
    value: ConstantId,
}

pub fn evaluate(program: &mut Program, statistics: &mut Statistics) {
    let Some(list) = program.module.find_global("llvm.global_ctors") else { return };
    let module = &program.module;
    let Some(initializer) = module.globals[list].constants().next() else { return };
    let entries = module.constants[initializer].operands().to_vec();
    let mut order: Vec<usize> = (0..entries.len()).collect();
    let priority = |place: usize| module.constants.as_integer(*module.constants[entries[place]].operands().first()?);
    order.sort_by_key(|&place| priority(place));

    let (mut is_kept, mut is_first) = (vec![true; entries.len()], true);
    for place in order {
        is_kept[place] = run(program, entries[place], is_first).is_none();
        is_first &= !is_kept[place];
    }
    let kept: Vec<ConstantId> =
        entries.iter().zip(is_kept).filter_map(|(&entry, is_kept)| is_kept.then_some(entry)).collect();
    statistics.add(&EVALUATED, entries.len() - kept.len());
    if kept.len() < entries.len() {
        set_entries(&mut program.module, list, kept);
    }
}

fn set_entries(module: &mut Module, list: GlobalId, entries: Vec<ConstantId>) {
    let (element, _) = module.types.as_array(module.globals[list].value_type).expect("the verifier has checked it");
    let (ty, global) = (module.types.array(element, entries.len() as u64), &mut module.globals[list]);
    // An empty list is then removed with all else that is unused.
    global.linkage = if entries.is_empty() { Linkage::Private } else { global.linkage };
    global.value_type = ty;
    let initializer = module.constants.intern(ty, Constant::Aggregate(entries.into()));
    global.as_variable_mut().expect("it is a variable").initializer = Some(initializer);
}

/// `None` if the entry must stay.
fn run(Program { module, functions }: &mut Program, entry: ConstantId, may_store: bool) -> Option<()> {
    let (fields, constants) = (module.constants[entry].operands(), &module.constants);
    let function = functions.get(constants[*fields.get(1)?].global().filter(|&it| !is_interposable(module, it))?)?;
    let stores = stores(function.view(module))?;
    let is_unconditional = fields.get(2).is_none_or(|&key| constants.is_zero(key));
    (stores.is_empty() || may_store && is_unconditional).then_some(())?;

    let mut pool = std::mem::take(&mut module.constants);
    let contents = perform(module, &mut pool, &function.constants, &stores);
    module.constants = pool;
    for (variable, content) in contents? {
        module.globals[variable].as_variable_mut()?.initializer = Some(content);
    }
    Some(())
}

/// All that the function does, if it is no more than stores.
fn stores(view: View) -> Option<Vec<Store>> {
    let store = |instruction| {
        let Operation::Store(access) = view.operation(instruction) else { return None };
        let (base, offset) = view.base_and_offset(view.operand(instruction, 1));
        let (variable, value) = (base.as_global(view)?, view.constant_id(view.operand(instruction, 0))?);
        let global = &view.module.globals[variable];
        let is_ours = global.as_variable().is_some_and(|it| !it.is_constant && !it.is_externally_initialized)
            && global.thread_local.is_none()
            && global.section.is_none()
            && is_exact(view.module, variable);
        (access.is_plain() && is_ours && is_static(view.module, &view.constants, value)).then_some(())?;
        Some(Store { variable, offset: offset.try_into().ok()?, value })
    };
    let end = Some(view.terminator(view.entry())).filter(|&end| view.operation(end) == Operation::Return)?;
    view.instructions(view.entry()).filter(|&it| it != end && !view.is_removable(it)).map(store).collect()
}

/// The new contents of the variables. `pool` is the module's, which has been taken out.
fn perform(
    module: &Module,
    pool: &mut ConstantPool,
    source: &ConstantPool,
    stores: &[Store],
) -> Option<FxHashMap<GlobalId, ConstantId>> {
    let (mut contents, mut writer) = (FxHashMap::default(), Writer { module, pool, work: 0 });
    for &Store { variable, offset, value } in stores {
        let old = contents.get(&variable).copied().or(module.globals[variable].constants().next())?;
        let value = writer.pool.import(source, value);
        contents.insert(variable, writer.write(old, offset, value)?);
    }
    Some(contents)
}

struct Writer<'a> {
    module: &'a Module,
    pool: &'a mut ConstantPool,
    work: u64,
}

impl Writer<'_> {
    /// `content` with the member at `offset` replaced, if it has one of that type. The readers bound how deep it goes.
    fn write(&mut self, content: ConstantId, offset: u64, value: ConstantId) -> Option<ConstantId> {
        let (module, ty) = (self.module, self.pool.ty(content));
        if offset == 0 && ty == self.pool.ty(value) {
            return Some(value);
        }
        let count = module.types.member_count(ty).filter(|_| module.types.is_aggregate(ty))?;
        self.work = self.work.checked_add(count).filter(|&work| work <= MAX_WORK)?;
        let member_type = |index| module.types.member(ty, index).unwrap_or(Type::VOID);
        let mut members: Vec<ConstantId> =
            (0..count).map(|index| self.pool.member(content, index, member_type(index))).collect::<Option<_>>()?;
        let index = (0..count).rfind(|&index| module.field_offset(ty, index) <= offset)?;
        members[index as usize] =
            self.write(members[index as usize], offset - module.field_offset(ty, index), value)?;
        Some(self.pool.intern(ty, Constant::Aggregate(members.into())))
    }
}
