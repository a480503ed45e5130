//! What `clang -###` prints: the jobs that it would run, between its banner and its diagnostics.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::process::Stdio;

use crate::clang::{Clang, PLANNING};

/// How the lines of the banner start, after the one with the version.
const BANNER: &[&str] = &[
    "Target: ",
    "Thread model: ",
    "InstalledDir: ",
    "Build config: ",
    "Configuration file: ",
    "System configuration file directory: ",
    "User configuration file directory: ",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Job {
    pub program: OsString,
    pub arguments: Vec<OsString>,
}

impl Job {
    /// Whether it is the compiler proper, and not the assembler, the linker or another tool.
    pub fn is_front_end(&self) -> bool {
        self.arguments.first().is_some_and(|first| first == "-cc1")
    }

    pub fn output(&self) -> Option<&OsStr> {
        self.arguments.windows(2).rfind(|pair| pair[0] == "-o").map(|pair| &*pair[1])
    }

    /// A line in the form that [`Plan`] reads, which is also that of a shell and of a response file.
    pub fn display(&self) -> Vec<u8> {
        quote(std::iter::once(&self.program).chain(&self.arguments))
    }
}

pub fn quote<'a>(words: impl IntoIterator<Item = &'a OsString>) -> Vec<u8> {
    let mut line = Vec::new();
    for word in words {
        line.extend(b" \"");
        for &byte in word.as_bytes() {
            line.extend(b"\"\\$".contains(&byte).then_some(b'\\'));
            line.push(byte);
        }
        line.push(b'"');
    }
    line.push(b'\n');
    line
}

#[derive(Default)]
pub struct Plan {
    pub jobs: Vec<Job>,
    /// All other lines, with their ends.
    lines: Vec<Vec<u8>>,
    /// Clang has found an error in the command line.
    pub is_refused: bool,
}

impl Plan {
    /// The temporary files that the jobs name are in `folder`.
    pub fn of(clang: &Clang, folder: &Path) -> Result<Plan, String> {
        let mut command = clang.command_with(&["-###"]);
        let output = command.env("TMPDIR", folder).env(PLANNING, "1").stdin(Stdio::null()).output();
        let output = output.map_err(|error| format!("cannot run '{}': {error}", command.get_program().display()))?;
        let mut plan = Plan::parse(&output.stderr).ok_or("cannot read the plan that 'clang -###' prints")?;
        // Before clang 17 the status of `-###` is always zero.
        plan.is_refused = !output.status.success() || plan.lines.iter().any(|line| is_error(line));
        if plan.is_refused && plan.diagnostics().is_empty() {
            return Err(format!("'{} -###' failed ({})", command.get_program().display(), output.status));
        }
        Ok(plan)
    }

    fn parse(mut text: &[u8]) -> Option<Plan> {
        let mut plan = Plan::default();
        while let Some(line) = text.split_inclusive(|&byte| byte == b'\n').next() {
            if line.starts_with(b" \"") {
                plan.jobs.push(parse_job(&mut text)?);
            } else {
                plan.lines.extend((line != b" (in-process)\n").then(|| line.to_vec()));
                text = &text[line.len()..];
            }
        }
        Some(plan)
    }

    pub fn is_verbose(&self) -> bool {
        self.jobs.iter().any(|job| job.is_front_end() && job.arguments.iter().any(|argument| argument == "-v"))
    }

    pub fn messages(&self) -> Vec<u8> {
        self.lines.concat()
    }

    /// The messages without the banner.
    pub fn diagnostics(&self) -> Vec<u8> {
        let starts =
            |index: usize, start: &str| self.lines.get(index).is_some_and(|it| it.starts_with(start.as_bytes()));
        let is_banner = |index| starts(index + 1, BANNER[0]) || BANNER.iter().any(|start| starts(index, start));
        (0..self.lines.len()).filter(|&index| !is_banner(index)).flat_map(|index| &self.lines[index]).copied().collect()
    }
}

/// The word follows the program's name, and perhaps codes for colour.
fn is_error(line: &[u8]) -> bool {
    let line = String::from_utf8_lossy(line);
    line.split(": ").nth(1).is_some_and(|severity| severity.ends_with("error")) && !line.starts_with("InstalledDir")
}

/// Takes quoted words off `text` up to the end of a line. A word may have line ends in it.
fn parse_job(text: &mut &[u8]) -> Option<Job> {
    let mut words = Vec::new();
    while let Some(rest) = text.strip_prefix(b" \"") {
        let (mut word, mut bytes) = (Vec::new(), rest.iter());
        loop {
            match *bytes.next()? {
                b'"' => break,
                b'\\' => word.push(*bytes.next()?),
                byte => word.push(byte),
            }
        }
        words.push(OsString::from_vec(word));
        *text = bytes.as_slice();
    }
    *text = text.strip_prefix(b"\n")?;
    Some(Job { program: words.remove(0), arguments: words })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_word_survives_quoting() {
        let odd = OsString::from_vec(b"a\n \"b\" $c \\ \xff".to_vec());
        let job = Job { program: "/bin/clang".into(), arguments: vec!["".into(), odd] };
        let plan = Plan::parse(&[job.display(), job.display()].concat()).unwrap();
        assert_eq!(plan.jobs, [job.clone(), job]);
        assert!(Plan::parse(b" \"cut short").is_none());
    }

    #[test]
    fn diagnostics_are_told_from_the_banner() {
        let text =
            b"cc: error: one\nclang version 22\nTarget: x\nInstalledDir: /\ncc: warning: error: two\n (in-process)\n";
        let plan = Plan::parse(text).unwrap();
        assert_eq!(plan.diagnostics(), b"cc: error: one\ncc: warning: error: two\n");
        assert_eq!(plan.lines.iter().filter(|line| is_error(line)).count(), 1);
    }
}
