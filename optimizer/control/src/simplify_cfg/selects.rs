//! Runs the short arms of a branch unconditionally, and selects among their results.

use llc_ir::{AttachmentKind, BinaryOp, Block, Intrinsic, Operation, Value};
use llc_opt_analysis::pointers;
use llc_opt_core::{View, edges, hints, merge, weights};
use smallvec::SmallVec;

use super::Simplifier;
use crate::shapes;

/// What a division or the like costs, in simple instructions.
const EXPENSIVE: u32 = 4;
/// How far back a store is looked for that makes another to the same place safe.
const MAX_STORE_DISTANCE: usize = 10;
/// Free instructions are not wholly so.
const MAX_ARM_LENGTH: usize = 12;

/// What may be spent to remove a branch.
#[derive(Clone, Copy)]
struct Budget {
    cost: u32,
    selects: usize,
}

/// Where the join goes too, so that straight code is left.
const WHOLE: Budget = Budget { cost: 4, selects: 3 };
const PARTIAL: Budget = Budget { cost: 1, selects: 2 };
const UNPREDICTABLE: Budget = Budget { cost: 16, selects: 6 };

impl Simplifier<'_> {
    /// Whether `block` is entered only from `head`, and may be merged into it.
    pub(super) fn is_arm(&self, block: Block, head: Block) -> bool {
        let function = &*self.function;
        block != head
            && function.single_predecessor(block) == Some(head)
            && function.label(block).is_none()
            && function.phis(block).next().is_none()
    }

    pub(super) fn make_selects(&mut self, head: Block) -> bool {
        let view = self.view();
        let branch = view.terminator(head);
        let successors = [0, 1].map(|side| view.successors(head)[side]);
        let exits = successors.map(|it| shapes::jump_target(&view, it).filter(|_| self.is_arm(it, head)));
        let (join, sources) = match exits {
            [Some(first), Some(second)] if first == second => (first, successors),
            [Some(join), _] if join == successors[1] => (join, [successors[0], head]),
            [_, Some(join)] if join == successors[0] => (join, [head, successors[1]]),
            _ => return false,
        };
        let arms: SmallVec<[Block; 2]> = sources.into_iter().filter(|&it| it != head).collect();
        let store = if let [arm] = arms[..] { guarded_store(view, arm, branch) } else { None };
        if join == head || !self.is_worth_selects(branch, join, sources, store.map(|(store, _)| store)) {
            return false;
        }
        if let Some((store, old)) = store {
            let values = sources.map(|it| if it == head { old } else { self.function.operand(store, 0) });
            arms.iter().for_each(|&arm| self.speculate(arm, branch));
            let value = self.select_like(branch, store, values);
            self.function.set_operand(store, 0, value);
        }
        arms.iter().for_each(|&arm| self.speculate(arm, branch));
        self.select_incoming(branch, join, sources);
        let disputed = hints::disputed(self.view(), &sources);
        hints::withdraw(self.module, self.function, arms[0], &disputed);
        edges::jump_to(self.module, self.function, head, arms[0]);
        arms[1..].iter().for_each(|&arm| _ = self.erase_orphan(arm));
        true
    }

    fn is_worth_selects(&self, branch: Value, join: Block, sources: [Block; 2], store: Option<Value>) -> bool {
        let view = self.view();
        let is_unpredictable = view.attachment(branch, AttachmentKind::UNPREDICTABLE).is_some();
        let is_whole = view.predecessors(join).len() == 2 && store.is_none();
        let budget = match is_whole {
            _ if is_unpredictable && self.settings.speculates_unpredictables => UNPREDICTABLE,
            true => WHOLE,
            false => PARTIAL,
        };
        let (mut cost, mut paid) = (0, 0);
        for (side, arm) in sources.into_iter().enumerate().filter(|&(_, it)| it != view.block(branch)) {
            for (index, instruction) in shapes::body(&view, arm).enumerate() {
                let own =
                    if Some(instruction) == store { Some(1) } else { speculation_cost(view, instruction, branch) };
                let Some(own) = own.filter(|_| index < MAX_ARM_LENGTH) else { return false };
                (cost, paid) = (cost + own, paid + u32::from(own > 0));
            }
            if !is_unpredictable && is_nearly_certain(view, branch, 1 - side) {
                return false;
            }
        }
        if cost > budget.cost && !(is_whole && paid == 1) {
            return false;
        }
        let differs = |&phi: &Value| view.incoming_from(phi, sources[0]) != view.incoming_from(phi, sources[1]);
        let selected: SmallVec<[Value; 8]> = view.phis(join).filter(differs).take(budget.selects + 1).collect();
        let is_aggregate = |&phi: &Value| self.module.types.is_aggregate(view.ty(phi));
        selected.len() <= budget.selects && (is_whole || !selected.iter().any(is_aggregate))
    }

    /// Moves all but the terminator of `arm` to before `place`.
    pub(super) fn speculate(&mut self, arm: Block, place: Value) {
        let end = self.function.terminator(arm);
        while let Some(instruction) = self.function.first(arm).filter(|&it| it != end) {
            if self.view().called_intrinsic(instruction) == Some(Intrinsic::Assume) {
                self.function.erase(instruction);
                continue;
            }
            self.function.move_before(place, instruction);
            merge::prepare_to_speculate(self.module, self.function, instruction);
        }
        self.function.retain_records(end, |_, _| false);
    }

    /// Has the phis of `join` receive from both `sources` what they received from the one that `branch` picks.
    pub(super) fn select_incoming(&mut self, branch: Value, join: Block, sources: [Block; 2]) {
        for phi in self.function.phi_list(join) {
            let place = |source| self.function.block_operands(phi).iter().position(|&it| it == source);
            let places = sources.map(|source| place(source).expect("a phi has an entry for each edge"));
            let value = self.select_like(branch, branch, places.map(|place| self.function.operand(phi, place)));
            if self.function.operation(value) == Operation::Select && !self.function.is_used(value) {
                self.function.set_flags(value, self.function.flags(phi));
            }
            places.into_iter().for_each(|place| self.function.set_operand(phi, place, value));
        }
    }

    /// Selects before `place` as `branch` branches.
    fn select_like(&mut self, branch: Value, place: Value, [if_true, if_false]: [Value; 2]) -> Value {
        if if_true == if_false {
            return if_true;
        }
        let condition = self.function.operand(branch, 0);
        let select = self.function.before(self.module, place).select(condition, if_true, if_false);
        for kind in [AttachmentKind::PROF, AttachmentKind::UNPREDICTABLE] {
            self.function.attachment(branch, kind).inspect(|&node| self.function.attach(select, kind, node));
        }
        select
    }
}

