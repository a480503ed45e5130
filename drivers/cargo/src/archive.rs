//! Finds bitcode in archives, and writes them again with objects in its place.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufWriter, Read};
use std::path::Path;

use ar_archive_writer::{ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember, write_archive_to_stream};
use object::read::archive::ArchiveFile;
use object::{ReadCache, ReadRef};

use crate::generator::{Generator, Module};
use crate::{OnFile, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Archive,
    Bitcode,
    Other,
}

impl Kind {
    pub fn of(bytes: &[u8]) -> Kind {
        match bytes {
            [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => Kind::Bitcode,
            _ if bytes.starts_with(b"!<arch>\n") || bytes.starts_with(b"!<thin>\n") => Kind::Archive,
            _ => Kind::Other,
        }
    }

    /// `Other` for what is no readable file: that is the linker's to report.
    pub fn of_file(path: &Path) -> Kind {
        let mut start = [0; 8];
        let is_read = path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
        if is_read { Kind::of(&start) } else { Kind::Other }
    }
}

#[derive(Default)]
pub struct Contents {
    pub has_bitcode: bool,
    /// The names of the other members.
    pub objects: Vec<String>,
}

/// Reads only the start of each member, since every link looks at every archive.
pub fn survey(path: &Path) -> Result<Contents> {
    let file = ReadCache::new(File::open(path).on("read", path)?);
    let mut contents = Contents::default();
    for member in ArchiveFile::parse(&file).on("read", path)?.members() {
        let member = member.on("read", path)?;
        let name = String::from_utf8_lossy(member.name()).into_owned();
        let (offset, size) = member.file_range();
        if member.is_thin() {
            if Kind::of_file(&path.parent().unwrap_or(path).join(&name)) == Kind::Bitcode {
                return Err(format!("the thin archive '{}' lists bitcode; make it an ordinary one", path.display()));
            }
        } else if (&file).read_bytes_at(offset, size.min(8)).map(Kind::of) == Ok(Kind::Bitcode) {
            contents.has_bitcode = true;
        } else {
            contents.objects.push(name);
        }
    }
    Ok(contents)
}

/// Writes `archive` to `output` with its bitcode compiled, its members in their order, and a new index of symbols.
pub fn compile(archive: &[u8], output: &Path, generator: &Generator) -> Result<()> {
    let members = members(archive).on("read the archive for", output)?;
    let is_bitcode = |bytes: &[u8]| Kind::of(bytes) == Kind::Bitcode;
    let modules = members.iter().filter(|(_, bytes)| is_bitcode(bytes)).map(|(name, bitcode)| Module { name, bitcode });
    let mut objects = generator.compile(modules.collect())?.into_iter();
    let compiled = members.into_iter().map(|(name, bytes)| {
        let object = is_bitcode(bytes).then(|| objects.next()).flatten();
        NewArchiveMember::new(object.map_or(Cow::Borrowed(bytes), Cow::Owned), &DEFAULT_OBJECT_READER, name)
    });
    let compiled: Vec<NewArchiveMember> = compiled.collect();
    let folder = output.parent().unwrap_or(output);
    let file = tempfile::Builder::new().make_in(folder, |name| File::create_new(name));
    let mut file = BufWriter::new(file.on("write", output)?);
    write_archive_to_stream(&mut file, &compiled, ArchiveKind::Gnu, false, None)
        .and_then(|()| Ok(file.into_inner()?.persist(output).map(drop)?))
        .on("write", output)
}

fn members(archive: &[u8]) -> object::Result<Vec<(String, &[u8])>> {
    let mut members = Vec::new();
    for member in ArchiveFile::parse(archive)?.members() {
        let member = member?;
        members.push((String::from_utf8_lossy(member.name()).into_owned(), member.data(archive)?));
    }
    Ok(members)
}
