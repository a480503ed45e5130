//! One instruction as text, for dumps and for MIR files alike.

use std::fmt::{self, Display, Formatter, Write};

use cranelift_entity::EntitySet;
use llc_ir::{GlobalId, Module, Ordering};

use crate::{
    Inst, Leaf, MachineFunction, MemoryAccess, MemoryObject, Operand, Properties, Reference, RegOperand, Role, Stage,
    Symbol, SymbolRef, Type, VReg, VRegData, Words,
};

/// Spells the parts of a function's code.
#[derive(Clone, Copy)]
pub struct CodeText<'a> {
    pub function: &'a MachineFunction,
    pub module: &'a Module,
    /// Without it, what only a reader of the text would need is left out.
    pub exact: Option<Exact<'a>>,
}

#[derive(Clone, Copy)]
pub struct Exact<'a> {
    /// The registers that some instruction defines. Each use of another has to describe it.
    pub defined: &'a EntitySet<VReg>,
    /// The globals without a name, in order. Each is written as its place in this list.
    pub unnamed_globals: &'a [GlobalId],
}

/// A name as it is, or in quotes with `\XX` for each byte that may not stand in them or in YAML's.
pub fn spell_name(name: &[u8]) -> impl Display {
    fmt::from_fn(move |out| {
        let is_bare = name.first().is_some_and(|first| !first.is_ascii_digit())
            && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(byte));
        let quote = if is_bare { "" } else { "\"" };
        out.write_str(quote)?;
        for &byte in name {
            match byte {
                b' '..=b'~' if !b"\"'\\".contains(&byte) => out.write_char(byte.into())?,
                _ => write!(out, "\\{byte:02X}")?,
            }
        }
        out.write_str(quote)
    })
}

impl CodeText<'_> {
    /// One instruction, without a line break.
    pub fn inst(self, inst: Inst) -> impl Display {
        fmt::from_fn(move |out| self.write_inst(out, inst))
    }

    /// A register with all that is known of it.
    pub fn described(self, register: VReg) -> impl Display {
        fmt::from_fn(move |out| self.virtual_register(out, register, true))
    }

    fn write_inst(&self, out: &mut Formatter, inst: Inst) -> fmt::Result {
        let (data, info) = (&self.function[inst], self.function.info(inst));
        let operands = self.function.operands(inst);
        let is_result = |operand: &&Operand| operand.as_reg().is_some_and(|it| it.role - Role::EARLY == Role::DEF);
        let (results, rest) = operands.split_at(operands.iter().take_while(is_result).count());
        self.operands(out, results, true)?;
        out.write_str(if results.is_empty() { "" } else { " = " })?;
        flags(out, "", (data.properties - info.properties).iter_names())?;
        flags(out, "not_", (info.properties - data.properties).iter_names())?;
        flags(out, "", data.hints.iter_names())?;
        write!(out, "{}{}", if info.properties.contains(Properties::GENERIC) { "G_" } else { "" }, info.name)?;
        if data.bytes != 0 {
            write!(out, ".{}", data.bytes)?;
        }
        out.write_str(if rest.is_empty() { "" } else { " " })?;
        self.operands(out, rest, false)?;
        self.function.access(inst).map_or(Ok(()), |access| self.access(out, access))
    }
}

