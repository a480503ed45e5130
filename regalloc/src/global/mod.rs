//! The allocators that work on the live intervals of a whole function, and what they share.
//!
//! Every value starts as one [piece](piece), and the [matrix](matrix) tells where registers are taken. [`basic`],
//! [`greedy`] and [`pbqp`] differ in how they choose a register for each piece, and in what they do with a piece that
//! gets none. A value that is not whole is at home in its [slot](spill), with its pieces as islands in a register. The
//! code is left alone, and so is the numbering, until it is [rewritten](rewrite) at the end.

mod assign;
pub mod basic;
mod counts;
pub mod greedy;
mod matrix;
pub mod pbqp;
mod piece;
mod region;
mod rewrite;
mod spill;
mod stores;
mod survey;

use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use llc_ir::{Error, Result};
use llc_machine_ir::{Analyses, Changed, Inst, MachineFunction, PhysReg, Slot, Stage, Units, VReg};

use self::counts::{Counts, Report};
use self::matrix::Matrix;
use self::piece::{Kind, Piece, PieceId, Pieces, Span};
use self::region::Regions;
use self::survey::Survey;
use crate::checker::checked;
use crate::code::{out_of_registers, remove_unreachable_blocks};
use crate::liveness::{Numbering, Occurrences, Position, RangeBuilder};

/// Added to the size of a piece when weighing it, so that short pieces are ranked by their uses and not by their gaps.
const SIZE_BIAS: f32 = 50.0;
/// Above any weight that comes from frequencies: for a piece so short that spilling it frees no position.
const TIGHT_WEIGHT: f32 = 1e26;
const ESSENTIAL_WEIGHT: f32 = 1e28;
/// How often one piece may evict others.
const EVICTIONS: usize = 4;
/// Eviction and region splitting may take this many steps for each position, and `SPARE_STEPS` more.
const STEPS_PER_POSITION: usize = 256;
const SPARE_STEPS: usize = 1 << 20;

/// Gives a register to each of the pieces that are ready, or to those that it makes of them.
type Strategy = fn(&mut Allocator) -> Result<()>;

fn run(
    function: &mut MachineFunction,
    analyses: &mut Analyses,
    strategy: Strategy,
    report: &'static Report,
) -> Result<Changed> {
    let pruned = remove_unreachable_blocks(function, analyses);
    let changed = checked(function, analyses, |function| allocate(function, analyses, strategy, report))?;
    // Unless someone looks, the rewriter's work is done on the way.
    function.stage = if function.options.is_observed { Stage::Assigned } else { Stage::Allocated };
    Ok(changed | pruned)
}

fn allocate(
    function: &mut MachineFunction,
    analyses: &Analyses,
    strategy: Strategy,
    report: &'static Report,
) -> Result<()> {
    let Survey { numbering, occurrences, fixed, copy_sides, copies, calls, undefined_reads } =
        Survey::of(function, analyses);
    let (limits, reserved) = (function.options.limits, function.target.reserved(function));
    let mut allocator = Allocator {
        analyses,
        numbering: &numbering,
        occurrences: &occurrences,
        frequencies: numbering.frequencies(function, analyses),
        matrix: Matrix::new(function.registers, fixed, numbering.end()),
        pieces: Pieces::with_room_for(numbering.end() as usize / 2),
        values: SecondaryMap::new(),
        copy_sides,
        calls,
        reserved,
        unsaved: function.callee_saved,
        ready: Vec::new(),
        waiting: BinaryHeap::new(),
        regions: None,
        obsolete: Vec::new(),
        steps_left: limits.cap(STEPS_PER_POSITION) * numbering.end() as usize + limits.cap(SPARE_STEPS),
        counts: Counts::default(),
        function,
    };
    if !allocator.add_values() {
        function.statistics.add(&report.too_large, 1);
        return crate::fast::allocate(function);
    }
    strategy(&mut allocator)?;
    allocator.rewrite(&copies, &undefined_reads);
    report.add(allocator.counts, &mut function.statistics);
    Ok(())
}

/// What is known of a value that has been split.
#[derive(Clone, Copy, Default)]
struct SplitValue {
    /// All its segments.
    range: Span,
    slot: PackedOption<Slot>,
    /// Its only definition, if repeating that can stand in for a slot.
    constant: PackedOption<Inst>,
}

