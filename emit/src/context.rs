//! What all workers must agree on: the symbol and the section of each global.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use llc_ir::{ComdatSelection, Constant, ConstantId, Error, GlobalId, GlobalKind, Linkage, Module, Result};
use llc_ir::{Operation, Visibility};
use llc_machine_ir::RelocationModel;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::assembler::{self, Definitions};
use crate::constant::ConstantTraits;
use crate::section::Section;
use crate::{Emission, EmissionInfo, FileType, Label, Options, Part, Stream, dwarf, placement};

/// Labels that begin with this get no entry in the symbol table.
pub(crate) const PRIVATE_PREFIX: &str = ".L";
/// An IR name that begins with this is, without it, the symbol as it stands.
const VERBATIM_MARK: &[u8] = b"\x01";

/// A module that is being emitted. Workers share it.
pub struct Context<'a> {
    pub(crate) module: &'a Module,
    pub(crate) target: &'static dyn Emission,
    pub(crate) info: &'static EmissionInfo,
    pub(crate) options: Options,
    pub(crate) include_folders: &'a [PathBuf],
    pub(crate) debug_format: Option<dwarf::Format>,
    pub(crate) constants: ConstantTraits,
    /// The globals of `llvm.used`, which the linker must keep too.
    pub(crate) retained: FxHashSet<GlobalId>,
    pub(crate) explicit_sections: FxHashMap<GlobalId, Section>,
    /// The module's own assembly, and what it defines for inline assembly.
    pub(crate) assembly: Option<Part>,
    pub(crate) assembly_definitions: Arc<Definitions>,
    /// The symbols of the globals that are unnamed or marked verbatim, in both directions.
    irregular_names: FxHashMap<GlobalId, Box<[u8]>>,
    irregular_globals: FxHashMap<Box<[u8]>, GlobalId>,
}

