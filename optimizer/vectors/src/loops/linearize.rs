//! Turns the body of a loop into recipes. Branches become masks, and the phis behind them selects.
//!
//! Exits are left out: the vector loop runs only iterations that take none, or that end at the latch.

use cranelift_entity::SecondaryMap;
use llc_ir::{BinaryOp, Block, Flags, IntPredicate, Operation, Type, Value};
use llc_opt_analysis::evolution::{Evolution, Recurrence};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::accesses::{Accesses, Pattern};
use super::carried::{Carried, Role};
use super::recipes::{Kind, Outcome, Recipe, RecipeId, Recipes, Update};
use super::subject::Subject;
use crate::lanewise::Lanewise;

/// The lanes that get somewhere. `None` is all. It is never poison.
type Mask = Option<RecipeId>;

struct Linearizer<'a> {
    subject: &'a Subject<'a>,
    evolution: &'a mut Evolution,
    accesses: &'a mut Accesses,
    carried: &'a [Carried],
    recipes: Recipes,
    values: FxHashMap<Value, RecipeId>,
    block_masks: FxHashMap<Block, Mask>,
    edge_masks: FxHashMap<(Block, Block), Mask>,
}

/// `None` if the value of a previous iteration is needed before it can be had.
pub fn run(
    subject: &Subject,
    evolution: &mut Evolution,
    accesses: &mut Accesses,
    carried: &[Carried],
) -> Option<Recipes> {
    let (values, block_masks, edge_masks) = Default::default();
    let mut linearizer = Linearizer {
        subject,
        evolution,
        accesses,
        carried,
        recipes: Recipes::default(),
        values,
        block_masks,
        edge_masks,
    };
    let phis: Vec<RecipeId> = (0..carried.len()).map(|index| linearizer.header_phi(index)).collect();
    subject.blocks.iter().for_each(|&block| linearizer.block(block));
    for (carried, phi) in carried.iter().zip(phis) {
        let update = match linearizer.recipes[phi].kind {
            Kind::Induction(index) => Update::Induction(index),
            _ => Update::Recipe(linearizer.value(carried.next)),
        };
        if let (Role::Previous, Update::Recipe(next)) = (carried.role, update) {
            linearizer.recipes[phi].operands.push(next);
        }
        linearizer.recipes.updates.push(update);
    }
    subject.exit().iter().flat_map(|&exit| subject.view.function.phis(exit)).for_each(|phi| linearizer.outcome(phi));
    put_in_order(linearizer.recipes)
}

/// Delays the readers of a previous value until the present one is there, from which its lanes come.
fn put_in_order(mut recipes: Recipes) -> Option<Recipes> {
    let (mut is_placed, mut waiting) = (SecondaryMap::<RecipeId, bool>::new(), Vec::new());
    for id in std::mem::take(&mut recipes.order) {
        waiting.push(id);
        while let Some(index) = waiting.iter().position(|&it| recipes[it].operands.iter().all(|&it| is_placed[it])) {
            is_placed[waiting[index]] = true;
            recipes.order.push(waiting.remove(index));
        }
        if !is_placed[id] && matches!(recipes[id].kind, Kind::Load(_) | Kind::Store(_)) {
            return None;
        }
    }
    waiting.is_empty().then_some(recipes)
}

