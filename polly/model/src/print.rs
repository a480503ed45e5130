//! The model as text. Statements are `S0` on, arrays `A0`, parameters `p0` and iterators `i0`.

use std::fmt::{self, Write};

use llc_ir::{Block, Constant, Operation, Value};
use llc_opt_core::View;
use llc_opt_core::address::Base;

use crate::dependences::Dependence;
use crate::detect::Parameter;
use crate::{Access, Affine, Expression, Kind, Scop, Statement, Storage, assumptions};

pub fn joined<T: ToString>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

pub fn block(view: View, block: Block) -> String {
    match view.block_name(block) {
        [] => format!("block {}", view.blocks().position(|other| other == block).unwrap_or_default()),
        name => format!("%{}", name.escape_ascii()),
    }
}

fn base(view: View, base: Base) -> String {
    match (base, base.as_global(view)) {
        (Base::Value(pointer), _) => value(view, pointer),
        (_, Some(global)) => format!("@{}", view.module.globals[global].display_name()),
        _ => "a constant address".into(),
    }
}

pub fn value(view: View, value: Value) -> String {
    match (view.name(value), view.operation(value), view.as_signed(value)) {
        (.., Some(number)) => number.to_string(),
        (_, Operation::Constant(id), _) if matches!(view.constants[id], Constant::Global(_)) => {
            base(view, Base::Constant(id))
        }
        (_, Operation::Constant(_), _) => if view.is_zero(value) { "0" } else { "constant" }.into(),
        ([], Operation::Argument(place), _) => format!("%{place}"),
        ([], ..) => {
            let text = llc_ir::print::instruction(view.module, &view, value);
            text.split_whitespace().next().unwrap_or_default().into()
        }
        (name, ..) => format!("%{}", name.escape_ascii()),
    }
}

impl fmt::Display for Access {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.array)?;
        self.subscripts.iter().try_for_each(|subscript| write!(out, "[{subscript}]"))
    }
}

fn expression(view: View, tree: &Expression) -> String {
    let mut operands: Vec<String> = tree.operands.iter().map(|operand| expression(view, operand)).collect();
    let name = match &tree.kind {
        Kind::Invariant(invariant) => return value(view, *invariant),
        Kind::Index(sum, _) => return sum.to_string(),
        Kind::Read(access) => return access.to_string(),
        Kind::Instruction(it) | Kind::Maths(it) => match (view.called_intrinsic(*it), view.operation(*it)) {
            (Some(intrinsic), _) => operands.drain(..1).map(|_| intrinsic.to_string()).collect(),
            (None, Operation::Call(_)) => operands.remove(0),
            (None, operation) => operation.opcode().to_string(),
        },
        Kind::Not => "not".into(),
        Kind::And => "and".into(),
        Kind::Or => "or".into(),
    };
    format!("{name}({})", operands.join(", "))
}

pub fn assignment(view: View, statement: &Statement) -> String {
    let guard = statement.guard.as_ref().map(|guard| format!("if ({}) ", expression(view, guard))).unwrap_or_default();
    format!("{guard}{} = {}", statement.target, expression(view, &statement.value))
}

pub fn scop(view: View, scop: &Scop) -> String {
    let mut text = String::new();
    for (number, parameter) in scop.parameters.iter().enumerate() {
        let meaning = match parameter {
            Parameter::Signed(it, _) => value(view, *it),
            Parameter::Unsigned(it, _) => format!("unsigned {}", value(view, *it)),
            Parameter::Product(factors) => joined(factors.iter().map(|&it| Affine::parameter(it)), " * "),
        };
        _ = writeln!(text, "  p{number} = {meaning}");
    }
    for (id, array) in scop.arrays.iter().filter(|(id, _)| scop.statements.iter().any(|it| it.touches(*id))) {
        let meaning = match &array.storage {
            Storage::Memory { base: start, row_lengths, .. } => {
                format!("{}[]{}", base(view, *start), joined(row_lengths.iter().map(|it| format!("[{it}]")), ""))
            }
            Storage::Variable(_) => "a variable".into(),
            Storage::Expansion { of, depth } => {
                format!("{of} for each {}", joined((0..*depth).map(Affine::iterator), ", "))
            }
        };
        _ = writeln!(text, "  {id} = {meaning}, of {} bytes each", array.element_bytes);
    }
    match assumptions::violations(scop) {
        Ok(violations) => violations.iter().for_each(|violation| _ = writeln!(text, "  Invalid for {violation}")),
        Err(error) => _ = writeln!(text, "  Its assumptions are unknown, because {error}"),
    }
    for (index, statement) in scop.statements.iter().enumerate() {
        _ = writeln!(text, "  S{index}: {}", assignment(view, statement));
        _ = writeln!(text, "    for {}\n    at [{}]", statement.domain, joined(scop.original_time(index), ", "));
    }
    text
}

pub fn dependences(dependences: &[Dependence]) -> String {
    let line = |Dependence { source, sink, pairs, is_reduction, .. }: &Dependence| {
        format!("  S{source} -> S{sink}{}: {pairs}\n", if *is_reduction { " (reduction)" } else { "" })
    };
    dependences.iter().map(line).collect()
}
