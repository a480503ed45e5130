//! For `-enable-ipra`: the order that compiles callees first, and the table in which they tell which registers they use.
//!
//! Each function has a *level* above those of its callees, except where a call closes a cycle. Jobs start in the order
//! of their levels, and a function learns only of lower ones, for which it waits. So what it learns does not depend on
//! timing, and whatever it waits for has been started.

use std::convert::Infallible;
use std::sync::OnceLock;

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use llc_ir::{Body, GlobalId, Module, Operation};
use llc_machine_ir::Units;
use llc_machine_passes::module::register_usage::is_final;

use crate::failure::catch_panic;
use crate::job_slots::JobSlots;
use crate::workers::{self, Work};

pub struct UsageTable {
    /// Zero for all but the functions that are compiled.
    levels: SecondaryMap<GlobalId, u32>,
    usages: PrimaryMap<GlobalId, OnceLock<Option<Units>>>,
}

impl UsageTable {
    /// Each of `functions` must come to [publish](UsageTable::publish), even if it fails.
    pub fn new(module: &Module, functions: &[GlobalId], threads: usize, job_slots: &JobSlots) -> UsageTable {
        let (mut callees, mut callers) = (SecondaryMap::new(), functions.iter());
        let order: Vec<usize> = (0..functions.len()).collect();
        let Ok(_) = workers::run(&CallSearch { module, functions, job_slots }, &order, threads, |found| {
            callees[*callers.next().expect("each function is one job")] = found;
            Ok::<(), Infallible>(())
        });
        UsageTable {
            levels: levels(functions, &callees),
            usages: module.globals.keys().map(|_| OnceLock::new()).collect(),
        }
    }

    pub fn level(&self, function: GlobalId) -> u32 {
        self.levels[function]
    }

    /// Only the first word on a function counts.
    pub fn publish(&self, function: GlobalId, usage: Option<Units>) {
        _ = self.usages[function].set(usage);
    }

    pub fn usage_for(&self, caller: GlobalId, callee: GlobalId) -> Option<Units> {
        if (1..self.level(caller)).contains(&self.level(callee)) { *self.usages[callee].wait() } else { None }
    }
}

/// A depth-first search. A callee that is still on the path has no level yet, and ends up above its caller.
fn levels(functions: &[GlobalId], callees: &SecondaryMap<GlobalId, Vec<GlobalId>>) -> SecondaryMap<GlobalId, u32> {
    let (mut levels, mut seen) = (SecondaryMap::new(), EntitySet::new());
    for &root in functions {
        let mut path = Vec::from_iter(seen.insert(root).then(|| (root, callees[root].iter())));
        while let Some((function, rest)) = path.last_mut() {
            if let Some(&callee) = rest.find(|&&callee| seen.insert(callee)) {
                path.push((callee, callees[callee].iter()));
            } else {
                levels[*function] = 1 + callees[*function].iter().map(|&callee| levels[callee]).max().unwrap_or(0);
                path.pop();
            }
        }
    }
    levels
}

struct CallSearch<'a> {
    module: &'a Module,
    functions: &'a [GlobalId],
    job_slots: &'a JobSlots,
}

impl Work for CallSearch<'_> {
    type State = Body;
    type Summary = ();
    type Output = Vec<GlobalId>;

    fn start(&self) -> Body {
        Body::default()
    }

    /// A body that cannot be read gets its error when it is compiled.
    fn run(&self, body: &mut Body, job: usize) -> Vec<GlobalId> {
        let search = || {
            self.module.load_body(self.functions[job], body).ok()?;
            let calls = body.all_instructions().filter(|&value| matches!(body.operation(value), Operation::Call(_)));
            let callees = calls.filter_map(|call| body.direct_callee(call));
            Some(callees.filter(|&callee| is_final(self.module, callee)).collect())
        };
        catch_panic(search).ok().flatten().unwrap_or_default()
    }

    fn finish(&self, _: Body) {}

    fn job_slots(&self) -> &JobSlots {
        self.job_slots
    }
}
