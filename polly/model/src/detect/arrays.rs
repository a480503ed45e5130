//! Recovers arrays of several dimensions from flat addresses.
//!
//! The factors of the iterators in all addresses with one base are the candidates for the strides of its dimensions,
//! and dividing an address by those gives its subscripts. Any guess is correct, since the run-time check makes sure
//! that the subscripts stay within their rows; a bad one only makes that check fail.

use cranelift_entity::PrimaryMap;
use llc_ir::{Align, AttributeKind, Type, Value};
use llc_opt_core::address::Base;
use rustc_hash::FxHashMap;

use super::forms::{Form, Reader};
use super::formula::Sum;
use super::polynomial::{Atom, Polynomial};
use super::region::{Role, role};
use crate::{Access, Array, ArrayId, Refusal, Storage};

/// A smaller factor is taken for a step within a row.
const MIN_ROW_LENGTH: i64 = 8;

#[derive(Default)]
pub(crate) struct Memory {
    pub arrays: PrimaryMap<ArrayId, Array>,
    /// By the instruction. A `memcpy` has its destination and then its source.
    pub accesses: FxHashMap<Value, Vec<Access>>,
    /// For `memset` and `memcpy`, which count as loops over so many elements.
    pub lengths: FxHashMap<Value, Sum>,
}

struct Address {
    instruction: Value,
    pointer: Value,
    base: Base,
    is_in_bounds: bool,
    offset: Polynomial,
    /// `None` for `memset` and `memcpy`.
    ty: Option<Type>,
    align: Align,
}

impl Reader<'_, '_> {
    pub fn memory(&mut self) -> Result<Memory, Refusal> {
        let (mut addresses, mut memory) = (self.addresses()?, Memory::default());
        addresses.retain(|address| self.found.preloads.iter().all(|preload| preload.load != address.instruction));
        let sizes: Vec<u64> = addresses.iter().map(|address| self.element_bytes(address, &addresses)).collect();
        for (address, &bytes) in addresses.iter_mut().zip(&sizes) {
            let not_whole = || Refusal::at(address.instruction, "an access does not take a whole element of its array");
            address.offset = self.in_elements(address, bytes, &mut memory).ok_or_else(not_whole)?;
        }

        let mut shapes: Vec<(Base, Vec<Polynomial>, ArrayId)> = Vec::new();
        for (address, &bytes) in addresses.iter().zip(&sizes) {
            let not_affine = || Refusal::at(address.instruction, "an address is not affine");
            let place = shapes.iter().position(|shape| shape.0 == address.base).unwrap_or(shapes.len());
            if place == shapes.len() {
                let alike: Vec<&Address> = addresses.iter().filter(|other| other.base == address.base).collect();
                let strides = strides(&alike);
                let array = self.array(&alike, &strides, bytes).ok_or_else(not_affine)?;
                shapes.push((address.base, strides, memory.arrays.push(array)));
            }
            let (_, strides, array) = &shapes[place];
            let siblings = memory.accesses.entry(address.instruction).or_default();
            let ty = address.ty.unwrap_or(Type::integer(8 * bytes as u32));
            if memory.arrays[*array].element_bytes != bytes || siblings.iter().any(|sibling| sibling.ty != ty) {
                return Err(Refusal::at(address.instruction, "an array is accessed with elements of several sizes"));
            }
            let subscripts = self.subscripts(&address.offset, strides).ok_or_else(not_affine)?;
            let align = if address.ty.is_some() { address.align } else { address.align.at_offset(bytes as i64) };
            siblings.push(Access {
                array: *array,
                subscripts,
                ty,
                align,
                origin: address.ty.map(|_| address.instruction),
            });
        }
        Ok(memory)
    }

    fn addresses(&mut self) -> Result<Vec<Address>, Refusal> {
        let (view, mut addresses) = (self.view, Vec::new());
        for instruction in self.region.instructions(view) {
            let argument = |index| {
                let align = view.argument_attributes(instruction, index)[0].integer(AttributeKind::Align);
                (view.arguments_of(instruction)[index], None, align.and_then(Align::from_bytes).unwrap_or(Align::ONE))
            };
            let pointers =
                match (role(view, instruction), view.accessed(instruction), view.operation(instruction).access()) {
                    (Ok(Role::Fill), ..) => vec![argument(0)],
                    (Ok(Role::Copy), ..) => vec![argument(0), argument(1)],
                    (_, Some((pointer, ty)), Some(access)) => vec![(pointer, Some(ty), access.align)],
                    _ => continue,
                };
            for (pointer, ty, align) in pointers {
                let Some(Form { polynomial: offset, base: Some((base, is_in_bounds)), .. }) =
                    self.form(pointer, view.block(instruction))
                else {
                    return Err(Refusal::at(instruction, "an address is not affine"));
                };
                addresses.push(Address { instruction, pointer, base, is_in_bounds, offset, ty, align });
            }
        }
        Ok(addresses)
    }

