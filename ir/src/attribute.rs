//! Attributes of functions, results, parameters and global variables.
//!
//! Sets and lists are interned in the module. Integer payloads are those of bitcode: bytes for
//! alignments, and packed fields for `memory`, `captures`, `allocsize` and `vscale_range`.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use cranelift_entity::entity_impl;
use rustc_hash::FxBuildHasher;

use crate::interner::Interner;
use crate::keyword::keywords;
use crate::{Align, Type};

/// Which [`AttributeValue`] a kind takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Payload {
    None,
    Integer,
    Type,
    Range,
    RangeList,
}

macro_rules! attribute_kinds {
    ($($code:literal $variant:ident $text:literal $payload:ident,)*) => {
        keywords! { pub enum AttributeKind { $($variant = $text),* } }

        impl AttributeKind {
            pub const fn from_bitcode(code: u64) -> Option<AttributeKind> {
                match code { $($code => Some(Self::$variant),)* _ => None }
            }

            pub const fn to_bitcode(self) -> u64 {
                match self { $(Self::$variant => $code),* }
            }

            pub const fn payload(self) -> Payload {
                match self { $(Self::$variant => Payload::$payload),* }
            }
        }
    };
}

attribute_kinds! {
    1 Align "align" Integer,
    2 AlwaysInline "alwaysinline" None,
    3 ByVal "byval" Type,
    4 InlineHint "inlinehint" None,
    5 InReg "inreg" None,
    6 MinSize "minsize" None,
    7 Naked "naked" None,
    8 Nest "nest" None,
    9 NoAlias "noalias" None,
    10 NoBuiltin "nobuiltin" None,
    11 NoCapture "nocapture" None,
    12 NoDuplicate "noduplicate" None,
    13 NoImplicitFloat "noimplicitfloat" None,
    14 NoInline "noinline" None,
    15 NonLazyBind "nonlazybind" None,
    16 NoRedZone "noredzone" None,
    17 NoReturn "noreturn" None,
    18 NoUnwind "nounwind" None,
    19 OptSize "optsize" None,
    20 ReadNone "readnone" None,
    21 ReadOnly "readonly" None,
    22 Returned "returned" None,
    23 ReturnsTwice "returns_twice" None,
    24 SignExt "signext" None,
    25 AlignStack "alignstack" Integer,
    26 Ssp "ssp" None,
    27 SspReq "sspreq" None,
    28 SspStrong "sspstrong" None,
    29 StructRet "sret" Type,
    30 SanitizeAddress "sanitize_address" None,
    31 SanitizeThread "sanitize_thread" None,
    32 SanitizeMemory "sanitize_memory" None,
    33 UwTable "uwtable" Integer,
    34 ZeroExt "zeroext" None,
    35 Builtin "builtin" None,
    36 Cold "cold" None,
    37 OptNone "optnone" None,
    38 InAlloca "inalloca" Type,
    39 NonNull "nonnull" None,
    40 JumpTable "jumptable" None,
    41 Dereferenceable "dereferenceable" Integer,
    42 DereferenceableOrNull "dereferenceable_or_null" Integer,
    43 Convergent "convergent" None,
    44 SafeStack "safestack" None,
    45 ArgMemOnly "argmemonly" None,
    46 SwiftSelf "swiftself" None,
    47 SwiftError "swifterror" None,
    48 NoRecurse "norecurse" None,
    49 InaccessibleMemOnly "inaccessiblememonly" None,
    50 InaccessibleMemOrArgMemOnly "inaccessiblemem_or_argmemonly" None,
    51 AllocSize "allocsize" Integer,
    52 WriteOnly "writeonly" None,
    53 Speculatable "speculatable" None,
    54 StrictFp "strictfp" None,
    55 SanitizeHwAddress "sanitize_hwaddress" None,
    56 NoCfCheck "nocf_check" None,
    57 OptForFuzzing "optforfuzzing" None,
    58 ShadowCallStack "shadowcallstack" None,
    59 SpeculativeLoadHardening "speculative_load_hardening" None,
    60 ImmArg "immarg" None,
    61 WillReturn "willreturn" None,
    62 NoFree "nofree" None,
    63 NoSync "nosync" None,
    64 SanitizeMemTag "sanitize_memtag" None,
    65 Preallocated "preallocated" Type,
    66 NoMerge "nomerge" None,
    67 NullPointerIsValid "null_pointer_is_valid" None,
    68 NoUndef "noundef" None,
    69 ByRef "byref" Type,
    70 MustProgress "mustprogress" None,
    71 NoCallback "nocallback" None,
    72 Hot "hot" None,
    73 NoProfile "noprofile" None,
    74 VScaleRange "vscale_range" Integer,
    75 SwiftAsync "swiftasync" None,
    76 NoSanitizeCoverage "nosanitize_coverage" None,
    77 ElementType "elementtype" Type,
    78 DisableSanitizerInstrumentation "disable_sanitizer_instrumentation" None,
    79 NoSanitizeBounds "nosanitize_bounds" None,
    80 AllocAlign "allocalign" None,
    81 AllocPtr "allocptr" None,
    82 AllocKind "allockind" Integer,
    83 PresplitCoroutine "presplitcoroutine" None,
    84 FnRetThunkExtern "fn_ret_thunk_extern" None,
    85 SkipProfile "skipprofile" None,
    86 Memory "memory" Integer,
    87 NoFpClass "nofpclass" Integer,
    88 OptDebug "optdebug" None,
    89 Writable "writable" None,
    90 CoroOnlyDestroyWhenComplete "coro_only_destroy_when_complete" None,
    91 DeadOnUnwind "dead_on_unwind" None,
    92 Range "range" Range,
    93 SanitizeNumericalStability "sanitize_numerical_stability" None,
    94 Initializes "initializes" RangeList,
    95 HybridPatchable "hybrid_patchable" None,
    96 SanitizeRealtime "sanitize_realtime" None,
    97 SanitizeRealtimeBlocking "sanitize_realtime_blocking" None,
    98 CoroElideSafe "coro_elide_safe" None,
    99 NoExt "noext" None,
    100 NoDivergenceSource "nodivergencesource" None,
    101 SanitizeType "sanitize_type" None,
    102 Captures "captures" Integer,
    103 DeadOnReturn "dead_on_return" None,
    104 SanitizeAllocToken "sanitize_alloc_token" None,
    105 NoCreateUndefOrPoison "nocreateundeforpoison" None,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AttributeValue {
    None,
    Integer(u64),
    Type(Type),
    /// From `lower` up to but not including `upper`, wrapping. Readers drop a range of more than 128 bits.
    Range {
        ty: Type,
        lower: u128,
        upper: u128,
    },
    RangeList(Box<[(i64, i64)]>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    Known(AttributeKind, AttributeValue),
    String { key: Box<[u8]>, value: Box<[u8]> },
}

impl Attribute {
    pub const fn flag(kind: AttributeKind) -> Attribute {
        Attribute::Known(kind, AttributeValue::None)
    }

    pub const fn integer(kind: AttributeKind, value: u64) -> Attribute {
        Attribute::Known(kind, AttributeValue::Integer(value))
    }

    /// Known kinds in table order, then strings by key.
    fn sort_key(&self) -> (u8, &[u8]) {
        match self {
            Attribute::Known(kind, _) => (*kind as u8, &[]),
            Attribute::String { key, .. } => (u8::MAX, key),
        }
    }
}

/// The payload of `memory`: for each kind of location, a bit for reading and above it one for writing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryEffects(pub u64);

impl MemoryEffects {
    /// The locations in the order of their bits. The empty name is all other memory.
    pub const LOCATIONS: [&str; 6] = ["argmem", "inaccessiblemem", "errnomem", "", "target_mem0", "target_mem1"];
    pub const NONE: MemoryEffects = MemoryEffects(0);
    pub const READ: MemoryEffects = MemoryEffects(0x555);
    pub const WRITE: MemoryEffects = MemoryEffects(0xaaa);
    pub const ANY: MemoryEffects = MemoryEffects(0xfff);

    pub const fn may_write(self) -> bool {
        self.0 & Self::WRITE.0 != 0
    }

    /// What `kind` allows, if it is one of the function attributes that `memory` replaced.
    pub const fn of_old_attribute(kind: AttributeKind) -> Option<MemoryEffects> {
        Some(match kind {
            AttributeKind::ReadNone => Self::NONE,
            AttributeKind::ReadOnly => Self::READ,
            AttributeKind::WriteOnly => Self::WRITE,
            AttributeKind::ArgMemOnly => MemoryEffects(0x3),
            AttributeKind::InaccessibleMemOnly => MemoryEffects(0xc),
            AttributeKind::InaccessibleMemOrArgMemOnly => MemoryEffects(0xf),
            _ => return None,
        })
    }
}

/// The attributes of one function, result, parameter or variable. Cloning shares them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AttributeSet {
    kinds: u128,
    /// Of the attributes, so that a set which thousands of lists share is hashed once. 0 if there are none.
    hash: u64,
    /// Sorted, so that the place of a known kind is the number of lower bits in `kinds`.
    attributes: Option<Arc<[Attribute]>>,
}

static EMPTY_SET: AttributeSet = AttributeSet { kinds: 0, hash: 0, attributes: None };

impl Hash for AttributeSet {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

impl AttributeSet {
    /// Of two attributes with the same kind or key, the later one counts.
    pub fn new(mut attributes: Vec<Attribute>) -> AttributeSet {
        if attributes.is_empty() {
            return AttributeSet::default();
        }
        attributes.reverse();
        attributes.sort_by(|left, right| left.sort_key().cmp(&right.sort_key()));
        attributes.dedup_by(|next, kept| next.sort_key() == kept.sort_key());
        let kinds = attributes.iter().fold(0, |kinds, attribute| match attribute {
            Attribute::Known(kind, _) => kinds | 1 << *kind as u8,
            Attribute::String { .. } => kinds,
        });
        AttributeSet { kinds, hash: FxBuildHasher.hash_one(&attributes), attributes: Some(attributes.into()) }
    }

    pub fn as_slice(&self) -> &[Attribute] {
        self.attributes.as_deref().unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.attributes.is_none()
    }

    #[inline]
    pub fn has(&self, kind: AttributeKind) -> bool {
        self.kinds >> kind as u8 & 1 != 0
    }

    pub fn value(&self, kind: AttributeKind) -> Option<&AttributeValue> {
        let place = self.has(kind).then(|| (self.kinds & ((1 << kind as u8) - 1)).count_ones())?;
        if let Attribute::Known(_, value) = &self.as_slice()[place as usize] { Some(value) } else { None }
    }

    pub fn integer(&self, kind: AttributeKind) -> Option<u64> {
        if let AttributeValue::Integer(value) = *self.value(kind)? { Some(value) } else { None }
    }

    /// The type of `byval`, `sret` and their kin.
    pub fn ty(&self, kind: AttributeKind) -> Option<Type> {
        if let AttributeValue::Type(ty) = *self.value(kind)? { Some(ty) } else { None }
    }

    pub fn align(&self) -> Option<Align> {
        Align::from_bytes(self.integer(AttributeKind::Align)?)
    }

    /// What a function or call with these attributes may do to memory.
    pub fn memory(&self) -> MemoryEffects {
        self.integer(AttributeKind::Memory).map_or(MemoryEffects::ANY, MemoryEffects)
    }

    /// The value of a string attribute; empty if it has none, and `None` if it is absent or not UTF-8.
    pub fn string(&self, wanted: &str) -> Option<&str> {
        self.as_slice()[self.kinds.count_ones() as usize..].iter().find_map(|attribute| match attribute {
            Attribute::String { key, value } if **key == *wanted.as_bytes() => std::str::from_utf8(value).ok(),
            _ => None,
        })
    }
}

/// The attributes of a function or a call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttributeList {
    pub function: AttributeSet,
    pub result: AttributeSet,
    /// May be shorter than the parameter list: ask [`AttributeList::parameter`].
    pub parameters: Vec<AttributeSet>,
}

impl AttributeList {
    #[inline]
    pub fn parameter(&self, index: usize) -> &AttributeSet {
        self.parameters.get(index).unwrap_or(&EMPTY_SET)
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct AttributeListId(u32);
entity_impl!(AttributeListId, "attributes");

impl AttributeListId {
    pub const EMPTY: AttributeListId = AttributeListId(0);
}

/// The attribute lists of a module. Index it by [`AttributeListId`]. Workers may add to it.
#[derive(Debug)]
pub struct AttributeTable(Interner<AttributeList>);

impl Default for AttributeTable {
    fn default() -> AttributeTable {
        let table = AttributeTable(Interner::default());
        table.intern(AttributeList::default());
        table
    }
}

impl AttributeTable {
    pub fn intern(&self, mut list: AttributeList) -> AttributeListId {
        while list.parameters.last().is_some_and(AttributeSet::is_empty) {
            list.parameters.pop();
        }
        AttributeListId(self.0.intern(&list))
    }

    pub fn iter(&self) -> impl Iterator<Item = (AttributeListId, &AttributeList)> {
        self.0.iter().map(|(number, list)| (AttributeListId(number), list))
    }
}

impl std::ops::Index<AttributeListId> for AttributeTable {
    type Output = AttributeList;

    #[inline]
    fn index(&self, id: AttributeListId) -> &AttributeList {
        self.0.get(id.0)
    }
}
