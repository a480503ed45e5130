//! The pipeline: every pass, in the order in which it runs.
//!
//! A row gives the pass's name and its other names, the title of its dumps, the levels at which it runs, the form that
//! it needs and, after `=>`, the one that it establishes, and its function. Dumps, timing and verification all follow
//! from the row, so no pass implements them.

use std::fmt;
use std::ops::RangeInclusive;

use llc_aarch64 as aarch64;
use llc_ir::{Changed, Result};
use llc_ir_passes::codegen as ir;
use llc_isel as isel;
use llc_machine_ir::OptLevel::{self, O0, O1, O3};
use llc_machine_ir::{Options, RegisterAllocator, Stage};
use llc_machine_passes::{debug, entry, frame, late, layout, records, schedule, ssa};
use llc_mir::Keyword;
use llc_regalloc as regalloc;
use llc_x86_64 as x86;

use crate::manager::Unit;

/// `"names", "title", levels, Ir, function` is a pass on LLVM IR, and `.., Stage, function` one on machine functions;
/// `function(target)` is also given the target. `Unit::method` reaches everything.
macro_rules! pass {
    ($names:literal, $title:literal, $levels:expr, $needs:ident $(=> $gives:ident)?, $($run:tt)+) => {
        Pass {
            names: $names,
            title: $title,
            levels: $levels,
            allocators: &[],
            is_on_request: false,
            needs: form!($needs),
            gives: form!($($gives)? $needs),
            run: runner!($needs, $($run)+),
            on_ir: on_ir!($needs, $($run)+),
        }
    };
}

macro_rules! runner {
    ($needs:ident, Unit::$method:ident) => {
        |unit| unit.$method()
    };
    (Ir, $run:path) => {
        |unit| $run(&mut unit.ir_context())
    };
    ($needs:ident, $($run:ident)::+ $(($($field:ident),+))?) => {
        |unit| $($run)::+(&mut unit.function, &mut unit.analyses $($(, unit.$field)+)?).into_result()
    };
}

macro_rules! on_ir {
    (Ir, Unit::$method:ident) => {
        None
    };
    (Ir, $run:path) => {
        Some($run)
    };
    ($($other:tt)*) => {
        None
    };
}

macro_rules! form {
    (Ir $($otherwise:ident)?) => {
        Form::Ir
    };
    ($stage:ident $($otherwise:ident)?) => {
        Form::Machine(Stage::$stage)
    };
}

macro_rules! pipeline {
    ($($kind:ident($($row:tt)*);)*) => { &[$(pipeline!(@$kind $($row)*)),*] };
    (@pass $($row:tt)*) => { Row::Pass(pass!($($row)*)) };
    (@allocator $($choice:ident)|+, $($row:tt)*) => {
        Row::Pass(Pass { allocators: &[$(RegisterAllocator::$choice),+], ..pass!($($row)*) })
    };
    (@on_request $($row:tt)*) => { Row::Pass(Pass { is_on_request: true, ..pass!($($row)*) }) };
    (@slot $slot:ident) => { Row::Slot(Slot::$slot) };
}

const ALL: RangeInclusive<OptLevel> = O0..=O3;

