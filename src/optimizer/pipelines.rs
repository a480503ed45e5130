//! The pipelines of the -O levels, in the syntax of `-passes`.
//!
//! They have LLVM's shape, for which front ends are tuned: clean-up and constants across the module; a walk up the call
//! graph that inlines and simplifies; vectorizing and unrolling; late clean-up. `@name` is an extension point.

use llc_opt_analysis::Level::{self, *};
use llc_polly::Position;

use crate::options::OptimizerOptions;

/// Each with the unit of the passes that it takes.
pub const EXTENSION_POINTS: &[(&str, &str)] = &[
    ("o0", "module"),
    ("pipeline-start", "module"),
    ("peephole", "function"),
    ("late-loop-optimizations", "function"),
    ("loop-optimizer-end", "function"),
    ("scalar-optimizer-late", "function"),
    ("cgscc-optimizer-late", "cgscc"),
    ("vectorizer-start", "function"),
    ("optimizer-last", "module"),
];

const CLEAN_UP: &str = "simplifycfg<switch-range-to-icmp>";

/// Each part that is wanted, and those without a condition, joined by commas.
macro_rules! list {
    ($($($wanted:ident =>)? $text:literal),* $(,)?) => {
        [$((true $(&& $wanted)?).then(|| format!($text))),*].into_iter().flatten().collect::<Vec<_>>().join(",")
    };
}

/// The text of `default<O2>` and its like.
pub fn named(name: &str, level: Level, options: &OptimizerOptions) -> Option<String> {
    let (simplification, optimization) = (module_simplification(level, options), optimization(level, options));
    Some(match name {
        "default" | "thinlto" | "lto" | "thinlto-pre-link" | "lto-pre-link" if level == O0 => {
            list!["@pipeline-start", "function(ee-instrument)", "always-inline", "@o0", "@optimizer-last"]
        }
        "default" | "thinlto" | "lto" | "lto-pre-link" => list!["{simplification}", "{optimization}"],
        "thinlto-pre-link" => list!["{simplification}", "@optimizer-last"],
        _ => return None,
    })
}

fn module_simplification(level: Level, options: &OptimizerOptions) -> String {
    let (is_o3, inlines, simplification) = (level == O3, !options.inlines_nothing, simplification(level, options));
    let threshold = match level {
        O3 => 250,
        Os => 50,
        Oz => 5,
        _ => 225,
    };
    let hot_calls = if is_o3 { ";hot-calls" } else { "" };
    let early =
        list!["ee-instrument", "lower-expect", "simplifycfg", "sroa", "early-cse", is_o3 => "callsite-splitting"];
    let polly = options.polly.pipeline_at(Position::Early);
    let (has_polly, polly) = (polly.is_some(), polly.unwrap_or_default());
    let walk = list![
        inlines => "inline<threshold={threshold}{hot_calls}>",
        "function({simplification})",
        "function-attrs",
        "@cgscc-optimizer-late",
    ];
    list![
        "annotation2metadata,forceattrs,inferattrs,@pipeline-start",
        "function({early})",
        "ipsccp,called-value-propagation,globalopt",
        "function(mem2reg,instcombine,@peephole,{CLEAN_UP})",
        has_polly => "{polly}",
        "always-inline",
        "cgscc(devirt<4>({walk}))",
        is_o3 => "argpromotion",
        "deadargelim,globalopt,globaldce",
    ]
}

/// What each function gets once its callees have been inlined.
fn simplification(level: Level, options: &OptimizerOptions) -> String {
    let (is_full, is_fast, unrolls) = (level != O1, matches!(level, O2 | O3), !options.unrolls_nothing);
    let unswitching = if level == O3 { "nontrivial" } else { "no-nontrivial" };
    let (duplication, speed) = (header_duplication(level), speed(level));
    list![
        "sroa,early-cse<memssa>",
        is_full => "jump-threading,correlated-propagation",
        "{CLEAN_UP},instcombine",
        is_full => "aggressive-instcombine",
        is_fast => "libcalls-shrinkwrap",
        "@peephole",
        is_full => "tailcallelim",
        "{CLEAN_UP},reassociate",
        is_full => "constraint-elimination",
        "licm<no-allowspeculation>,loop-rotate<{duplication}>,licm",
        "simple-loop-unswitch<{unswitching}>,{CLEAN_UP},instcombine",
        "loop-idiom,indvars,@late-loop-optimizations,loop-deletion",
        unrolls => "loop-unroll-full<{speed}>",
        "@loop-optimizer-end,sroa",
        is_full => "vector-combine,mldst-motion,gvn",
        "sccp,bdce,instcombine,@peephole",
        is_full => "jump-threading,correlated-propagation",
        "adce,memcpyopt",
        is_full => "dse,licm",
        "@scalar-optimizer-late",
        "simplifycfg<switch-range-to-icmp;hoist-common-insts;sink-common-insts>,instcombine,@peephole",
    ]
}

fn optimization(level: Level, options: &OptimizerOptions) -> String {
    let (duplication, speed, unrolls) = (header_duplication(level), speed(level), !options.unrolls_nothing);
    let vectorizes_loops = !options.vectorizes_no_loops;
    let forced_only = if matches!(level, O1 | Oz) { "<vectorize-forced-only>" } else { "" };
    let vectorizes_blocks = level != O1 && !options.vectorizes_no_blocks;
    let forwards_stores = level != O1;
    let polly = options.polly.pipeline_at(Position::BeforeVectorizer);
    let (has_polly, polly) = (polly.is_some(), polly.unwrap_or_default());
    let each_function = list![
        "loop-rotate<{duplication}>,loop-deletion,loop-distribute",
        vectorizes_loops => "loop-vectorize{forced_only}",
        forwards_stores => "loop-load-elim",
        "early-cse,instcombine",
        "simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-lookup;no-keep-loops;hoist-common-insts;\
         sink-common-insts>",
        vectorizes_blocks => "slp-vectorizer",
        "vector-combine,instcombine",
        unrolls => "loop-unroll<{speed}>",
        "sroa<preserve-cfg>,instcombine,licm,loop-sink,instsimplify,div-rem-pairs,tailcallelim,{CLEAN_UP}",
    ];
    list![
        "elim-avail-extern,rpo-function-attrs",
        "function(float2int,lower-constant-intrinsics,@vectorizer-start)",
        has_polly => "{polly}",
        "function({each_function})",
        "@optimizer-last,globaldce,constmerge,annotation-remarks",
    ]
}

fn header_duplication(level: Level) -> &'static str {
    if level == Oz { "no-header-duplication" } else { "header-duplication" }
}

/// The size levels unroll as -O2 does, as far as the functions' own attributes let them.
fn speed(level: Level) -> &'static str {
    match level {
        O1 => "O1",
        O3 => "O3",
        _ => "O2",
    }
}
