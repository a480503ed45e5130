//! Writes expressions for listings, much as LLVM does.

use llc_ir::{Block, Value};

use super::{Evolution, Expression, Extreme, Node};

/// How values and blocks are spelled.
pub trait Names {
    fn value(&self, value: Value) -> String;
    fn block(&self, block: Block) -> String;
}

impl Evolution {
    pub fn describe(&self, expression: Expression, names: &impl Names) -> String {
        let (text, bits) = (|it| self.describe(it, names), self.bits(expression));
        let cast = |name, operand| format!("({name} i{} {} to i{bits})", self.bits(operand), text(operand));
        match *self.node(expression) {
            Node::Constant(number) => number.to_string(),
            Node::Unknown(value) => names.value(value),
            Node::Address(pointer) => format!("(ptrtoint ptr {} to i64)", text(pointer)),
            Node::Sum(constant, ref terms) => {
                let term =
                    |&(term, factor)| if factor == 1 { text(term) } else { format!("({factor} * {})", text(term)) };
                let parts: Vec<_> =
                    (constant != 0).then(|| constant.to_string()).into_iter().chain(terms.iter().map(term)).collect();
                if parts.len() == 1 { parts.concat() } else { format!("({})", parts.join(" + ")) }
            }
            Node::Product(left, right) => format!("({} * {})", text(left), text(right)),
            Node::Quotient(left, right) => format!("({} /u {})", text(left), text(right)),
            Node::Truncate(operand) => cast("trunc", operand),
            Node::Extend { operand, is_signed } => cast(if is_signed { "sext" } else { "zext" }, operand),
            Node::Extreme(kind, left, right) => {
                let name = match kind {
                    Extreme::SignedMax => "smax",
                    Extreme::SignedMin => "smin",
                    Extreme::UnsignedMax => "umax",
                    Extreme::UnsignedMin => "umin",
                    Extreme::Earliest => "umin_seq",
                };
                format!("({} {name} {})", text(left), text(right))
            }
            Node::Recurrence(it) => {
                format!("{{{},+,{}}}<{}>", text(it.start), text(it.step), names.block(self.loops.header(it.id)))
            }
        }
    }
}
