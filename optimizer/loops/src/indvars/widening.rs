//! Counts in the width that a variable is extended to, so that the extensions go.
//!
//! The arithmetic between the phi and an extension is copied at the greater width, with its flags. What else reads the
//! narrow variable gets a truncation.

use llc_ir::{BinaryOp, CastOp, Flags, Operation, Statistic, Type, Value};
use llc_opt_analysis::evolution::{Expression, Recurrence, wrap_flag};
use llc_opt_analysis::loop_form::Shape;
use rustc_hash::FxHashMap;

use super::Stage;

static WIDENED: Statistic = Statistic { pass: "indvars", description: "Number of induction variables widened" };
static EXTENSIONS: Statistic = Statistic { pass: "indvars", description: "Number of extensions eliminated" };

const MAX_DEPTH: u32 = 8;

struct Widening {
    shape: Shape,
    ty: Type,
    /// The narrow phi and its next value, each with its wide twin and the expression of that.
    twins: [(Value, Value, Expression); 2],
    /// What stands for the extension of a value, by whether that is signed.
    made: FxHashMap<(Value, bool), Option<Value>>,
}

impl Stage<'_, '_> {
    pub(super) fn widen(&mut self, shape: Shape) {
        for phi in self.inductions(shape) {
            let ty = self.context.function.ty(phi);
            if ty.is_integer() && ty.bits() < 64 && ty != Type::I1 {
                self.widen_variable(shape, phi);
            }
        }
    }

    fn widen_variable(&mut self, shape: Shape, phi: Value) -> Option<()> {
        let mut users = self.derived(shape, phi);
        let (view, narrow) = (self.context.view(), self.context.function.ty(phi));
        users.retain(|&it| view.operands(it).first().is_some_and(|&first| view.ty(first) == narrow));
        let is_wanted = |&&it: &&Value| {
            matches!(view.operation(it), Operation::Cast(CastOp::SExt | CastOp::ZExt))
                && matches!(view.ty(it), Type::I32 | Type::I64)
                && self.evolution.recurrence_of(view, it, shape.id).is_some()
        };
        let &widest = users.iter().filter(is_wanted).max_by_key(|&&it| view.ty(it).bits())?;
        let (ty, prefers_sign) = (view.ty(widest), view.operation(widest) == Operation::Cast(CastOp::SExt));
        let (is_signed, recurrence) = [prefers_sign, !prefers_sign].into_iter().find_map(|is_signed| {
            let wide = self.evolution.of_resized(view, phi, ty, is_signed);
            Some((is_signed, self.evolution.as_recurrence_of(wide, shape.id)?))
        })?;
        let mut widening = self.add_wide_variable(shape, phi, ty, is_signed, recurrence);
        for user in users {
            match self.context.function.operation(user) {
                Operation::Cast(op @ (CastOp::SExt | CastOp::ZExt)) => self.widen_extension(&mut widening, user, op),
                Operation::ICmp(predicate) => {
                    self.widen_comparison(&mut widening, user, predicate.is_signed() || is_signed)
                }
                _ => None,
            };
        }
        self.retire(&widening);
        self.context.count(&WIDENED, 1);
        Some(())
    }

    fn add_wide_variable(
        &mut self,
        shape: Shape,
        phi: Value,
        ty: Type,
        is_signed: bool,
        recurrence: Recurrence,
    ) -> Widening {
        let (view, Recurrence { start, step, id }) = (self.context.view(), recurrence);
        let expression = self.evolution.recurrence(start, step, id);
        let ((first, next), entrance) = (shape.start_and_next(&view, phi), view.terminator(shape.preheader));
        let is_rising =
            [start, step].iter().all(|&it| self.evolution.bounds(view, it, Some(shape.header)).signed.low >= 0);
        let is_own = self.loops.innermost(view.block_of(next).unwrap_or(shape.preheader)) == Some(id);
        let place = if is_own && !view.is_phi(next) { next } else { view.terminator(shape.latch) };
        let (first, amount) = (self.extend(first, ty, is_signed, entrance), self.expand(step, entrance));
        let function = &mut *self.context.function;
        let wide = function.add_phi(shape.header, ty, &[(first, shape.preheader)]);
        let wide_next = function.before(self.context.module, place).binary(BinaryOp::Add, wide, amount);
        let has_room = function.ty(phi).bits() + 2 <= ty.bits();
        function.set_flags(wide_next, if has_room { Flags::NSW } else { Flags::empty() });
        function.add_flags(wide_next, if has_room && is_rising { Flags::NUW } else { Flags::empty() });
        function.add_incoming(wide, wide_next, shape.latch);
        if !function.name(phi).is_empty() {
            function.set_name(wide, b"indvars.iv");
            function.set_name(wide_next, b"indvars.iv.next");
        }
        let own = (phi, wide, expression);
        let stepped = if place == next { (next, wide_next, self.evolution.add(expression, step)) } else { own };
        Widening { shape, ty, twins: [own, stepped], made: FxHashMap::default() }
    }

    fn extend(&mut self, value: Value, ty: Type, is_signed: bool, place: Value) -> Value {
        let function = &mut *self.context.function;
        if let Some(number) = function.as_int(value) {
            return function
                .int(ty, if is_signed { number.resize_signed(ty.bits()) } else { number.resize(ty.bits()) });
        }
        let op = if is_signed { CastOp::SExt } else { CastOp::ZExt };
        let extension = function.before(self.context.module, place).cast(op, value, ty);
        self.replaced.push(extension);
        extension
    }

