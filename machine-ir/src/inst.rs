//! Instructions.

use cranelift_entity::entity_impl;
use cranelift_entity::packed_option::PackedOption;
use llc_ir::LocationId;

use crate::{AccessId, Block, Opcode, Properties};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Inst(u32);
entity_impl!(Inst, "inst");

bitflags::bitflags! {
    /// What the IR promised about an operation. Dropping a hint is always correct.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Hints: u16 {
        const NO_SIGNED_WRAP = 1 << 0;
        const NO_UNSIGNED_WRAP = 1 << 1;
        const EXACT = 1 << 2;
        /// An `OR` whose operands share no set bit.
        const DISJOINT = 1 << 3;
        /// An extension or conversion whose operand is not negative.
        const NON_NEGATIVE = 1 << 4;
        /// A count of zeros whose operand is not zero.
        const NON_ZERO = 1 << 5;
        const NO_NANS = 1 << 6;
        const NO_SIGNED_ZEROS = 1 << 7;
        const CONTRACT = 1 << 8;
        const REASSOCIATE = 1 << 9;
        /// A pack of which nothing reads the upper half.
        const LOWER_HALF = 1 << 10;
    }
}

/// An instruction, without its operands: those are [`MachineFunction::operands`](crate::MachineFunction::operands).
#[derive(Clone, Copy, Debug)]
pub struct InstData {
    pub(crate) opcode: Opcode,
    pub hints: Hints,
    /// The width of a spill, a reload, or a copy between physical registers; for a call or a return, that of the
    /// widest vector that it passes.
    pub bytes: u16,
    pub properties: Properties,
    /// What is known of the memory that it touches. Without it, the access may be to anything.
    pub access: PackedOption<AccessId>,
    pub location: LocationId,
    pub(crate) first_operand: u32,
    pub(crate) operand_count: u32,
    pub(crate) block: PackedOption<Block>,
    pub(crate) previous: PackedOption<Inst>,
    pub(crate) next: PackedOption<Inst>,
}

impl InstData {
    #[inline]
    pub fn opcode(&self) -> Opcode {
        self.opcode
    }

    /// Whether it has any of `properties`.
    #[inline]
    pub fn has(&self, properties: Properties) -> bool {
        self.properties.intersects(properties)
    }

    #[inline]
    pub fn is_removed(&self) -> bool {
        self.block.is_none()
    }

    #[inline]
    pub fn block(&self) -> Block {
        self.block.expect("the instruction is in a block")
    }

    #[inline]
    pub fn previous(&self) -> Option<Inst> {
        self.previous.expand()
    }

    #[inline]
    pub fn next(&self) -> Option<Inst> {
        self.next.expand()
    }
}
