//! Constant blocks, of the module and of functions.
//!
//! Constants without operands are interned as they are read. The others may refer to later ones, so they are kept as
//! drafts and interned afterwards, operands first, with an explicit stack.

use std::sync::Arc;

use cranelift_entity::EntityRef;

use super::codes::{constant as code, inline_asm};
use super::operators;
use super::record::{Fields, look_up, unknown};
use super::stream::{Cursor, malformed};
use super::types::TypeList;
use crate::limits::{Extent, MAX_EXPRESSION_PARTS, MAX_PARTS};
use crate::{
    BlockLabel, Constant, ConstantId, ConstantPool, Error, Expression, Flags, FloatKind, GlobalId, InlineAsm,
    MAX_NESTING, Module, Operation, Result, Type, upgrade,
};

/// An interned constant, with its extent.
#[derive(Clone, Copy)]
pub struct Interned {
    pub id: ConstantId,
    extent: Extent,
}

/// The values that all functions can name: the globals, and after them these constants of the module's pool.
#[derive(Default)]
pub struct ModuleValues {
    global_count: usize,
    constants: Vec<Interned>,
}

impl ModuleValues {
    pub fn read(cursor: Option<Cursor>, types: &TypeList, module: &mut Module) -> Result<ModuleValues> {
        let mut values = ModuleValues { global_count: module.globals.len(), constants: Vec::new() };
        if let Some(cursor) = cursor {
            let mut pool = std::mem::take(&mut module.constants);
            let reader = ConstantReader { module, types, outer: &values, first_id: values.len(), pool: &mut pool };
            values.constants = reader.read(cursor, &mut Vec::new())?;
            module.constants = pool;
        }
        Ok(values)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.global_count + self.constants.len()
    }

    pub fn as_global(&self, id: u64) -> Option<GlobalId> {
        (id < self.global_count as u64).then(|| GlobalId::new(id as usize))
    }

    /// The constant of the module's pool that `id` names, unless it names a global.
    pub fn as_constant(&self, id: u64) -> Result<Interned> {
        look_up(&self.constants, id.wrapping_sub(self.global_count as u64), "constant").copied()
    }

    /// Value `id`, in the module's pool.
    pub fn in_module(&self, module: &mut Module, id: u64) -> Result<ConstantId> {
        match self.as_global(id) {
            Some(global) => {
                Ok(module.constants.intern(module.globals[global].pointer_type(), Constant::Global(global)))
            }
            None => Ok(self.as_constant(id)?.id),
        }
    }

    /// Copies value `id` into another pool.
    pub fn import(&self, module: &Module, id: u64, pool: &mut ConstantPool) -> Result<Interned> {
        if let Some(global) = self.as_global(id) {
            let id = pool.intern(module.globals[global].pointer_type(), Constant::Global(global));
            return Ok(Interned { id, extent: Extent::LEAF });
        }
        let original = self.as_constant(id)?;
        Ok(Interned { id: pool.import(&module.constants, original.id), ..original })
    }
}

/// A constant whose operands are still value ids.
struct Draft {
    ty: Type,
    shape: Shape,
    operands: Vec<u64>,
}

#[derive(Clone, Copy)]
enum Shape {
    Aggregate,
    SignedPointer,
    Expression(Operation, Flags, Option<(i64, i64)>),
}

enum Slot {
    Done(Interned),
    Waiting(Box<Draft>),
    /// Taken out to be interned. Meeting it again means that it contains itself.
    Started,
}

pub struct ConstantReader<'a> {
    pub module: &'a Module,
    pub types: &'a TypeList,
    pub outer: &'a ModuleValues,
    /// The value id of the block's first constant.
    pub first_id: usize,
    pub pool: &'a mut ConstantPool,
}

