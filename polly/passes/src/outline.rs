//! Moves each loop that has been chosen for threads into a function of its own, which GNU OpenMP's library runs.
//!
//! It is a pass on the module, since it adds functions. It comes right after code generation, so such a loop still has
//! the form that it was given there. Until then, and if it is not taken here, it is an ordinary loop.

use llc_ir::{
    Access, Attribute, AttributeKind, AttributeList, AttributeSet, BinaryOp, Block, Body, Builder, CastOp, ConstantId,
    Global, GlobalId, GlobalKind, IntPredicate, Intrinsic, Linkage, LocationId, Module, Operation, Statistic, Type,
    Value,
};
use llc_opt_analysis::ModuleContext;
use llc_opt_analysis::loop_form::hints;
use llc_opt_core::{Function, Importer, Program, View, cleanup, edges};

use crate::codegen::THREADED;

static OUTLINED: Statistic = Statistic { pass: "polly-outline", description: "Number of loops given to threads" };

struct Threaded {
    blocks: Vec<Block>,
    before: Block,
    latch: Block,
    exit: Block,
    counter: Value,
    /// `counter + step <= last`
    test: Value,
    step: Value,
    /// What it uses of the function around it.
    inputs: Vec<Value>,
}

pub fn run(context: &mut ModuleContext) {
    let Program { module, functions } = &mut *context.program;
    for id in functions.ids() {
        let mut function = functions.take(id).expect("it is a definition");
        while let Some(threaded) = find(function.view(module)) {
            hints::edit(module, &mut function, threaded.latch, &[THREADED], &[]);
            let worker = declare_worker(module, id);
            let record = module.types.structure(&threaded.inputs.iter().map(|&it| function.ty(it)).collect::<Vec<_>>());
            functions.insert(Box::new(Function::new(worker_body(module, &function, &threaded, worker, record))));
            call_worker(module, &mut function, &threaded, worker, record);
            context.statistics.add(&OUTLINED, 1);
        }
        // Other passes will change the loops that are left, which a later run must not take for independent.
        let is_left = |&block: &Block| hints::get(function.view(module), block, THREADED).is_some();
        for latch in function.blocks().filter(is_left).collect::<Vec<_>>() {
            hints::edit(module, &mut function, latch, &[THREADED], &[]);
        }
        functions.insert(function);
    }
}

fn find(view: View) -> Option<Threaded> {
    let loops = view.loops();
    loops.iter().find_map(|of| {
        let (header, blocks) = (loops.header(of), loops.blocks(of).to_vec());
        let (&[counter], &[first, second]) = (&view.phi_list(header)[..], &view.distinct_predecessors(header)[..])
        else {
            return None;
        };
        let (latch, before) = if loops.contains(of, first) { (first, second) } else { (second, first) };
        hints::get(view, latch, THREADED)?;
        let (next, &[_, exit]) = (view.incoming_from(counter, latch)?, view.successors(latch)) else { return None };
        let test = view.operand(view.terminator(latch), 0);
        let is_as_made = view.operation(test) == Operation::ICmp(IntPredicate::Sle)
            && view.operation(next) == Operation::Binary(BinaryOp::Add)
            && [view.operand(test, 0), view.operand(next, 0)] == [next, counter];

        let instructions = || blocks.iter().flat_map(|&block| view.function.instructions(block));
        let is_inside = |value| view.block_of(value).is_some_and(|block| loops.contains(of, block));
        let is_local = |value| view.constant_id(value).is_some_and(|id| names_thread_local(view, id));
        let mut inputs: Vec<Value> = instructions().flat_map(|it| view.function.operands(it)).copied().collect();
        inputs.retain(|&value| !is_inside(value) && !view.is_constant(value) || is_local(value));
        inputs.sort_unstable();
        inputs.dedup();
        let is_closed = instructions().all(|value| view.users(value).all(is_inside));
        let is_movable = !instructions().any(|it| may_depend_on_thread(view, it));
        (is_as_made && is_closed && is_movable).then(|| Threaded {
            step: view.operand(next, 1),
            blocks: blocks.clone(),
            before,
            latch,
            exit,
            counter,
            test,
            inputs,
        })
    })
}

/// Such a constant is computed by the thread that starts the loop, and handed to the others.
fn names_thread_local(view: View, id: ConstantId) -> bool {
    let constant = &view.constants[id];
    constant.global().is_some_and(|global| view.module.globals[global].thread_local.is_some())
        || constant.operands().iter().any(|&part| names_thread_local(view, part))
}

/// A function that accesses no memory may still tell threads apart, as `pthread_self` does.
fn may_depend_on_thread(view: View, instruction: Value) -> bool {
    matches!(view.operation(instruction), Operation::Call(_))
        && match view.called_intrinsic(instruction) {
            Some(intrinsic) => intrinsic == Intrinsic::ThreadLocalAddress,
            None => view.library_call(instruction).is_none(),
        }
}

