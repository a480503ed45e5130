//! Where arguments and results go. Targets describe their conventions as data, and one algorithm reads them.

use llc_ir::Result;
use llc_machine_ir::{Align, MachineFunction, Opcode, PhysReg, Type, Units};
use smallvec::SmallVec;

use crate::Selection;

/// The kinds of register that carry values, as indices into the lists of a [`Convention`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum File {
    Integer,
    Float,
    /// For a float type that has registers of its own.
    Extended,
}

#[derive(Clone, Copy, Debug)]
pub struct Convention {
    /// By [`File`].
    pub arguments: [&'static [PhysReg]; 3],
    pub results: [&'static [PhysReg]; 3],
    pub clobbers: &'static Units,
    /// The callee removes its stack arguments, which is what makes every tail call possible.
    pub callee_pops: bool,
    pub nest: PhysReg,
    /// Tells a variadic callee how many float registers hold arguments.
    pub float_count: Option<PhysReg>,
    /// The width to which `zeroext` and `signext` extend an argument, and a result.
    pub extended_bits: [u32; 2],
}

/// How a value of some type is cut up for passing.
#[derive(Clone, Copy, Debug)]
pub enum Passing {
    /// In `count` parts of a register type. The lanes of a vector are first widened to those of the part.
    Parts {
        ty: Type,
        count: u32,
        file: File,
        /// Either all parts get registers or none does, and on the stack they are aligned as one.
        is_indivisible: bool,
    },
    /// A vector, as if each lane were an argument.
    Lanes,
}

/// One scalar or vector of a signature.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub ty: Type,
    /// `ZEXT` or `SEXT`.
    pub extension: Option<Opcode>,
    pub kind: ParameterKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    Value,
    /// A pointer to memory of this size and alignment, which is copied to the stack.
    ByValue(u64, Align),
    /// Where the result goes. The callee returns it.
    ResultPointer,
    Nest,
}

impl Parameter {
    pub fn plain(ty: Type) -> Parameter {
        Parameter { ty, extension: None, kind: ParameterKind::Value }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Register(PhysReg),
    /// From the first stack argument.
    Stack(u64),
}

/// How much of a convention's resources a signature takes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// By [`File`].
    pub registers: [usize; 3],
    pub stack_bytes: u64,
    pub stack_align: Align,
}

/// The place of every part of every parameter, in order.
#[derive(Debug, Default)]
pub struct Assignment {
    pub parts: SmallVec<[(Type, Place); 8]>,
    pub usage: Usage,
}

const WORD: Align = Align::at_least(8);
const STACK: Align = Align::at_least(16);

/// The context in which a signature is assigned.
#[derive(Clone, Copy)]
pub struct Assigner<'a> {
    pub target: &'a dyn Selection,
    pub function: &'a MachineFunction,
    pub convention: &'a Convention,
}

impl Assigner<'_> {
    pub fn arguments(self, parameters: &[Parameter]) -> Result<Assignment> {
        let mut assignment = Assignment::default();
        for parameter in parameters {
            match parameter.kind {
                ParameterKind::ByValue(bytes, align) => assignment.push_on_stack(parameter.ty, bytes.max(1), align),
                ParameterKind::Nest => assignment.parts.push((parameter.ty, Place::Register(self.convention.nest))),
                ParameterKind::Value | ParameterKind::ResultPointer => {
                    let ty = extended_type(parameter, self.convention.extended_bits[0]);
                    self.place(&mut assignment, ty, &self.convention.arguments)?;
                }
            }
        }
        if assignment.usage.stack_bytes > MAX_STACK_BYTES {
            return Err(llc_ir::Error::unsupported("a call with more than 1 GiB of arguments"));
        }
        Ok(assignment)
    }

    /// `None` if the results do not fit the registers, and so go through memory that the caller provides.
    pub fn results(self, results: &[Parameter]) -> Result<Option<Assignment>> {
        let mut assignment = Assignment::default();
        for result in results {
            self.place(
                &mut assignment,
                extended_type(result, self.convention.extended_bits[1]),
                &self.convention.results,
            )?;
        }
        Ok((assignment.usage.stack_bytes == 0).then_some(assignment))
    }

    fn place(self, assignment: &mut Assignment, ty: Type, registers: &[&[PhysReg]; 3]) -> Result<()> {
        let Passing::Parts { ty: part, count, file, is_indivisible } = self.target.passing(self.function, ty)? else {
            return (0..ty.lanes()).try_for_each(|_| self.place(assignment, ty.element(), registers));
        };
        let (registers, bytes) = (registers[file as usize], u64::from(part.bytes().next_power_of_two()));
        let fits = !is_indivisible || assignment.usage.registers[file as usize] + count as usize <= registers.len();
        for index in 0..count {
            let used = &mut assignment.usage.registers[file as usize];
            if let Some(&register) = registers.get(*used).filter(|_| fits) {
                *used += 1;
                assignment.parts.push((part, Place::Register(register)));
            } else {
                let align = if is_indivisible && index == 0 { bytes * u64::from(count) } else { bytes };
                assignment.push_on_stack(part, bytes, Align::at_least(align).min(STACK));
            }
        }
        Ok(())
    }
}

const MAX_STACK_BYTES: u64 = 1 << 30;

impl Assignment {
    fn push_on_stack(&mut self, ty: Type, bytes: u64, align: Align) {
        let offset = align.max(WORD).round_up(self.usage.stack_bytes);
        self.usage.stack_bytes = offset + WORD.round_up(bytes.min(MAX_STACK_BYTES + 1));
        self.usage.stack_align = self.usage.stack_align.max(align);
        self.parts.push((ty, Place::Stack(offset)));
    }

    pub fn registers(&self) -> impl Iterator<Item = PhysReg> {
        self.parts.iter().filter_map(|part| if let Place::Register(register) = part.1 { Some(register) } else { None })
    }

    /// What the callee removes: whole units of stack alignment, so that a tail call keeps the stack aligned.
    pub fn popped_bytes(&self, convention: &Convention) -> u64 {
        if convention.callee_pops { STACK.round_up(self.usage.stack_bytes) } else { 0 }
    }
}

/// The type in which a parameter travels.
pub(super) fn extended_type(parameter: &Parameter, bits: u32) -> Type {
    let ty = parameter.ty;
    match parameter.extension {
        Some(_) if ty.is_integer() && ty.bits() < bits => Type::integer(bits),
        _ => ty,
    }
}
