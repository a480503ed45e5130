//! The words that IR text has for packed numbers, which the reader and the printer share.

use crate::{FieldType, Flags, Sanitizers};

/// Words for sets of bits. A word comes before any whose bits it contains.
pub type BitWords = &'static [(&'static str, u64)];

/// The words that spell `bits`, and the bits for which there is none.
pub fn words_for(table: BitWords, mut bits: u64) -> (Vec<&'static str>, u64) {
    let mut words = Vec::new();
    for &(word, mask) in table {
        if mask != 0 && bits & mask == mask {
            words.push(word);
            bits &= !mask;
        }
    }
    (words, bits)
}

pub fn bits_for(table: BitWords, word: &[u8]) -> Option<u64> {
    table.iter().find(|entry| entry.0.as_bytes() == word).map(|entry| entry.1)
}

#[rustfmt::skip]
pub const FLAGS: &[(&str, Flags)] = &[
    ("inbounds", Flags::INBOUNDS.union(Flags::NUSW)), ("nusw", Flags::NUSW), ("nuw", Flags::NUW), ("nsw", Flags::NSW),
    ("exact", Flags::EXACT), ("disjoint", Flags::DISJOINT), ("nneg", Flags::NNEG), ("samesign", Flags::SAMESIGN),
    ("fast", Flags::FAST), ("reassoc", Flags::REASSOC), ("nnan", Flags::NNAN), ("ninf", Flags::NINF),
    ("nsz", Flags::NSZ), ("arcp", Flags::ARCP), ("contract", Flags::CONTRACT), ("afn", Flags::AFN),
];

pub const SANITIZERS: &[(&str, Sanitizers)] = &[
    ("no_sanitize_address", Sanitizers::NO_ADDRESS),
    ("no_sanitize_hwaddress", Sanitizers::NO_HWADDRESS),
    ("sanitize_memtag", Sanitizers::MEMTAG),
    ("sanitize_address_dyninit", Sanitizers::ADDRESS_DYNAMIC_INIT),
];

/// By the two bits of a location in `memory`.
pub const MEMORY_ACCESSES: [&str; 4] = ["none", "read", "write", "readwrite"];

pub const CAPTURES: BitWords =
    &[("none", 0), ("address", 3), ("address_is_null", 1), ("provenance", 12), ("read_provenance", 4)];

pub const ALLOCATION_KINDS: BitWords =
    &[("alloc", 1), ("realloc", 2), ("free", 4), ("uninitialized", 8), ("zeroed", 16), ("aligned", 32)];

#[rustfmt::skip]
pub const FLOAT_CLASSES: BitWords = &[
    ("all", 0x3ff), ("nan", 0x3), ("snan", 0x1), ("qnan", 0x2), ("inf", 0x204), ("ninf", 0x4), ("pinf", 0x200),
    ("zero", 0x60), ("nzero", 0x20), ("pzero", 0x40), ("sub", 0x90), ("nsub", 0x10), ("psub", 0x80), ("norm", 0x108),
    ("nnorm", 0x8), ("pnorm", 0x100),
];

#[rustfmt::skip]
const DEBUG_FLAGS: BitWords = &[
    ("Zero", 0), ("Public", 3), ("Private", 1), ("Protected", 2), ("VirtualInheritance", 3 << 16),
    ("SingleInheritance", 1 << 16), ("MultipleInheritance", 2 << 16), ("IndirectVirtualBase", 1 << 2 | 1 << 5),
    ("FwdDecl", 1 << 2), ("AppleBlock", 1 << 3), ("ReservedBit4", 1 << 4), ("Virtual", 1 << 5), ("Artificial", 1 << 6),
    ("Explicit", 1 << 7), ("Prototyped", 1 << 8), ("ObjcClassComplete", 1 << 9), ("ObjectPointer", 1 << 10),
    ("Vector", 1 << 11), ("StaticMember", 1 << 12), ("LValueReference", 1 << 13), ("RValueReference", 1 << 14),
    ("ExportSymbols", 1 << 15), ("IntroducedVirtual", 1 << 18), ("BitField", 1 << 19), ("NoReturn", 1 << 20),
    ("TypePassByValue", 1 << 22), ("TypePassByReference", 1 << 23), ("EnumClass", 1 << 24), ("Thunk", 1 << 25),
    ("NonTrivial", 1 << 26), ("BigEndian", 1 << 27), ("LittleEndian", 1 << 28), ("AllCallsDescribed", 1 << 29),
    // Spellings of earlier versions.
    ("FixedEnum", 1 << 24), ("Trivial", 0), ("BlockByrefStruct", 0), ("MainSubprogram", 0),
];

