//! Turns each job of clang's plan into what is run in its place.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::flags::{self, Destination};
use crate::frontend::{FrontEnd, Product};
use crate::plan::Job;

const WRITE_BITCODE: &str = "-emit-llvm-bc";
const BITCODE_MAGIC: [u8; 4] = *b"BC\xc0\xde";

pub struct Context<'a> {
    /// For temporary files.
    pub folder: &'a Path,
    pub adds_colour: bool,
}

pub enum Step {
    Unchanged(Job),
    Compile(Compilation),
}

pub struct Compilation {
    pub front_end: Job,
    /// The file that the one writes and the other reads.
    pub ir: PathBuf,
    pub back_end: Job,
    /// `-` for standard input.
    pub source: PathBuf,
}

impl Step {
    pub fn generates_code(&self) -> bool {
        matches!(self, Step::Compile(_))
    }

    pub fn jobs(&self) -> Vec<&Job> {
        match self {
            Step::Unchanged(job) => vec![job],
            Step::Compile(compilation) => vec![&compilation.front_end, &compilation.back_end],
        }
    }
}

impl Compilation {
    /// The front end, changed to write text. llc-rs tells the two forms apart by their content.
    pub fn front_end_for_text(&self) -> Job {
        let replace = |word: &OsString| if word == WRITE_BITCODE { "-emit-llvm".into() } else { word.clone() };
        Job {
            program: self.front_end.program.clone(),
            arguments: self.front_end.arguments.iter().map(replace).collect(),
        }
    }
}

/// This alone decides which program does what. It fails if LLVM would generate code, or a flag would be lost.
pub fn rewrite(job: &Job, index: usize, context: &Context) -> Result<Step, String> {
    if !job.is_front_end() {
        return refuse_link_time_compilation(job).map(|()| Step::Unchanged(job.clone()));
    }
    let original = FrontEnd::parse(job);
    let file_type = match original.product() {
        Product::Object => "-filetype=obj",
        Product::Assembly => "-filetype=asm",
        Product::Ir if original.value("-flto").is_some() => return Err(flags::link_time_refusal()),
        Product::Ir | Product::Other => return Ok(Step::Unchanged(job.clone())),
    };
    flags::check(&original.arguments)?;
    let ir = context.folder.join(format!("{index}.bc"));
    let mut for_clang: Vec<OsString> = Vec::new();
    // Without a level, clang does not optimize and llc-rs does.
    let mut for_llc: Vec<OsString> = vec![file_type.into(), "-O0".into()];
    for argument in original.arguments.iter().filter(|it| it.product().is_none() && it.name != "-o") {
        match flags::destination(argument) {
            Destination::FrontEnd => for_clang.extend_from_slice(argument.words),
            Destination::BackEnd(flag) => for_llc.push(flag),
            Destination::Both(flag) => {
                for_clang.extend_from_slice(argument.words);
                for_llc.push(flag);
            }
        }
    }
    if llc_driver::uses_own_optimizer()? {
        crate::optimizer::take_over(&original, &mut for_clang, &mut for_llc)?;
    }
    for_clang.extend(context.adds_colour.then(|| "-fcolor-diagnostics".into()));
    for_clang.extend([WRITE_BITCODE.into(), "-o".into(), ir.clone().into()]);
    for_llc.extend(["-o".into(), original.value("-o").ok_or("clang's plan names no output")?.into()]);
    for_llc.push(ir.clone().into());
    Ok(Step::Compile(Compilation {
        front_end: Job { program: job.program.clone(), arguments: for_clang },
        back_end: Job { program: llc_driver::find_tool("llc-rs")?.into(), arguments: for_llc },
        source: original.source().ok_or("clang's plan names no source")?.into(),
        ir,
    }))
}

/// A linker that is given bitcode has LLVM compile it, lld even without being asked.
fn refuse_link_time_compilation(job: &Job) -> Result<(), String> {
    if job.arguments.iter().any(|argument| argument.as_encoded_bytes().starts_with(b"-plugin-opt=mcpu=")) {
        return Err(flags::link_time_refusal());
    }
    match job.arguments.iter().find(|&argument| Some(&**argument) != job.output() && is_bitcode(argument.as_ref())) {
        Some(file) => Err(format!("'{}' is bitcode, which the linker would compile with LLVM", file.display())),
        None => Ok(()),
    }
}

fn is_bitcode(path: &Path) -> bool {
    let mut magic = [0; 4];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
        && magic == BITCODE_MAGIC
}
