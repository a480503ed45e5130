//! Takes apart the generic instructions that move lanes.

use llc_machine_ir::{Inst, Leaf, Type, VReg, op};
use smallvec::{SmallVec, smallvec};

use super::Selector;
use super::mask::{ANY, Mask, ZERO};
use crate::bits::constant_bytes;

/// The scalars that go into a vector. The other lanes keep what they have.
pub type Lanes = SmallVec<[Option<VReg>; 16]>;

impl Selector<'_> {
    #[inline]
    pub fn is_undefined(&self, value: VReg) -> bool {
        self.function.leaf(value) == Some(Leaf::Undefined)
    }

    /// The register that has a value's bits, behind operations that change none of those that are defined.
    pub fn holder(&self, mut value: VReg) -> VReg {
        const MOST_STEPS: usize = 6;
        let is_undefined = |value| self.is_undefined(value);
        for _ in 0..MOST_STEPS {
            let Some((opcode, def)) = self.def(value).filter(|_| self.ty(value).is_vector()) else { break };
            let (input, is_float) = (|index| self.function.vreg(def, index), self.ty(value).element().is_float());
            value = match opcode {
                op::BITCAST => input(1),
                op::HALF if self.function.imm(def, 2) == 0 => input(1),
                op::CONCAT if is_undefined(input(2)) => input(1),
                op::INSERT_ELEMENT if is_float && is_undefined(input(1)) && self.constant(input(3)) == Some(0) => {
                    input(2)
                }
                op::BUILD_VECTOR if is_float && self.function.virtual_reads(def).skip(1).all(is_undefined) => input(1),
                _ => break,
            };
        }
        value
    }

    /// The inputs and the mask of a `SHUFFLE`. The mask picks nothing from an input that is undefined, zero or a repeat.
    pub fn shuffle_of(&self, shuffle: Inst) -> ([VReg; 2], Mask) {
        let [result, first, second] = self.operands(shuffle);
        let (inputs, lanes) = ([first, second], self.ty(result).lanes());
        let pick = |lane: u32| match inputs[(lane / lanes) as usize] {
            input if self.is_undefined(input) => ANY,
            input if self.constant(input) == Some(0) => ZERO,
            input if input == first => (lane % lanes) as u8,
            _ => lane as u8,
        };
        (inputs, self.function.shuffle_mask(shuffle).map(|lane| lane.map_or(ANY, pick)).collect())
    }

    /// A constant vector, from whole words as they lie in memory.
    pub fn new_vector(&mut self, bytes: &[u8]) -> VReg {
        let ty = Type::vector(Type::I64, bytes.len() as u32 / 8);
        if bytes.iter().all(|&byte| byte == 0) {
            return self.new_constant(ty, 0);
        }
        let words = self.function.add_words(bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)));
        self.function.new_leaf(ty, Leaf::Words(words))
    }

    /// For a `BUILD_VECTOR`, or an `INSERT_ELEMENT` together with the chain of them that leads to it: the vector to start
    /// from, if any of its lanes matter, and what is put in it.
    pub fn assembly_of(&mut self, inst: Inst) -> (Option<VReg>, Lanes) {
        let ty = self.ty(self.function.vreg(inst, 0));
        let (mut base, mut lanes) = self.collect_lanes(inst, ty);
        if base.is_none_or(|base| self.is_leaf(base)) {
            base = self.with_constant_lanes(base, &mut lanes, ty.element());
        }
        (base, lanes)
    }

    fn collect_lanes(&self, mut inst: Inst, ty: Type) -> (Option<VReg>, Lanes) {
        let function = &*self.function;
        let defined = |value: VReg| (!self.is_undefined(value)).then_some(value);
        let mut lanes: Lanes = smallvec![None; ty.lanes() as usize];
        while function[inst].opcode() == op::INSERT_ELEMENT {
            let [_, vector, scalar, index] = function.vregs_of(inst);
            let lane = &mut lanes[function.constant(index).expect("the index is legal") as usize];
            *lane = lane.or(defined(scalar));
            match self.sole_def(vector) {
                Some((op::INSERT_ELEMENT | op::BUILD_VECTOR, earlier)) => inst = earlier,
                _ => return (defined(vector), lanes),
            }
        }
        for (lane, scalar) in lanes.iter_mut().zip(function.virtual_reads(inst)) {
            *lane = lane.or(defined(scalar));
        }
        (None, lanes)
    }

    /// Moves the constants among `lanes` into a base that is constant or undefined.
    fn with_constant_lanes(&mut self, base: Option<VReg>, lanes: &mut Lanes, element: Type) -> Option<VReg> {
        let (function, size) = (&*self.function, element.bytes() as usize);
        let constant = |lane: &Option<VReg>| function.constant((*lane)?);
        if lanes.iter().all(|lane| lane.is_some() && constant(lane).is_none()) {
            return None;
        }
        if lanes.iter().all(|lane| constant(lane).is_none()) {
            return base;
        }
        let mut bytes = base.and_then(|base| constant_bytes(function, base)).unwrap_or_else(|| smallvec![0; 16]);
        for (lane, bytes) in lanes.iter_mut().zip(bytes.chunks_mut(size)).filter(|(lane, _)| lane.is_some()) {
            bytes.copy_from_slice(&constant(lane).unwrap_or(0).to_le_bytes()[..size]);
            lane.take_if(|scalar| function.constant(*scalar).is_some());
        }
        Some(self.new_vector(&bytes))
    }
}
