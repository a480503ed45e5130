//! The first pass, which finds every top-level name. Outside brackets it reads tokens; inside them it only looks for
//! the few bytes that matter, which is many times faster.

use std::borrow::Cow;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::Symbols;
use super::cursor::Name;
use super::lexer::{Kind, Lexer, Token, comment_end};
use crate::{
    BlockLabel, Comdat, ComdatSelection, DataLayout, Error, Global, GlobalKind, Module, Position, Result, Type,
    Variable,
};

#[derive(Default)]
pub struct Survey {
    /// Where what has been dealt with ends, by where it starts: braces, and entities that are read early.
    pub ends: FxHashMap<u32, Position>,
    pub types: Vec<Position>,
    pub groups: Vec<Position>,
    /// Each `@llvm.*` within brackets.
    pub intrinsics: Vec<Position>,
    /// The layout is parsed only if it is used.
    layout: Option<(String, Position)>,
    block_addresses: Vec<Position>,
}

impl Survey {
    /// Fills in the module's settings and comdats, and gives it a stand-in for each global and metadata node.
    pub fn take(source: &[u8], start: Position, module: &mut Module, symbols: &mut Symbols) -> Result<Survey> {
        let lexer = Lexer::new(source, start);
        let mut surveyor = Surveyor { source, lexer, module, symbols, survey: Survey::default(), next_number: 0 };
        surveyor.walk()?;
        surveyor.label_blocks()?;
        Ok(surveyor.survey)
    }

    pub fn layout(&self) -> Result<DataLayout> {
        let Some((text, position)) = &self.layout else { return Ok(DataLayout::default()) };
        DataLayout::parse(text).map_err(|error| error.at(*position))
    }

    /// The end of the brackets that open at `start`. Only those of the same kind count.
    fn skip_brackets(&mut self, source: &[u8], start: usize) -> Result<Position> {
        let open = source[start];
        let close = if open == b'(' { b')' } else { open + 2 };
        let unclosed = |index: usize| {
            let what = if source[index] == b'"' { "string".into() } else { format!("'{}'", char::from(source[index])) };
            Error::new(format!("this {what} is never closed")).at(Position(index as u32))
        };
        let (mut next, mut depth) = (start + 1, 1);
        while depth > 0 {
            let index = next + find_special(&source[next..], open, close).ok_or_else(|| unclosed(start))?;
            next = index + 1;
            match source[index] {
                b'"' => next += 1 + memchr::memchr(b'"', &source[next..]).ok_or_else(|| unclosed(index))?,
                b';' => next = comment_end(source, index).unwrap_or(next),
                b'/' if source.get(next) == Some(&b'*') => next = comment_end(source, index).unwrap_or(source.len()),
                b'/' => {}
                b'@' => self.note_global(source, index),
                byte if byte == open => depth += 1,
                _ => depth -= 1,
            }
        }
        Ok(Position(next as u32))
    }

    fn note_global(&mut self, source: &[u8], index: usize) {
        let (before, after) = source.split_at(index);
        if after.starts_with(b"@llvm.") || after.starts_with(b"@\"llvm.") {
            self.intrinsics.push(Position(index as u32));
        }
        let before = before.trim_ascii_end().strip_suffix(b"(");
        if before.is_some_and(|before| before.trim_ascii_end().ends_with(b"blockaddress")) {
            self.block_addresses.push(Position(index as u32));
        }
    }
}

/// The first bracket, quote, comment or global. The test of a whole chunk compiles to vector instructions.
#[inline]
fn find_special(bytes: &[u8], open: u8, close: u8) -> Option<usize> {
    const CHUNK: usize = 16;
    let is_special =
        |&byte: &u8| [open, close, b'"', b';', b'/', b'@'].iter().fold(false, |is, &any| is | (any == byte));
    let is_plain = |chunk: &&[u8; CHUNK]| !chunk.iter().fold(false, |has, byte| has | is_special(byte));
    let plain = CHUNK * bytes.as_chunks().0.iter().take_while(is_plain).count();
    Some(plain + bytes[plain..].iter().position(is_special)?)
}

struct Surveyor<'a> {
    source: &'a [u8],
    lexer: Lexer<'a>,
    module: &'a mut Module,
    symbols: &'a mut Symbols,
    survey: Survey,
    /// The number of the next global that has neither a name nor a number.
    next_number: u32,
}

