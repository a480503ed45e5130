//! A function as `regalloc2` sees it.
//!
//! Every write to a virtual or a physical register makes a new *name*, and a copy only hands one on. A physical register
//! becomes a constraint on the operands that named it. The first block is an extra one that leads to the
//! [roots](Flow::roots), in place of the edges that do, so that no move is put on those.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use llc_machine_ir::{Block, Inst, MachineFunction, PhysReg, Properties, Reg, Units, VReg, op};
use regalloc2::{InstRange, Operand, PReg, PRegSet, RegClass, VReg as Name};
use smallvec::SmallVec;

use super::flow::{Flow, may_call};
use super::registers::Registers;

/// `regalloc2` prefers to put moves in the blocks that run less often than this for each call.
const COLD_FREQUENCY: f32 = 0.05;

/// What an instruction of the view stands for.
#[derive(Clone, Copy)]
pub(super) enum Action {
    /// It defines the registers that a block is entered with, or ends a block without a terminator.
    Nothing,
    /// An instruction, or all terminators from this one on, since no move may come between those.
    Original(Inst),
    Reload(VReg),
    Spill(VReg),
}

pub(super) struct Step {
    pub action: Action,
    pub operands: Range<usize>,
    clobbers: PRegSet,
    /// Whether it is the last of a block with successors, or of one without.
    branches: bool,
    returns: bool,
}

#[derive(Clone, Default)]
pub(super) struct ViewBlock {
    pub original: Option<Block>,
    steps: Range<usize>,
    is_cold: bool,
    successors: Vec<regalloc2::Block>,
    predecessors: Vec<regalloc2::Block>,
    parameters: Vec<Name>,
    /// For the only successor: an edge to a join leaves a block that has no other.
    arguments: Vec<Name>,
}

#[derive(Default)]
pub(super) struct View {
    pub blocks: Vec<ViewBlock>,
    pub steps: Vec<Step>,
    pub operands: Vec<Operand>,
    /// For each operand that is not fixed, the instruction and the index of the virtual register that it stands for.
    pub origins: Vec<Option<(Inst, usize)>>,
    /// The same for the virtual registers whose physical ones have been chosen beforehand.
    pub chosen: Vec<((Inst, usize), PReg)>,
    /// The copies that have become renamings.
    pub copies: Vec<Inst>,
    name_count: usize,
}

impl View {
    /// Fails for an instruction whose operands do not fit the registers.
    pub fn of(function: &MachineFunction, flow: &Flow, registers: &Registers) -> Option<View> {
        let mut builder = Builder {
            function,
            flow,
            registers,
            view: View { blocks: vec![ViewBlock::default(); flow.blocks.len() + 1], ..View::default() },
            numbers: SecondaryMap::new(),
            names: SecondaryMap::new(),
            physical_names: vec![None; function.registers.registers.len()],
            loaded: Vec::new(),
            incoming: SecondaryMap::new(),
        };
        for (&block, number) in flow.blocks.iter().zip(1..) {
            builder.numbers[block] = number;
            if flow.roots.contains(block) {
                builder.view.connect(0, number);
            }
        }
        builder.view.add_step(Action::Nothing, PRegSet::empty());
        builder.view.end_block(0, 0);
        flow.blocks.iter().try_for_each(|&block| builder.add_block(block))?;
        Some(builder.view)
    }

    pub fn new_name(&mut self, class: RegClass) -> Name {
        self.name_count += 1;
        Name::new(self.name_count - 1, class)
    }

    pub fn add_operand(&mut self, operand: Operand, origin: Option<(Inst, usize)>) {
        self.operands.push(operand);
        self.origins.push(origin);
    }

    /// It gets the operands that have been added since the last one.
    pub fn add_step(&mut self, action: Action, clobbers: PRegSet) {
        let operands = self.steps.last().map_or(0, |last| last.operands.end)..self.operands.len();
        self.steps.push(Step { action, operands, clobbers, branches: false, returns: false });
    }

    fn connect(&mut self, from: usize, to: usize) {
        self.blocks[from].successors.push(regalloc2::Block::new(to));
        self.blocks[to].predecessors.push(regalloc2::Block::new(from));
    }

