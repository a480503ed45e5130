//! Constant blocks, of the module and of functions.
//!
//! A function's block has all the constants that it uses but for the globals, so no pool is searched for those of
//! another. Records may refer to later ones, so a list of constants is its own queue of work.

use cranelift_entity::{EntityRef, SecondaryMap};
use llc_ir::bitcode::codes::{constant as code, inline_asm};
use llc_ir::bitcode::operators;
use llc_ir::{
    BlockLabel, Body, CastOp, Constant, ConstantId, ConstantPool, Error, Expression, FloatKind, GlobalId, InlineAsm,
    Module, Operation, Result, Type,
};
use rustc_hash::FxHashMap;

use crate::stream::{Stream, sign_extended};
use crate::tables::Tables;
use crate::{FirstUses, UNUSED, abbreviations};

/// The place in its function's layout of each block that has a label.
pub struct Labels(FxHashMap<(GlobalId, BlockLabel), u32>);

impl Labels {
    pub fn of(module: &Module, bodies: &[&Body]) -> Labels {
        let mut places = FxHashMap::default();
        // Metadata has pools of its own, but it gets its constants from these.
        if module.constants.has_block_addresses() || bodies.iter().any(|body| body.constants.has_block_addresses()) {
            for body in bodies {
                let place = |(block, place)| Some(((body.function(), body.label(block)?), place));
                places.extend(body.blocks().zip(0..).filter_map(place));
            }
        }
        Labels(places)
    }

    /// `None` if the block is gone.
    pub fn place(&self, function: GlobalId, label: BlockLabel) -> Option<u32> {
        self.0.get(&(function, label)).copied()
    }
}

/// A constant that stands in for something that is gone, and that the pool need not have.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum StandIn {
    /// For a value that a debug record names.
    Poison(Type),
    /// `i32 1`. No branch can use the address of a removed block, so anything but null will do for it.
    One,
}

impl StandIn {
    fn ty(self) -> Type {
        if let StandIn::Poison(ty) = self { ty } else { Type::I32 }
    }
}

/// The constants of one pool that are written. They are numbered in the order of `records`, and the stand-ins last.
pub struct ConstantList {
    records: Vec<ConstantId>,
    /// For each constant that is used, its place in `records`. A global has none, but is marked as used.
    places: SecondaryMap<ConstantId, u32>,
    stand_ins: FirstUses<StandIn>,
}

impl ConstantList {
    pub fn new(pool: &ConstantPool) -> ConstantList {
        let mut places = SecondaryMap::with_default(UNUSED);
        places.resize(pool.ids().len());
        ConstantList { records: Vec::with_capacity(pool.ids().len()), places, stand_ins: FirstUses::default() }
    }

    /// How many value ids the list takes.
    pub fn len(&self) -> u32 {
        (self.records.len() + self.stand_ins.len()) as u32
    }

    pub fn records(&self) -> &[ConstantId] {
        &self.records
    }

    /// Adds a constant. [`ConstantList::complete`] adds what it is made of.
    #[inline]
    pub fn add(&mut self, pool: &ConstantPool, id: ConstantId, types: &mut FirstUses<Type>) {
        if self.places[id] == UNUSED {
            self.places[id] = self.records.len() as u32;
            types.insert(pool.ty(id));
            if !matches!(pool[id], Constant::Global(_)) {
                self.records.push(id);
            }
        }
    }

    pub fn add_stand_in(&mut self, stand_in: StandIn, types: &mut FirstUses<Type>) {
        self.stand_ins.insert(stand_in);
        types.insert(stand_in.ty());
    }

    pub fn complete(&mut self, pool: &ConstantPool, labels: &Labels, types: &mut FirstUses<Type>) {
        let mut next = 0;
        while let Some(&id) = self.records.get(next) {
            next += 1;
            pool[id].operands().iter().for_each(|&operand| self.add(pool, operand, types));
            match pool[id] {
                Constant::InlineAsm(ref asm) => _ = types.insert(asm.function_type),
                Constant::Expression(ref expression) => {
                    if let Operation::GetElementPtr { source } = expression.operation {
                        types.insert(source);
                    }
                }
                Constant::BlockAddress { function, label } if labels.place(function, label).is_none() => {
                    self.add_stand_in(StandIn::One, types);
                }
                _ => {}
            }
        }
    }
}

/// A list with its pool, and with the value id that it starts at.
#[derive(Clone, Copy)]
pub struct Constants<'a> {
    pub list: &'a ConstantList,
    pub pool: &'a ConstantPool,
    pub first_id: u32,
}

