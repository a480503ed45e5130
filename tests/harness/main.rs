//! Runs the files under `tests/`. docs/testing.md describes their format.

mod directives;
mod executed;
mod matcher;
mod scripted;
mod shell;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use directives::TestFile;
use libtest_mimic::{Arguments, Trial};

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let mut trials = Vec::new();
    for path in ["text", "tool", "run", "optimizer"].iter().flat_map(|folder| files_under(&root.join(folder))) {
        let name = path.strip_prefix(&root).expect("it was found there").display().to_string();
        if name.ends_with(executed::COMPANION_SUFFIX) || name.contains("/inputs/") {
            continue;
        }
        let file = TestFile::read(path);
        let is_optimized = name.starts_with("optimizer/");
        if !name.trim_start_matches("optimizer/").starts_with("run/") {
            trials.push(trial(name, file.words("REQUIRES"), move || scripted::run(&file, is_optimized)));
            continue;
        }
        for target in executed::TARGETS.iter().filter(|target| target.takes(&file)) {
            let file = file.clone();
            let name = format!("{name} ({})", target.name);
            let run = if is_optimized { executed::run_optimized } else { executed::run };
            trials.push(trial(name, target.requirements(&file), move || run(&file, target)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<PathBuf> =
        folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    entries.sort();
    entries.into_iter().flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// A test that is skipped, with the reason in its name, if this machine lacks one of `requirements`.
fn trial(name: String, requirements: Vec<String>, run: impl FnOnce() -> Result<(), String> + Send + 'static) -> Trial {
    let Some(missing) = requirements.into_iter().find(|requirement| !shell::is_available(requirement)) else {
        return Trial::test(name, || Ok(run()?));
    };
    // A processor feature cannot be installed.
    let must_run = std::env::var_os("LLC_RS_REQUIRE_TOOLS").is_some() && !missing.starts_with(shell::CPU_PREFIX);
    Trial::test(format!("{name} (needs {missing})"), move || Err(format!("{missing} is missing").into()))
        .with_ignored_flag(!must_run)
}
