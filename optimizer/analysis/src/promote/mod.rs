//! Turns stack slots that are only loaded and stored into SSA values.
//!
//! A slot may need a phi at the iterated dominance frontier of its stores (Cytron et al.), but one is made only when a
//! load turns out to reach it, so no liveness is computed. The definition that reaches a block is looked up by the
//! block's number in the dominator tree. So a slot costs time for its own accesses and phis, and not for the function.

mod frontiers;
mod variables;

use std::sync::Arc;

use frontiers::Frontiers;
use llc_ir::graph::Dominators;
use llc_ir::{Block, Constant, Intrinsic, Module, Operation, Type, Value};
use llc_opt_core::{Function, View, cleanup};
use smallvec::SmallVec;
use variables::Variables;
pub use variables::{drop_spent_records, forget_assignments};

/// The one type in which an `alloca` is loaded and stored, if it has no other uses than those and lifetime markers. It
/// is `void` if there are no accesses.
pub fn promotable_type(view: View, slot: Value) -> Option<Type> {
    let Operation::Alloca { is_swifterror: false, is_inalloca: false, .. } = view.operation(slot) else { return None };
    let mut common = Type::VOID;
    for operand in view.uses(slot) {
        let ty = match view.operation(operand.user) {
            Operation::Load(access) if !access.is_volatile => view.ty(operand.user),
            Operation::Store(access) if !access.is_volatile && operand.index == 1 => {
                view.ty(view.operand(operand.user, 0))
            }
            Operation::Call(_) if view.is_lifetime_marker(operand.user) => continue,
            _ => return None,
        };
        if common != Type::VOID && common != ty {
            return None;
        }
        common = ty;
    }
    Some(common)
}

/// Promotes and erases `slots`, each of which is in the entry block and has a [`promotable_type`].
pub fn promote(module: &Module, function: &mut Function, slots: &[Value]) {
    let mut promoter = Promoter::new(module, function);
    slots.iter().for_each(|&slot| promoter.promote(function, slot));
    drop_spent_records(function);
}

/// A block that has a store, or may need a phi.
#[derive(Clone, Copy)]
struct Site {
    number: u32,
    block: Block,
    may_need_phi: bool,
    phi: Option<Value>,
    last_store: Option<Value>,
}

/// Serves for as long as no edge changes. Its user calls [`drop_spent_records`] at the end.
pub struct Promoter<'a> {
    module: &'a Module,
    dominators: Arc<Dominators>,
    /// Of each block, in the preorder of the dominator tree.
    numbers: Vec<u32>,
    frontiers: Option<Frontiers>,
    /// The rest is of the slot in hand. These are in the order of their numbers.
    accesses: Vec<(u32, Value)>,
    sites: Vec<Site>,
    /// From each of these numbers up to the next, the nearest site that dominates the blocks.
    reaches: Vec<(u32, Option<u32>)>,
    phis: Vec<Value>,
}

