//! The numbers that DWARF, and LLVM's metadata, give to things.

macro_rules! codes {
    ($($(#[$documentation:meta])* $group:ident: $ty:ty { $($name:ident = $value:expr),* })*) => {
        $($(#[$documentation])* pub mod $group { $(pub const $name: $ty = $value;)* })*
    };
}

codes! {
    tag: u16 {
        ARRAY = 0x01, CLASS = 0x02, PARAMETER = 0x05, LABEL = 0x0a, BLOCK = 0x0b, MEMBER = 0x0d,
        POINTER = 0x0f, REFERENCE = 0x10, UNIT = 0x11, STRUCTURE = 0x13, SUBROUTINE_TYPE = 0x15, UNION = 0x17,
        MORE_PARAMETERS = 0x18, VARIANT = 0x19, COMMON_BLOCK = 0x1a, INHERITANCE = 0x1c, INLINED = 0x1d, MODULE = 0x1e,
        MEMBER_POINTER = 0x1f, SUBRANGE = 0x21, BASE_TYPE = 0x24, ENUMERATOR = 0x28, FRIEND = 0x2a, SUBPROGRAM = 0x2e,
        TEMPLATE_TYPE = 0x2f, VARIANT_PART = 0x33, VARIABLE = 0x34, NAMESPACE = 0x39, UNSPECIFIED_TYPE = 0x3b,
        RVALUE_REFERENCE = 0x42, TEMPLATE_TEMPLATE = 0x4106, TEMPLATE_PACK = 0x4107
    }
    at: u16 {
        LOCATION = 0x02, NAME = 0x03, BYTE_SIZE = 0x0b, BIT_SIZE = 0x0d, LINES = 0x10, LOW_PC = 0x11, HIGH_PC = 0x12,
        LANGUAGE = 0x13, DISCRIMINANT = 0x15, DISCRIMINANT_VALUE = 0x16, IMPORT = 0x18, DIRECTORY = 0x1b,
        CONSTANT = 0x1c, CONTAINING_TYPE = 0x1d, DEFAULT_VALUE = 0x1e, INLINE = 0x20, LOWER_BOUND = 0x22,
        PRODUCER = 0x25, PROTOTYPED = 0x27, UPPER_BOUND = 0x2f, ORIGIN = 0x31, ACCESSIBILITY = 0x32, ARTIFICIAL = 0x34,
        CONVENTION = 0x36, COUNT = 0x37, MEMBER_LOCATION = 0x38, FILE = 0x3a, LINE = 0x3b, DECLARATION = 0x3c,
        ENCODING = 0x3e, EXTERNAL = 0x3f, FRAME_BASE = 0x40, FRIEND = 0x41, SPECIFICATION = 0x47, TYPE = 0x49,
        VIRTUALITY = 0x4c, VTABLE_LOCATION = 0x4d, RANGES = 0x55, CALL_COLUMN = 0x57, CALL_FILE = 0x58,
        CALL_LINE = 0x59, EXPLICIT = 0x63, MAIN = 0x6a, BIT_OFFSET = 0x6b, ENUM_CLASS = 0x6d, LINKAGE_NAME = 0x6e,
        REFERENCE = 0x77, RVALUE_REFERENCE = 0x78, NO_RETURN = 0x87, ALIGNMENT = 0x88, EXPORTS_SYMBOLS = 0x89,
        DELETED = 0x8a, VECTOR = 0x2107, TEMPLATE_NAME = 0x2110
    }
    form: u8 {
        ADDRESS = 0x01, DATA4 = 0x06, STRING = 0x08, BLOCK = 0x09, SIGNED = 0x0d, STRING_OFFSET = 0x0e, UNSIGNED = 0x0f,
        FAR_REFERENCE = 0x10, REFERENCE = 0x13, SECTION_OFFSET = 0x17, EXPRESSION = 0x18, PRESENT = 0x19
    }
    operation: u8 {
        ADDRESS = 0x03, DEREFERENCE = 0x06, CONSTANT8 = 0x0e, UNSIGNED = 0x10, SIGNED = 0x11, DUPLICATE = 0x12,
        AND = 0x1a, MINUS = 0x1c, TIMES = 0x1e, OR = 0x21, PLUS = 0x22, PLUS_CONSTANT = 0x23, SHIFT_LEFT = 0x24,
        SHIFT_RIGHT = 0x25, SHIFT_RIGHT_SIGNED = 0x26, XOR = 0x27, FIRST_REGISTER = 0x50, FIRST_BASE = 0x70,
        REGISTER = 0x90, BASE = 0x92, PIECE = 0x93, DEREFERENCE_BYTES = 0x94, THREAD_LOCAL = 0x9b, FRAME_ADDRESS = 0x9c,
        BIT_PIECE = 0x9d, IS_VALUE = 0x9f
    }
    /// The operations that only a `DIExpression` has.
    private: u64 { FRAGMENT = 0x1000, CONVERT = 0x1001, TAG_OFFSET = 0x1002, ARGUMENT = 0x1005, SIGNED_BITS = 0x1006, UNSIGNED_BITS = 0x1007 }
    /// The `flags` of a node.
    flag: u64 {
        ACCESSIBILITY = 3, FORWARD = 1 << 2, VIRTUAL = 1 << 5, ARTIFICIAL = 1 << 6, EXPLICIT = 1 << 7,
        PROTOTYPED = 1 << 8, VECTOR = 1 << 11, STATIC = 1 << 12, LVALUE = 1 << 13, RVALUE = 1 << 14,
        EXPORTS_SYMBOLS = 1 << 15, BIT_FIELD = 1 << 19, NO_RETURN = 1 << 20, BY_VALUE = 1 << 22, BY_REFERENCE = 1 << 23,
        ENUM_CLASS = 1 << 24
    }
    /// The `spFlags` of a subprogram.
    subprogram: u64 { VIRTUALITY = 3, LOCAL = 1 << 2, DEFINITION = 1 << 3, MAIN = 1 << 8, DELETED = 1 << 9 }
}
