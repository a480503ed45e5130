//! Runs a test's commands in a folder of its own, with the compiler under test first on the path.

use std::env;
use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::TempDir;

/// Marks a requirement as a feature of the processor, by its name in `/proc/cpuinfo`.
pub const CPU_PREFIX: &str = "cpu:";

const TIMEOUT_SECONDS: &str = "60";

pub struct Shell<'a> {
    folder: TempDir,
    test: &'a Path,
}

pub struct Outcome {
    /// As a shell reports it: 128 and up is a signal, and 124 the time limit.
    pub status: i32,
    /// Standard output and standard error together.
    pub output: String,
}

impl Shell<'_> {
    pub fn new(test: &Path) -> Shell<'_> {
        Shell { folder: TempDir::new().expect("a temporary folder can be made"), test }
    }

    /// Runs `command`, in which `%s` is the test file and `%S` its folder. Fails unless it ends with `status`.
    pub fn run(&self, command: &str, status: i32) -> Result<String, String> {
        let quoted = |path: &Path| format!("'{}'", path.display().to_string().replace('\'', r"'\''"));
        let folder = self.test.parent().expect("a test is in a folder");
        let command = command.replace("%s", &quoted(self.test)).replace("%S", &quoted(folder));
        let outcome = self.execute(&command);
        if outcome.status != status {
            return Err(format!(
                "$ {command}\nended with {}, not {status}:\n{}",
                outcome.status,
                excerpt(&outcome.output)
            ));
        }
        Ok(outcome.output)
    }

    fn execute(&self, command: &str) -> Outcome {
        let binaries = Path::new(env!("CARGO_BIN_EXE_llc-rs")).parent().expect("a binary is in a folder");
        let path = env::join_paths([binaries.to_owned()].into_iter().chain(search_path())).expect("they were a path");
        let output = Command::new("timeout")
            .args([TIMEOUT_SECONDS, "bash", "-o", "pipefail", "-c", &format!("exec 2>&1\n{command}\nexit")])
            .current_dir(&self.folder)
            .env_clear()
            .envs(env::vars_os().filter(|(name, _)| !steers_builds(&name.to_string_lossy())))
            .env("XDG_CACHE_HOME", self.folder.path().join(".cache"))
            .env("PATH", path)
            .env("LC_ALL", "C")
            .stdin(Stdio::null())
            .output()
            .expect("timeout and bash are installed");
        Outcome { status: output.status.code().unwrap_or(-1), output: String::from_utf8_lossy(&output.stdout).into() }
    }
}

/// The settings of the build that runs the tests must not reach the builds that they run.
fn steers_builds(variable: &str) -> bool {
    let prefixes = ["CARGO_", "LLC_RS", "MAKEFLAGS", "MFLAGS", "RUSTC_", "RUSTDOCFLAGS", "RUSTFLAGS"];
    variable != "CARGO_HOME" && prefixes.iter().any(|prefix| variable.starts_with(prefix))
}

fn search_path() -> Vec<std::path::PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect()
}

/// Whether a program is on the path, or the processor has a feature.
pub fn is_available(requirement: &str) -> bool {
    match requirement.strip_prefix(CPU_PREFIX) {
        Some(feature) => std::fs::read_to_string("/proc/cpuinfo")
            .is_ok_and(|text| text.split_whitespace().any(|word| word == feature)),
        None => search_path().iter().any(|folder| folder.join(requirement).is_file()),
    }
}

/// The first lines of `text`.
pub fn excerpt(text: &str) -> String {
    text.split_inclusive('\n').take(60).collect()
}
