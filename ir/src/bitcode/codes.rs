//! The numbers of blocks and records, and of what their fields hold.

pub const MAGIC: &[u8] = b"BC\xc0\xde";

/// The version in which names are in the string table and operands are numbered backwards from their user.
pub const RECORD_VERSION: u64 = 2;

/// In the order of [`Linkage::ALL`](crate::Linkage::ALL).
pub const LINKAGES: [u64; 11] = [0, 9, 3, 12, 18, 19, 16, 17, 8, 2, 7];

macro_rules! codes {
    ($ty:ty: $($group:ident { $($name:ident = $code:expr),* $(,)? })*) => {
        $(pub mod $group { $(pub const $name: $ty = $code;)* })*
    };
}

codes! {
    u32:
    block {
        INFO = 0, MODULE = 8, ATTRIBUTE_LISTS = 9, ATTRIBUTE_GROUPS = 10, CONSTANTS = 11, FUNCTION = 12,
        IDENTIFICATION = 13, NAMES = 14, METADATA = 15, ATTACHMENTS = 16, TYPES = 17, BUNDLE_TAGS = 21,
        ATTACHMENT_KINDS = 22, STRINGS = 23, SYNC_SCOPES = 26,
    }
    info { SET_BLOCK_ID = 1 }
    string_table { BLOB = 1 }
    bundle_tag { NAME = 1 }
    sync_scope { NAME = 1 }
    identification { PRODUCER = 1, EPOCH = 2 }
    module {
        VERSION = 1, TRIPLE = 2, DATA_LAYOUT = 3, ASSEMBLY = 4, SECTION_NAME = 5, VARIABLE = 7, FUNCTION = 8,
        GC_NAME = 11, COMDAT = 12, NAMES_OFFSET = 13, ALIAS = 14, SOURCE_NAME = 16, HASH = 17,
        IFUNC = 18,
    }
    attribute { LIST = 2, GROUP = 3 }
    // What an attribute group is for. Parameters count from one.
    place { RESULT = 0, FUNCTION = u32::MAX }
    ty {
        COUNT = 1, VOID = 2, FLOAT = 3, DOUBLE = 4, LABEL = 5, OPAQUE = 6, INTEGER = 7, TYPED_POINTER = 8, HALF = 10,
        ARRAY = 11, VECTOR = 12, X86_FP80 = 13, FP128 = 14, PPC_FP128 = 15, METADATA = 16, X86_MMX = 17,
        LITERAL_STRUCT = 18, NAME = 19, NAMED_STRUCT = 20, FUNCTION = 21, TOKEN = 22, BFLOAT = 23, X86_AMX = 24,
        POINTER = 25, TARGET_EXTENSION = 26,
    }
    constant {
        SET_TYPE = 1, NULL = 2, UNDEF = 3, INTEGER = 4, WIDE_INTEGER = 5, FLOAT = 6, AGGREGATE = 7, STRING = 8,
        C_STRING = 9, BINARY = 10, CAST = 11, GEP_BEFORE_FLAGS = 12, SELECT = 13, EXTRACT_ELEMENT = 14,
        INSERT_ELEMENT = 15, SHUFFLE = 16, COMPARE = 17, RESIZING_SHUFFLE = 19, INBOUNDS_GEP = 20, BLOCK_ADDRESS = 21,
        DATA = 22, GEP_WITH_RANGE_INDEX = 24, UNARY = 25, POISON = 26, DSO_LOCAL_EQUIVALENT = 27, NO_CFI = 29,
        INLINE_ASM = 30, GEP_WITH_RANGE = 31, GEP = 32, SIGNED_POINTER = 33, SIGNED_POINTER_WITH_SYMBOL = 34,
    }
    function {
        DECLARE_BLOCKS = 1, BINARY = 2, CAST = 3, EXTRACT_ELEMENT = 6, INSERT_ELEMENT = 7, SHUFFLE = 8, RETURN = 10,
        BRANCH = 11, SWITCH = 12, INVOKE = 13, UNREACHABLE = 15, PHI = 16, ALLOCA = 19, LOAD = 20, VA_ARG = 23,
        EXTRACT_VALUE = 26, INSERT_VALUE = 27, COMPARE = 28, SELECT = 29, INDIRECT_BRANCH = 31, SAME_LOCATION = 33,
        CALL = 34, LOCATION = 35, FENCE = 36, RESUME = 39, ATOMIC_LOAD = 41, GEP = 43, STORE = 44,
        ATOMIC_STORE = 45, COMPARE_EXCHANGE = 46, LANDING_PAD = 47, CLEANUP_RETURN = 48, CATCH_RETURN = 49, CATCH_PAD = 50,
        CLEANUP_PAD = 51, CATCH_SWITCH = 52, BUNDLE = 55, UNARY = 56, CALL_BRANCH = 57, FREEZE = 58, ATOMIC_RMW = 59,
        BLOCK_ADDRESS_USERS = 60, DEBUG_VALUE = 61, DEBUG_DECLARE = 62, DEBUG_ASSIGN = 63, DEBUG_SIMPLE_VALUE = 64,
        DEBUG_LABEL = 65, DEBUG_DECLARE_VALUE = 66,
    }
    name { VALUE = 1, BLOCK = 2 }
    metadata {
        VALUE = 2, TUPLE = 3, NAME = 4, DISTINCT_TUPLE = 5, KIND = 6, LOCATION = 7, NAMED_NODES = 10, ATTACHMENT = 11,
        GENERIC_NODE = 12, SUBRANGE = 13, ENUMERATOR = 14, BASIC_TYPE = 15, FILE = 16, DERIVED_TYPE = 17,
        COMPOSITE_TYPE = 18, SUBROUTINE_TYPE = 19, COMPILE_UNIT = 20, SUBPROGRAM = 21, LEXICAL_BLOCK = 22,
        LEXICAL_BLOCK_FILE = 23, NAMESPACE = 24, TEMPLATE_TYPE = 25, TEMPLATE_VALUE = 26, GLOBAL_VARIABLE = 27,
        LOCAL_VARIABLE = 28, EXPRESSION = 29, OBJC_PROPERTY = 30, IMPORTED_ENTITY = 31, MODULE = 32, MACRO = 33,
        MACRO_FILE = 34, STRINGS = 35, GLOBAL_ATTACHMENT = 36, GLOBAL_VARIABLE_EXPRESSION = 37, INDEX_OFFSET = 38,
        INDEX = 39, LABEL = 40, STRING_TYPE = 41, COMMON_BLOCK = 44, GENERIC_SUBRANGE = 45, ARGUMENT_LIST = 46,
        ASSIGN_ID = 47, SUBRANGE_TYPE = 48, FIXED_POINT_TYPE = 49,
    }
}

