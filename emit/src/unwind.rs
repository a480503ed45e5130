//! Call frame information: the directives, and the DWARF instructions that they stand for.

use llc_ir::{Error, Result};
use llc_machine_ir::{PhysReg, RegisterInfo, UnwindState};

use crate::value::{push_signed_leb128, push_unsigned_leb128};
use crate::{Context, EmissionInfo, Label};

/// A `.cfi_*` directive. Registers are DWARF numbers, and "the frame" is the canonical frame address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cfi {
    /// A simple entry does not begin in the target's initial state.
    Start {
        is_simple: bool,
    },
    End,
    /// A pointer, with its [encoding](pointer_format).
    Personality(u8, Label),
    Lsda(u8, Label),
    SignalFrame,
    /// The return address is signed with the second key.
    SecondKey,
    ReturnColumn(u16),
    Frame(u16, i64),
    FrameRegister(u16),
    FrameOffset(i64),
    AdjustFrameOffset(i64),
    /// At an offset from the frame.
    Saved(u16, i64),
    /// At an offset from the register that the frame is counted from.
    SavedFromBase(u16, i64),
    SavedInRegister(u16, u16),
    Restore(u16),
    Undefined(u16),
    SameValue(u16),
    RememberState,
    RestoreState,
    /// One byte of an instruction.
    Escape(u8),
}

/// The encoding of a pointer that is left out.
pub(crate) const OMITTED: u8 = 0xff;
/// The encoding of a pointer as four bytes, signed and relative to their own place.
pub(crate) const RELATIVE_WORD: u8 = 0x1b;
/// Added to an encoding, says that the pointer leads to the one that is meant.
pub(crate) const INDIRECT: u8 = 0x80;

/// The size of a pointer with this encoding, and whether it is relative to its own place.
pub(crate) fn pointer_format(encoding: u8) -> Option<(u8, bool)> {
    let bytes = match encoding & 0x0f {
        0x03 | 0x0b => 4,
        0x00 | 0x04 | 0x0c => 8,
        _ => return None,
    };
    (encoding & 0x60 == 0).then_some((bytes, encoding & 0x10 != 0))
}

/// Passes on the directives that lead from one state to another.
pub(crate) fn difference(old: &UnwindState, new: &UnwindState, registers: &RegisterInfo, mut add: impl FnMut(Cfi)) {
    let number = |register: PhysReg| registers.register(register).dwarf_number;
    match (old.base == new.base, old.offset == new.offset) {
        (true, true) => {}
        (true, false) => add(Cfi::FrameOffset(new.offset)),
        (false, true) => add(Cfi::FrameRegister(number(new.base))),
        (false, false) => add(Cfi::Frame(number(new.base), new.offset)),
    }
    if old.is_return_address_signed != new.is_return_address_signed {
        add(Cfi::Escape(TOGGLE_SIGNED_RETURN_ADDRESS));
    }
    for &(register, _) in &old.saved {
        if new.saved.iter().all(|&(saved, _)| saved != register) {
            add(Cfi::Restore(number(register)));
        }
    }
    for &(register, offset) in new.saved.iter().filter(|place| !old.saved.contains(place)) {
        add(Cfi::Saved(number(register), offset.into()));
    }
}

/// The instruction that tells that the return address has been signed, or is so no longer.
pub(crate) const TOGGLE_SIGNED_RETURN_ADDRESS: u8 = 0x2d;
const ADVANCE: u8 = 0x40;
const OFFSET: u8 = 0x80;
const RESTORE: u8 = 0xc0;
/// The three opcodes above hold an operand below this in their own byte.
const INLINE_LIMIT: u16 = 0x40;
const ADVANCE_1: u8 = 0x02;
const ADVANCE_2: u8 = 0x03;
const ADVANCE_4: u8 = 0x04;
const RESTORE_EXTENDED: u8 = 0x06;
const UNDEFINED: u8 = 0x07;
const SAME_VALUE: u8 = 0x08;
const REGISTER: u8 = 0x09;
const REMEMBER_STATE: u8 = 0x0a;
const RESTORE_STATE: u8 = 0x0b;
const DEF_CFA: u8 = 0x0c;
const DEF_CFA_REGISTER: u8 = 0x0d;
const DEF_CFA_OFFSET: u8 = 0x0e;
const OFFSET_EXTENDED_SIGNED: u8 = 0x11;
const DEF_CFA_SIGNED: u8 = 0x12;
const DEF_CFA_OFFSET_SIGNED: u8 = 0x13;

/// Encodes the instructions of one entry of the unwind table.
pub(crate) struct Program {
    info: &'static EmissionInfo,
    pub bytes: Vec<u8>,
    address: u64,
    frame_offset: i64,
    remembered_offsets: Vec<i64>,
}

impl Program {
    pub fn new(info: &'static EmissionInfo, address: u64, frame_offset: i64) -> Program {
        Program { info, bytes: Vec::with_capacity(64), address, frame_offset, remembered_offsets: Vec::new() }
    }

