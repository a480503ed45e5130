//! Removes extensions of values whose upper bits are zero already.
//!
//! This looks at selected instructions, since only they tell what a register holds beyond the width of its type. Each
//! question walks back through a bounded number of definitions. A phi that is met again counts as zero: no rule makes a
//! value larger than its largest source, so a cycle adds nothing to what enters it.

use llc_ir::Statistic;
use llc_machine_ir::{Inst, MachineFunction, Operand, VReg, op};

use crate::Selection;

static REMOVED: Statistic = Statistic { pass: "finalize-isel", description: "extensions removed" };

/// How many definitions one question may look at.
const BUDGET: usize = 32;

/// What is known of the whole register that an instruction defines: no more than its low `bits` bits can be set.
#[derive(Clone, Copy)]
pub struct Bound {
    pub bits: u32,
    pub sources: Sources,
}

/// The operands that bound a result further.
#[derive(Clone, Copy)]
pub enum Sources {
    None,
    /// It has this many bits fewer than the operand.
    One(Operand, u32),
    Smaller(Operand, Operand),
    Larger(Operand, Operand),
}

impl Bound {
    pub const UNKNOWN: Bound = Bound::of(64);

    pub const fn of(bits: u32) -> Bound {
        Bound { bits, sources: Sources::None }
    }
}

pub(super) struct Remover<'a> {
    target: &'a dyn Selection,
    /// The registers that the current question has reached, and for each whether all 64 bits of it were relied on.
    visited: Vec<(VReg, bool)>,
    open_phis: Vec<VReg>,
    removed: usize,
}

impl<'a> Remover<'a> {
    pub fn new(target: &'a dyn Selection) -> Remover<'a> {
        Remover { target, visited: Vec::new(), open_phis: Vec::new(), removed: 0 }
    }

    #[inline]
    pub fn visit(&mut self, function: &mut MachineFunction, inst: Inst) {
        let Some(kept_bits) = self.target.unchanged_bits(function, inst) else { return };
        let (result, source) = (function.operands(inst)[0], function.operands(inst)[1]);
        let Some(class) = result.as_virtual().map(|result| function.class(result)) else { return };
        self.visited.clear();
        if self.bits(function, source, true) > kept_bits {
            return;
        }
        for &(register, _) in self.visited.iter().filter(|(_, is_whole)| *is_whole) {
            function.widen_class(register, class);
        }
        function.rewrite(inst, op::COPY, &[result, source]);
        self.removed += 1;
    }

    pub fn finish(self, function: &mut MachineFunction) -> bool {
        function.statistics.add(&REMOVED, self.removed);
        self.removed > 0
    }

    fn bits(&mut self, function: &MachineFunction, operand: Operand, is_whole: bool) -> u32 {
        let Some((register, def)) = operand.virtual_read().and_then(|it| Some((it, function.def(it)?))) else {
            return Bound::UNKNOWN.bits;
        };
        if self.visited.len() >= function.options.limits.cap(BUDGET) {
            return Bound::UNKNOWN.bits;
        }
        self.visited.push((register, is_whole));
        match function[def].opcode() {
            op::COPY => self.bits(function, function.operands(def)[1], is_whole),
            op::PHI if self.open_phis.contains(&register) => 0,
            op::PHI => self.bits_of_phi(function, def, is_whole),
            _ => self.bits_within(function, self.target.bound(function, def), is_whole),
        }
    }

    fn bits_of_phi(&mut self, function: &MachineFunction, phi: Inst, is_whole: bool) -> u32 {
        self.open_phis.push(function.vreg(phi, 0));
        let mut most = 0;
        for (value, _) in function.phi_inputs(phi) {
            most = most.max(self.bits(function, value.into(), is_whole));
            if most == Bound::UNKNOWN.bits {
                break;
            }
        }
        self.open_phis.pop();
        most
    }

    fn bits_within(&mut self, function: &MachineFunction, bound: Bound, is_whole: bool) -> u32 {
        // An operation on 32 bits reads no more than those.
        let is_whole = is_whole && bound.bits > 32;
        let mut bits = |operand| self.bits(function, operand, is_whole).min(bound.bits);
        match bound.sources {
            Sources::None => bound.bits,
            Sources::One(source, fewer) => bits(source).saturating_sub(fewer),
            Sources::Smaller(one, other) => bits(one).min(bits(other)),
            Sources::Larger(one, other) => bits(one).max(bits(other)),
        }
    }
}
