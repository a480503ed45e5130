//! Restores SSA form after the definitions of some values have been copied into other blocks.
//!
//! For each value, a walk back from its uses finds the blocks that it is live into. Definitions then flow forwards
//! through those, and a block at which two meet gets a phi.

use std::collections::{BTreeMap, BTreeSet};

use llc_ir::graph::Cfg;
use llc_machine_ir::{Block, Inst, MachineFunction, Operand, Point, VReg, op};
use rustc_hash::{FxHashMap, FxHashSet};

/// The copies of each value. In a block with a copy, the value's own name means what it was on entry.
#[derive(Default)]
pub(super) struct Definitions(BTreeMap<VReg, Web>);

#[derive(Default)]
struct Web {
    /// The definitions, by their blocks.
    defined: FxHashMap<Block, VReg>,
    uses: Vec<Use>,
    /// What the value is called at the start of each block that it is live into.
    arriving: FxHashMap<Block, VReg>,
}

#[derive(Clone, Copy)]
struct Use {
    inst: Inst,
    index: usize,
    /// The use is of the value that arrives there. For a phi it is a predecessor.
    block: Block,
}

impl Definitions {
    pub fn add(&mut self, value: VReg, block: Block, copy: VReg) {
        self.0.entry(value).or_default().defined.insert(block, copy);
    }

    pub fn rejoin(mut self, function: &mut MachineFunction) {
        if self.0.is_empty() {
            return;
        }
        for (&value, web) in &mut self.0 {
            web.defined.insert(function[function.def(value).expect("the original is defined")].block(), value);
        }
        function.edit_all(|function, inst| self.note_uses(function, inst));
        let cfg = Cfg::of(function);
        for (value, mut web) in self.0 {
            for (block, joined) in web.spread(function, &cfg, value) {
                web.insert_phi(function, block, joined);
            }
            web.uses.iter().for_each(|it| function.set_register(it.inst, it.index, web.arriving[&it.block]));
        }
    }

    /// Settles the uses that a definition in their own block serves, and lists the others.
    fn note_uses(&mut self, function: &mut MachineFunction, inst: Inst) {
        for index in 0..function.operands(inst).len() {
            let Some(value) = function.operands(inst)[index].virtual_read() else { continue };
            let Some(web) = self.0.get_mut(&value) else { continue };
            let is_phi = function[inst].opcode() == op::PHI;
            let predecessor = is_phi.then(|| function.operands(inst)[index + 1].as_block()).flatten();
            let block = predecessor.unwrap_or(function[inst].block());
            match web.defined.get(&block) {
                Some(&local) if is_phi || local == value => function.set_register(inst, index, local),
                _ => web.uses.push(Use { inst, index, block }),
            }
        }
    }
}

impl Web {
    fn live_in(&self, function: &MachineFunction) -> FxHashSet<Block> {
        let mut live = FxHashSet::default();
        let mut pending: Vec<Block> = self.uses.iter().map(|it| it.block).filter(|&it| live.insert(it)).collect();
        while let Some(block) = pending.pop() {
            let passing = function[block].predecessors().iter().filter(|from| !self.defined.contains_key(from));
            pending.extend(passing.filter(|&&from| live.insert(from)));
        }
        live
    }

    /// Fills in what arrives at each block, and returns the blocks that need a phi, each with its result. Blocks are
    /// taken in reverse post-order, so that only those in loops are named twice.
    fn spread(&mut self, function: &mut MachineFunction, cfg: &Cfg, value: VReg) -> BTreeMap<Block, VReg> {
        let (live_in, mut joins) = (self.live_in(function), BTreeMap::new());
        let mut pending: BTreeSet<(u32, Block)> = live_in.iter().map(|&block| (cfg.position(block), block)).collect();
        while let Some((_, block)) = pending.pop_first() {
            let name = self.common_name(function, block);
            let name =
                name.unwrap_or_else(|| *joins.entry(block).or_insert(function.vregs.push(function.vregs[value])));
            if self.arriving.insert(block, name) != Some(name) && !self.defined.contains_key(&block) {
                let affected =
                    cfg.successors(block).iter().filter(|it| live_in.contains(it) && !joins.contains_key(it));
                pending.extend(affected.map(|&next| (cfg.position(next), next)));
            }
        }
        joins
    }

    /// The name on which the predecessors that have one so far agree.
    fn common_name(&self, function: &MachineFunction, block: Block) -> Option<VReg> {
        let mut names = function[block].predecessors().iter().filter_map(|&from| self.leaving(from));
        names.next().filter(|&first| names.all(|name| name == first))
    }

    fn leaving(&self, block: Block) -> Option<VReg> {
        self.defined.get(&block).or(self.arriving.get(&block)).copied()
    }

    fn insert_phi(&self, function: &mut MachineFunction, block: Block, result: VReg) {
        let mut operands = vec![Operand::def(result)];
        for &from in function[block].predecessors() {
            operands.extend([self.leaving(from).expect("a definition is on every path").into(), Operand::Block(from)]);
        }
        function.insert(function[block].first().map_or(Point::End(block), Point::Before), op::PHI, &operands);
    }
}
