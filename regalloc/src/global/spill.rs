//! The last resort: a value lives in its slot, and has a register only for runs of its occurrences within a block.
//!
//! A run that finds no register is cut at its widest gaps. A lone occurrence works on the slot itself if the target can
//! do that, and otherwise becomes an essential piece.

use std::ops::Range;

use llc_machine_ir::{Inst, Operand, Slot, VReg, op};
use smallvec::SmallVec;

use super::piece::{Kind, PieceId, Span};
use super::{Allocator, SplitValue};
use crate::code::{describe_access, is_rematerializable, new_spill_slot, width};
use crate::liveness::{Occurrence, Segment};

/// A piece that has come of this many splits is cut into single instructions.
const LAST_GENERATION: usize = 16;

impl Allocator<'_> {
    /// Whether a value has one definition, which can be repeated anywhere.
    #[inline]
    pub(super) fn is_constant(&self, value: VReg) -> bool {
        let Some((first, rest)) = self.occurrences.of(value).split_first() else { return false };
        !first.reads()
            && is_rematerializable(self.function, self.numbering.inst(first.position()))
            && !rest.iter().any(|it| it.writes())
    }

    /// Prepares a whole value for splitting. A constant needs no slot, and loses its definition: islands repeat it.
    pub(super) fn move_to_memory(&mut self, id: PieceId) {
        let piece = self.pieces[id];
        let constant = piece.is_constant.then(|| self.numbering.inst(self.pieces.occurrences(id)[0].position()));
        self.values[piece.value] = SplitValue { range: piece.segments, slot: None.into(), constant: constant.into() };
        if let Some(definition) = constant {
            let occurrences = piece.occurrences.range();
            self.pieces[id].occurrences = Span::new(occurrences.start + 1..occurrences.end);
            self.obsolete.push(definition);
        }
        self.pieces[id].kind = Kind::Remainder;
    }

    pub(super) fn slot(&mut self, value: VReg) -> (Slot, u16) {
        let bytes = width(self.function, value);
        let slot = self.values[value].slot.expand().unwrap_or_else(|| new_spill_slot(self.function, bytes));
        self.values[value].slot = slot.into();
        (slot, bytes)
    }

    /// Leaves the value a register only at the instructions that cannot work on its slot.
    pub(super) fn spill_everywhere(&mut self, id: PieceId) {
        self.move_to_memory(id);
        self.pieces[id].occurrences.range().for_each(|index| self.add_run(id, index..index + 1));
        self.counts.spilled += 1;
    }

    pub(super) fn split_into_runs(&mut self, id: PieceId) {
        let piece = self.pieces[id];
        let range = piece.occurrences.range();
        let mut cuts = self.natural_cuts(id);
        if usize::from(piece.generation) >= self.function.options.limits.cap(LAST_GENERATION) {
            cuts = (1..range.len()).collect();
        } else if cuts.is_empty() && self.is_local(id) {
            cuts = self.widest_gaps(id);
        }
        let mut start = range.start;
        for end in cuts.into_iter().map(|cut| range.start + cut).chain([range.end]) {
            self.add_run(id, start..end);
            start = end;
        }
    }

    /// The indices of the occurrences that are in another block or another segment than the one before.
    fn natural_cuts(&self, id: PieceId) -> SmallVec<[usize; 8]> {
        let mut segments = self.pieces.segments(id).iter();
        let (mut cuts, mut segment_end, mut run_end) = (SmallVec::new(), 0, 0);
        for (index, occurrence) in self.pieces.occurrences(id).iter().enumerate() {
            if occurrence.start() < run_end {
                continue;
            }
            while segment_end <= occurrence.start() {
                segment_end = segments.next().expect("a segment holds the occurrence").end;
            }
            run_end = segment_end.min(self.numbering.block(occurrence.position()).end);
            cuts.extend((index > 0).then_some(index));
        }
        cuts
    }

    /// The indices of the occurrences behind the widest gaps. Gaps that no register is free for come first.
    fn widest_gaps(&self, id: PieceId) -> SmallVec<[usize; 8]> {
        let candidates = self.candidates(self.pieces[id].value);
        let measure = |pair: &[Occurrence]| {
            let gap = Segment { start: pair[0].end(), end: pair[1].start() };
            let is_blocked = gap.len() > 0 && !candidates.clone().any(|register| self.matrix.is_free(register, &[gap]));
            (is_blocked, gap.len())
        };
        let gaps: SmallVec<[(bool, u32); 8]> = self.pieces.occurrences(id).windows(2).map(measure).collect();
        let (is_blocked, widest) = gaps.iter().copied().max().unwrap_or_default();
        (1..).zip(gaps).filter(|&(_, gap)| gap.0 == is_blocked && 2 * gap.1 >= widest).map(|(index, _)| index).collect()
    }

    fn add_run(&mut self, parent: PieceId, run: Range<usize>) {
        let occurrences = &self.pieces.occurrences[run.clone()];
        let (Some(&first), Some(&last)) = (occurrences.first(), occurrences.last()) else { return };
        let value = self.pieces[parent].value;
        if first == last && self.fold(value, first) {
            self.counts.folded += 1;
            return;
        }
        self.pieces.segments.push(Segment { start: first.start(), end: last.end() });
        let kind = if first == last { Kind::Essential } else { Kind::Island };
        let id = self.add_piece(value, kind, self.pieces.segments.len() - 1, Span::new(run));
        self.pieces[id].generation = self.pieces[parent].generation + 1;
        self.ready.push(id);
    }

    /// Makes an instruction do without a register for the value.
    fn fold(&mut self, value: VReg, occurrence: Occurrence) -> bool {
        let inst = self.numbering.inst(occurrence.position());
        let (opcode, operands) = (self.function[inst].opcode(), self.function.operands(inst));
        let indices: SmallVec<[usize; 4]> =
            (0..operands.len()).filter(|&index| operands[index].as_virtual() == Some(value)).collect();
        let target = self.function.target;
        match (opcode, self.values[value].constant.expand(), &indices[..]) {
            (op::IMPLICIT_DEF, ..) => self.obsolete.push(inst),
            (op::COPY, Some(constant), [1]) => self.turn_into(inst, constant),
            (op::COPY, None, &[index]) if operands[1].as_reg().is_some_and(|source| source.is_read()) => {
                self.turn_into_move(inst, index, value);
            }
            _ if opcode.target_index().is_none() => return false,
            (_, Some(constant), &[index]) => return target.fold_load(self.function, inst, index, constant),
            (_, Some(_), _) => return false,
            (_, None, indices) => {
                let (slot, bytes) = self.slot(value);
                return target.fold_slot(self.function, inst, indices, slot, bytes);
            }
        }
        true
    }

    /// Makes a copy of a constant define it.
    fn turn_into(&mut self, copy: Inst, constant: Inst) {
        let mut operands: SmallVec<[Operand; 8]> = SmallVec::from_slice(self.function.operands(constant));
        operands[0] = self.function.operands(copy)[0];
        self.function.set_opcode(copy, self.function[constant].opcode());
        self.function.set_operands(copy, &operands);
        self.function.inherit_access(copy, constant);
        self.function[copy].bytes = 0;
    }

    /// Makes a copy spill or reload the value, which is its operand at `index`.
    fn turn_into_move(&mut self, copy: Inst, index: usize, value: VReg) {
        let (slot, mut bytes) = self.slot(value);
        let other = self.function.operands(copy)[1 - index];
        if index == 0 {
            self.function.rewrite(copy, op::SPILL, &[Operand::Slot(slot), Operand::Imm(0), other]);
        } else {
            bytes = other.as_virtual().map_or(bytes, |result| bytes.min(width(self.function, result)));
            self.function.rewrite(copy, op::RELOAD, &[other, Operand::Slot(slot), Operand::Imm(0)]);
        }
        describe_access(self.function, copy, slot, bytes);
    }
}
