//! Chooses the section of each function, variable and table, by the conventions that linker scripts expect.

use llc_ir::{Align, AttachmentKind, AttributeKind, ComdatSelection, Constant, ConstantId, Global, GlobalId};
use llc_ir::{Metadata, Result, UnnamedAddr};
use object::elf;
use rustc_hash::FxHashMap;

use crate::Context;
use crate::constant::Traits;
use crate::section::{EXECUTABLE, Group, NO_FLAGS, READ_ONLY, Section, SectionKey, WRITABLE};

/// The priority of a constructor that states none.
pub(crate) const DEFAULT_PRIORITY: u64 = 65535;

pub(crate) fn function_section(context: &Context, id: GlobalId, is_optimized: bool) -> Section {
    if let Some(section) = context.explicit_sections.get(&id) {
        return section.clone();
    }
    let attributes = &context.module.attributes_of(id).function;
    let name = match () {
        () if is_optimized && attributes.has(AttributeKind::Hot) => ".text.hot.",
        () if is_optimized && attributes.has(AttributeKind::Cold) => ".text.unlikely.",
        () => ".text",
    };
    let section = Section::new(name.as_bytes(), elf::SHT_PROGBITS, EXECUTABLE);
    separate_if(context, id, with_ties(context, id, section), context.options.function_sections)
}

/// A table goes wherever the linker lets its function go.
pub(crate) fn function_table_section(context: &Context, function: GlobalId, name: &'static str) -> Section {
    let mut section = Section::new(name.as_bytes(), elf::SHT_PROGBITS, READ_ONLY);
    section.key.group = group_of(context, function);
    separate_if(context, function, section, context.options.function_sections)
}

pub(crate) fn stub_section(context: &Context, global: GlobalId) -> Section {
    let name = context.stub_name(global);
    let mut section = Section::named([b".data.rel.ro.", &*name].concat());
    let is_local = context.module.globals[global].linkage.is_local();
    section.key.group = match context.shares_stub(global) {
        true => Some(Group { signature: name.into(), is_comdat: true }),
        false => group_of(context, global).filter(|_| is_local),
    };
    section
}

pub(crate) fn stack_size_section(context: &Context, function: GlobalId) -> Section {
    linked_to_function(context, function, Section::standard(".stack_sizes"))
}

pub(crate) fn patch_area_section(context: &Context, function: GlobalId) -> Section {
    let name = context.module.attributes_of(function).function.string("patchable-function-entry-section");
    let name = name.filter(|name| !name.is_empty() && !name.contains('\0'));
    record_section(context, function, name.unwrap_or("__patchable_function_entries"), WRITABLE)
}

pub(crate) fn record_section(context: &Context, function: GlobalId, name: &str, flags: elf::SectionFlags) -> Section {
    linked_to_function(context, function, Section::new(name.as_bytes().to_vec(), elf::SHT_PROGBITS, flags))
}

fn linked_to_function(context: &Context, function: GlobalId, mut section: Section) -> Section {
    section.key.group = group_of(context, function);
    section.key.linked_to = Some(context.symbol_name(function).into());
    section
}

/// Where the linker merges equal constants of this size, if it does.
pub(crate) fn mergeable_constant_section(bytes: u64, align: Align) -> Option<Section> {
    let name = match bytes {
        _ if align.bytes() > bytes => return None,
        4 => ".rodata.cst4",
        8 => ".rodata.cst8",
        16 => ".rodata.cst16",
        32 => ".rodata.cst32",
        _ => return None,
    };
    Some(Section::new(name.as_bytes(), elf::SHT_PROGBITS, READ_ONLY).mergeable(bytes as u32))
}

