//! Checks the algorithms against their definitions, on random graphs and on the shapes that make others quadratic.

use cranelift_entity::EntityRef;

use super::*;

struct Edges(Vec<Vec<usize>>);

impl Graph for Edges {
    fn block_count(&self) -> usize {
        self.0.len()
    }

    fn entry(&self) -> Block {
        Block::new(0)
    }

    fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        self.0[block.index()].iter().map(|&target| Block::new(target))
    }
}

impl Edges {
    /// The blocks that can be reached from `start` without entering `avoided`.
    fn reach(&self, start: Block, avoided: Option<Block>) -> Vec<Block> {
        let (mut seen, mut pending) = (Vec::new(), vec![start]);
        while let Some(block) = pending.pop() {
            if Some(block) != avoided && !seen.contains(&block) {
                seen.push(block);
                pending.extend(self.successors(block));
            }
        }
        seen
    }

    fn exits_from(&self, start: Block, avoided: Option<Block>) -> bool {
        self.reach(start, avoided).iter().any(|block| self.0[block.index()].is_empty())
    }

    /// The analyses, with all edges of a block equally likely.
    fn analyze(&self) -> (Cfg, Dominators, Loops, Frequencies) {
        let cfg = Cfg::of(self);
        let dominators = Dominators::of(&cfg);
        let loops = Loops::of(&cfg, &dominators);
        let frequencies =
            Frequencies::of(&cfg, &loops, |block| self.successors(block).map(|to| (to, Probability::HALF)));
        (cfg, dominators, loops, frequencies)
    }
}

fn random_graphs() -> impl Iterator<Item = Edges> {
    let mut state = 1u64;
    let mut below = move |bound: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % bound
    };
    (0..3000).map(move |round| {
        let count = 1 + round % 14;
        Edges((0..count).map(|_| (0..[0, 1, 1, 2, 2, 2, 3][below(7)]).map(|_| below(count)).collect()).collect())
    })
}

#[test]
fn dominators_match_their_definition() {
    for graph in random_graphs() {
        let (cfg, dominators, ..) = graph.analyze();
        let blocks = cfg.reverse_post_order();
        assert_eq!(blocks.len(), graph.reach(graph.entry(), None).len());
        for &a in blocks {
            let without = graph.reach(graph.entry(), Some(a));
            for &b in blocks {
                assert_eq!(dominators.dominates(a, b), !without.contains(&b));
                assert_eq!(dominators.subtree(a).contains(&b), !without.contains(&b));
                assert_eq!(dominators.children(a).contains(&b), dominators.immediate(b) == Some(a));
                let listed = cfg.predecessors(b).iter().filter(|&&source| source == a).count();
                assert_eq!(listed, usize::from(graph.successors(a).any(|target| target == b)));
                let common = blocks.iter().filter(|&&c| dominators.dominates(c, a) && dominators.dominates(c, b));
                assert_eq!(Some(&dominators.nearest_common(a, b)), common.max_by_key(|&&c| dominators.depth(c)));
            }
        }
    }
}

#[test]
fn post_dominators_match_their_definition() {
    for graph in random_graphs() {
        let cfg = Cfg::of(&graph);
        let post_dominators = PostDominators::of(&cfg);
        let blocks = cfg.reverse_post_order();
        assert_eq!(post_dominators.preorder().len(), blocks.len());
        if blocks.iter().all(|&block| graph.exits_from(block, None)) {
            for (&a, &b) in blocks.iter().flat_map(|a| blocks.iter().map(move |b| (a, b))) {
                assert_eq!(post_dominators.dominates(a, b), !graph.exits_from(b, Some(a)));
            }
        }
    }
}

#[test]
fn loops_match_their_definition() {
    for graph in random_graphs() {
        let (cfg, dominators, loops, _) = graph.analyze();
        for &block in cfg.reverse_post_order() {
            let has_latch = cfg.predecessors(block).iter().any(|&source| dominators.dominates(block, source));
            assert_eq!(loops.is_header(block), has_latch);
            assert_eq!(loops.depth(block) as usize, loops.iter().filter(|&each| loops.contains(each, block)).count());
            for each in loops.iter() {
                let header = loops.header(each);
                let is_latch =
                    |&source: &Block| cfg.successors(source).contains(&header) && dominators.dominates(header, source);
                let is_inside = block == header || graph.reach(block, Some(header)).iter().any(is_latch);
                assert_eq!(loops.contains(each, block), is_inside);
                assert_eq!(loops.blocks(each).contains(&block), is_inside);
                assert_eq!(loops.blocks(each)[0], header);
                assert!(loops.children(each).iter().all(|&child| child > each && loops.parent(child) == Some(each)));
            }
        }
    }
}

#[test]
fn frequencies_balance_the_flow() {
    for graph in random_graphs() {
        let (cfg, _, loops, frequencies) = graph.analyze();
        let blocks = cfg.reverse_post_order();
        assert!(blocks.iter().all(|&block| frequencies.of_block(block).is_normal()));
        if !blocks.iter().all(|&block| graph.exits_from(block, None)) {
            continue;
        }
        let exits = blocks.iter().filter(|&&block| cfg.successors(block).is_empty());
        let leaving: f32 = exits.map(|&block| frequencies.of_block(block)).sum();
        assert!((leaving - 1.0).abs() < 1e-3, "{leaving} leaves {:?}", graph.0);
        for &block in blocks.iter().filter(|_| !loops.has_irreducible_cycles()) {
            let mut entering = f32::from(block == graph.entry());
            for &source in cfg.predecessors(block) {
                let edges = graph.successors(source).filter(|&target| target == block).count();
                entering += frequencies.of_block(source) * edges as f32 / graph.0[source.index()].len() as f32;
            }
            assert!((entering / frequencies.of_block(block) - 1.0).abs() < 1e-3, "{block} of {:?}", graph.0);
        }
    }
}

#[test]
fn every_handler_of_a_threaded_interpreter_is_hot() {
    // Blocks 1 to 49 dispatch to one another; the 50th handler returns.
    let graph = Edges((0..=50).map(|block| if block == 50 { Vec::new() } else { (1..=50).collect() }).collect());
    let (_, _, loops, frequencies) = graph.analyze();
    assert!(loops.has_irreducible_cycles());
    assert!((1..=50).all(|handler| (frequencies.of_block(Block::new(handler)) - 1.0).abs() < 0.05));
}

#[test]
fn deep_nests_take_linear_time() {
    // Headers, then latches from the inside out; every header can also leave the whole nest.
    let depth = 100_000;
    let headers = (0..depth).map(|level| vec![level + 1, 2 * depth]);
    let latches = (0..depth).map(|level| vec![depth - 1 - level, depth + level + 1]);
    let graph = Edges(headers.chain(latches).chain([Vec::new()]).collect());
    let (_, dominators, loops, frequencies) = graph.analyze();
    assert_eq!(loops.depth(Block::new(depth)) as usize, depth);
    assert!((0..depth).all(|level| dominators.nearest_common(Block::new(level), Block::new(2 * depth)).index() == 0));
    assert!((frequencies.of_block(Block::new(2 * depth)) - 1.0).abs() < 1e-3);
}

#[test]
fn probabilities_round_and_saturate() {
    let third = Probability::from_ratio(1, 3);
    assert_eq!(third.to_string(), "33.33%");
    assert_eq!(third + third.complement(), Probability::ONE);
    assert_eq!(Probability::ONE + Probability::ONE, Probability::ONE);
    assert_eq!(Probability::HALF * Probability::HALF, Probability::from_ratio(1 << 60, 1 << 62));
}
