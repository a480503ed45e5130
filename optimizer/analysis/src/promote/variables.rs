//! Follows the source variables of a slot into the values that take its place.

use llc_ir::{DebugRecord, Module, Operation, RecordKind, Value};
use llc_opt_core::Function;
use llc_opt_core::debug::{self, DEREFERENCE, Expression};

/// For each variable, a `#dbg_value` that lacks only its value, and the bits that the value must have.
pub(super) struct Variables(Vec<(DebugRecord, u64)>);

impl Variables {
    /// Those that the records of `slot` place in it.
    pub fn of(module: &Module, function: &mut Function, slot: Value) -> Variables {
        let mut variables = Vec::new();
        if !function.has_records() {
            return Variables(variables);
        }
        forget_assignments(function, slot);
        for id in function.describers(slot) {
            let record = function.record(id).clone();
            let Some(node) = record.expression.filter(|_| !record.is_list) else { continue };
            let expression = Expression::of(module, function, node);
            let size = || debug::variable_bits(module, function, record.variable);
            let bits = expression.fragment.clone().map(|bits| bits.end - bits.start).or_else(size).unwrap_or(0);
            match (record.kind, &expression.words[..]) {
                (RecordKind::Declare, []) => variables.push((debug::value_record(&record, slot, node), bits)),
                (RecordKind::Declare, [DEREFERENCE]) => variables.push((debug::value_record(&record, slot, node), 0)),
                (RecordKind::Value, [DEREFERENCE]) if !expression.is_stack_value => {
                    let node = Expression { words: Vec::new(), ..expression }.to_node(function);
                    variables.push((debug::value_record(&record, slot, node), bits));
                }
                _ => {}
            }
        }
        Variables(variables)
    }

    pub fn describe_store(&self, module: &Module, function: &mut Function, access: Value) {
        if !self.0.is_empty() && matches!(function.operation(access), Operation::Store(_)) {
            for record in self.records(module, function, function.operand(access, 0)) {
                function.add_record_before(access, record);
            }
        }
    }

    pub fn describe_phi(&self, module: &Module, function: &mut Function, phi: Value) {
        for record in self.records(module, function, phi) {
            function.prepend_record(function.first_insertion_point(function.block(phi)), record);
        }
    }

    /// A value that is smaller than its variable says nothing of the rest.
    fn records(&self, module: &Module, function: &mut Function, value: Value) -> Vec<DebugRecord> {
        let ty = function.ty(value);
        let record = |(like, bits): &(DebugRecord, u64)| {
            let value = if 8 * module.size_of(ty) >= *bits { value } else { function.poison(ty) };
            DebugRecord { values: smallvec::smallvec![value], ..like.clone() }
        };
        self.0.iter().map(record).collect()
    }
}

/// Makes a `#dbg_value` of each `#dbg_assign` whose address is `slot`, which is about to go.
pub fn forget_assignments(function: &mut Function, slot: Value) {
    for id in function.describers(slot) {
        if function.record(id).assignment.is_some_and(|assignment| assignment.address == Some(slot)) {
            function.edit_record(id, |record| (record.kind, record.assignment) = (RecordKind::Value, None));
        }
    }
}

/// Removes each `#dbg_declare` of a slot that is gone, which would contradict the values of its variable.
pub fn drop_spent_records(function: &mut Function) {
    if !function.has_records() {
        return;
    }
    let is_spent = |record: &DebugRecord| {
        record.kind == RecordKind::Declare && record.operands().any(|it| function.is_removed(it))
    };
    let mut spent = Vec::new();
    for instruction in function.all_instructions() {
        spent.extend(
            function.record_ids(instruction).filter(|&id| is_spent(function.record(id))).map(|id| (instruction, id)),
        );
    }
    for records in spent.chunk_by(|first, second| first.0 == second.0) {
        let mut unwanted = records.iter().map(|&(_, id)| id).peekable();
        function.retain_records(records[0].0, |id, _| unwanted.next_if_eq(&id).is_none());
    }
}
