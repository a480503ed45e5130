//! The memory images of the module's constants.
//!
//! Recursion here is bounded by the nesting that the readers allow.

use std::ops::Index;

use cranelift_entity::PrimaryMap;
use llc_ir::{BinaryOp, CastOp, Constant, ConstantId, Error, Expression, Module, Operation, Result, Type};
use rustc_hash::FxHashMap;

use crate::section::check_file_size;
use crate::stream::Item;
use crate::{Label, Stream, Value};

bitflags::bitflags! {
    /// What a constant holds somewhere within it.
    #[derive(Clone, Copy, Debug, Default)]
    pub(crate) struct Traits: u8 {
        /// Anything but zeros and undefined values.
        const NONZERO = 1 << 0;
        const LABEL = 1 << 1;
        /// A value that depends on where the program is loaded, as a distance within the program does not.
        const LOAD_ADDRESS = 1 << 2;
        /// A symbol that another shared object may define.
        const PREEMPTIBLE = 1 << 3;
    }
}

pub(crate) struct ConstantTraits(PrimaryMap<ConstantId, Traits>);

impl ConstantTraits {
    pub fn of(module: &Module) -> ConstantTraits {
        const ADDRESS: Traits = Traits::NONZERO.union(Traits::LABEL).union(Traits::LOAD_ADDRESS);
        let constants = &module.constants;
        let mut all: PrimaryMap<ConstantId, Traits> = PrimaryMap::with_capacity(constants.ids().len());
        for id in constants.ids() {
            let operands = constants[id].operands();
            let inherited = operands.iter().fold(Traits::empty(), |traits, &operand| traits | all[operand]);
            let is_local_distance = |expression: &Expression| {
                expression.operation == Operation::Binary(BinaryOp::Sub)
                    && operands.iter().all(|&operand| all[operand].contains(Traits::LABEL))
                    && !inherited.contains(Traits::PREEMPTIBLE)
            };
            let traits = match &constants[id] {
                Constant::Undef | Constant::Poison | Constant::Aggregate(_) | Constant::Splat(_) => inherited,
                Constant::Global(global) | Constant::NoCfi(global) if !module.globals[*global].is_dso_local => {
                    ADDRESS | Traits::PREEMPTIBLE
                }
                Constant::Global(_) | Constant::NoCfi(_) | Constant::DsoLocalEquivalent(_) => ADDRESS,
                Constant::BlockAddress { .. } => ADDRESS,
                Constant::Expression(expression) if is_local_distance(expression) => inherited - Traits::LOAD_ADDRESS,
                _ if constants.is_zero(id) => Traits::empty(),
                _ => inherited | Traits::NONZERO,
            };
            all.push(traits);
        }
        ConstantTraits(all)
    }
}

impl Index<ConstantId> for ConstantTraits {
    type Output = Traits;

    fn index(&self, id: ConstantId) -> &Traits {
        &self.0[id]
    }
}

pub(crate) struct ConstantWriter<'a, 'context> {
    pub stream: &'a mut Stream<'context>,
    module: &'context Module,
    /// Expressions may share operands, so each is evaluated once.
    values: FxHashMap<ConstantId, Value>,
    /// How much has been written, long runs of zeros aside.
    written_bytes: u64,
}

impl<'a, 'context> ConstantWriter<'a, 'context> {
    pub fn new(stream: &'a mut Stream<'context>) -> Self {
        ConstantWriter { module: stream.context().module, stream, values: FxHashMap::default(), written_bytes: 0 }
    }

    /// Writes a constant with the padding that it has as an element of an array.
    pub fn write(&mut self, id: ConstantId) -> Result<()> {
        let size = self.module.checked_size_of(self.module.constants.ty(id));
        let size = size.ok_or_else(|| Error::new("the type has no size, or is too large"))?;
        if self.stream.context().constants[id].contains(Traits::NONZERO) {
            self.written_bytes += size;
            check_file_size(self.written_bytes)?;
        }
        self.write_padded(id, size)
    }

    /// Writes a constant, and zeros up to `size`.
    fn write_padded(&mut self, id: ConstantId, size: u64) -> Result<()> {
        let ty = self.module.constants.ty(id);
        let is_zero = !self.stream.context().constants[id].contains(Traits::NONZERO);
        let is_scalar = ty.as_compound().is_none() && !ty.is_vector();
        let written = if is_zero && !is_scalar { 0 } else { self.write_stored(id, ty)? };
        self.stream.zeros(size - written);
        Ok(())
    }

