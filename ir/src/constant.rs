//! Interned constants.
//!
//! The module has a pool for initializers and every body has its own, so passes add constants without a lock. A pool
//! keeps one form of each constant, so that equal constants have equal ids. Readers refuse constants that nest deeper
//! than [`MAX_NESTING`](crate::MAX_NESTING).

use std::sync::Arc;

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

use crate::{Flags, GlobalId, GlobalNumbers, Intrinsic, Metadata, Operation, Type};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConstantId(u32);
entity_impl!(ConstantId, "constant");

/// Names a block whose address is taken. It is unique in its function, and stays with the block through edits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockLabel(u32);
entity_impl!(BlockLabel, "label");

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// A scalar integer of any width whose value, read as unsigned, is below 2^64.
    Integer(u64),
    /// Any other scalar integer: its words, lowest first, up to the last that is not zero.
    WideInteger(Arc<[u64]>),
    /// The bits of a scalar float, low word first: see [`Constant::float`].
    Float([u64; 2]),
    /// `null`, `zeroinitializer` or `none`. Never a scalar integer or float.
    Zero,
    Undef,
    Poison,
    Global(GlobalId),
    /// The members of an array, structure or vector.
    Aggregate(Arc<[ConstantId]>),
    /// An array of 8- to 64-bit integers or floats, as little-endian bytes. Never a vector.
    Data(Arc<[u8]>),
    /// A vector whose lanes are all the same.
    Splat(ConstantId),
    BlockAddress {
        function: GlobalId,
        label: BlockLabel,
    },
    DsoLocalEquivalent(GlobalId),
    NoCfi(GlobalId),
    /// `ptrauth`: pointer, key, discriminator, address discriminator, and perhaps a deactivation symbol.
    SignedPointer(Arc<[ConstantId]>),
    Expression(Arc<Expression>),
    InlineAsm(Arc<InlineAsm>),
    /// An argument of type `metadata`.
    Metadata(Metadata),
    /// The address of a symbol that a pass needs and the module may not declare, such as `memcpy`.
    External(&'static str),
    /// A callee that a pass made. The call site's type stands for the name's suffixes.
    Intrinsic(Intrinsic),
    /// The address of read-only memory that holds this constant. The optimizer, whose workers cannot add globals, makes
    /// these, and turns them into variables at its end.
    Literal(ConstantId),
}

impl Constant {
    pub const fn float(bits: u128) -> Constant {
        Constant::Float([bits as u64, (bits >> 64) as u64])
    }

    /// The constants that this one is made of.
    pub fn operands(&self) -> &[ConstantId] {
        match self {
            Constant::Aggregate(operands) | Constant::SignedPointer(operands) => operands,
            Constant::Splat(part) | Constant::Literal(part) => std::slice::from_ref(part),
            Constant::Expression(expression) => &expression.operands,
            _ => &[],
        }
    }

    /// The global that this names itself, and not through an operand.
    pub fn global(&self) -> Option<GlobalId> {
        match *self {
            Constant::Global(global) | Constant::DsoLocalEquivalent(global) | Constant::NoCfi(global) => Some(global),
            Constant::BlockAddress { function, .. } => Some(function),
            _ => None,
        }
    }

    fn with_operands(&self, operands: Vec<ConstantId>) -> Constant {
        match self {
            Constant::Aggregate(_) => Constant::Aggregate(operands.into()),
            Constant::SignedPointer(_) => Constant::SignedPointer(operands.into()),
            Constant::Splat(_) => Constant::Splat(operands[0]),
            Constant::Literal(_) => Constant::Literal(operands[0]),
            Constant::Expression(expression) => {
                Constant::Expression(Arc::new(Expression { operands: operands.into(), ..**expression }))
            }
            _ => self.clone(),
        }
    }
}

