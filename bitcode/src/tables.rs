//! The numbers that the whole module shares. They are complete before any record is written.

use std::hash::Hash;

use llc_ir::bitcode::codes::{self, block};
use llc_ir::{
    AttachmentKind, AttributeListId, ConstantId, ConstantPool, GlobalId, Metadata, MetadataView, Module, SyncScope,
    Type,
};
use rustc_hash::FxHashMap;

use crate::abbreviations::Format;
use crate::constants::{ConstantList, Constants, Labels};
use crate::globals::{self, StringTable};
use crate::metadata::MetadataList;
use crate::stream::Stream;
use crate::survey::Uses;
use crate::{FirstUses, attributes, types};

pub struct Tables<'a> {
    pub module: &'a Module,
    pub labels: &'a Labels,
    pub types: FirstUses<Type>,
    /// The first is the empty one.
    pub attribute_lists: FirstUses<AttributeListId>,
    pub metadata: MetadataList<'a>,
    pub wrapped: Wrapped,
    pub strings: StringTable,
    /// The other functions that take the address of a function's block.
    pub address_users: FxHashMap<GlobalId, Vec<GlobalId>>,
    /// The constants that globals refer to. Their value ids follow those of the globals, and the wrapped ones follow.
    initializers: ConstantList,
    wrapped_list: ConstantList,
    attachment_kinds: FirstUses<AttachmentKind>,
    bundle_tags: FirstUses<&'a [u8]>,
    sync_scopes: FirstUses<SyncScope>,
}

/// The constants that metadata wraps, wherever that metadata is. Readers expect them at the level of the module.
#[derive(Default)]
pub struct Wrapped {
    pool: ConstantPool,
    pub order: FirstUses<ConstantId>,
    places: FxHashMap<(Option<GlobalId>, Metadata), u32>,
}

impl Wrapped {
    /// An integer is the same everywhere, whereas the id of another constant may be a function's own.
    fn key(function: Option<GlobalId>, constant: Metadata) -> (Option<GlobalId>, Metadata) {
        (function.filter(|_| matches!(constant, Metadata::Constant(_))), constant)
    }

    fn add(&mut self, function: Option<GlobalId>, view: MetadataView, constant: Metadata) {
        self.places.entry(Wrapped::key(function, constant)).or_insert_with(|| {
            let id = match constant {
                Metadata::Integer(ty, value) => self.pool.integer(ty, value),
                Metadata::Constant(constant) => {
                    let (pool, id) = view.constant(constant);
                    self.pool.import(pool, id)
                }
                _ => self.pool.integer(Type::I64, constant.as_integer().unwrap_or(0)),
            };
            self.order.insert_full(id).0 as u32
        });
    }

    pub fn place(&self, function: Option<GlobalId>, constant: Metadata) -> u32 {
        self.places[&Wrapped::key(function, constant)]
    }
}

impl<'a> Tables<'a> {
    /// `batches` are in the order of their functions.
    pub fn new(module: &'a Module, labels: &'a Labels, batches: Vec<Uses<'a>>) -> Tables<'a> {
        let mut uses = Uses::default();
        uses.attribute_lists.insert(AttributeListId::EMPTY);
        uses.sync_scopes.extend([SyncScope::SINGLE_THREAD, SyncScope::SYSTEM]);
        batches.into_iter().for_each(|batch| uses.append(batch));
        let mut initializers = ConstantList::new(&module.constants);
        globals::survey(module, &mut uses, &mut initializers);
        initializers.complete(&module.constants, labels, &mut uses.types);

        let (metadata, wrapped) = list_metadata(module, &uses);
        let mut wrapped_list = ConstantList::new(&wrapped.pool);
        wrapped.order.iter().for_each(|&id| wrapped_list.add(&wrapped.pool, id, &mut uses.types));
        wrapped_list.complete(&wrapped.pool, labels, &mut uses.types);
        uses.types.extend(uses.attribute_lists.iter().flat_map(|&id| attributes::types_of(&module.attributes[id])));

        let mut address_users = FxHashMap::<_, Vec<_>>::default();
        uses.address_users.iter().for_each(|&(owner, user)| address_users.entry(owner).or_default().push(user));
        Tables {
            module,
            labels,
            types: types::with_parts(&module.types, uses.types),
            attribute_lists: uses.attribute_lists,
            metadata,
            wrapped,
            strings: StringTable::of(module),
            address_users,
            initializers,
            wrapped_list,
            attachment_kinds: uses.attachment_kinds,
            bundle_tags: uses.bundle_tags,
            sync_scopes: uses.sync_scopes,
        }
    }

    pub fn initializers(&self) -> Constants<'_> {
        Constants { list: &self.initializers, pool: &self.module.constants, first_id: self.module.globals.len() as u32 }
    }

    pub fn wrapped_constants(&self) -> Constants<'_> {
        Constants { list: &self.wrapped_list, pool: &self.wrapped.pool, first_id: self.initializers().end_id() }
    }

    #[inline]
    pub fn ty(&self, ty: Type) -> u32 {
        number(&self.types, ty)
    }

    #[inline]
    pub fn attribute_list(&self, list: AttributeListId) -> u32 {
        number(&self.attribute_lists, list)
    }

    pub fn attachment_kind(&self, kind: AttachmentKind) -> u32 {
        number(&self.attachment_kinds, kind)
    }

    pub fn bundle_tag(&self, tag: &'a [u8]) -> u32 {
        number(&self.bundle_tags, tag)
    }

    pub fn sync_scope(&self, scope: SyncScope) -> u32 {
        number(&self.sync_scopes, scope)
    }

    /// The blocks that name attachment kinds, bundle tags and synchronization scopes.
    pub fn write_names(&self, stream: &mut Stream) {
        static KINDS: Format = Format::plain(block::ATTACHMENT_KINDS);
        static TAGS: Format = Format::plain(block::BUNDLE_TAGS);
        static SCOPES: Format = Format::plain(block::SYNC_SCOPES);
        stream.block(&KINDS, |stream| {
            for (&kind, number) in self.attachment_kinds.iter().zip(0u32..) {
                stream.push(number);
                stream.record(codes::metadata::KIND, self.module.attachment_name(kind).iter().copied());
            }
        });
        stream.block(&TAGS, |stream| {
            self.bundle_tags.iter().for_each(|tag| stream.record(codes::bundle_tag::NAME, tag.iter().copied()));
        });
        stream.block(&SCOPES, |stream| {
            for &scope in &self.sync_scopes {
                stream.record(codes::sync_scope::NAME, self.module.sync_scope_name(scope).iter().copied());
            }
        });
    }
}

fn list_metadata<'a>(module: &'a Module, uses: &Uses) -> (MetadataList<'a>, Wrapped) {
    let view = module.metadata();
    let (mut list, mut wrapped) = (MetadataList::new(view, false), Wrapped::default());
    let named = module.named_metadata.iter().flat_map(|named| &named.nodes).map(|&node| Metadata::Node(node));
    for root in named.chain(uses.metadata.iter().copied()) {
        list.add(root, &mut |constant| wrapped.add(None, view, constant));
    }
    list.complete();
    for &(body, constant) in &uses.wrapped_constants {
        wrapped.add(Some(body.function()), body.metadata(module), Metadata::Constant(constant));
    }
    (list, wrapped)
}

#[inline]
pub fn number<T: Hash + Eq>(items: &FirstUses<T>, item: T) -> u32 {
    items.get_index_of(&item).expect("the survey has found all that is written") as u32
}
