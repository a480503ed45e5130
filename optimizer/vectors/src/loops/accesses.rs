//! The loads and stores of a loop, and how their addresses move.

use llc_ir::{Align, Type, Value};
use llc_opt_analysis::evolution::{Evolution, Expression};
use llc_opt_analysis::pointers;

use super::affine::{Affine, Assumption, Finder};
use super::groups::Group;
use super::recipes::RecipeId;
use super::subject::{Count, Subject};
use crate::lanewise::lane_bytes;

/// Keeps sums of offsets, sizes and multiples of steps from overflowing.
const MAX_OFFSET: u64 = 1 << 40;

/// Where an access is in the first iteration, from the start of a stream.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Position {
    pub stream: usize,
    pub offset: i64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pattern {
    /// The same place in all iterations.
    Uniform,
    Consecutive {
        is_reversed: bool,
    },
    /// A field of the records of a group.
    Interleaved {
        group: usize,
        field: u32,
    },
    /// Each lane by itself.
    Scattered,
}

#[derive(Clone, Copy)]
pub struct Access {
    pub instruction: Value,
    pub is_store: bool,
    pub ty: Type,
    /// What holds in all iterations, also those that leave it out.
    pub align: Align,
    pub position: Option<Position>,
    pub pattern: Pattern,
    /// Whether it must not be done in the iterations that leave it out.
    pub is_masked: bool,
    /// Whether it is done in them although they leave it out.
    pub is_speculated: bool,
    /// When its vector form runs: the index of the access in whose place.
    pub turn: usize,
    pub recipe: Option<RecipeId>,
}

impl Access {
    pub fn size(&self) -> i64 {
        lane_bytes(self.ty)
    }

    pub fn field(&self) -> Option<u32> {
        if let Pattern::Interleaved { field, .. } = self.pattern { Some(field) } else { None }
    }
}

#[derive(Clone)]
pub struct Accesses {
    /// In the order of the program.
    pub list: Vec<Access>,
    /// Accesses at a constant distance from one another share one.
    pub streams: Vec<Affine>,
    pub groups: Vec<Group>,
    pub assumptions: Vec<Assumption>,
}

impl Accesses {
    pub fn of(subject: &Subject, evolution: &mut Evolution, count: Count) -> Accesses {
        let view = subject.view;
        let mut accesses =
            Accesses { list: Vec::new(), streams: Vec::new(), groups: Vec::new(), assumptions: Vec::new() };
        let mut finder = Finder { subject, evolution, count, assumptions: Vec::new() };
        for (turn, &instruction) in subject.accesses.iter().enumerate() {
            let (pointer, ty) = view.accessed(instruction).expect("it is a load or a store");
            let address = finder.evolution.of(view, pointer);
            let affine = finder.address(address, lane_bytes(ty));
            let is_masked = subject.is_conditional(view.block(instruction));
            let pattern = match affine.map(|it| it.step) {
                Some(step) if step.abs() == lane_bytes(ty) => Pattern::Consecutive { is_reversed: step < 0 },
                Some(0) if !is_masked => Pattern::Uniform,
                _ => Pattern::Scattered,
            };
            let align = view.operation(instruction).access().map_or(Align::ONE, |it| it.align);
            accesses.list.push(Access {
                instruction,
                is_store: view.ty(instruction) == Type::VOID,
                ty,
                align: align.at_offset(affine.map_or(0, |it| it.step)),
                position: affine.map(|affine| position(&mut accesses.streams, finder.evolution, affine)),
                pattern,
                is_masked,
                is_speculated: false,
                turn,
                recipe: None,
            });
        }
        accesses.assumptions = finder.assumptions;
        accesses.speculate_loads(subject, evolution, count);
        accesses
    }

    pub fn step(&self, access: &Access) -> Option<i64> {
        access.position.map(|it| self.streams[it.stream].step)
    }

    /// A conditional load needs no mask if each iteration accesses that place anyway, or if it is all within an object.
    fn speculate_loads(&mut self, subject: &Subject, evolution: &mut Evolution, count: Count) {
        for index in (0..self.list.len()).filter(|_| !pointers::is_sanitized(subject.view)) {
            let load = self.list[index];
            let Some(position) = load.position.filter(|_| load.is_masked && !load.is_store) else { continue };
            let covers =
                |other: &&Access| !other.is_masked && other.position == load.position && other.size() >= load.size();
            let Affine { start, step } = self.streams[position.stream];
            let first = evolution.add_constant(start, position.offset);
            let known = self.list.iter().find(covers).map(|it| it.align);
            if let Some(align) =
                known.or_else(|| within_object(subject, evolution, Affine { start: first, step }, load.size(), count))
            {
                let pattern = if step == 0 { Pattern::Uniform } else { load.pattern };
                self.list[index] =
                    Access { align: align.min(load.align), pattern, is_masked: false, is_speculated: true, ..load };
            }
        }
    }
}

fn position(streams: &mut Vec<Affine>, evolution: &Evolution, affine: Affine) -> Position {
    let within = |(stream, known): (usize, &Affine)| {
        let offset = evolution.constant_difference(affine.start, known.start).filter(|_| known.step == affine.step)?;
        (offset.unsigned_abs() < MAX_OFFSET).then_some(Position { stream, offset })
    };
    streams.iter().enumerate().find_map(within).unwrap_or_else(|| {
        streams.push(affine);
        Position { stream: streams.len() - 1, offset: 0 }
    })
}

/// The alignment of the addresses, if `size` bytes may be read at each.
fn within_object(
    subject: &Subject,
    evolution: &mut Evolution,
    address: Affine,
    size: i64,
    count: Count,
) -> Option<Align> {
    let view = subject.view;
    let pointer = evolution.base(address.start)?;
    let (base, skipped) = view.base_and_offset(pointer);
    let origin = evolution.unknown(view, pointer);
    let distance: Expression = evolution.subtract(address.start, origin);
    let first = evolution.bounds(view, distance, Some(subject.shape.header)).signed;
    let travel = i128::from(address.step) * i128::from(count.max_back_edges);
    let (low, high) =
        (first.low + travel.min(0) + i128::from(skipped), first.high + travel.max(0) + i128::from(skipped));
    let is_within = low >= 0 && high + i128::from(size) <= pointers::dereferenceable_bytes(view, base).into();
    let grain = 1i64 << evolution.trailing_zeros(view, distance).min(32);
    is_within.then(|| pointers::base_align(view, base).at_offset(skipped | grain | address.step))
}
