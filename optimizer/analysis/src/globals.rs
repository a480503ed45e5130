//! What the whole module tells of its variables.
//!
//! A variable is *confined* if it is local to the module and its address is only ever accessed. No pointer from
//! elsewhere reaches it, and a call touches it only if the callee leads to a function that names it.

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use llc_ir::{AttributeKind, Constant, Features, GlobalId, Intrinsic, Value};
use llc_opt_core::address::split_constant;
use llc_opt_core::attributes::Region;
use llc_opt_core::{Effect, Program, View};

use crate::call_graph::named_by_globals;
use crate::capture::{self, Fate, Leak};

#[derive(Default)]
pub struct GlobalFacts {
    /// For each confined variable, its bit in [`Touched`]. Where there are many, several share one.
    bits: SecondaryMap<GlobalId, Option<u8>>,
    /// For each definition: by it, and by all that it may call.
    touched: SecondaryMap<GlobalId, Option<Touched>>,
    /// By all that code outside the module may call, on any thread.
    touched_from_outside: Touched,
    /// These are never inlined, so no other function becomes one.
    setjmp_callers: EntitySet<GlobalId>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Touched {
    read: u128,
    written: u128,
}

impl Touched {
    const ALL: Touched = Touched { read: u128::MAX, written: u128::MAX };

    fn of(bit: u8, effect: Effect) -> Touched {
        Touched { read: u128::from(effect.reads()) << bit, written: u128::from(effect.writes()) << bit }
    }

    /// Returns whether that added anything.
    fn add(&mut self, other: Touched) -> bool {
        let union = Touched { read: self.read | other.read, written: self.written | other.written };
        std::mem::replace(self, union) != union
    }
}

impl GlobalFacts {
    pub fn of(program: &Program) -> GlobalFacts {
        let (module, mut facts) = (&program.module, GlobalFacts::default());
        facts.setjmp_callers.extend(setjmp_callers(program));
        let is_candidate = |global: GlobalId| {
            let variable = module.globals[global].as_variable();
            module.globals[global].linkage.is_local()
                && module.globals[global].section.is_none()
                && variable.is_some_and(|it| !it.is_constant && !it.is_externally_initialized)
        };
        if !module.assembly.is_empty() || !module.globals.keys().any(is_candidate) {
            return facts;
        }
        let (mut exposed, mut accesses) = (named_by_globals(module), Vec::new());
        for view in program.functions.iter().map(|function| function.view(module)) {
            view.for_each_global(|global, operand| {
                if exposed.contains(global) {
                    return;
                }
                match is_candidate(global).then(|| direct_effect(view, global, operand)).flatten() {
                    Some(effect) => accesses.push((view.function.function(), global, effect)),
                    None if view.uses(operand).all(|it| it.index == 0 && view.direct_callee(it.user).is_some())
                        && !is_candidate(global) => {}
                    None => _ = exposed.insert(global),
                }
            });
        }
        let confined = module.globals.keys().filter(|&global| is_candidate(global) && !exposed.contains(global));
        confined.zip((0..u128::BITS as u8).cycle()).for_each(|(global, bit)| facts.bits[global] = Some(bit));
        if facts.bits.is_empty() {
            return facts;
        }
        let mut flow = Flow::of(program, |function| exposed.contains(function));
        for (function, global, effect) in accesses {
            facts.bits[global].inspect(|&bit| _ = flow.touched[function.index()].add(Touched::of(bit, effect)));
        }
        flow.propagate();
        program.functions.ids().into_iter().for_each(|id| facts.touched[id] = Some(flow.touched[id.index()]));
        facts.touched_from_outside = flow.touched[module.globals.len()];
        facts
    }

    pub fn is_confined(&self, global: GlobalId) -> bool {
        self.bits[global].is_some()
    }

    pub fn calls_setjmp(&self, function: GlobalId) -> bool {
        self.setjmp_callers.contains(function)
    }

