//! The records of the module block: its target, comdats and globals.

use std::sync::Arc;

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::ReservedValue;

use super::codes::{LINKAGES, RECORD_VERSION, module as code, variable};
use super::constants::ModuleValues;
use super::module::Tables;
use super::record::{Fields, alignment, look_up_optional, unknown};
use super::stream::malformed;
use super::types::address_space;
use crate::{
    CallingConvention, CodeModel, Comdat, ComdatId, ComdatSelection, ConstantId, DataLayout, DllStorage, Function,
    Global, GlobalId, GlobalKind, Linkage, Module, Result, Sanitizers, TlsModel, UnnamedAddr, Variable, Visibility,
};

/// A global and its comdat share a name, and all the globals of a partition share that.
const NAMES_PER_STRING: usize = 16;
const SPARE_NAME_BYTES: usize = 1 << 24;

/// A constant that a global refers to, and that is defined later in the file.
#[derive(Clone, Copy)]
enum Role {
    /// An initializer, aliasee or resolver.
    Definition,
    Personality,
    Prefix,
    Prologue,
}

pub struct GlobalReader<'a> {
    tables: &'a Tables,
    strings: &'a [u8],
    /// Names may overlap in the table, so their lengths are bounded together.
    spare_name_bytes: usize,
    sections: Vec<Arc<[u8]>>,
    collectors: Vec<Arc<[u8]>>,
    references: Vec<(GlobalId, Role, u64)>,
    has_version: bool,
}

