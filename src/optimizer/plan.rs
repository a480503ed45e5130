//! Turns the flags into the passes that will run, grouped by the unit that they work on.

use std::fmt;

use llc_ir::{Intrinsic, Module};
use llc_opt_analysis::{Level, Parameters};

use super::syntax::{self, Element};
use super::table::{self, Row, Run};
use super::{EXTENSION_POINTS, Optimizer, pipelines, polyhedral};
use crate::failure::Failure;
use crate::options::{LEVELS, Options, one_of, suggestion};
use crate::settings::Settings;
use crate::targets::Architecture;

/// What `require<...>` and `invalidate<...>` may name. Analyses are computed on request, so neither does anything.
const ANALYSES: &str = "aa all basic-aa block-freq branch-prob callgraph domtree globals-aa lcg loops memoryssa \
    no-op-function no-op-module opt-remark-emit postdomtree profile-summary scalar-evolution scoped-noalias-aa \
    should-not-run-function-passes target-ir target-lib-info targetir targetlibinfo tbaa verify";

/// The levels run these only if their remarks are asked for.
const ANNOTATION_PASSES: [&str; 2] = ["annotation2metadata", "annotation-remarks"];

/// An index into [`Plan::passes`]. The same pass with the same parameters has one, wherever it occurs.
pub type PassId = usize;

pub struct Pass {
    pub row: Row,
    pub parameters: Parameters,
}

pub enum Step {
    /// On the module; within a walk, on a component.
    Pass(PassId),
    /// Each function goes through all of these.
    Functions(Vec<PassId>),
    /// Each component of the call graph goes through all of these, callees first, and again while indirect calls become
    /// direct, at most so many more times.
    Walk(Vec<Step>, u32),
}

#[derive(Default)]
pub struct Plan {
    pub passes: Vec<Pass>,
    pub steps: Vec<Step>,
    /// What runs ahead of each loop pass.
    pub loop_forms: Vec<PassId>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Unit {
    Module,
    /// With the number of repeats.
    Component(u32),
    Function,
}

struct Planner<'a> {
    options: &'a Options,
    plan: Plan,
    /// Whether the text is that of a level, and not the user's.
    is_built_in: bool,
    /// Whether a pass may join the walk that the plan ends in.
    is_in_walk: bool,
}

impl Plan {
    pub fn new(options: &Options, module: &Module) -> Result<Plan, String> {
        let mut planner = Planner { options, plan: Plan::default(), is_built_in: false, is_in_walk: false };
        for text in &options.optimizer.pipelines() {
            let elements = syntax::parse(text)?;
            // Some flags add module passes to what `polly` stands for.
            let has_polly = elements.iter().any(|element| element.text == "polly");
            let unit = elements.first().filter(|_| !has_polly).map_or(Unit::Module, unit_of);
            planner.add_all(&elements, unit)?;
            planner.is_in_walk = false;
        }
        let forms = ["loop-simplify", "lcssa"].into_iter().filter_map(table::find);
        planner.plan.loop_forms = forms.map(|row| planner.intern(row, Parameters::default())).collect();
        if planner.plan.scheduled().any(|row| matches!(row.run, Run::Polyhedral(_))) {
            polyhedral::load_library()?;
        }
        let is_coroutine = |global: &llc_ir::Global| global.intrinsic() == Some(Intrinsic::Coro);
        if planner.plan.changes_code() && module.globals.values().any(is_coroutine) {
            return Err("the module has coroutines, and the passes that split them are not supported".into());
        }
        Ok(planner.plan)
    }

    fn scheduled(&self) -> impl Iterator<Item = &Row> {
        fn collect(steps: &[Step]) -> Vec<PassId> {
            let of_step = |step: &Step| match step {
                Step::Pass(pass) => vec![*pass],
                Step::Functions(passes) => passes.clone(),
                Step::Walk(steps, _) => collect(steps),
            };
            steps.iter().flat_map(of_step).collect()
        }
        collect(&self.steps).into_iter().map(|pass| &self.passes[pass].row)
    }

    pub fn changes_code(&self) -> bool {
        self.scheduled().any(|row| !matches!(row.run, Run::Verify) && !row.is_listing())
    }

    /// Whether functions are described, which must happen in their order.
    pub fn has_listings(&self) -> bool {
        let prints = |pass: &Pass| matches!(pass.row.run, Run::Polyhedral(_)) && pass.parameters.switch("print", false);
        self.scheduled().any(Row::is_listing) || self.passes.iter().any(prints)
    }

