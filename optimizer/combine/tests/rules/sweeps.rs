//! The whole of `instcombine` on small functions, which are run before and after on all inputs. That covers the matcher,
//! the rewrites that are functions, and rules that undo one another.

use std::fmt::Write;

use cranelift_entity::SecondaryMap;
use llc_ir::{Body, Constant, Flags, Module, Operation, Value};
use llc_opt_analysis::rules::{Kind, Node, Rule};
use llc_opt_combine::instcombine;
use llc_opt_core::{Function, Int};

use crate::exhaustive::is_variable;
use crate::model::{Dice, Outcome, Undefined, allowed_flags, execute, widths};

/// A function with more inputs is run on samples.
const MAX_INPUTS: u64 = 300;
/// How many functions, times their inputs, an exhaustive check may take if there are narrower widths.
const MAX_CASES: u64 = 100_000;
const MAX_VISITS: usize = 600;

/// How the pattern of a rule is filled in.
struct Filling<'a> {
    pattern: &'a [Node],
    widths: &'a [u32],
    /// For each node. That of a variable is a mask of the bits that it may have.
    numbers: Vec<Int>,
    flags: Vec<Flags>,
    /// A node that has another user.
    shared: Option<usize>,
}

impl Filling<'_> {
    fn name(&self, place: usize) -> String {
        match self.pattern[place] {
            Node::Number => self.numbers[place].signed().to_string(),
            Node::Literal(literal) => literal.number(self.widths[place]).signed().to_string(),
            Node::Same(earlier) => self.name(earlier.into()),
            _ => format!("%v{place}"),
        }
    }

    fn write(&self, place: usize, text: &mut String) -> std::fmt::Result {
        let (bits, name) = (self.widths[place], self.name(place));
        if is_variable(&self.pattern[place]) {
            return writeln!(text, "  {name} = and i{bits} %a{place}, {}", self.numbers[place].signed());
        }
        let Node::Operation { kind, flags, ref operands, .. } = self.pattern[place] else { return Ok(()) };
        operands.iter().try_for_each(|&operand| self.write(operand.into(), text))?;
        let typed: Vec<String> =
            operands.iter().map(|&it| format!("i{} {}", self.widths[it as usize], self.name(it.into()))).collect();
        let (flags, last) =
            (flags | self.flags[place] & allowed_flags(kind), self.name(operands[operands.len() - 1].into()));
        let words: String = flags.iter_names().map(|(name, _)| name.to_lowercase() + " ").collect();
        match kind {
            Kind::Binary(op) => writeln!(text, "  {name} = {op} {words}{}, {last}", typed[0]),
            Kind::Compare(predicate) => writeln!(text, "  {name} = icmp {words}{predicate} {}, {last}", typed[0]),
            Kind::Cast(op) => writeln!(text, "  {name} = {op} {words}{} to i{bits}", typed[0]),
            Kind::Select => writeln!(text, "  {name} = select {}", typed.join(", ")),
            Kind::Intrinsic(intrinsic) => {
                let extra = if kind.has_poison_argument() {
                    format!(", i1 {}", flags.contains(Flags::EXACT))
                } else {
                    String::new()
                };
                writeln!(text, "  {name} = call i{bits} @llvm.{intrinsic}.i{bits}({}{extra})", typed.join(", "))
            }
        }?;
        if self.shared == Some(place) { writeln!(text, "  call void @use(i{bits} {name})") } else { Ok(()) }
    }

    fn text(&self) -> String {
        let variables = (0..self.pattern.len()).filter(|&place| is_variable(&self.pattern[place]));
        let parameters: Vec<String> = variables.map(|place| format!("i{} %a{place}", self.widths[place])).collect();
        let mut body = String::new();
        self.write(0, &mut body).unwrap();
        format!(
            "declare void @use(...)\ndefine i{0} @f({1}) {{\n{body}  ret i{0} %v0\n}}\n",
            self.widths[0],
            parameters.join(", ")
        )
    }
}

/// Returns how many of `count` functions with the pattern of `rule` came out with something else at their root.
pub fn check(rule: &Rule, count: usize, seed: u64) -> Result<usize, String> {
    let (pattern, mut dice) = (&rule.pattern[..], Dice(seed));
    let choices = [widths(pattern, &[1, 3, 4]), widths(pattern, &[1, 8, 16, 32])];
    let mut changed = 0;
    for round in 0..count {
        let choices = &choices[usize::from(round % 4 == 3 || choices[0].is_empty())];
        let widths = &choices[dice.below(choices.len()).max(dice.below(choices.len()))];
        let mut number = |place: usize| match pattern[place] {
            Node::Number => dice.number(widths[place]),
            _ if dice.below(5) == 0 => dice.number(widths[place]),
            _ => Int::all_ones(widths[place]),
        };
        let numbers = (0..pattern.len()).map(&mut number).collect();
        let flags =
            pattern.iter().map(|_| Flags::from_bits_truncate((dice.below(64) & dice.below(64)) as u16)).collect();
        let shared = Some(dice.below(3 * pattern.len()));
        let text = Filling { pattern, widths, numbers, flags, shared }.text();
        changed += usize::from(check_function(&text, MAX_INPUTS, &mut dice)?);
    }
    Ok(changed)
}

