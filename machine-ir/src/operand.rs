//! Operands. Every register that an instruction touches is one, so passes need no knowledge of opcodes to find them.

use crate::{Block, PhysReg, Reg, Slot, SymbolRef, Units, VReg, Words};

bitflags::bitflags! {
    /// What an instruction does with a register. Without `DEF`, it reads it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Role: u8 {
        const DEF = 1 << 0;
        /// Follows the explicit operands and is not encoded.
        const IMPLICIT = 1 << 1;
        /// A definition that is written before all uses are read, and so shares its register with none of them.
        const EARLY = 1 << 2;
        /// A use whose value does not matter. It keeps nothing alive and needs no definition.
        const UNDEF = 1 << 3;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegOperand {
    pub reg: Reg,
    pub role: Role,
    /// For a use: the index of the definition that must get the same register. Both operands stay to the end.
    pub tied_to: Option<u8>,
}

impl RegOperand {
    #[inline]
    pub fn is_def(self) -> bool {
        self.role.contains(Role::DEF)
    }

    /// Whether the instruction depends on the register's value.
    #[inline]
    pub fn is_read(self) -> bool {
        !self.role.intersects(Role::DEF.union(Role::UNDEF))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// An absent part of an address.
    None,
    Reg(RegOperand),
    Imm(i64),
    Block(Block),
    /// The base of an address in the frame. An `Imm` with the offset always follows it.
    Slot(Slot),
    Symbol(SymbolRef),
    /// A shuffle's mask.
    Words(Words),
    /// The units that a call destroys, after it has read its uses and before it writes its definitions.
    Clobbers(&'static Units),
}

const _: () = assert!(size_of::<Operand>() == 16);

impl Operand {
    #[inline]
    pub fn register(reg: impl Into<Reg>, role: Role) -> Operand {
        Operand::Reg(RegOperand { reg: reg.into(), role, tied_to: None })
    }

    #[inline]
    pub fn read(reg: impl Into<Reg>) -> Operand {
        Operand::register(reg, Role::empty())
    }

    #[inline]
    pub fn def(reg: impl Into<Reg>) -> Operand {
        Operand::register(reg, Role::DEF)
    }

    pub fn implicit_read(reg: impl Into<Reg>) -> Operand {
        Operand::register(reg, Role::IMPLICIT)
    }

    pub fn implicit_def(reg: impl Into<Reg>) -> Operand {
        Operand::register(reg, Role::IMPLICIT | Role::DEF)
    }

    #[inline]
    pub fn as_reg(&self) -> Option<RegOperand> {
        if let Operand::Reg(operand) = *self { Some(operand) } else { None }
    }

    #[inline]
    pub fn as_reg_mut(&mut self) -> Option<&mut RegOperand> {
        if let Operand::Reg(operand) = self { Some(operand) } else { None }
    }

    #[inline]
    pub fn as_virtual(&self) -> Option<VReg> {
        self.as_reg()?.reg.as_virtual()
    }

    #[inline]
    pub fn as_physical(&self) -> Option<PhysReg> {
        self.as_reg()?.reg.as_physical()
    }

    /// The virtual register that this operand reads.
    #[inline]
    pub fn virtual_read(&self) -> Option<VReg> {
        self.as_reg().filter(|operand| operand.is_read())?.reg.as_virtual()
    }

    /// The virtual register that this operand defines.
    #[inline]
    pub fn virtual_def(&self) -> Option<VReg> {
        self.as_reg().filter(|operand| operand.is_def())?.reg.as_virtual()
    }

    #[inline]
    pub fn as_imm(&self) -> Option<i64> {
        if let Operand::Imm(value) = *self { Some(value) } else { None }
    }

    #[inline]
    pub fn as_block(&self) -> Option<Block> {
        if let Operand::Block(block) = *self { Some(block) } else { None }
    }

    #[inline]
    pub fn as_slot(&self) -> Option<Slot> {
        if let Operand::Slot(slot) = *self { Some(slot) } else { None }
    }

    #[inline]
    pub fn as_symbol(&self) -> Option<SymbolRef> {
        if let Operand::Symbol(symbol) = *self { Some(symbol) } else { None }
    }
}

/// A use of the register.
impl From<VReg> for Operand {
    #[inline]
    fn from(register: VReg) -> Operand {
        Operand::read(register)
    }
}

/// A use of the register.
impl From<PhysReg> for Operand {
    #[inline]
    fn from(register: PhysReg) -> Operand {
        Operand::read(register)
    }
}
