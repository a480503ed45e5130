//! Replaces a load by what has been stored or loaded before it.

use llc_ir::{Block, CastOp, Cursor, Flags, Operation, Type, Value};
use llc_opt_analysis::alias::{Address, Extension, Location};
use llc_opt_analysis::pointers;
use llc_opt_core::address::Base;
use llc_opt_core::{SsaUpdater, cleanup, debug, merge};

use super::Gvn;
use super::availability::MAX_PREDECESSORS;
use crate::bytes::Inserter;
use crate::contents::{Contents, Outcome, Query};

impl Gvn<'_> {
    pub(super) fn visit_load(&mut self, load: Value, block: Block) {
        let view = self.values.function.view(self.values.module);
        let location = Location::of(view, load).expect("it is a load");
        let mut query = Query {
            place: self.values.aliases.place(view, &location),
            ty: view.ty(load),
            takes_loads: true,
            is_redirected: false,
            ended_by: None,
        };
        self.budget.start_search();
        let value = match self.scan_to_join(load, block, &mut query) {
            (Outcome::Clear, join) => self.value_from_predecessors(load, join, &query),
            (Outcome::Stopped(select), home) if query.place.address.base == Base::Value(select) => {
                self.value_from_select(load, select, home, &query)
            }
            (outcome, _) => self.contents_of(outcome, &query).map(|contents| self.value_of(contents, load, load)),
        };
        if let Some(value) = value {
            self.values.replace(load, value);
            self.loads += 1;
        }
    }

    /// Searches from before `start` on through single predecessors. Also returns the block that it ends in.
    fn scan_to_join(&mut self, start: Value, mut block: Block, query: &mut Query) -> (Outcome, Block) {
        let mut last = self.values.function.previous(start);
        loop {
            let outcome = self.scan(last, query);
            let source = self.values.function.single_predecessor(block).filter(|_| matches!(outcome, Outcome::Clear));
            let Some(source) = source else { return (outcome, block) };
            let Some(translated) = self.translate(query, source, block) else {
                return (Outcome::Stopped(start), block);
            };
            (*query, block, last) = (translated, source, self.values.function.last(source));
        }
    }

    fn value_of(&mut self, contents: Contents, load: Value, place: Value) -> Value {
        if let Contents::Loaded(earlier, _) = contents {
            self.values.weaken(earlier, load);
        }
        let ty = self.values.function.ty(load);
        contents.to_value(&mut Inserter { module: self.values.module, function: self.values.function, place }, ty)
    }

    fn value_from_select(&mut self, load: Value, select: Value, block: Block, query: &Query) -> Option<Value> {
        let function = &*self.values.function;
        let (Operation::Select, &[condition, first, second]) = (function.operation(select), function.operands(select))
        else {
            return None;
        };
        let mut contents_at = |arm| {
            let view = self.values.function.view(self.values.module);
            let address = query.place.address.substituted(view, |it| Some(if it == select { arm } else { it }))?;
            let mut query = Query { place: self.values.aliases.moved(view, &query.place, address), ..*query };
            let (outcome, _) = self.scan_to_join(select, block, &mut query);
            self.contents_of(outcome, &query)
        };
        let [first, second] = [contents_at(first)?, contents_at(second)?].map(|it| self.value_of(it, load, load));
        let mut code = Inserter { module: self.values.module, function: self.values.function, place: load };
        Some(code.add(Operation::Select, Flags::empty(), query.ty, &[condition, first, second]))
    }

    fn value_from_predecessors(&mut self, load: Value, join: Block, query: &Query) -> Option<Value> {
        (2..=MAX_PREDECESSORS).contains(&self.values.function.predecessors(join).len()).then_some(())?;
        self.region.clear();
        let (mut missing, may_move) = (None, self.moves_loads && self.always_leads_to(join, load));
        for source in self.values.function.distinct_predecessors(join) {
            let translated = self.translate(query, source, join)?;
            if !self.is_available(source, &translated, (join, query)) {
                (may_move && missing.replace((source, translated)).is_none()).then_some(())?;
            }
        }
        (!self.region.answers.is_empty()).then_some(())?;
        let mut updater = SsaUpdater::new(query.ty);
        if let Some((source, query)) = missing {
            let (copy, home) = self.copy_to_edge_of(load, &query, source, join)?;
            updater.define(home, copy);
        }
        for index in 0..self.region.answers.len() {
            let (block, contents) = self.region.answers[index];
            updater.define(block, self.value_of(contents, load, self.values.function.terminator(block)));
        }
        let value = updater.value_at_start(self.values.function, join);
        Some(self.without_trivial_phis(load, value, updater.new_phis))
    }

    /// A path round a loop may have led to the load itself, so that some phis are trivial once that is replaced.
    fn without_trivial_phis(&mut self, load: Value, mut value: Value, phis: Vec<Value>) -> Value {
        let function = &mut *self.values.function;
        function.replace_uses_if(load, value, |_, it| phis.contains(&it.user));
        for &phi in phis.iter().rev().chain(&phis) {
            if let Some(only) = cleanup::only_incoming(function, phi).filter(|_| !function.is_removed(phi)) {
                function.replace(phi, only);
                value = if value == phi { only } else { value };
            }
        }
        value
    }

    /// Whether no branch stands between the start of `join` and `load`, which single predecessors lead back to it.
    fn always_leads_to(&self, join: Block, load: Value) -> bool {
        let function = &*self.values.function;
        let earlier = |&block: &Block| function.single_predecessor(block).filter(|_| block != join);
        std::iter::successors(Some(function.block(load)), earlier)
            .skip(1)
            .all(|block| function.successors(block).len() == 1)
    }

    fn is_sure_to_run(&self, join: Block, load: Value) -> bool {
        let view = self.values.view();
        let previous = |&it: &Value| {
            view.previous(it)
                .or_else(|| view.last(view.single_predecessor(view.block(it)).filter(|_| view.block(it) != join)?))
        };
        std::iter::successors(previous(&load), previous).all(|instruction| view.always_continues(instruction))
    }

    /// Loads what `query` asks for on the edge from `source` to `join`.
    fn copy_to_edge_of(&mut self, load: Value, query: &Query, source: Block, join: Block) -> Option<(Value, Block)> {
        let (view, address) = (self.values.view(), &query.place.address);
        let is_critical = view.operation(view.terminator(source)) != Operation::Jump;
        let is_sure = self.is_sure_to_run(join, load);
        let align = view.operation(load).access()?.align;
        let can_speculate = || {
            let (at, bytes) = ((address.base, address.offset), view.module.store_size(query.ty));
            let end = view.terminator(source);
            address.terms().next().is_none()
                && view.operation(end).call_site().is_none()
                && pointers::can_load_at_before(view, at, bytes, align, end)
        };
        let is_in_the_way = self.region.contains(source) || is_critical && self.is_back_edge(source, join);
        (!is_in_the_way && !query.is_redirected && (is_sure || can_speculate())).then_some(())?;
        let home = self.values.block_on_edge(source, join)?;
        let pointer = self.pointer_for(load, address, home, is_sure);
        let (module, function) = (self.values.module, &mut *self.values.function);
        let copy = function.duplicate(load, Cursor::Before(function.terminator(home)));
        function.set_operand(copy, 0, pointer);
        // On a back edge it belongs to another iteration, which may not be independent of this one.
        function.detach(copy, llc_ir::AttachmentKind::ACCESS_GROUP);
        if is_sure {
            // A scope may be declared between the two places.
            llc_opt_analysis::alias::Tags { ty: query.place.tags.ty, ..Default::default() }.attach_to(function, copy);
            debug::forget_location(function, copy);
        } else {
            merge::prepare_to_speculate(module, function, copy);
        }
        self.moved_loads += 1;
        Some((copy, home))
    }

    /// Computes `address` at the end of `block`, unless the load's own pointer serves.
    fn pointer_for(&mut self, load: Value, address: &Address, block: Block, is_accessed: bool) -> Value {
        let (view, own) = (self.values.function.view(self.values.module), self.values.function.operand(load, 0));
        if self.values.aliases.address(view, own).distance_from(address) == Some(0) && self.values.dominates(own, block)
        {
            return own;
        }
        let step_count = address.terms().count() + usize::from(address.offset != 0);
        let is_in_bounds = is_accessed && address.is_in_bounds && step_count == 1;
        let flags = if is_in_bounds { Flags::INBOUNDS | Flags::NUSW } else { Flags::empty() };
        let mut code =
            Inserter { module: self.values.module, place: view.terminator(block), function: self.values.function };
        let mut pointer = match address.base {
            Base::Value(value) => value,
            Base::Constant(id) => code.function.constant_value(id),
        };
        for term in address.terms() {
            let extension = match term.extension {
                Extension::Sign => CastOp::SExt,
                Extension::Zero => CastOp::ZExt,
                Extension::None => CastOp::Trunc,
            };
            let mut index = code.cast(extension, term.value, Type::I64);
            let source = if (1..1 << 32).contains(&term.scale) {
                code.module.types.array(Type::I8, term.scale as u64)
            } else {
                let operands = [index, code.function.signed(Type::I64, term.scale)];
                index = code.add(Operation::Binary(llc_ir::BinaryOp::Mul), Flags::empty(), Type::I64, &operands);
                Type::I8
            };
            pointer =
                code.add(Operation::GetElementPtr { source }, flags, code.function.ty(pointer), &[pointer, index]);
        }
        code.offset_with(flags, pointer, address.offset)
    }
}
