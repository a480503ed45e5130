//! `called-value-propagation`: finds the few functions that an indirect call can reach.
//!
//! The search goes back from the call, through phis and selects, the parameters and results of local functions, and
//! variables that hold nothing but addresses. One target makes the call direct, and several are listed as `!callees`.

use std::cell::LazyCell;

use cranelift_entity::SecondaryMap;
use llc_ir::{AttributeKind, Constant, GlobalId, NodeKind, Operation, Statistic, Type, Value};
use llc_opt_analysis::ModuleContext;
use llc_opt_analysis::call_graph::is_exact;
use llc_opt_core::attributes::{IN_MEMORY, SetEdits};
use llc_opt_core::{Program, View};

use super::usage::Usage;
use crate::callers::Callers;

static RESOLVED: Statistic = Statistic { pass: "called-value-propagation", description: "calls made direct" };
static LISTED: Statistic = Statistic { pass: "called-value-propagation", description: "calls given a list of callees" };

const MAX_TARGETS: usize = 4;
/// A search that meets more values gives up.
const MAX_VALUES: usize = 64;

type Usages = SecondaryMap<GlobalId, Option<Usage>>;

/// Most modules need neither analysis.
struct Search<'a> {
    program: &'a Program,
    callers: &'a dyn Fn() -> &'a Callers,
    usages: &'a dyn Fn() -> &'a Usages,
    /// Each with its function.
    values: Vec<(GlobalId, Value)>,
    targets: Vec<GlobalId>,
}

pub fn run(ModuleContext { program, statistics, .. }: &mut ModuleContext) {
    let (found, Program { module, functions }) = (find_all(program), &mut **program);
    for (caller, call, targets) in found {
        let caller = functions.get_mut(caller).expect("it is a definition");
        let addresses: Vec<Value> = targets.iter().map(|&target| caller.global(module, target)).collect();
        if let [only] = addresses[..] {
            caller.set_operand(call, 0, only);
            statistics.add(&RESOLVED, 1);
            continue;
        }
        let mut pool = llc_ir::ConstantPool::default();
        let name = |&target: &GlobalId| {
            let id = pool.intern(module.globals[target].pointer_type(), Constant::Global(target));
            caller.metadata_mut().add_constant(&pool, id)
        };
        let names: Vec<_> = targets.iter().map(name).collect();
        let list = caller.metadata_mut().add_node(NodeKind::Tuple, false, &names);
        caller.attach(call, module.intern_attachment_kind(b"callees"), list);
        statistics.add(&LISTED, 1);
    }
}

fn find_all(program: &Program) -> Vec<(GlobalId, Value, Vec<GlobalId>)> {
    let (callers, usages) = (LazyCell::new(|| Callers::of(program)), LazyCell::new(|| Usage::of_all(program)));
    let (callers, usages, mut found) = (&|| &*callers, &|| &*usages, Vec::new());
    for view in program.functions.iter().map(|function| function.view(&program.module)) {
        let is_indirect = |&it: &Value| view.operation(it).call_site().is_some() && !view.is_constant(view.callee(it));
        if view.attributes().function.has(AttributeKind::OptNone) || view.is_null_valid(Type::PTR) {
            continue;
        }
        for call in view.all_instructions().filter(is_indirect).filter(|&it| view.call_site(it).bundles.is_empty()) {
            let values = vec![(view.function(), view.callee(call))];
            let search = Search { program, callers, usages, values, targets: Vec::new() };
            found.extend(search.run().map(|targets| (view.function(), call, targets)));
        }
    }
    found
}

impl<'a> Search<'a> {
    fn run(mut self) -> Option<Vec<GlobalId>> {
        let mut place = 0;
        while let Some(&(function, value)) = self.values.get(place) {
            self.follow(self.view(function)?, value)?;
            place += 1;
        }
        self.targets.sort_unstable();
        Some(self.targets).filter(|targets| !targets.is_empty())
    }

    fn view(&self, function: GlobalId) -> Option<View<'a>> {
        Some(self.program.functions.get(function)?.view(&self.program.module))
    }

    fn add(&mut self, function: GlobalId, value: Value) -> Option<()> {
        if !self.values.contains(&(function, value)) {
            self.values.push((function, value));
        }
        (self.values.len() <= MAX_VALUES).then_some(())
    }

    /// To call a null or an undefined address is undefined.
    fn add_constant(&mut self, constant: &Constant) -> Option<()> {
        match *constant {
            Constant::Global(target) if self.targets.contains(&target) => {}
            Constant::Global(target) if self.program.module.globals[target].as_function().is_some() => {
                self.targets.push(target)
            }
            Constant::Zero | Constant::Undef | Constant::Poison => {}
            _ => return None,
        }
        (self.targets.len() <= MAX_TARGETS).then_some(())
    }

    fn follow(&mut self, view: View<'a>, value: Value) -> Option<()> {
        let (module, function) = (view.module, view.function());
        match view.operation(value) {
            Operation::Constant(id) => self.add_constant(&view.constants[id]),
            Operation::Phi => view.operands(value).iter().try_for_each(|&it| self.add(function, it)),
            Operation::Select => view.operands(value)[1..].iter().try_for_each(|&it| self.add(function, it)),
            Operation::Argument(index) if module.globals[function].linkage.is_local() => {
                (!view.attributes().parameter(index as usize).has_any(IN_MEMORY)).then_some(())?;
                (self.callers)().all_of(function)?.iter().try_for_each(|call| {
                    self.add(call.caller, self.view(call.caller)?.arguments_of(call.instruction)[index as usize])
                })
            }
            Operation::Call(_) | Operation::Invoke(_) => {
                let fits = |&it: &GlobalId| {
                    is_exact(module, it) && module.globals[it].value_type == view.call_site(value).function_type
                };
                let callee = self.view(view.direct_callee(value).filter(fits)?)?;
                (!callee.attributes().function.has(AttributeKind::Naked)).then_some(())?;
                let ends = callee.function.blocks().map(|block| callee.terminator(block));
                let mut returns = ends.filter(|&end| callee.operation(end) == Operation::Return);
                returns.try_for_each(|end| self.add(callee.function(), callee.operand(end, 0)))
            }
            Operation::Load(_) => {
                let variable =
                    view.as_global(view.operand(value, 0)).filter(|&it| module.globals[it].linkage.is_local())?;
                let is_address = module.globals[variable].value_type == Type::PTR;
                let usage =
                    (self.usages)()[variable].as_ref().filter(|usage| is_address && usage.is_whole(Type::PTR))?;
                self.add_constant(&module.constants[module.globals[variable].constants().next()?])?;
                usage
                    .writes()
                    .try_for_each(|it| self.add(it.function, it.body(self.program).operand(it.instruction, 0)))
            }
            _ => None,
        }
    }
}
