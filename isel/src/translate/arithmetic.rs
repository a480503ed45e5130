//! Operations that only compute, as instructions or as constant expressions.

use llc_ir::{BinaryOp, CastOp, Flags, Operation, Result, Value};
use llc_machine_ir::{Hints, Leaf, Opcode, Type, VReg, op};

use super::{Translator, unsupported_instruction};
use crate::call::Values;

/// An instruction or a constant expression, apart from its operands.
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub operation: Operation,
    pub flags: Flags,
    /// The machine type of the result.
    pub ty: Type,
}

#[inline]
pub(super) fn hints(flags: Flags) -> Hints {
    const PAIRS: [(Flags, Hints); 9] = [
        (Flags::NSW, Hints::NO_SIGNED_WRAP),
        (Flags::NUW, Hints::NO_UNSIGNED_WRAP),
        (Flags::EXACT, Hints::EXACT),
        (Flags::DISJOINT, Hints::DISJOINT),
        (Flags::NNEG, Hints::NON_NEGATIVE),
        (Flags::NNAN, Hints::NO_NANS),
        (Flags::NSZ, Hints::NO_SIGNED_ZEROS),
        (Flags::CONTRACT, Hints::CONTRACT),
        (Flags::REASSOC, Hints::REASSOCIATE),
    ];
    PAIRS.into_iter().filter(|(flag, _)| flags.contains(*flag)).map(|(_, hint)| hint).collect()
}

impl Translator<'_> {
    pub(super) fn computation(&mut self, instruction: Value, operation: Operation) -> Result<()> {
        if operation.is_terminator() || operation.is_exception_pad() {
            return Err(unsupported_instruction(operation));
        }
        let source = Source { operation, flags: self.body.flags(instruction), ty: self.type_of(instruction)? };
        let operands = self.each(self.body.operands(instruction))?;
        // That is how `consthoist` asks for a constant to stay in a register.
        let hides_constant = operation == Operation::Cast(CastOp::BitCast)
            && matches!(source.ty, Type::I32 | Type::I64)
            && self.body.as_integer(self.body.operand(instruction, 0)).is_some();
        let result = if hides_constant {
            self.builder.copy_of(source.ty, operands[0])
        } else {
            self.compute(source, &operands)?
        };
        self.define(instruction, result);
        Ok(())
    }

    pub(super) fn compute(&mut self, Source { operation, flags, ty }: Source, operands: &[VReg]) -> Result<VReg> {
        let builder = &mut self.builder;
        let index = |builder: &mut crate::Builder, at: usize| builder.resize(op::ZEXT, Type::I64, operands[at]).into();
        let result = match operation {
            Operation::GetElementPtr { source } => return Ok(self.element_address(ty, source, operands)),
            Operation::Binary(operation) => {
                return Ok(builder.hinted_binary(binary_opcode(operation), operands[0], operands[1], hints(flags)));
            }
            Operation::FNeg => builder.unary(op::FNEG, operands[0]),
            Operation::Cast(cast) => match cast_opcode(cast) {
                Some(opcode) => builder.convert(opcode, ty, operands[0]),
                None => builder.resize(op::ZEXT, ty, operands[0]),
            },
            Operation::ICmp(predicate) => builder.compare(predicate, operands[0], operands[1]),
            Operation::FCmp(predicate) => builder.compare_floats(predicate, operands[0], operands[1]),
            Operation::ExtractElement => {
                let index = index(builder, 1);
                builder.value(op::EXTRACT_ELEMENT, ty, &[operands[0].into(), index])
            }
            Operation::InsertElement => {
                let index = index(builder, 2);
                builder.value(op::INSERT_ELEMENT, ty, &[operands[0].into(), operands[1].into(), index])
            }
            _ => return Err(unsupported_instruction(operation)),
        };
        self.hint_result(result, operands, flags);
        Ok(result)
    }

    /// Gives `flags` to the instruction that was just made for `result`, if folding has left one.
    pub(super) fn hint_result(&mut self, result: VReg, operands: &[VReg], flags: Flags) {
        if !flags.is_empty()
            && !operands.contains(&result)
            && let Some(inst) = self.builder.function.def(result)
        {
            self.builder.function[inst].hints |= hints(flags);
        }
    }

    /// `getelementptr`. The constant part is added last, where an addressing mode can take it, unless the base is a
    /// leaf and takes it itself.
    fn element_address(&mut self, ty: Type, source: Type, operands: &[VReg]) -> VReg {
        let (module, mut indexed, mut offset) = (self.module, source, 0i64);
        let mut terms = Values::new();
        for (position, &index) in operands[1..].iter().enumerate() {
            let constant = self.builder.function.constant(index);
            if let Some(structure) = module.types.as_struct(indexed).filter(|_| position > 0) {
                let field = constant.expect("a field is chosen by a constant") as usize;
                offset = offset.wrapping_add(module.field_offsets(indexed)[field] as i64);
                indexed = structure.fields[field];
                continue;
            }
            if position > 0 {
                indexed = module.types.as_array(indexed).map_or(indexed.element(), |(element, _)| element);
            }
            let stride = module.size_of(indexed) as i64;
            match constant {
                Some(constant) => offset = offset.wrapping_add(constant.wrapping_mul(stride)),
                None => terms.push(self.scaled_index(ty, index, stride)),
            }
        }
        let mut address = self.splat_to(ty, operands[0]);
        if matches!(self.builder.function.leaf(address), Some(Leaf::Slot(..)))
            || matches!(self.builder.function.leaf(address), Some(Leaf::Symbol(it)) if it.reference == llc_machine_ir::Reference::Direct)
        {
            address = self.builder.offset(address, std::mem::take(&mut offset));
        }
        for term in terms {
            address = self.builder.binary(op::ADD, address, term);
        }
        self.builder.offset(address, offset)
    }

    fn scaled_index(&mut self, ty: Type, index: VReg, stride: i64) -> VReg {
        let extended = self.builder.resize(op::SEXT, self.builder.ty(index).with_element(Type::I64), index);
        let scaled = if stride.count_ones() == 1 {
            self.builder.with_constant(op::SHL, extended, stride.trailing_zeros().into())
        } else {
            self.builder.with_constant(op::MUL, extended, stride)
        };
        self.splat_to(ty, scaled)
    }

    fn splat_to(&mut self, ty: Type, value: VReg) -> VReg {
        if self.builder.ty(value) == ty { value } else { self.builder.build_vector(&vec![value; ty.lanes() as usize]) }
    }

    pub(super) fn select(&mut self, instruction: Value) -> Result<()> {
        let condition = self.operand(instruction, 0)?;
        let if_true = self.all(self.body.operand(instruction, 1))?;
        let if_false = self.all(self.body.operand(instruction, 2))?;
        let mut results = Values::new();
        for (if_true, if_false) in if_true.into_iter().zip(if_false) {
            let function = &*self.builder.function;
            let is_logical = function.ty(if_true) == function.ty(condition);
            let result = match (function.constant(if_true), function.constant(if_false)) {
                _ if function.leaf(if_true) == Some(Leaf::Undefined) => if_false,
                _ if function.leaf(if_false) == Some(Leaf::Undefined) => if_true,
                (_, Some(0)) if is_logical => self.builder.binary(op::AND, condition, if_true),
                (Some(-1), _) if is_logical => self.builder.binary(op::OR, condition, if_false),
                _ => self.builder.select(condition, if_true, if_false),
            };
            self.hint_result(result, &[condition, if_true, if_false], self.body.flags(instruction));
            results.push(result);
        }
        self.define_all(instruction, &results);
        Ok(())
    }

    pub(super) fn shuffle(&mut self, instruction: Value) -> Result<()> {
        self.type_of(instruction)?;
        let (first, second) = (self.operand(instruction, 0)?, self.operand(instruction, 1)?);
        let result = self.builder.shuffle(first, second, self.body.shuffle_mask(instruction));
        self.define(instruction, result);
        Ok(())
    }
}

