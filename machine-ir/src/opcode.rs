//! Opcodes, and the row of the instruction table that states what is known of each.

use crate::processor::Work;
use crate::{Bank, Features, PhysReg};

/// One of the [shared opcodes](crate::op) or, from [`Opcode::FIRST_TARGET`] on, one of a target's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Opcode(pub u16);

impl Opcode {
    pub const FIRST_TARGET: u16 = 256;

    /// The opcode of row `index` in a target's table.
    pub const fn target(index: u16) -> Opcode {
        Opcode(Opcode::FIRST_TARGET + index)
    }

    /// The row in the target's table, for an opcode that is a target's.
    #[inline]
    pub fn target_index(self) -> Option<usize> {
        self.0.checked_sub(Opcode::FIRST_TARGET).map(usize::from)
    }
}

bitflags::bitflags! {
    /// What an instruction does besides reading and writing its operands. Each instruction starts with those of its
    /// opcode, and may be given more.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Properties: u32 {
        /// Must be replaced by selection.
        const GENERIC = 1 << 0;
        /// Makes no code.
        const META = 1 << 1;
        const LOADS = 1 << 2;
        const STORES = 1 << 3;
        /// Is never removed, nor moved past memory accesses or its like. Volatile and ordered accesses have it.
        const SIDE_EFFECTS = 1 << 4;
        /// May fault on some operands, as a division does, and so runs only where the program has it run.
        const MAY_TRAP = 1 << 5;
        const READS_FLAGS = 1 << 6;
        /// Sets or spoils any of the flags.
        const WRITES_FLAGS = 1 << 7;
        const CALL = 1 << 8;
        /// A call that may leave through its block's unwind edge.
        const UNWINDS = 1 << 9;
        const TERMINATOR = 1 << 10;
        /// A terminator that control never passes. The others are conditional branches.
        const BARRIER = 1 << 11;
        /// Leaves the function, by returning or by a tail call. The epilogue goes before it.
        const RETURN = 1 << 12;
        /// Branches to an address in a register or in a jump table.
        const INDIRECT = 1 << 13;
        /// If it reads no allocatable register, and no memory that can change, it is as good as a reload anywhere.
        /// It has one definition and does not touch the flags.
        const REMATERIALIZABLE = 1 << 14;
        /// Costs no more than a copy.
        const CHEAP = 1 << 15;
        /// Defines its first operand and clears all bits of that register above the width that it operates on.
        const ZEROES_UPPER_BITS = 1 << 16;
        /// Must not be copied or merged with its like.
        const UNIQUE = 1 << 17;
        /// Part of a prologue or an epilogue.
        const FRAME = 1 << 18;
        /// Takes any operands after those in the table.
        const VARIADIC = 1 << 19;
        /// Must be expanded before emission.
        const PSEUDO = 1 << 20;
        /// An indirect call whose target need not be marked as one.
        const UNTRACKED = 1 << 21;
        /// Its physical registers were chosen by a rule that its operands do not show, such as being consecutive.
        const FIXED_REGISTERS = 1 << 22;
        /// The jump behind a check for null that a fault may replace.
        const IMPLICIT_CHECK = 1 << 27;
    }
}

impl Properties {
    /// An instruction with any of these is needed even if nothing reads its results.
    pub const OBSERVABLE: Properties = Self::STORES.union(Self::SIDE_EFFECTS).union(Self::CALL).union(Self::TERMINATOR);
}

/// What may stand at one position of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandInfo {
    Def(Bank),
    /// A definition that shares its register with no use.
    EarlyDef(Bank),
    Use(Bank),
    /// A use in the same register as the definition at this index.
    Tied(Bank, u8),
    /// A part of an address: a register, a slot, a number, a symbol or nothing.
    Address,
    /// A number or a symbol.
    Immediate,
    Block,
}

/// A row of the instruction table.
#[derive(Clone, Copy, Debug)]
pub struct OpcodeInfo {
    pub name: &'static str,
    /// The explicit operands, definitions first.
    pub operands: &'static [OperandInfo],
    pub implicit_defs: &'static [PhysReg],
    pub implicit_uses: &'static [PhysReg],
    pub properties: Properties,
    pub features: Features,
    /// Cycles until the result is ready, on a typical core.
    pub latency: u8,
    pub work: Work,
    /// How many bytes the memory operand reads or writes.
    pub memory_bytes: u16,
}

impl OpcodeInfo {
    /// A row with no operands, from which others are made by update syntax.
    pub const fn new(name: &'static str, properties: Properties) -> OpcodeInfo {
        let features = Features::NONE;
        OpcodeInfo {
            name,
            operands: &[],
            implicit_defs: &[],
            implicit_uses: &[],
            properties,
            features,
            latency: 1,
            work: Work::Integer,
            memory_bytes: 0,
        }
    }

    /// One table of the rows of two.
    pub const fn join<const N: usize>(first: &[OpcodeInfo], second: &[OpcodeInfo]) -> [OpcodeInfo; N] {
        let mut table = [OpcodeInfo::new("", Properties::empty()); N];
        let (start, end) = table.split_at_mut(first.len());
        start.copy_from_slice(first);
        end.copy_from_slice(second);
        table
    }

    /// The index of the first operand of the address.
    pub fn address_start(&self) -> Option<usize> {
        self.operands.iter().position(|operand| *operand == OperandInfo::Address)
    }
}

/// Takes `NAME [operands] PROPERTIES { other fields };` for each of a target's rows from the `first` on. Defines their
/// opcodes, and the list `ROWS`.
#[macro_export]
macro_rules! define_opcodes {
    (
        first = $first:expr;
        $($(#[$documentation:meta])* $name:ident [$($operand:expr),*] $($property:ident)*
            $({ $($field:ident: $value:expr),* })?;)*
    ) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Number { $($name),* }

        $($(#[$documentation])*
        pub const $name: $crate::Opcode = $crate::Opcode::target($first as u16 + Number::$name as u16);)*

        pub(super) const ROWS: &[$crate::OpcodeInfo] = &[$($crate::OpcodeInfo {
            operands: &[$($operand),*],
            $($($field: $value,)*)?
            ..$crate::OpcodeInfo::new(stringify!($name), $crate::Properties::empty()$(.union($crate::Properties::$property))*)
        }),*];
    };
}
