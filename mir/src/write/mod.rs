//! Writes a machine function as a YAML document. What is empty, zero or false is left out.
//!
//! Each structure is taken apart in full, so that a new field does not compile until it is written.

mod debug;

use std::fmt::{Display, Write};

use cranelift_entity::{EntitySet, SecondaryMap};
use llc_ir::{BlockLabel, GlobalId, Result};
use llc_machine_ir::{
    AssemblyOperand, AssemblyOperandKind, Block, ClassId, Clause, CodeText, Edge, EdgeKind, Exact, Frame,
    InlineAssembly, JumpTable, MachineFunction, Operand, PhysReg, PoolEntry, SlotData, Stage, Units, UnwindState,
    spell_name,
};
use rustc_hash::FxHashSet;

use crate::keywords::Keyword;
use crate::links::Outlines;
use crate::{FORMAT_VERSION, Links, options};

pub fn write_function(function: &MachineFunction, links: &Links) -> Result<String> {
    let mut defined = EntitySet::new();
    defined.extend(function.all_insts().flat_map(|inst| function.virtual_defs(inst)));
    let exact = Some(Exact { defined: &defined, unnamed_globals: &links.unnamed_globals });
    let text = CodeText { function, module: links.module, exact };
    let mut writer = Writer { function, links, text, outlines: Outlines::new(links.module), out: "---\n".into() };
    writer.heading();
    writer.frame();
    writer.tables()?;
    writer.debug_tables()?;
    writer.body()?;
    Ok(writer.out + "...\n")
}

struct Writer<'a> {
    function: &'a MachineFunction,
    links: &'a Links<'a>,
    text: CodeText<'a>,
    outlines: Outlines<'a>,
    out: String,
}

fn joined(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let items = joined(items);
    if items.is_empty() { "[]".into() } else { format!("[ {items} ]") }
}

fn mapping(fields: &[(&str, &dyn Display)]) -> String {
    let stated = fields.iter().map(|(key, value)| (key, value.to_string())).filter(|(_, value)| !is_default(value));
    let fields = joined(stated.map(|(key, value)| format!("{key}: {value}")));
    if fields.is_empty() { String::new() } else { format!("{{ {fields} }}") }
}

fn is_default(value: &str) -> bool {
    matches!(value, "" | "0" | "false" | "[]")
}

fn block_name(block: Block) -> String {
    format!("%bb.{}", block.as_u32())
}

fn quoted(text: impl Display) -> String {
    format!("'{text}'")
}