    fn end_block(&mut self, number: usize, first_step: usize) {
        self.blocks[number].steps = first_step..self.steps.len();
        let last = self.steps.last_mut().expect("the block has a step");
        last.returns = self.blocks[number].successors.is_empty();
        last.branches = !last.returns;
    }
}

pub(super) struct Builder<'a> {
    pub function: &'a MachineFunction,
    flow: &'a Flow,
    pub registers: &'a Registers,
    pub view: View,
    numbers: SecondaryMap<Block, usize>,
    /// What each register is called at the current point.
    names: SecondaryMap<VReg, Option<Name>>,
    physical_names: Vec<Option<Name>>,
    /// The values in memory that have a name too.
    loaded: Vec<VReg>,
    /// The names of a block's arrivals, as its first predecessor has them.
    incoming: SecondaryMap<Block, Vec<Name>>,
}

impl Builder<'_> {
    fn add_block(&mut self, block: Block) -> Option<()> {
        let (function, number, first_step) = (self.function, self.numbers[block], self.view.steps.len());
        self.view.blocks[number].original = Some(block);
        self.view.blocks[number].is_cold = self.flow.frequencies[number - 1] < COLD_FREQUENCY;
        self.enter(block);
        for inst in function.insts(block).take_while(|&inst| !function[inst].has(Properties::TERMINATOR)) {
            self.reload_operands(inst);
            self.add_instruction(inst)?;
            self.spill_results(inst)?;
        }
        let terminators: SmallVec<[Inst; 2]> =
            std::iter::successors(function.first_terminator(block), |&inst| function[inst].next()).collect();
        if terminators.iter().any(|&inst| function.virtual_defs(inst).next().is_some()) {
            return None;
        }
        terminators.iter().for_each(|&inst| self.reload_operands(inst));
        match terminators.is_empty() {
            true => self.view.add_step(Action::Nothing, PRegSet::empty()),
            false => self.add_operation(&terminators)?,
        }
        self.forget_loaded();
        for edge in function[block].successors().iter().filter(|edge| !self.flow.roots.contains(edge.to)) {
            self.leave(number, edge.to)?;
        }
        self.view.end_block(number, first_step);
        Some(())
    }

    fn enter(&mut self, block: Block) {
        for (arrival, mut name) in self.flow.arrivals[block].iter().zip(std::mem::take(&mut self.incoming[block])) {
            if arrival.is_parameter {
                name = self.view.new_name(name.class());
                self.view.blocks[self.numbers[block]].parameters.push(name);
            }
            self.names[arrival.value] = Some(name);
        }
        self.physical_names.fill(None);
        if self.flow.roots.contains(block) {
            let effects = self.function.insts_backwards(block).map(|inst| self.function.physical_effects(inst));
            for number in
                self.registers.within(effects.fold(Units::NONE, |live, (read, written)| live & !written | read))
            {
                let name = self.define(self.registers.register(number).into());
                self.view.add_operand(Operand::reg_fixed_def(name, number), None);
            }
            self.view.add_step(Action::Nothing, PRegSet::empty());
        }
    }

    fn leave(&mut self, from: usize, to: Block) -> Option<()> {
        let arrivals = &self.flow.arrivals[to];
        let names: Vec<Name> = arrivals.iter().map(|arrival| self.names[arrival.value]).collect::<Option<_>>()?;
        let arguments = arrivals.iter().zip(&names).filter(|(arrival, _)| arrival.is_parameter);
        self.view.blocks[from].arguments.extend(arguments.map(|(_, &name)| name));
        self.view.connect(from, self.numbers[to]);
        if self.numbers[to] > from {
            self.incoming[to] = names;
        }
        Some(())
    }

    fn add_instruction(&mut self, inst: Inst) -> Option<()> {
        if let (op::COPY, [result, source]) = (self.function[inst].opcode(), self.function.operands(inst))
            && let Some((result, source)) = result.as_reg().zip(source.as_reg())
            && source.is_read()
            && [result, source].iter().all(|it| self.is_shown(it.reg))
        {
            *self.name_mut(result.reg) = Some(self.name(source.reg)?);
            self.view.copies.push(inst);
            return Some(());
        }
        self.add_operation(&[inst])?;
        if may_call(self.function, inst) {
            self.loaded.retain(|&value| self.function.virtual_defs(inst).all(|result| result != value));
            self.forget_loaded();
        }
        Some(())
    }

    fn reload_operands(&mut self, inst: Inst) {
        for value in self.function.virtual_reads(inst) {
            if self.flow.in_memory.contains(value) && self.names[value].is_none() {
                let name = self.define(value.into());
                self.view.add_operand(Operand::reg_def(name), None);
                self.view.add_step(Action::Reload(value), PRegSet::empty());
                self.loaded.push(value);
            }
        }
    }

    fn spill_results(&mut self, inst: Inst) -> Option<()> {
        for value in self.function.virtual_defs(inst).filter(|&value| self.flow.in_memory.contains(value)) {
            self.view.add_operand(Operand::reg_use(self.names[value]?), None);
            self.view.add_step(Action::Spill(value), PRegSet::empty());
            self.loaded.push(value);
        }
        Some(())
    }

    fn forget_loaded(&mut self) {
        self.loaded.drain(..).for_each(|value| self.names[value] = None);
    }

    /// Whether `regalloc2` is told of a register.
    pub fn is_shown(&self, register: Reg) -> bool {
        register.as_physical().is_none_or(|register| self.registers.number(register).is_some())
    }

    pub fn class(&self, register: Reg) -> RegClass {
        let info = self.function.registers;
        Registers::class(match register.as_virtual() {
            Some(value) => info.class(self.function.class(value)).bank,
            None => info.register(physical(register)).bank,
        })
    }

    pub fn name(&mut self, register: Reg) -> Option<Name> {
        *self.name_mut(register)
    }

    pub fn define(&mut self, register: Reg) -> Name {
        let name = self.view.new_name(self.class(register));
        *self.name_mut(register).insert(name)
    }

    fn name_mut(&mut self, register: Reg) -> &mut Option<Name> {
        match register.as_virtual() {
            Some(value) => &mut self.names[value],
            None => &mut self.physical_names[usize::from(physical(register).0)],
        }
    }
}

