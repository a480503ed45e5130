//! Types, as 32-bit values.
//!
//! Integers, floats, pointers and fixed vectors of those are spelled out in the bits. Passes therefore make and inspect
//! them without a table or a lock, and generic machine instructions use the same type. Arrays, structures, function
//! types and the rare rest are *compound*: an index into the module's type table.

use std::fmt;

/// A floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatKind {
    Half,
    BFloat,
    Single,
    Double,
    X87,
    Quad,
    DoubleDouble,
}

impl FloatKind {
    pub const ALL: [FloatKind; 7] =
        [Self::Half, Self::BFloat, Self::Single, Self::Double, Self::X87, Self::Quad, Self::DoubleDouble];

    pub const fn bits(self) -> u32 {
        [16, 16, 32, 64, 80, 128, 128][self as usize]
    }

    pub const fn name(self) -> &'static str {
        ["half", "bfloat", "float", "double", "x86_fp80", "fp128", "ppc_fp128"][self as usize]
    }
}

/// An entry of the module's type table.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CompoundId(u32);
cranelift_entity::entity_impl!(CompoundId, "type");

/// An IR type. Equal types have equal bits.
///
/// The top three bits are the kind. A scalar keeps its width, format or address space below them. A vector sets
/// `VECTOR`, and keeps its length above a 12-bit field for the same of its element.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(u32);

const KIND_MASK: u32 = 7 << 29;
const SPECIAL: u32 = 0;
const INTEGER: u32 = 1 << 29;
const FLOAT: u32 = 2 << 29;
const POINTER: u32 = 3 << 29;
const COMPOUND: u32 = 4 << 29;
const VECTOR: u32 = 1 << 28;
const PAYLOAD_MASK: u32 = VECTOR - 1;
const LANES_SHIFT: u32 = 12;
const ELEMENT_MASK: u32 = (1 << LANES_SHIFT) - 1;

impl Type {
    pub const VOID: Type = Type(SPECIAL);
    pub const LABEL: Type = Type(SPECIAL | 1);
    pub const METADATA: Type = Type(SPECIAL | 2);
    pub const TOKEN: Type = Type(SPECIAL | 3);
    pub const I1: Type = Type::integer(1);
    pub const I8: Type = Type::integer(8);
    pub const I16: Type = Type::integer(16);
    pub const I32: Type = Type::integer(32);
    pub const I64: Type = Type::integer(64);
    pub const I128: Type = Type::integer(128);
    pub const F16: Type = Type::float(FloatKind::Half);
    pub const BF16: Type = Type::float(FloatKind::BFloat);
    pub const F32: Type = Type::float(FloatKind::Single);
    pub const F64: Type = Type::float(FloatKind::Double);
    pub const F80: Type = Type::float(FloatKind::X87);
    pub const F128: Type = Type::float(FloatKind::Quad);
    pub const PTR: Type = Type::pointer(0);

    /// The limits that the readers enforce, which are those of the encoding.
    pub const MAX_INTEGER_BITS: u32 = 1 << 23;
    pub const MAX_ADDRESS_SPACE: u32 = (1 << 24) - 1;
    pub const MAX_LANES: u32 = (1 << 16) - 1;

    pub const fn integer(bits: u32) -> Type {
        Type(INTEGER | bits)
    }

    pub const fn float(kind: FloatKind) -> Type {
        Type(FLOAT | kind as u32)
    }

    pub const fn pointer(address_space: u32) -> Type {
        Type(POINTER | address_space)
    }

    /// `<lanes x element>`, or `None` if that is no type or is past the limits.
    pub const fn checked_vector(element: Type, lanes: u32) -> Option<Type> {
        let is_scalar = element.is_integer() || element.is_float() || element.is_pointer();
        if !is_scalar || element.0 & PAYLOAD_MASK > ELEMENT_MASK || lanes == 0 || lanes > Type::MAX_LANES {
            return None;
        }
        Some(Type(element.0 | VECTOR | lanes << LANES_SHIFT))
    }

