//! Random programs: functions with many arguments and live values, whose blocks branch anywhere.
//!
//! A function's variables go through a phi in every block, so any graph is valid, irreducible ones too. Each block burns
//! fuel, which ends all loops. `main` prints a hash of each function's variables and of the memory.

use fastrand::Rng;

use crate::expression::{MEMORY_BYTES, Writer};
use crate::types::{Subset, Type, pick};

const FUNCTION_COUNT: usize = 10;
const CALLS_OF_EACH: usize = 4;
const FUEL: u32 = 24;

/// Room for the longest vector behind the last address.
const PADDED_BYTES: u32 = MEMORY_BYTES + 256;

/// `@memory` and `@report`.
pub fn prelude(rng: &mut Rng) -> String {
    let bytes: String = (0..PADDED_BYTES).map(|_| format!("\\{:02X}", rng.u8(..))).collect();
    format!("@memory = dso_local global [{PADDED_BYTES} x i8] c\"{bytes}\", align 16\n{SUPPORT}")
}

pub fn generate(seed: u64, subset: Subset) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut text = prelude(&mut rng);
    let mut signatures: Vec<Vec<Type>> = Vec::new();
    for _ in 0..FUNCTION_COUNT {
        let count = pick(&mut rng, &[2, 3, 5, 9, 20]);
        let parameters = (0..count).map(|_| Type::random(&mut rng, subset)).collect();
        let writer = Writer { rng: &mut rng, subset, text, available: Vec::new(), value_count: 0 };
        text = Function { writer, callees: &signatures, types: &parameters, arrivals: Vec::new() }.write();
        signatures.push(parameters);
    }
    text += "\ndefine i32 @main() {\n";
    for (index, parameters) in signatures.iter().enumerate().cycle().take(FUNCTION_COUNT * CALLS_OF_EACH) {
        let arguments: Vec<_> = parameters.iter().map(|ty| format!("{ty} {}", ty.random_constant(&mut rng))).collect();
        let result = format!("%r{}", text.len());
        text += &format!("  {result} = call i64 @f{index}(i32 {FUEL}, {})\n", arguments.join(", "));
        text += &format!("  call void @report(i32 {index}, i64 {result})\n");
    }
    text + "  ret i32 0\n}\n"
}

const SUPPORT: &str = r#"@format = private constant [19 x i8] c"f%d %016lx %016lx\0A\00"
declare i32 @printf(ptr, ...)

define void @report(i32 %function, i64 %result) {
entry:
  br label %loop
loop:
  %index = phi i64 [0, %entry], [%next, %loop]
  %hash = phi i64 [0, %entry], [%mixed, %loop]
  %address = getelementptr i64, ptr @memory, i64 %index
  %word = load i64, ptr %address
  %scaled = mul i64 %hash, 1000003
  %mixed = add i64 %scaled, %word
  %next = add i64 %index, 1
  %is_done = icmp eq i64 %next, 64
  br i1 %is_done, label %done, label %loop
done:
  call i32 (ptr, ...) @printf(ptr @format, i32 %function, i64 %result, i64 %mixed)
  ret void
}
"#;

/// An edge, with the values of the fuel and the variables on it.
struct Arrival {
    from: String,
    to: usize,
    values: Vec<String>,
}

struct Function<'a> {
    writer: Writer<'a>,
    callees: &'a [Vec<Type>],
    /// Of the variables, which start out as the arguments.
    types: &'a Vec<Type>,
    arrivals: Vec<Arrival>,
}

