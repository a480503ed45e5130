//! The barrier of the machine outliner: which functions wait at it, and the serial step that adds the new ones.

use llc_ir::{
    Attribute, AttributeKind, AttributeList, AttributeSet, Function, Global, GlobalId, GlobalKind, Linkage, Module,
    Type, UnnamedAddr,
};
use llc_machine_passes::module::outliner::{self, Outlining};

use crate::manager::{Held, Product};
use crate::options::OutlinerScope;
use crate::plan::Plan;
use crate::settings::{FunctionJob, Job};

const FORBIDDING_ATTRIBUTE: &str = "nooutline";

/// What a function's options follow from. A new function has them too, so that it gets the same options from MIR.
const DECISIVE_ATTRIBUTES: [&str; 4] = ["target-cpu", "tune-cpu", "target-features", "frame-pointer"];

/// Code stays in a function that has been given a section, or that the linker may drop in favour of a copy.
pub fn is_wanted(module: &Module, job: &FunctionJob, plan: &Plan) -> bool {
    let (global, attributes) = (&module.globals[job.global], &module.attributes_of(job.global).function);
    let is_in_scope = match plan.outliner_scope {
        OutlinerScope::Nowhere => false,
        OutlinerScope::SmallFunctions => attributes.has(AttributeKind::MinSize),
        OutlinerScope::Everywhere => true,
    };
    is_in_scope
        && (plan.is_list || job.options.optimizes())
        && attributes.string(FORBIDDING_ATTRIBUTE).is_none()
        && global.section.is_none()
        && global.comdat.is_none()
        && global.linkage != Linkage::LinkOnceOdr
}

/// Tells the held functions what to replace. `jobs` and their `products` gain the new functions, which are held too.
pub fn cross_barrier(module: &mut Module, target: &dyn Outlining, jobs: &mut Vec<Job>, products: &mut Vec<Product>) {
    let mut held: Vec<&mut Held> = products.iter_mut().filter_map(Product::held).collect();
    let functions: Vec<_> = held.iter().map(|held| &held.function).collect();
    let mut names = (0..).map(|number: u64| format!("OUTLINED_FUNCTION_{number}"));
    let outlined = outliner::outline(&functions, target, |caller| {
        let name = names.find(|name| module.find_global(name).is_none()).expect("the names do not end");
        declare(module, &name, caller.global)
    });
    held.iter_mut().zip(outlined.replacements).for_each(|(held, replacements)| held.replacements = replacements);
    for function in outlined.functions {
        jobs.push(Job::Compile(FunctionJob { global: function.global, options: function.options }));
        products.push(Product::Held(Box::new(Held { function, body: None, replacements: Vec::new() })));
    }
}

fn declare(module: &mut Module, name: &str, caller: GlobalId) -> GlobalId {
    let string =
        |key: &str, value: &str| Attribute::String { key: key.as_bytes().into(), value: value.as_bytes().into() };
    let of_caller = &module.attributes_of(caller).function;
    let inherited = DECISIVE_ATTRIBUTES.into_iter().filter_map(|key| Some(string(key, of_caller.string(key)?)));
    let own = [Attribute::flag(AttributeKind::MinSize), string(FORBIDDING_ATTRIBUTE, "")];
    let function = AttributeSet::new(inherited.chain(own).collect());
    let attributes = module.attributes.intern(AttributeList { function, ..AttributeList::default() });
    let kind = GlobalKind::Function(Function { attributes, has_body: true, ..Function::default() });
    let mut global = Global::new(name.as_bytes(), module.types.function(Type::VOID, &[], false), kind);
    (global.linkage, global.is_dso_local, global.unnamed_addr) = (Linkage::Internal, true, UnnamedAddr::Global);
    module.add_hollow_function(global).expect("the name is free")
}
