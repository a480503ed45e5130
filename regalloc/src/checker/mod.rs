//! The allocation checker: proves that allocated code computes what the code before allocation did.
//!
//! It runs the allocated code on symbols. A register or a slot holds a set of the original code's registers; moves carry
//! those sets around, and each original instruction must find its operands where it now looks for them. Where paths
//! meet, only what holds on all of them is kept. The checker is told nothing by the allocator. It asks only that the
//! original instructions keep their ids and their order, and that the blocks stay as they are.

mod state;
mod step;

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use llc_ir::{Error, Limits, Result};
use llc_machine_ir::{Analyses, Block, Changed, EdgeKind, Inst, MachineFunction, Opcode, Operand, Reg, VReg, op};

use self::state::{Fact, Location, State, WHOLE, meet};
use self::step::Machine;
use crate::code::{first_exit, is_rematerializable};
use crate::liveness::{Numbering, RangeBuilder, Recorder, Segment, covers};

/// Runs an allocator, and checks its work if the function's options ask for that. A fault is the compiler's own, and
/// so a panic.
pub(crate) fn checked(
    function: &mut MachineFunction,
    analyses: &Analyses,
    allocate: impl FnOnce(&mut MachineFunction) -> Result<()>,
) -> Result<Changed> {
    let original = function.options.verify.then(|| Original::of(function, analyses));
    allocate(function)?;
    let outcome = original.map(|original| as_assigned(function, |function| original.check(function, analyses)));
    if let Some(Err(fault)) = outcome {
        panic!("{fault}");
    }
    Ok(Changed::Instructions)
}

/// Shows the code with each virtual register in the physical one that it is assigned, and then puts it back.
fn as_assigned<T>(function: &mut MachineFunction, look: impl FnOnce(&MachineFunction) -> T) -> T {
    let mut replaced = Vec::new();
    function.edit_all(|function, inst| {
        for index in 0..function.operands(inst).len() {
            if let Some(value) = function.operands(inst)[index].as_virtual()
                && let Some(register) = function.assignments[value]
            {
                function.set_register(inst, index, register);
                replaced.push((inst, index, value));
            }
        }
    });
    let outcome = look(function);
    replaced.into_iter().for_each(|(inst, index, value)| function.set_register(inst, index, value));
    outcome
}

#[derive(Clone)]
struct OriginalInst {
    id: Inst,
    opcode: Opcode,
    operands: Vec<Operand>,
    bytes: u16,
}

/// The code as it was before allocation.
struct Original {
    numbering: Numbering,
    insts: SecondaryMap<Block, Vec<OriginalInst>>,
    inst_count: usize,
    /// Only used to drop facts that nothing will ask for, so a fault in liveness cannot hide a fault.
    ranges: SecondaryMap<VReg, Vec<Segment>>,
    /// The one definition of each value that can be made anew anywhere.
    constants: SecondaryMap<VReg, Option<OriginalInst>>,
}

impl Original {
    fn of(function: &MachineFunction, analyses: &Analyses) -> Original {
        let record = |id: Inst| {
            let (opcode, bytes) = (function[id].opcode(), function[id].bytes);
            OriginalInst { id, opcode, operands: function.operands(id).to_vec(), bytes }
        };
        let (mut recorder, mut insts) = (Recorder::new(function.vregs.len()), SecondaryMap::<Block, Vec<_>>::new());
        let numbering = Numbering::of(function, analyses, |span, position, inst| {
            recorder.add_operands(function, position, inst);
            insts[span.block].push(record(inst));
        });
        let occurrences = recorder.finish();
        let (mut ranges, mut constants) = (SecondaryMap::new(), SecondaryMap::new());
        let mut builder = RangeBuilder::new(&numbering, Limits::Normal);
        for value in function.vregs.keys() {
            builder.build(occurrences.of(value), &mut ranges[value]);
            let mut writes = occurrences.of(value).iter().filter(|it| it.writes());
            if let (Some(write), None) = (writes.next(), writes.next()) {
                let inst = numbering.inst(write.position());
                constants[value] = is_rematerializable(function, inst).then(|| record(inst));
            }
        }
        Original { numbering, insts, inst_count: function.inst_count(), ranges, constants }
    }

