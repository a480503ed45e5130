//! Forms: the fixed bits of each row of the table, and the fields that its operands fill.

use Field::{Close, Exactly, FloatZero, Label, List, Name, Open, Register, Successor, Twelve, WriteBack};
use View::{Element, Scalar, Vector, W, X};
use llc_machine_ir::Opcode;

use super::names::Names;

/// How a register is written. Sizes are the logarithms of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    W,
    X,
    /// `d0`
    Scalar(u8),
    /// `v0.4s`: the number of lanes, and their size.
    Vector(u8, u8),
    /// `v0.s`, which a lane follows.
    Element(u8),
}

/// Which registers a field takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Range {
    /// All vector registers, or the general ones with the zero register.
    All,
    WithStack,
    /// Neither the zero register nor the stack pointer.
    Named,
    /// The first 16.
    Low,
}

/// Where the number of a lane goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// Of `dup`, `ins`, `umov` and `smov`.
    Copy,
    /// The second one of `ins`.
    Source,
    /// Of a multiplication.
    Factor,
    /// Of a load or a store.
    Structure,
    /// Only the upper half, which `fmov` reaches.
    Upper,
}

/// A kind of immediate. A lone argument is the width of the operation in bits, unless said otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    /// The position and the width.
    Unsigned(u8, u8),
    /// The same, and the logarithm of the unit.
    Signed(u8, u8, u8),
    /// The position and a limit. It runs from 1 to the limit, and is encoded as the distance from that.
    Complement(u8, u8),
    /// Of a load or a store with this logarithm of its size: 12 bits in that unit, or else 9 signed bits in bytes.
    Offset(u8),
    /// 12 bits, perhaps shifted by 12. A negative one turns an addition into a subtraction, and back.
    Addend,
    HighAddend,
    Halfword,
    Logical(u8),
    InvertedLogical(u8),
    /// Whatever one instruction can make. It brings that instruction's opcode.
    Move(u8),
    LeftShift(u8),
    /// The lowest bit of a bit field that is moved up.
    InsertedAt(u8),
    /// This and the next follow the lowest bit of their field.
    InsertedWidth(u8),
    ExtractedWidth(u8),
    TestedBit(u8),
    Byte,
    ByteMask,
    /// This and the next are the bits of an `f64`.
    Float,
    VectorFloat,
}

/// The [shifts](crate::shift::Shift) that may follow an operand. The first argument is the width of the operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modifier {
    Shift(u8),
    ShiftOrRotate(u8),
    /// With the width of the register.
    Extend(u8, u8),
    /// The logarithm of the size of the access, and the width of the register.
    Index(u8, u8),
    Halfword(u8),
    Bytes(u8),
    Ones,
}

/// A distance from the instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Jump,
    Call,
    Conditional,
    Test,
    Literal,
    Near,
    Page,
}

/// One part of an instruction's text. A register's *places* have a one at each position where its number goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Register(View, u32, Range),
    /// The odd register of a pair, which is not encoded.
    Successor(View),
    /// The places of the first register, and how many there are.
    List(View, u32, u8),
    /// With the size of the lanes.
    Lane(Lane, u8),
    Number(Number),
    Modifier(Modifier),
    /// With its position.
    Name(Names, u8),
    Label(Reach),
    /// This and the rest have no value.
    Exactly(u8),
    FloatZero,
    /// `lsl #12`
    Twelve,
    Open,
    Close,
    WriteBack,
}

pub struct Layout {
    /// Each with the index of the machine instruction's operand that fills it, if one does.
    pub fields: &'static [(Field, u8)],
    /// The pairs of fields that must hold different registers.
    pub distinct: &'static [(u8, u8)],
}

/// The fixed bits, and the indices of a mnemonic and a layout. It holds no pointer, so that the table of thousands
/// needs no relocation when the program starts.
#[derive(Debug)]
pub struct Form(u32, u16, u16);

include!(concat!(env!("OUT_DIR"), "/forms.rs"));

impl Form {
    /// All opcodes have one but those that are listed by hand.
    #[inline]
    pub fn of(opcode: Opcode) -> Option<&'static Form> {
        FORMS.get(opcode.target_index()?)
    }

    #[inline]
    pub fn bits(&self) -> u32 {
        self.0
    }

    pub fn mnemonic(&self) -> &'static str {
        MNEMONICS[usize::from(self.1)]
    }

    #[inline]
    pub fn layout(&self) -> &'static Layout {
        &LAYOUTS[usize::from(self.2)]
    }

    #[inline]
    pub fn fields(&self) -> impl Iterator<Item = Field> + use<> {
        self.layout().fields.iter().map(|&(field, _)| field)
    }

    /// Whether the field at `index` goes unwritten when it is zero.
    pub fn is_optional(&self, index: usize) -> bool {
        matches!(self.layout().fields[index..], [(Field::Modifier(_), _), ..] | [(Field::Number(_), _), (Close, _)])
    }
}