pub(crate) fn variable_section(context: &Context, id: GlobalId, initializer: ConstantId, align: Align) -> Section {
    if let Some(section) = context.explicit_sections.get(&id) {
        return section.clone();
    }
    let global = &context.module.globals[id];
    let is_zero = !context.constants[initializer].contains(Traits::NONZERO) && context.options.zero_initialized_in_bss;
    let is_constant = is_constant(global);
    let is_large = context.info.has_large_sections && context.options.code_model.is_large_data(context.module, global);
    let section = match () {
        () if global.thread_local.is_some() => Section::standard(if is_zero { ".tbss" } else { ".tdata" }),
        () if is_large => Section::standard(match () {
            () if !is_constant && is_zero => ".lbss",
            () if !is_constant || is_relocated_when_loaded(context, initializer) => ".ldata",
            () => ".lrodata",
        }),
        () if !is_constant => Section::standard(if is_zero { ".bss" } else { ".data" }),
        () if is_relocated_when_loaded(context, initializer) => Section::standard(".data.rel.ro"),
        () => mergeable_section(context, id, initializer, align).unwrap_or_else(|| Section::standard(".rodata")),
    };
    let is_wanted = context.options.data_sections && section.entry_size == 0;
    separate_if(context, id, with_ties(context, id, section), is_wanted)
}

fn is_constant(global: &Global) -> bool {
    global.as_variable().is_some_and(|variable| variable.is_constant && !variable.is_externally_initialized)
}

fn is_relocated_when_loaded(context: &Context, initializer: ConstantId) -> bool {
    context.is_position_independent() && context.constants[initializer].contains(Traits::LOAD_ADDRESS)
}

fn mergeable_section(context: &Context, id: GlobalId, initializer: ConstantId, align: Align) -> Option<Section> {
    let global = &context.module.globals[id];
    if global.unnamed_addr != UnnamedAddr::Global || context.constants[initializer].contains(Traits::LABEL) {
        return None;
    }
    let Some(width) = character_size(context, initializer) else {
        return mergeable_constant_section(context.module.size_of(global.value_type), align);
    };
    let section = match (width, align.bytes()) {
        (1, 1) => Section::new(&b".rodata.str1.1"[..], elf::SHT_PROGBITS, READ_ONLY),
        (_, align) => Section::named(format!(".rodata.str{width}.{align}").into_bytes()),
    };
    Some(section.of_strings(width))
}

/// The size of a character, if the constant is a string that ends at its only zero.
fn character_size(context: &Context, constant: ConstantId) -> Option<u32> {
    let constants = &context.module.constants;
    let (element, length) = context.module.types.as_array(constants.ty(constant))?;
    let width = Some(element.bytes()).filter(|_| element.is_integer() && matches!(element.bits(), 8 | 16 | 32))?;
    let first_zero = match &constants[constant] {
        Constant::Zero => 0,
        Constant::Data(bytes) if width == 1 => bytes.iter().position(|&byte| byte == 0)?,
        Constant::Data(bytes) => bytes.chunks(width as usize).position(|unit| unit.iter().all(|&byte| byte == 0))?,
        _ => return None,
    };
    (first_zero as u64 + 1 == length).then_some(width)
}

/// The list of constructors or destructors of one priority. With a `key`, it is dropped when that global's group is.
pub(crate) fn structor_section(
    context: &Context,
    is_constructor: bool,
    priority: u64,
    key: Option<GlobalId>,
) -> Section {
    let (list, old_list) = if is_constructor { (".init_array", ".ctors") } else { (".fini_array", ".dtors") };
    let name = match (context.options.use_ctors, priority) {
        (false, DEFAULT_PRIORITY) => list.to_string(),
        (false, _) => format!("{list}.{priority}"),
        (true, DEFAULT_PRIORITY) => old_list.to_string(),
        (true, _) => format!("{old_list}.{:05}", DEFAULT_PRIORITY - priority),
    };
    let mut section = Section { flags: WRITABLE, ..Section::named(name.into_bytes()) };
    section.key.group = key.map(|key| Group { signature: context.symbol_name(key).into(), is_comdat: true });
    section
}

