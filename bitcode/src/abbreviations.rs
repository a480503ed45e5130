//! The blocks that have abbreviations: short forms for their commonest records.
//!
//! An abbreviation saves a record's code and length, and the fields that are mostly the same. Types and values are
//! numbered so that the likely ones are small, and take as many chunks as they need.

use llc_ir::bitcode::codes::{block, call, constant, entry, function, info, metadata, name, string_table, ty};

use crate::stream::Stream;

#[derive(Clone, Copy)]
pub enum Field {
    /// This value, which takes no bits.
    Literal(u64),
    Fixed(u32),
    /// Chunks of this many bits.
    Variable(u32),
}

impl Field {
    #[inline]
    fn holds(self, value: u64) -> bool {
        match self {
            Field::Literal(only) => value == only,
            Field::Fixed(width) => value >> width == 0,
            Field::Variable(_) => true,
        }
    }
}

/// What follows the single fields of an abbreviation.
#[derive(Clone, Copy)]
pub enum Rest {
    None,
    Array(Field),
    Blob,
}

pub struct Abbreviation {
    pub code: u32,
    pub fields: &'static [Field],
    pub rest: Rest,
}

impl Abbreviation {
    #[inline]
    pub fn holds(&self, values: &[u64]) -> bool {
        let Some((first, rest)) = values.split_at_checked(self.fields.len()) else { return false };
        let holds_rest = match self.rest {
            Rest::Array(element) => rest.iter().all(|&value| element.holds(value)),
            Rest::None | Rest::Blob => rest.is_empty(),
        };
        holds_rest && self.fields.iter().zip(first).all(|(field, &value)| field.holds(value))
    }
}

/// No record has a code as large as this.
const CODE_LIMIT: usize = 72;

/// A kind of block.
pub struct Format {
    pub id: u32,
    /// The bits that each entry starts with.
    pub width: u32,
    /// Those for one code stand together, the shortest first.
    pub abbreviations: &'static [Abbreviation],
    /// For each code, where its abbreviations start and end.
    ranges: [(u8, u8); CODE_LIMIT],
}

impl Format {
    const fn new(id: u32, abbreviations: &'static [Abbreviation]) -> Format {
        let (mut ranges, mut index) = ([(0, 0); CODE_LIMIT], 0);
        while index < abbreviations.len() {
            let (start, end) = &mut ranges[abbreviations[index].code as usize];
            if *end == 0 {
                (*start, *end) = (index as u8, index as u8);
            }
            assert!(*end as usize == index);
            *end += 1;
            index += 1;
        }
        let last_id = entry::FIRST_ABBREVIATION + abbreviations.len() as u64 - 1;
        Format { id, width: last_id.ilog2() + 1, abbreviations, ranges }
    }

    pub const fn plain(id: u32) -> Format {
        Format::new(id, &[])
    }

    /// Each with its id.
    #[inline]
    pub fn abbreviations_for(&self, code: u32) -> impl Iterator<Item = (u64, &Abbreviation)> {
        let (start, end) = self.ranges[code as usize];
        (entry::FIRST_ABBREVIATION + u64::from(start)..).zip(&self.abbreviations[start.into()..end.into()])
    }
}

const fn exactly(code: u32, fields: &'static [Field]) -> Abbreviation {
    Abbreviation { code, fields, rest: Rest::None }
}

const fn list(code: u32, fields: &'static [Field], element: Field) -> Abbreviation {
    Abbreviation { code, fields, rest: Rest::Array(element) }
}

const fn blob(code: u32, fields: &'static [Field]) -> Abbreviation {
    Abbreviation { code, fields, rest: Rest::Blob }
}

const ZERO: Field = Field::Literal(0);
const BYTE: Field = Field::Fixed(8);
const NUMBER: Field = Field::Variable(6);
const LARGE: Field = Field::Variable(8);
const VALUE: Field = NUMBER;
const TYPE: Field = NUMBER;
const NODE: Field = LARGE;
const ALIGN: Field = Field::Fixed(3);
const OPERATOR: Field = Field::Fixed(4);
const FLAGS: Field = Field::Fixed(3);

