//! Turns instructions into assignments.
//!
//! A value with one use in its own block becomes part of its user's expression, unless it reads memory and a store lies
//! between them. Every other value gets a variable. Addresses and affine conditions need no statement at all.

use cranelift_entity::EntityRef;
use llc_ir::{Block, Type, Value};
use llc_isl::{Dimension, Set};
use llc_opt_core::View;
use rustc_hash::FxHashMap;

use super::domains::Domains;
use crate::detect::Nest;
use crate::detect::control::{Arrival, Departure};
use crate::detect::formula::{Formula, Sum};
use crate::detect::region::{Role, role};
use crate::scop::Footprint;
use crate::{Access, Affine, Array, Expression, Kind, LoopId, Refusal, Scop, Statement, Storage};

const MAX_STATEMENTS: usize = 160;
const MAX_GUARD_PARTS: usize = 64;

/// How a value that is needed as data gets to its users.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Passage {
    Inline,
    Variable,
}

/// Where statements are being added.
#[derive(Clone)]
pub(super) struct Place {
    pub block: Block,
    pub loops: Vec<LoopId>,
    pub domain: Set,
    pub guard: Option<Expression>,
}

pub(super) struct Writer<'a> {
    pub view: View<'a>,
    pub nest: &'a Nest,
    domains: &'a Domains<'a>,
    scop: &'a mut Scop,
    passages: FxHashMap<Value, Passage>,
    variables: FxHashMap<Value, Access>,
    /// Values of the present block that wait for their user, in order.
    waiting: Vec<(Value, Expression)>,
    /// For the blocks and edges that depend on data.
    guards: FxHashMap<(Block, Option<Block>), Expression>,
}

pub(super) fn add(view: View, nest: &Nest, domains: &Domains, scop: &mut Scop) -> Result<(), Refusal> {
    let (passages, variables, guards) = (passages(view, nest), FxHashMap::default(), FxHashMap::default());
    let mut writer = Writer { view, nest, domains, scop, passages, variables, waiting: Vec::new(), guards };
    let [before, _] = nest.region.neighbours(view);
    let start = Place { block: before, loops: Vec::new(), domain: domains.of_block(before).clone(), guard: None };
    writer.cross(&start, &start, nest.region.entry())?;
    for &block in &nest.region.blocks {
        writer.add_block(block)?;
        if writer.scop.statements.len() > MAX_STATEMENTS {
            return Err("it has too many statements".into());
        }
    }
    for value in nest.region.results(view) {
        let variable = writer.variable(value).array;
        writer.scop.results.push((value, variable));
    }
    Ok(())
}

fn is_preloaded(nest: &Nest, value: Value) -> bool {
    nest.found.preloads.iter().any(|preload| preload.load == value)
}

/// Whether `value` is a counter, and `block` within its loop.
fn is_counted_in(view: View, nest: &Nest, value: Value, block: Block) -> bool {
    let loops = view.loops();
    nest.counters.contains_key(&value) && loops.innermost(view.block(value)).is_some_and(|of| loops.contains(of, block))
}

/// For each instruction whose result is needed as data.
fn passages(view: View, nest: &Nest) -> FxHashMap<Value, Passage> {
    // Each use has the block of its user, unless it needs a variable anyway.
    let mut uses: Vec<(Value, Option<Block>)> = nest.region.results(view).map(|value| (value, None)).collect();
    for instruction in nest.region.instructions(view) {
        let block = view.block(instruction);
        let is_on_data = matches!(nest.flow.blocks[&block].departure, Departure::Data);
        match role(view, instruction) {
            Ok(Role::Store) => uses.push((view.operand(instruction, 0), Some(block))),
            Ok(Role::Maths(_)) => uses.push((instruction, None)),
            _ if is_on_data && instruction == view.terminator(block) => uses.push((view.operand(instruction, 0), None)),
            _ => {}
        }
    }
    let mut passages = FxHashMap::default();
    while let Some((value, user)) = uses.pop() {
        if !nest.region.defines(view, value) || user.is_some_and(|user| is_counted_in(view, nest, value, user)) {
            continue;
        }
        let (block, is_new) = (view.block(value), !passages.contains_key(&value));
        let is_inline = is_new && user == Some(block) && matches!(role(view, value), Ok(Role::Pure | Role::Load));
        passages.insert(value, if is_inline { Passage::Inline } else { Passage::Variable });
        match role(view, value) {
            _ if !is_new || nest.counters.contains_key(&value) => {}
            Ok(Role::Load) => {}
            Ok(Role::Phi) => uses.extend(view.incoming(value).map(|(value, from)| (value, Some(from)))),
            _ => uses.extend(view.operands(value).iter().map(|&operand| (operand, Some(block)))),
        }
    }
    passages
}

