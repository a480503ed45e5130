//! Adds instructions at a cursor, working out their result types. It folds nothing.

use smallvec::SmallVec;

use crate::{
    Access, Align, BinaryOp, Block, Body, CallSite, CastOp, FloatPredicate, IntPredicate, Intrinsic, LocationId,
    Module, Operation, Type, Value,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cursor {
    Before(Value),
    End(Block),
}

pub struct Builder<'a> {
    pub module: &'a Module,
    pub body: &'a mut Body,
    pub cursor: Cursor,
    /// The source location that new instructions get.
    pub location: LocationId,
}

impl<'a> Builder<'a> {
    /// Inserts before `instruction`, with its source location.
    pub fn before(module: &'a Module, body: &'a mut Body, instruction: Value) -> Builder<'a> {
        Builder { module, location: body.location(instruction), body, cursor: Cursor::Before(instruction) }
    }

    /// Appends to `block`.
    pub fn at_end(module: &'a Module, body: &'a mut Body, block: Block, location: LocationId) -> Builder<'a> {
        Builder { module, body, cursor: Cursor::End(block), location }
    }

    pub fn move_to_end(&mut self, block: Block) {
        self.cursor = Cursor::End(block);
    }

    /// The block that the cursor is in.
    pub fn block(&self) -> Block {
        match self.cursor {
            Cursor::Before(anchor) => self.body.block_of(anchor).expect("the cursor is in a block"),
            Cursor::End(block) => block,
        }
    }

    /// Adds any instruction.
    pub fn insert(&mut self, operation: Operation, ty: Type, operands: &[Value], blocks: &[Block]) -> Value {
        let instruction = self.body.create(operation, ty, operands, blocks);
        self.body.set_location(instruction, self.location);
        match self.cursor {
            Cursor::Before(anchor) => self.body.insert_before(anchor, instruction),
            Cursor::End(block) => self.body.append(block, instruction),
        }
        instruction
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.insert(Operation::Binary(op), self.body.ty(left), &[left, right], &[])
    }

    /// `left op right`, with `right` sign-extended or cut to the type of `left`.
    pub fn binary_immediate(&mut self, op: BinaryOp, left: Value, right: i64) -> Value {
        let right = self.body.signed(self.body.ty(left), right);
        self.binary(op, left, right)
    }

    pub fn not(&mut self, value: Value) -> Value {
        self.binary_immediate(BinaryOp::Xor, value, -1)
    }

    /// `value` itself if it has type `to`.
    pub fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Value {
        if self.body.ty(value) == to { value } else { self.insert(Operation::Cast(op), to, &[value], &[]) }
    }

    /// Truncates an integer to `to`, or widens it by `extension`.
    pub fn resize(&mut self, extension: CastOp, value: Value, to: Type) -> Value {
        let narrows = to.element_bits() < self.body.ty(value).element_bits();
        self.cast(if narrows { CastOp::Trunc } else { extension }, value, to)
    }

    fn compare(&mut self, operation: Operation, left: Value, right: Value) -> Value {
        let ty = self.module.types.with_scalar(self.body.ty(left), Type::I1).expect("any vector has a mask type");
        self.insert(operation, ty, &[left, right], &[])
    }

    pub fn icmp(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        self.compare(Operation::ICmp(predicate), left, right)
    }

    pub fn fcmp(&mut self, predicate: FloatPredicate, left: Value, right: Value) -> Value {
        self.compare(Operation::FCmp(predicate), left, right)
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.insert(Operation::Select, self.body.ty(if_true), &[condition, if_true, if_false], &[])
    }

    pub fn freeze(&mut self, value: Value) -> Value {
        self.insert(Operation::Freeze, self.body.ty(value), &[value], &[])
    }

    pub fn phi(&mut self, ty: Type, incoming: &[(Value, Block)]) -> Value {
        let (values, blocks): (SmallVec<[Value; 4]>, SmallVec<[Block; 4]>) = incoming.iter().copied().unzip();
        self.insert(Operation::Phi, ty, &values, &blocks)
    }

    /// A stack slot. It goes to the start of the entry block, wherever the cursor is.
    pub fn entry_alloca(&mut self, allocated: Type, align: Align) -> Value {
        let operation = Operation::Alloca { allocated, align, is_inalloca: false, is_swifterror: false };
        let one = self.body.integer(Type::I32, 1);
        let slot = self.body.create(operation, Type::pointer(self.module.layout().alloca_address_space), &[one], &[]);
        self.body.prepend(self.body.entry(), slot);
        slot
    }

    pub fn load(&mut self, ty: Type, pointer: Value, access: Access) -> Value {
        self.insert(Operation::Load(access), ty, &[pointer], &[])
    }

    pub fn store(&mut self, value: Value, pointer: Value, access: Access) -> Value {
        self.insert(Operation::Store(access), Type::VOID, &[value, pointer], &[])
    }

    pub fn gep(&mut self, source: Type, pointer: Value, indices: &[Value]) -> Value {
        let operands = with_first(pointer, indices);
        let base = self.body.ty(pointer);
        let shape = operands.iter().map(|&operand| self.body.ty(operand)).find(|ty| ty.is_vector());
        let ty = shape.map_or(base, |shape| shape.with_element(base.element()));
        self.insert(Operation::GetElementPtr { source }, ty, &operands, &[])
    }

    /// `pointer` plus a number of bytes; itself for none.
    pub fn offset(&mut self, pointer: Value, bytes: i64) -> Value {
        if bytes == 0 {
            return pointer;
        }
        let bytes = self.body.signed(Type::I64, bytes);
        self.gep(Type::I8, pointer, &[bytes])
    }

    pub fn extract_element(&mut self, vector: Value, lane: u32) -> Value {
        let lane = self.body.integer(Type::I64, lane.into());
        self.insert(Operation::ExtractElement, self.module.types.scalar_of(self.body.ty(vector)), &[vector, lane], &[])
    }

    pub fn insert_element(&mut self, vector: Value, element: Value, lane: u32) -> Value {
        let lane = self.body.integer(Type::I64, lane.into());
        self.insert(Operation::InsertElement, self.body.ty(vector), &[vector, element, lane], &[])
    }

    pub fn shuffle(&mut self, first: Value, second: Value, lanes: &[Option<u32>]) -> Value {
        let ty = Type::vector(self.body.ty(first).element(), lanes.len() as u32);
        let mask = self.body.mask(lanes);
        self.insert(Operation::ShuffleVector, ty, &[first, second, mask], &[])
    }

    pub fn extract_value(&mut self, aggregate: Value, indices: &[u32]) -> Value {
        let ty = self.module.types.member_at(self.body.ty(aggregate), indices).expect("the indices name a member");
        let indices = self.body.add_indices(indices);
        self.insert(Operation::ExtractValue(indices), ty, &[aggregate], &[])
    }

    pub fn insert_value(&mut self, aggregate: Value, member: Value, indices: &[u32]) -> Value {
        let indices = self.body.add_indices(indices);
        self.insert(Operation::InsertValue(indices), self.body.ty(aggregate), &[aggregate, member], &[])
    }

    /// A call with the C convention, whose function type follows from the arguments.
    pub fn call(&mut self, callee: Value, result: Type, arguments: &[Value]) -> Value {
        let parameters: SmallVec<[Type; 8]> = arguments.iter().map(|&argument| self.body.ty(argument)).collect();
        self.call_with(CallSite::new(self.module.types.function(result, &parameters, false)), callee, arguments)
    }

    pub fn call_with(&mut self, site: CallSite, callee: Value, arguments: &[Value]) -> Value {
        let result = self.module.types.as_function(site.function_type).expect("a call has a function type").result;
        let site = self.body.add_call_site(self.module, callee, site);
        self.insert(Operation::Call(site), result, &with_first(callee, arguments), &[])
    }

    pub fn call_external(&mut self, name: &'static str, result: Type, arguments: &[Value]) -> Value {
        let callee = self.body.external(self.module, name);
        self.call(callee, result, arguments)
    }

    pub fn call_intrinsic(&mut self, intrinsic: Intrinsic, result: Type, arguments: &[Value]) -> Value {
        let callee = self.body.intrinsic(intrinsic);
        self.call(callee, result, arguments)
    }

    pub fn jump(&mut self, destination: Block) -> Value {
        self.insert(Operation::Jump, Type::VOID, &[], &[destination])
    }

    pub fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) -> Value {
        self.insert(Operation::Branch, Type::VOID, &[condition], &[if_true, if_false])
    }

    pub fn ret(&mut self, result: Option<Value>) -> Value {
        self.insert(Operation::Return, Type::VOID, result.as_slice(), &[])
    }

    pub fn unreachable(&mut self) -> Value {
        self.insert(Operation::Unreachable, Type::VOID, &[], &[])
    }
}

fn with_first(first: Value, rest: &[Value]) -> SmallVec<[Value; 8]> {
    std::iter::once(first).chain(rest.iter().copied()).collect()
}
