//! Splits an aggregate that is only accessed part by part, so that each part can be judged on its own.

use std::collections::BTreeMap;

use llc_ir::{
    Attachment, AttachmentKind, ConstantId, ConstantPool, Field, Global, GlobalId, GlobalKind, Metadata, Module,
    NodeKind, Operation, Statistic, Statistics, Type, Variable,
};
use llc_opt_analysis::fold::Folder;
use llc_opt_core::{Program, debug};

use super::usage::{Usage, is_static};
use crate::names::free_name;

static SPLIT: Statistic = Statistic { pass: "globalopt", description: "aggregates split" };

const MAX_PARTS: usize = 16;

/// Returns whether it did. The old variable is left without uses.
pub fn split(program: &mut Program, global: GlobalId, usage: &Usage, statistics: &mut Statistics) -> bool {
    let Some(parts) = parts(program, global, usage) else { return false };
    let (module, pool) = (&mut program.module, &mut ConstantPool::default());
    let initializer = module.globals[global].constants().next().expect("a local variable has an initializer");
    let content = |(&offset, &ty): (&u64, &Type)| {
        let content = Folder { module, pool }.read_initializer(initializer, offset, ty)?;
        is_static(module, pool, content).then_some((offset, content))
    };
    let Some(contents) = parts.iter().map(content).collect::<Option<Vec<_>>>() else { return false };
    let define = |(number, (offset, content))| {
        let content = module.constants.import(pool, content);
        (offset, define_part(module, global, number, offset, content))
    };
    let variables: BTreeMap<u64, GlobalId> = contents.into_iter().enumerate().map(define).collect();
    for access in &usage.accesses {
        let function = program.functions.get_mut(access.function).expect("it is a definition");
        let part = variables[&(access.place.expect("each access has a place").0 as u64)];
        let (address, align) = (function.global(module, part), module.globals[part].align.expect("a part is aligned"));
        let plain = llc_ir::Access::plain(align);
        let (operation, index) =
            if access.effect.writes() { (Operation::Store(plain), 1) } else { (Operation::Load(plain), 0) };
        function.set_operand(access.instruction, index, address);
        function.set_operation(access.instruction, operation);
    }
    statistics.add(&SPLIT, 1);
    true
}

/// The type at each offset, if the accesses agree on them and do not overlap.
fn parts(program: &Program, global: GlobalId, usage: &Usage) -> Option<BTreeMap<u64, Type>> {
    let (module, whole) = (&program.module, &program.module.globals[global]);
    (module.types.is_aggregate(whole.value_type) && !whole.as_variable()?.is_constant && !usage.is_compared)
        .then_some(())?;
    let mut parts = BTreeMap::new();
    for access in &usage.accesses {
        let (offset, ty) = access.place.filter(|(_, ty)| ty.as_compound().is_none())?;
        let agrees = *parts.entry(u64::try_from(offset).ok()?).or_insert(ty) == ty;
        (agrees && parts.len() <= MAX_PARTS).then_some(())?;
    }
    let end =
        parts.iter().try_fold(0, |end, (&offset, &ty)| (offset >= end).then(|| offset + module.store_size(ty)))?;
    (end > 0 && end <= module.size_of(whole.value_type)).then_some(parts)
}

fn define_part(module: &mut Module, whole: GlobalId, number: usize, offset: u64, content: ConstantId) -> GlobalId {
    let (old, ty) = (&module.globals[whole], module.constants.ty(content));
    let variable = Variable { initializer: Some(content), ..old.as_variable().expect("it is a variable").clone() };
    let mut part = Global::new(&free_name(module, old.name(), number), ty, GlobalKind::Variable(variable));
    (part.linkage, part.is_dso_local, part.thread_local) = (old.linkage, old.is_dso_local, old.thread_local);
    part.align = Some(module.align_of(ty));
    if let Some(description) = old.attachment(AttachmentKind::DBG) {
        let is_all = module.store_size(ty) == module.size_of(old.value_type);
        let node = if is_all { Some(description) } else { describe_part(module, description, offset, ty) };
        part.attachments.extend(node.map(|node| Attachment { kind: AttachmentKind::DBG, node }));
    }
    module.add_global(part).expect("the name is free")
}

/// A `DIGlobalVariableExpression` for a fragment of what `whole` describes.
fn describe_part(module: &mut Module, whole: llc_ir::NodeId, offset: u64, ty: Type) -> Option<llc_ir::NodeId> {
    let (metadata, bits) = (module.metadata(), 8 * module.store_size(ty));
    let variable = metadata.node(whole).get(Field::Var);
    metadata.operands(metadata.node(whole).get(Field::Expr)).is_empty().then_some(())?;
    let words = [debug::FRAGMENT, offset.checked_mul(8)?, bits].map(Metadata::Number);
    let expression = Metadata::Node(module.metadata_table.add_node(NodeKind::Expression, false, &words));
    Some(module.metadata_table.add_node(NodeKind::GlobalVariableExpression, false, &[variable, expression]))
}
