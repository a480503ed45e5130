//! Picks the form for a statement: of all that take its operands, the one with the fewest bytes.

use llc_emit::Value;
use llc_ir::{Error, Result};
use smallvec::SmallVec;

use super::mnemonics;
use super::operand::{Operand, Operands};
use crate::encoding::Encoder;
use crate::encoding::form::Form;
use crate::encoding::instruction::{Argument, Base, Instruction, Memory, Prefixes, Register};
use crate::encoding::shape::{Class, Field, Scheme, Shape};

pub struct Statement<'a> {
    pub mnemonic: &'a str,
    pub is_intel: bool,
    pub prefixes: Prefixes,
    /// The encoding that it asks for.
    pub scheme: Option<Scheme>,
    pub operands: Operands,
}

type Matches = SmallVec<[Instruction; 4]>;

pub fn best_instruction(statement: Statement, encoder: &mut Encoder) -> Result<Instruction> {
    let mut matches = statement.matches(statement.mnemonic, &statement.operands);
    let aliases = if matches.is_empty() { mnemonics::aliases(statement.mnemonic) } else { Vec::new() };
    for (name, implied) in &aliases {
        let mut operands = statement.operands.clone();
        operands.list.extend(implied.map(|number| Operand::Immediate(Value::number(number))));
        matches.extend(statement.matches(name, &operands));
    }
    if matches.is_empty() {
        let mut names = aliases.iter().map(|(name, _)| name.as_str()).chain([statement.mnemonic]);
        let is_known = names.any(|name| mnemonics::forms(name, statement.is_intel).next().is_some());
        let fault = if is_known { "invalid operands for the instruction" } else { "unknown instruction" };
        return Err(Error::new(format!("{fault} '{}'", statement.mnemonic)));
    }
    narrow_down(&mut matches, statement.mnemonic)?;
    let lengths = matches.iter().map(|instruction| Ok((encoder.encode(instruction)?.0.len(), instruction)));
    let lengths: SmallVec<[_; 4]> = lengths.collect::<Result<_>>()?;
    Ok(*lengths.into_iter().min_by_key(|&(length, _)| length).expect("there is a match").1)
}

/// Keeps the matches that mean the same, or fails if the text leaves the meaning open.
fn narrow_down(matches: &mut Matches, mnemonic: &str) -> Result<()> {
    let mut prefer = |is_preferred: &dyn Fn(&Shape) -> bool| {
        if matches.iter().any(|instruction| is_preferred(&instruction.form.shape)) {
            matches.retain(|instruction| is_preferred(&instruction.form.shape));
        }
    };
    // Branches are shortened later, when distances are known.
    prefer(&|shape| shape.fields[0] == Field::Relative(4));
    prefer(&|shape| shape.has(Shape::DEFAULT_SIZE));
    if mnemonic.contains("cvtsi2") {
        prefer(&|shape| shape.memory_bytes == 4);
    }
    // The table has the older encoding first, which more processors run.
    let first = matches[0];
    matches.retain(|instruction| instruction.form.shape.scheme == first.form.shape.scheme);
    let touches_memory = first.has_memory() || first.form.is_string_instruction();
    match matches.iter().any(|other| touches_memory && other.form.shape.memory_bytes != first.form.shape.memory_bytes) {
        true => Err(Error::new(format!("the size of the operand of '{mnemonic}' is ambiguous"))),
        false => Ok(()),
    }
}

impl Statement<'_> {
    fn matches(&self, name: &str, operands: &Operands) -> Matches {
        let forms = || {
            mnemonics::forms(name, self.is_intel)
                .filter(|form| self.scheme.is_none_or(|scheme| scheme == form.shape.scheme))
        };
        let mut matches: Matches = forms().filter_map(|form| self.fill(form, operands)).collect();
        if let Some(operands) = forms().next().and_then(|form| other_spelling(form, operands)) {
            matches.extend(forms().filter_map(|form| self.fill(form, &operands)));
        }
        matches
    }

    /// The instruction of this form with these operands, if it takes them.
    fn fill(&self, form: &'static Form, operands: &Operands) -> Option<Instruction> {
        let mut instruction =
            Instruction { prefixes: self.prefixes, decorations: operands.decorations, ..Instruction::new(form) };
        let is_abridged = operands.list.len() < form.fields().count();
        let mut rest = operands.list.iter();
        for (index, field) in form.fields().enumerate().filter(|&(_, field)| !(is_abridged && is_optional(form, field)))
        {
            instruction.arguments[index] = self.argument(&mut instruction, field, *rest.next()?)?;
        }
        let is_complete = rest.next().is_none() && instruction.is_well_formed();
        (is_complete && takes_decorations(&instruction, operands) && !is_nop_in_disguise(&instruction))
            .then_some(instruction)
    }

    fn argument(&self, instruction: &mut Instruction, field: Field, operand: Operand) -> Option<Argument> {
        let shape = &instruction.form.shape;
        let (memory, size) = match (operand, field) {
            (Operand::Register(register), _) => return Some(Argument::Register(register)),
            (Operand::Bare(target), Field::Relative(_)) => return immediate(instruction, target),
            (Operand::Immediate(_), Field::Relative(_)) => return None,
            (Operand::Immediate(value), _) => return immediate(instruction, value),
            (Operand::Bare(_), _) if shape.has(Shape::INDIRECT) => return None,
            (Operand::Bare(value), _) if self.is_intel && (value.plus.is_none() || value.minus.is_some()) => {
                return immediate(instruction, value);
            }
            (Operand::Bare(displacement), _) => (Memory { displacement, ..Memory::default() }, None),
            (Operand::Memory(memory, size), _) => (memory, size),
        };
        let bytes =
            if instruction.decorations.is_broadcast { shape.broadcast_bytes.into() } else { shape.memory_bytes };
        let is_unsized = bytes == 0 || matches!(field, Field::VectorMemory(_));
        if size.is_some_and(|size| size != bytes && !is_unsized) {
            return None;
        }
        if let Field::ImpliedMemory(base) = field {
            return implied_memory(instruction, base, &memory);
        }
        instruction.memory = memory;
        Some(Argument::Memory)
    }
}