    /// `<lanes x element>`, which the caller knows to be a type.
    pub const fn vector(element: Type, lanes: u32) -> Type {
        Type::checked_vector(element, lanes).expect("a vector has a scalar element and a length within the limit")
    }

    pub fn compound(id: CompoundId) -> Type {
        Type(COMPOUND | id.as_u32())
    }

    pub fn as_compound(self) -> Option<CompoundId> {
        (self.0 & KIND_MASK == COMPOUND).then(|| CompoundId::from_u32(self.0 & PAYLOAD_MASK))
    }

    /// Whether this is a scalar integer. Ask `element()` to include vectors.
    pub const fn is_integer(self) -> bool {
        self.0 & !PAYLOAD_MASK == INTEGER
    }

    pub const fn is_float(self) -> bool {
        self.0 & !PAYLOAD_MASK == FLOAT
    }

    pub const fn is_pointer(self) -> bool {
        self.0 & !PAYLOAD_MASK == POINTER
    }

    pub const fn is_vector(self) -> bool {
        self.0 & VECTOR != 0
    }

    /// The element of a vector; any other type itself.
    pub const fn element(self) -> Type {
        if self.is_vector() { Type(self.0 & (KIND_MASK | ELEMENT_MASK)) } else { self }
    }

    /// The length of a vector; 1 for any other type.
    pub const fn lanes(self) -> u32 {
        if self.is_vector() { (self.0 & PAYLOAD_MASK) >> LANES_SHIFT } else { 1 }
    }

    /// The same shape, scalar or vector, with another element.
    pub const fn with_element(self, element: Type) -> Type {
        if self.is_vector() { Type::vector(element, self.lanes()) } else { element }
    }

    /// The format of a float or of a vector of floats.
    pub const fn float_kind(self) -> Option<FloatKind> {
        if self.0 & KIND_MASK == FLOAT { Some(FloatKind::ALL[(self.0 & 7) as usize]) } else { None }
    }

    /// The address space of a pointer or of a vector of pointers.
    pub const fn address_space(self) -> Option<u32> {
        if self.0 & KIND_MASK == POINTER { Some(self.element().0 & PAYLOAD_MASK) } else { None }
    }

    /// The width of a scalar or of a vector's element. It is 0 for pointers and compounds: ask the data layout.
    #[inline]
    pub const fn element_bits(self) -> u32 {
        match self.float_kind() {
            Some(kind) => kind.bits(),
            None if self.0 & KIND_MASK == INTEGER => self.element().0 & PAYLOAD_MASK,
            None => 0,
        }
    }

    /// The width of an integer, a float or a vector of those. It is 0 for the rest: ask the data layout.
    #[inline]
    pub const fn bits(self) -> u32 {
        if self.is_integer() { self.0 & PAYLOAD_MASK } else { self.element_bits() * self.lanes() }
    }

    /// [`Type::bits`], rounded up to bytes: what a store writes.
    pub const fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    /// The integer or vector of integers of the same shape and width.
    pub const fn to_integer(self) -> Type {
        self.with_element(Type::integer(self.element_bits()))
    }
}

/// Spells the type as IR text does; a compound type, which needs its table, by its index.
impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let payload = self.0 & PAYLOAD_MASK;
        match self.0 & KIND_MASK {
            _ if self.is_vector() => write!(out, "<{} x {}>", self.lanes(), self.element()),
            SPECIAL => out.write_str(["void", "label", "metadata", "token"][payload as usize]),
            INTEGER => write!(out, "i{payload}"),
            FLOAT => out.write_str(FloatKind::ALL[payload as usize].name()),
            POINTER if payload == 0 => out.write_str("ptr"),
            POINTER => write!(out, "ptr addrspace({payload})"),
            _ => write!(out, "type#{payload}"),
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
