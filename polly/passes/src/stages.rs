//! The passes. A stage fails only for what the user must mend; a region that it cannot take just stays as it is.

use std::path::Path;

use llc_ir::Statistic;
use llc_opt_analysis::Context;
use llc_opt_analysis::alias::AliasAnalysis;
use llc_opt_analysis::loop_form::{self, hints};
use llc_opt_core::{Library, View};
use llc_polly_model::detect::{self, SEEN};
use llc_polly_model::transform::{dead, expand, forward, scalars, simplify as simplification};
use llc_polly_model::{Refusal, Scop, Storage, print};

use crate::ast::checks::doubtful_pairs;
use crate::ast::{Ast, Checks, Order, Traits};
use crate::schedule::bands::Constraints;
use crate::schedule::cost::{self, Costs};
use crate::schedule::tree::Tree;
use crate::schedule::{MAX_STATEMENTS, Search};
use crate::session::{self, Candidate, Message, Regions, RemarkKind, Session};
use crate::{codegen, jscop, pictures};

pub type Outcome = Result<(), String>;

/// A nest with fewer iterations is not worth its checks.
const MIN_ITERATIONS: f64 = 4096.0;

macro_rules! statistics {
    ($($name:ident $pass:literal $description:literal;)*) => {
        $(static $name: Statistic = Statistic { pass: $pass, description: $description };)*
    };
}

statistics! {
    DETECTED "polly-detect" "Number of regions found";
    REFUSED "polly-detect" "Number of loop nests refused";
    MODELLED "polly-scops" "Number of statements modelled";
    SIMPLIFIED "polly-simplify" "Number of statements removed";
    FORWARDED "polly-optree" "Number of operand trees forwarded";
    MAPPED "polly-delicm" "Number of variables merged or mapped to array elements";
    TRIMMED "polly-dce" "Number of statements that lost dead iterations";
    EXPANDED "polly-mse" "Number of arrays and variables expanded";
    PRIVATIZED "polly-privatize" "Number of variables expanded";
    KEPT "polly-prune-unprofitable" "Number of regions kept";
    DEPENDENCES "polly-dependences" "Number of dependences";
    SCHEDULED "polly-opt-isl" "Number of regions with a new schedule";
    PLANNED "polly-ast" "Number of regions with new loops";
    GENERATED "polly-codegen" "Number of regions replaced";
}

/// Gives the loops one way in and one way around, in a function that has a nest.
pub fn prepare(session: &mut Session) -> Outcome {
    let loops = session.context.function.loops();
    if loops.iter().any(|of| session.takes_single_loops() || loops.parent(of).is_some()) {
        loop_form::simplify(session.context.module, session.context.function);
    }
    Ok(())
}

pub fn detect(session: &mut Session) -> Outcome {
    session.detect();
    session.print("Region", |view, it| {
        format!("  {}\n", print::joined(it.nest.region.blocks.iter().map(|&block| print::block(view, block)), ", "))
    });
    let (view, prints) = (session.context.view(), session.prints());
    for (header, refusal) in session.regions.refusals.iter().filter(|_| prints) {
        session.messages.push(Message::Listing(format!(
            "{} {}\n",
            session::describe(view, *header),
            session::explain(view, refusal)
        )));
    }
    Ok(())
}

pub fn model(session: &mut Session) -> Outcome {
    session.transform(&MODELLED, |_, _| Ok(0))
}

pub fn simplify(session: &mut Session) -> Outcome {
    session.transform(&SIMPLIFIED, |_, scop| simplification::run(scop))
}

pub fn forward_trees(session: &mut Session) -> Outcome {
    session.transform(&FORWARDED, forward::run)
}

pub fn map_scalars(session: &mut Session) -> Outcome {
    session.transform(&MAPPED, |_, scop| scalars::run(scop))
}

pub fn remove_dead_iterations(session: &mut Session) -> Outcome {
    session.transform(&TRIMMED, |_, scop| dead::run(scop).and_then(|count| simplification::run(scop).map(|_| count)))
}

pub fn expand_maximally(session: &mut Session) -> Outcome {
    session.transform(&EXPANDED, |_, scop| expand::maximally(scop))
}

pub fn privatize(session: &mut Session) -> Outcome {
    session.transform(
        &PRIVATIZED,
        |view, scop| if view.may_call(Library::Malloc) { expand::variables(scop) } else { Ok(0) },
    )
}

pub fn prune(session: &mut Session) -> Outcome {
    session.model();
    session.each(&KEPT, |session, candidate| {
        let (scop, options) = (candidate.model(), session.options);
        let is_deep = |extents: &Vec<f64>| extents.len() > 1 && extents.iter().product::<f64>() >= MIN_ITERATIONS;
        match cost::extents(scop)?.iter().any(is_deep) {
            _ if options.processes_unprofitable => Ok(1),
            _ if session.context.view().optimizes_for_size() => Err("its function is optimized for size".into()),
            true => Ok(1),
            false => Err("no statement in it runs often enough in two loops".into()),
        }
    });
    session.print("Model", |view, candidate| print::scop(view, candidate.model()));
    Ok(())
}

