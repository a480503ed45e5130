//! `expandvp`: turns the vector-predicated intrinsics, and histograms, into operations without a predicate.
//!
//! A lane that is switched off gives poison, so most simply work on all lanes. Only divisions, reductions and memory
//! accesses need the mask, into which the explicit length is folded. The name tells the members of a family apart.

use llc_ir::{Access, Align, BinaryOp, Body, Builder, CastOp, Changed, Constant, Contents, Error, FloatPredicate};
use llc_ir::{IntPredicate, Intrinsic, Module, Operation, Result, Statistic, Type, Value};

use crate::Context;
use crate::expand::{called_intrinsic, expand_each, if_then};

static EXPANDED: Statistic = Statistic { pass: "expandvp", description: "Predicated operations expanded" };

const PREDICATED: Contents =
    Contents::NONE.with_intrinsics(&[Intrinsic::Vp, Intrinsic::ExperimentalVp, Intrinsic::VectorHistogram]);

pub fn run(context: &mut Context) -> Result<Changed> {
    if !context.body.contents().intersects(&PREDICATED) {
        return Ok(Changed::Nothing);
    }
    let changed = expand_each(context, &EXPANDED, member_name, |builder, call, (family, name)| {
        let (ty, arguments) = (builder.body.ty(call), builder.body.arguments_of(call).to_vec());
        let words: Vec<&str> = name.split('.').collect();
        let result = match arguments[..] {
            _ if !has_plain_types(builder.body, &words, ty, &arguments) => None,
            [pointers, amount, mask] if family == Intrinsic::VectorHistogram => {
                operator(&words).map(|operator| update_buckets(builder, operator, pointers, amount, mask))
            }
            _ => expand(builder, &words, ty, &arguments),
        };
        let result = result.ok_or_else(|| Error::unsupported(format_args!("the intrinsic 'llvm.{family}.{name}'")))?;
        Ok((ty != Type::VOID).then_some(result))
    })?;
    // The verifier has no signatures for these families, but it knows what they have become.
    llc_ir::verify::body(context.module, context.body)?;
    Ok(changed)
}

/// The family, and what follows it in the name.
fn member_name(module: &Module, body: &Body, call: Value) -> Option<(Intrinsic, String)> {
    let family = called_intrinsic(module, body, call).filter(|&it| PREDICATED.has_intrinsic(it))?;
    let name = module.globals[body.direct_callee(call)?].display_name();
    Some((family, name.strip_prefix(&format!("llvm.{family}."))?.to_owned()))
}

/// Whether an expansion can be built at all: of numbers and pointers, in vectors of one length.
fn has_plain_types(body: &Body, words: &[&str], result: Type, arguments: &[Value]) -> bool {
    let types: Vec<Type> = arguments.iter().map(|&argument| body.ty(argument)).collect();
    let Some(first) = types.iter().find(|ty| ty.is_vector()) else { return false };
    let is_plain = |ty: Type| {
        let element = ty.element();
        (element.is_integer() || element.is_float() || element.is_pointer())
            && (!ty.is_vector() || ty.lanes() == first.lanes())
    };
    let fits = match (words, &types[..]) {
        (["icmp" | "fcmp", ..], &[left, right, _, mask, length]) => {
            return [result, left, right, mask, length].into_iter().all(is_plain);
        }
        (["strided", ..], &[.., base, stride, _, _]) => base.is_pointer() && stride.is_integer(),
        (["cttz", "elts", ..], _) => result.is_integer(),
        (["sdiv" | "udiv" | "srem" | "urem", ..], _) => result.element().is_integer(),
        (["reverse", ..], &[.., length]) => result.is_vector() && length.is_integer(),
        _ => true,
    };
    let is_pair = words.starts_with(&["load", "ff"]);
    fits && (is_plain(result) || result == Type::VOID || is_pair) && types.iter().copied().all(is_plain)
}

