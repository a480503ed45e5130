//! The loop of a register block, in vector code.
//!
//! A part of the statement's expression is computed once for each row that it depends on, and once for each vector of
//! columns that it depends on. Where it does not depend on the column it is a scalar, and is broadcast when needed.

use llc_ir::{BinaryOp, Block, Flags, IntPredicate, Intrinsic, Operation, Type, Value};
use llc_polly_model::{Access, Affine, Expression, Kind};
use rustc_hash::FxHashMap;

use super::Emitter;
use crate::ast::{Placed, Traits};
use crate::schedule::kernel::{Kernel, Shape, Stride, stride, varies};

/// A row, and a vector within it.
type Place = (i64, i64);

struct Registers<'a> {
    kernel: &'a Kernel,
    /// The statement's iterators at the first row, column and update.
    corner: Vec<Value>,
    /// Where the code before the loop goes. It has no terminator yet.
    before: Block,
    /// How many updates the loop has done.
    count: Value,
    accumulators: FxHashMap<Place, Value>,
    /// By the address of the part, which is only compared.
    parts: FxHashMap<(*const Expression, Place), Value>,
    broadcasts: FxHashMap<Value, Value>,
}

impl Emitter<'_> {
    /// The last slice up to which all are clean, and at most `last`; or the one before, if the present one is not.
    pub fn end_of_clean_run(&mut self, placed: &Placed, coordinates: &[Value], last: Value) -> Value {
        let axis = coordinates.len() - 1;
        let mut furthest = self.offset(coordinates[axis], -1);
        for piece in &placed.clean {
            let (mut end, mut holds) = (last, self.builder.body.boolean(true));
            for sum in piece {
                let factor = sum.factor(axis);
                if factor < 0 {
                    let rest = self.sum(&sum.plus(-factor, &Affine::iterator(axis)), coordinates);
                    let bound = self.quotient(rest, -factor);
                    end = self.extremum(Intrinsic::SMin, end, bound);
                } else {
                    let (value, zero) = (self.sum(sum, coordinates), self.number(0));
                    let is_met = self.builder.icmp(IntPredicate::Sge, value, zero);
                    holds = self.builder.binary(BinaryOp::And, is_met, holds);
                }
            }
            let further = self.extremum(Intrinsic::SMax, furthest, end);
            furthest = self.builder.select(holds, further, furthest);
        }
        furthest
    }

    /// For the slices from the present one to `last`.
    pub fn kernel(&mut self, Placed { kernel, corner, .. }: &Placed, coordinates: &[Value], last: Value) {
        let (statement, shape) = (&self.scop.statements[kernel.statement], kernel.shape);
        self.builder.location = self.builder.body.location(statement.origin);
        let places: Vec<Place> =
            (0..shape.rows).flat_map(|row| (0..shape.vectors).map(move |vector| (row, vector))).collect();
        let corner = corner.iter().map(|sum| self.sum(sum, coordinates)).collect();
        let last_count = self.arithmetic(BinaryOp::Sub, last, coordinates[coordinates.len() - 1], Flags::NSW);
        let (before, count) = (self.builder.block(), self.number(0));
        let (accumulators, parts, broadcasts) = Default::default();
        let mut registers = Registers { kernel, corner, before, count, accumulators, parts, broadcasts };
        let first: Vec<Value> = places.iter().map(|&place| self.read(&registers, &statement.target, place)).collect();

        let entry = self.new_block();
        self.builder.move_to_end(entry);
        let open = self.open(count, last_count, false);
        registers.count = open.counter;
        for (&place, value) in places.iter().zip(first) {
            let phi = self.builder.phi(self.builder.body.ty(value), &[(value, entry)]);
            registers.accumulators.insert(place, phi);
        }
        let updated: Vec<Value> =
            places.iter().map(|&place| self.part(&mut registers, &statement.value, place)).collect();
        let latch = self.close(&open, open.counter, 1, Traits::Short);

        for (place, value) in places.into_iter().zip(updated) {
            self.allow_any_order(kernel.statement, value);
            self.builder.body.add_incoming(registers.accumulators[&place], value, latch);
            self.write(&registers, &statement.target, place, value);
        }
        self.elsewhere(before, |emitter| emitter.builder.jump(entry));
    }

    fn elsewhere<T>(&mut self, block: Block, emit: impl FnOnce(&mut Self) -> T) -> T {
        let present = self.builder.block();
        self.builder.move_to_end(block);
        let result = emit(self);
        self.builder.move_to_end(present);
        result
    }

    /// The iterators at a row and a column, for the first update.
    fn point(&mut self, registers: &Registers, row: i64, column: i64) -> Vec<Value> {
        let mut point = registers.corner.clone();
        for (iterator, amount) in [(registers.kernel.row, row), (Some(registers.kernel.column), column)] {
            iterator.inspect(|&iterator| point[iterator] = self.offset(point[iterator], amount));
        }
        point
    }

    /// Of the element for a row and a column. Within a row of the array it is a constant away from the first.
    fn element(&mut self, registers: &Registers, access: &Access, row: i64, column: i64) -> Value {
        let is_contiguous = stride(access, registers.kernel.column) == Stride::Unit;
        let (start, step) = self.elsewhere(registers.before, |emitter| {
            let point = emitter.point(registers, row, if is_contiguous { 0 } else { column });
            let factors = access.subscripts.iter().map(|subscript| subscript.factor(registers.kernel.update));
            let (factors, zero): (Vec<Value>, _) =
                (factors.map(|factor| emitter.number(factor)).collect(), emitter.number(0));
            (emitter.address(access, &point), emitter.index(access.array, &factors, zero))
        });
        let (progress, columns) =
            (self.multiply(registers.count, step), self.number(if is_contiguous { column } else { 0 }));
        let first = self.step(access, start, progress);
        self.step(access, first, columns)
    }

    fn read(&mut self, registers: &Registers, access: &Access, (row, vector): Place) -> Value {
        let (lanes, stride) = (registers.kernel.shape.lanes, stride(access, registers.kernel.column));
        let ty = if stride == Stride::None { access.ty } else { widened(access.ty, registers.kernel.shape) };
        if ty == access.ty || stride == Stride::Unit {
            let address = self.element(registers, access, row, vector * lanes);
            return self.load(access, ty, address);
        }
        (0..lanes).fold(self.builder.body.poison(ty), |gathered, lane| {
            let address = self.element(registers, access, row, vector * lanes + lane);
            let value = self.load(access, access.ty, address);
            self.builder.insert_element(gathered, value, lane as u32)
        })
    }

    fn write(&mut self, registers: &Registers, access: &Access, (row, vector): Place, value: Value) {
        let lanes = registers.kernel.shape.lanes;
        let is_whole = lanes == 1 || stride(access, registers.kernel.column) == Stride::Unit;
        for lane in 0..if is_whole { 1 } else { lanes } {
            let part = if is_whole { value } else { self.builder.extract_element(value, lane as u32) };
            let address = self.element(registers, access, row, vector * lanes + lane);
            self.store(access, part, address);
        }
    }

    fn part(&mut self, registers: &mut Registers, expression: &Expression, (row, vector): Place) -> Value {
        let kernel = registers.kernel;
        let is_wide = varies(expression, kernel.column);
        let place = (
            if kernel.row.is_some_and(|it| varies(expression, it)) { row } else { 0 },
            if is_wide { vector } else { 0 },
        );
        let key = (std::ptr::from_ref(expression), place);
        if let Some(&known) = registers.parts.get(&key) {
            return known;
        }
        let operands: Vec<Value> =
            expression.operands.iter().map(|operand| self.part(registers, operand, place)).collect();
        let value = match &expression.kind {
            Kind::Read(access) if *access == self.scop.statements[kernel.statement].target => {
                registers.accumulators[&place]
            }
            Kind::Read(access) => self.read(registers, access, place),
            Kind::Instruction(original) if is_wide && kernel.shape.lanes > 1 => {
                self.widen(registers, *original, &operands)
            }
            Kind::Index(..) => {
                let mut point = self.point(registers, place.0, place.1);
                point[kernel.update] = self.add(point[kernel.update], registers.count);
                self.compute(&expression.kind, &[], &point)
            }
            kind => self.compute(kind, &operands, &[]),
        };
        registers.parts.insert(key, value);
        value
    }

    fn widen(&mut self, registers: &mut Registers, original: Value, operands: &[Value]) -> Value {
        let body = &*self.builder.body;
        let (operation, flags) = (body.operation(original), body.flags(original));
        let (ty, intrinsic) =
            (widened(body.ty(original), registers.kernel.shape), body.intrinsic_of(self.builder.module, original));
        let arguments = &operands[usize::from(matches!(operation, Operation::Call(_)))..];
        let arguments: Vec<Value> = arguments.iter().map(|&argument| self.broadcast(registers, argument)).collect();
        let value = match intrinsic {
            Some(intrinsic) => self.builder.call_intrinsic(intrinsic, ty, &arguments),
            None => self.builder.insert(operation, ty, &arguments, &[]),
        };
        self.builder.body.set_flags(value, flags);
        value
    }

    fn broadcast(&mut self, registers: &mut Registers, value: Value) -> Value {
        let (ty, shape) = (self.builder.body.ty(value), registers.kernel.shape);
        if ty.is_vector() {
            return value;
        }
        *registers.broadcasts.entry(value).or_insert_with(|| {
            let poison = self.builder.body.poison(widened(ty, shape));
            let first = self.builder.insert_element(poison, value, 0);
            self.builder.shuffle(first, poison, &vec![Some(0); shape.lanes as usize])
        })
    }
}

fn widened(ty: Type, shape: Shape) -> Type {
    if shape.lanes == 1 { ty } else { Type::vector(ty, shape.lanes as u32) }
}
