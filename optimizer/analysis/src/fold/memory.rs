//! Constants as they lie in memory. Undefined bytes and padding read as zeros.

use llc_ir::{CastOp, Constant, ConstantId, ConstantPool, Flags, Module, Type, Value};
use llc_opt_core::View;
use llc_opt_core::address::{Base, split_constant};

use super::Folder;

/// Larger loads are left alone, unless they take a whole member.
const MAX_LOAD_BYTES: u64 = 256;

/// What never changes at the address `base`, which is a constant of `pool`, and whether it is in the module's pool.
fn content(module: &Module, pool: &ConstantPool, base: ConstantId) -> Option<(ConstantId, bool)> {
    match pool[base] {
        Constant::Literal(content) => Some((content, false)),
        Constant::Global(id) => {
            let (global, variable) = (&module.globals[id], module.globals[id].as_variable()?);
            let is_final =
                variable.is_constant && !variable.is_externally_initialized && !global.linkage.is_interposable();
            Some((variable.initializer.filter(|_| is_final)?, true))
        }
        _ => None,
    }
}

/// The bytes of a constant from `pointer` on, up to `limit` or its end.
pub fn bytes(view: View, pointer: Value, limit: usize) -> Option<Vec<u8>> {
    let (Base::Constant(base), offset) = view.base_and_offset(pointer) else { return None };
    let (content, is_global) = content(view.module, &view.constants, base)?;
    let image = Image { module: view.module, pool: if is_global { &view.module.constants } else { &view.constants } };
    let rest = view.module.checked_size_of(image.pool.ty(content))?.checked_sub(offset as u64)?;
    image.bytes(content, offset as u64, rest.min(limit as u64))
}

/// The constant string at `pointer`, without the zero that ends it.
pub fn string(view: View, pointer: Value) -> Option<Vec<u8>> {
    [64, 1 << 14].into_iter().find_map(|limit| {
        let mut bytes = bytes(view, pointer, limit)?;
        bytes.truncate(bytes.iter().position(|&byte| byte == 0)?);
        Some(bytes)
    })
}

#[derive(Clone, Copy)]
struct Image<'a> {
    module: &'a Module,
    pool: &'a ConstantPool,
}

enum Piece {
    Whole(ConstantId),
    Uniform(Constant),
    Bytes(Vec<u8>),
}

impl Image<'_> {
    /// The place of the member of an array, a structure or a vector at `offset`, or of the last one before it.
    fn member_at(self, ty: Type, offset: u64) -> Option<usize> {
        match self.module.types.as_struct(ty) {
            Some(_) => self.module.field_offsets(ty).partition_point(|&start| start <= offset).checked_sub(1),
            None => offset.checked_div(self.start_of(ty, 1)?).map(|index| index as usize),
        }
    }

    fn start_of(self, ty: Type, index: usize) -> Option<u64> {
        if !ty.is_vector() {
            return Some(self.module.field_offset(ty, index as u64));
        }
        let bits = self.module.layout().bits_of(ty.element());
        bits.is_multiple_of(8).then_some(bits / 8 * index as u64)
    }

    fn find(self, mut id: ConstantId, mut offset: u64, ty: Type) -> Option<Piece> {
        let size = self.module.checked_size_of(ty).map(|_| self.module.store_size(ty))?;
        let holds = |id, offset: u64| {
            offset.checked_add(size).is_some_and(|end| end <= self.module.store_size(self.pool.ty(id)))
        };
        holds(id, offset).then_some(())?;
        while !(offset == 0 && self.pool.ty(id) == ty)
            && let Constant::Aggregate(members) = &self.pool[id]
            && let Some(index) = self.member_at(self.pool.ty(id), offset).filter(|&index| index < members.len())
            && let Some(start) =
                self.start_of(self.pool.ty(id), index).filter(|start| holds(members[index], offset - start))
        {
            (id, offset) = (members[index], offset - start);
        }
        Some(match self.pool[id] {
            Constant::Zero | Constant::Undef | Constant::Poison => Piece::Uniform(self.pool[id].clone()),
            _ if offset == 0 && (self.pool.ty(id) == ty || self.pool.ty(id) == Type::PTR && ty == Type::I64) => {
                Piece::Whole(id)
            }
            _ => Piece::Bytes(self.bytes(id, offset, Some(size).filter(|&size| size <= MAX_LOAD_BYTES)?)?),
        })
    }

    fn bytes(self, id: ConstantId, offset: u64, count: u64) -> Option<Vec<u8>> {
        let mut bytes = vec![0; count as usize];
        self.copy(id, offset, &mut bytes)?;
        Some(bytes)
    }

    /// Fills what it covers of `bytes`, which are zeros, from its own `offset` on. Fails at an address.
    fn copy(self, id: ConstantId, offset: u64, bytes: &mut [u8]) -> Option<()> {
        let ty = self.pool.ty(id);
        match &self.pool[id] {
            Constant::Zero | Constant::Undef | Constant::Poison => {}
            Constant::Data(data) => {
                bytes.iter_mut().zip(data.iter().skip(offset as usize)).for_each(|(to, from)| *to = *from)
            }
            Constant::Aggregate(_) | Constant::Splat(_) => {
                let members = self.pool[id].operands();
                for index in self.member_at(ty, offset)?..self.module.types.member_count(ty)? as usize {
                    let start = self.start_of(ty, index)?;
                    let rest = bytes.get_mut(start.saturating_sub(offset) as usize..).filter(|rest| !rest.is_empty());
                    let Some(rest) = rest else { break };
                    self.copy(members[index % members.len()], offset.saturating_sub(start), rest)?;
                }
            }
            _ => {
                let own = self.pool.words(id)?.iter().flat_map(|word| word.to_le_bytes());
                bytes
                    .iter_mut()
                    .zip(own.take(ty.bytes() as usize).skip(offset as usize))
                    .for_each(|(to, from)| *to = from);
            }
        }
        Some(())
    }
}

