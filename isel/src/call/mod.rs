//! Calls, incoming arguments and returns, for every target.
//!
//! Physical registers are live only between their copies and the instruction that needs them, with nothing else in
//! between. All computing, which may itself turn into calls, comes before the first copy or after the last.

mod convention;
pub(crate) mod parts;

use llc_ir::{CallingConvention, Error, Result};
use llc_machine_ir::{
    Align, Hints, Inst, MemoryAccess, Operand, PhysReg, Reference, Slot, SlotKind, SymbolRef, Type, VReg, op,
};
use smallvec::SmallVec;

pub use self::convention::{
    Assigner, Assignment, Convention, File, Parameter, ParameterKind, Parts, Passing, Place, StackArguments, Usage,
};
pub use self::parts::Values;
use crate::{Builder, Selection, block_move};

/// What lowering needs to know of a call.
pub struct Call<'a> {
    /// A register or a symbol.
    pub callee: Operand,
    pub convention: &'a Convention,
    pub parameters: &'a [Parameter],
    pub arguments: &'a [VReg],
    pub assignment: &'a Assignment,
    pub is_variadic: bool,
    /// Registers that a variadic function hands on as it got them.
    pub forwarded: &'a [(PhysReg, VReg)],
}

type Operands = SmallVec<[Operand; 16]>;

/// Calls a function of the C library or the compiler's run-time library. For `Type::VOID` the result is undefined.
pub fn library_call(
    builder: &mut Builder,
    target: &dyn Selection,
    name: &'static str,
    arguments: &[VReg],
    result: Type,
) -> Result<VReg> {
    let convention = target.convention(builder.function, CallingConvention::C)?;
    let parameters: SmallVec<[Parameter; 4]> = arguments.iter().map(|&it| Parameter::plain(builder.ty(it))).collect();
    let results = [Parameter::plain(result)];
    let results = if result == Type::VOID { &[] } else { &results[..] };
    let assigner = Assigner { target, function: builder.function, convention };
    let assignment = &assigner.arguments(&parameters, false)?;
    let returned = assigner.results(results)?.expect("a library function returns in registers");
    let callee = library_callee(builder, name);
    let call =
        Call { callee, convention, parameters: &parameters, arguments, assignment, is_variadic: false, forwarded: &[] };
    let (_, values) = call.emit(builder, target, results, &returned)?;
    Ok(values.first().copied().unwrap_or_else(|| builder.undefined(Type::I64)))
}

/// A library function, as the target of a call.
pub fn library_callee(builder: &mut Builder, name: &'static str) -> Operand {
    let (options, symbol) = (builder.function.options, builder.function.external_symbol(name));
    if options.code_model.is_large() {
        return builder.symbol_address(SymbolRef::new(symbol, Reference::Got)).into();
    }
    Operand::Symbol(SymbolRef::new(
        symbol,
        if options.library_calls_use_got { Reference::Got } else { Reference::Direct },
    ))
}