    /// Marks the functions as the flags ask, and adds the globals that the code generator's passes need.
    pub fn prepare(&self, module: &mut Module, Optimizer { options, listener, .. }: Optimizer) -> Result<(), Failure> {
        if options.optimizer.passes.keeps_library_calls {
            llc_opt_module::stated_attributes::forbid_builtins(module);
        }
        let runs = |name: &str| self.scheduled().any(|row| row.name() == name);
        if crate::preparation::PASSES.iter().any(|name| runs(name)) {
            let architecture = Architecture::choose(options, &module.triple)?;
            let jobs = Settings::new(module, architecture, options, listener)?.jobs()?;
            crate::preparation::run(module, architecture, options, &runs, &jobs)?;
        }
        Ok(())
    }

    fn text_of(&self, steps: &[Step]) -> String {
        let pass = |&pass: &PassId| match &self.passes[pass] {
            Pass { row, parameters } if parameters.0.is_empty() => row.name().to_owned(),
            Pass { row, parameters } => format!("{}<{}>", row.name(), parameters.0.join(";")),
        };
        let step = |step: &Step| match step {
            Step::Pass(id) => pass(id),
            Step::Functions(passes) => format!("function({})", passes.iter().map(pass).collect::<Vec<_>>().join(",")),
            Step::Walk(steps, 0) => format!("cgscc({})", self.text_of(steps)),
            Step::Walk(steps, repeats) => format!("cgscc(devirt<{repeats}>({}))", self.text_of(steps)),
        };
        steps.iter().map(step).collect::<Vec<_>>().join(",")
    }
}

/// As `-passes` takes it.
impl fmt::Display for Plan {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text_of(&self.steps))
    }
}

/// The first element of a pipeline says what all of it works on.
fn unit_of(first: &Element) -> Unit {
    match table::find(first.text).or_else(|| table::find(first.name())).map(|row| row.run) {
        _ if matches!(first.name(), "loop" | "loop-mssa") => Unit::Function,
        _ if first.name() == "devirt" => Unit::Component(0),
        Some(Run::Component(_)) => Unit::Component(0),
        Some(Run::Function(_) | Run::Loop(_) | Run::Polyhedral(_) | Run::Preparation(_)) => Unit::Function,
        _ => Unit::Module,
    }
}

pub fn row_named(name: &str) -> Result<Row, String> {
    if name.starts_with("coro-") {
        return Err(format!("'{name}' is a pass for coroutines, which are not supported"));
    }
    table::find(name).ok_or_else(|| {
        format!("unknown pass name '{name}'.{}", suggestion(name, table::rows().map(|row| row.name()), ""))
    })
}

