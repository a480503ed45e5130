//! Type-based and scoped alias analysis: what the metadata of two accesses rules out.

use llc_ir::{Constant, Intrinsic, Metadata, MetadataView, NodeId, Value};
use llc_opt_core::View;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Tags;

/// Types nest no deeper, unless they are malformed and form a cycle.
const MAX_DEPTH: usize = 64;

/// Remembers the answers for pairs of nodes.
#[derive(Default)]
pub(super) struct TagAnswers {
    types: FxHashMap<(NodeId, NodeId), bool>,
    scopes: FxHashMap<(NodeId, NodeId), bool>,
    declarations: Option<FxHashMap<NodeId, SmallVec<[Value; 1]>>>,
}

impl TagAnswers {
    #[inline]
    pub fn are_disjoint(&mut self, view: View, first: &Tags, second: &Tags) -> bool {
        self.types_differ(view, first.ty, second.ty)
            || self.is_excluded(view, first.scopes, second.excluded_scopes)
            || self.is_excluded(view, second.scopes, first.excluded_scopes)
    }

    #[inline]
    fn types_differ(&mut self, view: View, first: Option<NodeId>, second: Option<NodeId>) -> bool {
        let Some((first, second)) = first.zip(second).filter(|(first, second)| first != second) else { return false };
        let answer = || types_differ(view.metadata(view.module), first, second) == Some(true);
        *self.types.entry((first.min(second), first.max(second))).or_insert_with(answer)
    }

    #[inline]
    fn is_excluded(&mut self, view: View, scopes: Option<NodeId>, excluded: Option<NodeId>) -> bool {
        let Some((scopes, excluded)) = scopes.zip(excluded) else { return false };
        let answer = || is_excluded(view.metadata(view.module), scopes, excluded);
        *self.scopes.entry((scopes, excluded)).or_insert_with(answer)
    }

    /// A scope begins anew each time that its declaration runs. Drops the lists that have a scope whose declaration
    /// `runs_again`.
    pub fn lasting(&mut self, view: View, tags: Tags, runs_again: impl Fn(Value) -> bool) -> Tags {
        if tags.scopes.or(tags.excluded_scopes).is_none() {
            return tags;
        }
        let declarations = self.declarations.get_or_insert_with(|| declarations(view));
        let lasts = |&list: &NodeId| {
            let scopes = view.metadata(view.module).node(list).operands.iter();
            !scopes.filter_map(|scope| declarations.get(&scope.as_node()?)).flatten().any(|&it| runs_again(it))
        };
        Tags { scopes: tags.scopes.filter(lasts), excluded_scopes: tags.excluded_scopes.filter(lasts), ..tags }
    }
}

fn declarations(view: View) -> FxHashMap<NodeId, SmallVec<[Value; 1]>> {
    let mut declarations = FxHashMap::<_, SmallVec<_>>::default();
    for call in view.all_instructions().filter(|&it| view.called_intrinsic(it) == Some(Intrinsic::NoAliasScopeDecl)) {
        if let Some(&Constant::Metadata(list)) = view.as_constant(view.operand(call, 1)) {
            let scopes = view.metadata(view.module).operands(list).iter().filter_map(|scope| scope.as_node());
            scopes.for_each(|scope| declarations.entry(scope).or_default().push(call));
        }
    }
    declarations
}

/// Whether in some domain `excluded` lists all of `scopes`, of which there is at least one.
fn is_excluded(metadata: MetadataView, scopes: NodeId, excluded: NodeId) -> bool {
    let [scopes, excluded] = [scopes, excluded].map(|list| metadata.node(list).operands);
    let domain = |&scope: &Metadata| metadata.operands(scope).get(1).and_then(|domain| domain.as_node());
    let is_covered = |wanted| scopes.iter().all(|scope| domain(scope) != Some(wanted) || excluded.contains(scope));
    scopes.iter().filter(|scope| excluded.contains(scope)).filter_map(domain).any(is_covered)
}