impl Call<'_> {
    /// Emits the call, and returns it with the values of `results`.
    pub fn emit(
        &self,
        builder: &mut Builder,
        target: &dyn Selection,
        results: &[Parameter],
        returned: &Assignment,
    ) -> Result<(Inst, Values)> {
        let mut operands = Operands::from_slice(&[self.callee, Operand::Clobbers(self.convention.clobbers)]);
        self.pass_arguments(builder, target, &mut operands)?;
        operands.extend(returned.registers().map(Operand::implicit_def));
        let call = builder.emit(op::CALL, &operands);
        builder.function[call].bytes = self.widest_vector_bytes(builder);
        builder.function.frame.has_calls = true;
        let popped = self.assignment.popped_bytes(self.convention);
        if popped != 0 {
            // The callee's tail calls move the return address, so an unwinder cannot tell this frame's stack pointer.
            builder.function.frame.needs_frame_pointer = true;
            builder.emit(op::UNDO_CALLEE_POP, &[Operand::Imm(popped as i64)]);
        }
        let parts = returned.parts.iter().zip(returned.registers());
        let mut parts = parts.map(|(&(ty, _), register)| builder.copy_of(ty, register)).collect::<Values>().into_iter();
        let bits = self.convention.extended_bits[1];
        let values = results.iter().map(|result| parts::join_parameter(builder, target, result, bits, &mut parts));
        Ok((call, values.collect::<Result<_>>()?))
    }

    /// Emits the call as a jump, which ends the block.
    pub fn emit_tail(&self, builder: &mut Builder, target: &dyn Selection) -> Result<Inst> {
        let is_copied = |parameter: &Parameter| matches!(parameter.kind, ParameterKind::ByValue(..));
        if (self.convention.is_positional() && self.parameters.iter().any(is_copied))
            || self.assignment.parts.iter().any(|part| self.convention.passes_by_reference(part.0))
        {
            return Err(Error::unsupported("a 'musttail' call with an argument that is passed by reference"));
        }
        let shift =
            i64::from(builder.function.frame.popped_bytes) - self.assignment.popped_bytes(self.convention) as i64;
        let bytes = self.assignment.usage.stack_bytes as i64;
        let mut operands = Operands::from_slice(&[self.callee, Operand::Imm(bytes), Operand::Imm(shift)]);
        self.pass_arguments(builder, target, &mut operands)?;
        let call = builder.emit(op::TAIL_CALL, &operands);
        builder.function[call].bytes = self.widest_vector_bytes(builder);
        Ok(call)
    }

    fn widest_vector_bytes(&self, builder: &Builder) -> u16 {
        let forwarded = self.forwarded.iter().map(|&(_, value)| builder.function.ty(value)).filter(|ty| ty.is_vector());
        forwarded.map(|ty| ty.bytes() as u16).fold(self.assignment.widest_vector_bytes(), u16::max)
    }

    fn pass_arguments(&self, builder: &mut Builder, target: &dyn Selection, operands: &mut Operands) -> Result<()> {
        let (usage, convention) = (self.assignment.usage, self.convention);
        let bytes = usage.stack_bytes.max(self.assignment.popped_bytes(convention));
        let area = (bytes != 0)
            .then(|| builder.function.frame.reserve_outgoing(bytes, usage.stack_align.max(Align::at_least(16))));
        let mut registers: SmallVec<[(PhysReg, VReg); 8]> = SmallVec::from_slice(self.forwarded);
        for (value, &(ty, place)) in self.argument_parts(builder, target, area)?.into_iter().zip(&self.assignment.parts)
        {
            let Some(mut value) = value else { continue };
            if convention.passes_by_reference(ty) {
                let copy = temporary(builder, ty.bytes().into(), Align::at_least(ty.bytes().into()));
                builder.store_slot(value, copy, 0);
                value = builder.slot_address(copy, 0);
            }
            match place {
                Place::Register(register) => registers.push((register, value)),
                Place::Stack(offset) => _ = builder.store_slot(value, area.expect("it has room"), offset as i32),
            }
        }
        if self.is_variadic && self.forwarded.is_empty() {
            self.describe_floats(builder, &mut registers);
        }
        copy_to_registers(builder, &registers, operands);
        Ok(())
    }

    /// A value for each part of the assignment, or `None` for memory that has been copied to its place in `area`.
    fn argument_parts(
        &self,
        builder: &mut Builder,
        target: &dyn Selection,
        area: Option<Slot>,
    ) -> Result<SmallVec<[Option<VReg>; 8]>> {
        let (mut parts, mut own) = (SmallVec::new(), Values::new());
        for (parameter, &value) in self.parameters.iter().zip(self.arguments) {
            match (parameter.kind, area, self.assignment.parts[parts.len()].1) {
                (ParameterKind::ByValue(bytes, align), _, _) if self.convention.is_positional() => {
                    let copy = temporary(builder, bytes, align.max(Align::at_least(16)));
                    parts.push(Some(copy_to_slot(builder, target, value, bytes, (copy, 0))?));
                }
                (ParameterKind::ByValue(bytes, _), Some(area), Place::Stack(offset)) => {
                    copy_to_slot(builder, target, value, bytes, (area, offset as i32))?;
                    parts.push(None);
                }
                _ => {
                    let bits = self.convention.extended_bits[0];
                    parts::split_parameter(builder, target, (parameter, value), bits, &mut own)?;
                    parts.extend(own.drain(..).map(Some));
                }
            }
        }
        Ok(parts)
    }

    /// Lets a variadic callee find the floats: by their number, or in the integer registers of their positions too.
    fn describe_floats(&self, builder: &mut Builder, registers: &mut SmallVec<[(PhysReg, VReg); 8]>) {
        if let Some(register) = self.convention.float_count {
            let count = self.assignment.usage.registers[File::Float as usize];
            registers.push((register, builder.constant(Type::I32, count as i64)));
        } else if self.convention.is_positional() {
            let [integers, floats, _] = self.convention.arguments;
            for (&integer, &float) in integers.iter().zip(floats) {
                if let Some(&(_, value)) = registers.iter().find(|passed| passed.0 == float) {
                    registers.push((integer, builder.bits_of(value)));
                }
            }
        }
    }
}

fn temporary(builder: &mut Builder, bytes: u64, align: Align) -> Slot {
    builder.function.frame.add_slot(SlotKind::Local, bytes.max(1), align)
}

/// Leaves go last, since making one needs no register but its own.
fn copy_to_registers(builder: &mut Builder, registers: &[(PhysReg, VReg)], operands: &mut Operands) {
    for is_leaf in [false, true] {
        for &(register, value) in registers {
            if builder.function.leaf(value).is_some() == is_leaf {
                builder.copy(register, value);
            }
        }
    }
    operands.extend(registers.iter().map(|&(register, _)| Operand::implicit_read(register)));
}

