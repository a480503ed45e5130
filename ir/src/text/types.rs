//! Types, and the names that a file gives them.

use super::cursor::{Name, parse_digits};
use super::lexer::{Kind, Token};
use super::{Parser, Symbols};
use crate::limits::TypeExtents;
use crate::{Compound, Error, FloatKind, Module, Result, StructType, Type, print};

impl Symbols {
    pub fn name_type(&mut self, token: Token, ty: Type) -> Result<()> {
        let earlier = match token.name()? {
            Name::Number(number) => self.numbered_types.insert(number, ty),
            Name::Text(text) => self.named_types.insert(text.into(), ty),
        };
        if earlier.is_some() { Err(token.error(format_args!("redefinition of '%{}'", token.name()?))) } else { Ok(()) }
    }

    fn named_type(&self, token: Token) -> Result<Type> {
        let name = token.name()?;
        let ty = match &name {
            Name::Number(number) => self.numbered_types.get(number),
            Name::Text(text) => self.named_types.get(&**text),
        };
        ty.copied().ok_or_else(|| token.error(format_args!("expected a type, and '%{name}' is not defined as one")))
    }

    pub fn check_extents<'a>(&self, module: &Module, mut names: impl Iterator<Item = Token<'a>>) -> Result<()> {
        let mut extents = TypeExtents::new(&module.types);
        names.try_for_each(|name| extents.check(self.named_type(name)?).map_err(|error| error.at(name.position)))
    }
}

fn simple_type(word: &[u8]) -> Option<Type> {
    Some(match word {
        b"ptr" => Type::PTR,
        b"void" => Type::VOID,
        b"label" => Type::LABEL,
        b"metadata" => Type::METADATA,
        b"token" => Type::TOKEN,
        b"x86_mmx" => Type::vector(Type::I64, 1),
        _ => Type::float(FloatKind::ALL.into_iter().find(|kind| kind.name().as_bytes() == word)?),
    })
}

