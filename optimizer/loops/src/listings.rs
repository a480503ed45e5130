//! `print<loops>` and `print<scalar-evolution>`.

use std::fmt::Write;

use cranelift_entity::SecondaryMap;
use llc_ir::graph::{Loop, Loops};
use llc_ir::{Block, Type, Value};
use llc_opt_analysis::evolution::{Evolution, Expression, Names};
use llc_opt_core::View;

/// What has no name is numbered as in the text of the function.
struct Spelling<'a> {
    view: View<'a>,
    values: SecondaryMap<Value, u32>,
    blocks: SecondaryMap<Block, u32>,
}

impl<'a> Spelling<'a> {
    fn of(view: View<'a>) -> Spelling<'a> {
        let (mut spelling, mut count) =
            (Spelling { view, values: SecondaryMap::new(), blocks: SecondaryMap::new() }, 0);
        let mut number = |name: &[u8]| {
            count += u32::from(name.is_empty());
            count.wrapping_sub(1)
        };
        view.arguments().for_each(|argument| spelling.values[argument] = number(view.name(argument)));
        for block in view.blocks() {
            spelling.blocks[block] = number(view.block_name(block));
            let results = view.instructions(block).filter(|&it| view.ty(it) != Type::VOID);
            results.for_each(|value| spelling.values[value] = number(view.name(value)));
        }
        spelling
    }
}

fn local(name: &[u8], number: u32) -> String {
    if name.is_empty() { format!("%{number}") } else { format!("%{}", String::from_utf8_lossy(name)) }
}

impl Names for Spelling<'_> {
    fn value(&self, value: Value) -> String {
        if !self.view.is_constant(value) {
            return local(self.view.name(value), self.values[value]);
        }
        let text = llc_ir::print::instruction(self.view.module, &self.view, value);
        text.strip_prefix("ptr ").unwrap_or(&text).to_owned()
    }

    fn block(&self, block: Block) -> String {
        local(self.view.block_name(block), self.blocks[block])
    }
}

fn function_name(view: View<'_>) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(view.module.globals[view.function.function()].name())
}

/// Each loop directly before those in it.
fn in_preorder(loops: &Loops) -> impl Iterator<Item = Loop> {
    let blocks = loops.iter().filter(|&id| loops.parent(id).is_none()).flat_map(|id| loops.blocks(id));
    blocks.filter(|&&block| loops.is_header(block)).filter_map(|&block| loops.innermost(block))
}

pub fn loops(view: View) -> String {
    let (loops, names) = (view.loops(), Spelling::of(view));
    let mut text = format!("Loop info for function '{}':\n", function_name(view));
    for id in in_preorder(&loops) {
        let (header, depth) = (loops.header(id), loops.depth(loops.header(id)) as usize);
        let describe = |&block: &Block| {
            let successors = view.successors(block);
            let leaves = successors.iter().any(|&to| !loops.contains(id, to));
            let roles =
                [(block == header, "<header>"), (successors.contains(&header), "<latch>"), (leaves, "<exiting>")];
            roles.iter().filter(|role| role.0).fold(names.block(block), |text, role| text + role.1)
        };
        let blocks: Vec<String> = loops.blocks(id).iter().map(describe).collect();
        let _ = writeln!(text, "{}Loop at depth {depth} containing: {}", "    ".repeat(depth - 1), blocks.join(","));
    }
    text
}

pub fn evolution(view: View) -> String {
    let mut text = format!("Classifying expressions for: @{}\n", function_name(view));
    if !view.is_ordinary(view.module) {
        return text;
    }
    let (loops, names, cfg, mut evolution) = (view.loops(), Spelling::of(view), view.cfg(), Evolution::new(&view));
    for value in
        view.all_instructions().filter(|&it| Evolution::covers(view.ty(it)) && cfg.is_reachable(view.block(it)))
    {
        let expression = evolution.of(view, value);
        let bounds = evolution.bounds(view, expression, None);
        let [unsigned, signed] = [false, true].map(|it| format!("[{},{}]", bounds.get(it).low, bounds.get(it).high));
        let _ = writeln!(
            text,
            "  {} --> {} U: {unsigned} S: {signed}",
            names.value(value),
            evolution.describe(expression, &names)
        );
    }
    let _ = writeln!(text, "Determining loop execution counts for: @{}", function_name(view));
    for id in in_preorder(&loops) {
        let (counts, header) = (evolution.counts(view, id), names.block(loops.header(id)));
        let describe = |count: Option<Expression>| {
            count.map_or("unknown".into(), |it| {
                evolution.as_unsigned(it).map_or_else(|| evolution.describe(it, &names), |it| it.to_string())
            })
        };
        let _ = writeln!(text, "Loop {header}: backedge-taken count is {}", describe(counts.exact));
        for exit in counts.exits.iter().filter(|_| counts.exits.len() > 1) {
            let _ = writeln!(text, "  exit count for {}: {}", names.block(exit.block), describe(exit.exact));
        }
        let most = counts.max.map_or("unknown".into(), |most| most.to_string());
        let _ = writeln!(text, "Loop {header}: constant max backedge-taken count is {most}");
    }
    text
}
