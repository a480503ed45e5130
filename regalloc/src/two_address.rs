//! Gives each tied use the register of its definition, by a copy before the instruction.
//!
//! The coalescer can remove that copy only if its source dies there. So when optimizing, operands are first commuted to
//! tie one that does, and an instruction with none is rewritten to a form without a tie if the target has one. These
//! are guesses from two sweeps, not from liveness: a wrong one costs a copy at worst.
//!
//! A copy of a cheap constant becomes the constant itself, which also moves constants onto the edges of their phis.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use llc_ir::Statistic;
use llc_ir::graph::Loops;
use llc_machine_ir::{
    Analyses, Block, Changed, Inst, MachineFunction, Operand, Point, Properties, Reg, RegOperand, Role, Stage, VReg, op,
};

use crate::code::{insert_rematerialized, is_rematerializable, width};

static TIED: Statistic = Statistic { pass: "twoaddressinstruction", description: "copies inserted" };
static COMMUTED: Statistic = Statistic { pass: "twoaddressinstruction", description: "instructions commuted" };
static UNTIED: Statistic = Statistic { pass: "twoaddressinstruction", description: "instructions untied" };
static REPEATED: Statistic = Statistic { pass: "twoaddressinstruction", description: "copies made constants" };

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses) -> Changed {
    function.stage = Stage::Tied;
    let mut counts = Counts::default();
    if function.options.optimizes() {
        let order = analyses.cfg(function).reverse_post_order();
        let (facts, work) = survey(function, order);
        let mut chooser = Chooser { facts, loops: analyses.loops(function), counts: &mut counts };
        for &inst in work.iter().rev() {
            chooser.visit(function, inst);
        }
        if order.len() < function.layout.len() {
            let cfg = analyses.cfg(function);
            function.remove_blocks(|block| !cfg.is_reachable(block));
            analyses.invalidate(Changed::ControlFlow);
        }
    } else {
        function.edit_all(|function, inst| counts.copies += tie_operands(function, inst));
    }
    function.statistics.add(&TIED, counts.copies);
    function.statistics.add(&COMMUTED, counts.commuted);
    function.statistics.add(&UNTIED, counts.untied);
    function.statistics.add(&REPEATED, counts.repeated);
    Changed::Instructions
}

#[derive(Default)]
struct Counts {
    copies: usize,
    commuted: usize,
    untied: usize,
    repeated: usize,
}

/// Inserts the copies that an instruction's ties need, and counts them.
#[inline]
fn tie_operands(function: &mut MachineFunction, inst: Inst) -> usize {
    let mut copies = 0;
    for index in 0..function.operands(inst).len() {
        let Operand::Reg(tied @ RegOperand { tied_to: Some(def), .. }) = function.operands(inst)[index] else {
            continue;
        };
        let def = function.operands(inst)[usize::from(def)].as_reg().expect("a tie names a definition");
        if def.reg == tied.reg {
            continue;
        }
        function.set_register(inst, index, def.reg);
        if !tied.is_read() {
            continue;
        }
        // The instruction may read more bits than it defines.
        if let Some((result, source)) = def.reg.as_virtual().zip(tied.reg.as_virtual())
            && width(function, source) > width(function, result)
        {
            function.widen_class(result, function.class(source));
        }
        function.insert_copy(Point::Before(inst), def.reg, tied.reg);
        copies += 1;
    }
    copies
}

/// What the choices rest on. "First" and "last" are by reverse post-order.
#[derive(Clone, Default)]
struct Facts {
    reads: u32,
    /// Not counting the copies that this pass inserts.
    definitions: u32,
    /// Whether one of those copies defines it too.
    is_tied: bool,
    last_read: PackedOption<Inst>,
    last_defining_block: PackedOption<Block>,
    /// The physical register or phi that the value would best be computed in, since it is copied there.
    destination: Option<Reg>,
    /// The physical register or phi that the value, or the one that it is tied to, comes from.
    origin: Option<Reg>,
}

/// Gathers the facts, and lists the copies and the instructions with ties from last to first.
fn survey(function: &MachineFunction, order: &[Block]) -> (SecondaryMap<VReg, Facts>, Vec<Inst>) {
    let mut facts: SecondaryMap<VReg, Facts> = SecondaryMap::new();
    facts.resize(function.vregs.len());
    let mut work = Vec::new();
    for &block in order.iter().rev() {
        for inst in function.insts_backwards(block) {
            let mut has_tie = false;
            for operand in function.operands(inst).iter().filter_map(Operand::as_reg) {
                has_tie |= operand.tied_to.is_some();
                let Some(register) = operand.reg.as_virtual() else { continue };
                let facts = &mut facts[register];
                if operand.is_def() {
                    facts.definitions += 1;
                    facts.last_defining_block = facts.last_defining_block.expand().unwrap_or(block).into();
                } else if operand.is_read() {
                    facts.reads += 1;
                    facts.last_read = facts.last_read.expand().unwrap_or(inst).into();
                }
            }
            if has_tie || function[inst].opcode() == op::COPY {
                work.push(inst);
            }
        }
    }
    for &inst in &work {
        pass_destination_back(function, &mut facts, inst);
    }
    (facts, work)
}