impl Parser<'_> {
    pub fn type_name(&self, ty: Type) -> String {
        print::type_name(self.module, ty)
    }

    /// `%name = type ...`. Returns the type that this is another name for, unless it is a structure.
    pub fn type_definition(&mut self) -> Result<Option<Type>> {
        let name = self.lexer.take();
        self.lexer.expect(b'=')?;
        self.lexer.expect_word("type")?;
        let is_packed = self.lexer.is(b'<') && self.lexer.peek().kind == Kind::Punctuation(b'{');
        if self.lexer.is(b'{') || (is_packed && self.lexer.eat(b'<')) {
            self.module.types.define_struct(self.symbols.named_type(name)?, self.structure(is_packed)?);
        } else if !self.lexer.eat_word("opaque") {
            return self.ty().map(Some);
        }
        Ok(None)
    }

    #[inline]
    pub fn ty(&mut self) -> Result<Type> {
        let token = self.lexer.token;
        let ty = match token.kind {
            Kind::IntegerType => self.integer_type()?,
            _ if let Some(ty) = self.lexer.eat_keyword(simple_type) => ty,
            Kind::Local => self.symbols.named_type(self.lexer.take())?,
            _ => self.nested(Self::compound_type)?,
        };
        self.pointee = None;
        let has_suffix = self.lexer.is(b'*') || self.lexer.is(b'(') || self.lexer.current_word() == b"addrspace";
        if has_suffix { self.type_suffixes(ty, token) } else { Ok(ty) }
    }

    /// A type that a value can have.
    #[inline]
    pub fn value_type(&mut self) -> Result<Type> {
        let token = self.lexer.token;
        let ty = self.ty()?;
        if self.is_value_type(ty) { Ok(ty) } else { Err(self.misplaced(token, ty)) }
    }

    #[inline]
    pub fn is_value_type(&self, ty: Type) -> bool {
        ty != Type::VOID && self.module.types.as_function(ty).is_none()
    }

    #[cold]
    pub fn misplaced(&self, token: Token, ty: Type) -> Error {
        token.error(format_args!("the type '{}' is not allowed here", self.type_name(ty)))
    }

    pub fn member_type(&mut self) -> Result<Type> {
        let token = self.lexer.token;
        match self.value_type()? {
            ty @ (Type::LABEL | Type::METADATA | Type::TOKEN) => Err(self.misplaced(token, ty)),
            ty => Ok(ty),
        }
    }

    #[inline]
    fn integer_type(&mut self) -> Result<Type> {
        let token = self.lexer.take();
        match parse_digits(&token.text[1..]).filter(|bits| (1..=Type::MAX_INTEGER_BITS.into()).contains(bits)) {
            Some(bits) => Ok(Type::integer(bits as u32)),
            None => Err(token.error(format_args!("an integer has from 1 to {} bits", Type::MAX_INTEGER_BITS))),
        }
    }

    fn type_suffixes(&mut self, mut ty: Type, first: Token) -> Result<Type> {
        if first.kind == Kind::Word && first.text == b"ptr" {
            ty = Type::pointer(self.address_space()?.unwrap_or(0));
        }
        loop {
            let space = self.address_space()?;
            if space.is_some() || self.lexer.is(b'*') {
                self.lexer.expect(b'*')?;
                if matches!(ty, Type::VOID | Type::LABEL | Type::METADATA | Type::TOKEN) {
                    return Err(first.error(format_args!("there is no pointer to '{ty}'; write 'ptr'")));
                }
                (self.pointee, ty) = (Some(ty), Type::pointer(space.unwrap_or(0)));
            } else if self.lexer.eat(b'(') {
                self.check_result_type(first, ty)?;
                let mut parameters = Vec::new();
                let parameter = |parser: &mut Self| parser.value_type().map(|ty| parameters.push(ty));
                let is_variadic = self.nested(|parser| parser.parameter_list(parameter))?;
                (self.pointee, ty) = (None, self.module.types.function(ty, &parameters, is_variadic));
            } else {
                return Ok(ty);
            }
        }
    }

    pub fn check_result_type(&self, token: Token, ty: Type) -> Result<()> {
        let is_invalid = matches!(ty, Type::LABEL | Type::METADATA) || self.module.types.as_function(ty).is_some();
        if is_invalid { Err(self.misplaced(token, ty)) } else { Ok(()) }
    }

    /// What follows `(`. Returns whether it ends in `...`.
    #[inline]
    pub fn parameter_list(&mut self, mut parameter: impl FnMut(&mut Self) -> Result<()>) -> Result<bool> {
        let mut is_variadic = false;
        self.list(b')', |parser| {
            is_variadic = parser.lexer.eat_kind(Kind::Ellipsis);
            match is_variadic {
                true if parser.lexer.is(b')') => Ok(()),
                true => Err(parser.lexer.expected("')'")),
                false => parameter(parser),
            }
        })?;
        Ok(is_variadic)
    }

    /// `addrspace(N)`, if that comes next.
    #[inline]
    pub fn address_space(&mut self) -> Result<Option<u32>> {
        if self.lexer.eat_word("addrspace") {
            self.parenthesized(Self::address_space_number).map(Some)
        } else {
            Ok(None)
        }
    }

    fn address_space_number(&mut self) -> Result<u32> {
        let (layout, token) = (self.module.layout(), self.lexer.take());
        let space = match (token.kind, token.text) {
            (Kind::String, b"A") => Some(layout.alloca_address_space),
            (Kind::String, b"G") => Some(layout.globals_address_space),
            (Kind::String, b"P") => Some(layout.program_address_space),
            (Kind::Integer, _) => token.number().ok().filter(|&space| space <= Type::MAX_ADDRESS_SPACE),
            _ => None,
        };
        space.ok_or_else(|| token.error("expected an address space below 2^24"))
    }

    fn compound_type(&mut self) -> Result<Type> {
        let types = &self.module.types;
        if self.lexer.eat(b'[') {
            let length = self.lexer.unsigned()?;
            self.lexer.expect_word("x")?;
            let element = self.member_type()?;
            return self.lexer.expect(b']').map(|()| types.array(element, length));
        }
        let is_angled = self.lexer.eat(b'<');
        match self.lexer.current_word() {
            _ if self.lexer.is(b'{') => Ok(types.intern(Compound::Struct(self.structure(is_angled)?))),
            _ if is_angled => self.vector_type(),
            b"target" => self.target_type(),
            _ if self.lexer.eat_word("x86_amx") => Ok(types.intern(Compound::MatrixTile)),
            _ => Err(self.lexer.expected("a type")),
        }
    }

    fn structure(&mut self, is_packed: bool) -> Result<StructType> {
        self.lexer.expect(b'{')?;
        let fields = self.collect(b'}', Self::member_type)?.into();
        if is_packed {
            self.lexer.expect(b'>')?;
        }
        Ok(StructType { fields, is_packed })
    }

    fn vector_type(&mut self) -> Result<Type> {
        let is_scalable = self.lexer.eat_word("vscale");
        if is_scalable {
            self.lexer.expect_word("x")?;
        }
        let (token, lanes) = (self.lexer.token, self.lexer.unsigned()?);
        if !(1..=Type::MAX_LANES).contains(&lanes) {
            return Err(token.error(format_args!("a vector has from 1 to {} elements", Type::MAX_LANES)));
        }
        self.lexer.expect_word("x")?;
        let (token, element) = (self.lexer.token, self.ty()?);
        let fixed = Type::checked_vector(element, lanes)
            .ok_or_else(|| token.error(format_args!("a vector of '{}' is not supported", self.type_name(element))))?;
        self.lexer.expect(b'>')?;
        Ok(if is_scalable { self.module.types.intern(Compound::ScalableVector { element, lanes }) } else { fixed })
    }

    fn target_type(&mut self) -> Result<Type> {
        self.lexer.advance();
        self.lexer.expect(b'(')?;
        let (name, mut types, mut integers) = (self.lexer.string()?.into(), Vec::new(), Vec::new());
        while self.lexer.eat(b',') {
            if self.lexer.token.kind == Kind::Integer || !integers.is_empty() {
                integers.push(self.lexer.unsigned()?);
            } else {
                types.push(self.ty()?);
            }
        }
        self.lexer.close_list(b')')?;
        Ok(self.module.types.intern(Compound::TargetExtension { name, types: types.into(), integers: integers.into() }))
    }

    /// What a `load` or `getelementptr` reads or indexes, and the type of its pointer. Before LLVM 3.7 only the second
    /// was written.
    #[inline]
    pub fn accessed_and_pointer_type(&mut self) -> Result<(Type, Type)> {
        let first = self.value_type()?;
        match self.pointee {
            Some(pointee) if !self.lexer.is(b',') && self.is_value_type(pointee) => Ok((pointee, first)),
            _ => self.lexer.expect(b',').and_then(|()| Ok((first, self.value_type()?))),
        }
    }
}