/// It is compiled in the same way as `parent`.
fn declare_worker(module: &mut Module, parent: GlobalId) -> GlobalId {
    let inherited = module.attributes_of(parent).function.as_slice().iter().filter(|it| {
        matches!(
            it,
            Attribute::String { .. } | Attribute::Known(AttributeKind::UwTable | AttributeKind::NullPointerIsValid, _)
        )
    });
    let own = [AttributeKind::NoUnwind, AttributeKind::NoInline].map(Attribute::flag);
    let list = AttributeList {
        function: AttributeSet::new(inherited.cloned().chain(own).collect()),
        ..AttributeList::default()
    };
    let function =
        llc_ir::Function { attributes: module.attributes.intern(list), has_body: true, ..llc_ir::Function::default() };
    let mut names = (0..).map(|number| [module.globals[parent].name(), format!(".polly.{number}").as_bytes()].concat());
    let name = names.find(|name| module.find_global(name).is_none()).expect("some name is free");
    let mut global =
        Global::new(&name, module.types.function(Type::VOID, &[Type::PTR], false), GlobalKind::Function(function));
    (global.linkage, global.is_dso_local) = (Linkage::Internal, true);
    module.add_global(global).expect("the name is free")
}

fn field(builder: &mut Builder, record: Type, pointer: Value, index: usize) -> (Value, Access) {
    let offset = builder.module.field_offset(record, index as u64) as i64;
    (builder.offset(pointer, offset), Access::plain(builder.module.align_of(record).at_offset(offset)))
}

/// Asks for ranges of the counter until there are no more, and runs the loop for each.
fn worker_body(module: &Module, source: &Function, threaded: &Threaded, worker: GlobalId, record: Type) -> Body {
    let (mut body, word) = (Body::default(), Access::plain(module.align_of(Type::I64)));
    body.reset(worker, &[Type::PTR]);
    let [entry, ask, start, done] = [(); 4].map(|()| body.add_block());
    let mut importer = Importer::for_call(module, source, &mut body, LocationId::NONE);
    let (argument, builder) = (body.argument(0), &mut Builder::at_end(module, &mut body, entry, LocationId::NONE));
    let range = [(); 2].map(|()| builder.entry_alloca(Type::I64, word.align));
    for (index, &input) in threaded.inputs.iter().enumerate() {
        let (address, access) = field(builder, record, argument, index);
        importer.bind(input, builder.load(source.ty(input), address, access));
    }
    builder.jump(ask);

    builder.move_to_end(ask);
    let answer = builder.call_external("GOMP_loop_runtime_next", Type::I8, &range);
    let has_more = builder.cast(CastOp::Trunc, answer, Type::I1);
    builder.branch(has_more, start, done);
    builder.move_to_end(done);
    builder.call_external("GOMP_loop_end_nowait", Type::VOID, &[]);
    builder.ret(None);

    importer.bind_block(threaded.exit, ask);
    importer.copy_blocks(builder.body, &threaded.blocks, Some(start));
    builder.move_to_end(start);
    let [first, end] = range.map(|bound| builder.load(Type::I64, bound, word));
    let last = builder.binary_immediate(BinaryOp::Add, end, -1);
    builder.jump(importer.block(threaded.blocks[0]));
    let [counter, test] = [threaded.counter, threaded.test].map(|value| importer.value(&mut body, value));
    body.add_incoming(counter, first, start);
    body.operands_mut(test)[1] = last;
    body
}

fn call_worker(module: &Module, function: &mut Function, threaded: &Threaded, worker: GlobalId, record: Type) {
    let first = function.incoming_from(threaded.counter, threaded.before).expect("the loop is entered from there");
    let last = function.operand(threaded.test, 1);
    let block =
        edges::split_edge(module, function, threaded.before, threaded.blocks[0]).expect("it is an edge of a branch");
    let jump = function.terminator(block);
    {
        let builder = &mut *function.before(module, jump);
        let shared = builder.entry_alloca(record, module.align_of(record));
        for (index, &input) in threaded.inputs.iter().enumerate() {
            let (address, access) = field(builder, record, shared, index);
            builder.store(input, address, access);
        }
        let (worker, all_threads) = (builder.body.global(module, worker), builder.body.zero(Type::I32));
        let arguments =
            [worker, shared, all_threads, first, builder.binary_immediate(BinaryOp::Add, last, 1), threaded.step];
        builder.call_external("GOMP_parallel_loop_runtime_start", Type::VOID, &arguments);
        builder.call(worker, Type::VOID, &[shared]);
        builder.call_external("GOMP_parallel_end", Type::VOID, &[]);
    }
    edges::forget_edge(function, block, threaded.blocks[0]);
    function.set_block_operand(jump, 0, threaded.exit);
    edges::add_edge_like(function, block, threaded.exit, threaded.latch, |value| value);
    cleanup::erase_unreachable_blocks(function);
}
