//! The steps that the driver calls: those of a worker, and the serial join.

use std::fmt::Write;

use llc_ir::{Body, GlobalId, Result};
use llc_machine_ir::MachineFunction;

use crate::binary::Encoded;
use crate::object::ObjectFile;
use crate::records::{self, Maps, Recorder};
use crate::{Context, InstructionWriter, Stream, data, dwarf, exceptions, function, text};

/// A function, or the module's data, ready to go in the file.
#[derive(Clone)]
pub struct Part {
    pub(crate) contents: Contents,
    /// The globals whose stubs it refers to.
    pub(crate) stubs: Vec<GlobalId>,
    pub(crate) description: Option<Box<dwarf::Fragment>>,
    pub(crate) maps: Option<Box<Maps>>,
}

#[derive(Clone)]
pub(crate) enum Contents {
    Text(String),
    Binary(Encoded),
}

/// A worker's means of making parts. It keeps its buffers from one to the next.
pub struct Emitter<'a> {
    stream: Stream<'a>,
    writer: Box<dyn InstructionWriter>,
    /// Present if the module has debug information.
    marks: Option<dwarf::Marks>,
    recorder: Recorder,
}

impl<'a> Emitter<'a> {
    pub fn new(context: &'a Context<'a>) -> Emitter<'a> {
        let (writer, marks) =
            (context.target.instruction_writer(&context.options), context.debug_format.map(|_| Default::default()));
        Emitter { stream: Stream::new(context), writer, marks, recorder: Recorder::default() }
    }

    /// Starts the part for a function that has no pseudo instructions left. Branches may be inverted on the way.
    pub fn encode(&mut self, function: &mut MachineFunction, body: &Body) -> Result<()> {
        function::emit(function, body, &mut self.stream, &mut *self.writer, self.marks.as_mut(), &mut self.recorder)
    }

    /// Chooses the form of each branch in the function that was just encoded.
    pub fn relax(&mut self, function: &mut MachineFunction) {
        self.stream.relax(function);
    }

    /// Ends the part for the function that was just encoded, which was made from `body`.
    pub fn finish(&mut self, function: &MachineFunction, body: &Body) -> Result<Part> {
        let part = self.stream.finish()?;
        let description = self.marks.as_ref().and_then(|marks| dwarf::describe(function, body, marks, &self.stream));
        Ok(Part {
            description: description.map(Box::new),
            maps: self.recorder.take_maps(function, &self.stream),
            ..part
        })
    }

    /// The part for everything but the functions. It does not depend on them.
    pub fn data(&mut self) -> Result<Part> {
        data::emit(&mut self.stream)?;
        self.stream.finish()
    }
}

/// Joins parts. The bytes depend only on the order in which they are appended.
pub struct OutputFile<'a> {
    context: &'a Context<'a>,
    format: Format<'a>,
    stubs: Vec<GlobalId>,
    descriptions: Option<dwarf::Join<'a>>,
    maps: Vec<Maps>,
}

enum Format<'a> {
    Text(String),
    Object(Box<ObjectFile<'a>>),
}

impl<'a> OutputFile<'a> {
    /// A file that holds the module's own assembly so far.
    pub fn new(context: &'a Context<'a>) -> Result<OutputFile<'a>> {
        let format = match context.is_text() {
            true => Format::Text(text_header(context)),
            false => Format::Object(Box::new(ObjectFile::new(context))),
        };
        let descriptions = context.debug_format.map(|format| dwarf::Join::new(context, format));
        let mut file = OutputFile { context, format, stubs: Vec::new(), descriptions, maps: Vec::new() };
        if let Some(assembly) = &context.assembly {
            file.append(assembly.clone())?;
        }
        Ok(file)
    }

    /// Takes the functions in order, and then the data.
    pub fn append(&mut self, part: Part) -> Result<()> {
        self.stubs.extend(part.stubs.iter().map(|&global| self.context.canonical(global)));
        if let Some((join, description)) = self.descriptions.as_mut().zip(part.description) {
            join.append(*description);
        }
        self.maps.extend(part.maps.map(|maps| *maps));
        match (&mut self.format, part.contents) {
            (Format::Text(file), Contents::Text(text)) => {
                if file.len() + text.len() > u32::MAX as usize {
                    return Err(llc_ir::Error::unsupported("assembly text of 4 GiB or more"));
                }
                file.push_str(&text);
            }
            (Format::Object(file), Contents::Binary(encoded)) => file.append(encoded)?,
            _ => unreachable!("a file and its parts have the same context"),
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Vec<u8>> {
        if !self.stubs.is_empty() {
            self.stubs.sort_unstable();
            self.stubs.dedup();
            let mut stream = Stream::new(self.context);
            exceptions::write_stubs(&self.stubs, &mut stream);
            self.append(stream.finish()?)?;
        }
        if !self.maps.is_empty() {
            let mut stream = Stream::new(self.context);
            records::write_maps(&self.maps, &mut stream);
            self.append(stream.finish()?)?;
        }
        if let Some(join) = self.descriptions.take_if(|_| self.context.is_text()) {
            let mut stream = Stream::new(self.context);
            let mut text = dwarf::Text::new(&mut stream);
            join.finish(&mut text)?;
            text.flush();
            self.append(stream.finish()?)?;
        }
        match self.format {
            Format::Text(text) => Ok(text.into_bytes()),
            Format::Object(file) => file.finish(self.descriptions),
        }
    }
}

fn text_header(context: &Context) -> String {
    let directive = context.target.instruction_writer(&context.options).syntax_directive();
    let mut header = directive.map_or_else(String::new, |directive| format!("\t{directive}\n"));
    if let Some(name) = context.source_file_name() {
        _ = writeln!(header, "\t.file\t{}", text::string(name));
    }
    text::write_stand_ins(context, &mut header);
    header
}
