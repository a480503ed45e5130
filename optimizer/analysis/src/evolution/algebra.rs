//! Builds expressions in normal form. The operands of an operation have one width.

use llc_ir::Type;
use llc_ir::graph::Loop;
use llc_opt_core::Int;
use smallvec::{SmallVec, smallvec};

use super::{Evolution, Expression, Extreme, MAX_SIZE, Node, Recurrence, Terms};

/// A product of sums is multiplied out if that gives no more terms than this.
const MAX_PRODUCTS: usize = 9;

fn wrap(ty: Type, number: i64) -> i64 {
    number << (64 - ty.bits()) >> (64 - ty.bits())
}

impl Evolution {
    /// Cuts `number` to the integer type `ty`.
    pub fn constant(&mut self, ty: Type, number: i64) -> Expression {
        self.intern(Node::Constant(wrap(ty, number)), ty)
    }

    /// At most one of the two is a pointer.
    pub fn add(&mut self, left: Expression, right: Expression) -> Expression {
        self.sum(self.integer_type(left), 0, &[(left, 1), (right, 1)])
    }

    pub fn add_constant(&mut self, left: Expression, right: i64) -> Expression {
        if right == 0 { left } else { self.sum(self.integer_type(left), right, &[(left, 1)]) }
    }

    /// The difference of two pointers is an integer, which names their addresses unless they have one base.
    pub fn subtract(&mut self, left: Expression, right: Expression) -> Expression {
        let [left, right] =
            if self.ty(right).is_pointer() { [left, right].map(|it| self.address(it)) } else { [left, right] };
        self.sum(self.integer_type(left), 0, &[(left, 1), (right, -1)])
    }

    pub fn scale(&mut self, operand: Expression, factor: i64) -> Expression {
        if factor == 1 { operand } else { self.sum(self.ty(operand), 0, &[(operand, factor)]) }
    }

    /// `left - right`, if that is plainly a constant. It builds nothing.
    pub fn constant_difference(&self, mut left: Expression, mut right: Expression) -> Option<i64> {
        while let (Some(first), Some(second)) = (self.as_recurrence(left), self.as_recurrence(right)) {
            ((first.id, first.step) == (second.id, second.step)).then_some(())?;
            (left, right) = (first.start, second.start);
        }
        let lone = [[(left, 1)], [(right, 1)]];
        let [(first, ours), (second, theirs)] = [0, 1].map(|side| match self.node(lone[side][0].0) {
            Node::Constant(number) => (*number, &[][..]),
            Node::Sum(number, terms) => (*number, &terms[..]),
            _ => (0, &lone[side][..]),
        });
        let ty = self.integer_type(left);
        (ours.len() == theirs.len() && ty == self.integer_type(right)).then_some(())?;
        let hidden = if ours == theirs { 0 } else { self.difference_of_starts(ours, theirs)? };
        Some(wrap(ty, first.wrapping_sub(second).wrapping_add(hidden)))
    }

    /// A sum with a recurrence keeps its constant in the start of that, so two such may differ there alone.
    fn difference_of_starts(&self, ours: &[(Expression, i64)], theirs: &[(Expression, i64)]) -> Option<i64> {
        let own_recurrence = |terms: &[(Expression, i64)], others: &[(Expression, i64)]| {
            let mut own = terms.iter().filter(|term| !others.contains(term));
            let &(term, factor) = own.next()?;
            (terms.len() > 1 && factor == 1 && self.as_recurrence(term).is_some() && own.next().is_none())
                .then_some(term)
        };
        self.constant_difference(own_recurrence(ours, theirs)?, own_recurrence(theirs, ours)?)
    }

    /// The constant and the terms of any expression.
    pub fn as_sum(&self, expression: Expression) -> (i64, Terms) {
        match self.node(expression) {
            Node::Constant(number) => (*number, Terms::new()),
            Node::Sum(number, terms) => (*number, terms.clone()),
            _ => (0, smallvec![(expression, 1)]),
        }
    }

