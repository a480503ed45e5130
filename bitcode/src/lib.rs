//! Writes a module as the bitcode of LLVM 22.
//!
//! Records name types, attributes and metadata by numbers that the whole module shares, so there are three steps.
//! Workers [survey](survey) the bodies and list what each needs. The lists are joined in the order of the functions, and
//! give the [tables](tables). Then workers encode the function blocks, which start and end on word boundaries and so
//! are only copied into place.
//!
//! Everything is numbered by its first use. What nothing uses is thus left out, and the bytes depend neither on the
//! number of threads nor on the ids that the module has handed out.
//!
//! This crate is internal to llc-rs, and may change in any release.

mod abbreviations;
mod attributes;
mod constants;
mod function;
mod globals;
mod instructions;
mod metadata;
mod nodes;
mod parallel;
mod stream;
mod survey;
mod tables;
mod types;

use cranelift_entity::SecondaryMap;
use llc_ir::bitcode::codes::{self, block};
use llc_ir::{Body, Error, GlobalId, Module, Result};

use abbreviations::Format;
use constants::Labels;
use function::FunctionWriter;
use stream::Stream;
use survey::Plan;
use tables::Tables;

/// Numbers its items in the order in which they were first inserted.
type FirstUses<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;

/// In a table of numbers, the entry of something that is not written.
const UNUSED: u32 = u32::MAX;

/// How many values a worker takes at a time, unless one body has more.
const BATCH_SIZE: usize = 1 << 14;

/// The bitcode of `module`. `bodies` holds one body for each function definition, in any order.
pub fn write(module: &Module, bodies: &[&Body], threads: usize) -> Result<Vec<u8>> {
    let bodies = in_module_order(module, bodies)?;
    let labels = Labels::of(module, &bodies);
    let surveys = parallel::map(&batches(&bodies), threads, |bodies| survey::batch(module, &labels, bodies));
    let (uses, plans): (Vec<_>, Vec<_>) = surveys.into_iter().unzip();
    let tables = Tables::new(module, &labels, uses);

    let parts: Vec<_> = [Part::Head].into_iter().chain(plans.iter().map(|plans| Part::Functions(plans))).collect();
    let parts = parallel::map(&parts, threads, |part| part.encode(&tables)).into_iter().collect::<Result<Vec<_>>>()?;

    let mut stream = Stream::inside(&abbreviations::FILE);
    stream.reserve(parts.iter().map(Vec::len).sum::<usize>() + tables.strings.bytes().len() + 256);
    stream.append(codes::MAGIC);
    write_identification(&mut stream);
    stream.block(&abbreviations::MODULE, |stream| parts.iter().for_each(|part| stream.append(part)));
    stream.block(&abbreviations::STRINGS, |stream| {
        stream.define_abbreviations(&abbreviations::STRINGS);
        stream.end_with_blob(codes::string_table::BLOB, tables.strings.bytes());
    });
    Ok(stream.into_bytes())
}

fn in_module_order<'a>(module: &Module, bodies: &[&'a Body]) -> Result<Vec<&'a Body>> {
    let mut by_function = SecondaryMap::<GlobalId, Option<&Body>>::with_capacity(module.globals.len());
    bodies.iter().for_each(|&body| by_function[body.function()] = Some(body));
    let missing = |function| Error::new(format!("'@{}' has no body", module.globals[function].display_name()));
    module.definitions().map(|function| by_function[function].ok_or_else(|| missing(function))).collect()
}

fn batches<'a, 'b>(bodies: &'b [&'a Body]) -> Vec<&'b [&'a Body]> {
    let mut size = 0;
    let fits = |body: &&Body, _: &&Body| {
        size += body.value_count();
        size < BATCH_SIZE || std::mem::take(&mut size) == 0
    };
    bodies.chunk_by(fits).collect()
}

fn write_identification(stream: &mut Stream) {
    static FORMAT: Format = Format::plain(block::IDENTIFICATION);
    stream.block(&FORMAT, |stream| {
        stream.record(codes::identification::PRODUCER, concat!("llc-rs ", env!("CARGO_PKG_VERSION")).bytes());
        stream.record(codes::identification::EPOCH, [0u64]);
    });
}

/// A piece of the module block that one worker encodes. Each ends with a nested block, and so with a whole word.
enum Part<'a> {
    /// All that comes before the bodies.
    Head,
    Functions(&'a [Plan<'a>]),
}

impl Part<'_> {
    fn encode(&self, tables: &Tables) -> Result<Vec<u8>> {
        let mut stream = Stream::inside(&abbreviations::MODULE);
        match self {
            Part::Head => write_head(tables, &mut stream)?,
            Part::Functions(plans) => FunctionWriter::write_all(tables, plans, &mut stream)?,
        }
        Ok(stream.into_bytes())
    }
}

fn write_head(tables: &Tables, stream: &mut Stream) -> Result<()> {
    stream.record(codes::module::VERSION, [codes::RECORD_VERSION]);
    abbreviations::write_shared(stream);
    types::write(tables, stream);
    attributes::write(tables, stream)?;
    globals::write(tables, stream);
    constants::write_in_module(tables, stream)?;
    tables.write_names(stream);
    nodes::write_in_module(tables, stream);
    Ok(())
}
