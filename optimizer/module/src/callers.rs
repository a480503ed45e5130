//! The calls of each function, and whether they are all that can reach it.

use cranelift_entity::{EntitySet, SecondaryMap};
use llc_ir::{GlobalId, Value};
use llc_opt_analysis::call_graph::named_by_globals;
use llc_opt_core::{Program, Use};

#[derive(Clone, Copy)]
pub struct Call {
    pub caller: GlobalId,
    pub instruction: Value,
}

pub struct Callers {
    /// Those that have the function's type and convention.
    calls: SecondaryMap<GlobalId, Vec<Call>>,
    /// The local definitions that nothing else names.
    closed: EntitySet<GlobalId>,
}

impl Callers {
    pub fn of(program @ Program { module, functions }: &Program) -> Callers {
        let (mut calls, mut named) = (SecondaryMap::<_, Vec<Call>>::new(), named_by_globals(module));
        for function in functions.iter() {
            function.for_each_global(|global, operand| {
                let Some(header) = module.globals[global].as_function().filter(|header| header.has_body) else {
                    return;
                };
                for Use { user, index } in function.uses(operand) {
                    let site =
                        (index == 0 && function.direct_callee(user) == Some(global)).then(|| function.call_site(user));
                    let expected = (module.globals[global].value_type, header.convention);
                    match site.filter(|site| (site.function_type, site.convention) == expected) {
                        Some(_) => calls[global].push(Call { caller: function.function(), instruction: user }),
                        None => _ = named.insert(global),
                    }
                }
            });
        }
        let mut closed = EntitySet::new();
        let is_closed = |&global: &GlobalId| module.globals[global].linkage.is_local() && !named.contains(global);
        closed.extend(program.functions.ids().into_iter().filter(is_closed));
        Callers { calls, closed }
    }

    pub fn direct(&self, function: GlobalId) -> &[Call] {
        &self.calls[function]
    }

    /// `None` if it may be called in another way too.
    pub fn all_of(&self, function: GlobalId) -> Option<&[Call]> {
        self.closed.contains(function).then(|| self.direct(function))
    }
}
