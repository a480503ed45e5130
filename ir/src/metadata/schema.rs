//! The kinds of metadata node and their fields. This one table drives the text reader, the printer and field lookup.

use crate::keyword::keywords;

/// How a field is written in text. An absent field is [`Metadata::Null`](super::Metadata::Null).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldType {
    /// Any metadata; usually a node.
    Node,
    String,
    /// A node, or a `Number`.
    NodeOrUnsigned,
    /// A node, a `Number` that holds an `i64`, or an `Integer`.
    NodeOrSigned,
    /// An `Integer`, or a `Constant` if it needs more than 64 bits.
    BigInteger,
    /// A tuple node, written without its `!`.
    List,
    // The rest are each a `Number`.
    Unsigned,
    Signed,
    Bool,
    Tag,
    Encoding,
    Language,
    LanguageName,
    Convention,
    Flags,
    SubprogramFlags,
    EmissionKind,
    NameTableKind,
    ChecksumKind,
    MacroKind,
    EnumKind,
    FixedPointKind,
}

#[derive(Clone, Copy, Debug)]
pub struct FieldSchema {
    pub field: Field,
    pub ty: FieldType,
    /// Whether text must state it, even if it is null.
    pub is_required: bool,
}

macro_rules! node_kinds {
    (@required) => { false };
    (@required required) => { true };
    ($($kind:ident = $text:literal { $($field:ident: $ty:ident $($required:ident)?),* })*) => {
        keywords! {
            pub enum NodeKind {
                /// `!{...}`: any number of operands.
                Tuple = "{}",
                /// Any number of `Number`s: DWARF operations and their operands.
                Expression = "DIExpression",
                $($kind = $text),*
            }
        }

        impl NodeKind {
            /// The fields in the order in which a node stores them. Tuples and expressions have none.
            pub const fn schema(self) -> &'static [FieldSchema] {
                match self {
                    Self::Tuple | Self::Expression => &[],
                    $(Self::$kind => &[$(FieldSchema {
                        field: Field::$field,
                        ty: FieldType::$ty,
                        is_required: node_kinds!(@required $($required)?),
                    }),*]),*
                }
            }
        }
    };
}