fn group_of(context: &Context, id: GlobalId) -> Option<Group> {
    let comdat = &context.module.comdats[context.module.globals[id].comdat?];
    let signature = comdat.name.strip_prefix(b"\x01").unwrap_or(&comdat.name).into();
    Some(Group { signature, is_comdat: comdat.selection != ComdatSelection::NoDeduplicate })
}

/// Adds what decides whether the linker keeps the global.
fn with_ties(context: &Context, id: GlobalId, mut section: Section) -> Section {
    section.key.group = group_of(context, id);
    section.key.linked_to = associated_global(context, id).map(|other| context.symbol_name(other).into());
    if context.retained.contains(&id) {
        section.flags |= elf::SHF_GNU_RETAIN;
    }
    section
}

fn associated_global(context: &Context, id: GlobalId) -> Option<GlobalId> {
    let (module, metadata) = (context.module, context.module.metadata());
    let node = module.globals[id].attachment(AttachmentKind::ASSOCIATED)?;
    let &[Metadata::Constant(wrapped)] = metadata.node(node).operands else { return None };
    let (pool, constant) = metadata.constant(wrapped);
    let Constant::Global(other) = pool[constant] else { return None };
    Some(other).filter(|&other| !module.globals[other].is_declaration_for_linker())
}

/// Makes the section one of the global's own if that is wanted, or if it must not share its fate with others.
fn separate_if(context: &Context, id: GlobalId, mut section: Section, is_wanted: bool) -> Section {
    let key = &mut section.key;
    if !is_wanted && key.group.is_none() && key.linked_to.is_none() && !section.flags.contains(elf::SHF_GNU_RETAIN) {
        return section;
    }
    if context.options.unique_section_names {
        let base = key.name.strip_suffix(b".").unwrap_or(&key.name);
        key.name = [base, b".", &context.symbol_name(id)].concat().into();
    } else {
        key.unique = Some(id.as_u32() + 1);
    }
    section
}

/// The sections of the definitions that name one. Where globals of one name need different flags, the later ones get
/// further sections of that name.
pub(crate) fn explicit_sections(context: &Context) -> Result<FxHashMap<GlobalId, Section>> {
    let mut sections = FxHashMap::default();
    let mut variants: FxHashMap<SectionKey, Vec<Section>> = FxHashMap::default();
    for (id, global) in &context.module.globals {
        let Some(name) = global.section.as_deref().filter(|name| !name.is_empty()) else { continue };
        if global.is_declaration_for_linker() {
            continue;
        }
        context.check_name(name).map_err(|error| error.at(global.position))?;
        let implied = Section::named(name.to_vec());
        let mut section = with_ties(context, id, explicit_section(context, global, implied.clone()));
        // The sections that the compiler itself uses keep their flags.
        let is_standard = implied.flags != NO_FLAGS && !name[1..].contains(&b'.');
        let known =
            variants.entry(section.key.clone()).or_insert_with(|| Vec::from_iter(is_standard.then_some(implied)));
        match known.iter().find(|known| known.flags == section.flags) {
            Some(known) => section.key.unique = known.key.unique,
            None => {
                section.key.unique = (!known.is_empty()).then_some(id.as_u32() + 1);
                known.push(section.clone());
            }
        }
        sections.insert(id, section);
    }
    Ok(sections)
}

fn explicit_section(context: &Context, global: &Global, implied: Section) -> Section {
    let flags = match global.as_variable().and_then(|variable| variable.initializer) {
        None => EXECUTABLE,
        Some(_) if global.attachment(AttachmentKind::EXCLUDE).is_some() => elf::SHF_EXCLUDE,
        Some(_) if matches!(&*implied.key.name, b".llvmbc" | b".llvmcmd") => NO_FLAGS,
        Some(_) if implied.is_zeroed() || implied.flags.contains(elf::SHF_TLS) => implied.flags,
        Some(_) if global.thread_local.is_some() => WRITABLE | elf::SHF_TLS,
        Some(initializer) if is_constant(global) && !is_relocated_when_loaded(context, initializer) => READ_ONLY,
        Some(_) => WRITABLE,
    };
    Section { flags, ..implied }
}
