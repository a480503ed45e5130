//! Variables, aliases, indirect functions, and the heads of functions.

use cranelift_entity::EntityRef;

use super::attributes::Place;
use super::cursor::quote;
use super::lexer::{Kind, Token};
use super::module::Entities;
use super::survey::Survey;
use super::{Definition, Parser};
use crate::spelling::SANITIZERS;
use crate::{
    Attribute, AttributeKind, AttributeListId, AttributeSet, CallingConvention, CodeModel, DllStorage, Function,
    Global, GlobalId, GlobalKind, Linkage, Result, TlsModel, Type, UnnamedAddr, Variable, Visibility,
};

/// What comes first in any global.
struct Binding {
    linkage: Option<Linkage>,
    is_dso_local: bool,
    visibility: Visibility,
    dll_storage: DllStorage,
}

impl Parser<'_> {
    fn binding(&mut self) -> Binding {
        let lexer = &mut self.lexer;
        Binding {
            linkage: lexer.eat_keyword(Linkage::from_bytes),
            is_dso_local: !lexer.eat_word("dso_preemptable") && lexer.eat_word("dso_local"),
            visibility: lexer.eat_keyword(Visibility::from_bytes).unwrap_or(Visibility::Default),
            dll_storage: lexer.eat_keyword(DllStorage::from_bytes).unwrap_or(DllStorage::Default),
        }
    }

    /// The next global, which the survey has found at `name`.
    fn start_global(&self, entities: &Entities, name: Token, binding: &Binding) -> Result<Global> {
        let stand_in = self.module.globals.get(GlobalId::new(entities.globals.len()));
        let stand_in = stand_in.filter(|global| global.position == Some(name.position));
        let mut global = stand_in.ok_or_else(|| name.error("a global cannot be defined here"))?.clone();
        global.linkage = binding.linkage.unwrap_or(Linkage::External);
        (global.visibility, global.dll_storage) = (binding.visibility, binding.dll_storage);
        global.is_dso_local = binding.is_dso_local || global.is_implicitly_dso_local();
        Ok(global)
    }

    pub fn variable_or_alias(&mut self, entities: &Entities) -> Result<Global> {
        let name = self.lexer.take();
        self.lexer.expect(b'=')?;
        let binding = self.binding();
        let mut global = self.start_global(entities, name, &binding)?;
        if self.lexer.eat_word("thread_local") {
            let model = |parser: &mut Self| parser.lexer.keyword("a thread-local model", TlsModel::from_bytes);
            let model = if self.lexer.is(b'(') { self.parenthesized(model)? } else { TlsModel::GeneralDynamic };
            global.thread_local = Some(model);
        }
        global.unnamed_addr = self.lexer.eat_keyword(UnnamedAddr::from_bytes).unwrap_or(UnnamedAddr::No);
        if let b"alias" | b"ifunc" = self.lexer.current_word() {
            self.alias(&mut global)?;
        } else {
            let is_declaration = matches!(binding.linkage, Some(Linkage::External | Linkage::ExternWeak));
            global.kind = GlobalKind::Variable(self.variable(&mut global, is_declaration)?);
        }
        Ok(global)
    }

    fn variable(&mut self, global: &mut Global, is_declaration: bool) -> Result<Variable> {
        global.address_space = self.address_space()?.unwrap_or(0);
        let is_externally_initialized = self.lexer.eat_word("externally_initialized");
        let is_constant = self.lexer.eat_word("constant");
        if !is_constant && !self.lexer.eat_word("global") {
            return Err(self.lexer.expected("'global' or 'constant'"));
        }
        global.value_type = self.member_type()?;
        let initializer = (!is_declaration).then(|| self.constant(global.value_type)).transpose()?;
        let mut variable = Variable { initializer, is_constant, is_externally_initialized, ..Variable::default() };
        while self.lexer.eat(b',') {
            let sanitizer = |word: &[u8]| SANITIZERS.iter().find(|entry| entry.0.as_bytes() == word);
            if let Some(&(_, sanitizer)) = self.lexer.eat_keyword(sanitizer) {
                variable.sanitizers |= sanitizer;
            } else if self.lexer.eat_word("code_model") {
                let (token, name) = (self.lexer.token, self.lexer.string()?);
                variable.code_model =
                    Some(CodeModel::from_bytes(&name).ok_or_else(|| token.error("unknown code model"))?);
            } else {
                self.property(global)?;
            }
        }
        self.attributes(Place::Function)?;
        variable.attributes = self.module.attributes[self.attribute_list()].function.clone();
        Ok(variable)
    }

    fn alias(&mut self, global: &mut Global) -> Result<()> {
        let is_alias = self.lexer.take().text == b"alias";
        global.value_type = self.ty()?;
        self.lexer.expect(b',')?;
        let token = self.lexer.token;
        let target = match self.lexer.current_word() {
            b"bitcast" | b"getelementptr" | b"addrspacecast" | b"inttoptr" => self.expression()?,
            _ => self.typed_constant()?,
        };
        let ty = self.body.constants.ty(target);
        global.address_space =
            ty.address_space().filter(|_| ty.is_pointer()).ok_or_else(|| self.misplaced(token, ty))?;
        global.kind =
            if is_alias { GlobalKind::Alias { aliasee: target } } else { GlobalKind::IFunc { resolver: target } };
        while self.lexer.eat(b',') {
            self.property(global)?;
        }
        Ok(())
    }

    fn property(&mut self, global: &mut Global) -> Result<()> {
        if self.lexer.token.kind == Kind::MetadataName {
            global.attachments.push(self.attachment()?);
        } else if !self.placement(global)? {
            return Err(self.lexer.expected("a section, an alignment or another property"));
        }
        Ok(())
    }

    /// Reads a section, partition, alignment or comdat, if one comes next.
    fn placement(&mut self, global: &mut Global) -> Result<bool> {
        let token = self.lexer.token;
        if self.lexer.eat_word("section") {
            global.section = Some(self.lexer.string()?.into()).filter(|name: &std::sync::Arc<[u8]>| !name.is_empty());
        } else if self.lexer.eat_word("partition") {
            global.partition = Some(self.lexer.string()?.into());
        } else if self.lexer.eat_word("align") {
            global.align = Some(self.lexer.alignment()?);
        } else if self.lexer.eat_word("comdat") {
            let stated = |parser: &mut Self| Ok(parser.lexer.expect_kind(Kind::Comdat, "a comdat")?.unescaped());
            let name = if self.lexer.is(b'(') { self.parenthesized(stated)? } else { global.name().to_vec().into() };
            let comdat = self.symbols.comdats.get(&*name);
            global.comdat =
                Some(*comdat.ok_or_else(|| token.error(format_args!("use of undefined comdat '${}'", quote(&name))))?);
        }
        Ok(self.lexer.token.position != token.position)
    }

    pub fn convention(&mut self) -> Result<CallingConvention> {
        const LAST: u16 = 1023;
        let token = self.lexer.token;
        let number = match self.lexer.current_word() {
            _ if self.lexer.eat_word("cc") => self.lexer.unsigned()?,
            _ if self.lexer.eat_word("riscv_vls_cc") => self.vector_length_convention()?,
            [b'c', b'c', digits @ ..] if digits.first().is_some_and(u8::is_ascii_digit) => {
                Token { text: digits, ..self.lexer.take() }.number()?
            }
            _ => return Ok(self.lexer.eat_keyword(CallingConvention::from_bytes).unwrap_or_default()),
        };
        if number <= LAST { Ok(CallingConvention(number)) } else { Err(token.error("unknown calling convention")) }
    }

    /// The number of a convention that has one for each length of vector, in powers of two.
    fn vector_length_convention(&mut self) -> Result<u16> {
        const FIRST: u16 = 112;
        let token = self.lexer.token;
        let bits: u32 = if self.lexer.is(b'(') { self.parenthesized(|parser| parser.lexer.unsigned())? } else { 128 };
        let number = (FIRST..).zip(5..=16).find(|&(_, log2)| bits == 1 << log2);
        number.map(|(number, _)| number).ok_or_else(|| token.error("expected a power of two from 32 to 65536"))
    }

    pub fn function(&mut self, survey: &Survey, entities: &mut Entities) -> Result<()> {
        let has_body = self.lexer.take().text == b"define";
        let attachments = if has_body { Vec::new() } else { self.attachments()? };
        let binding = self.binding();
        let mut function = Function { convention: self.convention()?, has_body, ..Function::default() };
        self.attributes(Place::Result)?;
        let (token, result) = (self.lexer.token, self.ty()?);
        self.check_result_type(token, result)?;
        let name = self.lexer.expect_kind(Kind::Global, "the name of the function")?;
        let mut global = self.start_global(entities, name, &binding)?;
        let mut definition = Definition::default();
        (global.value_type, global.attachments) = (self.parameters(result, &mut definition)?, attachments);
        self.function_properties(&mut global, &mut function)?;
        if has_body {
            definition.attachments = self.attachments()?;
            let start = self.lexer.token.position.0;
            let end = survey.ends.get(&start).filter(|_| self.lexer.is(b'{'));
            let end = *end.ok_or_else(|| self.lexer.expected("an attribute or '{'"))?;
            definition.text = start..end.0;
            self.lexer.jump(end);
            entities.definitions[GlobalId::new(entities.globals.len())] = definition;
        }
        global.kind = GlobalKind::Function(function);
        entities.globals.push(global);
        Ok(())
    }

    /// Returns the type of the function.
    fn parameters(&mut self, result: Type, definition: &mut Definition) -> Result<Type> {
        let mut types = Vec::new();
        self.lexer.expect(b'(')?;
        let is_variadic = self.parameter_list(|parser| {
            types.push(parser.value_type()?);
            parser.attributes(Place::Parameter(types.len() as u32 - 1))?;
            let name = parser.lexer.token.position;
            definition.parameter_names.push(parser.lexer.eat_kind(Kind::Local).then_some(name));
            Ok(())
        })?;
        Ok(self.module.types.function(result, &types, is_variadic))
    }

    fn function_properties(&mut self, global: &mut Global, function: &mut Function) -> Result<()> {
        global.unnamed_addr = self.lexer.eat_keyword(UnnamedAddr::from_bytes).unwrap_or(UnnamedAddr::No);
        global.address_space = self.address_space()?.unwrap_or(self.module.layout().program_address_space);
        self.attributes(Place::Function)?;
        function.attributes = self.attribute_list();
        self.move_alignment(global, &mut function.attributes);
        loop {
            let constant = match self.lexer.current_word() {
                b"prefix" => &mut function.prefix,
                b"prologue" => &mut function.prologue,
                b"personality" => &mut function.personality,
                _ if self.lexer.eat_word("gc") => {
                    function.gc = Some(self.lexer.string()?.into());
                    continue;
                }
                _ if self.placement(global)? => continue,
                _ => return Ok(()),
            };
            self.lexer.advance();
            *constant = Some(self.typed_constant()?);
        }
    }

    /// The alignment of a function may stand among its attributes.
    fn move_alignment(&self, global: &mut Global, attributes: &mut AttributeListId) {
        let list = &self.module.attributes[*attributes];
        global.align = list.function.align();
        if global.align.is_some() {
            let is_other = |attribute: &&Attribute| !matches!(attribute, Attribute::Known(AttributeKind::Align, _));
            let function = AttributeSet::new(list.function.as_slice().iter().filter(is_other).cloned().collect());
            *attributes = self.module.attributes.intern(crate::AttributeList { function, ..list.clone() });
        }
    }
}
