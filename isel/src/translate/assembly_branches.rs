//! `callbr`: inline assembly that may jump to blocks.
//!
//! Without outputs it is a conditional branch. With them it could not be, since nothing can be placed on its edges to
//! move or spill them. Its labels then lead to stubs at its own end, which note the way that was taken in one more
//! output, and ordinary branches follow.

use llc_ir::graph::Probability;
use llc_ir::{Error, IntPredicate, Result, Value};
use llc_machine_ir::{Properties, Type};

use super::Translator;
use super::branches::Fork;

const END: &str = "${:private}goto${:uid}";

impl Translator<'_> {
    pub(super) fn branching_assembly(&mut self, call: Value) -> Result<()> {
        let assembly = self.body.inline_asm_of(call).ok_or_else(|| Error::unsupported("'callbr' of a function"))?;
        let (&next, labels) = self.body.block_operands(call).split_first().expect("'callbr' has a destination");
        let mut statement = self.statement(call, assembly, labels)?;
        let probability = Probability::from_ratio(1, 2 * labels.len().max(1) as u64);
        if !statement.has_outputs() {
            let (inst, _) = self.emit_statement(call, assembly, statement, assembly.template.to_vec())?;
            self.builder.function[inst].properties |= Properties::TERMINATOR | Properties::SIDE_EFFECTS;
            self.add_indirect_edges(labels, probability);
            self.jump(self.head(next), if labels.is_empty() { Probability::ONE } else { Probability::HALF });
            return Ok(());
        }
        let mut template = with_stub_labels(&assembly.template, &statement.remove_labels());
        let operand = statement.add_output(self.builder.function.new_value(Type::I32), Type::I32);
        for way in 0..=labels.len() {
            template.extend(format!("\n{END}_{way}:\n\t{}", self.target.set_and_jump(operand, way, END)).bytes());
        }
        template.extend(format!("\n{END}:").bytes());
        let (inst, mut results) = self.emit_statement(call, assembly, statement, template)?;
        self.builder.function[inst].properties |= Properties::SIDE_EFFECTS;
        let way = results.pop().expect("the output was added");
        self.define_all(call, &results);
        for (number, &label) in (1..).zip(labels) {
            let (is_taken, other) =
                (self.builder.compare_constant(IntPredicate::Eq, way, number), self.builder.function.new_block());
            self.fork(is_taken, Fork { taken: self.head(label), other, probability });
            self.enter(other);
        }
        self.jump_to(next);
        Ok(())
    }
}

/// Replaces each mention of the operands that are `labels`, such as `$2` or `${2:l}`, by the name of a stub.
fn with_stub_labels(mut template: &[u8], labels: &[usize]) -> Vec<u8> {
    let mut text = Vec::new();
    let digits = |bytes: &[u8]| bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
    while !template.is_empty() {
        let (number, length) = match template {
            [b'$', b'$', ..] => (&[][..], 2),
            [b'$', b'{', rest @ ..] => {
                (&rest[..digits(rest)], template.iter().position(|&byte| byte == b'}').map_or(2, |end| end + 1))
            }
            [b'$', rest @ ..] => (&rest[..digits(rest)], 1 + digits(rest)),
            _ => (&[][..], 1),
        };
        let number = str::from_utf8(number).ok().and_then(|number| number.parse().ok());
        match labels.iter().position(|&label| Some(label) == number) {
            Some(index) => text.extend(format!("{END}_{}", index + 1).bytes()),
            None => text.extend_from_slice(&template[..length]),
        }
        template = &template[length..];
    }
    text
}
