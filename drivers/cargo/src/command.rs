//! The command that the user types: prepares a target directory of its own, and becomes cargo.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use serde_json::Value;

use crate::arguments::Arguments;
use crate::manual::manual;
use crate::setup::Setup;
use crate::{Result, become_program, notes, variable, wrapper};

/// Cargo does not notice a change of wrapper, so in a shared folder it would take LLVM's objects for ours.
const OWN_FOLDER: &str = "llc";

pub fn run(words: Vec<OsString>) -> Result<ExitCode> {
    let arguments = Arguments::parse(words)?;
    let Some(command) = arguments.command else { return answer(&arguments) };
    let mut cargo = cargo(command);
    cargo.args(&arguments.options).args(arguments.context());
    if arguments.wants_help {
        return become_program(&mut cargo);
    }

    let Some(metadata) = metadata(&arguments)? else { return Ok(ExitCode::from(101)) };
    let own_folder = |key: &str| metadata[key].as_str().map(|folder| Path::new(folder).join(OWN_FOLDER));
    let target = own_folder("target_directory").ok_or("cargo metadata names no target directory")?;
    cargo.arg("--target-dir").arg(&target);
    if let Some(build) = own_folder("build_directory") {
        configure(&mut cargo, "build-dir", &build);
    }
    if command != "clean" {
        let setup = Setup::prepare(&target, &arguments.configs)?;
        setup.export(&mut cargo)?;
        // As configuration, unlike as variables, the wrappers do not reach a cargo that the built programs run.
        configure(cargo.env_remove("RUSTC_WRAPPER"), "rustc-wrapper", &setup.link_to_self(wrapper::RUSTC_LINK)?);
        configure(cargo.env_remove("RUSTDOC"), "rustdoc", &setup.link_to_self(wrapper::RUSTDOC_LINK)?);
        if !arguments.is_quiet {
            eprintln!("{}", notes::STANDARD_LIBRARY);
        }
    }
    become_program(cargo.args(&arguments.trailing))
}

fn answer(arguments: &Arguments) -> Result<ExitCode> {
    let help = llc_manual::help(&manual(), llc_manual::Detail::Full);
    let text = match arguments {
        Arguments { wants_help: true, .. } => &help,
        Arguments { wants_version: true, .. } => concat!("cargo-llc ", env!("CARGO_PKG_VERSION"), "\n"),
        _ => return Err(format!("a command is missing\n\n{}", help.trim_end())),
    };
    io::stdout().write_all(text.as_bytes()).map_err(|error| format!("cannot write to standard output: {error}"))?;
    Ok(ExitCode::SUCCESS)
}

/// The cargo that ran us, which is of the toolchain that the user chose.
fn cargo(command: &str) -> Command {
    let mut cargo = Command::new(variable("CARGO").map_or_else(|| PathBuf::from("cargo"), PathBuf::from));
    cargo.arg(command);
    cargo
}

/// `None` if cargo fails, and so has said why.
fn metadata(arguments: &Arguments) -> Result<Option<Value>> {
    let mut cargo = cargo("metadata");
    cargo.args(["--quiet", "--no-deps", "--format-version=1"]).args(arguments.context()).stderr(Stdio::inherit());
    for feature in &arguments.unstable {
        cargo.arg("-Z").arg(feature);
    }
    cargo.envs(arguments.target_dir.iter().map(|folder| ("CARGO_TARGET_DIR", folder)));
    let output = cargo.output().map_err(|error| format!("cannot run cargo: {error}"))?;
    let parse = || serde_json::from_slice(&output.stdout).map_err(|error| format!("cargo metadata: {error}"));
    output.status.success().then(parse).transpose()
}

fn configure(cargo: &mut Command, key: &str, path: &Path) {
    // A string of JSON is one of TOML too.
    cargo.arg("--config").arg(format!("build.{key}={}", Value::from(path.to_string_lossy())));
}
