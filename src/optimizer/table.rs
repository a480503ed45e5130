//! Every pass of the optimizer. Dumps, timing, bisection and `-list-passes` all follow from a row.

use llc_ir::{Changed, Result};
use llc_opt_analysis::globals::GlobalFacts;
use llc_opt_analysis::{ComponentContext, Context, ModuleContext};
use llc_opt_core::View;

/// A row: the names, separated by `|`; the title of its dumps; the words that it takes in angle brackets, each of which
/// may be negated by `no-` or, if it ends in `=`, takes a number; its job; its function.
macro_rules! table {
    ($($kind:ident($names:literal, $title:literal, $parameters:literal, $job:literal, $run:expr);)*) => {
        &[$(Row { names: $names, title: $title, parameters: $parameters, job: $job, run: table!(@$kind $run) }),*]
    };
    (@function $run:expr) => { Run::Function($run) };
    (@loop_pass $run:expr) => { Run::Loop($run) };
    (@component $run:expr) => { Run::Component($run) };
    (@module $run:expr) => { Run::Module($run) };
    (@required $run:expr) => { Run::RequiredModule($run) };
    (@memory_listing $run:expr) => { Run::MemoryListing($run) };
    (@listing $run:expr) => { Run::Listing($run) };
    (@drawing $run:expr) => { Run::Drawing($run) };
    (@stage $run:expr) => { Run::Polyhedral($run) };
    (@output $run:expr) => { Run::Output($run) };
}
pub(super) use table;

