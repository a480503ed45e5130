//! Analyses of the control-flow graph alone.

use std::collections::{BTreeMap, BTreeSet};

use cranelift_entity::SecondaryMap;
use llc_ir::graph::Cfg;
use llc_machine_ir::Block;

use super::{Subject, indent, name, names};

/// How many post-dominators of a block are tried as the exit of its region.
const MAX_REGION_EXITS: usize = 16;

type Blocks = BTreeSet<Block>;

pub fn dominators(Subject { function, analyses, .. }: Subject, out: &mut String) {
    let tree = analyses.dominators(function);
    print_tree(tree.preorder(), |block| tree.immediate(block), out);
}

/// Each root is a block behind which the function may end.
pub fn post_dominators(Subject { function, analyses, .. }: Subject, out: &mut String) {
    let tree = analyses.post_dominators(function);
    print_tree(tree.preorder(), |block| tree.immediate(block), out);
}

fn print_tree(preorder: &[Block], parent: impl Fn(Block) -> Option<Block>, out: &mut String) {
    let mut depths: SecondaryMap<Block, usize> = SecondaryMap::new();
    for &block in preorder {
        depths[block] = parent(block).map_or(0, |parent| depths[parent] + 1);
        put_line!(out, "{}[{}] {}", indent(depths[block]), depths[block] + 1, name(block));
    }
}

pub fn frontiers(Subject { function, analyses, .. }: Subject, out: &mut String) {
    let (cfg, tree) = (analyses.cfg(function), analyses.dominators(function));
    let mut frontiers: SecondaryMap<Block, Vec<Block>> = SecondaryMap::new();
    for &join in cfg.reverse_post_order() {
        for &predecessor in cfg.predecessors(join) {
            let above = std::iter::successors(Some(predecessor), |&block| tree.immediate(block));
            for block in above.take_while(|&block| Some(block) != tree.immediate(join)) {
                if frontiers[block].last() == Some(&join) {
                    break;
                }
                frontiers[block].push(join);
            }
        }
    }
    for &block in &function.layout {
        put_line!(out, "  {}:{}", name(block), names(frontiers[block].iter().copied()));
    }
}

pub fn frequencies(Subject { function, analyses, .. }: Subject, out: &mut String) {
    for &block in &function.layout {
        put_line!(out, "  {}: {:.4}", name(block), analyses.frequencies(function).of_block(block));
    }
}

pub fn loops(Subject { function, analyses, .. }: Subject, out: &mut String) {
    let (cfg, loops) = (analyses.cfg(function), analyses.loops(function));
    let mut pending: Vec<_> = loops.iter().rev().filter(|&it| loops.parent(it).is_none()).collect();
    while let Some(this) = pending.pop() {
        let (header, blocks) = (loops.header(this), || loops.blocks(this).iter().copied());
        let latches = names(cfg.predecessors(header).iter().copied().filter(|&block| loops.contains(this, block)));
        let exiting =
            names(blocks().filter(|&block| cfg.successors(block).iter().any(|&to| !loops.contains(this, to))));
        let depth = loops.depth(header) as usize;
        let (lead, header, blocks) = (indent(depth - 1), name(header), names(blocks()));
        put_line!(out, "{lead}depth {depth}: header {header}; blocks{blocks}; latches{latches}; exiting{exiting}");
        pending.extend(loops.children(this).iter().rev());
    }
}

/// The blocks that `next` leads to from `start`, through those that `is_open` lets in.
fn reached<'a>(start: Block, next: impl Fn(Block) -> &'a [Block], is_open: impl Fn(Block) -> bool) -> Blocks {
    let (mut found, mut pending) = (Blocks::from([start]), vec![start]);
    while let Some(block) = pending.pop() {
        pending.extend(next(block).iter().filter(|&&block| is_open(block) && found.insert(block)));
    }
    found
}