impl ConstantReader<'_> {
    /// The constants of the block, in order.
    pub fn read(mut self, mut cursor: Cursor, record: &mut Vec<u64>) -> Result<Vec<Interned>> {
        let mut slots = Vec::with_capacity((cursor.remaining() / 12).min(1024));
        let mut ty = Type::I32;
        while let Some(code) = cursor.next_record(record)? {
            let mut fields = Fields(record);
            if code == code::SET_TYPE {
                ty = self.types.next(&mut fields)?;
            } else if let Some(id) = self.leaf(ty, code, fields)? {
                slots.push(Slot::Done(Interned { id, extent: Extent::LEAF }));
            } else {
                slots.push(Slot::Waiting(Box::new(self.draft(ty, code, fields)?)));
            }
        }
        let mut path = Vec::new();
        (0..slots.len()).map(|index| self.resolve(&mut slots, index, &mut path)).collect()
    }

    /// Interns a constant that has no constants for operands. `None` for any other record.
    fn leaf(&mut self, ty: Type, code: u32, mut fields: Fields) -> Result<Option<ConstantId>> {
        let constant = match code {
            code::NULL => Constant::Zero,
            code::UNDEF => Constant::Undef,
            code::POISON => Constant::Poison,
            code::INTEGER if ty.is_integer() => return Ok(Some(self.pool.signed(ty, fields.signed()?))),
            code::INTEGER | code::WIDE_INTEGER | code::FLOAT => return self.number(ty, code, fields).map(Some),
            code::STRING | code::DATA => Constant::Data(self.data(ty, fields.0, 0)?),
            code::C_STRING => Constant::Data(self.data(ty, fields.0, 1)?),
            code::DSO_LOCAL_EQUIVALENT => Constant::DsoLocalEquivalent(self.global(&mut fields)?),
            code::NO_CFI => Constant::NoCfi(self.global(&mut fields)?),
            code::BLOCK_ADDRESS => {
                let (function, label) = block_address(self.outer, fields)?;
                Constant::BlockAddress { function, label }
            }
            code::INLINE_ASM => Constant::InlineAsm(Arc::new(self.inline_asm(fields)?)),
            _ => return Ok(None),
        };
        Ok(Some(self.pool.intern(ty, constant)))
    }

    /// An integer or a float, or a vector that repeats one.
    fn number(&mut self, ty: Type, code: u32, mut fields: Fields) -> Result<ConstantId> {
        let scalar = self.module.types.scalar_of(ty);
        let lane = match (code, scalar.float_kind()) {
            (code::INTEGER, _) if scalar.is_integer() => self.pool.signed(scalar, fields.signed()?),
            (code::WIDE_INTEGER, _) if scalar.is_integer() => self.pool.wide_integer(scalar, &fields.words()),
            (code::FLOAT, Some(kind)) => {
                let (first, second) = (u128::from(fields.next()?), u128::from(fields.next_or_zero()));
                // The first field of an x87 number holds its top 64 bits.
                let bits = if kind == FloatKind::X87 { first << 16 | second & 0xffff } else { second << 64 | first };
                self.pool.intern(scalar, Constant::float(bits & u128::MAX >> (128 - kind.bits())))
            }
            _ => return Err(malformed("a number has the wrong type")),
        };
        Ok(if scalar == ty { lane } else { self.pool.intern(ty, Constant::Splat(lane)) })
    }

    /// The bytes of an array or vector of numbers, of which the last `implied_zeros` are not in the record.
    fn data(&self, ty: Type, elements: &[u64], implied_zeros: usize) -> Result<Arc<[u8]>> {
        let (element, length) = self.module.types.as_array(ty).unwrap_or((ty.element(), ty.lanes().into()));
        let count = elements.len() + implied_zeros;
        if element == ty || element.is_vector() || !matches!(element.bits(), 8 | 16 | 32 | 64) || length != count as u64
        {
            return Err(malformed("constant data has the wrong type"));
        }
        let size = element.bytes() as usize;
        if size == 1 {
            return Ok(elements.iter().map(|&byte| byte as u8).chain(std::iter::repeat_n(0, implied_zeros)).collect());
        }
        let mut bytes = vec![0; count * size];
        for (bytes, element) in bytes.chunks_exact_mut(size).zip(elements) {
            bytes.iter_mut().zip(element.to_le_bytes()).for_each(|(byte, value)| *byte = value);
        }
        Ok(bytes.into())
    }

    fn global(&self, fields: &mut Fields) -> Result<GlobalId> {
        self.outer.as_global(typed_id(fields)?).ok_or_else(|| malformed("a constant names no global"))
    }

    fn inline_asm(&self, mut fields: Fields) -> Result<InlineAsm> {
        let function_type = self.types.next(&mut fields)?;
        let flags = fields.next()?;
        Ok(InlineAsm {
            function_type,
            template: fields.counted_bytes()?,
            constraints: fields.counted_bytes()?,
            has_side_effects: flags & inline_asm::SIDE_EFFECTS != 0,
            aligns_stack: flags & inline_asm::ALIGNS_STACK != 0,
            is_intel_dialect: flags & inline_asm::INTEL_DIALECT != 0,
            can_unwind: flags & inline_asm::CAN_UNWIND != 0,
        })
    }

    fn draft(&self, ty: Type, code: u32, mut fields: Fields) -> Result<Draft> {
        let (shape, operands) = match code {
            code::AGGREGATE => (Shape::Aggregate, fields.0.to_vec()),
            code::SIGNED_POINTER => (Shape::SignedPointer, fields.take(4)?.0.to_vec()),
            code::SIGNED_POINTER_WITH_SYMBOL => (Shape::SignedPointer, fields.take(5)?.0.to_vec()),
            code::GEP
            | code::GEP_BEFORE_FLAGS
            | code::INBOUNDS_GEP
            | code::GEP_WITH_RANGE
            | code::GEP_WITH_RANGE_INDEX => self.gep(code, fields)?,
            _ => {
                let ((operation, flags), operands) = self.expression(ty, code, &mut fields)?;
                (Shape::Expression(operation, flags, None), operands)
            }
        };
        Ok(Draft { ty, shape, operands })
    }

    fn expression(&self, ty: Type, code: u32, fields: &mut Fields) -> Result<((Operation, Flags), Vec<u64>)> {
        let plain = |operation| (operation, Flags::empty());
        Ok(match code {
            code::UNARY => (operators::unary(fields.next()?, 0)?, vec![fields.next()?]),
            code::BINARY => {
                let (operator, operands) = (fields.next()?, fields.take(2)?.0.to_vec());
                let is_float = self.module.types.scalar_of(ty).is_float();
                (operators::binary(operator, is_float, fields.next_or_zero())?, operands)
            }
            code::CAST => (operators::cast(fields.next()?, 0)?, vec![typed_id(fields)?]),
            code::COMPARE => {
                let operands = vec![typed_id(fields)?, fields.next()?];
                (operators::compare(fields.next()?, 0)?, operands)
            }
            code::SELECT => (plain(Operation::Select), fields.take(3)?.0.to_vec()),
            code::EXTRACT_ELEMENT => (plain(Operation::ExtractElement), vec![typed_id(fields)?, typed_id(fields)?]),
            code::INSERT_ELEMENT => {
                (plain(Operation::InsertElement), vec![fields.next()?, fields.next()?, typed_id(fields)?])
            }
            code::SHUFFLE => (plain(Operation::ShuffleVector), fields.take(3)?.0.to_vec()),
            code::RESIZING_SHUFFLE => {
                (plain(Operation::ShuffleVector), vec![typed_id(fields)?, fields.next()?, fields.next()?])
            }
            _ => return Err(unknown("constant record", code)),
        })
    }

    fn gep(&self, code: u32, mut fields: Fields) -> Result<(Shape, Vec<u64>)> {
        let source = self.types.next(&mut fields)?;
        // After the source type come pairs of a type and a value, so a field is left over exactly if there are flags.
        let flags = match code {
            code::INBOUNDS_GEP => 1,
            code::GEP_WITH_RANGE_INDEX => fields.next()? & 1,
            code::GEP_BEFORE_FLAGS if fields.len().is_multiple_of(2) => 0,
            _ => fields.next()?,
        };
        let mut in_range = None;
        if code == code::GEP_WITH_RANGE {
            let bits = fields.next()?;
            in_range = Some(fields.range(bits).map(|(lower, upper)| (lower as i64, upper as i64))?);
        }
        let operands = (0..fields.len().div_ceil(2)).map(|_| typed_id(&mut fields)).collect::<Result<_>>()?;
        Ok((Shape::Expression(Operation::GetElementPtr { source }, operators::gep_flags(flags), in_range), operands))
    }

    /// Interns the constant in slot `root`, after all that it is made of. `path` is scratch space.
    #[inline]
    fn resolve(&mut self, slots: &mut [Slot], root: usize, path: &mut Vec<Frame>) -> Result<Interned> {
        let mut wanted = (self.first_id + root) as u64;
        loop {
            let mut found = self.start(slots, wanted, path)?;
            wanted = loop {
                let Some(frame) = path.last_mut() else { return found.ok_or_else(|| unknown("constant", wanted)) };
                if let Some(operand) = found {
                    frame.operands.push(operand.id);
                    frame.extent = frame.extent.with(operand.extent);
                }
                if let Some(&next) = frame.draft.operands.get(frame.operands.len()) {
                    break next;
                }
                frame.check_extent()?;
                let finished = Interned { id: self.intern(&frame.draft, &frame.operands)?, extent: frame.extent };
                slots[frame.slot] = Slot::Done(finished);
                found = Some(finished);
                path.pop();
            };
        }
    }

    /// Value `id` if it is interned already. Otherwise its draft goes on the path.
    #[inline]
    fn start(&mut self, slots: &mut [Slot], id: u64, path: &mut Vec<Frame>) -> Result<Option<Interned>> {
        let Some(index) = id.checked_sub(self.first_id as u64) else {
            return self.outer.import(self.module, id, self.pool).map(Some);
        };
        if let Slot::Done(interned) = look_up(slots, index, "constant")? {
            return Ok(Some(*interned));
        }
        let Slot::Waiting(draft) = std::mem::replace(&mut slots[index as usize], Slot::Started) else {
            return Err(malformed("a constant contains itself"));
        };
        path.push(Frame {
            slot: index as usize,
            operands: Vec::with_capacity(draft.operands.len()),
            draft,
            extent: Extent::LEAF,
        });
        Ok(None)
    }

    fn intern(&mut self, draft: &Draft, operands: &[ConstantId]) -> Result<ConstantId> {
        let types = &self.module.types;
        let constant = match draft.shape {
            Shape::Aggregate => {
                // Checked here because the pool folds uniform aggregates, and their members are then gone.
                let fits = |(&member, index)| types.member(draft.ty, index) == Some(self.pool.ty(member));
                if types.member_count(draft.ty) != Some(operands.len() as u64) || !operands.iter().zip(0..).all(fits) {
                    return Err(malformed("the members of a constant do not match its type"));
                }
                Constant::Aggregate(operands.into())
            }
            Shape::SignedPointer => Constant::SignedPointer(operands.into()),
            Shape::Expression(operation, flags, in_range) => {
                let expression = Expression { operation, flags, operands: operands.into(), in_range };
                return Ok(upgrade::expression(self.pool, draft.ty, expression));
            }
        };
        Ok(self.pool.intern(draft.ty, constant))
    }
}

