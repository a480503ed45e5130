//! `safe-stack`: in a `safestack` function, moves every object that might be overrun to a second stack.
//!
//! Return addresses and spills then lie among objects whose every access is known to be in bounds. The run-time library
//! gives each thread the unsafe stack, and a variable that points to its top; it grows down, in steps of 16 bytes. A
//! function moves that pointer on entry and puts it back on return. An exception or a `longjmp` skips the returns, so
//! whoever gets control back sets the pointer again.

use llc_ir::{Access, Align, AttributeKind, BinaryOp, Body, Builder, CastOp, Changed, Error, GlobalId, Intrinsic};
use llc_ir::{LocationId, Module, Operation, Replacements, Result, Statistic, TlsModel, Type, Users, Value};

use super::stack_protector;
use crate::address::alloca_bytes;
use crate::expand::called_intrinsic;
use crate::globals::declared_variable;
use crate::slots::{is_exposed, relocate, remove_lifetime_markers};
use crate::{Context, Options, boundaries};

static MOVED: Statistic = Statistic { pass: "safe-stack", description: "Objects moved to the unsafe stack" };
static RESTORED: Statistic = Statistic { pass: "safe-stack", description: "Landing pads and setjmps that restore it" };

const POINTER: &str = "__safestack_unsafe_stack_ptr";
const STACK_ALIGN: Align = Align::at_least(16);
const WORD: Access = Access::plain(Align::at_least(8));
const VOLATILE_WORD: Access = Access { is_volatile: true, ..WORD };
/// No machine has the memory for a larger frame, and sums of sizes cannot overflow.
const MAX_FRAME_BYTES: u64 = 1 << 40;

/// Declares the unsafe stack pointer, if a function needs it.
pub fn prepare(module: &mut Module, options: &Options) -> Result<()> {
    if options.calls_for_unsafe_stack || !module.definitions().any(|function| is_wanted(module, function)) {
        return Ok(());
    }
    let Some(known) = module.find_global(POINTER).map(|id| &module.globals[id]) else {
        let mut pointer = declared_variable(POINTER.as_bytes(), Type::PTR);
        pointer.thread_local = Some(TlsModel::InitialExec);
        return module.add_global(pointer).map(drop);
    };
    match known.thread_local.is_some() && known.value_type == Type::PTR && known.pointer_type() == Type::PTR {
        true => Ok(()),
        false => Err(Error::new(format!("'@{POINTER}' must be a thread-local pointer")).at(known.position)),
    }
}

fn is_wanted(module: &Module, function: GlobalId) -> bool {
    let attributes = &module.attributes_of(function).function;
    attributes.has(AttributeKind::SafeStack) && !attributes.has(AttributeKind::Naked)
}

pub fn run(context: &mut Context) -> Result<Changed> {
    let (module, body) = (context.module, &mut *context.body);
    if !is_wanted(module, body.function()) {
        return Ok(Changed::Nothing);
    }
    let (objects, reentries) = (UnsafeObjects::of(module, body)?, boundaries::reentries(module, body));
    let moved = objects.fixed.len() + objects.dynamic.len();
    if moved == 0 && reentries.is_empty() {
        return Ok(Changed::Nothing);
    }
    let has_canary = moved > 0 && stack_protector::needs_canary(module, body);
    remove_lifetime_markers(
        module,
        body,
        objects.fixed.iter().map(|it| it.value).chain(objects.dynamic.iter().copied()),
    );
    let first = body.first_non_phi(body.entry());
    let mut builder = Builder { location: LocationId::NONE, ..Builder::before(module, body, first) };
    let mut frame = Frame::enter(&mut builder, context.options);
    frame.allocate_fixed(&mut builder, &objects.fixed, has_canary)?;
    if !objects.dynamic.is_empty() {
        frame.note_top(&mut builder, &reentries);
        frame.allocate_dynamic(module, body, &objects.dynamic);
    }
    reentries.iter().for_each(|&reentry| frame.restore_after(module, body, reentry));
    if moved > 0 {
        frame.leave(module, body);
    }
    context.statistics.add(&MOVED, moved);
    context.statistics.add(&RESTORED, reentries.len());
    Ok(Changed::ControlFlow)
}

/// An `alloca` or a `byval` argument.
struct Object {
    value: Value,
    bytes: u64,
    align: Align,
}

struct UnsafeObjects {
    /// By falling alignment, which needs no padding.
    fixed: Vec<Object>,
    /// These all move, so that saving and restoring the stack concerns only one stack.
    dynamic: Vec<Value>,
}

