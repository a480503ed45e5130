//! Reads the records of debug-information nodes, by their [layouts](super::layouts).

use super::codes::{language, metadata as code};
use super::layouts::{self, POINTER_AUTHENTICATION, Step};
use super::metadata::NodeReader;
use super::record::{Fields, unknown};
use super::types::integer_type;
use crate::{ConstantPool, Field, FieldType, Metadata, NodeKind, Result, Type};

/// Collects the operands of a node in `reader`, and returns its kind and whether it is distinct.
pub fn read(reader: &mut NodeReader, code: u32, mut fields: Fields) -> Result<(NodeKind, bool)> {
    let header = fields.next()?;
    let is_distinct = header & 1 != 0;
    if code == code::EXPRESSION {
        reader.operands.extend(fields.0.iter().map(|&operation| Metadata::Number(operation)));
        return Ok((NodeKind::Expression, is_distinct));
    }
    let (kind, steps) = layouts::of_code(code).ok_or_else(|| unknown("metadata record", code))?;
    reader.operands.resize(kind.schema().len(), Metadata::Null);
    let mut node = DebugNode { reader, kind, header, fields };
    for &step in steps {
        if node.fields.is_empty() {
            break;
        }
        node.take(step)?;
    }
    Ok((kind, is_distinct))
}

struct DebugNode<'a, 'b> {
    reader: &'a mut NodeReader<'b>,
    kind: NodeKind,
    header: u64,
    fields: Fields<'a>,
}

impl DebugNode<'_, '_> {
    #[inline]
    fn take(&mut self, step: Step) -> Result<()> {
        if let Step::HeaderBit(field, bit) = step {
            self.set_number(field, (self.header & bit != 0).into());
            return Ok(());
        }
        let value = self.fields.next()?;
        match step {
            Step::Plain(field) => self.plain(field, value)?,
            Step::Required(field) => self.plain(field, value.saturating_add(1))?,
            Step::Size(field, flag) if self.header & flag != 0 => self.plain(field, value)?,
            Step::Size(field, _) => self.set_number(field, value),
            Step::Biased(field) if value != 0 => self.set(field, Metadata::Number(value - 1)),
            Step::Unless(field, none) if value != none => self.set(field, Metadata::Number(value)),
            Step::CountedInteger(field) => {
                let words = self.fields.take(value >> 32)?;
                self.set_integer(field, integer_type(value & 0xffff_ffff)?, words);
            }
            Step::Enumerator => {
                let name = self.fields.next()?;
                self.plain(Field::Name, name)?;
                self.set_integer(Field::Value, integer_type(value)?, self.fields);
            }
            Step::Language if value & language::VERSIONED == 0 => self.set_number(Field::Language, value),
            Step::Language => self.set_number(Field::SourceLanguageName, value ^ language::VERSIONED),
            Step::PointerAuthentication if value != 0 => self.set_pointer_authentication(value),
            Step::Rest(field) => {
                let numbers = std::iter::once(&value).chain(self.fields.0);
                let operands = numbers.map(|&number| self.reader.operand(number)).collect::<Result<Vec<_>>>()?;
                let tuple = self.reader.table.add_node(NodeKind::Tuple, false, &operands);
                self.set(field, Metadata::Node(tuple));
            }
            Step::Skip | Step::HeaderBit(..) | Step::Biased(_) | Step::Unless(..) | Step::PointerAuthentication => {}
        }
        Ok(())
    }

    #[inline]
    fn place(&self, field: Field) -> usize {
        self.kind.place_of(field).expect("a layout names fields of its own kind")
    }

    #[inline]
    fn set(&mut self, field: Field, operand: Metadata) {
        let place = self.place(field);
        self.reader.operands[place] = operand;
    }

    fn set_number(&mut self, field: Field, value: u64) {
        self.set(field, Metadata::Number(value));
    }

    #[inline]
    fn plain(&mut self, field: Field, value: u64) -> Result<()> {
        let place = self.place(field);
        self.reader.operands[place] = match self.kind.schema()[place].ty {
            FieldType::Node | FieldType::String => self.reader.operand(value)?,
            FieldType::NodeOrUnsigned => {
                let operand = self.reader.operand(value)?;
                operand.as_integer().map_or(operand, Metadata::Number)
            }
            FieldType::NodeOrSigned => match self.reader.operand(value)? {
                Metadata::Integer(Type::I64, number) => Metadata::Number(number),
                operand => operand,
            },
            _ => Metadata::Number(value),
        };
        Ok(())
    }

    fn set_integer(&mut self, field: Field, ty: Type, words: Fields) {
        let integer = match words.words()[..] {
            [word] if ty.bits() <= 64 => Metadata::Integer(ty, word & u64::MAX >> (64 - ty.bits())),
            ref words => {
                let mut pool = ConstantPool::default();
                let id = pool.wide_integer(ty, words);
                self.reader.table.add_constant(&pool, id)
            }
        };
        self.set(field, integer);
    }

    fn set_pointer_authentication(&mut self, packed: u64) {
        for (field, shift, mask) in POINTER_AUTHENTICATION {
            self.set_number(field, packed >> shift & mask);
        }
    }
}
