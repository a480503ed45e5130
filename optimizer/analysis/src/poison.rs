//! Where undef and poison can come from, and where they go.

use llc_ir::{
    AttachmentKind, AttributeKind, BinaryOp, CastOp, Constant, ConstantId, ConstantPool, Intrinsic, Operation, Value,
};
use llc_opt_core::View;
use llc_opt_core::attributes::{BINDING, POISONING, SetEdits};
use llc_opt_core::merge::POISONING_FLAGS;
use smallvec::SmallVec;

/// How many values a query looks at.
const MAX_VISITS: usize = 24;

/// Whether `value` is neither undef nor poison, in any part.
pub fn is_well_defined(view: View, value: Value) -> bool {
    is_free_of(view, value, true)
}

/// It may still be undef.
pub fn is_never_poison(view: View, value: Value) -> bool {
    is_free_of(view, value, false)
}

fn is_free_of(view: View, value: Value, minds_undef: bool) -> bool {
    // A value that is met again lies on a cycle, which makes no poison unless one of its members does.
    let (mut seen, mut done) = (SmallVec::<[Value; MAX_VISITS]>::from_elem(value, 1), 0);
    while let Some(&value) = seen.get(done) {
        done += 1;
        if let Some(id) = view.constant_id(value) {
            if !is_plain_constant(&view.constants, id, minds_undef) {
                return false;
            }
        } else if !is_promised(view, value) {
            if !view.operation(value).is_instruction() || can_create(view, value, true) {
                return false;
            }
            for operand in view.operands(value) {
                if seen.len() == MAX_VISITS {
                    return false;
                }
                seen.extend((!seen.contains(operand)).then_some(*operand));
            }
        }
    }
    true
}

fn is_plain_constant(pool: &ConstantPool, id: ConstantId, minds_undef: bool) -> bool {
    match &pool[id] {
        Constant::Poison => false,
        Constant::Undef => !minds_undef,
        Constant::Literal(_) => true,
        Constant::Expression(expression) if !expression.flags.is_empty() => false,
        constant => constant.operands().iter().all(|&part| is_plain_constant(pool, part, minds_undef)),
    }
}

/// Whether it is well defined whatever its operands are.
fn is_promised(view: View, value: Value) -> bool {
    match view.operation(value) {
        Operation::Freeze | Operation::Alloca { .. } => true,
        Operation::Argument(index) => view.attributes().parameter(index as usize).has_any(BINDING),
        Operation::Load(_) => view.attachment(value, AttachmentKind::NOUNDEF).is_some(),
        Operation::Call(_) | Operation::Invoke(_) => BINDING.iter().any(|&kind| view.result_has(value, kind)),
        _ => false,
    }
}

/// Whether an instruction may give undef or poison for operands that are neither. Without `with_promises`, the answer
/// is for what `merge::drop_poisoning_promises` leaves of it.
pub fn can_create(view: View, instruction: Value, with_promises: bool) -> bool {
    use Operation::*;
    let is_below = |index, limit: u32| {
        view.as_int(view.operand(instruction, index)).is_some_and(|it| it.unsigned() < limit.into())
    };
    let lanes = || view.ty(view.operand(instruction, 0)).lanes();
    match view.operation(instruction) {
        _ if with_promises && view.flags(instruction).intersects(POISONING_FLAGS) => true,
        Binary(BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr) => !is_below(1, view.ty(instruction).element_bits()),
        Cast(op) => matches!(op, CastOp::FpToSi | CastOp::FpToUi | CastOp::AddrSpaceCast),
        Binary(_)
        | FNeg
        | ICmp(_)
        | FCmp(_)
        | Select
        | Freeze
        | Phi
        | GetElementPtr { .. }
        | ExtractValue(_)
        | InsertValue(_) => false,
        ExtractElement => !is_below(1, lanes()),
        InsertElement => !is_below(2, lanes()),
        ShuffleVector => view.shuffle_mask(instruction).any(|lane| lane.is_none()),
        Call(_) => {
            let list = &view.module.attributes[view.call_site(instruction).attributes];
            let promises = view.attachment(instruction, AttachmentKind::RANGE).is_some()
                || list.parameters.iter().chain([&list.result]).any(|set| set.has_any(POISONING));
            match view.called_intrinsic(instruction) {
                _ if with_promises && promises => true,
                Some(Intrinsic::Abs | Intrinsic::Ctlz | Intrinsic::Cttz) => !view.is_zero(view.operand(instruction, 2)),
                intrinsic => !intrinsic.is_some_and(is_strict),
            }
        }
        _ => true,
    }
}

