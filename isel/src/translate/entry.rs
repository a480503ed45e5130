//! The function's own side of its calling convention: receiving arguments and returning.

use llc_ir::{AttributeKind, AttributeSet, Body, CallingConvention, Error, Features, Intrinsic, Module, Result, Value};
use llc_machine_ir::{Align, FunctionAttributes, MachineFunction, MemoryAccess, PhysReg, Type, Units, VReg, op};
use smallvec::SmallVec;

use super::Translator;
use super::values::fields;
use crate::call::{self, Assigner, Assignment, Convention, File, Parameter, ParameterKind, Values};
use crate::{Selection, VariadicFrame, block_move};

pub(super) type Parameters = SmallVec<[Parameter; 8]>;

/// What the translator keeps of the function's signature.
pub(super) struct Signature {
    pub convention: &'static Convention,
    pub results: Parameters,
    /// `None` if the results go through memory.
    pub returned: Option<Assignment>,
    /// The `sret` argument, or the hidden one that stands for results in memory.
    pub result_pointer: Option<VReg>,
    pub variadic: Option<VariadicFrame>,
    /// The registers of the unnamed arguments, if a `musttail` call hands them on.
    pub forwarded: Vec<(PhysReg, VReg)>,
}

pub(super) const RESULT_POINTER: Parameter =
    Parameter { ty: Type::I64, extension: None, kind: ParameterKind::ResultPointer, array: None };

const LIST_WORD: MemoryAccess = MemoryAccess::unknown(8, Align::at_least(8));

impl Signature {
    pub(super) fn of(
        module: &Module,
        body: &Body,
        function: &mut MachineFunction,
        target: &dyn Selection,
    ) -> Result<Signature> {
        let (id, mut results) = (body.function(), Parameters::new());
        let signature = module.signature(id);
        let stated = module.globals[id].as_function().map_or(CallingConvention::C, |function| function.convention);
        let convention = convention_for(target, function, stated, signature.is_variadic)?;
        push_parameters(module, signature.result, [&module.attributes_of(id).result; 2], &mut results)?;
        if stated == CallingConvention::C {
            let types = signature.parameters.iter().copied().chain(results.iter().map(|result| result.ty));
            types.filter(|ty| ty.is_vector()).try_for_each(|ty| target.check_public_type(function, ty))?;
        }
        let returned = Assigner { target, function, convention }.results(&results)?;
        let returns_pointer = returned.is_none() || module.attributes_of(id).parameter(0).has(AttributeKind::StructRet);
        let pointer = convention.results[File::Integer as usize]
            .first()
            .filter(|_| returns_pointer && convention.result_pointer.is_none());
        let taken = returned.as_ref().map_or(Units::NONE, |returned| returned.units(function))
            | pointer.map_or(Units::NONE, |&register| function.registers.units(register));
        function.callee_saved = convention.callee_saved & !taken;
        Ok(Signature { convention, results, returned, result_pointer: None, variadic: None, forwarded: Vec::new() })
    }
}

/// A variadic function cannot know how much to pop, so it has the C convention in place of one that would.
pub(super) fn convention_for(
    target: &dyn Selection,
    function: &MachineFunction,
    stated: CallingConvention,
    is_variadic: bool,
) -> Result<&'static Convention> {
    let is_guaranteed = stated == CallingConvention::FAST && function.options.guaranteed_tail_calls;
    let convention = target.convention(function, if is_guaranteed { CallingConvention::TAIL } else { stated })?;
    if is_variadic && !convention.allows_variadic {
        Err(Error::unsupported(format_args!("a variadic function of the calling convention '{stated}'")))
    } else if convention.callee_pops() && is_variadic {
        target.convention(function, CallingConvention::C)
    } else {
        Ok(convention)
    }
}

