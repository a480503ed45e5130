//! `pre-isel-intrinsic-lowering`: expands `llvm.load.relative`, and the memory intrinsics that cannot be calls.
//!
//! The `.inline` forms must not call the C library, and the library knows only address space 0. These become a loop
//! over words and a loop over the remaining bytes. Short `.inline` forms are left for the selector to unroll.
//! The atomic forms become a loop over their elements.

use llc_ir::{Access, Align, BinaryOp, Body, Builder, CastOp, Changed, Contents, Error, Features, IntPredicate};
use llc_ir::{Intrinsic, Module, Ordering, Result, Statistic, Type, Value};

use crate::Context;
use crate::expand::{called_intrinsic, do_while, expand_each, if_then};

static EXPANDED: Statistic = Statistic { pass: "pre-isel-intrinsic-lowering", description: "Intrinsics expanded" };

const MAX_UNROLLED_BYTES: u64 = 256;
const WORD: Type = Type::I64;

const CANDIDATES: Contents = Contents::NONE.with_features(Features::ADDRESS_SPACE).with_intrinsics(&[
    Intrinsic::LoadRelative,
    Intrinsic::MemcpyInline,
    Intrinsic::MemsetInline,
    Intrinsic::MemsetPattern,
    Intrinsic::MemcpyElementUnorderedAtomic,
    Intrinsic::MemmoveElementUnorderedAtomic,
    Intrinsic::MemsetElementUnorderedAtomic,
]);

pub fn run(context: &mut Context) -> Result<Changed> {
    if !context.body.contents().intersects(&CANDIDATES) {
        return Ok(Changed::Nothing);
    }
    expand_each(context, &EXPANDED, needs_expansion, |builder, call, intrinsic| {
        let (destination, source, length, last) = match *builder.body.arguments_of(call) {
            [table, offset] => return Ok(Some(load_relative(builder, table, offset))),
            [destination, source, length, last] => (destination, source, length, last),
            _ => return Err(Error::new(format!("llvm.{intrinsic} has the wrong number of arguments"))),
        };
        let length = builder.resize(CastOp::ZExt, length, WORD);
        let mut transfer = Transfer { destination, source, length, access: Access::plain(Align::ONE), element: None };
        if is_atomic(intrinsic) {
            let bytes = builder.body.as_integer(last).and_then(Align::from_bytes).filter(|it| it.bytes() <= 16);
            let bytes =
                bytes.ok_or_else(|| Error::unsupported(format_args!("llvm.{intrinsic} with this element size")))?;
            transfer.access = Access { ordering: Ordering::Unordered, ..Access::plain(bytes) };
            transfer.element = Some(Type::integer(8 * bytes.bytes() as u32));
        } else {
            transfer.access.is_volatile = !builder.body.is_zero(last);
        }
        match intrinsic {
            Intrinsic::Memset | Intrinsic::MemsetInline | Intrinsic::MemsetElementUnorderedAtomic => {
                transfer.fill(builder)
            }
            Intrinsic::MemsetPattern => transfer.fill_with_pattern(builder),
            Intrinsic::Memmove | Intrinsic::MemmoveElementUnorderedAtomic => transfer.copy_overlapping(builder)?,
            _ => transfer.copy(builder),
        }
        Ok(None)
    })
}

fn needs_expansion(module: &Module, body: &Body, value: Value) -> Option<Intrinsic> {
    let intrinsic = called_intrinsic(module, body, value)?;
    let arguments = body.arguments_of(value);
    let is_foreign = || arguments.iter().any(|&argument| body.ty(argument).address_space().unwrap_or(0) != 0);
    let is_short = || {
        arguments.get(2).and_then(|&length| body.as_integer(length)).is_some_and(|bytes| bytes <= MAX_UNROLLED_BYTES)
    };
    let is_needed = match intrinsic {
        Intrinsic::LoadRelative | Intrinsic::MemsetPattern => true,
        Intrinsic::MemcpyInline | Intrinsic::MemsetInline => is_foreign() || !is_short(),
        Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset => is_foreign(),
        _ => is_atomic(intrinsic),
    };
    is_needed.then_some(intrinsic)
}

