//! What patterns are made of: questions about the generic instructions that compute an operand.
//!
//! Whether folding pays is the same on every target, and is decided here.

use llc_machine_ir::{Block, Hints, Inst, Opcode, Point, Properties, Type, VReg, op};

use super::Selector;
use crate::bits::zero_extend;

/// How far a load may be from the instruction that takes it over.
const MAX_LOAD_DISTANCE: usize = 24;

/// With more users than this, an address is better kept in one register than in two.
const MAX_FOLDED_ADDRESS_USES: u32 = 4;

/// A value that is a sum.
#[derive(Clone, Copy)]
pub enum Sum {
    Offset(VReg, i64),
    Values(VReg, VReg),
}

impl Selector<'_> {
    #[inline]
    pub fn ty(&self, value: VReg) -> Type {
        self.function.ty(value)
    }

    #[inline]
    pub fn is_leaf(&self, value: VReg) -> bool {
        self.function.leaf(value).is_some()
    }

    /// The value of an integer constant, sign-extended.
    #[inline]
    pub fn constant(&self, value: VReg) -> Option<i64> {
        self.function.constant(value)
    }

    #[inline]
    pub fn unsigned_constant(&self, value: VReg) -> Option<u64> {
        self.constant(value).map(|constant| zero_extend(constant, self.ty(value).element_bits()))
    }

    #[inline]
    pub fn is_read(&self, value: VReg) -> bool {
        self.uses.get(value).count > 0
    }

    #[inline]
    pub fn use_count(&self, value: VReg) -> u32 {
        self.uses.get(value).count
    }

    /// The first `N` operands of a generic instruction.
    #[inline]
    pub fn operands<const N: usize>(&self, inst: Inst) -> [VReg; N] {
        self.function.vregs_of(inst)
    }

    /// The generic instruction that computes a value, and its opcode.
    #[inline]
    pub fn def(&self, value: VReg) -> Option<(Opcode, Inst)> {
        let def = self.function.def(value)?;
        self.function[def].has(Properties::GENERIC).then(|| (self.function[def].opcode(), def))
    }

    /// The same if doing its work here makes it unnecessary, and does not move that work into a loop.
    #[inline]
    pub fn sole_def(&self, value: VReg) -> Option<(Opcode, Inst)> {
        self.def(value).filter(|&(_, def)| self.use_count(value) == 1 && self.runs_as_often(def))
    }

    /// The inputs of the instruction that computes a value, if it has this opcode.
    #[inline]
    pub fn inputs<const N: usize>(&self, value: VReg, opcode: Opcode) -> Option<[VReg; N]> {
        self.inputs_if(self.def(value)?, opcode)
    }

    /// The same for a [`Selector::sole_def`].
    #[inline]
    pub fn sole_inputs<const N: usize>(&self, value: VReg, opcode: Opcode) -> Option<[VReg; N]> {
        self.inputs_if(self.sole_def(value)?, opcode)
    }

    #[inline]
    fn inputs_if<const N: usize>(&self, (found, def): (Opcode, Inst), opcode: Opcode) -> Option<[VReg; N]> {
        (found == opcode).then(|| std::array::from_fn(|index| self.function.vreg(def, index + 1)))
    }

    /// The left operand and the constant right one of a [`Selector::sole_def`] with this opcode.
    #[inline]
    pub fn sole_with_constant(&self, value: VReg, opcode: Opcode) -> Option<(VReg, i64)> {
        let [left, right] = self.sole_inputs(value, opcode)?;
        Some((left, self.constant(right)?))
    }

    /// `x`, for a value that is `!x` and has no other use.
    pub fn sole_complement(&self, value: VReg) -> Option<VReg> {
        self.sole_with_constant(value, op::XOR).and_then(|(inner, constant)| (constant == -1).then_some(inner))
    }

    #[inline]
    pub fn block(&self) -> Block {
        self.function.block_of(self.point)
    }

    #[inline]
    fn runs_as_often(&self, def: Inst) -> bool {
        let (home, here) = (self.function[def].block(), self.block());
        home == here || self.loops.is_some_and(|loops| loops.innermost(home) == loops.innermost(here))
    }

    /// Whether the instruction adds its operands.
    #[inline]
    pub fn adds(&self, inst: Inst) -> bool {
        let data = &self.function[inst];
        data.opcode() == op::ADD || (data.opcode() == op::OR && data.hints.contains(Hints::DISJOINT))
    }

    #[inline]
    pub fn terms(&self, sum: Inst) -> Sum {
        let [_, left, right] = self.operands(sum);
        self.constant(right).map_or(Sum::Values(left, right), |offset| Sum::Offset(left, offset))
    }

    /// The terms of a sum that has no other use.
    #[inline]
    pub fn sole_sum(&self, value: VReg) -> Option<Sum> {
        self.sole_def(value).filter(|&(_, def)| self.adds(def)).map(|(_, def)| self.terms(def))
    }

    /// The terms of an address, if an addressing mode should add them up.
    ///
    /// An offset costs nothing, but that of a loop's step would keep the old value alive beside the new. Two registers
    /// are worth it only if no instruction has to add them anyway.
    #[inline]
    pub fn address_sum(&self, address: VReg) -> Option<Sum> {
        let (_, def) = self.def(address).filter(|&(_, def)| self.adds(def))?;
        let (usage, sum) = (self.uses.get(address), self.terms(def));
        let is_here = self.function[def].block() == self.block();
        let pays = match sum {
            Sum::Offset(..) => !usage.feeds_phi && (is_here || self.loops.is_some()),
            Sum::Values(..) if usage.count == 1 && !usage.is_more_than_address => self.runs_as_often(def),
            Sum::Values(left, right) if self.is_leaf(left) || self.is_leaf(right) => self.runs_as_often(def),
            Sum::Values(..) if usage.is_more_than_address => usage.count == 1 && self.runs_as_often(def),
            Sum::Values(..) => is_here || (usage.count <= MAX_FOLDED_ADDRESS_USES && self.runs_as_often(def)),
        };
        pays.then_some(sum)
    }

    /// The load of a value that has no other use. It may be replaced [where it stands](Selector::in_place_of).
    #[inline]
    pub fn sole_load(&self, value: VReg) -> Option<Inst> {
        self.plain_load(value).filter(|_| self.use_count(value) == 1)
    }

    /// The same if it may also be done here, since nothing in between changes what it reads.
    pub fn movable_load(&self, value: VReg) -> Option<Inst> {
        self.sole_load(value).filter(|&load| self.may_move_here(load, None))
    }

    /// Whether an earlier access may be done here, once `except` is out of the way.
    pub fn may_move_here(&self, access: Inst, except: Option<Inst>) -> bool {
        let between = std::iter::successors(self.function[access].next(), |&inst| self.function[inst].next());
        let is_end = |&inst: &Inst| {
            Point::Before(inst) == self.point || (Some(inst) != except && self.function.may_alias(access, inst))
        };
        between.take(MAX_LOAD_DISTANCE).find(is_end).is_some_and(|inst| Point::Before(inst) == self.point)
    }

    /// The generic store that stands just before this point, or nearly.
    pub fn latest_store(&self) -> Option<Inst> {
        let Point::Before(here) = self.point else { return None };
        let earlier = std::iter::successors(self.function[here].previous(), |&inst| self.function[inst].previous());
        earlier.take(4).find(|&inst| self.function[inst].opcode() == op::STORE)
    }

    /// The plain load of a value, whatever its uses.
    pub fn plain_load(&self, value: VReg) -> Option<Inst> {
        let (opcode, load) = self.def(value)?;
        (opcode == op::LOAD && !self.function[load].has(Properties::SIDE_EFFECTS)).then_some(load)
    }

    /// Replaces a load that has other users with what `emit` makes: a wider value, whose low bits serve those too.
    pub fn widen_load(&mut self, load: Inst, wide: VReg, emit: impl FnOnce(&mut Self)) {
        let narrow = self.function.vreg(load, 0);
        self.in_place_of(load, |selector| {
            emit(selector);
            selector.copy(narrow, wide);
        });
        self.discard(load);
    }

    /// Whether two values are surely equal.
    pub fn is_same(&self, one: VReg, other: VReg) -> bool {
        one == other || self.function.leaf(one).is_some_and(|leaf| self.function.leaf(other) == Some(leaf))
    }

    /// A value with the same low bits as `amount`, for a shift that counts modulo `width`.
    pub fn shift_amount(&self, mut amount: VReg, width: u32) -> VReg {
        let mask = i64::from(width - 1);
        for _ in 0..4 {
            let Some((opcode, def)) = self.def(amount) else { break };
            let constant = || self.constant(self.function.vreg(def, 2));
            let keeps_low_bits = match opcode {
                op::TRUNC | op::ZEXT | op::SEXT | op::ANYEXT => true,
                op::AND => constant().is_some_and(|constant| constant & mask == mask),
                op::ADD | op::XOR | op::OR => constant().is_some_and(|constant| constant & mask == 0),
                _ => false,
            };
            if !keeps_low_bits || self.ty(self.function.vreg(def, 1)).bits() < width.ilog2() {
                break;
            }
            amount = self.function.vreg(def, 1);
        }
        amount
    }

    /// A truth value without the negations around it, and whether their number was odd.
    pub fn without_negations(&self, mut condition: VReg) -> (VReg, bool) {
        let mut is_negated = false;
        for _ in 0..4 {
            match self.inputs(condition, op::XOR) {
                Some([inner, one]) if self.constant(one) == Some(-1) => (condition, is_negated) = (inner, !is_negated),
                _ => break,
            }
        }
        (condition, is_negated)
    }
}