codes! {
    u64:
    // What an entry of a block starts with.
    entry { END_BLOCK = 0, ENTER_BLOCK = 1, DEFINE_ABBREVIATION = 2, UNABBREVIATED = 3, FIRST_ABBREVIATION = 4 }
    // How an abbreviation stores a field.
    encoding { FIXED = 1, VARIABLE = 2, ARRAY = 3, SIX_BIT_CHARACTER = 4, BLOB = 5 }
    attribute_form { FLAG = 0, INTEGER = 1, KEY = 3, KEY_AND_VALUE = 4, TYPE = 6, RANGE = 7, RANGE_LIST = 8 }
    // The flags of a `call` or `callbr`. The convention is in the ten bits above the first.
    call { TAIL = 1, MUST_TAIL = 1 << 14, STATES_TYPE = 1 << 15, NO_TAIL = 1 << 16, HAS_FAST_MATH = 1 << 17 }
    // In an `invoke`, the convention starts at the lowest bit.
    invoke { STATES_TYPE = 1 << 13 }
    // The marker precedes an operand that is metadata.
    bundle { METADATA_MARKER = 1 << 31 }
    // The alignment is split around these flags.
    alloca { IN_ALLOCA = 1 << 5, STATES_TYPE = 1 << 6, SWIFT_ERROR = 1 << 7 }
    variable { CONSTANT = 1, STATES_TYPE = 2 }
    inline_asm { SIDE_EFFECTS = 1, ALIGNS_STACK = 2, INTEL_DIALECT = 4, CAN_UNWIND = 8 }
    language { VERSIONED = 1 << 63 }
}
