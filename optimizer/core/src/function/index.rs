//! All that is derived from a body, and follows its edits.

use std::sync::{Arc, OnceLock};

use cranelift_entity::{EntityRef, SecondaryMap};
use llc_ir::graph::{Cfg, Dominators, Loops};
use llc_ir::{Block, Body, RecordId, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::order::Order;
use super::uses::UseLists;

#[derive(Clone, Default)]
pub(super) struct Index {
    pub uses: UseLists,
    pub order: Order,
    /// The terminator of each edge to a block. Unlike its block, that stays when blocks are split or merged.
    pub entering: SecondaryMap<Block, SmallVec<[Value; 4]>>,
    /// The debug records that name each value that is no constant, and perhaps some that no longer do.
    pub describers: FxHashMap<Value, SmallVec<[RecordId; 4]>>,
    /// How many edges each large phi has room for.
    pub room: FxHashMap<Value, usize>,
    pub graphs: Graphs,
    pub revision: u64,
    pub graph_revision: u64,
    pub resolved_calls: u32,
    pub instruction_count: usize,
    pub erased_count: usize,
    known_values: usize,
    known_records: usize,
}

#[derive(Clone, Default)]
pub(super) struct Graphs {
    pub cfg: OnceLock<Arc<Cfg>>,
    pub dominators: OnceLock<Arc<Dominators>>,
    pub loops: OnceLock<Arc<Loops>>,
}

impl Index {
    /// An empty one, which goes on counting.
    pub fn successor(&self) -> Index {
        let &Index { revision, graph_revision, resolved_calls, .. } = self;
        Index { revision, graph_revision, resolved_calls, ..Index::default() }
    }

    /// Takes in the instructions and records that the body has gained.
    pub fn catch_up(&mut self, body: &Body) {
        for instruction in (self.known_values..body.value_count()).map(Value::new) {
            if body.block_of(instruction).is_some() {
                self.instruction_count += 1;
                self.order.number(body, instruction);
                self.attach(body, instruction);
            }
        }
        (self.known_records..body.record_count()).for_each(|record| self.note_record(body, RecordId::new(record)));
        (self.known_values, self.known_records) = (body.value_count(), body.record_count());
    }

    pub fn note_record(&mut self, body: &Body, record: RecordId) {
        for value in body.record(record).operands().filter(|&value| !body.is_constant(value)) {
            self.describers.entry(value).or_default().push(record);
        }
    }

    #[inline]
    pub fn attach(&mut self, body: &Body, instruction: Value) {
        self.revision += 1;
        self.uses.attach(instruction, body.operands(instruction));
        if body.operation(instruction).is_terminator() {
            self.forget_graphs();
            body.block_operands(instruction).iter().for_each(|&block| self.entering[block].push(instruction));
        }
    }

    #[inline]
    pub fn detach(&mut self, body: &Body, instruction: Value) {
        self.revision += 1;
        self.uses.detach(instruction, body.operands(instruction));
        if body.operation(instruction).is_terminator() {
            self.forget_graphs();
            body.block_operands(instruction).iter().for_each(|&block| self.forget_edge(instruction, block));
        }
    }

    pub fn forget_edge(&mut self, terminator: Value, to: Block) {
        let place = self.entering[to].iter().rposition(|&known| known == terminator);
        self.entering[to].swap_remove(place.expect("the edge is listed"));
    }

    pub fn forget_graphs(&mut self) {
        self.revision += 1;
        self.graph_revision += 1;
        self.graphs = Graphs::default();
    }
}
