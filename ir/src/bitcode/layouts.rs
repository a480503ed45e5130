//! The records of debug-information nodes.
//!
//! The first field of each holds the `distinct` bit and flags of the format. One table lists the node's fields in the
//! order of the rest, and the [schema](NodeKind::schema) says which are numbers. Later versions only append fields. The
//! few that are packed in some other way have a step of their own.

use super::codes::metadata as code;
use crate::{Field, NodeKind};

/// The flags in the first field of an expression, whose operations follow.
pub const EXPRESSION_HEADER: u64 = 6;

/// The parts of [`Step::PointerAuthentication`], each with its shift and mask.
pub const POINTER_AUTHENTICATION: [(Field, u32, u64); 5] = [
    (Field::PtrAuthKey, 0, 0xf),
    (Field::PtrAuthIsAddressDiscriminated, 4, 1),
    (Field::PtrAuthExtraDiscriminator, 5, 0xffff),
    (Field::PtrAuthIsaPointer, 21, 1),
    (Field::PtrAuthAuthenticatesNullValues, 22, 1),
];

/// What a field of a record means.
#[derive(Clone, Copy)]
pub enum Step {
    /// A number or an operand, as the schema says.
    Plain(Field),
    Skip,
    /// An operand that is numbered from zero, being never null.
    Required(Field),
    /// A number plus one, where zero is none.
    Biased(Field),
    /// A number, where this one is none.
    Unless(Field, u64),
    /// An operand if the first field has this flag, and otherwise a number.
    Size(Field, u64),
    /// A bit of the first field. It takes no field of its own.
    HeaderBit(Field, u64),
    /// A width and a count of words in one field, and then the words.
    CountedInteger(Field),
    /// A width, a name, and then the words of the value.
    Enumerator,
    /// A language, whose top bit says that it is one of those with a version.
    Language,
    PointerAuthentication,
    /// All the rest, as a tuple.
    Rest(Field),
}

macro_rules! step {
    (_) => { Step::Skip };
    ($field:ident) => { Step::Plain(Field::$field) };
    (($step:ident)) => { Step::$step };
    (($step:ident $field:ident $($value:expr)?)) => { Step::$step(Field::$field $(, $value)?) };
}

/// How LLVM 22 writes one kind of node.
pub struct Layout {
    pub code: u32,
    /// The flags of the format, in the first field.
    pub header: u64,
    pub steps: &'static [Step],
}

macro_rules! layouts {
    ($($code:ident $kind:ident $header:literal [$($step:tt)*])*) => {
        /// `None` for a tuple or an expression.
        pub fn of_code(code: u32) -> Option<(NodeKind, &'static [Step])> {
            match code {
                $(code::$code => Some((NodeKind::$kind, &[$(step!($step)),*])),)*
                _ => None,
            }
        }

        /// `None` for a tuple or an expression.
        pub fn of_kind(kind: NodeKind) -> Option<&'static Layout> {
            match kind {
                $(NodeKind::$kind => Some(&Layout { code: code::$code, header: $header, steps: &[$(step!($step)),*] }),)*
                NodeKind::Tuple | NodeKind::Expression => None,
            }
        }
    };
}

layouts! {
    LOCATION Location 0 [Line Column (Required Scope) InlinedAt IsImplicitCode AtomGroup AtomRank]
    ASSIGN_ID AssignId 0 []
    GENERIC_NODE GenericNode 0 [Tag _ Header (Rest Operands)]
    SUBRANGE Subrange 4 [Count LowerBound UpperBound Stride]
    GENERIC_SUBRANGE GenericSubrange 0 [Count LowerBound UpperBound Stride]
    ENUMERATOR Enumerator 4 [(HeaderBit IsUnsigned 2) (Enumerator)]
    BASIC_TYPE BasicType 2 [Tag Name (Size Size 2) Align Encoding Flags NumExtraInhabitants DataSize]
    FIXED_POINT_TYPE FixedPointType 2 [
        Tag Name (Size Size 2) Align Encoding Flags Kind Factor (CountedInteger Numerator) (CountedInteger Denominator)
    ]
    STRING_TYPE StringType 2 [
        Tag Name StringLength StringLengthExpression StringLocationExpression (Size Size 2) Align Encoding
    ]
    SUBRANGE_TYPE SubrangeType 2 [
        Name File Line Scope (Size Size 2) Align Flags BaseType LowerBound UpperBound Stride Bias
    ]
    DERIVED_TYPE DerivedType 2 [
        Tag Name File Line Scope BaseType (Size Size 2) Align (Size Offset 2) Flags ExtraData
        (Biased DwarfAddressSpace) Annotations (PointerAuthentication)
    ]
    COMPOSITE_TYPE CompositeType 6 [
        Tag Name File Line Scope BaseType (Size Size 4) Align (Size Offset 4) Flags Elements RuntimeLang VtableHolder
        TemplateParams Identifier Discriminator DataLocation Associated Allocated Rank Annotations NumExtraInhabitants
        Specification (Unless EnumKind 0xffff_ffff) BitStride
    ]
    SUBROUTINE_TYPE SubroutineType 2 [Flags Types Cc]
    FILE File 0 [Filename Directory ChecksumKind Checksum Source]
    COMPILE_UNIT CompileUnit 0 [
        (Language) File Producer IsOptimized Flags RuntimeVersion SplitDebugFilename EmissionKind Enums RetainedTypes _
        Globals Imports DwoId Macros SplitDebugInlining DebugInfoForProfiling NameTableKind RangesBaseAddress Sysroot Sdk
        SourceLanguageVersion
    ]
    SUBPROGRAM Subprogram 6 [
        Scope Name LinkageName File Line Type ScopeLine ContainingType SpFlags VirtualIndex Flags Unit TemplateParams
        Declaration RetainedNodes ThisAdjustment ThrownTypes Annotations TargetFuncName KeyInstructions
    ]
    LEXICAL_BLOCK LexicalBlock 0 [Scope File Line Column]
    LEXICAL_BLOCK_FILE LexicalBlockFile 0 [Scope File Discriminator]
    COMMON_BLOCK CommonBlock 0 [Scope Declaration Name File Line]
    NAMESPACE Namespace 0 [(HeaderBit ExportSymbols 2) Scope Name]
    MACRO Macro 0 [Type Line Name Value]
    MACRO_FILE MacroFile 0 [Type Line File Nodes]
    MODULE Module 0 [File Scope Name ConfigMacros IncludePath ApiNotes Line IsDecl]
    TEMPLATE_TYPE TemplateTypeParameter 0 [Name Type Defaulted]
    TEMPLATE_VALUE TemplateValueParameter 0 [Tag Name Type Defaulted Value]
    GLOBAL_VARIABLE GlobalVariable 4 [
        Scope Name LinkageName File Line Type IsLocal IsDefinition Declaration TemplateParams Align Annotations
    ]
    LOCAL_VARIABLE LocalVariable 2 [Scope Name File Line Type Arg Flags Align Annotations]
    LABEL Label 0 [(HeaderBit IsArtificial 2) Scope Name File Line Column (Unless CoroSuspendIdx u64::MAX)]
    GLOBAL_VARIABLE_EXPRESSION GlobalVariableExpression 0 [Var Expr]
    OBJC_PROPERTY ObjCProperty 0 [Name File Line Setter Getter Attributes Type]
    IMPORTED_ENTITY ImportedEntity 0 [Tag Scope Entity Line Name File Elements]
}
