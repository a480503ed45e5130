//! Edge bundles. All edges that leave one block, or enter one block, are in the same bundle.
//!
//! A value is in one place on all edges of a bundle. So code is only ever needed inside blocks, and edges that cannot
//! be split are no special case.

use llc_ir::graph::Lists;
use llc_machine_ir::{Analyses, MachineFunction};

use crate::liveness::Numbering;

pub(super) const ENTRY: usize = 0;
pub(super) const EXIT: usize = 1;

/// A *border* is twice the number of a block, plus [`ENTRY`] or [`EXIT`]. A bundle is known by its lowest border.
pub(super) struct Bundles {
    pub of_border: Vec<u32>,
    pub borders: Lists<u32>,
    /// How often each bundle is passed.
    pub frequencies: Vec<f32>,
    pub loop_depths: Vec<u8>,
    /// How many positions a call of the function passes.
    pub work: f32,
}

impl Bundles {
    pub fn of(function: &MachineFunction, analyses: &Analyses, numbering: &Numbering, frequencies: &[f32]) -> Bundles {
        let count = 2 * numbering.blocks.len();
        let mut leaders: Vec<u32> = (0..count as u32).collect();
        for number in 0..numbering.blocks.len() {
            for predecessor in numbering.predecessors(number) {
                let (one, other) =
                    (leader(&mut leaders, 2 * number + ENTRY), leader(&mut leaders, 2 * predecessor + EXIT));
                leaders[one.max(other) as usize] = one.min(other);
            }
        }
        let mut passes = vec![0.0; count];
        for border in 0..count {
            leaders[border] = leaders[leaders[border] as usize];
            passes[leaders[border] as usize] += frequencies[border / 2] / 2.0;
        }
        let loops = analyses.loops(function);
        Bundles {
            borders: Lists::group(count, leaders.iter().map(|&bundle| bundle as usize).zip(0..)),
            of_border: leaders,
            frequencies: passes,
            loop_depths: numbering.blocks.iter().map(|span| loops.depth(span.block).min(128) as u8).collect(),
            work: numbering.blocks.iter().zip(frequencies).map(|(span, it)| (span.end - span.body()) as f32 * it).sum(),
        }
    }
}

/// Union-find's `find`, with path halving.
fn leader(leaders: &mut [u32], mut member: usize) -> u32 {
    while leaders[member] as usize != member {
        leaders[member] = leaders[leaders[member] as usize];
        member = leaders[member] as usize;
    }
    member as u32
}
