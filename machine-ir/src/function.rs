//! A machine function: flat tables that a worker fills, empties and fills again.

use std::borrow::Cow;
use std::ops::{Index, IndexMut};

use cranelift_entity::{PrimaryMap, SecondaryMap};
use llc_ir::{BlockLabel, FloatPredicate, GlobalId, IntPredicate, Statistics};
use rustc_hash::FxHashMap;

use crate::debug::DebugInfo;
use crate::{
    AccessId, Block, BlockData, Exceptions, Features, Frame, InlineAssembly, InlineAssemblyId, Inst, InstData,
    JumpTable, JumpTableId, LabelId, MemoryAccess, NameId, Opcode, OpcodeInfo, Operand, Options, PhysReg, PoolEntry,
    PoolId, Properties, RegisterInfo, Target, Units, VReg, VRegData, op,
};

/// How far a function has come. Each stage implies those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Generic instructions in SSA form.
    Translated,
    /// Only those that the target can select.
    Legal,
    /// Every register has a class.
    Classified,
    /// No generic instructions and no leaves. This is the last stage in SSA form.
    Selected,
    NoPhis,
    /// Tied operands name the same register.
    Tied,
    /// Every virtual register has an [assignment](MachineFunction::assignments), and spill code is in place.
    Assigned,
    /// No virtual registers.
    Allocated,
    /// The frame is laid out, and no operand is a slot.
    Framed,
    /// No pseudo instructions.
    Expanded,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct FunctionAttributes: u32 {
        const OPTIMIZE_FOR_SIZE = 1 << 0;
        const MINIMIZE_SIZE = 1 << 1;
        /// Has neither prologue nor epilogue.
        const NAKED = 1 << 2;
        const NO_RED_ZONE = 1 << 3;
        /// Gets an entry in the unwind table.
        const UNWIND_TABLE = 1 << 4;
        /// Calls `setjmp` or its like, so slots are never shared and the prologue stays at the entry.
        const CALLS_RETURNS_TWICE = 1 << 5;
        /// Cannot trust the stack to be aligned on entry.
        const REALIGN_STACK = 1 << 6;
        /// Touches each page of a large frame in turn.
        const PROBE_STACK = 1 << 7;
        const HAS_LIFETIME_MARKERS = 1 << 8;
        /// Uses vector registers only where the IR has floats or vectors.
        const NO_IMPLICIT_FLOAT = 1 << 9;
        const NO_JUMP_TABLES = 1 << 10;
        /// Turns a call into a jump only where that is guaranteed.
        const NO_TAIL_CALLS = 1 << 11;
        /// Signs its return address, if it saves that on the stack.
        const SIGN_SAVED_RETURN_ADDRESS = 1 << 12;
        /// Signs it in any case.
        const SIGN_RETURN_ADDRESS = 1 << 13;
        /// Marks the places that indirect branches may reach.
        const MARK_BRANCH_TARGETS = 1 << 14;
        /// Signs with the second of the two keys.
        const SIGN_WITH_SECOND_KEY = 1 << 15;
        /// Calls a profiler before its prologue.
        const CALLS_ENTRY_HOOK = 1 << 16;
        const HAS_STACK_MAPS = 1 << 24;
        const HAS_IMPLICIT_CHECKS = 1 << 25;
        /// Has events for XRay, or an attribute by which XRay may choose it.
        const MAY_BE_TRACED = 1 << 26;
        /// Tells a sanitizer the size of its stack arguments.
        const RECORDS_ARGUMENT_SIZE = 1 << 27;
    }
}

