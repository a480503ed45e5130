//! `irtranslator`: turns a function's IR into generic machine instructions, in one sweep.
//!
//! Blocks are visited in reverse post-order, so that a value is translated before its uses and may simply be another
//! value or a leaf. Only phis wait until the end. Aggregates become lists of registers, and pointers integers. Calls,
//! switches and most intrinsics are lowered here, while their IR form still tells everything about them.

mod arithmetic;
mod assembly_branches;
mod attributes;
mod branches;
mod calls;
mod constants;
mod constrained;
mod entry;
mod exceptions;
mod freeze;
mod inline_assembly;
mod intrinsics;
mod lanes;
mod machine_state;
mod math;
mod memory;
mod probabilities;
mod records;
mod rounding;
mod stack_maps;
mod switch;
mod values;
mod variables;

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use llc_ir::graph::Cfg;
use llc_ir::{AttachmentKind, Body, Error, LocationId, Module, Operation, Result, UseCounts, Value};
use llc_machine_ir::{Block, Inst, MachineFunction, Operand, Point, Slot, Stage, VReg, op};

use self::entry::Signature;
use self::probabilities::Heuristics;
use self::values::Lowered;
use crate::call::Values;
use crate::{Builder, Selection};

pub fn run(module: &Module, body: &Body, function: &mut MachineFunction, target: &dyn Selection) -> Result<()> {
    attributes::apply(module, body, function)?;
    let cfg = Cfg::of(body);
    let mut translator = Translator::new(module, body, &cfg, function, target)?;
    translator.receive_arguments()?;
    for &block in cfg.reverse_post_order() {
        translator.block(block)?;
    }
    translator.fill_phis()?;
    translator.define_frozen_sources();
    translator.finish();
    Ok(())
}

struct Translator<'a> {
    module: &'a Module,
    body: &'a Body,
    target: &'a dyn Selection,
    builder: Builder<'a>,
    signature: Signature,
    /// Present when optimizing.
    heuristics: Option<Heuristics>,
    uses: UseCounts,
    values: SecondaryMap<Value, Lowered>,
    /// The registers of all aggregates.
    members: Vec<VReg>,
    /// The machine block at which each IR block starts.
    heads: SecondaryMap<Block, PackedOption<Block>>,
    /// The IR block that each machine block is part of.
    origins: SecondaryMap<Block, PackedOption<Block>>,
    /// The machine blocks in the order in which they were filled, which is a reverse post-order too.
    order: Vec<Block>,
    current: Block,
    /// An instruction of the entry block, before which go the constants that take instructions.
    constants_end: Option<Inst>,
    phis: Vec<Value>,
    variables: variables::Index,
    /// The operands of `freeze`.
    frozen: Vec<VReg>,
    /// Worked out when an over-aligned `alloca` first needs to know.
    stack_pointer_moves: Option<bool>,
    /// Where stack maps keep the values that they have no registers for.
    stack_map_slot: Option<Slot>,
    has_listed_instructions: bool,
}

/// Whether the rest of a block is still to be translated.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Continues,
    Ended,
}

