//! Where values are live, in the allocator's numbering: an instruction reads at its position and writes at the next.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::ops::Range;

use cranelift_entity::{EntitySet, SecondaryMap};
use llc_ir::graph::Cfg;
use llc_machine_ir::{Block, Inst, MachineFunction, Operand, PhysicalLiveness, Units};
use llc_regalloc::Intervals;

use super::{Subject, name, names, spaced};

pub fn positions(Subject { function, analyses, text, .. }: Subject, out: &mut String) {
    let intervals = Intervals::of(function, analyses);
    for (block, range) in &intervals.blocks {
        put_line!(out, "{:6} {}:", range.start, name(*block));
        for inst in function.insts(*block) {
            put_line!(out, "{:6}   {}", intervals.positions[inst], text.inst(inst));
        }
    }
}

fn print_segments(owner: impl Display, segments: &[Range<u32>], out: &mut String) {
    put_line!(out, "  {owner}:{}", spaced(segments.iter().map(|it| format!("[{},{})", it.start, it.end))));
}

pub fn intervals(subject: Subject, out: &mut String) {
    let intervals = Intervals::of(subject.function, subject.analyses);
    intervals.values.iter().for_each(|(value, segments)| print_segments(value, segments, out));
    positions(subject, out);
}

pub fn spill_slots(Subject { function, analyses, .. }: Subject, out: &mut String) {
    Intervals::of(function, analyses).slots.iter().for_each(|(slot, segments)| print_segments(slot, segments, out));
}

/// The blocks at whose start each virtual register is live, and the instructions that read it for the last time.
pub fn variables(Subject { function, analyses, .. }: Subject, out: &mut String) {
    let Intervals { blocks, values, .. } = Intervals::of(function, analyses);
    let first_from = |position: u32| blocks.partition_point(|(_, range)| range.start < position);
    for (value, segments) in values {
        let live_in = segments.iter().flat_map(|it| &blocks[first_from(it.start)..first_from(it.end)]);
        let kills = segments.iter().filter(|it| it.end % 2 == 1).map(|it| it.end - 1);
        put_line!(out, "  {value}: live into{}; killed at{}", names(live_in.map(|it| it.0)), spaced(kills));
    }
}

/// Where each physical register is taken.
pub fn registers(Subject { function, analyses, .. }: Subject, out: &mut String) {
    let (intervals, cfg) = (Intervals::of(function, analyses), analyses.cfg(function));
    let liveness = PhysicalLiveness::of(function, cfg);
    let mut taken = vec![Units::NONE; intervals.blocks.last().map_or(0, |(_, range)| range.end as usize)];
    for (block, range) in &intervals.blocks {
        let mut live = liveness.live_out(function, *block);
        for inst in function.insts_backwards(*block) {
            let (position, (reads, writes)) = (intervals.positions[inst] as usize, function.physical_effects(inst));
            taken[position + 1] = live | writes;
            live = live & !writes | reads;
            taken[position] = live;
        }
        taken[range.start as usize..][..2].fill(live);
    }
    for register in function.registers.registers {
        let mut segments: Vec<Range<u32>> = Vec::new();
        for (_, position) in taken.iter().zip(0..).filter(|(units, _)| units.intersects(register.units)) {
            match segments.last_mut().filter(|last| last.end == position) {
                Some(last) => last.end += 1,
                None => segments.push(position..position + 1),
            }
        }
        if !segments.is_empty() {
            print_segments(format_args!("${}", register.name), &segments, out);
        }
    }
}

/// For each physical register that an instruction reads, the instructions that may have written it last.
pub fn reaching_definitions(Subject { function, analyses, text, .. }: Subject, out: &mut String) {
    let (Intervals { blocks, positions, .. }, cfg) = (Intervals::of(function, analyses), analyses.cfg(function));
    let mut last_writes: SecondaryMap<Block, BTreeMap<usize, Inst>> = SecondaryMap::new();
    for inst in function.all_insts() {
        note_writes(function, inst, &mut last_writes[function[inst].block()]);
    }
    for (block, _) in blocks {
        put_line!(out, "{}:", name(block));
        let mut written = BTreeMap::new();
        for inst in function.insts(block) {
            put_line!(out, "{:6}   {}", positions[inst], text.inst(inst));
            let reads = function.operands(inst).iter().filter_map(Operand::as_reg).filter(|it| it.is_read());
            for register in reads.filter_map(|it| it.reg.as_physical()).map(|it| function.registers.register(it)) {
                let writers = register.units.iter().flat_map(|unit| match written.get(&unit) {
                    Some(&writer) => vec![Some(writer)],
                    None => writers_before(cfg, block, |block| last_writes[block].get(&unit).copied()),
                });
                let writers: BTreeSet<Option<u32>> = writers.map(|writer| writer.map(|it| positions[it])).collect();
                let writers = writers.into_iter().map(|writer| writer.map_or("entry".into(), |it| it.to_string()));
                put_line!(out, "           ${} from{}", register.name, spaced(writers));
            }
            note_writes(function, inst, &mut written);
        }
    }
}

fn note_writes(function: &MachineFunction, inst: Inst, writers: &mut BTreeMap<usize, Inst>) {
    writers.extend(function.physical_effects(inst).1.iter().map(|unit| (unit, inst)));
}

/// The last writer on each path to the start of a block. `None` is the caller.
fn writers_before(cfg: &Cfg, block: Block, last_in: impl Fn(Block) -> Option<Inst>) -> Vec<Option<Inst>> {
    let (mut writers, mut seen, mut pending) = (Vec::new(), EntitySet::new(), vec![block]);
    while let Some(block) = pending.pop() {
        writers.extend((block == cfg.entry()).then_some(None));
        for &predecessor in cfg.predecessors(block).iter().filter(|&&it| seen.insert(it)) {
            match last_in(predecessor) {
                None => pending.push(predecessor),
                writer => writers.push(writer),
            }
        }
    }
    writers
}
