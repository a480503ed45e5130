//! The directives that choose a section.

use llc_ir::{Error, Result};
use object::elf::{self, SectionFlags, SectionType};

use super::Parser;
use super::lexer::Token;
use crate::section::{FLAG_LETTERS, Group, NO_FLAGS, Section, TYPE_NAMES};
use crate::stream::Item;

pub(super) struct SectionStack {
    pub current: Section,
    previous: Option<Section>,
    pushed: Vec<(Section, Option<Section>)>,
}

impl SectionStack {
    pub fn new(current: Section) -> SectionStack {
        SectionStack { current, previous: None, pushed: Vec::new() }
    }

    pub fn switch_to(&mut self, section: Section) {
        self.previous = Some(std::mem::replace(&mut self.current, section));
    }
}

pub(super) fn directive(name: &str, parser: &mut Parser) -> Result<bool> {
    let subsection = |parser: &mut Parser| if parser.is_at_end() { Ok(0) } else { parser.number_as() };
    let section = match name {
        ".text" | ".data" | ".bss" | ".rodata" | ".tdata" | ".tbss" => {
            Some(Section { subsection: subsection(parser)?, ..Section::named(name.as_bytes().to_vec()) })
        }
        ".subsection" => Some(Section { subsection: subsection(parser)?, ..parser.scope.sections.current.clone() }),
        ".section" => Some(section(parser)?),
        ".pushsection" => {
            let stack = &mut parser.scope.sections;
            stack.pushed.push((stack.current.clone(), stack.previous.clone()));
            Some(section(parser)?)
        }
        ".previous" => {
            Some(parser.scope.sections.previous.take().ok_or_else(|| Error::new("there is no previous section"))?)
        }
        ".popsection" => {
            let stack = &mut parser.scope.sections;
            (stack.current, stack.previous) =
                stack.pushed.pop().ok_or_else(|| Error::new("no section has been pushed"))?;
            None
        }
        _ => return Ok(false),
    };
    let stack = &mut parser.scope.sections;
    if let Some(section) = section {
        stack.switch_to(section);
    }
    parser.stream.push(Item::Section(&stack.current));
    Ok(true)
}

/// Reads `name, subsection, "flags", @type, entry size, linked symbol, group, comdat, unique, number`.
fn section(parser: &mut Parser) -> Result<Section> {
    let mut section = Section::named(parser.word()?);
    let is_numbered = matches!(parser.peek_at(1), Token::Number(_));
    let subsection = if is_numbered { parser.optional_number()?.unwrap_or(0) } else { 0 };
    let has_flags = parser.eat(b',');
    if has_flags {
        attributes(parser, &mut section)?;
    }
    let section = match parser.scope.definitions.sections.get(&section.key) {
        Some(known) if !has_flags || *known == section => known.clone(),
        Some(known) if known.flags == section.flags && known.entry_size == section.entry_size => known.clone(),
        Some(_) => return Err(Error::new(format!("section '{}' had other flags before", section.display_name()))),
        None => parser.scope.definitions_mut().sections.entry(section.key.clone()).or_insert(section).clone(),
    };
    Ok(Section { subsection, ..section })
}

fn attributes(parser: &mut Parser, section: &mut Section) -> Result<()> {
    let mut flags = NO_FLAGS;
    for letter in parser.string()? {
        match FLAG_LETTERS.iter().find(|(known, _)| *known == char::from(letter)) {
            Some(&(_, flag)) => flags |= flag,
            None if letter == b'?' => section.key.group.clone_from(&parser.scope.sections.current.key.group),
            None => return Err(Error::unsupported(format_args!("the section flag '{}'", letter.escape_ascii()))),
        }
    }
    section.flags |= SectionFlags(flags.0 & !(elf::SHF_GROUP | elf::SHF_LINK_ORDER).0);
    if parser.eat(b',') {
        section.kind = section_type(parser)?;
    }
    if flags.contains(elf::SHF_MERGE) {
        parser.expect(b',')?;
        section.entry_size = parser.number_as()?;
    }
    if flags.contains(elf::SHF_LINK_ORDER) {
        parser.expect(b',')?;
        section.key.linked_to = Some(parser.word()?.into());
    }
    if flags.contains(elf::SHF_GROUP) {
        parser.expect(b',')?;
        section.key.group = Some(Group { signature: parser.word()?.into(), is_comdat: eat_keyword(parser, "comdat") });
    }
    if eat_keyword(parser, "unique") {
        parser.expect(b',')?;
        section.key.unique = Some(parser.number_as()?);
    }
    Ok(())
}

/// Reads a comma and a word, if they follow.
fn eat_keyword(parser: &mut Parser, keyword: &str) -> bool {
    parser.peek_at(1) == Token::Name(keyword) && parser.eat(b',') && parser.name().is_ok()
}

fn section_type(parser: &mut Parser) -> Result<SectionType> {
    _ = parser.eat(b'@') || parser.eat(b'%');
    if matches!(parser.peek(), Token::Number(_)) {
        return parser.number_as().map(SectionType);
    }
    let name = parser.symbol_name()?;
    match TYPE_NAMES.iter().find(|(known, _)| *known.as_bytes() == *name) {
        Some(&(_, kind)) => Ok(kind),
        None if *name == *b"unwind" => Ok(SectionType(parser.stream.context().info.elf_unwind_section_type)),
        None => Err(Error::unsupported(format_args!("the section type '{}'", String::from_utf8_lossy(&name)))),
    }
}