fn is_atomic(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    matches!(intrinsic, MemcpyElementUnorderedAtomic | MemmoveElementUnorderedAtomic | MemsetElementUnorderedAtomic)
}

fn load_relative(builder: &mut Builder, table: Value, offset: Value) -> Value {
    let entry = builder.gep(Type::I8, table, &[offset]);
    let distance = builder.load(Type::I32, entry, Access::plain(Align::at_least(4)));
    builder.gep(Type::I8, table, &[distance])
}

#[derive(Clone, Copy)]
struct Transfer {
    destination: Value,
    /// A pointer, or the value to fill with.
    source: Value,
    length: Value,
    access: Access,
    /// The unit of an atomic transfer.
    element: Option<Type>,
}

impl Transfer {
    fn copy(self, builder: &mut Builder) {
        self.by_words_then_bytes(builder, |builder, ty, offset| self.copy_one(builder, ty, offset));
    }

    fn copy_overlapping(self, builder: &mut Builder) -> Result<()> {
        if builder.body.ty(self.destination) != builder.body.ty(self.source) {
            return Err(Error::unsupported("llvm.memmove between two address spaces"));
        }
        let goes_down = builder.icmp(IntPredicate::Ule, self.destination, self.source);
        self.by_words_then_bytes(builder, |builder, ty, offset| {
            let last = builder.binary_immediate(BinaryOp::Sub, self.length, ty.bytes().into());
            let mirrored = builder.binary(BinaryOp::Sub, last, offset);
            let offset = builder.select(goes_down, offset, mirrored);
            self.copy_one(builder, ty, offset);
        });
        Ok(())
    }

    fn copy_one(self, builder: &mut Builder, ty: Type, offset: Value) {
        let source = builder.gep(Type::I8, self.source, &[offset]);
        let value = builder.load(ty, source, self.access);
        let destination = builder.gep(Type::I8, self.destination, &[offset]);
        builder.store(value, destination, self.access);
    }

    fn fill(self, builder: &mut Builder) {
        let unit = self.element.unwrap_or(WORD);
        let mut filled = builder.resize(CastOp::ZExt, self.source, unit);
        for doubling in 0..unit.bytes().ilog2() {
            let upper = builder.binary_immediate(BinaryOp::Shl, filled, 8 << doubling);
            filled = builder.binary(BinaryOp::Or, filled, upper);
        }
        self.by_words_then_bytes(builder, |builder, ty, offset| {
            let destination = builder.gep(Type::I8, self.destination, &[offset]);
            builder.store(if ty == unit { filled } else { self.source }, destination, self.access);
        });
    }

    /// Here the length counts patterns.
    fn fill_with_pattern(self, builder: &mut Builder) {
        let zero = builder.body.zero(WORD);
        count_up(builder, zero, self.length, 1, |builder, index| {
            let destination = builder.gep(builder.body.ty(self.source), self.destination, &[index]);
            builder.store(self.source, destination, self.access);
        });
    }

    fn by_words_then_bytes(self, builder: &mut Builder, step: impl Fn(&mut Builder, Type, Value)) {
        let zero = builder.body.zero(WORD);
        if let Some(element) = self.element {
            return count_up(builder, zero, self.length, element.bytes().into(), |builder, at| {
                step(builder, element, at)
            });
        }
        let word_bytes = i64::from(WORD.bytes());
        let words_end = builder.binary_immediate(BinaryOp::And, self.length, -word_bytes);
        count_up(builder, zero, words_end, word_bytes, |builder, offset| step(builder, WORD, offset));
        count_up(builder, words_end, self.length, 1, |builder, offset| step(builder, Type::I8, offset));
    }
}

/// Runs `step` for each index from `start` up to `end`, which it must meet exactly.
fn count_up(builder: &mut Builder, start: Value, end: Value, stride: i64, step: impl FnOnce(&mut Builder, Value)) {
    let has_work = builder.icmp(IntPredicate::Ne, start, end);
    if_then(builder, has_work, [], |builder| {
        do_while(builder, [start], |builder, [index]| {
            step(builder, index);
            let next = builder.binary_immediate(BinaryOp::Add, index, stride);
            ([next], builder.icmp(IntPredicate::Ne, next, end))
        });
        []
    });
}
