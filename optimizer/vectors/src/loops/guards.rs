//! The checks that send a loop to its old form at run time: for assumptions that fail, and for accesses that overlap.
//!
//! Each asks whether a number lies in a window, modulo 2^64. That takes one comparison, and stays right if an address
//! that is never accessed wraps.

use llc_ir::{BinaryOp, IntPredicate, Module, Type, Value};
use llc_opt_analysis::evolution::{Evolution, Expression};
use llc_opt_core::Function;

use super::accesses::{Access, Accesses, Pattern};
use super::affine::Assumption;
use super::dependences::{Dependences, Pair};
use super::subject::{Count, Subject};

/// Below this count, no distance that a stream travels can wrap.
const SAFE_COUNT: i64 = 1 << 32;

/// It fails if `number` is below `bound`, as unsigned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Guard {
    number: Expression,
    bound: Expression,
}

struct Maker<'a> {
    evolution: &'a mut Evolution,
    accesses: &'a Accesses,
    count: Count,
    guards: Vec<Guard>,
}

/// For running `width` iterations together. `None` if one is sure to fail.
pub fn make(
    subject: &Subject,
    evolution: &mut Evolution,
    accesses: &Accesses,
    dependences: &Dependences,
    count: Count,
    width: u32,
) -> Option<Vec<Guard>> {
    let mut maker = Maker { evolution, accesses, count, guards: Vec::new() };
    accesses.assumptions.iter().for_each(|&assumption| maker.assumption(assumption));
    dependences.parallel_streams().for_each(|pairs| maker.parallel(pairs, width.into()));
    dependences.crossing.iter().for_each(|&streams| maker.crossing(streams));
    let mut guards = Vec::new();
    for guard in maker.guards {
        match evolution.decide(subject.view, IntPredicate::Ult, guard.number, guard.bound, subject.shape.preheader) {
            Some(true) => return None,
            None if !guards.contains(&guard) => guards.push(guard),
            _ => {}
        }
    }
    Some(guards)
}

/// Whether any guard fails, computed before `place`. `expand` gives the value of an expression there.
pub fn any_fails(
    module: &Module,
    function: &mut Function,
    guards: &[Guard],
    place: Value,
    mut expand: impl FnMut(&mut Function, Expression) -> Value,
) -> Option<Value> {
    let mut any = None;
    for guard in guards {
        let (number, bound) = (expand(function, guard.number), expand(function, guard.bound));
        let mut builder = function.before(module, place);
        let fails = builder.icmp(IntPredicate::Ult, number, bound);
        // The address of an access that never runs may be poison. That must not hide the failure of another guard.
        let fails = builder.freeze(fails);
        any = Some(any.map_or(fails, |any| builder.binary(BinaryOp::Or, any, fails)));
    }
    any
}

impl Maker<'_> {
    fn require_within(&mut self, number: Expression, low: i64, length: i64) {
        let bound = self.evolution.constant(self.evolution.ty(number), -length);
        self.guards.push(Guard { number: self.evolution.add_constant(number, -low - length), bound });
    }

    fn require_safe_count(&mut self) {
        if self.count.max_back_edges >= SAFE_COUNT as u64 {
            self.require_within(self.count.back_edges, 0, SAFE_COUNT);
        }
    }

    fn assumption(&mut self, assumption: Assumption) {
        match assumption {
            Assumption::IsOne(stride) => self.require_within(stride, 1, 1),
            Assumption::DoesNotWrap { start, step, is_signed } => {
                let last = self.evolution.sum(Type::I64, 0, &[(start, 1), (self.count.back_edges, step)]);
                self.require_safe_count();
                self.require_within(last, if is_signed { i32::MIN.into() } else { 0 }, 1 << 32);
            }
        }
    }

    fn distance(&mut self, [from, to]: [usize; 2]) -> Expression {
        self.evolution.subtract(self.accesses.streams[to].start, self.accesses.streams[from].start)
    }

    /// The distance between the streams must not be one at which a pair overlaps with a lead of less than `width`.
    fn parallel(&mut self, pairs: &[Pair], width: i64) {
        let streams = pairs[0].streams();
        let window = |pair: &Pair| {
            let ((first, first_size), (second, second_size)) = (pair.first, pair.second);
            let [near, far] = [pair.least_lead, width - 1].map(|lead| pair.step * lead + first.offset - second.offset);
            let (low, high) = (near.min(far) - second_size + 1, near.max(far) + first_size - 1);
            if first.stream == streams[0] { (low, high) } else { (-high, -low) }
        };
        let (low, high) =
            pairs.iter().map(window).fold((i64::MAX, i64::MIN), |all, it| (all.0.min(it.0), all.1.max(it.1)));
        let (distance, bound) = (self.distance(streams), self.evolution.constant(Type::I64, high - low + 1));
        self.guards.push(Guard { number: self.evolution.add_constant(distance, -low), bound });
    }

    /// The first byte that a stream touches, from its start, and the one behind the last.
    fn extent(&mut self, stream: usize) -> [Expression; 2] {
        let (accesses, step) = (self.accesses, self.accesses.streams[stream].step);
        let members =
            || accesses.list.iter().filter_map(|it| Some((it, it.position.filter(|it| it.stream == stream)?.offset)));
        let is_dense = |it: &Access| matches!(it.pattern, Pattern::Consecutive { .. }) && !it.is_masked;
        // Memory runs out before a stream that touches every byte wraps.
        if step != 0 && !members().any(|it| is_dense(it.0)) {
            self.require_safe_count();
        }
        let low = members().map(|it| it.1).min().unwrap_or(0);
        let high = members().map(|(access, offset)| offset + access.size()).max().unwrap_or(0);
        [(low, step.min(0)), (high, step.max(0))]
            .map(|(end, step)| self.evolution.sum(Type::I64, end, &[(self.count.back_edges, step)]))
    }

    fn crossing(&mut self, streams: [usize; 2]) {
        let ([[our_low, our_high], [their_low, their_high]], distance) =
            (streams.map(|it| self.extent(it)), self.distance(streams));
        let number = self.evolution.sum(Type::I64, -1, &[(distance, 1), (their_high, 1), (our_low, -1)]);
        let bound =
            self.evolution.sum(Type::I64, -1, &[(our_high, 1), (our_low, -1), (their_high, 1), (their_low, -1)]);
        self.guards.push(Guard { number, bound });
    }
}
