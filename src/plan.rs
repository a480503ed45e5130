//! Which passes a run takes each function through: all, those between a start and a stop, or those of a list.

use llc_ir::{Error, Result};

use crate::options::{Boundary, Options, OutlinerScope, PassListing, suggestion};
use crate::passes::{Form, Pass};
use crate::tools::TOOLS;

/// From this pass on, a function's state is in the encoder, and not in anything that MIR holds.
const FIRST_EMITTING_PASS: &str = "asm-printer";

const COLLECTOR: &str = "reg-usage-collector";
const PROPAGATION: &str = "reg-usage-propagation";
const OUTLINER: &str = "machine-outliner";
const RELEASE: &str = "free-machine-function";

/// Names of LLVM's that are no pass here, each with the reason.
#[rustfmt::skip]
const ABSENT_PASSES: &[(&str, &str)] = &[
    ("winehprepare|win-eh-prepare|funclet-layout|cfguard|cfguard-check|cfguard-dispatch|cfguard-longjmp",
        "is not supported yet: it serves Windows"),
    ("sjljehprepare|sjlj-eh-prepare|wasmehprepare|wasm-eh-prepare",
        "is not supported yet: it serves another model of exceptions"),
    ("machine-ore|machine-opt-remark-emitter",
        "does nothing by itself: it stands for the remarks, which -pass-remarks and its like ask for"),
    ("pass-instrumentation", "does nothing by itself: it stands for what is done around each pass, which -print-after, \
        -print-changed, -opt-bisect-limit and their like ask for"),
];

pub struct Plan {
    /// Every pass of the target, at any level.
    pipeline: Vec<&'static Pass>,
    /// How many of them come before the start.
    start: usize,
    pub passes: Vec<&'static Pass>,
    /// Whether the passes are those of `-run-pass`, which run at any level.
    pub is_list: bool,
    /// What follows once a function's product is made, and there is nothing left to watch or verify.
    pub release: Option<&'static Pass>,
    /// If the run stops between propagation and collection: the passes that find out what a function will use.
    pub rehearsal: Vec<&'static Pass>,
    pub outliner_scope: OutlinerScope,
}

impl Plan {
    pub fn new(pipeline: Vec<&'static Pass>, options: &Options) -> Result<Plan, String> {
        let is_named = options.listed_passes.is_some() || options.enabled_passes.iter().any(|name| name == OUTLINER);
        let mut plan = Plan {
            pipeline,
            start: 0,
            passes: Vec::new(),
            is_list: options.listed_passes.is_some(),
            release: None,
            rehearsal: Vec::new(),
            outliner_scope: match options.outliner_scope {
                OutlinerScope::SmallFunctions if is_named => OutlinerScope::Everywhere,
                scope => scope,
            },
        };
        if let Some(names) = &options.listed_passes {
            plan.passes = names.iter().map(|name| plan.listed(name)).collect::<Result<_, _>>()?;
        } else {
            let place = |boundary: &Option<Boundary>| boundary.as_ref().map(|it| plan.place(it, options)).transpose();
            let (start, stop) = (place(&options.start)?.unwrap_or(0), place(&options.stop)?);
            let passes = plan.pipeline.get(start..stop.unwrap_or(plan.pipeline.len()));
            (plan.passes, plan.start) = (passes.ok_or("the stop point comes before the start point")?.to_vec(), start);
        }
        for name in &options.enabled_passes {
            plan.find(name)?;
        }
        plan.passes.retain(|pass| plan.is_list || is_enabled(pass, options));
        for name in &options.disabled_passes {
            plan.disable(name)?;
        }
        let is_optimizers = |name: &str| options.optimizer.is_wanted() && crate::optimizer::table::find(name).is_some();
        let dumped = options.inspection.print_before.names.iter().chain(&options.inspection.print_after.names);
        for name in dumped.filter(|name| !is_optimizers(name)) {
            plan.find(name)?;
        }
        plan.release = plan.passes.pop_if(|pass| pass.is_named(RELEASE));
        if !plan.is_list && plan.has(PROPAGATION) && !plan.has(COLLECTOR) {
            plan.rehearse(options)?;
        }
        Ok(plan)
    }

