//! What must be checked at run time before new code may stand in for a region.
//!
//! The model takes it that no integer wraps, that each subscript stays within its row, and that arrays do not overlap.
//! The first two are conditions on the parameters; the third needs the extent of each array.

use llc_isl::{Piecewise, Result, Set};

use crate::detect::MAX_PARAMETER;
use crate::scop::Footprint;
use crate::{Access, Affine, ArrayId, Scop, Storage};

/// The values that the parameters have if they have passed their own checks.
pub fn ranges(scop: &Scop) -> Set {
    let mut constraints = Vec::new();
    for (number, parameter) in scop.parameters.iter().enumerate() {
        let [least, greatest] = parameter.natural_range().unwrap_or([-MAX_PARAMETER, MAX_PARAMETER]);
        let parameter = Affine::parameter(number);
        constraints.extend(
            [parameter.offset(-least), parameter.times(-1).offset(greatest)].map(|it| scop.is_not_negative(&it)),
        );
    }
    scop.set(0, &constraints).parameters()
}

/// Sets of parameters for which the model is wrong. One is left out only for an earlier one that holds it.
pub fn violations(scop: &Scop) -> Result<Vec<Set>> {
    let (ranges, mut found) = (ranges(scop), Vec::<Set>::new());
    for fault in scop.faults.iter().cloned().chain(overruns(scop)?) {
        let fault = fault.intersect_parameters(&ranges);
        if fault.is_empty()? {
            continue;
        }
        let violation = fault.parameters().without_locals().coalesce();
        if !found.iter().try_fold(false, |is_known, known| Ok(is_known || violation.is_subset(known)?))? {
            found.push(violation);
        }
    }
    Ok(found.into_iter().map(|violation| violation.gist(&ranges)).collect())
}

/// The iterations in which a subscript leaves its row.
fn overruns(scop: &Scop) -> Result<Vec<Set>> {
    let (mut faults, mut seen) = (Vec::new(), Vec::<(Affine, &Footprint)>::new());
    for footprint @ Footprint { domain, depth, access, .. } in &scop.footprints {
        let Storage::Memory { row_lengths, .. } = &scop.arrays[access.array].storage else { continue };
        for (subscript, length) in access.subscripts[1..].iter().zip(row_lengths) {
            for excess in [subscript.times(-1).offset(-1), subscript.plus(-1, length)] {
                let mut alike = seen.iter().filter(|(known, other)| *known == excess && other.depth == *depth);
                if !alike.try_fold(false, |is_known, (_, other)| Ok(is_known || other.domain.is_equal(domain)?))? {
                    faults.push(scop.set(*depth, &[scop.is_not_negative(&excess)]).intersect(domain));
                    seen.push((excess, footprint));
                }
            }
        }
    }
    Ok(faults)
}

/// Whether the original code writes an array in memory, or `None` if it does not access it.
pub fn is_written(scop: &Scop, array: ArrayId) -> Option<bool> {
    scop.footprints
        .iter()
        .filter(|it| it.access.array == array)
        .map(|it| it.is_write)
        .reduce(|left, right| left | right)
}

/// The least and the greatest value of a subscript of an array that is accessed, where the parameters are in `known`.
pub fn extent(scop: &Scop, array: ArrayId, dimension: usize, known: &Set) -> [Piecewise; 2] {
    let mut accesses: Vec<(&Set, usize, &Access)> = Vec::new();
    match scop.arrays[array].is_memory() {
        true => accesses.extend(scop.footprints.iter().map(|it| (&it.domain, it.depth, &it.access))),
        false => accesses
            .extend(scop.statements.iter().flat_map(|it| it.accesses().map(|access| (&it.domain, it.depth(), access)))),
    }
    let values = accesses.into_iter().filter(|(.., access)| access.array == array).map(|(domain, depth, access)| {
        domain.clone().apply(&scop.function(depth, &access.subscripts[dimension..=dimension])).without_locals()
    });
    let all = values.reduce(|all, more| all.union(&more)).expect("the array is accessed");
    let all = all.intersect_parameters(known).coalesce();
    [all.clone().minimum(0), all.maximum(0)]
}