    fn widen_extension(&mut self, widening: &mut Widening, extension: Value, op: CastOp) -> Option<()> {
        let function = &self.context.function;
        let (operand, ty, has_no_sign) =
            (function.operand(extension, 0), function.ty(extension), function.flags(extension).contains(Flags::NNEG));
        (ty.bits() <= widening.ty.bits()).then_some(())?;
        let wide = self.wide(widening, operand, op == CastOp::SExt, MAX_DEPTH);
        let wide = wide.or_else(|| has_no_sign.then(|| self.wide(widening, operand, true, MAX_DEPTH))?)?;
        let value = self.context.function.before(self.context.module, extension).cast(CastOp::Trunc, wide, ty);
        self.replace(extension, value);
        self.context.count(&EXTENSIONS, 1);
        Some(())
    }

    /// An extension with the sign keeps both orders.
    fn widen_comparison(&mut self, widening: &mut Widening, compare: Value, is_signed: bool) -> Option<()> {
        let operands = self.wide_operands(widening, compare, is_signed, MAX_DEPTH)?;
        self.replaced.extend_from_slice(self.context.function.operands(compare));
        self.context.function.set_operands(compare, &operands);
        Some(())
    }

    /// Both operands, if those that vary can be had without an extension in the loop.
    fn wide_operands(
        &mut self,
        widening: &mut Widening,
        user: Value,
        is_signed: bool,
        depth: u32,
    ) -> Option<[Value; 2]> {
        let operands = [0, 1].map(|index| self.context.function.operand(user, index));
        let mut wide = [None; 2];
        for index in 0..2 {
            if !self.is_invariant(widening.shape, operands[index]) {
                wide[index] = Some(self.wide(widening, operands[index], is_signed, depth.checked_sub(1)?)?);
            }
        }
        wide[0].or(wide[1])?;
        let entrance = self.context.function.terminator(widening.shape.preheader);
        Some(
            [0, 1].map(|index| {
                wide[index].unwrap_or_else(|| self.extend(operands[index], widening.ty, is_signed, entrance))
            }),
        )
    }

    /// What equals the extension of `value`, and is available wherever that is.
    fn wide(&mut self, widening: &mut Widening, value: Value, is_signed: bool, depth: u32) -> Option<Value> {
        if let Some(&known) = widening.made.get(&(value, is_signed)) {
            return known;
        }
        let wide = self.copy_wide(widening, value, is_signed, depth).or_else(|| {
            let view = self.context.view();
            let expression = self.evolution.of(view, value);
            (self.evolution.bounds(view, expression, view.block_of(value)).signed.low >= 0).then_some(())?;
            self.copy_wide(widening, value, !is_signed, depth)
        });
        widening.made.insert((value, is_signed), wide);
        wide
    }

    fn copy_wide(&mut self, widening: &mut Widening, value: Value, is_signed: bool, depth: u32) -> Option<Value> {
        let view = self.context.view();
        if let Some(&(_, twin, expression)) = widening.twins.iter().find(|twin| twin.0 == value)
            && self.evolution.of_resized(view, value, widening.ty, is_signed) == expression
        {
            return Some(twin);
        }
        let (op, flags) = match (view.operation(value), view.flags(value)) {
            (Operation::Cast(CastOp::Trunc), flags) if flags.contains(wrap_flag(is_signed)) => {
                return Some(view.operand(value, 0)).filter(|&it| view.ty(it) == widening.ty);
            }
            (Operation::Binary(BinaryOp::Or), Flags::DISJOINT) => (BinaryOp::Add, wrap_flag(is_signed)),
            (Operation::Binary(op), flags) if flags.contains(wrap_flag(is_signed)) => (op, flags),
            _ => return None,
        };
        (op != BinaryOp::Shl || view.is_constant(view.operand(value, 1))).then_some(())?;
        let [left, right] = self.wide_operands(widening, value, is_signed, depth)?;
        let wide = self.context.function.before(self.context.module, value).binary(op, left, right);
        self.context.function.set_flags(wide, if is_signed { flags } else { Flags::NUW | Flags::NSW });
        self.replaced.push(wide);
        Some(wide)
    }

    /// Replaces the narrow phi and its next value by truncations.
    fn retire(&mut self, widening: &Widening) {
        let count = if widening.twins[0].0 == widening.twins[1].0 { 1 } else { 2 };
        for &(narrow, wide, expression) in &widening.twins[..count] {
            let view = self.context.view();
            let is_exact =
                |&is_signed: &bool| self.evolution.of_resized(view, narrow, widening.ty, is_signed) == expression;
            let flags = [true, false].into_iter().filter(is_exact).map(wrap_flag).collect();
            let place = if view.is_phi(narrow) { view.first_insertion_point(widening.shape.header) } else { narrow };
            let (ty, function) = (view.ty(narrow), &mut *self.context.function);
            let truncation = function.before(self.context.module, place).cast(CastOp::Trunc, wide, ty);
            function.set_flags(truncation, flags);
            self.replaced.push(truncation);
            self.replace(narrow, truncation);
        }
    }
}