pub fn dependences(session: &mut Session) -> Outcome {
    session.find_dependences();
    session.print("Dependences", |_, it| print::dependences(it.dependences.as_deref().unwrap_or_default()));
    Ok(())
}

pub fn schedule(session: &mut Session) -> Outcome {
    session.find_dependences();
    session.each(&SCHEDULED, |session, candidate| {
        let (costs, options) = (costs(session.context, candidate)?, session.options);
        let overlaps = doubtful_pairs(costs.view, &mut AliasAnalysis::new(session.context), costs.scop)?;
        let outcome = Search { costs: &costs, constraints: constraints(candidate), options }.run(&overlaps)?;
        let estimate = |_: View| format!("would take {:.2} times as long with the best schedule found", outcome.ratio);
        session.remark(RemarkKind::Analysis, "Estimate", candidate.nest.region.entry(), estimate);
        let may_contract = !options.parallelizes && !options.expands_maximally;
        if may_contract
            && contract_idle_expansions(candidate.scop.as_mut().expect("it has been modelled"), &outcome.tree)
        {
            candidate.dependences = None;
        }
        (candidate.order, candidate.is_unprofitable, candidate.ast) =
            (Some(Order::Tree(outcome.tree)), !outcome.is_profitable, None);
        Ok(usize::from(outcome.is_profitable))
    });
    session.print("Schedule", |_, candidate| {
        let mut text = String::new();
        if let Some(Order::Tree(tree)) = &candidate.order {
            tree.print(2, &mut text);
        }
        text
    });
    Ok(())
}

/// One iteration of the loops along which a variable was expanded may still end before the next begins. Returns
/// whether an expansion has been undone, which adds dependences.
fn contract_idle_expansions(scop: &mut Scop, tree: &Tree) -> bool {
    let mut has_changed = false;
    for id in scop.arrays.keys() {
        let users: Vec<usize> = (0..scop.statements.len()).filter(|&it| scop.statements[it].touches(id)).collect();
        if let Storage::Expansion { depth, .. } = scop.arrays[id].storage
            && !users.is_empty()
            && tree.shared_original_loops(&users) >= depth
        {
            has_changed |= expand::contract(scop, id);
        }
    }
    has_changed
}

pub fn ast(session: &mut Session) -> Outcome {
    session.make_asts();
    session.print("New code", |_, candidate| candidate.ast.as_ref().map(Ast::to_string).unwrap_or_default());
    Ok(())
}

/// Later regions come first, so that what they use of earlier ones is replaced with those.
pub fn generate(session: &mut Session) -> Outcome {
    session.make_asts();
    let Regions { candidates, abandoned, .. } = std::mem::take(session.regions);
    for candidate in candidates.iter().rev() {
        if codegen::is_current(session.context.view(), candidate.model()) {
            session.remark(RemarkKind::Passed, "Optimized", candidate.nest.region.entry(), |_| {
                "has been given new loops".into()
            });
            let ast = candidate.ast.as_ref().expect("it has been made");
            codegen::run(session.context.module, session.context.function, candidate.model(), ast);
            session.context.count(&GENERATED, 1);
        }
    }
    for &latch in abandoned.iter().flat_map(|region| &region.outermost_latches) {
        hints::edit(session.context.module, session.context.function, latch, &[], &[(SEEN, None)]);
    }
    Ok(())
}

pub fn export(session: &mut Session) -> Outcome {
    session.model();
    let view = session.context.view();
    for scop in session.regions.candidates.iter().map(Candidate::model) {
        let path = jscop::path(view, scop, session.options, "");
        let text =
            jscop::export(view, scop).map_err(|reason| format!("cannot export '{}': {reason}", path.display()))?;
        write(&path, &text, &mut session.messages)?;
    }
    Ok(())
}

pub fn import(session: &mut Session) -> Outcome {
    session.find_dependences();
    let (view, options) = (session.context.view(), session.options);
    for candidate in &mut session.regions.candidates {
        let path = jscop::path(view, candidate.model(), options, &options.import_suffix);
        let text = std::fs::read_to_string(&path).map_err(|error| error.to_string());
        let times = text.and_then(|text| jscop::import(candidate.model(), constraints(candidate).dependences, &text));
        let times = times.map_err(|reason| format!("cannot import '{}': {reason}", path.display()))?;
        (candidate.order, candidate.is_unprofitable, candidate.ast) = (Some(Order::Imported(times)), false, None);
    }
    Ok(())
}

