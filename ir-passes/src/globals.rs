//! Helps the steps that amend a module before its functions are compiled.

use llc_ir::{Align, ConstantId, Function, Global, GlobalId, GlobalKind, Module, Type, Variable};

/// The name of something that is made for `global`.
pub fn derived_name(module: &Module, prefix: &str, global: GlobalId) -> Vec<u8> {
    match module.globals[global].name() {
        [] => format!("{prefix}.unnamed.{}", global.as_u32()).into_bytes(),
        // The mark of a name that is a symbol as it stands.
        [b'\x01', name @ ..] | name => [prefix.as_bytes(), name].concat(),
    }
}

pub fn declared_variable(name: &[u8], ty: Type) -> Global {
    Global::new(name, ty, GlobalKind::Variable(Variable::default()))
}

/// A read-only variable that only this module sees.
pub fn internal_constant(module: &Module, name: &[u8], contents: ConstantId, align: Align) -> Global {
    let variable = Variable { initializer: Some(contents), is_constant: true, ..Variable::default() };
    let mut global = Global::new(name, module.constants.ty(contents), GlobalKind::Variable(variable));
    (global.linkage, global.is_dso_local, global.align) = (llc_ir::Linkage::Internal, true, Some(align));
    global
}

/// The module's global of this name, which is declared as a function of type `ty` if there is none.
pub fn declare_function(module: &mut Module, name: &str, ty: Type) -> GlobalId {
    module.find_global(name).unwrap_or_else(|| {
        let function = Global::new(name.as_bytes(), ty, GlobalKind::Function(Function::default()));
        module.add_global(function).expect("the name is free")
    })
}

pub fn function_mut(module: &mut Module, function: GlobalId) -> &mut Function {
    let GlobalKind::Function(details) = &mut module.globals[function].kind else { panic!("it is a function") };
    details
}
