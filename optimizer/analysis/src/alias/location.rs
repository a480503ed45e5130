//! The memory that an instruction touches.

use llc_ir::{AttachmentKind, AttributeKind, Block, Intrinsic, NodeId, Value};
use llc_opt_core::{Function, View, intrinsics};

/// How much is touched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Size {
    Exact(u64),
    AtMost(u64),
    /// Any bytes from the pointer on.
    After,
    /// Any bytes of the object, on either side of the pointer.
    Around,
}

impl Size {
    pub fn exact(self) -> Option<u64> {
        if let Size::Exact(bytes) = self { Some(bytes) } else { None }
    }

    pub fn bound(self) -> Option<u64> {
        if let Size::Exact(bytes) | Size::AtMost(bytes) = self { Some(bytes) } else { None }
    }
}

/// What the front end promises of an access: `!tbaa`, `!alias.scope` and `!noalias`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tags {
    pub ty: Option<NodeId>,
    pub scopes: Option<NodeId>,
    pub excluded_scopes: Option<NodeId>,
}

impl Tags {
    #[inline]
    pub fn of(function: &Function, instruction: Value) -> Tags {
        let mut tags = Tags::default();
        for attachment in function.attachments(instruction) {
            match attachment.kind {
                AttachmentKind::TBAA => tags.ty = Some(attachment.node),
                AttachmentKind::ALIAS_SCOPE => tags.scopes = Some(attachment.node),
                AttachmentKind::NOALIAS => tags.excluded_scopes = Some(attachment.node),
                _ => {}
            }
        }
        tags
    }

    /// What holds for both accesses.
    pub fn common(self, other: Tags) -> Tags {
        Tags {
            ty: self.ty.filter(|_| self.ty == other.ty),
            scopes: self.scopes.filter(|_| self.scopes == other.scopes),
            excluded_scopes: self.excluded_scopes.filter(|_| self.excluded_scopes == other.excluded_scopes),
        }
    }

    /// Whether a store with these tags, of the value that the access `earlier` has left or found, changes nothing. It
    /// gives allocated memory its own type, and later loads of that type would look past the earlier access.
    pub fn keeps_type_of(self, earlier: Tags) -> bool {
        earlier.ty.is_none() || earlier.ty == self.ty
    }

    /// Replaces the tags of `instruction`.
    pub fn attach_to(self, function: &mut Function, instruction: Value) {
        let kinds = [AttachmentKind::TBAA, AttachmentKind::ALIAS_SCOPE, AttachmentKind::NOALIAS];
        for (kind, node) in kinds.into_iter().zip([self.ty, self.scopes, self.excluded_scopes]) {
            match node {
                Some(node) => function.attach(instruction, kind, node),
                None => function.detach(instruction, kind),
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub pointer: Value,
    pub size: Size,
    pub tags: Tags,
    /// See [`Location::across`].
    pub carried_by: Option<Block>,
}

impl Location {
    pub fn new(pointer: Value, size: Size) -> Location {
        Location { pointer, size, tags: Tags::default(), carried_by: None }
    }

    /// That of a load, a store or an atomic update.
    #[inline]
    pub fn of(view: View, instruction: Value) -> Option<Location> {
        let (pointer, ty) = view.accessed(instruction)?;
        Some(Location::new(pointer, Size::Exact(view.module.store_size(ty))).tagged(Tags::of(&view, instruction)))
    }

    /// What a call may touch through argument `index`, which is a pointer.
    pub fn of_argument(view: View, call: Value, index: usize) -> Location {
        let (arguments, size_of) = (view.arguments_of(call), |value| view.module.store_size(view.ty(value)));
        let size = match view.called_intrinsic(call) {
            Some(intrinsic) if intrinsics::is_bulk_access(intrinsic) => {
                view.as_integer(arguments[2]).map_or(Size::After, Size::Exact)
            }
            Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => {
                view.alloca_bytes(arguments[index]).map_or(Size::After, Size::Exact)
            }
            Some(Intrinsic::MaskedLoad) => Size::AtMost(size_of(call)),
            Some(Intrinsic::MaskedStore) => Size::AtMost(size_of(arguments[0])),
            _ => {
                let copied = view.argument_attributes(call, index).iter().find_map(|set| set.ty(AttributeKind::ByVal));
                copied.map_or(Size::Around, |ty| Size::Exact(view.module.size_of(ty)))
            }
        };
        Location::new(arguments[index], size).tagged(Tags::of(&view, call))
    }

    pub fn tagged(self, tags: Tags) -> Location {
        Location { tags, ..self }
    }

    pub fn sized(self, size: Size) -> Location {
        Location { size, ..self }
    }

    /// The location in any iteration of the loop that starts at `header`, and not only in that of what it is compared
    /// with. Values and scopes from within the loop then say nothing by being the same.
    pub fn across(self, header: Block) -> Location {
        Location { carried_by: Some(header), ..self }
    }
}