    /// `memset` and `memcpy` take the size from the loads and stores of their arrays.
    fn element_bytes(&self, address: &Address, all: &[Address]) -> u64 {
        let bases = || all.iter().filter(|other| other.instruction == address.instruction).map(|other| other.base);
        let of_others = || all.iter().filter(|other| bases().any(|base| base == other.base)).find_map(|other| other.ty);
        address.ty.or_else(of_others).map_or(address.align.bytes().min(8), |ty| self.view.module.size_of(ty))
    }

    fn in_elements(&mut self, address: &Address, bytes: u64, memory: &mut Memory) -> Option<Polynomial> {
        let (size, block) = (Polynomial::from(bytes as i64), self.view.block(address.instruction));
        let offset = address.offset.divide_exactly(&size)?;
        if address.ty.is_some() {
            return Some(offset);
        }
        let length = self.unsigned(self.view.arguments_of(address.instruction)[2], block).filter(|_| bytes <= 8)?;
        memory.lengths.insert(address.instruction, self.sum(&length.polynomial.divide_exactly(&size)?)?);
        offset.plus(1, &Atom::Iterator(self.depth(block)).into())
    }

    fn array(&mut self, addresses: &[&Address], strides: &[Polynomial], element_bytes: u64) -> Option<Array> {
        let lengths = strides.windows(2).map(|pair| self.affine(&pair[0].divide_exactly(&pair[1])?));
        let (row_lengths, base) = (lengths.collect::<Option<_>>()?, addresses[0].base);
        let is_in_bounds = addresses.iter().all(|address| address.is_in_bounds);
        Some(Array {
            storage: Storage::Memory { base, sample: addresses[0].pointer, row_lengths, is_in_bounds },
            element_bytes,
        })
    }

    fn subscripts(&mut self, offset: &Polynomial, strides: &[Polynomial]) -> Option<Vec<crate::Affine>> {
        let mut rest = offset.clone();
        let subscript = |stride| {
            let quotient;
            (quotient, rest) = rest.divide(stride)?;
            self.affine(&quotient)
        };
        strides.iter().map(subscript).collect()
    }
}

/// Outermost first. Each is a multiple of the next, and the last is 1.
fn strides(addresses: &[&Address]) -> Vec<Polynomial> {
    let mut candidates = Vec::new();
    for Address { offset, .. } in addresses {
        let mut atoms: Vec<Atom> = offset.terms().iter().flat_map(|term| term.0.iter().copied()).collect();
        atoms.sort_unstable();
        atoms.dedup();
        // A parameter with a large factor chooses a row, as the counter of a loop around the region does.
        let is_stride = |atom, factor: &Polynomial| match atom {
            Atom::Parameter(_) => factor.degree() == 0,
            _ => factor.terms().iter().flat_map(|term| &term.0).all(|it| matches!(it, Atom::Parameter(_))),
        };
        let factors = atoms.into_iter().filter_map(|atom| offset.cofactor(&[atom]).filter(|it| is_stride(atom, it)));
        candidates.extend(factors.filter_map(|factor| factor.times(&factor.leading().signum().into())));
    }
    let size = |stride: &Polynomial| (stride.degree(), stride.leading());
    let mut strides = vec![Polynomial::from(1)];
    loop {
        let is_row = |length: Polynomial| length.degree() > 0 || length.leading() >= MIN_ROW_LENGTH;
        candidates.retain(|candidate| candidate.divide_exactly(&strides[0]).is_some_and(is_row));
        let Some((degree, least)) = candidates.iter().map(size).min() else { return strides };
        // A diagonal has a stride of one more or less than a row, and is the rarer.
        let near = candidates.iter().filter(|it| it.degree() == degree && it.leading() - least <= least / 2);
        let votes = |stride| candidates.iter().filter(|other| *other == stride).count();
        let best = near.min_by_key(|&it| (std::cmp::Reverse(votes(it)), it.terms().len(), it.leading()));
        strides.insert(0, best.expect("the least is among them").clone());
    }
}