    /// The instructions that set up the state at the start of every function.
    pub fn initial(context: &Context) -> Result<Vec<u8>> {
        let (info, state) = (context.info, context.target.initial_unwind_state());
        let number = |register| context.target.registers().register(register).dwarf_number;
        let return_address = info.return_address_offset.map(|offset| (info.return_address_column, offset));
        let mut program = Program::new(info, 0, 0);
        program.add(0, Cfi::Frame(number(state.base), state.offset))?;
        for (register, offset) in
            state.saved.iter().map(|&(saved, offset)| (number(saved), offset)).chain(return_address)
        {
            program.add(0, Cfi::Saved(register, offset.into()))?;
        }
        Ok(program.bytes)
    }

    /// Adds a directive that takes effect at `address`. Those that describe the whole entry add nothing.
    pub fn add(&mut self, address: u64, cfi: Cfi) -> Result<()> {
        self.advance_to(address);
        match cfi {
            Cfi::Frame(register, offset) => self.define_frame(Some(register), offset)?,
            Cfi::FrameOffset(offset) => self.define_frame(None, offset)?,
            Cfi::AdjustFrameOffset(amount) => self.define_frame(None, self.frame_offset.wrapping_add(amount))?,
            Cfi::FrameRegister(register) => self.instruction(DEF_CFA_REGISTER, &[register]),
            Cfi::Saved(register, offset) => self.save(register, offset)?,
            Cfi::SavedFromBase(register, offset) => self.save(register, offset.wrapping_sub(self.frame_offset))?,
            Cfi::SavedInRegister(register, other) => self.instruction(REGISTER, &[register, other]),
            Cfi::Restore(register @ ..INLINE_LIMIT) => self.bytes.push(RESTORE | register as u8),
            Cfi::Restore(register) => self.instruction(RESTORE_EXTENDED, &[register]),
            Cfi::Undefined(register) => self.instruction(UNDEFINED, &[register]),
            Cfi::SameValue(register) => self.instruction(SAME_VALUE, &[register]),
            Cfi::RememberState => {
                self.remembered_offsets.push(self.frame_offset);
                self.bytes.push(REMEMBER_STATE);
            }
            Cfi::RestoreState => {
                let remembered = self.remembered_offsets.pop();
                self.frame_offset =
                    remembered.ok_or_else(|| Error::new("'.cfi_restore_state' has no state to restore"))?;
                self.bytes.push(RESTORE_STATE);
            }
            Cfi::Escape(byte) => self.bytes.push(byte),
            Cfi::Start { .. } | Cfi::End => {}
            Cfi::Personality(..) | Cfi::Lsda(..) | Cfi::SignalFrame | Cfi::SecondKey | Cfi::ReturnColumn(_) => {}
        }
        Ok(())
    }

    fn advance_to(&mut self, address: u64) {
        let factor = u64::from(self.info.code_alignment_factor);
        let steps = (address - self.address) / factor;
        self.address += steps * factor;
        let (opcode, bytes) = match steps {
            0 => return,
            1..0x40 => (ADVANCE | steps as u8, 0),
            0x40..0x100 => (ADVANCE_1, 1),
            0x100..0x1_0000 => (ADVANCE_2, 2),
            _ => (ADVANCE_4, 4),
        };
        self.bytes.push(opcode);
        self.bytes.extend(&steps.to_le_bytes()[..bytes]);
    }

    fn instruction(&mut self, opcode: u8, registers: &[u16]) {
        self.bytes.push(opcode);
        for &register in registers {
            push_unsigned_leb128(&mut self.bytes, register.into());
        }
    }

    fn define_frame(&mut self, register: Option<u16>, offset: i64) -> Result<()> {
        self.frame_offset = offset;
        if let Ok(offset) = u64::try_from(offset) {
            self.instruction(if register.is_some() { DEF_CFA } else { DEF_CFA_OFFSET }, register.as_slice());
            push_unsigned_leb128(&mut self.bytes, offset);
        } else {
            let factored = self.factored(offset)?;
            self.instruction(
                if register.is_some() { DEF_CFA_SIGNED } else { DEF_CFA_OFFSET_SIGNED },
                register.as_slice(),
            );
            push_signed_leb128(&mut self.bytes, factored);
        }
        Ok(())
    }

    fn save(&mut self, register: u16, offset: i64) -> Result<()> {
        let factored = self.factored(offset)?;
        if register < INLINE_LIMIT && factored >= 0 {
            self.bytes.push(OFFSET | register as u8);
            push_unsigned_leb128(&mut self.bytes, factored as u64);
        } else {
            self.instruction(OFFSET_EXTENDED_SIGNED, &[register]);
            push_signed_leb128(&mut self.bytes, factored);
        }
        Ok(())
    }

    fn factored(&self, offset: i64) -> Result<i64> {
        let factor = i64::from(self.info.data_alignment_factor);
        if offset.wrapping_rem(factor) != 0 {
            return Err(Error::new(format!("the unwind offset {offset} is not a multiple of {}", factor.abs())));
        }
        Ok(offset.wrapping_div(factor))
    }
}
