//! A module: everything but the function bodies, which it hands out on request. Workers share it and only read it.

use std::sync::Arc;

use cranelift_entity::PrimaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::interner::Interner;
use crate::{
    AttachmentKind, AttributeList, AttributeListId, AttributeTable, Body, Builder, Comdat, ComdatId, Constant,
    ConstantPool, DataLayout, Error, FunctionType, Global, GlobalId, GlobalNumbers, LocationId, Metadata,
    MetadataTable, MetadataView, NamedMetadata, NodeId, Result, SyncScope, TypeTable,
};

/// Where the bodies of a module's functions come from.
pub trait BodySource: Send + Sync {
    /// Fills `body` with that of `function`, which is a definition. `body` has just been [reset](Body::reset).
    fn load(&self, module: &Module, function: GlobalId, body: &mut Body) -> Result<()>;

    /// Roughly how many instructions `function` has, without reading it.
    fn size_hint(&self, function: GlobalId) -> usize;
}

#[derive(Default)]
pub struct Module {
    /// Empty if the module names none.
    pub triple: String,
    pub source_name: Vec<u8>,
    /// Module-level assembly, each line ended by a newline.
    pub assembly: Vec<u8>,
    pub types: TypeTable,
    /// In the order of the input. Add to it through [`Module::add_global`].
    pub globals: PrimaryMap<GlobalId, Global>,
    pub comdats: PrimaryMap<ComdatId, Comdat>,
    /// The constants that globals refer to.
    pub constants: ConstantPool,
    pub attributes: AttributeTable,
    pub metadata_table: MetadataTable,
    pub named_metadata: Vec<NamedMetadata>,
    /// Whether the verifier lets scalable vectors and the types of other targets pass, with all that is done to them.
    /// A tool may set this if it leaves such code as it is.
    pub allows_foreign_types: bool,
    layout: DataLayout,
    globals_by_name: FxHashMap<Arc<[u8]>, GlobalId>,
    attachment_kinds: Names,
    sync_scopes: Names,
    bodies: Option<Box<dyn BodySource>>,
    hollow_functions: FxHashSet<GlobalId>,
}

impl Module {
    #[inline]
    pub fn layout(&self) -> &DataLayout {
        &self.layout
    }

    pub fn set_layout(&mut self, layout: DataLayout) {
        self.layout = layout;
        self.types.forget_layouts();
    }

    /// Fails if the name is taken.
    pub fn add_global(&mut self, global: Global) -> Result<GlobalId> {
        if self.find_global(global.name()).is_some() {
            return Err(Error::new(format!("redefinition of '@{}'", global.display_name())).at(global.position));
        }
        if !global.name().is_empty() {
            self.globals_by_name.insert(global.shared_name(), self.globals.next_key());
        }
        Ok(self.globals.push(global))
    }

    /// Adds a definition that exists only as machine code. Its body is one `unreachable`.
    pub fn add_hollow_function(&mut self, global: Global) -> Result<GlobalId> {
        self.add_global(global).inspect(|&id| _ = self.hollow_functions.insert(id))
    }

    /// Gives a global a name that is free, or none.
    pub fn rename_global(&mut self, global: GlobalId, name: &[u8]) {
        self.globals_by_name.remove(self.globals[global].name());
        self.globals[global].set_name(name);
        if !name.is_empty() {
            let earlier = self.globals_by_name.insert(self.globals[global].shared_name(), global);
            assert!(earlier.is_none(), "the name is free");
        }
    }

    /// Removes globals that nothing but metadata refers to, and closes the gaps. The caller must hold all the bodies,
    /// and [renumber](Body::renumber_globals) them.
    pub fn retain_globals(&mut self, mut keep: impl FnMut(GlobalId) -> bool) -> GlobalNumbers {
        let mut numbers = GlobalNumbers::new();
        for (id, global) in std::mem::take(&mut self.globals).into_iter().filter(|&(id, _)| keep(id)) {
            numbers[id] = self.globals.push(global).into();
        }
        self.globals_by_name.retain(|_, id| numbers[*id].expand().map(|new| *id = new).is_some());
        self.constants.renumber_globals(&numbers, &Constant::Zero);
        self.metadata_table.renumber_globals(&numbers);
        self.bodies = None;
        numbers
    }

    pub fn find_global(&self, name: impl AsRef<[u8]>) -> Option<GlobalId> {
        self.globals_by_name.get(name.as_ref()).copied()
    }

