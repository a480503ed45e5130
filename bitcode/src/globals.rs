//! The records of the module block: its target, comdats and globals. A global's value id is its id in the module.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use llc_ir::bitcode::codes::{LINKAGES, module as code, variable};
use llc_ir::{
    AttributeList, AttributeListId, ComdatId, ConstantId, Function, Global, GlobalId, GlobalKind, Metadata, Module,
    Variable,
};

use crate::FirstUses;
use crate::constants::ConstantList;
use crate::stream::{Stream, alignment};
use crate::survey::Uses;
use crate::tables::{Tables, number};

/// Notes what the globals refer to.
pub fn survey(module: &Module, uses: &mut Uses, constants: &mut ConstantList) {
    for global in module.globals.values() {
        uses.types.insert(global.value_type);
        uses.attribute_lists.insert(attributes_of(module, global));
        uses.attachment_kinds.extend(global.attachments.iter().map(|attachment| attachment.kind));
        uses.metadata.extend(global.attachments.iter().map(|attachment| Metadata::Node(attachment.node)));
        global.constants().for_each(|id| constants.add(&module.constants, id, &mut uses.types));
    }
}

/// Those of a variable are written as a list for a function.
fn attributes_of(module: &Module, global: &Global) -> AttributeListId {
    match &global.kind {
        GlobalKind::Function(function) => function.attributes,
        GlobalKind::Variable(variable) if !variable.attributes.is_empty() => {
            module.attributes.intern(AttributeList { function: variable.attributes.clone(), ..Default::default() })
        }
        _ => AttributeListId::EMPTY,
    }
}

/// An offset into the string table, and a length.
type Name = [u64; 2];

/// The names of globals, partitions and comdats.
#[derive(Default)]
pub struct StringTable {
    bytes: Vec<u8>,
    /// The name of each global and of its partition.
    globals: PrimaryMap<GlobalId, (Name, Name)>,
    /// Those that are used.
    comdats: Vec<(ComdatId, Name)>,
    /// Their places, from one.
    comdat_numbers: SecondaryMap<ComdatId, u32>,
}

impl StringTable {
    pub fn of(module: &Module) -> StringTable {
        let mut table = StringTable::default();
        table.bytes.reserve(module.globals.values().map(|global| global.name().len()).sum());
        for global in module.globals.values() {
            let name = table.add(global.name());
            let partition = global.partition.as_deref().map_or([0, 0], |partition| table.add(partition));
            table.globals.push((name, partition));
            if let Some(comdat) = global.comdat.filter(|&comdat| table.comdat_numbers[comdat] == 0) {
                let own = &*module.comdats[comdat].name;
                let name = if own == global.name() { name } else { table.add(own) };
                table.comdats.push((comdat, name));
                table.comdat_numbers[comdat] = table.comdats.len() as u32;
            }
        }
        table
    }

    fn add(&mut self, name: &[u8]) -> Name {
        let offset = self.bytes.len();
        self.bytes.extend_from_slice(name);
        [offset as u64, name.len() as u64]
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

pub fn write(tables: &Tables, stream: &mut Stream) {
    let module = tables.module;
    let settings = [
        (code::TRIPLE, module.triple.as_bytes()),
        (code::DATA_LAYOUT, module.layout().as_str().as_bytes()),
        (code::ASSEMBLY, &module.assembly[..]),
        (code::SOURCE_NAME, &module.source_name[..]),
    ];
    let sections: FirstUses<_> = module.globals.values().filter_map(|global| global.section.as_deref()).collect();
    let collectors: FirstUses<_> =
        module.globals.values().filter_map(|global| global.as_function()?.gc.as_deref()).collect();
    let texts = (settings.into_iter().filter(|(_, text)| !text.is_empty()))
        .chain(sections.iter().map(|&name| (code::SECTION_NAME, name)))
        .chain(collectors.iter().map(|&name| (code::GC_NAME, name)));
    texts.for_each(|(code, text)| stream.record(code, text.iter().copied()));
    for &(comdat, [offset, length]) in &tables.strings.comdats {
        stream.record(code::COMDAT, [offset, length, module.comdats[comdat].selection as u64 + 1]);
    }
    let mut writer = Writer { tables, stream, sections, collectors };
    module.globals.iter().for_each(|(id, global)| writer.global(id, global));
}

struct Writer<'a> {
    tables: &'a Tables<'a>,
    stream: &'a mut Stream,
    sections: FirstUses<&'a [u8]>,
    collectors: FirstUses<&'a [u8]>,
}

impl<'a> Writer<'a> {
    fn global(&mut self, id: GlobalId, global: &'a Global) {
        let (name, partition) = self.tables.strings.globals[id];
        self.stream.extend(name);
        self.stream.push(self.tables.ty(global.value_type));
        match global.kind {
            GlobalKind::Variable(ref variable) => self.variable(global, variable, partition),
            GlobalKind::Function(ref function) => self.function(global, function, partition),
            GlobalKind::Alias { aliasee } => self.indirect_symbol(code::ALIAS, global, aliasee, partition),
            GlobalKind::IFunc { resolver } => self.indirect_symbol(code::IFUNC, global, resolver, partition),
        }
    }

