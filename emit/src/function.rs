//! Writes a machine function to a stream: its symbol, blocks, unwind directives, constants and jump tables.

use cranelift_entity::EntitySet;
use llc_ir::{Align, AttachmentKind, Block, BlockLabel, Body, Result};
use llc_machine_ir::{
    FunctionAttributes, Inst, MachineFunction, Operand, PatchArea, Properties, UnwindState, UnwindStateId, op,
};
use object::elf;
use rustc_hash::FxHashSet;

use crate::assembler::InlineAssembler;
use crate::constant::ConstantWriter;
use crate::dwarf::Marks;
use crate::exceptions::ExceptionTable;
use crate::records::Recorder;
use crate::section::Section;
use crate::stream::{Attribute, Item};
use crate::unwind::{self, Cfi};
use crate::value::push_unsigned_leb128;
use crate::{InstructionWriter, Label, Stream, Value, data, placement};

pub(crate) fn emit(
    function: &mut MachineFunction,
    body: &Body,
    stream: &mut Stream,
    writer: &mut dyn InstructionWriter,
    marks: Option<&mut Marks>,
    recorder: &mut Recorder,
) -> Result<()> {
    let context = stream.context();
    prefer_falling_through(function);
    stream.begin_function(function);
    let mut emitter = FunctionEmitter {
        section: placement::function_section(context, function.global, function.options.optimizes()),
        branch_destinations: stream.is_text().then(|| branch_destinations(function)),
        initial_state: context.target.initial_unwind_state(),
        assembler: None,
        exceptions: None,
        patch_area: None,
        is_patch_area_ahead: false,
        written_state: None,
        wanted_state: None,
        function,
        stream,
        writer,
        marks,
        recorder,
    };
    emitter.header(body)?;
    emitter.blocks()?;
    let end = emitter.footer();
    emitter.constant_pool();
    emitter.jump_tables();
    emitter.stack_size();
    emitter.record_patch_area();
    emitter.recorder.end(emitter.function, body, end, emitter.stream)?;
    emitter.assembler.map_or(Ok(()), InlineAssembler::finish)
}

/// The `JUMP` that ends a block, with its destination.
fn final_jump(function: &MachineFunction, block: Block) -> Option<(Inst, Block)> {
    let jump = function[block].last().filter(|&last| function[last].opcode() == op::JUMP)?;
    Some((jump, function.operands(jump)[0].as_block()?))
}

/// The jump that need not be written, because it goes to the block that follows the one at `index` of the layout.
fn needless_jump(function: &MachineFunction, index: usize) -> Option<Inst> {
    let (jump, destination) = final_jump(function, function.layout[index])?;
    (function.layout.get(index + 1) == Some(&destination)).then_some(jump)
}

/// Where a block branches to the next one and else jumps, makes it branch away and else jump to the next one.
fn prefer_falling_through(function: &mut MachineFunction) {
    for index in 1..function.layout.len() {
        let next = function.layout[index];
        let Some((jump, other)) = final_jump(function, function.layout[index - 1]) else { continue };
        let is_branch =
            |&inst: &Inst| function[inst].has(Properties::TERMINATOR) && function[inst].opcode() != op::INLINE_ASM;
        let Some(branch) = function[jump].previous().filter(is_branch) else { continue };
        let position = function.operands(branch).iter().position(|operand| *operand == Operand::Block(next));
        if let Some(position) = position.filter(|_| other != next)
            && function.target.invert_branch(function, branch)
        {
            function.operands_mut(branch)[position] = Operand::Block(other);
            function.operands_mut(jump)[0] = Operand::Block(next);
        }
    }
}

/// The blocks that need a label in text.
fn branch_destinations(function: &MachineFunction) -> EntitySet<Block> {
    let mut destinations = EntitySet::new();
    for (index, &block) in function.layout.iter().enumerate() {
        let dropped = needless_jump(function, index);
        let insts = function.insts(block).filter(|&inst| Some(inst) != dropped);
        destinations.extend(insts.flat_map(|inst| function.operands(inst)).filter_map(Operand::as_block));
    }
    destinations.extend(function.layout.iter().copied().filter(|&block| function[block].is_landing_pad));
    destinations.extend(function.jump_tables.values().flat_map(|table| &table.targets).copied());
    destinations
}

struct FunctionEmitter<'a, 'context> {
    function: &'a MachineFunction,
    stream: &'a mut Stream<'context>,
    writer: &'a mut dyn InstructionWriter,
    marks: Option<&'a mut Marks>,
    recorder: &'a mut Recorder,
    section: Section,
    assembler: Option<InlineAssembler>,
    exceptions: Option<ExceptionTable>,
    /// Where the room for patches starts, and whether that is at the first piece of assembly, which is yet to come.
    patch_area: Option<Label>,
    is_patch_area_ahead: bool,
    /// Only text leaves out the labels of other blocks.
    branch_destinations: Option<EntitySet<Block>>,
    initial_state: UnwindState,
    /// What the directives so far say, and what they must say before the next instruction. `None` is the initial state.
    written_state: Option<UnwindStateId>,
    wanted_state: Option<UnwindStateId>,
}