#[rustfmt::skip]
pub static ROWS: &[Row] = table! {
    // Peepholes
    function("aggressive-instcombine", "AggressiveInstCombinePass", "", "Merges narrow accesses and finds long idioms",
        llc_opt_combine::aggressive::run);
    function("bdce", "BDCEPass", "", "Removes work on bits that nothing reads", llc_opt_combine::bdce::run);
    function("div-rem-pairs", "DivRemPairsPass", "", "Brings a quotient and its remainder together",
        llc_opt_combine::div_rem_pairs::run);
    function("float2int", "Float2IntPass", "", "Computes exact floats as integers", llc_opt_combine::float2int::run);
    function("libcalls-shrinkwrap", "LibCallsShrinkWrapPass", "", "Skips calls that are only made for errno",
        llc_opt_combine::shrinkwrap::run);
    function("reassociate", "ReassociatePass", "", "Regroups sums, products and logic",
        llc_opt_combine::reassociate::run);
    function("dce", "DCEPass", "", "Erases unused instructions", llc_opt_combine::dce::run);
    function("instcombine", "InstCombinePass", "", "Rewrites instructions into cheaper, canonical ones",
        llc_opt_combine::instcombine::run);
    function("instsimplify", "InstSimplifyPass", "", "Replaces instructions by values that exist",
        llc_opt_combine::instsimplify::run);
    function("lower-expect", "LowerExpectIntrinsicPass", "", "Turns llvm.expect into branch weights",
        llc_opt_combine::lower_expect::run);

    // Memory and redundancy
    function("mem2reg", "PromotePass", "", "Turns stack slots into SSA values", llc_opt_memory::mem2reg::run);
    function("sroa", "SROAPass", "modify-cfg preserve-cfg", "Splits stack slots, and turns the pieces into SSA values",
        llc_opt_memory::sroa::run);
    function("early-cse", "EarlyCSEPass", "memssa", "Reuses values and loads along the dominator tree",
        llc_opt_memory::early_cse::run);
    function("gvn", "GVNPass", "pre load-pre", "Removes values and loads that are redundant on some or all paths",
        llc_opt_memory::gvn::run);
    function("dse", "DSEPass", "", "Removes stores that are never read or change nothing", llc_opt_memory::dse::run);
    function("memcpyopt", "MemCpyOptPass", "", "Removes and shortens chains of copies", llc_opt_memory::memcpyopt::run);
    function("mldst-motion", "MergedLoadStoreMotionPass", "", "Joins the stores of two branches behind them",
        llc_opt_memory::store_motion::run);
    memory_listing("aa-eval|print<aa>", "AAEvaluator", "", "Lists what each two accesses have in common",
        llc_opt_memory::listings::aliases);
    memory_listing("print<memoryssa>", "MemorySSAPrinterPass", "", "Lists the states of memory",
        llc_opt_memory::listings::memory_ssa);

    // Control flow and constants
    function("simplifycfg", "SimplifyCFGPass",
        "bonus-inst-threshold= forward-switch-cond switch-range-to-icmp switch-to-arithmetic switch-to-lookup keep-loops \
         hoist-common-insts sink-common-insts speculate-blocks simplify-cond-branch speculate-unpredictables",
        "Removes needless blocks, and makes selects, switches and tables of branches", llc_opt_control::simplify_cfg::run);
    function("sccp", "SCCPPass", "", "Propagates constants and ranges along the edges that can be taken",
        llc_opt_control::constants::run);
    module("ipsccp", "IPSCCPPass", "", "Propagates constants and ranges through calls and variables",
        llc_opt_control::constants::module::run);
    function("jump-threading", "JumpThreadingPass", "", "Leads edges past the branches that they decide",
        llc_opt_control::threading::run);
    function("correlated-propagation", "CorrelatedValuePropagationPass", "",
        "Simplifies instructions by the conditions above them", llc_opt_control::correlated::run);
    function("constraint-elimination", "ConstraintEliminationPass", "", "Decides comparisons from chains of others",
        llc_opt_control::constraints::run);
    function("adce", "ADCEPass", "", "Removes the instructions and branches that no effect depends on",
        llc_opt_control::dead_code::run);
    function("tailcallelim", "TailCallElimPass", "", "Marks tail calls, and makes loops of tail recursion",
        llc_opt_control::tail_calls::run);
    function("callsite-splitting", "CallSiteSplittingPass", "", "Copies a call for each way to it that tells of an argument",
        llc_opt_control::call_sites::run);

    // Loops
    function("loop-simplify", "LoopSimplifyPass", "", "Gives loops a preheader, one latch and exits of their own",
        llc_opt_loops::forms::simplify);
    function("lcssa", "LCSSAPass", "", "Makes values leave their loops through phis", llc_opt_loops::forms::close);
    loop_pass("loop-instsimplify", "LoopInstSimplifyPass", "", "Simplifies the instructions of loops",
        llc_opt_loops::simplify::instructions);
    loop_pass("loop-simplifycfg", "LoopSimplifyCFGPass", "", "Folds constant branches and merges blocks in loops",
        llc_opt_loops::simplify::control_flow);
    loop_pass("loop-rotate", "LoopRotatePass", "header-duplication", "Moves the test of a loop to its bottom",
        llc_opt_loops::rotate::run);
    loop_pass("licm", "LICMPass", "allowspeculation", "Moves code out of loops, and keeps memory in registers",
        llc_opt_loops::licm::run);
    loop_pass("simple-loop-unswitch|loop-unswitch", "SimpleLoopUnswitchPass", "trivial nontrivial",
        "Moves invariant branches ahead of loops", llc_opt_loops::unswitch::run);
    loop_pass("loop-idiom", "LoopIdiomRecognizePass", "", "Turns loops into memset, memcpy and memmove",
        llc_opt_loops::idiom::run);
    loop_pass("indvars", "IndVarSimplifyPass", "", "Widens and simplifies induction variables and exit tests",
        llc_opt_loops::indvars::run);
    loop_pass("loop-deletion", "LoopDeletionPass", "", "Deletes loops without an effect", llc_opt_loops::deletion::run);
    loop_pass("loop-unroll-full", "LoopFullUnrollPass", "O1 O2 O3", "Unrolls loops of small constant counts, and peels",
        llc_opt_loops::unroll::run_full);
    loop_pass("loop-unroll", "LoopUnrollPass", "O1 O2 O3 partial peeling runtime upperbound full-unroll-max=",
        "Unrolls loops, fully or by a factor", llc_opt_loops::unroll::run);
    loop_pass("loop-load-elim", "LoopLoadEliminationPass", "", "Hands stored values to the next iteration's loads",
        llc_opt_loops::forwarding::run);
    function("loop-sink", "LoopSinkPass", "", "Moves code into the cold blocks of loops, by a profile",
        llc_opt_loops::sink::run);
    listing("print<loops>", "LoopPrinterPass", "", "Prints the loops", llc_opt_loops::listings::loops);
    listing("print<scalar-evolution>", "ScalarEvolutionPrinterPass", "", "Prints expressions and loop counts",
        llc_opt_loops::listings::evolution);

    // Vectors
    loop_pass("loop-distribute", "LoopDistributePass", "all",
        "Splits off the parts of a loop that cannot be vectorized", llc_opt_vectors::loops::distribute::run);
    loop_pass("loop-vectorize", "LoopVectorizePass", "interleave-forced-only vectorize-forced-only",
        "Runs several iterations of a loop at once", llc_opt_vectors::loops::run);
    function("slp-vectorizer", "SLPVectorizerPass", "", "Does like operations side by side", llc_opt_vectors::slp::run);
    function("vector-combine", "VectorCombinePass", "", "Rewrites vector code by its costs",
        llc_opt_vectors::combine::run);

    // Call graphs
    component("inline", "InlinerPass", "threshold= hot-calls", "Inlines the calls that cost little",
        llc_opt_module::inline::run);
    component("function-attrs", "PostOrderFunctionAttrsPass", "", "Infers attributes from the code",
        llc_opt_module::inference::run);
    component("prune-eh", "PruneEHPass", "", "Removes the handling of exceptions that cannot occur",
        llc_opt_module::inference::prune_exceptions);

    // Modules
    required("always-inline", "AlwaysInlinerPass", "", "Inlines the calls that must be",
        llc_opt_module::inline::run_forced);
    module("rpo-function-attrs", "ReversePostOrderFunctionAttrsPass", "", "Infers norecurse from the callers",
        llc_opt_module::inference::run_top_down);
    module("inferattrs", "InferFunctionAttrsPass", "", "Gives library functions their attributes",
        llc_opt_module::stated_attributes::describe_library);
    required("forceattrs", "ForceFunctionAttrsPass", "", "Applies -force-attribute and -force-remove-attribute",
        llc_opt_module::stated_attributes::force);
    module("called-value-propagation", "CalledValuePropagationPass", "", "Finds what indirect calls can reach",
        llc_opt_module::globals::callees::run);
    module("globalopt", "GlobalOptPass", "", "Simplifies local variables and functions",
        llc_opt_module::globals::run);
    module("deadargelim", "DeadArgumentEliminationPass", "", "Removes unused parameters and results",
        llc_opt_module::signatures::dead::run);
    module("argpromotion", "ArgumentPromotionPass", "", "Passes values in place of pointers to them",
        llc_opt_module::signatures::promotion::run);
    module("elim-avail-extern", "EliminateAvailableExternallyPass", "", "Drops definitions that another module has",
        llc_opt_module::dead_globals::drop_foreign_definitions);
    module("globaldce", "GlobalDCEPass", "", "Removes the globals that nothing needs",
        llc_opt_module::dead_globals::run);
    module("constmerge", "ConstantMergePass", "", "Merges equal constants", llc_opt_module::globals::merging::run);
    module("strip-dead-prototypes", "StripDeadPrototypesPass", "", "Removes unused declarations",
        llc_opt_module::dead_globals::remove_prototypes);
    required("internalize", "InternalizePass", "", "Makes all definitions but main internal",
        llc_opt_module::linkage::internalize);
    required("strip-debug", "StripDebugInfoPass", "", "Removes debug information", llc_opt_module::stripping::run);
    required("instnamer", "InstructionNamerPass", "", "Names all values and blocks", llc_opt_module::names::name_all);
    required("annotation2metadata", "Annotation2MetadataPass", "", "Marks the instructions of annotated functions",
        llc_opt_module::annotations::attach);
    required("annotation-remarks", "AnnotationRemarksPass", "", "Reports how many of those are left",
        llc_opt_module::annotations::report);
    required("barrier", "BarrierNoopPass", "", "Has all functions finish the passes before it", |_| ());

    // Listings
    listing("print", "PrintFunctionPass", "", "Prints each function",
        |view| llc_ir::print::function(view.module, &view));
    listing("print<domtree>", "DominatorTreePrinterPass", "", "Prints the dominator tree",
        llc_opt_module::listings::dominators);
    listing("print<postdomtree>", "PostDominatorTreePrinterPass", "", "Prints the post-dominator tree",
        llc_opt_module::listings::post_dominators);
    listing("print<domfrontier>", "DominanceFrontierPrinterPass", "", "Prints the dominance frontiers",
        llc_opt_module::listings::frontiers);
    listing("print<branch-prob>", "BranchProbabilityPrinterPass", "", "Prints how likely each edge is",
        llc_opt_module::listings::probabilities);
    listing("print<block-freq>", "BlockFrequencyPrinterPass", "", "Prints how often each block runs",
        llc_opt_module::listings::frequencies);
    required("print-callgraph|print<callgraph>", "CallGraphPrinterPass", "", "Prints who calls whom",
        llc_opt_module::listings::call_graph);
    drawing("dot-cfg", "CFGPrinterPass", "", "Writes each function's graph to .NAME.dot",
        |view| llc_opt_module::listings::graph(view, true));
    drawing("dot-cfg-only", "CFGOnlyPrinterPass", "", "The same without the instructions",
        |view| llc_opt_module::listings::graph(view, false));
};