    fn variable(&mut self, global: &'a Global, variable: &Variable, partition: Name) {
        let flags = variable::STATES_TYPE | (u64::from(variable.is_constant) * variable::CONSTANT);
        self.stream.push(u64::from(global.address_space) << 2 | flags);
        self.stream.extend([self.constant(variable.initializer), linkage(global)]);
        self.placement(global);
        self.stream.extend([
            thread_local(global),
            global.unnamed_addr as u32,
            variable.is_externally_initialized.into(),
            global.dll_storage as u32,
            self.comdat(global),
            self.tables.attribute_list(attributes_of(self.tables.module, global)),
            global.is_dso_local.into(),
        ]);
        self.stream.extend(partition);
        let code_model = variable.code_model.map_or(0, |model| model as u8 + 1);
        self.stream.record(code::VARIABLE, [variable.sanitizers.bits(), code_model]);
    }

    fn function(&mut self, global: &'a Global, function: &'a Function, partition: Name) {
        let attributes = self.tables.attribute_list(function.attributes);
        self.stream.extend([function.convention.0.into(), (!function.has_body).into(), linkage(global), attributes]);
        self.placement(global);
        self.stream.extend([
            function.gc.as_deref().map_or(0, |name| number(&self.collectors, name) + 1),
            global.unnamed_addr as u32,
            self.constant(function.prologue),
            global.dll_storage as u32,
            self.comdat(global),
            self.constant(function.prefix),
            self.constant(function.personality),
            global.is_dso_local.into(),
            global.address_space,
        ]);
        self.stream.record(code::FUNCTION, partition);
    }

    fn indirect_symbol(&mut self, code: u32, global: &Global, target: ConstantId, partition: Name) {
        let target = self.tables.initializers().id(target);
        self.stream.extend([global.address_space, target, linkage(global), global.visibility as u32]);
        if code == code::ALIAS {
            self.stream.extend([global.dll_storage as u32, thread_local(global), global.unnamed_addr as u32]);
        }
        self.stream.push(global.is_dso_local);
        self.stream.record(code, partition);
    }

    /// Alignment, section and visibility, which variables and functions have in the same order.
    fn placement(&mut self, global: &'a Global) {
        let section = global.section.as_deref().map_or(0, |name| number(&self.sections, name) + 1);
        self.stream.extend([alignment(global.align), section, global.visibility as u32]);
    }

    /// A value id plus one, where zero is none.
    fn constant(&self, constant: Option<ConstantId>) -> u32 {
        constant.map_or(0, |constant| self.tables.initializers().id(constant) + 1)
    }

    fn comdat(&self, global: &Global) -> u32 {
        global.comdat.map_or(0, |comdat| self.tables.strings.comdat_numbers[comdat])
    }
}

fn linkage(global: &Global) -> u32 {
    LINKAGES[global.linkage as usize] as u32
}

fn thread_local(global: &Global) -> u32 {
    global.thread_local.map_or(0, |model| model as u32 + 1)
}
