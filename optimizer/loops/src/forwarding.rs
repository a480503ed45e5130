//! Hands what one iteration stores to the next iteration's load of it, through a phi.
//!
//! A recurrence such as `a[i] = f(a[i - 1])` then no longer waits for memory. `gvn` finds the cases in which the two
//! addresses are spelled alike; this pass compares their evolutions.

use llc_ir::graph::{Dominators, Loops};
use llc_ir::{Operation, Statistic, Value};
use llc_opt_analysis::Context;
use llc_opt_analysis::alias::{AliasAnalysis, Location, Size, Tags};
use llc_opt_analysis::evolution::{Evolution, Expander, Recurrence};
use llc_opt_analysis::loop_form::{self, Shape};
use llc_opt_core::{Effect, View, cleanup};

static FORWARDED: Statistic = Statistic { pass: "loop-load-elim", description: "Number of loads replaced by phis" };

/// Larger loops are left alone.
const MAX_INSTRUCTIONS: usize = 128;

struct Finder<'a, 'b> {
    view: View<'a>,
    evolution: &'a mut Evolution,
    aliases: &'a mut AliasAnalysis<'b>,
    dominators: &'a Dominators,
    shape: Shape,
    writers: Vec<Value>,
}

pub fn run(context: &mut Context) {
    let (loops, dominators) = (context.function.loops(), context.function.dominators());
    let (mut evolution, mut aliases) = (Evolution::new(context.function), AliasAnalysis::new(context));
    let mut found = Vec::new();
    for id in loops.iter() {
        let view = context.view();
        let Some(shape) = Shape::of(&view, &loops, id) else { continue };
        let Some(writers) = writers(view, &loops, shape) else { continue };
        let (evolution, aliases) = (&mut evolution, &mut aliases);
        let mut finder = Finder { view, evolution, aliases, dominators: &dominators, shape, writers };
        found.extend(view.instructions(shape.header).filter_map(|load| Some((shape, load, finder.source(load)?))));
    }

    // The expressions may name the loads, so those stay until all have been expanded.
    let (module, function, mut phis) = (context.module, &mut *context.function, Vec::new());
    for (shape, load, (store, address)) in found {
        let (place, ty) = (function.terminator(shape.preheader), function.ty(load));
        let access = function.operation(load).access().expect("it is a load");
        let pointer = Expander::default().expand(&mut evolution, module, function, address.start, place);
        let first = function.before(module, place).load(ty, pointer, access);
        let stored = function.operand(store, 0);
        phis.push((load, function.add_phi(shape.header, ty, &[(first, shape.preheader), (stored, shape.latch)])));
    }
    for &(load, phi) in &phis {
        function.replace_uses(load, phi);
    }
    for &(load, _) in &phis {
        cleanup::erase_if_dead(module, function, load);
    }
    context.count(&FORWARDED, phis.len());
}

/// Those of a small innermost loop in which all calls return, so that its header's loads may be done ahead of it.
fn writers(view: View, loops: &Loops, shape: Shape) -> Option<Vec<Value>> {
    loops.blocks(shape.id).iter().all(|&block| loops.innermost(block) == Some(shape.id)).then_some(())?;
    let mut writers = Vec::new();
    for (index, instruction) in loop_form::instructions(&view, loops, shape.id).enumerate() {
        (index < MAX_INSTRUCTIONS && view.always_continues(instruction)).then_some(())?;
        writers.extend((view.effect(instruction) & Effect::WRITE != Effect::NONE).then_some(instruction));
    }
    Some(writers)
}

impl Finder<'_, '_> {
    /// The store whose value of the iteration before `load` reads, and how the load's address moves.
    fn source(&mut self, load: Value) -> Option<(Value, Recurrence)> {
        let view = self.view;
        matches!(view.operation(load), Operation::Load(access) if access.is_plain()).then_some(())?;
        let is_like = |&it: &Value| self.is_plain_store(it) && view.ty(view.operand(it, 0)) == view.ty(load);
        let alike: Vec<Value> = self.writers.iter().copied().filter(is_like).collect();
        let pointer = Some(view.operand(load, 0)).filter(|_| !alike.is_empty())?;
        let address = self.evolution.recurrence_of(view, pointer, self.shape.id)?;
        let (step, bytes) = (self.evolution.as_constant(address.step)?, view.module.store_size(view.ty(load)));
        (step.unsigned_abs() >= bytes).then_some(())?;

        let mut ahead = alike.iter().copied().filter(|&it| self.dominators.dominates(view.block(it), self.shape.latch));
        let store = ahead.find(|&it| distance(view, self.evolution, it, address) == Some(step))?;
        let location = Location::new(pointer, Size::Around).tagged(Tags::of(view.function, load));
        let location = location.across(self.shape.header);
        let is_harmless = |other: &Value| {
            let misses = |at: i64| [at, at.wrapping_sub(step)].iter().all(|it| it.unsigned_abs() >= bytes);
            *other == store
                || alike.contains(other) && distance(view, self.evolution, *other, address).is_some_and(misses)
                || self.aliases.effect_on(view, *other, &location) & Effect::WRITE == Effect::NONE
        };
        self.writers.iter().all(is_harmless).then_some((store, address))
    }

    fn is_plain_store(&self, writer: Value) -> bool {
        matches!(self.view.operation(writer), Operation::Store(access) if access.is_plain())
    }
}

/// How many bytes a store is ahead of an address in each iteration.
fn distance(view: View, evolution: &mut Evolution, store: Value, address: Recurrence) -> Option<i64> {
    let own = evolution.recurrence_of(view, view.operand(store, 1), address.id)?;
    evolution.constant_difference(own.start, address.start).filter(|_| own.step == address.step)
}