impl<'a> Context<'a> {
    pub fn new(module: &'a Module, target: &'static dyn Emission, options: Options) -> Result<Context<'a>> {
        Context::with_include_folders(module, target, options, &[])
    }

    /// `.incbin` searches `include_folders` after the current one.
    pub fn with_include_folders(
        module: &'a Module,
        target: &'static dyn Emission,
        options: Options,
        include_folders: &'a [PathBuf],
    ) -> Result<Context<'a>> {
        let mut context = Context {
            module,
            target,
            info: target.emission_info(),
            options,
            include_folders,
            debug_format: dwarf::Format::of(module, options.file_type == FileType::Assembly),
            constants: ConstantTraits::of(module),
            retained: FxHashSet::default(),
            explicit_sections: FxHashMap::default(),
            assembly: None,
            assembly_definitions: Arc::default(),
            irregular_names: FxHashMap::default(),
            irregular_globals: FxHashMap::default(),
        };
        context.name_globals()?;
        context.retained = context.list("llvm.used").iter().filter_map(|&entry| context.base_of(entry)).collect();
        context.explicit_sections = placement::explicit_sections(&context)?;
        if !module.assembly.is_empty() {
            let mut stream = Stream::new(&context);
            let definitions = assembler::emit_module_assembly(&mut stream, &mut *target.instruction_writer(&options))?;
            (context.assembly, context.assembly_definitions) = (Some(stream.finish()?), definitions);
        }
        Ok(context)
    }

    fn name_globals(&mut self) -> Result<()> {
        let mut unnamed = 0;
        for (id, global) in &self.module.globals {
            self.check_name(global.name()).map_err(|error| error.at(global.position))?;
            let name: Box<[u8]> = match global.name().strip_prefix(VERBATIM_MARK) {
                Some(name) if !name.is_empty() => name.into(),
                _ if global.name().is_empty() => {
                    unnamed += 1;
                    let prefix = if global.linkage == Linkage::Private { PRIVATE_PREFIX } else { "" };
                    format!("{prefix}__unnamed_{unnamed}").as_bytes().into()
                }
                _ => continue,
            };
            self.irregular_names.insert(id, name.clone());
            self.irregular_globals.insert(name, id);
        }
        self.module.comdats.values().try_for_each(|comdat| self.check_name(&comdat.name))
    }

    /// Refuses the name of a symbol or section if the output cannot hold it.
    pub(crate) fn check_name(&self, name: &[u8]) -> Result<()> {
        if name.contains(&0) {
            return Err(Error::new(format!("the name '{}' contains a null byte", name.escape_ascii())));
        }
        if self.is_text() && !self.is_spelled_in_text(name) {
            return Err(Error::unsupported(format_args!("the name '{}' in assembly text", name.escape_ascii())));
        }
        Ok(())
    }

    /// Even in quotes, GNU as takes a name with `%` in front for a register, and a newline is spelled as `\n`.
    fn is_spelled_in_text(&self, name: &[u8]) -> bool {
        let has_twin = |name: &str| self.module.find_global(name.replace('\n', "\\n").as_bytes()).is_some();
        str::from_utf8(name).is_ok_and(|name| !(name.starts_with('%') || name.contains('\n') && has_twin(name)))
    }

    pub(crate) fn is_text(&self) -> bool {
        self.options.file_type == FileType::Assembly
    }

    pub(crate) fn is_position_independent(&self) -> bool {
        self.options.relocation_model != RelocationModel::Static
    }

    /// The name of the module's source, without its directory.
    pub(crate) fn source_file_name(&self) -> Option<&'a [u8]> {
        self.module
            .source_name
            .rsplit(|&byte| byte == b'/')
            .next()
            .filter(|name| !name.is_empty() && !name.contains(&0))
    }

    pub(crate) fn symbol_name(&self, id: GlobalId) -> Cow<'_, [u8]> {
        let global = &self.module.globals[id];
        match self.irregular_names.get(&id) {
            Some(name) => Cow::Borrowed(name),
            None if global.linkage == Linkage::Private => [PRIVATE_PREFIX.as_bytes(), global.name()].concat().into(),
            None => global.name().into(),
        }
    }

    /// The symbol of the word that holds the global's address.
    pub(crate) fn stub_name(&self, id: GlobalId) -> Vec<u8> {
        let prefix = if self.shares_stub(id) { "" } else { PRIVATE_PREFIX };
        [prefix.as_bytes(), b"DW.ref.", &self.symbol_name(self.canonical(id))].concat()
    }

    /// Other compilers use the same symbol for the stub of a personality routine. That of a type is this object's own.
    pub(crate) fn shares_stub(&self, id: GlobalId) -> bool {
        let global = &self.module.globals[self.canonical(id)];
        !global.linkage.is_local() && global.as_variable().is_none()
    }

    /// Whether the global's symbol begins with [`PRIVATE_PREFIX`].
    pub(crate) fn has_private_name(&self, id: GlobalId) -> bool {
        let global = &self.module.globals[id];
        match self.irregular_names.get(&id) {
            Some(name) => name.starts_with(PRIVATE_PREFIX.as_bytes()),
            None => global.linkage == Linkage::Private || global.name().starts_with(PRIVATE_PREFIX.as_bytes()),
        }
    }

    /// The global that has this symbol.
    pub(crate) fn find_symbol(&self, name: &[u8]) -> Option<GlobalId> {
        let find = |name, is_private| {
            let found = self.module.find_global(name);
            found.filter(|&id| (self.module.globals[id].linkage == Linkage::Private) == is_private)
        };
        find(name, false)
            .or_else(|| find(name.strip_prefix(PRIVATE_PREFIX.as_bytes())?, true))
            .or_else(|| self.irregular_globals.get(name).copied())
    }

    /// The one global that stands for all with the same symbol, as `@"\01name"` and `@name` have.
    #[inline]
    pub(crate) fn canonical(&self, id: GlobalId) -> GlobalId {
        self.irregular_names.get(&id).and_then(|name| self.find_symbol(name)).unwrap_or(id)
    }

    /// Whether code takes this definition for the final one although the linker of a shared library does not, and
    /// would refuse a direct reference to its symbol.
    pub(crate) fn has_local_alias(&self, id: GlobalId) -> bool {
        let global = &self.module.globals[id];
        let is_deduplicated = |comdat| self.module.comdats[comdat].selection != ComdatSelection::NoDeduplicate;
        self.options.relocation_model == RelocationModel::Pic
            && global.is_dso_local
            && global.linkage == Linkage::External
            && global.visibility == Visibility::Default
            && global.thread_local.is_none()
            && !global.is_declaration()
            && !global.comdat.is_some_and(is_deduplicated)
            && match global.kind {
                GlobalKind::IFunc { .. } => false,
                GlobalKind::Alias { aliasee } => self.base_of(aliasee).is_some_and(|base| {
                    let base = &self.module.globals[base];
                    !matches!(base.kind, GlobalKind::IFunc { .. }) && !base.comdat.is_some_and(is_deduplicated)
                }),
                _ => true,
            }
    }

    /// The label for a reference that the static linker must settle.
    pub(crate) fn direct_label(&self, id: GlobalId) -> Label {
        if self.has_local_alias(id) { Label::LocalAlias(id) } else { Label::Global(id) }
    }

    /// The members of the array that a global such as `llvm.used` holds.
    pub(crate) fn list(&self, name: &str) -> &'a [ConstantId] {
        let module = self.module;
        let initializer = module.find_global(name).and_then(|id| module.globals[id].as_variable()?.initializer);
        initializer.map_or(&[], |list| module.constants[list].operands())
    }

    /// The global that a constant points into.
    pub(crate) fn base_of(&self, mut constant: ConstantId) -> Option<GlobalId> {
        loop {
            match &self.module.constants[constant] {
                Constant::Global(id) | Constant::NoCfi(id) | Constant::DsoLocalEquivalent(id) => return Some(*id),
                Constant::Expression(expression)
                    if matches!(expression.operation, Operation::Cast(_) | Operation::GetElementPtr { .. }) =>
                {
                    constant = expression.operands[0];
                }
                _ => return None,
            }
        }
    }
}
