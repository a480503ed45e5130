//! Collects what reads the affine values of a loop, in groups that one choice of variable serves alike.

use llc_ir::{Body, CastOp, Module, Operation, Type, Users, Value};
use smallvec::{SmallVec, smallvec};

use super::affine::{Affine, Recurrences, width};
use super::exit::Counter;
use super::{Place, Shape};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Loads and stores whose addresses differ by constants.
    Address,
    /// A compare for equality. The group's value is the difference of its operands.
    Equality,
    /// All other uses of one value in the loop.
    Value,
    /// The uses of one value behind the loop.
    Outside,
}

#[derive(Clone, Copy)]
pub struct Use {
    pub user: Value,
    pub operand: usize,
    /// For a phi, the end of the block from which the value comes.
    pub place: Place,
    /// What an address adds to the value of its group.
    pub offset: i64,
}

pub struct Group {
    pub kind: Kind,
    pub affine: Affine,
    /// What the first use reads, and where that is defined.
    pub value: Value,
    pub definition: Place,
    pub bits: u32,
    pub uses: SmallVec<[Use; 2]>,
}

pub struct Survey<'a> {
    pub recurrences: &'a Recurrences,
    pub groups: Vec<Group>,
    pub counter: Option<Counter>,
    /// The compare that only the latch's branch reads. It moves behind the increments.
    pub latch_compare: Option<Value>,
    pub has_calls: bool,
    pub instruction_count: u32,
}

