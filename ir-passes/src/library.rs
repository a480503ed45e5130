//! Recognizes calls to functions of the C library whose meaning a pass may rely on.

use llc_ir::{AttributeKind, Body, CallingConvention, Features, GlobalId, Module, Operation, TailKind, Value};
use smallvec::SmallVec;

/// Some library functions, as one function body may call them.
pub struct Library(SmallVec<[(GlobalId, &'static str); 3]>);

impl Library {
    /// `None` if the body calls none of `names`, or has been compiled with `-fno-builtin`.
    pub fn of(module: &Module, body: &Body, names: &[&'static str]) -> Option<Library> {
        if !body.contents().has_feature(Features::PLAIN_CALL) {
            return None;
        }
        let is_called = |&name: &&'static str| module.find_global(name).is_some_and(|id| body.mentions(module, id));
        let usable = |name: &'static str| Some((usable(module, body, name)?, name));
        Some(Library(names.iter().copied().filter(is_called).filter_map(usable).collect()))
            .filter(|library| !library.0.is_empty())
    }

    /// The name of the function that `value` calls. The caller checks the types.
    pub fn called_by(&self, module: &Module, body: &Body, value: Value) -> Option<&'static str> {
        let callee = body.direct_callee(value).filter(|_| matches!(body.operation(value), Operation::Call(_)))?;
        let &(_, name) = self.0.iter().find(|&&(id, _)| id == callee)?;
        let site = body.call_site(value);
        let is_plain =
            site.convention == CallingConvention::C && site.tail != TailKind::MustTail && site.bundles.is_empty();
        let has = |kind| body.call_has(module, value, kind);
        (is_plain && !has(AttributeKind::NoBuiltin) && !has(AttributeKind::StrictFp)).then_some(name)
    }
}

/// The module's global `name`, if the body may take it for the library's function.
pub fn usable(module: &Module, body: &Body, name: &str) -> Option<GlobalId> {
    let (id, attributes) = (module.find_global(name)?, &module.attributes_of(body.function()).function);
    let is_allowed = !module.globals[id].linkage.is_local()
        && id != body.function()
        && attributes.string("no-builtins").is_none()
        && attributes.string(&format!("no-builtin-{name}")).is_none();
    is_allowed.then_some(id)
}
