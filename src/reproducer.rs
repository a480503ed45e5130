//! After an internal error: the input cut down to the function that caused it, for a bug report.
//!
//! The input is read again, since passes have changed the module. Functions are compiled independently, so the others,
//! and all variables, can become declarations.

use std::sync::Arc;

use llc_ir::{Body, Constant, Function, Global, GlobalId, GlobalKind, Linkage, Module, Result, TypeTable, Variable};
use llc_mir::{File, Links};

use crate::failure::{Failure, catch_panic};
use crate::options::Options;
use crate::targets::Architecture;

/// `None` unless `failure` is an internal error in a function of the input that can be printed.
pub fn make(failure: &Failure, source: &Arc<[u8]>, options: &Options) -> Option<String> {
    let Failure::Internal { function: Some(name), .. } = failure else { return None };
    catch_panic(|| excerpt(name, source, options)).ok()?.ok()?
}

fn excerpt(name: &str, source: &Arc<[u8]>, options: &Options) -> Result<Option<String>> {
    let mut file = options.reads_mir().then(|| File::parse(source)).transpose()?;
    let text = file.as_mut().map_or_else(|| source.clone(), |file| file.take_module().into());
    let mut module = llc_ir::read_with_layout(text, &|triple| Architecture::layout_for(options, triple))?;
    // Unnamed functions are all suspects.
    let suspects: Vec<GlobalId> =
        module.definitions().filter(|&id| module.globals[id].display_name() == name).collect();
    if suspects.is_empty() {
        return Ok(None);
    }
    if let Some(file) = &mut file {
        file.link(&Links::new(&module, Architecture::choose(options, &module.triple)?.backend))?;
    }
    let kept = with_owners_of_blocks(&module, suspects)?;
    for (_, global) in module.globals.iter_mut().filter(|(id, global)| !kept.contains(id) && !global.is_declaration()) {
        make_declaration(global, &module.types);
    }
    let Some(file) = file else { return llc_ir::print::excerpt(&module, &kept).map(Some) };
    // Machine code may name any global, and counts the unnamed ones.
    let documents = kept.iter().filter_map(|&function| file.text_of(function, source)).collect::<Vec<_>>().concat();
    Ok(Some(llc_mir::join(&llc_ir::print::module_with(&module, &[])?, &String::from_utf8_lossy(&documents))))
}

/// The address of a block needs the body of its function.
fn with_owners_of_blocks(module: &Module, mut functions: Vec<GlobalId>) -> Result<Vec<GlobalId>> {
    let (mut body, mut next) = (Body::default(), 0);
    while let Some(&user) = functions.get(next) {
        module.load_body(user, &mut body)?;
        for id in body.constants.ids() {
            if let Constant::BlockAddress { function, .. } = body.constants[id]
                && !functions.contains(&function)
            {
                functions.push(function);
            }
        }
        next += 1;
    }
    Ok(functions)
}

fn make_declaration(global: &mut Global, types: &TypeTable) {
    global.kind = match &global.kind {
        &GlobalKind::Function(Function { convention, attributes, .. }) => {
            GlobalKind::Function(Function { convention, attributes, ..Function::default() })
        }
        GlobalKind::Variable(variable) => GlobalKind::Variable(Variable { initializer: None, ..variable.clone() }),
        _ if types.as_function(global.value_type).is_some() => GlobalKind::Function(Function::default()),
        _ => GlobalKind::Variable(Variable::default()),
    };
    (global.linkage, global.comdat) = (Linkage::External, None);
    global.attachments.clear();
}
