//! The blocks of a body, and their edges.

use llc_ir::graph::Probability;
use llc_ir::{Error, Result};
use llc_machine_ir::{Block, Clause, Edge, EdgeKind, Operand, Properties};

use super::Reader;
use crate::cursor::Cursor;

const HEADING: &str = "bb.";

impl Reader<'_> {
    /// Makes all blocks first, so that any line may name any of them.
    pub(super) fn lay_out(&mut self, lines: &[Cursor], last_id: Option<u32>) -> Result<()> {
        if let Some(first) = lines.first().filter(|first| !first.sees(HEADING)) {
            return Err(first.expected("a block, such as 'bb.0:'"));
        }
        let mut layout = Vec::new();
        for &line in lines.iter().filter(|line| line.sees(HEADING)) {
            let block = self.block_number(&mut { line }, HEADING)?;
            if self.block_positions[block].replace(line.position()).is_some() {
                return Err(line.error("the function has this block twice"));
            }
            layout.push(block);
        }
        let last = layout.iter().max().ok_or_else(|| Error::new("the function has no block"))?.as_u32();
        (0..=last.max(last_id.unwrap_or(0))).for_each(|_| _ = self.function.new_block());
        self.function.layout = layout;
        Ok(())
    }

    fn block_number(&self, cursor: &mut Cursor, prefix: &str) -> Result<Block> {
        cursor.expect(prefix)?;
        self.id(cursor).map(Block::from_u32)
    }

    /// A block that may have been removed, as in a jump table that is no longer used.
    pub(super) fn former_block(&self, cursor: &mut Cursor) -> Result<Block> {
        cursor.expect("%bb.")?;
        cursor.index("block", self.function.block_count()).map(Block::from_u32)
    }

    pub(super) fn block(&self, cursor: &mut Cursor) -> Result<Block> {
        let (start, block) = (*cursor, self.block_number(cursor, "%bb.")?);
        let missing = || start.error(format!("there is no block {}", block.as_u32()));
        self.block_positions[block].map(|_| block).ok_or_else(missing)
    }

    pub(super) fn blocks(&mut self, lines: &[Cursor]) -> Result<()> {
        let mut orders = Vec::new();
        for lines in lines.chunk_by(|_, line| !line.sees(HEADING)) {
            let block = self.heading(lines[0])?;
            for mut line in lines[1..].iter().copied() {
                if line.eat("successors:") {
                    let edges = line.list(|cursor| self.edge(cursor))?;
                    self.add_edges(block, &edges);
                } else if line.eat("predecessors:") {
                    orders.push((block, line.position(), line.list(|cursor| self.block(cursor))?));
                } else if line.eat("clauses:") {
                    self.function.exceptions.clauses[block] = line.list(|cursor| self.clause(cursor))?;
                } else if line.sees("debug") {
                    self.debug_line(block, &mut line)?;
                } else {
                    self.instruction(block, &mut line)?;
                }
                line.expect_end()?;
            }
            if self.function[block].successors().is_empty() {
                self.infer_edges(block);
            }
        }
        for (block, position, order) in orders {
            let predecessors = self.function[block].predecessors_mut();
            let mut sorted = order.clone();
            sorted.sort_unstable();
            predecessors.sort_unstable();
            if *predecessors != sorted {
                return Err(Error::new("these are not the blocks that have this one as a successor").at(position));
            }
            predecessors.copy_from_slice(&order);
        }
        Ok(())
    }

    fn heading(&mut self, mut line: Cursor) -> Result<Block> {
        let block = self.block_number(&mut line, HEADING)?;
        if line.eat("(") {
            line.list(|cursor| self.block_fact(block, cursor))?;
            line.expect(")")?;
        }
        line.expect(":")?;
        line.expect_end().map(|()| block)
    }

    fn block_fact(&mut self, block: Block, cursor: &mut Cursor) -> Result<()> {
        if cursor.eat_word("landing-pad") {
            self.function[block].is_landing_pad = true;
        } else if cursor.eat_word("align") {
            self.function[block].align = cursor.align()?;
        } else if cursor.eat_word("address-taken") {
            self.function[block].label = Some(self.outlines.read_label(self.function.global, cursor)?);
        } else {
            return Err(cursor.expected("'align', 'landing-pad' or 'address-taken'"));
        }
        Ok(())
    }

    fn edge(&self, cursor: &mut Cursor) -> Result<(Block, Option<Probability>, EdgeKind)> {
        let (to, mut probability) = (self.block(cursor)?, None);
        if cursor.eat("(") {
            probability = Some(Probability::from_numerator(cursor.number()?));
            cursor.expect(")")?;
        }
        Ok((to, probability, if cursor.is_at_end() || cursor.sees(",") { EdgeKind::Branch } else { cursor.keyword()? }))
    }

    /// An edge without a probability gets an even share.
    fn add_edges(&mut self, from: Block, edges: &[(Block, Option<Probability>, EdgeKind)]) {
        let share = Probability::from_ratio(1, edges.len() as u64);
        for &(to, probability, kind) in edges {
            self.function.add_edge(from, Edge { to, probability: probability.unwrap_or(share), kind });
        }
    }

    fn infer_edges(&mut self, block: Block) {
        let function = &*self.function;
        let branches = function.insts(block).filter(|&inst| function[inst].has(Properties::TERMINATOR));
        let targets = branches.flat_map(|inst| function.operands(inst)).filter_map(Operand::as_block);
        let edges: Vec<_> = targets.map(|to| (to, None, EdgeKind::Branch)).collect();
        self.add_edges(block, &edges);
    }

    fn clause(&self, cursor: &mut Cursor) -> Result<Clause> {
        let ty = |cursor: &mut Cursor| match (*cursor, cursor.number::<u32>()?) {
            (_, number) if (1..=self.function.exceptions.types().len()).contains(&(number as usize)) => Ok(number),
            (start, number) => Err(start.error(format!("there is no exception type {number}"))),
        };
        if cursor.eat_word("catch") {
            ty(cursor).map(Clause::Catch)
        } else if cursor.eat_word("filter") {
            Ok(Clause::Filter(cursor.bracketed(ty)?.into()))
        } else {
            cursor.known("clause", |word| (word == "cleanup").then_some(Clause::Cleanup))
        }
    }
}
