//! Changes the parameters and results of functions whose calls are all known.

pub mod dead;
pub mod promotion;

use llc_ir::AttributeKind::{AllocSize, Naked, OptNone, Returned};
use llc_ir::{
    Access, Align, AttributeList, AttributeListId, AttributeSet, Body, Features, Flags, GlobalId, Intrinsic, Module,
    Operation, Type, Value,
};
use llc_opt_core::attributes::{self, SetEdits};
use llc_opt_core::{Function, Importer, Program, cleanup};
use smallvec::SmallVec;

use crate::callers::{Call, Callers};

enum Parameter {
    Kept,
    /// It receives these parts of the memory behind it instead; none, if it is dead.
    Replaced(Vec<Part>),
}

struct Part {
    offset: i64,
    ty: Type,
    align: Align,
    /// The callee's loads of it.
    loads: Vec<Value>,
}

/// The new signature is never variadic.
struct Change {
    function: GlobalId,
    parameters: Vec<Parameter>,
    drops_result: bool,
}

/// The calls of `function`, if nothing depends on its signature but those and its body.
fn free_calls<'a>(program: &Program, callers: &'a Callers, function: &Function) -> Option<&'a [Call]> {
    let (view, calls) = (function.view(&program.module), callers.all_of(function.function())?);
    let is_must_tail =
        |call: &Call| body_of(program, call.caller).view(view.module).is_must_tail_call(call.instruction);
    let is_bound = view.attributes().function.has_any(&[Naked, OptNone])
        || view.contents().has_feature(Features::MUST_TAIL)
        || view.contents().has_intrinsic(Intrinsic::VaStart)
        || calls.iter().any(is_must_tail);
    (!is_bound).then_some(calls)
}

fn body_of(program: &Program, function: GlobalId) -> &Function {
    program.functions.get(function).expect("it is a definition")
}

/// Calls go first, since a new body has new ids.
fn apply(Program { module, functions }: &mut Program, callers: &Callers, changes: &[Change]) {
    let types: Vec<Type> = changes.iter().map(|change| change.function_type(module)).collect();
    for (change, &ty) in changes.iter().zip(&types) {
        for call in callers.direct(change.function) {
            let caller = functions.get_mut(call.caller).expect("it is a definition");
            if !caller.is_removed(call.instruction) {
                change.rewrite_call(module, caller, call.instruction, ty);
            }
        }
    }
    for (change, ty) in changes.iter().zip(types) {
        let attributes = change.attributes(module, crate::header(module, change.function).attributes);
        crate::header_mut(module, change.function).attributes = attributes;
        module.globals[change.function].value_type = ty;
        change.rewrite_body(module, functions.get_mut(change.function).expect("it is a definition"));
    }
}

impl Change {
    /// One item for each new parameter: what `old` has for one that is kept, and what `new` makes of a part.
    fn map<T>(&self, mut old: impl FnMut(usize) -> T, mut new: impl FnMut(usize, &Part) -> T) -> Vec<T> {
        let mut items = Vec::new();
        for (index, parameter) in self.parameters.iter().enumerate() {
            match parameter {
                Parameter::Kept => items.push(old(index)),
                Parameter::Replaced(parts) => items.extend(parts.iter().map(|part| new(index, part))),
            }
        }
        items
    }

    fn function_type(&self, module: &Module) -> Type {
        let old = module.signature(self.function);
        let parameters = self.map(|index| old.parameters[index], |_, part| part.ty);
        module.types.function(if self.drops_result { Type::VOID } else { old.result }, &parameters, false)
    }

    fn attributes(&self, module: &Module, old: AttributeListId) -> AttributeListId {
        attributes::edited(module, old, |list| {
            let kept = |index| list.parameter(index).without(if self.drops_result { &[Returned] } else { &[] });
            *list = AttributeList {
                function: list.function.without(&[AllocSize]),
                result: if self.drops_result { AttributeSet::default() } else { list.result.clone() },
                parameters: self.map(kept, |_, _| AttributeSet::default()),
            };
        })
    }

    fn rewrite_call(&self, module: &Module, caller: &mut Function, call: Value, ty: Type) {
        let (old, count) = (SmallVec::<[Value; 8]>::from_slice(caller.operands(call)), caller.arguments_of(call).len());
        let load = |index: usize, part: &Part| {
            let mut builder = caller.before(module, call);
            let address = builder.offset(old[index + 1], part.offset);
            builder.load(part.ty, address, Access::plain(part.align))
        };
        let arguments = self.map(|index| old[index + 1], load);
        caller.set_operands(call, &[&old[..1], &arguments, &old[count + 1..]].concat());
        let site = caller.call_site_mut(call);
        (site.function_type, site.attributes) = (ty, self.attributes(module, site.attributes));
        if self.drops_result {
            let poison = caller.poison(caller.ty(call));
            caller.replace_uses(call, poison);
            caller.set_type(call, Type::VOID);
            caller.set_flags(call, Flags::empty());
            caller.set_name(call, b"");
            caller.retain_attachments(call, |_, _| false);
        }
        old.into_iter().for_each(|operand| _ = cleanup::erase_if_dead(module, caller, operand));
    }

    /// The module has the new signature.
    fn rewrite_body(&self, module: &Module, function: &mut Function) {
        let sources = self.map(|index| Ok(Value::from_u32(index as u32)), |_, part| Err(part.loads.clone()));
        let loads = function.rewrite(|old| {
            let (mut new, mut importer) = (Body::default(), Importer::new(module, old));
            new.reset(self.function, &module.signature(self.function).parameters);
            for (source, argument) in sources.iter().zip(new.arguments()) {
                source.iter().for_each(|&kept| importer.bind(kept, argument));
            }
            importer.copy_function(&mut new);
            let mut loads = Vec::new();
            for (source, argument) in sources.iter().zip(new.arguments()) {
                loads.extend(
                    source.as_ref().err().into_iter().flatten().map(|&it| (importer.value(&mut new, it), argument)),
                );
            }
            *old = new;
            loads
        });
        for (load, argument) in loads {
            function.replace_uses(load, argument);
            cleanup::erase_with_operands(module, function, load);
        }
        let ends: Vec<Value> = function.blocks().map(|block| function.terminator(block)).collect();
        for end in ends.into_iter().filter(|_| self.drops_result) {
            if let (Operation::Return, &[result]) = (function.operation(end), function.operands(end)) {
                function.set_operands(end, &[]);
                cleanup::erase_if_dead(module, function, result);
            }
        }
    }
}
