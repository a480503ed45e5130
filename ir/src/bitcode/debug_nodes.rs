//! The records of debug-information nodes.
//!
//! The first field of each holds the `distinct` bit and flags of the format. One table lists the node's fields in the
//! order of the rest, and the [schema](NodeKind::schema) says which are numbers. Later versions only append fields. The
//! few that are packed in some other way have a step of their own.

use super::codes::metadata as code;
use super::metadata::NodeReader;
use super::record::{Fields, unknown};
use super::types::integer_type;
use crate::{ConstantPool, Field, FieldType, Metadata, NodeKind, Result, Type};

/// What a field of a record means.
#[derive(Clone, Copy)]
enum Step {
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

macro_rules! layouts {
    ($($code:ident $kind:ident [$($step:tt)*])*) => {
        fn layout(code: u32) -> Option<(NodeKind, &'static [Step])> {
            match code {
                $(code::$code => Some((NodeKind::$kind, &[$(step!($step)),*])),)*
                _ => None,
            }
        }
    };
}

layouts! {
    LOCATION Location [Line Column (Required Scope) InlinedAt IsImplicitCode AtomGroup AtomRank]
    ASSIGN_ID AssignId []
    GENERIC_NODE GenericNode [Tag _ Header (Rest Operands)]
    SUBRANGE Subrange [Count LowerBound UpperBound Stride]
    GENERIC_SUBRANGE GenericSubrange [Count LowerBound UpperBound Stride]
    ENUMERATOR Enumerator [(HeaderBit IsUnsigned 2) (Enumerator)]
    BASIC_TYPE BasicType [Tag Name (Size Size 2) Align Encoding Flags NumExtraInhabitants DataSize]
    FIXED_POINT_TYPE FixedPointType [
        Tag Name (Size Size 2) Align Encoding Flags Kind Factor (CountedInteger Numerator) (CountedInteger Denominator)
    ]
    STRING_TYPE StringType [
        Tag Name StringLength StringLengthExpression StringLocationExpression (Size Size 2) Align Encoding
    ]
    SUBRANGE_TYPE SubrangeType [Name File Line Scope (Size Size 2) Align Flags BaseType LowerBound UpperBound Stride Bias]
    DERIVED_TYPE DerivedType [
        Tag Name File Line Scope BaseType (Size Size 2) Align (Size Offset 2) Flags ExtraData
        (Biased DwarfAddressSpace) Annotations (PointerAuthentication)
    ]
    COMPOSITE_TYPE CompositeType [
        Tag Name File Line Scope BaseType (Size Size 4) Align (Size Offset 4) Flags Elements RuntimeLang VtableHolder
        TemplateParams Identifier Discriminator DataLocation Associated Allocated Rank Annotations NumExtraInhabitants
        Specification (Unless EnumKind 0xffff_ffff) BitStride
    ]
    SUBROUTINE_TYPE SubroutineType [Flags Types Cc]
    FILE File [Filename Directory ChecksumKind Checksum Source]
    COMPILE_UNIT CompileUnit [
        (Language) File Producer IsOptimized Flags RuntimeVersion SplitDebugFilename EmissionKind Enums RetainedTypes _
        Globals Imports DwoId Macros SplitDebugInlining DebugInfoForProfiling NameTableKind RangesBaseAddress Sysroot Sdk
        SourceLanguageVersion
    ]
    SUBPROGRAM Subprogram [
        Scope Name LinkageName File Line Type ScopeLine ContainingType SpFlags VirtualIndex Flags Unit TemplateParams
        Declaration RetainedNodes ThisAdjustment ThrownTypes Annotations TargetFuncName KeyInstructions
    ]
    LEXICAL_BLOCK LexicalBlock [Scope File Line Column]
    LEXICAL_BLOCK_FILE LexicalBlockFile [Scope File Discriminator]
    COMMON_BLOCK CommonBlock [Scope Declaration Name File Line]
    NAMESPACE Namespace [(HeaderBit ExportSymbols 2) Scope Name]
    MACRO Macro [Type Line Name Value]
    MACRO_FILE MacroFile [Type Line File Nodes]
    MODULE Module [File Scope Name ConfigMacros IncludePath ApiNotes Line IsDecl]
    TEMPLATE_TYPE TemplateTypeParameter [Name Type Defaulted]
    TEMPLATE_VALUE TemplateValueParameter [Tag Name Type Defaulted Value]
    GLOBAL_VARIABLE GlobalVariable [
        Scope Name LinkageName File Line Type IsLocal IsDefinition Declaration TemplateParams Align Annotations
    ]
    LOCAL_VARIABLE LocalVariable [Scope Name File Line Type Arg Flags Align Annotations]
    LABEL Label [(HeaderBit IsArtificial 2) Scope Name File Line Column (Unless CoroSuspendIdx u64::MAX)]
    GLOBAL_VARIABLE_EXPRESSION GlobalVariableExpression [Var Expr]
    OBJC_PROPERTY ObjCProperty [Name File Line Setter Getter Attributes Type]
    IMPORTED_ENTITY ImportedEntity [Tag Scope Entity Line Name File Elements]
}

/// Collects the operands of a node in `reader`, and returns its kind and whether it is distinct.
pub fn read(reader: &mut NodeReader, code: u32, mut fields: Fields) -> Result<(NodeKind, bool)> {
    let header = fields.next()?;
    let is_distinct = header & 1 != 0;
    if code == code::EXPRESSION {
        reader.operands.extend(fields.0.iter().map(|&operation| Metadata::Number(operation)));
        return Ok((NodeKind::Expression, is_distinct));
    }
    let (kind, steps) = layout(code).ok_or_else(|| unknown("metadata record", code))?;
    reader.operands.resize(kind.schema().len(), Metadata::Null);
    let mut node = DebugNode { reader, kind, header, fields };
    for &step in steps {
        if node.fields.is_empty() {
            break;
        }
        node.take(step)?;
    }
    Ok((kind, is_distinct))
}

struct DebugNode<'a, 'b> {
    reader: &'a mut NodeReader<'b>,
    kind: NodeKind,
    header: u64,
    fields: Fields<'a>,
}

impl DebugNode<'_, '_> {
    #[inline]
    fn take(&mut self, step: Step) -> Result<()> {
        const VERSIONED_LANGUAGE: u64 = 1 << 63;
        if let Step::HeaderBit(field, bit) = step {
            self.set_number(field, (self.header & bit != 0).into());
            return Ok(());
        }
        let value = self.fields.next()?;
        match step {
            Step::Plain(field) => self.plain(field, value)?,
            Step::Required(field) => self.plain(field, value.saturating_add(1))?,
            Step::Size(field, flag) if self.header & flag != 0 => self.plain(field, value)?,
            Step::Size(field, _) => self.set_number(field, value),
            Step::Biased(field) if value != 0 => self.set(field, Metadata::Number(value - 1)),
            Step::Unless(field, none) if value != none => self.set(field, Metadata::Number(value)),
            Step::CountedInteger(field) => {
                let words = self.fields.take(value >> 32)?;
                self.set_integer(field, integer_type(value & 0xffff_ffff)?, words);
            }
            Step::Enumerator => {
                let name = self.fields.next()?;
                self.plain(Field::Name, name)?;
                self.set_integer(Field::Value, integer_type(value)?, self.fields);
            }
            Step::Language if value & VERSIONED_LANGUAGE == 0 => self.set_number(Field::Language, value),
            Step::Language => self.set_number(Field::SourceLanguageName, value ^ VERSIONED_LANGUAGE),
            Step::PointerAuthentication if value != 0 => self.set_pointer_authentication(value),
            Step::Rest(field) => {
                let numbers = std::iter::once(&value).chain(self.fields.0);
                let operands = numbers.map(|&number| self.reader.operand(number)).collect::<Result<Vec<_>>>()?;
                let tuple = self.reader.table.add_node(NodeKind::Tuple, false, &operands);
                self.set(field, Metadata::Node(tuple));
            }
            Step::Skip | Step::HeaderBit(..) | Step::Biased(_) | Step::Unless(..) | Step::PointerAuthentication => {}
        }
        Ok(())
    }