impl Writer<'_> {
    fn key(&mut self, key: &str, value: impl Display) {
        let value = value.to_string();
        if !is_default(&value) {
            _ = writeln!(self.out, "{:16} {value}", format!("{key}:"));
        }
    }

    /// Each row is the fields that follow its id.
    fn table(&mut self, key: &str, rows: impl IntoIterator<Item = String>) {
        for (id, row) in rows.into_iter().enumerate() {
            if id == 0 {
                _ = writeln!(self.out, "{key}:");
            }
            _ = writeln!(self.out, "  - {{ id: {id},{}", row.strip_prefix('{').unwrap_or(" }"));
        }
    }

    fn register(&self, register: PhysReg) -> String {
        format!("${}", self.function.registers.register(register).name)
    }

    fn heading(&mut self) {
        let function = self.function;
        let name = self.links.global_name(function.global);
        let is_plain =
            name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') && !is_default(&name);
        self.key("name", if is_plain { name } else { quoted(name) });
        self.key("version", FORMAT_VERSION);
        self.key("stage", function.stage.word());
        let settings = options::decisive(&function.options).map(|it| format!("{}: {}", it.key, it.value));
        self.key("options", format_args!("{{ {} }}", joined(settings)));
        self.key("attributes", list(function.attributes.iter_names().map(|(name, _)| name.to_ascii_lowercase())));
        self.key("calleeSaved", list(self.units(function.callee_saved)));
        self.key("registerUsage", list(self.units(function.register_usage.unwrap_or_default())));
        self.key("blockCount", function.block_count());
        self.key("registerCount", function.vregs.len());
        self.key("formerRegisters", list(self.former_registers()));
        let assignment = |(value, register): (_, &Option<PhysReg>)| {
            register.map(|register| quoted(format_args!("{value} in {}", self.register(register))))
        };
        self.key("assignments", list(function.assignments.iter().filter_map(assignment)));
    }

    /// One register of each class that the body no longer shows. Late passes ask whether a class was ever used.
    fn former_registers(&self) -> Vec<String> {
        let function = self.function;
        let shown = function.all_insts().flat_map(|inst| function.operands(inst)).filter_map(Operand::as_virtual);
        let mut known: FxHashSet<ClassId> = shown.map(|register| function.class(register)).collect();
        // The reader gives this one to every register that the text leaves out.
        known.insert(ClassId(0));
        let former =
            function.vregs.iter().filter(|(_, it)| function.stage >= Stage::Selected && known.insert(it.class));
        former.map(|(register, _)| quoted(self.text.described(register))).collect()
    }

    /// Whole registers by name, and any other units as a mask.
    fn units(&self, mut units: Units) -> Vec<String> {
        let (registers, mut names) = (self.function.registers, Vec::new());
        for register in registers.all() {
            let own = registers.units(register);
            if !own.is_empty() && units.contains(own) {
                units &= !own;
                names.push(self.register(register));
            }
        }
        names.extend((!units.is_empty()).then(|| format!("{:#x}", units.0)));
        names
    }

    fn frame(&mut self) {
        let Frame {
            slots,
            outgoing,
            has_dynamic_size,
            needs_frame_pointer,
            has_calls,
            saves_all_registers,
            popped_bytes,
            recorded_argument_bytes,
            prologue_block,
            unwind_states,
            size,
        } = &self.function.frame;
        let facts = mapping(&[
            ("stackSize", size),
            ("hasCalls", has_calls),
            ("hasDynamicSize", has_dynamic_size),
            ("needsFramePointer", needs_frame_pointer),
            ("savesAllRegisters", saves_all_registers),
            ("poppedBytes", popped_bytes),
            ("recordedArgumentBytes", recorded_argument_bytes),
            ("outgoing", &outgoing.map(quoted).unwrap_or_default()),
            ("savePoint", &prologue_block.map(block_name).map(quoted).unwrap_or_default()),
        ]);
        self.key("frameInfo", facts);
        let slot = |SlotData { kind, bytes, align, offset }: &SlotData| {
            mapping(&[("type", &kind.word()), ("size", bytes), ("alignment", &align.bytes()), ("offset", offset)])
        };
        self.table("stack", slots.values().map(slot));
        let states: Vec<String> = unwind_states.values().map(|state| self.unwind_state(state)).collect();
        self.table("unwindStates", states);
    }

    fn unwind_state(&self, state: &UnwindState) -> String {
        let UnwindState { base, offset, saved, is_return_address_signed } = state;
        let saved = list(saved.iter().map(|&(register, offset)| format!("{} at {offset}", self.register(register))));
        mapping(&[
            ("base", &self.register(*base)),
            ("offset", offset),
            ("saved", &saved),
            ("signedReturn", is_return_address_signed),
        ])
    }

    fn tables(&mut self) -> Result<()> {
        let (function, links) = (self.function, self.links);
        let global = |global| format!("'@{}'", links.global_name(global));
        let constant = |PoolEntry { bytes, align }: &PoolEntry| {
            let digits: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
            mapping(&[("alignment", &align.bytes()), ("bytes", &quoted(digits))])
        };
        self.table("constants", function.pool.values().map(constant));
        let table = |JumpTable { targets }: &JumpTable| {
            mapping(&[("blocks", &list(targets.iter().copied().map(block_name).map(quoted)))])
        };
        self.table("jumpTables", function.jump_tables.values().map(table));
        let label = |&(owner, label): &(GlobalId, BlockLabel)| {
            Ok(mapping(&[("function", &global(owner)), ("block", &quoted(self.label(owner, label)?))]))
        };
        let labels = function.labels.values().map(label).collect::<Result<Vec<_>>>()?;
        self.table("labels", labels);
        self.table("inlineAssembly", function.inline_assembly.values().map(inline_assembly));
        self.key("exceptionTypes", list(function.exceptions.types().iter().map(|ty| ty.map_or("any".into(), global))));
        Ok(())
    }

    fn label(&mut self, function: GlobalId, label: BlockLabel) -> Result<String> {
        Ok(format!("%ir-block.{}", self.outlines.of(function)?.labels.first(Some(label))?))
    }

    fn body(&mut self) -> Result<()> {
        let function = self.function;
        // The order in which the reader will meet each block's predecessors.
        let mut predecessors: SecondaryMap<Block, Vec<Block>> = SecondaryMap::new();
        for &block in &function.layout {
            function[block].successors().iter().for_each(|edge| predecessors[edge.to].push(block));
        }
        self.key("body", '|');
        for &block in &function.layout {
            self.out += if block == function.entry() { "" } else { "\n" };
            self.block_heading(block)?;
            if predecessors[block] != function[block].predecessors() {
                self.block_line("predecessors", function[block].predecessors().iter().copied().map(block_name));
            }
            self.block_line("successors", function[block].successors().iter().map(edge));
            self.block_line("clauses", function.exceptions.clauses[block].iter().map(clause));
            self.events(&function.debug.at_start[block]);
            for inst in function.insts(block) {
                _ = write!(self.out, "    {}", self.text.inst(inst));
                self.end_inst(inst)?;
            }
        }
        Ok(())
    }

    fn block_heading(&mut self, block: Block) -> Result<()> {
        let data = &self.function[block];
        let label = data.label.map(|label| self.label(self.function.global, label)).transpose()?;
        let facts = [
            label.map(|label| format!("address-taken {label}")),
            data.is_landing_pad.then(|| "landing-pad".into()),
            (data.align.bytes() > 1).then(|| format!("align {}", data.align.bytes())),
        ];
        let facts = joined(facts.into_iter().flatten());
        let facts = if facts.is_empty() { facts } else { format!(" ({facts})") };
        _ = writeln!(self.out, "  bb.{}{facts}:", block.as_u32());
        Ok(())
    }

    fn block_line(&mut self, key: &str, items: impl ExactSizeIterator<Item = String>) {
        if items.len() > 0 {
            _ = writeln!(self.out, "    {key}: {}", joined(items));
        }
    }
}

