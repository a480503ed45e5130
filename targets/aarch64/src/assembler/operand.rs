//! Operands as they are written. Brackets are operands of their own, as they are fields of a form.

use llc_emit::{Parser, Token, Value};
use llc_ir::{Error, Result};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::encoding::fixups;
use crate::encoding::form::{Field, Form, Number, View};
use crate::encoding::names::Register;
use crate::shift::Shift;

#[derive(Clone, Debug)]
pub enum Operand {
    Register(Register),
    /// The first register, and how many there are.
    List(Register, u8),
    Lane(i64),
    Value(Value),
    /// `=value`
    Literal(Value),
    Float(f64),
    Shift(i64),
    /// In lower case.
    Word(String),
    Open,
    Close,
    WriteBack,
}

pub struct Reader<'a, 'text, 'context> {
    pub parser: &'a mut Parser<'text, 'context>,
    pub aliases: &'a FxHashMap<String, String>,
    /// Those of the mnemonic. They tell words from symbols, and floating-point numbers from integers.
    pub forms: &'static [&'static Form],
    pub operands: SmallVec<[Operand; 8]>,
}

impl Reader<'_, '_, '_> {
    /// Reads up to the end of the statement.
    pub fn read(&mut self) -> Result<()> {
        let mut is_first = true;
        while !self.parser.is_at_end() {
            if !std::mem::take(&mut is_first) {
                self.parser.expect(b',')?;
            }
            self.punctuation(b'[', Operand::Open);
            match self.operand()? {
                // It may be left out wherever it may stand.
                Operand::Shift(0) => {}
                operand => self.operands.push(operand),
            }
            if self.parser.eat(b'[') {
                self.operands.push(Operand::Lane(self.parser.number()?));
                self.parser.expect(b']')?;
            }
            self.punctuation(b']', Operand::Close);
            self.punctuation(b'!', Operand::WriteBack);
        }
        Ok(())
    }

    fn punctuation(&mut self, mark: u8, operand: Operand) {
        if self.parser.eat(mark) {
            self.operands.push(operand);
        }
    }

    fn has_field(&self, is_meant: impl Fn(Field) -> bool) -> bool {
        self.forms.iter().any(|form| form.fields().any(&is_meant))
    }

    /// Whether a label is due, which may have any name.
    fn is_at_label(&self) -> bool {
        self.forms.iter().all(|form| matches!(form.fields().nth(self.operands.len()), Some(Field::Label(_))))
    }

    fn operand(&mut self) -> Result<Operand> {
        if self.parser.eat(b'{') {
            return self.list();
        }
        if self.parser.eat(b'=') {
            return self.parser.expression().map(Operand::Literal);
        }
        if let Token::Name(name) = self.parser.peek()
            && !self.is_at_label()
            && let Some(operand) = self.named(name.to_ascii_lowercase())?
        {
            return Ok(operand);
        }
        self.parser.eat(b'#');
        let is_float = |field| matches!(field, Field::FloatZero | Field::Number(Number::Float | Number::VectorFloat));
        if self.has_field(is_float) {
            self.parser.float().map(Operand::Float)
        } else {
            self.value().map(Operand::Value)
        }
    }

    /// Reads an operand that starts with this name, unless it is a symbol's.
    fn named(&mut self, name: String) -> Result<Option<Operand>> {
        if let Some(register) = self.register_named(&name) {
            self.parser.advance();
            return Ok(Some(Operand::Register(register)));
        }
        if let Some(&(shift, _)) = Shift::NAMED.iter().find(|(_, known)| *known == name) {
            self.parser.advance();
            let is_bare = shift.extension().is_some() && matches!(self.parser.peek(), Token::End | Token::Punct(b']'));
            self.parser.eat(b'#');
            return Ok(Some(Operand::Shift(shift.pack(if is_bare { 0 } else { self.parser.number_as()? }))));
        }
        let is_word = self.has_field(|field| matches!(field, Field::Name(names, _) if names.value_of(&name).is_some()));
        Ok(is_word.then(|| {
            self.parser.advance();
            Operand::Word(name)
        }))
    }

    fn register_named(&self, name: &str) -> Option<Register> {
        let (stem, arrangement) = name.split_at(name.find('.').unwrap_or(name.len()));
        match self.aliases.get(stem) {
            Some(register) => Register::from_name(&format!("{register}{arrangement}")),
            None => Register::from_name(name),
        }
    }

    fn vector(&mut self) -> Result<Register> {
        let name = self.parser.name()?;
        let register = self.register_named(&name.to_ascii_lowercase());
        register
            .filter(|register| matches!(register.view, View::Vector(..) | View::Element(_)))
            .ok_or_else(|| Error::new(format!("expected a vector register, not '{name}'")))
    }

    /// Reads `v0.4s, v1.4s }` or `v0.4s - v3.4s }`.
    fn list(&mut self) -> Result<Operand> {
        let (first, mut count) = (self.vector()?, 1);
        while !self.parser.eat(b'}') {
            let is_range = self.parser.eat(b'-');
            if !is_range {
                self.parser.expect(b',')?;
            }
            let next = self.vector()?;
            let length = next.number.wrapping_sub(first.number) % 32 + 1;
            if next.view != first.view || length <= count || (!is_range && length != count + 1) {
                return Err(Error::new("the registers of a list must be alike and consecutive"));
            }
            count = length;
        }
        Ok(Operand::List(first, count))
    }

    /// Reads an expression, which a modifier such as `:lo12:` may precede.
    fn value(&mut self) -> Result<Value> {
        if !self.parser.eat(b':') {
            return self.parser.expression();
        }
        let name = self.parser.name()?;
        let modifier =
            fixups::modifier(name).ok_or_else(|| Error::unsupported(format_args!("the modifier ':{name}:'")))?;
        self.parser.expect(b':')?;
        let value = self.parser.expression()?;
        match value.plus {
            Some(_) => Ok(value.with_modifier(modifier)),
            None => Err(Error::new(format!("':{name}:' needs a symbol"))),
        }
    }
}
