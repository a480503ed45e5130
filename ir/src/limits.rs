//! The limits that keep a short input from asking for endless work. docs/limits.md states them for users.
//!
//! Types and constants may share their parts, so a few lines can stand for more than any walk could visit. And code is
//! made for each piece of a value, however briefly its type is written.

use cranelift_entity::EntityRef;

use crate::{Body, Compound, Error, Features, Module, Result, Type, TypeTable};

/// How deep types, constants and inline metadata may nest. Readers refuse more, which bounds any recursion over them.
pub const MAX_NESTING: u32 = 256;

/// How many parts a type or a constant may have, if each is counted as often as it occurs. An array type has one.
pub(crate) const MAX_PARTS: u32 = 1 << 24;

/// The same for a constant expression, whose parts become instructions.
pub(crate) const MAX_EXPRESSION_PARTS: u32 = 1 << 16;

/// The *pieces* of a value are its scalars, where an integer has one for each 64 bits.
const MAX_PIECES: u64 = 1 << 14;

/// Operations on the lanes of a vector take time in the square of their number.
const MAX_LANES_IN_CODE: u32 = 1 << 12;

/// A value of more pieces than this is *large*.
const MAX_SMALL_PIECES: u64 = 256;

/// How many pieces of large values the instructions of one function may read and write.
const MAX_LARGE_PIECES: u64 = 1 << 20;

/// How deep something nests, and how many parts it has with itself.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub depth: u32,
    pub parts: u32,
}

impl Extent {
    pub const LEAF: Extent = Extent { depth: 0, parts: 1 };

    #[inline]
    pub fn with(self, part: Extent) -> Extent {
        Extent { depth: self.depth.max(part.depth + 1), parts: self.parts.saturating_add(part.parts) }
    }
}

/// Checks the types of a module once all named structures are defined. Names let types nest, or contain themselves,
/// without any nesting in the input.
pub(crate) struct TypeExtents<'a> {
    types: &'a TypeTable,
    known: Vec<Option<Extent>>,
}

impl TypeExtents<'_> {
    pub fn new(types: &TypeTable) -> TypeExtents<'_> {
        TypeExtents { types, known: vec![None; types.iter().count()] }
    }

    pub fn check(&mut self, ty: Type) -> Result<()> {
        let message = match self.of(ty, MAX_NESTING) {
            Some(extent) if extent.parts <= MAX_PARTS => return Ok(()),
            Some(_) => format!("a type has at most {MAX_PARTS} parts, and this one has more"),
            None => match self.types.find_cycle() {
                Some(cycle) if cycle == ty => "this structure contains itself".into(),
                Some(_) => format!("types nest at most {MAX_NESTING} deep, and a structure contains itself"),
                None => format!("types nest at most {MAX_NESTING} deep, and this one nests deeper"),
            },
        };
        Err(Error::new(message))
    }

    /// `None` if `ty` nests more than `room` deep.
    fn of(&mut self, ty: Type, room: u32) -> Option<Extent> {
        let Some(id) = ty.as_compound() else { return Some(Extent::LEAF) };
        if let Some(extent) = self.known[id.index()] {
            return (extent.depth <= room).then_some(extent);
        }
        let (parts, result) = match self.types.get(ty)? {
            Compound::Function(function) => (&*function.parameters, Some(&function.result)),
            Compound::TargetExtension { types, .. } => (&**types, None),
            _ => (self.types.parts(ty), None),
        };
        let add = |extent: Extent, &part| Some(extent.with(self.of(part, room.checked_sub(1)?)?));
        let extent = parts.iter().chain(result).try_fold(Extent::LEAF, add);
        self.known[id.index()] = extent;
        extent
    }
}

/// Refuses a function whose values are too large to make code for.
pub fn check_values(module: &Module, body: &Body) -> Result<()> {
    const MAY_BE_LARGE: Features =
        Features::VECTOR.union(Features::HUGE_INTEGER).union(Features::COMPOUND).union(Features::CONSTANT_EXPRESSION);
    if !body.contents().has_feature(MAY_BE_LARGE) {
        return Ok(());
    }
    let weight = |ty| if is_surely_small(module, ty) { Ok(0) } else { large_pieces(module, ty) };
    // The parts of constant expressions are computed too.
    let constants = || body.constants.ids().map(|id| body.constants.ty(id));
    if body.values().map(|value| body.ty(value)).chain(constants()).all(|ty| is_surely_small(module, ty)) {
        return Ok(());
    }
    let mut total = 0;
    let mut count = |ty| {
        total += weight(ty)?;
        match total {
            ..=MAX_LARGE_PIECES => Ok(()),
            _ => Err(Error::unsupported(format_args!("handling more than {MAX_LARGE_PIECES} pieces of large values"))),
        }
    };
    for instruction in body.all_instructions() {
        let mut values = body.operands(instruction).iter().chain([&instruction]);
        values.try_for_each(|&value| count(body.ty(value))).map_err(|error| error.at(body.position(instruction)))?;
    }
    body.arguments().map(|argument| body.ty(argument)).chain(constants()).try_for_each(count)
}

/// Refuses a number or a vector that is too large for any value in code.
pub fn check_primitive(ty: Type) -> Result<()> {
    if ty.lanes() > MAX_LANES_IN_CODE {
        return Err(Error::unsupported(format_args!("a value with more than {MAX_LANES_IN_CODE} lanes")));
    }
    check_pieces(primitive_pieces(ty))
}

fn check_pieces(pieces: u64) -> Result<()> {
    match pieces {
        ..=MAX_PIECES => Ok(()),
        _ => Err(Error::unsupported(format_args!("a value of more than {MAX_PIECES} scalars or words"))),
    }
}

#[inline]
fn is_surely_small(module: &Module, ty: Type) -> bool {
    match ty.as_compound() {
        None => ty.is_pointer() || primitive_pieces(ty) <= MAX_SMALL_PIECES,
        Some(_) => module.size_of(ty) <= MAX_SMALL_PIECES,
    }
}

#[inline]
fn primitive_pieces(ty: Type) -> u64 {
    u64::from(ty.lanes()) * u64::from(ty.element_bits().div_ceil(64).max(1))
}

/// The pieces of a value if it is large, and otherwise none.
fn large_pieces(module: &Module, ty: Type) -> Result<u64> {
    let pieces = pieces(module, ty)?;
    Ok(if pieces > MAX_SMALL_PIECES { pieces } else { 0 })
}

fn pieces(module: &Module, ty: Type) -> Result<u64> {
    let checked = |pieces| check_pieces(pieces).map(|()| pieces);
    match module.types.get(ty) {
        None => check_primitive(ty).map(|()| primitive_pieces(ty)),
        Some(_) if module.size_of(ty) == 0 => Ok(0),
        Some(&Compound::Array { element, length }) => checked(pieces(module, element)?.saturating_mul(length)),
        Some(_) => module.types.parts(ty).iter().try_fold(0, |sum, &field| checked(sum + pieces(module, field)?)),
    }
}