/// Whether an intrinsic gives poison in the lanes in which an argument is.
fn is_strict(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    (Abs..=USubSat).contains(&intrinsic) || (Fma..=RoundEven).contains(&intrinsic) || intrinsic == Sqrt
}

/// Whether the result is poison if operand `index` is.
pub fn propagates(view: View, instruction: Value, index: usize) -> bool {
    use Operation::*;
    match view.operation(instruction) {
        Binary(_) | FNeg | ICmp(_) | FCmp(_) | Cast(_) | GetElementPtr { .. } => true,
        Select => index == 0,
        Call(_) => view.called_intrinsic(instruction).is_some_and(is_strict),
        _ => false,
    }
}

/// Whether the behaviour is undefined if operand `index` is poison.
pub fn needs_defined(view: View, instruction: Value, index: usize) -> bool {
    use Operation::*;
    match view.operation(instruction) {
        Load(_) | AtomicRmw(..) | CmpXchg { .. } | Branch | Switch | IndirectBr => index == 0,
        Store(_) => index == 1,
        Binary(op) => op.is_division() && index == 1,
        Return => view.attributes().result.has(AttributeKind::NoUndef),
        Call(_) | Invoke(_) => {
            index == 0 || BINDING.iter().any(|&kind| view.argument_has(instruction, index - 1, kind))
        }
        _ => false,
    }
}

/// Whether `then` is poison whenever `value` is. For vectors, that is so lane by lane.
pub fn implies(view: View, value: Value, then: Value) -> bool {
    implies_within(view, value, then, 2)
}

fn implies_within(view: View, value: Value, then: Value, depth: u32) -> bool {
    if flows_into(view, value, then, 3) || is_never_poison(view, value) {
        return true;
    }
    let is_by_lane = |&operand: &Value| !view.ty(operand).is_vector() || propagates_lanes(view, value);
    depth > 0
        && view.operation(value).is_instruction()
        && !view.is_phi(value)
        && !can_create(view, value, true)
        && view
            .operands(value)
            .iter()
            .all(|operand| is_by_lane(operand) && implies_within(view, *operand, then, depth - 1))
}

fn propagates_lanes(view: View, instruction: Value) -> bool {
    view.operation(instruction) != Operation::Cast(CastOp::BitCast) && propagates(view, instruction, 0)
}

fn flows_into(view: View, value: Value, user: Value, depth: u32) -> bool {
    let leads = |(index, &operand): (usize, &Value)| {
        propagates(view, user, index) && flows_into(view, value, operand, depth - 1)
    };
    value == user || depth > 0 && propagates_lanes(view, user) && view.operands(user).iter().enumerate().any(leads)
}

/// Whether the rest of its block is sure to have undefined behaviour if the scalar `instruction` gives poison.
pub fn is_fatal(view: View, instruction: Value) -> bool {
    let mut poisoned = SmallVec::<[Value; 8]>::from_elem(instruction, 1);
    for next in std::iter::successors(view.next(instruction), |&it| view.next(it)).take(MAX_VISITS) {
        let places =
            || view.operands(next).iter().enumerate().filter(|(_, it)| poisoned.contains(it)).map(|(index, _)| index);
        if places().any(|index| needs_defined(view, next, index)) {
            return true;
        }
        if !view.always_continues(next) {
            break;
        }
        if places().any(|index| propagates(view, next, index)) {
            poisoned.push(next);
        }
    }
    false
}
