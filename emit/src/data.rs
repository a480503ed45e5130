//! Writes all of a module but its functions to a stream: variables, aliases, constructors and notes for the linker.

use llc_ir::{Align, Constant, ConstantId, Error, Global, GlobalId, GlobalKind, Linkage, Module, Result};
use llc_ir::{Intrinsic, UnnamedAddr, Visibility};
use object::elf::{self, SymbolType};

use crate::constant::ConstantWriter;
use crate::placement::{self, DEFAULT_PRIORITY};
use crate::section::{NO_FLAGS, READ_ONLY, Section};
use crate::stream::{Attribute, Binding, Item, Unit};
use crate::{Label, Stream, Value};

const POINTER_BYTES: u8 = 8;

pub(crate) fn emit(stream: &mut Stream) -> Result<()> {
    let context = stream.context();
    stream.begin(Unit::Data);
    let mut emitter = DataEmitter { module: context.module, writer: ConstantWriter::new(stream), section: None };
    for (id, global) in &context.module.globals {
        let in_global =
            |error: Error| Error::new(format!("in '@{}': {error}", global.display_name())).at(global.position);
        emitter.global(id, global).map_err(in_global)?;
    }
    emitter.structors("llvm.global_ctors", true)?;
    emitter.structors("llvm.global_dtors", false)?;
    if let Some(property) = context.target.property(context.module) {
        emitter.property_note(property);
    }
    emitter.command_lines();
    emitter.switch_to(stack_note(context.module));
    producers(stream);
    if context.options.address_significance_table {
        significant_addresses(stream);
    }
    Ok(())
}

/// Without this section, the linker would make the stack executable. Only trampolines need that.
fn stack_note(module: &Module) -> Section {
    let has_trampolines = module.globals.values().any(|global| global.intrinsic() == Some(Intrinsic::InitTrampoline));
    Section {
        flags: if has_trampolines { elf::SHF_EXECINSTR } else { NO_FLAGS },
        ..Section::standard(".note.GNU-stack")
    }
}

/// States the binding, visibility and type of a definition.
pub(crate) fn declare(stream: &mut Stream, id: GlobalId, kind: Option<SymbolType>) {
    let (global, label) = (&stream.context().module.globals[id], Label::Global(id));
    if global.visibility != Visibility::Default {
        stream.set(label, Attribute::Visibility(global.visibility));
    }
    match global.linkage {
        Linkage::Private | Linkage::Internal | Linkage::Common => {}
        linkage if linkage.is_weak_for_linker() => stream.set(label, Attribute::Binding(Binding::Weak)),
        _ => stream.set(label, Attribute::Binding(Binding::Global)),
    }
    if let Some(kind) = kind {
        stream.set(label, Attribute::Type(kind));
    }
}

pub(crate) fn define_here(stream: &mut Stream, id: GlobalId) {
    stream.push(Item::Label(Label::Global(id)));
    if stream.context().has_local_alias(id) {
        stream.push(Item::Label(Label::LocalAlias(id)));
    }
}

/// Whether the global only speaks to the compiler.
fn is_directive(global: &Global) -> bool {
    let name = global.name();
    global.section.as_deref() == Some(b"llvm.metadata")
        || name.starts_with(b"llvm.") && (global.linkage == Linkage::Appending || global.is_declaration())
}

struct DataEmitter<'a, 'context> {
    module: &'context Module,
    writer: ConstantWriter<'a, 'context>,
    section: Option<Section>,
}

impl DataEmitter<'_, '_> {
    fn property_note(&mut self, (kind, value): (u32, u32)) {
        const NOTE_TYPE: u32 = 5;
        self.switch_to(Section { flags: READ_ONLY, ..Section::standard(".note.gnu.property") });
        self.writer.stream.align(Align::at_least(POINTER_BYTES.into()));
        // The sizes of the owner's name and of the rest, then those two.
        for word in [4, 16, NOTE_TYPE, u32::from_le_bytes(*b"GNU\0"), kind, 4, value, 0] {
            self.writer.stream.push(Item::Value { bytes: 4, value: Value::number(word.into()) });
        }
    }

    /// What `-frecord-gcc-switches` has noted.
    fn command_lines(&mut self) {
        for line in named_strings(self.module, "llvm.commandline") {
            self.switch_to(Section::standard(".GCC.command.line").of_strings(1));
            self.writer.stream.push(Item::Bytes { bytes: &[line, b"\0"].concat(), width: 1 });
        }
    }

    fn switch_to(&mut self, section: Section) {
        if self.section.as_ref() != Some(&section) {
            self.writer.stream.push(Item::Section(&section));
            self.section = Some(section);
        }
    }

    fn global(&mut self, id: GlobalId, global: &Global) -> Result<()> {
        match global.kind {
            _ if is_directive(global) => {}
            _ if global.is_declaration_for_linker() => self.declaration(id, global),
            GlobalKind::Variable(ref variable) => {
                variable.initializer.map_or(Ok(()), |initializer| self.variable(id, global, initializer))?;
            }
            GlobalKind::Alias { aliasee } => self.alias(id, global, aliasee)?,
            GlobalKind::IFunc { resolver } => self.equate(id, resolver, Some(elf::STT_GNU_IFUNC))?,
            GlobalKind::Function(_) => {}
        }
        Ok(())
    }

