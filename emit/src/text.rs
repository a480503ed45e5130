//! Prints a stream in the syntax of the GNU assembler.

use std::fmt::{self, Display, Write};

use llc_ir::{GlobalId, Linkage, Visibility};
use object::elf::{self, SymbolType};

use crate::context::PRIVATE_PREFIX;
use crate::section::{FLAG_LETTERS, Section, TYPE_NAMES};
use crate::stream::{Attribute, Binding, Item, Labels, LocalName};
use crate::unwind::Cfi;
use crate::{Context, Label, Value};

/// How `.type` spells the types of symbols. The first name of a type is the one printed.
pub(crate) const SYMBOL_TYPE_NAMES: [(&str, SymbolType); 10] = [
    ("function", elf::STT_FUNC),
    ("object", elf::STT_OBJECT),
    ("tls_object", elf::STT_TLS),
    ("gnu_indirect_function", elf::STT_GNU_IFUNC),
    ("notype", elf::STT_NOTYPE),
    ("STT_FUNC", elf::STT_FUNC),
    ("STT_OBJECT", elf::STT_OBJECT),
    ("STT_TLS", elf::STT_TLS),
    ("STT_GNU_IFUNC", elf::STT_GNU_IFUNC),
    ("STT_NOTYPE", elf::STT_NOTYPE),
];

pub(crate) struct Printer<'a> {
    pub labels: &'a Labels<'a>,
    pub text: &'a mut String,
}

