//! Stands between cargo and rustc or rustdoc: has them write bitcode, and sees that all of it is compiled.
//!
//! A library is compiled as soon as rustc has written it, with its own settings, and once for all that link it. That
//! delays no other library, since those need only its metadata.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};

use llc_driver::exit_code;

use crate::archive::{self, Contents};
use crate::generator::Generator;
use crate::jobs::Jobs;
use crate::notes::{self, Notes};
use crate::plan::Plan;
use crate::rustc_options::RustcOptions;
use crate::setup::{FINGERPRINT_VARIABLE, Setup};
use crate::{OnFile, Result, become_program, linker, variable};

pub const RUSTC_LINK: &str = "cargo-llc-rustc";
pub const RUSTDOC_LINK: &str = "cargo-llc-rustdoc";

/// `arguments` are rustc, perhaps behind a wrapper for the workspace, and then its own.
pub fn rustc(arguments: Vec<OsString>) -> Result<ExitCode> {
    let jobs = Jobs::connect()?;
    let setup = Setup::import()?;
    let is_program = |word: &&OsString| !matches!(word.as_encoded_bytes(), [b'-' | b'@', ..]);
    let (programs, arguments) = arguments.split_at(arguments.iter().take_while(is_program).count());
    let mut programs = setup.rustc_wrapper.iter().map(PathBuf::as_path).chain(programs.iter().map(Path::new));
    let mut command = Command::new(programs.next().ok_or("the rustc wrapper was given no rustc")?);
    command.args(programs);

    let options = RustcOptions::parse(arguments)?;
    // Cargo and build scripts also ask rustc questions, and try whether things compile.
    let Some(outputs) = Outputs::of(&options) else { return become_program(command.args(arguments)) };
    let plan = Plan::new(&options, &setup.flags)?;
    let scratch = setup.scratch()?;
    let status = run(command, arguments, &plan, scratch.path())?;
    if status.success() {
        let notes = Notes::in_folder(scratch.path());
        let generator = Generator { setup: &setup, flags: &plan.llc_flags, jobs: &jobs, notes: &notes };
        outputs.finish(&plan, &generator)?;
        note_static_libraries(&options, &notes)?;
        // Settings are mostly the same for all crates, and once for each of the user's own is enough.
        if variable("CARGO_PRIMARY_PACKAGE").is_some() {
            plan.notes.iter().try_for_each(|note| notes.add(note))?;
        }
        notes.print();
    }
    Ok(ExitCode::from(exit_code(status)))
}

/// rustdoc hands the flags on to the rustc that compiles each doctest.
pub fn rustdoc(arguments: Vec<OsString>) -> Result<ExitCode> {
    let setup = Setup::import()?;
    let mut command = Command::new(setup.rustdoc.as_deref().unwrap_or(Path::new("rustdoc")));
    let options = RustcOptions::parse(&arguments)?;
    if !options.is_test {
        return become_program(command.args(arguments));
    }
    let scratch = setup.scratch()?;
    let status = run(command, &arguments, &Plan::new(&options, &setup.flags)?, scratch.path())?;
    Notes::in_folder(scratch.path()).print();
    Ok(ExitCode::from(exit_code(status)))
}

fn run(mut command: Command, arguments: &[OsString], plan: &Plan, scratch: &Path) -> Result<ExitStatus> {
    command.args(&plan.defaults).args(arguments).args(&plan.overrides);
    linker::interpose(&mut command, plan, scratch)?;
    llc_driver::run(&mut command)
}

fn note_static_libraries(options: &RustcOptions, notes: &Notes) -> Result<()> {
    let user = options.value("--crate-name").unwrap_or_default();
    let libraries = options.values("-l").filter_map(|library| library.strip_prefix("static")?.split_once('='));
    for (_, name) in libraries {
        notes.add(&format!("note: `{user}` links the native library `{name}`, which cargo llc does not compile"))?;
    }
    Ok(())
}

/// The files that rustc writes for a crate.
struct Outputs {
    stem: String,
    rlib: Option<PathBuf>,
    staticlib: Option<PathBuf>,
    /// Whether any of them is no rlib, and so cannot hold bitcode.
    is_final: bool,
    dependencies: PathBuf,
}

impl Outputs {
    /// `None` unless this is cargo having a crate compiled.
    fn of(options: &RustcOptions) -> Option<Outputs> {
        let (folder, stem) = (Path::new(options.value("--out-dir")?), options.file_stem()?);
        let has_type = |kind| options.lists("--crate-type", kind);
        let is_rlib = has_type("lib") || has_type("rlib");
        (options.lists("--emit", "link") && options.lists("--emit", "dep-info")).then(|| Outputs {
            rlib: is_rlib.then(|| folder.join(format!("lib{stem}.rlib"))),
            staticlib: has_type("staticlib").then(|| folder.join(format!("lib{stem}.a"))),
            is_final: !is_rlib || ["bin", "cdylib", "dylib", "proc-macro", "staticlib"].into_iter().any(has_type),
            dependencies: folder.join(format!("{stem}.d")),
            stem,
        })
    }

    fn finish(&self, plan: &Plan, generator: &Generator) -> Result<()> {
        let rlib = self.rlib.iter().map(|path| (path, plan.rlib_keeps_bitcode));
        for (path, keeps_bitcode) in rlib.chain(self.staticlib.iter().map(|path| (path, false))) {
            let Contents { has_bitcode, objects } = archive::survey(path)?;
            if let Some(object) = objects.iter().find(|object| self.is_own(object)) {
                generator.notes.add_compiled_by_llvm(object)?;
            }
            if has_bitcode && !keeps_bitcode {
                compile_in_place(path, generator)?;
            }
        }
        if self.is_final || !plan.rlib_keeps_bitcode {
            self.depend_on_compiler()?;
        }
        Ok(())
    }

    /// A static library also holds the objects of other crates, and an rlib those of native libraries.
    fn is_own(&self, object: &str) -> bool {
        object.ends_with(linker::CODEGEN_UNIT_SUFFIX) && object.split('.').next() == Some(&self.stem)
    }

    /// Has cargo rebuild the crate when llc-rs or its flags change, as if the source had read that variable.
    fn depend_on_compiler(&self) -> Result<()> {
        let fingerprint = env::var(FINGERPRINT_VARIABLE).unwrap_or_default();
        notes::append(&self.dependencies, &format!("\n# env-dep:{FINGERPRINT_VARIABLE}={fingerprint}\n"))
    }
}

/// The archive is removed first, so that a failure leaves none with bitcode for some linker to compile.
fn compile_in_place(path: &Path, generator: &Generator) -> Result<()> {
    let bytes = fs::read(path).on("read", path)?;
    fs::remove_file(path).on("remove", path)?;
    archive::compile(&bytes, path, generator)
}