impl<'a> Translator<'a> {
    fn new(
        module: &'a Module,
        body: &'a Body,
        cfg: &Cfg,
        function: &'a mut MachineFunction,
        target: &'a dyn Selection,
    ) -> Result<Translator<'a>> {
        let mut heads = SecondaryMap::new();
        for &block in cfg.reverse_post_order() {
            let head = function.new_block();
            function[head].label = body.label(block);
            heads[block] = head.into();
        }
        // Other functions may hold the address of a block that turns out to be unreachable, so emission must know of all.
        function.labels.extend(body.blocks().filter_map(|block| Some((body.function(), body.label(block)?))));
        let (optimizes, entry) = (function.options.optimizes(), function.entry());
        let mut values = SecondaryMap::new();
        values.resize(body.value_count());
        let mut translator = Translator {
            signature: Signature::of(module, body, function, target)?,
            heuristics: optimizes.then(|| Heuristics::of(module, body, cfg)),
            uses: if optimizes { UseCounts::of(body) } else { UseCounts::default() },
            builder: Builder { function, point: Point::End(entry), location: LocationId::default() },
            module,
            body,
            target,
            values,
            members: Vec::new(),
            heads,
            origins: SecondaryMap::new(),
            order: Vec::new(),
            current: body.entry(),
            constants_end: None,
            phis: Vec::new(),
            variables: variables::Index::default(),
            frozen: Vec::new(),
            stack_pointer_moves: None,
            stack_map_slot: None,
            has_listed_instructions: body.uses_attachment(AttachmentKind::PC_SECTIONS),
        };
        translator.enter(entry);
        Ok(translator)
    }

    fn head(&self, block: Block) -> Block {
        self.heads[block].expect("a successor of a reachable block is reachable")
    }

    /// Goes on in a machine block, as part of the current IR block.
    fn enter(&mut self, block: Block) {
        self.origins[block] = self.current.into();
        self.order.push(block);
        self.builder.point = Point::End(block);
    }

    fn machine_block(&self) -> Block {
        self.builder.function.block_of(self.builder.point)
    }

    fn block(&mut self, block: Block) -> Result<()> {
        if block != self.body.entry() {
            self.current = block;
            self.enter(self.head(block));
        }
        let body = self.body;
        for instruction in body.instructions(block) {
            self.builder.location = body.location(instruction);
            if body.has_records() {
                self.note_records(instruction);
            }
            let sections =
                self.has_listed_instructions.then(|| body.attachment(instruction, AttachmentKind::PC_SECTIONS));
            let flow = match sections.flatten() {
                Some(sections) => self.listed_instruction(instruction, sections),
                None => self.instruction(instruction),
            };
            if flow.map_err(|error| error.at(body.position(instruction)))? == Flow::Ended {
                break;
            }
        }
        Ok(())
    }

    fn instruction(&mut self, instruction: Value) -> Result<Flow> {
        match self.body.operation(instruction) {
            Operation::Call(_) => return self.call(instruction),
            Operation::Phi => self.phi(instruction),
            Operation::Alloca { allocated, align, .. } => self.alloca(instruction, allocated, align),
            Operation::Load(access) => self.load(instruction, access),
            Operation::Store(access) => self.store(instruction, access),
            Operation::Fence { ordering, scope } => {
                self.fence(ordering, scope);
                Ok(())
            }
            Operation::CmpXchg { access, failure, .. } => self.compare_exchange(instruction, access, failure),
            Operation::AtomicRmw(operation, access) => self.read_modify_write(instruction, operation, access),
            Operation::VaArg => self.variadic_argument(instruction),
            Operation::Select => self.select(instruction),
            Operation::Freeze => self.freeze(instruction),
            Operation::ExtractValue(indices) => self.extract_member(instruction, indices),
            Operation::InsertValue(indices) => self.insert_member(instruction, indices),
            Operation::ShuffleVector => self.shuffle(instruction),
            Operation::Return => self.return_from(instruction),
            Operation::Jump => {
                self.jump_to(self.body.block_operands(instruction)[0]);
                Ok(())
            }
            Operation::Branch => self.branch(instruction),
            Operation::Switch => self.switch(instruction),
            Operation::IndirectBr => self.indirect_branch(instruction),
            Operation::Invoke(_) => self.invoke(instruction),
            Operation::LandingPad { is_cleanup } => self.landing_pad(instruction, is_cleanup),
            Operation::CallBr(_) => self.branching_assembly(instruction),
            Operation::Unreachable => {
                self.unreachable(instruction);
                Ok(())
            }
            operation => self.computation(instruction, operation),
        }?;
        Ok(Flow::Continues)
    }

    fn phi(&mut self, phi: Value) -> Result<()> {
        let mut results = Values::new();
        for &(ty, _) in &self.fields(self.body.ty(phi))? {
            results.push(self.builder.value(op::PHI, ty, &[]));
        }
        self.define_all(phi, &results);
        self.phis.push(phi);
        Ok(())
    }

    /// One IR edge may have become several machine edges, or none.
    fn fill_phis(&mut self) -> Result<()> {
        let mut incoming: SecondaryMap<Block, PackedOption<Value>> = SecondaryMap::new();
        let (mut inputs, mut operands) = (Vec::new(), Vec::new());
        for phi in std::mem::take(&mut self.phis) {
            for (value, predecessor) in self.body.incoming(phi) {
                incoming[predecessor] = value.into();
            }
            let results = self.all(phi)?;
            let block = self.head(self.body.block_of(phi).expect("a phi is in a block"));
            inputs.clear();
            for index in 0..self.builder.function[block].predecessors().len() {
                let origin = self.origins[self.builder.function[block].predecessors()[index]];
                let value = origin.expand().and_then(|origin| incoming[origin].expand());
                inputs.extend(self.all(value.expect("a phi has a value for each predecessor"))?);
            }
            let function = &mut *self.builder.function;
            for (field, &result) in results.iter().enumerate() {
                operands.clear();
                operands.push(Operand::def(result));
                for (values, &predecessor) in inputs.chunks(results.len()).zip(function[block].predecessors()) {
                    operands.extend([Operand::read(values[field]), Operand::Block(predecessor)]);
                }
                function.set_operands(function.def(result).expect("a phi defines it"), &operands);
            }
        }
        Ok(())
    }

    fn finish(self) {
        let function = self.builder.function;
        if let Some(marker) = self.constants_end {
            function.remove(marker);
        }
        function.layout = self.order;
        branches::remove_unreached_blocks(function);
        function.stage = Stage::Translated;
    }
}

fn unsupported_instruction(operation: Operation) -> Error {
    Error::unsupported(format_args!("the instruction '{}'", operation.opcode()))
}