/// Returns the address of the copy.
fn copy_to_slot(
    builder: &mut Builder,
    target: &dyn Selection,
    source: VReg,
    bytes: u64,
    (slot, offset): (Slot, i32),
) -> Result<VReg> {
    let destination = (builder.slot_address(slot, offset), builder.function.slot_access(slot, offset, 0));
    let length = builder.constant(Type::I64, bytes as i64);
    block_move::copy(builder, target, destination, (source, MemoryAccess::unknown(0, Align::ONE)), length)?;
    Ok(destination.0)
}

/// The values of a function's parameters, and of the `extra` registers, at its entry.
pub fn receive_arguments(
    builder: &mut Builder,
    target: &dyn Selection,
    convention: &Convention,
    (parameters, assignment): (&[Parameter], &Assignment),
    extra: &[(Type, PhysReg)],
) -> Result<(Values, Values)> {
    let carried = |ty| if convention.passes_by_reference(ty) { Type::I64 } else { ty };
    let in_register = |builder: &mut Builder, &(ty, place): &(Type, Place)| match place {
        Place::Register(register) => Some(builder.copy_of(carried(ty), register)),
        Place::Stack(_) => None,
    };
    let copies: SmallVec<[Option<VReg>; 8]> = assignment.parts.iter().map(|part| in_register(builder, part)).collect();
    let extra = extra.iter().map(|&(ty, register)| builder.copy_of(ty, register)).collect();
    let mut parts = assignment.parts.iter().zip(copies);
    let mut values = Values::new();
    for parameter in parameters {
        let count = part_count(builder, target, convention, parameter)?;
        let (mut own, mut is_on_stack) = (Values::new(), false);
        for (&(ty, place), copy) in parts.by_ref().take(count) {
            is_on_stack = copy.is_none();
            let kind = if convention.is_positional() { ParameterKind::Value } else { parameter.kind };
            let value = copy.unwrap_or_else(|| from_stack(builder, carried(ty), place, kind));
            let access = MemoryAccess::unknown(ty.bytes(), Align::at_least(8));
            own.push(if carried(ty) == ty { value } else { builder.load(ty, value, access) });
        }
        let value =
            parts::join_parameter(builder, target, parameter, convention.extended_bits[0], &mut own.into_iter())?;
        // Some callers store only the bytes of the type, whatever extension they have promised.
        if let Some(truncation) = builder.function.def(value).filter(|_| is_on_stack) {
            builder.function[truncation].hints = Hints::empty();
        }
        values.push(value);
    }
    Ok((values, extra))
}

fn part_count(
    builder: &Builder,
    target: &dyn Selection,
    convention: &Convention,
    parameter: &Parameter,
) -> Result<usize> {
    if parameter.ty.is_integer() && parameter.ty.bits() <= 64 {
        return Ok(1);
    }
    Ok(Assigner { target, function: builder.function, convention }
        .arguments(&[Parameter { array: None, ..*parameter }], false)?
        .parts
        .len())
}

fn from_stack(builder: &mut Builder, ty: Type, place: Place, kind: ParameterKind) -> VReg {
    let Place::Stack(offset) = place else { unreachable!("registers have been copied") };
    if let ParameterKind::ByValue(bytes, _) = kind {
        let slot = incoming_slot(builder, offset, bytes, false);
        return builder.slot_address(slot, 0);
    }
    let slot = incoming_slot(builder, offset, ty.bytes().into(), true);
    builder.load_slot(ty, slot, 0)
}

/// A slot for the stack argument at `offset`.
pub fn incoming_slot(builder: &mut Builder, offset: u64, bytes: u64, is_constant: bool) -> Slot {
    let frame = &mut builder.function.frame;
    let slot = frame.add_slot(SlotKind::Incoming { is_constant }, bytes, Align::at_least(16).at_offset(offset as i64));
    frame.slots[slot].offset = offset as i64;
    slot
}

/// Ends the block by returning `values` in the registers of `returned`.
pub fn emit_return(
    builder: &mut Builder,
    target: &dyn Selection,
    convention: &Convention,
    (results, returned): (&[Parameter], &Assignment),
    values: &[VReg],
) -> Result<()> {
    let mut parts = Values::new();
    for (result, &value) in results.iter().zip(values) {
        parts::split_parameter(builder, target, (result, value), convention.extended_bits[1], &mut parts)?;
    }
    let registers: SmallVec<[(PhysReg, VReg); 4]> = returned.registers().zip(parts).collect();
    let mut operands = Operands::new();
    copy_to_registers(builder, &registers, &mut operands);
    let exit = builder.emit(op::RETURN, &operands);
    builder.function[exit].bytes = returned.widest_vector_bytes();
    Ok(())
}