    /// What a call may do to a global, other than through its arguments.
    pub fn effect_of_call(&self, view: View, call: Value, global: GlobalId) -> Effect {
        let Some(bit) = self.bits[global] else { return Effect::BOTH };
        let touched = match view.direct_callee(call) {
            Some(callee) if !view.module.globals[callee].is_declaration() => {
                self.touched[callee].unwrap_or(Touched::ALL)
            }
            Some(_) if is_leaf(view, call) => return Effect::NONE,
            Some(_) => self.touched_from_outside,
            None if view.inline_asm_of(call).is_some() => Touched::ALL,
            None => self.touched_from_outside,
        };
        let part = |bits: u128, effect| if bits >> bit & 1 != 0 { effect } else { Effect::NONE };
        part(touched.read, Effect::READ) | part(touched.written, Effect::WRITE)
    }
}

fn setjmp_callers(Program { module, functions }: &Program) -> Vec<GlobalId> {
    let is_declared = module.attributes.iter().any(|(_, list)| list.function.has(AttributeKind::ReturnsTwice));
    let suspects = functions.iter().filter(|it| is_declared || it.contents().has_intrinsic(Intrinsic::EhSjljSetjmp));
    suspects.filter(|it| capture::calls_setjmp(it.view(module))).map(|it| it.function()).collect()
}

/// Whether a call to a declaration neither comes back into the module nor lets another thread's work show.
fn is_leaf(view: View, call: Value) -> bool {
    Region::Other.of(view.call_effects(call)) == Effect::NONE && view.call_is(call, AttributeKind::WillReturn)
        || view.call_is(call, AttributeKind::NoCallback) && view.call_is(call, AttributeKind::NoSync)
}

/// What a function does through `operand`, which names `global`. `None` if the address may get anywhere else.
fn direct_effect(view: View, global: GlobalId, operand: Value) -> Option<Effect> {
    let (base, _) = split_constant(view.module, &view.constants, view.constant_id(operand)?);
    let mut effect = Effect::NONE;
    let is_confined = view.constants[base] == Constant::Global(global)
        && capture::all_uses(view, operand, |it, fate| match fate {
            Fate::Derived => true,
            Fate::Leaked(Leak::Returned | Leak::Escape) => false,
            _ if view.operation(it.user).call_site().is_none() => {
                effect |= view.effect(it.user);
                true
            }
            _ if it.index == 0 || it.index > view.arguments_of(it.user).len() => false,
            _ => {
                effect |= view.argument_effect(it.user, it.index - 1);
                is_foreign_leaf(view, it.user)
            }
        });
    is_confined.then_some(effect)
}

fn is_foreign_leaf(view: View, call: Value) -> bool {
    let is_declared = view.direct_callee(call).is_some_and(|callee| view.module.globals[callee].is_declaration());
    (is_declared || view.called_intrinsic(call).is_some()) && is_leaf(view, call)
}

/// The call graph, backwards. Its nodes are the globals, and then one for all code outside the module.
struct Flow {
    callers: Vec<Vec<usize>>,
    touched: Vec<Touched>,
}

impl Flow {
    fn of(program: &Program, is_address_taken: impl Fn(GlobalId) -> bool) -> Flow {
        let (module, outside) = (&program.module, program.module.globals.len());
        let mut flow = Flow { callers: vec![Vec::new(); outside + 1], touched: vec![Touched::default(); outside + 1] };
        for view in program.functions.iter().map(|function| function.view(module)) {
            let (id, linkage) = (view.function.function(), module.globals[view.function.function()].linkage);
            if !linkage.is_local() || is_address_taken(id) {
                flow.add_call(outside, id.index());
            }
            let may_be_replaced = linkage.is_interposable() || module.globals[id].is_declaration_for_linker();
            if may_be_replaced || view.contents().has_feature(Features::ATOMIC) {
                flow.add_call(id.index(), outside);
            }
            if view.contents().has_feature(Features::INLINE_ASM) {
                flow.touched[id.index()] = Touched::ALL;
            }
            for call in view.all_instructions().filter(|&it| view.operation(it).call_site().is_some()) {
                match view.direct_callee(call).filter(|&callee| program.functions.get(callee).is_some()) {
                    Some(callee) => flow.add_call(id.index(), callee.index()),
                    None if is_foreign_leaf(view, call) => {}
                    None => flow.add_call(id.index(), outside),
                }
            }
        }
        flow
    }

    fn add_call(&mut self, caller: usize, callee: usize) {
        if self.callers[callee].last() != Some(&caller) {
            self.callers[callee].push(caller);
        }
    }

    /// A node returns to the queue only with a new bit, and so a bounded number of times.
    fn propagate(&mut self) {
        let mut is_queued: Vec<bool> = self.touched.iter().map(|&touched| touched != Touched::default()).collect();
        let mut queue: std::collections::VecDeque<usize> = (0..is_queued.len()).filter(|&it| is_queued[it]).collect();
        while let Some(callee) = queue.pop_front() {
            is_queued[callee] = false;
            let touched = self.touched[callee];
            for &caller in &self.callers[callee] {
                if self.touched[caller].add(touched) && !std::mem::replace(&mut is_queued[caller], true) {
                    queue.push_back(caller);
                }
            }
        }
    }
}
