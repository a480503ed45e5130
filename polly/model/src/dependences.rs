//! The pairs of iterations whose order must be kept: those that access one element, which one of them writes.
//!
//! All such pairs are listed, not only those between which a value flows. That needs no parametric integer programming,
//! and it lets a reduction be reordered by leaving out its own pairs and nothing else.

use llc_ir::{BinaryOp, Flags, Intrinsic, Operation, Type};
use llc_isl::{Map, Result};
use llc_opt_core::View;

use crate::{Access, Affine, Kind, Scop, Statement};

pub struct Dependence {
    pub source: usize,
    pub sink: usize,
    /// The depth of the outermost loop in whose iterator they differ, or else the number of loops around both.
    pub level: usize,
    pub pairs: Map,
    /// Whether the order is free, as long as the two do not run at once.
    pub is_reduction: bool,
}

pub fn of(view: View, scop: &Scop) -> Result<Vec<Dependence>> {
    let accesses: Vec<Vec<&Access>> = scop.statements.iter().map(|it| it.accesses().collect()).collect();
    let reducers: Vec<Option<Reducer>> = scop.statements.iter().map(|it| reducer(view, it)).collect();
    let mut dependences = Vec::new();
    for (source, sink) in (0..accesses.len()).flat_map(|source| (0..accesses.len()).map(move |sink| (source, sink))) {
        let after_write = accesses[sink].iter().map(|&later| [accesses[source][0], later]);
        let before_write = accesses[source][1..].iter().map(|&earlier| [earlier, accesses[sink][0]]);
        let clashes: Vec<_> =
            after_write.chain(before_write).filter(|[earlier, later]| earlier.array == later.array).collect();
        let commute = reducers[source].is_some() && reducers[source] == reducers[sink];
        for level in levels(scop, source, sink) {
            let mut found: [Option<Map>; 2] = [None, None];
            for &[earlier, later] in &clashes {
                let Some(pairs) = conflicts(scop, (source, earlier), (sink, later), level)? else { continue };
                let is_reduction = commute && earlier == accesses[source][0] && later == accesses[sink][0];
                let all = &mut found[usize::from(is_reduction)];
                *all = Some(all.take().map_or_else(|| pairs.clone(), |all| all.union(&pairs).coalesce()));
            }
            for (pairs, is_reduction) in found.into_iter().zip([false, true]) {
                dependences.extend(pairs.map(|pairs| Dependence { source, sink, level, pairs, is_reduction }));
            }
        }
    }
    Ok(dependences)
}

/// Those at which `source` may run before `sink`.
pub(crate) fn levels(scop: &Scop, source: usize, sink: usize) -> std::ops::Range<usize> {
    0..scop.statements[source].common_depth(&scop.statements[sink]) + usize::from(source < sink)
}

/// The pairs of one level in which two accesses to an array take the same element, if there are any.
pub(crate) fn conflicts(
    scop: &Scop,
    (source, earlier): (usize, &Access),
    (sink, later): (usize, &Access),
    level: usize,
) -> Result<Option<Map>> {
    let (source, sink) = (&scop.statements[source], &scop.statements[sink]);
    let (is_carried, shift) = (level < source.common_depth(sink), source.depth());
    let subscripts = || earlier.subscripts.iter().zip(&later.subscripts);
    // Most pairs are told apart by a subscript that follows the loop, or that differs by a number.
    let differs = |(left, right): (&Affine, &Affine)| match left.plus(-1, right).as_number() {
        Some(0) => is_carried && left.depth() == level + 1,
        distance => distance.is_some() && left.depth() <= level,
    };
    if subscripts().any(differs) {
        return Ok(None);
    }
    let distance = |depth| Affine::iterator(shift + depth).plus(-1, &Affine::iterator(depth));
    let mut constraints: Vec<_> =
        subscripts().map(|(left, right)| scop.is_zero(&left.plus(-1, &right.shifted(shift)))).collect();
    constraints.extend((0..level).map(|depth| scop.is_zero(&distance(depth))));
    constraints.extend(is_carried.then(|| scop.is_not_negative(&distance(level).offset(-1))));
    let pairs = scop.space.of_maps(shift, sink.depth()).map(&constraints);
    let pairs = pairs.intersect_domain(&source.domain).intersect_range(&sink.domain);
    Ok((!pairs.is_empty()?).then_some(pairs))
}

/// Whether the two accesses meet in that order within one iteration of the outermost `depth` loops.
pub(crate) fn meet_within(
    scop: &Scop,
    earlier: (usize, &Access),
    later: (usize, &Access),
    depth: usize,
) -> Result<bool> {
    for level in levels(scop, earlier.0, later.0).skip(depth).filter(|_| earlier.1.array == later.1.array) {
        if conflicts(scop, earlier, later, level)?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// An operation whose order does not matter. Updates by the same one commute, even those of different statements.
#[derive(Clone, Copy, PartialEq)]
pub enum Reducer {
    Binary(BinaryOp, Type),
    Extremum(Intrinsic, Type),
}

/// The operation, if the statement is `target = target op other`. Its flags may not hold in another order.
pub fn reducer(view: View, statement: &Statement) -> Option<Reducer> {
    use Intrinsic::{SMax, SMin, UMax, UMin};
    let (&Kind::Instruction(root), target) = (&statement.value.kind, &statement.target) else { return None };
    let is_update = statement.guard.is_none()
        && !statement.sets_errno()
        && statement.value.operands.iter().any(|operand| operand.as_read() == Some(target))
        && statement.value.reads().filter(|&read| read == target).count() == 1;
    let may_reorder = !target.ty.element().is_float() || view.flags(root).contains(Flags::REASSOC | Flags::NSZ);
    match (view.operation(root), view.called_intrinsic(root)) {
        _ if !is_update => None,
        (Operation::Binary(op), _) if op.is_commutative() && may_reorder => Some(Reducer::Binary(op, target.ty)),
        (_, Some(extremum @ (SMin | SMax | UMin | UMax))) => Some(Reducer::Extremum(extremum, target.ty)),
        _ => None,
    }
}