impl Linearizer<'_> {
    fn value(&mut self, value: Value) -> RecipeId {
        let ty = self.subject.view.ty(value);
        *self.values.entry(value).or_insert_with(|| self.recipes.push(Recipe::new(Kind::Invariant(value), ty, &[])))
    }

    fn number(&mut self, ty: Type, number: i64) -> RecipeId {
        self.recipes.push(Recipe::new(Kind::Number(number), ty, &[]))
    }

    fn operate(&mut self, operation: Lanewise, ty: Type, operands: &[RecipeId]) -> RecipeId {
        self.recipes.push(Recipe::new(Kind::Lanewise(operation), ty, operands))
    }

    fn induction(&mut self, recurrence: Recurrence) -> usize {
        let inductions = &mut self.recipes.inductions;
        inductions.iter().position(|&known| known == recurrence).unwrap_or_else(|| {
            inductions.push(recurrence);
            inductions.len() - 1
        })
    }

    fn define(&mut self, instruction: Value, kind: Kind, operands: &[RecipeId]) -> RecipeId {
        let view = self.subject.view;
        // A partial result may overflow where the whole does not.
        let is_partial = self.carried.iter().any(|carried| carried.chain.contains(&instruction));
        let id = self.recipes.push(Recipe {
            flags: view.flags(instruction) & if is_partial { Flags::FAST } else { Flags::all() },
            origin: Some(instruction),
            is_conditional: self.subject.is_conditional(view.block(instruction)),
            ..Recipe::new(kind, view.ty(instruction), operands)
        });
        self.values.insert(instruction, id);
        id
    }

    fn header_phi(&mut self, index: usize) -> RecipeId {
        let kind = match self.carried[index].role {
            Role::Induction(recurrence) => Kind::Induction(self.induction(recurrence)),
            Role::Reduction(..) | Role::AnyOf(_) => Kind::Partial(index),
            Role::Previous => Kind::Previous(index),
        };
        self.define(self.carried[index].phi, kind, &[])
    }

    fn block(&mut self, block: Block) {
        let view = self.subject.view;
        let mut mask = None;
        if self.subject.is_conditional(block) {
            let edges: Option<SmallVec<[_; 2]>> =
                view.distinct_predecessors(block).iter().map(|&from| self.edge_mask(from, block)).collect();
            mask = edges.and_then(|edges| edges.into_iter().reduce(|all, edge| self.either(all, edge)));
        }
        self.block_masks.insert(block, mask);
        for instruction in view.instructions(block) {
            match view.operation(instruction) {
                Operation::Phi if block == self.subject.shape.header => {}
                Operation::Phi => self.blend(instruction),
                Operation::Load(_) | Operation::Store(_) => self.access(instruction, mask),
                Operation::GetElementPtr { source } => {
                    let operands = self.all(view.operands(instruction));
                    self.define(instruction, Kind::Address(source), &operands);
                }
                _ => Lanewise::of(view, instruction).into_iter().for_each(|it| self.lanewise(instruction, it, mask)),
            }
        }
    }

    fn all(&mut self, values: &[Value]) -> SmallVec<[RecipeId; 3]> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    fn lanewise(&mut self, instruction: Value, operation: Lanewise, mask: Mask) {
        let view = self.subject.view;
        let mut inputs = self.all(operation.inputs(view, instruction));
        if matches!(operation, Lanewise::Cast(llc_ir::CastOp::Trunc))
            && view.ty(instruction) != Type::I1
            && let Some(recurrence) = self.evolution.recurrence_of(view, instruction, self.subject.shape.id)
        {
            let induction = self.induction(recurrence);
            self.define(instruction, Kind::Induction(induction), &[]);
            return;
        }
        if let Some(mask) = mask.filter(|_| !view.is_speculatable(instruction)) {
            let one = self.number(view.ty(instruction), 1);
            inputs[1] = self.operate(Lanewise::Select, view.ty(instruction), &[mask, inputs[1], one]);
        }
        self.define(instruction, Kind::Lanewise(operation), &inputs);
    }

    fn access(&mut self, instruction: Value, mask: Mask) {
        let view = self.subject.view;
        let index = self.accesses.list.iter().position(|it| it.instruction == instruction).expect("it is listed");
        if let Some(phi) = self.carried.iter().position(|carried| carried.chain.contains(&instruction)) {
            return self.recipes.final_stores.push((index, phi));
        }
        let (access, (value, pointer)) =
            (self.accesses.list[index], view.operands(instruction).split_at(view.operands(instruction).len() - 1));
        let mut operands = self.all(value);
        if access.position.is_none() || access.is_masked && access.pattern == Pattern::Scattered {
            operands.push(self.value(pointer[0]));
        }
        if access.is_masked {
            operands.push(mask.unwrap_or_else(|| self.number(Type::I1, 1)));
        }
        let kind = if access.is_store { Kind::Store(index) } else { Kind::Load(index) };
        self.accesses.list[index].recipe = Some(self.define(instruction, kind, &operands));
    }

    /// The edge whose mask is the most work goes without.
    fn blend(&mut self, phi: Value) {
        let (view, block) = (self.subject.view, self.subject.view.block(phi));
        let mut edges: SmallVec<[(Value, Block); 2]> = view.incoming(phi).collect();
        edges.sort_by_key(|&(_, from)| self.subject.is_conditional(from) && view.successors(from).len() == 1);
        let mut result = self.value(edges[0].0);
        for &(value, from) in &edges[1..] {
            let value = self.value(value);
            result = match self.edge_mask(from, block) {
                Some(mask) if value != result => {
                    self.define(phi, Kind::Lanewise(Lanewise::Select), &[mask, value, result])
                }
                _ => value,
            };
            // Those of a phi speak of the value that it ends up with.
            if self.recipes[result].origin == Some(phi) {
                self.recipes[result].flags = Flags::empty();
            }
        }
        self.values.insert(phi, result);
    }

    fn either(&mut self, first: RecipeId, second: RecipeId) -> RecipeId {
        self.operate(Lanewise::Binary(BinaryOp::Or), Type::I1, &[first, second])
    }

    fn not(&mut self, mask: RecipeId) -> RecipeId {
        let all = self.number(Type::I1, 1);
        self.operate(Lanewise::Binary(BinaryOp::Xor), Type::I1, &[mask, all])
    }

    fn edge_mask(&mut self, from: Block, to: Block) -> Mask {
        if let Some(&known) = self.edge_masks.get(&(from, to)) {
            return known;
        }
        let mask = match (self.block_masks[&from], self.condition(from, to)) {
            // A select, since the condition may be poison in the lanes that do not get here.
            (Some(reached), Some(condition)) => {
                let never = self.number(Type::I1, 0);
                Some(self.operate(Lanewise::Select, Type::I1, &[reached, condition, never]))
            }
            (reached, condition) => reached.or(condition),
        };
        self.edge_masks.insert((from, to), mask);
        mask
    }

    fn condition(&mut self, from: Block, to: Block) -> Mask {
        let (view, terminator) = (self.subject.view, self.subject.view.terminator(from));
        let successors = view.function.successors(from);
        if successors.iter().all(|&it| it == to || !self.subject.contains(it)) {
            return None;
        }
        let (tested, is_first) = (self.value(view.operand(terminator, 0)), successors[0] == to);
        if view.operation(terminator) == Operation::Branch {
            return Some(if is_first { tested } else { self.not(tested) });
        }
        // The default is taken unless a case leads elsewhere.
        let mut matches = None;
        for (case, _) in view.cases(terminator).filter(|case| (case.1 == to) != is_first) {
            let case = self.value(case);
            let equal = self.operate(Lanewise::ICmp(IntPredicate::Eq), Type::I1, &[tested, case]);
            matches = Some(matches.map_or(equal, |earlier| self.either(earlier, equal)));
        }
        matches.map(|matches| if is_first { self.not(matches) } else { matches })
    }

    fn outcome(&mut self, phi: Value) {
        let (view, shape) = (self.subject.view, self.subject.shape);
        let value = view.incoming_from(phi, shape.latch).expect("the latch leads to the exit");
        let outcome = if self.subject.is_invariant(value) {
            Outcome::Invariant(value)
        } else if let Some(recurrence) = self.evolution.recurrence_of(view, value, shape.id) {
            Outcome::Induction(self.induction(recurrence))
        } else if let Some(index) =
            self.carried.iter().position(|carried| carried.next == value && !matches!(carried.role, Role::Induction(_)))
        {
            Outcome::Carried(index)
        } else {
            Outcome::LastLane(self.value(value))
        };
        self.recipes.outcomes.push((phi, outcome));
    }
}