    /// `constant` plus each part times its factor, in the integer type `ty` unless a part is a pointer.
    pub fn sum(&mut self, ty: Type, mut constant: i64, parts: &[(Expression, i64)]) -> Expression {
        let mut flat = SmallVec::<[(Expression, i64); 8]>::new();
        for &(part, factor) in parts {
            debug_assert_eq!(self.integer_type(part), ty);
            let (number, terms) = self.as_sum(part);
            constant = constant.wrapping_add(number.wrapping_mul(factor));
            flat.extend(terms.iter().map(|&(term, own)| (term, own.wrapping_mul(factor))));
        }
        flat.sort_unstable();
        let like_terms = flat.chunk_by(|first, second| first.0 == second.0);
        let added = like_terms.map(|run| (run[0].0, wrap(ty, run.iter().fold(0, |sum, it| it.1.wrapping_add(sum)))));
        let terms: Terms = added.filter(|term| term.1 != 0).collect();
        let recurrences = terms.iter().filter_map(|term| self.as_recurrence(term.0));
        match (&terms[..], recurrences.map(|it| it.id).max()) {
            ([], _) => self.constant(ty, constant),
            (&[(only, 1)], _) if wrap(ty, constant) == 0 => only,
            (_, Some(id)) => self.absorb(ty, constant, &terms, id),
            _ => self.plain_sum(ty, constant, terms),
        }
    }

    fn plain_sum(&mut self, ty: Type, constant: i64, terms: Terms) -> Expression {
        let result = if terms.iter().any(|term| self.ty(term.0).is_pointer()) { Type::PTR } else { ty };
        self.intern(Node::Sum(wrap(ty, constant), terms), result)
    }

    /// Makes one recurrence of those of the loop `id`, and of all that this loop does not change.
    fn absorb(&mut self, ty: Type, constant: i64, terms: &Terms, id: Loop) -> Expression {
        let (mut starts, mut steps, mut others) = (Terms::new(), Terms::new(), Terms::new());
        for &(term, factor) in terms {
            if let Some(recurrence) = self.as_recurrence_of(term, id) {
                starts.push((recurrence.start, factor));
                steps.push((recurrence.step, factor));
            } else if self.is_invariant(term, id) {
                starts.push((term, factor));
            } else {
                others.push((term, factor));
            }
        }
        let (start, step) = (self.sum(ty, constant, &starts), self.sum(ty, 0, &steps));
        let merged = self.recurrence(start, step, id);
        if others.is_empty() {
            return merged;
        }
        others.push((merged, 1));
        if merged == start {
            return self.sum(ty, 0, &others);
        }
        others.sort_unstable();
        self.plain_sum(ty, 0, others)
    }

    pub fn recurrence(&mut self, start: Expression, step: Expression, id: Loop) -> Expression {
        if self.as_constant(step) == Some(0) {
            return start;
        }
        self.intern(Node::Recurrence(Recurrence { start, step, id }), self.ty(start))
    }

    pub fn multiply(&mut self, left: Expression, right: Expression) -> Expression {
        for (first, second) in [(left, right), (right, left)] {
            if let Some(factor) = self.as_constant(first) {
                return self.scale(second, factor);
            }
            if let Some(Recurrence { start, step, id }) = self.as_recurrence(first)
                && self.is_invariant(second, id)
            {
                let (start, step) = (self.multiply(start, second), self.multiply(step, second));
                return self.recurrence(start, step, id);
            }
        }
        let (ty, (first, ours), (second, theirs)) = (self.ty(left), self.as_sum(left), self.as_sum(right));
        let has_sum = [left, right].iter().any(|&it| matches!(self.node(it), Node::Sum(..)));
        if !has_sum || ours.len() * theirs.len() > MAX_PRODUCTS {
            return self.plain_product(left, right);
        }
        let mut parts = SmallVec::<[(Expression, i64); 8]>::new();
        parts.extend(ours.iter().map(|&(term, factor)| (term, factor.wrapping_mul(second))));
        for &(other, outer) in &theirs {
            parts.push((other, outer.wrapping_mul(first)));
            parts.extend(ours.iter().map(|&(term, factor)| (self.multiply(term, other), factor.wrapping_mul(outer))));
        }
        self.sum(ty, first.wrapping_mul(second), &parts)
    }