    /// Writes a constant that may leave out zeros at its end, and returns how many bytes it took.
    fn write_stored(&mut self, id: ConstantId, ty: Type) -> Result<u64> {
        let (module, constants) = (self.module, &self.module.constants);
        let size = module.store_size(ty);
        match &constants[id] {
            Constant::Data(bytes) => {
                let width = module.types.as_array(ty).map_or(1, |(element, _)| element.bytes() as u8);
                self.stream.push(Item::Bytes { bytes, width });
            }
            Constant::Aggregate(lanes) if ty.is_vector() => self.write_lanes(ty, lanes.iter().copied())?,
            &Constant::Splat(lane) => self.write_lanes(ty, std::iter::repeat_n(lane, ty.lanes() as usize))?,
            Constant::Aggregate(members) => {
                let mut start = 0;
                for (&member, next) in members.iter().zip(1..) {
                    let end = if next == members.len() as u64 { size } else { module.field_offset(ty, next) };
                    self.write_padded(member, end - start)?;
                    start = end;
                }
            }
            Constant::Integer(_) | Constant::WideInteger(_) | Constant::Float(_) => {
                return Ok(self.write_words(constants.words(id).unwrap_or_default(), size));
            }
            Constant::Expression(cast) if cast.operation == Operation::Cast(CastOp::BitCast) => {
                self.write_padded(cast.operands[0], size)?;
            }
            Constant::Expression(expression)
                if ty.is_vector() && matches!(expression.operation, Operation::GetElementPtr { .. }) =>
            {
                (0..ty.lanes()).try_for_each(|lane| self.write_address_lane(expression, lane, ty.element()))?;
            }
            _ => return self.evaluate(id).and_then(|value| self.write_scalar(value, ty, size)),
        }
        Ok(size)
    }

    /// Writes at most `size` bytes of a number, and returns how many.
    fn write_words(&mut self, words: &[u64], size: u64) -> u64 {
        let mut written = 0;
        while let Some(word) = words.get(written as usize / 8).filter(|_| written < size) {
            let bytes = 1 << (size - written).min(8).ilog2();
            self.stream.push(Item::Value { bytes, value: Value::number((word >> (written % 8 * 8)) as i64) });
            written += u64::from(bytes);
        }
        written
    }

    /// Lanes have no padding between them, whatever their width.
    fn write_lanes(&mut self, ty: Type, mut lanes: impl Iterator<Item = ConstantId>) -> Result<()> {
        let bits = self.module.layout().bits_of(ty.element());
        if bits.is_multiple_of(8) {
            return lanes.try_for_each(|lane| self.write_padded(lane, bits / 8));
        }
        let size = self.module.store_size(ty);
        let mut packed = vec![0; size.div_ceil(8) as usize];
        for (index, lane) in lanes.enumerate() {
            let words = match &self.module.constants[lane] {
                Constant::Undef | Constant::Poison => continue,
                _ => self.module.constants.words(lane),
            };
            let words = words.ok_or_else(|| Error::unsupported(format_args!("an expression in a constant {ty}")))?;
            for (place, &word) in (index * bits as usize..).step_by(64).zip(words) {
                let shifted = u128::from(word) << (place % 64);
                packed[place / 64..].iter_mut().zip([shifted, shifted >> 64]).for_each(|(to, half)| *to |= half as u64);
            }
        }
        self.write_words(&packed, size);
        Ok(())
    }

    /// One lane of a `getelementptr` that yields a vector.
    fn write_address_lane(&mut self, addresses: &Expression, lane: u32, ty: Type) -> Result<()> {
        let in_lane = |&operand: &ConstantId| match &self.module.constants[operand] {
            Constant::Aggregate(lanes) => lanes[lane as usize],
            &Constant::Splat(each) => each,
            _ => operand,
        };
        let address = Expression { operands: addresses.operands.iter().map(in_lane).collect(), ..addresses.clone() };
        let bits = self.module.layout().bits_of(ty);
        let value = self.evaluate_expression(&address, bits)?;
        let written = self.write_scalar(value, ty, bits / 8)?;
        self.stream.zeros(bits / 8 - written);
        Ok(())
    }

    fn write_scalar(&mut self, value: Value, ty: Type, size: u64) -> Result<u64> {
        if let Some(number) = value.as_number() {
            return Ok(self.write_words(&[number as u64], size));
        }
        let bits = self.module.layout().bits_of(ty).min(64);
        if !matches!(bits, 8 | 16 | 32 | 64) {
            return Err(Error::unsupported(format_args!("an address in a constant {ty}")));
        }
        // Only a distance can go through the procedure linkage table, and only a distance needs a local alias.
        let value = match (value.plus, value.minus) {
            (_, None) => Value { modifier: None, ..value },
            (Some(Label::Global(global)), Some(_)) if value.modifier.is_none() => {
                Value { plus: Some(self.stream.context().direct_label(global)), ..value }
            }
            _ => value,
        };
        self.stream.push(Item::Value { bytes: bits as u8 / 8, value });
        Ok(bits / 8)
    }