fn binary_opcode(operation: BinaryOp) -> Opcode {
    match operation {
        BinaryOp::Add => op::ADD,
        BinaryOp::Sub => op::SUB,
        BinaryOp::Mul => op::MUL,
        BinaryOp::UDiv => op::UDIV,
        BinaryOp::SDiv => op::SDIV,
        BinaryOp::URem => op::UREM,
        BinaryOp::SRem => op::SREM,
        BinaryOp::Shl => op::SHL,
        BinaryOp::LShr => op::LSHR,
        BinaryOp::AShr => op::ASHR,
        BinaryOp::And => op::AND,
        BinaryOp::Or => op::OR,
        BinaryOp::Xor => op::XOR,
        BinaryOp::FAdd => op::FADD,
        BinaryOp::FSub => op::FSUB,
        BinaryOp::FMul => op::FMUL,
        BinaryOp::FDiv => op::FDIV,
        BinaryOp::FRem => op::FREM,
    }
}

/// `None` for the casts of pointers, which only change an integer's width.
fn cast_opcode(cast: CastOp) -> Option<Opcode> {
    Some(match cast {
        CastOp::Trunc => op::TRUNC,
        CastOp::ZExt => op::ZEXT,
        CastOp::SExt => op::SEXT,
        CastOp::FpToUi => op::FPTOUI,
        CastOp::FpToSi => op::FPTOSI,
        CastOp::UiToFp => op::UITOFP,
        CastOp::SiToFp => op::SITOFP,
        CastOp::FpTrunc => op::FPTRUNC,
        CastOp::FpExt => op::FPEXT,
        CastOp::BitCast => op::BITCAST,
        CastOp::PtrToInt | CastOp::IntToPtr | CastOp::PtrToAddr | CastOp::AddrSpaceCast => return None,
    })
}
