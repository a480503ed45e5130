//! Spells the code that may be outlined as a text in which equal instructions are equal letters.
//!
//! All questions of legality are settled here. The text consists of *runs* of movable instructions, and a sequence is
//! any stretch of a run that begins at an allowed start. What leads up to a return is spelled twice: as code to call,
//! and as a tail to jump to, whose letters also tell the unwind state.

use std::ops::Range;

use cranelift_entity::{EntityRef, SecondaryMap};
use llc_ir::graph::Cfg;
use llc_machine_ir::{
    Block, Features, FunctionAttributes, Inst, MachineFunction, Opcode, Operand, PhysicalLiveness, Properties, Symbol,
    Units, UnwindState, UnwindStateId, op,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Outlining, import};

/// A longer repeat is outlined in pieces.
const LONGEST_SEQUENCE: usize = 64;
pub(super) const SHORTEST_SEQUENCE: usize = 2;

/// The size of an entry of the unwind table.
const UNWIND_ENTRY_BYTES: u32 = 20;

/// Functions share code only if they agree on these.
pub(super) const INHERITED: FunctionAttributes = FunctionAttributes::UNWIND_TABLE
    .union(FunctionAttributes::MARK_BRANCH_TARGETS)
    .union(FunctionAttributes::SIGN_WITH_SECOND_KEY);

#[derive(Default)]
pub(super) struct Text {
    /// Indices into `alphabet`, which are handed out in the order of the code.
    pub letters: Vec<u32>,
    /// What each of those stands for.
    pub sites: Vec<Site>,
    pub alphabet: Vec<Letter>,
    /// The longest sequence from each allowed start.
    pub suffixes: Vec<Range<u32>>,
    pub inst_count: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Site {
    pub function: u32,
    pub inst: Inst,
    /// Counts through the module, so that the two spellings of an instruction have the same.
    pub number: u32,
    pub state: Option<UnwindStateId>,
}

pub(super) struct Letter {
    pub bytes: u32,
    /// What a function that ends with it costs besides its sequence, if one can.
    pub overhead: Option<u32>,
}

#[derive(PartialEq, Eq, Hash)]
struct Key<'a> {
    features: Features,
    attributes: u32,
    opcode: Opcode,
    properties: Properties,
    operands: SmallVec<[Operand; 6]>,
    is_in_tail: bool,
    state: Option<&'a UnwindState>,
}

/// What holds of the frame before an instruction.
#[derive(Clone, Copy)]
struct Place {
    state: Option<UnwindStateId>,
    /// Whether a call would destroy nothing that returning or unwinding needs.
    allows_call: bool,
}

struct Candidate {
    site: Site,
    allows_call: bool,
    /// Whether all that is live before it survives a call or a jump through a veneer.
    may_start: bool,
}

struct Speller<'a> {
    text: Text,
    target: &'a dyn Outlining,
    known: FxHashMap<Key<'a>, u32>,
    /// Holds the names and constants of all functions, so that equal ones get equal operands.
    symbols: MachineFunction,
}

impl Text {
    pub fn of(functions: &[&MachineFunction], target: &dyn Outlining) -> Text {
        let Some(first) = functions.first() else { return Text::default() };
        let symbols = MachineFunction::new(first.target, first.global, first.options);
        let mut speller = Speller { text: Text::default(), target, known: FxHashMap::default(), symbols };
        for (index, function) in functions.iter().enumerate().filter(|(_, function)| is_understood(function)) {
            speller.spell_function(function, index as u32);
        }
        speller.text
    }
}

/// Assembly may do anything to the stack and the unwind table, and `setjmp` marks the place behind its call.
fn is_understood(function: &MachineFunction) -> bool {
    let is_ordinary = |opcode: Opcode| {
        opcode.target_index().is_some()
            || matches!(opcode, op::JUMP | op::UNWIND_STATE | op::IMPLICIT_DEF | op::COMPILER_BARRIER)
    };
    !function.attributes.intersects(FunctionAttributes::NAKED | FunctionAttributes::CALLS_RETURNS_TWICE)
        && !function.options.code_model.is_large()
        && !function.has_records()
        && function.all_insts().all(|inst| is_ordinary(function[inst].opcode()))
}

