//! Runs the statements of one piece of assembly: follows its conditions, expands its macros and defines its labels.
//!
//! An expansion is one more source on a stack, so that nothing here recurses.

use std::sync::Arc;

use llc_ir::{Error, Result};

use super::conditions::Conditions;
use super::lexer::{self, Token};
use super::macros::{self, Macro};
use super::scope::Scope;
use super::source::{Found, Source};
use super::{Parser, data, frames, sections, symbols};
use crate::stream::Item;
use crate::{InstructionWriter, Stream};

const MAX_EXPANSION_DEPTH: usize = 100;
/// The most text that all the expansions of one scope may come to.
const MAX_EXPANDED_BYTES: usize = 1 << 25;

struct Expansion {
    source: Source<'static>,
    /// For a macro, how many conditionals were open at its call.
    outer_conditions: Option<usize>,
}

struct Reader<'a> {
    root: Source<'a>,
    expansions: Vec<Expansion>,
    spare_bytes: usize,
    conditions: Conditions,
    comment_mark: &'static str,
    writer: &'a mut dyn InstructionWriter,
}

pub(super) fn assemble(
    text: &[u8],
    scope: &mut Scope,
    stream: &mut Stream,
    writer: &mut dyn InstructionWriter,
) -> Result<()> {
    let origin = if scope.is_inline { "<inline asm>" } else { "<module asm>" };
    let mut reader = Reader {
        root: Source::new(text),
        expansions: Vec::new(),
        spare_bytes: MAX_EXPANDED_BYTES - scope.expanded_bytes,
        conditions: Conditions::default(),
        comment_mark: stream.context().info.comment,
        writer,
    };
    let mut statement = Vec::new();
    loop {
        match reader
            .next(&mut statement)
            .map_err(|error| located(error, origin, reader.root.line_and_column(reader.root.start()), &statement))?
        {
            Found::End if reader.conditions.depth() > 0 => {
                return Err(Error::new(format!("{origin}: '.if' has no '.endif'")));
            }
            Found::End => {
                scope.expanded_bytes = MAX_EXPANDED_BYTES - reader.spare_bytes;
                return Ok(());
            }
            Found::Comment if reader.conditions.is_skipping() => {}
            Found::Comment => stream.push(Item::Comment(format_args!("{}", String::from_utf8_lossy(&statement)))),
            Found::Statement => {
                // A fault in an expansion is put down to the statement that caused it.
                let (origin_of_statement, is_expanded) = (reader.root.start(), !reader.expansions.is_empty());
                let mut parser = Parser::new(&statement, scope, stream);
                reader.run(&mut parser).map_err(|error| {
                    let offset = origin_of_statement + if is_expanded { 0 } else { parser.mark };
                    located(error, origin, reader.root.line_and_column(offset), &statement)
                })?;
            }
        }
    }
}

fn located(error: Error, origin: &str, (line, column): (usize, usize), statement: &[u8]) -> Error {
    const LONGEST_QUOTE: usize = 200;
    let statement = statement.trim_ascii();
    let (quote, rest) = statement.split_at(statement.len().min(LONGEST_QUOTE));
    let ellipsis = if rest.is_empty() { "" } else { "..." };
    Error::new(format!("{origin}:{line}:{column}: {error}, in '{}{ellipsis}'", String::from_utf8_lossy(quote)))
}

