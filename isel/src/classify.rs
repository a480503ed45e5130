//! `regbankselect`: gives every value the register class of its type.
//!
//! A value lives in the bank that computes on its type. Where the other bank is better, as for a float constant that is
//! only stored, the selector sees that at the use, and so no copy between banks is ever made here.

use llc_machine_ir::{Analyses, Changed, MachineFunction, Stage};

use crate::Selection;

pub fn run(function: &mut MachineFunction, _: &mut Analyses, target: &dyn Selection) -> Changed {
    for value in function.vregs.values_mut() {
        value.class = target.class_of(value.ty);
    }
    function.stage = Stage::Classified;
    Changed::Instructions
}
