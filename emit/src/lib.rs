//! Object files, assembly text and the assembler's directives.
