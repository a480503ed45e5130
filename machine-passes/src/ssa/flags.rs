//! The sweep by which targets remove compares whose answer the flags hold already, or can be made to hold.
//!
//! It runs after the passes that move instructions, since one whose flags are read has to stay where it is.

use llc_ir::Statistic;
use llc_machine_ir::{Changed, Inst, MachineFunction, Operand, Point, Properties};
use smallvec::SmallVec;

/// How far from a compare the instruction that makes it unnecessary may stand.
pub const MAX_DISTANCE: usize = 16;

/// `substitute` is given the previous writer of the flags, if the block has one, and an instruction that only compares
/// values. It answers with an instruction whose flags now serve the readers of that.
pub fn remove_compares(
    function: &mut MachineFunction,
    statistic: &'static Statistic,
    substitute: impl Fn(&mut MachineFunction, Option<Inst>, Inst) -> Option<Inst>,
) -> Changed {
    let mut removed = 0;
    for index in 0..function.layout.len() {
        let (mut writer, mut cursor) = (None, function[function.layout[index]].first());
        while let Some(inst) = cursor {
            let mut replacement = None;
            if function[inst].has(Properties::WRITES_FLAGS) {
                if is_compare(function, inst) {
                    replacement =
                        writer.filter(|&it| is_same(function, it, inst)).or_else(|| substitute(function, writer, inst));
                }
                writer = replacement.or(Some(inst));
            }
            cursor = function[inst].next();
            if replacement.is_some() {
                function.remove(inst);
                removed += 1;
            }
        }
    }
    function.statistics.add(statistic, removed);
    Changed::instructions_if(removed > 0)
}

fn is_compare(function: &MachineFunction, inst: Inst) -> bool {
    let is_value = |operand: &Operand| operand.virtual_read().is_some() || operand.as_imm().is_some();
    !function[inst].has(Properties::OBSERVABLE | Properties::LOADS | Properties::READS_FLAGS | Properties::UNIQUE)
        && function.operands(inst).iter().all(is_value)
}

fn is_same(function: &MachineFunction, one: Inst, other: Inst) -> bool {
    function[one].opcode() == function[other].opcode() && function.operands(one) == function.operands(other)
}

/// The instructions that read the flags that `writer` leaves.
pub fn readers(function: &MachineFunction, writer: Inst) -> impl Iterator<Item = Inst> {
    let next = |&inst: &Inst| function[inst].next().filter(|_| !function[inst].has(Properties::WRITES_FLAGS));
    std::iter::successors(function[writer].next(), next).filter(|&inst| function[inst].has(Properties::READS_FLAGS))
}

/// Makes sure that flags which an earlier instruction `def` sets arrive at `compare`, and disturb nothing on the way. It
/// moves down if it must.
pub fn bring_to(function: &mut MachineFunction, def: Inst, compare: Inst) -> Option<()> {
    let later = std::iter::successors(function[def].next(), |&inst| function[inst].next());
    let between: SmallVec<[Inst; MAX_DISTANCE]> =
        later.take_while(|&inst| inst != compare).take(MAX_DISTANCE).collect();
    if between.len() == MAX_DISTANCE || function[def].block() != function[compare].block() {
        return None;
    }
    let (value, sets_flags) = (function.operands(def)[0].as_virtual()?, function[def].has(Properties::WRITES_FLAGS));
    let conflicting =
        if sets_flags { Properties::WRITES_FLAGS } else { Properties::WRITES_FLAGS | Properties::READS_FLAGS };
    if between.iter().any(|&inst| function[inst].has(conflicting)) {
        let blocks_move = |&inst: &Inst| {
            function[inst].has(Properties::CALL)
                || function.may_alias(def, inst)
                || function.virtual_reads(inst).any(|read| read == value)
        };
        if between.iter().any(blocks_move) || (sets_flags && readers(function, def).next().is_some()) {
            return None;
        }
        function.move_to(def, Point::Before(compare));
    }
    Some(())
}
