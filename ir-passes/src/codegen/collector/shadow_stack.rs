//! `shadow-stack-gc-lowering`: links the roots of each running function into the list at `llvm_gc_root_chain`.
//!
//! ```c
//! struct FrameMap { int32_t roots, metadata_count; const void *metadata[]; };
//! struct StackEntry { struct StackEntry *next; const struct FrameMap *map; /* the roots follow */ };
//! ```
//!
//! The entry must leave the list on every way out, so each call that may throw gets a landing pad that cleans up. A
//! `longjmp` runs none of those, so the function also makes its entry the head again wherever it gets control back.

use llc_ir::{Access, Align, AttributeKind, Block, Body, Builder, Changed, Constant, Error, GlobalId, GlobalKind};
use llc_ir::{
    IntPredicate, Intrinsic, Linkage, LocationId, Module, Operation, Result, Statistic, TailKind, Type, Value,
};

use super::analysis::{self, Root, SHADOW_STACK};
use crate::globals::{declare_function, declared_variable, derived_name, function_mut, internal_constant};
use crate::slots::{relocate, remove_lifetime_markers};
use crate::{Context, boundaries};

static LINKED: Statistic = Statistic { pass: "shadow-stack-gc-lowering", description: "Roots linked" };

const CHAIN: &str = "llvm_gc_root_chain";
const MAP_PREFIX: &str = "__gc_";
/// It runs clean-ups for the exceptions of any language.
const PERSONALITY: &str = "__gcc_personality_v0";
const WORD: Access = Access::plain(Align::at_least(8));
/// The fields of an entry before its roots.
const HEADER: [Type; 2] = [Type::PTR, Type::PTR];

fn is_wanted(module: &Module, function: GlobalId) -> bool {
    analysis::strategy(module, function) == Some(SHADOW_STACK.as_bytes())
}

/// Defines the head of the list, and gives each function its map, and a personality if it needs one.
pub fn prepare(module: &mut Module) -> Result<()> {
    let is_compiled = |&id: &GlobalId| is_wanted(module, id) && !module.globals[id].is_declaration_for_linker();
    let functions: Vec<GlobalId> = module.definitions().filter(is_compiled).collect();
    if functions.is_empty() {
        return Ok(());
    }
    define_chain(module)?;
    let mut body = Body::default();
    for function in functions {
        let outcome = prepare_function(module, function, &mut body);
        outcome.map_err(|error| error.in_function(module.globals[function].display_name()))?;
    }
    Ok(())
}

/// Every module that uses the list defines it weakly, unless it has a definition already.
fn define_chain(module: &mut Module) -> Result<()> {
    let known = module.find_global(CHAIN);
    let id = known.map_or_else(|| module.add_global(declared_variable(CHAIN.as_bytes(), Type::PTR)), Ok)?;
    let (null, chain) = (module.constants.intern(Type::PTR, Constant::Zero), &mut module.globals[id]);
    match &mut chain.kind {
        GlobalKind::Variable(variable) if chain.value_type == Type::PTR => {
            if variable.initializer.is_none() {
                (variable.initializer, chain.linkage) = (Some(null), Linkage::LinkOnce);
            }
            Ok(())
        }
        _ => Err(Error::new(format!("'@{CHAIN}' must be a variable that holds a pointer")).at(chain.position)),
    }
}

fn prepare_function(module: &mut Module, function: GlobalId, body: &mut Body) -> Result<()> {
    module.load_body(function, body)?;
    llc_ir::verify::body(module, body)?;
    let roots = analysis::roots(module, body)?;
    if roots.is_empty() {
        return Ok(());
    }
    let (types, pool) = (&module.types, &mut module.constants);
    let metadata: Vec<_> = roots.iter().filter_map(|root| Some(pool.import(&body.constants, root.metadata?))).collect();
    let [all, described] = [roots.len(), metadata.len()].map(|count| pool.integer(Type::I32, count as u64));
    let table = pool.intern(types.array(Type::PTR, metadata.len() as u64), Constant::Aggregate(metadata.into()));
    let fields = [all, described, table];
    let map = pool.intern(types.structure(&fields.map(|field| pool.ty(field))), Constant::Aggregate(fields.into()));
    let mut map = internal_constant(module, &derived_name(module, MAP_PREFIX, function), map, WORD.align);
    map.comdat = module.globals[function].comdat;
    module.add_global(map)?;

    if function_mut(module, function).personality.is_none() && !throwing_calls(module, body).is_empty() {
        let routine = declare_function(module, PERSONALITY, module.types.function(Type::I32, &[], true));
        function_mut(module, function).personality =
            Some(module.constants.intern(Type::PTR, Constant::Global(routine)));
    }
    Ok(())
}

/// The map that [`prepare`] has made for `function`.
pub(super) fn map_of(module: &Module, function: GlobalId) -> Option<GlobalId> {
    module.find_global(derived_name(module, MAP_PREFIX, function))
}

