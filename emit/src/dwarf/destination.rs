//! Where the finished sections go.
//!
//! They hold most of a file's relocations, and come last, when every address is known. So an object takes them
//! directly: on the way through a stream, each relocation would cost ten times its size.

use llc_ir::GlobalId;

use crate::context::PRIVATE_PREFIX;
use crate::section::Section;
use crate::stream::{Item, Unit};
use crate::{Label, Stream, Value};

pub(crate) trait Destination {
    type Place: Copy;

    /// Goes on in `section`, which will get about this many more bytes and references.
    fn switch_to(&mut self, section: &Section, bytes: usize, references: usize);

    /// To be appended to.
    fn bytes(&mut self) -> &mut Vec<u8>;

    fn here(&mut self) -> Self::Place;

    fn global(&mut self, global: GlobalId) -> Self::Place;

    /// The point with this number in a function's code, as a place and a distance from it.
    fn code(&mut self, function: GlobalId, point: u32) -> (Self::Place, i64);

    /// Appends a word of `bytes` bytes that holds an address.
    fn refer(&mut self, bytes: u8, address: (Self::Place, i64), modifier: Option<&'static str>);
}

/// The symbol that an object's points count from. The function's own may come to stand for another definition.
pub(crate) fn start_name(function: GlobalId) -> String {
    format!("{PRIVATE_PREFIX}func_begin{}", function.as_u32())
}

pub(crate) struct Text<'a, 's> {
    stream: &'a mut Stream<'s>,
    /// The bytes that have not gone to the stream yet.
    bytes: Vec<u8>,
}

impl<'a, 's> Text<'a, 's> {
    pub fn new(stream: &'a mut Stream<'s>) -> Self {
        stream.begin(Unit::DebugInformation);
        Text { stream, bytes: Vec::new() }
    }

    pub fn flush(&mut self) {
        if !self.bytes.is_empty() {
            self.stream.push(Item::Bytes { bytes: &self.bytes, width: 1 });
            self.bytes.clear();
        }
    }
}

impl Destination for Text<'_, '_> {
    type Place = Label;

    fn switch_to(&mut self, section: &Section, _: usize, _: usize) {
        self.flush();
        self.stream.push(Item::Section(section));
    }

    fn bytes(&mut self) -> &mut Vec<u8> {
        &mut self.bytes
    }

    fn here(&mut self) -> Label {
        self.flush();
        self.stream.label_here()
    }

    fn global(&mut self, global: GlobalId) -> Label {
        Label::Global(global)
    }

    fn code(&mut self, function: GlobalId, point: u32) -> (Label, i64) {
        (self.stream.temporary_label_of(function, point), 0)
    }

    fn refer(&mut self, bytes: u8, (label, offset): (Label, i64), modifier: Option<&'static str>) {
        self.flush();
        self.stream.push(Item::Value { bytes, value: Value { modifier, ..Value::from(label).offset_by(offset) } });
    }
}