static PIPELINE: &[Row] = pipeline! {
    pass("verify", "Module Verifier", ALL, Ir, Unit::verify_input);
    pass("indirectbr-expand", "Expand indirectbr instructions", ALL, Ir, ir::indirect_branches::run);
    pass("gc-lowering", "Lower Garbage Collection Instructions", ALL, Ir, ir::collector::lowering::run);
    on_request("gc-info-printer", "Print Garbage Collector Information", ALL, Ir, Unit::list_roots);
    pass("shadow-stack-gc-lowering", "Shadow Stack GC Lowering", ALL, Ir, ir::collector::shadow_stack::run);
    pass("lowerinvoke|lower-invoke", "Lower invoke and unwind, for unwindless code generators", ALL, Ir, ir::invokes::run);
    pass("ee-instrument", "Instrument function entry/exit", ALL, Ir, ir::entry_exit::before_inlining);
    pass("post-inline-ee-instrument", "Instrument function entry/exit (post inlining)", ALL, Ir,
        ir::entry_exit::after_inlining);
    pass("pre-isel-intrinsic-lowering", "Pre-ISel Intrinsic Lowering", ALL, Ir, ir::memory_intrinsics::run);
    pass("expandvp", "Expand vector predication intrinsics", ALL, Ir, ir::predication::run);
    pass("expand-fixed-point", "Expand fixed-point intrinsics", ALL, Ir, ir::fixed_point::run);
    pass("lower-constant-intrinsics", "Lower constant intrinsics", ALL, Ir, ir::constant_intrinsics::run);
    pass("unreachableblockelim", "Remove unreachable blocks from the CFG", ALL, Ir, ir::unreachable_blocks::run);
    pass("expand-large-div-rem", "Expand large div/rem", ALL, Ir, ir::wide_division::run);
    pass("expand-large-fp-convert|expand-ir-insts", "Expand large fp convert", ALL, Ir, ir::wide_conversion::run);
    pass("atomic-expand", "Expand Atomic instructions", ALL, Ir, ir::atomics::run);
    pass("scalarize-masked-mem-intrin", "Scalarize Masked Memory Intrinsics", ALL, Ir, ir::masked_memory::run);
    pass("expand-reductions", "Expand reduction intrinsics", ALL, Ir, ir::reductions::run);
    pass("loop-reduce", "Loop Strength Reduction", O1..=O3, Ir, ir::loop_reduce::run);
    on_request("mergeicmps", "Merge contiguous icmps into a memcmp", O1..=O3, Ir, ir::compare_chains::run);
    pass("expand-memcmp|expandmemcmp", "Expand memcmp() to load/stores", O1..=O3, Ir, ir::memory_compare::run);
    pass("replace-with-veclib", "Replace intrinsics with calls to vector library", O1..=O3, Ir, ir::vector_library::run);
    pass("tlshoist", "TLS Variable Hoist", O1..=O3, Ir, ir::thread_local_hoisting::run);
    pass("partially-inline-libcalls", "Partially inline calls to library functions", O1..=O3, Ir, ir::square_root::run);
    pass("select-optimize", "Optimize selects", O1..=O3, Ir, ir::selects::run);
    pass("codegenprepare", "CodeGen Prepare", O1..=O3, Ir, ir::prepare::run);
    on_request("consthoist", "Constant Hoisting", O1..=O3, Ir, ir::constant_hoisting::run);
    pass("dwarf-eh-prepare|dwarfehprepare", "Exception handling preparation", ALL, Ir, ir::resume::run);
    pass("safe-stack", "Safe Stack instrumentation pass", ALL, Ir, ir::safe_stack::run);
    pass("stack-protector", "Insert stack protectors", ALL, Ir, ir::stack_protector::run);
    pass("lower-emutls", "Add __emutls_[vt]. variables for emulated TLS model", ALL, Ir, ir::emulated_tls::run);

    pass("irtranslator", "IRTranslator", ALL, Ir => Translated, Unit::translate);
    pass("interleaved-access", "Interleaved Access Pass", O1..=O3, Translated, isel::interleave::run(target));
    pass("legalizer", "Legalizer", ALL, Translated => Legal, isel::legalize::run(target));
    pass("combiner", "Combine generic instructions", O1..=O3, Legal, isel::combine::run(target));
    pass("regbankselect", "RegBankSelect", ALL, Legal => Classified, isel::classify::run(target));
    pass("instruction-select|x86-isel|aarch64-isel", "InstructionSelect", ALL, Classified => Selected, isel::select::run(target));
    pass("finalize-isel", "Finalize ISel and expand pseudo-instructions", ALL, Selected, isel::finalize::run(target));

    on_request("early-tailduplication", "Early Tail Duplication", O1..=O3, Selected, ssa::tail_duplication::run);
    pass("opt-phis", "Optimize machine instruction PHIs", O1..=O3, Selected, ssa::phis::run);
    pass("stack-coloring", "Merge disjoint stack slots", O1..=O3, Selected, ssa::stack_coloring::run);
    on_request("localstackalloc", "Local Stack Slot Allocation", O1..=O3, Selected, ssa::base_registers::run(target));
    on_request("early-ifcvt", "Early If-Conversion", O1..=O3, Selected, ssa::if_conversion::run(target));
    on_request("machine-combiner", "Machine InstCombiner", O1..=O3, Selected, ssa::combining::run(target));
    pass("early-machinelicm", "Early Machine Loop Invariant Code Motion", O1..=O3, Selected, ssa::hoisting::run);
    pass("machine-cse", "Machine Common Subexpression Elimination", O1..=O3, Selected, ssa::common_subexpressions::run);
    pass("machine-sink", "Machine code sinking", O1..=O3, Selected, ssa::sinking::run);
    pass("peephole-opt", "Peephole Optimizations", O1..=O3, Selected, ssa::peephole::run);
    slot(BeforeAllocation);
    on_request("detect-dead-lanes", "Detect Dead Lanes", ALL, Selected, regalloc::dead_lanes::run);
    pass("dead-mi-elimination", "Remove dead machine instructions", O1..=O3, Selected, ssa::dead_code::run);
    on_request("lrshrink", "Live Range Shrink", O1..=O3, Selected, ssa::range_shrinking::run);
    on_request("removeredundantdebugvalues", "Remove Redundant DEBUG_VALUE analysis", O1..=O3, Selected,
        Unit::drop_redundant_records);

    on_request("reg-usage-propagation", "Register Usage Information Propagation", ALL, Selected, Unit::propagate_usage);
    on_request("processimpdefs", "Process Implicit Definitions", ALL, Selected, regalloc::undefined::run);
    pass("phi-node-elimination", "Eliminate PHI nodes for register allocation", ALL, Selected => NoPhis,
        regalloc::phi_elimination::run);
    pass("twoaddressinstruction", "Two-Address instruction pass", ALL, NoPhis => Tied, regalloc::two_address::run);
    pass("livedebugvars", "Debug Variable Analysis", ALL, Tied, debug::events::run);
    pass("liveintervals", "Live Interval Analysis", O1..=O3, Tied, Unit::find_intervals);
    pass("register-coalescer|simple-register-coalescing", "Register Coalescer", O1..=O3, Tied, Unit::coalesce);
    on_request("rename-independent-subregs", "Rename Disconnected Subregister Components", ALL, Tied,
        regalloc::webs::run);
    on_request("machine-scheduler", "Machine Instruction Scheduler", O1..=O3, Tied, schedule::before_allocation(target));
    allocator(Fast, "regallocfast|ra-fast", "Fast Register Allocator", ALL, Tied => Allocated, regalloc::fast::run);
    allocator(Basic, "regallocbasic|ra-basic", "Basic Register Allocator", ALL, Tied => Assigned, regalloc::basic::run);
    allocator(Greedy, "greedy|ra-greedy", "Greedy Register Allocator", ALL, Tied => Assigned, regalloc::greedy::run);
    allocator(Pbqp, "regallocpbqp|ra-pbqp", "PBQP Register Allocator", ALL, Tied => Assigned, regalloc::pbqp::run);
    allocator(Ion, "ion|ra-ion", "Ion Register Allocator", ALL, Tied => Allocated, regalloc::ion::run);
    allocator(Basic | Greedy | Pbqp, "virtregrewriter", "Virtual Register Rewriter", ALL, Assigned => Allocated,
        regalloc::rewriter::run);
    pass("machine-cp", "Machine Copy Propagation Pass", O1..=O3, Allocated, regalloc::copy_propagation::run);
    pass("stack-slot-coloring", "Stack Slot Coloring", O1..=O3, Allocated, regalloc::slot_coloring::run);
    on_request("machinelicm", "Machine Loop Invariant Code Motion", O1..=O3, Allocated, late::hoisting::run);
    slot(AfterAllocation);

    pass("postra-machine-sink", "PostRA Machine Sink", O1..=O3, Allocated, frame::copy_sinking::run);
    on_request("post-RA-sched", "Post RA list latency scheduler", O1..=O3, Allocated,
        schedule::with_renaming(target));
    on_request("postmisched", "PostRA Machine Instruction Scheduler", O1..=O3, Allocated,
        schedule::after_allocation(target));
    on_request("break-false-deps", "BreakFalseDeps", O1..=O3, Allocated, schedule::false_dependences::run(target));
    pass("livedebugvalues", "Live DEBUG_VALUE analysis", ALL, Allocated, debug::spans::run);
    pass("shrink-wrap", "Shrink Wrapping analysis", O1..=O3, Allocated, frame::shrink_wrap::run(target));
    pass("prologepilog", "Prologue/Epilogue Insertion & Frame Finalization", ALL, Allocated => Framed,
        frame::prologue_epilogue::run(target));
    on_request("machine-latecleanup", "Machine Late Instructions Cleanup Pass", O1..=O3, Framed,
        late::cleanup::run(target));
    pass("branch-folder", "Control Flow Optimizer", O1..=O3, Framed, layout::branch_folding::run);
    pass("tailduplication", "Tail Duplication", O1..=O3, Framed, layout::tail_duplication::run);
    pass("postrapseudos", "Post-RA pseudo instruction expansion pass", ALL, Framed => Expanded,
        frame::pseudos::run(target));
    pass("block-placement", "Branch Probability Basic Block Placement", O1..=O3, Expanded, layout::placement::run);
    on_request("block-placement-stats", "Basic Block Placement Stats", O1..=O3, Expanded, layout::statistics::run);
    slot(AfterPlacement);
    pass("xray-instrumentation", "Insert XRay ops", ALL, Expanded, records::xray::run(module, target));
    pass("patchable-function", "Implement the 'patchable-function' attribute", ALL, Expanded,
        entry::make_patchable(module));
    slot(BeforeEmission);
    // No pass from here on may write a register that the function has left alone.
    on_request("reg-usage-collector|RegUsageInfoCollector", "Register Usage Information Collector", ALL, Expanded,
        Unit::collect_usage);
    pass("machine-outliner", "Machine Outliner", O1..=O3, Expanded, Unit::outline);
    pass("implicit-null-checks", "Implicit null checks", O1..=O3, Expanded, records::null_checks::run(target));
    pass("stackmap-liveness", "StackMap Liveness Analysis", ALL, Expanded, records::live_outs::run(target));
    pass("machine-sanmd", "Machine Sanitizer Binary Metadata", ALL, Expanded, records::sanitizer_metadata::run);
    pass("cfi-instr-inserter", "Check CFA info and insert CFI instructions if needed", ALL, Expanded,
        frame::unwind::run);
    pass("asm-printer|x86-asm-printer|aarch64-asm-printer", "Assembly Printer", ALL, Expanded, Unit::encode);
    pass("branch-relaxation", "Branch relaxation pass", ALL, Expanded, Unit::relax);
    on_request("free-machine-function", "Free MachineFunction", ALL, Expanded, Unit::free);
};