    fn check(&self, function: &MachineFunction, analyses: &Analyses) -> Result<()> {
        let cfg = analyses.cfg(function);
        let mut on_entry: Vec<Option<Vec<Fact>>> = vec![None; self.numbering.blocks.len()];
        on_entry[0] = Some(Vec::new());
        let mut machine = Machine::new(function, self);
        // Facts only get fewer, so what fails on the way would also fail in the end.
        let (mut pending, mut number) = (BTreeSet::from([0]), 0);
        while let Some(&next) = pending.range(number..).next().or(pending.first()) {
            number = next;
            pending.remove(&number);
            let block = self.numbering.blocks[number].block;
            let facts = on_entry[number].as_deref().expect("a pending block has been reached");
            let (at_exit, at_end) = self.run_block(&mut machine, block, facts)?;
            for edge in function[block].successors() {
                let successor = cfg.position(edge.to) as usize;
                let start = self.numbering.blocks[successor].start;
                let is_live = |fact: &Fact| fact.value.as_virtual().is_some_and(|it| covers(&self.ranges[it], start));
                let leaving = at_exit.as_ref().filter(|_| edge.kind != EdgeKind::Branch).unwrap_or(&at_end);
                let facts = match &on_entry[successor] {
                    Some(known) => meet(known, leaving),
                    None => leaving.iter().copied().filter(is_live).collect(),
                };
                if on_entry[successor].as_ref() != Some(&facts) {
                    on_entry[successor] = Some(facts);
                    pending.insert(successor);
                }
            }
        }
        Ok(())
    }

    /// Returns what holds behind the instruction that takes the edges that cannot be split, and at the end.
    fn run_block(&self, machine: &mut Machine, block: Block, facts: &[Fact]) -> Result<(Option<Vec<Fact>>, Vec<Fact>)> {
        let function = machine.function;
        machine.state = State::default();
        facts.iter().for_each(|&fact| machine.state.add(fact));
        if block == function.entry() || function[block].is_landing_pad {
            for register in function.registers.all() {
                machine.state.add(Fact {
                    value: Reg::from(register),
                    location: Location::Register(register),
                    bytes: WHOLE,
                });
            }
        }
        let has_early_edges = function[block].successors().iter().any(|edge| edge.kind != EdgeKind::Branch);
        let exit = first_exit(function, block).filter(|_| has_early_edges);
        let (mut originals, mut at_exit) = (self.insts[block].iter(), None);
        for inst in function.insts(block) {
            let fault = |message: String| {
                let (block, name) = (block.as_u32(), function.info(inst).name);
                let index = function.insts(function[inst].block()).take_while(|&other| other != inst).count();
                Error::new(format!("bad register allocation: {message}\n- instruction {index} of %bb.{block}: {name}"))
            };
            if (inst.as_u32() as usize) >= self.inst_count {
                machine.run_inserted(inst).map_err(fault)?;
                continue;
            }
            // A removed copy has the same effect on either side of a move, so it can wait until here.
            let original = loop {
                match originals.next().ok_or_else(|| fault("the instruction is out of order".into()))? {
                    original if original.id == inst => break original,
                    removed => machine.run_removed(removed).map_err(fault)?,
                }
            };
            match original.opcode {
                op::COPY => machine.run_inserted(inst).and_then(|()| machine.run_removed(original)),
                _ => machine.run_original(inst, original),
            }
            .map_err(fault)?;
            if Some(inst) == exit {
                at_exit = Some(machine.state.sorted_facts());
            }
        }
        let fault =
            |message| Error::new(format!("bad register allocation: {message}\n- block: %bb.{}", block.as_u32()));
        originals.try_for_each(|removed| machine.run_removed(removed)).map_err(fault)?;
        Ok((at_exit, machine.state.sorted_facts()))
    }
}
