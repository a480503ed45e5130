//! Walks the call graph from the callees up, in waves of components that do not depend on one another.
//!
//! A wave's functions are out of the program while workers have them, and the module changes only between waves. So
//! what a pass sees does not depend on the number of threads.

use llc_ir::{AttributeListId, GlobalId};
use llc_opt_analysis::call_graph::{CallGraph, References};
use llc_opt_analysis::{ComponentContext, Shared};
use llc_opt_core::{Function, Program, debug};
use llc_opt_module::inline::personalities;
use rustc_hash::FxHashMap;

use super::manager::{self, Manager, Parcel, Surroundings};
use super::plan::{Pass, Step};
use super::table::Run;
use super::watch::Subject;
use crate::failure::Failure;
use crate::reports::Measurements;

struct Component {
    #[expect(clippy::vec_box, reason = "the program keeps its functions in boxes")]
    members: Vec<Box<Function>>,
    new_attributes: FxHashMap<GlobalId, AttributeListId>,
}

impl Manager<'_> {
    pub(super) fn walk(
        self,
        steps: &[Step],
        repeats: u32,
        program: &mut Program,
        measurements: &mut Measurements,
    ) -> Result<(), Failure> {
        let (globals, mut references) = (self.global_facts(program, measurements), References::of(program));
        let graph = CallGraph::of(program);
        let waves = graph.waves();
        let borrowers = personalities::lend(&mut program.module, &graph, waves.iter().flatten());
        for wave in waves {
            let take = |ids: Vec<GlobalId>| ids.into_iter().filter_map(|id| program.functions.take(id)).collect();
            let taken: Vec<Vec<Box<Function>>> =
                wave.into_iter().map(take).filter(|it: &Vec<_>| !it.is_empty()).collect();
            let sizes: Vec<usize> = taken.iter().map(|it| it.iter().map(|it| it.instruction_count()).sum()).collect();
            let parcels: Vec<_> = taken.into_iter().map(Parcel::new).collect();

            let Program { module, functions } = &*program;
            let features_of = |function| self.targets.feature_names(module, function);
            let shared = Shared { features_of: &features_of, module, functions, references: references.counts() };
            let components = self.optimizer.run_jobs(&sizes, measurements, |job, measurements| {
                let mut component = Component { members: parcels[job].open(), new_attributes: FxHashMap::default() };
                let surroundings = &mut Surroundings { module, globals: &globals, measurements };
                self.run_on_component(steps, repeats, &mut component, &shared, surroundings).map(|()| component)
            })?;

            for Component { members, new_attributes } in components {
                for (global, attributes) in new_attributes {
                    program.module.globals[global].as_function_mut().expect("it is a function").attributes = attributes;
                }
                for function in members {
                    references.recount(&function);
                    program.functions.insert(function);
                }
            }
            references.drop_orphans(program);
        }
        personalities::take_back(program, &borrowers);
        program.retain_globals(|global| !references.is_dropped(global));
        Ok(())
    }

    fn run_on_component(
        self,
        steps: &[Step],
        repeats: u32,
        component: &mut Component,
        shared: &Shared,
        surroundings: &mut Surroundings,
    ) -> Result<(), Failure> {
        let mut progress: Vec<_> = component.members.iter().map(|it| self.start(shared.module, it)).collect();
        let resolved_calls =
            |component: &Component| component.members.iter().map(|it| it.resolved_calls()).sum::<u32>();
        for _ in 0..=repeats {
            let mut resolved = resolved_calls(component);
            for step in steps {
                match step {
                    Step::Pass(pass) => {
                        let before = resolved_calls(component);
                        self.run_component_pass(
                            &self.plan.passes[*pass],
                            component,
                            shared,
                            surroundings.measurements,
                        )?;
                        // The inliner deals with the calls that it resolves itself.
                        resolved += resolved_calls(component) - before;
                    }
                    Step::Functions(passes) => {
                        (component.members.iter_mut().zip(&mut progress)).try_for_each(|(function, progress)| {
                            self.run_passes(passes, function, progress, surroundings)
                        })?
                    }
                    Step::Walk(..) => unreachable!("walks do not nest"),
                }
            }
            if resolved_calls(component) == resolved {
                break;
            }
        }
        for (function, progress) in component.members.iter_mut().zip(&progress) {
            manager::compact(shared.module, function, progress, surroundings.measurements);
        }
        Ok(())
    }

    fn run_component_pass(
        self,
        pass: &Pass,
        Component { members, new_attributes }: &mut Component,
        shared: &Shared,
        measurements: &mut Measurements,
    ) -> Result<(), Failure> {
        let Run::Component(run) = pass.row.run else { unreachable!("it is planned so") };
        let (module, options, parameters) = (shared.module, &self.optimizer.options.optimizer.passes, &pass.parameters);
        if self.watcher.is_some_and(|watcher| !watcher.before(pass, Subject::Component(module, members))) {
            return Ok(());
        }
        let first = &module.globals[members[0].function()];
        let outcome = manager::perform(pass, measurements, |statistics| {
            run(&mut ComponentContext { shared, members, new_attributes, options, parameters, statistics });
            members.iter_mut().for_each(|function| debug::settle_records(function));
            Ok(())
        });
        let statistics = outcome.map_err(|failure| failure.in_function(first))?;
        self.watcher.inspect(|watcher| watcher.after(pass, Subject::Component(module, members), &statistics));
        members.iter().try_for_each(|function| {
            self.check(pass, module, function).map_err(|it| it.in_function(&module.globals[function.function()]))
        })
    }
}