/// The target's own passes.
#[rustfmt::skip]
pub static X86_64: &[(Slot, Pass)] = &[
    (Slot::BeforeAllocation, pass!("x86-reuse-flags", "X86 Reuse Flags", O1..=O3, Selected, x86::peephole::compares::run)),
    (Slot::AfterAllocation, pass!("x86-fp-stackifier", "X86 FP Stackifier", ALL, Allocated, x86::x87::run)),
    (Slot::BeforeEmission, pass!("x86-shorten", "X86 Shorten Instructions", ALL, Expanded, x86::peephole::encodings::run)),
    (Slot::AfterAllocation, pass!("x86-issue-vzeroupper", "X86 vzeroupper inserter", ALL, Allocated,
        x86::upper_halves::run)),
    (Slot::AfterPlacement, pass!("fentry-insert", "Insert fentry calls", ALL, Expanded, x86::entry_hook::run)),
    (Slot::BeforeEmission, pass!("x86-indirect-branch-tracking", "X86 Indirect Branch Tracking", ALL, Expanded,
        x86::branch_tracking::run)),
];

#[rustfmt::skip]
pub static AARCH64: &[(Slot, Pass)] = &[
    (Slot::BeforeAllocation, pass!("aarch64-reuse-flags", "AArch64 Reuse Flags", O1..=O3, Selected,
        aarch64::peephole::compares::run)),
    (Slot::BeforeAllocation, pass!("aarch64-early-ldst-opt", "AArch64 early load / store optimization pass", O1..=O3,
        Selected, aarch64::peephole::memory::run)),
    (Slot::BeforeEmission, pass!("aarch64-ldst-opt", "AArch64 load / store optimization pass", O1..=O3, Expanded,
        aarch64::peephole::memory::run)),
    (Slot::BeforeEmission, pass!("aarch64-branch-targets", "AArch64 Branch Targets", ALL, Expanded,
        aarch64::branch_targets::run)),
];

