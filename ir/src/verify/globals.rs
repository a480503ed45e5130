//! Variables, function headers, aliases and indirect functions.

use cranelift_entity::SecondaryMap;

use super::attributes;
use super::types::{is_data, require_equal, require_size, show};
use crate::{
    AttributeKind, Constant, ConstantId, Error, Function, Global, GlobalKind, Linkage, Module, Result, Type, Variable,
};

pub fn check(module: &Module) -> Result<()> {
    let mut aliases = AliasSearch { module, states: SecondaryMap::new() };
    for global in module.globals.values() {
        let outcome = check_linkage(global).and_then(|()| match &global.kind {
            GlobalKind::Variable(variable) => check_variable(module, global, variable),
            GlobalKind::Function(function) => check_function(module, global, function),
            &GlobalKind::Alias { aliasee } => aliases.check(global, aliasee),
            &GlobalKind::IFunc { resolver } => check_resolver(module, resolver),
        });
        outcome.map_err(|error| {
            Error::new(format!("'@{}': {}", global.display_name(), error.message())).at(global.position)
        })?;
    }
    Ok(())
}

fn check_linkage(global: &Global) -> Result<()> {
    let linkage = global.linkage;
    if global.is_declaration() {
        require!(matches!(linkage, Linkage::External | Linkage::ExternWeak), "a declaration cannot be '{linkage}'");
        require!(global.comdat.is_none(), "a declaration cannot be in a comdat");
    }
    let needs_variable = matches!(linkage, Linkage::Common | Linkage::Appending);
    require!(!needs_variable || global.as_variable().is_some(), "only a variable can be '{linkage}'");
    require!(linkage != Linkage::ExternWeak || global.is_declaration(), "only a declaration can be '{linkage}'");
    Ok(())
}

fn check_variable(module: &Module, global: &Global, variable: &Variable) -> Result<()> {
    let ty = global.value_type;
    require!(is_data(module, ty), "a variable cannot have type '{}'", show(module, ty));
    let Some(initializer) = variable.initializer else { return Ok(()) };
    require_equal(module, "the initializer", module.constants.ty(initializer), ty)?;
    require_size(module, ty)?;
    if global.linkage == Linkage::Common {
        let is_plain = module.constants.is_zero(initializer) && !variable.is_constant && global.comdat.is_none();
        require!(is_plain, "a common variable must be zero, writable and in no comdat");
    }
    let element = module.types.as_array(ty).map(|(element, _)| element);
    require!(global.linkage != Linkage::Appending || element.is_some(), "only an array can be 'appending'");
    match global.name() {
        b"llvm.global_ctors" | b"llvm.global_dtors" => {
            let is_list = match element.map(|element| module.types.parts(element)) {
                Some([Type::I32, pointers @ ..]) => {
                    matches!(pointers.len(), 1 | 2) && pointers.iter().all(|ty| ty.is_pointer())
                }
                _ => false,
            };
            require!(is_list, "it must be an array of '{{ i32, ptr, ptr }}'");
        }
        b"llvm.used" | b"llvm.compiler.used" => {
            require!(element.is_some_and(Type::is_pointer), "it must be an array of pointers")
        }
        _ => {}
    }
    Ok(())
}

fn check_function(module: &Module, global: &Global, function: &Function) -> Result<()> {
    let signature = module.types.as_function(global.value_type).ok_or_else(|| Error::new("it has no function type"))?;
    let (list, parameters) = (&module.attributes[function.attributes], signature.parameters.iter().copied());
    if global.intrinsic().is_some() {
        require!(!function.has_body, "an intrinsic cannot be defined");
    } else if let Some(ty) = parameters.clone().find(|&ty| !is_data(module, ty)) {
        return Err(Error::new(format!("only an intrinsic can take '{}'", show(module, ty))));
    }
    let stack_align = list.function.integer(AttributeKind::AlignStack);
    require!(stack_align.is_none_or(u64::is_power_of_two), "'alignstack' must be a power of two");
    for data in [function.prefix, function.prologue].into_iter().flatten() {
        require_size(module, module.constants.ty(data))?;
    }
    attributes::check(module, list, signature.result, parameters)
}

/// An alias may stand between, and old bitcode has casts.
fn check_resolver(module: &Module, resolver: ConstantId) -> Result<()> {
    let is_resolver = match module.constants[resolver] {
        Constant::Global(global) => {
            let global = &module.globals[global];
            matches!(global.kind, GlobalKind::Function(_) | GlobalKind::Alias { .. }) && !global.is_declaration()
        }
        Constant::Expression(_) => module.constants.ty(resolver).is_pointer(),
        _ => false,
    };
    require!(is_resolver, "the resolver must be a function that the module defines");
    Ok(())
}

/// A depth-first search through aliasees, which visits each constant once for all aliases together.
struct AliasSearch<'a> {
    module: &'a Module,
    states: SecondaryMap<ConstantId, State>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    New,
    OnPath,
    Finished,
}

impl<'a> AliasSearch<'a> {
    fn check(&mut self, alias: &Global, aliasee: ConstantId) -> Result<()> {
        let constants = &self.module.constants;
        require_equal(self.module, "the aliasee", constants.ty(aliasee), alias.pointer_type())?;
        let is_address = matches!(constants[aliasee], Constant::Global(_) | Constant::Expression(_));
        require!(is_address, "the aliasee must be a global or an expression");
        if alias.linkage == Linkage::AvailableExternally {
            return Ok(());
        }
        let mut path = vec![(aliasee, self.enter(aliasee)?.iter())];
        while let Some((id, parts)) = path.last_mut() {
            match parts.next() {
                Some(&part) => path.push((part, self.enter(part)?.iter())),
                None => {
                    self.states[*id] = State::Finished;
                    path.pop();
                }
            }
        }
        Ok(())
    }

    /// Puts a constant on the path, and returns what is still to be searched behind it.
    fn enter(&mut self, id: ConstantId) -> Result<&'a [ConstantId]> {
        let module = self.module;
        require!(self.states[id] != State::OnPath, "aliases form a cycle");
        if std::mem::replace(&mut self.states[id], State::OnPath) == State::Finished {
            return Ok(&[]);
        }
        let Constant::Global(global) = module.constants[id] else { return Ok(module.constants[id].operands()) };
        let global = &module.globals[global];
        require!(!global.is_declaration_for_linker(), "it leads to '@{}', which is not defined", global.display_name());
        Ok(if let GlobalKind::Alias { aliasee } = &global.kind { std::slice::from_ref(aliasee) } else { &[] })
    }
}
