//! What the command line and a loop's metadata ask for.

use llc_ir::{AttachmentKind, Metadata};
use llc_opt_analysis::Context;
use llc_opt_analysis::loop_form::{self, Shape, hints};
use llc_opt_core::{Effect, View};

const MAX_LANES: u64 = 64;
const MAX_INTERLEAVE: u64 = 16;

#[derive(Clone, Copy)]
pub struct Request {
    /// Whatever it costs.
    pub is_forced: bool,
    pub lanes: Option<u32>,
    pub interleave: Option<u32>,
    /// Whether no iteration is said to depend on another through memory.
    pub is_parallel: bool,
}

impl Request {
    /// `None` if the loop is to be left alone.
    pub fn of(context: &Context, shape: Shape) -> Option<Request> {
        let hint = |name| hints::get(context.view(), shape.latch, name);
        let number = |name, flag: Option<u32>, most| {
            hint(name).or(flag.map(u64::from)).filter(|it| it.is_power_of_two() && *it <= most).map(|it| it as u32)
        };
        let lanes = number("llvm.loop.vectorize.width", context.options.vector_width, MAX_LANES);
        let interleave = number("llvm.loop.interleave.count", context.options.vector_interleave, MAX_INTERLEAVE);
        let is_enabled = hint("llvm.loop.vectorize.enable").map(|it| it != 0);
        let is_forced = is_enabled == Some(true) || lanes.is_some();
        let needs_force =
            context.parameters.switch("vectorize-forced-only", false) || hint("llvm.loop.disable_nonforced").is_some();
        let is_done = hint("llvm.loop.isvectorized").is_some_and(|it| it != 0);
        (!is_done && is_enabled != Some(false) && lanes != Some(1) && (is_forced || !needs_force)).then(|| Request {
            is_forced,
            lanes,
            interleave: interleave.or(context.parameters.switch("interleave-forced-only", false).then_some(1)),
            is_parallel: is_parallel(context.view(), shape),
        })
    }
}

/// Whether each access is in one of the groups that `llvm.loop.parallel_accesses` lists.
fn is_parallel(view: View, shape: Shape) -> bool {
    let (metadata, loops) = (view.metadata(view.module), view.loops());
    let Some(node) = view.attachment(view.terminator(shape.latch), AttachmentKind::LOOP) else { return false };
    let groups_of = |&hint: &Metadata| {
        let (&name, groups) = metadata.operands(hint).split_first()?;
        (metadata.string(name)? == b"llvm.loop.parallel_accesses").then_some(groups)
    };
    let listed: Vec<Metadata> = metadata.node(node).operands.iter().filter_map(groups_of).flatten().copied().collect();
    let is_listed = |access| {
        let own = view.attachment(access, AttachmentKind::ACCESS_GROUP).map(Metadata::Node);
        own.is_some_and(|own| [own].iter().chain(metadata.operands(own)).any(|group| listed.contains(group)))
    };
    let mut instructions = loop_form::instructions(&view, &loops, shape.id);
    !listed.is_empty() && instructions.all(|it| view.effect(it) == Effect::NONE || view.is_marker(it) || is_listed(it))
}
