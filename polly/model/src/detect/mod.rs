//! Finds the largest loop nests whose bounds, conditions and subscripts are affine, and says why others are not.

mod arrays;
mod conditions;
pub(crate) mod control;
mod counters;
mod forms;
pub(crate) mod formula;
mod invariants;
mod polynomial;
pub(crate) mod region;

use llc_ir::graph::{Loop, Loops};
use llc_ir::{Block, Type, Value};
use llc_opt_analysis::alias::AliasAnalysis;
use llc_opt_analysis::loop_form::hints;
use llc_opt_core::View;
use llc_opt_core::address::Base;
use rustc_hash::FxHashMap;

use self::forms::{Findings, Reader};
pub use self::invariants::{MAX_PARAMETER, Parameter, Preload};
use self::region::Shape;
pub use self::region::{DONE, Region, SEEN};
use crate::{Affine, Refusal, Storage};

/// How many nests may be joined, so that their loops can be fused.
const MAX_JOINED: usize = 4;

/// A region that can be modelled.
pub struct Nest {
    pub region: Region,
    pub(crate) found: Findings,
    pub(crate) flow: control::Flow,
    pub(crate) memory: arrays::Memory,
    /// The phis that are functions of the iterators.
    pub(crate) counters: FxHashMap<Value, Affine>,
}

#[derive(Default)]
pub struct Detection {
    /// Each behind those that dominate it.
    pub nests: Vec<Nest>,
    /// By the header of the loop.
    pub refusals: Vec<(Block, Refusal)>,
}

/// A loop without others in it is looked at only with `takes_single_loops`.
pub fn detect(view: View, aliases: &mut AliasAnalysis, takes_single_loops: bool) -> Detection {
    let (loops, mut detection) = (view.loops(), Detection::default());
    let mut pending: Vec<Loop> = loops.iter().rev().filter(|&it| loops.parent(it).is_none()).collect();
    while let Some(outermost) = pending.pop() {
        let header = loops.header(outermost);
        let has = |hint| {
            view.predecessors(header).any(|it| loops.contains(outermost, it) && hints::get(view, it, hint).is_some())
        };
        if has(DONE) || has(SEEN) || loops.children(outermost).is_empty() && !takes_single_loops {
            continue;
        }
        match Region::of_loop(view, &loops, outermost).and_then(|region| examine(view, &loops, aliases, region)) {
            Ok(nest) => match detection.nests.last().and_then(|last| join(view, &loops, aliases, last, &nest)) {
                Some(both) => *detection.nests.last_mut().expect("it has been joined") = both,
                None => detection.nests.push(nest),
            },
            Err(refusal) => {
                detection.refusals.push((header, refusal));
                pending.extend(loops.children(outermost).iter().rev());
            }
        }
    }
    let cfg = view.cfg();
    detection.nests.sort_by_key(|nest| cfg.position(nest.region.entry()));
    detection
}

/// Neighbours are worth a joint model, and a joint run-time check, only if they share an array.
fn join(view: View, loops: &Loops, aliases: &mut AliasAnalysis, first: &Nest, second: &Nest) -> Option<Nest> {
    let parent = |nest: &Nest| loops.parent(loops.innermost(nest.region.entry())?);
    let shares = first.bases().any(|base| second.bases().any(|other| other == base));
    (shares && parent(first) == parent(second) && first.region.outermost_latches.len() < MAX_JOINED).then_some(())?;
    examine(view, loops, aliases, first.region.joined(view, &second.region)?).ok()
}

fn examine(view: View, loops: &Loops, aliases: &mut AliasAnalysis, region: Region) -> Result<Nest, Refusal> {
    if region.latches.iter().any(|&latch| hints::get(view, latch, DONE).is_some()) {
        return Err("a loop in it has been optimized already".into());
    }
    let sets_errno = region.check_instructions(view)?;
    let touches_errno = |&it: &Value| view.accessed(it).is_some_and(|(pointer, ty)| may_be_errno(view, ty, pointer));
    if let Some(access) = region.instructions(view).filter(|_| sets_errno).find(touches_errno) {
        return Err(Refusal::at(access, "it may access errno, which a call in it sets"));
    }
    let mut reader = Reader { view, loops, region: &region, aliases, found: Findings::default(), steps: 0, nesting: 0 };
    let (flow, memory) = (reader.flow()?, reader.memory()?);
    for preload in reader.found.preloads.iter().filter(|preload| !preload.is_harmless) {
        if flow.blocks[&view.block(preload.load)].decided_in.is_some() {
            return Err(Refusal::at(preload.load, "a bound or a base is loaded under a condition that is not affine"));
        }
    }
    let counters = counters(&mut reader);
    let found = reader.found;
    Ok(Nest { region, found, flow, memory, counters })
}

/// Those that need no parameter beyond the ones of the bounds and addresses. The others are data.
fn counters(reader: &mut Reader) -> FxHashMap<Value, Affine> {
    let (view, region) = (reader.view, reader.region);
    let needs = |found: &Findings| (found.parameters.len(), found.preloads.len(), found.obligations.len());
    let phis = region.instructions(view).filter(|&it| view.is_phi(it) && view.ty(it).is_integer());
    let is_in_header = |&phi: &Value| reader.loops.is_header(view.block(phi));
    let phis: Vec<Value> = phis.filter(is_in_header).collect();
    let affine = |phi| {
        reader.tentatively(|reader| {
            let before = needs(&reader.found);
            let form = reader.form(phi, view.block(phi))?;
            Some((phi, reader.affine(&form.polynomial).filter(|_| needs(&reader.found) == before)?))
        })
    };
    phis.into_iter().filter_map(affine).collect()
}

fn may_be_errno(view: View, ty: Type, pointer: Value) -> bool {
    let is_known = match view.underlying_object(pointer) {
        Base::Value(object) => matches!(view.operation(object), llc_ir::Operation::Alloca { .. }),
        base => base.as_global(view).is_some_and(|global| view.module.globals[global].name() != b"errno"),
    };
    ty.is_integer() && ty.bits() <= 32 && !is_known
}

impl Nest {
    fn bases(&self) -> impl Iterator<Item = Base> + '_ {
        self.memory.arrays.values().filter_map(|array| match array.storage {
            Storage::Memory { base, .. } => Some(base),
            _ => None,
        })
    }

    pub(crate) fn shape(&self, of: Loop) -> Shape {
        self.flow.bounds[&of].shape
    }
}
