//! Every access to the local variables whose addresses do not escape.

use cranelift_entity::SecondaryMap;
use llc_ir::{Constant, ConstantId, ConstantPool, DllStorage, GlobalId, Module, Operation, Type, Value};
use llc_opt_analysis::call_graph::named_by_globals;
use llc_opt_analysis::capture::{self, Fate, Leak};
use llc_opt_core::{Effect, Function, Program, Use, View, intrinsics};

use crate::origins::origins;

#[derive(Clone, Default)]
pub struct Usage {
    /// Whether anything depends on where the variable lies.
    pub is_compared: bool,
    pub accesses: Vec<Access>,
}

#[derive(Clone, Copy)]
pub struct Access {
    pub function: GlobalId,
    pub instruction: Value,
    pub effect: Effect,
    /// For a plain load or store at a constant address, the offset and the type.
    pub place: Option<(i64, Type)>,
    /// Whether it does nothing but write this variable.
    pub only_writes_here: bool,
}

impl Usage {
    /// `None` for a global that others can reach, or that is accessed atomically or as volatile.
    pub fn of_all(Program { module, functions }: &Program) -> SecondaryMap<GlobalId, Option<Usage>> {
        let (mut usages, named) = (SecondaryMap::new(), named_by_globals(module));
        for (id, global) in module.globals.iter().filter(|&(id, it)| it.linkage.is_local() && !named.contains(id)) {
            let is_plain = global.section.is_none() && global.comdat.is_none() && global.address_space == 0;
            let variable = global.as_variable().filter(|it| is_plain && !it.is_externally_initialized);
            usages[id] = variable.map(|_| Usage::default());
        }
        for function in functions.iter() {
            let (view, mut is_ordinary) = (function.view(module), None);
            function.for_each_global(|global, operand| {
                let Some(usage) = &mut usages[global] else { return };
                let is_address =
                    view.ty(operand) == Type::PTR && view.underlying_object(operand).as_global(view) == Some(global);
                let is_understood = is_address
                    && *is_ordinary.get_or_insert_with(|| function.is_ordinary(module))
                    && capture::all_uses(view, operand, |it, fate| usage.note(view, it, fate).is_some());
                if !is_understood {
                    usages[global] = None;
                }
            });
        }
        usages
    }

    fn note(&mut self, view: View, Use { user, index }: Use, fate: Fate) -> Option<()> {
        (!view.is_volatile(user) && !matches!(fate, Fate::Leaked(Leak::Returned | Leak::Escape))).then_some(())?;
        self.is_compared |= matches!(fate, Fate::Leaked(_));
        let (pointer, operation) = (view.operand(user, index), view.operation(user));
        let (effect, place, is_simple) = match operation {
            _ if fate == Fate::Derived => return Some(()),
            Operation::Load(access) | Operation::Store(access) if access.is_plain() => {
                let offset = view.is_constant(pointer).then(|| view.base_and_offset(pointer).1);
                (view.effect(user), offset.zip(view.accessed(user).map(|(_, ty)| ty)), true)
            }
            Operation::Call(_) | Operation::Invoke(_) if index > 0 => (
                view.argument_effect(user, index - 1),
                None,
                view.called_intrinsic(user).is_some_and(intrinsics::is_bulk_access),
            ),
            Operation::ICmp(_) => return Some(()),
            _ => return None,
        };
        let only_writes_here = is_simple && effect == Effect::WRITE && origins(view, pointer).len() == 1;
        self.accesses.push(Access { function: view.function(), instruction: user, effect, place, only_writes_here });
        Some(())
    }

    pub fn writes(&self) -> impl Iterator<Item = &Access> + Clone {
        self.accesses.iter().filter(|access| access.effect.writes())
    }

    pub fn reads(&self) -> impl Iterator<Item = &Access> {
        self.accesses.iter().filter(|access| access.effect.reads())
    }

    /// Whether each access loads or stores all of a variable of type `ty`.
    pub fn is_whole(&self, ty: Type) -> bool {
        self.accesses.iter().all(|access| access.place == Some((0, ty)))
    }
}

impl Access {
    pub fn body(self, program: &Program) -> &Function {
        program.functions.get(self.function).expect("it is a definition")
    }
}

/// Whether a scalar or a vector may be an initializer.
pub fn is_static(module: &Module, pool: &ConstantPool, id: ConstantId) -> bool {
    let is_simple = match &pool[id] {
        Constant::Integer(_) | Constant::WideInteger(_) | Constant::Float(_) | Constant::Zero | Constant::Undef => true,
        Constant::Poison | Constant::Splat(_) | Constant::Aggregate(_) | Constant::Data(_) => true,
        &Constant::Global(global) => {
            module.globals[global].thread_local.is_none() && module.globals[global].dll_storage != DllStorage::Import
        }
        Constant::Expression(expression) => {
            matches!(expression.operation, Operation::GetElementPtr { .. })
                && expression.operands[1..].iter().all(|&index| pool.as_signed(index).is_some())
        }
        _ => false,
    };
    is_simple && pool[id].operands().iter().all(|&part| is_static(module, pool, part))
}