    fn rehearse(&mut self, options: &Options) -> Result<(), String> {
        let is_disabled =
            |pass: &Pass| pass.is_optional() && options.disabled_passes.iter().any(|it| pass.is_named(it));
        let passes = self.pipeline[self.start..=self.find(COLLECTOR)?].iter().copied();
        self.rehearsal = passes.filter(|pass| is_enabled(pass, options) && !is_disabled(pass)).collect();
        if !self.rehearsal.last().is_some_and(|pass| pass.is_named(COLLECTOR)) {
            self.rehearsal.clear();
        }
        Ok(())
    }

    fn has(&self, name: &str) -> bool {
        self.passes.iter().any(|pass| pass.is_named(name))
    }

    pub fn needs_callees_first(&self) -> bool {
        self.has(PROPAGATION) || self.has(COLLECTOR)
    }

    pub fn collects_usage(&self) -> bool {
        self.has(COLLECTOR)
    }

    /// A function whose callers count on its usage must meet the collector, which checks that, before it is emitted.
    pub fn check_promise(&self) -> Result<()> {
        let is_past_collector = self.pipeline[..self.start].iter().any(|pass| pass.is_named(COLLECTOR));
        match self.has(COLLECTOR) || is_past_collector || !self.has(FIRST_EMITTING_PASS) {
            true => Ok(()),
            false => Err(Error::new("the code was made with -enable-ipra, and must be resumed with it")),
        }
    }

    /// How many passes come before the outliner, if that is among them.
    pub fn barrier(&self) -> Option<usize> {
        self.passes.iter().position(|pass| pass.is_named(OUTLINER))
    }

    fn disable(&mut self, name: &str) -> Result<(), String> {
        if !self.pipeline[self.find(name)?].is_optional() {
            return Err(format!("the pass '{name}' cannot be disabled: the code would be wrong without it"));
        }
        self.passes.retain(|pass| !(pass.is_named(name) && pass.is_optional()));
        Ok(())
    }

    /// The place of the first pass with this name.
    fn find(&self, name: &str) -> Result<usize, String> {
        self.pipeline.iter().position(|pass| pass.is_named(name)).ok_or_else(|| {
            if tools().any(|tool| tool.is_named(name)) {
                return format!("the pass '{name}' is not in the pipeline, and only -run-pass takes it");
            }
            if let Some((_, reason)) = ABSENT_PASSES.iter().find(|(names, _)| names.split('|').any(|it| it == name)) {
                return format!("the pass '{name}' {reason}");
            }
            if tools().any(|tool| tool.is_named(&format!("print<{name}>"))) {
                return format!("'{name}' is an analysis, and does nothing by itself; -run-pass takes 'print<{name}>'");
            }
            let names = self.pipeline.iter().copied().chain(tools()).flat_map(Pass::names);
            format!("there is no pass named '{name}'.{}", suggestion(name, names, ""))
        })
    }

