//! Machine functions as text, in the style of LLVM's dumps.

mod inst;

use std::fmt::{self, Display, Formatter, Write};

use llc_ir::{GlobalId, Module};

pub use self::inst::{CodeText, Exact, spell_name};
use crate::{Block, BlockData, EdgeKind, Exceptions, Inst, InstData, MachineFunction, SlotKind, Stage};

/// Displays a function, from `# Machine code for function` to `# End machine code for function`.
#[derive(Clone, Copy)]
pub struct FunctionText<'a> {
    pub function: &'a MachineFunction,
    pub module: &'a Module,
}

impl Display for FunctionText<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let (function, name) = (self.function, self.name(self.function.global));
        let form = if function.stage <= Stage::Selected { "IsSSA, " } else { "" };
        writeln!(out, "# Machine code for function {name}: {form}{:?}", function.stage)?;
        self.tables(out)?;
        for &block in &function.layout {
            self.block(out, block)?;
        }
        writeln!(out, "\n# End machine code for function {name}.")
    }
}

impl FunctionText<'_> {
    /// One instruction, without a line break.
    pub fn inst(&self, inst: Inst) -> impl Display {
        CodeText { function: self.function, module: self.module, exact: None }.inst(inst)
    }

    fn name(&self, global: GlobalId) -> impl Display {
        self.module.globals[global].display_name()
    }

    fn tables(&self, out: &mut Formatter) -> fmt::Result {
        for (slot, data) in self.function.frame.slots.iter().filter(|(_, data)| data.kind != SlotKind::Unused) {
            let align = data.align.bytes();
            writeln!(out, "  {slot}: {:?}, size {}, align {align}, offset {}", data.kind, data.bytes, data.offset)?;
        }
        for (value, register) in self.function.assignments.iter().filter_map(|(value, it)| Some((value, (*it)?))) {
            writeln!(out, "  {value}: in ${}", self.function.registers.register(register).name)?;
        }
        for (id, entry) in &self.function.pool {
            writeln!(out, "  {id}: {:02x?}", entry.bytes)?;
        }
        for (id, table) in &self.function.jump_tables {
            write!(out, "  {id}:")?;
            table.targets.iter().try_for_each(|block| write!(out, " %bb.{}", block.as_u32()))?;
            out.write_char('\n')?;
        }
        for (id, state) in &self.function.frame.unwind_states {
            let name = |register| self.function.registers.register(register).name;
            write!(out, "  {id}: frame at ${} + {}", name(state.base), state.offset)?;
            state.saved.iter().try_for_each(|&(register, offset)| write!(out, ", ${} at {offset}", name(register)))?;
            out.write_char('\n')?;
        }
        for (id, assembly) in &self.function.inline_assembly {
            writeln!(out, "  {id}: \"{}\"", assembly.template.escape_ascii())?;
        }
        Ok(())
    }

    fn block(&self, out: &mut Formatter, block: Block) -> fmt::Result {
        let data = &self.function[block];
        write!(out, "\nbb.{}", block.as_u32())?;
        if let Some(label) = data.label {
            write!(out, " ({label})")?;
        }
        if data.is_landing_pad {
            out.write_str(" (landing-pad")?;
            self.function.exceptions.clauses[block].iter().try_for_each(|clause| write!(out, " {clause:?}"))?;
            out.write_str(")")?;
        }
        if data.align.bytes() > 1 {
            write!(out, " (align {})", data.align.bytes())?;
        }
        out.write_str(":\n")?;
        for (index, edge) in data.successors().iter().enumerate() {
            let lead = if index == 0 { "  successors: " } else { ", " };
            write!(out, "{lead}%bb.{}({})", edge.to.as_u32(), edge.probability)?;
            if edge.kind != EdgeKind::Branch {
                write!(out, " {:?}", edge.kind)?;
            }
        }
        if !data.successors().is_empty() {
            out.write_char('\n')?;
        }
        self.function.insts(block).try_for_each(|inst| writeln!(out, "  {}", self.inst(inst)))
    }
}

/// MIR files hold every field that is named here, and the crate `llc-mir` takes the other structures apart itself. So a
/// new field does not compile until someone has thought of it: write it in `mir/src/write/`, read it in
/// `mir/src/read/`, and only then name it here.
#[rustfmt::skip]
const _: fn(&MachineFunction, &BlockData, &InstData, &Exceptions) = |function, block, inst, exceptions| {
    let MachineFunction {
        global: _, options: _, attributes: _, stage: _, callee_saved: _, layout: _, blocks: _, insts: _, operands: _,
        vregs: _, words: _, accesses: _, frame: _, names: _, labels: _, pool: _, jump_tables: _, inline_assembly: _,
        exceptions: _, debug: _, register_usage: _, assignments: _,
        // These follow from the rest, or are no part of the function.
        target: _, registers: _, opcodes: _, pool_index: _, statistics: _,
    } = function;
    let BlockData { first: _, last: _, successors: _, predecessors: _, align: _, label: _, is_landing_pad: _ } = block;
    let InstData {
        opcode: _, hints: _, bytes: _, properties: _, access: _, location: _, first_operand: _, operand_count: _,
        block: _, previous: _, next: _,
    } = inst;
    let Exceptions { clauses: _, types: _, numbers: _ } = exceptions;
};