#[rustfmt::skip]
pub const SUBPROGRAM_FLAGS: BitWords = &[
    ("Zero", 0), ("Virtual", 1), ("PureVirtual", 2), ("LocalToUnit", 1 << 2), ("Definition", 1 << 3),
    ("Optimized", 1 << 4), ("Pure", 1 << 5), ("Elemental", 1 << 6), ("Recursive", 1 << 7), ("MainSubprogram", 1 << 8),
    ("Deleted", 1 << 9), ("ObjCDirect", 1 << 11),
];

/// The prefix and the words of a field that is a set of flags.
pub const fn flag_words(ty: FieldType) -> Option<(&'static str, BitWords)> {
    match ty {
        FieldType::Flags => Some(("DIFlag", DEBUG_FLAGS)),
        FieldType::SubprogramFlags => Some(("DISPFlag", SUBPROGRAM_FLAGS)),
        _ => None,
    }
}

/// Named numbers, as runs of consecutive ones. `-` is a number without a name.
pub struct Enumeration {
    pub prefix: &'static str,
    runs: &'static [(u64, &'static str)],
}

impl Enumeration {
    fn entries(&self) -> impl Iterator<Item = (u64, &'static str)> {
        let entries = self.runs.iter().flat_map(|&(first, words)| (first..).zip(words.split_ascii_whitespace()));
        entries.filter(|entry| entry.1 != "-")
    }

    /// The name without its prefix.
    pub fn name(&self, number: u64) -> Option<&'static str> {
        self.entries().find(|entry| entry.0 == number).map(|entry| entry.1)
    }

    pub fn number(&self, word: &[u8]) -> Option<u64> {
        let name = word.strip_prefix(self.prefix.as_bytes())?;
        self.entries().find(|entry| entry.1.as_bytes() == name).map(|entry| entry.0)
    }

    pub const fn of_field(ty: FieldType) -> Option<&'static Enumeration> {
        Some(match ty {
            FieldType::Tag => &TAGS,
            FieldType::Encoding => &ENCODINGS,
            FieldType::Language => &LANGUAGES,
            FieldType::LanguageName => &LANGUAGE_NAMES,
            FieldType::Convention => &CONVENTIONS,
            FieldType::EmissionKind => {
                &Enumeration { prefix: "", runs: &[(0, "NoDebug FullDebug LineTablesOnly DebugDirectivesOnly")] }
            }
            FieldType::NameTableKind => &Enumeration { prefix: "", runs: &[(0, "Default GNU None Apple")] },
            FieldType::ChecksumKind => &Enumeration { prefix: "CSK_", runs: &[(1, "MD5 SHA1 SHA256")] },
            FieldType::MacroKind => &Enumeration {
                prefix: "DW_MACINFO_",
                runs: &[(1, "define undef start_file end_file"), (0xff, "vendor_ext")],
            },
            FieldType::EnumKind => &Enumeration { prefix: "DW_APPLE_ENUM_KIND_", runs: &[(0, "Closed Open")] },
            FieldType::FixedPointKind => &Enumeration { prefix: "", runs: &[(0, "Binary Decimal Rational")] },
            _ => return None,
        })
    }
}

const TAGS: Enumeration = Enumeration {
    prefix: "DW_TAG_",
    runs: &[
        (
            0,
            "null array_type class_type entry_point enumeration_type formal_parameter - - imported_declaration - label
            lexical_block - member - pointer_type reference_type compile_unit string_type structure_type -
            subroutine_type typedef union_type unspecified_parameters variant common_block common_inclusion inheritance
            inlined_subroutine module ptr_to_member_type set_type subrange_type with_stmt access_declaration base_type
            catch_block const_type constant enumerator file_type friend namelist namelist_item packed_type subprogram
            template_type_parameter template_value_parameter thrown_type try_block variant_part variable volatile_type
            dwarf_procedure restrict_type interface_type namespace imported_module unspecified_type partial_unit
            imported_unit - condition shared_type type_unit rvalue_reference_type template_alias coarray_type
            generic_subrange dynamic_type atomic_type call_site call_site_parameter skeleton_unit immutable_type",
        ),
        (0x4106, "GNU_template_template_param GNU_template_parameter_pack GNU_formal_parameter_pack"),
        (0x4200, "APPLE_property"),
        (0x4300, "LLVM_ptrauth_type"),
        (0x6000, "LLVM_annotation"),
    ],
};

pub const VIRTUALITIES: Enumeration =
    Enumeration { prefix: "DW_VIRTUALITY_", runs: &[(0, "none virtual pure_virtual")] };

pub const ENCODINGS: Enumeration = Enumeration {
    prefix: "DW_ATE_",
    runs: &[(
        1,
        "address boolean complex_float float signed signed_char unsigned unsigned_char imaginary_float packed_decimal
        numeric_string edited signed_fixed unsigned_fixed decimal_float UTF UCS ASCII",
    )],
};

