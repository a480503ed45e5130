//! The new code in the notation of C.

use std::fmt::{self, Formatter};

use llc_isl::ast::{For, Node};
use llc_polly_model::print::joined;

use super::{Ast, COORDINATE, SLICE, Traits};

impl fmt::Display for Ast {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let overlaps = self.checks.pairs.iter().map(|[first, second]| format!("overlap({first}, {second})"));
        for obstacle in self.checks.obstacles.iter().map(ToString::to_string).chain(overlaps) {
            writeln!(out, "  if ({obstacle}) goto original;")?;
        }
        self.print(&self.root, 2, out)?;
        for (number, slice) in self.slices.iter().enumerate() {
            writeln!(out, "  {SLICE}{number}({COORDINATE}0, ...):")?;
            for placed in &slice.kernels {
                let piece =
                    |sums: &Vec<_>| joined(sums.iter().map(|sum| format!("{sum} >= 0").replace('i', "s")), " && ");
                writeln!(
                    out,
                    "    while ({}) kernel {};",
                    joined(placed.clean.iter().map(piece), " || "),
                    placed.kernel
                )?;
            }
            self.print(&slice.body, 4, out)?;
        }
        Ok(())
    }
}

impl Ast {
    fn print(&self, node: &Node, indent: usize, out: &mut Formatter) -> fmt::Result {
        match node {
            Node::Block(parts) => parts.iter().try_for_each(|part| self.print(part, indent, out)),
            Node::For(inner) => {
                let note = match self.traits(inner) {
                    Traits::Plain | Traits::Short => "",
                    Traits::Independent | Traits::Strip => "  // simd",
                    Traits::Threaded => "  // parallel",
                };
                let For { counter, first, last, step, body, .. } = &**inner;
                writeln!(
                    out,
                    "{:indent$}for ({counter} = {first}; {counter} <= {last}; {counter} += {step}){note}",
                    ""
                )?;
                self.print(body, indent + 2, out)
            }
            Node::If(condition, if_true, if_false) => {
                writeln!(out, "{:indent$}if ({condition})", "")?;
                self.print(if_true, indent + 2, out)?;
                if_false
                    .iter()
                    .try_for_each(|other| writeln!(out, "{:indent$}else", "").and(self.print(other, indent + 2, out)))
            }
            Node::Statement(name, arguments) => writeln!(out, "{:indent$}{name}({});", "", joined(arguments, ", ")),
        }
    }
}
