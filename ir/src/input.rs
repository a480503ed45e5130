//! Tells what an input is by its content, and hands it to the right reader.

use std::sync::Arc;

use crate::{DataLayout, Error, Module, Result, bitcode, text};

/// Reads a module from text or bitcode, with the data layout that it states.
pub fn read(bytes: impl Into<Arc<[u8]>>) -> Result<Module> {
    read_with_layout(bytes, &|_| None)
}

/// Reads a module, and gives it the layout that `layout_for` returns for its triple in place of its own. This cannot
/// wait until after reading, because text may leave alignments to the layout.
pub fn read_with_layout(
    bytes: impl Into<Arc<[u8]>>,
    layout_for: &dyn Fn(&str) -> Option<DataLayout>,
) -> Result<Module> {
    let bytes = bytes.into();
    refuse_foreign_format(&bytes, "LLVM IR")?;
    if !bitcode::is_bitcode(&bytes) {
        return text::read(bytes, layout_for);
    }
    let mut module = bitcode::read(bytes)?;
    if let Some(layout) = layout_for(&module.triple) {
        module.set_layout(layout);
    }
    Ok(module)
}

/// Says what `bytes` are, if they are something that people pass by mistake in place of what is `expected`.
pub fn refuse_foreign_format(bytes: &[u8], expected: &str) -> Result<()> {
    let what = match bytes {
        // ELF, Mach-O, COFF for either architecture, Windows programs and WebAssembly.
        [0x7f, b'E', b'L', b'F', ..]
        | [0xcf, 0xfa, 0xed, 0xfe, ..]
        | [0x64, 0x86 | 0xaa, ..]
        | [b'M', b'Z', ..]
        | [0, b'a', b's', b'm', ..] => format!("an object file or a program, not {expected}"),
        _ if bytes.starts_with(b"!<arch>\n") || bytes.starts_with(b"!<thin>\n") => {
            format!("an archive, not {expected}")
        }
        [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] | [0xfd, b'7', b'z', b'X', ..] | [b'P', b'K', 3, 4, ..] => {
            "compressed; unpack it first".into()
        }
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => "UTF-32 text; save it as UTF-8".into(),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=127, 0, _, 0, ..] | [0, 1..=127, 0, _, ..] => {
            "UTF-16 text; save it as UTF-8".into()
        }
        _ => return Ok(()),
    };
    Err(Error::new(format!("the input is {what}")))
}