/// A place at which a target adds passes of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    /// In SSA form, after the shared optimizations.
    BeforeAllocation,
    /// On physical registers, before the frame is laid out.
    AfterAllocation,
    /// On the final layout, before room for patches is put at the entry.
    AfterPlacement,
    /// After that.
    BeforeEmission,
}

enum Row {
    Pass(Pass),
    Slot(Slot),
}

/// How far a function has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Ir,
    Machine(Stage),
}

impl fmt::Display for Form {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Form::Ir => out.write_str("LLVM IR"),
            Form::Machine(stage) => write!(out, "machine code of the stage '{}'", stage.word()),
        }
    }
}

pub struct Pass {
    /// Separated by `|`.
    names: &'static str,
    pub title: &'static str,
    levels: RangeInclusive<OptLevel>,
    /// If there are any, it runs only with one of these.
    allocators: &'static [RegisterAllocator],
    /// It does not pay for its compile time, so it runs only if a flag asks for it.
    pub is_on_request: bool,
    pub needs: Form,
    pub gives: Form,
    pub run: Run,
    /// The same, if it needs nothing but the IR.
    on_ir: Option<RunOnIr>,
}

pub type RunOnIr = fn(&mut llc_ir_passes::Context) -> Result<Changed>;

pub type Run = fn(&mut Unit) -> Result<Changed>;

