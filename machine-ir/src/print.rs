//! Machine functions as text, in the style of LLVM's dumps.

use std::fmt::{self, Display, Formatter, Write};

use llc_ir::{GlobalId, Module, Ordering};

use crate::{
    AccessFlags, Block, EdgeKind, Inst, Leaf, MachineFunction, MemoryAccess, MemoryObject, Operand, Properties,
    Reference, RegOperand, Role, SlotKind, Stage, Symbol, SymbolRef, VReg,
};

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
        fmt::from_fn(move |out| self.write_inst(out, inst))
    }

    fn name(&self, global: GlobalId) -> impl Display {
        self.module.globals[global].display_name()
    }

    fn tables(&self, out: &mut Formatter) -> fmt::Result {
        for (slot, data) in self.function.frame.slots.iter().filter(|(_, data)| data.kind != SlotKind::Unused) {
            let align = data.align.bytes();
            writeln!(out, "  {slot}: {:?}, size {}, align {align}, offset {}", data.kind, data.bytes, data.offset)?;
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

    fn write_inst(&self, out: &mut Formatter, inst: Inst) -> fmt::Result {
        let (data, operands) = (&self.function[inst], self.function.operands(inst));
        let is_result = |operand: &&Operand| operand.as_reg().is_some_and(|it| it.role - Role::EARLY == Role::DEF);
        let (results, rest) = operands.split_at(operands.iter().take_while(is_result).count());
        self.operands(out, results)?;
        out.write_str(if results.is_empty() { "" } else { " = " })?;
        let added = data.properties - self.function.info(inst).properties;
        for name in added.iter_names().map(|(name, _)| name).chain(data.hints.iter_names().map(|(name, _)| name)) {
            write!(out, "{} ", name.to_ascii_lowercase())?;
        }
        write!(out, "{}{}", if data.has(Properties::GENERIC) { "G_" } else { "" }, self.function.info(inst).name)?;
        if data.bytes != 0 {
            write!(out, ".{}", data.bytes)?;
        }
        out.write_str(if rest.is_empty() { "" } else { " " })?;
        self.operands(out, rest)?;
        self.function.access(inst).map_or(Ok(()), |access| self.access(out, access))
    }

    fn operands(&self, out: &mut Formatter, operands: &[Operand]) -> fmt::Result {
        for (index, &operand) in operands.iter().enumerate() {
            out.write_str(if index == 0 { "" } else { ", " })?;
            match operand {
                Operand::None => out.write_char('_'),
                Operand::Reg(register) => self.register(out, register),
                Operand::Imm(value) => write!(out, "{value}"),
                Operand::Block(block) => write!(out, "%bb.{}", block.as_u32()),
                Operand::Slot(slot) => write!(out, "{slot}"),
                Operand::Symbol(symbol) => self.symbol(out, symbol),
                Operand::Words(mask) => {
                    out.debug_list().entries(self.function.words(mask).iter().map(|&lane| lane as i64)).finish()
                }
                Operand::Clobbers(units) => write!(out, "clobbers({:#x})", units.0),
            }?;
        }
        Ok(())
    }

    fn register(&self, out: &mut Formatter, operand: RegOperand) -> fmt::Result {
        if operand.role.contains(Role::IMPLICIT) {
            out.write_str(if operand.is_def() { "implicit-def " } else { "implicit " })?;
        }
        for (role, word) in [(Role::EARLY, "early-clobber "), (Role::UNDEF, "undef ")] {
            out.write_str(if operand.role.contains(role) { word } else { "" })?;
        }
        if let Some(register) = operand.reg.as_physical() {
            write!(out, "${}", self.function.registers.register(register).name)?;
        } else if let Some(register) = operand.reg.as_virtual() {
            self.virtual_register(out, register, operand.is_def())?;
        }
        operand.tied_to.map_or(Ok(()), |def| write!(out, "(tied-def {def})"))
    }

    fn virtual_register(&self, out: &mut Formatter, register: VReg, is_def: bool) -> fmt::Result {
        let (function, ty) = (self.function, self.function.ty(register));
        let class = || function.registers.class(function.class(register)).name;
        match function.leaf(register) {
            Some(Leaf::Undefined) => write!(out, "{ty} undef"),
            Some(Leaf::Integer(value)) => write!(out, "{ty} {value}"),
            Some(Leaf::Words(words)) => write!(out, "{ty} {:x?}", function.words(words)),
            Some(Leaf::Symbol(symbol)) => self.symbol(out, symbol),
            Some(Leaf::Slot(slot, offset)) => write!(out, "{slot} + {offset}"),
            None if !is_def => write!(out, "{register}"),
            None if function.stage < Stage::Classified => write!(out, "{register}:_({ty})"),
            None if function.stage < Stage::Selected => write!(out, "{register}:{}({ty})", class()),
            None => write!(out, "{register}:{}", class()),
        }
    }

    fn symbol(&self, out: &mut Formatter, symbol: SymbolRef) -> fmt::Result {
        match symbol.symbol {
            Symbol::Global(global) => write!(out, "@{}", self.name(global)),
            Symbol::External(name) => write!(out, "&{}", self.function.names[name]),
            Symbol::Pool(id) => write!(out, "{id}"),
            Symbol::JumpTable(id) => write!(out, "{id}"),
            Symbol::Label(id) => {
                let (function, label) = self.function.labels[id];
                write!(out, "blockaddress(@{}, {label})", self.name(function))
            }
        }?;
        if symbol.reference != Reference::Direct {
            write!(out, "@{:?}", symbol.reference)?;
        }
        if symbol.offset == 0 { Ok(()) } else { write!(out, " + {}", symbol.offset) }
    }

    fn access(&self, out: &mut Formatter, access: &MemoryAccess) -> fmt::Result {
        out.write_str(" :: (")?;
        for (name, _) in AccessFlags::iter_names(&access.flags) {
            write!(out, "{} ", name.to_ascii_lowercase())?;
        }
        if access.ordering != Ordering::NotAtomic {
            write!(out, "{} ", access.ordering)?;
        }
        write!(out, "{} bytes", access.bytes)?;
        match access.object {
            MemoryObject::Unknown => Ok(()),
            MemoryObject::Slot(slot) => write!(out, " of {slot}"),
            MemoryObject::Global(global) => write!(out, " of @{}", self.name(global)),
        }?;
        if let Some(offset) = access.offset.filter(|&offset| offset != 0) {
            write!(out, " + {offset}")?;
        }
        if access.address_space != 0 {
            write!(out, ", addrspace {}", access.address_space)?;
        }
        write!(out, ", align {})", access.align.bytes())
    }
}
