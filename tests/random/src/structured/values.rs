//! Places, conditions, calls and the plain arithmetic that loops are vectorized for.

use super::{ARRAY_LENGTH, Function, MAX_COUNT, MAX_OFFSET, Place, Signature};
use crate::types::{Type, pick};

impl Function<'_> {
    pub(super) fn load(&mut self, Place { ty, address }: &Place) -> String {
        self.writer.value(format!("load {ty}, ptr {address}"))
    }

    pub(super) fn store(&mut self, Place { ty, address }: &Place, value: &str) {
        self.writer.line(format!("  store {ty} {value}, ptr {address}"));
    }

    /// The globals come first, and are picked less often.
    pub(super) fn variable(&mut self) -> Place {
        let [first, second] = [(); 2].map(|()| self.writer.rng.usize(..self.variables.len()));
        self.variables[first.max(second)].clone()
    }

    pub(super) fn integer_variable(&mut self) -> Place {
        let is_plain = |place: &Place| !place.ty.is_float() && place.ty.lanes.is_none() && place.ty.element_bits() >= 8;
        let found = (0..8).map(|_| self.variable()).find(is_plain);
        found.unwrap_or_else(|| self.variables[0].clone())
    }

    pub(super) fn array(&mut self, wanted: Option<Type>) -> Place {
        let fitting: Vec<&Place> = self.arrays.iter().filter(|it| wanted.is_none_or(|ty| ty == it.ty)).collect();
        pick(self.writer.rng, &fitting).clone()
    }

    /// A number of type `ty` in `0..=most`, which the compiler may or may not know.
    pub(super) fn at_most(&mut self, ty: Type, most: u32) -> String {
        if self.writer.rng.u32(..3) == 0 {
            return self.writer.rng.u32(..=most).to_string();
        }
        let place = self.integer_variable();
        let value = self.load(&place);
        let value = self.writer.convert(&value, place.ty, ty);
        let instruction = match self.writer.rng.u32(..3) {
            0 => format!("and {ty} {value}, {}", (1 << (most + 1).ilog2()) - 1),
            1 => format!("urem {ty} {value}, {}", most + 1),
            _ => format!("call {ty} @llvm.umin.{ty}({ty} {value}, {ty} {most})"),
        };
        self.writer.value(instruction)
    }

    pub(super) fn element(&mut self, wanted: Option<Type>) -> Place {
        let Place { ty, address } = self.array(wanted);
        let index = self.index();
        Place { ty, address: self.writer.value(format!("getelementptr inbounds {ty}, ptr {address}, i64 {index}")) }
    }

    fn index(&mut self) -> String {
        let Some(innermost) = self.counters.last().filter(|_| self.writer.rng.u32(..12) != 0) else {
            return self.at_most(Type::I64, ARRAY_LENGTH - 1);
        };
        let counter = pick(self.writer.rng, &[innermost, innermost, innermost, &self.counters[0]]).clone();
        let (ty, mut index) = (counter.ty, self.load(&counter));
        index = match self.writer.rng.u32(..10) {
            0 => self.writer.value(format!("mul nsw {ty} {index}, 2")),
            1 => self.writer.value(format!("sub nsw {ty} {MAX_COUNT}, {index}")),
            _ => index,
        };
        if self.writer.rng.u32(..3) == 0 {
            let offset = self.writer.rng.u32(..MAX_OFFSET);
            index = self.writer.value(format!("add nsw {ty} {index}, {offset}"));
        }
        self.writer.convert(&index, ty, Type::I64)
    }

    fn leaf(&mut self) -> (Type, String) {
        let place = match self.writer.rng.u32(..6) {
            0 if !self.counters.is_empty() => self.counters[self.writer.rng.usize(..self.counters.len())].clone(),
            1 => self.element(None),
            2 | 3 if !self.counters.is_empty() => self.element(None),
            _ => self.integer_variable(),
        };
        (place.ty, self.load(&place))
    }

    /// Mostly plain arithmetic, and now and then anything at all.
    pub(super) fn value(&mut self, ty: Type) -> String {
        if ty.lanes.is_none() && ty.element_bits() >= 8 && self.writer.rng.u32(..6) != 0 {
            let depth = self.writer.rng.u32(..3);
            return self.arithmetic(ty, depth);
        }
        let variable = self.variable();
        self.writer.available = vec![(variable.ty, self.load(&variable)), self.leaf(), self.leaf()];
        self.writer.expression(ty, 3)
    }

    fn arithmetic(&mut self, ty: Type, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            let (from, value) = self.leaf();
            return self.writer.convert(&value, from, ty);
        };
        let left = self.arithmetic(ty, depth);
        let right = if self.writer.rng.bool() { ty.random_number(self.writer.rng) } else { self.arithmetic(ty, depth) };
        self.combine(ty, &left, &right)
    }

    pub(super) fn combine(&mut self, ty: Type, left: &str, right: &str) -> String {
        let small = self.writer.rng.u32(1..8);
        let words = if ty.is_float() {
            "fadd fsub fmul"
        } else {
            "add add add sub mul and or xor smax umin lshr shl sdiv urem"
        };
        let instruction = match self.writer.word(words) {
            name @ ("smax" | "umin") => format!("call {ty} @llvm.{name}.{ty}({ty} {left}, {ty} {right})"),
            opcode @ ("lshr" | "shl" | "sdiv" | "urem") => format!("{opcode} {ty} {left}, {small}"),
            opcode => format!("{opcode} {ty} {left}, {right}"),
        };
        self.writer.value(instruction)
    }

    /// Often about a variable that has been tested before, so that one outcome says something of the next.
    pub(super) fn condition(&mut self) -> String {
        let earlier = self.tests.last_chunk::<2>().map(|tests| tests[self.writer.rng.usize(..2)].clone());
        let (place, number) = match (earlier, self.writer.rng.u32(..8)) {
            (_, 0) => return self.value(Type::I1),
            (Some(test), 1 | 2) => test,
            (Some((place, _)), 3 | 4) => (place, self.writer.rng.i32(-2..12).to_string()),
            (_, 5) if !self.counters.is_empty() => {
                (self.counters[0].clone(), self.writer.rng.u32(..MAX_COUNT).to_string())
            }
            _ => (self.integer_variable(), self.writer.rng.i32(-2..12).to_string()),
        };
        let (ty, left) = (place.ty, self.load(&place));
        let right = if self.writer.rng.u32(..3) == 0 { self.arithmetic(ty, 0) } else { number.clone() };
        self.tests.push((place, number));
        let predicate = self.writer.word("eq eq ne ne ugt uge ult ule sgt sge slt sle");
        self.writer.value(format!("icmp {predicate} {ty} {left}, {right}"))
    }

    pub(super) fn call(&mut self, callee: &Signature, depth: &str) -> String {
        let mut arguments = vec![format!("i32 {depth}")];
        for &ty in &callee.scalars {
            let value = if self.writer.rng.bool() { ty.random_constant(self.writer.rng) } else { self.value(ty) };
            arguments.push(format!("{ty} {value}"));
        }
        arguments.extend(callee.arrays.iter().map(|&ty| format!("ptr {}", self.array(Some(ty)).address)));
        self.writer.value(format!("call {{i64, i1}} @{}({})", callee.name, arguments.join(", ")))
    }
}