impl<'a> Promoter<'a> {
    pub fn new(module: &'a Module, function: &Function) -> Promoter<'a> {
        let (dominators, mut numbers) = (function.dominators(), vec![u32::MAX; function.block_count()]);
        dominators.preorder().iter().zip(0..).for_each(|(block, number)| numbers[block.as_u32() as usize] = number);
        let (accesses, sites, reaches, phis) = Default::default();
        Promoter { module, dominators, numbers, frontiers: None, accesses, sites, reaches, phis }
    }

    fn number(&self, block: Block) -> u32 {
        self.numbers[block.as_u32() as usize]
    }

    pub fn promote(&mut self, function: &mut Function, slot: Value) {
        let variables = Variables::of(self.module, function, slot);
        self.gather_accesses(function, slot);
        self.sites.clear();
        self.phis.clear();
        self.replace_loads(function);
        self.complete_phis(function);
        for &(_, access) in &self.accesses {
            if !function.is_removed(access) {
                variables.describe_store(self.module, function, access);
                function.erase(access);
            }
        }
        self.phis.iter().for_each(|&phi| variables.describe_phi(self.module, function, phi));
        self.remove_trivial_phis(function, slot);
        function.erase(slot);
    }

    fn gather_accesses(&mut self, function: &Function, slot: Value) {
        let mut accesses = std::mem::take(&mut self.accesses);
        accesses.clear();
        accesses.extend(function.users(slot).map(|user| (self.number(function.block(user)), user)));
        accesses.reverse();
        accesses.sort_unstable_by(|&(first_number, first), &(second_number, second)| {
            let within_block = || function.comes_before(second, first).cmp(&function.comes_before(first, second));
            // The blocks that cannot be reached share a number.
            let by_block = || function.block(first).cmp(&function.block(second));
            first_number.cmp(&second_number).then_with(by_block).then_with(within_block)
        });
        self.accesses = accesses;
    }

    /// The start of a lifetime stores `undef`, so that no value is carried round a loop that encloses it.
    fn is_store(&self, function: &Function, access: Value) -> bool {
        matches!(function.operation(access), Operation::Store(_))
            || function.intrinsic_of(self.module, access) == Some(Intrinsic::LifetimeStart)
    }

    fn replace_loads(&mut self, function: &mut Function) {
        let mut last_store = None;
        for index in 0..self.accesses.len() {
            let (number, access) = self.accesses[index];
            if self.is_store(function, access) {
                last_store = Some((number, access));
            } else if let Operation::Load(_) = function.operation(access) {
                let ty = function.ty(access);
                let value = match last_store.filter(|&(home, _)| home == number) {
                    Some((_, store)) => stored_value(function, Some(store), ty),
                    None => self.value_at_start(function, function.block(access), ty),
                };
                // Only in a block that cannot be reached may a load find itself.
                let value = if value == access { function.poison(ty) } else { value };
                function.replace_uses(access, value);
                function.erase(access);
            }
        }
    }

    fn value_at_start(&mut self, function: &mut Function, block: Block, ty: Type) -> Value {
        if self.sites.is_empty() {
            self.find_sites(function);
        }
        match self.nearest_site(block).filter(|&site| self.sites[site].block == block) {
            Some(site) if self.sites[site].may_need_phi => self.phi_at(function, site, ty),
            _ => match self.dominators.immediate(block) {
                Some(dominator) => self.value_at_end(function, dominator, ty),
                None => function.undef(ty),
            },
        }
    }

    fn value_at_end(&mut self, function: &mut Function, block: Block, ty: Type) -> Value {
        match self.nearest_site(block) {
            Some(site) if self.sites[site].last_store.is_none() => self.phi_at(function, site, ty),
            site => stored_value(function, site.and_then(|site| self.sites[site].last_store), ty),
        }
    }

    fn nearest_site(&self, block: Block) -> Option<usize> {
        let number = Some(self.number(block)).filter(|&number| number != u32::MAX)?;
        let after = self.reaches.partition_point(|&(start, _)| start <= number);
        self.reaches[..after].last()?.1.map(|site| site as usize)
    }

    fn phi_at(&mut self, function: &mut Function, site: usize, ty: Type) -> Value {
        let Site { block, phi, .. } = &mut self.sites[site];
        *phi.get_or_insert_with(|| {
            self.phis.push(function.add_phi(*block, ty, &[]));
            self.phis[self.phis.len() - 1]
        })
    }

    fn find_sites(&mut self, function: &Function) {
        for &(number, access) in self.accesses.iter().rev().filter(|&&(number, _)| number != u32::MAX) {
            if self.sites.last().is_none_or(|site| site.number != number) && self.is_store(function, access) {
                let block = function.block(access);
                self.sites.push(Site { number, block, may_need_phi: false, phi: None, last_store: Some(access) });
            }
        }
        if self.sites.iter().any(|site| site.number != 0) {
            let frontiers = self.frontiers.get_or_insert_with(|| Frontiers::of(&function.cfg(), &self.dominators));
            for &block in frontiers.iterated(self.sites.iter().map(|site| site.block)) {
                let number = self.numbers[block.as_u32() as usize];
                self.sites.push(Site { number, block, may_need_phi: true, phi: None, last_store: None });
            }
        }
        self.sites.sort_unstable_by_key(|site| (site.number, site.may_need_phi));
        self.sites.dedup_by(|phi, store| {
            store.may_need_phi |= phi.number == store.number;
            phi.number == store.number
        });
        self.find_reaches();
    }

    fn find_reaches(&mut self) {
        self.reaches.clear();
        let mut open = SmallVec::<[(u32, u32); 16]>::new();
        for index in 0..=self.sites.len() {
            let site = self.sites.get(index);
            while let Some(&(end, _)) = open.last().filter(|&&(end, _)| site.is_none_or(|site| end <= site.number)) {
                open.pop();
                self.reaches.push((end, open.last().map(|&(_, outer)| outer)));
            }
            if let Some(site) = site {
                open.push((site.number + self.dominators.subtree(site.block).len() as u32, index as u32));
                self.reaches.push((site.number, Some(index as u32)));
            }
        }
    }

    fn complete_phis(&mut self, function: &mut Function) {
        let (mut next, mut incoming) = (0, SmallVec::<[(Value, Block); 8]>::new());
        while let Some(&phi) = self.phis.get(next) {
            next += 1;
            incoming.clear();
            incoming.extend(function.predecessors(function.block(phi)).map(|source| (phi, source)));
            for (value, source) in &mut incoming {
                *value = self.value_at_end(function, *source, function.ty(phi));
            }
            function.set_incoming(phi, &incoming);
        }
    }

    fn remove_trivial_phis(&mut self, function: &mut Function, slot: Value) {
        if !self.phis.is_empty() && !function.name(slot).is_empty() {
            let name = SmallVec::<[u8; 32]>::from_slice(function.name(slot));
            self.phis.iter().for_each(|&phi| function.set_name(phi, &name));
        }
        while let Some(phi) = self.phis.pop() {
            if function.is_removed(phi) {
                continue;
            }
            if let Some(value) = cleanup::only_incoming(function, phi).or_else(|| only_number(function, phi)) {
                self.phis.extend(function.users(phi).filter(|&user| function.is_phi(user)));
                function.replace_uses(phi, value);
                function.erase(phi);
            }
        }
    }
}

fn stored_value(function: &mut Function, store: Option<Value>, ty: Type) -> Value {
    match store.filter(|&store| matches!(function.operation(store), Operation::Store(_))) {
        Some(store) => function.operand(store, 0),
        None => function.undef(ty),
    }
}

/// The one constant that a phi receives beside `undef`. Any other value might be poison, which `undef` is not.
fn only_number(function: &Function, phi: Value) -> Option<Value> {
    let mut others = function.operands(phi).iter().filter(|&&value| value != phi && !function.is_undefined(value));
    let first = *others.next()?;
    let is_plain = matches!(
        function.as_constant(first)?,
        Constant::Integer(_) | Constant::Float(_) | Constant::Zero | Constant::Global(_)
    );
    (is_plain && others.all(|&value| value == first)).then_some(first)
}
