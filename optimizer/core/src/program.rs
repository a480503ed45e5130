//! A module with all its bodies in memory.

use cranelift_entity::{EntityRef, SecondaryMap};
use llc_ir::{Constant, GlobalId, Module, Opcode, Type};

use crate::{Function, Importer};

pub struct Program {
    pub module: Module,
    pub functions: Functions,
}

/// The definitions, by their global. Those that a worker has in hand are missing.
#[derive(Default)]
pub struct Functions(SecondaryMap<GlobalId, Option<Box<Function>>>);

impl Functions {
    #[inline]
    pub fn get(&self, global: GlobalId) -> Option<&Function> {
        self.0[global].as_deref()
    }

    pub fn get_mut(&mut self, global: GlobalId) -> Option<&mut Function> {
        self.0[global].as_deref_mut()
    }

    pub fn take(&mut self, global: GlobalId) -> Option<Box<Function>> {
        self.0[global].take()
    }

    pub fn insert(&mut self, function: Box<Function>) {
        let global = function.function();
        self.0[global] = Some(function);
    }

    /// In the order of the module.
    pub fn iter(&self) -> impl Iterator<Item = &Function> {
        self.0.values().filter_map(Option::as_deref)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Function> {
        self.0.values_mut().filter_map(Option::as_deref_mut)
    }

    pub fn ids(&self) -> Vec<GlobalId> {
        self.iter().map(|function| function.function()).collect()
    }
}

impl Program {
    /// Removes globals that only each other and metadata refer to. The ids of all others change.
    pub fn retain_globals(&mut self, keep: impl Fn(GlobalId) -> bool) {
        if self.module.globals.keys().all(&keep) {
            return;
        }
        let numbers = self.module.retain_globals(&keep);
        let mut old = std::mem::take(&mut self.functions);
        for global in (0..numbers.keys().len()).map(GlobalId::new).filter(|&global| keep(global)) {
            if let Some(mut function) = old.take(global) {
                function.renumber_globals(&numbers);
                self.functions.insert(function);
            }
        }
    }
}

impl Function {
    /// Whether the passes can take it. They may assume that memory is little-endian, that pointers have 64 bits, and
    /// that there are no scalable vectors, tokens or funclets.
    pub fn is_ordinary(&self, module: &Module) -> bool {
        let layout = module.layout();
        let is_wide = |space| layout.pointer_bits(space) == 64 && layout.index_bits(space) == 64;
        let is_odd = |ty: Type| {
            ty == Type::TOKEN || ty.address_space().is_some_and(|space| !is_wide(space)) || has_no_size(module, ty)
        };
        let has_funclets = [Opcode::CatchSwitch, Opcode::CleanupPad].iter().any(|&it| self.contents().has(it));
        let mentions_odd = |value| match self.operation(value) {
            llc_ir::Operation::Alloca { allocated: ty, .. } | llc_ir::Operation::GetElementPtr { source: ty } => {
                is_odd(self.ty(value)) || has_no_size(module, ty)
            }
            _ => is_odd(self.ty(value)),
        };
        !layout.is_big_endian && is_wide(0) && !has_funclets && !self.values().any(mentions_odd)
    }

    /// Sheds what edits have left behind, if that is more than what is in use. All ids of values and blocks change.
    pub fn compact(&mut self, module: &Module) {
        // Constants do not count: debug records have their own, and new ids may steer later passes.
        if self.erased_count() > self.instruction_count() + 16 {
            self.rewrite(|body| *body = Importer::compacted(module, body));
        }
    }

    /// Calls `visit` with each global that an operand names, also within a larger constant, and with that operand. A
    /// pair may come more than once.
    pub fn for_each_global(&self, mut visit: impl FnMut(GlobalId, llc_ir::Value)) {
        let (mut pending, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
        for root in self.constants.ids() {
            let Some(value) = self.existing_constant_value(root).filter(|&value| self.is_used(value)) else { continue };
            pending.push(root);
            seen.clear();
            while let Some(id) = pending.pop() {
                let constant: &Constant = &self.constants[id];
                constant.global().inspect(|&global| visit(global, value));
                pending.extend(constant.operands().iter().filter(|&&part| seen.insert(part)));
            }
        }
    }
}

/// Whether `ty` is or holds a scalable vector or a type of some target.
fn has_no_size(module: &Module, ty: Type) -> bool {
    ty.as_compound().is_some() && module.checked_size_of(ty).is_none()
}