struct Allocator<'a> {
    function: &'a mut MachineFunction,
    analyses: &'a Analyses,
    numbering: &'a Numbering,
    occurrences: &'a Occurrences,
    frequencies: Vec<f32>,
    matrix: Matrix,
    pieces: Pieces,
    values: SecondaryMap<VReg, SplitValue>,
    /// See [`Survey::copy_sides`]. It follows the assignment of the pieces.
    copy_sides: Vec<Option<PhysReg>>,
    calls: Vec<Position>,
    reserved: Units,
    /// The callee-saved units that no piece has used yet.
    unsaved: Units,
    /// The pieces that are yet to be placed.
    ready: Vec<PieceId>,
    /// The pieces to split, by the bits of their weight.
    waiting: BinaryHeap<(u32, PieceId)>,
    regions: Option<Box<Regions>>,
    /// Instructions to remove once their positions are no longer needed.
    obsolete: Vec<Inst>,
    steps_left: usize,
    counts: Counts,
}

impl Allocator<'_> {
    /// Makes a piece of each value, unless liveness takes too long.
    fn add_values(&mut self) -> bool {
        let mut builder = RangeBuilder::new(self.numbering, self.function.options.limits);
        self.ready.reserve(self.function.vregs.len());
        for value in self.function.vregs.keys() {
            let occurrences = self.occurrences.of(value);
            if occurrences.is_empty() {
                continue;
            }
            let (first_segment, first_occurrence) = (self.pieces.segments.len(), self.pieces.occurrences.len());
            builder.build(occurrences, &mut self.pieces.segments);
            if builder.is_exhausted() {
                return false;
            }
            self.pieces.occurrences.extend_from_slice(occurrences);
            let id = self.add_piece(
                value,
                Kind::Whole,
                first_segment,
                Span::new(first_occurrence..self.pieces.occurrences.len()),
            );
            self.ready.push(id);
        }
        true
    }

    /// Makes a piece of the segments from `first_segment` to the end of their list.
    #[inline]
    fn add_piece(&mut self, value: VReg, kind: Kind, first_segment: usize, occurrences: Span) -> PieceId {
        let size: u32 = self.pieces.segments[first_segment..].iter().map(|segment| segment.len()).sum();
        let (mut traffic, mut occupied, mut has_copies) = (0.0, 0, false);
        for occurrence in &self.pieces.occurrences[occurrences.range()] {
            let accesses = u8::from(occurrence.reads()) + u8::from(occurrence.writes());
            traffic += f32::from(accesses) * self.frequency(occurrence.position());
            occupied += occurrence.segment().len();
            has_copies |= occurrence.is_copy();
        }
        let is_constant =
            if kind == Kind::Whole { self.is_constant(value) } else { self.values[value].constant.is_some() };
        let weight = match kind {
            Kind::Essential => ESSENTIAL_WEIGHT * size as f32,
            Kind::Whole if occupied == size => TIGHT_WEIGHT,
            _ => traffic / (size as f32 + SIZE_BIAS) * if is_constant { 0.5 } else { 1.0 },
        };
        self.pieces.table.push(Piece {
            value,
            kind,
            segments: Span::new(first_segment..self.pieces.segments.len()),
            occurrences,
            register: None,
            size,
            weight,
            has_copies,
            is_constant,
            evictions_left: self.function.options.limits.cap(EVICTIONS) as u8,
            generation: 0,
            loop_depth: 0,
        })
    }

    /// Whether the piece lies within the instructions of one block.
    #[inline]
    fn is_local(&self, id: PieceId) -> bool {
        let segments = self.pieces.segments(id);
        let (start, end) = (segments[0].start, segments[segments.len() - 1].end);
        let block = self.numbering.block(start);
        start > block.start && end < block.end
    }

    #[inline]
    fn frequency(&self, position: Position) -> f32 {
        self.frequencies[self.numbering.block_number(position)]
    }

    /// The registers that a value may have, best first. The reserved ones among them are never free.
    #[inline]
    fn candidates(&self, value: VReg) -> impl Iterator<Item = PhysReg> + Clone + use<> {
        self.function.registers.class(self.function.class(value)).registers.iter().copied()
    }

    /// The error for an essential piece that can have no register.
    fn out_of_registers(&self, id: PieceId) -> Error {
        out_of_registers(self.function, self.numbering.inst(self.pieces.occurrences(id)[0].position()))
    }

    fn spend(&mut self, steps: usize) {
        self.steps_left = self.steps_left.saturating_sub(steps);
    }
}