impl<'a> GlobalReader<'a> {
    pub fn new(tables: &'a Tables, strings: &'a [u8]) -> GlobalReader<'a> {
        let (sections, collectors, references) = Default::default();
        let spare_name_bytes = strings.len().saturating_mul(NAMES_PER_STRING) + SPARE_NAME_BYTES;
        GlobalReader { tables, strings, spare_name_bytes, sections, collectors, references, has_version: false }
    }

    pub fn read(&mut self, code: u32, mut fields: Fields, module: &mut Module) -> Result<()> {
        match code {
            code::VERSION if fields.next()? == RECORD_VERSION => self.has_version = true,
            _ if !self.has_version => return Err(malformed("the module has an unknown version")),
            code::TRIPLE => module.triple = fields.text(),
            code::DATA_LAYOUT => module.set_layout(DataLayout::parse(&fields.text())?),
            code::SOURCE_NAME => module.source_name = fields.bytes(),
            code::ASSEMBLY => {
                module.assembly = fields.bytes();
                module.assembly.extend(module.assembly.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
            }
            code::SECTION_NAME => self.sections.push(fields.bytes()),
            code::GC_NAME => self.collectors.push(fields.bytes()),
            code::COMDAT => {
                let name = self.string(&mut fields)?.into();
                let selection = look_up_optional(ComdatSelection::ALL, fields.next()?, "comdat selection")?;
                module.comdats.push(Comdat { name, selection: selection.copied().unwrap_or(ComdatSelection::Any) });
            }
            code::VARIABLE | code::FUNCTION | code::ALIAS | code::IFUNC => self.global(code, fields, module)?,
            code::NAMES_OFFSET | code::HASH => {}
            _ => return Err(unknown("module record", code)),
        }
        Ok(())
    }

    fn global(&mut self, code: u32, mut fields: Fields, module: &mut Module) -> Result<()> {
        let name = self.string(&mut fields)?;
        let value_type = self.tables.types.next(&mut fields)?;
        let unresolved = ConstantId::reserved_value();
        let mut global = Global::new(name, value_type, GlobalKind::Alias { aliasee: unresolved });
        global.kind = match code {
            code::VARIABLE => GlobalKind::Variable(self.variable(&mut global, fields, module)?),
            code::FUNCTION => GlobalKind::Function(self.function(&mut global, fields, module)?),
            _ => {
                self.indirect_symbol(&mut global, code == code::ALIAS, fields, module)?;
                if code == code::ALIAS { global.kind } else { GlobalKind::IFunc { resolver: unresolved } }
            }
        };
        global.is_dso_local |= global.is_implicitly_dso_local();
        module.add_global(global).map(|_| ())
    }

    fn variable(&mut self, global: &mut Global, mut fields: Fields, module: &Module) -> Result<Variable> {
        let flags = fields.next()?;
        if flags & variable::STATES_TYPE == 0 {
            return Err(malformed("a variable does not state its type"));
        }
        let mut variable = Variable { is_constant: flags & variable::CONSTANT != 0, ..Variable::default() };
        global.address_space = address_space(flags >> 2)?;
        self.refer(module, Role::Definition, fields.next()?);
        global.linkage = linkage(fields.next()?)?;
        self.placement(global, &mut fields)?;
        global.thread_local = thread_local(&mut fields)?;
        global.unnamed_addr = unnamed_addr(&mut fields)?;
        variable.is_externally_initialized = fields.flag();
        global.dll_storage = dll_storage(&mut fields)?;
        global.comdat = comdat(&mut fields, module)?;
        let attributes = fields.choice_or_first(&self.tables.attribute_lists, "attribute list")?;
        variable.attributes = module.attributes[attributes].function.clone();
        global.is_dso_local = fields.flag();
        global.partition = self.partition(&mut fields)?;
        variable.sanitizers = Sanitizers::from_bits_truncate(fields.next_or_zero() as u8);
        variable.code_model = look_up_optional(CodeModel::ALL, fields.next_or_zero(), "code model")?.copied();
        Ok(variable)
    }

    fn function(&mut self, global: &mut Global, mut fields: Fields, module: &Module) -> Result<Function> {
        if module.types.as_function(global.value_type).is_none() {
            return Err(malformed("a function has no function type"));
        }
        let mut function = Function { convention: CallingConvention(fields.small()?), ..Function::default() };
        function.has_body = fields.next()? == 0;
        global.linkage = linkage(fields.next()?)?;
        function.attributes = fields.choice(&self.tables.attribute_lists, "attribute list")?;
        self.placement(global, &mut fields)?;
        function.gc = look_up_optional(&self.collectors, fields.next_or_zero(), "garbage collector")?.cloned();
        global.unnamed_addr = unnamed_addr(&mut fields)?;
        self.refer(module, Role::Prologue, fields.next_or_zero());
        global.dll_storage = dll_storage(&mut fields)?;
        global.comdat = comdat(&mut fields, module)?;
        self.refer(module, Role::Prefix, fields.next_or_zero());
        self.refer(module, Role::Personality, fields.next_or_zero());
        global.is_dso_local = fields.flag();
        global.address_space = address_space(fields.next_or_zero())?;
        global.partition = self.partition(&mut fields)?;
        Ok(function)
    }

    fn indirect_symbol(
        &mut self,
        global: &mut Global,
        is_alias: bool,
        mut fields: Fields,
        module: &Module,
    ) -> Result<()> {
        global.address_space = address_space(fields.next()?)?;
        self.references.push((module.globals.next_key(), Role::Definition, fields.next()?));
        global.linkage = linkage(fields.next()?)?;
        global.visibility = fields.choice_or_first(Visibility::ALL, "visibility")?;
        if is_alias {
            global.dll_storage = dll_storage(&mut fields)?;
            global.thread_local = thread_local(&mut fields)?;
            global.unnamed_addr = unnamed_addr(&mut fields)?;
        }
        global.is_dso_local = fields.flag();
        global.partition = self.partition(&mut fields)?;
        Ok(())
    }

    /// Alignment, section and visibility, which variables and functions have in the same order.
    fn placement(&self, global: &mut Global, fields: &mut Fields) -> Result<()> {
        global.align = alignment(fields.next()?)?;
        global.section = look_up_optional(&self.sections, fields.next()?, "section")?.cloned();
        global.visibility = fields.choice_or_first(Visibility::ALL, "visibility")?;
        Ok(())
    }

    /// Notes that the global being read refers to a value, numbered from one, unless that is zero.
    fn refer(&mut self, module: &Module, role: Role, number: u64) {
        self.references.extend(number.checked_sub(1).map(|id| (module.globals.next_key(), role, id)));
    }

    fn string(&mut self, fields: &mut Fields) -> Result<&'a [u8]> {
        let (offset, length) = (fields.small::<usize>()?, fields.small::<usize>()?);
        let string = self.strings.get(offset..).and_then(|rest| rest.get(..length));
        let string = string.ok_or_else(|| malformed("a name is outside the string table"))?;
        self.spare_name_bytes = self.spare_name_bytes.checked_sub(length).ok_or_else(|| malformed("names overlap"))?;
        Ok(string)
    }

    fn partition(&mut self, fields: &mut Fields) -> Result<Option<Arc<[u8]>>> {
        let name = if fields.is_empty() { &[] } else { self.string(fields)? };
        Ok((!name.is_empty()).then(|| name.into()))
    }

    /// Gives the globals their constants.
    pub fn finish(self, values: &ModuleValues, module: &mut Module) -> Result<()> {
        for (global, role, id) in self.references {
            let constant = values.in_module(module, id)?;
            match (&mut module.globals[global].kind, role) {
                (GlobalKind::Variable(variable), _) => variable.initializer = Some(constant),
                (GlobalKind::Alias { aliasee: target } | GlobalKind::IFunc { resolver: target }, _) => {
                    *target = constant
                }
                (GlobalKind::Function(function), Role::Prefix) => function.prefix = Some(constant),
                (GlobalKind::Function(function), Role::Prologue) => function.prologue = Some(constant),
                (GlobalKind::Function(function), _) => function.personality = Some(constant),
            }
        }
        Ok(())
    }
}

fn linkage(code: u64) -> Result<Linkage> {
    let place = LINKAGES.iter().position(|&known| known == code);
    place.map(|place| Linkage::ALL[place]).ok_or_else(|| unknown("linkage", code))
}

fn thread_local(fields: &mut Fields) -> Result<Option<TlsModel>> {
    Ok(look_up_optional(TlsModel::ALL, fields.next_or_zero(), "thread-local model")?.copied())
}

fn unnamed_addr(fields: &mut Fields) -> Result<UnnamedAddr> {
    fields.choice_or_first(UnnamedAddr::ALL, "kind of unnamed address")
}

fn dll_storage(fields: &mut Fields) -> Result<DllStorage> {
    fields.choice_or_first(DllStorage::ALL, "DLL storage class")
}

fn comdat(fields: &mut Fields, module: &Module) -> Result<Option<ComdatId>> {
    let number = fields.next_or_zero();
    let known = look_up_optional(module.comdats.values().as_slice(), number, "comdat")?;
    Ok(known.map(|_| ComdatId::new(number as usize - 1)))
}
