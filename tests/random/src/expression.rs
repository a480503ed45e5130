//! Random expressions whose value is defined for all inputs.
//!
//! Shift amounts and indices are reduced to their range, and divisors kept from zero. No NaN is ever seen as bits, and the
//! sign of none is read, since targets differ in those.

use std::fmt::Write;

use fastrand::Rng;

use crate::types::{Scalar, Subset, Type, pick};

/// The bytes of `@memory` at which an access may start. More follow.
pub const MEMORY_BYTES: u32 = 256;

/// Writes the instructions of one function.
pub struct Writer<'a> {
    pub rng: &'a mut Rng,
    pub subset: Subset,
    pub text: String,
    /// What the current block may read.
    pub available: Vec<(Type, String)>,
    pub value_count: u32,
}

impl Writer<'_> {
    pub fn line(&mut self, line: impl std::fmt::Display) {
        writeln!(self.text, "{line}").expect("a string grows");
    }

    pub fn value(&mut self, instruction: String) -> String {
        self.value_count += 1;
        let name = format!("%v{}", self.value_count);
        self.line(format!("  {name} = {instruction}"));
        name
    }

    fn intrinsic(&mut self, name: &str, ty: Type, arguments: &[&str], more: &str) -> String {
        let arguments: Vec<_> = arguments.iter().map(|argument| format!("{ty} {argument}")).collect();
        self.value(format!("call {ty} @llvm.{name}.{}({}{more})", ty.suffix(), arguments.join(", ")))
    }

    pub fn expression(&mut self, ty: Type, depth: u32) -> String {
        if depth == 0 || self.rng.u32(..8) == 0 {
            return self.known(ty);
        }
        let depth = depth - 1;
        let value = match self.rng.u32(..20) {
            _ if ty.element() == Type::I1 && self.rng.u32(..4) != 0 => self.compare(ty, depth),
            0 | 1 => self.select(ty, depth),
            2..=5 => self.conversion(ty, depth),
            6 | 7 if ty.element_bits().is_multiple_of(8) && !ty.is_float() => {
                let address = self.address(depth);
                self.value(format!("load {ty}, ptr {address}, align 1"))
            }
            8..=10 if self.subset == Subset::All && ty.element_bits() <= 64 => self.lane_operation(ty, depth),
            _ if ty.is_float() => self.float_arithmetic(ty, depth),
            11..=13 => self.integer_intrinsic(ty, depth),
            _ => self.integer_arithmetic(ty, depth),
        };
        if self.rng.u32(..4) == 0 {
            self.available.push((ty, value.clone()));
        }
        value
    }

    /// A value that exists already, converted if none has the type.
    pub fn known(&mut self, ty: Type) -> String {
        let matching: Vec<_> = self.available.iter().filter(|(known, _)| *known == ty).collect();
        if !matching.is_empty() {
            return pick(self.rng, &matching).1.clone();
        }
        let (from, value) = self.available[self.rng.usize(..self.available.len())].clone();
        let value = match (from.lanes, ty.lanes) {
            (one, other) if one == other => return self.convert(&value, from, ty),
            (Some(lanes), _) => self.extract(&value, from, lanes),
            (None, _) => value,
        };
        let element = self.convert(&value, from.element(), ty.element());
        let Some(lanes) = ty.lanes else { return element };
        let (others, lane) = (ty.random_constant(self.rng), self.rng.u32(..lanes));
        self.value(format!("insertelement {ty} {others}, {} {element}, i32 {lane}", ty.element()))
    }

    fn operand(&mut self, ty: Type, depth: u32) -> String {
        if self.rng.u32(..5) < 2 { ty.random_constant(self.rng) } else { self.expression(ty, depth) }
    }

    pub fn address(&mut self, depth: u32) -> String {
        let offset = self.rng.u32(..64);
        let base = self.value(format!("getelementptr i8, ptr @memory, i64 {offset}"));
        if self.rng.bool() {
            return base;
        }
        let (index, stride) = (self.expression(Type::I64, depth.min(1)), pick(self.rng, &[1, 2, 4, 8, 12, 24]));
        let index = self.value(format!("and i64 {index}, 7"));
        self.value(format!("getelementptr [{stride} x i8], ptr {base}, i64 {index}"))
    }

    fn compare(&mut self, result: Type, depth: u32) -> String {
        let ty = result.with_element(self.random_element(result));
        let (left, right) = (self.expression(ty, depth), self.operand(ty, depth));
        let predicates = match ty.is_float() {
            true => "oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une",
            false => "eq eq ne ne ugt uge ult ule sgt sge slt sle",
        };
        let predicate = self.word(predicates);
        self.value(format!("{} {predicate} {ty} {left}, {right}", if ty.is_float() { "fcmp" } else { "icmp" }))
    }

    pub fn word(&mut self, words: &'static str) -> &'static str {
        pick(self.rng, &words.split(' ').collect::<Vec<_>>())
    }

    fn random_element(&mut self, beside: Type) -> Type {
        Type::random_scalar(self.rng, if beside.lanes.is_some() { Subset::Plain } else { self.subset })
    }

    fn select(&mut self, ty: Type, depth: u32) -> String {
        let truth = if self.rng.bool() { ty.with_element(Type::I1) } else { Type::I1 };
        let (if_true, if_false) = (self.operand(ty, depth), self.operand(ty, depth));
        let condition = match self.rng.u32(..4) {
            0 if truth.lanes == ty.lanes && ty.is_float() => {
                let predicate = self.word("olt ogt ole uge ule");
                self.value(format!("fcmp {predicate} {ty} {if_true}, {if_false}"))
            }
            _ => self.expression(truth, depth + 1),
        };
        self.value(format!("select {truth} {condition}, {ty} {if_true}, {ty} {if_false}"))
    }

    fn conversion(&mut self, ty: Type, depth: u32) -> String {
        let from = ty.with_element(if self.rng.u32(..5) == 0 { Type::I1 } else { self.random_element(ty) });
        let value = self.expression(from, depth);
        self.convert(&value, from, ty)
    }

    pub fn convert(&mut self, value: &str, from: Type, to: Type) -> String {
        let narrows = to.element_bits() < from.element_bits();
        let opcode = match (from.is_float(), to.is_float()) {
            _ if from == to => return value.into(),
            (false, false) if narrows => "trunc",
            (false, false) => self.word("zext sext"),
            (true, true) if narrows => "fptrunc",
            (true, true) => "fpext",
            (false, true) => self.word("sitofp uitofp"),
            (true, false) => {
                let name = self.word("fptosi fptoui");
                return self.value(format!(
                    "call {to} @llvm.{name}.sat.{}.{}({from} {value})",
                    to.suffix(),
                    from.suffix()
                ));
            }
        };
        self.value(format!("{opcode} {from} {value} to {to}"))
    }

    fn integer_arithmetic(&mut self, ty: Type, depth: u32) -> String {
        let opcode =
            self.word("add add add sub sub mul and and and or or xor xor shl shl lshr lshr ashr udiv urem sdiv srem");
        let left = if self.rng.u32(..8) == 0 { ty.random_constant(self.rng) } else { self.expression(ty, depth) };
        let right = match opcode {
            "shl" | "lshr" | "ashr" => self.below(ty, ty.element_bits(), depth),
            "udiv" | "urem" | "sdiv" | "srem" if ty.element_bits() < 3 => return left,
            "udiv" | "urem" | "sdiv" | "srem" => self.divisor(ty, depth),
            _ => self.operand(ty, depth),
        };
        self.value(format!("{opcode} {ty} {left}, {right}"))
    }

    fn below(&mut self, ty: Type, limit: u32, depth: u32) -> String {
        if self.rng.bool() {
            let number = self.rng.u32(..limit);
            return ty.splat(if self.rng.bool() { number } else { number / 8 * 8 });
        }
        let value = self.expression(ty, depth);
        self.value(format!("and {ty} {value}, {}", ty.splat((1u32 << limit.ilog2()) - 1)))
    }

    /// Neither zero nor minus one.
    fn divisor(&mut self, ty: Type, depth: u32) -> String {
        let number = ty.random_number(self.rng);
        if self.rng.u32(..3) != 0 && number != "0" && number != "-1" {
            return ty.splat(number);
        }
        let value = self.expression(ty, depth);
        let even = self.value(format!("and {ty} {value}, {}", ty.splat(-2)));
        self.value(format!("or {ty} {even}, {}", ty.splat(2)))
    }

    fn integer_intrinsic(&mut self, ty: Type, depth: u32) -> String {
        let first = self.expression(ty, depth);
        let name = self.word("smin smax umin umax abs ctlz cttz ctpop bswap bitreverse fshl fshr saturating checked");
        match name {
            "bswap" if !ty.element_bits().is_multiple_of(16) => first,
            "ctpop" | "bswap" | "bitreverse" => self.intrinsic(name, ty, &[&first], ""),
            "abs" | "ctlz" | "cttz" => self.intrinsic(name, ty, &[&first], ", i1 false"),
            "fshl" | "fshr" => {
                let second = if self.rng.bool() { first.clone() } else { self.operand(ty, depth) };
                let amount = self.operand(ty, depth);
                self.intrinsic(name, ty, &[&first, &second, &amount], "")
            }
            "checked" => self.checked(ty, &first, depth),
            _ => {
                let name = if name == "saturating" { self.word("sadd.sat uadd.sat ssub.sat usub.sat") } else { name };
                let second = self.operand(ty, depth);
                self.intrinsic(name, ty, &[&first, &second], "")
            }
        }
    }

    fn checked(&mut self, ty: Type, first: &str, depth: u32) -> String {
        let (name, second) = (self.word("sadd uadd ssub usub smul umul"), self.operand(ty, depth));
        let (truth, suffix) = (ty.with_element(Type::I1), ty.suffix());
        let both = format!("{{{ty}, {truth}}}");
        let pair = self.value(format!("call {both} @llvm.{name}.with.overflow.{suffix}({ty} {first}, {ty} {second})"));
        let [result, overflowed] = [0, 1].map(|field| self.value(format!("extractvalue {both} {pair}, {field}")));
        let instead = self.operand(ty, 0);
        self.value(format!("select {truth} {overflowed}, {ty} {instead}, {ty} {result}"))
    }

    fn float_arithmetic(&mut self, ty: Type, depth: u32) -> String {
        let left = self.expression(ty, depth);
        match self.word("fadd fsub fmul fdiv fadd fmul fneg fabs sqrt floor ceil trunc minimum maximum copysign") {
            "fneg" => self.value(format!("fneg {ty} {left}")),
            name @ ("fabs" | "sqrt" | "floor" | "ceil" | "trunc") => self.intrinsic(name, ty, &[&left], ""),
            name @ ("minimum" | "maximum" | "copysign") => {
                let right = self.operand(ty, depth);
                let right = if name == "copysign" { self.without_nan(&right, ty) } else { right };
                self.intrinsic(name, ty, &[&left, &right], "")
            }
            opcode => {
                let right = self.operand(ty, depth);
                self.value(format!("{opcode} {ty} {left}, {right}"))
            }
        }
    }

    pub fn without_nan(&mut self, value: &str, ty: Type) -> String {
        let is_number = self.value(format!("fcmp ord {ty} {value}, zeroinitializer"));
        self.value(format!("select {} {is_number}, {ty} {value}, {ty} {}", ty.with_element(Type::I1), ty.splat("7.0")))
    }

    fn extract(&mut self, vector: &str, ty: Type, lanes: u32) -> String {
        let lane = self.below(Type::I32, lanes, 0);
        self.value(format!("extractelement {ty} {vector}, i32 {lane}"))
    }

    fn lane_operation(&mut self, ty: Type, depth: u32) -> String {
        let count = if self.rng.bool() { ty.lanes.unwrap_or(4) } else { pick(self.rng, &[2, 4, 8, 16]) };
        let source = Type { lanes: Some(count), ..ty };
        match (ty.lanes, self.rng.u32(..3)) {
            (_, 0) if let Some(from) = self.with_same_size(ty) => {
                let value = self.expression(from, depth);
                self.value(format!("bitcast {from} {value} to {ty}"))
            }
            (None, 1) if !ty.is_float() => {
                let (vector, name) =
                    (self.expression(source, depth), self.word("add mul and or xor smin smax umin umax"));
                self.value(format!("call {ty} @llvm.vector.reduce.{name}.{}({source} {vector})", source.suffix()))
            }
            (None, _) => {
                let vector = self.expression(source, depth);
                self.extract(&vector, source, count)
            }
            (Some(lanes), 1) => {
                let (vector, element) = (self.operand(ty, depth), self.expression(ty.element(), depth));
                let lane = self.below(Type::I32, lanes, 0);
                self.value(format!("insertelement {ty} {vector}, {} {element}, i32 {lane}", ty.element()))
            }
            (Some(lanes), _) => self.shuffle(source, lanes, depth),
        }
    }

    /// An integer type that a bit cast turns into `ty`.
    fn with_same_size(&mut self, ty: Type) -> Option<Type> {
        let (total, bits) = (ty.element_bits() * ty.lanes.unwrap_or(1), pick(self.rng, &[1, 8, 16, 32, 64]));
        let fits = total.is_multiple_of(bits) && total / bits <= 64;
        fits.then_some(Type { scalar: Scalar::Integer(bits), lanes: Some(total / bits).filter(|&lanes| lanes > 1) })
    }

    /// Regular masks are what targets have instructions for.
    fn shuffle(&mut self, source: Type, lanes: u32, depth: u32) -> String {
        let (first, second) = (self.expression(source, depth), self.operand(source, depth));
        let count = source.lanes.expect("it is a vector");
        let (kind, start) = (self.rng.u32(..7), self.rng.u32(..count));
        let lane = |index: u32| match kind {
            0 => start,
            1 => start + index,
            2 => 2 * index + start % 2,
            3 => index / 2 + index % 2 * count + start % 2 * count / 2,
            4 => 2 * count * lanes + count - 1 - index,
            5 => index + count * self.rng.u32(..2),
            _ => self.rng.u32(..),
        };
        let mask: Vec<_> = (0..lanes).map(lane).map(|lane| format!("i32 {}", lane % (2 * count))).collect();
        self.value(format!("shufflevector {source} {first}, {source} {second}, <{lanes} x i32> <{}>", mask.join(", ")))
    }
}