    /// Products lean to the left, with their factors in the order of their ids.
    fn plain_product(&mut self, left: Expression, right: Expression) -> Expression {
        let (ty, mut factors) = (self.ty(left), SmallVec::<[Expression; 4]>::new());
        for mut rest in [left, right] {
            while let Node::Product(others, last) = *self.node(rest)
                && self.entries[rest].size <= MAX_SIZE
            {
                factors.push(last);
                rest = others;
            }
            factors.push(rest);
        }
        factors.sort_unstable();
        factors[1..].iter().fold(factors[0], |product, &factor| self.intern(Node::Product(product, factor), ty))
    }

    /// Unsigned, by what is not zero.
    pub fn divide(&mut self, left: Expression, right: Expression) -> Expression {
        let ty = self.ty(left);
        let Some(divisor) = self.as_unsigned(right) else { return self.intern(Node::Quotient(left, right), ty) };
        match *self.node(left) {
            _ if divisor == 1 => left,
            Node::Constant(_) => self.constant(ty, (self.as_unsigned(left).unwrap_or(0) / divisor) as i64),
            Node::Quotient(inner, first) if let Some(first) = self.as_unsigned(first) => {
                match first.checked_mul(divisor).filter(|&it| u128::from(it) <= Int::all_ones(ty.bits()).unsigned()) {
                    Some(both) => {
                        let both = self.constant(ty, both as i64);
                        self.intern(Node::Quotient(inner, both), ty)
                    }
                    None => self.constant(ty, 0),
                }
            }
            _ => self.intern(Node::Quotient(left, right), ty),
        }
    }

    pub fn divide_by(&mut self, left: Expression, divisor: u64) -> Expression {
        let divisor = self.constant(self.ty(left), divisor as i64);
        self.divide(left, divisor)
    }

    /// Of two integers.
    pub fn extreme(&mut self, kind: Extreme, left: Expression, right: Expression) -> Expression {
        let number = |it| {
            if kind.is_signed() { self.as_constant(it).map(i128::from) } else { self.as_unsigned(it).map(i128::from) }
        };
        match (number(left), number(right)) {
            _ if left == right => left,
            (Some(first), Some(second)) => [right, left][usize::from((first > second) == kind.is_max())],
            (Some(0), _) | (_, Some(0)) if !kind.is_signed() && !kind.is_max() => self.constant(self.ty(left), 0),
            (Some(_), _) | (_, Some(_)) if kind == Extreme::Earliest => self.extreme(Extreme::UnsignedMin, left, right),
            _ if kind == Extreme::Earliest => self.intern(Node::Extreme(kind, left, right), self.ty(left)),
            _ => self.intern(Node::Extreme(kind, left.min(right), left.max(right)), self.ty(left)),
        }
    }

    /// A pointer as an `i64`, and an integer as it is.
    pub fn address(&mut self, pointer: Expression) -> Expression {
        match self.node(pointer).clone() {
            _ if !self.ty(pointer).is_pointer() => pointer,
            Node::Sum(constant, terms) => {
                let terms: Terms = terms.iter().map(|&(term, factor)| (self.address(term), factor)).collect();
                self.sum(Type::I64, constant, &terms)
            }
            Node::Recurrence(Recurrence { start, step, id }) => {
                let start = self.address(start);
                let address = self.recurrence(start, step, id);
                let flags = self.entries[pointer].flags;
                self.entries[address].flags |= flags;
                address
            }
            _ => self.intern(Node::Address(pointer), Type::I64),
        }
    }

    /// How many of the low bits are surely zero.
    pub fn trailing_zeros(&mut self, view: llc_opt_core::View, expression: Expression) -> u32 {
        let bits = self.bits(expression);
        let zeros = match self.node(expression).clone() {
            Node::Constant(number) => number.trailing_zeros(),
            Node::Unknown(value) => super::ranges::trailing_zeros_of(view, value),
            Node::Sum(constant, terms) => {
                let each =
                    terms.iter().map(|&(term, factor)| factor.trailing_zeros() + self.trailing_zeros(view, term));
                each.fold(constant.trailing_zeros(), u32::min)
            }
            Node::Product(left, right) => self.trailing_zeros(view, left) + self.trailing_zeros(view, right),
            Node::Quotient(..) => 0,
            _ => self.operands(expression).into_iter().map(|it| self.trailing_zeros(view, it)).min().unwrap_or(0),
        };
        zeros.min(bits)
    }
}