    /// The value of an integer or a pointer. A number is extended with zeros.
    pub fn evaluate(&mut self, id: ConstantId) -> Result<Value> {
        let (module, ty) = (self.module, self.module.constants.ty(id));
        Ok(match &module.constants[id] {
            &Constant::Integer(number) => Value::number(number as i64),
            Constant::Zero | Constant::Undef | Constant::Poison => Value::number(0),
            &Constant::DsoLocalEquivalent(global) if !module.globals[global].is_dso_local => {
                Value::from(Label::Global(global)).with_modifier("PLT")
            }
            &(Constant::Global(global) | Constant::NoCfi(global) | Constant::DsoLocalEquivalent(global)) => {
                Label::Global(global).into()
            }
            &Constant::BlockAddress { function, label } => Label::BlockAddress(function, label).into(),
            Constant::Expression(expression) if ty.is_integer() || ty.is_pointer() => {
                if let Some(&known) = self.values.get(&id) {
                    return Ok(known);
                }
                let bits = module.layout().bits_of(ty);
                let mut value = self.evaluate_expression(expression, bits)?;
                if value.as_number().is_some() && bits < 64 {
                    value.offset &= (1 << bits) - 1;
                }
                self.values.insert(id, value);
                value
            }
            Constant::SignedPointer(_) => return Err(Error::unsupported("a 'ptrauth' constant")),
            _ => return Err(Error::unsupported(format_args!("this constant expression of type {ty}"))),
        })
    }

    /// The same, with a number or an offset read as signed.
    fn evaluate_signed(&mut self, id: ConstantId) -> Result<Value> {
        if let Some(number) = self.module.constants.as_signed(id) {
            return Ok(Value::number(number));
        }
        let spare = 64u64.saturating_sub(self.bits_of(id));
        let value = self.evaluate(id)?;
        Ok(Value { offset: value.offset << spare >> spare, ..value })
    }

    fn bits_of(&self, id: ConstantId) -> u64 {
        self.module.layout().bits_of(self.module.constants.ty(id))
    }

    fn evaluate_expression(&mut self, expression: &Expression, bits: u64) -> Result<Value> {
        let value = match (expression.operation, &*expression.operands) {
            (Operation::GetElementPtr { source }, &[pointer, ref indices @ ..]) => {
                let base = self.evaluate(pointer)?;
                self.element_offset(source, indices)?.and_then(|offset| base.checked_add(offset))
            }
            (Operation::Cast(cast), &[operand]) if keeps_low_bits(cast) => {
                if let Some(&[low, ..]) = self.module.constants.words(operand).filter(|_| bits <= 64) {
                    return Ok(Value::number(low as i64));
                }
                let (value, old_bits) = (self.evaluate(operand)?, self.bits_of(operand));
                let is_address = value.minus.is_none() && old_bits == 64;
                Some(value).filter(|_| bits <= old_bits || is_address || value.as_number().is_some())
            }
            (Operation::Binary(operation), &[left, right]) if bits <= 64 => {
                let (left, right) = (self.evaluate_signed(left)?, self.evaluate_signed(right)?);
                match (operation, left.as_number().zip(right.as_number())) {
                    (BinaryOp::Add, _) => left.checked_add(right),
                    (BinaryOp::Sub, _) => left.checked_sub(right),
                    (BinaryOp::Xor, None) if right == Value::number(0) => Some(left),
                    (BinaryOp::Xor, Some((left, right))) => Some(Value::number(left ^ right)),
                    (BinaryOp::Mul, Some((left, right))) => Some(Value::number(left.wrapping_mul(right))),
                    _ => None,
                }
            }
            _ => None,
        };
        let name = expression.operation.opcode().name();
        value.ok_or_else(|| Error::unsupported(format_args!("a constant '{name}' that no relocation can express")))
    }

    /// What the indices of a `getelementptr` add, if a value can express that.
    fn element_offset(&mut self, source: Type, indices: &[ConstantId]) -> Result<Option<Value>> {
        let (module, mut ty, mut sum) = (self.module, source, Value::number(0));
        for (position, &index) in indices.iter().enumerate() {
            let index = self.evaluate_signed(index)?;
            let step = match module.types.as_struct(ty).filter(|_| position > 0) {
                Some(structure) => {
                    let offset = module.field_offset(ty, index.offset as u64);
                    ty = structure.fields[index.offset as usize];
                    Some(Value::number(offset as i64))
                }
                None => {
                    if position > 0 {
                        ty = module.types.as_array(ty).map_or(ty.element(), |(element, _)| element);
                    }
                    match (module.size_of(ty), index.as_number()) {
                        (size, Some(count)) => Some(Value::number(count.wrapping_mul(size as i64))),
                        (size, None) => (size == 1).then_some(index),
                    }
                }
            };
            let Some(next) = step.and_then(|step| sum.checked_add(step)) else { return Ok(None) };
            sum = next;
        }
        Ok(Some(sum))
    }
}

/// Whether a cast only cuts a value or extends it with zeros.
fn keeps_low_bits(cast: CastOp) -> bool {
    use CastOp::{AddrSpaceCast, BitCast, IntToPtr, PtrToAddr, PtrToInt, Trunc, ZExt};
    matches!(cast, Trunc | ZExt | PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast)
}