impl Constants<'_> {
    /// The value id of a constant, which is [`UNUSED`] unless it is in the list.
    #[inline]
    pub fn id(self, constant: ConstantId) -> u32 {
        match self.pool[constant] {
            Constant::Global(global) => global.as_u32(),
            _ => self.list.places[constant].saturating_add(self.first_id),
        }
    }

    pub fn stand_in_id(self, stand_in: StandIn) -> u32 {
        let place = self.list.stand_ins.get_index_of(&stand_in).expect("the survey has added the stand-in");
        self.first_id + (self.list.records.len() + place) as u32
    }

    /// The value id that follows the list.
    pub fn end_id(self) -> u32 {
        self.first_id + self.list.len()
    }
}

pub fn write_in_module(tables: &Tables, stream: &mut Stream) -> Result<()> {
    write(tables, &[tables.initializers(), tables.wrapped_constants()], stream)
}

/// One block for lists whose ids follow one another.
pub fn write(tables: &Tables, lists: &[Constants], stream: &mut Stream) -> Result<()> {
    if lists.iter().all(|constants| constants.list.len() == 0) {
        return Ok(());
    }
    stream.block(&abbreviations::CONSTANTS, |stream| {
        lists.iter().try_for_each(|&constants| Writer { tables, constants, stream, ty: Type::VOID }.write_all())
    })
}

struct Writer<'a> {
    tables: &'a Tables<'a>,
    constants: Constants<'a>,
    stream: &'a mut Stream,
    /// The type of the next record.
    ty: Type,
}