impl Planner<'_> {
    fn add_all(&mut self, elements: &[Element], unit: Unit) -> Result<(), String> {
        elements.iter().try_for_each(|element| self.add(element, unit))
    }

    fn add(&mut self, element: &Element, unit: Unit) -> Result<(), String> {
        let (name, first) = (element.name(), element.parameters().next().unwrap_or_default());
        if let Some(inner) = &element.inner {
            return self.add_nested(element, inner, unit);
        }
        if let Some(point) = name.strip_prefix('@').filter(|_| self.is_built_in) {
            return self.add_extensions(point, unit);
        }
        if matches!(name, "require" | "invalidate") {
            let is_known = ANALYSES.split_whitespace().any(|known| known == first);
            return if is_known { Ok(()) } else { Err(format!("unknown analysis '{first}'")) };
        }
        let is_unheard = self.is_built_in && ANNOTATION_PASSES.contains(&name) && !self.reports_annotations();
        if is_unheard || matches!(name, "no-op-module" | "no-op-cgscc" | "no-op-function" | "no-op-loop") {
            return Ok(());
        }
        if element.text == "polly" {
            return self.add_text(&polyhedral::pipeline(self.options), unit, true);
        }
        if unit == Unit::Module && pipelines::named(name, Level::O0, &self.options.optimizer).is_some() {
            let level = one_of(first, LEVELS).map_err(|reason| format!("for the pipeline '{name}': {reason}"))?;
            let text = pipelines::named(name, level, &self.options.optimizer).unwrap_or_default();
            return self.add_text(&text, unit, true);
        }
        self.add_pass(element, unit)
    }

    fn reports_annotations(&self) -> bool {
        self.options.inspection.remarks.analysis.as_ref().is_some_and(|pattern| pattern.is_match("annotation-remarks"))
    }

    fn add_text(&mut self, text: &str, unit: Unit, is_built_in: bool) -> Result<(), String> {
        let outer = std::mem::replace(&mut self.is_built_in, is_built_in);
        self.add_all(&syntax::parse(text)?, unit).map(|()| self.is_built_in = outer)
    }

    fn add_extensions(&mut self, point: &str, unit: Unit) -> Result<(), String> {
        assert!(EXTENSION_POINTS.iter().any(|&(name, _)| name == point), "'{point}' is an extension point");
        for (_, text) in self.options.optimizer.extensions.iter().filter(|(name, _)| *name == point) {
            if syntax::parse(text)?.iter().any(|element| {
                element.parameters().any(|word| one_of(word, LEVELS).is_ok()) && table::find(element.name()).is_none()
                    || element.name() == "module"
            }) {
                return Err(format!("the extension point '{point}' cannot hold a whole pipeline"));
            }
            self.add_text(text, unit, false)?;
        }
        Ok(())
    }

    fn add_nested(&mut self, element: &Element, inner: &[Element], outer: Unit) -> Result<(), String> {
        let repeats = || element.parameters().next()?.parse().ok();
        let unit = match element.name() {
            "module" => Unit::Module,
            "cgscc" => Unit::Component(0),
            "devirt" => Unit::Component(repeats().ok_or("'devirt' takes the number of repeats")?),
            "function" | "loop" | "loop-mssa" => Unit::Function,
            name => return Err(format!("'{name}' takes no nested pipeline")),
        };
        if unit < outer && !matches!((unit, outer), (Unit::Component(_), Unit::Component(_))) {
            return Err(format!("'{}' cannot be nested in a smaller unit", element.name()));
        }
        if outer == Unit::Module {
            self.is_in_walk = false;
        }
        match outer {
            Unit::Component(repeats) if unit == Unit::Function => self.add_in_walk(inner, repeats),
            _ => self.add_all(inner, unit),
        }
    }

    /// Plans `inner` for functions, and then moves that into the walk.
    fn add_in_walk(&mut self, inner: &[Element], repeats: u32) -> Result<(), String> {
        let (outer, is_in_walk) = (std::mem::take(&mut self.plan.steps), self.is_in_walk);
        self.add_all(inner, Unit::Function)?;
        let steps = std::mem::replace(&mut self.plan.steps, outer);
        self.is_in_walk = is_in_walk;
        self.walk(repeats).extend(steps);
        Ok(())
    }

    fn add_pass(&mut self, element: &Element, unit: Unit) -> Result<(), String> {
        let (row, mut words): (Row, Vec<String>) = match table::find(element.text) {
            Some(row) => (row, Vec::new()),
            None => (row_named(element.name())?, element.parameters().map(String::from).collect()),
        };
        words.retain(|word| !row.ignores(word));
        if let Some(word) = words.iter().find(|word| !row.takes(word)) {
            return Err(format!("invalid parameter '{word}' of the pass '{}'", row.name()));
        }
        let pass = self.intern(row, Parameters(words));
        let misplaced =
            || format!("'{}' is a {} pass, and stands among those of a smaller unit", row.name(), row.unit());
        match (row.run, unit) {
            // It changes the callers, so the walk stops for it.
            (Run::Module(_), Unit::Component(_)) if row.name() == "argpromotion" => self.push(Step::Pass(pass)),
            (Run::Module(_) | Run::RequiredModule(_) | Run::Output(_), Unit::Module) => self.push(Step::Pass(pass)),
            (Run::Component(_), Unit::Module) => self.push(Step::Walk(vec![Step::Pass(pass)], 0)),
            (Run::Component(_), Unit::Component(repeats)) => self.walk(repeats).push(Step::Pass(pass)),
            (Run::Module(_) | Run::RequiredModule(_) | Run::Output(_) | Run::Component(_), _) => {
                return Err(misplaced());
            }
            (_, Unit::Component(repeats)) => add_for_functions(self.walk(repeats), pass),
            _ => add_for_functions(&mut self.plan.steps, pass),
        }
        Ok(())
    }

    fn push(&mut self, step: Step) {
        self.is_in_walk = false;
        self.plan.steps.push(step);
    }

    fn walk(&mut self, repeats: u32) -> &mut Vec<Step> {
        if !(self.is_in_walk && matches!(self.plan.steps.last(), Some(Step::Walk(..)))) {
            self.plan.steps.push(Step::Walk(Vec::new(), repeats));
            self.is_in_walk = true;
        }
        let Some(Step::Walk(steps, _)) = self.plan.steps.last_mut() else { unreachable!("a walk has been begun") };
        steps
    }

    fn intern(&mut self, row: Row, parameters: Parameters) -> PassId {
        let passes = &mut self.plan.passes;
        passes.iter().position(|it| it.row.names == row.names && it.parameters == parameters).unwrap_or_else(|| {
            passes.push(Pass { row, parameters });
            passes.len() - 1
        })
    }
}

fn add_for_functions(steps: &mut Vec<Step>, pass: PassId) {
    match steps.last_mut() {
        Some(Step::Functions(passes)) => passes.push(pass),
        _ => steps.push(Step::Functions(vec![pass])),
    }
}
