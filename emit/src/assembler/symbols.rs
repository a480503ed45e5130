//! Labels, and the directives that define and describe symbols.

use llc_ir::{Align, Error, Result, Visibility};
use object::elf;

use super::Parser;
use super::data::{alignment_in_bytes, skip_to};
use super::lexer::Token;
use crate::Value;
use crate::section::Section;
use crate::stream::{Attribute, Binding, Item};
use crate::text::SYMBOL_TYPE_NAMES;

/// Reads what stands before a colon.
pub(super) fn define_label(parser: &mut Parser) -> Result<()> {
    if let Token::Number(number) = parser.peek() {
        parser.advance();
        parser.scope.define_numbered_label(number, parser.stream);
    } else {
        let name = parser.symbol_name()?;
        let label = parser.scope.claim(&name, parser.stream)?;
        parser.stream.push(Item::Label(label));
    }
    Ok(())
}

/// Reads `name = value` or `name, value`.
pub(super) fn assign(parser: &mut Parser, separator: u8) -> Result<()> {
    let name = parser.symbol_name()?;
    parser.expect(separator)?;
    if *name == *b"." {
        return skip_to(parser);
    }
    let value = parser.expression()?;
    parser.scope.assign(&name, value, parser.stream)
}

pub(super) fn directive(name: &str, parser: &mut Parser) -> Result<bool> {
    match name {
        ".globl" | ".global" => mark_all(parser, Attribute::Binding(Binding::Global))?,
        ".weak" => mark_all(parser, Attribute::Binding(Binding::Weak))?,
        ".local" => mark_all(parser, Attribute::Binding(Binding::Local))?,
        // No linker makes use of the difference.
        ".hidden" | ".internal" => mark_all(parser, Attribute::Visibility(Visibility::Hidden))?,
        ".protected" => mark_all(parser, Attribute::Visibility(Visibility::Protected))?,
        ".addrsig_sym" => mark_all(parser, Attribute::SignificantAddress)?,
        ".extern" => parser.list(|parser| parser.symbol_name().map(drop))?,
        ".type" => describe(parser, symbol_type)?,
        ".size" => describe(parser, |parser| parser.expression().map(Attribute::Size))?,
        ".symver" => describe(parser, version)?,
        ".set" | ".equ" => assign(parser, b',')?,
        ".equiv" => {
            if let Token::Name(name) = parser.peek() {
                parser.scope.check_undefined(name.as_bytes(), parser.stream)?;
            }
            assign(parser, b',')?;
        }
        ".comm" | ".lcomm" => common(parser, name == ".lcomm")?,
        ".ident" => {
            let producer = parser.string()?;
            parser.stream.push(Item::Producer(&producer));
        }
        _ => return Ok(false),
    }
    Ok(true)
}

fn mark_all(parser: &mut Parser, attribute: Attribute<Value>) -> Result<()> {
    parser.list(|parser| {
        let label = parser.symbol()?;
        if matches!(attribute, Attribute::Binding(Binding::Local)) {
            parser.scope.local_symbols.insert(label);
        }
        parser.stream.set(label, attribute.clone());
        Ok(())
    })
}

fn describe(parser: &mut Parser, read: fn(&mut Parser) -> Result<Attribute<Value>>) -> Result<()> {
    let label = parser.symbol()?;
    parser.eat(b',');
    let attribute = read(parser)?;
    parser.stream.set(label, attribute);
    Ok(())
}

fn symbol_type(parser: &mut Parser) -> Result<Attribute<Value>> {
    _ = parser.eat(b'@') || parser.eat(b'%') || parser.eat(b'#');
    let name = parser.symbol_name()?;
    let known = SYMBOL_TYPE_NAMES.iter().find(|(known, _)| *known.as_bytes() == *name);
    let unsupported = || Error::unsupported(format_args!("the symbol type '{}'", String::from_utf8_lossy(&name)));
    Ok(Attribute::Type(known.ok_or_else(unsupported)?.1))
}

fn version(parser: &mut Parser) -> Result<Attribute<Value>> {
    let name = parser.word()?;
    if !name.contains(&b'@') {
        return Err(Error::new("expected a name with '@' and a version"));
    }
    let keeps_original = !parser.eat(b',');
    if !keeps_original && parser.name()? != "remove" {
        return Err(Error::new("expected 'remove'"));
    }
    Ok(Attribute::Version { name: name.into(), keeps_original })
}

fn common(parser: &mut Parser, is_local: bool) -> Result<()> {
    let name = parser.symbol_name()?;
    let label = parser.scope.claim(&name, parser.stream)?;
    parser.expect(b',')?;
    let bytes: u64 = parser.number_as()?;
    let natural = Align::at_least(bytes.clamp(1, 16));
    let align = parser.optional_number()?.map_or(Ok(natural), alignment_in_bytes)?;
    let stream = &mut *parser.stream;
    if !is_local && !parser.scope.local_symbols.contains(&label) {
        stream.set(label, Attribute::Common { bytes, align });
        return Ok(());
    }
    stream.push(Item::Section(&Section { subsection: 1, ..Section::standard(".bss") }));
    stream.align(align);
    stream.push(Item::Label(label));
    stream.zeros(bytes);
    stream.set(label, Attribute::Type(elf::STT_OBJECT));
    stream.set(label, Attribute::Size(Value::number(bytes as i64)));
    stream.push(Item::Section(&parser.scope.sections.current));
    Ok(())
}
