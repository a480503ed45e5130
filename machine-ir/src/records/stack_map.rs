//! The operands of `STACKMAP` and `PATCHPOINT`: `id, clobbers, bytes, callee, locations..., implicit registers...`.
//!
//! A location is four operands: `kind, bytes, place, offset`.

use crate::{Inst, MachineFunction, Operand, Role, op};

const OPERANDS_PER_LOCATION: usize = 4;

/// Numbered as in `.llvm_stackmaps`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LocationKind {
    /// No value, but a register that the code behind a patch point reads.
    LiveOut = 0,
    Register = 1,
    /// The value is the address `place + offset`.
    Direct = 2,
    /// The value is in memory at that address.
    Indirect = 3,
    /// The value is the offset.
    Constant = 4,
}

#[derive(Clone, Copy, Debug)]
pub struct Location {
    pub kind: LocationKind,
    pub bytes: u16,
    /// A register, a slot, or nothing for a constant.
    pub place: Operand,
    pub offset: i64,
}

impl Location {
    pub fn operands(self) -> [Operand; OPERANDS_PER_LOCATION] {
        [Operand::Imm(self.kind as i64), Operand::Imm(self.bytes.into()), self.place, Operand::Imm(self.offset)]
    }

    fn from_operands(operands: &[Operand]) -> Option<Location> {
        use LocationKind::{Constant, Direct, Indirect, LiveOut, Register};
        let &[Operand::Imm(kind), Operand::Imm(bytes), place, Operand::Imm(offset)] = operands else { return None };
        let kind = [LiveOut, Register, Direct, Indirect, Constant].into_iter().find(|&it| it as i64 == kind)?;
        let has_place = matches!(
            (kind, place),
            (Constant, Operand::None)
                | (Direct | Indirect, Operand::Slot(_))
                | (LiveOut | Register | Direct | Indirect, Operand::Reg(_))
        );
        has_place.then_some(Location { kind, bytes: bytes.try_into().ok()?, place, offset })
    }
}

#[derive(Clone, Debug)]
pub struct StackMap {
    pub id: i64,
    /// The size of the code that may be overwritten.
    pub bytes: u32,
    /// What that code calls until then: an address, a symbol or nothing.
    pub callee: Operand,
    pub locations: Vec<Location>,
}

impl StackMap {
    pub fn of(function: &MachineFunction, inst: Inst) -> Option<StackMap> {
        let operands = function.operands(inst);
        let &[Operand::Imm(id), Operand::Clobbers(_), Operand::Imm(bytes), callee, ref rest @ ..] =
            &operands[..first_implicit(operands)]
        else {
            return None;
        };
        let locations = rest.chunks(OPERANDS_PER_LOCATION).map(Location::from_operands).collect::<Option<_>>()?;
        let is_callee = matches!(callee, Operand::None | Operand::Imm(_) | Operand::Symbol(_));
        is_callee.then_some(StackMap { id, bytes: bytes.try_into().ok()?, callee, locations })
    }

    /// Makes a call into this site. The call keeps its clobbers and its implicit registers.
    pub fn store_in(&self, function: &mut MachineFunction, call: Inst) {
        let old = function.operands(call);
        let mut operands = vec![Operand::Imm(self.id), old[1], Operand::Imm(self.bytes.into()), self.callee];
        operands.extend(self.locations.iter().flat_map(|location| location.operands()));
        operands.extend(&old[first_implicit(old)..]);
        function.set_operands(call, &operands);
    }
}

fn first_implicit(operands: &[Operand]) -> usize {
    let is_implicit = |operand: &Operand| operand.as_reg().is_some_and(|it| it.role.contains(Role::IMPLICIT));
    operands.iter().position(is_implicit).unwrap_or(operands.len())
}

impl MachineFunction {
    #[inline]
    pub fn is_stack_map(&self, inst: Inst) -> bool {
        matches!(self[inst].opcode(), op::STACKMAP | op::PATCHPOINT)
    }
}
