//! `call`, `invoke` and `callbr`.

use std::sync::Arc;

use smallvec::SmallVec;

use super::Parser;
use super::attributes::Place;
use super::instructions::Typed;
use super::lexer::{Kind, Token};
use crate::{
    Block, Bundle, CallSite, Constant, InlineAsm, Intrinsic, Opcode, Operation, Result, TailKind, Type, Value, upgrade,
};

enum Callee {
    Value(Value),
    /// It becomes a constant once the arguments have told its type.
    Assembly(InlineAsm),
}

impl Parser<'_> {
    /// `None` if the call is how an older version wrote a debug record.
    pub fn call(&mut self, opcode: Opcode, tail: TailKind, block: Block) -> Result<Option<Typed>> {
        let convention = self.convention()?;
        self.attributes(Place::Result)?;
        let pointer = Type::pointer(self.address_space()?.unwrap_or(self.module.layout().program_address_space));
        let stated = self.call_type()?;
        let (token, intrinsic) = (self.lexer.token, self.named_intrinsic());
        if let Some(kind) = intrinsic.and_then(upgrade::record_kind).filter(|_| opcode == Opcode::Call) {
            return self.debug_intrinsic(kind, block).map(|()| None);
        }
        let callee = self.callee(pointer, intrinsic)?;
        self.arguments()?;
        let (function_type, result) = self.signature(token, stated, &callee)?;
        let callee = match callee {
            Callee::Value(value) => value,
            Callee::Assembly(asm) => {
                self.body.constant(Type::PTR, Constant::InlineAsm(Arc::new(InlineAsm { function_type, ..asm })))
            }
        };
        self.locals.operands.insert(0, callee);
        self.attributes(Place::Function)?;
        let attributes = self.attribute_list();
        let bundles = if self.lexer.eat(b'[') { self.collect(b']', Self::bundle)? } else { Vec::new() };
        let site = CallSite { function_type, convention, attributes, tail, bundles };
        let site = self.body.add_call_site(self.module, callee, site);
        if opcode == Opcode::Call {
            return Ok(Some((Operation::Call(site), result)));
        }
        self.lexer.expect_word("to")?;
        self.block()?;
        if opcode == Opcode::CallBr {
            return self.block_list().map(|()| Some((Operation::CallBr(site), result)));
        }
        self.lexer.expect_word("unwind")?;
        self.block().map(|()| Some((Operation::Invoke(site), result)))
    }

    /// The type of the result or of the function. Before LLVM 3.7 the second was written as a pointer to it.
    fn call_type(&mut self) -> Result<Type> {
        let (token, ty) = (self.lexer.token, self.ty()?);
        if let Some(pointee) = self.pointee.filter(|_| self.lexer.token.kind == Kind::Global)
            && let Ok(callee) = self.symbols.global(self.module, self.lexer.token)
            && self.module.globals[callee].as_function().is_some()
            && self.module.globals[callee].value_type == pointee
            && self.module.signature(callee).result != ty
        {
            return Ok(pointee);
        }
        if matches!(ty, Type::LABEL | Type::METADATA) { Err(self.misplaced(token, ty)) } else { Ok(ty) }
    }

    /// The intrinsic that the token names, if it is one of debug information or one that is not declared.
    #[inline]
    fn named_intrinsic(&self) -> Option<Intrinsic> {
        let Token { kind, text, .. } = self.lexer.token;
        let family = text.strip_prefix(b"llvm.").filter(|_| kind == Kind::Global)?;
        (family.starts_with(b"dbg.") || self.module.find_global(text).is_none()).then(|| Intrinsic::of_symbol(text))?
    }

    fn callee(&mut self, pointer: Type, intrinsic: Option<Intrinsic>) -> Result<Callee> {
        if let Some(intrinsic) = intrinsic.filter(|intrinsic| !intrinsic.is_told_by_name()) {
            self.lexer.advance();
            return Ok(Callee::Value(self.body.intrinsic(intrinsic)));
        }
        if !self.lexer.eat_word("asm") {
            return self.value(pointer).map(Callee::Value);
        }
        let lexer = &mut self.lexer;
        Ok(Callee::Assembly(InlineAsm {
            function_type: Type::VOID,
            has_side_effects: lexer.eat_word("sideeffect"),
            aligns_stack: lexer.eat_word("alignstack"),
            is_intel_dialect: lexer.eat_word("inteldialect"),
            can_unwind: lexer.eat_word("unwind"),
            template: lexer.string()?.into(),
            constraints: lexer.expect(b',').and_then(|()| lexer.string())?.into(),
        }))
    }

    fn arguments(&mut self) -> Result<()> {
        self.lexer.expect(b'(')?;
        // A `musttail` call may end in `...`, which only repeats what the caller's type says.
        self.parameter_list(|parser| {
            let ty = parser.value_type()?;
            parser.attributes(Place::Parameter(parser.locals.operands.len() as u32))?;
            parser.operand_of_type(ty)
        })?;
        Ok(())
    }

    /// The function type of a call whose arguments have been collected, and the type of its result.
    fn signature(&self, token: Token, stated: Type, callee: &Callee) -> Result<(Type, Type)> {
        let types = &self.module.types;
        let arguments: SmallVec<[Type; 8]> = self.locals.operands.iter().map(|&value| self.body.ty(value)).collect();
        if let Some(signature) = types.as_function(stated) {
            let extra = arguments.strip_prefix(&*signature.parameters);
            return match extra.filter(|extra| extra.is_empty() || signature.is_variadic) {
                Some(_) => Ok((stated, signature.result)),
                None => Err(token.error(format_args!("the arguments do not match '{}'", self.type_name(stated)))),
            };
        }
        // The callee usually has the type already, and making one takes a lock.
        let global = if let Callee::Value(value) = *callee { self.body.as_global(value) } else { None };
        let fits = |&ty: &Type| {
            types
                .as_function(ty)
                .is_some_and(|own| own.result == stated && !own.is_variadic && *own.parameters == *arguments)
        };
        let own = global.map(|global| self.module.globals[global].value_type).filter(fits);
        Ok((own.unwrap_or_else(|| types.function(stated, &arguments, false)), stated))
    }

    fn bundle(&mut self) -> Result<Bundle> {
        let tag = self.lexer.string()?.into();
        self.lexer.expect(b'(')?;
        Ok(Bundle { tag, operand_count: self.collect(b')', Self::operand)?.len() as u32 })
    }
}
