//! `peephole-opt`: propagates copies, and folds a load into the one instruction that uses it.
//!
//! A load stays a candidate through the rest of its block, until something may change the memory that it read.

use llc_ir::Statistic;
use llc_machine_ir::{Analyses, Changed, Inst, MachineFunction, Properties, Renames, UseCounts, VReg};

use super::values;

static FOLDED: Statistic = Statistic { pass: "peephole-opt", description: "loads folded" };

/// The most loads that wait for their use. The oldest is dropped.
const MOST_CANDIDATES: usize = 12;

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses) -> Changed {
    let mut renames = Renames::default();
    let mut folder = Folder { uses: UseCounts::of(function), candidates: Vec::new(), folded: 0 };
    for &block in analyses.cfg(function).reverse_post_order() {
        folder.candidates.clear();
        function.edit_forwards(block, |function, inst| {
            renames.apply_to(function, inst);
            if let Some((copy, original)) = values::as_virtual_copy(function, inst) {
                folder.uses.add(original, folder.uses.count(copy));
                folder.uses.forget(original);
                renames.add(copy, original);
                function.remove(inst);
            } else {
                folder.visit(function, inst);
            }
        });
    }
    function.statistics.add(&FOLDED, folder.folded);
    let changed = Changed::instructions_if(folder.folded > 0 || !renames.is_empty());
    renames.finish_phis(function);
    changed
}

struct Folder {
    uses: UseCounts,
    candidates: Vec<(VReg, Inst)>,
    folded: usize,
}

impl Folder {
    fn visit(&mut self, function: &mut MachineFunction, inst: Inst) {
        if !self.candidates.is_empty() {
            self.fold_into(function, inst);
            if function[inst].has(Properties::CALL) {
                // Folding across a call would keep the address alive in place of the value, to no gain.
                self.candidates.clear();
            } else if function[inst].has(Properties::STORES | Properties::SIDE_EFFECTS) {
                self.candidates.retain(|&(_, load)| !function.may_alias(load, inst));
            }
        }
        // One instruction may read a value twice, as a test for zero does.
        if function[inst].has(Properties::LOADS)
            && let Some(result) = values::sole_result(function, inst).filter(|&result| self.uses.count(result) <= 2)
        {
            if self.candidates.len() == function.options.limits.cap(MOST_CANDIDATES) {
                self.candidates.remove(0);
            }
            self.candidates.push((result, inst));
        }
    }

    /// Tries the last operand first: that is where most instructions take memory without being commuted.
    fn fold_into(&mut self, function: &mut MachineFunction, inst: Inst) {
        for index in (0..function.operands(inst).len()).rev() {
            let Some(value) = function.operands(inst)[index].virtual_read() else { continue };
            let Some(position) = self.candidates.iter().position(|&(result, _)| result == value) else { continue };
            let (_, load) = self.candidates.remove(position);
            let reads = function.virtual_reads(inst).filter(|&register| register == value).count() as u32;
            let is_foldable = reads == self.uses.count(value) && (reads == 1 || function.operands(inst).len() == 2);
            if is_foldable && function.target.fold_load(function, inst, index, load) {
                if function.virtual_reads(inst).all(|register| register != value) {
                    function.remove(load);
                } else {
                    self.uses.add_operands_of(function, load);
                }
                self.folded += 1;
                return;
            }
        }
    }
}
