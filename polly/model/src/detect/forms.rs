//! Reads integers and addresses as polynomials in iterators and parameters.
//!
//! Sums and products agree with their polynomial modulo the size of their type, whatever their flags. Where the true
//! number matters, as in a comparison or an extension, either `nsw` vouches for it or an obligation is noted: a formula
//! that must hold wherever a block runs, and that becomes part of the run-time check.

use llc_ir::graph::{Loop, Loops};
use llc_ir::{BinaryOp, Block, CastOp, Flags, Intrinsic, Operation, Value};
use llc_opt_analysis::alias::AliasAnalysis;
use llc_opt_core::View;
use llc_opt_core::address::{self, Base};
use rustc_hash::FxHashMap;

use super::formula::{Derived, Formula, Sum};
use super::invariants::{MAX_HEIGHT, Parameter, Preload};
use super::polynomial::{Atom, Polynomial};
use super::region::Region;
use crate::Affine;

/// With the bounds on parameters and iterators, these keep a sum far within 64 bits.
const MAX_FACTOR: u64 = 1 << 20;
const MAX_CONSTANT: u64 = 1 << 40;
/// How many values are read, and how deeply, for one region.
const MAX_STEPS: usize = 4000;
const MAX_NESTING: usize = 48;
const MAX_DERIVED: usize = 24;
/// For the product of the divisors, if there are several. Beyond it, the budget does not bound the time of isl.
const MAX_PERIOD: i64 = 16;

pub(crate) struct Reader<'a, 'b> {
    pub view: View<'a>,
    pub loops: &'a Loops,
    pub region: &'a Region,
    pub aliases: &'a mut AliasAnalysis<'b>,
    pub found: Findings,
    pub steps: usize,
    pub nesting: usize,
}

#[derive(Clone, Default)]
pub(crate) struct Findings {
    pub parameters: Vec<Parameter>,
    pub preloads: Vec<Preload>,
    pub derived: Vec<Derived>,
    /// Without a block, for the whole region.
    pub obligations: Vec<(Option<Block>, Formula)>,
    /// For each loop, the first value of its iterator.
    pub starts: FxHashMap<Loop, Polynomial>,
    forms: FxHashMap<Value, Form>,
    /// The keys of `forms`, as they were added.
    order: Vec<Value>,
}

#[derive(Clone)]
pub(crate) struct Form {
    pub polynomial: Polynomial,
    /// Whether the value, read as signed, is the polynomial itself or else poison.
    pub is_exact: bool,
    /// The innermost loop whose iterator it has. It means nothing outside.
    pub scope: Option<Loop>,
    /// For an address: what the polynomial is added to, and whether by `inbounds` steps only.
    pub base: Option<(Base, bool)>,
}

impl Form {
    fn exact(polynomial: Polynomial) -> Form {
        Form { polynomial, is_exact: true, scope: None, base: None }
    }

    /// `self + scale * other`
    pub fn plus(&self, scale: i64, other: &Form, keeps_exact: bool) -> Option<Form> {
        Some(self.merged(other, self.polynomial.plus(scale, &other.polynomial)?, keeps_exact))
    }

    pub fn times(&self, other: &Form, keeps_exact: bool) -> Option<Form> {
        Some(self.merged(other, self.polynomial.times(&other.polynomial)?, keeps_exact))
    }

    /// Of two scopes around one block, the inner has the greater id.
    fn merged(&self, other: &Form, polynomial: Polynomial, keeps_exact: bool) -> Form {
        let is_exact = keeps_exact && self.is_exact && other.is_exact;
        Form { polynomial, is_exact, scope: self.scope.max(other.scope), base: self.base }
    }
}

impl From<i64> for Form {
    fn from(number: i64) -> Form {
        Form::exact(number.into())
    }
}

impl Reader<'_, '_> {
    /// Forgets what `attempt` has found if it fails.
    pub fn tentatively<T>(&mut self, attempt: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.steps >= MAX_STEPS || self.nesting >= MAX_NESTING {
            return None;
        }
        let found = &self.found;
        let counts = (found.parameters.len(), found.preloads.len(), found.derived.len(), found.obligations.len());
        let known_forms = found.order.len();
        (self.steps, self.nesting) = (self.steps + 1, self.nesting + 1);
        let outcome = attempt(self);
        self.nesting -= 1;
        if outcome.is_none() {
            let found = &mut self.found;
            found.parameters.truncate(counts.0);
            found.preloads.truncate(counts.1);
            found.derived.truncate(counts.2);
            found.obligations.truncate(counts.3);
            found.order.drain(known_forms..).for_each(|value| _ = found.forms.remove(&value));
        }
        outcome
    }