impl<'a> Survey<'a> {
    /// `None` if there are too many groups.
    pub fn of(
        module: &Module,
        body: &Body,
        shape: &Shape,
        users: &Users,
        recurrences: &'a mut Recurrences,
        most_groups: usize,
    ) -> Option<Survey<'a>> {
        let latch_compare = latch_compare(body, shape, users);
        let (mut readers, mut ordinal, mut has_calls) = (SmallVec::<[(Value, Place); 32]>::new(), 0, false);
        for &block in shape.blocks() {
            for instruction in body.instructions(block) {
                ordinal += 1;
                let place =
                    if Some(instruction) == latch_compare { Place::end_of(block) } else { Place { block, ordinal } };
                let operation = body.operation(instruction);
                has_calls |= operation.call_site().is_some() && body.intrinsic_of(module, instruction).is_none();
                let is_reader = if operation == Operation::Phi {
                    recurrences.get(instruction).is_none()
                } else {
                    body.operands(instruction).iter().any(|&operand| recurrences.get(operand).is_some())
                        && !recurrences.visit(module, body, shape, instruction, place)
                };
                if is_reader {
                    readers.push((instruction, place));
                }
            }
        }
        let (groups, instruction_count) = (Vec::new(), ordinal);
        let mut survey = Survey { recurrences, groups, counter: None, latch_compare, has_calls, instruction_count };
        let is_complete = |survey: &Survey| (survey.groups.len() <= most_groups).then_some(());
        for (reader, place) in readers {
            survey.note_reader(body, shape, reader, place);
            is_complete(&survey)?;
        }
        for recurrence in &survey.recurrences.all {
            survey.note_outside_users(body, shape, users, recurrence.value);
            is_complete(&survey)?;
        }
        survey.counter = Counter::find(module, body, shape, &survey.groups);
        Some(survey)
    }

    fn note_reader(&mut self, body: &Body, shape: &Shape, user: Value, place: Place) {
        let operation = body.operation(user);
        if matches!(operation, Operation::ICmp(predicate) if predicate.is_equality())
            && self.note_equality(body, shape, user, place).is_some()
        {
            return;
        }
        for (operand, &value) in body.operands(user).iter().enumerate() {
            let is_address = matches!((operation, operand), (Operation::Load(_), 0) | (Operation::Store(_), 1));
            let place =
                if operation == Operation::Phi { Place::end_of(body.block_operands(user)[operand]) } else { place };
            let kind = if is_address { Kind::Address } else { Kind::Value };
            self.note(body, kind, value, Use { user, operand, place, offset: 0 });
        }
    }

    fn note_equality(&mut self, body: &Body, shape: &Shape, user: Value, place: Place) -> Option<()> {
        let operand = usize::from(self.recurrences.get(body.operand(user, 0)).is_none());
        let (value, other) = (body.operand(user, operand), body.operand(user, 1 - operand));
        let (known, bits) = (self.recurrences.get(value)?, width(body.ty(value))?);
        let mut difference = known.affine.clone();
        self.recurrences.accumulate(body, shape, &mut difference, (other, -1))?;
        let (affine, uses) = (difference.wrapped(bits)?, smallvec![Use { user, operand, place, offset: 0 }]);
        self.groups.push(Group { kind: Kind::Equality, affine, value, definition: known.place, bits, uses });
        Some(())
    }

    fn note_outside_users(&mut self, body: &Body, shape: &Shape, users: &Users, value: Value) {
        for same in users.get(value).chunk_by(Value::eq) {
            let user = same[0];
            let Some(home) = body.block_of(user).filter(|&block| !shape.contains(block)) else { continue };
            for (operand, _) in body.operands(user).iter().enumerate().filter(|&(_, &read)| read == value) {
                let is_phi = body.operation(user) == Operation::Phi;
                let block = if is_phi { body.block_operands(user)[operand] } else { home };
                // Code for the use must not go into another loop, before a pad, or onto an edge that cannot be split.
                let has_room = if shape.contains(block) {
                    matches!(body.successors(block), [one, other] if one != other)
                        && body.operation(body.terminator(block)) == Operation::Branch
                } else {
                    shape.loops.innermost(block).is_none_or(|around| shape.loops.contains(around, shape.header))
                        && !body.operation(user).is_exception_pad()
                };
                let kind = if has_room { Kind::Outside } else { Kind::Value };
                self.note(body, kind, value, Use { user, operand, place: Place::end_of(block), offset: 0 });
            }
        }
    }

    fn note(&mut self, body: &Body, kind: Kind, value: Value, mut new: Use) {
        let Some(known) = self.recurrences.get(value) else { return };
        let Affine { start, step } = &known.affine;
        let fits = |group: &&mut Group| match kind {
            _ if group.kind != kind => false,
            Kind::Address => group.affine.start.terms == start.terms && group.affine.step == *step,
            _ => group.value == value,
        };
        if let Some(group) = self.groups.iter_mut().find(fits) {
            new.offset = start.constant.wrapping_sub(group.affine.start.constant);
            return group.uses.push(new);
        }
        let (affine, bits) = (known.affine.clone(), width(body.ty(value)).expect("an affine value has a width"));
        self.groups.push(Group { kind, affine, value, definition: known.place, bits, uses: smallvec![new] });
    }

    /// Whether something other than an address needs `increment` before the end of the latch.
    pub fn is_needed_early(&self, body: &Body, shape: &Shape, increment: Value) -> bool {
        let is_increment = |value| {
            value == increment
                || (body.operation(value) == Operation::Cast(CastOp::Trunc) && body.operand(value, 0) == increment)
        };
        let groups = self.groups.iter().filter(|group| group.kind != Kind::Address && is_increment(group.value));
        groups.flat_map(|group| &group.uses).any(|it| !shape.precedes(Place::end_of(shape.latch), it.place))
    }
}

impl Use {
    /// The type that a load or store moves.
    pub fn accessed(&self, body: &Body) -> Type {
        body.ty(if self.operand == 0 { self.user } else { body.operand(self.user, 0) })
    }
}

fn latch_compare(body: &Body, shape: &Shape, users: &Users) -> Option<Value> {
    let condition = *body.operands(body.terminator(shape.latch)).first()?;
    let is_compare = matches!(body.operation(condition), Operation::ICmp(_));
    (is_compare && body.block_of(condition) == Some(shape.latch) && users.get(condition).len() == 1)
        .then_some(condition)
}
