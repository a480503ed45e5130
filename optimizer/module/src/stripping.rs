//! `strip-debug`: removes all debug information.

use llc_ir::{AttachmentKind, LocationId, Metadata, Module, NodeId, NodeKind, Statistic};
use llc_opt_analysis::ModuleContext;
use llc_opt_core::Function;
use rustc_hash::FxHashMap;

static STRIPPED: Statistic = Statistic { pass: "strip-debug", description: "functions that lost debug information" };

pub fn run(ModuleContext { program, statistics, .. }: &mut ModuleContext) {
    let module = &mut program.module;
    module.named_metadata.retain(|named| !named.name.starts_with(b"llvm.dbg.") && *named.name != *b"llvm.gcov");
    module.globals.values_mut().for_each(|global| global.attachments.retain(|it| it.kind != AttachmentKind::DBG));
    for function in program.functions.iter_mut() {
        statistics.add(&STRIPPED, usize::from(function.function_attachment(AttachmentKind::DBG).is_some()));
        strip(module, function);
    }
}

fn strip(module: &Module, function: &mut Function) {
    let (allocation_site, mut loops) = (module.intern_attachment_kind(b"heapallocsite"), FxHashMap::default());
    for instruction in function.all_instructions().collect::<Vec<_>>() {
        function.set_location(instruction, LocationId::NONE);
        function.retain_records(instruction, |_, _| false);
        function
            .retain_attachments(instruction, |kind, _| kind != AttachmentKind::ASSIGN_ID && kind != allocation_site);
        if let Some(old) = function.attachment(instruction, AttachmentKind::LOOP) {
            match *loops.entry(old).or_insert_with(|| without_locations(module, function, old)) {
                Some(new) => function.attach(instruction, AttachmentKind::LOOP, new),
                None => function.detach(instruction, AttachmentKind::LOOP),
            }
        }
    }
    function.rewrite(|body| body.function_attachments.retain(|attachment| attachment.kind != AttachmentKind::DBG));
}

/// The properties of a loop, if it has any beside its place in the source.
fn without_locations(module: &Module, function: &mut Function, properties: NodeId) -> Option<NodeId> {
    let metadata = function.metadata(module);
    let is_location =
        |operand: &Metadata| operand.as_node().is_some_and(|it| metadata.node(it).kind == NodeKind::Location);
    let mut operands: Vec<Metadata> =
        metadata.node(properties).operands.iter().copied().filter(|it| !is_location(it)).collect();
    let node = (operands.len() > 1).then(|| function.metadata_mut().reserve_node())?;
    operands[0] = Metadata::Node(node);
    function.metadata_mut().define_node(node, NodeKind::Tuple, true, &operands);
    Some(node)
}
