//! `replace-with-veclib`: under `-vector-library=LIBMVEC`, calls the library for maths on a whole register.
//!
//! Otherwise each lane takes a call of its own. A longer vector is cut into registers, and a shorter one is filled up
//! with its last lane, so that no other operand can raise an exception or take a slow path.

use llc_ir::{Body, Builder, Changed, Features, Module, Result, Statistic, TargetInfo, Type, Value};
use smallvec::SmallVec;

use crate::Context;
use crate::expand::{called_intrinsic, expand_each};

static REPLACED: Statistic = Statistic { pass: "replace-with-veclib", description: "Intrinsics replaced" };

/// A longer vector goes lane by lane, since joining its pieces takes quadratic time.
const MOST_LANES: u32 = 64;

/// A function of the library, and the type of its operands and result.
type Variant = (&'static str, Type);

pub fn run(context: &mut Context) -> Result<Changed> {
    if !context.options.has_vector_library || !context.body.contents().has_feature(Features::VECTOR) {
        return Ok(Changed::Nothing);
    }
    let target = context.target;
    let choose = |module: &Module, body: &Body, call| variant_for(module, body, target, call);
    expand_each(context, &REPLACED, choose, |builder, call, variant| Ok(Some(call_by_pieces(builder, call, variant))))
}

/// The narrowest variant that takes all lanes, or else the widest.
fn variant_for(module: &Module, body: &Body, target: &dyn TargetInfo, call: Value) -> Option<Variant> {
    let (intrinsic, ty) = (called_intrinsic(module, body, call)?, body.ty(call));
    if !(2..=MOST_LANES).contains(&ty.lanes()) || !matches!(ty.element(), Type::F32 | Type::F64) {
        return None;
    }
    let widths = std::iter::successors(Some(target.min_vector_bits()), |bits| Some(bits * 2));
    let pieces = widths.map(|bits| Type::vector(ty.element(), bits / ty.element_bits()));
    let variants = pieces.map_while(|piece| Some((target.vector_function(intrinsic, piece)?, piece)));
    let chosen = variants.reduce(|narrow, wide| if narrow.1.lanes() >= ty.lanes() { narrow } else { wide })?;
    // The library itself may be what is compiled.
    (module.globals[body.function()].name() != chosen.0.as_bytes()).then_some(chosen)
}

fn call_by_pieces(builder: &mut Builder, call: Value, (name, piece): Variant) -> Value {
    let (ty, operands) = (builder.body.ty(call), SmallVec::<[Value; 2]>::from_slice(builder.body.arguments_of(call)));
    if ty == piece {
        return builder.call_external(name, ty, &operands);
    }
    let (lanes, step) = (ty.lanes(), piece.lanes());
    let mut whole = None;
    for start in (0..lanes).step_by(step as usize) {
        let cut = |&operand: &Value| pick(builder, operand, step, |lane| Some((start + lane).min(lanes - 1)));
        let arguments: SmallVec<[Value; 2]> = operands.iter().map(cut).collect();
        let result = builder.call_external(name, piece, &arguments);
        let placed = pick(builder, result, lanes, |lane| lane.checked_sub(start).filter(|&lane| lane < step));
        let source = |lane| (lane < start + step).then_some(if lane < start { lane } else { lanes + lane });
        let joined = whole.map(|earlier| builder.shuffle(earlier, placed, &(0..lanes).map(source).collect::<Vec<_>>()));
        whole = joined.or(Some(placed));
    }
    whole.expect("a vector has a lane")
}

/// A vector of `lanes` lanes, each taken from where `source` says.
fn pick(builder: &mut Builder, vector: Value, lanes: u32, source: impl Fn(u32) -> Option<u32>) -> Value {
    let nothing = builder.body.poison(builder.body.ty(vector));
    builder.shuffle(vector, nothing, &(0..lanes).map(source).collect::<Vec<_>>())
}