/// Appends a parameter for each field of `ty`. The attributes are those of a call and of its callee.
pub(super) fn push_parameters(
    module: &Module,
    ty: Type,
    attributes: [&AttributeSet; 2],
    parameters: &mut Parameters,
) -> Result<()> {
    const UNSUPPORTED: [AttributeKind; 5] = [
        AttributeKind::InAlloca,
        AttributeKind::Preallocated,
        AttributeKind::SwiftSelf,
        AttributeKind::SwiftError,
        AttributeKind::SwiftAsync,
    ];
    let has = |kind| attributes[0].has(kind) || attributes[1].has(kind);
    if let Some(kind) = UNSUPPORTED.into_iter().find(|&kind| has(kind)) {
        return Err(Error::unsupported(format_args!("the attribute '{kind}'")));
    }
    let extension =
        if has(AttributeKind::SignExt) { Some(op::SEXT) } else { has(AttributeKind::ZeroExt).then_some(op::ZEXT) };
    let kind = if let Some(copied) = attributes.iter().find_map(|set| set.ty(AttributeKind::ByVal)) {
        if ty != Type::PTR {
            return Err(Error::unsupported("'byval' in an address space other than 0"));
        }
        let stated =
            |set: &&AttributeSet| set.integer(AttributeKind::AlignStack).and_then(Align::from_bytes).or(set.align());
        ParameterKind::ByValue(
            module.size_of(copied),
            attributes.iter().find_map(stated).unwrap_or(module.align_of(copied)),
        )
    } else if has(AttributeKind::StructRet) {
        ParameterKind::ResultPointer
    } else if has(AttributeKind::Nest) {
        ParameterKind::Nest
    } else {
        ParameterKind::Value
    };
    let fields = fields(module, ty)?;
    let is_array = module.types.as_array(ty).is_some() && fields.iter().all(|field| field.0 == fields[0].0);
    let mut array = is_array.then(|| {
        let stated =
            attributes.iter().find_map(|set| set.integer(AttributeKind::AlignStack).and_then(Align::from_bytes));
        (fields.len() as u32, stated.unwrap_or(module.align_of(ty)))
    });
    parameters.extend(fields.into_iter().map(|(ty, _)| Parameter { ty, extension, kind, array: array.take() }));
    Ok(())
}

