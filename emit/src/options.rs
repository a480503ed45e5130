//! The choices that shape the output file.

use llc_machine_ir::{CodeModel, RelocationModel};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FileType {
    #[default]
    Assembly,
    Object,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub file_type: FileType,
    /// The same as that of the functions.
    pub relocation_model: RelocationModel,
    /// Likewise.
    pub code_model: CodeModel,
    /// Give each function a section of its own.
    pub function_sections: bool,
    /// Give each variable a section of its own.
    pub data_sections: bool,
    /// Put the global's name in the name of such a section.
    pub unique_section_names: bool,
    /// List the symbols whose address matters, so that the linker may fold the others.
    pub address_significance_table: bool,
    /// Let variables that start as zero take no room in the file.
    pub zero_initialized_in_bss: bool,
    /// List constructors in `.ctors` and not in `.init_array`.
    pub use_ctors: bool,
    /// Record each function's frame size in `.stack_sizes`.
    pub stack_size_section: bool,
    /// List in `xray_fn_idx` where each function's sleds are in their map.
    pub xray_function_index: bool,
    /// Use the relocations that let the linker rewrite loads from the global offset table.
    pub relax_relocations: bool,
    /// Put comments in assembly text.
    pub verbose_assembly: bool,
    /// Print instructions in the target's second syntax, if it has one.
    pub alternate_syntax: bool,
    /// Let `.incbin` in assembly read files.
    pub reads_included_files: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            file_type: FileType::default(),
            relocation_model: RelocationModel::default(),
            code_model: CodeModel::default(),
            function_sections: false,
            data_sections: false,
            unique_section_names: true,
            address_significance_table: false,
            zero_initialized_in_bss: true,
            use_ctors: false,
            stack_size_section: false,
            xray_function_index: true,
            relax_relocations: true,
            verbose_assembly: true,
            alternate_syntax: false,
            reads_included_files: true,
        }
    }
}