pub fn run(context: &mut Context) -> Result<Changed> {
    let (module, body) = (context.module, &mut *context.body);
    if !body.contents().has_intrinsic(Intrinsic::GcRoot) || !is_wanted(module, body.function()) {
        return Ok(Changed::Nothing);
    }
    let roots = analysis::roots(module, body)?;
    let Some(map) = map_of(module, body.function()) else { return Ok(Changed::Nothing) };
    analysis::root_calls(module, body).collect::<Vec<_>>().into_iter().for_each(|call| body.remove(call));
    remove_lifetime_markers(module, body, roots.iter().map(|root| root.alloca));

    let (chain, map) = (body.external(module, CHAIN), body.global(module, map));
    let first = body.first_non_phi(body.entry());
    let mut builder = Builder { location: LocationId::NONE, ..Builder::before(module, body, first) };
    let entry = gather(&mut builder, &roots)?;
    let (next, map_field) = (builder.load(Type::PTR, chain, WORD), builder.offset(entry, WORD.align.bytes() as i64));
    for (value, place) in [(next, entry), (map, map_field), (entry, chain)] {
        builder.store(value, place, WORD);
    }
    for reentry in boundaries::reentries(module, body) {
        let next = boundaries::continuation(module, body, reentry);
        Builder::before(module, body, next).store(entry, chain, WORD);
        stop_every_exception(module, body, reentry);
    }
    catch_from_calls(module, body);
    let resumes =
        body.blocks().map(|block| body.terminator(block)).filter(|&last| body.operation(last) == Operation::Resume);
    for exit in resumes.chain(boundaries::exits(body)).collect::<Vec<_>>() {
        let mut builder = Builder::before(module, body, exit);
        let next = builder.load(Type::PTR, entry, WORD);
        builder.store(next, chain, WORD);
    }
    context.statistics.add(&LINKED, roots.len());
    Ok(Changed::ControlFlow)
}

/// Makes the entry, and the roots its fields.
fn gather(builder: &mut Builder, roots: &[Root]) -> Result<Value> {
    let module = builder.module;
    let ty = module.types.structure(&HEADER.into_iter().chain(roots.iter().map(|root| root.ty)).collect::<Vec<_>>());
    module.checked_size_of(ty).ok_or_else(|| Error::unsupported("a root without a fixed size"))?;
    let align = roots.iter().map(|root| root.align).fold(module.align_of(ty), Align::max);
    let entry = builder.entry_alloca(ty, align);
    for (root, &offset) in roots.iter().zip(&module.field_offsets(ty)[HEADER.len()..]) {
        if !offset.is_multiple_of(root.align.bytes()) {
            let refusal = Error::unsupported("a root that is aligned more strictly than its place in the stack entry");
            return Err(refusal.at(builder.body.position(root.alloca)));
        }
        relocate(builder.body, root.alloca, entry, offset as i64);
    }
    Ok(entry)
}

/// Makes a landing pad that only catches a clean-up too. Its code does not expect the selector 0, so that resumes.
fn stop_every_exception(module: &Module, body: &mut Body, pad: Value) {
    let (ty, clauses) = (body.ty(pad), body.operands(pad).to_vec());
    let catches_all = clauses.iter().any(|&clause| body.ty(clause) == Type::PTR && body.is_zero(clause));
    let has_selector = module.types.member_at(ty, &[1]).is_some_and(Type::is_integer);
    if body.operation(pad) != (Operation::LandingPad { is_cleanup: false }) || catches_all || !has_selector {
        return;
    }
    body.redefine(pad, Operation::LandingPad { is_cleanup: true }, ty, &clauses, &[]);
    let (block, location) = (body.block_of(pad).expect("a pad is in a block"), body.location(pad));
    let handler = body.split_block(body.next(pad).expect("a pad is no terminator"));
    let onwards = body.add_block_after(handler);
    let mut builder = Builder::at_end(module, body, block, location);
    let selector = builder.extract_value(pad, &[1]);
    let zero = builder.body.zero(builder.body.ty(selector));
    let is_caught = builder.icmp(IntPredicate::Ne, selector, zero);
    builder.branch(is_caught, handler, onwards);
    builder.move_to_end(onwards);
    builder.insert(Operation::Resume, Type::VOID, &[pad], &[]);
}

fn throwing_calls(module: &Module, body: &Body) -> Vec<Value> {
    let may_leave = !module.attributes_of(body.function()).function.has(AttributeKind::NoUnwind);
    let throws = |&call: &Value| {
        matches!(body.operation(call), Operation::Call(_))
            && body.call_site(call).tail != TailKind::MustTail
            && !body.call_has(module, call, AttributeKind::NoUnwind)
            && body.intrinsic_of(module, call).is_none()
            && body.inline_asm_of(call).is_none_or(|assembly| assembly.can_unwind)
    };
    body.all_instructions().filter(|call| may_leave && throws(call)).collect()
}

/// Turns the calls that may throw into `invoke`s, with one pad that only resumes.
fn catch_from_calls(module: &Module, body: &mut Body) {
    let mut shared_pad = None;
    // Backwards, so that splitting a block many times moves each instruction once.
    for call in throwing_calls(module, body).into_iter().rev() {
        let pad = *shared_pad.get_or_insert_with(|| resuming_pad(module, body));
        let (site, operands) = (body.operation(call).call_site().expect("it is a call"), body.operands(call).to_vec());
        let rest = body.split_block(body.next(call).expect("a call is no terminator"));
        body.call_site_mut(call).tail = TailKind::None;
        body.redefine(call, Operation::Invoke(site), body.ty(call), &operands, &[rest, pad]);
    }
}

/// All pads of a function have one type.
fn resuming_pad(module: &Module, body: &mut Body) -> Block {
    let other = body.all_instructions().find(|&value| matches!(body.operation(value), Operation::LandingPad { .. }));
    let ty = other.map_or_else(|| module.types.structure(&[Type::PTR, Type::I32]), |pad| body.ty(pad));
    let block = body.add_block();
    let mut builder = Builder::at_end(module, body, block, LocationId::NONE);
    let exception = builder.insert(Operation::LandingPad { is_cleanup: true }, ty, &[], &[]);
    builder.insert(Operation::Resume, Type::VOID, &[exception], &[]);
    block
}
