//! Latency models: what the passes that order and choose instructions know of a processor core.
//!
//! The instruction table gives each opcode a kind of [`Work`] and a typical latency. A model restates the latency of the
//! kinds in which cores differ most, and so is a dozen numbers in place of a second table.

use crate::{Inst, MachineFunction, Opcode, Properties, Stage, op};

/// What the instruction table adds to the latency of an operation that takes an operand from memory.
const TYPICAL_LOAD_LATENCY: u8 = 4;

/// What an instruction has the core do, besides reaching memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    /// Nothing: it only loads or stores.
    Access,
    Integer,
    Multiply,
    Divide,
    /// Of 64 bits.
    WideDivide,
    /// Whatever else is done in vector registers.
    Vector,
    VectorMultiply,
    FloatAdd,
    FloatMultiply,
    FloatMultiplyAdd,
    /// Square roots too.
    FloatDivide,
}

/// A kind of execution unit. The dividers work on one instruction at a time, and the others start one in each cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Integer,
    Multiplier,
    Divider,
    Vector,
    FloatDivider,
    Load,
    Store,
}

impl Unit {
    pub const COUNT: usize = Unit::Store as usize + 1;
}

bitflags::bitflags! {
    /// Pairs of instructions that a core runs as one if they are adjacent.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Fusions: u8 {
        /// A compare, and the branch on its flags.
        const COMPARE_BRANCH = 1 << 0;
        /// Simple arithmetic, and the branch on its flags.
        const ARITHMETIC_BRANCH = 1 << 1;
        /// The two steps of a round of AES.
        const CIPHER_ROUND = 1 << 2;
    }
}

#[derive(Debug)]
pub struct Processor {
    pub name: &'static str,
    /// How many instructions start in one cycle.
    pub issue_width: u8,
    pub is_in_order: bool,
    /// The cycles that a mispredicted branch costs.
    pub misprediction_penalty: u8,
    pub load_latency: u8,
    /// Kinds that are not listed have the latencies of the instruction table.
    pub latencies: &'static [(Work, u8)],
    /// Of a kind that is not listed, there is one.
    pub units: &'static [(Unit, u8)],
    pub fusions: Fusions,
    /// Whether counting bits waits for the old value of the destination.
    pub counts_wait_for_destination: bool,
}

impl Processor {
    /// An out-of-order core of no particular make.
    pub const GENERIC: Processor = Processor {
        name: "generic",
        issue_width: 4,
        is_in_order: false,
        misprediction_penalty: 14,
        load_latency: TYPICAL_LOAD_LATENCY,
        latencies: &[],
        units: &[(Unit::Integer, 3), (Unit::Vector, 2), (Unit::Load, 2)],
        fusions: Fusions::all(),
        counts_wait_for_destination: true,
    };

    pub fn count_of(&self, unit: Unit) -> u8 {
        self.units.iter().find(|(kind, _)| *kind == unit).map_or(1, |&(_, count)| count)
    }
}

/// What one instruction asks of a core.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// Cycles until its results are ready. With none, it is expected to vanish and takes no unit.
    pub latency: u32,
    /// The unit that computes, and for how many cycles that is taken.
    computes: Option<(Unit, u32)>,
    loads: bool,
    stores: bool,
}

impl Cost {
    /// Each unit that it takes, and for how many cycles.
    pub fn units(self) -> impl Iterator<Item = (Unit, u32)> {
        let accesses = [self.loads.then_some((Unit::Load, 1)), self.stores.then_some((Unit::Store, 1))];
        self.computes.into_iter().chain(accesses.into_iter().flatten())
    }
}

impl MachineFunction {
    pub fn processor(&self) -> &'static Processor {
        self.options.processor.unwrap_or(&Processor::GENERIC)
    }

    pub fn cost(&self, inst: Inst) -> Cost {
        let is_allocated = self.stage >= Stage::Allocated;
        match self[inst].opcode() {
            op::PHI => Cost::default(),
            op::COPY if !is_allocated => Cost::default(),
            opcode => self.cost_of_opcode(opcode),
        }
    }

    pub fn cost_of_opcode(&self, opcode: Opcode) -> Cost {
        let (info, processor) = (self.opcode_info(opcode), self.processor());
        if info.properties.contains(Properties::META) {
            return Cost::default();
        }
        let [loads, stores] = [Properties::LOADS, Properties::STORES].map(|it| info.properties.contains(it));
        let work = if matches!(opcode, op::SPILL | op::RELOAD) { Work::Access } else { info.work };
        let typical = info.latency.saturating_sub(if loads { TYPICAL_LOAD_LATENCY } else { 0 });
        let stated = processor.latencies.iter().find(|(kind, _)| *kind == work).map(|&(_, cycles)| cycles);
        let computing = u32::from(if work == Work::Access { 0 } else { stated.unwrap_or(typical) });
        let computes = match work {
            Work::Access => None,
            Work::Integer => Some((Unit::Integer, 1)),
            Work::Multiply => Some((Unit::Multiplier, 1)),
            Work::Divide | Work::WideDivide => Some((Unit::Divider, computing)),
            Work::FloatDivide => Some((Unit::FloatDivider, computing / 2)),
            _ => Some((Unit::Vector, 1)),
        };
        let loading = if loads { processor.load_latency.into() } else { 0 };
        Cost { latency: (computing + loading).max(1), computes, loads, stores }
    }
}
