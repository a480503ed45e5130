//! Inline assembly: settles each constraint on a register, a place in memory or an immediate.
//!
//! The text is left to the assembler. Of the alternatives that a constraint offers, an immediate is taken first, then a
//! register, then memory.

use llc_ir::{Access, AttributeKind, Error, InlineAsm, Result, Value};
use llc_machine_ir::{
    Align, AssemblyOperand, AssemblyOperandKind, Block, InlineAssembly, Inst, Leaf, MemoryAccess, Operand, PhysReg,
    Properties, Reference, RegOperand, Role, Slot, SlotKind, SymbolRef, Type, Units, VReg, op,
};

use super::Translator;
use super::values::machine_type;
use crate::Constraint;
use crate::block_move::Region;
use crate::call::Values;
use crate::call::parts::pick_lanes;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Input,
    Output,
    Clobber,
    Label,
}

/// One entry of the constraint string.
struct Entry<'a> {
    direction: Direction,
    is_early: bool,
    /// The argument is the address of the operand.
    is_indirect: bool,
    codes: Vec<&'a str>,
}

/// Where an output is once the assembly has run.
#[derive(Clone, Copy)]
enum Source {
    Virtual(VReg),
    Physical(PhysReg, Type),
    Slot(Slot),
    Condition(u8),
}

struct Output {
    source: Source,
    ty: Type,
    /// Where to store it, if it is no result of the call.
    place: Option<Region>,
}

/// The instruction as it is put together.
#[derive(Default)]
pub(super) struct Statement {
    operands: Vec<Operand>,
    numbered: Vec<AssemblyOperand>,
    fixed_inputs: Vec<(PhysReg, VReg)>,
    outputs: Vec<Output>,
    clobbers: Vec<PhysReg>,
    properties: Properties,
    /// The registers that constraints name, or have been given.
    taken: Units,
    /// The numbers of the outputs to which inputs are tied.
    shared: Vec<usize>,
}

impl Statement {
    pub(super) fn has_outputs(&self) -> bool {
        !self.outputs.is_empty()
    }

    /// Takes the blocks out of the operands, and gives the numbers that they had.
    pub(super) fn remove_labels(&mut self) -> Vec<usize> {
        let labels = self.numbered.iter_mut().enumerate().filter(|(_, it)| it.kind == AssemblyOperandKind::Block);
        let remove = |(number, label): (usize, &mut AssemblyOperand)| {
            (label.kind, self.operands[usize::from(label.index)]) = (AssemblyOperandKind::Immediate, Operand::Imm(0));
            number
        };
        labels.map(remove).collect()
    }

    /// Adds a last result, and gives its number.
    pub(super) fn add_output(&mut self, register: VReg, ty: Type) -> usize {
        self.push(AssemblyOperandKind::Register { bits: ty.bits() }, &[Operand::def(register)]);
        self.outputs.push(Output { source: Source::Virtual(register), ty, place: None });
        self.numbered.len() - 1
    }

    fn push(&mut self, kind: AssemblyOperandKind, operands: &[Operand]) {
        self.numbered.push(AssemblyOperand { index: self.operands.len() as u16, kind });
        self.operands.extend_from_slice(operands);
    }
}

/// An operand is tied by an 8-bit index.
const MAX_OPERANDS: usize = 100;

