//! The relocations of the System V ABI for x86-64, and which one a field with an `@` modifier takes.

use llc_emit::FixupKind;
use object::elf;

pub const MODIFIERS: [&str; 12] =
    ["PLT", "GOTPCREL", "GOTTPOFF", "TPOFF", "TLSGD", "TLSLD", "DTPOFF", "TLSDESC", "GOT", "GOTOFF", "PLTOFF", "SIZE"];

llc_emit::data_fixups! {
    ABSOLUTE_8: R_X86_64_8, Absolute, i8..=u8;
    ABSOLUTE_16: R_X86_64_16, Absolute, i16..=u16;
    ABSOLUTE_32: R_X86_64_32, Absolute, i32..=u32;
    ABSOLUTE_32_SIGNED: R_X86_64_32S, Absolute, i32..=i32;
    ABSOLUTE_64: R_X86_64_64, Absolute, i64..=i64;
    RELATIVE_8: R_X86_64_PC8, Relative, i8..=i8;
    RELATIVE_16: R_X86_64_PC16, Relative, i16..=i16;
    RELATIVE_32: R_X86_64_PC32, Relative, i32..=i32;
    RELATIVE_64: R_X86_64_PC64, Relative, i64..=i64;
    BRANCH: R_X86_64_PLT32, Relative, i32..=i32;
    GOT_ENTRY: R_X86_64_GOTPCREL, Table, i32..=i32;
    GOT_ENTRY_RELAXABLE: R_X86_64_GOTPCRELX, Table, i32..=i32;
    GOT_ENTRY_RELAXABLE_REX: R_X86_64_REX_GOTPCRELX, Table, i32..=i32;
    GOT_ENTRY_64: R_X86_64_GOTPCREL64, Table, i64..=i64;
    GOT_INDEX_32: R_X86_64_GOT32, Table, i32..=i32;
    GOT_INDEX_64: R_X86_64_GOT64, Table, i64..=i64;
    FROM_GOT_64: R_X86_64_GOTOFF64, Table, i64..=i64;
    STUB_FROM_GOT_64: R_X86_64_PLTOFF64, Table, i64..=i64;
    SIZE_32: R_X86_64_SIZE32, Table, i32..=u32;
    SIZE_64: R_X86_64_SIZE64, Table, i64..=i64;
    TLS_GENERAL_DYNAMIC: R_X86_64_TLSGD, ThreadLocal, i32..=i32;
    TLS_LOCAL_DYNAMIC: R_X86_64_TLSLD, ThreadLocal, i32..=i32;
    TLS_DESCRIPTOR: R_X86_64_GOTPC32_TLSDESC, ThreadLocal, i32..=i32;
    TLS_MODULE_OFFSET_32: R_X86_64_DTPOFF32, ThreadLocal, i32..=i32;
    TLS_MODULE_OFFSET_64: R_X86_64_DTPOFF64, ThreadLocal, i64..=i64;
    TLS_INITIAL_EXEC: R_X86_64_GOTTPOFF, ThreadLocal, i32..=i32;
    TLS_LOCAL_EXEC_32: R_X86_64_TPOFF32, ThreadLocal, i32..=i32;
    TLS_LOCAL_EXEC_64: R_X86_64_TPOFF64, ThreadLocal, i64..=i64;
}

/// For a field that holds the value itself. `is_extended` tells that the processor sign-extends it.
pub fn absolute(bytes: u8, is_extended: bool, modifier: Option<&str>) -> Option<&'static FixupKind> {
    Some(match (bytes, modifier) {
        (1, None) => &ABSOLUTE_8,
        (2, None) => &ABSOLUTE_16,
        (4, None) if is_extended => &ABSOLUTE_32_SIGNED,
        (4, None) => &ABSOLUTE_32,
        (8, None) => &ABSOLUTE_64,
        (4, Some("TPOFF")) => &TLS_LOCAL_EXEC_32,
        (8, Some("TPOFF")) => &TLS_LOCAL_EXEC_64,
        (4, Some("DTPOFF")) => &TLS_MODULE_OFFSET_32,
        (8, Some("DTPOFF")) => &TLS_MODULE_OFFSET_64,
        (4, Some("GOT")) => &GOT_INDEX_32,
        (8, Some("GOT")) => &GOT_INDEX_64,
        (8, Some("GOTOFF")) => &FROM_GOT_64,
        (8, Some("PLTOFF")) => &STUB_FROM_GOT_64,
        (4, Some("SIZE")) => &SIZE_32,
        (8, Some("SIZE")) => &SIZE_64,
        _ => return None,
    })
}

/// For a field that holds a distance.
pub fn relative(bytes: u8, modifier: Option<&str>) -> Option<&'static FixupKind> {
    Some(match (bytes, modifier) {
        (4, None) => &RELATIVE_32,
        (1, None) => &RELATIVE_8,
        (2, None) => &RELATIVE_16,
        (8, None) => &RELATIVE_64,
        (4, Some("PLT")) => &BRANCH,
        (4, Some("GOTPCREL")) => &GOT_ENTRY,
        (8, Some("GOTPCREL")) => &GOT_ENTRY_64,
        (4, Some("GOTTPOFF")) => &TLS_INITIAL_EXEC,
        (4, Some("TLSGD")) => &TLS_GENERAL_DYNAMIC,
        (4, Some("TLSLD")) => &TLS_LOCAL_DYNAMIC,
        (4, Some("TLSDESC")) => &TLS_DESCRIPTOR,
        _ => return None,
    })
}