impl Writer<'_> {
    fn write_all(&mut self) -> Result<()> {
        let Constants { list, pool, .. } = self.constants;
        for &id in &list.records {
            self.set_type(pool.ty(id));
            self.constant(&pool[id])?;
        }
        for &stand_in in &list.stand_ins {
            self.set_type(stand_in.ty());
            self.constant(if stand_in == StandIn::One { &Constant::Integer(1) } else { &Constant::Poison })?;
        }
        Ok(())
    }

    fn set_type(&mut self, ty: Type) {
        if std::mem::replace(&mut self.ty, ty) != ty {
            self.stream.record(code::SET_TYPE, [self.tables.ty(ty)]);
        }
    }

    fn constant(&mut self, constant: &Constant) -> Result<()> {
        let code = match *constant {
            Constant::Zero | Constant::Integer(0) | Constant::Float([0, 0]) => code::NULL,
            Constant::Undef => code::UNDEF,
            Constant::Poison => code::POISON,
            Constant::Integer(value) => self.integer(&[value]),
            Constant::WideInteger(ref words) => self.integer(words),
            Constant::Float(words) => self.float(words),
            Constant::Data(ref bytes) => self.data(bytes),
            Constant::Splat(lane) => return self.splat(lane),
            Constant::Aggregate(ref members) => self.with_operands(code::AGGREGATE, members),
            Constant::SignedPointer(ref operands) if operands.len() == 4 => {
                self.with_operands(code::SIGNED_POINTER, operands)
            }
            Constant::SignedPointer(ref operands) => self.with_operands(code::SIGNED_POINTER_WITH_SYMBOL, operands),
            Constant::BlockAddress { function, label } => self.block_address(function, label),
            Constant::DsoLocalEquivalent(global) => self.with_global(code::DSO_LOCAL_EQUIVALENT, global),
            Constant::NoCfi(global) => self.with_global(code::NO_CFI, global),
            Constant::Expression(ref expression) => self.expression(expression)?,
            Constant::InlineAsm(ref asm) => self.inline_asm(asm),
            _ => return Err(Error::new(format!("bitcode has no form for the constant {constant:?}"))),
        };
        self.stream.end(code);
        Ok(())
    }

    fn scalar_type(&self) -> Type {
        self.tables.module.types.scalar_of(self.ty)
    }

    fn integer(&mut self, words: &[u64]) -> u32 {
        let bits = self.scalar_type().bits();
        if bits <= 64 {
            self.stream.push_signed(sign_extended(words[0], bits));
            return code::INTEGER;
        }
        self.stream.push_words(words);
        code::WIDE_INTEGER
    }

    fn float(&mut self, [low, high]: [u64; 2]) -> u32 {
        match self.scalar_type().float_kind() {
            // The first field of an x87 number holds its top 64 bits.
            Some(FloatKind::X87) => self.stream.extend([high << 48 | low >> 16, low & 0xffff]),
            Some(FloatKind::Quad | FloatKind::DoubleDouble) => self.stream.extend([low, high]),
            _ => self.stream.push(low),
        }
        code::FLOAT
    }

    fn data(&mut self, bytes: &[u8]) -> u32 {
        let element = self.tables.module.types.member(self.ty, 0).unwrap_or(Type::I8);
        if element == Type::I8 {
            self.stream.push_bytes(bytes);
            return code::STRING;
        }
        let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        self.stream.extend(bytes.chunks(element.bytes() as usize).map(number));
        code::DATA
    }

    fn splat(&mut self, lane: ConstantId) -> Result<()> {
        let pool = self.constants.pool;
        // A number with the type of a vector is in all of its lanes.
        if pool.words(lane).is_some() {
            return self.constant(&pool[lane]);
        }
        if !self.ty.is_vector() {
            return Err(Error::unsupported("writing a scalable splat of an address as bitcode"));
        }
        self.stream.record(code::AGGREGATE, std::iter::repeat_n(self.constants.id(lane), self.ty.lanes() as usize));
        Ok(())
    }

    fn with_operands(&mut self, code: u32, operands: &[ConstantId]) -> u32 {
        self.stream.extend(operands.iter().map(|&operand| self.constants.id(operand)));
        code
    }

    fn with_global(&mut self, code: u32, global: GlobalId) -> u32 {
        self.stream.extend([self.tables.ty(self.ty), global.index() as u32]);
        code
    }

    fn block_address(&mut self, function: GlobalId, label: BlockLabel) -> u32 {
        if let Some(place) = self.tables.labels.place(function, label) {
            self.stream.extend([self.tables.ty(self.ty), function.as_u32(), place]);
            return code::BLOCK_ADDRESS;
        }
        self.stream.push(operators::code_of(Operation::Cast(CastOp::IntToPtr)));
        self.stream.extend([self.tables.ty(StandIn::One.ty()), self.constants.stand_in_id(StandIn::One)]);
        code::CAST
    }

    fn inline_asm(&mut self, asm: &InlineAsm) -> u32 {
        self.stream.push(self.tables.ty(asm.function_type));
        self.stream.push(
            (u64::from(asm.has_side_effects) * inline_asm::SIDE_EFFECTS)
                | (u64::from(asm.aligns_stack) * inline_asm::ALIGNS_STACK)
                | (u64::from(asm.is_intel_dialect) * inline_asm::INTEL_DIALECT)
                | (u64::from(asm.can_unwind) * inline_asm::CAN_UNWIND),
        );
        for text in [&asm.template, &asm.constraints] {
            self.stream.push(text.len() as u64);
            self.stream.push_bytes(text);
        }
        code::INLINE_ASM
    }

    /// LLVM 22 still reads the expressions that its text has lost, and turns them into instructions.
    fn expression(&mut self, expression: &Expression) -> Result<u32> {
        let (tables, constants, stream) = (self.tables, self.constants, &mut *self.stream);
        let ty = |operand| u64::from(tables.ty(constants.pool.ty(operand)));
        let id = |operand| u64::from(constants.id(operand));
        let operator = operators::code_of(expression.operation);
        let flags = operators::bits_of(expression.operation, expression.flags);
        let (code, fields): (_, &[u64]) = match (expression.operation, &*expression.operands) {
            (Operation::GetElementPtr { source }, operands) => {
                stream.extend([tables.ty(source).into(), flags]);
                if let Some((start, end)) = expression.in_range {
                    let space = tables.module.types.scalar_of(self.ty).address_space().unwrap_or(0);
                    let bits = tables.module.layout().index_bits(space);
                    stream.push(bits);
                    stream.push_range(bits, [start as u128, end as u128]);
                }
                stream.extend(operands.iter().flat_map(|&operand| [ty(operand), id(operand)]));
                (if expression.in_range.is_some() { code::GEP_WITH_RANGE } else { code::GEP }, &[])
            }
            (Operation::Cast(_), &[value]) => (code::CAST, &[operator, ty(value), id(value)]),
            (Operation::FNeg, &[value]) => (code::UNARY, &[operator, id(value)]),
            (Operation::Binary(_), &[left, right]) => (code::BINARY, &[operator, id(left), id(right), flags]),
            (Operation::ICmp(_) | Operation::FCmp(_), &[left, right]) => {
                (code::COMPARE, &[ty(left), id(left), id(right), operator])
            }
            (Operation::Select, &[condition, first, second]) => (code::SELECT, &[id(condition), id(first), id(second)]),
            (Operation::ExtractElement, &[vector, index]) => {
                (code::EXTRACT_ELEMENT, &[ty(vector), id(vector), ty(index), id(index)])
            }
            (Operation::InsertElement, &[vector, element, index]) => {
                (code::INSERT_ELEMENT, &[id(vector), id(element), ty(index), id(index)])
            }
            (Operation::ShuffleVector, &[first, second, mask]) => {
                (code::RESIZING_SHUFFLE, &[ty(first), id(first), id(second), id(mask)])
            }
            (operation, _) => return Err(Error::new(format!("'{}' cannot be part of a constant", operation.opcode()))),
        };
        stream.extend(fields.iter().copied());
        Ok(code)
    }
}
