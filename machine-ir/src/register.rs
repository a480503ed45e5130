//! Registers, their units and their classes.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not};
use std::sync::{Mutex, PoisonError};

use cranelift_entity::entity_impl;

/// A virtual register.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VReg(u32);
entity_impl!(VReg, "%");

/// A physical register: an index into [`RegisterInfo::registers`]. All widths of a register share it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PhysReg(pub u8);

impl PhysReg {
    pub const fn numbered_from<const N: usize>(first: u8) -> [PhysReg; N] {
        let (mut registers, mut index) = ([PhysReg(first); N], 0);
        while index < N {
            registers[index].0 += index as u8;
            index += 1;
        }
        registers
    }
}

/// A virtual or a physical register.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(u32);

const FIRST_VIRTUAL: u32 = 256;

impl Reg {
    #[inline]
    pub fn as_virtual(self) -> Option<VReg> {
        self.0.checked_sub(FIRST_VIRTUAL).map(VReg)
    }

    #[inline]
    pub fn as_physical(self) -> Option<PhysReg> {
        u8::try_from(self.0).ok().map(PhysReg)
    }
}

impl From<VReg> for Reg {
    #[inline]
    fn from(register: VReg) -> Reg {
        Reg(register.0 + FIRST_VIRTUAL)
    }
}

impl From<PhysReg> for Reg {
    #[inline]
    fn from(register: PhysReg) -> Reg {
        Reg(register.0.into())
    }
}

impl fmt::Debug for Reg {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.as_virtual() {
            Some(register) => write!(out, "{register}"),
            None => write!(out, "${}", self.0),
        }
    }
}

/// A set of register units. Physical registers interfere where their units meet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Units(pub u128);

impl Units {
    pub const NONE: Units = Units(0);

    pub const fn single(unit: u8) -> Units {
        Units(1 << unit)
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub const fn intersects(self, other: Units) -> bool {
        self.0 & other.0 != 0
    }

    pub const fn contains(self, other: Units) -> bool {
        self.0 & other.0 == other.0
    }

    /// A copy for an operand to point at. Each different set is kept once, and never freed.
    pub fn interned(self) -> &'static Units {
        static KNOWN: Mutex<BTreeMap<u128, &'static Units>> = Mutex::new(BTreeMap::new());
        KNOWN.lock().unwrap_or_else(PoisonError::into_inner).entry(self.0).or_insert_with(|| Box::leak(Box::new(self)))
    }

    /// The numbers of the units, in rising order.
    pub fn iter(self) -> impl Iterator<Item = usize> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let unit = (rest != 0).then(|| rest.trailing_zeros() as usize)?;
            rest &= rest - 1;
            Some(unit)
        })
    }
}

impl BitOr for Units {
    type Output = Units;

    fn bitor(self, other: Units) -> Units {
        Units(self.0 | other.0)
    }
}

impl BitOrAssign for Units {
    fn bitor_assign(&mut self, other: Units) {
        self.0 |= other.0;
    }
}

impl BitAnd for Units {
    type Output = Units;

    fn bitand(self, other: Units) -> Units {
        Units(self.0 & other.0)
    }
}

impl BitAndAssign for Units {
    fn bitand_assign(&mut self, other: Units) {
        self.0 &= other.0;
    }
}

impl Not for Units {
    type Output = Units;

    fn not(self) -> Units {
        Units(!self.0)
    }
}

/// A register file. A copy stays within one; moving between banks takes an instruction of the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bank(pub u8);

/// An index into [`RegisterInfo::classes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClassId(pub u8);

/// Where a virtual register may live, and how much of it matters.
///
/// Copies, spills and reloads keep the low `bytes` bytes and no more. An instruction may read more than that, and gets
/// undefined bits. Where code relies on an instruction zeroing the upper bits, the class must be wide enough for them.
/// The classes of a bank differ only in width, so the wider of two can always stand for both.
#[derive(Debug)]
pub struct RegisterClass {
    pub name: &'static str,
    pub bank: Bank,
    pub bytes: u16,
    /// In the order in which they should be tried.
    pub registers: &'static [PhysReg],
}

#[derive(Debug)]
pub struct PhysRegInfo {
    pub name: &'static str,
    pub bank: Bank,
    pub units: Units,
    pub dwarf_number: u16,
}

/// A target's registers.
#[derive(Debug)]
pub struct RegisterInfo {
    pub registers: &'static [PhysRegInfo],
    pub classes: &'static [RegisterClass],
    pub unit_count: usize,
    pub stack_pointer: PhysReg,
    pub frame_pointer: PhysReg,
}

impl RegisterInfo {
    #[inline]
    pub fn register(&self, register: PhysReg) -> &'static PhysRegInfo {
        &self.registers[usize::from(register.0)]
    }

    #[inline]
    pub fn units(&self, register: PhysReg) -> Units {
        self.register(register).units
    }

    #[inline]
    pub fn class(&self, class: ClassId) -> &'static RegisterClass {
        &self.classes[usize::from(class.0)]
    }

    pub fn all(&self) -> impl Iterator<Item = PhysReg> + use<> {
        (0..self.registers.len()).map(|index| PhysReg(index as u8))
    }

    pub fn all_units(&self) -> Units {
        Units(u128::MAX >> (128 - self.unit_count))
    }

    /// The class of a register that stands for one of each, if there is one.
    pub fn join(&self, first: ClassId, second: ClassId) -> Option<ClassId> {
        let (one, other) = (self.class(first), self.class(second));
        (one.bank == other.bank).then_some(if one.bytes >= other.bytes { first } else { second })
    }
}
