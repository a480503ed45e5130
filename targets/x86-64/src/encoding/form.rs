//! Forms: all the ways in which the instruction set encodes a mnemonic with certain kinds of operands.
//!
//! A form holds no pointer, so that the table of thousands needs no relocation when the program starts.

use super::shape::Class::{self, *};
use super::shape::Field::*;
use super::shape::Scheme::*;
use super::shape::SuffixUse::*;
use super::shape::{Field, Name, Shape};

#[derive(Debug)]
pub struct Form {
    intel_name: Name,
    att_name: Name,
    /// One byte or two, the first in the upper half.
    pub opcode: u16,
    /// The `reg` bits of the ModRM byte, where no operand takes them.
    pub extension: u8,
    pub shape: Shape,
}

const fn form(intel_name: Name, att_name: Name, opcode: u16, extension: u8, shape: Shape) -> Form {
    Form { intel_name, att_name, opcode, extension, shape }
}

include!(concat!(env!("OUT_DIR"), "/forms.rs"));

impl Name {
    fn text(self) -> &'static str {
        &NAMES[usize::from(self.0)..][..usize::from(self.1)]
    }
}

impl Form {
    pub fn intel_name(&self) -> &'static str {
        self.intel_name.text()
    }

    /// With its size suffix.
    pub fn att_name(&self) -> &'static str {
        self.att_name.text()
    }

    /// Without it.
    pub fn att_stem(&self) -> &'static str {
        Name(self.att_name.0, self.att_name.1 - self.shape.suffix_length).text()
    }

    /// In Intel's order.
    #[inline]
    pub fn fields(&self) -> impl DoubleEndedIterator<Item = Field> + Clone {
        self.shape.fields.into_iter().filter(|&field| field != Absent)
    }

    /// Whether it is a string instruction, all of whose operands follow from its mnemonic.
    pub fn is_string_instruction(&self) -> bool {
        self.fields().any(|field| matches!(field, ImpliedMemory(_)))
            && self.fields().all(|field| matches!(field, ImpliedMemory(_) | Fixed(..)))
    }

    /// The position of the last vector register, beside which rounding is written.
    pub fn last_vector(&self) -> Option<usize> {
        self.shape.fields.iter().rposition(|field| field.class().is_some_and(Class::is_vector))
    }
}

impl Class {
    pub fn is_vector(self) -> bool {
        matches!(self, Xmm | Ymm | Zmm)
    }
}
