//! `expand-memcmp`: turns `memcmp` and `bcmp` of a few bytes into loads.
//!
//! A size that is no power of two is covered by loads that overlap: bytes that were equal the first time change neither
//! equality nor order the second time. The code has no branches.

use std::cell::OnceCell;

use llc_ir::{Access, Align, BinaryOp, Body, Builder, CastOp, Changed, Constant, IntPredicate, Intrinsic, Module};
use llc_ir::{Operation, Result, Statistic, Type, Users, Value};
use smallvec::SmallVec;

use crate::Context;
use crate::expand::expand_each;
use crate::library::Library;

static EXPANDED: Statistic = Statistic { pass: "expand-memcmp", description: "Calls expanded" };

const WORD_BYTES: u64 = 8;
/// The most words that are compared for equality, and for order. Half as many when optimizing for size.
const MOST_EQUAL_WORDS: u64 = 4;
const MOST_ORDERED_WORDS: u64 = 2;

#[derive(Clone, Copy)]
struct Comparison {
    pointers: [Value; 2],
    bytes: u64,
    needs_order: bool,
}

pub fn run(context: &mut Context) -> Result<Changed> {
    let Some(library) = Library::of(context.module, context.body, &["memcmp", "bcmp"]) else {
        return Ok(Changed::Nothing);
    };
    let users = OnceCell::new();
    let select = |module: &Module, body: &Body, call: Value| {
        let name = library.called_by(module, body, call).filter(|_| body.ty(call) == Type::I32)?;
        let &[left, right, size] = body.arguments_of(call) else { return None };
        let bytes = body.as_integer(size).filter(|_| body.ty(left) == Type::PTR && body.ty(right) == Type::PTR)?;
        let mut readers = users.get_or_init(|| Users::of(body)).get(call).iter();
        let needs_order = name == "memcmp" && !readers.all(|&user| tests_for_zero(body, user));
        let words = if needs_order { MOST_ORDERED_WORDS } else { MOST_EQUAL_WORDS };
        let most_bytes = words * WORD_BYTES / if crate::optimizes_for_size(module, body) { 2 } else { 1 };
        (1..=most_bytes).contains(&bytes).then_some(Comparison { pointers: [left, right], bytes, needs_order })
    };
    expand_each(context, &EXPANDED, select, |builder, _, comparison| {
        Ok(Some(if comparison.needs_order { comparison.order(builder) } else { comparison.difference(builder) }))
    })
}

fn tests_for_zero(body: &Body, user: Value) -> bool {
    matches!(body.operation(user), Operation::ICmp(predicate) if predicate.is_equality())
        && body.is_zero(body.operand(user, 1))
}

impl Comparison {
    /// Loads both sides, in pieces of one size.
    fn pieces(self, builder: &mut Builder) -> SmallVec<[[Value; 2]; 4]> {
        let size = WORD_BYTES.min(1 << self.bytes.ilog2());
        let offsets = (0..self.bytes).step_by(size as usize).map(|offset| offset.min(self.bytes - size));
        let ty = Type::integer(8 * size as u32);
        offsets
            .map(|offset| self.pointers.map(|pointer| load(builder, ty, pointer, offset, self.needs_order)))
            .collect()
    }

    /// One if any byte differs, and else zero.
    fn difference(self, builder: &mut Builder) -> Value {
        let pieces = self.pieces(builder);
        let [left, right] = if let [only] = *pieces {
            only
        } else {
            let zero = builder.body.zero(builder.body.ty(pieces[0][0]));
            let bits = pieces.iter().fold(zero, |bits, &[left, right]| {
                let differing = builder.binary(BinaryOp::Xor, left, right);
                builder.binary(BinaryOp::Or, differing, bits)
            });
            [bits, zero]
        };
        let differs = builder.icmp(IntPredicate::Ne, left, right);
        builder.cast(CastOp::ZExt, differs, Type::I32)
    }

    fn order(self, builder: &mut Builder) -> Value {
        let [left, right] = match *self.pieces(builder) {
            [first, second] => {
                let differs = builder.icmp(IntPredicate::Ne, first[0], first[1]);
                [0, 1].map(|side| builder.select(differs, first[side], second[side]))
            }
            ref pieces => pieces[0],
        };
        if builder.body.ty(left).bits() < 32 {
            let [left, right] = [left, right].map(|side| builder.cast(CastOp::ZExt, side, Type::I32));
            return builder.binary(BinaryOp::Sub, left, right);
        }
        builder.call_intrinsic(Intrinsic::UCmp, Type::I32, &[left, right])
    }
}

/// With `is_ordered`, the first byte is the most significant.
fn load(builder: &mut Builder, ty: Type, pointer: Value, offset: u64, is_ordered: bool) -> Value {
    let is_reversed = is_ordered && !builder.module.layout().is_big_endian;
    let known = constant_bytes(builder.module, builder.body, pointer);
    if let Some(bytes) = known.and_then(|bytes| bytes.get(offset as usize..)?.get(..ty.bytes() as usize)) {
        let append = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        let starts_high = is_ordered || builder.module.layout().is_big_endian;
        let number = if starts_high { bytes.iter().fold(0, append) } else { bytes.iter().rev().fold(0, append) };
        return builder.body.integer(ty, number);
    }
    let address = builder.offset(pointer, offset as i64);
    let loaded = builder.load(ty, address, Access::plain(Align::ONE));
    if is_reversed && ty != Type::I8 { builder.call_intrinsic(Intrinsic::Bswap, ty, &[loaded]) } else { loaded }
}

/// The bytes of a string literal, or of a like array.
fn constant_bytes<'m>(module: &'m Module, body: &Body, pointer: Value) -> Option<&'m [u8]> {
    let global = &module.globals[body.as_global(pointer)?];
    let variable =
        global.as_variable().filter(|variable| variable.is_constant && !variable.is_externally_initialized)?;
    let is_final = global.linkage.is_local() && module.types.as_array(global.value_type)?.0 == Type::I8;
    match &module.constants[variable.initializer?] {
        Constant::Data(bytes) if is_final => Some(bytes),
        _ => None,
    }
}
