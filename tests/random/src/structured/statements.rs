//! Assignments, branches, switches and loops. A block is open before and after each statement.

use super::{Function, MAX_COUNT, MAX_OFFSET, Place, bytes_of};
use crate::types::{Type, pick};

const MAX_LOOP_DEPTH: usize = 2;

impl Function<'_> {
    pub(super) fn statement(&mut self, depth: u32) {
        let is_in_loop = !self.counters.is_empty();
        match (self.writer.rng.u32(..24), depth.checked_sub(1)) {
            (0..=4, Some(depth)) if !is_in_loop => self.counted_loop(depth),
            (0, Some(depth)) if self.counters.len() < MAX_LOOP_DEPTH => self.counted_loop(depth),
            (5..=8, Some(depth)) => self.conditional(depth),
            (9, Some(depth)) => self.switch(depth),
            (10, _) => self.leave(),
            (11 | 12, _) if !self.callees.is_empty() => self.call_helper(),
            (13, _) if !is_in_loop => self.bulk_access(),
            (14, _) => self.neighbours(),
            (15..=17, _) => self.assign_element(),
            (1..=4, _) if is_in_loop => self.assign_element(),
            (18 | 19, _) => self.assign_constant(),
            (20 | 21, _) => self.accumulate(),
            _ => {
                let place = self.variable();
                self.assign(&place);
            }
        }
    }

    fn statements(&mut self, depth: u32) {
        (0..pick(self.writer.rng, &[1, 1, 1, 2, 2, 3])).for_each(|_| self.statement(depth));
    }

    fn assign(&mut self, place: &Place) {
        let value = self.value(place.ty);
        let value = if place.ty.is_float() { self.writer.without_nan(&value, place.ty) } else { value };
        self.store(place, &value);
    }

    fn assign_element(&mut self) {
        let place = self.element(None);
        if self.writer.rng.u32(..6) != 0 {
            return self.assign(&place);
        }
        let source = self.element(Some(place.ty));
        let value = if self.writer.rng.bool() { self.load(&source) } else { "zeroinitializer".into() };
        self.store(&place, &value);
    }

    /// Of a variable that later conditions are likely to test.
    fn assign_constant(&mut self) {
        let (place, number) = (self.integer_variable(), self.writer.rng.i32(-1..6).to_string());
        self.store(&place, &number);
        self.tests.push((place, number));
    }

    fn accumulate(&mut self) {
        let place = self.integer_variable();
        let (old, more) = (self.load(&place), self.value(place.ty));
        let new = self.combine(place.ty, &old, &more);
        self.store(&place, &new);
    }

    /// The same operation on elements that lie side by side.
    fn neighbours(&mut self) {
        let ty = pick(self.writer.rng, &[Type::I32, Type::I64, Type::integer(16), Type::integer(8)]);
        let arrays = [(); 3].map(|()| (self.array(Some(ty)).address, self.writer.rng.u32(..MAX_OFFSET)));
        let opcode = self.writer.word("add sub mul xor");
        let mut results = Vec::new();
        for lane in 0..pick(self.writer.rng, &[2, 4, 4, 8]) {
            let [to, left, right] = arrays.each_ref().map(|(array, start)| {
                let address =
                    self.writer.value(format!("getelementptr inbounds {ty}, ptr {array}, i64 {}", start + lane));
                Place { ty, address }
            });
            let (left, right) = (self.load(&left), self.load(&right));
            results.push((to, self.writer.value(format!("{opcode} {ty} {left}, {right}"))));
            if opcode == "xor" {
                results.drain(..).for_each(|(to, value)| self.store(&to, &value));
            }
        }
        results.into_iter().for_each(|(to, value)| self.store(&to, &value));
    }

    fn bulk_access(&mut self) {
        let Place { ty, address } = self.array(None);
        let (source, bytes) = (self.array(Some(ty)).address, bytes_of(ty, self.writer.rng.u32(1..MAX_COUNT)));
        let byte = pick(self.writer.rng, &[0, 0, 7]);
        let line = match self.writer.rng.bool() {
            true => format!("  call void @llvm.memset.p0.i64(ptr {address}, i8 {byte}, i64 {bytes}, i1 false)"),
            false => format!("  call void @llvm.memmove.p0.p0.i64(ptr {address}, ptr {source}, i64 {bytes}, i1 false)"),
        };
        self.writer.line(line);
    }

    fn call_helper(&mut self) {
        let (callee, depth) = (&self.callees[self.writer.rng.usize(..self.callees.len())], self.at_most(Type::I32, 2));
        let pair = self.call(callee, &depth);
        let [hash, flag] = [0, 1].map(|field| self.writer.value(format!("extractvalue {{i64, i1}} {pair}, {field}")));
        let [then, done] = self.branch(&flag);
        self.writer.line(format!("{then}:"));
        let place = self.integer_variable();
        let value = self.writer.convert(&hash, Type::I64, place.ty);
        self.store(&place, &value);
        self.enter(&done);
    }

    /// With `&&` or `||` now and then.
    fn conditional(&mut self, depth: u32) {
        let condition = self.condition();
        let [mut then, mut otherwise] = self.branch(&condition);
        while self.writer.rng.u32(..3) == 0 {
            let (continued, next) = (if self.writer.rng.bool() { &mut then } else { &mut otherwise }, self.label());
            self.writer.line(format!("{}:", std::mem::replace(continued, next)));
            let condition = self.condition();
            self.writer.line(format!("  br i1 {condition}, label %{then}, label %{otherwise}"));
        }
        let done = self.label();
        self.writer.line(format!("{then}:"));
        self.statements(depth);
        self.writer.line(format!("  br label %{done}\n{otherwise}:"));
        if self.writer.rng.bool() {
            self.statements(depth);
        }
        self.enter(&done);
    }

    /// Half of them only pick constants.
    fn switch(&mut self, depth: u32) {
        let (subject, result, picks) = (self.integer_variable(), self.integer_variable(), self.writer.rng.bool());
        let (ty, mut value) = (subject.ty, self.load(&subject));
        if self.writer.rng.bool() {
            let mask = pick(self.writer.rng, &[3, 7, 15]);
            value = self.writer.value(format!("and {ty} {value}, {mask}"));
        }
        let labels: Vec<String> = (0..self.writer.rng.u32(2..9)).map(|_| self.label()).collect();
        let (mut cases, mut number, spacing) =
            (String::new(), self.writer.rng.i32(-3..3), pick(self.writer.rng, &[1, 1, 1, 4]));
        for label in &labels[1..] {
            cases += &format!(" {ty} {number}, label %{label}");
            number += spacing * pick(self.writer.rng, &[1, 1, 1, 2]);
        }
        self.writer.line(format!("  switch {ty} {value}, label %{} [{cases} ]", labels[0]));
        let (done, is_linear) = (self.label(), self.writer.rng.u32(..4) == 0);
        for (index, label) in labels.iter().enumerate() {
            self.writer.line(format!("{label}:"));
            match self.writer.rng.u32(..6) {
                0 => {}
                _ if !picks => self.statement(depth),
                _ if is_linear => self.store(&result, &(3 * index).to_string()),
                _ => {
                    let number = result.ty.random_number(self.writer.rng);
                    self.store(&result, &number);
                }
            }
            let next = labels.get(index + 1).filter(|_| self.writer.rng.u32(..6) == 0).unwrap_or(&done);
            self.writer.line(format!("  br label %{next}"));
        }
        self.writer.line(format!("{done}:"));
        self.tests.extend([(subject, "1".into()), (result, "3".into())]);
    }

    /// A conditional `break`, `continue` or `return`.
    fn leave(&mut self) {
        let (condition, rest) = (self.condition(), self.label());
        let exit = self.exits.last().and_then(|exits| exits.get(self.writer.rng.usize(..3))).map_or("end", |it| it);
        self.writer.line(format!("  br i1 {condition}, label %{exit}, label %{rest}\n{rest}:"));
    }

    fn counted_loop(&mut self, depth: u32) {
        let ty = pick(self.writer.rng, &[Type::I32, Type::I32, Type::I64]);
        let counter = Place { ty, address: self.slot(ty) };
        let (most, step) =
            (pick(self.writer.rng, &[4, MAX_COUNT, MAX_COUNT]), pick(self.writer.rng, &[1, 1, 1, 1, 2, 3, -1]));
        let (low, high) = (pick(self.writer.rng, &[0, 0, 0, 1, 3]), self.at_most(ty, most));
        let predicate = match step {
            -1 => self.writer.word("sgt sge ugt"),
            1 if low == 0 => self.writer.word("slt ult ne sle"),
            _ => self.writer.word("slt ult sle"),
        };
        let (start, bound) = if step < 0 { (high, low.to_string()) } else { (low.to_string(), high) };
        let (header, latch) = (self.label(), self.label());
        self.store(&counter, &start);
        self.enter(&header);
        let value = self.load(&counter);
        let goes_on = self.writer.value(format!("icmp {predicate} {ty} {value}, {bound}"));
        let [body, done] = self.branch(&goes_on);
        self.writer.line(format!("{body}:"));
        self.counters.push(counter.clone());
        self.exits.push([done.clone(), latch.clone()]);
        self.statements(depth);
        self.exits.pop();
        self.counters.pop();
        self.enter(&latch);
        let (value, flag) = (self.load(&counter), pick(self.writer.rng, &["nsw ", "nsw ", ""]));
        let next = self.writer.value(format!("add {flag}{ty} {value}, {step}"));
        self.store(&counter, &next);
        self.writer.line(format!("  br label %{header}\n{done}:"));
        // It may be read again only where it has been set.
        self.tests.retain(|(place, _)| place.address != counter.address);
    }
}
