//! The arguments of a `clang -cc1` job, and what such a job produces.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use crate::plan::Job;

/// The flags that take the next word, where we need the value or where it might look like a flag.
const WITH_VALUE: &str = "-D -I -MQ -MT -U -dependency-file -dumpdir -dwarf-debug-flags -exception-model -idirafter \
    -imacros -include -include-pch -iquote -isysroot -isystem -main-file-name -mdebug-pass -meabi -mfloat-abi \
    -mlimit-float-precision -mllvm -mrelocation-model -mthread-model -o -opt-record-file -record-command-line \
    -serialize-diagnostic-file -split-dwarf-file -split-dwarf-output -stack-usage-file -target-abi -target-cpu \
    -target-feature -triple -working-directory -x";

/// A flag with its value, or an input.
#[derive(Clone, Copy)]
pub struct Argument<'a> {
    /// The one or two words that spell it.
    pub words: &'a [OsString],
    /// Up to any `=`. Empty if it is not Unicode.
    pub name: &'a str,
    pub value: &'a OsStr,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Product {
    Object,
    Assembly,
    /// IR, as text or bitcode.
    Ir,
    /// Preprocessed text, a precompiled header, diagnostics and so on.
    Other,
}

impl Argument<'_> {
    /// What it makes the job produce, if it is one of clang's actions.
    pub fn product(&self) -> Option<Product> {
        match self.name {
            "-emit-obj" => Some(Product::Object),
            "-S" => Some(Product::Assembly),
            "-emit-llvm" | "-emit-llvm-bc" => Some(Product::Ir),
            "-E"
            | "-Eonly"
            | "-analyze"
            | "-ast-dump"
            | "-ast-dump-all"
            | "-ast-list"
            | "-ast-print"
            | "-dump-tokens"
            | "-emit-header-unit"
            | "-emit-llvm-only"
            | "-emit-module"
            | "-emit-module-interface"
            | "-emit-pch"
            | "-fsyntax-only"
            | "-plugin" => Some(Product::Other),
            _ => None,
        }
    }
}

pub struct FrontEnd<'a> {
    pub arguments: Vec<Argument<'a>>,
}

impl<'a> FrontEnd<'a> {
    pub fn parse(job: &'a Job) -> FrontEnd<'a> {
        let (mut arguments, mut rest) = (Vec::new(), &job.arguments[..]);
        while let Some(first) = rest.first() {
            let takes_next = rest.len() > 1 && WITH_VALUE.split(' ').any(|flag| first == flag);
            let words;
            (words, rest) = rest.split_at(1 + usize::from(takes_next));
            let (name, joined) = split(first);
            arguments.push(Argument { words, name, value: words.get(1).map_or(joined, |next| next) });
        }
        FrontEnd { arguments }
    }

    /// The last action counts: `-Xclang` can add a second.
    pub fn product(&self) -> Product {
        self.arguments.iter().rev().find_map(Argument::product).unwrap_or(Product::Other)
    }

    /// The driver puts it behind its language.
    pub fn source(&self) -> Option<&'a OsStr> {
        self.arguments.windows(2).rfind(|pair| pair[0].name == "-x").map(|pair| &*pair[1].words[0])
    }

    pub fn value(&self, name: &str) -> Option<&'a OsStr> {
        self.arguments.iter().rfind(|argument| argument.name == name).map(|argument| argument.value)
    }
}

/// The name and the value in one word.
fn split(word: &OsStr) -> (&str, &OsStr) {
    if let Some(folder) = word.as_bytes().strip_prefix(b"-I") {
        return ("-I", OsStr::from_bytes(folder));
    }
    let mut parts = word.as_bytes().splitn(2, |&byte| byte == b'=');
    let name = parts.next().and_then(|name| str::from_utf8(name).ok()).unwrap_or_default();
    (name, OsStr::from_bytes(parts.next().unwrap_or_default()))
}
