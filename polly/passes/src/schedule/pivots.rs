//! Finds the innermost loops that would be independent but for one iteration.
//!
//! In `d[i][j] = min(d[i][j], d[i][k] + d[k][j])`, all iterations over `j` read an element that one of them writes.
//! Cut at that pivot, the loop keeps its order, and the parts before and behind it can be vectorized.

use llc_isl::Result;
use llc_polly_model::dependences::Dependence;
use llc_polly_model::{Access, Affine};

use super::bands::Constraints;
use super::kernel::{Stride, stride};

impl<'a> Constraints<'a> {
    /// For each statement, the pivot of the loop that it lies in, as a sum of the outer iterators. Statements that
    /// can get loops of their own do not share one.
    pub fn pivots(self) -> Result<Vec<Option<Affine>>> {
        let statements = &self.scop.statements;
        let mut pivots: Vec<Option<Affine>> = vec![None; statements.len()];
        let all: Vec<usize> = (0..statements.len()).collect();
        for body in all.chunk_by(|&left, &right| statements[left].loops == statements[right].loops) {
            let Some(depth) = statements[body[0]].depth().checked_sub(1) else { continue };
            for component in self.components(body, depth) {
                let pivot = self.pivot(&component, depth)?;
                component.iter().for_each(|&index| pivots[index].clone_from(&pivot));
            }
        }
        Ok(pivots)
    }

    fn pivot(self, body: &[usize], depth: usize) -> Result<Option<Affine>> {
        if self.carried(body, depth).next().is_none() {
            return Ok(None);
        }
        let statements = || body.iter().map(|&index| &self.scop.statements[index]);
        for read in statements().flat_map(|it| it.reads()).filter(|read| stride(read, depth) == Stride::None) {
            for pivot in statements().filter_map(|writer| meeting(&writer.target, read, depth)) {
                if self.is_parallel_beside(body, depth, &pivot)? {
                    return Ok(Some(pivot));
                }
            }
        }
        Ok(None)
    }

    /// Whether no two iterations on one side of `pivot` depend on each other, in the original loop at `depth`.
    pub fn is_parallel_beside(self, body: &[usize], depth: usize, pivot: &Affine) -> Result<bool> {
        let (count, beyond) = (depth + 1, Affine::iterator(depth).plus(-1, pivot));
        let [source_is_behind, sink_is_before] = [beyond.clone(), beyond.times(-1).shifted(count)];
        for dependence in self.carried(body, depth) {
            for side in [&source_is_behind, &sink_is_before] {
                let pairs = self.scop.space.of_maps(count, count).map(&[self.scop.is_not_negative(&side.offset(-1))]);
                if !pairs.intersect(&dependence.pairs).is_empty()? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn carried(self, body: &[usize], depth: usize) -> impl Iterator<Item = &'a Dependence> {
        self.dependences
            .iter()
            .filter(move |it| it.level == depth && body.contains(&it.source) && body.contains(&it.sink))
    }
}

/// The only value of the iterator at `depth` for which `write` can take the element of `read`, which does not move.
fn meeting(write: &Access, read: &Access, depth: usize) -> Option<Affine> {
    let mut subscripts = write.subscripts.iter().zip(&read.subscripts).filter(|_| write.array == read.array);
    let (moving, still) = subscripts.find(|(moving, _)| moving.factor(depth).abs() == 1)?;
    Some(still.plus(-1, moving).times(moving.factor(depth)).plus(1, &Affine::iterator(depth)))
}
