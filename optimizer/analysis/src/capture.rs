//! Where something of a pointer leaves the values that are derived from it.

use std::cell::OnceCell;
use std::sync::Arc;

use cranelift_entity::EntitySet;
use llc_ir::graph::{Cfg, Dominators};
use llc_ir::{AttributeKind, Block, CastOp, Intrinsic, Operation, Value};
use llc_opt_core::{Effect, Use, View};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A search that meets more uses, or more phis and selects, gives up.
const MAX_USES: usize = 2048;
const MAX_MERGES: usize = 64;

/// How many times over the blocks of a function are searched for those that follow an escape.
const MAX_SWEEPS: usize = 256;

/// The bits of `captures` that stand for provenance, through the result and otherwise.
const PROVENANCE: u64 = 0xcc;

/// From the most harmless to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Leak {
    /// Whether it is null.
    Nullness,
    /// Its address, which gives no access to the memory.
    Address,
    Returned,
    /// Others may come to access the memory.
    Escape,
}

/// What a use does with a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// At most, it accesses the memory.
    Contained,
    /// Its result points into the same object.
    Derived,
    Leaked(Leak),
}

/// Whether the intrinsic does nothing with its first argument but give a pointer into the same object.
pub(crate) fn passes_on(intrinsic: Intrinsic) -> bool {
    matches!(intrinsic, Intrinsic::PtrMask | Intrinsic::LaunderInvariantGroup | Intrinsic::StripInvariantGroup)
}

pub fn fate(view: View, Use { user, index }: Use) -> Fate {
    let accessed = |is_volatile| if is_volatile { Fate::Leaked(Leak::Address) } else { Fate::Contained };
    match view.operation(user) {
        Operation::Load(access) => accessed(access.is_volatile),
        Operation::Store(access) if index == 1 => accessed(access.is_volatile),
        Operation::AtomicRmw(_, access) | Operation::CmpXchg { access, .. } if index == 0 => {
            accessed(access.is_volatile)
        }
        Operation::VaArg => Fate::Contained,
        Operation::GetElementPtr { .. }
        | Operation::Phi
        | Operation::Select
        | Operation::Freeze
        | Operation::Cast(CastOp::BitCast | CastOp::AddrSpaceCast)
            if view.ty(user).is_pointer() =>
        {
            Fate::Derived
        }
        Operation::ICmp(predicate) if predicate.is_equality() && view.is_zero(view.operand(user, 1 - index)) => {
            Fate::Leaked(Leak::Nullness)
        }
        Operation::ICmp(_) | Operation::Cast(CastOp::PtrToAddr) => Fate::Leaked(Leak::Address),
        Operation::Return => Fate::Leaked(Leak::Returned),
        Operation::Call(_) | Operation::Invoke(_) | Operation::CallBr(_) if index == 0 => Fate::Contained,
        Operation::Call(_) | Operation::Invoke(_) | Operation::CallBr(_) => fate_of_argument(view, user, index - 1),
        _ => Fate::Leaked(Leak::Escape),
    }
}

fn fate_of_argument(view: View, call: Value, index: usize) -> Fate {
    match view.called_intrinsic(call) {
        Some(Intrinsic::Assume) => return Fate::Contained,
        Some(intrinsic) if passes_on(intrinsic) && view.ty(call).is_pointer() => return Fate::Derived,
        _ if index >= view.arguments_of(call).len() => return Fate::Leaked(Leak::Escape),
        _ if !view.argument_is_captured(call, index) => return Fate::Contained,
        _ => {}
    }
    let keeps_no_access = |set: &&llc_ir::AttributeSet| {
        set.integer(AttributeKind::Captures).is_some_and(|captured| captured & PROVENANCE == 0)
    };
    let has_no_way_out = || {
        view.ty(call) == llc_ir::Type::VOID
            && view.call_is(call, AttributeKind::NoUnwind)
            && !Effect::of(view.call_effects(call)).writes()
    };
    let is_harmless = view.argument_attributes(call, index).iter().any(keeps_no_access) || has_no_way_out();
    Fate::Leaked(if is_harmless { Leak::Address } else { Leak::Escape })
}

/// Hands `visit` each use of `pointer`, and of what is derived from it, until that says no. Returns whether it has seen
/// and accepted them all.
pub fn all_uses(view: View, pointer: Value, mut visit: impl FnMut(Use, Fate) -> bool) -> bool {
    let mut pending = SmallVec::<[Value; 16]>::from_elem(pointer, 1);
    let (mut merges, mut count) = (SmallVec::<[Value; 8]>::new(), 0);
    while let Some(value) = pending.pop() {
        for operand in view.uses(value) {
            let fate = fate(view, operand);
            count += 1;
            if count > MAX_USES || merges.len() > MAX_MERGES || !visit(operand, fate) {
                return false;
            }
            let is_merge = || matches!(view.operation(operand.user), Operation::Phi | Operation::Select);
            if fate == Fate::Derived && !merges.contains(&operand.user) {
                merges.extend(is_merge().then_some(operand.user));
                pending.push(operand.user);
            }
        }
    }
    true
}