/// Parameters that `opt` prints in its pipelines, and that change nothing here. Each tunes or turns off work that the
/// pass does not do, or only saves time. One that ends in `=` takes a number.
const IDLE_PARAMETERS: &[(&str, &str)] = &[
    ("function-attrs", "skip-non-recursive-function-attrs"),
    ("globaldce", "vfe-linkage-unit-visibility"),
    ("instcombine", "max-iterations= no-verify-fixpoint"),
    ("loop-rotate", "prepare-for-lto no-prepare-for-lto"),
    ("mldst-motion", "no-split-footer-bb"),
    ("simplifycfg", "hoist-loads-stores-with-cond-faulting no-hoist-loads-stores-with-cond-faulting"),
];

#[derive(Clone, Copy)]
pub struct Row {
    pub names: &'static str,
    pub title: &'static str,
    pub parameters: &'static str,
    pub job: &'static str,
    pub run: Run,
}

#[derive(Clone, Copy)]
pub enum Run {
    Function(fn(&mut Context)),
    /// A function pass that needs `loop-simplify` and `lcssa` before it.
    Loop(fn(&mut Context)),
    Component(fn(&mut ComponentContext)),
    Module(fn(&mut ModuleContext)),
    /// One that bisection does not leave out.
    RequiredModule(fn(&mut ModuleContext)),
    /// Describes a function on standard error.
    Listing(fn(View) -> String),
    /// One that needs to know of the module's variables.
    MemoryListing(fn(View, &GlobalFacts) -> String),
    /// Describes a function in a file for Graphviz.
    Drawing(fn(View) -> String),
    /// A function pass that hands its results to the next of its kind.
    Polyhedral(super::polyhedral::Stage),
    /// Writes the module to a file.
    Output(
        fn(&mut llc_opt_core::Program, &crate::options::Options) -> std::result::Result<(), crate::failure::Failure>,
    ),
    /// One of the code generator's passes on IR.
    Preparation(fn(&mut llc_ir_passes::Context) -> Result<Changed>),
    Verify,
}

