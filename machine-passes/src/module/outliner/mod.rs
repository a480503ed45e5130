//! `machine-outliner`: sequences of instructions that repeat across the module become functions.
//!
//! The final code of all functions is spelled as one [text](text), sorting its suffixes finds the [repeats](repeats),
//! and those that save most are taken first. A new function never has a frame of its own, which keeps unwinding, stack
//! arguments and return-address signing as they were. So there are three kinds, by how the sequence ends:
//!
//! | Ends in | The caller | The new function |
//! |---|---|---|
//! | a return or a tail call | jumps | is the sequence, with the caller's unwind states |
//! | a call | calls | jumps to the callee, which returns straight to the caller |
//! | anything else | calls | returns |

mod repeats;
mod rewrite;
mod text;

use llc_ir::GlobalId;
use llc_machine_ir::{Inst, MachineFunction, Opcode, Operand, PhysReg, Symbol, SymbolRef};

pub use self::rewrite::replace;
use self::text::Text;
use super::HiddenWrites;

pub struct OutliningInfo {
    /// Where a call leaves its return address, unless that is the stack.
    pub link: Option<PhysReg>,
    /// `symbol, implicit registers...`
    pub call: Opcode,
    /// `symbol, 0, 0, implicit registers...`, as all tail calls end.
    pub jump: Opcode,
    pub plain_return: Opcode,
    /// The size of the call, and of the jump.
    pub call_bytes: u32,
    pub return_bytes: u32,
}

pub trait Outlining: HiddenWrites {
    fn outlining_info(&self) -> &'static OutliningInfo;

    fn instruction_bytes(&self, function: &MachineFunction, inst: Inst) -> u32;

    /// Whether an indirect branch may land on it.
    fn is_branch_target(&self, opcode: Opcode) -> bool;

    /// Whether it holds all of a symbol's address, and not a part that another instruction completes.
    fn holds_whole_address(&self, opcode: Opcode) -> bool;

    /// The instruction that a new function must start with, if its callers are like `caller`.
    fn entry_mark(&self, caller: &MachineFunction) -> Option<(Opcode, Operand)>;

    /// The tail call that takes the same callee as `call`.
    fn jump_for(&self, function: &MachineFunction, call: Inst) -> Option<Opcode>;

    /// Whether a call might overwrite data below the stack pointer.
    fn may_use_red_zone(&self, function: &MachineFunction) -> bool;

    /// Makes an instruction's operands mean the same once a call has been made, and tells whether that is possible.
    fn adjust_to_call(&self, function: &MachineFunction, opcode: Opcode, operands: &mut [Operand]) -> bool;
}

/// A stretch of one block that another function now holds.
pub struct Replacement {
    first: Inst,
    last: Inst,
    callee: GlobalId,
}

pub struct Outlined {
    pub functions: Vec<MachineFunction>,
    /// For each of the old functions, what to [`replace`] in it.
    pub replacements: Vec<Vec<Replacement>>,
}

/// `declare` adds a function to the module, which is compiled with the options of the given one.
pub fn outline(
    functions: &[&MachineFunction],
    target: &dyn Outlining,
    mut declare: impl FnMut(&MachineFunction) -> GlobalId,
) -> Outlined {
    let text = Text::of(functions, target);
    let mut outlined = Outlined { functions: Vec::new(), replacements: functions.iter().map(|_| Vec::new()).collect() };
    for repeat in repeats::choose(&text, target.outlining_info()) {
        let sites = |start: u32| &text.sites[start as usize..][..repeat.length];
        let model = sites(repeat.starts[0]);
        let caller = functions[model[0].function as usize];
        let callee = declare(caller);
        outlined.functions.push(rewrite::build(callee, caller, model, target));
        for sites in repeat.starts.iter().map(|&start| sites(start)) {
            let (first, last) = (sites[0].inst, sites[sites.len() - 1].inst);
            outlined.replacements[sites[0].function as usize].push(Replacement { first, last, callee });
        }
    }
    outlined
}

/// Restates an operand of one function for another, which numbers its names and constants in its own way.
fn import(operand: Operand, from: &MachineFunction, into: &mut MachineFunction) -> Operand {
    let Operand::Symbol(reference) = operand else { return operand };
    let symbol = match reference.symbol {
        Symbol::External(name) => into.external_symbol(from.names[name].clone()),
        Symbol::Pool(entry) => into.pool_symbol(&from.pool[entry].bytes, from.pool[entry].align),
        other => other,
    };
    Operand::Symbol(SymbolRef { symbol, ..reference })
}