impl UnsafeObjects {
    fn of(module: &Module, body: &Body) -> Result<UnsafeObjects> {
        let (users, mut fixed, mut dynamic) = (Users::of(body), Vec::new(), Vec::new());
        for (index, value) in body.arguments().enumerate() {
            let attributes = module.attributes_of(body.function()).parameter(index);
            if let Some(ty) = attributes.ty(AttributeKind::ByVal).filter(|_| body.ty(value) == Type::PTR) {
                let align = attributes.align().unwrap_or(Align::ONE).max(module.align_of(ty));
                fixed.push(Object { value, bytes: module.size_of(ty), align });
            }
        }
        for value in body.all_instructions().filter(|&value| body.ty(value) == Type::PTR) {
            let Operation::Alloca { allocated, align, .. } = body.operation(value) else { continue };
            module.checked_size_of(allocated).ok_or_else(|| Error::unsupported("a scalable vector"))?;
            match alloca_bytes(module, body, value).filter(|_| body.block_of(value) == Some(body.entry())) {
                Some(bytes) => fixed.push(Object { value, bytes, align }),
                None => dynamic.push(value),
            }
        }
        let is_canary = |&user: &Value| body.intrinsic_of(module, user) == Some(Intrinsic::StackProtector);
        fixed.retain(|it| {
            is_exposed(module, body, &users, it.value, it.bytes) && !users.get(it.value).iter().any(is_canary)
        });
        fixed.sort_by_key(|object| std::cmp::Reverse(object.align));
        // Its buffer needs `llvm.stacksave` to mean the safe stack.
        if !dynamic.is_empty() && body.contents().has_intrinsic(Intrinsic::EhSjljSetjmp) {
            return Err(Error::unsupported("'safestack' with both 'llvm.eh.sjlj.setjmp' and a dynamic 'alloca'"));
        }
        Ok(UnsafeObjects { fixed, dynamic })
    }
}

struct Frame {
    /// The address of the unsafe stack pointer.
    pointer: Value,
    /// What that held on entry.
    base: Value,
    /// What it holds once the fixed objects are allocated.
    top: Value,
    has_dynamic_size: bool,
    /// A slot of the safe stack with the latest top, for landing pads, if dynamic objects move that.
    latest_top: Option<Value>,
    canary: Option<Value>,
}

impl Frame {
    fn enter(builder: &mut Builder, options: &Options) -> Frame {
        let pointer = if options.calls_for_unsafe_stack {
            builder.call_external("__safestack_pointer_address", Type::PTR, &[])
        } else {
            let variable = builder.body.external(builder.module, POINTER);
            builder.call_intrinsic(Intrinsic::ThreadLocalAddress, Type::PTR, &[variable])
        };
        let base = builder.load(Type::PTR, pointer, VOLATILE_WORD);
        Frame { pointer, base, top: base, has_dynamic_size: false, latest_top: None, canary: None }
    }

    /// The canary lies above all objects, where an overrun leaves the frame.
    fn allocate_fixed(&mut self, builder: &mut Builder, objects: &[Object], has_canary: bool) -> Result<()> {
        let canary_bytes = if has_canary { WORD.align.bytes() } else { 0 };
        let (mut depth, mut depths) = (canary_bytes, Vec::new());
        for object in objects {
            let end = Some(depth.saturating_add(object.bytes.max(1))).filter(|&end| end <= MAX_FRAME_BYTES);
            depth = object.align.round_up(end.ok_or_else(|| Error::unsupported("an unsafe frame of more than 1 TiB"))?);
            depths.push(depth as i64);
        }
        if depth == 0 {
            return Ok(());
        }
        let start = match objects.first() {
            Some(strictest) if strictest.align > STACK_ALIGN => align_down(builder, self.base, strictest.align),
            _ => self.base,
        };
        self.top = builder.offset(start, -(STACK_ALIGN.round_up(depth) as i64));
        self.set_top(builder, self.top);
        if has_canary {
            let slot = *self.canary.insert(builder.offset(start, -(canary_bytes as i64)));
            let guard = builder.call_intrinsic(Intrinsic::StackGuard, Type::PTR, &[]);
            builder.store(guard, slot, VOLATILE_WORD);
        }
        let (mut replacements, mut copies) = (Replacements::new(), Vec::new());
        for (object, depth) in objects.iter().zip(depths) {
            if builder.body.operation(object.value).is_instruction() {
                relocate(builder.body, object.value, start, -depth);
            } else {
                let copy = builder.offset(start, -depth);
                replacements.replace(object.value, copy);
                copies.push((copy, object));
            }
        }
        replacements.apply(builder.body);
        for (copy, argument) in copies {
            let (bytes, is_volatile) = (builder.body.integer(Type::I64, argument.bytes), builder.body.boolean(false));
            builder.call_intrinsic(Intrinsic::Memcpy, Type::VOID, &[copy, argument.value, bytes, is_volatile]);
        }
        Ok(())
    }

