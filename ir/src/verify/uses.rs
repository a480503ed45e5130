//! Every operand is available where it is used.

use cranelift_entity::EntityRef;

use super::Graphs;
use crate::graph::{Cfg, Dominators};
use crate::{Block, Body, Constant, Error, Intrinsic, Module, Operation, Result, Value};

#[derive(Default)]
pub struct Definitions {
    /// By value: the block in which the walk has met it, or one of the marks below.
    places: Vec<u32>,
    /// By block: how many edges enter it from blocks that it does not dominate. 0 until counted.
    entries: Vec<u32>,
}

const NOT_MET: u32 = u32::MAX;
/// An argument, a constant or an instruction of the entry block, which all later instructions may use.
const EVERYWHERE: u32 = u32::MAX - 1;

pub struct Uses<'s, 'a> {
    definitions: &'s mut Definitions,
    module: &'a Module,
    body: &'a Body,
    graphs: Graphs<'a>,
    known_graphs: Option<(&'a Cfg, &'a Dominators)>,
}

impl Definitions {
    pub fn start<'a>(&mut self, module: &'a Module, body: &'a Body, graphs: Graphs<'a>) -> Uses<'_, 'a> {
        self.places.clear();
        self.places.resize(body.value_count(), NOT_MET);
        self.entries.clear();
        Uses { definitions: self, module, body, graphs, known_graphs: None }
    }
}

impl<'a> Uses<'_, 'a> {
    /// Takes the instructions in layout order.
    #[inline(always)]
    pub fn check(&mut self, block: Block, instruction: Value) -> Result<()> {
        let (body, operation) = (self.body, self.body.operation(instruction));
        if operation == Operation::Phi {
            for (value, predecessor) in body.incoming(instruction) {
                self.check_incoming(value, predecessor, block)?;
            }
        } else {
            for (index, &operand) in body.operands(instruction).iter().enumerate() {
                let place = self.definitions.places[operand.index()];
                let is_callee = || index == 0 && operation.call_site().is_some();
                if place != block.as_u32() && place != EVERYWHERE && !(is_callee() && body.is_constant(operand)) {
                    self.check_from_elsewhere(operand, block)?;
                }
            }
        }
        let is_everywhere = block == body.entry() && !operation.is_terminator();
        self.definitions.places[instruction.index()] = if is_everywhere { EVERYWHERE } else { block.as_u32() };
        Ok(())
    }

    /// A phi uses its value at the end of the predecessor.
    fn check_incoming(&mut self, value: Value, predecessor: Block, block: Block) -> Result<()> {
        if self.body.block_of(value) != Some(predecessor) {
            let is_everywhere = self.definitions.places[value.index()] == EVERYWHERE;
            return if is_everywhere { Ok(()) } else { self.check_from_elsewhere(value, predecessor) };
        }
        let is_defined = self.normal_destination(value).is_none_or(|normal| normal == block);
        require!(is_defined || !self.graphs().0.is_reachable(predecessor), "an invoke has no result when it unwinds");
        Ok(())
    }

    /// `value` has not been met in `block`. In a block that cannot be reached, any instruction may be used.
    fn check_from_elsewhere(&mut self, value: Value, block: Block) -> Result<()> {
        let Some(home) = self.body.block_of(value) else {
            self.check_leaf(value)?;
            self.definitions.places[value.index()] = EVERYWHERE;
            return Ok(());
        };
        let (cfg, dominators) = self.graphs();
        let is_available = home != block
            && dominators.dominates(home, block)
            && self.normal_destination(value).is_none_or(|normal| self.edge_dominates(home, normal, block));
        if is_available || !cfg.is_reachable(block) { Ok(()) } else { Err(self.not_dominated(value)) }
    }

    fn check_leaf(&self, value: Value) -> Result<()> {
        let constant = match self.body.operation(value) {
            Operation::Argument(_) => return Ok(()),
            Operation::Constant(id) => &self.body.constants[id],
            _ => return Err(Error::new("an operand is not in the function")),
        };
        let has_no_address = match *constant {
            Constant::InlineAsm(_) | Constant::Intrinsic(_) => true,
            // Those of Objective-C stand for real functions, which operand bundles name.
            Constant::Global(global) => self.module.globals[global].intrinsic().is_some_and(|it| it != Intrinsic::Objc),
            _ => false,
        };
        require!(!has_no_address, "an intrinsic or inline assembly can only be called");
        Ok(())
    }

    /// The result of an invoke exists only along the edge to this block.
    fn normal_destination(&self, value: Value) -> Option<Block> {
        let is_invoke = matches!(self.body.operation(value), Operation::Invoke(_));
        self.body.block_operands(value).first().copied().filter(|_| is_invoke)
    }

    /// Whether every path to `block` takes the edge from `source` to `target`.
    fn edge_dominates(&mut self, source: Block, target: Block, block: Block) -> bool {
        let (cfg, dominators) = self.graphs();
        self.definitions.entries.resize(self.body.block_count(), 0);
        let entries = &mut self.definitions.entries[target.index()];
        if *entries == 0 {
            let from_outside = cfg.predecessors(target).iter().filter(|&&from| !dominators.dominates(target, from));
            *entries = from_outside.count() as u32;
        }
        *entries == 1 && !dominators.dominates(target, source) && dominators.dominates(target, block)
    }

    #[inline]
    fn graphs(&mut self) -> (&'a Cfg, &'a Dominators) {
        *self.known_graphs.get_or_insert_with(self.graphs)
    }

    #[cold]
    fn not_dominated(&self, value: Value) -> Error {
        let operand = match self.body.name(value) {
            [] => format!("the '{}' that it uses", self.body.operation(value).opcode()),
            name => format!("'%{}'", String::from_utf8_lossy(name)),
        };
        Error::new(format!("{operand} is not defined on every path that leads here"))
    }
}