impl Pass {
    pub const fn outside_pipeline(names: &'static str, title: &'static str, needs: Stage, run: Run) -> Pass {
        let form = Form::Machine(needs);
        Pass {
            names,
            title,
            levels: ALL,
            allocators: &[],
            is_on_request: false,
            needs: form,
            gives: form,
            run,
            on_ir: None,
        }
    }

    /// Whether the code is right without it, as it is at `-O0`.
    pub fn is_optional(&self) -> bool {
        self.is_on_request || !self.levels.contains(&O0)
    }

    /// When it runs, in the words of the command line.
    pub fn condition(&self) -> String {
        if self.is_on_request {
            return "-enable-pass".into();
        }
        if self.allocators.is_empty() {
            return format!("-{:?} to -{:?}", self.levels.start(), self.levels.end());
        }
        let names: Vec<String> = self.allocators.iter().map(|it| format!("{it:?}").to_lowercase()).collect();
        format!("-regalloc={}", names.join(","))
    }

    pub fn runs_with(&self, options: &Options) -> bool {
        self.levels.contains(&options.level)
            && (self.allocators.is_empty() || self.allocators.contains(&options.allocator()))
    }

    pub fn name(&self) -> &'static str {
        self.names.split_once('|').map_or(self.names, |(first, _)| first)
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.names().any(|known| known == name)
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.names.split('|')
    }
}

/// The passes of all levels, with a target's own in their slots.
pub fn pipeline(target_passes: &'static [(Slot, Pass)]) -> Vec<&'static Pass> {
    let mut passes = Vec::new();
    for row in PIPELINE {
        match row {
            Row::Pass(pass) => passes.push(pass),
            Row::Slot(slot) => passes.extend(target_passes.iter().filter(|(at, _)| at == slot).map(|(_, pass)| pass)),
        }
    }
    passes
}

/// The names, title and function of each pass that the optimizer can run too.
pub fn on_ir() -> impl Iterator<Item = (&'static str, &'static str, RunOnIr)> {
    pipeline(&[]).into_iter().filter_map(|pass| Some((pass.names, pass.title, pass.on_ir?)))
}

/// Lets a pass that cannot fail return a plain [`Changed`].
trait IntoResult {
    fn into_result(self) -> Result<Changed>;
}

impl IntoResult for Changed {
    fn into_result(self) -> Result<Changed> {
        Ok(self)
    }
}

impl IntoResult for Result<Changed> {
    fn into_result(self) -> Result<Changed> {
        self
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::{O0, Pass, pipeline};
    use crate::targets::ARCHITECTURES;
    use crate::tools::TOOLS;

    fn names_cell(pass: &Pass) -> String {
        pass.names().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn the_manual_lists_exactly_the_pipeline() {
        let lines = include_str!("../docs/passes.md").lines().filter(|line| line.starts_with("| `"));
        let rows: Vec<Vec<&str>> = lines.map(|line| line.split('|').skip(1).map(str::trim).collect()).collect();
        let mut unclaimed: BTreeSet<&str> = rows.iter().map(|row| row[0]).collect();
        for architecture in ARCHITECTURES {
            let mut later_rows = rows.iter();
            for pass in pipeline(architecture.passes) {
                let name = pass.name();
                let row = later_rows.find(|row| row[0] == names_cell(pass));
                let row = row.unwrap_or_else(|| panic!("docs/passes.md lacks {name}, or has it out of order"));
                assert_eq!(row[2], if pass.levels.contains(&O0) { "0" } else { "1" }, "the level of {name}");
                let needs_flag = pass.is_on_request || !pass.allocators.is_empty();
                assert!(!needs_flag || row[3].starts_with("`-"), "docs/passes.md gives no flag for {name}");
                unclaimed.remove(row[0]);
            }
        }
        assert!(unclaimed.is_empty(), "docs/passes.md lists {unclaimed:?}, which no target has");
    }

    #[test]
    fn the_manual_names_every_tool() {
        for name in TOOLS.iter().map(|tool| tool.pass.name()) {
            let bare = name.trim_start_matches("print<").trim_end_matches('>');
            assert!(
                include_str!("../docs/inspection.md").contains(&format!("`{bare}`")),
                "docs/inspection.md lacks {name}"
            );
        }
    }
}
