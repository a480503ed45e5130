//! Describes the control-flow graph for people.

use std::fmt::Write;

use cranelift_entity::SecondaryMap;
use llc_ir::graph::PostDominators;
use llc_ir::{Block, Type};
use llc_opt_analysis::heat::{Heat, Odds};
use llc_opt_core::View;

struct Listing {
    names: SecondaryMap<Block, String>,
    text: String,
}

impl Listing {
    /// Unnamed blocks have the numbers that they have in the function's text.
    fn new(view: View, title: &str) -> Listing {
        let is_numbered = |&value: &llc_ir::Value| view.ty(value) != Type::VOID && view.name(value).is_empty();
        let (mut names, mut number) = (SecondaryMap::new(), view.arguments().filter(is_numbered).count());
        for block in view.blocks() {
            let name = String::from_utf8_lossy(view.block_name(block));
            names[block] = if name.is_empty() { format!("%{number}") } else { format!("%{name}") };
            number += usize::from(name.is_empty()) + view.instructions(block).filter(is_numbered).count();
        }
        let function = view.module.globals[view.function.function()].display_name();
        Listing { names, text: format!("{title} for function: {function}\n") }
    }

    fn tree(mut self, preorder: &[Block], depth: impl Fn(Block) -> u32) -> String {
        for &block in preorder {
            let level = depth(block) as usize + 1;
            _ = writeln!(self.text, "{:indent$}[{level}] {}", "", self.names[block], indent = 2 * level.min(40));
        }
        self.text
    }
}

pub fn dominators(view: View) -> String {
    let tree = view.dominators();
    Listing::new(view, "DominatorTree").tree(tree.preorder(), |block| tree.depth(block))
}

/// Each root is a block behind which the function may end.
pub fn post_dominators(view: View) -> String {
    let tree = PostDominators::of(&view.cfg());
    let mut depths = SecondaryMap::new();
    tree.preorder()
        .iter()
        .for_each(|&block| depths[block] = tree.immediate(block).map_or(0, |parent| depths[parent] + 1));
    Listing::new(view, "PostDominatorTree").tree(tree.preorder(), |block| depths[block])
}

pub fn frontiers(view: View) -> String {
    let (cfg, tree, mut listing) = (view.cfg(), view.dominators(), Listing::new(view, "DominanceFrontier"));
    let mut frontiers: SecondaryMap<Block, Vec<Block>> = SecondaryMap::new();
    for &join in cfg.reverse_post_order() {
        for &source in cfg.predecessors(join) {
            let mut next = Some(source);
            while let Some(block) =
                next.filter(|&it| next != tree.immediate(join) && frontiers[it].last() != Some(&join))
            {
                frontiers[block].push(join);
                next = tree.immediate(block);
            }
        }
    }
    for block in view.blocks() {
        let members: String = frontiers[block].iter().flat_map(|&it| [" ", &listing.names[it]]).collect();
        _ = writeln!(listing.text, "  {}:{members}", listing.names[block]);
    }
    listing.text
}

pub fn probabilities(view: View) -> String {
    let (odds, Listing { names, mut text }) = (Odds::of(view), Listing::new(view, "Branch probabilities"));
    for from in view.blocks() {
        for (to, probability) in odds.edges(from) {
            _ = writeln!(text, "  {} -> {}: {:.2}%", names[from], names[to], 100.0 * probability.as_f32());
        }
    }
    text
}

/// For each call of the function.
pub fn frequencies(view: View) -> String {
    let (heat, Listing { names, mut text }) = (Heat::of(view), Listing::new(view, "Block frequencies"));
    view.blocks().for_each(|block| _ = writeln!(text, "  {}: {:.4}", names[block], heat.of_block(block)));
    text
}
