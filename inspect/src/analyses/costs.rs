//! What the target says that things cost.

use cranelift_entity::SecondaryMap;
use llc_ir::{AddressMode, Type};
use llc_machine_ir::{Block, VReg, op};

use super::{Subject, name, spaced};

/// The answers that passes on IR get, and the latency of each instruction.
pub fn target(Subject { function, text, target, .. }: Subject, out: &mut String) {
    let has_scale = |&scale: &i64| target.has_address_mode(AddressMode { has_base: true, scale, offset: 0 }, Type::I64);
    let roots = [Type::F32, Type::F64, Type::F80, Type::F128].into_iter().filter(|&ty| target.has_square_root(ty));
    put_line!(out, "  widest atomic access: {} bytes", target.max_atomic_bytes());
    put_line!(out, "  narrowest vector: {} bits", target.min_vector_bits());
    put_line!(out, "  scales of an index for i64:{}", spaced((1..=16).filter(has_scale)));
    put_line!(out, "  square roots:{}", spaced(roots));
    let processor = function.processor();
    let order = if processor.is_in_order { "in order" } else { "out of order" };
    put_line!(out, "  processor: {}, {} instructions a cycle, {order}", processor.name, processor.issue_width);
    for inst in function.all_insts() {
        put_line!(out, "  latency {:2}: {}", function.cost(inst).latency, text.inst(inst));
    }
}

#[derive(Clone, Copy, Default)]
struct Trace {
    instructions: usize,
    cycles: u32,
}

/// For each block, the way there with the fewest instructions, and the longest chain of latencies on it.
pub fn traces(Subject { function, analyses, .. }: Subject, out: &mut String) {
    let cfg = analyses.cfg(function);
    let (mut traces, mut ready) = (SecondaryMap::<Block, Trace>::new(), SecondaryMap::<VReg, u32>::new());
    for &block in cfg.reverse_post_order() {
        let earlier = cfg.predecessors(block).iter().copied().filter(|&from| cfg.position(from) < cfg.position(block));
        let from = earlier.min_by_key(|&from| (traces[from].instructions, from));
        let mut trace = from.map(|from| traces[from]).unwrap_or_default();
        for inst in function.insts(block) {
            let start = match function[inst].opcode() {
                op::PHI => function.phi_inputs(inst).find(|input| Some(input.1) == from).map(|input| ready[input.0]),
                _ => function.virtual_reads(inst).map(|value| ready[value]).max(),
            };
            let end = start.unwrap_or(0) + function.cost(inst).latency;
            function.virtual_defs(inst).for_each(|value| ready[value] = end);
            trace.instructions += usize::from(function.cost(inst).latency > 0);
            trace.cycles = trace.cycles.max(end);
        }
        traces[block] = trace;
        let (from, Trace { instructions, cycles }) = (from.map_or("the entry".into(), name), trace);
        put_line!(out, "  {}: from {from}; {instructions} instructions; critical path {cycles} cycles", name(block));
    }
}

/// A value can differ between lanes only where many threads share an instruction stream, as on no target here.
pub fn uniformity(_: Subject, out: &mut String) {
    put_line!(out, "  ALL VALUES UNIFORM");
}
