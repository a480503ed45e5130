//! `mergeicmps`: turns a chain of compares of adjacent fields into one `memcmp`, which `expand-memcmp` then takes up.
//!
//! A chain is what `a.x == b.x && a.y == b.y` compiles to: blocks that each compare two loads, and leave for the same
//! place if those differ. Which difference is found does not matter there, so the last compare of a run of adjacent
//! fields can stand for all, and the others go. That reads fields which the program might not have read, so all must be
//! known to exist.

use cranelift_entity::EntitySet;
use llc_ir::graph::Cfg;
use llc_ir::{AttachmentKind, AttributeKind, Block, Body, Builder, Changed, IntPredicate, Linkage, Module, Opcode};
use llc_ir::{Operation, Result, Statistic, Type, UseCounts, Value};

use crate::address::{alloca_bytes, constant_offset};
use crate::globals::declare_function;
use crate::{Context, library};

static MERGED: Statistic = Statistic { pass: "mergeicmps", description: "Compares merged into a memcmp" };

/// How many offsets are followed back to an object.
const MOST_OFFSETS: usize = 8;
/// How far from the end of its block a load may stand.
const LONGEST_DISTANCE: usize = 12;
/// Two blocks that have their phis fed by more edges than this, in all, are not compared.
const MOST_PHI_INPUTS: usize = 256;

/// Declares `memcmp`, so that `expand-memcmp` knows the calls for what they are.
pub fn prepare(module: &mut Module) {
    let ty = module.types.function(Type::I32, &[Type::PTR, Type::PTR, Type::I64], false);
    declare_function(module, "memcmp", ty);
}

/// A block that ends in a compare of two fields.
#[derive(Clone, Copy)]
struct Link {
    block: Block,
    compare: Value,
    /// The objects in the order of their values, and the offsets into them.
    objects: [Value; 2],
    offsets: [u64; 2],
    bytes: u64,
    /// Where it goes if the fields differ.
    exit: Block,
    /// Where it goes otherwise. Without one, it hands the compare to a phi of the exit.
    next: Option<Block>,
}

pub fn run(context: &mut Context) -> Result<Changed> {
    let (module, body) = (context.module, &mut *context.body);
    let has_compares = body.block_count() > 2 && body.contents().has(Opcode::ICmp) && body.contents().has(Opcode::Load);
    if !has_compares || library::usable(module, body, "memcmp").is_none() {
        return Ok(Changed::Nothing);
    }
    let cfg = context.analyses.cfg(body);
    let finder =
        Finder { module, body, cfg, uses: UseCounts::of(body), most_inputs: context.limits.cap(MOST_PHI_INPUTS) };
    let (mut chained, mut runs) = (EntitySet::new(), Vec::new());
    for &block in cfg.reverse_post_order() {
        if !chained.contains(block) {
            let chain: Vec<Link> = std::iter::successors(finder.link(block), |link| finder.next(link)).collect();
            chained.extend(chain.iter().map(|link| link.block));
            runs.extend(adjacent_runs(chain));
        }
    }
    for run in &runs {
        merge(module, body, cfg, run);
        context.statistics.add(&MERGED, run.len());
    }
    Ok(Changed::control_flow_if(!runs.is_empty()))
}

struct Finder<'a> {
    module: &'a Module,
    body: &'a Body,
    cfg: &'a Cfg,
    uses: UseCounts,
    most_inputs: usize,
}

