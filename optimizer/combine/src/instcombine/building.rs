//! Takes instructions apart, and makes new ones. Those on constants are folded at once; all others are visited later.

use cranelift_entity::EntityRef;
use llc_ir::{AttachmentKind, BinaryOp, Builder, CastOp, Flags, IntPredicate, Intrinsic, Operation, Type, Value};
use llc_opt_analysis::rules::{Kind, Step, Subject};
use llc_opt_core::{Int, attributes};
use smallvec::SmallVec;

use super::{Combiner, RULES};

pub(super) type Operands = SmallVec<[Value; 4]>;

impl Combiner<'_> {
    #[inline]
    pub(super) fn operands<const COUNT: usize>(&self, instruction: Value) -> [Value; COUNT] {
        let operands = self.function.operands(instruction);
        std::array::from_fn(|index| operands[index])
    }

    pub(super) fn operand_list(&self, instruction: Value) -> Operands {
        Operands::from_slice(self.function.operands(instruction))
    }

    #[inline]
    pub(super) fn as_binary(&self, value: Value, op: BinaryOp) -> Option<[Value; 2]> {
        (self.function.operation(value) == Operation::Binary(op)).then(|| self.operands(value))
    }

    /// For `value op number`.
    #[inline]
    pub(super) fn as_binary_with_number(&self, value: Value, op: BinaryOp) -> Option<(Value, Int)> {
        let [left, right] = self.as_binary(value, op)?;
        Some((left, self.function.as_int(right)?))
    }

    #[inline]
    pub(super) fn as_cast(&self, value: Value, op: CastOp) -> Option<Value> {
        (self.function.operation(value) == Operation::Cast(op)).then(|| self.function.operand(value, 0))
    }

    #[inline]
    pub(super) fn as_not(&self, value: Value) -> Option<Value> {
        self.as_binary_with_number(value, BinaryOp::Xor).filter(|(_, mask)| mask.is_all_ones()).map(|(inner, _)| inner)
    }

    /// `value`, if nothing but one operand uses it.
    #[inline]
    pub(super) fn sole(&self, value: Value) -> Option<Value> {
        self.function.has_one_use(value).then_some(value)
    }

    /// Lets `add` insert instructions, and has them visited.
    pub(super) fn build<T>(&mut self, add: impl FnOnce(&mut Builder) -> T) -> T {
        let start = self.function.value_count();
        let result = add(&mut self.function.before(self.module, self.place));
        self.made.extend((start..self.function.value_count()).map(Value::new));
        result
    }

    /// Has `work` put its instructions before `place`.
    pub(super) fn at<T>(&mut self, place: Value, work: impl FnOnce(&mut Self) -> T) -> T {
        let old = std::mem::replace(&mut self.place, place);
        let result = work(self);
        self.place = old;
        result
    }

    /// A new instruction, even if it could be simplified.
    pub(super) fn insert(&mut self, operation: Operation, flags: Flags, ty: Type, operands: &[Value]) -> Value {
        self.build(|builder| {
            let new = builder.insert(operation, ty, operands, &[]);
            builder.body.set_flags(new, flags);
            new
        })
    }

    pub(super) fn make(&mut self, operation: Operation, flags: Flags, ty: Type, operands: &[Value]) -> Value {
        let are_constants = operands.iter().all(|&operand| self.function.is_constant(operand));
        let folded = are_constants.then(|| self.simplifier().operation(operation, flags, ty, operands)).flatten();
        folded.unwrap_or_else(|| self.insert(operation, flags, ty, operands))
    }

    /// `instruction` again, for other operands.
    pub(super) fn make_like(&mut self, instruction: Value, flags: Flags, ty: Type, operands: &[Value]) -> Value {
        match self.view().called_intrinsic(instruction) {
            Some(intrinsic) => self.make_intrinsic(intrinsic, flags, ty, &operands[1..]),
            None => self.make(self.function.operation(instruction), flags, ty, operands),
        }
    }

    pub(super) fn make_binary(&mut self, op: BinaryOp, flags: Flags, left: Value, right: Value) -> Value {
        self.make(Operation::Binary(op), flags, self.function.ty(left), &[left, right])
    }

    pub(super) fn make_with_number(&mut self, op: BinaryOp, flags: Flags, left: Value, number: Int) -> Value {
        let right = self.function.int(self.function.ty(left), number);
        self.make_binary(op, flags, left, right)
    }

    pub(super) fn make_cast(&mut self, op: CastOp, value: Value, ty: Type) -> Value {
        if self.function.ty(value) == ty { value } else { self.make(Operation::Cast(op), Flags::empty(), ty, &[value]) }
    }

    /// Truncates, or widens by `extension`.
    pub(super) fn make_resize(&mut self, extension: CastOp, value: Value, ty: Type) -> Value {
        let narrows = ty.element_bits() < self.function.ty(value).element_bits();
        self.make_cast(if narrows { CastOp::Trunc } else { extension }, value, ty)
    }

    pub(super) fn make_compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        self.make(
            Operation::ICmp(predicate),
            Flags::empty(),
            self.function.ty(left).with_element(Type::I1),
            &[left, right],
        )
    }

    pub(super) fn make_compare_with(&mut self, predicate: IntPredicate, left: Value, number: Int) -> Value {
        let right = self.function.int(self.function.ty(left), number);
        self.make_compare(predicate, left, right)
    }

    /// A `select` on the condition of `like`, with its weights.
    pub(super) fn make_select_like(&mut self, like: Value, if_true: Value, if_false: Value) -> Value {
        let operands = [self.function.operand(like, 0), if_true, if_false];
        let new = self.insert(Operation::Select, Flags::empty(), self.function.ty(if_true), &operands);
        self.copy_attachments(like, new, &[AttachmentKind::PROF, AttachmentKind::UNPREDICTABLE]);
        new
    }

    pub(super) fn make_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        flags: Flags,
        ty: Type,
        arguments: &[Value],
    ) -> Value {
        let new = self.build(|builder| builder.call_intrinsic(intrinsic, ty, arguments));
        self.function.set_flags(new, flags);
        new
    }

    pub(super) fn copy_attachments(&mut self, from: Value, to: Value, kinds: &[AttachmentKind]) {
        for &kind in kinds {
            if let Some(node) = self.function.attachment(from, kind) {
                self.function.attach(to, kind, node);
            }
        }
    }

    /// Puts a constant last, in an instruction whose operands from `first` on may be exchanged.
    #[inline]
    pub(super) fn order_operands(&mut self, instruction: Value, first: usize) -> bool {
        let operands = self.function.operands(instruction);
        let swaps = self.function.is_constant(operands[first]) && !self.function.is_constant(operands[first + 1]);
        if swaps {
            self.function.swap_operands(instruction, first, first + 1);
            if matches!(self.function.operation(instruction), Operation::Call(_)) {
                self.forget_argument_promises(instruction);
            }
        }
        swaps
    }

    /// For a call of an arithmetic intrinsic that gets other arguments.
    pub(super) fn forget_argument_promises(&mut self, call: Value) {
        let old = self.function.call_site(call).attributes;
        let new = attributes::edited(self.module, old, |list| list.parameters.clear());
        self.function.call_site_mut(call).attributes = new;
    }

    /// Adds flags to the instruction in hand. Its value stays as it is, so what is known of it still holds.
    pub(super) fn with_flags(&mut self, instruction: Value, flags: Flags) -> Option<Value> {
        (!self.function.flags(instruction).contains(flags)).then(|| {
            self.function.add_flags(instruction, flags);
            instruction
        })
    }

    pub(super) fn apply_rules(&mut self, instruction: Value) -> Option<Value> {
        let plan = RULES.find(self.facts(), &Subject::of_value(self.view(), instruction)?)?;
        let (shape, mut stack) = (self.function.ty(instruction), SmallVec::<[Value; 8]>::new());
        for step in plan.steps {
            let value = match step {
                Step::Existing(value) => value,
                Step::Number(number) => self.function.int(shape.with_element(Type::integer(number.bits())), number),
                Step::Make { kind, flags, element, count } => {
                    let operands = stack.drain(stack.len() - count as usize..).collect();
                    self.make_kind(kind, flags, shape.with_element(element), operands)
                }
            };
            stack.push(value);
        }
        stack.pop()
    }

    fn make_kind(&mut self, kind: Kind, flags: Flags, ty: Type, mut operands: Operands) -> Value {
        let operation = match kind {
            Kind::Binary(op) => Operation::Binary(op),
            Kind::Cast(op) => Operation::Cast(op),
            Kind::Compare(predicate) => Operation::ICmp(predicate),
            Kind::Select
                if self.function.operation(self.place) == Operation::Select
                    && self.function.operand(self.place, 0) == operands[0] =>
            {
                return self.make_select_like(self.place, operands[1], operands[2]);
            }
            Kind::Select => Operation::Select,
            Kind::Intrinsic(intrinsic) => {
                operands
                    .extend(kind.has_poison_argument().then(|| self.function.boolean(flags.contains(Flags::EXACT))));
                return self.make_intrinsic(intrinsic, Flags::empty(), ty, &operands);
            }
        };
        self.make(operation, flags, ty, &operands)
    }
}
