//! Moves what the blocks that jump to a join all end with into that join.
//!
//! The last instructions of those blocks make a row. A row can sink if its members are alike and are used only side by
//! side, by a phi or by a row that sinks too. Operands that differ become a phi, and a row may cost one.

use llc_ir::{Block, Operation, Value};
use llc_opt_core::{View, edges, merge};
use smallvec::SmallVec;

use super::Simplifier;
use super::hoist::is_alike;
use crate::shapes;

const MAX_ROWS: usize = 32;

/// One value for each source.
type Row = SmallVec<[Value; 4]>;

impl Simplifier<'_> {
    pub(super) fn sink_common_code(&mut self, join: Block) -> bool {
        let view = self.view();
        let edge_count = view.predecessors(join).len();
        if edge_count < 2 || self.headers.contains(join) {
            return false;
        }
        let mut sources: SmallVec<[Block; 4]> =
            view.predecessors(join).filter(|&it| it != join && shapes::jump_target(&view, it).is_some()).collect();
        if sources.len() < 2 {
            return false;
        }
        sources.sort_unstable();
        let mut rows = sinkable_rows(view, join, &sources);
        while let Some(dear) = rows.iter().position(|row| !is_profitable(view, row, &rows)) {
            rows.truncate(dear);
        }
        // A new block pays only for what could not be speculated instead.
        let needs_block = sources.len() < edge_count;
        if rows.is_empty() || needs_block && rows.iter().all(|row| view.is_speculatable(row[0])) {
            return false;
        }
        let home = if needs_block {
            edges::split_predecessors(self.module, self.function, join, &sources)
        } else {
            Some(join)
        };
        let Some(home) = home else { return false };
        rows.iter().for_each(|row| self.sink(row, &sources, home));
        true
    }

    fn sink(&mut self, row: &Row, sources: &[Block], join: Block) {
        let (function, kept) = (&mut *self.function, row[0]);
        let users: SmallVec<[Value; 2]> = function.users(kept).collect();
        for index in 0..function.operands(kept).len() {
            let incoming: SmallVec<[_; 4]> =
                row.iter().zip(sources).map(|(&it, &source)| (function.operand(it, index), source)).collect();
            if incoming.iter().any(|entry| entry.0 != incoming[0].0) {
                let phi = function.add_phi(join, function.ty(incoming[0].0), &incoming);
                function.set_operand(kept, index, phi);
            }
        }
        function.move_before(function.first_non_phi(join), kept);
        users.into_iter().for_each(|phi| function.replace(phi, kept));
        for &other in &row[1..] {
            merge::combine(self.module, function, kept, other);
            function.erase(other);
        }
    }
}

/// From the last upwards. `sources` are sorted.
fn sinkable_rows(view: View, join: Block, sources: &[Block]) -> Vec<Row> {
    let above = |row: &Row| {
        let first = view.previous(row[0])?;
        row.iter().map(|&it| view.previous(it).filter(|&it| is_alike(view, first, it))).collect::<Option<Row>>()
    };
    let mut next = above(&sources.iter().map(|&source| view.terminator(source)).collect());
    if next.is_none() {
        return Vec::new();
    }
    let incoming = |phi| {
        let mut row = Row::from_elem(phi, sources.len());
        view.incoming(phi).for_each(|(value, from)| _ = sources.binary_search(&from).map(|place| row[place] = value));
        row
    };
    let (mut rows, mut used): (Vec<Row>, Vec<Row>) = (Vec::new(), view.phis(join).map(incoming).collect());
    while let Some(row) = next.filter(|_| rows.len() < MAX_ROWS) {
        let use_count = used.iter().filter(|&it| *it == row).count() as u32;
        let may_differ = |(index, _): (usize, Row)| row.iter().all(|&it| may_become_phi(view, it, index));
        // An operand from the join itself is that of the last time round a cycle.
        let is_carried = |&it: &Value| view.operands(it).iter().any(|&operand| view.block_of(operand) == Some(join));
        if row.iter().any(|it| view.use_count(*it) != use_count || is_carried(it))
            || !differing(view, &row).all(may_differ)
        {
            break;
        }
        used.extend(differing(view, &row).map(|(_, operands)| operands));
        next = above(&row);
        rows.push(row);
    }
    rows
}

/// The operands that are not the same throughout a row, each with its index.
fn differing<'a>(view: View<'a>, row: &'a Row) -> impl Iterator<Item = (usize, Row)> + 'a {
    let column = move |index| (index, row.iter().map(|&it| view.operand(it, index)).collect::<Row>());
    (0..view.operands(row[0]).len()).map(column).filter(|(_, operands)| operands.iter().any(|&it| it != operands[0]))
}

/// Some constants are worth more than the instruction.
fn may_become_phi(view: View, instruction: Value, index: usize) -> bool {
    let wants_constant = match view.operation(instruction) {
        Operation::Binary(op) => op.is_division() && index == 1,
        Operation::GetElementPtr { .. } => index > 0,
        Operation::Call(_) => view.called_intrinsic(instruction).is_some(),
        Operation::ExtractElement => index == 1,
        Operation::InsertElement => index == 2,
        _ => false,
    };
    view.operand_may_vary(instruction, index) && !(wants_constant && view.is_constant(view.operand(instruction, index)))
}

/// A phi of addresses would keep stack slots in memory, and offsets out of the access.
fn is_profitable(view: View, row: &Row, rows: &[Row]) -> bool {
    let is_access = view.accessed(row[0]).is_some() || view.called_intrinsic(row[0]).is_some();
    let is_address =
        |&it: &Value| matches!(view.operation(it), Operation::Alloca { .. } | Operation::GetElementPtr { .. });
    let is_slot = |&it: &Value| {
        view.underlying_object(it).as_value().is_some_and(|it| matches!(view.operation(it), Operation::Alloca { .. }))
    };
    let is_stored = |index| index == 0 && matches!(view.operation(row[0]), Operation::Store(_));
    let is_offset = matches!(view.operation(row[0]), Operation::GetElementPtr { .. });
    let cost = |(index, operands): (usize, Row)| {
        let hides_address = is_access && !is_stored(index) && operands.iter().any(is_address);
        1 + usize::from(hides_address || is_offset && operands.iter().any(is_slot))
    };
    differing(view, row).filter(|(_, operands)| !rows.contains(operands)).map(cost).sum::<usize>() <= 1
}
