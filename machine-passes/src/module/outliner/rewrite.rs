//! Makes the new functions, and puts calls and jumps in place of their code.

use llc_ir::{GlobalId, LocationId, Statistic};
use llc_machine_ir::{
    Changed, FunctionAttributes, Inst, MachineFunction, Opcode, Operand, Point, Properties, Stage, Symbol, SymbolRef,
    Units,
};

use super::text::{INHERITED, Site};
use super::{Outlining, Replacement, import};
use crate::frame::unwind;

static CREATED: Statistic = Statistic { pass: "machine-outliner", description: "functions created" };
static REPLACED: Statistic = Statistic { pass: "machine-outliner", description: "sequences replaced" };

/// A tail call's operands for the arguments that its epilogue has moved.
const NOTHING_MOVED: [Operand; 2] = [Operand::Imm(0); 2];

/// The function for the sequence that `sites` are in `caller`. It belongs to no source line.
pub(super) fn build(id: GlobalId, caller: &MachineFunction, sites: &[Site], target: &dyn Outlining) -> MachineFunction {
    let mut function = MachineFunction::new(caller.target, id, caller.options);
    function.attributes = caller.attributes & INHERITED | FunctionAttributes::MINIMIZE_SIZE;
    function.stage = Stage::Expanded;
    function.statistics.add(&CREATED, 1);
    let (end, last) = (Point::End(function.new_block()), &caller[sites[sites.len() - 1].inst]);
    let is_tail = last.has(Properties::RETURN);
    let mut state = caller.frame.unwind_states.values().next().filter(|_| is_tail);
    state.inspect(|&state| unwind::set_entry_state(&mut function, state.clone()));
    let mut mark = target.entry_mark(caller);
    for site in sites {
        let wanted = site.state.filter(|_| is_tail).map(|id| &caller.frame.unwind_states[id]);
        if let Some(wanted) = wanted.filter(|&wanted| state.replace(wanted) != Some(wanted)) {
            unwind::insert_state(&mut function, end, wanted);
        }
        if let Some((opcode, operand)) = mark.take() {
            function.insert(end, opcode, &[operand]);
        }
        append(&mut function, caller, site.inst, !is_tail, target);
    }
    if !last.has(Properties::CALL | Properties::RETURN) {
        function.insert(end, target.outlining_info().plain_return, &[]);
    }
    function
}

fn append(
    function: &mut MachineFunction,
    caller: &MachineFunction,
    inst: Inst,
    is_called: bool,
    target: &dyn Outlining,
) {
    let (mut opcode, mut properties) = (caller[inst].opcode(), caller[inst].properties);
    let mut operands: Vec<_> = caller.operands(inst).iter().map(|&operand| import(operand, caller, function)).collect();
    assert!(!is_called || target.adjust_to_call(caller, opcode, &mut operands), "the text has only what can be called");
    if properties.contains(Properties::CALL) {
        operands.truncate(caller.info(inst).operands.len());
        operands.extend(NOTHING_MOVED);
        opcode = target.jump_for(caller, inst).expect("the text has only calls that can jump");
        properties = function.opcode_info(opcode).properties | properties & Properties::UNTRACKED;
    }
    let copy = insert_exactly(function, Point::End(function.entry()), LocationId::NONE, opcode, &operands);
    function[copy].properties = properties;
}

fn insert_exactly(
    function: &mut MachineFunction,
    point: Point,
    location: LocationId,
    opcode: Opcode,
    operands: &[Operand],
) -> Inst {
    let inst = function.insert_located(point, location, opcode, &[]);
    function.set_operands(inst, operands);
    inst
}

pub fn replace(function: &mut MachineFunction, replacements: &[Replacement], target: &dyn Outlining) -> Changed {
    replacements.iter().for_each(|replacement| replace_one(function, replacement, target));
    function.statistics.add(&REPLACED, replacements.len());
    Changed::instructions_if(!replacements.is_empty())
}

fn replace_one(function: &mut MachineFunction, replacement: &Replacement, target: &dyn Outlining) {
    let (&Replacement { first, last, callee }, info) = (replacement, target.outlining_info());
    let next = |&inst: &Inst| function[inst].next().filter(|_| inst != last);
    let sequence: Vec<Inst> = std::iter::successors(Some(first), next).collect();
    let mut operands = vec![Operand::Symbol(SymbolRef::direct(Symbol::Global(callee)))];
    let (opcode, kept) = if function[last].has(Properties::RETURN) {
        operands.extend(NOTHING_MOVED);
        operands.extend(inputs(function, &sequence));
        (info.jump, function[first].properties & Properties::FRAME)
    } else {
        operands.extend(inputs(function, &sequence));
        operands.extend(outputs(function, &sequence).into_iter().chain(info.link.map(Operand::implicit_def)));
        (info.call, function[last].properties & Properties::UNWINDS)
    };
    let location = location_for(function, &sequence);
    let transfer = insert_exactly(function, Point::Before(first), location, opcode, &operands);
    function[transfer].properties |= kept;
    sequence.into_iter().for_each(|inst| function.remove(inst));
}

/// The registers that a sequence reads before it writes them.
fn inputs(function: &MachineFunction, sequence: &[Inst]) -> Vec<Operand> {
    let (mut inputs, mut known) = (Vec::new(), Units::NONE);
    for &inst in sequence {
        let reads = function.operands(inst).iter().filter(|operand| operand.as_reg().is_some_and(|it| it.is_read()));
        // Frame code saves a register without asking whether it holds anything.
        for register in reads.filter_map(Operand::as_physical).filter(|_| !function[inst].has(Properties::FRAME)) {
            if !known.contains(function.registers.units(register)) {
                known |= function.registers.units(register);
                inputs.push(Operand::implicit_read(register));
            }
        }
        known |= function.physical_effects(inst).1;
    }
    inputs
}

fn outputs(function: &MachineFunction, sequence: &[Inst]) -> Vec<Operand> {
    let mut outputs = Vec::new();
    for &operand in sequence.iter().flat_map(|&inst| function.operands(inst)) {
        let output = match operand {
            Operand::Reg(register) if register.is_def() => Operand::implicit_def(register.reg),
            Operand::Clobbers(_) => operand,
            _ => continue,
        };
        if !outputs.contains(&output) {
            outputs.push(output);
        }
    }
    outputs
}

/// A sequence that ends in a call takes its line, which backtraces show. A debugger then keeps only the variables that
/// stay in one place throughout the sequence.
fn location_for(function: &mut MachineFunction, sequence: &[Inst]) -> LocationId {
    let mut locations = sequence.iter().map(|&inst| function[inst].location).filter(|&it| it != LocationId::NONE);
    let (first, last) = (locations.next().unwrap_or(LocationId::NONE), function[sequence[sequence.len() - 1]]);
    if !last.has(Properties::CALL) {
        return first;
    }
    let debug = &mut function.debug;
    if let Some((before, call)) = debug.step(first).zip(debug.step(last.location)) {
        let spans = debug.spans_of_block[debug.steps[call as usize].block].clone();
        for span in &mut debug.spans[spans.start as usize..spans.end as usize] {
            if span.steps.contains(&call) && !span.steps.contains(&before) {
                span.steps.start = call + 1;
            }
        }
    }
    last.location
}
