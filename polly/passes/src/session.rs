//! What a stage is given, and what lasts from one stage to the next.

use llc_ir::{Block, Statistic};
use llc_opt_analysis::Context;
use llc_opt_core::View;
use llc_polly_model::dependences::Dependence;
use llc_polly_model::detect::{Nest, Region};
use llc_polly_model::{Refusal, Scop, print};

use crate::Options;
use crate::ast::{Ast, Order};

/// Those of one function.
#[derive(Default)]
pub struct Regions {
    /// That of the function when they were found.
    pub(crate) revision: Option<u64>,
    pub(crate) candidates: Vec<Candidate>,
    /// The loops that cannot be modelled, by their headers.
    pub(crate) refusals: Vec<(Block, Refusal)>,
    /// Those that a later stage has given up.
    pub(crate) abandoned: Vec<Region>,
}

/// Each part rests on those before it.
pub(crate) struct Candidate {
    pub nest: Nest,
    pub scop: Option<Scop>,
    pub dependences: Option<Vec<Dependence>>,
    pub order: Option<Order>,
    /// Whether the new order is no reason by itself to make new code.
    pub is_unprofitable: bool,
    pub ast: Option<Ast>,
}

#[derive(Clone, Copy, Debug)]
pub enum RemarkKind {
    Passed,
    Missed,
    Analysis,
}

pub enum Message {
    Listing(String),
    Remark { kind: RemarkKind, name: &'static str, text: String },
}

pub struct Session<'a, 'b> {
    pub context: &'a mut Context<'b>,
    pub options: &'a Options,
    pub regions: &'a mut Regions,
    pub wants_remarks: bool,
    pub messages: Vec<Message>,
}

impl Candidate {
    pub fn new(nest: Nest) -> Candidate {
        Candidate { nest, scop: None, dependences: None, order: None, is_unprofitable: false, ast: None }
    }

    pub fn model(&self) -> &Scop {
        self.scop.as_ref().expect("it has been modelled")
    }

    pub fn forget_analyses(&mut self) {
        (self.dependences, self.order, self.ast) = (None, None, None);
    }
}

/// "the loop at line 12 of function 'f'"
pub(crate) fn describe(view: View, header: Block) -> String {
    let lines = view.instructions(header).filter_map(|it| view.resolve_location(view.location(it))).map(|it| it.line);
    let place =
        lines.filter(|&line| line > 0).last().map_or_else(|| print::block(view, header), |line| format!("line {line}"));
    format!("the loop at {place} of function '{}'", view.module.globals[view.function.function()].display_name())
}

impl Session<'_, '_> {
    pub(crate) fn remark(
        &mut self,
        kind: RemarkKind,
        name: &'static str,
        header: Block,
        text: impl FnOnce(View) -> String,
    ) {
        if self.wants_remarks {
            let view = self.context.view();
            self.messages.push(Message::Remark {
                kind,
                name,
                text: format!("{} {}", describe(view, header), text(view)),
            });
        }
    }

    pub(crate) fn refuse(&mut self, header: Block, refusal: &Refusal) {
        self.remark(RemarkKind::Missed, "Refused", header, |view| explain(view, refusal));
    }

    /// Does something for each candidate, and gives up those for which it fails. Its results are counted.
    pub(crate) fn each(
        &mut self,
        statistic: &'static Statistic,
        mut work: impl FnMut(&mut Self, &mut Candidate) -> Result<usize, Refusal>,
    ) {
        for mut candidate in std::mem::take(&mut self.regions.candidates) {
            match work(self, &mut candidate) {
                Ok(count) => {
                    self.context.count(statistic, count);
                    self.regions.candidates.push(candidate);
                }
                Err(refusal) => {
                    self.refuse(candidate.nest.region.entry(), &refusal);
                    self.regions.abandoned.push(candidate.nest.region);
                }
            }
        }
    }

    pub(crate) fn prints(&self) -> bool {
        self.context.parameters.switch("print", false)
    }

    /// Lists each candidate, if the pass has the parameter `print`.
    pub(crate) fn print(&mut self, what: &str, text: impl Fn(View, &Candidate) -> String) {
        let view = self.context.view();
        for candidate in self.regions.candidates.iter().filter(|_| self.context.parameters.switch("print", false)) {
            let heading = describe(view, candidate.nest.region.entry());
            self.messages.push(Message::Listing(format!("{what} of {heading}:\n{}", text(view, candidate))));
        }
    }
}

pub(crate) fn explain(view: View, refusal: &Refusal) -> String {
    let culprit = refusal.culprit.map(|it| format!(": {}", llc_ir::print::instruction(view.module, &view, it).trim()));
    format!("is left as it is, because {}{}", refusal.reason, culprit.unwrap_or_default())
}