/// Whether the weights of `branch` say that it goes to `side` 99 times in 100.
pub(super) fn is_nearly_certain(view: View, branch: Value, side: usize) -> bool {
    weights::get(view.module, &view, branch).is_some_and(|it| it[side] > 0 && it[side] >= 99 * it[1 - side])
}

/// What it costs to run `instruction` before `place`, if that is safe.
pub(super) fn speculation_cost(view: View, instruction: Value, place: Value) -> Option<u32> {
    use Intrinsic::*;
    let intrinsic = view.called_intrinsic(instruction);
    let cost = match view.operation(instruction) {
        Operation::Load(access) => {
            // What a load in the arm promises of the pointer that it gives holds only there.
            let base = view.base_and_offset(view.operand(instruction, 0)).0.as_value();
            let is_older = base.is_none_or(|it| view.block_of(it) != view.block_of(instruction));
            return (access.is_plain() && is_older && pointers::is_speculatable_before(view, instruction, place))
                .then_some(1);
        }
        _ if intrinsic == Some(Assume) => return Some(0),
        _ if !view.is_speculatable(instruction) => return None,
        _ if shapes::is_free(view, instruction) => 0,
        Operation::Binary(BinaryOp::FRem) => return None,
        Operation::Binary(op) if op.is_division() || op == BinaryOp::FDiv => EXPENSIVE,
        Operation::Call(_) => match intrinsic? {
            Abs | SMax | SMin | UMax | UMin | Bswap | Fshl | Fshr | Fabs | FMulAdd | PtrMask | Ctlz | Cttz => 1,
            it if (SAddWithOverflow..=USubSat).contains(&it) || it == CopySign => 2,
            it if (Powi..=Log10).contains(&it) => return None,
            _ => EXPENSIVE,
        },
        _ => 1,
    };
    // Arithmetic on these floats is done by library calls.
    let is_soft = |value| view.ty(value).is_float() && view.ty(value).bits() > 80;
    (!is_soft(instruction) && !view.operands(instruction).iter().any(|&it| is_soft(it))).then_some(cost)
}

/// The store that ends `arm`, if another has just written the same place ahead of `branch`, and what that wrote.
fn guarded_store(view: View, arm: Block, branch: Value) -> Option<(Value, Value)> {
    let plain_store = |it| matches!(view.operation(it), Operation::Store(access) if access.is_plain());
    let store = view.previous(view.terminator(arm)).filter(|&it| plain_store(it))?;
    let earlier = std::iter::successors(view.previous(branch), |&it| view.previous(it));
    let last = earlier.take(MAX_STORE_DISTANCE).find(|&it| view.has_side_effects(it))?;
    let is_alike = view.operation(last) == view.operation(store) && view.accessed(last) == view.accessed(store);
    is_alike.then(|| (store, view.operand(last, 0)))
}
