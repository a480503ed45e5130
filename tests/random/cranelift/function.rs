//! Turns a body into Cranelift's IR. Blocks are taken in their order, in which the generator defines before it uses.

use std::collections::HashMap;

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder, MemFlagsData, types};
use cranelift_module::{FuncOrDataId, Module as _};
use llc_ir::{BinaryOp, Block, Body, CastOp, FloatPredicate, Intrinsic, Module, Operation, Type, Value};

use crate::integers::Integers;
use crate::{Output, Result, carrier};

struct Translator<'a> {
    module: &'a Module,
    body: &'a Body,
    output: &'a mut Output,
    code: FuncCursor<'a>,
    blocks: HashMap<Block, clif::Block>,
    values: HashMap<Value, clif::Value>,
    /// The second member of each result of an operation with overflow.
    overflows: HashMap<Value, clif::Value>,
}

pub fn translate(module: &Module, body: &Body, output: &mut Output, function: &mut clif::Function) -> Result<()> {
    let (mut blocks, mut values) = (HashMap::new(), HashMap::new());
    for block in body.blocks() {
        let new = function.dfg.make_block();
        blocks.insert(block, new);
        for parameter in body.arguments().filter(|_| block == body.entry()).chain(body.phis(block)) {
            values.insert(parameter, function.dfg.append_block_param(new, carrier(body.ty(parameter))?));
        }
    }
    let code = FuncCursor::new(function);
    let mut translator = Translator { module, body, output, code, blocks, values, overflows: HashMap::new() };
    for block in body.blocks() {
        translator.code.insert_block(translator.blocks[&block]);
        body.instructions(block).try_for_each(|instruction| translator.instruction(block, instruction))?;
    }
    Ok(())
}

impl<'a> Translator<'a> {
    fn integers(&mut self, ty: Type) -> Integers<'_, 'a> {
        Integers { code: &mut self.code, bits: if ty.is_pointer() { 64 } else { ty.bits() } }
    }

    fn value(&mut self, value: Value) -> Result<clif::Value> {
        let Some(constant) = self.body.constant_id(value) else { return Ok(self.values[&value]) };
        if let Some(global) = self.body.as_global(value) {
            return Ok(match self.output.symbols[&global] {
                FuncOrDataId::Data(data) => {
                    let symbol = self.output.object.declare_data_in_func(data, self.code.func);
                    self.code.ins().symbol_value(types::I64, symbol)
                }
                FuncOrDataId::Func(function) => {
                    let function = self.output.object.declare_func_in_func(function, self.code.func);
                    self.code.ins().func_addr(types::I64, function)
                }
            });
        }
        let bits = if self.body.is_zero(value) { Some(0) } else { self.body.constants.as_bits(constant) };
        let bits = bits.ok_or("a constant is no number")?;
        Ok(match carrier(self.body.ty(value))? {
            types::F32 => self.code.ins().f32const(Ieee32::with_bits(bits as u32)),
            types::F64 => self.code.ins().f64const(Ieee64::with_bits(bits as u64)),
            ty => self.code.ins().iconst(ty, bits as i64),
        })
    }

    fn values(&mut self, values: &[Value]) -> Result<Vec<clif::Value>> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    fn instruction(&mut self, block: Block, instruction: Value) -> Result<()> {
        let result = match self.body.operation(instruction) {
            Operation::Phi => None,
            Operation::Call(_) => self.call(instruction)?,
            Operation::Store(_) => self.store(instruction).map(|()| None)?,
            operation if operation.is_terminator() => self.terminator(block, instruction).map(|()| None)?,
            operation => Some(self.compute(instruction, operation)?),
        };
        self.values.extend(result.map(|result| (instruction, result)));
        Ok(())
    }

