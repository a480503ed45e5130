//! Names for new globals, and for the values and blocks that have none.

use llc_ir::{Module, Statistic, Type};
use llc_opt_analysis::ModuleContext;

static NAMED: Statistic = Statistic { pass: "instnamer", description: "values and blocks named" };

/// `instnamer`: the printer adds the numbers that make the names differ.
pub fn name_all(ModuleContext { program, statistics, .. }: &mut ModuleContext) {
    for function in program.functions.iter_mut() {
        let is_nameless = |&value: &_| function.name(value).is_empty() && function.ty(value) != Type::VOID;
        let values: Vec<_> = function.arguments().chain(function.all_instructions()).filter(is_nameless).collect();
        let blocks: Vec<_> = function.blocks().filter(|&block| function.block_name(block).is_empty()).collect();
        statistics.add(&NAMED, values.len() + blocks.len());
        for value in values {
            function.set_name(value, if function.block_of(value).is_some() { b"i" } else { b"arg" });
        }
        blocks.into_iter().for_each(|block| function.set_block_name(block, b"bb"));
    }
}

/// `stem`, a dot and the first number from `first` on that makes a free name.
pub(crate) fn free_name(module: &Module, stem: &[u8], first: usize) -> Vec<u8> {
    let mut names = (first..).map(|number| [stem, format!(".{number}").as_bytes()].concat());
    names.find(|name| module.find_global(name).is_none()).expect("some name is free")
}
