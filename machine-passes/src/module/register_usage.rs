//! `reg-usage-collector` and `reg-usage-propagation`: callers keep values in the registers that a callee leaves alone.
//!
//! A function's *usage* is all that it and its callees write, even what they save and restore. A call then destroys
//! only what is both in its convention's mask and in that usage, so nothing here needs to know how much of a register a
//! convention preserves. A callee that is not known uses everything, and so does whatever can throw or `longjmp`.

use llc_ir::{Error, GlobalId, Module, Result, Statistic};
use llc_machine_ir::{
    Changed, FunctionAttributes, Inst, MachineFunction, Operand, Properties, Reference, Symbol, SymbolRef, Units, op,
};

use super::HiddenWrites;

static COLLECTED: Statistic =
    Statistic { pass: "reg-usage-collector", description: "functions that leave scratch registers alone" };
static NARROWED: Statistic =
    Statistic { pass: "reg-usage-propagation", description: "calls that destroy fewer registers" };

/// The usage of a function, if the one in hand may rely on it.
pub type UsageOf<'a> = &'a dyn Fn(GlobalId) -> Option<Units>;

/// Whether a call to this symbol is bound to reach the code that is compiled here, from its first instruction.
pub fn is_final(module: &Module, id: GlobalId) -> bool {
    let global = &module.globals[id];
    let is_replaceable = global.linkage.is_weak_for_linker() || global.comdat.is_some() || !global.is_dso_local;
    let is_plain = global.as_function().is_some_and(|function| function.prologue.is_none());
    is_plain && !is_replaceable && !global.is_declaration_for_linker()
}

/// Records the usage in the function. No later pass may write a register that the function did not.
pub fn collect(
    function: &mut MachineFunction,
    module: &Module,
    target: &dyn HiddenWrites,
    usage_of: UsageOf,
) -> Result<Changed> {
    if !is_final(module, function.global) {
        return Ok(Changed::Nothing);
    }
    let registers = function.registers;
    let written = function.all_insts().fold(Units::NONE, |all, inst| all | writes(function, inst, target, usage_of));
    // Writing a part of a register may clear the rest.
    let whole = registers.all().map(|register| registers.units(register)).filter(|units| units.intersects(written));
    let usage = whole.fold(target.lost_in_calls(), |all, units| all | units);
    if function.register_usage.is_some_and(|promised| !promised.contains(usage)) {
        return Err(Error::new("the code writes registers that 'registerUsage' has promised its callers to keep"));
    }
    function.register_usage = Some(usage);
    let kept = usage | function.callee_saved | function.target.reserved(function);
    function.statistics.add(&COLLECTED, usize::from(!kept.contains(registers.all_units())));
    Ok(Changed::Nothing)
}

fn writes(function: &MachineFunction, inst: Inst, target: &dyn HiddenWrites, usage_of: UsageOf) -> Units {
    let data = &function[inst];
    // Assembly also stands for what tracers patch in at run time, and that follows only the calling convention.
    if matches!(data.opcode(), op::INLINE_ASM | op::XRAY_SLED)
        || function.attributes.contains(FunctionAttributes::NAKED)
    {
        return !Units::NONE;
    }
    let is_tail_call = data.has(Properties::RETURN) && data.has(Properties::SIDE_EFFECTS);
    let by_callee = match data.has(Properties::CALL) || is_tail_call {
        true => direct_callee(function, inst).and_then(usage_of).unwrap_or(!Units::NONE),
        false => Units::NONE,
    };
    by_callee | function.physical_effects(inst).1 | target.hidden_writes(data.opcode())
}

/// Narrows the mask of each call whose callee is known.
pub fn propagate(function: &mut MachineFunction, usage_of: UsageOf) -> Changed {
    let mut narrowed = 0;
    function.edit_all(|function, inst| {
        // An unwinder restores only what the convention preserves.
        if !function[inst].has(Properties::CALL) || function[inst].has(Properties::UNWINDS) {
            return;
        }
        if let Some(usage) = direct_callee(function, inst).and_then(usage_of)
            && let Some(Operand::Clobbers(mask)) = function.operands_mut(inst).get_mut(1)
            && !usage.contains(**mask)
        {
            *mask = (**mask & usage).interned();
            narrowed += 1;
        }
    });
    function.statistics.add(&NARROWED, narrowed);
    Changed::instructions_if(narrowed > 0)
}

/// A call with a shared opcode, such as a patch point, may be sent elsewhere at run time.
fn direct_callee(function: &MachineFunction, call: Inst) -> Option<GlobalId> {
    function[call].opcode().target_index()?;
    match function.operands(call).first()?.as_symbol()? {
        SymbolRef { symbol: Symbol::Global(callee), offset: 0, reference: Reference::Direct } => Some(callee),
        _ => None,
    }
}