impl Printer<'_> {
    fn symbolic(&mut self, bytes: u8, value: Value) -> fmt::Result {
        let (labels, directive) = (self.labels, data_directive(bytes));
        match value.minus.filter(|_| value.modifier == Some("PLT") && labels.context.info.is_stub_relative) {
            Some(origin) => {
                let stub = labels.show_value(Value { minus: None, ..value });
                writeln!(self.text, "\t{directive}\t{stub}+(.-{})", labels.show(origin))
            }
            None => writeln!(self.text, "\t{directive}\t{}", labels.show_value(value)),
        }
    }

    pub fn print(&mut self, item: Item) -> fmt::Result {
        let labels = self.labels;
        match item {
            Item::Section(section) | Item::SectionForConstant(section) => self.section(section),
            Item::Label(label) => writeln!(self.text, "{}:", labels.show(label)),
            Item::Attribute(label, attribute) => self.attribute(label, attribute),
            Item::Bytes { bytes, width } => self.bytes(bytes, width),
            Item::Value { bytes, value } => match value.as_number() {
                Some(number) => self.numbers(&number.to_le_bytes()[..bytes.into()], bytes),
                None => self.symbolic(bytes, value),
            },
            Item::Fill { count, byte: 0 } => writeln!(self.text, "\t.zero\t{count}"),
            Item::Fill { count, byte } => writeln!(self.text, "\t.skip\t{count}, {byte}"),
            Item::Skip { count, byte } => writeln!(self.text, "\t.skip\t{}, {byte}", labels.show_value(count)),
            Item::Leb128 { value, is_signed } => {
                writeln!(self.text, "\t.{}leb128\t{}", if is_signed { 's' } else { 'u' }, labels.show_value(value))
            }
            Item::Align { align, fill, max_padding } => {
                write!(self.text, "\t.p2align\t{}", align.log2())?;
                match (fill, max_padding) {
                    (None, None) => writeln!(self.text),
                    (None, Some(most)) => writeln!(self.text, ", , {most}"),
                    (Some(fill), None) => writeln!(self.text, ", {fill:#x}"),
                    (Some(fill), Some(most)) => writeln!(self.text, ", {fill:#x}, {most}"),
                }
            }
            Item::Cfi(cfi) => self.cfi(cfi),
            Item::Producer(name) => writeln!(self.text, "\t.ident\t{}", string(name)),
            Item::SignificanceTable => writeln!(self.text, "\t.addrsig"),
            Item::Comment(_) if !labels.context.options.verbose_assembly => Ok(()),
            Item::Comment(comment) => writeln!(self.text, "{} {comment}", labels.context.info.comment),
        }
    }

    fn section(&mut self, section: &Section) -> fmt::Result {
        let key = &section.key;
        if matches!(&*key.name, b".text" | b".data" | b".bss") && *section == Section::named(key.name.clone()) {
            return writeln!(self.text, "\t{}", section.display_name());
        }
        write!(self.text, "\t.section\t{},\"", name(&section.display_name()))?;
        let flags = section.all_flags();
        self.text.extend(FLAG_LETTERS.iter().filter(|(_, flag)| flags.contains(*flag)).map(|(letter, _)| letter));
        match TYPE_NAMES.iter().find(|(_, kind)| *kind == section.kind) {
            Some((kind, _)) => write!(self.text, "\",@{kind}")?,
            None => write!(self.text, "\",@{:#x}", section.kind.0)?,
        }
        if flags.contains(elf::SHF_MERGE) {
            write!(self.text, ",{}", section.entry_size)?;
        }
        if let Some(symbol) = &key.linked_to {
            write!(self.text, ",{}", name(&String::from_utf8_lossy(symbol)))?;
        }
        if let Some(group) = &key.group {
            let linkage = if group.is_comdat { ",comdat" } else { "" };
            write!(self.text, ",{}{linkage}", name(&String::from_utf8_lossy(&group.signature)))?;
        }
        if let Some(number) = key.unique {
            write!(self.text, ",unique,{number}")?;
        }
        if section.subsection != 0 {
            write!(self.text, "\n\t.subsection\t{}", section.subsection)?;
        }
        writeln!(self.text)
    }

    fn attribute(&mut self, label: Label, attribute: Attribute<Value>) -> fmt::Result {
        let (labels, text) = (self.labels, &mut *self.text);
        let symbol = labels.show(label);
        match attribute {
            Attribute::Binding(Binding::Local) => writeln!(text, "\t.local\t{symbol}"),
            Attribute::Binding(Binding::Global) => writeln!(text, "\t.globl\t{symbol}"),
            Attribute::Binding(Binding::Weak) => writeln!(text, "\t.weak\t{symbol}"),
            Attribute::Visibility(Visibility::Default) => Ok(()),
            Attribute::Visibility(Visibility::Hidden) => writeln!(text, "\t.hidden\t{symbol}"),
            Attribute::Visibility(Visibility::Protected) => writeln!(text, "\t.protected\t{symbol}"),
            Attribute::Type(kind) => {
                let known = SYMBOL_TYPE_NAMES.iter().find(|(_, known)| *known == kind);
                writeln!(text, "\t.type\t{symbol},@{}", known.map_or("notype", |(name, _)| name))
            }
            Attribute::Size(size) => writeln!(text, "\t.size\t{symbol}, {}", labels.show_value(size)),
            Attribute::Value(value) => writeln!(text, "\t.set\t{symbol}, {}", labels.show_value(value)),
            Attribute::Computed(parts) => {
                let (left, right) = (labels.show_value(parts.0), labels.show_value(parts.2));
                writeln!(text, "\t.set\t{symbol}, ({left}){}({right})", parts.1.spelling)
            }
            Attribute::Common { bytes, align } => writeln!(text, "\t.comm\t{symbol},{bytes},{}", align.bytes()),
            Attribute::Version { name, keeps_original } => {
                let removal = if keeps_original { "" } else { ", remove" };
                writeln!(text, "\t.symver\t{symbol}, {}{removal}", String::from_utf8_lossy(&name))
            }
            Attribute::SignificantAddress => writeln!(text, "\t.addrsig_sym\t{symbol}"),
        }
    }

    fn bytes(&mut self, bytes: &[u8], width: u8) -> fmt::Result {
        match bytes {
            _ if width > 1 || bytes.len() == 1 => self.numbers(bytes, width),
            [characters @ .., 0] => writeln!(self.text, "\t.asciz\t{}", string(characters)),
            _ => writeln!(self.text, "\t.ascii\t{}", string(bytes)),
        }
    }

    fn numbers(&mut self, bytes: &[u8], width: u8) -> fmt::Result {
        bytes.chunks(width.into()).try_for_each(|bytes| {
            let number = bytes.iter().rev().fold(0, |number, &byte| number << 8 | i64::from(byte));
            writeln!(self.text, "\t{}\t{number}", data_directive(width))
        })
    }

    fn cfi(&mut self, cfi: Cfi) -> fmt::Result {
        let (labels, text) = (self.labels, &mut *self.text);
        let info = labels.context.info;
        let show = |number: u16| {
            fmt::from_fn(move |out| match info.dwarf_registers.iter().find(|(_, known)| *known == number) {
                Some((name, _)) => write!(out, "{}{name}", info.register_prefix),
                None => write!(out, "{number}"),
            })
        };
        text.push_str("\t.cfi_");
        match cfi {
            Cfi::Start { is_simple: false } => writeln!(text, "startproc"),
            Cfi::Start { is_simple: true } => writeln!(text, "startproc simple"),
            Cfi::End => writeln!(text, "endproc"),
            Cfi::Personality(encoding, label) => writeln!(text, "personality {encoding}, {}", labels.show(label)),
            Cfi::Lsda(encoding, label) => writeln!(text, "lsda {encoding}, {}", labels.show(label)),
            Cfi::SecondKey => writeln!(text, "b_key_frame"),
            Cfi::SignalFrame => writeln!(text, "signal_frame"),
            Cfi::ReturnColumn(register) => writeln!(text, "return_column {}", show(register)),
            Cfi::Frame(register, offset) => writeln!(text, "def_cfa {}, {offset}", show(register)),
            Cfi::FrameRegister(register) => writeln!(text, "def_cfa_register {}", show(register)),
            Cfi::FrameOffset(offset) => writeln!(text, "def_cfa_offset {offset}"),
            Cfi::AdjustFrameOffset(amount) => writeln!(text, "adjust_cfa_offset {amount}"),
            Cfi::Saved(register, offset) => writeln!(text, "offset {}, {offset}", show(register)),
            Cfi::SavedFromBase(register, offset) => writeln!(text, "rel_offset {}, {offset}", show(register)),
            Cfi::SavedInRegister(register, other) => writeln!(text, "register {}, {}", show(register), show(other)),
            Cfi::Restore(register) => writeln!(text, "restore {}", show(register)),
            Cfi::Undefined(register) => writeln!(text, "undefined {}", show(register)),
            Cfi::SameValue(register) => writeln!(text, "same_value {}", show(register)),
            Cfi::RememberState => writeln!(text, "remember_state"),
            Cfi::RestoreState => writeln!(text, "restore_state"),
            Cfi::Escape(byte) => writeln!(text, "escape {byte:#x}"),
        }
    }
}

