//! Static expansion: each iteration of the outer loops gets its own copy of what it writes before it reads it.
//!
//! That removes the dependences that come only from reusing storage, at the price of memory from the heap.

use llc_isl::Result;

use super::{enclosing_depth, is_private, local_variables};
use crate::{Access, Affine, Array, ArrayId, Kind, Scop, Statement, Storage, flow};

/// For the variables that are expanded without being asked for.
const MAX_DEPTH: usize = 2;

/// Expands variables as far as interchanging their loops needs: never along an innermost loop.
pub fn variables(scop: &mut Scop) -> Result<usize> {
    let mut count = 0;
    for variable in local_variables(scop) {
        let (private, touching) =
            (enclosing_depth(scop, variable), scop.statements.iter().filter(|it| it.touches(variable)));
        let depth = touching.map(Statement::depth).max().unwrap_or(0).saturating_sub(1).min(private).min(MAX_DEPTH);
        if depth > 0 && is_private(scop, variable, private)? {
            expand(scop, variable, depth);
            count += 1;
        }
    }
    Ok(count)
}

/// Expands variables and arrays along all loops that carry no value in them.
pub fn maximally(scop: &mut Scop) -> Result<usize> {
    let mut count = 0;
    for array in scop.arrays.keys().filter(|&array| scop.writers(array).next().is_some()).collect::<Vec<_>>() {
        let depth = private_depth(scop, array)?;
        let is_apart = |statement: &Statement| {
            (0..depth).all(|depth| statement.target.subscripts.iter().any(|subscript| subscript.factor(depth) != 0))
        };
        let is_expanded = matches!(scop.arrays[array].storage, Storage::Expansion { .. });
        if is_expanded || scop.writers(array).all(|writer| is_apart(&scop.statements[writer])) {
            continue;
        }
        let finals = final_stores(scop, array);
        let expansion = expand(scop, array, depth);
        for (writer, mut store) in finals.into_iter().rev() {
            store.value = Kind::Read(expanded(&store.target, expansion, depth)).into();
            scop.statements.insert(writer + 1, store);
        }
        count += 1;
    }
    Ok(count)
}

/// How many outer loops there are, within one iteration of which every read of the array finds its write.
fn private_depth(scop: &Scop, array: ArrayId) -> Result<usize> {
    let (mut depth, times) = (enclosing_depth(scop, array), 2 * scop.depth() + 1);
    for (reader, statement) in scop.statements.iter().enumerate() {
        for read in statement.reads().into_iter().filter(|read| read.array == array) {
            let sources = flow::sources(scop, reader, read, |_| true)?;
            if !statement.domain.is_subset(&sources.clone().domain())? {
                return Ok(0);
            }
            let stays = |level: usize| {
                let distance = Affine::iterator(level).plus(-1, &Affine::iterator(statement.depth() + 2 * level + 1));
                sources.is_subset(&scop.space.of_maps(statement.depth(), times).map(&[scop.is_zero(&distance)]))
            };
            for level in (0..depth).rev() {
                depth = if stays(level)? { depth } else { level };
            }
        }
    }
    Ok(depth)
}

/// For each writer of an array that outlives the region: a copy of it that runs where it writes an element last.
fn final_stores(scop: &Scop, array: ArrayId) -> Vec<(usize, Statement)> {
    let Some(times) = flow::last_writes(scop, array).filter(|_| scop.is_live_out(array)) else { return Vec::new() };
    let store = |writer: usize| {
        let domain = flow::iterations_at(scop, writer, &times).coalesce();
        (writer, Statement { domain, guard: None, ..scop.statements[writer].clone() })
    };
    scop.writers(array).map(store).collect()
}

fn expanded(access: &Access, array: ArrayId, depth: usize) -> Access {
    let subscripts = (0..depth).map(Affine::iterator).chain(access.subscripts.iter().cloned()).collect();
    Access { array, subscripts, ty: access.ty, align: llc_ir::Align::ONE, origin: None }
}

fn expand(scop: &mut Scop, of: ArrayId, depth: usize) -> ArrayId {
    let element_bytes = scop.arrays[of].element_bytes;
    let expansion = scop.arrays.push(Array { storage: Storage::Expansion { of, depth }, element_bytes });
    for statement in &mut scop.statements {
        statement.replace_accesses(|access| (access.array == of).then(|| expanded(access, expansion, depth)));
    }
    expansion
}

/// Undoes the expansion of a variable, all of whose statements run in their original order after all. Returns whether
/// it could.
pub fn contract(scop: &mut Scop, expansion: ArrayId) -> bool {
    let Storage::Expansion { of, .. } = scop.arrays[expansion].storage else { return false };
    let is_local_variable = scop.arrays[of].is_variable() && !scop.is_live_out(of);
    if is_local_variable {
        let variable = |access: &Access| Access { array: of, subscripts: Vec::new(), ..access.clone() };
        for statement in &mut scop.statements {
            statement.replace_accesses(|access| (access.array == expansion).then(|| variable(access)));
        }
    }
    is_local_variable
}
