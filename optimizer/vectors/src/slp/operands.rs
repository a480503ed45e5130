//! Exchanges the operands of commutative lanes, so that each side looks alike across the lanes.
//!
//! Each lane is matched against the one before it, by a score that looks two levels down (Porpodas, Rocha and Góes,
//! "Look-ahead SLP").

use llc_ir::{Operation, Value};
use llc_opt_core::View;

use super::memory::Addresses;
use crate::lanewise::Lanewise;
use crate::vectors::{as_extract, is_number};

const LOOK_AHEAD: u32 = 2;

/// How well two scalars make neighbouring lanes.
const ADJACENT: u32 = 8;
const REVERSED: u32 = 6;
const REPEATED: u32 = 5;
const ALIKE: u32 = 3;
const RELATED: u32 = 1;

pub fn align(view: View, addresses: &mut Addresses, left: &mut [Value], right: &mut [Value], may_swap: &[bool]) {
    let mut scorer = Scorer { view, addresses };
    for lane in 1..left.len() {
        // While the first lane has no match, it can turn round in place of a second that cannot.
        let Some(free) = [lane, 0].into_iter().take(1 + usize::from(lane == 1)).find(|&it| may_swap[it]) else {
            continue;
        };
        let (straight, crossed) =
            scorer.pairings([left[lane - 1], right[lane - 1]], [left[lane], right[lane]], LOOK_AHEAD);
        if crossed > straight {
            std::mem::swap(&mut left[free], &mut right[free]);
        }
    }
}

struct Scorer<'a> {
    view: View<'a>,
    addresses: &'a mut Addresses,
}

impl Scorer<'_> {
    fn pairings(&mut self, ours: [Value; 2], theirs: [Value; 2], depth: u32) -> (u32, u32) {
        let mut total = |first, second| self.score(ours[0], first, depth) + self.score(ours[1], second, depth);
        (total(theirs[0], theirs[1]), total(theirs[1], theirs[0]))
    }

    fn score(&mut self, ours: Value, theirs: Value, depth: u32) -> u32 {
        let view = self.view;
        let by_distance = |distance| match distance {
            Some(1) => ADJACENT,
            Some(-1) => REVERSED,
            Some(_) => ALIKE,
            None => RELATED,
        };
        match (view.operation(ours), view.operation(theirs)) {
            _ if is_number(&view, ours) && is_number(&view, theirs) => ADJACENT,
            _ if ours == theirs => REPEATED,
            _ if view.ty(ours) != view.ty(theirs) || view.block_of(ours) != view.block_of(theirs) => 0,
            (Operation::Load(_), Operation::Load(_)) => by_distance(self.addresses.lanes_apart(view, ours, theirs)),
            (Operation::ExtractElement, Operation::ExtractElement) => {
                let both =
                    as_extract(&view, ours).zip(as_extract(&view, theirs)).filter(|(ours, theirs)| ours.0 == theirs.0);
                by_distance(both.map(|(ours, theirs)| i64::from(theirs.1) - i64::from(ours.1)))
            }
            (Operation::Phi, Operation::Phi) => ALIKE,
            _ => self.operations(ours, theirs, depth),
        }
    }

    fn operations(&mut self, ours: Value, theirs: Value, depth: u32) -> u32 {
        let view = self.view;
        let (Some(first), Some(second)) = (Lanewise::of(view, ours), Lanewise::of(view, theirs)) else { return 0 };
        let own = match (first, second) {
            _ if first == second => ALIKE,
            (Lanewise::Binary(_), Lanewise::Binary(_)) => RELATED,
            _ => return 0,
        };
        own + match (first.inputs(view, ours), second.inputs(view, theirs)) {
            _ if depth == 0 => 0,
            (&[ours], &[theirs]) => self.score(ours, theirs, depth - 1),
            (&[a, b, ..], &[c, d, ..]) => {
                let (straight, crossed) = self.pairings([a, b], [c, d], depth - 1);
                if first.is_commutative() || second.is_commutative() { straight.max(crossed) } else { straight }
            }
            _ => 0,
        }
    }
}