    fn compute(&mut self, instruction: Value, operation: Operation) -> Result<clif::Value> {
        let (body, ty) = (self.body, self.body.ty(instruction));
        let (inputs, source) = (self.values(body.operands(instruction))?, body.ty(body.operand(instruction, 0)));
        Ok(match (operation, &inputs[..]) {
            (Operation::Binary(BinaryOp::FAdd), &[left, right]) => self.code.ins().fadd(left, right),
            (Operation::Binary(BinaryOp::FSub), &[left, right]) => self.code.ins().fsub(left, right),
            (Operation::Binary(BinaryOp::FMul), &[left, right]) => self.code.ins().fmul(left, right),
            (Operation::Binary(BinaryOp::FDiv), &[left, right]) => self.code.ins().fdiv(left, right),
            (Operation::Binary(op), &[left, right]) => self.integers(ty).binary(op, left, right)?,
            (Operation::FNeg, &[value]) => self.code.ins().fneg(value),
            (Operation::Cast(op), &[value]) => self.cast(op, value, source, ty)?,
            (Operation::ICmp(predicate), &[left, right]) => self.integers(source).compare(predicate, left, right),
            (Operation::FCmp(predicate), &[left, right]) => {
                let holds = self.code.ins().fcmp(float_condition(predicate)?, left, right);
                self.code.ins().uextend(types::I64, holds)
            }
            (Operation::Select, &[condition, one, other]) => self.code.ins().select(condition, one, other),
            (Operation::ExtractValue(list), &[first]) if body.indices(list) == [0] => first,
            (Operation::ExtractValue(_), _) => self.overflows[&body.operand(instruction, 0)],
            (Operation::Load(_), &[address]) => self.integers(ty).load(address),
            (Operation::GetElementPtr { source }, &[base, index]) => {
                let offset = self.code.ins().imul_imm_u(index, self.module.size_of(source) as i64);
                self.code.ins().iadd(base, offset)
            }
            _ => return Err(format!("{operation:?} is outside the scalar subset").into()),
        })
    }

    fn cast(&mut self, op: CastOp, value: clif::Value, from: Type, to: Type) -> Result<clif::Value> {
        let value = match op {
            CastOp::SExt | CastOp::SiToFp => self.integers(from).signed(value),
            _ => value,
        };
        Ok(match op {
            CastOp::Trunc | CastOp::ZExt | CastOp::SExt => self.integers(to).wrap(value),
            CastOp::SiToFp => self.code.ins().fcvt_from_sint(carrier(to)?, value),
            CastOp::UiToFp => self.code.ins().fcvt_from_uint(carrier(to)?, value),
            CastOp::FpExt => self.code.ins().fpromote(types::F64, value),
            CastOp::FpTrunc => self.code.ins().fdemote(types::F32, value),
            CastOp::BitCast if from.is_float() => self.bits_of(value, from)?,
            _ => return Err(format!("{op:?} is outside the scalar subset").into()),
        })
    }

    fn bits_of(&mut self, float: clif::Value, ty: Type) -> Result<clif::Value> {
        let bits = self.code.ins().bitcast(carrier(ty)?.as_int(), MemFlagsData::new(), float);
        Ok(if ty == Type::F32 { self.code.ins().uextend(types::I64, bits) } else { bits })
    }

    fn store(&mut self, store: Value) -> Result<()> {
        let (inputs, ty) = (self.values(self.body.operands(store))?, self.body.ty(self.body.operand(store, 0)));
        let bits = if ty.is_float() { self.bits_of(inputs[0], ty)? } else { inputs[0] };
        self.integers(ty).store(bits, inputs[1]);
        Ok(())
    }

    /// Each call has a signature of its own, which serves for `printf` too as long as it gets no floats.
    fn call(&mut self, call: Value) -> Result<Option<clif::Value>> {
        let body = self.body;
        let arguments = self.values(body.arguments_of(call))?;
        if let Some(intrinsic) = body.intrinsic_of(self.module, call) {
            return self.intrinsic(call, intrinsic, &arguments).map(Some);
        }
        let signature = self.output.signature(body.arguments_of(call).iter().map(|&it| body.ty(it)), body.ty(call))?;
        let (signature, callee) = (self.code.func.import_signature(signature), self.value(body.callee(call))?);
        let call = self.code.ins().call_indirect(signature, callee, &arguments);
        Ok(self.code.func.dfg.inst_results(call).first().copied())
    }

