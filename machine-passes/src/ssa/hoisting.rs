//! `early-machinelicm`: moves what does not change in a loop to just before it.
//!
//! A hoisted value takes a register for the whole loop, so the pass hoists only from the loop's hot blocks, and only
//! while it expects registers to be left. The estimate needs no liveness: it counts what those blocks read from outside
//! and carry around. Values that merely pass by the loop can wait on the stack. Inner loops go first, so that a value
//! can leave a nest one level at a time.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use llc_ir::Statistic;
use llc_ir::graph::{Frequencies, Loop, Loops, Probability};
use llc_machine_ir::{
    Analyses, Block, Changed, EdgeKind, Inst, MachineFunction, Operand, Point, Properties, Units, VReg, op,
};
use smallvec::{SmallVec, smallvec};

use super::values;

static HOISTED: Statistic = Statistic { pass: "early-machinelicm", description: "instructions hoisted" };
static SKIPPED: Statistic = Statistic { pass: "early-machinelicm", description: "loops skipped for their depth" };

/// A block is hot if it runs in at least this share of the iterations.
const HOT_SHARE: f32 = 0.15;
/// The registers of each bank that are left for the values that live within one iteration.
const TEMPORARIES: i32 = 3;
/// The most hoisted instructions among which a repeat is looked for.
const MOST_COMPARED: usize = 64;
/// A loop with this many levels of loops inside is left alone, so that no block is scanned more often.
const TALLEST_NEST: usize = 6;

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses) -> Changed {
    if function.layout.len() == 1 || values::must_stay_in_place(function) || analyses.loops(function).is_empty() {
        return Changed::Nothing;
    }
    let (loops, block_count) = (analyses.loops(function), function.block_count());
    let mut hoister = Hoister {
        loops,
        frequencies: analyses.frequencies(function),
        allocatable: !function.target.reserved(function),
        preheaders: SecondaryMap::new(),
        headers: SecondaryMap::new(),
        counted_in: SecondaryMap::new(),
        reads: SecondaryMap::new(),
        operand_in: SecondaryMap::new(),
        hoisted_from: SecondaryMap::new(),
    };
    let mut heights: SecondaryMap<Loop, usize> = SecondaryMap::new();
    let mut hoisted = 0;
    for current in loops.iter().rev() {
        heights[current] = loops.children(current).iter().map(|&inner| heights[inner] + 1).max().unwrap_or(0);
        if heights[current] < function.options.limits.cap(TALLEST_NEST) {
            hoisted += hoister.hoist_from(function, current);
        } else {
            function.statistics.add(&SKIPPED, 1);
        }
    }
    function.statistics.add(&HOISTED, hoisted);
    Changed::instructions_if(hoisted > 0) | Changed::control_flow_if(function.block_count() != block_count)
}

struct Hoister<'a> {
    loops: &'a Loops,
    frequencies: &'a Frequencies,
    allocatable: Units,
    /// The new block before each header, with its frequency. The analyses do not know these blocks.
    preheaders: SecondaryMap<Block, Option<(Block, f32)>>,
    /// The header behind each new block.
    headers: SecondaryMap<Block, PackedOption<Block>>,
    /// The last loop in which each value was counted as taking a register throughout.
    counted_in: SecondaryMap<VReg, PackedOption<Loop>>,
    /// How often the hot blocks of that loop, or of the one that it is hoisted from, still read each value.
    reads: SecondaryMap<VReg, u32>,
    /// The last loop in which each value was read in a way that needs no copy of it.
    operand_in: SecondaryMap<VReg, PackedOption<Loop>>,
    hoisted_from: SecondaryMap<VReg, PackedOption<Loop>>,
}

#[derive(Clone, Copy)]
struct Candidate {
    inst: Inst,
    /// The compare whose flags it reads. That is copied along, and the original left to die.
    compare: Option<Inst>,
}

impl Candidate {
    fn inputs(self, function: &MachineFunction) -> impl Iterator<Item = VReg> {
        self.compare.into_iter().chain([self.inst]).flat_map(|inst| function.virtual_reads(inst))
    }
}

/// What a scan of a loop's hot blocks finds.
#[derive(Default)]
struct Survey {
    /// The instructions that may run anywhere, given their operands. Definitions come before their uses.
    candidates: Vec<Candidate>,
    /// For each bank, the values that take a register throughout.
    pressure: SmallVec<[i32; 4]>,
    clobbered: Units,
}

impl Survey {
    fn pressure_on(&mut self, function: &MachineFunction, value: VReg) -> &mut i32 {
        let bank = usize::from(function.registers.class(function.class(value)).bank.0);
        self.pressure.resize(self.pressure.len().max(bank + 1), 0);
        &mut self.pressure[bank]
    }
}

