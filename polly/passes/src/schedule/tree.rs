//! A schedule: the order in which the iterations of the statements run.

use std::fmt::Write;

use llc_polly_model::print::joined;
use llc_polly_model::{Affine, Scop};

use super::kernel::Kernel;

#[derive(Clone)]
pub enum Tree {
    Statement(usize),
    Sequence(Vec<Tree>),
    Loop(Box<Loop>),
    /// The body of the innermost loop of a register block. Where a kernel applies, it takes over that loop for a while.
    Slice(Vec<Kernel>, Box<Tree>),
}

/// Runs its body for each value of `floor(row / step)`, in ascending order.
#[derive(Clone)]
pub struct Loop {
    pub row: Row,
    pub step: i64,
    /// Whether it is a loop of the input.
    pub is_original: bool,
    /// Whether it has been cut to the width of a vector.
    pub is_strip: bool,
    /// Where an innermost loop of the input is cut in three: before this value of its iterator, at it and behind it.
    pub pivot: Option<Affine>,
    pub body: Tree,
}

/// An affine function for each of some statements.
#[derive(Clone, PartialEq, Eq)]
pub struct Row(pub Vec<(usize, Affine)>);

impl Row {
    pub fn iterator(statements: &[usize], depth: usize) -> Row {
        Row(statements.iter().map(|&statement| (statement, Affine::iterator(depth))).collect())
    }

    pub fn of(&self, statement: usize) -> &Affine {
        &self.0.iter().find(|entry| entry.0 == statement).expect("the loop is around the statement").1
    }

    /// The iterator that it mostly follows: the innermost that it has.
    pub fn leader(&self, statement: usize) -> Option<usize> {
        self.of(statement).depth().checked_sub(1)
    }
}

impl Tree {
    pub fn sequence(mut parts: Vec<Tree>) -> Tree {
        if parts.len() == 1 { parts.remove(0) } else { Tree::Sequence(parts) }
    }

    pub fn in_loop(self, row: &Row, step: i64) -> Tree {
        Tree::Loop(Box::new(Loop {
            row: row.clone(),
            step,
            is_original: false,
            is_strip: false,
            pivot: None,
            body: self,
        }))
    }

    /// Within the loop of the input at `depth`.
    pub fn in_original_loop(self, depth: usize) -> Tree {
        let row = Row::iterator(&self.statements(), depth);
        Tree::Loop(Box::new(Loop { row, step: 1, is_original: true, is_strip: false, pivot: None, body: self }))
    }

    /// The order of the input, for statements that agree in their first `depth` iterators. It respects all dependences,
    /// so it may stand under any loops that do. `fixed` are the rows of those that have a step of one.
    pub fn original(scop: &Scop, statements: &[usize], depth: usize, fixed: &[&Row]) -> Tree {
        let is_together =
            |&left: &usize, &right: &usize| scop.statements[left].common_depth(&scop.statements[right]) > depth;
        let part = |group: &[usize]| {
            if scop.statements[group[0]].depth() <= depth {
                return Tree::Statement(group[0]);
            }
            let body = Tree::original(scop, group, depth + 1, fixed);
            let fixes = |row: &&Row| {
                row.leader(group[0]) == Some(depth) && group.iter().all(|&it| row.of(it) == row.of(group[0]))
            };
            if fixed.iter().any(fixes) { body } else { body.in_original_loop(depth) }
        };
        Tree::sequence(statements.chunk_by(is_together).map(part).collect())
    }

    pub fn children(&self) -> &[Tree] {
        match self {
            Tree::Statement(_) => &[],
            Tree::Sequence(parts) => parts,
            Tree::Loop(inner) => std::slice::from_ref(&inner.body),
            Tree::Slice(_, body) => std::slice::from_ref(body),
        }
    }

    pub fn statements(&self) -> Vec<usize> {
        match self {
            Tree::Statement(index) => vec![*index],
            _ => self.children().iter().flat_map(Tree::statements).collect(),
        }
    }

    pub fn has_loops(&self) -> bool {
        matches!(self, Tree::Loop(_)) || self.children().iter().any(Tree::has_loops)
    }

    /// How many loops of the input are around all of `statements`, before any other loop is or their ways part.
    pub fn shared_original_loops(&self, statements: &[usize]) -> usize {
        let holds_all = |tree: &&Tree| {
            let own = tree.statements();
            statements.iter().all(|statement| own.contains(statement))
        };
        match self {
            Tree::Loop(inner) if inner.is_original => 1 + inner.body.shared_original_loops(statements),
            Tree::Sequence(parts) => {
                parts.iter().find(holds_all).map_or(0, |part| part.shared_original_loops(statements))
            }
            _ => 0,
        }
    }

    pub fn print(&self, indent: usize, text: &mut String) {
        let line = match self {
            Tree::Statement(index) => format!("S{index}"),
            Tree::Sequence(parts) => return parts.iter().for_each(|part| part.print(indent, text)),
            Tree::Loop(inner) => {
                let own = inner.body.statements();
                let entries = own.iter().map(|&statement| format!("S{statement}: {}", inner.row.of(statement)));
                let step = if inner.step > 1 { format!(" by {}", inner.step) } else { String::new() };
                let cut = inner.pivot.as_ref().map(|pivot| format!(", cut at {pivot}")).unwrap_or_default();
                format!("loop {}{step}{cut}", joined(entries, "; "))
            }
            Tree::Slice(kernels, _) => format!("kernel {}, or else", joined(kernels, "; ")),
        };
        _ = writeln!(text, "{:indent$}{line}", "");
        self.children().iter().for_each(|child| child.print(indent + 2, text));
    }
}
