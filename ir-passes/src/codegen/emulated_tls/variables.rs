//! Replaces each thread-local variable of a module by the control block that libgcc and compiler-rt expect.
//!
//! That of `x` is `__emutls_v.x`: its size, its alignment, a word for the run-time library, and the address of its first
//! contents, or null if those are zero. `x` itself stays as a declaration, since the bodies name it until they are
//! lowered. So it has no symbol, and no location in the debug information.

use llc_ir::{Align, Comdat, Constant, ConstantId, Error, Global, GlobalId, GlobalKind, Linkage, Module};
use llc_ir::{Result, Type, Variable};

use crate::globals::{declared_variable, derived_name, internal_constant};

const CONTROL_PREFIX: &str = "__emutls_v.";
const TEMPLATE_PREFIX: &str = "__emutls_t.";

pub fn prepare(module: &mut Module) -> Result<()> {
    let is_thread_local = |&id: &GlobalId| module.globals[id].thread_local.is_some();
    let variables: Vec<GlobalId> = module.globals.keys().filter(is_thread_local).collect();
    for &variable in &variables {
        let position = module.globals[variable].position;
        replace(module, variable).map_err(|error| error.at(position))?;
    }
    if variables.is_empty() { Ok(()) } else { redirect_references(module) }
}

pub(super) fn control_of(module: &Module, variable: GlobalId) -> GlobalId {
    module.find_global(derived_name(module, CONTROL_PREFIX, variable)).expect("the module has been prepared")
}

fn replace(module: &mut Module, id: GlobalId) -> Result<()> {
    let (name, original) = (derived_name(module, CONTROL_PREFIX, id), module.globals[id].clone());
    let mut bare = declared_variable(original.name(), original.value_type);
    (bare.address_space, bare.thread_local) = (original.address_space, original.thread_local);
    module.globals[id] = bare;
    if original.is_declaration() && module.find_global(&name).is_some() {
        return Ok(());
    }
    let mut control = declared_variable(&name, module.types.structure(&[Type::I64, Type::I64, Type::PTR, Type::PTR]));
    (control.visibility, control.is_dso_local) = (original.visibility, original.is_dso_local);
    (control.address_space, control.position) = (original.address_space, original.position);
    control.linkage = match original.linkage {
        Linkage::AvailableExternally => Linkage::External,
        // A control block is not zero.
        Linkage::Common => Linkage::Weak,
        linkage => linkage,
    };
    match original.kind {
        _ if original.is_declaration_for_linker() => {}
        GlobalKind::Variable(Variable { initializer: Some(contents), .. }) => {
            define(module, id, &original, contents, &mut control)?;
        }
        GlobalKind::Alias { aliasee } if names_thread_local(module, aliasee) => control.kind = original.kind,
        _ => return Err(refusal("a thread-local alias of anything but a whole thread-local variable")),
    }
    module.add_global(control).map(drop)
}

fn define(
    module: &mut Module,
    id: GlobalId,
    original: &Global,
    contents: ConstantId,
    control: &mut Global,
) -> Result<()> {
    // Other compilers give a shared control block a group of its own name.
    control.comdat = original.comdat.map(|comdat| match original.linkage.is_local() {
        true => comdat,
        false => module.comdats.push(Comdat { name: control.name().into(), ..module.comdats[comdat] }),
    });
    let natural = module.preferred_align_of(original.value_type);
    let align = original.align.map_or(natural, |stated| stated.max(module.align_of(original.value_type)));
    let template = match module.constants[contents] {
        Constant::Undef | Constant::Poison => Constant::Zero,
        _ if module.constants.is_zero(contents) => Constant::Zero,
        _ => {
            let mut template = internal_constant(module, &derived_name(module, TEMPLATE_PREFIX, id), contents, align);
            (template.comdat, template.position) = (control.comdat, original.position);
            Constant::Global(module.add_global(template)?)
        }
    };
    let fields = [
        (Type::I64, Constant::Integer(module.size_of(original.value_type))),
        (Type::I64, Constant::Integer(align.bytes())),
        (Type::PTR, Constant::Zero),
        (Type::PTR, template),
    ];
    let fields = fields.map(|(ty, field)| module.constants.intern(ty, field));
    let initializer = Some(module.constants.intern(control.value_type, Constant::Aggregate(fields.into())));
    control.kind = GlobalKind::Variable(Variable { initializer, ..Variable::default() });
    control.align = Some(Align::at_least(Type::I64.bytes().into()));
    Ok(())
}

/// Aliases of control blocks, and the lists of what must be kept, now mean the control blocks. No other data can hold an
/// address that differs from thread to thread.
fn redirect_references(module: &mut Module) -> Result<()> {
    let control = |id| match module.constants[id] {
        Constant::Global(variable) if names_thread_local(module, id) => Some(control_of(module, variable)),
        _ => None,
    };
    let controls: Vec<Option<GlobalId>> = module.constants.ids().map(control).collect();
    let redirected = module.constants.substitute(|_, id| controls[id.as_u32() as usize].map(Constant::Global));
    for global in module.globals.values_mut() {
        let name = global.name();
        let may_refer =
            name.starts_with(CONTROL_PREFIX.as_bytes()) || name == b"llvm.used" || name == b"llvm.compiler.used";
        let (GlobalKind::Variable(Variable { initializer: Some(constant), .. })
        | GlobalKind::Alias { aliasee: constant }) = &mut global.kind
        else {
            continue;
        };
        if !may_refer && redirected[*constant] != *constant {
            return Err(refusal("the address of a thread-local variable in data").at(global.position));
        }
        *constant = redirected[*constant];
    }
    Ok(())
}

fn names_thread_local(module: &Module, constant: ConstantId) -> bool {
    matches!(module.constants[constant], Constant::Global(global) if module.globals[global].thread_local.is_some())
}

fn refusal(what: &str) -> Error {
    Error::unsupported(format_args!("with -emulated-tls, {what}"))
}