const LANGUAGES: Enumeration = Enumeration {
    prefix: "DW_LANG_",
    runs: &[
        (
            1,
            "C89 C Ada83 C_plus_plus Cobol74 Cobol85 Fortran77 Fortran90 Pascal83 Modula2 Java C99 Ada95 Fortran95 PLI
            ObjC ObjC_plus_plus UPC D Python OpenCL Go Modula3 Haskell C_plus_plus_03 C_plus_plus_11 OCaml Rust C11
            Swift Julia Dylan C_plus_plus_14 Fortran03 Fortran08 RenderScript BLISS Kotlin Zig Crystal - C_plus_plus_17
            C_plus_plus_20 C17 Fortran18 Ada2005 Ada2012 HIP Assembly C_sharp Mojo GLSL GLSL_ES HLSL OpenCL_CPP
            CPP_for_OpenCL SYCL",
        ),
        (0x3d, "Metal - - Ruby Move Hylo"),
        (0x8001, "Mips_Assembler"),
        (0x8e57, "GOOGLE_RenderScript"),
        (0xb000, "BORLAND_Delphi"),
    ],
};

const LANGUAGE_NAMES: Enumeration = Enumeration {
    prefix: "DW_LNAME_",
    runs: &[
        (
            1,
            "Ada BLISS C C_plus_plus Cobol Crystal D Dylan Fortran Go Haskell Java Julia Kotlin Modula2 Modula3 ObjC
            ObjC_plus_plus OCaml OpenCL_C Pascal PLI Python RenderScript Rust Swift UPC Zig Assembly C_sharp Mojo GLSL
            GLSL_ES HLSL OpenCL_CPP CPP_for_OpenCL SYCL Ruby Move Hylo",
        ),
        (0x2c, "Metal"),
    ],
};

const CONVENTIONS: Enumeration = Enumeration {
    prefix: "DW_CC_",
    runs: &[
        (1, "normal program nocall pass_by_reference pass_by_value"),
        (0x40, "GNU_renesas_sh GNU_borland_fastcall_i386"),
        (
            0xb0,
            "BORLAND_safecall BORLAND_stdcall BORLAND_pascal BORLAND_msfastcall BORLAND_msreturn BORLAND_thiscall
            BORLAND_fastcall",
        ),
        (
            0xc0,
            "LLVM_vectorcall LLVM_Win64 LLVM_X86_64SysV LLVM_AAPCS LLVM_AAPCS_VFP LLVM_IntelOclBicc LLVM_SpirFunction
            LLVM_DeviceKernel LLVM_Swift LLVM_PreserveMost LLVM_PreserveAll LLVM_X86RegCall LLVM_M68kRTD
            LLVM_PreserveNone LLVM_RISCVVectorCall LLVM_SwiftTail LLVM_RISCVVLSCall",
        ),
        (0xc7, "LLVM_OpenCLKernel"),
    ],
};

/// The operations of a `DIExpression`, but for the [numbered](NUMBERED_OPERATIONS) ones.
pub const OPERATIONS: Enumeration = Enumeration {
    prefix: "DW_OP_",
    runs: &[
        (
            3,
            "addr - - deref - const1u const1s const2u const2s const4u const4s const8u const8s constu consts dup drop over
            pick swap rot xderef abs and div minus mod mul neg not or plus plus_uconst shl shr shra xor bra eq ge gt le
            lt ne skip",
        ),
        (
            0x90,
            "regx fbreg bregx piece deref_size xderef_size nop push_object_address call2 call4 call_ref form_tls_address
            call_frame_cfa bit_piece implicit_value stack_value implicit_pointer addrx constx entry_value const_type
            regval_type deref_type xderef_type convert reinterpret",
        ),
        (0xe0, "GNU_push_tls_address"),
        (
            0x1000,
            "LLVM_fragment LLVM_convert LLVM_tag_offset LLVM_entry_value LLVM_implicit_pointer LLVM_arg
            LLVM_extract_bits_sext LLVM_extract_bits_zext",
        ),
    ],
};

/// Families of 32 operations, such as `DW_OP_lit0` to `DW_OP_lit31`.
pub const NUMBERED_OPERATIONS: [(&str, u64); 3] = [("lit", 0x30), ("reg", 0x50), ("breg", 0x70)];

/// How many of the numbers that follow belong to the operation `name`.
pub fn operand_count(name: &str) -> usize {
    match name {
        "LLVM_fragment" | "LLVM_convert" | "LLVM_extract_bits_sext" | "LLVM_extract_bits_zext" | "bregx" => 2,
        "constu" | "consts" | "plus_uconst" | "deref_size" | "xderef_size" | "regx" | "breg" | "LLVM_tag_offset"
        | "LLVM_entry_value" | "LLVM_arg" => 1,
        _ => 0,
    }
}

/// Whether `byte` may stand in a name without quotes.
pub const fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-' | b'$')
}