impl Folder<'_> {
    /// What lies `offset` bytes behind `pointer`, if that is in a constant global or a literal.
    pub fn load(&mut self, ty: Type, pointer: ConstantId, offset: i64) -> Option<ConstantId> {
        let (base, start) = split_constant(self.module, self.pool, pointer);
        let offset = start.wrapping_add(offset) as u64;
        match content(self.module, self.pool, base)? {
            (initializer, true) => self.read_initializer(initializer, offset, ty),
            (content, false) => self.read(content, offset, ty),
        }
    }

    /// What a load of `ty` gives, `offset` bytes into memory that holds `content`.
    pub fn read(&mut self, content: ConstantId, offset: u64, ty: Type) -> Option<ConstantId> {
        let piece = Image { module: self.module, pool: self.pool }.find(content, offset, ty)?;
        self.assemble(piece, ty)
    }

    /// The same, for a constant of the module's pool.
    pub fn read_initializer(&mut self, content: ConstantId, offset: u64, ty: Type) -> Option<ConstantId> {
        let piece = match (Image { module: self.module, pool: &self.module.constants }).find(content, offset, ty)? {
            Piece::Whole(id) => Piece::Whole(self.pool.import(&self.module.constants, id)),
            piece => piece,
        };
        self.assemble(piece, ty)
    }

    fn assemble(&mut self, piece: Piece, ty: Type) -> Option<ConstantId> {
        match piece {
            Piece::Whole(id) if self.pool.ty(id) == ty => Some(id),
            Piece::Whole(id) => self.cast(CastOp::PtrToInt, Flags::empty(), id, ty),
            Piece::Uniform(constant) => Some(self.pool.intern(ty, constant)),
            Piece::Bytes(bytes) => self.decode(&bytes, ty),
        }
    }

    /// The constant of type `ty` that starts `bytes`.
    pub fn decode(&mut self, bytes: &[u8], ty: Type) -> Option<ConstantId> {
        if let Some(count) = self.module.types.member_count(ty) {
            let members = (0..count).map(|index| {
                let start = Image { module: self.module, pool: self.pool }.start_of(ty, index as usize)?;
                self.decode(bytes.get(start as usize..)?, self.module.types.member(ty, index)?)
            });
            let members = members.collect::<Option<_>>()?;
            return Some(self.pool.intern(ty, Constant::Aggregate(members)));
        }
        let word = |chunk: &[u8]| chunk.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        let words: Vec<u64> = bytes.get(..self.module.store_size(ty) as usize)?.chunks(8).map(word).collect();
        match ty {
            _ if ty.is_integer() => Some(self.pool.wide_integer(ty, &words)),
            _ if ty.is_float() => {
                Some(self.pool.intern(ty, Constant::Float([words[0], words.get(1).copied().unwrap_or(0)])))
            }
            Type::PTR => {
                let number = self.pool.integer(Type::I64, words[0]);
                self.cast(CastOp::IntToPtr, Flags::empty(), number, ty)
            }
            _ => None,
        }
    }

    /// A `bitcast`.
    pub(super) fn reinterpret(&mut self, value: ConstantId, ty: Type) -> Option<ConstantId> {
        let from = self.pool.ty(value);
        if from.element() == Type::I1 && ty.is_integer() && ty.bits() <= 64 && from != ty {
            let bit = |lane| Some((self.pool.lane_bits(value, lane)? as u64) << lane);
            let number = (0..from.lanes()).map(bit).sum::<Option<u64>>()?;
            return Some(self.pool.integer(ty, number));
        }
        self.read(value, 0, ty)
    }
}
