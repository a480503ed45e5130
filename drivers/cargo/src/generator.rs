//! Turns modules of bitcode into objects: from the cache if they are there, and otherwise by running llc-rs.
//!
//! llc-rs reads standard input and writes standard output, so no file name can affect an object, and a kill leaves no
//! file behind.

use std::cmp::Reverse;
use std::fs;
use std::io::Write;
use std::process::{Command, Output, Stdio};
use std::thread;

use blake3::Hash;

use crate::jobs::Jobs;
use crate::notes::{self, Notes};
use crate::setup::Setup;
use crate::{OnFile, Result};

pub struct Module<'a> {
    pub name: &'a str,
    pub bitcode: &'a [u8],
}

pub struct Generator<'a> {
    pub setup: &'a Setup,
    pub flags: &'a [String],
    pub jobs: &'a Jobs,
    pub notes: &'a Notes,
}

impl Generator<'_> {
    /// The objects, in the order of the modules. The largest starts first, so that it is not left to run alone.
    pub fn compile(&self, modules: Vec<Module>) -> Result<Vec<Vec<u8>>> {
        let mut order: Vec<usize> = (0..modules.len()).collect();
        order.sort_by_key(|&index| Reverse(modules[index].bitcode.len()));
        let mut objects = self.jobs.map(&order, |&index| Ok((index, self.object_for(&modules[index])?)))?;
        objects.sort_by_key(|&(index, _)| index);
        Ok(objects.into_iter().map(|(_, object)| object).collect())
    }

    fn object_for(&self, module: &Module) -> Result<Vec<u8>> {
        let entry = self.setup.cache.as_ref().map(|cache| (cache, self.key(module)));
        if let Some(object) = entry.and_then(|(cache, key)| cache.get(key)) {
            self.log("cached", module)?;
            return Ok(object);
        }
        // The key says nothing of the files that assembly includes, so such a module fails the first try and is not kept.
        let mut output = self.run_compiler(module, &["-include-files=false"])?;
        let entry = entry.filter(|_| output.status.success());
        if output.status.code() == Some(1) {
            output = self.run_compiler(module, &[])?;
        }
        self.setup.compiler.check_unchanged()?;
        if !output.status.success() {
            return Err(self.describe_failure(module, &output));
        }
        if !output.stderr.is_empty() {
            // It is not cached, so that the next build gets the warning too.
            self.notes.add(&String::from_utf8_lossy(&output.stderr))?;
        } else if let Some((cache, key)) = entry {
            // A full or read-only cache costs only time.
            _ = cache.put(key, &output.stdout);
        }
        self.log("compiled", module)?;
        Ok(output.stdout)
    }

    fn key(&self, module: &Module) -> Hash {
        let mut hasher = blake3::Hasher::new();
        let words = [&self.setup.compiler.digest].into_iter().chain(self.flags).map(String::as_bytes);
        for part in words.chain([module.bitcode]) {
            hasher.update(&part.len().to_le_bytes()).update(part);
        }
        hasher.finalize()
    }

    fn run_compiler(&self, module: &Module, more_flags: &[&str]) -> Result<Output> {
        let path = &self.setup.compiler.path;
        let mut command = Command::new(path);
        command.args(self.flags).args(more_flags).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        self.jobs.share_with(&mut command);
        let mut child = command.spawn().on("run", path)?;
        let mut input = child.stdin.take().expect("it is piped");
        thread::scope(|scope| {
            // If llc-rs stops reading, its status tells why.
            scope.spawn(move || input.write_all(module.bitcode));
            child.wait_with_output().on("run", path)
        })
    }

    /// Keeps the module, which would go with rustc's temporary files.
    fn describe_failure(&self, module: &Module, output: &Output) -> String {
        let reason = String::from_utf8_lossy(&output.stderr);
        let mut text = format!("llc-rs cannot compile the module {} ({})\n{reason}", module.name, output.status);
        let kept = self.setup.folder.join(format!("{}.bc", module.name.replace('/', "_")));
        if fs::write(&kept, module.bitcode).is_ok() {
            let (compiler, flags) = (self.setup.compiler.path.display(), self.flags.join(" "));
            text += &format!("note: to repeat this, run '{compiler}' {flags} '{}'", kept.display());
        }
        text
    }

    fn log(&self, outcome: &str, module: &Module) -> Result<()> {
        let Some(log) = &self.setup.log else { return Ok(()) };
        notes::append(log, &format!("{outcome} {} {}\n", module.name, self.flags.join(" ")))
    }
}
