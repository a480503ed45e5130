//! What the tests of every target's encoder and assembler share: running our assembler or another on a piece of text,
//! and looking into the object file that it makes.
//!
//! This crate is internal to llc-rs, and may change in any release.

use std::ffi::CStr;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use llc_emit::{Context, Emission, Emitter, FileType, Options, OutputFile};
use llc_ir::{Module, Result};

/// What a command that must succeed prints, or nothing if its program is not installed.
pub fn run(directory: &Path, command: &[&str]) -> Option<String> {
    let Ok(output) = Command::new(command[0]).args(&command[1..]).current_dir(directory).output() else {
        assert!(env::var_os("LLC_RS_REQUIRE_TOOLS").is_none(), "{} is not installed", command[0]);
        eprintln!("skipped: {} is not installed", command[0]);
        return None;
    };
    let errors = String::from_utf8_lossy(&output.stderr[..output.stderr.len().min(4000)]);
    assert!(output.status.success(), "{command:?}: {}\n{errors}", output.status);
    Some(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The object file that an outside assembler makes of `text`, or nothing if it is not installed.
pub fn object_from(tool: &[&str], text: &str) -> Option<Vec<u8>> {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("input.s"), text).unwrap();
    run(directory.path(), &[tool, &["input.s", "-o", "output.o"]].concat())?;
    Some(fs::read(directory.path().join("output.o")).unwrap())
}

/// The code in that file.
pub fn assemble_with(tool: &[&str], text: &str) -> Option<Vec<u8>> {
    Some(section(&object_from(tool, text)?, ".text").to_vec())
}

/// The file that a module with only this assembly becomes.
pub fn compile_assembly(target: &'static dyn Emission, text: &str, file_type: FileType) -> Result<Vec<u8>> {
    let mut module = Module::default();
    module.assembly = format!("{text}\n").into_bytes();
    let context = Context::new(&module, target, Options { file_type, ..Options::default() })?;
    let mut file = OutputFile::new(&context)?;
    file.append(Emitter::new(&context).data()?)?;
    file.finish()
}

/// The code that our assembler makes of `text`.
pub fn assemble(target: &'static dyn Emission, text: &str) -> Result<Vec<u8>> {
    Ok(section(&compile_assembly(target, text, FileType::Object)?, ".text").to_vec())
}

/// The contents of a section of an ELF file.
pub fn section<'a>(file: &'a [u8], name: &str) -> &'a [u8] {
    let number =
        |at: usize, bytes: usize| file[at..][..bytes].iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte));
    let header = |index: usize| number(0x28, 8) + index * 64;
    let contents = |index| &file[number(header(index) + 0x18, 8)..][..number(header(index) + 0x20, 8)];
    let names = contents(number(0x3e, 2));
    let is_named =
        |&index: &usize| names[number(header(index), 4)..].split(|&byte| byte == 0).next() == Some(name.as_bytes());
    (0..number(0x3c, 2)).find(is_named).map_or(&[], contents)
}

/// The type and the addend of each relocation of an ELF file's code.
pub fn relocations(file: &[u8]) -> Vec<(u32, i64)> {
    let (words, _) = section(file, ".rela.text").as_chunks::<8>();
    words.chunks(3).map(|entry| (i64::from_le_bytes(entry[1]) as u32, i64::from_le_bytes(entry[2]))).collect()
}

/// The name and the value of each symbol of an ELF file.
pub fn symbols(file: &[u8]) -> Vec<(&str, u64)> {
    let (names, (words, _)) = (section(file, ".strtab"), section(file, ".symtab").as_chunks::<8>());
    let name = |offset: u32| CStr::from_bytes_until_nul(&names[offset as usize..]).unwrap().to_str().unwrap();
    words.chunks(3).map(|entry| (name(u64::from_le_bytes(entry[0]) as u32), u64::from_le_bytes(entry[1]))).collect()
}

/// Checks that each statement is refused in either output, with an error that has its fault and quotes it.
pub fn assert_refused(target: &'static dyn Emission, statements_and_faults: &[(&str, &str)]) {
    for (statement, fault) in statements_and_faults {
        for file_type in [FileType::Object, FileType::Assembly] {
            let error = compile_assembly(target, statement, file_type).unwrap_err().to_string();
            assert!(error.contains(fault) && error.contains(statement), "{statement}: {error}");
        }
    }
}

/// Fails if there are any faults, and shows the first of them.
pub fn assert_none(faults: impl Iterator<Item = String>) {
    let faults: Vec<String> = faults.collect();
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults[..faults.len().min(100)].join("\n"));
}
