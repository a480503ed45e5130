//! Code that is overwritten at run time. What patches it relies on the sizes here.

use llc_emit::Label;
use llc_ir::{Error, Result};
use llc_machine_ir::records::SledKind;
use llc_machine_ir::{Inst, MachineFunction, Operand, Reference};

use super::sequences::{Sequence, placeholder};
use crate::opcodes::*;
use crate::registers::{SCRATCH, SP};

const SLED_BYTES: u32 = 32;
const CUSTOM_EVENT_BYTES: u32 = 24;
const TYPED_EVENT_BYTES: u32 = 36;
pub const MOST_SLED_BYTES: u64 = 40;

const INSTRUCTION_BYTES: u32 = 4;

impl Sequence<'_, '_> {
    /// Calls through x16, and returns the size of that.
    pub(super) fn patchable_call(&mut self, callee: Operand) -> Result<u32> {
        let register = Operand::from(SCRATCH);
        let instructions = match callee {
            Operand::Imm(address @ 0..0x1_0000_0000_0000) => {
                let [high, middle, low] = [32, 16, 0].map(|shift| [address >> shift & 0xffff, shift].map(Operand::Imm));
                self.put(MOVZ_X, &[register, high[0], high[1]])?;
                self.put(MOVK_X, &[register, register, middle[0], middle[1]])?;
                self.put(MOVK_X, &[register, register, low[0], low[1]]).map(|()| 4)
            }
            Operand::Imm(_) => Err(Error::new("the address that a patch point calls must fit 48 bits")),
            _ => self.address(register, Reference::Got).map(|()| 3),
        }?;
        self.put(BLR, &[register]).map(|()| instructions * INSTRUCTION_BYTES)
    }

    /// A sled that is switched on destroys x16 and x17, one of which an indirect tail call still needs.
    pub(super) fn sled(&mut self, function: &MachineFunction, sled: Inst, kind: SledKind) -> Result<Label> {
        let jump = function[sled].next().filter(|&next| function[next].opcode() == BR_TAIL);
        let Some(callee) = jump.map(|jump| function.operands(jump)[0]) else { return self.bare_sled(kind) };
        self.put(STR_PRE_X, &[SP.into(), callee, SP.into(), Operand::Imm(-16)])?;
        let start = self.bare_sled(kind)?;
        self.put(LDR_POST_X, &[callee, SP.into(), SP.into(), Operand::Imm(16)]).map(|()| start)
    }

    fn bare_sled(&mut self, kind: SledKind) -> Result<Label> {
        let start = self.stream.label_here();
        let mut bytes = match kind {
            SledKind::CustomEvent => CUSTOM_EVENT_BYTES,
            SledKind::TypedEvent => TYPED_EVENT_BYTES,
            _ => SLED_BYTES,
        };
        self.put(B, &[Operand::Imm(bytes.into())])?;
        if let Some(name) = kind.trampoline() {
            self.symbol = self.stream.named_label(name.as_bytes()).into();
            self.put(BL, &[placeholder(Reference::Direct)])?;
            bytes -= INSTRUCTION_BYTES;
        }
        self.stream.nops(bytes - INSTRUCTION_BYTES);
        Ok(start)
    }
}
