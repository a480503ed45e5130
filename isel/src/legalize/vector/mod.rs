//! Vectors of any length and element type.
//!
//! A vector whose lanes registers can hold is cut into *pieces*, each a full register; the lanes of the last one that
//! lie past the vector's end are undefined. Lanes of `half` and `bfloat` are held as `i16`. Lanes of `i1` are held as
//! *masks*, all ones or all zeros, in whatever width their producer found natural; users resize them as they need.
//! Any other vector is held lane by lane.
//!
//! An operation is done piece by piece where it can be, and lane by lane as the last resort.

mod arithmetic;
mod convert;
mod lanes;
mod mask;
mod memory;
mod narrowing;
mod range;
mod resize;
mod shuffle;
mod widths;

use llc_machine_ir::{Inst, Leaf, Operand, Type, VReg, op};
use smallvec::SmallVec;

pub use self::lanes::is_uniform;
pub use self::range::{signed_bits, unsigned_bits};
pub(super) use self::widths::NARROW_BITS;
use self::widths::{is_wide, with_lanes_of};
use super::parts::Parts;
use super::{Legalizer, Operation};

impl Legalizer<'_> {
    /// Whether an instruction on vectors that fit registers is replaced even if the target has its opcode.
    pub(super) fn is_always_replaced(&self, inst: Inst, vector: Type) -> bool {
        let operand = |index| self.function.vreg(inst, index);
        let is_lane = |index| {
            !is_wide(vector)
                && self.function.constant(index).is_some_and(|lane| (0..vector.lanes().into()).contains(&lane))
        };
        match self.function[inst].opcode() {
            op::EXTRACT_ELEMENT => !is_lane(operand(2)),
            op::INSERT_ELEMENT => !is_lane(operand(3)),
            op::BUILD_VECTOR => is_wide(vector),
            op::SHL | op::LSHR | op::ASHR => is_uniform(self.function, operand(2)),
            op::MUL => self.is_better_shifted(operand(2)),
            _ => false,
        }
    }

    pub(super) fn lower_vector(&mut self, operation: Operation) -> Option<VReg> {
        let Operation { inst, opcode, ty, .. } = operation;
        let has_pieces = self.find_type(inst, |ty| ty.is_vector() && self.piece_type(ty).is_none()).is_none();
        match opcode {
            op::LOAD => self.lower_load(operation),
            op::ATOMIC_RMW | op::CMPXCHG => None,
            op::BITCAST => Some(self.bitcast_vector(operation)),
            op::BUILD_VECTOR => {
                let lanes: Parts = self.function.virtual_reads(inst).collect();
                Some(self.join_lanes(ty, &lanes))
            }
            op::EXTRACT_ELEMENT => Some(self.extract_element(operation)),
            op::INSERT_ELEMENT => Some(self.insert_element(operation)),
            op::SHUFFLE => Some(self.lower_shuffle(operation)),
            op::UAVERAGE => Some(self.piecewise(operation)),
            op::PACK | op::PACK_SIGNED | op::PACK_UNSIGNED => Some(self.lower_pack(operation)),
            _ if opcode >= op::MASK_EQ && self.is_only_carried(ty) => Some(self.by_halves(operation)),
            _ if opcode >= op::MASK_EQ => self.expand_piece_operation(operation),
            _ => {
                let Some(mut result) = has_pieces.then(|| self.lower_pieces(operation)).flatten() else {
                    return Some(self.scalarize(operation));
                };
                if (op::ADD..=op::USUB_SAT).contains(&opcode) || matches!(opcode, op::ZEXT | op::SEXT) {
                    result = self.settle(result);
                    self.origins.insert(result, inst);
                }
                Some(result)
            }
        }
    }

    /// `None` if the operation has to be done lane by lane.
    fn lower_pieces(&mut self, operation: Operation) -> Option<VReg> {
        let Operation { opcode, ty, .. } = operation;
        match opcode {
            op::ICMP | op::FCMP => self.compare_pieces(operation),
            op::SELECT => Some(self.select_pieces(operation)),
            op::IS_FPCLASS => self.expand_float(operation),
            op::TRUNC | op::ZEXT | op::SEXT | op::ANYEXT => Some(self.resize_vector(operation)),
            _ if (op::FPEXT..=op::UITOFP).contains(&opcode) => self.convert_vector(operation),
            _ if ty.element() == Type::I1 => self.combine_masks(operation),
            _ if (op::SADD_OVERFLOW..=op::UMUL_WIDE).contains(&opcode) => self.expand(operation),
            op::COPY => Some(self.piecewise(operation)),
            _ if matches!(ty.element(), Type::F16 | Type::BF16) => self.expand_float(operation),
            op::SHL | op::LSHR | op::ASHR
                if self.fits_register(ty) && is_uniform(self.function, self.inputs::<2>(operation)[1]) =>
            {
                Some(self.shift_uniformly(operation))
            }
            op::MUL if self.is_better_shifted(self.inputs::<2>(operation)[1]) => self.multiply_by_shifts(operation),
            _ if self.supports(opcode, self.piece_type(ty)?) => Some(self.piecewise(operation)),
            // Undefined lanes must neither trap nor cost a call, so these are decided for the vector as a whole.
            op::SDIV | op::UDIV | op::SREM | op::UREM => self.divide_vector(operation),
            op::FMULADD if !self.fits_register(ty) => Some(self.piecewise(operation)),
            op::FROUND if !self.fits_register(ty) && self.supports(op::FTRUNC, self.piece_type(ty)?) => {
                Some(self.piecewise(operation))
            }
            _ if ty.element().is_float() => self.expand_float(operation),
            _ if !self.fits_register(ty) => Some(self.piecewise(operation)),
            _ if self.is_only_carried(ty) => Some(self.by_halves(operation)),
            _ => self.expand_lanewise(operation).or_else(|| self.expand(operation)),
        }
    }

    /// The type of a vector's pieces, if it has any. For a mask, this is the one chosen when nothing else decides.
    pub(super) fn piece_type(&self, ty: Type) -> Option<Type> {
        let element = match ty.element() {
            _ if ty.lanes() == 1 || self.vector_bits == 0 => return None,
            Type::I1 => Type::integer((NARROW_BITS / ty.lanes().next_power_of_two()).clamp(8, 64)),
            Type::F16 | Type::BF16 => Type::I16,
            element @ (Type::I8 | Type::I16 | Type::I32 | Type::I64 | Type::F32 | Type::F64) => element,
            _ => return None,
        };
        Some(self.piece_of(element, ty.lanes()))
    }

    /// The parts of a constant or undefined vector.
    pub(super) fn leaf_vector_parts(&mut self, value: VReg) -> Parts {
        match self.piece_type(self.ty(value)) {
            Some(piece) => self.leaf_pieces(value, piece),
            None => (0..self.ty(value).lanes()).map(|lane| self.extract_lane(value, lane)).collect(),
        }
    }

    fn leaf_pieces(&mut self, value: VReg, piece: Type) -> Parts {
        let (ty, leaf) = (self.ty(value), self.function.leaf(value));
        let is_mask = ty.element() == Type::I1;
        let whole = match leaf {
            Some(Leaf::Words(words)) => {
                let fill = |&lane: &u64| if is_mask { lane.wrapping_neg() } else { lane };
                let mut lanes: Vec<u64> = self.function.words(words).iter().map(fill).collect();
                lanes.resize(lanes.len().next_multiple_of(piece.lanes() as usize), lanes[lanes.len() - 1]);
                return lanes.chunks(piece.lanes() as usize).map(|lanes| self.vector_constant(piece, lanes)).collect();
            }
            Some(Leaf::Integer(lane)) => self.constant(piece, lane),
            _ if is_mask => self.constant(piece, 0),
            _ => self.undefined(piece),
        };
        Parts::from_elem(whole, ty.lanes().div_ceil(piece.lanes()) as usize)
    }

    /// Repeats an operation whose operands all have the type of its result for each piece.
    fn piecewise(&mut self, operation: Operation) -> VReg {
        let inputs: Parts = self.function.virtual_reads(operation.inst).collect();
        let inputs: SmallVec<[Parts; 3]> = inputs.into_iter().map(|value| self.parts(value)).collect();
        let piece = |index: usize| {
            let sources: SmallVec<[Operand; 3]> = inputs.iter().map(|pieces| pieces[index].into()).collect();
            let result = self.builder.value(operation.opcode, self.builder.ty(inputs[0][index]), &sources);
            self.set_hints(result, operation.hints);
            result
        };
        let pieces: Parts = (0..inputs[0].len()).map(piece).collect();
        self.join(operation.ty, &pieces)
    }

    /// Repeats an operation for each lane. Operands that are no vectors are shared.
    fn scalarize(&mut self, operation: Operation) -> VReg {
        let original: SmallVec<[Operand; 4]> = self.function.operands(operation.inst).into();
        let mut columns: SmallVec<[Parts; 4]> = SmallVec::new();
        for operand in &original {
            columns.push(match operand.as_virtual().map(|value| (value, self.ty(value))) {
                Some((_, ty)) if operand.virtual_def().is_some() => {
                    (0..ty.lanes()).map(|_| self.function.new_value(ty.element())).collect()
                }
                Some((value, ty)) if ty.is_vector() => self.lanes(value),
                _ => Parts::new(),
            });
        }
        for lane in 0..operation.ty.lanes() as usize {
            let mut operands = original.clone();
            for (operand, column) in operands.iter_mut().zip(&columns) {
                if let (Some(register), Some(&value)) = (operand.as_reg_mut(), column.get(lane)) {
                    register.reg = value.into();
                }
            }
            let inst = self.emit(operation.opcode, &operands);
            self.function[inst].hints = operation.hints;
        }
        if let Some(second) = original[1].virtual_def() {
            let second = self.join_lanes(self.ty(second), &columns[1]);
            self.set_second_result(operation, second);
        }
        self.join_lanes(operation.ty, &columns[0])
    }

    /// The bits of a piece, with lanes of `element`.
    fn recast(&mut self, element: Type, piece: VReg) -> VReg {
        let (ty, piece) = (with_lanes_of(element, self.ty(piece)), self.renames.resolve(piece));
        if let Some(bytes) = crate::bits::constant_bytes(self.function, piece).filter(|_| self.ty(piece) != ty) {
            return self.piece_from_bytes(ty, &bytes);
        }
        let source = self.made_by(op::BITCAST, piece).filter(|&[source]| self.ty(source).is_vector());
        self.bitcast(ty, source.map_or(piece, |[source]| source))
    }

    /// The constant that starts with these bytes.
    fn piece_from_bytes(&mut self, ty: Type, bytes: &[u8]) -> VReg {
        let lane = |bytes: &[u8]| bytes.iter().rev().fold(0, |lane, &byte| lane << 8 | u64::from(byte));
        let lanes = bytes[..ty.bytes() as usize].chunks(ty.element().bytes() as usize).map(lane);
        self.vector_constant(ty, &lanes.collect::<SmallVec<[u64; 16]>>())
    }
}
