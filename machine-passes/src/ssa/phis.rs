//! `opt-phis`: removes phis that only ever pass one value around.
//!
//! Splitting a wide value leaves them behind when a loop changes only some of its parts. Phis that nothing reads are
//! left to `dead-mi-elimination`.

use llc_ir::Statistic;
use llc_machine_ir::{Analyses, Changed, Inst, MachineFunction, Renames, VReg, op};
use smallvec::{SmallVec, smallvec};

static REMOVED: Statistic = Statistic { pass: "opt-phis", description: "phis of one value removed" };

/// The most phis and copies that are followed from one phi.
const LARGEST_WEB: usize = 8;

pub fn run(function: &mut MachineFunction, _: &mut Analyses) -> Changed {
    let (mut renames, mut removed) = (Renames::default(), Vec::new());
    for phi in function.layout.iter().flat_map(|&block| function.phis(block)) {
        if let Some(value) = sole_source(function, phi, &renames) {
            renames.add(function.vreg(phi, 0), value);
            removed.push(phi);
        }
    }
    removed.iter().for_each(|&phi| function.remove(phi));
    renames.finish(function);
    function.statistics.add(&REMOVED, removed.len());
    Changed::instructions_if(!removed.is_empty())
}

/// The only value that enters the web of phis and copies behind `phi`. Every path brings it, so it dominates them.
fn sole_source(function: &MachineFunction, phi: Inst, renames: &Renames) -> Option<VReg> {
    let mut web: SmallVec<[Inst; LARGEST_WEB]> = smallvec![phi];
    let (mut source, mut visited) = (None, 0);
    while let Some(&member) = web.get(visited) {
        visited += 1;
        for operand in function.operands(member)[1..].iter().filter(|operand| operand.as_reg().is_some()) {
            let input = renames.resolve(operand.virtual_read()?);
            let def = function.def(input)?;
            let passes_on =
                function[def].opcode() == op::PHI || super::values::as_virtual_copy(function, def).is_some();
            if web.contains(&def) {
                continue;
            }
            if passes_on && web.len() < function.options.limits.cap(LARGEST_WEB) && source != Some(input) {
                web.push(def);
            } else if *source.get_or_insert(input) != input {
                return None;
            }
        }
    }
    source
}
