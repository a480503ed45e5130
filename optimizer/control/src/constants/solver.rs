//! Wegman and Zadeck's sparse conditional propagation, over constants and ranges, for one function.
//!
//! A block is swept once, when an edge first leads to it. After that an instruction is visited only when an operand
//! changes. A small structure has a state for each field.

use cranelift_entity::{EntitySet, SecondaryMap};
use llc_ir::{Block, Module, Operation, Type, Value};
use llc_opt_analysis::fold;
use llc_opt_core::{Function, edges};
use smallvec::SmallVec;

use super::state::{Cell, State};
use crate::ranges::transfer::{self, width};

const MAX_FIELDS: usize = 4;
const MAX_PHI_EDGES: usize = 64;
/// How often a state may grow, other than at a phi. Every cycle passes through one that may grow less often.
const MAX_STEPS: u32 = 64;

/// The rest of the module. States cross this boundary with constants of the function's pool.
pub trait Surroundings {
    /// What a call or a load gives, if that is followed.
    fn result(&mut self, _function: &mut Function, _instruction: Value, _field: usize) -> Option<State> {
        None
    }

    /// Tells of a call, a store or a return that can run, or whose operands have changed.
    fn observe(&mut self, _function: &mut Function, _solver: &Solver, _instruction: Value) {}
}

/// The edges of a block that can be taken.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Exits {
    #[default]
    None,
    Only(Block),
    All,
}

#[derive(Default)]
pub struct Solver {
    /// Where a value's cells start, past the first two of `cells`.
    slots: SecondaryMap<Value, u32>,
    cells: Vec<Cell>,
    reached: EntitySet<Block>,
    swept: EntitySet<Block>,
    pub exits: SecondaryMap<Block, Exits>,
    new_blocks: Vec<Block>,
    pending: Vec<Value>,
}

const UNSEEN: u32 = 0;
const ANY: u32 = 1;

/// The types of the parts that have a state each.
pub fn fields(module: &Module, ty: Type) -> SmallVec<[Type; MAX_FIELDS]> {
    let count = ty.as_compound().and_then(|_| module.types.as_struct(ty)).and_then(|_| module.types.member_count(ty));
    match count.filter(|&count| (2..=MAX_FIELDS as u64).contains(&count)) {
        Some(count) => (0..count).filter_map(|index| module.types.member(ty, index)).collect(),
        None => SmallVec::from_elem(ty, 1),
    }
}

impl Solver {
    pub fn is_reached(&self, block: Block) -> bool {
        self.reached.contains(block)
    }

    pub fn reach(&mut self, block: Block) -> bool {
        let is_new = self.reached.insert(block);
        self.new_blocks.extend(is_new.then_some(block));
        is_new
    }

    /// Of a value that has one part.
    #[inline]
    pub fn state(&self, function: &Function, value: Value) -> State {
        match function.constant_id(value) {
            Some(id) => State::of_constant(&function.constants, id),
            None => self.cell_state(value, 0),
        }
    }

    pub fn field_state(&self, module: &Module, function: &mut Function, value: Value, field: usize) -> State {
        let Some(id) = function.constant_id(value) else { return self.cell_state(value, field) };
        let member = match fields(module, function.ty(value))[..] {
            [_] => Some(id),
            ref types => function.constants_mut().member(id, field as u64, types[field]),
        };
        member.map_or(State::Any, |id| State::of_constant(&function.constants, id))
    }

    #[inline]
    fn cell_state(&self, value: Value, field: usize) -> State {
        match self.slots[value] {
            UNSEEN => State::Unseen,
            ANY => State::Any,
            slot => self.cells[slot as usize - 2 + field].state,
        }
    }

    /// Joins `states`, one for each part, into those of `value`. Returns whether that changed any.
    fn update(&mut self, value: Value, states: &[State], max_steps: u32) -> bool {
        match self.slots[value] {
            ANY => return false,
            _ if states.iter().all(|&state| state == State::Any) => {
                self.slots[value] = ANY;
                return true;
            }
            UNSEEN => {
                self.slots[value] = self.cells.len() as u32 + 2;
                self.cells.extend(states.iter().map(|_| Cell::UNSEEN));
            }
            _ => {}
        }
        let cells = &mut self.cells[self.slots[value] as usize - 2..];
        cells.iter_mut().zip(states).fold(false, |changed, (cell, &state)| cell.absorb(state, max_steps) | changed)
    }