    /// How many of the region's loops are around a block of it.
    pub fn depth(&self, block: Block) -> usize {
        (self.loops.depth(block) + 1 - self.loops.depth(self.region.entry())) as usize
    }

    /// Of an integer or an address, as it is in `block`.
    pub fn form(&mut self, value: Value, block: Block) -> Option<Form> {
        let form = match self.found.forms.get(&value) {
            Some(form) => form.clone(),
            None => {
                let form = self.tentatively(|reader| reader.read(value))?;
                self.found.forms.insert(value, form.clone());
                self.found.order.push(value);
                form
            }
        };
        form.scope.is_none_or(|scope| self.loops.contains(scope, block)).then_some(form)
    }

    /// The same, where the polynomial must be the signed value itself.
    pub fn signed(&mut self, value: Value, block: Block) -> Option<Form> {
        let (form, bits) = (self.form(value, block)?, self.view.ty(value).bits());
        if !form.is_exact {
            let sum = self.sum(&form.polynomial)?;
            match bits {
                64 if sum.derived.is_empty() => {}
                64 => self.oblige(block, Formula::within(&sum, -1 << 54, 1 << 54)),
                ..=32 => self.oblige(block, Formula::within(&sum, -1 << (bits - 1), (1 << (bits - 1)) - 1)),
                _ => return None,
            }
        }
        Some(Form { is_exact: true, ..form })
    }

    /// The same, where the signed and the unsigned value must agree.
    pub fn unsigned(&mut self, value: Value, block: Block) -> Option<Form> {
        let form = self.signed(value, block)?;
        match form.polynomial.as_number() {
            Some(number) => (number >= 0).then_some(())?,
            None => self.sum(&form.polynomial).map(|sum| self.oblige(block, Formula::NotNegative(sum)))?,
        }
        Some(form)
    }

    pub fn oblige(&mut self, block: Block, formula: Formula) {
        self.found.obligations.push((Some(block).filter(|&it| self.region.contains(it)), formula));
    }

    /// A product of parameters becomes a parameter.
    pub fn sum(&mut self, polynomial: &Polynomial) -> Option<Sum> {
        let mut sum = Sum::default();
        for (monomial, factor) in polynomial.terms() {
            let limit = if monomial.is_empty() { MAX_CONSTANT } else { MAX_FACTOR };
            (factor.unsigned_abs() <= limit).then_some(())?;
            let term = match monomial[..] {
                [] => Affine::number(1).into(),
                [Atom::Iterator(depth)] => Affine::iterator(depth).into(),
                [Atom::Parameter(number)] => Affine::parameter(number).into(),
                [Atom::Derived(entry)] => Sum { affine: Affine::default(), derived: vec![(entry, 1)] },
                _ => {
                    let number = |atom: &Atom| if let Atom::Parameter(number) = *atom { Some(number) } else { None };
                    let product = Parameter::Product(monomial.iter().map(number).collect::<Option<_>>()?);
                    Affine::parameter(self.parameter(product)?).into()
                }
            };
            sum = sum.plus(*factor, &term);
        }
        Some(sum)
    }

    pub fn affine(&mut self, polynomial: &Polynomial) -> Option<Affine> {
        self.sum(polynomial).filter(|sum| sum.derived.is_empty()).map(|sum| sum.affine)
    }

    fn read(&mut self, value: Value) -> Option<Form> {
        let (view, ty) = (self.view, self.view.ty(value));
        if ty.is_pointer() {
            return self.read_address(value);
        }
        (ty.is_integer() && (2..=64).contains(&ty.bits())).then_some(())?;
        if let Some(number) = view.as_signed(value) {
            return Some(number.into());
        }
        if !self.is_invariant(value, MAX_HEIGHT, &mut Vec::new()) {
            return self.read_instruction(value);
        }
        // Seeing through `n - 1` and `zext n` relates them to `n`.
        let is_faithful = |form: &Form| form.is_exact || ty.bits() == 64;
        let seen_through =
            self.is_transparent(value).then(|| self.tentatively(|it| it.read_instruction(value).filter(is_faithful)));
        seen_through.flatten().or_else(|| match view.operation(value) {
            Operation::Cast(CastOp::ZExt) if view.ty(view.operand(value, 0)).bits() <= 32 => {
                self.as_parameter(view.operand(value, 0), Parameter::Unsigned).map(Form::exact)
            }
            _ => self.as_parameter(value, Parameter::Signed).map(Form::exact),
        })
    }

