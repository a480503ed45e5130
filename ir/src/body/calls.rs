//! What `call`, `invoke` and `callbr` have beyond their operands.

use crate::keyword::keywords;
use crate::{
    AttributeKind, AttributeList, AttributeListId, Body, CallSiteId, CallingConvention, Constant, GlobalId, InlineAsm,
    Intrinsic, MemoryEffects, Module, Type, Value,
};

keywords! { pub enum TailKind { None = "", Tail = "tail", MustTail = "musttail", NoTail = "notail" } }

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallSite {
    pub function_type: Type,
    pub convention: CallingConvention,
    pub attributes: AttributeListId,
    pub tail: TailKind,
    /// Their operands follow the arguments, in this order.
    pub bundles: Vec<Bundle>,
}

impl CallSite {
    /// A plain call with the C convention.
    pub fn new(function_type: Type) -> CallSite {
        CallSite {
            function_type,
            convention: CallingConvention::C,
            attributes: AttributeListId::EMPTY,
            tail: TailKind::None,
            bundles: Vec::new(),
        }
    }

    fn bundle_operand_count(&self) -> usize {
        self.bundles.iter().map(|bundle| bundle.operand_count as usize).sum()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bundle {
    pub tag: Box<[u8]>,
    pub operand_count: u32,
}

/// Every `call` below is a `call`, an `invoke` or a `callbr`, unless the result is an `Option`.
impl Body {
    /// Adds the site of one call to `callee`.
    pub fn add_call_site(&mut self, module: &Module, callee: Value, site: CallSite) -> CallSiteId {
        self.contents.note_call(self.intrinsic_named_by(module, callee), &site);
        self.call_sites.push(site)
    }

    fn site_id(&self, call: Value) -> CallSiteId {
        self.operation(call).call_site().expect("the instruction is a call")
    }

    #[inline]
    pub fn call_site(&self, call: Value) -> &CallSite {
        &self.call_sites[self.site_id(call)]
    }

    pub fn call_site_mut(&mut self, call: Value) -> &mut CallSite {
        let site = self.site_id(call);
        &mut self.call_sites[site]
    }

    #[inline]
    pub fn callee(&self, call: Value) -> Value {
        self.operand(call, 0)
    }

    /// The global that `call` names as its callee.
    #[inline]
    pub fn direct_callee(&self, call: Value) -> Option<GlobalId> {
        self.operation(call).call_site().and_then(|_| self.as_global(self.callee(call)))
    }

    #[inline]
    pub fn arguments_of(&self, call: Value) -> &[Value] {
        let operands = self.operands(call);
        &operands[1..operands.len() - self.call_site(call).bundle_operand_count()]
    }

    /// The tag and operands of each operand bundle.
    pub fn bundles_of(&self, call: Value) -> impl Iterator<Item = (&[u8], &[Value])> {
        let mut rest = &self.operands(call)[1 + self.arguments_of(call).len()..];
        self.call_site(call).bundles.iter().map(move |bundle| {
            let operands;
            (operands, rest) = rest.split_at(bundle.operand_count as usize);
            (&*bundle.tag, operands)
        })
    }

    /// The intrinsic that `value` calls, if it is a call to one.
    #[inline]
    pub fn intrinsic_of(&self, module: &Module, value: Value) -> Option<Intrinsic> {
        self.operation(value).call_site().and_then(|_| self.intrinsic_named_by(module, self.callee(value)))
    }

    #[inline]
    fn intrinsic_named_by(&self, module: &Module, callee: Value) -> Option<Intrinsic> {
        match *self.as_constant(callee)? {
            Constant::Global(global) => module.globals[global].intrinsic(),
            Constant::Intrinsic(intrinsic) => Some(intrinsic),
            _ => None,
        }
    }

    pub fn inline_asm_of(&self, value: Value) -> Option<&InlineAsm> {
        self.operation(value).call_site()?;
        if let Constant::InlineAsm(asm) = self.as_constant(self.callee(value))? { Some(asm) } else { None }
    }

    /// The attributes of the call itself, and those of its callee if that is a function of the same type.
    pub fn call_attributes<'m>(&self, module: &'m Module, call: Value) -> [&'m AttributeList; 2] {
        let site = self.call_site(call);
        let callee = self.direct_callee(call).filter(|&callee| module.globals[callee].value_type == site.function_type);
        let declared = callee.map_or(&module.attributes[AttributeListId::EMPTY], |callee| module.attributes_of(callee));
        [&module.attributes[site.attributes], declared]
    }

    /// Whether the call or its callee has the function attribute `kind`.
    pub fn call_has(&self, module: &Module, call: Value, kind: AttributeKind) -> bool {
        let callee_has = |callee| module.attributes_of(callee).function.has(kind);
        module.attributes[self.call_site(call).attributes].function.has(kind)
            || self.direct_callee(call).is_some_and(callee_has)
    }

    /// Whether `value` is a call of `setjmp` or its like.
    #[inline]
    pub fn returns_twice(&self, module: &Module, value: Value) -> bool {
        self.operation(value).call_site().is_some()
            && (self.call_has(module, value, AttributeKind::ReturnsTwice)
                || self.intrinsic_of(module, value) == Some(Intrinsic::EhSjljSetjmp))
    }

    /// What the attributes of the call and of its callee allow it to do to memory.
    pub fn call_memory(&self, module: &Module, call: Value) -> MemoryEffects {
        let [site, callee] = self.call_attributes(module, call).map(|list| list.function.memory());
        if self.call_site(call).bundles.is_empty() { MemoryEffects(site.0 & callee.0) } else { site }
    }
}
