//! What marks code for tracers, sanitizers and fault handlers: XRay's events, `!pcsections` and `!make.implicit`.

use llc_ir::{AttachmentKind, CallingConvention, Error, NodeId, Operation, Result, Value};
use llc_machine_ir::records::{PcSection, SledKind};
use llc_machine_ir::{FunctionAttributes, Operand, Properties, Type, op};
use smallvec::SmallVec;

use super::{Flow, Translator};
use crate::call::{Assigner, Assignment, Call, Parameter, Values};

impl Translator<'_> {
    /// The sled of an event is a call of its trampoline that is jumped over.
    pub(super) fn xray_event(&mut self, call: Value, kind: SledKind) -> Result<()> {
        let given = self.each(self.body.arguments_of(call))?;
        let wanted = if kind == SledKind::TypedEvent { 3 } else { 2 };
        let are_integers = given.iter().all(|&value| self.builder.ty(value).is_integer());
        if given.len() != wanted || !are_integers || self.body.ty(call) != Type::VOID {
            return Err(Error::new(format!("this XRay event takes {wanted} integers or pointers, and has no result")));
        }
        let arguments: &Values = &given.iter().map(|&value| self.builder.resize(op::ZEXT, Type::I64, value)).collect();
        let (target, function) = (self.target, &*self.builder.function);
        let parameters = &[Parameter::plain(Type::I64); 3][..wanted];
        let convention = target.convention(function, CallingConvention::C)?;
        let assignment = &Assigner { target, function, convention }.arguments(parameters, false)?;
        let callee = kind.operand();
        let lowered =
            Call { callee, convention, parameters, arguments, assignment, is_variadic: false, forwarded: &[] };
        let (sled, _) = lowered.emit(&mut self.builder, target, &[], &Assignment::default())?;
        let function = &mut *self.builder.function;
        let as_call = function[sled].properties - Properties::GENERIC;
        function.set_opcode(sled, op::XRAY_SLED);
        function[sled].properties |= as_call;
        function.attributes |= FunctionAttributes::MAY_BE_TRACED;
        Ok(())
    }

    /// Translates an instruction between two markers, which no memory access crosses.
    pub(super) fn listed_instruction(&mut self, instruction: Value, sections: NodeId) -> Result<Flow> {
        let operation = self.body.operation(instruction);
        match operation {
            Operation::Phi | Operation::LandingPad { .. } => return self.instruction(instruction),
            Operation::Jump | Operation::Branch | Operation::Switch | Operation::IndirectBr | Operation::CallBr(_) => {
                return Err(Error::unsupported("'!pcsections' on a branch"));
            }
            _ => {}
        }
        let sections = PcSection::of_node(self.module, self.body, sections)?;
        let operands: SmallVec<[Operand; 4]> =
            sections.iter().flat_map(|it| it.operands(self.builder.function)).collect();
        self.builder.emit(op::PC_SECTIONS, &operands);
        let flow = self.instruction(instruction)?;
        if flow == Flow::Continues && self.body.next(instruction).is_some() {
            self.builder.emit(op::PC_SECTIONS, &[]);
        }
        Ok(flow)
    }

    /// Whether a branch may give way to a fault.
    pub(super) fn is_implicit_check(&self, branch: Value) -> bool {
        let options = &self.builder.function.options;
        options.folds_null_checks
            && options.optimizes()
            && self.body.attachment(branch, AttachmentKind::MAKE_IMPLICIT).is_some()
    }

    /// Marks the jump behind the branch that has just been emitted. Unlike the branch, it outlasts selection.
    pub(super) fn mark_implicit_check(&mut self) {
        let block = self.machine_block();
        let function = &mut *self.builder.function;
        let jump = function[block].last().expect("a branch has ended the block");
        if function[block].successors().len() == 2 {
            function[jump].properties |= Properties::IMPLICIT_CHECK;
            function.attributes |= FunctionAttributes::HAS_IMPLICIT_CHECKS;
        }
    }
}