    /// For an invariant: whether its operands make better parameters than it does. Those of a difference of addresses
    /// would be too large.
    fn is_transparent(&self, value: Value) -> bool {
        let view = self.view;
        let Some(block) = view.block_of(value) else { return false };
        let is_around = |of| self.loops.contains(of, self.region.entry());
        (self.region.contains(block) || self.loops.innermost(block).is_none_or(is_around))
            && match view.operation(value) {
                Operation::Cast(CastOp::SExt) | Operation::Binary(BinaryOp::Mul | BinaryOp::Shl) => true,
                Operation::Cast(CastOp::ZExt) => view.ty(view.operand(value, 0)).bits() >= 32,
                Operation::Binary(BinaryOp::Add | BinaryOp::Sub) => {
                    view.flags(value).contains(Flags::NSW) || view.is_constant(view.operand(value, 1))
                }
                Operation::Binary(BinaryOp::Xor) => true,
                _ => false,
            }
    }

    fn read_instruction(&mut self, value: Value) -> Option<Form> {
        let (view, flags) = (self.view, self.view.flags(value));
        let (block, operands) = (view.block(value), view.function.operands(value));
        match view.operation(value) {
            Operation::Phi => self.read_phi(value),
            Operation::Binary(op) => self.read_binary(op, value),
            Operation::Cast(CastOp::ZExt) if !flags.contains(Flags::NNEG) => self.unsigned(operands[0], block),
            Operation::Cast(CastOp::SExt | CastOp::ZExt) => self.signed(operands[0], block),
            Operation::Cast(CastOp::Trunc) => {
                let form = self.form(operands[0], block)?;
                Some(Form { is_exact: form.is_exact && flags.contains(Flags::NSW), ..form })
            }
            Operation::Select => {
                let (condition, scope) = self.condition(operands[0], block, false)?;
                let forms = [self.signed(operands[1], block)?, self.signed(operands[2], block)?];
                let form = self.derive(&forms, |[left, right]| Derived::Choice(condition, left, right))?;
                Some(Form { scope: form.scope.max(scope), ..form })
            }
            _ => {
                let intrinsic = view.called_intrinsic(value)?;
                let read = match intrinsic {
                    Intrinsic::SMin | Intrinsic::SMax => Self::signed,
                    Intrinsic::UMin | Intrinsic::UMax | Intrinsic::USubSat => Self::unsigned,
                    _ => return None,
                };
                let forms = [read(self, operands[1], block)?, read(self, operands[2], block)?];
                self.derive(&forms, |[left, right]| match intrinsic {
                    Intrinsic::SMin | Intrinsic::UMin => Derived::Minimum(left, right),
                    Intrinsic::USubSat => Derived::Maximum(left.plus(-1, &right), Sum::default()),
                    _ => Derived::Maximum(left, right),
                })
            }
        }
    }