/// Tries the pattern with all numbers and flags, on all inputs, at the widest of the small widths that is affordable.
pub fn check_exhaustively(rule: &Rule) -> Result<(), String> {
    let pattern = &rule.pattern[..];
    let choices_at = |widths: &[u32], place: usize| match pattern[place] {
        Node::Number => 1u64 << widths[place],
        Node::Operation { kind, .. } => 1 << allowed_flags(kind).bits().count_ones(),
        _ => 1,
    };
    let functions = |widths: &[u32]| (0..pattern.len()).map(|place| choices_at(widths, place)).product::<u64>();
    let variables = || (0..pattern.len()).filter(|&place| is_variable(&pattern[place]));
    let cost = |widths: &[u32]| variables().fold(functions(widths), |cost, place| cost * ((1 << widths[place]) + 1));
    let mut candidates = widths(pattern, &[1, 2, 3, 4]);
    candidates.sort_by_key(|widths| cost(widths));
    let affordable = candidates.partition_point(|widths| cost(widths) <= MAX_CASES);
    let widths = candidates.get(affordable.saturating_sub(1)).ok_or("no small widths fit it")?;
    for mut case in 0..functions(widths) {
        let (mut numbers, mut flags) = (Vec::new(), Vec::new());
        for (place, node) in pattern.iter().enumerate() {
            let choice = case % choices_at(widths, place);
            case /= choices_at(widths, place);
            let (bits, is_number) = (widths[place], matches!(node, Node::Number));
            numbers.push(if is_number { Int::new(bits, choice.into()) } else { Int::all_ones(bits) });
            let allowed = if let Node::Operation { kind, .. } = *node { allowed_flags(kind) } else { Flags::empty() };
            let each = (0..u16::BITS).map(|bit| Flags::from_bits_retain(1 << bit)).filter(|&it| allowed.contains(it));
            flags.push(each.enumerate().filter(|(index, _)| choice >> index & 1 != 0).map(|(_, flag)| flag).collect());
        }
        check_function(&Filling { pattern, widths, numbers, flags, shared: None }.text(), u64::MAX, &mut Dice(0))?;
    }
    Ok(())
}

fn check_function(text: &str, most_inputs: u64, dice: &mut Dice) -> Result<bool, String> {
    let module = llc_ir::read(text.as_bytes().to_vec()).map_err(|error| format!("{}\n{text}", error.message()))?;
    let mut body = Body::default();
    module
        .load_body(module.find_global("f").unwrap(), &mut body)
        .map_err(|error| format!("{}\n{text}", error.message()))?;
    let mut function = Function::new(body.clone());
    let counts = instcombine::combine(&module, &mut function, &Default::default(), &Default::default(), MAX_VISITS);
    let fault = |what: String| Err(format!("{what}\n{text}{}", llc_ir::print::function(&module, &function)));
    if counts.is_capped {
        return fault("it does not settle".into());
    }
    if let Err(error) = function.verify(&module) {
        return fault(error.message().into());
    }
    let sizes: Vec<u32> = body.arguments().map(|argument| body.ty(argument).bits()).collect();
    let total = sizes.iter().fold(1u64, |total, &bits| total.saturating_mul((1 << bits) + 1));
    for mut case in 0..if total <= most_inputs { total } else { most_inputs / 3 } {
        let input = |&bits: &u32| {
            let number = case % ((1 << bits) + 1);
            case /= (1 << bits) + 1;
            if total <= most_inputs {
                (number >> bits == 0).then(|| Int::new(bits, number.into()))
            } else {
                (dice.below(12) > 0).then(|| dice.number(bits))
            }
        };
        let inputs: Vec<Outcome> = sizes.iter().map(input).collect();
        let Ok(before) = run(&module, &body, &inputs) else { continue };
        if !run(&module, &function, &inputs)
            .is_ok_and(|after| before.iter().zip(after).all(|(before, after)| before.is_none() || *before == after))
        {
            return fault(format!("it is wrong for {inputs:?}"));
        }
    }
    let result = |body: &Body| body.operand(body.terminator(body.entry()), 0);
    Ok(result(&body) != result(&function)
        || body.flags(result(&body)) != function.flags(result(&body))
        || function.instruction_count() + sizes.len() < body.all_instructions().count())
}

/// What the function hands to `@use`, and what it returns.
fn run(module: &Module, body: &Body, inputs: &[Outcome]) -> Result<Vec<Outcome>, Undefined> {
    let (mut outcomes, mut seen) = (SecondaryMap::<Value, Outcome>::with_capacity(body.value_count()), Vec::new());
    body.arguments().zip(inputs).for_each(|(argument, &input)| outcomes[argument] = input);
    for instruction in body.all_instructions() {
        let outcome = |&value: &Value| match body.as_constant(value) {
            Some(Constant::Undef) => Some(Int::zero(body.ty(value).bits())),
            Some(_) => Int::of_value(body, value),
            None => outcomes[value],
        };
        let mut operands: smallvec::SmallVec<[Outcome; 4]> = body.operands(instruction).iter().map(outcome).collect();
        let mut flags = body.flags(instruction);
        let kind = match (body.operation(instruction), body.intrinsic_of(module, instruction)) {
            (Operation::Binary(op), _) => Kind::Binary(op),
            (Operation::Cast(op), _) => Kind::Cast(op),
            (Operation::ICmp(predicate), _) => Kind::Compare(predicate),
            (Operation::Select, _) => Kind::Select,
            (_, Some(intrinsic)) => Kind::Intrinsic(intrinsic),
            _ => {
                seen.extend(operands.pop());
                continue;
            }
        };
        if matches!(kind, Kind::Intrinsic(_)) {
            operands.remove(0);
            flags.set(Flags::EXACT, kind.has_poison_argument() && operands.pop().flatten().is_some_and(Int::is_one));
        }
        outcomes[instruction] = execute(kind, flags, body.ty(instruction).bits(), &operands)?;
    }
    Ok(seen)
}
