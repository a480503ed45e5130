//! `consthoist`: makes a costly integer once, and the integers near it by adding to that one.
//!
//! The selector makes a constant anew at each use. A `bitcast` to its own type hides one from it, and so keeps it in a
//! register. Only operands that take a register anyway are touched: a divisor, for one, is worth more as a constant.

use llc_ir::{AddressMode, BinaryOp, Body, Builder, CastOp, Changed, Constant, LocationId, Module, Operation};
use llc_ir::{Result, Statistic, Type, Value};

use crate::Context;
use crate::placement::{before_all, loop_depth, reachable_instructions};

static HOISTED: Statistic = Statistic { pass: "consthoist", description: "Constants hoisted" };
static REBASED: Statistic = Statistic { pass: "consthoist", description: "Uses that share them" };
static SKIPPED: Statistic = Statistic { pass: "consthoist", description: "Constants left alone for their number" };

/// No more are hoisted in one function.
const MOST_HOISTED: usize = 256;

#[derive(Clone, Copy)]
struct Use {
    ty: Type,
    number: i64,
    user: Value,
    operand: usize,
    /// Its place among all uses, in layout order.
    place: usize,
}

pub fn run(context: &mut Context) -> Result<Changed> {
    let mut uses = costly_uses(context);
    uses.sort_by_key(|it| (it.ty.bits(), it.number));
    let (mut rest, mut hoisted) = (&mut uses[..], 0);
    while let Some(&base) = rest.first() {
        // An offset that an access can add is one that an addition can.
        let reaches =
            |offset| context.target.has_address_mode(AddressMode { has_base: true, scale: 0, offset }, Type::I8);
        let is_near = |it: &&Use| it.ty == base.ty && it.number.checked_sub(base.number).is_some_and(reaches);
        let group;
        (group, rest) = rest.split_at_mut(rest.iter().take_while(is_near).count().max(1));
        if group.len() > 1 && hoisted < context.limits.cap(MOST_HOISTED) {
            group.sort_unstable_by_key(|it| it.place);
            share(context, base, group);
            hoisted += 1;
        } else {
            context.statistics.add(&SKIPPED, usize::from(group.len() > 1));
        }
    }
    context.statistics.add(&HOISTED, hoisted);
    Ok(Changed::instructions_if(hoisted > 0))
}

fn costly_uses(context: &Context) -> Vec<Use> {
    let (body, mut uses) = (&*context.body, Vec::new());
    for user in reachable_instructions(body, context.analyses) {
        for (operand, &value) in body.operands(user).iter().enumerate() {
            if let Some((ty, number)) = number_of(body, value)
                && context.target.is_costly_integer(number, ty)
                && takes_register(context.module, body, user, operand)
            {
                uses.push(Use { ty, number, user, operand, place: uses.len() });
            }
        }
    }
    uses
}

/// An integer of the size of a register, or a fixed address.
fn number_of(body: &Body, value: Value) -> Option<(Type, i64)> {
    let id = match body.as_constant(value)? {
        Constant::Expression(cast)
            if cast.operation == Operation::Cast(CastOp::IntToPtr) && body.ty(value) == Type::PTR =>
        {
            Some(cast.operands[0]).filter(|&id| body.constants.ty(id) == Type::I64)?
        }
        _ => body.constant_id(value)?,
    };
    let ty = Some(body.constants.ty(id)).filter(|&ty| matches!(ty, Type::I32 | Type::I64))?;
    Some((ty, body.constants.as_signed(id)?))
}

fn takes_register(module: &Module, body: &Body, user: Value, operand: usize) -> bool {
    use BinaryOp::{Add, And, Mul, Or, Sub, Xor};
    // A few shifts do a product with so few bits, and one instruction sets or clears a bit.
    let has_few_bits =
        || body.as_signed(body.operand(user, operand)).is_some_and(|it| it.count_ones().min(it.count_zeros()) <= 2);
    match body.operation(user) {
        Operation::Binary(Mul | And | Or | Xor) => !has_few_bits(),
        Operation::Binary(Add | Sub) | Operation::ICmp(_) | Operation::Select | Operation::Return => true,
        Operation::Load(_) | Operation::Store(_) | Operation::CmpXchg { .. } | Operation::AtomicRmw(..) => true,
        Operation::Call(_) | Operation::Invoke(_) => {
            (1..=body.arguments_of(user).len()).contains(&operand)
                && body.intrinsic_of(module, user).is_none()
                && body.inline_asm_of(user).is_none()
        }
        _ => false,
    }
}

/// The constant goes into no loop that one of its uses is outside of. Taking it out of loops is for `early-machinelicm`.
fn share(context: &mut Context, base: Use, group: &[Use]) {
    let (module, body, analyses) = (context.module, &mut *context.body, &*context.analyses);
    let users: Vec<Value> = group.iter().map(|it| it.user).collect();
    let depth = users.iter().map(|&user| loop_depth(body, analyses, user)).min().unwrap_or(0);
    let (anchor, constant) = (before_all(body, analyses, &users, depth), body.signed(base.ty, base.number));
    let mut builder = Builder { location: LocationId::NONE, ..Builder::before(module, body, anchor) };
    let hidden = builder.insert(Operation::Cast(CastOp::BitCast), base.ty, &[constant], &[]);
    for &Use { number, user, operand, .. } in group {
        let mut builder = Builder::before(module, body, user);
        let sum = match number - base.number {
            0 => hidden,
            offset => builder.binary_immediate(BinaryOp::Add, hidden, offset),
        };
        let value = builder.cast(CastOp::IntToPtr, sum, builder.body.ty(builder.body.operand(user, operand)));
        body.operands_mut(user)[operand] = value;
    }
    context.statistics.add(&REBASED, group.len());
}