impl Translator<'_> {
    pub(super) fn receive_arguments(&mut self) -> Result<()> {
        if !self.builder.function.attributes.contains(FunctionAttributes::NAKED) {
            self.receive_parameters()?;
        } else if self
            .body
            .all_instructions()
            .any(|it| self.body.operands(it).iter().any(|&it| self.body.arguments().any(|argument| argument == it)))
        {
            return Err(Error::new("a naked function uses its arguments"));
        }
        self.constants_end = Some(self.builder.emit(op::COMPILER_BARRIER, &[]));
        Ok(())
    }

    fn receive_parameters(&mut self) -> Result<()> {
        let (body, convention) = (self.body, self.signature.convention);
        let attributes = self.module.attributes_of(body.function());
        let mut parameters = Parameters::from_iter(self.signature.returned.is_none().then_some(RESULT_POINTER));
        let mut starts: SmallVec<[usize; 8]> = SmallVec::from_slice(&[parameters.len()]);
        for (index, argument) in body.arguments().enumerate() {
            push_parameters(self.module, body.ty(argument), [attributes.parameter(index); 2], &mut parameters)?;
            starts.push(parameters.len());
        }
        let is_variadic = self.module.signature(body.function()).is_variadic;
        let assigner = Assigner { target: self.target, function: self.builder.function, convention };
        let assignment = assigner.arguments(&parameters, is_variadic)?;
        self.builder.function.frame.popped_bytes = assignment.popped_bytes(convention) as u32;
        let unnamed = self.unnamed_registers(&assignment);
        let (values, unnamed_values) =
            call::receive_arguments(&mut self.builder, self.target, convention, (&parameters, &assignment), &unnamed)?;
        for (argument, range) in body.arguments().zip(starts.windows(2)) {
            self.define_all(argument, &values[range[0]..range[1]]);
        }
        let result_pointer = parameters.iter().position(|parameter| parameter.kind == ParameterKind::ResultPointer);
        self.signature.result_pointer = result_pointer.map(|index| values[index]);
        if is_variadic {
            self.keep_unnamed_arguments(&assignment, &unnamed, &unnamed_values);
        }
        Ok(())
    }

    /// The registers that may hold unnamed arguments, if anything needs them: integers, floats, then the float count.
    /// A function that only hands them on may also have been given the address of a result that it does not declare.
    fn unnamed_registers(&self, named: &Assignment) -> Vec<(Type, PhysReg)> {
        let (contents, convention) = (self.body.contents(), self.signature.convention);
        let forwards = contents.has_feature(Features::MUST_TAIL);
        if !self.module.signature(self.body.function()).is_variadic
            || !(forwards || contents.has_intrinsic(Intrinsic::VaStart))
        {
            return Vec::new();
        }
        let rest = |file: File, ty| {
            let used = named.usage.registers[if convention.is_positional() { File::Integer } else { file } as usize];
            convention.arguments[file as usize].iter().skip(used).map(move |&register| (ty, register))
        };
        let has_floats =
            self.target.has_vector_registers(self.builder.function) && (forwards || !convention.is_positional());
        let floats = rest(File::Float, Type::F128).filter(|_| has_floats);
        let count = convention.float_count.filter(|_| forwards).map(|register| (Type::I32, register));
        let is_unnamed = |register: &PhysReg| forwards && named.registers().all(|taken| taken != *register);
        let result_pointer = convention.result_pointer.filter(is_unnamed).map(|register| (Type::I64, register));
        // The caller may have used whole registers, which `va_start` does not save. So those are received twice.
        let is_wide = forwards && self.target.vector_bits(self.builder.function.options.features) > 128;
        let whole = rest(File::Float, Type::vector(Type::F64, 4)).filter(|_| has_floats && is_wide);
        rest(File::Integer, Type::I64).chain(floats).chain(whole).chain(count).chain(result_pointer).collect()
    }

    fn keep_unnamed_arguments(&mut self, named: &Assignment, registers: &[(Type, PhysReg)], values: &[VReg]) {
        if self.body.contents().has_feature(Features::MUST_TAIL) {
            let is_widest = |&place: &usize| registers[place + 1..].iter().all(|later| later.1 != registers[place].1);
            self.signature.forwarded =
                (0..registers.len()).filter(is_widest).map(|place| (registers[place].1, values[place])).collect();
        }
        if self.body.contents().has_intrinsic(Intrinsic::VaStart) {
            let in_file = |file: File| {
                let is_member = |register| self.signature.convention.arguments[file as usize].contains(register);
                let members =
                    registers.iter().zip(values).filter(|((ty, register), _)| !ty.is_vector() && is_member(register));
                members.map(|(_, &value)| value).collect::<Values>()
            };
            let (integers, floats, named) = (in_file(File::Integer), in_file(File::Float), named.usage);
            self.signature.variadic = Some(if self.signature.convention.is_positional() {
                let offset = 8 * named.registers[File::Integer as usize] as u64;
                let home = call::incoming_slot(&mut self.builder, offset, 8 * integers.len() as u64, false);
                for (index, &value) in integers.iter().enumerate() {
                    self.builder.store_slot(value, home, 8 * index as i32);
                }
                VariadicFrame { named, registers: home, stack: home }
            } else {
                let registers = self.target.save_variadic_registers(&mut self.builder, named, &integers, &floats);
                let stack = call::incoming_slot(&mut self.builder, named.stack_bytes, 0, false);
                VariadicFrame { named, registers, stack }
            });
        }
    }

    /// `va_start`. Where all arguments have their place on the stack, the list is a mere pointer.
    pub(super) fn start_variadic_list(&mut self, list: VReg) -> Result<()> {
        let frame =
            self.signature.variadic.ok_or_else(|| Error::new("'llvm.va_start' in a function that is not variadic"))?;
        if self.signature.convention.is_positional() {
            let first = self.builder.slot_address(frame.stack, 0);
            self.builder.store(first, list, LIST_WORD);
        } else {
            self.target.start_variadic_list(&mut self.builder, &frame, list);
        }
        Ok(())
    }

    pub(super) fn copy_variadic_list(&mut self, destination: VReg, source: VReg) {
        let bytes = if self.signature.convention.is_positional() { 8 } else { self.target.variadic_list_bytes() };
        block_move::copy_inline(&mut self.builder, self.target, (destination, LIST_WORD), (source, LIST_WORD), bytes);
    }

    pub(super) fn variadic_argument(&mut self, instruction: Value) -> Result<()> {
        let (list, ty) = (self.operand(instruction, 0)?, self.type_of(instruction)?);
        let address = if self.signature.convention.is_positional() {
            let address = self.builder.load(Type::I64, list, LIST_WORD);
            let next = self.builder.offset(address, ty.bytes().next_multiple_of(8).into());
            self.builder.store(next, list, LIST_WORD);
            address
        } else {
            self.target.next_variadic_argument(&mut self.builder, list, ty)?
        };
        let value = self.builder.load(ty, address, MemoryAccess { bytes: ty.bytes(), ..LIST_WORD });
        self.define(instruction, value);
        Ok(())
    }

    pub(super) fn return_from(&mut self, instruction: Value) -> Result<()> {
        let value = self.body.operands(instruction).first().copied();
        let values = value.map_or(Ok(Values::new()), |value| self.all(value))?;
        if let (Some(value), None, Some(pointer)) = (value, &self.signature.returned, self.signature.result_pointer) {
            let ty = self.body.ty(value);
            self.store_fields(
                ty,
                &values,
                (pointer, MemoryAccess::unknown(0, self.module.align_of(ty).min(Align::at_least(16)))),
            )?;
        }
        let (builder, target, signature) = (&mut self.builder, self.target, &self.signature);
        let convention = signature.convention;
        match (signature.result_pointer, &signature.returned) {
            (Some(_), None) if convention.result_pointer.is_some() => {
                call::emit_return(builder, target, convention, (&[], &Assignment::default()), &[])
            }
            (Some(pointer), returned)
                if convention.result_pointer.is_none() && (returned.is_none() || values.is_empty()) =>
            {
                let results = [Parameter::plain(Type::I64)];
                let returned = Assigner { target, function: builder.function, convention }.results(&results)?;
                call::emit_return(builder, target, convention, (&results, &returned.unwrap_or_default()), &[pointer])
            }
            (_, Some(returned)) => {
                call::emit_return(builder, target, convention, (&signature.results, returned), &values)
            }
            (_, None) => Err(Error::unsupported("a naked function that returns its result in memory")),
        }
    }
}
