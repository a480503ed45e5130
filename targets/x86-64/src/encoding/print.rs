//! Prints an instruction in AT&T's or Intel's syntax, as both GNU's and LLVM's assemblers read it.

use std::fmt::{self, Write};

use llc_emit::Value;
use llc_ir::{Error, Result};

use super::instruction::{Argument, Base, Instruction, Memory, ROUNDINGS, Register};
use super::names::MEMORY_SIZES;
use super::shape::{Class, Field, Scheme, Shape, SuffixUse};

/// Appends the text of a value that has labels.
pub type Spell<'a> = dyn FnMut(Value, &mut String) + 'a;

pub struct Printer<'a> {
    pub text: &'a mut String,
    pub spell: &'a mut Spell<'a>,
    pub is_intel: bool,
}

/// One of the comma-separated parts of an instruction's text.
#[derive(Clone, Copy)]
enum Part {
    Field(usize),
    Rounding(u8),
}

impl Printer<'_> {
    pub fn instruction(&mut self, instruction: &Instruction) -> Result<()> {
        for (name, _) in instruction.prefixes.names_and_bytes() {
            self.write(format_args!("{name}\t"));
        }
        self.mnemonic(instruction);
        let mut parts = parts(instruction);
        if !self.is_intel && instruction.form.intel_name() != "enter" {
            parts.reverse();
        }
        for (position, part) in parts.into_iter().enumerate() {
            self.text.push_str(if position == 0 { "\t" } else { ", " });
            match part {
                Part::Field(index) => self.argument(instruction, index)?,
                Part::Rounding(mode) => self.write(format_args!("{{{}}}", ROUNDINGS[usize::from(mode)])),
            }
        }
        Ok(())
    }

    fn write(&mut self, text: fmt::Arguments) {
        self.text.write_fmt(text).expect("a string takes any text");
    }

    fn mnemonic(&mut self, instruction: &Instruction) {
        let form = instruction.form;
        // These came with AVX-512 first, so that is what assemblers take them for.
        let is_younger = |stem: &&str| form.intel_name().starts_with(stem);
        if form.shape.scheme == Scheme::Vex
            && ["vpdpbusd", "vpdpwssd", "vpmadd52", "vcvtneps2bf16"].iter().any(is_younger)
        {
            self.text.push_str("{vex} ");
        }
        self.text.push_str(match form.shape.suffix_use {
            _ if self.is_intel => form.intel_name(),
            SuffixUse::Always => form.att_name(),
            SuffixUse::WithMemory if instruction.has_memory() && !instruction.decorations.is_broadcast => {
                form.att_name()
            }
            _ => form.att_stem(),
        });
    }

    fn argument(&mut self, instruction: &Instruction, index: usize) -> Result<()> {
        let (shape, decorations) = (&instruction.form.shape, instruction.decorations);
        if shape.has(Shape::INDIRECT) && !self.is_intel {
            self.text.push('*');
        }
        match (shape.fields[index], instruction.arguments[index]) {
            (Field::Fixed(Class::X87, _), _) => self.text.push_str(if self.is_intel { "st" } else { "%st" }),
            (Field::Fixed(class, number), _) => self.register(Register { class, number }),
            (Field::One, _) => self.immediate(Value::number(1))?,
            (Field::Relative(_), _) => self.value(instruction.immediate)?,
            (_, Argument::Register(register)) => self.register(register),
            (_, Argument::Memory) => self.sized_memory(instruction)?,
            (_, Argument::SecondImmediate(byte)) => self.immediate(Value::number(byte.into()))?,
            (_, Argument::Immediate | Argument::Implied) => self.immediate(instruction.immediate)?,
        }
        if index == 0 && decorations.mask != 0 {
            self.text.push_str(" {");
            self.register(Register::new(Class::Mask, decorations.mask));
            self.text.push_str(if decorations.is_zeroing { "} {z}" } else { "}" });
        }
        Ok(())
    }

    pub fn register(&mut self, register: Register) {
        if !self.is_intel {
            self.text.push('%');
        }
        self.write(format_args!("{register}"));
    }

    pub fn immediate(&mut self, value: Value) -> Result<()> {
        match self.is_intel {
            true if value.as_number().is_none() => self.text.push_str("offset "),
            true => {}
            false => self.text.push('$'),
        }
        self.value(value)
    }

    pub fn value(&mut self, value: Value) -> Result<()> {
        if let Some(number) = value.as_number() {
            self.write(format_args!("{number}"));
            return Ok(());
        }
        let start = self.text.len();
        (self.spell)(value, self.text);
        match self.text[start..].split(['@', '+', '-']).find(|name| self.is_intel && is_reserved_in_intel(name)) {
            Some(name) => Err(Error::new(format!("the symbol '{name}' cannot be named in Intel syntax"))),
            None => Ok(()),
        }
    }

    fn sized_memory(&mut self, instruction: &Instruction) -> Result<()> {
        let (shape, is_broadcast) = (&instruction.form.shape, instruction.decorations.is_broadcast);
        let bytes = if is_broadcast { shape.broadcast_bytes.into() } else { shape.memory_bytes };
        let is_gather = shape.fields.iter().any(|field| matches!(field, Field::VectorMemory(_)));
        if let Some((name, _)) = MEMORY_SIZES.iter().find(|(_, size)| *size == bytes && self.is_intel && !is_gather) {
            self.write(format_args!("{name} ptr "));
        }
        self.memory(&instruction.memory)?;
        if is_broadcast {
            self.write(format_args!("{{1to{}}}", shape.memory_bytes / bytes));
        }
        Ok(())
    }

    pub fn memory(&mut self, memory: &Memory) -> Result<()> {
        if let Some(segment) = memory.segment {
            self.register(Register::new(Class::Segment, segment));
            self.text.push(':');
        }
        if self.is_intel { self.intel_address(memory) } else { self.att_address(memory) }
    }

    fn base(&mut self, memory: &Memory) {
        match (memory.base, memory.is_narrow) {
            (Base::None, _) => {}
            (Base::Register(number), true) => self.register(Register::new(Class::Dword, number)),
            (Base::Register(number), false) => self.register(Register::new(Class::Qword, number)),
            (Base::InstructionPointer, true) => self.text.push_str(if self.is_intel { "eip" } else { "%eip" }),
            (Base::InstructionPointer, false) => self.text.push_str(if self.is_intel { "rip" } else { "%rip" }),
        }
    }

    fn att_address(&mut self, memory: &Memory) -> Result<()> {
        let has_registers = memory.base != Base::None || memory.index.is_some();
        if !has_registers || memory.displacement.as_number() != Some(0) {
            self.value(memory.displacement)?;
        }
        if has_registers {
            self.text.push('(');
            self.base(memory);
            if let Some(index) = memory.index {
                self.text.push(',');
                self.register(index);
                self.text.push_str(["", ",2", ",4", ",8"][usize::from(memory.scale)]);
            }
            self.text.push(')');
        }
        Ok(())
    }

    fn intel_address(&mut self, memory: &Memory) -> Result<()> {
        self.text.push('[');
        self.base(memory);
        if let Some(index) = memory.index {
            self.text.push_str(if memory.base == Base::None { "" } else { " + " });
            if memory.scale > 0 || memory.base == Base::None {
                self.write(format_args!("{}*", 1 << memory.scale));
            }
            self.register(index);
        }
        match memory.displacement.as_number() {
            _ if memory.base == Base::None && memory.index.is_none() => self.value(memory.displacement)?,
            Some(0) => {}
            Some(number @ ..0) => self.write(format_args!(" - {}", number.unsigned_abs())),
            _ => {
                self.text.push_str(" + ");
                self.value(memory.displacement)?;
            }
        }
        self.text.push(']');
        Ok(())
    }
}

fn parts(instruction: &Instruction) -> smallvec::SmallVec<[Part; 5]> {
    let form = instruction.form;
    let is_shown =
        |&(_, field): &(usize, Field)| !matches!(field, Field::ImpliedMemory(_)) && !form.is_string_instruction();
    let mut parts = smallvec::SmallVec::new();
    for (index, _) in form.fields().enumerate().filter(is_shown) {
        parts.push(Part::Field(index));
        parts
            .extend(instruction.decorations.rounding.filter(|_| form.last_vector() == Some(index)).map(Part::Rounding));
    }
    parts
}

/// Intel's syntax cannot tell a symbol from a register or an operator of the same name.
fn is_reserved_in_intel(name: &str) -> bool {
    const WORDS: &str = "and eip eq flat ge gt le lt mod ne not offset or ptr rip shl short shr xor";
    let name = name.to_ascii_lowercase();
    Register::from_name(&name).is_some()
        || MEMORY_SIZES.iter().map(|(word, _)| *word).chain(WORDS.split(' ')).any(|word| word == name)
}
