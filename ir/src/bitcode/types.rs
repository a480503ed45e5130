//! The type block.

use super::codes::ty as code;
use super::record::{Fields, Records, unknown};
use super::stream::{Cursor, malformed};
use crate::limits::TypeExtents;
use crate::{Compound, Error, FloatKind, Result, StructType, Type, TypeTable};

/// The types of a file, by their number in it.
#[derive(Default)]
pub struct TypeList(Vec<Type>);

impl TypeList {
    /// The type that the next field numbers.
    #[inline]
    pub fn next(&self, fields: &mut Fields) -> Result<Type> {
        fields.choice(&self.0, "type")
    }

    pub fn read(cursor: Cursor, table: &TypeTable) -> Result<TypeList> {
        let records = Records::read(cursor)?;
        let mut reader = Reader { table, slots: declare_structs(&records, table) };
        let (mut types, mut name) = (Vec::with_capacity(reader.slots.len()), Fields(&[]));
        for (code, fields) in records.iter() {
            match code {
                code::COUNT => {}
                code::NAME => name = fields,
                _ => types.push(reader.define(types.len(), code, fields, std::mem::replace(&mut name, Fields(&[])))?),
            }
        }
        let mut extents = TypeExtents::new(table);
        types.iter().try_for_each(|&ty| extents.check(ty)).map(|()| TypeList(types))
    }
}

/// A slot for every type. Named structures, the only types that may be used before their record, are filled in.
fn declare_structs(records: &Records, table: &TypeTable) -> Vec<Option<Type>> {
    let (mut slots, mut name) = (Vec::new(), Vec::new());
    for (code, fields) in records.iter() {
        match code {
            code::COUNT => {}
            code::NAME => name = fields.bytes(),
            _ => {
                let name = std::mem::take(&mut name);
                slots.push(matches!(code, code::NAMED_STRUCT | code::OPAQUE).then(|| table.declare_struct(&name)));
            }
        }
    }
    slots
}

struct Reader<'a> {
    table: &'a TypeTable,
    /// Each type that is known so far.
    slots: Vec<Option<Type>>,
}

impl Reader<'_> {
    fn define(&mut self, number: usize, code: u32, fields: Fields, name: Fields) -> Result<Type> {
        let ty = self.decode(number, code, fields, name)?;
        self.slots[number] = Some(ty);
        Ok(ty)
    }

    fn decode(&self, number: usize, code: u32, mut fields: Fields, name: Fields) -> Result<Type> {
        Ok(match (code, self.slots[number]) {
            (code::VOID, _) => Type::VOID,
            (code::LABEL, _) => Type::LABEL,
            (code::METADATA, _) => Type::METADATA,
            (code::TOKEN, _) => Type::TOKEN,
            (code::HALF, _) => Type::F16,
            (code::BFLOAT, _) => Type::BF16,
            (code::FLOAT, _) => Type::F32,
            (code::DOUBLE, _) => Type::F64,
            (code::X86_FP80, _) => Type::F80,
            (code::FP128, _) => Type::F128,
            (code::PPC_FP128, _) => Type::float(FloatKind::DoubleDouble),
            (code::X86_MMX, _) => Type::vector(Type::I64, 1),
            (code::X86_AMX, _) => self.table.intern(Compound::MatrixTile),
            (code::INTEGER, _) => integer_type(fields.next()?)?,
            (code::POINTER, _) => Type::pointer(address_space(fields.next()?)?),
            (code::TYPED_POINTER, _) => Type::pointer(address_space(fields.0.get(1).copied().unwrap_or(0))?),
            (code::ARRAY, _) => {
                let length = fields.next()?;
                self.table.array(self.part(&mut fields)?, length)
            }
            (code::VECTOR, _) => self.vector(fields)?,
            (code::FUNCTION, _) => {
                let is_variadic = fields.flag();
                let result = self.part(&mut fields)?;
                self.table.function(result, &self.parts(fields)?, is_variadic)
            }
            (code::LITERAL_STRUCT, _) => self.table.intern(Compound::Struct(self.structure(fields)?)),
            (code::NAMED_STRUCT, Some(declared)) => {
                self.table.define_struct(declared, self.structure(fields)?);
                declared
            }
            (code::OPAQUE, Some(declared)) => declared,
            (code::TARGET_EXTENSION, _) => {
                let count = fields.next()?;
                let types = self.parts(fields.take(count)?)?;
                let integers = fields.0.iter().map(|&integer| integer as u32).collect();
                self.table.intern(Compound::TargetExtension { name: name.bytes(), types, integers })
            }
            _ => return Err(unknown("type record", code)),
        })
    }

    fn part(&self, fields: &mut Fields) -> Result<Type> {
        fields.choice(&self.slots, "type")?.ok_or_else(|| malformed("a type is used too early"))
    }

    fn parts(&self, mut fields: Fields) -> Result<Box<[Type]>> {
        (0..fields.len()).map(|_| self.part(&mut fields)).collect()
    }

    fn structure(&self, mut fields: Fields) -> Result<StructType> {
        Ok(StructType { is_packed: fields.flag(), fields: self.parts(fields)? })
    }

    fn vector(&self, mut fields: Fields) -> Result<Type> {
        let lanes = fields.small()?;
        let element = self.part(&mut fields)?;
        let fixed = Type::checked_vector(element, lanes)
            .ok_or_else(|| Error::unsupported(format_args!("the type <{lanes} x {element}>")))?;
        Ok(if fields.flag() { self.table.intern(Compound::ScalableVector { element, lanes }) } else { fixed })
    }
}

pub fn integer_type(bits: u64) -> Result<Type> {
    let is_valid = (1..=Type::MAX_INTEGER_BITS.into()).contains(&bits);
    is_valid.then(|| Type::integer(bits as u32)).ok_or_else(|| malformed("an integer type has an impossible width"))
}

pub fn address_space(field: u64) -> Result<u32> {
    let is_valid = field <= Type::MAX_ADDRESS_SPACE.into();
    is_valid.then_some(field as u32).ok_or_else(|| malformed("an address space is out of range"))
}