/// Writes `PREFIX.FUNCTION.dot`. A function without loops is not worth a window.
pub fn draw(session: &mut Session, prefix: &str, shows_code: bool, opens: bool) -> Outcome {
    session.detect();
    let (view, Regions { candidates, refusals, .. }) = (session.context.view(), &*session.regions);
    if opens && view.loops().is_empty() {
        return Ok(());
    }
    let regions: Vec<_> = candidates.iter().map(|candidate| &candidate.nest.region).collect();
    let path = format!("{prefix}.{}.dot", pictures::file_name(view));
    write(Path::new(&path), &pictures::graph(view, &regions, refusals, shows_code), &mut session.messages)?;
    if opens { pictures::show(Path::new(&path)) } else { Ok(()) }
}

fn write(path: &Path, text: &str, messages: &mut Vec<Message>) -> Outcome {
    messages.push(Message::Listing(format!("Writing '{}'...\n", path.display())));
    std::fs::write(path, text).map_err(|error| format!("cannot write '{}': {error}", path.display()))
}

fn costs<'a>(context: &'a Context, candidate: &'a Candidate) -> llc_isl::Result<Costs<'a>> {
    let (scop, unit, pivots) = (candidate.model(), context.target.vector_unit(), constraints(candidate).pivots()?);
    Ok(Costs { view: context.view(), scop, unit, extents: cost::extents(scop)?, pivots, overlaps: &[] })
}

fn constraints(candidate: &Candidate) -> Constraints<'_> {
    Constraints { scop: candidate.model(), dependences: candidate.dependences.as_ref().expect("they have been found") }
}

impl Session<'_, '_> {
    fn takes_single_loops(&self) -> bool {
        self.options.processes_unprofitable
    }

    fn detect(&mut self) {
        let revision = Some(self.context.function.revision());
        if self.regions.revision == revision {
            return;
        }
        let found =
            detect::detect(self.context.view(), &mut AliasAnalysis::new(self.context), self.takes_single_loops());
        self.context.count(&DETECTED, found.nests.len());
        self.context.count(&REFUSED, found.refusals.len());
        found.refusals.iter().for_each(|(header, refusal)| self.refuse(*header, refusal));
        let candidates = found.nests.into_iter().map(Candidate::new).collect();
        *self.regions = Regions { revision, candidates, refusals: found.refusals, abandoned: Vec::new() };
    }

    fn model(&mut self) {
        self.detect();
        self.each(&MODELLED, |session, candidate| {
            if candidate.scop.is_some() {
                return Ok(0);
            }
            let budget = session.context.cap(session.options.budget as usize) as u64;
            Ok(candidate
                .scop
                .insert(llc_polly_model::build(session.context.view(), &candidate.nest, budget)?)
                .statements
                .len())
        });
    }

    fn transform(
        &mut self,
        statistic: &'static Statistic,
        change: impl Fn(View, &mut Scop) -> llc_isl::Result<usize>,
    ) -> Outcome {
        self.model();
        self.each(statistic, |session, candidate| {
            let count = change(session.context.view(), candidate.scop.as_mut().expect("it has been modelled"))?;
            if count > 0 {
                candidate.forget_analyses();
            }
            Ok(count)
        });
        self.print("Model", |view, candidate| print::scop(view, candidate.model()));
        Ok(())
    }

    fn find_dependences(&mut self) {
        self.model();
        self.each(&DEPENDENCES, |session, candidate| match candidate.model().statements.len() {
            _ if candidate.dependences.is_some() => Ok(0),
            0 => Err("it has no effect".into()),
            count if count > MAX_STATEMENTS => Err("it has too many statements".into()),
            _ => {
                let found = llc_polly_model::dependences::of(session.context.view(), candidate.model())?;
                Ok(candidate.dependences.insert(found).len())
            }
        });
    }

    fn make_asts(&mut self) {
        self.find_dependences();
        self.each(&PLANNED, |session, candidate| {
            let is_new = candidate.ast.is_none();
            if is_new {
                candidate.ast = Some(session.make_ast(candidate)?);
            }
            Ok(usize::from(is_new))
        });
    }

    fn make_ast(&self, candidate: &Candidate) -> Result<Ast, Refusal> {
        const UNPROFITABLE: &str = "no schedule was found that would be clearly faster";
        let (scop, options) = (candidate.model(), self.options);
        let needs_reason = candidate.is_unprofitable && !options.processes_unprofitable;
        if needs_reason && !options.parallelizes && !options.strip_mines {
            return Err(UNPROFITABLE.into());
        }
        let original = Order::Tree(Tree::original(scop, &(0..scop.statements.len()).collect::<Vec<_>>(), 0, &[]));
        let order = candidate.order.as_ref().unwrap_or(&original);
        let spares_small_sizes = !options.processes_unprofitable && matches!(order, Order::Tree(_));
        let costs = spares_small_sizes.then(|| costs(self.context, candidate)).transpose()?;
        let checks = Checks::new(self.context.view(), &mut AliasAnalysis::new(self.context), scop, costs.as_ref())?;
        let ast = Ast::new(constraints(candidate), order, checks, options.parallelizes)?;
        if needs_reason && !ast.has(Traits::Threaded) && !ast.has(Traits::Strip) {
            Err(UNPROFITABLE.into())
        } else {
            Ok(ast)
        }
    }
}