impl Finder<'_> {
    fn link(&self, block: Block) -> Option<Link> {
        let (body, branch) = (self.body, self.body.terminator(block));
        let compare = match body.operation(branch) {
            Operation::Branch => body.operand(branch, 0),
            Operation::Jump => body.previous(branch)?,
            _ => return None,
        };
        let Operation::ICmp(predicate) = body.operation(compare) else { return None };
        let (next, exit) = match (predicate, body.block_operands(branch)) {
            (IntPredicate::Eq, &[next, exit]) | (IntPredicate::Ne, &[exit, next]) if next != exit => (Some(next), exit),
            (IntPredicate::Eq | IntPredicate::Ne, &[exit]) => (None, exit),
            _ => return None,
        };
        let loads = [0, 1].map(|side| body.operand(compare, side));
        let ty = body.ty(loads[0]);
        let is_whole_bytes = ty == Type::PTR || (ty.is_integer() && ty.bits().is_multiple_of(8));
        let quiet_end =
            || body.instructions_backwards(block).skip(1).take(LONGEST_DISTANCE).take_while(|&it| self.is_quiet(it));
        let is_own = |value: Value| self.uses.get(value) == 1 && quiet_end().any(|it| it == value);
        if !is_whole_bytes || !is_own(compare) || !loads.into_iter().all(is_own) {
            return None;
        }
        let bytes = self.module.store_size(ty);
        let mut fields = [self.field(loads[0], bytes)?, self.field(loads[1], bytes)?];
        fields.sort_unstable();
        let (objects, offsets) = (fields.map(|(object, _)| object), fields.map(|(_, offset)| offset));
        Some(Link { block, compare, objects, offsets, bytes, exit, next })
    }

    fn is_quiet(&self, instruction: Value) -> bool {
        match self.body.operation(instruction) {
            Operation::Load(access) => access.is_plain(),
            operation => matches!(operation, Operation::GetElementPtr { .. } | Operation::ICmp(_)),
        }
    }

    /// The object and the offset that `load` reads, if those bytes surely exist.
    fn field(&self, load: Value, bytes: u64) -> Option<(Value, u64)> {
        let (module, body) = (self.module, self.body);
        let Operation::Load(_) = body.operation(load) else { return None };
        let (mut object, mut offset) = (body.operand(load, 0), 0i64);
        for _ in 0..MOST_OFFSETS {
            let Some(step) = constant_offset(module, body, object) else { break };
            (object, offset) = (body.operand(object, 0), offset.checked_add(step)?);
        }
        let offset = u64::try_from(offset).ok().filter(|_| body.ty(object) == Type::PTR)?;
        (offset + bytes <= self.existing_bytes(object)?).then_some((object, offset))
    }

    fn existing_bytes(&self, object: Value) -> Option<u64> {
        let (module, body) = (self.module, self.body);
        if let Operation::Argument(index) = body.operation(object) {
            let attributes = module.attributes_of(body.function()).parameter(index as usize);
            let copied = || module.checked_size_of(attributes.ty(AttributeKind::ByVal)?);
            return attributes.integer(AttributeKind::Dereferenceable).or_else(copied);
        }
        alloca_bytes(module, body, object).or_else(|| {
            let global = &module.globals[body.as_global(object)?];
            global.as_variable().filter(|_| global.linkage != Linkage::ExternWeak)?;
            module.checked_size_of(global.value_type)
        })
    }

    /// The link that follows, if it does no more than compare, and so may run when `link` has found a difference.
    fn next(&self, link: &Link) -> Option<Link> {
        let body = self.body;
        let block = link.next.filter(|&block| self.cfg.predecessors(block).len() == 1)?;
        let next = self.link(block).filter(|next| next.exit == link.exit)?;
        let is_own = |value: Value| value == next.compare || body.operands(next.compare).contains(&value);
        let only_compares = body
            .instructions_backwards(block)
            .skip(1)
            .all(|value| is_own(value) || matches!(body.operation(value), Operation::GetElementPtr { .. }));
        (only_compares && self.leave_alike(link, &next)).then_some(next)
    }

    /// Whether the exit gets the same values, whichever of the two finds a difference.
    fn leave_alike(&self, link: &Link, next: &Link) -> bool {
        let body = self.body;
        let on_difference = u64::from(body.operation(next.compare) == Operation::ICmp(IntPredicate::Ne));
        let (mut inputs, mut decides) = (0, next.next.is_some());
        let agree = body.phis(link.exit).all(|phi| {
            inputs += body.operands(phi).len();
            if inputs > self.most_inputs {
                return false;
            }
            let [first, second] = [link, next].map(|link| body.incoming_from(phi, link.block));
            let is_answer = second == Some(next.compare);
            decides |= is_answer;
            if is_answer { first.and_then(|it| body.as_integer(it)) == Some(on_difference) } else { first == second }
        });
        agree && decides
    }
}

/// The runs of two or more links whose fields follow one another on both sides, each in the order of its fields.
fn adjacent_runs(mut chain: Vec<Link>) -> Vec<Vec<Link>> {
    chain.sort_by_key(|link| (link.objects, link.offsets));
    let follows = |one: &Link, other: &Link| {
        one.objects == other.objects && one.offsets.map(|offset| offset + one.bytes) == other.offsets
    };
    chain.chunk_by(follows).filter(|run| run.len() > 1).map(Vec::from).collect()
}

fn merge(module: &Module, body: &mut Body, cfg: &Cfg, run: &[Link]) {
    let last = run.iter().max_by_key(|link| cfg.position(link.block)).expect("a run has links");
    for link in run {
        let loads = [0, 1].map(|side| body.operand(link.compare, side));
        match link.next.filter(|_| link.block != last.block) {
            Some(next) => bypass(body, link, next),
            None => compare_whole(module, body, link.compare, run),
        }
        loads.into_iter().for_each(|load| body.remove(load));
    }
}

fn compare_whole(module: &Module, body: &mut Body, compare: Value, run: &[Link]) {
    let mut builder = Builder::before(module, body, compare);
    let [left, right] = [0, 1].map(|side| builder.offset(run[0].objects[side], run[0].offsets[side] as i64));
    let bytes = builder.body.integer(Type::I64, run.iter().map(|link| link.bytes).sum());
    let operands = [builder.call_external("memcmp", Type::I32, &[left, right, bytes]), body.zero(Type::I32)];
    body.redefine(compare, body.operation(compare), Type::I1, &operands, &[]);
}

fn bypass(body: &mut Body, link: &Link, next: Block) {
    let branch = body.terminator(link.block);
    body.redefine(branch, Operation::Jump, Type::VOID, &[], &[next]);
    body.detach(branch, AttachmentKind::PROF);
    body.remove(link.compare);
    for phi in body.phis(link.exit).collect::<Vec<_>>() {
        body.retain_incoming(phi, |_, from| from != link.block);
    }
}