impl Function<'_> {
    fn write(mut self) -> String {
        let mut text = std::mem::take(&mut self.writer.text);
        let types: Vec<Type> = std::iter::once(Type::I32).chain(self.types.iter().copied()).collect();
        let names = |prefix: &str| (0..types.len()).map(|index| format!("%{prefix}.{index}")).collect::<Vec<_>>();
        let parameters: Vec<_> = types.iter().zip(names("in")).map(|(ty, name)| format!("{ty} {name}")).collect();
        text += &format!(
            "\ndefine dso_local i64 @f{}({}) {{\nentry:\n  br label %b0\n",
            self.callees.len(),
            parameters.join(", ")
        );
        self.arrivals.push(Arrival { from: "entry".into(), to: 0, values: names("in") });
        let exit = pick(self.writer.rng, &[1, 1, 3, 6]);
        let mut bodies = Vec::new();
        for block in 0..=exit {
            let values = names(&format!("b{block}"));
            self.writer.available = types.iter().copied().zip(values.clone()).collect();
            if block == exit {
                self.finish(&values[1..])
            } else {
                self.block(block, exit, values)
            }
            bodies.push(std::mem::take(&mut self.writer.text));
        }
        for (block, body) in bodies.into_iter().enumerate() {
            text += &format!("b{block}:\n");
            for (index, ty) in types.iter().enumerate() {
                let arrivals = self.arrivals.iter().filter(|arrival| arrival.to == block);
                let inputs: Vec<_> = arrivals.map(|it| format!("[{}, %{}]", it.values[index], it.from)).collect();
                text += &format!("  %b{block}.{index} = phi {ty} {}\n", inputs.join(", "));
            }
            text += &body;
        }
        text + "}\n"
    }

    fn block(&mut self, block: usize, exit: usize, mut values: Vec<String>) {
        for _ in 0..self.writer.rng.u32(1..6) {
            let (index, depth) = (self.writer.rng.usize(..self.types.len()), self.writer.rng.u32(1..5));
            let ty = self.types[index];
            values[index + 1] = match self.writer.rng.u32(..12) {
                0 | 1 => {
                    self.store(depth);
                    continue;
                }
                2 if !self.callees.is_empty() => self.call(ty, &values[0]),
                3 => ty.random_constant(self.writer.rng),
                _ => self.writer.expression(ty, depth),
            };
            self.writer.available.push((ty, values[index + 1].clone()));
        }
        values[0] = self.writer.value(format!("sub i32 {}, 1", values[0]));
        let is_spent = self.writer.value(format!("icmp slt i32 {}, 0", values[0]));
        self.writer.line(format!("  br i1 {is_spent}, label %b{exit}, label %c{block}\nc{block}:"));
        self.arrivals.push(Arrival { from: format!("b{block}"), to: exit, values: values.clone() });
        for to in self.branch(block + 1, exit) {
            self.arrivals.push(Arrival { from: format!("c{block}"), to, values: values.clone() });
        }
    }

    /// Gives the destinations, one for each edge.
    fn branch(&mut self, next: usize, exit: usize) -> Vec<usize> {
        let writer = &mut self.writer;
        let mut destinations = vec![next, writer.rng.usize(..exit)];
        if writer.rng.u32(..4) != 0 {
            writer.rng.shuffle(&mut destinations);
            let condition = writer.expression(Type::I1, 3);
            writer.line(format!("  br i1 {condition}, label %b{}, label %b{}", destinations[0], destinations[1]));
            return destinations;
        }
        let ty = Type::integer(pick(writer.rng, &[8, 16, 32, 64]));
        let value = writer.expression(ty, 2);
        let value = writer.value(format!("srem {ty} {value}, 24"));
        let (mut cases, mut number) = (String::new(), writer.rng.i32(-20..8));
        destinations.truncate(1);
        for _ in 0..writer.rng.u32(1..12) {
            destinations.push(writer.rng.usize(..=exit));
            cases += &format!(" {ty} {number}, label %b{}", destinations[destinations.len() - 1]);
            number += pick(writer.rng, &[1, 1, 1, 2, 9]);
        }
        writer.line(format!("  switch {ty} {value}, label %b{next} [{cases} ]"));
        destinations
    }

    fn store(&mut self, depth: u32) {
        let writer = &mut self.writer;
        let ty = Type::random(writer.rng, writer.subset);
        let ty = if ty.element_bits().is_multiple_of(8) { ty } else { Type::I32 };
        let address = writer.address(depth);
        let mut value = if writer.rng.bool() { writer.expression(ty, depth) } else { ty.random_constant(writer.rng) };
        if ty.is_float() {
            value = writer.without_nan(&value, ty);
        } else if writer.rng.bool() {
            let old = writer.value(format!("load {ty}, ptr {address}, align 1"));
            let opcode = pick(writer.rng, &["add", "sub", "and", "or", "xor"]);
            value = writer.value(format!("{opcode} {ty} {old}, {value}"));
        }
        writer.line(format!("  store {ty} {value}, ptr {address}, align 1"));
    }

    fn call(&mut self, ty: Type, fuel: &str) -> String {
        let (writer, callee) = (&mut self.writer, self.callees.len());
        let callee = writer.rng.usize(..callee);
        let arguments: Vec<_> = self.callees[callee].iter().map(|&ty| format!("{ty} {}", writer.known(ty))).collect();
        let fuel = writer.value(format!("sdiv i32 {fuel}, 4"));
        let hash = writer.value(format!("call i64 @f{callee}(i32 {fuel}, {})", arguments.join(", ")));
        writer.available.push((Type::I64, hash));
        writer.expression(ty, 2)
    }

    fn finish(&mut self, variables: &[String]) {
        let values: Vec<_> = self.types.iter().copied().zip(variables.iter().cloned()).collect();
        let hash = hash_of(&mut self.writer, &values);
        self.writer.line(format!("  ret i64 {hash}"));
    }
}

pub fn hash_of(writer: &mut Writer, values: &[(Type, String)]) -> String {
    let mut hash = "0".to_owned();
    for (ty, value) in values {
        for word in words_of(writer, value, *ty) {
            let scaled = writer.value(format!("mul i64 {hash}, 1000003"));
            hash = writer.value(format!("add i64 {scaled}, {word}"));
        }
    }
    hash
}

fn words_of(writer: &mut Writer, value: &str, ty: Type) -> Vec<String> {
    let bits = Type::integer(ty.element_bits());
    let mut value = value.to_owned();
    if ty.is_float() {
        value = writer.without_nan(&value, ty);
        value = writer.value(format!("bitcast {ty} {value} to {}", ty.with_element(bits)));
    }
    let ty = ty.with_element(bits);
    let part = |index| match ty.lanes {
        Some(_) => format!("extractelement {ty} {value}, i32 {index}"),
        None => format!("lshr {ty} {value}, {}", 64 * index),
    };
    let word = |part| {
        let part = writer.value(part);
        writer.convert(&part, bits, Type::I64)
    };
    (0..ty.lanes.unwrap_or(ty.element_bits().div_ceil(64))).map(part).map(word).collect()
}