/// A `!tbaa` node: an access to the member of type `accessed` that lies at `offset` in a `base`.
#[derive(Clone, Copy)]
struct Path {
    base: NodeId,
    accessed: NodeId,
    offset: u64,
}

impl Path {
    /// `None` for the formats without paths and with sizes, which clang does not emit by default.
    fn of(metadata: MetadataView, tag: NodeId) -> Option<Path> {
        let &[base, accessed, offset, ..] = metadata.node(tag).operands else { return None };
        metadata.string(*metadata.operands(base).first()?)?;
        Some(Path { base: base.as_node()?, accessed: accessed.as_node()?, offset: offset.as_integer()? })
    }

    /// The types that the access lies in, from the base inwards and on through ever more general scalars to the root.
    fn types(self, metadata: MetadataView) -> impl Iterator<Item = (NodeId, u64)> {
        let inner = move |&(ty, offset): &(NodeId, u64)| {
            let fields = metadata.node(ty).operands.get(1..)?.chunks(2);
            let fields = fields.map(|field| (field[0], field.get(1).and_then(|it| it.as_integer()).unwrap_or(0)));
            let (field, start) = fields.take_while(|&(_, start)| start <= offset).last()?;
            Some((field.as_node()?, offset - start))
        };
        std::iter::successors(Some((self.base, self.offset)), inner).take(MAX_DEPTH)
    }

    /// If this access lies within the base of `other`, whether the two may meet.
    fn meets(self, metadata: MetadataView, other: Path) -> Option<bool> {
        let (ty, offset) = self.types(metadata).find(|&(ty, _)| is_same_type(metadata, ty, other.base, 4))?;
        Some(offset == other.offset || ty == self.accessed || other.base == other.accessed)
    }
}

fn types_differ(metadata: MetadataView, first: NodeId, second: NodeId) -> Option<bool> {
    let (first, second) = (Path::of(metadata, first)?, Path::of(metadata, second)?);
    if let Some(meets) = first.meets(metadata, second).or_else(|| second.meets(metadata, first)) {
        return Some(!meets);
    }
    let root = |path: Path| path.types(metadata).last().map(|(root, _)| root);
    let is_root = |ty| metadata.node(ty).operands.len() < 2;
    let roots = root(first).zip(root(second)).filter(|&(root, _)| is_root(root))?;
    Some(is_same_type(metadata, roots.0, roots.1, 0))
}

/// Equal nodes need not have one id. Below `depth`, their names decide.
fn is_same_type(metadata: MetadataView, first: NodeId, second: NodeId, depth: u32) -> bool {
    let is_same = |(&first, &second): (&Metadata, &Metadata)| match (first, second) {
        (Metadata::Node(first), Metadata::Node(second)) => {
            depth == 0 || is_same_type(metadata, first, second, depth - 1)
        }
        (Metadata::String(_), _) => metadata.string(first) == metadata.string(second),
        _ => first == second,
    };
    let [ours, theirs] = [first, second].map(|ty| metadata.node(ty).operands);
    first == second || ours.len() == theirs.len() && ours.iter().zip(theirs).all(is_same)
}

/// Whether a `!tbaa` node says that the memory never changes.
pub(super) fn is_immutable(view: View, tag: NodeId) -> bool {
    let metadata = view.metadata(view.module);
    metadata.node(tag).operands.get(3).and_then(|flag| flag.as_integer()) == Some(1)
        && Path::of(metadata, tag).is_some()
}

/// Whether an access with this `!tbaa` node may be one to an `int`.
pub(super) fn may_be_int(view: View, tag: NodeId) -> bool {
    let metadata = view.metadata(view.module);
    let Some(path) = Path::of(metadata, tag) else { return true };
    let name = |ty| metadata.node(ty).operands.first().and_then(|&name| metadata.string(name));
    let is_c = path.types(metadata).any(|(ty, _)| name(ty) == Some(b"omnipotent char"));
    !is_c || path.base == path.accessed && matches!(name(path.accessed), Some(b"int" | b"omnipotent char"))
}