fn physical(register: Reg) -> PhysReg {
    register.as_physical().expect("the register is not virtual")
}

impl regalloc2::Function for View {
    fn num_insts(&self) -> usize {
        self.steps.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn num_vregs(&self) -> usize {
        self.name_count
    }

    fn entry_block(&self) -> regalloc2::Block {
        regalloc2::Block::new(0)
    }

    fn block_insns(&self, block: regalloc2::Block) -> InstRange {
        let steps = &self.blocks[block.index()].steps;
        InstRange::new(regalloc2::Inst::new(steps.start), regalloc2::Inst::new(steps.end))
    }

    fn block_succs(&self, block: regalloc2::Block) -> &[regalloc2::Block] {
        &self.blocks[block.index()].successors
    }

    fn block_preds(&self, block: regalloc2::Block) -> &[regalloc2::Block] {
        &self.blocks[block.index()].predecessors
    }

    fn block_params(&self, block: regalloc2::Block) -> &[Name] {
        &self.blocks[block.index()].parameters
    }

    fn branch_blockparams(&self, block: regalloc2::Block, _: regalloc2::Inst, _: usize) -> &[Name] {
        &self.blocks[block.index()].arguments
    }

    fn is_block_cold(&self, block: regalloc2::Block) -> bool {
        self.blocks[block.index()].is_cold
    }

    fn is_ret(&self, step: regalloc2::Inst) -> bool {
        self.steps[step.index()].returns
    }

    fn is_branch(&self, step: regalloc2::Inst) -> bool {
        self.steps[step.index()].branches
    }

    fn inst_operands(&self, step: regalloc2::Inst) -> &[Operand] {
        &self.operands[self.steps[step.index()].operands.clone()]
    }

    fn inst_clobbers(&self, step: regalloc2::Inst) -> PRegSet {
        self.steps[step.index()].clobbers
    }

    /// Each of its slots becomes one of ours, of the width of the class.
    fn spillslot_size(&self, _: RegClass) -> usize {
        1
    }
}