impl Row {
    pub fn name(&self) -> &'static str {
        self.names.split_once('|').map_or(self.names, |(first, _)| first)
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.names.split('|').any(|known| known == name)
    }

    /// Whether the program is as good without it. Such a pass leaves `optnone` functions alone.
    pub fn is_optional(&self) -> bool {
        matches!(self.run, Run::Function(_) | Run::Loop(_) | Run::Component(_) | Run::Module(_) | Run::Polyhedral(_))
    }

    pub fn is_listing(&self) -> bool {
        matches!(self.run, Run::Listing(_) | Run::MemoryListing(_) | Run::Drawing(_))
    }

    pub fn takes(&self, word: &str) -> bool {
        let (key, number) = word.split_once('=').map_or((word, None), |(key, number)| (key, Some(number)));
        self.parameters.split(' ').any(|known| match number {
            Some(number) => known.strip_suffix('=') == Some(key) && number.parse::<i64>().is_ok(),
            None => !known.is_empty() && (known == key || key.strip_prefix("no-") == Some(known)),
        })
    }

    pub fn ignores(&self, word: &str) -> bool {
        let key = word.trim_end_matches(|it: char| it.is_ascii_digit());
        let is_well_formed = key.ends_with('=') == (key.len() < word.len());
        let mut known = IDLE_PARAMETERS.iter().filter(|it| it.0 == self.name()).flat_map(|it| it.1.split(' '));
        is_well_formed && known.any(|it| it == key)
    }

    pub fn unit(&self) -> &'static str {
        match self.run {
            Run::Module(_) | Run::RequiredModule(_) | Run::Output(_) => "module",
            Run::Component(_) => "cgscc",
            Run::Loop(_) => "loop",
            Run::Function(_) | Run::Polyhedral(_) | Run::Verify => "function",
            Run::Listing(_) | Run::MemoryListing(_) | Run::Drawing(_) => "listing",
            Run::Preparation(_) => "codegen",
        }
    }
}

/// The table, and then the passes that prepare IR for code generation.
pub fn rows() -> impl Iterator<Item = Row> {
    let verify = Row { names: "verify", title: "VerifierPass", parameters: "", job: "Checks the IR", run: Run::Verify };
    let preparation = crate::passes::on_ir().map(|(names, title, run)| Row {
        names,
        title,
        parameters: "",
        job: title,
        run: Run::Preparation(run),
    });
    ROWS.iter().chain(super::polyhedral::ROWS).copied().chain([verify]).chain(preparation)
}

pub fn find(name: &str) -> Option<Row> {
    rows().find(|row| row.is_named(name))
}

/// For `-list-passes`.
pub fn catalogue() -> String {
    let line = |row: Row| {
        let parameters = if row.parameters.is_empty() { "".into() } else { format!(" <{}>", row.parameters) };
        format!("{:<28} {:<8} {}{parameters}\n", row.name(), row.unit(), row.job)
    };
    rows().map(line).collect()
}