impl Surveyor<'_> {
    fn walk(&mut self) -> Result<()> {
        let mut awaits_function_name = false;
        loop {
            let token = self.lexer.token;
            match token.kind {
                Kind::End => return Ok(()),
                Kind::Invalid => return Err(self.lexer.expected("LLVM IR")),
                Kind::Punctuation(open @ (b'(' | b'[' | b'{')) => {
                    let end = self.survey.skip_brackets(self.source, token.position.0 as usize)?;
                    // The braces of metadata are not asked for again.
                    if open == b'{' && !self.source[..token.position.0 as usize].ends_with(b"!") {
                        self.survey.ends.insert(token.position.0, end);
                    }
                    self.lexer.jump(end);
                    continue;
                }
                _ => self.lexer.advance(),
            }
            match (token.kind, token.text) {
                (Kind::Word, b"define" | b"declare") => awaits_function_name = true,
                (Kind::Word, b"attributes") => self.survey.groups.push(token.position),
                (Kind::Word, b"target") if self.lexer.is(b'(') => {}
                (Kind::Word, b"target" | b"source_filename" | b"module") | (Kind::Comdat, _) => {
                    self.setting(token)?;
                    self.survey.ends.insert(token.position.0, self.lexer.token.position);
                }
                (Kind::Global, _) if std::mem::take(&mut awaits_function_name) || self.lexer.is(b'=') => {
                    self.global(token)?;
                }
                (Kind::Local, _) if self.lexer.eat(b'=') => self.named_type(token)?,
                (Kind::NodeNumber, _) if self.lexer.is(b'=') => {
                    let number = token.number()?;
                    if self.symbols.nodes.insert(number, self.module.metadata_table.reserve_node()).is_some() {
                        return Err(token.error(format_args!("redefinition of '!{number}'")));
                    }
                }
                _ => {}
            }
        }
    }

    fn setting(&mut self, first: Token) -> Result<()> {
        let lexer = &mut self.lexer;
        let value = |lexer: &mut Lexer| lexer.expect(b'=').and_then(|()| lexer.string().map(Cow::into_owned));
        let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
        match first.text {
            _ if first.kind == Kind::Comdat => self.comdat(first)?,
            b"source_filename" => self.module.source_name = value(lexer)?,
            b"module" => {
                lexer.expect_word("asm")?;
                let assembly = &mut self.module.assembly;
                assembly.extend_from_slice(&lexer.string()?);
                assembly.extend(assembly.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
            }
            _ if lexer.eat_word("triple") => self.module.triple = text(value(lexer)?),
            _ if lexer.eat_word("datalayout") => {
                let position = lexer.peek().position;
                self.survey.layout = Some((text(value(lexer)?), position));
            }
            _ => return Err(lexer.expected("'triple' or 'datalayout'")),
        }
        Ok(())
    }

    fn comdat(&mut self, token: Token) -> Result<()> {
        self.lexer.expect(b'=')?;
        self.lexer.expect_word("comdat")?;
        let old = |word: &[u8]| (word == b"noduplicates").then_some(ComdatSelection::NoDeduplicate);
        let selection =
            self.lexer.keyword("a selection kind", |word| ComdatSelection::from_bytes(word).or(old(word)))?;
        let name: Box<[u8]> = token.unescaped().into();
        match self.symbols.comdats.insert(name.clone(), self.module.comdats.push(Comdat { name, selection })) {
            Some(_) => Err(token.error(format_args!("redefinition of '${}'", token.name()?))),
            None => Ok(()),
        }
    }

    fn global(&mut self, token: Token) -> Result<()> {
        let name = token.name()?;
        let mut stand_in = Global::new(name.text(), Type::VOID, GlobalKind::Variable(Variable::default()));
        stand_in.position = Some(token.position);
        let global = self.module.add_global(stand_in)?;
        if name.text().is_empty() {
            let number = if let Name::Number(number) = name { number } else { self.next_number };
            self.next_number = number.saturating_add(1);
            if self.symbols.numbered_globals.insert(number, global).is_some() {
                return Err(token.error(format_args!("redefinition of '@{number}'")));
            }
        }
        Ok(())
    }

    /// Declares a structure, so that any type may refer to it. Another name for a type must wait for its turn.
    fn named_type(&mut self, token: Token) -> Result<()> {
        if !self.lexer.eat_word("type") {
            return Err(token.error("an instruction cannot stand outside a function"));
        }
        self.survey.types.push(token.position);
        let is_packed = self.lexer.is(b'<') && self.lexer.peek().kind == Kind::Punctuation(b'{');
        if self.lexer.is(b'{') || is_packed || self.lexer.current_word() == b"opaque" {
            self.symbols.name_type(token, self.module.types.declare_struct(token.name()?.text()))?;
        }
        Ok(())
    }

    /// Numbers the blocks that `blockaddress` constants name. Those that are ill-formed are left to the parser.
    fn label_blocks(&mut self) -> Result<()> {
        for &position in &self.survey.block_addresses {
            self.lexer.jump(position);
            let function = self.symbols.global(self.module, self.lexer.take());
            if let (Ok(function), true, Kind::Local) = (function, self.lexer.eat(b','), self.lexer.token.kind) {
                let (labels, block) = (self.symbols.labels.entry(function).or_default(), self.lexer.token);
                let label = BlockLabel::new(labels.len());
                labels.entry(block.name()?.into_owned()).or_insert((label, block.position));
            }
        }
        Ok(())
    }
}