fn immediate(instruction: &mut Instruction, value: Value) -> Option<Argument> {
    if instruction.arguments.contains(&Argument::Immediate) {
        return value
            .as_number()
            .filter(|number| (-128..256).contains(number))
            .map(|number| Argument::SecondImmediate(number as u8));
    }
    instruction.immediate = value;
    Some(Argument::Immediate)
}

/// The address of a string instruction is fixed, so all that it can say becomes prefixes.
fn implied_memory(instruction: &mut Instruction, base: u8, memory: &Memory) -> Option<Argument> {
    const DESTINATION: u8 = 7;
    const ES: u8 = 0;
    const DS: u8 = 3;
    match (memory.segment, base == DESTINATION && instruction.form.is_string_instruction()) {
        (None, _) | (Some(ES), true) | (Some(DS), false) => {}
        (Some(segment), false) => instruction.prefixes |= Prefixes::from_bits_retain(1 << segment),
        (Some(_), true) => return None,
    }
    if memory.is_narrow {
        instruction.prefixes |= Prefixes::ADDR32;
    }
    let is_plain = memory.index.is_none() && memory.displacement.as_number() == Some(0);
    (is_plain && memory.base == Base::Register(base)).then_some(Argument::Implied)
}

/// Whether a field may go unwritten.
fn is_optional(form: &Form, field: Field) -> bool {
    match field {
        Field::One | Field::ImpliedMemory(_) | Field::Fixed(Class::X87, _) => true,
        Field::Fixed(..) => {
            form.is_string_instruction() || matches!(form.intel_name(), "shld" | "shrd" | "fnstsw" | "fstsw")
        }
        _ => false,
    }
}

/// The operands as the table has them, where assemblers also take them another way. `form` is any of the mnemonic's.
fn other_spelling(form: &Form, operands: &Operands) -> Option<Operands> {
    const XMM0: Register = Register::new(Class::Xmm, 0);
    const SECOND_IN_STACK: Operand = Operand::Register(Register::new(Class::X87, 1));
    /// These move at most 32 bits, but may name the whole register.
    const NARROW: [&str; 6] = ["extractps", "movmsk", "pextrb", "pextrw", "pinsrb", "pinsrw"];
    let narrowed = |operand| match operand {
        Operand::Register(Register { class: Class::Qword, number }) => {
            Operand::Register(Register::new(Class::Dword, number))
        }
        _ => operand,
    };
    let list = match (form.intel_name(), &operands.list[..]) {
        ("xchg" | "test", &[first, second @ (Operand::Register(_) | Operand::Memory(..) | Operand::Bare(_))]) => {
            vec![second, first]
        }
        ("faddp" | "fmulp", &[first, second]) => vec![second, first],
        ("imul", &[result, factor @ (Operand::Immediate(_) | Operand::Bare(_))]) => vec![result, result, factor],
        ("blendvps" | "blendvpd" | "pblendvb" | "sha256rnds2", &[first, second, Operand::Register(XMM0)]) => {
            vec![first, second]
        }
        ("monitor" | "mwait" | "monitorx" | "mwaitx" | "clzero", [Operand::Register(_), ..]) => vec![],
        ("faddp" | "fmulp" | "fsubp" | "fsubrp" | "fdivp" | "fdivrp" | "fxch", []) => vec![SECOND_IN_STACK],
        ("fcom" | "fcomp" | "fcomi" | "fcomip" | "fucom" | "fucomp" | "fucomi" | "fucomip", []) => {
            vec![SECOND_IN_STACK]
        }
        (name, list) if NARROW.iter().any(|stem| name.contains(stem)) => list.iter().copied().map(narrowed).collect(),
        _ => return None,
    };
    Some(Operands { list: list.into(), ..*operands })
}

fn takes_decorations(instruction: &Instruction, operands: &Operands) -> bool {
    const SUPPRESS_ONLY: u8 = 4;
    let (shape, decorations) = (&instruction.form.shape, instruction.decorations);
    let takes_mask = if decorations.mask == 0 { !shape.has(Shape::NEEDS_MASK) } else { shape.has(Shape::MASKING) };
    let takes_zeroing =
        shape.has(Shape::ZEROING) && decorations.mask != 0 && instruction.arguments[0] != Argument::Memory;
    let broadcast_total = u16::from(shape.broadcast_bytes).saturating_mul(operands.broadcast_count);
    let takes_broadcast = instruction.has_memory() && broadcast_total != 0 && broadcast_total == shape.memory_bytes;
    let takes_rounding = decorations.rounding.is_none_or(|mode| {
        !instruction.has_memory()
            && shape.has(if mode == SUPPRESS_ONLY { Shape::SUPPRESSES_EXCEPTIONS } else { Shape::ROUNDING })
    });
    takes_mask
        && takes_rounding
        && (takes_zeroing || !decorations.is_zeroing)
        && (takes_broadcast || !decorations.is_broadcast)
}

/// The short form of `xchg %eax, %eax` is `nop`, which does not clear the upper half.
fn is_nop_in_disguise(instruction: &Instruction) -> bool {
    instruction.form.shape.fields[..2] == [Field::InOpcode(Class::Dword), Field::Fixed(Class::Dword, 0)]
        && instruction.arguments[0] == instruction.arguments[1]
}