fn expand(builder: &mut Builder, words: &[&str], ty: Type, arguments: &[Value]) -> Option<Value> {
    Some(match (words, arguments) {
        (["select", ..], &[condition, if_true, if_false, _]) => builder.select(condition, if_true, if_false),
        (["merge", ..], &[condition, if_true, if_false, length]) => {
            let condition = within(builder, condition, length);
            builder.select(condition, if_true, if_false)
        }
        (["splice", ..], &[first, second, offset, _, length, _]) => splice(builder, first, second, offset, length)?,
        (_, &[ref operands @ .., mask, length]) if builder.body.ty(mask).is_vector() => {
            let mask = within(builder, mask, length);
            match (words, operands) {
                (["reduce", operation @ ..], &[start, vector]) => {
                    reduce(builder, operator(operation)?, start, vector, mask)
                }
                (["cttz", "elts", ..], &[vector, _]) => count_zero_lanes(builder, ty, vector, mask, length),
                (["reverse", ..], &[vector]) => pick_lanes(builder, ty, |builder, lane| {
                    let index = builder.binary_immediate(BinaryOp::Sub, length, i64::from(lane) + 1);
                    element_at(builder, vector, index)
                }),
                (["load", "ff", ..], &[address]) => load_first(builder, ty, address, mask, length)?,
                (["load" | "store" | "gather" | "scatter" | "strided", ..], _) => {
                    access(builder, words, ty, operands, mask)?
                }
                _ => compute(builder, words, ty, operands, mask)?,
            }
        }
        _ => return None,
    })
}

fn pick_lanes(builder: &mut Builder, ty: Type, mut element: impl FnMut(&mut Builder, u32) -> Value) -> Value {
    (0..ty.lanes()).fold(builder.body.poison(ty), |vector, lane| {
        let element = element(builder, lane);
        builder.insert_element(vector, element, lane)
    })
}

fn element_at(builder: &mut Builder, vector: Value, index: Value) -> Value {
    builder.insert(Operation::ExtractElement, builder.body.ty(vector).element(), &[vector, index], &[])
}

/// The mask without the lanes from `length` on.
fn within(builder: &mut Builder, mask: Value, length: Value) -> Value {
    let ty = builder.body.ty(mask).with_element(Type::I32);
    let (steps, lengths) =
        (builder.call_intrinsic(Intrinsic::StepVector, ty, &[]), pick_lanes(builder, ty, |_, _| length));
    let is_inside = builder.icmp(IntPredicate::Ult, steps, lengths);
    builder.binary(BinaryOp::And, mask, is_inside)
}

/// What a name stands for, apart from casts and compares.
#[derive(Clone, Copy)]
enum Operator {
    Binary(BinaryOp),
    Intrinsic(Intrinsic),
}

fn operator(words: &[&str]) -> Option<Operator> {
    let intrinsic = match *words.first()? {
        "fmax" => Intrinsic::MaxNum,
        "fmin" => Intrinsic::MinNum,
        "fmaximum" => Intrinsic::Maximum,
        "fminimum" => Intrinsic::Minimum,
        "roundtozero" => Intrinsic::Trunc,
        first => match BinaryOp::from_name(first) {
            Some(operation) => return Some(Operator::Binary(operation)),
            None => Intrinsic::of_symbol(format!("llvm.{}", words.join(".")).as_bytes())?,
        },
    };
    (intrinsic != Intrinsic::Unknown).then_some(Operator::Intrinsic(intrinsic))
}

impl Operator {
    fn apply(self, builder: &mut Builder, left: Value, right: Value) -> Value {
        match self {
            Operator::Binary(operation) => builder.binary(operation, left, right),
            Operator::Intrinsic(intrinsic) => builder.call_intrinsic(intrinsic, builder.body.ty(left), &[left, right]),
        }
    }
}

fn compute(builder: &mut Builder, words: &[&str], ty: Type, operands: &[Value], mask: Value) -> Option<Value> {
    use BinaryOp::{SDiv, SRem, UDiv, URem};
    Some(match (*words.first()?, operands) {
        ("fneg", &[value]) => builder.insert(Operation::FNeg, ty, &[value], &[]),
        ("icmp", &[left, right, name]) => builder.icmp(IntPredicate::from_name(&text_of(builder, name)?)?, left, right),
        ("fcmp", &[left, right, name]) => {
            builder.fcmp(FloatPredicate::from_name(&text_of(builder, name)?)?, left, right)
        }
        (name, &[value]) if let Some(cast) = CastOp::from_name(name) => builder.cast(cast, value, ty),
        _ => match (operator(words)?, operands) {
            (Operator::Binary(operation @ (SDiv | UDiv | SRem | URem)), &[left, right]) => {
                let one = builder.body.integer(ty, 1);
                let divisor = builder.select(mask, right, one);
                builder.binary(operation, left, divisor)
            }
            (Operator::Binary(operation), &[left, right]) => builder.binary(operation, left, right),
            (Operator::Binary(_), _) => return None,
            (Operator::Intrinsic(intrinsic), _) => builder.call_intrinsic(intrinsic, ty, operands),
        },
    })
}

fn text_of(builder: &Builder, value: Value) -> Option<String> {
    let &Constant::Metadata(text) = builder.body.as_constant(value)? else { return None };
    Some(String::from_utf8_lossy(builder.body.metadata(builder.module).string(text)?).into_owned())
}