impl Reader<'_> {
    fn next(&mut self, statement: &mut Vec<u8>) -> Result<Found> {
        loop {
            let found = self.next_in_source(statement)?;
            if found != Found::End || self.expansions.pop().is_none() {
                return Ok(found);
            }
        }
    }

    fn next_in_source(&mut self, statement: &mut Vec<u8>) -> Result<Found> {
        match self.expansions.last_mut() {
            Some(expansion) => expansion.source.read(self.comment_mark, statement),
            None => self.root.read(self.comment_mark, statement),
        }
    }

    fn run(&mut self, parser: &mut Parser) -> Result<()> {
        let is_skipping = self.conditions.is_skipping();
        while is_label(parser.peek(), parser.peek_at(1)) {
            if is_skipping {
                _ = parser.advance()
            } else {
                symbols::define_label(parser)?
            }
            parser.advance();
        }
        let word = match parser.peek() {
            Token::End => return Ok(()),
            Token::Name(_) | Token::String(_) if !is_skipping && parser.peek_at(1) == Token::Punct(b'=') => {
                return symbols::assign(parser, b'=').and_then(|()| parser.expect_end());
            }
            Token::Name(word) => word,
            _ if is_skipping => return Ok(()),
            Token::Punct(b'{') => "{",
            _ => return Err(parser.expected("an instruction, a directive or a label")),
        };
        parser.advance();
        let name = word.to_ascii_lowercase();
        if self.conditions.follow(&name, parser)? || is_skipping {
            return Ok(());
        }
        if let Some(called) = parser.scope.definitions.macros.get(&name).cloned() {
            return self.call(&called, parser);
        }
        if !name.starts_with('.') {
            self.writer.parse_instruction(word, parser)?;
        } else if !self.directive(&name, parser)? {
            return Err(Error::new(format!("unknown directive '{word}'")));
        }
        parser.expect_end()
    }

    fn directive(&mut self, name: &str, parser: &mut Parser) -> Result<bool> {
        Ok(self.writer.parse_directive(name, parser)?
            || data::directive(name, parser)?
            || symbols::directive(name, parser)?
            || sections::directive(name, parser)?
            || frames::directive(name, parser)?
            || self.control_directive(name, parser)?)
    }

    fn control_directive(&mut self, name: &str, parser: &mut Parser) -> Result<bool> {
        match name {
            ".macro" => self.define_macro(parser)?,
            ".purgem" => {
                let name = parser.name()?;
                let removed = parser.scope.definitions_mut().macros.remove(&name.to_ascii_lowercase());
                removed.ok_or_else(|| Error::new(format!("there is no macro '{name}'")))?;
            }
            ".exitm" => self.leave_macro()?,
            ".rept" | ".rep" => {
                let (count, body) = (parser.number_as::<usize>()?, self.repeated_body()?);
                self.spend(body.len().saturating_mul(count))?;
                self.enter(body.repeat(count), None)?;
            }
            ".irp" | ".irpc" => self.repeat_for_each(name == ".irpc", parser)?,
            ".endm" | ".endmacro" | ".endr" => return Err(Error::new(format!("'{name}' ends nothing"))),
            ".end" => {
                self.expansions.clear();
                self.root.skip_to_end();
                self.conditions.close_down_to(0);
            }
            ".err" | ".abort" => return Err(Error::new("the assembly reports an error")),
            ".error" => return Err(Error::new(String::from_utf8_lossy(&parser.string()?))),
            // These have no effect on code or data.
            ".file" | ".loc" | ".warning" | ".print" | ".addrsig" | ".noaltmacro" => _ = parser.remainder(),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn define_macro(&mut self, parser: &mut Parser) -> Result<()> {
        let name = parser.name()?;
        let mut defined = Macro::with_parameters(parser)?;
        defined.body = self.body(&[".macro"], &[".endm", ".endmacro"])?;
        match parser.scope.definitions_mut().macros.insert(name.to_ascii_lowercase(), Arc::new(defined)) {
            Some(_) => Err(Error::new(format!("the macro '{name}' is already defined"))),
            None => Ok(()),
        }
    }

    fn call(&mut self, called: &Macro, parser: &mut Parser) -> Result<()> {
        let mut text = Vec::new();
        called.expand(
            &called.bind(parser.remainder())?,
            parser.scope.unique_number(parser.stream),
            self.spare_bytes,
            &mut text,
        );
        // Reading the body takes time even where it comes to nothing.
        self.spend(text.len().max(called.body.len()))?;
        self.enter(text, Some(self.conditions.depth()))
    }

    fn leave_macro(&mut self) -> Result<()> {
        let outer = std::iter::from_fn(|| self.expansions.pop()).find_map(|expansion| expansion.outer_conditions);
        self.conditions.close_down_to(outer.ok_or_else(|| Error::new("'.exitm' is outside a macro"))?);
        Ok(())
    }

    fn repeat_for_each(&mut self, is_by_character: bool, parser: &mut Parser) -> Result<()> {
        let name = parser.name()?;
        parser.eat(b',');
        let (list, repeated) = (parser.remainder(), Macro::of_one(name, self.repeated_body()?));
        let values: Vec<_> = if is_by_character {
            macros::unquoted(list).chunks(1).collect()
        } else {
            macros::arguments(list).collect()
        };
        let (mut text, least_bytes) = (Vec::new(), repeated.body.len().saturating_mul(values.len()));
        self.spend(least_bytes)?;
        for value in values {
            let limit = self.spare_bytes + least_bytes;
            if text.len() <= limit {
                repeated.expand(&[value], parser.scope.unique_number(parser.stream), limit, &mut text);
            }
        }
        self.spend(text.len().saturating_sub(least_bytes))?;
        self.enter(text, None)
    }

    fn spend(&mut self, bytes: usize) -> Result<()> {
        let too_long =
            || Error::new(format!("macros and repetitions expand to more than {} MiB", MAX_EXPANDED_BYTES >> 20));
        self.spare_bytes = self.spare_bytes.checked_sub(bytes).ok_or_else(too_long)?;
        Ok(())
    }

    fn enter(&mut self, text: Vec<u8>, outer_conditions: Option<usize>) -> Result<()> {
        if self.expansions.len() == MAX_EXPANSION_DEPTH {
            return Err(Error::new(format!("macros and repetitions nest more than {MAX_EXPANSION_DEPTH} levels deep")));
        }
        self.expansions.push(Expansion { source: Source::new(text), outer_conditions });
        Ok(())
    }

    fn repeated_body(&mut self) -> Result<Vec<u8>> {
        self.body(&[".rept", ".rep", ".irp", ".irpc"], &[".endr"])
    }

    /// The statements up to the directive that closes the one just read.
    fn body(&mut self, openers: &[&str], closers: &[&str]) -> Result<Vec<u8>> {
        let (mut body, mut statement, mut depth) = (Vec::new(), Vec::new(), 1);
        loop {
            match self.next_in_source(&mut statement)? {
                Found::End => return Err(Error::new(format!("'{}' is missing", closers[0]))),
                Found::Comment => continue,
                Found::Statement => {}
            }
            let unlabeled = without_labels(&statement);
            let is_among = |names: &[&str]| matches!(lexer::token(unlabeled).0, Token::Name(word) if names.iter().any(|name| name.eq_ignore_ascii_case(word)));
            depth = depth + usize::from(is_among(openers)) - usize::from(is_among(closers));
            body.extend_from_slice(&statement[..statement.len() - if depth == 0 { unlabeled.len() } else { 0 }]);
            body.push(b'\n');
            if depth == 0 {
                return Ok(body);
            }
        }
    }
}

fn is_label(first: Token, second: Token) -> bool {
    matches!(first, Token::Name(_) | Token::Number(_) | Token::String(_)) && second == Token::Punct(b':')
}

fn without_labels(mut statement: &[u8]) -> &[u8] {
    loop {
        statement = statement.trim_ascii_start();
        let (first, length) = lexer::token(statement);
        let rest = statement[length..].trim_ascii_start();
        if !is_label(first, lexer::token(rest).0) {
            return statement;
        }
        statement = &rest[1..];
    }
}