    /// `None` stands for anything that the argument's attributes allow.
    pub fn set_argument(&mut self, module: &Module, function: &Function, argument: Value, state: Option<State>) {
        let state = state.unwrap_or_else(|| promised(module, function, argument));
        if self.update(argument, &[state], MAX_STEPS) {
            self.revisit_users(function, argument);
        }
    }

    pub fn revisit(&mut self, instruction: Value) {
        self.pending.push(instruction);
    }

    fn revisit_users(&mut self, function: &Function, value: Value) {
        let is_open = |&user: &Value| {
            self.swept.contains(function.block(user))
                && (self.slots[user] != ANY || function.operation(user).call_site().is_some())
        };
        self.pending.extend(function.users(value).filter(is_open));
    }

    pub fn solve(&mut self, module: &Module, function: &mut Function, surroundings: &mut impl Surroundings) {
        loop {
            while let Some(instruction) = self.pending.pop() {
                if self.visit(module, function, instruction, surroundings) {
                    self.revisit_users(function, instruction);
                }
            }
            let Some(block) = self.new_blocks.pop() else { return };
            // The users of these come later in the block, or behind edges that cannot be taken yet.
            let mut next = function.first(block);
            self.swept.insert(block);
            while let Some(instruction) = next {
                self.visit(module, function, instruction, surroundings);
                next = function.next(instruction);
            }
        }
    }

    fn visit(
        &mut self,
        module: &Module,
        function: &mut Function,
        value: Value,
        surroundings: &mut impl Surroundings,
    ) -> bool {
        let (operation, ty) = (function.operation(value), function.ty(value));
        if operation.call_site().is_some() || matches!(operation, Operation::Store(_) | Operation::Return) {
            surroundings.observe(function, self, value);
        }
        if operation.is_terminator() {
            self.take_edges(function, value);
        }
        if ty == Type::VOID || self.slots[value] == ANY {
            return false;
        }
        let max_steps = if operation == Operation::Phi { function.operands(value).len() as u32 + 1 } else { MAX_STEPS };
        let count = if ty.as_compound().is_some() { fields(module, ty).len() } else { 1 };
        let mut states = [State::Unseen; MAX_FIELDS];
        for (field, state) in states[..count].iter_mut().enumerate() {
            let outside = || surroundings.result(function, value, field);
            let followed =
                matches!(operation, Operation::Load(_) | Operation::Call(_) | Operation::Invoke(_)).then(outside);
            *state = match followed.flatten().filter(|&state| state != State::Any) {
                Some(state) => state,
                None => self.evaluate(module, function, value, (count > 1).then_some(field)),
            };
        }
        self.update(value, &states[..count], max_steps)
    }

    fn take_edges(&mut self, function: &mut Function, terminator: Value) {
        let block = function.block(terminator);
        if self.exits[block] == Exits::All {
            return;
        }
        let is_conditional = matches!(function.operation(terminator), Operation::Branch | Operation::Switch);
        let exits = match is_conditional.then(|| function.operand(terminator, 0)) {
            Some(condition) if self.state(function, condition) == State::Unseen => return,
            Some(condition) => {
                let constant = self.constant(function, condition);
                constant.and_then(|it| edges::destination_for(function, terminator, it)).map_or(Exits::All, Exits::Only)
            }
            None => Exits::All,
        };
        if std::mem::replace(&mut self.exits[block], exits) == exits {
            return;
        }
        for &to in
            function.successors(block).iter().rev().filter(|&&to| exits == Exits::All || exits == Exits::Only(to))
        {
            if !self.reach(to) && self.swept.contains(to) {
                self.pending.extend(function.phis(to).filter(|&phi| self.slots[phi] != ANY));
            }
        }
    }

    /// The constant that a value of one part is.
    pub fn constant(&self, function: &mut Function, value: Value) -> Option<Value> {
        match self.cell_state(value, 0) {
            _ if function.is_constant(value) => Some(value).filter(|&it| !function.is_undefined(it)),
            State::Constant(id) if function.constants.ty(id) == function.ty(value) => Some(function.constant_value(id)),
            State::Within(range) if function.ty(value).is_integer() => {
                transfer::constant(function, function.ty(value), range)
            }
            _ => None,
        }
    }

