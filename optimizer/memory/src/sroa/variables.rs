//! Tells the debugger which fragment of a variable each piece of its slot holds.

use llc_ir::{DebugRecord, Module, RecordKind, Value};
use llc_opt_analysis::promote;
use llc_opt_core::Function;
use llc_opt_core::debug::{self, Expression, PLUS_CONSTANT};

use super::pieces::Piece;

pub fn distribute(module: &Module, function: &mut Function, slot: Value, pieces: &[Piece]) {
    if !function.has_records() {
        return;
    }
    promote::forget_assignments(function, slot);
    for id in function.describers(slot) {
        let record = function.record(id).clone();
        let Some(node) = record.expression.filter(|_| record.kind == RecordKind::Declare) else { continue };
        let (whole, size) =
            (Expression::of(module, function, node), debug::variable_bits(module, function, record.variable));
        for (piece, home) in pieces.iter().filter_map(|piece| Some((piece, piece.slot?))) {
            let Some(expression) = fragment(&whole, size, piece) else { continue };
            let (values, expression) = (smallvec::smallvec![home], Some(expression.to_node(function)));
            function.add_record_before(slot, DebugRecord { values, expression, ..record.clone() });
        }
    }
}

/// What `piece` holds of a variable of `size` bits, which `whole` places in the slot.
fn fragment(whole: &Expression, size: Option<u64>, piece: &Piece) -> Option<Expression> {
    let start = match whole.words[..] {
        [] => 0,
        [PLUS_CONSTANT, start] => start,
        _ => return None,
    };
    let held = whole.fragment.clone().or(size.map(|size| 0..size))?;
    let (first, start_bit) = (piece.start.max(start), start.checked_mul(8)?);
    let from = held.start + (8 * first - start_bit);
    let bits = from..held.end.min(held.start + (8 * piece.end).checked_sub(start_bit)?);
    let skipped = first - piece.origin;
    let words = if skipped == 0 { Vec::new() } else { vec![PLUS_CONSTANT, skipped] };
    let is_all = bits.start == 0 && Some(bits.end) == size;
    (!bits.is_empty()).then(|| Expression { words, is_stack_value: false, fragment: Some(bits).filter(|_| !is_all) })
}
