//! Calls to functions, and the choice of those that become jumps.

use llc_ir::{
    AttributeKind, CallingConvention, CastOp, Constant, Error, Intrinsic, Operation, Result, TailKind, Value,
};
use llc_machine_ir::{
    Align, FunctionAttributes, Inst, Operand, Properties, Reference, SlotKind, Symbol, SymbolRef, VReg,
};

use super::entry::{Parameters, RESULT_POINTER, convention_for, push_parameters};
use super::{Flow, Translator};
use crate::call::{Assigner, Assignment, Call, Convention, File, Parameter, StackArguments, Values, library_callee};

/// A call's signature as its convention sees it.
pub(super) struct Shape {
    pub convention: &'static Convention,
    is_variadic: bool,
    pub results: Parameters,
    pub returned: Option<Assignment>,
}

impl Translator<'_> {
    pub(super) fn call(&mut self, call: Value) -> Result<Flow> {
        if let Some(intrinsic) = self.body.intrinsic_of(self.module, call) {
            return self.intrinsic(call, intrinsic);
        }
        if let Some(assembly) = self.body.inline_asm_of(call) {
            return self.inline_assembly(call, assembly).map(|()| Flow::Continues);
        }
        self.check_call(call)?;
        let (shape, callee) = (self.shape(call)?, self.callee(call)?);
        let is_forced = self.body.call_site(call).tail == TailKind::MustTail;
        let result_pointer = shape.returned.is_none().then(|| self.result_memory(call, is_forced));
        let (parameters, arguments) = self.arguments(call, result_pointer)?;
        let convention = shape.convention;
        let assignment = &Assigner { target: self.target, function: self.builder.function, convention }
            .arguments(&parameters, shape.is_variadic)?;
        let is_tail = is_forced || self.may_jump(call, &shape, assignment);
        let forwarded = if is_forced { &self.signature.forwarded[..] } else { &[] };
        let is_variadic = shape.is_variadic;
        let lowered = Call {
            callee,
            convention,
            parameters: &parameters,
            arguments: &arguments,
            assignment,
            is_variadic,
            forwarded,
        };
        if is_tail {
            let jump = lowered.emit_tail(&mut self.builder, self.target)?;
            self.note_tracking(call, jump);
            return Ok(Flow::Ended);
        }
        let (inst, results) = match (&shape.returned, result_pointer) {
            (Some(returned), _) => lowered.emit(&mut self.builder, self.target, &shape.results, returned)?,
            (None, pointer) => {
                let (inst, _) = lowered.emit(&mut self.builder, self.target, &[], &Assignment::default())?;
                let access = llc_machine_ir::MemoryAccess::unknown(0, self.result_align(call));
                (inst, self.load_fields(self.body.ty(call), (pointer.expect("the results have memory"), access))?)
            }
        };
        self.note_tracking(call, inst);
        if matches!(self.body.operation(call), Operation::Invoke(_)) {
            self.let_unwind(inst, convention, assignment)?;
        }
        self.define_all(call, &results);
        Ok(Flow::Continues)
    }

    fn note_tracking(&mut self, call: Value, inst: Inst) {
        if self.builder.function.options.protects_branches
            && self.body.call_has(self.module, call, AttributeKind::NoCfCheck)
        {
            self.builder.function[inst].properties |= Properties::UNTRACKED;
        }
    }

    pub(super) fn names_trap_function(&self, call: Value) -> bool {
        self.body.call_attributes(self.module, call).iter().any(|list| list.function.string("trap-func-name").is_some())
    }

    pub(super) fn check_call(&mut self, call: Value) -> Result<()> {
        let (module, body) = (self.module, self.body);
        if let Some(bundle) = body.call_site(call).bundles.first() {
            return Err(Error::unsupported(format_args!("the operand bundle \"{}\"", bundle.tag.escape_ascii())));
        }
        if let Some(callee) = body.direct_callee(call)
            && let Some(reason) = module.attributes_of(callee).function.string("dontcall-error")
        {
            let name = module.globals[callee].display_name();
            return Err(Error::new(format!("call to '{name}' marked \"dontcall-error\": {reason}")));
        }
        const CARELESS: &str = "no_callee_saved_registers";
        if body.call_attributes(module, call).iter().any(|list| list.function.string(CARELESS).is_some()) {
            return Err(Error::unsupported(format_args!("a call with the attribute '{CARELESS}'")));
        }
        if body.call_has(module, call, AttributeKind::ReturnsTwice) {
            self.builder.function.attributes |= FunctionAttributes::CALLS_RETURNS_TWICE;
        }
        Ok(())
    }

    fn shape(&self, call: Value) -> Result<Shape> {
        let signature = self.module.types.as_function(self.body.call_site(call).function_type);
        self.shape_as(call, signature.is_some_and(|it| it.is_variadic))
    }

    pub(super) fn shape_as(&self, call: Value, is_variadic: bool) -> Result<Shape> {
        let (site, function, target) = (self.body.call_site(call), &*self.builder.function, self.target);
        let convention = convention_for(target, function, site.convention, is_variadic)?;
        let mut results = Parameters::new();
        let attributes = self.body.call_attributes(self.module, call).map(|list| &list.result);
        push_parameters(self.module, self.body.ty(call), attributes, &mut results)?;
        self.check_public(call, &results)?;
        Ok(Shape {
            returned: Assigner { target, function, convention }.results(&results)?,
            convention,
            is_variadic,
            results,
        })
    }

    fn check_public(&self, call: Value, parameters: &[Parameter]) -> Result<()> {
        let is_public = self.body.call_site(call).convention == CallingConvention::C;
        let mut vectors = parameters.iter().filter(|parameter| is_public && parameter.ty.is_vector());
        vectors.try_for_each(|parameter| self.target.check_public_type(self.builder.function, parameter.ty))
    }

    fn callee(&mut self, call: Value) -> Result<Operand> {
        let callee = self.body.callee(call);
        Ok(match self.body.as_constant(callee) {
            Some(&Constant::External(name)) => library_callee(&mut self.builder, name),
            _ if self.builder.function.options.code_model.is_large() => self.one(callee)?.into(),
            Some(&(Constant::Global(id) | Constant::DsoLocalEquivalent(id)))
                if self.module.globals[id].thread_local.is_none() =>
            {
                let binds_eagerly = self.module.attributes_of(id).function.has(AttributeKind::NonLazyBind);
                let uses_got = binds_eagerly && !self.module.globals[id].is_dso_local;
                Operand::Symbol(SymbolRef::new(
                    Symbol::Global(id),
                    if uses_got { Reference::Got } else { Reference::Direct },
                ))
            }
            _ => self.one(callee)?.into(),
        })
    }

    fn result_align(&self, call: Value) -> Align {
        self.module.align_of(self.body.ty(call)).min(Align::at_least(16))
    }

    /// Room for results that do not fit the registers. A forced tail call hands on the room that this function got.
    fn result_memory(&mut self, call: Value, is_forced: bool) -> VReg {
        self.signature.result_pointer.filter(|_| is_forced).unwrap_or_else(|| {
            let (bytes, align) = (self.module.size_of(self.body.ty(call)), self.result_align(call));
            let slot = self.builder.function.frame.add_slot(SlotKind::Local, bytes, align);
            self.builder.slot_address(slot, 0)
        })
    }

    fn arguments(&mut self, call: Value, result_pointer: Option<VReg>) -> Result<(Parameters, Values)> {
        let attributes = self.body.call_attributes(self.module, call);
        let mut parameters = Parameters::from_iter(result_pointer.map(|_| RESULT_POINTER));
        let mut values = Values::from_iter(result_pointer);
        for (index, &argument) in self.body.arguments_of(call).iter().enumerate() {
            let attributes = attributes.map(|list| list.parameter(index));
            push_parameters(self.module, self.body.ty(argument), attributes, &mut parameters)?;
            values.extend(self.all(argument)?);
        }
        self.check_public(call, &parameters)?;
        Ok((parameters, values))
    }

    /// Whether a call marked `tail` becomes a jump. Between conventions that allow every tail call it always does.
    /// Otherwise only when optimizing, and without stack arguments, which would have to be moved.
    fn may_jump(&self, call: Value, shape: &Shape, arguments: &Assignment) -> bool {
        let (function, own) = (&*self.builder.function, &self.signature);
        let Some(returned) = &shape.returned else { return false };
        if self.body.call_site(call).tail != TailKind::Tail || own.result_pointer.is_some() {
            return false;
        }
        let forbidding =
            FunctionAttributes::NO_TAIL_CALLS | FunctionAttributes::CALLS_RETURNS_TWICE | FunctionAttributes::NAKED;
        let is_wanted = match (own.convention.stack, shape.convention.stack) {
            (StackArguments::Popped { .. }, StackArguments::Popped { .. })
            | (StackArguments::Forbidden, StackArguments::Forbidden) => true,
            _ => {
                let moves_stack = arguments.usage.stack_bytes + arguments.popped_bytes(shape.convention) != 0
                    || function.frame.popped_bytes != 0;
                function.options.optimizes() && !moves_stack && !function.attributes.intersects(forbidding)
            }
        };
        let changed = *shape.convention.clobbers | arguments.units(function) | returned.units(function);
        is_wanted
            && !changed.intersects(function.callee_saved & !own.convention.link)
            && self.returns_result_of(call, shape, returned)
    }

    /// Whether all that follows the call is to return what it leaves in the registers.
    fn returns_result_of(&self, call: Value, shape: &Shape, returned: &Assignment) -> bool {
        let (body, mut result) = (self.body, call);
        let mut cursor = body.next(call);
        while let Some(next) = cursor.filter(|&next| body.operation(next) != Operation::Return) {
            let keeps_bits = matches!(body.operation(next), Operation::Cast(CastOp::PtrToInt | CastOp::IntToPtr))
                && self.type_of(next).ok() == self.type_of(result).ok();
            if keeps_bits && body.operand(next, 0) == result {
                result = next;
            } else if !matches!(body.intrinsic_of(self.module, next), Some(Intrinsic::LifetimeEnd | Intrinsic::Assume))
            {
                return false;
            }
            cursor = body.next(next);
        }
        let Some(exit) = cursor else { return false };
        let extends_alike =
            |(own, other): (&Parameter, &Parameter)| own.extension.is_none() || own.extension == other.extension;
        match body.operands(exit).first() {
            // An unread result in a register stack would still have to be popped.
            None => returned.usage.registers[File::Extended as usize] == 0,
            Some(&value) => value == result && self.signature.results.iter().zip(&shape.results).all(extends_alike),
        }
    }
}
