//! Keeps source locations and variables truthful while code moves and goes.

use std::ops::Range;

use llc_ir::{
    BinaryOp, CastOp, DebugRecord, Field, Location, LocationId, Metadata, Module, NodeId, NodeKind, Operation,
    RecordKind, Value,
};

use crate::Function;

/// Operations of a `DIExpression`.
pub const DEREFERENCE: u64 = 0x06;
pub const PLUS_CONSTANT: u64 = 0x23;
pub const STACK_VALUE: u64 = 0x9f;
pub const FRAGMENT: u64 = 0x1000;
const CONSTANT: u64 = 0x10;
const MINUS: u64 = 0x1c;
const CONVERT: u64 = 0x1001;
const ENTRY_VALUE: u64 = 0x1003;
const ARGUMENT: u64 = 0x1005;

/// Encodings of a conversion.
const SIGNED: u64 = 5;
const UNSIGNED: u64 = 7;

/// A longer expression costs more than it tells.
const MAX_WORDS: usize = 32;

/// For an instruction that moves far. A call keeps its scope, which inlining needs.
pub fn forget_location(function: &mut Function, instruction: Value) {
    let is_call = function.operation(instruction).call_site().is_some();
    let location = function.resolve_location(function.location(instruction)).copied().filter(|_| is_call);
    let id = location.map_or(LocationId::NONE, |it| function.add_location(Location { line: 0, column: 0, ..it }));
    function.set_location(instruction, id);
}

/// Leaves `kept` what its location has in common with that of `other`.
pub fn merge_locations(module: &Module, function: &mut Function, kept: Value, other: Value) {
    let [ours, theirs] = [kept, other].map(|it| function.resolve_location(function.location(it)).copied());
    let Some(ours) = ours.filter(|&ours| Some(ours) != theirs) else { return };
    let merged = match theirs.filter(|theirs| (theirs.scope, theirs.inlined_at) == (ours.scope, ours.inlined_at)) {
        Some(theirs) => Location { line: if theirs.line == ours.line { ours.line } else { 0 }, column: 0, ..ours },
        None => artificial_location(module, function).unwrap_or(Location { line: 0, column: 0, ..ours }),
    };
    let id = function.add_location(merged);
    function.set_location(kept, id);
}

/// Line 0 of the function itself, if that has debug information.
pub fn artificial_location(module: &Module, function: &Function) -> Option<Location> {
    let scope = function.function_attachment(llc_ir::AttachmentKind::DBG)?;
    (function.metadata(module).node(scope).kind == NodeKind::Subprogram).then_some(Location {
        line: 0,
        column: 0,
        is_implicit: false,
        atom_rank: 0,
        atom_group: 0,
        scope,
        inlined_at: None,
    })
}

/// A `DIExpression`, taken apart.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Expression {
    /// Without the two parts below.
    pub words: Vec<u64>,
    pub is_stack_value: bool,
    /// The bits of the variable, if not all.
    pub fragment: Option<Range<u64>>,
}

impl Expression {
    pub fn of(module: &Module, function: &Function, node: NodeId) -> Expression {
        let metadata = function.metadata(module);
        let mut words: Vec<u64> = metadata.node(node).operands.iter().filter_map(|word| word.as_integer()).collect();
        let fragment = metadata.fragment(node).map(|bits| bits.start.into()..bits.end.into());
        let is_stack_value = metadata.operations(node).any(|(operation, _)| operation == STACK_VALUE);
        words.truncate(words.len().saturating_sub(3 * usize::from(fragment.is_some()) + usize::from(is_stack_value)));
        Expression { words, is_stack_value, fragment }
    }

    pub fn to_node(&self, function: &mut Function) -> NodeId {
        let fragment = self.fragment.iter().flat_map(|bits| [FRAGMENT, bits.start, bits.end - bits.start]);
        let words = self.words.iter().copied().chain(self.is_stack_value.then_some(STACK_VALUE)).chain(fragment);
        function.metadata_mut().add_node(NodeKind::Expression, false, &words.map(Metadata::Number).collect::<Vec<_>>())
    }
}

/// The size of a `DILocalVariable`, through typedefs and qualifiers.
pub fn variable_bits(module: &Module, function: &Function, variable: NodeId) -> Option<u64> {
    let metadata = function.metadata(module);
    let types =
        std::iter::successors(metadata.node(variable).node(Field::Type), |&ty| metadata.node(ty).node(Field::BaseType));
    types.take(MAX_WORDS).map(|ty| metadata.node(ty).number(Field::Size)).find(|&bits| bits != 0)
}