    /// `field` is `None` for a value of one part.
    fn evaluate(&self, module: &Module, function: &mut Function, value: Value, field: Option<usize>) -> State {
        let part = field.unwrap_or(0);
        let operand = |function: &mut Function, index, part| {
            self.field_state(module, function, function.operand(value, index), part)
        };
        match function.operation(value) {
            Operation::Phi => self.of_phi(module, function, value, field),
            Operation::Select if function.ty(function.operand(value, 0)) == Type::I1 => match operand(function, 0, 0) {
                State::Unseen => State::Unseen,
                State::Within(condition) => operand(function, 1 + usize::from(condition.first().is_zero()), part),
                _ => operand(function, 1, part).join(operand(function, 2, part)),
            },
            Operation::InsertValue(path) if field.is_some() => match *function.indices(path) {
                [first, ..] if first as usize != part => operand(function, 0, part),
                [_] if fields(module, function.ty(function.operand(value, 1))).len() == 1 => operand(function, 1, 0),
                _ => State::Any,
            },
            Operation::Call(_) if field.is_some() => {
                self.of_checked(module, function, value, part).unwrap_or(State::Any)
            }
            _ if field.is_some() => State::Any,
            Operation::ExtractValue(path) if fields(module, function.ty(function.operand(value, 0))).len() > 1 => {
                if let [index] = *function.indices(path) {
                    operand(function, 0, index as usize)
                } else {
                    State::Any
                }
            }
            Operation::Alloca { .. } | Operation::LandingPad { .. } | Operation::Freeze => State::Any,
            Operation::Load(access) if access.is_volatile => State::Any,
            _ => self.of_operation(module, function, value),
        }
    }

    fn of_phi(&self, module: &Module, function: &mut Function, phi: Value, field: Option<usize>) -> State {
        let (block, count) = (function.block(phi), function.operands(phi).len());
        let (mut state, mut has_undefined) = (if count > MAX_PHI_EDGES { State::Any } else { State::Unseen }, false);
        for index in 0..count {
            let (value, exits) = (function.operand(phi, index), self.exits[function.block_operands(phi)[index]]);
            match state {
                State::Any => break,
                _ if exits != Exits::All && exits != Exits::Only(block) => {}
                _ if function.is_undefined(value) && field.is_none() => has_undefined = true,
                _ => state = state.join(self.field_state(module, function, value, field.unwrap_or(0))),
            }
        }
        // `undef` can be made one constant, by replacing the phi, but nothing holds it within a range.
        if has_undefined && !state.is_single() { State::Any } else { state }
    }

    fn of_checked(&self, module: &Module, function: &Function, call: Value, field: usize) -> Option<State> {
        let checked = transfer::checked_operation(function.intrinsic_of(module, call)?)?;
        let bits = width(function.ty(function.operand(call, 1)))?;
        Some(match [1, 2].map(|index| self.state(function, function.operand(call, index))) {
            [State::Unseen, _] | [_, State::Unseen] => State::Unseen,
            [left, right] => {
                State::of_range(transfer::checked_field(checked, field as u32, left.range(bits), right.range(bits)))
            }
        })
    }

    fn of_operation(&self, module: &Module, function: &mut Function, value: Value) -> State {
        let mut are_constants = true;
        for &operand in function.operands(value) {
            match self.cell_state(operand, 0) {
                _ if function.is_constant(operand) => {}
                State::Unseen => return State::Unseen,
                state => are_constants &= state.is_single(),
            }
        }
        if let Some(id) = are_constants.then(|| self.fold(module, function, value)).flatten() {
            return State::of_constant(&function.constants, id);
        }
        let Some(bits) = width(function.ty(value)).filter(|_| function.ty(value).is_integer()) else {
            return State::Any;
        };
        let range_of = |operand| self.state(function, operand).range(width(function.ty(operand)).unwrap_or(bits));
        match function.operation(value) {
            Operation::ExtractValue(_) => State::Any,
            _ => transfer::result(function.view(module), value, bits, range_of)
                .map_or_else(|| promised(module, function, value), State::of_range),
        }
    }

    fn fold(&self, module: &Module, function: &mut Function, value: Value) -> Option<llc_ir::ConstantId> {
        let count = function.operands(value).len();
        let operands: Option<SmallVec<[Value; 4]>> =
            (0..count).map(|index| self.constant(function, function.operand(value, index))).collect();
        let result = match function.operation(value) {
            Operation::Load(_) => fold::load(module, function, function.ty(value), operands?[0]),
            Operation::Invoke(_) | Operation::CallBr(_) => None,
            _ => fold::with_operands(module, function, value, &operands?),
        };
        function.constant_id(result?)
    }
}

fn promised(module: &Module, function: &Function, value: Value) -> State {
    let declared = || llc_opt_analysis::range::declared(function.view(module), value);
    function.ty(value).is_integer().then(declared).flatten().map_or(State::Any, State::of_range)
}