    /// The functions that have a body, in order.
    pub fn definitions(&self) -> impl Iterator<Item = GlobalId> + '_ {
        let has_body = |global: &Global| global.as_function().is_some_and(|function| function.has_body);
        self.globals.iter().filter(move |(_, global)| has_body(global)).map(|(id, _)| id)
    }

    /// The type of `function`, which must be one.
    pub fn signature(&self, function: GlobalId) -> &FunctionType {
        self.types.as_function(self.globals[function].value_type).expect("a function has a function type")
    }

    /// The attributes of a function; none for any other global.
    #[inline]
    pub fn attributes_of(&self, global: GlobalId) -> &AttributeList {
        let function = self.globals[global].as_function();
        &self.attributes[function.map_or(AttributeListId::EMPTY, |function| function.attributes)]
    }

    pub fn set_body_source(&mut self, source: Box<dyn BodySource>) {
        self.bodies = Some(source);
    }

    /// Replaces `body` by that of `function`. Any thread may ask, and as often as it likes.
    pub fn load_body(&self, function: GlobalId, body: &mut Body) -> Result<()> {
        let global = &self.globals[function];
        let source = self.bodies.as_ref().filter(|_| global.as_function().is_some_and(|function| function.has_body));
        let source = source.ok_or_else(|| Error::new(format!("'@{}' has no body", global.display_name())))?;
        body.reset(function, &self.signature(function).parameters);
        if self.hollow_functions.contains(&function) {
            let block = body.add_block();
            Builder::at_end(self, body, block, LocationId::NONE).unreachable();
            return Ok(());
        }
        source.load(self, function, body).map_err(|error| error.in_function(global.display_name()))
    }

    /// Roughly how many instructions `function` has, so that large ones can be started first.
    pub fn body_size_hint(&self, function: GlobalId) -> usize {
        let source = self.bodies.as_ref().filter(|_| !self.hollow_functions.contains(&function));
        source.map_or(0, |source| source.size_hint(function))
    }

    /// Reads module-level metadata. For what a body refers to, use [`Body::metadata`].
    pub fn metadata(&self) -> MetadataView<'_> {
        MetadataView::new(&self.metadata_table, None)
    }

    /// The nodes of `!name`; none if it is absent.
    pub fn named_nodes(&self, name: &str) -> &[NodeId] {
        self.named_metadata.iter().find(|named| *named.name == *name.as_bytes()).map_or(&[], |named| &named.nodes)
    }

    /// The value of an entry of `!llvm.module.flags`.
    pub fn flag(&self, name: &str) -> Option<Metadata> {
        let metadata = self.metadata();
        self.named_nodes("llvm.module.flags").iter().find_map(|&node| match *metadata.node(node).operands {
            [_, key, value] if metadata.string(key) == Some(name.as_bytes()) => Some(value),
            _ => None,
        })
    }

    pub fn integer_flag(&self, name: &str) -> Option<u64> {
        self.flag(name)?.as_integer()
    }

    pub fn intern_attachment_kind(&self, name: &[u8]) -> AttachmentKind {
        AttachmentKind(self.attachment_kinds.intern(AttachmentKind::FIXED_NAMES, name))
    }

    pub fn attachment_name(&self, kind: AttachmentKind) -> &[u8] {
        self.attachment_kinds.name(AttachmentKind::FIXED_NAMES, kind.0)
    }

    pub fn intern_sync_scope(&self, name: &[u8]) -> Result<SyncScope> {
        let number = self.sync_scopes.intern(FIXED_SCOPES, name);
        u8::try_from(number).map(SyncScope).map_err(|_| Error::unsupported("a 257th synchronization scope"))
    }

    pub fn sync_scope_name(&self, scope: SyncScope) -> &[u8] {
        self.sync_scopes.name(FIXED_SCOPES, scope.0.into())
    }
}

const FIXED_SCOPES: &[&str] = &["singlethread", ""];

/// Numbers the names that a module adds to a fixed list.
#[derive(Default)]
struct Names(Interner<Vec<u8>>);

impl Names {
    fn intern(&self, fixed: &[&str], name: &[u8]) -> u32 {
        let known = fixed.iter().position(|known| known.as_bytes() == name);
        known.map_or_else(|| fixed.len() as u32 + self.0.intern(name), |number| number as u32)
    }

    fn name(&self, fixed: &[&'static str], number: u32) -> &[u8] {
        fixed.get(number as usize).map_or_else(|| &self.0.get(number - fixed.len() as u32)[..], |name| name.as_bytes())
    }
}
