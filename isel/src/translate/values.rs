//! The registers that stand for each IR value.

use llc_ir::{Compound, Error, IndexList, Module, Result, Value};
use llc_machine_ir::{Leaf, Type, VReg};
use smallvec::SmallVec;

use super::Translator;
use crate::call::Values;

#[derive(Clone, Copy, Default)]
pub(super) enum Lowered {
    #[default]
    NotYet,
    One(VReg),
    /// A range of [`Translator::members`].
    Many {
        start: u32,
        count: u32,
    },
}

/// The scalars and vectors that a type is made of, each with its offset in memory.
pub(super) type Fields = SmallVec<[(Type, u64); 4]>;

/// An aggregate takes a register for each field.
const MAX_FIELDS: u64 = 1 << 16;

pub(super) fn fields(module: &Module, ty: Type) -> Result<Fields> {
    let mut fields = Fields::new();
    if ty.as_compound().is_some() && field_count(module, ty) > MAX_FIELDS {
        return Err(Error::unsupported(format_args!("a value with more than {MAX_FIELDS} fields")));
    }
    collect_fields(module, ty, 0, &mut fields)?;
    Ok(fields)
}

fn collect_fields(module: &Module, ty: Type, offset: u64, fields: &mut Fields) -> Result<()> {
    match module.types.get(ty) {
        None if ty == Type::VOID => {}
        Some(Compound::Array { .. } | Compound::Struct(_)) if module.size_of(ty) == 0 => {}
        Some(&Compound::Array { element, length }) => {
            for index in 0..length {
                collect_fields(module, element, offset + index * module.size_of(element), fields)?;
            }
        }
        Some(Compound::Struct(structure)) => {
            for (&field, field_offset) in structure.fields.iter().zip(module.field_offsets(ty)) {
                collect_fields(module, field, offset + field_offset, fields)?;
            }
        }
        _ => fields.push((machine_type(module, ty)?, offset)),
    }
    Ok(())
}

/// Stops counting soon after [`MAX_FIELDS`].
fn field_count(module: &Module, ty: Type) -> u64 {
    match module.types.get(ty) {
        Some(Compound::Array { .. } | Compound::Struct(_)) if module.size_of(ty) == 0 => 0,
        Some(&Compound::Array { element, length }) => field_count(module, element).saturating_mul(length),
        Some(Compound::Struct(structure)) => {
            let add =
                |count: u64, &field| (count <= MAX_FIELDS).then(|| count.saturating_add(field_count(module, field)));
            structure.fields.iter().try_fold(0, add).unwrap_or(u64::MAX)
        }
        _ => 1,
    }
}

/// The type of the register for a value that is no aggregate.
#[inline]
pub(super) fn machine_type(module: &Module, ty: Type) -> Result<Type> {
    match ty.address_space() {
        _ if ty == Type::PTR => Ok(Type::I64),
        None if ty.bits() != 0 => Ok(ty),
        Some(space) if module.layout().pointer_bits(space) == 64 => Ok(ty.with_element(Type::I64)),
        _ if module.types.as_scalable_vector(ty).is_some() => Err(Error::unsupported("a scalable vector")),
        _ => Err(Error::unsupported(format_args!("a value of type '{}'", llc_ir::print::type_name(module, ty)))),
    }
}

impl Translator<'_> {
    pub(super) fn fields(&self, ty: Type) -> Result<Fields> {
        fields(self.module, ty)
    }

    #[inline]
    pub(super) fn type_of(&self, value: Value) -> Result<Type> {
        machine_type(self.module, self.body.ty(value))
    }

    #[inline]
    pub(super) fn define(&mut self, value: Value, register: VReg) {
        self.values[value] = Lowered::One(register);
    }

    pub(super) fn define_all(&mut self, value: Value, registers: &[VReg]) {
        self.values[value] = if let [only] = *registers {
            Lowered::One(only)
        } else {
            let start = self.members.len() as u32;
            self.members.extend_from_slice(registers);
            Lowered::Many { start, count: registers.len() as u32 }
        };
    }

    /// The registers of any value, for an instruction that only moves them.
    pub(super) fn all(&mut self, value: Value) -> Result<Values> {
        Ok(match self.values[value] {
            Lowered::One(register) => Values::from_slice(&[register]),
            Lowered::Many { start, count } => Values::from_slice(&self.members[start as usize..][..count as usize]),
            Lowered::NotYet => {
                let registers =
                    self.constant(self.body.constant_id(value).expect("a definition dominates its uses"))?;
                self.define_all(value, &registers);
                registers
            }
        })
    }

    /// The register of a value that is no aggregate. An undefined scalar becomes zero, because an expansion that reads
    /// its operand twice must see the same number.
    #[inline]
    pub(super) fn one(&mut self, value: Value) -> Result<VReg> {
        let register = match self.values[value] {
            Lowered::One(register) => register,
            _ => match self.all(value)?[..] {
                [only] => only,
                // The verifier does not know the signatures of a target's intrinsics.
                _ => return Err(Error::unsupported("an aggregate as an operand of this instruction")),
            },
        };
        let ty = self.builder.ty(register);
        let is_undefined = self.builder.function.leaf(register) == Some(Leaf::Undefined);
        Ok(if is_undefined && !ty.is_vector() { self.builder.constant(ty, 0) } else { register })
    }

    #[inline]
    pub(super) fn operand(&mut self, instruction: Value, index: usize) -> Result<VReg> {
        self.one(self.body.operand(instruction, index))
    }

    #[inline]
    pub(super) fn each(&mut self, values: &[Value]) -> Result<Values> {
        let mut registers = Values::new();
        for &value in values {
            registers.push(self.one(value)?);
        }
        Ok(registers)
    }

    /// The index, among the fields of `ty`, of the first that `indices` selects.
    fn first_field(&self, mut ty: Type, indices: IndexList) -> usize {
        let (module, mut first) = (self.module, 0);
        for &index in self.body.indices(indices) {
            let member = module.types.member(ty, index.into()).expect("the index is in range");
            first += match module.types.as_struct(ty) {
                Some(structure) => structure.fields[..index as usize].iter().map(|&it| field_count(module, it)).sum(),
                None => field_count(module, member) * u64::from(index),
            };
            ty = member;
        }
        first as usize
    }

    pub(super) fn extract_member(&mut self, instruction: Value, indices: IndexList) -> Result<()> {
        let aggregate = self.body.operand(instruction, 0);
        let registers = self.all(aggregate)?;
        let first = self.first_field(self.body.ty(aggregate), indices);
        let count = field_count(self.module, self.body.ty(instruction)) as usize;
        self.define_all(instruction, &registers[first..][..count]);
        Ok(())
    }

    pub(super) fn insert_member(&mut self, instruction: Value, indices: IndexList) -> Result<()> {
        let mut registers = self.all(self.body.operand(instruction, 0))?;
        let member = self.all(self.body.operand(instruction, 1))?;
        let first = self.first_field(self.body.ty(instruction), indices);
        registers[first..][..member.len()].copy_from_slice(&member);
        self.define_all(instruction, &registers);
        Ok(())
    }
}
