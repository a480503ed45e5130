//! Calls to intrinsics: most are one generic instruction, and markers are none.

use llc_ir::{Access, AttributeKind, Error, IntPredicate, Intrinsic, Result, Value};
use llc_machine_ir::records::SledKind;
use llc_machine_ir::{AccessFlags, Align, FunctionAttributes, Hints, Leaf, Opcode, Operand, SlotKind, Type, VReg, op};
use smallvec::{SmallVec, smallvec};

use super::values::machine_type;
use super::{Flow, Translator, lanes};
use crate::block_move::{self, Region};
use crate::intrinsic::Arguments;
use crate::{Builder, Results, call};

impl Translator<'_> {
    pub(super) fn intrinsic(&mut self, call: Value, intrinsic: Intrinsic) -> Result<Flow> {
        use Intrinsic::*;
        let arguments = self.body.arguments_of(call);
        let results: Results = match intrinsic {
            LifetimeStart | LifetimeEnd => self.lifetime_marker(intrinsic == LifetimeStart, arguments)?,
            Assume | NoAliasScopeDecl | SideEffect | DoNothing | FakeUse | PseudoProbe | VarAnnotation
            | CodeviewAnnotation | InvariantEnd | VaEnd | PcMarker | DbgDeclare | DbgValue | DbgAssign | DbgLabel
            | DbgAddr => Results::new(),
            Expect
            | ExpectWithProbability
            | LaunderInvariantGroup
            | StripInvariantGroup
            | Annotation
            | PtrAnnotation
            | SsaCopy
            | ArithmeticFence
            | AdjustTrampoline => self.all(arguments[0])?.into_iter().collect(),
            Trap | DebugTrap | UbsanTrap if self.names_trap_function(call) => {
                return Err(Error::unsupported("a trap with the attribute 'trap-func-name'"));
            }
            InvariantStart => {
                self.fields(self.body.ty(call))?.iter().map(|&(ty, _)| self.builder.undefined(ty)).collect()
            }
            AllowRuntimeCheck | AllowUbsanCheck | WidenableCondition => smallvec![self.builder.constant(Type::I1, 1)],
            ThreadLocalAddress => match self.body.as_global(arguments[0]) {
                Some(global) => smallvec![self.global_address(global)?],
                None => smallvec![self.one(arguments[0])?],
            },
            Memcpy | MemcpyInline | Memmove | Memset | MemsetInline => {
                self.block_operation(call, intrinsic).map(|()| Results::new())?
            }
            StackMap => self.stack_map(call).map(|()| Results::new())?,
            Patchpoint => return self.patch_point(call).map(|()| Flow::Continues),
            XrayCustomEvent => self.xray_event(call, SledKind::CustomEvent).map(|()| Results::new())?,
            XrayTypedEvent => self.xray_event(call, SledKind::TypedEvent).map(|()| Results::new())?,
            FpTruncRound => self.truncate_rounding(call, arguments)?,
            SinCosPi => self.one(arguments[0]).and_then(|angle| self.sine_and_cosine_of_half_turns(angle))?,
            EhTypeIdFor => smallvec![self.type_id(arguments[0])?],
            ReadRegister | ReadVolatileRegister | WriteRegister => self.named_register(call, arguments)?,
            _ if arguments.iter().any(|&argument| self.body.ty(argument) == Type::METADATA) => {
                self.constrained(call, intrinsic)?.ok_or_else(|| self.unsupported_intrinsic(call, intrinsic))?
            }
            _ => {
                let operands = self.each(arguments)?;
                let types: SmallVec<[Type; 2]> = self.fields(self.body.ty(call))?.iter().map(|&(ty, _)| ty).collect();
                self.intrinsic_on_values(call, intrinsic, &operands, &types)?
            }
        };
        self.define_all(call, &results);
        Ok(Flow::Continues)
    }

    pub(super) fn intrinsic_on_values(
        &mut self,
        call: Value,
        intrinsic: Intrinsic,
        operands: &[VReg],
        types: &[Type],
    ) -> Result<Results> {
        if let Some(result) = types.first().and_then(|&ty| self.computing_intrinsic(intrinsic, operands, ty)) {
            self.hint_result(result, operands, self.body.flags(call));
            return Ok(smallvec![result]);
        }
        if let Some(opcode) = overflow_opcode(intrinsic) {
            return Ok(self.builder.pair(opcode, [types[0], types[1]], operands[0], operands[1]).into());
        }
        if let Some(results) = self.math(intrinsic, operands, types)? {
            return Ok(results);
        }
        if let Some(results) = self.machine_intrinsic(intrinsic, operands)? {
            return Ok(results);
        }
        if let Some(results) = self.environment_intrinsic(intrinsic, operands, types)? {
            return Ok(results);
        }
        if let Some(results) = lanes::translate(&mut self.builder, intrinsic, operands, types) {
            return Ok(results);
        }
        if let (Intrinsic::Target, Some(callee)) = (intrinsic, self.body.direct_callee(call)) {
            let name = self.module.globals[callee].display_name();
            let attributes = &self.module.attributes[self.body.call_site(call).attributes];
            let mut arguments = Arguments::from_slice(operands);
            for pointee in
                (0..operands.len()).filter_map(|index| attributes.parameter(index).ty(AttributeKind::ElementType))
            {
                arguments.push(self.builder.constant(Type::I64, machine_type(self.module, pointee)?.bytes().into()));
            }
            return self.target.intrinsic(&mut self.builder, &name["llvm.".len()..], &arguments, types);
        }
        let results = self.target.platform_intrinsic(&mut self.builder, intrinsic, operands);
        results.ok_or_else(|| self.unsupported_intrinsic(call, intrinsic))
    }

    fn unsupported_intrinsic(&self, call: Value, intrinsic: Intrinsic) -> Error {
        let declared =
            self.body.direct_callee(call).map(|callee| self.module.globals[callee].display_name().into_owned());
        let name = declared.unwrap_or_else(|| format!("llvm.{intrinsic}"));
        match intrinsic {
            Intrinsic::Unknown => Error::new(format!("'{name}' is not a known intrinsic")),
            _ => Error::unsupported(format_args!("the intrinsic '{name}'")),
        }
    }

    /// The intrinsics that compute one value of type `ty`.
    fn computing_intrinsic(&mut self, intrinsic: Intrinsic, operands: &[VReg], ty: Type) -> Option<VReg> {
        let builder = &mut self.builder;
        let number = |index: usize| builder.function.constant(operands[index]);
        Some(match intrinsic {
            Intrinsic::Ctlz | Intrinsic::Cttz => {
                let is_non_zero = number(1)? != 0;
                let count = builder.unary(if intrinsic == Intrinsic::Ctlz { op::CTLZ } else { op::CTTZ }, operands[0]);
                let inst = builder.function.def(count)?;
                builder.function[inst].hints.set(Hints::NON_ZERO, is_non_zero);
                count
            }
            Intrinsic::Abs => builder.unary(op::ABS, operands[0]),
            Intrinsic::Fshl if operands[0] == operands[1] => builder.binary(op::ROTL, operands[0], operands[2]),
            Intrinsic::Fshr if operands[0] == operands[1] => builder.binary(op::ROTR, operands[0], operands[2]),
            Intrinsic::SCmp | Intrinsic::UCmp => {
                let above = if intrinsic == Intrinsic::SCmp { IntPredicate::Sgt } else { IntPredicate::Ugt };
                let [greater, less] = [above, above.swapped()].map(|predicate| {
                    let holds = builder.compare(predicate, operands[0], operands[1]);
                    builder.convert(op::ZEXT, ty, holds)
                });
                builder.binary(op::SUB, greater, less)
            }
            Intrinsic::IsFpClass => {
                let classes = Operand::Imm(number(1)?);
                builder.value(op::IS_FPCLASS, ty, &[operands[0].into(), classes])
            }
            Intrinsic::ConvertToFp16 => {
                let half = builder.convert(op::FPTRUNC, Type::F16, operands[0]);
                builder.bitcast(ty, half)
            }
            Intrinsic::ConvertFromFp16 => {
                let half = builder.bitcast(Type::F16, operands[0]);
                builder.convert(op::FPEXT, ty, half)
            }
            Intrinsic::Clmul => carryless_product(builder, operands[0], operands[1]),
            _ => {
                let sources: SmallVec<[Operand; 3]> = operands.iter().map(|&operand| operand.into()).collect();
                match (plain_opcode(intrinsic)?, operands) {
                    (opcode, &[left, right]) => builder.binary(opcode, left, right),
                    (opcode, _) => builder.value(opcode, ty, &sources),
                }
            }
        })
    }

    fn lifetime_marker(&mut self, starts: bool, arguments: &[Value]) -> Result<Results> {
        if let Some(&pointer) = arguments.last().filter(|_| self.builder.function.options.optimizes()) {
            let address = self.one(pointer)?;
            let function = &mut *self.builder.function;
            if let Some(Leaf::Slot(slot, 0)) = function.leaf(address)
                && matches!(function.frame.slots[slot].kind, SlotKind::Local | SlotKind::Buffer)
            {
                function.attributes |= FunctionAttributes::HAS_LIFETIME_MARKERS;
                self.builder.emit(
                    if starts { op::LIFETIME_START } else { op::LIFETIME_END },
                    &[Operand::Slot(slot), Operand::Imm(0)],
                );
            }
        }
        Ok(Results::new())
    }

    /// `memcpy`, `memmove` and `memset`. Inline forms that are long or of unknown length have become loops by now.
    fn block_operation(&mut self, call: Value, intrinsic: Intrinsic) -> Result<()> {
        let arguments = self.body.arguments_of(call);
        let length = self.one(arguments[2])?;
        let length = self.builder.resize(op::ZEXT, Type::I64, length);
        let bytes = self.builder.function.constant(length).and_then(|bytes| u32::try_from(bytes).ok());
        let mut destination = self.argument_region(call, 0)?;
        destination.1.flags -= AccessFlags::INVARIANT;
        let target = self.target;
        if matches!(intrinsic, Intrinsic::Memset | Intrinsic::MemsetInline) {
            let byte = self.one(arguments[1])?;
            match bytes.filter(|_| intrinsic == Intrinsic::MemsetInline) {
                Some(bytes) => block_move::fill_inline(&mut self.builder, target, destination, byte, bytes),
                None => block_move::fill(&mut self.builder, target, destination, byte, length)?,
            }
            return Ok(());
        }
        let (source, builder) = (self.argument_region(call, 1)?, &mut self.builder);
        match (intrinsic, bytes) {
            (Intrinsic::MemcpyInline, Some(bytes)) => {
                block_move::copy_inline(builder, target, destination, source, bytes)
            }
            (Intrinsic::Memmove, _) => block_move::move_overlapping(builder, target, destination, source, length)?,
            _ => block_move::copy(builder, target, destination, source, length)?,
        }
        Ok(())
    }

    fn argument_region(&mut self, call: Value, index: usize) -> Result<Region> {
        let arguments = self.body.arguments_of(call);
        let align = self.module.attributes[self.body.call_site(call).attributes].parameter(index).align();
        let is_volatile = arguments.last().is_some_and(|&flag| !self.body.is_zero(flag));
        self.region(arguments[index], 0, Access { is_volatile, ..Access::plain(align.unwrap_or(Align::ONE)) })
    }

    pub(super) fn library_call(&mut self, name: &'static str, arguments: &[VReg], result: Type) -> Result<VReg> {
        call::library_call(&mut self.builder, self.target, name, arguments, result)
    }
}

