//! Puts globals in the place of others.

use cranelift_entity::SecondaryMap;
use llc_ir::{Constant, ConstantId, ConstantPool, GlobalId, GlobalKind};
use llc_opt_core::Program;

pub type Substitutes = SecondaryMap<GlobalId, Option<GlobalId>>;

/// Removes the globals that have a substitute. The addresses of their blocks become null.
pub fn substitute(program: &mut Program, substitutes: &Substitutes) {
    let replacement = |pool: &mut ConstantPool, id: ConstantId| match pool[id] {
        Constant::Global(global) => substitutes[global].map(Constant::Global),
        Constant::DsoLocalEquivalent(global) => substitutes[global].map(Constant::DsoLocalEquivalent),
        Constant::NoCfi(global) => substitutes[global].map(Constant::NoCfi),
        Constant::BlockAddress { function, .. } => substitutes[function].map(|_| Constant::Zero),
        _ => None,
    };
    let replaced = program.module.constants.substitute(replacement);
    for global in program.module.globals.values_mut() {
        let constants = match &mut global.kind {
            GlobalKind::Variable(variable) => [variable.initializer.as_mut(), None, None],
            GlobalKind::Function(it) => [it.personality.as_mut(), it.prefix.as_mut(), it.prologue.as_mut()],
            GlobalKind::Alias { aliasee: target } | GlobalKind::IFunc { resolver: target } => {
                [Some(target), None, None]
            }
        };
        constants.into_iter().flatten().for_each(|constant| *constant = replaced[*constant]);
    }
    for function in program.functions.iter_mut() {
        for (old, &new) in &function.constants_mut().substitute(replacement) {
            if let Some(value) = function.existing_constant_value(old).filter(|_| new != old) {
                let new = function.constant_value(new);
                function.replace_uses(value, new);
            }
        }
    }
    program.retain_globals(|global| substitutes[global].is_none());
}