impl FunctionEmitter<'_, '_> {
    fn has_unwind_table(&self) -> bool {
        self.function.attributes.contains(FunctionAttributes::UNWIND_TABLE)
    }

    fn header(&mut self, body: &Body) -> Result<()> {
        let (context, id) = (self.stream.context(), self.function.global);
        let global = &context.module.globals[id];
        let details = global.as_function().expect("a machine function is made from a function");
        let is_small = self.function.optimizes_for_size();
        let usual = if is_small { context.info.least_function_align } else { context.info.function_align };
        let align = match global.align {
            Some(stated) if global.section.is_some() => stated.max(context.info.least_function_align),
            stated => usual.max(stated.unwrap_or(Align::ONE)),
        };
        self.stream.push(Item::Section(&self.section));
        data::declare(self.stream, id, Some(elf::STT_FUNC));
        self.stream.align(align);
        if let Some(prefix) = details.prefix {
            ConstantWriter::new(self.stream).write(prefix)?;
        }
        self.begin_patch_area(PatchArea::of(context.module, id)?);
        self.sanitizer_signature(body);
        data::define_here(self.stream, id);
        self.recorder.begin(self.function, body, self.stream);
        if let Some(marks) = &mut self.marks {
            marks.begin(self.function, self.stream);
        }
        if self.has_unwind_table() {
            self.stream.push(Item::Cfi(Cfi::Start { is_simple: false }));
            if self.function.attributes.contains(FunctionAttributes::SIGN_WITH_SECOND_KEY)
                && context.info.return_address_offset.is_none()
            {
                self.stream.push(Item::Cfi(Cfi::SecondKey));
            }
            self.exceptions = ExceptionTable::begin(self.function, self.stream)?;
        }
        details.prologue.map_or(Ok(()), |prologue| ConstantWriter::new(self.stream).write(prologue))
    }

    fn begin_patch_area(&mut self, area: PatchArea) {
        if area.before_symbol == 0 {
            self.is_patch_area_ahead = area.after_symbol > 0;
            return;
        }
        self.patch_area = Some(self.stream.label_here());
        let context = self.stream.context();
        let mut nop = vec![0; context.info.least_function_align.bytes() as usize];
        context.target.fill_with_nops(&mut nop);
        for _ in 0..area.before_symbol {
            if self.stream.is_text() { self.stream.instruction_text("nop") } else { self.stream.instruction(&nop, &[]) }
        }
    }

    fn record_patch_area(&mut self) {
        let Some(start) = self.patch_area else { return };
        self.stream.push(Item::Section(&placement::patch_area_section(self.stream.context(), self.function.global)));
        self.stream.align(Align::at_least(8));
        self.stream.push(Item::Value { bytes: 8, value: start.into() });
    }

    /// The two words before a function by which `-fsanitize=function` checks the type of an indirect call.
    fn sanitizer_signature(&mut self, body: &Body) {
        let Some(node) = body.function_attachment(AttachmentKind::FUNC_SANITIZE) else { return };
        let words = body.metadata(self.stream.context().module).node(node).operands;
        for word in words.iter().filter_map(|word| word.as_integer()) {
            self.stream.push(Item::Value { bytes: 4, value: Value::number(word as i64) });
        }
    }

    fn blocks(&mut self) -> Result<()> {
        let function = self.function;
        for (index, &block) in function.layout.iter().enumerate() {
            self.begin_block(block);
            let dropped = needless_jump(function, index);
            for inst in function.insts(block).filter(|&inst| Some(inst) != dropped) {
                self.instruction(inst)?;
            }
        }
        Ok(())
    }

    fn begin_block(&mut self, block: Block) {
        self.recorder.begin_block();
        let data = &self.function[block];
        if data.align > Align::ONE {
            // The padding may be executed.
            self.update_unwind_state();
            let max_padding = self.stream.context().info.max_block_padding;
            self.stream.push(Item::Align { align: data.align, fill: None, max_padding });
        }
        if let Some(marks) = &mut self.marks {
            marks.begin_block();
        }
        if let Some(label) = data.label {
            self.stream.push(Item::Label(Label::BlockAddress(self.function.global, label)));
        }
        match &self.branch_destinations {
            Some(destinations) if !destinations.contains(block) => {
                self.stream.push(Item::Comment(format_args!("%bb.{}:", block.as_u32())));
            }
            _ => self.stream.push(Item::Label(self.stream.block_label(block))),
        }
    }