node_kinds! {
    Location = "DILocation" {
        Line: Unsigned, Column: Unsigned, Scope: Node required, InlinedAt: Node, IsImplicitCode: Bool,
        AtomGroup: Unsigned, AtomRank: Unsigned
    }
    AssignId = "DIAssignID" {}
    GenericNode = "GenericDINode" { Tag: Tag required, Header: String, Operands: List }
    Subrange = "DISubrange" {
        Count: NodeOrSigned, LowerBound: NodeOrSigned, UpperBound: NodeOrSigned, Stride: NodeOrSigned
    }
    GenericSubrange = "DIGenericSubrange" {
        Count: NodeOrSigned, LowerBound: NodeOrSigned, UpperBound: NodeOrSigned, Stride: NodeOrSigned
    }
    Enumerator = "DIEnumerator" { Name: String required, Value: BigInteger required, IsUnsigned: Bool }
    BasicType = "DIBasicType" {
        Tag: Tag, Name: String, Size: NodeOrUnsigned, Align: Unsigned, DataSize: Unsigned, Encoding: Encoding,
        NumExtraInhabitants: Unsigned, Flags: Flags
    }
    FixedPointType = "DIFixedPointType" {
        Tag: Tag, Name: String, Size: NodeOrUnsigned, Align: Unsigned, Encoding: Encoding, Flags: Flags,
        Kind: FixedPointKind, Factor: Signed, Numerator: BigInteger, Denominator: BigInteger
    }
    StringType = "DIStringType" {
        Tag: Tag, Name: String, StringLength: Node, StringLengthExpression: Node, StringLocationExpression: Node,
        Size: NodeOrUnsigned, Align: Unsigned, Encoding: Encoding
    }
    SubrangeType = "DISubrangeType" {
        Name: String, Scope: Node, File: Node, Line: Unsigned, Size: NodeOrUnsigned, Align: Unsigned, Flags: Flags,
        BaseType: Node, LowerBound: NodeOrSigned, UpperBound: NodeOrSigned, Stride: NodeOrSigned, Bias: NodeOrSigned
    }
    DerivedType = "DIDerivedType" {
        Tag: Tag required, Name: String, Scope: Node, File: Node, Line: Unsigned, BaseType: Node required,
        Size: NodeOrUnsigned, Align: Unsigned, Offset: NodeOrUnsigned, Flags: Flags, ExtraData: Node,
        DwarfAddressSpace: Unsigned, Annotations: Node, PtrAuthKey: Unsigned, PtrAuthIsAddressDiscriminated: Bool,
        PtrAuthExtraDiscriminator: Unsigned, PtrAuthIsaPointer: Bool, PtrAuthAuthenticatesNullValues: Bool
    }
    CompositeType = "DICompositeType" {
        Tag: Tag required, Name: String, Scope: Node, File: Node, Line: Unsigned, BaseType: Node, Size: NodeOrUnsigned,
        Align: Unsigned, Offset: NodeOrUnsigned, NumExtraInhabitants: Unsigned, Flags: Flags, Elements: Node,
        RuntimeLang: Language, VtableHolder: Node, TemplateParams: Node, Identifier: String, Discriminator: Node,
        DataLocation: Node, Associated: Node, Allocated: Node, Rank: NodeOrSigned, Annotations: Node,
        Specification: Node, EnumKind: EnumKind, BitStride: Node
    }
    SubroutineType = "DISubroutineType" { Flags: Flags, Cc: Convention, Types: Node required }
    File = "DIFile" {
        Filename: String required, Directory: String required, ChecksumKind: ChecksumKind, Checksum: String,
        Source: String
    }
    CompileUnit = "DICompileUnit" {
        Language: Language, SourceLanguageName: LanguageName, SourceLanguageVersion: Unsigned, File: Node required,
        Producer: String, IsOptimized: Bool, Flags: String, RuntimeVersion: Unsigned, SplitDebugFilename: String,
        EmissionKind: EmissionKind, Enums: Node, RetainedTypes: Node, Globals: Node, Imports: Node, Macros: Node,
        DwoId: Unsigned, SplitDebugInlining: Bool, DebugInfoForProfiling: Bool, NameTableKind: NameTableKind,
        RangesBaseAddress: Bool, Sysroot: String, Sdk: String
    }
    Subprogram = "DISubprogram" {
        Name: String, LinkageName: String, Scope: Node, File: Node, Line: Unsigned, Type: Node, ScopeLine: Unsigned,
        ContainingType: Node, VirtualIndex: Unsigned, ThisAdjustment: Signed, Flags: Flags, SpFlags: SubprogramFlags,
        Unit: Node, TemplateParams: Node, Declaration: Node, RetainedNodes: Node, ThrownTypes: Node, Annotations: Node,
        TargetFuncName: String, KeyInstructions: Bool
    }
    LexicalBlock = "DILexicalBlock" { Scope: Node required, File: Node, Line: Unsigned, Column: Unsigned }
    LexicalBlockFile = "DILexicalBlockFile" { Scope: Node required, File: Node, Discriminator: Unsigned required }
    CommonBlock = "DICommonBlock" { Scope: Node required, Declaration: Node, Name: String, File: Node, Line: Unsigned }
    Namespace = "DINamespace" { Name: String, Scope: Node required, ExportSymbols: Bool }
    Macro = "DIMacro" { Type: MacroKind required, Line: Unsigned, Name: String required, Value: String }
    MacroFile = "DIMacroFile" { Type: MacroKind, Line: Unsigned, File: Node required, Nodes: Node }
    Module = "DIModule" {
        Scope: Node required, Name: String required, ConfigMacros: String, IncludePath: String, ApiNotes: String,
        File: Node, Line: Unsigned, IsDecl: Bool
    }
    TemplateTypeParameter = "DITemplateTypeParameter" { Name: String, Type: Node required, Defaulted: Bool }
    TemplateValueParameter = "DITemplateValueParameter" {
        Tag: Tag, Name: String, Type: Node, Defaulted: Bool, Value: Node required
    }
    GlobalVariable = "DIGlobalVariable" {
        Name: String, LinkageName: String, Scope: Node, File: Node, Line: Unsigned, Type: Node, IsLocal: Bool,
        IsDefinition: Bool, Declaration: Node, TemplateParams: Node, Align: Unsigned, Annotations: Node
    }
    LocalVariable = "DILocalVariable" {
        Name: String, Arg: Unsigned, Scope: Node required, File: Node, Line: Unsigned, Type: Node, Flags: Flags,
        Align: Unsigned, Annotations: Node
    }
    Label = "DILabel" {
        Scope: Node required, Name: String required, File: Node required, Line: Unsigned required, Column: Unsigned,
        IsArtificial: Bool, CoroSuspendIdx: Unsigned
    }
    GlobalVariableExpression = "DIGlobalVariableExpression" { Var: Node required, Expr: Node required }
    ObjCProperty = "DIObjCProperty" {
        Name: String, File: Node, Line: Unsigned, Setter: String, Getter: String, Attributes: Unsigned, Type: Node
    }
    ImportedEntity = "DIImportedEntity" {
        Tag: Tag required, Name: String, Scope: Node required, Entity: Node, File: Node, Line: Unsigned, Elements: Node
    }
}