fn reduce(builder: &mut Builder, operator: Operator, start: Value, vector: Value, mask: Value) -> Value {
    (0..builder.body.ty(vector).lanes()).fold(start, |so_far, lane| {
        let [element, is_active] = [vector, mask].map(|source| builder.extract_element(source, lane));
        let combined = operator.apply(builder, so_far, element);
        builder.select(is_active, combined, so_far)
    })
}

fn count_zero_lanes(builder: &mut Builder, ty: Type, vector: Value, mask: Value, length: Value) -> Value {
    let (zero, is_zero_poison) = (builder.body.zero(builder.body.ty(vector)), builder.body.boolean(false));
    let active = builder.select(mask, vector, zero);
    let count = builder.call_intrinsic(Intrinsic::CttzElts, Type::I32, &[active, is_zero_poison]);
    let count = builder.call_intrinsic(Intrinsic::UMin, Type::I32, &[count, length]);
    builder.resize(CastOp::ZExt, count, ty)
}

/// Lanes of the first `length` of one vector followed by the other. A negative offset counts from the seam.
fn splice(builder: &mut Builder, first: Value, second: Value, offset: Value, length: Value) -> Option<Value> {
    let start =
        if builder.body.as_signed(offset)? < 0 { builder.binary(BinaryOp::Add, length, offset) } else { offset };
    Some(pick_lanes(builder, builder.body.ty(first), |builder, lane| {
        let index = builder.binary_immediate(BinaryOp::Add, start, lane.into());
        let (is_in_first, rest) =
            (builder.icmp(IntPredicate::Ult, index, length), builder.binary(BinaryOp::Sub, index, length));
        let (early, late) = (element_at(builder, first, index), element_at(builder, second, rest));
        builder.select(is_in_first, early, late)
    }))
}

fn access(builder: &mut Builder, words: &[&str], ty: Type, operands: &[Value], mask: Value) -> Option<Value> {
    let (data, place) = if ty == Type::VOID {
        operands.split_first().map(|(&data, rest)| (data, rest))?
    } else {
        (builder.body.poison(ty), operands)
    };
    let address = match (words, place) {
        (["strided", ..], &[base, stride]) => {
            let pointers = builder.body.ty(mask).with_element(builder.body.ty(base));
            let stride = builder.resize(CastOp::SExt, stride, Type::I64);
            pick_lanes(builder, pointers, |builder, lane| {
                let offset = builder.binary_immediate(BinaryOp::Mul, stride, lane.into());
                builder.gep(Type::I8, base, &[offset])
            })
        }
        (_, &[address]) => address,
        _ => return None,
    };
    Some(match (ty == Type::VOID, builder.body.ty(address).is_vector()) {
        (true, true) => builder.call_intrinsic(Intrinsic::MaskedScatter, ty, &[data, address, mask]),
        (true, false) => builder.call_intrinsic(Intrinsic::MaskedStore, ty, &[data, address, mask]),
        (false, true) => builder.call_intrinsic(Intrinsic::MaskedGather, ty, &[address, mask, data]),
        (false, false) => builder.call_intrinsic(Intrinsic::MaskedLoad, ty, &[address, mask, data]),
    })
}

/// Only the first lane may fault, and the load may stop after any.
fn load_first(builder: &mut Builder, ty: Type, address: Value, mask: Value, length: Value) -> Option<Value> {
    let (one, vector_type) = (builder.body.integer(Type::I32, 1), builder.module.types.member(ty, 0)?);
    let mask = within(builder, mask, one);
    let vector = access(builder, &[], vector_type, &[address], mask)?;
    let count = builder.call_intrinsic(Intrinsic::UMin, Type::I32, &[length, one]);
    let nothing = builder.body.poison(ty);
    let half = builder.insert_value(nothing, vector, &[0]);
    Some(builder.insert_value(half, count, &[1]))
}

/// The lanes go in turn, since several may name one bucket.
fn update_buckets(builder: &mut Builder, operator: Operator, pointers: Value, amount: Value, mask: Value) -> Value {
    for lane in 0..builder.body.ty(pointers).lanes() {
        let [pointer, is_active] = [pointers, mask].map(|source| builder.extract_element(source, lane));
        if_then(builder, is_active, [], |builder| {
            let old = builder.load(builder.body.ty(amount), pointer, Access::plain(Align::ONE));
            let new = operator.apply(builder, old, amount);
            builder.store(new, pointer, Access::plain(Align::ONE));
            []
        });
    }
    amount
}
