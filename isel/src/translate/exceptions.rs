//! `invoke` and `landingpad`.
//!
//! An `invoke` is a call in a block with an unwind edge. Control leaves at the call, while passes take all of a block to
//! run before its successors. So nothing but the copies of its results follows the call in its block.

use llc_ir::graph::Probability;
use llc_ir::{CallingConvention, Constant, ConstantId, Error, Intrinsic, Result, Value};
use llc_machine_ir::{Clause, Edge, EdgeKind, Inst, Operand, Properties, Type, VReg, op};

use super::Translator;
use crate::call::{Assigner, Assignment, Convention, Parameter, Values};

const THROWS: Probability = Probability::from_ratio(1, 1 << 20);

impl Translator<'_> {
    pub(super) fn invoke(&mut self, invoke: Value) -> Result<()> {
        let [normal, pad] = [0, 1].map(|index| self.body.block_operands(invoke)[index]);
        let (intrinsic, assembly) = (self.body.intrinsic_of(self.module, invoke), self.body.inline_asm_of(invoke));
        // A patch point unwinds as any call does.
        let intrinsic = intrinsic.filter(|&it| it != Intrinsic::Patchpoint);
        if intrinsic.is_some_and(|it| it != Intrinsic::DoNothing) || assembly.is_some_and(|it| it.can_unwind) {
            return Err(Error::unsupported("an 'invoke' of an intrinsic or of inline assembly that unwinds"));
        }
        self.call(invoke)?;
        if intrinsic.is_none() && assembly.is_none() {
            self.end_block_at_call(self.head(pad), self.body.phis(normal).next().is_some());
        }
        let block = self.machine_block();
        let can_throw = self.builder.function.landing_pad_of(block).is_some();
        self.jump(self.head(normal), if can_throw { THROWS.complement() } else { Probability::ONE });
        Ok(())
    }

    /// Marks the call of an `invoke`, which has just been emitted.
    pub(super) fn let_unwind(&mut self, call: Inst, convention: &Convention, arguments: &Assignment) -> Result<()> {
        if arguments.popped_bytes(convention) != 0 {
            return Err(Error::unsupported("an 'invoke' of a function that pops its arguments"));
        }
        // The unwinder restores only the registers that the C convention preserves.
        let usual = self.target.convention(self.builder.function, CallingConvention::C)?.clobbers;
        if usual.contains(*convention.clobbers) {
            self.builder.function.operands_mut(call)[1] = Operand::Clobbers(usual);
        }
        self.builder.function[call].properties |= Properties::UNWINDS;
        Ok(())
    }

    /// Adds the unwind edge. What has been emitted behind the call's copies goes to a new block, and so will the code
    /// that later passes make for the phis of the normal destination.
    fn end_block_at_call(&mut self, pad: llc_ir::Block, feeds_phis: bool) {
        let block = self.machine_block();
        let function = &mut *self.builder.function;
        let is_result =
            |inst: Inst| function[inst].opcode() == op::COPY && function.operands(inst)[1].as_physical().is_some();
        let behind_call = function.insts_backwards(block).take_while(|&inst| !function[inst].has(Properties::UNWINDS));
        let rest = behind_call.take_while(|&inst| !is_result(inst)).last();
        let next =
            rest.map(|first| function.split_block_before(first)).or_else(|| feeds_phis.then(|| function.new_block()));
        function.add_edge(block, Edge { to: pad, probability: THROWS, kind: EdgeKind::Unwind });
        if let Some(next) = next {
            self.jump(next, THROWS.complement());
            self.enter(next);
        }
    }

    /// The unwinder hands over the exception and the number of its type as a function returns two words.
    pub(super) fn landing_pad(&mut self, pad: Value, is_cleanup: bool) -> Result<()> {
        let block = self.machine_block();
        let fields =
            if self.body.ty(pad) == Type::TOKEN { Default::default() } else { self.fields(self.body.ty(pad))? };
        if fields.len() > 2 || fields.iter().any(|(ty, _)| !ty.is_integer() || !matches!(ty.bits(), 8 | 16 | 32 | 64)) {
            return Err(Error::unsupported("a 'landingpad' that yields more than two integers or pointers"));
        }
        let (target, function) = (self.target, &*self.builder.function);
        let convention = target.convention(function, CallingConvention::C)?;
        let words = Assigner { target, function, convention }.results(&[Parameter::plain(Type::I64); 2])?;
        let words = words.expect("two words are returned in registers");
        let values: Values = fields
            .iter()
            .zip(words.registers())
            .map(|(&(ty, _), register)| self.builder.copy_of(ty, register))
            .collect();
        self.define_all(pad, &values);

        let mut clauses = self.body.operands(pad).iter().map(|&it| self.clause(it)).collect::<Result<Vec<_>>>()?;
        let function = &mut *self.builder.function;
        function[block].is_landing_pad = true;
        if !clauses.is_empty() {
            clauses.extend(is_cleanup.then_some(Clause::Cleanup));
            function.exceptions.clauses[block] = clauses;
        }
        Ok(())
    }

    fn clause(&mut self, clause: Value) -> Result<Clause> {
        let id = self.body.constant_id(clause).ok_or_else(unsupported_type)?;
        let Some((_, length)) = self.module.types.as_array(self.body.ty(clause)) else {
            return self.type_number(id).map(Clause::Catch);
        };
        Ok(Clause::Filter(match &self.body.constants[id] {
            Constant::Aggregate(types) => types.iter().map(|&it| self.type_number(it)).collect::<Result<_>>()?,
            _ if length == 0 => Box::default(),
            _ => Box::new([self.type_number(id)?]),
        }))
    }

    fn type_number(&mut self, description: ConstantId) -> Result<u32> {
        let global = match self.body.constants[description] {
            Constant::Global(global) => Some(global),
            Constant::Zero | Constant::Undef | Constant::Poison => None,
            _ => return Err(unsupported_type()),
        };
        Ok(self.builder.function.exceptions.type_number(global))
    }

    /// `llvm.eh.typeid.for`
    pub(super) fn type_id(&mut self, description: Value) -> Result<VReg> {
        let number = self.type_number(self.body.constant_id(description).ok_or_else(unsupported_type)?)?;
        Ok(self.builder.constant(Type::I32, number.into()))
    }
}

fn unsupported_type() -> Error {
    Error::unsupported("a type of exception that is neither a global nor null")
}
