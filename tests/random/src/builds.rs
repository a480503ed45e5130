//! The ways to turn a program into its output.

use std::path::Path;
use std::process::Command;

const TIME_LIMIT_SECONDS: &str = "60";

/// A compiler that takes `llc`'s flags, with a target and more flags.
pub struct Build {
    pub compiler: String,
    pub target: String,
    pub flags: String,
    /// Whether it is an oracle that need not take every program.
    pub may_fail: bool,
    /// A command that takes `opt`'s flags, and runs first.
    pub optimizer: Option<String>,
}

impl Build {
    pub fn describe(&self) -> String {
        let optimizer = self.optimizer.as_ref().map(|command| format!("{command} | ")).unwrap_or_default();
        format!("{optimizer}{} -mtriple={} {}", self.compiler, self.target, self.flags)
    }

    /// What the program in `source` prints, or which step failed. Files are made beside it.
    pub fn output(&self, source: &Path) -> Result<String, String> {
        let [mut source, optimized, object, program] =
            ["ll", "bc", "o", "exe"].map(|it| source.with_extension(it).display().to_string());
        let triple = format!("-mtriple={}-linux-gnu", self.target);
        if let Some(command) = &self.optimizer {
            run(&command.split_whitespace().chain([&triple[..], &source, "-o", &optimized]).collect::<Vec<_>>())?;
            source = optimized;
        }
        let mut compile =
            vec![&self.compiler[..], &triple, "-relocation-model=pic", "-filetype=obj", &source, "-o", &object];
        compile.extend(self.flags.split_whitespace());
        run(&compile)?;
        let is_host = self.target == std::env::consts::ARCH;
        let linker = if is_host { "cc".into() } else { format!("{}-linux-gnu-gcc", self.target) };
        let position = if self.flags.contains("=static") { "-no-pie" } else { "-pie" };
        run(&[&linker, position, &object, "-lm", "-o", &program])?;
        let (emulator, libraries) = (format!("qemu-{}", self.target), format!("/usr/{}-linux-gnu", self.target));
        if is_host { run(&[&program]) } else { run(&[&emulator, "-L", &libraries, &program]) }
    }
}

pub fn run(command: &[&str]) -> Result<String, String> {
    let output = Command::new("timeout").arg(TIME_LIMIT_SECONDS).args(command).output();
    let output = output.map_err(|error| format!("{} cannot be run: {error}", command[0]))?;
    if !output.status.success() {
        let message: String = String::from_utf8_lossy(&output.stderr).split_inclusive('\n').take(6).collect();
        return Err(format!("{} ended with {}\n{message}", command[0], output.status));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
