//! The opcodes that stand for a short loop. Their branches count bytes from themselves, and x16 holds the status of an
//! exclusive store.

use llc_ir::{AtomicOp, Result};
use llc_machine_ir::{Opcode, Operand};

use super::sequences::Sequence;
use crate::condition::Condition;
use crate::frame::PAGE;
use crate::opcodes::*;
use crate::registers::{SCRATCH, XZR};
use crate::shift::Shift;

/// By whether they are ordered, and then by size.
const LOADS: [[Opcode; 4]; 2] = [[LDXRB_W, LDXRH_W, LDXR_W, LDXR_X], [LDAXRB_W, LDAXRH_W, LDAXR_W, LDAXR_X]];
const STORES: [[Opcode; 4]; 2] = [[STXRB_W, STXRH_W, STXR_W, STXR_X], [STLXRB_W, STLXRH_W, STLXR_W, STLXR_X]];

fn index(operand: Operand) -> usize {
    operand.as_imm().expect("it is a number") as usize
}

/// The load, the store and the shape of the arithmetic in between.
fn exclusives(size: Operand, strength: Operand) -> (Opcode, Opcode, Shape) {
    let (size, strength) = (index(size), index(strength));
    (LOADS[strength & 1][size], STORES[strength >> 1][size], Shape::general(8 << size))
}

fn member(family: Family, shape: Shape) -> Opcode {
    family.of(shape).expect("it takes both widths")
}

fn instructions(count: i64) -> Operand {
    Operand::Imm(4 * count)
}

impl Sequence<'_, '_> {
    pub fn repeat(&mut self, opcode: Opcode, operands: &[Operand]) -> Result<()> {
        match (opcode, operands) {
            (UPDATE_LOOP, &[old, new, pointer, value, operation, size, strength, ..]) => {
                let (load, store, _) = exclusives(size, strength);
                self.put(load, &[old, pointer])?;
                let (stored, length) = self.update(AtomicOp::ALL[index(operation)], index(size), [new, old, value])?;
                self.store_or_retry(store, &[stored, pointer], length + 2)
            }
            (EXCHANGE_LOOP, &[old, expected, new, pointer, size, strength, ..]) => {
                let (load, store, shape) = exclusives(size, strength);
                self.put(load, &[old, pointer])?;
                self.put(member(family::CMP, shape), &[old, expected])?;
                self.put(B_IF, &[Condition::NotEqual.into(), instructions(3)])?;
                self.store_or_retry(store, &[new, pointer], 4)
            }
            (EXCHANGE_PAIR_LOOP, _) => self.exchange_pair(std::array::from_fn(|index| operands[index])),
            (PROBE_DOWN_TO, &[stack, limit, ..]) => self.probe(stack, limit),
            _ => unreachable!("opcode {} is no loop", opcode.0),
        }
    }

    /// `distance` instructions of the loop come before its branch.
    fn store_or_retry(&mut self, store: Opcode, operands: &[Operand], distance: i64) -> Result<()> {
        self.put(store, &[&[SCRATCH.into()], operands].concat())?;
        self.put(CBNZ_W, &[SCRATCH.into(), instructions(-distance)])
    }

    /// Gives the register to store, and the number of instructions that it took.
    fn update(&mut self, operation: AtomicOp, size: usize, operands: [Operand; 3]) -> Result<(Operand, i64)> {
        let ([new, old, value], shape) = (operands, Shape::general(8 << size));
        let mut plain = |family| self.put(member(family, shape), &operands).map(|()| (new, 1));
        let replaces = match operation {
            AtomicOp::Xchg => return Ok((value, 0)),
            AtomicOp::Add => return plain(family::ADD),
            AtomicOp::Sub => return plain(family::SUB),
            AtomicOp::And => return plain(family::AND),
            AtomicOp::Or => return plain(family::ORR),
            AtomicOp::Xor => return plain(family::EOR),
            AtomicOp::Nand => {
                plain(family::AND)?;
                return self.put(member(family::MVN, shape), &[new, new]).map(|()| (new, 2));
            }
            AtomicOp::Max => Condition::Greater,
            AtomicOp::Min => Condition::Less,
            AtomicOp::UMax => Condition::Higher,
            AtomicOp::UMin => Condition::Lower,
            _ => unreachable!("other updates are loops around a compare-exchange"),
        };
        match [Shift::Sxtb, Shift::Sxth].get(size).filter(|_| matches!(operation, AtomicOp::Max | AtomicOp::Min)) {
            Some(extension) => self.put(CMP_EXTEND_W, &[value, old, extension.by(0)])?,
            None => self.put(member(family::CMP, shape), &[value, old])?,
        }
        self.put(member(family::CSEL, shape), &[new, value, old, replaces.into()]).map(|()| (new, 2))
    }

    /// Only a store that succeeds proves that the two words were read at once, so a mismatch writes them back.
    fn exchange_pair(&mut self, operands: [Operand; 8]) -> Result<()> {
        let [low, high, expected_low, expected_high, new_low, new_high, pointer, strength] = operands;
        let store = [STXP_X, STLXP_X][index(strength) >> 1];
        self.put([LDXP_X, LDAXP_X][index(strength) & 1], &[low, high, pointer])?;
        self.put(CMP_X, &[low, expected_low])?;
        self.put(CCMP_X, &[high, expected_high, Condition::NotEqual.satisfying_flags(), Condition::Equal.into()])?;
        self.put(B_IF, &[Condition::NotEqual.into(), instructions(4)])?;
        self.store_or_retry(store, &[new_low, new_high, pointer], 5)?;
        self.put(B, &[instructions(3)])?;
        self.store_or_retry(store, &[low, high, pointer], 8)
    }

    fn probe(&mut self, stack: Operand, limit: Operand) -> Result<()> {
        let top = [XZR.into(), stack, Operand::Imm(0)];
        self.put(SUB_IMM_X, &[stack, stack, Operand::Imm(PAGE)])?;
        self.put(CMP_X, &[stack, limit])?;
        self.put(B_IF, &[Condition::LowerOrSame.into(), instructions(3)])?;
        self.put(STR_X, &top)?;
        self.put(B, &[instructions(-4)])?;
        self.put(MOV_X, &[stack, limit])?;
        self.put(LDR_X, &top)
    }
}