    fn listed(&self, name: &str) -> Result<&'static Pass, String> {
        if let Some(tool) = tools().find(|tool| tool.is_named(name)) {
            return Ok(tool);
        }
        let place = self.find(name)?;
        self.check_before_emission(place + 1, name).map(|()| self.pipeline[place])
    }

    /// How many passes of the pipeline come before a boundary.
    fn place(&self, boundary: &Boundary, options: &Options) -> Result<usize, String> {
        let Boundary { name, instance, is_after } = boundary;
        self.find(name)?;
        let is_wanted =
            |pass: &Pass| pass.is_named(name) && is_enabled(pass, options) && pass.runs_with(&options.function);
        let places: Vec<usize> = (0..self.pipeline.len()).filter(|&place| is_wanted(self.pipeline[place])).collect();
        let place = match (places.get(*instance), places.len()) {
            (Some(place), _) => place + usize::from(*is_after),
            (None, 0) => return Err(format!("the pass '{name}' does not run with these flags")),
            (None, count) => return Err(format!("the instances of the pass '{name}' count from 0 to {}", count - 1)),
        };
        self.check_before_emission(place, name).map(|()| place)
    }

    fn check_before_emission(&self, place: usize, name: &str) -> Result<(), String> {
        match place <= self.find(FIRST_EMITTING_PASS)? {
            true => Ok(()),
            false => Err(format!("'{name}' is a part of emission; MIR ends before '{FIRST_EMITTING_PASS}'")),
        }
    }

    /// What `-debug-pass` shows: the passes of a function without `optnone`.
    pub fn listing(&self, listing: PassListing, options: &llc_machine_ir::Options) -> String {
        let passes = || self.passes.iter().chain(&self.release).filter(|pass| self.is_list || pass.runs_with(options));
        let mut text = format!("Pass Arguments: {}\n", passes().flat_map(|it| [" -", it.name()]).collect::<String>());
        if listing == PassListing::Structure {
            text += "  ModulePass Manager\n    FunctionPass Manager\n";
            text.extend(passes().flat_map(|pass| ["      ", pass.title, "\n"]));
        }
        text
    }

    /// Whether the pipeline's first pass, which verifies the input, is left out.
    pub fn skips_verifier(&self) -> bool {
        self.start > 0 || self.is_list
    }

    /// A function from the input must be as the passes before the start would have left it.
    pub fn check_start(&self, form: Form, options: &llc_machine_ir::Options) -> Result<()> {
        let skipped = self.pipeline[..self.start].iter().filter(|pass| pass.runs_with(options));
        let expected = skipped.map(|pass| pass.gives).max().unwrap_or(Form::Ir);
        if self.is_list || form == expected {
            return Ok(());
        }
        let advice = if self.start == 0 { "; say where to resume, with -start-after or -start-before" } else { "" };
        Err(Error::new(format!("the start point needs {expected}, and the input has {form}{advice}")))
    }

    /// A listed pass takes only the forms that it meets in the pipeline.
    pub fn check_listed(&self, pass: &Pass, form: Form) -> Result<()> {
        let mut tools = TOOLS.iter().filter(|tool| tool.pass.name() == pass.name());
        let suits_tool = matches!(form, Form::Machine(stage) if tools.any(|tool| tool.stages.contains(&stage)));
        match suits_tool || self.pipeline.iter().any(|row| row.name() == pass.name() && row.needs == form) {
            true => Ok(()),
            false => Err(Error::new(format!("the pass '{}' needs {}, and gets {form}", pass.name(), pass.needs))),
        }
    }
}

fn is_enabled(pass: &Pass, options: &Options) -> bool {
    !pass.is_on_request || options.enabled_passes.iter().any(|name| pass.is_named(name))
}

fn tools<'a>() -> impl Iterator<Item = &'a Pass> {
    TOOLS.iter().map(|tool| &tool.pass)
}

/// What `--list-passes` shows.
pub fn catalogue(pipeline: &[&Pass]) -> String {
    let row = |pass: &Pass, condition: &str| {
        let others = pass.names().skip(1).collect::<Vec<_>>().join(", ");
        let others = if others.is_empty() { others } else { format!(" (also {others})") };
        format!("  {:32} {condition:17} {}{others}\n", pass.name(), pass.title)
    };
    let pipeline: String = pipeline.iter().map(|pass| row(pass, &pass.condition())).collect();
    let tools: String = tools().map(|tool| row(tool, "-run-pass")).collect();
    format!("The pipeline, in order:\n{pipeline}\nOutside it:\n{tools}")
}
