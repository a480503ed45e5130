//! `removeredundantdebugvalues`: drops the records of variables that tell a debugger nothing.
//!
//! Those are the ones that another replaces before any instruction runs, and those that repeat what their block has
//! already said. In SSA form a repeated record names the very same value, so no definitions need to be followed.

use cranelift_entity::SecondaryMap;
use llc_ir::{MetadataView, Statistic};
use llc_machine_ir::debug::{DebugInfo, Event, Events, Meaning, MeaningId, VariableId};
use llc_machine_ir::{Block, Changed, MachineFunction, Point};

static REMOVED: Statistic = Statistic { pass: "removeredundantdebugvalues", description: "records removed" };

pub fn run(function: &mut MachineFunction, metadata: MetadataView) -> Changed {
    if !function.debug.is_tracking {
        return Changed::Nothing;
    }
    let (mut filter, mut removed) = (Filter::default(), 0);
    for block in function.layout.clone() {
        let points: Vec<Point> = function.insts(block).map(Point::Before).chain([Point::End(block)]).collect();
        for point in points {
            let mut events = std::mem::take(function.events_at(point));
            let count = events.len();
            filter.drop_replaced(&mut events);
            filter.drop_repeated(&function.debug, metadata, block, &mut events);
            removed += count - events.len();
            *function.events_at(point) = events;
        }
    }
    function.statistics.add(&REMOVED, removed);
    Changed::Nothing
}

#[derive(Default)]
struct Filter {
    /// The index of each variable's last record among the events at hand.
    last: SecondaryMap<VariableId, usize>,
    /// What each variable has last been said to be, and in which block.
    current: SecondaryMap<VariableId, Option<(Block, MeaningId)>>,
}

impl Filter {
    fn drop_replaced(&mut self, events: &mut Events) {
        let variable_of = |event: &Event| if let Event::Record(variable, _) = *event { Some(variable) } else { None };
        for (index, event) in events.iter().enumerate() {
            variable_of(event).inspect(|&variable| self.last[variable] = index);
        }
        let is_last = |(index, event): &(usize, Event)| variable_of(event).is_none_or(|it| self.last[it] == *index);
        *events = events.iter().copied().enumerate().filter(is_last).map(|(_, event)| event).collect();
    }

    fn drop_repeated(&mut self, debug: &DebugInfo, metadata: MetadataView, block: Block, events: &mut Events) {
        events.retain(|&mut event| {
            let Event::Record(variable, meaning) = event else { return true };
            debug.variables[variable].overlapping.iter().for_each(|&other| self.current[other] = None);
            let earlier = self.current[variable].replace((block, meaning));
            !earlier.is_some_and(|(place, known)| {
                place == block && are_alike(metadata, &debug.meanings[known], &debug.meanings[meaning])
            })
        });
    }
}

/// Text gives each record an expression of its own.
fn are_alike(metadata: MetadataView, one: &Meaning, other: &Meaning) -> bool {
    *one == Meaning { expression: one.expression, ..other.clone() }
        && metadata.node(one.expression).operands == metadata.node(other.expression).operands
}