fn pass_destination_back(function: &MachineFunction, facts: &mut SecondaryMap<VReg, Facts>, inst: Inst) {
    let operands = function.operands(inst);
    let Some(result) = operands[0].as_reg().filter(|it| it.is_def()) else { return };
    let is_copy = function[inst].opcode() == op::COPY;
    let destination = match result.reg.as_virtual() {
        Some(register) if facts[register].definitions == 1 => facts[register].destination,
        _ => Some(result.reg),
    };
    let Some(destination) = destination else { return };
    let (first, second) = if is_copy { (1, 1) } else { tied_and_alternative(function, inst) };
    for source in [first, second].into_iter().filter_map(|index| operands.get(index)?.virtual_read()) {
        // A phi counts for more than a physical register, which is wanted only for a moment.
        let facts = &mut facts[source];
        if (is_copy || facts.last_read == inst.into()) && facts.destination.is_none_or(|it| it.as_physical().is_some())
        {
            facts.destination = Some(destination);
        }
    }
}

/// The index of the use that is tied to the first operand, and of the one that commuting would tie; the same if none.
fn tied_and_alternative(function: &MachineFunction, inst: Inst) -> (usize, usize) {
    let is_tied = |operand: &Operand| operand.as_reg().is_some_and(|it| it.tied_to == Some(0));
    let tied = function.operands(inst).iter().position(is_tied).unwrap_or(0);
    match function.target.commutable_operands(function, inst) {
        Some((one, other) | (other, one)) if one == tied => (tied, other),
        _ => (tied, tied),
    }
}

struct Chooser<'a> {
    facts: SecondaryMap<VReg, Facts>,
    loops: &'a Loops,
    counts: &'a mut Counts,
}

/// How good it would be to compute a result in the register of an operand, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    StaysLive,
    /// It dies, but is in one physical register when the result is wanted in another.
    Misplaced,
    Dies,
    /// The result is on its way back to where the operand came from.
    Returns,
}