fn edge(&Edge { to, probability, kind }: &Edge) -> String {
    let text = format!("{}({:#010x})", block_name(to), probability.numerator());
    if kind == EdgeKind::Branch { text } else { format!("{text} {}", kind.word()) }
}

fn clause(clause: &Clause) -> String {
    match clause {
        Clause::Catch(ty) => format!("catch {ty}"),
        Clause::Filter(types) => format!("filter [{}]", joined(types)),
        Clause::Cleanup => "cleanup".into(),
    }
}

fn inline_assembly(assembly: &InlineAssembly) -> String {
    // Errors in the text will point at this row.
    let InlineAssembly { template, is_intel_dialect, operands, position: _ } = assembly;
    let operand = |&AssemblyOperand { index, kind }: &AssemblyOperand| match kind {
        AssemblyOperandKind::Register { bits } => format!("register {bits} at {index}"),
        AssemblyOperandKind::Memory => format!("memory at {index}"),
        AssemblyOperandKind::Immediate => format!("immediate at {index}"),
        AssemblyOperandKind::Block => format!("block at {index}"),
    };
    let (text, operands) = (quoted(spell_name(template)), list(operands.iter().map(operand)));
    mapping(&[("text", &text), ("intelDialect", is_intel_dialect), ("operands", &operands)])
}