pub struct MachineFunction {
    pub target: &'static dyn Target,
    pub registers: &'static RegisterInfo,
    pub(crate) opcodes: &'static [OpcodeInfo],
    pub global: GlobalId,
    pub options: Options,
    pub attributes: FunctionAttributes,
    pub stage: Stage,
    /// What the function's calling convention has it keep for its caller.
    pub callee_saved: Units,
    /// All that a call to it may write, if its callers have been told.
    pub register_usage: Option<Units>,
    /// The blocks in the order of emission. The first is the entry, and has no predecessors.
    pub layout: Vec<Block>,
    pub(crate) blocks: PrimaryMap<Block, BlockData>,
    pub(crate) insts: PrimaryMap<Inst, InstData>,
    pub(crate) operands: Vec<Operand>,
    pub vregs: PrimaryMap<VReg, VRegData>,
    /// Where each virtual register goes. It is empty at every stage but [`Stage::Assigned`].
    pub assignments: SecondaryMap<VReg, Option<PhysReg>>,
    pub(crate) words: Vec<u64>,
    pub accesses: PrimaryMap<AccessId, MemoryAccess>,
    pub frame: Frame,
    pub names: PrimaryMap<NameId, Cow<'static, str>>,
    /// Each is a function and the [label](BlockData::label) of one of its blocks.
    pub labels: PrimaryMap<LabelId, (GlobalId, BlockLabel)>,
    pub pool: PrimaryMap<PoolId, PoolEntry>,
    pub(crate) pool_index: FxHashMap<PoolEntry, PoolId>,
    pub jump_tables: PrimaryMap<JumpTableId, JumpTable>,
    pub inline_assembly: PrimaryMap<InlineAssemblyId, InlineAssembly>,
    pub exceptions: Exceptions,
    pub debug: DebugInfo,
    /// Counts for all functions that these buffers have held.
    pub statistics: Statistics,
}

impl MachineFunction {
    /// A function without blocks.
    pub fn new(target: &'static dyn Target, global: GlobalId, options: Options) -> MachineFunction {
        MachineFunction {
            target,
            registers: target.registers(),
            opcodes: target.opcodes(),
            global,
            options,
            attributes: FunctionAttributes::empty(),
            stage: Stage::Translated,
            callee_saved: Units::NONE,
            register_usage: None,
            layout: Vec::new(),
            blocks: PrimaryMap::new(),
            insts: PrimaryMap::new(),
            operands: Vec::new(),
            vregs: PrimaryMap::new(),
            assignments: SecondaryMap::new(),
            words: Vec::new(),
            accesses: PrimaryMap::new(),
            frame: Frame::default(),
            names: PrimaryMap::new(),
            labels: PrimaryMap::new(),
            pool: PrimaryMap::new(),
            pool_index: FxHashMap::default(),
            jump_tables: PrimaryMap::new(),
            inline_assembly: PrimaryMap::new(),
            exceptions: Exceptions::default(),
            debug: DebugInfo::default(),
            statistics: Statistics::default(),
        }
    }

    /// Starts another function in the same buffers.
    pub fn reset(&mut self, global: GlobalId, options: Options) {
        let old = std::mem::replace(self, MachineFunction::new(self.target, global, options));
        macro_rules! reuse {
            ($($table:ident),*) => { $(self.$table = old.$table; self.$table.clear();)* };
        }
        reuse!(layout, blocks, insts, operands, vregs, words, accesses);
        self.statistics = old.statistics;
    }

    pub fn has_features(&self, features: Features) -> bool {
        self.options.features.contains(features)
    }

    pub fn optimizes_for_size(&self) -> bool {
        self.attributes.intersects(FunctionAttributes::OPTIMIZE_FOR_SIZE | FunctionAttributes::MINIMIZE_SIZE)
    }

    /// A bound on block ids, for side tables.
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// A bound on instruction ids, for side tables.
    pub fn inst_count(&self) -> usize {
        self.insts.len()
    }

