//! Where arguments and results go. Targets describe their conventions as data, and one algorithm reads them.

use llc_ir::{Error, Result};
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
    /// Separate registers for float arguments of up to 4, of 8 and of 16 bytes, in place of the common ones.
    pub floats_by_size: Option<[&'static [PhysReg]; 3]>,
    /// By [`File`].
    pub results: [&'static [PhysReg]; 3],
    /// What a caller takes to be destroyed.
    pub clobbers: &'static Units,
    /// What a callee keeps, unless it returns a result there. It may be more than callers rely on.
    pub callee_saved: Units,
    pub stack: StackArguments,
    pub nest: PhysReg,
    /// Where the address of a result in memory goes. Without one it is an argument like any other, and is returned.
    pub result_pointer: Option<PhysReg>,
    /// The register that a call puts its return address in, and that a tail call therefore leaves alone.
    pub link: Units,
    /// Whether a wide integer starts at an even register, and an array takes adjacent registers or else lies packed on
    /// the stack. A register that has been passed over stays unused.
    pub has_register_blocks: bool,
    pub allows_variadic: bool,
    /// Tells a variadic callee how many float registers hold arguments.
    pub float_count: Option<PhysReg>,
    /// The width to which `zeroext` and `signext` extend an argument, and a result.
    pub extended_bits: [u32; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StackArguments {
    /// The caller removes them.
    Kept,
    /// Every argument has a word of stack, even one that travels in the register of its position. What is larger than
    /// a word goes as the address of a copy.
    Positional,
    /// The callee removes them, which is what makes every tail call possible. They are padded to whole units of stack
    /// alignment, counting the `link_bytes` that a call pushes.
    Popped { link_bytes: u64 },
    /// Arguments must fit the registers, so every tail call is possible too.
    Forbidden,
}

impl Convention {
    pub fn callee_pops(&self) -> bool {
        matches!(self.stack, StackArguments::Popped { .. })
    }

    pub fn is_positional(&self) -> bool {
        self.stack == StackArguments::Positional
    }

    /// Whether the place of an argument's part holds the address of a copy.
    pub(super) fn passes_by_reference(&self, part: Type) -> bool {
        self.is_positional() && part.bytes() > 8
    }
}

/// How a value of some type is cut up for passing.
#[derive(Clone, Copy, Debug)]
pub enum Passing {
    Parts(Parts),
    /// A vector, as if each lane were an argument.
    Lanes,
}

/// `count` parts of a register type. The lanes of a vector are first widened to those of the part.
#[derive(Clone, Copy, Debug)]
pub struct Parts {
    pub ty: Type,
    pub count: u32,
    pub file: File,
    /// Either all parts get registers or none does, and on the stack they are aligned as one.
    pub is_indivisible: bool,
}

impl Passing {
    pub fn parts(ty: Type, count: u32, file: File) -> Passing {
        Passing::Parts(Parts { ty, count, file, is_indivisible: false })
    }
}

/// One scalar or vector of a signature.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub ty: Type,
    /// `ZEXT` or `SEXT`.
    pub extension: Option<Opcode>,
    pub kind: ParameterKind,
    /// For the first element of an array: their number, and the alignment that it asks for on the stack.
    pub array: Option<(u32, Align)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    Value,
    /// A pointer to memory of this size and alignment, which is copied to the stack.
    ByValue(u64, Align),
    /// Where the result goes.
    ResultPointer,
    Nest,
}

impl Parameter {
    pub fn plain(ty: Type) -> Parameter {
        Parameter { ty, extension: None, kind: ParameterKind::Value, array: None }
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
    pub fn arguments(self, parameters: &[Parameter], is_variadic: bool) -> Result<Assignment> {
        let (mut assignment, convention) = (Assignment::default(), self.convention);
        let mut assign = |assignment: &mut Assignment, parts: Parts| match convention.stack {
            StackArguments::Positional => assignment.push_in_position(parts, &convention.arguments),
            _ if let (File::Float, Some(lists)) = (parts.file, convention.floats_by_size) => {
                assignment.push_by_size(parts, lists);
            }
            // The area in which a variadic function saves its registers has no room for wider ones.
            _ if is_variadic && parts.ty.bytes() > 16 => assignment.push(parts, &[]),
            _ if convention.has_register_blocks && parts.file == File::Integer && parts.count > 1 => {
                assignment.push_from_even_register(parts, convention.arguments[File::Integer as usize]);
            }
            _ => assignment.push(parts, convention.arguments[parts.file as usize]),
        };
        let mut parameters = parameters.iter();
        while let Some(parameter) = parameters.next() {
            if let Some((length, align)) = parameter.array.filter(|_| convention.has_register_blocks)
                && let Passing::Parts(parts) = self.target.passing(self.function, parameter.ty)?
                && (parts.file == File::Float || parts.ty == Type::I64)
            {
                let block = Parts { count: parts.count * length, ..parts };
                assignment.push_block(block, align, convention.arguments[parts.file as usize]);
                parameters = parameters.as_slice()[length as usize - 1..].iter();
                continue;
            }
            match parameter.kind {
                ParameterKind::ResultPointer if let Some(register) = convention.result_pointer => {
                    assignment.parts.push((parameter.ty, Place::Register(register)));
                }
                ParameterKind::ByValue(bytes, align) if !convention.is_positional() => {
                    assignment.push_on_stack(parameter.ty, bytes.max(1), align);
                }
                ParameterKind::Nest => assignment.parts.push((parameter.ty, Place::Register(convention.nest))),
                _ => self.cut(extended_type(parameter, convention.extended_bits[0]), &mut assignment, &mut assign)?,
            }
        }
        let bytes = &mut assignment.usage.stack_bytes;
        match convention.stack {
            StackArguments::Positional => *bytes = (*bytes).max(8 * convention.arguments[0].len() as u64),
            StackArguments::Forbidden if *bytes != 0 => {
                return Err(Error::unsupported("passing more arguments than this calling convention has registers"));
            }
            _ if *bytes > MAX_STACK_BYTES => {
                return Err(Error::unsupported("a call with more than 1 GiB of arguments"));
            }
            _ => {}
        }
        Ok(assignment)
    }

    /// `None` if the results do not fit the registers, and so go through memory that the caller provides.
    pub fn results(self, results: &[Parameter]) -> Result<Option<Assignment>> {
        let (mut assignment, convention) = (Assignment::default(), self.convention);
        let mut assign =
            |assignment: &mut Assignment, parts: Parts| assignment.push(parts, convention.results[parts.file as usize]);
        for result in results {
            self.cut(extended_type(result, convention.extended_bits[1]), &mut assignment, &mut assign)?;
        }
        Ok((assignment.usage.stack_bytes == 0).then_some(assignment))
    }

    fn cut(
        self,
        whole: Type,
        assignment: &mut Assignment,
        assign: &mut impl FnMut(&mut Assignment, Parts),
    ) -> Result<()> {
        match self.target.passing(self.function, whole)? {
            Passing::Parts(parts) => assign(assignment, parts),
            Passing::Lanes => (0..whole.lanes()).try_for_each(|_| self.cut(whole.element(), assignment, assign))?,
        }
        Ok(())
    }
}

const MAX_STACK_BYTES: u64 = 1 << 30;

impl Assignment {
    fn push(&mut self, Parts { ty, count, file, is_indivisible }: Parts, registers: &[PhysReg]) {
        let bytes = u64::from(ty.bytes().next_power_of_two());
        let fits = !is_indivisible || self.usage.registers[file as usize] + count as usize <= registers.len();
        for index in 0..count {
            let used = &mut self.usage.registers[file as usize];
            if let Some(&register) = registers.get(*used).filter(|_| fits) {
                *used += 1;
                self.parts.push((ty, Place::Register(register)));
            } else {
                let align = if is_indivisible && index == 0 { bytes * u64::from(count) } else { bytes };
                self.push_on_stack(ty, bytes, Align::at_least(align));
            }
        }
    }

    fn push_by_size(&mut self, parts: Parts, lists: [&[PhysReg]; 3]) {
        let registers = lists[parts.ty.bytes().clamp(4, 16).ilog2() as usize - 2];
        self.usage.registers[parts.file as usize] = self.registers().filter(|it| registers.contains(it)).count();
        self.push(parts, registers);
    }

    fn push_from_even_register(&mut self, parts: Parts, registers: &[PhysReg]) {
        let used = &mut self.usage.registers[parts.file as usize];
        *used = used.next_multiple_of(2);
        if *used >= registers.len() {
            self.usage.stack_bytes = STACK.round_up(self.usage.stack_bytes);
        }
        self.push(parts, registers);
    }

    fn push_block(&mut self, parts: Parts, align: Align, registers: &[PhysReg]) {
        let used = &mut self.usage.registers[parts.file as usize];
        if *used + parts.count as usize <= registers.len() {
            return self.push(parts, registers);
        }
        *used = registers.len();
        let (start, bytes) = (align.clamp(WORD, STACK).round_up(self.usage.stack_bytes), u64::from(parts.ty.bytes()));
        self.parts.extend((0..parts.count.into()).map(|index: u64| (parts.ty, Place::Stack(start + index * bytes))));
        self.usage.stack_bytes = WORD.round_up(start + u64::from(parts.count) * bytes);
    }

    /// The positions that are taken are counted as integer registers.
    fn push_in_position(&mut self, parts: Parts, registers: &[&[PhysReg]; 3]) {
        let file = if parts.ty.bytes() > 8 { File::Integer } else { parts.file };
        for _ in 0..parts.count {
            let position = self.usage.registers[File::Integer as usize];
            let register = registers[file as usize].get(position);
            self.parts.push((parts.ty, register.map_or(Place::Stack(8 * position as u64), |&it| Place::Register(it))));
            self.usage.registers[File::Integer as usize] += 1;
            self.usage.stack_bytes += 8;
        }
    }

    fn push_on_stack(&mut self, ty: Type, bytes: u64, align: Align) {
        let offset = align.max(WORD).round_up(self.usage.stack_bytes);
        self.usage.stack_bytes = offset + WORD.round_up(bytes.min(MAX_STACK_BYTES + 1));
        self.usage.stack_align = self.usage.stack_align.max(align);
        self.parts.push((ty, Place::Stack(offset)));
    }

    pub fn registers(&self) -> impl Iterator<Item = PhysReg> {
        self.parts.iter().filter_map(|part| if let Place::Register(register) = part.1 { Some(register) } else { None })
    }

    pub fn units(&self, function: &MachineFunction) -> Units {
        self.registers().fold(Units::NONE, |units, register| units | function.registers.units(register))
    }

    /// The size of the widest vector among the parts, or zero.
    pub fn widest_vector_bytes(&self) -> u16 {
        self.parts.iter().filter(|part| part.0.is_vector()).map(|part| part.0.bytes() as u16).max().unwrap_or(0)
    }

    /// What the callee removes. Any two such amounts differ by whole units of alignment, as tail calls need.
    pub fn popped_bytes(&self, convention: &Convention) -> u64 {
        match convention.stack {
            StackArguments::Popped { link_bytes } => STACK.round_up(self.usage.stack_bytes + link_bytes) - link_bytes,
            _ => 0,
        }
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