fn carryless_product(builder: &mut Builder, left: VReg, right: VReg) -> VReg {
    let ty = builder.ty(left);
    (0..ty.element_bits()).fold(builder.constant(ty, 0), |sum, bit| {
        let chosen = builder.shl(right, ty.element_bits() - 1 - bit);
        let (mask, shifted) = (builder.sign_fill(chosen), builder.shl(left, bit));
        let term = builder.and(shifted, mask);
        builder.xor(sum, term)
    })
}

/// The intrinsics whose arguments are those of a generic instruction.
fn plain_opcode(intrinsic: Intrinsic) -> Option<Opcode> {
    use Intrinsic::*;
    Some(match intrinsic {
        PtrMask => op::AND,
        SMax => op::SMAX,
        SMin => op::SMIN,
        UMax => op::UMAX,
        UMin => op::UMIN,
        BitReverse => op::BITREVERSE,
        Bswap => op::BSWAP,
        Ctpop => op::CTPOP,
        Fshl => op::FSHL,
        Fshr => op::FSHR,
        SAddSat => op::SADD_SAT,
        UAddSat => op::UADD_SAT,
        SSubSat => op::SSUB_SAT,
        USubSat => op::USUB_SAT,
        SShlSat => op::SSHL_SAT,
        UShlSat => op::USHL_SAT,
        Sqrt => op::FSQRT,
        Fma => op::FMA,
        FMulAdd => op::FMULADD,
        Fabs => op::FABS,
        CopySign => op::FCOPYSIGN,
        MinNum => op::FMINNUM,
        MaxNum => op::FMAXNUM,
        Minimum => op::FMINIMUM,
        Maximum => op::FMAXIMUM,
        MinimumNum => op::FMINIMUMNUM,
        MaximumNum => op::FMAXIMUMNUM,
        Floor => op::FFLOOR,
        Ceil => op::FCEIL,
        Trunc => op::FTRUNC,
        Rint => op::FRINT,
        NearbyInt => op::FNEARBYINT,
        Round => op::FROUND,
        RoundEven => op::FROUNDEVEN,
        Canonicalize => op::FCANONICALIZE,
        FpToSiSat => op::FPTOSI_SAT,
        FpToUiSat => op::FPTOUI_SAT,
        _ => return None,
    })
}

fn overflow_opcode(intrinsic: Intrinsic) -> Option<Opcode> {
    Some(match intrinsic {
        Intrinsic::SAddWithOverflow => op::SADD_OVERFLOW,
        Intrinsic::UAddWithOverflow => op::UADD_OVERFLOW,
        Intrinsic::SSubWithOverflow => op::SSUB_OVERFLOW,
        Intrinsic::USubWithOverflow => op::USUB_OVERFLOW,
        Intrinsic::SMulWithOverflow => op::SMUL_OVERFLOW,
        Intrinsic::UMulWithOverflow => op::UMUL_OVERFLOW,
        _ => return None,
    })
}
