//! Finds the sequences that repeat in a text, and chooses among them.
//!
//! Sorted suffixes that share a prefix stand together, so each repeat is an interval of them. Suffixes are short, which
//! makes a plain sort as good as a suffix tree. The choice is greedy: a repeat's gain only falls as others take its
//! occurrences, so it is worked out anew only when the repeat comes to the top.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::OutliningInfo;
use super::text::{SHORTEST_SEQUENCE, Text};

/// Occurrences of one sequence that overlap neither each other nor those of another repeat.
pub(super) struct Repeat {
    pub length: usize,
    pub starts: Vec<u32>,
}

/// Sorted suffixes that agree in their first `length` letters.
struct Interval {
    length: usize,
    suffixes: Range<usize>,
}

/// The repeats that save bytes, the best first.
pub(super) fn choose(text: &Text, info: &OutliningInfo) -> Vec<Repeat> {
    let spelling = |suffix: &Range<u32>| &text.letters[suffix.start as usize..suffix.end as usize];
    let mut sorted = text.suffixes.clone();
    sorted.sort_by_key(spelling);
    let shared = |pair: &[Range<u32>]| {
        spelling(&pair[0]).iter().zip(spelling(&pair[1])).take_while(|(one, other)| one == other).count()
    };
    let intervals = intervals(sorted.windows(2).map(shared));
    let bound = |(index, interval): (usize, &Interval)| {
        let start = sorted[interval.suffixes.start].start;
        Some((gain(text, info, start, interval.length, interval.suffixes.len())?, Reverse(index)))
    };
    let mut queue: BinaryHeap<_> = intervals.iter().enumerate().filter_map(bound).collect();
    let (mut chosen, mut is_taken) = (Vec::new(), vec![false; text.inst_count]);
    while let Some((expected, Reverse(index))) = queue.pop() {
        let Interval { length, ref suffixes } = intervals[index];
        let starts = free_starts(text, &sorted[suffixes.clone()], length, &is_taken);
        match starts.first().and_then(|&start| gain(text, info, start, length, starts.len())) {
            None => {}
            Some(actual) if actual < expected => queue.push((actual, Reverse(index))),
            Some(_) => {
                starts.iter().for_each(|&start| is_taken[instructions(text, start, length)].fill(true));
                chosen.push(Repeat { length, starts });
            }
        }
    }
    chosen
}

/// `shared` tells how many letters each suffix has in common with the next.
fn intervals(shared: impl Iterator<Item = usize>) -> Vec<Interval> {
    let (mut closed, mut open) = (Vec::new(), Vec::<Interval>::new());
    for (index, length) in shared.chain([0]).enumerate() {
        let mut first = index;
        while let Some(interval) = open.pop_if(|interval| interval.length > length) {
            first = interval.suffixes.start;
            closed.push(Interval { length: interval.length, suffixes: first..index + 1 });
        }
        if length >= SHORTEST_SEQUENCE && open.last().is_none_or(|interval| interval.length < length) {
            open.push(Interval { length, suffixes: first..first });
        }
    }
    closed
}

/// The bytes that outlining `count` occurrences saves, if it saves any.
fn gain(text: &Text, info: &OutliningInfo, start: u32, length: usize, count: usize) -> Option<u64> {
    let letters = text.letters[start as usize..][..length].iter().map(|&letter| &text.alphabet[letter as usize]);
    let overhead = u64::from(letters.clone().next_back()?.overhead?);
    let (bytes, count) = (letters.map(|letter| u64::from(letter.bytes)).sum::<u64>(), count as u64);
    (count * bytes).checked_sub(count * u64::from(info.call_bytes) + bytes + overhead).filter(|&gain| gain > 0)
}

fn instructions(text: &Text, start: u32, length: usize) -> Range<usize> {
    let first = text.sites[start as usize].number as usize;
    first..first + length
}

fn free_starts(text: &Text, suffixes: &[Range<u32>], length: usize, is_taken: &[bool]) -> Vec<u32> {
    let is_free = |&start: &u32| !is_taken[instructions(text, start, length)].contains(&true);
    let mut starts: Vec<u32> = suffixes.iter().map(|suffix| suffix.start).filter(is_free).collect();
    starts.sort_unstable();
    starts.dedup_by(|next, kept| ((*next - *kept) as usize) < length);
    starts
}

#[cfg(test)]
mod tests {
    use super::intervals;

    #[test]
    fn intervals_nest() {
        let found = intervals([3, 2, 4, 4, 0, 1, 2].into_iter());
        let found: Vec<_> = found.into_iter().map(|interval| (interval.length, interval.suffixes)).collect();
        assert_eq!(found, [(3, 0..2), (4, 2..5), (2, 0..5), (2, 6..8)]);
    }
}