    fn declaration(&mut self, id: GlobalId, global: &Global) {
        if global.linkage == Linkage::ExternWeak {
            self.writer.stream.set(Label::Global(id), Attribute::Binding(Binding::Weak));
        }
        if global.visibility != Visibility::Default {
            self.writer.stream.set(Label::Global(id), Attribute::Visibility(global.visibility));
        }
    }

    fn variable(&mut self, id: GlobalId, global: &Global, initializer: ConstantId) -> Result<()> {
        let size = self.module.checked_size_of(global.value_type);
        let size = size.ok_or_else(|| Error::new("the type has no size, or is too large"))?;
        let (label, align) = (Label::Global(id), self.variable_align(global, size));
        let is_thread_local = global.thread_local.is_some();
        if global.linkage == Linkage::Common && !is_thread_local {
            declare(self.writer.stream, id, Some(elf::STT_OBJECT));
            self.writer.stream.set(label, Attribute::Common { bytes: size.max(1), align });
            return Ok(());
        }
        let section = placement::variable_section(self.writer.stream.context(), id, initializer, align);
        let is_zeroed = section.is_zeroed();
        self.switch_to(section);
        let stream = &mut *self.writer.stream;
        declare(stream, id, Some(elf::STT_OBJECT));
        if global.linkage == Linkage::Common {
            stream.set(label, Attribute::Binding(Binding::Weak));
        }
        stream.align(align);
        define_here(stream, id);
        self.writer.write(initializer)?;
        // An empty variable has an address of its own where that is free.
        self.writer.stream.zeros((size == 0 && is_zeroed && global.section.is_none()).into());
        self.writer.stream.set(label, Attribute::Size(Value::number(size as i64)));
        Ok(())
    }

    fn variable_align(&self, global: &Global, size: u64) -> Align {
        let ty = global.value_type;
        match global.align {
            // Programs walk such sections as arrays, so they must get no padding that was not asked for.
            Some(stated) if global.section.is_some() => stated,
            Some(stated) => stated.max(self.module.align_of(ty)),
            None if size > 16 => self.module.preferred_align_of(ty).max(Align::at_least(16)),
            None => self.module.preferred_align_of(ty),
        }
    }

    fn alias(&mut self, id: GlobalId, global: &Global, aliasee: ConstantId) -> Result<()> {
        let base = self.writer.stream.context().base_of(aliasee).map(|base| &self.module.globals[base]);
        let is_function = self.module.types.as_function(global.value_type).is_some();
        self.equate(id, aliasee, is_function.then_some(elf::STT_FUNC))?;
        // An alias has the size of its base, unless the symbol table does not show that.
        if base.is_none_or(|base| base.linkage == Linkage::Private)
            && let Some(size) = self.module.checked_size_of(global.value_type)
        {
            self.writer.stream.set(Label::Global(id), Attribute::Size(Value::number(size as i64)));
        }
        Ok(())
    }

    fn equate(&mut self, id: GlobalId, constant: ConstantId, kind: Option<SymbolType>) -> Result<()> {
        let value = Value { modifier: None, ..self.writer.evaluate(constant)? };
        let stream = &mut *self.writer.stream;
        declare(stream, id, kind);
        stream.set(Label::Global(id), Attribute::Value(value));
        if stream.context().has_local_alias(id) {
            stream.set(Label::LocalAlias(id), Attribute::Value(value));
        }
        Ok(())
    }

    /// Writes a list of constructors or destructors, each `{ priority, function, key }`.
    fn structors(&mut self, list: &str, is_constructor: bool) -> Result<()> {
        let (context, constants) = (self.writer.stream.context(), &self.module.constants);
        let mut entries = Vec::new();
        for &entry in context.list(list) {
            let &[priority, function, ref key @ ..] = constants[entry].operands() else { break };
            if constants[function] == Constant::Zero {
                break;
            }
            let key = key.first().and_then(|&key| context.base_of(key));
            // Where the key is defined elsewhere, so is the entry.
            if !key.is_some_and(|key| self.module.globals[key].is_declaration_for_linker()) {
                let priority = constants.as_integer(priority).unwrap_or(DEFAULT_PRIORITY).min(DEFAULT_PRIORITY);
                entries.push((priority, function, key));
            }
        }
        entries.sort_by_key(|&(priority, ..)| priority);
        if context.options.use_ctors {
            // These lists are run in the other direction.
            entries.reverse();
        }
        for (priority, function, key) in entries {
            self.switch_to(placement::structor_section(context, is_constructor, priority, key));
            self.writer.stream.align(Align::at_least(POINTER_BYTES.into()));
            self.writer.write(function)?;
        }
        Ok(())
    }
}

fn producers(stream: &mut Stream) {
    for name in named_strings(stream.context().module, "llvm.ident") {
        stream.push(Item::Producer(name));
    }
}

/// The string in each node of the named metadata.
fn named_strings<'m>(module: &'m Module, name: &str) -> impl Iterator<Item = &'m [u8]> {
    let metadata = module.metadata();
    module.named_nodes(name).iter().filter_map(move |&node| metadata.string(*metadata.node(node).operands.first()?))
}

fn significant_addresses(stream: &mut Stream) {
    stream.push(Item::SignificanceTable);
    for (id, global) in &stream.context().module.globals {
        if global.unnamed_addr == UnnamedAddr::No && global.thread_local.is_none() && !is_directive(global) {
            stream.set(Label::Global(id), Attribute::SignificantAddress);
        }
    }
}
