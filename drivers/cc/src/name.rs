//! What the name of the command says: `aarch64-linux-gnu-llc-c++` gives a target and a language, as it does for clang.

use std::ffi::OsStr;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    Cxx,
}

impl Language {
    pub fn command(self) -> &'static str {
        match self {
            Language::C => "llc-cc",
            Language::Cxx => "llc-c++",
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Name {
    pub language: Language,
    pub target: Option<String>,
}

/// How a name may end. Ours come first, since they end like the others.
const ENDINGS: &[&str] = &["llc-cc", "llc-c++", "llc-cxx", "cc", "c++", "gcc", "g++", "clang", "clang++"];

impl Name {
    pub fn parse(path: &OsStr, default: Language) -> Name {
        let name = Path::new(path).file_name().unwrap_or_default().to_string_lossy();
        let unversioned = name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.' || it == '-');
        // The dash lets a bare ending match too, and so keeps `llc` from being taken for a target.
        let dashed = format!("-{unversioned}");
        let prefix = ENDINGS.iter().find_map(|ending| dashed.strip_suffix(ending)?.strip_suffix('-'));
        let is_cxx = unversioned.ends_with("++") || unversioned.ends_with("cxx");
        Name {
            language: if is_cxx { Language::Cxx } else { default },
            target: prefix.and_then(|prefix| prefix.strip_prefix('-')).map(String::from),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Language::{C, Cxx};
    use super::*;

    #[test]
    fn a_name_gives_the_language_and_the_target() {
        for (path, language, target) in [
            ("/opt/a-b/llc-cc", C, None),
            ("llc-c++", Cxx, None),
            ("llc-cxx", Cxx, None),
            ("clang-22", C, None),
            ("g++", Cxx, None),
            ("anything-else", C, None),
            ("aarch64-linux-gnu-llc-cc", C, Some("aarch64-linux-gnu")),
            ("x86_64-llc-c++-0.1", Cxx, Some("x86_64")),
            ("aarch64-linux-gnu-gcc-12", C, Some("aarch64-linux-gnu")),
        ] {
            assert_eq!(Name::parse(path.as_ref(), C), Name { language, target: target.map(String::from) }, "{path}");
        }
    }
}
