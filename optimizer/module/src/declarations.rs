//! Makes globals of the intrinsics, library functions and literals that passes have used without declaring them.

use llc_ir::{
    Align, Attribute, AttributeKind, AttributeList, AttributeSet, Constant, ConstantId, Function, Global, GlobalId,
    GlobalKind, Intrinsic, Linkage, Module, Type, UnnamedAddr, Value, Variable,
};
use llc_opt_core::{Functions, Library, Program, intrinsics};
use rustc_hash::FxHashMap;

/// From this size on, a table is aligned for vector loads.
const VECTOR_BYTES: u64 = 16;

pub fn complete(Program { module, functions }: &mut Program) {
    let (mut literals, first_added) = (FxHashMap::default(), module.globals.next_key());
    for function in functions.iter_mut() {
        let is_undeclared = |constant: &Constant| {
            matches!(constant, Constant::External(_) | Constant::Intrinsic(_) | Constant::Literal(_))
        };
        if !function.constants.ids().any(|id| is_undeclared(&function.constants[id])) {
            continue;
        }
        // What is left of a function's constants is what it uses.
        function.rewrite(|body| *body = llc_opt_core::Importer::compacted(module, body));
        for call in function.all_instructions().collect::<Vec<Value>>() {
            let Some(_) = function.operation(call).call_site() else { continue };
            let ty = function.call_site(call).function_type;
            let global = match function.as_constant(function.callee(call)) {
                Some(&Constant::Intrinsic(intrinsic)) => declare_intrinsic(module, intrinsic, ty),
                Some(&Constant::External(name)) => declare_function(module, name, ty),
                _ => continue,
            };
            let callee = function.global(module, global);
            function.set_operand(call, 0, callee);
        }
        let used: Vec<ConstantId> = function.constants.ids().collect();
        let replacements = function.constants_mut().substitute(|pool, id| match pool[id] {
            Constant::Literal(contents) => {
                let contents = module.constants.import(pool, contents);
                let number = literals.len();
                Some(Constant::Global(
                    *literals.entry(contents).or_insert_with(|| define_literal(module, contents, number)),
                ))
            }
            Constant::External(name) => Some(Constant::Global(declare_symbol(module, name))),
            _ => None,
        });
        for id in used.into_iter().filter(|&id| replacements[id] != id) {
            let [old, new] = [id, replacements[id]].map(|id| function.constant_value(id));
            function.replace_uses(old, new);
        }
    }
    separate_overloads(module, functions, first_added);
}

/// Text may call an intrinsic with several types under one name that it does not declare, but each type needs a
/// declaration of its own. Any suffix will do for that: LLVM corrects it when it reads the module.
fn separate_overloads(module: &mut Module, functions: &mut Functions, first_added: GlobalId) {
    let may_be_implied = |(id, global): (GlobalId, &Global)| {
        let is_bare = global.position.is_none() && *module.attributes_of(id) == AttributeList::default();
        global.intrinsic().is_some() && (is_bare || id >= first_added)
    };
    if !module.globals.iter().any(may_be_implied) {
        return;
    }
    let mut overloads = FxHashMap::default();
    for function in functions.iter_mut() {
        let misfit = |call| {
            let (callee, ty) = (function.direct_callee(call)?, function.call_site(call).function_type);
            let global = &module.globals[callee];
            (global.value_type != ty && global.intrinsic().is_some()).then_some((call, callee, ty))
        };
        for (call, callee, ty) in function.all_instructions().filter_map(misfit).collect::<Vec<_>>() {
            let number = overloads.len();
            let overload = *overloads.entry((callee, ty)).or_insert_with(|| {
                let name = crate::names::free_name(module, module.globals[callee].name(), number);
                let global = Global::new(&name, ty, GlobalKind::Function(Function::default()));
                module.add_global(global).expect("the name is free")
            });
            let overload = function.global(module, overload);
            function.set_operand(call, 0, overload);
        }
    }
}

fn declare(module: &mut Module, name: &str, ty: Type, attributes: impl FnOnce() -> AttributeList) -> GlobalId {
    module.find_global(name).unwrap_or_else(|| {
        let function = Function { attributes: module.attributes.intern(attributes()), ..Function::default() };
        module.add_global(Global::new(name.as_bytes(), ty, GlobalKind::Function(function))).expect("the name is free")
    })
}

fn declare_function(module: &mut Module, name: &str, ty: Type) -> GlobalId {
    declare(module, name, ty, || Library::from_name(name.as_bytes()).map(Library::attributes).unwrap_or_default())
}

/// One that is not called.
fn declare_symbol(module: &mut Module, name: &str) -> GlobalId {
    module.find_global(name).unwrap_or_else(|| {
        let variable = Global::new(name.as_bytes(), Type::PTR, GlobalKind::Variable(Variable::default()));
        module.add_global(variable).expect("the name is free")
    })
}

fn declare_intrinsic(module: &mut Module, intrinsic: Intrinsic, ty: Type) -> GlobalId {
    let signature = module.types.as_function(ty).expect("a call has a function type");
    let suffixes = intrinsics::overloaded_types(&module.types, intrinsic, signature.result, &signature.parameters);
    let name = suffixes.into_iter().fold(format!("llvm.{intrinsic}"), |name, ty| format!("{name}.{}", mangled(ty)));
    declare(module, &name, ty, || {
        let known = intrinsics::effects(intrinsic).into_iter().flat_map(|effects| {
            let flags = [AttributeKind::NoUnwind, AttributeKind::WillReturn].map(Attribute::flag);
            flags.into_iter().chain([Attribute::integer(AttributeKind::Memory, effects.0)])
        });
        AttributeList { function: AttributeSet::new(known.collect()), ..AttributeList::default() }
    })
}

fn mangled(ty: Type) -> String {
    match (ty.address_space(), ty) {
        _ if ty.is_vector() => format!("v{}{}", ty.lanes(), mangled(ty.element())),
        (Some(space), _) => format!("p{space}"),
        (_, Type::BF16) => "bf16".into(),
        _ if ty.float_kind() == Some(llc_ir::FloatKind::DoubleDouble) => "ppcf128".into(),
        _ => format!("{}{}", if ty.is_float() { 'f' } else { 'i' }, ty.bits()),
    }
}

fn define_literal(module: &mut Module, contents: ConstantId, number: usize) -> GlobalId {
    let ty = module.constants.ty(contents);
    let variable = Variable { initializer: Some(contents), is_constant: true, ..Variable::default() };
    let name = crate::names::free_name(module, b".literal", number);
    let mut global = Global::new(&name, ty, GlobalKind::Variable(variable));
    let is_table = module.types.member(ty, 0) != Some(Type::I8) && module.size_of(ty) >= VECTOR_BYTES;
    global.align = Some(module.align_of(ty).max(if is_table { Align::at_least(VECTOR_BYTES) } else { Align::ONE }));
    (global.linkage, global.is_dso_local, global.unnamed_addr) = (Linkage::Private, true, UnnamedAddr::Global);
    module.add_global(global).expect("the name is free")
}
