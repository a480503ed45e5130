//! The bitcode reader, for what LLVM 14 to 22 write.
//!
//! The module level is read once. Function blocks are only located; a worker decodes one when it asks for the body,
//! and copies the module-level constants that it uses into the body's own pool. Typed pointers become `ptr`.
//!
//! The reader checks what it needs in order to build the IR: that ids are in range, that counts fit the input, and that
//! a value has one type. The rules of the IR itself are left to the verifier.
//!
//! The public modules hold the facts of the format that the writer, which is a crate of its own, needs too.

mod attributes;
mod block_addresses;
mod body;
mod calls;
pub mod codes;
mod constants;
mod debug_nodes;
mod debug_records;
mod globals;
mod instructions;
pub mod layouts;
mod metadata;
mod module;
pub mod operators;
mod record;
mod stream;
mod types;

use std::ops::Range;
use std::sync::Arc;

use codes::{MAGIC, block, identification};
use record::Records;
use stream::{BlockInfo, Cursor, Span, malformed};

use crate::{Error, Module, Result};

const WRAPPER_MAGIC: &[u8] = b"\xde\xc0\x17\x0b";
const OLDEST_VERSION: u32 = 14;
const NEWEST_VERSION: u32 = 22;

/// Whether `bytes` start as bitcode does.
pub(crate) fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(WRAPPER_MAGIC)
}

/// Reads a module, which keeps `file` for the bodies of its functions.
pub(crate) fn read(file: Arc<[u8]>) -> Result<Module> {
    let input = Input { range: stream_range(&file)?, file, info: BlockInfo::default() };
    let blocks = Cursor::top_level_blocks(input.bytes())?;
    let with_id = |id| blocks.iter().copied().filter(move |span| span.id == id);
    let producer = with_id(block::IDENTIFICATION).next().map(|span| Producer::read(input.open(span))).transpose()?;
    let producer = producer.unwrap_or_default();
    if with_id(block::MODULE).count() > 1 {
        return Err(Error::unsupported("a bitcode file with several modules"));
    }
    let module = with_id(block::MODULE).next().ok_or_else(|| malformed("there is no module"))?;
    module::read(input, module, with_id(block::STRINGS).next(), producer.clone())
        .map_err(|error| producer.explain(error))
}

/// Where the bitstream is in the file: all of it, or what a wrapper header says.
fn stream_range(file: &[u8]) -> Result<Range<usize>> {
    let word = |index: usize| Some(u32::from_le_bytes(*file.get(4 * index..)?.first_chunk()?) as usize);
    let wrapped = || Some(word(2)?..word(2)?.checked_add(word(3)?)?);
    let range = if file.starts_with(WRAPPER_MAGIC) { wrapped() } else { Some(0..file.len()) };
    let holds_stream = |range: &Range<usize>| file.get(range.clone()).is_some_and(|bytes| bytes.starts_with(MAGIC));
    range.filter(holds_stream).ok_or_else(|| malformed("the wrapper header points to no bitstream"))
}

/// A bitstream, with what is needed to open any of its blocks.
struct Input {
    file: Arc<[u8]>,
    range: Range<usize>,
    info: BlockInfo,
}

impl Input {
    fn bytes(&self) -> &[u8] {
        &self.file[self.range.clone()]
    }

    fn open(&self, span: Span) -> Cursor<'_> {
        Cursor::open(self.bytes(), span, &self.info)
    }
}

/// The tool that wrote the file, such as `LLVM22.1.8`.
#[derive(Clone, Default)]
struct Producer(String);

impl Producer {
    fn read(cursor: Cursor) -> Result<Producer> {
        let mut producer = Producer::default();
        for (code, fields) in Records::read(cursor)?.iter() {
            match code {
                identification::PRODUCER => producer.0 = fields.text(),
                identification::EPOCH if fields.0 != [0] => return Err(producer.refusal()),
                _ => {}
            }
        }
        // A later version may give a known record a new meaning, so reading on could mean wrong code.
        if producer.version().is_some_and(|version| version > NEWEST_VERSION) {
            Err(producer.refusal())
        } else {
            Ok(producer)
        }
    }

    /// The major version, if this is LLVM under its own numbering.
    fn version(&self) -> Option<u32> {
        self.0.strip_prefix("LLVM")?.split('.').next()?.parse().ok()
    }

    fn refusal(&self) -> Error {
        Error::new(format!(
            "bitcode from '{}' is not supported: only that of LLVM {OLDEST_VERSION} to {NEWEST_VERSION} is",
            self.0.escape_debug()
        ))
    }

    /// Older files are read as far as possible. When that fails, their age is the likely reason.
    fn explain(&self, error: Error) -> Error {
        match self.version() {
            Some(..OLDEST_VERSION) => Error::new(format!("{} ({})", self.refusal().message(), error.message())),
            _ => error,
        }
    }
}
