//! `detect-dead-lanes`: frees the parts of a register tuple that nothing reads.
//!
//! A tuple is a list of physical registers, with copies around its instruction. A load of one lane reads the whole
//! tuple only to hand on the other lanes, so each register of its result needs just the one that is tied to it. Dead code
//! elimination cannot know that. This pass follows need through such loads register by register, around loops too, and
//! marks the inputs that are not needed as undefined. `dead-mi-elimination` then removes what computed them.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};
use llc_ir::Statistic;
use llc_machine_ir::{Analyses, Changed, Inst, MachineFunction, Operand, PhysReg, Properties, Role, Units, VReg, op};

static DEAD: Statistic = Statistic { pass: "detect-dead-lanes", description: "registers of tuples found dead" };

/// How far from its instruction a register of a tuple is followed.
const SEARCH_LIMIT: usize = 256;

/// One register of a tuple that a load reads and writes.
struct Part {
    load: Inst,
    /// That of the use among the load's operands.
    index: usize,
    /// What puts the input into the register.
    feeder: Inst,
    /// Where the result is copied.
    result: Option<VReg>,
}

pub fn run(function: &mut MachineFunction, _: &mut Analyses) -> Changed {
    let is_tuple_load = |&inst: &Inst| {
        let data = &function[inst];
        data.has(Properties::FIXED_REGISTERS) && data.has(Properties::LOADS) && !data.has(Properties::STORES)
    };
    let operands = |load: Inst| (0..function.operands(load).len()).map(move |index| (load, index));
    let candidates = function.all_insts().filter(is_tuple_load).flat_map(operands);
    let mut parts: Vec<Part> = candidates.filter_map(|(load, index)| Part::at(function, load, index)).collect();
    if parts.is_empty() {
        return Changed::Nothing;
    }
    let needed = needed_values(function, &parts);
    parts.retain(|part| !part.result.is_some_and(|result| needed.contains(result)));
    for part in &parts {
        function.operands_mut(part.load)[part.index].as_reg_mut().expect("it is a register").role |= Role::UNDEF;
        function.remove(part.feeder);
    }
    function.statistics.add(&DEAD, parts.len());
    Changed::instructions_if(!parts.is_empty())
}

impl Part {
    fn at(function: &MachineFunction, load: Inst, index: usize) -> Option<Part> {
        let operand = function.operands(load)[index].as_reg().filter(|it| it.is_read() && it.tied_to.is_some())?;
        let register = operand.reg.as_physical()?;
        Some(Part { load, index, feeder: feeder(function, load, register)?, result: result(function, load, register)? })
    }
}

/// The instruction before `load` that does nothing but write the register for it.
fn feeder(function: &MachineFunction, load: Inst, register: PhysReg) -> Option<Inst> {
    let units = function.registers.units(register);
    let earlier = std::iter::successors(function[load].previous(), |&inst| function[inst].previous());
    let feeder = earlier.take(SEARCH_LIMIT).find(|&inst| touched(function, inst).intersects(units))?;
    let mut results = function.operands(feeder).iter().filter(|it| it.as_reg().is_some_and(|it| it.is_def()));
    let is_plain = !function[feeder].has(Properties::OBSERVABLE | Properties::WRITES_FLAGS);
    (is_plain && results.next() == Some(&Operand::def(register)) && results.next().is_none()).then_some(feeder)
}

/// The only reader of the register behind `load`, or none. It fails if there may be other readers than one copy.
fn result(function: &MachineFunction, load: Inst, register: PhysReg) -> Option<Option<VReg>> {
    let (units, mut result) = (function.registers.units(register), None);
    for inst in std::iter::successors(function[load].next(), |&inst| function[inst].next()).take(SEARCH_LIMIT) {
        let (reads, writes) = function.physical_effects(inst);
        if reads.intersects(units) {
            let is_first_copy = function[inst].opcode() == op::COPY && result.is_none();
            result = Some(function.operands(inst)[0].as_virtual().filter(|_| is_first_copy)?);
        }
        if writes.contains(units) || function[inst].next().is_none() {
            return Some(result);
        }
    }
    None
}

fn touched(function: &MachineFunction, inst: Inst) -> Units {
    let (reads, writes) = function.physical_effects(inst);
    reads | writes
}

/// The values that an instruction with an effect depends on, where a feeder counts only for the result of its part.
fn needed_values(function: &MachineFunction, parts: &[Part]) -> EntitySet<VReg> {
    let (mut feeders, mut feeder_of) = (EntitySet::new(), SecondaryMap::<VReg, PackedOption<Inst>>::new());
    for part in parts {
        feeders.insert(part.feeder);
        part.result.inspect(|&result| feeder_of[result] = part.feeder.into());
    }
    let has_effect = |&inst: &Inst| {
        function[inst].has(Properties::OBSERVABLE | Properties::WRITES_FLAGS)
            || !function.physical_effects(inst).1.is_empty() && !feeders.contains(inst)
    };
    let (mut pending, mut needed): (Vec<Inst>, _) =
        (function.all_insts().filter(has_effect).collect(), EntitySet::new());
    while let Some(inst) = pending.pop() {
        for value in function.virtual_reads(inst).filter(|&value| needed.insert(value)) {
            pending.extend(function.def(value).into_iter().chain(feeder_of[value].expand()));
        }
    }
    needed
}