    #[inline]
    fn place(&self, field: Field) -> usize {
        self.kind.place_of(field).expect("a layout names fields of its own kind")
    }

    #[inline]
    fn set(&mut self, field: Field, operand: Metadata) {
        let place = self.place(field);
        self.reader.operands[place] = operand;
    }

    fn set_number(&mut self, field: Field, value: u64) {
        self.set(field, Metadata::Number(value));
    }

    #[inline]
    fn plain(&mut self, field: Field, value: u64) -> Result<()> {
        let place = self.place(field);
        self.reader.operands[place] = match self.kind.schema()[place].ty {
            FieldType::Node | FieldType::String => self.reader.operand(value)?,
            FieldType::NodeOrUnsigned => {
                let operand = self.reader.operand(value)?;
                operand.as_integer().map_or(operand, Metadata::Number)
            }
            FieldType::NodeOrSigned => {
                let operand = self.reader.operand(value)?;
                operand.as_signed().map_or(operand, |number| Metadata::Number(number as u64))
            }
            _ => Metadata::Number(value),
        };
        Ok(())
    }

    fn set_integer(&mut self, field: Field, ty: Type, words: Fields) {
        let integer = match words.words()[..] {
            [word] if ty.bits() <= 64 => Metadata::Integer(ty, word & u64::MAX >> (64 - ty.bits())),
            ref words => {
                let mut pool = ConstantPool::default();
                let id = pool.wide_integer(ty, words);
                self.reader.table.add_constant(&pool, id)
            }
        };
        self.set(field, integer);
    }

    fn set_pointer_authentication(&mut self, packed: u64) {
        self.set_number(Field::PtrAuthKey, packed & 0xf);
        self.set_number(Field::PtrAuthIsAddressDiscriminated, packed >> 4 & 1);
        self.set_number(Field::PtrAuthExtraDiscriminator, packed >> 5 & 0xffff);
        self.set_number(Field::PtrAuthIsaPointer, packed >> 21 & 1);
        self.set_number(Field::PtrAuthAuthenticatesNullValues, packed >> 22 & 1);
    }
}
