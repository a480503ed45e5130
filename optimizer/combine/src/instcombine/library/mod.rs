//! Calls of the C library that a constant, an intrinsic or a simpler function can stand for.

mod output;
mod strings;

use llc_ir::{AttributeKind, BinaryOp, CastOp, Flags, IntPredicate, Intrinsic, Type, Value};
use llc_opt_analysis::fold;
use llc_opt_core::{Effect, Int, Library};

use super::Combiner;

impl Combiner<'_> {
    pub(super) fn library_call(&mut self, it: Value) -> Option<Value> {
        use Library::*;
        let library = self.view().library_call(it).filter(|_| !self.options.keeps_library_calls)?;
        let operands = self.operand_list(it);
        let (arguments, ty) = (&operands[1..], self.function.ty(it));
        let result = match library {
            Free | Delete | DeleteArray | SizedDelete | SizedDeleteArray => {
                self.function.is_zero(arguments[0]).then_some(it)?
            }
            Realloc if self.function.is_zero(arguments[0]) => self.make_library_call(Malloc, &arguments[1..])?,
            Abs | Labs | Llabs => {
                let truth = self.function.boolean(true);
                self.make_intrinsic(Intrinsic::Abs, Flags::empty(), ty, &[arguments[0], truth])
            }
            IsDigit | IsAscii => {
                let (first, count) = if library == IsDigit { (b'0', 10) } else { (0, 128) };
                let offset =
                    self.make_with_number(BinaryOp::Sub, Flags::empty(), arguments[0], Int::new(32, first.into()));
                let is_inside = self.make_compare_with(IntPredicate::Ult, offset, Int::new(32, count));
                self.make_cast(CastOp::ZExt, is_inside, ty)
            }
            ToAscii => self.make_with_number(BinaryOp::And, Flags::empty(), arguments[0], Int::new(32, 127)),
            Printf | Fprintf | Sprintf | Snprintf | Puts | Fputs | Fwrite => {
                self.output_call(it, library, arguments)?
            }
            _ if ty.is_float() => self.mathematical_call(it, library, arguments)?,
            _ => self.copying_call(library, arguments).or_else(|| self.searching_call(it, library, arguments))?,
        };
        // A result that nothing uses may have another type, or be the call itself.
        if self.function.is_used(it) { Some(result) } else { self.erased(it) }
    }

    fn make_library_call(&mut self, library: Library, arguments: &[Value]) -> Option<Value> {
        self.view().may_call(library).then(|| self.build(|builder| library.call(builder, arguments)))
    }

    fn mathematical_call(&mut self, it: Value, library: Library, arguments: &[Value]) -> Option<Value> {
        use Intrinsic::*;
        if let Some(constant) = fold::instruction(self.module, self.function, it) {
            return Some(constant);
        }
        let ty = self.function.ty(it);
        let name = if ty == Type::F32 { library.name().strip_suffix('f')? } else { library.name() };
        let intrinsic = match name {
            "fmin" => MinNum,
            "fmax" => MaxNum,
            _ => Intrinsic::from_name(name)?,
        };
        if intrinsic == Pow
            && let Some(result) = self.power(it, arguments[0], arguments[1])
        {
            return Some(result);
        }
        let sets_no_errno = (Fabs..=RoundEven).contains(&intrinsic)
            || matches!(intrinsic, Sqrt | Pow) && self.view().effect(it) == Effect::NONE;
        let is_strict = self.view().attributes().function.has(AttributeKind::StrictFp);
        (sets_no_errno && !is_strict).then(|| self.make_intrinsic(intrinsic, self.function.flags(it), ty, arguments))
    }
}
