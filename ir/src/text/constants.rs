//! Constants. Expressions that LLVM has since withdrawn are kept, and mean what their instructions do.

use std::sync::Arc;

use super::cursor::Name;
use super::lexer::{Kind, Token};
use super::{Parser, Symbols};
use crate::{Constant, ConstantId, Error, Expression, GlobalId, Module, Opcode, Operation, Result, Type, upgrade};

impl Symbols {
    #[inline]
    pub fn global(&self, module: &Module, token: Token) -> Result<GlobalId> {
        let name = token.name()?;
        let global = match &name {
            Name::Number(number) => self.numbered_globals.get(number).copied(),
            Name::Text(text) => module.find_global(text),
        };
        global.ok_or_else(|| token.error(format_args!("use of undefined value '@{name}'")))
    }
}

impl Parser<'_> {
    pub fn typed_constant(&mut self) -> Result<ConstantId> {
        let ty = self.value_type()?;
        self.constant(ty)
    }

    #[inline]
    pub fn constant(&mut self, ty: Type) -> Result<ConstantId> {
        let token = self.lexer.token;
        let constant = match token.kind {
            Kind::Integer => return self.integer(ty),
            Kind::Float => return self.float(ty),
            Kind::Global => Constant::Global(self.global_of_type(ty)?),
            _ if let Some((constant, fits)) = self.lexer.eat_keyword(|word| simple_constant(word, ty)) => {
                if !fits {
                    return Err(self.impossible(token, ty));
                }
                constant
            }
            _ => return self.nested(|parser| parser.compound_constant(ty)),
        };
        Ok(self.body.constants.intern(ty, constant))
    }

    #[cold]
    fn impossible(&self, token: Token, ty: Type) -> Error {
        token.error(format_args!("this constant cannot have type '{}'", self.type_name(ty)))
    }

    #[cold]
    pub fn mismatch(&self, token: Token, actual: Type, expected: Type) -> Error {
        let what = match (token.kind, token.name()) {
            (Kind::Local, Ok(name)) => format!("'%{name}'"),
            (Kind::Global, Ok(name)) => format!("'@{name}'"),
            _ => "this".into(),
        };
        let (actual, expected) = (self.type_name(actual), self.type_name(expected));
        token.error(format_args!("{what} has type '{actual}' where '{expected}' is expected"))
    }

    #[inline]
    fn global_of_type(&mut self, ty: Type) -> Result<GlobalId> {
        let token = self.lexer.expect_kind(Kind::Global, "a global")?;
        let global = self.symbols.global(self.module, token)?;
        let actual = self.module.globals[global].pointer_type();
        match &mut self.global_uses {
            Some(uses) if ty.is_pointer() => uses.push((global, ty, token.position)),
            _ if ty != actual => return Err(self.mismatch(token, actual, ty)),
            _ => {}
        }
        Ok(global)
    }

    fn compound_constant(&mut self, ty: Type) -> Result<ConstantId> {
        let token = self.lexer.token;
        let constant = match self.lexer.current_word() {
            _ if self.lexer.is_integer() => return self.integer(ty),
            _ if self.lexer.is(b'[') || self.lexer.is(b'{') || self.lexer.is(b'<') => self.aggregate(ty)?,
            b"c" => self.string_constant(ty)?,
            b"splat" => {
                self.lexer.advance();
                let lane = self.parenthesized(Self::typed_constant)?;
                let element = self.module.types.scalar_of(ty);
                if element == ty || element != self.body.constants.ty(lane) {
                    return Err(self.impossible(token, ty));
                }
                Constant::Splat(lane)
            }
            b"blockaddress" => self.block_address(ty)?,
            b"ptrauth" => self.signed_pointer(ty)?,
            _ if self.lexer.eat_word("dso_local_equivalent") => Constant::DsoLocalEquivalent(self.global_of_type(ty)?),
            _ if self.lexer.eat_word("no_cfi") => Constant::NoCfi(self.global_of_type(ty)?),
            _ => {
                let id = self.expression()?;
                let actual = self.body.constants.ty(id);
                return if actual == ty { Ok(id) } else { Err(self.mismatch(token, actual, ty)) };
            }
        };
        Ok(self.body.constants.intern(ty, constant))
    }

    fn string_constant(&mut self, ty: Type) -> Result<Constant> {
        let (token, bytes) = (self.lexer.take(), self.lexer.string()?);
        if self.module.types.as_array(ty) != Some((Type::I8, bytes.len() as u64)) {
            return Err(self.mismatch(token, self.module.types.array(Type::I8, bytes.len() as u64), ty));
        }
        Ok(Constant::Data(bytes.into()))
    }

    fn aggregate(&mut self, ty: Type) -> Result<Constant> {
        let (types, token) = (&self.module.types, self.lexer.take());
        let is_packed = token.kind == Kind::Punctuation(b'<') && self.lexer.eat(b'{');
        let (close, fits) = match token.kind {
            Kind::Punctuation(b'[') => (b']', types.as_array(ty).is_some()),
            Kind::Punctuation(b'<') if !is_packed => (b'>', ty.is_vector()),
            _ => (b'}', types.as_struct(ty).is_some_and(|structure| structure.is_packed == is_packed)),
        };
        let count = types.member_count(ty).filter(|_| fits).ok_or_else(|| self.impossible(token, ty))?;
        let mut index = 0;
        let members = self.collect(close, |parser| {
            let (token, stated) = (parser.lexer.token, parser.value_type()?);
            index += 1;
            match types.member(ty, index - 1) {
                Some(expected) if expected != stated => Err(parser.mismatch(token, stated, expected)),
                _ => parser.constant(stated),
            }
        })?;
        if index != count {
            return Err(token.error(format_args!("'{}' has {count} members, not {index}", self.type_name(ty))));
        }
        if is_packed {
            self.lexer.expect(b'>')?;
        }
        if members.is_empty() && close == b']' {
            return Ok(Constant::Poison);
        }
        Ok(self.as_data(ty, &members).map_or_else(|| Constant::Aggregate(members.into()), Constant::Data))
    }

    /// The bytes of an array of plain numbers, which is the form that bitcode gives it too.
    fn as_data(&self, ty: Type, members: &[ConstantId]) -> Option<Arc<[u8]>> {
        let (element, _) = self.module.types.as_array(ty)?;
        (!element.is_vector() && matches!(element.bits(), 8 | 16 | 32 | 64)).then_some(())?;
        let mut bytes = Vec::with_capacity(members.len() * element.bytes() as usize);
        for &member in members {
            bytes.extend_from_slice(&self.body.constants.as_bits(member)?.to_le_bytes()[..element.bytes() as usize]);
        }
        Some(bytes.into())
    }

    fn block_address(&mut self, ty: Type) -> Result<Constant> {
        self.lexer.advance();
        self.parenthesized(|parser| {
            let function = parser.global_of_type(ty)?;
            parser.lexer.expect(b',')?;
            let block = parser.lexer.expect_kind(Kind::Local, "a block")?;
            let name = block.name()?.into_owned();
            let known = parser.symbols.labels.get(&function).and_then(|labels| labels.get(&name));
            let &(label, _) = known.ok_or_else(|| block.error("a comment cannot stand inside 'blockaddress'"))?;
            Ok(Constant::BlockAddress { function, label })
        })
    }

    fn signed_pointer(&mut self, ty: Type) -> Result<Constant> {
        let types = [ty, Type::I32, Type::I64, Type::PTR, Type::PTR];
        let token = self.lexer.take();
        self.lexer.expect(b'(')?;
        let mut operands = self.collect(b')', Self::typed_constant)?;
        let pool = &mut self.body.constants;
        let fits = operands.iter().zip(types).all(|(&operand, ty)| pool.ty(operand) == ty);
        if !fits || !ty.is_pointer() || !(2..=types.len()).contains(&operands.len()) {
            return Err(token.error("'ptrauth' takes a pointer, an i32, and perhaps an i64 and two more pointers"));
        }
        operands.extend(types[operands.len()..].iter().map(|&ty| pool.intern(ty, Constant::Zero)));
        Ok(Constant::SignedPointer(operands.into()))
    }

    /// An expression, whose type follows from its operands.
    pub fn expression(&mut self) -> Result<ConstantId> {
        let token = self.lexer.token;
        let opcode = self.lexer.keyword("a constant", Opcode::from_bytes)?;
        let flags = self.flags(opcode);
        let Some(mut operation) = self.pure_operation(opcode)? else {
            return Err(token.error(format_args!("'{opcode}' cannot be part of a constant")));
        };
        let in_range = self.lexer.eat_word("inrange").then(|| self.signed_range()).transpose()?;
        self.lexer.expect(b'(')?;
        let mut first_type = None;
        if let Operation::GetElementPtr { source } = &mut operation {
            (*source, first_type) =
                self.accessed_and_pointer_type().map(|(source, pointer)| (source, Some(pointer)))?;
        }
        let mut operands = Vec::new();
        while operands.is_empty() || self.lexer.eat(b',') {
            // This once marked an index, and is only a promise.
            self.lexer.eat_word("inrange");
            let ty = first_type.take().map_or_else(|| self.value_type(), Ok)?;
            operands.push(self.constant(ty)?);
        }
        let types: Vec<Type> = operands.iter().map(|&operand| self.body.constants.ty(operand)).collect();
        let ty = match (operation, &types[..]) {
            (Operation::Cast(_), [_]) => Some(self.lexer.expect_word("to").and_then(|()| self.value_type())?),
            _ => self.result_type(operation, &types),
        };
        let ty = ty.ok_or_else(|| token.error(format_args!("these are not the operands that '{opcode}' takes")))?;
        self.lexer.close_list(b')')?;
        let expression = Expression { operation, flags, operands: operands.into(), in_range };
        Ok(upgrade::expression(&mut self.body.constants, ty, expression))
    }

    /// `(start, end)`, each cut to the width of an offset.
    pub fn signed_range(&mut self) -> Result<(i64, i64)> {
        self.parenthesized(|parser| {
            let start = parser.lexer.big_integer()?[0] as i64;
            parser.lexer.expect(b',')?;
            Ok((start, parser.lexer.big_integer()?[0] as i64))
        })
    }
}

/// A constant that is one word, and whether it can have type `ty`.
#[inline]
fn simple_constant(word: &[u8], ty: Type) -> Option<(Constant, bool)> {
    let is_data = !matches!(ty, Type::LABEL | Type::METADATA);
    Some(match word {
        b"true" => (Constant::Integer(1), ty == Type::I1),
        b"false" => (Constant::Integer(0), ty == Type::I1),
        b"null" => (Constant::Zero, ty.is_pointer()),
        b"none" => (Constant::Zero, ty == Type::TOKEN),
        b"zeroinitializer" => (Constant::Zero, is_data),
        b"undef" => (Constant::Undef, is_data),
        b"poison" => (Constant::Poison, is_data),
        _ => return None,
    })
}
