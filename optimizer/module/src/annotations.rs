//! Marks the instructions of annotated functions, and reports how many of them optimization has left.

use std::collections::BTreeMap;

use llc_ir::{Constant, ConstantId, GlobalId, Module, NodeKind, Statistic};
use llc_opt_analysis::ModuleContext;

static MARKED: Statistic = Statistic { pass: "annotation2metadata", description: "instructions annotated" };
static LEFT: Statistic = Statistic { pass: "annotation-remarks", description: "annotations on instructions" };

const ATTACHMENT: &[u8] = b"annotation";

/// `annotation2metadata`: gives each instruction the texts that `llvm.global.annotations` has for its function.
pub fn attach(ModuleContext { program, statistics, .. }: &mut ModuleContext) {
    let module = &program.module;
    let list = module.find_global("llvm.global.annotations").and_then(|list| module.globals[list].constants().next());
    let mut texts = BTreeMap::<GlobalId, Vec<&[u8]>>::new();
    for (function, text) in
        list.iter().flat_map(|&it| module.constants[it].operands()).filter_map(|&it| entry(module, it))
    {
        texts.entry(function).or_default().push(text);
    }
    let kind = module.intern_attachment_kind(ATTACHMENT);
    for (function, texts) in texts {
        let Some(function) = program.functions.get_mut(function) else { continue };
        let strings: Vec<_> = texts.iter().map(|text| function.metadata_mut().add_string(text)).collect();
        let node = function.metadata_mut().add_node(NodeKind::Tuple, false, &strings);
        function.all_instructions().collect::<Vec<_>>().into_iter().for_each(|it| function.attach(it, kind, node));
        statistics.add(&MARKED, function.instruction_count());
    }
}

fn entry(module: &Module, entry: ConstantId) -> Option<(GlobalId, &[u8])> {
    let [function, text] =
        [0, 1].map(|index| module.constants[*module.constants[entry].operands().get(index)?].global());
    let Constant::Data(bytes) = &module.constants[module.globals[text?].constants().next()?] else { return None };
    Some((function?, bytes.strip_suffix(b"\0").unwrap_or(bytes)))
}

/// `annotation-remarks`
pub fn report(ModuleContext { program, statistics, report, .. }: &mut ModuleContext) {
    let (module, kind) = (&program.module, program.module.intern_attachment_kind(ATTACHMENT));
    for function in program.functions.iter().filter(|function| function.uses_attachment(kind)) {
        let (metadata, mut counts) = (function.metadata(module), BTreeMap::<&[u8], usize>::new());
        let nodes = function.all_instructions().filter_map(|instruction| function.attachment(instruction, kind));
        for &operand in nodes.flat_map(|node| metadata.node(node).operands) {
            let text = metadata.string(operand).or_else(|| metadata.string(*metadata.operands(operand).first()?));
            text.into_iter().for_each(|text| *counts.entry(text).or_default() += 1);
        }
        for (text, count) in counts {
            let (text, name) = (String::from_utf8_lossy(text), module.globals[function.function()].display_name());
            report(&format!(
                "remark: <unknown>:0:0: Annotated {count} instructions with {text} in function '{name}'\n"
            ));
            statistics.add(&LEFT, count);
        }
    }
}
