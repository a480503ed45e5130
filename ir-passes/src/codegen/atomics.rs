//! `atomic-expand`: rewrites atomic operations into those that the target selects.
//!
//! Each falls back a step at a time: to an integer of the same width, to a loop around `cmpxchg`, and to libatomic.
//! Whether the library is called depends on size and alignment alone, because its locks exclude no inline access.

use llc_ir::{Access, AtomicOp, AtomicUpdate, BinaryOp, Body, Builder, CastOp, Changed, Error, Features, IntPredicate};
use llc_ir::{
    AttachmentKind, Intrinsic, Module, Operation, Ordering, Result, Statistic, TargetInfo, Type, UseCounts, Value,
};

use super::atomic_library::Library;
use crate::Context;
use crate::expand::{do_while, expand_each};

static EXPANDED: Statistic = Statistic { pass: "atomic-expand", description: "Atomic operations expanded" };

/// The memory that one operation works on.
#[derive(Clone, Copy)]
struct Place<'a> {
    target: &'a dyn TargetInfo,
    pointer: Value,
    access: Access,
    /// The type of what is there, and the integer of the same width.
    ty: Type,
    bits: Type,
    needs_library: bool,
}

pub fn run(context: &mut Context) -> Result<Changed> {
    if !context.body.contents().has_feature(Features::ATOMIC) {
        return Ok(Changed::Nothing);
    }
    let (target, uses) = (context.target, UseCounts::of(context.body));
    expand_each(
        context,
        &EXPANDED,
        |module, body, value| {
            Place::of(module, body, target, value).filter(|place| !place.is_selected(body, value, uses.get(value) > 0))
        },
        |builder, instruction, place| {
            if place.needs_library && builder.body.ty(place.pointer) != Type::PTR {
                return Err(Error::unsupported(
                    "an atomic operation that needs libatomic, in an address space other than 0",
                ));
            }
            let first_new = builder.body.value_count();
            let result = place.expand(builder, instruction);
            pass_on_sections(builder.body, instruction, first_new);
            Ok(result)
        },
    )
}

/// Sanitizers know the accesses of an atomic operation by its `!pcsections`, so those that replace it get them too.
fn pass_on_sections(body: &mut Body, original: Value, first_new: usize) {
    let Some(sections) = body.attachment(original, AttachmentKind::PC_SECTIONS) else { return };
    for value in (first_new..body.value_count()).map(|index| Value::from_u32(index as u32)) {
        if body.operation(value).access().is_some() || matches!(body.operation(value), Operation::Call(_)) {
            body.attach(value, AttachmentKind::PC_SECTIONS, sections);
        }
    }
}

