//! Snapshots of who uses what, and batched replacement. Only instructions that are in the layout count as users.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};

use crate::{Body, DebugRecord, Value};

/// How many operands name each value. A pass that edits the body may keep it up to date by hand.
#[derive(Clone, Debug, Default)]
pub struct UseCounts(SecondaryMap<Value, u32>);

impl UseCounts {
    pub fn of(body: &Body) -> UseCounts {
        let mut counts = UseCounts::default();
        counts.compute(body);
        counts
    }

    /// Counts afresh, in the same buffer.
    pub fn compute(&mut self, body: &Body) {
        self.0.clear();
        self.0.resize(body.value_count());
        body.all_instructions().for_each(|instruction| self.add_operands_of(body, instruction));
    }

    #[inline]
    pub fn get(&self, value: Value) -> u32 {
        self.0[value]
    }

    #[inline]
    pub fn add(&mut self, value: Value) {
        self.0[value] += 1;
    }

    /// Forgets one use, and returns how many are left.
    #[inline]
    pub fn forget(&mut self, value: Value) -> u32 {
        let count = &mut self.0[value];
        *count = count.saturating_sub(1);
        *count
    }

    #[inline]
    pub fn add_operands_of(&mut self, body: &Body, instruction: Value) {
        body.operands(instruction).iter().for_each(|&operand| self.add(operand));
    }

    pub fn forget_operands_of(&mut self, body: &Body, instruction: Value) {
        for &operand in body.operands(instruction) {
            self.forget(operand);
        }
    }
}

/// The instructions that use each value, in layout order and once for each operand, in one array.
#[derive(Clone, Debug, Default)]
pub struct Users {
    /// The users of value `n` are `users[starts[n]..starts[n + 1]]`.
    starts: Vec<u32>,
    users: Vec<Value>,
}

impl Users {
    pub fn of(body: &Body) -> Users {
        let mut users = Users::default();
        users.compute(body);
        users
    }

    /// Collects afresh, in the same buffers.
    pub fn compute(&mut self, body: &Body) {
        // Counts go two places up, so that filling moves each start to where it belongs.
        self.starts.clear();
        self.starts.resize(body.value_count() + 2, 0);
        for instruction in body.all_instructions() {
            body.operands(instruction).iter().for_each(|operand| self.starts[operand.index() + 2] += 1);
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.users.resize(total as usize, Value::new(0));
        for instruction in body.all_instructions() {
            for operand in body.operands(instruction) {
                let next = &mut self.starts[operand.index() + 1];
                self.users[*next as usize] = instruction;
                *next += 1;
            }
        }
    }

    /// None for a value that is newer than the snapshot.
    #[inline]
    pub fn get(&self, value: Value) -> &[Value] {
        match self.starts.get(value.index()..value.index() + 2) {
            Some(&[start, end]) => &self.users[start as usize..end as usize],
            _ => &[],
        }
    }
}

/// Values to be replaced everywhere, in one sweep. The replaced instructions are not removed.
#[derive(Clone, Debug, Default)]
pub struct Replacements {
    targets: SecondaryMap<Value, PackedOption<Value>>,
    replaced: Vec<Value>,
}

impl Replacements {
    pub fn new() -> Replacements {
        Replacements::default()
    }

    pub fn is_empty(&self) -> bool {
        self.replaced.is_empty()
    }

    /// Notes that uses of `old` become uses of `new`, or of whatever replaces that in turn.
    pub fn replace(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        if old != new {
            self.targets[old] = new.into();
            self.replaced.push(old);
        }
    }

    /// What `value` will become. Shortens the chain that leads there.
    #[inline]
    pub fn resolve(&mut self, mut value: Value) -> Value {
        while let Some(next) = self.targets[value].expand() {
            let Some(after) = self.targets[next].expand() else { return next };
            self.targets[value] = after.into();
            value = after;
        }
        value
    }

    /// Rewrites the operands of one instruction now, for a pass that matches on them as it goes.
    pub fn apply_to(&mut self, body: &mut Body, instruction: Value) {
        body.operands_mut(instruction).iter_mut().for_each(|operand| *operand = self.resolve(*operand));
    }

    /// Rewrites all operands and debug records, and starts afresh. Returns whether anything was to be replaced.
    pub fn apply(&mut self, body: &mut Body) -> bool {
        if self.is_empty() {
            return false;
        }
        body.operand_pool.iter_mut().for_each(|operand| *operand = self.resolve(*operand));
        body.all_records_mut().flat_map(DebugRecord::operands_mut).for_each(|value| *value = self.resolve(*value));
        for value in self.replaced.drain(..) {
            self.targets[value] = None.into();
        }
        true
    }
}