/// The outermost level, which is no block.
pub static FILE: Format = Format::plain(0);
pub static MODULE: Format = Format::plain(block::MODULE);
pub static STRINGS: Format = Format::new(block::STRINGS, &[blob(string_table::BLOB, &[])]);
pub static TYPES: Format = Format::new(block::TYPES, &[list(ty::NAME, &[], BYTE)]);

pub static CONSTANTS: Format = Format::new(
    block::CONSTANTS,
    &[
        exactly(constant::SET_TYPE, &[TYPE]),
        exactly(constant::INTEGER, &[LARGE]),
        exactly(constant::NULL, &[]),
        list(constant::STRING, &[], BYTE),
    ],
);

pub static METADATA: Format = Format::new(
    block::METADATA,
    &[
        blob(metadata::STRINGS, &[NUMBER, NUMBER]),
        exactly(metadata::LOCATION, &[Field::Fixed(1), LARGE, NUMBER, NODE, NODE, ZERO, ZERO, ZERO]),
        exactly(metadata::VALUE, &[TYPE, LARGE]),
        list(metadata::TUPLE, &[], NUMBER),
    ],
);

pub static NAMES: Format =
    Format::new(block::NAMES, &[list(name::VALUE, &[LARGE], BYTE), list(name::BLOCK, &[LARGE], BYTE)]);

pub static FUNCTION: Format = Format::new(
    block::FUNCTION,
    &[
        exactly(function::LOAD, &[VALUE, TYPE, ALIGN, ZERO]),
        exactly(function::STORE, &[VALUE, VALUE, ALIGN, ZERO]),
        exactly(function::ALLOCA, &[TYPE, TYPE, LARGE, Field::Fixed(7)]),
        exactly(function::GEP, &[FLAGS, TYPE, VALUE, VALUE]),
        list(function::GEP, &[FLAGS, TYPE], VALUE),
        exactly(function::BINARY, &[VALUE, VALUE, OPERATOR]),
        exactly(function::BINARY, &[VALUE, VALUE, OPERATOR, FLAGS]),
        exactly(function::CAST, &[VALUE, TYPE, OPERATOR]),
        exactly(function::CAST, &[VALUE, TYPE, OPERATOR, FLAGS]),
        exactly(function::COMPARE, &[VALUE, VALUE, Field::Fixed(6)]),
        exactly(function::SELECT, &[VALUE, VALUE, VALUE]),
        exactly(function::EXTRACT_VALUE, &[VALUE, NUMBER]),
        list(function::PHI, &[TYPE], NUMBER),
        list(function::CALL, &[NUMBER, Field::Literal(call::STATES_TYPE), TYPE, LARGE], VALUE),
        list(function::CALL, &[NUMBER, Field::Fixed(18), TYPE, LARGE], VALUE),
        exactly(function::BRANCH, &[NUMBER]),
        exactly(function::BRANCH, &[NUMBER, NUMBER, VALUE]),
        exactly(function::RETURN, &[]),
        exactly(function::RETURN, &[VALUE]),
        exactly(function::UNREACHABLE, &[]),
        exactly(function::LOCATION, &[LARGE, NUMBER, NODE, ZERO, ZERO, ZERO, ZERO]),
        exactly(function::LOCATION, &[LARGE, NUMBER, NODE, NODE, ZERO, ZERO, ZERO]),
        exactly(function::LOCATION, &[LARGE, NUMBER, NODE, NODE, ZERO, NUMBER, FLAGS]),
        exactly(function::SAME_LOCATION, &[]),
        exactly(function::DEBUG_SIMPLE_VALUE, &[NODE, NODE, NODE, VALUE]),
        exactly(function::DEBUG_DECLARE, &[NODE, NODE, NODE, NODE]),
    ],
);

/// Defines the abbreviations of the blocks within the module, once for all blocks of a kind.
pub fn write_shared(stream: &mut Stream) {
    static INFO: Format = Format::plain(block::INFO);
    stream.block(&INFO, |stream| {
        for format in [&TYPES, &CONSTANTS, &METADATA, &NAMES, &FUNCTION] {
            stream.record(info::SET_BLOCK_ID, [format.id]);
            stream.define_abbreviations(format);
        }
    });
}