/// An operation on constants, which takes the same operands as the instruction.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expression {
    pub operation: Operation,
    pub flags: Flags,
    pub operands: Box<[ConstantId]>,
    /// The `inrange` of a `getelementptr`.
    pub in_range: Option<(i64, i64)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    pub function_type: Type,
    pub template: Box<[u8]>,
    pub constraints: Box<[u8]>,
    pub has_side_effects: bool,
    pub aligns_stack: bool,
    pub is_intel_dialect: bool,
    pub can_unwind: bool,
}

#[derive(Clone, Debug, Default)]
pub struct ConstantPool {
    entries: PrimaryMap<ConstantId, (Type, Constant)>,
    interned: FxHashMap<(Type, Constant), ConstantId>,
    has_block_addresses: bool,
}

impl std::ops::Index<ConstantId> for ConstantPool {
    type Output = Constant;

    #[inline]
    fn index(&self, id: ConstantId) -> &Constant {
        &self.entries[id].1
    }
}

impl ConstantPool {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.interned.clear();
        self.has_block_addresses = false;
    }

    pub fn has_block_addresses(&self) -> bool {
        self.has_block_addresses
    }

    /// Every constant, each after those that it is made of.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = ConstantId> + ExactSizeIterator + use<> {
        self.entries.keys()
    }

    #[inline]
    pub fn ty(&self, id: ConstantId) -> Type {
        self.entries[id].0
    }

    /// The id of `constant`, which is in its one form, if the pool has it.
    pub fn find(&self, ty: Type, constant: Constant) -> Option<ConstantId> {
        self.interned.get(&(ty, constant)).copied()
    }

    pub(crate) fn has_global(&self, ty: Type, global: GlobalId) -> bool {
        self.interned.contains_key(&(ty, Constant::Global(global)))
    }

    /// Adds `constant` in its one form: integers are cut to their width, an integer or float of vector type becomes a
    /// splat, and uniform aggregates become `Zero`, `Undef`, `Poison` or `Splat`.
    pub fn intern(&mut self, ty: Type, constant: Constant) -> ConstantId {
        let constant = self.canonical(ty, constant);
        self.has_block_addresses |= matches!(constant, Constant::BlockAddress { .. });
        *self.interned.entry((ty, constant)).or_insert_with_key(|key| self.entries.push(key.clone()))
    }

    fn canonical(&mut self, ty: Type, constant: Constant) -> Constant {
        match constant {
            Constant::Integer(_) | Constant::WideInteger(_) | Constant::Float(_) if ty.is_vector() => {
                let lane = self.intern(ty.element(), constant);
                self.uniform(lane).unwrap_or(Constant::Splat(lane))
            }
            Constant::Integer(value) if ty.bits() < 64 => Constant::Integer(value & ((1 << ty.bits()) - 1)),
            Constant::WideInteger(words) => trimmed_integer(ty.bits(), words.to_vec()),
            Constant::Zero if ty.is_integer() => Constant::Integer(0),
            Constant::Zero if ty.is_float() => Constant::float(0),
            Constant::Splat(lane) => self.uniform(lane).unwrap_or(constant),
            Constant::Data(ref bytes) if bytes.iter().all(|&byte| byte == 0) => Constant::Zero,
            Constant::Data(ref bytes) if ty.is_vector() => {
                let lanes = bytes.chunks(ty.element().bytes().max(1) as usize);
                let lanes = lanes.map(|lane| self.scalar_from_bytes(ty.element(), lane)).collect();
                self.canonical(ty, Constant::Aggregate(lanes))
            }
            Constant::Aggregate(ref members) => {
                let Some(&first) = members.first() else { return Constant::Zero };
                match self.uniform(first) {
                    Some(form) if members.iter().all(|&member| self.uniform(member).as_ref() == Some(&form)) => form,
                    _ if ty.is_vector() && members.iter().all(|&lane| lane == first) => Constant::Splat(first),
                    _ => constant,
                }
            }
            _ => constant,
        }
    }

    /// What an aggregate of nothing but `member` is, if it has a form of its own.
    fn uniform(&self, member: ConstantId) -> Option<Constant> {
        match self[member] {
            Constant::Undef => Some(Constant::Undef),
            Constant::Poison => Some(Constant::Poison),
            _ => self.is_zero(member).then_some(Constant::Zero),
        }
    }

    fn scalar_from_bytes(&mut self, ty: Type, bytes: &[u8]) -> ConstantId {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        self.intern(ty, if ty.is_float() { Constant::float(bits.into()) } else { Constant::Integer(bits) })
    }

    /// An integer, or a splat of it, cut or zero-extended to the width of `ty`.
    pub fn integer(&mut self, ty: Type, value: u64) -> ConstantId {
        self.intern(ty, Constant::Integer(value))
    }

    /// An integer, or a splat of it, cut or sign-extended to the width of `ty`.
    pub fn signed(&mut self, ty: Type, value: i64) -> ConstantId {
        if value >= 0 || ty.element_bits() <= 64 {
            return self.integer(ty, value as u64);
        }
        let mut words = vec![u64::MAX; ty.element_bits().div_ceil(64) as usize];
        words[0] = value as u64;
        self.wide_integer(ty, &words)
    }

    /// An integer, or a splat of it, from its words, lowest first.
    pub fn wide_integer(&mut self, ty: Type, words: &[u64]) -> ConstantId {
        self.intern(ty, Constant::WideInteger(words.into()))
    }

    /// Whether every bit is zero.
    pub fn is_zero(&self, id: ConstantId) -> bool {
        matches!(self[id], Constant::Zero | Constant::Integer(0) | Constant::Float([0, 0]))
    }

    /// A scalar integer read as unsigned, if it fits.
    #[inline]
    pub fn as_integer(&self, id: ConstantId) -> Option<u64> {
        if let Constant::Integer(value) = self[id] { Some(value) } else { None }
    }

    /// A scalar integer read as signed, if it fits.
    #[inline]
    pub fn as_signed(&self, id: ConstantId) -> Option<i64> {
        let bits = self.ty(id).bits();
        match &self[id] {
            &Constant::Integer(value) if bits <= 64 => Some((value as i64) << (64 - bits) >> (64 - bits)),
            &Constant::Integer(value) => i64::try_from(value).ok(),
            Constant::WideInteger(words) => {
                let high_ones: u32 = words[1..].iter().map(|word| word.count_ones()).sum();
                (high_ones == bits - 64 && (words[0] as i64) < 0).then_some(words[0] as i64)
            }
            _ => None,
        }
    }

    /// The bits of a scalar integer or float, lowest word first. Missing high words are zero.
    pub fn words(&self, id: ConstantId) -> Option<&[u64]> {
        match &self[id] {
            Constant::Integer(value) => Some(std::slice::from_ref(value)),
            Constant::WideInteger(words) => Some(words),
            Constant::Float(words) => Some(words),
            _ => None,
        }
    }

    /// The bits of a scalar integer or float, if they fit.
    pub fn as_bits(&self, id: ConstantId) -> Option<u128> {
        match *self.words(id)? {
            [low] => Some(low.into()),
            [low, high] => Some(u128::from(high) << 64 | u128::from(low)),
            _ => None,
        }
    }

    /// The bits of one lane of a vector, or of a scalar. `None` if it is undefined or no number.
    pub fn lane_bits(&self, id: ConstantId, lane: u32) -> Option<u128> {
        match &self[id] {
            Constant::Zero => Some(0),
            Constant::Splat(lane) => self.as_bits(*lane),
            Constant::Aggregate(lanes) => self.as_bits(*lanes.get(lane as usize)?),
            _ => self.as_bits(id),
        }
    }

    /// Member `index`, of type `ty`, of an array, structure or vector. `None` if the constant is an expression.
    pub fn member(&mut self, id: ConstantId, index: u64, ty: Type) -> Option<ConstantId> {
        let index = usize::try_from(index).ok()?;
        match self[id].clone() {
            Constant::Aggregate(members) => members.get(index).copied(),
            Constant::Splat(lane) => Some(lane),
            Constant::Data(bytes) => Some(self.scalar_from_bytes(ty, bytes.chunks(ty.bytes() as usize).nth(index)?)),
            uniform @ (Constant::Zero | Constant::Undef | Constant::Poison) => Some(self.intern(ty, uniform)),
            _ => None,
        }
    }

    /// Tells what each constant becomes if those that `replacement` chooses are replaced, also inside others.
    pub fn substitute(
        &mut self,
        mut replacement: impl FnMut(&mut ConstantPool, ConstantId) -> Option<Constant>,
    ) -> PrimaryMap<ConstantId, ConstantId> {
        let mut results = PrimaryMap::new();
        for id in self.ids() {
            let changed = replacement(self, id).or_else(|| {
                let parts = self[id].operands().iter().map(|&part| results[part]);
                (!parts.clone().eq(self[id].operands().iter().copied()))
                    .then(|| self[id].with_operands(parts.collect()))
            });
            results.push(changed.map_or(id, |constant| self.intern(self.ty(id), constant)));
        }
        results
    }

    /// Changes constants under their ids. Those that stay in use must stay distinct.
    pub(crate) fn rewrite(&mut self, mut change: impl FnMut(&Constant) -> Option<Constant>) {
        let mut changed = Vec::new();
        for (id, entry) in self.entries.iter_mut() {
            if let Some(constant) = change(&entry.1).filter(|constant| *constant != entry.1) {
                self.interned.remove(entry);
                entry.1 = constant;
                changed.push(id);
            }
        }
        for id in changed {
            self.interned.entry(self.entries[id].clone()).or_insert(id);
        }
    }

    /// Follows [`Module::retain_globals`](crate::Module::retain_globals). What names a lost global becomes `lost`.
    pub(crate) fn renumber_globals(&mut self, numbers: &GlobalNumbers, lost: &Constant) {
        self.rewrite(|constant| {
            let Some(global) = numbers[constant.global()?].expand() else { return Some(lost.clone()) };
            Some(match *constant {
                Constant::BlockAddress { label, .. } => Constant::BlockAddress { function: global, label },
                Constant::DsoLocalEquivalent(_) => Constant::DsoLocalEquivalent(global),
                Constant::NoCfi(_) => Constant::NoCfi(global),
                _ => Constant::Global(global),
            })
        });
    }

    /// Copies a constant of another pool, with all that it is made of.
    pub fn import(&mut self, source: &ConstantPool, root: ConstantId) -> ConstantId {
        if source[root].operands().is_empty() {
            return self.intern(source.ty(root), source[root].clone());
        }
        let mut imported = FxHashMap::default();
        let mut path = vec![(root, source[root].operands().iter())];
        while let Some((id, operands)) = path.last_mut() {
            let id = *id;
            if let Some(&operand) = operands.find(|operand| !imported.contains_key(*operand)) {
                path.push((operand, source[operand].operands().iter()));
                continue;
            }
            path.pop();
            let operands = source[id].operands().iter().map(|operand| imported[operand]).collect();
            imported.insert(id, self.intern(source.ty(id), source[id].with_operands(operands)));
        }
        imported[&root]
    }
}

fn trimmed_integer(bits: u32, mut words: Vec<u64>) -> Constant {
    words.truncate(bits.div_ceil(64) as usize);
    if let Some(partial) = words.get_mut(bits as usize / 64) {
        *partial &= (1 << (bits % 64)) - 1;
    }
    while words.last() == Some(&0) {
        words.pop();
    }
    match words[..] {
        [] => Constant::Integer(0),
        [word] => Constant::Integer(word),
        _ => Constant::WideInteger(words.into()),
    }
}
