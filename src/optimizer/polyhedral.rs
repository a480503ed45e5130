//! The passes of the polyhedral optimizer, and what they need of the tool: its options, its remarks and its files.

use std::path::{Path, PathBuf};

use llc_ir::{Body, Error};
use llc_opt_analysis::Context;
use llc_opt_core::Program;
use llc_polly::{Message, Regions, RemarkKind, Session, stages};

use super::manager::Manager;
use super::table::{Row, Run, table};
use crate::failure::Failure;
use crate::options::Options;
use crate::output;
use crate::watch::remarks::{Kind, Place, Remark};

pub type Stage = fn(&mut Session) -> stages::Outcome;

#[rustfmt::skip]
pub static ROWS: &[Row] = table! {
    stage("polly-prepare", "PollyPreparePass", "", "Gives the loops of a nest one entry and one latch",
        stages::prepare);
    stage("polly-detect", "PollyDetectPass", "print", "Finds the loop nests that are affine", stages::detect);
    stage("polly-scops", "PollyModelPass", "print", "Models them as integer sets", stages::model);
    stage("polly-simplify", "PollySimplifyPass", "print", "Removes statements without effect", stages::simplify);
    stage("polly-optree", "PollyForwardPass", "print", "Recomputes values instead of keeping them",
        stages::forward_trees);
    stage("polly-delicm", "PollyDeLICMPass", "print", "Maps variables back to array elements", stages::map_scalars);
    stage("polly-dce", "PollyDeadIterationsPass", "print", "Removes dead iterations", stages::remove_dead_iterations);
    stage("polly-mse", "PollyExpansionPass", "print", "Gives iterations their own copies of arrays",
        stages::expand_maximally);
    stage("polly-prune-unprofitable", "PollyPrunePass", "print", "Gives up flat and small nests", stages::prune);
    stage("polly-privatize", "PollyPrivatizePass", "print", "Expands the variables that prevent interchange",
        stages::privatize);
    stage("polly-dependences", "PollyDependencesPass", "print", "Finds the dependences", stages::dependences);
    stage("polly-opt-isl", "PollySchedulePass", "print", "Chooses a schedule", stages::schedule);
    stage("polly-export-jscop", "PollyExportPass", "", "Writes each model to a file", stages::export);
    stage("polly-import-jscop", "PollyImportPass", "", "Reads each schedule from a file", stages::import);
    stage("polly-ast", "PollyAstPass", "print", "Makes loops and run-time checks of the schedule", stages::ast);
    stage("polly-codegen", "PollyCodeGenerationPass", "", "Puts them beside the original", stages::generate);
    module("polly-outline", "PollyOutlinePass", "", "Hands parallel loops to OpenMP", llc_polly::outline::run);
    stage("dot-scops", "PollyPicturePass", "", "Writes the regions to scops.NAME.dot",
        |session| stages::draw(session, "scops", true, false));
    stage("dot-scops-only", "PollyPictureOnlyPass", "", "The same without the instructions",
        |session| stages::draw(session, "scopsonly", false, false));
    stage("view-scops", "PollyViewerPass", "", "Also opens that picture", |session| stages::draw(session, "scops",
        true, true));
    stage("view-scops-only", "PollyViewerOnlyPass", "", "The same without the instructions",
        |session| stages::draw(session, "scopsonly", false, true));
    stage("polly-view-cfg", "PollyResultViewerPass", "", "Writes cfg.NAME.dot, and opens it",
        |session| stages::draw(session, "cfg", true, true));
    output("polly-dump-before", "PollyDumpBeforePass", "", "Writes the module as the flag of this name asks",
        |program, options| dump(program, &options.optimizer.polly.dumps[0], "before"));
    output("polly-dump-after", "PollyDumpAfterPass", "", "The same",
        |program, options| dump(program, &options.optimizer.polly.dumps[1], "after"));
};

pub fn load_library() -> Result<(), String> {
    llc_polly::load().map_err(|reason| {
        format!("the polyhedral optimizer needs the isl library: {reason}. Install libisl23 (Debian, Ubuntu) or isl")
    })
}

/// What the name `polly` stands for in `-passes`.
pub fn pipeline(options: &Options) -> String {
    llc_polly::Options { is_enabled: true, ..options.optimizer.polly.clone() }.pipeline()
}

impl Manager<'_> {
    pub(super) fn run_stage(
        self,
        row: &Row,
        stage: Stage,
        context: &mut Context,
        regions: &mut Regions,
    ) -> Result<(), Failure> {
        let (options, listener) = (self.optimizer.options, self.optimizer.listener);
        let wants_remarks = options.inspection.remarks.are_wanted();
        let mut session =
            Session { context, options: &options.optimizer.polly, regions, wants_remarks, messages: Vec::new() };
        let outcome = stage(&mut session);
        for message in session.messages {
            match message {
                Message::Listing(text) => listener.report(&text),
                Message::Remark { kind, name, text } => {
                    let kind = match kind {
                        RemarkKind::Passed => Kind::Passed,
                        RemarkKind::Missed => Kind::Missed,
                        RemarkKind::Analysis => Kind::Analysis,
                    };
                    let place = Place { module: context.module, body: context.function, listener };
                    self.watcher.inspect(|it| it.deliver(&Remark::of_text(kind, row.name(), name, text), place));
                }
            }
        }
        outcome.map_err(|message| Error::new(message).into())
    }
}

fn dump(program: &mut Program, (is_own, others): &(bool, Vec<PathBuf>), when: &str) -> Result<(), Failure> {
    llc_opt_module::declarations::complete(program);
    let Program { module, functions } = &*program;
    let bodies: Vec<&Body> = functions.iter().map(|function| &**function).collect();
    let text = llc_ir::print::sorted_module_with(module, &bodies)?;
    let source = String::from_utf8_lossy(&module.source_name);
    let stem = Path::new(&*source).file_stem().unwrap_or_default().to_string_lossy();
    let own = is_own.then(|| PathBuf::from(format!("{stem}-{when}.ll")));
    own.iter().chain(others).try_for_each(|path| output::write(Some(path), text.as_bytes()))
}