    fn note_top(&mut self, builder: &mut Builder, reentries: &[Value]) {
        if reentries.iter().any(|&reentry| builder.body.operation(reentry).is_exception_pad()) {
            let slot = *self.latest_top.insert(builder.entry_alloca(Type::PTR, WORD.align));
            builder.store(self.top, slot, VOLATILE_WORD);
        }
    }

    /// Accesses are volatile since a signal handler takes whatever lies below the top.
    fn set_top(&self, builder: &mut Builder, top: Value) {
        for place in [self.pointer].into_iter().chain(self.latest_top) {
            builder.store(top, place, VOLATILE_WORD);
        }
    }

    fn allocate_dynamic(&mut self, module: &Module, body: &mut Body, allocas: &[Value]) {
        self.has_dynamic_size = true;
        let mut replacements = Replacements::new();
        let moves_stack = |&call: &Value| {
            matches!(called_intrinsic(module, body, call), Some(Intrinsic::StackSave | Intrinsic::StackRestore))
        };
        for instruction in
            body.all_instructions().filter(moves_stack).chain(allocas.iter().copied()).collect::<Vec<_>>()
        {
            let mut builder = Builder::before(module, body, instruction);
            match (builder.body.operation(instruction), builder.body.operands(instruction)) {
                (Operation::Alloca { allocated, align, .. }, &[count]) => {
                    replacements.replace(instruction, self.push(&mut builder, allocated, count, align));
                }
                (_, &[_restore, saved]) => self.set_top(&mut builder, saved),
                _ => replacements.replace(instruction, builder.load(Type::PTR, self.pointer, VOLATILE_WORD)),
            }
            body.remove(instruction);
        }
        replacements.apply(body);
    }

    fn push(&self, builder: &mut Builder, element: Type, count: Value, align: Align) -> Value {
        let count = builder.resize(CastOp::ZExt, count, Type::I64);
        let step = builder.binary_immediate(BinaryOp::Mul, count, -(builder.module.size_of(element) as i64));
        let top = builder.load(Type::PTR, self.pointer, VOLATILE_WORD);
        let lowered = builder.gep(Type::I8, top, &[step]);
        let object = align_down(builder, lowered, align.max(STACK_ALIGN));
        self.set_top(builder, object);
        object
    }

    /// A `longjmp` also frees what this function has allocated since the `setjmp`.
    fn restore_after(&self, module: &Module, body: &mut Body, reentry: Value) {
        let is_pad = body.operation(reentry).is_exception_pad();
        let at_call = (self.has_dynamic_size && !is_pad)
            .then(|| Builder::before(module, body, reentry).load(Type::PTR, self.pointer, VOLATILE_WORD));
        let next = boundaries::continuation(module, body, reentry);
        let mut builder = Builder::before(module, body, next);
        let top = at_call.or_else(|| self.latest_top.map(|slot| builder.load(Type::PTR, slot, VOLATILE_WORD)));
        self.set_top(&mut builder, top.unwrap_or(self.top));
    }

    fn leave(&self, module: &Module, body: &mut Body) {
        let exits = boundaries::exits(body);
        if let Some(canary) = self.canary {
            stack_protector::check_before(module, body, canary, &exits);
        }
        for exit in exits {
            let mut builder = Builder::before(module, body, exit);
            if matches!(builder.body.operation(exit), Operation::Call(_)) {
                rescue_copied_arguments(&mut builder, exit);
            }
            builder.store(self.base, self.pointer, VOLATILE_WORD);
        }
    }
}

/// A `musttail` call reads its `byval` arguments once the unsafe frame is gone, so they first move to the safe stack.
fn rescue_copied_arguments(builder: &mut Builder, call: Value) {
    let module = builder.module;
    let lists = builder.body.call_attributes(module, call);
    for index in 0..builder.body.arguments_of(call).len() {
        let source = builder.body.arguments_of(call)[index];
        let copied = lists.iter().find_map(|list| list.parameter(index).ty(AttributeKind::ByVal));
        let Some(ty) = copied.filter(|_| builder.body.ty(source) == Type::PTR) else { continue };
        let stated = lists.iter().find_map(|list| list.parameter(index).align());
        let copy = builder.entry_alloca(ty, stated.unwrap_or(Align::ONE).max(module.align_of(ty)));
        let (bytes, is_volatile) = (builder.body.integer(Type::I64, module.size_of(ty)), builder.body.boolean(false));
        builder.call_intrinsic(Intrinsic::Memcpy, Type::VOID, &[copy, source, bytes, is_volatile]);
        // The callee is the first operand.
        builder.body.operands_mut(call)[1 + index] = copy;
    }
}

fn align_down(builder: &mut Builder, pointer: Value, align: Align) -> Value {
    let mask = builder.body.signed(Type::I64, -(align.bytes() as i64));
    builder.call_intrinsic(Intrinsic::PtrMask, Type::PTR, &[pointer, mask])
}