    #[inline]
    fn instruction(&mut self, inst: Inst) -> Result<()> {
        let (function, data) = (self.function, &self.function[inst]);
        if data.has(Properties::META) {
            if data.opcode() == op::UNWIND_STATE && self.has_unwind_table() {
                self.wanted_state = Some(UnwindStateId::from_u32(function.imm(inst, 0) as u32));
            }
            self.recorder.marker(function, inst, self.stream);
            return Ok(());
        }
        self.update_unwind_state();
        self.recorder.before(function, inst, self.stream);
        if let Some(marks) = &mut self.marks {
            marks.before(function, inst, self.stream);
        }
        if let Some(table) = &mut self.exceptions {
            if data.has(Properties::UNWINDS) {
                let pad = function.landing_pad_of(data.block()).expect("a call that unwinds has its edge");
                return table.write_call(pad, self.stream, |stream| match data.opcode() {
                    op::PATCHPOINT => self.recorder.write(function, inst, stream, self.writer),
                    _ => self.writer.write(function, inst, stream),
                });
            }
            if data.has(Properties::CALL) || data.opcode() == op::INLINE_ASM {
                table.note_plain_call();
            }
        }
        match data.opcode() {
            opcode if opcode == op::JUMP || opcode.target_index().is_some() => {
                self.writer.write(function, inst, self.stream)
            }
            op::STACKMAP | op::PATCHPOINT | op::XRAY_SLED => {
                self.recorder.write(function, inst, self.stream, self.writer)
            }
            op::INLINE_ASM => {
                if std::mem::take(&mut self.is_patch_area_ahead) {
                    self.patch_area = Some(self.stream.label_here());
                }
                let assembler = self.assembler.get_or_insert_with(|| InlineAssembler::new(&self.section, self.stream));
                assembler.emit(function, inst, self.stream, self.writer)
            }
            _ => panic!("{} has reached emission", function.info(inst).name),
        }
    }

    #[inline]
    fn update_unwind_state(&mut self) {
        if self.written_state == self.wanted_state {
            return;
        }
        let state =
            |id: Option<UnwindStateId>| id.map_or(&self.initial_state, |id| &self.function.frame.unwind_states[id]);
        let (old, new) = (state(self.written_state), state(self.wanted_state));
        unwind::difference(old, new, self.function.registers, |cfi| self.stream.push(Item::Cfi(cfi)));
        self.written_state = self.wanted_state;
    }

    /// Returns the label of the end.
    fn footer(&mut self) -> Label {
        self.define_lost_block_addresses();
        if let Some(marks) = &mut self.marks {
            marks.end(self.stream);
        }
        let (symbol, end) = (Label::Global(self.function.global), self.stream.function_end_label());
        self.stream.push(Item::Label(end));
        self.stream.set(symbol, Attribute::Size(Value::difference(end, symbol)));
        if self.has_unwind_table() {
            self.stream.push(Item::Cfi(Cfi::End));
        }
        if let Some(table) = self.exceptions.take() {
            table.write(self.function, end, self.stream);
        }
        end
    }

    /// A block that nothing can branch to is gone, but its address may still be stored or compared.
    fn define_lost_block_addresses(&mut self) {
        let function = self.function;
        if function.labels.is_empty() {
            return;
        }
        let own = function.labels.values().filter(|(owner, _)| *owner == function.global).map(|(_, label)| label);
        let mut defined: FxHashSet<BlockLabel> =
            function.layout.iter().filter_map(|&block| function[block].label).collect();
        for &label in own.filter(|&&label| defined.insert(label)) {
            self.stream.push(Item::Label(Label::BlockAddress(function.global, label)));
        }
    }

    fn constant_pool(&mut self) {
        for (id, entry) in &self.function.pool {
            let Some(label) = self.stream.used_pool_label(id) else { continue };
            let size = entry.bytes.len() as u64;
            match placement::mergeable_constant_section(size, entry.align) {
                Some(section) => self.stream.push(Item::SectionForConstant(&section)),
                None => self.stream.push(Item::Section(&Section::standard(".rodata"))),
            }
            self.stream.align(entry.align);
            self.stream.push(Item::Label(label));
            self.stream.push(Item::Bytes { bytes: &entry.bytes, width: 1 << size.trailing_zeros().min(3) });
        }
    }

    fn jump_tables(&mut self) {
        let function = self.function;
        let is_relative = function.options.is_position_independent();
        let bytes = if is_relative { 4 } else { 8 };
        for (id, table) in &function.jump_tables {
            let Some(start) = self.stream.used_jump_table_label(id) else { continue };
            self.stream.push(Item::Section(&placement::function_table_section(
                self.stream.context(),
                function.global,
                ".rodata",
            )));
            self.stream.align(Align::at_least(bytes.into()));
            self.stream.push(Item::Label(start));
            for &block in &table.targets {
                let value = Value { minus: is_relative.then_some(start), ..self.stream.block_label(block).into() };
                self.stream.push(Item::Value { bytes, value });
            }
        }
    }

    fn stack_size(&mut self) {
        let (context, function) = (self.stream.context(), self.function);
        if !context.options.stack_size_section || function.frame.has_dynamic_size {
            return;
        }
        let mut size = Vec::new();
        push_unsigned_leb128(&mut size, function.frame.size);
        self.stream.push(Item::Section(&placement::stack_size_section(context, function.global)));
        self.stream.push(Item::Value { bytes: 8, value: Label::Global(function.global).into() });
        for byte in size {
            self.stream.push(Item::Value { bytes: 1, value: Value::number(byte.into()) });
        }
    }
}