impl Writer<'_> {
    fn add_block(&mut self, block: Block) -> Result<(), Refusal> {
        let (view, forest) = (self.view, self.view.loops());
        let around = std::iter::successors(forest.innermost(block), |&inner| forest.parent(inner));
        let within = around.take_while(|&of| self.nest.region.contains(forest.header(of)));
        let mut loops: Vec<LoopId> = within.map(|of| LoopId::new(of.index())).collect();
        loops.reverse();
        let place = Place { block, loops, domain: self.domains.of_block(block).clone(), guard: self.guard(block)? };
        let merged = self.merged_stores(block);
        for instruction in view.instructions(block).filter(|instruction| !merged.contains(instruction)) {
            self.add_instruction(instruction, &place)?;
        }
        for to in view.distinct_successors(block).into_iter().filter(|&to| self.nest.region.contains(to)) {
            let guard = self.guard_of_edge(&place, to);
            self.guards.extend(guard.clone().map(|guard| ((block, Some(to)), guard)));
            self.cross(&place, &Place { domain: self.domains.of_edge(block, to).clone(), guard, ..place.clone() }, to)?;
        }
        Ok(())
    }

    fn guard(&mut self, block: Block) -> Result<Option<Expression>, Refusal> {
        let guard = match self.nest.flow.blocks[&block].arrival {
            Arrival::With(twin) => self.guards.get(&(twin, None)).cloned(),
            _ => {
                let sources = self.view.distinct_predecessors(block).into_iter();
                let edges = sources.filter_map(|from| self.guards.get(&(from, Some(block))).cloned());
                edges.reduce(|left, right| Expression { kind: Kind::Or, operands: vec![left, right] })
            }
        };
        if guard.as_ref().is_some_and(|guard| guard.parts().count() > MAX_GUARD_PARTS) {
            return Err(Refusal::at(self.view.terminator(block), "its conditions are too complex"));
        }
        self.guards.extend(guard.clone().map(|guard| ((block, None), guard)));
        Ok(guard)
    }

    fn guard_of_edge(&mut self, place: &Place, to: Block) -> Option<Expression> {
        let view = self.view;
        if !matches!(self.nest.flow.blocks[&place.block].departure, Departure::Data) {
            return place.guard.clone();
        }
        let condition = self.operand(view.operand(view.terminator(place.block), 0), place);
        let negated = Expression { kind: Kind::Not, operands: vec![condition.clone()] };
        let own = match view.successors(place.block) {
            [if_true, if_false] if if_true == if_false => Kind::Index(Affine::number(1), Type::I1).into(),
            [if_true, _] if *if_true == to => condition,
            _ => negated,
        };
        Some(match place.guard.clone() {
            Some(outer) => Expression { kind: Kind::And, operands: vec![outer, own] },
            None => own,
        })
    }

    fn add_instruction(&mut self, instruction: Value, place: &Place) -> Result<(), Refusal> {
        let (view, passage) = (self.view, self.passages.get(&instruction).copied());
        let value: Expression = match role(view, instruction).expect("detection has checked it") {
            Role::Store => {
                let value = self.operand(view.operand(instruction, 0), place);
                return self.store(instruction, value, place, place);
            }
            Role::Fill | Role::Copy => return self.add_bulk_access(instruction, place),
            _ if passage.is_none() => return Ok(()),
            Role::Load if is_preloaded(self.nest, instruction) => Kind::Invariant(instruction).into(),
            Role::Load => Kind::Read(self.access(instruction, 0, place, false)?).into(),
            Role::Phi | Role::Ignored => match self.nest.counters.get(&instruction) {
                Some(sum) => Kind::Index(sum.clone(), view.ty(instruction)).into(),
                None => return Ok(()),
            },
            role => Expression {
                kind: if role == Role::Pure { Kind::Instruction(instruction) } else { Kind::Maths(instruction) },
                operands: view.operands(instruction).iter().map(|&operand| self.operand(operand, place)).collect(),
            },
        };
        match passage {
            Some(Passage::Inline) => self.waiting.push((instruction, value)),
            _ => self.define(instruction, value, place),
        }
        Ok(())
    }

    /// As a loop of its own over the elements.
    fn add_bulk_access(&mut self, call: Value, outer: &Place) -> Result<(), Refusal> {
        let (view, iterator) = (self.view, Sum::from(Affine::iterator(outer.loops.len())));
        let room = self.nest.memory.lengths[&call].plus(-1, &iterator).offset(-1);
        let within = Formula::All(vec![Formula::NotNegative(iterator.clone()), Formula::NotNegative(room)]);
        let domain = self.domains.restrict(&outer.domain.clone().add(Dimension::Out, 1), &within, self.scop)?;
        let beyond = Formula::NotNegative(iterator.offset(-super::MAX_ITERATOR));
        self.scop.faults.push(self.domains.restrict(&domain, &beyond, self.scop)?);
        let own = LoopId::new(view.loops().len() + call.index());
        let place = Place { loops: [&outer.loops[..], &[own]].concat(), domain, ..outer.clone() };
        let value = match (role(view, call), view.as_integer(view.arguments_of(call)[1])) {
            (Ok(Role::Fill), Some(byte)) => {
                let pattern = Affine::number(i64::from_ne_bytes([byte as u8; 8]));
                Kind::Index(pattern, self.nest.memory.accesses[&call][0].ty)
            }
            _ => Kind::Read(self.access(call, 1, &place, false)?),
        };
        self.store(call, value.into(), outer, &place)
    }

    /// What waits and reads memory is first put in variables, at `outer`.
    pub fn store(
        &mut self,
        instruction: Value,
        value: Expression,
        outer: &Place,
        place: &Place,
    ) -> Result<(), Refusal> {
        let arrays = &self.scop.arrays;
        let reads_memory =
            |(_, tree): &mut (Value, Expression)| tree.reads().any(|read| arrays[read.array].is_memory());
        for (waiting, tree) in self.waiting.extract_if(.., reads_memory).collect::<Vec<_>>() {
            self.define(waiting, tree, outer);
        }
        let target = self.access(instruction, 0, place, true)?;
        self.assign(target, value, instruction, place);
        Ok(())
    }

    /// `a[i][n - 1]` has the address of `a[i + 1][-1]`, and only the iterations tell which is meant.
    fn access(&mut self, instruction: Value, index: usize, place: &Place, is_write: bool) -> Result<Access, Refusal> {
        let (mut access, depth) = (self.nest.memory.accesses[&instruction][index].clone(), place.loops.len());
        let Storage::Memory { row_lengths, .. } = &self.scop.arrays[access.array].storage else {
            unreachable!("it is one")
        };
        for (outer, length) in row_lengths.iter().enumerate().rev() {
            let inner = &access.subscripts[outer + 1];
            let may_be_negative = inner.row(inner.parameters().len()).iter().any(|&factor| factor < 0);
            let valid = || self.scop.set(depth, &[self.scop.is_not_negative(inner)]).intersect(&place.domain);
            if may_be_negative && valid().is_empty()? {
                access.subscripts[outer + 1] = inner.plus(1, length);
                access.subscripts[outer].constant -= 1;
            }
        }
        self.scop.footprints.push(Footprint { domain: place.domain.clone(), depth, access: access.clone(), is_write });
        Ok(access)
    }

    /// Whether a phi is a variable that its edges assign.
    pub fn is_assigned(&self, phi: Value) -> bool {
        self.view.is_phi(phi) && self.passages.contains_key(&phi) && !self.nest.counters.contains_key(&phi)
    }

    pub fn operand(&mut self, value: Value, place: &Place) -> Expression {
        if let Some(index) = self.waiting.iter().position(|waiting| waiting.0 == value) {
            return self.waiting.remove(index).1;
        }
        let kind = if !self.nest.region.defines(self.view, value) {
            Kind::Invariant(value)
        } else if is_counted_in(self.view, self.nest, value, place.block) {
            Kind::Index(self.nest.counters[&value].clone(), self.view.ty(value))
        } else {
            Kind::Read(self.variable(value))
        };
        kind.into()
    }

    pub fn variable(&mut self, value: Value) -> Access {
        if !self.variables.contains_key(&value) {
            let variable = self.new_variable(self.view.ty(value));
            self.variables.insert(value, variable);
        }
        self.variables[&value].clone()
    }

    pub fn new_variable(&mut self, ty: Type) -> Access {
        let module = self.view.module;
        let array = self.scop.arrays.push(Array { storage: Storage::Variable(ty), element_bytes: module.size_of(ty) });
        Access { array, subscripts: Vec::new(), ty, align: module.align_of(ty), origin: None }
    }

    fn define(&mut self, instruction: Value, value: Expression, place: &Place) {
        let target = self.variable(instruction);
        self.assign(target, value, instruction, place);
    }

    pub fn assign(&mut self, target: Access, value: Expression, origin: Value, place: &Place) {
        let Place { loops, domain, guard, .. } = place.clone();
        self.scop.statements.push(Statement { loops, domain, guard, target, value, origin });
    }
}