keywords! {
    pub enum Field {
        Align = "align", Allocated = "allocated", Annotations = "annotations", ApiNotes = "apinotes", Arg = "arg",
        Associated = "associated", AtomGroup = "atomGroup", AtomRank = "atomRank", Attributes = "attributes",
        BaseType = "baseType", Bias = "bias", BitStride = "bitStride", Cc = "cc", Checksum = "checksum",
        ChecksumKind = "checksumkind", Column = "column", ConfigMacros = "configMacros",
        ContainingType = "containingType", CoroSuspendIdx = "coroSuspendIdx", Count = "count",
        DataLocation = "dataLocation", DataSize = "dataSize", DebugInfoForProfiling = "debugInfoForProfiling",
        Declaration = "declaration", Defaulted = "defaulted", Denominator = "denominator", Directory = "directory",
        Discriminator = "discriminator", DwarfAddressSpace = "dwarfAddressSpace", DwoId = "dwoId",
        Elements = "elements", EmissionKind = "emissionKind", Encoding = "encoding", Entity = "entity",
        EnumKind = "enumKind", Enums = "enums", ExportSymbols = "exportSymbols", Expr = "expr", ExtraData = "extraData",
        Factor = "factor", File = "file", Filename = "filename", Flags = "flags", Getter = "getter",
        Globals = "globals", Header = "header", Identifier = "identifier", Imports = "imports",
        IncludePath = "includePath", InlinedAt = "inlinedAt", IsArtificial = "isArtificial", IsDecl = "isDecl",
        IsDefinition = "isDefinition", IsImplicitCode = "isImplicitCode", IsLocal = "isLocal",
        IsOptimized = "isOptimized", IsUnsigned = "isUnsigned", KeyInstructions = "keyInstructions", Kind = "kind",
        Language = "language", Line = "line", LinkageName = "linkageName", LowerBound = "lowerBound", Macros = "macros",
        Name = "name", NameTableKind = "nameTableKind", Nodes = "nodes", NumExtraInhabitants = "num_extra_inhabitants",
        Numerator = "numerator", Offset = "offset", Operands = "operands", Producer = "producer",
        PtrAuthAuthenticatesNullValues = "ptrAuthAuthenticatesNullValues",
        PtrAuthExtraDiscriminator = "ptrAuthExtraDiscriminator",
        PtrAuthIsAddressDiscriminated = "ptrAuthIsAddressDiscriminated", PtrAuthIsaPointer = "ptrAuthIsaPointer",
        PtrAuthKey = "ptrAuthKey", RangesBaseAddress = "rangesBaseAddress", Rank = "rank",
        RetainedNodes = "retainedNodes", RetainedTypes = "retainedTypes", RuntimeLang = "runtimeLang",
        RuntimeVersion = "runtimeVersion", Scope = "scope", ScopeLine = "scopeLine", Sdk = "sdk", Setter = "setter",
        Size = "size", Source = "source", SourceLanguageName = "sourceLanguageName",
        SourceLanguageVersion = "sourceLanguageVersion", Specification = "specification", SpFlags = "spFlags",
        SplitDebugFilename = "splitDebugFilename", SplitDebugInlining = "splitDebugInlining", Stride = "stride",
        StringLength = "stringLength", StringLengthExpression = "stringLengthExpression",
        StringLocationExpression = "stringLocationExpression", Sysroot = "sysroot", Tag = "tag",
        TargetFuncName = "targetFuncName", TemplateParams = "templateParams", ThisAdjustment = "thisAdjustment",
        ThrownTypes = "thrownTypes", Type = "type", Types = "types", Unit = "unit", UpperBound = "upperBound",
        Value = "value", Var = "var", VirtualIndex = "virtualIndex", VtableHolder = "vtableHolder",
    }
}

const ABSENT: u8 = u8::MAX;

static PLACES: [[u8; Field::ALL.len()]; NodeKind::ALL.len()] = {
    let mut places = [[ABSENT; Field::ALL.len()]; NodeKind::ALL.len()];
    let mut kind = 0;
    while kind < places.len() {
        let schema = NodeKind::ALL[kind].schema();
        let mut place = 0;
        while place < schema.len() {
            places[kind][schema[place].field as usize] = place as u8;
            place += 1;
        }
        kind += 1;
    }
    places
};

impl NodeKind {
    /// Where nodes of this kind store `field`, if they have it.
    #[inline]
    pub fn place_of(self, field: Field) -> Option<usize> {
        let place = PLACES[self as usize][field as usize];
        (place != ABSENT).then_some(place.into())
    }

    /// The number that a field has when text leaves it out. `None` if it is then null.
    pub fn default_of(self, schema: FieldSchema) -> Option<u64> {
        const BASE_TYPE: u64 = 0x24;
        const STRING_TYPE: u64 = 0x12;
        const TEMPLATE_VALUE: u64 = 0x30;
        const START_FILE: u64 = 3;
        use FieldType::{BigInteger, List, Node, NodeOrSigned, String};
        match (self, schema.field) {
            _ if matches!(schema.ty, Node | String | NodeOrSigned | BigInteger | List) => None,
            (_, Field::DwarfAddressSpace | Field::CoroSuspendIdx | Field::EnumKind) => None,
            (Self::BasicType | Self::FixedPointType, Field::Tag) => Some(BASE_TYPE),
            (Self::StringType, Field::Tag) => Some(STRING_TYPE),
            (Self::TemplateValueParameter, Field::Tag) => Some(TEMPLATE_VALUE),
            (Self::MacroFile, Field::Type) => Some(START_FILE),
            (_, Field::IsDefinition | Field::SplitDebugInlining) => Some(1),
            _ => Some(0),
        }
    }
}