impl Translator<'_> {
    pub(super) fn inline_assembly(&mut self, call: Value, assembly: &InlineAsm) -> Result<()> {
        let statement = self.statement(call, assembly, &[])?;
        let (_, results) = self.emit_statement(call, assembly, statement, assembly.template.to_vec())?;
        self.define_all(call, &results);
        Ok(())
    }

    /// Returns the instruction and its results.
    pub(super) fn emit_statement(
        &mut self,
        call: Value,
        assembly: &InlineAsm,
        mut statement: Statement,
        template: Vec<u8>,
    ) -> Result<(Inst, Values)> {
        let function = &mut *self.builder.function;
        function.frame.has_calls |= assembly.aligns_stack;
        let id = function.inline_assembly.push(InlineAssembly {
            template,
            is_intel_dialect: assembly.is_intel_dialect,
            operands: std::mem::take(&mut statement.numbered),
            position: self.body.position(call),
        });
        statement.operands[0] = Operand::Imm(id.as_u32().into());
        for &register in &statement.clobbers {
            let is_input = statement.fixed_inputs.iter().any(|input| input.0 == register);
            let early = if is_input { Role::empty() } else { Role::EARLY };
            statement.operands.push(Operand::register(register, Role::DEF | Role::IMPLICIT | early));
        }
        for &(register, value) in &statement.fixed_inputs {
            self.builder.copy(register, value);
        }
        let inst = self.builder.emit(op::INLINE_ASM, &statement.operands);
        self.builder.function[inst].properties |= statement.properties;
        Ok((inst, self.read_outputs(&statement.outputs)?))
    }

    pub(super) fn statement(&mut self, call: Value, assembly: &InlineAsm, labels: &[Block]) -> Result<Statement> {
        let text = String::from_utf8_lossy(&assembly.constraints);
        let mismatch =
            || Error::new(format!("the constraints \"{text}\" do not fit the type of their inline assembly"));
        let mut statement = Statement { operands: vec![Operand::None], ..Statement::default() };
        statement.properties = Properties::WRITES_FLAGS | Properties::UNIQUE;
        // A statement without a result can only be there for its effects.
        let has_effects = assembly.has_side_effects || self.body.ty(call) == Type::VOID;
        statement.properties.set(Properties::SIDE_EFFECTS, has_effects);
        let mut results = self.fields(self.body.ty(call))?.into_iter().map(|(ty, _)| ty);
        let (mut arguments, mut labels) = (self.body.arguments_of(call).iter().enumerate(), labels.iter());
        let entries: Vec<Entry> = text.split(',').filter(|entry| !entry.is_empty()).map(parse_entry).collect();
        for code in entries.iter().flat_map(|entry| &entry.codes) {
            statement.shared.extend(code.parse::<usize>());
            let named = match self.constraint(code, Type::I64) {
                Some(Constraint::Fixed(register, _)) => Some(register),
                _ => code.strip_prefix('{').and_then(|name| self.target.register_named(name.trim_end_matches('}'))),
            };
            statement.taken |= named.map_or(Units::NONE, |register| self.builder.function.registers.units(register));
        }
        for entry in entries {
            match entry.direction {
                _ if statement.numbered.len() > MAX_OPERANDS => {
                    return Err(Error::unsupported("inline assembly with more than 100 operands"));
                }
                Direction::Clobber => self.clobber(&mut statement, &entry),
                Direction::Label => {
                    let block = self.head(*labels.next().ok_or_else(mismatch)?);
                    statement.push(AssemblyOperandKind::Block, &[Operand::Block(block)]);
                }
                Direction::Output if !entry.is_indirect => {
                    self.output(&mut statement, &entry, results.next().ok_or_else(mismatch)?, None)?
                }
                Direction::Output | Direction::Input => {
                    let (index, &argument) = arguments.next().ok_or_else(mismatch)?;
                    self.argument(&mut statement, &entry, call, index, argument)?;
                }
            }
        }
        if results.next().is_some() || arguments.next().is_some() { Err(mismatch()) } else { Ok(statement) }
    }

    fn argument(
        &mut self,
        statement: &mut Statement,
        entry: &Entry,
        call: Value,
        index: usize,
        argument: Value,
    ) -> Result<()> {
        self.type_of(argument)?;
        let value = self.one(argument)?;
        if !entry.is_indirect {
            return self.input(statement, entry, value);
        }
        let is_memory = |code: &&str| matches!(self.constraint(code, Type::I64), Some(Constraint::Memory));
        // An input that shares the place may be wider than the memory, so then a register is better.
        let is_shared = statement.shared.contains(&statement.numbered.len());
        let allows_register = || entry.codes.iter().any(|code| !is_memory(code) && !matches!(*code, "i" | "n"));
        if entry.codes.iter().any(is_memory) && !(is_shared && allows_register()) {
            statement.properties |=
                if entry.direction == Direction::Output { Properties::STORES } else { Properties::LOADS };
            let place = self.region(argument, 0, Access::plain(Align::ONE))?;
            self.push_memory(statement, value, place.1.address_space);
            return Ok(());
        }
        let pointee = self.module.attributes[self.body.call_site(call).attributes]
            .parameter(index)
            .ty(AttributeKind::ElementType);
        let ty = machine_type(self.module, pointee.unwrap_or(Type::VOID))?;
        let place = self.region(argument, ty.bytes(), Access::plain(Align::ONE))?;
        if entry.direction == Direction::Output {
            return self.output(statement, entry, ty, Some(place));
        }
        let loaded = self.builder.load(ty, value, place.1);
        self.input(statement, entry, loaded)
    }

    fn constraint(&self, code: &str, ty: Type) -> Option<Constraint> {
        match code {
            "m" | "o" | "V" | "<" | ">" => Some(Constraint::Memory),
            "p" => Some(Constraint::Address),
            "i" | "s" | "E" | "F" => Some(Constraint::Immediate),
            "n" => Some(Constraint::Number(i64::MIN, i64::MAX)),
            _ => self.target.constraint(self.builder.function, code, ty),
        }
    }

    /// The best alternative that can hold `value`, or an output of type `ty`.
    fn choose(&self, statement: &mut Statement, entry: &Entry, ty: Type, value: Option<VReg>) -> Result<Constraint> {
        let leaf = value.and_then(|value| self.builder.function.leaf(value));
        let rank = |constraint: &Constraint| match (*constraint, leaf) {
            (Constraint::Number(low, high), Some(Leaf::Integer(number))) => {
                (low..=high).contains(&immediate(*constraint, ty, number)).then_some(0)
            }
            (Constraint::Immediate, Some(Leaf::Integer(_) | Leaf::Symbol(_))) => Some(0),
            (Constraint::NumberIf(fits), Some(Leaf::Integer(number))) => fits(number).then_some(0),
            (Constraint::Number(..) | Constraint::NumberIf(_) | Constraint::Immediate, _) => None,
            (Constraint::Address, _) => value.map(|_| 2),
            (Constraint::Condition(_), _) => value.is_none().then_some(1),
            (Constraint::Memory, _) => Some(2),
            (Constraint::Register(_) | Constraint::Fixed(..) | Constraint::OneOf(..), _) => Some(1),
        };
        let codes = entry
            .codes
            .iter()
            .flat_map(|code| if matches!(*code, "g" | "X") { &["i", "r", "m"] } else { std::slice::from_ref(code) });
        let ranked = codes.filter_map(|code| self.constraint(code, ty)).filter_map(|it| Some((rank(&it)?, it)));
        let mut best = ranked.min_by_key(|&(rank, _)| rank).map(|(_, constraint)| constraint);
        if let Some(Constraint::OneOf(candidates, held)) = best {
            let units = |register| self.builder.function.registers.units(register);
            let free = candidates.iter().copied().find(|&register| !statement.taken.intersects(units(register)));
            statement.taken |= free.map_or(Units::NONE, units);
            best = free.map(|register| Constraint::Fixed(register, held));
        }
        best.ok_or_else(|| {
            Error::new(format!("inline assembly: the constraint '{}' cannot hold this '{ty}'", entry.codes.concat()))
        })
    }

    fn output(&mut self, statement: &mut Statement, entry: &Entry, ty: Type, place: Option<Region>) -> Result<()> {
        let role = if entry.is_early { Role::DEF | Role::EARLY } else { Role::DEF };
        let kind = AssemblyOperandKind::Register { bits: ty.bits() };
        let source = match self.choose(statement, entry, ty, None)? {
            Constraint::Register(held) => {
                let register = self.builder.function.new_value(held);
                statement.push(kind, &[Operand::register(register, role)]);
                Source::Virtual(register)
            }
            Constraint::Fixed(register, held) => {
                statement.push(kind, &[Operand::register(register, role)]);
                Source::Physical(register, held)
            }
            Constraint::Condition(condition) => {
                statement.push(AssemblyOperandKind::Immediate, &[Operand::Imm(0)]);
                Source::Condition(condition)
            }
            _ => {
                let slot = self.temporary(ty);
                statement.properties |= Properties::STORES;
                let address = self.builder.slot_address(slot, 0);
                self.push_memory(statement, address, 0);
                Source::Slot(slot)
            }
        };
        statement.outputs.push(Output { source, ty, place });
        Ok(())
    }

    fn input(&mut self, statement: &mut Statement, entry: &Entry, value: VReg) -> Result<()> {
        if let Some(number) = entry.codes.iter().find_map(|code| code.parse::<usize>().ok()) {
            return self.tied_input(statement, number, value);
        }
        let ty = self.builder.ty(value);
        let kind = AssemblyOperandKind::Register { bits: ty.bits() };
        match (self.choose(statement, entry, ty, Some(value))?, self.builder.function.leaf(value)) {
            (Constraint::Register(held), _) => statement.push(kind, &[self.reshape(value, held)?.into()]),
            (Constraint::Fixed(register, held), _) => {
                statement.fixed_inputs.push((register, self.reshape(value, held)?));
                statement.push(kind, &[register.into()]);
            }
            (Constraint::Address, _) => self.push_memory(statement, value, 0),
            (Constraint::Immediate, Some(Leaf::Symbol(symbol))) => {
                let symbol = SymbolRef { reference: Reference::Direct, ..symbol };
                statement.push(AssemblyOperandKind::Immediate, &[Operand::Symbol(symbol)]);
            }
            (
                constraint @ (Constraint::Immediate | Constraint::Number(..) | Constraint::NumberIf(_)),
                Some(Leaf::Integer(number)),
            ) => {
                statement.push(AssemblyOperandKind::Immediate, &[Operand::Imm(immediate(constraint, ty, number))]);
            }
            _ => {
                let slot = self.temporary(ty);
                self.builder.store_slot(value, slot, 0);
                statement.properties |= Properties::LOADS;
                let address = self.builder.slot_address(slot, 0);
                self.push_memory(statement, address, 0);
            }
        }
        Ok(())
    }

    /// An input that shares the place of operand `number`.
    fn tied_input(&mut self, statement: &mut Statement, number: usize, value: VReg) -> Result<()> {
        let no_output =
            || Error::new(format!("inline assembly: operand {number} is no output that an input can share"));
        let shared = *statement.numbered.get(number).ok_or_else(no_output)?;
        let index = usize::from(shared.index);
        match statement.operands[index] {
            Operand::Reg(output) if output.is_def() => {
                let reg = if let Some(register) = output.reg.as_physical() {
                    let held = statement.outputs.iter().find_map(|output| match output.source {
                        Source::Physical(known, held) if known == register => Some(held),
                        _ => None,
                    });
                    statement.fixed_inputs.push((register, self.reshape(value, held.ok_or_else(no_output)?)?));
                    output.reg
                } else {
                    let held = self.builder.ty(output.reg.as_virtual().ok_or_else(no_output)?);
                    self.reshape(value, held)?.into()
                };
                let tied = RegOperand { reg, role: Role::empty(), tied_to: Some(index as u8) };
                statement.push(shared.kind, &[Operand::Reg(tied)]);
            }
            _ if shared.kind == AssemblyOperandKind::Memory => {
                let (base, offset) = (statement.operands[index], statement.operands[index + 1].as_imm().unwrap_or(0));
                let address = match base.as_slot() {
                    Some(slot) => self.builder.slot_address(slot, offset as i32),
                    None => base.as_virtual().ok_or_else(no_output)?,
                };
                let address_space = statement.operands[index + 2].as_imm().unwrap_or(0) as u16;
                let access = MemoryAccess::unknown(self.builder.ty(value).bytes(), Align::ONE);
                self.builder.store(value, address, MemoryAccess { address_space, ..access });
                statement.properties |= Properties::LOADS;
                self.push_memory(statement, address, address_space);
            }
            _ => return Err(no_output()),
        }
        Ok(())
    }

    /// A name that is no register of ours, such as `flags`, needs no care.
    fn clobber(&mut self, statement: &mut Statement, entry: &Entry) {
        let name = entry.codes.first().map_or("", |code| code.trim_matches(['{', '}']));
        if name == "memory" {
            statement.properties |= Properties::LOADS | Properties::STORES | Properties::SIDE_EFFECTS;
        }
        let is_output = |register| {
            statement.outputs.iter().any(|it| matches!(it.source, Source::Physical(known, _) if known == register))
        };
        let stack_pointer = self.builder.function.registers.stack_pointer;
        if let Some(register) = self.target.register_named(name).filter(|&it| it != stack_pointer && !is_output(it))
            && !statement.clobbers.contains(&register)
        {
            statement.clobbers.push(register);
        }
    }

    fn push_memory(&mut self, statement: &mut Statement, address: VReg, address_space: u16) {
        let [base, offset] = match self.builder.function.leaf(address) {
            Some(Leaf::Slot(slot, offset)) if self.target.memory_operands_have_offsets() => {
                [Operand::Slot(slot), Operand::Imm(offset.into())]
            }
            _ => [address.into(), Operand::Imm(0)],
        };
        statement.push(AssemblyOperandKind::Memory, &[base, offset, Operand::Imm(address_space.into())]);
    }

    fn temporary(&mut self, ty: Type) -> Slot {
        let bytes = u64::from(ty.bytes()).next_power_of_two();
        self.builder.function.frame.add_slot(SlotKind::Local, bytes, Align::at_least(bytes.min(16)))
    }

    /// Empties the physical registers and the flags first, before any conversion can disturb them.
    fn read_outputs(&mut self, outputs: &[Output]) -> Result<Values> {
        let mut raw = vec![None; outputs.len()];
        for (raw, output) in raw.iter_mut().zip(outputs) {
            if let Source::Physical(register, held) = output.source {
                *raw = Some(self.builder.copy_of(held, register));
            }
        }
        for (raw, output) in raw.iter_mut().zip(outputs) {
            if let Source::Condition(condition) = output.source {
                *raw = Some(self.target.read_condition(&mut self.builder, condition));
            }
        }
        let mut results = Values::new();
        for (raw, output) in raw.into_iter().zip(outputs) {
            let value = match (output.source, raw) {
                (Source::Slot(slot), _) => self.builder.load_slot(output.ty, slot, 0),
                (Source::Condition(_), Some(truth)) => self.builder.resize(op::ZEXT, output.ty, truth),
                (Source::Virtual(held), _) | (_, Some(held)) => self.reshape(held, output.ty)?,
                (_, None) => unreachable!("registers and flags have been read"),
            };
            match output.place {
                Some((address, access)) => _ = self.builder.store(value, address, access),
                None => results.push(value),
            }
        }
        Ok(results)
    }

    /// Moves a value to or from the type of the register that holds it. Only the extended float format converts; all
    /// others keep their low bits.
    fn reshape(&mut self, value: VReg, ty: Type) -> Result<VReg> {
        let (from, builder) = (self.builder.ty(value), &mut self.builder);
        Ok(match (from, ty) {
            _ if from == ty => value,
            (_, Type::F80) if from.is_float() => builder.convert(op::FPEXT, ty, value),
            (Type::F80, _) if ty.is_float() => builder.convert(op::FPTRUNC, ty, value),
            _ if from.is_vector() && ty.is_vector() && from.element() == ty.element() => {
                pick_lanes(builder, value, 0, ty.lanes())
            }
            _ if from.bits() == ty.bits() => builder.bitcast(ty, value),
            _ => {
                let bits = builder.bitcast(Type::integer(from.bits()), value);
                let resized = builder.resize(op::ANYEXT, Type::integer(ty.bits()), bits);
                builder.bitcast(ty, resized)
            }
        })
    }
}

/// A truth value is unsigned, and so is a number whose constraint takes no negative ones.
fn immediate(constraint: Constraint, ty: Type, number: i64) -> i64 {
    let is_unsigned = ty == Type::I1 || matches!(constraint, Constraint::Number(0.., _));
    if is_unsigned { crate::bits::zero_extend(number, ty.bits()) as i64 } else { number }
}

fn parse_entry(text: &str) -> Entry<'_> {
    let direction = match text.as_bytes()[0] {
        b'=' => Direction::Output,
        b'~' => Direction::Clobber,
        b'!' => Direction::Label,
        _ => Direction::Input,
    };
    let mut entry = Entry { direction, is_early: false, is_indirect: false, codes: Vec::new() };
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '{' => rest.find('}').map_or(rest.len(), |end| end + 1),
            '^' if rest.is_char_boundary(3) => 3,
            '0'..='9' => rest.find(|it: char| !it.is_ascii_digit()).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let code;
        (code, rest) = rest.split_at(length);
        match code {
            "&" => entry.is_early = true,
            "*" => entry.is_indirect = true,
            "=" | "~" | "!" | "%" | "|" => {}
            _ => entry.codes.push(code),
        }
    }
    entry
}
