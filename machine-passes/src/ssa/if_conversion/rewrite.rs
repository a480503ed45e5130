//! Replaces a fork with straight code.

use llc_ir::graph::Probability;
use llc_machine_ir::debug::{Event, Events, Meaning, Source};
use llc_machine_ir::{Block, Inst, MachineFunction, Operand, Point, VReg, op};

use super::{Choice, Fork, most_parts};
use crate::tuning::Tuning;

impl Fork {
    pub(super) fn convert(
        &self,
        function: &mut MachineFunction,
        point: Point,
        choices: &[Choice],
        target: &dyn Tuning,
    ) {
        let assigned = if function.debug.is_tracking { self.take_records(function) } else { Events::new() };
        for inst in self.speculated(function).collect::<Vec<_>>() {
            function.move_to(inst, point);
            function[inst].location = function[self.branch].location;
        }
        if choices.iter().any(|choice| choice.by.is_some()) {
            let condition = target.condition_of(function, self.branch);
            choices.iter().for_each(|choice| self.choose(function, choice, condition));
        } else {
            choices.iter().for_each(|choice| self.replace_inputs(function, choice.phi, choice.values[0]));
        }
        if !assigned.is_empty() {
            function.events_at(Point::Before(self.branch)).extend(assigned);
        }
        for block in self.sides.into_iter().flatten().chain([self.head]) {
            function.take_successors(block);
        }
        while let Some(terminator) = function.first_terminator(self.head) {
            function.remove(terminator);
        }
        function.append_jump(self.head, self.tail, Probability::ONE);
    }

    /// A variable that one side assigns has no known value until the tail gives it one.
    fn take_records(&self, function: &mut MachineFunction) -> Events {
        let mut events = Events::new();
        for side in self.sides.into_iter().flatten() {
            events.append(&mut function.debug.at_start[side]);
            function.edit_forwards(side, |function, inst| events.append(&mut function.debug.behind[inst]));
        }
        for event in &mut events {
            if let Event::Record(_, meaning) = event {
                let meanings = &mut function.debug.meanings;
                *meaning = meanings.push(Meaning { source: Source::Lost, ..meanings[*meaning].clone() });
            }
        }
        events
    }

    fn choose(&self, function: &mut MachineFunction, choice: &Choice, condition: Operand) {
        let [mut first, mut second] = choice.values;
        let Some(by) = choice.by else { return self.replace_inputs(function, choice.phi, first) };
        if by.takes_false_first {
            (first, second) = (second, first);
        }
        let chosen = function.new_vreg(function.class(function.vreg(choice.phi, 0)));
        let operands = [Operand::def(chosen), first.into(), second.into(), condition];
        function.insert(Point::Before(self.branch), by.opcode, &operands);
        self.replace_inputs(function, choice.phi, chosen);
    }

    /// Gives a phi one input from the head in place of the two from the fork.
    fn replace_inputs(&self, function: &mut MachineFunction, phi: Inst, value: VReg) {
        let (result, inputs) = function.operands(phi).split_at(1);
        let others = inputs.chunks_exact(2).filter(|pair| !self.sources().map(Operand::Block).contains(&pair[1]));
        let mut operands: Vec<Operand> = result.iter().chain(others.flatten()).copied().collect();
        operands.extend([value.into(), Operand::Block(self.head)]);
        function.set_operands(phi, &operands);
    }

    /// Joins a tail that nothing else reaches to the head, if it is short enough to be part of another side.
    pub(super) fn absorb_tail(&self, function: &mut MachineFunction) -> Option<Block> {
        let Fork { head, tail, .. } = *self;
        let is_short = function.insts(tail).nth(2 * most_parts(function)).is_none();
        let is_plain = function[tail].label.is_none() && function[tail].successors().len() <= 2;
        let first =
            function[tail].first().filter(|_| is_short && is_plain && function[tail].predecessors() == [head])?;
        for phi in function.phis(tail).collect::<Vec<_>>() {
            let operands = function.operands(phi);
            function.rewrite(phi, op::COPY, &[operands[0], operands[1]]);
        }
        function.remove(function[head].last()?);
        if function.debug.is_tracking {
            let events = std::mem::take(&mut function.debug.at_start[tail]);
            function.events_at(Point::End(head)).extend(events);
        }
        function.move_tail(first, head);
        function.take_successors(head);
        for edge in function.take_successors(tail) {
            function.add_edge(head, edge);
            function.rename_phi_predecessor(edge.to, tail, head);
        }
        Some(tail)
    }
}
