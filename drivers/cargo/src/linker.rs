//! Stands between rustc and the linker, and compiles all bitcode among the inputs.
//!
//! None may be left, because lld and the plugins of other linkers would hand it to LLVM without a word. Otherwise the
//! linker and its arguments stay as rustc chose them, but for the one that the [audit](Audit) adds.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use llc_driver::{exit_code, own_executable};
use tempfile::TempDir;

use crate::archive::{self, Kind};
use crate::generator::{Generator, Module};
use crate::jobs::Jobs;
use crate::link_audit::Audit;
use crate::notes::Notes;
use crate::plan::Plan;
use crate::setup::Setup;
use crate::{OnFile, Result, response_file};

/// How the name of each object ends that rustc makes from a crate's code.
pub const CODEGEN_UNIT_SUFFIX: &str = ".rcgu.o";

/// The folder of the link that gives the executable this role.
const LINK_FOLDER: &str = "cargo-llc-linker";

const LINKER_VARIABLE: &str = "CARGO_LLC_LINKER";
const FLAGS_VARIABLE: &str = "CARGO_LLC_LINKER_FLAGS";

/// Has `rustc` link through us. The link has the name of the real linker, from which rustc infers its dialect.
pub fn interpose(rustc: &mut Command, plan: &Plan, scratch: &Path) -> Result<()> {
    let folder = scratch.join(LINK_FOLDER);
    let link = folder.join(Path::new(&plan.linker).file_name().ok_or("-Clinker names no program")?);
    let executable = own_executable()?;
    fs::create_dir(&folder).and_then(|()| symlink(executable, &link)).on("create", &link)?;
    let mut flag = OsString::from("-Clinker=");
    flag.push(link);
    rustc.arg(flag).env(LINKER_VARIABLE, &plan.linker).env(FLAGS_VARIABLE, plan.llc_flags.join(" "));
    Ok(())
}

/// The scratch folder that `interpose` was given, if it made `program`.
pub fn scratch_of(program: &Path) -> Option<&Path> {
    program.parent().filter(|folder| folder.ends_with(LINK_FOLDER))?.parent()
}

pub fn link(scratch: &Path, arguments: Vec<OsString>) -> Result<ExitCode> {
    let jobs = Jobs::connect()?;
    let setup = Setup::import()?;
    let read = |name| env::var(name).map_err(|error| format!("{name}: {error}"));
    let flags: Vec<String> = read(FLAGS_VARIABLE)?.split(' ').map(String::from).collect();
    let generator = Generator { setup: &setup, flags: &flags, jobs: &jobs, notes: &Notes::in_folder(scratch) };
    // Doctests are linked side by side.
    let folder = TempDir::new_in(scratch).on("create a folder in", scratch)?;

    // What precedes a response file may have to stay outside it, as lld's `-flavor` does.
    let first_file = arguments.iter().position(|argument| response_file::named_by(argument).is_some());
    let mut arguments = response_file::expand(arguments)?;
    compile_inputs(&mut arguments, &generator, folder.path())?;
    let audit = Audit::request(&mut arguments, folder.path());
    let (outside, inside) = arguments.split_at(first_file.unwrap_or(arguments.len()));

    let mut linker = Command::new(read(LINKER_VARIABLE)?);
    linker.args(outside.iter().filter(|argument| !is_for_plugin(argument)));
    if first_file.is_some() {
        let inside = inside.iter().filter(|argument| !is_for_plugin(argument));
        linker.arg(response_file::write(&folder.path().join("arguments"), inside)?);
    }
    let status = llc_driver::run(&mut linker)?;
    if status.success() {
        let output = arguments.iter().skip_while(|&argument| argument != "-o").nth(1);
        audit.check(&arguments).inspect_err(|_| _ = output.map(fs::remove_file))?;
    }
    Ok(ExitCode::from(exit_code(status)))
}

/// What rustc adds for the LTO that it expects.
fn is_for_plugin(argument: &OsStr) -> bool {
    let bytes = argument.as_bytes();
    bytes.strip_prefix(b"-Wl,").unwrap_or(bytes).starts_with(b"-plugin-opt=")
}

/// Replaces each argument that stands for bitcode by a compiled copy in `folder`.
fn compile_inputs(arguments: &mut [OsString], generator: &Generator, folder: &Path) -> Result<()> {
    let mut loose = Vec::new();
    for (index, path) in inputs(arguments) {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let copy = folder.join(format!("{index}-{name}"));
        let read = || fs::read(&path).on("read", &path);
        match Kind::of_file(&path) {
            Kind::Bitcode => loose.push((name, read()?, copy.clone())),
            Kind::Archive if archive::survey(&path)?.has_bitcode => archive::compile(&read()?, &copy, generator)?,
            _ => {
                if name.ends_with(CODEGEN_UNIT_SUFFIX) {
                    generator.notes.add_compiled_by_llvm(&name)?;
                }
                continue;
            }
        }
        arguments[index] = copy.into();
    }
    let objects = generator.compile(loose.iter().map(|(name, bitcode, _)| Module { name, bitcode }).collect())?;
    loose.iter().zip(objects).try_for_each(|((_, _, copy), object)| fs::write(copy, object).on("write", copy))
}

/// The files that the arguments may stand for, with their positions. Libraries are sought where `-L` says.
fn inputs(arguments: &[OsString]) -> Vec<(usize, PathBuf)> {
    let follows = |index: usize, option: &str| index > 0 && arguments[index - 1] == option;
    let folder_at = |index: usize| match arguments[index].as_bytes() {
        bytes if follows(index, "-L") => Some(bytes),
        bytes => bytes.strip_prefix(b"-L").filter(|folder| !folder.is_empty()),
    };
    let folders: Vec<&Path> =
        (0..arguments.len()).filter_map(folder_at).map(OsStr::from_bytes).map(Path::new).collect();
    let mut is_static = false;
    let mut inputs = Vec::new();
    for (index, argument) in arguments.iter().enumerate() {
        match argument.as_bytes() {
            b"-Wl,-Bstatic" | b"-Bstatic" | b"-static" => is_static = true,
            b"-Wl,-Bdynamic" | b"-Bdynamic" => is_static = false,
            [b'-', b'l', name @ ..] => inputs.extend(find_library(name, &folders, is_static).map(|path| (index, path))),
            [b'-', ..] => {}
            _ if follows(index, "-o") => {}
            _ => inputs.push((index, argument.into())),
        }
    }
    inputs
}

fn find_library(name: &[u8], folders: &[&Path], is_static: bool) -> Option<PathBuf> {
    let with_extension = |extension: &[u8]| [b"lib", name, extension].concat();
    let files = match name.strip_prefix(b":") {
        Some(file) => vec![file.to_vec()],
        None if is_static => vec![with_extension(b".a")],
        None => vec![with_extension(b".so"), with_extension(b".a")],
    };
    let mut paths = folders.iter().flat_map(|folder| files.iter().map(|file| folder.join(OsStr::from_bytes(file))));
    paths.find(|path| path.is_file())
}