impl<'a> Speller<'a> {
    fn spell_function(&mut self, function: &'a MachineFunction, index: u32) {
        let cfg = Cfg::of(function);
        let liveness = PhysicalLiveness::of(function, &cfg);
        let mut places: SecondaryMap<Block, Option<Place>> = SecondaryMap::new();
        places[function.entry()] = Some(Place {
            state: function.frame.unwind_states.keys().next(),
            allows_call: self.link(function).is_empty() && !self.target.may_use_red_zone(function),
        });
        for &block in cfg.reverse_post_order() {
            let mut place = places[block].expect("a predecessor comes first");
            let mut candidates = self.candidates(function, index, block, &mut place);
            cfg.successors(block).iter().for_each(|&successor| _ = places[successor].get_or_insert(place));
            self.mark_starts(function, &mut candidates, liveness.live_out(function, block));
            self.spell_block(function, &candidates);
        }
    }

    fn link(&self, function: &MachineFunction) -> Units {
        self.target.outlining_info().link.map_or(Units::NONE, |link| function.registers.units(link))
    }

    /// The instructions of a block that make code. `place` is taken from its start to its end.
    fn candidates(
        &mut self,
        function: &MachineFunction,
        index: u32,
        block: Block,
        place: &mut Place,
    ) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for inst in function.insts(block) {
            let data = &function[inst];
            if data.opcode() == op::UNWIND_STATE {
                place.state = Some(UnwindStateId::new(function.imm(inst, 0) as usize));
            } else if !data.has(Properties::META) {
                let site = Site { function: index, inst, number: self.text.inst_count as u32, state: place.state };
                candidates.push(Candidate { site, allows_call: place.allows_call, may_start: false });
                self.text.inst_count += 1;
            }
            if data.has(Properties::FRAME) {
                let (reads, writes) = function.physical_effects(inst);
                let saves_link = data.has(Properties::STORES) && reads.intersects(self.link(function));
                let restores =
                    data.has(Properties::LOADS | Properties::SIDE_EFFECTS) && writes.intersects(function.callee_saved);
                place.allows_call = (place.allows_call || saves_link) && !restores;
            }
        }
        candidates
    }

    fn mark_starts(&self, function: &MachineFunction, candidates: &mut [Candidate], mut live: Units) {
        let mut are_flags_live = false;
        for candidate in candidates.iter_mut().rev() {
            let (data, (reads, writes)) =
                (&function[candidate.site.inst], function.physical_effects(candidate.site.inst));
            live = live & !writes | reads;
            are_flags_live = data.has(Properties::READS_FLAGS) || are_flags_live && !data.has(Properties::WRITES_FLAGS);
            candidate.may_start = !are_flags_live && !live.intersects(self.target.lost_in_calls());
        }
    }

    fn spell_block(&mut self, function: &'a MachineFunction, candidates: &[Candidate]) {
        let continues = |one: &Candidate, next: &Candidate| {
            !function[one.site.inst].has(Properties::CALL) && one.site.state == next.site.state
        };
        let registers = function.registers;
        let frame_pointer = function.target.reserved(function) & registers.units(registers.frame_pointer);
        let anchors = registers.units(registers.stack_pointer) | frame_pointer;
        for stretch in candidates.chunk_by(continues) {
            let runs: Vec<_> = stretch.split(|it| !self.can_be_called(function, it, anchors)).collect();
            runs.into_iter().for_each(|run| self.spell_run(function, run, false));
        }
        let tail = candidates.rsplit(|it| !self.can_be_jumped_to(function, it.site.inst)).next().unwrap_or_default();
        if tail.last().is_some_and(|last| function[last.site.inst].has(Properties::RETURN)) {
            self.spell_run(function, tail, true);
        }
    }

    /// `anchors` are the registers by which an unwinder finds the caller's frame.
    fn can_be_called(&self, function: &MachineFunction, candidate: &Candidate, anchors: Units) -> bool {
        let inst = candidate.site.inst;
        let (data, (reads, writes), link) = (&function[inst], function.physical_effects(inst), self.link(function));
        let is_plain = match data.has(Properties::CALL) {
            true => self.target.jump_for(function, inst).is_some(),
            false => {
                !data.has(Properties::SIDE_EFFECTS | Properties::TERMINATOR | Properties::FRAME)
                    && !writes.intersects(anchors | link)
            }
        };
        let adjusts = || {
            let mut operands = SmallVec::<[Operand; 16]>::from_slice(function.operands(inst));
            self.target.adjust_to_call(function, data.opcode(), &mut operands)
        };
        candidate.allows_call && is_plain && !reads.intersects(link) && self.is_portable(function, inst) && adjusts()
    }

    /// A call stays, so that its caller is still in a backtrace, and so does a trap, for its address.
    fn can_be_jumped_to(&self, function: &MachineFunction, inst: Inst) -> bool {
        let data = &function[inst];
        let is_special = data.has(Properties::SIDE_EFFECTS | Properties::TERMINATOR);
        let is_plain = !is_special || data.has(Properties::FRAME | Properties::RETURN);
        is_plain && !data.has(Properties::CALL) && self.is_portable(function, inst)
    }

    /// Whether it means the same in any function.
    fn is_portable(&self, function: &MachineFunction, inst: Inst) -> bool {
        let data = &function[inst];
        let is_local = |operand: &Operand| match operand.as_symbol().map(|reference| reference.symbol) {
            // Each function may have its own copy of a constant, and parts of two addresses make up neither.
            Some(Symbol::Pool(_)) => !self.target.holds_whole_address(data.opcode()),
            Some(symbol) => matches!(symbol, Symbol::JumpTable(_) | Symbol::Label(_)),
            None => matches!(operand, Operand::Block(_) | Operand::Words(_)),
        };
        data.opcode().target_index().is_some()
            && !data.has(Properties::UNIQUE)
            && !self.target.is_branch_target(data.opcode())
            && !function.operands(inst).iter().any(is_local)
    }

    fn spell_run(&mut self, function: &'a MachineFunction, run: &[Candidate], is_in_tail: bool) {
        if run.len() < SHORTEST_SEQUENCE {
            return;
        }
        let longest = function.options.limits.cap(LONGEST_SEQUENCE).max(SHORTEST_SEQUENCE);
        let end = self.text.letters.len() + run.len();
        for candidate in run {
            let start = self.text.letters.len();
            if candidate.may_start && end - start >= SHORTEST_SEQUENCE {
                self.text.suffixes.push(start as u32..end.min(start + longest) as u32);
            }
            let letter = self.letter(function, candidate.site, is_in_tail);
            self.text.letters.push(letter);
            self.text.sites.push(candidate.site);
        }
    }

    fn letter(&mut self, function: &'a MachineFunction, site: Site, is_in_tail: bool) -> u32 {
        let data = &function[site.inst];
        let encoded = &function.operands(site.inst)[..function.info(site.inst).operands.len()];
        let key = Key {
            features: function.options.features,
            attributes: (function.attributes & INHERITED).bits(),
            opcode: data.opcode(),
            properties: data.properties - Properties::UNWINDS,
            operands: encoded.iter().map(|&operand| import(operand, function, &mut self.symbols)).collect(),
            is_in_tail,
            state: site.state.filter(|_| is_in_tail).map(|state| &function.frame.unwind_states[state]),
        };
        *self.known.entry(key).or_insert_with(|| {
            let bytes = self.target.instruction_bytes(function, site.inst);
            self.text.alphabet.push(Letter { bytes, overhead: overhead(function, site.inst, is_in_tail, self.target) });
            self.text.alphabet.len() as u32 - 1
        })
    }
}

fn overhead(function: &MachineFunction, last: Inst, is_in_tail: bool, target: &dyn Outlining) -> Option<u32> {
    let short_instruction = target.outlining_info().return_bytes;
    let exit = match function[last].has(Properties::CALL | Properties::RETURN) {
        true => 0,
        false if is_in_tail => return None,
        false => short_instruction,
    };
    let mark = target.entry_mark(function).map_or(0, |_| short_instruction);
    let has_table = function.attributes.contains(FunctionAttributes::UNWIND_TABLE);
    Some(exit + mark + if has_table { UNWIND_ENTRY_BYTES } else { 0 })
}
