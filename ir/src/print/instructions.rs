//! Blocks and instructions.

use super::Printer;
use crate::spelling::FLAGS;
use crate::{Access, Block, Flags, Operation, Ordering, SyncScope, TailKind, Type, Value};

impl Printer<'_> {
    pub fn block(&mut self, block: Block) {
        let body = self.body();
        self.put_if(block != body.entry(), "\n");
        if block != body.entry() || !body.block_name(block).is_empty() {
            self.block_name("", block);
            self.put(":\n");
        }
        for instruction in body.instructions(block) {
            body.records(instruction).for_each(|record| self.record(record));
            self.put("  ");
            self.instruction(instruction);
            self.put("\n");
        }
    }

    pub fn instruction(&mut self, value: Value) {
        let (body, operation) = (self.body(), self.body().operation(value));
        if !operation.is_instruction() {
            return self.typed(value);
        }
        if body.ty(value) != Type::VOID {
            self.value_name(value);
            self.put(" = ");
        }
        if operation.call_site().is_some() {
            self.keyword(body.call_site(value).tail.name());
        }
        self.mnemonic(operation, body.flags(value));
        match operation {
            Operation::Call(_) | Operation::Invoke(_) | Operation::CallBr(_) => self.call(value),
            _ if operation.is_terminator() => self.terminator(value),
            _ => self.computation(value),
        }
        if let Some(location) = body.resolve_location(body.location(value)) {
            self.put(", !dbg ");
            self.location(location);
        }
        self.attachments(", ", body.attachments(value));
    }

    /// The opcode with its flags and predicate.
    pub fn mnemonic(&mut self, operation: Operation, mut flags: Flags) {
        self.put(operation.opcode().name());
        if flags.contains(Flags::INBOUNDS) {
            flags |= Flags::NUSW;
        }
        for &(word, mask) in FLAGS {
            if flags.contains(mask) {
                put!(self, " {word}");
                flags -= mask;
            }
        }
        match operation {
            Operation::ICmp(predicate) => put!(self, " {predicate}"),
            Operation::FCmp(predicate) => put!(self, " {predicate}"),
            _ => {}
        }
    }

    fn value(&mut self, value: Value) {
        match self.body().constant_id(value) {
            Some(constant) => self.constant(&self.body().constants, constant),
            None => self.value_name(value),
        }
    }

    pub fn typed(&mut self, value: Value) {
        self.ty(self.body().ty(value));
        self.put(" ");
        self.value(value);
    }

    fn all_typed(&mut self, brackets: [&str; 2], values: &[Value]) {
        self.enclosed(brackets, values.iter().copied(), Self::typed);
    }

    fn type_after(&mut self, prefix: &str, ty: Type) {
        self.put(prefix);
        self.ty(ty);
    }

    fn labels(&mut self, brackets: [&str; 2], blocks: &[Block]) {
        self.enclosed(brackets, blocks, |printer, &block| printer.block_name("label %", block));
    }

    fn computation(&mut self, value: Value) {
        let body = self.body();
        let (operation, ty, operands) = (body.operation(value), body.ty(value), body.operands(value));
        match (operation, operands) {
            (Operation::Binary(_) | Operation::ICmp(_) | Operation::FCmp(_), &[left, right]) => {
                self.all_typed([" ", ", "], &[left]);
                // Only invalid IR has operands of two types.
                if body.ty(left) == body.ty(right) { self.value(right) } else { self.typed(right) }
            }
            (Operation::Cast(_) | Operation::VaArg, _) => {
                self.all_typed([" ", if operation == Operation::VaArg { ", " } else { " to " }], operands);
                self.ty(ty);
            }
            (Operation::Phi, _) => {
                self.type_after(" ", ty);
                self.list(body.incoming(value).enumerate(), |printer, (index, (incoming, block))| {
                    printer.put(if index == 0 { " [ " } else { "[ " });
                    printer.value(incoming);
                    printer.block_name(", %", block);
                    printer.put(" ]");
                });
            }
            (Operation::Alloca { .. }, _) => self.alloca(value),
            (Operation::GetElementPtr { source }, _) => {
                self.type_after(" ", source);
                self.all_typed([", ", ""], operands);
            }
            (Operation::Fence { ordering, scope }, _) => self.ordering(scope, ordering),
            (Operation::ExtractValue(list) | Operation::InsertValue(list), _) => {
                self.all_typed([" ", ""], operands);
                body.indices(list).iter().for_each(|index| put!(self, ", {index}"));
            }
            (Operation::LandingPad { is_cleanup }, _) => {
                self.type_after(" ", ty);
                self.put_if(is_cleanup, "\n          cleanup");
                for &clause in operands {
                    let is_filter = self.module.types.as_array(body.ty(clause)).is_some();
                    self.put(if is_filter { "\n          filter " } else { "\n          catch " });
                    self.typed(clause);
                }
            }
            (Operation::CatchPad | Operation::CleanupPad, &[parent, ref arguments @ ..]) => {
                self.put(" within ");
                self.value(parent);
                self.all_typed([" [", "]"], arguments);
            }
            _ => match operation.access() {
                Some(access) => self.memory_access(value, access),
                None => self.all_typed([" ", ""], operands),
            },
        }
    }

    fn alloca(&mut self, value: Value) {
        let body = self.body();
        let Operation::Alloca { allocated, align, is_inalloca, is_swifterror } = body.operation(value) else { return };
        self.put_if(is_inalloca, " inalloca");
        self.put_if(is_swifterror, " swifterror");
        self.type_after(" ", allocated);
        for &count in body.operands(value) {
            if body.ty(count) != Type::I32 || body.as_integer(count) != Some(1) {
                self.all_typed([", ", ""], &[count]);
            }
        }
        put!(self, ", align {}", align.bytes());
        self.address_space(", ", body.ty(value).address_space().unwrap_or(0), 0);
    }

    fn memory_access(&mut self, value: Value, access: Access) {
        let (body, operation) = (self.body(), self.body().operation(value));
        self.put_if(access.is_atomic() && matches!(operation, Operation::Load(_) | Operation::Store(_)), " atomic");
        self.put_if(matches!(operation, Operation::CmpXchg { is_weak: true, .. }), " weak");
        self.put_if(access.is_volatile, " volatile");
        match operation {
            Operation::AtomicRmw(op, _) => put!(self, " {op}"),
            Operation::Load(_) => self.enclosed([" ", ","], [body.ty(value)], Self::ty),
            _ => {}
        }
        self.all_typed([" ", ""], body.operands(value));
        if access.is_atomic() {
            self.ordering(access.scope, access.ordering);
        }
        if let Operation::CmpXchg { failure, .. } = operation {
            put!(self, " {failure}");
        }
        put!(self, ", align {}", access.align.bytes());
    }

    fn ordering(&mut self, scope: SyncScope, ordering: Ordering) {
        if scope != SyncScope::SYSTEM {
            self.string(" syncscope(", self.module.sync_scope_name(scope));
            self.put(")");
        }
        put!(self, " {ordering}");
    }

    fn terminator(&mut self, value: Value) {
        let body = self.body();
        let (operation, operands, blocks) = (body.operation(value), body.operands(value), body.block_operands(value));
        match (operation, operands) {
            (Operation::Return, []) => self.put(" void"),
            (Operation::Switch, &[condition, ..]) => {
                self.all_typed([" ", ", "], &[condition]);
                self.labels(["", " [\n"], blocks.get(..1).unwrap_or_default());
                for (case, block) in body.cases(value) {
                    self.all_typed(["    ", ", "], &[case]);
                    self.labels(["", "\n"], &[block]);
                }
                self.put("  ]");
            }
            (Operation::IndirectBr, _) => {
                self.all_typed([" ", ", "], operands);
                self.labels(["[", "]"], blocks);
            }
            (Operation::CatchSwitch { has_unwind }, &[parent]) => {
                let (handlers, unwind) = blocks.split_at(blocks.len().saturating_sub(has_unwind.into()));
                self.put(" within ");
                self.value(parent);
                self.labels([" [", "]"], handlers);
                self.unwind(unwind);
            }
            (Operation::CatchRet | Operation::CleanupRet, &[pad]) => {
                self.put(" from ");
                self.value(pad);
                if operation == Operation::CatchRet { self.labels([" to ", ""], blocks) } else { self.unwind(blocks) }
            }
            _ => {
                self.put_if(operands.len() + blocks.len() > 0, " ");
                self.all_typed(["", if operands.is_empty() || blocks.is_empty() { "" } else { ", " }], operands);
                self.labels(["", ""], blocks);
            }
        }
    }

    fn unwind(&mut self, destination: &[Block]) {
        self.labels([" unwind ", if destination.is_empty() { "to caller" } else { "" }], destination);
    }

    fn call(&mut self, call: Value) {
        let (module, body) = (self.module, self.body());
        let (site, callee) = (body.call_site(call), body.callee(call));
        let attributes = &module.attributes[site.attributes];
        self.convention(site.convention);
        self.attributes(&attributes.result);
        self.address_space(" ", body.ty(callee).address_space().unwrap_or(0), module.layout().program_address_space);
        let is_variadic = module.types.as_function(site.function_type).is_some_and(|signature| signature.is_variadic);
        self.type_after(" ", if is_variadic { site.function_type } else { body.ty(call) });
        self.put(" ");
        self.value(callee);
        self.put("(");
        self.list(body.arguments_of(call).iter().enumerate(), |printer, (index, &argument)| {
            printer.ty(body.ty(argument));
            printer.attributes(attributes.parameter(index));
            printer.put(" ");
            printer.value(argument);
        });
        let forwards = site.tail == TailKind::MustTail && module.signature(body.function()).is_variadic;
        self.end_parameters(forwards, body.arguments_of(call).len());
        self.grouped_attributes(&attributes.function);
        if !site.bundles.is_empty() {
            self.enclosed([" [ ", " ]"], body.bundles_of(call), |printer, (tag, operands)| {
                printer.string("", tag);
                printer.all_typed(["(", ")"], operands);
            });
        }
        if let Some((first, rest)) = body.block_operands(call).split_at_checked(1) {
            self.labels(["\n          to ", ""], first);
            if let Operation::Invoke(_) = body.operation(call) {
                self.unwind(rest)
            } else {
                self.labels([" [", "]"], rest)
            }
        }
    }
}