/// A draft whose first operands have been interned.
struct Frame {
    slot: usize,
    draft: Box<Draft>,
    operands: Vec<ConstantId>,
    extent: Extent,
}

impl Frame {
    fn check_extent(&self) -> Result<()> {
        let most_parts = if matches!(self.draft.shape, Shape::Aggregate) { MAX_PARTS } else { MAX_EXPRESSION_PARTS };
        if self.extent.depth > MAX_NESTING {
            return Err(Error::unsupported(format_args!("a constant nested more than {MAX_NESTING} deep")));
        }
        if self.extent.parts > most_parts {
            return Err(Error::unsupported(format_args!("a constant of more than {most_parts} parts")));
        }
        Ok(())
    }
}

/// A value id after its type, which the value itself also tells.
fn typed_id(fields: &mut Fields) -> Result<u64> {
    fields.next().and_then(|_| fields.next())
}

/// The function and block of a `blockaddress` record. A block's label is its number in the file.
pub fn block_address(values: &ModuleValues, mut fields: Fields) -> Result<(GlobalId, BlockLabel)> {
    let function = values.as_global(typed_id(&mut fields)?);
    match (function, fields.small()?) {
        (Some(function), block) if block != u32::MAX => Ok((function, BlockLabel::from_u32(block))),
        _ => Err(malformed("a block address names no block")),
    }
}
