//! Gives each loop an iterator, and reads the phis that step with it.
//!
//! The iterator is the loop's own counter if that steps by one, and its negative if it steps down. A count from zero
//! would skew `for (j = i; j < n; j++)`, and hide that its accesses are those of a rectangle.

use llc_ir::graph::Loop;
use llc_ir::{BinaryOp, Flags, Operation, Value};

use super::forms::{Form, Reader};
use super::formula::{Formula, Sum};
use super::polynomial::{Atom, Polynomial};
use super::region::Shape;
use crate::Refusal;

/// How far from the exit test the counter is looked for.
const MAX_DISTANCE: usize = 4;

/// The iterations of a loop.
pub(crate) struct Bounds {
    pub shape: Shape,
    pub start: Sum,
    /// Whether an iteration goes on past the exit test.
    pub continues: Formula,
}

impl Reader<'_, '_> {
    pub fn bounds(&mut self, of: Loop) -> Result<Bounds, Refusal> {
        let (view, shape) = (self.view, Shape::of(self.view, self.loops, of)?);
        let (header, test) = (self.loops.header(of), view.terminator(shape.exiting));
        let mut counters: Vec<Value> = view.phis(header).collect();
        counters.sort_by_key(|&phi| !self.depends_on(view.operand(test, 0), phi, MAX_DISTANCE));
        let start = counters.first().and_then(|&phi| self.tentatively(|reader| reader.start_of(phi, shape)));
        let (polynomial, start) = start.unwrap_or_default();
        self.found.starts.insert(of, polynomial);

        let not_affine = || Refusal::at(test, "the bound of a loop is not affine");
        let (condition, _) = self.condition(view.operand(test, 0), shape.exiting, true).ok_or_else(not_affine)?;
        let continues = if view.block_operands(test)[0] == shape.exit { condition.negated() } else { condition };
        Ok(Bounds { shape, start, continues: self.as_inequalities(continues, shape) })
    }

    fn depends_on(&self, value: Value, phi: Value, distance: usize) -> bool {
        let is_through = |&operand: &Value| self.depends_on(operand, phi, distance - 1);
        value == phi
            || distance > 0 && !self.view.is_phi(value) && self.view.operands(value).iter().take(3).any(is_through)
    }

    fn start_of(&mut self, phi: Value, shape: Shape) -> Option<(Polynomial, Sum)> {
        self.view.ty(phi).is_integer().then_some(())?;
        let step = self.step_of(phi, shape)?.polynomial.as_number().filter(|step| matches!(step, 1 | -1))?;
        let first = self.form(self.view.incoming_from(phi, shape.entering)?, shape.entering)?;
        let start = first.polynomial.times(&step.into())?;
        self.sum(&start).map(|sum| (start, sum))
    }

    /// `i != n` becomes `i < n`, with the obligation that `i` does not start beyond `n`.
    fn as_inequalities(&mut self, formula: Formula, shape: Shape) -> Formula {
        let depth = self.depth(shape.exiting) - 1;
        match formula {
            Formula::NotZero(sum) if sum.affine.factor(depth).abs() == 1 => {
                let room = Sum::default().plus(-sum.affine.factor(depth), &sum);
                self.oblige(shape.exiting, Formula::NotNegative(room.clone()));
                Formula::NotNegative(room.offset(-1))
            }
            Formula::All(parts) => Formula::All(parts.into_iter().map(|it| self.as_inequalities(it, shape)).collect()),
            other => other,
        }
    }

    /// What each iteration adds to a phi of the header. It is exact if adding it does not wrap.
    fn step_of(&mut self, phi: Value, shape: Shape) -> Option<Form> {
        let (view, next) = (self.view, self.view.incoming_from(phi, shape.latch)?);
        let (block, operands) = (view.block_of(next)?, view.function.operands(next));
        let is_invariant =
            |reader: &mut Self, &value: &Value| reader.is_invariant(value, MAX_DISTANCE, &mut Vec::new());
        let (sign, amount) = match (view.operation(next), operands) {
            (Operation::Binary(BinaryOp::Add), &[left, right]) if right == phi => (1, left),
            (Operation::Binary(BinaryOp::Add), &[left, right]) if left == phi => (1, right),
            (Operation::Binary(BinaryOp::Sub), &[left, right]) if left == phi => (-1, right),
            (Operation::GetElementPtr { .. }, [base, indices @ ..]) if *base == phi => {
                indices.iter().all(|index| is_invariant(self, index)).then_some(())?;
                let step = self.add_steps(0.into(), next)?;
                return Some(Form { is_exact: view.flags(next).contains(Flags::INBOUNDS), ..step });
            }
            _ => return None,
        };
        is_invariant(self, &amount).then_some(())?;
        Form::from(0).plus(sign, &self.form(amount, block)?, view.flags(next).contains(Flags::NSW))
    }

    pub fn read_phi(&mut self, phi: Value) -> Option<Form> {
        let (view, block) = (self.view, self.view.block(phi));
        if let [only] = *view.operands(phi) {
            return self.form(only, block);
        }
        let of = self.loops.innermost(block).filter(|_| self.loops.is_header(block))?;
        let shape = Shape::of(view, self.loops, of).ok()?;
        let step = self.step_of(phi, shape)?;
        let first = self.form(view.incoming_from(phi, shape.entering)?, block)?;
        let count = Polynomial::from(Atom::Iterator(self.depth(block) - 1)).plus(-1, self.found.starts.get(&of)?)?;
        let count = Form { polynomial: count, is_exact: true, scope: Some(of), base: None };
        let base = first.base.map(|(base, is_in_bounds)| (base, is_in_bounds && step.is_exact));
        Some(Form { base, ..first.plus(1, &count.times(&step, true)?, true)? })
    }
}
