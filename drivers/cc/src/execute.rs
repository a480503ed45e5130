//! Runs the rewritten plan as clang's driver runs its own: in order, going on after a failure with whatever does not
//! need the failed job's output.
//!
//! Every job inherits the environment and the open descriptors, which is how make's jobserver reaches llc-rs.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, BufRead, BufReader};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};

use crate::plan::{self, Job};
use crate::rewrite::{Compilation, Step};
use crate::{report, signals};

pub struct Runner<'a> {
    /// Our name in messages.
    pub command: &'static str,
    pub folder: &'a Path,
    pub is_verbose: bool,
}

/// Takes each line of a job's standard error. Without one, the job writes to ours.
type Reader<'a> = Option<&'a mut dyn FnMut(&[u8])>;

impl Runner<'_> {
    /// Returns the status of the first job that fails, or zero.
    pub fn run(&self, steps: &[Step]) -> Result<u8, String> {
        let (mut first_failure, mut missing) = (None, Vec::<&OsStr>::new());
        for step in steps.iter().take_while(|_| !signals::is_received()) {
            let jobs = step.jobs();
            if !jobs[0].arguments.iter().any(|argument| missing.contains(&&**argument)) {
                match self.run_step(step)? {
                    0 => continue,
                    status => _ = first_failure.get_or_insert(status),
                }
            }
            missing.extend(jobs.last().and_then(|job| job.output()));
        }
        Ok(first_failure.unwrap_or(0))
    }

    fn run_step(&self, step: &Step) -> Result<u8, String> {
        match step {
            Step::Unchanged(job) => {
                let status = self.run_job(job, None)?;
                if status.code().is_some_and(|code| code != 0) && !job.is_front_end() {
                    report(format!("{}: error: '{}' failed ({status})\n", self.command, job.program.display()));
                }
                Ok(llc_driver::exit_code(status))
            }
            Step::Compile(compilation) => {
                let mut status = self.run_front_end(compilation)?;
                if status.success() {
                    status = self.run_back_end(compilation)?;
                }
                if !status.success() {
                    remove_stale_output(compilation);
                }
                _ = fs::remove_file(&compilation.ir);
                Ok(llc_driver::exit_code(status))
            }
        }
    }

    /// For the symbol table of bitcode, clang parses assembly at file scope, but without `-I` and the target's
    /// features. Text has no such table, and is slower, so it serves only when that parse has failed.
    fn run_front_end(&self, compilation: &Compilation) -> Result<ExitStatus, String> {
        let mut messages = Vec::new();
        let status = self.run_job(&compilation.front_end, Some(&mut |line| messages.extend_from_slice(line)))?;
        let can_read_again = compilation.source != *"-" && compilation.source.is_file();
        if status.code() == Some(1) && can_read_again && String::from_utf8_lossy(&messages).contains("<inline asm>:") {
            return self.run_job(&compilation.front_end_for_text(), None);
        }
        report(messages);
        Ok(status)
    }

    /// Its messages name the source, and not the temporary file.
    fn run_back_end(&self, Compilation { back_end, ir, source, .. }: &Compilation) -> Result<ExitStatus, String> {
        let mut relay = |line: &[u8]| match line.strip_prefix(ir.as_os_str().as_bytes()) {
            Some(rest) => report([source.as_os_str().as_bytes(), rest].concat()),
            None => report(line),
        };
        self.run_job(back_end, Some(&mut relay))
    }

    fn run_job(&self, job: &Job, reader: Reader) -> Result<ExitStatus, String> {
        if self.is_verbose {
            report(job.display());
        }
        let failure = |error| format!("cannot run '{}': {error}", job.program.display());
        let mut child = self.spawn(job, reader.is_some()).map_err(failure)?;
        let status = signals::forward_while(child.id(), || {
            read_messages(&mut child, reader);
            child.wait()
        });
        let status = status.map_err(failure)?;
        if status.signal().is_some() && !signals::is_received() {
            report(format!("{}: error: '{}' was killed ({status})\n", self.command, job.program.display()));
        }
        Ok(status)
    }

    /// Arguments that exceed the system's limit go through a response file.
    fn spawn(&self, job: &Job, pipes_messages: bool) -> io::Result<Child> {
        let spawn = |arguments: &[OsString]| {
            let messages = if pipes_messages { Stdio::piped() } else { Stdio::inherit() };
            Command::new(&job.program).args(arguments).stderr(messages).spawn()
        };
        match spawn(&job.arguments) {
            Err(error) if error.kind() == io::ErrorKind::ArgumentListTooLong => {
                let (file, mut argument) = (self.folder.join("arguments"), OsString::from("@"));
                fs::write(&file, plan::quote(&job.arguments))?;
                argument.push(file);
                spawn(&[argument])
            }
            outcome => outcome,
        }
    }
}

fn read_messages(child: &mut Child, reader: Reader) {
    let Some((messages, reader)) = child.stderr.take().zip(reader) else { return };
    let (mut messages, mut line) = (BufReader::new(messages), Vec::new());
    while messages.read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
        reader(&line);
        line.clear();
    }
}

/// llc-rs keeps an earlier output when it fails. A compiler does not, and build scripts rely on that.
fn remove_stale_output(compilation: &Compilation) {
    let Some(output) = compilation.back_end.output().filter(|&output| output != "-") else { return };
    let is_source = fs::canonicalize(&compilation.source).ok() == fs::canonicalize(output).ok();
    if !is_source && fs::symlink_metadata(output).is_ok_and(|file| file.is_file()) {
        _ = fs::remove_file(output);
    }
}