    #[inline]
    pub fn opcode_info(&self, opcode: Opcode) -> &'static OpcodeInfo {
        match opcode.target_index() {
            Some(index) => &self.opcodes[index],
            None => &op::TABLE[usize::from(opcode.0)],
        }
    }

    #[inline]
    pub fn info(&self, inst: Inst) -> &'static OpcodeInfo {
        self.opcode_info(self[inst].opcode)
    }

    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Operand] {
        let data = &self[inst];
        &self.operands[data.first_operand as usize..][..data.operand_count as usize]
    }

    /// Changing a definition this way does not update [`MachineFunction::def`].
    #[inline]
    pub fn operands_mut(&mut self, inst: Inst) -> &mut [Operand] {
        let data = &self.insts[inst];
        &mut self.operands[data.first_operand as usize..][..data.operand_count as usize]
    }

    /// The operand at `index`, which the caller knows to be a virtual register.
    #[inline]
    #[track_caller]
    pub fn vreg(&self, inst: Inst, index: usize) -> VReg {
        self.operands(inst)[index].as_virtual().expect("the operand is a virtual register")
    }

    /// The first `N` operands, which the caller knows to be virtual registers.
    #[inline]
    pub fn vregs_of<const N: usize>(&self, inst: Inst) -> [VReg; N] {
        let operands = &self.operands(inst)[..N];
        std::array::from_fn(|index| operands[index].as_virtual().expect("the operand is a virtual register"))
    }

    /// The operand at `index`, which the caller knows to be a number.
    #[inline]
    #[track_caller]
    pub fn imm(&self, inst: Inst, index: usize) -> i64 {
        self.operands(inst)[index].as_imm().expect("the operand is a number")
    }

    /// The predicate of an `ICMP`.
    #[inline]
    pub fn int_predicate(&self, compare: Inst) -> IntPredicate {
        IntPredicate::ALL[self.imm(compare, 3) as usize]
    }

    /// The predicate of an `FCMP`.
    pub fn float_predicate(&self, compare: Inst) -> FloatPredicate {
        FloatPredicate::ALL[self.imm(compare, 3) as usize]
    }

    /// The lanes that a `SHUFFLE` picks. `None` is an undefined one.
    pub fn shuffle_mask(&self, shuffle: Inst) -> impl Iterator<Item = Option<u32>> {
        let Operand::Words(mask) = self.operands(shuffle)[3] else { panic!("a shuffle ends with its mask") };
        self.words(mask).iter().map(|&lane| u32::try_from(lane).ok())
    }

    #[inline]
    pub fn virtual_reads(&self, inst: Inst) -> impl Iterator<Item = VReg> {
        self.operands(inst).iter().filter_map(Operand::virtual_read)
    }

    #[inline]
    pub fn virtual_defs(&self, inst: Inst) -> impl Iterator<Item = VReg> {
        self.operands(inst).iter().filter_map(Operand::virtual_def)
    }

    /// The values of a phi, each with its predecessor.
    pub fn phi_inputs(&self, phi: Inst) -> impl Iterator<Item = (VReg, Block)> {
        self.operands(phi)[1..].chunks_exact(2).filter_map(|pair| pair[0].as_virtual().zip(pair[1].as_block()))
    }

    #[inline]
    pub fn insts(&self, block: Block) -> impl Iterator<Item = Inst> {
        std::iter::successors(self[block].first(), |&inst| self[inst].next())
    }

    #[inline]
    pub fn insts_backwards(&self, block: Block) -> impl Iterator<Item = Inst> {
        std::iter::successors(self[block].last(), |&inst| self[inst].previous())
    }

    /// Every instruction, in the order of the layout.
    pub fn all_insts(&self) -> impl Iterator<Item = Inst> {
        self.layout.iter().flat_map(|&block| self.insts(block))
    }

    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> {
        self.insts(block).take_while(|&inst| self[inst].opcode == op::PHI)
    }

    pub fn first_terminator(&self, block: Block) -> Option<Inst> {
        self.insts_backwards(block).take_while(|&inst| self[inst].has(Properties::TERMINATOR)).last()
    }
}

impl Index<Inst> for MachineFunction {
    type Output = InstData;

    #[inline]
    fn index(&self, inst: Inst) -> &InstData {
        &self.insts[inst]
    }
}

impl IndexMut<Inst> for MachineFunction {
    #[inline]
    fn index_mut(&mut self, inst: Inst) -> &mut InstData {
        &mut self.insts[inst]
    }
}

impl Index<Block> for MachineFunction {
    type Output = BlockData;

    #[inline]
    fn index(&self, block: Block) -> &BlockData {
        &self.blocks[block]
    }
}

impl IndexMut<Block> for MachineFunction {
    #[inline]
    fn index_mut(&mut self, block: Block) -> &mut BlockData {
        &mut self.blocks[block]
    }
}
