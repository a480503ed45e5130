//! Puts the new loops beside a region, behind the checks that choose between the two.
//!
//! Variables become stack slots, which are promoted at the end. The accesses get alias scopes for what the checks have
//! shown, so that later passes need no checks of their own.

mod checks;
mod kernel;
mod loops;
mod memory;
mod numbers;
mod statements;

use cranelift_entity::SecondaryMap;
use llc_ir::{Access, Block, Builder, LocationId, Module, NodeId, Value};
use llc_isl::ast::Name;
use llc_opt_analysis::loop_form::hints;
use llc_opt_analysis::promote;
use llc_opt_core::{Function, Library, View, edges, merge};
use llc_polly_model::detect::DONE;
use llc_polly_model::{ArrayId, Scop, dependences};
use rustc_hash::FxHashMap;

pub use self::loops::THREADED;
use self::memory::Layout;
use crate::ast::{Ast, Traits};

struct Emitter<'a> {
    builder: Builder<'a>,
    scop: &'a Scop,
    ast: &'a Ast,
    /// For each statement, whether its updates may have been reordered.
    reductions: Vec<bool>,
    /// The instructions that do such updates.
    updates: Vec<Value>,
    /// Where the original code starts.
    fallback: Block,
    /// What must be true, and has not been tested yet.
    requirements: Vec<Value>,
    /// Parameters, counters and coordinates, as `i64`.
    names: FxHashMap<Name, Value>,
    /// Invariants of the region that have been computed before it.
    invariants: FxHashMap<Value, Value>,
    layouts: SecondaryMap<ArrayId, Option<Layout>>,
    slots: Vec<Value>,
    /// What the expansions live in.
    heap: Option<Value>,
    /// That of the accesses in the present loop, if its iterations are independent.
    access_group: Option<NodeId>,
    is_in_slice: bool,
    latches: Vec<(Block, Traits)>,
}

/// Whether the model still knows all that is used behind its region. New code for a later one may have added to that.
pub fn is_current(view: View, scop: &Scop) -> bool {
    scop.region.results(view).all(|value| scop.results.iter().any(|result| result.0 == value))
}

pub fn run(module: &Module, function: &mut Function, scop: &Scop, ast: &Ast) {
    let (view, region) = (function.view(module), &scop.region);
    let reductions = scop.statements.iter().map(|statement| dependences::reducer(view, statement).is_some()).collect();
    let ([before, after], location) = (region.neighbours(view), view.location(view.terminator(region.entry())));
    let mut split = |from, to| edges::split_edge(module, function, from, to).expect("it is an edge of a branch");
    let (fallback, end) = (split(before, region.entry()), split(region.exiting, after));
    let start = split(before, fallback);
    function.erase(function.terminator(start));

    let (last, results, updates, slots, latches) = function.extend(|body| {
        let mut emitter = Emitter {
            builder: Builder::at_end(module, body, start, location),
            scop,
            ast,
            reductions,
            updates: Vec::new(),
            fallback,
            requirements: Vec::new(),
            names: FxHashMap::default(),
            invariants: FxHashMap::default(),
            layouts: SecondaryMap::new(),
            slots: Vec::new(),
            heap: None,
            access_group: None,
            is_in_slice: false,
            latches: Vec::new(),
        };
        emitter.check();
        emitter.node(&ast.root);
        let results = emitter.finish(end, location);
        (emitter.builder.block(), results, emitter.updates, emitter.slots, emitter.latches)
    });
    updates.into_iter().for_each(|update| merge::drop_value_promises(module, function, update));
    merge_results(module, function, scop, end, results.into_iter().map(|result| (result, last)));
    promote::promote(module, function, &slots);
    latches.into_iter().for_each(|(latch, traits)| loops::add_hints(module, function, latch, traits));
    region.latches.iter().for_each(|&latch| hints::edit(module, function, latch, &[], &[(DONE, None)]));
}

impl Emitter<'_> {
    /// Returns the values of the region's results.
    fn finish(&mut self, end: Block, location: LocationId) -> Vec<Value> {
        self.builder.location = location;
        let scop = self.scop;
        let read = |&(value, variable): &(Value, ArrayId)| {
            let (ty, slot) = (self.builder.body.ty(value), self.slot(variable));
            self.builder.load(ty, slot, Access::plain(self.builder.module.align_of(ty)))
        };
        let results = scop.results.iter().map(read).collect();
        if let Some(heap) = self.heap {
            Library::Free.call(&mut self.builder, &[heap]);
        }
        self.builder.jump(end);
        results
    }

    /// A block behind the present one.
    fn new_block(&mut self) -> Block {
        let present = self.builder.block();
        self.builder.body.add_block_after(present)
    }
}

/// Behind the region, each of its values becomes a phi of the old and the new. Debug records lose the others.
fn merge_results(
    module: &Module,
    function: &mut Function,
    scop: &Scop,
    end: Block,
    new: impl Iterator<Item = (Value, Block)>,
) {
    let (region, mut phis) = (&scop.region, FxHashMap::default());
    for (&(old, _), new) in scop.results.iter().zip(new) {
        let phi = function.add_phi(end, function.ty(old), &[(old, region.exiting), new]);
        function.replace_uses_if(old, phi, |function, it| it.user != phi && !region.contains(function.block(it.user)));
        phis.insert(old, phi);
    }
    let outside = function.blocks().filter(|&block| function.has_records() && !region.contains(block));
    let records: Vec<_> =
        outside.flat_map(|block| function.instructions(block)).flat_map(|it| function.record_ids(it)).collect();
    for record in records {
        let is_inside = |&value: &Value| region.defines(function.view(module), value);
        for old in function.record(record).operands().filter(is_inside).collect::<Vec<_>>() {
            let new = phis.get(&old).copied().unwrap_or_else(|| function.poison(function.ty(old)));
            function
                .edit_record(record, |record| record.operands_mut().filter(|it| **it == old).for_each(|it| *it = new));
        }
    }
}