impl Chooser<'_> {
    fn visit(&mut self, function: &mut MachineFunction, inst: Inst) {
        if function[inst].opcode() == op::COPY {
            return self.visit_copy(function, inst);
        }
        self.choose_form(function, inst);
        let copies = tie_operands(function, inst);
        self.counts.copies += copies;
        if copies == 0 {
            return;
        }
        function.virtual_defs(inst).for_each(|result| self.facts[result].is_tied = true);
        let copy = function[inst].previous().expect("the copy stands before it");
        if copies == 1 && !self.repeat_constant(function, copy) {
            share_tied_value(function, inst, copy);
        }
    }

    fn visit_copy(&mut self, function: &mut MachineFunction, copy: Inst) {
        let [destination, source] = [0, 1].map(|index| function.operands(copy)[index].as_reg());
        if let Some((destination, source)) = destination.and_then(|it| it.reg.as_virtual()).zip(source) {
            self.facts[destination].origin = self.origin(source.reg);
        }
        if !self.repeat_constant(function, copy) {
            self.sink_source(function, copy);
        }
    }

    /// Moves the definition of a copy's source behind the last reads of the destination's old value, so that the two
    /// no longer interfere. That is the increment of a variable whose old value is still used.
    fn sink_source(&self, function: &mut MachineFunction, copy: Inst) {
        const SEARCH_LIMIT: usize = 16;
        let operands = function.operands(copy);
        let Some((destination, source)) = operands[0].as_virtual().zip(operands[1].virtual_read()) else { return };
        let facts = &self.facts[source];
        let is_alone = facts.reads == 1 && facts.definitions == 1 && !facts.is_tied;
        let Some(definition) = function.def(source).filter(|_| is_alone) else { return };
        let bound = Properties::OBSERVABLE | Properties::LOADS | Properties::READS_FLAGS | Properties::WRITES_FLAGS;
        let is_plain = |operand: &Operand| operand.as_reg().is_none() || operand.virtual_read().is_some();
        if function[definition].has(bound) || !function.operands(definition)[1..].iter().all(is_plain) {
            return;
        }
        let mut is_useful = false;
        for inst in std::iter::successors(function[copy].previous(), |&it| function[it].previous()).take(SEARCH_LIMIT) {
            if inst == definition {
                if is_useful {
                    function.move_to(definition, Point::Before(copy));
                }
                return;
            }
            let overwrites = |written: VReg| function.virtual_reads(definition).any(|read| read == written);
            if function[inst].has(Properties::CALL | Properties::SIDE_EFFECTS)
                || function.virtual_defs(inst).any(overwrites)
            {
                return;
            }
            is_useful |= function.virtual_reads(inst).any(|read| read == destination);
        }
    }

    /// Replaces a copy with the cheap instruction that defines its source, which goes once nothing reads it.
    fn repeat_constant(&mut self, function: &mut MachineFunction, copy: Inst) -> bool {
        let Some(source) = function.operands(copy)[1].virtual_read() else { return false };
        let facts = &mut self.facts[source];
        let Some(original) = function.def(source).filter(|_| facts.definitions == 1 && !facts.is_tied) else {
            return false;
        };
        if function[original].is_removed() || !is_rematerializable(function, original) {
            return false;
        }
        let is_no_hotter = || self.loops.depth(function[copy].block()) <= self.loops.depth(function[original].block());
        if !(function[original].has(Properties::CHEAP) || facts.reads == 1 && is_no_hotter()) {
            return false;
        }
        let destination = function.operands(copy)[0].as_reg().expect("a copy defines a register").reg;
        let constant = insert_rematerialized(function, Point::Before(copy), destination, original);
        function[constant].location = function[copy].location;
        function.remove(copy);
        facts.reads -= 1;
        if facts.reads == 0 {
            function.remove(original);
        }
        self.counts.repeated += 1;
        true
    }

    fn choose_form(&mut self, function: &mut MachineFunction, inst: Inst) {
        let Some(result) = function.operands(inst)[0].virtual_def() else { return };
        let (tied, alternative) = tied_and_alternative(function, inst);
        let Some(mut source) = function.operands(inst)[tied].virtual_read() else { return };
        let mut fit = self.fit(function, inst, result, source);
        if let Some(other) = function.operands(inst)[alternative].virtual_read().filter(|&other| other != source) {
            let other_fit = self.fit(function, inst, result, other);
            if other_fit > fit {
                function.target.commute(function, inst);
                self.counts.commuted += 1;
                (source, fit) = (other, other_fit);
            }
        }
        let are_flags_dead =
            || !function[inst].has(Properties::WRITES_FLAGS) || !function.are_flags_live(function.after(inst));
        if fit <= Fit::Misplaced && are_flags_dead() && function.target.untie(function, inst) {
            self.counts.untied += 1;
            // The new form may name the source more often than the old.
            self.facts[source].reads += 1;
        } else if fit > Fit::StaysLive {
            self.facts[result].origin = self.origin(source.into());
        }
    }

    fn origin(&self, register: Reg) -> Option<Reg> {
        match register.as_virtual().map(|register| &self.facts[register]) {
            Some(facts) if facts.definitions == 1 => facts.origin,
            _ => Some(register),
        }
    }

    fn fit(&self, function: &MachineFunction, inst: Inst, result: VReg, source: VReg) -> Fit {
        let (facts, block) = (&self.facts[source], function[inst].block());
        let ends = self.origin(source.into()).zip(self.facts[result].destination);
        let is_last = facts.last_read == inst.into();
        if let Some((origin, destination)) = ends
            && origin == destination
            && (is_last || origin == source.into() && !is_read_soon_after(function, inst, source))
            && (origin.as_virtual().is_some() || self.is_defined_each_time(facts, block))
        {
            return Fit::Returns;
        }
        if !is_last || !self.is_defined_each_time(facts, block) {
            return Fit::StaysLive;
        }
        let are_physical = ends.is_some_and(|(one, other)| one.as_physical().and(other.as_physical()).is_some());
        if are_physical { Fit::Misplaced } else { Fit::Dies }
    }

    /// Whether no loop leads back to `block` without defining the value anew.
    fn is_defined_each_time(&self, facts: &Facts, block: Block) -> bool {
        let around = self.loops.innermost(block).zip(facts.last_defining_block.expand());
        around.is_none_or(|(innermost, definition)| self.loops.contains(innermost, definition))
    }
}

fn is_read_soon_after(function: &MachineFunction, inst: Inst, register: VReg) -> bool {
    const SEARCH_LIMIT: usize = 32;
    let later = std::iter::successors(function[inst].next(), |&inst| function[inst].next());
    later.take(SEARCH_LIMIT).any(|inst| function.virtual_reads(inst).any(|read| read == register))
}

/// Lets the other uses of a tied value read its copy, so that the original can die at the copy.
fn share_tied_value(function: &mut MachineFunction, inst: Inst, copy: Inst) {
    let [Some(result), Some(source)] = [0, 1].map(|index| function.operands(copy)[index].as_virtual()) else { return };
    let is_early = |operand: &Operand| operand.as_reg().is_some_and(|it| it.role.contains(Role::EARLY));
    if function.operands(inst).iter().any(is_early) {
        return;
    }
    for operand in function.operands_mut(inst).iter_mut().filter_map(Operand::as_reg_mut) {
        if operand.reg == source.into() {
            operand.reg = result.into();
        }
    }
}
