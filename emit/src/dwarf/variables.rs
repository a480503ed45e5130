//! The locations of a function's variables: from spans over steps to lists over the final code.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use llc_machine_ir::debug::{MeaningId, Place, VariableId};
use smallvec::SmallVec;

use super::blob::{Blob, Hole, ListKind};
use super::codes::{at, form};
use super::expression::Expression;
use super::function::Source;
use super::tree::Writer;

/// Where a variable is over a range of marks.
#[derive(Clone)]
pub(super) struct Stay {
    marks: Range<usize>,
    meaning: MeaningId,
    place: Place,
}

pub(super) struct Locations<'a> {
    source: &'a Source<'a>,
    /// In the order of the code.
    stays: SecondaryMap<VariableId, Vec<Stay>>,
    part: Blob,
    whole: Blob,
}

impl<'a> Locations<'a> {
    /// Goes by *runs*: marks whose steps follow one another in one of the blocks that the spans were made for.
    pub fn of(source: &'a Source<'a>) -> Locations<'a> {
        let mut locations =
            Locations { source, stays: SecondaryMap::new(), part: Blob::default(), whole: Blob::default() };
        let (debug, count) = (&source.function.debug, source.marks.len() - 1);
        let mut steps: Vec<Option<u32>> = source.marks[..count].iter().map(|mark| debug.step(mark.location)).collect();
        steps[0] = steps[0].or(debug.steps.first().map(|_| 0));
        let mut start = 0;
        for end in 1..=count {
            let goes_on = |(one, next): (u32, u32)| {
                one <= next
                    && debug.steps[one as usize].block == debug.steps[next as usize].block
                    && source.marks[end - 1].spoilt == source.marks[end].spoilt
            };
            if end == count || !steps[end - 1].zip(steps[end]).is_some_and(goes_on) {
                locations.add_run(start, &steps[start..end]);
                start = end;
            }
        }
        for (id, variable) in &debug.variables {
            if let Some(meaning) = variable.home {
                locations.stays[id] = vec![Stay { marks: 0..count, meaning, place: Place::Anywhere }];
            }
        }
        locations
    }

    fn add_run(&mut self, start: usize, steps: &[Option<u32>]) {
        let (function, Some(first)) = (self.source.function, steps[0]) else { return };
        let spans = &function.debug.spans_of_block[function.debug.steps[first as usize].block];
        let is_spoilt = |place| matches!(place, Place::Register(it) if function.registers.units(it).intersects(self.source.marks[start].spoilt));
        for span in &function.debug.spans[spans.start as usize..spans.end as usize] {
            let [from, to] = [span.steps.start, span.steps.end]
                .map(|bound| start + steps.partition_point(|&step| step < Some(bound)));
            if self.source.is_empty(from..to) || is_spoilt(span.place) {
                continue;
            }
            let stays = &mut self.stays[span.variable];
            match stays.last_mut() {
                Some(last)
                    if (last.meaning, last.place) == (span.meaning, span.place)
                        && self.source.is_empty(last.marks.end..from) =>
                {
                    last.marks.end = to
                }
                _ => stays.push(Stay { marks: from..to, meaning: span.meaning, place: span.place }),
            }
        }
    }

    pub fn is_anywhere(&self, fragments: &[VariableId], scope: Range<usize>) -> bool {
        let mut stays = fragments.iter().flat_map(|&fragment| &self.stays[fragment]);
        stays.any(|stay| stay.marks.start < scope.end && scope.start < stay.marks.end)
    }

    /// Adds the location of the variable that has these fragments, in the order of their bits, within `scope`.
    pub fn write(&mut self, writer: &mut Writer, fragments: &[VariableId], scope: Range<usize>) {
        let clip = |mark: usize| mark.clamp(scope.start, scope.end);
        let stays = fragments.iter().flat_map(|&fragment| &self.stays[fragment]);
        let mut bounds: SmallVec<[usize; 16]> =
            stays.flat_map(|stay| [clip(stay.marks.start), clip(stay.marks.end)]).collect();
        bounds.sort_unstable();
        bounds.dedup();
        let (format, function, mut list) = (writer.format, self.source.function.global, None);
        let mut cursors: SmallVec<[usize; 4]> = SmallVec::from_elem(0, fragments.len());
        for pair in bounds.windows(2) {
            if self.source.is_empty(pair[0]..pair[1]) || !self.describe(writer, fragments, &mut cursors, pair[0]) {
                continue;
            }
            if *pair == [scope.start, scope.end] {
                return writer.expression(at::LOCATION, &self.whole);
            }
            let out = &mut writer.fragment.locations;
            list = list.or_else(|| Some(out.begin_list(format, ListKind::Locations, function)));
            out.list_range(
                format,
                ListKind::Locations,
                function,
                self.source.points[pair[0]]..self.source.points[pair[1]],
            );
            out.list_expression(format, &self.whole);
        }
        if let Some(offset) = list {
            writer.fragment.locations.end_list(format);
            writer.attribute(at::LOCATION, form::SECTION_OFFSET).hole(Hole::Locations(offset));
        }
    }

    /// Puts together where the fragments are at a mark, and tells whether any is anywhere.
    fn describe(&mut self, writer: &Writer, fragments: &[VariableId], cursors: &mut [usize], mark: usize) -> bool {
        let (function, context, metadata) = (self.source.function, writer.context, writer.metadata);
        self.whole.clear();
        let mut end = 0;
        for (&fragment, cursor) in fragments.iter().zip(cursors) {
            let stays = &self.stays[fragment];
            *cursor += stays[*cursor..].iter().take_while(|stay| stay.marks.end <= mark).count();
            if let Some(stay) = stays.get(*cursor).filter(|stay| stay.marks.start <= mark)
                && (Expression { out: &mut self.part, context, metadata }).of_variable(
                    function,
                    &function.debug.meanings[stay.meaning],
                    stay.place,
                )
            {
                let bits = function.debug.variables[fragment].fragment.as_ref();
                Expression { out: &mut self.whole, context, metadata }.piece(&mut end, bits, &self.part);
            }
        }
        end != 0
    }
}