fn flags<T>(out: &mut Formatter, prefix: &str, mut names: impl Iterator<Item = (&'static str, T)>) -> fmt::Result {
    names.try_for_each(|(name, _)| write!(out, "{prefix}{} ", name.to_ascii_lowercase()))
}

impl CodeText<'_> {
    fn operands(&self, out: &mut Formatter, operands: &[Operand], are_results: bool) -> fmt::Result {
        for (index, &operand) in operands.iter().enumerate() {
            out.write_str(if index == 0 { "" } else { ", " })?;
            match operand {
                Operand::None => out.write_char('_'),
                Operand::Reg(register) => self.register(out, register, are_results),
                Operand::Imm(value) => write!(out, "{value}"),
                Operand::Block(block) => write!(out, "%bb.{}", block.as_u32()),
                Operand::Slot(slot) => write!(out, "{slot}"),
                Operand::Symbol(symbol) => self.symbol(out, symbol),
                Operand::Words(mask) => self.words(out, mask),
                Operand::Clobbers(units) => write!(out, "clobbers({:#x})", units.0),
            }?;
        }
        Ok(())
    }

    fn words(&self, out: &mut Formatter, words: Words) -> fmt::Result {
        out.debug_list().entries(self.function.words(words).iter().map(|&word| word as i64)).finish()
    }

    fn register(&self, out: &mut Formatter, operand: RegOperand, is_result: bool) -> fmt::Result {
        let RegOperand { reg, role, tied_to } = operand;
        out.write_str(match (role.contains(Role::IMPLICIT), operand.is_def()) {
            (true, true) => "implicit-def ",
            (true, false) => "implicit ",
            (false, true) if !is_result => "def ",
            (false, _) => "",
        })?;
        for (flag, word) in [(Role::EARLY, "early-clobber "), (Role::UNDEF, "undef ")] {
            out.write_str(if role.contains(flag) { word } else { "" })?;
        }
        if let Some(register) = reg.as_physical() {
            write!(out, "${}", self.function.registers.register(register).name)?;
        } else if let Some(register) = reg.as_virtual() {
            self.virtual_register(out, register, operand.is_def())?;
        }
        tied_to.map_or(Ok(()), |def| write!(out, "(tied-def {def})"))
    }

    fn virtual_register(&self, out: &mut Formatter, register: VReg, is_def: bool) -> fmt::Result {
        let (function, leaf) = (self.function, self.function.leaf(register));
        let VRegData { ty, class, definition: _ } = function.vregs[register];
        match (leaf, self.exact) {
            (Some(leaf @ (Leaf::Symbol(_) | Leaf::Slot(..))), None) => return self.leaf(out, leaf),
            (Some(leaf), None) => return write!(out, "{ty} ").and_then(|()| self.leaf(out, leaf)),
            _ => write!(out, "{register}")?,
        }
        if !is_def && self.exact.is_none_or(|exact| exact.defined.contains(register)) {
            return Ok(());
        }
        let has_class = function.stage >= Stage::Classified || class.0 != 0;
        write!(out, ":{}", if has_class { function.registers.class(class).name } else { "_" })?;
        // Variables are described by the types of their values even after selection.
        let has_debug_type = self.exact.is_some() && function.debug.is_tracking && ty != Type::VOID;
        match leaf {
            Some(leaf) => write!(out, "({ty} {})", fmt::from_fn(|out| self.leaf(out, leaf))),
            None if function.stage < Stage::Selected || has_debug_type => write!(out, "({ty})"),
            None => Ok(()),
        }
    }

    fn leaf(&self, out: &mut Formatter, leaf: Leaf) -> fmt::Result {
        match leaf {
            Leaf::Undefined => out.write_str("undef"),
            Leaf::Integer(value) => write!(out, "{value}"),
            Leaf::Words(words) if self.exact.is_some() => self.words(out, words),
            Leaf::Words(words) => write!(out, "{:x?}", self.function.words(words)),
            Leaf::Symbol(symbol) => self.symbol(out, symbol),
            Leaf::Slot(slot, offset) => write!(out, "{slot} + {offset}"),
        }
    }

    fn global(&self, out: &mut Formatter, global: GlobalId) -> fmt::Result {
        match self.exact.and_then(|exact| exact.unnamed_globals.binary_search(&global).ok()) {
            Some(number) => write!(out, "@{number}"),
            None => write!(out, "@{}", spell_name(self.module.globals[global].name())),
        }
    }

    fn symbol(&self, out: &mut Formatter, symbol: SymbolRef) -> fmt::Result {
        let SymbolRef { symbol, offset, reference } = symbol;
        match symbol {
            Symbol::Global(global) => self.global(out, global),
            Symbol::External(name) => write!(out, "&{}", spell_name(self.function.names[name].as_bytes())),
            Symbol::Stub(global) => write!(out, "%stub.{}", fmt::from_fn(|out| self.global(out, global))),
            Symbol::Pool(id) => write!(out, "{id}"),
            Symbol::JumpTable(id) => write!(out, "{id}"),
            Symbol::Label(id) if self.exact.is_some() => write!(out, "%label.{}", id.as_u32()),
            Symbol::Label(id) => {
                let (function, label) = self.function.labels[id];
                write!(out, "blockaddress({}, {label})", fmt::from_fn(|out| self.global(out, function)))
            }
        }?;
        if reference != Reference::Direct {
            write!(out, "@{reference:?}")?;
        }
        if offset == 0 { Ok(()) } else { write!(out, " + {offset}") }
    }

    fn access(&self, out: &mut Formatter, access: &MemoryAccess) -> fmt::Result {
        let MemoryAccess { object, offset, bytes, align, flags: access_flags, ordering, address_space } = *access;
        out.write_str(" :: (")?;
        flags(out, "", access_flags.iter_names())?;
        if ordering != Ordering::NotAtomic {
            write!(out, "{ordering} ")?;
        }
        write!(out, "{bytes} bytes")?;
        match object {
            MemoryObject::Unknown => Ok(()),
            MemoryObject::Slot(slot) => write!(out, " of {slot}"),
            MemoryObject::Global(global) => out.write_str(" of ").and_then(|()| self.global(out, global)),
        }?;
        if let Some(offset) = offset.filter(|&offset| offset != 0 || self.exact.is_some()) {
            write!(out, " + {offset}")?;
        }
        if address_space != 0 {
            write!(out, ", addrspace {address_space}")?;
        }
        write!(out, ", align {})", align.bytes())
    }
}