impl Hoister<'_> {
    fn contains(&self, current: Loop, block: Block) -> bool {
        self.loops.contains(current, self.headers[block].expand().unwrap_or(block))
    }

    fn is_defined_in(&self, function: &MachineFunction, current: Loop, value: VReg) -> bool {
        function.def(value).is_some_and(|def| self.contains(current, function[def].block()))
    }

    fn hoist_from(&mut self, function: &mut MachineFunction, current: Loop) -> usize {
        let header = self.loops.header(current);
        let mut entries: SmallVec<[Block; 2]> = function[header].predecessors().into();
        entries.retain(|&mut block| !self.contains(current, block));
        let mut entry_frequency = 0.0;
        for &block in &entries {
            match function[block].edge_to(header) {
                Some(edge) if edge.kind == EdgeKind::Branch => {
                    entry_frequency += self.frequencies.of_block(block) * edge.probability.as_f32();
                }
                _ => return 0,
            }
        }
        let threshold = (HOT_SHARE * self.frequencies.of_block(header)).max(1.5 * entry_frequency);
        let survey = self.survey(function, current, threshold);
        let chosen = self.choose(function, current, survey);
        if !chosen.is_empty() {
            let point = self.point_before(function, header, &entries, entry_frequency);
            for &Candidate { inst, compare } in &chosen {
                if let Some(compare) = compare {
                    function.insert_clone(point, compare);
                }
                function.move_to(inst, point);
            }
        }
        chosen.len()
    }

    fn survey(&mut self, function: &MachineFunction, current: Loop, threshold: f32) -> Survey {
        let mut survey = Survey::default();
        for phi in function.phis(self.loops.header(current)) {
            *survey.pressure_on(function, function.vreg(phi, 0)) += 1;
        }
        for &block in self.loops.blocks(current) {
            if let Some((preheader, _)) = self.preheaders[block].filter(|&(_, frequency)| frequency >= threshold) {
                self.scan(function, current, preheader, true, &mut survey);
            }
            if self.frequencies.of_block(block) >= threshold {
                self.scan(function, current, block, self.loops.innermost(block) == Some(current), &mut survey);
            }
        }
        survey
    }

    /// What an inner loop has kept is not offered again.
    fn scan(&mut self, function: &MachineFunction, current: Loop, block: Block, is_own: bool, survey: &mut Survey) {
        let mut invariant_compare = None;
        for inst in function.insts(block).skip_while(|&inst| function[inst].opcode() == op::PHI) {
            let is_invariant = self.note_operands(function, current, inst, survey) && is_own;
            let compare = invariant_compare.filter(|_| function[inst].has(Properties::READS_FLAGS));
            if function[inst].has(Properties::WRITES_FLAGS) {
                invariant_compare = Some(inst).filter(|_| is_invariant && values::only_sets_flags(function, inst));
            }
            if is_invariant && let Some(result) = speculable_result(function, inst, compare.is_some()) {
                (self.hoisted_from[result], self.reads[result]) = (current.into(), 0);
                survey.candidates.push(Candidate { inst, compare });
            }
        }
    }

    /// Returns whether all that the instruction reads comes from outside the loop, or may be moved there.
    fn note_operands(&mut self, function: &MachineFunction, current: Loop, inst: Inst, survey: &mut Survey) -> bool {
        let mut is_invariant = true;
        for operand in function.operands(inst) {
            if let Operand::Clobbers(units) = operand {
                survey.clobbered |= **units;
            }
            let Some(value) = operand.virtual_read() else { continue };
            if self.counted_in[value] != current.into() && self.hoisted_from[value] != current.into() {
                if self.is_defined_in(function, current, value) {
                    is_invariant = false;
                    continue;
                }
                (self.counted_in[value], self.reads[value]) = (current.into(), 0);
                *survey.pressure_on(function, value) += 1;
            }
            self.reads[value] += 1;
            if function[inst].opcode() != op::COPY && operand.as_reg().is_some_and(|it| it.tied_to.is_none()) {
                self.operand_in[value] = current.into();
            }
        }
        is_invariant
    }

    fn choose(&mut self, function: &MachineFunction, current: Loop, mut survey: Survey) -> Vec<Candidate> {
        let (mut chosen, mut distinct): (Vec<Candidate>, Vec<Inst>) = (Vec::new(), Vec::new());
        let candidates = std::mem::take(&mut survey.candidates);
        // A tied operand of what is hoisted too needs no copy in the loop.
        for value in candidates.iter().flat_map(|candidate| candidate.inputs(function)) {
            self.operand_in[value] = current.into();
        }
        for candidate in candidates {
            let (inst, result) = (candidate.inst, function.vreg(candidate.inst, 0));
            let is_ready = candidate.inputs(function).all(|value| {
                self.hoisted_from[value] == current.into() || !self.is_defined_in(function, current, value)
            });
            // A constant that is only copied would be replaced by the copy.
            let is_constant = candidate.compare.is_none() && values::is_constant(function, inst);
            let pays = !is_constant || self.operand_in[result] == current.into();
            // `machine-cse` makes one of equal instructions.
            let is_repeat =
                candidate.compare.is_none() && distinct.iter().any(|&other| values::are_alike(function, other, inst));
            let bank = |value| function.registers.class(function.class(value)).bank;
            let takes_over =
                candidate.inputs(function).any(|value| self.reads[value] == 1 && bank(value) == bank(result));
            let has_room = *survey.pressure_on(function, result) < self.room_for(function, inst, survey.clobbered);
            if !is_ready || !pays || !(is_repeat || takes_over || has_room) {
                self.hoisted_from[result] = None.into();
                continue;
            }
            chosen.push(candidate);
            for value in candidate.inputs(function) {
                *survey.pressure_on(function, value) -= i32::from(self.reads[value] == 1);
                self.reads[value] = self.reads[value].saturating_sub(1);
            }
            if !is_repeat {
                *survey.pressure_on(function, result) += 1;
                distinct.extend(Some(inst).filter(|_| distinct.len() < MOST_COMPARED));
            }
        }
        chosen
    }

    /// How many values of the instruction's bank may live throughout the loop for it to be hoisted too.
    fn room_for(&self, function: &MachineFunction, inst: Inst, clobbered: Units) -> i32 {
        let class = function.registers.class(function.class(function.vreg(inst, 0)));
        let count = |units: Units| {
            class.registers.iter().filter(|&&register| units.contains(function.registers.units(register))).count()
                as i32
        };
        // The last registers are kept for what saves more than a cheap instruction.
        let spare = if function[inst].has(Properties::CHEAP) { 2 } else { 0 };
        (count(self.allocatable) - TEMPORARIES).min(count(self.allocatable & !clobbered)) - spare
    }

    /// The end of a block that only leads to the header, and through which all `entries` do.
    fn point_before(
        &mut self,
        function: &mut MachineFunction,
        header: Block,
        entries: &[Block],
        frequency: f32,
    ) -> Point {
        if let [only] = *entries
            && function[only].successors().len() == 1
            && let Some(jump) = function.first_terminator(only).filter(|&inst| function[inst].opcode() == op::JUMP)
        {
            return Point::Before(jump);
        }
        let preheader = function.new_block();
        entries.iter().for_each(|&entry| function.redirect_edge(entry, header, preheader));
        for phi in function.phis(header).collect::<Vec<_>>() {
            self.split_phi(function, phi, preheader);
        }
        self.preheaders[header] = Some((preheader, frequency));
        self.headers[preheader] = header.into();
        Point::Before(function.append_jump(preheader, header, Probability::ONE))
    }

    /// Moves the inputs that come from outside the loop to a phi in the preheader.
    fn split_phi(&self, function: &mut MachineFunction, phi: Inst, preheader: Block) {
        let current = self.loops.innermost(function[phi].block()).expect("a header is in its loop");
        let operands = function.operands(phi);
        let mut inner: SmallVec<[Operand; 8]> = smallvec![operands[0]];
        let mut outer = inner.clone();
        for pair in operands[1..].chunks_exact(2) {
            let is_inner = pair[1].as_block().is_some_and(|source| self.contains(current, source));
            if is_inner { &mut inner } else { &mut outer }.extend_from_slice(pair);
        }
        let mut entering = outer[1];
        if outer.len() > 3 {
            let merged = function.new_vreg(function.class(function.vreg(phi, 0)));
            (outer[0], entering) = (Operand::def(merged), merged.into());
            function.insert(Point::End(preheader), op::PHI, &outer);
        }
        inner.extend([entering, Operand::Block(preheader)]);
        function.set_operands(phi, &inner);
    }
}

/// The result of an instruction that may run where the program would not have run it.
fn speculable_result(function: &MachineFunction, inst: Inst, has_flags: bool) -> Option<VReg> {
    let result =
        if has_flags { values::result_given_flags(function, inst) } else { values::sole_result(function, inst) }?;
    // A load from a table is safe only behind the test of its index. One from a symbol may need a register for its page.
    let is_fixed = || match function.operands(inst) {
        [_, Operand::Reg(page), Operand::Symbol(_)] => page
            .reg
            .as_virtual()
            .and_then(|page| function.def(page))
            .is_some_and(|def| function.operands(def)[1..] == function.operands(inst)[2..]),
        _ => values::is_constant(function, inst),
    };
    let is_safe_load = || function.is_constant_load(inst) && is_fixed();
    let is_safe = !function[inst].has(Properties::MAY_TRAP | Properties::META)
        && (!function[inst].has(Properties::LOADS) || is_safe_load())
        && !values::sets_live_flags(function, inst);
    is_safe.then_some(result)
}