/// A `#dbg_value` for the variable of another record.
pub fn value_record(like: &DebugRecord, value: Value, expression: NodeId) -> DebugRecord {
    let values = smallvec::smallvec![value];
    DebugRecord {
        kind: RecordKind::Value,
        values,
        is_list: false,
        expression: Some(expression),
        assignment: None,
        ..*like
    }
}

/// Restates the records that name an instruction, which is about to go, in terms of its operand. Where that fails they
/// go on naming it, which says that the value is lost.
#[inline]
pub fn salvage(module: &Module, function: &mut Function, instruction: Value) {
    if function.has_records() {
        salvage_records(module, function, instruction);
    }
}

fn salvage_records(module: &Module, function: &mut Function, instruction: Value) {
    let records = function.describers(instruction);
    let Some(steps) = records.first().and_then(|_| computation(module, function, instruction)) else { return };
    let operand = function.operand(instruction, 0);
    for id in records {
        let record = function.record(id);
        let Some(node) = record.expression.filter(|_| !record.is_list && record.values[..] == [instruction]) else {
            continue;
        };
        let is_special = |(operation, _)| matches!(operation, ENTRY_VALUE | ARGUMENT);
        let mut expression = Expression::of(module, function, node);
        if expression.words.len() > MAX_WORDS || function.metadata(module).operations(node).any(is_special) {
            continue;
        }
        // An expression that computes and does not end in `stack_value` gives the address of the variable.
        expression.is_stack_value |=
            record.kind != RecordKind::Declare && expression.words.is_empty() && !steps.is_empty();
        expression.words.splice(..0, steps.iter().copied());
        let node = expression.to_node(function);
        function.edit_record(id, |record| (record.values[0], record.expression) = (operand, Some(node)));
    }
}

/// What leads from the first operand to the result.
fn computation(module: &Module, function: &Function, instruction: Value) -> Option<Vec<u64>> {
    let add = |amount: i64| match amount {
        0 => Vec::new(),
        1.. => vec![PLUS_CONSTANT, amount as u64],
        _ => vec![CONSTANT, amount.unsigned_abs(), MINUS],
    };
    let (from, to) = (function.ty(*function.operands(instruction).first()?), function.ty(instruction));
    let [from_bits, to_bits] = [from, to].map(|ty| module.layout().bits_of(ty));
    if to.is_vector() || from.is_vector() || from_bits.max(to_bits) > 64 {
        return None;
    }
    let convert = |encoding| vec![CONVERT, from_bits, encoding, CONVERT, to_bits, encoding];
    Some(match function.operation(instruction) {
        Operation::GetElementPtr { .. } => add(function.view(module).constant_offset(instruction)?),
        Operation::Cast(CastOp::PtrToInt | CastOp::IntToPtr | CastOp::BitCast) if from_bits == to_bits => Vec::new(),
        Operation::Cast(CastOp::ZExt | CastOp::Trunc) => convert(UNSIGNED),
        Operation::Cast(CastOp::SExt) => convert(SIGNED),
        Operation::Binary(op) => {
            let number = function.as_signed(function.operand(instruction, 1))?;
            match op {
                BinaryOp::Add => add(number),
                BinaryOp::Sub => add(number.wrapping_neg()),
                _ => vec![CONSTANT, number as u64, dwarf_operation(op)?],
            }
        }
        _ => return None,
    })
}

/// Only those whose low bits do not depend on the unknown high bits of a register.
fn dwarf_operation(op: BinaryOp) -> Option<u64> {
    Some(match op {
        BinaryOp::And => 0x1a,
        BinaryOp::Mul => 0x1e,
        BinaryOp::Or => 0x21,
        BinaryOp::Shl => 0x24,
        BinaryOp::Xor => 0x27,
        _ => return None,
    })
}

/// Moves the records that edits have left on phis and landing pads to behind them.
pub fn settle_records(function: &mut Function) {
    let mut next = Some(function.entry()).filter(|_| function.has_records());
    while let Some(block) = next {
        let place = function.first_insertion_point(block);
        let mut earlier = function.previous(place);
        while let Some(instruction) = earlier {
            function.move_records(instruction, place);
            earlier = function.previous(instruction);
        }
        next = function.next_block(block);
    }
}
