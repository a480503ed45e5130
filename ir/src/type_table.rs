//! The compound types of a module.
//!
//! The table only grows, and does so through `&self`, so that workers can make types while others read them. Reading
//! takes no lock. Ids may thus depend on timing: never order anything by them.

use std::sync::{Mutex, OnceLock, PoisonError};

use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::layout::CompoundLayout;
use crate::{CompoundId, Type};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Compound {
    Array {
        element: Type,
        length: u64,
    },
    Struct(StructType),
    /// A named structure without a body.
    Opaque,
    Function(FunctionType),
    ScalableVector {
        element: Type,
        lanes: u32,
    },
    TargetExtension {
        name: Box<[u8]>,
        types: Box<[Type]>,
        integers: Box<[u32]>,
    },
    /// `x86_amx`, which only intrinsics can look into.
    MatrixTile,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StructType {
    pub fields: Box<[Type]>,
    pub is_packed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub result: Type,
    pub parameters: Box<[Type]>,
    pub is_variadic: bool,
}

#[derive(Debug)]
struct Entry {
    /// Unset while a named structure is opaque.
    definition: OnceLock<Compound>,
    name: Option<Box<[u8]>>,
    layout: OnceLock<Option<CompoundLayout>>,
}

#[derive(Debug, Default)]
pub struct TypeTable {
    entries: boxcar::Vec<Entry>,
    interned: Mutex<FxHashMap<Compound, Type>>,
}

impl TypeTable {
    /// The one type that is structurally `compound`.
    pub fn intern(&self, compound: Compound) -> Type {
        let mut interned = self.interned.lock().unwrap_or_else(PoisonError::into_inner);
        *interned.entry(compound).or_insert_with_key(|compound| self.push(compound.clone().into(), None))
    }

    pub fn array(&self, element: Type, length: u64) -> Type {
        self.intern(Compound::Array { element, length })
    }

    /// A literal structure that is not packed.
    pub fn structure(&self, fields: &[Type]) -> Type {
        self.intern(Compound::Struct(StructType { fields: fields.into(), is_packed: false }))
    }

    pub fn function(&self, result: Type, parameters: &[Type], is_variadic: bool) -> Type {
        self.intern(Compound::Function(FunctionType { result, parameters: parameters.into(), is_variadic }))
    }

    /// A new structure that equals no other, opaque until it is defined. An empty name gets a number when printed.
    pub fn declare_struct(&self, name: &[u8]) -> Type {
        self.push(OnceLock::new(), Some(name.into()))
    }

    /// Gives a declared structure its body, and returns false if it has one. Readers then call [`Self::find_cycle`].
    pub fn define_struct(&self, ty: Type, body: StructType) -> bool {
        self.entry(ty).is_some_and(|entry| entry.definition.set(Compound::Struct(body)).is_ok())
    }

    fn push(&self, definition: OnceLock<Compound>, name: Option<Box<[u8]>>) -> Type {
        Type::compound(CompoundId::new(self.entries.push(Entry { definition, name, layout: OnceLock::new() })))
    }

    #[inline]
    fn entry(&self, ty: Type) -> Option<&Entry> {
        Some(&self.entries[ty.as_compound()?.index()])
    }

    /// `None` for a type that is not compound.
    #[inline]
    pub fn get(&self, ty: Type) -> Option<&Compound> {
        Some(self.entry(ty)?.definition.get().unwrap_or(&Compound::Opaque))
    }

    /// The name of a declared structure, which may be empty.
    pub fn name(&self, ty: Type) -> Option<&[u8]> {
        self.entry(ty)?.name.as_deref()
    }

    pub fn iter(&self) -> impl Iterator<Item = Type> + '_ {
        self.entries.iter().map(|(index, _)| Type::compound(CompoundId::new(index)))
    }

    pub fn as_function(&self, ty: Type) -> Option<&FunctionType> {
        if let Compound::Function(function) = self.get(ty)? { Some(function) } else { None }
    }

    pub fn as_struct(&self, ty: Type) -> Option<&StructType> {
        if let Compound::Struct(structure) = self.get(ty)? { Some(structure) } else { None }
    }

    /// The element and length of an array.
    pub fn as_array(&self, ty: Type) -> Option<(Type, u64)> {
        if let Compound::Array { element, length } = *self.get(ty)? { Some((element, length)) } else { None }
    }

    /// The element and least length of a scalable vector.
    pub fn as_scalable_vector(&self, ty: Type) -> Option<(Type, u32)> {
        if let Compound::ScalableVector { element, lanes } = *self.get(ty)? { Some((element, lanes)) } else { None }
    }

    /// Whether `ty` is an array or a structure.
    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self.get(ty), Some(Compound::Array { .. } | Compound::Struct(_) | Compound::Opaque))
    }

    /// [`Type::element`], for scalable vectors too.
    pub fn scalar_of(&self, ty: Type) -> Type {
        self.as_scalable_vector(ty).map_or(ty.element(), |(element, _)| element)
    }

    /// [`Type::with_element`], for scalable vectors too. `None` if there is no such vector.
    pub fn with_scalar(&self, shape: Type, element: Type) -> Option<Type> {
        match self.as_scalable_vector(shape) {
            Some((_, lanes)) => Some(self.intern(Compound::ScalableVector { element, lanes })),
            None if shape.is_vector() => Type::checked_vector(element, shape.lanes()),
            None => Some(element),
        }
    }

    /// The number of members of an array, structure or fixed vector.
    pub fn member_count(&self, ty: Type) -> Option<u64> {
        match self.get(ty) {
            Some(Compound::Array { length, .. }) => Some(*length),
            Some(Compound::Struct(structure)) => Some(structure.fields.len() as u64),
            _ => ty.is_vector().then(|| ty.lanes().into()),
        }
    }

    /// The type of a member of an array, structure or fixed vector, if `index` is in range.
    pub fn member(&self, ty: Type, index: u64) -> Option<Type> {
        match self.get(ty) {
            Some(Compound::Array { element, length }) => (index < *length).then_some(*element),
            Some(Compound::Struct(structure)) => structure.fields.get(usize::try_from(index).ok()?).copied(),
            _ => (ty.is_vector() && index < ty.lanes().into()).then(|| ty.element()),
        }
    }

    /// The type that `extractvalue` reaches by `indices`.
    pub fn member_at(&self, ty: Type, indices: &[u32]) -> Option<Type> {
        indices.iter().try_fold(ty, |ty, &index| if ty.is_vector() { None } else { self.member(ty, index.into()) })
    }

    /// The types that a value of `ty` directly holds.
    pub(crate) fn parts(&self, ty: Type) -> &[Type] {
        match self.get(ty) {
            Some(Compound::Array { element, .. }) => std::slice::from_ref(element),
            Some(Compound::Struct(structure)) => &structure.fields,
            _ => &[],
        }
    }

    /// A type that contains itself, if there is one.
    pub fn find_cycle(&self) -> Option<Type> {
        let mut finished = FxHashSet::default();
        let mut entered = FxHashSet::default();
        let mut path = Vec::new();
        for root in self.iter().filter(|&ty| self.name(ty).is_some()) {
            if entered.insert(root) {
                path.push((root, self.parts(root).iter()));
            }
            while let Some((ty, parts)) = path.last_mut() {
                match parts.find(|part| part.as_compound().is_some() && !finished.contains(*part)) {
                    Some(&part) if entered.insert(part) => path.push((part, self.parts(part).iter())),
                    Some(&part) => return Some(part),
                    None => {
                        finished.insert(*ty);
                        path.pop();
                    }
                }
            }
        }
        None
    }

    #[inline]
    pub(crate) fn cached_layout(&self, id: CompoundId) -> &OnceLock<Option<CompoundLayout>> {
        &self.entries[id.index()].layout
    }

    pub(crate) fn forget_layouts(&mut self) {
        for index in 0..self.entries.count() {
            if let Some(entry) = self.entries.get_mut(index) {
                entry.layout.take();
            }
        }
    }
}