/// The worst that happens to `pointer` anywhere in the function.
pub fn worst_leak(view: View, pointer: Value) -> Option<Leak> {
    let mut worst = None;
    let is_complete = all_uses(view, pointer, |_, fate| {
        if let Fate::Leaked(leak) = fate {
            worst = worst.max(Some(leak));
        }
        worst != Some(Leak::Escape)
    });
    if is_complete { worst } else { Some(Leak::Escape) }
}

/// Whether anything of it leaks at all, so that an argument does not deserve `captures(none)`.
pub fn is_captured(view: View, pointer: Value) -> bool {
    worst_leak(view, pointer).is_some()
}

/// Whether a callee or another thread may come to access the memory while the function runs.
pub fn escapes(view: View, pointer: Value) -> bool {
    worst_leak(view, pointer) == Some(Leak::Escape)
}

/// Tells whether local objects have escaped by some point, and remembers what it has found.
#[derive(Default)]
pub(crate) struct Escapes {
    /// As at the first question. Blocks that have been added since get the cautious answer.
    cfg: OnceCell<Arc<Cfg>>,
    dominators: OnceCell<Arc<Dominators>>,
    /// `None` if the search gave up.
    objects: FxHashMap<Value, Option<Sites>>,
    sweeps: usize,
}

struct Sites {
    /// Each with the block that it was found in.
    instructions: SmallVec<[(Value, Block); 2]>,
    /// The blocks whose start can be reached from one of them.
    followers: Option<EntitySet<Block>>,
}

impl Escapes {
    pub fn forget_objects(&mut self) {
        self.objects = FxHashMap::default();
    }

    /// In reverse post-order.
    pub fn position(&self, view: View, block: Block) -> Option<u32> {
        Some(self.cfg.get_or_init(|| view.cfg()).position(block)).filter(|&position| position != u32::MAX)
    }

    pub fn is_defined_before(&self, view: View, value: Value, position: u32) -> bool {
        match view.block_of(value) {
            Some(block) => self.position(view, block).is_some_and(|own| own < position),
            None => !view.is_removed(value),
        }
    }

    /// Counts an escape in `instruction` itself.
    pub fn has_escaped_at(&mut self, view: View, object: Value, instruction: Value, calls_setjmp: bool) -> bool {
        let find = || Sites::of(view, object, calls_setjmp);
        let Some(sites) = self.objects.entry(object).or_insert_with(find) else { return true };
        if sites.instructions.is_empty() {
            return false;
        }
        let (cfg, dominators) =
            (self.cfg.get_or_init(|| view.cfg()), self.dominators.get_or_init(|| view.dominators()));
        let Some(block) = view.block_of(instruction).filter(|&block| cfg.is_reachable(block)) else { return true };
        let precedes = |&(site, home): &(Value, Block)| match view.block_of(site) == Some(block) {
            true => !view.comes_before(instruction, site),
            false => !cfg.is_reachable(home) || dominators.dominates(home, block),
        };
        if sites.instructions.iter().any(precedes) || sites.followers.is_none() && self.sweeps == MAX_SWEEPS {
            return true;
        }
        let followers = sites.followers.get_or_insert_with(|| {
            self.sweeps += 1;
            followers(cfg, sites.instructions.iter().map(|&(_, home)| home).collect())
        });
        followers.contains(block)
    }
}

impl Sites {
    fn of(view: View, object: Value, calls_setjmp: bool) -> Option<Sites> {
        // After `longjmp`, only what is on the stack may have lost its value.
        let is_on_stack = matches!(view.operation(object), Operation::Alloca { .. });
        if view.is_removed(object) || !is_on_stack && calls_setjmp {
            return None;
        }
        let mut instructions = SmallVec::<[(Value, Block); 2]>::new();
        let is_complete = all_uses(view, object, |Use { user, .. }, fate| {
            instructions.extend((fate == Fate::Leaked(Leak::Escape)).then(|| (user, view.block(user))));
            instructions.len() <= MAX_MERGES
        });
        // `longjmp` also leads back from an escape, along an edge that the graph does not have.
        (is_complete && (instructions.is_empty() || !calls_setjmp)).then_some(Sites { instructions, followers: None })
    }
}

/// Whether the function has a call that returns twice.
pub fn calls_setjmp(view: View) -> bool {
    view.all_instructions().any(|instruction| view.returns_twice(view.module, instruction))
}

fn followers(cfg: &Cfg, mut pending: Vec<Block>) -> EntitySet<Block> {
    let mut reached = EntitySet::with_capacity(cfg.block_count());
    while let Some(block) = pending.pop() {
        pending.extend(cfg.successors(block).iter().filter(|&&successor| reached.insert(successor)));
    }
    reached
}
