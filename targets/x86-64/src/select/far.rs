//! Addresses in the large code model, where no symbol is within the reach of a displacement.
//!
//! Position-independent code finds the global offset table from its own address, and everything else from there.

use llc_machine_ir::{Operand, Properties, Reference, Reg, SymbolRef, Type, VReg, op};

use super::Select;
use crate::address::Address;
use crate::opcodes::*;

/// Leaves two numbers whose sum is the address of the table.
const FIND_TABLE: &str = ".Lhere${:uid}:
\tleaq .Lhere${:uid}(%rip), $0
\tmovabsq $$_GLOBAL_OFFSET_TABLE_-.Lhere${:uid}, $1";

impl Select<'_, '_> {
    #[inline]
    pub(super) fn is_all_far(&self) -> bool {
        self.function.options.code_model.is_large()
    }

    /// The address of a symbol that the linker knows, in any code model.
    pub(super) fn address_of(&mut self, symbol: SymbolRef) -> Address {
        if !self.is_all_far() {
            return Address::relative(symbol);
        }
        let base = self.new_register(Type::I64);
        self.move_far_address(base.into(), symbol);
        Address::register(base, 0)
    }

    pub(super) fn move_far_address(&mut self, destination: Reg, symbol: SymbolRef) {
        let as_number = |reference| [Operand::Symbol(SymbolRef { reference, ..symbol })];
        if !self.function.options.is_position_independent() {
            self.define(MOVABS_R64_I, destination, &as_number(Reference::Direct));
            return;
        }
        let is_direct = symbol.reference == Reference::Direct;
        let reference = if is_direct { Reference::FromGot } else { Reference::GotIndex };
        let (table, offset) = (self.global_offset_table(), self.value(MOVABS_R64_I, Type::I64, &as_number(reference)));
        let address = Address::register(table, 0).with_index(offset, 1);
        if is_direct {
            self.define(LEA_R64_M, destination, &address.operands());
        } else {
            self.load_constant(MOV_R64_M64, destination, address);
        }
    }

    fn global_offset_table(&mut self) -> VReg {
        let ([here, distance], text) =
            ([(); 2].map(|()| self.new_register(Type::I64)), self.function.add_assembly(FIND_TABLE, 2));
        let search = self.emit(op::INLINE_ASM, &[text, Operand::def(here), Operand::def(distance)]);
        self.function[search].properties |= Properties::UNIQUE;
        self.value(LEA_R64_M, Type::I64, &Address::register(here, 0).with_index(distance, 1).operands())
    }
}
