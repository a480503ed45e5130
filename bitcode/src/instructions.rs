//! Instruction records. Each function pushes the fields of one and returns its code.

use llc_ir::bitcode::codes::{alloca, bundle, call, function as code, invoke};
use llc_ir::bitcode::operators;
use llc_ir::{Access, Align, Block, Error, Operation, Result, TailKind, Type, Value};

use crate::function::FunctionWriter;
use crate::stream::alignment;

impl FunctionWriter<'_> {
    #[inline]
    pub fn instruction(&mut self, instruction: Value) -> Result<()> {
        let operation = self.body.operation(instruction);
        let code = match operation {
            Operation::Call(_) | Operation::Invoke(_) | Operation::CallBr(_) => Some(self.call(instruction)),
            Operation::Alloca { .. } | Operation::Fence { .. } => self.memory_instruction(instruction),
            _ if operation.access().is_some() => self.memory_instruction(instruction),
            _ if operation.is_terminator() || operation.is_exception_pad() => self.control(instruction),
            _ => self.computation(instruction),
        };
        self.stream.end(code.ok_or_else(|| Error::new(format!("'{}' has the wrong operands", operation.opcode())))?);
        Ok(())
    }

    #[inline]
    fn push_type(&mut self, ty: Type) {
        self.stream.push(self.tables.ty(ty));
    }

    /// An operand whose type follows from the instruction, by its distance back. A later one wraps around.
    #[inline]
    fn push_untyped(&mut self, value: Value) {
        let id = self.id(value);
        self.stream.push(self.next_id.wrapping_sub(id));
    }

    /// An operand that states its type if it is not defined yet.
    #[inline]
    fn push_operand(&mut self, value: Value) {
        let id = self.id(value);
        self.stream.push(self.next_id.wrapping_sub(id));
        if id >= self.next_id {
            self.push_type(self.body.ty(value));
        }
    }

    /// An operand by its id.
    #[inline]
    fn push_absolute(&mut self, value: Value) {
        let id = self.id(value);
        self.stream.push(id);
    }

    /// The type of an operand, and then the operand.
    fn push_typed(&mut self, value: Value) {
        self.push_type(self.body.ty(value));
        self.push_untyped(value);
    }

    #[inline]
    fn push_operands(&mut self, values: &[Value]) {
        values.iter().for_each(|&value| self.push_operand(value));
    }

    /// Two operands, of which the first tells the type of the second.
    #[inline]
    fn push_pair(&mut self, first: Value, second: Value) {
        self.push_operand(first);
        self.push_untyped(second);
    }

    #[inline]
    fn push_blocks(&mut self, blocks: &[Block]) {
        blocks.iter().for_each(|&block| self.push_block(block));
    }

    #[inline]
    fn computation(&mut self, instruction: Value) -> Option<u32> {
        let body = self.body;
        let (operation, ty) = (body.operation(instruction), body.ty(instruction));
        let flags = operators::bits_of(operation, body.flags(instruction));
        let code = match (operation, body.operands(instruction)) {
            (Operation::GetElementPtr { source }, operands) => {
                self.stream.push(flags);
                self.push_type(source);
                self.push_operands(operands);
                return Some(code::GEP);
            }
            (Operation::Binary(_) | Operation::ICmp(_) | Operation::FCmp(_), &[left, right]) => {
                self.push_pair(left, right);
                self.stream.push(operators::code_of(operation));
                if let Operation::Binary(_) = operation { code::BINARY } else { code::COMPARE }
            }
            (Operation::FNeg, &[value]) => {
                self.push_operand(value);
                self.stream.push(operators::code_of(operation));
                code::UNARY
            }
            (Operation::Cast(_), &[value]) => {
                self.push_operand(value);
                self.push_type(ty);
                self.stream.push(operators::code_of(operation));
                code::CAST
            }
            (Operation::Select, &[condition, if_true, if_false]) => {
                self.push_pair(if_true, if_false);
                self.push_operand(condition);
                code::SELECT
            }
            (Operation::Phi, _) => self.phi(instruction),
            (Operation::Freeze | Operation::ExtractElement, operands) => {
                self.push_operands(operands);
                if operation == Operation::Freeze { code::FREEZE } else { code::EXTRACT_ELEMENT }
            }
            (Operation::InsertElement | Operation::ShuffleVector, &[vector, second, third]) => {
                self.push_pair(vector, second);
                self.push_operand(third);
                if operation == Operation::InsertElement { code::INSERT_ELEMENT } else { code::SHUFFLE }
            }
            (Operation::ExtractValue(list) | Operation::InsertValue(list), operands) => {
                self.push_operands(operands);
                self.stream.extend(body.indices(list).iter().copied());
                if let Operation::ExtractValue(_) = operation { code::EXTRACT_VALUE } else { code::INSERT_VALUE }
            }
            (Operation::VaArg, &[list]) => {
                self.push_typed(list);
                self.push_type(ty);
                code::VA_ARG
            }
            _ => return None,
        };
        if flags != 0 {
            self.stream.push(flags);
        }
        Some(code)
    }

    fn phi(&mut self, phi: Value) -> u32 {
        self.push_type(self.body.ty(phi));
        for (value, block) in self.body.incoming(phi) {
            let id = self.id(value);
            self.stream.push_signed(i64::from(self.next_id) - i64::from(id));
            self.push_block(block);
        }
        code::PHI
    }

    #[inline]
    fn memory_instruction(&mut self, instruction: Value) -> Option<u32> {
        let ty = self.body.ty(instruction);
        Some(match (self.body.operation(instruction), self.body.operands(instruction)) {
            (Operation::Load(access), &[pointer]) => {
                self.push_operand(pointer);
                self.push_type(ty);
                self.load_or_store(access, code::LOAD, code::ATOMIC_LOAD)
            }
            (Operation::Store(access), &[value, pointer]) => {
                self.push_operands(&[pointer, value]);
                self.load_or_store(access, code::STORE, code::ATOMIC_STORE)
            }
            (Operation::Alloca { allocated, align, is_inalloca, is_swifterror }, &[count]) => {
                let flags =
                    (u64::from(is_inalloca) * alloca::IN_ALLOCA) | (u64::from(is_swifterror) * alloca::SWIFT_ERROR);
                self.alloca(ty, allocated, count, align, flags)
            }
            (Operation::Fence { ordering, scope }, _) => {
                self.stream.extend([ordering as u32, self.tables.sync_scope(scope)]);
                code::FENCE
            }
            (Operation::CmpXchg { access, failure, is_weak }, &[pointer, expected, new]) => {
                self.push_operand(pointer);
                self.push_pair(expected, new);
                self.push_atomicity(access);
                self.stream.extend([failure as u32, is_weak.into(), alignment(access.align)]);
                code::COMPARE_EXCHANGE
            }
            (Operation::AtomicRmw(op, access), operands) => {
                self.push_operands(operands);
                self.stream.push(op as u32);
                self.push_atomicity(access);
                self.stream.push(alignment(access.align));
                code::ATOMIC_RMW
            }
            _ => return None,
        })
    }

    #[inline]
    fn load_or_store(&mut self, access: Access, plain: u32, atomic: u32) -> u32 {
        self.stream.push(alignment(access.align));
        self.push_atomicity(access);
        if access.is_atomic() { atomic } else { plain }
    }

    #[inline]
    fn push_atomicity(&mut self, access: Access) {
        self.stream.push(access.is_volatile);
        if access.is_atomic() {
            self.stream.extend([access.ordering as u32, self.tables.sync_scope(access.scope)]);
        }
    }

    fn alloca(&mut self, pointer: Type, allocated: Type, count: Value, align: Align, flags: u64) -> u32 {
        self.push_type(allocated);
        self.push_type(self.body.ty(count));
        self.push_absolute(count);
        let align = u64::from(alignment(align));
        self.stream.push(align & 31 | flags | alloca::STATES_TYPE | (align >> 5) << 8);
        // Without the field, a reader takes the space from the layout, which llc replaces by its target's.
        let usual = self.tables.module.layout().alloca_address_space;
        self.stream.extend(pointer.address_space().filter(|&space| space != 0 || usual != 0));
        code::ALLOCA
    }

    /// A terminator or an exception pad.
    #[inline]
    fn control(&mut self, instruction: Value) -> Option<u32> {
        let body = self.body;
        let (operation, blocks) = (body.operation(instruction), body.block_operands(instruction));
        Some(match (operation, body.operands(instruction)) {
            (Operation::Jump | Operation::Branch, condition) => {
                self.push_blocks(blocks);
                condition.iter().for_each(|&condition| self.push_untyped(condition));
                code::BRANCH
            }
            (Operation::Return | Operation::Resume, operands) => {
                self.push_operands(operands);
                if operation == Operation::Return { code::RETURN } else { code::RESUME }
            }
            (Operation::Unreachable, _) => code::UNREACHABLE,
            (Operation::Switch, &[condition, ..]) => {
                self.push_typed(condition);
                self.push_block(*blocks.first()?);
                for (case, block) in body.cases(instruction) {
                    self.push_absolute(case);
                    self.push_block(block);
                }
                code::SWITCH
            }
            (Operation::IndirectBr, &[address]) => {
                self.push_typed(address);
                self.push_blocks(blocks);
                code::INDIRECT_BRANCH
            }
            (Operation::LandingPad { is_cleanup }, clauses) => {
                self.stream.extend([self.tables.ty(body.ty(instruction)), is_cleanup.into(), clauses.len() as u32]);
                for &clause in clauses {
                    let is_filter = self.tables.module.types.as_array(body.ty(clause)).is_some();
                    self.stream.push(is_filter);
                    self.push_operand(clause);
                }
                code::LANDING_PAD
            }
            (_, &[token, ref arguments @ ..]) => self.funclet_instruction(operation, token, arguments, blocks)?,
            _ => return None,
        })
    }

    /// The instructions of Windows-style exception handling, which all start with a token.
    fn funclet_instruction(
        &mut self,
        operation: Operation,
        token: Value,
        arguments: &[Value],
        blocks: &[Block],
    ) -> Option<u32> {
        let (code, count) = match operation {
            Operation::CatchPad => (code::CATCH_PAD, Some(arguments.len())),
            Operation::CleanupPad => (code::CLEANUP_PAD, Some(arguments.len())),
            Operation::CatchSwitch { has_unwind } => {
                (code::CATCH_SWITCH, Some(blocks.len().checked_sub(has_unwind.into())?))
            }
            Operation::CatchRet => (code::CATCH_RETURN, None),
            Operation::CleanupRet => (code::CLEANUP_RETURN, None),
            _ => return None,
        };
        self.push_untyped(token);
        self.stream.extend(count.map(|count| count as u64));
        self.push_operands(arguments);
        self.push_blocks(blocks);
        Some(code)
    }

    /// A `call`, `invoke` or `callbr`, after the records of its bundles.
    fn call(&mut self, call: Value) -> u32 {
        let (body, site) = (self.body, self.body.call_site(call));
        if !site.bundles.is_empty() {
            self.bundles(call);
        }
        self.stream.push(self.tables.attribute_list(site.attributes));
        let code = self.kind_of_call(call);
        self.push_type(site.function_type);
        self.push_operand(body.callee(call));
        let signature = self.tables.module.types.as_function(site.function_type);
        let fixed_count = signature.map_or(0, |signature| signature.parameters.len());
        for (index, &argument) in body.arguments_of(call).iter().enumerate() {
            if index < fixed_count { self.push_untyped(argument) } else { self.push_operand(argument) }
        }
        code
    }

    /// The fields in which the three differ.
    #[inline]
    fn kind_of_call(&mut self, instruction: Value) -> u32 {
        let (body, site) = (self.body, self.body.call_site(instruction));
        let (operation, convention) = (body.operation(instruction), u64::from(site.convention.0));
        match (operation, body.block_operands(instruction)) {
            (Operation::Invoke(_), blocks) => {
                self.stream.push(convention | invoke::STATES_TYPE);
                self.push_blocks(blocks);
                code::INVOKE
            }
            (_, &[fall_through, ref indirect @ ..]) => {
                self.stream.push(convention << 1 | call::STATES_TYPE);
                self.push_block(fall_through);
                self.stream.push(indirect.len() as u64);
                self.push_blocks(indirect);
                code::CALL_BRANCH
            }
            _ => {
                let tail = match site.tail {
                    TailKind::None => 0,
                    TailKind::Tail => call::TAIL,
                    TailKind::MustTail => call::TAIL | call::MUST_TAIL,
                    TailKind::NoTail => call::NO_TAIL,
                };
                let bits = convention << 1 | tail | call::STATES_TYPE;
                match operators::bits_of(operation, body.flags(instruction)) {
                    0 => self.stream.push(bits),
                    fast_math => self.stream.extend([bits | call::HAS_FAST_MATH, fast_math]),
                }
                code::CALL
            }
        }
    }

    fn bundles(&mut self, call: Value) {
        for (tag, operands) in self.body.bundles_of(call) {
            self.stream.push(self.tables.bundle_tag(tag));
            for &operand in operands {
                if self.body.ty(operand) == Type::METADATA {
                    self.stream.push(bundle::METADATA_MARKER);
                    self.push_untyped(operand);
                } else {
                    self.push_operand(operand);
                }
            }
            self.stream.end(code::BUNDLE);
        }
    }
}