    fn read_binary(&mut self, op: BinaryOp, value: Value) -> Option<Form> {
        use BinaryOp::*;
        let (view, block, flags) = (self.view, self.view.block(value), self.view.flags(value));
        let (left, right, keeps_exact) = (view.operand(value, 0), view.operand(value, 1), flags.contains(Flags::NSW));
        let number = view.as_signed(right);
        let power = || number.filter(|shift| (0..32).contains(shift)).map(|shift| 1i64 << shift);
        let positive = || number.filter(|&divisor| divisor > 0 && divisor as u64 <= MAX_FACTOR);
        let (dividend, divisor, kind): (Form, i64, fn(Sum, i64) -> Derived) = match op {
            Add => return self.form(left, block)?.plus(1, &self.form(right, block)?, keeps_exact),
            Or if flags.contains(Flags::DISJOINT) => {
                return self.form(left, block)?.plus(1, &self.form(right, block)?, true);
            }
            Sub => return self.form(left, block)?.plus(-1, &self.form(right, block)?, keeps_exact),
            Xor if number == Some(-1) => return Form::from(-1).plus(-1, &self.form(left, block)?, true),
            Mul => return self.form(left, block)?.times(&self.form(right, block)?, keeps_exact),
            Shl => return self.form(left, block)?.times(&power()?.into(), keeps_exact),
            SDiv | SRem => (self.signed(left, block)?, positive()?, Derived::Quotient),
            UDiv | URem => (self.unsigned(left, block)?, positive()?, Derived::Floor),
            AShr => (self.signed(left, block)?, power()?, Derived::Floor),
            LShr => (self.unsigned(left, block)?, power()?, Derived::Floor),
            And if positive()? & (positive()? + 1) == 0 => (self.signed(left, block)?, positive()? + 1, Derived::Floor),
            _ => return None,
        };
        self.may_divide_by(divisor).then_some(())?;
        let quotient = self.derive(std::array::from_ref(&dividend), |[sum]| kind(sum, divisor))?;
        if matches!(op, SRem | URem | And) { dividend.plus(-divisor, &quotient, true) } else { Some(quotient) }
    }

    fn may_divide_by(&self, divisor: i64) -> bool {
        let earlier = self.found.derived.iter().filter_map(Derived::divisor).reduce(i64::saturating_mul);
        earlier.is_none_or(|period| period.saturating_mul(divisor) <= MAX_PERIOD)
    }

    fn derive<const N: usize>(&mut self, forms: &[Form; N], make: impl FnOnce([Sum; N]) -> Derived) -> Option<Form> {
        let sums: Vec<Sum> = forms.iter().map(|form| self.sum(&form.polynomial)).collect::<Option<_>>()?;
        // A derived number must stay as small as its operands, so none is made of multiples of others.
        let is_modest = |sum: &Sum| sum.derived.iter().all(|term| term.1.abs() == 1) && sum.derived.len() <= 1;
        let entry = self.found.derived.len();
        (entry < MAX_DERIVED && sums.iter().all(is_modest)).then_some(())?;
        self.found.derived.push(make(sums.try_into().ok()?));
        let scope = forms.iter().filter_map(|form| form.scope).max();
        Some(Form { scope, ..Form::exact(Atom::Derived(entry).into()) })
    }

    fn read_address(&mut self, pointer: Value) -> Option<Form> {
        let view = self.view;
        (view.ty(pointer) == llc_ir::Type::PTR).then_some(())?;
        if let Some(id) = view.constant_id(pointer) {
            let (base, offset) = address::split_constant(view.module, &view.constants, id);
            return Some(Form { base: Some((Base::Constant(base), true)), ..offset.into() });
        }
        // A row that an outer loop chooses belongs to the same array as the others.
        let is_near = view.block_of(pointer).is_some_and(|block| {
            let is_around = |of| self.loops.contains(of, self.region.entry());
            self.region.contains(block) || self.loops.innermost(block).is_some_and(is_around)
        });
        let stepped = match view.operation(pointer) {
            Operation::GetElementPtr { .. } if is_near => self.tentatively(|reader| {
                let base = reader.form(view.operand(pointer, 0), view.block(pointer))?;
                reader.add_steps(base, pointer)
            }),
            Operation::Phi if self.region.defines(view, pointer) => return self.read_phi(pointer),
            _ => None,
        };
        stepped.or_else(|| {
            self.make_invariant(pointer)?;
            Some(Form { base: Some((Base::Value(self.first_equal_load(pointer)), true)), ..0.into() })
        })
    }

    /// Adds what a `getelementptr` adds to its pointer.
    pub fn add_steps(&mut self, mut total: Form, address: Value) -> Option<Form> {
        let (view, block) = (self.view, self.view.block(address));
        let offset = view.split_offset(address, |index, stride| {
            let is_wide = view.ty(index).bits() == 64;
            let index = if is_wide { self.form(index, block) } else { self.signed(index, block) }?;
            total = total.plus(stride, &index, false)?;
            Some(())
        })?;
        let base = total
            .base
            .map(|(base, is_in_bounds)| (base, is_in_bounds && view.flags(address).contains(Flags::INBOUNDS)));
        Some(Form { base, ..total.plus(1, &offset.into(), false)? })
    }
}
