//! Finds the opcodes that do the same as another with other kinds of operands.
//!
//! Names propose a link, and the lists of operands must bear it out.

use std::collections::HashMap;

use crate::rows::{Operand, Row};
use crate::semantics;

pub struct Links<'a> {
    rows: &'a [Row],
    by_name: HashMap<&'a str, usize>,
    /// The rows with `ymm` registers, by the name that they would have with `xmm` registers.
    wide: HashMap<String, usize>,
}

impl<'a> Links<'a> {
    pub fn new(rows: &'a [Row]) -> Links<'a> {
        let names = rows.iter().enumerate().map(|(index, row)| (row.name.as_str(), index));
        let narrowed = |(name, index): (&str, usize)| {
            Some((name.replace("_Y", "_X").replace("_M256", "_M128"), index)).filter(|(narrow, _)| narrow != name)
        };
        Links { rows, wide: names.clone().filter_map(narrowed).collect(), by_name: names.collect() }
    }

    /// The row whose name is that of `row` with another token at `position`, if it has these operands.
    fn variant(&self, row: &Row, position: usize, token: &str, operands: &[Operand]) -> Option<usize> {
        let mut parts: Vec<&str> = row.name.split('_').collect();
        let first_token = parts.len() - row.tokens.len();
        parts[first_token + position] = token;
        self.by_name.get(parts.join("_").as_str()).copied().filter(|&index| self.rows[index].operands == operands)
    }

    fn memory_variant(&self, row: &Row, position: usize, operands: &[Operand]) -> Option<usize> {
        let last_is_register = matches!(row.operands.last(), Some(Operand::Use(_)));
        if semantics::differs_with_memory(&row.mnemonic, last_is_register) {
            return None;
        }
        // Two forms may encode the same registers, and then only one of them has memory at this position.
        let same_width = match row.mnemonic.as_str() {
            "vbroadcastss" => "M32".to_owned(),
            "vbroadcastsd" => "M64".to_owned(),
            _ => row.tokens[position].replace('R', "M").replace('X', "M128").replace('Y', "M256"),
        };
        let shares_form = |&index: &usize| self.rows[index].candidates.iter().any(|form| row.candidates.contains(form));
        let sizes = ["M8", "M16", "M32", "M64", "M128", "M256"].into_iter();
        let by_form = sizes.filter_map(|token| self.variant(row, position, token, operands)).find(shares_form);
        by_form.or_else(|| self.variant(row, position, &same_width, operands))
    }

    /// Each with the index of the use that becomes memory, the last use first.
    pub fn load_forms(&self, row: &Row) -> Vec<(usize, u8)> {
        let load_form = |position: usize| {
            let source = usize::from(row.sources[position]);
            let Operand::Use(_) = row.operands.get(source)? else { return None };
            let operands = [&row.operands[..source], &[Operand::Address; 4], &row.operands[source + 1..]].concat();
            Some((self.memory_variant(row, position, &operands)?, source as u8))
        };
        (0..row.tokens.len()).rev().filter_map(load_form).collect()
    }

    pub fn store_form(&self, row: &Row) -> Option<usize> {
        let (is_tied, rest) = match row.operands.as_slice() {
            [Operand::Def(_), Operand::Tied(..), rest @ ..] => (true, rest),
            [Operand::Def(_), rest @ ..] => (false, rest),
            _ => return None,
        };
        let index = self.memory_variant(row, 0, &[&[Operand::Address; 4], rest].concat())?;
        (self.rows[index].properties.contains(&"LOADS") == is_tied).then_some(index)
    }

    pub fn immediate_form(&self, row: &Row) -> Option<usize> {
        let (Operand::Use(_), rest) = row.operands.split_last()? else { return None };
        if !row.tokens.last()?.starts_with('R') || (row.mnemonic.starts_with("bt") && row.memory_bytes > 0) {
            return None;
        }
        match row.mnemonic.as_str() {
            "imul" => self.by_name.get(format!("{}_I", row.name).as_str()).copied(),
            _ => self.variant(row, row.tokens.len() - 1, "I", &[rest, &[Operand::Immediate]].concat()),
        }
    }

    pub fn vex_form(&self, row: &Row) -> Option<usize> {
        let untied =
            |operand: &Operand| if let Operand::Tied(bank, _) = *operand { Operand::Use(bank) } else { *operand };
        let (mnemonic, tokens) = row.name.split_once('_')?;
        let name = match row.operands.iter().all(|operand| untied(operand) == *operand) {
            true => format!("V{mnemonic}_{tokens}"),
            false => format!("V{mnemonic}_X_{tokens}"),
        };
        let is_alike = |vex: &Row| {
            vex.operands.iter().copied().eq(row.operands.iter().map(untied)) && vex.implicit_uses == row.implicit_uses
        };
        self.by_name.get(name.as_str()).copied().filter(|&index| is_alike(&self.rows[index]))
    }

    pub fn wide_form(&self, row: &Row) -> Option<usize> {
        self.wide.get(&self.vex_form(row).map_or(row, |vex| &self.rows[vex]).name).copied()
    }
}

/// The indices of the two uses that may change places.
pub fn commutable_operands(row: &Row) -> Option<(u8, u8)> {
    let (first, second) = semantics::commutable_uses(&row.mnemonic)?;
    let first_use = row.operands.iter().position(|operand| !matches!(operand, Operand::Def(_)))?;
    let register =
        |index: usize| matches!(row.operands.get(index)?, Operand::Use(_) | Operand::Tied(..)).then_some(index as u8);
    register(first_use + first).zip(register(first_use + second))
}
