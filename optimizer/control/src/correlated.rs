//! `correlated-propagation`: uses what the conditions above an instruction say of its operands.

use llc_ir::{Block, Module, Operation, Statistic, Value};
use llc_opt_analysis::{Context, poison};
use llc_opt_core::{Function, cleanup, edges};

use crate::ranges::transfer::{self, width};
use crate::ranges::{self, Place, Ranges};
use crate::refine;

static SIMPLIFIED: Statistic =
    Statistic { pass: "correlated-propagation", description: "Number of instructions simplified" };

/// A larger phi is left alone.
const MAX_PHI_EDGES: usize = 64;

struct Propagator<'a> {
    module: &'a Module,
    function: &'a mut Function,
    ranges: Ranges,
}

pub fn run(context: &mut Context) {
    let (cfg, ranges) = (context.function.cfg(), Ranges::new(context.view(), context.cap(ranges::MAX_DEPTH)));
    let mut propagator = Propagator { module: context.module, function: context.function, ranges };
    let mut count = 0;
    for &block in cfg.reverse_post_order() {
        let mut next = propagator.function.first(block);
        while let Some(instruction) = next {
            next = propagator.function.next(instruction);
            count += usize::from(propagator.visit(instruction));
        }
    }
    // Edges go last, so that nothing is asked about code that has been cut off.
    for &block in cfg.reverse_post_order() {
        edges::fold_terminator(context.module, context.function, block);
    }
    context.count(&SIMPLIFIED, count);
}

impl Propagator<'_> {
    fn visit(&mut self, instruction: Value) -> bool {
        let revision = self.function.revision();
        let replacement = match self.function.operation(instruction) {
            Operation::Phi => self.phi(instruction),
            Operation::ICmp(_) | Operation::Binary(_) | Operation::Cast(_) => self.constant(instruction),
            Operation::Select => self.select(instruction, Place::before(instruction)),
            Operation::Branch | Operation::Return => {
                self.propagate_to(instruction, 0, Place::before(instruction));
                None
            }
            _ => None,
        };
        let view = self.function.view(self.module);
        if let Some(new) = replacement.filter(|&new| new != instruction) {
            self.function.replace(instruction, new);
        } else if let Some(subjects) = refine::subjects(view, instruction) {
            let ranges = subjects.map(|subject| self.ranges.at(view, subject, Place::before(instruction)));
            refine::apply(self.module, self.function, instruction, ranges);
        }
        self.function.revision() != revision
    }

    fn constant(&mut self, value: Value) -> Option<Value> {
        let ty = Some(self.function.ty(value)).filter(|&ty| ty.is_integer() && width(ty).is_some())?;
        let range = self.ranges.of(self.function.view(self.module), value);
        transfer::constant(self.function, ty, range)
    }

    fn constant_at(&mut self, value: Value, place: Place) -> Option<Value> {
        let ty =
            Some(self.function.ty(value)).filter(|&ty| width(ty).is_some() && !self.function.is_constant(value))?;
        let range = self.ranges.at(self.function.view(self.module), value, place);
        transfer::constant(self.function, ty, range)
    }

    /// Makes an operand a constant if it must be one at `place`.
    fn propagate_to(&mut self, user: Value, index: usize, place: Place) {
        let Some(&value) = self.function.operands(user).get(index) else { return };
        let is_returned_call = |it| self.function.view(self.module).is_tied_to_return(it);
        if !self.function.previous(user).is_some_and(is_returned_call)
            && let Some(constant) = self.constant_at(value, place)
        {
            self.function.set_operand(user, index, constant);
        }
    }

    /// The arm that a `select` is known to have picked.
    fn select(&mut self, select: Value, place: Place) -> Option<Value> {
        let condition = self.constant_at(self.function.operand(select, 0), place)?;
        Some(self.function.operand(select, 1 + usize::from(self.function.is_zero(condition))))
    }

    fn phi(&mut self, phi: Value) -> Option<Value> {
        let (block, count) = (self.function.block(phi), self.function.operands(phi).len());
        if count > MAX_PHI_EDGES {
            return None;
        }
        if let Some(common) = self.common_value(phi, block) {
            return Some(common);
        }
        for index in 0..count {
            let (value, from) = (self.function.operand(phi, index), self.function.block_operands(phi)[index]);
            let place = Place::edge(self.function.view(self.module), from, block);
            let is_select = self.function.operation(value) == Operation::Select;
            let known = self.constant_at(value, place).or_else(|| is_select.then(|| self.select(value, place))?);
            // All entries for one predecessor must agree.
            for twin in (0..count).filter(|_| known.is_some()) {
                if self.function.block_operands(phi)[twin] == from {
                    self.function.set_operand(phi, twin, known?);
                }
            }
        }
        cleanup::only_incoming(self.function, phi).filter(|&only| self.function.is_constant(only))
    }

    /// The one value that a phi receives, if each constant that it receives besides is what that value is there.
    fn common_value(&mut self, phi: Value, block: Block) -> Option<Value> {
        let view = self.function.view(self.module);
        let mut variables = view.operands(phi).iter().copied().filter(|&it| !view.is_constant(it));
        let common = variables.next().filter(|&it| it != phi && width(view.ty(it)).is_some())?;
        (variables.all(|it| it == common) && self.ranges.is_available(view, common, block)).then_some(())?;
        for (constant, from) in view.incoming(phi).filter(|entry| entry.0 != common) {
            let range = self.ranges.at(view, common, Place::edge(view, from, block));
            (range.as_single()? == transfer::number(&view, constant)?).then_some(())?;
            let end = view.terminator(from);
            let is_tested = matches!(view.operation(end), Operation::Branch | Operation::Switch)
                && poison::implies(view, common, view.operand(end, 0));
            (is_tested || poison::is_never_poison(view, common)).then_some(())?;
        }
        Some(common)
    }
}