impl<'a> Place<'a> {
    fn of(module: &Module, body: &Body, target: &'a dyn TargetInfo, instruction: Value) -> Option<Place<'a>> {
        let access = body.operation(instruction).access().filter(|access| access.is_atomic())?;
        let (pointer, value) = match (body.operation(instruction), body.operands(instruction)) {
            (Operation::Store(_), &[value, pointer]) => (pointer, value),
            (_, &[pointer, value, ..]) => (pointer, value),
            (_, operands) => (operands[0], instruction),
        };
        let ty = body.ty(value);
        let bytes = module.store_size(ty);
        let needs_library = bytes > target.max_atomic_bytes() || access.align.bytes() < bytes;
        let bits = Type::integer(module.layout().bits_of(ty) as u32);
        Some(Place { target, pointer, access, ty, bits, needs_library })
    }

    fn is_selected(self, body: &Body, instruction: Value, is_result_used: bool) -> bool {
        !self.needs_library
            && match body.operation(instruction) {
                Operation::CmpXchg { .. } => true,
                Operation::AtomicRmw(op, _) => {
                    (self.ty.is_integer() || self.ty.is_pointer()) && self.selects_update(op, self.ty, is_result_used)
                }
                _ => self.target.selects_atomic_access(self.ty),
            }
    }

    fn selects_update(self, op: AtomicOp, ty: Type, is_result_used: bool) -> bool {
        self.target.atomic_update(op, ty, is_result_used) == AtomicUpdate::Selected
    }

    fn library(self) -> Option<Library> {
        self.needs_library.then_some(Library { pointer: self.pointer, access: self.access, ty: self.bits })
    }

    fn expand(self, builder: &mut Builder, instruction: Value) -> Option<Value> {
        let old = match builder.body.operation(instruction) {
            Operation::Store(_) => {
                let value = self.to_bits(builder, builder.body.operand(instruction, 0));
                self.store(builder, value);
                return None;
            }
            Operation::CmpXchg { failure, .. } => {
                let operands = [1, 2].map(|index| self.to_bits(builder, builder.body.operand(instruction, index)));
                let (old, succeeded) = self.compare_exchange(builder, operands, failure);
                let old = self.to_value(builder, old);
                let pair = builder.body.poison(builder.body.ty(instruction));
                let pair = builder.insert_value(pair, old, &[0]);
                return Some(builder.insert_value(pair, succeeded, &[1]));
            }
            Operation::AtomicRmw(op, _) => self.update(builder, op, builder.body.operand(instruction, 1)),
            _ => self.load(builder),
        };
        Some(self.to_value(builder, old))
    }

    fn load(self, builder: &mut Builder) -> Value {
        match self.library() {
            Some(library) => library.load(builder),
            None if self.target.selects_atomic_access(self.bits) => builder.load(self.bits, self.pointer, self.access),
            None => {
                let zero = builder.body.zero(self.bits);
                self.compare_exchange(builder, [zero, zero], read_part(self.access.ordering)).0
            }
        }
    }

    fn store(self, builder: &mut Builder, bits: Value) {
        match self.library() {
            Some(library) => library.store(builder, bits),
            None if self.target.selects_atomic_access(self.bits) => _ = builder.store(bits, self.pointer, self.access),
            None => _ = self.retry(builder, |_, _| bits),
        }
    }

    /// Returns the old bits.
    fn update(self, builder: &mut Builder, op: AtomicOp, operand: Value) -> Value {
        if !op.is_float() {
            let bits = self.to_bits(builder, operand);
            match self.library() {
                Some(library) => {
                    if let Some(old) = library.update(builder, op, bits) {
                        return old;
                    }
                }
                None if self.selects_update(op, self.bits, true) => {
                    return builder.insert(
                        Operation::AtomicRmw(op, self.access),
                        self.bits,
                        &[self.pointer, bits],
                        &[],
                    );
                }
                None => {}
            }
            return self.retry(builder, |builder, old| updated(builder, op, old, bits));
        }
        self.retry(builder, |builder, old| {
            let old = self.to_value(builder, old);
            let new = updated(builder, op, old, operand);
            self.to_bits(builder, new)
        })
    }

    /// Stores what `change` makes of the old bits, trying until nothing comes in between. Returns the old bits.
    fn retry(self, builder: &mut Builder, change: impl FnOnce(&mut Builder, Value) -> Value) -> Value {
        // The first read is only a guess, so it may be torn.
        let guess = builder.load(self.bits, self.pointer, Access::plain(self.access.align));
        let [old] = do_while(builder, [guess], |builder, [expected]| {
            let new = change(builder, expected);
            let (seen, succeeded) = self.compare_exchange(builder, [expected, new], read_part(self.access.ordering));
            ([seen], builder.not(succeeded))
        });
        old
    }

    /// Returns the old bits, and whether they were those expected.
    fn compare_exchange(self, builder: &mut Builder, [expected, new]: [Value; 2], failure: Ordering) -> (Value, Value) {
        if let Some(library) = self.library() {
            return library.compare_exchange(builder, expected, new, failure);
        }
        let access = Access { ordering: self.access.ordering.max(Ordering::Monotonic), ..self.access };
        let ty = builder.module.types.structure(&[self.bits, Type::I1]);
        let operation = Operation::CmpXchg { access, failure, is_weak: false };
        let pair = builder.insert(operation, ty, &[self.pointer, expected, new], &[]);
        (builder.extract_value(pair, &[0]), builder.extract_value(pair, &[1]))
    }

    /// Pointers pass through integers of their own shape. Any other type is its own.
    fn castable_type(self) -> Type {
        let lane = Type::integer(self.bits.bits() / self.ty.lanes());
        if self.ty.element().is_pointer() { self.ty.with_element(lane) } else { self.ty }
    }

    fn to_bits(self, builder: &mut Builder, value: Value) -> Value {
        let value = builder.cast(CastOp::PtrToInt, value, self.castable_type());
        builder.cast(CastOp::BitCast, value, self.bits)
    }

    fn to_value(self, builder: &mut Builder, bits: Value) -> Value {
        let value = builder.cast(CastOp::BitCast, bits, self.castable_type());
        builder.cast(CastOp::IntToPtr, value, self.ty)
    }
}

/// What is left of an ordering when a `cmpxchg` fails and only reads.
fn read_part(ordering: Ordering) -> Ordering {
    match ordering {
        Ordering::SeqCst => Ordering::SeqCst,
        _ if ordering.acquires() => Ordering::Acquire,
        _ => Ordering::Monotonic,
    }
}

/// What `atomicrmw` stores.
fn updated(builder: &mut Builder, op: AtomicOp, old: Value, operand: Value) -> Value {
    let ty = builder.body.ty(old);
    let mut call = |intrinsic| builder.call_intrinsic(intrinsic, ty, &[old, operand]);
    match op {
        AtomicOp::Xchg => operand,
        AtomicOp::Max => call(Intrinsic::SMax),
        AtomicOp::Min => call(Intrinsic::SMin),
        AtomicOp::UMax => call(Intrinsic::UMax),
        AtomicOp::UMin => call(Intrinsic::UMin),
        AtomicOp::USubSat => call(Intrinsic::USubSat),
        AtomicOp::FMax => call(Intrinsic::MaxNum),
        AtomicOp::FMin => call(Intrinsic::MinNum),
        AtomicOp::FMaximum => call(Intrinsic::Maximum),
        AtomicOp::FMinimum => call(Intrinsic::Minimum),
        AtomicOp::Add => builder.binary(BinaryOp::Add, old, operand),
        AtomicOp::Sub => builder.binary(BinaryOp::Sub, old, operand),
        AtomicOp::And => builder.binary(BinaryOp::And, old, operand),
        AtomicOp::Or => builder.binary(BinaryOp::Or, old, operand),
        AtomicOp::Xor => builder.binary(BinaryOp::Xor, old, operand),
        AtomicOp::FAdd => builder.binary(BinaryOp::FAdd, old, operand),
        AtomicOp::FSub => builder.binary(BinaryOp::FSub, old, operand),
        AtomicOp::Nand => {
            let both = builder.binary(BinaryOp::And, old, operand);
            builder.not(both)
        }
        AtomicOp::UIncWrap => {
            let wraps = builder.icmp(IntPredicate::Uge, old, operand);
            let (zero, next) = (builder.body.zero(ty), builder.binary_immediate(BinaryOp::Add, old, 1));
            builder.select(wraps, zero, next)
        }
        AtomicOp::UDecWrap => {
            // Zero wraps to the largest number, so one comparison finds it and all that is above the bound.
            let previous = builder.binary_immediate(BinaryOp::Sub, old, 1);
            builder.call_intrinsic(Intrinsic::UMin, ty, &[previous, operand])
        }
        AtomicOp::USubCond => {
            let fits = builder.icmp(IntPredicate::Uge, old, operand);
            let difference = builder.binary(BinaryOp::Sub, old, operand);
            builder.select(fits, difference, old)
        }
    }
}
