//! What is known of each virtual register: its type, its class and its definition.
//!
//! Until selection, constants and fixed addresses are *leaves*: registers that no instruction defines. They cost no
//! instruction and have no place in the code, so matching and folding them is a table look-up. The selector makes code
//! for a leaf beside each use that needs it in a register; later passes share and hoist that code.

use crate::{ClassId, Inst, MachineFunction, Slot, SymbolRef, Type, VReg};

/// A run of 64-bit words that the function holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Words {
    start: u32,
    count: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaf {
    Undefined,
    /// An integer, or the bits of a float, sign-extended from the type's width or to it. For a vector, every lane.
    Integer(i64),
    /// The words of a scalar above 64 bits, lowest first; or one word for each lane of a vector whose lanes have at
    /// most 64 bits. Bits above the width are zero.
    Words(Words),
    Symbol(SymbolRef),
    /// The address of a slot, plus an offset.
    Slot(Slot, i32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    None,
    /// The latest instruction that was made to define the register: in SSA form, the only one.
    Inst(Inst),
    Leaf(Leaf),
}

#[derive(Clone, Copy, Debug)]
pub struct VRegData {
    /// Meaningful until selection.
    pub ty: Type,
    /// Meaningful from `regbankselect` on.
    pub class: ClassId,
    pub definition: Definition,
}

impl MachineFunction {
    /// A new register for generic instructions.
    #[inline]
    pub fn new_value(&mut self, ty: Type) -> VReg {
        self.vregs.push(VRegData { ty, class: ClassId(0), definition: Definition::None })
    }

    #[inline]
    pub fn new_leaf(&mut self, ty: Type, leaf: Leaf) -> VReg {
        self.vregs.push(VRegData { ty, class: ClassId(0), definition: Definition::Leaf(leaf) })
    }

    /// A new register for selected instructions.
    #[inline]
    pub fn new_vreg(&mut self, class: ClassId) -> VReg {
        self.vregs.push(VRegData { ty: Type::VOID, class, definition: Definition::None })
    }

    #[inline]
    pub fn ty(&self, register: VReg) -> Type {
        self.vregs[register].ty
    }

    #[inline]
    pub fn class(&self, register: VReg) -> ClassId {
        self.vregs[register].class
    }

    /// Widens the register's class so that it keeps as many bytes as `class`, which is of the same bank.
    pub fn widen_class(&mut self, register: VReg, class: ClassId) {
        self.vregs[register].class = self.registers.join(self.class(register), class).expect("the banks agree");
    }

    /// The instruction that defines a register in SSA form.
    #[inline]
    pub fn def(&self, register: VReg) -> Option<Inst> {
        if let Definition::Inst(inst) = self.vregs[register].definition { Some(inst) } else { None }
    }

    #[inline]
    pub fn leaf(&self, register: VReg) -> Option<Leaf> {
        if let Definition::Leaf(leaf) = self.vregs[register].definition { Some(leaf) } else { None }
    }

    /// The value of a [`Leaf::Integer`], sign-extended.
    #[inline]
    pub fn constant(&self, register: VReg) -> Option<i64> {
        if let Some(Leaf::Integer(value)) = self.leaf(register) { Some(value) } else { None }
    }

    pub fn add_words(&mut self, words: impl IntoIterator<Item = u64>) -> Words {
        let start = self.words.len();
        self.words.extend(words);
        Words { start: start as u32, count: (self.words.len() - start) as u32 }
    }

    pub fn words(&self, words: Words) -> &[u64] {
        &self.words[words.start as usize..][..words.count as usize]
    }
}
