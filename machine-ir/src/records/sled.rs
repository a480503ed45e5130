//! The kinds of XRay sled: code that does nothing until the run-time library overwrites it with a call.

use crate::{Inst, MachineFunction, Operand};

/// Numbered as in `xray_instr_map`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SledKind {
    Entry = 0,
    Exit = 1,
    TailCall = 2,
    /// An entry whose handler also gets the first argument.
    EntryWithArgument = 3,
    CustomEvent = 4,
    TypedEvent = 5,
}

impl SledKind {
    pub fn of(function: &MachineFunction, sled: Inst) -> Option<SledKind> {
        use SledKind::{CustomEvent, Entry, EntryWithArgument, Exit, TailCall, TypedEvent};
        let stated = function.operands(sled).first()?;
        [Entry, Exit, TailCall, EntryWithArgument, CustomEvent, TypedEvent]
            .into_iter()
            .find(|it| it.operand() == *stated)
    }

    pub fn operand(self) -> Operand {
        Operand::Imm(self as i64)
    }

    /// The function that the sled of an event calls once it is switched on.
    pub fn trampoline(self) -> Option<&'static str> {
        match self {
            SledKind::CustomEvent => Some("__xray_CustomEvent"),
            SledKind::TypedEvent => Some("__xray_TypedEvent"),
            _ => None,
        }
    }
}