/// A cycle is a strongly connected set of blocks. Those inside it are what is left without its first block.
pub fn cycles(Subject { function, analyses, .. }: Subject, out: &mut String) {
    let cfg = analyses.cfg(function);
    let mut pending = cycles_among(cfg, cfg.reverse_post_order().iter().copied().collect(), 1);
    while let Some((depth, first, mut cycle)) = pending.pop() {
        let is_entry = |block: &Block| cfg.predecessors(*block).iter().any(|from| !cycle.contains(from));
        let (entries, others): (Vec<Block>, Vec<Block>) = cycle.iter().copied().partition(is_entry);
        put_line!(out, "{}depth={depth}: entries({}){}", indent(depth - 1), names(entries).trim_start(), names(others));
        cycle.remove(&first);
        pending.extend(cycles_among(cfg, cycle, depth + 1));
    }
}

/// Kosaraju's algorithm, last cycle first.
fn cycles_among(cfg: &Cfg, mut blocks: Blocks, depth: usize) -> Vec<(usize, Block, Blocks)> {
    let (mut order, mut cycles) = (Vec::from_iter(blocks.iter().copied()), Vec::new());
    order.sort_unstable_by_key(|&block| cfg.position(block));
    for first in order {
        if blocks.contains(&first) {
            let component = reached(first, |block| cfg.predecessors(block), |block| blocks.contains(&block));
            component.iter().for_each(|block| _ = blocks.remove(block));
            if component.len() > 1 || cfg.successors(first).contains(&first) {
                cycles.push((depth, first, component));
            }
        }
    }
    cycles.reverse();
    cycles
}

/// For each block, the smallest part of the graph that is entered only there and left only towards one other block.
pub fn regions(Subject { function, analyses, .. }: Subject, out: &mut String) {
    let (cfg, post_dominators) = (analyses.cfg(function), analyses.post_dominators(function));
    let mut depths: SecondaryMap<Block, usize> = SecondaryMap::new();
    put_line!(out, "  [0] {} => <return>", name(function.entry()));
    for &entry in cfg.reverse_post_order() {
        let region = |exit: Block| {
            let blocks = reached(entry, |block| cfg.successors(block), |block| block != exit);
            let is_shut =
                |&block: &Block| block == entry || cfg.predecessors(block).iter().all(|it| blocks.contains(it));
            blocks.iter().all(is_shut).then_some((exit, blocks))
        };
        let exits = std::iter::successors(post_dominators.immediate(entry), |&exit| post_dominators.immediate(exit));
        let found = exits.take(MAX_REGION_EXITS).find_map(region);
        if let Some((exit, blocks)) = found.filter(|(exit, _)| cfg.successors(entry) != [*exit]) {
            blocks.iter().for_each(|&block| depths[block] += 1);
            let depth = depths[entry];
            put_line!(out, "{}[{depth}] {} => {}:{}", indent(depth), name(entry), name(exit), names(blocks));
        }
    }
}

/// All edges that leave one block are in one bundle, and so are all that enter one.
pub fn edge_bundles(Subject { function, .. }: Subject, out: &mut String) {
    let (start, end) = (|block: Block| 2 * block.as_u32() as usize, |block: Block| 2 * block.as_u32() as usize + 1);
    let mut leaders: Vec<usize> = (0..2 * function.block_count()).collect();
    let find = |leaders: &mut [usize], mut side: usize| {
        while leaders[side] != side {
            leaders[side] = leaders[leaders[side]];
            side = leaders[side];
        }
        side
    };
    for &block in &function.layout {
        for edge in function[block].successors() {
            let leader = find(&mut leaders, start(edge.to));
            leaders[leader] = find(&mut leaders, end(block));
        }
    }
    let mut numbers = BTreeMap::new();
    for &block in &function.layout {
        let [entering, leaving] = [start(block), end(block)].map(|side| {
            let next = numbers.len();
            *numbers.entry(find(&mut leaders, side)).or_insert(next)
        });
        put_line!(out, "  {}: in {entering}, out {leaving}", name(block));
    }
}