fn data_directive(bytes: u8) -> &'static str {
    [".byte", ".short", ".long", ".quad"][bytes.ilog2() as usize]
}

/// A string literal.
pub(crate) fn string(bytes: &[u8]) -> impl Display {
    fmt::from_fn(move |out| {
        out.write_char('"')?;
        for &byte in bytes {
            match byte {
                b'"' | b'\\' => write!(out, "\\{}", char::from(byte))?,
                b'\n' => out.write_str("\\n")?,
                b'\t' => out.write_str("\\t")?,
                b' '..=b'~' => out.write_char(byte.into())?,
                _ => write!(out, "\\{byte:03o}")?,
            }
        }
        out.write_char('"')
    })
}

/// The name of a symbol or section, in quotes unless it is a plain word.
///
/// GNU as reads no newline in a label, and takes the escape for one only in some directives. So that all of them mean
/// one symbol, a newline is written as a backslash and an `n` that stand for themselves.
fn name(name: &str) -> impl Display {
    fmt::from_fn(move |out| {
        let starts_well = name.starts_with(|first: char| !first.is_ascii_digit() && first != '$') && name != ".";
        if starts_well && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(&byte)) {
            return out.write_str(name);
        }
        write!(out, "\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', r"\\n"))
    })
}

/// Within an instruction, GNU as misreads names with these bytes although they are quoted.
fn needs_stand_in(context: &Context, id: GlobalId) -> bool {
    context.module.globals[id].name().iter().any(|byte| matches!(byte, b'"' | b';' | b',' | b'@' | b'\\' | b'\n'))
}

fn stand_in(id: GlobalId) -> String {
    format!("{PRIVATE_PREFIX}name{}", id.as_u32())
}

/// Gives a plain name to each symbol that instructions cannot spell. Relocations still name the symbol itself.
pub(crate) fn write_stand_ins(context: &Context, text: &mut String) {
    for (id, global) in context.module.globals.iter().filter(|&(id, _)| needs_stand_in(context, id)) {
        let symbol = String::from_utf8_lossy(&context.symbol_name(id)).into_owned();
        _ = writeln!(text, "\t.weakref\t{}, {}", stand_in(id), name(&symbol));
        if global.is_declaration_for_linker() && global.linkage != Linkage::ExternWeak {
            _ = writeln!(text, "\t.globl\t{}", name(&symbol));
        }
    }
}

pub(crate) fn unquoted_name(labels: &Labels, label: Label) -> String {
    let symbol = |id| String::from_utf8_lossy(&labels.context.symbol_name(id)).into_owned();
    match label {
        Label::Global(id) => symbol(id),
        Label::LocalAlias(id) if needs_stand_in(labels.context, id) => stand_in(id) + "$local",
        Label::LocalAlias(id) => format!("{PRIVATE_PREFIX}{}$local", symbol(id)),
        Label::BlockAddress(function, block) => {
            format!("{PRIVATE_PREFIX}block{}_{}", function.as_u32(), block.as_u32())
        }
        Label::Local(id) => match &labels.locals[id].name {
            LocalName::Numbered(prefix, number) => format!("{PRIVATE_PREFIX}{prefix}{}_{number}", labels.unit),
            LocalName::FunctionEnd => format!("{PRIVATE_PREFIX}func_end{}", labels.unit),
            LocalName::Symbol(name) => String::from_utf8_lossy(name).into_owned(),
        },
    }
}

impl Labels<'_> {
    fn show(&self, label: Label) -> impl Display {
        fmt::from_fn(move |out| name(&unquoted_name(self, label)).fmt(out))
    }

    pub(crate) fn show_value(&self, value: Value) -> impl Display {
        self.show_operand(value, false)
    }

    pub(crate) fn show_operand(&self, value: Value, is_in_instruction: bool) -> impl Display {
        let takes_stand_in = (is_in_instruction || value.modifier.is_some()) && self.context.is_text();
        fmt::from_fn(move |out| {
            match value.plus {
                Some(Label::Global(id)) if takes_stand_in && needs_stand_in(self.context, id) => {
                    stand_in(id).fmt(out)?
                }
                Some(label) => self.show(label).fmt(out)?,
                None => write!(out, "{}", value.offset)?,
            }
            if let Some(modifier) = value.modifier {
                write!(out, "@{modifier}")?;
            }
            if let Some(label) = value.minus {
                write!(out, "-{}", self.show(label))?;
            }
            if value.plus.is_some() && value.offset != 0 {
                write!(out, "{:+}", value.offset)?;
            }
            Ok(())
        })
    }
}