    fn intrinsic(&mut self, call: Value, intrinsic: Intrinsic, arguments: &[clif::Value]) -> Result<clif::Value> {
        let (result, source) = (self.body.ty(call), self.body.ty(self.body.arguments_of(call)[0]));
        Ok(match (intrinsic, arguments) {
            (Intrinsic::Fabs, &[value]) => self.code.ins().fabs(value),
            (Intrinsic::Sqrt, &[value]) => self.code.ins().sqrt(value),
            (Intrinsic::Floor, &[value]) => self.code.ins().floor(value),
            (Intrinsic::Ceil, &[value]) => self.code.ins().ceil(value),
            (Intrinsic::Trunc, &[value]) => self.code.ins().trunc(value),
            (Intrinsic::Minimum, &[left, right]) => self.code.ins().fmin(left, right),
            (Intrinsic::Maximum, &[left, right]) => self.code.ins().fmax(left, right),
            (Intrinsic::CopySign, &[left, right]) => self.code.ins().fcopysign(left, right),
            (Intrinsic::FpToSiSat, &[value]) => self.integers(result).saturate_float(value, true),
            (Intrinsic::FpToUiSat, &[value]) => self.integers(result).saturate_float(value, false),
            _ => {
                let (value, overflow) = self.integers(source).intrinsic(intrinsic, arguments)?;
                self.overflows.extend(overflow.map(|overflow| (call, overflow)));
                value
            }
        })
    }

    fn edge(&mut self, from: Block, to: Block) -> Result<(clif::Block, Vec<BlockArg>)> {
        let incoming: Vec<_> = self.body.phis(to).filter_map(|phi| self.body.incoming_from(phi, from)).collect();
        Ok((self.blocks[&to], self.values(&incoming)?.into_iter().map(BlockArg::from).collect()))
    }

    fn terminator(&mut self, block: Block, terminator: Value) -> Result<()> {
        let (inputs, destinations) = (self.values(self.body.operands(terminator))?, self.body.successors(block));
        let otherwise = match self.body.operation(terminator) {
            Operation::Return => {
                self.code.ins().return_(&inputs);
                return Ok(());
            }
            Operation::Jump => destinations[0],
            Operation::Branch => self.leave_if(inputs[0], block, destinations[0]).map(|()| destinations[1])?,
            Operation::Switch => {
                for (&case, &destination) in inputs.iter().zip(destinations).skip(1) {
                    let matches = self.code.ins().icmp(IntCC::Equal, inputs[0], case);
                    self.leave_if(matches, block, destination)?;
                }
                destinations[0]
            }
            operation => return Err(format!("{operation:?} is outside the scalar subset").into()),
        };
        let (destination, arguments) = self.edge(block, otherwise)?;
        self.code.ins().jump(destination, &arguments);
        Ok(())
    }

    fn leave_if(&mut self, condition: clif::Value, from: Block, to: Block) -> Result<()> {
        let ((destination, arguments), rest) = (self.edge(from, to)?, self.code.func.dfg.make_block());
        self.code.ins().brif(condition, destination, &arguments, rest, &[]);
        self.code.insert_block(rest);
        Ok(())
    }
}

fn float_condition(predicate: FloatPredicate) -> Result<FloatCC> {
    Ok(match predicate {
        FloatPredicate::Oeq => FloatCC::Equal,
        FloatPredicate::Ogt => FloatCC::GreaterThan,
        FloatPredicate::Oge => FloatCC::GreaterThanOrEqual,
        FloatPredicate::Olt => FloatCC::LessThan,
        FloatPredicate::Ole => FloatCC::LessThanOrEqual,
        FloatPredicate::One => FloatCC::OrderedNotEqual,
        FloatPredicate::Ord => FloatCC::Ordered,
        FloatPredicate::Uno => FloatCC::Unordered,
        FloatPredicate::Ueq => FloatCC::UnorderedOrEqual,
        FloatPredicate::Ugt => FloatCC::UnorderedOrGreaterThan,
        FloatPredicate::Uge => FloatCC::UnorderedOrGreaterThanOrEqual,
        FloatPredicate::Ult => FloatCC::UnorderedOrLessThan,
        FloatPredicate::Ule => FloatCC::UnorderedOrLessThanOrEqual,
        FloatPredicate::Une => FloatCC::NotEqual,
        FloatPredicate::False | FloatPredicate::True => return Err("a comparison is constant".into()),
    })
}
