//! Calls of `memcpy`, `memmove` and `memset`, taken apart.

use llc_ir::{Align, Attribute, AttributeKind, AttributeList, AttributeSet, CallSite, Intrinsic, Type, Value};
use llc_opt_analysis::alias::{Location, Size, Tags};
use llc_opt_core::View;

use crate::bytes::Inserter;

/// A pointer, and what the access promises of it.
#[derive(Clone, Copy, Debug)]
pub struct Aligned {
    pub pointer: Value,
    pub align: Align,
}

#[derive(Clone, Copy, Debug)]
pub enum Source {
    Byte(Value),
    Memory(Aligned),
}

#[derive(Clone, Copy, Debug)]
pub struct Bulk {
    pub intrinsic: Intrinsic,
    pub destination: Aligned,
    pub source: Source,
    pub length: Value,
    pub tags: Tags,
}

impl Bulk {
    /// `None` for one that is volatile.
    #[inline]
    pub fn of(view: View, call: Value) -> Option<Bulk> {
        let intrinsic = view.called_intrinsic(call).filter(|&it| llc_opt_core::intrinsics::is_bulk_access(it))?;
        if view.is_volatile(call) || view.operation(call).is_terminator() {
            return None;
        }
        let arguments = view.arguments_of(call);
        let aligned = |index| {
            let align = view.argument_attributes(call, index)[0].align().unwrap_or(Align::ONE);
            Aligned { pointer: arguments[index], align }
        };
        let source = match intrinsic {
            Intrinsic::Memset | Intrinsic::MemsetInline => Source::Byte(arguments[1]),
            _ => Source::Memory(aligned(1)),
        };
        Some(Bulk { intrinsic, destination: aligned(0), source, length: arguments[2], tags: Tags::of(&view, call) })
    }

    pub fn bytes(&self, view: View) -> Option<u64> {
        view.as_integer(self.length)
    }

    pub fn copied(&self) -> Option<Aligned> {
        if let Source::Memory(source) = self.source { Some(source) } else { None }
    }

    pub fn written(&self, view: View) -> Location {
        self.location(view, self.destination)
    }

    pub fn read(&self, view: View) -> Option<Location> {
        self.copied().map(|source| self.location(view, source))
    }

    fn location(&self, view: View, at: Aligned) -> Location {
        Location::new(at.pointer, self.bytes(view).map_or(Size::After, Size::Exact)).tagged(self.tags)
    }
}

impl Inserter<'_> {
    /// `at`, some bytes further on. An access must be about to touch both.
    pub fn advance(&mut self, at: Aligned, bytes: u64) -> Aligned {
        Aligned { pointer: self.offset(at.pointer, bytes as i64), align: at.align.at_offset(bytes as i64) }
    }

    pub fn bulk(&mut self, bulk: &Bulk) -> Value {
        let promise = |at: Aligned| AttributeSet::new(vec![Attribute::integer(AttributeKind::Align, at.align.bytes())]);
        let parameters = [bulk.destination].into_iter().chain(bulk.copied()).map(promise).collect();
        let attributes = self.module.attributes.intern(AttributeList { parameters, ..AttributeList::default() });
        let (Source::Byte(source) | Source::Memory(Aligned { pointer: source, .. })) = bulk.source;
        let arguments = [bulk.destination.pointer, source, bulk.length, self.function.boolean(false)];
        let ty = self.module.types.function(Type::VOID, &arguments.map(|it| self.function.ty(it)), false);
        let mut builder = self.function.before(self.module, self.place);
        let callee = builder.body.intrinsic(bulk.intrinsic);
        let call = builder.call_with(CallSite { attributes, ..CallSite::new(ty) }, callee, &arguments);
        drop(builder);
        bulk.tags.attach_to(self.function, call);
        call
    }

    pub fn length(&mut self, bytes: u64) -> Value {
        self.function.integer(Type::I64, bytes)
    }
}
